"""Products of matrices with what varies, such as an outcome or an index, set apart. Nothing here proves anything."""

from itertools import product
from typing import NamedTuple

from verify.kernel.rejection import require
from verify.language.sorts import Matrix, is_scalar
from verify.language.terms import Number, Term
from verify.operators.arithmetic import ONE, ZERO, product_of, rational, sum_of
from verify.operators.matrices import (
    frobenius_norm,
    inner,
    is_length,
    is_vector,
    matrix_product,
    trace,
    transpose,
    vector_norm,
)
from verify.provers.general.means.forms import EXPANDERS, factors_of, form_of, scaled

_MOST_WORDS = 36


class Word(NamedTuple):
    """A number times a product of matrices."""

    scale: Term
    factors: tuple[Term, ...]


def turned(term: Term) -> Term:
    return term.args[0] if term.op == "transpose" else transpose(term)


def all_turned(factors: tuple[Term, ...]) -> tuple[Term, ...]:
    return tuple(map(turned, reversed(factors)))


def length(term: Term) -> Term:
    return vector_norm(term, Number(2)) if is_vector(term) else frobenius_norm(term)


def is_outer(term: Term) -> bool:
    return term.op == "matmul" and len(term.args) == 2 and is_vector(term.args[0])


def is_gram(term: Term) -> bool:
    """True for a multiple of X Xᵀ."""
    if term.op in ("mul", "div", "defined"):
        return is_gram(next(arg for arg in term.args if not is_scalar(arg.sort)))
    return term.op == "matmul" and len(term.args) == 2 and term.args[0] == turned(term.args[1])


def words_in(term: Term, w: Term) -> list[Word]:
    """A matrix with the sums that vary multiplied out."""
    match term.op if w in term.free else None, term.args:
        case "add", parts:
            return [word for part in parts for word in words_in(part, w)]
        case "neg", (u,):
            return [Word(-scale, factors) for scale, factors in words_in(u, w)]
        case "div", (u, v):
            return [Word(scale / v, factors) for scale, factors in words_in(u, w)]
        case "transpose", (u,):
            return [Word(scale, all_turned(factors)) for scale, factors in words_in(u, w)]
        case "mul" | "matmul", parts:
            return _multiplied([[Word(part, ())] if is_scalar(part.sort) else words_in(part, w) for part in parts])
        case "defined", (u, *_):
            return words_in(u, w)
    return [Word(ONE, (term,))]


def _multiplied(sums: list[list[Word]]) -> list[Word]:
    found = [
        Word(product_of(word.scale for word in words if word.scale != ONE), sum((word.factors for word in words), ()))
        for words in product(*sums)
    ]
    require(len(found) <= _MOST_WORDS, "this has too many terms")
    return found


def _as_traces(term: Term, w: Term) -> list[Word] | None:
    match term.op, term.args:
        case "pow", (u, p) if is_length(u) and rational(p) == 2:
            return _as_traces(inner(u.args[0], u.args[0]), w)
        case "inner", (u, v) if isinstance(u.sort, Matrix):
            return _multiplied([words_in(transpose(u), w), words_in(v, w)])
        case "matmul", parts if all(isinstance(part.sort, Matrix) for part in parts):
            return _multiplied([words_in(part, w) for part in parts])
        case "trace", (u,):
            return words_in(u, w)
    return None


def _closed(factors: tuple[Term, ...], w: Term) -> Term:
    """The trace of a product, as ⟨H, Z⟩ or ⟨Z, A W⟩ if one factor varies, or two vectors do."""
    turns = [each[k:] + each[:k] for each in (factors, all_turned(factors)) for k in range(len(factors))]
    count = sum(w in factor.free for factor in factors)
    fitting = [turn for turn in turns if len(turn) > 1 and w in turn[-1].free and turn[-1].op != "transpose"]
    if count == 1 and fitting:
        return inner(matrix_product(all_turned(fitting[0][:-1])), fitting[0][-1])
    if pairs := [turn for turn in fitting if count == 2 and w in turn[0].free and turn[0].op == "transpose"]:
        turn = min(pairs, key=lambda turn: (sum(factor.op == "transpose" for factor in turn), repr(turn)))
        u, v = turned(turn[0]), matrix_product(turn[1:])
        return length(u) ** 2 if u == v else inner(u, v)
    whole = matrix_product(factors)
    return whole if is_scalar(whole.sort) else trace(whole)


def _multiplied_out(term: Term, w: Term) -> Term | None:
    words = _as_traces(term, w)
    return None if words is None else sum_of(scaled(scale, _closed(factors, w)) for scale, factors in words)


