"""Limits, smoothness and normal forms at the edges of what they accept."""

import pytest

from verify.backends.balls import truth
from verify.kernel.derivatives import continuity, derivative_of, smoothness
from verify.kernel.limits import limit_of
from verify.kernel.rejection import Rejected
from verify.kernel.ring import simplified
from verify.kernel.signs import NeedsCase, region_of
from verify.language.terms import Symbol
from verify.notation import read_claim, read_expression
from verify.operators import expand
from verify.operators.arithmetic import INFINITY, ZERO, is_finite
from verify.operators.logic import TRUE, all_of, cases, iff, implies, lt

x = Symbol("x")
DECLARED = [r"n \in \mathbb{Z}", r"A \in \mathbb{R}^{2 \times 2}"]


def term(text):
    return read_expression(text, DECLARED).statement


def region(*given):
    return region_of(tuple(read_claim(text, DECLARED).statement for text in given))


def limit(text, point, *given):
    return limit_of(term(text), x, point, -1 if point == INFINITY else 1, region(*given))


@pytest.mark.parametrize(
    ("text", "point", "value", "given"),
    [
        ("y e^{-x} x^9", INFINITY, "0", []),
        (r"e^{-x} \log x", INFINITY, "0", []),
        (r"e^{-x} \sin x", INFINITY, "0", []),
        (r"e^x - x^3", INFINITY, r"\infty", []),
        (r"x - e^x", INFINITY, r"-\infty", []),
        (r"x^y / (1 + x^y)", INFINITY, "1", ["y > 0"]),
        (r"x^y / (1 + x^y)", INFINITY, "0", ["y < 0"]),
        (r"\log(x) / \log(x^2 + 1)", INFINITY, "1/2", []),
        (r"\lfloor x \rfloor / x", INFINITY, "1", []),
        (r"\lfloor 1 - x \rfloor + \lfloor 1/2 + x \rfloor", ZERO, "0", []),
        (r"\max(x, x^2) / \min(x, 2x) + |-x| / x", ZERO, "2", []),
        (r"\operatorname{erfc}(-x) + \arctan(-x)", INFINITY, r"2 - \pi/2", []),
        (r"(x + 1) \log y", ZERO, r"\log y", ["y > 0"]),
        ("y^x", ZERO, "0", ["y = 0"]),
        (r"\operatorname{digamma}(1 + x)", ZERO, r"\operatorname{digamma}(1)", []),
    ],
)
def test_a_limit(text, point, value, given):
    found = limit(text, point, *given)
    assert found == term(value) or simplified(found - term(value), region(*given)) == ZERO


@pytest.mark.parametrize(
    ("text", "point", "given"),
    [
        (r"\sin x", INFINITY, []),
        (r"x \sin x", INFINITY, []),
        (r"\Gamma(-x)", INFINITY, []),
        (r"\Gamma(x)", ZERO, []),
        (r"e^{e^x} - x", INFINITY, []),
        (r"\sin(1/\log x) \log x", ZERO, []),
        (r"\log(-x)", ZERO, []),
        (r"\sqrt{-x}", ZERO, []),
        (r"x \log y", ZERO, ["y < 0"]),
        (r"y \log(1 + x y^{-1}) / x", ZERO, ["y = 0"]),
        ("y^x", ZERO, ["y < 0"]),
        ("y^{-x}", ZERO, ["y = 0"]),
        ("y / x", ZERO, ["y = 0"]),
        (r"\mathrm{Tr}(x A)", ZERO, []),
        (r"\int_0^x t \, dt", ZERO, []),
        (r"(\operatorname{digamma}(1 + x) - \operatorname{digamma}(1))/x", ZERO, []),
    ],
)
def test_a_limit_that_does_not_exist_or_is_out_of_reach_is_refused(text, point, given):
    with pytest.raises(Rejected):
        limit(text, point, *given)


def test_a_limit_is_taken_from_one_side_at_a_fixed_point():
    for point, side in ((ZERO, 0), (x, 1)):
        with pytest.raises(Rejected):
            limit_of(x, x, point, side, region())


