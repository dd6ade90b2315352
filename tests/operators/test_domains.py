"""A term means the same however its values are written, and keeps its domain when it is expanded."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from verify.backends import scalars
from verify.backends.balls import enclosure, truth
from verify.backends.floats import Floats
from verify.kernel import witness
from verify.language.terms import Number, Symbol, apply, canonical, substitute
from verify.notation import read_claim, read_expression
from verify.operators import conditions, expand, necessary_conditions
from verify.operators.logic import all_of

x, y = Symbol("x"), Symbol("y")
VALUES = [Number(Fraction(v)) for v in ("-2", "-1/2", "0", "1", "3")]


def value_at(term, point):
    """None where the conditions fail."""
    if not truth(all_of(*conditions(term)), point):
        return None
    return float(scalars.ends(scalars.inexact(enclosure(term, point)))[0])


def by_floats(text, *given):
    with np.errstate(all="ignore"):
        return Floats({}, {}).plain(expand(read_expression(text, given).statement)).item()


@pytest.mark.parametrize(
    "text",
    [
        r"x \log y",
        r"x \log_2(x y)",
        r"-x \log x \log y",
        r"\log x \log y",
        "x^y",
        r"\sqrt[y]{x}",
        r"\binom{x}{y}",
        "x! y",
    ],
)
def test_putting_a_numeral_in_is_evaluating_there(text):
    term = read_expression(text, [r"x, y \in \mathbb{R}"]).statement
    defined = 0
    for a, b in product(VALUES, repeat=2):
        point = {x: a, y: b}
        expected = value_at(term, point)
        defined += expected is not None
        for values in ({x: a}, {y: b}, point):
            assert value_at(substitute(term, values), point) == pytest.approx(expected), values
    assert defined >= 4


@pytest.mark.parametrize(
    ("hypothesis", "granted"),
    [
        (r"\log x > 1", True),
        (r"\log x > 1 \land y > 0", True),
        (r"\log x > 1 \lor \log x < -1", True),
        (r"\log x > 1 \lor x = -1", False),
        (r"\log x > 1 \implies x = -1", False),
        (r"\neg(\log x < 1 \land x \ne -1)", False),
        (r"\mathbf{1}\{x > 0 \land \log x > 1\} = 0", False),
        (r"x \in \{t : \log t > 1\} \cup \{-1\}", False),
        (r"\exists t : t > 0 \land \log t = x", False),
    ],
)
def test_a_hypothesis_grants_only_what_its_truth_needs(hypothesis, granted):
    needs = necessary_conditions(read_claim(hypothesis, []).statement)
    assert truth(all_of(*needs), {x: Number(-1), y: Number(1)}) is not granted


@pytest.mark.parametrize(
    "given",
    [
        r"\mathbb{E}_{k \sim Bern(x)}[k] > 1/4",
        r"\mathbb{E}_{k \sim Bin(2, x)}[k] > 1/4",
        r"\neg(TV(Bern(x), Bern(0)) < 1/4)",
        r"TV(Bern(x), Bern(0)) > 1/4 \lor x < -5",
        r"TV(Bern(x), Bern(0)) < 1/4 \implies x < -5",
    ],
)
def test_a_counterexample_keeps_parameters_in_range(given):
    claim = read_claim("x < 0", [given])
    assert isinstance(witness.judge(claim, {x: Number(Fraction(1, 2))}), witness.Counterexample)
    assert isinstance(witness.judge(claim, {x: Number(2)}), bool)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\sup_p TV(Bern(p), Bern(1/4))", 0.75),
        (r"\sup_p \mathbb{E}_{k \sim Bin(3, p)}[k]", 3),
        (r"\inf_{x : \log x > 1 \lor x = -1} x", -1),
        (r"\sup_{x \ge 0} \mathbf{1}\{x \log x = 0 \land x < 1\}", 1),
        (r"\lim_{x \to 0} \sqrt{x} + 1", 1),
        (r"\lim_{x \to \infty} (1 + \sin(x)/x)", 1),
        (r"\sum_{k=1}^\infty (-1)^k/k", -np.log(2)),
    ],
)
def test_floats_keep_to_the_domain(text, expected):
    assert by_floats(text) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(
    "text",
    [
        r"\lim_{n \to \infty} (-1)^n",
        r"\lim_{n \to \infty} (-2)^n",
        r"\lim_{n \to \infty} (-1)^{n(n+1)/2}",
        r"\lim_{n \to \infty} (n^2 \bmod 2)",
        r"\lim_{n \to \infty} (1 + (-1)^n) n",
        r"\lim_{x \to \infty} (x - \lfloor x \rfloor)",
        r"\lim_{x \to \infty} (\log_2 x - \lfloor \log_2 x \rfloor)",
        r"\lim_{x \to 0} e^{1/x}",
        r"\lim_{x \to 0} 1/x^{1/3}",
        r"\sum_{k=1}^\infty (-1)^k (1 + 10/k)",
    ],
)
def test_what_does_not_converge_has_no_value_in_floats(text):
    assert np.isnan(by_floats(text, r"n \in \mathbb{N}"))


def test_a_standard_name_captures_no_symbol():
    private = canonical(apply("integral", x, 0, 1, x)).args[0]
    assert canonical(apply("integral", x, 0, 1, private)).free == {private}
