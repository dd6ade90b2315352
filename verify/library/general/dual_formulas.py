"""Divergences of any laws as suprema over test functions, and the log-moment as a supremum over laws.

The best function may be unbounded, and the best law may have no mean. Each is cut off, and the cut is then removed by
monotone convergence.
"""

from functools import partial

from verify.library.entries import lemma
from verify.library.general.comparisons import between, tv_as_mean
from verify.library.general.likelihood_ratios import (
    DOMINATED,
    KL,
    LAWS,
    NAME_THE_RATIO,
    TV,
    in_the_mean,
    is_finite,
    mean,
)
from verify.library.steps import EACH_POINT, SUPPOSE_NOT, Step, at, at_point, cases, have, let, suffices, take, use

_F = "f: function"
donsker = partial(lemma, known_as="the formula of Donsker and Varadhan")


def _linear(f: str) -> str:
    """It is the bracket of Donsker and Varadhan with log z replaced by z − 1, and so a mean."""
    return rf"{mean(f'({f}) P')} + 1 - {mean(f'Q e^{{{f}}}')}"


def _tested_at(f: str, bound: str) -> list[Step]:
    return [
        rf"\forall \omega : |{f}| \le {bound}",
        at(f=f, c=bound),
        use("bounded_test_means", P="P", Q="Q", f=f, c=bound),
    ]


_TESTED = [LAWS, _F, rf"\forall f : \forall c : (\forall \omega : |f| \le c) \implies {_linear('f')} \le r"]
lemma(
    "bounded_test_means",
    rf"{is_finite(mean('P f'))} \land {is_finite(mean('Q e^f'))} \land {mean('P f + Q - Q e^f')} = {_linear('f')}",
    [LAWS, _F, r"|f| \le c"],
    known_as="domination",
    steps=[
        use("integrable_of_dominated", X="c P", Y="P f"),
        r"\forall \omega : e^f \le e^c",
        use("integrable_of_dominated", X="e^c Q", Y="Q e^f"),
    ],
)
lemma(
    "nonpos_of_bounded_multiples",
    r"a \le 0",
    [r"\forall t \ge 0 : t a \le r"],
    known_as="the Archimedean property",
    steps=[SUPPOSE_NOT, at(t="(|r| + 1) / a")],
)
_NULL = r"\mathbf{1}\{Q = 0\}"
donsker(
    "dominated_of_bounded_tests",
    DOMINATED,
    _TESTED,
    steps=[
        is_finite(mean(f"P {_NULL}")),
        have(
            rf"\forall t \ge 0 : t {mean(f'P {_NULL}')} \le r",
            *_tested_at(f"t {_NULL}", "t"),
            rf"\forall \omega : Q e^{{t {_NULL}}} = Q",
            f"{mean(f'Q e^{{t {_NULL}}}')} = {mean('Q')}",
            f"{mean(f'(t {_NULL}) P')} = t {mean(f'P {_NULL}')}",
        ),
        use("nonpos_of_bounded_multiples", a=mean(f"P {_NULL}"), r="r"),
        use("null_of_mean_eq_zero", X=f"P {_NULL}"),
    ],
)
_CUT = r"g(p, l, t, s) := \mathbf{1}\{p > 0\} \mathbf{1}\{|l| \le t\} l - s \mathbf{1}\{p \le 0\}"
_SIZE = "|P L - P + Q|"
_PART = rf"{_SIZE} \mathbf{{1}}\{{|L| \le t\}}"
_G = "g(P, L, t, s)"
donsker(
    "cut_ratio_at_a_point",
    r"|p l - p + q| \mathbf{1}\{|l| \le t\} \le p g(p, l, t, s) + q - q e^{g(p, l, t, s)} + e^{-s} q",
    [_CUT, r"p, q \ge 0", "p^2 = p q e^l"],
    steps=[
        use("young_at_a_point", p="p", q="q", l="l", f="0"),
        cases(
            "p > 0",
            ["p = q e^l", cases(r"|l| \le t", ["g(p, l, t, s) = l"], ["g(p, l, t, s) = 0"])],
            ["g(p, l, t, s) = -s"],
        ),
    ],
)
lemma(
    "le_of_exponential_margins",
    r"x \le y",
    [r"\forall s : x \le y + e^{-s}"],
    known_as="passing to the limit",
    steps=[SUPPOSE_NOT, at(s=r"-\log((x - y) / 2)")],
)
_BELOW = f"P {_G} + Q - Q e^{{{_G}}}"
donsker(
    "kl_le_of_bounded_tests",
    rf"{KL} \le r",
    _TESTED,
    steps=[
        let(_CUT),
        use("dominated_of_bounded_tests", r="r"),
        *NAME_THE_RATIO,
        use("kl_as_size", L="L"),
        have(
            rf"\forall s : {mean(_SIZE)} \le r + e^{{-s}}",
            have(
                rf"\forall t : {mean(_PART)} \le r + e^{{-s}}",
                *_tested_at(_G, "|t| + |s|"),
                f"{mean(_BELOW + ' + e^{-s} Q')} = {mean(_BELOW)} + e^{{-s}}",
                *in_the_mean(
                    _PART, f"{_BELOW} + e^{{-s}} Q", use("cut_ratio_at_a_point", p="P", q="Q", l="L", t="t", s="s")
                ),
            ),
            use("mean_le_of_parts", X=_SIZE, Y="|L|", r="r + e^{-s}"),
        ),
        at(s="0"),
        use("le_of_exponential_margins", x=mean(_SIZE), y="r"),
    ],
)

