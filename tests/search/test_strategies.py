"""Each strategy keeps its promise, and reaches the edge cases that it is meant to favour."""

import numpy as np
import pytest
from hypothesis import Phase, find, given, settings
from hypothesis.errors import InvalidArgument

from verify import strategies

FEW = settings(max_examples=40, derandomize=True, deadline=None, database=None)


@FEW
@given(strategies.distributions((1, 4), exact=True), strategies.distributions(3, positive=True))
def test_distributions(exact, positive):
    assert 1 <= len(exact) <= 4 and exact.sum() == 1 and exact.min() >= 0
    assert positive.shape == (3,) and positive.min() > 0 and positive.sum() == pytest.approx(1)


@FEW
@given(strategies.distribution_pairs(positive=True, exact=True))
def test_pairs_share_an_alphabet(pair):
    assert pair[0].shape == pair[1].shape
    assert all(p.sum() == 1 and p.min() > 0 for p in pair)


@FEW
@given(strategies.channels(2, 3, exact=True))
def test_each_row_of_a_channel_is_a_distribution(channel):
    assert channel.shape == (2, 3) and channel.min() >= 0 and list(channel.sum(axis=1)) == [1, 1]


@FEW
@given(strategies.joint_laws((2, 3, 2), exact=True))
def test_joint_laws(law):
    assert law.shape == (2, 3, 2) and law.min() >= 0 and law.sum() == 1


@FEW
@given(strategies.markov_chains(exact=True))
def test_the_ends_of_a_chain_are_independent_given_its_middle(law):
    first, last = law.sum(axis=2, keepdims=True), law.sum(axis=0, keepdims=True)
    assert law.sum() == 1
    assert (law * law.sum(axis=(0, 2), keepdims=True) == first * last).all()


@FEW
@given(strategies.positive_definite_matrices())
def test_positive_definite_matrices(matrix):
    assert (matrix == matrix.T).all() and np.linalg.eigvalsh(matrix)[0] > 0


EDGE_CASES = {
    "a zero mass": (strategies.distributions(), lambda p: p.min() == 0),
    "a tiny mass": (strategies.distributions(positive=True), lambda p: p.min() < 1e-9),
    "a near-equal pair": (strategies.distribution_pairs(), lambda pair: 0 < np.abs(pair[0] - pair[1]).max() < 1e-6),
    "a parity": (
        strategies.joint_laws((2, 2, 2)),
        lambda law: ((law > 0) == (np.indices((2, 2, 2)).sum(0) % 2 == 0)).all(),
    ),
    "ill conditioning": (strategies.positive_definite_matrices(), lambda a: np.linalg.cond(a) > 1e5),
    "singularity": (strategies.positive_definite_matrices(3, singular=True), lambda a: np.linalg.matrix_rank(a) < 3),
}


@pytest.mark.parametrize("case", EDGE_CASES)
def test_edge_cases_are_reached(case):
    strategy, is_edge_case = EDGE_CASES[case]
    assert is_edge_case(find(strategy, is_edge_case, settings=settings(FEW, max_examples=300, phases=[Phase.generate])))


def test_a_bad_size_is_refused():
    with pytest.raises(InvalidArgument, match="positive integer"):
        find(strategies.distributions(0), lambda _: True)
