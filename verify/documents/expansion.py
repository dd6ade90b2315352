"""Expanding macros and following includes, in reading order and without running TeX."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from verify.documents.located import Located, Problem
from verify.documents.macros import CONVENTIONAL, DEFINERS, Macro, Macros
from verify.documents.tex import COMMAND, Cursor
from verify.language.errors import InputError

MAX_MACRO_DEPTH = 50
MAX_INCLUDE_DEPTH = 20
MAX_EXPANSIONS_PER_USE = 5_000
MAX_CHARACTERS = 20_000_000
# Each expansion and each include is charged this many characters, so that empty ones run out too.
_MINIMUM_CHARGE = 40

# Given the command (`\input`, `\usepackage`, ...) and the name of a file, its text, or None to pass over it.
Include = Callable[[str, Located], Located | None]

_CALL = re.compile(rf"\\(?:begin|end)\{{[A-Za-z*]+\}}|{COMMAND.pattern}", re.DOTALL)
_PARAMETER = re.compile(r"#([1-9#])")
_ENDS_IN_COMMAND = re.compile(r"\\[A-Za-z]+$")
_BARE_FILE_NAME = re.compile(r"[ \t]+([\w./-]+)")
_INCLUDES = {r"\input", r"\include", r"\subfile", r"\usepackage", r"\RequirePackage", r"\documentclass", r"\LoadClass"}
_IMPORTS = {r"\import", r"\subimport"}


@dataclass
class _Frame(Cursor):
    """A file, or the replacement of a macro, that is being read."""

    macro_depth: int = 0
    include_depth: int = 0


@dataclass(frozen=True)
class Expanded:
    """Text with its macros replaced and their definitions removed, and what went wrong on the way."""

    text: Located
    macros: Macros
    problems: list[Problem]


def expand(text: Located, macros: Macros | None = None, include: Include | None = None) -> Expanded:
    """Expand the macros that `text` defines, starting from `macros`. Without `include`, no other file is opened.

    What a macro generates is placed where the macro is used; its arguments keep their own places.
    """
    return _Expander(text, dict(macros or {}), include).run()


class _Expander:
    def __init__(self, text: Located, macros: Macros, include: Include | None) -> None:
        self.macros = macros
        self.include = include
        self.frames = [_Frame(text)]
        self.output = [text[:0]]
        self.problems: list[Problem] = []
        self.runaway: set[str] = set()
        self.expansions = 0
        self.characters = len(text)

    def run(self) -> Expanded:
        while self.frames:
            frame = self.frames[-1]
            call = self._next_call(frame)
            self._emit(frame.text[frame.position : call.start() if call else None])
            if call is None:
                self.frames.pop()
                continue
            frame.position = call.end()
            if frame.macro_depth == 0:
                self.expansions = 0
            self._execute(frame.text.group(call), frame)
        return Expanded(Located.join(self.output), self.macros, self.problems)

    def _next_call(self, frame: _Frame) -> re.Match[str] | None:
        for call in _CALL.finditer(frame.text.text, frame.position):
            name = call[0]
            if name in DEFINERS or name in _INCLUDES or name in _IMPORTS or name == r"\endinput" or self._macro(name):
                return call
        return None

    def _macro(self, name: str) -> Macro | None:
        return None if name in self.runaway else self.macros.get(name) or CONVENTIONAL.get(name)

    def _emit(self, text: Located) -> None:
        if text:
            self.output.append(_kept_apart(self.output[-1], text))

    def _execute(self, call: Located, frame: _Frame) -> None:
        try:
            if macro := self._macro(call.text):
                self._replace(call, macro, frame)
            elif call.text in DEFINERS:
                DEFINERS[call.text](frame, self.macros)
            elif call.text == r"\endinput":
                frame.position = len(frame.text)
            else:
                self._enter_files(call, frame)
        except InputError as error:
            self.problems.append(Problem(call.place(), error.cause))
            self._emit(call)

    def _replace(self, call: Located, macro: Macro, frame: _Frame) -> None:
        self.expansions += 1
        if frame.macro_depth >= MAX_MACRO_DEPTH or self.expansions > MAX_EXPANSIONS_PER_USE:
            self.runaway.add(call.text)
            raise InputError(
                f"{call.text} does not finish expanding within {MAX_MACRO_DEPTH} levels and "
                f"{MAX_EXPANSIONS_PER_USE} steps, so it is left as it is. Is it defined in terms of itself?"
            )
        if macro.final:
            self._emit(call.generated(macro.body))
            return
        body, arguments = self._derivative(macro.body) if macro.derivative else self._arguments(call.text, macro)
        pieces = _substituted(call, body, arguments)
        self._charge(sum(map(len, pieces)), call.text)
        self.frames.append(_Frame(Located.join(pieces), 0, frame.macro_depth + 1, frame.include_depth))

    def _charge(self, characters: int, name: str) -> None:
        if self.characters + characters > MAX_CHARACTERS:
            self.runaway.add(name)
            raise InputError(f"{name} would make the document longer than {MAX_CHARACTERS:,} characters.")
        self.characters += max(characters, _MINIMUM_CHARGE)

    def _reader(self) -> _Frame:
        """Where arguments come from: a macro at the end of a replacement takes them from the text after it."""
        return next(frame for frame in reversed(self.frames) if frame.macro_depth == 0 or not frame.at_end())

    def _arguments(self, name: str, macro: Macro) -> tuple[str, list[Located | str]]:
        arguments: list[Located | str] = []
        if macro.sized and not self._reader().accept("*"):
            self._reader().optional()
        if macro.prefix and not self._reader().accept(macro.prefix):
            raise InputError(f"{name} must be followed by {macro.prefix}, as in its definition.")
        if macro.default is not None:
            optional = self._reader().optional()
            arguments.append(macro.default if optional is None else optional)
        for delimiter in macro.delimiters:
            argument = self._reader().until(delimiter) if delimiter else self._reader().argument()
            if argument is None:
                raise InputError(f"{name} lacks an argument, or a brace in it is not closed.")
            arguments.append(argument)
        return macro.body, arguments

    def _derivative(self, d: str) -> tuple[str, list[Located | str]]:
        """`\\pdv{x}` is an operator, `\\pdv[2]{f}{x}` a second derivative, and `\\pdv{f}{x}{y}` a mixed one."""
        reader = self._reader()
        reader.accept("*")
        order = reader.optional()
        power = f"^{{{order.text}}}" if order else ""
        arguments: list[Located | str] = []
        while len(arguments) < 3 and reader.text.text.startswith("{", reader.position) and (group := reader.argument()):
            arguments.append(group)
        bodies = [d, rf"\frac{{{d}{power}}}{{{d} #1{power}}}", rf"\frac{{{d}{power} #1}}{{{d} #2{power}}}"]
        return [*bodies, rf"\frac{{{d}^2 #1}}{{{d} #2 {d} #3}}"][len(arguments)], arguments

    def _enter_files(self, call: Located, frame: _Frame) -> None:
        names = _file_names(call.text, frame)
        if self.include is None:
            return
        if frame.include_depth >= MAX_INCLUDE_DEPTH:
            raise InputError(f"Files are included more than {MAX_INCLUDE_DEPTH} levels deep.")
        for name in reversed(names):
            # A file's name may be built from macros, as in \input{\chapters/entropy}.
            name = expand(name, self.macros).text if "\\" in name.text else name
            if (text := self.include(call.text, name)) is not None:
                self._charge(len(text), call.text)
                self.frames.append(_Frame(text, include_depth=frame.include_depth + 1))


def _file_names(command: str, cursor: Cursor) -> list[Located]:
    if bare := cursor.match(_BARE_FILE_NAME):
        return [cursor.text.group(bare, 1)]
    cursor.accept("*")
    options, names = cursor.optional(), cursor.argument()
    if names is None:
        return []
    if command in _IMPORTS:
        return [Located.join([names, names.generated("/"), cursor.argument() or names[:0]])]
    if names.text == "subfiles" and options:
        return []
    return [names.group(name) for name in re.finditer(r"[^,\s][^,]*", names.text)]


def _substituted(call: Located, body: str, arguments: list[Located | str]) -> list[Located]:
    pieces = [call[:0]]
    for index, part in enumerate(_PARAMETER.split(body)):
        piece = arguments[int(part) - 1] if index % 2 and part != "#" and int(part) <= len(arguments) else part
        if piece:
            pieces.append(_kept_apart(pieces[-1], call.generated(piece) if isinstance(piece, str) else piece))
    return pieces


def _kept_apart(before: Located, after: Located) -> Located:
    """`\\log` followed by `x` is two tokens, and must not run together as `\\logx`."""
    runs_together = after.text[0].isalpha() and _ENDS_IN_COMMAND.search(before.text[-40:])
    return after.between(" ", "") if runs_together else after
