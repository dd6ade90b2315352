"""The entropy rules on damaged certificates, and their axioms on random joint laws."""

from fractions import Fraction
from random import Random

import numpy as np
import pytest

from verify.kernel.rejection import Rejected
from verify.kernel.rules import entropy as rules
from verify.kernel.rules.entropy import Information
from verify.kernel.theorem import check
from verify.notation import read_claim
from verify.operators.arithmetic import ONE
from verify.provers import prove
from verify.runtime.budget import Budget

NONE = frozenset()


def linear(statement, *given):
    (goal,) = rules.as_linear(read_claim(statement, ["X, Y, Z: random variable", *given])).goals
    return goal


X, Y, Z = (frozenset({variable}) for variable in sorted(linear(r"H(X, Y, Z) \ge 0").variables, key=repr))
PROCESSING, CHAIN = r"I(X; Z) \le I(X; Y)", r"X \to Y \to Z"
(MARKOV,) = linear(PROCESSING, CHAIN).known
SLACK = (1, Information(X, Y, Z))


def test_data_processing_is_a_sum_of_two_terms():
    assert not rules.sum_of_informations(linear(PROCESSING, CHAIN), (SLACK, (1, MARKOV))).goals


@pytest.mark.parametrize(
    ("goal", "parts"),
    [
        (linear(PROCESSING), (SLACK, (1, MARKOV))),  # the chain is not given
        (linear(PROCESSING), (SLACK, (-1, Information(X, Z, Y)))),
        (linear(PROCESSING, CHAIN), (SLACK, (Fraction(999, 1000), MARKOV))),
        (linear("I(X; Z) < I(X; Y)", CHAIN), (SLACK, (1, MARKOV))),
        (linear(r"H(X) \ge 1/100"), ((1, Information(X, X, NONE)),)),
        (linear(r"H(X) \ge \log|\mathcal{X}|"), ((-1, rules.size_bound(*X)),)),
        (linear(r"H(X) \le \log|\mathcal{Y}|"), ((1, rules.size_bound(*X)),)),
        (linear(r"H(X) < \log|\mathcal{X}|"), ((1, rules.size_bound(*X)),)),
    ],
)
def test_a_damaged_sum_is_rejected(goal, parts):
    with pytest.raises(Rejected):
        rules.sum_of_informations(goal, parts)


@pytest.mark.parametrize("statement", [r"H(X) \le \log(1/2)", r"c H(X) \ge 0", r"\log_{1/2} 2 \ge 0", r"H(X) \ne 1"])
def test_what_is_not_linear_with_known_signs_is_rejected(statement):
    with pytest.raises(Rejected):
        linear(statement)


def test_an_equation_needs_both_inequalities():
    first, second = rules.as_linear(read_claim("H(X) = H(X, Y)", ["X, Y: random variable"])).goals
    assert first.statement.args == second.statement.args[::-1]


def test_a_variable_is_not_copied_given_itself():
    with pytest.raises(Rejected):
        rules.copy(linear(PROCESSING), X, X | Y)


def test_the_real_prover_is_told_only_the_informations_that_were_chosen():
    claim = read_claim(r"I(X; Y)^3 \ge 0", ["X, Y, Z: random variable"])
    (told,), (untold,) = (rules.as_real_numbers(claim, chosen).goals for chosen in ((Information(X, Y, NONE),), ()))
    assert len(told.hypotheses) == len(untold.hypotheses) + 1
    assert not any(symbol in X | Y for symbol in told.symbols)


def evaluate(form, law, axes):
    def part(key):
        if not isinstance(key, frozenset):
            return 1 if key == ONE else np.log(3)
        masses = law.sum(axis=tuple(i for i, variable in enumerate(axes) if variable not in key)).ravel()
        return -masses[masses > 0] @ np.log(masses[masses > 0])

    return sum(float(weight) * part(key) for key, weight in form.items())


@pytest.mark.parametrize("seed", range(10))
def test_the_axioms_hold_on_random_laws(seed):
    law = np.random.default_rng(seed).dirichlet(np.full(27, 0.1 + seed / 2)).reshape(3, 3, 3)
    axes, groups, chooser = [*X, *Y, *Z], list(rules.subsets(X | Y | Z)), Random(seed)
    for _ in range(20):
        assert evaluate(Information(*chooser.choices(groups, k=3)).form, law, axes) > -1e-12
    assert evaluate(rules.gap(rules.size_bound(*X)), law, axes) > -1e-12

    goal = linear(PROCESSING)
    (extended,) = rules.copy(goal, X, Y).goals
    x_given_y = law.sum(axis=2) / law.sum(axis=(0, 2))
    with_copy = np.einsum("xyz,wy->xyzw", law, x_given_y)
    gaps = [evaluate(rules.gap(r), with_copy, [*axes, *extended.variables - goal.variables]) for r in extended.known]
    assert len(gaps) == 3 and np.allclose(gaps, 0)


@pytest.mark.parametrize("kind", ["han", "markov"])
def test_twelve_variables_with_shuffled_labels_need_little_work(kind):
    x = [f"X_{{{i}}}" for i in Random(1).sample(range(1, 13), 12)]
    han = f"11 H({','.join(x)}) <= " + " + ".join(f"H({','.join(x[:i] + x[i + 1 :])})" for i in range(12))
    statement, given = (han, []) if kind == "han" else (f"I({x[0]}; {x[-1]}) <= I({x[5]}; {x[6]})", [r" \to ".join(x)])
    claim, budget = read_claim(statement, [", ".join(sorted(x)) + ": random variable", *given]), Budget(0.5)
    budget.deadline += 600
    assert check(claim, prove(claim, budget)).steps
