"""Statuses: what is flagged, and above all what is not."""

import re
import shutil
import tomllib
from pathlib import Path

import pytest

from verify.documents.linting import lint

CASES = Path(__file__).parents[1] / "cases" / "documents"
PLANTED = tomllib.loads((CASES / "planted.toml").read_text("utf-8"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\[ 2 + 2 = 5 \]", "refuted"),
        (r"For all real $x$, \[ (x + 1)^2 = x^2 + 1 \]", "refuted"),
        (r"\[ (x + 1)^2 = x^2 + 1 \]", "suspect"),
        (r"Let $X$ and $Y$ be random variables. \[ H(X, Y) = H(X) + H(Y) \]", "refuted"),
        (r"\[ \frac13 = 0.33, \quad \frac23 \approx 66.7\%, \quad \frac13 = 0.43 \]", "holds holds refuted"),
        (r"\[ \log 8 = 3 \]", "holds"),
        (r"All logarithms are natural. \[ \log 8 = 3 \]", "suspect"),
        ("% verify: log_base e\n" r"\[ \log 8 = 3 \]", "refuted"),
        ("% verify: given x > 1\n" r"\[ x^2 > x > 2 \]", "holds refuted"),
        ("% verify: given P, Q: distribution\n" r"\[ \sum_x P(x) Q(x) \le 1 \]", "holds"),
        (
            "% verify: given x > 1\n" r"\section{A} \[ x > 1 \]" "\n% verify: given x < 0\n" r"\[ x < 1 \]",
            "holds holds",
        ),
        ("% verify: skip\n" r"\[ 1 = 2 \] \[ 1 = 3 \]", "skipped refuted"),
        ("\\begin{align} 1 &= 2 \\\\ % verify: skip\n &= 3 \\end{align}", "skipped refuted"),
        (r"\[ x \frobnicate y = 1 \] \[ 1 < 2 \]", "unread holds"),
        (r"Define \[ g(x) = x^2. \] Then \[ g'(x) = 2x \]", "definition holds"),
        (r"Let $X \sim \mathrm{Exp}(\lambda)$. \[ E[X] = \int_0^\infty x f(x) dx = 2/\lambda \]", "holds suspect"),
    ],
)
def test_statuses(statuses, text, expected):
    assert statuses(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        r"\[ a + b = 1 \]",
        r"\[ E[X] = \frac12 \]",
        r"We solve \[ x^2 + 1 = 3x - 1 \]",
        r"\begin{align} 2x + 1 &= 3x - 2 \\ x &= 3 \end{align}",
        r"Since $f$ is convex, \[ f(E[X]) \le E[f(X)] \]",
        r"By independence, \[ E[XY] = E[X] E[Y] \]",
        r"Let $X$ be sub-Gaussian. \[ P(X > t) \le e^{-t^2/2} \]",
        r"\section{Problem 2} \[ \mathrm{Var}(X + Y) = \mathrm{Var}(X) + \mathrm{Var}(Y) \]",
        r"This gives \[ 1 < 0, \] a contradiction.",
        r"Modulo two, \[ 1 + 1 = 0 \]",
        r"\[ \frac12 + \frac14 + \frac18 + \cdots = 1 \]",
        r"\[ n^2 \le 2^n \]",
        r"For diagonal matrices, \[ AB = BA \]",
        r"\[ \int_A f(x) dx = \int_B f(x) dx \]",
        r"\[ \frac{d}{ds} \log \frac{1}{s} e^{-x^2/(2 s^2)} = -\frac{1}{s} + \frac{x^2}{s^3} \]",
        r"\[ D_{KL}(f \| g) = \int f(x) \log \frac{f(x)}{g(x)} dx \ge 0 \]",
        r"\[ H^2(\mu, \nu) \le 2 \operatorname{TV}(\mu, \nu) \] \[ D_{KL}(f \| g) \ge 0 \]",
        r"No arrival is the event $N_t = 0$. Let $N_t = 0$ say so. \[ P(N_t = 0) = e^{-\lambda t} \]",
        r"Let $I_j = 1$ if card $j$ is first. Then \[ E(I_1) + E(I_2) = 2/5 \]",
        r"Let $z \sim N(\mu, 1)$. \[ E_{\mu_0}[(z - \mu_0)^2] + (\mu - \mu_0)^2 = 1 + (\mu - \mu_0)^2 \]",
        r"\[ \sum_x U(x) \log \frac{U(x)}{V(x)} + c \ge c \]",
        r"Let $e$ be the error. Then \[ e^2 \le e \]",
        r"\[ \log n! = n \log n + O(n) \]",
        r"In general \[ D(P \| Q) \ne D(Q \| P) \]",
        r"If $A$ and $B$ commute, \[ (AB)^T = A^T B^T \]",
        r"Hence \[ E[N] = 1 + \frac12 E[N] \]",
        r"\[ 1\frac12 = 1.5 \] \[ \frac{d}{dx} 1/x = -1/x^2 \]",
        r"Let $\pi$ be the prior weight. Then \[ \pi^2 \le \pi \]",
        r"The median has $F(x) = 0.5$. Also \[ 1 - F(2) \approx 0.02 \]",
        r"\[ P(a \le X \le b) = P(X \le b) - P(X \le a) \] \[ P(A \mid B) > P(A \mid B^c) \]",
        r"Let $a, b > 0$. If $a/b > 1 \rightarrow a > b$, then \[ \frac{a - b}{a + b} > 0 \]",
        r"\[ 1/2x = \frac{x}{2} \]",
        r"Let $X \sim \mathrm{Exp}(\beta)$. \[ E[X] = \beta \]",
    ],
)
def test_a_step_that_may_be_true_is_not_flagged(statuses, text):
    assert not {"refuted", "suspect", "unread"} & set(statuses(text).split())


