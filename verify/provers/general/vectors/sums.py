"""Sums of inner products, gathered: constant factors are taken out, until only Σ cᵢ xᵢ and Σ cᵢ xᵢ yᵢᵀ are left.

A sum of products of entries becomes a product of matrices. What is then left is a claim of matrix algebra.
"""

from collections.abc import Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from verify.kernel.domains import meaning
from verify.kernel.rejection import Rejected
from verify.language.claims import Claim, Prose
from verify.language.sorts import Matrix, is_scalar
from verify.language.terms import Term, fresh, has, walk
from verify.operators.arithmetic import ONE, ZERO, sum_of
from verify.operators.functions import function_of
from verify.operators.logic import eq, forall, succeq
from verify.operators.matrices import (
    entry,
    identity_like,
    inner,
    is_vector,
    matrix_product,
    shape,
    size_term,
    trace,
    transpose,
    zeros_like,
)
from verify.provers.general.algebra import elementary_at_last, facts_about
from verify.provers.general.arguments import Argument
from verify.provers.general.families.equations import by_parts
from verify.provers.general.families.linear import Part, scaled
from verify.provers.general.families.rewriting import rewrite_each
from verify.provers.general.families.spans import Span, span_of
from verify.provers.general.means.forms import factors_of, form_of
from verify.provers.general.means.reasons import by_entry, by_identity
from verify.provers.general.methods import attempted, method, routine
from verify.provers.general.universals import Fact, instances
from verify.provers.general.vectors.entries import in_sums
from verify.provers.general.vectors.estimates import by_norms
from verify.provers.general.vectors.words import all_turned, frames_of, is_gram, pairing_of, turned, upright
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget

_MOST_ROUNDS = 3  # of sums within sums


class _Piece(NamedTuple):
    """A part of the body, and the value of its sum. That is ⟨h, Σ member⟩, if there is a member."""

    scale: Term
    body: Term
    value: Term
    h: Term = ONE
    member: Term | None = None


def _paired(scale: Term, h: Term, matrix: Term, span: Span) -> _Piece:
    member, is_turned = upright(matrix)
    h = identity_like(member) if h == ONE else turned(h) if is_turned else h
    return _Piece(scale, inner(h, member), inner(h, span.of(member)), h, member)


def _as_it_is(scale: Term, body: Term, span: Span) -> _Piece:
    return _Piece(scale, body, span.of(body) if span.index in body.free else scaled(span.count, body))


def _as_a_product(monomial: Term, span: Span) -> Term | None:
    """Σₖ uₖ vₖ, Σₖ Aᵢₖ vₖ, Σₖ Aᵢₖ Bₖⱼ or Σₖ Aₖₖ, over all the entries, whichever way the factors are turned."""
    k, factors = span.index, [base for base, times in factors_of(monomial) for _ in range(times)]
    if any(factor.op != "entry" or k in factor.args[0].free for factor in factors) or len(factors) > 2:
        return None
    if len(factors) == 1:
        a, *place = factors[0].args
        return trace(a) if place == [k, k] and shape(a).rows == shape(a).columns and _runs_down(a, span) else None
    sides = []  # each factor as a matrix with k for its row, and its column
    for a, *place in (factor.args for factor in factors):
        others = [index for index in place if k not in index.free]
        sides.append((a if place[0] == k else turned(a), others))
        if k not in place or len(others) != len(place) - 1 or not _runs_down(sides[-1][0], span):
            return None
    (a, row), (b, column) = sorted(sides, key=lambda side: not side[1])
    return entry(turned(a) @ b, *row, *column) if row else inner(a, b)


def _runs_down(a: Term, span: Span) -> bool:
    return size_term(shape(a).rows) == span.high


def _of_numbers(span: Span, with_entries: bool) -> Iterator[_Piece]:
    parts, constant = form_of(span.body, span.index)
    for scale, monomial in parts:
        if pairing := pairing_of(monomial, span.index):
            yield _paired(scale, pairing.h, scaled(pairing.weight, pairing.matrix), span)
        elif with_entries and (product := _as_a_product(monomial, span)) is not None:
            yield _Piece(scale, monomial, product)
        else:
            yield _as_it_is(scale, monomial, span)
    if constant != ZERO:
        yield _as_it_is(constant, ONE, span)


def _of_matrices(span: Span, h: Term) -> Iterator[tuple[Term, _Piece]]:
    """The terms of its value, each with the piece that it makes of Σ ⟨h, body⟩."""
    for scale, left, core, right in frames_of(span.body, span.index):
        if core is None or is_scalar(core.sort):
            fixed = matrix_product((*left, *right))
            piece = _as_it_is(scaled(scale, inner(h, fixed)), ONE if core is None else core, span)
            yield scaled(scaled(scale, piece.value), fixed), piece
        else:
            member, is_turned = upright(core)
            total = transpose(span.of(member)) if is_turned else span.of(member)
            dual = matrix_product((*all_turned(left), h, *all_turned(right)))
            yield scaled(scale, matrix_product((*left, total, *right))), _paired(scale, dual, core, span)


