"""Rigorous bounds on integrals, series and extrema, where those come easily. Many are bounds from one side only."""

import math
from fractions import Fraction
from functools import partial, reduce

import numpy as np
from flint import arb, ctx, fmpq

from verify.backends import scalars
from verify.backends.binders import limits_of, weighted
from verify.backends.derivatives import NoRule, differential
from verify.backends.evaluation import Array, Evaluator, Unevaluable, each
from verify.language.sorts import INTEGER, REAL, Kind, Matrix, Table, is_scalar
from verify.language.terms import Number, Symbol, Term, apply, walk
from verify.operators.arithmetic import INFINITY, ONE, ZERO, abs_, product_of, sum_of
from verify.operators.laws import support
from verify.operators.logic import TRUE

_hull = partial(each, scalars.hull)
_SLOW = ("add", "neg", "mul", "abs", "max", "min")
_TERMS = 160
_SLACK = Fraction(1, 10**6)
_CAREFUL = 1024  # bits
_PATIENT = 4096  # bits: only the last effort at a point pays for a long window


def enclose(scope: Evaluator, term: Term) -> Array:
    match term.op, term.args:
        case "integral", (Symbol() as x, low, high, body):
            first, last = _window(low, high, ZERO, ONE)
            return _with_rest(scope, _integral(scope, x, first, last, body), x, (low, first, last, high), body)
        case "average", (x, law, _) if x.sort == REAL:
            if ctx.prec >= _CAREFUL and (found := _under_a_bell(scope, term)) is not None:
                return found
            x, density, body = weighted(term)
            low, high = support(law)
            first, last = _window(low, high, *_location(law))
            part = _integral(scope, x, first, last, density * body)
            if (first, last) == (low, high):
                return part
            left = scope.call("add", scope.value(ONE), scope.call("neg", _integral(scope, x, first, last, density)))
            return _with_rest(scope, part, x, (low, first, last, high), body, left)
        case "average", (k, law, _) if k.sort == INTEGER and support(law)[1] == INFINITY:
            k, chance, body = weighted(term)
            low, last = support(law)[0], Number(_TERMS)
            part, left = (scope.value(apply("sum", k, low, last, summand)) for summand in (chance * body, chance))
            left = scope.call("add", scope.value(ONE), scope.call("neg", left))
            return _with_rest(scope, part, k, (low, low, last, INFINITY), body, left)
        case "sum", (k, low, high, body) if high == INFINITY and low != -INFINITY:
            part = scope.value(apply("sum", k, low, low + _TERMS, body))
            return _with_rest(scope, part, k, (low, low, low + _TERMS, high), body)
        case "sup" | "inf", _:
            return _extremum(scope, term)
        case "forall", (x, body) if x.sort in (REAL, INTEGER):
            within = body.args[0] if body.op == "implies" else TRUE
            holds = np.maximum(_between(scope, x, *limits_of(x, within)).value(body), 0)
            return holds if term.free or ctx.prec < _CAREFUL or holds.all() else _at_its_worst(scope, term)
    raise Unevaluable(f"we cannot bound this {term.op} rigorously")


def _between(scope: Evaluator, x: Term, low: Term, high: Term) -> Evaluator:
    """The scope in which x is anywhere from low to high."""
    return scope.bind({x: _hull(scope.value(low), scope.value(high))})


def _under_a_bell(scope: Evaluator, average: Term) -> Array | None:
    """A centred normal mean of a closed body that grows no faster than a power.

    Beyond 10σ, where the mass is below 10⁻²², |body| ≤ C |x/σ|ᵏ. Cauchy–Schwarz then bounds that part by 10⁻¹¹ C (2k)ᵏ.
    """
    law = average.args[1]
    if average.free or law.op != "normal" or law.args[0] != ZERO:
        return None
    x, density, body = weighted(average)
    width = law.args[1] ** Fraction(1, 2)
    tails = _between(scope, x, 10 * width, INFINITY), _between(scope, x, -INFINITY, -10 * width)
    if (growth := _growth(body, x, width, tails)) is None:
        return None
    error = scope.value(growth[0] * Fraction((2 * growth[1]) ** growth[1], 10**11))
    part = _integral(scope, x, -10 * width, 10 * width, density * body)
    return scope.call("add", part, _hull(scope.call("neg", error), error))


def _growth(term: Term, x: Term, width: Term, tails: tuple[Evaluator, ...]) -> tuple[Term, int] | None:
    """C and k with |term| ≤ C |x/width|ᵏ in these scopes, where |x| ≥ width."""
    if term == x:
        return width, 1
    ends = (end for tail in tails for end in scalars.ends(tail.value(term).item()))
    largest = np.abs(each(float, np.array(list(ends), object)).astype(float)).max()
    if largest < 1e30:
        return Number(Fraction(1.001 * largest + 1e-30)), 0
    power = (
        int(term.args[1].value)
        if term.op == "pow" and isinstance(term.args[1], Number) and term.args[1].sort == INTEGER
        else 0
    )
    operands = term.args[:1] * power if 0 < power < 20 else term.args
    parts = (
        [part for operand in operands if (part := _growth(operand, x, width, tails)) is not None]
        if term.op in _SLOW or 0 < power < 20
        else []
    )
    if not parts or len(parts) < len(operands):
        return None
    constants, degrees = zip(*parts, strict=True)
    return (product_of(constants), sum(degrees)) if term.op in ("mul", "pow") else (sum_of(constants), max(degrees))


