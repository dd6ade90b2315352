"""Rigorous bounds on integrals, series and extrema, where those come easily. Many are bounds from one side only."""

import math
from fractions import Fraction
from functools import partial

import numpy as np
from flint import arb, ctx, fmpq

from verify.backends import scalars
from verify.backends.derivatives import NoRule, differential
from verify.backends.evaluation import Array, Evaluator, Unevaluable, each, limits_of, weighted
from verify.language.sorts import INTEGER, REAL, Kind, Matrix, Table
from verify.language.terms import Number, Symbol, Term, apply, walk
from verify.operators.arithmetic import INFINITY, ONE
from verify.operators.laws import support
from verify.operators.logic import TRUE

_hull = partial(each, scalars.hull)
_TERMS = 160


def enclose(scope: Evaluator, term: Term) -> Array:
    match term.op, term.args:
        case "integral", (Symbol() as x, low, high, body):
            return _integral(scope, x, low, high, body)
        case "average", (x, law, _) if x.sort == REAL:
            x, density, body = weighted(term)
            return _integral(scope, x, *support(law), density * body)
        case "average", (k, _, _) if k.sort == INTEGER:
            return _discrete_average(scope, term)
        case "sum", (k, low, high, body) if high == INFINITY and low != -INFINITY:
            rest = scope.call("mul", _between(scope, k, low + _TERMS, high).value(body), _up_to_infinity(scope))
            return scope.call("add", scope.value(apply("sum", k, low, low + (_TERMS - 1), body)), rest)
        case "sup" | "inf", _:
            return _extremum(scope, term)
        case "forall", (x, body) if x.sort in (REAL, INTEGER):
            within = body.args[0] if body.op == "implies" else TRUE
            return np.maximum(_between(scope, x, *limits_of(x, within)).value(body), 0)
    raise Unevaluable(f"we cannot bound this {term.op} rigorously")


def _between(scope: Evaluator, x: Term, low: Term, high: Term) -> Evaluator:
    """The scope in which x is anywhere from low to high."""
    return scope.bind({x: _hull(scope.value(low), scope.value(high))})


def _up_to_infinity(scope: Evaluator) -> Array:
    return _hull(scope.constant(Fraction(0)), scope.constant(math.inf))


def _integral(scope: Evaluator, x: Symbol, low: Term, high: Term, body: Term) -> Array:
    """On each short piece, ∫f = h (f(middle) + h² f''(somewhere) / 24), or failing that h f(somewhere)."""
    if INFINITY in (high, low) or -INFINITY in (high, low):
        raise Unevaluable("we cannot bound an integral over an unbounded range rigorously")
    pieces = min(ctx.prec // 2, 512)
    h, start = scope.value((high - low) / pieces), scope.value(low)

    def placed(radius: float) -> Evaluator:
        offsets = scope.along(np.array([arb(i + 0.5, radius) for i in range(pieces)], object))
        return scope.bind({x: scope.call("add", start, scope.call("mul", h, offsets))}, pieces)

    middles, ranges = placed(0), placed(0.5)
    means = ranges.value(body)
    try:
        slope = differential(body, x, ONE)
        curvature = ranges.value(0 * slope + differential(slope, x, ONE) / 24)
        sharper = scope.call("add", middles.value(body), scope.call("mul", scope.call("mul", h, h), curvature))
        means = np.where(scope.unknown(means) | scope.unknown(sharper), means, sharper)
    except NoRule:
        pass
    return scope.call("mul", h, scope.fold("add", ranges.spread(means), 0))


def _discrete_average(scope: Evaluator, term: Term) -> Array:
    """The first terms, and the mass that is left times the range of the body beyond them."""
    k, chance, body = weighted(term)
    low, last = support(term.args[1])[0], Number(_TERMS)
    left = scope.value(apply("max", 1 - apply("sum", k, low, last, chance), 0))
    rest = scope.call("mul", left, _between(scope, k, last, INFINITY).value(body))
    return scope.call("add", scope.value(apply("sum", k, low, last, chance * body)), rest)


def _extremum(scope: Evaluator, term: Term) -> Array:
    """A supremum is at least any one value. Floats suggest which; nothing rests on their being right."""
    from verify.backends.extrema import maximise
    from verify.backends.floats import Floats

    _, within, body = term.args
    given = {symbol: scope.value(symbol) for symbol in term.free}
    if any(value.ndim > 4 for value in given.values()) or sum(t.op in ("sup", "inf") for t in walk(term)) > 2:
        raise Unevaluable(f"we cannot bound this {term.op} rigorously inside another binder")
    guide = Floats({symbol: to_floats(value)[0] for symbol, value in given.items()}, scope.sizes)
    inner = scope.bind({symbol: _exact(scope, symbol, value) for symbol, value in maximise(guide, term)[1].items()})
    attained = inner.choose(inner.value(within), inner.value(body), inner.constant(math.nan))
    return _hull(attained, scope.constant(math.inf if term.op == "sup" else -math.inf))


def to_floats(values: Array) -> Array:
    return each(float, each(lambda x: scalars.ends(scalars.inexact(x))[0], values)).astype(float)


def _exact(scope: Evaluator, x: Term, values: Array) -> Array:
    """Rationals near these floats that make a value of x's sort."""
    kind = x.sort.kind if isinstance(x.sort, Table) else Kind.FUNCTION
    if not np.isfinite(values).all() or kind not in (Kind.FUNCTION, Kind.DISTRIBUTION):
        raise Unevaluable("no maximiser was found")
    assert x.sort != INTEGER or (values == np.rint(values)).all()
    assert isinstance(x.sort, Matrix | Table) or values.size == 1
    exact = each(lambda v: fmpq(*float(v).as_integer_ratio()), values)
    if kind is Kind.FUNCTION:
        return exact
    return scope.call("div", np.abs(exact), np.abs(exact).sum())
