"""What is uploaded to Moodle and Canvas gives each grade to its owners, and to nobody else."""

import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from results_folders import rows, save, type_in

from verify import InputError, grading
from verify.cli.grade import cli

HEADER = ["Identifier", "Full name", "Group", "Grade", "Maximum Grade", "Last modified (grade)", "Feedback comments"]
ONE_POINT, TWO_POINTS = "Answer 1b: 271828 x", "Answer 1a: 0.5*(mu/sigma)^2"


@pytest.fixture
def upload(assignment, write, tmp_path, out):
    """Grades a Moodle download with a worksheet of (id, name, group, grade, comment), and returns the filled rows."""

    def upload(folders, people=None, without=()):
        shutil.rmtree(tmp_path / "class", ignore_errors=True)
        for prefix, answers in folders.items():
            write(f"class/{prefix}_assignsubmission_file/a.md", answers)
        sheet = tmp_path / "sheet.csv" if people else None
        if people:
            padded = [(*person, "", "")[:5] for person in people]
            table = [
                [f"Participant {id}", name, group, grade, "3.00", "-", note] for id, name, group, grade, note in padded
            ]
            save(
                sheet,
                [[c for c, title in zip(row, HEADER, strict=True) if title not in without] for row in [HEADER, *table]],
            )
        upload.notices = " ".join(grading.grade(assignment, tmp_path / "class", out, worksheet=sheet).notices)
        return rows(out / "gradebook-moodle.csv")[1:]

    return upload


def grades(filled):
    return [row[-4] for row in filled]


def test_a_worksheet_is_filled_in_and_otherwise_kept(upload):
    people = [(7, "Jane Doe", ""), (8, "Al Roe", "", "2.00", "Fine")]
    assert upload({"Jane Doe_7": ONE_POINT}, people, without=["Group"]) == [
        ["Participant 7", "Jane Doe", "1", "3.00", "-", "1a: 0/2; 1b: 1/1"],
        ["Participant 8", "Al Roe", "2.00", "3.00", "-", "Fine"],
    ]


@pytest.mark.parametrize("without", [[], ["Full name"]])
@pytest.mark.parametrize(
    ("folder", "group"),
    [
        ("Team A_7", "Team A"),
        ("Jane Doe_7", "Jane Doe"),
        ("Team 1_7", "Team_1"),
        ("Ramp;D AB_7", "R&D: A/B"),
        ("E\u0301quipe 三_7", "Équipe 三"),
        ("Default group", "Default group"),
    ],
)
def test_every_member_of_a_team_gets_its_grade(upload, folder, group, without):
    people = [(7, "Jane Doe", "Owls"), (8, "Al Roe", group), (9, "Bo Poe", group), (3, "Cy Moe", "Larks")]
    assert grades(upload({folder: ONE_POINT, "Owls_3": TWO_POINTS}, people, without)) == ["2", "1", "1", ""]


@pytest.mark.parametrize(
    ("folders", "groups", "without"),
    [
        (["Team A_7"], ["Team B", "Renamed"], []),
        (["Team A_7"], ["Team B", "Renamed"], ["Full name"]),
        (["Team A_7"], ["Team B", "Team A"], ["Group"]),
        (["Team A_7"], ["Team_A", "Team A"], []),
        (["Team A_7", "Team A_8"], ["Team A", "Team A"], []),
    ],
)
def test_a_team_whose_members_are_in_doubt_gives_nobody_a_grade(upload, folders, groups, without):
    people = [(7, "Jane Doe", groups[0]), (8, "Al Roe", groups[1])]
    assert grades(upload(dict.fromkeys(folders, ONE_POINT), people, without)) == ["", ""]
    assert "7 has no row in the Moodle worksheet" in upload.notices


@pytest.mark.parametrize("folder", ["Participant_7", "jd12 Jane ODoe_7", "Team A-Jane ODoe_7", "ODoe, Jane_7"])
def test_a_student_is_found_under_any_form_of_the_name(upload, folder):
    assert grades(upload({folder: ONE_POINT}, [(7, "Jane O'Doe", "Team A"), (8, "Al Roe", "Team A")])) == ["1", ""]