@pytest.mark.parametrize(
    ("text", "smooth", "continuous"),
    [
        ("1/x", r"x \ne 0", r"x \ne 0"),
        ("x^{-2}", r"x \ne 0", r"x \ne 0"),
        (r"\sqrt{x}", "x > 0", r"x \ge 0"),
        (r"x \log x", "x > 0", r"x \ge 0"),
        (r"y \log x", "x > 0", "x > 0"),
        ("x^y", "x > 0", r"x > 0 \lor (x \ge 0 \land y > 0)"),
        ("x^n", r"x \ne 0 \lor n \ge 1", r"x \ne 0 \lor n \ge 0"),
        ("|x|", r"x \ne 0", "0 < 1"),
        (r"\max(x, y)", r"x \ne y", "0 < 1"),
        (r"\arcsin x", "-1 < x < 1", r"-1 \le x \le 1"),
        (r"\mathrm{Tr}((x A)^{-1})", r"\det(x A) \ne 0", r"\det(x A) \ne 0"),
    ],
)
def test_where_a_term_is_smooth_and_where_it_is_continuous(text, smooth, continuous):
    for needs, expected in ((smoothness, smooth), (continuity, continuous)):
        assert region().shows(iff(all_of(*needs(term(text), x)), term(expected)))


def test_a_jump_is_not_continuous_and_a_slope_may_be_unknown():
    with pytest.raises(Rejected):
        continuity(term(r"\lfloor x \rfloor"), x)
    with pytest.raises(Rejected):
        derivative_of(term(r"\operatorname{digamma}(x)"), x)


@pytest.mark.parametrize(
    ("left", "right", "given"),
    [
        (r"\Gamma(-3/2)", r"4\sqrt{\pi}/3", []),
        (r"\operatorname{digamma}(x + 2)", r"\operatorname{digamma}(x) + 1/x + 1/(x + 1)", []),
        (r"\operatorname{digamma}(3)", r"\operatorname{digamma}(1) + 3/2", []),
        (r"\Gamma(2x) \sqrt{\pi}", r"2^{2x - 1} \Gamma(x) \Gamma(x + 1/2)", []),
        (r"\arcsin(-\sqrt{3}/2) + \arctan\sqrt{3}", "0", []),
        (r"\sin(\arctan x) \sqrt{1 + x^2} + \cos(\arcsin x)^2", "x + 1 - x^2", ["-1 < x < 1"]),
        (r"\lfloor n + 1 \rfloor + \lfloor 3/2 \rfloor", "n + 2", []),
        ("x^n", r"\cos(n \pi) (-x)^n", ["x < 0"]),
        ("x^y", "1", ["x = 0", "y = 0"]),
        (r"\log(x^2 y^2)", r"\log(x^2) + \log(y^2)", []),
        (r"\sqrt{x - x}", "0", []),
    ],
)
def test_equal_terms_have_one_normal_form(left, right, given):
    assert simplified(term(left) - term(right), region(*given)) == ZERO


@pytest.mark.parametrize(
    "text",
    [r"\log(x - x)", "1/(x - x)", r"\sqrt{-1}", r"\Gamma(-2)", r"\sin(x) \sin(100 x)", r"\Gamma(x + 99) / \Gamma(x)"],
)
def test_a_term_that_is_undefined_or_too_large_has_no_normal_form(text):
    with pytest.raises(Rejected):
        simplified(term(text), region())


@pytest.mark.parametrize("text", [r"\sqrt{x y}", r"\sqrt{x^2}", r"(1/x^2)^{-1/2}", "|x|"])
def test_a_normal_form_asks_for_a_sign_that_it_needs(text):
    with pytest.raises(NeedsCase):
        simplified(term(text), region())


@pytest.mark.parametrize("fixed", [r"\int_0^\infty 1 \, dt", r"\partial_y |y|"])
def test_a_part_that_does_not_move_must_be_finite(fixed):
    part = expand(term(fixed))
    for needs in (smoothness, continuity):
        assert is_finite(part) in needs(x + part, x)
        assert implies(TRUE, is_finite(part)) in needs(cases(x, lt(0, term("z")), part, TRUE), x)


@pytest.mark.parametrize("text", [r"\max(1, 5 \lceil x \rceil)", r"\exp(-\infty \cdot x^2)"])
def test_a_jump_has_no_slope(text):
    slope = term(rf"\partial_x {text}")
    assert truth(lt(slope, 1), {x: ZERO}) is None
