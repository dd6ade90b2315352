"""Random LASSO instances, min ½‖y − Ax‖² + λ‖x‖₁ with y = Ax₀ + w, each solved to a certified duality gap.

The rows are rotated so that w lies along the first. Message passing then runs on a matrix that is drawn on demand, one
row an iteration. If it has not converged when the last row is drawn, an active-set method finishes on that same matrix.
No instance is dropped or drawn again.
"""

from dataclasses import dataclass, fields

import numpy as np
from scipy.linalg import lstsq, qr, solve_triangular
from scipy.optimize import nnls

from verify.simulation.samplers.on_demand import OnDemandGaussian, apply, apply_transposed, bartlett

GAP_TOLERANCE = 1e-8  # as a share of ‖y‖²

# With little noise the error of the estimate is itself below that tolerance, so the residual sets a second one.
_GAP_PER_RESIDUAL = 1e-5
_GAP_ROUNDING = 1e-13
_FEW_ROWS = 40  # up to here one compiled solve is faster than iterating in Python
_SMALLEST_PENALTY = 1e-10  # as a share of ‖y‖: what the active-set method can tell from zero
_CORRELATION_ROUNDING = 1e-15  # likewise
_MOST_ROUNDS = 3  # of refinement, for each coordinate


@dataclass(frozen=True)
class Solutions:
    """One instance a row. `gap` is the duality gap as a share of ‖y‖²."""

    signal: np.ndarray
    estimate: np.ndarray
    gap: np.ndarray


def solve_instances(
    rng: np.random.Generator, signal: np.ndarray, n: int, sigma2: float, lam: float, iterations: float
) -> Solutions:
    """Draw and solve an instance for each row of `signal`. `iterations` is a guess that affects only the speed."""
    count, d = signal.shape
    noise = np.sqrt(sigma2 * rng.chisquare(n, count))
    solutions = Solutions(signal, np.empty_like(signal), np.empty(count))
    if draws_every_row(n, d, iterations):
        for member in range(count):
            rows = np.vstack([rng.standard_normal(d), bartlett(rng, n - 1, d)]) / np.sqrt(n)
            _finish(solutions, member, rows, noise[member], lam)
    else:
        _pass_messages(solutions, OnDemandGaussian(rng, count, n, d, int(iterations)), noise, n, lam, iterations)
    if not (solutions.gap <= GAP_TOLERANCE).all():
        raise ArithmeticError(f"a LASSO solution has duality gap {solutions.gap.max():.1e}·‖y‖²")
    return solutions


def draws_every_row(n: int, d: int, iterations: float) -> bool:
    return min(n, d) <= max(_FEW_ROWS, iterations)


def soft_threshold(values: np.ndarray, threshold: float | np.ndarray) -> np.ndarray:
    return values - np.minimum(np.maximum(values, -threshold), threshold)


def duality_gap(x: np.ndarray, residual: np.ndarray, correlation: np.ndarray, lam: float) -> np.ndarray:
    """The gap between x and the dual point s·r, for r = y − Ax, `correlation` = Aᵀr and the largest feasible s ≤ 1."""
    shrink = lam / np.maximum(np.abs(correlation).max(axis=-1), max(lam, np.finfo(float).tiny))
    slack = lam * np.abs(x).sum(axis=-1) - shrink * np.vecdot(x, correlation)
    return (1 - shrink) ** 2 * np.vecdot(residual, residual) / 2 + slack


@dataclass
class _Messages:
    """The members of a batch that are still running.

    The iteration is x ← η(x + t·Aᵀz; t·θ), z ← y − Ax + bz, θ ← λ + bθ, with b the size of the support over n. For any
    step t and any b its fixed points are the LASSO's solutions, so it needs no calibration from the theory under test.
    """

    members: np.ndarray
    signal: np.ndarray
    noise: np.ndarray
    energy: np.ndarray  # ‖y‖²
    x: np.ndarray
    field: np.ndarray  # Aᵀz
    threshold: np.ndarray

    def only(self, kept: np.ndarray) -> "_Messages":
        return _Messages(*(getattr(self, field.name)[kept] for field in fields(self)))

    def absorb(self, correlation: np.ndarray, n: int, lam: float) -> None:
        onsager = (self.x != 0).sum(axis=1, keepdims=True) / n
        self.field *= onsager
        self.field += correlation
        self.threshold = lam + onsager * self.threshold

    def advance(self, step: float) -> np.ndarray:
        """Move x, and return the move."""
        before, self.x = self.x, soft_threshold(self.x + step * self.field, step * self.threshold)
        return self.x - before


