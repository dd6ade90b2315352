"""Arithmetic on numbers, and the linear part of it on matrices.

Values are extended reals. Infinity comes only from `infinity` and from sums, integrals, limits and extrema that
diverge; then 0·∞ = 0, exp(-∞) = 0 and log ∞ = ∞, while ∞ - ∞ and ∞/∞ are undefined. Dividing by zero is undefined.
"""

from collections.abc import Iterable, Iterator, Set
from fractions import Fraction

from verify.language.errors import ShapeError, SortError
from verify.language.sorts import INTEGER, PROPOSITION, REAL, Matrix, Sort
from verify.language.terms import Number, Term, apply, rebuild
from verify.operators.logic import TRUE, and_, cases, eq, ge, gt, implies, le, lt, ne, or_
from verify.operators.records import everywhere, numeric, operator, primitive, real, real_of

ZERO, ONE = Number(0), Number(1)
_LONGEST_EXACT_POWER = 10_000  # bits


def rational(term: Term) -> Fraction | None:
    """The value of a term made of numerals, + - × / and small powers; None for any other."""
    if isinstance(term, Number):
        return term.value
    if term.free or term.op not in ("neg", "add", "mul", "div", "pow"):
        return None
    values = [value for value in map(rational, term.args) if value is not None]
    if len(values) < len(term.args):
        return None
    first, last = values[0], values[-1]
    match term.op:
        case "neg":
            return -first
        case "add":
            return sum(values, Fraction(0))
        case "mul":
            for value in values[1:]:
                first *= value
            return first
        case "div":
            return first / last if last else None
    bits = abs(last) * max(first.numerator.bit_length(), first.denominator.bit_length())
    exact = last.denominator == 1 and bits < _LONGEST_EXACT_POWER and (first or last >= 0)
    return first ** int(last) if exact else None


def _sum_sort(*terms: Term) -> Sort:
    sorts = list(dict.fromkeys(numeric(term) for term in terms))
    if len(sorts) > 1:
        raise ShapeError(f"this adds {sorts[0]} and {sorts[1]}. Check the shapes; the identity matrix is I.")
    return INTEGER if all(term.sort == INTEGER for term in terms) else sorts[0]


def _product_sort(*factors: Term) -> Sort:
    matrices = [factor.sort for factor in factors if isinstance(numeric(factor), Matrix)]
    if len(matrices) > 1:
        raise SortError("a product of matrix-valued functions needs its argument. Write M(x) in place of M.")
    return matrices[0] if matrices else _sum_sort(*factors)


def _power_sort(base: Term, exponent: Term) -> Sort:
    natural = isinstance(exponent, Number) and exponent.sort == INTEGER and exponent.value >= 0
    return INTEGER if natural and base.sort == INTEGER else real(base, exponent)


def whole(term: Term) -> Term:
    """The statement that a number is whole. A domain follows this, and never the sort, which substitution changes."""
    return TRUE if term.sort == INTEGER else eq(term, floor(term))


def _power_domain(base: Term, exponent: Term) -> Iterable[Term]:
    """A whole exponent takes any base (0⁰ = 1); any other needs a base ≥ 0; and 0 has no negative power."""
    value = rational(exponent)
    if value is None and exponent.sort == INTEGER:
        yield or_(ne(base, 0), ge(exponent, 0))
    elif value is None:
        yield or_(gt(base, 0), and_(eq(base, 0), ge(exponent, 0)), and_(lt(base, 0), whole(exponent)))
    elif value.denominator > 1:
        yield ge(base, 0) if value > 0 else gt(base, 0)
    elif value < 0:
        yield ne(base, 0)


def same_sign(a: Term, b: Term) -> Term:
    return or_(and_(lt(a, 0), lt(b, 0)), and_(eq(a, 0), eq(b, 0)), and_(lt(0, a), lt(0, b)))


def _power_facts(y: Term, base: Term, exponent: Term) -> Iterator[Term]:
    yield implies(lt(0, base), and_(lt(0, y), same_sign((base - 1) * exponent, y - 1)))
    yield implies(and_(eq(base, 0), lt(0, exponent)), eq(y, 0))
    yield implies(eq(exponent, 0), eq(y, 1))
    if (value := rational(exponent)) is not None and value % 2 == 0:
        yield le(0, y) if value >= 0 else implies(ne(base, 0), le(0, y))


