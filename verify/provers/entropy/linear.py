"""Linear goals: a sum of informations, if need be after copying variables."""

from collections.abc import Iterator
from fractions import Fraction

from verify.kernel import logic, order
from verify.kernel.shannon import KEPT, Copies, Form, Group, gap, listed, subsets
from verify.language.claims import Claim
from verify.language.terms import Term
from verify.operators import expand
from verify.operators.arithmetic import ONE
from verify.operators.logic import conjuncts
from verify.provers import by, first
from verify.provers.entropy.candidates import elemental, families
from verify.provers.entropy.problems import Information, Problem, by_chain_rule, is_linear, problem_of, size_bound
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget

COPIED_SIZES = range(4, 7)  # up to three variables, every linear inequality is of Shannon's kind
_MARGIN = Fraction(1, 10**4)


def prove_linear(goal: Claim, budget: Budget, most_copies: int = 0) -> Sketch | None:
    """Each part of a conjunction is shown by itself, and an equation as two inequalities."""
    statement = expand(goal.statement, KEPT)
    if not all(map(is_linear, conjuncts(statement))):
        return None

    def then(part: Claim) -> Sketch | None:
        return prove_linear(part, budget, most_copies)

    if statement.op in ("le", "lt", "independent"):
        with_copies = (_with_copies(goal, (), count, budget) for count in range(1, most_copies + 1))
        return _without_copies(goal, budget) or first(with_copies)
    if statement.op != goal.statement.op:
        return by(logic.by_definition, goal, statement, then=then)
    return by(order.antisymmetry if statement.op == "eq" else logic.each_conjunct, goal, then=then)


def _without_copies(goal: Claim, budget: Budget) -> Sketch | None:
    problem = problem_of(goal)
    if problem.statement.op != "lt" and not gap(problem.statement):
        return by(by_chain_rule, goal, (), (), ())
    return first(_combine(goal, (), problem, family, budget) for family in families(problem))


def _with_copies(goal: Claim, copies: Copies, count: int, budget: Budget) -> Sketch | None:
    problem = problem_of(goal, copies)
    if len(copies) == count:
        return _combine(goal, copies, problem, elemental(problem.variables), budget)
    return first(_with_copies(goal, (*copies, copy), count, budget) for copy in _copies(problem.variables))


def _copies(variables: Group) -> Iterator[tuple[Term, Term]]:
    """One variable, given at least two others and apart from at least one."""
    for given in subsets(variables) if len(variables) in COPIED_SIZES else ():
        if 2 <= len(given) <= len(variables) - 2:
            yield from ((variable, listed(given)) for variable in listed(variables - given).args)


def _combine(goal: Claim, copies: Copies, problem: Problem, family: list[Information], budget: Budget) -> Sketch | None:
    from verify.provers.cones import conic_weights  # SciPy takes long to load, and an identity needs no LP

    budget.spend(len(family) / 30)
    originals = problem_of(goal).variables if copies else problem.variables
    relations = [(1, relation) for relation in (*problem.known, *map(size_bound, listed(originals).args))]
    relations += [(-1, relation) for relation in problem.known if relation.op == "eq"]
    forms = [*(part.form for part in family), *(_signed(sign, gap(relation)) for sign, relation in relations)]
    target = gap(problem.statement)
    if problem.statement.op == "lt" and all(relation.op != "lt" for relation in problem.known):
        target[ONE] = target.get(ONE, 0) - _MARGIN
    # Numerals and logarithms of sizes may be left over.
    spare = dict.fromkeys(key for form in (target, *forms) for key in form if isinstance(key, Term))
    weights = conic_weights(target, [*forms, *({key: Fraction(1)} for key in spare)], budget)
    if weights is None:
        return None
    informations = tuple((weight, family[j].term) for j, weight in weights.items() if j < len(family))
    facts = tuple((sign * weights[j], fact) for j, (sign, fact) in enumerate(relations, len(family)) if j in weights)
    return by(by_chain_rule, goal, copies, informations, facts)


def _signed(sign: int, form: Form) -> Form:
    return form if sign > 0 else {key: -value for key, value in form.items()}
