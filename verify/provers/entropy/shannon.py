"""Linear goals: a sum of informations, if need be after copying variables."""

from collections.abc import Iterator
from fractions import Fraction

from verify.kernel.rules import entropy as rules
from verify.kernel.rules.entropy import Form, Group, Information, Linear, gap
from verify.language.terms import Term
from verify.operators.arithmetic import ONE
from verify.provers import by, first
from verify.provers.cones import conic_weights
from verify.provers.entropy.candidates import elemental, families
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget

COPIED_SIZES = range(4, 7)  # up to three variables, every linear inequality is of Shannon's kind
_MARGIN = Fraction(1, 10**4)


def prove_linear(goal: Linear, budget: Budget) -> Sketch | None:
    if goal.statement.op != "lt" and not gap(goal.statement):
        return by(rules.sum_of_informations, goal, ())
    return first(_combine(goal, family, budget) for family in families(goal))


def prove_with_copies(goal: Linear, budget: Budget, copies: int) -> Sketch | None:
    if not copies:
        return _combine(goal, elemental(goal.variables), budget)
    for copied, given in _copies(goal.variables) if len(goal.variables) in COPIED_SIZES else ():
        if found := by(rules.copy, goal, copied, given, then=lambda g: prove_with_copies(g, budget, copies - 1)):
            return found
    return None


def _copies(variables: Group) -> Iterator[tuple[Group, Group]]:
    """One variable, given at least two others and apart from at least one."""
    for given in rules.subsets(variables):
        if 2 <= len(given) <= len(variables) - 2:
            yield from ((frozenset({variable}), given) for variable in sorted(variables - given, key=repr))


def _combine(goal: Linear, family: list[Information], budget: Budget) -> Sketch | None:
    budget.spend(len(family) / 30)
    relations = [*goal.known, *map(rules.size_bound, sorted(goal.variables, key=repr))]
    parts: list[tuple[int, Information | Term]] = [(1, part) for part in family]
    parts += [(1, relation) for relation in relations]
    parts += [(-1, relation) for relation in goal.known if relation.op == "eq"]
    forms = [_signed(sign, part.form if isinstance(part, Information) else gap(part)) for sign, part in parts]
    target = gap(goal.statement)
    if goal.statement.op == "lt" and all(relation.op != "lt" for relation in goal.known):
        target[ONE] = target.get(ONE, 0) - _MARGIN
    # Numerals and logarithms of sizes may be left over.
    spare = dict.fromkeys(key for form in (target, *forms) for key in form if isinstance(key, Term))
    weights = conic_weights(target, [*forms, *({key: Fraction(1)} for key in spare)], budget)
    if weights is None:
        return None
    used = tuple((weight * parts[j][0], parts[j][1]) for j, weight in weights.items() if j < len(parts))
    return by(rules.sum_of_informations, goal, used)


def _signed(sign: int, form: Form) -> Form:
    return form if sign > 0 else {key: -value for key, value in form.items()}
