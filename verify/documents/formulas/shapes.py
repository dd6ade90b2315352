"""Which symbols are vectors and matrices, judging by transposes, norms, traces and bold type."""

import re
from dataclasses import replace
from itertools import pairwise

from verify.documents.formulas.drafts import ARRAYS, DISTRIBUTIONS, Draft
from verify.documents.formulas.symbols import is_operator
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


def with_transposes(row: Row) -> Row:
    """A^T is a transpose unless A is a usual number, and so is the prime in X'X."""
    found = []
    for node, following in pairwise((*row, sign(""))):
        power = [part.text for part in node.sup]
        before_factor = following.kind is Is.LETTER and not (node.call or following.call)
        node = node.mapped(with_transposes, subscript=False)
        if node.text == "1" and node.sub and not has_sign(nodes(node.sub), RELATIONS):
            node = replace(node, kind=Is.COMMAND, text=r"\mathbf{1}")
        if (
            power in (["T"], ["-", "T"])
            and node.kind is not Is.BINDER
            and node.text not in _USUALLY_SCALAR - {"c", "p"}
        ):
            if node.kind is not Is.NUMBER:
                node = replace(node, sup=(*node.sup[:-1], _TOP))
        elif node.marks == "'" and not power and (before_factor or node.kind is following.kind is Is.GROUP):
            node = replace(node, marks="", sup=(_TOP,))
        found.append(node)
    return tuple(found)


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
