"""Inequalities whose sums, integrals and extrema have no closed form: replace one by a bound on the safe side."""

from verify.backends import balls
from verify.kernel.rejection import require
from verify.kernel.ring import simplified
from verify.kernel.rules.calculus.convergence import require_joint_mean
from verify.kernel.rules.calculus.evaluation import Equals
from verify.kernel.rules.calculus.extrema import place_of
from verify.kernel.rules.calculus.facts import Facts
from verify.kernel.rules.calculus.formulas import has_analytic_part, is_finite
from verify.kernel.rules.calculus.integrals import range_of
from verify.kernel.rules.calculus.paths import Path, inside_range, put, renamed
from verify.kernel.rules.common import substituted
from verify.kernel.signs import AXIOMS
from verify.kernel.theorem import Axiom, Reduction, old_rule
from verify.language.claims import Claim, Prose
from verify.language.sorts import REAL
from verify.language.terms import Symbol, Term, rebuild, substitute
from verify.operators import conditions, necessary_conditions
from verify.operators.arithmetic import ZERO, sum_of
from verify.operators.elementary import log
from verify.operators.logic import all_of, conjuncts, eq, ge, gt, le

MONOTONICITY = Axiom(
    "monotonicity of integrals and sums",
    "A larger body has a larger integral, sum, mean or extremum; so has a product of non-negative factors.",
)
QUADRATURE = Axiom(
    "ball arithmetic for integrals", "Arb's enclosures of integrals and finite sums contain their values."
)


def direction(statement: Term, path: Path, facts: Facts) -> tuple[Term, int]:
    """The subterm at a path, and 1 if making it larger makes the inequality stronger, -1 if making it smaller does."""
    require(statement.op in ("le", "lt", "ge", "gt") and path[:1] in ((0,), (1,)), "this is no side of an inequality")
    sense = 1 if (statement.op in ("le", "lt")) == (path[0] == 0) else -1
    term = statement.args[path[0]]
    for index in path[1:]:
        require(0 <= index < len(term.args), "there is no such subterm")
        others = [arg for i, arg in enumerate(term.args) if i != index]
        if term.op == "neg":
            sense = -sense
        elif term.op == "mul" or (term.op in ("div", "weighted_log") and index == (term.op == "weighted_log")):
            for factor in others:
                require(is_finite(factor), "a factor is not in closed form")
                sense *= facts.sign(factor)
        else:
            require(term.op in ("add", "exp", "log", "sqrt", "max", "min"), f"{term.op} may not be monotone")
        term = term.args[index]
    require(sense != 0, "a factor is zero")
    return term, sense


def _estimated(goal: Claim, path: Path, bound: Term, facts: Facts) -> Claim:
    statement = put(goal.statement, path, bound, goal.hypotheses)
    facts.need(*(c for c in conditions(statement) if c not in conditions(goal.statement) or has_analytic_part(c)))
    return goal.showing(statement)


@old_rule(Claim, MONOTONICITY, *AXIOMS)
def compare_bodies(goal: Claim, path: Path, body: Term, value: Term) -> Reduction:
    """Bound the body of an integral, sum, product or mean at every point. The new one has the given value."""
    facts = Facts(goal.hypotheses)
    target, sense = direction(goal.statement, path, facts)
    require(target.op in ("integral", "sum", "product", "average") and is_finite(body), "there is no body to bound")
    target = renamed(target, goal.hypotheses)
    if target.op == "average":
        require_joint_mean(target, goal.hypotheses)
    old, new = target.args[-1], rebuild(target, (*target.args[:-1], body))
    within = facts.assuming(*inside_range(target)) if target.op == "average" else range_of(target, facts, target.op)[3]
    smaller, larger = (old, body)[::sense]
    within.need(*conditions(body), le(smaller, larger), *[ge(smaller, 0)] * (target.op == "product"))
    reduced = _estimated(goal, path, value, facts)
    relation = le if sense > 0 else ge
    return Reduction(
        (*facts.goals, Equals(new, value, goal.hypotheses), reduced),
        lambda: Prose("Since {0} throughout, {1}.", relation(old, body), relation(target, new)),
    )


