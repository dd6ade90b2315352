"""The true statements of each field, in tests/*/statements.toml, each with its false neighbours."""

import tomllib
from collections.abc import Callable
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from verify import provers
from verify.provers import alphabets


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
