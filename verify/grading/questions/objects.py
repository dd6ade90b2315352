"""Any object with a stated property: a counterexample, an optimiser, a Hamiltonian. Any valid one earns full marks."""

import re
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field

from verify.grading import written
from verify.grading.forms import CALCULUS, unevaluated_in
from verify.grading.marks import Mark, earned, for_review
from verify.grading.questions.base import KeyTest, Mistake, Question, Reading, Texts
from verify.grading.questions.conventions import is_rounded
from verify.grading.setting import REREAD, Setting, evidence, fails, failure, holds, rereads
from verify.language.claims import Claim
from verify.language.errors import InputError, SortError
from verify.language.sorts import PROPOSITION, REAL, SET, Matrix, is_scalar
from verify.language.terms import Number, Term, walk
from verify.notation import to_latex, to_text
from verify.notation.tokens import tokenize
from verify.operators.logic import TRUE, conjuncts

_MARKS = re.compile(r"\\[,;]|\\begin|\\end|[][(){},;\n]|\\q?quad|\\text\{\s*and\s*\}|\band\b")
_BRACKETED = re.compile(r"(?:\\left)?(?:\[|\\?\{)(.*?)(?:\\right)?(?:\]|\\?\})", re.DOTALL)
_DECIMAL_COMMA = re.compile(r"(?<![\d./])0,(?:[2-9]|\d{2,})(?![\d./])|(?<![\d./,])0,\d[,;]\s")

Layout = Literal["formula", "list", "vector", "matrix", "set"]
_EXAMPLES: dict[Layout, str] = {
    "formula": r"\ldots",
    "list": r"(\ldots, \ldots)",
    "vector": r"[\ldots, \ldots]",
    "matrix": r"[[\ldots, \ldots], [\ldots, \ldots]]",
    "set": r"\{\ldots\}",
}
_HINTS: dict[Layout, str] = {
    "list": " A list has commas between its entries, as many as you need.",
    "matrix": " A matrix is given row by row, or as a pmatrix.",
    "set": " A set may also be an interval.",
}
_WRONG_KIND = "The answer is not of the kind that the question asks for."


