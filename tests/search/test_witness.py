"""The check behind `refuted` accepts a true counterexample, and rejects the same one damaged in each way."""

import pickle
from dataclasses import replace

import pytest
from proving import work_of

from verify.explain.counterexamples import presented
from verify.kernel import witness
from verify.kernel.calculus.closing import Replacement, check_closing
from verify.kernel.rejection import Rejected
from verify.kernel.theorem import Certificate
from verify.language.claims import Claim
from verify.language.sorts import ALPHABET, INTEGER, REAL, Function, Letter, Matrix, Table
from verify.language.terms import Number, Symbol, apply
from verify.notation import read_claim, read_expression, to_text
from verify.operators.logic import FALSE, eq
from verify.provers.calculus import close


def confirmed(statement, given, values):
    claim = read_claim(statement, given)
    names = {x: f"|{x.name}|" if x.sort == ALPHABET else x.name for x in witness.unknowns(witness.opened(claim))}
    point = {x: read_expression(values[name]).statement for x, name in names.items() if name in values}
    found = witness.judge(claim, point)
    if isinstance(found, bool):
        return None
    assert found.claim == claim
    return presented(found)


PQ = {"|X|": "2", "P": "(1/2, 1/2)", "Q": "(1/4, 3/4)"}
CHAIN = {"|X|": "2", "|Y|": "2", "|Z|": "2", "P_{X,Y,Z}": "(1/2, 0, 0, 0, 0, 0, 0, 1/2)"}
SQUARE = [r"A \in \mathbb{R}^{n \times n}"]

