"""What the letters of some formulas usually are, and how they are used there: called, raised, or summed over."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from verify.notation import letters
from verify.notation.lexemes import Kind
from verify.notation.shapes.calculus import CLASH, MATRIX, NUMBER, ODD, UNSTATED, UNUSUAL, VECTOR, Shape
from verify.notation.shapes.found import key_of
from verify.notation.surface import SEPARATORS, Node, Row, has_sign, names, nodes, split

SIGNS = ("+", "-", r"\pm", r"\mp")
_VECTORS = letters.VECTORS | {*"ghr", r"\epsilon", r"\phi", r"\xi"}
_MATRICES = {*"ABHPQSUVWX", r"\Sigma", r"\Lambda", r"\Omega", r"\Phi", r"\Psi", r"\Gamma", r"\Theta"}
_NUMBERS = {*"ijklmntN", r"\eta", r"\gamma", r"\lambda", r"\rho", r"\sigma", r"\tau", r"\pi"}
MEANS = (r"\mathbb{E}", "E")
_CALLED = (*letters.FUNCTIONS, *"hFLJpqO", r"\ell", r"\psi", r"\phi", r"\sigma", r"\mathcal{L}")
_DIFFERENTIALS = ("d", r"\dd", r"\partial")


def texts(row: Row) -> list[str]:
    return [node.text for node in row]


def custom_of(name: str) -> Shape:
    letter = letters.letter_of(name)
    return VECTOR if letter in _VECTORS else MATRIX if letter in _MATRICES else NUMBER


class Uses:
    def __init__(self, rows: Sequence[Row], arrays: Iterable[str], numbers: Iterable[str]) -> None:
        everything = [node for row in rows for node in nodes(row)]
        named = [node for node in everything if node.name]
        self.marked = {key_of(x.name) for x in named if is_marked(x.sup, "T", r"\top") and x.text not in _NUMBERS}
        self.bare = {node.name for node in named if node.call is None} - _differentiated(rows, everything)
        self.bare |= set(arrays)
        self.called = {node.name for node in named if node.call and len(node.argument) == 1} - self.bare
        self.numbers = set(numbers)
        self.ends = _ends_of_sums(everything)
        self.raised = {node.name for node in named if names(node.sup) and not is_marked(node.sup, "T")}
        marks = {id(node.sup[-1]) for node in everything if node.sup and node.token.kind is not Kind.SIGN}
        marks |= {id(node.sup[-1]) for node in everything if node.sup and node.is_bracket and not node.sub}
        self.counts = {x.name for row in rows for x in names(row, subscripts=True) if id(x) not in marks}

    def is_call(self, node: Node) -> bool:
        if has_sign(node.argument, SEPARATORS) or node.text in MEANS or node.text.startswith(r"\mathrm{"):
            return True
        if node.name in self.called or node.text in (*letters.FUNCTIONS, r"\mathcal{N}"):
            return True
        if node.name in self.bare or node.text == "I" or (node.call and node.call.sup and len(node.argument) > 1):
            return False
        if is_marked(node.sup, "T", r"\top") or texts(node.sup) == ["-", "1"]:
            return False
        return node.text in _CALLED or not has_sign(node.argument[1:], SIGNS)

    def indices(self, subscript: Row) -> list[str | None] | None:
        """The sizes that the one or two indices of an entry run to."""
        indices = [x.text for x in subscript if x.text != ","]
        is_entry = 1 <= len(indices) <= 2 and all(x in letters.INDICES or x in self.ends for x in indices)
        return [self.end_of(x) for x in indices] if is_entry else None

    def end_of(self, index: str) -> str | None:
        """Where no sum says it, the end is known by the index's own letter."""
        return self.ends.get(index, UNSTATED + index if len(index) == 1 else None)

    def as_a_power(self, node: Node, rest: Sequence[Node]) -> int:
        """What it costs that a number has this mark. T may be a horizon, as in γ^T beside γ^t."""
        inside = [node] if node.name else names(node.body)
        if not node.name and any(is_marked(x.sup, "T", r"\top") for x in nodes(node.body)):
            return UNUSUAL
        if node.sup[-1].text != "T":
            return CLASH
        if "T" not in self.counts and node.name == "t" and self.is_multiplied(node, rest):  # an MGF's tᵀx
            return ODD
        if node.name in self.raised or all(x.text in _NUMBERS or x.name in self.numbers for x in inside):
            return 0
        if "T" in self.counts and node.sup[0].text == "-" and custom_of(node.name or "1") != MATRIX:
            return 0
        if "T" in self.counts and node.text in (r"\beta", r"\delta") and rest and "T" in texts(rest[0].sub):
            return 0  # a discount factor, as in β^T k_T
        if "T" not in self.counts:
            return ODD if texts(node.body)[:1] != ["1"] else 0
        return ODD if self.is_multiplied(node, rest) or any(custom_of(x.name) == MATRIX for x in inside) else 1

    def is_multiplied(self, node: Node, rest: Sequence[Node]) -> bool:
        after = [rest[0], *names(rest[0].body)] if rest else []
        before = node.tokens[node.start - 1].text if node.start else ""
        is_latin = len(node.text) == 1 and texts(node.body)[:1] != ["1"]
        return is_latin and (before == node.text or any(x.name and custom_of(x.name) != NUMBER for x in after))


def is_marked(script: Row, *marks: str) -> bool:
    return bool(script) and script[-1].text in marks


def variables_of(fraction: Node) -> list[Node]:
    """The x and y of ∂²f/∂x∂y. Nothing, if the fraction is no derivative."""
    above, below = fraction.args
    if not (above and below and above[0].text in _DIFFERENTIALS and below[0].text in _DIFFERENTIALS):
        return []
    found = [x for d, node in pairwise(below) if d.text in _DIFFERENTIALS for x in names([node])[:1]]
    return found * 2 if len(found) == 1 and texts(above[0].sup) == ["2"] else found


def _differentiated(rows: Sequence[Row], everything: list[Node]) -> set[str]:
    """The functions that stand without their arguments in ∂L/∂w and ∇f."""
    inside = [*rows, *(arg for node in everything for arg in (*node.args, node.argument))]
    marked = {b.name for row in inside for a, b in pairwise(row) if a.text in (r"\nabla", r"\partial")}
    marked |= {x.name for node in everything if node.text == r"\frac" and variables_of(node) for x in node.body[1:2]}
    return marked & {node.name for node in everything if node.call}


def _ends_of_sums(everything: list[Node]) -> dict[str, str | None]:
    """The n of each Σ from i = 1 to n, unless i has two such."""
    ends: dict[str, str | None] = {}
    for node in everything:
        if node.text not in (r"\sum", r"\prod"):
            continue
        signs = texts(node.sub)[-2:]
        last = node.sub[-1].body if signs == [r"\in", "["] else node.sup
        if not last:
            continue
        end = last[0].name or last[0].text
        is_size = len(last) == 1 and (last[0].is_plain or re.fullmatch(r"[2-9]|[1-9]\d", end))
        is_size = is_size and (len(node.sub) <= 1 or signs in (["=", "1"], [r"\in", "["]))
        for index in [x.text for x in split(node.sub, ("=", r"\in"))[0] if x.name] or ["i"]:
            ends[index] = end if is_size and ends.get(index, end) == end else None
    if r"\dots" in (node.text for node in everything):  # the d of w₁x₁ + … + w_d x_d
        scripts = (node.sub[0].text for node in everything if node.name and len(node.sub) == 1)
        ends |= {size: size for size in scripts if size in letters.SIZES and size not in (*letters.INDICES, *ends)}
    return ends
