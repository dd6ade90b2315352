import csv
import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from results_folders import CLASS, contents, outcomes, rows

from verify import InputError, grading
from verify.cli.grade import cli
from verify.grading import marking, pages
from verify.runtime import workers

LOCAL = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}


def test_the_smallest_assignment_on_the_command_line(write, tmp_path):
    smallest = r"""
        title = "Homework 1"

        [[question]]
        id = "1a"
        points = 2
        given = ['\sigma > 0']
        answer = '\frac{\mu^2}{2\sigma^2}'
    """
    files = write("hw.toml", smallest), write("answers.csv", "student,1a\ns001,0.5*(mu/sigma)^2\n")
    result = CliRunner().invoke(cli, ["grade", *map(str, files), "-o", str(tmp_path / "out"), "--json"])
    (student,) = json.loads(result.stdout)["students"]
    (question,) = student["questions"]
    assert (result.exit_code, student["id"], student["score"]) == (0, "s001", 2)
    assert (question["id"], question["outcome"], question["score"]) == ("1a", "correct", 2)


def test_the_imports_leave_out_a_student_in_review(run, tmp_path):
    run()
    assert rows(tmp_path / "out/gradebook.csv") == [
        ["student", "name", "1a", "1b", "score", "pending", "out_of", "late"],
        ["s1", "", "2", "0", "2", "0", "3", ""],
        ["s2", "", "0", "review", "0", "1", "3", ""],
        ["s3", "", "0", "0", "0", "0", "3", ""],
    ]
    assert rows(tmp_path / "out/gradebook-canvas.csv") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Homework 1"],
        ["    Points Possible", "", "", "", "", "3"],
        ["s1", "", "", "s1", "", "2"],
        ["s3", "", "", "s3", "", "0"],
    ]
    assert [row[:2] for row in rows(tmp_path / "out/gradebook-moodle.csv")[1:]] == [
        ["s1", "2"],
        ["s3", "0"],
    ]


def test_equal_wrong_answers_are_grouped(run):
    groups = run(CLASS + "s4,mu/sigma,\n").questions[0].wrong_groups
    assert [group.students for group in groups] == [["s2", "s3"], ["s4"]]


def test_feedback_holds_the_key_only_when_asked(run, tmp_path):
    run()
    assert "271828" not in (tmp_path / "out/feedback/s1.html").read_text("utf-8")
    run(reveal_key=True)
    assert "271828" in (tmp_path / "out/feedback/s1.html").read_text("utf-8")


def test_students_text_stays_text_in_csv_and_in_file_names(run, tmp_path):
    run("student,1a,1b\n=1+1,@x(,\n../../up,x,\n")
    assert rows(tmp_path / "out/gradebook.csv")[1][0] == "'=1+1"
    assert "'@x(" in rows(tmp_path / "out/review.csv")[1]
    assert {path.parent.name for path in tmp_path.rglob("*.html")} == {"out", "feedback"}


def test_a_score_typed_into_the_queue_survives_regrades(run, tmp_path):
    run()
    queue = tmp_path / "out/review.csv"
    header, row = rows(queue)
    row[header.index("score")], row[header.index("comment")] = "0,5", "Nearly."
    with queue.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, delimiter=";").writerows([header, row])
    for _ in range(2):
        question = run().students[1].questions[1]
        assert (question.outcome, question.score, question.message) == ("partial", 0.5, "Nearly.")
        assert rows(queue) == [header]


def test_an_override_lasts_until_it_is_cleared_or_the_answer_changes(run, tmp_path):
    run()
    grading.override(tmp_path / "out", "s1", "1b", 1)
    assert outcomes(run())["s1"][1] == ("correct", 1)
    assert outcomes(run(CLASS.replace(",x\n", ",y\n")))["s1"][1] == ("review", 0)
    assert outcomes(grading.override(tmp_path / "out", "s1", "1b", None))["s1"][1] == ("wrong", 0)
    with pytest.raises(InputError, match="from 0 to 1"):
        grading.override(tmp_path / "out", "s1", "1b", 2)


