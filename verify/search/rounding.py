"""From floats to the exact numbers that they stand for, and from exact numbers to readable terms."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache

import numpy as np
from flint import fmpq

from verify.backends import closed_forms, scalars
from verify.backends.closed_forms import ONE, ZERO, Exact
from verify.backends.evaluation import Array
from verify.backends.scalars import Scalar
from verify.language.terms import Number, Term, apply
from verify.operators.arithmetic import product_of, root, sqrt, sum_of
from verify.operators.elementary import PI, exp, log

_DENOMINATORS = np.array([1, 2, 3, 4, 5, 6, 8, 9, 10, 12, 16, 20, 100, 1000, 10**4, 10**6])
_DECIMAL = np.isin(_DENOMINATORS, (1, 10, 100, 1000, 10**4))
_DIGITS = np.array([1, 2, 3, 4, 6, 9])
_SHORT = 24  # bits
_HALF = ONE / 2
_FORMS: tuple[tuple[Callable[[Array], Array], Callable[[fmpq], Scalar]], ...] = (
    (lambda q: q, lambda q: q),
    (np.sqrt, lambda q: scalars.power(q, _HALF)),
    (np.exp, scalars.exp),
    (lambda q: np.exp(-q), lambda q: scalars.exp(-q)),
    (np.log, scalars.log),
    (lambda q: q * np.pi, lambda q: scalars.mul(q, scalars.pi())),
    (lambda q: q * np.e, lambda q: scalars.mul(q, scalars.exp(ONE))),
    (lambda q: q / np.e, lambda q: scalars.mul(q, scalars.exp(-ONE))),
    (np.cbrt, lambda q: scalars.power(q, ONE / 3)),
    (lambda q: np.log(q) / 2, lambda q: scalars.mul(scalars.log(q), _HALF)),
    (lambda q: np.log(q) / 3, lambda q: scalars.mul(scalars.log(q), ONE / 3)),
    (lambda q: np.exp(q) - 1, lambda q: scalars.sub(scalars.exp(q), ONE)),
    (lambda q: 1 - np.exp(-q), lambda q: scalars.sub(ONE, scalars.exp(-q))),
    (lambda q: 1 + np.log(q), lambda q: scalars.add(ONE, scalars.log(q))),
    (lambda q: np.sqrt(q) - 1, lambda q: scalars.sub(scalars.power(q, _HALF), ONE)),
    (lambda q: np.sqrt(q) + 1, lambda q: scalars.add(scalars.power(q, _HALF), ONE)),
    (lambda q: np.sqrt(q) - 0.5, lambda q: scalars.sub(scalars.power(q, _HALF), _HALF)),
    (lambda q: np.sqrt(q) + 0.5, lambda q: scalars.add(scalars.power(q, _HALF), _HALF)),
    (lambda q: 1 / (1 + np.exp(q)), lambda q: scalars.div(ONE, scalars.add(ONE, scalars.exp(q)))),
)


def _to_digits(values: Array, digits: Array) -> Array:
    unit = 10.0 ** (np.floor(np.log10(np.where(values == 0, 1, np.abs(values)))) + 1 - digits)
    return np.rint(values / unit) * unit


def intricacy(values: Array) -> Array:
    """Roughly how long each point's entries take to write down: as fractions, or as decimals near 0 or near 1."""
    v = values[..., None]
    forms = [np.rint(v * _DENOMINATORS) / _DENOMINATORS, _to_digits(v, _DIGITS), 1 - _to_digits(1 - v, _DIGITS)]
    lengths = np.r_[np.log(_DENOMINATORS), 2.3 * _DIGITS + 2, 2.3 * _DIGITS + 4]
    length = np.where(np.abs(np.concatenate(forms, -1) - v) <= 1e-15 * np.abs(v), lengths, 30).min(axis=-1)
    magnitude = sum(np.log1p(np.abs(np.log(np.where(u == 0, 1, np.abs(u))))) for u in (values, 1 - values.clip(0, 1)))
    return (length + magnitude + 0.3 * (values != 0) + 0.2 * (values < 0)).sum(axis=(1, 2))


def roundings(value: Array) -> Array:
    """One point's value on several grids, to several numbers of digits, and at less extreme scales."""
    grids, digits = _DENOMINATORS.reshape(-1, 1, 1), _DIGITS.reshape(-1, 1, 1)
    exponents = np.log10(np.abs(value)) * np.array([0.5, 0.75, 0.9, 1, 1.1]).reshape(-1, 1, 1)
    rescaled = value / (np.abs(value).max() or 1) * np.arange(1, 5).reshape(-1, 1, 1)
    options = [np.rint(value * grids) / grids, _to_digits(value, digits), 1 - _to_digits(1 - value, digits)]
    options += [np.floor(value * grids[_DECIMAL]) / grids[_DECIMAL], np.ceil(value * grids[_DECIMAL]) / grids[_DECIMAL]]
    return np.concatenate([*options, np.sign(value) * 10 ** np.rint(exponents), np.rint(rescaled)]) + 0.0


def fraction(x: float) -> fmpq:
    """The simple fraction or short decimal that a float was meant to be."""
    simple = Fraction(x).limit_denominator(10**5) if x != int(x) else Fraction(int(x))
    if abs(x) > 1e13 or abs(simple - x) > 1e-14 * abs(x):
        simple = Fraction(f"{x:.14e}")
    return fmpq(simple.numerator, simple.denominator)


