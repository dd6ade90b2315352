"""The check of a model: its values agree with known ones, and a damaged model refutes nothing."""

import math
from contextlib import nullcontext
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from verify.backends.balls import truth
from verify.backends.evaluation import Unevaluable
from verify.backends.floats import Floats
from verify.backends.models.chance import Grounding
from verify.backends.models.folding import chosen, folded
from verify.backends.models.integrals import EXPONENTIAL, NORMAL, UNIFORM
from verify.engine.orders.evidence import in_a_model
from verify.kernel.models import instance, judge_model
from verify.kernel.rejection import Rejected
from verify.kernel.witness import Counterexample
from verify.language.models import Entries, Model, coordinates
from verify.language.terms import Number, Symbol
from verify.notation import read_claim
from verify.operators import expand
from verify.operators.arithmetic import INFINITY, ONE, ZERO

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
XYZ, COIN = "X, Y, Z: real random variable", (Fraction(1, 2),) * 2


def modelled(statement, givens, factors, values):
    """The claim, and the model in which X, Y and Z are these functions of the factors."""
    claim = read_claim(statement, [XYZ, *givens], None)
    named = dict(zip("XYZ", values(*coordinates(factors)), strict=False))
    return claim, Model({}, factors, {}, {x: Entries((), (named[x.name],)) for x in claim.symbols})


def xor(a, b):
    return a, b, chosen(a, 0, [b, folded("add", 1, folded("neg", b))])


def noisy(a, b):
    return a, folded("add", a, b), b


VALUES = [
    (r"\mathrm{Var}(\mathbb{E}[Z \mid X])", (COIN, COIN), xor, 0),
    (r"\mathrm{Var}(\mathbb{E}[Z \mid X, Y])", (COIN, COIN), xor, 1 / 4),
    (r"\int_0^\infty 2 t \mathbb{P}(X + Y > t) dt", (COIN, COIN), xor, 3 / 2),
    (r"\|X\|_{\psi_2}", (COIN, COIN), xor, math.log(3) ** -0.5),
    (r"\mathbb{E}[\mathrm{Var}(X \mid Y)]", (NORMAL, NORMAL), noisy, 1 / 2),
    (r"I(X; Y)", (NORMAL, NORMAL), noisy, math.log(2) / 2),
    (r"h(X \mid Y)", (NORMAL, NORMAL), noisy, math.log(math.pi * math.e) / 2),
    (r"J(Y)", (NORMAL, NORMAL), noisy, 1 / 2),
    (r"\mathbb{P}(Y \ge 2)", (NORMAL, NORMAL), noisy, math.erfc(1) / 2),
    (r"\mathbb{P}(X^2 + Z^2 \ge 3)", (NORMAL, NORMAL), noisy, math.exp(-3 / 2)),
    (r"\mathbb{E}[\max(X, Z)]", (NORMAL, NORMAL), noisy, math.pi**-0.5),
    (r"\mathbb{E}[\max(|X|, |Z|)]", (NORMAL, NORMAL), noisy, 2 * math.pi**-0.5),
    (r"\mathbb{E}[\max(1 - X, 1 - Z)]", (UNIFORM, UNIFORM), noisy, 2 / 3),
    (r"\mathbb{E}[\min(X, Z)]", (EXPONENTIAL, EXPONENTIAL), noisy, 1 / 2),
    (r"\mathbb{P}(Y \ge 1)", (EXPONENTIAL, EXPONENTIAL), noisy, 2 / math.e),
]


@pytest.mark.parametrize(("term", "factors", "values", "expected"), VALUES)
def test_a_value_in_a_model_is_the_known_one(term, factors, values, expected):
    claim, model = modelled(rf"{term} \le 0", [], factors, values)
    (side,) = Grounding(model).of(claim.statement.args[0])
    assert Floats({}, {}).plain(expand(side)).item() == pytest.approx(expected, abs=1e-6)


