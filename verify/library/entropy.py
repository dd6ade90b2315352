"""Entropies of random variables on finite alphabets. Shannon's inequalities are a rule, in `kernel/shannon.py`."""

from verify.library.entries import axiom, lemma
from verify.library.steps import SUPPOSE_NOT, Step, at, cases, have, obtain, use

_SIZE = r"|\mathcal{X}|"
_LAW = r"P: distribution on \mathcal{X}"
_GUESS = r"X, Y: random variable on \mathcal{X}"
_ERROR = r"\mathbb{P}(X \ne Y)"

entropy_le_log_card = axiom(
    "entropy_le_log_card", r"H(X) \le \log |\mathcal{X}|", ["X: random variable"], known_as="the uniform bound"
)
lemma("entropy_of_law_le", rf"H(P) \le \log {_SIZE}", [_LAW], known_as="the uniform bound")
lemma(
    "entropy_of_joint_law_le",
    rf"H(P) \le \log {_SIZE} + \log |\mathcal{{Y}}|",
    [r"P: distribution on \mathcal{X} \times \mathcal{Y}"],
    known_as="the uniform bound",
)
fano = lemma(
    "fano",
    rf"H(X \mid Y) \le H_b({_ERROR}) + {_ERROR} \log({_SIZE} - 1)",
    [_GUESS, rf"{_SIZE} \ge 2"],
    known_as="Fano's inequality",
)
weak_fano = lemma(
    "weak_fano", rf"H(X \mid Y) \le \log 2 + {_ERROR} \log {_SIZE}", [_GUESS], known_as="Fano's inequality"
)
lemma(
    "entropy_add_mean_le",
    r"H(P) + \sum_x P(x) f(x) \le \log \sum_x e^{f(x)}",
    [_LAW, r"f: function on \mathcal{X}"],
    known_as="Gibbs' variational principle",
)
lemma(
    "le_binary_entropy_of_tilts",
    r"a \le H_b(p) + (1 - p) \log m",
    [r"0 \le p \le 1", "m > 0", r"\forall s : a + (1 - p) s \le \log(1 + m e^s)"],
    known_as="the choice of the best tilt",
    steps=[
        cases(
            "0 < p < 1",
            [at(s=r"\log \frac{1 - p}{p m}")],
            [
                SUPPOSE_NOT,
                cases(
                    "p = 1",
                    ["a > 0", at(s=r"\log \frac{a}{2 m}"), r"a \le \log(1 + a/2)", r"\le a/2"],
                    [
                        "p = 0",
                        r"a > \log m",
                        have(
                            r"\forall d > 0 : a - \log m \le \log(1 + d)",
                            at(s=r"-\log(m d)"),
                            r"\log(1 + m e^{-\log(m d)}) = \log(1 + d) - \log(m d) + \log m",
                        ),
                        at(d=r"(a - \log m)/2"),
                        r"a - \log m \le \log(1 + (a - \log m)/2)",
                        r"\le (a - \log m)/2",
                    ],
                ),
            ],
        )
    ],
)
entropy_le_of_mass = lemma(
    "entropy_le_of_mass",
    rf"H(P) \le H_b(P(a)) + (1 - P(a)) \log({_SIZE} - 1)",
    [_LAW, r"a \in \mathcal{X}", rf"{_SIZE} \ge 2"],
    known_as="Fano's inequality for a guess made without an observation",
    steps=[
        have(
            rf"\forall s : H(P) + (1 - P(a)) s \le \log(1 + ({_SIZE} - 1) e^s)",
            use("entropy_add_mean_le", f=r"x => s \mathbf{1}\{x \ne a\}"),
        ),
        use("le_binary_entropy_of_tilts", a="H(P)", p="P(a)", m=f"{_SIZE} - 1"),
    ],
)
lemma(
    "entropy_le_of_largest_mass",
    rf"H(P) \le H_b(\max_x P(x)) + (1 - \max_x P(x)) \log({_SIZE} - 1)",
    [_LAW, rf"{_SIZE} \ge 2"],
    known_as="Fano's inequality for the best guess",
    steps=[use("max_attained", f="P"), obtain("a"), use(entropy_le_of_mass, a="a")],
)

