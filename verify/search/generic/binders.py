"""Integrals, series, extrema and limits of unknown functions: their values, or stand-ins with the same algebra."""

from copy import copy
from itertools import product
from math import prod
from typing import Self

import numpy as np

from verify.backends.approximations import first_copy, sample, within_error
from verify.backends.evaluation import Array, Unevaluable, shape_of
from verify.language.sorts import OUTCOME, PROPOSITION, REAL, SIGMA_ALGEBRA, Function, Letter, Matrix, Table, is_scalar
from verify.language.terms import OPERATORS, Symbol, Term, apply, has, walk
from verify.operators.any_law import is_mean
from verify.operators.arithmetic import INFINITY, ZERO
from verify.operators.densities import over_space
from verify.operators.functions import call
from verify.search.generic.roles import is_improper, unknowns_under
from verify.search.generic.scope import LAST_TERM, NODES, OVERHEAD, Scope
from verify.search.generic.unknowns import shaped, side_by_side, waves

_GRID = np.linspace(-3.1, 3.1, 63) + 0.013
_DEAR = {op for op in OPERATORS if OPERATORS[op].scope} | {"eq", "le", "lt", "entry", "inverse", "det", "matrix_root"}


class BinderScope(Scope):
    """A binder that is out of reach becomes a generic function of its parts."""

    def _compute(self, term: Term) -> Array:
        if term.sort == SIGMA_ALGEBRA:
            value = getattr(self, f"_{term.op}")(term)
        elif not term.args or not (OPERATORS[term.op].scope or term.op == "conditional_expectation"):
            value = super()._compute(term)
        else:
            try:
                value = Scope._compute(self._narrowed(term), term)
            except Unevaluable as obstacle:
                if not (is_scalar(term.sort) or isinstance(term.sort, Matrix)):
                    raise
                self.obstacles.append(str(obstacle))
                value = self._opaque(term)
        self.meter.spend(value.size + OVERHEAD * (4 if term.op in _DEAR else 1))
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
        if term.op == "integral" and any(is_mean(t) and x in t.free and has(t, "cases") for t in walk(body)):
            self.stand_ins.add(term)  # the quadrature does not see the jumps of a probability
        if term.op in ("sup", "inf") and (
            is_unknown or any(map(is_mean, walk(body))) or not is_scalar(x.sort) or self.depth > 1
        ):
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
                    cut = {INFINITY: LAST_TERM, -INFINITY: -LAST_TERM}
                    return self.value(apply("sum", x, *(cut.get(end, end) for end in term.args[1:3]), body))
                if ZERO not in ends:
                    raise Unevaluable("it integrates an unknown function over a half-line")
                return self._volume_integral(term)
        return super().analyse(term)[..., : self.copies, :, :, :]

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
                inner = inner.bind({x: inner._nodes(x.sort, NODES, f"samples {k}")}, NODES)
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
