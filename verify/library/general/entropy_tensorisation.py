"""The entropy of a function of independent variables is at most the sum of its entropies in each one.

A density P is compared with its marginals along Doob's martingale. In one step G is the past, H adds one variable, and
A is all but that one. The marginal on H of P's marginal on A is its marginal on G, so the step is data processing.
"""

from functools import partial

from verify.library.entries import lemma
from verify.library.general.chain_rule import kl, on, pointwise, spliced
from verify.library.general.comparisons import between
from verify.library.general.independence import up_to_n
from verify.library.general.likelihood_ratios import is_finite, mean
from verify.library.steps import Step, at, by, have, use

tensorisation = partial(lemma, known_as="the tensorisation of entropy")
_P = "P: likelihood ratio"


def _as_good(p: str, q: str, r: str, u: str) -> list[Step]:
    """Two pairs of densities that agree almost surely have one divergence."""
    pairs = ((p, q, r, u), (r, u, p, q))
    both = [use("kl_le_of_equal_densities", **dict(zip("PQRU", pair, strict=True))) for pair in pairs]
    return [have(f"{kl(p, q)} = {kl(r, u)}", between("kl_nonneg", p, q), between("kl_nonneg", r, u), *both)]


_UNIFORM = [r"U: likelihood ratio", "U = 1"]
_SPLICED = spliced("P", "U", "K")
tensorisation(
    "kl_through_a_marginal",
    f"{kl('P', 'U')} = {kl(on('P'), 'U')} + {kl('P', on('P'))}",
    [_P, *_UNIFORM, "K: channel"],
    steps=[
        use("mean_given_affine", G="K", X="U", C="1", V="0", Y="U"),
        pointwise([r"\mathbb{E}[U \mid K] = 1 + 0 \cdot \mathbb{E}[U \mid K]"], f"{on('U')} = U"),
        pointwise([f"{on('U')} = U"], f"{_SPLICED} = {on('P')}"),
        use("spliced_has_mass_one", P="P", Q="U", K="K"),
        *_as_good(on("P"), on("U"), on("P"), "U"),
        *_as_good("P", _SPLICED, "P", on("P")),
        have(
            f"{kl(on('P'), on('U'))} + {kl('P', _SPLICED)} = {kl(on('P'), 'U')} + {kl('P', _SPLICED)}",
            by("by_monotonicity"),
        ),
        have(f"= {kl(on('P'), 'U')} + {kl('P', on('P'))}", by("by_monotonicity")),
        use("kl_chain_through_a_channel", P="P", Q="U", K="K"),
        by("by_naming_divergences"),
    ],
)
_G, _H, _A = (on("P", known) for known in "GHA")
tensorisation(
    "entropy_step",
    rf"{kl(_H, 'U')} \le {kl(_G, 'U')} + {kl('P', _A)}",
    [
        *[_P, *_UNIFORM, "F, G, H, A: channel"],
        *[r"G \subseteq H", r"H \subseteq \sigma(G, F)", r"G \subseteq A", r"A \perp F"],
    ],
    steps=[
        *(use("marginal_of_marginal", P="P", G="G", H=finer) for finer in "HA"),
        use("mean_given_irrelevant", X=_A, G="G", H="H", F="F"),
        pointwise(
            [
                rf"\mathbb{{E}}[{_A} \mid H] = \mathbb{{E}}[{_A} \mid G]",
                f"{_G} = {on(_A, 'G')}",
                f"{_G} = {on(_H, 'G')}",
            ],
            f"{on(_H, 'G')} = {on(_A, 'H')}",
        ),
        have(
            rf"{kl(_H, on(_H, 'G'))} \le {kl('P', _A)}",
            between("kl_output_le", "P", _A, K="H"),
            use("kl_le_of_equal_densities", P=_H, Q=on(_A, "H"), R=_H, U=on(_H, "G")),
            by("by_naming_divergences"),
        ),
        use("kl_le_of_equal_densities", P=_G, Q="U", R=on(_H, "G"), U="U"),
        use("kl_through_a_marginal", P=_H, U="U", K="G"),
        by("by_naming_divergences"),
    ],
)