EXPANDERS.append(_multiplied_out)


def linear_factors(monomial: Term, w: Term) -> tuple[list[Term], Term]:
    """Its factors ⟨H, Z⟩ with a constant H, and the product of the others."""
    linear, others = list[Term](), list[Term]()
    for base, times in factors_of(monomial):
        if base.op == "inner" and isinstance(base.args[0].sort, Matrix) and w not in base.args[0].free:
            linear += [base] * min(times, 3)
        elif base != ONE:
            others.append(base if times == 1 else base**times)
    return linear, product_of(others)


class Pairing(NamedTuple):
    """weight · ⟨H, M⟩ with a constant H, which is 1 for the identity."""

    h: Term
    matrix: Term
    weight: Term = ONE


def pairing_of(monomial: Term, w: Term) -> Pairing | None:
    """For a monomial of `form_of` that is linear or quadratic in the matrices that vary."""
    linear, weight = linear_factors(monomial, w)
    if len(linear) == 1:
        return Pairing(linear[0].args[0], linear[0].args[1], weight)
    if len(linear) == 2 and all(is_vector(factor.args[0]) for factor in linear):
        (g, u), (h, v) = (factor.args for factor in linear)
        return Pairing(g @ transpose(h), u @ transpose(v), weight)
    factors = monomial.args if monomial.op == "mul" else (monomial,)
    for k, factor in enumerate(() if linear else factors):
        if found := _as_a_trace(factor, w):
            return Pairing(*found, product_of(factors[:k] + factors[k + 1 :]))
    return None


def _as_a_trace(term: Term, w: Term) -> tuple[Term, Term] | None:
    if term.op == "pow" and is_length(term.args[0]) and rational(term.args[1]) == 2:
        term = inner(term.args[0].args[0], term.args[0].args[0])
    if term.op == "trace":
        return ONE, term.args[0]
    if term.op == "inner" and is_vector(term.args[0]) and all(w in arg.free for arg in term.args):
        u, other = term.args
        *middle, v = other.args if other.op == "matmul" else (other,)
        if all(w not in factor.free for factor in middle):
            return matrix_product(tuple(middle)) if middle else ONE, u @ transpose(v)
    return None


class Framed(NamedTuple):
    """c · L · core · R, where only the core varies. It is a matrix, or a number, or None if nothing varies."""

    scale: Term
    left: tuple[Term, ...]
    core: Term | None
    right: tuple[Term, ...]


def framed(word: Word, w: Term) -> Framed:
    """A vector v times a number ⟨h, u⟩ is v uᵀ h."""
    places = [k for k, factor in enumerate(word.factors) if w in factor.free]
    scale, weight = (ONE, word.scale) if w in word.scale.free else (word.scale, ONE)
    if not places:
        return Framed(scale, word.factors, None, ()) if weight == ONE else Framed(ONE, (), weight, word.factors)
    left, right = word.factors[: places[0]], word.factors[places[-1] + 1 :]
    core = matrix_product(word.factors[places[0] : places[-1] + 1])
    require(isinstance(core.sort, Matrix), "the part that varies is a number")
    linear, others = linear_factors(weight, w)
    if len(linear) == 1 and is_vector(core) and is_vector(linear[0].args[0]):
        h, u = linear[0].args
        return Framed(scale, left, scaled(others, core @ transpose(u)), (h, *right))
    return Framed(scale, left, scaled(weight, core), right)


def frames_of(term: Term, w: Term) -> list[Framed]:
    """The terms of a matrix, with the numbers that vary multiplied out too."""
    found = []
    for word in words_in(term, w):
        parts, constant = form_of(word.scale, w) if w in word.scale.free else ((), word.scale)
        for c, monomial in parts:
            found.append(framed(Word(monomial, word.factors), w)._replace(scale=c))
        if constant != ZERO:
            found.append(framed(Word(constant, word.factors), w))
    return found


def upright(core: Term) -> tuple[Term, bool]:
    """One of a matrix and its transpose, the same for both; and whether that is the transpose."""
    if core.op == "mul":
        matrix, is_turned = upright(next(arg for arg in core.args if not is_scalar(arg.sort)))
        return scaled(product_of(arg for arg in core.args if is_scalar(arg.sort)), matrix), is_turned
    if is_outer(core) and repr(core.args[0]) > repr(turned(core.args[1])):
        return matrix_product(all_turned(core.args)), True
    return (core.args[0], True) if core.op == "transpose" else (core, False)
