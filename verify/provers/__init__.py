"""The search for certificates. Nothing here is trusted: the kernel replays whatever is found.

Each package in FIELDS has a function `prove(claim, budget)`. It returns None at once for a claim outside its field, and
may hand the goals that it leaves back to `prove` here.
"""

import importlib
import logging
from collections.abc import Callable, Hashable, Iterable
from typing import Any

from verify.kernel.certificates import Certificate, Rejected, Rule
from verify.kernel.rules import logic
from verify.kernel.rules.entropy import variables_in
from verify.language.claims import Claim
from verify.runtime.budget import Budget, OutOfBudget

FIELDS = ("entropy", "matrices", "alphabets", "calculus", "reals")
_MOST_WRITTEN_OUT = 6  # variables whose entropies are written as sums, the normal forms of which permute the letters
_CONNECTIVES = {
    "and": logic.each_conjunct,
    "implies": logic.suppose_antecedent,
    "forall": logic.arbitrary_value,
    "iff": logic.by_definition,
    "member": logic.by_definition,
    "defined": logic.by_definition,
}


def by(
    rule: Rule, goal: Any, *data: Hashable, then: Callable[[Any], Certificate | None] | None = None
) -> Certificate | None:
    """Apply a rule and prove each goal that it leaves with `then`. None if the rule or any goal fails."""
    try:
        goals = rule(goal, *data).goals
    except Rejected:
        return None
    premises = []
    for remaining in goals:
        if then is None or (premise := then(remaining)) is None:
            return None
        premises.append(premise)
    return Certificate(rule, data, tuple(premises))


def first(attempts: Iterable[Certificate | None]) -> Certificate | None:
    """The first attempt that succeeds. Given a generator, it makes none after that."""
    return next(filter(None, attempts), None)


def prove(claim: Claim, budget: Budget) -> Certificate | None:
    """A certificate for the claim, or None. Raises OutOfBudget only when this very budget is spent."""
    budget.spend()

    def then(goal: Claim) -> Certificate | None:
        return prove(goal, budget)

    if found := by(logic.assumption, claim):
        return found
    if connective := _CONNECTIVES.get(claim.statement.op):
        return by(connective, claim, then=then)
    for field in FIELDS:
        if field == "alphabets" and len(variables_in(claim.statement)) > _MOST_WRITTEN_OUT:
            continue
        try:
            if found := importlib.import_module(f"{__name__}.{field}").prove(claim, budget.share(0.9)):
                return found
        except OutOfBudget:
            budget.spend(0)
        except MemoryError:
            raise
        except Exception:  # SymPy raises all sorts of errors on unusual terms; a prover that breaks has found nothing
            logging.getLogger(__name__).debug("the %s prover failed on %s", field, claim, exc_info=True)
    if claim.statement.op == "or":
        options = reversed(range(len(claim.statement.args)))
        return first(by(logic.one_disjunct, claim, index, then=then) for index in options)
    return None
