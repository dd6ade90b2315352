"""Showing a counterexample that the kernel has checked: its point, the relation that fails, and the two sides."""

import math
from collections.abc import Sequence

import numpy as np
from flint import fmpq

from verify.backends import scalars
from verify.backends.balls import Balls, precise_balls
from verify.backends.evaluation import Sizes, axes_of, shape_of
from verify.backends.scalars import Scalar, Span
from verify.explain.witnesses import Witness
from verify.kernel.witness import Counterexample, Point, entries_of, opened, sizes_at
from verify.language.claims import Claim, Prose, Slots
from verify.language.models import Model
from verify.language.sorts import ALPHABET, INTEGER, Kind, Letter, Matrix, RandomVariable, Table, is_scalar
from verify.language.terms import Number, Symbol, Term, apply, substitute, walk
from verify.operators import expand
from verify.operators.arithmetic import rational
from verify.operators.logic import RELATIONS, eq

Shown = tuple[tuple[Symbol, Term], ...]

_DIGITS = (6, 12, 24, 48)

_OF_NUMBERS = {"preceq": "le", "prec": "lt", "succeq": "ge", "succ": "gt"}  # for matrices that have one entry


def presented(counterexample: Counterexample) -> Witness:
    if counterexample.model is not None:
        return _in_a_model(counterexample, counterexample.model)
    claim, point = opened(counterexample.claim), dict(counterexample.point)
    sizes = sizes_at(claim, point)
    values = {x: value for x, value in point.items() if x not in sizes}
    if counterexample.crossing is not None:
        end, tie = counterexample.crossing
        shown = [_shown({x: ends[x] for x in values}, sizes) for ends in (point, dict(end))]
        return Witness(counterexample, shown[0], claim.statement, (), (), _between(shown[0], shown[1], tie, claim))
    with precise_balls(values, sizes, *counterexample.effort) as balls:
        failed = _failed(claim.statement, balls)
        sides = _sides(failed, balls)
        written = _told_apart(failed, sides, balls) if sides else ()
        numbers = tuple(tuple(map(_float, side.flat)) for side in sides)
    return Witness(counterexample, _shown(values, sizes), failed, written, numbers)


def _between(start: Shown, end: Shown, tie: Term, claim: Claim) -> Prose:
    slot = Slots()
    pairs = [(x, a, b) for (x, a), (_, b) in zip(start, end, strict=True)]
    fixed = [f"{slot(x)} = {slot(a)}" for x, a, b in pairs if a == b]
    moving = [f"{slot(x)} between {slot(a)} and {slot(b)}" for x, a, b in pairs if a != b]
    relations = (part for whole in claim.parts for part in walk(whole) if part.op in RELATIONS)
    written = next((eq(*r.args) for r in relations if set(map(expand, r.args)) == set(tie.args)), tie)
    return Prose(f"{', '.join(fixed + moving)}, such that {slot(written)}", *slot)


def _in_a_model(counterexample: Counterexample, model: Model) -> Witness:
    from verify.backends.models.instances import grounding
    from verify.backends.models.paths import along
    from verify.explain.models import described
    from verify.kernel.models import rewritten

    claim = opened(counterexample.claim)
    values = grounding(claim, model)

    def ground(term: Term) -> Term:
        entries = [along(x, model.path) if model.path else x for x in values.of(substitute(term, model.formulas))]
        entries = [rewritten(x, counterexample.theorems) for x in entries]
        return apply("matrix", shape_of(term.sort, model.sizes)[1], *entries) if len(entries) > 1 else entries[0]

    with precise_balls({}, {}, *counterexample.effort) as balls:
        failed = claim.statement
        while failed.op in ("and", "implies"):
            parts = failed.args[failed.op == "implies" :]
            failed = min(parts, key=lambda part: balls.value(expand(ground(part))).item())
        relation = failed
        if _compares_numbers(failed):
            operands = [ground(side) for side in failed.args]
            op = _OF_NUMBERS.get(failed.op, failed.op) if is_scalar(operands[0].sort) else failed.op
            relation = apply(op, *operands)
        sides = _sides(relation, balls) if _compares_numbers(failed) else []
        sides = [] if any(balls.unknown(side).any() for side in sides) else sides
        written = _told_apart(relation, sides, balls) if sides else ()
        numbers = tuple(tuple(map(_float, side.flat)) for side in sides)
    point, place = described(claim, model, values)
    return Witness(counterexample, point, failed, written, numbers, place)


def _compares_numbers(relation: Term) -> bool:
    return relation.op in RELATIONS and not isinstance(relation.args[0].sort, Letter | Table)


def _failed(statement: Term, balls: Balls) -> Term:
    if statement.op == "and":
        return _failed(next(part for part in statement.args if balls.value(expand(part)).item() < 0), balls)
    return _failed(statement.args[1], balls) if statement.op == "implies" else statement


def _shown(values: Point, sizes: Sizes) -> Shown:
    def shown(x: Symbol, value: Term) -> Term:
        entries = _as_fractions(entries_of(value))
        if isinstance(x.sort, Letter):
            return Number((rational(value) or 0) + 1)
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


def _sides(relation: Term, balls: Balls) -> list[np.ndarray]:
    if relation.op not in RELATIONS or isinstance(relation.args[0].sort, Letter | RandomVariable):
        return []
    return [balls.value(expand(side))[0, 0] for side in relation.args]


def _float(x: Scalar) -> float:
    if isinstance(x, float):
        return x
    if isinstance(x, Span):
        return math.nan
    ball = scalars.ball(x)
    return 0.0 if ball.contains(0) else float(ball)


def _told_apart(relation: Term, sides: list[np.ndarray], balls: Balls) -> tuple[str, ...]:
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
