"""What expressions and bounds share: one formula, limits on what it may use, known mistakes, and error carried forward."""

import re
from abc import abstractmethod
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import ClassVar, Self

from pydantic import field_validator

from verify.engine.answers import Pair
from verify.grading import written
from verify.grading.marks import Mark, Outcome, earned, for_review
from verify.grading.questions.base import Credit, KeyTest, Mistake, Question, Texts
from verify.grading.questions.forms import CALCULUS, UNEVALUATED, operators_in, operators_named, shape, unevaluated_in
from verify.grading.setting import Setting, holds, spelled_out
from verify.language.errors import InputError
from verify.language.terms import Term
from verify.notation import to_latex, to_text


class FormulaQuestion(Question):
    PUBLIC: ClassVar[set[str]] = Question.PUBLIC | {"forbid", "symbols"}

    quantity: str = ""
    forbid: Texts = ()
    allow: Texts = ()
    symbols: Texts | None = None
    mistake: tuple[Mistake, ...] = ()
    carry: dict[str, str] = {}
    carry_credit: Credit = 1.0

    @field_validator("forbid", "allow")
    @classmethod
    def _name_operators(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if unknown := [name for name in names if not operators_named(name)]:
            raise ValueError(f"{unknown[0]} is no operator. Name a function such as log, or {', '.join(UNEVALUATED)}")
        return names

    @abstractmethod
    def judge(self, pair: Pair, setting: Setting) -> Mark:
        """The mark for the value of an answer, however it is written."""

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

    def mark(self, text: str, setting: Setting) -> Mark:
        formula = self.formula(text)
        pair = setting.pair(formula, self.answer)
        mark = self._objection(pair, setting) or self.judge(self._without_restatements(pair, setting), setting)
        if mark.outcome is not Outcome.CORRECT:
            known = (m for m in self.mistake if holds(setting.compare(setting.pair(formula, m.answer))))
            mark = next((mistake.mark() for mistake in known), mark)
        return replace(mark, reading=to_latex(spelled_out(pair.answers[-1])))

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
            "also": tuple(map(filled, getattr(self, "also", ()))),
            "mistake": tuple(m.model_copy(update={"answer": filled(m.answer)}) for m in self.mistake),
        }
        return self.model_copy(update={name: value for name, value in update.items() if value})

    def prepared(self, setting: Setting) -> Self:
        setting.pair(self.answer, self.answer)
        for text in filter(None, (self.quantity, *(self.symbols or ()), *(mistake.answer for mistake in self.mistake))):
            setting.pair(text, self.answer)
        return self

    def examples(self) -> list[KeyTest]:
        return [*super().examples(), *(mistake.example() for mistake in self.mistake)]

    def _objection(self, pair: Pair, setting: Setting) -> Mark | None:
        """The mark for an answer that uses what it may not."""
        answer = pair.answers[-1]
        if self._restates(answer, pair.reference, setting):
            return earned(0, "This restates the question, or leaves its calculation undone. Work it out.")
        if used := [name for name in self.forbid if operators_named(name) & operators_in(answer)]:
            return earned(0, f"The answer may not use {used[0]}.")
        if self.symbols is not None:
            allowed = {symbol.name for claim in setting.read(*self.symbols) for symbol in claim.statement.free}
            if others := sorted((symbol for symbol in answer.free if symbol.name not in allowed), key=repr):
                return earned(0, f"The answer may not use {to_text(others[0])}.")
        if _is_words(answer, pair):
            return for_review("The answer seems to be in words, not a formula.")
        return None

    def _without_restatements(self, pair: Pair, setting: Setting) -> Pair:
        """Working such as `2 + 2 = 4` may open with the question itself."""
        kept = tuple(answer for answer in pair.answers if not self._restates(answer, pair.reference, setting))
        return replace(pair, answers=kept)

    def _restates(self, answer: Term, key: Term, setting: Setting) -> bool:
        """An answer restates the question if it is a formula of the question, or leaves undone what the key does.

        Where the key itself is made of sums, expectations or entropies, the answer may use others of them, but for
        those in the quantity that was asked for.
        """
        asked = _asked(self.quantity, self.prompt, setting)
        if any(shape(answer) == shape(term) != shape(key) for term in asked if term.args):
            return True
        in_key = unevaluated_in(key)
        ruled_out = set(CALCULUS).union(*map(unevaluated_in, asked)) if in_key - set(CALCULUS) else set(UNEVALUATED)
        allowed = set().union(*map(operators_named, self.allow))
        present = operators_in(answer) - allowed
        return any(UNEVALUATED[name] & present for name in ruled_out - in_key)


@lru_cache(maxsize=256)
def _asked(quantity: str, prompt: str, setting: Setting) -> list[Term]:
    """The quantity to be found; if the instructor did not give it, each readable formula of the prompt."""
    terms = []
    for text in [quantity] if quantity else re.findall(r"\$+([^$]+)\$", prompt):
        with suppress(InputError):
            terms.append(setting.read(text)[0].statement)
    return terms


def _is_words(answer: Term, pair: Pair) -> bool:
    """`idk` and `see pdf` can be read as products of letters that the question never mentions."""
    foreign = answer.free - set(pair.frame.symbols)
    return len(foreign) >= 3 and operators_in(answer) <= {"mul", "symbol", "exp", "number"}
