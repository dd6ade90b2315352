"""Limits and derivatives."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from verify.kernel.calculus import limits
from verify.kernel.calculus.equations import at
from verify.kernel.derivatives import smooth
from verify.kernel.domains import finite, meaning
from verify.kernel.polynomials import polynomial_term
from verify.kernel.rejection import Rejected, require
from verify.kernel.rewriting import locate, rewrite
from verify.kernel.ring import factored
from verify.language.claims import Claim, Prose
from verify.language.sorts import REAL
from verify.language.terms import Symbol, Term, fresh, walk
from verify.operators import conditions, expand
from verify.operators.arithmetic import ZERO, difference, sum_of
from verify.operators.elementary import log
from verify.operators.logic import eq, lt, ne
from verify.provers.calculus.facts import Facts
from verify.provers.calculus.formulas import formula, innermost, is_closed, local_formula, neat, one_branch
from verify.provers.calculus.identities.framework import (
    Rewriting,
    by_theorem,
    identity,
    via,
)
from verify.provers.schemas import SAME_SIDES, applying
from verify.provers.sketches import AUTO, Sketch, later
from verify.runtime.budget import Budget


def with_constants(facts: Facts, x: Term, *terms: Term) -> Facts:
    """The facts, and that whatever in the terms is free of x is defined, which becomes a need."""
    needs = [condition for term in terms for condition in conditions(term) if x not in condition.free]
    facts.need(*needs)
    return facts.assuming(*(need for need in needs if not facts.holds(need)))


def limit_value(body: Term, x: Term, point: Term, side: int, facts: Facts) -> Term:
    """The limit from one side, finite or not."""
    return limits.Approach(x, point, side, with_constants(facts, x, point, body).hypotheses).limit(body)


def plain(value: Term, facts: Facts) -> Term:
    return neat(formula(value, facts), facts) if is_closed(value) else value


@identity
def take_limit(term: Term, facts: Facts, sides: tuple[int, ...]) -> Rewriting:
    require(term.op == "limit", "this is not a limit")
    x, point, _, body = term.args
    known = with_constants(facts, x, point, body)
    reduction = limits.limit_by_expansion(Claim(eq(term, term), known.hypotheses), sides)
    for agree in (need.statement for need in reduction.needs):
        require(is_closed(agree) and not facts.holds(ne(*agree.args)), "the one-sided limits differ")
        facts.need(agree)
    value = plain(reduction.goals[0].statement.args[0], facts)
    return Rewriting(
        value, Prose("Expanding near the point, {0}.", eq(term, value)), via(limits.limit_by_expansion, sides)
    )


@identity
def differentiate(term: Term, facts: Facts) -> Rewriting:
    require(term.op == "derivative", "this is not a derivative")
    value = neat(formula(term, facts), facts)
    return Rewriting(value, Prose("Differentiating, {0}.", eq(term, value)), lambda rest, _: _by_formula(rest))


def _by_formula(rest: Sketch) -> Sketch:
    """Prove f′(a) = v through the one formula that f has near a."""

    def build(goal: Claim, _: Budget) -> Sketch:
        x, body, point = goal.statement.args[0].args
        y = fresh(repr(x), REAL, *goal.parts, *goal.symbols)
        local, near = local_formula(at(body, x, y), y, point, Facts(goal.hypotheses))

        def side(goal: Claim) -> Sketch:
            return later(_carried_out) if goal.statement == eq(at(body, x, y), local) else AUTO

        values = {"x": y, "p": point, "g": at(body, x, y), "G": local, "W": local + _smooth_where(near)}
        return applying("derivative_of_formula", rest, side, **values)

    return later(build)


def _smooth_where(facts: Iterable[Term]) -> Term:
    """A formula that is smooth just where some comparisons hold, each of them a < b or a ≠ b."""
    return sum_of(log(difference(*fact.args)) if fact.op == "lt" else 1 / difference(*fact.args) for fact in facts)


def _carried_out(goal: Claim, _: Budget) -> Sketch:
    """Prove f = g, where g is f with its cases chosen and its derivatives carried out."""
    left, right = goal.statement.args
    path = next(innermost(left), None)
    if path is None:
        return SAME_SIDES if meaning(left) == meaning(right) else AUTO
    if not path:
        return _by_formula(AUTO)
    part, known = locate(left, path, goal.hypotheses, *goal.symbols)
    value = one_branch(part, Facts(known), frozenset())
    return Sketch(rewrite, (0, (0, *path), value), (_by_formula(AUTO), later(_carried_out)))


@identity
def difference_quotient(term: Term, facts: Facts) -> Rewriting:
    """The definition, for a point where two formulas meet."""
    require(term.op == "derivative", "this is not a derivative")
    x, body, point = term.args
    known = with_constants(facts, x, body, point)
    h = fresh("h", REAL, body, *Claim(term, known.hypotheses).symbols)
    quotient = (at(body, x, point + h) - at(body, x, point)) / h
    value, other = (limits.Approach(h, ZERO, side, known.hypotheses).defined_limit(quotient) for side in (1, -1))
    require(finite(value) and finite(other), "the difference quotient grows without bound")
    known.need(*conditions(term), eq(value, other))
    reason = Prose("The difference quotient has the same limit from both sides, so {0}.", eq(term, value))
    function = at(body, x, h)
    near = _smooth_where([lt((h - point) ** 2, 1), *_strict_at(point, h, conditions(function), known)])
    values = {"x": h, "p": point, "G": function, "W": near, "s": value}
    return Rewriting(value, reason, lambda rest, _: applying("derivative_as_limit", rest, **values))


def _strict_at(point: Term, x: Symbol, statements: Iterable[Term], facts: Facts) -> Iterator[Term]:
    """The signs that the comparisons in some statements, or their factors, have at a point and so near it."""
    parts = (part for statement in statements for part in walk(expand(statement)))
    for gap in (difference(*part.args) for part in parts if part.op in ("le", "lt", "ne") and x in part.free):
        factors: list[Term] = []
        with suppress(Rejected):
            factors += (polynomial_term(factor) for factor, _ in factored(gap, facts.region).factors)
        for strict in (fact for u in (gap, *factors) if x in u.free for fact in (lt(0, u), lt(u, 0))):
            with suppress(Rejected):
                if all(facts.holds(at(need, x, point)) for need in smooth(_smooth_where([strict]), x)):
                    yield strict


@identity
def variable_ends(term: Term, facts: Facts) -> Rewriting:
    require(term.op == "derivative" and term.args[1].op == "integral", "this is not the slope of an integral")
    y, integral, point = term.args
    t, low, high, body = integral.args
    require(y not in body.free - {t}, "the integrand moves")
    x = fresh("t", REAL, *Claim(term, facts.hypotheses).symbols)
    ends = {"G": at(low, y, x), "H": at(high, y, x)}
    slope, proof = by_theorem("moving_ends", term, facts, x=x, p=point, F=at(body, t, x), **ends)
    value = plain(slope, facts)
    reason = Prose("By the fundamental theorem of calculus, {0}.", eq(term, value))
    return Rewriting(value, reason, proof)
