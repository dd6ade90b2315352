"""Suprema over functions and laws, marginals and conditional divergences, and sums over the cube."""

import pytest
from proving import is_proved_within

from tests.general.test_divergences import ANY
from verify import InputError, check
from verify.notation import read_claim, to_text

SCORE, PAIR = [ANY, "f: function"], [ANY, "X, Y: function"]
SAMPLE = [ANY, r"X_1, \dots, X_n: real random variable"]
BRACKET = r"(\mathbb{E}_P[f] - \log \mathbb{E}_Q[e^f])"
GAP = r"(\mathbb{E}_P[f] - \mathbb{E}_Q[f])"
NEXT = r"D(P_{X_i \mid X^{i-1}} \| Q_{X_i \mid X^{i-1}} \mid P_{X^{i-1}})"
ONE_CHANNEL = r"P_{Y \mid X} = Q_{Y \mid X}"
LESS = r"D(P_Y \| Q_Y) \le D(P_X \| Q_X)"
RATIO = r"Q(\mathbb{{E}}_{}[\frac{{dP}}{{dQ}} \mid Y] = \frac{{dP_Y}}{{dQ_Y}}) = 1".format
LIGHT = r"\forall t > 0 : \log \mathbb{E}_Q[e^{t f}] \le t \mathbb{E}_Q[f] + v t^2 / 2"
MEANS = [rf"\mathbb{{E}}_{law}[f] \text{{ is finite}}" for law in "PQ"]
POSITIVE = [r"X_1, \dots, X_n: real random variable", r"f: \mathbb{R}^n \to \mathbb{R}", "Z := f(X^n)", "Z > 0"]
TENSORISES = r"\mathrm{Ent}(Z) \le \sum_{i=1}^n \mathbb{E}[Z \log \frac{Z}{\mathbb{E}[Z \mid X_{-i}]}]"

# A true statement with its givens, and a false one with its own.
NEIGHBOURS = [
    (
        rf"D(P \| Q) = \sup_{{f \text{{ bounded}}}} {BRACKET}",
        SCORE,
        rf"D(Q \| P) = \sup_{{f \text{{ bounded}}}} {BRACKET}",
        None,
    ),
    (rf"D(P \| Q) = \sup_f {BRACKET}", SCORE, rf"D(P \| Q) = \sup_{{|f| \le 1}} {BRACKET}", None),
    (rf"\sup_{{0 \le f \le 1}} {GAP} = TV(P, Q)", SCORE, rf"\sup_{{|f| \le 1}} {GAP} = TV(P, Q)", None),
    (
        r"\sup_A |P(A) - Q(A)| = TV(P, Q)",
        [ANY, "A: event"],
        r"\sup_{A : Q(A) = 0} |P(A) - Q(A)| = TV(P, Q)",
        None,
    ),
    (
        rf"D(P_{{X^n}} \| Q_{{X^n}}) = \sum_{{i=1}}^n {NEXT}",
        SAMPLE,
        rf"D(P_{{X^n}} \| Q_{{X^n}}) = \sum_{{i=1}}^n {NEXT.replace('X^{i-1}', 'X_{-i}')}",
        None,
    ),
    (LESS, [*PAIR, ONE_CHANNEL], LESS, PAIR),
    (RATIO("Q"), [*PAIR, r"P \ll Q"], RATIO("Q"), PAIR),
    (
        rf"{GAP} \le \sqrt{{2 v D(P \| Q)}}",
        [*SCORE, *MEANS, "v > 0", LIGHT],
        rf"{GAP} \le \sqrt{{v D(P \| Q)}}",
        None,
    ),
]


def test_a_supremum_over_functions_is_a_divergence():
    assert is_proved_within(*NEIGHBOURS[0][:2], 10)


@pytest.mark.slow
@pytest.mark.parametrize(("true", "given", "false", "weaker"), NEIGHBOURS)
def test_a_claim_is_proved_and_its_false_neighbour_is_not(true, given, false, weaker):
    assert is_proved_within(true, given, 10)
    assert not is_proved_within(false, weaker or given, 0.3)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("statement", "given"),
    [
        (RATIO("P"), [*PAIR, r"P \ll Q"]),
        (r"D(P_{Y \mid X} \| Q_{Y \mid X} \mid P_X) = D(P_Y \| Q_Y)", PAIR),
        (r"\sum_{x \in \{-1, 1\}^n} x_1^2 = 3 n", []),
        (r"\sum_{x \in \{0, 1\}^n} x_1 = 0", []),
    ],
)
def test_the_search_gives_the_notation_its_meaning(statement, given):
    assert check(statement, given, timeout=60).status == "refuted"


@pytest.mark.slow
def test_entropy_tensorises_under_independence_only():
    assert check(TENSORISES, [*POSITIVE, r"X_1, \dots, X_n: independent"], timeout=120).status == "proved"
    assert check(TENSORISES, POSITIVE, timeout=60).status == "refuted"


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        (r"D(P_X \| Q_Y) \ge 0", "another space"),
        (r"D(P_X \| Q_X) \le \mathbb{E}[X]", "used both"),
        (r"D(P_{Y \mid X} \| Q_{Y \mid X} \mid Q_X) \ge 0", "drawn from the first law"),
        (r"D(P_{Y \mid X} \| Q_{Y \mid X}) \ge 0", "drawn from the first law"),
        (r"D(P_{Y \mid X} \| Q_{X \mid Y} \mid P_X) \ge 0", "same variables"),
        (r"\mathbb{E}_Q[X \mid Y] \ge 0", "only inside a mean"),
    ],
)
def test_what_depends_on_a_version_or_a_space_is_refused(statement, cause):
    with pytest.raises(InputError, match=cause):
        read_claim(statement, PAIR)


def test_one_bound_serves_at_every_point():
    ranges = (r"f \text{ bounded}", r"f : \exists c : |f| \le c")
    first, second = (read_claim(rf"\sup_{{{within}}} {GAP} \ge 0", SCORE).statement for within in ranges)
    assert first == second


def test_a_conditional_divergence_is_printed_as_it_was_written():
    read = read_claim(rf"\sum_{{i=1}}^n {NEXT} \ge 0", SAMPLE).statement
    assert "D(P_(X_i | X^(i - 1)) ‖ Q_(X_i | X^(i - 1)) | P_(X^(i - 1)))" in to_text(read)
