"""A score that a person typed is used, or the run stops and says why."""

import shutil
import threading
import time
from pathlib import Path

import openpyxl
import pytest
from results_folders import CLASS, contents, outcomes, rows, save, type_in, typed

from verify import InputError, grading
from verify.grading import course, pages


@pytest.fixture
def queue(run, out):
    """The review queue of a class in which only s2's 1b, for 1 point, is in review."""
    run()
    return rows(out / "review.csv")


@pytest.fixture
def stops(run, out):
    def stops(cause):
        before = contents(out)
        for command in (run, lambda: grading.override(out, "s3", "1b", 1)):
            with pytest.raises(InputError, match=cause):
                command()
        assert contents(out) == before

    return stops


def s2(results):
    return outcomes(results)["s2"][1]


def with_points(assignment, points):
    assignment.write_text(assignment.read_text().replace("points = 2", f"points = {points}"))


@pytest.mark.parametrize(
    "name",
    [
        "review.xlsx",
        "review-2.csv",
        "Copy of Review.CSV",
        "mine.csv",
        "review.txt",
        "ann/review.csv",
        "done/ann.xlsx",
        "mine.txt",
    ],
)
def test_a_copy_of_the_queue_is_used_once(run, out, queue, name):
    save(out / name, typed(queue, "s2", {"score": 0.5}))
    assert s2(run()) == ("partial", 0.5)
    save(out / name, typed(queue, "s2", {"score": 0.25}))
    assert s2(run()) == ("partial", 0.25)
    grading.override(out, "s2", "1b", 1)
    assert s2(run()) == ("correct", 1)
    grading.override(out, "s2", "1b", None)
    assert s2(run()) == ("review", 0)


@pytest.mark.parametrize("name", ["gradebook.csv", "gradebook.xlsx", "final marks.csv", "done/final.csv"])
def test_scores_in_a_gradebook_are_used_and_reported(run, out, queue, name):
    table = typed(rows(out / "gradebook.csv"), "s2", {"1b": "0,5", "score": "0.5", "pending": "0"})
    save(out / name, typed(table, "s3", {"1a": 1.5}), delimiter=";")
    first, second = run(), run()
    assert any("s3 now has 1.5 for question 1a" in notice for notice in first.notices)
    assert [student.score for student in second.students] == [2, 0.5, 1.5]


def test_every_sheet_of_a_workbook_is_read_or_named(run, out, queue):
    book = openpyxl.Workbook()
    for tab, table in {"Ann": queue, "Bob": typed(queue, "s2", {"score": 0.125}), "Notes": [["s3", 1]]}.items():
        sheet = book.create_sheet(tab)
        for row in table:
            sheet.append(row)
    book.save(out / "review.xlsx")
    results = run()
    assert s2(results) == ("partial", 0.12)
    for expected in ("sheet Notes was not read", "sheet Bob, row 2: s2 now has", "0.125 counts as 0.12"):
        assert any(expected in notice for notice in results.notices), expected


def test_a_row_added_to_the_queue_needs_no_ticket(run, out, queue):
    save(out / "review.csv", [*queue, ["S3", "1A", "", "1", "Half."], ["Total", "2", "1", "1"]])
    question = run().students[2].questions[0]
    assert (question.score, question.message) == (1, "Half.")


def test_ids_that_a_spreadsheet_garbled_still_match(write, out):
    files = write("a.toml", 'title = "1.1"\nquestion = [{id = "1.1", answer = "x"}, {id = "1.10", answer = "x"}]')
    table = write("class.csv", "student,1.1,1.10\n007,(x,(x\n008,(x,(x\n")
    grading.grade(files, table, out)
    header, *body = rows(out / "review.csv")
    save(out / "review.csv", [header, ["7", "1.1", "1", "0.5", *body[2][4:]]])
    save(out / "gradebook.csv", [["student", "1.1", "1.1", "out_of"], ["8", "review", "0.25", "2"]])
    found = outcomes(grading.grade(files, table, out))
    assert found == {"007": [("review", 0), ("partial", 0.5)], "008": [("review", 0), ("partial", 0.25)]}


