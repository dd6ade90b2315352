"""The NumPy back end, extended to unknown functions, random variables of any law and binders that it cannot reach."""

from collections.abc import Callable, Sequence
from copy import copy
from functools import lru_cache, reduce
from itertools import product
from math import prod
from typing import Any, Self

import numpy as np

from verify.backends import tails
from verify.backends.approximations import first_copy, sample, spread, within_error
from verify.backends.evaluation import Array, Unevaluable, shape_of
from verify.backends.floats import TIE, Floats
from verify.language.sorts import (
    INTEGER,
    OUTCOME,
    PROPOSITION,
    REAL,
    SIGMA_ALGEBRA,
    Function,
    Law,
    Letter,
    Matrix,
    RandomVariable,
    Sort,
    Table,
    is_scalar,
)
from verify.language.terms import OPERATORS, Symbol, Term, apply, fresh, has, substitute, walk
from verify.operators.any_law import is_mean, mean
from verify.operators.arithmetic import INFINITY, ZERO
from verify.operators.densities import over_space
from verify.operators.functions import call, is_general
from verify.operators.laws import FAMILIES, average, bare
from verify.operators.logic import TRUE, eq, forall
from verify.operators.matrices import inner as inner_product
from verify.search.generic.chance import Space, conditional_mean, gauss_rule, is_finite_law, picked
from verify.search.generic.plan import Plan, Rule, head, indices, is_random, lowered
from verify.search.generic.roles import Roles, is_improper, unknowns_under
from verify.search.generic.unknowns import NO_SLOT, Batch, generic_value, shaped, side_by_side, waves

SMALL = 1e-8  # what a search or a difference quotient may leave of a true 0
_RELATIVE, _COARSEST = 1e-9, 4e-3  # of the scale of the sides: the least gap that counts, and the most error
_NODES, _PROBES, _LAST_TERM = 3, 10, 7
_KINKS = ("cases", "abs", "max", "min", "floor", "sup", "inf", "mean_given")
_STENCIL = np.array([-2.0, -1, 1, 2]), np.array([1.0, -8, 8, -1]) / 12, np.array([-1.0, 0, 0, 1]) / 4
_GRID = np.linspace(-3.1, 3.1, 63) + 0.013
_OVERHEAD = 3000  # of one operation, in entries


class Exhausted(Exception):
    """The work that one question may take is done. Unlike `Unevaluable`, it leaves no trace in the cache."""


@lru_cache(maxsize=1 << 12)
def is_polynomial(term: Term, x: Term) -> bool:
    if term == x or x not in term.free:
        return True
    if term.op in ("pow", "div"):
        is_whole = term.op == "div" or (term.args[1].op == "number" and term.args[1].sort == INTEGER)
        return is_whole and x not in term.args[1].free and is_polynomial(term.args[0], x)
    linear = ("add", "neg", "mul", "matmul", "transpose", "trace", "entry", "sum", "average", "matrix")
    return term.op in linear and all(is_polynomial(arg, x) for arg in term.args)


def is_zero(term: Term) -> bool:
    """True if it is written as 0."""
    return term == ZERO or term.op == "zeros" or (term.op == "mul" and ZERO in term.args)


