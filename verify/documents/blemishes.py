"""Faults of form, which show without any values: a sum over one index of a term in another, and the like."""

from collections.abc import Iterator
from itertools import pairwise

from verify.documents.outcomes import Outcome, StepStatus
from verify.documents.questions import Question
from verify.notation.mentions import bound_by, parameters_of, symbol_list, text_of
from verify.notation.surface import Node, Row, names, nodes, split, surface_of

_RUNNING = frozenset((*"ijk", r"\ell"))
_VARIABLES = frozenset("ftuvwxyz")
_SERIES = {r"\sum": "sum", r"\prod": "product"}
_SHORTEST_REPEAT = 8  # tokens. Nobody repeats so long a term on purpose, where 2 would do


def blemish_in(question: Question) -> Outcome | None:
    """Only the right side is looked at, unless the step opens its chain, so that each is reported once."""
    opens = question.sides[:1] == (question.left,)
    sides = [question.right, question.left] if opens else [question.right]
    faults = (fault for side in sides for fault in _faults(surface_of(side), side, _fixed(question, side)))
    fault = next(faults, None) or (_idle_parameter(question) if opens else None)
    return Outcome(StepStatus.SUSPECT, fault, question.statement) if fault else None


def _faults(row: Row, source: str, fixed: set[str]) -> Iterator[str]:
    yield from _repeats(row, source)
    for term in split(row, ("+", "-")):
        for at, node in enumerate(term):
            if node.text in _SERIES and bound_by(node):
                yield from _of_a_series(node, term[at + 1 :], row[row.index(node) + 1 :], fixed)
            fixed = fixed | {x.name for x in bound_by(node)}
            for part in (*node.args, node.argument, node.sup):
                yield from _faults(part, source, fixed)


def _repeats(row: Row, source: str) -> Iterator[str]:
    """A bracket that holds just x − x, or a side that is one long term twice."""
    for node in row:
        parts = split(node.body, ["-"]) if node.text in (r"\|", r"\lVert") else []
        if len(parts) == 2 and parts[0] and _spelling(parts[0]) == _spelling(parts[1]):
            yield f"It takes the norm of {text_of(node.body, source)}, which is 0."
    terms = split(row, ["+"])
    is_twice = len(terms) == 2 and len(_spelling(terms[0])) >= _SHORTEST_REPEAT
    if (
        is_twice
        and _spelling(terms[0]) == _spelling(terms[1])
        and any(node.text in ("|", r"\mid") for node in nodes(row))
    ):
        yield f"It adds {text_of(terms[0], source)} to itself, where another case would be expected."


def _spelling(row: Row) -> list[str]:
    return [token for node in row for token in node.spelling]


def _of_a_series(binder: Node, body: Row, rest: Row, fixed: set[str]) -> Iterator[str]:
    word, (index, *others) = _SERIES[binder.text], [x.name for x in bound_by(binder)]
    if [_spelling(part) for part in split(binder.sub, ["="])] == [[index], [index]]:
        yield f"The {word} over {index} starts at {index} itself."
    if body and body[0].text == binder.text and _spelling(body[0].sub) == _spelling(binder.sub):
        yield f"It takes the {word} over {index} twice."
    if others or bound_by(binder)[0].text in _spelling(rest):
        return
    fixed = fixed | {x.name for node in nodes(body) for x in bound_by(node)} | {x.name for x in names(binder.sup)}
    fixed |= {x.name for x in names(binder.sub)}
    subscripts = (x.name for member in names(body) for x in names(member.sub, subscripts=True))
    if other := next((name for name in subscripts if name in _RUNNING - fixed), None):
        yield f"The {word} runs over {index}, but its terms have no {index}. They have {other}, which nothing fixes."


def _fixed(question: Question, side: str) -> set[str]:
    """The indices that are free at an end of the chain, or that the text has in hand."""
    fixed = {name for fact in question.knowledge.in_force for name in fact.subjects}
    for row in (surface_of(end) for end in (question.sides[0], question.sides[-1]) if end != side):
        fixed |= {x.name for x in names(row, subscripts=True)} - {x.name for y in nodes(row) for x in bound_by(y)}
    return fixed


def _idle_parameter(question: Question) -> str | None:
    """h(t) = sinc(f), where the sides have no letter in common."""
    head = symbol_list(question.left)
    parameters = parameters_of(head[0]) if len(head) == 1 and question.sign == "=" else []
    row = surface_of(question.right)
    bound = {x.name for node in nodes(row) for x in bound_by(node)}
    bound |= {x.name for d, x in pairwise(nodes(row)) if d.text == r"\dd"}
    letters = {x.name for x in names(row, subscripts=True) if not x.call and x.name not in (*bound, "e", r"\pi")}
    if len(parameters) == len(letters) == 1 and {parameters[0].name, *letters} <= _VARIABLES:
        (x,), (y,) = parameters, letters
        return None if x.name == y else f"The left side is a function of {x.name}, but the right side is one of {y}."
    return None
