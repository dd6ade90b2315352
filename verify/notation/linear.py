"""Indices as sums of letters with whole coefficients."""

from verify.language.sorts import INTEGER, is_scalar
from verify.language.terms import Number, Symbol, Term
from verify.operators import arithmetic
from verify.operators.arithmetic import ONE

Linear = dict[Term, int]  # the coefficient of each symbol, and under ONE the constant


def linear(term: Term) -> Linear | None:
    if isinstance(term, Number):
        return None if term.value.denominator > 1 else {ONE: int(term.value)} if term.value else {}
    if term.op == "mul" and len(term.args) == 2 and isinstance(term.args[0], Number) and term.args[0].sort == INTEGER:
        return combined((int(term.args[0].value), linear(term.args[1])))
    if term.op in ("add", "neg"):
        return combined(*((1 if term.op == "add" else -1, linear(arg)) for arg in term.args))
    return {term: 1} if isinstance(term, Symbol) and is_scalar(term.sort) else None


def combined(*parts: tuple[int, Linear | None]) -> Linear | None:
    total: Linear = {}
    for factor, part in parts:
        if part is None:
            return None
        for x, coefficient in part.items():
            total[x] = total.get(x, 0) + factor * coefficient
    return {x: coefficient for x, coefficient in total.items() if coefficient}


def written(form: Linear) -> Term:
    terms = [x if c == 1 else -x if c == -1 else c * x for x, c in form.items() if x != ONE]
    constant = form.get(ONE, 0)
    if not terms:
        return Number(constant)
    return arithmetic.sum_of(
        [*terms, *([Number(constant) if constant > 0 else -Number(-constant)] if constant else [])]
    )
