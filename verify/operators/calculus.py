"""Binders over numbers: derivatives, integrals, sums, products, limits and extrema."""

from collections.abc import Callable

from verify.language.sorts import INTEGER, REAL, TUPLE, Letter, Matrix, Sort, is_scalar, matrix_sort
from verify.language.terms import Number, Term, apply, substitute
from verify.operators.logic import TRUE
from verify.operators.records import expect, numeric, operator, primitive, proposition, real


def _at(variable: Term, point: Term, template: str) -> str:
    return template if variable == point else rf"\left.{template}\right|_{{#1 = #3}}"


def _length(variable: Term) -> int | str | None:
    if variable.sort == TUPLE:
        real(*variable.args)
        return len(variable.args)
    if is_scalar(variable.sort):
        return 1
    expect(variable, isinstance(variable.sort, Matrix) and variable.sort.columns == 1, "a vector is needed here")
    assert isinstance(variable.sort, Matrix)
    return variable.sort.rows


def _gradient_sort(variable: Term, body: Term, _point: Term) -> Sort:
    real(body)
    return variable.sort if isinstance(variable.sort, Matrix) else matrix_sort(_length(variable), 1)


def _hessian_sort(variable: Term, body: Term, _point: Term) -> Sort:
    real(body)
    return matrix_sort(_length(variable), _length(variable))


# derivative(x, body, point): two-sided, of a number or a matrix, at x = point. Usually the point is x itself.
derivative = primitive(
    "derivative",
    None,
    lambda x, body, point: real(x, point) and numeric(body),
    scope=(1,),
)


def _partial(variable: Term, body: Term, point: Term, *indices: int) -> Term:
    """A partial derivative in the coordinates of a tuple of variables, or in a single one."""
    coordinates, values = (variable.args, point.args) if variable.sort == TUPLE else ((variable,), (point,))
    for i in indices:
        body = derivative(coordinates[i], body, coordinates[i])
    return substitute(body, dict(zip(coordinates, values, strict=True)))


@operator(lambda x, _, point: _at(x, point, r"\nabla_{#1} %2"), _gradient_sort, scope=(1,))
def gradient(variable: Term, body: Term, point: Term) -> Term | None:
    """Shaped like the variable. In a matrix variable, every entry moves freely, whatever the hypotheses say of it."""
    if isinstance(variable.sort, Matrix):
        return None
    entries = [_partial(variable, body, point, i) for i in range(len(variable.args) or 1)]
    return apply("matrix", 1, *entries) if len(entries) > 1 else entries[0]


@operator(lambda x, _, point: _at(x, point, r"\nabla^2_{#1} %2"), _hessian_sort, scope=(1,))
def hessian(variable: Term, body: Term, point: Term) -> Term | None:
    if isinstance(variable.sort, Matrix):
        return None
    size = len(variable.args) or 1
    entries = [_partial(variable, body, point, i, j) for i in range(size) for j in range(size)]
    return apply("matrix", size, *entries) if size > 1 else entries[0]


def _integral_sort(x: Term, low: Term, high: Term, body: Term) -> Sort:
    expect(x, x.sort == REAL, "an integral is taken in a real variable")
    return real(low, high, body)


def _series_sort(index: Term, low: Term, high: Term, body: Term) -> Sort:
    expect(index, index.sort == INTEGER, "the index of a sum or product is an integer")
    real(low, high)
    return numeric(body)


# integral(x, low, high, body): oriented, with infinite ends allowed. It may be ±∞; it is undefined if it is ∞ - ∞.
integral = primitive("integral", r"\int_{#2}^{#3} %4 \, d#1", _integral_sort, scope=(3,))
# sum(k, low, high, body): over the integers k with low ≤ k ≤ high, so empty when high < low.
sum_ = primitive("sum", r"\sum_{#1 = #2}^{#3} %4", _series_sort, scope=(3,))
product = primitive("product", r"\prod_{#1 = #2}^{#3} %4", lambda *a: real(a[3]) and _series_sort(*a), scope=(3,))


def _limit_template(_x: Term, _point: Term, side: Term, _body: Term) -> str:
    point = "@2^+" if side == Number(1) else "@2^-" if side == Number(-1) else "#2"
    return rf"\lim_{{#1 \to {point}}} %4"


# limit(x, point, side, body): side is 1 from above, -1 from below, and 0 from every side on which the body is defined.
limit = primitive("limit", _limit_template, real, scope=(3,))


def _extremum_sort(_variable: Term, within: Term, body: Term) -> Sort:
    return proposition(within) and real(body)


def _extremum_template(name: str, on_an_alphabet: str) -> Callable[..., str]:
    def template(variable: Term, within: Term, _body: Term) -> str:
        head = on_an_alphabet if isinstance(variable.sort, Letter) else name
        return rf"\{head}_{{{'#1' if within == TRUE else '#1 : #2'}}} %3"

    return template


# sup(x, within, body): over every x of its sort that meets `within` and at which the body is defined.
# A max or min over a variable is read as the sup or inf: whether it is attained is not part of a claim.
sup = primitive("sup", _extremum_template("sup", "max"), _extremum_sort, scope=(1, 2))
inf = primitive("inf", _extremum_template("inf", "min"), _extremum_sort, scope=(1, 2))
