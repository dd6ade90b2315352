"""From a relation to the ways of making it true: bounds on one unknown, and moves that solve for some.

A move is only a guess, written as terms so that floats and exact numbers can both follow it. It is kept at the points
where it turns out to work, so nothing here needs to know that a relation is linear or homogeneous.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from verify.language.sorts import REAL, Kind, Letter, Matrix, Table, is_scalar
from verify.language.terms import Symbol, Term, apply, substitute
from verify.operators import expand
from verify.operators.arithmetic import ONE, product_of, rational, sum_of
from verify.operators.elementary import exp, log
from verify.operators.matrices import (
    identity,
    inner,
    inverse,
    lambda_max,
    lambda_min,
    matrix_root,
    size_term,
    transpose,
)

Move = dict[Symbol, Term]
SLACK = Symbol("the slack")  # ≥ 0: how far past the boundary of an inequality a move goes


def helper(x: Symbol) -> Symbol:
    """A spare random value of x's sort, for moves to use as a direction."""
    return Symbol(f"a direction for {x.name}", x.sort)


def isolate(x: Term, side: Term, value: Term) -> tuple[Term, int] | None:
    """Solve side = value for a single occurrence of x. Also 1 if the side rises with x, -1 if it falls, 0 if unsure."""
    if side == x:
        return value, 1
    holders = [arg for arg in side.args if x.free <= arg.free]
    if len(holders) != 1 or not is_scalar(holders[0].sort):
        return None
    (inside,), others = holders, [arg for arg in side.args if not x.free <= arg.free]
    match side.op:
        case "add":
            value, sense = value - sum_of(others), 1
        case "neg":
            value, sense = -value, -1
        case "mul":
            value, sense = value / product_of(others), _sign(product_of(others))
        case "div" if inside == side.args[0]:
            value, sense = value * others[0], _sign(others[0])
        case "div":
            value, sense = others[0] / value, 0
        case "pow" if inside == side.args[0]:
            value, sense = value ** (1 / others[0]), 0
        case "pow":
            value, sense = log(value) / log(others[0]), 0
        case "log" | "exp" | "abs":
            value, sense = {"log": (exp(value), 1), "exp": (log(value), 0), "abs": (value, 0)}[side.op]
        case _:
            return None
    solved = isolate(x, inside, value)
    return solved and (solved[0], solved[1] * sense)


def _sign(term: Term) -> int:
    value = rational(term) or 0
    return (value > 0) - (value < 0)


def bounds(x: Symbol, fact: Term) -> Iterator[tuple[Term, int]]:
    """The upper (1) and lower (-1) bounds that an expanded fact puts on a number, or on each entry of a table."""
    point: list[Term] = []
    while fact.op == "forall" and isinstance(fact.args[0].sort, Letter):
        point, fact = [*point, fact.args[0]], fact.args[1]
    if fact.op == "and" and isinstance(x.sort, Table):
        for part in fact.args:
            for letter in reversed(point):
                part = apply("forall", letter, part)
            yield from bounds(x, part)
    alphabets = tuple(getattr(letter.sort, "alphabet", "") for letter in point)
    entrywise = isinstance(x.sort, Table) and x.sort == Table(alphabets)
    if fact.op not in ("le", "lt") or not (entrywise or (is_scalar(x.sort) and not point)):
        return
    entry, (left, right) = apply("at", x, *point) if entrywise else x, fact.args
    for small in (left.args[0], -left.args[0]) if left.op == "abs" else (left,):
        for side, other, direction in ((small, right, 1), (right, small, -1)):
            if x not in other.free and (solved := isolate(entry, side, other)) and solved[1]:
                bound = apply("tabulate", apply("tuple", *point), solved[0]) if entrywise else solved[0]
                yield bound, direction * solved[1]


def moves(relation: Term, movable: Sequence[Symbol]) -> Iterator[Move]:
    """Guesses that may make a relation true, the likeliest first. It is one of eq, le, lt, preceq and prec."""
    left, right = relation.args
    movable = [x for x in movable if x in relation.free and _is_continuous(x)]
    if relation.op in ("preceq", "prec"):
        yield from _loewner_moves(left, right, movable)
    elif isinstance(left.sort, Matrix | Table):
        yield from _array_moves(left, right, movable) if relation.op == "eq" else ()
    elif is_scalar(left.sort) and is_scalar(right.sort):
        yield from _number_moves(left, right, movable, ONE if relation.op == "eq" else 1 + SLACK)


