"""The order in which a claim is prepared: written out, freed of vectors, extrema and zeros, and then attacked."""

from functools import partial
from itertools import islice

from verify.kernel import logic, order
from verify.kernel.domains import DERIVATIVES, DIVERGENCES
from verify.kernel.sums import lowering
from verify.kernel.sums.lowering import is_comparison, kind_of, letters_in
from verify.language.claims import Claim
from verify.language.sorts import INTEGER, REAL, Kind, Matrix, Table
from verify.language.terms import Symbol, Term, has, walk
from verify.operators import conditions
from verify.operators.arithmetic import INFINITY
from verify.operators.tables import DISTRIBUTIONS, letters, value_at
from verify.provers import by, first
from verify.provers.alphabets.algebra.forms import forms_of
from verify.provers.alphabets.algebra.signs import NONNEGATIVE
from verify.provers.alphabets.derived import extrema, limits, rewriting
from verify.provers.alphabets.derived.coordinates import entrywise
from verify.provers.alphabets.derived.inequalities import by_signs
from verify.provers.alphabets.optima import optima
from verify.provers.alphabets.shapes import laws_in, open_sum, outer_sums, reachable, without_sums
from verify.provers.alphabets.tactics import Method, Tactics
from verify.provers.sketches import Sketch

_CONNECTIVES = {"and": logic.each_conjunct, "implies": logic.suppose_antecedent, "forall": logic.arbitrary_value}
_DELICATE = DIVERGENCES | {"log", "weighted_log", "sqrt", "div"}


class Search(Tactics):
    def solve(self, goal: Claim) -> Sketch | None:
        return self.once(goal, self._solve)

    def _solve(self, goal: Claim) -> Sketch | None:
        if found := by(logic.assumption, goal) or by(by_signs, goal):
            return found
        if goal.statement.op in _CONNECTIVES:
            return by(_CONNECTIVES[goal.statement.op], goal, then=self.solve)
        return self.step(rewriting.written_out, goal, then=self._written)

    def _written(self, goal: Claim) -> Sketch | None:
        statement = goal.statement
        if any(p.op in DERIVATIVES or isinstance(p.sort, Matrix) for p in walk(statement)):
            return self.step(entrywise, goal, then=self.solve)
        if statement.op in _CONNECTIVES:
            return by(_CONNECTIVES[statement.op], goal, then=self.solve)
        if statement.op == "or":
            options = reversed(range(len(statement.args)))
            found = first(by(logic.one_disjunct, goal, index, then=self.solve) for index in options)
            return found or self.by_reals(goal)
        if not is_comparison(statement):
            return self.by_reals(goal)
        return by(logic.assumption, goal) or by(by_signs, goal) or self._rewritten(0, goal)

    def _rewritten(self, start: int, goal: Claim) -> Sketch | None:
        """Use each hypothesis that gives the entries of a table or of a marginal."""
        for index, fact in enumerate(goal.hypotheses[start:], start):
            own, body = lowering.quantified(fact)
            sides = [side for side in (0, 1) if own and body.op == "eq" and _is_rewritten(body.args[side])]
            changed = self.leaves(rewriting.by_equation, goal, fact, sides[0]) if sides else None
            if changed and changed[0].statement != goal.statement:
                return self.step(rewriting.by_equation, goal, fact, sides[0], then=partial(self._rewritten, index + 1))
        return by(by_signs, goal) or self._abbreviated(goal) or self._without_suprema(goal)

    def _abbreviated(self, goal: Claim) -> Sketch | None:
        """An inner product under a sum is often just some function of the letter, and a marginal just some law."""
        summands = (open_sum(whole, goal)[1] for whole in outer_sums(goal.statement))
        inner = (part for summand in summands for part in outer_sums(summand) if letters_in(part))
        for part in islice((part for part in inner if _only_of_functions(part) or _is_marginal(part)), 1):
            goals = self.leaves(rewriting.as_function, goal, part, _is_marginal(part))
            gone = goals and goals[-1].statement.free.isdisjoint(laws_in(part))
            if goals and gone and self.plausible(goals[-1]):
                return self.step(rewriting.as_function, goal, part, _is_marginal(part), then=self.solve)
        return None

    def _without_suprema(self, goal: Claim) -> Sketch | None:
        suprema = [p for p in walk(goal.statement) if p.op in ("sup", "inf") and isinstance(p.args[0].sort, Table)]
        if not suprema:
            return self._without_zeros(goal)
        if found := self.step(order.bound_on_all, goal, then=self.if_plausible):
            return found
        for optimum in optima(goal, suprema[0]):
            goals = self.leaves(extrema.at_optimum, goal, suprema[0], optimum)
            if goals and all(map(self.plausible, goals)):
                return self.step(extrema.at_optimum, goal, suprema[0], optimum, before=self.solve, then=self.solve)
        return None

    def _without_zeros(self, goal: Claim) -> Sketch | None:
        """Smoothing loses the hypotheses about the laws, so where there are some it is not the only way tried."""
        delicate = any(isinstance(s.sort, Table) for part in _delicate_operands(goal.statement) for s in part.free)
        choices = dict.fromkeys([_weights(goal), ()]) if delicate else ()
        weights = next((choice for choice in choices if self.leaves(limits.by_continuity, goal, choice)), None)
        if weights is None:
            return self._with_zeros(goal, self.attack)
        granted = {lowering.lowered(condition) for condition in conditions(goal.statement)}
        lost = any(fact not in granted and (laws_in(fact) or fact.free & set(weights)) for fact in goal.hypotheses)
        quick, smoothed, full = (
            partial(self._with_zeros, finish=self.from_hypotheses),
            partial(self._smoothed, weights),
            partial(self._with_zeros, finish=self.attack),
        )
        return self.in_turn(goal, quick, smoothed, full) if lost else smoothed(goal)

    def _smoothed(self, weights: tuple[Symbol, ...], goal: Claim) -> Sketch | None:
        return self.step(limits.by_continuity, goal, weights, then=partial(self._with_zeros, finish=self.attack))

    def _with_zeros(self, goal: Claim, finish: Method) -> Sketch | None:
        """Name the best letters, and settle whether each divergence is finite."""

        def then(reduced: Claim) -> Sketch | None:
            return by(by_signs, reduced) or self._with_zeros(reduced, finish)

        for part in goal.parts:
            for piece in reachable(part):
                closed = not letters_in(piece)
                if piece.op in ("sup", "inf") and closed and self.leaves(extrema.at_best_letter, goal, piece):
                    return self.step(extrema.at_best_letter, goal, piece, then=then)
                if piece.op in DIVERGENCES and isinstance(piece.args[-1].sort, Table):
                    needs = self.leaves(limits.finite_divergences, goal, part)
                    if needs and all(self.plausible(without_sums(need)) and self.side(need) for need in needs[:-1]):
                        return self.step(limits.finite_divergences, goal, part, then=then)
                    if closed and self.leaves(limits.finite_or_infinite, goal, piece):
                        return by(limits.finite_or_infinite, goal, piece, then=then)
        finite = is_comparison(goal.statement) and INFINITY not in walk(goal.statement)
        return finish(goal) if finite else self.by_reals(goal) or self.absurd(goal) or self.on_events(goal)


