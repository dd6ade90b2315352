"""Any object with a stated property: a counterexample, an optimiser, a Hamiltonian. Any valid one earns full marks."""

import re
from typing import Annotated, ClassVar, Self

from pydantic import Field

from verify.grading import written
from verify.grading.forms import CALCULUS, unevaluated_in
from verify.grading.marks import Mark, earned, for_review
from verify.grading.questions.base import KeyTest, Mistake, Question, Texts
from verify.grading.setting import Setting, evidence, fails, holds, place_of
from verify.language.claims import Claim
from verify.language.errors import InputError, SortError
from verify.language.sorts import REAL
from verify.notation import to_latex, to_text
from verify.notation.tokens import tokenize
from verify.operators.logic import TRUE

_MARKS = re.compile(r"\\[,;]|\\begin|\\end|[][(){},;\n]|\\q?quad|\\text\{\s*and\s*\}|\band\b")


class Object(Question):
    PUBLIC: ClassVar[set[str]] = Question.PUBLIC | {"find"}

    find: Annotated[Texts, Field(min_length=1)]
    property: Texts = ()  # absent from the students' copy, since it may give the answer away
    symbols: Texts = ()
    mistake: tuple[Mistake, ...] = ()

    def instructions(self) -> str:
        return "Write " + ", ".join(rf"${name} = \ldots$" for name in self.find) + "."

    def prepared(self, setting: Setting) -> Self:
        if not self.property:
            raise InputError("property is missing. Add the statements that the object must satisfy.")
        # A given would be assumed of the student's object, when it should be checked.
        for name in (name for name in self.find if "(" not in name):
            claim = setting.read(name)[0]
            if claim.statement.sort != REAL or any(claim.statement in h.free for h in claim.hypotheses):
                raise InputError(f"{name} is to be found, but is also in the givens. State that under property.")
        for text in (self.answer, *(mistake.answer for mistake in self.mistake)):
            self._claims(self._values(text, setting), setting)
        setting.read(*self.symbols)
        return self

    def examples(self) -> list[KeyTest]:
        return [*super().examples(), *(mistake.example() for mistake in self.mistake)]

    def read(self, text: str, setting: Setting) -> str:
        values = self._values(text, setting)
        return r",\; ".join(f"{name} = {to_latex(v.statement)}" for name, v in zip(self.find, values, strict=True))

    def mark(self, text: str, setting: Setting) -> Mark:
        values = self._values(text, setting)
        mark = self._objection(values, setting) or self._properties(values, setting)
        for mistake in self.mistake if not mark.credit else ():
            pairs = zip(values, self._values(mistake.answer, setting), strict=True)
            if all(holds(setting.equal(value.statement, known)) for value, known in pairs):
                return mistake.mark()
        return mark

    def _objection(self, values: list[Claim], setting: Setting) -> Mark | None:
        """The property ranges over its other symbols. An answer that used them could meet it for nothing."""
        keys = self._values(self.answer, setting)
        arguments = [argument for name in self.find for argument in _parts(name.partition("(")[2].removesuffix(")"))]
        allowed = {s.name for c in (*keys, *setting.read(*self.symbols, *arguments)) for s in c.statement.free}
        for value, key in zip(values, keys, strict=True):
            if others := sorted((s for s in value.statement.free if s.name not in allowed), key=repr):
                return for_review(f"The answer depends on {to_text(others[0])}, which was not expected.")
            if unevaluated_in(value.statement) & set(CALCULUS) - unevaluated_in(key.statement):
                return earned(0, "This leaves the calculation undone. Work it out.")
        return None

    def _properties(self, values: list[Claim], setting: Setting) -> Mark:
        try:
            claims = self._claims(values, setting)
        except SortError as error:
            return for_review("The answer is not of the kind that the question asks for.", error.cause)
        review = None
        for claim, model in zip(claims, self._claims(self._values(self.answer, setting), setting), strict=True):
            gap = setting.undefined(claim.statement, model.showing(model.statement if model.statement.free else TRUE))
            verdict = setting.check(claim) if gap is None else gap
            if fails(verdict) and (gap is None or not claim.statement.free):
                return earned(0, f"This does not have the property asked for{place_of(verdict)}.", evidence(verdict))
            if not holds(verdict):
                review = for_review("It could not be decided whether this has the property.", evidence(verdict))
        return review or earned(1)

    def _claims(self, values: list[Claim], setting: Setting) -> list[Claim]:
        # Each value is printed from its term, so nothing else in a student's text can become a given.
        named = zip(self.find, values, strict=True)
        definitions = (f"{name} := {to_latex(value.statement)}" for name, value in named)
        return setting.defining(*definitions).statements(*self.property)

    def _values(self, text: str, setting: Setting) -> list[Claim]:
        """The value for each name in `find`: written as `p = …, q = …` in any order, or as a list in that order."""
        if len(self.find) == 1:
            formula = written.final_formula(text)
            return [setting.read(formula.partition("=")[2] if _is_labelled(formula) else formula)[0]]
        formulas = written.boxed(text) or written.split(text).formulas
        parts = [part for formula in formulas for part in _parts(formula)]
        if len(parts) == 1:
            parts = _parts(re.sub(r"(?s)^(?:.*=)?\s*(?:\\left)?\((.*?)(?:\\right)?\)\.?$", r"\1", parts[0]))
        by_name = {_name(part.partition("=")[0]): part.partition("=")[2] for part in parts if _is_labelled(part)}
        wanted = [_name(name) for name in self.find]
        if len(parts) != len(wanted) or (by_name and set(by_name) != set(wanted)):
            raise InputError(f"Give one value for each of {', '.join(self.find)}, as in {self.find[0]} = 1.")
        return setting.read(*([by_name[name] for name in wanted] if by_name else parts))


def _is_labelled(text: str) -> bool:
    return bool(re.match(r"(?:[^=<>{}]|\{[^=<>{}]*\})+=", text))


def _name(label: str) -> str:
    """One spelling for a name, without its arguments."""
    return "".join(token.text for token in tokenize(label.partition("(")[0].rstrip(": ")) if token.text not in "{}")


def _parts(text: str) -> list[str]:
    """Cut at the commas, line ends and "and"s that stand outside all brackets."""
    parts, start, depth = [], 0, 0
    for mark in _MARKS.finditer(text):
        depth += (mark[0] in ("(", "[", "{", r"\begin")) - (mark[0] in (")", "]", "}", r"\end"))
        if depth == 0 and mark[0] not in (")", "]", "}", r"\end", r"\,", r"\;"):
            parts.append(text[start : mark.start()])
            start = mark.end()
    return [part for piece in (*parts, text[start:]) if (part := re.sub(r"^(?:\s|\\[ ,;])+|\s+$", "", piece))]
