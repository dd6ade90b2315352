import io
import os
import signal
import sys
import time
from functools import partial

import pytest

from verify import InputError
from verify.runtime.parallel import WorkersLost, parallel_map
from verify.simulation import simulate

SWEEP = partial(simulate, "lasso", d=[60, 3000], lam=[0.7, 1, 2], samples=6)


def test_results_keep_their_order_and_errors_are_raised():
    assert parallel_map(lambda k: time.sleep(k / 100) or k, [5, 0, 2], jobs=2) == [5, 0, 2]
    with pytest.raises(ZeroDivisionError):
        parallel_map(lambda k: 1 / k, [1, 0], jobs=2)
    with pytest.raises(InputError, match="at least 1"):
        parallel_map(abs, [1], jobs=0)


def test_the_progress_bar_is_drawn_on_a_terminal_only(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    for is_terminal in (True, False):
        monkeypatch.setattr(sys, "stderr", stream := io.StringIO())
        stream.isatty = lambda answer=is_terminal: answer
        parallel_map(abs, [1, 2], progress="[counting]")
        assert ("[counting]" in stream.getvalue()) == is_terminal


def test_two_workers_give_the_same_numbers():
    assert SWEEP(jobs=2).rows == SWEEP().rows


@pytest.mark.skipif(os.name != "posix", reason="sends SIGKILL")
def test_a_killed_worker_changes_no_number_and_one_that_always_dies_is_reported(tmp_path):
    marker, parent = tmp_path / "killed", os.getpid()

    def fatal_once(rng, k):
        if k == 3 and os.getpid() != parent and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return rng.normal()

    run = partial(simulate, fatal_once, k=range(6), samples=20)
    assert run(jobs=2).rows == run().rows and marker.exists()
    with pytest.raises(WorkersLost):
        parallel_map(os._exit, [1, 1], jobs=2)


def test_killing_a_dask_worker_changes_no_number(tmp_path):
    distributed = pytest.importorskip("distributed")
    marker, parent = tmp_path / "killed", os.getpid()

    def fatal_once(rng, k):
        if k == 7 and os.getpid() != parent and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return rng.normal()

    run = partial(simulate, fatal_once, k=range(15), samples=20)
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**options) as cluster:
        assert run(scheduler=cluster.scheduler_address).rows == run().rows
        assert SWEEP(scheduler=cluster.scheduler_address).rows == SWEEP().rows
    assert marker.exists()