def _location(law: Term) -> tuple[Term, Term]:
    """A centre and a width. They only place the window, so nothing rests on their being apt."""
    if law.op in ("normal", "laplace"):
        return law.args[0], law.args[1] ** Fraction(1, 2) if law.op == "normal" else 3 * law.args[1]
    return ZERO, 2 / law.args[0] if law.op == "exponential" else Number(4)


def _window(low: Term, high: Term, centre: Term, width: Term) -> tuple[Term, Term]:
    """A bounded part of the range from low to high."""
    if low != -INFINITY and high != INFINITY:
        return low, high
    if ctx.prec < _PATIENT:
        raise Unevaluable("we cannot bound an integral over an unbounded range quickly")
    first = low if low != -INFINITY else centre - 8 * width if high == INFINITY else high - 16 * width
    return first, high if high != INFINITY else first + 16 * width


def _with_rest(
    scope: Evaluator, part: Array, x: Term, ends: tuple[Term, ...], body: Term, mass: Array | None = None
) -> Array:
    """Add what lies outside the window: the range of the body there, times the mass that is left or else any weight."""
    low, first, last, high = ends
    outside = [_between(scope, x, a, b).value(body) for a, b in ((low, first), (last, high)) if a != b]
    if not outside:
        return part
    zero = scope.value(ZERO)
    weight = _hull(zero, scope.value(INFINITY)) if mass is None else scope.call("max", mass, zero)
    rest = scope.call("mul", reduce(_hull, outside), weight)
    # Unbounded on both sides, the rest may be ∞ - ∞.
    unbounded = each(lambda value: scalars.ends(value) == (-math.inf, math.inf), rest).astype(bool)
    return scope.call("add", part, np.where(unbounded, math.nan, rest))


def _integral(scope: Evaluator, x: Symbol, low: Term, high: Term, body: Term) -> Array:
    """On each short piece, ∫f = h (f(middle) + h² f''(somewhere) / 24), or failing that h f(somewhere)."""
    pieces = min(ctx.prec // 2, 512)
    h, start = scope.value((high - low) / pieces), scope.value(low)
    if scope.unknown(scope.value(high - high + low - low)).any():
        raise Unevaluable("the ends of an integral may be infinite")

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


def _extremum(scope: Evaluator, term: Term) -> Array:
    """A supremum is at least any one value. Floats suggest which; nothing rests on their being right."""
    from verify.backends.extrema import maximise
    from verify.backends.floats import Floats
    from verify.backends.subdivision import far_bound

    x, within, body = term.args
    given = {symbol: scope.value(symbol) for symbol in term.free}
    if any(value.ndim > 4 for value in given.values()) or sum(t.op in ("sup", "inf") for t in walk(term)) > 2:
        raise Unevaluable(f"we cannot bound this {term.op} rigorously inside another binder")
    guide = Floats({symbol: to_floats(value)[0] for symbol, value in given.items()}, scope.sizes)
    inner = scope.bind({symbol: _exact(scope, symbol, value) for symbol, value in maximise(guide, term)[1].items()})
    attained = inner.choose(inner.value(within), inner.value(body), inner.constant(math.nan))
    if term.op == "sup" and body == x and x.sort == REAL:  # no more than a point beyond which the condition fails
        bound = scope.call("add", attained, scope.call("mul", scope.call("abs", attained), scope.constant(_SLACK)))
        if (scope.bind({x: _hull(bound, scope.constant(math.inf))}).value(within) < 0).all():
            return _hull(attained, bound)
    far = math.inf if term.op == "sup" else -math.inf
    if ctx.prec < _CAREFUL or x.sort != REAL or attained.size > 1:
        return _hull(attained, scope.constant(far))
    near = np.where(scope.unknown(attained), scope.constant(-far), attained)
    return each(partial(scalars.hull, far_bound(scope, term)), near)


def _at_its_worst(scope: Evaluator, statement: Term) -> Array:
    """A "for all" is false if it fails at one point. Floats suggest which."""
    from verify.backends.extrema import maximise
    from verify.backends.floats import Floats

    symbols = []
    while statement.op == "forall" and statement.args[0].sort == REAL and statement.args[0] not in symbols:
        symbols.append(statement.args[0])
        statement = statement.args[1]
    within, claim = statement.args if statement.op == "implies" else (TRUE, statement)
    if not symbols or claim.op not in ("le", "lt", "eq") or not is_scalar(claim.args[0].sort):
        return np.zeros((1,) * 4)
    left, right = claim.args
    excess = (abs_(left - right) if claim.op == "eq" else left - right) / (1 + abs_(left) + abs_(right))
    point = apply("tuple", *symbols) if len(symbols) > 1 else symbols[0]
    where = maximise(Floats({}, scope.sizes), apply("sup", point, within, excess))[1]
    return np.minimum(scope.bind({x: _exact(scope, x, value) for x, value in where.items()}).value(statement), 0)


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
