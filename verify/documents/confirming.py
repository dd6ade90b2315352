"""A reading that holds at generic points goes to the provers. An inequality must also stand up to the full search."""

import re
from collections.abc import Sequence

from verify.documents import customs
from verify.documents.facts import Fact, Role
from verify.documents.outcomes import Outcome, StepStatus
from verify.documents.questions import Question
from verify.documents.trials import Bench, Trial
from verify.engine.settling import by_proof
from verify.engine.verdict import UPHELD, Verdict
from verify.language.claims import Claim, Prose
from verify.language.sorts import Kind, Letter
from verify.language.statuses import Status
from verify.language.terms import Term, walk
from verify.notation import prose_to_text
from verify.notation.habits import Doubt
from verify.notation.joint_laws import is_log_density
from verify.notation.letters import stem_of
from verify.notation.mentions import key_of
from verify.operators.orders import has_orders
from verify.search.generic import Points

_FOR_AN_EQUATION = 0.08  # of the allowance. Generic points have tested it already
_FURTHER_SEEDS = 6
_SAID = (Role.HYPOTHESIS, Role.DEFINITION, Role.SORT, Role.INTRODUCTION)


def confirmed(bench: Bench, trial: Trial) -> Outcome | None:
    """As `upheld`, but nothing is shown by an earlier statement of itself, or by what is yet to be shown."""
    question, values = bench.question, trial.attempt.values
    if trial.showing.holds and values and key_of(question.right) in (key_of(value) for _, value in values):
        return trial.outcome(StepStatus.DEFINITION, "It only repeats an earlier display: nothing to check.")
    if (outcome := upheld(bench, trial)) and question.looks_ahead and values:
        return trial.outcome(StepStatus.DEFINITION, "It opens a derivation, and agrees with what follows.")
    return outcome


def upheld(bench: Bench, trial: Trial) -> Outcome | None:
    """The outcome, if the step holds in this reading, perhaps in ranges that go without saying."""
    showing = trial.showing
    if Doubt.SHAPE in trial.attempt.otherwise and not trial.claim.dimensions:
        return None  # What holds for numbers may fail for the arrays that are meant.
    ranges = _usual_ranges(bench.question, trial)
    if not (showing.holds or ranges):
        return None
    if repeated := _repeated_definition(bench, trial):
        return trial.outcome(StepStatus.DEFINITION, f"It only repeats {repeated.text.strip()}: nothing to check.")
    if outer := next((fact for fact in trial.used if fact.shadowed), None):
        reason = f"It holds with {outer.text.strip()}, but that was said before its variable was bound."
        return trial.outcome(StepStatus.UNDECIDED, reason)
    claim = trial.claim.assuming(*ranges)
    is_equation = bench.question.is_equation
    verdict = by_proof(claim, _FOR_AN_EQUATION * bench.settings.timeout) if is_equation else bench.verdict(claim)
    if verdict.status is Status.PROVED:
        status, reasons = StepStatus.PROVED, []
    elif verdict.status in UPHELD:
        status, reasons = StepStatus.TESTED, [prose_to_text(verdict.evidence()[0])]
    elif is_equation:
        status, reasons = StepStatus.TESTED, [f"The sides agree at {showing.count} generic points."]
    elif verdict.counterexample is None and _holds_at_further_points(bench, claim):
        status, reasons = StepStatus.TESTED, ["It holds at generic points. Its extreme cases were not all searched."]
    else:
        return None
    reasons += [f"It holds {trial.manner}."] if trial.manner else []
    reasons += [f"It holds only by our second guess at {doubt}." for doubt in trial.attempt.otherwise]
    reasons += ["It rests on earlier displays, which are taken on trust."] if trial.is_on_trust else []
    return trial.outcome(status, " ".join(reasons), _conditions(ranges, verdict))


def _usual_ranges(question: Question, trial: Trial) -> Sequence[Term]:
    """No range is added for a letter of which the text says something that the trial leaves out."""
    omitted = [fact for fact in question.knowledge.in_force if fact not in trial.attempt.facts and fact.role in _SAID]
    within = None if omitted and question.is_equation else trial.showing.within
    if not within or trial.reading.unread:  # Nothing goes without saying of a part that was not read.
        return ()
    if any(stem_of(x.name) in fact.stems for r in within for x in r.free for fact in omitted):
        return ()
    return within if customs.are_usual(question, trial.claim, within) else ()


def _holds_at_further_points(bench: Bench, claim: Claim) -> bool:
    """For an inequality that the full search has no time or no means for, and at which it saw nothing amiss."""
    verdict, seed = bench.verdict(claim), bench.settings.seed
    if has_orders(claim) or verdict.interrupted or re.search("floating point|contradict", verdict.reason):
        return False
    further = (Points(claim, seed + k) for k in range(1, _FURTHER_SEEDS + 1))
    return all(points.test(claim.statement).holds and not points.unmet for points in further)


def _conditions(ranges: Sequence[Term], verdict: Verdict) -> list[str]:
    """A density is taken to be positive, which need not be said of each function that it is made of."""
    added = verdict.provisos if verdict.status in UPHELD else verdict.claim.presumed
    said = [*(Prose("{0}", bound) for bound in ranges), *added]
    return list(dict.fromkeys(prose_to_text(prose) for prose in said if not any(map(_is_of_masses, prose.terms))))


def _is_of_masses(term: Term) -> bool:
    """Whether it asks something of a density's weights, or only the sign of a product of positive masses."""
    kinds = {getattr(x.sort, "kind", None) for x in term.free if not isinstance(x.sort, Letter)}
    has_sums = any(part.op == "add" or (part.op in ("log", "log_base") and part.free) for part in walk(term))
    is_a_sign = term.op == "forall" and kinds == {Kind.POSITIVE_DISTRIBUTION} and not has_sums
    return is_a_sign or any(is_log_density(x.name) for x in term.free)


def _repeated_definition(bench: Bench, trial: Trial) -> Fact | None:
    """A definition does not prove itself, and a formula that is only claimed for a name proves no other for it."""
    sides = {key_of(trial.attempt.left), key_of(bench.question.right)}
    for fact in trial.used if bench.question.sign == "=" else ():
        head, _, body = map(key_of, fact.text.partition(":="))
        if fact.role is Role.DEFINITION and head in sides and body in sides:
            return fact
    return None
