"""The laws of functions: the chain rule for two blocks and for n, and two laws that share a channel."""

from functools import partial

from verify.library.entries import lemma
from verify.library.general.chain_rule import chain_rule, kl, on, pointwise, spliced
from verify.library.general.comparisons import between
from verify.library.general.independence import up_to_n
from verify.library.general.likelihood_ratios import LAWS, definition, is_finite, mean, surely
from verify.library.steps import Step, by, have, suffices, use

marginal = partial(lemma, known_as="the tower property")
_ALGEBRAS = "G, H: channel"
_NESTED = [_ALGEBRAS, r"G \subseteq H"]


def _masses(known: str) -> list[Step]:
    return [use("output_has_mass_one", P=law, K=known) for law in "PQ"]


def _of(known: str) -> str:
    return kl(f"P_{{{known}}}", f"Q_{{{known}}}")


def _given(new: str, known: str) -> str:
    return rf"D(P_{{{new} \mid {known}}} \| Q_{{{new} \mid {known}}} \mid P_{{{known}}})"


def _twice(law: str, finer: str = "H") -> str:
    return on(on(law, finer), "G")


marginal(
    "marginal_of_marginal",
    surely(f"{on('P', 'G')} = {_twice('P')}"),
    ["P: likelihood ratio", *_NESTED],
    steps=[
        use("output_as_mean", P="P", K="H"),
        use("output_has_mass_one", P="P", K="H"),
        use("tower_of_stated", G="G", H="H", X="P", Y=on("P", "H")),
        pointwise(
            [rf"\mathbb{{E}}[P \mid G] = \mathbb{{E}}[{on('P', 'H')} \mid G]"], f"{on('P', 'G')} = {_twice('P')}"
        ),
    ],
)
_ONCE, _TWICE = (on("P", "G"), on("Q", "G")), (_twice("P"), _twice("Q"))
marginal(
    "kl_of_marginals_of_marginals",
    f"{kl(*_TWICE)} = {kl(*_ONCE)}",
    [LAWS, *_NESTED],
    steps=[
        *_masses("G"),
        *_masses("H"),
        *(use("output_has_mass_one", P=on(law, "H"), K="G") for law in "PQ"),
        *(use("marginal_of_marginal", P=law, G="G", H="H") for law in "PQ"),
        use("kl_le_of_equal_densities", **dict(zip("PQRU", (*_ONCE, *_TWICE), strict=True))),
        use("kl_le_of_equal_densities", **dict(zip("PQRU", (*_TWICE, *_ONCE), strict=True))),
    ],
)
definition(
    "kl_marginal_nonneg",
    rf"0 \le {_of('G')}",
    [LAWS, "G: channel"],
    steps=[between("kl_nonneg", *_ONCE)],
)
lemma(
    "kl_marginal_le",
    rf"{_of('G')} \le {_of('H')}",
    [LAWS, *_NESTED],
    known_as="data processing",
    steps=[
        *_masses("G"),
        *_masses("H"),
        use("kl_of_marginals_of_marginals", G="G", H="H"),
        between("kl_output_le", on("P", "H"), on("Q", "H"), K="G"),
    ],
)
_BOTH = r"\sigma(G, Y)"
_JOINT = on("P", _BOTH), on("Q", _BOTH)
_BEYOND = rf"D({_JOINT[0]} \| {_JOINT[1]} \mid G)"
_PAIR = [LAWS, "G, Y: channel"]
definition(
    "kl_given_as_kl_beyond",
    f"{_given('Y', 'G')} = {_BEYOND}",
    _PAIR,
    steps=[*_masses(_BOTH), suffices(f"{_BEYOND} = {_BEYOND}")],
)
definition(
    "kl_beyond_nonneg",
    r"0 \le D(P \| Q \mid K)",
    [LAWS, "K: channel"],
    steps=[use("spliced_has_mass_one"), use("kl_beyond_as_kl"), between("kl_nonneg", "P", spliced("P", "Q", "K"))],
)
definition(
    "kl_given_nonneg",
    rf"0 \le {_given('Y', 'G')}",
    _PAIR,
    steps=[*_masses(_BOTH), use("kl_given_as_kl_beyond"), use("kl_beyond_nonneg", P=_JOINT[0], Q=_JOINT[1], K="G")],
)
chain_rule(
    "kl_chain",
    f"{_of('H')} = {_of('G')} + {_given('Y', 'G')}",
    [*_PAIR, "H: channel", rf"H \subseteq {_BOTH}", rf"{_BOTH} \subseteq H"],
    steps=[
        *_masses("G"),
        *_masses("H"),
        *_masses(_BOTH),
        use("kl_marginal_le", G="H", H=_BOTH),
        use("kl_marginal_le", G=_BOTH, H="H"),
        *(between("kl_nonneg", on("P", known), on("Q", known)) for known in ("H", _BOTH)),
        f"{_of('H')} = {_of(_BOTH)}",
        use("kl_given_as_kl_beyond"),
        use("kl_of_marginals_of_marginals", G="G", H=_BOTH),
        use("kl_chain_through_a_channel", P=_JOINT[0], Q=_JOINT[1], K="G"),
        have(
            f"{kl(_twice('P', _BOTH), _twice('Q', _BOTH))} + {_BEYOND} = {_of('G')} + {_BEYOND}", by("by_monotonicity")
        ),
        by("by_naming_divergences"),
    ],
)
definition(
    "kl_of_nothing",
    f"{_of('K')} = 0",
    [LAWS, "K: channel", r"K \subseteq \sigma()"],
    steps=[
        *_masses("K"),
        *(use("mean_given_of_independent", G="K", X=law) for law in "PQ"),
        pointwise([rf"\mathbb{{E}}[{law} \mid K] = {mean(law)}" for law in "PQ"], f"{on('P')} = {on('Q')}"),
        use("kl_of_equal", P=on("P"), Q=on("Q")),
    ],
)


