"""Exact χ² variates with different degrees of freedom, which are most of the cost of the tridiagonal models.

NumPy draws them one at a time. Here the first attempt of Marsaglia and Tsang's rejection method is made on whole
arrays, in half the time, and NumPy replaces the few that are rejected. The arithmetic is done in place in one block,
because fresh temporaries of this size cost more in page faults than the method saves.
"""

import numpy as np

_WORTH_VECTORISING = 4000
_LEVELS = 2**16
_USUAL = 3.0  # a normal variate beyond this is always examined


def chi_squared(rng: np.random.Generator, count: int, freedom: np.ndarray, scale: float) -> np.ndarray:
    """`count` rows of scale·χ², a column for each of `freedom`. Zero degrees of freedom give 0."""
    shapes = freedom / 2
    if count * len(shapes) < _WORTH_VECTORISING:
        return 2 * scale * rng.standard_gamma(shapes, (count, len(shapes)))
    y, draws = np.empty((2, count, len(shapes)))
    rng.standard_normal(out=y)
    # A proposal is rejected if a uniform U falls below its chance of rejection, which is small. So
    # only the first 16 bits of U are drawn, and the rest where these leave a doubt.
    leading = rng.bit_generator.random_raw(-(-y.size // 4)).view(np.uint16)[: y.size].reshape(y.shape)
    # For a shape a ≥ 1 and d = a − 1/3, propose d(1 + z)³ with z = y/√(9d). The chance of rejection is
    # 1 − exp(−3d·∫₀ᶻ t³/(1 + t) dt). For z > −1/4 that is at most d·z⁴ = y⁴/(81d), and for a usual y at most 1/d.
    d = np.maximum(shapes, 1) - 1 / 3
    spread = (9 * d) ** -0.5
    tame = (shapes >= 1) & (_USUAL * spread < 1 / 4)
    most = np.where(tame, np.minimum(_LEVELS * _USUAL**4 / (81 * d), _LEVELS - 1), _LEVELS - 1).astype(np.uint16)
    places = np.flatnonzero((leading <= most) | (y < -_USUAL) | (y > _USUAL))
    y *= spread
    columns, z = places % len(d), y.take(places)
    y += 1
    np.square(y, out=draws)
    draws *= y
    draws *= 2 * scale * d
    possible = (z > -1) & (shapes[columns] >= 1)
    log_chance = 3 * d[columns] * (np.log1p(z * possible) - z * (1 - z * (1 / 2 - z / 3)))
    uniform = (leading.take(places) + rng.random(len(places))) / _LEVELS
    rejected = ~possible | (np.log1p(-uniform) >= log_chance)
    draws.put(places[rejected], 2 * scale * rng.standard_gamma(shapes[columns[rejected]]))
    return draws
