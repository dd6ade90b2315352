"""Routine methods that follow the shape of a statement: known facts, definitions, congruence and finiteness."""

from verify.backends import smt
from verify.kernel import infinities, logic, order, rewriting
from verify.kernel.domains import ends, finite, is_operation, meaning
from verify.kernel.reals import by_solver
from verify.kernel.rejection import Rejected
from verify.kernel.signs import QUICK
from verify.language.claims import Claim
from verify.language.sorts import INTEGER, PROPOSITION, is_scalar
from verify.language.terms import OPERATORS, Term
from verify.operators import unfold
from verify.operators.arithmetic import is_defined, is_finite
from verify.operators.functions import for_each
from verify.operators.logic import RELATIONS, eq, forall, implies
from verify.operators.matrices import is_numerical
from verify.provers import by, first
from verify.provers.general.arguments import Argument
from verify.provers.general.likeness import between_operands, fingerprint, is_clamped, restated
from verify.provers.general.methods import Method, attempted, method, prove, routine
from verify.provers.general.universals import Fact, instances
from verify.provers.general.unknowns import has_leaves, leaves, opened
from verify.provers.lemmas.side_conditions import chained
from verify.provers.sketches import Sketch
from verify.provers.tactics import ASSUMED
from verify.runtime.budget import Budget

_PROPERTIES = ("is_finite", "is_defined")


@method(rank=2)
def known_already(goal: Claim, budget: Budget) -> Sketch | None:
    """The statement is a hypothesis or an instance of one, but for algebra within it."""
    wanted = fingerprint(goal.statement)
    facts = [*(Fact(fact, ASSUMED) for fact in goal.hypotheses), *instances(goal)]
    similar = [fact for fact in facts if fingerprint(fact.statement) == wanted]
    for statement, proof, _ in sorted(similar, key=lambda fact: meaning(fact.statement) != meaning(goal.statement)):
        if goal.statement.op in RELATIONS and meaning(statement) != meaning(goal.statement):
            return None  # that is for algebra
        if found := attempted(lambda claim, _, fact=statement, by=proof: restated(claim, fact, by), goal, budget):  # type: ignore[misc]
            return found
    return None


@method(rank=3)
def within_its_range(goal: Claim, budget: Budget) -> Sketch | None:
    """A comparison with a clamped index rests on the comparisons of integers alone. Other facts would only slow z3."""
    if goal.statement.op not in RELATIONS or not any(map(is_clamped, goal.statement.args)):
        return None
    ends = tuple(fact for fact in goal.hypotheses if all(x.sort == INTEGER for x in fact.free) and fact.op in RELATIONS)
    return by(logic.weaken, goal, ends, then=lambda claim: by(by_solver, claim, QUICK))


@method(rank=4)
def by_form(goal: Claim, budget: Budget) -> Sketch | None:
    """A term is finite, or defined, since its leaves are."""
    if goal.statement.op not in _PROPERTIES:
        return None
    if found := by(infinities.by_form, goal):
        return found
    argument, (term,) = Argument(goal, budget), goal.statement.args
    doubtful = [leaf for leaf in leaves(term) if not finite(leaf, goal.hypotheses)]
    for fact in instances(goal):
        if not {*map(meaning, leaves(fact.statement))}.isdisjoint(map(meaning, doubtful)):
            argument.can(argument.have, *fact)
    for leaf in doubtful:
        if by(infinities.by_form, argument.goal):
            break
        if (member := _each_member(leaf)) is not None and argument.can(argument.have, member):
            continue
        if meaning(leaf) != meaning(term) and not argument.can(argument.have, is_finite(leaf)):
            argument.can(argument.have, is_defined(leaf))
    last = by(infinities.by_form, argument.goal)
    if not last and not has_leaves(term):
        return None
    return last and argument.finish(last)


def _each_member(term: Term) -> Term | None:
    """That each term of a finite sum, product or maximum is finite."""
    match term.op, term.args:
        case "sum" | "product", (i, low, high, body) if finite(high) and finite(low):
            return for_each(i, high, is_finite(body), low)
        case "vector", (i, length, body):
            return for_each(i, length, is_finite(body))
        case "sup" | "inf", (i, within, body) if i.sort == INTEGER:
            return forall(i, implies(within, is_finite(body)))
    return None


@method(rank=26)
def finite_by_elementary(goal: Claim, budget: Budget) -> Sketch | None:
    """An integral, a series or a divergence with nothing general in it, under the hypotheses that have none."""
    if goal.statement.op not in _PROPERTIES or has_leaves(goal.statement):
        return None
    plain = tuple(fact for fact in goal.hypotheses if not has_leaves(fact) and fact.op != "forall")
    if plain == goal.hypotheses:
        return None
    return by(logic.weaken, goal, plain, then=lambda claim: routine(claim, budget))


