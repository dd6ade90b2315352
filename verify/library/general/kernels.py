"""Markov kernels between any spaces: the mean divergence from a prior is least at the marginal, where it is the
information.

K(u, ·) is the density of the output for the input u, which P draws, and M is the density of the marginal.
"""

from functools import partial

from verify.library.entries import axiom, lemma
from verify.library.general.comparisons import between
from verify.library.general.likelihood_ratios import DOMINATED, KL, LAWS, UNFOLD, is_finite, mean, surely
from verify.library.general.means import everywhere
from verify.library.general.pac_bayes import over_u
from verify.library.steps import Step, at, by, cases, have, use

compensation = partial(lemma, known_as="the compensation identity")


def _summand(a: str, b: str) -> str:
    """That of D(a ‖ b), but that it is 0 where b vanishes."""
    value = rf"{a} \log({a} / {b}) - {a} + {b}"
    return rf"\max(\begin{{cases}} {value} & {a} > 0 \land {b} > 0 \\ {b} & \text{{otherwise}} \end{{cases}}, 0)"


def _singular(p: str, q: str = "Q") -> str:
    return rf"{p} \mathbf{{1}}\{{{q} = 0\}}"


def _infinite(x: str) -> str:
    return rf"\infty \cdot {x}"


axiom(
    "mean_of_infinite_multiple",
    f"{mean(_infinite('X'))} = {_infinite(mean('X'))}",
    ["X: real random variable", r"X \ge 0"],
    known_as="the monotone convergence theorem",
)
infinite = partial(lemma, known_as="the arithmetic of infinity")
infinite("infinite_multiple_of_pos", rf"{_infinite('x')} = \infty", ["x > 0"])
infinite("infinite_multiple_of_zero", f"{_infinite('x')} = 0", ["x = 0"])
infinite(
    "infinite_multiple",
    rf"0 \le {_infinite('x')}",
    [r"x \ge 0"],
    steps=[cases("x > 0", [use("infinite_multiple_of_pos", x="x")], [use("infinite_multiple_of_zero", x="x")])],
)
_LOST = mean(_singular("P"))
lemma(
    "kl_in_two_parts",
    f"{KL} = {mean(_summand('P', 'Q'))} + {_infinite(_LOST)}",
    [LAWS],
    known_as="the definition of the divergence",
    steps=[
        is_finite(_LOST),
        cases(
            DOMINATED,
            [
                everywhere(rf"(Q = 0 \implies P = 0) \implies {_singular('P')} = 0"),
                use("almost_surely_mono", A=r"Q = 0 \implies P = 0", B=f"{_singular('P')} = 0"),
                use("mean_eq_zero_of_null", X=_singular("P")),
                have(f"{KL} = {mean(_summand('P', 'Q'))}", UNFOLD),
            ],
            [
                use("kl_of_singular", P="P"),
                have(
                    f"{_LOST} > 0",
                    cases(
                        rf"{_LOST} \le 0",
                        [
                            use("null_of_mean_eq_zero", X=_singular("P")),
                            use("almost_surely_mono", B=r"Q = 0 \implies P = 0", A=f"{_singular('P')} = 0"),
                        ],
                        [],
                    ),
                ),
                rf"{_infinite(_LOST)} = \infty",
            ],
        ),
    ],
)