def test_files_of_format_1_still_open(tmp_path):
    """The fixture was written by version 0.1. Never write it again: add a folder for each new format."""
    folder = shutil.copytree(Path(__file__).parent / "format-1", tmp_path / "stored")
    expected = {"s1": [("correct", 2), ("partial", 0.5)], "s2": [("wrong", 0), ("correct", 1)]}
    assert outcomes(grading.override(folder / "grades", "s2", "1b", 1)) == expected
    assert outcomes(grading.grade(folder / "assignment.toml", folder / "class.csv", folder / "grades")) == expected


@pytest.mark.parametrize("name", ["results.json", "overrides.json"])
def test_a_newer_format_is_refused_and_left_alone(run, write, name):
    stored = write(f"out/{name}", '{"format": 2}')
    with pytest.raises(InputError, match="newer version"):
        run()
    assert stored.read_text() == '{"format": 2}'


def test_results_that_have_lost_a_mark_are_refused(run, out):
    run()
    stored = json.loads((out / "results.json").read_text("utf-8"))
    stored["students"][1]["questions"].pop()
    (out / "results.json").write_text(json.dumps(stored))
    with pytest.raises(InputError, match="s2 does not have one mark for each question"):
        run()


def test_an_interrupted_run_leaves_the_earlier_results(run, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    run()
    before = contents(tmp_path / "out")
    monkeypatch.setattr(pages, "class_page", interrupt)
    with pytest.raises(KeyboardInterrupt):
        run("student,1a,1b\ns1,0,0\n")
    assert contents(tmp_path / "out") == before


def test_an_answer_that_is_stopped_goes_to_review_and_touches_no_other(run, monkeypatch):
    expected, call = outcomes(run()), workers.call

    def stopping(function, *args, seconds):
        if function is marking.mark_answer and args[1] == "endless":
            raise workers.WorkerStopped(None)
        return call(function, *args, seconds=seconds)

    monkeypatch.setattr(workers, "call", stopping)
    assert outcomes(run(CLASS + "s0,endless,271828 x\n")) == expected | {"s0": [("review", 0), ("correct", 1)]}


def test_jobs_and_a_scheduler_change_nothing(run, tmp_path):
    distributed = pytest.importorskip("distributed")
    run()
    alone = contents(tmp_path / "out")
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **LOCAL) as cluster:
        for options in ({"jobs": 2}, {"scheduler": cluster.scheduler_address}):
            marking._KNOWN.clear()
            run(**options)
            assert contents(tmp_path / "out") == alone


def test_error_carried_forward(write, tmp_path):
    text = """
        title = "T"
        time_limit = 60
        question = [
          { id = "a", answer = 'x^2' },
          { id = "b", answer = '2 m', carry = { m = "a" }, carry_credit = 0.5 },
          { id = "c", answer = '1/3' },
          { id = "d", answer = '3000 m', carry = { m = "c" }, carry_credit = 0.5 },
        ]
    """
    table = """\
        student,a,b,c,d
        follows,x^3,2x^3,0.333,999
        recovers,x^3,2x^2,,1000
        errs again,x^3,3x^3,1/3,999
        makes it trivial,0,0,,5
        unreadable,(x,2x^3,,
    """
    found = outcomes(grading.grade(write("a.toml", text), write("class.csv", table), tmp_path / "out"))
    assert {student: (marks[1], marks[3]) for student, marks in found.items()} == {
        "follows": (("partial", 0.5), ("correct", 1)),
        "recovers": (("correct", 1), ("correct", 1)),
        "errs again": (("wrong", 0), ("wrong", 0)),
        "makes it trivial": (("review", 0), ("wrong", 0)),
        "unreadable": (("review", 0), ("missing", 0)),
    }
