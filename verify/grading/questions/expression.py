"""An expression that must equal the key: exactly, as rounded, up to a constant or a factor, or in order of growth."""

import re
from dataclasses import replace
from functools import partial
from typing import ClassVar, Literal, Self

from pydantic import model_validator

from verify.engine.answers import Pair
from verify.engine.verdict import Verdict
from verify.grading import written
from verify.grading.forms import FORMS
from verify.grading.marks import UNDECIDED, Mark, Outcome, earned, for_review
from verify.grading.questions import looser
from verify.grading.questions.base import Credit, Texts
from verify.grading.questions.chains import sides_of
from verify.grading.questions.conventions import UNSTATED_RANGE, convention, on_domain, taken_positive, usual_ranges
from verify.grading.questions.formula import CONDITIONAL, FormulaQuestion, is_unconditional
from verify.grading.questions.rounding import Rounding, decimals_in, significant_digits
from verify.grading.setting import Setting, evidence, fails, holds, place_of, values_of
from verify.language.errors import InputError
from verify.language.sorts import is_scalar
from verify.language.terms import Symbol
from verify.notation import to_text

_UP_TO = {"constant": "an added constant", "factor": "a constant factor", "order": "its order of growth"}
_ORDER_SIGN = re.compile(r"\s*(?:O|\\mathcal\s*\{?O\}?|\\?Theta|Θ)\s*(?=\(|\\left|\\big)")
_BOUND = re.compile(r"\bbound|\bat (?:most|least)\b", re.IGNORECASE)
_LOWER = re.compile(r"\b(?:lower|below|at least)\b", re.IGNORECASE)
_UPPER = re.compile(r"\b(?:upper|above|at most)\b", re.IGNORECASE)


