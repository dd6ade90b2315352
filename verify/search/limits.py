"""Where balls give a limit or an extremum no value, a point is put to the provers, with a path for its limits."""

from collections.abc import Iterator
from fractions import Fraction

from verify.backends.models.paths import is_a_limit
from verify.kernel.witness import Point, entries_of, sizes_at
from verify.language.claims import Claim
from verify.language.models import Entries, Model, Path
from verify.language.sorts import INTEGER, REAL
from verify.language.terms import Number, Term, has, walk
from verify.operators.arithmetic import INFINITY, ONE, ZERO
from verify.operators.elementary import PI


def models_at(claim: Claim, statement: Term, point: Point) -> Iterator[Model]:
    """The point as it is, and then with each path that the expanded statement suggests."""
    sizes = sizes_at(claim, point)
    entries = {x: Entries((), entries_of(value)) for x, value in point.items() if x not in sizes}
    for path in (None, *_paths(statement)):
        yield Model(sizes, (), {}, entries, path=path)


def _paths(statement: Term) -> Iterator[Path]:
    """Each side of a point, and each phase of what is periodic."""
    limits = [part for part in walk(statement) if is_a_limit(part)]
    # Whoever writes n → ∞ has whole numbers in mind, declared or not.
    is_real = all(part.args[0].sort == REAL and repr(part.args[0]) not in tuple("nmkN") for part in limits)
    phases: list[tuple[Term, Term]] = []
    if is_real and any(has(part, "sin", "cos") for part in limits):
        phases += [(2 * PI, Fraction(k, 2) * PI) for k in range(4)]
    if is_real and any(has(part, "floor") for part in limits):
        phases += [(ONE, Number(Fraction(1, 2))), (ONE, ZERO)]
    if any(has(part, "pow", "floor", "sin", "cos") for part in limits):
        phases += [(Number(step), Number(offset)) for step, offset in ((2, 1), (2, 0), (4, 1), (4, 2), (4, 3))]
    has_sides = any(
        p.op == "limit" and p.args[1] not in (INFINITY, -INFINITY) and p.args[0].sort != INTEGER for p in limits
    )
    if has_sides:
        phases.insert(0, (ONE, ZERO))
    yield from (Path(step, offset, side) for step, offset in phases for side in ((1, -1) if has_sides else (1,)))
