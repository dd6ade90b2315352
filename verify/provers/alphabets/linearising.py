"""Turn an inequality between sums into one summand.

The slack F(S₁, …, Sₖ) is replaced by its tangent at the sums' own values, Σ Fᵢ sᵢ(x), and so is each inner sum. That
finds the tangent line in Jensen's inequality and the tangent plane in data processing. Multiples of distributions,
which sum to one, are then added as Lagrange terms.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice, permutations, product

from verify.explain.sums import is_flag
from verify.kernel.derivatives import derivative_of
from verify.kernel.rejection import Rejected
from verify.kernel.sums.lowering import kind_of, letters_in, slack
from verify.language.claims import Claim
from verify.language.sorts import Kind
from verify.language.terms import Number, Symbol, Term, rebuild, substitute, walk
from verify.operators.arithmetic import ONE, ZERO, sum_of
from verify.operators.logic import TRUE, cases, eq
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
from verify.provers.alphabets.algebra.forms import Forms, forms_of
from verify.provers.alphabets.algebra.polynomials import Polynomial, added, constant, in_order
from verify.provers.alphabets.shapes import function_ranges, irreducible_sums, laws_in, open_sum, outer_sums

Piece = tuple[tuple[Symbol, ...], Term]
_MOST_LIFTINGS = 4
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
    names = {unknown: Symbol("#0")}

    def fixed(part: Term) -> Term:
        if part == unknown or part.op in ("sum_over", "at", "indicator"):
            return names.setdefault(part, Symbol(f"#{len(names)}"))
        return rebuild(part, map(fixed, part.args))

    found = derivative_of(fixed(term), names[unknown])
    return forms.of(substitute(found, {name: part for part, name in names.items()}))


def times(coefficient: Polynomial, term: Term) -> Term:
    if term == ONE:
        return coefficient.term
    return term if coefficient == constant(1) else -term if coefficient == constant(-1) else coefficient.term * term


def merged(goal: Claim, damping: Fraction = Fraction(1)) -> Iterator[Merged]:
    """The slack as it is written, and then in normal form if that has fewer sums.

    With a damping of 1/2, a slope that depends on the sums is halved: S² is then read as S times the sum S.
    """
    forms = forms_of(goal)
    with suppress(Rejected):
        written = _without_kinks(forms, slack(goal.statement))
        yield from _mergers(goal, written, damping)
        normal = forms.of(written).term
        if len(outer_sums(normal)) < len(irreducible_sums(forms, written)):
            yield from _mergers(goal, normal, damping)


def as_written(goal: Claim) -> Iterator[Merged]:
    """As `merged` does, but with each inner sum left whole."""
    if any(outer_sums(open_sum(whole, goal)[1]) for whole in outer_sums(goal.statement)):
        with suppress(Rejected):
            yield from _mergers(goal, slack(goal.statement), Fraction(1), depth=0)


def linear_summand(goal: Claim, term: Term) -> Piece | None:
    """The letters and the summand of the one sum that a linear combination of sums comes to."""
    merger = next(_mergers(goal, term, Fraction(1), depth=0), None)
    linear = merger and not merger.remainder and not outer_sums(merger.summand)
    return (merger.letters, merger.summand) if merger and linear else None


def frozen(goal: Claim) -> Iterator[Merged]:
    """The slack in normal form, with one sum opened in each term and the others, such as normalisers, held fixed."""
    forms, pieces = forms_of(goal), list[Piece]()
    with suppress(Rejected):
        form = forms.of(slack(goal.statement))
        for factors, size in form:
            for atom in [atom for atom, power in in_order(factors) if atom.op == "sum_over" and power == 1][:1]:
                point, body = open_sum(atom, goal)
                pieces.append((point, times(Polynomial([(factors - {(atom, Fraction(1))}, size)]), body)))
        yield from _joined(goal, form.term, pieces)


def _mergers(goal: Claim, whole: Term, damping: Fraction, depth: int = 2) -> Iterator[Merged]:
    forms, pieces = forms_of(goal), list[Piece]()
    for part in (part for part in outer_sums(whole) if outer_sums(forms.of(part).term)):
        coefficient = slope(forms, whole, part)
        coefficient = coefficient.scaled(damping) if outer_sums(coefficient.term) else coefficient
        found = _pieces(goal, *open_sum(part, goal), depth) if coefficient else []
        pieces += [(point, times(coefficient, body)) for point, body in found]
    return _joined(goal, whole, pieces)


def _joined(goal: Claim, whole: Term, pieces: list[Piece]) -> Iterator[Merged]:
    forms = forms_of(goal)
    point, pieces = _aligned(goal, pieces)
    entries = list(dict.fromkeys(part for _, body in pieces for part in walk(body) if part.op == "at"))
    laws = tuple(dict.fromkeys(_laws(whole, point, entries)))
    choices = product(*(list(_liftings(body, own, point, entries)) for own, body in pieces))
    for summand in map(sum_of, islice(choices, _MOST_LIFTINGS if pieces else 0)):
        yield Merged(point, summand, forms.of(whole) - forms.of(total(point, summand)), laws)


def _without_kinks(forms: Forms, term: Term) -> Term:
    """Outside the sums, an absolute value, maximum or minimum whose outcome is known becomes that outcome."""
    if term.op in ("sum_over", "at"):
        return term
    term = rebuild(term, (_without_kinks(forms, arg) for arg in term.args))
    options = (*term.args, -term.args[0]) if term.op == "abs" else term.args if term.op in ("max", "min") else ()
    return next((option for option in options if forms.of(option) == forms.of(term)), term)


def _pieces(goal: Claim, point: tuple[Symbol, ...], body: Term, depth: int) -> list[Piece]:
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


def _liftings(body: Term, own: Sequence[Term], point: Sequence[Symbol], entries: list[Term]) -> Iterator[Term]:
    """The body times a law of the letters that it lacks, given those that it has."""
    missing = [letter for letter in point if letter not in own]
    if not missing:
        yield body
        return
    kernels = []
    for entry in (entry for entry in entries if set(entry.args[1:]) <= set(point)):
        new = [letter for letter in missing if letter in entry.free]
        if kind_of(entry) in CHANNELS and new == [entry.args[-1]]:
            kernels.append((new, entry))
        elif kind_of(entry) in DISTRIBUTIONS and new:
            kernels.append((new, entry if len(new) == len(entry.args[1:]) else entry / total(new, entry)))
    for new, kernel in kernels or [(missing[:1], 1 / cardinality(alphabet_symbol(alphabet_of(missing[0]))))]:
        yield from _liftings(kernel if body == ONE else body * kernel, [*own, *new], point, entries)


def _laws(whole: Term, point: tuple[Symbol, ...], entries: list[Term]) -> Iterator[Term]:
    """The laws of the goal as laws of all the letters, and last the uniform law."""
    for law in laws_in(whole):
        places = permutations(point, len(table(law).alphabets))
        fitting = [own for own in places if tuple(map(alphabet_of, own)) == table(law).alphabets]
        for own in sorted(fitting, key=lambda own: at(law, *own) not in entries)[:1]:
            yield next(_liftings(at(law, *own), own, point, entries))
    measures = [entry for entry in entries if kind_of(entry) is Kind.MEASURE and entry.args[1:] == point]
    yield measures[0] / total(point, measures[0]) if measures else next(_liftings(ONE, (), point, []))


def summands(goal: Claim, merger: Merged) -> Iterator[tuple[Term, Polynomial]]:
    """Guesses at a summand that is nowhere negative, each with what it leaves of the slack."""
    laws, remainder, seen = merger.laws, merger.remainder, set()
    proper = laws[:-1]
    guesses: list[list[Polynomial]] = [_tangent_multipliers(forms_of(goal), merger), []]
    guesses += ([constant(0)] * i + [remainder] for i in range(len(laws)))
    if len(proper) > 1:
        guesses.append([remainder.scaled(Fraction(1, len(proper)))] * len(proper))
    if len(proper) == 2:
        middles = [
            forms_of(goal).of(side * (low + high) / 2)
            for low, high in function_ranges(goal).values()
            for side in (1, -1)
        ]
        for shift in (*middles, *map(constant, _TRIAL_MULTIPLIERS)):
            guesses += ([remainder + shift, shift.scaled(-1)], [shift, remainder - shift])
        guesses += ([part, remainder - part] for part in _logarithmic_parts(remainder))
    for multipliers in guesses:
        summand = sum_of([merger.summand, *(times(m, law) for m, law in zip(multipliers, laws, strict=False) if m)])
        if summand not in seen:
            seen.add(summand)
            yield summand, remainder - added(multipliers)
            for same in _coincidences(forms_of(goal), summand, merger.letters):
                yield same, remainder - added(multipliers)


def _logarithmic_parts(remainder: Polynomial) -> Iterator[Polynomial]:
    """The terms in each logarithm of a parameter, such as the two halves of a binary entropy."""
    for atom in (atom for atom in remainder.atoms if atom.op == "log" and atom.free and not outer_sums(atom)):
        yield Polynomial((m, c) for m, c in remainder if atom in dict(m))


def _coincidences(forms: Forms, summand: Term, point: tuple[Symbol, ...]) -> Iterator[Term]:
    """The summand by cases, where it asks whether two letters are the same."""
    if len(point) == 2 and point[0].sort == point[1].sort:
        flag, form = forms.truth(eq(*point)).term, forms.of(summand)
        if flag in form.atoms:
            same = forms.of(substitute(summand, {point[1]: point[0]}))
            yield cases(same.term, eq(*point), forms.of(substitute(form.term, {flag: ZERO})).term, TRUE)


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
