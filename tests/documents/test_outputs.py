"""The command, the page, the cache and collection by pytest."""

import itertools
import json
import subprocess
import sys
from functools import partial

import pytest
from browser import FITS, WIDTHS, evaluate, needs_chromium
from click.testing import CliRunner

from verify import InputError
from verify.cli import lint as _  # noqa: F401  (registers the command)
from verify.cli.shared import cli
from verify.documents import cache, linting, trials
from verify.documents.linting import lint
from verify.runtime import workers
from verify.runtime.budget import Budget

NOTES = "\\input{absent}\n\\[ 1 + 1 = 2 \\]\n\\[ 2 + 2 = 5 \\]\n\\[ y := \\text{<script>} \\]\n"


def run(*arguments):
    return CliRunner().invoke(cli, ["lint", "--no-cache", "-j", "1", *map(str, arguments)])


def test_diagnostics_are_in_the_form_that_editors_read(write):
    path = write(NOTES)
    result = run(path)
    assert result.exit_code == 1
    assert f"{path}:1:1: warning: " in result.stdout
    assert f"{path}:3:10: error: refuted: " in result.stdout
    assert "3 steps: 1 proved, 1 refuted, 1 definition.\nChecked 2 of the 2 that claim something" in result.stdout
    assert path.read_text() == NOTES


def test_json(write):
    path = write(NOTES)
    steps = json.loads(run(path, "--json").stdout)["steps"]
    assert [(step["file"], step["line"], step["status"]) for step in steps] == [
        (str(path), 2, "proved"),
        (str(path), 3, "refuted"),
        (str(path), 4, "definition"),
    ]


def test_a_suspect_step_fails_only_a_strict_run(write):
    path = write(r"\[ (x + 1)^2 = x^2 + 1 \]")
    assert [run(path).exit_code, run(path, "--strict").exit_code] == [0, 1]


@pytest.mark.parametrize(("name", "message"), [("absent.tex", "not a file"), ("", "a folder"), ("a.pdf", "not a kind")])
def test_bad_input(write, name, message):
    with pytest.raises(InputError, match=message):
        lint(write("", "a.pdf").parent / name)


def test_the_page_counts_the_steps_and_keeps_text_as_text(write, tmp_path):
    run(write(NOTES), "--html", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "Of 3 displayed steps, 2 claim something, and 2 of those were checked" in page
    assert 'class="step refuted"' in page
    assert "<script" not in page


@needs_chromium
def test_the_page_fits_a_phone(write, tmp_path):
    run(write(r"\[ " + " + ".join(["1"] * 60) + r" = 0 \]"), "--html", tmp_path / "page.html")
    assert evaluate(tmp_path / "page.html", FITS, WIDTHS["phone"])


def test_only_changed_steps_are_checked_again(write, tmp_path, monkeypatch):
    judged, judge = [], linting.judge
    monkeypatch.setattr(linting, "judge", lambda q, settings: judged.append(q.statement) or judge(q, settings))
    for text in (r"\[ 1 < 2 \] \[ 2 < 3 \]", "Moved.\n\n" r"\[ 1 < 2 \] \[ 4 < 3 \]"):
        report = lint(write(text), jobs=1, cache=tmp_path / "cache")
    assert judged == ["1 < 2", "2 < 3", "4 < 3"]
    assert [(result.step.place.line, result.outcome.status) for result in report.results] == [
        (3, "proved"),
        (3, "refuted"),
    ]


def test_a_changed_hypothesis_or_a_damaged_cache_gives_no_stale_outcome(write, tmp_path):
    def status(bound):
        path = write(rf"Let $x > {bound}$. Then \[ x^2 > x \]")
        return lint(path, jobs=1, cache=tmp_path / "cache").results[0].outcome.status

    assert [status(1), status(0)] == ["proved", "refuted"]
    next((tmp_path / "cache").iterdir()).write_text("{")
    assert status(0) == "refuted"


def stop_the_worker(patch):
    def killed(*arguments, seconds):
        raise workers.WorkerStopped(None)

    patch.setattr(workers, "call", killed)


def pause_the_worker(patch):
    """An hour passes between any two looks at the clock."""
    patch.setattr(workers, "call", lambda function, *arguments, seconds: function(*arguments))
    patch.setattr(trials, "Budget", partial(Budget, clock=itertools.count(step=3600).__next__))


@pytest.mark.parametrize("interrupt", [stop_the_worker, pause_the_worker])
def test_an_interrupted_check_is_not_cached(write, tmp_path, monkeypatch, interrupt):
    path = write(r"For all real $x$, \[ (x + 1)^2 = x^2 + 1 \]")
    with monkeypatch.context() as patch:
        interrupt(patch)
        outcome = lint(path, jobs=1, cache=tmp_path).results[0].outcome
    assert (outcome.status, outcome.interrupted) == ("undecided", True)
    assert lint(path, jobs=1, cache=tmp_path).results[0].outcome.status == "refuted"


@pytest.mark.parametrize("stamp", [{"format": 1}, {"code": "another release"}])
def test_a_cache_of_other_code_is_passed_over(write, tmp_path, stamp):
    path = write(r"\[ 2 + 2 = 5 \]")
    lint(path, jobs=1, cache=tmp_path)
    file = cache.Cache(tmp_path, path).file
    wrong = json.loads(file.read_text("utf-8").replace('"refuted"', '"proved"'))
    found = []
    for stored in (wrong, wrong | stamp):
        file.write_text(json.dumps(stored), "utf-8")
        found.append(lint(path, jobs=1, cache=tmp_path).results[0].outcome.status)
    assert found == ["proved", "refuted"]


def test_pytest_collects_each_step_once(write, tmp_path):
    write(NOTES, "notes/one.tex")
    write(r"\begin{document}\input{one}\end{document}", "notes/main.tex")
    write("$$ 1 = 2 $$", "README.md")
    write("[pytest]\nverify_documents = notes/*.tex", "pytest.ini")
    output = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True, text=True).stdout
    assert "1 failed, 1 passed, 1 skipped" in output
    assert "one.tex:3:10: error: refuted" in output