_KRAFT = [r"\ell: function on \mathcal{X}", "b > 1", r"\sum_x b^{-\ell(x)} \le 1"]
lemma(
    "entropy_le_mean_length",
    r"H(P) \le \log(b) \sum_x P(x) \ell(x)",
    [_LAW, *_KRAFT],
    known_as="Kraft's bound on the mean length",
    steps=[
        use("entropy_add_mean_le", f=r"x => -\log(b) \ell(x)"),
        r"\sum_x e^{-\log(b) \ell(x)} = \sum_x b^{-\ell(x)}",
        r"\log \sum_x e^{-\log(b) \ell(x)} \le 0",
        r"\sum_x P(x) (-\log(b) \ell(x)) = -\log(b) \sum_x P(x) \ell(x)",
    ],
)

_CHOICES = [r"n, k \in \mathbb{Z}", r"1 \le n", r"0 \le k \le n"]
_RATE, _LOG_CHOICES = r"n H_b(k / n)", r"\log(n!) - \log(k!) - \log((n - k)!)"
for _name, _statement, _lemma, _last in (
    (
        "le",
        rf"\binom{{n}}{{k}} \le e^{{{_RATE}}}",
        "excess_subadditive",
        [rf"{_LOG_CHOICES} \le {_RATE}", rf"e^{{{_LOG_CHOICES}}} \le e^{{{_RATE}}}"],
    ),
    (
        "ge",
        rf"\binom{{n}}{{k}} \ge \frac{{e^{{{_RATE}}}}}{{n + 1}}",
        "excess_nearly_additive",
        [
            rf"{_LOG_CHOICES} \ge {_RATE} - \log(n + 1)",
            rf"e^{{{_LOG_CHOICES}}} \ge e^{{{_RATE} - \log(n + 1)}}",
            rf"= \frac{{e^{{{_RATE}}}}}{{n + 1}}",
        ],
    ),
):
    _ENDS: list[Step] = [r"\binom{n}{k} = 1", "H_b(k / n) = 0"]
    _INSIDE: list[Step] = [
        rf"\binom{{n}}{{k}} = e^{{{_LOG_CHOICES}}}",
        "0 < k / n < 1",
        use(_lemma, a="k", b="n - k"),
        rf"{_RATE} = n \log n - k \log k - (n - k) \log(n - k)",
    ]
    lemma(
        f"binomial_{_name}_exp_entropy",
        _statement,
        _CHOICES,
        known_as="the method of types",
        steps=[cases("k = 0", _ENDS, [cases("k = n", _ENDS, [*_INSIDE, *_last])])],
    )
lemma(
    "binary_entropy_le_of_a_small_chance",
    r"H_b(p) \le p \log(e / p)",
    [r"0 < p \le 1"],
    known_as="the tangent of the logarithm",
)
lemma(
    "binomial_le_power",
    r"\binom{n}{k} \le (e n / k)^k",
    [r"n, k \in \mathbb{N}", r"k \le n"],
    known_as="the method of types",
    steps=[
        r"0 < k / n \le 1",
        r"1 - k / n = 0 \lor 0 < 1 - k / n",
        r"n \cdot ((k / n) \log(e / (k / n))) = k \log(e n / k)",
        use("binomial_le_exp_entropy", n="n", k="k"),
        use("binary_entropy_le_of_a_small_chance", p="k / n"),
        rf"{_RATE} \le k \log(e n / k)",
        rf"e^{{{_RATE}}} \le e^{{k \log(e n / k)}}",
        "= (e n / k)^k",
    ],
)
lemma(
    "binomial_sum_le_exp_entropy",
    rf"\sum_{{j=0}}^k \binom{{n}}{{j}} \le e^{{{_RATE}}}",
    [r"n, k \in \mathbb{N}", r"2 k \le n"],
    known_as="the method of types",
    steps=[
        "0 < k / n < 1",
        rf"(k / (n - k) + 1)^n = (k / (n - k))^k e^{{{_RATE}}}",
        "(k / (n - k))^k > 0",
        use("binomial_sum_tilted", n="n", k="k", y="k / (n - k)"),
    ],
)
