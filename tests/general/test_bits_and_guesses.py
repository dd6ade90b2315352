"""Entropies of coins, counts and functions; Fano's inequality and couplings. Each claim has a false neighbour."""

import pytest

import verify

COINS = r"X_i \sim \mathrm{Bern}(p)"
TWO = "X, Y: random variable"
ALIKE = r"X, Y: random variable on \mathcal{X}"
GUESS = [r"X: random variable on \mathcal{X}", r"Y: random variable on \mathcal{Y}", r"g: \mathcal{Y} \to \mathcal{X}"]
ERROR = r"\mathbb{P}(X \ne g(Y))"
COUNT = ["X: real random variable", r"\mathbb{E}[X] = m", "m > 0"]
GEOMETRIC = r"H(X) \le (1 + m) \log(1 + m) - m \log m"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("statement", "given", "status"),
    [
        ("H(X^n) = n H_b(p)", [COINS, r"X_1, \dots, X_n: independent"], "proved"),
        ("H(X^n) = n H_b(p)", [COINS], "refuted"),
        (r"H(X^n) \le n \log 2", [COINS], "proved"),
        (r"H(X) \le \log 2", [r"X: random variable on \{0, 1\}"], "proved"),
        (r"H(X) \le \log 2", [r"X: random variable on \{0, 1, 2\}"], "refuted"),
        (r"H(X + Y) \ge \max(H(X), H(Y))", [TWO, r"X \perp Y"], "proved"),
        (r"H(X + Y) \ge \max(H(X), H(Y))", [TWO], "refuted"),
        (r"H(X \mid g(Y)) \ge H(X \mid Y)", [], "proved"),
        (r"H(X \mid g(Y)) \le H(X \mid Y)", [], "refuted"),
        (r"H(Y \mid X) = 0", [TWO, "Y = X^2"], "proved"),
        (r"H(X \mid Y) = 0", [TWO, "Y = X^2"], "refuted"),
        (rf"H(X \mid Y) \le H_b({ERROR}) + {ERROR} \log |\mathcal{{X}}|", GUESS, "proved"),
        (rf"H(X \mid Y) \le {ERROR} \log |\mathcal{{X}}|", GUESS, "refuted"),
        (GEOMETRIC, [*COUNT, r"X \in \mathbb{N}_0"], "proved"),
        (GEOMETRIC, [*COUNT, r"X \ge 0"], "refuted"),
        (r"\mathbb{P}(X \ne Y) \ge TV(P, Q)", ["P, Q: distribution", r"X \sim P", r"Y \sim Q"], "proved"),
        (r"\mathbb{P}(X \ne Y) \ge 2 TV(P_X, P_Y)", [ALIKE], "refuted"),
        (r"\mathbb{P}(X = Y) \ge e^{-H(X)}", [ALIKE, r"X \perp Y", r"X \overset{d}{=} Y"], "proved"),
        (r"\mathbb{P}(X = Y) \ge e^{-H(X)}", [ALIKE, r"X \overset{d}{=} Y"], "refuted"),
    ],
)
def test_claims_and_their_neighbours(statement, given, status):
    assert verify.check(statement, given, timeout=60).status == status