def test_without_the_worksheet_no_participant_is_named(upload, out):
    assert [row[0][:2] for row in upload({"Red Pandas_7": ONE_POINT})] == ["1.", "2.", "3.", "4."]
    assert "Participant" not in (out / "gradebook-moodle.csv").read_text()
    assert "--worksheet" in upload.notices
    assert rows(out / "gradebook.csv")[1][:5] == ["7", "Red Pandas", "0", "1", "1"]


def test_the_command_ends_with_the_steps_to_get_the_worksheet(assignment, write, out):
    download = write("class/Jane Doe_7_assignsubmission_file/a.md", ONE_POINT).parents[1]
    result = CliRunner().invoke(cli, ["grade", str(assignment), str(download), "-o", str(out)])
    assert result.output.count("--worksheet FILE") == 1
    assert result.output.endswith("choose 'Upload grading worksheet', and give it gradebook-moodle.csv.\n")


def test_a_late_team_joins_the_worksheet_that_was_given(upload):
    upload({"Owls_3": TWO_POINTS}, [(7, "Jane Doe", "Owls"), (8, "Al Roe", "Larks")])
    assert grades(upload({"Larks_7": ONE_POINT})) == ["2", "1"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("1a: 0/2; 1b: 0/1", "1a: 0/2; 1b: 1/1"),
        ("1a: 0/2; 1b: 0/1; 1c: 0.5/1", "1a: 0/2; 1b: 1/1"),
        ("Late. 1a: 0/2; 1b: 0/1. See me.", "Late. 1a: 0/2; 1b: 1/1. See me."),
        ("1a: 1/2 is missing.", "1a: 1/2 is missing."),
    ],
)
def test_a_regrade_renews_our_comment_and_keeps_a_persons(upload, old, new):
    (row,) = upload({"Jane Doe_7": ONE_POINT}, [(7, "Jane Doe", "", "0.00", old)])
    assert (row[3], row[-1]) == ("1", new)
    assert "Participant 7 has 0.00 in Moodle" in upload.notices


def test_a_changed_grade_asks_for_a_worksheet_with_new_dates(upload, out):
    upload({"Jane Doe_7": ONE_POINT}, [(7, "Jane Doe", "")])
    assert "download it again" in grading.override(out, "7", "1a", 2).notices[-1]


def test_a_grade_typed_into_the_filled_worksheet_is_not_written_over(upload, out):
    upload({"Jane Doe_7": ONE_POINT}, [(7, "Jane Doe", ""), (8, "Al Roe", "")])
    type_in(out / "gradebook-moodle.csv", "Participant 8", {"Grade": 3})
    with pytest.raises(InputError, match="row 3, column 4: '3'"):
        upload({"Jane Doe_7": ONE_POINT})


def test_a_canvas_group_is_exported_under_its_members_id(assignment, write, out):
    grading.grade(assignment, write("class/team_1_107_9007_a.md", ONE_POINT).parent, out)
    assert rows(out / "gradebook-canvas.csv")[2:] == [["team_1", "107", "", "", "", "1"]]


@pytest.mark.parametrize(
    ("site", "file", "expected"),
    [("canvas", "team_1_107_9007_a.md", "107"), ("moodle", "Team A_7_assignsubmission_file/a.md", "7")],
)
def test_a_groups_results_of_format_1_are_mended_by_a_regrade(write, tmp_path, site, file, expected):
    """Version 0.1 wrote them, with 0.5 from a person, for Canvas's user 1 and for Moodle's participant 7."""
    stored = shutil.copytree(Path(__file__).parent / "format-1", tmp_path / "stored")
    write(f"class/{file}", "Answer 1a: 0.5*(mu/sigma)^2\nAnswer 1b: (x\n")
    (student,) = grading.grade(stored / "assignment.toml", tmp_path / "class", stored / site).students
    assert (student.id, student.score, student.is_final) == (expected, 2.5, True)
