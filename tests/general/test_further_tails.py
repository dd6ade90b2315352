"""Entropies, moments, lower bounds and nets: each true claim is proved, and a false neighbour of it is not."""

import pytest

from verify import provers
from verify.notation import read_claim
from verify.provers.lemmas.search import proof_from_library
from verify.provers.tactics import provisos
from verify.runtime.budget import Budget

pytestmark = pytest.mark.slow

X, SUM = "X: real random variable; ", r"\sum_{i=1}^n"
FAMILY, APART = r"X_1, \dots, X_n: real random variable; ", r"X_1, \dots, X_n: independent; "
SIGNS = r"\varepsilon_1, \dots, \varepsilon_n: independent; \varepsilon_i \sim \mathrm{Rademacher}; "
MATRIX = r"A: random matrix in \mathbb{R}^{n \times m}; A_{ij}: independent; "

# A true claim, and the change to its statement or its givens that makes it false.
CASES = {
    "coins with no stated range": (
        rf"\mathbb{{P}}(|\frac{{1}}{{n}} {SUM} X_i - p| \ge t) \le 2 e^{{-2 n t^2}}",
        r"X_i \overset{iid}{\sim} \mathrm{Bern}(p); t > 0",
        "-2 n",
        "-3 n",
    ),
    "signs against the columns of a matrix": (
        rf"\mathbb{{E}}[\max_{{j \le m}} {SUM} \varepsilon_i B_{{ij}}] \le r \sqrt{{2 \log m}}",
        SIGNS + rf"B \in \mathbb{{R}}^{{n \times m}}; r > 0; {SUM} B_{{ij}}^2 \le r^2",
        r"2 \log m",
        r"\log m",
    ),
    "Herbst": (
        r"\mathbb{P}(X \le \mathbb{E}[X] - t) \le e^{-t^2 / (4 c)}",
        X + r"c, t > 0; \forall s : \mathbb{E}[e^{s X}] < \infty; "
        r"\forall s \le 0 : \mathrm{Ent}(e^{s X}) \le c s^2 \mathbb{E}[e^{s X}]",
        r"s \le 0",
        r"s \ge 0",
    ),
    "normal maximum from below": (
        r"\mathbb{E}[\max_{i \le n} X_i] \ge \sigma \sqrt{\log n} / 5",
        FAMILY + APART + r"X_i \sim \mathcal{N}(0, \sigma^2); \sigma > 0",
        APART,
        "",
    ),
    "all moments": (
        r"\mathbb{E}[e^{s X}] \le 1 / (1 - b s)",
        X + r"X \ge 0; b, s > 0; b s < 1; \forall k \in \mathbb{N} : \mathbb{E}[X^k] \le k! b^k",
        r"\le k!",
        r"\le 2 k!",
    ),
    "Bernstein's condition on a sum": (
        rf"\mathbb{{P}}({SUM} X_i \ge t) \le \exp(-\frac{{t^2}}{{2 (v + c t)}})",
        FAMILY + APART + rf"\mathbb{{E}}[X_i] = 0; v, c, t > 0; {SUM} \mathbb{{E}}[X_i^2] \le v; "
        rf"\forall q \in \mathbb{{N}} : q \ge 3 \implies {SUM} \mathbb{{E}}[(X_i)_+^q] \le q! v c^{{q-2}} / 2",
        APART,
        "",
    ),
    "a second moment that may be infinite": (
        r"\log \mathbb{E}[e^{s X}] \le \mathbb{E}[X^2] (e^s - 1 - s)",
        X + r"\mathbb{E}[X] = 0; X \le 1; s > 0",
        r"X \le 1",
        r"X \ge -1",
    ),
    "Cramér and Chernoff": (
        r"\mathbb{P}(X \ge t) \le \exp(-\sup_{s \ge 0} (s t - \log \mathbb{E}[e^{s X}]))",
        "X: real random variable",
        r"s \ge 0",
        r"s \le 0",
    ),
    "about a median": (
        r"\mathbb{P}(|X - \mathrm{med}(X)| \ge t) \le 2 a e^{-t / 2}",
        X + r"a, t > 0; \forall s > 0 : \mathbb{P}(|X - c| \ge s) \le a e^{-s}",
        "2 a e^{-t / 2}",
        "a e^{-t}",
    ),
    "a sum whose terms may have no mean": (
        r"\mathrm{Var}(X + Y) = \mathbb{E}[(X + Y)^2] - \mathbb{E}[X + Y]^2",
        "X, Y: real random variable",
        r"\mathbb{E}[X + Y]^2",
        r"\mathbb{E}[X + Y]",
    ),
    "sample variance": (
        rf"\mathbb{{E}}[{SUM} (X_i - \frac{{1}}{{n}} \sum_{{j=1}}^n X_j)^2] = (n - 1) v",
        FAMILY + APART + r"\mathbb{E}[X_i] = m; \mathrm{Var}(X_i) = v",
        "= m",
        "= m_i",
    ),
    "covariances": (
        rf"\mathrm{{Var}}({SUM} X_i) = {SUM} \mathrm{{Var}}(X_i) + \sum_{{i \ne j}} \mathrm{{Cov}}(X_i, X_j)",
        r"X_1, \dots, X_n: real random variable",
        r"+ \sum",
        r"+ 2 \sum",
    ),
    "a divergence, for a level that may be the mean": (
        rf"\mathbb{{P}}({SUM} X_i \ge n a) \le e^{{-n d(a \| p)}}",
        FAMILY + APART + r"0 \le X_i \le 1; \mathbb{E}[X_i] = p; 0 < p \le a < 1",
        r"p \le a",
        r"a \le p",
    ),
    "operator norm": (
        r"\mathbb{E}[\|A\|_{\mathrm{op}}] \le 14 \sqrt{n + m}",
        MATRIX + r"A_{ij}: sub-Gaussian(1); \mathbb{E}[A_{ij}] = 0",
        r"; \mathbb{E}[A_{ij}] = 0",
        "",
    ),
    "length of a sub-Gaussian vector": (
        r"\mathbb{P}(\|X\|_2^2 \ge d + 2 \sqrt{d t} + 2 t) \le e^{-t}",
        r"X: random vector in \mathbb{R}^d; X: sub-Gaussian(1); \mathbb{E}[X] = 0; t > 0",
        " + 2 t",
        "",
    ),
    "projection": (
        r"\mathbb{P}(\|A x\|_2^2 < (1 - t) n \|x\|_2^2) \le e^{-n t^2 / 8}",
        MATRIX + r"A_{ij} \sim \mathcal{N}(0, 1); x \in \mathbb{R}^m; 0 < t < 1",
        "< (1 - t)",
        r"\le (1 - t)",
    ),
    "packing": (
        r"n \le 3^d",
        r"x_1, \dots, x_n \in \mathbb{R}^d; \|x_i\|_2 \le 1; "
        r"\forall i, j \in \{1, \dots, n\} : i \ne j \implies \|x_i - x_j\|_2 \ge 1",
        "3^d",
        "2^d",
    ),
}


