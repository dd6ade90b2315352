"""Input that would take a naive evaluator for ever ends with a right verdict, `undecided` or a refusal."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import verify

HUGE = {
    "tower": ("9^{9^{9^{9^9}}}", "9^{9^{9^{9^9}}} + 1", False),
    "factorial": ("(10^8)!", "10^8 (10^8 - 1)!", True),
    "wrong factorial": ("100000000!", "1", False),
    "sum": (r"\sum_{k=1}^{10^{12}} k", "10^{12} (10^{12} + 1)/2", True),
    "power": ("(a + b + c + d)^{5000}", "(d + c + b + a)^{5000}", True),
    "wrong power": ("(a + b + c + d)^{5000}", "(a + b + c + d)^{5000} + 1", False),
}


@pytest.mark.parametrize(("left", "right", "equal"), HUGE.values(), ids=HUGE)
def test_huge_values_get_no_wrong_verdict(left, right, equal):
    with ThreadPoolExecutor(1) as thread:
        checked = thread.submit(verify.check, f"{left} = {right}", timeout=1).result()
        compared = thread.submit(verify.compare, left, right, timeout=1).result()
    for verdict in (checked, compared):
        assert verdict.status not in (("refuted",) if equal else ("proved", "tested"))
    assert compared.status in str(compared)


@pytest.mark.parametrize("text", ["(" * 2000 + "x" + ")" * 2000, "x + " * 250_000 + "x"], ids=["brackets", "megabyte"])
def test_input_past_the_limits_is_refused(text):
    with pytest.raises(verify.InputError, match=r"nested|limit"):
        verify.check(f"{text} = x")
    with pytest.raises(verify.InputError, match=r"nested|limit"):
        verify.compare(text, "x")


def test_many_variables():
    assert verify.check(" + ".join(f"x_{{{i}}}^2" for i in range(40)) + " > 0").status == "refuted"
