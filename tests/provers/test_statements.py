"""The provers alone, with no search for counterexamples, on the statements of each field and their false neighbours.

A false neighbour gets the certificate of its true statement, and a search with as much work as that one took. The
true statement goes through the same trial and must come out proved, so the trial is one that can be failed.
"""

from contextlib import suppress
from functools import cache

import pytest
from field_statements import CASES
from proving import proof_of, within_domain, work_of

from verify import provers
from verify.explain.proofs import explained
from verify.kernel.rejection import Rejected
from verify.kernel.theorem import check
from verify.notation import read_claim, to_latex
from verify.provers.alphabets import steps
from verify.runtime.budget import OutOfBudget


@cache
def claim_of(case, statement):
    return within_domain(read_claim(statement, case.given))


def search(case, statement, limit=None):
    """A certificate or None, and the work spent. The limit stops the search but leaves each method its usual share."""
    budget = work_of(case.field.work, stop_after=limit)
    certificate = None
    with suppress(OutOfBudget):
        certificate = case.field.prove(claim_of(case, statement), budget)
    return certificate, case.field.work - budget.work


@cache
def solved(case):
    return search(case, case.true)


@cache
def certified(case):
    return provers.certify(claim_of(case, case.true), solved(case)[0], work_of(case.field.work))


def replays(case, statement):
    """Whether the true statement's certificate proves this one."""
    with suppress(Rejected):
        return bool(check(claim_of(case, statement), certified(case)))
    return False


def is_found(case, statement):
    """Whether a proof is found with the work that the true statement took."""
    sketch, _ = search(case, statement, max(solved(case)[1], case.field.least))
    return bool(sketch and proof_of(claim_of(case, statement), case.field.work, lambda *_: sketch))


def named(chosen):
    return pytest.mark.parametrize("case", chosen, ids=lambda case: f"{case.field.name}: {case.true}")


@named(CASES)
def test_a_true_statement_is_proved_in_steps_that_can_be_printed(case):
    assert solved(case)[0] is not None
    proof = explained(claim_of(case, case.true), certified(case))
    lines = [step.prose.template.format(*map(to_latex, step.prose.terms)) for step in proof.steps]
    assert proof.axioms or case.field.name != "calculus"
    assert lines or case.field.name == "alphabets"  # which keeps quiet about a routine proof
    assert len(lines) <= 30
    assert not any("#" in line for line in lines)  # no internal name


@named([case for case in CASES if case.false])
def test_a_false_neighbour_is_not_proved_as_its_true_statement_is(case):
    assert replays(case, case.true) and is_found(case, case.true)
    assert [false for false in case.false if replays(case, false) or is_found(case, false)] == []


@named([case for case in CASES if case.false and case.field.name == "alphabets"])
def test_nor_is_it_if_every_guess_is_pursued(case, monkeypatch):
    """The prover for alphabets drops a guess that fails at a random point, which would hide a fault of the kernel."""
    solved(case)
    monkeypatch.setattr(steps, "plausible", lambda _: True)
    assert [false for false in case.false if is_found(case, false)] == []
