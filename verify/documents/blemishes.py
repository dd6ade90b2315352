"""Faults of form, which show without any values: a sum over one index of a term in another, and the like."""

from collections.abc import Iterator

from verify.documents.outcomes import Outcome, StepStatus
from verify.documents.questions import Question
from verify.documents.symbols import bound_by, parameters_of, symbol_list
from verify.notation.surface import Node, Row, names, nodes, split, surface_of

_INDICES = frozenset((*"ijklmnt", r"\ell"))
_RUNNING = frozenset((*"ijk", r"\ell"))
_SERIES = (r"\sum", r"\prod")


def blemish_in(question: Question) -> Outcome | None:
    """Only the right side is looked at, unless the step opens its chain, so that each is reported once."""
    sides = [question.right, *([question.left] if question.sides[:1] == (question.left,) else [])]
    fault = next((fault for side in sides for fault in _faults(surface_of(side), side, question, set())), None)
    fault = fault or _idle_parameter(question)
    return Outcome(StepStatus.SUSPECT, fault, question.statement) if fault else None


def _faults(row: Row, source: str, question: Question, bound: set[str]) -> Iterator[str]:
    for term in split(row, ("+", "-")):
        inner = set(bound)
        for at, node in enumerate(term):
            if node.text in _SERIES and (own := [x.name for x in bound_by(node)]):
                rest = row[row.index(node) + 1 :]
                yield from _of_a_series(node, own, term[at + 1 :], rest, source, question, inner)
                inner |= set(own)
            for part in (*node.args, node.argument, node.sup):
                yield from _faults(part, source, question, inner)


def _of_a_series(
    binder: Node, own: list[str], body: Row, rest: Row, source: str, question: Question, bound: set[str]
) -> Iterator[str]:
    word = "sum" if binder.text == r"\sum" else "product"
    start = split(binder.sub, ["="])
    if len(start) == 2 and [x.name for x in start[1]] == own:
        yield f"The {word} over {own[0]} starts at {own[0]} itself."
    if body and body[0].text == binder.text and [x.spelling for x in body[0].sub] == [x.spelling for x in binder.sub]:
        yield f"It takes the {word} over {own[0]} twice."
    if len(own) > 1 or _mentions(rest, own[0]):
        return
    elsewhere = {x.name for node in nodes(body) for x in bound_by(node)} | bound | _fixed_indices(question, source)
    elsewhere |= {x.name for x in names(binder.sup, subscripts=True)}
    loose = [x.name for y in nodes(body) for x in names(y.sub, subscripts=True) if y.name and x.name in _RUNNING]
    if other := next((name for name in loose if name not in elsewhere), None):
        yield f"The {word} runs over {own[0]}, but its terms have {other}, which nothing fixes, and no {own[0]}."


def _mentions(row: Row, name: str) -> bool:
    return bool(row) and any(
        token.text == name.partition("_")[0] for token in row[0].tokens[row[0].start : row[-1].stop]
    )


def _fixed_indices(question: Question, side: str) -> set[str]:
    """Those that are free in the head of the chain, or that the text has in hand."""
    heads = [other for other in (question.sides[0], question.sides[-1]) if other != side]
    free = set()
    for row in map(surface_of, heads):
        free |= {x.name for x in names(row, subscripts=True)} - {x.name for y in nodes(row) for x in bound_by(y)}
    return free | {name for fact in question.knowledge.in_force for name in fact.subjects}


def _idle_parameter(question: Question) -> str | None:
    """h(t) = sinc(f), where nothing else speaks of f."""
    head = symbol_list(question.left)
    if len(head) != 1 or question.sign != "=" or question.sides[:1] != (question.left,):
        return None
    parameters = [x.text for x in parameters_of(head[0])]
    body = names(surface_of(question.right), subscripts=True)
    strays = [x for x in body if x.text in question.strays and not x.call and x.text in "tuvwxyzf"]
    if len(parameters) == 1 and strays and not any(x.text == parameters[0] for x in body):
        return f"The left side is a function of {parameters[0]}, but the right side has {strays[0].text} and no {parameters[0]}."
    return None