def _is_rewritten(side: Term) -> bool:
    return side.op == "at" or has(side, "sum_over")


def _is_marginal(term: Term) -> bool:
    return _is_marginal(term.args[1]) if term.op == "sum_over" else kind_of(term) in DISTRIBUTIONS


def _only_of_functions(term: Term) -> bool:
    return all(symbol.sort.kind is Kind.FUNCTION for symbol in term.free if isinstance(symbol.sort, Table))


def _weights(goal: Claim) -> tuple[Symbol, ...]:
    """The numbers and functions under a logarithm or a fraction bar that may be 0, but cannot be negative."""
    forms, found = forms_of(goal), []
    for symbol in sorted(frozenset().union(*(part.free for part in _delicate_operands(goal.statement))), key=repr):
        alphabets = symbol.sort.alphabets if isinstance(symbol.sort, Table) else ()
        if symbol.sort in (REAL, Table(alphabets)):
            value = value_at(symbol, letters(alphabets, *goal.parts))
            signs = forms.sign_of_term(value), forms.sign_of_term(1 - value)
            found += [symbol] * (signs[0] <= NONNEGATIVE and NONNEGATIVE in signs)
    return tuple(found)


def _delicate_operands(statement: Term) -> list[Term]:
    """The divergences, and what stands in a logarithm, a root or a denominator."""
    operands = [p if p.op in DIVERGENCES else p.args[-1] for p in walk(statement) if p.op in _DELICATE]
    return operands + [p.args[0] for p in walk(statement) if p.op == "pow" and p.args[1].sort != INTEGER]
