"""The symbols that a piece of LaTeX mentions. A symbol's stem is its letter, without subscripts or primes."""

import re
from functools import lru_cache
from itertools import pairwise

from verify.notation.cursor import is_unknown_command
from verify.notation.letters import is_capital
from verify.notation.parser import BIG_OPERATORS, RELATION_SIGNS
from verify.notation.surface import SEPARATORS, Node, Row, names, nodes, split, surface_of

BINDERS = tuple(sign for sign in BIG_OPERATORS if sign not in (r"\partial", r"\nabla"))
_CALLED_OPERATORS = (*"EHID", r"\Gamma", r"\mathcal{N}", r"\mathrm{SD}")


def is_operator(node: Node) -> bool:
    """Letters that the field has reserved: e and π, and H, I, D and a few more before a bracket."""
    if node.call is None:
        return node.name in ("e", r"\pi")
    of_numbers = node.text in "HID" and not any(is_capital(x.name) for x in names(node.argument))  # as is Fisher's I(θ)
    return node.text in _CALLED_OPERATORS and not of_numbers


def bound_by(binder: Node) -> list[Node]:
    """The i of a sum over i = 1 or over 1 ≤ i ≤ n, and the x of a mean over x ∼ p."""
    if binder.text not in BINDERS and not any(node.text == r"\sim" for node in binder.sub):
        return []
    if binder.text == r"\int":
        return []
    sides = split(split(binder.sub, [":"])[0], RELATION_SIGNS)
    return [x for side in sides[1:-1] or sides[:1] for x in names(side)] or names(sides[-1])


def free_names(row: Row) -> list[Node]:
    everything = list(nodes(row))
    bound = {x.name for node in everything for x in bound_by(node)}
    bound |= {x.name for d, x in pairwise(everything) if d.text == r"\dd"}
    return [node for node in everything if node.name and node.name not in bound]


@lru_cache(maxsize=1 << 12)
def stems_in(text: str) -> frozenset[str]:
    """The stems of the free symbols. Of subscripts only capitals count, as in p_X: an index links nothing."""
    symbols = free_names(surface_of(text))
    if len(symbols) == len(surface_of(text)) == 1 and symbols[0].is_plain and not symbols[0].sub:
        return frozenset([symbols[0].text])  # even e or π, which the text may take for a name of its own
    symbols += [inner for node in symbols for inner in names(node.sub) if is_capital(inner.name)]
    is_differential = bool(re.search(r"\\frac\s*\{\s*(?:\\\w+\s*\{)?d", text))
    return frozenset(x.text for x in symbols if not is_operator(x) and not (x.name == "d" and is_differential))


def parameters_of(call: Node) -> list[Node]:
    """The x and θ of f(x; θ); nothing if an argument is more than a symbol."""
    parts = split(call.argument, SEPARATORS)
    are_named = all(len(part) == 1 and (part[0].is_plain or _is_a_variance(part[0])) for part in parts)
    return [part[0] for part in parts] if are_named else []


def _is_a_variance(node: Node) -> bool:
    return node.text in (r"\sigma", r"\tau") and not node.call and [x.text for x in node.sup] == ["2"]


def is_function(head: str) -> bool:
    """Whether it is like ℓ(θ), whose formula holds at other arguments too. Those of p(θ) and M(X) are names."""
    called = [x for x in symbol_list(head) if x.call and x.text not in "pqP"]
    return len(called) == 1 and not any(is_capital(x.name) for x in parameters_of(called[0]))


@lru_cache(maxsize=1 << 12)
def symbol_list(text: str) -> tuple[Node, ...]:
    """The symbols of `x`, `X, Y`, `(X, Y)`, `p(x)` or `X_1, \\dots, X_n`; nothing if the text says any more."""
    row = surface_of(text.strip(" .,"))
    if len(row) == 1 and row[0].text in ("(", r"\{", "{") and not (row[0].sup and not row[0].sub):
        row = row[0].body
    parts = [part for part in split(row, [",", r"\dots"]) if part]
    listed = tuple(part[0] for part in parts if len(part) == 1 and part[0].name and not part[0].sup)
    calls = [node for node in listed if node.call]
    proper = all(parameters_of(node) and node.call and not node.call.sup and not is_operator(node) for node in calls)
    return listed if proper and len(listed) == len(parts) else ()


@lru_cache(maxsize=1 << 12)
def key_of(text: str) -> str:
    """The same for two spellings of one quantity that differ only in their brackets and spacing."""
    spelled = "".join(token for node in surface_of(text) for token in node.spelling)
    return re.sub(r"[()\[\]{}]|\\mathbb\b", "", spelled.replace(r"\mid", "|"))


def has_unknown_command(text: str) -> bool:
    return any(is_unknown_command(node.token) for node in nodes(surface_of(text), subscripts=True))


def labelled(x: Node) -> str:
    """The name with a superscript that is no power: x⁺, x^{t+1}, V^π(s), or the R of β̂^R."""
    script = "".join(text for node in x.sup for text in node.spelling)
    labels = [r"\+|[kt]\+1"] + [r"\\(?:pi|mu|theta)|[A-SU-Z].*"] * bool(x.call) + ["[A-SU-Z]+"] * ("hat" in x.text)
    is_label = re.fullmatch("|".join(labels), script)
    return f"{x.name}^{{{script}}}" if x.name and is_label else x.name


def unmarked(name: str) -> str:
    """The θ of which θ̂ or θ* is the best value."""
    return re.sub(r"\\hat\{(.*?)\}|\^\{\*\}", r"\1", name)


def text_of(row: Row, source: str) -> str:
    """The author's own text of a part of a formula."""
    return source[row[0].token.position : row[-1].tokens[row[-1].stop].position].strip() if row else ""
