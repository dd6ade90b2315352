import json
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner
from proving import proof_of

import verify
from verify.cli.derive import derive as command
from verify.engine.derive import finding, working
from verify.engine.derive.questions import expression
from verify.engine.derive.tidying import Tidier
from verify.engine.derive.writing import Writer, cost
from verify.language.terms import Number
from verify.notation import read_expression, to_text
from verify.operators import conditions
from verify.operators.logic import conjuncts

EXERCISES = tomllib.loads(Path(__file__).with_name("exercises.toml").read_text("utf-8"))["exercise"]
PATIENCE = 120  # seconds, for a loaded machine


def derive(*args, **options):
    return verify.derive(*args, timeout=PATIENCE, **options)


def is_equal(result, answer, given=()):
    return result == answer or verify.compare(result, answer, given, timeout=PATIENCE).status in ("proved", "tested")


def equations(derived):
    """Each equation that a step states, as a claim under the givens, its case and what its own sentence adds."""
    case = ()
    for step in derived.working:
        terms = list(step.terms)
        if step.template.startswith("Suppose"):
            case = (terms.pop(),)
        where = terms.pop().args if step.template.endswith(f", for {{{len(terms) - 1}}}.") else ()
        stated = (part for term in terms for part in conjuncts(term) if part.op == "eq")
        # One with a letter on its left names a point, a case or the result.
        yield from (derived.claim.assuming(*case, *where).showing(eq) for eq in stated if eq.args[0].args)


def unproved_equations(derived):
    claims = [claim for claim in equations(derived) if claim.statement.args[1].op != "cases"]
    assert claims
    needs = (claim.showing(part) for claim in claims for part in (*conditions(claim.statement), claim.statement))
    return [to_text(need.statement) for need in needs if not proof_of(need, 5000)]


@pytest.mark.parametrize("exercise", EXERCISES, ids=lambda exercise: exercise["ask"])
def test_an_exercise_gets_the_textbooks_answer_in_a_tidy_form(exercise):
    given, answer = exercise.get("given", []), exercise["answer"]
    derived = derive(exercise["ask"], given, fisher=exercise.get("fisher"))
    assert (derived.status, derived.conditions) == ("proved", [])
    assert is_equal(derived.result, answer, given)
    assert cost(derived.value) <= 1.5 * cost(read_expression(answer, given).statement)
    assert len(derived.steps) >= 2
    assert unproved_equations(derived) == []
    if "optimiser" in exercise:
        assert is_equal(*derived.optimiser.values(), exercise["optimiser"], given)


@pytest.mark.parametrize(
    ("text", "given"),
    [
        (r"\int_{-\infty}^\infty e^{a x^2 + b x} dx", ["a, b < 0"]),
        (r"\int_0^\infty \frac{dx}{x^2 - a}", ["a < 0"]),
        (r"\int_1^\infty x^a dx", []),
        (r"\int_0^1 \int_0^y |x - y| dx dy", []),
        (r"\sum_{k=1}^\infty a^k / k", ["-1 < a < 0"]),
        (r"\frac{d}{dx} \sqrt{a x}", ["a, x < 0"]),
        (r"\frac{d}{dx} x |x|", [r"x \ge 0"]),
        (r"\lim_{x \to 0} \frac{\sqrt{a^2 + x} + a}{x}", ["a < 0"]),
        (r"\sup_{x > 0} (a x + b/x)", ["a, b < 0"]),
        (r"E[e^{t X}]", ["a < 0", r"X \sim \mathrm{Exp}(-a)"]),
        (r"P(X < Y)", [r"X \sim \mathrm{Exp}(1)", r"Y \sim \mathrm{Exp}(2)"]),
    ],
)
def test_every_printed_equation_is_true_with_negative_parameters_cases_and_inner_integrals(text, given):
    assert unproved_equations(derive(text, given)) == []


def test_the_root_of_a_negated_parameter_keeps_its_sign():
    derived = derive(r"\int_{-\infty}^\infty e^{a x^2} dx", "a < 0")
    assert derived.steps[0].endswith(r"= \sqrt{-\frac{\pi}{a}}$.")


def test_a_formula_that_is_wrongly_tidied_is_not_shown_in_a_step(monkeypatch):
    monkeypatch.setattr(Writer, "_written", lambda _, expr: Number(7))
    derived = working.answer(expression(r"\int_0^1 x e^x dx", (), None), PATIENCE, 0)
    assert len(derived.steps) >= 2 and unproved_equations(derived) == []


def test_a_derivative_is_explained_rule_by_rule():
    steps = derive(r"\frac{d}{dx} x^2 e^{3x}").steps
    assert [step.split(",")[0] for step in steps[:-1]] == ["By the chain rule", "By the product rule"]


def test_a_limit_is_explained_by_lhopitals_rule():
    steps = derive(r"\lim_{x \to 0} \frac{1 - \cos x}{x^2}").steps
    assert sum("l'Hôpital" in step for step in steps) == 2


