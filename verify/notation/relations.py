"""What a relation sign says of its two sides, and what it shows of their sorts."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from verify.language.errors import SortError
from verify.language.sorts import (
    ALPHABET,
    INTEGER,
    OUTCOME,
    PROPOSITION,
    SIGMA_ALGEBRA,
    Law,
    Matrix,
    RandomVariable,
    Table,
    is_scalar,
)
from verify.language.terms import Symbol, Term, walk
from verify.notation import build, letters, measures
from verify.notation.tokens import Kind
from verify.notation.variables import group_of
from verify.notation.vectors import infer_like_vectors
from verify.operators import collections, logic, randomness, tables
from verify.operators.any_law import OMEGA, has_law, same_law
from verify.operators.measures import absolutely_continuous
from verify.operators.sigma_algebras import agree, is_coarser

if TYPE_CHECKING:
    from verify.notation.parser import Parser

RELATIONS = {"=": "eq", r"\ne": "ne", "<": "lt", r"\le": "le", ">": "gt", r"\ge": "ge"}
RELATIONS |= {f"\\{op}": op for op in build.LOEWNER}

# Each is tried on a sign and its two sides, and gives None for those that are not its own.
SPECIAL_RELATIONS: list[Callable[["Parser", str, Term, Term], Term | None]] = []


def relation(p: "Parser", sign: str, left: Term, right: Term) -> Term:
    for read in SPECIAL_RELATIONS:
        if (found := read(p, sign, left, right)) is not None:
            return found
    if sign == r"\deq":
        alphabets = [side.sort.alphabet for side in (left, right) if isinstance(side.sort, RandomVariable)]
        if len(alphabets) == 2 and alphabets[0] == alphabets[1]:
            return logic.eq(*(randomness.law_of(collections.tuple_(side)) for side in (left, right)))
        p.scope.need_any_law()
        return same_law(OMEGA, *build.matched([left, right]))
    if left.sort == SIGMA_ALGEBRA and sign == r"\subseteq":
        return is_coarser(left, right)
    if left.sort == PROPOSITION and OMEGA in left.free and sign in ("=", r"\subseteq"):  # events
        if right == collections.finite_set():
            return logic.not_(left)
        return logic.iff(left, right) if sign == "=" else logic.implies(left, right)
    if sign in (r"\in", r"\notin"):
        inside = build.membership(left, right)
        return inside if sign == r"\in" else logic.not_(inside)
    if sign == r"\ll":
        is_any_law = measures.is_measure(p.scope, left)
        return absolutely_continuous(OMEGA, left, right) if is_any_law else tables.dominated(left, right)
    if sign == r"\subseteq":
        everything = right.sort == ALPHABET
        tables.both(left, left if everything else right)  # each is an event
        return logic.TRUE if everything else logic.le(left, right)
    if sign == r"\sim" and isinstance(right.sort, Law):
        p.scope.need_any_law()
        return has_law(OMEGA, right, build.operand(left))
    if sign == r"\sim":
        return logic.eq(randomness.law_of(group_of(left)), right)
    if sign == r"\perp":
        p.fail("independence cannot be part of a chain. State it on its own.")
    if sign == "=" and right.op == "mod" and left.op != "mod" and r"\bmod" not in p.source:
        p.fail(r"this may be a congruence. Write \bmod for a remainder, on each side that has one.", p.peek(-1))
    for side, other in ((left, right), (right, left)):
        _infer_side(p, RELATIONS[sign], side, other)
        _check_not_a_distance(side, other)
    infer_like_vectors(p, [left, right])
    return build.relation(RELATIONS[sign], left, right)


def agreement(p: "Parser", left: Term) -> Term:
    """u ≡_𝒢 v, for two outcomes. The parser is just past the sign."""
    if left.sort != OUTCOME or not p.take("_"):
        p.fail(r"\equiv is not read here. Write = for an identity, or := for a definition.", p.peek(-1))
    return agree(p.script(), left, p.primary())


def _infer_side(p: "Parser", op: str, side: Term, other: Term) -> None:
    """A side of ⪯ is a matrix, and the k of P(X = k) is an integer if X is."""
    if op in build.LOEWNER:
        p.infer(side, other.sort if isinstance(other.sort, Matrix) and other.sort.rows else Matrix("n", "n"))
    counted = other.op == "draw" and other.sort == INTEGER
    if counted and isinstance(side, Symbol) and side.name in letters.COUNTS and not p.scope.knows(side.name):
        p.scope.hints.from_zero.add(side.name)
        p.infer(side, INTEGER)


def _check_not_a_distance(side: Term, other: Term) -> None:
    """|P - Q| ≤ c would hold letter by letter."""
    if not (isinstance(side.sort, Table) and is_scalar(other.sort)):
        return
    if any(part.op == "abs" and build.is_difference_of_laws(part.args[0]) for part in walk(side)):
        raise SortError(r"this may be a distance. Write TV(P, Q) or \|P - Q\|_1, or else |P(x) - Q(x)|.")


def check_no_minimum(p: "Parser") -> None:
    """0 ≤ x ∧ y ≤ x may be a chain through min(x, y). The parser is just past the sign."""
    before, sign, after = p.peek(-2), p.peek(-1), p.token
    between_letters = before.kind is after.kind is Kind.NAME and before.text != after.text
    is_of_equations = (
        p.scope.habits is not None and p.peek(-3).text == "=" and p.peek().text in ("=", "(")
    )  # as in X = a ∧ Y = b
    if between_letters and not is_of_equations and p.source.startswith((r"\wedge", r"\vee"), sign.position):
        p.fail(r"this may be a minimum or a maximum. Write \min or \max, or else \land or \lor.", sign)
