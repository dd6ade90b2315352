"""An answer that is right only by a convention is equal or undecided; its wrong neighbours stay different."""

import pytest

import verify

EQUAL, DIFFERENT, UNSURE = "equal", "refuted", "undecided"

CONSTANTS = [
    (r"\ln|3x| + C", r"\ln|x| + C", EQUAL),
    ("x^3/3 + K", "x^3/3 + C", EQUAL),
    (r"c - \arccos x", r"\arcsin x + C", EQUAL),
    ("y = (x + 1)^2 + C", "y = x^2 + 2x + C", EQUAL),
    (r"-\arctan(1/x) + C", r"\arctan x + C", UNSURE),
    (r"\ln(Cx)", r"\ln x + C", UNSURE),
    ("m x + c + 1", "m x + c", UNSURE),
    ("x^3/3", "x^3/3 + C", UNSURE),
    ("K e^x", "C e^x", UNSURE),
    (r"\sin x + C", r"\cos x + C", DIFFERENT),
    (r"\ln x + C", r"\ln|x| + C", DIFFERENT),
    ("x^2 + C x", "x^2 + C", DIFFERENT),
    ("2 C x", "C x", DIFFERENT),
    ("a x^2 + b x - c", "a x^2 + b x + c", DIFFERENT),
]
ROOTS = [
    ("t^{1/5}", r"\sqrt[5]{t}", EQUAL),
    ("(-27)^(1/3)", "-3", EQUAL),
    ("4", "(-8)^{2/3}", EQUAL),
    (r"x^{-2/3}", r"1/\sqrt[3]{x^2}", EQUAL),
    ("(-8)^{1/3}", "2", DIFFERENT),
    ("(x^2)^{1/2}", "x", DIFFERENT),
    ("(-16)^{1/4}", "-2", DIFFERENT),
]
RELATIONS = [
    (r"\{t < 2, 5\}", r"\{5, 2 > t\}", EQUAL),
    (r"\{x + y = 1, x - y = 2\}", r"\{x - y = 2, 2x + 2y = 2\}", EQUAL),
    (r"\{[0, 1] \cup [1, 2], 3\}", r"\{3, [0, 2]\}", EQUAL),
    (r"\{t > 0, t < 3\}", "0 < t < 3", UNSURE),
    (r"\{t > 0, t < 3\}", r"\{t > 1, t < 3\}", DIFFERENT),
    (r"\{x = 1, y = 2\}", r"\{x = 2, y = 1\}", DIFFERENT),
]
COUNTS = [
    ("m (m - 1)!", "m!", EQUAL),
    (r"\frac{m!}{2 (m - 2)!}", "m (m - 1)/2", EQUAL),
    (r"\frac{n!}{k! (n - k)!}", r"\binom{n}{k}", EQUAL),
    (r"m \cdot m!", "(m + 1)!", DIFFERENT),
    (r"\sqrt{(m - 50)!}^2 / (m - 50)!", "m!/m!", DIFFERENT),
]


@pytest.mark.parametrize(("answer", "reference", "expected"), CONSTANTS + ROOTS + RELATIONS + COUNTS)
def test_conventions(answer, reference, expected):
    verdict = verify.compare(answer, reference)
    assert (EQUAL if verdict.status in ("proved", "tested") else verdict.status) == expected
    assert not verdict.interrupted


def test_one_need_of_an_answer_does_not_hide_another():
    assert verify.compare(r"\sqrt{\sqrt{x}^4}", "|x|").diagnosis.kind == "domain"


def test_a_letter_that_a_given_speaks_of_is_not_arbitrary():
    assert verify.compare("x + C + 1", "x + C", ["C > 0"]).status == "refuted"


def test_a_convention_is_named_in_a_note():
    assert "constant of integration" in verify.compare("x + C + 1", "x + C").notes[0]
    assert "odd root" in verify.compare("(-8)^{1/3}", "-2").notes[0]
