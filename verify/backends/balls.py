"""The Arb back end: rigorous values at one exact point. Work inside `with flint.ctx.workprec(bits)`."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq

from verify.backends import ball_matrices, scalars
from verify.backends.enclosures import enclose
from verify.backends.evaluation import Array, Evaluator, Sizes, each, shape_of
from verify.backends.incomplete import incomplete
from verify.backends.scalars import Scalar
from verify.language.sorts import PROPOSITION, Matrix
from verify.language.terms import OPERATORS, Symbol, Term
from verify.operators import expand
from verify.operators.elementary import is_formula

_UNARY: dict[str, Callable[..., Scalar]] = {
    "neg": scalars.neg,
    "abs": scalars.absolute,
    "floor": scalars.floor,
    "exp": scalars.exp,
    "log": scalars.log,
}
_BINARY: dict[str, Callable[..., Scalar]] = {
    "add": scalars.add,
    "mul": scalars.mul,
    "div": scalars.div,
    "pow": scalars.power,
    "max": scalars.maximum,
    "min": scalars.minimum,
    "weighted_log": scalars.weighted_log,
    **{name: partial(incomplete, name) for name in ("gamma_lower", "gamma_upper")},
}
_ENTRYWISE = {name: np.frompyfunc(f, arity, 1) for arity, fs in ((1, _UNARY), (2, _BINARY)) for name, f in fs.items()}
_ENTRYWISE["beta_lower"] = np.frompyfunc(partial(incomplete, "beta_lower"), 3, 1)


def _each_matrix(function: Callable[[Array], Any], a: Array) -> Array:
    results = np.array([function(matrix) for matrix in a.reshape(-1, *a.shape[-2:])], object)
    return results.reshape(*a.shape[:-2], *(results.shape[1:] or (1, 1)))


def _order(op: str, left: Scalar, right: Scalar) -> float:
    least, greatest = scalars.signs(scalars.gap(left, right)) or (-1, 1)
    if op == "eq":
        return 1.0 if least == greatest == 0 else -1.0 if least > 0 or greatest < 0 else 0.0
    needed = 1 if op == "lt" else 0
    return 1.0 if least >= needed else -1.0 if greatest < needed else 0.0


def _floor(x: Scalar) -> float:
    if isinstance(x, float):
        return x
    k = scalars.whole(scalars.floor(x))
    return float(k) if k is not None and abs(k) < 2**52 else math.nan


class Balls(Evaluator):
    """With `ties`, irrational values are kept as closed forms, which is slower but can show an equality."""

    longest_sum = 5000
    most_entries = 20_000

    def __init__(self, values: Mapping[Symbol, Array], sizes: Sizes, ties: bool = False) -> None:
        self.ties = ties
        super().__init__(values, sizes)

    def constant(self, value: Fraction | float | str) -> Array:
        if isinstance(value, Fraction):
            return np.full((1,) * 4, fmpq(value.numerator, value.denominator), object)
        pi = scalars.pi() if value == "pi" else None
        return np.full((1,) * 4, value if pi is None else pi if self.ties else scalars.inexact(pi), object)

    def integers(self, values: Array) -> Array:
        return each(fmpq, values.astype(object))

    def floors(self, values: Array) -> Array:
        return each(_floor, values).astype(float)

    def unknown(self, values: Array) -> Array:
        return each(scalars.is_unknown, values).astype(bool)

    def call(self, op: str, *args: Array) -> Array:
        if op == "matmul":
            return ball_matrices.product(*args)
        if op not in _ENTRYWISE and OPERATORS[op].interval:
            exact = self.ties or bool(OPERATORS[op].recurrence)  # a factorial is rational
            return each(partial(scalars.special, op), args[0] if exact else each(scalars.inexact, args[0]))
        if op not in _ENTRYWISE:
            return _each_matrix(getattr(ball_matrices, op), *args)
        if not self.ties and op in ("log", "weighted_log"):
            return each(partial(getattr(scalars, op), rounded=True), *args)
        whole_power = op == "pow" and all(scalars.whole(k) is not None for k in args[1].flat)
        if not self.ties and op == "exp":
            args = (each(scalars.inexact, args[0]),)
        elif not self.ties and op == "pow" and not whole_power:
            args = (each(scalars.inexact, args[0]), args[1])
        return _ENTRYWISE[op](*args)

    def fold(self, op: str, values: Array, axis: int | tuple[int, ...]) -> Array:
        for one in sorted(np.atleast_1d(axis), reverse=True):
            values = _ENTRYWISE[op].reduce(values, axis=one)
        return values

    def _compute(self, term: Term) -> Array:
        """A matrix has no value unless all its entries have, even those that do not count."""
        value = super()._compute(term)
        nothing = 0.0 if term.sort == PROPOSITION else self.constant(np.nan)
        if term.op in ("trace", "entry", "eq"):
            for matrix in (arg for arg in term.args if arg.args and isinstance(arg.sort, Matrix)):
                value = np.where(self.unknown(self.value(matrix)).any(axis=(-2, -1), keepdims=True), nothing, value)
        return value

    def compare(self, relation: Term) -> Array:
        left, right = map(self.value, relation.args)
        if relation.op in ("preceq", "prec"):
            definite = partial(ball_matrices.definite, strictly=relation.op == "prec")
            return _each_matrix(definite, each(scalars.sub, right, left)).astype(float)
        return each(partial(_order, relation.op), left, right).astype(float).min(axis=(-2, -1), keepdims=True)

    def branch(self, test: Term, if_true: Array, if_false: Array) -> Array:
        """A comparison that is defined but too close to call gives something between the two values."""
        chosen, undecided = super().branch(test, if_true, if_false), self.value(test) == 0
        if not undecided.any():
            return chosen
        return np.where(undecided & self._defined(test), each(scalars.hull, if_true, if_false), chosen)

    def _defined(self, test: Term) -> Array:
        if test.op in ("and", "or", "not", "implies"):
            return np.all(np.broadcast_arrays(*map(self._defined, test.args)), axis=0)
        if test.op in ("eq", "ne", "le", "lt") and not isinstance(test.args[0].sort, Matrix):
            return ~(self.unknown(self.value(test.args[0])) | self.unknown(self.value(test.args[1])))
        return self.value(test) != 0

    def analyse(self, term: Term) -> Array:
        return enclose(self, term)


def balls_at(point: Mapping[Symbol, Term], sizes: Sizes, ties: bool = False) -> Balls:
    """The evaluator at a point. Each value is a closed term, or a tuple or matrix that lists the entries in order."""
    constants, values = Balls({}, {}, ties), {}
    for symbol, value in point.items():
        entries = value.args if value.op == "tuple" else value.args[1:] if value.op == "matrix" else (value,)
        flat = np.concatenate([constants.value(expand(entry)).ravel() for entry in entries])
        values[symbol] = flat.reshape(1, 1, *shape_of(symbol.sort, sizes))
    return Balls(values, sizes, ties)


@contextmanager
def precise_balls(point: Mapping[Symbol, Term], sizes: Sizes, bits: int, ties: bool) -> Iterator[Balls]:
    """The evaluator at a point, while the precision is so many bits."""
    with ctx.workprec(bits), np.errstate(all="ignore"):
        yield balls_at(point, sizes, ties)


def holds_over(statement: Term, columns: Mapping[Symbol, Sequence[arb]]) -> list[bool]:
    """Whether an expanded statement certainly holds on each of some boxes, given a column of balls for each symbol."""
    values = {x: np.array(column, object).reshape(1, -1, 1, 1) for x, column in columns.items()}
    with np.errstate(all="ignore"):
        return [truth > 0 for truth in Balls(values, {}).value(statement).flat]


def ball_between(low: Fraction, high: Fraction) -> arb:
    return arb(fmpq(low.numerator, low.denominator)).union(arb(fmpq(high.numerator, high.denominator)))


@lru_cache(maxsize=1 << 12)
def rational_bounds(constant: Term) -> tuple[Fraction, Fraction] | None:
    """Short rationals strictly below and above a formula with no symbols, if it is of moderate size."""
    value = scalars.inexact(enclosure(constant)) if not constant.free and is_formula(constant) else None
    if not isinstance(value, arb) or not 1e-100 < abs(value) < 1e100:
        return None
    slack = abs(value) * 2.0**-30
    low, high = (Fraction(str(end.fmpq())) for end in ((value - slack).lower(), (value + slack).upper()))
    unit = Fraction(2) ** (low.numerator.bit_length() - low.denominator.bit_length() - 30)
    return low // unit * unit, -(-high // unit) * unit


def enclosure(term: Term, point: Mapping[Symbol, Term] | None = None, bits: int = 128) -> Scalar:
    """The value of a number at a point that gives each of its scalar symbols a closed term."""
    with ctx.workprec(bits), np.errstate(all="ignore"):
        value = balls_at(point or {}, {}).value(expand(term)).item()
        return value if isinstance(value, fmpq) else scalars.inexact(value)


def truth(statement: Term, point: Mapping[Symbol, Term] | None = None, bits: int = 128) -> bool | None:
    """Whether a statement holds at such a point; None if it is undefined or too close to call."""
    assert statement.sort == PROPOSITION
    with ctx.workprec(bits), np.errstate(all="ignore"):
        for ties in (False, True):
            if found := balls_at(point or {}, {}, ties).value(expand(statement)).item():
                return found > 0
    return None
