"""Divergences between distributions on a finite alphabet."""

from verify.library.entries import lemma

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
