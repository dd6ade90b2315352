"""Formulas between which a quantity with no closed form lies, and proofs that go through them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

from verify import provers
from verify.engine.orders.nearby import Enclosure, Nearby, quantities
from verify.engine.orders.samples import bounds_of_a_mixture, bounds_of_a_sample, under_a_law
from verify.kernel import logic, rewriting
from verify.kernel.calculus.closing import ANALYTIC
from verify.kernel.instances import use_theorem
from verify.kernel.rejection import Rejected
from verify.language.claims import Claim, Prose
from verify.language.sorts import REAL, Table, is_scalar
from verify.language.terms import Term, fresh, has, size, substitute, walk
from verify.operators import conditions
from verify.operators.arithmetic import INFINITY, ONE, ZERO, is_finite, rational, sqrt
from verify.operators.calculus import integral
from verify.operators.functions import is_general
from verify.operators.logic import eq, lt
from verify.provers.general.arguments import Argument
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget
from verify.search import Depth, search

_LONGEST_CONDITION = 7  # longer ones are about the bounds, and only slow the proof of an enclosure


Enclosures = dict[Term, Enclosure]


def in_closed_form(term: Term, nearby: Nearby) -> Term:
    return substitute(term, {part: nearby.closed(part) for part in quantities(term)})


def enclosures(term: Term, nearby: Nearby) -> Iterator[Enclosures]:
    """Ways to enclose all of its quantities. The bounds are guesses until a proof shows them."""
    parts = [part for part in quantities(term) if nearby.approach.x in part.free or nearby.is_explicit]
    options = [_enclosures(part, nearby) for part in parts]
    for choice in zip(options[0], strict=True) if len(parts) == 1 else product(*options):
        yield dict(zip(parts, choice, strict=True))


def corners(term: Term, found: Enclosures) -> list[Term]:
    """The term at each choice of ends. For a statement, what makes it hold between them."""
    ends = product(*(dict.fromkeys((pair.low, pair.high)) for pair in found.values()))
    values = [dict(zip(found, row, strict=True)) for row in ends]
    large = term.args[0 if term.op == "gt" else 1] if term.op in ("lt", "gt") else term
    if term.op in ("lt", "gt") and large.op == "abs" and len(values) > 1:  # a size may vanish between the ends
        signs = [lt(0, substitute(large.args[0], values[0]) * substitute(large.args[0], row)) for row in values[1:]]
        return [*signs, *(substitute(term, row) for row in values)]
    return [substitute(term, row) for row in values]


def _enclosures(quantity: Term, nearby: Nearby) -> Iterator[Enclosure]:
    if is_general(quantity):
        yield from _of_any_law(quantity, nearby)
    elif quantity.op == "sum" and INFINITY not in quantity.args:
        yield from _by_an_integral(quantity, nearby)
    elif _is_a_divergence(quantity):
        yield from bounds_of_a_mixture(quantity)
    elif quantity.op not in ANALYTIC:
        yield from _of_explicit_matrices(quantity, nearby)


def _of_any_law(quantity: Term, nearby: Nearby) -> Iterator[Enclosure]:
    if not nearby.is_explicit:
        yield from bounds_of_a_sample(quantity, nearby)
    elif not is_general(value := nearby.closed(under_a_law(quantity, *nearby.draw))):
        yield Enclosure(ZERO if has(quantity, "psi1_norm", "psi2_norm") else value, value)


def _by_an_integral(total: Term, nearby: Nearby) -> Iterator[Enclosure]:
    """A monotone sum exceeds the integral between its ends by a number between its first term and its last."""
    k, low, high, body = total.args
    t = fresh("t", REAL, total)
    nearby.holds(lt(low, high))
    area = nearby.closed(integral(t, low, high, substitute(body, {k: t})))
    first, last = (substitute(body, {k: end}) for end in (low, high))
    for small, large in ((first, last), (last, first)):
        if not quantities(area) and nearby.holds(lt(small, large)):
            yield Enclosure(area + small, area + large)


def _of_explicit_matrices(quantity: Term, nearby: Nearby) -> Iterator[Enclosure]:
    """A norm or a trace of 𝟙 or of I is a power of their size."""
    m = nearby.approach.x
    if quantity.free != {m}:
        return
    orders = (part.args[1] for part in walk(quantity) if part.op == "vector_norm" and rational(part.args[1]))
    for value in (ONE, sqrt(m), m, *(m ** (1 / order) for order in orders)):
        claim = Claim(eq(quantity, value), nearby.known)
        findings = provers.attempt(search, claim, nearby.budget, 0.2, 0, Depth.GLANCE)
        if findings and not findings.counterexample:
            yield Enclosure(value, value)
            return


@dataclass(frozen=True)
class Through:
    """A prover that shows the enclosures, and then names their quantities, and any other terms that are in the way."""

    found: Enclosures
    named: Sequence[Term] = ()

    def __call__(self, goal: Claim, budget: Budget) -> Sketch | None:
        present = [term for term in (*self.found, *self.named) if any(term in walk(part) for part in goal.parts)]
        argument = Argument(goal, budget)
        try:
            if not any(map(is_general, goal.parts)):
                argument.step(logic.weaken, tuple(fact for fact in goal.hypotheses if fact.op != "forall"))
            for quantity in (quantity for quantity in self.found if quantity in present):
                low, high, steps = self.found[quantity]
                for constant in (part for part in walk(low + high) if _is_a_divergence(part)):
                    argument.can(argument.have, is_finite(constant))
                steps(argument)
                for fact in self.found[quantity].facts(quantity):
                    argument.have(fact, partial(_shown, goal, quantity), None)
            if any(map(is_general, goal.parts)) or not present:
                for quantity, (low, high, _) in self.found.items():
                    if low == high and quantity in present:
                        argument.step(rewriting.replace, quantity, low)
                return argument.finish(provers.prove)
            symbols = [fresh(f"u_{{{i + 1}}}", REAL, *goal.symbols) for i in range(len(present))]
            names = dict(zip(present, symbols, strict=True))
            statement, *known = (substitute(part, names) for part in argument.goal.parts)
            claim = Claim(statement, tuple(known)).assuming(*conditions(statement))
            argument.step(use_theorem, claim, tuple(zip(symbols, present, strict=True)), by=provers.prove)
            return argument.finish(provers.prove)
        except Rejected:
            return None


def with_divergences_named(goal: Claim, budget: Budget) -> Sketch | None:
    """In a limit, one that does not move is only a number."""
    parts = walk(goal.statement) if has(goal.statement, "limit") else ()
    named = [part for part in parts if _is_a_divergence(part) and part.free <= goal.statement.free]
    return Through({}, named)(goal, budget) if named and not any(map(is_general, goal.parts)) else None


def _is_a_divergence(term: Term) -> bool:
    return is_scalar(term.sort) and bool(term.args) and all(isinstance(arg.sort, Table) for arg in term.args)


def _shown(start: Claim, quantity: Term, goal: Claim, budget: Budget) -> Sketch | None:
    """Without the first hypotheses that speak of the quantity, since these may be what is to be refuted."""

    def helps(fact: Term) -> bool:
        if is_general(fact) and not is_general(goal.statement):
            return False
        if fact not in start.hypotheses or fact.op == "is_finite":
            return True
        is_plain = fact.op != "implies" and not has(fact, "or")
        return is_plain and (is_general(fact) or size(fact) <= _LONGEST_CONDITION) and quantity not in walk(fact)

    found = provers.by(
        logic.weaken, goal, tuple(filter(helps, goal.hypotheses)), then=partial(provers.prove, budget=budget)
    )
    return found and replace(found, remark=Prose("First, {0}.", goal.statement))
