"""The assignments in docs/examples. Each letter is an outcome: correct, partial, wrong, missing or review."""

import pytest

from verify import grading

EXPECTED = {
    "kl/submissions": {"s001": "ccccccccc", "s002": "pcpwpwpww", "s003": "wcccwrwcm"},
    "kl/submissions.csv": {"s004": "ccccmcccc", "s005": "wcwwmwpwc", "s006": "wwwcmmccw"},
    "concentration/submissions": {"s101": "c" * 19, "s102": "pwwpwmwmmwpwpwwwcpw", "s103": "crcmccmc" + "m" * 11},
}


@pytest.mark.parametrize("name", EXPECTED)
def test_the_sample_submissions_get_their_marks(examples, tmp_path, name):
    results = grading.grade((examples / name).with_name("assignment.toml"), examples / name, tmp_path)
    assert {s.id: "".join(q.outcome[0] for q in s.questions) for s in results.students} == EXPECTED[name]
    assert results.notices == []


@pytest.mark.parametrize("name", ["kl", "concentration"])
def test_the_keys_pass_their_test(examples, name):
    assert not any(grading.check_key(examples / name / "assignment.toml").values())
