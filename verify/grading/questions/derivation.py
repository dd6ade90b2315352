"""A derivation, checked step by step. The model answer sets where it starts, where it ends, and what it shows."""

import math
from dataclasses import replace
from fractions import Fraction
from typing import Annotated, ClassVar, Self

from pydantic import Field

from verify.engine.verdict import Verdict
from verify.grading.forms import outline, split_constant
from verify.grading.marks import Mark, Outcome, earned, for_review
from verify.grading.questions.base import KeyTest, Mistake, Question
from verify.grading.questions.chains import IFF, IMPLIES
from verify.grading.questions.steps import LOOSENED, OPERATORS, SYMMETRIC, Steps, Yardstick, read_steps
from verify.grading.setting import Setting, evidence, fails, failure, holds
from verify.language.claims import Claim
from verify.language.errors import InputError, SortError
from verify.language.sorts import is_scalar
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

    def warning(self, text: str, setting: Setting) -> str:
        return _LAID_OUT if read_steps(text, setting).is_argument != self._is_argument() else ""

    def prepared(self, setting: Setting) -> Self:
        model = read_steps(self.answer, setting)
        if len({LOOSENED.get(sign, sign) for sign in model.signs if sign not in SYMMETRIC}) > 1:
            raise InputError("the inequalities of the model answer point both ways, so it shows nothing. Check them.")
        for mistake in self.mistake:
            setting.read(mistake.answer)
        claim = f"{to_latex(model.lines[0])} {model.direction} {to_latex(model.lines[-1])}"
        return self.model_copy(update={"claim": claim})

    def read(self, text: str, setting: Setting) -> str:
        return read_steps(text, setting).latex()

    def mark(self, text: str, setting: Setting) -> Mark:
        model, work = read_steps(self.answer, setting), read_steps(text, setting)
        if model.is_argument != work.is_argument:
            return for_review(_LAID_OUT)
        if model.is_argument:
            work = replace(work, signs=[model.direction] * len(work.signs))
        work = _unscaled(work, model, setting)
        aligned = _aligned(model, work, setting)
        if aligned is None:
            return for_review("The working does not begin with either side of the claim.")
        yardstick = Yardstick(aligned)
        for number in range(1, len(work.lines)):
            if fault := self._fault(number, work, yardstick, setting):
                return self._stopped(fault, work.lines[:number], yardstick)
        if shortfall := _shortfall(work, aligned, setting):
            return self._stopped(shortfall, work.lines, yardstick)
        return self._brevity(work, yardstick, setting) or earned(1)

    def _fault(self, number: int, work: Steps, yardstick: Yardstick, setting: Setting) -> Mark | None:
        left, sign, right = list(work)[number - 1]
        step = f"Step {number}, {to_text(left)} {_SHOWN.get(sign, sign)} {to_text(right)},"
        direction = yardstick.model.direction
        try:
            verdict = _verdict(left, sign, right, work.frame, yardstick.model, setting)
        except SortError:
            return for_review(f"{step} relates objects of different kinds.")
        if fails(verdict):
            if excuse := _excuse(left, sign, right, work, yardstick.model, setting):
                return for_review(f"{step} fails as it stands, but {excuse}.", evidence(verdict))
            known = (m for m in self.mistake if _same(right, setting.read(m.answer)[0].statement, work.frame, setting))
            return next((m.mark() for m in known), failure(f"{step} fails", verdict, left, right))
        if not holds(verdict):
            return for_review(f"{step} could not be decided.", evidence(verdict))
        if sign not in SYMMETRIC and LOOSENED.get(sign, sign) != LOOSENED.get(direction, direction):
            return earned(0, f"{step} holds, but points the wrong way for the claim.")
        if setting.undefined(right, work.frame.showing(left), points_count=False) is not None:
            return for_review(f"{step} is not defined for every value that the question allows.")
        if self.min_steps != 1 and yardstick.is_jump(left, right):
            return earned(0, f"{step} is the claim itself. Show why it holds.")
        return None

    def _stopped(self, fault: Mark, sound: list[Term], yardstick: Yardstick) -> Mark:
        if fault.credit or fault.outcome is Outcome.REVIEW:
            return fault
        return earned(self.partial_credit * yardstick.progress(sound), fault.message, fault.detail)

    def _brevity(self, work: Steps, yardstick: Yardstick, setting: Setting) -> Mark | None:
        """Review for a sound chain from start to goal that may still leave out the point."""
        needed = self.min_steps or max(2, math.ceil(len(yardstick.model.signs) / 2))
        if needed == 1:
            return None
        steps = dict(enumerate(work, 1))
        suspects = [number for number, (left, _, right) in steps.items() if yardstick.joins_disguises(left, right)]
        inequalities = [number for number, step in steps.items() if step[1] not in (*SYMMETRIC, IMPLIES)]
        unexplained = [number for number in inequalities if yardstick.is_unexplained(*steps[number])]
        for number in unexplained:
            ends = zip(steps[number][::2], (yardstick.start, yardstick.goal), strict=True)
            if unexplained == inequalities or all(_same(*end, work.frame, setting) for end in ends):
                suspects.append(number)
        if suspects:
            return for_review(f"Every step holds, but step {min(suspects)} may be no easier than the claim.")
        if len(set(map(outline, work.lines))) <= needed:
            return for_review("Every step holds, but there are so few that one may leave out too much.")
        return None

    def examples(self) -> list[KeyTest]:
        return list(self.test)

    def key_faults(self, setting: Setting) -> list[str]:
        """A model answer may be the bare claim, which is then only checked."""
        bare = len(read_steps(self.answer, setting).signs) == 1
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


