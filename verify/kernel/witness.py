"""The check behind every `refuted`: a point meets the sorts, the hypotheses and the statement's conditions, and the
statement is false there. All of it is decided in exact arithmetic or by disjoint balls; what is not decided fails.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from flint import ctx, fmpq

from verify.backends import scalars
from verify.backends.balls import Balls, balls_at
from verify.backends.evaluation import Sizes, axes_of, shape_of
from verify.backends.scalars import Scalar, Span
from verify.kernel.verdict import Counterexample
from verify.language.claims import Claim
from verify.language.sorts import ALPHABET, INTEGER, Kind, Letter, Matrix, RandomVariable, Table, is_scalar
from verify.language.terms import Number, Symbol, Term, apply, walk
from verify.operators import conditions, expand
from verify.operators.logic import RELATIONS, all_of, eq
from verify.operators.meaning import with_domains
from verify.operators.randomness import joint_law
from verify.operators.tables import sort_facts

# A closed term for each of `unknowns(claim)`. A table is a tuple of its entries, with the last letter running fastest;
# an alphabet is its size; and letters are counted from 0.
Point: TypeAlias = Mapping[Symbol, Term]

# Bits of precision, and whether to keep closed forms, in the order in which they are tried.
EFFORTS = ((128, False), (128, True), (1024, False), (8192, False))
_DIGITS = (6, 12, 24, 48)


def opened(claim: Claim) -> Claim:
    """The claim without its leading "for all": one value of the bound symbol is enough to refute it."""
    statement = claim.statement
    if statement.op == "forall" and isinstance(x := statement.args[0], Symbol) and x not in claim.symbols:
        return opened(claim.showing(statement.args[1]))
    return claim


@lru_cache(maxsize=64)
def requirements(claim: Claim) -> list[Term]:
    """What must be true at a counterexample, expanded."""
    return [expand(part) for part in (*map(with_domains, claim.hypotheses), *conditions(claim.statement))]


@lru_cache(maxsize=64)
def unknowns(claim: Claim) -> list[Symbol]:
    """What a point must give a value to: the symbols of an opened claim, its hidden laws, dimensions and alphabets."""
    parts = (expand(claim.statement), *requirements(claim))
    free = Claim(parts[0], parts[1:]).symbols
    symbols = {joint_law(x.sort) if isinstance(x.sort, RandomVariable) else x for x in free} | claim.dimensions
    for term in (*symbols, *(term for part in parts for term in walk(part))):
        if isinstance(term.sort, Table | Letter):
            names = term.sort.alphabets if isinstance(term.sort, Table) else (term.sort.alphabet,)
            symbols |= {Symbol(name, ALPHABET) for name in names}
        elif isinstance(term, Symbol) and term.sort == ALPHABET:
            symbols.add(term)
    return sorted(symbols, key=lambda x: (x.name, str(x.sort)))


@lru_cache(maxsize=64)
def sizers(claim: Claim) -> list[Symbol]:
    """The unknowns that are sizes: alphabets and dimensions."""
    dimensions = claim.dimensions | Claim(expand(claim.statement), tuple(requirements(claim))).dimensions
    return [x for x in unknowns(claim) if x.sort == ALPHABET or x in dimensions]


def sizes_at(claim: Claim, point: Point) -> Sizes:
    return {x: _whole(point[x]) for x in sizers(claim)}


def confirm(claim: Claim, point: Point, efforts: Sequence[tuple[int, bool]] = EFFORTS) -> Counterexample | None:
    claim = opened(claim)
    verdict = judge(claim, point, efforts)
    return verdict if isinstance(verdict, Counterexample) else None


def judge(claim: Claim, point: Point, efforts: Sequence[tuple[int, bool]] = EFFORTS) -> Counterexample | bool:
    """The counterexample to an opened claim; else True if the point is certainly none, and False if we cannot tell."""
    needed = unknowns(claim)
    if not set(needed) <= set(point):
        return True
    sizes = sizes_at(claim, point)
    values = {x: point[x] for x in needed if x not in sizes}
    if min(sizes.values(), default=1) < 1 or not all(_fits(x, value, sizes) for x, value in values.items()):
        return True
    facts = [*(fact for x in values for fact in _facts(x)), *requirements(claim)]
    for bits, ties in efforts:
        with ctx.workprec(bits), np.errstate(all="ignore"):
            balls = balls_at(values, sizes, ties)
            truth = balls.value(expand(claim.statement)).item()
            if truth > 0:
                return True
            met = min((balls.value(fact).item() for fact in facts), default=1) if truth else 0
            if met < 0:
                return True
            if met > 0:
                failed = _failed(claim.statement, balls)
                return Counterexample(_shown(values, sizes), failed, _sides(failed, balls))
    return False


def _whole(value: Term) -> int:
    return int(value.value) if isinstance(value, Number) and value.sort == INTEGER else -1


def _entries(value: Term) -> tuple[Term, ...]:
    return value.args if value.op == "tuple" else value.args[1:] if value.op == "matrix" else (value,)


def _fits(x: Symbol, value: Term, sizes: Sizes) -> bool:
    if isinstance(x.sort, Letter):
        return 0 <= _whole(value) < axes_of([x.sort.alphabet], sizes)[0]
    if not is_scalar(x.sort) and not isinstance(x.sort, Matrix | Table):
        return False
    rows, columns = shape_of(x.sort, sizes)
    numbers = all(is_scalar(entry.sort) and not entry.free for entry in _entries(value))
    return numbers and len(_entries(value)) == rows * columns and (x.sort != INTEGER or value.sort == INTEGER)


@lru_cache(maxsize=256)
def _facts(x: Symbol) -> list[Term]:
    """What the sort says of a value. x - x = 0 says that it is finite, but balls need it put as 0 (x - x) = 0."""
    if isinstance(x.sort, Letter):
        return []
    facts = sort_facts(x, x.sort) if isinstance(x.sort, Table) else []
    return [expand(all_of(eq(0 * (x - x), 0 * x), *facts))]


# The rest only presents a counterexample that is already certain.


def _failed(statement: Term, balls: Balls) -> Term:
    if statement.op == "and":
        return _failed(next(part for part in statement.args if balls.value(expand(part)).item() < 0), balls)
    return _failed(statement.args[1], balls) if statement.op == "implies" else statement


def _shown(values: Point, sizes: Sizes) -> tuple[tuple[Symbol, Term], ...]:
    def shown(x: Symbol, value: Term) -> Term:
        entries = _as_fractions(_entries(value))
        if isinstance(x.sort, Letter):
            return Number(_whole(value) + 1)
        if isinstance(x.sort, Matrix):
            return apply("matrix", shape_of(x.sort, sizes)[1], *entries)
        if not isinstance(x.sort, Table):
            return entries[0]
        width, axes = shape_of(x.sort, sizes)[1], axes_of(x.sort.alphabets, sizes)
        if width > 1 or len(axes) == 2:
            return apply("matrix", width if width > 1 else axes[1], *entries)
        return _nested(entries, axes)

    named = [(Symbol(rf"|\mathcal{{{x.name}}}|", INTEGER) if x.sort == ALPHABET else x, x) for x in sizes]
    return (*((name, Number(sizes[x])) for name, x in named), *((_named(x), shown(x, v)) for x, v in values.items()))


def _named(x: Symbol) -> Symbol:
    """The hidden values of a random variable are shown as its alphabet."""
    labels = isinstance(x.sort, Table) and x.sort.kind is Kind.LABELS
    return Symbol(x.sort.alphabets[0], ALPHABET) if isinstance(x.sort, Table) and labels else x


def _as_fractions(entries: Sequence[Term]) -> Sequence[Term]:
    """A number prints as a decimal if it can. That suits 0.1 and 0.99, but not 1/2, nor anything beside 1/3."""
    denominators = {entry.value.denominator for entry in entries if isinstance(entry, Number)}
    if all(10**20 % q == 0 for q in denominators) and any(q > 8 for q in denominators):
        return entries

    def written(entry: Term) -> Term:
        if not isinstance(entry, Number) or entry.sort == INTEGER:
            return entry
        size = Number(abs(entry.value.numerator)) / entry.value.denominator
        return size if entry.value > 0 else -size

    return list(map(written, entries))


def _nested(entries: Sequence[Term], axes: Sequence[int]) -> Term:
    if len(axes) == 1:
        return apply("tuple", *entries)
    step = len(entries) // axes[0]
    return apply("tuple", *(_nested(entries[i : i + step], axes[1:]) for i in range(0, len(entries), step)))


def _sides(relation: Term, balls: Balls) -> tuple[str, ...]:
    if relation.op not in RELATIONS or isinstance(relation.args[0].sort, Letter | RandomVariable):
        return ()
    sides = [balls.value(expand(side))[0, 0] for side in relation.args]
    apart = balls.value(expand(eq(*relation.args))).item() < 0
    for digits in _DIGITS:
        left, right = (_array(side, digits) for side in sides)
        if left != right or not apart:
            return left, right
    left, right = (_array(side, _DIGITS[0]) for side in sides)
    excess = _array(balls.value(expand(relation.args[1] - relation.args[0]))[0, 0], _DIGITS[0])
    return left, f"{right} (right side minus left side: {excess})"


def _array(values: np.ndarray, digits: int) -> str:
    if values.size == 1:
        return _decimal(values.item(), digits)
    rows = values[:, 0] if values.ndim == 2 and values.shape[1] == 1 else values
    return f"[{', '.join(_array(np.asarray(row, object), digits) for row in rows)}]"


def _decimal(x: Scalar, digits: int) -> str:
    if isinstance(x, float):
        return {1: "∞", -1: "-∞", None: "undefined"}[scalars.sign(x)]
    if isinstance(x, fmpq) and x.height_bits() < 20 and x.q < 100:
        return str(x)
    if isinstance(x, Span):
        low, high = (_decimal(end, digits) for end in (x.low, x.high))
        return f"at least {low}" if high == "∞" else f"at most {high}" if low == "-∞" else _range(low, high)
    ball = scalars.ball(x)
    if ball.rel_accuracy_bits() < 10:
        return "0" if ball.rad() < 1e-30 and ball.contains(0) else _decimal(Span(*scalars.ends(ball)), digits)
    mantissa, e, exponent = ball.str(digits, radius=False).partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + e + exponent


def _range(low: str, high: str) -> str:
    return low if low == high else f"between {low} and {high}"
