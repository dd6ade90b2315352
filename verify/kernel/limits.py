"""One-sided limits, from asymptotic expansions in a small h > 0 whose remainders are carried along.

Coefficients are terms in the parameters and in L = log h, so none grows or shrinks as fast as a power of h.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, reduce
from math import ceil, factorial, inf
from typing import Any

from verify.backends import smt
from verify.kernel.derivatives import derivative_of, smoothness
from verify.kernel.rejection import Rejected, require
from verify.kernel.ring import simplified
from verify.kernel.signs import NeedsCase, Region, region_of
from verify.kernel.theorem import Axiom
from verify.language.terms import OPERATORS, Symbol, Term, apply, substitute, walk
from verify.operators import conditions, expand
from verify.operators.arithmetic import INFINITY, ONE, ZERO, floor, rational, signed_infinity, sum_of
from verify.operators.elementary import exp, log
from verify.operators.logic import eq, le, lt

EXPANSIONS = Axiom(
    "asymptotic expansions",
    "Taylor's theorem; each function's asymptotic series; exponentials outgrow powers, and powers logarithms.",
)
_H, _L, _Z = Symbol("#h"), Symbol("#L"), Symbol("#z")
_OWN = frozenset({_H, _L, _Z})
_DEPTHS, _MOST_TAYLOR_TERMS = (1, 2, 4, 8), 10


class _Imprecise(Rejected):
    """Too few terms were kept."""


@dataclass(frozen=True)
class _Series:
    """exp(scale) (Σ terms[p] hᵖ + remainder), where the remainder is O(h^(order + ε)) for some ε > 0."""

    terms: dict[Any, Term]
    order: Any = inf
    scale: Term = ZERO

    @property
    def lead(self) -> Any:
        return min(self.terms, default=self.order)


_BOUNDED = _Series({}, Fraction(-1, 100))


@lru_cache(maxsize=1 << 10)
def limit_of(term: Term, x: Symbol, point: Term, side: int, region: Region) -> Term:
    """The limit, finite or ±∞, as x tends to a point from above (side 1) or below (side −1), or to ±∞.

    It is right wherever in the region the term is defined near the point. Raises NeedsCase or Rejected.
    """
    require(side in (1, -1) and x not in point.free, "this is not a one-sided approach to a point")
    mentioned = (part for whole in (term, point, *region.facts) for part in walk(whole))
    require(_OWN.isdisjoint(mentioned), "a symbol has the name of the small quantity")
    term = expand(substitute(expand(term), {x: {INFINITY: 1 / _H, -INFINITY: -1 / _H}.get(point, point + side * _H)}))
    require(smt.is_finite(term), "this may not be a finite number")
    try:
        return _limit(term, region_of((*region.facts, lt(0, _H), le(_L, -3))))
    except NeedsCase as undecided:
        require(_OWN.isdisjoint(undecided.condition.free), "a sign is not known near the point")
        raise


def _limit(term: Term, near: Region) -> Term:
    for depth in _DEPTHS:
        with suppress(_Imprecise):
            return _Expander(near, depth).limit(term)
        with suppress(Rejected):  # no series sees what is left of 1 − Φ(x) at infinity, but algebra does
            term = simplified(term, near)
    raise Rejected("too many terms cancel")


class _Expander:
    def __init__(self, region: Region, depth: int) -> None:
        self._region, self._depth = region, depth
        self._series: dict[Term, _Series] = {_H: _Series({1: ONE})}

    def limit(self, term: Term) -> Term:
        s = self._of(term)
        if s.scale != ZERO:
            steady = bool(s.terms) and _L not in s.terms[s.lead].free
            if steady and self.limit(s.scale + s.lead * _L) == -INFINITY:
                return ZERO  # whatever the sign of the coefficient is
            sign = self._sign(s) if s.terms else 0
            size = self.limit(s.scale + s.lead * _L + (log(sign * s.terms[s.lead]) if sign else 0))
            if size == -INFINITY:
                return ZERO
            if sign:
                return signed_infinity(sign) if size == INFINITY else self._tidy(sign * exp(size))
        elif s.lead > 0 or (not s.terms and s.order == 0):
            return ZERO
        elif s.lead == 0:
            return self.limit(substitute(s.terms[0], {_L: -1 / _H})) if _L in s.terms[0].free else s.terms[0]
        return signed_infinity(self._sign(s))

    def _tidy(self, term: Term) -> Term:
        return simplified(term, self._region)

    def _sign(self, s: _Series) -> int:
        """The sign for small h, which is never 0."""
        if not s.terms:
            raise _Imprecise
        c = s.terms[s.lead]
        if _L in c.free:
            return self._sign(self._of(substitute(c, {_L: -1 / _H})))
        if sign := self._region.sign(c, strict=True):
            return sign
        require(self._region.decides(lt(0, c)) or self._region.decides(lt(c, 0)), "a leading coefficient vanishes")
        raise Rejected("the sign of a leading coefficient is not known")

    def _gathered(self, pairs: Iterable[tuple[Any, Term]], order: Any, scale: Term = ZERO) -> _Series:
        groups: dict[Any, list[Term]] = {}
        for power, c in pairs:
            groups.setdefault(power, []).append(c)
        terms: dict[Any, Term] = {}
        for power in sorted(p for p in groups if p <= order):
            if terms and power > min(terms) + self._depth:
                return _Series(terms, min(terms) + self._depth, scale)
            if (c := self._tidy(sum_of(groups[power]))) != ZERO:
                terms[power] = c
        return _Series(terms, order, scale if terms or order < inf else ZERO)

    def _constant(self, c: Term) -> _Series:
        return self._gathered([(0, c)], inf)

    def _exponential(self, scale: Term) -> _Series:
        """exp(scale), as a power of h if it is one."""
        scale = self._tidy(scale)
        slope = None if _H in scale.free else rational(self._tidy(derivative_of(scale, _L)))
        if slope is not None and _L not in (rest := self._tidy(exp(scale - slope * _L))).free:
            return _Series({slope: rest})
        return _Series({0: ONE}, inf, scale)

    def _times(self, a: _Series, b: _Series) -> _Series:
        if ZERO not in (a.scale, b.scale):
            a, b = self._times(replace(a, scale=ZERO), self._exponential(a.scale + b.scale)), replace(b, scale=ZERO)
        pairs = ((p + q, c * d) for p, c in a.terms.items() for q, d in b.terms.items())
        return self._gathered(pairs, min(a.order + b.lead, b.order + a.lead), b.scale if a.scale == ZERO else a.scale)

    def _plus(self, a: _Series, b: _Series) -> _Series:
        if inf in (a.lead, b.lead):
            return b if a.lead == inf else a
        if a.scale != b.scale:
            ratio = self._times(replace(b, scale=ZERO), self._exponential(b.scale - a.scale))
            if ratio.scale != ZERO:  # the lesser goes into the remainder of the greater
                rate = self.limit(ratio.scale / _L + (ratio.lead - a.lead))
                if rate == -INFINITY or (rate != INFINITY and self._sign(self._constant(rate)) < 0):
                    a, rate = b, INFINITY if rate == -INFINITY else -rate
                gain = self._depth if rate == INFINITY or self._region.evidently(lt(self._depth, rate)) else 0
                return self._gathered(a.terms.items(), min(a.order, a.lead + gain), a.scale)
            b = ratio
        return self._gathered([*a.terms.items(), *b.terms.items()], min(a.order, b.order), a.scale)

    def _parts(self, s: _Series) -> tuple[dict[Any, Term], _Series]:
        """A series as its terms that do not tend to 0, and the rest."""
        if s.scale != ZERO:
            s = self._plus(self._plus(_Series({0: ONE}), s), _Series({0: -ONE}))
            require(s.scale == ZERO, "this grows too fast")
        if s.order < 0:
            raise _Imprecise
        small = _Series({p: c for p, c in s.terms.items() if p > 0}, s.order)
        return {p: c for p, c in s.terms.items() if p <= 0}, small

    def _taylor(self, function: Term, centre: Term, small: _Series) -> _Series:
        """A function of z, which must be smooth at the centre, at centre + small."""
        for condition in smoothness(function, _Z):
            require(self._region.shows(substitute(condition, {_Z: centre})), "the function is not smooth there")
        wanted = min(ceil(self._depth / small.lead), _MOST_TAYLOR_TERMS) if small.terms else 0
        derivatives = [function]
        with suppress(Rejected):  # a function whose slope is not known ends the series
            while len(derivatives) <= wanted:
                derivatives.append(self._tidy(derivative_of(derivatives[-1], _Z)))
        order = min((len(derivatives) - 1) * small.lead, small.order) if small.terms else small.order
        total, power = _Series({}, order), _Series({0: ONE})
        for k, derivative in enumerate(derivatives):
            power = self._times(power, small) if k else power
            coefficient = self._constant(substitute(derivative, {_Z: centre}) / factorial(k))
            total = self._plus(total, self._times(coefficient, power))
        return total

    def _relative(self, s: _Series) -> _Series:
        """The series over its leading term, less 1."""
        rest = ((p - s.lead, c / s.terms[s.lead]) for p, c in s.terms.items() if p > s.lead)
        return self._gathered(rest, s.order - s.lead)

    def _power(self, s: _Series, exponent: Fraction) -> _Series:
        if exponent.denominator == 1 and 0 <= exponent <= _MOST_TAYLOR_TERMS:
            return reduce(self._times, [s] * int(exponent), _Series({0: ONE}))
        require(self._sign(s) > 0 or exponent.denominator == 1, "this root is undefined")
        leading = self._gathered(
            [(s.lead * exponent, s.terms[s.lead] ** exponent)], inf, self._tidy(exponent * s.scale)
        )
        return self._times(leading, self._taylor(_Z**exponent, ONE, self._relative(s)))

    def _log(self, s: _Series) -> _Series:
        require(self._sign(s) > 0, "this logarithm is undefined")
        leading = self._of(s.scale + s.lead * _L + log(s.terms[s.lead]))
        return self._plus(leading, self._taylor(log(_Z), ONE, self._relative(s)))

    def _exp(self, s: _Series) -> _Series:
        large, small = self._parts(s)
        return self._times(
            self._exponential(sum_of(c * _H**p for p, c in large.items())), self._taylor(exp(_Z), ZERO, small)
        )

    def _of(self, term: Term) -> _Series:
        if term not in self._series:
            self._series[term] = self._expanded(expand(term)) if _H in term.free else self._constant(term)
        return self._series[term]

    def _expanded(self, term: Term) -> _Series:
        parts = map(self._of, term.args)
        match term.op, term.args:
            case "add" | "mul", _:
                return reduce(self._plus if term.op == "add" else self._times, parts)
            case "neg", _:
                return self._times(next(parts), _Series({0: -ONE}))
            case "div", _:
                return self._times(next(parts), self._power(next(parts), Fraction(-1)))
            case "pow", (u, v):
                exponent = rational(v)
                return self._general_power(u, v) if exponent is None else self._power(next(parts), exponent)
            case "exp" | "log", _:
                return self._exp(next(parts)) if term.op == "exp" else self._log(next(parts))
            case "weighted_log", (_, u):
                # A weight of 0 may hide an undefined constant. The series of the logarithm checks only what moves.
                fixed = (condition for condition in conditions(log(u)) if _H not in condition.free)
                require(all(map(self._region.decides, fixed)), "this logarithm is undefined")
                return self._times(next(parts), self._of(log(u)))
            case "sin" | "cos", (u,) if self._of(u).scale == ZERO and self._of(u).lead < 0:
                return _BOUNDED  # whatever the frequency is
            case "abs", (u,):
                return self._of(self._sign(next(parts)) * u)
            case "max" | "min", options:
                wanted = 1 if term.op == "max" else -1
                return self._of(reduce(lambda u, v: u if self._sign(self._of(u - v)) == wanted else v, options))
            case name, (u,) if name == "floor" or OPERATORS[name].interval:
                if (end := self.limit(u)) in (INFINITY, -INFINITY):
                    return self._at_infinity(name, u, end)
                large, small = self._parts(next(parts))
                require(large.keys() <= {0} and _L not in large.get(0, ZERO).free, "this converges too slowly")
                if name == "floor" and (centre := rational(end)) is not None:
                    steps_down = centre.denominator == 1 and self._sign(small) < 0
                    return self._constant(end - 1 if steps_down else floor(end))
                return self._taylor(apply(name, _Z), large.get(0, ZERO), small)
        raise Rejected(f"there is no expansion of {term.op}")

    def _general_power(self, base: Term, exponent: Term) -> _Series:
        """uᵛ is exp(v log u) only for u > 0. The series of a moving base shows its own sign."""
        if _H in base.free or self._region.decides(lt(0, base)):
            return self._of(exp(exponent * log(base)))
        require(self._region.decides(eq(base, 0)), "a negative base has only whole powers")
        require(self._sign(self._of(exponent)) > 0, "0 has no such power")
        return self._constant(ZERO)

    def _at_infinity(self, name: str, u: Term, end: Term) -> _Series:
        record = OPERATORS[name]
        if name == "floor":
            return self._plus(self._of(u), _BOUNDED)
        if end == -INFINITY and record.symmetry:
            return self._of(record.symmetry.shift + record.symmetry.sign * apply(name, -u))
        if end == INFINITY and record.asymptotic:
            factor, series, error = map(self._of, record.asymptotic(u))
            return self._times(factor, self._plus(series, self._times(error, _BOUNDED)))
        raise Rejected(f"{name} has no expansion there")
