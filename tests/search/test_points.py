"""Generic points tell true steps from their false neighbours, and slips mend those."""

import subprocess
import sys

import pytest

from verify.language.claims import Claim
from verify.language.sorts import Matrix
from verify.language.terms import Symbol
from verify.notation import prose_to_text, read_claim, to_text
from verify.operators.densities import volume_integral
from verify.operators.elementary import PI, exp
from verify.operators.logic import eq
from verify.operators.matrices import inner, size_term
from verify.search.generic import Points, Showing
from verify.search.slips import Kind, slips

F = r"f: \mathbb{R} \to \mathbb{R}"
XY = "X, Y: real random variables"
SAMPLE = ["Y_1, \\dots, Y_n: iid real random variables", "E[Y_i] = m", r"\mathrm{Var}(Y_i) = v"]
NORMALS = ["A \\sim N(a, 1)", "B \\sim N(b, v)", "A, B independent"]
TALL = [r"X \in \mathbb{R}^{n \times p}", r"v \in \mathbb{R}^p"]
COIN = ["Z: real random variable", "P(Z = c + 2) = p", "P(Z = c) = 1 - p"]


def shown(statement: str, *given: str) -> Showing:
    claim = read_claim(statement, given)
    points = Points(claim)
    assert not points.unmet
    return points.test(claim.statement)


@pytest.mark.parametrize(
    ("left", "true", "false", "given"),
    [
        (r"\sum_{i=1}^n (u_i - m)", "= 0", "= m", [r"m = \frac{1}{n} \sum_{i=1}^n u_i"]),
        ("x", r"= \frac{y}{1 - y}", r"= \frac{y}{1 + y}", [r"y = \frac{x}{1 + x}"]),
        ("(x + y)^2", "= 1 + 2xy", "= 1 + xy", ["x^2 + y^2 = 1"]),
        (r"\|Xv\|", r"= \|v\|", r"= \|v\|^2", [*TALL, "X^T X = I"]),
        (r"\operatorname{tr}(X (X^T X)^{-1} X^T)", "= p", "= n - 1", TALL),
        (r"E[(\sum_{i=1}^n Y_i)^2]", "= nv + n^2 m^2", "= nv + n m^2", SAMPLE),
        ("E[XY]", "= 0", "= E[X Y^2]", [XY, "E[Y | X] = 0"]),
        ("E[X Y]", "= E[X E[Y | X]]", "= E[X] E[Y]", [XY]),
        ("E[X^2 Y]", "= E[X^2] E[Y]", "= E[X]^2 E[Y]", [XY, "X, Y independent"]),
        ("P(X = x, Y = y)", "= P(X = x | Y = y) P(Y = y)", "= P(X = x) P(Y = y)", [XY]),
        ("H(X, Y)", "= H(X) + H(Y | X)", "= H(X) + H(Y)", [XY]),
        ("I(X; Y)", "= H(X) - H(X | Y)", "= H(X) - H(Y | X)", [XY]),
        ("E[Z]", "= c + 2p", "= c + p", COIN),
        ("A - 2B", r"\sim N(a - 2b, 1 + 4v)", r"\sim N(a - 2b, 1 + 2v)", NORMALS),
        (
            r"\sum_{i=1}^n T_i (T_i + 1)",
            r"\ge 0",
            r"= \sum_{i=1}^n T_i^2",
            [r"T_i \overset{iid}{\sim} \mathrm{Exp}(1)"],
        ),
        ("I(X; Y, Z)", "= I(X; Y)", "= I(X; Z)", [r"X \to Y \to Z"]),
        (r"\frac{d}{dx} f(x^2)", "= 2x f'(x^2)", "= f'(x^2)", [F, "f: differentiable"]),
        ("f(y) - f(x)", r"\ge f'(x) (y - x)", r"\ge f'(y) (y - x)", [F, "f: differentiable", "f: convex"]),
        (r"\int p(x) (x + c) dx", r"= c + \int x p(x) dx", r"= \int x p(x) dx", ["p: density"]),
        (r"\int p(2x - a) dx", "= 1/2", "= 1", ["p: density"]),
        (r"\sum_{k=1}^\infty a_k", r"= \sum_{k=0}^\infty a_{k+1}", r"= \sum_{k=0}^\infty a_k", []),
        ("e^{-60}", "= e^{-30} e^{-30}", "= e^{-50}", []),
    ],
)
def test_a_true_step_holds_and_its_neighbour_fails(left: str, true: str, false: str, given: list[str]) -> None:
    assert shown(f"{left} {true}", *given).holds
    wrong = shown(f"{left} {false}", *given)
    assert wrong.fails
    assert not wrong.holds


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        ("E[X | X + Y] = X", [XY]),  # generic values of X + Y tell X
        ("P(X = 5) = P(X = 7)", [XY]),  # both are 0 at the points
        ("E[X^3] = 0", [XY, "E[X] = 0"]),
        (r"\sup_x f(x) = \sup_x f(2x) + 1", [F]),
    ],
)
def test_what_only_the_model_makes_true_does_not_hold(statement: str, given: list[str]) -> None:
    assert not shown(statement, *given).holds


