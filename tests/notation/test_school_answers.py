"""Answers as pupils and other graders write them are read rightly or refused, and never misread."""

import pytest

import verify

EQUAL = [
    (r"\dfrac{1}{2}", r"\frac12"),
    ("sqrt(2)/2", r"\frac{1}{\sqrt2}"),
    ("2**x", r"e^{x \ln 2}"),
    (r"12.5\%", "1/8"),
    (r"\sin 30^\circ", "1/2"),
    ("30°", r"\pi/6"),
    (r"30^\circ", "30"),
    (r"x = 45^{\circ}", "45"),
    (r"30 \text{ degrees}", r"\frac{\pi}{6}"),
    (r"90\degree", r"\frac{\pi}{2} \text{ rad}"),
    (r"1 \pm \sqrt{2}", r"\{1 - \sqrt2, 1 + \sqrt2\}"),
    ("1,000", "10^3"),
    (r"\boxed{12,345}", "12345"),
    (r"\$1,250.50", "1250.5"),
    (r"\frac{1}{1,000}", "1e-3"),
    ("(1,500)", "(1, 500)"),
    ("1e3x", "1000 x"),
    ("3 x 10^5", "300000"),
    (r"0.1\overline{6}", "1/6"),
    (r"2.\overline{45}", "27/11"),
    (r"-2\frac12", "-5/2"),
    (r"$\boxed{\frac{3}{4}}$", ".75"),
    (r"5\text{ cm}", "5"),
    ("5", r"5\,\mathrm{m}"),
    (r"\boxed{12 \text{ square feet}}", r"12\text{ ft}^2"),
    (r"\frac{7}{2} \text{ m/s}", "3.5"),
    ("18 dollars", "18"),
    (r"3 \text{ bits}", "3"),
    ("1.5bits", r"\frac32 \,\mathrm{bits}"),
    ("log(2) nats", r"\ln 2"),
    (r"H_b(1/2)_{\mathrm{bits}}", "1 bit"),
    (r"(-\infty, 2) \cup (2, \infty)", r"\mathbb{R} \setminus \{2\}"),
    ("(-oo, 2] U [3, oo)", r"x \le 2 \text{ or } x \ge 3"),
    (r"\langle 1, 2, 3 \rangle", "(1, 2, 3)"),
    ("y = 2x + 1", "2x - y = -1"),
    (r"{5 \choose 2}", "C(5,2)"),
    (r"\tan^{-1} 1", r"\pi/4"),
    (r"\gcd(12, 18) + \mathrm{lcm}(4, 6)", "18"),
    (r"17 \bmod 5", "2"),
    ("2pir", r"2 \pi r"),
    ("3 + 4i", r"4\mathrm{i} + 3"),
    ("(1 + i)^2", "2i"),
    (r"\frac{1}{2 - i}", r"\frac25 + \frac{i}{5}"),
    (r"e^{i\pi}", "-1"),
    ("i^{2023}", "-i"),
    ("|3 + 4i|", "5"),
    (r"\pm\sqrt{-4}", "2i, -2i"),
    ("(x + i)(x - i)", "x^2 + 1"),
    ("P (1 + i)^2", "P + 2 P i + P i^2"),
]
DIFFERENT = [
    (r"30^\circ", "60"),
    (r"30^\circ", r"\pi/3"),
    (r"\sin 30^\circ", r"\sin 30"),
    (r"5\text{ cm}", "6"),
    (r"50\%", "5"),
    ("1 bit", r"\ln 2"),
    ("(1, 2)", "(2, 1)"),
    ("[0, 1)", "[0, 1]"),
    ("1, 500", "1500"),
    ("(1 + i)^2", "-2i"),
    ("3 + 4i", "3 - 4i"),
    ("2e - 1", "0.2"),
]
REFUSED = [
    (r"5\text{ cm}", r"5\text{ m}"),
    (r"5\text{ m} + 2", "7"),
    (r"3 \text{ bits}", "3 nats"),
    (r"\ln 2 nats", "1 bit"),
    ("1 bit + 2", "3"),
    ("2e+1", "20"),
    ("1/2x", "x/2"),
    ("2 1/2", "2.5"),
    ("5 % 3", "2"),
    (r"\lg 100", "2"),
    (r"\coth^{-1} 2", "1"),
    ("0.333...", "1/3"),
    ("101_2", "5"),
    ("12:30", "0.4"),
    ("yes", "Yes"),
]


@pytest.mark.parametrize(("answer", "reference"), EQUAL)
def test_equal(answer, reference):
    assert verify.compare(answer, reference).status in ("proved", "tested")


@pytest.mark.parametrize(("answer", "reference"), DIFFERENT)
def test_different(answer, reference):
    assert verify.compare(answer, reference).status == "refuted"


@pytest.mark.parametrize(("answer", "reference"), REFUSED)
def test_refused(answer, reference):
    with pytest.raises(verify.InputError):
        verify.compare(answer, reference)


@pytest.mark.parametrize("given", ["i > 0", r"i \in \mathbb{Z}"])
def test_an_i_that_the_givens_mention_is_real(given):
    assert verify.compare("i^2", "-1", given=[given]).status == "refuted"
