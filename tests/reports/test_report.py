import json
import shutil
import subprocess
import sys

import pytest
from browser import FITS, WIDTHS, evaluate, needs_chromium

from verify import part, theorem
from verify.notation.printer import prose_to_text
from verify.notation.tex import escape
from verify.reports.book import entry_for
from verify.reports.foundations import foundations
from verify.reports.printing import compile_pdf

needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="TeX is not installed")

NOTES = r'''
r"""My notes & <b>remarks</b>

About $x^2$, 100% of the time; but $\input{secret}$ and \input{secret} are only text.
"""
from verify import step, theorem

square = theorem(
    r"2 x y \le x^2 + y^2",
    id="square",
    known_as="<script>document.title = 'run'</script>",
    steps=[step(r"= x^2 + y^2 - (x - y)^2", "Complete the square"), step(r"\le x^2 + y^2", "A square is not negative")],
    false_variants=[r"3 x y \le x^2 + y^2"],
)
long = theorem(
    r"2 a b \le a^2 + b^2 + " + " + ".join(f"c_{{{i}}}^2" for i in range(40)),
    using=[square.at(x="a", y="b")],
    cited="a book",
)
broken = theorem(
    r"(x + 1)^2 \ge 4 x",
    steps=[step("= x^2 + 2x + 1", "Expand"), step(r"\ge 5 x", "A slip")],
)
'''


def verify(folder, *arguments):
    command = [sys.executable, "-m", "verify", "report", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notes")
    (folder / "notes.py").write_text(NOTES)
    return folder


@pytest.fixture(scope="module")
def run(folder):
    return verify(folder, "notes.py", "--json", "--fragments", "-j", "1")


def test_the_json_has_each_claim_and_its_false_variants(run):
    claims = json.loads(run.stdout)["claims"]
    assert {claim["id"]: claim["status"] for claim in claims} == {
        "square": "proved",
        "long": "tested",
        "broken": "refuted",
    }
    assert [variant["status"] for variant in claims[0]["false_variants"]] == ["refuted"]
    assert run.returncode == 1


def test_the_report_and_pytest_name_the_broken_step(run, folder):
    for name in ("report.tex", "report.html"):
        printed = (folder / "report" / name).read_text("utf-8")
        assert "Step 2 is refuted" in printed and "The fault is in the derivation" in printed
    command = [sys.executable, "-m", "pytest", "notes.py", "-k", "broken"]
    assert "step 2 (A slip) is refuted" in subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout


def test_the_authors_words_stay_text(run, folder):
    assert r"\input" not in (folder / "report/report.tex").read_text("utf-8")
    page = (folder / "report/report.html").read_text("utf-8")
    assert "<script" not in page and "<b>" not in page


@needs_tex
def test_the_report_and_a_fragment_compile(run, folder):
    (folder / "report/mine.tex").write_text(
        r"\documentclass{article}\usepackage{amsmath,amssymb,graphicx}\begin{document}"
        r"\input{fragments/square}\input{fragments/long}\end{document}"
    )
    for name in ("report.tex", "mine.tex"):
        assert "Overfull" not in compile_pdf(folder / "report" / name)


@needs_tex
def test_any_character_compiles(tmp_path):
    characters = map(chr, [*range(32, 0x2B00), *range(0x1D400, 0x1D800)])
    text = "\n\n".join(map(escape, characters))
    source = tmp_path / "all.tex"
    source.write_text(
        rf"\documentclass{{article}}\usepackage{{amsmath,amssymb}}\begin{{document}}{text}\end{{document}}"
    )
    assert "Output written" in compile_pdf(source)


def test_a_part_says_how_its_hypotheses_differ():
    given = ["x > 0", "f(t) := t^2"]
    others = [part("f(x) > y", [*given, "y < 0"]), part("f(x) > 0", ["x < 0", given[1]]), "f(x) > -1"]
    entry = entry_for(theorem("f(x) > 0", given, also=others, false_variants=[part("x > 0", [])]), "1")
    assert [section.opening and prose_to_text(section.opening) for section in entry.parts + entry.variants] == [
        "Suppose that x > 0. Let f(t) := t². Then",
        "Suppose also that y < 0. Then",
        "Suppose instead that x < 0. Then",
        None,
        "Drop the hypotheses. Then",
    ]


@needs_chromium
@pytest.mark.parametrize("width", WIDTHS.values(), ids=WIDTHS)
def test_the_page_fits_and_filters(run, folder, width):
    shown = "[...document.querySelectorAll('article')].filter(a => a.offsetHeight).map(a => a.dataset.status)"
    script = f"""[{FITS}, {shown}, document.getElementById('show-proved').click() ?? {shown},
        performance.getEntriesByType('resource').length, document.querySelectorAll('#dependencies td a').length]"""
    fits, before, after, fetched, links = evaluate(folder / "report/report.html", script, width)
    assert (fits, fetched, links) == (True, 0, 5)
    assert (before, after) == (["proved", "tested", "refuted"], ["tested", "refuted"])


def test_only_checks_what_is_asked_for(folder):
    done = verify(folder, "notes", "--only", "square", "-o", "one")
    assert done.returncode == 0 and "1 proved" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["notes.py", "--only", "sqare"], "Did you mean square"), (["missing.py"], "no file"), (["json"], "no theorem")],
)
def test_bad_input_is_explained(folder, arguments, cause):
    done = verify(folder, *arguments)
    assert done.returncode == 2 and cause in done.stderr and "Traceback" not in done.stderr


def test_the_axioms_of_one_name_are_stated_once_and_as_formulas():
    traces = theorem(r"\mathrm{Tr}(A^2 B) \ge 0", [r"A, B \in \mathbb{R}^{n \times n}", r"A \succeq 0", r"B \succ 0"])
    result = traces.check()
    (cone,) = (found for found in foundations(result.axioms) if found.name == "semidefinite cone")
    assert "If A ⪰ 0 and B ⪰ 0, then Tr(A B) ≥ 0." in map(prose_to_text, cone.sentences)
    assert len(cone.sentences) > 1
    assert str(result.parts[0].verdict).count("semidefinite cone") == 1
