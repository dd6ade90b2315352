"""What may follow a factor: powers, transposes, factorials, percent and degree signs, parts and entries."""

from typing import TYPE_CHECKING

from verify.language.sorts import INTEGER, Kind, Matrix, Table
from verify.language.terms import Symbol, Term, substitute
from verify.notation import build
from verify.operators import arithmetic, elementary, logic, matrices, tables

if TYPE_CHECKING:
    from verify.notation.parser import Parser


def postfix(p: "Parser", base: Term) -> Term:
    if p.take(".T") or p.take_script("^", r"\top"):
        return matrices.transpose(base) if base.op != "tuple" else build.operand(base)
    if base.op == "tuple" or isinstance(build.entry_sort(base), Matrix):
        if p.take("'") or p.take_script("^", "'", *(letter for letter in "Tt" if not p.scope.knows(letter))):
            return matrices.transpose(base) if base.op != "tuple" else build.operand(base)
        if any(p.take_sequence("^", "{", "-", top, "}") for top in (r"\top", "T")):
            return matrices.transpose(matrices.inverse(base))
        if p.take("_"):
            return matrices.entry(base, *p.indices())
    if p.take_sequence("!", "!"):
        return elementary.double_factorial(base)
    if p.take("!"):
        return elementary.factorial(build.operand(base))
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
    if not p.take("^"):
        p.fail(f"{p.token.text} has no meaning after this. Name the object with a definition.")
    return _raised(p, base)


def _signed_part(p: "Parser", base: Term, *marks: str) -> Term | None:
    """x₊ and x₋. In plain text, x^-1 and x^+1 are powers."""
    if p.looking_at("^", "+") and p.peek(2).text[:1].isdigit():
        return None
    if any(p.take_script(mark, "+") for mark in marks):
        return arithmetic.positive_part(build.operand(base))
    negative = p.take_script("_", "-") or ("^" in marks and p.take_sequence("^", "{", "-", "}"))
    return arithmetic.positive_part(-build.operand(base)) if negative else None


def _raised(p: "Parser", base: Term) -> Term:
    exponent = p.exponent()
    if (part := _signed_part(p, base, "_")) is not None:  # TeX sets (x)^2_+ as it sets (x)_+^2
        base = part
    if (arithmetic.rational(base) or 0) < 0:
        for symbol in sorted(exponent.free, key=repr):
            p.infer(symbol, INTEGER)
    return build.power(base, exponent)


def evaluated(p: "Parser", body: Term) -> Term:
    """The body at the point that a subscript names, as in _{x = 0}."""
    p.expect("_")
    script, values = p.script_parser(), {}
    for equation in logic.conjuncts(script.whole(script.proposition)):
        if equation.op != "eq" or not isinstance(equation.args[0], Symbol):
            p.fail("say where to evaluate this, as in _{x = 0}.", p.peek(-1))
        values[equation.args[0]] = equation.args[1]
    if p.at("^"):
        p.fail("a difference between two limits is not read. Write both values out.")
    return substitute(body, values)
