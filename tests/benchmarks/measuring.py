"""The time and memory of a command, with those of the processes that it starts."""

import subprocess
import tempfile
import time
from contextlib import suppress
from typing import NamedTuple

import psutil


class Measure(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float  # the peak of the resident memory, summed over the processes
    output: str


def measure(command, folder=None, allowed=(0,), environment=None):
    start, cpu, peak = time.perf_counter(), {}, 0
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        process = psutil.Popen(command, cwd=folder, env=environment, stdout=output, stderr=errors)
        while process.poll() is None:
            with suppress(psutil.Error, subprocess.TimeoutExpired):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
                cpu |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
                time.sleep(min(0.005 + (time.perf_counter() - start) / 50, 0.2))
        seconds = time.perf_counter() - start
        output.seek(0), errors.seek(0)
        printed = output.read().decode()
        if process.returncode not in allowed:
            raise RuntimeError(f"{command} ended with {process.returncode}:\n{printed}{errors.read().decode()}")
    return Measure(seconds, sum(cpu.values()), peak / 2**20, printed)
