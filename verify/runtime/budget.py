"""Budgets: work is counted, so that a verdict does not depend on the machine; the clock is only a backstop."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

DEFAULT_TIMEOUT = 10.0  # seconds
WORK_PER_SECOND = 1000


class OutOfBudget(Exception):
    """The work allowed, or the time, is used up."""


_CUTOFF: ContextVar[float | None] = ContextVar("cutoff", default=None)


@contextmanager
def hurrying(seconds: float) -> Iterator[None]:
    """A limit on processor time that also reaches the helpers which are passed no budget, through `keep_time`."""
    token = _CUTOFF.set(time.process_time() + seconds)
    try:
        yield
    finally:
        _CUTOFF.reset(token)


def is_hurried() -> bool:
    return _CUTOFF.get() is not None


def keep_time() -> None:
    if (cutoff := _CUTOFF.get()) is not None and time.process_time() > cutoff:
        raise OutOfBudget


class Budget:
    """An allowance of work, in units of roughly a millisecond of an ordinary core."""

    def __init__(
        self, seconds: float, parent: "Budget | None" = None, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.work = seconds * WORK_PER_SECOND
        self._clock: Callable[[], float] = parent._clock if parent else clock
        self.deadline: float = parent.deadline if parent else clock() + seconds
        self.seconds: float = parent.seconds if parent else seconds  # its time, were nothing spent before it
        self._ancestors: tuple[Budget, ...] = (parent, *parent._ancestors) if parent else ()
        # For work that is timed by the processor: the budget whose clock it must also keep to.
        self._outer: Budget | None = parent._outer if parent else None
        self.interrupted = False  # whether the clock, and not the count, ended any work under this budget

    @property
    def seconds_left(self) -> float:
        own = max(0.0, self.deadline - self._clock())
        return min(own, self._outer.seconds_left) if self._outer else own

    def spend(self, work: float = 1) -> None:
        """Call before each piece of work, with an estimate of its cost that does not come from the clock."""
        budgets = (self, *self._ancestors)
        left = min(budget.work for budget in budgets)
        for budget in budgets:
            budget.work -= min(work, left)  # a piece that is too dear for a share costs that share, and no more
        if work >= left:
            raise OutOfBudget
        keep_time()
        timed = self._outer or self
        if timed._clock() > timed.deadline:
            for budget in budgets:
                budget.interrupted = True
            raise OutOfBudget
        if self._outer and self._clock() > self.deadline:
            raise OutOfBudget

    def share(self, fraction: float) -> "Budget":
        """A part of what is left. Whoever catches its OutOfBudget can go on with the rest."""
        part = Budget(self.work * fraction / WORK_PER_SECOND, self)
        # Twice its share of the time: slack for a slow machine, which still leaves some for the next method.
        slack, now = min(2 * fraction, (1 + fraction) / 2), self._clock()
        part.seconds, part.deadline = slack * self.seconds, now + slack * max(0.0, self.deadline - now)
        return part

    def on_the_processor(self, fraction: float) -> "Budget":
        """The work that is left, up to a part of this budget's time as the processor counts it.

        It is for work whose cost cannot be told beforehand. A busy machine does not shorten that time, so using it up
        is no interruption.
        """
        part = Budget(self.work / WORK_PER_SECOND, self)
        part._outer, part._clock, part.seconds = self._outer or self, time.process_time, fraction * self.seconds
        part.deadline = time.process_time() + part.seconds
        return part

    def renewed(self) -> "Budget":
        """What is left of the whole budget, for finishing what a share of it has found."""
        return self._ancestors[-1] if self._ancestors else self