def _first(k: str) -> str:
    return rf"\bigvee_{{j : 1 \le j \le {k}}} \mathcal{{F}}_j"


def _others(k: str) -> str:
    return rf"\bigvee_{{j : 1 \le j \le n \land j \ne {k}}} \mathcal{{F}}_j"


_EACH = r"\forall i \in \{1, \dots, n\} :"
_SAMPLE = [r"\mathcal{F}_1, \dots, \mathcal{F}_n: sigma-algebra", r"\mathcal{F}_1, \dots, \mathcal{F}_n: independent"]
_START, _END = on("P", _first("0")), on("P", _first("n"))
tensorisation(
    "kl_le_sum_over_coordinates",
    rf"{kl('P', 'U')} \le \sum_{{i=1}}^n c_i",
    [
        *[_P, *_UNIFORM, *_SAMPLE, rf"\sigma(P) \subseteq {_first('n')}", r"c_1, \dots, c_n \in \mathbb{R}"],
        rf"{_EACH} {kl('P', on('P', _others('i')))} \le c_i",
    ],
    steps=[
        *up_to_n(
            lambda k: rf"{kl(on('P', _first(k)), 'U')} \le \sum_{{i=1}}^{{{k}}} c_i",
            [
                use("mean_given_of_independent", X="P", G=_first("0")),
                pointwise([rf"\mathbb{{E}}[P \mid {_first('0')}] = {mean('P')}"], f"{_START} = U"),
                use("kl_of_equal", P=_START, Q="U"),
                r"\sum_{i=1}^0 c_i = 0",
            ],
            [
                rf"{kl('P', on('P', _others('k + 1')))} \le c_{{k + 1}}",
                r"\sum_{i=1}^{k + 1} c_i = \sum_{i=1}^k c_i + c_{k + 1}",
                use("entropy_step", F=r"\mathcal{F}_{k + 1}", G=_first("k"), H=_first("k + 1"), A=_others("k + 1")),
                by("by_naming_divergences"),
            ],
            first="0",
        ),
        use("mean_given_of_known", X="P", G=_first("n")),
        pointwise([rf"\mathbb{{E}}[P \mid {_first('n')}] = P"], f"{_END} = P"),
        use("kl_le_of_equal_densities", P=_END, Q="U", R="P", U="U"),
        by("by_naming_divergences"),
    ],
)

_Z = ["Z: real random variable", "Z > 0", "m > 0", f"{mean('Z')} = m"]


def _given(known: str) -> str:
    return rf"\mathbb{{E}}[Z \mid {known}]"


def _gain(known: str) -> str:
    return rf"Z \log \frac{{Z}}{{{_given(known)}}}"


def _has_a_logarithm(known: str) -> list[str]:
    conditions = rf"{_given(known)}(u) \ne 0", f"Z(u) / {_given(known)}(u) > 0"
    return [rf"\forall u \in \Omega : Z(u) = 0 \lor {condition}" for condition in conditions]


