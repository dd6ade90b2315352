"""Linear relations among the joint entropies of random variables on finite alphabets.

Such entropies are finite, so a relation among them is a linear form that must not be negative. A form maps each set of
variables to the weight of its joint entropy; any other key is the number 1, or the logarithm of a number from 1 up.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import combinations
from typing import TypeAlias

from verify.kernel.rejection import Rejected, require
from verify.kernel.theorem import Axiom, Reduction, rule
from verify.language.claims import Claim
from verify.language.terms import Term, fresh, walk
from verify.operators import expand_claim
from verify.operators.arithmetic import ONE, rational
from verify.operators.collections import tuple_
from verify.operators.elementary import log
from verify.operators.information import entropy
from verify.operators.logic import eq
from verify.operators.randomness import independent

SHANNON = Axiom(
    "Shannon's inequalities",
    "I(A; B | C) ≥ 0 for any groups of variables, with equality just when A and B are independent given C.",
)
# No formula can say this: a variable that ∃ binds is one of those that share the joint law already.
COPY = Axiom("copy lemma", "Any variable can be drawn afresh from its conditional law given any others.")

Group: TypeAlias = frozenset[Term]
Form: TypeAlias = dict[Group | Term, Fraction]
Copies: TypeAlias = tuple[tuple[Term, Term], ...]  # each a variable, and the tuple of those that it is drawn given
Weighted: TypeAlias = tuple[tuple[Fraction, Term], ...]
INFORMATION = frozenset({"entropy", "mutual_information"})
KEPT = INFORMATION | {"independent", "in_base", "log_base", "mul", "cardinality"}


@rule(SHANNON, where_defined=True)
def sum_of_informations(goal: Claim, copies: Copies, informations: Weighted, facts: Weighted) -> Reduction:
    """Infer Γ ⊢ a ≤ b if b − a is a positive sum of informations, constants, and gaps of facts of Γ or of copies."""
    goal = expand_claim(goal, KEPT)
    require(goal.statement.op in ("le", "lt", "independent"), "this is no inequality")
    known = with_copies(goal, copies).hypotheses
    parts = [(Fraction(1), gap(goal.statement))]
    for weight, information in informations:
        require(information.op in INFORMATION and weight > 0, "this may be negative")
        parts.append((-weight, form_of(information)))
    for weight, fact in facts:
        require(fact in known, "this relation is not known")
        require(weight > 0 or fact.op == "eq", "an inequality has a negative weight")
        parts.append((-weight, gap(fact)))
    rest = total(parts)
    require(all(isinstance(key, Term) and weight > 0 for key, weight in rest.items()), "the parts do not add up")
    if goal.statement.op == "lt":
        require(ONE in rest or any(fact.op == "lt" for _, fact in facts), "no part is positive")
    return Reduction(axioms=(COPY,) if copies else ())


def with_copies(goal: Claim, copies: Copies) -> Claim:
    """The goal with the facts on each copy: beside the given variables it has the original's law, and no other tie."""
    for original, given in copies:
        variables = variables_in(*goal.parts)
        require(given.op == "tuple" and {original, *given.args} <= variables, "these variables are not in the goal")
        twin = fresh(repr(original), original.sort, *variables, *goal.parts)
        facts = [independent(tuple_(twin), listed(variables.difference(given.args)), given)]
        for group in subsets(given.args):
            facts.append(eq(entropy(listed({original, *group}), tuple_()), entropy(listed({twin, *group}), tuple_())))
        goal = goal.assuming(*facts)
    return goal


def gap(relation: Term) -> Form:
    """The form that is zero, not negative, or positive, just when an expanded =, ≤ or < holds."""
    if relation.op == "independent":
        return total([(-1, information_form(*(frozenset(group.args) for group in relation.args)))])
    require(relation.op in ("eq", "le", "lt"), "this is not a linear relation")
    units = (t.args[1] for t in walk(relation) if t.op in ("in_base", "log_base"))
    base = next((unit for unit in units if (rational(unit) or 0) > 1), None)
    left, right = relation.args
    return total([(1, form_of(right, base)), (-1, form_of(left, base))])


def form_of(term: Term, base: Term | None = None) -> Form:
    """The term as a form; times the logarithm of the base, if there is one."""
    if (value := rational(term)) is not None:
        return total([(value, {ONE: 1} if base is None else _logarithm(base))])
    match term.op, term.args:
        case "add", parts:
            return total((1, form_of(part, base)) for part in parts)
        case "neg", (part,):
            return total([(-1, form_of(part, base))])
        case "div", (part, divisor) if value := rational(divisor):
            return total([(1 / value, form_of(part, base))])
        case "mul", (factor, part) if (value := rational(factor)) is not None:
            return total([(value, form_of(part, base))])
        case "in_base", (quantity, unit) if unit == base:
            return form_of(quantity)
        case "log_base", (size, unit) if unit == base:
            return _logarithm(size)
        case "log", (size,) if base is None:
            return _logarithm(size)
        case "entropy", (group, given) if base is None:
            return information_form(frozenset(group.args), frozenset(group.args), frozenset(given.args))
        case "mutual_information", groups if base is None:
            return information_form(*(frozenset(group.args) for group in groups))
    raise Rejected("this is not linear in entropies")


def information_form(a: Group, b: Group, given: Group) -> Form:
    return total([(1, {a | given: 1}), (1, {b | given: 1}), (-1, {a | b | given: 1}), (-1, {given: 1})])


def _logarithm(size: Term) -> Form:
    """The logarithm of a product of powers of alphabet sizes and numerals."""
    if size.op == "mul":
        return total((1, _logarithm(factor)) for factor in size.args)
    if size.op == "pow" and (power := rational(size.args[1])) is not None:
        return total([(power, _logarithm(size.args[0]))])
    require(size.op == "cardinality" or (rational(size) or 0) >= 1, "this is not the size of an alphabet")
    return {} if size == ONE else {log(size): Fraction(1)}


def total(parts: Iterable[tuple[Fraction | int, dict]]) -> Form:
    """The weighted sum of some forms. The entropy of no variables is zero."""
    form: Form = {}
    for weight, part in parts:
        for key, value in part.items():
            form[key] = form.get(key, Fraction(0)) + weight * value
    return {key: value for key, value in form.items() if value and key != frozenset()}


def variables_in(*terms: Term) -> Group:
    measures = (t for term in terms for t in walk(term) if t.op in INFORMATION or t.op == "independent")
    return frozenset(variable for measure in measures for group in measure.args for variable in group.args)


def listed(group: Iterable[Term]) -> Term:
    return tuple_(*sorted(group, key=repr))


def subsets(group: Iterable[Term]) -> Iterator[Group]:
    members = listed(group).args
    return (frozenset(chosen) for size in range(len(members) + 1) for chosen in combinations(members, size))
