"""Drawing the samples of a grid, as tasks that can run anywhere, in any order, and be saved as they end.

A task's random stream depends only on the seed, the experiment, the point and the task's place among that point's
tasks. So points are independent, and no number depends on the workers or on the rest of the grid.
"""

import hashlib
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
import psutil
from threadpoolctl import ThreadpoolController

from verify.language.errors import InputError, LimitError
from verify.runtime.parallel import as_finished
from verify.simulation.checkpoints import Checkpoint
from verify.simulation.experiment import Experiment, Samples, evaluate
from verify.simulation.parameters import SIZE, Point, describe_point

_CACHE_BYTES = 8e6
_BYTES_KEPT_PER_SAMPLE = 64
_MOST_TASKS = 1_000_000
_FEWEST_TIED_REDRAWN = 1000


@dataclass(frozen=True)
class _Task:
    point: Point
    start: int
    count: int


def generator(seed: int, *place: object) -> np.random.Generator:
    digest = hashlib.sha256(repr((seed, *place)).encode()).digest()
    return np.random.Generator(np.random.SFC64(int.from_bytes(digest)))


class Sweep:
    """The tasks of a grid. Making one refuses a job that cannot fit in memory, and draws nothing."""

    def __init__(
        self,
        experiment: Experiment,
        points: list[Point],
        samples: int,
        seed: int,
        *,
        jobs: int | None = 1,
        scheduler: str | None = None,
        checkpoint: Path | None = None,
    ) -> None:
        workers = psutil.cpu_count() or 1 if jobs is None else SIZE("jobs", jobs)
        self._name = experiment.name
        self._plan = _plan(experiment, points, samples, 1 if scheduler else workers)
        self._store = None if checkpoint is None else Checkpoint(checkpoint, experiment, seed)
        # A built-in sampler depends only on what names its checkpoint. Any other may read a global, a file or anything.
        self._built_in = getattr(experiment.draw, "__module__", "").startswith(f"{__package__}.experiments.")
        self._map = partial(
            as_finished, partial(_run, experiment.name, experiment.draw, seed), jobs=jobs, scheduler=scheduler
        )

    def run(self, quantities: list[str]) -> list[Samples]:
        """The samples at each point. Tasks that the checkpoint already holds are read rather than run."""
        tasks = [task for group in self._plan for task in group]
        drawn = self._resumed(self._store) if self._store else [{} for _ in tasks]
        pending = [index for index, result in enumerate(drawn) if not result]
        for place, result in self._map([tasks[index] for index in pending], progress=self._name):
            self._require(quantities, result)
            drawn[pending[place]] = result
            if self._store:
                self._store.save(tasks[pending[place]], result)
        for result in drawn:
            self._require([*quantities, *drawn[0]], result)
        results = iter(drawn)
        return [_joined([next(results) for _ in group]) for group in self._plan]

    def _resumed(self, store: Checkpoint) -> list[Samples]:
        """What is saved of each task; nothing at all if some saved task comes out otherwise when it is drawn again."""
        saved = [[(task, store.load(task)) for task in group] for group in self._plan]
        trials = [] if self._built_in else [trial for group in saved for trial in _to_draw_again(group)]
        if trials:
            again = dict(self._map([task for task, _ in trials], progress=f"{self._name}, saved samples"))
            if not all(_same(samples, again[place]) for place, (_, samples) in enumerate(trials)):
                store.clear()
                return [{} for group in saved for _ in group]
        return [samples for group in saved for _, samples in group]

    def _require(self, quantities: list[str], result: Samples) -> None:
        for name in set(quantities) - result.keys():
            found = ", ".join(result)
            raise InputError(f"{self._name} measured {found}, but not {name}. Say which quantity each theory predicts.")


def _to_draw_again(group: list[tuple[_Task, Samples]]) -> list[tuple[_Task, Samples]]:
    """The saved tasks of one point that would show a change of the sampler.

    One task of a continuous quantity does. Events and counts often agree by chance, so a tenth of them is drawn again.
    """
    saved = [(task, samples) for task, samples in group if samples]
    if not saved:
        return []
    columns = _joined([samples for _, samples in saved[-2:] if samples.keys() == saved[-1][1].keys()]).values()
    if all(values.dtype != bool and len(np.unique(values)) == len(values) for values in columns):
        return saved[-1:]
    return saved[-max(math.ceil(len(saved) / 10), math.ceil(_FEWEST_TIED_REDRAWN / saved[0][0].count)) :]


def _same(saved: Samples, drawn: Samples) -> bool:
    return saved.keys() == drawn.keys() and all(np.array_equal(saved[name], drawn[name]) for name in saved)


def _plan(experiment: Experiment, points: list[Point], samples: int, workers: int) -> list[list[_Task]]:
    """The tasks of each point, once it is clear that they fit in memory."""
    memory = psutil.virtual_memory().total
    if (kept := _BYTES_KEPT_PER_SAMPLE * samples * len(points)) > memory:
        raise _too_large(f"Keeping {samples * len(points):,} samples", kept, memory, "fewer samples")
    batches = []
    for point in points:
        footprint = evaluate(experiment.footprint, point)
        at_once = min(workers, samples * len(points))
        if footprint * at_once > memory:
            way_out = "a smaller size" if footprint > memory else "fewer jobs"
            raise _too_large(f"{experiment.name} at {describe_point(point)}", footprint * at_once, memory, way_out)
        batches.append(max(1, int(evaluate(experiment.batch, point) or _CACHE_BYTES / footprint)))
    if sum(samples / batch for batch in batches) > _MOST_TASKS:
        raise LimitError(f"The sweep needs more than {_MOST_TASKS:,} tasks. Use fewer samples or points.")
    return [
        [_Task(point, start, min(batch, samples - start)) for start in range(0, samples, batch)]
        for point, batch in zip(points, batches, strict=True)
    ]


def _too_large(job: str, needed: float, memory: float, way_out: str) -> LimitError:
    return LimitError(
        f"{job} needs about {needed / 1e9:,.0f} GB of memory; this machine has {memory / 1e9:.0f} GB. Use {way_out}."
    )


def _run(name: str, draw: Callable[..., Samples], seed: int, task: _Task) -> Samples:
    rng = generator(seed, name, sorted(task.point.items()), task.start)
    # Threads would add in another order, and the last digits would depend on the worker.
    with _thread_pools().limit(limits=1, user_api="blas"):
        return draw(rng, task.count, **task.point)


@cache
def _thread_pools() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (SciPy brings a BLAS of its own, which must be loaded to be found)

    return ThreadpoolController()


def _joined(parts: list[Samples]) -> Samples:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
