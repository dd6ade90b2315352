"""Turn an inequality between sums into one summand.

The slack F(S₁, …, Sₖ) is replaced by its tangent at the sums' own values, Σ Fᵢ sᵢ(x), and so is each inner sum. That
finds the tangent line in Jensen's inequality and the tangent plane in data processing. Multiples of distributions,
which sum to one, are then added as Lagrange terms.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import permutations

from verify.kernel.certificates import Rejected
from verify.kernel.rules.alphabets.coordinates import variation
from verify.kernel.rules.alphabets.forms import Forms, forms_of, slack
from verify.kernel.rules.alphabets.polynomials import Polynomial, added, constant, is_flag, kind_of, letters_in
from verify.language.claims import Claim
from verify.language.sorts import Kind
from verify.language.terms import Number, Symbol, Term, substitute, walk
from verify.operators.arithmetic import ONE, ZERO, product_of, sum_of
from verify.operators.tables import (
    CHANNELS,
    DISTRIBUTIONS,
    alphabet_of,
    alphabet_symbol,
    at,
    cardinality,
    letters,
    table,
    total,
)
from verify.provers.alphabets.shapes import laws_in, open_sum, outer_sums

Piece = tuple[tuple[Symbol, ...], Term]
_TRIAL_MULTIPLIERS = (Fraction(1, 2), Fraction(-1, 2), Fraction(1), Fraction(-1))


@dataclass(frozen=True)
class Merged:
    """The slack is the sum of the summand over the letters, plus the remainder. Each of the laws sums to one."""

    letters: tuple[Symbol, ...]
    summand: Term
    remainder: Polynomial
    laws: tuple[Term, ...]


def slope(forms: Forms, term: Term, unknown: Term) -> Polynomial:
    """The partial derivative in a sum or an entry, with other sums and all indicators held fixed."""

    def given(part: Term) -> Term | None:
        if part == unknown:
            return ONE
        return ZERO if part.op in ("sum_over", "at", "indicator") or unknown not in set(walk(part)) else None

    return forms.of(variation(term, given))


def times(coefficient: Polynomial, term: Term) -> Term:
    if term == ONE:
        return coefficient.term
    return term if coefficient == constant(1) else -term if coefficient == constant(-1) else coefficient.term * term


def merged(goal: Claim, damping: Fraction = Fraction(1)) -> Merged | None:
    """With a damping of 1/2, a slope that depends on the sums is halved: S² is then read as S times the sum S."""
    forms, whole = forms_of(goal), slack(goal.statement)
    pieces: list[Piece] = []
    try:
        for part in outer_sums(whole):
            coefficient = slope(forms, whole, part)
            coefficient = coefficient.scaled(damping) if outer_sums(coefficient.term) else coefficient
            found = _pieces(goal, *open_sum(part, goal)) if coefficient else []
            pieces += [(point, times(coefficient, body)) for point, body in found]
        if not pieces:
            return None
        point, pieces = _aligned(goal, pieces)
        entries = [part for _, body in pieces for part in walk(body) if part.op == "at"]
        summand = sum_of(_lifted(body, own, point, entries) for own, body in pieces)
        remainder = forms.of(whole) - forms.of(total(point, summand))
    except Rejected:
        return None
    return Merged(point, summand, remainder, tuple(dict.fromkeys(_laws(whole, point, entries))))


def _pieces(goal: Claim, point: tuple[Symbol, ...], body: Term, depth: int = 2) -> list[Piece]:
    forms = forms_of(goal)
    if not depth or all(part.free.isdisjoint(point) for part in outer_sums(body)):
        return [(point, body)]
    form = rest = forms.of(body)
    pieces: list[Piece] = []
    for inner in (part for part in outer_sums(form.term) if not part.free.isdisjoint(point)):
        if coefficient := slope(forms, form.term, inner):
            rest -= forms.product(coefficient, forms.of(inner))
            own, summand = open_sum(inner, goal, point)
            pieces.append(((*point, *own), times(coefficient, summand)))
    if not pieces:
        return [(point, body)]
    return pieces + (_pieces(goal, point, rest.term, depth - 1) if forms.cleared(rest) else [])


def _aligned(goal: Claim, pieces: list[Piece]) -> tuple[tuple[Symbol, ...], list[Piece]]:
    """Common letters, and each piece in those that make its entries agree best with the pieces before it."""
    point: list[Symbol] = []
    seen: set[Term] = set()
    aligned = []
    for own, body in sorted(pieces, key=lambda piece: -len(piece[0])):
        for letter in own:
            if sum(x.sort == letter.sort for x in point) < sum(x.sort == letter.sort for x in own):
                point += letters([alphabet_of(letter)], *goal.parts, *point)
        options = (
            p for p in permutations(point, len(own)) if all(a.sort == b.sort for a, b in zip(own, p, strict=True))
        )
        renamed = [(p, substitute(body, dict(zip(own, p, strict=True)))) for p in options]
        aligned.append(max(renamed, key=lambda piece: len(seen & _entries(piece[1]))))
        seen |= _entries(aligned[-1][1])
    return tuple(point), aligned


def _entries(term: Term) -> set[Term]:
    return {term} if term.op == "at" else set() if term.op == "sum_over" else set().union(*map(_entries, term.args))


def _lifted(body: Term, own: Sequence[Term], point: Sequence[Symbol], entries: list[Term]) -> Term:
    """The body times a law of the letters that it lacks, given those that it has."""
    factors, have = [body], set(own)
    while missing := [letter for letter in point if letter not in have]:
        for entry in entries:
            used = set(entry.args[1:])
            new = [letter for letter in missing if letter in used]
            if kind_of(entry) in CHANNELS and new == [entry.args[-1]] and used <= set(point):
                factors.append(entry)
                break
            if kind_of(entry) in DISTRIBUTIONS and new and used <= set(point):
                factors.append(entry if len(new) == len(used) else entry / total(new, entry))
                break
        else:
            new = missing[:1]
            factors.append(1 / cardinality(alphabet_symbol(alphabet_of(new[0]))))
        have |= set(new)
    return product_of(factor for factor in factors if factor != ONE)


def _laws(whole: Term, point: tuple[Symbol, ...], entries: list[Term]) -> Iterator[Term]:
    for law in laws_in(whole):
        fitting = [
            p
            for p in permutations(point, len(table(law).alphabets))
            if tuple(map(alphabet_of, p)) == table(law).alphabets
        ]
        for own in sorted(fitting, key=lambda p: at(law, *p) not in entries)[:1]:
            yield _lifted(at(law, *own), own, point, entries)
    if all(kind_of(entry) is not Kind.MEASURE for entry in entries):
        yield _lifted(ONE, (), point, [])


def summands(goal: Claim, merger: Merged) -> Iterator[tuple[Term, Polynomial]]:
    """Guesses at a summand that is nowhere negative, each with what it leaves of the slack."""
    laws, remainder, seen = merger.laws, merger.remainder, set()
    proper = laws[:-1]
    guesses: list[list[Polynomial]] = [_tangent_multipliers(forms_of(goal), merger), []]
    guesses += ([constant(0)] * i + [remainder] for i in range(len(laws)))
    if len(proper) > 1:
        guesses.append([remainder.scaled(Fraction(1, len(proper)))] * len(proper))
    if len(proper) == 2:
        guesses += ([remainder + constant(c), constant(-c)] for c in _TRIAL_MULTIPLIERS)
    for multipliers in guesses:
        summand = sum_of([merger.summand, *(times(m, law) for m, law in zip(multipliers, laws, strict=False) if m)])
        if summand not in seen:
            seen.add(summand)
            yield summand, remainder - added(multipliers)


def _tangent_multipliers(forms: Forms, merger: Merged) -> list[Polynomial]:
    """Those that make the summand stationary where all the laws agree, taking the middle slope at a kink."""
    masses = [law for law in merger.laws if law.op == "at"]
    try:
        form = forms.of(merger.summand)
        slopes = [slope(forms, form.term, mass).term for mass in masses]
        agreeing = (
            dict.fromkeys(masses, masses[0]) | dict.fromkeys(filter(is_flag, form.atoms), Number(Fraction(1, 2)))
            if masses
            else {}
        )
        found = [forms.of(-substitute(part, agreeing)) for part in slopes]
    except Rejected:
        return []
    return [] if set(letters_in(*(m.term for m in found))) & set(merger.letters) else found
