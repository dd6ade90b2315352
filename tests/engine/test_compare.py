import json
from pathlib import Path

import pytest

import verify

CASES = Path(__file__).parents[1] / "cases"
PAIRS = [
    json.loads(line)
    for name in ("answers", "pitfalls")
    for line in (CASES / f"{name}.jsonl").read_text("utf-8").splitlines()
]
MATRICES = [r"A, B \in \mathbb{R}^{n \times n}", r"X \in \mathbb{R}^{n \times d}"]


def equal(answer, reference, given=()):
    return {"proved": True, "tested": True, "refuted": False}.get(verify.compare(answer, reference, given).status)


@pytest.mark.parametrize("case", PAIRS, ids=lambda case: case["id"])
def test_labelled_pairs(case):
    assert equal(case["answer"], case["reference"], case["given"]) is case["equal"]


@pytest.mark.parametrize(
    ("answer", "reference", "expected"),
    [
        # domains
        (r"2 \log x", r"\log x^2", False),
        (r"\log x^2", r"2 \log x", True),
        ("(x^2 - 1)/(x - 1)", "x + 1", True),
        (r"\sqrt{x}^2", "x", False),
        ("1/0", "1", False),
        # labels
        ("x = 5", "5", True),
        ("5", "x = 5", True),
        ("x + 1 = 5", "5", False),
        ("2 + 3 = 5", "5", True),
        ("y = 4 = 5", "5", False),
        (r"\frac13 \approx 0.3", "1/3", True),
        (r"\boxed{n = 2}", "2", True),
        ("f(x) = x x", "f(x) = x^2", True),
        (r"x = 1 \text{ or } x = 2", "1", False),
        # numbers
        ("0.333", "1/3", True),
        ("0.33", "1/3", False),
        ("0.334", "1/3", False),
        ("1/3", "0.333", False),
        ("1,000", "10^3", True),
        (r"1\frac12", "1.5", True),
        (r"50\%", "1/2", True),
        (r"\sin 30^\circ", "1/2", True),
        ("2^{1000} + 1", "2^{1000}", False),
        ("(x + 1)^{5000}", "(x^2 + 2x + 1)^{2500}", True),
        ("(x + 1)^{5000}", "(x + 1)^{4999}", False),
        (r"\infty", r"+\infty", True),
        (r"-\infty", r"\infty", False),
        # sets, tuples and relations
        ("2, 1", r"\{1, 2\}", True),
        (r"x = \pm 2", r"\{-2, 2\}", True),
        ("x = 2", "x^2 = 4", False),
        (r"x = \pm 2", "x^2 = 4", True),
        ("y = 2x", "y = 3x", False),
        ("x^2 + y^2 = 1", "2x^2 = 2 - 2y^2", True),
        ("x^2 + y^2 = 1", "x^2 + y^2 = 2", False),
        ("(2, 1)", "(1, 2)", False),
        ("x = 1, y = 2", "(1, 2)", True),
        ("(1, 2)", "1 < x < 2", True),
        ("[1, 2)", "(1, 2)", False),
        (r"(-\infty, -1) \cup (1, \infty)", "|x| > 1", True),
        (r"[0, 1] \cup [1, 2]", "[0, 2]", True),
        (r"\log x < 0", "x < 1", False),
        (r"\emptyset", "x^2 < 0", True),
        ("x > 0", "1", False),
    ],
)
def test_conventions(answer, reference, expected):
    assert equal(answer, reference) is expected


def test_missing_only_isolated_points_gets_a_note():
    assert "misses" in verify.compare("x^2 / x", "x").notes[0]


def test_rounding_can_be_switched_off():
    assert verify.compare("0.333", "1/3", rounding=False).status == "refuted"


@pytest.mark.parametrize(
    ("answer", "reference", "given", "kind"),
    [
        ("b - a", "a - b", [], "sign"),
        (r"\mu^2/\sigma^2", r"\frac{\mu^2}{2\sigma^2}", [r"\sigma > 0"], "constant factor"),
        ("x^2 + 1", "x^2 + 2x + 1", [], "missing term"),
        (r"D(Q \| P)", r"D(P \| Q)", ["P, Q: distribution"], "swapped arguments"),
        (r"p \log_2 p", r"p \log p", ["p > 0"], "log base"),
        ("BA", "AB", MATRICES, "order of a product"),
        ("x - y", r"\max(x - y, 0)", [], "one branch"),
        ("X A", "A X", MATRICES, "shape"),
        (r"2 \log x", r"\log x^2", [], "domain"),
    ],
)
def test_diagnoses(answer, reference, given, kind):
    assert verify.compare(answer, reference, given).diagnosis.kind == kind


def test_an_unrelated_answer_gets_no_diagnosis():
    assert verify.compare(r"\sin x", "x^2 + 2").diagnosis is None


@pytest.mark.parametrize(
    ("answer", "reference", "status"),
    [
        ("x (|x| - x) / (|x| - x)", "x", "refuted"),
        (r"x \max(x, 0) / \max(x, 0)", "x", "refuted"),
        ("x y / (|x| |y|)", "sign(x y)", "tested"),
        ("(x - y)^2 / |x - y|", "|x - y|", "tested"),
    ],
)
def test_a_divisor_with_branches_may_vanish_on_a_thin_set_only(answer, reference, status):
    assert verify.compare(answer, reference).status == status


@pytest.mark.parametrize(
    ("answer", "equal"), [(r"\log(4/3)/2 = 0.144", True), (r"\log(4/3)/2 = 0.145", False), ("18/125 = 0.144", False)]
)
def test_a_chain_may_end_in_a_rounded_value(answer, equal):
    assert (verify.compare(answer, r"\log(4/3)/2").status in ("proved", "tested")) is equal


@pytest.mark.parametrize("reference", [r"\{2, 1\}", r"x = 1 \text{ or } x = 2", "x = 2, 1"])
def test_one_label_may_head_a_list_of_solutions(reference):
    assert verify.compare("x = 1, 2", reference).status in ("proved", "tested")
    assert verify.compare("x = 1, 3", reference).status == "refuted"
