"""A derivation, checked step by step. The model answer sets where it starts, where it ends, and what it shows."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Annotated, ClassVar, Self

from pydantic import Field

from verify.engine.verdict import Verdict
from verify.grading.marks import Mark, Outcome, earned, for_review
from verify.grading.questions.base import Mistake, Question
from verify.grading.questions.chains import IFF, IMPLIES, read_working
from verify.grading.questions.forms import shape
from verify.grading.setting import Setting, evidence, fails, holds, place_of
from verify.language.claims import Claim
from verify.language.errors import InputError, SortError
from verify.language.terms import Term, apply, walk
from verify.notation import to_latex, to_text
from verify.notation.build import matched
from verify.operators import logic

_OPERATORS = {"=": "eq", r"\le": "le", "<": "lt", r"\ge": "ge", ">": "gt", IFF: "iff", IMPLIES: "implies"}
_OPERATORS |= {r"\preceq": "preceq", r"\prec": "prec", r"\succeq": "succeq", r"\succ": "succ"}
_STRICT = {"<": r"\le", ">": r"\ge", r"\prec": r"\preceq", r"\succ": r"\succeq"}
_OPPOSITES = [(r"\le", r"\ge"), ("<", ">"), (r"\preceq", r"\succeq"), (r"\prec", r"\succ")]
_REVERSED = dict(_OPPOSITES) | {right: left for left, right in _OPPOSITES}
_SYMMETRIC = ("=", IFF)
_SHOWN = {
    r"\le": "≤",
    r"\ge": "≥",
    IFF: "⇔",
    IMPLIES: "⇒",
    r"\preceq": "⪯",
    r"\succeq": "⪰",
    r"\prec": "≺",
    r"\succ": "≻",
}


@dataclass(frozen=True)
class _Chain:
    frame: Claim
    lines: list[Term]
    signs: list[str]

    @property
    def direction(self) -> str:
        """The sign between the first line and the last."""
        ordered = [sign for sign in self.signs if sign not in _SYMMETRIC]
        return next((sign for sign in ordered if sign in _STRICT), ordered[0]) if ordered else self.signs[0]

    def latex(self) -> str:
        rows = (rf"&{sign} {to_latex(line)}" for sign, line in zip(self.signs, self.lines[1:], strict=True))
        return rf"\begin{{aligned}} {to_latex(self.lines[0])} " + r" \\ ".join(rows) + r" \end{aligned}"


class Derivation(Question):
    PUBLIC: ClassVar[set[str]] = Question.PUBLIC | {"claim"}

    claim: str = ""  # filled in from the model answer
    min_steps: Annotated[int, Field(ge=1)] | None = None
    partial_credit: Annotated[float, Field(ge=0, lt=1)] = 0.5
    mistake: tuple[Mistake, ...] = ()

    def instructions(self) -> str:
        layout = "a statement on each line" if IFF in self.claim or IMPLIES in self.claim else "one chain of steps"
        return f"Derive ${self.claim}$, with {layout}."

    def prepared(self, setting: Setting) -> Self:
        model = _read(self.answer, setting)
        for mistake in self.mistake:
            setting.read(mistake.answer)
        claim = f"{to_latex(model.lines[0])} {model.direction} {to_latex(model.lines[-1])}"
        return self.model_copy(update={"claim": claim})

    def read(self, text: str, setting: Setting) -> str:
        return _read(text, setting).latex()

    def mark(self, text: str, setting: Setting) -> Mark:
        model, work = _read(self.answer, setting), _read(text, setting)
        if (model.direction in (IFF, IMPLIES)) != (work.direction in (IFF, IMPLIES)):
            return for_review("The working is not laid out as the question asks, so it was not followed.")
        if model.direction in (IFF, IMPLIES):
            work = _Chain(work.frame, work.lines, [model.direction] * len(work.signs))
        aim = _aim(work, model, setting)
        if aim is None:
            return for_review("The working does not begin with either side of the claim.")
        goal, direction = aim
        for done, (left, sign, right) in enumerate(zip(work.lines, work.signs, work.lines[1:], strict=False)):
            fault = self._fault(done + 1, left, sign, right, direction, work.frame, setting)
            if fault is not None:
                return self._stopped(fault, work, done, model)
        if direction in _SYMMETRIC and shape(work.lines[-1]) != shape(goal) and len(_distinct(work.lines)) > 1:
            return for_review("Every step holds, but the last line is not written as the claim is.")
        if not _same(work.lines[-1], goal, work.frame, setting):
            return self._stopped(
                earned(0, "Every step holds, but the claim is not reached."), work, len(work.signs), model
            )
        if direction in _STRICT and work.direction not in _STRICT:
            return self._stopped(earned(0, "No step is strict, but the claim is."), work, len(work.signs), model)
        return self._sufficiency(work, model)

    def _fault(
        self, number: int, left: Term, sign: str, right: Term, direction: str, frame: Claim, setting: Setting
    ) -> Mark | None:
        step = f"Step {number}, {to_text(left)} {_SHOWN.get(sign, sign)} {to_text(right)},"
        try:
            verdict = _verdict(left, sign, right, frame, setting)
        except SortError:
            return earned(0, f"{step} relates objects of different kinds.")
        if fails(verdict):
            known = (m for m in self.mistake if _same(right, setting.read(m.answer)[0].statement, frame, setting))
            return next((m.mark() for m in known), earned(0, f"{step} fails{place_of(verdict)}.", evidence(verdict)))
        if not holds(verdict):
            return for_review(f"{step} could not be decided.", evidence(verdict))
        if sign not in _SYMMETRIC and _STRICT.get(sign, sign) != _STRICT.get(direction, direction):
            return earned(0, f"{step} holds, but points the wrong way for the claim.")
        if setting.undefined(right, frame.showing(left), points_count=False) is not None:
            return for_review(f"{step} is not defined for every value that the question allows.")
        return None

    def _stopped(self, fault: Mark, work: _Chain, done: int, model: _Chain) -> Mark:
        """Partial credit grows with the sound steps before the fault, as a share of the model's steps but its last."""
        if fault.credit or fault.outcome is Outcome.REVIEW:
            return fault
        progress = (len(_distinct(work.lines[: done + 1])) - 1) / max(len(model.signs) - 1, 1)
        return earned(self.partial_credit * min(progress, 1), fault.message, fault.detail)

    def _sufficiency(self, work: _Chain, model: _Chain) -> Mark:
        """Sound steps from start to goal are a proof unless one of them is the claim itself."""
        steps, needed = len(_distinct(work.lines)) - 1, self.min_steps or min(len(model.signs), 2)
        if needed == 1:
            return earned(1)
        if steps <= 1:
            return earned(0, "This states the claim without deriving it. Show the steps between.")
        if steps < needed or _leaps(work, model):
            return for_review("Every step holds, but one of them may leave out too much.")
        return earned(1)


