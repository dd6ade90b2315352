"""Folders and zips as one list of files, read on demand and within limits.

Nothing is unpacked to disk, so no name in an archive can reach outside it.
"""

import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from verify.language.errors import InputError, LimitError

MEGABYTE = 2**20
MAX_FILES = 200_000
# Prose and LaTeX shrink about fivefold. A file that shrinks this much was made to swell.
MAX_COMPRESSION = 200
# Listed in a folder that holds nothing else, so that a student who handed in nothing is not dropped.
EMPTY_FOLDER = "(empty folder)"

_DAMAGE = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)
_LITTER = {"__macosx", "thumbs.db", "desktop.ini", "__pycache__"}


@dataclass(frozen=True)
class File:
    path: PurePosixPath
    size: int
    open: Callable[[], IO[bytes]]
    problem: str = ""

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def read(self, limit: int) -> bytes:
        if self.problem:
            raise InputError(self.problem)
        if self.size > limit:
            raise LimitError(f"it is larger than {limit // MEGABYTE} MB.")
        try:
            with self.open() as stream:
                return stream.read(limit)
        except _DAMAGE as error:
            raise InputError(f"it cannot be opened ({error}).") from error


def single_file(path: Path, name: str) -> File:
    problem = "it is a link or a special file." if path.is_symlink() or not path.is_file() else ""
    # The bytes of a name need not be valid text.
    printable = name.encode(errors="replace").decode()
    return File(PurePosixPath(printable), path.lstat().st_size, lambda: path.open("rb"), problem)


def folder_files(folder: Path, skip: Path | None = None) -> list[File]:
    """The files under `folder`, but for those under `skip`. Links are listed and never followed."""
    folder = folder.resolve()
    skipped = skip.resolve() if skip and folder in skip.resolve().parents else None
    paths = (path for path in folder.rglob("*") if skipped not in (path, *path.parents))
    return _listed(_entry(path, path.relative_to(folder).as_posix()) for path in paths)


def _entry(path: Path, name: str) -> File:
    file = single_file(path, name)
    return _folder(file.path) if path.is_dir() and not path.is_symlink() else file


def _folder(path: PurePosixPath) -> File:
    return File(path / EMPTY_FOLDER, 0, io.BytesIO)


def open_zip(source: Path | bytes) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source)
    except _DAMAGE as error:
        raise InputError(f"it is not a readable zip ({error}).") from error


def zip_files(archive: zipfile.ZipFile) -> list[File]:
    return _listed(_member(archive, info) for info in archive.infolist())


def _member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> File:
    parts = [part for part in info.filename.replace("\\", "/").split("/") if part not in ("", ".", "..")]
    if info.filename.endswith(("/", "\\")):
        return _folder(PurePosixPath(*parts))
    problem = ""
    if info.file_size > max(MEGABYTE, MAX_COMPRESSION * info.compress_size):
        problem = f"it unpacks to more than {MAX_COMPRESSION} times its size."
    elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # For the other methods, zipfile does not bound what one read unpacks.
        problem = "it is packed by a method other than deflate."
    return File(PurePosixPath(*parts), info.file_size, partial(archive.open, info), problem)


def _listed(files: Iterator[File]) -> list[File]:
    kept = []
    for count, file in enumerate(files):
        if count >= MAX_FILES:
            raise LimitError(f"it holds more than {MAX_FILES:,} files.")
        parts = file.path.parts
        if parts and not any(part.startswith((".", "~$")) or part.lower() in _LITTER for part in parts):
            kept.append(file)
    occupants = (file.path.parent if file.path.name == EMPTY_FOLDER else file.path for file in kept)
    filled = {PurePosixPath(), *(folder for path in occupants for folder in path.parents)}
    listed = (file for file in kept if file.path.name != EMPTY_FOLDER or file.path.parent not in filled)
    return sorted(listed, key=lambda file: file.path)