infinity = primitive("infinity", r"\infty", real)
INFINITY = infinity()
add = primitive("add", None, _sum_sort, pointwise=True)
neg = primitive("neg", None, _sum_sort, pointwise=True)
div = primitive("div", None, lambda a, b: real(b) and numeric(a), domain=lambda _, b: [ne(b, 0)], pointwise=True)
pow_ = primitive("pow", None, _power_sort, spellings=("pow",), domain=_power_domain, facts=_power_facts, pointwise=True)
# w log u, which is 0 wherever w = 0, whatever u is and even if u is undefined.
weighted_log = primitive("weighted_log", r"%1 \log @2", real)


@operator(None, _product_sort, pointwise=True)
def mul(*factors: Term) -> Term | None:
    """A product of numbers and at most one matrix. A logarithm among its factors follows the rule 0 log 0 = 0.

    That holds for numerals too, so that x log x keeps its meaning when 0 is put in the place of x.
    """
    flat = [inner for factor in factors for inner in _factors(factor)]
    logs = [i for i, factor in enumerate(flat) if factor.op == "log" and not _is_nonzero_constant(factor)]
    if not logs or any(isinstance(factor.sort, Matrix) for factor in flat):
        return None
    others = flat[: logs[-1]] + flat[logs[-1] + 1 :]
    weight = product_of(others)
    return None if _is_nonzero_constant(weight) else weighted_log(weight, flat[logs[-1]].args[0])


def _is_nonzero_constant(term: Term) -> bool:
    """True if the form of a term shows it to be a defined constant other than 0."""
    if term.op in ("mul", "div", "neg"):
        return all(map(_is_nonzero_constant, term.args))
    if term.op == "log":
        return _exceeds_one(term.args[0]) or 0 < (rational(term.args[0]) or 0) < 1
    return bool(rational(term)) or _exceeds_one(term)


def _exceeds_one(term: Term) -> bool:
    if term.op in ("mul", "sqrt"):
        return all(map(_exceeds_one, term.args))
    if term.op == "exp":
        return (rational(term.args[0]) or 0) > 0
    return term.op == "pi" or (rational(term) or 0) > 1


def has_logarithm(factor: Term) -> bool:
    """Whether a product with this factor may follow the rule 0 log 0 = 0."""
    return any(inner.op == "log" for inner in _factors(factor))


def _factors(term: Term) -> list[Term]:
    if term.op == "mul":
        return [inner for factor in term.args for inner in _factors(factor)]
    if term.op == "neg":
        return [Number(-1), *_factors(term.args[0])]
    if term.op == "log_base":
        x, base = term.args
        return [apply("log", x)] if base == apply("exp", ONE) else [1 / apply("log", base), apply("log", x)]
    return [term]


def difference(left: Term, right: Term) -> Term:
    """right − left."""
    return right if left == ZERO else -left if right == ZERO else right - left


def signed_infinity(sign: int) -> Term:
    return INFINITY if sign > 0 else -INFINITY


def sum_of(terms: Iterable[Term]) -> Term:
    terms = list(terms)
    return add(*terms) if len(terms) > 1 else terms[0] if terms else ZERO


def product_of(factors: Iterable[Term]) -> Term:
    factors = list(factors)
    return mul(*factors) if len(factors) > 1 else factors[0] if factors else ONE


def _like_arguments(first: Term, *others: Term) -> Sort:
    real(first, *others)
    return _sum_sort(first, *others)


abs_ = primitive("abs", r"\left|#1\right|", lambda *x: real_of(1)(*x) and x[0].sort, spellings=("abs",), pointwise=True)
floor = primitive(
    "floor",
    r"\lfloor #1 \rfloor",
    lambda *x: real_of(1)(*x) and INTEGER,
    spellings=("floor",),
    facts=lambda y, u: [le(y, u), lt(u, y + 1)],
)
max_ = primitive("max", r"\max\left\{#*\right\}", _like_arguments, spellings=("max", "maximum"), pointwise=True)
min_ = primitive("min", r"\min\left\{#*\right\}", _like_arguments, spellings=("min", "minimum"), pointwise=True)