def _verdict(left: Term, sign: str, right: Term, frame: Claim, model: Steps, setting: Setting) -> Verdict:
    if sign in SYMMETRIC:
        return setting.equal(right, frame.showing(left))
    if sign == IMPLIES:
        return setting.check(frame.showing(right).assuming(*logic.conjuncts(left)))
    # A step of the model in another spelling shares its verdict, which is worked out once for the class.
    for model_left, model_sign, model_right in model:
        if model_sign == sign and _same(left, model_left, frame, setting) and _same(right, model_right, frame, setting):
            left, right, frame = model_left, model_right, model.frame
            break
    return setting.check(frame.showing(apply(OPERATORS[sign], *matched([left, right]))))


def _same(line: Term, wanted: Term, frame: Claim, setting: Setting) -> bool:
    return line == wanted or holds(setting.equal(line, frame.showing(wanted)))


def _excuse(left: Term, sign: str, right: Term, work: Steps, model: Steps, setting: Setting) -> str:
    """Why a false step may yet be fair, if it may."""
    known = {symbol for part in (*model.lines, *model.frame.hypotheses) for symbol in part.free}
    if foreign := sorted((left.free | right.free) - known, key=repr):
        return f"{to_text(foreign[0])} may be defined elsewhere"
    if work.conditional:
        return "the words beside it may set a condition"
    if sign == "=" and not (left.free or right.free) and is_scalar(left.sort) and is_scalar(right.sort):
        close = logic.le(abs_(left - right), Fraction(1, 100) * abs_(left))
        return "it may be rounded" if holds(setting.check(work.frame.showing(close))) else ""
    return ""


def _shortfall(work: Steps, model: Steps, setting: Setting) -> Mark | None:
    """The mark for sound steps that do not come to the claim."""
    last, goal = work.lines[-1], model.lines[-1]
    unfinished = earned(0, "Every step holds, but the claim is not reached.")
    if outline(last) != outline(goal):
        if model.direction in SYMMETRIC and outline(last) in map(outline, model.lines):
            return unfinished
        if model.direction in SYMMETRIC:
            return for_review("Every step holds, but the last line is not written as the claim is.")
        if not _same(last, goal, work.frame, setting):
            return unfinished
    if model.direction in LOOSENED and work.direction not in LOOSENED:
        return earned(0, "No step is strict, but the claim is.")
    return None