class Scope(Floats):
    """The values of lowered terms at a batch of generic points. A symbol gets its value when it is first asked for.

    An outcome is the number of a cell of `space`, and a σ-algebra is a row with a label for each cell.
    """

    longest_sum = 1100
    most_entries = 400_000

    def __init__(self, plan: Plan, roles: Roles, batch: Batch, copies: int = 3) -> None:
        self.plan, self.roles, self.batch, self.copies = plan, roles, batch, copies
        self.root = self
        self.work = 0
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

    def _rounded(self, value: Array) -> Array:
        return value if self.copies == 1 else super()._rounded(value)

    def _compute(self, term: Term) -> Array:
        if term.sort == SIGMA_ALGEBRA:
            value = getattr(self, f"_{term.op}")(term)
        elif not term.args or not (OPERATORS[term.op].scope or term.op == "conditional_expectation"):
            value = super()._compute(term)
        else:
            try:
                value = Floats._compute(self._narrowed(term), term)
            except Unevaluable as obstacle:
                if not (is_scalar(term.sort) or isinstance(term.sort, Matrix)):
                    raise
                self.obstacles.append(str(obstacle))
                value = self._opaque(term)
        self.root.work -= value.size + _OVERHEAD
        if self.root.work < 0:
            raise Exhausted
        return value

    def _narrowed(self, binder: Term) -> Self:
        """This scope, with the length 1 for each axis along which the binder is constant."""
        if not self._axes:
            return self
        bound: set[Symbol] = set()
        scope: Self | None = self
        while scope is not None:
            bound, scope = bound | scope._bound, scope._outer
        narrow = copy(self)
        shapes = (self.value(x).shape[:-4] for x in binder.free & bound)
        narrow._axes = np.broadcast_shapes((1,) * self.depth, *shapes)
        return narrow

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
        place, cell, numbers, lost = [], None, [], np.False_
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
        if self.batch.is_lebesgue and f in self.roles.decaying:
            far = sum(map(np.abs, place)) if point is None else (point**2).sum(-1, keepdims=True)
            value = value * np.exp(-far / 2)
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

    # Chance

    def _cells(self, outcome: Term) -> Self:
        return self.bind({outcome: self.along(np.arange(self.space.cells))}, self.space.cells)

    def _weights(self) -> Array:
        weights = self.space.weights
        return weights.reshape(len(weights), *(1,) * self.depth, *weights.shape[1:])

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

    def _almost_surely(self, term: Term) -> Array:
        return self.value(forall(*term.args))

    def _variables(self, term: Term) -> list[Symbol]:
        return [f for f in self.plan.reach(term) if f in self.roles.members]

    def _average(self, term: Term) -> Array:
        if not is_mean(term):
            if term.args[1].op not in (*FAMILIES, "vector_normal"):
                raise Unevaluable("the law is not a named one")
            return super()._average(term)
        outcome, _, body = term.args
        if any(map(self.space.is_approximate, self._variables(body))):
            if (named := self._under_one_law(outcome, body)) is not None:
                return self.value(named)
            rules = [self.plan.rules[f].body for f in self.plan.reach(body) if f in self.plan.rules]
            if any(has(part, *_KINKS) for part in (body, *rules)) or any(outcome in i.free for i in _indices(body)):
                self.stand_ins.add(term)
        return (self._weights() * self._cells(outcome).value(body)).sum(0)

    def _under_one_law(self, outcome: Term, body: Term) -> Term | None:
        """The mean of a function of one variable, as one under its law: a quadrature sees kinks and singularities."""
        calls = [t for t in walk(body) if t.op == "call" and outcome in t.args[1:]]
        if len(calls) != 1 or calls[0].args[0] in self.plan.rules or not is_scalar(calls[0].sort):
            return None
        f, place = calls[0].args[0], indices(calls[0])
        laws = self.plan.laws.get(f, [])
        if len(laws) != 1 or not all(i.free for i in laws[0][0]) or not calls[0].free <= body.free:
            return None
        law = substitute(laws[0][1], dict(zip(laws[0][0], place, strict=True)))
        x = fresh("#x", law.sort.value if isinstance(law.sort, Law) else REAL, body)
        body = substitute(body, {calls[0]: x})
        if outcome in body.free or (isinstance(law.sort, Law) and law.op == "normal" and is_polynomial(body, x)):
            return None
        return lowered(average(x, law, body) if isinstance(law.sort, Law) else over_space(x, call(law, x) * body))

    def _mean(self, term: Term) -> Array:
        x, law, body = term.args
        is_light = law.op == "vector_normal" or FAMILIES[law.op].tails > 0
        is_nested = self.depth > 0 and max(self._axes) > 5
        is_nested = is_nested or any(t.op == "average" and x in t.free for t in walk(body))
        if is_finite_law(law) or tails.tail_of(term) is not None or not is_light:
            return super()._mean(term)
        if not is_polynomial(body, x) and not is_nested and not isinstance(x.sort, Matrix):
            return super()._mean(term)
        if has(body, *_KINKS) or (x.sort == INTEGER and not is_polynomial(body, x)):
            self.stand_ins.add(term)
        order = 5 if isinstance(x.sort, Matrix) else 7 if is_polynomial(body, x) else 14
        nodes, weights = gauss_rule(self, law, order)
        return (weights * sample(self, x, nodes, body)).sum(0)

    def _generated(self, term: Term) -> Array:
        outcome, x = term.args
        inner, f = self._cells(outcome), head(x)
        if f in self.roles.members and f not in self.plan.formulas and x.op == "call" and x.args[-1] == outcome:
            place = [np.nan_to_num(inner.value(i)).astype(int) for i in indices(x)]
            number, atom = self.space.locate(f, place, inner.value(outcome))
            labels = np.where(number < 0, np.nan, atom * np.sqrt(number + np.pi))
        else:
            labels = first_copy(inner._print(x))
            if x.sort != PROPOSITION and not all(map(self.space.is_discrete, self._variables(x))):
                # A generic X + Y would tell both X and Y, so only a coarse function of it is known.
                labels = np.floor(labels * 1e3 % 2) * np.sqrt(len(repr(x)) + np.e)
                self.stand_ins.add(term)
        return np.moveaxis(inner.spread(labels)[..., 0], 0, -1)

    def _join(self, term: Term) -> Array:
        return sum(map(self.value, term.args), np.zeros((1, 1, 1, self.space.cells)))

    def _join_over(self, term: Term) -> Array:
        scope = self._enumerated(*term.args[:2])
        if scope is None:
            raise Unevaluable("it is given infinitely many variables")
        return scope[0].gather("add", term.args[2], scope[1])

    def _mean_given(self, term: Term) -> Array:
        outcome, known, at, body = term.args
        labels, inner = self.value(known), self._cells(outcome)
        labels = np.moveaxis(labels.reshape((1,) * (self.depth + 4 - labels.ndim) + labels.shape), -1, 0)[..., None]
        if any(map(self.space.is_approximate, self._variables(body))) and has(body, *_KINKS[:-1]):
            self.stand_ins.add(term)
        means = conditional_mean(inner.spread(inner.value(body)), self._weights(), labels)
        return picked(means, self.value(at).astype(int))

    def _has_law(self, term: Term) -> Array:
        outcome, law, x = term.args
        assert isinstance(law.sort, Law)
        y = Symbol("#y", law.sort.value)
        return self._same_moments(x, lambda power: (mean(power(x), outcome), average(y, bare(law), power(y))))

    def _same_law(self, term: Term) -> Array:
        outcome, x, y = term.args
        return self._same_moments(x, lambda power: (mean(power(x), outcome), mean(power(y), outcome)))

    def _same_moments(self, x: Term, sides: Callable[[Callable[[Term], Term]], tuple[Term, Term]]) -> Array:
        """Three moments of a generic projection agree, and the fourth does not clearly differ."""

        def moment(order: int) -> Array:
            def power(value: Term) -> Term:
                return (inner_product(Symbol("#u", x.sort), value) if isinstance(x.sort, Matrix) else value) ** order

            return self.value(lowered(eq(*sides(power))))

        fourth = moment(4)
        return reduce(np.minimum, map(moment, (1, 2, 3)), np.where(fourth < 0, fourth, 1.0))

    # Binders over infinitely many values

    def _nodes(self, sort: Sort, count: int, name: str) -> Array:
        """The same few generic values for every binder of a sort, along its axis."""
        if isinstance(sort, Function | Law) or sort == SIGMA_ALGEBRA:
            raise Unevaluable("it ranges over functions")
        return generic_value(self, Symbol(f"#{name} {sort}", sort), self.along(np.arange(count)))

    def measure(self, sort: Sort) -> tuple[Array, Array]:
        """A generic discrete measure. What is true of every one follows from linearity and Fubini's theorem."""
        weights = np.exp(0.6 * self.batch.normal(f"#weights {sort}", 1, self.along(np.arange(_NODES))))
        return self._nodes(sort, _NODES, "nodes"), weights

    def _volume_integral(self, term: Term) -> Array:
        x, body = term.args[0], term.args[-1]
        if term.op == "volume_integral" and x.sort == REAL:
            return self.value(over_space(x, body))
        if not self.batch.is_lebesgue:
            nodes, weights = self.measure(x.sort)
            if term.op == "integral" and ZERO in term.args[1:3]:
                sense = 1 if term.args[1] == ZERO else -1
                nodes, weights = sense * np.abs(nodes), weights * (1 + 0.3 * sense * np.cos(nodes))
            return (weights * sample(self, x, nodes, body)).sum(0)
        size = shape_of(x.sort, self.sizes)[0]
        if size > 2:
            raise Unevaluable("it integrates over more than two dimensions")
        picks = np.array(list(product(range(len(_GRID)), repeat=size)))
        nodes, weights = self.along(1.3 * np.sinh(_GRID)[picks][..., None]), (0.13 * np.cosh(_GRID))[picks].prod(1)
        terms = self.along(weights) * sample(self, x, nodes, body)
        rim = (picks % (len(_GRID) - 1) == 0).any(1)
        value, scale = terms.sum(0), np.abs(terms).sum(0)
        error = np.abs(value - 2**size * terms[(picks % 2 == 0).all(1)].sum(0)) + 10 * np.abs(terms[rim]).sum(0)
        return within_error(value, first_copy(error + 1e-12 * scale), scale)[..., : self.copies, :, :, :]

    def analyse(self, term: Term) -> Array:
        x, body = term.args[0], term.args[-1]
        if term.op in ("forall", "exists"):
            return self._probed(term)
        is_unknown = bool(unknowns_under(term, self.plan))
        if term.op in ("sup", "inf") and (is_unknown or not is_scalar(x.sort) or self.depth > 1):
            return self._best_node(term)
        if term.op == "limit" and is_unknown and has(term.args[1], "infinity"):
            self.stand_ins.add(term)  # like a limit, the value at one far point respects all arithmetic
            return self.bind({x: self.constant(11.0 if term.args[1] == INFINITY else -11.0)}).value(body)
        if is_unknown and is_improper(term):
            ends = set(term.args[1:3])
            if term.op == "integral" and ends == {-INFINITY, INFINITY}:
                return self._volume_integral(term)
            if not self.batch.is_lebesgue:
                if term.op == "sum":
                    cut = {INFINITY: _LAST_TERM, -INFINITY: -_LAST_TERM}
                    return self.value(apply("sum", x, *(cut.get(end, end) for end in term.args[1:3]), body))
                if ZERO not in ends:
                    raise Unevaluable("it integrates an unknown function over a half-line")
                return self._volume_integral(term)
        return super().analyse(term)[..., : self.copies, :, :, :]

    def _probes(self, x: Term, term: Term) -> Self:
        """A scope in which x takes a few values. Nested quantifiers get different ones."""
        if x.sort == INTEGER:
            return self.bind({x: self.along(np.arange(-1.0, _LAST_TERM + 1))}, _LAST_TERM + 2)
        nodes = self._nodes(x.sort, _PROBES, f"probes {self.depth if term.sort == PROPOSITION else ''}")
        return self.bind({x: nodes}, _PROBES)

    def _probed(self, term: Term) -> Array:
        """∀ and ∃ over a few values. A ∀ that no value put to the test is unknown, and so is an ∃ that none meets."""
        x, body = term.args
        inner = self._probes(x, term)
        if term.op == "exists":
            return np.maximum(inner.spread(inner.value(body)).max(0), 0.0)
        truths = inner.spread(inner.value(body))
        tested = inner.spread(inner.value(body.args[0])) > 0 if body.op == "implies" else True
        worst = np.where((truths != 0) & tested, truths, np.inf).min(0)
        return np.where(np.isinf(worst), 0.0, worst)

    def _best_node(self, term: Term) -> Array:
        """An extremum over a few values, which has the algebra of the true one."""
        x, within, body = term.args
        if x.args:
            raise Unevaluable("it is an extremum in several variables")
        self.stand_ins.add(term)
        inner, sense = self._probes(x, term), 1 if term.op == "sup" else -1
        values = inner.spread(np.where(inner.value(within) > 0, sense * inner.value(body), np.nan))
        best = sense * np.fmax.reduce(values, 0)
        if np.isnan(best).all():
            raise Unevaluable("no value tried lies in the range of an extremum")
        return best

    def _opaque(self, term: Term) -> Array:
        """A generic function of the term's parts, so that rewriting within it or around it keeps its value."""
        self.stand_ins.add(term)
        shape = shape_of(term.sort, self.sizes)
        return self.batch.ordinary(shaped(waves(self.batch, term.op, prod(shape), self._parts(term)), shape))

    def _parts(self, term: Term) -> Array:
        scope, inner = OPERATORS[term.op].scope, self
        for k, x in enumerate((term.args[0].args or term.args[:1]) if scope else ()):
            if x.sort == OUTCOME:
                inner = inner._cells(x)
            else:
                inner = inner.bind({x: inner._nodes(x.sort, _NODES, f"samples {k}")}, _NODES)
        parts = [self.constant(0.0)]
        for i, arg in enumerate(term.args[bool(scope) :], bool(scope)):
            value = (inner if i in scope else self)._print(arg)
            for depth in range(inner.depth if i in scope else 0, self.depth, -1):
                value = value.reshape((1,) * (depth + 4 - value.ndim) + value.shape)
                shares = np.cos(np.arange(len(value)) + depth - self.depth) + 1.5
                value = np.tensordot(shares / shares.sum(), value, 1)
            parts.append(value)
        return side_by_side(parts)

    def _print(self, term: Term) -> Array:
        """One number that depends on the whole value of a term of any sort."""
        sort = term.sort
        if is_scalar(sort) or isinstance(sort, Matrix | Table | Letter) or sort in (PROPOSITION, OUTCOME):
            value = np.sign(self.value(term)) if sort == PROPOSITION else np.arcsinh(self.value(term)).clip(-9, 9)
            if sort == PROPOSITION and term.op == "eq" and not isinstance(term.args[0].sort, Letter):
                value = self._print(term.args[0] - term.args[1])
            row = shaped(value, (1, -1))
            return (row * np.cos(np.arange(row.shape[-1]) ** 1.5)).sum(-1, keepdims=True)
        if isinstance(term, Symbol) and isinstance(sort, Function):
            point = [Symbol(f"#{i}", kind) for i, kind in enumerate(sort.arguments)]
            term = apply("function", apply("tuple", *point), call(term, *point))
        if not term.args or term.op == "call":
            return self.batch.normal(term, may_move=False)
        return waves(self.batch, term.op, 1, self._parts(term))


def _indices(term: Term) -> list[Term]:
    return [i for t in walk(term) for i in (t.args[1:] if t.op == "entry" else indices(t))]
