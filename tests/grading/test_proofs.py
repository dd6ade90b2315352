"""Sound and unsound proofs, marked as a teaching assistant would want."""

import tomllib
from pathlib import Path

import pytest

from verify.grading.assignment import load_assignment
from verify.grading.marking import mark_answer, prepare

FOLDER = Path(__file__).parents[1] / "cases" / "proofs"
PROOFS = tomllib.loads((FOLDER / "proofs.toml").read_text(encoding="utf-8"))["proof"]


@pytest.fixture(scope="module")
def marker():
    # The long limit keeps a loaded machine from changing a mark.
    return prepare(load_assignment(FOLDER / "assignment.toml").model_copy(update={"time_limit": 60}))


@pytest.mark.parametrize("proof", PROOFS, ids=[f"{i}-{proof['question']}" for i, proof in enumerate(PROOFS)])
def test_a_proof_gets_the_mark_that_it_deserves_or_goes_to_review(marker, proof):
    question = marker.ready[proof["question"]]
    mark = mark_answer(question, proof["text"], marker.setting(question))
    allowed = {"correct", "review"} if proof["sound"] else {"partial", "wrong", "review"}
    assert mark.outcome in ({proof["outcome"]} & allowed if "outcome" in proof else allowed), mark
