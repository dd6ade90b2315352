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
from verify.kernel.fields import Field, Ratio, Restart
from verify.kernel.polynomials import Factored, common_step, cosine_polynomial, polynomial_term
from verify.kernel.rejection import require
from verify.kernel.signs import NeedsCase, Region
from verify.language.sorts import INTEGER, is_scalar
from verify.language.terms import OPERATORS, Number, Operator, Term, apply, canonical
from verify.operators import expand
from verify.operators.arithmetic import ONE, rational, sqrt
from verify.operators.elementary import PI, SINES, cos, exp, log, sin
from verify.operators.logic import eq, le, lt

_HALF = Fraction(1, 2)
_LONGEST_SHIFT, _LARGEST_FACTORIAL, _HIGHEST_MULTIPLE, _FINEST_ANGLE = 40, 1000, 24, 180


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
        self._anchors: dict[Term, int] = {}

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
                cosine, sine = self._circle(next(parts))
                return sine if term.op == "sin" else cosine
            case name if term.args and OPERATORS[name].interval:
                return self._function(OPERATORS[name], next(parts))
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
            logarithm = self._again(base.args[0]) if base.op == "exp" else self.generator(log(base))
            total += self.number(exponent) * logarithm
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
            return self.number(1 if self._region.decides(eq(self._written(v), 0)) else 0)
        # A negative base has a whole exponent, and (-1)ⁿ = cos(nπ).
        sign, _ = self._circle(v * self.of(PI))
        return sign * self._exp(v * self._log(-u))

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
            value, power = self._again(base), times * exponent
            total *= (value if value.can_raise(power) else self.abbreviation(base, value)) ** power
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
        if part == PI and (unit := Fraction(1, max(scale.denominator, 2))) in SINES:
            return (self._again(SINES[_HALF - unit]), self._again(SINES[unit])), int(scale % 2 / unit)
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

    def _function(self, f: Operator, u: Ratio) -> Ratio:
        """A primitive function, by the laws in its record."""
        if f.duplication and u.constant is None and all(c % 2 == 0 for c, part in self._summands(u) if part != ONE):
            return self._again(f.duplication(self._written(u) / 2))
        if f.recurrence:
            return self._by_recurrence(f, u)
        if f.symmetry and self._leans_negative(u):
            return self.number(f.symmetry.sign) * self._value(f, -u) + self.number(f.symmetry.shift)
        return self._value(f, u)

    def _leans_negative(self, u: Ratio) -> bool:
        """True of one of u and −u: of the negative one, if the region tells which that is."""
        form = self.factored(u)
        return form.constant * (self._region.sign(form._replace(constant=Fraction(1)).term) or 1) < 0

    def _value(self, f: Operator, u: Ratio) -> Ratio:
        """A special value, or else a generator."""
        argument = self._written(u)
        for point, value in f.values.items() if not argument.free else ():
            if self._again(point) == self._again(argument):
                return self._again(value)
        return self.generator(apply(f.name, argument))

    def _by_recurrence(self, f: Operator, u: Ratio) -> Ratio:
        """Write f(s + k), for a whole k, through f(s + anchor): the one member of its family that is a generator."""
        k = floor(sum(c for c, part in self._summands(u) if part == ONE))
        s = u - self.number(k)
        anchor = self._anchor(f, s, k)
        longest = _LONGEST_SHIFT if s.constant is None else _LARGEST_FACTORIAL
        require(abs(k - anchor) <= longest, "these factorials are too far apart")
        value = self._value(f, s + self.number(anchor))
        for j in range(anchor, k):
            a, b = self._coefficients(f, s + self.number(j))
            value = a * value + b
        for j in reversed(range(k, anchor)):
            a, b = self._coefficients(f, s + self.number(j))
            value = (value - b) * a**-1
        return value

    def _anchor(self, f: Operator, s: Ratio, k: int) -> int:
        """It brings a rational into (0, 1]. Otherwise it is the highest k, as a shift upwards never meets a pole."""
        if s.constant is not None and abs(k) <= _LARGEST_FACTORIAL and f.interval and f.interval.low <= 0:
            return 0 if s.constant else 1
        family = apply(f.name, self._written(s))
        if k > self._anchors.setdefault(family, k):
            self._anchors[family] = k
            raise Restart
        return self._anchors[family]

    def _coefficients(self, f: Operator, u: Ratio) -> Iterator[Ratio]:
        assert f.recurrence is not None
        return map(self._again, f.recurrence(self._written(u)))
