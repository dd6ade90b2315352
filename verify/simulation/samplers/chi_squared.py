"""Exact χ² variates with different degrees of freedom, which are most of the cost of the tridiagonal models.

NumPy draws them one at a time. Here the first attempt of Marsaglia and Tsang's rejection method is made on whole
arrays, in half the time, and NumPy replaces the few that are rejected. The arithmetic is done in place in one block,
because fresh temporaries of this size cost more in page faults than the method saves.
"""

import numpy as np

_WORTH_VECTORISING = 4000


def chi_squared(rng: np.random.Generator, count: int, freedom: np.ndarray, scale: float) -> np.ndarray:
    """`count` rows of scale·χ², a column for each of `freedom`. Zero degrees of freedom give 0."""
    shapes = freedom / 2
    if count * len(shapes) < _WORTH_VECTORISING:
        return 2 * scale * rng.standard_gamma(shapes, (count, len(shapes)))
    y, root, uniform, bound = np.empty((4, count + count % 2, len(shapes)))
    _fill_with_normals(rng, y, scratch=root)
    # For a shape a ≥ 1 and d = a − 1/3, propose d(1 + y)³ with y ∼ N(0, 1/(9d)).
    d = np.maximum(shapes, 1) - 1 / 3
    y *= (9 * d) ** -0.5
    draws = np.square(np.add(y, 1, out=root))
    draws *= root
    draws *= 2 * scale * d
    # The chance of rejection is 1 − exp(−3d·∫₀ʸ t³/(1 + t) dt). For y > −1/4 that is at most d·y⁴.
    np.square(np.square(y, out=bound), out=bound)
    bound *= d
    doubtful = (rng.random(out=uniform) <= bound) | (y <= -1 / 4)
    doubtful[:, shapes < 1] = True
    places = np.flatnonzero(doubtful)
    columns, z = places % len(d), y.take(places)
    possible = (z > -1) & (shapes[columns] >= 1)
    log_chance = 3 * d[columns] * (np.log1p(z * possible) - z * (1 - z * (1 / 2 - z / 3)))
    rejected = ~possible | (np.log1p(-uniform.take(places)) >= log_chance)
    draws.put(places[rejected], 2 * scale * rng.standard_gamma(shapes[columns[rejected]]))
    return draws[:count]


def _fill_with_normals(rng: np.random.Generator, out: np.ndarray, scratch: np.ndarray) -> None:
    """Box and Muller's method, through the tangent t of the half angle: NumPy vectorises that, but not the sine."""
    radius, t = rng.random(out=scratch).reshape(2, -1)
    cosine, sine = out.reshape(2, -1)
    np.log(np.subtract(1, radius, out=radius), out=radius)
    np.sqrt(np.multiply(radius, -2, out=radius), out=radius)
    np.tan(np.multiply(t, np.pi, out=t), out=t)
    # With q = 2r/(1 + t²), the point at radius r is (q − r, qt).
    np.divide(radius, np.add(np.square(t, out=cosine), 1, out=cosine), out=cosine)
    cosine *= 2
    np.multiply(cosine, t, out=sine)
    cosine -= radius
