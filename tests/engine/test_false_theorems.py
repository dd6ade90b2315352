"""Steps and lemmas that are true, offered for statements that are not. Each has a near twin that must be proved.

A statement that starts with `H(P) > 10` is false only on alphabets that the search does not reach.
"""

import pytest

import verify

LAWS = "P, Q: distribution"
KL = r"D(P \| Q)"
FINITE = rf"H(P) > 10 \implies {KL} < \infty"
MEASURE = [r"\nu: measure", "f: function", "f > 0"]
JOINT = r"f: function on \mathcal{X} \times \mathcal{Y}"


def theorem(*arguments, **options):
    return verify.theorem(*arguments, timeout=2, **options)


def is_proved(statement, given=(), **options):
    result = theorem(statement, given, **options).check()
    assert not result.parts[0].unread
    assert all(lemma.check().status == "proved" for lemma in result.theorem.depends_on)
    return result.status == "proved"


def test_a_mean_does_not_capture_a_random_value():
    normals = [r"X \sim \mathcal{N}(0,1)", r"Y \sim \mathcal{N}(0,1)", r"X \perp Y"]
    shift = theorem(r"\mathrm{Var}(X + a) = \mathrm{Var}(X)", normals[0])
    assert theorem(r"\mathrm{Var}(X + Y) = \mathrm{Var}(X)", normals, using=shift).check().status == "refuted"
    assert is_proved(r"\mathrm{Var}(X + b^2) = \mathrm{Var}(X)", normals, using=shift)


def test_a_step_does_not_make_a_divergence_finite():
    cancelling = rf"e^{{{KL}}} - e^{{{KL}}} \le 0"
    assert not is_proved(FINITE, LAWS, steps=[cancelling])
    assert not is_proved(FINITE, LAWS, using=theorem(cancelling, LAWS))
    assert is_proved(FINITE, [LAWS, r"P \ll Q"], steps=[cancelling])


def test_a_step_does_not_make_a_size_positive():
    steps = [r"\mathrm{Tr}(I_n) \ge 1", r"\mathrm{Tr}(I_n) = n"]
    assert not is_proved(r"H(P) > 10 \implies n \ge 1", [r"n \in \mathbb{Z}", LAWS], steps=steps)
    assert is_proved(r"n \ge 1", [r"n \in \mathbb{Z}", "n > 0"], steps=steps)


def test_a_channel_does_not_stand_for_a_function_in_a_product():
    product = theorem(r"\|P \otimes f\|_1 = \|f\|_1", [LAWS, JOINT])
    assert not is_proved(r"\|K\|_1 \le 1000 \|P \otimes K\|_1", [LAWS, "K: channel"], using=product.at(f="K"))
    assert is_proved(r"\|f\|_1 \le 1000 \|Q \otimes f\|_1", [LAWS, JOINT], using=product.at(P="Q"))


def test_a_law_is_not_replaced_without_its_variable():
    given = ["X: random variable", "P_X, Q: distribution"]
    entropy = theorem("H(X) = H(P_X)", given)
    assert not is_proved(r"H(X) \le H(Q) + 10", given, using=entropy.at({"P_X": "Q"}))
    assert is_proved(r"H(X) \le H(P_X) + 10", given, using=entropy)


def test_what_needs_a_finite_alphabet_is_not_used_on_a_measure():
    steps = [r"\inf_x f(x) > 0", r"\int 1 d\nu > 0"]
    assert not is_proved(r"(\inf_x f(x)) \int 1 d\nu > 0", MEASURE, steps=steps)
    assert not is_proved(r"\inf_x f(x) > 0 \land \int 1 d\nu > 0", MEASURE)
    assert not is_proved(r"\inf_x f(x) > 0", MEASURE, steps=steps[1:])
    assert is_proved(r"\inf_x f(x) > 0", MEASURE[1:])
    assert is_proved(r"c \int 1 d\nu > 0", [*MEASURE, "c > 0"], steps=steps[1:])


@pytest.mark.parametrize(
    ("statement", "given", "options"),
    [
        (r"n^2 \ge n", [], {"steps": [r"\mathrm{Tr}(I_n) = n"]}),
        (r"n^2 \ge n", [], {"steps": [r"\sum_{k=1}^n 1 = n"]}),
        (r"m^2 \ge m", ["m = n"], {"using": theorem("x = x").at(x=r"\mathrm{Tr}(I_n)")}),
    ],
)
def test_a_step_that_would_change_a_sort_is_refused(statement, given, options):
    result = theorem(statement, given, **options).check()
    assert result.status == "undecided"
    assert "n is a real number in the theorem, but a step makes it an integer" in result.problems()[0]


def test_a_step_may_bring_in_a_random_variable():
    assert is_proved(r"H(X) \ge 0", steps=[r"\ge H(X \mid Y)", r"\ge 0"])


def test_a_step_does_not_narrow_a_given_to_its_own_letter():
    assert is_proved(r"\sum_y f(y) \ge 0", [r"f: function", r"f(x) \ge 0"], steps=[r"f(x) + 1 > 0"])
