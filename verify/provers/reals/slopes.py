"""Moves that differentiate: which variable, what to divide by first, and from which point the function rises."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import groupby, product
from typing import NamedTuple

from verify.explain.reals import collected
from verify.kernel import logic
from verify.kernel.derivatives import continuity, derivative_of
from verify.kernel.polynomials import monomial_term, polynomial_term
from verify.kernel.rejection import Rejected
from verify.kernel.ring import factored, simplified
from verify.language.sorts import INTEGER
from verify.language.terms import Number, Symbol, Term, size, substitute
from verify.operators.arithmetic import INFINITY, ONE, ZERO, signed_infinity
from verify.operators.logic import le, lt
from verify.provers.reals import tactics
from verify.provers.reals.hypotheses import elimination, new_symbol, split
from verify.provers.reals.mean_value import between_ends, from_anchor
from verify.provers.reals.moves import Move, View
from verify.provers.reals.samples import simplest_between
from verify.provers.reals.shapes import Bound, bounds, functions_in, in_order, product_term, roots
from verify.provers.reals.transforms import Core, rearranged

_LARGEST_DERIVATIVE, _LONGEST_PLAIN = 1500, 7


class End(NamedTuple):
    """A point at which the function is evaluated, or to which it is followed as a limit."""

    point: Term
    as_limit: bool = False


class Curve:
    """A positive multiple of the gap, as a function of one variable."""

    def __init__(self, view: View, x: Symbol, multiplier: Term) -> None:
        self.view, self.x, self.multiplier = view, x, simplified(multiplier, view.region)
        self.f = simplified(view.gap * multiplier, view.region)
        self.slope = self.differentiate(self.f)
        self.difficulty = self._difficulty(self.slope)
        if self.multiplier == ONE and self.difficulty[0] >= 2 and size(self.slope) < _LARGEST_DERIVATIVE / 5:
            weight, *rest = self._difficulty(self.bend)  # patience may pay: terms that are linear in x go next
            self.difficulty = min(self.difficulty, (weight + 1 / 2, *rest))

    def _difficulty(self, derivative: Term) -> tuple[float, ...]:
        """Fewer transcendental parts in the factors whose signs are in doubt, above all, and then shorter ones."""
        factors = factored(derivative, self.view.region).factors
        odd = [p for p, times in factors if times > 0 and times % 2 and len(p) > 1]
        hard = [p for p in odd if not self._is_easy(polynomial_term(p))]
        groups = [m for p in hard for m in collected(p, lambda base, _: bool(functions_in(base, self.x))) if m]
        functions = {atom for p in hard for atom in functions_in(polynomial_term(p))}
        weight = sum(sum(1 if base.op == "exp" else k for base, k in m) for m in groups)
        return weight + len(functions) / 2, len(hard), sum(map(len, odd)), self.multiplier != ONE

    def _is_easy(self, factor: Term) -> bool:
        """Whether its sign is evident, or changes only at algebraic points."""
        region = self.view.region
        if region.evidently(le(0, factor)) or region.evidently(le(factor, 0)):
            return True
        zeros = roots(factor, self.x, region)
        return bool(zeros) and not any(map(functions_in, zeros))

    @cached_property
    def bend(self) -> Term:
        return self.differentiate(self.slope)

    def differentiate(self, f: Term) -> Term:
        return simplified(derivative_of(f, self.x), self.view.region)

    def at(self, f: Term, point: Term) -> Term:
        return substitute(f, {self.x: point})

    def bounds(self, side: int) -> list[Bound]:
        return sorted((b for b in bounds(self.x, self.view.region) if b.side == side), key=lambda b: not b.term.free)

    def end(self, point: Term) -> End:
        """Evaluate at a point if the function is defined there, and otherwise take a limit."""
        if point in (INFINITY, -INFINITY):
            return End(point, True)
        needs = (self.at(condition, point) for condition in continuity(self.f, self.x))
        return End(
            point,
            not all(
                min(self.view.sample.truths(c)) > 0 or self.view.region.shows(c) or self._just_holds(c) for c in needs
            ),
        )

    def _just_holds(self, condition: Term) -> bool:
        return condition.op == "le" and min(self.view.sample.truths(condition)) >= 0

    def ends(self, side: int) -> list[End]:
        """A bound in variables that the function does not have is tried last."""
        points = [bound.term for bound in self.bounds(side)]
        own = [point for point in points if point.free <= self.view.gap.free] or [signed_infinity(-side)]
        return [self.end(point) for point in dict.fromkeys(own + points)]

    def then(self, move: Move) -> Move:
        return move if self.multiplier == ONE else rearranged(self.view, ZERO, self.f, self.multiplier, move)

    @cached_property
    def landmarks(self) -> list[Term]:
        """Points at which the function or its derivative vanishes."""
        region, x = self.view.region, self.x
        others = [y for y in in_order(self.f.free) if y != x]
        guesses = [
            *roots(self.slope, x, region),
            ZERO,
            ONE,
            ONE / 2,
            -ONE,
            *others,
            *(1 - y for y in others),
            *(-y for y in others),
        ]
        for atom in functions_in(self.view.gap, x)[:6]:
            guesses += roots(atom.args[0] - int(atom.op in ("log", "pow")), x, region)
        return self._confirmed(guesses)

    def _confirmed(self, guesses: list[Term]) -> list[Term]:
        sample = self.view.sample
        distinct: list[Term] = []
        for point in dict.fromkeys(guesses):
            is_new = sample.is_defined(point) and not any(sample.vanishes(point - other) for other in distinct)
            if is_new and any(sample.vanishes(self.at(f, point)) for f in (self.f, self.slope)):
                distinct.append(point)
        return distinct

    def hidden_landmarks(self) -> list[Term]:
        """Those that higher derivatives give away, and the mirror images of the others in them."""
        centres = [c for f in (self.bend, self.differentiate(self.bend)) for c in roots(f, self.x, self.view.region)]
        mirrored = [simplified(2 * c - point, self.view.region) for c in centres for point in self.landmarks]
        return self._confirmed([*self.landmarks, *centres, *mirrored])[len(self.landmarks) :]

    def is_inside(self, point: Term) -> bool:
        return {1, -1} <= set(self.view.sample.signs(self.x - point))


def curves(view: View, core: Core) -> list[Curve]:
    """Dividing by the coefficient of a logarithm or an exponential makes it vanish from the derivative."""
    found: dict[tuple[Symbol, Term], Curve] = {}
    for x in in_order(core.term.free):
        for divisor in (None, ONE, *_divisors(core, x)):
            with suppress(Rejected):
                if sign := 1 if divisor is None else view.sample.sign(divisor):
                    multiplier = ONE if divisor is None else _monic(view, core.multiplier / (sign * divisor))
                    if (x, multiplier) not in found and size(
                        (curve := Curve(view, x, multiplier)).slope
                    ) < _LARGEST_DERIVATIVE:
                        found[x, multiplier] = curve
    return sorted(found.values(), key=lambda curve: curve.difficulty)


def _monic(view: View, multiplier: Term) -> Term:
    form = factored(multiplier, view.region)
    return form._replace(constant=Fraction(1 if form.constant > 0 else -1)).term


def _divisors(core: Core, x: Symbol) -> Iterator[Term]:
    def is_hard(base: Term, _: Fraction) -> bool:
        return base.op != "exp" and bool(functions_in(base, x))

    groups = collected(core.polynomial, is_hard)
    if any(groups):
        yield from (polynomial_term(c) for powers, c in groups.items() if powers)
        if len(groups) == 2 and () in groups:
            yield from (
                polynomial_term(c) * product_term(m) for m, c in groups.items() if m and m[0][0].op in ("sin", "cos")
            )
        return
    groups = collected(core.polynomial, lambda base, _: base.op == "exp" and x in base.free)
    for powers, c in groups.items() if len(groups) > 1 else ():
        yield from (polynomial_term(c) * product_term(powers), product_term(powers))


def rises(curve: Curve, plain: bool) -> Iterator[Move]:
    """The function is monotone, or falls to a known point and then rises. A `plain` point has a short formula."""
    x, sample = curve.x, curve.view.sample
    slopes = sample.signs(curve.slope)
    for side in (side for side in (1, -1) if -side not in slopes):
        stops = tuple(bound.term for bound in curve.bounds(-side))
        for end in curve.ends(side):
            yield from _anchored(curve, end, side, stops)
        for point in curve.landmarks:
            if sample.sign(x - point) == side:
                yield from _anchored(curve, curve.end(point), side, stops)
    for point in curve.landmarks if {1, -1} <= set(slopes) else ():
        if not (plain and size(point) > _LONGEST_PLAIN and functions_in(point)) and all(
            a * b >= 0 for a, b in zip(slopes, sample.signs(x - point), strict=True)
        ):
            yield curve.then(split(le(point, x)))


def _anchored(curve: Curve, end: End, side: int, stops: tuple[Term, ...]) -> Iterator[Move]:
    view = curve.view
    beyond = end.point in (INFINITY, -INFINITY) or (
        (view.strict or end.as_limit) and view.region.shows(lt(*(end.point, curve.x)[::side]))
    )
    if end.as_limit and not beyond:
        yield split(lt(*(end.point, curve.x)[::side]))
        return
    for steep in (True, False) if view.strict and beyond else (False,):
        if steep or not view.strict or end.as_limit or not view.sample.vanishes(curve.at(curve.f, end.point)):
            yield curve.then(Move(from_anchor, (curve.x, tuple(end), side, stops, steep), cost=4))


def arches(curve: Curve, concave: bool) -> Iterator[Move]:
    """The function is least at an end."""
    if curve.view.sample.sign(curve.slope) or (concave and curve.view.sample.sign(curve.bend) != -1):
        return
    for low, high in product(curve.ends(1), curve.ends(-1)):
        yield curve.then(Move(between_ends, (curve.x, tuple(low), tuple(high), concave), cost=6))


def cuts(curve: Curve) -> Iterator[Move]:
    """Split at a point where the function or its derivative vanishes."""
    if not curve.view.sample.sign(curve.slope):
        inside = [point for point in curve.landmarks if curve.is_inside(point)]
        inside = inside or [point for point in curve.hidden_landmarks() if curve.is_inside(point)]
        for point in inside[:1]:
            yield from _reparametrised(curve.view, point)
            yield split(le(point, curve.x))


def _reparametrised(view: View, point: Term) -> Iterator[Move]:
    """Make a transcendental function of one parameter the parameter, so that the cases have plain bounds."""
    if len(point.free) == 1 and functions_in(point):
        (y,), u = point.free, new_symbol(view.goal)
        inverses = [root for root in roots(point - u, y, view.region) if u in root.free]
        if y.sort != INTEGER and len(inverses) == 1:
            yield Move(tactics.introduce, (u, point), elimination(y, inverses[0]))


def trims(curve: Curve) -> Iterator[Move]:
    """In one variable, cut off a monotone piece at each end where balls are of no use; they can do the middle."""
    sample = curve.view.sample
    points = sorted((float(x), sign) for x, sign in zip(sample.values(curve.x), sample.signs(curve.slope), strict=True))
    runs = [[x for x, _ in run] for _, run in groupby((p for p in points if p[1]), key=lambda point: point[1])]
    if len(runs) < 2:
        return
    for side, run in ((1, runs[0]), (-1, runs[-1][::-1])):
        end = next((end for end in curve.ends(side) if not end.point.free), None)
        if (
            end is not None
            and len(run) > 1
            and (
                end.as_limit
                or sample.sign(curve.at(curve.f, end.point)) <= 0
                or not sample.is_defined(curve.at(curve.slope, end.point))
            )
        ):
            cut = simplest_between(*sorted((run[(len(run) - 1) * 2 // 3], run[-1])))
            yield curve.then(split(le(monomial_term(cut, ()), curve.x)))
            return


def coefficient_signs(view: View, core: Core) -> Iterator[Move]:
    """Split where the coefficient of a transcendental part changes sign, so as to divide by it."""
    for x in in_order(core.term.free):
        for divisor in _divisors(core, x):
            for polynomial, _ in factored(divisor, view.region).factors:
                factor = polynomial_term(polynomial)
                if not functions_in(factor) and x in factor.free:
                    sign = view.sample.sign(factor) or 1
                    if not view.region.shows(lt(0, sign * factor)) and not view.region.shows(le(sign * factor, 0)):
                        yield split(lt(0, polynomial_term(polynomial, sign)))
                        return


def steps(view: View, core: Core) -> Iterator[Move]:
    """Induction on an integer, by showing that the gap grows; or set its first value apart."""
    for n in (n for n in in_order(core.term.free) if n.sort == INTEGER):
        ends = bounds(n, view.region)
        lasts = tuple(bound.term for bound in ends if bound.side < 0)
        for first in (bound.term for bound in ends if bound.side > 0 and bound.term.sort == INTEGER):
            growth = le(view.gap, substitute(view.gap, {n: n + 1}))
            step = Move(tactics.within_domain, then=Move(tactics.suffices, ((growth,),)))
            yield Move(logic.by_induction, (n, first, lasts), step, cost=4)
            if isinstance(first, Number) and first.value < 6:
                yield split(le(n, first))
