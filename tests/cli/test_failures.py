"""Status 1 says "refuted", so no accident may end in it: a crash, a signal, a closed pipe or another machine."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import click.core
import psutil
import pytest

import verify
from verify.cli import main
from verify.runtime.parallel import WorkersLost

VERIFY = [sys.executable, "-m", "verify"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="sends signals")


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """The command in this process: its exit status and what it printed."""
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["verify", *arguments])
        with pytest.raises(SystemExit) as finished:
            main()
        return finished.value.code, "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (ZeroDivisionError("by zero"), "internal error; please report it. ZeroDivisionError: by zero"),
        (RecursionError("too deep"), "internal error; please report it. RecursionError"),
        (EOFError(), "internal error; please report it. EOFError"),
        (MemoryError(), "out of memory"),
        (WorkersLost(), "worker processes keep dying"),
    ],
)
def test_a_crash_gets_one_line_and_its_own_status(run, monkeypatch, error, words):
    def broken(*_, **__):
        raise error

    monkeypatch.setattr(verify, "check", broken)
    status, printed = run("check", "1 = 1")
    assert status == 4 and words in printed and len(printed.strip().splitlines()) == 1


def test_on_windows_a_formula_is_no_file_pattern_but_a_document_may_be(run, monkeypatch):
    class Windows:
        name = "nt"

        def __getattr__(self, attribute):
            return getattr(os, attribute)

    monkeypatch.setattr(click.core, "os", Windows())
    Path("a+x").touch()
    assert run("compare", "a*x", "x a")[0] == 0
    for name in ("one.tex", "two.tex"):
        Path(name).write_text(r"\[ 1 + 1 = 2 \]", encoding="utf-8")
    assert run("lint", "--no-cache", "*.tex")[1].startswith("2 steps: 2 proved.\n")


@pytest.mark.parametrize(
    ("encoding", "arguments", "shown"),
    [
        ("cp1252", ["check", r"\theta^2 \ge 0"], "θ² ≥ 0"),
        ("ascii", ["compare", r"2\theta", r"\theta + \theta"], "θ"),
    ],
)
def test_output_is_utf8_whatever_the_code_page(encoding, arguments, shown):
    done = subprocess.run([*VERIFY, *arguments], capture_output=True, env=os.environ | {"PYTHONIOENCODING": encoding})
    assert done.returncode == 0 and shown in done.stdout.decode()


@posix_only
@pytest.mark.parametrize("arguments", [["--help"], ["simulate", "--help"], ["compare", "x", "x"]])
def test_a_closed_pipe_ends_the_command_quietly(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*VERIFY, *arguments], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


BUSY = """
import os, time
from verify.runtime.parallel import parallel_map
from verify.runtime.workers import call

def announce_and_wait(_):
    os.write(1, b"%d\\n" % os.getpid())
    time.sleep(600)

def in_a_pool(*_, **__):
    parallel_map(announce_and_wait, [0, 1], jobs=2)

def in_a_worker(*_, **__):
    call(exec, "import os, time; os.write(2, b'%d\\\\n' % os.getpid()); time.sleep(600)", seconds=600)

import verify.cli
"""


@posix_only
@pytest.mark.parametrize("work", ["in_a_pool", "in_a_worker"])
@pytest.mark.parametrize(("name", "status"), [("SIGTERM", 143), ("SIGKILL", -9)])
def test_no_worker_outlives_a_command_that_is_stopped(work, name, status):
    command = [sys.executable, "-c", f"{BUSY}verify.check = {work}; verify.cli.main()", "check", "1 = 1"]
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        busy = psutil.Process(int(process.stdout.readline()))
        assert busy in process.children()
        process.send_signal(getattr(signal, name))
        process.communicate(timeout=60)  # the pipe ends when the last process that inherited it does
    assert process.returncode == status


def test_a_report_that_a_stopped_worker_cut_short_refutes_nothing(run, monkeypatch):
    from verify.engine import outcomes
    from verify.runtime.workers import WorkerStopped

    def killed(*_, **__):
        raise WorkerStopped(None)

    monkeypatch.setattr(sys, "path", list(sys.path))
    for name, statement in (("true_entry", r"x^2 \ge 0"), ("false_entry", "x^2 > 0")):
        Path(f"{name}.py").write_text(f"import verify\nsquare = verify.theorem({statement!r})", encoding="utf-8")
    assert run("report", "false_entry.py")[0] == 1
    monkeypatch.setattr(outcomes, "in_worker", killed)
    assert run("report", "true_entry.py")[0] == 3


def test_a_key_whose_test_was_stopped_is_not_faulted(run, monkeypatch):
    from verify.grading import keys
    from verify.runtime import workers

    def killed(function, *arguments, seconds):
        if function is keys._faults:
            raise workers.WorkerStopped(None)
        return call(function, *arguments, seconds=seconds)

    call = workers.call
    monkeypatch.setattr(workers, "call", killed)
    status, printed = run("check-key", str(Path(__file__).parents[2] / "docs/examples/kl/assignment.toml"))
    assert status == 3 and "The test was stopped" in printed


def test_a_catalogue_that_exits_is_bad_input(run, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("exiting_entry.py").write_text("raise SystemExit(1)", encoding="utf-8")
    status, printed = run("report", "exiting_entry.py")
    assert status == 2 and "cannot be imported" in printed


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_name_in_another_encoding(run):
    name = os.fsdecode(b"n\xe9.tex")
    Path(name).write_text(r"\[ 1 + 1 = 2 \]", encoding="utf-8")
    assert run("lint", "--no-cache", "--all", name, "--html", "page.html")[0] == 0
    assert "n?.tex" in Path("page.html").read_text("utf-8")
