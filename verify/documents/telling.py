"""Whether the edit that mends a step shows a slip, or only does the work of a fact that we lack.

Such a fact can make a term vanish, a factor 1, two letters equal or a matrix symmetric. It seldom turns a sign, changes
a numeral, moves a bracket or drops a logarithm.
"""

import re

from verify.documents import customs
from verify.documents.facts import ALL_RANDOM, Role
from verify.documents.questions import Intent, Question
from verify.documents.trials import Trial
from verify.language.sorts import Table, is_scalar
from verify.language.terms import Term, canonical, has, walk
from verify.notation.habits import Doubt
from verify.notation.joint_laws import is_log_density
from verify.notation.letters import stem_of
from verify.notation.mentions import stems_in, symbol_list
from verify.notation.unread import has_unread
from verify.operators import expand
from verify.operators.arithmetic import ZERO
from verify.search.slips import Kind, Slip

KINDS = tuple(kind for kind in Kind if kind not in (Kind.TERM, Kind.RELATION))
# Most edits can make an inequality looser. These do so only by chance.
KINDS_FOR_A_BOUND = (Kind.EXPONENT, Kind.LETTER, Kind.RELATION)
_MEANS = ("average", "expectation")
_PLAIN = (Kind.SIGN, Kind.NUMBER, Kind.BRACKET, Kind.FUNCTION, Kind.INVERSION, Kind.OPERATOR)


def is_telling(question: Question, trial: Trial, slip: Slip) -> bool:
    changed = _changed(slip)
    if all(len(symbol_list(side)) == 1 for side in (trial.attempt.left, question.right)):
        return False
    if slip.old.op == "indicator" or any(f.restricts and ALL_RANDOM in f.stems for f in question.knowledge.in_force):
        return False
    if trial.points.unmet or (slip.kind is Kind.FACTOR and _is_in_a_condition(trial.claim.statement, slip.old)):
        return False
    if slip.kind is Kind.RELATION:  # An earlier display that makes the sides equal was about another case.
        return not (trial.is_on_trust and slip.statement.op == "eq")
    if any(map(_cancels, walk(slip.statement))) and not any(map(_cancels, walk(trial.claim.statement))):
        return False
    if any(map(has_unread, changed)) or _rests_on_a_guess(trial):
        return False
    if not question.is_equation and slip.old.args and slip.old.op not in ("pow", "call", "vector_norm", "abs"):
        return False  # The square of a whole term is positive for no better reason.
    if not question.is_equation and (slip.kind is Kind.LETTER or not slip.old.free):
        return _is_stray(question, slip)
    if not question.is_equation and (trial.reading.unread or not trial.reading.functions or trial.showing.within):
        return False  # A range of its letters may be all that it lacks.
    one_sided = (x for x in trial.claim.statement.free if sum(x in s.free for s in trial.claim.statement.args) == 1)
    if not question.is_equation and any(isinstance(x.sort, Table) for x in one_sided):
        return False  # It may be a fact about that function, as Σ p l ≥ H(p) is about the lengths of a code.
    if (
        re.search("orthog|orthon|perpend", _words(question))
        and has(slip.old, "inner", "matmul")
        and is_scalar(slip.old.sort)
    ):
        return False
    if slip.kind is Kind.EXCHANGE and has(slip.old, "sum", "product"):  # An empty sum is 0.
        return False
    is_restated = len({canonical(expand(side)) for side in slip.statement.args}) == 1
    is_one_subject = bool(question.cited) or question.argued
    if is_restated and slip.kind in (Kind.NUMBER, Kind.LETTER, Kind.FACTOR, Kind.INDEX) and not is_one_subject:
        return False  # The next example may give the name another value.
    is_condition = question.intent is not Intent.CLAIM or ZERO in trial.claim.statement.args
    if is_condition and trial.is_on_trust and slip.kind not in (Kind.SIGN, Kind.NUMBER, Kind.INVERSION):
        return False  # One equation of a system is often an edit away from the next.
    doubts = {guess.doubt for guess in trial.reading.guesses}
    if slip.kind is Kind.NUMBER and (trial.reading.unread or (doubts and slip.old in trial.claim.statement.args)):
        return False
    if slip.kind is Kind.FUNCTION and Doubt.MEANING in doubts:
        return False
    if slip.kind in _PLAIN:
        return True
    if _is_stray(question, slip):
        return True
    if _is_described(question, trial, changed) or (is_condition and slip.kind is not Kind.EXPONENT and slip.within):
        return False
    if slip.kind is Kind.EXPONENT:  # An indicator is its own square.
        return not any(map(customs.is_random, slip.old.free)) or has(slip.old, *_MEANS)
    if slip.kind is Kind.FACTOR:  # Weights sum to 1, and an orthogonal matrix cancels.
        return all(is_scalar(part.sort) and not has(part, "sum", "integral", "average") for part in changed)
    if slip.kind is Kind.EXCHANGE:
        return not (slip.old.op == "transpose" or slip.new.op == "transpose" or "commut" in _words(question))
    # Where a letter of one side alone gives way to another, the step may use that they are equal.
    return all(part.free <= side.free for part in changed[:1] for side in trial.claim.statement.args)


def _rests_on_a_guess(trial: Trial) -> bool:
    """Whether a part that we may have misread is evaluated, and not merely carried from one side to the other."""
    sides = trial.reading.claim.statement.args
    if any(has_unread(part) for side in sides for part in walk(side) if part.op in ("integral", "volume_integral")):
        return True  # It may be the differential.
    is_in_doubt = any(guess.doubt is Doubt.MEANING for guess in trial.reading.guesses)
    return sum(map(has_unread, sides)) == 1 or (is_in_doubt and sum(has(side, *_MEANS) for side in sides) == 1)


def _is_in_a_condition(statement: Term, part: Term) -> bool:
    return any(part in walk(term) for term in walk(statement) if term.op == "indicator")


def _words(question: Question) -> str:
    return " ".join(fact.text for fact in question.knowledge.in_force if fact.role is Role.TIE)


def _cancels(term: Term) -> bool:
    is_one = term.op == "div" and term.args[0] == term.args[1]
    return is_one or (term.op == "add" and any(-part in term.args for part in term.args))


def _changed(slip: Slip) -> list[Term]:
    """The largest parts that the edit takes out, and then those that it brings in."""

    def own(term: Term, other: Term) -> list[Term]:
        if term in walk(other):
            return []
        inside = [part for arg in term.args for part in own(arg, other)]
        is_shared = any(part in walk(other) for part in walk(term) if part.free)
        return inside if is_shared else [term]

    return [*own(slip.old, slip.new), *own(slip.new, slip.old)] or [slip.old]


def _is_stray(question: Question, slip: Slip) -> bool:
    """Whether it takes out a letter that nothing else nearby mentions."""
    gone = slip.old.free - slip.statement.free
    return slip.kind in (Kind.LETTER, Kind.INDEX) and any(symbol.name in question.strays for symbol in gone)


def _is_described(question: Question, trial: Trial, changed: list[Term]) -> bool:
    """Whether the text says something of the changed symbols that the claim lacks."""
    stems = {stem_of(symbol.name) for part in changed for symbol in part.free}
    ties = [fact for fact in question.knowledge.in_force if fact.role is Role.TIE and fact.restricts]
    if any(
        stem_of(name) in stems and name.startswith(r"\mathrm") and not is_log_density(name)
        for name in trial.reading.functions
    ):
        return True  # A function that has a word for its name is a particular one.
    return any(fact.stems & stems for fact in ties) or any(stems_in(given) & stems for given in trial.reading.unused)
