"""A proposed step of an evaluation, and the steps that integrals and sums share."""

from collections.abc import Hashable, Iterator

import sympy

from verify.backends.symbolic import from_sympy
from verify.kernel.calculus.equations import ENDLESS
from verify.kernel.signs import NeedsCase
from verify.language.terms import Term
from verify.operators.arithmetic import ZERO
from verify.operators.logic import RELATIONS, eq, le, lt
from verify.provers.calculus.facts import Expr, Facts
from verify.provers.calculus.identities import integrals as rules
from verify.provers.calculus.identities.framework import Identity
from verify.provers.calculus.suggestions import roots
from verify.runtime.budget import Budget

_MOST_WAVES = 64


class Step:
    """An identity and its data. `final` says that a formula which it gives needs no more tidying."""

    def __init__(self, identity: Identity, *data: Hashable, final: bool = True) -> None:
        self.identity, self.data, self.final = identity, data, final


def split_at(term: Term, test: Term, facts: Facts, budget: Budget) -> Iterator[Step]:
    """Cut the range where a test on the bound symbol changes its answer."""
    if term.op not in ("integral", "sum", "product") or test.op not in RELATIONS:
        return
    x, low, high, _ = term.args
    gap = facts.raw(test.args[0] - test.args[1])
    if term.op == "integral" and gap.has(sympy.sin, sympy.cos):
        yield from _between_waves(term, gap, facts)
        return
    slope = gap.diff(facts.raw(x))
    rising = slope.has(facts.raw(x)) or facts.sign(from_sympy(slope)) > 0
    for root in roots(gap, facts.raw(x), budget):
        # The second part starts at the first integer with the other answer.
        starts_at_root = test.op in (("ge", "lt") if rising else ("le", "gt"))
        whole = [sympy.ceiling(root), sympy.floor(root) + 1][:: 1 if starts_at_root else -1]
        whole = whole if test.op in ("eq", "ne") or term.op == "integral" else whole[:1]
        for point in map(from_sympy, [root] if term.op == "integral" else whole):
            above = [lt(low, point)] * (low not in ENDLESS)
            below = [lt(point, high if term.op == "integral" else high + 1)] * (high not in ENDLESS)
            # Cutting at an end does no harm where the point only may be there, and saves a case.
            if all(facts.holds(le(*c.args)) and not facts.holds(le(*c.args[::-1])) for c in above + below) or all(
                map(facts.decide, above + below)
            ):
                yield Step(rules.split_range, point)


def _between_waves(term: Term, gap: Expr, facts: Facts) -> Iterator[Step]:
    """Cut at a zero of a periodic test. A piece with none is moved to start at 0, where signs are known."""
    x, low, high = map(facts.raw, term.args[:3])
    if gap.free_symbols != {x} or not (high - low).is_comparable or not (high - low).is_finite:
        return
    zeros = sorted({zero for factor in sympy.Mul.make_args(gap) for zero in _wave_zeros(factor, x, low, high)})
    if zeros:
        yield Step(rules.split_range, from_sympy(zeros[len(zeros) // 2]))
    elif low != 0:
        yield Step(rules.by_substitution, from_sympy(x + low), ZERO, from_sympy(high - low), 1)


def _wave_zeros(wave: Expr, x: Expr, low: Expr, high: Expr) -> list[Expr]:
    if isinstance(wave, sympy.sin | sympy.cos) and (rate := wave.args[0] / x).is_positive and rate.is_number:
        phase = sympy.S.Half if isinstance(wave, sympy.cos) else 0
        first, last = (end * rate / sympy.pi - phase for end in (low, high))
        turns = range(sympy.floor(first) + 1, sympy.ceiling(last))[:_MOST_WAVES]
        return [(turn + phase) * sympy.pi / rate for turn in turns]
    zeros = sympy.solveset(wave, x, sympy.Interval.open(low, high))
    return list(zeros) if isinstance(zeros, sympy.FiniteSet) else []


def need_nonzero(divisor: Expr, facts: Facts) -> None:
    """Where a divisor may vanish, that is a case of its own."""
    zero = eq(from_sympy(divisor), 0)
    if facts.decide(zero):
        raise NeedsCase(zero)


def term_by_term(parts: list[Expr], x: Expr) -> Step:
    pairs = (part.as_independent(x, as_Add=False) for part in parts)
    return Step(
        rules.term_by_term, tuple((from_sympy(c), from_sympy(body)) for c, body in pairs if c != 0), final=False
    )


def divergence(term: Term) -> Iterator[Step]:
    for side in (1, -1) if term.op == "integral" else (1,):
        yield from (Step(rules.diverges, sign, side) for sign in (1, -1))
