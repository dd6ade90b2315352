"""A question's own rule for how close a numerical answer must be."""

import math
import re
from decimal import Decimal
from fractions import Fraction
from typing import Annotated, Self

from pydantic import Field, model_validator

from verify.grading.questions.base import Table
from verify.language.sorts import is_scalar
from verify.language.terms import Number, Term
from verify.operators.arithmetic import abs_, between, rational
from verify.operators.collections import tuple_
from verify.operators.logic import all_of, any_of, le


class Rounding(Table):
    exact: bool = False
    digits: Annotated[int, Field(ge=1, le=50)] | None = None
    decimals: Annotated[int, Field(ge=0, le=50)] | None = None
    relative: Annotated[Decimal, Field(gt=0, lt=1)] | None = None
    absolute: Annotated[Decimal, Field(gt=0)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _by_name(cls, value: object) -> object:
        return {"exact": True} if value == "exact" else value

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        if len(self.model_dump(exclude_defaults=True)) != 1:
            raise ValueError("give one of exact, digits, decimals, relative and absolute")
        return self

    def instructions(self) -> str:
        if self.exact:
            return "Give the exact value."
        if self.relative or self.absolute:
            return f"Give a number within {f'{float(self.relative) * 100:g}%' if self.relative else self.absolute}."
        return f"Give {f'{self.digits} significant digits' if self.digits else f'{self.decimals} decimal places'}."

    def is_too_short(self, decimal: Decimal) -> bool:
        return -int(decimal.as_tuple().exponent) < (self.decimals or -math.inf) or (
            significant_digits(decimal) < (self.digits or 0)
        )

    def closeness(self, answer: Term, key: Term) -> Term | None:
        """The statement that the answer is close enough, entry by entry. None where the rule does not apply."""
        if self.exact or key.free or answer.free:
            return None
        if answer.op == key.op == "interval":  # The last two arguments say which ends are closed.
            ends = self.closeness(tuple_(*answer.args[:2]), tuple_(*key.args[:2]))
            return ends if answer.args[2:] == key.args[2:] else None
        if answer.op == key.op in ("tuple", "matrix") and answer.sort == key.sort and len(answer.args) == len(key.args):
            parts = [
                part for pair in zip(answer.args, key.args, strict=True) if (part := self.closeness(*pair)) is not None
            ]
            return all_of(*parts) if len(parts) == len(key.args) else None
        if answer.op == key.op == "finite_set":
            table = [[self.closeness(a, k) for k in key.args] for a in answer.args]
            if any(part is None for row in table for part in row):
                return None
            return all_of(*(any_of(*line) for line in (*table, *zip(*table, strict=True))))
        value = rational(answer)
        if answer == key:
            return le(0, 0)
        if not (is_scalar(key.sort) and is_scalar(answer.sort)):
            return None
        if self.relative:
            return le(abs_(answer - key), Fraction(self.relative) * abs_(key))
        if self.digits is None:
            return le(abs_(answer - key), Fraction(self.absolute or Fraction(1, 2 * 10 ** (self.decimals or 0))))
        return _rounds_to(value, key, self.digits) if value else None


def decimals_in(formula: str) -> list[Decimal]:
    """The decimals, as written, of an answer that is one or a list of them, with perhaps a label and a unit."""
    value = re.sub(r"\\text\{[^{}]*\}|\b(?:bit|nat)s?\b|\\(?:left|right)", "", re.split(r"=|≈|\\approx", formula)[-1])
    decimal = r"-?\d*\.\d+(?:[eE][-+]?\d{1,4})?"
    if re.search(r"[^][(){}\s\d,;.~\\]", re.sub(decimal, "", value)):
        return []
    return [Decimal(found) for found in re.findall(decimal, value)]


def significant_digits(decimal: Decimal) -> int:
    return len(decimal.as_tuple().digits)


def _rounds_to(value: Fraction, key: Term, digits: int) -> Term:
    size = abs(value)
    power = Fraction(10) ** math.floor(math.log10(size.numerator) - math.log10(size.denominator) + 1e-12)
    above = power / 10 ** (digits - 1) / 2
    # Just under a power of ten the last place is ten times finer: 0.996 does not round to 1.00.
    below = above / 10 if size == power else above
    return all_of(*between(Number(size - below), key if value > 0 else -key, Number(size + above)))
