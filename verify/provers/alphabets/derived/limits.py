"""Steps for vanishing masses and infinite divergences."""

from collections.abc import Callable
from contextlib import suppress

from verify.explain.sums import sentence
from verify.kernel import infinities, logic
from verify.kernel.domains import finite
from verify.kernel.rejection import require
from verify.kernel.signs import NeedsCase
from verify.kernel.sums import rules
from verify.kernel.sums.lowering import (
    is_divergence,
    letters_in,
    lowered,
    masses_of,
    outside_binders,
    rewritten,
)
from verify.kernel.sums.smoothing import Path, by_smoothing, positive_laws, positive_masses
from verify.language.claims import Claim, Prose
from verify.language.terms import Symbol, Term, canonical, substitute, walk
from verify.operators import conditions
from verify.operators.arithmetic import INFINITY, weighted_log
from verify.operators.collections import series
from verify.operators.elementary import log
from verify.operators.logic import FALSE, TRUE, cases, conjuncts, ge, gt, lt
from verify.operators.tables import dominated, for_every, total
from verify.provers.alphabets.algebra.forms import forms_of
from verify.provers.alphabets.derived.building import (
    Change,
    finished,
    having,
    proved,
    rewriting,
    routine,
    step,
)
from verify.provers.alphabets.derived.inequalities import by_signs, obligations
from verify.provers.alphabets.shapes import reachable
from verify.provers.sketches import Plan, Sketch, tactic
from verify.provers.tactics import ASSUMED
from verify.runtime.budget import Budget

_PRODUCTS = ("mul", "div", "weighted_log")


def _finite_sum(divergence: Term) -> Term:
    """Its value when the second law is positive; for relative entropy, whenever the second dominates the first."""
    point, p, q = masses_of(divergence)
    if divergence.op == "renyi":
        order = divergence.args[0]
        return log(total(point, p**order * q ** (1 - order))) / (order - 1)
    return total(point, weighted_log(p, p / q) if divergence.op == "kl" else (p - q) ** 2 / q)


def as_sums(statement: Term) -> tuple[Term, list[Term]]:
    """The statement with finite sums for its divergences, and the masses that must be positive for that."""
    reached = (part for part in reachable(statement) if is_divergence(part))
    return rewritten(statement, _as_sum), [need for part in reached for need in positive_masses(part)]


def _as_sum(term: Term) -> Term:
    return _finite_sum(term) if is_divergence(term) else term


def finiteness(term: Term) -> list[Term]:
    """What makes a term finite in all its parts, so that it is defined wherever its conditions hold."""
    require(finite(as_sums(lowered(term))[0]), "this may be infinite")
    divergences = filter(is_divergence, walk(lowered(term)))
    return [for_every(letters_in(part), lowered(dominated(*part.args[-2:]))) for part in divergences]


def _granting(goal: Claim, needs: list[Term]) -> tuple[Claim, ...]:
    """Each need in turn, which those after it may use, and then the goal."""
    goals: list[Claim] = []
    for need in dict.fromkeys(part for whole in needs for part in (*map(lowered, conditions(whole)), whole)):
        goals += obligations(goal, [need])
        goal = goal.assuming(need)
    return (*goals, goal)


@tactic
def finite_divergences(goal: Claim, part: Term) -> Plan:
    """Write out the divergences in the statement or in a hypothesis, whose second laws are positive."""
    require(part in goal.parts, "this is no part of the claim")
    written, needs = as_sums(part)
    *goals, granted = _granting(goal, needs + list(map(lowered, conditions(written))))
    statement, *hypotheses = (written if other == part else other for other in granted.parts)

    def build(_: Budget, *premises: Sketch) -> Sketch:
        shown = dict(proved(goals, premises))
        facts = ((fact, shown.get(fact) or step(by_signs)) for fact in granted.hypotheses[len(goal.hypotheses) :])
        replaced = rewriting(goal, [goal.parts.index(part)], _as_sum, routine(), premises[-1])
        return having(facts, replaced)

    return Plan((*goals, Claim(statement, tuple(hypotheses))), build)


