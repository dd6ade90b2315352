"""The normal form of a real term in a region: a quotient of factored polynomials in exponentials, logarithms and roots.

At every point of the region where a term is defined, its normal form is defined, without help from 0 log 0 = 0, and has
the same value. Logarithms and roots are split over factors only as far as the region tells the factors' signs.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from math import floor, prod
from operator import add, mul

from flint import fmpz, fmpz_poly

from verify.backends import smt
from verify.kernel.rejection import require
from verify.kernel.rules.reals.fields import Field, Ratio, Restart
from verify.kernel.rules.reals.polynomials import Factored, common_step, cosine_polynomial, polynomial_term
from verify.kernel.rules.reals.regions import NeedsCase, Region
from verify.language.sorts import INTEGER, is_scalar
from verify.language.terms import Number, Term, apply, canonical
from verify.operators import expand
from verify.operators.arithmetic import ONE, ZERO, rational, sqrt
from verify.operators.elementary import PI, cos, exp, log, sin
from verify.operators.logic import eq, le, lt

_HALF = Fraction(1, 2)
_LONGEST_SHIFT, _LARGEST_FACTORIAL, _HIGHEST_MULTIPLE, _FINEST_ANGLE = 40, 1000, 24, 180
_SINES = {
    Fraction(0): ZERO,
    Fraction(1, 6): Number(_HALF),
    Fraction(1, 4): sqrt(2) / 2,
    Fraction(1, 3): sqrt(3) / 2,
    _HALF: ONE,
}
_ARCTANGENTS = {ONE: Fraction(1, 4), sqrt(3): Fraction(1, 3), sqrt(3) / 3: Fraction(1, 6)}


@lru_cache(maxsize=1 << 13)
def factored(term: Term, region: Region) -> Factored:
    """Raises NeedsCase if the form depends on a sign that the region leaves open, and Rejected if it is too large."""
    term = expand(term)
    require(is_scalar(term.sort) and smt.is_finite(term), "this may not be a finite number")
    normaliser = _Normaliser(region)
    while True:
        try:
            normaliser.start()
            return normaliser.factored(normaliser.of(term))
        except Restart:
            continue


def simplified(term: Term, region: Region) -> Term:
    return factored(term, region).term


def _primes(value: Fraction) -> Iterator[tuple[Term, int]]:
    """|value| as a product of powers of small primes and of whatever is left."""
    for whole, side in ((abs(value.numerator), 1), (value.denominator, -1)):
        yield from ((Number(int(p)), side * int(k)) for p, k in fmpz(whole).factor_smooth(16))


class _Normaliser(Field):
    def __init__(self, region: Region) -> None:
        super().__init__()
        self._region = region
        self._shifts: dict[Term, int] = {}

    def start(self) -> None:
        super().start()
        self._ratios: dict[Term, Ratio] = {}

    def of(self, term: Term) -> Ratio:
        if term not in self._ratios:
            self._ratios[term] = self.reduced(self._lowered(term))
        return self._ratios[term]

    def _again(self, written: Term) -> Ratio:
        """The ratio of a term written here, whose logarithms are all defined."""
        return self.of(expand(written, frozenset({"mul"})))

    def _written(self, ratio: Ratio) -> Term:
        return self.factored(self.reduced(ratio)).term

    def _lowered(self, term: Term) -> Ratio:
        if (value := rational(term)) is not None:
            return self.number(value)
        parts = map(self.of, term.args)
        match term.op:
            case "add" | "mul":
                return reduce(add if term.op == "add" else mul, parts)
            case "neg":
                return -next(parts)
            case "div":
                return next(parts) * next(parts) ** -1
            case "abs" | "max" | "min" | "cases" | "weighted_log":
                return self.of(self._region.branch(term))
            case "pow":
                return self._pow(*term.args)
            case "exp" | "log":
                return self._exp(next(parts)) if term.op == "exp" else self._log(next(parts))
            case "sin" | "cos":
                return self._circle(next(parts))[term.op == "sin"]
            case "erfc" | "arctan" | "arcsin":
                return self._odd(term.op, next(parts))
            case "gamma" | "digamma":
                return self._shifted(term.op, next(parts))
            case "floor":
                inner = self._written(u := next(parts))
                if (value := u.constant) is not None:
                    return self.number(floor(value))
                return u if inner.sort == INTEGER else self.generator(apply("floor", inner))
        return self.generator(canonical(term))

    def _summands(self, u: Ratio) -> Iterator[tuple[Fraction, Term]]:
        """u as a sum of rational multiples of monomials, those of the remainder over the denominator."""
        quotient, remainder = divmod(u.above, u.below)
        for part, below in ((quotient, u.below**0), (remainder, u.below)):
            for degrees, coefficient in part.terms():
                monomial = self.whole(part.context().term(coefficient, degrees)) * self.whole(below) ** -1
                form = self.factored(monomial)
                yield form.constant, form._replace(constant=Fraction(1)).term

    def _sizes(self, u: Ratio, nonzero: bool) -> Iterator[tuple[Term, Fraction]]:
        """u ≥ 0 as a product of powers of terms that are ≥ 0."""
        constant, factors = self.factored(u)
        yield from ((prime, Fraction(times)) for prime, times in _primes(constant))
        signs = {p: self._region.sign(polynomial_term(p)) for p, _ in factors}
        odd = [p for p, times in factors if times % 2]
        if len(unknown := [p for p in odd if not signs[p]]) == 1:
            # The product is not negative, so if the others do not vanish they fix the sign of the last.
            others = (polynomial_term(p) for p, times in factors if p != unknown[0] and times > 0)
            if nonzero or all(self._region.sign(other, strict=True) for other in others):
                signs[unknown[0]] = prod(signs[p] or 1 for p in odd) * (1 if constant > 0 else -1)
        for p, times in factors:
            if len(p) == 1 and signs[p] > 0:
                yield from ((base, exponent * times) for base, exponent in p[0][1])
            elif signs[p]:
                yield polynomial_term(p, signs[p]), Fraction(times)
            elif nonzero:
                yield polynomial_term(p) ** 2, Fraction(times, 2)
            else:
                raise NeedsCase(le(0, polynomial_term(p)))

    def _log(self, u: Ratio) -> Ratio:
        require(u.constant is None or u.constant > 0, "this logarithm is undefined")
        total = self.number(0)
        for base, exponent in self._sizes(u, nonzero=True):
            total += self.number(exponent) * (
                self._again(base.args[0]) if base.op == "exp" else self.generator(log(base))
            )
        return total

    def _exp(self, u: Ratio) -> Ratio:
        total = self.number(1)
        for scale, part in self._summands(u):
            if part.op == "log":
                total *= self._power(self._again(part.args[0]), scale, nonzero=True)
            else:
                total *= self._exponential(exp(part), scale)
        return total

    def _exponential(self, base: Term, exponent: Fraction) -> Ratio:
        step = self.step(base, exponent)
        return self.generator(base, step) ** int(exponent / step)

    def _pow(self, base: Term, exponent: Term) -> Ratio:
        u, v = self.of(base), self.of(exponent)
        if (value := v.constant) is not None:
            return self._power(u, value, nonzero=value < 0)
        written = self._written(u)
        if self._region.decides(lt(0, written)):
            return self._exp(v * self._log(u))
        if self._region.decides(eq(written, 0)):
            return self.number(int(self._region.decides(eq(self._written(v), 0))))
        # A negative base has a whole exponent, and (-1)ⁿ = cos(nπ).
        return self._circle(v * self.of(PI))[0] * self._exp(v * self._log(-u))

    def _power(self, u: Ratio, exponent: Fraction, nonzero: bool) -> Ratio:
        if exponent.denominator == 1:
            return u ** int(exponent) if u.can_raise(int(exponent)) else self._high_power(u, int(exponent))
        if u.constant is not None and u.constant <= 0:
            require(u.constant == 0 and exponent > 0, "this root is undefined")
            return u
        powers = (self._root(base, times * exponent) for base, times in self._sizes(u, nonzero))
        return reduce(mul, powers, self.number(1))

    def _high_power(self, u: Ratio, exponent: int) -> Ratio:
        """Each irreducible factor is raised by itself, without multiplying out."""
        constant, factors = self.factored(u)
        total = self.number(-1 if constant < 0 and exponent % 2 else 1)
        for base, times in (*_primes(constant), *((polynomial_term(p), times) for p, times in factors)):
            value = self._again(base)
            total *= (value if value.can_raise(times * exponent) else self.abbreviation(base, value)) ** (
                times * exponent
            )
        return total

    def _root(self, base: Term, exponent: Fraction) -> Ratio:
        if base.op == "exp":
            return self._exponential(base, exponent)
        if base.op == "pow" and base.args[1] == Number(2) and exponent.denominator == 2:
            raise NeedsCase(le(0, base.args[0]))
        value, part = self._again(base), exponent % 1
        whole = self._power(value, exponent - part, nonzero=False)
        if not part:
            return whole
        related = part.denominator <= smt.HIGHEST_ROOT
        step = self.step(base, Fraction(1, part.denominator) if related else part)
        exact = step.numerator == 1 and value.below.is_one()
        return whole * self.generator(base, step, step.denominator, value if exact else None) ** int(part / step)

    def _circle(self, u: Ratio) -> tuple[Ratio, Ratio]:
        """cos u and sin u, by the addition formulas."""
        c, s = self.number(1), self.number(0)
        for scale, part in self._summands(u):
            (dc, ds), times = self._turn(scale, part)
            require(abs(times) <= _HIGHEST_MULTIPLE, "this multiple of an angle is too large")
            ds = ds if times > 0 else -ds
            for _ in range(abs(times)):
                c, s = self.reduced(c * dc - s * ds), self.reduced(s * dc + c * ds)
        return c, s

    def _turn(self, scale: Fraction, part: Term) -> tuple[tuple[Ratio, Ratio], int]:
        """The cosine and sine of an angle, and how many times it goes into scale × part."""
        if part == PI and (unit := Fraction(1, max(scale.denominator, 2))) in _SINES:
            return (self._again(_SINES[_HALF - unit]), self._again(_SINES[unit])), int(scale % 2 / unit)
        if part == PI and (n := self.step(PI, common_step(scale, _HALF)).denominator) <= _FINEST_ANGLE:
            return (self._cosine(int(scale * n), n), self._cosine(int((_HALF - scale) * n), n)), 1
        if part.op in ("arctan", "arcsin") and scale.denominator == 1:
            (t,) = part.args
            sides = (1 / sqrt(1 + t**2), t / sqrt(1 + t**2)) if part.op == "arctan" else (sqrt(1 - t**2), t)
            return (self._again(sides[0]), self._again(sides[1])), int(scale)
        if scale.denominator == 1 and self._written(self._again(part / PI)).sort == INTEGER:
            return (self.generator(cos(part), order=2, value=self.number(1)), self.number(0)), int(scale % 2)
        step = self.step((sin, part), scale)
        angle = self._written(self.number(step) * self._again(part))
        sine = self.generator(sin(angle))
        return (self.generator(cos(angle), order=2, value=self.number(1) - sine**2), sine), int(scale / step)

    def _cosine(self, k: int, n: int) -> Ratio:
        """cos(kπ/n) is Chebyshev's polynomial Tₖ at cos(π/n)."""

        def at(x: Ratio, coefficients: Sequence[int | fmpz]) -> Ratio:
            return reduce(lambda total, c: total * x + self.number(int(c)), reversed(coefficients), self.number(0))

        c, minimal = self.generator(cos(PI / n)), cosine_polynomial(n)
        self.relate(c, at(c, minimal))
        return self.reduced(at(c, fmpz_poly.chebyshev_t(k % (2 * n)).coeffs()))

    def _odd(self, name: str, u: Ratio) -> Ratio:
        """arctan, arcsin and erfc − 1 are odd."""
        middle = self.number(int(name == "erfc"))
        form = self.factored(u)
        if not form.constant:
            return middle
        sign = self._region.sign(form._replace(constant=Fraction(1)).term) or 1
        inner = form._replace(constant=sign * abs(form.constant)).term
        angles = {"arctan": _ARCTANGENTS, "arcsin": {sine: angle for angle, sine in _SINES.items()}}.get(name, {})
        angle = next((angle for value, angle in angles.items() if self._again(value) == self._again(inner)), None)
        value = self.generator(apply(name, inner)) if angle is None else self._again(angle * PI)
        return value if sign * form.constant > 0 else middle + middle - value

    def _shifted(self, name: str, u: Ratio) -> Ratio:
        """Γ(u) = Γ(u + 1)/u and ψ(u) = ψ(u + 1) − 1/u. Shifting up never meets a pole."""
        summands = list(self._summands(u))
        offset = floor(sum(scale for scale, part in summands if part == ONE))
        start = u - self.number(offset)
        if name == "gamma" and start.constant is None and all(s % 2 == 0 for s, part in summands if part != ONE):
            z = self._written(u) / 2  # Legendre's duplication formula
            return self._again(exp((2 * z - 1) * log(2)) * apply(name, z) * apply(name, z + _HALF) / sqrt(PI))
        key = apply(name, self._written(start))
        small = start.constant if abs(offset) <= _LARGEST_FACTORIAL else None
        top = self._shifts.setdefault(key, offset) if small is None else int(small == 0)
        if small is None and offset > top:
            self._shifts[key] = offset
            raise Restart
        longest = _LONGEST_SHIFT if start.constant is None else _LARGEST_FACTORIAL
        require(abs(offset - top) <= longest, "these factorials are too far apart")
        known = {Fraction(0): ONE, _HALF: sqrt(PI)}.get(small) if name == "gamma" and small is not None else None
        value = (
            self.generator(apply(name, self._written(start + self.number(top))))
            if known is None
            else self._again(known)
        )
        direction = 1 if offset > top else -1
        for k in range(min(offset, top), max(offset, top)):
            w = start + self.number(k)
            value = value * w**direction if name == "gamma" else value + self.number(direction) * w**-1
        return value