@lru_cache(maxsize=1 << 10)
def _gathered(with_entries: bool, term: Term) -> Term | None:
    """One step, for a sum with no sum inside it that is still to be gathered."""
    span = span_of(term) if term.op == "sum" else None
    if span is None or span.low != ONE or has(term, "average", "cases"):
        return None
    if any(_gathered(with_entries, part) is not None for part in walk(span.body)):
        return None
    try:
        if is_scalar(term.sort):
            pieces = list(_of_numbers(span, with_entries))
            if all(piece == _as_it_is(piece.scale, piece.body, span) for piece in pieces):
                return None
            return sum_of(scaled(piece.scale, piece.value) for piece in pieces)
        values = [value for value, _ in _of_matrices(span, fresh("H", term.sort, term))]
    except Rejected:
        return None
    return sum_of(values) if values and meaning(sum_of(values)) != meaning(term) else None


def _by_pieces(pieces: list[_Piece], span: Span, argument: Argument) -> Sketch:
    """Ends the proof of an equation between the sum, which is of numbers, and its pieces."""
    parts = [Part(piece.scale, piece.body) for piece in pieces]
    for piece in pieces:
        total = span.of(piece.body)
        if piece.member is not None:
            member = function_of(span.index, piece.member)
            argument.use("inner_sum_of_matrix", quiet=True, M=member, H=piece.h, n=span.high)
        elif (written := in_sums(piece.value)) is not None:
            argument.have(eq(piece.value, written))
            argument.have(eq(total, piece.value))
    apart = sum_of(scaled(c, _as_it_is(ONE, body, span).value) for c, body in parts)
    argument.have(eq(span.term, apart), partial(by_parts, parts, span.index))
    argument.have(eq(span.term, whole := sum_of(scaled(piece.scale, piece.value) for piece in pieces)))
    if argument.goal.statement not in argument.goal.hypotheses:
        argument.have(eq(whole, argument.goal.statement.args[1]), by_identity)
    return argument.finish()


def _by_gathering(with_entries: bool, goal: Claim, budget: Budget) -> Sketch:
    total, value = goal.statement.args
    span, argument = span_of(total), Argument(goal, budget)
    assert span is not None
    span = span.apart_from(goal)
    if is_scalar(total.sort):
        return _by_pieces(list(_of_numbers(span, with_entries)), span, argument)

    def against_any(claim: Claim, share: Budget) -> Sketch:
        inside = Argument(claim, share)
        (h,) = inside.introduce()
        inside.use("inner_sum_of_matrix", quiet=True, M=function_of(span.index, span.body), H=h, n=span.high)
        paired = Span("sum", span.index, span.low, span.high, inner(h, span.body))
        return _by_pieces([piece for _, piece in _of_matrices(span, h)], paired, inside)

    any_matrix = fresh("H", total.sort, *goal.parts)
    argument.have(forall(any_matrix, eq(inner(any_matrix, total), inner(any_matrix, value))), against_any)
    argument.use("eq_of_inner_products", quiet=True, A=total, B=value)
    return argument.finish()


def _is_on_matrices(fact: Term) -> bool:
    return bool(fact.args) and fact.op != "forall" and isinstance(fact.args[0].sort, Matrix)


def _as_matrices(goal: Claim, budget: Budget) -> Sketch | None:
    return routine(goal, budget) or attempted(by_norms, goal, budget) or attempted(elementary_at_last, goal, budget)


@method(rank=43, share=0.5)
def gathering_sums(goal: Claim, budget: Budget) -> Sketch | None:
    """Entries are gathered only where the claim says something of a matrix as a whole."""
    if has(goal.statement, "average") or not any(has(part, "sum") for part in goal.parts):
        return None
    with_entries = any(_is_on_matrices(part) and not is_vector(part.args[0]) for part in goal.hypotheses)
    argument, change = Argument(goal, budget), partial(_gathered, with_entries)
    for place, part in enumerate(goal.parts):
        for _ in range(_MOST_ROUNDS if part.op != "forall" else 0):
            rewrite_each(argument, change, partial(_by_gathering, with_entries), place)
    if argument.goal == goal:
        return None
    left = argument.goal.statement
    if left != goal.statement:
        argument.have(left, _as_matrices, Prose("By linearity, this is to show that {0}.", left))
    return argument.finish(_as_matrices)


@facts_about
def about_a_sum_of_matrices(leaf: Term, goal: Claim) -> Iterator[Fact]:
    """Σ cᵢ xᵢ xᵢᵀ is semidefinite; and terms that are all given as one matrix add up to a multiple of it."""
    span = span_of(leaf) if leaf.op == "sum" and isinstance(leaf.sort, Matrix) else None
    if span is None or span.low != ONE:
        return
    span = span.apart_from(goal)
    values = {"M": function_of(span.index, span.body), "n": span.high}
    if is_gram(span.body):
        fact = succeq(leaf, zeros_like(leaf))
        yield Fact(fact, by_entry(fact, "sum_semidefinite", **values).__call__)
    for given in (fact.statement for fact in instances(span.inside(goal).showing(eq(span.body, span.body)))):
        if given.op == "eq" and meaning(given.args[0]) == meaning(span.body) and span.index not in given.args[1].free:
            fact = eq(leaf, span.high * given.args[1])
            yield Fact(fact, by_entry(fact, "sum_of_equal_matrices", C=given.args[1], **values).__call__)
