import pytest

from verify import InputError, grading
from verify.grading.assignment import load_assignment
from verify.grading.marking import prepare

HEAD = 'title = "T"\ntime_limit = 60\n[[question]]\nid = "1"\n'


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("answer = 'x'\npoint = 2", "Did you mean points"),
        ("points = 2", "answer is missing"),
        ("answer = 'x'\npoints = -1", "points"),
        ('answer = "\\frac{1}{2}"', "single quotes"),
        ('answer = "\\sigma"', "single quotes"),
        ("answer = '(x'", "question 1"),
        ("answer = 'x'\nkind = 'essay'", "The kinds are"),
        ("answer = 'x'\n[[question]]\nid = '1'\nanswer = 'y'", "is taken"),
        ("answer = 'm'\ncarry = { m = '2' }", "an earlier expression"),
        ("answer = 'x'\nforbid = 'frobnicate'", "is no operator"),
        ("answer = 'a x'\nup_to = 'constant'", "List under variables"),
        ("answer = 'x'\nrounding = { digits = 2 }", "no symbols"),
        ("answer = '1'\nrounding = { digits = 2, decimals = 1 }", "give one of"),
        ("kind = 'derivation'\nanswer = 'x <= x + 1 >= x - 1'", "both ways"),
        ("kind = 'object'\ngiven = 'p > 0'\nfind = 'p'\nproperty = 'p < 1'\nanswer = '1/2'", "under property"),
    ],
)
def test_a_faulty_assignment_is_refused_with_its_cause(write, table, cause):
    with pytest.raises(InputError, match=cause):
        prepare(load_assignment(write("assignment.toml", HEAD + table)))


def test_the_key_test_finds_each_kind_of_fault(write):
    text = r"""
        title = "T"
        time_limit = 60
        question = [
          { id = "sound", quantity = '\frac{d}{dx} x^2', answer = '2x' },
          { id = "value", quantity = '\frac{d}{dx} x^2', answer = 'x' },
          { id = "mistake", answer = '2x', mistake = [{ answer = 'x + x' }] },
          { id = "test", answer = '2x', test = [{ answer = 'x', outcome = "correct" }] },
          { id = "bound", kind = "bound", quantity = 'x^2', answer = 'x' },
          { id = "steps", kind = "derivation", answer = '(x+1)^2 = (x+1)(x+1) = x^2 + 1' },
          { id = "claim", kind = "derivation", answer = '(x+1)^2 = x^2 + 1' },
          { id = "object", kind = "object", find = 'p', property = 'p > 1', answer = '1/2' },
        ]
    """
    faults = grading.check_key(write("assignment.toml", text))
    assert [id for id, found in faults.items() if not found] == ["sound"]
