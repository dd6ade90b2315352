"""The deviations of a sum of uncorrelated terms, by its mean square: Chebyshev's inequality and Jensen's."""

from collections.abc import Iterator
from functools import partial

from verify.kernel import logic, order
from verify.kernel.domains import ABOVE, ends, finite
from verify.language.claims import Claim
from verify.language.terms import Number, Term, has, substitute, walk
from verify.operators.any_law import OMEGA, is_mean, mean, moment_norm
from verify.operators.arithmetic import INFINITY, ONE
from verify.operators.functions import function_of
from verify.operators.logic import TRUE, le, negation
from verify.operators.matrices import vector_norm
from verify.provers.general.algebra import algebra, facts_about
from verify.provers.general.arguments import Argument
from verify.provers.general.families.spans import span_of
from verify.provers.general.independence.variances import has_uncorrelated_terms, sample_sum
from verify.provers.general.means.bounds import AtAnOutcome
from verify.provers.general.means.reasons import by_entry
from verify.provers.general.methods import method, prove, routine
from verify.provers.general.universals import Fact
from verify.provers.general.unknowns import opened
from verify.provers.lemmas.infinite import at_infinity
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget

_TWO = Number(2)
_ORDERS = ("le", "lt", "ge", "gt")


def _random(term: Term) -> Term:
    return function_of(OMEGA, term)


def _square(size: Term) -> Term:
    return (size.args[0] if size.op == "abs" else size) ** 2


def _has_an_uncorrelated_sum(body: Term, goal: Claim) -> bool:
    spans = (sample_sum(part, OMEGA, goal) for part in walk(body) if part.op == "sum")
    return any(span and has_uncorrelated_terms(span, OMEGA, goal) for span in spans)


def _below_infinity(bound: Term, goal: Claim, budget: Budget) -> Sketch | None:
    return at_infinity(goal, bound, lambda left: routine(left, budget))


@method(rank=30, share=0.4)
def by_the_mean_square(goal: Claim, budget: Budget) -> Sketch | None:
    """P(T ≥ t) ≤ p if E T² ≤ p t², and E T ≤ b if E T² ≤ b²."""
    if goal.statement.op not in ("le", "ge") or not has(goal.statement, "sum"):
        return None
    _, low, high = order.link_of(opened(goal.statement))
    term, bound = (low, high) if is_mean(low) else (high, 1 - low)
    if not is_mean(term) or has(bound, "exp"):
        return None
    body, argument = substitute(term.args[2], {term.args[0]: OMEGA}), Argument(goal, budget)
    is_by_sizes = has(bound, "abs", "vector_norm") and not has(bound, "pow")
    if (is_by_sizes and has(bound, "average")) or not _has_an_uncorrelated_sum(body, goal):
        return None
    if term is low and not finite(bound, goal.hypotheses) and ends(bound, goal.hypotheses) == ABOVE:
        argument.step(logic.by_cases, le(INFINITY, bound), by=partial(_below_infinity, bound))
    if body.op == "indicator" and body.args[0].op in _ORDERS:
        event = body.args[0] if term is low else negation(body.args[0])
        level, size = event.args if event.op in ("le", "lt") else event.args[::-1]
        if OMEGA in level.free:
            return None
        argument.have(le(mean(_square(size)), bound * level**2), prove, None)
        argument.use("chance_le_of_mean_square", A=_random(event), X=_random(_square(size)), t=level, p=bound)
        if term is high:
            argument.use("chances_of_opposites", quiet=True, A=_random(body.args[0]), B=_random(event))
    elif term is low and body.op in ("abs", "vector_norm", "sqrt"):
        argument.have(le(mean(_square(body)), bound**2), prove, None)
        argument.use("mean_le_of_mean_square", X=_random(body), Y=_random(_square(body)), b=bound)
    else:
        return None
    return argument.finish()


@method(rank=30, share=0.8)
def by_the_second_moment(goal: Claim, budget: Budget) -> Sketch | None:
    """Lyapunov's inequality sets any norm of a sum against that in L², which is known."""
    if goal.statement.op not in ("le", "ge") or not has(goal.statement, "sum"):
        return None
    _, low, high = order.link_of(goal.statement)
    norm = low if low.op == "moment_norm" else high
    if norm.op != "moment_norm" or norm.args[1] == _TWO:
        return None
    outcome, p, body = norm.args
    body, argument = substitute(body, {outcome: OMEGA}), Argument(goal, budget)
    if not _has_an_uncorrelated_sum(body, goal):
        return None
    square = mean(body**2)
    argument.have(le(square, high**2) if norm is low else le(low**2, square), prove, None)
    middle = moment_norm(OMEGA, _TWO, body)
    argument.have(le(middle, high) if norm is low else le(low, middle))
    argument.use("lyapunov", X=_random(body), p=p if norm is low else _TWO, q=_TWO if norm is low else p)
    return argument.finish()


@facts_about
def about_a_spread(leaf: Term, goal: Claim) -> Iterator[Term | Fact]:
    """E ‖X − E X‖² ≤ E ‖X‖²."""
    body = substitute(leaf.args[2], {leaf.args[0]: OMEGA}) if is_mean(leaf) else leaf
    if not is_mean(leaf) or body.op != "pow" or (norm := body.args[0]).op != "vector_norm":
        return
    match norm.args[0].op, norm.args[0].args:
        case "add", (x, shift) if (
            shift.op == "neg" and OMEGA not in shift.free and norm.args[1] == body.args[1] == _TWO
        ):
            larger = mean(vector_norm(x, _TWO) ** 2)
            reason = by_entry(le(leaf, larger), "spread_le_mean_square", X=_random(x), m=shift.args[0])
            yield Fact(reason.fact, reason.__call__)
            _, radius = AtAnOutcome(goal.showing(TRUE), OMEGA, x).ends(vector_norm(x, _TWO))
            yield from [] if radius is None else [le(larger, radius**2)]


@method(rank=9)
def by_the_triangle_inequality(goal: Claim, budget: Budget) -> Sketch | None:
    """‖Σ xᵢ‖ ≤ Σ ‖xᵢ‖, and what follows by routine."""
    if goal.statement.op != "le" or not has(goal.statement.args[1], "sum"):
        return None
    norm = low.args[0] if (low := goal.statement.args[0]).op == "abs" else low
    if norm.op != "vector_norm":
        return None
    if norm.args[1] != _TWO or (span := span_of(norm.args[0])) is None or span.low != ONE:
        return None
    argument = Argument(goal, budget)
    argument.use("length_of_sum_le", x=function_of(span.index, span.body), n=span.high)
    return argument.finish(algebra)