@tactic
def by_continuity(goal: Claim, weights: tuple[Symbol, ...] = ()) -> Plan:
    """Suppose that the laws are positive and the weights off their bounds 0 and 1, and write out the divergences."""
    smoothed = positive_laws(goal.statement)
    require(bool(smoothed or weights), "there is nothing to smooth")
    forms, path = forms_of(goal), Path(frozenset({*smoothed, *weights}), goal.hypotheses)
    margins = tuple(side for t in weights for side in (t, 1 - t) if forms.evident(lowered(ge(side, 0))))
    kept: tuple[Term, ...] = ()
    (near,) = by_smoothing(goal, weights, margins, kept).goals
    for fact in filter(path.moves, goal.hypotheses):
        if path.keeps(fact) and not obligations(near, conditions(substitute(fact, smoothed))):
            kept += (fact,)
            (near,) = by_smoothing(goal, weights, margins, kept).goals
    supposed = ["every mass of {0} is positive"] * bool(smoothed) + ["{1} is not at a bound"] * bool(weights)
    laws = series(*sorted(smoothed, key=repr))
    prose = Prose(f"By continuity, we may suppose that {' and that '.join(supposed)}.", laws, series(*weights))

    def build(_: Budget, *premises: Sketch) -> Sketch:
        return step(
            by_smoothing, weights, margins, kept, then=[step(finite_divergences, near.statement, then=premises)]
        )

    return Plan(finite_divergences(near, near.statement).goals, build, lambda: prose)


@tactic
def finite_or_infinite(goal: Claim, divergence: Term) -> Plan:
    """Two cases: the second law dominates the first and the divergence is a finite sum, or it is infinite."""
    require(divergence.op in ("kl", "chi2") and is_divergence(divergence), "this is not a divergence of tables")
    require(not letters_in(divergence), "the divergence depends on a letter")
    point, p, q = masses_of(divergence)
    require(finite(p) and finite(q), "the masses may be infinite")
    ratio = total(point, cases((p - q) ** 2 / q, gt(q, 0), 0, TRUE))
    whole = _finite_sum(divergence) if divergence.op == "kl" else ratio

    def being(value: Term) -> Change:
        return lambda part: value if canonical(part) == canonical(divergence) else part

    def where(value: Term) -> Claim:
        statement, *hypotheses = (rewritten(part, being(value)) for part in goal.parts)
        return Claim(statement, tuple(hypotheses))

    domination, masses = lowered(dominated(*divergence.args)), [for_every(point, ge(mass, 0)) for mass in (p, q)]
    when_infinite, absorbing = _absorbed(where(INFINITY))
    settled = when_infinite.statement == TRUE or FALSE in when_infinite.hypotheses
    sides = obligations(goal, map(lowered, conditions(divergence)))
    goals = (*sides, *[when_infinite] * (not settled), where(whole).assuming(domination, *masses))

    def build(_: Budget, *premises: Sketch) -> Sketch:
        every = range(len(goal.parts))
        trivial = ASSUMED if when_infinite.statement == TRUE else step(logic.absurd, then=[ASSUMED])
        infinite = absorbing(trivial if settled else premises[-2])
        infinite = rewriting(goal, every, being(INFINITY), finished(rules.undominated), infinite)
        summed = rewriting(goal, every, being(whole), routine(domination, *masses), premises[-1])
        facts = [*proved(sides, premises), *((mass, routine()) for mass in masses)]
        return having(facts, step(logic.by_cases, domination, then=(summed, infinite)))

    nothing = "If {0} is infinite there is nothing to prove, so let it be finite."
    return Plan(goals, build, lambda: sentence(nothing if settled else "{0} is infinite or finite.", divergence))


def _absorbed(goal: Claim) -> tuple[Claim, Callable[[Sketch], Sketch]]:
    """The goal with its arithmetic on ±∞ done as far as signs allow, and the way from a proof of that."""
    products = (part for whole in goal.parts for part in outside_binders(whole) if part.op in _PRODUCTS)
    factors = (arg for part in products if INFINITY in walk(part) for arg in part.args if arg.free and finite(arg))
    facts = [sign for factor in factors for sign in (gt(factor, 0), lt(factor, 0)) if forms_of(goal).evident(sign)]
    signed = goal.assuming(*facts)
    if not _is_absorbed(goal.statement, signed):
        return goal, lambda then: then
    kept = tuple(fact for fact in signed.hypotheses if _is_absorbed(fact, signed))
    (reduced,) = infinities.absorb_infinities(Claim(goal.statement, kept)).goals

    def absorbing(then: Sketch) -> Sketch:
        rest = step(logic.weaken, kept, then=[step(infinities.absorb_infinities, then=[then])])
        return having(((fact, step(by_signs)) for fact in facts), rest)

    parts = (part for fact in reduced.hypotheses for part in conjuncts(fact))
    return Claim(reduced.statement).assuming(*parts), absorbing


def _is_absorbed(part: Term, goal: Claim) -> bool:
    with suppress(NeedsCase):
        infinities.absorbed(part, goal.hypotheses)
        return True
    return False
