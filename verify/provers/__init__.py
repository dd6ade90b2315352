"""The search for proofs. Nothing here is trusted: a sketch is completed to a certificate, which the kernel replays.

Each package in FIELDS has a function `prove(claim, budget)`. It returns None at once for a claim outside its field, and
may hand the goals that it leaves back to `prove` here. A claim about unknown functions, families or any law goes to
`general`, which comes back here with what is left once those are named.
"""

import importlib
import logging
from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar

from verify.explain.proofs import Proof, explained
from verify.kernel import logic
from verify.kernel.rejection import Rejected
from verify.kernel.shannon import variables_in
from verify.kernel.theorem import Certificate, Rule, Theorem, check
from verify.language.claims import Claim
from verify.language.sorts import INTEGER, Matrix
from verify.language.terms import Number, has, walk
from verify.operators.functions import is_general
from verify.operators.matrices import is_about_all_vectors
from verify.provers.sketches import Certifier, Prover, Sketch, Tactic, found_for
from verify.provers.tactics import definedness, unfolded, with_sizes
from verify.runtime.budget import Budget, OutOfBudget

T = TypeVar("T")
FIELDS = ("entropy", "matrices", "alphabets", "calculus", "reals")
_MOST_WRITTEN_OUT = 6  # variables whose entropies are written as sums, the normal forms of which permute the letters
_CONNECTIVES: dict[str, Rule | Tactic] = {
    "and": logic.each_conjunct,
    "implies": logic.suppose_antecedent,
    "forall": logic.arbitrary_value,
    "iff": unfolded,
    "member": unfolded,
    "defined": unfolded,
}


def by(
    rule: Rule | Tactic, goal: Any, *data: Hashable, then: Callable[[Any], Sketch | None] | None = None
) -> Sketch | None:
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
    return Sketch(rule, data, tuple(premises))


def attempt(method: Callable[..., T], claim: Claim, budget: Budget, share: float, *args: object) -> T | None:
    """Give a method a share of what is left. Running out, or too deep, is only a failure of that method."""
    try:
        return method(claim, budget.share(share), *args)
    except (OutOfBudget, RecursionError):
        return None


def first(attempts: Iterable[Sketch | None]) -> Sketch | None:
    """The first attempt that succeeds. Given a generator, it makes none after that."""
    return next(filter(None, attempts), None)


def prove(claim: Claim, budget: Budget) -> Sketch | None:
    """A sketch of a proof of the claim, or None. Raises OutOfBudget only when this very budget is spent."""
    budget.spend()

    def then(goal: Claim) -> Sketch | None:
        return prove(goal, budget)

    if any(map(is_general, claim.parts)):
        return importlib.import_module(f"{__name__}.general").prove(claim, budget)
    if found := by(logic.assumption, claim):
        return found
    if connective := _CONNECTIVES.get(claim.statement.op):
        return by(connective, claim, then=then)
    if claim.statement.op in ("is_defined", "is_finite") and (found := definedness(claim, budget, prove)):
        return found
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


def _is_beyond_the_fields(claim: Claim) -> bool:
    """True for a claim that needs instances of its hypotheses, or the inequalities among the norms of vectors."""
    parts = [part for whole in claim.parts for part in walk(whole)]
    orders = {part.args[1] for part in parts if part.op == "vector_norm"} - {Number(2)}
    has_a_matrix = any(isinstance(x.sort, Matrix) and x.sort.columns != 1 for x in claim.symbols)
    if (orders and has_a_matrix) or any(order.free for order in orders):
        return True
    on_entries = (fact for fact in claim.hypotheses if fact.op == "forall" and has(fact, "entry"))
    is_given = any(map(is_about_all_vectors, claim.hypotheses)) or any(has(fact, "eq") for fact in on_entries)
    is_over_pairs = any(part.op == "lt" and {side.sort for side in part.args} == {INTEGER} for part in parts)
    is_given |= has(claim.statement, "kl") and any(f.op == "forall" and has(f, "mean_under") for f in claim.hypotheses)
    return is_given or (is_over_pairs and has_a_matrix) or has(claim.statement, "eigenvalue", "singular_value")


def prove_stated(claim: Claim, budget: Budget) -> Sketch | None:
    """As `prove`, for a whole claim. One about the entries of vectors is also open to the methods for families."""
    parts = (part for whole in claim.parts for part in walk(whole))
    is_on_entries = any(p.op == "entry" or (p.op == "vector_norm" and p.args[1] != Number(2)) for p in parts)
    is_beyond_fields = _is_beyond_the_fields(claim)
    if any(map(is_general, claim.parts)) or not (is_beyond_fields or is_on_entries):
        return prove(claim, budget)

    def as_families(goal: Claim, share: Budget) -> Sketch | None:
        found: Sketch | None = importlib.import_module(f"{__name__}.general").prove(goal, share)
        return found

    earlier, later = (as_families, prove) if is_beyond_fields else (prove, as_families)
    return attempt(earlier, claim, budget, 0.85 if is_beyond_fields else 0.7) or later(claim, budget)


def certify(
    claim: Claim, sketch: Sketch, budget: Budget, side: Prover = prove_stated, quiet: bool = False
) -> Certificate:
    """Complete a sketch, with `side` for its side conditions. Raises Rejected if that fails."""
    return Certifier(budget, side).certificate(claim, sketch, quiet)


def _certificate(claim: Claim, budget: Budget, prover: Prover, side: Prover, quiet: bool) -> Certificate | None:
    sized = with_sizes(claim)
    if (sketch := prover(sized, budget)) is None:
        return None
    try:
        return certify(claim, found_for(sized, sketch), budget.renewed(), side, quiet)
    except Rejected:
        logging.getLogger(__name__).debug("a sketch of %s could not be completed", claim, exc_info=True)
        return None


def proof_of(claim: Claim, budget: Budget, prover: Prover = prove_stated, side: Prover = prove_stated) -> Proof | None:
    """The claim as a theorem with its proof in words, or None. Raises OutOfBudget."""
    certificate = _certificate(claim, budget, prover, side, quiet=False)
    return certificate and explained(claim, certificate)


def theorem_of(
    claim: Claim, budget: Budget, prover: Prover = prove_stated, side: Prover = prove_stated
) -> Theorem | None:
    """As `proof_of`, for a proof that nobody will read."""
    certificate = _certificate(claim, budget, prover, side, quiet=True)
    return certificate and check(claim, certificate)
