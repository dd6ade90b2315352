"""Bars and double bars: absolute values, sizes, determinants and norms."""

from collections.abc import Callable

from verify.language.errors import SortError
from verify.language.sorts import ALPHABET, Matrix, Table, is_scalar
from verify.language.terms import Number, Symbol, Term
from verify.notation import build
from verify.notation.calls import is_order
from verify.notation.index_sets import last_index
from verify.notation.parser import Parser, prefix
from verify.notation.sets import cardinality
from verify.notation.vectors import check_not_numpy, need_vector
from verify.operators import arithmetic, matrices, randomness, tables
from verify.operators.any_law import OMEGA, moment_norm
from verify.operators.arithmetic import INFINITY
from verify.operators.index_sets import INDEX_SET, index_count
from verify.operators.tail_classes import psi1_norm, psi2_norm

_MATRIX_NORMS = {"op": matrices.operator_norm, "*": matrices.nuclear_norm}
_MATRIX_NORMS |= dict.fromkeys(("F", "Fro", "HS"), matrices.frobenius_norm)
_ORLICZ_NORMS: dict[Term, Callable[..., Term]] = {Number(2): psi2_norm, Number(1): psi1_norm}
_UNKNOWN_NORM = r"this norm cannot be read yet. Those that can are _p, _\infty, _F, _{\mathrm{op}}, _* and _A."


@prefix("|", r"\lvert", r"\mid")
def _bars(p: Parser) -> Term:
    start = p.index

    def read(count: int) -> Term:
        closer = {r"\lvert": r"\rvert"}.get(p.token.text, p.token.text)
        p.index += count
        with p.inside("" if closer == r"\rvert" else closer):
            inner = p.expression()
        for _ in range(count):
            p.expect(closer, "|")
        counts.append(count)
        return inner

    counts: list[int] = []
    inner = p.first_that_reads([2, 1] if p.looking_at("|", "|") or p.looking_at(r"\lvert", r"\lvert") else [1], read)
    with p.placing(p.tokens[start]):
        is_norm = counts == [2] or (isinstance(inner.sort, Matrix) and p.at("_"))
        return _norm_of(p, inner) if is_norm else _magnitude(p, inner)


def _magnitude(p: Parser, term: Term) -> Term:
    if (size := cardinality(p, term)) is not None:
        return size
    if term.sort == INDEX_SET:
        return index_count(term, last_index(p, term))
    if term.sort == ALPHABET:
        return tables.cardinality(term)
    if isinstance(term.sort, Table) and term.sort.kind == "event":
        return tables.table_norm(term, 1)
    if isinstance(term.sort, Matrix):
        return matrices.vector_norm(term, 2) if term.sort.columns == 1 else matrices.det(term)
    if isinstance(term, Symbol) and term.name.startswith(r"\mathcal") and not p.scope.knows(term.name):
        advice = rf'Declare what lives on it, as in "P: distribution on {term.name}", or give its size a letter.'
        p.doubt(f"{term.name} is not the alphabet of anything here.", p.peek(-2), advice=advice)
    return arithmetic.abs_(build.operand(term))


@prefix(r"\|", r"\lVert")
def _norm(p: Parser) -> Term:
    sided = p.advance().text == r"\lVert"
    with p.inside("" if sided else r"\|"):
        inner = p.expression()
    p.expect(r"\rVert" if sided else r"\|", r"\|")
    return _norm_of(p, inner)


@prefix(r"\norm")
def _norm_call(p: Parser) -> Term:
    p.advance()
    inner, *order = p.arguments()
    if len(order) > 1:
        p.fail("a norm takes a vector or a matrix, and its order.", p.peek(-1))
    if isinstance(inner.sort, Matrix) and inner.sort.columns != 1 and not order:
        check_not_numpy(p, inner)
    return _norm_named(p, inner, order[0]) if order else _norm_of(p, inner)