@cache
def _known_numbers() -> tuple[list[fmpq], Array]:
    pairs = sorted(((p, q) for p in range(1, 21) for q in range(1, 13) if math.gcd(p, q) == 1), key=sum)
    values = np.array([p / q for p, q in pairs])
    return [fmpq(*pair) for pair in pairs], np.array([rough(values) for rough, _ in _FORMS]).T


def recognised(x: float) -> Scalar:
    """The simplest of a few thousand numbers such as 1/e, √2 and log 3 that is within 0.002% of x; else a fraction."""
    fractions, table = _known_numbers()
    rows, forms = np.nonzero(np.abs(np.abs(table) - abs(x)) <= 2e-5 * abs(x))
    if abs(x) < 1e-5 or not len(rows):
        return ZERO if abs(x) < 1e-5 else fraction(x)
    best = np.argmin(np.log1p(rows) + forms / 4)
    value = _FORMS[forms[best]][1](fractions[rows[best]])
    return value if table[rows[best], forms[best]] * x > 0 else scalars.neg(value)


def neighbours(value: Fraction) -> tuple[Array, Callable[[int], Term]]:
    """Numbers that a constant might have been meant for, the likeliest first; and how to write each one."""
    fractions, table = _known_numbers()
    rows, forms = np.nonzero((table > float(abs(value)) / 5) & (table < float(abs(value)) * 5))
    unit = Fraction(10) ** (math.floor(math.log10(abs(value))) - max(len(f"{float(value):.6g}".strip("-0.")) - 2, 2))
    decimals = [round(abs(value) / unit + step) * unit for step in (0, 1, -1, 2, -2, 3, -3, 5, -5, 10, -10, 30, -30)]
    sizes = np.r_[table[rows, forms], np.array(decimals, float)]
    distance = np.abs(np.log(sizes / float(abs(value))))
    effort = np.r_[np.log1p(rows) + 2 * (forms > 0) + forms / 3, np.full(len(decimals), 7.0)]
    # A closed form is a fair guess only if it is simple and close to the constant, or very simple.
    plausible = effort < np.where(distance < 0.01, 6.5, 3.5)
    fair = (distance > 0) & (np.r_[forms == 0, np.ones(len(decimals), bool)] | plausible)
    order = np.flatnonzero(fair)[np.argsort((2 * np.log(distance + 1e-4) + effort)[fair], kind="stable")]
    order = order[np.sort(np.unique(sizes[order].astype(np.float32), return_index=True)[1])][:200]

    def term(i: int) -> Term:
        j = order[i]
        size = as_term(_FORMS[forms[j]][1](fractions[rows[j]])) if j < len(rows) else Number(decimals[j - len(rows)])
        assert size is not None
        return size if value > 0 else -size

    return sizes[order] * (1 if value > 0 else -1), term


def as_term(x: Scalar) -> Term | None:
    """None for a value that is only known approximately."""
    if isinstance(x, fmpq):
        return _rational(x)
    if not isinstance(x, Exact):
        return None
    if isinstance(raised := scalars.exp(x), fmpq) and raised.height_bits() < _SHORT:
        return log(_rational(raised))
    summands = []
    for (exponent, atoms), c in x.terms:
        factors = [_exponential(exponent)] * (exponent != ZERO) + [_atom(a, k) for a, k in atoms]
        if any(factor is None for factor in factors):
            return None
        written = sorted((factor for factor in factors if factor is not None), key=repr)
        size = product_of([_rational(abs(c))] * (abs(c) != 1 or not factors) + written)
        summands.append(size if c > 0 else -size)
    return sum_of(sorted(summands, key=lambda term: (term.op == "neg", repr(term))))


def _exponential(exponent: Exact) -> Term | None:
    for degree in (2, 3, 4):
        if isinstance(power := scalars.exp(closed_forms.mul(fmpq(degree), exponent)), fmpq):
            return sqrt(_rational(power)) if degree == 2 else root(_rational(power), degree)
    if exponent == -ONE:
        return 1 / exp(1)
    written = as_term(exponent)
    return None if written is None else exp(written)


def _atom(a: closed_forms.Atom, k: int) -> Term | None:
    base = PI if a.function == "pi" else as_term(a.arguments[0]) if len(a.arguments) == 1 else None
    if base is None:
        return None
    base = base if a.function in ("pi", "group") else apply(a.function, base)
    return base if k == 1 else 1 / base if k == -1 else base**k


def _rational(x: fmpq) -> Term:
    """A fraction; or, if that is long, a short one times a power of ten, or a short one plus such a product."""
    value = Fraction(int(x.p), int(x.q))
    if x.height_bits() > _SHORT:
        near = value.limit_denominator(100) if abs(value) < 1e6 else Fraction(0)
        rest = abs(value - near)
        k = math.floor(math.log10(rest.numerator) - math.log10(rest.denominator) + 1e-9) if rest else 0
        digits = rest / Fraction(10) ** k
        if abs(k) > 5 and (digits.denominator < 10**3 or x.height_bits() > 200):
            small = Number(10) ** k if digits == 1 else digits * Number(10) ** k
            small = small if value > near else -small
            return near + small if near else small
    return Number(value)
