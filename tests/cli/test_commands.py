import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

VERIFY = [sys.executable, "-m", "verify"]
HEAVY = {"numpy", "scipy", "sympy", "z3", "flint", "matplotlib", "hypothesis", "pydantic", "jinja2", "rich"}


def verify(*arguments):
    return subprocess.run([*VERIFY, *arguments], capture_output=True, encoding="utf-8")


def imported(*arguments):
    """By the command and by its workers."""
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    log = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, env=environment).stderr
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}


@pytest.mark.parametrize(
    ("arguments", "status", "code"),
    [
        (["check", r"-\log x \ge 1 - x", "-g", "x > 0"], "proved", 0),
        (["check", r"\log x < x - 1"], "refuted", 1),
        (["check", r"\sin(10^{10^9}) = 0", "--timeout", "1"], "undecided", 3),
        (["compare", "-g + x", "x - g"], "tested", 0),
        (["compare", r"\log 8", "3", "--log-base", "2"], "tested", 0),
    ],
)
def test_the_exit_status_follows_the_verdict(arguments, status, code):
    done = verify(*arguments, "--json")
    assert (json.loads(done.stdout)["status"], done.returncode) == (status, code)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["(x > 0"], "^"),
        (["x > 0", "-g", "x < 0", "-g", "x > 1"], "contradict"),
        (["x > 0", "--timeout", "0"], "timeout"),
    ],
)
def test_bad_input_is_explained(arguments, cause):
    done = verify("check", *arguments)
    assert done.returncode == 2 and cause in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize("arguments", [["-c", "import verify.pytest_plugin"], ["-m", "verify", "--help"]])
def test_starting_loads_no_heavy_library(arguments):
    modules = imported(*arguments)
    assert "verify" in modules and not modules & HEAVY


def test_a_plain_comparison_loads_no_solver():
    modules = imported("-m", "verify", "compare", "x + x", "2x")
    assert modules & HEAVY == {"numpy", "flint"}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGINT to send")
def test_an_interrupt_leaves_no_worker_and_no_file(tmp_path):
    command = psutil.Popen([*VERIFY, "report", "-o", tmp_path], stderr=subprocess.PIPE, encoding="utf-8")
    while not (workers := command.children()):
        assert command.poll() is None
        time.sleep(0.05)
    command.send_signal(signal.SIGINT)
    assert "Traceback" not in command.communicate()[1]
    assert command.returncode == 130
    assert psutil.wait_procs(workers, timeout=60)[1] == []
    assert list(tmp_path.iterdir()) == []
