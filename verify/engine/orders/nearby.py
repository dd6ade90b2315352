"""What holds near a limit, for the search for proofs and for paths alike. Nothing here is trusted."""

import logging
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeAlias

from verify import provers
from verify.engine.orders.meaning import Approach
from verify.explain.proofs import Proof
from verify.kernel import logic
from verify.kernel.calculus import limits
from verify.kernel.calculus.closing import has_analytic_part, spelled_out
from verify.kernel.domains import domain
from verify.kernel.rejection import Rejected
from verify.kernel.theorem import Theorem
from verify.language.claims import Claim
from verify.language.sorts import INTEGER, REAL, Table, is_scalar
from verify.language.terms import OPERATORS, Symbol, Term, fresh, has, rebuild, substitute
from verify.notation.means import MEANS
from verify.operators import expand
from verify.operators.arithmetic import INFINITY, ONE, product_of, sum_of
from verify.operators.elementary import exp, log
from verify.operators.functions import is_general
from verify.operators.laws import FAMILIES
from verify.operators.logic import FALSE, TRUE, conjuncts, eq, le, lt
from verify.provers.general.arguments import Argument
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget, OutOfBudget

Prover: TypeAlias = Callable[[Claim, Budget], Proof | None]
Method: TypeAlias = Callable[[Claim, Budget], Sketch | None]
_LIMIT_WORK = 10
_LOG = logging.getLogger("verify.provers")


class Enclosure(NamedTuple):
    low: Term
    high: Term
    steps: Callable[[Argument], object] = lambda _: None  # they come before the bounds are shown

    def facts(self, quantity: Term) -> list[Term]:
        return [eq(quantity, self.low)] if self.low == self.high else [le(self.low, quantity), le(quantity, self.high)]


class Nearby:
    """The kernel's own account of limits, asked in advance. `facts` are those found to hold near the limit."""

    def __init__(self, approach: Approach, givens: Iterable[Term], budget: Budget) -> None:
        self.approach, self.givens, self.budget = approach, tuple(givens), budget
        self.fixed = tuple(fact for fact in self.givens if approach.x not in fact.free and not is_general(fact))
        self._names: dict[Term, Term] = {}
        self.facts: list[Term] = []
        self.vanishing: set[Term] = set()  # quantities that tend to 0 at no known rate
        # On a path, the random variables are formulas in at most one draw, which has a named law.
        self.is_explicit = False
        self.draw: tuple[Term | None, Term | None] = None, None

    @property
    def known(self) -> tuple[Term, ...]:
        return (*self.fixed, *self.approach.apart, *self.facts)

    def _ways(self) -> list[limits.Approach]:
        self.budget.spend(_LIMIT_WORK)
        # A variance or a norm, which the other letters fix. Its sign is a guess.
        known = (*self.fixed, *(lt(0, symbol) for symbol in self._names.values()))
        return [limits.Approach(x, point, side or 1, known) for x, point, side in self.approach.ways]

    def is_a_formula(self, term: Term) -> bool:
        """True if the letter that moves is in no mean, sum or member of a family."""
        return all(self.approach.x not in part.free for part in quantities(term))

    def _named(self, term: Term) -> Term:
        """With a symbol for each quantity that does not move."""
        for part in quantities(term):
            if self.approach.x not in part.free and part not in self._names:
                self._names[part] = fresh(f"u_{{{len(self._names) + 1}}}", REAL, *self.givens, self.approach.x)
        return substitute(term, self._names)

    def limits(self, term: Term) -> tuple[Term, ...] | None:
        """From each side."""
        term = substitute(term, dict.fromkeys(self.vanishing, 1 / log(self.approach.x)))  # a guess
        if self.approach.x not in term.free:
            return (term,) * len(self.approach.ways)
        with suppress(Rejected):
            if self.is_a_formula(term):
                named = self._named(term)
                values = {symbol: part for part, symbol in self._names.items()}
                return tuple(substitute(way.defined_limit(named), values) for way in self._ways())
        return None

    def holds(self, fact: Term) -> bool:
        """Whether a statement holds near the limit. If so it is kept, after the conditions that it needs."""
        if fact in self.known:
            return True
        if is_general(fact) or has_analytic_part(fact):
            return False
        try:
            if not all(way.eventually(fact) for way in self._ways()):
                return False
        except Rejected:
            return False
        self.enter_domain(fact)
        self.facts += conjuncts(fact)
        return True

    def seems(self, fact: Term) -> bool:
        """As `holds`; but a statement with quantities in it is only guessed at, and is not kept."""
        if not quantities(fact):
            return self.holds(fact)
        with suppress(Rejected):
            named = self._named(fact)
            return self.is_a_formula(fact) and all(way.eventually(named) for way in self._ways())
        return False

    def start(self) -> None:
        """Leave the first few values behind."""
        x, point, _ = self.approach
        if self.approach.is_endless:
            self.holds(le(3, x) if point == INFINITY else le(x, -3))
            for count in Claim(TRUE, self.fixed).symbols if point == INFINITY else ():
                if count.sort == INTEGER:  # such as the k of a binomial coefficient
                    self.holds(lt(count, x))
        else:
            self.holds(le(point - ONE / 2, x))
            self.holds(le(x, point + ONE / 2))

    def enter_domain(self, term: Term) -> None:
        for need in domain(term, self.known):
            if self.approach.x in need.free:
                self.holds(need)

    def closed(self, term: Term) -> Term:
        """With closed forms for its sums, integrals and means, if they are found."""
        if is_general(term) or has(term, "sum_over") or any(isinstance(arg.sort, Table) for arg in term.args):
            return term
        if not has_analytic_part(spelled_out(term)):
            return self._by_cases(expand(term)) if has(term, *FAMILIES, *MEANS) else term
        from verify.provers.calculus.evaluation import Evaluator

        with suppress(OutOfBudget, Rejected):
            if value := Evaluator(self.budget.share(0.3)).value(spelled_out(term), self.known):
                return self._by_cases(value.term)
        return term

    def _by_cases(self, term: Term) -> Term:
        """With the case that applies near the limit, where that is seen."""
        term = rebuild(term, map(self._by_cases, term.args)) if has(term, "cases") else term
        if term.op == "cases" and self.holds(term.args[1]):
            return term.args[0]
        return term


