"""What expressions and bounds share: one formula, rules on what it may use, known mistakes and carried errors."""

import re
from abc import abstractmethod
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import ClassVar, Self

from pydantic import Field, field_validator

from verify.engine.answers import Pair, lists_relations
from verify.grading import written
from verify.grading.forms import UNEVALUATED, operators_in, operators_named
from verify.grading.marks import UNDECIDED, Mark, Outcome, earned, for_review
from verify.grading.questions.base import Credit, KeyTest, Mistake, Question, Reading, Texts
from verify.grading.questions.chains import remarks_on
from verify.grading.questions.conventions import IN_NATS
from verify.grading.questions.remarks import are_idle
from verify.grading.questions.rereading import rereadings
from verify.grading.questions.restating import Restating, asked_for, formulas_in
from verify.grading.setting import REREAD, Setting, fails, holds, rereads, spelled_out
from verify.language.errors import InputError
from verify.language.sorts import PROPOSITION, SET, TUPLE, Matrix, is_scalar
from verify.language.terms import Symbol, Term
from verify.notation import to_latex, to_text
from verify.notation.spellings import GREEK

RESTATED = "This restates the question, or leaves its calculation undone. Work it out."
CONDITIONAL = "What is written beside the answer may set a condition."

_OTHER_UNIT = "This may not be in the unit that the question uses. Bits and nats are not converted."
_DECIMAL_COMMA = re.compile(r"\d(?:,|\{,\})\d")
_UNBRACKETED_EXPONENT = re.compile(r"(?<![A-Za-z])e\^-?(?:\d+|[A-Za-z])[A-Za-z]")
_INFORMATION_UNIT = re.compile(r"(?<![A-Za-z_\\])(bit|nat)s?\b")
_WORD = re.compile(r"(?<![\\A-Za-z])[A-Za-z]{3,}|^[A-Za-z]{2}$|^n/a$", re.IGNORECASE)


