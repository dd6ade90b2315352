"""The steps that every evaluation shares: inner parts first, two cases, a known value, and arithmetic."""

from collections.abc import Iterator

from verify.kernel import logic
from verify.kernel.calculus.closing import has_analytic_part
from verify.kernel.calculus.equations import ENDLESS, at, with_left_side
from verify.kernel.domains import ends
from verify.kernel.infinities import absorbed
from verify.kernel.rejection import require
from verify.kernel.rewriting import Path, locate, put, replace, rewrite
from verify.language.claims import Claim, Prose
from verify.language.sorts import REAL
from verify.language.terms import Symbol, Term, substitute
from verify.operators import conditions, expand
from verify.operators.arithmetic import has_logarithm
from verify.operators.logic import conjuncts, eq, negation
from verify.provers.calculus.facts import Facts
from verify.provers.calculus.formulas import formula, is_closed, neat
from verify.provers.calculus.identities.framework import ASSUMED, Rewriting, Sides, identity, noting
from verify.provers.schemas import SAME_SIDES
from verify.provers.sketches import AUTO, Plan, Sketch, later, tactic
from verify.runtime.budget import Budget


class Case(Prose):
    """The sentence that opens a case. Its one term is the condition."""


@tactic
def inner_value(goal: Claim, path: Path, value: Term) -> Plan:
    term = goal.statement.args[0]
    part, known = locate(term, path, goal.hypotheses, *term.free)
    goals = Claim(eq(part, value), known), with_left_side(goal, put(term, path, value, goal.hypotheses, *term.free))
    return Plan(goals, lambda _, *premises: Sketch(rewrite, (0, (0, *path), value), premises))


@tactic
def evaluated(goal: Claim) -> Plan:
    term, value = goal.statement.args
    require(term == value, "the term is not the value")
    require(all(is_closed(branch) or branch in ENDLESS for branch in _branches(value)), "this is no closed form")
    facts = Facts(goal.hypotheses)
    facts.need(*conditions(value))
    return Plan(tuple(facts.goals), lambda _, *premises: noting(goal, facts.goals, premises, SAME_SIDES))


def _branches(term: Term) -> Iterator[Term]:
    if term.op != "cases":
        yield term
        return
    require(not any(map(has_analytic_part, term.args[1::2])), "this is no closed form")
    for value in term.args[::2]:
        yield from _branches(value)


def on_each_side(test: Term, hypotheses: tuple[Term, ...]) -> tuple[tuple[Term, ...], tuple[Term, ...]]:
    return tuple(dict.fromkeys((*hypotheses, *conjuncts(test)))), tuple(dict.fromkeys((*hypotheses, negation(test))))


@tactic
def two_cases(goal: Claim, test: Term, first: Term, second: Term) -> Plan:
    """The term has the first value where the test holds, and the second elsewhere."""
    (term, value), values = goal.statement.args, (first, second)
    facts = Facts(goal.hypotheses)
    facts.need(*conditions(test))
    cases = (Claim(eq(term, v), known) for v, known in zip(values, on_each_side(test, goal.hypotheses), strict=True))

    def build(_: Budget, *premises: Sketch) -> Sketch:
        branches = (
            premise if branch == value else Sketch(rewrite, (0, (1,), branch), (AUTO, premise))
            for branch, premise in zip(values, premises[-2:], strict=True)
        )
        return noting(goal, facts.goals, premises, Sketch(logic.by_cases, (test,), tuple(branches)))

    return Plan((*facts.goals, *cases), build, lambda: Case("Take the case {0} first, and then the rest.", test))


@identity
def at_value(term: Term, facts: Facts, symbol: Symbol, value: Term) -> Rewriting:
    require(isinstance(symbol, Symbol) and is_closed(value), "a symbol takes a finite value")
    require(symbol.sort in (REAL, value.sort), "an integer takes an integer value")
    facts.need(*conditions(value), eq(symbol, value))
    new = at(term, symbol, value) if has_logarithm(value) else substitute(term, {symbol: value})

    def proof(rest: Sketch, _: Sides) -> Sketch:
        def build(goal: Claim, _: Budget) -> Sketch:
            replaced = Sketch(replace, (symbol, value), (ASSUMED, ASSUMED))
            known = Sketch(logic.cut, (eq(new, goal.statement.args[1]),), (rest, replaced))
            return Sketch(logic.cut, (eq(symbol, value),), (AUTO, known))

        return later(build)

    return Rewriting(new, None, proof)


@identity
def arithmetic(term: Term, facts: Facts) -> Rewriting:
    require(ends(term, facts.hypotheses) is not None, "∞ - ∞ may arise")
    value = absorbed(expand(term), facts.hypotheses) if not is_closed(term) else term
    facts.need(*(() if value == term else conditions(term)))
    return Rewriting(value if value in ENDLESS else neat(formula(value, facts), facts), None, lambda rest, _: rest)
