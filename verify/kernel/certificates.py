"""Certificates, and the one function that checks them.

A rule takes a goal and some data, and returns the goals that suffice for it, or raises Rejected. A certificate is a
tree of rules with their data. Provers may find one however they like; `check` replays it. A goal is a `Claim`, or a
frozen value of a field's own that only that field's rules produce.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import lru_cache
from typing import Any

from verify.kernel import scope
from verify.kernel.verdict import Axiom, Proof, ProofStep
from verify.language.claims import Claim, Prose
from verify.language.terms import Term

_TRUSTED_MODULES = "verify.kernel.rules."


class Rejected(Exception):
    """A rule does not apply to this goal with this data."""


def require(condition: bool, reason: str) -> None:
    if condition is not True:
        raise Rejected(reason)


@dataclass(frozen=True)
class Reduction:
    """The goals that are left, and how to tell a reader why they suffice. Bookkeeping steps explain nothing."""

    goals: tuple[Any, ...] = ()
    explain: Callable[[], Prose] | None = None
    axioms: tuple[Axiom, ...] = ()  # those that only this use of the rule needs


class Rule:
    """Applications are remembered, so replaying what a prover has just tried costs nothing."""

    def __init__(self, function: Callable[..., Reduction], goal_type: type, axioms: tuple[Axiom, ...]) -> None:
        if not function.__module__.startswith(_TRUSTED_MODULES):
            raise TypeError("rules are defined in the kernel only")
        self.name, self.goal_type, self.axioms = function.__name__, goal_type, axioms
        self._function, self._remembered = function, lru_cache(maxsize=1 << 12, typed=True)(self._apply)

    def __call__(self, goal: Any, *data: Hashable) -> Reduction:
        require(isinstance(goal, self.goal_type), f"{self.name} is not a rule for this kind of goal")
        return self._remembered(goal, *data)

    def _apply(self, goal: Any, *data: Hashable) -> Reduction:
        """What `scope` describes is checked here, for every rule."""
        supplied, own = list(_terms_in(data)), goal.parts if isinstance(goal, Claim) else _terms_in(goal)
        require(not any(map(scope.could_be_captured, (*own, *supplied))), "a name here is reserved")
        require(not any(map(scope.is_random, supplied)), "a mean could capture this random term")
        if not isinstance(goal, Claim):
            return self._function(goal, *data)
        require(not scope.missing_sizes(goal, *supplied), "a new size is not known to be positive")
        if any(axiom.of_reals for axiom in self.axioms):
            require(not scope.may_not_attain(goal, *own, *supplied), "an extremum may be infinite")
        reduction = self._function(goal, *data)
        goals = (scope.on_spaces_of(goal, part) if isinstance(part, Claim) else part for part in reduction.goals)
        return replace(reduction, goals=tuple(goals))

    def __repr__(self) -> str:
        return self.name


def _terms_in(data: object) -> Iterator[Term]:
    """A lemma and a certificate are left out: they are checked as goals and as steps of their own."""
    if isinstance(data, Term):
        yield data
    elif isinstance(data, tuple | frozenset):
        for item in data:
            yield from _terms_in(item)
    elif is_dataclass(data) and not isinstance(data, Claim | Certificate | Prose):
        yield from _terms_in(tuple(getattr(data, part.name) for part in fields(data)))
    else:  # an iterator, for one, would be empty when a rule came to read it a second time
        require(isinstance(data, str) or not isinstance(data, Iterable), "these data are not plain")


def rule(goal_type: type, *axioms: Axiom) -> Callable[[Callable[..., Reduction]], Rule]:
    return lambda function: Rule(function, goal_type, axioms)


@dataclass(frozen=True)
class Certificate:
    rule: Rule
    data: tuple[Hashable, ...] = ()
    premises: tuple["Certificate", ...] = field(default=())


def check(claim: Claim, certificate: Certificate) -> Proof:
    """Replay a certificate. This is the only source of a Proof; it raises Rejected at the first step that fails."""
    steps: list[ProofStep] = []
    axioms: dict[Axiom, None] = {}
    pending: list[tuple[Hashable, Certificate]] = [(claim, certificate)]
    while pending:
        goal, node = pending.pop()
        require(type(node.rule) is Rule, "this is not a rule of the kernel")
        reduction = node.rule(goal, *node.data)
        require(len(reduction.goals) == len(node.premises), f"{node.rule} leaves a goal without a certificate")
        axioms.update(dict.fromkeys(node.rule.axioms + reduction.axioms))
        if reduction.explain:
            steps.append(ProofStep(reduction.explain()))
        pending.extend(zip(reversed(reduction.goals), reversed(node.premises), strict=True))
    return Proof(tuple(dict.fromkeys(steps)), tuple(axioms))
