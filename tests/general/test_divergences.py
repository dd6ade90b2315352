"""Divergences of any laws, of products and of mixtures: each true claim beside a false neighbour."""

import pytest
from proving import is_proved_within

from verify import InputError
from verify.notation import read_claim, to_text

ANY, FINITE = "P, Q: probability measure", "P, Q: distribution"
FAMILY = [r"P_1, \dots, P_n: distribution", "Q: distribution", r"M := \frac{1}{n} \sum_{i=1}^n P_i"]
CONVEX = ["P, Q: positive distribution", r"f: (0, \infty) \to \mathbb{R}", "f(1) = 0"]
POWERS = r"D(P^{\otimes n} \| Q^{\otimes n})"

# A true statement with its givens, and a false one with its own.
NEIGHBOURS = [
    (r"2 TV(P, Q)^2 \le D(P \| Q)", [ANY], r"3 TV(P, Q)^2 \le D(P \| Q)", None),
    (r"D(P \| Q) \le \chi^2(P \| Q)", [ANY], r"D(P \| Q) \le \chi^2(Q \| P)", None),
    (
        r"P(A) + Q(A^c) \ge e^{-D(P \| Q)} / 2",
        [ANY, "A: event"],
        r"P(A) + Q(A) \ge e^{-D(P \| Q)} / 2",
        None,
    ),
    (
        r"D(K \circ P \| K \circ Q) \le D(P \| Q)",
        [ANY, "K: channel"],
        r"D(K \circ P \| K \circ Q) = D(P \| Q)",
        None,
    ),
    (rf"{POWERS} = n D(P \| Q)", [ANY], rf"{POWERS} = D(P \| Q)", None),
    (rf"{POWERS} = n D(P \| Q)", [FINITE], rf"{POWERS} > D(P \| Q)", None),
    (r"TV(P^n, Q^n) \le n TV(P, Q)", [FINITE], "TV(P^n, Q^n) = n TV(P, Q)", None),
    (
        r"\sum_{i=1}^n D(P_i \| M) \le \sum_{i=1}^n D(P_i \| Q)",
        FAMILY,
        r"\sum_{i=1}^n D(M \| P_i) \le \sum_{i=1}^n D(Q \| P_i)",
        None,
    ),
    (r"D_f(P \| Q) \ge 0", [*CONVEX, "f: convex"], r"D_f(P \| Q) \ge 0", CONVEX),
]


@pytest.mark.parametrize(("true", "given", "false", "weaker"), NEIGHBOURS)
def test_a_claim_is_proved_and_its_false_neighbour_is_not(true, given, false, weaker):
    assert is_proved_within(true, given, 10)
    assert not is_proved_within(false, weaker or given, 0.3)


@pytest.mark.parametrize(
    ("statement", "given", "cause"),
    [
        (r"\mathbb{E}[P] = 1", [ANY], "no number"),
        (r"D(P^2 \| Q) \ge 0", [ANY], "only a mixture"),
        (r"P(A) \le \mathbb{P}(A)", [ANY, "A: event"], "used both"),
        (r"D(K \circ P \| Q) \ge 0", [ANY, "K: channel"], "another space"),
        (r"\sup_P D(P \| Q) \ge 0", [ANY], "which law dominates"),
        (rf"\sum_{{n=1}}^m {POWERS} \ge 0", [FINITE], "bound variable"),
    ],
)
def test_what_a_density_cannot_say_is_refused(statement, given, cause):
    with pytest.raises(InputError, match=cause):
        read_claim(statement, given)


def test_a_power_of_a_law_is_a_product_law():
    assert to_text(read_claim(r"H(P^n) = n H(P)", [FINITE]).statement) == "H(P^(⊗ n)) = n H(P)"