def quantities(term: Term) -> list[Term]:
    """The largest parts that are numbers, but no formula in numbers."""
    if not term.args:
        return []
    has_numbers = term.op in ("cases", "indicator") or all(is_scalar(arg.sort) for arg in term.args)
    is_formula = has_numbers and not OPERATORS[term.op].scope and term.op not in MEANS
    if is_scalar(term.sort) and not is_formula:
        return [term]
    return list(dict.fromkeys(quantity for arg in term.args for quantity in quantities(arg)))


def is_endless(value: Term) -> bool:
    return value in (INFINITY, -INFINITY)


def solved_for(r: Symbol, side: Term, target: Term) -> Term | None:
    """The r at which a formula, in which it occurs once, has a given value."""
    if side == r:
        return target
    (place,) = (i for i, arg in enumerate(side.args) if r in arg.free)
    inner, others = side.args[place], [arg for i, arg in enumerate(side.args) if i != place]
    match side.op, place:
        case "add", _:
            return solved_for(r, inner, target - sum_of(others))
        case "neg", _:
            return solved_for(r, inner, -target)
        case "mul", _:
            return solved_for(r, inner, target / product_of(others))
        case "div", _:
            return solved_for(r, inner, others[0] / target if place else target * others[0])
        case "exp" | "log", _:
            return solved_for(r, inner, log(target) if side.op == "exp" else exp(target))
        case "pow", _:
            return solved_for(r, inner, log(target) / log(others[0]) if place else target ** (1 / others[0]))
        case "sqrt", _:
            return solved_for(r, inner, target**2)
    return None


def theorems_of(claims: Sequence[Claim], budget: Budget, *methods: Method) -> tuple[Theorem, ...] | None:
    """One for each claim, by the first of the methods that finds it, or else by the usual provers."""
    theorems = []
    for claim in claims:
        tries = (provers.attempt(provers.theorem_of, claim, budget, 0.7, method) for method in (*methods, _plainly))
        if (theorem := next(filter(None, tries), None)) is None:
            _LOG.debug("no proof was found of %s", claim.statement)
            return None
        theorems.append(theorem)
    return tuple(theorems)


def _plainly(goal: Claim, budget: Budget) -> Sketch | None:
    """A statement about numbers is first tried without the givens about anything else."""
    plain = tuple(fact for fact in goal.hypotheses if not is_general(fact) and not has_analytic_part(fact))
    if plain != goal.hypotheses and not is_general(goal.statement) and goal.statement != FALSE:
        found = provers.by(
            logic.weaken, goal, plain, then=lambda part: provers.attempt(provers.prove, part, budget, 0.4)
        )
        if found:
            return found
    return provers.prove(goal, budget)
