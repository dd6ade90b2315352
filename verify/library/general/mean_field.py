"""The mean-field bound: Gibbs' principle at a product law, for an energy that is quadratic in n spins."""

import re
from functools import partial

from verify.library.entries import lemma
from verify.library.general.letter_ratios import letter_by_letter
from verify.library.general.product_laws import EACH, FAMILY, PROD, SUM, distributed
from verify.library.steps import Step, cases, have, let, use

_MASS = rf"\left({PROD} P_i(x_i)\right)"
_INDICES = [rf"{index} \in \{{1, \dots, n\}}" for index in "jk"]
products = partial(lemma, known_as="the definition of a product law")
linearity = partial(lemma, known_as="the linearity of sums")


def _only_at(place: str, value: str) -> str:
    return rf"(1 + ({value} - 1) \mathbf{{1}}\{{i = {place}\}})"


def _at_both(first: str, second: str) -> str:
    return f"({_only_at('j', first)} {_only_at('k', second)})"


def _of_both_factors(first: str, second: str) -> list[Step]:
    return [
        use("prod_mul", a=_only_at("j", first), b=_only_at("k", second)),
        use("prod_of_one_factor", b=first, k="j"),
        use("prod_of_one_factor", b=second, k="k"),
    ]


linearity(
    "mean_of_two_affine",
    r"\sum_x P(x) ((1 + (g(x) - 1) a) (1 + (h(x) - 1) b))"
    r" = (1 + (\sum_x P(x) g(x) - 1) a) (1 + (\sum_x P(x) h(x) - 1) b)",
    ["P: distribution", "g, h: function", r"a = 0 \lor b = 0"],
)
_AT_LETTERS = _at_both("g(x_i)", "h(x_i)")
products(
    "product_pair_marginal",
    rf"\sum_{{x^n}} {_MASS} g(x_j) h(x_k) = (\sum_x P_j(x) g(x)) (\sum_x P_k(x) h(x))",
    [FAMILY, "g, h: function", *_INDICES, r"j \ne k"],
    steps=[
        distributed(f"P_i(x) {_at_both('g(x)', 'h(x)')}"),
        *letter_by_letter(
            f"{_MASS} g(x_j) h(x_k)",
            f"{PROD} (P_i(x_i) {_AT_LETTERS})",
            use("prod_mul", a="P_i(x_i)", b=_AT_LETTERS),
            *_of_both_factors("g(x_i)", "h(x_i)"),
            letter="{x^n}",
        ),
        let(r"u_i := \sum_x P_i(x) g(x)"),
        let(r"v_i := \sum_x P_i(x) h(x)"),
        have(
            rf"{EACH} \sum_x P_i(x) {_at_both('g(x)', 'h(x)')} = {_at_both('u_i', 'v_i')}",
            use("mean_of_two_affine", P="P_i", a=r"\mathbf{1}\{i = j\}", b=r"\mathbf{1}\{i = k\}"),
        ),
        rf"{PROD} \sum_x P_i(x) {_at_both('g(x)', 'h(x)')} = {PROD} {_at_both('u_i', 'v_i')}",
        *_of_both_factors("u_i", "v_i"),
    ],
)
linearity(
    "letters_mean_of_sum",
    rf"\sum_x R(x) ({SUM} f_i(x)) = {SUM} \sum_x R(x) f_i(x)",
    ["R: function", r"f_1, \dots, f_n: function"],
    steps=[
        *letter_by_letter(f"R(x) ({SUM} f_i(x))", f"{SUM} R(x) f_i(x)"),
        use("sum_comm_letters", f="R(x) f_i(x)"),
    ],
)
linearity("letters_mean_of_multiple", r"\sum_x R(x) (c f(x)) = c \sum_x R(x) f(x)", ["R, f: function"])
lemma(
    "energy_add_entropy_le",
    r"\sum_x R(x) U(x) + \sum_x R(x) V(x) + H(R) \le \log \sum_x \exp(U(x) + V(x))",
    ["R: distribution", "U, V: function"],
    known_as="Gibbs' variational principle",
)

