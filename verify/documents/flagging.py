"""What to say of a step that holds under no reading. A false alarm is worse than a miss, so any excuse will do."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import permutations

from verify.documents import customs, doubts, rounding
from verify.documents.formulas.symbols import stems_in
from verify.documents.outcomes import Outcome, StepStatus
from verify.documents.relations import Kind
from verify.documents.trials import USES_LOG, Bench, Trial
from verify.language.claims import Claim
from verify.language.errors import InputError
from verify.language.sorts import RandomVariable, is_scalar
from verify.language.terms import Symbol, apply, fresh, substitute, walk
from verify.operators import collections, logic, randomness
from verify.operators.arithmetic import ZERO

_ROUNDING_PERCENT, _APPROXIMATION_PERCENT = 2, 25
_LONGEST_WITNESS = 300
_OPPOSITES = {"eq": ["lt", "gt"], "le": ["ge"], "lt": ["ge"], "ge": ["le"], "gt": ["le"]}
_OPPOSITES |= {"preceq": ["succeq"], "succeq": ["preceq"]}


def conclude(bench: Bench, trials: list[Trial]) -> Outcome:
    """`trials` are all that were made, the plainest reading first."""
    question, plain = bench.question, trials[0]
    trial = _most_telling(trials)
    if not trial.fails and trial.reading.testable:
        return trial.as_checked()
    if tie := next(doubts.ties(question, trial.reading), None):
        return plain.outcome(StepStatus.UNDECIDED, f"It does not follow as it stands: {tie}.")
    failed = {other.attempt for other in trials if other.fails}
    failed -= {other.attempt for other in trials if other.provided and not other.fails}
    for other in trials:
        if lost := [fact for fact in other.reading.unread if fact in question.knowledge.spare]:
            reason = f"It does not follow as it stands: {lost[0].text.strip()} could not be used."
            return plain.outcome(StepStatus.UNDECIDED, reason)
        if other.attempt not in failed and other.reading.testable and not other.reading.unknowns:
            return plain.outcome(StepStatus.UNDECIDED, "It does not follow as it stands, but may by another reading.")
    if excuse := next(_excuses(bench, trial), None):
        return plain.outcome(StepStatus.UNDECIDED, excuse)
    # A witness in the usual ranges is the more convincing one.
    shown = next((other for other in trials if other.provided and other.attempt == trial.attempt), trial)
    witness = shown.witness
    if len(witness) > _LONGEST_WITNESS:
        witness = f"At a point that --json gives in full: {witness.rpartition(': ')[2]}"
    if doubt := next(_doubts(bench, trial, plain), None):
        return shown.outcome(StepStatus.SUSPECT, f"{witness} It is not certain, since {doubt}.")
    return shown.outcome(StepStatus.REFUTED, witness)


def _most_telling(trials: list[Trial]) -> Trial:
    """If the plain reading has unknowns, the one from the head of the chain may have none."""
    whole = (t for t in trials if t.fails and not t.reading.unknowns and t.attempt.facts == trials[0].attempt.facts)
    if trials[0].reading.unknowns:
        return next(whole, trials[0])
    # A counterexample in the usual ranges is also one to the plain reading.
    return next((trial for trial in whole if trial.attempt == trials[0].attempt), trials[0])


def _doubts(bench: Bench, trial: Trial, plain: Trial) -> Iterator[str]:
    question, base = bench.question, bench.question.log_base
    if trial.attempt != plain.attempt:
        yield "it was compared with the head of its chain, and the fault may be in an earlier step"
    yield from doubts.doubts(question, trial.reading)
    in_prose = base.stated and not base.exact and USES_LOG.search(question.statement)
    if in_prose and any(other.holds for other in bench.trials([replace(trial.attempt, log_base=base.other)])):
        yield f"it holds with logarithms to base {base.other}, though the text says {base.base}"


def _excuses(bench: Bench, trial: Trial) -> Iterator[str]:
    question, reading, claim = bench.question, trial.reading, trial.reading.claim
    yield from _roughness(bench, trial)
    if doubts.is_exact(question, reading):
        return
    if question.sign == r"\ne" and claim.statement.free:
        yield "The sides are equal at some point, but may be meant to differ only in general."
    alone = [s for s in doubts.constrained(question, reading) if not _is_idle(bench, s, claim)]
    if alone and not _is_never_met(bench, claim):
        names = ", ".join(symbol.name for symbol in alone)
        yield f"It is no identity, and was taken as a condition on, or a fact about, {names}."
    strict = claim.statement.op in ("lt", "gt") and any(map(doubts.is_random, doubts.unintroduced(question, reading)))
    if strict and not _is_never_met(bench, claim):
        yield "It does not hold in general, and was taken as a description of particular variables or events."
    if _holds_without_atoms(bench, claim):
        yield "It fails only where a variable equals an endpoint, so it may be meant for continuous variables."
    if question.worked and _may_be_particular(bench, trial):
        yield "It does not hold in general, but may for the particular objects of this problem or example."
    open_ = doubts.unrestricted(question, reading)
    for regime, words in customs.regimes(claim, open_):
        if bench.screened(regime).status == "tested" and bench.verdict(regime).counterexample is None:
            yield f"It fails as it stands, but no counterexample was found with {words}, which may be meant."


def _roughness(bench: Bench, trial: Trial) -> Iterator[str]:
    question, statement = bench.question, trial.reading.claim.statement
    approximate = question.kind is Kind.APPROXIMATE
    if approximate and statement.free:
        yield "It is approximate, and the text does not say where."
    if approximate or (question.sign == "=" and rounding.has_decimals(question.statement)):
        by_law = approximate and (any(part.op == "draw" for part in walk(statement)) or stems_in(question.statement))
        percent = _APPROXIMATION_PERCENT if by_law else _ROUNDING_PERCENT
        left = question.anchor if question.anchor and question.anchor in trial.attempt.left else question.left
        rough = rounding.within(replace(trial.attempt, left=left, right=question.right), percent)
        bases = question.log_base.candidates if USES_LOG.search(question.statement) else [rough.log_base]
        if any(not other.fails for other in bench.trials(replace(rough, log_base=base) for base in bases)):
            yield f"It is right to within {percent}%, which may come from rounding or approximating along the way."


def _is_idle(bench: Bench, symbol: Symbol, claim: Claim) -> bool:
    """Nothing is asked of the b in Var(aX + b), since its side does not change with it."""
    sides = [side for side in claim.statement.args if symbol in side.free]
    if not is_scalar(symbol.sort) or len(sides) != 1 or sides[0] == symbol:
        return False
    other = fresh(symbol.name, symbol.sort, *claim.parts)
    with suppress(InputError):
        moved = [substitute(part, {symbol: other}) for part in (sides[0], *claim.hypotheses)]
        return bench.screened(claim.showing(logic.eq(sides[0], moved[0])).assuming(*moved[1:])).status == "tested"
    return False


def _is_never_met(bench: Bench, claim: Claim) -> bool:
    """What no values can meet is not a condition. Nor is an inequality whose reverse always holds."""
    for opposite in _OPPOSITES.get(claim.statement.op, []):
        with suppress(InputError):
            reverse = claim.showing(apply(opposite, *claim.statement.args))
            if bench.screened(reverse).counterexample is None:
                return bench.verdict(reverse).status == "proved"
    return False


def _holds_without_atoms(bench: Bench, claim: Claim) -> bool:
    """P(a ≤ X ≤ b) = P(X ≤ b) - P(X ≤ a) is true if a ≤ b and X is never a."""
    variables = [s for s in claim.symbols if isinstance(s.sort, RandomVariable)]
    ends = [s for s in claim.symbols if is_scalar(s.sort)]
    if claim.statement.op != "eq" or len(variables) != 1 or len(ends) > 2:
        return False
    if not any(part.op == "probability" for part in walk(claim.statement)):
        return False
    apart = [randomness.surely(logic.ne(randomness.value(variables[0]), end)) for end in (*ends, ZERO)]
    orders = [[logic.le(*pair)] for pair in permutations(ends, 2)] or [[]]
    return any(bench.screened(claim.assuming(*apart, *order)).status == "tested" for order in orders)


def _may_be_particular(bench: Bench, trial: Trial) -> bool:
    """The statement of a problem, which may say that its variables are independent, is often in another document."""
    objects = list(filter(doubts.is_random, doubts.symbols_of(trial.reading)))
    if not set(objects) & set(doubts.unintroduced(bench.question, trial.reading)):
        return False
    if not all(isinstance(symbol.sort, RandomVariable) for symbol in objects):
        return True
    group = collections.tuple_
    apart = (randomness.independent(group(*objects[:k]), group(objects[k]), group()) for k in range(1, len(objects)))
    return bench.screened(trial.reading.claim.assuming(*apart)).counterexample is None
