"""Finding the theorems of a catalogue: a module, a package, a file or a folder, with one chapter for each module."""

import difflib
import importlib
import inspect
import pkgutil
import sys
import traceback
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType

from verify.engine.theorems import Theorem
from verify.language.errors import InputError

OURS = "proofs_checks"


@dataclass(frozen=True)
class Chapter:
    title: str
    introduction: str
    theorems: tuple[Theorem, ...]


@dataclass(frozen=True)
class Catalogue:
    title: str
    introduction: str
    chapters: tuple[Chapter, ...]

    @property
    def theorems(self) -> list[Theorem]:
        return [theorem for chapter in self.chapters for theorem in chapter.theorems]

    def only(self, ids: Sequence[str]) -> "Catalogue":
        known = [str(theorem.id) for theorem in self.theorems]
        for missing in (wanted for wanted in ids if wanted not in known):
            close = difflib.get_close_matches(missing, known)
            raise InputError(f"no theorem has the id {missing}." + f" Did you mean {' or '.join(close)}?" * bool(close))
        chapters = (replace(c, theorems=tuple(t for t in c.theorems if t.id in ids)) for c in self.chapters)
        return replace(self, chapters=tuple(chapter for chapter in chapters if chapter.theorems))


def load(source: str = OURS) -> Catalogue:
    """A package's CHAPTERS lists its modules; without it they go by name. Docstrings give the titles."""
    root = _import(_importable_name(source))
    modules = [root]
    if hasattr(root, "__path__"):
        names = getattr(root, "CHAPTERS", None) or [
            m.name for m in pkgutil.iter_modules(root.__path__) if m.name[0] != "_"
        ]
        modules += [_import(f"{root.__name__}.{name}") for name in names if name not in ("conftest", "setup")]
    homes = {module.__name__ for module in modules}
    seen: set[Theorem] = set()
    chapters = []
    for module in modules:
        own = [t for t in _theorems(module) if t not in seen and (t.module == module.__name__ or t.module not in homes)]
        seen.update(own)
        if own:
            chapters.append(Chapter(*_heading(module), tuple(dict.fromkeys(own))))
    if not chapters:
        raise InputError(f"{source} holds no theorem. Assign one to a name, as in: my_bound = verify.theorem(...)")
    for repeated in (name for name, count in Counter(theorem.id for theorem in seen).items() if count > 1):
        raise InputError(f"two theorems have the id {repeated}. Give one of them another id.")
    title, introduction = _heading(root)
    return Catalogue(
        title, introduction, tuple(replace(c, introduction="") if c.title == title else c for c in chapters)
    )


def _importable_name(source: str) -> str:
    """A path is imported under the name that it has in its package, so that its own imports work."""
    path = Path(source).resolve()
    if source == OURS or not path.exists():
        if path.suffix == ".py" or "/" in source:
            raise InputError(f"there is no file or folder {source}.")
        sys.path.append(str(Path.cwd()))
        return source
    if path.is_file() and path.suffix != ".py":
        raise InputError(f"{source} is not a Python file. For a document, use: verify lint {source}")
    if path.is_dir() and not (path / "__init__.py").exists():
        sys.path.insert(0, str(path))
    names = [path.stem]
    while (path.parent / "__init__.py").exists():
        path = path.parent
        names.insert(0, path.name)
    sys.path.insert(0, str(path.parent))
    return ".".join(names)


def _import(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except (Exception, SystemExit) as error:  # the user's own code failed: say where, without our traceback
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.name == "<module>"]
        place = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
        raise InputError(f"{name} cannot be imported{place}: {type(error).__name__}: {error}") from None


def _theorems(module: ModuleType) -> list[Theorem]:
    """A theorem with no id takes the name of its variable."""
    found = []
    for name, value in vars(module).items():
        listed = (
            {f"{name}[{i}]": item for i, item in enumerate(value)} if isinstance(value, list | tuple) else {name: value}
        )
        for key, theorem in listed.items():
            if isinstance(theorem, Theorem):
                theorem.id = theorem.id or key
                found.append(theorem)
    return found


def _heading(module: ModuleType) -> tuple[str, str]:
    title, _, rest = inspect.cleandoc(module.__doc__ or "").partition("\n")
    return title.rstrip(".") or module.__name__.rpartition(".")[2].replace("_", " ").capitalize(), rest.strip()