def _pass_messages(
    solutions: Solutions, matrix: OnDemandGaussian, noise: np.ndarray, n: int, lam: float, patience: float
) -> None:
    signal = solutions.signal
    matrix.reveal(signal)
    y, field = _residual_and_correlation(matrix, signal, noise)
    # The first support may take half of the n degrees of freedom, however small λ is.
    rank = max(0, signal.shape[1] - 1 - n // 2)
    threshold = np.maximum(lam, np.partition(np.abs(field), rank)[:, [rank]])
    energy = np.maximum(np.vecdot(y, y), np.finfo(float).tiny)
    state = _Messages(np.arange(len(y)), signal, noise, energy, np.zeros_like(signal), field, threshold)
    while True:
        # A full step is stable only up to the edge of the Marchenko–Pastur law, which finite matrices overshoot by
        # about n^(−2/3). An instance that is slow all the same gets ever shorter steps.
        matrix.reveal(state.advance(0.8 ** (matrix.rows.shape[1] // (2 * patience)) / (1 + 2 * n ** (-2 / 3))))
        residual, correlation = _residual_and_correlation(matrix, state.signal - state.x, state.noise)
        gap = duality_gap(state.x, residual, correlation, lam) / state.energy
        fine = _GAP_PER_RESIDUAL * np.vecdot(residual, residual) / state.energy + _GAP_ROUNDING
        solved = gap <= np.minimum(GAP_TOLERANCE, fine)
        state.absorb(correlation, n, lam)
        # Shrinking the batch copies its matrices, so wait until half of it can go.
        if 2 * solved.sum() < len(solved) and not matrix.complete:
            continue
        solutions.estimate[state.members], solutions.gap[state.members] = state.x, gap
        running = np.flatnonzero(~solved)
        if matrix.complete or not running.size:
            break
        matrix.keep(running)
        state = state.only(running)
    for index in running:
        _finish(solutions, state.members[index], matrix.rows[index], state.noise[index], lam)


def _residual_and_correlation(
    matrix: OnDemandGaussian, error: np.ndarray, noise: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    residual = apply(matrix.rows, error)
    residual[:, 0] += noise
    return residual, apply_transposed(matrix.rows, residual)


def _finish(solutions: Solutions, member: int, rows: np.ndarray, noise: float, lam: float) -> None:
    y = rows @ solutions.signal[member]
    y[0] += noise
    solutions.estimate[member], solutions.gap[member] = solve_dense(rows, y, lam)


def solve_dense(matrix: np.ndarray, y: np.ndarray, lam: float) -> tuple[np.ndarray, float]:
    """The LASSO solution, or at λ = 0 its limit as λ ↓ 0, and the duality gap as a share of ‖y‖²."""
    scale = float(np.linalg.norm(y))
    if scale == 0:
        return np.zeros(matrix.shape[1]), 0.0
    y, lam = y / scale, lam / scale
    x = _refined(matrix, y, lam, _active_set(matrix, y, max(lam, _SMALLEST_PENALTY)))
    residual = y - matrix @ x
    gap = float(duality_gap(x, residual, residual @ matrix, lam))
    if gap > GAP_TOLERANCE:
        gap = _gap_at_small_penalty(matrix, x, residual, lam)
    return scale * x, gap


def _gap_at_small_penalty(matrix: np.ndarray, x: np.ndarray, residual: np.ndarray, lam: float) -> float:
    """Near λ = 0 the rounding in r = y − Ax swamps Aᵀr, so the dual point u is built from its two parts.

    The part of r outside the range of A is orthogonal to every column. The part inside solves A_Sᵀu = λ·sign(x_S) on
    the support S, and is shrunk until |Aᵀu| ≤ λ. The gap is ½‖r − u‖² + λ‖x‖₁ − xᵀAᵀu.
    """
    inside, dual = matrix @ lstsq(matrix, residual)[0], np.zeros_like(residual)
    if lam and x.any():
        dual = lstsq(matrix[:, x != 0].T, np.sign(x[x != 0]))[0]
        dual *= lam / max(1, np.abs(dual @ matrix).max())
    return float(np.sum((inside - dual) ** 2) / 2 + lam * np.abs(x).sum() - dual @ matrix @ x)


def _refined(matrix: np.ndarray, y: np.ndarray, lam: float, x: np.ndarray) -> np.ndarray:
    """Finish a rough solution. `_active_set` loses digits as λ falls, and most of them if A is nearly singular.

    With support S and signs s the minimiser solves A_Sᵀ(y − A_S x) = λs. Each round moves towards it, and drops the
    first coordinate to reach 0 on the way, or else takes in the one whose correlation is furthest above λ.
    """
    x, signs = x.copy(), np.sign(x)
    for _ in range(_MOST_ROUNDS * len(x)):
        support = np.flatnonzero(signs)
        if not 0 < len(support) <= len(y):
            break
        q, r = qr(matrix[:, support], mode="economic")
        goal = solve_triangular(r, y @ q - lam * solve_triangular(r, signs[support], trans="T"))
        crossing = support[goal * signs[support] < 0]
        move = np.zeros_like(x)
        move[support] = goal - x[support]
        if crossing.size:
            first = crossing[np.argmin(-x[crossing] / move[crossing])]
            x -= x[first] / move[first] * move
            x[first] = signs[first] = 0
            continue
        x[support] = goal
        correlation = np.where(signs, 0, (y - matrix @ x) @ matrix)
        worst = np.argmax(np.abs(correlation))
        if abs(correlation[worst]) <= lam + _CORRELATION_ROUNDING:
            break
        signs[worst] = np.sign(correlation[worst])
    return x


def _active_set(matrix: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    """The residual is the projection of y on {r: |Aᵀr| ≤ λ}, and x holds the multipliers of those constraints.

    Lawson and Hanson turn such a least-distance problem into non-negative least squares, which ends in finite time.
    """
    correlation = y @ matrix
    constraints = np.hstack([matrix, -matrix])
    violation = np.concatenate([correlation, -correlation]) - lam
    target = np.zeros(len(y) + 1)
    target[-1] = 1
    weights, _ = nnls(np.vstack([constraints, violation]), target, maxiter=50 * len(violation))
    positive, negative = weights.reshape(2, -1)
    return (positive - negative) / (1 - violation @ weights)
