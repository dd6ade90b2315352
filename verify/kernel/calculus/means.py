"""A mean exists only if its positive or its negative part is finite.

A series, an improper integral or an iterated integral can converge without that. These tests rule it out.
"""

from collections.abc import Iterator
from math import inf

from verify.kernel.rejection import require
from verify.kernel.signs import Region, region_of
from verify.language.terms import OPERATORS, Term, walk
from verify.operators import expand
from verify.operators.arithmetic import rational
from verify.operators.laws import Tails, in_support, tails_of
from verify.operators.logic import ge

_EXPONENTIAL = 1e6  # the growth of exp(x): above that of any polynomial, and finite


def waves(term: Term, x: Term, region: Region) -> list[Term]:
    """The parts of an expanded term that could make it change sign infinitely often."""
    return [part for part in walk(term) if part.args and x in part.free and _may_oscillate(part, x, region)]


def _may_oscillate(part: Term, x: Term, region: Region) -> bool:
    if part.op in ("gamma", "digamma") or (part.op == "pow" and x in part.args[1].free):
        return not region.shows(ge(part.args[0], 0))
    return part.op in ("sin", "cos", "floor", "call", "belongs") or bool(OPERATORS[part.op].scope)


def growth(term: Term, laws: dict[Term, Term]) -> float:
    """A power of the random variables that bounds an expanded term. If it is finite, so are all the term's moments."""
    tails = [_tails(law, laws) for x, law in laws.items() if x in term.free]
    if not tails or term.op in ("sin", "cos", "arctan", "erfc"):
        return 0
    if term.op == "average":
        return growth(term.args[2], laws | {term.args[0]: term.args[1]})
    sizes = [growth(arg, laws) for arg in (term.args[::2] if term.op == "cases" else term.args)]
    match term.op:
        case "symbol" if min(tails) >= Tails.ALL_MOMENTS:
            return 1
        case "add" | "neg" | "abs" | "max" | "min" | "cases":
            return max(sizes)
        case "mul":
            return sum(sizes)
        case "div" if term.args[1].free.isdisjoint(laws):
            return sizes[0]
        case "pow" if (power := rational(term.args[1])) is not None and power >= 1:
            return sizes[0] * float(power)
        case "exp" | "pow" if all(base.free.isdisjoint(laws) for base in term.args[:-1]):
            return _EXPONENTIAL if sizes[-1] <= 1 and min(tails) >= Tails.ALL_EXPONENTIAL_MOMENTS else inf
    return inf


def _tails(law: Term, laws: dict[Term, Term]) -> Tails:
    """A law with a random parameter is a mixture, of which nothing is known."""
    return tails_of(law) if law.free.isdisjoint(laws) else Tails.HEAVY


def require_joint_mean(outer: Term, hypotheses: tuple[Term, ...]) -> None:
    """Variables are averaged out one at a time if the body keeps one sign (Tonelli) or is integrable (Fubini)."""
    x, law, outer_body = outer.args
    for body in (expand(inner) for inner in _means_within(outer_body) if x in inner.free):
        laws = {x: law}
        while body.op == "average":
            laws[body.args[0]], body = body.args[1], body.args[2]
        known = [fact for fact in hypotheses if fact.free.isdisjoint(laws)]
        known += (fact for y, law in laws.items() for fact in in_support(law, y) if fact.free & laws.keys() == {y})
        require(growth(body, laws) < inf or region_of(tuple(known)).sign(body) != 0, "the joint mean may not exist")


def _means_within(body: Term) -> Iterator[Term]:
    """A law of a few atoms leaves a weighted sum between two means."""
    if body.op == "average":
        yield body
    elif body.op in ("add", "mul", "weighted_log"):
        yield from (mean for arg in body.args for mean in _means_within(arg))