@operator(r"\lceil #1 \rceil", lambda *x: real_of(1)(*x) and INTEGER, spellings=("ceil", "ceiling"))
def ceil(x: Term) -> Term:
    return -floor(-x)


@operator(r"%1 \bmod @2", lambda x, modulus: _like_arguments(x, modulus), spellings=("mod",))
def mod(x: Term, modulus: Term) -> Term:
    return x - modulus * floor(x / modulus)


@operator(r"\left(#1\right)_+", real_of(1), spellings=("relu",), pointwise=True)
def positive_part(x: Term) -> Term:
    return max_(x, 0)


@operator(r"\mathrm{sign}(#1)", real_of(1), spellings=("sign", "sgn"), domain=everywhere, pointwise=True)
def sign(x: Term) -> Term:
    return cases(1, gt(x, 0), -1, lt(x, 0), 0, TRUE)


@operator(r"\sqrt{#1}", real_of(1), spellings=("sqrt",), pointwise=True)
def sqrt(x: Term) -> Term:
    return x ** Fraction(1, 2)


def _property_sort(term: Term) -> Sort:
    return numeric(term) and PROPOSITION


@operator(r"#1 \text{ is finite}", _property_sort, pointwise=True)
def is_finite(x: Term) -> Term:
    """For a matrix, X − X is defined only if no entry is infinite."""
    return eq(0 * (x - x), 0 * x) if isinstance(x.sort, Matrix) else lt(abs_(x), INFINITY)


@operator(r"#1 \text{ is defined}", _property_sort, pointwise=True)
def is_defined(x: Term) -> Term:
    """It is never false: where x is undefined, so is this."""
    return eq(0 * x, 0 * x) if isinstance(x.sort, Matrix) else le(-INFINITY, x)


def _odd(n: Term) -> Term:
    return eq(n, 2 * floor(n / 2) + 1)


def _root_domain(x: Term, degree: Term) -> Iterable[Term]:
    yield ne(degree, 0)
    value = rational(degree)
    if not value:
        negative = and_(lt(x, 0), or_(_odd(degree), whole(1 / degree)))
        yield or_(gt(x, 0), and_(eq(x, 0), gt(degree, 0)), negative)
    elif value % 2 != 1:
        yield from _power_domain(x, Number(1 / value))
    elif value < 0:
        yield ne(x, 0)


@operator(r"\sqrt[#2]{#1}", lambda *args: real_of(2)(*args) and REAL, domain=_root_domain, pointwise=True)
def root(x: Term, degree: Term) -> Term:
    """An odd root of a negative number is negative."""
    value = rational(degree)
    if value is None:
        return cases(-((-x) ** (1 / degree)), and_(lt(x, 0), _odd(degree)), x ** (1 / degree), TRUE)
    if value % 2 == 1:
        return cases(x ** (1 / value), ge(x, 0), -((-x) ** (1 / value)), TRUE)
    return x ** (1 / degree)


def with_real_roots(term: Term) -> Term:
    """The term as it is meant by someone for whom x^(1/3) is the cube root of a negative x too."""
    term = rebuild(term, map(with_real_roots, term.args))
    exponent = rational(term.args[1]) if term.op == "pow" else None
    if exponent is None or exponent.denominator == 1 or exponent.denominator % 2 == 0:
        return term
    return root(term.args[0], exponent.denominator) ** exponent.numerator


def between(low: Term | int, x: Term, high: Term | int, *, strict: bool = False) -> list[Term]:
    """low ≤ x ≤ high, leaving out an infinite end."""
    below = lt if strict else le
    lower = [] if low == -INFINITY else [below(low, x)]
    upper = [] if high == INFINITY else [below(x, high)]
    return lower + upper


def degree(term: Term, variables: Set[Term]) -> float:
    """As a polynomial in them is written; infinite for any other term."""
    if term in variables or term.free.isdisjoint(variables):
        return int(term in variables)
    degrees = [degree(arg, variables) for arg in term.args]
    if term.op in ("add", "neg") or (term.op == "div" and not degrees[1]):
        return max(degrees)
    power = rational(term.args[1]) if term.op == "pow" else None
    if power is not None and power.denominator == 1 and power > 0:
        return degrees[0] * int(power)
    return sum(degrees) if term.op == "mul" else float("inf")
