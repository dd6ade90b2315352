"""Tactics for inequalities whose sums, integrals and extrema have no closed form: put a bound in the place of one."""

from verify.kernel import instances, logic, order
from verify.kernel.calculus.closing import has_analytic_part, plain_hypotheses
from verify.kernel.calculus.integrals import linearity
from verify.kernel.calculus.means import require_joint_mean
from verify.kernel.rejection import require
from verify.kernel.rewriting import Path, inside_range, put, renamed, replace, rewrite
from verify.kernel.ring import simplified
from verify.kernel.substitution import Substitution
from verify.language.claims import Claim, Prose
from verify.language.sorts import REAL
from verify.language.terms import Symbol, Term, apply, rebuild
from verify.operators import conditions, necessary_conditions
from verify.operators.arithmetic import ONE, ZERO, abs_, sum_of
from verify.operators.elementary import log
from verify.operators.logic import all_of, conjuncts, eq, ge, gt, le, lt
from verify.provers.calculus.facts import Facts
from verify.provers.calculus.formulas import is_closed
from verify.provers.calculus.identities.extrema import place_of
from verify.provers.calculus.identities.framework import ASSUMED, noting, with_body
from verify.provers.calculus.identities.integrals import range_of
from verify.provers.schemas import SAME_SIDES
from verify.provers.sketches import AUTO, Plan, Sketch, later, tactic
from verify.provers.tactics import transitivity
from verify.runtime.budget import Budget

INEQUALITIES = ("le", "lt", "ge", "gt")
_BY_A_CHAIN = Sketch(transitivity)


def _without_analysis(goal: Claim, _: Budget) -> Sketch:
    """Leave a goal to the provers without the hypotheses in which they would look for closed forms again."""
    return Sketch(logic.weaken, (plain_hypotheses(goal, 0),), (AUTO,))


_PLAINLY = later(_without_analysis)


def direction(statement: Term, path: Path, facts: Facts) -> tuple[Term, int]:
    """The subterm at a path, and 1 if making it larger makes the inequality stronger, -1 if making it smaller does."""
    require(statement.op in INEQUALITIES and path[:1] in ((0,), (1,)), "this is no side of an inequality")
    sense = 1 if (statement.op in ("le", "lt")) == (path[0] == 0) else -1
    term = statement.args[path[0]]
    for index in path[1:]:
        if term.op == "neg":
            sense = -sense
        elif term.op == "mul" or (term.op, index) in (("div", 0), ("weighted_log", 1)):
            for factor in (arg for i, arg in enumerate(term.args) if i != index):
                require(is_closed(factor), "a factor is not in closed form")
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


def _through_context(goal: Claim, path: Path, reduced: Claim, premise: Sketch) -> Sketch:
    """The goal from the reduced one, once the hypotheses compare the subterm at the path with its bound."""
    old, new = goal.statement.args[path[0]], reduced.statement.args[path[0]]
    is_lower = (goal.statement.op in ("le", "lt")) == (path[0] == 0)

    def inwards(depth: int) -> Sketch:
        def build(part: Claim, _: Budget) -> Sketch:
            facts = Facts(plain_hypotheses(part, 0))
            falling = any(facts.holds(lt(sign.statement.args[0], 0)) for sign in order.congruence(part).goals[:-1])
            signs = order.congruence(part, falling).goals[:-1]
            return Sketch(order.congruence, (falling,), (*(_PLAINLY for _ in signs), inwards(depth - 1)))

        return later(build) if depth else _BY_A_CHAIN

    sides = Sketch(logic.cut, (le(old, new) if is_lower else le(new, old),), (inwards(len(path) - 1), _BY_A_CHAIN))
    return Sketch(logic.cut, (reduced.statement,), (premise, sides))


