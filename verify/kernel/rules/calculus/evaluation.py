"""Closed forms of terms: the goal `Equals`, what an identity is, and the steps that every evaluation shares."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, wraps
from typing import NamedTuple

from verify.backends.symbolic import Unsupported
from verify.kernel import signs as regions
from verify.kernel.rejection import Rejected, require
from verify.kernel.rules.calculus.facts import Facts
from verify.kernel.rules.calculus.formulas import (
    formula,
    has_analytic_part,
    is_finite,
    neat,
    one_branch,
    truth,
)
from verify.kernel.rules.calculus.paths import (
    Hypotheses,
    Path,
    locate,
    put,
    renamed,
)
from verify.kernel.rules.common import signed_infinity
from verify.kernel.theorem import Axiom, Reduction, Rule, old_rule
from verify.language.claims import Claim, Prose
from verify.language.sorts import REAL
from verify.language.terms import Symbol, Term, substitute
from verify.operators import conditions, expand
from verify.operators.arithmetic import INFINITY
from verify.operators.logic import TRUE, cases, eq

ALGEBRA = Axiom(
    "SymPy's algebra",
    "SymPy's differentiation, expansion, factoring and rules of signs are right wherever both sides are defined.",
)


@dataclass(frozen=True)
class Equals:
    """Wherever the hypotheses are true, the term exists (a limit converges, and so on) and has this value."""

    term: Term
    value: Term
    hypotheses: Hypotheses


class Outcome(NamedTuple):
    term: Term
    goals: tuple[Claim, ...]
    reason: Prose | None


@dataclass(frozen=True)
class Identity:
    """A function `(term, facts, *data) -> (new term, reason)`, and the rule that applies it.

    Wherever the new term exists, so does the old one, with the same value.
    """

    compute: Callable[..., Outcome]
    rule: Rule


def identity(*axioms: Axiom) -> Callable[[Callable[..., tuple[Term, Prose | None]]], Identity]:
    def register(function: Callable[..., tuple[Term, Prose | None]]) -> Identity:
        @lru_cache(maxsize=1 << 10)
        def compute(term: Term, hypotheses: Hypotheses, *data: Hashable) -> Outcome:
            facts = Facts(hypotheses)
            try:
                new, reason = function(renamed(term, hypotheses), facts, *data)
            except Unsupported as error:
                raise Rejected(str(error)) from error
            return Outcome(new, tuple(facts.goals), reason)

        @wraps(function)
        def step(goal: Equals, *data: Hashable) -> Reduction:
            new, goals, reason = compute(goal.term, goal.hypotheses, *data)
            return Reduction((*goals, replace(goal, term=new)), (lambda: reason) if reason else None)

        return Identity(compute, old_rule(Equals, ALGEBRA, *regions.AXIOMS, *axioms)(step))

    return register


@old_rule(Equals)
def inner_value(goal: Equals, path: Path, value: Term) -> Reduction:
    target, known = locate(goal.term, path, goal.hypotheses)
    return Reduction((Equals(target, value, known), replace(goal, term=put(goal.term, path, value, goal.hypotheses))))


@old_rule(Equals, ALGEBRA)
def evaluated(goal: Equals) -> Reduction:
    require(goal.term == goal.value, "the term is not the value")
    require(all(is_finite(v) or v in (INFINITY, -INFINITY) for v in _branches(goal.value)), "this is no closed form")
    facts = Facts(goal.hypotheses)
    facts.need(*conditions(goal.value))
    return Reduction(tuple(facts.goals))


def _branches(term: Term) -> Iterator[Term]:
    if term.op != "cases":
        yield term
        return
    require(not any(map(has_analytic_part, term.args[1::2])), "this is no closed form")
    for value in term.args[::2]:
        yield from _branches(value)


@identity()
def by_cases(term: Term, _facts: Facts, test: Term) -> tuple[Term, Prose]:
    return cases(term, test, term, TRUE), Prose("Take the case {0} first, and then the rest.", test)


@identity()
def same_in_both_cases(term: Term, facts: Facts) -> tuple[Term, None]:
    require(term.op == "cases" and term.args[2:] == (term.args[0], TRUE), "the cases differ")
    facts.need(*conditions(term.args[1]))
    return term.args[0], None


@identity()
def at_value(term: Term, facts: Facts, symbol: Symbol, value: Term) -> tuple[Term, None]:
    require(isinstance(symbol, Symbol) and is_finite(value), "a symbol takes a finite value")
    require(symbol.sort in (REAL, value.sort), "an integer takes an integer value")
    facts.need(*conditions(value), eq(symbol, value))
    return substitute(term, {symbol: value}), None


@identity()
def arithmetic(term: Term, facts: Facts) -> tuple[Term, None]:
    sign = _infinite_sign(expand(term), facts)
    return (neat(formula(term, facts), facts) if sign == 0 else signed_infinity(sign)), None


def _infinite_sign(term: Term, facts: Facts) -> int:
    """±1 if the term is ±∞, and 0 if it is to be read as a finite formula."""
    if term.op == "cases":
        pairs = zip(term.args[::2], term.args[1::2], strict=True)
        return next((_infinite_sign(value, facts) for value, test in pairs if truth(test, facts, frozenset())), 0)
    if term.op == "infinity" or is_finite(term):
        return int(term.op == "infinity")
    require(term.op in ("add", "neg", "mul", "div", "log", "weighted_log"), "this is not arithmetic with infinity")
    signs = [_infinite_sign(arg, facts) for arg in term.args]
    if not any(signs):
        return 0
    finite = [one_branch(a, facts, frozenset()) for a, sign in zip(term.args, signs, strict=True) if sign == 0]
    if term.op == "add":
        require(not {1, -1} <= set(signs), "∞ - ∞ is undefined")
        return max(signs, key=abs)
    require(signs[-1] == {"div": 0, "log": 1, "weighted_log": 1}.get(term.op, signs[-1]), "this is undefined")
    product = -1 if term.op == "neg" else 1
    for sign in (*filter(None, signs), *map(facts.sign, finite)):
        product *= sign
    require(product != 0, "a factor is zero")
    return product