class Expression(FormulaQuestion):
    PUBLIC: ClassVar[set[str]] = FormulaQuestion.PUBLIC | {"up_to", "variables", "rounding", "form"}

    up_to: Literal["constant", "factor", "order"] | None = None
    variables: Texts = ()
    rounding: Rounding | None = None
    form: Literal["expanded", "factored", "single_fraction", "number"] | None = None
    form_credit: Credit = 0.0

    @model_validator(mode="after")
    def _options_agree(self) -> Self:
        if self.up_to and self.rounding:
            raise ValueError("up_to and rounding cannot be used together")
        if self.variables and not self.up_to:
            raise ValueError("variables has no meaning without up_to")
        return self

    def formula(self, text: str) -> str:
        formula = super().formula(text)
        if self.asks_number and (towards := self._bound_signs()):
            sides, signs = sides_of(formula)
            if len(signs) == 1 and signs[0] in towards and written.is_label(sides[0]):
                formula = sides[1]
        sign = _ORDER_SIGN.match(formula) if self.up_to == "order" else None
        return formula[sign.end() :] if sign else formula

    def _bound_signs(self) -> tuple[str, ...]:
        """The signs that may stand between a label and the answer, if the prompt asks for a bound on one side."""
        lower, upper = _LOWER.search(self.prompt), _UPPER.search(self.prompt)
        if not _BOUND.search(self.prompt) or (lower and upper):
            return ()
        return (r"\ge", ">") if lower else (r"\le", "<")

    def warning(self, text: str, setting: Setting) -> str:
        return super().warning(text, setting) or self._too_short(text)

    def _too_short(self, text: str) -> str:
        if self.rounding and any(map(self.rounding.is_too_short, decimals_in(self.formula(text)))):
            return f"This has too few digits. {self.rounding.instructions()}"
        return ""

    def mark(self, text: str, setting: Setting) -> Mark:
        """A wrong decimal is told the rule that it breaks. It is not told whether more digits would have been right."""
        mark, whole = super().mark(text, setting), written.final_formula(text)
        if self._bound_signs() and self.formula(text) != whole and not is_unconditional(whole, setting):
            return for_review(CONDITIONAL)
        decimals = decimals_in(self.formula(text))
        if not (mark.differs and decimals) or setting.pair("0", self.answer).reference.free:
            return mark
        if rule := self._too_short(text):
            return replace(mark, message=rule)
        if self.rounding and self.rounding.exact:
            return replace(mark, message=f"{mark.message} {self.rounding.instructions()}")
        if not self.rounding and min(map(significant_digits, decimals)) < 3:
            return replace(mark, message=f"{mark.message} A rounded decimal needs three significant digits.")
        return mark

    def instructions(self) -> str:
        in_variables = f" in {', '.join(f'${name}$' for name in self.variables)}" if self.variables else ""
        sentences = [
            f"Give a function{in_variables}, up to {_UP_TO[self.up_to]}." if self.up_to else "",
            self.rounding.instructions() if self.rounding else "",
            f"The answer must be {FORMS[self.form][0]}." if self.form else "",
        ]
        return " ".join(filter(None, sentences)) + super().instructions()

    def prepared(self, setting: Setting) -> Self:
        pair = setting.pair(self.answer, self.answer)
        key = pair.reference
        if self.up_to and not (is_scalar(key.sort) and self._variables(pair, setting)):
            raise InputError("up_to needs a key that is a number-valued function of its variables. Check both.")
        if self.up_to in ("constant", "factor") and len(key.free) > 1 and not self.variables:
            raise InputError("the key has several symbols. List under variables those that the constant is free of.")
        if self.rounding and not self.rounding.exact and key.free:
            raise InputError("rounding needs a key with no symbols in it. Take the option out.")
        return super().prepared(setting)

    def key_faults(self, setting: Setting) -> list[str]:
        if not self.quantity:
            return []
        pair = setting.pair(self.answer, self.quantity)
        mark = self._against(pair, setting)
        return [] if mark.outcome is Outcome.CORRECT else [f"The key is not shown to equal the quantity. {mark.detail}"]

    def judge(self, pair: Pair, setting: Setting) -> Mark:
        mark = self._against(pair, setting)
        differs = mark.outcome is Outcome.WRONG and not (self.rounding or self.up_to)
        if differs and (doubt := convention(pair, self._shown_symbols(setting), setting)):
            return for_review(doubt, mark.detail)
        if mark.outcome is Outcome.CORRECT and self.form and not FORMS[self.form][1](pair.answers[-1], pair.reference):
            return earned(self.form_credit, f"The value is right, but it must be {FORMS[self.form][0]}.")
        return mark

    def matches(self, pair: Pair, setting: Setting) -> Outcome:
        if self.up_to or self.rounding:
            return self._against(pair, setting).outcome
        return super().matches(pair, setting)

    def _against(self, pair: Pair, setting: Setting) -> Mark:
        answer = pair.answers[-1]
        if self.up_to and is_scalar(answer.sort):
            test = partial(looser.TESTS[self.up_to], on_domain(answer, pair.frame, setting))
            variables = self._variables(pair, setting)
            usual = usual_ranges(pair.frame) + taken_positive(answer, pair.frame)
            mark = test(pair.frame, variables, setting)
            if mark.outcome is Outcome.WRONG and usual:
                is_sure = test(pair.frame.assuming(*usual), variables, setting).outcome is Outcome.WRONG
                return mark if is_sure else for_review(UNSTATED_RANGE, mark.detail)
            return mark
        if self.rounding:
            pair = replace(pair, last_place=None)
            if (close := self.rounding.closeness(answer, pair.reference)) is not None:
                return self._from(setting.check(pair.frame.showing(close)), pair, setting)
        return self._from(setting.compare(pair), pair, setting)

    def _from(self, verdict: Verdict, pair: Pair, setting: Setting) -> Mark:
        if holds(verdict):
            return earned(1)
        if not fails(verdict):
            return for_review(UNDECIDED, evidence(verdict))
        message, detail = f"This is not the right value{place_of(verdict)}.", values_of(verdict)
        if foreign := sorted(pair.answers[-1].free - set(pair.frame.symbols), key=repr):
            message = f"{message} Check your use of {to_text(foreign[0])}."
        elif (diagnosis := setting.diagnosis(pair, verdict)) is not None:
            message, detail = f"{message} Likely slip: {diagnosis.kind}.", f"{diagnosis} {detail}"
        return replace(earned(0, message, detail), differs=True)

    def _variables(self, pair: Pair, setting: Setting) -> list[Symbol]:
        names = {symbol.name for claim in setting.read(*self.variables) for symbol in claim.statement.free}
        if not names:
            return sorted(pair.reference.free, key=repr)
        return sorted((x for x in pair.reference.free | pair.answers[-1].free if x.name in names), key=repr)
