"""Limits and derivatives."""

from verify.kernel.calculus import derivatives, limits
from verify.kernel.calculus.equations import at
from verify.kernel.domains import meaning
from verify.kernel.rejection import require
from verify.kernel.rewriting import locate, rewrite
from verify.language.claims import Claim, Prose
from verify.language.sorts import REAL
from verify.language.terms import Term, fresh
from verify.operators import conditions
from verify.operators.logic import eq, ne
from verify.provers.calculus.facts import Facts
from verify.provers.calculus.formulas import formula, innermost, is_closed, local_formula, neat, one_branch
from verify.provers.calculus.identities.framework import (
    Rewriting,
    applied,
    by_theorem,
    identity,
    via,
)
from verify.provers.schemas import SAME_SIDES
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
        return Sketch(derivatives.derivative_of_formula, (y, local, near), (later(_carried_out), rest))

    return later(build)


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
    value = applied(derivatives.derivative_as_limit, term, with_constants(facts, term.args[0], *term.args[1:]))
    reason = Prose("The difference quotient has the same limit from both sides, so {0}.", eq(term, value))
    return Rewriting(value, reason, via(derivatives.derivative_as_limit))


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
