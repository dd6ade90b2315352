"""Quadratic forms in a standard normal vector, and the root of a variable that concentrates."""

from verify.library.entries import axiom, lemma
from verify.library.general.generating_functions import below
from verify.library.steps import at, have, use

_STANDARD = [r"X: random vector in \mathbb{R}^n", r"X \sim \mathcal{N}(0, I_n)"]
_SYMMETRIC = [r"A \in \mathbb{R}^{n \times n}", r"A = A^\top"]
_OP, _FROBENIUS = r"\|A\|_{\mathrm{op}}", r"\|A\|_F^2"

axiom(
    "normal_exp_form_mean",
    r"\mathbb{E}[\exp(s X^\top A X)] = \exp(-\frac{1}{2} \log \det(I - 2 s A))",
    [*_STANDARD, *_SYMMETRIC, r"2 s A \prec I"],
    known_as="the Gaussian integral",
)
lemma(
    "log_det_to_second_order",
    r"-\log \det(I - A) \le \mathrm{Tr}(A) + \mathrm{Tr}(A A) / (2 (1 - c))",
    [*_SYMMETRIC, r"A \preceq c I", r"0 \le c < 1"],
    known_as="Taylor's theorem, at each eigenvalue",
)
_SHAPE = rf"\frac{{|\lambda|^2}}{{2 (1 - 2 {_OP} |\lambda|)}}"
_REACH = rf"2 {_OP} |\lambda|"
lemma(
    "normal_form_generating",
    below(rf"\lambda \mathrm{{Tr}}(A) + 2 {_FROBENIUS} \cdot {_SHAPE}", r"\lambda Y"),
    [*_STANDARD, *_SYMMETRIC, "Y: real random variable", r"Y = X^\top A X", f"{_REACH} < 1"],
    known_as="the generating function of a quadratic form",
    steps=[
        use("operator_norm_nonneg", A="A"),
        have(
            rf"2 \lambda A \preceq {_REACH} I",
            r"2 \lambda A \preceq \|2 \lambda A\|_{\mathrm{op}} I",
            rf"\|2 \lambda A\|_{{\mathrm{{op}}}} = {_REACH}",
        ),
        r"2 \lambda A \prec I",
        use("normal_exp_form_mean", s=r"\lambda"),
        use("log_det_to_second_order", A=r"2 \lambda A", c=_REACH),
        r"\mathrm{Tr}(2 \lambda A) = 2 \lambda \mathrm{Tr}(A)",
        rf"\mathrm{{Tr}}((2 \lambda A) (2 \lambda A)) = 4 \lambda^2 {_FROBENIUS}",
        r"-\frac{1}{2} \log \det(I - 2 \lambda A) \le " + rf"\lambda \mathrm{{Tr}}(A) + 2 {_FROBENIUS} \cdot {_SHAPE}",
        r"\mathbb{E}[\exp(\lambda Y)] = \mathbb{E}[\exp(\lambda X^\top A X)]",
    ],
)

_GAP = r"\sqrt{S} - \sqrt{m}"
_FAR = r"\max(\sqrt{m} t, t^2)"
lemma(
    "gap_of_roots",
    rf"{_FAR} \le |s - m|",
    [r"s, m, t \ge 0", r"t \le |\sqrt{s} - \sqrt{m}|"],
    known_as="the difference of two squares",
)
_CLASS = ["S: real random variable", r"S \ge 0", r"S: sub-exponential(m w, w)", r"\mathbb{E}[S] = m", "m, w > 0"]
lemma(
    "root_tail",
    rf"\mathbb{{P}}(|{_GAP}| \ge t) \le 2 \exp(-t^2 / (2 w))",
    [*_CLASS, r"t \ge 0"],
    known_as="Bernstein's inequality, for a root",
    steps=[
        have(
            r"\forall u : 0 \le u \implies \mathbb{P}(|S - m| \ge u) \le 2 \exp(-\min(u^2 / (m w), u / w) / 2)",
        ),
        rf"\mathbb{{P}}(|S - m| \ge {_FAR}) \le 2 \exp(-\min({_FAR}^2 / (m w), {_FAR} / w) / 2)",
        rf"t^2 / w \le \min({_FAR}^2 / (m w), {_FAR} / w)",
        rf"\mathbb{{P}}(|{_GAP}| \ge t) \le \mathbb{{P}}(|S - m| \ge {_FAR})",
    ],
)
lemma(
    "psi2_of_a_root",
    r"\|Z\|_{\psi_2} \le \sqrt{6 w}",
    [*_CLASS, "Z: real random variable", f"Z = {_GAP}"],
    known_as="Bernstein's inequality, for a root",
    steps=[
        have(
            r"\forall s : 0 < s \implies \mathbb{P}(Z^2 / (2 w) > s) \le 2 e^{-s}",
            use("root_tail", t=r"\sqrt{2 w s}"),
            rf"\mathbb{{P}}(Z^2 / (2 w) > s) \le \mathbb{{P}}(|{_GAP}| \ge \sqrt{{2 w s}})",
        ),
        use("exp_mean_of_tail", X="Z^2 / (2 w)", Y=r"\frac{(Z)^2}{(\sqrt{6 w})^2}", c="3"),
        use("psi2_le", X="Z", t=r"\sqrt{6 w}"),
    ],
)
lemma(
    "mean_square_le_psi2",
    r"\mathbb{E}[X^2] \le K^2",
    ["X: real random variable", r"\|X\|_{\psi_2} \le K"],
    known_as="the definition of the norm",
    steps=[
        use("psi2_nonneg", X="X"),
        have(
            r"\forall s : K^2 < s \implies \mathbb{E}[X^2] \le 1 \cdot s",
            use("psi2_admits", t=r"\sqrt{s}"),
            r"1 + \mathbb{E}[X^2] / s \le \mathbb{E}[\exp(\frac{(X)^2}{(\sqrt{s})^2})]",
        ),
        at(s="K^2 + 1"),
        use("le_of_larger", x=r"\mathbb{E}[X^2]", c="1", K="K^2"),
    ],
)
