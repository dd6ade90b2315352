"""The check behind a `refuted` at a point with no closed form, such as a root of eˣ = x².

A continuous gap that changes sign between two points vanishes between them. There its two sides are equal, and all else
lies in the balls that hold both points.
"""

import numpy as np

from verify.backends import scalars
from verify.backends.balls import Balls, precise_balls
from verify.backends.evaluation import Array, Evaluator, Unevaluable, each
from verify.kernel.scope import could_be_captured
from verify.kernel.witness import (
    _SEAL,
    EFFORTS,
    Counterexample,
    Point,
    facts_of_sorts,
    has_a_value_for_each,
    opened,
    requirements,
    sizes_at,
    unknowns,
)
from verify.language.claims import Claim
from verify.language.sorts import REAL, Kind, Table, is_scalar
from verify.language.terms import Symbol, Term, has
from verify.operators import expand
from verify.operators.arithmetic import is_finite
from verify.operators.logic import not_
from verify.operators.tables import CHANNELS, DISTRIBUTIONS

_MAY_JUMP = ("floor", "rank", "average", "derivative", "gradient", "hessian")


class _Continuous(Balls):
    """A finite value is that of a term which is continuous on the balls, if it has none of _MAY_JUMP."""

    def value(self, term: Term) -> Array:
        found = super().value(term)
        return each(_unless_it_leaps, found) if term.args and is_scalar(term.sort) else found

    def branch(self, test: Term, if_true: Array, if_false: Array) -> Array:
        return Evaluator.branch(self, test, if_true, if_false)

    def analyse(self, term: Term) -> Array:
        raise Unevaluable("it may not be continuous")


class _Tied(Balls):
    """The truth of statements at a point in the balls at which these two sides are equal."""

    sides: frozenset[Term]

    def compare(self, relation: Term) -> Array:
        if self._outer is None and relation.op in ("eq", "le", "lt") and frozenset(relation.args) == self.sides:
            return np.full((1,) * 4, -1.0 if relation.op == "lt" else 1.0)
        return super().compare(relation)


def has_convex_values(x: Symbol) -> bool:
    """Whether all that lies between two values of its sort is one too."""
    if isinstance(x.sort, Table):
        return x.sort.value == REAL and x.sort.kind in (Kind.FUNCTION, *DISTRIBUTIONS, *CHANNELS)
    return x.sort == REAL


def judge_crossing(claim: Claim, start: Point, end: Point, tie: Term) -> Counterexample | None:
    """The counterexample between two points at which the equation `tie` holds, if that can be shown to be one."""
    body, tie = opened(claim), expand(tie)
    if any(map(could_be_captured, body.parts)) or tie.op != "eq" or not is_scalar(tie.args[0].sort):
        return None
    if not has_a_value_for_each(body, start) or not has_a_value_for_each(body, end):
        return None
    start, end = ({x: point[x] for x in unknowns(body)} for point in (start, end))
    moving = [x for x in start if start[x] != end[x]]
    if not all(map(has_convex_values, moving)) or has(tie, *_MAY_JUMP):
        return None
    sizes, gap = sizes_at(body, start), expand(tie.args[0] - tie.args[1])
    ends = [{x: value for x, value in point.items() if x not in sizes} for point in (start, end)]
    with precise_balls(ends[0], sizes, *EFFORTS[0]) as first, precise_balls(ends[1], sizes, *EFFORTS[0]) as last:
        if not all(balls.value(fact).item() > 0 for balls in (first, last) for fact in facts_of_sorts(ends[0])):
            return None
        values = {x: first.value(x) for x in ends[0]}
        values |= {x: each(_between, first.value(x), last.value(x)) for x in moving}
        is_continuous = _Continuous(values, sizes).value(expand(is_finite(gap))).item() > 0
        if not is_continuous or {scalars.sign(balls.value(gap).item()) for balls in (first, last)} != {-1, 1}:
            return None
        there = _Tied(values, sizes)
        there.sides = frozenset(tie.args)
        needs = (expand(not_(body.statement)), *requirements(body))
        if not all(there.value(need).item() > 0 for need in needs):
            return None
    return Counterexample(_SEAL, claim, tuple(start.items()), EFFORTS[0], crossing=(tuple(end.items()), tie))


def _unless_it_leaps(x: scalars.Scalar) -> scalars.Scalar:
    """What runs from a number to ∞ may do so in one step, as ∞ · t does at t = 0."""
    is_unbounded = isinstance(x, scalars.Span) and any(isinstance(end, float) for end in scalars.ends(x))
    return scalars.UNKNOWN if is_unbounded else x


def _between(a: scalars.Scalar, b: scalars.Scalar) -> scalars.Scalar:
    return a if scalars.sign(scalars.gap(a, b)) == 0 else scalars.hull(a, b)
