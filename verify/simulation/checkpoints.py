"""Finished tasks on disk, so that an interrupted sweep can resume."""

import hashlib
import inspect
import site
import sysconfig
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import scipy

from verify.runtime.files import replacing
from verify.simulation.experiment import Experiment, Samples


class Checkpoint:
    """A folder with one file for each finished task, named by what its numbers are known to depend on."""

    def __init__(self, folder: Path, experiment: Experiment, seed: int) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        own_code = [file.read_bytes() for file in sorted(Path(__file__).parent.rglob("*.py"))]
        self._run = _digest(own_code, np.__version__, scipy.__version__, experiment.name, seed, experiment.identity())

    def load(self, task: object) -> Samples:
        try:
            with self._path(task).open("rb") as file, np.load(file) as saved:
                return dict(zip(saved["names"].tolist(), (saved[key] for key in saved if key != "names"), strict=True))
        except (FileNotFoundError, BadZipFile, EOFError, ValueError):
            return {}

    def save(self, task: object, samples: Samples) -> None:
        with replacing(self._path(task)) as scratch:
            np.savez(scratch, *samples.values(), names=list(samples))

    def clear(self) -> None:
        """Forget every task of this experiment and seed, at points outside the present grid too."""
        for file in self._folder.glob(f"{self._run}-*.npz"):
            file.unlink(missing_ok=True)

    def _path(self, task: object) -> Path:
        return self._folder / f"{self._run}-{_digest(task)}.npz"


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def sources_of(function: Callable[..., Any]) -> list[bytes]:
    """The text of a function's module, and of the user's modules that it imports, directly or not.

    The main script is left out, so that its grid can be edited: its functions are pickled whole.
    """
    installed = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    libraries = [*map(Path, installed), Path(__file__).parents[1]]
    files, seen, pending = [], set(), [function]
    while pending:
        value = pending.pop()
        module = inspect.getmodule(value.func if isinstance(value, partial) else value)
        if module is None or module.__name__ in seen:
            continue
        seen.add(module.__name__)
        file = Path(getattr(module, "__file__", None) or "")
        if module.__name__ != "__main__":
            if not file.is_file() or any(map(file.is_relative_to, libraries)):
                continue
            files.append(file)
        pending += vars(module).values()
    return [file.read_bytes() for file in sorted(files)]