def test_the_entropies_of_two_bumps_are_those_of_their_density():
    y = np.linspace(-30, 30, 60_001)

    def density(variance):
        bumps = (np.exp(-((y - centre) ** 2) / (2 * variance)) for centre in (0, 3))
        return sum(mass * bump for mass, bump in zip((1 / 4, 3 / 4), bumps, strict=True)) / np.sqrt(
            2 * np.pi * variance
        )

    def entropy(variance):
        return -np.sum(density(variance) * np.log(density(variance))) / 1000

    def bumpy(bit, a, b):
        x = folded("add", a, folded("mul", 3, bit))
        return x, folded("add", x, b), b

    noise, factors = math.log(2 * math.pi * math.e) / 2, ((Fraction(1, 4), Fraction(3, 4)), NORMAL, NORMAL)
    known = {"h(Y)": entropy(2), "I(X; Y)": entropy(2) - noise, r"h(X \mid Y)": entropy(1) + noise - entropy(2)}
    known["J(Y)"] = np.sum(np.gradient(density(2), y) ** 2 / density(2)) / 1000
    for term, expected in known.items():
        claim, model = modelled(rf"{term} \le 0", [], factors, bumpy)
        (side,) = Grounding(model).of(claim.statement.args[0])
        assert Floats({}, {}).plain(expand(side)).item() == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("statement", "given", "has_a_model"),
    [
        (r"\mathbb{E}[X_1 X_2] = 0", r"0 \le X_i \le 1", True),
        (r"\mathbb{E}[X_1 X_3] = 0", r"0 \le X_i \le 1", False),
        (r"\mathbb{E}[X_1 X_2] = 0", r"X_i \le 3 - i", False),
        (r"\mathbb{E}[X_1 X_2] = 0", r"X_i \le X_1 + 1", False),
    ],
)
def test_an_endless_sample_is_continued_only_where_copies_keep_the_givens(statement, given, has_a_model):
    claim = read_claim(statement, [r"X_1, X_2, \dots: iid", given])
    (x,) = claim.symbols
    model = Model({}, (COIN, COIN), {}, {x: Entries(((1, 2),), coordinates((COIN, COIN)))})
    with nullcontext() if has_a_model else pytest.raises(Unevaluable, match="beyond the members"):
        assert isinstance(judge_model(claim, model), Counterexample)


def test_a_model_neither_fixes_an_absolute_constant_nor_restricts_it():
    claim = read_claim(r"\mathbb{E}[X] \le C", ["X: real random variable", "C: absolute constant", r"X \ge C"])
    c, x = sorted(claim.symbols, key=repr)
    for entries, cause in (({c: Entries((), (ONE,))}, "not free"), ({}, "would restrict")):
        with pytest.raises(Rejected, match=cause):
            in_a_model(claim, Model({}, (), {}, {x: Entries((), (ONE,)), **entries}))


def test_a_normal_mean_is_enclosed_from_both_sides():
    for bounds, holds in (("0.56 < {} < 0.57", True), ("{} < 0.56", False), ("0.57 < {}", False)):
        statement = bounds.format(r"\mathbb{E}[\max(X, Z)]")
        assert truth(instance(*modelled(statement, [], (NORMAL, NORMAL), noisy)).statement, bits=1024) is holds


@pytest.mark.parametrize(
    ("given", "is_met"),
    [
        ("X, Z: independent", True),
        ("X, Y, Z: independent", False),
        (r"Z \overset{d}{=} X", True),
        (r"X + Y \overset{d}{=} 2 X", False),
        (r"Z \sim \mathrm{Bern}(1/2)", True),
        (r"Z \sim \mathrm{Bern}(1/3)", False),
        (r"Z \sim \mathcal{N}(1/2, 1/4)", False),
        (r"X + Y + Z \le 2", True),
        (r"X + Y + Z > 0", False),
    ],
)
def test_a_model_refutes_only_if_it_meets_the_givens(given, is_met):
    verdict = judge_model(*modelled(r"\mathbb{E}[X Y Z] > 0", [given], (COIN, COIN), xor))
    assert isinstance(verdict, Counterexample) is is_met


@pytest.mark.parametrize("masses", [(Fraction(1), Fraction(0)), (Fraction(3, 2), Fraction(-1, 2)), (Fraction(1),) * 2])
def test_masses_must_be_positive_and_sum_to_one(masses):
    claim, model = modelled(r"\mathbb{E}[X] > 5", [], (COIN, COIN), xor)
    with pytest.raises(Unevaluable):
        judge_model(claim, replace(model, factors=(masses, COIN)))


@pytest.mark.parametrize("value", [INFINITY, ONE / ZERO])
def test_a_variable_must_be_finite(value):
    assert judge_model(*modelled(r"\mathbb{E}[X] < 0", [r"Y \ge 0 or X = 1"], (), lambda: (ONE, value))) in (
        True,
        False,
    )


def test_a_number_without_a_value_refutes_nothing():
    with pytest.raises(Rejected):
        judge_model(*modelled(r"\mathbb{E}[X] < 0", [], (), lambda: (Symbol("a"),)))


def test_an_iterated_mean_is_not_taken_for_one_that_does_not_exist():
    claim, model = modelled(r"\mathbb{E}[X] = 1", [], (NORMAL, UNIFORM), lambda z, u: (z * u ** Number(-1),))
    with pytest.raises(Unevaluable, match="may not exist"):
        instance(claim, model)
