"""A derivation, checked step by step. The model answer sets where it starts, where it ends, and what it shows.

Full marks need every step to be true and surely small. Marks are lost only for a step that is refuted. All else is for
a person to judge.
"""

import math
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Annotated, ClassVar, Self

from pydantic import Field

from verify.engine.domains import where_defined
from verify.engine.verdict import Verdict
from verify.grading.fingerprints import may_be_rounded
from verify.grading.forms import operators_in, outline, split_constant
from verify.grading.marks import Mark, Outcome, earned, for_review
from verify.grading.questions.base import KeyTest, Mistake, Question, Reading
from verify.grading.questions.chains import IFF, IMPLIES, Working, read_working
from verify.grading.questions.conventions import in_bits, usual_ranges
from verify.grading.questions.rereading import rereadings
from verify.grading.questions.steps import LOOSENED, OPERATORS, SYMMETRIC, Steps, read_steps
from verify.grading.questions.yardstick import Yardstick
from verify.grading.setting import REREAD, Setting, evidence, fails, failure, holds, rereads
from verify.language.claims import Claim
from verify.language.errors import InputError, SortError
from verify.language.sorts import Letter, is_scalar
from verify.language.terms import Term, apply
from verify.notation import to_latex, to_text
from verify.notation.build import matched
from verify.operators import logic
from verify.operators.arithmetic import ONE, ZERO, abs_

_LAID_OUT = "The working is not laid out as the question asks, so it cannot be followed."
_SHOWN = {r"\le": "≤", r"\ge": "≥", IFF: "⇔", IMPLIES: "⇒"}
_SHOWN |= {r"\preceq": "⪯", r"\succeq": "⪰", r"\prec": "≺", r"\succ": "≻"}


class Derivation(Question):
    PUBLIC: ClassVar[set[str]] = Question.PUBLIC | {"claim"}

    claim: str = ""  # filled in from the model answer
    min_steps: Annotated[int, Field(ge=1)] | None = None
    partial_credit: Annotated[float, Field(ge=0, lt=1)] = 0.5
    mistake: tuple[Mistake, ...] = ()

    def instructions(self) -> str:
        chain = r"one chain of steps, such as $a = b \le c$. It may run over several lines"
        return f"Derive ${self.claim}$, with {'a statement on each line' if self._is_argument() else chain}."

    def _is_argument(self) -> bool:
        return IFF in self.claim or IMPLIES in self.claim

    def _model(self, setting: Setting) -> Steps:
        return read_steps(setting, read_working(self.answer))[0]

    def _working(self, text: str) -> Working:
        return read_working(text, as_chain=not self._is_argument())

    def warning(self, text: str, setting: Setting) -> str:
        return _LAID_OUT if read_steps(setting, self._working(text))[0].is_argument != self._is_argument() else ""

    def prepared(self, setting: Setting) -> Self:
        model = self._model(setting)
        if len({LOOSENED.get(sign, sign) for sign in model.signs if sign not in SYMMETRIC}) > 1:
            raise InputError("the inequalities of the model answer point both ways, so it shows nothing. Check them.")
        for mistake in self.mistake:
            setting.read(mistake.answer)
        claim = f"{to_latex(model.lines[0])} {model.direction} {to_latex(model.lines[-1])}"
        return self.model_copy(update={"claim": claim})

    def read(self, text: str, setting: Setting) -> str:
        return read_steps(setting, self._working(text))[0].latex()

    def mark(self, text: str, setting: Setting) -> Mark:
        working = self._working(text)
        model, work = read_steps(setting, read_working(self.answer), working)
        if rereads(self._model(setting).whole, model.whole):
            return for_review(REREAD)
        if len(work.lines) >= (self.min_steps or 2) and _reduces_claim(working, work, model, setting):
            return _finished(working, model, setting)
        if model.is_argument != work.is_argument:
            return for_review(_LAID_OUT)
        if model.is_argument:
            work = replace(work, signs=[model.direction] * len(work.signs))
        else:  # A step need hold only where the claim has a meaning.
            model = replace(model, frame=where_defined(model.frame, model.lines[0], model.lines[-1]))
        work = _unscaled(replace(work, frame=model.frame), model, setting)
        aligned = _aligned(model, work, setting)
        if aligned is None:
            return for_review("The working does not begin with either side of the claim.")
        yardstick = Yardstick(aligned, work)
        for number in range(1, len(work.lines)):
            if fault := self._fault(number, working, work, yardstick, setting):
                return fault
        doubt = _shortfall(work, aligned, setting) or self._gap(work, yardstick)
        return for_review(doubt) if doubt else _finished(working, model, setting)

    def _fault(self, number: int, working: Working, work: Steps, yardstick: Yardstick, setting: Setting) -> Mark | None:
        left, sign, right = list(work)[number - 1]
        step = f"Step {number}, {to_text(left)} {_SHOWN.get(sign, sign)} {to_text(right)},"
        direction = yardstick.model.direction
        try:
            verdict = _verdict(left, sign, right, yardstick.model, setting)
        except SortError:
            return for_review(f"{step} relates objects of different kinds.")
        if setting.undefined(right, work.frame.showing(left), points_count=False) is not None:
            return for_review(f"{step} is not defined for every value that the question allows.")
        if fails(verdict):
            if excuse := _excuse(number, working, work, yardstick.model, setting):
                return for_review(f"{step} fails as it stands, but {excuse}.", evidence(verdict))
            slips = setting.read(*(m.answer for m in self.mistake), *read_working(self.answer).lines)
            pairs = zip(self.mistake, slips, strict=False)
            known = (mistake for mistake, slip in pairs if _same(right, slip.statement, work.frame, setting))
            mark = next((m.mark() for m in known), failure(f"{step} fails", verdict, left, right))
            credit = mark.credit or self.partial_credit * yardstick.progress(work.lines[:number])
            return earned(credit, mark.message, mark.detail)
        if not holds(verdict):
            return for_review(f"{step} could not be decided.", evidence(verdict))
        if sign not in SYMMETRIC and LOOSENED.get(sign, sign) != LOOSENED.get(direction, direction):
            return for_review(f"{step} holds, but points the wrong way for the claim.")
        return None

    def _gap(self, work: Steps, yardstick: Yardstick) -> str:
        """Why a sound chain from start to goal may still leave out the point, if it may."""
        needed = self.min_steps or max(2, math.ceil(len(yardstick.model.signs) / 2))
        if needed == 1:
            return ""
        if not yardstick.is_joined_by(work):
            return "Every step holds, but the first line or the last is not written as in the claim."
        if large := next((number for number, step in enumerate(work, 1) if not yardstick.is_small(*step)), None):
            return f"Every step holds, but step {large} may be no easier than the claim."
        if len(set(map(outline, work.lines))) <= needed:
            return "Every step holds, but there are so few that one may leave out too much."
        return ""

    def readings(self, setting: Setting) -> list[Reading]:
        model = self._model(setting)
        steps = "".join(f" {_SHOWN.get(sign, sign)} {to_text(line)}" for _, sign, line in model)
        return [Reading("answer", to_text(model.lines[0]) + steps, model.frame)]

    def examples(self) -> list[KeyTest]:
        return list(self.test)

    def key_faults(self, setting: Setting) -> list[str]:
        """A model answer may be the bare claim, which is then only checked."""
        bare = len(self._model(setting).signs) == 1
        mark = (self.model_copy(update={"min_steps": 1}) if bare else self).mark(self.answer, setting)
        return [] if mark.outcome is Outcome.CORRECT else [f"The key is marked {mark.outcome}. {mark.message}"]