_MOMENT = r"\mathbb{E}_Q[e^f]"
BRACKET = rf"\mathbb{{E}}_P[f] - \log {_MOMENT}"
_Z, _PF = mean("Q e^f"), mean("P f")


def _by_ends(bracket: str, *steps: Step) -> list[Step]:
    plain = bracket.replace(_MOMENT, _Z).replace(r"\mathbb{E}_P[f]", _PF)
    if_finite = cases(rf"-\infty < {_PF}", [rf"{_PF} < \infty", *steps], [])
    ends = cases(rf"{KL} < \infty", [cases(rf"{_Z} < \infty", [if_finite], [rf"{plain} = -\infty"])], [])
    return [rf"{plain} \text{{ is defined}}", suffices(rf"{plain} \le {KL}"), ends]


donsker(
    "bracket_le_kl",
    rf"{BRACKET} \le {KL}",
    [LAWS, _F, rf"{BRACKET} \text{{ is defined}}"],
    steps=[
        between("kl_nonneg"),
        use("mean_against_pos", P="Q", X="e^f"),
        between("mean_le_kl_add_log_mgf", f="f"),
        *_by_ends(BRACKET),
    ],
)
_NGUYEN = rf"\mathbb{{E}}_P[f] - {_MOMENT} + 1"
donsker(
    "linear_bracket_le_kl",
    rf"{_NGUYEN} \le {KL}",
    [LAWS, _F, rf"{_NGUYEN} \text{{ is defined}}"],
    steps=[
        between("kl_nonneg"),
        use("mean_against_pos", P="Q", X="e^f"),
        between("mean_le_kl_add_log_mgf", f="f"),
        *_by_ends(_NGUYEN, rf"\log {_Z} \le {_Z} - 1"),
    ],
)


def _as_a_supremum(name: str, within: str, body: str, upper: str) -> None:
    best = rf"\sup_{{{within}}} ({body})"
    each = have(
        rf"\forall f : \forall c : (\forall \omega : |f| \le c) \implies {_linear('f')} \le {best}",
        use("bounded_test_means", P="P", Q="Q", f="f", c="c"),
        use("mean_against_pos", P="Q", X="e^f"),
        have(rf"{_linear('f')} \le {body}", rf"\log {_Z} \le {_Z} - 1"),
        at_point(best, "f", *([take("c")] if "bounded" in within else [])),
    )
    below = use("kl_le_of_bounded_tests", P="P", Q="Q", r=best)
    donsker(
        name,
        f"{best} = {KL}",
        [LAWS, _F],
        steps=[
            have(rf"{best} \le {KL}", EACH_POINT, use(upper, P="P", Q="Q", f="f")),
            each,
            *_tested_at("0", "0"),
            have(rf"{KL} \le {best}", cases(rf"{best} < \infty", [below], [between("kl_nonneg")])),
        ],
    )


_RANGES = {"": "f", "_bounded": r"f \text{ bounded}", "_integrable": rf"f : {_MOMENT} < \infty"}
for _suffix, _within in _RANGES.items():
    _as_a_supremum(f"kl_as_sup{_suffix}", _within, BRACKET, "bracket_le_kl")
    _as_a_supremum(f"kl_as_linear_sup{_suffix}", _within, _NGUYEN, "linear_bracket_le_kl")

