"""Families of every size from 3 to 14, through `check` with its default settings."""

import random
from itertools import pairwise

import pytest

import verify

SIZES = range(3, 15)


def variables(n):
    """In a shuffled order, and their declaration."""
    names = [f"X_{{{i}}}" for i in range(1, n + 1)]
    return random.Random(n).sample(names, n), [f"{', '.join(names)}: random variable"]


def status(statement, given):
    return verify.check(statement, given).status


@pytest.mark.parametrize("n", SIZES)
def test_hans_inequality(n):
    x, given = variables(n)
    joint, others = f"H({', '.join(x)})", [", ".join(x[:i] + x[i + 1 :]) for i in range(n)]
    left_out = " + ".join(f"H({rest})" for rest in others)
    assert status(rf"{n - 1} {joint} \le {left_out}", given) == "proved"
    assert status(rf"{n} {joint} \le {left_out}", given) == "refuted"
    erased = " + ".join(rf"H({one} \mid {rest})" for one, rest in zip(x, others, strict=True))
    assert status(rf"{erased} \le {joint}", given) == "proved"
    assert status(rf"{erased} \ge {joint}", given) == "refuted"


@pytest.mark.parametrize("n", SIZES)
def test_data_processing_along_a_chain(n):
    x, given = variables(n)
    chain = [*given, r" \to ".join(x)]
    ends, link = f"I({x[0]}; {x[-1]})", f"I({x[n // 2 - 1]}; {x[n // 2]})"
    assert status(rf"{ends} \le {link}", chain) == "proved"
    assert status(rf"{ends} \ge {link}", chain) == "refuted"
    assert status(rf"{ends} \le {link}", given) == "refuted"


def test_one_alphabet_bounds_a_long_chain():
    x, given = variables(14)
    bound = rf"\log|\mathcal{{X}}{x[3][1:]}|"
    assert status(rf"I({x[0]}; {x[-1]}) \le {bound}", [*given, r" \to ".join(x)]) == "proved"


def test_a_long_chain_may_lose_more_than_its_weakest_link():
    x, given = variables(10)
    weakest = rf"\min({', '.join(f'I({a}; {b})' for a, b in pairwise(x))})"
    assert status(rf"I({x[0]}; {x[-1]}) \ge {weakest}", [*given, r" \to ".join(x)]) == "refuted"


def test_hans_inequality_given_another_variable():
    x, given = variables(13)
    left_out = " + ".join(rf"H({', '.join(x[:i] + x[i + 1 :])} \mid Z)" for i in range(13))
    assert status(rf"12 H({', '.join(x)} \mid Z) \le {left_out}", [f"Z, {given[0]}"]) == "proved"


def test_a_chain_may_be_written_as_informations_that_vanish():
    x, given = variables(14)
    links = [rf"I({', '.join(x[:i])}; {x[i + 1]} \mid {x[i]}) = 0" for i in range(1, 13)]
    assert status(rf"I({x[0]}; {x[-1]}) \le I({x[2]}; {x[9]})", [*given, *links]) == "proved"


def test_a_witness_may_need_every_variable():
    x, given = variables(12)
    verdict = verify.check(rf"I({x[0]}; {x[-1]}) \le 0.99 I({x[5]}; {x[6]})", [*given, r" \to ".join(x)])
    assert verdict.counterexample.sides == ("0.693147", "0.686216")


@pytest.mark.parametrize("n", [9, 13])
def test_subadditivity_and_its_false_neighbours(n):
    x, given = variables(n)
    joint, singles = f"H({', '.join(x)})", [f"H({one})" for one in x]
    assert status(rf"{joint} \le {' + '.join(singles)}", given) == "proved"
    assert status(rf"{joint} < {' + '.join(singles)}", given) == "refuted"
    assert status(rf"{joint} \le {' + '.join(singles[:-1])}", given) == "refuted"
    assert status(rf"{joint} \le {n} {singles[0]}", given) == "refuted"