@pytest.mark.parametrize(
    ("name", "row", "cells", "cause"),
    [
        ("review.csv", "s2", {"points": "0.5"}, "row 2: the points are 0.5, but question 1b is out of 1"),
        ("review.csv", "s2", {"comment": "0.5"}, "row 2: there is a comment, but no score"),
        ("review.csv", "s2", {"answer": "0.5"}, "row 2: '0.5' is outside the columns score and comment"),
        ("review.csv", "s2", {"reason": "0.5"}, "row 2: '0.5' is outside the columns score and comment"),
        ("review.csv", "s2", {"score": "1_0"}, "row 2: the score '1_0' is not a number"),
        ("review.csv", "s2", {"score": "2"}, "row 2: .* from 0 to 1"),
        ("review.csv", "s2", {"score": "1", "student": "s3"}, "row 2: the ticket belongs to s2"),
        ("gradebook.csv", "s2", {"score": "0.5"}, "row 3, column 5: '0.5' .* no score for one question"),
        ("gradebook.csv", "s1", {"late": "-1"}, "row 2, column 8"),
        ("gradebook.csv", "s1", {"1a": "EX"}, "row 2: the score 'EX' is not a number"),
        ("gradebook.csv", "s1", {"student": "s9"}, "row 2: there is no student 's9'"),
        ("gradebook-canvas.csv", "s3", {"Homework 1": "2"}, "canvas.csv, row 4, column 6"),
        ("gradebook-moodle.csv", "s3", {"Homework 1": "2"}, "moodle.csv, row 3, column 2"),
        ("gradebook-moodle.csv", "s3", {"Homework 1 (feedback)": "See me."}, "'See me.'"),
    ],
)
def test_what_cannot_be_used_stops_the_run(out, queue, stops, name, row, cells, cause):
    type_in(out / name, row, cells)
    stops(cause)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("review.ods", "PK", "review.ods may hold scores"),
        ("review.csv", "s2,1b,1,0.5\n", "lost its header"),
        ("review.csv", "student,question,score,my score\ns2,1b,,0.5\n", "outside the columns"),
        ("review.csv", "student,question,score,notes\ns2,1b,,give 1/2\n", "outside the columns"),
        ("review.csv", "student,question,score,my mark\ns2,1b,,half\n", "outside the columns"),
        ("mine.csv", "student,question,score,notes\ns2,1b,,0.5 pts\n", "outside the columns"),
        ("mine.csv", "student,question,score\ns2,1b,0.5\n".encode("utf-16"), "saved as UTF-16"),
        ("mine.csv", "name,Q1a,Q1b\ns2,,0.5\n", "may be an answer or a score"),
        ("totals.csv", "student,grade\ns2,0.5\n", "no score for one question"),
        ("extra.csv", "student,1b\ns2,0.5\n", "may be an answer or a score"),
    ],
)
def test_a_sheet_that_cannot_be_understood_stops_the_run(write, queue, stops, name, content, cause):
    write(f"out/{name}", content)
    stops(cause)


def test_notes_in_added_columns_are_kept_and_stop_nothing(run, out, queue):
    header, row = typed(queue, "s2", {"score": 0.5})
    save(out / "review.csv", [[*header, "Notes"], [*row, "See line 3."]])
    assert s2(run()) == ("partial", 0.5)
    header, first, *others = rows(out / "gradebook.csv")
    save(out / "gradebook.csv", [["Section", *header], ["2", *first, "Ill on 1/2/2026"], *(["", *r] for r in others)])
    results = run()
    assert [student.score for student in results.students] == [2, 0.5, 0]
    assert any("sheet-notes.txt" in notice for notice in results.notices)
    assert (out / "sheet-notes.txt").read_text().splitlines() == [
        "s2, question 1b (Notes in review.csv): See line 3.",
        "s1 (Section in gradebook.csv): 2",
        "s1 (column 10 in gradebook.csv): Ill on 1/2/2026",
    ]


