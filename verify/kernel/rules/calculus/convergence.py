"""A mean exists only if its positive or its negative part is finite.

A series, an improper integral or an iterated integral can converge without that. These checks rule it out.
"""

from collections.abc import Iterator
from math import inf

import sympy

from verify.backends.symbolic import from_sympy
from verify.kernel.rejection import require
from verify.kernel.rules.calculus.facts import Expr, Facts
from verify.language.terms import Term, walk
from verify.operators import expand
from verify.operators.arithmetic import abs_, between, rational
from verify.operators.laws import FAMILIES, support
from verify.operators.logic import ge, le, lt

# Every named law has all its moments; these have all exponential moments too.
_LIGHT = ("normal", "poisson", "binomial_law", "uniform", "beta_law", "bernoulli", "rademacher")
_EXPONENTIAL = 1e6  # the growth of exp(x): above that of any polynomial, and finite


def oscillates(body: Term, x: Term, facts: Facts) -> bool:
    """False if the body is built from functions that cannot change sign infinitely often."""
    return any(
        part.op in ("sin", "cos", "floor")
        or (part.op == "pow" and x in part.args[1].free and not facts.holds(ge(part.args[0], 0)))
        for part in walk(expand(body))
        if x in part.free
    )


def majorants(expr: Expr, x: Expr, within: Facts) -> Iterator[Term]:
    """Terms that do not oscillate, and whose sizes add up to at least that of the expression."""
    for part in sympy.Add.make_args(sympy.expand_mul(expr)):
        factors = (factor for factor in sympy.Mul.make_args(part) if factor.has(x))
        majorant = from_sympy(sympy.Mul(*(_steady(factor, x, within) for factor in factors)))
        require(not oscillates(majorant, from_sympy(x), within), "the mean may converge only conditionally")
        yield majorant


def _steady(factor: Expr, x: Expr, within: Facts) -> Expr:
    base, power = factor.as_base_exp()
    if isinstance(base, sympy.sin | sympy.cos) and base.args[0].is_polynomial(x) and power.is_positive:
        return sympy.S.One
    if base.has(x) or within.holds(ge(size := from_sympy(base), 0)):
        return factor
    if within.holds(lt(size, 0)):
        return (-base) ** power
    within.need(ge(from_sympy(power), 0))
    return sympy.S.One if within.holds(le(abs_(size), 1)) else (1 + base**2) ** power


def require_joint_mean(outer: Term, hypotheses: tuple[Term, ...]) -> None:
    """Variables are averaged out one at a time if the body keeps one sign (Tonelli) or is integrable (Fubini)."""
    for inner in _means_within(outer.args[2]):
        if outer.args[0] in inner.free:
            body = expand(inner)
            laws = {outer.args[0]: outer.args[1]}
            while body.op == "average":
                laws[body.args[0]], body = body.args[1], body.args[2]
            require(_growth(body, laws) < inf or _has_one_sign(body, laws, hypotheses), "the joint mean may not exist")


def _has_one_sign(body: Term, laws: dict[Term, Term], hypotheses: tuple[Term, ...]) -> bool:
    known = [hypothesis for hypothesis in hypotheses if not hypothesis.free & laws.keys()]
    for x, law in laws.items():
        if law.op in FAMILIES and not law.free & laws.keys():
            known += between(support(law)[0], x, support(law)[1], strict=not FAMILIES[law.op].discrete)
    return Facts(known).region.sign(body) != 0


def _means_within(body: Term) -> Iterator[Term]:
    """A law of a few atoms leaves a weighted sum between two means."""
    if body.op == "average":
        yield body
    elif body.op in ("add", "mul"):
        yield from (mean for arg in body.args for mean in _means_within(arg))


def _growth(term: Term, laws: dict[Term, Term]) -> float:
    """A power of the variables that bounds the term. It is finite only if all moments of the term are."""
    if not term.free & laws.keys() or term.op in ("sin", "cos", "arctan", "erfc"):
        return 0
    if term.op == "average":
        return _growth(term.args[2], laws | {term.args[0]: term.args[1]})
    sizes = [_growth(arg, laws) for arg in (term.args[::2] if term.op == "cases" else term.args)]
    match term.op:
        case "symbol":
            return 1
        case "add" | "neg" | "abs" | "max" | "min" | "cases":
            return max(sizes)
        case "mul":
            return sum(sizes)
        case "div" if not term.args[1].free & laws.keys():
            return sizes[0]
        case "pow" if (power := rational(term.args[1])) is not None and power >= 1:
            return sizes[0] * float(power)
        case "exp" if sizes[0] <= 1 and all(law.op in _LIGHT for x, law in laws.items() if x in term.free):
            return _EXPONENTIAL
    return inf