def is_proved(statement: str, given: str, seconds: int) -> bool:
    claim = read_claim(statement, given)
    claim = claim.assuming(*provisos(claim))
    return provers.attempt(provers.theorem_of, claim, Budget(seconds, clock=lambda: 0.0), 1) is not None


@pytest.mark.parametrize(("statement", "given", "old", "new"), CASES.values(), ids=CASES)
def test_a_claim_and_its_false_neighbour(statement: str, given: str, old: str, new: str) -> None:
    assert is_proved(statement, given, 8)
    assert not is_proved(statement.replace(old, new), given.replace(old, new), 3)


@pytest.mark.parametrize(("factor", "is_true"), [("n + 1", True), ("1", False)])
def test_a_binomial_tail_from_below(factor: str, is_true: bool) -> None:
    given = r"S \sim \mathrm{Bin}(n, q); n, k \in \mathbb{N}; k \le n; 0 < q < 1"
    claim = read_claim(rf"\mathbb{{P}}(S \ge k) \ge \frac{{e^{{-n d(k / n \| q)}}}}{{{factor}}}", given)
    proof = provers.attempt(
        proof_from_library, claim.assuming(*provisos(claim)), Budget(8 if is_true else 1, clock=lambda: 0.0), 1
    )
    assert (proof is not None) == is_true
