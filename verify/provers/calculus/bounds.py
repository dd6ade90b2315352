"""Inequalities with a part that has no closed form: bounds on tails, and comparison with a telescoping sum."""

from collections.abc import Iterator
from contextlib import suppress

import sympy

from verify import provers
from verify.backends.symbolic import Unsupported, from_sympy
from verify.kernel.calculus.closing import ANALYTIC
from verify.kernel.calculus.integrals import by_quadrature
from verify.kernel.rejection import Rejected
from verify.kernel.rewriting import Path, renamed
from verify.language.claims import Claim
from verify.language.terms import Number, Term, substitute, walk
from verify.operators import conditions, expand
from verify.operators.arithmetic import INFINITY, ONE
from verify.operators.logic import TRUE, cases, eq, le
from verify.provers.calculus import estimates as rules
from verify.provers.calculus import tails
from verify.provers.calculus.evaluation import Evaluator
from verify.provers.calculus.facts import Facts
from verify.provers.calculus.formulas import is_closed, neat
from verify.provers.calculus.identities.framework import with_body
from verify.provers.calculus.suggestions import as_term, ask
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget, OutOfBudget


def prove(claim: Claim, budget: Budget) -> Sketch | None:
    if claim.statement.op not in ("le", "lt", "ge", "gt") or (path := next(_outermost(claim.statement), None)) is None:
        return None
    if found := provers.by(by_quadrature, claim):
        return found
    try:
        target, sense = rules.direction(claim.statement, path, Facts(claim.hypotheses))
    except (Rejected, Unsupported):
        return None
    target, other = renamed(target, (*claim.hypotheses, *claim.symbols)), claim.statement.args[1 - path[0]]
    if target.op in ("sup", "inf"):
        options = [(other,)] if (sense > 0) == (target.op == "sup") else _trial_points(target)
        return provers.first(_bound_extremum(claim, path, data, budget) for data in options)
    with suppress(Rejected, Unsupported):
        for body, guesses in _bodies(target, sense, other, Facts(claim.hypotheses), budget):
            with suppress(OutOfBudget):
                if found := _compared(claim, path, target, body, Evaluator(budget.share(0.75), guesses)):
                    return found
            budget.spend()
    return None


def _outermost(term: Term, path: Path = ()) -> Iterator[Path]:
    if term.op in ANALYTIC:
        yield path
    else:
        for i, arg in enumerate(term.args):
            yield from _outermost(arg, (*path, i))


def _bound_extremum(claim: Claim, path: Path, data: tuple[Term, ...], budget: Budget) -> Sketch | None:
    share = budget.share(0.5)
    with suppress(OutOfBudget, Unsupported):
        return provers.by(rules.bound_extremum, claim, path, *data, then=lambda goal: provers.prove(goal, share))
    return None


def _trial_points(target: Term) -> list[tuple[Term, ...]]:
    values = [Number(0), ONE, *(s for s in sorted(target.free, key=repr) if s.sort == target.args[0].sort)]
    return [(value,) * len(target.args[0].free) for value in values]


def _compared(claim: Claim, path: Path, target: Term, body: Term, evaluator: Evaluator) -> Sketch | None:
    value = evaluator.value(with_body(target, body), claim.hypotheses)
    if value is None or not is_closed(value.term):
        return None

    def then(goal: Claim) -> Sketch | None:
        if goal.statement == eq(with_body(target, body), value.term):
            return value.sketch
        if target.op == "average" and goal.hypotheses == claim.hypotheses:
            return _in_shares(goal, target, body, evaluator) or tails.prove_exponential_bound(goal, evaluator.budget)
        return provers.prove(goal, evaluator.budget)

    return provers.by(rules.compare_bodies, claim, path, body, value.term, then=then)


def _in_shares(goal: Claim, mean: Term, body: Term, evaluator: Evaluator) -> Sketch | None:
    """Each of two tails gets half of the bound."""
    if body.op != "add" or goal.statement.op != "le":
        return None
    values = [evaluator.value(with_body(mean, part), goal.hypotheses) for part in body.args]
    parts = [value.term for value in values if value]

    def then(share: Claim) -> Sketch | None:
        is_tail = share.statement.op == "le" and share.statement.args[0] in parts
        return (tails.prove_exponential_bound if is_tail else provers.prove)(share, evaluator.budget)

    return provers.by(rules.in_equal_shares, goal, *parts, then=then)


def _bodies(
    target: Term, sense: int, other: Term, facts: Facts, budget: Budget
) -> Iterator[tuple[Term, tuple[Term, ...]]]:
    """Bodies on the safe side of the target's, each with what it may telescope to."""
    if target.op == "average":
        yield from ((body, ()) for body in tails.majorants(target, other, facts, budget) if sense > 0)
        if expand(target.args[2]).op != "cases":
            yield from ((body, ()) for body in tails.tangents(target, facts, budget))
    roots = {part: (1 + part.args[0]) / 2 for part in walk(target.args[-1]) if part.op == "sqrt"}
    if sense > 0 and (roots := {root: line for root, line in roots.items() if target.args[0] in root.free}):
        yield substitute(target.args[-1], roots), ()  # a root lies below its tangent at 1
    if target.op in ("sum", "product"):
        yield from _telescoping(target, other, facts, budget)
    if target.op in ("sum", "integral", "product"):
        ends = (end for end in target.args[1:3] if is_closed(end))
        yield from ((substitute(target.args[3], {target.args[0]: end}), ()) for end in ends)
    yield Number(0), ()


def _telescoping(target: Term, other: Term, facts: Facts, budget: Budget) -> Iterator[tuple[Term, tuple[Term, ...]]]:
    """Induction on the upper end, and the integral test. The first few terms may be kept as they are."""
    k, low, high, body = target.args
    partials = [substitute(other, {n: k - from_sympy(facts.raw(high - n))}) for n in high.free if n in other.free]
    x = sympy.Dummy(positive=True)
    if target.op == "sum" and (area := ask(budget, sympy.integrate, facts.raw(body).subs(facts.raw(k), x), x)):
        shifted = (as_term(area.subs(x, facts.raw(k) + shift)) for shift in (0, 1, sympy.S.Half))
        partials += [partial for partial in shifted if partial is not None]
    for partial in filter(is_closed, partials):
        before = substitute(partial, {k: k - 1})
        step = partial - before if target.op == "sum" else partial / before
        if all(map(facts.holds, conditions(substitute(before, {k: low})))):
            yield step, (partial,)
        for kept in (0, 1, 9)[: 3 if high == INFINITY else 1]:
            yield cases(body, le(k, neat(facts.raw(low + kept), facts)), step, TRUE), (partial,)
