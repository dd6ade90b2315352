"""Moments that grow like p or √p bound a ψ norm; and a ψ₁ norm bounds the mean of a maximum."""

from verify.library.entries import lemma
from verify.library.steps import at, cases, have, use


def _from_moments(k: int, growth: str, level: str, scale: str) -> None:
    """Markov's inequality for the power p = 2s puts |X| below e K p^(1/k), but for a chance of exp(−p)."""
    size, ratio = ("|X|", rf"\frac{{|X|}}{{{scale}}}") if k == 1 else ("X^2", rf"\frac{{(X)^2}}{{({scale})^2}}")
    z, moment = f"{size} / (2 (e K)^{k})", r"\mathbb{E}[|X|^{2 s}]"
    lemma(
        f"psi{k}_of_moments",
        rf"\|X\|_{{\psi_{k}}} \le {scale}",
        ["X: real random variable", "K > 0", rf"\forall p \ge 1 : \|X\|_{{L^p}} \le K {growth}"],
        known_as="the growth of moments",
        steps=[
            have(
                rf"\forall s : 0 < s \implies \mathbb{{P}}({z} > s) \le 2 e^{{-s}}",
                cases(
                    r"s < 1 / 2",
                    [r"1 \le 2 e^{-s}", use("chance_le_one", A=f"{z} > s")],
                    [
                        at(p="2 s"),
                        use("moment_le_of_norm", X="X", p="2 s", c=f"K {level}"),
                        have(
                            rf"\forall \omega : {z} > s \implies |X|^{{2 s}} \ge (e K {level})^{{2 s}}",
                            rf"e K {level} \le |X|",
                            use("power_mono", x=f"e K {level}", y="|X|", p="2 s"),
                        ),
                        use("markov", X="|X|^{2 s}", A=f"{z} > s", t=f"(e K {level})^{{2 s}}"),
                        rf"{moment} / (e K {level})^{{2 s}} \le (K {level})^{{2 s}} / (e K {level})^{{2 s}}",
                        "= e^{-2 s}",
                        r"\le 2 e^{-s}",
                    ],
                ),
            ),
            use("exp_mean_of_tail", X=z, Y=ratio, c="3"),
            use(f"psi{k}_le", X="X", t=scale),
        ],
    )


_from_moments(1, "p", "(2 s)", "6 e K")
_from_moments(2, r"\sqrt{p}", r"\sqrt{2 s}", r"\sqrt{6} e K")

_LARGEST, _EACH = r"\max_{i \le n} |X_i|", r"\forall i \in \{1, \dots, n\} :"
lemma(
    "mean_of_largest_le_psi1",
    rf"\mathbb{{E}}[{_LARGEST}] \le \log(2 n) K",
    [r"X_1, \dots, X_n: real random variable", r"\|X_i\|_{\psi_1} \le K"],
    known_as="Jensen's inequality and the union bound",
    steps=[
        have(r"0 \le K", at(i="1"), use("psi1_nonneg", X="X_1")),
        have(
            rf"\forall t : K < t \implies \mathbb{{E}}[{_LARGEST}] \le \log(2 n) t",
            have(
                rf"{_EACH} \mathbb{{E}}[\exp((1 / t) |X_i|)] \le \exp(\log 2)",
                use("psi1_admits", X="X_i", K="K", t="t"),
            ),
            use("generating_max", X="|X_i|", n="n", lam="1 / t", p=r"\log 2"),
            rf"\mathbb{{E}}[{_LARGEST}] \text{{ is finite}}",
            use("exp_mean_le", X=f"(1 / t) {_LARGEST}"),
            rf"(1 / t) \mathbb{{E}}[{_LARGEST}] = \mathbb{{E}}[(1 / t) {_LARGEST}]",
            rf"\mathbb{{E}}[(1 / t) {_LARGEST}] \le \log 2 + \log n",
            r"\log(2 n) = \log n + \log 2",
        ),
        at(t="K + 1"),
        rf"0 \le \mathbb{{E}}[{_LARGEST}]",
        use("le_of_larger", x=rf"\mathbb{{E}}[{_LARGEST}]", c=r"\log(2 n)", K="K"),
    ],
)
