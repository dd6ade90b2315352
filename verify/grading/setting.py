"""The givens of one question, and the engine's verdicts under them."""

from dataclasses import dataclass, replace
from functools import lru_cache

from verify.engine.answers import Pair, read_pair
from verify.engine.checking import check_claim
from verify.engine.comparing import compare_pair, quickly
from verify.engine.verdict import Verdict
from verify.kernel.verdict import Status
from verify.language.claims import Claim
from verify.language.terms import Term, rebuild
from verify.notation import read_together, to_text
from verify.operators import conditions
from verify.operators.meaning import plainly


@dataclass(frozen=True)
class Setting:
    given: tuple[str, ...]
    log_base: str | None
    seed: int
    seconds: float  # for one verdict

    def defining(self, *definitions: str) -> "Setting":
        return replace(self, given=self.given + definitions)

    def read(self, *texts: str) -> list[Claim]:
        return read_together(texts, self.given, self.log_base)

    def pair(self, answer: str, reference: str) -> Pair:
        return read_pair(answer, reference, self.given, self.log_base)

    def compare(self, pair: Pair) -> Verdict:
        return compare_pair(pair, timeout=self.seconds, seed=self.seed)

    def equal(self, term: Term, reference: Claim) -> Verdict:
        return self.compare(Pair(reference, (term,), reference.statement))

    def check(self, claim: Claim) -> Verdict:
        return _checked(claim, self.seconds, self.seed)

    def undefined(self, term: Term, frame: Claim, *, points_count: bool = True) -> Verdict | None:
        """A refutation of "`term` is defined wherever the frame's statement is", if the search finds one.

        A verdict speaks only of the points where its statement is defined, so an answer must not shrink them.
        """
        domain = frame.assuming(*map(plainly, conditions(frame.statement)))
        needs = (c for c in conditions(term) if plainly(c) not in domain.hypotheses and (points_count or c.op != "ne"))
        verdicts = (quickly(domain.showing(condition), self.seconds, self.seed) for condition in needs)
        return next(filter(fails, verdicts), None)


@lru_cache(maxsize=2048)
def _checked(claim: Claim, seconds: float, seed: int) -> Verdict:
    """A mark needs no proof, so the provers are spared what the quick search refutes or works out in full."""
    quick = quickly(claim, seconds, seed)
    if fails(quick) or (holds(quick) and not claim.statement.free):
        return quick
    return check_claim(claim, timeout=seconds, seed=seed)


def holds(verdict: Verdict) -> bool:
    return verdict.status in (Status.PROVED, Status.TESTED)


def fails(verdict: Verdict) -> bool:
    return verdict.status is Status.REFUTED


def place_of(verdict: Verdict) -> str:
    """Where a refuted statement fails, as " at x = 1". It leaves out the values there, which may be the key's."""
    point = verdict.counterexample.point if verdict.counterexample else ()
    place = ", ".join(f"{to_text(symbol)} = {to_text(value)}" for symbol, value in point)
    return f" at {place}" if 0 < len(place) < 200 else ""


def evidence(verdict: Verdict) -> str:
    return str(verdict.counterexample or verdict.reason)


def spelled_out(term: Term) -> Term:
    """The term with each use of a definition replaced by what it stands for."""
    return spelled_out(term.args[0]) if term.op == "defined" else rebuild(term, map(spelled_out, term.args))
