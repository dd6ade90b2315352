"""Hypothesis strategies for distributions, channels, joint laws, Markov chains and positive definite matrices.

Each gives NumPy arrays of floats, or of `Fraction`s with `exact=True`, in which case sums and independences hold
exactly. They favour zeros, ties and tiny masses, and shrink towards small, uniform examples.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import prod
from typing import TypeAlias, TypeVar

import numpy as np
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument
from hypothesis.strategies import DrawFn, SearchStrategy

from verify.backends.evaluation import Array

T = TypeVar("T")
Size: TypeAlias = int | tuple[int, int]  # a number, or the least and the greatest

_WEIGHTS = [Fraction(n) for n in (1, 2, 3, 4, 5, 7, 11, 17, 29, 100)] + [Fraction(1, 10**k) for k in (3, 12)]
_ENTRIES = [Fraction(n, 4) for n in (0, 4, -4, 8, -8, 12, -12, 2, -2, 1, -3, 5, -7, 40, 0, 0)]


def one_of(options: Sequence[T]) -> SearchStrategy[T]:
    """Like `sampled_from`, but from coin flips. Hypothesis mixes the constants of the loaded source files into every
    other kind of draw, so that a search with a fixed seed would depend on what else had been imported.
    """
    flips = st.tuples(*[st.booleans()] * (len(options) - 1).bit_length())
    return flips.map(lambda bits: options[sum(bit << i for i, bit in enumerate(reversed(bits))) % len(options)])


def _size(draw: DrawFn, size: Size) -> int:
    least, greatest = size if isinstance(size, tuple) else (size, size)
    if not 1 <= least <= greatest:
        raise InvalidArgument(f"a size is a positive integer, or a pair (least, greatest) of them, not {size!r}")
    return draw(one_of(range(least, greatest + 1)))


def _finished(values: Array, exact: bool) -> Array:
    return values if exact else values.astype(float)


@st.composite
def distributions(draw: DrawFn, size: Size = (2, 6), *, positive: bool = False, exact: bool = False) -> Array:
    """Probability vectors; with `positive`, no mass is zero."""
    weight = one_of(_WEIGHTS if positive else _WEIGHTS + [Fraction(0)] * 4)
    weights = np.array([draw(weight) for _ in range(_size(draw, size))], object)
    weights = weights if weights.any() else weights + 1
    return _finished(weights / weights.sum(), exact)


@st.composite
def distribution_pairs(
    draw: DrawFn, size: Size = (2, 6), *, positive: bool = False, exact: bool = False
) -> tuple[Array, Array]:
    """Two distributions on one alphabet. Half are equal or nearly so, where most inequalities are tight."""
    p = draw(distributions(size, positive=positive, exact=True))
    other = draw(distributions(len(p), positive=positive, exact=True))
    share = draw(one_of([1, 1, 1, 1, 0, Fraction(1, 10), Fraction(1, 10**3), Fraction(1, 10**8)]))
    return _finished(p, exact), _finished(p + share * (other - p), exact)


@st.composite
def channels(
    draw: DrawFn, inputs: Size = (2, 4), outputs: Size = (2, 4), *, positive: bool = False, exact: bool = False
) -> Array:
    """Stochastic matrices: row x is the law of the output given the input x."""
    row = distributions(_size(draw, outputs), positive=positive, exact=exact)
    return np.array([draw(row) for _ in range(_size(draw, inputs))])


@st.composite
def joint_laws(
    draw: DrawFn, sizes: Sequence[Size] = ((2, 3), (2, 3)), *, positive: bool = False, exact: bool = False
) -> Array:
    """Arrays with an axis for each variable. Unless `positive`, the last is sometimes a parity of the rest."""
    shape = [_size(draw, size) for size in sizes]
    law = draw(distributions(prod(shape), positive=positive, exact=True)).reshape(shape)
    if not positive and draw(one_of([False, False, False, True])):
        *others, last = np.indices(shape)
        law = law.sum(axis=-1, keepdims=True) * (sum(others) % shape[-1] == last).astype(object)
    return _finished(law, exact)


@st.composite
def markov_chains(
    draw: DrawFn, sizes: Sequence[Size] = ((2, 3),) * 3, *, positive: bool = False, exact: bool = False
) -> Array:
    """Joint laws under which the variables, in the order of their axes, form a Markov chain."""
    law = draw(distributions(sizes[0], positive=positive, exact=True))
    for size in sizes[1:]:
        law = law[..., None] * draw(channels(law.shape[-1], size, positive=positive, exact=True))
    return _finished(law, exact)


@st.composite
def positive_definite_matrices(
    draw: DrawFn, size: Size = (1, 5), *, singular: bool = False, exact: bool = False
) -> Array:
    """GGᵀ + εI, often ill-conditioned or with repeated eigenvalues; with `singular`, ε may be zero."""
    n = _size(draw, size)
    rank = _size(draw, (1, n))
    root = np.array([draw(one_of(_ENTRIES)) for _ in range(n * rank)], object).reshape(n, rank)
    ridge = draw(one_of([Fraction(1), Fraction(1, 10), Fraction(1, 10**6), Fraction(0 if singular else 10)]))
    return _finished(root @ root.T + ridge * np.eye(n, dtype=object), exact)
