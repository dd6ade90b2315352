import pytest

import verify
from verify import part, step, theorem

tangent = theorem(r"\log x \le x - 1", "x > 0", id="tangent")


def test_a_chain_with_an_earlier_theorem_is_proved():
    result = theorem(
        r"\log(ab) \le a + b - 2",
        "a, b > 0",
        steps=[
            (r"\log(ab) = \log a + \log b", "product rule"),
            step(r"\le (a - 1) + (b - 1)", "twice", using=[tangent.at(x="a"), tangent.at(x="b")]),
            "= a + b - 2",
        ],
        false_variants=[r"\log(ab) \le a + b - 3"],
    ).check()
    assert (result.status, result.problems()) == ("proved", [])
    assert "earlier theorem" in str(result.parts[0].steps[1].verdict)


def test_the_first_bad_step_is_named_although_the_statement_is_true():
    result = theorem("(a + b)^2 \\ge 0", steps=["= a^2 + 2ab + b^2", ("= a^2 + b^2", "a slip"), r"\ge 1"]).check()
    assert result.status == "refuted"
    (problem,) = result.problems()
    assert problem.startswith("step 2 (a slip) is refuted")


def test_true_steps_do_not_prove_a_statement_that_they_do_not_reach():
    assert theorem(r"x^2 + 1 \ge 2", steps=[r"\ge 1"]).check().status == "refuted"
    assert theorem("x^2 > 0", steps=[r"\ge 0"]).check().status == "refuted"


def test_a_theorem_states_its_own_conditions():
    result = theorem(r"\log x \le x").check()
    assert result.status == "undecided"
    assert "Add to its givens: x > 0" in result.problems()[0]


def test_a_step_may_not_leave_the_domain():
    result = theorem("x = x", steps=["= x^2 / x", "= x"]).check()
    assert result.parts[0].first_bad_step == 1


def test_a_surviving_or_unreadable_false_variant_fails_the_theorem():
    assert "survives" in theorem(r"x^2 \ge 0", false_variants=[r"x^2 \ge -1"]).check().problems()[0]
    assert "cannot be read" in theorem(r"x^2 \ge 0", false_variants=[r"x^2 \gee 1"]).check().problems()[0]


def test_a_false_variant_may_drop_a_given():
    assert theorem(r"x^3 \ge 0", "x > 0", false_variants=[part(r"x^3 \ge 0", given=[])]).check().problems() == []


def test_what_is_cited_or_rests_on_it_is_never_proved():
    cited = theorem("1 < 2", cited="the literature")
    resting = theorem("1 < 3", using=[cited], require="proved")
    assert cited.check().status == resting.check().status == "tested"
    assert "a proof is required" in resting.check().problems()[0]


def test_what_rests_on_a_false_theorem_is_undecided():
    result = theorem("x = x", using=[theorem("x = 1", id="false")]).check()
    assert (result.status, result.problems()) == ("undecided", ["it rests on false, which is refuted"])


@pytest.mark.parametrize(
    ("outcomes", "status"), [([True], "tested"), ([True, False], "inconsistent"), ([], "undecided")]
)
def test_a_theorem_has_the_status_of_its_weakest_part(outcomes, status):
    assert theorem("1 < 2", also=[verify.computed(lambda rng: outcomes, "By program.")]).check().status == status


def test_a_theorem_need_not_say_that_no_infinity_is_subtracted_from_itself():
    given = ["P, Q: distribution", "K: channel"]
    loss = r"D(P \| Q) - D(K \circ P \| K \circ Q)"
    processing = theorem(rf"{loss} \ge 0", given)
    result = theorem(rf"{loss} > -1", given, steps=[step(r"\ge 0", "Data processing", using=processing)]).check()
    assert result.status == "proved"
    assert result.parts[0].verdict.conditions == ["D(P ‖ Q) - D(K ∘ P ‖ K ∘ Q) is defined"]


def test_a_step_may_name_an_entry_of_the_library():
    given = [r"X: random matrix in \mathbb{R}^{n \times d}", r"X_{ij} \overset{iid}{\sim} \mathcal{N}(0, 1)"]
    values = {"Z": "X", "v": "1", "c": "1", "k": "0", "lam": "1", "q": "n"}
    body = r"\log\det(I_n + X X^\top)"
    entry = verify.from_library("sub_gaussian_ridge", Y=body, **values)
    assert theorem(f"{body}: sub-Gaussian(n)", given, using=entry).check().status == "proved"
    assert "no entry called" in theorem("1 < 2", using=verify.from_library("nothing")).check().problems()[0]