def test_matrices_that_the_prose_does_not_name_are_no_numbers(statuses):
    assert statuses(r"For square matrices, \[ (A + B)^2 = A^2 + 2AB + B^2 \]") == "refuted"


def test_a_step_says_what_was_guessed_to_make_it_hold(write):
    reach = r"\[ \sum_{i=1}^n (x_i - \bar{x})^2 = \sum_{i=1}^n x_i^2 - \bar{x}^2 \]"
    spaces = r"\[ \int_\Omega f(x) dx = \int_\Theta f(x) dx \]"
    first, second = (result.outcome for result in lint(write(f"{reach} {spaces}")).results)
    assert "second guess at how far a sum" in first.reason
    assert {"Ω is the whole space", "Θ is the whole space"} <= set(second.conditions)


def test_a_family_and_an_unknown_function_are_proved_for_all(write):
    text = r"\[ E[\sum_{i=1}^n X_i] = \sum_{i=1}^n E[X_i] \] \[ f(x) + f(x) = 2 f(x) \]"
    assert [result.outcome.status for result in lint(write(text), jobs=1, timeout=10).results] == ["proved", "proved"]


@pytest.mark.parametrize(
    ("text", "edit", "correction"),
    [
        (r"\[ f(x) - (g(x) - 1) = f(x) - g(x) - 1 \]", "with + in place of − before 1", "f(x) - g(x) + 1"),
        (r"\[ \log \prod_i p_i^{n_i} = \sum_i n_i p_i \]", "with log(p_i) in place of p_i", r"\log"),
        (r"\[ \sum_{i=1}^n (a x_i)^2 = a \sum_{i=1}^n x_i^2 \]", "a² ∑", "a^{2}"),
        (r"\[ y = \frac{1}{1 + t} \] Solving for $t$, \[ t = \frac{y}{1 - y} \]", "(1 - y)/y", r"\frac{1 - y}{y}"),
    ],
)
def test_a_slip_is_flagged_with_its_edit(write, text, edit, correction):
    (flagged,) = lint(write(text), jobs=1).flagged
    assert edit in flagged.outcome.reason
    assert correction in flagged.outcome.correction


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"Let $y > 0$ be small. \[ (x + 1)^2 = x^2 + 2x - 1 \]", "suspect"),
        (r"Let $X$ be a random variable. By independence, \[ E[2X - 1] = 2 E[X] + 1 \]", "suspect"),
        (r"By independence, \[ E[XY] = E[X] E[Y] \]", "holds"),
        (r"Let $g$ be any function. \[ g(x)^2 + 1 < g(x) \]", "suspect"),
        (r"\[ \frac{N_1}{N} - \frac{N_1^2}{N^2} = \frac{N_1 N_0}{N^2} \]", "undecided"),
        (
            r"\[ S = \sum_{i=1}^n a_j \] \[ T = \sum_{i=i}^n a_i \] \[ U_j = \sum_{i=1}^n a_j \]",
            "suspect suspect definition",
        ),
    ],
)
def test_an_excuse_must_bear_on_the_step(statuses, text, expected):
    assert statuses(text) == expected


