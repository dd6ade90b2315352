"""The moments of sub-Gaussian variables, and the generating function of their squares."""

from verify.library.entries import lemma
from verify.library.general.generating_functions import FINITE_MEAN, MEAN, X, below, mgf
from verify.library.general.orlicz import MOMENT, admits, norm
from verify.library.general.sub_gaussian import SUB_EXPONENTIAL, SUB_GAUSSIAN
from verify.library.steps import at, cases, have, obtain, take, use

_CENTRED = [X, SUB_GAUSSIAN, f"{MEAN} = 0"]
_CURVATURE = "the curvature of a generating function at 0"

for _k in (1, 2):
    lemma(
        f"psi{_k}_mean",
        rf"|{MEAN}| \le K",
        [X, rf"{norm(_k)} \le K"],
        known_as="Jensen's inequality",
        steps=[use(f"psi{_k}_moments", p="1"), r"\mathbb{E}[|X|] \le K", FINITE_MEAN, use("abs_mean_le", X="X")],
    )
lemma(
    "moment_le_of_norm",
    r"\mathbb{E}[|X|^p] \le c^p",
    [X, "p > 0", rf"{MOMENT} \le c"],
    known_as="the definition of the norm",
    steps=[r"\mathbb{E}[|X|^p] \text{ is finite}", use("power_mono", x=MOMENT, y="c")],
)

lemma(
    "le_of_small_rates",
    r"w \le v",
    [
        r"v, b \ge 0",
        r"\forall \lambda : 0 < \lambda \land b \lambda < 1 \implies 1 + \lambda^2 w / 2 \le \exp(\lambda^2 v / 2)",
    ],
    known_as="passing to the limit",
    steps=[
        cases(
            r"w \le v",
            [],
            [
                have(r"\exists s : s = (w - v) / (w \cdot (1 + b + v))", take(r"(w - v) / (w \cdot (1 + b + v))")),
                obtain("s"),
                r"0 < s \land s \le 1 \land b s < 1 \land v s w \le w - v",
                at(lam="s"),
                use("exp_mul_le_one", x="s^2 v / 2"),
                r"v s^2 w \le w - v",
            ],
        )
    ],
)
_Y = rf"X - {MEAN}"
lemma(
    "variance_le_proxy",
    r"\mathrm{Var}(X) \le v",
    [X, SUB_EXPONENTIAL],
    known_as=_CURVATURE,
    steps=[
        FINITE_MEAN,
        r"0 \le v \land 0 \le b",
        r"\forall \lambda : b |\lambda| < 1 \implies " + below(r"\lambda^2 v / 2", rf"\lambda \cdot ({_Y})"),
        have(r"\forall x : 2 + x^2 \le e^x + e^{-x}"),
        have(
            r"\forall \mu : 0 < \mu \land b \mu < 1 \implies 1 + \mu^2 \mathrm{Var}(X) / 2 \le \exp(\mu^2 v / 2)",
            at(lam=r"\mu"),
            at(lam=r"-\mu"),
            have(
                rf"\forall \omega : 2 + \mu^2 (X(\omega) - {MEAN})^2"
                rf" \le \exp(\mu \cdot (X(\omega) - {MEAN})) + \exp(-\mu \cdot (X(\omega) - {MEAN}))",
                at(x=rf"\mu \cdot (X(\omega) - {MEAN})"),
            ),
            r"2 + \mu^2 \mathrm{Var}(X) \le " + mgf(rf"\mu \cdot ({_Y})") + " + " + mgf(rf"-\mu \cdot ({_Y})"),
        ),
        at(mu="1 / (b + 1)"),
        r"\mathrm{Var}(X) \text{ is finite}",
        use("le_of_small_rates", w=r"\mathrm{Var}(X)"),
    ],
)
lemma(
    "second_moment_le_proxy",
    r"\mathbb{E}[X^2] \le v",
    _CENTRED,
    known_as=_CURVATURE,
    steps=[
        r"0 \le v",
        have(
            r"\forall \lambda : " + below(r"\lambda \cdot 0 + v \lambda^2 / 2"), use("sub_gaussian_generating", v="v")
        ),
        use("sub_exponential_of_generating", m="0", b="0"),
        use("variance_le_proxy", b="0"),
        r"\mathrm{Var}(X) = \mathbb{E}[X^2]",
    ],
)
_RATE = r"\sqrt{p} / t"
lemma(
    "sub_gaussian_moments",
    rf"{MOMENT} \le 5 \sqrt{{p v}} / 4",
    [*_CENTRED, r"p \ge 1"],
    known_as="the growth of sub-Gaussian moments",
    steps=[
        r"0 \le v",
        have(
            rf"\forall t : \sqrt{{v}} < t \implies {MOMENT} \le 5 \sqrt{{p}} / 4 \cdot t",
            use("sub_gaussian_generating", lam=_RATE),
            use("sub_gaussian_generating", lam=f"-{_RATE}"),
            rf"\exp({_RATE} \cdot {MEAN} + v \cdot ({_RATE})^2 / 2) \le \exp(p / 2)",
            rf"\exp(-{_RATE} \cdot {MEAN} + v \cdot ({_RATE})^2 / 2) \le \exp(p / 2)",
            use("generating_abs", lam=_RATE, p="p / 2"),
            use("moment_norm_le_of_exponential", t=r"t / \sqrt{p}", q=r"p / 2 + \log 2"),
            r"e^{(p / 2 + \log 2) / p - 1} \le 5 / 4",
        ),
        at(t=r"\sqrt{v} + 1"),
        use("le_of_larger", x=MOMENT, c=r"5 \sqrt{p} / 4", K=r"\sqrt{v}"),
    ],
)

