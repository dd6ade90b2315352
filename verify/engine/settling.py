"""Settling one claim: where it is defined, then a quick search, a proof, and a thorough search. Runs in a worker."""

import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from verify.engine.instances import search
from verify.engine.verdict import UPHELD, Verdict, cut_short, searched
from verify.explain.proofs import Proof
from verify.kernel.rejection import Rejected
from verify.kernel.scope import could_be_captured, lifts_a_bound_symbol, positive_sizes
from verify.kernel.witness import before_closing, opened
from verify.language.claims import Claim, Prose
from verify.language.errors import InputError
from verify.language.models import Model
from verify.language.statuses import Status
from verify.language.terms import Term, has, substitute, walk
from verify.notation import to_text
from verify.operators import conditions, necessary_conditions
from verify.operators.arithmetic import with_real_roots
from verify.operators.functions import is_general
from verify.operators.logic import FALSE, any_of, conjuncts, negation
from verify.operators.meaning import plainly
from verify.operators.orders import has_orders
from verify.provers import attempt, proof_of, theorem_of
from verify.provers.lemmas.search import proof_from_library
from verify.provers.tactics import provisos
from verify.runtime import workers
from verify.runtime.budget import DEFAULT_TIMEOUT, Budget, OutOfBudget, hurrying
from verify.search import Depth, satisfiable

Method = Callable[[Claim, Budget], Proof | None]

_OVERBOOKED = 2
_NEEDS_CLOSING = {"derivative", "gradient", "hessian", "integral", "sum", "product", "limit", "sup", "inf", "average"}
_NEEDS_CLOSING |= {"draw", "kl", "entropy_of", "chi2", "hellinger2", "tv", "renyi"}


def with_domain(claim: Claim, budget: Budget, seed: int, shown: Sequence[Term] = ()) -> tuple[Claim, tuple[Term, ...]]:
    """The claim with the conditions that it needs and that its hypotheses do not give; and those conditions.

    What is `shown` has been proved from the hypotheses already.
    """
    added: list[Term] = []
    givens = claim.hypotheses
    sizes = positive_sizes(claim)  # a condition may name n and no matrix
    for condition in provisos(claim):
        known = claim.assuming(*sizes, *(c for given in claim.hypotheses for c in necessary_conditions(given)))
        if not _follows(known.assuming(*shown).showing(condition), budget, seed):
            added.append(_as_added(condition, givens, known, budget, seed))
            claim = claim.assuming(added[-1])
    return claim, tuple(dict.fromkeys(added))


def _as_added(condition: Term, given: tuple[Term, ...], claim: Claim, budget: Budget, seed: int) -> Term:
    """Its plain form, x > 0 for xʸ, unless givens on x rule that out or allow a counterexample that it would hide."""
    plain = plainly(condition)
    if plain == condition or not plain.free <= {symbol for hypothesis in given for symbol in hypothesis.free}:
        return plain
    findings = attempt(search, claim.assuming(condition, negation(plain)), budget, 0.05, seed, Depth.GLANCE)
    if (findings and findings.counterexample) or _follows(claim.showing(negation(plain)), budget, seed):
        return condition
    return plain


def _follows(goal: Claim, budget: Budget, seed: int) -> bool:
    theorem = attempt(theorem_of, goal, budget, 0.005)
    if theorem is None:
        findings = attempt(search, goal, budget, 0.05, seed, Depth.GLANCE)
        theorem = None if findings and findings.counterexample else attempt(theorem_of, goal, budget, 0.2)
    return theorem is not None