@lru_cache(maxsize=256)
def _read(text: str, setting: Setting) -> _Chain:
    working = read_working(text)
    if unknown := [sign for sign in working.signs if sign not in _OPERATORS]:
        raise InputError(f"A step with {unknown[0]} cannot be checked. Use =, ≤, ≥, <, > or their matrix forms.")
    if not all(working.lines):
        raise InputError("A step has nothing on one of its sides.")
    claims = setting.read(*working.lines)
    return _Chain(claims[0], [claim.statement for claim in claims], working.signs)


def _verdict(left: Term, sign: str, right: Term, frame: Claim, setting: Setting) -> Verdict:
    if sign in _SYMMETRIC:
        return setting.equal(right, frame.showing(left))
    if sign == IMPLIES:
        return setting.check(frame.showing(right).assuming(*logic.conjuncts(left)))
    return setting.check(frame.showing(apply(_OPERATORS[sign], *matched([left, right]))))


def _same(line: Term, wanted: Term, frame: Claim, setting: Setting) -> bool:
    return line == wanted or holds(setting.equal(line, frame.showing(wanted)))


def _aim(work: _Chain, model: _Chain, setting: Setting) -> tuple[Term, str] | None:
    """The line that this working must end on, and the sign that it must show: it may start from either side."""
    start, goal, first, direction = model.lines[0], model.lines[-1], work.lines[0], model.direction
    forwards, backwards = (goal, direction), (start, _REVERSED.get(direction, direction))
    if direction in _SYMMETRIC:  # Every line has the same value, so only its form tells which end it is.
        return {shape(start): forwards, shape(goal): backwards}.get(shape(first))
    if _same(first, start, work.frame, setting):
        return forwards
    return backwards if direction != IMPLIES and _same(first, goal, work.frame, setting) else None


def _distinct(lines: list[Term]) -> set[Hashable]:
    return {shape(line) for line in lines}


def _leaps(work: _Chain, model: _Chain) -> bool:
    """Whether one step goes from one end of the claim to the other, the remaining steps being only padding."""

    def dresses(line: Term, end: Term) -> bool:
        """The line is the end itself, or wraps it up as in log exp A, which no line of the model does."""
        if shape(line) == shape(end):
            return True
        if not end.free:
            return not line.free
        return bool(end.args) and end in walk(line) and not any(end in walk(other) for other in model.lines[1:-1])

    ends = [(model.lines[0], model.lines[-1]), (model.lines[-1], model.lines[0])]
    return any(dresses(a, start) and dresses(b, goal) for a, b in pairwise(work.lines) for start, goal in ends)