# A normal variable g turns a square into a linear form: exp(λx²) is the mean of exp(√(2λ) x g).
_BELL, _LINE = r"\frac{e^{-t^2 / 2}}{\sqrt{2 \pi}}", r"\int_{-\infty}^\infty"
lemma(
    "bell_times_exponential",
    rf"{_LINE} {_BELL} e^{{a t + c t^2 / 2}} dt = \frac{{\exp(a^2 / (2 (1 - c)))}}{{\sqrt{{1 - c}}}}",
    ["c < 1"],
    known_as="Gauss's integral",
)
_ROOT = r"\sqrt{2 \lambda}"


def _tilted(x: str) -> str:
    return rf"{_BELL} e^{{{_ROOT} {x} t + 0 t^2 / 2}}"


_WIDENED = rf"{_BELL} e^{{0 t + 2 v \lambda t^2 / 2}}"
lemma(
    "sub_gaussian_square",
    below(r"-\frac{1}{2} \log(1 - 2 v \lambda)", r"\lambda X^2"),
    [*_CENTRED, r"\lambda \ge 0", r"2 v \lambda < 1"],
    known_as="decoupling with a normal variable",
    steps=[
        have(
            rf"\forall \omega : \exp(\lambda X^2) = {_LINE} {_tilted('X')} dt",
            use("bell_times_exponential", a=f"{_ROOT} X", c="0"),
        ),
        mgf(r"\lambda X^2") + rf" = \mathbb{{E}}[{_LINE} {_tilted('X')} dt]",
        use("tonelli_line", W=rf"t, \omega => {_tilted('X')}"),
        have(
            rf"\forall t : \mathbb{{E}}[{_tilted('X')}] \le {_WIDENED}",
            use("sub_gaussian_generating", lam=f"{_ROOT} t"),
            rf"\mathbb{{E}}[{_tilted('X')}] = {_BELL} " + mgf(f"{_ROOT} t X"),
            rf"\exp({_ROOT} t {MEAN} + v \cdot \frac{{({_ROOT} t)^2}}{{2}}) = e^{{0 t + 2 v \lambda t^2 / 2}}",
        ),
        use("bell_times_exponential", a="0", c=r"2 v \lambda"),
        rf"{_LINE} \mathbb{{E}}[{_tilted('X')}] dt \le {_LINE} {_WIDENED} dt",
        r"= \exp(-\frac{1}{2} \log(1 - 2 v \lambda))",
    ],
)
lemma(
    "psi2_of_sub_gaussian",
    rf"{norm(2)} \le \sqrt{{8 v / 3}}",
    _CENTRED,
    known_as="the generating function of its square",
    steps=[
        r"0 \le v",
        have(
            rf"\forall t : \sqrt{{8 v / 3}} < t \implies {admits(2)}",
            use("sub_gaussian_square", lam="1 / t^2"),
            r"1 / 4 \le 1 - 2 v \cdot (1 / t^2)",
            r"\log(1 / 4) \le \log(1 - 2 v \cdot (1 / t^2))",
            r"\log(1 / 4) = -2 \log 2",
            use("exp_le_of_le_log", x=r"-\frac{1}{2} \log(1 - 2 v \cdot (1 / t^2))", p="2"),
        ),
        use("psi2_le_of_larger", K=r"\sqrt{8 v / 3}"),
    ],
)
lemma(
    "psi2_generating_of_any_mean",
    below(r"\lambda K + 5 K^2 \cdot \frac{\lambda^2}{2}"),
    [X, rf"{norm(2)} \le K", r"\lambda \ge 0"],
    known_as="the bound by a ψ₂ norm",
    steps=[
        use("sub_gaussian_of_psi2", K="K"),
        FINITE_MEAN,
        use("psi2_mean", K="K"),
        use("sub_gaussian_generating", v="5 K^2"),
        rf"\exp(\lambda {MEAN} + 5 K^2 \cdot \frac{{\lambda^2}}{{2}})"
        rf" \le \exp(\lambda K + 5 K^2 \cdot \frac{{\lambda^2}}{{2}})",
    ],
)