def settle(
    claim: Claim,
    budget: Budget,
    seed: int,
    prover: Method = proof_of,
    depth: Depth = Depth.THOROUGH,
    shown: Sequence[Term] = (),
) -> Verdict:
    """A verdict stands unless it is reversed for a reader to whom x^(1/3) is the cube root of a negative x too."""
    if _is_ill_scoped(claim):
        return Verdict(claim, reason="a binder varies the size of a matrix, or a law that a mean outside it uses")
    if has_orders(claim) or (is_general(claim.statement) and has(claim.statement, "limit")):
        from verify.engine.orders.settling import settle_limit, settle_orders

        if has_orders(claim):
            return settle_orders(claim, budget, seed, prover)
        if (of_a_sequence := settle_limit(claim, budget, seed, prover)) is not None:
            return of_a_sequence
    verdict = _in_turns(claim, budget, seed, prover, depth, shown)
    # Elsewhere in the statement, x ≥ 0 is a condition that the verdict reports.
    extrema = {term: with_real_roots(term) for term in walk(claim.statement) if term.op in ("sup", "inf")}
    other = Claim(substitute(claim.statement, extrema), tuple(map(with_real_roots, claim.hypotheses)))
    if other != claim and verdict.status is not Status.UNDECIDED:
        statuses = {verdict.status, _status_of(other, budget.share(0.5), seed)}
        if Status.REFUTED in statuses and not statuses.isdisjoint(UPHELD):
            advice = r"write \sqrt[3]{x} for the real root, or say that the base is not negative"
            return Verdict(claim, reason=f"it depends on whether x^(1/3) is defined for x < 0: {advice}")
    return verdict


def _is_ill_scoped(claim: Claim) -> bool:
    return any(could_be_captured(part) or lifts_a_bound_symbol(part) for part in claim.parts)


def by_proof(claim: Claim, seconds: float) -> Verdict:
    """The provers' turn alone, in processor time, for a claim that holds at points that meet its hypotheses."""
    if _is_ill_scoped(claim) or has_orders(claim):
        return Verdict(claim, reason="no proof was sought")
    added = tuple(dict.fromkeys(plainly(c) for c in provisos(claim) if plainly(c) not in claim.hypotheses))
    claim = claim.assuming(*added)
    proof, loaded = None, 0
    while proof is None and loaded < len(sys.modules):  # A turn that went on loading a prover is taken again.
        loaded = len(sys.modules)
        # Only time is short. The methods share more of it than there is, since most of them give up at once.
        budget = Budget(_OVERBOOKED * seconds, clock=time.process_time)
        budget.work = Budget(DEFAULT_TIMEOUT).work
        with hurrying(seconds):
            proof = attempt(proof_of, claim, budget, 1)
    return Verdict(claim, added, proof, reason="" if proof else "no proof was found")


def _in_turns(claim: Claim, budget: Budget, seed: int, prover: Method, depth: Depth, shown: Sequence[Term]) -> Verdict:
    """Each turn has a share of its own, so that neither the search nor the provers can spend the other's."""
    given = claim
    claim, added = with_domain(claim, budget, seed, shown)
    verdict = Verdict(claim, added, reason="out of time")
    verdict = searched(verdict, attempt(search, claim, budget, 0.2, seed, Depth.GLANCE))
    if verdict.status is Status.REFUTED:
        return verdict
    workers.checkpoint(cut_short(verdict))
    has_points = bool(verdict.coverage and verdict.coverage.points) or bool(attempt(satisfiable, claim, budget, 0.1))
    if not has_points:
        _refuse_if_empty(given, claim, added, budget)
    # Most proofs are short and most errors shallow, so each side gets a small turn before the provers get the rest.
    proof = attempt(prover, claim, budget.on_the_processor(0.5), 0.15)
    # What follows repeats the turns above at more length, so the clock matters only from here on.
    rest = budget.share(1)
    if proof is None:
        verdict = _search_thoroughly(verdict, rest, seed, depth)
        if verdict.status is Status.REFUTED:
            return verdict
        workers.checkpoint(cut_short(verdict))
        proof = attempt(proof_from_library, claim, rest.on_the_processor(0.25), 0.25)
        proof = proof or attempt(prover, claim, rest.on_the_processor(0.55), 0.95)
    if proof is None:
        return cut_short(verdict) if rest.interrupted else verdict
    if not (has_points or (verdict.coverage and verdict.coverage.points)):
        verdict = replace(verdict, reason="no point was found that meets the givens, so a proof might be empty")
        return cut_short(verdict) if rest.interrupted else verdict
    return replace(verdict, proof=proof, reason="")


