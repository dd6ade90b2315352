"""What a step is read as, with no checking."""

import pytest

from verify.documents.checks import Settings
from verify.documents.steps import steps_of
from verify.documents.trials import Attempt, Bench
from verify.language.terms import canonical
from verify.notation import read_claim
from verify.operators import expand

X, XY = ["X: real random variable"], ["X, Y: finite random variable"]


def meaning_of(claim):
    return canonical(expand(claim.statement))


@pytest.fixture
def attempt(write):
    def attempt(text):
        question = steps_of(write(text if r"\[" in text else rf"\[ {text} \]"))[0][-1].question
        return question, Attempt(question.left, question.knowledge.in_force, "e")

    return attempt


@pytest.fixture
def reading(attempt):
    def reading(text):
        question, plain = attempt(text)
        return Bench(question, Settings()).read(plain)

    return reading


@pytest.mark.parametrize(
    ("text", "meaning", "given"),
    [
        (r"0 < {a \over b} + {n \choose 2}", r"0 < a/b + \binom{n}{2}", []),
        (r"0 < 2\frac14 + x^23", r"0 < 2\frac{1}{4} + x^2 \cdot 3", []),
        (r"0 < t^2/2\sigma^2 + 1/2 (a + b)", r"0 < \frac{t^2}{2\sigma^2} + \frac{1}{2} (a + b)", []),
        (r"0 < \log 2\pi x + \log 1/x + \log (1-p)^n", r"0 < \log(2\pi x) + \log(1/x) + \log((1-p)^n)", []),
        (r"0 < \sqrt{a} - \sqrt{b}", r"0 < \sqrt{a} - \sqrt{b}", []),
        (r"0 < p(1-p) + |a||b|", r"0 < p \cdot (1-p) + |a| \cdot |b|", []),
        (r"0 < \left[ x^2 \right]_1^b", r"0 < b^2 - 1^2", []),
        (r"0 < \int_1^2 \frac{dx}{x}", r"0 < \int_1^2 \frac{1}{x} dx", []),
        (r"0 < 1 + 2 + \cdots + n", r"0 < \sum_{i=1}^n i", []),
        (r"0 < x + x^2 + x^3 + \ldots", r"0 < \sum_{i=1}^\infty x^i", []),
        (r"0 \le \mathbb{E} X^2 - E^2[X] + V(aX)", r"0 \le E[X^2] - (E[X])^2 + \Var(aX)", X),
        (r"0 \le E(X - c)^2", r"0 \le E[(X - c)^2]", X),
        (r"0 \le \Pr[X > t] + P\{X \le t\}", r"0 \le P(X > t) + P(X \le t)", X),
        (r"0 \le H(XY) + I(X, Y)", r"0 \le H(X, Y) + I(X; Y)", XY),
        (r"0 \le H(X^n)", r"0 \le H(X^n)", [r"X_1, \dots, X_n: random variable"]),
        (r"0 \le P(A \bar{B})", r"0 \le \mathbb{P}(A \cap B^c)", ["A, B: event"]),
        (r"0 \le x^T A^T A x", r"0 \le x^\top A^\top A x", [r"x \in \mathbb{R}^d", r"A \in \mathbb{R}^{n \times d}"]),
        (r"Let $g(t) = t^2$ and $c = 2a$. Then \[ 0 \le g(c + 1) \]", r"0 \le (2a + 1)^2", []),
        (r"Let $g(x) = \sum_{k=1}^m x^k$. Then \[ 0 \le g(k) \]", r"0 \le \sum_{i=1}^m k^i", []),
    ],
)
def test_spellings(reading, text, meaning, given):
    found = reading(text)
    assert (meaning_of(found.claim), found.unread) == (meaning_of(read_claim(meaning, given)), ())


@pytest.mark.parametrize(
    ("prose", "hypothesis"),
    [
        ("Let $t > 0$. Then", "t > 0"),
        ("For any positive $t$,", "t > 0"),
        (r"\begin{lemma} Suppose $t \le 1$. \end{lemma} \begin{proof} We have", r"t \le 1"),
        ("If $X$ and $Y$ are independent, then", "X, Y: independent"),
        ("Suppose that $X$, $Y$ and $Z$ form a Markov chain. Then", r"X \to Y \to Z"),
        ("Let $X - Y - Z$ be a Markov chain. Then", r"X \to Y \to Z"),
        ("Let $X$ be Poisson with mean $t$. Then", r"X \sim \mathrm{Poi}(t)"),
    ],
)
def test_hypotheses_come_from_the_prose(attempt, prose, hypothesis):
    assert hypothesis in attempt(prose + r" \[ 0 \le t E[X] E[Y] \]")[1].givens


@pytest.mark.parametrize(
    "prose",
    [r"\begin{lemma} Let $t > 0$. \end{lemma} Now", "If $t > 0$, we are done. In general", r"Let $t > 0$. \section{B}"],
)
def test_a_hypothesis_ends_with_its_scope(reading, prose):
    assert reading(prose + r" \[ t^2 \ge t \]").claim.hypotheses == ()


def test_what_is_not_written_out_is_any_function_and_never_a_product(reading):
    assert reading(r"0 \le f(x + 1) + \mathrm{MSE}").functions == ("f",)


@pytest.mark.parametrize(
    "text",
    [r"0 < x \frobnicate y", r"0 < \log(1 + x", r"0 < f(\frobnicate)", r"0 < x \²", "0 < " + "{" * 99 + "}" * 99],
)
def test_what_makes_no_sense_is_unread(statuses, text):
    assert statuses(rf"\[ {text} \]") == "unread"
