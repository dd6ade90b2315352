"""The comparisons that need the provers: relations, and values that take analysis. Runs in a worker."""

from dataclasses import replace

from verify.engine.settling import by_search, settle
from verify.engine.verdict import Verdict, searched
from verify.explain.proofs import Proof
from verify.kernel.logic import each_conjunct, each_disjunct
from verify.kernel.theorem import by_theorem
from verify.language.claims import Claim
from verify.language.errors import InputError
from verify.language.statuses import Coverage, Status
from verify.language.terms import Term, walk
from verify.operators import conditions, expand, necessary_conditions
from verify.operators.logic import TRUE, and_, conjuncts, or_
from verify.provers import attempt, proof_of, theorem_of
from verify.provers.sketches import Sketch, found_for
from verify.provers.tactics import ASSUMED
from verify.runtime.budget import Budget
from verify.search import Depth, satisfiable, search


def same_values(claim: Claim, budget: Budget, seed: int) -> Verdict:
    try:
        return settle(claim, budget, seed, depth=Depth.COVER_AND_GO_ON)
    except InputError:
        if not attempt(satisfiable, claim.showing(TRUE), budget, 0.5):
            raise
        return Verdict(claim, reason="the answer is defined nowhere")


def same_solutions(answer: Term, reference: Term, frame: Claim, budget: Budget, seed: int) -> Verdict:
    """Each relation must be defined and true wherever the other one is: where either holds, both do."""
    settle(frame.showing(TRUE), budget.share(0.2), seed)  # refuses contradictory givens
    claim = frame.showing(and_(answer, reference)).assuming(or_(answer, reference))
    needless = {c for side in (answer, reference) for c in conditions(side) if c not in necessary_conditions(side)}
    verdicts, directions = [], []
    for known, wanted in ((answer, reference), (reference, answer)):
        supposing = frame.assuming(*necessary_conditions(known), *conjuncts(known))
        # The search passes over the points where a statement is undefined, so its conditions are searched first.
        for statement in (*conditions(wanted), wanted):
            verdict = _shown(supposing.showing(statement), budget.share(0.5), seed)
            if verdict.status is Status.REFUTED and statement not in needless:
                return verdict
            if verdict.status is Status.REFUTED:
                verdict = Verdict(claim, reason='one side of an "or" is undefined where the other may hold')
            verdicts.append(verdict)
        directions.append(verdicts[-1].proof)
    forward, backward = directions
    if forward and backward and (proof := attempt(_both_ways, claim, budget, 1, forward, backward)):
        return Verdict(claim, proof=proof)
    if undecided := [verdict for verdict in verdicts if verdict.status is Status.UNDECIDED]:
        return replace(undecided[0], interrupted=any(verdict.interrupted for verdict in undecided))
    return Verdict(claim, coverage=Coverage(sum(v.coverage.points for v in verdicts if v.coverage), (), seed))


def _both_ways(claim: Claim, budget: Budget, forward: Proof, backward: Proof) -> Proof | None:
    """The theorem a ∨ b ⊢ a ∧ b from a ⊢ b and b ⊢ a, told in the steps of those two."""
    second, first = (found_for(p.theorem.claim, Sketch(by_theorem, (p.theorem,))) for p in (forward, backward))
    cases = Sketch(each_conjunct, (), (ASSUMED, second)), Sketch(each_conjunct, (), (first, ASSUMED))
    sketch = Sketch(each_disjunct, (or_(*claim.statement.args),), cases)
    theorem = theorem_of(claim, budget, lambda *_: sketch)
    return None if theorem is None else Proof(theorem, forward.steps + backward.steps)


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
