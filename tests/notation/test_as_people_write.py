"""Formulas with nothing declared that a textbook would leave undeclared: each is read as it is meant, or refused."""

import tomllib
from pathlib import Path

import pytest

from verify import InputError
from verify.language.terms import canonical
from verify.notation import read_claim

FORMULAS = tomllib.loads((Path(__file__).parents[1] / "cases/readings.toml").read_text("utf-8"))["formula"]


def meaning(text, given):
    claim = read_claim(text, given)
    hypotheses = {repr(canonical(hypothesis)) for hypothesis in claim.hypotheses}
    return repr(canonical(claim.statement)), hypotheses, {x.name: str(x.sort) for x in claim.symbols}


@pytest.mark.parametrize("case", FORMULAS, ids=lambda case: case["text"])
def test_the_reading_is_the_intent(case):
    given = case.get("given", "")
    try:
        found = meaning(case["text"], given)
    except InputError:
        assert case.get("beyond") or case.get("or_refused")
    else:
        assert not case.get("beyond")
        assert found == meaning(case.get("means", case["text"]), case.get("with", given))
