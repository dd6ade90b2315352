"""Which symbols are vectors and matrices, judging by transposes, norms, traces and bold type."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

from verify.documents.formulas.drafts import ARRAYS, DISTRIBUTIONS, Draft
from verify.documents.formulas.symbols import is_operator
from verify.documents.formulas.syntax import BIG_OPERATORS
from verify.documents.formulas.trees import RELATIONS, Is, Node, Row, has_sign, letters, nodes, sign

_USUALLY_SCALAR = {
    *"cdeijkmnpqstNT",
    *(rf"\{x}" for x in ["alpha", "gamma", "delta", "eta", "lambda", "pi", "rho", "sigma", "tau"]),
}
_MATRIX_LETTER = re.compile(
    r"(?:\\(?:hat|tilde|bar)\{)?(?:[A-HJ-MO-SU-Z]|\\(?:Sigma|Lambda|Omega|Phi|Psi|Gamma|Theta))\}?"
)
_OF_MATRICES = {r"\det", r"\logdet", r"\Tr", r"\tr", r"\trace", r"\succ", r"\succeq", r"\prec", r"\preceq", r"\rank"}
_TOP = Node(Is.COMMAND, r"\top")


def with_transposes(row: Row, powers: frozenset[Node]) -> Row:
    """A^T is a transpose unless A is a usual number or one of `powers`, and so is the prime in X'X."""
    found = []
    for node, following in pairwise((*row, sign(""))):
        transposed = _may_be_transposed(node) and _base(node) not in powers
        before_factor = following.kind is Is.LETTER and not (node.call or following.call)
        node = node.mapped(lambda inner: with_transposes(inner, powers), subscript=False)
        if node.text == "1" and node.sub and not has_sign(nodes(node.sub), RELATIONS):
            node = replace(node, kind=Is.COMMAND, text=r"\mathbf{1}")
        if transposed:
            node = replace(node, sup=(*node.sup[:-1], _TOP))
        elif node.marks == "'" and not node.sup and (before_factor or node.kind is following.kind is Is.GROUP):
            node = replace(node, marks="", sup=(_TOP,))
        found.append(node)
    return tuple(found)


def powers_of_t(row: Row, doubt: Callable[[str], None]) -> frozenset[Node]:
    """Where T is a number, as at the end of a sum: the bases for which ^T is a power, like β^T beside β^t."""
    everything = nodes(row)
    marked = [node for node in everything if _may_be_transposed(node)]
    if sum(x.text == "T" for x in letters(row, subscripts=True)) <= len(marked):
        return frozenset()
    raised = {_base(node) for node in everything if letters(node.sup) and node not in marked}
    others = {_base(node) for node in marked} - raised
    rows = (row, *(inner for node in everything for inner in (*node.args, node.argument)))
    products = [(a, b) for inner in rows for a, b in pairwise(inner) if b.kind in (Is.LETTER, Is.GROUP)]
    unraised = [node for node in marked if _base(node) in others]
    multiplied = any(a in unraised or (b in unraised and _base(b) == a) for a, b in products)  # x^T y, x x^T
    arrays = [x for x in letters(unraised) if x.call or x.bold or _MATRIX_LETTER.fullmatch(x.text)]
    if multiplied or arrays:
        return frozenset(raised)
    if others:
        doubt("^T may be a transpose or a power")
    return frozenset(raised | others)


def _base(node: Node) -> Node:
    return replace(node, sup=(), call=None)


def _may_be_transposed(node: Node) -> bool:
    """Not if T ends a range, as in Σ_{t=1}^T, [F]_0^T and (x_t)_{t=1}^T."""
    if [part.text for part in node.sup] not in (["T"], ["-", "T"]) or node.kind in (Is.NUMBER, Is.SIGN):
        return False
    if node.kind is Is.GROUP:
        return not (node.sub and (node.text != "(" or has_sign(node.sub, ["="])))
    return node.text not in (*BIG_OPERATORS, r"\max", r"\min", *_USUALLY_SCALAR - {"c", "p"})


def _is_transposed(node: Node) -> bool:
    return _TOP in node.sup


def _is_norm(node: Node) -> bool:
    return node.kind is Is.GROUP and (node.text == r"\|" or (node.text == r"\langle" and has_sign(node.body, [","])))


def find_arrays(draft: Draft, eager: bool) -> None:
    """With `eager`, in a step about arrays every letter that is not usually a number is an array."""
    for node in letters(draft.sides):
        for name in (node.name, node.text):
            if draft.stated.get(name) in ARRAYS:
                draft.sorts.setdefault(name, draft.stated[name])
    everything = list(draft.nodes())
    symbols = [node for node in everything if node.kind is Is.LETTER and not (node.call or is_operator(node))]
    identity = any(node.name == "I" for node in symbols) and any(node.sup[:1] == (sign("-"),) for node in everything)
    algebra = identity or any(_is_transposed(node) or node.text in _OF_MATRICES for node in everything)
    norms = [] if draft.having(*DISTRIBUTIONS) else list(filter(_is_norm, everything))
    if not (algebra or norms or draft.having(*ARRAYS)):
        return
    bound = {name for node in everything if node.text in (r"\sum", r"\prod", r"\int") for name in node.bound}
    symbols = [x for x in symbols if x.name not in bound and x.text != "I" and not draft.stated_sort(x)]
    symbols = [x for x in symbols if draft.sorts.get(x.text) not in ARRAYS and not x.text.startswith(r"\math")]
    whole = {x.text for x in symbols if not x.sub}
    vectors = {x.name for x in symbols if _is_transposed(x) or x.bold or (eager and x.text not in _USUALLY_SCALAR)}
    for node in (*norms, *(node for node in everything if node.kind is Is.GROUP and _is_transposed(node))):
        vectors |= {x.name for x in letters(node.body) if x.text not in _USUALLY_SCALAR}
    for row in (*draft.rows, *(arg for node in everything for arg in (*node.args, node.argument))):
        vectors |= {b.name for a, b in pairwise(row) if _is_transposed(a) and b.text not in _USUALLY_SCALAR}
    for x in symbols:
        if x.sub and x.text in whole and not _is_transposed(x) and _is_entry(x):
            continue
        if _MATRIX_LETTER.fullmatch(x.text) and (algebra or x.name in vectors):
            draft.sorts.setdefault(x.name, "square matrix")
        elif x.name in vectors:
            draft.sorts.setdefault(x.name, "vector")


def _is_entry(node: Node) -> bool:
    return all(part.text in (*"ijk", ",") for part in nodes(node.sub))
