"""Points that meet the hypotheses which no construction does: by rejection, and by Gauss–Newton steps."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from verify.backends.approximations import first_copy
from verify.backends.evaluation import Array, Unevaluable
from verify.language.sorts import Letter
from verify.language.terms import Term
from verify.operators.logic import TRUE
from verify.search.generic.scope import OVERHEAD, SMALL, Exhausted, Scope, is_zero
from verify.search.generic.unknowns import COLUMNS, Batch

Opener = Callable[[Batch, int], Scope]  # a scope at a batch, with so many copies
FEW = 8
_STEPS, _NUDGE, _LONGEST_STEP, _FARTHEST = 14, 1e-6, 1.5, 5.0
_MOST_DIRECTIONS, _MOST_MOVED = 40, 12
_PATIENCE = 4  # steps, within which the error at a point must fall by a third
_SOLVED = 2e-11


def _residuals(scope: Scope, statement: Term, counts: Array) -> Iterator[Array]:
    """Arrays that are 0 where the statement holds: an inequality, with a little room."""
    match statement.op, statement.args:
        case "and", parts:
            for part in parts:
                yield from _residuals(scope, part, counts)
        case "implies", (premise, body):
            yield from _residuals(scope, body, counts & (scope.value(premise) > 0))
        case "forall" | "almost_surely", (x, body):
            values = scope.values_of(x, body.args[0] if body.op == "implies" else TRUE)
            yield from _residuals(values[0], body, counts & (values[1] > 0))
        case "eq" | "le" | "lt", (left, right) if not isinstance(left.sort, Letter):
            gap = first_copy(scope.value(right) - scope.value(left))
            room = 0.02 + 0.2 * (scope.batch.rows.reshape(-1, 1, 1) * 0.618 % 1)
            gap = gap if statement.op == "eq" else np.where(gap > 0, 0.0, gap - room * scope.scale(statement))
            yield np.where(counts, gap, 0.0)
        case _:
            raise Unevaluable("it is neither an equation nor an inequality")


def _stacked(scope: Scope, statements: list[Term]) -> Array:
    """Shaped (points, residuals)."""
    count = len(scope.batch.rows)
    parts = (np.moveaxis(r, -3, 0) for s in statements for r in _residuals(scope, s, np.ones((1,) * 4, bool)))
    return np.concatenate([np.broadcast_to(r.reshape(len(r), -1), (count, r[0].size)) for r in parts], 1)


def _solved(open_: Opener, batch: Batch, statements: list[Term]) -> Batch:
    """The points after least-norm steps. The Jacobian comes from differences along the axis of the batch."""
    batch = replace(batch, used=np.zeros(COLUMNS, bool))
    residuals = _stacked(open_(batch, 1), statements)
    used = np.flatnonzero(batch.used)
    count = min(len(used), _MOST_DIRECTIONS, 2 * residuals.shape[1] + 6)
    if not count:
        return batch
    columns = np.full(COLUMNS, len(used))
    columns[used] = np.arange(len(used))
    directions = np.eye(count, len(used) + 1)
    if count < len(used):
        directions[:, :-1] = np.linalg.qr(np.random.default_rng(0).standard_normal((len(used), count)))[0].T
    nudges = np.vstack([np.zeros(len(used) + 1), _NUDGE * directions])
    moves = np.zeros((len(batch.rows), len(used) + 1))
    active, done = np.flatnonzero(np.isfinite(residuals).all(1)), np.zeros(len(batch.rows), bool)
    longest = _LONGEST_STEP * (len(used) / count) ** 0.5
    errors = np.full((_STEPS + _PATIENCE, len(done)), np.inf)
    for turn in range(_STEPS):
        if not len(active):
            break
        near = (moves[active, None] + nudges).reshape(-1, len(used) + 1)
        trial = replace(batch, rows=batch.rows[active].repeat(count + 1), moves=near, columns=columns)
        scope = open_(trial, 1)
        values = _stacked(scope, statements).reshape(len(active), count + 1, -1)
        scope.meter.spend(12 * OVERHEAD + near.size + values.size * (2 + count // 8))
        error = errors[turn + _PATIENCE, active] = np.abs(values[:, 0]).max(1)
        done[active[error < _SOLVED]] = True
        going = (error >= _SOLVED) & (np.abs(values) < 1e12).all((1, 2)) & (np.abs(moves[active]).max(1) < _FARTHEST)
        going &= 1.5 * error < errors[turn, active]
        if 2 * done.sum() >= len(done) and not (error[going] < 1e-5).any():
            break
        active, values = active[going], values[going]
        slopes = (values[:, 1:] - values[:, :1]) / _NUDGE
        gram = slopes @ slopes.swapaxes(1, 2)
        damping = 1e-11 * np.trace(gram, axis1=1, axis2=2)[:, None, None] + 1e-20
        step = np.linalg.solve(gram + damping * np.eye(count), slopes @ values[:, 0, :, None])[..., 0]
        moves[active] -= step * np.minimum(1, longest / np.linalg.norm(step, axis=1, keepdims=True)) @ directions
    return replace(batch, moves=moves, columns=columns).take(done)


def _truths(scope: Scope, check: Term) -> Array:
    try:
        return scope.margin(check)
    except Exhausted:
        return np.zeros(len(scope.batch.rows))


def _has_collapsed(scope: Scope, equation: Term) -> Array:
    """Where an equation was met by making all its terms vanish. Too much holds at such a point."""
    if equation.op != "eq" or isinstance(equation.args[0].sort, Letter) or any(map(is_zero, equation.args)):
        return np.zeros(1, bool)
    return scope.scale(equation)[0, :, 0, 0] < 100 * SMALL


def _is_solvable(scope: Scope, check: Term) -> bool:
    try:
        return bool(np.isfinite(_stacked(scope, [check])).all(1).any())
    except (Unevaluable, Exhausted):
        return False


def _meeting(open_: Opener, start: Scope, checks: list[Term], wanted: int) -> Batch:
    truths = {check: _truths(start, check) for check in checks}
    passed = np.all([np.ones(len(start.batch.rows), bool), *(truth > 0 for truth in truths.values())], axis=0)
    if passed.sum() >= min(wanted, 2 * FEW, len(passed) // 4 + 1):
        return start.batch.take(np.flatnonzero(passed)[:wanted])
    movable = [check for check in checks if (truths[check] < 0).any() and _is_solvable(start, check)]
    rare = [check for check in movable if (truths[check] > 0).mean() < 0.3] or movable
    if not rare:
        return start.batch.take(passed)
    # The points that meet most of the rest go first.
    misses = np.sum([np.zeros(len(passed)), *(truths[check] <= 0 for check in checks if check not in rare)], axis=0)
    try:
        moved = _solved(open_, start.batch.take(np.argsort(misses, kind="stable")[:_MOST_MOVED]), rare)
    except (Unevaluable, Exhausted):
        return start.batch.take(passed)
    if not len(moved.rows):
        return start.batch.take(passed)
    scope = open_(moved, 3)
    kept = np.all([_truths(scope, check) > 0 for check in checks], axis=0)
    for check in rare:
        kept &= ~_has_collapsed(scope, check)
    return moved.take(kept) if kept.sum() > passed.sum() else start.batch.take(passed)


def meet(open_: Opener, batch: Batch, checks: list[Term], wanted: int, may_drop: bool) -> tuple[Batch, list[Term]]:
    """Up to so many points that meet the checks, and the checks that had to be dropped."""
    start = open_(batch, 3)
    dropped = [check for check in checks if may_drop and not _truths(start, check).any()]
    checks = [check for check in checks if check not in dropped]
    found = _meeting(open_, start, checks, wanted)
    if 2 * len(found.rows) >= FEW or not may_drop:
        return found, dropped
    # Take in the doubtful ones one at a time, and keep each that leaves enough points.
    doubtful = [check for check in checks if (_truths(start, check) > 0).mean() < 0.9]
    kept = [check for check in checks if check not in doubtful]
    found = _meeting(open_, start, kept, wanted)
    for check in doubtful:
        trial = _meeting(open_, start, [*kept, check], wanted) if len(doubtful) > 1 else found.take(slice(0))
        if 2 * len(trial.rows) >= FEW:
            found, kept = trial, [*kept, check]
        else:
            dropped.append(check)
    return found, dropped