def test_a_stand_in_lets_a_step_hold_but_not_fail() -> None:
    assert shown(r"\sup_x (f(x) + c) = c - \inf_x (-f(x))", F).holds
    shifted = shown(r"\sup_x f(x + 1) = \sup_x f(x)", F)
    assert shifted.differs
    assert not shifted.fails
    assert not shown("E[X (X + Y) | X + Y] = (X + Y) E[X | X + Y]", XY).fails
    assert shown(r"2 \sup_x f(x) = \sup_x f(x)", F).fails


def test_an_integral_over_space() -> None:
    x, a = (Symbol(name, Matrix("n")) for name in "xa")
    bump = volume_integral(x, exp(-inner(x - a, x - a)))
    true, false = (eq(bump, PI ** (size_term("n") / k)) for k in (2, 1))
    points = Points(Claim(true))
    assert points.test(true).holds
    assert points.test(false).fails


def test_the_ranges_within_which_a_step_holds() -> None:
    assert [to_text(r) for r in shown(r"\sqrt{x^2} + y = x + y").within or ()] == ["x > 0"]
    gradient = shown(r"\nabla_x (x^T A x) = 2 A x", r"A \in \mathbb{R}^{n \times n}", r"x \in \mathbb{R}^n")
    assert [to_text(r) for r in gradient.within or ()] == ["A = Aᵀ"]
    assert shown("(x + y)^2 = x^2 + y^2").within is None


def test_a_hypothesis_that_nothing_meets_is_left_out() -> None:
    claim = read_claim("x = y", ["y > 0", "x^2 + 1 = 0"])
    points = Points(claim)
    assert points.unmet == claim.hypotheses[1:]
    assert not points.test(claim.statement).holds


def test_a_hypothesis_on_other_symbols_is_not_looked_at() -> None:
    claim = read_claim("2x = x + y", ["x^3 = y^3", "u^2 + 1 = 0"])
    points = Points(claim)
    assert points.test(claim.statement).holds
    assert not points.unmet
    linked = Points(claim := read_claim("x = y", ["x^3 = u^3 + 1", "u^3 + 1 = y^3"]))
    assert linked.test(claim.statement).holds


def test_a_system_of_equations_is_no_recursion() -> None:
    given = [r"h_1, \dots, h_n: real", r"\forall i \in \{1, \dots, n\} : h_i = 1 + \frac{1}{2n} \sum_{j=1}^n h_j"]
    assert shown("h_n = 2", *given).holds
    assert shown("h_n = 3", *given).fails