lemma(
    "positive_divisor", "b > 0", ["a > 0", r"a = 0 \lor b \ne 0", r"a = 0 \lor a / b > 0"], known_as="the rule of signs"
)
_POSITIVE = rf"\forall u \in \Omega : {_given('K')}(u) > 0"
tensorisation(
    "positive_under_a_logarithm",
    _POSITIVE,
    [*_Z, "K: sigma-algebra", *_has_a_logarithm("K")],
    steps=[
        at(u="u"),
        use("positive_divisor", a="Z(u)", b=f"{_given('K')}(u)"),
    ],
)
_LOG_RATIO = rf"\log(Z / {_given('K')})"
tensorisation(
    "kl_to_marginal_as_mean",
    f"{kl('P', on('P'))} = {mean(_gain('K'))} / m",
    [_P, *_Z, "P = Z / m", "K: channel", _POSITIVE, is_finite(mean(_gain("K")))],
    steps=[
        use("output_has_mass_one", P="P", K="K"),
        use("mean_given_affine", G="K", X="P", C="0", V="1 / m", Y="Z"),
        pointwise(
            [rf"\mathbb{{E}}[P \mid K] = 0 + (1 / m) {_given('K')}"],
            f"P^2 = P {on('P')} e^{{{_LOG_RATIO}}}",
            f"{on('P')} = {_given('K')} / m",
            f"e^{{{_LOG_RATIO}}} = Z / {_given('K')}",
        ),
        use("kl_as_mean", P="P", Q=on("P"), L=_LOG_RATIO),
        f"{mean(f'P {_LOG_RATIO}')} = " + mean(f"({_gain('K')}) / m"),
        f"= {mean(_gain('K'))} / m",
    ],
)
_ENTROPY = r"\mathrm{Ent}(Z)"
tensorisation(
    "kl_to_uniform_as_entropy",
    f"{kl('P', 'U')} = {_ENTROPY} / m",
    [_P, *_UNIFORM, *_Z, "P = Z / m", is_finite(mean(r"Z \log Z"))],
    steps=[
        have(r"\forall \omega : P^2 = P U e^{\log Z - \log m}", r"e^{\log Z - \log m} = Z / m"),
        use("kl_as_mean", P="P", Q="U", L=r"\log Z - \log m"),
        mean(r"P \cdot (\log Z - \log m)") + " = " + mean(r"(Z \log Z) / m - Z \log(m) / m"),
        "= " + mean(r"Z \log Z") + r" / m - \log m",
        f"{_ENTROPY} = " + mean(r"Z \log Z") + r" - m \log m",
    ],
)
_TERM = mean(_gain(_others("i")))
_CONDITIONS = [
    *_SAMPLE,
    rf"\sigma(Z) \subseteq {_first('n')}",
    is_finite(mean(r"Z \log Z")),
    *(f"{_EACH} {condition}" for condition in _has_a_logarithm(_others("i"))),
    f"{_EACH} {is_finite(_TERM)}",
]
_LOST = kl("P", on("P", _others("i")))
lemma(
    "sum_of_a_multiple",
    r"\sum_{i=1}^n c a_i = c \sum_{i=1}^n a_i",
    [r"a_1, \dots, a_n \in \mathbb{R}"],
    known_as="the linearity of sums",
)
_TENSORISES = rf"{_ENTROPY} \le \sum_{{i=1}}^n {_TERM}"
tensorisation(
    "entropy_tensorises_by_densities",
    _TENSORISES,
    [_P, *_UNIFORM, *_Z, "P = Z / m", *_CONDITIONS, rf"\sigma(P) \subseteq {_first('n')}"],
    steps=[
        use("kl_to_uniform_as_entropy", m="m"),
        have(
            rf"{_EACH} {_LOST} \le {_TERM} / m",
            at(i="i"),
            use("positive_under_a_logarithm", K=_others("i")),
            use("kl_to_marginal_as_mean", K=_others("i")),
        ),
        have(f"{_EACH} {is_finite(_LOST)}", at(i="i"), between("kl_nonneg", "P", on("P", _others("i")))),
        use("kl_le_sum_over_coordinates", c=_LOST),
        have(rf"{_EACH} m {_LOST} \le {_TERM}", at(i="i")),
        use("sum_of_a_multiple", a=_LOST, c="m"),
        rf"\sum_{{i=1}}^n m {_LOST} \le \sum_{{i=1}}^n {_TERM}",
    ],
)
tensorisation(
    "entropy_tensorises",
    _TENSORISES,
    [*_Z[:2], is_finite(mean("Z")), *_CONDITIONS],
    steps=[
        use("mean_pos", X="Z"),
        use("normalised_has_mass_one", X="Z", z=mean("Z")),
        use("entropy_tensorises_by_densities", P=f"Z / {mean('Z')}", U="1", m=mean("Z")),
    ],
)
