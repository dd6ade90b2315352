"""Which symbols are random variables, judging by the entropies, expectations and probabilities that they stand in."""

from dataclasses import replace

from verify.documents.formulas.drafts import DISTRIBUTIONS, DRAWN, RANDOM, TABLE, Draft
from verify.documents.formulas.grouping import COVARIANCE, EXPECTATION, PROBABILITY, VARIANCE, is_capital
from verify.documents.formulas.laws import law_of
from verify.documents.formulas.masses import outcome_of, variable_of
from verify.documents.formulas.symbols import is_operator
from verify.documents.formulas.syntax import parse
from verify.documents.formulas.trees import (
    RELATIONS,
    SEPARATORS,
    UNKNOWN,
    Is,
    Node,
    Row,
    free_letters,
    has_sign,
    joined,
    letter,
    letters,
    nodes,
    rewritten,
    show,
    sign,
    split,
    unknown,
    unwrapped,
)

AVERAGES = (EXPECTATION, VARIANCE, COVARIANCE)
_USUALLY_RANDOM = (*"xyzuw", r"\epsilon", r"\xi", r"\bar{x}", r"\bar{y}")
_CALLED_BY_THE_READER = (*"HID", r"\Gamma", r"\Phi", r"\phi")


def is_entropy(node: Node) -> bool:
    """H or I of random variables, as opposed to a binary entropy, a divergence or a Fisher information."""
    if node.name not in ("H", "I") or not node.call or node.sup or has_sign(node.argument, [r"\|"]):
        return False
    capitals = [x for x in letters(node.argument) if is_capital(x) and (x.text not in "PQ" or len(node.argument) > 1)]
    return bool(capitals) and (node.name == "H" or has_sign(node.argument, (";", ",", ":")))


def is_chance(node: Node) -> bool:
    return (node.text in (*AVERAGES, PROBABILITY) and bool(node.call)) or is_entropy(node)


def find_entropies(draft: Draft) -> None:
    """The arguments of H and I are variables. H(g(X)) and H(X + Y) are entropies of some function of them."""

    def variables(part: Row) -> Row:
        part = unwrapped(part)
        if has_sign(part, [","]):
            return joined(map(variables, split(part, [","])), ",")
        factors = [node for node in nodes(part) if node.text not in ("(", "{", r"\cdot")]
        if all(node.is_plain for node in factors):
            draft.sorts |= {node.name: RANDOM for node in factors if draft.sorts.get(node.name) != DRAWN}
            return joined([(node,) for node in factors], ",")
        return (_function_of(part, [x for x in letters(part) if is_capital(x) and not x.call], draft),)

    def change(node: Node) -> list[Node] | None:
        if not is_entropy(node):
            return None
        if has_sign(node.argument, RELATIONS) or any(x.text.islower() and x.is_plain for x in node.argument[-1:]):
            return [_entropy_at_outcome(node, draft)]
        if any(draft.sorts.get(x.name) in DISTRIBUTIONS for x in letters(node.argument)):
            return [node]
        if any(not x.call and x.text in ("P", "p") for x in letters(node.argument)):
            return [node]
        separators = [part for part in node.argument if part.kind is Is.SIGN and part.text in (";", "|", ":")]
        parts = [variables(part) for part in split(node.argument, (";", "|", ":"))]
        rest = (piece for pair in zip(separators, parts[1:], strict=True) for piece in (pair[0], *pair[1]))
        return [node.calling((*parts[0], *rest))]

    draft.rewrite(change)
    for row in draft.rows[2:]:
        if has_sign(row, [r"\perp"]) or len(split(row, [r"\to"])) > 2:
            draft.sorts |= {x.name: RANDOM for x in letters(row) if x.name not in draft.sorts}


def _function_of(part: Row, arguments: list[Node], draft: Draft) -> Node:
    variable = draft.name_for(show(part))
    draft.sorts |= {x.name: RANDOM for x in (variable, *arguments)}
    conditions = any(is_entropy(node) or has_sign(node.argument, ["|"]) for node in nodes(draft.sides))
    if arguments and conditions:
        draft.givens.append(rf"H({variable.name} \mid {', '.join(dict.fromkeys(x.name for x in arguments))}) = 0")
    return variable


def _entropy_at_outcome(node: Node, draft: Draft) -> Node:
    """H(X | Y = y) is -Σ_x p(x | y) log p(x | y)."""
    subject, *given = split(node.argument, ["|"])
    point = split(given[0], ["="])[-1] if len(given) == 1 and not has_sign(given[0], [","]) else ()
    if node.name != "H" or len(subject) != 1 or not subject[0].is_plain or len(point) != 1 or not point[0].is_plain:
        return unknown(node)
    if len(given[0]) > 1 and variable_of(point[0]) != given[0][0]:
        return unknown(node)
    x = outcome_of(subject[0])
    mass = letter("p").calling((x, sign("|"), *point))
    draft.sorts[subject[0].name] = RANDOM
    body = (mass, Node(Is.COMMAND, r"\log").calling([mass]))
    return Node(Is.GROUP, "(", ((sign("-"), Node(Is.BINDER, r"\sum", (body,), sub=(x,), bound=(x.name,))),), ")")