class FormulaQuestion(Question):
    PUBLIC: ClassVar[set[str]] = Question.PUBLIC | {"forbid", "symbols", "asks_number"}

    quantity: str = ""
    also: Texts = ()
    forbid: Texts = ()
    allow: Texts = ()
    symbols: Texts | None = None
    mistake: tuple[Mistake, ...] = ()
    carry: dict[str, str] = Field(default_factory=dict)
    carry_credit: Credit = 1.0
    asks_number: bool = False  # filled in from the key: it is no list, set, matrix or statement

    @field_validator("forbid", "allow")
    @classmethod
    def _name_operators(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if unknown := [name for name in names if not operators_named(name)]:
            raise ValueError(f"{unknown[0]} is no operator. Name a function such as log, or {', '.join(UNEVALUATED)}")
        return names

    @abstractmethod
    def judge(self, pair: Pair, setting: Setting) -> Mark:
        """The mark for the one value of a pair, against its reference."""

    def matches(self, pair: Pair, setting: Setting) -> Outcome:
        """Whether an answer is the same as a known mistake, which is the pair's reference."""
        verdict = setting.compare(pair)
        return Outcome.CORRECT if holds(verdict) else Outcome.WRONG if fails(verdict) else Outcome.REVIEW

    def formula(self, text: str) -> str:
        return written.final_formula(text)

    def instructions(self) -> str:
        symbols = f" Use no symbols but {', '.join(f'${s}$' for s in self.symbols)}." if self.symbols else ""
        return symbols + (f" Do not use: {', '.join(self.forbid)}." if self.forbid else "")

    def read(self, text: str, setting: Setting) -> str:
        formula = self.formula(text)
        try:
            return to_latex(setting.read(formula)[0].statement)
        except InputError:  # A label, as in A'(θ) = …, need not be readable.
            return to_latex(setting.pair(formula, "0").answers[-1])

    def warning(self, text: str, setting: Setting) -> str:
        formula = self.formula(text)
        answer = setting.pair(formula, "0").answers[-1]
        if answer.sort == SET and re.fullmatch(r"-?\d+,\d+", formula):
            return "This is read as a list. Write a decimal point for one number, or a space after the comma for two."
        named, wanted = set(_INFORMATION_UNIT.findall(formula)), self._stated_unit(setting)
        if named and wanted and named != wanted:
            return _OTHER_UNIT
        # Without the key, the question's own formulas tell which symbols are expected.
        known = {symbol.name for symbol in self._shown_symbols(setting)}
        foreign = {symbol.name for symbol in answer.free} - known if self.prompt else set()
        return _misreading(formula, answer, self.asks_number, foreign) or self._broken_rule(answer, setting)

    def _shown_symbols(self, setting: Setting) -> set[Symbol]:
        posed = [*formulas_in(self.prompt, setting), *setting.read("0")[0].hypotheses]
        return {symbol for term in posed for symbol in term.free}

    def mark(self, text: str, setting: Setting) -> Mark:
        formula = self._knowing_its_key(setting).formula(text)
        pair = setting.pair(formula, self.answer)
        answer = pair.answers[-1]
        restating = Restating(asked_for(self.quantity, self.prompt, setting), pair.reference, self.allow)
        if restating.is_sure(answer):
            mark = earned(0, RESTATED)
        elif rule := self._broken_rule(answer, setting):
            mark = earned(0, rule)
        else:
            mark = self._best(formula, restating, setting)
            if mark.credit and (family := restating.doubt(answer)):
                mark = for_review(
                    f"This may leave the calculation undone, since it still holds this operator: {family}."
                )
            if mark.outcome is not Outcome.CORRECT:
                mark = self._known_mistake(formula, mark, setting) or _misread(text, formula, pair) or mark
            if mark.outcome in (Outcome.WRONG, Outcome.PARTIAL):
                mark = self._reread(formula, mark, restating, setting) or mark
        if not self._unit_fits(formula, mark, pair.reference, setting):
            mark = for_review(_OTHER_UNIT)
        return replace(mark, reading=to_latex(spelled_out(answer)))

    def _reread(self, formula: str, mark: Mark, restating: Restating, setting: Setting) -> Mark | None:
        for other in rereadings(formula):
            with suppress(InputError):
                if self._best(other, restating, setting).credit > mark.credit:
                    return for_review("This falls short as it was read, but may be meant otherwise.", f"As {other}")
        return None

    def _unit_fits(self, formula: str, mark: Mark, key: Term, setting: Setting) -> bool:
        """The reader drops "bits" and "nats" and converts nothing, so an answer in the other unit needs a person."""
        if not (named := set(_INFORMATION_UNIT.findall(formula))):
            return True
        wanted = self._stated_unit(setting)
        if not wanted and "log_base" not in operators_in(key) and operators_in(key) & IN_NATS:
            wanted = {"nat"}
        return named == wanted if wanted else mark.outcome is Outcome.CORRECT

    def _stated_unit(self, setting: Setting) -> set[str]:
        stated = set(_INFORMATION_UNIT.findall(self.answer) or re.findall(r"\bin (bit|nat)s\b", self.prompt))
        return stated or ({"bit"} if setting.log_base == "2" else set())

    def _best(self, formula: str, restating: Restating, setting: Setting) -> Mark:
        """The best mark against any accepted key."""
        marks = []
        for key in (self.answer, *self.also):
            pair = setting.pair(formula, key)
            if rereads(setting.pair("0", key).frame, pair.frame):
                marks.append(for_review(REREAD))
            else:
                marks.append(self._value(pair, restating, setting))
            if marks[-1].outcome is Outcome.CORRECT:
                break
        return max(marks, key=lambda mark: (mark.credit == 1, mark.outcome is Outcome.REVIEW, mark.credit))

    def _value(self, pair: Pair, restating: Restating, setting: Setting) -> Mark:
        """Working such as `∫… = 1/3 = 0.333` may open with the question itself, and close with a rounded decimal."""
        values = [value for value in pair.answers[:-1] if not (restating.is_sure(value) or restating.doubt(value))]
        working = [self.judge(replace(pair, answers=(value,), last_place=None), setting) for value in values]
        final = self.judge(replace(pair, answers=pair.answers[-1:]), setting)
        if any(mark.credit != final.credit or mark.outcome is not final.outcome for mark in working):
            return for_review("The values that this sets equal do not earn the same mark.")
        return final

    def _known_mistake(self, formula: str, mark: Mark, setting: Setting) -> Mark | None:
        doubt = None
        for mistake in self.mistake:
            pair = setting.pair(formula, mistake.answer)
            outcomes = {self.matches(replace(pair, answers=(value,)), setting) for value in pair.answers}
            if Outcome.CORRECT in outcomes and not rereads(setting.pair("0", mistake.answer).frame, pair.frame):
                return mistake.mark()
            if Outcome.REVIEW in outcomes and mistake.credit > mark.credit:
                doubt = for_review(UNDECIDED, f"It may be the known mistake {mistake.answer}.")
        return doubt

    def carrying(self, values: dict[str, str], setting: Setting) -> Self:
        """The question with the given answers to earlier questions written into its key."""
        if not self.carry:
            return self
        defined = setting.defining(*(f"{name} := {values[source]}" for name, source in self.carry.items()))

        def filled(text: str) -> str:
            return to_latex(spelled_out(defined.read(text)[0].statement)) if text else text

        update = {
            "answer": filled(self.answer),
            "quantity": filled(self.quantity),
            "also": tuple(map(filled, self.also)),
            "mistake": tuple(m.model_copy(update={"answer": filled(m.answer)}) for m in self.mistake),
        }
        return self.model_copy(update={name: value for name, value in update.items() if value})

    def prepared(self, setting: Setting) -> Self:
        setting.pair(self.answer, self.answer)
        for text in filter(None, (self.quantity, *self.also, *(self.symbols or ()), *(m.answer for m in self.mistake))):
            setting.pair(text, self.answer)
        return self._knowing_its_key(setting)

    def _knowing_its_key(self, setting: Setting) -> Self:
        return self.model_copy(update={"asks_number": _is_number(self.answer, setting)})

    def readings(self, setting: Setting) -> list[Reading]:
        texts = [("answer", self.answer), ("quantity", self.quantity), *(("also", text) for text in self.also)]
        texts += [("mistake", mistake.answer) for mistake in self.mistake]
        pairs = ((role, setting.pair("0", text)) for role, text in texts if text)
        return [Reading(role, to_text(pair.reference), pair.frame) for role, pair in pairs]

    def examples(self) -> list[KeyTest]:
        also = [KeyTest(answer=text, outcome=Outcome.CORRECT) for text in self.also]
        return [*super().examples(), *also, *(mistake.example() for mistake in self.mistake)]

    def _broken_rule(self, answer: Term, setting: Setting) -> str:
        if used := [name for name in self.forbid if operators_named(name) & operators_in(answer)]:
            return f"The answer may not use {used[0]}."
        if self.symbols is not None:
            allowed = {symbol.name for claim in setting.read(*self.symbols) for symbol in claim.statement.free}
            if others := sorted((symbol for symbol in answer.free if symbol.name not in allowed), key=repr):
                return f"The answer may not use {to_text(others[0])}."
        return ""


def is_unconditional(inequality: str, setting: Setting) -> bool:
    """Whether all that stands beside it is harmless, as "for all t > 0" is where that is given."""
    words, formulas = remarks_on(inequality)
    return are_idle(re.sub(r"\b(?:for|every|any)\b", "", words)) and setting.all_hold(formulas)


@lru_cache(maxsize=256)
def _is_number(key: str, setting: Setting) -> bool:
    return is_scalar(setting.pair("0", key).reference.sort)


def _misread(text: str, formula: str, pair: Pair) -> Mark | None:
    """Review for an answer that is not right as we read it, if the student may well have meant something else."""
    answer, key = pair.answers[-1], pair.reference
    foreign = {symbol.name for symbol in answer.free} - {symbol.name for symbol in pair.frame.symbols}
    if doubt := _misreading(formula, answer, is_scalar(key.sort) or isinstance(key.sort, Matrix), foreign):
        return for_review(doubt)
    if answer.op == "finite_set" and key.op in ("tuple", "matrix") and "," in formula:
        return for_review("This was read as a set, which has no order. Put a list in round brackets.")
    if foreign and len(written.split(text).formulas) > 1:
        return for_review("The answer uses a symbol that the text round it may define.")
    return None


def _misreading(formula: str, answer: Term, asks_value: bool, foreign: set[str]) -> str:
    """The doubts about a reading that need no key, so that the preview can raise them too."""
    if asks_value and _DECIMAL_COMMA.search(formula) and answer.sort in (SET, TUPLE):
        return "A comma between digits was read as a list. Write a decimal point."
    if asks_value and (answer.sort == PROPOSITION or lists_relations(answer)):
        return "This was read as a statement, but a value is asked for."
    if _UNBRACKETED_EXPONENT.search(formula):
        return "Only the first symbol after ^ was read as the exponent. Put the exponent in brackets."
    # `one`, `see pdf` and `n/a` can be read as formulas in letters that the question never mentions.
    words = (word for word in _WORD.findall(formula.strip()) if not (operators_named(word) or f"\\{word}" in GREEK))
    if any(foreign & set(word) for word in words):
        return "The answer seems to be in words, not a formula."
    return ""
