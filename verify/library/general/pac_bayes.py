"""Gibbs' variational principle and the PAC-Bayes inequality, for any laws.

A score W(u, ω) is a function of a hypothesis u, which a prior or a posterior draws, and of the outcome ω of the data.
"""

from functools import partial

from verify.library.entries import axiom, lemma
from verify.library.general.comparisons import between
from verify.library.general.likelihood_ratios import KL, LAWS, is_finite, mean
from verify.library.steps import at, by, cases, have, use

_F = "f: function"
_MOMENT = r"\mathbb{E}_Q[e^f]"
_BEST = rf"\sup_{{P \ll Q}} (\mathbb{{E}}_P[f] - {KL})"
gibbs = partial(lemma, known_as="Gibbs' variational principle")

gibbs(
    "mean_sub_kl_le",
    rf"\mathbb{{E}}_P[f] - {KL} \le \log {_MOMENT}",
    [LAWS, _F, rf"\mathbb{{E}}_P[f] - {KL} \text{{ is defined}}"],
    steps=[
        between("kl_nonneg"),
        between("mean_le_kl_add_log_mgf", f="f"),
        cases(rf"{KL} < \infty", [cases(rf"{mean('Q e^f')} < \infty", [], [])], []),
    ],
)
gibbs("gibbs_le", rf"{_BEST} \le \log {_MOMENT}", ["Q: likelihood ratio", _F], steps=[by("over_some_laws")])
_TILTED = "e^f Q / Z"
gibbs(
    "gibbs_attained",
    rf"\mathbb{{E}}_{{{_TILTED}}}[f] - D({_TILTED} \| Q) = \log {_MOMENT}",
    ["Q: likelihood ratio", _F, f"Z := {_MOMENT}", is_finite(_MOMENT), is_finite(mean("Q e^f f"))],
    steps=[
        use("mean_against_pos", P="Q", X="e^f"),
        f"{mean(_TILTED)} = 1",
        rf"\forall \omega : ({_TILTED})^2 = ({_TILTED}) Q e^{{f - \log Z}}",
        use("kl_as_mean", P=_TILTED, Q="Q", L=r"f - \log Z"),
        mean(rf"({_TILTED}) (f - \log Z)") + rf" = {mean(f'({_TILTED}) f')} - \log Z",
        is_finite(mean(f"({_TILTED}) f")),
    ],
)


def over_u(body: str) -> str:
    return rf"\mathbb{{E}}_{{u \in \Omega}}[{body}]"


_SCORE = r"W: \Omega \times \Omega \to \mathbb{R}"
axiom(
    "tonelli_outcomes",
    mean(over_u(r"W(u, \omega)")) + " = " + over_u(mean(r"W(u, \omega)")),
    [_SCORE, r"\forall u \in \Omega : \forall \omega : W(u, \omega) \ge 0"],
    known_as="Tonelli's theorem",
)
_WEIGHTED = r"Q(u) e^{W(u, \omega)}"
_PRIOR_MEAN = over_u(_WEIGHTED)
_EXCESS = rf"\sup_{{P \ll Q}} (\mathbb{{E}}_{{u \sim P}}[W(u, \omega)] - {KL})"
_GIVEN = ["Q: likelihood ratio", _SCORE, "M: real", r"\forall u \in \Omega : \mathbb{E}[e^{W(u, \omega)}] \le M"]
pac_bayes = partial(lemma, known_as="the PAC-Bayes inequality")
pac_bayes(
    "prior_moment_le",
    rf"{mean(_PRIOR_MEAN)} \le M",
    _GIVEN,
    steps=[
        use("tonelli_outcomes", W=rf"u, \omega => {_WEIGHTED}"),
        have(
            rf"\forall u \in \Omega : {mean(_WEIGHTED)} \le M Q(u)",
            at(u="u"),
            mean(_WEIGHTED) + r" = Q(u) \mathbb{E}[e^{W(u, \omega)}]",
        ),
        rf"{over_u(mean(_WEIGHTED))} \le {over_u('M Q(u)')}",
        "= M",
    ],
)
_FAILS = rf"\mathbf{{1}}\{{{_EXCESS} > \log(M / \delta)\}}"
pac_bayes(
    "pac_bayes_bound",
    rf"\mathbb{{P}}({_EXCESS} > \log(M / \delta)) \le \delta",
    [*_GIVEN, "M > 0", r"\delta > 0"],
    steps=[
        use("prior_moment_le", W=r"u, \omega => W(u, \omega)"),
        have(
            rf"\forall \omega : (M / \delta) {_FAILS} \le {_PRIOR_MEAN}",
            use("gibbs_le", f=r"u => W(u, \omega)"),
            use("mean_against_pos", P="Q", X=r"u => e^{W(u, \omega)}"),
            cases(
                rf"{_EXCESS} > \log(M / \delta)",
                [f"{_FAILS} = 1", rf"\log(M / \delta) < \log {_PRIOR_MEAN}"],
                [f"{_FAILS} = 0"],
            ),
        ),
        mean(rf"(M / \delta) {_FAILS}") + rf" \le {mean(_PRIOR_MEAN)}",
        mean(rf"(M / \delta) {_FAILS}") + rf" = (M / \delta) {mean(_FAILS)}",
    ],
)
pac_bayes(
    "pac_bayes_moment",
    mean(f"e^{{{_EXCESS}}}") + " = 1",
    ["Q: likelihood ratio", _SCORE, r"\forall u \in \Omega : \mathbb{E}[e^{W(u, \omega)}] = 1"],
    steps=[
        have(
            rf"\forall \omega : e^{{{_EXCESS}}} = {_PRIOR_MEAN}",
            use("log_moment_as_sup", f=r"u => W(u, \omega)"),
            use("mean_against_pos", P="Q", X=r"u => e^{W(u, \omega)}"),
            rf"e^{{{_EXCESS}}} = e^{{\log {_PRIOR_MEAN}}}",
            cases(rf"{_PRIOR_MEAN} < \infty", [], []),
        ),
        use("tonelli_outcomes", W=rf"u, \omega => {_WEIGHTED}"),
        have(
            rf"\forall u \in \Omega : {mean(_WEIGHTED)} = Q(u)",
            at(u="u"),
            mean(_WEIGHTED) + r" = Q(u) \mathbb{E}[e^{W(u, \omega)}]",
        ),
        mean(f"e^{{{_EXCESS}}}") + f" = {mean(_PRIOR_MEAN)}",
        f"= {over_u(mean(_WEIGHTED))}",
        f"= {over_u('Q(u)')}",
    ],
)
