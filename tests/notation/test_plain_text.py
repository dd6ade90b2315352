"""What newcomers type is read as they mean it, or refused with a hint."""

import re

import pytest

from verify import InputError
from verify.notation import read_expression

G = ["g(x) := x^3"]
SQUARE = r"\begin{bmatrix} 1/x & -1/y \\ -1/y & x/y^2 \end{bmatrix}"


def read(text, given=(), log_base=None):
    return read_expression(text, given, log_base).statement


@pytest.mark.parametrize(
    ("text", "given", "latex"),
    [
        ("d^2/dp^2 log(p)", [], r"\partial_p^2 \log p"),
        ("d²/dp² log(p) + 1", [], r"(\partial_p^2 \log p) + 1"),
        ("d**2/dtheta**2 sin(theta)", [], r"\partial_\theta^2 \sin\theta"),
        ("(d^2/dx^2)(x^3)", [], r"\partial_x^2 x^3"),
        ("d^2/dx^2 x^d", [r"d \in \mathbb{Z}"], r"\partial_x^2 x^d"),
        ("d^2 g/dx^2", G, r"\partial_x^2 g(x)"),
        ("dg(x)/dx", G, r"\partial_x g(x)"),
        ("d(x^2)/dx", [], r"\partial_x x^2"),
        ("∂^2/∂x∂y (x y)", [], r"\partial_y \partial_x (x y)"),
        ("∂²(x y)/∂x∂y", [], r"\partial_y \partial_x (x y)"),
        ("d^2/dx dy (x y)", [], r"\partial_y \partial_x (x y)"),
        ("d^2/(dx dy) (x y)", [], r"\partial_y \partial_x (x y)"),
        (r"\frac{d^2}{dx \, dy} (x y)", [], r"\partial_y \partial_x (x y)"),
        ("d/dx d/dy (x y)", [], r"\partial_x \partial_y (x y)"),
        (r"\int_0^1 d/dx x^2 dx", [], r"\int_0^1 \partial_x x^2 dx"),
        ("d^2/n", [], r"\frac{d^2}{n}"),
        ("d x/(d x + 1)", [], r"\frac{d \cdot x}{d \cdot x + 1}"),
        ("d s^2/(d n)", [r"d, n \in \mathbb{Z}"], r"\frac{d \cdot s^2}{d \cdot n}"),
        ("[1/x, -1/y; -1/y, x/y^2]", [], SQUARE),
        ("(1/x, -1/y; -1/y, x/y^2)", [], SQUARE),
        ("[[1/x, -1/y]; [-1/y, x/y^2]]", [], SQUARE),
        ("[1; x - 2; 3]", [], r"\begin{bmatrix} 1 \\ x - 2 \\ 3 \end{bmatrix}"),
        ("xy + 2abc + np(1-p) + dx + qrst", [], "x y + 2 a b c + n p (1-p) + d x + q r s t"),
        ("ax + by + at e^t + an sinx", [], r"a x + b y + a t e^t + a n \sin x"),
        ("lambdat + nlogn + sqrtx", [], r"\lambda t + n \log n + \sqrt{x}"),
        (r"\int_0^1 as ds", [], r"\int_0^1 a s \, ds"),
        ("x_{top}", [], r"x_{\mathrm{top}}"),
    ],
)
def test_reads_as(text, given, latex):
    assert read(text, given) == read(latex, given)


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("dy/dx", "y is not known as a function of x"),
        ("d^2 y/dx^2", "y is not known as a function of x"),
        ("d^2/dx x^3", "orders above and below"),
        ("(d^2/dx^2 + 1) x", "nothing is differentiated"),
        ("[1, 2; 3]", "differ in length"),
        ("[a b; c d]", "Put commas"),
        ("[1 -x; x -1]", "Put commas"),
        ("x^2 (by the hint)", "prose"),
        (r"x^2 \text{ (by AM-GM)}", "prose"),
        ("2x so y", "prose"),
        ("2x at x = 1", "prose"),
        ("x since y", "prose"),
        ("lamda x", "Did you mean lambda?"),
        ("detla", "Did you mean delta?"),
        ("sigam^2", "Did you mean sigma?"),
        ("sqr(x + 1)", "Did you mean sqrt?"),
        ("epx(x + 1)", "Did you mean exp?"),
        ("Sin x", "Did you mean sin?"),
        ("frac{1}{x}", r"Did you mean \frac?"),
        ("a cdot b", r"Did you mean \cdot?"),
    ],
)
def test_refused_with_a_hint(text, hint):
    with pytest.raises(InputError, match=re.escape(hint)):
        read(text)