# A false claim, a counterexample, and changes that each spoil it.
CASES = {
    "a bound": (r"x^2 \le x", ["x < 3"], {"x": "2"}, [{"x": "3"}, {"x": "1/2"}, {"x": "1"}, {"x": "y"}, {"x": "1/0"}]),
    "infinity": ("x < 1", [], {"x": "1"}, [{"x": r"\infty"}, {"x": "(1, 1)"}, {"x": "1 > 0"}]),
    "an equation": ("a b > 1", ["a + b = 1"], {"a": "1/3", "b": "2/3"}, [{"b": "0.66666666666666666666666666666667"}]),
    "an integer": ("n^2 > n", [r"n \in \mathbb{Z}"], {"n": "1"}, [{"n": "1/2"}]),
    "a domain": (r"\log x > 0", [], {"x": "1"}, [{"x": "0"}, {"x": "-1"}]),
    "a removable zero": ("x/x = 2", [], {"x": "1"}, [{"x": "0"}]),
    "an undefined conjunct": (r"x > 1 \text{ and } \sqrt{x} \ge 0", [], {"x": "0"}, [{"x": "-1"}]),
    "a kink": (r"\frac{d}{dx} |x| = 2", [], {"x": "1"}, [{"x": "0"}]),
    "a law's parameter": (r"\mathbb{E}[X] = 0", [r"X \sim \mathrm{Bern}(p)"], {"p": "1"}, [{"p": "2"}]),
    "a quantifier": (r"\forall x > 0 : x > 1", [], {"x": "1"}, [{"x": "0"}]),
    "overlapping balls": (
        r"\arctan x + \arctan(1/3) = \pi/4", [], {"x": "1/2 + 10^{-900}"}, [{"x": "1/2"}, {"x": "1/2 + 10^{-9000}"}]
    ),
    "touching sides": (r"x \log x > -1/e", [], {"x": "1/e"}, [{"x": "0.36787944117144232159552377016146"}]),
    "masses": (
        r"D(P \| Q) = 0", ["P, Q: distribution"], PQ,
        [{"Q": "(1/4, 1/2)"}, {"Q": "(-1/4, 5/4)"}, {"Q": "(1/4, 1/4, 1/2)"}, {"|X|": "3"}, {"|X|": "0"}],
    ),
    "positive masses": ("P = Q", ["P, Q: positive distribution"], PQ, [{"Q": "(0, 1)"}]),
    "an event": ("P(A) = 0", ["P: distribution", "A: event"], PQ | {"A": "(1, 0)"}, [{"A": "(1/2, 0)"}]),
    "a letter": ("P(x) = 0", ["P: distribution"], PQ | {"x": "1"}, [{"x": "2"}, {"x": "-1"}, {"x": "1/2"}]),
    "a channel": (
        r"H(K \circ P) = 0", ["P: distribution", "K: channel"], PQ | {"|Y|": "2", "K": "(1, 0, 0, 1)"},
        [{"K": "(1/2, 0, 1/2, 1)"}],
    ),
    "a Markov chain": (
        "I(X; Z) = 0", ["X, Y, Z: random variable", r"X \to Y \to Z"], CHAIN,
        [{"P_{X,Y,Z}": "(1/2, 0, 0, 0, 0, 1/2, 0, 0)"}],
    ),
    "definiteness": (
        r"\mathrm{Tr}(A) < 0", [*SQUARE, r"A \succ 0"], {"n": "2", "A": "(2, 1, 1, 2)"},
        [{"A": "(1, 1, 1, 1)"}, {"A": "(2, 1, 0, 2)"}, {"A": "(1, 2, 2, 1)"}, {"n": "4"}],
    ),
    "an inverse": ("A^{-1} A = 2 I", SQUARE, {"n": "2", "A": "(1, 2, 3, 4)"}, [{"A": "(1, 2, 2, 4)"}]),
    "a supremum": (r"\sup_t (a t - t^2) \le 1", [], {"a": "3"}, [{"a": "2"}, {"a": "1"}]),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_a_damaged_witness_is_rejected(case):
    statement, given, point, damages = CASES[case]
    assert confirmed(statement, given, point) is not None
    assert [damage for damage in damages if confirmed(statement, given, point | damage)] == []
    assert confirmed(statement, given, dict(list(point.items())[1:])) is None


def test_the_failed_link_is_shown_with_enough_digits_to_tell_its_sides_apart():
    found = confirmed(r"0 \le e^x \le 1 + x", [], {"x": "10^{-4}"})
    assert to_text(found.failed) == "e^x ≤ 1 + x"
    assert found.sides == ("1.000100005", "1.0001")


def test_halves_are_shown_as_fractions_and_hundredths_as_decimals():
    found = confirmed("P = Q", ["P, Q: distribution"], PQ | {"Q": "(0.49, 0.51)"})
    assert [to_text(value) for _, value in found.point] == ["2", "(1/2, 1/2)", "(0.49, 0.51)"]


def test_only_the_kernel_makes_a_counterexample():
    found, true = confirmed("x > 0", [], {"x": "0"}).checked, read_claim("x = x")
    assert pickle.loads(pickle.dumps(found)) == found
    with pytest.raises(TypeError):
        witness.Counterexample(object(), true, found.point, found.effort)
    with pytest.raises((TypeError, ValueError)):
        replace(found, claim=true)


def test_a_point_is_no_counterexample_for_a_sort_that_cannot_be_checked():
    f = Symbol("f", Function((REAL,)))
    claim = Claim(FALSE, (eq(apply("call", f, 0), 0),))
    assert witness.judge(claim, {f: Number(0)}) is True


def test_a_counterexample_is_carried_back_only_from_the_closed_claim():
    claim = read_claim(r"\int_0^1 x t \, dt = x")
    closing = close(claim, work_of(2000))
    closed, _ = check_closing(claim, closing)
    point = {Symbol("x"): Number(1)}
    assert witness.before_closing(witness.judge(closed, point), claim, closing).claim == claim
    with pytest.raises(Rejected):
        witness.before_closing(witness.judge(read_claim("x = 0"), point), claim, closing)


@pytest.mark.parametrize(
    "given",
    [
        r"\mathrm{Tr}\begin{pmatrix} 1 & 1/a \\ 0 & 1 \end{pmatrix} = 2",
        r"\begin{pmatrix} 1 \\ 1/a \end{pmatrix} \ne 0",
        r"\mathrm{Tr}\begin{pmatrix} 1 & 1/a \\ 0 & 1 \end{pmatrix} = 2 \lor a > 5",
    ],
)
def test_a_hypothesis_with_an_undefined_entry_is_not_met(given):
    assert not confirmed(r"a \ne 0", [given], {"a": "0"})
    assert confirmed(r"a \ne 1", [given], {"a": "1"})


def test_a_size_stays_positive_when_its_matrix_is_replaced():
    claim, n = read_claim(r"\mathrm{Tr}(I_n) \ge 1"), Symbol("n", INTEGER)
    closing = (Replacement(0, (0,), n, Certificate("in_normal_form", ((), ()), (Certificate("by_ranges"),))),)
    closed, _ = check_closing(claim, closing)
    assert witness.judge(closed, {n: Number(0)}) is True


def test_a_derivative_at_an_undefined_point_has_no_value():
    given = r"\left.\frac{d}{dx} 1\right|_{x=1/a} = 0"
    assert not confirmed(r"a \ne 0", [given], {"a": "0"})
    assert confirmed(r"a \ne 1", [given], {"a": "1"})


def test_an_index_that_is_named_like_a_size_does_not_shorten_a_norm():
    n, v = Symbol("n", INTEGER), Symbol("v", Matrix("n"))
    norm = apply("vector_norm", v, 1)
    claim = Claim(eq(apply("sum", n, 1, 2, norm), 2 * norm))
    assert witness.judge(claim, {n: Number(2), v: apply("tuple", 0, 1)}) is False


@pytest.mark.parametrize(("values", "refuted"), [(REAL, True), (INTEGER, False)])
def test_a_function_into_the_integers_takes_no_other_value(values, refuted):
    f, x = Symbol("f", Table(("X",), value=values)), Symbol("x", Letter("X"))
    y = apply("at", f, x)
    point = {f: apply("tuple", Number(1) / 2), x: Number(0), Symbol("X", ALPHABET): Number(1)}
    assert isinstance(witness.judge(Claim(apply("le", y, y**2)), point), witness.Counterexample) == refuted
