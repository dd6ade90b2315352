"""Integrals, sums, products and means."""

from math import inf

from verify.backends import balls
from verify.kernel.calculus.equations import ENDLESS, at, constants, each, integers, left_side, with_left_side
from verify.kernel.calculus.limits import LIMIT_AXIOMS, Approach
from verify.kernel.calculus.means import growth, require_joint_mean, waves
from verify.kernel.derivatives import smooth
from verify.kernel.domains import apart_from, finite
from verify.kernel.rejection import require
from verify.kernel.rewriting import locate
from verify.kernel.signs import region_of
from verify.kernel.theorem import Axiom, Reduction, rule
from verify.language.claims import Claim
from verify.language.terms import Number, Symbol, Term, apply, rebuild
from verify.operators import conditions, expand
from verify.operators.arithmetic import ONE, ZERO, product_of, rational, sum_of
from verify.operators.laws import FAMILIES, density, in_support, support
from verify.operators.logic import eq, lt
from verify.operators.meaning import lost_conditions

LINEARITY = Axiom("linearity of integrals and sums", "They are linear in the body and additive in the range.")
QUADRATURE = Axiom(
    "ball arithmetic for integrals", "Arb's enclosures of integrals and finite sums contain their values."
)
Combination = tuple[tuple[Term, Term], ...]  # Σ c g, as pairs of a constant c and a function g


def combined(parts: Combination) -> Term:
    return sum_of(part if constant == ONE else constant * part for constant, part in parts)


@rule(LINEARITY)
def linearity(goal: Claim, parts: Combination) -> Reduction:
    """From Σ c ∫g = v, where f = Σ c g throughout the range, infer ∫f = v. Likewise for a sum and for a mean."""
    term = left_side(goal, "integral", "sum", "average")
    require(bool(parts), "there are no parts")
    x, body = term.args[0], term.args[-1]
    _, known = locate(term, (len(term.args) - 1,), goal.hypotheses)
    pieces = tuple((constant, rebuild(term, (*term.args[:-1], part))) for constant, part in parts)
    scales = constants(x, *(constant for constant, _ in parts), known=goal.hypotheses)
    needs = each(goal, *scales, *apart_from(x, conditions(body)))
    return Reduction((Claim(eq(body, combined(parts)), known), with_left_side(goal, combined(pieces))), needs=needs)


@rule(*LIMIT_AXIOMS)
def mean_as_integral(goal: Claim) -> Reduction:
    """From ∫ f p = v, where p is the law's density and f has no waves or is integrable, infer E f = v."""
    term = left_side(goal, "average")
    x, law, body = term.args
    require(law.op in FAMILIES and all(map(finite, law.args)), "this is not a named law with finite parameters")
    require_joint_mean(term, goal.hypotheses)
    new = apply("sum" if FAMILIES[law.op].discrete else "integral", x, *support(law), body * density(law, x))
    assert isinstance(x, Symbol)
    f, region = expand(body), region_of((*goal.hypotheses, *in_support(law, x)))
    if (found := waves(f, x, region)) and growth(f, {x: law}) == inf:
        if new.op == "integral":
            require(all(is_entire(wave, x) for wave in found), "the body may oscillate near a point")
        for end in (end for end in support(law) if end in ENDLESS):
            tail = x**2 * f * density(law, x)
            require(Approach(x, end, 1, goal.hypotheses).limit(tail) == ZERO, "a tail is too heavy")
    return Reduction((with_left_side(goal, new),), needs=each(goal, *conditions(term)))


def is_entire(term: Term, x: Symbol) -> bool:
    """Whether the term is smooth for every x if it is for one."""
    return all(x not in condition.free for condition in smooth(term, x))


@rule(LINEARITY)
def each_term(goal: Claim, count: int) -> Reduction:
    """From f(a) + … + f(b) = v, where these are `count` terms, infer Σ_a^b f = v. Likewise for a product."""
    term = left_side(goal, "sum", "product")
    k, low, high, body = term.args
    size = eq(high, low + (count - 1)) if count > 0 else lt(high, low)
    start = rational(low)
    terms = [at(body, k, low + i if start is None else Number(start + i)) for i in range(count)]
    # 0 log u is defined whatever u is, so an equation between products shows no domain.
    defined = conditions(term) if term.op == "product" else apart_from(k, conditions(body))
    new = product_of(terms) if term.op == "product" else sum_of(terms)
    needs = each(goal, *constants(k, low, high), *defined, *integers(low, high), size)
    return Reduction((with_left_side(goal, new),), needs=needs)


@rule(QUADRATURE)
def by_quadrature(goal: Claim) -> Reduction:
    """Infer an inequality between numbers from disjoint balls around its two sides."""
    require(not goal.statement.free and goal.statement.op in ("le", "lt", "ge", "gt"), "this does not compare numbers")
    require(balls.truth(goal.statement) is True, "the enclosures do not show it")
    return Reduction(needs=each(goal, *lost_conditions(goal.statement)))