_SPINS = ["s: function", "s(x)^2 = 1"]
_COUPLINGS = [r"A: \mathbb{Z} \times \mathbb{Z} \to \mathbb{R}", r"b_1, \dots, b_n \in \mathbb{R}"]
_MEANS = [FAMILY, *_SPINS, r"m_1, \dots, m_n \in \mathbb{R}", r"\sum_x P_i(x) s(x) = m_i"]
_OFF_DIAGONAL = r"\begin{cases} A(j, k) m_j m_k & j \ne k \\ 0 & \text{otherwise} \end{cases}"
_PAIR_MEAN = rf"({_OFF_DIAGONAL} + A(j, j) \mathbf{{1}}\{{k = j\}})"
_PAIR = "A(j, k) s(x_j) s(x_k)"
_OVER_J, _OVER_K = r"\sum_{j=1}^n", r"\sum_{k=1}^n"
_EACH_J, _EACH_K = (EACH.replace(" i ", f" {index} ") for index in "jk")
_LAW = r"\bigotimes_{i=1}^n P_i"
products(
    "product_mean_of_two_spins",
    rf"\sum_{{x^n}} {_MASS} ({_PAIR}) = {_PAIR_MEAN}",
    [*_MEANS, _COUPLINGS[0], *_INDICES],
    steps=[
        use("letters_mean_of_multiple", R=f"x^n => {_MASS}", f="x^n => s(x_j) s(x_k)", c="A(j, k)"),
        cases(
            "j = k",
            [
                use("product_has_mass_one", n="n"),
                *letter_by_letter(f"{_MASS} (s(x_j) s(x_k))", _MASS, "s(x_j) = s(x_k)", letter="{x^n}"),
                "A(j, k) = A(j, j)",
            ],
            [use("product_pair_marginal", g="s", h="s")],
        ),
    ],
)
_ENERGY = f"{_OVER_J} {_OVER_K} {_PAIR}"
_MEAN_ENERGY = f"{_OVER_J} {_OVER_K} {_OFF_DIAGONAL} + {_OVER_J} A(j, j)"
products(
    "product_mean_of_a_form",
    rf"\sum_{{x^n}} {_MASS} ({_ENERGY}) = {_MEAN_ENERGY}",
    [*_MEANS, _COUPLINGS[0]],
    steps=[
        use("letters_mean_of_sum", R=f"x^n => {_MASS}", f=f"j, x^n => {_OVER_K} {_PAIR}"),
        have(
            rf"{_EACH_J} \sum_{{x^n}} {_MASS} ({_OVER_K} {_PAIR}) = {_OVER_K} {_OFF_DIAGONAL} + A(j, j)",
            use("letters_mean_of_sum", R=f"x^n => {_MASS}", f=f"k, x^n => {_PAIR}"),
            have(rf"{_EACH_K} \sum_{{x^n}} {_MASS} ({_PAIR}) = {_PAIR_MEAN}", use("product_mean_of_two_spins", j="j")),
            rf"{_OVER_K} \sum_{{x^n}} {_MASS} ({_PAIR}) = {_OVER_K} {_PAIR_MEAN}",
            f"= {_OVER_K} {_OFF_DIAGONAL} + A(j, j)",
        ),
        rf"{_OVER_J} \sum_{{x^n}} {_MASS} ({_OVER_K} {_PAIR}) = {_OVER_J} ({_OVER_K} {_OFF_DIAGONAL} + A(j, j))",
        f"= {_MEAN_ENERGY}",
    ],
)
_FIELD = f"{SUM} b_i s(x_i)"
_LOG_PARTITION = rf"\log \sum_{{x^n}} \exp({_ENERGY} + {_FIELD})"
mean_field = partial(lemma, known_as="the mean-field bound")
mean_field(
    "mean_field_of_laws",
    rf"{_MEAN_ENERGY} + {SUM} b_i m_i + {SUM} H(P_i) \le {_LOG_PARTITION}",
    [*_MEANS, *_COUPLINGS],
    steps=[
        use("product_mean_of_a_form", n="n"),
        use("product_mean_of_sum", l="b_i s(x)"),
        have(rf"{EACH} \sum_x P_i(x) (b_i s(x)) = b_i m_i", use("letters_mean_of_multiple", R="P_i", f="s", c="b_i")),
        rf"{SUM} \sum_x P_i(x) (b_i s(x)) = {SUM} b_i m_i",
        use("entropy_of_products", n="n"),
        use("energy_add_entropy_le", R=_LAW, U=f"x^n => {_ENERGY}", V=f"x^n => {_FIELD}"),
    ],
)