def _psi(k: int, x: str) -> str:
    return rf"\|{x}\|_{{\psi_{k}}}"


lemma(
    "psi1_of_a_null_factor",
    rf"{_psi(1, 'X Y')} \le 0",
    ["X, Y: real random variable", rf"{_psi(2, 'Y')} \le 0"],
    known_as="the irrelevance of null sets",
    steps=[
        use("psi2_moments", X="Y", p="2", K="0"),
        use("moment_le_of_norm", X="Y", p="2", c="0"),
        r"\mathbb{E}[|Y|^2] \le 0",
        use("null_of_mean_eq_zero", X="|Y|^2"),
        have(
            r"\forall t : 0 < t \implies \mathbb{E}[\exp(\frac{|X Y|}{t})] \le 2",
            r"\mathbb{P}(\exp(\frac{|X Y|}{t}) \le 2) = 1",
            use("mean_mono_ae", X=r"\exp(\frac{|X Y|}{t})", Y="2"),
        ),
        use("psi1_le_of_larger", X="X Y", K="0"),
    ],
)
_UNLESS_INFINITE = cases(
    rf"{_psi(2, 'X')} < \infty",
    [cases(rf"{_psi(2, 'Y')} < \infty", [use("psi1_mul_le", K=_psi(2, "X"), L=_psi(2, "Y"))], [])],
    [cases(rf"{_psi(2, 'Y')} < \infty", [], [])],
)
lemma(
    "psi1_of_a_product",
    rf"{_psi(1, 'X Y')} \le {_psi(2, 'X')} {_psi(2, 'Y')}",
    ["X, Y: real random variable"],
    known_as="Young's inequality",
    steps=[
        use("psi2_nonneg", X="X"),
        use("psi2_nonneg", X="Y"),
        use("psi1_nonneg", X="X Y"),
        cases(
            rf"{_psi(2, 'Y')} \le 0",
            [use("psi1_of_a_null_factor", X="X")],
            [
                cases(
                    rf"{_psi(2, 'X')} \le 0",
                    [
                        use("psi1_of_a_null_factor", X="Y", Y="X"),
                        use("psi1_le_of_dominated", X="Y X", Y="X Y", c="1", K="0"),
                    ],
                    [f"0 < {_psi(2, 'X')}", f"0 < {_psi(2, 'Y')}", _UNLESS_INFINITE],
                )
            ],
        ),
    ],
)