def by_search(verdict: Verdict, claim: Claim, budget: Budget, seed: int, depth: Depth) -> Verdict:
    """The verdict after a search. A branch in which it found no point must be proved not to occur."""
    findings = attempt(search, claim, budget, 0.9, seed, depth)
    if findings and findings.unreached and not findings.reason and not findings.suspicion:
        region, proving = opened(claim), budget.on_the_processor(0.3)
        region = region.assuming(*conditions(region.statement))
        goals = ((b, region.showing(any_of(*map(negation, conjuncts(b))))) for b in findings.unreached)
        unreached = (branch for branch, goal in goals if attempt(theorem_of, goal, proving, 0.4) is None)
        findings = replace(findings, unreached=tuple(islice(unreached, 1)))
    verdict = searched(verdict, findings)
    return cut_short(verdict) if budget.interrupted else verdict


def _search_thoroughly(verdict: Verdict, budget: Budget, seed: int, depth: Depth) -> Verdict:
    """Search the claim with its integrals and extrema in certified closed form, where they have one."""
    claim, closing = verdict.claim, None
    is_plain = not any(map(is_general, claim.parts))  # the means of a general claim are closed model by model
    if is_plain and any(part.op in _NEEDS_CLOSING for part in walk(claim.statement)):
        from verify.provers.calculus import close

        with suppress(Rejected):  # no rule applies to some claims, such as those on extrema over a measure space
            closing = attempt(close, claim, budget.on_the_processor(0.4), 0.3)
    if not closing:
        return by_search(verdict, claim, budget.share(0.6), seed, depth)
    from verify.kernel.calculus.closing import check_closing

    closed, _ = check_closing(claim, closing)
    found = by_search(replace(verdict, claim=closed), closed, budget.share(0.6), seed, depth)
    if (witness := found.counterexample) is not None:
        if witness.failed == closed.statement and closed.statement.op == claim.statement.op:
            witness = replace(witness, failed=claim.statement)  # its sides have the same values
        witness = replace(witness, checked=before_closing(witness.checked, claim, closing))
    return replace(found, claim=claim, counterexample=witness)


def _refuse_if_empty(given: Claim, claim: Claim, added: tuple[Term, ...], budget: Budget) -> None:
    def is_empty(candidate: Claim) -> bool:
        return attempt(theorem_of, candidate.showing(FALSE), budget, 0.2) is not None

    if given.hypotheses and is_empty(given):
        listed = "; ".join(map(to_text, given.hypotheses))
        raise InputError(f"the givens contradict one another: {listed}.", advice="Correct or drop one of them.")
    if added and is_empty(claim):
        needed = " and ".join(map(to_text, added))
        problem = f"the statement is defined nowhere under the givens: it needs {needed}."
        raise InputError(problem, advice="Check the givens.")


def verdict_on(claim: Claim, seconds: float, seed: int, brief: bool) -> Verdict:
    return settle(claim, Budget(seconds), seed, depth=Depth.COVER_AND_GO_ON if brief else Depth.THOROUGH)


def repair_for(claim: Claim, seconds: float, seed: int, model: Model | None = None) -> Prose | None:
    """The first suggested repair that is proved, or that a thorough search cannot refute. The smallest come first."""
    from verify.search.repairs import suggestions

    budget = Budget(seconds)
    with suppress(OutOfBudget):
        for sentence, repaired in suggestions(claim, budget, model):
            status = _status_of(repaired, budget.share(0.7), seed)
            if status in UPHELD:
                return Prose(f"It {sentence.template} ({status}).", *sentence.terms)
    return None


def _status_of(claim: Claim, budget: Budget, seed: int) -> Status:
    try:
        return settle(claim, budget, seed, depth=Depth.COVER_AND_GO_ON).status
    except InputError:  # the narrower domain is empty
        return Status.UNDECIDED
