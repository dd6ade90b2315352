"""The probability that a named law falls beyond a threshold, from its distribution function.

A sum or a quadrature would be slow, and could not reach the far tails in which a wrong exponent first shows.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING

from verify.language.terms import Term, substitute
from verify.operators import expand
from verify.operators.arithmetic import ONE, ZERO, floor, max_, min_
from verify.operators.elementary import erfc, exp
from verify.operators.laws import FAMILIES
from verify.operators.logic import TRUE, cases, le, lt

if TYPE_CHECKING:
    from verify.backends.evaluation import Array, Evaluator

_LAWS = {"normal", "laplace", "uniform", "exponential", "gamma_law", "chi_squared_law", "beta_law"}
_LAWS |= {"poisson", "geometric", "binomial_law"}


@dataclass(frozen=True)
class Tail:
    """The event that one of the gaps, each affine in the variable, is positive or at least not negative."""

    gaps: tuple[Term, ...]
    strict: bool
    complemented: bool = False


def _is_affine(term: Term, x: Term) -> bool:
    holders = [arg for arg in term.args if x in arg.free]
    if term.op == "div":
        return x not in term.args[1].free and _is_affine(term.args[0], x)
    linear = term.op in ("add", "neg") or (term.op == "mul" and len(holders) == 1)
    return term == x or not holders or (linear and all(_is_affine(arg, x) for arg in holders))


@lru_cache(maxsize=1 << 10)
def tail_of(average: Term) -> Tail | None:
    """The event, if this expanded average is the probability of a ≤ b, t ≤ |a| or |a| ≤ t for affine a and b."""
    x, law, body = average.args
    if law.op not in _LAWS or body.op != "cases" or (body.args[0], *body.args[2:]) != (ONE, ZERO, TRUE):
        return None
    if body.args[1].op not in ("le", "lt") or x in law.free:
        return None
    (small, large), strict = body.args[1].args, body.args[1].op == "lt"
    if large.op == "abs" and x not in small.free:
        tail = Tail((large.args[0] - small, -large.args[0] - small), strict)
    elif small.op == "abs" and x not in large.free:
        tail = Tail((small.args[0] - large, -small.args[0] - large), not strict, complemented=True)
    else:
        tail = Tail((large - small,), strict)
    return tail if all(x in gap.free and _is_affine(gap, x) for gap in tail.gaps) else None


def probability(scope: "Evaluator", average: Term, tail: Tail) -> "Array":
    x, law, _ = average.args
    chances = [_half_line(scope, law, x, gap, tail.strict) for gap in tail.gaps]
    one = scope.constant(Fraction(1))
    # The half-lines a ≥ t and -a ≥ t are disjoint, or else they cover everything.
    chance = chances[0] if len(chances) == 1 else scope.call("min", scope.call("add", *chances), one)
    return scope.call("add", one, scope.call("neg", chance)) if tail.complemented else chance


def _half_line(scope: "Evaluator", law: Term, x: Term, gap: Term, strict: bool) -> "Array":
    slope, offset = _coefficient(gap, x), substitute(gap, {x: ZERO})
    root, rising = -offset / slope, scope.value(lt(0, slope))

    def side(upper: bool) -> "Array":
        # For a discrete law the edge is the first integer of the upper side.
        edge = root if not FAMILIES[law.op].discrete else floor(root) + 1 if strict == upper else -floor(-root)
        return _beyond(scope, law, edge, upper)

    if (rising > 0).all() or (rising < 0).all():
        return side(bool((rising > 0).all()))
    return scope.choose(rising, side(True), side(False))


def _coefficient(term: Term, x: Term) -> Term:
    """Of x in an affine term. Subtracting two of its values would lose digits."""
    if term.op == "add":
        return sum((_coefficient(arg, x) for arg in term.args if x in arg.free), start=ZERO)
    return substitute(term, {arg: _coefficient(arg, x) for arg in term.args if x in arg.free}) if term.args else ONE


def _beyond(scope: "Evaluator", law: Term, edge: Term, upper: bool) -> "Array":
    """P(X ≥ edge) if `upper`, and P(X < edge) if not."""

    def call(function: str, *args: Term) -> "Array":
        return scope.call(function, *(scope.value(expand(arg)) for arg in args))

    match law.op, law.args:
        case "normal", (mean, variance):
            return scope.value(erfc((edge - mean if upper else mean - edge) / (2 * variance) ** Fraction(1, 2)) / 2)
        case "laplace", (centre, width):
            z = (edge - centre if upper else centre - edge) / width
            return scope.value(cases(exp(-z) / 2, le(0, z), 1 - exp(z) / 2, TRUE))
        case "uniform", (a, b):
            return scope.value(max_(min_((b - edge if upper else edge - a) / (b - a), 1), 0))
        case "exponential" | "geometric", (rate,):
            survival = exp(-(rate * max_(edge, 0))) if law.op == "exponential" else (1 - rate) ** max_(edge - 1, 0)
            return scope.value(survival if upper else 1 - survival)
        case "beta_law", (a, b):
            inside = call("beta_lower", b, a, max_(1 - edge, 0)) if upper else call("beta_lower", a, b, min_(edge, 1))
        case "gamma_law", (form, rate):
            inside = call("gamma_upper" if upper else "gamma_lower", form, rate * edge)
        case "chi_squared_law", (k,):
            inside = call("gamma_upper" if upper else "gamma_lower", k / 2, edge / 2)
        case "poisson", (rate,):
            inside = call("gamma_lower" if upper else "gamma_upper", max_(edge, 1), rate)
        case _, (n, p):
            k = max_(min_(edge, n), 1)
            inside = call("beta_lower", k, n - k + 1, p) if upper else call("beta_lower", n - k + 1, k, 1 - p)
            inside = scope.choose(scope.value(le(edge, n)), inside, scope.constant(Fraction(not upper)))
    return scope.choose(scope.value(lt(0, edge)), inside, scope.constant(Fraction(upper)))