def test_the_summary_names_the_given_that_would_check_the_most_steps(write):
    text = r"\[ E[XY] = E[X] E[Y] \] \section{B} \[ \mathrm{Var}(X + Y) = \mathrm{Var}(X) + \mathrm{Var}(Y) \]"
    summary = lint(write(text), jobs=1).summary
    assert "Checked 0 of the 2 that claim something" in summary
    assert "`% verify: given X, Y: independent` would check 2 steps" in summary
    assert "Checked 2 of the 2" in lint(write("% verify: given X, Y: independent\n" + r"\section{A}" + text)).summary


@pytest.mark.slow
def test_the_kinds_of_error_that_authors_make(write):
    flagged, checked = {"BAD": 0, "OK": 0}, {"BAD": 0, "OK": 0}
    for source in sorted((CASES.parent / "notes").glob("kinds.*")):
        text = source.read_text("utf-8")
        results = lint(write(re.sub(r"(?m) *%(BAD|OK)$", "", text), source.name)).results
        for number, line in enumerate(text.split("\n"), 1):
            if mark := re.search(r"%(BAD|OK)$", line):
                found = {result.outcome.status for result in results if result.step.place.line == number}
                flagged[mark[1]] += bool(found & {"refuted", "suspect"})
                checked[mark[1]] += bool(found & {"proved", "tested"})
    assert (flagged["OK"], checked["BAD"]) == (0, 0)
    assert flagged["BAD"] >= 19
    assert checked["OK"] >= 26


@pytest.mark.slow
def test_planted_errors_are_flagged_on_their_lines_and_nothing_else_is(tmp_path):
    folder = shutil.copytree(CASES, tmp_path / "documents")
    paths = [folder / name for name in PLANTED]
    options = {"jobs": 1, "timeout": 0.3, "cache": tmp_path / "cache"}
    correct = lint(*paths, **options)
    assert correct.diagnostics() == []

    planted = set()
    for path, errors in zip(paths, PLANTED.values(), strict=True):
        text = path.read_text("utf-8")
        for right, wrong in errors:
            assert text.count(right) == 1
            planted.add((path, text[: text.index(right)].count("\n") + 1))
            text = text.replace(right, wrong)
        path.write_text(text, "utf-8")
    damaged = lint(*paths, **options)
    flagged = {(result.step.place.file, result.step.place.line) for result in damaged.flagged}
    print(f"{len(planted & flagged)} of {len(planted)} planted errors were flagged")
    assert len(planted) == 40
    assert len(planted & flagged) >= 36, sorted(planted - flagged)
    # A wrong side also spoils the step that starts from it, so the steps that must stay unflagged are the unchanged.
    true_steps = {(result.step.place.file, result.step.question.statement) for result in correct.results}
    assert [r for r in damaged.flagged if (r.step.place.file, r.step.question.statement) in true_steps] == []