@tactic
def compare_bodies(goal: Claim, path: Path, body: Term, value: Term) -> Plan:
    """Bound the body of an integral, sum, product or mean at every point. The new one has the given value."""
    facts = Facts(goal.hypotheses)
    target, sense = direction(goal.statement, path, facts)
    require(target.op in ("integral", "sum", "product", "average") and is_closed(body), "there is no body to bound")
    target = renamed(target, (*goal.hypotheses, *goal.symbols))
    if target.op == "average":
        require_joint_mean(target, goal.hypotheses)
    old, new = target.args[-1], with_body(target, body)
    within = facts.assuming(*inside_range(target)) if target.op == "average" else range_of(target, facts, target.op)[3]
    smaller, larger = (old, body) if sense > 0 else (body, old)
    within.need(*conditions(body), le(smaller, larger))
    if target.op == "product":
        within.need(ge(smaller, 0))
    reduced = _estimated(goal, path, value, facts)
    relation = le if sense > 0 else ge

    def build(_: Budget, *premises: Sketch) -> Sketch:
        sides = {side.statement: premise for side, premise in zip(facts.goals, premises, strict=False)}
        pointwise = sides.get(le(smaller, larger), _PLAINLY)

        def bodies(part: Claim, _: Budget) -> Sketch:
            others = order.congruence(part).goals[:-1]
            return Sketch(order.congruence, (), (*(_PLAINLY for _ in others), pointwise))

        rest = _through_context(goal, path, reduced, premises[-1])
        rest = Sketch(logic.cut, (relation(target, new),), (later(bodies), rest))
        rest = Sketch(logic.cut, (eq(new, value),), (premises[-2], rest))
        if target.op != "product":
            fact, proof = _existence(target, body, value, sense, pointwise, premises[-2])
            rest = Sketch(logic.cut, (fact,), (proof, rest))
        return noting(goal, facts.goals, premises, rest)

    def explain() -> Prose:
        return Prose("Since {0} throughout, {1}.", relation(old, body), relation(target, new))

    return Plan((*facts.goals, goal.showing(eq(new, value)), reduced), build, explain)


def _existence(target: Term, body: Term, value: Term, sense: int, below: Sketch, valued: Sketch) -> tuple[Term, Sketch]:
    """∫f exists if f ≤ g and ∫g is finite, for it is ∫g - ∫|g - f|."""
    old = target.args[-1]
    gap, sign = abs_(body - old), -ONE if sense > 0 else ONE
    fact = eq(target, value + (-ONE * with_body(target, gap) if sense > 0 else with_body(target, gap)))
    same = Sketch(logic.cut, (le(old, body) if sense > 0 else le(body, old),), (below, _PLAINLY))
    rest = Sketch(rewrite, (0, (0, 0), value), (valued, SAME_SIDES))
    return fact, Sketch(linearity, (((ONE, body), (sign, gap)),), (same, rest))


@tactic
def bound_extremum(goal: Claim, path: Path, *data: Term) -> Plan:
    """A supremum is at most any bound on its body, and at least its body at any point. `data` is one or the other."""
    facts = Facts(goal.hypotheses)
    target, sense = direction(goal.statement, path, facts)
    require(target.op in ("sup", "inf"), "this is not an extremum")
    variable, within, body = renamed(target, (*goal.hypotheses, *goal.symbols, *data)).args
    facts.need(*(condition for term in data for condition in conditions(term)))
    require(all(map(is_closed, data)), "the data are not in closed form")
    relation, on_all = le if sense > 0 else ge, (sense > 0) == (target.op == "sup")
    if on_all:
        require(len(data) == 1, "this is not one bound")
        bound = data[0]
        domain = facts.assuming(within, *necessary_conditions(within), *necessary_conditions(body))
        domain.need(relation(body, bound))
        reason = Prose("It is enough to bound each value: {0}.", relation(body, bound))
    else:
        point = place_of(variable, data)
        require(is_closed(body), "the body is not in closed form")
        there = Substitution(point)
        facts.need(*conjuncts(there(all_of(*conditions(within), within, *conditions(body)))))
        bound = there(body)
        reason = Prose("Take {0}, so that {1}.", all_of(*(eq(x, v) for x, v in point.items())), relation(target, bound))
    reduced = _estimated(goal, path, bound, facts)

    def build(_: Budget, *premises: Sketch) -> Sketch:
        rest = _through_context(goal, path, reduced, premises[-1])
        if not on_all:
            return noting(goal, facts.goals, premises, Sketch(order.at_point, (target, data), (AUTO, rest)))
        sides = {side.statement: premise for side, premise in zip(facts.goals, premises, strict=False)}
        each = Sketch(order.bound_on_all, (), (sides.get(relation(body, bound), AUTO),))
        return noting(goal, facts.goals, premises, Sketch(logic.cut, (relation(target, bound),), (each, rest)))

    return Plan((*facts.goals, reduced), build, lambda: reason)


