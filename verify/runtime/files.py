"""Writing files so that an interruption leaves the old one or the new one, never half of either."""

import shutil
import tempfile
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path beside `path`, with the same suffix, and move it into place on success."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def write_together(folder: Path, texts: Mapping[str, str]) -> None:
    """Write all these files under `folder`, in order. If one cannot be written, those before it are put back.

    The OSError then names that file. A file that already holds its text is not touched, so it may be open elsewhere.
    """
    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as scratch:
        staged = {}
        for number, (name, text) in enumerate(texts.items()):
            path, new, old = folder / name, Path(scratch, f"{number}.new"), Path(scratch, f"{number}.old")
            path.parent.mkdir(exist_ok=True)
            if path.is_file():
                if path.read_bytes() == text.encode():
                    continue
                shutil.copy2(path, old)
            new.write_bytes(text.encode())
            staged[path] = new, old
        try:
            for path, (new, _) in staged.items():
                try:
                    new.replace(path)
                except OSError as error:
                    raise OSError(error.errno, error.strerror, str(path)) from error
        except BaseException:
            for path, (new, old) in staged.items():
                if new.exists():
                    break
                if old.exists():
                    old.replace(path)
                else:
                    path.unlink()
            raise
