"""Bounds on vectors: what is given of all vectors is taken at those in sight, and the norm inequalities do the rest."""

from collections.abc import Iterator, Sequence
from functools import partial

from verify import provers
from verify.kernel import logic, rewriting
from verify.kernel.domains import meaning
from verify.kernel.substitution import Substitution
from verify.language.claims import Claim, Prose
from verify.language.sorts import Matrix, is_scalar
from verify.language.terms import Term, has
from verify.operators.arithmetic import INFINITY, ONE, ZERO
from verify.operators.logic import FALSE, conjuncts, le, ne
from verify.operators.matrices import is_about_all_vectors, is_vector, vector_norm, zeros_like
from verify.provers.general.algebra import algebra, from_some_of
from verify.provers.general.arguments import Argument
from verify.provers.general.families.termwise import compares_numbers
from verify.provers.general.methods import Method, attempted, method, routine
from verify.provers.general.universals import Fact
from verify.provers.general.unknowns import has_leaves
from verify.provers.general.vectors.linear import (
    parts_in_sight,
    plain,
    relations,
)
from verify.provers.general.vectors.minimisers import Minimiser, add_first_order_conditions, minimisers, name_of
from verify.provers.general.vectors.norms import KINDS, Norms, entry_bounds, from_lemma, supports
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget

_MOST_POINTS = 3


def _on_numbers(statement: Term) -> bool:
    if statement.op in ("and", "or", "implies", "not"):
        return all(map(_on_numbers, statement.args))
    return (
        statement == FALSE
        or compares_numbers(statement)
        or (statement.op == "ne" and is_scalar(statement.args[0].sort))
    )


def _points(goal: Claim, sort: object) -> list[Term]:
    """The vector symbols of a sort, those of the statement first."""
    symbols = dict.fromkeys(x for part in goal.parts for x in sorted(part.free, key=repr) if x.sort == sort)
    return list[Term](symbols)[:_MOST_POINTS]


def _errors(goal: Claim) -> list[Term]:
    """The differences of two vector symbols: as the goal writes them, or else those that it suggests."""
    parts = parts_in_sight(goal.parts)
    written = [p for p in parts if is_vector(p) and p.op == "add" and [a.op for a in p.args[1:]] == ["neg"]]
    written = [p for p in written if {p.args[0].op, p.args[1].args[0].op} <= {"symbol", "call"}]
    fixed: list[Term] = [
        x for fact in goal.hypotheses if is_about_all_vectors(fact) for x in fact.free if x.sort == fact.args[0].sort
    ]
    fixed += (x for x, _ in supports(goal))
    suggested = (x - y for x in sorted(set(fixed), key=repr) for y in _points(goal, x.sort) if y != x)
    return list({error.free: error for error in reversed([*written, *suggested])}.values())[::-1][:_MOST_POINTS]


def _centre(hypothesis: Term, goal: Claim) -> Term | None:
    """The vector at which a hypothesis compares its bound variable with itself, and so says nothing."""
    variable, body = hypothesis.args
    sides = (body.args[1] if body.op == "implies" else body).args
    for x in _points(goal, variable.sort) if len(sides) == 2 else ():
        if len({meaning(Substitution({variable: x})(side)) for side in sides}) == 1:
            return x
    return None


def _instances(goal: Claim, at_zero: bool) -> Iterator[tuple[Term, Term]]:
    """A hypothesis about one vector among all is taken at the others, or at 0; any other, at the errors."""
    for fact in filter(is_about_all_vectors, goal.hypotheses):
        sort = fact.args[0].sort
        points = _points(goal, sort)
        if own := [x for x in points if x in fact.free]:
            others = [x for x in points if x != _centre(fact, goal)]
            yield from ((fact, value) for value in ([zeros_like(own[0])] if at_zero or not others else others))
        else:
            errors = [error for error in _errors(goal) if error.sort == sort]
            yield from ((fact, value) for value in errors or points)


def _by_inequalities(goal: Claim, budget: Budget) -> Sketch | None:
    """From the hypotheses on numbers, with no more instances. Fewer facts are tried first."""
    statements, most = [part for part in goal.parts if _on_numbers(part)], -1
    for widely, choose in ((False, Norms.simplest), (False, Norms.facts), (True, Norms.facts)):
        budget.spend(8)
        norms = Norms(goal, statements, widely)
        for error in _errors(goal):
            for order in (order for order in (ONE, ZERO) if any(x.sort == error.sort for x in norms.under[order])):
                norms.add(order, error)
        facts = [*choose(norms), *_of_equations(goal, statements)]
        facts += relations([*statements, *(fact.statement for fact in facts)], goal)
        if len(facts) > most and (found := from_some_of(facts, goal, budget)):
            return found
        most = max(most, len(facts))
    return None


def _of_equations(goal: Claim, statements: Sequence[Term]) -> Iterator[Fact]:
    """An equation between vectors, times each vector in sight."""
    for fact in goal.hypotheses:
        if fact.op == "eq" and is_vector(fact.args[0]) and len(set(fact.args)) == 2 and not has(fact, "restricted_to"):
            x, y = fact.args
            yield from (from_lemma("inner_congr", x=x, y=y, z=z) for z in (x - y, *_points(goal, x.sort)))


def _by_any_way(goal: Claim, budget: Budget) -> Sketch | None:
    if _on_numbers(goal.statement):
        return _by_inequalities(goal, budget)
    return routine(goal, budget) or _by_matrix_algebra(goal, budget)


