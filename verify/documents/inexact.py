"""What ≈, ∝ and a rounded decimal claim, as exact statements."""

import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from verify.documents.questions import Question
from verify.engine.expansions import expansions
from verify.language.errors import InputError
from verify.language.sorts import REAL, Matrix, is_scalar
from verify.language.terms import Number, Term
from verify.notation import to_text
from verify.notation.mentions import symbol_list
from verify.notation.surface import names, split, surface_of
from verify.operators import calculus, logic
from verify.operators.arithmetic import ONE, abs_
from verify.operators.elementary import log

_DECIMAL = re.compile(
    r"""-?\s*\d*(?:\.(?P<places>\d+)|\d(?=\s*\\?%|\s*\\(?:times|cdot)\s*10\s*\^))
        (?:\s*\\[lc]?dots|\s*\.\.\.)?
        (?:(?P<percent>\s*\\?%)|\s*\\(?:times|cdot)\s*10\s*\^\s*\{?\s*(?P<tens>[-+]?\s*\d{1,3})\s*\}?)?
        (?:\s*\\[a-z]+\s*\{[^{}]*(?:bit|nat)[^{}]*\}|\s*bits?)?""",
    re.VERBOSE,
)


def has_decimals(text: str) -> bool:
    return bool(re.search(r"\d*\.\d|%", text))


def exact_forms(question: Question, statement: Term) -> Iterator[tuple[Term, str]]:
    """The statement, read with = for its sign, in each way that it may be meant; and that way in words."""
    if statement.op != "eq" or question.sign not in ("=", r"\approx", r"\propto"):
        yield statement, ""
        return
    left, right = statement.args
    unit = _last_place(question.right) or _last_place(question.left)
    if question.sign == r"\propto":
        yield from _proportional(question, left, right)
    elif unit and is_scalar(left.sort):
        yield logic.lt(abs_(left - right), Number(unit)), "to the last place that is written"
    elif question.sign == "=":
        yield statement, ""
        if not statement.free and left.sort == REAL and re.fullmatch(r"-?\d{2,}", question.right):
            yield logic.lt(abs_(left - right), ONE), "to the nearest whole number"
    elif not statement.free and is_scalar(left.sort):
        yield logic.le(abs_(left - right), abs_(right) / 100), "to within 1%"
    else:
        yield from expansions(left, right)
        yield statement, ""


def _last_place(side: str) -> Fraction | None:
    """A decimal claims that the value rounds, or is cut off, to it."""
    if (match := _DECIMAL.fullmatch(side)) is None:
        return None
    tens = int((match["tens"] or "0").replace(" ", "")) - 2 * bool(match["percent"])
    return Fraction(10) ** (tens - len(match["places"] or ""))


def _proportional(question: Question, left: Term, right: Term) -> Iterator[tuple[Term, str]]:
    """The logarithms have one derivative, in the θ of the p(θ | y) that opens the chain or in another letter."""
    heads = [x for x in names(surface_of(question.sides[0])) if x.call]
    outcomes = [x.name for head in heads[:1] for x in names(split(head.argument, ["|", r"\mid", ";"])[0])]
    shared = [x for x in sorted(left.free & right.free, key=repr) if x.sort == REAL or isinstance(x.sort, Matrix)]
    if symbol_list(question.sides[0]) and heads and not is_scalar(left.sort):
        return
    for x in [x for x in shared if x.name in outcomes or not outcomes][:3]:
        slope = calculus.derivative if x.sort == REAL else calculus.gradient
        with suppress(InputError):
            yield logic.eq(slope(x, log(left), x), slope(x, log(right), x)), f"as a function of {to_text(x)}"
