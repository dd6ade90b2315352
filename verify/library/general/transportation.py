"""What a bound on the divergence limits: the shift of a sub-Gaussian mean, and the chance of a rare event."""

from functools import partial

from verify.library.entries import lemma
from verify.library.general.comparisons import between
from verify.library.general.likelihood_ratios import KL, LAWS, is_finite, mean
from verify.library.steps import Step, at, cases, have, obtain, take, use

transportation = partial(lemma, known_as="the transportation lemma")
_GIVEN = ["f: function", "v > 0"]
_CENTRE, _MOVED = r"\mathbb{E}_Q[f]", r"\mathbb{E}_P[f]"
_LOG_MOMENT = r"\log \mathbb{E}_Q[e^{\lambda f}]"
_LIGHT = rf"{_LOG_MOMENT} \le \lambda {_CENTRE} + v \lambda^2 / 2"
_NEAR = rf"{_MOVED} - {_CENTRE} \le \sqrt{{2 v {KL}}}"

transportation(
    "le_root_of_parabolas",
    r"m \le \sqrt{2 v d}",
    ["v > 0", r"d \ge 0", r"\forall \lambda > 0 : \lambda m - v \lambda^2 / 2 \le d"],
    steps=[cases("m > 0", [at(lam="m / v"), r"m^2 \le 2 v d"], [])],
)
lemma(
    "mean_le_kl_add_log_mgf_of_multiple",
    rf"\lambda {_MOVED} \le {KL} + {_LOG_MOMENT}",
    ["P, Q: distribution", "f: function"],
    known_as="Donsker and Varadhan's change of measure",
)


def _by_parabolas(sign: Step, *change_of_measure: Step) -> list[Step]:
    shift = f"{_MOVED} - {_CENTRE}"
    each = have(
        rf"\forall \lambda > 0 : \lambda ({shift}) - v \lambda^2 / 2 \le {KL}", at(lam=r"\lambda"), *change_of_measure
    )
    return [sign, cases(rf"{KL} < \infty", [each, use("le_root_of_parabolas", m=shift, d=KL, v="v")], [])]


transportation(
    "transportation",
    _NEAR,
    ["P, Q: distribution", *_GIVEN, rf"\forall \lambda > 0 : {_LIGHT}"],
    steps=_by_parabolas(use("kl_nonneg", P="P", Q="Q"), use("mean_le_kl_add_log_mgf_of_multiple", lam=r"\lambda")),
)
_MULTIPLE = mean(r"P \cdot (\lambda f)") + rf" = \lambda {mean('P f')}"
transportation(
    "transportation_between",
    _NEAR,
    [LAWS, *_GIVEN, is_finite(_CENTRE), is_finite(_MOVED), rf"\forall \lambda > 0 : {_LIGHT}"],
    steps=_by_parabolas(
        between("kl_nonneg"),
        _MULTIPLE,
        use("mean_against_pos", P="Q", X=r"e^{\lambda f}"),
        between("mean_le_kl_add_log_mgf", f=r"\lambda f"),
        is_finite(_LOG_MOMENT),
    ),
)

contiguity = partial(lemma, known_as="contiguity")
contiguity(
    "rare_under_both",
    r"P(A) \le \epsilon",
    [LAWS, "A: event", "C: real", r"\epsilon > 0", rf"{KL} \le C", r"Q(A) \le e^{-(C + 1) / \epsilon}"],
    steps=[
        between("tilts_of_an_event", A="A"),
        at(t="0", s=r"(C + 1) / \epsilon"),
        r"0 \le Q(A)",
        r"e^{-(C + 1) / \epsilon} e^{(C + 1) / \epsilon} = 1",
        r"Q(A) e^{(C + 1) / \epsilon} \le 1",
        between("kl_nonneg"),
        rf"0 \le {KL} \le C",
        r"((C + 1) / \epsilon) P(A) \le C + 1",
    ],
)
_SEQUENCES = {"P": "likelihood ratio", "Q": "likelihood ratio", "A": "event", "p": "real", "q": "real"}
_EACH = r"\forall k \in \mathbb{N} :"
_IN_THE_END = r"\exists N \in \mathbb{Z} : \forall k \in \mathbb{Z} : N \le k \implies"
contiguity(
    "contiguous_of_bounded_kl",
    r"\lim_{k \to \infty} p_k = 0",
    [
        *(rf"{x}_1, {x}_2, \dots: {kind}" for x, kind in _SEQUENCES.items()),
        *(f"{_EACH} {law.lower()}_k = " + mean(rf"{law}_k \mathbf{{1}}_{{A_k}}") for law in "PQ"),
        "C: real",
        rf"{_EACH} D(P_k \| Q_k) \le C",
        r"\lim_{k \to \infty} q_k = 0",
    ],
    steps=[
        have(
            rf"\forall t : 0 < t \implies {_IN_THE_END} |p_k - 0| \le t",
            use("sequence_near_its_limit", a="q_i", L="0", t="e^{-(C + 1) / t}"),
            obtain("M"),
            take(r"\max(M, 1)"),
            at(k="k"),
            use("rare_under_both", P="P_k", Q="Q_k", A="A_k", C="C", epsilon="t"),
        ),
        use("limit_of_sequence", a="p_i", L="0"),
    ],
)
