"""A document among its files: what it includes, and the parent file or site configuration that holds its macros."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from verify.documents.expansion import Expanded, expand
from verify.documents.located import Located, Problem, Source
from verify.documents.macros import DEFINERS, Macros, configured_macros
from verify.documents.markdown import FRONT_MATTER
from verify.documents.sources import as_tex, read_source
from verify.documents.tex import strip_comments
from verify.language.errors import InputError

MAX_LEVELS_UP = 4
MAX_NEIGHBOURS = 200

_PACKAGE_SUFFIX = {r"\usepackage": ".sty", r"\RequirePackage": ".sty", r"\documentclass": ".cls", r"\LoadClass": ".cls"}
_NAMED_ROOT = re.compile(r"%\s*!\s*TeX\s+root\s*=\s*(\S.*?)\s*$|\\documentclass\[(.+?)\]\{subfiles\}", re.I | re.M)
_IS_ROOT = re.compile(r"^[^%\n]*\\(?:documentclass(?!\[.+\]\{subfiles\})|begin\{document\})", re.MULTILINE)
_MENTIONS_INCLUDE = re.compile(r"\\(?:input|include|subfile|(?:sub)?import)\b")
_SITE_CONFIGURATIONS = (
    "*[mM]ath[jJ]ax*",
    "_includes/**/*.html",
    "_layouts/*.html",
    "layouts/partials/*.html",
    "javascripts/*.js",
    "conf.py",
    "_config.yml",
    "myst.yml",
    "index.Rmd",
    "*preamble*.tex",
    "*macros*",
    "_includes/*macros*",
)


@dataclass(frozen=True)
class Document:
    """The expanded text of a file. `preamble` is the start of its parent's text, if it is a chapter."""

    text: Located
    preamble: str
    problems: list[Problem]


def load(path: Path) -> Document:
    source = read_source(path)
    text = as_tex(source, hide_indented=True)
    macros: Macros = {}
    root, preamble = path, ""
    if path.suffix.lower() != ".tex":
        for script in _site_scripts(path):
            macros |= configured_macros(script.content) | _defined_in(Located.of(script))
        macros |= configured_macros(source.content)
        if front_matter := FRONT_MATTER.match(source.content):
            macros |= _defined_in(Located.of(source).group(front_matter))
    elif parent := _parent(path, source.content):
        root, inherited = parent
        macros, preamble = inherited.macros, inherited.text.text.partition(r"\begin{document}")[0]
    expanded = expand(text, macros, _Includer(root, path))
    return Document(expanded.text, preamble, expanded.problems)


def _defined_in(text: Located) -> Macros:
    return expand(strip_comments(text)).macros if any(name in text.text for name in DEFINERS) else {}


class _Includer:
    """Finds included files as TeX does, from the root's folder, and failing that beside the including file."""

    def __init__(self, root: Path, start: Path) -> None:
        self.folder = root.parent
        self.included_by: dict[Path, Path | None] = {start.resolve(): None}

    def __call__(self, command: str, name: Located) -> Located | None:
        path = self.find(command, name)
        if path is None:
            if command in _PACKAGE_SUFFIX or name.place().file.suffix in _PACKAGE_SUFFIX.values():
                return None
            raise InputError(f"The included file {name.text.strip()} was not found, so its formulas are not checked.")
        ancestor: Path | None = name.place().file.resolve()
        including = ancestor
        while ancestor is not None:
            if ancestor == path.resolve():
                raise InputError(f"{name.text.strip()} includes itself. It is read once.")
            ancestor = self.included_by.get(ancestor)
        self.included_by[path.resolve()] = including
        try:
            return as_tex(read_source(path), hide_indented=True)
        except OSError as error:
            raise InputError(f"The included file {path} cannot be opened: {error.strerror}.") from None

    def find(self, command: str, name: Located) -> Path | None:
        stem = name.text.strip().strip('"')
        names = [stem + _PACKAGE_SUFFIX[command]] if command in _PACKAGE_SUFFIX else [f"{stem}.tex", stem]
        candidates = (folder / name_ for folder in (self.folder, name.place().file.parent) for name_ in names)
        return next((Path(os.path.normpath(path)) for path in candidates if os.path.isfile(path)), None)


class _ChapterFinder(_Includer):
    """Reads a possible parent up to the place where it includes the chapter."""

    def __init__(self, root: Path, chapter: Path) -> None:
        super().__init__(root, root)
        self.chapter = chapter.resolve()
        self.found = False

    def __call__(self, command: str, name: Located) -> Located | None:
        path = self.find(command, name)
        self.found |= path is not None and path.resolve() == self.chapter
        return None if self.found else super().__call__(command, name)


def _parent(chapter: Path, content: str) -> tuple[Path, Expanded] | None:
    named = _NAMED_ROOT.search(content)
    if not named and _IS_ROOT.search(content):
        return None
    declared = [chapter.parent / ((named[1] or named[2]).removesuffix(".tex") + ".tex")] if named else []
    neighbours = (path for folder in _folders_above(chapter) for path in sorted(folder.glob("*.tex")))
    for candidate in [*declared, *islice(neighbours, MAX_NEIGHBOURS)]:
        try:
            source = read_source(candidate)
        except (OSError, InputError):
            continue
        if candidate in declared or (_MENTIONS_INCLUDE.search(source.content) and _IS_ROOT.search(source.content)):
            finder = _ChapterFinder(candidate, chapter)
            expanded = expand(as_tex(source), include=finder)
            if finder.found or candidate in declared:
                return candidate, replace(expanded, problems=[])
    return None


def _folders_above(path: Path) -> Iterator[Path]:
    """The file's folder and those above it, as far as the top of its repository."""
    for folder in islice(path.absolute().parents, MAX_LEVELS_UP + 1):
        yield folder if path.is_absolute() else Path(os.path.relpath(folder))
        if (folder / ".git").exists():
            return


def _site_scripts(page: Path) -> Iterator[Source]:
    """MathJax configurations and files of macros where site generators keep them, the nearest last so that it wins."""
    for folder in reversed(list(_folders_above(page))):
        paths = (path for pattern in _SITE_CONFIGURATIONS for path in sorted(folder.glob(pattern)))
        for path in islice(paths, MAX_NEIGHBOURS):
            try:
                yield read_source(path)
            except (OSError, InputError):
                continue
