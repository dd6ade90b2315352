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
