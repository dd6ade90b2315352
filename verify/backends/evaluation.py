"""The walk over an expanded term that the NumPy and the Arb back ends share.

Every value is an array of shape (*bound, copies, points, rows, columns), any axis of which may have length one. Each
binder puts one axis in front, so a sum over letters is a single array operation. A number has one row and one column.
A table has a row for each tuple of letters, holding that entry's value flattened; a letter is its index from 0.
A statement's value is a float: positive if it is true, negative if it is false, and zero if it is undefined or unknown.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from fractions import Fraction
from functools import lru_cache, reduce
from math import prod
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from verify.backends import tails
from verify.backends.binders import limits_of, thin_pieces, weighted
from verify.backends.derivatives import NoRule, differential
from verify.language.sorts import ALPHABET, INTEGER, PROPOSITION, Dim, Kind, Letter, Matrix, Sort, Table
from verify.language.terms import OPERATORS, Number, Symbol, Term, apply, fresh, walk
from verify.operators import conditions, expand
from verify.operators.arithmetic import INFINITY, ONE
from verify.operators.calculus import sum_
from verify.operators.laws import support
from verify.operators.logic import TRUE, all_of, eq
from verify.operators.randomness import joint_law, variable_sort
from verify.operators.tables import alphabet_of

Array: TypeAlias = NDArray[Any]
Sizes: TypeAlias = Mapping[Symbol, int]  # of each dimension, and of each alphabet as Symbol(name, ALPHABET)

_NEUTRAL: dict[str, Fraction | float] = {"add": Fraction(0), "mul": Fraction(1), "max": -np.inf, "min": np.inf}
_FUNCTIONS = {"neg", "div", "pow", "weighted_log", "abs", "floor"}
_FUNCTIONS |= {"det", "inverse", "rank", "matrix_root", "lambda_max", "spectrum"}
_LARGEST_ALPHABET_OF_EVENTS = 10


class Unevaluable(Exception):
    """The value of this subterm is out of reach, at every point of the batch. The message says why."""


def each(function: Callable[..., Any], *args: Any) -> Array:
    """A Python function applied entry by entry, as an array of objects."""
    results: Any = np.frompyfunc(function, len(args), 1)(*args)
    return results


@lru_cache(maxsize=1 << 8)
def _dimension(name: str) -> Symbol:
    return Symbol(name, INTEGER)


def shape_of(sort: Sort, sizes: Sizes) -> tuple[int, int]:
    """The rows and columns that a value of this sort takes up."""

    def length(size: Dim) -> int:
        return sizes[_dimension(size)] if isinstance(size, str) else size or 1

    if isinstance(sort, Table):
        return prod(axes_of(sort.alphabets, sizes)), prod(shape_of(sort.value, sizes))
    return (length(sort.rows), length(sort.columns)) if isinstance(sort, Matrix) else (1, 1)


def axes_of(alphabets: Sequence[str], sizes: Sizes) -> list[int]:
    return [sizes[Symbol(alphabet, ALPHABET)] for alphabet in alphabets]


def _lifted(a: Array, rank: int) -> Array:
    return a.reshape((1,) * (rank - a.ndim) + a.shape)


class Evaluator(ABC):
    """The values of terms at a batch of points. A subclass supplies the arithmetic."""

    longest_sum: int
    most_entries: int  # in one array
    ties = False  # whether exact values matter more than speed

    def __init__(self, values: Mapping[Symbol, Array], sizes: Sizes) -> None:
        self.sizes = sizes
        self.obstacles: list[str] = []  # why some subterms could not be evaluated
        self._known: dict[Term, Array] = {symbol: self.constant(Fraction(size)) for symbol, size in sizes.items()}
        self._known.update(values.items())
        self._outer: Self | None = None
        self._bound: frozenset[Symbol] = frozenset()
        self._axes: tuple[int, ...] = ()
        self._points = max((value.shape[-3] for value in values.values()), default=1)

    @abstractmethod
    def constant(self, value: Fraction | float | str) -> Array:
        """A rational, ±∞, NaN for the unknown, or "pi"."""

    @abstractmethod
    def integers(self, values: Array) -> Array:
        """Machine integers as values."""

    @abstractmethod
    def floors(self, values: Array) -> Array:
        """The floor of each value as a float, which may be infinite; NaN where it is not known."""

    @abstractmethod
    def unknown(self, values: Array) -> Array:
        """Whether each value is undefined or unknown."""

    @abstractmethod
    def call(self, op: str, *args: Array) -> Array:
        """A function of numbers or of matrices. Those that take any number of arguments come with two."""

    @abstractmethod
    def fold(self, op: str, values: Array, axis: int | tuple[int, ...]) -> Array:
        """The sum, product, maximum or minimum along some axes."""

    @abstractmethod
    def compare(self, relation: Term) -> Array:
        """The truth of eq, le, lt, preceq or prec between numbers or matrices."""

    @abstractmethod
    def analyse(self, term: Term) -> Array:
        """An integral, series, limit or the like: a binder that no finite sum or rule evaluates."""

    def value(self, term: Term) -> Array:
        if self._outer is not None and self._bound.isdisjoint(term.free):
            return self._outer.value(term)
        known = self._known.get(term)
        if known is None:
            try:
                known = self._compute(term)
            except Unevaluable as obstacle:
                self.obstacles.append(str(obstacle))
                known = np.zeros((1,) * 4) if term.sort == PROPOSITION else self._filled(term, np.nan)
            self._known[term] = known
        return known

    def bind(self, values: Mapping[Any, Array], length: int | None = None) -> Self:
        """The scope inside a binder, which has a new axis if a length is given."""
        inner = copy(self)
        inner._outer, inner._bound, inner._known = self, frozenset(values), dict(values)
        if length is not None:
            inner._axes = (length, *self._axes)
            if prod(inner._axes) * self._points > self.most_entries:
                raise Unevaluable("it has too many terms")
        return inner

    def along(self, values: Array) -> Array:
        """Lay a list of numbers, or of matrices, along the axis of the next binder."""
        return values.reshape(len(values), *(1,) * (len(self._axes) + 2), *(values.shape[1:] or (1, 1)))

    def spread(self, values: Array) -> Array:
        """A value in this scope, with the innermost binder's axis at its full length."""
        values = _lifted(values, len(self._axes) + 4)
        return values if len(values) == self._axes[0] else np.broadcast_to(values, (self._axes[0], *values.shape[1:]))

    def choose(self, truth: Array, if_true: Array, if_false: Array) -> Array:
        return np.where(truth > 0, if_true, np.where(truth < 0, if_false, self.constant(np.nan)))

    def _filled(self, term: Term, value: Fraction | float) -> Array:
        return np.broadcast_to(self.constant(value), (1, 1, *shape_of(term.sort, self.sizes)))

    def _compute(self, term: Term) -> Array:
        op = term.op
        if op in _NEUTRAL or op == "matmul":
            return reduce(lambda a, b: self.call(op, a, b), map(self.value, term.args))
        if op in _FUNCTIONS or (term.args and OPERATORS[op].interval):
            return self.call(op, *map(self.value, term.args))
        if isinstance(term, Number):
            return self.constant(term.value)
        rule: Callable[[Term], Array] | None = getattr(self, f"_{op}", None)
        if rule is None:
            raise Unevaluable(f"{term if op == 'symbol' else op} has no numerical value here")
        return rule(term)

    def _infinity(self, _: Term) -> Array:
        return self.constant(np.inf)

    def _pi(self, _: Term) -> Array:
        return self.constant("pi")

    # Statements

    def _true(self, _: Term) -> Array:
        return np.ones((1,) * 4)

    def _not(self, term: Term) -> Array:
        return -self.value(term.args[0])

    def _and(self, term: Term) -> Array:
        return reduce(np.minimum, map(self.value, term.args))

    def _or(self, term: Term) -> Array:
        return reduce(np.maximum, map(self.value, term.args))

    def _implies(self, term: Term) -> Array:
        return np.maximum(-self.value(term.args[0]), self.value(term.args[1]))

    def _relation(self, term: Term) -> Array:
        if isinstance(term.args[0].sort, Letter):
            return np.where(self.value(term.args[0]) == self.value(term.args[1]), 1.0, -1.0)
        return self.compare(term)

    _eq = _le = _lt = _preceq = _prec = _relation

    def _ne(self, term: Term) -> Array:
        return -self.value(eq(*term.args))

    def _cases(self, term: Term) -> Array:
        result = self.constant(np.nan)
        for value, test in reversed(list(zip(term.args[::2], term.args[1::2], strict=True))):
            result = self.value(value) if test == TRUE else self.branch(test, self.value(value), result)
        return result

    def branch(self, test: Term, if_true: Array, if_false: Array) -> Array:
        return self.choose(self.value(test), if_true, if_false)

    # Matrices and tables

    def _sized(self, term: Term, entries: Callable[..., Array]) -> Array:
        scope: Evaluator | None = self
        while scope is not None:
            if scope._bound & term.free:
                raise Unevaluable("the size of a matrix varies within it")
            scope = scope._outer
        return self.integers(_lifted(entries(*shape_of(term.sort, self.sizes)), 4))

    def _identity(self, term: Term) -> Array:
        return self._sized(term, lambda rows, _: np.eye(rows, dtype=int))

    def _zeros(self, term: Term) -> Array:
        return self._sized(term, lambda *shape: np.zeros(shape, int))

    def _ones(self, term: Term) -> Array:
        return self._sized(term, lambda *shape: np.ones(shape, int))

    def _matrix(self, term: Term) -> Array:
        entries = np.concatenate(np.broadcast_arrays(*map(self.value, term.args[1:])), axis=-1)
        return entries.reshape(*entries.shape[:-2], *shape_of(term.sort, self.sizes))

    def _transpose(self, term: Term) -> Array:
        return self.value(term.args[0]).swapaxes(-1, -2)

    def _trace(self, term: Term) -> Array:
        return self.fold("add", self.value(term.args[0]).diagonal(0, -2, -1), -1)[..., None, None]

    def _diag(self, term: Term) -> Array:
        v = self.value(term.args[0])
        return np.where(np.eye(v.shape[-2], dtype=bool), v, self.constant(Fraction(0)))

    def _row(self, rows: Array, index: Array) -> Array:
        if rows.ndim == 4 and index.shape[-3] == index.shape[-4] == 1:
            return rows.transpose(2, 0, 1, 3)[index[..., 0, 0, 0, 0], :, :, None, :]
        rank = max(rows.ndim, index.ndim)
        return np.take_along_axis(_lifted(rows, rank), _lifted(index, rank), -2)

    def _entry(self, term: Term) -> Array:
        a = self.value(term.args[0])
        i, j = (self.floors(self.value(index)) - 1 for index in (*term.args[1:], ONE)[:2])
        inside = (i >= 0) & (i < a.shape[-2]) & (j >= 0) & (j < a.shape[-1])
        index = np.where(inside, i * a.shape[-1] + j, 0).astype(int)
        return np.where(inside, self._row(a.reshape(*a.shape[:-2], -1, 1), index), self.constant(np.nan))

    def _index(self, point: Sequence[Term]) -> Array:
        index = np.zeros((1,) * 4, int)
        for letter, size in zip(point, axes_of([alphabet_of(x) for x in point], self.sizes), strict=True):
            index = index * size + self.value(letter).astype(int)
        return index

    def _at(self, term: Term) -> Array:
        entry = self._row(self.value(term.args[0]), self._index(term.args[1:]))
        return entry.reshape(*entry.shape[:-2], *shape_of(term.sort, self.sizes))

    def _tabulate(self, term: Term) -> Array:
        point, body = term.args[0].args, term.args[1]
        axes = axes_of([alphabet_of(x) for x in point], self.sizes)
        indices = np.unravel_index(np.arange(prod(axes)), axes)
        inner = self.bind(dict(zip(point, map(self.along, indices), strict=True)), prod(axes))
        entries = inner.spread(inner.value(body))
        return np.moveaxis(entries.reshape(*entries.shape[:-2], -1), 0, -2)

    def _mass(self, term: Term) -> Array:
        variables, point = term.args[0].args, term.args[1].args
        if not variables:
            return self.constant(Fraction(1))
        sort = variable_sort(variables[0])
        names, alphabets = zip(*sort.family, strict=True)
        first = {names.index(repr(v)): x for v, x in reversed(list(zip(variables, point, strict=True)))}
        law = self.value(joint_law(sort))
        law = law.reshape(*law.shape[:2], *axes_of(alphabets, self.sizes))
        hidden = tuple(2 + axis for axis in range(len(names)) if axis not in first)
        marginal = (self.fold("add", law, hidden) if hidden else law).reshape(*law.shape[:2], -1, 1)
        chance = self._row(marginal, self._index([first[axis] for axis in sorted(first)]))
        for variable, x in zip(variables, point, strict=True):
            if x != (same := first[names.index(repr(variable))]):
                chance = np.where(self.value(x) == self.value(same), chance, self.constant(Fraction(0)))
        return chance

    def _cardinality(self, term: Term) -> Array:
        return self.constant(Fraction(axes_of([alphabet_of(term.args[0])], self.sizes)[0]))

    # Binders over finitely many values

    def counting(self, k: Term, first: Array, last: Array) -> tuple[Self, Array]:
        """A scope in which k runs up from `first`, and the truth of k ≤ `last`: unknown if the run is too long."""
        count = last - first + 1
        fits = (count <= self.longest_sum) & (np.abs(first) < 2**52)
        length = int(np.max(count, where=fits, initial=1))
        steps = self.along(np.arange(length))
        inner = self.bind({k: self.integers(np.where(fits, first, 0).astype(int) + steps)}, length)
        return inner, np.where(fits, np.where(steps < count, 1.0, -1.0), 0.0)

    def whole_ends(self, low: Term, high: Term) -> tuple[Array, Array]:
        return -self.floors(self.value(-low)), self.floors(self.value(high))

    def _enumerated(self, x: Term, within: Term = TRUE) -> tuple[Self, Array] | None:
        """A scope in which x takes every value allowed, and which of those count; None if infinitely many."""
        if isinstance(x.sort, Letter):
            (size,) = axes_of([x.sort.alphabet], self.sizes)
            inner = self.bind({x: self.along(np.arange(size))}, size)
        elif isinstance(x.sort, Table) and x.sort.kind is Kind.EVENT:
            size, _ = shape_of(x.sort, self.sizes)
            if size > _LARGEST_ALPHABET_OF_EVENTS:
                raise Unevaluable("there are too many events")
            subsets = np.arange(2**size)[:, None, None] >> np.arange(size)[:, None] & 1
            inner = self.bind({x: self.integers(self.along(subsets))}, 2**size)
        elif x.sort == INTEGER and not {-INFINITY, INFINITY} & set(ends := limits_of(x, within)):
            inner, counted = self.counting(x, *self.whole_ends(*ends))
            return inner, np.where(counted == 0, 0.0, np.minimum(counted * np.inf, inner.value(within)))
        else:
            return None
        return inner, inner.value(within)

    def gather(self, op: str, body: Term, counts: Array) -> Array:
        """Fold the body along this scope's axis, leaving out the values that do not count."""
        values = self.value(body)
        if counts.size > 1 or counts.item() <= 0:
            values = self.choose(counts, values, self.constant(_NEUTRAL[op]))
        return self.fold(op, self.spread(values), 0)

    def _sum_over(self, term: Term) -> Array:
        scope = self._enumerated(term.args[0])
        assert scope is not None
        return scope[0].gather("add", term.args[1], scope[1])

    def _sum(self, term: Term) -> Array:
        k, low, high, body = term.args
        first, last = self.whole_ends(low, high)
        if np.isinf(first).any() or np.isinf(last).any():
            return self.analyse(term)
        inner, counted = self.counting(k, first, last)
        if not counted.any():
            raise Unevaluable("it has too many terms")
        return inner.gather("add" if term.op == "sum" else "mul", body, counted)

    _product = _sum

    def _average(self, term: Term) -> Array:
        """A density is a formula for any parameters, but a law only for some."""
        allowed = expand(all_of(*conditions(term.args[1])))
        return self.choose(self.value(allowed), self._mean(term), self.constant(np.nan))

    def _mean(self, term: Term) -> Array:
        if (tail := tails.tail_of(term)) is not None and not (self.ties and term.args[0].sort == INTEGER):
            return tails.probability(self, term, tail)
        if term.args[0].sort != INTEGER or support(term.args[1])[1] == INFINITY:
            return self.analyse(term)
        k, chance, body = weighted(term)
        return self.value(sum_(k, *support(term.args[1]), chance * body))

    def _sup(self, term: Term) -> Array:
        x, within, body = term.args
        scope = self._enumerated(x, within)
        best = "max" if term.op == "sup" else "min"
        if scope:
            return scope[0].gather(best, body, scope[1])
        if pieces := thin_pieces(x, within):
            return self.value(apply(best, *(apply(term.op, x, piece, body) for piece in pieces)))
        return self.analyse(term)

    _inf = _sup

    def _forall(self, term: Term) -> Array:
        x, body = term.args
        guard = body if term.op == "exists" else body.args[0] if body.op == "implies" else TRUE
        scope = self._enumerated(x, guard if x.sort == INTEGER else TRUE)
        if scope is None:
            return self.analyse(term)
        inner, counts = scope
        sense = 1 if term.op == "forall" else -1
        truths = np.where(counts < 0, np.inf, np.where(counts > 0, sense * inner.value(body), 0.0))
        return sense * np.minimum(inner.spread(truths).min(axis=0), 1.0)

    _exists = _forall

    def _integral(self, term: Term) -> Array:
        return self.analyse(term)

    _limit = _integral

    # Derivatives

    def _derivative(self, term: Term) -> Array:
        x, body, point = term.args
        inner = self.bind({x: self.value(point)})
        return inner.slope(body, x, [ONE])

    def _gradient(self, term: Term) -> Array:
        x, body, point = term.args
        shape, order = shape_of(x.sort, self.sizes), 1 if term.op == "gradient" else 2
        units = np.eye(prod(shape), dtype=int).reshape(-1, *shape)
        picks = np.indices((len(units),) * order).reshape(order, -1)
        directions = [fresh(f"direction {len(self._axes)}.{i}", x.sort, *walk(term)) for i in range(order)]
        moves = {d: self.integers(self.along(units[pick])) for d, pick in zip(directions, picks, strict=True)}
        inner = self.bind({x: self.value(point)} | moves, picks.shape[1])
        slopes = np.moveaxis(inner.spread(inner.slope(body, x, directions))[..., 0, 0], 0, -1)
        return slopes.reshape(*slopes.shape[:-1], *shape_of(term.sort, self.sizes))

    _hessian = _gradient

    def slope(self, body: Term, x: Any, directions: Sequence[Term]) -> Array:
        """The derivative of the body along each direction in turn; undefined wherever an earlier one is."""
        undefined = self.unknown(self.value(body - body))  # an infinite value has no slope
        undefined = undefined | self.unknown(self.value(x - x)).any(axis=(-2, -1), keepdims=True)
        for direction in directions:
            try:
                body = differential(body, x, direction)
            except NoRule as rule:
                raise Unevaluable(f"we have no rule for the derivative of {rule}") from None
            undefined = undefined | self.unknown(self.value(body))
        return np.where(undefined, self.constant(np.nan), self.value(body))