def _past(last: str) -> str:
    return rf"\mathcal{{F}}_{{1:{last}}}"


def _term(i: str) -> str:
    return _given(rf"\mathcal{{F}}_{{{i}}}", _past(f"{i} - 1"))


def _so_far(last: str) -> str:
    return rf"{_of(_past(last))} = \sum_{{i=1}}^{{{last}}} {_term('i')}"


def _next(k: str) -> list[Step]:
    past, now = (rf"\sigma({_past(last)})" for last in (f"{k} - 1", k))
    return [use("kl_chain", G=past, Y=rf"\mathcal{{F}}_{{{k}}}", H=now)]


def _alike(*lasts: str) -> list[Step]:
    first, second = (rf"\sigma({_past(last)})" for last in lasts)
    return [use("kl_marginal_le", G=first, H=second), use("kl_marginal_le", G=second, H=first)]


def _sum(last: str) -> str:
    return rf"\sum_{{i=1}}^{{{last}}} {_term('i')}"


_FAMILY = r"\mathcal{F}_1, \dots, \mathcal{F}_n: sigma-algebra"
chain_rule(
    "kl_chain_rule",
    _so_far("n"),
    [LAWS, _FAMILY],
    steps=up_to_n(
        _so_far,
        [*_next("1"), use("kl_of_nothing", K=rf"\sigma({_past('1 - 1')})"), f"{_sum('1')} = {_term('1')}"],
        [
            have(f"{_of(_past('k + 1 - 1'))} = {_of(_past('k'))}", *_alike("k + 1 - 1", "k")),
            f"{_sum('k + 1')} = {_sum('k')} + {_term('k + 1')}",
            have(
                f"{_of(_past('k + 1 - 1'))} + {_term('k + 1')} = {_sum('k')} + {_term('k + 1')}", by("by_monotonicity")
            ),
            *_next("k + 1"),
            by("by_naming_divergences"),
        ],
    ),
)

