"""Notation that authors share but that the typed reader lacks, written out in terms that it has."""

from dataclasses import replace

from verify.documents.formulas.drafts import Draft
from verify.documents.formulas.grouping import COVARIANCE, EXPECTATION, VARIANCE, is_capital
from verify.documents.formulas.symbols import is_unit
from verify.documents.formulas.syntax import parse
from verify.documents.formulas.trees import (
    RELATIONS,
    SEPARATORS,
    Is,
    Node,
    Row,
    fraction,
    free_letters,
    group,
    has_sign,
    letters,
    rewritten,
    sign,
    split,
    substituted,
)

_DEVIATIONS = ("SD", "sd", "std", "Std")
_CORRELATIONS = ("Corr", "corr", "Cor", "cor", r"\rho")
_NORMAL_DENSITY = parse(r"\frac{1}{\sqrt{2 \pi v}} e^{-\frac{{(x - m)}^2}{2 v}}")


def without_shorthands(row: Row, draft: Draft) -> Row:
    def change(node: Node) -> Row | None:
        if is_unit(node):
            return ()
        if node.kind is Is.GROUP and "'" in node.marks and len(names := {x.name for x in free_letters(node.body)}) == 1:
            derivative = parse(rf"\frac{{d}}{{d {names.pop()}}}") * len(node.marks)
            return (group([*derivative, *rewritten((replace(node, marks=""),), change)]),)
        if not node.call or (written := _written_out(node, draft)) is None:
            return None
        return rewritten((group(written),) if len(written) > 1 else written, change)

    return rewritten(row, change)


def _written_out(node: Node, draft: Draft) -> Row | None:
    subject, *condition = split(node.argument, ["|"])
    parts = split(subject, [",", ";"])
    if node.text in (VARIANCE, COVARIANCE) and len(condition) == 1 and len(parts) == 1 + (node.text == COVARIANCE):
        return _conditional_covariance(parts[0], parts[-1], condition[0])
    if node.text in _DEVIATIONS and not has_sign(node.argument, [","]):
        return (_root(_operator(VARIANCE, node.argument)),)
    if node.text in _CORRELATIONS and len(parts) == 2 and not condition and any(map(is_capital, letters(subject))):
        spreads = (_operator(VARIANCE, part) for part in parts)
        return (fraction([_operator(COVARIANCE, subject)], [_root(*spreads)]),)
    arguments = split(node.argument, SEPARATORS)
    if node.text in (r"\mathcal{N}", "N", r"\Normal") and len(arguments) == 3 and has_sign(node.argument, [";", "|"]):
        return substituted(_NORMAL_DENSITY, dict(zip("xmv", arguments, strict=True)))
    if node.name == "B" and len(arguments) == 2 and not condition:
        draft.guesses.append("B was taken for the beta function")
        gamma = Node(Is.LETTER, r"\Gamma").calling
        return (fraction(map(gamma, arguments), [gamma((*arguments[0], sign("+"), *arguments[1]))]),)
    return None if condition or has_sign(subject, RELATIONS) else _entropy_of_numbers(node, parts, draft)


def _entropy_of_numbers(node: Node, parts: list[Row], draft: Draft) -> Row | None:
    """H(1/2, 1/4, 1/4), and the binary entropy under any of its names."""
    symbols = letters(node.argument)
    numbers = not any(is_capital(x) or x.call or draft.stated_sort(x) not in (None, "real") for x in symbols)
    if (
        node.text not in ("H", "h")
        or node.sup
        or node.marks
        or not numbers
        or any(x.text in "xyz" for x in symbols[1:])
    ):
        return None
    if len(parts) == 1 and node.name in ("h", "h_{2}", "H_{2}", "h_{b}"):
        draft.guesses += ["h was taken for the binary entropy"] * (node.name == "h")
        return (replace(node, text="H", sub=parse("b")),)
    if node.name == "H" and (len(parts) > 2 or (len(parts) == 2 and len({x.name for x in symbols}) < 2)):
        terms = ((sign("-"), group(part), _operator(r"\log", part)) for part in parts)
        return tuple(piece for term in terms for piece in term)
    return None


def _conditional_covariance(first: Row, second: Row, condition: Row) -> Row:
    def mean(*factors: Row) -> Node:
        return _operator(EXPECTATION, (*map(group, factors), sign("|"), *condition))

    return (mean(first, second), sign("-"), mean(first), mean(second))


def _operator(name: str, argument: Row) -> Node:
    return Node(Is.COMMAND, name).calling(argument)


def _root(*factors: Node) -> Node:
    return Node(Is.COMMAND, r"\sqrt", (factors,))
