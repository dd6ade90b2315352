"""The NumPy back end, extended to unknown functions and families. `binders` and `means` extend it further."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import product
from typing import Any, Self

import numpy as np

from verify.backends.approximations import first_copy, sample, spread, within_error
from verify.backends.evaluation import Array, Unevaluable, shape_of
from verify.backends.floats import TIE, Floats
from verify.language.sorts import (
    INTEGER,
    OUTCOME,
    PROPOSITION,
    SIGMA_ALGEBRA,
    Function,
    Law,
    Letter,
    RandomVariable,
    Sort,
)
from verify.language.terms import Symbol, Term
from verify.operators.arithmetic import ZERO
from verify.operators.functions import is_general
from verify.operators.logic import TRUE
from verify.search.generic.chance import Space
from verify.search.generic.facts import head, is_random, lowered
from verify.search.generic.plan import Plan, Rule
from verify.search.generic.roles import Roles
from verify.search.generic.unknowns import NO_SLOT, Batch, generic_value, side_by_side

SMALL = 1e-8  # what a search or a difference quotient may leave of a true 0
_RELATIVE, _COARSEST = 1e-9, 4e-3  # of the scale of the sides: the least gap that counts, and the most error
_DEEPEST = 24  # NumPy broadcasts at most 32 axes
OVERHEAD = 800  # of one operation, in entries
NODES, _PROBES, LAST_TERM = 3, 10, 7
_STENCIL = np.array([-2.0, -1, 1, 2]), np.array([1.0, -8, 8, -1]) / 12, np.array([-1.0, 0, 0, 1]) / 4


class Exhausted(Exception):
    """The work that one question may take is done. Unlike `Unevaluable`, it leaves no trace in the cache."""


@dataclass
class Meter:
    """Work, counted in entries of arrays. About 60 million take a second."""

    spent: int = 0
    limit: int = 0

    def allow(self, work: int) -> None:
        self.limit = self.spent + work

    def note(self, work: int) -> None:
        """Count work that is not to be stopped."""
        self.spent += work

    def spend(self, work: int) -> None:
        self.spent += work
        if self.spent > self.limit:
            raise Exhausted


def is_zero(term: Term) -> bool:
    """True if it is written as 0."""
    return term == ZERO or term.op == "zeros" or (term.op == "mul" and ZERO in term.args)


class Scope(Floats):
    """The values of lowered terms at a batch of generic points. A symbol gets its value when it is first asked for.

    An outcome is the number of a cell of `space`, and a σ-algebra is a row with a label for each cell.
    """

    longest_sum = 1100
    most_entries = 400_000

    def __init__(self, plan: Plan, roles: Roles, batch: Batch, meter: Meter, copies: int = 3) -> None:
        self.plan, self.roles, self.batch, self.copies = plan, roles, batch, copies
        self.root = self
        self.meter = meter
        self.stand_ins: set[Term] = set()  # subterms whose values only share some properties with the true ones
        self._space: Space | None = None
        super().__init__({}, batch.sizes)
        self._points = len(batch.rows)

    @property
    def depth(self) -> int:
        return len(self._axes)

    @property
    def space(self) -> Space:
        if self.root._space is None:
            self.root._space = Space(self.root)
        return self.root._space

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        return twin

    def bind(self, values: Mapping[Any, Array], length: int | None = None) -> Self:
        if length is not None and self.depth >= _DEEPEST:
            raise Unevaluable("its binders are nested too deeply")
        return super().bind(values, length)

    def _rounded(self, value: Array) -> Array:
        return value if self.copies == 1 else super()._rounded(value)

    def compare(self, relation: Term) -> Array:
        """Unknown where the error is too large for a slip to show, or too near the gap for that to be clear."""
        left, right = map(self.value, relation.args)
        if relation.op in ("preceq", "prec") or np.isinf(left).any() or np.isinf(right).any():
            return super().compare(relation)
        gap, scale = right - left, self.scale(relation)
        noise = 8 * spread(gap) + _RELATIVE * scale + (0 if self.batch.moves is None else SMALL)
        gap = first_copy(gap)
        if gap.shape[-2:] != (1, 1):
            gap, noise = (np.abs(part).max((-2, -1), keepdims=True) for part in (gap, noise))
        size = np.abs(gap)
        tie = (size <= noise) & (noise <= _COARSEST * scale + 100 * SMALL)
        margin = np.where(size > 3 * noise, (-size if relation.op == "eq" else gap) / scale, 0.0)
        return np.where(tie, -TIE if relation.op == "lt" else TIE, margin)

    def scale(self, relation: Term) -> Array:
        """The size of the sides before their terms cancel."""
        scale = self._scale(relation.args[0]) + self._scale(relation.args[1])
        return scale if scale.shape[-2:] == (1, 1) else scale.max((-2, -1), keepdims=True)

    # Unknowns

    def _symbol(self, term: Term) -> Array:
        assert isinstance(term, Symbol)
        if isinstance(term.sort, Function | Law | RandomVariable):
            raise Unevaluable(f"{term} has no numerical value")
        return self._unknown(term, ())

    def _call(self, term: Term) -> Array:
        f = head(term)
        if f is None:
            if term.args[0].op != "function":
                raise Unevaluable("it calls a function that has no formula")
            return self.value(lowered(term))
        return self._unknown(f, [self.value(x) for x in term.args[1:]])

    def _unknown(self, f: Symbol, arguments: Sequence[Array]) -> Array:
        if f in self.plan.rules:
            return self._by_rule(self.plan.rules[f], arguments)
        f = self.plan.bases.get(f, f)
        sorts = f.sort.arguments if isinstance(f.sort, Function) else ()
        place, cell, numbers, lost = [], None, [], np.zeros(1, bool)
        for sort, value in zip(sorts, arguments, strict=True):
            if sort == OUTCOME:
                cell = value.astype(int)
            elif sort in (INTEGER, PROPOSITION) or isinstance(sort, Letter):
                whole = np.sign(value) if sort == PROPOSITION else first_copy(value)
                lost = lost | ~(np.abs(whole) < 1e9)
                place.append(np.where(lost, 0, whole).astype(int))
            else:
                numbers.append(value)
        point = side_by_side(numbers) if numbers else None
        if cell is not None:
            value = self.space.value(self, f, place, cell, point)
        elif is_random(f):
            number, atom = self.space.locate(f, place, np.arange(self.space.cells))
            value = np.where(number < 0, np.nan, atom * np.sqrt(number + np.pi))
        else:
            value = generic_value(self, f, reduce(lambda slot, i: slot * 37 + i, place, NO_SLOT), point)
        # Beyond what any operation costs: drawing the parameters, and the waves of a function.
        self.meter.spend(
            OVERHEAD * (2 + len(place)) + 2 * value.size
            if point is None
            else 5 * OVERHEAD + value.size * 3 + value[..., 0, 0].size * (6 + point.shape[-1])
        )
        if self.batch.is_lebesgue and f in self.roles.decaying:
            far = sum(map(np.abs, place)) if point is None else (point**2).sum(-1, keepdims=True)
            sign = self.roles.exponents.get(f)
            value = value * np.exp(-far / 2) if sign is None else np.arcsinh(value) - sign * far / 2
        return np.where(lost, np.nan, value) if lost.any() else value

    def _by_rule(self, rule: Rule, arguments: Sequence[Array]) -> Array:
        inner = self.root.bind(dict(zip(rule.formals, arguments, strict=True)))
        inner._axes = self._axes
        applies = inner.value(rule.guard)
        if not (applies > 0).any():
            return inner.value(rule.below)
        value = inner.value(rule.body)
        if (applies > 0).all():
            return value
        try:
            return np.where(applies > 0, value, inner.value(rule.below))
        except Unevaluable:
            return np.where(applies > 0, value, np.nan)

    def _row(self, rows: Array, index: Array) -> Array:
        return super()._row(rows, index.clip(0, rows.shape[-2] - 1))

    def _at(self, term: Term) -> Array:
        """A random letter has no value where the space lacks its variable."""
        return super()._at(term) + sum(0 * self.value(letter) for letter in term.args[1:])

    def _vector(self, term: Term) -> Array:
        index, _, body = term.args
        entries = sample(self, index, self.along(np.arange(1.0, shape_of(term.sort, self.sizes)[0] + 1)), body)
        return np.moveaxis(entries[..., 0], 0, -2)

    def slope(self, body: Term, x: Any, directions: Sequence[Term]) -> Array:
        """Of an unknown function, by central differences of the fourth order."""
        if not is_general(body):
            return super().slope(body, x, directions)
        centre, order = self.value(x), len(directions)
        step = 2e-3 * order * np.clip(np.abs(first_copy(centre)).max((-2, -1), keepdims=True), 0.2, 1)
        picks = np.array(list(product(range(4), repeat=order))).T
        shifts = (self.along(_STENCIL[0][pick]) * self.value(d) for pick, d in zip(picks, directions, strict=True))
        values = sample(self, x, centre + step * sum(shifts), body)
        fine, coarse = ((self.along(weights[picks].prod(0)) * values).sum(0) / step**order for weights in _STENCIL[1:])
        size = np.abs(fine) + first_copy(np.abs(values[0]))
        error = first_copy((fine - coarse) ** 2 / (size + 1e-300) * 30 + 1e-10 * size)
        return within_error(fine, error, size)[..., : self.copies, :, :, :]

    # The values of a bound symbol

    def _cells(self, outcome: Term) -> Self:
        return self.bind({outcome: self.along(np.arange(self.space.cells))}, self.space.cells)

    def _enumerated(self, x: Term, within: Term = TRUE) -> tuple[Self, Array] | None:
        if x.sort != OUTCOME:
            return super()._enumerated(x, within)
        inner = self._cells(x)
        return inner, inner.value(within)

    def values_of(self, x: Term, within: Term) -> tuple[Self, Array]:
        """A scope in which x takes each of its values, or the first few integers; and which of them count."""
        scope = self._enumerated(x, within)
        if scope is None and x.sort != INTEGER:
            raise Unevaluable("it speaks of infinitely many points")
        inner = self._probes(x, within) if scope is None else scope[0]
        return scope or (inner, inner.value(within))

    def _nodes(self, sort: Sort, count: int, name: str) -> Array:
        """The same few generic values for every binder of a sort, along its axis."""
        if isinstance(sort, Function | Law) or sort == SIGMA_ALGEBRA:
            raise Unevaluable("it ranges over functions")
        return generic_value(self, Symbol(f"#{name} {sort}", sort), self.along(np.arange(count)))

    def measure(self, sort: Sort) -> tuple[Array, Array]:
        """A generic discrete measure. What is true of every one follows from linearity and Fubini's theorem."""
        weights = np.exp(0.6 * self.batch.normal(f"#weights {sort}", 1, self.along(np.arange(NODES))))
        return self._nodes(sort, NODES, "nodes"), weights

    def _probes(self, x: Term, term: Term) -> Self:
        """A scope in which x takes a few values. Nested quantifiers get different ones."""
        if x.sort == INTEGER:
            return self.bind({x: self.along(np.arange(-1.0, LAST_TERM + 1))}, LAST_TERM + 2)
        nodes = self._nodes(x.sort, _PROBES, f"probes {self.depth if term.sort == PROPOSITION else ''}")
        return self.bind({x: nodes}, _PROBES)
