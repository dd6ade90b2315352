"""The comparisons that need the provers: relations, and values that take analysis. Runs in a worker."""

from dataclasses import replace

from verify.engine.settling import attempt, by_search, settle
from verify.engine.verdict import Verdict, searched
from verify.explain.proofs import Proof
from verify.language.claims import Claim
from verify.language.errors import InputError
from verify.language.statuses import Coverage, Status
from verify.language.terms import Term, walk
from verify.operators import conditions, expand, necessary_conditions
from verify.operators.logic import TRUE, conjuncts
from verify.provers import proof_of
from verify.runtime.budget import Budget
from verify.search import Depth, satisfiable, search


def same_values(claim: Claim, budget: Budget, seed: int) -> Verdict:
    try:
        return settle(claim, budget, seed, depth=Depth.COVER_AND_GO_ON)
    except InputError:
        if not attempt(satisfiable, claim.showing(TRUE), budget, 0.5):
            raise
        return Verdict(claim, reason="the answer is defined nowhere")


def same_solutions(claim: Claim, budget: Budget, seed: int) -> Verdict:
    """Each relation of an `iff` must be defined and true wherever the other one is."""
    settle(claim.showing(TRUE), budget.share(0.2), seed)  # refuses contradictory givens
    answer, reference = claim.statement.args
    goals = [
        claim.showing(need).assuming(*necessary_conditions(known), *conjuncts(known))
        for known, wanted in ((answer, reference), (reference, answer))
        for need in (*conditions(wanted), wanted)
    ]
    needless = {c for side in (answer, reference) for c in conditions(side) if c not in necessary_conditions(side)}
    verdicts = []
    for goal in goals:
        verdicts.append(_shown(goal, budget.share(0.5), seed))
        if verdicts[-1].status is Status.REFUTED and goal.statement in needless:
            verdicts[-1] = Verdict(claim, reason='one side of an "or" is undefined where the other may hold')
        if verdicts[-1].status is Status.REFUTED:
            return verdicts[-1]
    if undecided := [verdict for verdict in verdicts if verdict.status is Status.UNDECIDED]:
        return replace(undecided[0], interrupted=any(verdict.interrupted for verdict in undecided))
    proofs = [verdict.proof for verdict in verdicts if verdict.proof]
    if len(proofs) < len(goals):
        return Verdict(claim, coverage=Coverage(sum(v.coverage.points for v in verdicts if v.coverage), (), seed))
    steps = tuple(step for proof in proofs for step in proof.steps)
    return Verdict(claim, proof=Proof(proofs[-1].theorem, steps))


def _shown(goal: Claim, budget: Budget, seed: int) -> Verdict:
    """As `settle`, but a relation with no solutions implies anything, and one with few cannot be sampled."""
    verdict = searched(Verdict(goal, reason="out of time"), attempt(search, goal, budget, 0.2, seed, Depth.GLANCE))
    if verdict.status is Status.REFUTED:
        return verdict
    if proof := attempt(proof_of, goal, budget, 0.4):
        return replace(verdict, proof=proof)
    verdict = by_search(verdict, goal, budget, seed, Depth.COVER_AND_GO_ON)
    if verdict.status is Status.TESTED and any(map(_has_equation, goal.hypotheses)) and not _solved(goal):
        return replace(verdict, reason="the search may have missed some solutions of an equation")
    return verdict


def _has_equation(relation: Term) -> bool:
    return any(part.op == "eq" for part in walk(expand(relation)))


def _solved(goal: Claim) -> bool:
    """Whether each equation among the hypotheses gives one symbol in terms of the others."""
    equations = [h for h in goal.hypotheses if _has_equation(h)]
    return all(h.op == "eq" and h.args[0].op == "symbol" and h.args[0] not in h.args[1].free for h in equations)
