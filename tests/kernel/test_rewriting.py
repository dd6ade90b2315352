"""Replacing equals: what is known at a place, and the places where a replacement would change a meaning."""

import pytest
from proving import follows

from verify.kernel.rejection import Rejected
from verify.kernel.rewriting import replace, rewrite
from verify.language.sorts import INTEGER
from verify.language.terms import Number, Symbol
from verify.notation import read_claim, read_expression, to_text
from verify.operators.arithmetic import ONE, ZERO


def term(text, *given):
    return read_expression(text, given).statement


@pytest.mark.parametrize(
    ("text", "given", "path", "known"),
    [
        (r"\sum_{k=1}^9 k", [r"k > 20"], (3,), ["k > 20", "1 ≤ k'", "k' ≤ 9"]),
        (r"\int_0^1 x dx", [], (3,), ["0 < x", "x < 1"]),
        (r"\int_a^b x dx", [], (3,), ["a < x < b or b < x < a"]),
        (r"\int_a^{\sup_t t} x dx", [], (3,), []),
        (r"\mathbb{E}_{x \sim Exp(1)}[x]", [], (2,), ["0 < x"]),
        (r"\lim_{x \to 0^+} x", [], (3,), ["x > 0"]),
        (r"\lim_{x \to 0} x", [], (3,), ["x ≠ 0"]),
        (r"\lim_{x \to -\infty} x", [], (3,), ["x < -2"]),
        (r"\sup_{x : x > 1} x", [], (2,), ["x > 1"]),
        (r"\frac{d}{dx} x", ["x > 0", r"x \le 1", "a = 1"], (1,), ["a = 1", "x > 0"]),
        (r"\left.\frac{d}{dx} x\right|_{x = -1}", ["x > 0"], (1,), []),
        (r"\begin{cases} 1 & x > 0 \\ 2 & x > -1 \end{cases}", [], (2,), ["x ≤ 0", "x > -1"]),
        (r"\mathbf{1}\{x > 0 \land 1/y > 0 \implies x > 1\}", [], (0, 1, 0), ["x > 0"]),
    ],
)
def test_what_is_known_at_a_place(text, given, path, known):
    equation, _ = rewrite(read_claim(f"{text} = c", given), 0, (0, *path), ZERO).goals
    assert list(map(to_text, equation.hypotheses)) == known


def test_a_hypothesis_is_rewritten_in_its_place():
    equation, rest = rewrite(read_claim("x > 0", ["x + 0 > 1", "y > 0"]), 1, (0,), Symbol("x")).goals
    assert (to_text(equation.statement), list(map(to_text, rest.hypotheses))) == ("x + 0 = x", ["x > 1", "y > 0"])


@pytest.mark.parametrize(
    ("text", "part", "path", "new"),
    [
        ("x = 1", 1, (0,), "1"),
        ("x = 1", 0, (2,), "1"),
        ("x = 1", 0, (), "1"),
        (r"\int_0^1 x dx = 1", 0, (0, 0), "y"),
        (r"\lim_{x \to 0^+} |x|/x = 1", 0, (0, 2), "2 - 1"),
        (r"x \in [0, 1]", 0, (1, 2), "2 - 1"),
        (r"\log x \cdot a = 0", 0, (0, 1), r"\log 1"),
        (r"\log x \log y = 0", 0, (0, 0), "0"),
        (r"\mathbb{E}[Z + 0] = 0", 0, (0, 0), "0"),
    ],
)
def test_a_place_that_may_not_be_rewritten(text, part, path, new):
    with pytest.raises(Rejected):
        rewrite(read_claim(text, [r"Z \sim N(0, 1)"] * ("Z" in text)), part, path, term(new))


def test_a_replacement_keeps_the_rule_that_0_log_0_is_0():
    assert not follows(replace, read_claim("0 > 1", ["a = 0", r"a \log a = 0"]), Symbol("a"), ZERO)
    assert follows(replace, read_claim(r"a \log a = 0", "a = 0"), Symbol("a"), ZERO)


def test_a_term_is_replaced_only_where_it_is_defined():
    goal = read_claim(r"\sup_{t : t < 0 \lor a/a = 1} t \ge 1")
    assert to_text(replace(goal, term("a/a"), ONE).goals[0].statement) == "a/a = 1"
    assert not follows(replace, goal, term("a/a"), ONE)


def test_a_size_is_not_replaced():
    goal = read_claim(r"\mathrm{Tr}(I_n) = 2", ["n = 2", r"n \in \mathbb{Z}"])
    with pytest.raises(Rejected):
        replace(goal, Symbol("n", INTEGER), Number(2))
