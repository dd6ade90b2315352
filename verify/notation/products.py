"""What is in doubt within a product: how much stands below a slash, and signs that the language lacks."""

from typing import TYPE_CHECKING

from verify.language.sorts import REAL, Function, is_scalar
from verify.language.terms import Number, Symbol, Term
from verify.notation import build, extents
from verify.notation.cursor import is_unknown_command
from verify.notation.habits import Doubt
from verify.operators.functions import SLOT, call

if TYPE_CHECKING:
    from verify.notation.parser import Parser


def denominator(p: "Parser", numerator: Term) -> Term:
    """In t²/2σ² the letters go below the line, and in 1/2 (a + b) or x/2 log x the rest stays above it."""
    factors = [p.signed(p.factor)]
    numerals = isinstance(numerator, Number) and isinstance(factors[0], Number)
    if p.scope.habits:
        return _usual_denominator(p, factors, numerals)
    simple = p.peek(-1).text != ")" and not numerals
    while p.at_factor() and not p.at_function():
        if numerals and (p.token.gap or not p.at_name):
            break
        after_command = p.peek(-1).text.startswith("\\")
        if not (simple and p.at_name and p.token.gap <= after_command):
            p.fail("it is not clear whether this is above or below the line. Add brackets, or use \\frac.")
        factors.append(p.factor())
    return build.product_of(factors)


def _usual_denominator(p: "Parser", factors: list[Term], numerals: bool) -> Term:
    """Letters and calls go below the line, as in 1/2σ² and p(x)/q(x)r(x). In 1/2 (a + b) and 1/2 x² they do not."""
    while p.at_factor() and not p.at_function():
        is_apart = p.token.gap > 1 or p.source[p.token.position - 1].isspace()
        is_below = (p.at_name or p.at(r"\sqrt", "(")) and p.token.gap < 2
        is_below &= not (isinstance(factors[-1], Number) and (p.at("(") or (numerals and is_apart)))
        if is_below == p.guess(Doubt.SLASH, "this may be above or below the line."):
            break
        factors.append(p.factor())
    return build.product_of(factors)


def lacking_sign(p: "Parser", left: Term) -> Term:
    """A sign that the language lacks is any function of its two operands."""
    sign, operands = p.advance().text, [build.operand(left), build.operand(p.signed(p.factor))]
    name = rf"({SLOT} {extents.LACKING[sign]} {SLOT})"
    p.scope.functions[extents.LACKING[sign]] = None
    sorts = tuple(REAL if is_scalar(x.sort) else x.sort for x in operands)
    return call(Symbol(name, Function(sorts, max(sorts, key=lambda sort: sort != REAL))), *operands)


def refuse_stray(p: "Parser") -> None:
    """A command with its arguments in braces is a factor. Any other may act on what is before it too."""
    is_factor = p.peek().text in ("{", "(", "[", "_", "^") or extents.ends_a_product(p.peek())
    if is_factor and is_unknown_command(p.token):
        p.factor()
    p.unexpected(f'"{p.token.text}" cannot stand here. Check for a missing operator or bracket.')
