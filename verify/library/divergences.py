"""Divergences between distributions on a finite alphabet."""

from verify.library.entries import lemma
from verify.library.steps import have, use

_LAWS = ["P, Q: distribution"]
_CHANNEL = [*_LAWS, "K: channel"]

lemma("kl_nonneg", r"D(P \| Q) \ge 0", _LAWS, known_as="Gibbs' inequality")
lemma("tv_sq_le_kl", r"2 TV(P, Q)^2 \le D(P \| Q)", _LAWS, known_as="Pinsker's inequality")
lemma("kl_le_log_chi2", r"D(P \| Q) \le \log(1 + \chi^2(P \| Q))", _LAWS, known_as="the second-moment bound")
lemma("hellinger_le_kl", r"H^2(P, Q) \le D(P \| Q)", _LAWS, known_as="the Hellinger bound")
lemma("tv_nonneg", r"TV(P, Q) \ge 0", _LAWS, known_as="the definition of total variation")
lemma("tv_le_one", r"TV(P, Q) \le 1", _LAWS, known_as="the range of the divergence")
lemma("tv_comm", r"TV(P, Q) = TV(Q, P)", _LAWS, known_as="the symmetry of total variation")
lemma("kl_output_le", r"D(K \circ P \| K \circ Q) \le D(P \| Q)", _CHANNEL, known_as="data processing")
lemma("tv_output_le", r"TV(K \circ P, K \circ Q) \le TV(P, Q)", _CHANNEL, known_as="data processing")
lemma(
    "tv_triangle",
    r"TV(P, R) \le TV(P, Q) + TV(Q, R)",
    ["P, Q, R: distribution"],
    known_as="the triangle inequality",
)
lemma(
    "mean_le_kl_add_log_mgf",
    r"\mathbb{E}_P[f] \le D(P \| Q) + \log \mathbb{E}_Q[e^f]",
    [*_LAWS, "f: function"],
    known_as="Donsker and Varadhan's change of measure",
)

_PAIR, _DIFFER = r"X, Y: random variable on \mathcal{X}", r"\mathbb{P}(X \ne Y)"
_APART = r"\sum_{y \in \mathcal{X}} \mathbf{1}\{x \ne y\} (P_{X, Y}(x, y) %s P_{X, Y}(y, x))"
lemma(
    "tv_le_chance_apart",
    rf"TV(P_X, P_Y) \le {_DIFFER}",
    [_PAIR],
    known_as="the coupling inequality",
    steps=[
        have(
            rf"\forall x \in \mathcal{{X}} : |P_X(x) - P_Y(x)| \le {_APART % '+'}",
            f"P_X(x) - P_Y(x) = {_APART % '-'}",
            rf"{_APART % '-'} \le {_APART % '+'}",
            rf"-{_APART % '-'} \le {_APART % '+'}",
        ),
        rf"\sum_{{x \in \mathcal{{X}}}} |P_X(x) - P_Y(x)| \le \sum_{{x \in \mathcal{{X}}}} {_APART % '+'}",
        rf"\sum_{{x \in \mathcal{{X}}}} {_APART % '+'} = 2 {_DIFFER}",
    ],
)
lemma(
    "tv_of_laws_le_chance_apart",
    rf"TV(P, Q) \le {_DIFFER}",
    [_PAIR, r"P, Q: distribution on \mathcal{X}", r"X \sim P", r"Y \sim Q"],
    known_as="the coupling inequality",
    steps=[use("tv_le_chance_apart", X="X", Y="Y"), "TV(P, Q) = TV(P_X, P_Y)"],
)

LE_CAM, ESTIMATOR = "Le Cam's two-point method", ["f: function", r"a, b \in \mathbb{R}"]
# Each loss, and the least that its values at two targets add up to.
LOSSES = ("absolute", "|f - {}|", "|a - b|"), ("squared", "(f - {})^2", "(a - b)^2 / 2")


def two_risks(loss: str, gap: str) -> str:
    return rf"{gap} \cdot (1 - TV(P, Q)) \le \mathbb{{E}}_P[{loss.format('a')}] + \mathbb{{E}}_Q[{loss.format('b')}]"


for _name, _loss, _gap in LOSSES:
    lemma(
        f"le_cam_{_name}",
        two_risks(_loss, _gap),
        ["P, Q: distribution", *ESTIMATOR],
        known_as=LE_CAM,
        steps=[use("two_point_risk", P="P", Q="Q", c=_gap, f=_loss.format("a"), g=_loss.format("b"))],
    )
