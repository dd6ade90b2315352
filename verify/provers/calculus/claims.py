"""From closed forms of terms to proofs of claims."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from verify import provers
from verify.kernel.calculus.closing import (
    ANALYTIC,
    Closing,
    Replacement,
    has_analytic_part,
    plain_hypotheses,
    spell_out_analysis,
    spelled_out,
    with_value,
)
from verify.kernel.domains import Hypotheses
from verify.kernel.rejection import Rejected
from verify.kernel.rewriting import Path, locate, rewrite
from verify.kernel.scope import may_not_attain
from verify.language.claims import Claim
from verify.language.sorts import INTEGER
from verify.language.terms import Term, has
from verify.operators.logic import RELATIONS
from verify.provers.calculus import bounds
from verify.provers.calculus.evaluation import Evaluator
from verify.provers.calculus.facts import Facts
from verify.provers.calculus.formulas import innermost, is_closed
from verify.provers.calculus.identities.framework import Value
from verify.provers.schemas import SAME_SIDES
from verify.provers.sketches import Sketch, found_for
from verify.provers.tactics import with_sizes
from verify.runtime.budget import Budget, OutOfBudget


class _Found(NamedTuple):
    """The value of the subterm at a path in the statement (part 0) or in a hypothesis."""

    part: int
    path: Path
    value: Value
    equation: Claim


def prove(claim: Claim, budget: Budget) -> Sketch | None:
    is_plain = is_closed(claim.statement) and not has(claim.statement, "matrix")
    if is_plain and Facts(claim.hypotheses).holds(claim.statement):
        return None  # closed forms in the hypotheses would be of no use
    claim = with_sizes(claim)
    (spelled,) = spell_out_analysis(claim).goals
    values, closed = _closed(spelled, budget.share(0.6))
    found = SAME_SIDES if values and _has_same_sides(closed.statement) else bounds.prove(closed, budget)
    # With nothing gained, handing the claim on would bring it straight back.
    if not found and (values or spelled.statement != claim.statement) and _is_done(closed):
        found = provers.prove_stated(closed, budget)
    if not found:
        return None
    found = found_for(closed, found)
    for part, path, value, equation in reversed(values):
        found = Sketch(rewrite, (part, path, value.term), (found_for(equation, value.sketch), found))
    return found_for(claim, Sketch(spell_out_analysis, (), (found,)))


def _has_same_sides(statement: Term) -> bool:
    """Closed forms may leave ∞ = ∞."""
    is_weak = statement.op in ("eq", "le", "ge")
    return is_weak and statement.args[0] == statement.args[1] and not has_analytic_part(statement)


def _is_done(claim: Claim) -> bool:
    return spelled_out(claim.statement) == claim.statement


def closing(claim: Claim, budget: Budget) -> Closing:
    (spelled,) = spell_out_analysis(claim).goals
    done = []
    with suppress(Rejected, OutOfBudget):
        for part, path, value, equation in _closed(spelled, budget)[0]:
            certificate = provers.certify(equation, value.sketch, budget.renewed(), quiet=True)
            done.append(Replacement(part, path, value.term, certificate))
    return tuple(done)


def _closed(claim: Claim, budget: Budget) -> tuple[list[_Found], Claim]:
    """Close what can be closed, in the statement and then in the hypotheses, until the budget runs out."""
    evaluator, done = Evaluator(budget, tuple(_sides(claim.statement))), []
    with suppress(OutOfBudget):
        while not may_not_attain(claim, *claim.parts) and (step := next(_replacements(claim, evaluator), None)):
            found, claim = step
            done.append(found)
    return done, claim


def _sides(statement: Term) -> Iterator[Term]:
    return (side for side in statement.args if statement.op in RELATIONS and is_closed(side))


def _divergences(term: Term, path: Path = ()) -> Iterator[Path]:
    """Those between coins hide no analysis, but a bound can be used only once they are plainly finite."""
    if term.op in ("kl", "chi2", "renyi") and term.args[-1].op == "bernoulli":
        yield path
    elif term.op not in ANALYTIC:
        yield from (found for i, arg in enumerate(term.args) for found in _divergences(arg, (*path, i)))


def located(claim: Claim, part: int, path: Path) -> tuple[Term, Hypotheses]:
    return locate(claim.parts[part], path, plain_hypotheses(claim, part), *claim.symbols)


def _replacements(claim: Claim, evaluator: Evaluator) -> Iterator[tuple[_Found, Claim]]:
    for part, term in enumerate(claim.parts):
        for path in (*innermost(term), *(_divergences(term) if part == 0 and any(innermost(term)) else ())):
            with suppress(Rejected):
                target, known = located(claim, part, path)
                value = evaluator.value(target, known)
                # The size of a matrix and the index of an entry must stay integers.
                if value and value.term != target and (target.sort != INTEGER or value.term.sort == INTEGER):
                    equation, rest = with_value(claim, part, path, value.term)
                    yield _Found(part, path, value, equation), rest
