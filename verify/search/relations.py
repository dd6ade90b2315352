"""A statement with one relation in place of another."""

from collections.abc import Iterator, Mapping

from verify.language.claims import Prose
from verify.language.sorts import is_scalar
from verify.language.terms import Term, apply
from verify.operators.logic import all_of

SIGNS = {"eq": "=", "le": "≤", "ge": "≥", "lt": "<", "gt": ">", "preceq": "⪯", "succeq": "⪰", "prec": "≺", "succ": "≻"}


def other_relations(statement: Term, changes: Mapping[str, tuple[str, ...]]) -> Iterator[tuple[Prose, Term]]:
    """Each change, made in all the links of a chain at once, with the words that tell it."""
    parts = statement.args if statement.op == "and" else (statement,)
    for old in dict.fromkeys(part.op for part in parts if part.op in changes):
        for new in changes[old]:
            if old != "eq" or all(is_scalar(part.args[0].sort) for part in parts if part.op == old):
                changed = all_of(*(apply(new, *part.args) if part.op == old else part for part in parts))
                yield Prose(f"with {SIGNS[new]} in place of {SIGNS[old]}"), changed
