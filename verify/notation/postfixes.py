"""What may follow a factor: powers, transposes, factorials, percent and degree signs, parts and entries."""

import string
from collections.abc import Callable
from typing import TYPE_CHECKING

from verify.language.sorts import INTEGER, PROPOSITION, Kind, Matrix, Table, is_scalar
from verify.language.terms import Term, fresh, substitute, walk
from verify.notation import build, letters
from verify.notation.ends import at_both_ends, evaluated
from verify.notation.index_sets import is_at_a_set, restriction
from verify.notation.shapes.calculus import NUMBER
from verify.notation.shapes.uses import custom_of
from verify.notation.vectors import check_not_numpy, need_vector
from verify.operators import arithmetic, calculus, elementary, logic, matrices, tables

if TYPE_CHECKING:
    from verify.notation.parser import Parser

# Each is tried on a factor, with the parser just past it. One that gives None moves nothing.
SPECIAL_POSTFIXES: list[Callable[["Parser", Term], Term | None]] = []


def postfix(p: "Parser", base: Term) -> Term:
    for read in SPECIAL_POSTFIXES:
        if (special := read(p, base)) is not None:
            return special
    if p.peek(-1).text == "]" and is_scalar(base.sort) and at_both_ends(p) and not _is_a_signed_part(p):
        return evaluated(p, base)
    if p.take(".T") or p.take_script("^", r"\top") or _takes_letter_of_transpose(p, base):
        if is_scalar(base.sort) and p.scope.habits and _is_a_form(base):
            return base
        if is_scalar(base.sort):
            _check_not_an_entry(p, base)
            need_vector(p, base, "a transpose")
        return matrices.transpose(base) if base.op != "tuple" else build.operand(base)
    if base.op == "tuple" or isinstance(build.entry_sort(base), Matrix):
        if p.take("'") or p.take_script("^", "'"):
            return matrices.transpose(base) if base.op != "tuple" else build.operand(base)
        if any(p.take_sequence("^", "{", "-", top, "}") for top in (r"\top", "T")):
            return matrices.transpose(matrices.inverse(base))
        if p.at("_") and is_at_a_set(p.ahead(p.index + 1)):
            p.advance()
            return restriction(p, base)
        if p.take("_"):
            indices = p.indices()
            for index in indices:
                if repr(index) in letters.INDICES:
                    p.infer(index, INTEGER)
            is_row = len(indices) == 1 and isinstance(base.sort, Matrix) and base.sort.rows == 1 != base.sort.columns
            return matrices.entry(matrices.transpose(base) if is_row else base, *indices)
    if p.take("!"):
        need_whole_numbers(p, base)
        return elementary.double_factorial(base) if p.take("!") else elementary.factorial(build.operand(base))
    if p.take("%"):
        if p.at_name or p.token.text[:1].isdigit():
            p.fail(r"% is read as percent. For a remainder write \bmod, and for a product \cdot.", p.peek(-1))
        return base / 100
    if p.take_script("^", r"\circ"):
        return base * elementary.PI / 180
    if (part := _signed_part(p, base, "_", "^")) is not None:
        return part
    if isinstance(base.sort, Table) and base.sort.kind is Kind.EVENT and p.take_script("^", "c", "C", r"\complement"):
        return tables.complement(base)
    if base.sort == PROPOSITION and p.take_script("^", "c", "C", r"\complement"):
        return logic.not_(base)
    if not p.take("^"):
        p.fail(f"{p.token.text} has no meaning after this.", advice="Name the object with a definition.")
    return _raised(p, base)


def _is_a_signed_part(p: "Parser") -> bool:
    """[x]₊² has two scripts too."""
    ahead = p.ahead(p.index)
    if ahead.take("^"):
        ahead.raw_script()
    return ahead.take("_") and ahead.raw_script() in (["+"], ["-"])


