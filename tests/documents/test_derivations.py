"""Derivations whose displays go on from one another, and theorems that are checked against their proofs."""

import pytest

from verify.documents.linting import lint

RAYLEIGH = r"""
**Theorem:** Let $X$ follow a Rayleigh distribution with scale $\sigma > 0$. Then its quantile function is

$$ Q_X(p) = \sigma \sqrt{-2 \ln(1-p)} $$

**Proof:** The cumulative distribution function is

$$ \begin{split}
F_X(x) &= \int_{0}^{x} \frac{z}{\sigma^2} \exp\left[ -\frac{z^2}{2\sigma^2} \right] \, \mathrm{d}z \\
&= \left[ -\exp\left( -\frac{z^2}{2\sigma^2} \right) \right]_{0}^{x} \\
&= 1 - \exp\left[ -\frac{x^2}{2\sigma^2} \right]
\end{split} $$

and it is inverted row by row:

$$ \begin{split}
p &= 1 - \exp\left[ -\frac{x^2}{2\sigma^2} \right] \\
-\frac{x^2}{2\sigma^2} &= \ln(1-p) \\
x &= \sigma \sqrt{-2 \ln(1-p)}
\end{split} $$
"""

COUNTS = r"""
**Theorem:** Let $y_i \sim \mathrm{Poiss}(\lambda)$ be independent counts, and assume the prior

$$ p(\lambda) = \mathrm{Gam}(\lambda; a_0, b_0) $$

Then the log evidence is

$$ \log p(y) = - \sum_{i=1}^n \log y_i ! + \log \frac{\Gamma(a_n)}{\Gamma(a_0)} + a_0 \log b_0 - a_n \log b_n $$

**Proof:** The counts have the likelihood

$$ p(y|\lambda) = \prod_{i=1}^n \frac{\lambda^{y_i} \exp[-\lambda]}{y_i !} $$

Let $a_n = a_0 + n \bar{y}$ and $b_n = b_0 + n$. Multiplying by the prior gives

$$ \begin{split}
p(y,\lambda) &= p(y|\lambda) \, p(\lambda) \\
&= \prod_{i=1}^n \left( \frac{1}{y_i !} \right) \frac{b_0^{a_0}}{\Gamma(a_0)} \lambda^{a_n - 1} \exp[-b_n \lambda]
\end{split} $$

so that

$$ p(\lambda|y) \propto \lambda^{a_n-1} \exp[-b_n \lambda] $$

Integrating, we have

$$ p(y) = \prod_{i=1}^n \left( \frac{1}{y_i !} \right) \frac{\Gamma(a_n)}{\Gamma(a_0)} \frac{b_0^{a_0}}{b_n^{a_n}} $$
"""


def flagged_lines(write, page):
    return [result.step.place.line for result in lint(write(page, "page.md"), jobs=1).flagged]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("page", "right", "wrong"),
    [
        (RAYLEIGH, r"Q_X(p) = \sigma \sqrt{-2 \ln(1-p)}", r"Q_X(p) = \sigma \sqrt{-2 \ln(p)}"),
        (RAYLEIGH, r"&= \left[ -\exp", r"&= \left[ \exp"),
        (RAYLEIGH, r"&= \ln(1-p)", r"&= \ln(1+p)"),
        (COUNTS, r"- a_n \log b_n", r"+ a_n \log b_n"),
        (COUNTS, r"\lambda^{a_n - 1}", r"\lambda^{a_n + 1}"),
        (COUNTS, r"\propto \lambda^{a_n-1}", r"\propto \lambda^{a_n}"),
    ],
    ids=["quantile", "antiderivative", "rearranged", "evidence", "joint", "posterior"],
)
def test_a_slip_is_flagged_on_its_line(write, page, right, wrong):
    assert flagged_lines(write, page) == []
    assert page[: page.index(right)].count("\n") + 1 in flagged_lines(write, page.replace(right, wrong, 1))


@pytest.mark.parametrize(
    ("claimed", "expected"),
    [("(n-1)/2", "holds definition holds"), ("(n+1)/2", "suspect definition holds")],
)
def test_a_theorem_is_checked_against_its_proof(statuses, claimed, expected):
    page = rf"""**Theorem:** The mean rank is $$ \mathrm{{MR}} = {claimed} $$

**Proof:** We have $$ \mathrm{{MR}} = \frac{{1}}{{n}} \sum_{{k=0}}^{{n-1}} k = \frac{{n-1}}{{2}} $$"""
    assert statuses(page, "page.md") == expected


def test_a_theorem_shows_no_step_of_its_proof(statuses):
    page = r"""**Theorem:** The cost is $$ \mathrm{Cost} = 2a + 2b $$

**Proof:** We have $$ \mathrm{Cost} = 2 (a + b) $$"""
    assert statuses(page, "page.md").split()[1] == "definition"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\[ \int \mathrm{Exp}(x; \lambda) \, dx = 1 \]", "holds"),
        (r"\[ \int_{-\infty}^{a} \mathcal{U}(z; a, b) \, dz = 0 \]", "holds"),
        (r"\[ \int_0^1 u \, d(2u + 1) = 1 \]", "holds"),
        (r"\[ \langle 2x + 1 \rangle_{p(x)} = 2 \langle x \rangle_{p(x)} + 1 \]", "holds"),
        (r"\[ \prod_{i=1}^n (2 a_i) \, c^n = \prod_{i=1}^n (2 c a_i) \]", "holds"),
        (r"Let $X \sim N(\mu, 1)$. Then \[ E[(x - \mu)^2] = 1 \]", "holds"),
        (r"Let $X \sim \mathrm{Geom}(p)$. Then \[ E[X] = (1 - p)/p \]", "holds"),
        (r"Let $T$ have the gamma $(r, \lambda)$ law. Then \[ E[T] = r/\lambda \]", "holds"),
        (r"Let $S_{xy} := \sum_{i=1}^n x_i y_i$. Then \[ 2 S_{xy} = \sum_{i=1}^n 2 x_i y_i \]", "holds"),
        (r"Let $X \sim N(0, 1)$. Then \[ F_X^{-1}(0) = 1/2 \]", "undecided"),
    ],
)
def test_notation_of_proofs(statuses, text, expected):
    assert statuses(text) == expected


@pytest.mark.slow
@pytest.mark.parametrize(("middle", "is_flagged"), [("x - a", False), ("x - b", True)])
def test_each_branch_is_checked(write, middle, is_flagged):
    page = rf"""Let $X \sim \mathcal{{U}}(a, b)$. Then $$ F_X(x) = \begin{{cases}} 0 & x < a \\
\frac{{{middle}}}{{b - a}} & a \le x \le b \\ 1 & x > b \end{{cases}} $$"""
    assert bool(flagged_lines(write, page)) == is_flagged
