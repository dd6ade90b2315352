"""What a step may rest on: nothing that was said of another variable of the same name, and never itself."""

import pytest


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"It starts at time $t=1$. \[ \sum_{t=2}^T \underbrace{\Pr(A)}_{\le 1/t^4} \]", "undecided"),
        (r"It starts at time $t=1$. \[ \sum_{t=2}^T \underbrace{1/t}_{\le 1/t^4} \]", "refuted"),
        (r"It starts at time $t=1$. \[ \sum_{t=2}^T \underbrace{1/t^4}_{\le 1/(8t)} \]", "holds"),
        (r"Let $t = 1$. \[ \sum_{i=1}^n \underbrace{t}_{\le 1} \]", "holds"),
        (r"Let $i = 5$. \[ \sum_{1 \le i \le n} \underbrace{i^2 + 2}_{\ge 3i} \]", "holds"),
        (r"Let $j = 1$. \[ \sum_{i,j=1}^n \underbrace{i j}_{\le i} \]", "refuted"),
        (r"Let $x > 1$. \[ \int_0^1 (\underbrace{x^2}_{\ge x} + \overbrace{x^3}^{\le x}) dx \]", "refuted holds"),
        (r"Let $x > 0$. \[ \sup_{x < 0} \underbrace{2x}_{\ge x} \quad \underbrace{2x}_{\ge x} \]", "refuted holds"),
        (r"Let $x > 0$. \[ \int \underbrace{2x}_{\ge x} dx \]", "undecided"),
        (r"Let $n = 1$. \[ \lim_{n \to \infty} \underbrace{n^2}_{\le n} \]", "undecided"),
        (r"Let $x = 1$. \[ E_{x \sim p}[x^2] = E_{x \sim p}[x] \]", "undecided"),
        (r"Let $t = 1$. \[ (t + 1)^2 = 3t + 1 \quad \text{for all } t > 0 \]", "refuted"),
        (r"Let $t = 1$. \[ t^2 \le t, \qquad t = 1, \dots, T \]", "undecided"),
        (r"Let $t > 1$. \[ t^2 \ge t \quad \text{for all } t > 0 \]", "undecided"),
        (r"Let $t > 0$. For $t < 1$, \[ t^2 < t \]", "holds"),
    ],
)
def test_a_fact_does_not_reach_a_bound_variable(statuses, text, expected):
    assert statuses(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"With $f(x) = x^2$, that is \[ f(x) = x^2 \]", "definition"),
        (r"\[ x^2 + 1 = S \] where $S = x^2+1$.", "definition"),
        (r"\[ S = \underbrace{x^2 + 1}_{S} \]", "definition definition"),
        (r"The loss is \[ L = x^2 + 1 \] and so \[ L = x^2 + 1 \]", "definition definition"),
        (
            r"\begin{theorem} The mean is \[ m = \frac{a}{a+b}. \] \end{theorem}"
            r"\begin{proof} We compute \[ m = \frac{a}{b+a}. \] \end{proof}",
            "definition definition",
        ),
        (r"Define \[ L = (x + 1)^2. \] Then \[ L = x^2 + 2x + 1 \]", "definition holds"),
    ],
)
def test_a_definition_is_not_proved_from_itself(statuses, text, expected):
    assert statuses(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\[ \sum_{t=1}^T t = \frac{T(T+1)}{2} \]", "holds"),
        (r"For every integer $T \ge 1$, \[ \sum^T_{t=1} t = \frac{T(T-1)}{2} \]", "refuted"),
        (r"\[ \int_0^T 2t \, dt = \left[ t^2 \right]_0^T = t^2 \Big|_0^T \]", "holds holds"),
        (r"\[ \sum_{t=1}^T \beta^t = \beta \frac{1 - \beta^T}{1 - \beta} \]", "holds"),
        (r"\[ \prod_{t=1}^T (1 + r) = (1 + r)^T \]", "holds"),
        (r"\[ \sum_{t=1}^T x^T x = T \|x\|^2 \]", "holds"),
        (r"\[ \sum_{t=1}^T \mathrm{Tr}((A B)^T C) = T \mathrm{Tr}(B^T A^T C) \]", "holds"),
        (r"\[ \sum_{t=1}^T \mathrm{Tr}(A^T B) = T \mathrm{Tr}(A B) \]", "undecided"),
    ],
)
def test_t_at_the_end_of_a_range_is_no_transpose(statuses, text, expected):
    assert statuses(text) == expected