def test_the_inputs_may_lie_among_the_results(assignment, write, out):
    table = write("out/class.csv", "student,1a,1b\ns1,1,2\n")
    write("out/roster.csv", "student,year\ns1,2\n")
    grading.grade(assignment, table, out)
    grading.grade(assignment, write("out/late.csv", "student,1a,1b\ns2,2,1\n"), out)
    assert [student.score for student in grading.override(out, "s1", "1a", 2).students] == [2, 0]


def test_a_sheet_that_a_student_hands_in_sets_no_score(assignment, write, out):
    write("out/class/s1/a.md", "Answer 1a: 0\n\nAnswer 1b: 0")
    write("out/class/s1/review.csv", "student,question,score\ns1,1a,2\n")
    for _ in range(2):
        assert grading.grade(assignment, out / "class", out).students[0].score == 0
    assert grading.override(out, "s1", "1b", 1).students[0].score == 1


@pytest.mark.parametrize("other", ["review.csv", "review-2.csv", "gradebook.csv"])
def test_two_scores_for_one_answer_stop_the_run(out, queue, stops, other):
    type_in(out / "review.csv", "s2", {"score": 1})
    if other == "gradebook.csv":
        type_in(out / other, "s2", {"1b": 0.5})
    else:
        save(out / other, rows(out / "review.csv") + typed(queue, "s2", {"score": 0.5})[1:])
    stops("s2, question 1b has the scores .*0.5 in .*Keep one")
    results = grading.override(out, "s2", "1b", 0.5)
    assert s2(results) == ("partial", 0.5)
    assert any("replaces the score 1" in notice for notice in results.notices)


def test_an_older_queue_does_not_undo_an_override(run, out, queue, stops):
    grading.override(out, "s2", "1b", 1, "Right.")
    save(out / "review.csv", typed(queue, "s2", {"score": 0.5}))
    stops("s2 has 0.5 for question 1b, but a person already gave 1")
    for score in ("", 1):
        save(out / "review.csv", typed(queue, "s2", {"score": score}))
        question = run().students[1].questions[1]
        assert (question.score, question.message) == (1, "Right.")


def test_an_older_gradebook_does_not_undo_a_regrade(assignment, run, out, queue, stops):
    older = rows(out / "gradebook.csv")
    save(out / "gradebook backup.csv", older)
    assignment.write_text(assignment.read_text().replace("271828 x", "x"))
    for _ in range(2):
        assert outcomes(run())["s1"][1] == ("correct", 1)
    save(out / "gradebook.csv", older)
    stops("s1 has 0 for question 1b, which may be left from an earlier run")


def test_a_score_saved_during_the_marking_is_used(run, out, queue, monkeypatch):
    mark_class = course.mark_class
    monkeypatch.setattr(
        course, "mark_class", lambda *args: type_in(out / "review.csv", "s2", {"score": 1}) or mark_class(*args)
    )
    assert s2(run()) == ("correct", 1)


@pytest.mark.parametrize("points", [10, 1.5])
def test_new_points_send_a_persons_score_back_to_review(assignment, run, out, queue, points):
    grading.override(out, "s3", "1a", 1, "Half.")
    with_points(assignment, points)
    results = run()
    assert outcomes(results)["s3"][0] == ("review", 0)
    assert any(f"gave 1 out of 2, and the question is now out of {points}" in notice for notice in results.notices)
    type_in(out / "review.csv", "s3", {"score": points / 2})
    assert outcomes(run())["s3"][0] == ("partial", points / 2)


def test_a_score_typed_under_the_old_points_is_not_taken_under_the_new(assignment, run, out):
    table = "student,1a,1b\ns1,(x,\ns2,(x,\n"
    run(table)
    older = rows(out / "review.csv")
    type_in(out / "review.csv", "s1", {"score": 2})
    with_points(assignment, 10)
    assert outcomes(run(table))["s1"][0] == ("review", 0)
    save(out / "review.csv", typed(older, "s2", {"score": 2}))
    with pytest.raises(InputError, match="the points are 2, but question 1a is out of 10"):
        run(table)