_TWO_SPINS = [*_SPINS, r"\sum_x s(x) = 0", r"|\mathcal{X}| = 2"]
_UP, _DOWN = "((1 + m) / 2)", "((1 - m) / 2)"
spin = partial(lemma, known_as="the law of a spin")
spin(
    "spin_masses",
    r"\sum_x (1 + m s(x)) / 2 = 1 \land \sum_x ((1 + m s(x)) / 2) s(x) = m",
    _TWO_SPINS,
    steps=letter_by_letter("((1 + m s(x)) / 2) s(x)", "(m + s(x)) / 2"),
)
spin("spin_sum", r"\sum_x ((u + v) / 2 + s(x) (u - v) / 2) = u + v", _TWO_SPINS)
spin(
    "spin_entropy",
    f"H(P) = H_b({_UP})",
    ["P: distribution", *_TWO_SPINS, r"-1 \le m \le 1", "P(x) = (1 + m s(x)) / 2"],
    steps=[
        let(rf"u := {_UP} \log {_UP}"),
        let(rf"v := {_DOWN} \log {_DOWN}"),
        *letter_by_letter(
            r"P(x) \log P(x)",
            "((u + v) / 2 + s(x) (u - v) / 2)",
            cases("s(x) = 1", [f"P(x) = {_UP}"], ["s(x) = -1", f"P(x) = {_DOWN}"]),
        ),
        use("spin_sum", u="u", v="v"),
    ],
)
_SPIN_LAW = "(1 + m_i s(x)) / 2"
_ENTROPY = "H_b((1 + m_i) / 2)"
_IN_THE_CUBE = [r"m_1, \dots, m_n \in \mathbb{R}", r"-1 \le m_i \le 1"]
_BOUND = rf"{_MEAN_ENERGY} + {SUM} b_i m_i + {SUM} {_ENTROPY} \le {_LOG_PARTITION}"
mean_field(
    "mean_field_of_spin_laws",
    _BOUND,
    [FAMILY, *_TWO_SPINS, *_COUPLINGS, *_IN_THE_CUBE, f"P_i(x) = {_SPIN_LAW}"],
    steps=[
        have(
            rf"{EACH} \sum_x P_i(x) s(x) = m_i",
            use("spin_masses", m="m_i"),
            *letter_by_letter("P_i(x) s(x)", f"({_SPIN_LAW}) s(x)"),
        ),
        have(f"{EACH} H(P_i) = {_ENTROPY}", use("spin_entropy", P="P_i", m="m_i")),
        f"{SUM} H(P_i) = {SUM} {_ENTROPY}",
        use("mean_field_of_laws", n="n"),
    ],
)
mean_field(
    "mean_field_of_two_letters",
    _BOUND,
    [*_TWO_SPINS, *_COUPLINGS, *_IN_THE_CUBE],
    steps=[
        have(rf"{EACH} \sum_x {_SPIN_LAW} = 1", use("spin_masses", m="m_i")),
        rf"{EACH} \forall x : {_SPIN_LAW} \ge 0",
        use("mean_field_of_spin_laws", P=_SPIN_LAW),
    ],
)
mean_field(
    "mean_field_bound",
    re.sub(r"s\((x_.)\)", r"\1", _BOUND).replace("{x^n}", r"{x \in \{-1, 1\}^n}"),
    [*_COUPLINGS, *_IN_THE_CUBE],
    steps=[use("mean_field_of_two_letters", s=r"x in S_{\pm} => x")],
)


def _objective(m: str) -> str:
    pairs = rf"\begin{{cases}} A(j, k) {m}_j {m}_k & j \ne k \\ 0 & \text{{otherwise}} \end{{cases}}"
    return f"{_OVER_J} {_OVER_K} {pairs} + {SUM} b_i {m}_i + {SUM} H_b((1 + {m}_i) / 2)"


_P = r"p \in \{1, \dots, n\}"
_OTHERS = rf"{EACH} i \ne p \implies u_i = m_i"
_TWO_POINTS = [r"m_1, \dots, m_n \in \mathbb{R}", r"u_1, \dots, u_n \in \mathbb{R}", _P, _OTHERS]
linearity(
    "sum_with_one_term_changed",
    f"{SUM} u_i = {SUM} m_i + (u_p - m_p)",
    _TWO_POINTS,
    steps=[
        have(
            rf"{EACH} u_i = m_i + (u_p - m_p) \mathbf{{1}}\{{i = p\}}", cases("i = p", ["u_i = u_p", "m_i = m_p"], [])
        ),
        rf"{SUM} u_i = {SUM} (m_i + (u_p - m_p) \mathbf{{1}}\{{i = p\}})",
    ],
)


def _pair(m: str, j: str = "j", k: str = "k") -> str:
    return rf"\begin{{cases}} A({j}, {k}) {m}_{j} {m}_{k} & {j} \ne {k} \\ 0 & \text{{otherwise}} \end{{cases}}"


def _unless_p(value: str, j: str = "j") -> str:
    return rf"\begin{{cases}} {value} & {j} \ne p \\ 0 & \text{{otherwise}} \end{{cases}}"