_SEEN = r"\mathbf{1}\{q > 0\}"
_REST = r"\log(m / q) (P X) + (q - m) P"
compensation(
    "summand_about_a_point",
    rf"{_summand('x', 'q')} = {_summand('x', 'm')} + \log(m / q) x + q - m"
    rf" \land {_summand('m', 'q')} = \log(m / q) m + q - m",
    [r"x \ge 0", "m, q > 0"],
    steps=[
        r"m \log(m / q) - m + q \ge 0",
        cases(
            "x > 0",
            [
                r"x \log(x / q) - x + q \ge 0",
                r"x \log(x / m) - x + m \ge 0",
                r"\log(x / q) = \log(x / m) + \log(m / q)",
            ],
            ["x = 0"],
        ),
    ],
)
_ABOUT_Q, _ABOUT_M = f"P {_summand('X', 'q')}", f"P {_summand('X', 'm')} {_SEEN}"
compensation(
    "summand_about_the_mean",
    f"{mean(_ABOUT_Q)} = {mean(_ABOUT_M)} + {_summand('m', 'q')}",
    ["P: likelihood ratio", "X: real random variable", r"X \ge 0", f"{mean('P X')} = m", r"q \ge 0"],
    steps=[
        r"m \ge 0",
        cases(
            "q > 0",
            [
                cases(
                    "m > 0",
                    [
                        everywhere(f"{_ABOUT_Q} = {_ABOUT_M} + ({_REST})", use("summand_about_a_point", x="X")),
                        use("summand_about_a_point", x="m"),
                        f"{mean(_REST)} = {_summand('m', 'q')}",
                        use("mean_add", X=_ABOUT_M, Y=_REST),
                        f"{mean(_ABOUT_Q)} = {mean(f'{_ABOUT_M} + ({_REST})')}",
                    ],
                    [
                        use("null_of_mean_eq_zero", X="P X"),
                        everywhere(rf"P X = 0 \implies {_ABOUT_Q} = q P", cases("X > 0", ["P = 0"], [])),
                        use("almost_surely_mono", A="P X = 0", B=f"{_ABOUT_Q} = q P"),
                        use("mean_congr_ae", X=_ABOUT_Q, Y="q P"),
                        use("mean_const", X=_ABOUT_M, c="0"),
                        f"{_summand('m', 'q')} = q",
                        f"{mean('q P')} = q",
                    ],
                )
            ],
            [
                use("mean_const", X=_ABOUT_Q, c="0"),
                use("mean_const", X=_ABOUT_M, c="0"),
                f"{_summand('m', 'q')} = 0",
            ],
        ),
    ],
)

_K, _INPUTS = r"K(u, \omega)", r"\forall u \in \Omega : "
_KERNEL = [
    "P, M: likelihood ratio",
    r"K: \Omega \times \Omega \to \mathbb{R}",
    rf"{_INPUTS}\forall \omega : {_K} \ge 0",
    f"{_INPUTS}{mean(_K)} = 1",
    rf"\forall \omega : \mathbb{{E}}_{{u \sim P}}[{_K}] = M",
]


def _price(prior: str) -> str:
    return rf"\mathbb{{E}}_{{u \sim P}}[D({_K} \| {prior})]"


def _weighted(body: str) -> str:
    return f"P(u) ({body})"


def _not_negative(prior: str) -> Step:
    return have(rf"{_INPUTS}0 \le D({_K} \| {prior})", use("kl_nonneg_between", P=_K, Q=prior))


def _exchanged(body: str) -> Step:
    return use("tonelli_outcomes", W=rf"u, \omega => {_weighted(body)}")


_REGULAR, _ASIDE = (mean(_weighted(body)) for body in (_summand(_K, "Q"), _singular(_K)))
_MISSED = mean(_singular("M"))
_WITH_A_PRIOR = [*_KERNEL, "Q: likelihood ratio"]
_SCALED = [mean(rf"p \cdot ({body})") for body in (_summand("P", "Q"), _singular("P"))]


_UNWEIGHTED: list[Step] = [
    "p = 0",
    *(f"{part} = 0" for part in _SCALED),
    f"{_infinite(_SCALED[1])} = 0",
    f"p {KL} = 0 + 0",
    f"= {_SCALED[0]} + 0",
    f"= {_SCALED[0]} + {_infinite(_SCALED[1])}",
]


def _if_lost(sign: str, value: str) -> list[Step]:
    return [
        *(step for mass in (_LOST, _SCALED[1]) for step in (f"{mass} {sign}", f"{_infinite(mass)} = {value}")),
        f"{KL} = {mean(_summand('P', 'Q'))} + {value}",
        f"p {KL} = {_SCALED[0]} + {value}",
        f"= {_SCALED[0]} + {_infinite(_SCALED[1])}",
    ]


