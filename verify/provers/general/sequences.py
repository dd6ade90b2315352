"""Limits of sequences that are no formulas: sums and products of limits, the squeeze, Cesàro means, entropy rates.

A lemma takes a sequence that is defined at every integer, so each is read at max(k, 1).
"""

from collections.abc import Iterator
from itertools import product

from verify import provers
from verify.kernel import rewriting
from verify.kernel.calculus.limits import Approach
from verify.kernel.domains import meaning
from verify.kernel.rejection import Rejected
from verify.language.claims import Claim
from verify.language.sorts import INTEGER
from verify.language.terms import Term, fresh, has, size, substitute, walk
from verify.operators.any_law import OMEGA, is_mean
from verify.operators.arithmetic import INFINITY, ONE, ZERO, is_finite, max_, product_of, sum_of
from verify.operators.calculus import limit
from verify.operators.elementary import normal_cdf
from verify.operators.functions import for_each, function_of, is_general, is_sequence_limit
from verify.operators.logic import eq, forall, le
from verify.provers.general.arguments import Argument
from verify.provers.general.independence.normal_approximation import standardised
from verify.provers.general.information.forms import ENTROPIES
from verify.provers.general.methods import method, prove
from verify.provers.general.tails.forms import affine, body_of, is_a_sample_sum, tidy, written_out
from verify.provers.general.tails.knowledge import facts_on, gaps_of
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget


@method(rank=8, share=0.9)
def by_the_laws_of_limits(goal: Claim, budget: Budget) -> Sketch | None:
    if not has(goal.statement, "limit") or _innermost(goal.statement) is None:
        return None
    found = _Limits(argument := Argument(goal, budget))
    while (term := _innermost(argument.goal.statement)) is not None:
        argument.step(rewriting.replace, term, found.show(term))
    return argument.finish(prove)


def _innermost(statement: Term) -> Term | None:
    closed = (part for part in walk(statement) if is_sequence_limit(part) and part.free <= statement.free)
    return min(closed, key=size, default=None)


