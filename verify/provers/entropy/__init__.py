"""Entropy identities and inequalities, under Markov, independence, functional and other linear constraints."""

from verify import provers
from verify.kernel.rules import cases
from verify.kernel.rules import entropy as rules
from verify.kernel.rules.common import has
from verify.language.claims import Claim
from verify.language.sorts import is_scalar
from verify.language.terms import Term
from verify.provers import by
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget, OutOfBudget

_SUBJECTS = rules.INFORMATION | {"independent", "markov_chain"}
_MOST_NONLINEAR_VARIABLES = 4
_NONLINEAR_COST = 10  # for each joint entropy, of the solver's first look, which cannot be interrupted
_MOST_COPIES = 2


def prove(claim: Claim, budget: Budget) -> Sketch | None:
    if not has(claim.statement, *_SUBJECTS):
        return None
    return _by_cases(claim, budget) or _nonlinear(claim, budget) or _non_shannon(claim, budget)


def _by_cases(claim: Claim, budget: Budget) -> Sketch | None:
    from verify.provers.entropy.shannon import prove_linear

    budget.spend()
    for extremum in (term for term in cases.defined_parts(claim) if term.op in cases.EXTREMA and _on_entropies(term)):
        return by(cases.by_largest, claim, extremum, then=lambda case: _by_cases(case, budget))
    return by(rules.as_linear, claim, then=lambda goal: prove_linear(goal, budget))


def _on_entropies(term: Term) -> bool:
    return has(term, *rules.INFORMATION, "cardinality")


def _lp_is_complete(relations: tuple[Term, ...]) -> bool:
    """All is linear, with at most one constant: the LP cannot tell that log 2 is less than 1."""
    if not all(map(rules.is_linear, relations)):
        return False
    keys = {key for relation in relations for key in rules.gap(relation)}
    return sum(isinstance(key, Term) and not key.free for key in keys) <= 1


def _nonlinear(claim: Claim, budget: Budget) -> Sketch | None:
    """Hand the real prover what the LP cannot see: products and ratios of entropies, parameters, and sizes."""
    from verify.provers.entropy.candidates import elemental

    parts = rules.expanded(claim).parts
    variables = rules.variables_in(*parts)
    if _lp_is_complete(parts) or len(variables) > _MOST_NONLINEAR_VARIABLES:
        return None

    def real(goal: Claim) -> Sketch | None:
        is_real = all(is_scalar(symbol.sort) for symbol in goal.statement.free)
        return provers.prove(goal, budget.share(0.3)) if is_real else None

    budget.spend(_NONLINEAR_COST * 2 ** len(variables))
    try:
        return by(rules.as_real_numbers, claim, tuple(elemental(variables)), then=real)
    except OutOfBudget:
        return None


def _non_shannon(claim: Claim, budget: Budget) -> Sketch | None:
    from verify.provers.entropy.shannon import COPIED_SIZES, prove_linear, prove_with_copies

    if len(rules.variables_in(*rules.expanded(claim).parts)) not in COPIED_SIZES:
        return None

    def copying(goal: rules.Linear) -> Sketch | None:
        attempts = (prove_with_copies(goal, budget, copies) for copies in range(1, _MOST_COPIES + 1))
        return prove_linear(goal, budget) or provers.first(attempts)

    return by(rules.as_linear, claim, then=copying)
