"""The rules that check a given rewriting of matrices and traces. What they leave is about numbers.

Both take the `facts` that they may use, and `steps`. A step (old, new, zero) lets the new term stand for the old one,
because old − new has the normal form of `zero`: a sum of multiples of a − b, for equations a = b among the facts.
"""

from collections.abc import Callable
from typing import TypeAlias

from verify.kernel.matrices.words import Word, Words
from verify.kernel.rejection import require
from verify.kernel.theorem import Axiom, Reduction, rule
from verify.language.claims import Claim
from verify.language.sorts import is_scalar
from verify.language.terms import Term, apply
from verify.operators import conditions, necessary_conditions
from verify.operators.arithmetic import ZERO
from verify.operators.logic import eq
from verify.operators.matrices import transpose

ALGEBRA = Axiom("matrix algebra", "The laws of sums, products, transposes and traces.")

Facts: TypeAlias = tuple[Term, ...]
Steps: TypeAlias = tuple[tuple[Term, Term, Term], ...]

_OF_NUMBERS = ("eq", "ne", "le", "lt")


@rule(ALGEBRA, where_defined=True)
def rearrange_words(
    goal: Claim, facts: Facts, steps: Steps, known: Term, zero: Term, zeros: tuple[tuple[Word, Term], ...]
) -> Reduction:
    """From Γ ⊢ c R d, infer Γ ⊢ a R b if (a − b) − (c − d) − zero has the coefficients 0, once `zeros` cancel words."""
    require(goal.statement.op == known.op and known.op in (*_OF_NUMBERS, "preceq", "prec"), "the relations differ")
    (a, b), (c, d) = goal.statement.args, known.args
    require(known in facts or known == eq(a, a), "this relation is not known")
    rest = (a - b) - (c - d) - zero
    others = [other for _, other in zeros]
    require(all(other.sort == rest.sort for other in others), "the shapes differ")
    require(all(_vanishes(term, facts) for term in (zero, *others)), "this is not known to be zero")

    def coefficients_vanish(words: Words) -> list[Term]:
        form = words.form(rest)
        for word, other in zeros:
            form = words.cancelled(form, word, other)
        return [eq(coefficient, ZERO) for coefficient in words.coefficients(form)]

    return _reduction(goal, facts, steps, [zero, *others], coefficients_vanish)


@rule(ALGEBRA, where_defined=True)
def in_normal_form(goal: Claim, facts: Facts, steps: Steps) -> Reduction:
    """From Δ' ⊢ φ' and Γ ⊢ Δ, infer Γ ⊢ φ, where ' puts the sides of each relation between numbers in normal form."""
    require(_compares_numbers(goal.statement), "the statement is not about numbers")
    return _reduction(goal, facts, steps, [], lambda words: [_normal(goal.statement, words)])


def _reduction(
    goal: Claim, facts: Facts, steps: Steps, used: list[Term], remaining: Callable[[Words], list[Term]]
) -> Reduction:
    """Check the steps. What remains is defined, and is to be shown from the facts about numbers."""
    words = Words(fact.args[1] for fact in facts if _states_symmetry(fact))

    def normalise() -> tuple[list[Term], list[Term]]:
        for old, new, zero in steps:
            require(_vanishes(zero, facts), "this is not known to be zero")
            require(not words.coefficients(words.form(old - new - zero)), "this step does not follow")
            words.replace(old, new)
        return remaining(words), [_normal(fact, words) for fact in facts if _compares_numbers(fact)]

    statements, numbers = words.run(normalise)
    goals = (Claim(statement).assuming(*numbers, *necessary_conditions(statement)) for statement in statements)
    defined = (condition for terms in (used, *steps) for term in terms for condition in conditions(term))
    return Reduction(tuple(goals), needs=tuple(map(goal.showing, dict.fromkeys((*facts, *defined)))))


def _vanishes(term: Term, facts: Facts) -> bool:
    """True if the term is 0, by its form and the equations among the facts."""
    match term.op, term.args:
        case "add", (a, minus) if minus.op == "neg" and eq(a, *minus.args) in facts:
            return True
        case "add", parts:
            return all(_vanishes(part, facts) for part in parts)
        case "mul" | "matmul" | "neg" | "transpose" | "trace", parts:
            return any(_vanishes(part, facts) for part in parts)
    return term == ZERO or term.op == "zeros"


def _states_symmetry(fact: Term) -> bool:
    return fact.op == "eq" and fact.args[0].op == "transpose" and fact.args[0] == transpose(fact.args[1])


def _compares_numbers(statement: Term) -> bool:
    return statement.op in _OF_NUMBERS and all(is_scalar(side.sort) for side in statement.args)


def _normal(relation: Term, words: Words) -> Term:
    return apply(relation.op, *(words.written(words.value(side)) for side in relation.args))
