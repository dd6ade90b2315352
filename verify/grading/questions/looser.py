"""Matches looser than equality: up to an added constant, up to a factor, and in order of growth."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import product
from math import gcd

from verify.backends.balls import truth
from verify.engine.domains import where_defined, with_second_point
from verify.grading.fingerprints import seem_equal
from verify.grading.marks import UNDECIDED, Mark, earned, for_review
from verify.grading.setting import Setting, evidence, fails, failure, holds
from verify.language.claims import Claim
from verify.language.sorts import REAL
from verify.language.terms import Number, Symbol, Term, fresh, substitute, walk
from verify.operators.arithmetic import INFINITY, ZERO, abs_
from verify.operators.logic import eq


def up_to_constant(answer: Term, key: Claim, variables: list[Symbol], setting: Setting) -> Mark:
    """a − k is constant in x exactly when a(x) − a(x′) = k(x) − k(x′)."""
    return _at_two_points(answer, key, variables, setting, lambda a, a2, k, k2: eq(a - a2, k - k2))


def up_to_factor(answer: Term, key: Claim, variables: list[Symbol], setting: Setting) -> Mark:
    """a is a constant multiple of k exactly when a(x) k(x′) = a(x′) k(x). The multiple must not be zero."""
    if holds(setting.equal(answer, key.showing(ZERO))):
        return earned(0, "The answer is zero.")
    return _at_two_points(answer, key, variables, setting, lambda a, a2, k, k2: eq(a * k2, a2 * k))


def _at_two_points(
    answer: Term, key: Claim, variables: list[Symbol], setting: Setting, relation: Callable[..., Term]
) -> Mark:
    # An infinite answer would meet either relation, and a huge constant would seem to.
    if answer.free.isdisjoint(variables):
        return earned(0, "The answer is a constant.")
    if INFINITY in walk(answer) and INFINITY not in walk(key.statement):
        return for_review(UNDECIDED, "The answer may be infinite.")
    if (gap := setting.undefined_on_a_region(answer, key)) is not None:
        return failure("The answer is not defined", gap)

    def sides(elsewhere: dict[Symbol, Term]) -> tuple[Term, ...]:
        return relation(answer, substitute(answer, elsewhere), key.statement, substitute(key.statement, elsewhere)).args

    both, primed = with_second_point(where_defined(key, key.statement), variables, answer)
    left, right = sides(primed)
    verdict = setting.equal(left, both.showing(right))
    # −arctan(1/x) is an antiderivative of 1/(1 + x²), with one constant on each side of 0.
    nearby: dict[Symbol, Term] = {x: x * Fraction(51, 50) for x in variables if x.sort == REAL}
    here, there = sides(nearby)
    if fails(verdict) and len(nearby) == len(variables) and seem_equal(here, there, key):
        return for_review("This may differ from the right function by a constant on each interval.", evidence(verdict))
    if fails(verdict):
        return earned(0, "This differs from the right function by more than a constant.", evidence(verdict))
    return earned(1) if holds(verdict) else for_review(UNDECIDED, evidence(verdict))


def up_to_order(answer: Term, key: Claim, variables: list[Symbol], setting: Setting) -> Mark:
    """The ratio must have a finite limit other than zero as the variables grow, alone and as powers of one another."""
    from verify.kernel.limits import limit_of
    from verify.kernel.rejection import Rejected
    from verify.kernel.signs import region_of

    t = fresh("t", REAL, answer, *key.parts)
    fixed = Claim(ZERO, tuple(h for h in key.hypotheses if h.free.isdisjoint(variables)))
    limits: list[Term | None] = []
    for ray in _rays(t, variables, key):
        try:
            ratio = substitute(abs_(answer / key.statement), ray)
            limits.append(limit_of(ratio, t, INFINITY, -1, region_of(fixed.hypotheses)))
        except Rejected:
            limits.append(None)
    if INFINITY in limits:
        return earned(0, "This is not of the right order.", "It can grow faster than the key.")
    vanishes = [setting.equal(limit, fixed) for limit in limits if limit is not None]
    if any(map(holds, vanishes)):
        return earned(0, "This is not of the right order.", "It can grow more slowly than the key.")
    is_sure = limits and None not in limits and all(map(fails, vanishes))
    return earned(1) if is_sure else for_review(UNDECIDED, "A limit was not found.")


def _rays(t: Symbol, variables: list[Symbol], key: Claim) -> Iterator[dict[Symbol, Term]]:
    """Each variable as a power of t, in every way that the givens allow. Power 0 holds it at a large constant."""
    for powers in product(range(4 if len(variables) < 3 else 3), repeat=len(variables)):
        if gcd(*powers) == 1:
            ray = {x: (101 + 2 * i) * t**power for i, (x, power) in enumerate(zip(variables, powers, strict=True))}
            far = (substitute(substitute(h, ray), {t: Number(10**9)}) for h in key.hypotheses)
            if not any(truth(hypothesis) is False for hypothesis in far if not hypothesis.free):
                yield ray


TESTS = {"constant": up_to_constant, "factor": up_to_factor, "order": up_to_order}
