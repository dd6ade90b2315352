import json
import shutil
import subprocess
import sys
import zipfile

import pytest
from browser import FITS, WIDTHS, evaluate, needs_chromium

from verify import InputError, grading
from verify.grading.gradescope import build_zip


@pytest.fixture(scope="module")
def handout(examples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("handout")
    grading.write_handout(examples / "concentration" / "assignment.toml", folder)
    return folder


def test_the_handout_holds_no_key(handout):
    for path in handout.iterdir():
        for secret in ("0.561782", "0.025516", "A weak spike", "H(x) + H(y)", r"\sinh"):
            assert secret not in path.read_text("utf-8"), path


@pytest.mark.parametrize("template", ["answers.tex", "answers.md"])
def test_an_untouched_template_has_no_answers(handout, template):
    readings = grading.preview(handout / "questions.toml", handout / template)
    assert len(readings) == 19 and {reading[1:] for reading in readings} == {("", "")}


def test_the_preview_reads_every_kind_without_the_key(handout, examples):
    readings = grading.preview(handout / "questions.toml", examples / "concentration/submissions/s101.tex")
    assert all(reading.reading and not reading.problem for reading in readings)


def test_the_preview_warns_of_what_would_cost_marks(handout, write):
    answers = write("a.md", "Answer 1a: (2\nAnswer 5b: 2s\nAnswer 2b:\nlam,mean,std\n1,0.1,0.01")
    problems = {reading.id: reading.problem for reading in grading.preview(handout / "questions.toml", answers)}
    assert "Could not read" in problems["1a"] and "may not use s" in problems["5b"] and "lam = 2" in problems["2b"]


def test_the_students_copy_cannot_grade(handout, examples, tmp_path):
    with pytest.raises(InputError, match="no key"):
        grading.grade(handout / "questions.toml", examples / "concentration/submissions", tmp_path)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="TeX is not installed")
def test_the_template_compiles(handout, tmp_path):
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "-draftmode", handout / "answers.tex"]
    compiled = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert compiled.returncode == 0, compiled.stdout[-1000:]


@needs_chromium
def test_the_pages_fit_a_phone_and_students_text_stays_text(assignment, write, tmp_path):
    markup = "<img src=x onerror=document.title='run'>"
    long_sum = "+".join(f"x^{k}" for k in range(40))
    table = write("class.csv", f"student,name,1a,1b\ns1,{markup},{long_sum},\\text{{{markup}}}\ns2,,mu,x\n")
    grading.grade(assignment, table, tmp_path / "out")
    script = f"[{FITS}, document.images.length, document.querySelectorAll('math').length > 0, document.body.innerText]"
    for page in ("class.html", "feedback/s1.html"):
        *checks, text = evaluate(tmp_path / "out" / page, script, WIDTHS["phone"])
        assert checks == [True, 0, True] and markup in text


@needs_chromium
def test_the_handout_is_typeset(handout, tmp_path):
    page = tmp_path / "handout.html"
    shutil.copy(handout / page.name, page)
    script = f"[{FITS}, document.querySelectorAll('h2').length, document.querySelectorAll('code, merror').length]"
    assert evaluate(page, script, WIDTHS["phone"]) == [True, 19, 0]


@pytest.mark.skipif(not shutil.which("bash"), reason="Bash is not installed")
def test_the_gradescope_zip_runs_in_its_layout(assignment, write, tmp_path):
    root = write("autograder/submission/hw.md", "Answer 1a: $(\\mu/\\sigma)^2/2$\nAnswer 1b: (x").parents[1]
    build_zip(assignment, tmp_path / "autograder.zip")
    with zipfile.ZipFile(tmp_path / "autograder.zip") as archive:
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        archive.extractall(root / "source")
    shutil.copy(root / "source" / "run_autograder", root)
    # In place of setup.sh, which needs the network: this interpreter.
    python = write("autograder/source/venv/bin/python", f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    subprocess.run(["bash", "run_autograder"], cwd=root, check=True, timeout=300)
    results = json.loads((root / "results" / "results.json").read_text("utf-8"))
    assert results["score"] == 2 and results["output_format"] == "text"
    assert [(test["score"], test["max_score"], test["tags"]) for test in results["tests"]] == [
        (2, 2, ["correct"]),
        (0, 1, ["review"]),
    ]
    assert "1b: Could not read" in results["output"] and "271828" not in json.dumps(results)


def test_the_preview_flags_what_grading_would_not_follow(examples, write, tmp_path):
    grading.write_handout(examples / "kl" / "assignment.toml", tmp_path)
    answers = {"1a": "mu > 0", "1b": "TV <= sqrt(n) abs(mu)/(2 sigma)", "2a": "0.14", "3": "1 = 1\n2 = 2", "5": "idk"}
    paper = write("a.md", "\n".join(f"Answer {id}: {text}" for id, text in (answers | {"7": "1, 2"}).items()))
    problems = {reading.id: reading.problem for reading in grading.preview(tmp_path / "questions.toml", paper)}
    assert "statement" in problems["1a"] and not problems["1b"] and "3 decimal places" in problems["2a"]
    assert "laid out" in problems["3"] and problems["5"] and "kind" in problems["7"]


def test_the_handout_says_how_an_object_is_written(write, tmp_path):
    question = "id = '1'\nkind = 'object'\nfind = 'P'\nproperty = 'H(P) > 0'\nanswer = '(1/2, 1/4, 1/4)'"
    grading.write_handout(write("a.toml", f"title = 'T'\n[[question]]\n{question}"), tmp_path)
    assert r"$P = (\ldots, \ldots)$" in (tmp_path / "answers.md").read_text("utf-8")
    (reading,) = grading.preview(tmp_path / "questions.toml", write("b.md", "Answer 1: 0.25, 0.25, 0.5"))
    assert reading.reading.count("0.25") == 2 and not reading.problem
