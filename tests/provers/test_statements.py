"""The provers alone, with no search for counterexamples, on the statements of each field and their false neighbours.

A false neighbour gets the certificate of its true statement, and a search with as much work as that one took. The
true statement goes through the same trial and must come out proved, so the trial is one that can be failed.
"""

import tomllib
from collections.abc import Callable
from contextlib import suppress
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest
from proving import proof_of, within_domain, work_of

from verify import provers
from verify.explain.proofs import explained
from verify.kernel.rejection import Rejected
from verify.kernel.theorem import check
from verify.notation import read_claim, to_latex
from verify.provers import alphabets
from verify.provers.alphabets import steps
from verify.runtime.budget import OutOfBudget


class Field(NamedTuple):
    name: str
    prove: Callable
    work: int  # for a true statement
    least: int  # for a false neighbour, however little its true statement took


class Case(NamedTuple):
    field: Field
    given: tuple[str, ...]
    true: str
    false: tuple[str, ...]


def table(field, name):
    return tomllib.loads((Path(__file__).parents[1] / field.name / "statements.toml").read_text("utf-8"))[name]


def cases():
    for field in (Field(name, provers.prove, 4000, 60) for name in ("reals", "matrices", "entropy")):
        for group in table(field, "group"):
            nearest = {false: get_close_matches(false, group["true"], 1, 0)[0] for false in group.get("false", ())}
            for true in group["true"]:
                yield Case(field, tuple(group["given"]), true, tuple(f for f in nearest if nearest[f] == true))
    field = Field("alphabets", alphabets.prove, 5000, 120)
    for group in table(field, "group"):
        yield from (Case(field, tuple(group["given"]), true, tuple(false)) for true, *false in group["cases"])
    field = Field("calculus", provers.prove, 10_000, 200)
    for case in table(field, "statement"):
        yield Case(field, tuple(case.get("given", ())), case["true"], (case["true"].replace(*case["wrong"]),))


CASES = list(cases())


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