def _is_continuous(x: Symbol) -> bool:
    return x.sort == REAL or isinstance(x.sort, Matrix) or (isinstance(x.sort, Table) and x.sort.kind is not Kind.EVENT)


def _scalable(x: Symbol) -> bool:
    return not isinstance(x.sort, Table) or x.sort.kind in (Kind.FUNCTION, Kind.LABELS, Kind.MEASURE)


def _number_moves(left: Term, right: Term, movable: Sequence[Symbol], overshoot: Term) -> Iterator[Move]:
    gap = left - right
    for x in (x for x in movable if x.sort == REAL):
        if solved := isolate(x, gap, 0 * ONE):
            yield {x: x + (solved[0] - x) * overshoot if overshoot != ONE else solved[0]}
    for group in [[x] for x in movable if _scalable(x)] + [list(filter(_scalable, movable))] * (len(movable) > 1):
        for side, other, margin in ((left, right, 1 / overshoot), (right, left, overshoot)):
            if side.free & set(group) and rational(other) != 0 and not other.free & set(group):
                for degree in (ONE, ONE / 2):
                    yield {x: (other / side) ** degree * margin * x for x in group}
    for x in movable:
        for direction in _directions(x):
            further = substitute(expand(gap), {x: x + direction})
            yield {x: x + overshoot * gap / (gap - further) * direction}


def _directions(x: Symbol) -> list[Term]:
    if isinstance(x.sort, Matrix) and x.sort.rows == x.sort.columns:
        return [identity(size_term(x.sort.rows)), helper(x)]
    return [ONE] if x.sort == REAL else [helper(x)] if _scalable(x) else [helper(x) - x]


def _array_moves(left: Term, right: Term, movable: Sequence[Symbol]) -> Iterator[Move]:
    for side, other in ((left, right), (right, left)):
        for x in (x for x in movable if x in side.free and not is_scalar(x.sort)):
            if getattr(x.sort, "alphabets", x.sort) == getattr(side.sort, "alphabets", side.sort):
                steps = (Fraction(1, 2), 1) if x in other.free else (1, -1)
                yield from ({x: x + step * (other - side)} for step in steps)
            if side.op == "matmul" and len(side.args) == 2 and isinstance(x.sort, Matrix):
                yield from ({x: value} for value in _product_moves(x, *side.args, other))


def _product_moves(x: Symbol, a: Term, b: Term, wanted: Term) -> Iterator[Term]:
    """Values of x for which a b may equal what is wanted: orthogonal, a projection, or a least-squares correction."""
    assert isinstance(x.sort, Matrix)
    if wanted.op == "identity" and {a, b} == {x, transpose(x)}:
        if x.sort.rows == x.sort.columns:  # Cayley's transform keeps fractions as fractions
            yield (wanted - x + transpose(x)) @ inverse(wanted + x - transpose(x))
        root = inverse(matrix_root(a @ b))
        yield x @ root if b == x else root @ x
    elif a == b == wanted == x:
        column = x @ apply("ones", size_term(x.sort.rows), 1)
        yield column @ transpose(column) / inner(column, column)
    elif a == x and x not in b.free:
        gram = transpose(b) @ b
        yield x + (wanted - a @ b) @ (transpose(b) / gram if gram.sort == REAL else inverse(gram) @ transpose(b))
    elif b == x and x not in a.free:
        yield x + transpose(a) @ (inverse(a @ transpose(a)) @ (wanted - a @ b))


def _loewner_moves(small: Term, large: Term, movable: Sequence[Symbol]) -> Iterator[Move]:
    assert isinstance(small.sort, Matrix)
    for x in (x for x in movable if x.sort == small.sort):
        gram = helper(x) @ transpose(helper(x))
        for room in (gram, gram + (SLACK + 1) * identity(size_term(small.sort.rows))):
            if x in large.free:
                yield {x: small + room if x == large else x + small - large + room}
            else:
                yield {x: large - room if x == small else x + large - small - room}
    for x in filter(_scalable, movable):
        ratio = lambda_min(large) / lambda_max(small) / (1 + SLACK)
        yield {x: (ratio if x in small.free else 1 / ratio) * x}
