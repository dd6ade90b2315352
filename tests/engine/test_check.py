import json
import pickle
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest

import verify


def run(*arguments):
    command = [sys.executable, "-c", "from verify.cli import main; main()", *arguments]
    return subprocess.run(command, capture_output=True, text=True, encoding="utf-8")


def test_a_proof_lists_its_steps_and_axioms():
    verdict = verify.check(r"e^x \ge 1 + x")
    assert verdict.status == "proved"
    assert verdict.proof.steps and verdict.proof.axioms
    assert verdict.conditions == []
    assert verdict.reading == r"e^{x} \ge 1 + x"


def test_a_counterexample_is_exact_and_a_mapping():
    verdict = verify.check(r"x^2 \ge x", given=["x > 0"])
    assert verdict.status == "refuted"
    x = verdict.counterexample["x"]
    assert isinstance(x, Fraction) and 0 < x < 1


def test_a_verdict_has_no_truth_value():
    with pytest.raises(TypeError, match="status"):
        bool(verify.check("1 < 2"))


@pytest.mark.parametrize(
    ("statement", "given", "conditions"),
    [
        (r"\log x \le x - 1", [], ["x > 0"]),
        (r"\log x \le x - 1", ["x > 2"], []),
        (r"x \log x \ge x - 1", [], ["x ≥ 0"]),
        (r"x \log y \le x (y - 1)", [r"x \ge 0"], ["y > 0"]),
        ("x / x = 1", [], ["x ≠ 0"]),
        (r"\sum_{k=1}^n k = n(n+1)/2", [], ["n is a positive integer"]),
        (r"\mathbb{E}[XY] = 0", [r"X, Y \sim \mathcal{N}(0, 1)"], ["X, Y are independent"]),
        (r"\mathbb{E}[XY] = 0", [r"X, Y \sim \mathcal{N}(0, 1)", r"X \perp Y"], []),
        (r"\mathbb{E}[X_2^2] = S_{22}", [r"X \sim \mathcal{N}(0, S)", r"S \in \mathbb{R}^{3 \times 3}"], ["S ≻ 0"]),
        (r"\mathbb{E}[X_2^4] = 3", [r"X \sim \mathcal{N}(0, I_{12})"], []),
        (r"\max_{k \in \{0, \dots, 3\}} \mathrm{Tr}\begin{pmatrix} -k & 1/k \\ 0 & 0 \end{pmatrix} \le -1", [], []),
    ],
)
def test_added_conditions_are_reported(statement, given, conditions):
    verdict = verify.check(statement, given)
    assert (verdict.status, verdict.conditions) == ("proved", conditions)


@pytest.mark.parametrize(
    ("statement", "given", "cause"),
    [
        ("x > 5", ["x > 1", "x < 0"], "contradict"),
        ("1 = 1", ["x^2 < 0"], "contradict"),
        (r"\log x = 7", ["x < 0"], "defined nowhere"),
        (r"\foo{x} = 1", [], "not a command"),
        ("(x + 1 = 2", [], "never closed"),
        (r"D(P \| q) \ge 0", ["P: distribution"], "q: distribution"),
        ("A B = B", [r"A, B \in \mathbb{R}^{n \times d}"], "transposes"),
    ],
)
def test_bad_input_is_an_error_and_never_a_proof(statement, given, cause):
    with pytest.raises(verify.InputError, match=cause):
        verify.check(statement, given)


@pytest.mark.parametrize("options", [{"timeout": 0}, {"timeout": float("nan")}, {"seed": -1}, {"log_base": 1}])
def test_bad_options_are_refused(options):
    with pytest.raises(verify.InputError):
        verify.check("1 = 1", **options)


def test_log_base_sets_logarithms_and_entropies():
    assert verify.check(r"\log 8 = 3", log_base=2).status == "proved"
    assert verify.check(r"H(X) \le \log |\mathcal{X}|", "X: random variable", log_base=2).status == "proved"
    assert verify.check(r"H(X) \le \ln |\mathcal{X}|", "X: random variable", log_base=2).status == "refuted"


def test_a_wrong_constant_gets_a_checked_repair():
    assert "holds with 2 in place of 2.02" in str(verify.check(r"x^2 + y^2 \ge 2.02 x y"))


def test_threads_get_the_same_verdicts():
    statements = [f"x^2 + 1 \\ge {c} x" for c in (1, 2, 3, 4)]
    with ThreadPoolExecutor(2) as pool:
        assert [v.status for v in pool.map(verify.check, statements)] == ["proved", "proved", "refuted", "refuted"]


def test_verdicts_render_and_pickle():
    verdict = verify.check(r"\sqrt{x} \le x", "x > 0")
    assert r"$$\sqrt{x} \le x$$" in verdict._repr_markdown_()
    assert r"\textbf{Refuted}" in verdict.latex()
    assert pickle.loads(pickle.dumps(verdict)) == verdict


def test_the_command_line_and_its_exit_statuses():
    proved = run("check", r"-x^2 \le 0", "--json")
    assert (proved.returncode, json.loads(proved.stdout)["status"]) == (0, "proved")
    assert run("compare", "x", "|x|").returncode == 1
    unread = run("check", r"x + \foo = 1")
    assert unread.returncode == 2
    assert "    ^ " in unread.stderr and "Traceback" not in unread.stderr


def test_importing_and_asking_for_help_load_no_heavy_library():
    script = (
        "import sys, contextlib, verify, verify.pytest_plugin; from verify.cli import main; sys.argv[1:] = ['--help']\n"
        "with contextlib.suppress(SystemExit): main()\n"
        "print({'numpy', 'sympy', 'scipy', 'z3', 'flint', 'matplotlib', 'pydantic', 'hypothesis'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("set()\n")


def test_a_joint_law_is_told_by_its_masses():
    witness = verify.check("I(X;Y|Z) <= I(X;Y)", ["X, Y, Z: random variable"]).counterexample
    masses = re.findall(r"([\d/.]+) at \((\d), (\d), (\d)\)", repr(witness))
    assert sum(Fraction(mass) for mass, *_ in masses) == 1
    assert all(witness["P_{X,Y,Z}"][int(x) - 1][int(y) - 1][int(z) - 1] == Fraction(m) for m, x, y, z in masses)
