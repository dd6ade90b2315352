import subprocess
import sys
from xml.etree import ElementTree

import pytest

MODULE = r"""
import pytest
from verify import theorem

square = theorem(r"x^2 \ge 0", false_variants=["x^2 > 0"], marks=pytest.mark.skipif(False, reason="kept"))
cited = theorem("1 < 2", id="from.a.book", cited="a book")
false = theorem(r"x^2 \ge x")
unread = theorem(r"x \foo 1")
skipped = theorem("1 = 2", marks=pytest.mark.skip)
several = [theorem(f"{n} > 0") for n in (1, 2)]
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "test_mine.py").write_text(MODULE)
    (tmp_path / "test_again.py").write_text("from test_mine import square")

    def run(*options):
        command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", *options]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, encoding="utf-8").stdout

    return run


def test_theorems_are_collected_and_reported_under_xdist(run, tmp_path):
    output = run("-v", "-n", "1", "--junitxml=out.xml")
    assert "2 failed, 4 passed, 1 skipped" in output
    assert "PASSED (proved) test_mine.py::square" in output
    assert "PASSED (tested) test_mine.py::from.a.book" in output
    assert "verify: 3 proved" in output
    assert "At x = " in output and "is not a command" in output
    assert "engine" not in output  # no traceback of ours
    verdicts = [item.get("value") for item in ElementTree.parse(tmp_path / "out.xml").iter("property")]
    assert sorted(verdicts) == ["proved", "proved", "proved", "refuted", "tested", "undecided"]


def test_selection_and_the_demand_for_proof(run):
    output = run("-m", "theorem", "-k", "cited or square", "--require-proved")
    assert "1 failed, 1 passed" in output
    assert "a proof is required" in output