_ROW, _COLUMN = _unless_p("A(p, k) m_k", "k"), _unless_p("A(j, p) m_j")
_NEIGHBOURS = f"{_OVER_J} {_unless_p('(A(p, j) + A(j, p)) m_j')}"
_CHANGED_ROW = rf"{_OVER_K} {_pair('m')} + (u_p - m_p) ({_COLUMN} + \mathbf{{1}}\{{j = p\}} ({_OVER_K} {_ROW}))"
linearity(
    "form_with_one_entry_changed",
    f"{_OVER_J} {_OVER_K} {_pair('u')} = {_OVER_J} {_OVER_K} {_pair('m')} + (u_p - m_p) ({_NEIGHBOURS})",
    [*_TWO_POINTS, _COUPLINGS[0]],
    steps=[
        have(
            f"{_EACH_J} {_OVER_K} {_pair('u')} = {_CHANGED_ROW}",
            cases(
                "j = p",
                [
                    have(
                        f"{_EACH_K} {_pair('u')} = {_pair('m')} + (u_p - m_p) {_ROW}",
                        "u_j = u_p",
                        "m_j = m_p",
                        "A(j, k) = A(p, k)",
                        cases("k = p", [], ["u_k = m_k"]),
                    ),
                    f"{_OVER_K} {_pair('u')} = {_OVER_K} ({_pair('m')} + (u_p - m_p) {_ROW})",
                    f"= {_OVER_K} {_pair('m')} + (u_p - m_p) ({_OVER_K} {_ROW})",
                ],
                [
                    "u_j = m_j",
                    have(rf"{_EACH_K} k \ne p \implies {_pair('u')} = {_pair('m')}", "u_k = m_k"),
                    use("sum_with_one_term_changed", u=f"k => {_pair('u')}", m=f"k => {_pair('m')}", p="p"),
                ],
            ),
        ),
        f"{_OVER_J} {_OVER_K} {_pair('u')} = {_OVER_J} ({_CHANGED_ROW})",
        f"{_NEIGHBOURS} = {_OVER_J} {_COLUMN} + {_OVER_K} {_ROW}",
    ],
)
lemma("young_for_masses", r"p f - p \log p \le e^f - p", [r"p \ge 0"], known_as="Young's inequality")
lemma("young_attained", r"p \log p = p f", ["p = e^f"], known_as="Young's inequality")
_FREE = r"\log(e^h + e^{-h})"
spin(
    "free_energy_of_a_spin",
    rf"h m + H_b({_UP}) \le {_FREE}",
    [r"-1 \le m \le 1"],
    steps=[
        use("young_for_masses", p=_UP, f=f"h - {_FREE}"),
        use("young_for_masses", p=_DOWN, f=f"-h - {_FREE}"),
        f"e^{{h - {_FREE}}} + e^{{-h - {_FREE}}} = 1",
    ],
)
spin(
    "free_energy_of_the_best_spin",
    f"h u + H_b((1 + u) / 2) = {_FREE}",
    [r"-1 \le u \le 1", r"u = \tanh(h)"],
    steps=[
        f"(1 + u) / 2 = e^{{h - {_FREE}}}",
        f"1 - (1 + u) / 2 = e^{{-h - {_FREE}}}",
        use("young_attained", p="(1 + u) / 2", f=f"h - {_FREE}"),
        use("young_attained", p="1 - (1 + u) / 2", f=f"-h - {_FREE}"),
    ],
)
spin(
    "best_spin",
    r"h m + H_b((1 + m) / 2) \le h u + H_b((1 + u) / 2)",
    [r"-1 \le m \le 1", r"-1 \le u \le 1", r"u = \tanh(h)"],
    steps=[use("free_energy_of_a_spin"), use("free_energy_of_the_best_spin")],
)
mean_field(
    "mean_field_update",
    rf"u_p = \tanh(b_p + {_NEIGHBOURS}) \implies {_objective('m')} \le {_objective('u')}",
    [*_TWO_POINTS, *_COUPLINGS, r"-1 \le m_i \le 1", r"-1 \le u_i \le 1"],
    steps=[
        use("form_with_one_entry_changed", p="p"),
        use("sum_with_one_term_changed", u="b_i u_i", m="b_i m_i", p="p"),
        use("sum_with_one_term_changed", u="H_b((1 + u_i) / 2)", m="H_b((1 + m_i) / 2)", p="p"),
        use("best_spin", h=f"b_p + {_NEIGHBOURS}", m="m_p", u="u_p"),
    ],
)
