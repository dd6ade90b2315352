"""The normal form of one monomial summed over letters.

Inner sums are pulled to the front, what sums to something known is summed out, and the rest splits into irreducible
sums with no letter in common. Those are named so that neither the order nor the names of their letters matter.
"""

from collections.abc import Sequence
from itertools import combinations, permutations
from typing import TYPE_CHECKING

from verify.kernel.rejection import require
from verify.kernel.sums.lowering import kind_of
from verify.language.terms import Symbol, Term, substitute, walk
from verify.operators.tables import CHANNELS, DISTRIBUTIONS, alphabet_of, alphabet_symbol, cardinality, total
from verify.provers.alphabets.algebra.polynomials import Monomial, Polynomial, in_order, monomial, spelling

if TYPE_CHECKING:
    from verify.provers.alphabets.algebra.forms import Forms

_MOST_LETTERS = 5


def summation(forms: "Forms", letters: tuple[Symbol, ...], factors: Monomial) -> Polynomial:
    summand = Polynomial([(factors, 1)])
    if not letters:
        return summand
    for atom, power in in_order(factors):
        others = Polynomial([(factors - {(atom, power)}, 1)])
        if atom.op == "sum_over" and power.denominator == 1 and power > 0 and atom.free & set(letters):
            inner, body = opened(forms, atom, summand.term, *letters)
            remaining = forms.product(others, Polynomial([(frozenset({(atom, power - 1)} if power > 1 else ()), 1)]))
            return forms.total((*letters, *inner), forms.product(remaining, forms.of(body)))
        if atom.op == "indicator" and atom.args[0].op == "eq":
            for letter, value in permutations(atom.args[0].args):
                if letter in letters:
                    return forms.total(without(letters, [letter]), forms.of(substitute(others.term, {letter: value})))
    group = linked(letters, factors) or letters[:1]
    inside = touching(factors, group)
    if inside != factors or len(group) < len(letters):
        return forms.product(
            forms.summed(tuple(group), inside), forms.summed(without(letters, group), factors - inside)
        )
    for part in (part for count in range(1, len(letters) + 1) for part in combinations(letters, count)):
        touched = touching(factors, part)
        if (known := _known_sum(forms, part, touched, factors - touched)) is not None:
            return forms.total(without(letters, part), forms.product(known, Polynomial([(factors - touched, 1)])))
    return _irreducible(forms, letters, factors)


def opened(forms: "Forms", term: Term, *avoiding: Term) -> tuple[list[Symbol], Term]:
    """New letters for the sums at the front of a term, and its summand in those letters."""
    letters: list[Symbol] = []
    while term.op == "sum_over":
        letters.append(forms.new_letter(term.args[0], term, *avoiding, *letters))
        term = substitute(term.args[1], {term.args[0]: letters[-1]})
    return letters, term


def without(letters: Sequence[Symbol], gone: Sequence[Term]) -> tuple[Symbol, ...]:
    return tuple(letter for letter in letters if letter not in gone)


def touching(factors: Monomial, letters: Sequence[Symbol]) -> Monomial:
    return frozenset(factor for factor in factors if not factor[0].free.isdisjoint(letters))


def linked(letters: Sequence[Symbol], factors: Monomial) -> list[Symbol]:
    """The letters that a chain of shared factors links to the first."""
    group = [letters[0]]
    for _ in letters:
        group = [x for x in letters if any(x in atom.free for atom, _ in touching(factors, group))]
    return group


def is_known(forms: "Forms", letters: Sequence[Symbol], factors: Monomial) -> bool:
    touched = touching(factors, letters)
    return _known_sum(forms, letters, touched, factors - touched) is not None


def _known_sum(forms: "Forms", letters: Sequence[Symbol], factors: Monomial, others: Monomial) -> Polynomial | None:
    """The sum of the factors if it is an alphabet's size, a total probability, or an atom that is already a factor."""
    if not factors:
        return forms.of(cardinality(alphabet_symbol(alphabet_of(letters[0])))) if len(letters) == 1 else None
    atom, power = in_order(factors)[0]
    if len(factors) == 1 and power == 1 and kind_of(atom) in (*DISTRIBUTIONS, *CHANNELS):
        outputs = atom.args[-1:] if kind_of(atom) in CHANNELS else atom.args[1:]
        if sorted(outputs, key=repr) == sorted(letters, key=repr) and all(atom.args.count(x) == 1 for x in letters):
            return Polynomial([(monomial(), 1)])
    free = frozenset().union(*(atom.free for atom, _ in factors)) - set(letters)
    if present := [
        atom for atom, power in others if atom.op == "sum_over" and atom.free == free and power % 1 + (power < 0)
    ]:
        found = _irreducible(forms, letters, factors)
        if len(found) == 1 and len(found.atoms) == 1 and found.atoms[0] in present:
            return found
    return None


def _irreducible(forms: "Forms", letters: Sequence[Symbol], factors: Monomial) -> Polynomial:
    require(len(letters) <= _MOST_LETTERS, "the sum has too many letters")
    summand = Polynomial([(factors, 1)]).term
    # Numbered above every letter that is bound inside.
    inner = [int(repr(part.args[0]).partition("#")[2]) for part in walk(summand) if part.op == "sum_over"]
    candidates = []
    for order in permutations(letters):
        names = [Symbol(f"#{i}", x.sort) for i, x in enumerate(order, start=max(inner, default=0) + 1)]
        require(summand.free.isdisjoint(names) and not forms.speaks_of(names), "a letter has a reserved name")
        body = forms.of(substitute(summand, dict(zip(order, names, strict=True))))
        candidates.append((total(names, body.scaled(1 / body.leading).term), body.leading))
    atom, scale = min(candidates, key=lambda c: (spelling(c[0]), [repr(part.sort) for part in walk(c[0])]))
    return forms.atom(atom).scaled(scale)
