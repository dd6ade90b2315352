"""Settling a claim with orders of growth: a point that no constant helps, a proof, or a path. Runs in a worker."""

from dataclasses import replace

from verify.engine.instances import search
from verify.engine.orders.evidence import whatever_the_constants
from verify.engine.orders.lasting import review, shortened
from verify.engine.orders.meaning import Spelled, as_an_order, spelled_out
from verify.engine.orders.nearby import Prover
from verify.engine.orders.paths import example_of
from verify.engine.orders.proving import proof_of_order
from verify.engine.orders.refuting import divergence_from
from verify.engine.settling import with_domain
from verify.engine.verdict import Verdict, cut_short, searched
from verify.explain.proofs import Proof
from verify.kernel.domains import finite, meaning
from verify.kernel.rejection import Rejected
from verify.language.claims import Claim
from verify.language.errors import InputError
from verify.language.sorts import INTEGER
from verify.language.statuses import Status
from verify.language.terms import Term, has, walk
from verify.operators.arithmetic import INFINITY, is_finite
from verify.operators.functions import for_each, is_general
from verify.operators.logic import le
from verify.provers import attempt
from verify.provers.general.means.bounds import span_of
from verify.provers.lemmas.search import proof_from_library
from verify.runtime.budget import Budget
from verify.search import Depth, satisfiable

_NOTHING_FOUND = "neither a proof nor a path along which it fails was found, and no finite search can test an order"


def settle_orders(claim: Claim, budget: Budget, seed: int, prover: Prover) -> Verdict:
    try:
        spelled = spelled_out(claim)
    except Rejected as error:
        raise InputError(f"{error}.") from None
    finite_norms = _finite_norms(spelled.claim.statement)
    _, needed = with_domain(spelled.claim.assuming(*spelled.restrictions, *finite_norms), budget.share(0.1), seed)
    needed = (*finite_norms, *needed)
    added = tuple(need for need in needed if _is_a_proviso(need, spelled))
    verdict = Verdict(claim.assuming(*added), added, reason=_NOTHING_FOUND)
    claim = verdict.claim
    if (refuted := _at_a_point(verdict, budget.share(0.15), seed, Depth.GLANCE)) is not None:
        return refuted

    def with_library(goal: Claim, share: Budget) -> Proof | None:
        return attempt(prover, goal, share, 0.8) or proof_from_library(goal, share)

    if (divergence := attempt(divergence_from, claim, budget, 0.35)) is not None:
        return replace(verdict, counterexample=divergence, reason="")
    if (proof := attempt(proof_of_order, claim, budget, 0.85, seed, with_library)) is not None:
        if _can_be_met(spelled, proof.theorem.claim, budget.renewed(), seed):
            return replace(verdict, proof=proof, reason="")
        verdict = replace(verdict, reason="no point was found that meets the givens, so a proof might be empty")
    elif (refuted := _at_a_point(verdict, budget.share(0.9), seed, Depth.COVER)) is not None:
        return refuted
    return cut_short(verdict) if budget.interrupted else verdict


def settle_limit(claim: Claim, budget: Budget, seed: int, prover: Prover) -> Verdict | None:
    """The limit of a sequence, as an order of growth. None if it is left to the usual provers and the search."""
    if (order := as_an_order(claim)) is None:
        return None
    is_in_the_givens = claim.statement.args[0].args[0] in claim.symbols  # then it has no other reading
    verdict = settle_orders(order, budget.share(1 if is_in_the_givens else 0.85), seed, prover)
    end = claim.statement.args[1]
    if verdict.status is Status.REFUTED and end != INFINITY and not finite(end, claim.hypotheses):
        verdict = Verdict(order, reason="the limit may be infinite")  # and then it is met by no aₙ + o(1)
    if verdict.status is Status.UNDECIDED and not is_in_the_givens:
        return None
    return replace(verdict, asked=claim.assuming(*verdict.added))


def _can_be_met(spelled: Spelled, proved: Claim, budget: Budget, seed: int) -> bool:
    givens = _to_meet_once(spelled, proved)
    if spelled.approach and any(has(fact, "limit") for fact in givens.hypotheses):  # no search finds a limit
        reviewed = review(givens.hypotheses, spelled.approach.x)._replace(doubtful=givens.hypotheses)
        return example_of(reviewed, spelled.approach, budget.share(0.5)) is not None
    findings = attempt(search, givens, budget, 0.3, seed, Depth.GLANCE)
    return bool((findings and findings.coverage.points) or attempt(satisfiable, givens, budget, 0.5))


def _finite_norms(statement: Term) -> list[Term]:
    """Whoever sums the ψ norms of a family, or takes the largest, means that each is finite."""
    found: list[Term] = []
    for binder in (part for part in walk(statement) if part.op in ("sum", "sup") and part.free <= statement.free):
        if (span := span_of(binder)) is not None:
            i, low, high, body = span
            norms = (part for part in walk(body) if part.op in ("psi1_norm", "psi2_norm") and i in part.free)
            found += (for_each(i, high, is_finite(norm), low) for norm in norms if norm.free <= body.free)
    return list({meaning(need): need for need in found}.values())


def _is_a_proviso(need: Term, spelled: Spelled) -> bool:
    """That the statement is defined near the limit, and for the constants, is part of what it claims."""
    if not need.free.isdisjoint((*spelled.constants, *(remainder.symbol for remainder in spelled.remainders))):
        return False
    if spelled.approach is None or (x := spelled.approach.x) not in need.free:
        return True
    return is_general(need) and not review((need,), x).doubtful


def _to_meet_once(spelled: Spelled, proved: Claim) -> Claim:
    """The givens alone: near a limit the other facts may need values that no search draws."""
    givens = Claim(proved.statement, proved.hypotheses[: len(spelled.claim.hypotheses)])
    if spelled.approach is None or spelled.approach.point != INFINITY or (n := spelled.approach.x).sort != INTEGER:
        return givens
    return Claim(proved.statement, shortened(givens.hypotheses, n)).assuming(le(1, n))


def _at_a_point(verdict: Verdict, budget: Budget, seed: int, depth: Depth) -> Verdict | None:
    if (implied := whatever_the_constants(verdict.claim)) is None:
        return None
    witness = searched(Verdict(implied), attempt(search, implied, budget, 1, seed, depth)).counterexample
    return None if witness is None else replace(verdict, counterexample=witness, reason="")
