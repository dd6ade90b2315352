"""Guessed uses of Jensen's inequality.

A summand φ(p, q) that scales with the pair is q f(p/q). If f is convex, merging letters lowers the sum and taking
averages apart raises it. That is data processing and joint convexity, for every f-divergence at once.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations, product

from verify.explain.sums import tidy
from verify.kernel.rejection import Rejected
from verify.kernel.sums.lowering import kind_of, letters_in
from verify.kernel.sums.rules import Weighted, curvature
from verify.language.claims import Claim
from verify.language.sorts import REAL
from verify.language.terms import Symbol, Term, fresh, has, substitute
from verify.operators.arithmetic import ONE, product_of, sum_of, weighted_log
from verify.operators.elementary import log
from verify.operators.logic import ge, gt
from verify.operators.tables import CHANNELS, DISTRIBUTIONS, total
from verify.provers.alphabets.algebra.forms import forms_of
from verify.provers.alphabets.sampling import plausible
from verify.provers.alphabets.shapes import (
    function_ranges,
    irreducible_sums,
    is_mass,
    masses_at,
    open_sum,
    outer_sums,
    outside_sums,
)

Letters = tuple[Symbol, ...]


@dataclass(frozen=True)
class Jensen:
    """The mean of f at the points is `apart`, and f at their mean is `together`."""

    letters: Letters
    points: tuple[Weighted, ...]
    u: Symbol
    f: Term
    convex: bool  # or else concave
    apart: Term
    together: Term
    positive: bool = True  # whether the points are


def _generator(goal: Claim, body: Term, top: Term, bottom: Term | None) -> tuple[Symbol, Term, bool] | None:
    """The f for which the body is bottom · f(top/bottom), and whether it is convex. None unless it bends one way."""
    u = fresh("u", REAL, *goal.parts, body)
    f = tidy(substitute(body, {top: u} if bottom is None else {top: u, bottom: ONE}))
    try:
        forms, bend = forms_of(goal), curvature(f, u)
        if bottom is not None and forms.cleared(forms.of(bottom * substitute(f, {u: top / bottom}) - body)):
            return None
    except Rejected:
        return None
    supposed = (gt(u, 0), *(fact for fact in goal.hypotheses if fact.free <= f.free))
    signs = [sign for sign in (1, -1) if plausible(Claim(ge(sign * bend, 0), supposed))]
    return (u, f, signs == [1]) if len(signs) == 1 else None


def mergings(goal: Claim, whole: Term, blocks: Sequence[Term], point: Letters) -> list[Jensen]:
    """Merge the letters of each block, which is given by its indicator, in a sum of φ(P(x), Q(x))."""
    own, body = open_sum(whole, goal)
    masses = list(dict.fromkeys(part for part in outside_sums(body) if is_mass(part)))
    if own != point or len(masses) != 2 or letters_in(substitute(body, dict.fromkeys(masses, ONE))):
        return []
    (p, q), found = masses, []
    if (generator := _generator(goal, body, p, q)) is None:
        return []
    for block in blocks:
        merged = {mass: tidy(forms_of(goal).of(total(point, mass * block)).term) for mass in masses}
        weighted = ((tidy(block * q), p / q),)
        found.append(Jensen(point, weighted, *generator, total(point, tidy(block * body)), substitute(body, merged)))
    return found


def spreading(goal: Claim, whole: Term) -> tuple[Letters, Jensen] | None:
    """Take apart the mixtures or the outputs of a channel that stand in a summand."""
    point, body = open_sum(whole, goal)
    averages = {part: found for part in outside_sums(body) if (found := _taken_apart(goal, part, point))}
    for top, bottom in (*permutations(averages, 2), *((part, None) for part in averages)):
        letters, tops = averages[top]
        others, bottoms = (letters, list(map(_weights, tops))) if bottom is None else averages[bottom]
        alike = letters == others and len(tops) == len(bottoms)
        if not alike or (bottom is None and forms_of(goal).of(total(letters, sum_of(map(product_of, bottoms))) - 1)):
            continue
        if (generator := _generator(goal, body, top, bottom)) is None:
            continue
        points, terms = [], []
        for above, below in zip(tops, bottoms, strict=True):
            common = [factor for factor in above if factor in below]
            m, w = (product_of(factor for factor in factors if factor not in common) for factors in (above, below))
            points.append((product_of(below), tidy(m / w)))
            terms.append(product_of([*common, substitute(body, {top: m} if bottom is None else {top: m, bottom: w})]))
        return point, Jensen(letters, tuple(points), *generator, total(letters, sum_of(terms)), body)
    return None


def without_channel(goal: Claim, whole: Term) -> Term | None:
    """The same sum for the laws that go into a channel as for those that come out."""
    point, body = open_sum(whole, goal)
    inputs = {}
    for output in outer_sums(body):
        letters, summand = open_sum(output, goal, point)
        inputs[output] = letters, product_of(part for part in _factors(summand) if kind_of(part) not in CHANNELS)
    before = substitute(body, {output: law for output, (_, law) in inputs.items()})
    points = {letters for letters, _ in inputs.values()}
    return total(points.pop(), before) if len(points) == 1 and before.free.isdisjoint(point) else None


def chords(goal: Claim) -> Iterator[tuple[Letters, Term, Jensen, Term]]:
    """For each mean of F(f(x)) with f bounded: its letters, its law, f(x) as a mean of the two ends, and itself."""
    for whole, (entry, (low, high)) in product(outer_sums(goal.statement), function_ranges(goal).items()):
        point, body = open_sum(whole, goal)
        law, value = (product_of(part for part in _factors(body) if is_mass(part) == mass) for mass in (True, False))
        alone = entry.args[0] in value.free and substitute(value, {entry: ONE}).free.isdisjoint(point)
        if alone and (generator := _generator(goal, value, entry, None)):
            points = (((high - entry) / (high - low), low), ((entry - low) / (high - low), high))
            chord = sum_of(weight * substitute(value, {entry: end}) for weight, end in points)
            yield point, law, Jensen((), points, *generator, chord, value, positive=False), whole


def means(goal: Claim) -> Iterator[Jensen]:
    """Two means of the goal, of v and of F(v), under one law."""
    opened = {whole: open_sum(whole, goal) for whole in outer_sums(goal.statement)}
    for (first, (point, inner)), (last, (own, outer)) in permutations(opened.items(), 2):
        for law in (law for law in masses_at(goal, point) if own == point):
            v, value = _cofactor(inner, law), _cofactor(outer, law)
            if v is None or value is None or not substitute(value, {v: ONE}).free.isdisjoint(point):
                continue
            if generator := _generator(goal, value, v, None):
                positive = forms_of(goal).evident(gt(v, 0))
                yield Jensen(point, ((law, v),), *generator, last, substitute(value, {v: first}), positive)


def _cofactor(body: Term, law: Term) -> Term | None:
    if body.op == "weighted_log" and (weight := _cofactor(body.args[0], law)) is not None:
        return log(body.args[1]) if weight == ONE else weighted_log(weight, body.args[1])
    factors = _factors(body)
    return tidy(product_of(factor for factor in factors if factor != law)) if factors.count(law) == 1 else None


def powers(goal: Claim) -> Iterator[Jensen]:
    """Three sums Σ w, Σ w v and Σ w vʳ of the goal or of its laws."""
    forms = forms_of(goal)
    opened = {whole: open_sum(whole, goal) for whole in irreducible_sums(forms, goal.statement)}
    for (first, (point, middle)), (last, (own, outer)) in permutations(opened.items(), 2):
        weights = masses_at(goal, point) + [body for letters, body in opened.values() if letters == point]
        for weight in (weight for weight in weights if own == point and weight not in (middle, outer)):
            v, raised = forms.of(middle / weight), forms.of(outer / weight)
            logs = [forms.of(weighted_log(1, ratio.term)) for ratio in (v, raised)]
            r, u = logs[1].leading / logs[0].leading, fresh("u", REAL, *goal.parts)
            if len(v) == 1 and logs[0] and r not in (0, 1) and logs[1] == logs[0].scaled(r):
                mass = forms.of(total(point, weight)).term
                together = tidy(mass * (first / mass) ** r)
                yield Jensen(point, ((weight, tidy(v.term)),), u, tidy(u**r), not 0 < r < 1, last, together)


def _taken_apart(goal: Claim, part: Term, point: Letters) -> tuple[Letters, list[list[Term]]] | None:
    """For a sum or a mixture that depends on the point, its letters and the factors of each of its terms."""
    if part.free.isdisjoint(point):
        return None
    if part.op == "sum_over":
        letters, body = open_sum(part, goal, point)
        return letters, [_factors(body)]
    mixture, scale = (part.args[0], [1 / part.args[1]]) if part.op == "div" else (part, [])
    terms = [scale + _factors(term) for term in _terms(mixture)]
    plain = all(is_mass(factor) or not has(factor, "at") for factors in terms for factor in factors)
    return ((), terms) if plain and len(terms) > 1 and all(any(map(is_mass, factors)) for factors in terms) else None


def _terms(term: Term) -> list[Term]:
    return [piece for arg in term.args for piece in _terms(arg)] if term.op == "add" else [term]


def _factors(term: Term) -> list[Term]:
    if term.op == "div":
        return [*_factors(term.args[0]), 1 / term.args[1]]
    return [piece for arg in term.args for piece in _factors(arg)] if term.op == "mul" else [term]


def quotient(above: Term, below: Term) -> Term:
    """With the first term cancelled, if it is a factor of the second."""
    factors = _factors(below)
    return tidy(1 / product_of(f for f in factors if f != above)) if factors.count(above) == 1 else above / below


def _weights(factors: list[Term]) -> list[Term]:
    """The coefficients of a mixture's term, or else the law that it is averaged under."""
    numbers = [factor for factor in factors if not has(factor, "at")]
    return numbers or [factor for factor in factors if kind_of(factor) in DISTRIBUTIONS][:1]
