"""The library and users' theorems are found and applied with no help."""

import pytest
from proving import within_domain, work_of

import verify
from verify import theorem
from verify.notation import read_claim
from verify.notation.printer import prose_to_text
from verify.provers import attempt
from verify.provers.lemmas.search import proof_from_library

pytestmark = pytest.mark.slow

GIVEN = ["P, Q, R: distribution", "K: channel", "f, g: function"]
ROW = r"K(\cdot \mid x)"


def told(statement, given=GIVEN):
    proof = attempt(proof_from_library, within_domain(read_claim(statement, given)), work_of(5000), 1)
    return proof and " ".join(prose_to_text(step.prose) for step in proof.steps)


@pytest.mark.parametrize(
    ("true", "wrong", "names"),
    [
        (r"TV(P, R)^2 \le 1 (D(P \| Q) + D(Q \| R))", ("1 (", "0.3 ("), ["Pinsker's", "triangle", "infinite"]),
        (r"TV(K \circ P, K \circ Q) \le \sqrt{D(P \| Q) / 2}", ("/ 2", "/ 3"), ["Pinsker's", "data processing"]),
        (
            r"\sum_x (f(x) g(x)) P(x) - \log \sum_x Q(x) e^{f(x) g(x)} \le D(P \| Q)",
            ("Q(x) e", "P(x) e^{-1} e"),
            ["Donsker"],
        ),
        (
            rf"\sum_x P(x) TV({ROW}, K \circ P)^2 \le \sum_x P(x) (D({ROW} \| K \circ P) / 2)",
            ("/ 2", "/ 3"),
            ["Pinsker's"],
        ),
    ],
)
def test_lemmas_are_found_up_to_algebra_and_under_binders_and_are_named(true, wrong, names):
    assert all(name in told(true) for name in names)
    assert not told(true.replace(*wrong))


def test_a_lemma_serves_any_alphabet():
    assert "Pinsker's" in told(r"TV(J, L)^2 \le D(J \| L)", r"J, L: distribution on \mathcal{Y} \times \mathcal{Z}")


def test_check_turns_to_the_library():
    verdict = verify.check(r"TV(P, R) \le \sqrt{D(P \| Q) / 2} + \sqrt{D(R \| Q) / 2}", GIVEN, timeout=60)
    assert verdict.status == "proved"
    assert "By Pinsker's inequality, 2 TV(P, Q)² ≤ D(P ‖ Q)." in str(verdict)


def test_a_users_theorem_is_matched_in_another_size_and_printed_under_its_name():
    gram = theorem(r"\mathrm{Tr}(A^\top A) \ge 0", [r"A \in \mathbb{R}^{n \times d}"], known_as="the Gram bound")
    given = [r"B, C \in \mathbb{R}^{m \times 3}"]
    result = theorem(r"\mathrm{Tr}((B - C)^\top (B - C)) \ge 0", given, using=gram).check()
    assert result.status == "proved"
    assert "The Gram bound gives" in str(result.parts[0].verdict)