_RATIO = r"\frac{dP}{dQ}"
lemma(
    "sure_under_any_law",
    "P(A) = 1",
    ["P: likelihood ratio", "A: event", surely("A")],
    known_as="absolute continuity",
    steps=[pointwise(["A"], r"P \mathbf{1}_A = P"), use("mean_congr_ae", X=r"P \mathbf{1}_A", Y="P")],
)
_OUT_RATIO = r"\frac{dP_{K}}{dQ_{K}}"
ratio = partial(lemma, known_as="Bayes' formula")
ratio(
    "conditional_mean_of_ratio",
    surely(rf"\mathbb{{E}}_Q[r \mid K] = {_OUT_RATIO}"),
    [
        LAWS,
        "K: channel",
        "r: function",
        is_finite(mean("Q r")),
        surely(r"\mathbb{E}[Q r \mid K] = \mathbb{E}[P \mid K]"),
    ],
    steps=[
        use("output_as_mean", P="P", K="K"),
        pointwise(
            [r"\mathbb{E}[Q r \mid K] = \mathbb{E}[P \mid K]", rf"{on('P')} = \mathbb{{E}}[P \mid K]"],
            rf"\mathbb{{E}}_Q[r \mid K] = {_OUT_RATIO}",
        ),
    ],
)
_WEIGHTED = f"Q {_RATIO}"
ratio(
    "ratio_of_outputs",
    surely(rf"\mathbb{{E}}_Q[{_RATIO} \mid K] = {_OUT_RATIO}"),
    [LAWS, "K: channel", r"P \ll Q"],
    steps=[
        pointwise([r"Q = 0 \implies P = 0"], f"{_WEIGHTED} = 0 + 1 P"),
        use("mean_congr_ae", X=_WEIGHTED, Y="0 + 1 P"),
        is_finite(mean(_WEIGHTED)),
        use("mean_given_affine", G="K", X=_WEIGHTED, C="0", V="1", Y="P"),
        use("conditional_mean_of_ratio", r=_RATIO),
    ],
)
_INPUT = on("P", "G"), on("Q", "G")
_R = rf"\begin{{cases}} {_INPUT[0]} / {_INPUT[1]} & {_INPUT[1]} > 0 \\ 0 & \text{{otherwise}} \end{{cases}}"
_COMMON = [*_PAIR, rf"{_given('Y', 'G')} \le 0", r"P_{G} \ll Q_{G}"]
_SPLICED = spliced(*_JOINT, "G")
ratio(
    "joint_ratio_of_one_channel",
    surely(f"{_JOINT[0]} = {_R} {_JOINT[1]}"),
    _COMMON,
    steps=[
        *_masses(_BOTH),
        use("kl_given_as_kl_beyond"),
        use("spliced_has_mass_one", P=_JOINT[0], Q=_JOINT[1], K="G"),
        use("kl_beyond_as_kl", P=_JOINT[0], Q=_JOINT[1], K="G"),
        use("equal_of_kl_zero", P=_JOINT[0], Q=_SPLICED),
        *(use("marginal_of_marginal", P=law, G="G", H=_BOTH) for law in "PQ"),
        use("output_support", P=_JOINT[0], K="G"),
        pointwise(
            [
                f"{_JOINT[0]} = {_SPLICED}",
                *(f"{on(law, 'G')} = {_twice(law, _BOTH)}" for law in "PQ"),
                rf"{_INPUT[1]} = 0 \implies {_INPUT[0]} = 0",
                rf"{_twice('P', _BOTH)} = 0 \implies {_JOINT[0]} = 0",
            ],
            f"{_JOINT[0]} = {_R} {_JOINT[1]}",
        ),
    ],
)


def _mean_given(body: str, known: str) -> str:
    return rf"\mathbb{{E}}[{body} \mid {known}]"


_INPUT_RATIO = r"\frac{dP_G}{dQ_G}"
_THROUGH = r"\mathbb{{E}}_Q[{} \mid Y] = \frac{{dP_Y}}{{dQ_Y}}"
ratio(
    "integrable_ratio",
    is_finite(mean(_WEIGHTED)),
    [LAWS],
    steps=[use("integrable_of_dominated", X="P", Y=_WEIGHTED)],
)
ratio(
    "integrable_ratio_of_marginals",
    is_finite(mean(f"Q {_INPUT_RATIO}")),
    [LAWS, "G: channel"],
    steps=[
        use("integrable_ratio", P=_INPUT[0], Q=_INPUT[1]),
        use("output_tested", P="Q", K="G", W=_R),
        is_finite(mean(f"{_R} {_INPUT[1]}")),
        is_finite(mean(f"{_R} Q")),
        suffices(is_finite(mean(f"{_R} Q"))),
    ],
)
ratio(
    "ratio_through_one_channel",
    surely(_THROUGH.format(_INPUT_RATIO)),
    _COMMON,
    steps=[
        use("integrable_ratio_of_marginals"),
        suffices(surely(_THROUGH.format(_R))),
        *_masses(_BOTH),
        use("joint_ratio_of_one_channel"),
        is_finite(mean(f"Q {_R}")),
        use("mean_given_affine", G=_BOTH, X=f"Q {_R}", C="0", V=_R, Y="Q"),
        *(use("output_as_mean", P=law, K=_BOTH) for law in "PQ"),
        pointwise(
            [
                f"{_mean_given(f'Q {_R}', _BOTH)} = 0 + {_R} {_mean_given('Q', _BOTH)}",
                f"{_JOINT[0]} = {_R} {_JOINT[1]}",
                f"{_JOINT[1]} = {_mean_given('Q', _BOTH)}",
            ],
            f"{_mean_given(f'Q {_R}', _BOTH)} = {_JOINT[0]}",
        ),
        *(use("tower_of_stated", G="Y", H=_BOTH, X=body, Y=_JOINT[0]) for body in (f"Q {_R}", "P")),
        use("conditional_mean_of_ratio", P="P", Q="Q", K="Y", r=_R),
    ],
)