def _by_matrix_algebra(goal: Claim, budget: Budget) -> Sketch | None:
    if has_leaves(goal.statement):
        return None
    kept = tuple(fact for fact in goal.hypotheses if not has_leaves(fact) and not is_about_all_vectors(fact))
    return attempted(provers.prove, Claim(goal.statement, kept), budget, 0.5)


def _add_instances(argument: Argument, at_zero: bool) -> None:
    """Those with a condition come last, since it may follow from the others. The condition is told."""
    found = sorted(_instances(argument.goal, at_zero), key=lambda pair: pair[0].args[1].op == "implies")
    for hypothesis, value in found:
        instance = Substitution({hypothesis.args[0]: value})(hypothesis.args[1])
        needs = conjuncts(instance.args[0]) if instance.op == "implies" else []
        if all(argument.can(argument.have, need, _by_any_way, None) for need in needs):
            stated = plain(instance.args[1] if needs else instance)
            argument.can(
                argument.specialise, hypothesis, value, say=Prose("The hypothesis at {0} gives {1}.", value, stated)
            )


def _estimated(goal: Claim, budget: Budget) -> Sketch | None:
    choices = {tuple(_instances(goal, at_zero)): at_zero for at_zero in (True, False)}
    return provers.first(_with_instances(at_zero, goal, budget) for at_zero in sorted(choices.values()))


def _with_instances(at_zero: bool, goal: Claim, budget: Budget) -> Sketch | None:
    argument = Argument(goal, budget)
    for norm in (part for part in parts_in_sight(goal.parts) if part.op == "vector_norm" and part.args[1] not in KINDS):
        argument.use("lp_nonneg", quiet=True, x=norm.args[0], p=norm.args[1])  # so that its root is defined
    _add_instances(argument, at_zero)
    found = _by_inequalities(argument.goal, budget)
    if not found and argument.goal != goal and not any(map(has_leaves, argument.goal.parts)):
        found = _by_matrix_algebra(argument.goal, budget)
    return found and argument.finish(found)


def _with_conditions(minimiser: Minimiser, radii: dict[Term, Term], goal: Claim, budget: Budget) -> Sketch:
    """Where a norm in the objective vanishes there is no gradient, and the claim must follow from that alone."""
    argument = Argument(goal, budget)
    for root in minimiser.roots:
        radius = name_of(minimiser.at(root, minimiser.point), argument)
        argument.step(logic.by_cases, le(radius, 0), by=_directly, say=None)
        radii = radii | {root: radius}
    add_first_order_conditions(minimiser, radii, _by_inequalities, argument)
    return argument.finish(_directly)


def _directly(goal: Claim, budget: Budget) -> Sketch | None:
    if has(goal.statement, "entry") and (found := attempted(algebra, goal, budget)):
        return found
    return (_by_inequalities(goal, budget) if _on_numbers(goal.statement) else None) or _settled(goal, budget)


def _settled(goal: Claim, budget: Budget) -> Sketch | None:
    """An equation between vectors holds if their difference has no length."""
    if _on_numbers(goal.statement):
        return _estimated(goal, budget)
    if found := _by_matrix_algebra(goal, budget.share(0.3)):
        return found
    x, y = goal.statement.args
    argument = Argument(goal, budget)
    gap = x if y.op == "zeros" else x - y

    def by_contradiction(claim: Claim, share: Budget) -> Sketch:
        inner = Argument(claim, share)
        inner.step(logic.by_contradiction, say=Prose("Suppose that {0}.", ne(x, y)))
        inner.use("l2_pos", quiet=True, x=gap)
        return inner.finish(_estimated)

    argument.have(le(vector_norm(gap, 2), 0), by_contradiction, say=None)
    argument.use("eq_of_no_distance", quiet=True, x=x, y=y, z=gap)
    return argument.finish()


def _gives_a_vector(fact: Term) -> bool:
    """True for y = Xθ + w, which is put in the place of y."""
    is_of_a_symbol = fact.op == "eq" and fact.args[0].op == "symbol" and is_vector(fact.args[0])
    return is_of_a_symbol and fact.args[0] not in fact.args[1].free


def _is_its_kind(goal: Claim) -> bool:
    statement = goal.statement
    if not (_on_numbers(statement) or (statement.op == "eq" and is_vector(statement.args[0]))):
        return False
    parts = parts_in_sight([statement])
    if has(statement, "average") or not any(isinstance(part.sort, Matrix) for part in parts):
        return False
    norms = (part for part in parts_in_sight(goal.parts) if part.op == "vector_norm")
    return any(map(is_about_all_vectors, goal.hypotheses)) or any(map(has_leaves, norms)) or any(entry_bounds(goal))


@method(rank=41, share=0.85)
def by_norms(goal: Claim, budget: Budget) -> Sketch | None:
    """Errors of estimators, recovery, and comparisons of norms."""
    if not _is_its_kind(goal):
        return None
    if (equation := next(filter(_gives_a_vector, goal.hypotheses), None)) is not None:
        argument = Argument(goal, budget)
        argument.step(rewriting.replace, *equation.args)
        return argument.finish(by_norms)
    ways: list[Method] = [partial(_with_conditions, minimiser, {}) for minimiser in minimisers(goal)]
    # A gradient is what bounds a largest entry, or gives an equation.
    is_on_entries = any(part.op == "entry" or part.args[1:] == (INFINITY,) for part in parts_in_sight([goal.statement]))
    ways.insert(0 if _on_numbers(goal.statement) and not is_on_entries else len(ways), _settled)
    return provers.first(attempted(way, goal, budget) for way in ways)
