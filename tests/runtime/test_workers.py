import math
import os
import signal
import subprocess
import sys

import psutil
import pytest

from verify.runtime import workers
from verify.runtime.budget import Budget, OutOfBudget


def test_a_worker_is_reused_and_replaced_when_it_overruns_inside_c_code():
    first = workers.call(os.getpid, seconds=30)
    assert workers.call(os.getpid, seconds=30) == first != os.getpid()
    with pytest.raises(workers.WorkerStopped):
        workers.call(math.factorial, 10**8, seconds=0.2)
    assert not psutil.pid_exists(first)
    assert workers.call(math.factorial, 5, seconds=30) == 120


def test_an_internal_error_is_logged_in_one_line(caplog):
    with pytest.raises(workers.WorkerStopped, match="internal error") as stopped:
        workers.call(math.factorial, -1, seconds=30)
    (line,) = caplog.text.splitlines()
    assert "ValueError" in line and "workers.py" in line
    assert stopped.value.trace.startswith("Traceback")


@pytest.mark.skipif(sys.platform != "linux", reason="the memory limit is kept on Linux only")
def test_a_worker_stops_at_the_memory_limit():
    with pytest.raises(workers.WorkerStopped):
        workers.call(bytearray, workers.MEMORY_LIMIT, seconds=30)


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_an_interrupt_leaves_no_worker_behind():
    script = (
        "import os, time; from verify.runtime.workers import call, thread_map\n"
        "def work(_): print(call(os.getpid, seconds=60), flush=True); call(time.sleep, 60, seconds=60)\n"
        "list(thread_map(work, [0], 1))"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.send_signal(signal.SIGINT)
    assert not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE


def test_a_share_runs_out_before_its_parent():
    budget = Budget(1000)
    with pytest.raises(OutOfBudget):
        budget.share(0.001).spend(2000)
    budget.spend(2000)


def test_a_worker_is_reused_until_it_has_answered_many_calls(monkeypatch):
    first = workers.call(os.getpid, seconds=30)
    monkeypatch.setattr(workers, "_MOST_CALLS", 1)
    assert workers.call(os.getpid, seconds=30) == first
    assert workers.call(os.getpid, seconds=30) != first
