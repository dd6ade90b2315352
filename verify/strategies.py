"""Hypothesis strategies for the objects of information theory, for use in your own property tests."""

from verify.search.strategies import (
    channels,
    distribution_pairs,
    distributions,
    joint_laws,
    markov_chains,
    positive_definite_matrices,
)

__all__ = [
    "channels",
    "distribution_pairs",
    "distributions",
    "joint_laws",
    "markov_chains",
    "positive_definite_matrices",
]
