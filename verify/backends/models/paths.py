"""Limits along one sequence. If a limit exists, it is the limit along every sequence on which that has a value.

So a relation that is false along one is false, or else speaks of a limit that does not exist.
"""

from math import prod

from verify.backends.balls import truth
from verify.backends.evaluation import Unevaluable
from verify.backends.models.folding import folded, is_closed, is_total, polynomial, refolded
from verify.language.models import Path
from verify.language.sorts import INTEGER
from verify.language.terms import OPERATORS, Number, Symbol, Term, apply, rebuild, substitute, walk
from verify.operators.arithmetic import INFINITY, ONE, ZERO
from verify.operators.elementary import PI
from verify.operators.logic import conjuncts

_K = Symbol("the count", INTEGER)


def is_a_limit(term: Term) -> bool:
    """A series and an improper integral are the limits of their first parts."""
    return term.op == "limit" or (term.op in ("sum", "product", "integral") and term.args[2] == INFINITY)


def statement_along(statement: Term, path: Path) -> Term:
    """Only for relations that claim something of a limit: "it is not 1" may be said of one that does not exist."""
    if any(part.op not in ("eq", "le", "lt") for part in conjuncts(statement)):
        raise Unevaluable("it may deny that a limit exists")
    return along(statement, path)


def along(term: Term, path: Path) -> Term:
    """A formula about numbers, with each outermost limit taken along the path."""
    if not is_a_limit(term):
        is_binder = bool(term.args and OPERATORS[term.op].scope)
        return term if is_binder else rebuild(term, (along(arg, path) for arg in term.args))
    numbers = (path.step, path.offset)
    if not all(is_closed(c) and is_total(c) for c in numbers) or not truth(apply("lt", 0, path.step)):
        raise Unevaluable("a path does not go to infinity")
    if term.free or _K in walk(term) or (term.args[0].sort == INTEGER and any(c.sort != INTEGER for c in numbers)):
        raise Unevaluable("a path does not fit its variable")
    far = folded("add", folded("mul", path.step, _K), path.offset)
    if term.op != "limit":
        return apply("limit", _K, INFINITY, 0, apply(term.op, *term.args[:2], far, term.args[3]))
    x, point, side, body = term.args
    if point in (INFINITY, -INFINITY):
        moved = substitute(body, {x: far if point == INFINITY else -far})
    elif is_total(point) and x.sort != INTEGER and path.side in (1, -1) and side in (ZERO, Number(path.side)):
        moved = substitute(body, {x: point + 1 / (path.side * far)})
    else:
        raise Unevaluable("a path does not reach its point")
    return apply("limit", _K, INFINITY, 0, _without_periods(moved))


def _without_periods(term: Term) -> Term:
    """A formula with the same value and domain for every large whole k, in which whole periods are dropped."""
    if _K not in term.free or not term.args or OPERATORS[term.op].scope:
        return term
    term = folded(term.op, *map(_without_periods, term.args))
    match term.op, term.args:
        case "div", (top, bottom) if bottom.op == "div" and bottom.args[0] == ONE and _is_linear(bottom.args[1]):
            return folded("mul", top, bottom.args[1])
        case "sin" | "cos", (angle,) if (rest := _less_periods(angle, 2, PI)) is not None:
            return folded(term.op, rest)
        case "floor", (u,) if (rest := _less_periods(u, 1)) is not None:
            return folded("add", u, folded("neg", rest), folded("floor", rest))
        case "pow", (Number() as base, n) if base.value < 0 and (rest := _less_periods(n, 2)) is not None:
            size = ONE if base.value == -1 else folded("pow", -base.value, n)
            return folded("mul", folded("pow", -1, rest), size)
        case "pow", (base, n) if base == ONE and is_total(n):
            return ONE
    return term


def _is_linear(term: Term) -> bool:
    """True only if it is a k + b with a ≠ 0, and so not 0 for large k."""
    terms = polynomial(term, [_K]) or {}
    return set(terms) <= {(0,), (1,)} and bool(truth(apply("ne", terms.get((1,), ZERO), 0)))


def _less_periods(term: Term, period: int, *unit: Term) -> Term | None:
    """The constant term of a polynomial in k, if all its other coefficients are whole numbers of periods."""
    terms = polynomial(refolded(term), [_K])
    if terms is None or not all(_is_multiple(c, period, *unit) for (degree,), c in terms.items() if degree):
        return None
    return terms.get((0,), ZERO)


def _is_multiple(c: Term, modulus: int, *unit: Term) -> bool:
    factors = c.args if c.op == "mul" else (c,)
    number = prod(factor.value for factor in factors if isinstance(factor, Number))
    return number % modulus == 0 and tuple(factor for factor in factors if not isinstance(factor, Number)) == unit
