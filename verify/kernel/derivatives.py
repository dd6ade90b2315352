"""Where a real term is continuous or smooth in one variable, and its derivative there."""

from collections.abc import Iterator
from itertools import combinations

from verify.backends.derivatives import NoRule, differential
from verify.kernel.domains import domain, finite, finiteness
from verify.kernel.rejection import Rejected, require
from verify.kernel.theorem import Axiom
from verify.language.sorts import INTEGER, is_scalar
from verify.language.terms import OPERATORS, Symbol, Term, rebuild, walk
from verify.operators import expand
from verify.operators.arithmetic import ONE, abs_, rational
from verify.operators.elementary import log
from verify.operators.logic import and_, forall, implies, le, lt, ne, or_
from verify.operators.matrices import det
from verify.operators.meaning import lost_conditions

DIFFERENTIATION = Axiom(
    "rules of differentiation", "The chain, product and quotient rules, and the slopes of the elementary functions."
)
_POLYNOMIAL = ("symbol", "at", "add", "mul", "neg", "matmul", "transpose", "trace", "det", "diag")


def smoothness(term: Term, x: Symbol) -> tuple[Term, ...]:
    """Statements, inner ones first, under which a term is finite and infinitely differentiable near x; or Rejected."""
    return tuple(dict.fromkeys(_requirements(expand(term), x, smooth=True)))


def smooth(term: Term, x: Symbol) -> tuple[Term, ...]:
    """The conditions under which a term is a real number, and a smooth function near x."""
    require(finite(term), "this is not in closed form")
    require(not any(part.op == "sum_over" and x in part.free for part in walk(term)), "this may be an integral")
    lost = lost_conditions(term)  # the mean of Bern(x) is the formula x, but it ends at 0 and at 1
    bounds = [condition for condition in lost if x in condition.free]
    require(all(bound.op in ("lt", "le", "gt", "ge", "ne") for bound in bounds), "the domain may not be open")
    clear = (need for bound in bounds for need in smoothness(abs_(bound.args[0] - bound.args[1]), x))
    return (*smoothness(term, x), *clear, *lost)


def continuity(term: Term, x: Symbol) -> tuple[Term, ...]:
    """Statements such that the term is finite, and continuous on the set of x at which they hold; or Rejected."""
    return tuple(dict.fromkeys(_requirements(expand(term), x, smooth=False)))


def _requirements(term: Term, x: Symbol, smooth: bool) -> Iterator[Term]:
    if x not in term.free:
        yield from finiteness(term)
        return
    if term.op == "sum_over":
        letter, body = term.args
        yield from (forall(letter, need) if letter in need.free else need for need in _requirements(body, x, smooth))
        return
    if term.op == "cases" and all(x not in test.free for test in term.args[1::2]):
        yield from domain(term)
        for value, test in zip(term.args[::2], term.args[1::2], strict=True):
            if x in value.free or not finite(value):
                yield from (implies(test, need) for need in _requirements(value, x, smooth))
        return
    for arg in term.args:
        yield from _requirements(arg, x, smooth)
    up_to = lt if smooth else le
    match term.op, term.args:
        case "div", (_, v):
            if not rational(v):
                yield ne(v, 0)
        case "weighted_log", (w, u):  # u log u is continuous at 0, but w log u need not be
            yield (up_to if u == w or (w.op == "mul" and u in w.args) else lt)(0, u)
        case "pow", (u, v):
            exponent = rational(v)
            if exponent is None and v.sort == INTEGER and x not in v.free:
                yield or_(ne(u, 0), le(1 if smooth else 0, v))
            elif exponent is None:
                yield lt(0, u) if smooth else or_(lt(0, u), and_(le(0, u), lt(0, v)))
            elif exponent.denominator > 1:
                yield (up_to if exponent > 0 else lt)(0, u)
            elif exponent < 0:
                yield ne(u, 0)
        case "abs", (u,) if smooth:
            yield ne(u, 0)
        case "max" | "min", parts if smooth:
            yield from (ne(v, u) for u, v in combinations(parts, 2))
        case op, (u,) if interval := OPERATORS[op].interval:
            yield from (interval.interior if smooth else interval).holds(u)
        case "inverse", (a,):
            yield ne(det(a), 0)
        case op, _:
            require(op in (*_POLYNOMIAL, "abs", "max", "min"), f"{op} may not be continuous")


def derivative_of(term: Term, x: Symbol) -> Term:
    """The derivative, unsimplified, wherever `smoothness` holds."""
    require(is_scalar(x.sort), "this is not a number")
    try:
        return differential(_unweighted(expand(term), x), x, ONE)
    except NoRule as error:
        raise Rejected("there is no rule for this derivative") from error


def _unweighted(term: Term, x: Symbol) -> Term:
    if x not in term.free:
        return term
    args = [_unweighted(arg, x) for arg in term.args]
    return args[0] * log(args[1]) if term.op == "weighted_log" else rebuild(term, args)
