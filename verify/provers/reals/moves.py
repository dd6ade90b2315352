"""What the search works with: a goal seen with its region and sample, and a move, which is a rule with its data."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

from verify.kernel.reals import sides
from verify.kernel.signs import Region, region_of
from verify.kernel.theorem import Rule
from verify.language.claims import Claim
from verify.language.terms import Term
from verify.operators import expand
from verify.operators.arithmetic import difference
from verify.provers.reals.samples import Sample, sample_of
from verify.provers.sketches import Tactic


@dataclass(frozen=True)
class Move:
    rule: Rule | Tactic
    data: tuple[Hashable, ...] = ()
    then: "Move | None" = None  # for the last goal that it leaves
    final: bool = False  # it loses nothing, so no other move is worth trying after it
    cost: float = 1


class View:
    def __init__(self, goal: Claim) -> None:
        self.goal = goal
        self.statement = expand(goal.statement)
        self.region: Region = region_of(goal.hypotheses)

    @cached_property
    def sample(self) -> Sample:
        return sample_of(self.region, self.statement.free, False)

    @cached_property
    def gap(self) -> Term:
        return difference(*sides(self.statement)[1:])

    @property
    def strict(self) -> bool:
        return self.statement.op == "lt"

    @property
    def looks_false(self) -> bool:
        samples = (sample_of(self.region, self.statement.free, edges) for edges in (False, True))
        return any(-1 in sample.truths(self.statement) for sample in samples)
