"""The symbols that a piece of LaTeX mentions. A symbol's stem is its letter, without subscripts or primes."""

import re
from contextlib import suppress
from functools import lru_cache

from verify.documents.formulas.grouping import Grouper, is_capital
from verify.documents.formulas.syntax import parse
from verify.documents.formulas.trees import (
    DOTS,
    SEPARATORS,
    Is,
    Node,
    Row,
    free_letters,
    letters,
    nodes,
    show,
    split,
    within_limits,
)
from verify.language.errors import InputError


def tree_of(text: str) -> Row:
    """The tree of a formula, or nothing if it is too deep to have one."""
    with suppress(InputError):
        return parse(text)
    return ()


def is_name(node: Node) -> bool:
    return node.kind is Is.LETTER or (node.kind is Is.WORDS and node.text.isalpha())


def is_unit(node: Node) -> bool:
    return node.kind is Is.WORDS and not node.call and bool(re.fullmatch(r"(bit|nat)s?(\b.{,15})?", node.text, re.I))


def is_operator(node: Node) -> bool:
    """Letters that the field has reserved: e, π and d, and H, I, D and a few more before a bracket."""
    if node.text in ("e", r"\pi", "d") and not node.call:
        return not node.sub
    if node.text in ("H", "h") and node.name[1:] in ("_{b}", "_{2}"):
        return False
    if node.text == "I" and len(node.argument) == 1 and not is_capital(node.argument[0]):  # a Fisher information
        return False
    return node.text.startswith(r"\mathbb") or (bool(node.call) and node.text in (*"EHID", r"\Gamma", r"\mathcal{N}"))


def stem_of(name: str) -> str:
    return next((node.text for node in tree_of(name) if is_name(node)), name)


@lru_cache(maxsize=1 << 12)
def stems_in(text: str) -> frozenset[str]:
    """The stems of the free symbols. Of subscripts only capitals count, as in p_X: an index links nothing."""
    try:
        row = within_limits(Grouper()(parse(text)))
    except (InputError, RecursionError):
        return frozenset()
    symbols = free_letters(row)
    symbols += [inner for node in symbols for inner in letters(node.sub) if is_capital(inner)]
    symbols += [node for node in nodes(row) if node.kind is Is.WORDS and not is_unit(node)]
    dimension = "d" not in (node.text for node in symbols) or r"\int" in text or r"\frac{d" in text.replace(" ", "")
    return frozenset(node.text for node in symbols if not is_operator(node) or (node.text == "d" and not dimension))


def parameters_of(call: Node) -> list[Node]:
    """The x and θ of f(x; θ); nothing if an argument is more than a symbol."""
    parts = split(call.argument, SEPARATORS)
    return [part[0] for part in parts] if all(len(part) == 1 and part[0].is_plain for part in parts) else []


def symbol_list(text: str) -> list[Node]:
    """The symbols of `x`, `X, Y`, `(X, Y)`, `p(x)` or `X_1, \\dots, X_n`; nothing if the text says any more."""
    row = tree_of(text.strip(" .,"))
    if len(row) == 1 and row[0].text in ("(", r"\{", "{") and not (row[0].sup and not row[0].sub):
        row = row[0].body
    parts = [part for part in split(row, [",", DOTS]) if part]
    listed = [part[0] for part in parts if len(part) == 1 and is_name(part[0]) and not part[0].sup]
    calls = [node for node in listed if node.call]
    proper = all(parameters_of(node) and node.call and not node.call.sup and not is_operator(node) for node in calls)
    return listed if proper and len(listed) == len(parts) else []


def key_of(text: str) -> str:
    """The same for two spellings of one quantity that differ only in their brackets and spacing."""
    return re.sub(r"[\s()\[\]{}]|\\mathbb\b", "", show(tree_of(text)))


def has_symbols(text: str) -> bool:
    return bool(stems_in(text))


def has_dots(text: str) -> bool:
    return any(node.text == DOTS for node in nodes(tree_of(text)))
