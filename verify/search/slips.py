"""The small edit that mends a false step. Each is a guess at what its author meant, which held at some points."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from verify.language.claims import Claim
from verify.language.terms import Number, Term, canonical
from verify.operators.arithmetic import ONE, ZERO, sum_of
from verify.search.edits import Editor
from verify.search.edits import Kind as Kind
from verify.search.edits import Slip as Slip
from verify.search.generic import Points
from verify.search.relations import SIGNS, other_relations

_OTHER_RELATIONS = {"lt": "eq le gt ge", "gt": "eq ge lt le", "le": "ge", "ge": "le", "eq": "le ge"}
_OTHER_RELATIONS |= {"preceq": "succeq", "succeq": "preceq", "prec": "preceq succ", "succ": "succeq prec"}
_ROUTINE = frozenset({"add", "neg", "mul", "matmul", "and", "or"})
_MOST_CANDIDATES = 900
_EFFORT = 7_000_000  # entries, for all the candidates of one step; twice as many where they take quadratures


@lru_cache(maxsize=1 << 12)
def _outline(term: Term) -> object:
    """The same for terms that differ only in order and grouping. Taking a minus sign into a bracket is a step."""
    if term.op == "pow" and term.args[1] == Number(2):
        return _outline(term.args[0] * term.args[0])
    if term.op not in _ROUTINE:
        return (term.op, *map(_outline, term.args)) if term.args else term
    parts, stack = [], [(term, False)]
    while stack:
        part, is_negated = stack.pop()
        if part.op == "neg" and term.op in ("add", "neg"):
            stack.append((part.args[0], not is_negated))
        elif part.op == term.op and not is_negated:
            stack += [(arg, is_negated) for arg in part.args]
        elif not (term.op == "mul" and part == ONE):
            parts.append((_outline(part), is_negated))
    if len(parts) == 1 and not parts[0][1]:
        return parts[0][0]
    return (term.op.replace("neg", "add"), *(parts if term.op == "matmul" else sorted(parts, key=hash)))


def _relations(statement: Term) -> Iterator[Slip]:
    changes = {old: tuple(new.split()) for old, new in _OTHER_RELATIONS.items()}
    return (
        Slip(changed, edit, Kind.RELATION, statement, changed) for edit, changed in other_relations(statement, changes)
    )


def _says_nothing(statement: Term) -> bool:
    """Nobody writes a = a: a step that is one edit from that uses a fact that we lack, as E[X²] = E[X] does."""
    if statement.op not in SIGNS:
        return False
    left, right = statement.args
    if right == ZERO and left.op == "add" and left.args[-1].op == "neg":
        left, right = sum_of(left.args[:-1]), left.args[-1].args[0]
    return _outline(canonical(left)) == _outline(canonical(right))


def slips(claim: Claim, points: Points, kinds: Collection[Kind] = tuple(Kind)) -> Iterator[Slip]:
    """The edits at one place after which the statement holds at the points, the most usual kinds first.

    Those that hold only within narrower ranges come after the others. The work is bounded.
    """
    editor, seen = Editor(claim, points), {claim.statement}
    fewest = 0.9 * points.test(claim.statement).count
    last = points.effort + _EFFORT * (1 + points.is_dear)
    doubtful = []

    def affordable() -> Iterator[Slip]:
        yield from islice(_relations(claim.statement), claim.statement.op in ("lt", "gt"))  # > where = holds
        for slip in islice(editor.candidates(kinds), _MOST_CANDIDATES):
            if points.effort > last:
                break
            yield slip
        yield from _relations(claim.statement) if Kind.RELATION in kinds else ()

    for slip in affordable():
        if slip.statement not in seen and points.may_hold(slip.statement) and not _says_nothing(slip.statement):
            showing = points.test(slip.statement)
            # An edit can make an inequality true by leaving it undefined wherever it failed.
            if showing.holds and (slip.statement.op == "eq" or showing.count >= fewest):
                yield slip
            elif showing.differs and slip.kind is not Kind.RELATION:
                doubtful.append(slip)
        seen.add(slip.statement)
    for slip in doubtful[:3]:
        if within := points.test(slip.statement).within:
            yield replace(slip, within=within)
