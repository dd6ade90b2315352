"""True statements are proved, and their false neighbours are not, with no search for counterexamples involved."""

import tomllib
from contextlib import suppress
from pathlib import Path

import pytest

from verify.kernel.certificates import check
from verify.kernel.verdict import Proof
from verify.notation import prose_to_text, read_claim
from verify.provers.alphabets import prove, steps
from verify.runtime.budget import Budget, OutOfBudget

GROUPS = tomllib.loads((Path(__file__).parent / "statements.toml").read_text(encoding="utf-8"))["group"]
TRUE = [pytest.param(case[0], group["given"], id=case[0]) for group in GROUPS for case in group["cases"]]
FALSE = [
    pytest.param(text, group["given"], id=text) for group in GROUPS for case in group["cases"] for text in case[1:]
]


def proof_of(statement: str, given: list[str], work: int = 5000) -> Proof | None:
    claim, budget = read_claim(statement, given), Budget(3600)
    budget.work = work  # so that the load on the machine does not matter
    with suppress(OutOfBudget):
        if certificate := prove(claim, budget):
            return check(claim, certificate)
    return None


def text_of(statement: str, *given: str) -> list[str]:
    return [prose_to_text(step.prose) for step in proof_of(statement, list(given)).steps]


@pytest.mark.parametrize(("statement", "given"), TRUE)
def test_a_true_statement_is_proved(statement, given):
    assert proof_of(statement, given)


@pytest.mark.parametrize(("statement", "given"), FALSE)
def test_a_false_neighbour_is_not_proved_even_if_every_guess_is_pursued(statement, given, monkeypatch):
    monkeypatch.setattr(steps, "plausible", lambda _: True)
    assert proof_of(statement, given, work=120) is None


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
