"""Inputs that invite a wrong verdict. Each gets the right one, but for the few that are refused. Model-labelled."""

import json
from pathlib import Path

import pytest

import verify

pytestmark = pytest.mark.slow

FOLDER = Path(__file__).parents[1] / "cases"
NO_LIMIT_NAMED = ("notation-read-as-a-number-11", "notation-read-as-a-number-13")  # O(x²) as x → 0, or as x → ∞?
CALLED_AND_NOT = "call-read-as-a-product-2"  # the answer multiplies by the function a'', and gives it no argument


def cases(name):
    found = [json.loads(line) for line in (FOLDER / name).read_text("utf-8").splitlines()]
    return pytest.mark.parametrize("case", found, ids=lambda case: case["id"])


def status(judge, *texts):
    try:
        verdict = judge(*texts, timeout=30)
    except verify.InputError:
        return "refused"
    assert "internal error" not in verdict.reason
    return verdict.status


@cases("traps.jsonl")
def test_a_statement_gets_the_right_verdict(case):
    right = "refused" if case["id"] in NO_LIMIT_NAMED else "proved" if case["truth"] else "refuted"
    assert status(verify.check, case["statement"], case["given"]) == right


@cases("answer-traps.jsonl")
def test_an_answer_gets_the_right_verdict(case):
    right = ["proved", "tested"] if case["equal"] else ["refuted"]
    right = ["refused"] if case["id"] == CALLED_AND_NOT else right
    assert status(verify.compare, case["answer"], case["reference"], case["given"]) in right
