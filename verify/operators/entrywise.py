"""Vectors and matrices that are given entry by entry. These only build terms: they add no operator."""

from collections.abc import Callable, Sequence

from verify.language.errors import ShapeError
from verify.language.sorts import INTEGER, Matrix
from verify.language.terms import Symbol, Term, fresh, substitute
from verify.operators.arithmetic import ONE, sum_of
from verify.operators.calculus import gradient, sum_
from verify.operators.functions import vector
from verify.operators.logic import defined, eq, indicator, label
from verify.operators.matrices import diag, entry, is_vector, shape, size_term, transpose


def _named(name: str, value: Term, *arguments: Term) -> Term:
    return defined(value, label(Symbol(name)), *arguments)


def basis_vector(index: Term, length: Term) -> Term:
    k = fresh("k", INTEGER, index, length)
    return _named("e:_", vector(k, length, indicator(eq(k, index))), index)


def column_of(a: Term, index: Term) -> Term:
    k = fresh("k", INTEGER, a, index, rows := size_term(shape(a).rows))
    return vector(k, rows, entry(a, k, index))


def from_columns(column: Callable[[Term], Term], count: Term, *avoiding: Term) -> Term:
    """The matrix Σⱼ cⱼ eⱼᵀ."""
    j = fresh("j", INTEGER, count, *avoiding)
    return sum_(j, 1, count, column(j) @ transpose(basis_vector(j, count)))


def placed(sizes: Sequence[Term], place: int, total: Term) -> Term:
    """The matrix that puts a vector of one of these sizes among zeros, behind those of the sizes before it."""
    if len(sizes) == 1:
        return ONE
    if sizes[place] == ONE:
        return basis_vector(sum_of([*sizes[:place], ONE]), total)
    return from_columns(lambda j: basis_vector(sum_of([*sizes[:place], j]), total), sizes[place], total, *sizes)


def hadamard(a: Term, b: Term) -> Term:
    if shape(a) != shape(b):
        raise ShapeError(f"this multiplies {a.sort} and {b.sort} entry by entry. Check the shapes.")
    if is_vector(a):
        return diag(a) @ b
    value = from_columns(lambda j: diag(column_of(a, j)) @ column_of(b, j), size_term(shape(a).columns), a, b)
    return _named(r"\mathrm{hadamard}", value, a, b)


def mapped(function: Callable[[Term], Term], v: Term) -> Term:
    """What takes a number, such as an integral or a limit, applied to each entry. A number is its own."""
    if not isinstance(v.sort, Matrix):
        return function(v)
    if not is_vector(v):
        if v.sort.rows == 1:
            return transpose(mapped(function, transpose(v)))
        return from_columns(lambda j: mapped(function, column_of(v, j)), size_term(v.sort.columns), v)
    length = size_term(v.sort.rows)
    k = fresh("k", INTEGER, v, length, function(entry(v, ONE)))
    return vector(k, length, function(entry(v, k)))


def jacobian(x: Term, body: Term, point: Term) -> Term:
    """Its rows are the gradients of the body's entries."""
    count = size_term(shape(body).rows)
    value = transpose(from_columns(lambda i: gradient(x, entry(body, i), point), count, x, body, point))
    return _named(r"\mathrm{Jacobian}", value, substitute(body, {x: point}), point)
