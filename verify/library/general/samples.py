"""Products of any laws. A density is a function of a point, and the points ξ₁, …, ξₙ are iid."""

from functools import partial

from verify.library.entries import lemma
from verify.library.general.independence import up_to_n
from verify.library.general.likelihood_ratios import DOMINATED, IS_RATIO, KL, LAWS, LOG_RATIO, mean, surely
from verify.library.steps import SUPPOSE_NOT, Step, by, cases, have, let, use

tensorisation = partial(lemma, known_as="tensorisation")
_TWO = ["P, Q, R, U: likelihood ratio", r"\sigma(P, Q) \perp \sigma(R, U)"]
_JOINT, _OTHER = r"D(P R \| Q U)", r"D(R \| U)"


def _independent(x: str, y: str) -> Step:
    return use("mean_mul_independent_nonneg", X=x, Y=y)


_MASSES = [_independent("P", "R"), _independent("Q", "U")]
_NULL = r"\mathbf{1}\{Q = 0\} P"
tensorisation(
    "factor_dominated_between",
    DOMINATED,
    [*_TWO, r"P R \ll Q U"],
    steps=[
        use("mean_eq_zero_of_null", X=f"({_NULL}) R"),
        _independent(f"({_NULL})", "R"),
        rf"{mean(_NULL)} \le 0",
        use("null_of_mean_eq_zero", X=_NULL),
    ],
)
lemma(
    "ratios_of_a_pair",
    "(p r)^2 = (p r) (q u) e^{a + b} \\land p r (a + b) = |p a - p + q| r + p |r b - r + u| + 2 p r - q r - p u",
    [r"p, q, r, u \ge 0", "p^2 = p q e^a", "r^2 = r u e^b"],
    known_as="the laws of exponentials",
    steps=[
        "e^{a + b} = e^a e^b",
        *(use("young_at_a_point", p=p, q=q, l=ratio, f="0") for p, q, ratio in ("pqa", "rub")),
    ],
)
_SIZE = "|P L - P + Q|"
lemma(
    "kl_as_size",
    f"{KL} = {mean(_SIZE)}",
    [LAWS, "L: real random variable", surely(IS_RATIO)],
    known_as="the definition of the divergence",
    steps=[
        use("kl_as_mean", L="L"),
        have(
            rf"\forall \omega : {IS_RATIO} \implies P L = {_SIZE} + P - Q",
            use("young_at_a_point", p="P", q="Q", l="L", f="0"),
        ),
        use("almost_surely_mono", A=IS_RATIO, B=f"P L = {_SIZE} + P - Q"),
        f"{mean(_SIZE + ' + P - Q')} = {mean(_SIZE)}",
        use("mean_congr_ae", X="P L", Y=f"{_SIZE} + P - Q"),
    ],
)
_BOTH = rf"{IS_RATIO} \land R^2 = R U e^M"
_SECOND = "|R M - R + U|"
_SPLIT = f"{_SIZE} R + P {_SECOND} + 2 P R - Q R - P U"
_PAIRED = rf"(P R)^2 = (P R) (Q U) e^{{L + M}} \land P R (L + M) = {_SPLIT}"
_ADDITIVE = f"{_JOINT} = {KL} + {_OTHER}"
tensorisation(
    "kl_of_a_pair_by_ratios",
    _ADDITIVE,
    [
        *_TWO[:1],
        "L, M: real random variable",
        r"\sigma(P, Q, L) \perp \sigma(R, U, M)",
        surely(IS_RATIO),
        surely("R^2 = R U e^M"),
    ],
    steps=[
        *_MASSES,
        *(_independent(x, y) for x, y in ("QR", "PU", (_SIZE, "R"), ("P", _SECOND))),
        use("kl_as_size", L="L"),
        use("kl_as_size", P="R", Q="U", L="M"),
        have(
            rf"\forall \omega : {_BOTH} \implies {_PAIRED}",
            use("ratios_of_a_pair", p="P", q="Q", r="R", u="U", a="L", b="M"),
        ),
        surely(_BOTH),
        use("almost_surely_mono", A=_BOTH, B=_PAIRED),
        use("kl_as_mean", P="P R", Q="Q U", L="L + M"),
        f"{mean(_SPLIT)} = {mean(_SIZE + ' R')} + {mean('P ' + _SECOND)}",
        f"= {mean(_SIZE)} + {mean(_SECOND)}",
        use("mean_congr_ae", X="P R (L + M)", Y=_SPLIT),
        f"{mean(_SIZE)} + {mean(_SECOND)} = {KL} + {_OTHER}",
    ],
)


def _singular(p: str, q: str, r: str, u: str) -> list[Step]:
    dominated: list[Step] = [SUPPOSE_NOT, rf"{p} {r} \ll {q} {u}", use("factor_dominated_between", P=p, Q=q, R=r, U=u)]
    return [
        have(r"\neg (P R \ll Q U)", *dominated),
        use("kl_of_singular", P=p, Q=q),
        use("kl_of_singular", P="P R", Q="Q U"),
    ]


_BY_RATIOS: list[Step] = [
    let(LOG_RATIO),
    *(use("log_ratio_of_dominated", P=p, Q=q) for p, q in ("PQ", "RU")),
    use("kl_of_a_pair_by_ratios", L=r"\ell(P, Q)", M=r"\ell(R, U)"),
]
tensorisation(
    "kl_of_a_pair",
    _ADDITIVE,
    _TWO,
    steps=[*_MASSES, cases(DOMINATED, [cases(r"R \ll U", _BY_RATIOS, _singular(*"RUPQ"))], _singular(*"PQRU"))],
)

_POINTS = [r"\xi_1, \dots, \xi_n: real random variable", r"\xi_1, \dots, \xi_n: iid"]
_SAMPLED = ["P, Q: likelihood ratio of a point", *_POINTS]


