"""Divergences as numbers: each is either ∞ or real."""

from collections.abc import Callable
from functools import partial

from verify import provers
from verify.kernel import logic, rewriting
from verify.kernel.domains import ends, meaning
from verify.kernel.instances import use_theorem
from verify.language.claims import Claim, Prose
from verify.language.sorts import is_scalar
from verify.language.terms import OPERATORS, Term
from verify.operators.arithmetic import INFINITY
from verify.operators.logic import FALSE, lt
from verify.provers.general.algebra import by_z3
from verify.provers.general.divergences.pairs import divergence_of, outermost
from verify.provers.general.methods import Method, attempted, method, routine
from verify.provers.lemmas.infinite import absorbing, at_infinity
from verify.provers.lemmas.side_conditions import chained
from verify.provers.lemmas.unknowns import is_arithmetic, with_unknowns
from verify.provers.sketches import AUTO, Sketch, quietly
from verify.provers.tactics import ASSUMED
from verify.runtime.budget import Budget


def _at_once(goal: Claim) -> Sketch | None:
    return provers.by(logic.absurd, goal, then=chained) if FALSE in goal.hypotheses else chained(goal)


def as_numbers(closer: Method, goal: Claim, budget: Budget) -> Sketch | None:
    """As an instance of a claim about real numbers, once each quantity that may be ∞ has been taken to be."""
    budget.spend(2)
    if found := _at_once(goal):
        return found
    rest = partial(as_numbers, closer, budget=budget)
    if spellings := _two_spellings(goal):
        return provers.by(rewriting.replace, goal, *spellings, then=rest)
    if infinite := _known_to_be_infinite(goal):
        single = [quantity for quantity in infinite if quantity.op != "add"]
        if single:
            return at_infinity(goal, single[-1], rest)
        # One term of an infinite sum is infinite.
        term = next((term for term in infinite[-1].args if ends(term, goal.hypotheses)), None)
        return absorbing(goal, _at_once) if term is None else _finite_or_not(term, goal, rest)
    if (general := with_unknowns(goal, is_arithmetic)) is None:
        return routine(goal, budget)
    claim, values = general
    quantity = next((value for _, value in values if value != INFINITY and ends(value, goal.hypotheses)), None)
    if quantity is not None:
        return _finite_or_not(quantity, goal, rest)
    if (proof := quietly(attempted(closer, claim, budget, 0.9))) is None:
        return None
    premises = proof, *(AUTO for _ in claim.hypotheses), ASSUMED
    return Sketch(use_theorem, general, premises, Prose("By algebra, {0}.", goal.statement))


def _two_spellings(goal: Claim) -> tuple[Term, Term] | None:
    """One quantity under two names of its bound symbols. ∞ is put only for a term as it is written."""
    first: dict[Term, Term] = {}
    for part in (part for whole in goal.parts for part in outermost(whole)):
        may_be_infinite = part.args and (OPERATORS[part.op].is_whole or part.op == "sum") and is_scalar(part.sort)
        if may_be_infinite and first.setdefault(meaning(part), part) != part:
            return part, first[meaning(part)]
    return None


def _finite_or_not(quantity: Term, goal: Claim, rest: Callable[[Claim], Sketch | None]) -> Sketch | None:
    end = INFINITY if 1 in (ends(quantity, goal.hypotheses) or ()) else -INFINITY
    short = lt(quantity, end) if end == INFINITY else lt(end, quantity)
    when_finite, when_infinite = logic.by_cases(goal, short).goals
    at_the_end = quietly(at_infinity(when_infinite, quantity, rest, end))
    if at_the_end is None or (within := rest(when_finite)) is None:
        return None
    remark = Prose("If {0} is infinite the claim is immediate, so let it be finite.", quantity)
    return Sketch(logic.by_cases, (short,), (within, at_the_end), remark)


@method(rank=92)
def by_naming_divergences(goal: Claim, budget: Budget) -> Sketch | None:
    """Algebra that names each divergence and each sum whole, whatever conditions their terms have."""
    is_of_this_kind = any(divergence_of(part) or part.op == "entropy_of" for part in outermost(goal.statement))
    if goal.statement.op == "and":
        return provers.by(logic.each_conjunct, goal, then=lambda part: as_numbers(by_z3, part, budget))
    return as_numbers(by_z3, goal, budget) if is_of_this_kind else None


@method(rank=11)
def by_an_infinite_quantity(goal: Claim, budget: Budget) -> Sketch | None:
    """Put ∞ for it, and carry that up to the comparisons."""
    quantities = _known_to_be_infinite(goal)
    is_written = any(INFINITY in outermost(side) for side in goal.statement.args if side != INFINITY)
    if not (quantities or is_written) or goal.statement.op in ("is_finite", "is_defined"):
        return None

    def rest(left: Claim) -> Sketch | None:
        return _at_once(left) or routine(left, budget)

    return at_infinity(goal, quantities[-1], rest) if quantities else absorbing(goal, rest)


def _known_to_be_infinite(goal: Claim) -> list[Term]:
    bounds = [fact.args[:: -1 if fact.op == "le" else 1] for fact in goal.hypotheses if fact.op in ("eq", "ge", "le")]
    bounds += [fact.args[::-1] for fact in goal.hypotheses if fact.op == "eq"]
    return [quantity for quantity, bound in bounds if bound == INFINITY and INFINITY not in outermost(quantity)]
