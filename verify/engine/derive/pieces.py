"""A value by cases, with as few cases and as plain conditions as can be found."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations
from typing import NamedTuple

import sympy

from verify.backends.symbolic import Unsupported, from_sympy
from verify.engine.derive.tidying import Tidier
from verify.kernel.rejection import Rejected
from verify.language.claims import Claim
from verify.language.sorts import is_scalar
from verify.language.terms import Term, apply
from verify.operators import conditions
from verify.operators.logic import TRUE, all_of, any_of, cases, conjuncts, eq, gt, lt, negation
from verify.provers.calculus.evaluation import Evaluator
from verify.provers.calculus.facts import Facts
from verify.provers.calculus.formulas import GAP_SIGNS, is_closed

_MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le", "eq": "eq", "ne": "ne"}


class Piece(NamedTuple):
    value: Term
    test: Term  # read after the tests of the pieces before it have failed
    where: tuple[Term, ...]  # all that is known there


def joined(pieces: list[Piece]) -> Term:
    if len(pieces) == 1 and pieces[0].test == TRUE:
        return pieces[0].value
    return cases(*(part for piece in pieces for part in piece[:2]))


def pieces_of(value: Term, facts: Facts, tidier: Tidier | None, evaluator: Evaluator) -> list[Piece]:
    """The finite cases come first. A boundary joins a case whose formula holds on it too."""
    leaves = [(tidier.assuming(*where).tidy(f) if tidier else f, where) for f, where in _leaves(value, ())]
    groups: dict[Term, list[Term]] = {}
    for formula, where in sorted(leaves, key=lambda leaf: (not is_closed(leaf[0]), _is_boundary(leaf[1], facts))):
        there = facts.assuming(*where)
        home = next((known for known in groups if _agree(known, formula, there, evaluator)), formula)
        groups.setdefault(home, []).append(all_of(*where))
    tests = list(dict.fromkeys(plain_relation(test, facts) for _, where in leaves for test in where))
    pieces: list[Piece] = []
    earlier: tuple[Term, ...] = ()
    for i, (formula, places) in enumerate(groups.items(), start=1):
        test = TRUE if i == len(groups) else _plainest(any_of(*places), tests, facts, earlier)
        pieces.append(Piece(formula, test, (*earlier, *conjuncts(test))))
        earlier = (*earlier, negation(test))
    return pieces


def _leaves(value: Term, where: tuple[Term, ...]) -> Iterator[tuple[Term, tuple[Term, ...]]]:
    if value.op != "cases" or value.args[-1] != TRUE:
        yield value, where
        return
    for branch, test in zip(value.args[::2], value.args[1::2], strict=True):
        yield from _leaves(branch, (*where, *conjuncts(test)))
        where = (*where, negation(test))


def _is_boundary(where: tuple[Term, ...], facts: Facts) -> bool:
    return any(test.op in GAP_SIGNS and facts.assuming(*where).holds(eq(*test.args)) for test in where)


def _agree(known: Term, formula: Term, there: Facts, evaluator: Evaluator) -> bool:
    if known == formula or not (is_closed(known) and is_closed(formula)):
        return known == formula
    same = Claim(eq(known, formula), there.hypotheses)
    return all(map(there.holds, conditions(known))) and evaluator.prove(same) is not None


def _plainest(condition: Term, tests: list[Term], facts: Facts, earlier: tuple[Term, ...]) -> Term:
    """One relation or two that say the same; if possible, without the help of the earlier cases."""
    relations = dict.fromkeys(apply(op, *test.args) for test in tests if test.op in GAP_SIGNS for op in GAP_SIGNS)
    needed = [relation for relation in relations if facts.assuming(condition).holds(relation)]
    options = (*needed, *(all_of(*pair) for pair in combinations(needed, 2)))
    same = (o for known in (facts, facts.assuming(*earlier)) for o in options if known.assuming(o).holds(condition))
    return _chained(next(same, condition))


def _chained(test: Term) -> Term:
    """a < x < b, rather than x > a and x < b."""
    if test.op != "and" or len(test.args) != 2 or test.args[0].args[0] != test.args[1].args[0]:
        return test
    low, high = sorted(test.args, key=lambda relation: relation.op in ("lt", "le"))
    return all_of(apply(_MIRRORED[low.op], *low.args[::-1]), high) if low.op in ("gt", "ge") else test


def plain_relation(test: Term, facts: Facts) -> Term:
    """t < λ for 0 < 2(λ - t): one symbol on the left, if the relation is linear in one."""
    if test.op not in GAP_SIGNS or not all(is_scalar(side.sort) and is_closed(side) for side in test.args):
        return test
    constrained = {symbol for hypothesis in facts.hypotheses for symbol in hypothesis.free}
    with suppress(Unsupported, Rejected):
        gap = facts.raw(test.args[0] - test.args[1])
        for symbol in sorted(test.free, key=lambda s: (s in constrained, s.name.startswith("\\"), s.name)):
            x = facts.raw(symbol)
            if (slope := sympy.expand(gap.diff(x))).has(x) or slope == 0 or gap.has(sympy.floor):
                continue
            for sign, op in ((gt, test.op), (lt, _MIRRORED[test.op])):
                if facts.holds(sign(from_sympy(slope), 0)):
                    return apply(op, symbol, from_sympy(sympy.factor(x - gap / slope)))
    return test