compensation(
    "weighted_kl_in_two_parts",
    f"p {KL} = {_SCALED[0]} + {_infinite(_SCALED[1])}",
    [LAWS, r"p \ge 0"],
    steps=[
        use("kl_in_two_parts", P="P"),
        is_finite(_LOST),
        use("mean_smul", c="p", X=_summand("P", "Q")),
        use("mean_smul", c="p", X=_singular("P")),
        cases("p > 0", [cases(f"{_LOST} > 0", _if_lost("> 0", r"\infty"), _if_lost("= 0", "0"))], _UNWEIGHTED),
    ],
)
compensation(
    "mean_kl_in_two_parts",
    f"{_price('Q')} = {over_u(_REGULAR)} + {_infinite(mean(_singular('M')))}",
    _WITH_A_PRIOR,
    steps=[
        _not_negative("Q"),
        have(
            rf"{_INPUTS}P(u) D({_K} \| Q) = {_REGULAR} + {_infinite(_ASIDE)}",
            use("weighted_kl_in_two_parts", p="P(u)", P=_K, Q="Q"),
        ),
        have(_INPUTS + is_finite(_ASIDE), use("integrable_of_dominated", X=f"P(u) {_K}", Y=_weighted(_singular(_K)))),
        have(rf"{_INPUTS}0 \le {_infinite(_ASIDE)}", rf"0 \le {_ASIDE}", use("infinite_multiple", x=_ASIDE)),
        _exchanged(_singular(_K)),
        everywhere(
            f"{over_u(_weighted(_singular(_K)))} = {_singular('M')}",
            at(omega=r"\omega"),
            use("mean_smul", X=f"u => P(u) {_K}", c=r"\mathbf{1}\{Q = 0\}"),
        ),
        f"{mean(over_u(_weighted(_singular(_K))))} = {_MISSED}",
        f"{over_u(_ASIDE)} = {_MISSED}",
        use("mean_of_infinite_multiple", X=f"u => {_ASIDE}"),
        have(f"= {_infinite(_MISSED)}", by("by_monotonicity")),
        f"{over_u(_infinite(_ASIDE))} = {_infinite(_MISSED)}",
        have(f"{_price('Q')} = {over_u(f'{_REGULAR} + {_infinite(_ASIDE)}')}", by("by_monotonicity")),
        have(f"= {over_u(_REGULAR)} + {over_u(_infinite(_ASIDE))}", by("sum_of_two_means")),
        have(f"= {over_u(_REGULAR)} + {_infinite(_MISSED)}", by("by_monotonicity")),
    ],
)
_AROUND, _KEPT = _summand(_K, "M"), _summand(_K, "M") + r" \mathbf{1}\{Q > 0\}"
_OF_Q, _OF_KEPT = (over_u(_weighted(body)) for body in (_summand(_K, "Q"), _KEPT))
compensation(
    "compensation_of_summands",
    f"{over_u(_REGULAR)} = {over_u(mean(_weighted(_AROUND)))} + {mean(_summand('M', 'Q'))}",
    [*_WITH_A_PRIOR, surely(f"{_singular('M')} = 0")],
    steps=[
        have(
            f"{_INPUTS}{mean(_weighted(_AROUND))} = {mean(_weighted(_KEPT))}",
            everywhere(
                rf"{_singular('M')} = 0 \implies {_weighted(_AROUND)} = {_weighted(_KEPT)}",
                cases("Q > 0", [], ["Q = 0", "M = 0", f"{_AROUND} = 0"]),
            ),
            use("almost_surely_mono", A=f"{_singular('M')} = 0", B=f"{_weighted(_AROUND)} = {_weighted(_KEPT)}"),
            use("mean_congr_ae", X=_weighted(_AROUND), Y=_weighted(_KEPT)),
        ),
        f"{over_u(mean(_weighted(_AROUND)))} = {over_u(mean(_weighted(_KEPT)))}",
        _exchanged(_KEPT),
        _exchanged(_summand(_K, "Q")),
        everywhere(
            f"{_OF_Q} = {_OF_KEPT} + {_summand('M', 'Q')}",
            use("summand_about_the_mean", P="P", X=f"u => {_K}", m="M", q="Q"),
        ),
        f"{mean(_OF_Q)} = {mean(_OF_KEPT + ' + ' + _summand('M', 'Q'))}",
        have(f"= {mean(_OF_KEPT)} + {mean(_summand('M', 'Q'))}", by("sum_of_two_means")),
    ],
)


def _with(value: str, prior: str, missed: str, name: str) -> list[Step]:
    """The mean divergence from the prior, where the part of M that it misses counts for this value."""
    regular = over_u(mean(_weighted(_summand(_K, prior))))
    return [
        use(name, x=missed),
        use("mean_kl_in_two_parts", Q=prior),
        have(f"= {regular} + {value}", by("by_monotonicity")),
        f"{_price(prior)} = {regular} + {value}",
    ]


