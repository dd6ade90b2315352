"""The values of symbols and of unknown functions, each a smooth function of a few standard normal parameters."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, reduce
from typing import TYPE_CHECKING
from zlib import crc32

import numpy as np

from verify.backends.evaluation import Array, Sizes, axes_of, shape_of
from verify.language.sorts import INTEGER, OUTCOME, PROPOSITION, Kind, Letter, Matrix, Sort, Table
from verify.language.terms import Symbol, Term
from verify.operators.randomness import joint_law, variable_sort
from verify.search.generic.facts import value_sort
from verify.search.generic.plan import Shape

if TYPE_CHECKING:
    from verify.search.generic.scope import Scope

# The regimes, which take turns along a batch: all in (0, 1); all positive; signed; signed but mostly positive.
UNIT, POSITIVE, SIGNED, LEANING = range(4)
COLUMNS = 4093
NO_SLOT = np.zeros((1,) * 4, int)
_POOL = np.random.default_rng(0).standard_normal(32749).clip(-2.7, 2.7) * (1 + 1e-2 * np.sin(np.arange(32749)))
_WAVES = 3
_CURVES = np.array([[1, 0, 0, 0], [-1.2, -0.9, -0.9, -0.9], [0, -0.5, 0, 0], [0, 0, 1.4, 1], [0, 0, 0, 1]])


@dataclass(frozen=True)
class Batch:
    """Some points. A point is a row of a fixed, endless table of parameters, and perhaps a move away from it."""

    seed: int
    sizes: Sizes
    rows: Array
    is_lebesgue: bool = False  # whether improper integrals are true ones, of functions that decay
    moves: Array | None = None  # (points, columns + 1); the last column is 0
    columns: Array | None = None  # the column of `moves` that each parameter follows
    used: Array = field(default_factory=lambda: np.zeros(COLUMNS, bool))  # the parameters that were asked for

    def take(self, picks: Array | slice) -> "Batch":
        return replace(self, rows=self.rows[picks], moves=None if self.moves is None else self.moves[picks])

    @cached_property
    def regime(self) -> Array:
        return self.rows.reshape(-1, 1, 1) % 4

    @cached_property
    def is_definite(self) -> Array:
        """The points at which every square matrix is symmetric and positive definite."""
        return self.rows.reshape(-1, 1, 1) // 4 % 2 == 0

    @cached_property
    def _drawn(self) -> dict[tuple[object, int, bool], Array]:
        return {}

    @cached_property
    def _curves(self) -> Array:
        """For each point, the a to e of the positive number 1 / (a + exp(b x + c)) and of the signed one d x + e."""
        return _CURVES[:, self.regime]

    def normal(self, name: object, count: int = 1, slot: Array = NO_SLOT, may_move: bool = True) -> Array:
        """Parameters, shaped (*bound, 1, points, 1, count). Each value of the slot has its own."""
        if slot is not NO_SLOT:
            return self._normal(name, count, slot, may_move)
        if (name, count, may_move) not in self._drawn:
            self._drawn[name, count, may_move] = self._normal(name, count, slot, may_move)
        return self._drawn[name, count, may_move]

    def _normal(self, name: object, count: int, slot: Array, may_move: bool) -> Array:
        code = _code(self.seed, name)
        places = slot * 211 + np.arange(code % 99991, code % 99991 + count)
        values = _POOL[(places + (self.rows * (code // 99991 % 32003 + 307)).reshape(-1, 1, 1)) % len(_POOL)]
        if not may_move:
            return values
        if self.moves is None or self.columns is None:
            self.used[places % COLUMNS] = True
            return values
        return values + self.moves[np.arange(len(self.rows)).reshape(-1, 1, 1), self.columns[places % COLUMNS]]

    def whole(self, name: object, low: Array | int, high: Array | int, slot: Array = NO_SLOT) -> Array:
        """An integer between two ends, each as likely as another."""
        return low + np.floor(self.normal(name, 1, slot, may_move=False) * 1e3 % 1 * (high - low + 1))

    def ordinary(self, raw: Array) -> Array:
        """Numbers in the regime of each point."""
        return np.where(self.regime <= POSITIVE, self.positive(raw), self._curves[3] * raw + self._curves[4])

    def positive(self, raw: Array) -> Array:
        return 1 / (self._curves[0] + np.exp(self._curves[1] * raw + self._curves[2]))


@lru_cache(maxsize=1 << 12)
def _code(seed: int, name: object) -> int:
    return crc32(f"{seed} {name}".encode())


def _logistic(raw: Array) -> Array:
    return 1 / (1 + np.exp(-1.2 * raw))


def _softplus(u: Array) -> Array:
    return np.logaddexp(0, u)


def shaped(entries: Array, shape: tuple[int, int]) -> Array:
    """A row of entries as a matrix."""
    return entries.reshape(*entries.shape[:-2], *shape)


def side_by_side(values: Sequence[Array]) -> Array:
    """The entries of some matrices, as one row."""
    rows = [shaped(value, (1, -1)) for value in values]
    outer = np.broadcast_shapes(*(row.shape[:-1] for row in rows))
    return np.concatenate([np.broadcast_to(row, (*outer, row.shape[-1])) for row in rows], -1) if rows[1:] else rows[0]


def waves(batch: Batch, name: object, count: int, point: Array, slot: Array = NO_SLOT) -> Array:
    """A row of bounded, smooth functions of a row of numbers, with no symmetry."""
    width = point.shape[-1]
    parameters = shaped(batch.normal(name, (width + 1) * _WAVES, slot), (width + 1, _WAVES))
    heights = shaped(batch.normal((name, "heights"), (_WAVES + 1) * count, slot), (_WAVES + 1, count))
    phases = _times(point, parameters[..., 1:, :]) * (0.8 / width**0.5) + 2 * parameters[..., :1, :]
    return 0.6 * (heights[..., :1, :] + _times(np.sin(phases), heights[..., 1:, :]))


def _times(row: Array, matrix: Array) -> Array:
    """As row @ matrix, which is slow on many small matrices."""
    if matrix.ndim == 4 and row.shape[-3] == matrix.shape[-3] and len(matrix) == 1:  # one product for each point
        rows = row.swapaxes(0, -3)
        products = rows.reshape(len(rows), -1, row.shape[-1]) @ matrix[0]
        return products.reshape(*rows.shape[:-1], -1).swapaxes(0, -3)
    return reduce(np.add, (row[..., i : i + 1] * matrix[..., i : i + 1, :] for i in range(row.shape[-1])))


def _of_a_shape(scope: "Scope", f: Term, shape: Shape, point: Array, slot: Array) -> Array:
    """A mixture of ridge functions, whose slopes are at most 1 and whose curvatures reach 1."""
    batch, width = scope.batch, point.shape[-1]
    parameters = shaped(batch.normal(f, (width + 3) * _WAVES, slot), (width + 3, _WAVES))
    shares, offsets, own = np.exp(parameters[..., :1, :]), parameters[..., 1:2, :], parameters[..., 2:3, :]
    directions = parameters[..., 3:, :] / np.sqrt((parameters[..., 3:, :] ** 2).sum(-2, keepdims=True))
    directions = np.abs(directions) * shape.trend * (shape.bend or 1) if shape.trend else directions
    u = _times(point, directions) + offsets
    wavy = (u + 0.9 * np.sin(u)) / 1.9 if shape.trend else np.sin(u)
    ridges = _softplus(4 * u) / 4 if shape.bend else wavy
    value = (ridges * shares).sum(-1, keepdims=True) / shares.sum(-1, keepdims=True)
    modulus, squares = scope.value(shape.modulus), (point**2).sum(-1, keepdims=True)
    limits = [] if shape.steepest is None else [scope.value(shape.steepest)]
    limits += [] if shape.smoothness is None else [scope.value(shape.smoothness) - modulus]
    value = value * (reduce(np.minimum, limits) if limits else np.exp(own[..., :1] + 0.5)) + modulus * squares / 2
    if (f, 0) in scope.plan.bounds:
        return np.exp(own[..., 1:2]) + (shape.bend or 1) * value
    if not (shape.trend or shape.steepest is not None):
        value = value + _times(point, directions[..., :1]) * own[..., 2:] * 0.3
    return own[..., 1:2] + (shape.bend or 1) * value


def _ends(scope: "Scope", f: Term) -> list[Array | None]:
    ends = [[scope.root.value(end)[:1] for end in scope.plan.bounds.get((f, side), ())] for side in (0, 1)]
    return [
        reduce(best, values) if values else None for best, values in zip((np.maximum, np.minimum), ends, strict=True)
    ]


def _numbers(scope: "Scope", f: Term, raw: Array, is_smooth: bool) -> Array:
    batch, (low, high) = scope.batch, _ends(scope, f)
    if low is None:
        if high is None:
            return batch.ordinary(raw)
        value = high - batch.positive(-raw)
    else:
        value = low + (batch.positive(raw) if high is None else (high - low) * _logistic(1.3 * raw))
    if is_smooth:
        return value
    plain = batch.positive(raw)
    fits = (batch.regime == UNIT) & (True if low is None else plain > low) & (True if high is None else plain < high)
    return np.where(fits, plain, value)


def _matrices(scope: "Scope", f: Term, entries: Array) -> Array:
    size, plan, batch = entries.shape[-1], scope.plan, scope.batch
    transposed = entries.swapaxes(-1, -2)
    definite = (entries @ transposed / size + np.eye(size) * (0.3 + 0.7 * entries**2)) / 2
    other = (entries + transposed) / 2 if f in plan.symmetric else entries + np.eye(size) * (batch.regime == LEANING)
    return definite if f in plan.definite else np.where(batch.is_definite, definite, other)


def _integer(scope: "Scope", f: Term, slot: Array) -> Array:
    """A count is from 2 up, an index is at most the least count, and any other integer is small."""
    batch, roles, (low, high) = scope.batch, scope.roles, _ends(scope, f)
    first: Array | int = np.where(batch.regime == SIGNED, -3, 1 - (batch.regime == LEANING))
    last: Array | int = roles.largest
    if f in roles.counts:
        first = 2 if roles.largest > 2 else 1
    elif f in roles.indices:
        counts = [n for n in roles.counts if f not in scope.plan.reach(n)]
        first, last = 1, reduce(np.minimum, (scope.root.value(n) for n in counts), np.array(last))
    if low is not None:
        first = np.maximum(first, np.ceil(low)) if high is None or f in roles.counts else np.ceil(low)
        last = np.where(last < first + (high is None and f in roles.counts), first + 2, last)
    if high is not None:
        last = np.floor(high) if low is not None and f not in roles.counts else np.minimum(last, np.floor(high))
        first, last = np.minimum(first, last), np.minimum(last, first + 12)
    return batch.whole(f, first, last, slot)


def _table(scope: "Scope", f: Term, sort: Table, slot: Array) -> Array:
    batch, shape = scope.batch, shape_of(sort, scope.sizes)
    raw = shaped(batch.normal(f, shape[0] * shape[1], slot, may_move=sort.kind is not Kind.EVENT), shape)
    if sort.kind is Kind.EVENT or sort.value == INTEGER:
        return (raw > 0) * 1.0 if sort.kind is Kind.EVENT else np.floor(np.abs(raw) * 1e3 % 4)
    if sort.kind in (Kind.FUNCTION, Kind.LABELS, Kind.MEASURE):
        return batch.positive(raw) if sort.kind is Kind.MEASURE else _numbers(scope, f, raw, is_smooth=False)
    axes = axes_of(sort.alphabets, scope.sizes)
    masses = np.exp(raw * np.where(batch.regime == POSITIVE, 1.6, 0.8)).reshape(*raw.shape[:-2], *axes)
    is_channel = sort.kind in (Kind.CHANNEL, Kind.POSITIVE_CHANNEL)
    masses = masses / masses.sum(-1 if is_channel else tuple(range(-len(axes), 0)), keepdims=True)
    factorings = [groups for groups in scope.plan.factorings if groups[0].args and groups[1].args]
    factorings = [groups for groups in factorings if joint_law(variable_sort(groups[0].args[0])) == f]
    for groups in factorings * (1 if len(factorings) == 1 else 3):
        masses = _factored(masses, *groups)
    return masses.reshape(raw.shape)


def _factored(masses: Array, first: Term, second: Term, given: Term) -> Array:
    """The nearest joint law under which the first variables are independent of the second, given the third."""
    names = [name for name, _ in variable_sort(first.args[0]).family]

    def marginal(*groups: Term) -> Array:
        kept = {repr(variable) for group in groups for variable in group.args}
        return masses.sum(tuple(i - len(names) for i, name in enumerate(names) if name not in kept), keepdims=True)

    return masses * marginal(first, given) * marginal(second, given) / marginal(given) / marginal(first, second, given)


def generic_value(scope: "Scope", f: Symbol, slot: Array = NO_SLOT, point: Array | None = None) -> Array:
    """The value of a symbol that has no rule. The slot stands for discrete arguments, the point for the rest."""
    batch, plan, sort = scope.batch, scope.plan, value_sort(f)
    if isinstance(sort, Table):
        return _table(scope, f, sort, slot)
    if point is not None and f in plan.shapes and not isinstance(sort, Matrix):
        return _of_a_shape(scope, f, plan.shapes[f], point, slot)
    rows, columns = shape_of(sort, scope.sizes)
    if f in plan.choices or not _is_continuous(sort):
        if point is not None:
            slot = slot * 5 + np.nan_to_num(np.floor(2 * waves(batch, f, 1, point[..., :1, :, :, :], slot))).astype(int)
        return _discrete(scope, f, sort, slot)
    raw = batch.normal(f, rows * columns, slot) if point is None else waves(batch, f, rows * columns, point, slot)
    entries = _numbers(scope, f, shaped(raw, (rows, columns)), is_smooth=point is not None)
    is_square = isinstance(sort, Matrix) and sort.rows == sort.columns
    return _matrices(scope, f, entries) if is_square else entries


def _is_continuous(sort: Sort) -> bool:
    return sort not in (INTEGER, PROPOSITION, OUTCOME) and not isinstance(sort, Letter)


def _discrete(scope: "Scope", f: Symbol, sort: Sort, slot: Array) -> Array:
    batch = scope.batch
    if options := scope.plan.choices.get(f):
        return np.choose(
            batch.whole(f, 0, len(options) - 1, slot).astype(int), [scope.root.value(x)[:1] for x in options]
        )
    if isinstance(sort, Letter):
        return batch.whole(f, 0, axes_of([sort.alphabet], scope.sizes)[0] - 1, slot)
    if sort == OUTCOME:
        return batch.whole(f, 0, scope.space.cells - 1, slot)
    return 2 * batch.whole(f, 0, 1, slot) - 1 if sort == PROPOSITION else _integer(scope, f, slot)
