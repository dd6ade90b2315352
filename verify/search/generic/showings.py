"""What points show of a statement, and how it is told."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from verify.backends.evaluation import Array
from verify.language.claims import Claim, Prose, Slots
from verify.language.sorts import INTEGER, OUTCOME, REAL, Function, Matrix, Table, is_scalar
from verify.language.terms import Symbol, Term, fresh
from verify.notation.joint_laws import is_log_density
from verify.operators.any_law import OMEGA
from verify.operators.functions import call
from verify.operators.logic import RELATIONS, eq, forall, ge, gt, lt, succ
from verify.operators.matrices import transpose, zeros_like
from verify.search.generic.facts import is_numeric, lowered
from verify.search.generic.scope import Scope
from verify.search.generic.unknowns import POSITIVE

WORK = 10_000_000  # entries, for one statement at one batch


@dataclass(frozen=True)
class Showing:
    """What the points show of a statement. If it neither holds nor fails, it is unknown."""

    holds: bool = False  # true at every valid point, and there are enough of them for a slip to have shown
    fails: bool = False  # clearly false at some point
    never: bool = False  # it fails, and is true at no point
    differs: bool = False  # false at some point, though perhaps only through a value that stands in for another
    count: int = 0  # of the valid points
    gap: float = 0.0  # the largest difference of the sides, relative to the larger
    reason: str = ""  # why it is unknown
    _witness: Callable[[], Prose | None] = field(default=lambda: None, repr=False, compare=False)
    _within: Callable[[], tuple[Term, ...] | None] = field(default=lambda: None, repr=False, compare=False)

    @cached_property
    def witness(self) -> Prose | None:
        return self._witness()

    @cached_property
    def within(self) -> tuple[Term, ...] | None:
        """If it is false somewhere: the fewest usual ranges within which it holds. Each one tried takes new points."""
        return self._within()


def everywhere(statement: Term) -> Term:
    """The statement lowered, and at every outcome if it is random."""
    return lowered(forall(OMEGA, statement) if OMEGA in statement.free else statement)


def tame(scope: Scope, regime: int) -> Array:
    return ((scope.batch.regime <= regime) & scope.batch.is_definite).ravel()


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))


def witness_in(statement: Term, seen: list[tuple[Scope, Array]]) -> Prose:
    """A sentence on a point at which the statement is clearly false; a tame one, if there is one."""
    scope, truths = next((scope, truths) for scope, truths in seen if (truths < 0).any())
    clear = np.where(truths < 0, np.maximum(truths, -0.05) - 0.04 * tame(scope, POSITIVE).ravel(), np.inf)
    point, slot = int(np.argmin(clear)), Slots()
    scope.meter.allow(WORK)
    symbols = sorted((statement.free | Claim(statement).dimensions) - {OMEGA}, key=repr)
    with np.errstate(all="ignore"):
        places = [f"{slot(x)} = {scope.plain(x)[point].item():.3g}" for x in symbols if is_scalar(x.sort)]
        others = [slot(x) for x in symbols if not is_scalar(x.sort) and not is_log_density(x.name)]
        others += ["the densities"] if any(is_log_density(x.name) for x in symbols) else []
        if others:
            places.append(f"a generic choice of {_listed(others)}")
        outcome = "it is false"
        if statement.op in RELATIONS and is_scalar(statement.args[0].sort) and everywhere(statement).op in RELATIONS:
            left, right = (scope.plain(lowered(side))[point].item() for side in statement.args)
            digits = next((k for k in range(3, 10) if f"{left:.{k}g}" != f"{right:.{k}g}"), 3)
            left, right = (0.0 if abs(side) < 1e-10 * abs(left - right) else side for side in (left, right))
            outcome = f"the left side is {left:.{digits}g} and the right side {right:.{digits}g}"
    return Prose(f"At {_listed(places)}, {outcome}" if places else outcome.capitalize(), *slot)


def gap_in(scope: Scope, statement: Term, truths: Array) -> float:
    """The largest difference of the sides where it is clear, relative to the larger."""
    if statement.op not in ("eq", "le", "lt") or not is_numeric(statement.args[0].sort):
        return 0.0
    left, right = (scope.plain(side)[truths != 0] for side in statement.args)
    gaps = np.abs(left - right).max((1, 2)) / np.maximum(np.abs(left), np.abs(right)).max((1, 2))
    return float(np.nan_to_num(gaps[np.abs(truths[truths != 0]) > 1e-50]).max(initial=0.0))


def together(parts: list[Showing]) -> Showing:
    """Of a conjunction: its worst part."""
    worst = min(parts, key=lambda part: (not part.never, not part.fails, not part.differs, part.holds))

    def within() -> tuple[Term, ...] | None:
        ranges = [() if part.holds else part.within for part in parts]
        return None if None in ranges else tuple(dict.fromkeys(r for own in ranges for r in own or ())) or None

    return replace(worst, gap=max(part.gap for part in parts), _within=within)


def usual_ranges(symbol: Symbol, below_one: bool) -> list[Term]:
    """The usual ranges of a symbol, the mildest first."""
    sort = symbol.sort
    point = [
        OMEGA
        if kind == OUTCOME
        else fresh("ijk"[k % 3] if kind == INTEGER else "xyz"[k % 3] + "'" * (k // 3), kind, symbol)
        for k, kind in enumerate(sort.arguments if isinstance(sort, Function) else ())
    ]
    value = call(symbol, *point) if point else symbol
    if isinstance(value.sort, Matrix) and value.sort.rows == value.sort.columns:
        ranges = [eq(value, transpose(value)), succ(value, zeros_like(value))]
    elif value.sort == REAL or (isinstance(sort, Table) and sort.kind == "function" and sort.value == REAL):
        ranges = [gt(value, 0), lt(value, 1)][: 1 + below_one]
    else:
        ranges = [ge(value, 1)] if value.sort == INTEGER else []
    for x in reversed(point):
        ranges = [forall(x, r) for r in ranges]
    return ranges
