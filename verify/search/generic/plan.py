"""How the hypotheses of a claim are to be met: by a definition, a range, a shape or a law; or else by a search."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from verify.language.sorts import INTEGER
from verify.language.terms import Symbol, Term, apply
from verify.operators.arithmetic import ZERO
from verify.search.generic.facts import (
    Fact,
    is_random,
)


class Rule(NamedTuple):
    """Where the guard holds, the value at the formal arguments is the body. Elsewhere it is `below`."""

    formals: tuple[Term, ...]
    guard: Term
    body: Term
    below: Term


@dataclass
class Shape:
    """What is asked of an unknown function. The signs are 1 for convex or increasing, and −1 for the opposite."""

    bend: int = 0
    trend: int = 0
    modulus: Term = ZERO
    steepest: Term | None = None
    smoothness: Term | None = None


@dataclass
class Plan:
    """What `plan_for` makes of a claim. `checks` is what is left to test at each point, with its hypothesis."""

    rules: dict[Term, Rule] = field(default_factory=dict)
    bases: dict[Term, Symbol] = field(default_factory=dict)  # of each symbol that a rule falls back on
    formulas: set[Term] = field(default_factory=set)  # symbols that a rule replaces, and does not merely shift or scale
    bounds: dict[tuple[Term, int], list[Term]] = field(default_factory=dict)  # the lower under 0, the upper under 1
    choices: dict[Term, tuple[Term, ...]] = field(default_factory=dict)
    masses: dict[Term, dict[Term, Term]] = field(default_factory=dict)  # the probability of each value that has one
    symmetric: set[Term] = field(default_factory=set)
    definite: set[Term] = field(default_factory=set)
    shapes: dict[Term, Shape] = field(default_factory=lambda: defaultdict(Shape))
    laws: dict[Term, list[tuple[tuple[Term, ...], Term]]] = field(default_factory=dict)  # indices, and a law or density
    alike: dict[Term, Term] = field(default_factory=dict)  # the symbol whose law each member shares
    apart: set[tuple[Term, Term]] = field(default_factory=set)  # independent; a family paired with itself is so within
    rows_apart: set[tuple[Term, Term]] = field(default_factory=set)  # independent at different indices
    factorings: list[tuple[Term, ...]] = field(default_factory=list)  # X ⊥ Y | Z on finite alphabets
    checks: dict[Term, Term] = field(default_factory=dict)
    definitions: dict[Fact, Symbol] = field(default_factory=dict)  # those that need no check, with what they define
    unmet: list[Term] = field(default_factory=list)
    needs: dict[Term, set[Symbol]] = field(default_factory=lambda: defaultdict(set))
    slopes: dict[Term, Term] = field(default_factory=dict)  # the function of which each is the gradient
    is_probed: bool = False  # an inequality that is given for all numbers or vectors is met at a few only

    def reach(self, *terms: Term) -> set[Symbol]:
        """The symbols on which the values of these terms depend."""
        found: set[Symbol] = set()
        stack = [x for term in terms for x in term.free]
        while stack:
            if (x := stack.pop()) not in found:
                found.add(x)
                stack += self.needs.get(x, ())
        return found

    def bearing_on(self, statement: Term) -> tuple[list[Term], set[Symbol]]:
        """The checks that are linked to the statement by more than counts, and the symbols that they all depend on."""
        live, waiting = self.reach(statement), {check: self.reach(check) for check in self.checks}
        while True:
            is_chance = any(map(is_random, live))
            linked = [
                check
                for check, symbols in waiting.items()
                if all(x.sort == INTEGER for x in symbols)
                or any((x in live and x.sort != INTEGER) or (is_chance and is_random(x)) for x in symbols)
                or not live.isdisjoint(x for x in symbols if x.sort == INTEGER and check.op == "eq")
            ]
            if not linked:
                return [check for check in self.checks if check not in waiting], live
            live = live.union(*map(waiting.pop, linked))


def member_name(f: Term, place: Iterable[Term | int]) -> Term:
    return apply("tuple", f, *place)