def test_a_result_by_cases_reads_back():
    given = ["a > 0", r"X \sim \mathrm{Exp}(a)"]
    derived = derive("E[e^{tX}]", given)
    value = read_expression(derived.result, given).statement
    assert value.args[::2] == tuple(read_expression(text).statement for text in (r"\frac{a}{a - t}", r"\infty"))
    assert derived.steps[0] == "Suppose first that $t < a$."


@pytest.mark.parametrize(
    ("text", "answer", "conditions"),
    [
        (r"\frac{d}{dx} \sqrt{x}", r"\frac{1}{2 \sqrt{x}}", ["x > 0"]),
        (r"\frac{d}{dx} |x|", r"\mathrm{sign}(x)", ["x ≠ 0"]),
        (r"\int \log x \, dx", r"x \log x - x", ["x > 0"]),
    ],
)
def test_what_the_result_needs_is_reported(text, answer, conditions):
    derived = derive(text)
    assert (derived.status, derived.conditions) == ("proved", conditions)
    assert is_equal(derived.result, answer, conditions)


def test_a_supremum_that_is_not_attained_has_no_optimiser():
    derived = derive(r"\sup_{x > 0} \frac{x}{1 + x}")
    assert (derived.result, derived.optimiser) == ("1", {})


def test_an_exponential_family():
    family = verify.derive_family(r"\int_0^\infty e^{t x} dx", "t", timeout=PATIENCE)
    assert family.status == "proved"
    assert is_equal(family.mean.result, "-1/t", ["t < 0"])
    assert is_equal(family.fisher.result, "1/t^2", ["t < 0"])
    assert is_equal(family.conjugate.result, r"-1 - \log \mu", [r"\mu > 0"])
    assert is_equal(family.kl.result, r"\log(t/\eta) + \eta/t - 1", [r"t, \eta < 0"])
    assert set(family.to_json()) == {"status", "log_partition", "mean", "fisher", "conjugate", "kl"}


def test_a_wrong_candidate_is_never_shown(monkeypatch):
    wrong = read_expression("1/3").statement
    monkeypatch.setattr(finding, "find", lambda *_: finding.Finding(wrong))
    derived = working.answer(expression(r"\int_0^1 x dx", (), None), PATIENCE, 0)
    assert (derived.status, derived.result, derived.steps) == ("undecided", None, [])


def test_a_wrong_tidying_gives_way_to_the_form_that_was_found(monkeypatch):
    monkeypatch.setattr(Tidier, "_tidy", lambda _, term: term + 1)
    assert working.answer(expression(r"\int_0^1 x dx", (), None), PATIENCE, 0).result == r"\frac{1}{2}"


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: derive("x = 1"), "use check"),
        (lambda: derive("N(0, 1)"), "Ask for its mean"),
        (lambda: derive("x^2", ["x > 1", "x < 0"]), "contradict"),
        (lambda: derive(r"\int x dx + 1"), "whole expression"),
        (lambda: derive("x^2", fisher="x"), "named law"),
        (lambda: derive("N(m, 1)", fisher="s"), "Choose from: m"),
        (lambda: derive(r"\mathrm{Unif}(0, b)", fisher="b"), "support"),
        (lambda: verify.derive_family(r"\int_0^1 e^{t^2 x} dx", "t"), "natural parameters"),
        (lambda: verify.derive_family(r"\int_0^t e^{t x} dx", "t"), "natural parameters"),
        (lambda: verify.derive("x", timeout=0), "timeout"),
    ],
)
def test_bad_input_is_refused_with_its_cause(ask, message):
    with pytest.raises(verify.InputError, match=message):
        ask()


def run(*arguments):
    return CliRunner().invoke(command, [*arguments, "--timeout", str(PATIENCE)])


def test_the_command_prints_text_latex_and_json():
    arguments = (r"-\int_0^a x dx", "-g", "a > 0")
    assert "result   -a²/2\nproved" in run(*arguments).output
    assert run(*arguments, "--latex").output.startswith(r"\[ -\int_{0}^{a} x \, dx = -\frac{a^{2}}{2} \]")
    shown = run(*arguments, "--json")
    assert (shown.exit_code, json.loads(shown.output)["result"]) == (0, r"-\frac{a^{2}}{2}")
    assert derive(arguments[0], "a > 0")._repr_markdown_().endswith("Proved.")


def test_the_command_says_when_there_is_no_closed_form():
    shown = run(r"1 + \sum_{k=1}^n \frac{1}{\log(k + 1)}")
    assert shown.exit_code == 3
    assert "undecided: no closed form was found for ∑" in shown.output


def test_fisher_information_in_the_variance():
    derived = derive("N(mu, sigma^2)", fisher="mu, sigma^2")
    assert is_equal(derived.result, "[[1/v, 0], [0, 1/(2 v^2)]]", ["v > 0"])
    assert derived.latex().startswith(r"\[ \mathcal{I} = ")