_OF_THE_MARGINAL = mean(_summand("M", "Q"))
_SPLIT = rf"{_price('Q')} = {_price('M')} + D(M \| Q)"
compensation(
    "compensation_of_a_kernel",
    _SPLIT,
    _WITH_A_PRIOR,
    steps=[
        _not_negative("Q"),
        _not_negative("M"),
        is_finite(_MISSED),
        cases(
            f"{_MISSED} > 0",
            [
                have(rf"{_price('Q')} = \infty", *_with(r"\infty", "Q", _MISSED, "infinite_multiple_of_pos")),
                have(
                    r"D(M \| Q) = \infty",
                    use("infinite_multiple_of_pos", x=_MISSED),
                    use("kl_in_two_parts", P="M", Q="Q"),
                    have(rf"= {_OF_THE_MARGINAL} + \infty", by("by_monotonicity")),
                    r"= \infty",
                ),
                have(rf"{_price('M')} + D(M \| Q) = {_price('M')} + \infty", by("by_monotonicity")),
                r"= \infty",
            ],
            [
                f"{_MISSED} = 0",
                use("null_of_mean_eq_zero", X=_singular("M")),
                have(f"{_price('Q')} = {over_u(_REGULAR)}", *_with("0", "Q", _MISSED, "infinite_multiple_of_zero")),
                have(
                    f"{_price('M')} = {over_u(mean(_weighted(_AROUND)))}",
                    use("mean_const", X=_singular("M", "M"), c="0"),
                    *_with("0", "M", mean(_singular("M", "M")), "infinite_multiple_of_zero"),
                ),
                have(
                    rf"D(M \| Q) = {_OF_THE_MARGINAL}",
                    use("infinite_multiple_of_zero", x=_MISSED),
                    use("kl_in_two_parts", P="M", Q="Q"),
                    have(f"= {_OF_THE_MARGINAL} + 0", by("by_monotonicity")),
                    f"= {_OF_THE_MARGINAL}",
                ),
                use("compensation_of_summands", Q="Q"),
                have(rf"= {_price('M')} + {_OF_THE_MARGINAL}", by("by_monotonicity")),
                have(rf"= {_price('M')} + D(M \| Q)", by("by_monotonicity")),
            ],
        ),
    ],
)

lemma(
    "mean_kl_nonneg",
    rf"0 \le {_price('Q')}",
    _WITH_A_PRIOR,
    known_as="Gibbs' inequality",
    steps=[_not_negative("Q")],
)

_SCORE = r"W(u, \omega)"
_GAIN, _MOMENT = mean(f"{_K} {_SCORE}"), mean(_weighted(f"M e^{{{_SCORE}}}"))
_EXPECTED = rf"\mathbb{{E}}_{{u \sim P}}[{_GAIN}]"
lemma(
    "weighted_change_of_measure",
    rf"p {mean('P f')} + p \le p {KL} + " + mean(r"p \cdot (Q e^f)"),
    [LAWS, "f: function", r"p \ge 0", is_finite(mean("P f"))],
    known_as="Donsker and Varadhan's change of measure",
    steps=[
        between("kl_nonneg"),
        between("mean_le_kl_add_log_mgf", f="f"),
        use("mean_against_pos", P="Q", X="e^f"),
        use("mean_smul", c="p", X="Q e^f"),
        cases(
            "p > 0",
            [cases(rf"{mean('Q e^f')} < \infty", [rf"\log {mean('Q e^f')} \le {mean('Q e^f')} - 1"], [])],
            ["p = 0"],
        ),
    ],
)
lemma(
    "mean_score_le_information",
    rf"{_EXPECTED} \le {_price('M')}",
    [
        *_KERNEL,
        r"W: \Omega \times \Omega \to \mathbb{R}",
        rf"\forall \omega : \mathbb{{E}}_{{u \sim P}}[e^{{{_SCORE}}}] \le 1",
        _INPUTS + is_finite(_GAIN),
        is_finite(_EXPECTED),
    ],
    known_as="the PAC-Bayes inequality in expectation",
    steps=[
        _not_negative("M"),
        _exchanged(f"M e^{{{_SCORE}}}"),
        everywhere(
            over_u(_weighted(f"M e^{{{_SCORE}}}")) + r" \le M",
            at(omega=r"\omega"),
            use("mean_smul", X=f"u => P(u) e^{{{_SCORE}}}", c="M"),
        ),
        mean(over_u(_weighted(f"M e^{{{_SCORE}}}"))) + rf" \le {mean('M')}",
        rf"{over_u(_MOMENT)} \le 1",
        have(
            rf"{_INPUTS}P(u) {_GAIN} + P(u) \le P(u) D({_K} \| M) + {_MOMENT}",
            use("weighted_change_of_measure", p="P(u)", P=_K, Q="M", f=_SCORE),
        ),
        have(
            over_u(rf"P(u) D({_K} \| M) + {_MOMENT}") + f" = {_price('M')} + {over_u(_MOMENT)}",
            by("sum_of_two_means"),
        ),
        f"{_EXPECTED} + 1 = {over_u(f'P(u) {_GAIN} + P(u)')}",
        r"\le " + over_u(rf"P(u) D({_K} \| M) + {_MOMENT}"),
    ],
)
