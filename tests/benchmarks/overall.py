"""Every feature through Python, the command line and pytest, on a usual input and on one ten times its size.

Usage: python tests/benchmarks/overall.py [FEATURE ...] [--peers PYTHON] [--psitip PYTHON]

Each figure is a fresh process, from its start to its end. The comparisons with other tools follow, given interpreters
that have them: --peers needs this package, math-verify, scikit-learn, celer and skglm; --psitip needs psitip.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import grading
import lint
from measuring import measure

HERE = Path(__file__).parent
VERIFY = [sys.executable, "-m", "verify"]
PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]


def listed(form, count, separator=" + "):
    return separator.join(form.replace("@", str(i)) for i in range(1, count + 1))


def formulas(feature, *texts, given):
    call = f"verify.{feature}(*{texts!r}, {given!r})"
    python = f"assert {call}.status in ('proved', 'tested')"
    test = f"claim = verify.theorem({texts[0]!r}, {given!r})" if feature == "check" else as_test(python)
    return python, [feature, *texts, *(f"--given={each}" for each in given)], test


def as_test(python):
    return f"def test_it():\n    {python}"


def check(folder, scale):
    sides = listed(r"x_{@} \log x_{@}", 2 * scale), listed("(x_{@} - 1)", 2 * scale)
    return formulas("check", r" \ge ".join(sides), given=[listed("x_{@}", 2 * scale, ", ") + " > 0"])


def compare(folder, scale):
    texts = listed(r"\log\frac{a_{@}}{b_{@}}", 2 * scale), listed(r"\log a_{@} - \log b_{@}", 2 * scale)
    return formulas("compare", *texts, given=[listed("a_{@}, b_{@}", 2 * scale, ", ") + " > 0"])


def derive(folder, scale):
    return formulas("derive", rf"\int_0^\infty ({listed('x^{@} e^{-@ a x}', 2 * scale)}) dx", given=["a > 0"])


def report(folder, scale):
    entry = r"""verify.theorem(r"\log(@ x y) \le @ x + y - 2", ["x, y > 0"], false_variants=[r"\log(@ x) \le x - 2"],
    steps=[r"= \log(@ x) + \log y", r"\le (@ x - 1) + (y - 1)"])"""
    test = f"claims = [{listed(entry, 10 * scale, ', ')}]"
    python = f"{test}\nassert all(claim.check().status == 'proved' for claim in claims)"
    return python, ["report", "test_it.py"], test


def simulate(folder, scale):
    python = f"assert verify.simulate('lasso', d={800 * scale}, lam=[0.5, 1, 2], samples=20).status != 'inconsistent'"
    return python, ["simulate", "lasso", f"--d={800 * scale}", "--lam=0.5,1,2", "--samples=20"], as_test(python)


def grade(folder, scale):
    grading.write_class(folder, 30 * scale)
    python = "from verify import grading; grading.grade('assignment.toml', 'submissions', 'grades')"
    return python, ["grade", "assignment.toml", "submissions"], as_test(python)


def lint_notes(folder, scale):
    (folder / "notes.tex").write_text(lint.document(2 * scale), encoding="utf-8")
    return "from verify.documents.linting import lint; lint('notes.tex')", ["lint", "notes.tex"], None


FEATURES = {f.__name__.removesuffix("_notes"): f for f in (check, compare, derive, report, simulate, grade, lint_notes)}


def row(feature, scale):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        python, arguments, test = FEATURES[feature](folder, scale)
        (folder / "test_it.py").write_text(f"import verify\n{test}\n", encoding="utf-8")
        commands = [sys.executable, "-c", f"import verify\n{python}"], [*VERIFY, *arguments]
        cells = []
        for command in (*commands, [*PYTEST, "test_it.py" if test else "notes.tex"]):
            for leftover in ("cache", "grades"):
                shutil.rmtree(folder / leftover, ignore_errors=True)
            taken = measure(command, folder, environment=os.environ | {"XDG_CACHE_HOME": str(folder / "cache")})
            cells.append(f"{taken.seconds:.2f} s, {taken.megabytes:.0f} MB")
    return f"| {feature} | {scale}x | {' | '.join(cells)} |"


def start_up():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "test_other.py").write_text("def test_sum():\n    assert 1 + 1 == 2\n")
        commands = {
            "python": [sys.executable, "-c", "pass"],
            "import verify": [sys.executable, "-c", "import verify"],
            "verify --help": [*VERIFY, "--help"],
            "pytest, another project": PYTEST,
            "the same without our plugin": [*PYTEST, "-p", "no:verify"],
        }
        for name, command in commands.items():
            print(f"{name}: {1000 * min(measure(command, folder).seconds for _ in range(9)):.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", nargs="*", metavar="FEATURE", help=", ".join(FEATURES))
    parser.add_argument("--peers", metavar="PYTHON")
    parser.add_argument("--psitip", metavar="PYTHON")
    options = parser.parse_args()
    print("| Feature | Size | Python | Command line | pytest |\n|---|---|---|---|---|")
    for feature in options.features or FEATURES:
        for scale in (1, 10):
            print(row(feature, scale), flush=True)
    start_up()
    if options.peers:
        subprocess.run([sys.executable, HERE / "compare.py", options.peers], check=True)
        subprocess.run([options.peers, HERE / "simulation.py"], check=True)
    if options.psitip:
        subprocess.run([sys.executable, HERE / "entropy.py", options.psitip], check=True)


if __name__ == "__main__":
    main()
