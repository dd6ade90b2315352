"""What the proofs on alphabets assume and show. `tests/provers/test_statements.py` proves `statements.toml`."""

import proving
import pytest

from verify.notation import prose_to_text, read_claim
from verify.provers.alphabets import prove


def proof_of(statement, given):
    return proving.proof_of(read_claim(statement, given), 5000, prove)


def text_of(statement, *given):
    return [prose_to_text(step.prose) for step in proof_of(statement, list(given)).steps]


def test_only_a_measure_makes_a_proof_assume_anything():
    def assumed(kind: str, integral: str) -> list[str]:
        statement = rf"\frac{{d}}{{dt}} {integral % 'e^{t f}'} = {integral % 'f e^{t f}'}"
        return [axiom.name for axiom in proof_of(statement, [rf"\mu: {kind}", "f: function"]).axioms if axiom.assumed]

    assert assumed("measure", r"\int %s d\mu") == ["integrability"]
    assert assumed("distribution", r"\mathbb{E}_\mu[%s]") == []


def test_pinskers_inequality_reads_as_in_a_textbook():
    lines = text_of(r"D(P\|Q) \ge 2 TV(P,Q)^2", "P, Q: distribution")
    assert len(lines) <= 8
    assert "D(P ‖ Q) ≥ a log(a/b) + (1 - a) log((1 - a)/(1 - b)), where a = P({x : P(x) > Q(x)})" in lines[2]


def test_lemmas_that_are_not_needed_are_not_shown():
    lines = text_of(r"\max_x P(x) \le 1 + \sum_x Q(x)^2", "P, Q: distribution")
    assert sum(line.startswith("No term of the sum is negative") for line in lines) == 1


@pytest.mark.parametrize(
    ("statement", "line"),
    [
        (r"\sum_x \log(f(x)^2) = 2 \sum_x \log(-f(x))", "By linearity, both sides come to 2 ∑_x log |f(x)|."),
        (r"\frac{d}{dt} \sum_x t \log(-f(x)) = \sum_x \log(-f(x))", "both sides come to ∑_x log |f(x)|."),
        (r"(\sum_x \log(-f(x)))^2 + 1 \ge 2 \sum_x \log(-f(x))", "With a = ∑_x log |f(x)|,"),
    ],
)
def test_no_line_takes_the_logarithm_of_a_negative_function(statement, line):
    assert line in text_of(statement, "f: function", "f < 0")[0]
