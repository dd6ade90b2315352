"""One map over independent tasks: in this process, on joblib workers, or on a Dask cluster.

Tasks and results must pickle (cloudpickle is used, so lambdas do). Nothing heavy is imported until it is needed.
"""

import os
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import TypeVar

from verify.language.errors import InputError
from verify.runtime.orphans import end_with_parent
from verify.runtime.workers import thread_map

Item = TypeVar("Item")
Result = TypeVar("Result")

_CONNECT_SECONDS = 10
_MOST_POOLS = 3  # in a row that lose a worker before any task ends


class WorkersLost(RuntimeError):
    """Worker processes died again and again, so a task could not be finished."""

    def __str__(self) -> str:
        return "worker processes keep dying: they are killed, crash or run out of memory. Try fewer jobs."


def parallel_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    jobs: int | None = 1,
    scheduler: str | None = None,
    progress: str | None = None,
    threads: bool = False,
) -> list[Result]:
    """`[function(item) for item in items]`, with the options of `as_finished`."""
    results = dict(as_finished(function, items, jobs=jobs, scheduler=scheduler, progress=progress, threads=threads))
    return [results[index] for index in range(len(results))]


def as_finished(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    jobs: int | None = 1,
    scheduler: str | None = None,
    progress: str | None = None,
    threads: bool = False,
) -> Iterator[tuple[int, Result]]:
    """Yield `(index, function(item))` as each task ends. A task's exception is raised here and stops the rest.

    `jobs` counts worker processes: 1 stays in this process and None takes every core. `scheduler` is the address of a
    Dask cluster to use instead. `progress` labels a bar that is drawn on standard error when that is a terminal.
    `threads` is for a function that only waits on `workers.call`, and so needs no process of its own.
    """
    check_jobs(jobs)
    tasks = list(enumerate(items))
    run = partial(_numbered, function)
    finished = _on_cluster(run, tasks, scheduler) if scheduler else _on_this_machine(run, tasks, jobs, threads)
    with closing(finished), _progress_bar(progress, len(tasks)) as advance:
        for result in finished:
            advance()
            yield result


def check_jobs(jobs: int | None) -> None:
    if jobs is not None and (not isinstance(jobs, int) or jobs < 1):
        raise InputError(f"jobs is {jobs!r}, but it counts worker processes. Give a whole number of at least 1.")


def _numbered(function: Callable[[Item], Result], task: tuple[int, Item]) -> tuple[int, Result]:
    index, item = task
    return index, function(item)


def _on_this_machine(
    run: Callable[[Item], Result], tasks: list[Item], jobs: int | None, threads: bool
) -> Generator[Result]:
    if jobs == 1 or len(tasks) <= 1:
        yield from map(run, tasks)
    elif threads:
        yield from thread_map(run, tasks, jobs)
    else:
        yield from _in_processes(run, tasks, jobs)


def _in_processes(run: Callable[[Item], Result], tasks: list[Item], jobs: int | None) -> Generator[Result]:
    """The death of one worker ends the whole pool, and a new pool takes the tasks that are left."""
    import joblib
    from joblib.externals.loky.process_executor import TerminatedWorkerError

    left, losses = dict(enumerate(tasks)), 0
    size = min(jobs or joblib.cpu_count(), len(tasks))
    while left:
        pool = joblib.Parallel(
            size, "loky", return_as="generator_unordered", initializer=end_with_parent, initargs=(os.getpid(),)
        )
        try:
            for index, result in pool([joblib.delayed(_numbered)(run, task) for task in left.items()]):
                del left[index]
                losses = 0
                yield result
        except TerminatedWorkerError as error:
            losses += 1
            if losses == _MOST_POOLS:
                raise WorkersLost from error


def _on_cluster(run: Callable[[Item], Result], tasks: list[Item], address: str) -> Generator[Result]:
    try:
        import distributed
    except ImportError:
        raise InputError("A scheduler needs Dask. Install it with: pip install 'verify-proofs[dask]'") from None
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address} ({error}). Start one with: dask scheduler") from None
    with client:
        # Dask looks inside tuples and lists for task graphs, so each task travels as one opaque call.
        futures = [client.submit(partial(run, task), pure=False) for task in tasks]
        for future in distributed.as_completed(futures, loop=client.loop):
            # This waits for a second run if the worker that held the result has died meanwhile.
            try:
                result = future.result()
            except distributed.KilledWorker as error:
                raise WorkersLost from error
            yield result
            future.release()


@contextmanager
def _progress_bar(label: str | None, total: int) -> Iterator[Callable[[], None]]:
    if label is None or not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        yield partial(bar.advance, bar.add_task(escape(label), total=total))
