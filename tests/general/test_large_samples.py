"""Orders of growth and limits for samples and sequences: true claims, and false neighbours that must not be proved."""

import pytest

from verify.engine.settling import settle
from verify.language.errors import InputError
from verify.notation import read_claim
from verify.runtime.budget import Budget

LARGE, MARGIN = r"n \to \infty", r"\varepsilon > 0"
REAL, IID, APART = (rf"X_1, \dots, X_n: {kind}" for kind in ("real random variable", "iid", "independent"))
CENTRED, UNIT = r"\mathbb{E}[X_i] = 0", r"\mathrm{Var}(X_i) = 1"
TOTAL = r"\sum_{i=1}^n X_i"
STRAYS = rf"\mathbb{{P}}(|\frac{{1}}{{n}} {TOTAL}| > \varepsilon)"
LETTERS = ["P, Q: positive distribution", IID, r"X_i \sim P", MARGIN, LARGE]
SURPRISE = r"\mathbb{P}(|-\frac{1}{n} \sum_{i=1}^n \log P(X_i) - H(%s)| > \varepsilon) = o(1)"
PROCESS = [r"X_1, X_2, \dots: random variable on \mathcal{X}", LARGE]
RATE = r"\frac{1}{n} H(X^n) = H(X_n \mid X^{n-1}) + o(1)"
SEQUENCE = [r"a_1, a_2, \dots \in \mathbb{R}", r"\lim_{n \to \infty} a_n = L"]
COINS = [APART, r"X_i \sim \mathrm{Bern}(\lambda / n)", r"\lambda > 0", LARGE]
LIGHT = [REAL, APART, r"\mathbb{E}[X_i^2] = 1", r"\|X_i\|_{\psi_2} \le K"]
LENGTH = r"\|\sqrt{\sum_{i=1}^n X_i^2} - \sqrt{n}\|_{\psi_2} \lesssim K^2"


def status(statement: str, given: list[str], seconds: float = 10) -> str:
    return settle(read_claim(statement, given), Budget(seconds, clock=lambda: 0.0), 0).status


@pytest.mark.slow
@pytest.mark.parametrize(
    ("statement", "given", "expected"),
    [
        (rf"\mathrm{{Var}}({TOTAL}) = O(n)", [REAL, APART, r"\mathrm{Var}(X_i) \le K", LARGE], "proved"),
        (rf"\mathrm{{Var}}({TOTAL}) = O(n)", [REAL, r"\mathrm{Var}(X_i) \le K", LARGE], "refuted"),
        (rf"\mathbb{{E}}[|{TOTAL}|] = O(\sqrt{{n}})", [REAL, IID, CENTRED, UNIT, LARGE], "proved"),
        (rf"\mathbb{{E}}[|{TOTAL}|] = o(\sqrt{{n}})", [REAL, IID, CENTRED, UNIT, LARGE], "refuted"),
        (f"{STRAYS} = O(1/n)", [REAL, IID, CENTRED, UNIT, MARGIN, LARGE], "proved"),
        (rf"\lim_{{n \to \infty}} {STRAYS} = 0", [REAL, IID, CENTRED, MARGIN], "proved"),
        (rf"\lim_{{n \to \infty}} {STRAYS} = 0", [REAL, CENTRED, UNIT, MARGIN], "refuted"),
        (r"\bar{X} \xrightarrow{P} 0", [REAL, IID, CENTRED, UNIT, LARGE], "proved"),
        (r"\bar{X} \xrightarrow{P} 1", [REAL, IID, CENTRED, UNIT, LARGE], "refuted"),
        (SURPRISE % "P", LETTERS, "proved"),
        (RATE, [*PROCESS, r"X_1, X_2, \dots: stationary"], "proved"),
        (r"\lim_{n \to \infty} \frac{1}{n} \sum_{i=1}^n a_i = L", SEQUENCE, "proved"),
        (r"\lim_{n \to \infty} \frac{1}{n} \sum_{i=1}^n a_i = 2 L", SEQUENCE, "refuted"),
        (rf"\mathrm{{Var}}({TOTAL}) \to \lambda", COINS, "proved"),
        (rf"\mathrm{{Var}}({TOTAL}) \to 0", COINS, "refuted"),
        (rf"\mathbb{{P}}({TOTAL} \le t \sqrt{{n}}) \to \Phi(t)", [REAL, IID, CENTRED, UNIT, LARGE], "tested"),
        (LENGTH, LIGHT, "proved"),
    ],
)
def test_a_claim_or_its_neighbour(statement: str, given: list[str], expected: str) -> None:
    assert status(statement, given) == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("statement", "given"),
    [
        (SURPRISE % "Q", LETTERS),
        (RATE, PROCESS),
        # The variance of one member grows with n, so it is no constant.
        (r"\mathrm{Var}(X_1) = O(1)", [APART, r"X_i \sim \mathcal{N}(0, n)", LARGE]),
        (r"\mathrm{Var}(X_1) = O(1)", [APART, r"X_i \sim \mathcal{N}(0, n)", r"\mathrm{Var}(X_i) = v", LARGE]),
    ],
)
def test_a_false_claim_is_not_upheld(statement: str, given: list[str]) -> None:
    assert status(statement, given, 4) in ("undecided", "refuted")


@pytest.mark.slow
def test_a_limit_that_may_be_infinite_is_not_refuted_by_a_divergent_sequence() -> None:
    partial_sums = r"\lim_{n \to \infty} \sum_{i=1}^n a_i^2 = \sum_{i=1}^\infty a_i^2"
    assert status(partial_sums, SEQUENCE[:1], 3) != "refuted"


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        (r"\bar{X} \to 0", [REAL, LARGE]),
        (r"\bar{X} \xrightarrow{P} 0", [REAL]),
        (r"1/n \xrightarrow{P} 0", [LARGE]),
        (r"\bar{X} \xrightarrow{P} 0", [REAL, r"\delta_P = 5", LARGE]),
    ],
)
def test_convergence_in_no_one_sense_is_refused(statement: str, given: list[str]) -> None:
    with pytest.raises(InputError):
        read_claim(statement, given)
