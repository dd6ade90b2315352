"""Hard limits on time and memory, kept by reusable worker processes.

Signals cannot stop C code and do not reach threads, so work that may run away is sent to a child process that ends
itself when its time is up. Each thread takes a worker of its own. Workers end when their parent does.
"""

import atexit
import contextlib
import faulthandler
import gc
import importlib
import logging
import os
import pickle
import signal
import subprocess
import sys
import traceback
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any, TypeVar

from verify.language.errors import InputError
from verify.runtime.orphans import end_with_parent
from verify.runtime.terminal import printable

T = TypeVar("T")

MEMORY_LIMIT = 3 << 30  # bytes of address space for one worker, where the system can enforce it
_MOST_CALLS = 5000  # then a worker is replaced, since the caches of SymPy and z3 only grow
_MOST_THREADS = 8
# A fixed hash seed keeps the order of sets, and so every verdict, the same from run to run.
_ENVIRONMENT = {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
# Each question to z3 allocates and frees megabytes, and glibc would map them afresh each time. See mallopt(3).
_ENVIRONMENT |= {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(64 << 20)}
_START = "import sys; sys.path[:] = sys.argv[3:]; from verify.runtime.workers import serve; serve(*sys.argv[1:3])"

_idle: dict[int, list[subprocess.Popen[bytes]]] = {}  # by process id: a forked child must not use its parent's
_started: dict[int, Counter[subprocess.Popen[bytes]]] = {}  # with the calls that each has answered
_replies: IO[bytes] | None = None  # set in a worker only


class WorkerStopped(Exception):
    """The call ran out of time or memory, or broke. `checkpoint` is the last value that it saved, if any."""

    def __init__(self, checkpoint: Any, trace: str = "") -> None:
        super().__init__(f"internal error ({trace.splitlines()[-1]})" if trace else "out of time or memory")
        self.checkpoint, self.trace = checkpoint, trace


def call(function: Callable[..., T], *args: Any, seconds: float) -> T:
    """Run a module-level function in a worker. Inside a worker it just runs, under the limit that is already set."""
    if _replies is not None:
        return function(*args)
    request = pickle.dumps((seconds, pickle.dumps((function, args))))
    worker, saved = _take_worker(), None
    assert worker.stdin and worker.stdout
    try:
        worker.stdin.write(request)
        worker.stdin.flush()
        while (reply := pickle.load(worker.stdout))[0] == "checkpoint":
            saved = reply[1]
    except BaseException as error:
        _stop(worker)
        if isinstance(error, EOFError | BrokenPipeError | pickle.UnpicklingError):
            raise WorkerStopped(saved) from None
        raise
    _release(worker)
    if reply[0] == "raised":
        raise reply[1]
    if reply[0] == "broke":
        log = logging.getLogger(__name__)
        log.error("verify: internal error; please report it. %s", _one_line(reply[1]))
        log.debug("%s", reply[1])
        raise WorkerStopped(None, reply[1])
    result: T = reply[1]
    return result


def _one_line(trace: str) -> str:
    """The error, and where it was raised."""
    lines = trace.splitlines()
    place = next(line for line in reversed(lines) if line.lstrip(" |").startswith("File "))
    return printable(f"{lines[-1]} ({place.strip()})")


def thread_map(function: Callable[[Any], T], items: Iterable[Any], jobs: int | None = None) -> Iterator[T]:
    """Results in order, for work that waits on workers. The threads are daemons, so Ctrl-C does not wait for them."""
    from multiprocessing.pool import ThreadPool

    with ThreadPool(jobs or min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        yield from pool.imap(function, items)


def checkpoint(value: object) -> None:
    """Save the best answer so far, in case this call is stopped."""
    _reply("checkpoint", value)


def prepare(*modules: str, jobs: int | None = 1) -> None:
    """Have so many workers waiting. New ones load the modules while the caller does something else."""
    idle = _idle.setdefault(os.getpid(), [])
    while _replies is None and len(idle) < min(jobs or os.cpu_count() or 1, _MOST_THREADS):
        idle.append(_start(" ".join(modules)))


def _take_worker() -> subprocess.Popen[bytes]:
    try:
        return _idle.setdefault(os.getpid(), []).pop()
    except IndexError:
        return _start(__name__)


def _start(modules: str) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-c", _START, str(os.getpid()), modules, *map(str, sys.path)]
    worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | _ENVIRONMENT)
    _started.setdefault(os.getpid(), Counter())[worker] = 0
    return worker


def _release(worker: subprocess.Popen[bytes]) -> None:
    calls = _started[os.getpid()]
    calls[worker] += 1
    if calls[worker] < _MOST_CALLS:
        _idle.setdefault(os.getpid(), []).append(worker)
    else:
        _stop(worker)


def _stop(worker: subprocess.Popen[bytes]) -> None:
    worker.kill()
    del _started[os.getpid()][worker]
    with contextlib.suppress(OSError), worker:
        pass


@atexit.register
def _stop_all() -> None:
    for worker in _idle.pop(os.getpid(), []):
        _stop(worker)
    for busy in list(_started.get(os.getpid(), ())):  # their threads hold the pipes
        busy.kill()


def _reply(kind: str, value: object) -> None:
    if _replies is not None:
        _replies.write(pickle.dumps((kind, value)))
        _replies.flush()


def serve(parent: str, modules: str) -> None:
    """The worker's loop."""
    global _replies
    _replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    end_with_parent(int(parent))
    sys.setrecursionlimit(5000)
    sys.set_int_max_str_digits(0)  # exact points have long numbers; the time limit guards against the longest
    gc.set_threshold(20_000)  # terms hold no cycles, and frequent collections took a tenth of the time
    _limit_memory()
    for module in modules.split():
        importlib.import_module(module)
    gc.freeze()
    with open(os.devnull, "wb") as nowhere, contextlib.suppress(EOFError, BrokenPipeError, MemoryError):
        while True:
            seconds, work = pickle.load(sys.stdin.buffer)
            # This watchdog is a C thread, so it fires even inside C code that holds the interpreter's lock.
            faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
            reply = _answer(work)
            faulthandler.cancel_dump_traceback_later()
            _reply(*reply)


def _answer(work: bytes) -> tuple[str, object]:
    try:
        function, args = pickle.loads(work)
        return "returned", function(*args)
    except InputError as error:
        return "raised", error
    except MemoryError:
        raise
    except Exception:
        return "broke", traceback.format_exc()


def _limit_memory() -> None:
    if sys.platform == "linux":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_AS)
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT if soft < 0 else min(soft, MEMORY_LIMIT), hard))
