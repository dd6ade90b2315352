"""Guesses at the function or distribution that attains a variational bound."""

from collections.abc import Iterator
from itertools import permutations

from verify.kernel.rejection import Rejected
from verify.language.claims import Claim
from verify.language.sorts import Kind, Table
from verify.language.terms import Symbol, Term, substitute, walk
from verify.operators.arithmetic import ONE, sqrt
from verify.operators.collections import tuple_
from verify.operators.elementary import log
from verify.operators.logic import ge, gt, indicator
from verify.operators.tables import DISTRIBUTIONS, alphabet_of, at, for_every, letters, table, tabulate, total
from verify.provers.alphabets.algebra.forms import forms_of
from verify.provers.alphabets.algebra.polynomials import single
from verify.provers.alphabets.derived.limits import as_sums
from verify.provers.alphabets.linearising import merged, slope
from verify.provers.alphabets.shapes import laws_in


def optima(goal: Claim, extremum: Term) -> Iterator[Term]:
    sort = table(extremum.args[0])
    point = letters(sort.alphabets, *goal.parts, extremum)
    guess = _distributions if sort.kind in DISTRIBUTIONS else _functions
    for entry in dict.fromkeys(guess(goal, extremum, point)):
        yield tabulate(tuple_(*point), entry)


def _functions(_goal: Claim, extremum: Term, point: list[Symbol]) -> Iterator[Term]:
    """The slopes of the common divergences' generators, and the functions that norms are dual to."""
    alphabets = tuple(map(alphabet_of, point))
    tables = sorted((s for s in extremum.free if isinstance(s.sort, Table) and s.sort.alphabets == alphabets), key=repr)
    for p, q in permutations([at(law, *point) for law in tables if law in laws_in(extremum)], 2):
        yield from (indicator(gt(p, q)), 2 * indicator(gt(p, q)) - 1, indicator(gt(p, q)) - ONE / 2)
        yield from (log(p / q), log(p / q) + 1, p / q, p / q - 1, 2 * (p / q - 1), 2 * p / q, sqrt(p / q))
    for f in (at(f, *point) for f in tables if table(f).kind is Kind.FUNCTION):
        yield from (f, 2 * indicator(gt(f, 0)) - 1)


def _distributions(goal: Claim, extremum: Term, point: list[Symbol]) -> Iterator[Term]:
    yield from _gibbs_law(goal, extremum, point)
    alphabets = tuple(map(alphabet_of, point))
    yield from (at(law, *point) for law in laws_in(extremum) if table(law).alphabets == alphabets)
    for part in walk(goal.statement):
        if part.op == "output_law" and table(part).alphabets == alphabets and extremum.args[0] not in part.free:
            yield at(part, *point)


def _gibbs_law(goal: Claim, extremum: Term, point: list[Symbol]) -> Iterator[Term]:
    """Σ v(x) (h(x) − k log v(x)) is stationary at v ∝ exp(h/k)."""
    laws = [*laws_in(extremum.args[2]), extremum.args[0]]
    positive = (for_every(own, gt(at(law, *own), 0)) for law in laws for own in [letters(table(law).alphabets)])
    objective = goal.showing(ge(as_sums(extremum.args[2])[0], 0)).assuming(*positive)
    forms, merger = forms_of(objective), next(merged(objective), None)
    if merger is None or [x.sort for x in merger.letters] != [x.sort for x in point]:
        return
    mass = at(extremum.args[0], *merger.letters)
    try:
        gradient = slope(forms, forms.of(merger.summand).term, mass)
        temperature = slope(forms, gradient.term, log(mass))
        energy = gradient - forms.product(temperature, single(log(mass))) - temperature
        weight = forms.exponential(forms.of(-energy.term / temperature.term)).term
    except Rejected:
        return
    if temperature and extremum.args[0] not in weight.free:
        weight = substitute(weight, dict(zip(merger.letters, point, strict=True)))
        yield weight / total(point, weight)