def _unscaled(work: Steps, model: Steps, setting: Setting) -> Steps:
    """The working without a positive constant that multiplies each of its lines, and not the claim."""
    if not all(is_scalar(line.sort) and (line.free or line == ZERO) for line in work.lines):
        return work
    factors = {split_constant(line)[0] for line in work.lines if line != ZERO}
    if len(factors) != 1 or factors == {ONE}:
        return work
    lines = [line if line == ZERO else split_constant(line)[1] for line in work.lines]
    ends = {outline(line) for line in (model.lines[0], model.lines[-1]) if line != ZERO}
    fits = ends & {outline(lines[0]), outline(lines[-1])}
    positive = fits and holds(setting.check(work.frame.showing(apply("gt", *factors, ZERO))))
    return replace(work, lines=lines) if positive else work


def _aligned(model: Steps, work: Steps, setting: Setting) -> Steps | None:
    """The model, rearranged to start where the working does."""
    options = [model] if model.direction == IMPLIES else [model, model.reversed()]
    first = work.lines[0]
    if model.direction not in (*SYMMETRIC, IMPLIES) and is_scalar(model.lines[0].sort):
        options += model.against_zero()
    by_form = next((option for option in options if outline(option.lines[0]) == outline(first)), None)
    if by_form or model.direction in SYMMETRIC:  # There every line has the same value, so only its form can tell.
        return by_form
    return next((option for option in options if _same(first, option.lines[0], work.frame, setting)), None)


def _verdict(left: Term, sign: str, right: Term, model: Steps, setting: Setting) -> Verdict:
    frame = model.frame
    if sign in SYMMETRIC:
        verdict = setting.equal(right, frame.showing(left))
        # A comparison assumes the domain of the left side, which for a series may be beyond the search.
        is_open = is_scalar(left.sort) and is_scalar(right.sort) and not (holds(verdict) or fails(verdict))
        return setting.check(frame.showing(logic.eq(left, right))) if is_open else verdict
    if sign == IMPLIES:
        return _follows(right, [left], frame, setting)
    # A step of the model in another spelling shares its verdict, which is worked out once for the class.
    for model_left, model_sign, model_right in model:
        if model_sign == sign and _same(left, model_left, frame, setting) and _same(right, model_right, frame, setting):
            left, right = model_left, model_right
            break
    return setting.check(frame.showing(apply(OPERATORS[sign], *matched([left, right]))))


def _follows(statement: Term, premises: list[Term], frame: Claim, setting: Setting) -> Verdict:
    return setting.check(frame.showing(statement).assuming(*logic.conjuncts(logic.all_of(*premises))))


