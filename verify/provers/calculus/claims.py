"""From closed forms of terms to proofs of claims."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from verify import provers
from verify.kernel.rejection import Rejected
from verify.kernel.rules.calculus import closing as rules
from verify.kernel.rules.calculus.closing import Closing, Replacement
from verify.kernel.rules.calculus.formulas import ANALYTIC, is_finite
from verify.kernel.rules.calculus.paths import Path
from verify.language.claims import Claim
from verify.language.terms import Term
from verify.operators.logic import RELATIONS
from verify.provers.calculus import bounds
from verify.provers.calculus.evaluation import Evaluator, innermost
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget, OutOfBudget


def prove(claim: Claim, budget: Budget) -> Sketch | None:
    (spelled,) = rules.spell_out(claim).goals
    assert isinstance(spelled, Claim)
    replacements, closed = _closed(spelled, budget.share(0.6))
    found = provers.by(rules.same_sides, closed) if replacements else None
    found = found or bounds.prove(closed, budget)
    # With nothing gained, handing the claim on would bring it straight back.
    if not found and (replacements or spelled.statement != claim.statement) and _is_done(closed):
        found = provers.prove(closed, budget)
    if not found:
        return None
    for step in reversed(replacements):
        found = Sketch(rules.closed_form, (step.part, step.path, step.value), (step.certificate, found))
    return Sketch(rules.spell_out, (), (found,))


def _is_done(claim: Claim) -> bool:
    return rules.spelled_out(claim.statement) == claim.statement


def closing(claim: Claim, budget: Budget) -> Closing:
    (spelled,) = rules.spell_out(claim).goals
    assert isinstance(spelled, Claim)
    steps = []
    for step in _closed(spelled, budget)[0]:
        goal, spelled = rules.closed_form(spelled, step.part, step.path, step.value).goals
        try:
            steps.append(replace(step, certificate=provers.certify(goal, step.certificate, budget.renewed())))
        except Rejected:
            break
    return tuple(steps)


def _closed(claim: Claim, budget: Budget) -> tuple[Closing, Claim]:
    """Close what can be closed, in the statement and then in the hypotheses, until the budget runs out."""
    evaluator, done = Evaluator(budget, tuple(_sides(claim.statement))), []
    with suppress(OutOfBudget):
        while found := next(_replacements(claim, evaluator), None):
            done.append(found)
            _, reduced = rules.closed_form(claim, found.part, found.path, found.value).goals
            assert isinstance(reduced, Claim)
            claim = reduced
    return tuple(done), claim


def _sides(statement: Term) -> Iterator[Term]:
    return (side for side in statement.args if statement.op in RELATIONS and is_finite(side))


def _divergences(term: Term, path: Path = ()) -> Iterator[Path]:
    """Those between coins hide no analysis, but a bound can be used only once they are plainly finite."""
    if term.op in ("kl", "chi2", "renyi") and term.args[-1].op == "bernoulli":
        yield path
    elif term.op not in ANALYTIC:
        yield from (found for i, arg in enumerate(term.args) for found in _divergences(arg, (*path, i)))


def _replacements(claim: Claim, evaluator: Evaluator) -> Iterator[Replacement]:
    for part, term in enumerate(claim.parts):
        for path in (*innermost(term), *(_divergences(term) if part == 0 and any(innermost(term)) else ())):
            with suppress(Rejected):
                target, known = rules.located(claim, part, path)
                if (value := evaluator.value(target, known)) and value.term != target:
                    yield Replacement(part, path, *value)
