"""Tokens, and the brackets among them."""

from enum import Enum, auto
from typing import NamedTuple

MAX_NESTING = 50
OPENERS = {"(", "[", "{", r"\{", r"\langle", r"\lfloor", r"\lceil", r"\lvert", r"\lVert"}
CLOSERS = {")", "]", "}", r"\}", r"\rangle", r"\rfloor", r"\rceil", r"\rvert", r"\rVert"}
_NESTING = dict.fromkeys((*OPENERS, r"\lnull"), 1) | dict.fromkeys((*CLOSERS, r"\rnull"), -1)


class Kind(Enum):
    NUMBER = auto()
    NAME = auto()  # a letter, or a word set upright that may be given a meaning
    SIGN = auto()  # any command, operator or bracket
    END = auto()


class Style(Enum):
    """What the way a token was written says of it."""

    PLAIN = auto()
    BOLD = auto()  # a letter in bold, or under an arrow
    RUN_ON = auto()  # a later part of a run of letters, as sin is in xsin
    INDEPENDENT = auto()  # the ~ of independent draws


class Token(NamedTuple):
    kind: Kind
    text: str
    position: int
    gap: int = 0  # before it: 0 for nothing, 1 for white space, 2 for a spacing command, 3 for a quad
    style: Style = Style.PLAIN


def nesting_change(token: Token) -> int:
    text = token.text
    if len(text) > 7 and text[-1] == "}":
        return text.startswith(r"\begin{") - text.startswith(r"\end{")
    return _NESTING.get(text, 0)


def end_of_group(tokens: list[Token], start: int) -> int:
    """Just past the token at `start`, or past the bracket that it opens."""
    depth = 0
    for i in range(start, len(tokens)):
        if (depth := depth + nesting_change(tokens[i])) <= 0:
            return i + 1
    return len(tokens)
