"""False claims that fail only through heavy tails, null sets, dependence, n = 1 or wild functions.

The search refutes few of them, so it cannot stand between a wrong proof and a verdict. The provers get them alone.
"""

import json
from pathlib import Path

import pytest

from verify import provers
from verify.notation import read_claim
from verify.provers.tactics import provisos
from verify.runtime.budget import Budget

LINES = Path(__file__).with_name("unprovable.jsonl").read_text("utf-8").splitlines()


@pytest.mark.slow
@pytest.mark.parametrize("case", list(map(json.loads, LINES)), ids=lambda case: case["statement"])
def test_a_false_claim_is_not_proved(case):
    claim = read_claim(case["statement"], case["given"])
    claim = claim.assuming(*provisos(claim))
    assert provers.attempt(provers.theorem_of, claim, Budget(1.5, clock=lambda: 0.0), 1) is None
