import pytest
from results_folders import CLASS, contents, outcomes, rows, type_in

from verify import InputError, grading

LATE = "student,1a,1b\ns4,,271828 x\n"


def test_a_late_student_is_added_to_the_class(run, out):
    before = outcomes(run())
    grading.override(out, "s3", "1b", 1)
    type_in(out / "review.csv", "s2", {"score": 0.5})
    results = run(LATE)
    assert outcomes(results)["s1"] == before["s1"]
    assert "Added to the class: s4." in results.notices
    assert [(row[0], row[4]) for row in rows(out / "gradebook.csv")[1:]] == [
        ("s1", "2"),
        ("s2", "0.5"),
        ("s3", "1"),
        ("s4", "1"),
    ]
    assert sorted(path.stem for path in (out / "feedback").iterdir()) == ["s1", "s2", "s3", "s4"]
    assert results.questions[0].wrong_groups[0].students == ["s2", "s3"]


@pytest.mark.parametrize("file", ["answers.md", "hw1.md"])
def test_a_late_students_own_folder_gives_the_id(assignment, write, out, file):
    grading.grade(assignment, write("class/s1/hw1.md", "Answer 1b: x").parents[1], out)
    for student in ("j.doe", "s3", "s1"):
        late = write(f"late/{student}/{file}", "Answer 1b: 271828 x")
        results = grading.grade(assignment, late.parent, out)
    assert [(student.id, student.score) for student in results.students] == [("s1", 1), ("j.doe", 1), ("s3", 1)]
    with pytest.raises(InputError, match="does not say whose work it is"):
        grading.grade(assignment, late, out)


def test_a_late_student_may_have_the_id_of_a_question(run):
    run()
    assert run("student,1a,1b\n1b,,271828 x\n").students[-1].id == "1b"


def test_a_canvas_group_that_hands_in_again_through_another_member_has_one_grade(assignment, write, out):
    grading.grade(assignment, write("first/team_1_107_9007_a.md", "Answer 1b: x"), out)
    grading.grade(assignment, write("second/team_1_108_9051_a.md", "Answer 1b: 271828 x"), out)
    assert rows(out / "gradebook-canvas.csv")[2:] == [["team_1", "108", "", "", "", "1"]]


def test_a_resubmission_takes_the_place_of_the_earlier_work(run):
    run()
    results = run("student,1a,1b\nS2,,271828 x\n")
    assert [(student.id, student.score) for student in results.students] == [("s1", 2), ("S2", 1), ("s3", 0)]
    assert "Answers that changed: S2." in results.notices


def test_the_others_are_marked_by_the_new_key_and_points(assignment, run):
    run()
    changed = assignment.read_text().replace("271828 x", "x").replace("points = 2", "points = 5")
    assignment.write_text(changed + '[[question]]\nid = "2"\nanswer = "1"\n')
    assert outcomes(run(LATE))["s1"] == [("correct", 5), ("correct", 1), ("review", 0)]


def test_unread_work_stays_in_review_and_keeps_its_score(assignment, write, run, out):
    grading.grade(assignment, write("class/s1.pdf", "%PDF").parent, out)
    grading.override(out, "s1", "1a", 2)
    assert outcomes(run(LATE))["s1"] == [("correct", 2), ("review", 0)]


def test_replace_drops_the_others_but_not_their_overrides(run, out):
    run()
    grading.override(out, "s3", "1b", 1)
    assert list(outcomes(run(LATE, replace=True))) == ["s4"]
    assert [path.stem for path in (out / "feedback").iterdir()] == ["s4"]
    assert outcomes(run())["s3"][1] == ("correct", 1)


def test_a_mended_duplicate_or_missing_id_leaves_no_ghost_and_keeps_its_scores(run, out):
    run("student,1a,1b\ns1,x,\ns1,(y,\n,(z,\n")
    grading.override(out, "s1 (duplicate 2)", "1a", 1)
    grading.override(out, "row 4", "1a", 2)
    assert len(run(LATE).students) == 4
    results = run("student,1a,1b\ns1,(y,\ns2,(z,\n")
    assert {s.id: (s.score, s.is_final) for s in results.students} == {
        "s1": (1, True),
        "s2": (2, True),
        "s4": (1, True),
    }


def test_the_next_homework_does_not_inherit_the_class(assignment, run, out):
    run()
    grading.override(out, "s3", "1a", 1)
    before = contents(out)
    assignment.write_text(assignment.read_text().replace("Homework 1", "Homework 2"))
    for table in (LATE, CLASS.replace("s3,(mu", "s3,(nu")):
        with pytest.raises(InputError, match="holds the results of 'Homework 1'"):
            run(table)
    assert contents(out) == before
    assert outcomes(run())["s3"][0] == ("partial", 1)
