"""Each method for tails proves a claim of its kind, and does not prove a false neighbour of it."""

import pytest

from verify import InputError, provers
from verify.kernel.theorem import Theorem, check
from verify.notation import read_claim
from verify.operators import conditions
from verify.provers.general.means.provisos import finite_means
from verify.provers.general.methods import Method, attempted
from verify.provers.general.tails.events import by_tail_bound
from verify.provers.general.tails.maxima import by_maximal_inequality
from verify.provers.general.tails.norms import by_light_tails
from verify.provers.general.tails.statements import by_generating_function, in_a_class
from verify.runtime.budget import Budget

SUM = r"\sum_{i=1}^n"
LIGHT = r"X_1, \dots, X_n: sub-Gaussian(\sigma^2); \mathbb{E}[X_i] = 0; \sigma > 0"
APART = r"; X_1, \dots, X_n: independent"
NORMAL = r"X_1, \dots, X_n: real random variable; X_i \sim \mathcal{N}(0, 1)"


def theorem_by(method: Method, statement: str, given: str) -> Theorem | None:
    claim = read_claim(statement, given)
    claim = claim.assuming(*conditions(claim.statement))
    claim, budget = claim.assuming(*finite_means(claim)), Budget(3, clock=lambda: 0.0)
    sketch = attempted(method, claim, budget, 0.9)
    return sketch and check(claim, provers.certify(claim, sketch, budget, quiet=True))


# A true claim, and the change to its statement or its givens that makes it false.
CASES = {
    "independent sum": (
        by_tail_bound,
        rf"\mathbb{{P}}({SUM} X_i \ge t) \le e^{{-t^2 / (2 n \sigma^2)}}",
        LIGHT + APART + "; t > 0",
        APART,
        "",
    ),
    "two sides": (
        by_tail_bound,
        r"\mathbb{P}(|X| < \sqrt{2 \log(2 / \delta)}) \ge 1 - \delta",
        r"X: sub-Gaussian(1); \mathbb{E}[X] = 0; 0 < \delta < 1",
        r"; \mathbb{E}[X] = 0",
        "",
    ),
    "far tail": (
        by_tail_bound,
        r"\mathbb{P}(X - \mathbb{E}[X] \ge t) \le e^{-t^2 / 2}",
        r"X: sub-exponential(1, 1); 0 \le t; t \le 1",
        r"; t \le 1",
        "",
    ),
    "martingale": (
        by_tail_bound,
        rf"\mathbb{{P}}({SUM} X_i \ge t) \le e^{{-t^2 / (2 n)}}",
        r"X_1, \dots, X_n: martingale differences; |X_i| \le 1; t > 0",
        "martingale differences",
        r"real random variable; \mathbb{E}[X_i] = 0",
    ),
    "chi-squared": (
        by_tail_bound,
        rf"\mathbb{{P}}({SUM} X_i^2 \le n - 2 \sqrt{{n t}}) \le e^{{-t}}",
        NORMAL + APART + "; t > 0",
        "- 2",
        "- 1",
    ),
    "bounded": (
        by_generating_function,
        r"\mathbb{E}[e^{s X}] \le e^{s^2 / 2}",
        r"X: real random variable; -1 \le X; X \le 1; \mathbb{E}[X] = 0",
        r"-1 \le X; ",
        "",
    ),
    "dependent pair": (in_a_class, "X + Y: sub-Gaussian(4)", "X, Y: sub-Gaussian(1)", "(4)", "(2)"),
    "maximum": (
        by_maximal_inequality,
        r"\mathbb{E}[\max_{i \le n} |X_i|] \le \sigma \sqrt{2 \log(2 n)}",
        LIGHT,
        "(2 n)",
        "(n)",
    ),
    "product": (
        by_light_tails,
        r"\|X Y\|_{\psi_1} \le 6",
        r"\|X\|_{\psi_2} \le 2; \|Y\|_{\psi_2} \le 3",
        r"\psi_1",
        r"\psi_2",
    ),
}


@pytest.mark.parametrize(("method", "statement", "given", "old", "new"), CASES.values(), ids=CASES)
def test_a_claim_and_its_false_neighbour(method: Method, statement: str, given: str, old: str, new: str) -> None:
    theorem = theorem_by(method, statement, given)
    assert theorem is not None and not any(axiom.source for axiom in theorem.axioms)
    assert theorem_by(method, statement.replace(old, new), given.replace(old, new)) is None


def test_gaussian_concentration_rests_on_nothing_cited() -> None:
    theorem = theorem_by(
        by_tail_bound,
        r"\mathbb{P}(f(X) \ge \mathbb{E}[f(X)] + t) \le e^{-t^2 / 2}",
        r"X \sim \mathcal{N}(0, I_n); f: \mathbb{R}^n \to \mathbb{R}; f: 1-Lipschitz; t > 0",
    )
    assert theorem is not None and not any(axiom.source for axiom in theorem.axioms)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("X: sub-Gaussian", "needs its parameters"),
        ("X: sub-exponential(1)", "needs its parameters"),
        ("X, Y: real random variable; X: sub-Gaussian(Y)", "cannot be random"),
    ],
)
def test_a_class_is_refused_without_fixed_parameters(given: str, cause: str) -> None:
    with pytest.raises(InputError, match=cause):
        read_claim(r"\mathbb{E}[X] = 0", given)