def _norm_of(p: Parser, inner: Term) -> Term:
    """‖x‖ with its subscript, which may follow a power: ‖x‖^2_2."""
    exponent = None
    if p.at("^") and (p.peek(2).text == "_" or (p.peek().text == "{" and p.peek(4).text == "_")):
        p.advance()
        exponent = p.limit_script()
    norm = _of_a_random_variable(p, inner)
    norm = _norm_named(p, inner, _norm_order(p)) if norm is None else norm
    return norm if exponent is None else norm**exponent


def _of_a_random_variable(p: Parser, inner: Term) -> Term | None:
    """‖X‖_{L^p}, ‖X‖_{ψ₂} and ‖X‖_{ψ₁}; and ‖X‖_p, where X is a random number."""
    script = p.ahead(p.index + 1).script_parser() if p.at("_") else None
    is_number = is_scalar(build.operand(inner).sort)
    is_random = OMEGA in inner.free or bool(randomness.random_parts(inner))
    if script is None or not is_number or not (is_random or (script.at("L", r"\psi") and script.peek().text in "^_")):
        return None
    p.scope.need_any_law()
    p.advance()
    p.raw_script()
    if script.take(r"\psi"):
        script.expect("_")
        orlicz = _ORLICZ_NORMS.get(script.whole(script.script))
        if orlicz is None:
            raise SortError(r"the Orlicz norms that can be read are \psi_1 and \psi_2.")
        return orlicz(OMEGA, build.operand(inner))
    order = script.whole(
        script.script if script.take_sequence("L", "^") or script.take_sequence("L", "_") else script.expression
    )
    if order == INFINITY:
        raise SortError(r"the essential supremum cannot be read yet. Write a bound, as in |X| \le b.")
    if not is_order(p, order):
        raise SortError(_UNKNOWN_NORM)
    return moment_norm(OMEGA, order, build.operand(inner))


def _norm_order(p: Parser) -> Term | str | None:
    if not p.take("_"):
        return None
    start = p.index
    word = "".join(p.raw_script()).replace(r"\mathrm", "").replace("{", "").replace("}", "").lstrip("\\")
    if word in (*_MATRIX_NORMS, "TV", "inf"):
        return INFINITY if word == "inf" else word
    p.index = start
    if p.take_sequence("{", r"\ell") and p.take("_", "^"):
        order = p.script()
        p.expect("}")
        return order
    p.index = start
    return p.limit_script()


def _norm_named(p: Parser, inner: Term, order: Term | str | None) -> Term:
    """A norm with no subscript is Euclidean for a vector, and the operator norm for a matrix."""
    inner = build.operand(inner)
    shape = build.entry_sort(inner)
    if is_scalar(inner.sort):
        if order == "TV":
            advice = 'Declare them, as in "P, Q: distribution".'
            raise SortError("total variation compares distributions.", advice=advice)
        need_vector(p, inner, "a norm")
        if order not in (None, INFINITY) and not (isinstance(order, Number) and order.value >= 1):
            raise SortError("this norm has no meaning for a number. Write its absolute value.")
        return arithmetic.abs_(inner)
    if isinstance(order, Term) and isinstance(order.sort, Matrix):
        return arithmetic.sqrt(matrices.inner(inner, order @ inner))
    if isinstance(order, Term) and not is_order(p, order):
        raise SortError(_UNKNOWN_NORM)
    if isinstance(inner.sort, Table) and is_scalar(shape):
        if order == "TV":
            return tables.table_norm(inner, 1) / 2
        if isinstance(order, str):
            raise SortError(_UNKNOWN_NORM)
        if order is None and build.is_difference_of_laws(inner):
            raise SortError(r"between distributions this norm has several meanings. Write _1, _2 or _{TV}.")
        return tables.table_norm(inner, Number(2) if order is None else order)
    is_vector = isinstance(shape, Matrix) and shape.columns == 1
    if isinstance(order, str):
        if order == "TV" or (order == "*" and is_vector):  # of a vector, ‖v‖_* is the dual of some other norm
            raise SortError(_UNKNOWN_NORM)
        return _MATRIX_NORMS[order](inner)
    if not is_vector and order in (None, Number(2)):
        return matrices.operator_norm(inner)
    return matrices.vector_norm(inner, Number(2) if order is None else order)
