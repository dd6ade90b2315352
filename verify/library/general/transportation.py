"""The transportation lemma: no law moves the mean of a sub-Gaussian function by more than √(2 v D)."""

from functools import partial

from verify.library.entries import lemma
from verify.library.general.comparisons import between
from verify.library.general.likelihood_ratios import KL, LAWS, is_finite, mean
from verify.library.steps import Step, at, cases, have, use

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
