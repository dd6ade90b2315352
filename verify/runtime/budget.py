"""Budgets: work is counted, so that a verdict does not depend on the machine; the clock is only a backstop."""

import time
from collections.abc import Callable

WORK_PER_SECOND = 1000


class OutOfBudget(Exception):
    """The work allowed, or the time, is used up."""


class Budget:
    """An allowance of work, in units of roughly a millisecond of an ordinary core."""

    def __init__(
        self, seconds: float, parent: "Budget | None" = None, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.work = seconds * WORK_PER_SECOND
        self._clock: Callable[[], float] = parent._clock if parent else clock
        self.deadline: float = parent.deadline if parent else clock() + seconds
        self._parent = parent
        self.interrupted = False  # whether the clock, and not the count, ended any work under this budget

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.deadline - self._clock())

    def spend(self, work: float = 1) -> None:
        """Call before each piece of work, with an estimate of its cost that does not come from the clock."""
        if work > self.work:
            self._charge(max(self.work, 0))  # no more than is left, so that one dear piece cannot drain a parent
            raise OutOfBudget
        self._charge(work)
        if self._clock() > self.deadline:
            self._interrupt()
            raise OutOfBudget

    def _charge(self, work: float) -> None:
        self.work -= work
        if self._parent:
            self._parent._charge(work)

    def _interrupt(self) -> None:
        self.interrupted = True
        if self._parent:
            self._parent._interrupt()

    def share(self, fraction: float) -> "Budget":
        """A part of what is left. Whoever catches its OutOfBudget can go on with the rest."""
        part = Budget(max(self.work, 0) * fraction / WORK_PER_SECOND, self)
        # Twice its share of the time: slack for a slow machine, which still leaves some for the next method.
        part.deadline = self._clock() + self.seconds_left * min(2 * fraction, (1 + fraction) / 2)
        return part