def _same(line: Term, wanted: Term, frame: Claim, setting: Setting) -> bool:
    return line == wanted or holds(setting.equal(line, frame.showing(wanted)))


def _finished(working: Working, model: Steps, setting: Setting) -> Mark:
    """The mark for steps that prove the claim."""
    if working.has_doubts:
        return for_review("Every step holds, but the words beside them may take that back.")
    if setting.all_hold(working.asides) and not _has_false_reason(working, model, setting):
        return earned(1)
    return for_review("Every step holds, but a formula beside them may not.")


def _has_false_reason(working: Working, model: Steps, setting: Setting) -> bool:
    """Whether the words hold a false statement, other than one that introduces a symbol, as t > 0 and q = 1 − p do."""
    known = {symbol.name for symbol in model.whole.symbols}
    for reason in working.reasons:
        with suppress(InputError):
            claim = setting.statements(reason)[0]
            new = {x for x in claim.statement.free if x.name not in known and not isinstance(x.sort, Letter)}
            sides = [side for part in logic.conjuncts(claim.statement) for side in part.args]
            introduces = any(x in sides and sum(x in side.free for side in sides) == sides.count(x) for x in new)
            if not introduces and fails(setting.check(claim)):
                return True
    return False


def _may_be_misread(number: int, working: Working, model: Steps, setting: Setting) -> bool:
    for other in rereadings("\n".join(working.lines[number - 1 : number + 1])):
        with suppress(InputError):
            left, right, *_ = setting.read(*other.split("\n"), *map(to_latex, model.lines))
            if not fails(_verdict(left.statement, working.signs[number - 1], right.statement, model, setting)):
                return True
    return False


def _excuse(number: int, working: Working, work: Steps, model: Steps, setting: Setting) -> str:
    """Why a false step may yet be fair, if it may."""
    left, sign, right = list(work)[number - 1]
    known = {symbol for part in (*model.lines, *model.frame.hypotheses) for symbol in part.free}
    if foreign := sorted((left.free | right.free) - known, key=repr):
        return f"{to_text(foreign[0])} may be defined elsewhere"
    # A formula that always holds is a reason. Any other may be a condition or a definition.
    if working.has_prose or not setting.all_hold(working.asides + working.reasons):
        return "what is written beside it may set a condition"
    if _may_be_misread(number, working, model, setting):
        return "it may be meant otherwise than it was read"
    if work.is_argument:
        if not fails(_follows(right, work.lines[:number], work.frame, setting)):
            return "it may be meant one way only, or to follow from an earlier line"
        return "" if fails(_follows(work.lines[0], [right], work.frame, setting)) else "it may be one of several cases"
    usual = usual_ranges(model.whole)
    if usual and not fails(_verdict(left, sign, right, replace(model, frame=model.frame.assuming(*usual)), setting)):
        return "it may rest on a range of values that the question does not state"
    names_a_base = setting.log_base is None and "log_base" in operators_in(left) | operators_in(right)
    may_be_in_bits = (names_a_base or not setting.states_base) and (in_bits(left), in_bits(right)) != (left, right)
    if may_be_in_bits and not fails(_verdict(in_bits(left), sign, in_bits(right), model, setting)):
        return "it may take logarithms to another base"
    if may_be_rounded(left, work.frame.showing(right)) or may_be_rounded(right, work.frame.showing(left)):
        return "it may be rounded"
    if sign == "=" and not (left.free or right.free) and is_scalar(left.sort) and is_scalar(right.sort):
        close = logic.le(abs_(left - right), Fraction(1, 100) * abs_(left))
        return "it may be rounded" if holds(setting.check(work.frame.showing(close))) else ""
    return ""


def _shortfall(work: Steps, model: Steps, setting: Setting) -> str:
    """How sound steps fall short of the claim, if they do. Words may do the rest."""
    last, goal = work.lines[-1], model.lines[-1]
    if outline(last) != outline(goal):
        if model.direction in SYMMETRIC:
            return "Every step holds, but the last line is not written as the claim is."
        if not _same(last, goal, work.frame, setting):
            return "Every step holds, but the formulas do not reach the claim."
    if model.direction in LOOSENED and work.direction not in LOOSENED:
        return "No step is strict, but the claim is."
    return ""


def _reduces_claim(working: Working, work: Steps, model: Steps, setting: Setting) -> bool:
    """Whether the working turns an inequality into an evident one with ⇔, or derives it from an evident one with ⇒."""
    if not (work.is_argument and working.has_arrows):
        return False
    if model.direction not in (r"\le", r"\ge") or not is_scalar(model.lines[0].sort):
        return False
    ends = {outline(model.lines[0]), outline(model.lines[-1])}
    orders = [work.lines[::-1], work.lines] if work.direction == IFF else [work.lines[::-1]]
    lines = next((lines for lines in orders if set(map(outline, lines[0].args)) == ends), None)
    if lines is None or not Yardstick(model, work).reduces(lines):
        return False
    return all(holds(setting.check(work.frame.showing(line))) for line in lines)