@method(rank=8)
def equal_operands(goal: Claim, budget: Budget) -> Sketch | None:
    """f(a) = f(b) since a = b, under any binder."""
    if goal.statement.op != "eq" or not is_numerical(goal.statement.args[0]):
        return None
    left, right = map(opened, goal.statement.args)
    if meaning(left) == meaning(right):
        return Sketch(order.chain, ((),))
    if leaves(left) != (left,) or leaves(right) != (right,) or left.op != right.op:
        return None
    if left.op == "call" and left.args[0] != right.args[0]:
        return None
    same = Sketch(order.chain, ((),))
    if ends(right, goal.hypotheses) is not None or ends(left, goal.hypotheses) is None:
        return restated(goal, eq(left, right), between_operands(goal.showing(eq(left, right)), same))
    # The side that is known to be defined is the one to arrive at.
    argument = Argument(goal, budget)
    argument.have(eq(right, left), between_operands(goal.showing(eq(right, left)), same))
    return argument.finish(lambda claim, _: chained(claim))


@method(rank=7)
def equal_derivatives(goal: Claim, budget: Budget) -> Sketch | None:
    """Two formulas agree wherever the strict inequalities among the hypotheses hold, and so near the point."""
    sides = goal.statement.args if goal.statement.op == "eq" else ()
    if [side.op for side in sides] != ["derivative"] * 2 or sides[0].args[::2] != sides[1].args[::2]:
        return None
    if meaning(sides[0]) == meaning(sides[1]):
        return None
    return by(rewriting.rewrite, goal, 0, (0, 1), sides[1].args[1], then=lambda claim: routine(claim, budget))


@method(rank=27)
def equal_arguments(goal: Claim, budget: Budget) -> Sketch | None:
    """aᵖ = bᵖ since a = b, and so for any function that z3 cannot see into."""
    if goal.statement.op != "eq" or not is_scalar(goal.statement.args[0].sort):
        return None
    left, right = map(opened, goal.statement.args)
    if left.op != right.op or not left.args or not is_operation(left) or not smt.is_variable(left):
        return None
    return restated(goal, eq(left, right), between_operands(goal.showing(eq(left, right)), Sketch(order.chain, ((),))))


def monotonely(then: Method, goal: Claim, budget: Budget) -> Sketch | None:
    """Go on at the one place where the two sides differ, if they grow with it."""
    if goal.statement.op not in ("le", "ge", "eq") or not is_scalar(goal.statement.args[0].sort):
        return None
    argument = Argument(goal, budget)
    argument.suffices(opened(goal.statement))
    try:
        order.congruence(argument.goal)
    except Rejected:
        return None
    argument.step(order.congruence)
    return argument.finish(then)


@method(rank=24)
def term_by_term(goal: Claim, budget: Budget) -> Sketch | None:
    """Two sums, means or products are compared by their bodies."""
    if goal.statement.op not in ("le", "ge") or not all(_is_a_binder(opened(side)) for side in goal.statement.args):
        return None
    return monotonely(routine, goal, budget)


def _is_a_binder(term: Term) -> bool:
    """Or the root of a sum."""
    if term.op == "sqrt" and term.args[0].op == "sum":
        return True
    return bool(term.args and OPERATORS[term.op].scope)


@method(rank=70, share=0.5)
def by_monotonicity(goal: Claim, budget: Budget) -> Sketch | None:
    return monotonely(prove, goal, budget)


def _by_definition(then: Method, goal: Claim, budget: Budget) -> Sketch | None:
    statement = goal.statement
    if statement.op in (*RELATIONS, *_PROPERTIES) or statement.sort != PROPOSITION:
        return None
    if (meant := unfold(statement)) is None or (proof := then(goal.showing(meant), budget)) is None:
        return None
    return restated(goal, meant, proof)


@method(rank=20)
def by_connective(goal: Claim, budget: Budget) -> Sketch | None:
    """An "or" by one of its sides; and "if and only if", membership and the user's own words by what they mean."""
    if goal.statement.op == "or":
        options = range(len(goal.statement.args))
        return first(by(logic.one_disjunct, goal, i, then=lambda side: routine(side, budget)) for i in options)
    return _by_definition(routine, goal, budget) if goal.statement.op in ("iff", "member", "defined") else None


@method(rank=80)
def by_unfolding(goal: Claim, budget: Budget) -> Sketch | None:
    if goal.statement.op == "or":
        options = range(len(goal.statement.args))
        return first(by(logic.one_disjunct, goal, i, then=lambda side: prove(side, budget)) for i in options)
    return _by_definition(prove, goal, budget)
