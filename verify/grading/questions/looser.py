"""Matches looser than equality: up to an added constant, up to a factor, and in order of growth."""

from collections.abc import Callable, Iterator
from itertools import product
from math import gcd

from verify.backends.balls import truth
from verify.grading.marks import UNDECIDED, Mark, earned, for_review
from verify.grading.setting import Setting, evidence, fails, failure, holds
from verify.language.claims import Claim
from verify.language.sorts import REAL
from verify.language.terms import Number, Symbol, Term, fresh, substitute, walk
from verify.operators.arithmetic import INFINITY, ZERO, abs_
from verify.operators.logic import eq


def up_to_constant(answer: Term, key: Claim, variables: list[Symbol], setting: Setting) -> Mark:
    """a − k is constant in x exactly when a(x) − a(x′) = k(x) − k(x′)."""
    return _at_two_points(answer, key, variables, setting, lambda a, a2, k, k2: eq(a + k2, a2 + k))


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
    if (gap := setting.undefined(answer, key, points_count=False)) is not None:
        return failure("The answer is not defined", gap)
    primed: dict[Symbol, Term] = {}
    for x in variables:
        primed[x] = fresh(x.name, x.sort, answer, *key.parts, *primed.values())
    both = key.assuming(*(substitute(hypothesis, primed) for hypothesis in key.hypotheses))
    statement = relation(answer, substitute(answer, primed), key.statement, substitute(key.statement, primed))
    verdict = setting.equal(statement.args[0], both.showing(statement.args[1]))
    if fails(verdict):
        return earned(0, "This differs from the right function by more than a constant.", evidence(verdict))
    return earned(1) if holds(verdict) else for_review(UNDECIDED, evidence(verdict))


def up_to_order(answer: Term, key: Claim, variables: list[Symbol], setting: Setting) -> Mark:
    """The ratio must have a finite limit other than zero as the variables grow, alone and as powers of one another."""
    from verify.kernel.certificates import Rejected
    from verify.kernel.rules.reals.limits import limit_of
    from verify.kernel.rules.reals.regions import region_of

    t = fresh("t", REAL, answer, *key.parts)
    fixed = Claim(ZERO, tuple(h for h in key.hypotheses if h.free.isdisjoint(variables)))
    limits: list[Term | None] = []
    for ray in _rays(t, variables, key):
        try:
            ratio = substitute(abs_(answer / key.statement), ray)
            limits.append(limit_of(ratio, t, INFINITY, -1, region_of(fixed.hypotheses)))
        except Rejected:
            limits.append(None)
    for limit in limits:
        if limit == INFINITY:
            return earned(0, "This is not of the right order.", "It can grow faster than the key.")
        if limit is not None and holds(setting.equal(limit, fixed)):
            return earned(0, "This is not of the right order.", "It can grow more slowly than the key.")
    return earned(1) if limits and None not in limits else for_review(UNDECIDED, "A limit was not found.")


def _rays(t: Symbol, variables: list[Symbol], key: Claim) -> Iterator[dict[Symbol, Term]]:
    """Each variable as a power of t, in every way that the givens allow. Power 0 holds it at a large constant."""
    for powers in product(range(4 if len(variables) < 3 else 3), repeat=len(variables)):
        if gcd(*powers) == 1:
            ray = {x: (101 + 2 * i) * t**power for i, (x, power) in enumerate(zip(variables, powers, strict=True))}
            far = (substitute(substitute(h, ray), {t: Number(10**9)}) for h in key.hypotheses)
            if not any(truth(hypothesis) is False for hypothesis in far if not hypothesis.free):
                yield ray


TESTS = {"constant": up_to_constant, "factor": up_to_factor, "order": up_to_order}
