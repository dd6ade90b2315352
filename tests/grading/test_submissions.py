import datetime
import io
import json
import zipfile

import openpyxl
import pytest

from verify import InputError
from verify.grading.submissions import read_submissions
from verify.grading.submissions.records import QuestionIds

IDS = QuestionIds({"1a": "", "1b": ""})
BOTH = "Answer 1a: x\nAnswer 1b: y\n"
REVIEW = "(review)"


def answers(submission):
    return [REVIEW if (answer := submission.answer_to(id)).problem else answer.text for id in IDS.ids]


def by_student(path, **options):
    return {student.id: answers(student) for student in read_submissions(path, IDS, **options).submissions}


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)  # undated, as tests are named by it
    return stream.getvalue()


def notebook(*cells):
    def cell(content):
        if isinstance(content, str):
            return {"cell_type": "markdown", "source": content.splitlines(keepends=True)}
        return {"cell_type": "code", "source": content[0], "outputs": [{"name": "stdout", "text": content[1]}]}

    return json.dumps({"cells": list(map(cell, cells))})


@pytest.mark.parametrize(
    ("suffix", "content", "expected"),
    [
        ("tex", r"\begin{answer}{1a} x \end{answer} \answer{1(b)}{y}", ["x", "y"]),
        ("tex", "% \\answer{1a}{z}\n\\answer{1a}{x}\n\\end{document}\\answer{1b}{y}", ["x", ""]),
        ("tex", r"\newcommand{\sq}[1]{#1^2}\def\s{\sigma}\answer{1a}{\sq{x}}\answer{1b}{\s}", ["x^2", r"\sigma"]),
        ("tex", r"\newcommand{\answer}[2]{\fbox{#2}}\answer{1a}{x}", ["x", ""]),
        ("tex", "\\answer{1a}{x}\n\\begin{answer}{1b} y", ["x", REVIEW]),
        ("tex", r"\answer{1a}{x}\input{part2}", ["x", REVIEW]),
        ("tex", r"\answer{1a}{x}\answer{1a}{z}\answer{1b}{y}\answer{1b}{y}", [REVIEW, "y"]),
        ("tex", r"\answer{1a}{x} $\boxed{y}$ \begin{answer}{1b}\end{answer}", ["x", REVIEW]),
        ("tex", "\\answer{1a}{x}\n\\section*{Problem 1b}\n$y$", ["x", REVIEW]),
        ("tex", "\\section*{Problem 1a}\n$x$\n\\section*{Problem 1b}\n$y$\n\\end{document}", ["$x$", "$y$"]),
        ("tex", "\\begin{itemize}\n\\item[1a.] $x$\n\\item[1b.] $y$\n\\end{itemize}", ["$x$", "$y$"]),
        ("tex", "\\noindent\\textbf{Answer 1a:} $x$\n\n\\textbf{Answer 1b:} $y$", ["$x$", "$y$"]),
        ("md", "**Answer 1a:** x\n\n# Notes\nz\n\n- *Answer to question 1(b)*:\n\ny\n\n---\nz", ["x", "y"]),
        ("md", "## Question 1a (2 points)\nFind it.\n\nAnswer: x\n## Question 1b\nAnswer:\n", ["x", ""]),
        ("md", "# 1a\nx\n# Problem 1b: a title\ny", ["x", "y"]),
        ("md", "$\\newcommand{\\s}{\\sigma}$\n\nAnswer 1a: \\s\n<!-- Answer 1b: y -->", [r"\sigma", REVIEW]),
        ("txt", "\ufeffANSWER 1A: x\r\nanswer 1b. y\r\n", ["x", "y"]),
        ("txt", "1a: x\n1b: y", ["x", "y"]),
        ("txt", "1a) x\n(1b) y", ["x", "y"]),
        ("txt", "1b. y\nAnswer 1a: x", ["x", REVIEW]),
        ("txt", "Answer 1a: x\nAnswer 1c: y", ["x", REVIEW]),
        ("txt", "Answer 1a: -x\nAnswer 1b:", ["-x", ""]),
        ("txt", "x and y", [REVIEW, REVIEW]),
        ("txt", BOTH.encode("utf-16"), [REVIEW, REVIEW]),
        ("txt", "Answer 1a: " + "x" * 30_000 + "\nAnswer 1b: y", [REVIEW, "y"]),
        ("ipynb", notebook("Answer 1a: x", "More words.", ("print(a)", "Answer 1b: y\n")), ["x", "y"]),
        ("ipynb", notebook("Answer 1a:", "x", "Answer 1b:", ("print(y)", "y\n")), ["x", "y"]),
        ("ipynb", notebook("Answer 1a: x", ("answer_1b = y", "")), ["x", REVIEW]),
        ("ipynb", '{"cells": 3}', [REVIEW, REVIEW]),
        ("html", '<p>Answer 1a: x<sup>2</sup></p><p>Answer 1b: <img data-equation-content="y"></p>', ["x^{2}", "$y$"]),
        ("docx", "x", [REVIEW, REVIEW]),
        ("zip", zipped({"hw/answers.md": BOTH, "hw/README.md": "1a. Run the code."}), ["x", "y"]),
        ("zip", b"not a zip", [REVIEW, REVIEW]),
        ("zip", zipped({"answers.txt": BOTH + " " * 10**7}), [REVIEW, REVIEW]),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_answers_are_found_or_sent_to_review(write, suffix, content, expected):
    assert by_student(write(f"class/s1.{suffix}", content).parent) == {"s1": expected}


def test_macros_come_from_the_students_own_files_only(write):
    write("class/a/main.tex", r"\documentclass{article}\usepackage{mine}\input{parts/one}\answer{1b}{\m}")
    write("class/a/mine.sty", r"\newcommand{\m}{y}")
    write("class/a/parts/one.tex", r"\answer{1a}{2\m}")
    folder = write("class/b/main.tex", r"\input{../a/mine.sty}\answer{1a}{\m}").parents[1]
    assert by_student(folder) == {"a": ["2y", "y"], "b": [r"\m", REVIEW]}


def test_a_pdf_alone_goes_to_review_with_that_reason(write):
    write("class/a.pdf", "%PDF")
    write("class/b.pdf", "%PDF")
    only_pdf, with_source = read_submissions(write("class/b.md", "Answer 1a: x").parent, IDS).submissions
    assert "Only a PDF" in only_pdf.answer_to("1a").problem
    assert answers(with_source) == ["x", ""]


def test_a_student_with_an_empty_folder_is_kept(write):
    folder = write("class/a/answers.md", BOTH).parents[1]
    (folder / "b").mkdir()
    archive = write("class.zip", zipped({"class/": "", "class/a/": "", "class/a/answers.md": BOTH, "class/b/": ""}))
    assert by_student(folder) == by_student(archive) == {"a": ["x", "y"], "b": ["", ""]}


def test_a_canvas_download(write):
    members = {
        "doejane_LATE_4821_99310_hw3.txt": BOTH,
        "doejane_LATE_4821_99311_hw3.pdf": "%PDF",
        "doejane_4822_99312_hw3-1.md": "Answer 1a: z",
        "müllerö_17_text.html": "<h1>Homework</h1><p>Answer 1a: x</p>",
        "anon_a1B2c_5_hw.txt": BOTH,
        "__MACOSX/._x": "",
    }
    students = read_submissions(write("submissions.zip", zipped(members)), IDS).submissions
    assert [(s.id, s.name, s.platform, s.late, answers(s)) for s in students] == [
        ("anon_a1B2c", "", "canvas", False, ["x", "y"]),
        ("4822", "doejane", "canvas", False, ["z", ""]),
        ("4821", "doejane", "canvas", True, ["x", "y"]),
        ("17", "müllerö", "canvas", False, ["x", ""]),
    ]


@pytest.mark.parametrize("joint", ["file/", "file_/", "file_", "onlinetext/"])
def test_a_moodle_download(write, joint):
    members = {f"Jane Doe_{id}_assignsubmission_{joint}answers.md": BOTH for id in (7, 8)}
    students = read_submissions(write("course-hw-1.zip", zipped(members)), IDS).submissions
    assert [(s.id, s.name, s.platform, answers(s)) for s in students] == [
        (id, "Jane Doe", "moodle", ["x", "y"]) for id in ("7", "8")
    ]


def test_names_that_only_look_like_canvas_do_not_merge_students(write):
    write("class/hw_2024_3_ann.txt", BOTH)
    assert set(by_student(write("class/hw_2024_3_bob.txt", BOTH).parent)) == {"hw_2024_3_ann", "hw_2024_3_bob"}


def test_an_archive_writes_nothing_and_links_are_not_followed(write, tmp_path):
    archive = write("in/class.zip", zipped({"../../a.txt": BOTH, "/b.txt": BOTH}))
    assert by_student(archive) == {"a": ["x", "y"], "b": ["x", "y"]}
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [archive]
    folder = write("class/a.txt", BOTH).parent
    (folder / "b.txt").symlink_to(folder / "a.txt")
    assert by_student(folder)["b"] == [REVIEW, REVIEW]


@pytest.mark.parametrize(
    "table",
    [
        'student,1a,1b\n007,"max(x, 1)",-y\n',
        "\ufeffHomework 1\r\n\r\nStudent ID;Q1(a);Q1(b)\r\n007;max(x, 1);'-y\r\n;;\r\n",
        '```csv\nstudent,１a,1b\n007,"max(x, 1)",-y\n```\n',
        "1b\tname\tstudent\t1a\n-y\tJo\t007\tmax(x, 1)",
    ],
)
def test_tables_as_people_save_them(write, table):
    assert by_student(write("class.csv", table)) == {"007": ["max(x, 1)", "-y"]}


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in (["student", "1a", "1b"], [7, 0.5, datetime.date(2026, 1, 2)], [8, 0, "=1/2"]):
        book.active.append(row)
    book.active["A2"].number_format, book.active["B2"].number_format = "000", "0.000"
    book.save(tmp_path / "class.xlsx")
    assert by_student(tmp_path / "class.xlsx") == {"007": ["0.500", REVIEW], "8": ["0", "=1/2"]}


def test_duplicates_shifted_rows_and_unknown_columns_are_reported(write):
    path = write("class.csv", "student,1a,2z\na,x,1\na,z,1\nb,max(x,1),1\n,x,1\n")
    roll = read_submissions(path, IDS)
    assert by_student(path) == {
        "a": ["x", REVIEW],
        "a (duplicate 2)": ["z", REVIEW],
        "b": [REVIEW, REVIEW],
        "row 5": ["x", REVIEW],
    }
    for expected in ("'2z' is not a question", "no column for 1b", "Duplicate", "Row 5 names no student"):
        assert any(expected in notice for notice in roll.notices), expected


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("class.csv", 'student,1a\na,"x\nb,y\n', "line 2: a quotation mark"),
        ("class.csv", "who,1a\na,x\n", "no header row"),
        ("class.csv", "student,1a\n", "no submissions"),
        ("class.csv", "student,1a\na,µ\n".encode("cp1252"), "Save it as CSV UTF-8"),
        ("class.xlsx", "x", "not a readable xlsx"),
        ("class.zip", "x", "not a readable zip"),
        ("class.xls", "x", "Save it as one of those"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(write, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read_submissions(write(name, content), IDS)


FORMULA = {"image/png": "iVBOR", "text/latex": ["$\\displaystyle y$"], "text/plain": ["y"]}
FIGURE = {"image/svg+xml": "<svg/>", "text/plain": ["<Figure size 640x480 with 1 Axes>"]}


@pytest.mark.parametrize(
    ("code", "outputs", "expected"),
    [
        ("y", [{"data": FORMULA}], "$\\displaystyle y$"),
        ("y", [{"data": FORMULA}, {"data": FIGURE}], "$\\displaystyle y$"),
        ("y", [{"data": FIGURE}, {"name": "stdout", "text": "y\n"}], "y"),
        ("y", [{"data": FIGURE}], REVIEW),
        ("y", [{"data": {"text/html": "<b>y</b>"}}], REVIEW),
        ("y", [{"output_type": "error", "ename": "NameError"}], REVIEW),
        ("y", [], REVIEW),
        ("# Your code here", [], ""),
    ],
)
def test_a_notebooks_output_is_read_or_sent_to_review(write, code, outputs, expected):
    cells = [{"cell_type": "markdown", "source": "Answer 1a: x\n\nAnswer 1b:"}]
    cells.append({"cell_type": "code", "source": code, "outputs": outputs})
    assert by_student(write("class/s1.ipynb", json.dumps({"cells": cells})).parent) == {"s1": ["x", expected]}


@pytest.mark.parametrize("opening", [r"\documentclass{article}", ""])
@pytest.mark.parametrize(
    "inner", [r"\input{parts/a}", r"\input{a.tex}", r"\include{Parts/A}", r"\def\p{parts}\input{\p/a}"]
)
def test_an_answer_under_several_inputs_is_read_once(write, opening, inner):
    write("class/s1/parts/a.tex", r"\answer{1a}{2\m}")
    write("class/s1/parts/body.tex", inner)
    main = write("class/s1/work.tex", opening + r"\newcommand{\m}{y}\input{parts/body}\answer{1b}{\m}")
    assert by_student(main.parents[1]) == {"s1": ["2y", "y"]}


@pytest.mark.parametrize("title", ["Exercise 1", "Answer 1", "1"])
@pytest.mark.parametrize(("body", "expected"), [("<p>1: x</p>", "x"), ("<p>Answer 1: x</p>", "x"), ("<p>x</p>", None)])
def test_the_title_of_a_canvas_text_entry_is_no_answer(write, title, body, expected):
    page = f"<head><title>{title}: Jo Doe</title></head><body>\n<h1>{title}: Jo Doe</h1>\n<div>{body}</div></body>"
    (student,) = read_submissions(write("class/doejo_17_text.html", page).parent, QuestionIds({"1": ""})).submissions
    answer = student.answer_to("1")
    assert (None if answer.problem else answer.text) == expected


def test_an_empty_table_goes_to_review(write):
    write("class/s1/1b.csv", "")
    assert by_student(write("class/s1/a.md", "Answer 1a: x").parents[1]) == {"s1": ["x", REVIEW]}


@pytest.mark.parametrize(
    ("names", "ids"),
    [
        (["team_1_107_9007_a.md"], ["107"]),
        (["team_1_107_9007_a.md", "team_1_107_9008_b.md", "team_2_LATE_108_9009_a.md"], ["107", "108"]),
        (["group_01_107_9007_a.md", "1_108_9008_a.md"], ["107", "108"]),
        (["owls_1_107_text.html"], ["107"]),
        (["owls_1_107_9007_a.md", "owls_2_108_9008_2_a.md"], ["107", "108"]),
        (["owls_3_107_9007_a.md", "larks_108_9008_a.md"], ["107", "108"]),
        (["doejo_107_9007_1_a.md"], ["107"]),
        (["doejo_107_9007_2024_a.md", "doejo_107_9008_b.md"], ["107"]),
        (["doejo_4821_99310_20231234_a.md", "roeal_4822_99311_20231235_a.md"], ["4821", "4822"]),
        (["doejo_107_9007_20231234_a.md", "roeal_108_9008_a.md"], ["107", "108"]),
    ],
)
def test_a_number_in_a_canvas_name_is_not_the_users_id(write, names, ids):
    students = read_submissions(write("class.zip", zipped(dict.fromkeys(names, BOTH))), IDS).submissions
    assert sorted((s.id, s.platform, s.identity_problem) for s in students) == [(id, "canvas", "") for id in ids]


def test_a_canvas_name_with_two_readings_says_how_to_settle_it(write):
    (student,) = read_submissions(write("one/owls_3_107_9007_a.md", BOTH), IDS).submissions
    for name, id in [("owls_3_107_9007-a.md", "3"), ("owls3_107_9007_a.md", "107")]:
        assert name in student.identity_problem
        assert list(by_student(write(f"two/{name}", BOTH))) == [id]


def test_one_folder_of_a_moodle_download_keeps_its_owner(write):
    assert by_student(write("Jo Doe_7_assignsubmission_file/a.md", BOTH).parent) == {"7": ["x", "y"]}


def test_whole_numbers_from_google_sheets_have_no_decimals(write):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in (["student", "1a", "1b"], [1234567, 1234567, 0.5]):
        book.active.append(row)
    book.save(stream)
    with zipfile.ZipFile(stream) as saved:
        parts = {name: saved.read(name).replace(b">1234567<", b">1234567.0<") for name in saved.namelist()}
    assert by_student(write("class.xlsx", zipped(parts))) == {"1234567": ["1234567", "0.5"]}
    assert by_student(write("class.csv", "student,1a,1b\n1234567.0,x,y\n")) == {"1234567": ["x", "y"]}


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("0,5;-1,386", ["0.5", "-1.386"]),
        ("1,5E-03;0,5*max(0,1)", ["1.5E-03", "0.5*max(0,1)"]),
        ("[0,1];1,2,3", ["[0,1]", "1,2,3"]),
        ("0.5;1,386", ["0.5", "1,386"]),
        ("1,000;x_1,2", ["1,000", "x_1,2"]),
    ],
)
def test_decimal_commas_between_semicolons(write, cells, expected):
    assert by_student(write("class.csv", f"student;1a;1b\ns1;{cells}\n")) == {"s1": expected}


@pytest.mark.parametrize(
    "row",
    [
        "Total,,3,4.5",
        "TOTAL:,,,",
        "Class average,,=AVERAGE(C2:C2),#DIV/0!",
        ",Mean,1,2",
        "Total (1 student),,1,2",
        "Summe,,1,2",
    ],
)
def test_a_summary_row_is_no_student(write, row):
    roll = read_submissions(write("class.csv", f"student,name,1a,1b\nmax,,1,2\n{row}\n"), IDS)
    assert [student.id for student in roll.submissions] == ["max"]
    assert roll.notices == ["class.csv, row 3 is a summary, not a student, and was skipped."]