def without_common_parameter(draft: Draft) -> None:
    """E_θ and P_θ are E and P, if θ is the same throughout. Otherwise they are under laws that are not known."""

    def parameter(node: Node) -> Row:
        named = has_sign(node.sub, [r"\sim"]) or any(x.name in draft.sorts for x in letters(node.sub))
        own = {x.name for x in letters(node.sub)} <= {x.name for x in letters(node.argument) if is_capital(x)}
        return () if named or (own and letters(node.sub)) or not is_chance(node) else node.sub

    if any(parameters := {parameter(node) for node in nodes(draft.sides) if is_chance(node)}):

        def change(node: Node) -> list[Node] | None:
            if not parameter(node):
                return None
            return list(rewritten((replace(node, sub=()),), change)) if len(parameters) == 1 else [unknown(node)]

        draft.rewrite(change)


def find_random_variables(draft: Draft) -> None:
    """Something under each expectation is random, but nothing that also stands outside every one."""
    outside = {node.name for node in _outside_averages(draft.sides)}
    conditioned = any(node.text == EXPECTATION and has_sign(node.argument, ["|"]) for node in draft.nodes())
    for node in letters(draft.sides):
        if draft.stated_sort(node) == RANDOM and not node.call:
            draft.sorts.setdefault(node.name, RANDOM)
    operators = [node for node in _known_parts(draft) if node.text in (*AVERAGES, PROBABILITY) and node.call]
    bound = {name for node in draft.nodes() for name in node.bound}
    for node in sorted(operators, key=lambda node: len(letters(node.argument))):
        if law_of(split(node.sub, [r"\sim"])[-1]) or any(x.name in draft.having(*DISTRIBUTIONS) for x in node.sub):
            continue
        if node.text == PROBABILITY and not has_sign(nodes(node.argument), RELATIONS):
            continue
        for part in split(node.argument, ["|", ","] if node.text in AVERAGES else ["|"]):
            symbols = [x for x in letters(part) if not (x.call or is_operator(x) or x.text.startswith(r"\math"))]
            stems = {parse(name)[0].text for name in draft.having(RANDOM, DRAWN)}
            open_ = [x for x in symbols if x.name not in {*draft.sorts, *bound} and not draft.stated_sort(x)]
            inside = [x for x in open_ if x.name not in outside or (conditioned and x.text in "XYZ")]
            likely = [x for x in inside if is_capital(x) or x.text in stems or x.text.startswith(r"\hat")]
            likely += [x for x in inside if x.text == r"\epsilon" and node.text in AVERAGES]
            if not likely and not any(draft.sorts.get(x.name) in (RANDOM, DRAWN) for x in symbols):
                likely = [x for x in inside if x.text in _USUALLY_RANDOM] or inside[:1]
                draft.guesses += [f"{x.name} was taken for a random variable" for x in likely]
            draft.sorts |= {x.name: RANDOM for x in likely}
    draft.rewrite(lambda node: _with_functions_as_variables(node, draft, bound))


def _known_parts(draft: Draft) -> list[Node]:
    found: list[Node] = []

    def note(node: Node) -> list[Node] | None:
        found.append(node)
        return [node] if node.text == UNKNOWN else None

    for row in draft.rows:
        rewritten(row, note)
    return found


def _outside_averages(row: Row) -> list[Node]:
    return free_letters(rewritten(row, lambda node: [] if is_chance(node) or node.text == UNKNOWN else None))


def _with_functions_as_variables(node: Node, draft: Draft, bound: set[str]) -> list[Node] | None:
    """Under an expectation, g(X) is one more random variable."""
    if node.text == UNKNOWN:
        return [node]
    if node.kind not in (Is.LETTER, Is.WORDS) or not node.call or node.text in _CALLED_BY_THE_READER:
        return None
    free = _outside_averages(node.argument)
    random = [x for x in free if draft.sorts.get(x.name) in (RANDOM, DRAWN) and not x.call]
    if not random or draft.sorts.get(node.name) in (TABLE, *DISTRIBUTIONS) or {x.name for x in free} & bound:
        return None
    if has_sign(node.argument, SEPARATORS - {",", ";"}) and node.text not in ("p", "f"):
        return None
    draft.sorts |= {x.name: RANDOM for x in random}
    return [_function_of((node,), random, draft)]
