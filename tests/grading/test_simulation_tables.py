import numpy as np
import pytest

from verify.grading.questions.bands import mean_band, std_band

SPIKED = """
kind = 'simulation'
experiment = 'spiked'
quantity = 'top_eigenvalue'
grid = { n = 20, lam = [0.5, 3] }
samples = 100
"""


@pytest.mark.parametrize(
    ("table", "outcome"),
    [
        ("lam,mean,std\n0.5,1.86,0.17\n3,3.33,0.29", "correct"),
        ("| λ | mean ± sd |\n|---|---|\n| 3.0 | 3.33 ± 0.29 |\n| .5 | 1.86 ± 0.17 |", "correct"),
        (
            r"\begin{tabular}{ccc} $\lambda$ & Mean & Std \\ \hline 0.5 & 1.86 & 0.17 \\ 3 & 3.33 & 0.29 \end{tabular}",
            "correct",
        ),
        ("lam;mean;std\n0,5;1,86;0,17\n3;3,33;0,29", "correct"),
        ("lam  mean  std\n0.5  1.86  1.7e-1\n3  3.33  0.29\n9  9.1  0.3", "correct"),
        ("lam,mean,std\n0.5,2.000,0.17\n3,3.333,0.29", "partial"),  # the limit, where a finite size is asked for
        ("lam,mean,std\n3,3.33,0.29", "partial"),
        ("lam,mean,std\n0.5,1.86,0.017\n3,3.33,0.029", "wrong"),  # standard errors
        ("lam,mean,std\n0.5,2,0.17\n3,3,0.29", "review"),
        ("lam,mean,std\n0.5,1.86,0.17\n0.5,1.9,0.17", "review"),
        ("lam,mean,std\n0.5,nan,0.17", "review"),
        ("0.5,1.86,0.17", "review"),
    ],
)
def test_outcome(mark, table, outcome):
    found = mark(SPIKED, table)
    assert found.outcome == outcome, found


@pytest.mark.parametrize("count", [5, 20])
@pytest.mark.parametrize("skewed", [False, True])
def test_an_honest_student_fails_less_often_than_stated(count, skewed):
    rng, chance = np.random.default_rng(0), 0.001

    def draw(*shape):
        return rng.standard_normal(shape) ** (2 if skewed else 1)

    failures = np.zeros(2)
    for _ in range(10):
        ours, theirs = draw(1000), draw(5000, count)
        for i, (band, figures) in enumerate([(mean_band, theirs.mean(axis=1)), (std_band, theirs.std(axis=1))]):
            limits = band(ours, count, chance)
            failures[i] += np.mean((figures < limits.low) | (figures > limits.high)) / 10
    assert (failures < chance).all()
