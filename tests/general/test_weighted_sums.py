import pytest

import verify

STANDARD = [
    r"X_1, \dots, X_n: independent",
    r"\mathbb{E}[X_i] = 0",
    r"\mathrm{Var}(X_i) = 1",
    r"a \in \mathbb{R}^n",
]
SUM = r"\sum_{i=1}^n a_i X_i"
LOG_SUM = r"\sum_i a_i \log \frac{a_i}{b_i} \ge (\sum_i a_i) \log \frac{\sum_i a_i}{\sum_i b_i}"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("statement", "given", "status"),
    [
        (rf"\mathbb{{E}}[({SUM})^2] = \|a\|_2^2", STANDARD, "proved"),
        (rf"\mathbb{{E}}[|{SUM}|] \le \|a\|_2", STANDARD, "proved"),
        (rf"\mathbb{{E}}[|{SUM}|] \ge \|a\|_2", STANDARD, "refuted"),
        (rf"\|a\|_2 \le \|{SUM}\|_{{L^p}}", [*STANDARD, r"p \ge 2"], "proved"),
        (rf"\|a\|_2 \le \|{SUM}\|_{{L^p}}", [*STANDARD, r"p \ge 1"], "refuted"),
        (LOG_SUM, ["a_i > 0", "b_i > 0"], "proved"),
    ],
)
def test_weighted_sums(statement, given, status):
    assert verify.check(statement, given, timeout=60).status == status