@old_rule(Claim, QUADRATURE)
def by_quadrature(goal: Claim) -> Reduction:
    require(not goal.statement.free and goal.statement.op in ("le", "lt", "ge", "gt"), "this does not compare numbers")
    require(balls.truth(goal.statement) is True, "the enclosures do not show it")
    return Reduction(explain=lambda: Prose("Rigorous enclosures of the two sides show that {0}.", goal.statement))


@old_rule(Claim, MONOTONICITY, *AXIOMS)
def bound_extremum(goal: Claim, path: Path, *data: Term) -> Reduction:
    """A supremum is at most any bound on its body, and at least its body at any point. `data` is one or the other."""
    facts = Facts(goal.hypotheses)
    target, sense = direction(goal.statement, path, facts)
    require(target.op in ("sup", "inf"), "this is not an extremum")
    variable, within, body = renamed(target, (*goal.hypotheses, *data)).args
    facts.need(*(condition for term in data for condition in conditions(term)))
    require(all(map(is_finite, data)), "the data are not in closed form")
    relation = le if sense > 0 else ge
    if (sense > 0) == (target.op == "sup"):
        require(len(data) == 1, "this is not one bound")
        bound = data[0]
        domain = facts.assuming(within, *necessary_conditions(within), *necessary_conditions(body))
        domain.need(relation(body, bound))
        reason = Prose("It is enough to bound each value: {0}.", relation(body, bound))
    else:
        point = place_of(variable, data)
        require(is_finite(body), "the body is not in closed form")
        facts.need(*conjuncts(substitute(all_of(*conditions(within), within, *conditions(body)), point)))
        bound = substitute(body, point)
        reason = Prose("Take {0}, so that {1}.", all_of(*(eq(x, v) for x, v in point.items())), relation(target, bound))
    reduced = _estimated(goal, path, bound, facts)
    return Reduction((*facts.goals, reduced), lambda: reason)


@old_rule(Claim, *AXIOMS)
def in_equal_shares(goal: Claim, *parts: Term) -> Reduction:
    """The left side is at most a sum of n parts, and each part is at most an n-th of the right side."""
    statement, facts = goal.statement, Facts(goal.hypotheses)
    require(statement.op == "le" and bool(parts), "the statement is not an upper bound")
    require(all(map(is_finite, (*statement.args, *parts))), "a side is not in closed form")
    left, right = statement.args
    facts.need(*(condition for part in parts for condition in conditions(part)))
    shares = (goal.showing(le(part, right / len(parts))) for part in parts)
    return Reduction(
        (*facts.goals, goal.showing(le(left, sum_of(parts))), *shares),
        lambda: Prose("Bound each term of {0} by {1}.", sum_of(parts), right / len(parts)),
    )


@old_rule(Claim, *AXIOMS)
def take_logarithms(goal: Claim, divisor: Term) -> Reduction:
    """Compare the logarithms of two positive sides, and divide by a positive number."""
    statement, facts = goal.statement, Facts(goal.hypotheses)
    require(statement.op in ("le", "lt", "ge", "gt"), "the statement is not an inequality")
    require(all(map(is_finite, (*statement.args, divisor))), "a side is not in closed form")
    facts.need(*conditions(divisor), *(gt(side, 0) for side in (*statement.args, divisor)))
    left, right = map(log, statement.args)
    reduced = rebuild(statement, (simplified((left - right) / divisor, facts.region), ZERO))
    return Reduction(
        (*facts.goals, goal.showing(reduced)), lambda: Prose("Taking logarithms, it is enough that {0}.", reduced)
    )


@old_rule(Claim)
def change_parameter(goal: Claim, old: Symbol, new: Symbol, forward: Term, backward: Term) -> Reduction:
    """Every value of `old` is `forward` at new = `backward`, so it is enough to treat every value of `new`."""
    require(isinstance(old, Symbol) and isinstance(new, Symbol), "a parameter is a symbol")
    require(old.sort == new.sort == REAL and new.name not in {s.name for s in goal.symbols}, "the symbol is not new")
    require(is_finite(forward) and is_finite(backward) and old not in forward.free, "this is no change of parameter")
    back = substitute(forward, {new: backward})
    needs = (goal.showing(part) for part in (*conditions(backward), *conditions(back), eq(back, old)))
    return Reduction((*needs, substituted(goal, {old: forward})), lambda: Prose("Write {0}.", eq(old, forward)))