class Object(Question):
    PUBLIC: ClassVar[set[str]] = Question.PUBLIC | {"find", "written_as"}

    find: Annotated[Texts, Field(min_length=1)]
    property: Texts = ()  # absent from the students' copy, since it may give the answer away
    symbols: Texts = ()
    mistake: tuple[Mistake, ...] = ()
    written_as: tuple[Layout, ...] = ()  # for each name; filled in from the key

    def instructions(self) -> str:
        layouts = list(map(self._layout_of, self.find))
        blanks = (f"${name} = {_EXAMPLES[layout]}$" for name, layout in zip(self.find, layouts, strict=True))
        return f"Write {', '.join(blanks)}." + "".join(hint for layout, hint in _HINTS.items() if layout in layouts)

    def _layout_of(self, name: str) -> Layout:
        return dict(zip(self.find, self.written_as, strict=False)).get(name, "formula")

    def warning(self, text: str, setting: Setting) -> str:
        for name, value in zip(self.find, self._values(text, setting), strict=True):
            wanted, sort = self._layout_of(name), value.statement.sort
            if sort == PROPOSITION or (is_scalar(sort) and wanted != "formula") or (sort == SET and wanted != "set"):
                return f"{_WRONG_KIND} {self.instructions()}"
        return ""

    def prepared(self, setting: Setting) -> Self:
        if not self.property:
            raise InputError("property is missing. Add the statements that the object must satisfy.")
        # A given would be assumed of the student's object, when it should be checked.
        for name in (name for name in self.find if "(" not in name):
            claim = setting.read(name)[0]
            if claim.statement.sort != REAL or any(claim.statement in h.free for h in claim.hypotheses):
                raise InputError(f"{name} is to be found, but is also in the givens. State that under property.")
        keys = self._values(self.answer, setting)
        has_sets = any(part.sort == SET for claim in self._claims(keys, setting) for part in walk(claim.statement))
        layouts = tuple(_layout(key.statement, has_sets) for key in keys)
        ready = self.model_copy(update={"written_as": layouts})
        for mistake in self.mistake:
            self._claims(ready._values(mistake.answer, setting), setting)
        setting.read(*self.symbols)
        return ready

    def examples(self) -> list[KeyTest]:
        return [*super().examples(), *(mistake.example() for mistake in self.mistake)]

    def readings(self, setting: Setting) -> list[Reading]:
        keys = self._values(self.answer, setting)
        answer = ", ".join(f"{name} = {to_text(key.statement)}" for name, key in zip(self.find, keys, strict=True))
        properties = (Reading("property", to_text(claim.statement), claim) for claim in self._claims(keys, setting))
        return [Reading("answer", answer, keys[0]), *properties]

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
            return for_review(_WRONG_KIND, error.cause)
        review, keys = None, self._values(self.answer, setting)
        for claim, model in zip(claims, self._claims(keys, setting), strict=True):
            if rereads(model, claim):
                return for_review(REREAD)
            gap = setting.undefined(claim.statement, model.showing(model.statement if model.statement.free else TRUE))
            verdict = setting.check(claim) if gap is None else gap
            if fails(verdict) and (gap is None or not claim.statement.free):
                # A strict inequality can be met by a decimal exactly, so it gives no cause to round.
                is_strict = gap is None and all(part.op in ("lt", "gt", "ne") for part in conjuncts(claim.statement))
                is_near_key = any(is_rounded(value.statement, key) for value, key in zip(values, keys, strict=True))
                if not is_near_key and (is_strict or not any(map(_has_long_decimal, values))):
                    return failure("This does not have the property asked for", verdict)
                review = for_review("This fails as it stands, but a decimal in it may be rounded.", evidence(verdict))
            elif not holds(verdict):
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
            value = formula.partition("=")[2] if _is_labelled(formula) else formula
            return setting.read(self._as_asked(self.find[0], value))
        formulas = written.boxed(text) or written.split(written.without_sign_off(text)).formulas
        parts = [part for formula in formulas for part in self._assignments(formula)]
        if len(parts) == 1:
            parts = _parts(re.sub(r"(?s)^(?:.*=)?\s*(?:\\left)?\((.*?)(?:\\right)?\)\.?$", r"\1", parts[0]))
        by_name = {_name(part.partition("=")[0]): part.partition("=")[2] for part in parts if _is_labelled(part)}
        wanted = [_name(name) for name in self.find]
        if len(parts) != len(wanted) or (by_name and set(by_name) != set(wanted)):
            raise InputError(f"Give one value for each of {', '.join(self.find)}, as in {self.find[0]} = 1.")
        return setting.read(*map(self._as_asked, self.find, [by_name[name] for name in wanted] if by_name else parts))

    def _assignments(self, formula: str) -> list[str]:
        """In `P = 1/2, 1/2, Q = 0.1, 0.9`, a part with no label goes on with the list before it."""
        lists = {_name(name) for name in self.find if self._layout_of(name) in ("list", "vector")}
        parts: list[str] = []
        for part in _parts(formula):
            if parts and not _is_labelled(part) and _is_labelled(parts[-1]) and _name(parts[-1].split("=")[0]) in lists:
                _refuse_decimal_comma(formula)
                parts[-1] += f", {part}"
            else:
                parts.append(part)
        return parts

    def _as_asked(self, name: str, value: str) -> str:
        """Where a list is asked for, entries in any brackets or none are one. As a set they would lose repeats."""
        layout, value = self._layout_of(name), value.strip().removesuffix(".")
        if layout not in ("list", "vector"):
            return value
        entries = _parts(value)
        if len(entries) == 1 and (inside := _BRACKETED.fullmatch(value)):
            entries = _parts(inside[1])
        if len(entries) < 2 or any(entry.startswith("[") for entry in entries):
            return value
        _refuse_decimal_comma(value)
        if layout == "list":
            return f"({', '.join(entries)})"
        return r"\begin{pmatrix} " + r" \\ ".join(entries) + r" \end{pmatrix}"


def _has_long_decimal(value: Claim) -> bool:
    """Any valid object may be rounded, not only the key, so a long decimal is in doubt wherever it stands."""
    decimals = (part.value for part in walk(value.statement) if isinstance(part, Number))
    return any((100 * decimal) % 1 and decimal.denominator % 5 == 0 and decimal.numerator > 20 for decimal in decimals)


def _refuse_decimal_comma(text: str) -> None:
    if _DECIMAL_COMMA.search(text):
        raise InputError("A comma may be a decimal comma. Write decimal points, and a space after each comma.")


def _layout(key: Term, has_sets: bool) -> Layout:
    """Where the property speaks of sets, a pair may be an open interval."""
    if key.sort == SET or (key.op == "tuple" and len(key.args) == 2 and has_sets):
        return "set"
    if isinstance(key.sort, Matrix):
        return "vector" if key.sort.columns == 1 else "matrix"
    return "list" if key.op == "tuple" else "formula"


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