def test_what_is_known_grows_along_a_filtration() -> None:
    given = [XY, r"\mathcal{F}, \mathcal{G}: sigma-algebras", r"\mathcal{F} \subseteq \mathcal{G}"]
    assert shown(r"E[E[X | \mathcal{G}] | \mathcal{F}] = E[X | \mathcal{F}]", *given).holds
    assert shown(r"E[E[X | \mathcal{G}] | \mathcal{F}] = E[X | \mathcal{G}]", *given).fails


def test_the_effort_counts_the_points_that_ranges_take() -> None:
    points = Points(claim := read_claim(r"\sqrt{x^2} = x"))
    showing, before = points.test(claim.statement), points.effort
    assert showing.within
    assert points.effort > before


def test_no_edit_is_tried_that_leaves_a_symbol_unmatched() -> None:
    def effort(statement: str) -> int:
        points = Points(claim := read_claim(statement))
        assert [slip for slip in slips(claim, points) if slip.statement.op == "eq"] == []
        return points.effort

    assert 3 * effort("a^2 + 3ab + u e^v = b^3 + 5ab + s e^t") < effort("a^2 + 3ab + u e^v = b^3 + 5ab + v e^u")


def test_the_witness_and_the_gap() -> None:
    showing = shown("1/3 = 0.33")
    assert showing.witness is not None
    assert prose_to_text(showing.witness) == "The left side is 0.333 and the right side 0.33"
    assert showing.gap == pytest.approx(0.01)


@pytest.mark.parametrize(
    ("statement", "given", "kind", "mended"),
    [
        ("(a - b)^2 = a^2 + 2ab + b^2", [], Kind.SIGN, "(a - b)^2 = a^2 - 2ab + b^2"),
        ("(a + 3)^2 = a^2 + 6a + 7", [], Kind.NUMBER, "(a + 3)^2 = a^2 + 6a + 9"),
        ("(a + b)(a - b) = a^2 - b", [], Kind.EXPONENT, "(a + b)(a - b) = a^2 - b^2"),
        (r"\sum_{i=1}^n (a_i - a_{i-1}) = a_n - a_1", [], Kind.INDEX, r"\sum_{i=1}^n (a_i - a_{i-1}) = a_n - a_0"),
        (r"\sum_{i=1}^n (a_i + c) = \sum_{j=1}^n a_j + c", [], Kind.FACTOR, None),
        (r"\log(a e^b) = a + b", [], Kind.FUNCTION, r"\log(a e^b) = \log(a) + b"),
        ("(1 + c) f(x) - c f(x) > f(x)", [F], Kind.RELATION, "(1 + c) f(x) - c f(x) = f(x)"),
    ],
)
def test_the_first_slip(statement: str, given: list[str], kind: Kind, mended: str | None) -> None:
    claim = read_claim(statement, given)
    slip = next(slips(claim, Points(claim)))
    assert slip.kind is kind
    assert mended is None or to_text(slip.statement) == to_text(read_claim(mended, given).statement)


@pytest.mark.parametrize(("statement", "given"), [("E[X^2] = E[X]", XY), ("P(A | B) = P(B | A)", "A, B: events")])
def test_no_slip_makes_the_sides_the_same(statement: str, given: str) -> None:
    claim = read_claim(statement, [given])
    assert [slip for slip in slips(claim, Points(claim)) if slip.statement.op == "eq"] == []


def test_edits_that_leave_the_space_are_passed_over() -> None:
    claim = read_claim(r"H(X_n | X^{n-1}) = H(X^n)", [r"X_1, \dots, X_n: random variables"])
    points = Points(claim)
    assert points.test(claim.statement).fails
    assert "with ≤ in place of =" in [prose_to_text(slip.edit) for slip in slips(claim, points)]


def test_nothing_heavy_is_imported() -> None:
    heavy = {"sympy", "z3", "scipy", "hypothesis", "verify.library", "verify.kernel"}
    script = f"import sys, verify.search.slips; sys.exit(bool({heavy} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
