"""The outcomes of a document's last run, so that only the steps that changed are checked again."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import asdict, fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any

from verify.documents.located import Place
from verify.documents.outcomes import Outcome, StepStatus
from verify.runtime.files import write_text

FORMAT = 2


def default_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "verify" / "lint"


def key_of(*inputs: object) -> str:
    """A digest of dataclasses, whatever places they hold and in whatever order their sets iterate."""

    def plain(value: object) -> object:
        if isinstance(value, frozenset):
            return sorted(value)
        return None if isinstance(value, Place) else _fields(value) if is_dataclass(value) else str(value)

    return hashlib.sha256(json.dumps(inputs, default=plain).encode()).hexdigest()


def _fields(value: Any) -> list[object]:
    return [getattr(value, field.name) for field in fields(value)]


@cache
def _installed_code() -> str:
    """Outcomes are valid for the code that produced them: any upgrade or edit of the package changes this."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return key_of([(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files])


class Cache:
    """A cache that is missing, damaged or cannot be written only costs time."""

    def __init__(self, folder: Path, document: Path) -> None:
        self.file = folder / f"{key_of(document.resolve())}.json"

    def load(self) -> dict[str, Outcome]:
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            stored = json.loads(self.file.read_bytes())
            if (stored["format"], stored["code"]) == (FORMAT, _installed_code()):
                return {key: _outcome(**outcome) for key, outcome in stored["outcomes"].items()}
        return {}

    def save(self, outcomes: dict[str, Outcome]) -> None:
        stored = {key: asdict(outcome) for key, outcome in outcomes.items() if not outcome.interrupted}
        with suppress(OSError):
            write_text(self.file, json.dumps({"format": FORMAT, "code": _installed_code(), "outcomes": stored}))


def _outcome(status: str, **stored: Any) -> Outcome:
    stored |= {name: tuple(value) for name, value in stored.items() if isinstance(value, list)}
    return Outcome(StepStatus(status), **stored)
