"""The advice with which the kernel repeats what the normal forms have found about sums.

The kernel's reasoning is run once here, and each time that it meets a sum the normal forms are asked what to do.
"""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, permutations

from verify.kernel.rejection import Rejected
from verify.kernel.sums.linearity import Advice, Known, Move, Sums, facts_from, known_sum
from verify.kernel.sums.lowering import lowered, opened
from verify.language.claims import Claim
from verify.language.terms import Number, Symbol, Term, canonical, has, rebuild, substitute
from verify.operators import conditions
from verify.operators.arithmetic import ZERO, abs_, sum_of
from verify.operators.elementary import log
from verify.operators.logic import TRUE, all_of, cases, eq, indicator
from verify.operators.tables import total
from verify.provers.alphabets.algebra import evidence, signs, sums
from verify.provers.alphabets.algebra.forms import OTHERWISE_0, Forms, forms_of
from verify.provers.alphabets.algebra.polynomials import Monomial, Polynomial, in_order, times
from verify.provers.alphabets.algebra.signs import NONNEGATIVE, POSITIVE

_NAMES = {frozenset({0}): "eq", POSITIVE: "gt", NONNEGATIVE: "ge", frozenset({-1}): "lt", frozenset({-1, 0}): "le"}


@lru_cache(maxsize=1 << 14)
def defined_everywhere(forms: Forms, term: Term) -> Term:
    """A term of a normal form, with the values that normal forms give it outside its domain written out.

    `Forms.of` reads the result back as the term. A logarithm is raised to the power 1, which keeps a product from
    taking it for one of the form 0 log 0.
    """
    if not term.args or term.op in ("at", "cardinality"):
        return term
    written = rebuild(term, (defined_everywhere(forms, arg) for arg in term.args))
    if term.op not in ("log", "div", "pow", "arcsin", "gamma", "digamma"):
        return written
    signed = term.op == "log" and not forms.sign(forms.of(term.args[0])) <= NONNEGATIVE
    if signed:
        written = log(abs_(written.args[0]))
    inner = {condition for arg in written.args for condition in conditions(arg)}
    own = [condition for condition in conditions(written) if condition not in inner]
    everywhere = 0 not in forms.sign(forms.of(term.args[0])) if term.op == "log" else all(map(forms.evident, own))
    if everywhere and not signed:
        return written**1 if term.op == "log" else written
    return cases(written, TRUE if everywhere else all_of(*own), *OTHERWISE_0)


def spelled(forms: Forms, form: Polynomial) -> Term:
    return defined_everywhere(forms, form.term)


class Adviser(Sums):
    def __init__(self, facts: tuple[Term, ...], forms: Forms) -> None:
        super().__init__(facts, ((), ()))
        self._forms = forms
        self._given: dict[Term, Move] = {}

    @property
    def advice(self) -> Advice:
        return tuple(self._given.values()), tuple(self.signs.items())

    def _value_of(self, whole: Term) -> Term:
        if whole not in self._given and known_sum(whole) is None:
            move = None
            with suppress(Rejected):
                move = _next_move(self._forms, whole, self.facts)
            if move is not None:
                self.moves[whole] = self._given[whole] = move
                with suppress(Rejected):
                    return super()._value_of(whole)
                del self._given[whole]
        return super()._value_of(whole)

    def _sign_of(self, whole: Term) -> list[Term]:
        with suppress(Rejected):
            letter, body = whole.args
            of_summand = self._forms.sign_of_term(substitute(body, {letter: self._forms.new_letter(letter, whole)}))
            found = evidence.sign_of_sum(self._forms, whole) & signs.total([of_summand] * 2)
            if found in _NAMES:
                self.signs[whole] = _NAMES[found]
        return super()._sign_of(whole)


def known_to(forms: Forms, *others: Term) -> Known:
    """The facts of the normal forms and some others, each with the advice that reduces its sums."""
    return _known(tuple(sorted(dict.fromkeys((*forms.facts, *others)), key=lambda fact: has(fact, "sum_over"))))


@lru_cache(maxsize=1 << 10)
def _known(facts: tuple[Term, ...]) -> Known:
    if not facts:
        return ()
    earlier = _known(facts[:-1])
    adviser = Adviser(facts_from(earlier), forms_of(Claim(TRUE, facts[:-1])))
    adviser.reduced(lowered(facts[-1]))
    return (*earlier, (facts[-1], adviser.advice))


@lru_cache(maxsize=1 << 12)
def _next_move(forms: Forms, whole: Term, facts: tuple[Term, ...]) -> Move | None:
    """One step of a sum towards its normal form, or None if it is there."""
    letters, body = opened(whole, *facts)
    if _is_of_relative_entropy(body):
        return total(letters, body), total(letters, body.args[0]), letters
    steps = ((size, _step(forms, letters, factors, (whole, *facts))) for factors, size in forms.of(body))
    after = sum_of(step if size == 1 else Number(size) * step for size, step in steps)
    return None if canonical(after) == whole else (total(letters, body), after, letters)


def _is_of_relative_entropy(summand: Term) -> bool:
    """True for its summand, once the kernel has found that the infinite case does not arise."""
    first = summand.args[0] if summand.op == "cases" else summand
    return first.op == "weighted_log" and summand.args[2:] == (ZERO, eq(first.args[0], 0), ZERO, TRUE)


def _step(forms: Forms, letters: tuple[Symbol, ...], factors: Monomial, avoiding: Sequence[Term]) -> Term:
    """The sum of a monomial, arranged as for the first thing that `summation` does with it."""

    def written(chosen: Monomial) -> Term:
        return spelled(forms, Polynomial([(chosen, 1)]))

    for atom, power in in_order(factors):
        others = factors - {(atom, power)}
        if atom.op == "sum_over" and power.denominator == 1 and power > 0 and atom.free & set(letters):
            inner, body = opened(defined_everywhere(forms, atom), *avoiding, *letters)
            return total([*letters, *inner], written(times(factors, frozenset({(atom, Fraction(-1))}))) * body)
        if atom.op == "indicator" and atom.args[0].op == "eq":
            for letter, value in permutations(atom.args[0].args):
                if letter in letters:
                    return total(letters, indicator(eq(letter, value)) * written(others))
    inside = sums.touching(factors, letters)
    if inside != factors:
        return written(factors - inside) * total(letters, written(inside))
    group = sums.linked(letters, factors) or letters[:1]
    parts = (part for count in range(1, len(letters) + 1) for part in combinations(letters, count))
    part = group if len(group) < len(letters) else next((p for p in parts if sums.is_known(forms, p, factors)), None)
    if part is None:
        return _irreducible(forms, letters, factors)
    touched, rest = sums.touching(factors, part), sums.without(letters, part)
    first = total(part, written(touched))
    return total(rest, written(factors - touched) * first) if rest else first


def _irreducible(forms: Forms, letters: tuple[Symbol, ...], factors: Monomial) -> Term:
    """The atom of the normal form, with the given letters for its own."""
    monomial = Polynomial([(factors, 1)])
    normal = forms.summed(letters, factors)
    for atom in (atom for atom in normal.atoms if atom.op == "sum_over"):
        own, body = opened(defined_everywhere(forms, atom), *letters, *forms.facts)
        for order in permutations(letters):
            if [x.sort for x in order] == [x.sort for x in own]:
                renamed = substitute(body, dict(zip(own, order, strict=True)))
                if forms.of(renamed).scaled(normal.leading) == monomial:
                    whole = total(order, renamed)
                    return whole if normal.leading == 1 else Number(normal.leading) * whole
    return total(letters, spelled(forms, monomial))
