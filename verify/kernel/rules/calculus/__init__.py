"""Calculus in real variables: each analytic operator is replaced by a closed form, one checked identity at a time."""

from verify.kernel.rules.calculus.closing import Closing, check_closing

__all__ = ["Closing", "check_closing"]
