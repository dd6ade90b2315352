"""Entropies of random variables on finite alphabets. Shannon's inequalities are a rule, in `kernel/shannon.py`."""

from verify.library.entries import axiom

entropy_le_log_card = axiom(
    "entropy_le_log_card", r"H(X) \le \log |\mathcal{X}|", ["X: random variable"], known_as="the uniform bound"
)
