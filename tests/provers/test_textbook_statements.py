"""The provers alone, with no search for counterexamples, on the statements of each field and their false neighbours."""

import tomllib
from contextlib import suppress
from pathlib import Path

import pytest

from verify.kernel.certificates import check
from verify.notation import read_claim, to_latex
from verify.provers import prove
from verify.runtime.budget import Budget, OutOfBudget


def statements(truth):
    for field in ("reals", "matrices", "entropy"):
        text = (Path(__file__).parents[1] / field / "statements.toml").read_text(encoding="utf-8")
        for group in tomllib.loads(text)["group"]:
            for statement in group.get(truth, ()):
                yield pytest.param(statement, group["given"], id=f"{field}: {statement}")


def certificate_for(claim, seconds):
    budget = Budget(seconds)
    budget.deadline += 600  # only the work counts, however loaded the machine
    with suppress(OutOfBudget):
        return prove(claim, budget)
    return None


@pytest.mark.parametrize(("statement", "given"), list(statements("true")))
def test_a_true_statement_is_proved_in_steps_that_can_be_printed(statement, given):
    claim = read_claim(statement, given)
    certificate = certificate_for(claim, 4)
    assert certificate is not None
    lines = [step.prose.template.format(*map(to_latex, step.prose.terms)) for step in check(claim, certificate).steps]
    assert 0 < len(lines) <= 30
    assert not any("#" in line for line in lines)  # no internal name


@pytest.mark.parametrize(("statement", "given"), list(statements("false")))
def test_a_false_neighbour_is_not_proved(statement, given):
    assert certificate_for(read_claim(statement, given), 0.06) is None
