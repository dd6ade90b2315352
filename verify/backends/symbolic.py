"""Terms to SymPy and back. Expressions are built node by node: no text is ever parsed.

SymPy forgets domains (x/x is 1), so an expression agrees with its term only where the term is defined. Two more gaps
are for the caller to mind: w log u is lowered as a plain product, which is right where u > 0; and a SymPy sum whose
upper end is two or more below its lower end is not empty.
"""

from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from itertools import count
from math import prod
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from verify.language.sorts import INTEGER, REAL, Matrix, is_scalar
from verify.language.terms import OPERATORS, Number, Symbol, Term, apply, substitute
from verify.operators import unfold
from verify.operators.arithmetic import INFINITY, product_of, sum_of
from verify.operators.elementary import PI, E
from verify.operators.logic import TRUE

_LONGEST_NUMERAL = 20_000  # bits
_LARGEST_GAMMA_ARGUMENT = 1_000
_LARGEST_MATRIX = 12


class Unsupported(Exception):
    """The term or expression has no counterpart, or is too large to build."""


_SAME = {
    "tan": sympy.tan, "cot": sympy.cot, "sinh": sympy.sinh, "cosh": sympy.cosh, "tanh": sympy.tanh, "coth": sympy.coth,
    "arccos": sympy.acos, "arsinh": sympy.asinh, "arcosh": sympy.acosh, "artanh": sympy.atanh,
    "erf": sympy.erf, "factorial": sympy.factorial,
    "binomial": sympy.binomial, "abs": sympy.Abs, "sign": sympy.sign, "floor": sympy.floor, "ceil": sympy.ceiling,
    "max": sympy.Max, "min": sympy.Min, "eq": sympy.Eq, "ne": sympy.Ne, "lt": sympy.Lt, "le": sympy.Le,
    "gt": sympy.Gt, "ge": sympy.Ge, "and": sympy.And, "or": sympy.Or, "not": sympy.Not, "implies": sympy.Implies,
}  # fmt: skip
_SAME |= {name: getattr(sympy, record.sympy) for name, record in OPERATORS.items() if record.sympy}
_NAMES = {function: name for name, function in _SAME.items()} | {sympy.sec: "sec", sympy.csc: "csc"}
_NAMES |= {sympy.sech: "sech", sympy.csch: "csch"}
_UNFOLDED = {"tan", "cot", "coth", "binomial"}  # lowered by their definitions, which fix the edge cases


def _power(base: Any, exponent: Any) -> Any:
    if exponent.is_Rational:
        numerals = [factor for factor in sympy.Mul.make_args(base) if factor.is_number]
        bits = sum(max(abs(r.p), r.q).bit_length() for n in numerals for r in n.atoms(sympy.Rational))
        if bits * max(abs(exponent), 1) > _LONGEST_NUMERAL or (bits and exponent.q > _LONGEST_NUMERAL):
            raise Unsupported("this power is too large")
    return base**exponent


def _scalar(product: Any) -> Any:
    return product[0, 0] if product.shape == (1, 1) else product


