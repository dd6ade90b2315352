"""The surface of a formula: its tokens nested by their brackets and scripts, before any name has a meaning.

Sorts are inferred on it, and documents ask it what a formula mentions. Any tokens have one.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from verify.language.errors import InputError, LimitError
from verify.notation.cursor import Cursor, nesting_change
from verify.notation.lexemes import MAX_NESTING
from verify.notation.spellings import ACCENTS
from verify.notation.tokens import Kind, Style, Token, tokenize

Row = tuple["Node", ...]

SEPARATORS = (",", ";", ":", "|", r"\mid", r"\|")
_ARITY = {r"\frac": 2, r"\binom": 2, r"\sqrt": 1, r"\substack": 1} | dict.fromkeys(ACCENTS, 1)
_CALLED_WITH_BRACES = ("P", "E", "I", r"\mathbb{P}", r"\mathbb{E}", r"\mathbf{1}")


@dataclass(eq=False)
class Node:
    """A name, a numeral, a sign, a command with its arguments or a bracket with its content; and its scripts."""

    token: Token  # the first
    start: int
    stop: int = 0  # past its scripts and its call
    text: str = ""  # of a name, its letter with any accent; of a bracket, the one that opens it
    name: str = ""  # with the subscript, primes and star that are part of it. Empty for anything but a name
    args: tuple[Row, ...] = ()
    sub: Row = ()
    sup: Row = ()
    primes: int = 0
    call: "Node | None" = None  # the bracket after a name, which may hold its arguments or be a factor
    is_bracket: bool = False
    is_bold: bool = False
    tokens: Sequence[Token] = field(default=(), repr=False)  # of the whole formula

    @property
    def body(self) -> Row:
        return self.args[0] if self.args else ()

    @property
    def argument(self) -> Row:
        return self.call.body if self.call else ()

    @property
    def is_sign(self) -> bool:
        return self.token.kind is Kind.SIGN and not (self.name or self.args)

    @property
    def is_plain(self) -> bool:
        """Whether it is a name by itself, neither called nor raised."""
        return bool(self.name) and not (self.call or self.sup)

    @cached_property
    def spelling(self) -> tuple[str, ...]:
        return tuple(token.text for token in self.tokens[self.start : self.stop])


@lru_cache(maxsize=1 << 12)
def surface_of(text: str) -> Row:
    """The surface of TeX source, or nothing if it cannot be cut into tokens."""
    with suppress(InputError):
        return surface(tokenize(text, typeset=True))
    return ()


class _Formula:
    """Tokens as a key that is quick to hash. A formula is asked for its parts again at each restart of its reading."""

    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens[:]

    def __hash__(self) -> int:
        tokens = self.tokens
        return hash((len(tokens), tokens[-1].position, tokens[0].text, tokens[len(tokens) // 2].text))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Formula) and self.tokens == other.tokens


def surface(tokens: list[Token]) -> Row:
    return _surface(_Formula(tokens))


def node_at(tokens: list[Token], index: int) -> Node:
    return _node_at(_Formula(tokens), index)


@lru_cache(maxsize=1 << 10)
def _surface(formula: _Formula) -> Row:
    return _Nester(formula.tokens, "").row(closed=False)


@lru_cache(maxsize=1 << 11)
def _node_at(formula: _Formula, index: int) -> Node:
    nester = _Nester(formula.tokens, "")
    nester.index = index
    return nester.node()


def nodes(row: Iterable[Node], subscripts: bool = False) -> Iterator[Node]:
    """All that is in a row, parents first. The subscript of a name is part of that name, unless it is asked for."""
    stack = [*row][::-1]
    while stack:
        yield (node := stack.pop())
        if node.call:
            stack += (*node.call.sup[::-1], *node.call.body[::-1])
        for part in (*node.args[::-1], node.sup, node.sub if subscripts or not node.name else ()):
            stack += part[::-1]


def names(row: Iterable[Node], subscripts: bool = False) -> list[Node]:
    return [node for node in nodes(row, subscripts) if node.name]


def split(row: Iterable[Node], signs: Iterable[str]) -> list[Row]:
    parts: list[list[Node]] = [[]]
    for node in row:
        if node.is_sign and node.text in signs:
            parts.append([])
        else:
            parts[-1].append(node)
    return list(map(tuple, parts))


def has_sign(row: Iterable[Node], signs: Iterable[str]) -> bool:
    return any(node.is_sign and node.text in signs for node in row)


class _Nester(Cursor):
    depth = 0

    def row(self, closed: bool = True) -> Row:
        found = []
        while self.token.kind is not Kind.END and not (closed and nesting_change(self.token) < 0):
            found.append(self.node())
        return _with_bars_paired(found)

    def node(self) -> Node:
        node = self._core()
        while self.at("_", "^", "'") or self._at_call(node):
            if self._at_call(node):
                node.call = self.node()
            elif self.take("'"):
                node.primes += 1
            elif self.advance().text == "_":
                node.sub = self._argument()
            else:
                node.sup = self._argument()
        node.stop = self.index
        return node

    def _at_call(self, node: Node) -> bool:
        opens = self.at("(", "[") or (self.at(r"\{") and node.text in _CALLED_WITH_BRACES)
        return opens and bool(node.name) and node.call is None

    def _core(self) -> Node:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise LimitError(f"this is nested more than {MAX_NESTING} deep. Name its parts with definitions.")
        node = Node(self.token, self.index, text=self.token.text, tokens=self.tokens)
        if not self._take_name(node):
            opener = self.advance()
            if nesting_change(opener) > 0:
                node.args, node.is_bracket = (self.row(),), True
                self.advance()
            elif opener.text in _ARITY:
                degree = (self._core().body,) if opener.text == r"\sqrt" and self.at("[") else ()
                node.args = (*(self._argument() for _ in range(_ARITY[opener.text])), *degree)
        node.stop = self.index
        self.depth -= 1
        return node

    def _take_name(self, node: Node) -> bool:
        if not self.at_name:
            return False
        try:
            node.text = self.stem()
            node.name = node.text + self.decorations()
        except InputError:
            self.index, node.text = node.start, node.token.text
            return False
        written = self.tokens[node.start : self.index]
        mark = next((node.start + i for i, token in enumerate(written) if token.text == "_"), self.index)
        node.is_bold = any(token.style is Style.BOLD for token in self.tokens[node.start : mark])
        node.primes = len(node.name) - len(node.name.rstrip("'"))
        if mark < self.index:
            end, self.index = self.index, mark + 1
            node.sub, self.index = self._argument(), end
        return True

    def _argument(self) -> Row:
        """A group in braces, or one token."""
        if self.token.kind is Kind.END or nesting_change(self.token) < 0:
            return ()
        if self.token.kind is Kind.NAME:
            token, start = self.token, self.index
            self.advance()
            return (Node(token, start, self.index, token.text, token.text, tokens=self.tokens),)
        core = self._core()
        return core.body if core.text == "{" else (core,)


def _with_bars_paired(row: list[Node]) -> Row:
    """Bars become brackets where they pair off. The rest condition, or part two laws."""
    found: list[Node] = []
    opened: list[int] = []
    is_odd = sum(node.is_sign and node.text == "|" for node in row) % 2
    for node in row:
        after_operand = bool(found) and (not found[-1].is_sign or found[-1].text == "!")
        if not node.is_sign or node.text not in ("|", r"\|"):
            found.append(node)
        elif opened and found[opened[-1]].text == node.text and after_operand:
            opener, *body = found[(start := opened.pop()) :]
            opener.args, opener.is_bracket = (tuple(body),), True
            opener.sub, opener.sup, opener.stop = node.sub, node.sup, node.stop
            del found[start + 1 :]
        elif node.sub or (after_operand and node.text == "|" and is_odd):
            found.append(node)
            is_odd = 0
        else:
            opened.append(len(found))
            found.append(node)
    return tuple(found)
