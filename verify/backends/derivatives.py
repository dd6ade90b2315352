"""Directional derivatives of expanded terms, as terms. Wherever a term and its result are defined, the result is right.

At a kink, a jump or the edge of a domain the result is undefined, even if the derivative happens to exist.
"""

from functools import lru_cache

from verify.backends import smt
from verify.language.sorts import INTEGER, Matrix, is_scalar
from verify.language.terms import OPERATORS, Number, Symbol, Term, apply, rebuild, substitute
from verify.operators import expand
from verify.operators.arithmetic import ONE, is_finite, rational, sum_of
from verify.operators.elementary import log
from verify.operators.logic import TRUE, all_of, cases, eq, le, lt, ne
from verify.operators.matrices import det, inverse, trace

_ARGUMENT = Symbol("#u")


class NoRule(Exception):
    """Differentiating this needs analysis: it is an integral, a series, a limit, an extremum or an eigenvalue."""


@lru_cache(maxsize=1 << 12)
def differential(term: Term, x: Symbol, direction: Term) -> Term:
    """The derivative of the term as x moves along a direction, whose symbols must not occur in the term."""
    if term == x:
        return direction
    if x not in term.free:
        return Number(0) if is_scalar(term.sort) else 0 * term
    slope = _chain_rule(term, x, direction)
    factors = term.args if term.op in ("mul", "matmul", "pow", "weighted_log") else ()
    doubts = [expand(is_finite(factor)) for factor in factors if not smt.is_finite(factor)]
    return cases(slope, all_of(*doubts)) if doubts else slope  # ∞ x² jumps at 0, though ∞ · 2x is 0 there


def _chain_rule(term: Term, x: Symbol, direction: Term) -> Term:
    def d(part: Term) -> Term:
        return differential(part, x, direction)

    args = term.args
    moving = [i for i, arg in enumerate(args) if x in arg.free]
    match term.op, args:
        case op, (u,) if slope := OPERATORS[op].slope:
            return substitute(expand(slope(_ARGUMENT), frozenset({"mul"})), {_ARGUMENT: u}) * d(u)
        case "abs", (u,):
            return u / term * d(u)
        case "floor", (u,):
            return cases(0, ne(u, term)) * d(u)
        case "at", (table, *point) if table == x:
            return apply("at", direction, *point)
        case "add", _:
            return sum_of(d(args[i]) for i in moving)
        case "neg" | "transpose" | "trace" | "diag", (u,):
            return apply(term.op, d(u))
        case "mul" | "matmul", _:
            return sum_of(rebuild(term, (*args[:i], d(args[i]), *args[i + 1 :])) for i in moving)
        case "div", (u, v):
            return d(u) / v if moving == [0] else (d(u) - term * d(v)) / v
        case "pow", (u, v):
            return _power_rule(u, v, d(u), d(v) if 1 in moving else None)
        case "weighted_log", (w, u):
            if moving == [1]:
                return cases(0, eq(w, 0), w * d(u) / u, TRUE)
            return d(w) * log(u) + w * d(u) / u
        case "max" | "min", (u,):
            return d(u)
        case "max" | "min", (u, *rest):
            v = apply(term.op, *rest) if len(rest) > 1 else rest[0]
            larger, smaller = (u, v) if term.op == "max" else (v, u)
            steady = le(0 * d(u), 1), le(0 * d(v), 1)  # the one that is passed over must not jump either
            return cases(cases(d(u), lt(smaller, larger), d(v), lt(larger, smaller)), all_of(*steady))
        case "cases", _:
            branches = cases(*(arg if i % 2 else d(arg) for i, arg in enumerate(args)))
            return cases(branches, all_of(*(_steady(test, x) for test in args[1::2])))
        case "matrix", (columns, *entries):
            return apply("matrix", columns, *map(d, entries))
        case "entry", (a, *indices) if moving == [0]:
            return apply("entry", d(a), *indices)
        case "det", (a,):
            return det(a) * trace(inverse(a) @ d(a))
        case "inverse", (a,):
            return -apply("matmul", term, d(a), term)
        case "sum_over", (letter, body):
            return apply("sum_over", letter, d(body))
        case "sum" | "product", (k, low, high, body) if moving == [3] and smt.is_finite(low) and smt.is_finite(high):
            if term.op == "sum":
                return apply("sum", k, low, high, d(body))
            return term * apply("sum", k, low, high, d(body) / body)
        case "derivative", (y, body, point):
            assert isinstance(y, Symbol)
            rate = differential(body, y, ONE)
            parts = [apply("derivative", y, rate, point) * d(point)] if x in point.free else []
            return sum_of(parts + ([apply("derivative", y, d(body), point)] if x != y and x in body.free else []))
    raise NoRule(term.op)


def _power_rule(u: Term, v: Term, du: Term, dv: Term | None) -> Term:
    if dv is not None:
        return u**v * (dv * log(u) + v * du / u)
    value = rational(v)
    if value is not None and value.denominator == 1:
        return value * u ** (value - 1) * du if value else 0 * du
    return v * u ** (v - 1) * du if v.sort == INTEGER else v * u**v * du / u


def _steady(test: Term, x: Symbol) -> Term:
    """A condition under which the test keeps its truth value near x: each comparison in it is continuous and strict."""
    if x not in test.free:
        return TRUE
    if test.op in ("and", "or", "not", "implies"):
        return all_of(*(_steady(part, x) for part in test.args))
    if test.op not in ("eq", "ne", "lt", "le") or isinstance(test.args[0].sort, Matrix) or not is_scalar(x.sort):
        raise NoRule(test.op)
    slope = differential(test.args[0] - test.args[1], x, ONE)
    return all_of(ne(*test.args), le(0 * slope, 1))
