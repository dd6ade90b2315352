import textwrap
from pathlib import Path

import pytest
from results_folders import CLASS

from verify import grading
from verify.grading.assignment import load_assignment
from verify.grading.marking import mark_answer, prepare


def pytest_generate_tests(metafunc):
    """A module's CASES lists, for each question's table, the answers that must get each outcome."""
    if {"table", "answer", "outcome"} <= set(metafunc.fixturenames):
        cases = [
            pytest.param(table, answer, outcome, id=f"{number}: {answer}")
            for number, (table, outcomes) in enumerate(metafunc.module.CASES.items())
            for outcome, answers in outcomes.items()
            for answer in answers
        ]
        metafunc.parametrize(("table", "answer", "outcome"), cases)


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[2] / "docs" / "examples"


@pytest.fixture
def write(tmp_path):
    """Writes a file under the test's folder, and returns its path."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
        return path

    return write


@pytest.fixture(scope="session")
def mark(tmp_path_factory):
    """Marks an answer to a question, which is given as the lines of its TOML table."""
    markers = {}

    def mark(table, answer, log_base=None):
        table = f"log_base = {log_base}\n" * bool(log_base) + f'[[question]]\nid = "1"\n{table}'
        if table not in markers:
            path = tmp_path_factory.mktemp("question") / "assignment.toml"
            # The long limit keeps a loaded machine from changing a mark.
            path.write_text(f'title = "T"\ntime_limit = 60\n{table}', encoding="utf-8")
            markers[table] = prepare(load_assignment(path)).sampled()
        question = markers[table].ready["1"]
        return mark_answer(question, answer, markers[table].setting(question))

    return mark


@pytest.fixture
def assignment(write):
    return write(
        "assignment.toml",
        r"""
        title = "Homework 1"
        time_limit = 60

        [[question]]
        id = "1a"
        points = 2
        given = ['\sigma > 0']
        answer = '\frac{\mu^2}{2\sigma^2}'

        [[question]]
        id = "1b"
        answer = '271828 x'
        """,
    )


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def run(assignment, write, out):
    """Grades a table of answers into `out`."""
    return lambda table=CLASS, **options: grading.grade(assignment, write("class.csv", table), out, **options)