class _Limits:
    """Each method returns the limit of a term in k, once it has shown that."""

    def __init__(self, argument: Argument) -> None:
        self.argument = argument
        self.k = fresh("k", INTEGER, *argument.goal.parts)
        self._falling: dict[Term, Term] = {}
        self._open: list[Term] = []

    def show(self, term: Term) -> Term:
        for fact in self.argument.goal.hypotheses:
            if fact.op == "eq" and meaning(fact.args[0]) == meaning(term) and not has(fact.args[1], "limit"):
                return fact.args[1]
        written = substitute(term.args[3], {term.args[0]: self.k})
        body = written_out(substitute(written, {max_(self.k, 1): self.k}))
        value, a = self.of(body), self._sequence(body)
        values = {"a": a, "b": a, "c": function_of(self.k, written), "L": value, "M": value}
        self.argument.use("limit_of_combination", _at_an_index, True, **values, u=ONE, v=ZERO, w=ZERO)
        self.argument.have(eq(term, value))
        return value

    def _sequence(self, term: Term) -> Term:
        return function_of(self.k, substitute(term, {self.k: max_(self.k, 1)}))

    def _statement(self, term: Term, value: Term) -> Term:
        return eq(limit(self.k, INFINITY, 0, self._sequence(term).args[1]), value)

    def of(self, term: Term) -> Term:
        self.argument.budget.spend(2)
        if term in self._open:
            raise Rejected("this limit leads back to itself")
        self._open.append(term)
        try:
            return self._of(term)
        finally:
            self._open.pop()

    def _of(self, term: Term) -> Term:
        k = self.k
        if not is_general(term):
            plain = tuple(fact for fact in self.argument.goal.hypotheses if not is_general(fact))
            value = Approach(k, INFINITY, 1, plain).limit(term)
            self.argument.have(self._statement(term, value), provers.prove)
            return value
        if k not in term.free:
            return self._combined(term, [(ZERO, ONE)], [term])
        if (given := self._given(term)) is not None:
            return given
        moving = [arg for arg in term.args if k in arg.free]
        fixed = [arg for arg in term.args if k not in arg.free]
        total = tidy(k * term) if term.op in ("mul", "div") else term
        match term.op:
            case "add":
                return self._combined(
                    term, [(ONE, moving[0]), *([(ONE, sum_of(moving[1:]))] * (len(moving) > 1))], fixed
                )
            case "neg":
                return self._combined(term, [(-ONE, moving[0])], [])
            case "div" if k not in term.args[1].free:
                return self._combined(term, [(1 / term.args[1], moving[0])], [])
            case "mul" if fixed:
                return self._combined(term, [(product_of(fixed), product_of(moving))], [])
            case "mul" | "div" if total.op == "sum" or total.op in ENTROPIES:
                return self._of_a_mean(term, total)
            case "mul":
                return self._of_a_product(term, moving[0], product_of(moving[1:]))
            case "div" if not is_general(term.args[1]):
                return self._of_a_product(term, term.args[0], 1 / term.args[1])
        if is_mean(term):
            found = standardised(term, self.argument.goal, self.argument.budget)
            if found is not None and k not in found[1]["t"].free:
                return self._use("central_limit", term, normal_cdf(found[1]["t"]), **found[1])
            return self._of_a_mean_error(term)
        return self._of_a_falling_one(term) if has(term, *ENTROPIES) else self._squeezed(term)

    def _given(self, term: Term) -> Term | None:
        wanted = meaning(limit(self.k, INFINITY, 0, term))
        for fact in self.argument.goal.hypotheses:
            if fact.op == "eq" and meaning(fact.args[0]) == wanted:
                a, value = function_of(self.k, term), fact.args[1]
                values = {"a": a, "b": a, "c": self._sequence(term), "L": value, "M": value}
                self.argument.use("limit_of_combination", _at_an_index, True, **values, u=ONE, v=ZERO, w=ZERO)
                self.argument.have(self._statement(term, value))
                return value
        return None

    def _use(self, name: str, term: Term, value: Term, **values: Term) -> Term:
        self.argument.use(name, _at_an_index, c=self._sequence(term), **values)
        self.argument.have(self._statement(term, value))
        return value

    def _combined(self, term: Term, parts: list[tuple[Term, Term]], constants: list[Term]) -> Term:
        (u, a), (v, b) = parts if len(parts) == 2 else (parts[0], (ZERO, parts[0][1]))
        first, w = self.of(a), sum_of(constants)
        second = first if b == a else self.of(b)
        values = {"a": self._sequence(a), "b": self._sequence(b), "L": first, "M": second}
        return self._use("limit_of_combination", term, tidy(u * first + v * second + w), **values, u=u, v=v, w=w)

    def _of_a_product(self, term: Term, a: Term, b: Term) -> Term:
        first, second = self.of(a), self.of(b)
        values = {"a": self._sequence(a), "b": self._sequence(b), "L": first, "M": second}
        return self._use("limit_of_product", term, tidy(first * second), **values)

    def _of_a_mean(self, term: Term, total: Term) -> Term:
        """Fₖ/k has the limit of Fₖ − Fₖ₋₁."""
        if total.op == "sum":
            step = substitute(total.args[3], {total.args[0]: self.k})
            value = self.of(step)
        else:
            value = self._of_a_falling_one(step := total - substitute(total, {self.k: self.k - 1}))
        return self._use("cesaro", term, value, a=self._sequence(step), F=self._sequence(total), L=value)

    def _of_a_falling_one(self, term: Term) -> Term:
        """One that is not negative. Two that are equal get one name for their limit."""
        k, argument = self.k, self.argument
        for other, value in self._falling.items():
            if argument.can(argument.have, for_each(k, INFINITY, eq(term, other)), prove, None):
                a = self._sequence(other)
                return self._use("limit_of_combination", term, value, a=a, b=a, L=value, M=value, u=ONE, v=ZERO, w=ZERO)
        argument.have(for_each(k, INFINITY, le(substitute(term, {k: k + 1}), term)), prove, None)
        argument.have(for_each(k, INFINITY, le(0, term)), prove)
        fact = argument.use("monotone_sequence", _at_an_index, a=self._sequence(term), b=ZERO)
        self._falling[term] = argument.obtain(fact)
        return self._falling[term]

    def _of_a_mean_error(self, term: Term) -> Term:
        """E |X̄ − m| tends to 0 for an iid sample."""
        size = body_of(term)
        weights, constant = affine(size.args[0] if size.op == "abs" else ZERO)
        total = next(iter(weights), size)
        if len(weights) != 1 or not is_a_sample_sum(total) or tidy(weights[total] * self.k) != ONE:
            return self._squeezed(term)
        self.argument.have(for_each(self.k, INFINITY, is_finite(term)), prove)
        self.argument.have(forall(self.k, is_finite(self._sequence(term).args[1])), _at_the_first_term)
        sample = function_of(total.args[0], OMEGA, total.args[3])
        return self._use("law_of_large_numbers", term, ZERO, X=sample, mu=tidy(-constant))

    def _squeezed(self, term: Term) -> Term:
        lows, highs = (list(self._bounds(term, side)) for side in (-1, 1))
        for (a, first), (b, second) in product(lows, highs):
            if tidy(first - second) == ZERO:
                return self._use("squeeze", term, first, a=self._sequence(a), b=self._sequence(b), L=first)
        raise Rejected("no limit was found")

    def _bounds(self, term: Term, side: int) -> Iterator[tuple[Term, Term]]:
        """Those that are given, from above if the side is 1, each with its limit."""
        for fact in facts_on(term, self.argument.goal.assuming(le(1, self.k))):
            for bound in (tidy(term + side * gap) for gap in gaps_of(fact) if term in walk(gap)):
                found: list[Term] = []
                if term not in walk(bound) and self.argument.can(lambda b=bound, f=found: f.append(self.of(b))):
                    yield bound, found[0]


def _at_the_first_term(goal: Claim, budget: Budget) -> Sketch:
    """A statement about max(k, 1) for every k, from the last hypothesis, which is that about each k ≥ 1."""
    argument = Argument(goal, budget)
    (k,) = argument.introduce()
    argument.specialise(goal.hypotheses[-1], max_(k, 1))
    return argument.finish()


def _at_an_index(goal: Claim, budget: Budget) -> Sketch | None:
    """A statement about each k ≥ 1, in which max(k, 1) is k."""
    if goal.statement.op != "forall":
        return prove(goal, budget)
    argument = Argument(goal, budget)
    argument.introduce()
    for part in dict.fromkeys(walk(argument.goal.statement)):
        if part.op == "max" and part.args[1:] == (ONE,) and part.free <= argument.goal.statement.free:
            argument.step(rewriting.replace, part, part.args[0])
    return argument.finish(prove)