def _by_instance(theorem: Claim, values: dict[Symbol, Term], *hypotheses: Sketch) -> Sketch:
    """The goal is an instance of a plain fact about a few numbers, which is left to the provers."""
    return Sketch(instances.use_theorem, (theorem, tuple(values.items())), (AUTO, *hypotheses, ASSUMED))


@tactic
def in_equal_shares(goal: Claim, *parts: Term) -> Plan:
    """The left side is at most a sum of n parts, and each part is at most an n-th of the right side."""
    statement, facts = goal.statement, Facts(goal.hypotheses)
    require(statement.op == "le" and bool(parts), "the statement is not an upper bound")
    require(all(map(is_closed, (*statement.args, *parts))), "a side is not in closed form")
    left, right = statement.args
    facts.need(*(condition for part in parts for condition in conditions(part)))
    a, b, *names = (Symbol(name) for name in ("a", "b", *(f"c_{{{i}}}" for i in range(len(parts)))))
    theorem = Claim(le(a, b), (le(a, sum_of(names)), *(le(name, b / len(parts)) for name in names)))
    values = {a: left, b: right, **dict(zip(names, parts, strict=True))}
    goals = [goal.showing(Substitution(dict(values.items()))(hypothesis)) for hypothesis in theorem.hypotheses]

    def build(_: Budget, *premises: Sketch) -> Sketch:
        return noting(goal, facts.goals, premises, _by_instance(theorem, values, *premises[len(facts.goals) :]))

    return Plan(
        (*facts.goals, *goals),
        build,
        lambda: Prose("Bound each term of {0} by {1}.", sum_of(parts), right / len(parts)),
    )


@tactic
def take_logarithms(goal: Claim, divisor: Term) -> Plan:
    """Compare the logarithms of two positive sides, and divide by a positive number."""
    statement, facts = goal.statement, Facts(goal.hypotheses)
    require(statement.op in INEQUALITIES, "the statement is not an inequality")
    require(all(map(is_closed, (*statement.args, divisor))), "a side is not in closed form")
    facts.need(*conditions(divisor), *(gt(side, 0) for side in (*statement.args, divisor)))
    left, right = statement.args
    gap = simplified((log(left) - log(right)) / divisor, facts.region)
    reduced = rebuild(statement, (gap, ZERO))
    a, b, d = map(Symbol, "abd")
    given = (gt(a, 0), gt(b, 0), gt(d, 0), apply(statement.op, (log(a) - log(b)) / d, 0))
    theorem = Claim(apply(statement.op, a, b), given)

    def build(_: Budget, *premises: Sketch) -> Sketch:
        compared = Sketch(rewrite, (0, (0,), gap), (AUTO, premises[-1]))
        proof = _by_instance(theorem, {a: left, b: right, d: divisor}, AUTO, AUTO, AUTO, compared)
        return noting(goal, facts.goals, premises, proof)

    return Plan(
        (*facts.goals, goal.showing(reduced)),
        build,
        lambda: Prose("Taking logarithms, it is enough that {0}.", reduced),
    )


@tactic
def change_parameter(goal: Claim, old: Symbol, new: Symbol, forward: Term, backward: Term) -> Plan:
    """Every value of `old` is `forward` at new = `backward`, so it is enough to treat every value of `new`."""
    require(old.sort == new.sort == REAL and new.name not in {s.name for s in goal.symbols}, "the symbol is not new")
    require(is_closed(forward) and is_closed(backward) and old not in forward.free, "this is no change of parameter")
    back = Substitution({new: backward})(forward)
    statement, *hypotheses = map(Substitution({old: forward}), goal.parts)
    changed = Claim(statement).assuming(*hypotheses)

    def build(_: Budget, same: Sketch, premise: Sketch) -> Sketch:
        as_before = Sketch(replace, (back, old), (ASSUMED, ASSUMED))
        premises = (premise, *(as_before for _ in changed.hypotheses), as_before)
        return Sketch(
            logic.cut, (eq(back, old),), (same, Sketch(instances.use_theorem, (changed, ((new, backward),)), premises))
        )

    return Plan((goal.showing(eq(back, old)), changed), build, lambda: Prose("Write {0}.", eq(old, forward)))