def _product(law: str, last: str = "n") -> str:
    return rf"\left(\prod_{{i=1}}^{{{last}}} {law}(\xi_i)\right)"


def _kl(p: str, q: str) -> str:
    return rf"D({p} \| {q})"


def _at(k: str) -> tuple[str, str]:
    return rf"P(\xi_{{{k}}})", rf"Q(\xi_{{{k}}})"


_K = r"k \in \{1, \dots, n\}"
_SUMMAND = (
    r"s(a, b) := \max(\begin{cases} a \log(a / b) - a + b & a > 0 \land b > 0 \\ b & \text{otherwise} \end{cases}, 0)"
)
_NEEDS = [rf"\mathbb{{P}}({q} = 0 \implies {p} = 0)" for p, q in (_at("k"), _at("1"))]
tensorisation(
    "kl_at_any_point",
    f"{_kl(*_at('k'))} = {_kl(*_at('1'))}",
    [*_SAMPLED, _K],
    steps=[
        let(_SUMMAND),
        " = ".join(mean(f"s({p}, {q})") for p, q in (_at("k"), _at("1"))),
        " = ".join(_NEEDS),
        cases(r"P(\xi_1) \ll Q(\xi_1)", [f"{_NEEDS[1]} = 1", by("by_its_definition")], [by("by_its_definition")]),
    ],
)
lemma(
    "power_has_mass_one",
    mean(_product("P", "k")) + " = 1",
    ["P: likelihood ratio of a point", *_POINTS, _K],
    known_as="independence",
    steps=[use("mean_prod_independent", X=r"P(\xi_i)", n="k")],
)


def _additive(last: str) -> str:
    return f"{_kl(_product('P', last), _product('Q', last))} = ({last}) {_kl(*_at('1'))}"


def _masses(last: str) -> list[Step]:
    return [use("power_has_mass_one", P=f"{law}(x)", k=last) for law in "PQ"]


_NEXT = [f"{_product(law, 'k')} {law}(\\xi_{{k+1}})" for law in "PQ"]
tensorisation(
    "kl_of_powers_between",
    _additive("n"),
    _SAMPLED,
    steps=up_to_n(
        _additive,
        [*_masses("1"), f"{_kl(_product('P', '1'), _product('Q', '1'))} = {_kl(*_at('1'))}"],
        [
            *_masses("k"),
            *_masses("k + 1"),
            use("kl_at_any_point", k="k + 1"),
            use("kl_of_a_pair", P=_product("P", "k"), Q=_product("Q", "k"), R=_at("k+1")[0], U=_at("k+1")[1]),
            f"{_kl(_product('P', 'k+1'), _product('Q', 'k+1'))} = {_kl(*_NEXT)}",
        ],
    ),
)


def _of_factors(law: str, last: str) -> str:
    return _product(f"{law}_i", last)


_FACTORS = _kl(r"P_i(\xi_1)", r"Q_i(\xi_1)")


def _sum_to(last: str) -> str:
    return rf"(\sum_{{i=1}}^{{{last}}} {_FACTORS})"


def _summed(last: str) -> str:
    return f"{_kl(_of_factors('P', last), _of_factors('Q', last))} = {_sum_to(last)}"


def _unlike_masses(last: str) -> list[Step]:
    return [use("factors_have_mass_one", P=f"i, x => {law}_i(x)", k=last) for law in "PQ"]


lemma(
    "factors_have_mass_one",
    mean(_of_factors("P", "k")) + " = 1",
    [r"P_1, \dots, P_n: likelihood ratio of a point", *_POINTS, _K],
    known_as="independence",
    steps=[
        have(
            r"\forall i \in \{1, \dots, n\} : " + mean(r"P_i(\xi_i)") + " = 1",
            mean(r"P_i(\xi_i)") + " = " + mean(r"P_i(\xi_1)"),
        ),
        use("mean_prod_independent", X=r"P_i(\xi_i)", n="k"),
    ],
)
_LAST = [rf"{law}_{{k+1}}(\xi_{{k+1}})" for law in "PQ"]
_FIRST_OF_LAST = [rf"{law}_{{k+1}}(\xi_1)" for law in "PQ"]
_EARLIER = [_of_factors(law, "k") for law in "PQ"]
tensorisation(
    "kl_of_products_between",
    _summed("n"),
    [rf"{law}_1, \dots, {law}_n: likelihood ratio of a point" for law in "PQ"] + _POINTS,
    steps=up_to_n(
        _summed,
        [
            *_unlike_masses("1"),
            _kl(_of_factors("P", "1"), _of_factors("Q", "1")) + " = " + _kl(r"P_1(\xi_1)", r"Q_1(\xi_1)"),
        ],
        [
            *_unlike_masses("k"),
            *_unlike_masses("k + 1"),
            use("kl_at_any_point", k="k + 1", P="x => P_{k+1}(x)", Q="x => Q_{k+1}(x)"),
            use("kl_of_a_pair", P=_EARLIER[0], Q=_EARLIER[1], R=_LAST[0], U=_LAST[1]),
            _kl(_of_factors("P", "k+1"), _of_factors("Q", "k+1"))
            + " = "
            + _kl(*map(" ".join, zip(_EARLIER, _LAST, strict=True))),
            f"= {_kl(*_EARLIER)} + {_kl(*_LAST)}",
            have(f"= {_sum_to('k')} + {_kl(*_LAST)}", by("by_monotonicity")),
            have(f"= {_sum_to('k')} + {_kl(*_FIRST_OF_LAST)}", by("by_monotonicity")),
            have(f"= {_sum_to('k+1')}"),
        ],
    ),
)
