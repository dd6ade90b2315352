"""A verdict's evidence is the kernel's, and is about the verdict's own claim."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

import verify
from verify.explain.proofs import Proof
from verify.notation import read_claim, to_text


@pytest.mark.parametrize(("statement", "status"), [(r"x^2 \ge 0", "proved"), ("x^2 > 0", "refuted")])
def test_the_claim_under_a_verdict_cannot_be_changed(statement, status):
    verdict, other = verify.check(statement), read_claim("1 = 2")
    assert verdict.status == status
    with pytest.raises(ValueError, match="claim"):
        replace(verdict, claim=other)


def test_a_proof_needs_a_theorem_of_the_kernel():
    claim = read_claim("1 = 2")
    with pytest.raises(ValueError, match="kernel"):
        verify.Verdict(claim, proof=Proof(SimpleNamespace(claim=claim, axioms=()), ()))


def test_two_relations_with_different_domains_get_one_theorem():
    verdict = verify.compare(r"\log x > 0", "x > 1")
    assert verdict.status == "proved" and not verdict.conditions
    statement, hypothesis = map(to_text, verdict.proof.theorem.claim.parts)
    assert (statement, hypothesis) == ("log x > 0 and x > 1", "log x > 0 or x > 1")


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        (r"\forall x > 0 : x > 1", []),
        (r"\min(x, 10^7) = x", []),
        (r"\mathbb{E}[e^{t X}] \le e^{t^2/2}", [r"X \sim \mathcal{N}(0, 1 + 10^{-12})"]),  # by its closed form
    ],
)
def test_a_counterexample_records_the_claim_as_it_was_asked(statement, given):
    refuted = verify.check(statement, given).counterexample.checked.claim
    assert refuted.statement == read_claim(statement, given).statement
