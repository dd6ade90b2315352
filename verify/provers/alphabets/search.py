"""The order in which a claim is prepared: written out, freed of vectors, extrema and zeros, and then attacked."""

from functools import partial

from verify.kernel.certificates import Certificate
from verify.kernel.rules import logic
from verify.kernel.rules.alphabets import extrema, limits, writing
from verify.kernel.rules.alphabets.coordinates import DERIVATIVES, entrywise
from verify.kernel.rules.alphabets.forms import is_comparison
from verify.kernel.rules.alphabets.inequalities import by_signs
from verify.kernel.rules.alphabets.polynomials import letters_in
from verify.language.claims import Claim
from verify.language.sorts import INTEGER, Matrix, Table
from verify.language.terms import Term, walk
from verify.operators import conditions
from verify.operators.arithmetic import INFINITY
from verify.provers import by
from verify.provers.alphabets.optima import optima
from verify.provers.alphabets.shapes import laws_in, reachable, without_sums
from verify.provers.alphabets.tactics import Method, Tactics

_CONNECTIVES = {"and": logic.each_conjunct, "implies": logic.suppose_antecedent, "forall": logic.arbitrary_value}


class Search(Tactics):
    def solve(self, goal: Claim) -> Certificate | None:
        return self.once(goal, self._solve)

    def _solve(self, goal: Claim) -> Certificate | None:
        if found := by(logic.assumption, goal) or by(by_signs, goal):
            return found
        if goal.statement.op in _CONNECTIVES:
            return by(_CONNECTIVES[goal.statement.op], goal, then=self.solve)
        return self.step(writing.written_out, goal, then=self._written)

    def _written(self, goal: Claim) -> Certificate | None:
        statement = goal.statement
        if any(p.op in DERIVATIVES or isinstance(p.sort, Matrix) for p in walk(statement)):
            return self.step(entrywise, goal, then=self.solve)
        if statement.op in _CONNECTIVES:
            return by(_CONNECTIVES[statement.op], goal, then=self.solve)
        if statement.op == "or":
            options = reversed(range(len(statement.args)))
            found = self.first(by(logic.one_disjunct, goal, index, then=self.solve) for index in options)
            return found or self.by_reals(goal)
        if not is_comparison(statement):
            return self.by_reals(goal)
        return by(logic.assumption, goal) or by(by_signs, goal) or self._rewritten(0, goal)

    def _rewritten(self, start: int, goal: Claim) -> Certificate | None:
        """Use each hypothesis that gives the entries of a table or of a marginal."""
        for index, fact in enumerate(goal.hypotheses[start:], start):
            own, body = writing.quantified(fact)
            sides = [side for side in (0, 1) if own and body.op == "eq" and _is_entry(body.args[side])]
            changed = self.leaves(writing.by_equation, goal, fact, sides[0]) if sides else None
            if changed and changed[0].statement != goal.statement:
                return self.step(writing.by_equation, goal, fact, sides[0], then=partial(self._rewritten, index + 1))
        return by(by_signs, goal) or self._without_suprema(goal)

    def _without_suprema(self, goal: Claim) -> Certificate | None:
        suprema = [p for p in walk(goal.statement) if p.op in ("sup", "inf") and isinstance(p.args[0].sort, Table)]
        if not suprema:
            return self._without_zeros(goal)
        if found := self.step(extrema.bound_on_all, goal, then=self.if_plausible):
            return found
        for optimum in optima(goal, suprema[0]):
            goals = self.leaves(extrema.at_optimum, goal, suprema[0], optimum)
            if goals and all(map(self.plausible, goals)):
                return self.step(extrema.at_optimum, goal, suprema[0], optimum, before=self.solve, then=self.solve)
        return None

    def _without_zeros(self, goal: Claim) -> Certificate | None:
        """Smoothing loses the hypotheses about the laws, so where there are some it is not the only way tried."""
        smoothed = self.leaves(limits.by_continuity, goal) if _minds_zeros(goal.statement) else None
        if not smoothed:
            return self._with_zeros(goal, self.attack)
        granted = {writing.lowered(condition) for condition in conditions(goal.statement)}
        lost = any(laws_in(fact) and fact not in granted for fact in goal.hypotheses)
        return (
            (self._with_zeros(goal, self.from_hypotheses) if lost else None)
            or self.step(limits.by_continuity, goal, then=lambda g: self._with_zeros(g, self.attack))
            or (self._with_zeros(goal, self.attack) if lost else None)
        )

    def _with_zeros(self, goal: Claim, finish: Method) -> Certificate | None:
        """Name the best letters, and settle whether each divergence is finite."""

        def then(reduced: Claim) -> Certificate | None:
            return by(by_signs, reduced) or self._with_zeros(reduced, finish)

        for part in goal.parts:
            for piece in reachable(part):
                closed = not letters_in(piece)
                if piece.op in ("sup", "inf") and closed and self.leaves(extrema.at_best_letter, goal, piece):
                    return self.step(extrema.at_best_letter, goal, piece, then=then)
                if piece.op in writing.DIVERGENCES and isinstance(piece.args[-1].sort, Table):
                    needs = self.leaves(limits.finite_divergences, goal, part)
                    if needs and all(self.plausible(without_sums(need)) and self.side(need) for need in needs[:-1]):
                        return self.step(limits.finite_divergences, goal, part, then=then)
                    if closed and self.leaves(limits.finite_or_infinite, goal, piece):
                        return by(limits.finite_or_infinite, goal, piece, then=then)
        finite = is_comparison(goal.statement) and INFINITY not in walk(goal.statement)
        return finish(goal) if finite else self.by_reals(goal) or self.absurd(goal)


def _is_entry(term: Term) -> bool:
    return _is_entry(term.args[1]) if term.op == "sum_over" else term.op == "at"


def _minds_zeros(statement: Term) -> bool:
    """True if a mass stands in a divergence, a logarithm, a root or a denominator."""
    operands = (p if p.op in writing.DIVERGENCES else p.args[-1] for p in walk(statement) if p.op in _DELICATE)
    roots = (p.args[0] for p in walk(statement) if p.op == "pow" and p.args[1].sort != INTEGER)
    return any(isinstance(s.sort, Table) for part in (*operands, *roots) for s in part.free)


_DELICATE = writing.DIVERGENCES | {"log", "weighted_log", "sqrt", "div"}