_BUILDERS: dict[str, Callable[..., Any]] = {
    "pi": lambda: sympy.pi,
    "infinity": lambda: sympy.oo,
    "true": lambda: sympy.true,
    "add": lambda *terms: sum(terms[1:], terms[0]) if terms[0].is_Matrix else sympy.Add(*terms),
    "mul": lambda *factors: prod(factors),
    "neg": lambda x: -x,
    "div": lambda a, b: a / b,
    "pow": _power,
    "weighted_log": lambda weight, x: weight if weight == 0 else weight * sympy.log(x),
    "cases": lambda *args: sympy.Piecewise(*zip(args[::2], args[1::2], strict=True)),
    "derivative": lambda x, body, at: (
        sympy.Derivative(body, x) if at == x else sympy.Subs(sympy.Derivative(body, x), x, at)
    ),
    "integral": lambda x, low, high, body: sympy.Integral(body, (x, low, high)),
    "sum": lambda k, low, high, body: sympy.Sum(body, (k, low, high)),
    "product": lambda k, low, high, body: sympy.Product(body, (k, low, high)),
    "limit": lambda x, at, side, body: sympy.Limit(body, x, at, {1: "+", -1: "-", 0: "+-"}[int(side)]),
}
_MATRIX_BUILDERS: dict[str, Callable[..., Any]] = {
    "matrix": lambda width, *entries: sympy.ImmutableMatrix(len(entries) // width, width, entries),
    "identity": lambda size: sympy.ImmutableMatrix.eye(size),
    "zeros": sympy.ImmutableMatrix.zeros,
    "ones": sympy.ImmutableMatrix.ones,
    "matmul": lambda *factors: _scalar(prod(factors)),
    "transpose": lambda a: a.T if a.is_Matrix else a,
    "trace": lambda a: a.trace(),
    "det": lambda a: a.det(method="berkowitz"),
    "inverse": lambda a: a.adjugate() / a.det(method="berkowitz"),
    "diag": lambda v: sympy.ImmutableMatrix.diag(*v),
}


def _fits(term: Term) -> bool:
    """Whether SymPy can hold a value of this sort: a number, a statement, or a small matrix of known size."""
    if isinstance(term.sort, Matrix):
        return all(isinstance(n, int) and n <= _LARGEST_MATRIX for n in (term.sort.rows, term.sort.columns))
    return is_scalar(term.sort) or term.sort == TRUE.sort


@lru_cache(maxsize=1 << 14)
def to_sympy(term: Term) -> Any:
    """Lower a term, or raise Unsupported. Derivatives, integrals, sums, products and limits stay unevaluated.

    A number that SymPy has no form for, such as the trace of an n × n matrix, becomes an unknown function of its real
    symbols, which `from_sympy` restores.
    """
    if isinstance(term, Number):
        return sympy.Rational(term.value.numerator, term.value.denominator)
    if not _fits(term):
        raise Unsupported(f"SymPy cannot hold {term.sort}")
    if isinstance(term, Symbol) and is_scalar(term.sort):
        return sympy.Symbol(term.name, **{"integer" if term.sort == INTEGER else "real": True})
    builder = _BUILDERS.get(term.op) or _MATRIX_BUILDERS.get(term.op) or _SAME.get(term.op)
    if builder and term.op not in _UNFOLDED and all(map(_fits, term.args)):
        return _build(term, builder)
    if (unfolded := unfold(term)) is not None:
        return to_sympy(unfolded)
    if term.op == "entry" and _fits(term.args[0]) and not isinstance(term.args[0], Symbol):
        return _entry(term)
    if isinstance(term, Symbol) and isinstance(term.sort, Matrix):
        indices = slice(1 if term.sort.columns == 1 else 2)
        return sympy.ImmutableMatrix(
            term.sort.rows,
            term.sort.columns,
            lambda *at: unknown(apply("entry", term, *(int(i) + 1 for i in at[indices]))),
        )
    return unknown(term)


def _build(term: Term, builder: Callable[..., Any]) -> Any:
    args = [to_sympy(arg) for arg in term.args]
    if term.op in ("gamma", "factorial", "digamma") and args[0].is_Rational and abs(args[0]) > _LARGEST_GAMMA_ARGUMENT:
        raise Unsupported("this factorial is too large")
    try:
        return builder(*args)
    except (TypeError, ValueError) as error:  # SymPy met a value that is not real, where the term is undefined
        raise Unsupported(str(error)) from error


def _entry(term: Term) -> Any:
    matrix, *indices = map(to_sympy, term.args)
    if not all(i.is_Integer and 1 <= i <= size for i, size in zip(indices, matrix.shape, strict=False)):
        return unknown(term)
    return matrix[indices[0] - 1, indices[-1] - 1 if len(indices) > 1 else 0]


_serial = count()


@cache
def unknown(term: Term) -> Any:
    if not is_scalar(term.sort):
        raise Unsupported(f"SymPy has no form for {term.op}")
    symbols = sorted((symbol for symbol in term.free if is_scalar(symbol.sort)), key=repr)
    function = sympy.Function(f"unknown{next(_serial)}", real=True, __dict__={"source": (term, tuple(symbols))})
    return function(*map(to_sympy, symbols))


def from_sympy(expr: Any) -> Term:
    """The term that a person would write for an expression, with fractions, roots and minus signs; or Unsupported."""
    if isinstance(expr, sympy.MatrixBase):
        entries = [from_sympy(entry) for entry in expr]
        return apply("matrix", expr.cols, *entries) if len(entries) > 1 else entries[0]
    return _raised(expr)


_CONSTANTS = {sympy.pi: PI, sympy.E: E, sympy.oo: INFINITY, -sympy.oo: -INFINITY, sympy.true: TRUE}
_CONSTANTS |= {sympy.false: apply("not", TRUE), sympy.EulerGamma: -apply("digamma", 1)}


@lru_cache(maxsize=1 << 14)
def _raised(expr: Any) -> Term:
    if expr in _CONSTANTS:
        return _CONSTANTS[expr]
    if expr.is_Symbol:
        return Symbol(expr.name, INTEGER if expr.is_integer else REAL)
    if expr.is_Integer and expr >= 0:
        return Number(int(expr))
    if expr.is_Add:
        terms = expr.as_ordered_terms()
        leading = next((term for term in terms if not term.could_extract_minus_sign()), terms[0])
        return sum_of(map(_raised, [leading, *(term for term in terms if term is not leading)]))
    if expr.is_Mul or expr.is_Rational or (expr.is_Pow and expr.exp.is_Rational and expr.exp < 0):
        return _fraction(expr)
    if expr.is_Pow:
        return (
            apply("sqrt", _raised(expr.base)) if expr.exp == sympy.S.Half else _raised(expr.base) ** _raised(expr.exp)
        )
    if isinstance(expr, AppliedUndef) and hasattr(expr, "source"):
        term, symbols = expr.source
        return substitute(term, dict(zip(symbols, map(_raised, expr.args), strict=True)))
    if expr.func in _NAMES:
        return apply(_NAMES[expr.func], *map(_raised, expr.args))
    return _compound(expr)


def _fraction(expr: Any) -> Term:
    coefficient, rest = expr.as_coeff_Mul(rational=True)
    if coefficient < 0:
        return -_raised(rest if coefficient == -1 else sympy.Mul(-coefficient, rest, evaluate=not rest.is_Add))
    above: list[Term] = [Number(coefficient.p)] * (coefficient.p != 1)
    below: list[Term] = [Number(coefficient.q)] * (coefficient.q != 1)
    # Logarithms go last, where 0 log 0 = 0 applies to them.
    for factor in sorted(rest.as_ordered_factors() * (rest != 1), key=lambda f: isinstance(f, sympy.log)):
        if factor.is_Pow and factor.exp.is_Rational and factor.exp < 0:
            below.append(_raised(factor.base**-factor.exp))
        else:
            above.append(_raised(factor))
    return product_of(above) / product_of(below) if below else product_of(above)


def _compound(expr: Any) -> Term:
    if isinstance(expr, sympy.Piecewise):
        return apply("cases", *(_raised(part) for branch in expr.args for part in branch.args))
    if isinstance(expr, sympy.polygamma) and expr.args[0] == 0:
        return apply("digamma", _raised(expr.args[1]))
    if isinstance(expr, sympy.loggamma):
        return apply("log", apply("gamma", _raised(expr.args[0])))
    if isinstance(expr, sympy.Integral | sympy.Sum | sympy.Product) and all(len(ends) == 3 for ends in expr.limits):
        return _nested(type(expr).__name__.lower(), expr.function, expr.limits)
    if isinstance(expr, sympy.Derivative):
        body = _raised(expr.expr)
        for variable in map(_raised, expr.variables):
            body = apply("derivative", variable, body, variable)
        return body
    if isinstance(expr, sympy.Subs):
        pairs = zip(map(_raised, expr.variables), map(_raised, expr.point), strict=True)
        return substitute(_raised(expr.expr), dict(pairs))
    if isinstance(expr, sympy.Limit):
        body, x, point = map(_raised, expr.args[:3])
        side = 0 if expr.args[2].is_infinite else {"+": 1, "-": -1, "+-": 0}[str(expr.args[3])]
        return apply("limit", x, point, side, body)
    raise Unsupported(f"there is no operator for SymPy's {type(expr).__name__}")


def _nested(binder: str, body: Any, ranges: Iterable[Any]) -> Term:
    term = _raised(body)
    for ends in ranges:
        term = apply(binder, *map(_raised, ends), term)
    return term
