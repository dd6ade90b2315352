"""The signs that can be read off a normal form, from those of its atoms and from the facts."""

import operator
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import permutations
from math import comb
from typing import TYPE_CHECKING

from verify.explain.sums import is_flag
from verify.kernel.sums.lowering import kind_of, letters_in
from verify.language.sorts import Letter
from verify.language.terms import Symbol, Term, substitute
from verify.operators.arithmetic import rational
from verify.provers.alphabets.algebra import signs
from verify.provers.alphabets.algebra.polynomials import (
    ONE,
    Monomial,
    Polynomial,
    common_factor,
    constant,
    raised,
    single,
    times,
)
from verify.provers.alphabets.algebra.signs import ANY, NONNEGATIVE, POSITIVE, Signs
from verify.provers.alphabets.algebra.sums import opened

if TYPE_CHECKING:
    from verify.provers.alphabets.algebra.forms import Forms

_LONGEST_SEARCHED = 16  # terms: the sign of a longer form is read off its terms and the facts alone
_MOST_CLEARED = 3


def sign_of_form(forms: "Forms", form: Polynomial) -> Signs:
    """The signs that the form may take."""
    found = signs.total(_sign_of_monomial(forms, m, c) for m, c in form)
    searched = len(found) > 1 and 1 < len(form) <= _LONGEST_SEARCHED
    if searched and (common := common_factor(form)):
        rest = Polynomial((times(m, raised(common, -1)), c) for m, c in form)
        found &= signs.product([_sign_of_monomial(forms, common, Fraction(1)), forms.sign(rest)])
    elif searched:
        unit = next((atom for atom in form.atoms if _is_between_0_and_1(forms, atom, form)), None)
        found &= ANY if unit is None else _sign_between(forms, form, unit)
    return reduce(operator.and_, _stated_signs(forms, form), found) if len(found) > 1 else found


def _room_below_1(forms: "Forms", atom: Term) -> Signs:
    return reduce(operator.and_, _stated_signs(forms, ONE - single(atom)), NONNEGATIVE if is_flag(atom) else ANY)


def _is_between_0_and_1(forms: "Forms", atom: Term, form: Polynomial) -> bool:
    """True if the atom is, and the form is a polynomial in it."""
    whole = all(power > 0 and power.denominator == 1 for m, _ in form for a, power in m if a == atom)
    return whole and forms.sign(single(atom)) <= NONNEGATIVE and _room_below_1(forms, atom) <= NONNEGATIVE


def _sign_between(forms: "Forms", form: Polynomial, t: Term) -> Signs:
    """For 0 ≤ t ≤ 1, from the coefficients of tʲ (1 − t)ⁿ⁻ʲ. The first and the last are the values at the ends."""
    terms = [(int(dict(m).get(t, 0)), frozenset(f for f in m if f[0] != t), c) for m, c in form]
    degree = max(k for k, _, _ in terms)
    found = [
        forms.sign(Polynomial((m, c * comb(degree - k, j - k)) for k, m, c in terms if k <= j))
        for j in range(degree + 1)
    ]
    ends = [found[0]] * (0 in forms.sign(single(t))) + [found[-1]] * (0 in _room_below_1(forms, t))
    return reduce(operator.or_, ends, frozenset() if is_flag(t) else signs.total(found))


def _sign_of_monomial(forms: "Forms", factors: Monomial, coefficient: Fraction) -> Signs:
    if coefficient == 1 and len(factors) == 1 and next(iter(factors))[1] == 1:
        return _sign_of_atom(forms, next(iter(factors))[0])
    parts = (signs.power(forms.sign(single(atom)), power) for atom, power in factors)
    return signs.product([signs.of_number(coefficient), *parts])


def _sign_of_atom(forms: "Forms", atom: Term) -> Signs:
    match atom.op:
        case "number" | "exp" | "cardinality" | "pi":
            return POSITIVE
        case "indicator":
            return NONNEGATIVE
        case "at":
            return signs.OF_ENTRIES.get(kind_of(atom), ANY)
        case "add" | "div":
            return forms.sign(forms.of(atom) if atom.op == "add" else single(atom.args[1]))
        case "pow":
            fractional = rational(atom.args[1]) is not None
            return NONNEGATIVE if fractional or forms.sign(forms.of(atom.args[0])) <= NONNEGATIVE else ANY
        case "log" if forms.sign(forms.of(atom.args[0])) <= POSITIVE:
            return forms.sign(forms.of(atom.args[0]) - ONE) & (NONNEGATIVE if atom.args[0].op == "cardinality" else ANY)
        case "sum_over":
            return sign_of_sum(forms, atom)
    return ANY


def sign_of_sum(forms: "Forms", atom: Term) -> Signs:
    letters, body = opened(forms, atom)
    summand = forms.of(body)
    if len(summand) == 1 and summand.leading > 0:
        factors = next(iter(summand))[0]
        doubtful = [(a, k) for a, k in factors if not signs.power(forms.sign(single(a)), k) <= POSITIVE]
        if signs.has_mass(doubtful, letters):
            return POSITIVE
    return signs.total([forms.sign(summand)] * 2)


def _stated_signs(forms: "Forms", form: Polynomial) -> Iterable[Signs]:
    """What the facts say of the form: those about a multiple of it, up to an added constant."""
    shape = _shape(form)
    for letters, pattern, sign in forms.known:
        if _shape(pattern) != shape or not shape:
            continue
        varying = form - constant(form.constant)
        used = [letter for letter in letters if letter in pattern.term.free]
        for point in permutations(letters_in(form.term), len(used)):
            if any(a.sort != b.sort for a, b in zip(used, point, strict=True)):
                continue
            fact = pattern.renamed(dict(zip(used, point, strict=True)))
            shared = fact.coefficients.get(next(iter(varying))[0])
            rest = form - fact.scaled(varying.leading / shared) if shared else form
            if shared and not rest.atoms:
                multiple = signs.product([sign, signs.of_number(varying.leading / shared)])
                yield signs.total([multiple, signs.of_number(rest.constant)])


def sign_of_term(forms: "Forms", term: Term) -> Signs:
    """Its signs, from the normal form and from the way that it is written."""
    found = forms.sign(forms.of(term))
    if len(found) == 1:
        return found
    match term.op, term.args:
        case "abs", _:
            found &= NONNEGATIVE
        case "max", options if any(forms.sign_of_term(option) <= NONNEGATIVE for option in options):
            found &= NONNEGATIVE
        case "pow", (base, exponent) if (value := rational(exponent)) is not None:
            found &= signs.power(forms.sign_of_term(base), value)
        case "add", parts:
            found &= signs.total(map(forms.sign_of_term, parts))
        case "mul" | "div", parts:
            found &= signs.product(map(forms.sign_of_term, parts))
        case "sum_over", (letter, body):
            found &= signs.total([forms.sign_of_term(substitute(body, {letter: forms.new_letter(letter, term)}))] * 2)
    denominators = {atom for m, _ in forms.of(term) for atom, power in m if atom.op == "add" and power < 0}
    return found & forms.sign(forms.cleared(forms.of(term))) if len(denominators) <= _MOST_CLEARED else found


@lru_cache(maxsize=1 << 12)
def _shape(form: Polynomial) -> frozenset[frozenset[Symbol]]:
    """The symbols of each term, but for letters: what renaming letters leaves alone."""
    symbols = (frozenset().union(*(atom.free for atom, _ in m)) for m in form.coefficients if m)
    return frozenset(frozenset(s for s in group if not isinstance(s.sort, Letter)) for group in symbols)