def _takes_letter_of_transpose(p: "Parser", base: Term) -> bool:
    """^T and ^t transpose, unless they may be the power of a number or of a square matrix."""
    letter = p.peek(1 + (p.peek().text == "{")).text
    if not p.at("^") or letter not in ("T", "t"):
        return False
    shape, counts = build.entry_sort(base), p.scope.knows(letter) or letter in p.scope.usage.letters
    if isinstance(shape, Matrix) or base.op == "tuple":
        square = isinstance(shape, Matrix) and shape.rows == shape.columns
        is_power = square and (p.scope.knows(letter) and not p.scope.habits if letter == "T" else counts)
        return not is_power and p.take_script("^", letter)
    # In γ^T and (1 - η)^T there is a horizon T, which the claim mentions again. In x^T y there is none.
    start = p.index
    if letter == "t" or not is_scalar(base.sort) or not base.free or not p.take_script("^", "T"):
        return False
    if p.scope.habits:  # the inference of shapes has weighed both, and only a lone T gives it away
        is_power = counts or base.op == "add" or all(custom_of(x.name) == NUMBER for x in base.free)
        p.index = start if is_power and not _is_a_form(base) else p.index
        return p.index != start
    latin = all(len(letters.letter_of(x.name)) == 1 for x in base.free) and base.op in ("symbol", "entry")
    if not counts or (latin and p.at_name and not p.scope.declares(repr(base))):
        return True
    p.index = start
    return False


def _is_a_form(number: Term) -> bool:
    """Whether it is a product such as xᵀAy, which is its own transpose."""
    return number.op in ("matmul", "inner")


def _check_not_an_entry(p: "Parser", base: Term) -> None:
    if base.op == "entry":
        p.fail("this is one entry, so it has no transpose. Rows and columns cannot be read yet.", p.peek(-1))


def choices(p: "Parser", total: Term, chosen: Term) -> Term:
    """A binomial coefficient; or, over a document's list of counts, a multinomial one."""
    if p.scope.habits and matrices.is_vector(counts := build.operand(chosen)):
        j, size = fresh("j", INTEGER, total, counts), matrices.size_term(matrices.shape(counts).rows)
        count = substitute(counts.args[-1], {counts.args[0]: j}) if counts.op == "vector" else matrices.entry(counts, j)
        orders = calculus.product(j, 1, size, elementary.factorial(count))
        return elementary.factorial(total) / orders
    need_whole_numbers(p, total, chosen)
    return elementary.binomial(total, chosen)


def need_whole_numbers(p: "Parser", *arguments: Term) -> None:
    """An undeclared Latin letter in (n - k)! or in a binomial coefficient is an integer."""
    for argument in arguments:
        names = p.scope.undeclared(argument)
        linear = names and all(part.op in ("symbol", "number", "add", "neg", "mul") for part in walk(argument))
        if linear and all(part.sort == INTEGER for part in walk(argument) if part.op == "number"):
            for x in names:
                is_a_share = p.scope.habits and x.name == "p" and argument.op == "mul" and len(names) > 1  # as in pn
                if letters.letter_of(x.name) in string.ascii_letters and not is_a_share:
                    p.scope.hints.from_zero.add(x.name)
                    p.infer(x, INTEGER)


def _signed_part(p: "Parser", base: Term, *marks: str) -> Term | None:
    """x₊ and x₋. In plain text, x^-1 and x^+1 are powers."""
    if p.looking_at("^", "+") and p.peek(2).text[:1].isdigit():
        return None
    if any(p.take_script(mark, "+") for mark in marks):
        return arithmetic.positive_part(build.operand(base))
    negative = p.take_script("_", "-") or ("^" in marks and p.take_sequence("^", "{", "-", "}"))
    return arithmetic.positive_part(-build.operand(base)) if negative else None


def _raised(p: "Parser", base: Term) -> Term:
    if p.source.startswith("**", p.peek(-1).position):
        check_not_numpy(p, base)
    exponent = p.exponent()
    if (part := _signed_part(p, base, "_")) is not None:  # TeX sets (x)^2_+ as it sets (x)_+^2
        base = part
    if arithmetic.rational(exponent) == -1 and base.op == "entry" and len(base.args) == 3:
        cause = r"this may be an entry of the inverse. Write (A^{-1})_{ij} for that, or else a fraction."
        p.fail(cause, p.peek(-1))
    if arithmetic.rational(exponent) == -1 and base.op in ("symbol", "mul", "add"):
        for x in p.scope.undeclared(base):
            if letters.is_capital(x.name) and letters.letter_of(x.name) not in letters.CONSTANT_CAPITALS:
                advice = rf'Add "{x.name} \in \mathbb{{R}}^{{n \times n}}" or "{x.name}: real" to given.'
                p.doubt(f"{x.name} is inverted, so it may be a matrix.", p.peek(-1), advice=advice)
    if (arithmetic.rational(base) or 0) < 0:
        drawn = {part: arithmetic.ONE for part in walk(exponent) if part.op == "draw"}  # the p of a law is no count
        for symbol in sorted(substitute(exponent, drawn).free, key=repr):
            p.infer(symbol, INTEGER)
    return build.power(base, exponent)