_ABOVE = r"\mathbf{1}\{P > Q\}"
_TEST = rf"(a + (b - a) {_ABOVE})"
_SPLIT = f"Q {_TEST} + (a + b) (P - Q) / 2 + (b - a) |P - Q| / 2"
lemma(
    "tv_attained",
    f"{mean(f'P {_TEST}')} - {mean(f'Q {_TEST}')} = (b - a) {TV}",
    [LAWS, "a, b: real"],
    known_as="the likelihood-ratio test",
    steps=[
        tv_as_mean(),
        use("integrable_of_dominated", X="(|a| + |b|) Q", Y=f"Q {_TEST}"),
        rf"\forall \omega : P {_TEST} = {_SPLIT}",
        f"{mean(f'P {_TEST}')} = {mean(_SPLIT)}",
        f"= {mean(f'Q {_TEST}')} + (b - a) {mean('|P - Q|')} / 2",
    ],
)
lemma(
    "tv_attained_by_an_event",
    f"{mean(f'P {_ABOVE}')} - {mean(f'Q {_ABOVE}')} = {TV}",
    [LAWS],
    known_as="the likelihood-ratio test",
    steps=[
        use("tv_attained", a="0", b="1"),
        *(f"{mean(f'{law} (0 + (1 - 0) {_ABOVE})')} = {mean(f'{law} {_ABOVE}')}" for law in "PQ"),
    ],
)

gibbs = partial(lemma, known_as="Gibbs' variational principle")
_WEIGHT = r"Q e^f \mathbf{1}\{|f| \le t\}"
_CUT_MOMENT = mean(_WEIGHT)
_TILTED = f"{_WEIGHT} / z"
_VALUE = rf"\mathbb{{E}}_P[f] - {KL}"
gibbs(
    "gibbs_attained_on_a_part",
    rf"{mean(f'({_TILTED}) f')} - D({_TILTED} \| Q) = \log z \land D({_TILTED} \| Q) < \infty",
    ["Q: likelihood ratio", _F, "z > 0", f"{_CUT_MOMENT} = z"],
    steps=[
        f"{mean(_TILTED)} = 1",
        rf"\forall \omega : ({_TILTED})^2 = ({_TILTED}) Q e^{{f - \log z}}",
        use("kl_as_mean", P=_TILTED, Q="Q", L=r"f - \log z"),
        use("integrable_of_dominated", X=f"|t| ({_TILTED})", Y=f"({_TILTED}) f"),
        mean(rf"({_TILTED}) (f - \log z)") + rf" = {mean(f'({_TILTED}) f')} - \log z",
    ],
)
_AT_ITS_MASS = f"{_WEIGHT} / {_CUT_MOMENT}"


def _over_laws(name: str, within: str) -> None:
    best = rf"\sup_{{{within}}} ({_VALUE})"
    each = have(
        rf"\forall t : {_CUT_MOMENT} \le e^r",
        use("integrable_of_dominated", X="e^t Q", Y=_WEIGHT),
        cases(
            f"{_CUT_MOMENT} > 0",
            [
                use("normalised_has_mass_one", X=_WEIGHT, z=_CUT_MOMENT),
                use("gibbs_attained_on_a_part", Q="Q", f="f", t="t", z=_CUT_MOMENT),
                at_point(best, _AT_ITS_MASS),
                rf"\log {_CUT_MOMENT} \le r",
            ],
            [],
        ),
    )

    def below(r: str) -> list[Step]:
        return [have(rf"{best} \le {r}", rf"-\infty \le {r}"), at(r=r)]

    gibbs(
        name,
        rf"{best} = \log {_MOMENT}",
        ["Q: likelihood ratio", _F],
        steps=[
            use("mean_against_pos", P="Q", X="e^f"),
            have(rf"{best} \le \log {_Z}", EACH_POINT, use("mean_sub_kl_le", P="P", Q="Q", f="f")),
            have(
                rf"\forall r : {best} \le r \implies \log {_Z} \le r",
                each,
                use("mean_le_of_parts", X="Q e^f", Y="|f|", r="e^r"),
            ),
            have(
                rf"\log {_Z} \le {best}",
                cases(
                    rf"{best} < \infty",
                    [cases(rf"-\infty < {best}", [at(r=best)], [*below("0"), *below(rf"\log {_Z} - 1")])],
                    [],
                ),
            ),
        ],
    )


_over_laws("log_moment_as_sup", r"P \ll Q")
_over_laws("log_moment_as_sup_finite", rf"P \ll Q, {KL} < \infty")
