"""Shannon's rule on damaged certificates, and its axioms on random joint laws."""

from fractions import Fraction
from random import Random

import numpy as np
import pytest
from proving import proof_of, within_domain

from verify.kernel.rejection import Rejected
from verify.kernel.shannon import gap, listed, subsets, sum_of_informations, variables_in, with_copies
from verify.language.terms import Symbol
from verify.notation import read_claim
from verify.operators.arithmetic import ONE
from verify.operators.information import entropy
from verify.operators.logic import forall, le
from verify.provers.entropy.problems import Information, problem_of, size_bound

NONE = frozenset()


def claim(statement, *given, log_base=None):
    return read_claim(statement, ["X, Y, Z: random variable", *given], log_base)


X, Y, Z = (frozenset({x}) for x in listed(variables_in(claim(r"H(X, Y, Z) \ge 0").statement)).args)
PROCESSING, CHAIN = r"I(X; Z) \le I(X; Y)", r"X \to Y \to Z"
(MARKOV,) = problem_of(claim(PROCESSING, CHAIN)).known
SLACK, BOUND = (1, Information(X, Y, Z).term), size_bound(*X)


def test_data_processing_is_a_sum_of_two_terms():
    assert not sum_of_informations(claim(PROCESSING, CHAIN), (), (SLACK,), ((1, MARKOV),)).goals


@pytest.mark.parametrize(
    ("goal", "informations", "facts"),
    [
        (claim(PROCESSING), (SLACK,), ((1, MARKOV),)),  # the chain is not given
        (claim(PROCESSING), (SLACK, (-1, Information(X, Z, Y).term)), ()),
        (claim(PROCESSING), ((1, Information(X, Y, NONE).term - Information(X, Z, NONE).term),), ()),
        (claim(PROCESSING, CHAIN), (SLACK,), ((Fraction(999, 1000), MARKOV),)),
        (claim("I(X; Z) < I(X; Y)", CHAIN), (SLACK,), ((1, MARKOV),)),
        (claim("H(X) = H(X, Y)"), ((1, Information(Y, Y, X).term),), ()),  # an equation needs both inequalities
        (claim(r"H(X) \ge 1/100"), ((1, Information(X, X, NONE).term),), ()),
        (claim(r"H(X) \ge \log|\mathcal{X}|").assuming(BOUND), (), ((-1, BOUND),)),
        (claim(r"H(X) \le \log|\mathcal{Y}|").assuming(BOUND), (), ((1, BOUND),)),
        (claim(r"H(X) < \log|\mathcal{X}|").assuming(BOUND), (), ((1, BOUND),)),
    ],
)
def test_a_damaged_sum_is_rejected(goal, informations, facts):
    with pytest.raises(Rejected):
        sum_of_informations(goal, (), informations, facts)


@pytest.mark.parametrize("statement", [r"H(X) \le \log(1/2)", r"c H(X) \ge 0", r"\log_{1/2} 2 \ge 0", r"H(X) \ne 1"])
def test_what_is_not_linear_with_known_signs_is_rejected(statement):
    with pytest.raises(Rejected):
        gap(problem_of(claim(statement)).statement)


def test_a_variable_is_copied_only_among_those_of_the_goal():
    with pytest.raises(Rejected):
        with_copies(claim(r"H(X, Y) \ge 0"), ((*X, listed(Z)),))


def test_a_second_copy_gets_a_name_of_its_own():
    twice = with_copies(claim(PROCESSING), ((*X, listed(Y)), (*X, listed(Z))))
    assert len(variables_in(*twice.parts)) == 5


def test_a_copy_is_not_named_after_a_bound_variable():
    (x,), constant = X, claim(r"H(X) \le 0")
    bound = Symbol("X'", x.sort)
    goal = constant.assuming(forall(bound, le(0, entropy(listed({bound}), listed(NONE)))))
    copies = ((x, listed(NONE)),)
    facts = tuple((1, fact) for fact in with_copies(goal, copies).hypotheses[1:])
    with pytest.raises(Rejected):
        sum_of_informations(goal, copies, (), facts)


@pytest.mark.parametrize(
    ("true", "false", "log_base"),
    [
        (r"H(X, Y) \le \log(|\mathcal{X}| |\mathcal{Y}|) + 1", r"H(X, Y) \le \log(|\mathcal{X}|) + 1", 2),
        (r"2 H(X) \le \log(|\mathcal{X}|^2)", r"3 H(X) \le \log(|\mathcal{X}|^2)", None),
    ],
)
def test_sizes_may_be_multiplied_and_measured_in_any_base(true, false, log_base):
    assert proof_of(within_domain(claim(true, log_base=log_base)), 300)
    assert not proof_of(within_domain(claim(false, log_base=log_base)), 300)


@pytest.mark.parametrize(
    ("true", "false", "given"),
    [
        ("I(X; Y) > 0", "I(X; Z) > 0", r"\neg (X \perp Y)"),
        (r"\neg (X \perp Y)", r"\neg (X \perp Z)", "I(X; Y) > 0"),
        (r"X \perp Y", r"X \perp Z", "I(X; Y)^2 = 0"),
        ("I(X; Y) I(X; Z) = 0", "I(X; Y) = 0", r"X \perp Y \lor X \perp Z"),
        ("H(X) > 0", "H(X) > 1", r"X \perp Y \implies H(X) > 1"),
    ],
)
def test_the_real_prover_is_told_of_independence_under_any_connective(true, false, given):
    assert proof_of(claim(true, given), 1000)
    assert not proof_of(claim(false, given), 200)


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
    axes, groups, chooser = [*X, *Y, *Z], list(subsets(X | Y | Z)), Random(seed)
    for _ in range(20):
        assert evaluate(Information(*chooser.choices(groups, k=3)).form, law, axes) > -1e-12
    assert evaluate(gap(BOUND), law, axes) > -1e-12

    extended = problem_of(claim(PROCESSING), ((*X, listed(Y)),))
    x_given_y = law.sum(axis=2) / law.sum(axis=(0, 2))
    with_copy = np.einsum("xyz,wy->xyzw", law, x_given_y)
    gaps = [evaluate(gap(r), with_copy, [*axes, *extended.variables - X - Y - Z]) for r in extended.known]
    assert len(gaps) == 3 and np.allclose(gaps, 0)


@pytest.mark.parametrize("kind", ["han", "markov"])
def test_twelve_variables_with_shuffled_labels_need_little_work(kind):
    x = [f"X_{{{i}}}" for i in Random(1).sample(range(1, 13), 12)]
    han = f"11 H({','.join(x)}) <= " + " + ".join(f"H({','.join(x[:i] + x[i + 1 :])})" for i in range(12))
    statement, given = (han, []) if kind == "han" else (f"I({x[0]}; {x[-1]}) <= I({x[5]}; {x[6]})", [r" \to ".join(x)])
    assert proof_of(read_claim(statement, [", ".join(sorted(x)) + ": random variable", *given]), 500).steps