def test_the_same_score_may_be_typed_again_under_new_points(assignment, run, out):
    table = "student,1a,1b\ns1,(x,\n"
    for points in (2, 10):
        with_points(assignment, points)
        assert outcomes(run(table))["s1"][0] == ("review", 0)
        save(out / "review.xlsx", typed(rows(out / "review.csv"), "s1", {"score": 1}))
        assert outcomes(run(table))["s1"][0] == ("partial", 1)


def test_the_gradebooks_of_a_killed_run_are_no_edits(run, out, queue):
    before = contents(out)
    grading.override(out, "s1", "1b", 1)
    for name, content in before.items():
        if name.name not in ("overrides.json", "results.json"):
            (out / name).write_bytes(content)
    assert outcomes(run())["s1"][1] == ("correct", 1)


def test_deleted_overrides_are_recovered_from_the_gradebook(run, out, queue):
    grading.override(out, "s2", "1b", 0.5)
    (out / "overrides.json").unlink()
    assert s2(run()) == ("partial", 0.5)


def test_a_queue_saved_in_windows_encoding(run, out, queue, stops):
    assert all(cell.isascii() for row in queue for cell in row)
    save(out / "review.csv", typed(queue, "s2", {"score": 1, "comment": "Très bien."}), encoding="cp1252")
    stops("the comment is not UTF-8")
    save(out / "review.csv", typed(queue, "s2", {"score": 1, "answer": "(µ"}), encoding="cp1252")
    assert s2(run()) == ("correct", 1)


def test_overrides_at_the_same_time_are_all_kept(run, out, queue, monkeypatch):
    class_page = pages.class_page
    monkeypatch.setattr(pages, "class_page", lambda *args: time.sleep(0.1) or class_page(*args))
    commands = [threading.Thread(target=grading.override, args=(out, id, "1b", 0.5)) for id in ("s1", "s2", "s3")]
    for command in commands:
        command.start()
    for command in commands:
        command.join()
    assert [row[3] for row in rows(out / "gradebook.csv")[1:]] == ["0.5"] * 3
    assert [marks[1] for marks in outcomes(run()).values()] == [("partial", 0.5)] * 3


@pytest.mark.parametrize("name", ["gradebook-canvas.csv", "review.csv", "s4.html"])
def test_a_locked_file_leaves_everything_as_it_was(run, out, queue, monkeypatch, name):
    replace = Path.replace

    def unless_locked(source, target):
        if target.name == name:
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    type_in(out / "review.csv", "s2", {"score": 1})
    before, table = contents(out), CLASS + "s4,,\n"
    with monkeypatch.context() as patched:
        patched.setattr(Path, "replace", unless_locked)
        with pytest.raises(InputError, match=f"{name} cannot be written"):
            run(table)
    assert contents(out) == before
    assert s2(run(table)) == ("correct", 1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
@pytest.mark.parametrize("override_first", [False, True])
def test_a_whole_folder_of_format_1_opens_with_what_was_typed_in_it(tmp_path, encoding, override_first):
    """Version 0.1 wrote it. It took the Total row for a student, kept an id's .0, and could not read 0,5."""
    stored = shutil.copytree(Path(__file__).parent / "format-1", tmp_path / "stored")
    folder = stored / "whole"
    type_in(folder / "review.csv", "s2", {"score": 0.25}, encoding=encoding)
    type_in(folder / "gradebook.csv", "s2", {"1a": 1.5})
    if override_first:
        grading.override(folder, "s1", "1b", 0.5)
    for _ in range(2):
        results = grading.grade(stored / "assignment.toml", stored / "whole.csv", folder)
        assert [(s.id, [q.score for q in s.questions]) for s in results.students] == [
            ("s1", [2, 0.5]),
            ("s2", [1.5, 0.25]),
            ("1234567", [1, 0.75]),
        ]
