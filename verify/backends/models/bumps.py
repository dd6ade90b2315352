"""What a bit B adds to the entropies of normal variables whose means it shifts. Such a law is not normal.

With V normal given B, h(V) = h(V | B) + I(B; V), and I(B; V) depends on the signal-to-noise ratio alone.
"""

from fractions import Fraction

from flint import fmpq_mat

from verify.backends.models.folding import folded
from verify.backends.models.integrals import NORMAL, integrated
from verify.language.terms import Symbol, Term

_Z = Symbol("the noise")


def signal_to_noise(covariance: fmpq_mat, shift: fmpq_mat) -> Fraction | None:
    """dᵀ Σ⁻¹ d, for a column d. None if d is not in the range of Σ, so that the variables tell the bit."""
    count = covariance.nrows()
    echelon, rank = fmpq_mat([[*row, *d] for row, d in zip(covariance.tolist(), shift.tolist(), strict=True)]).rref()
    ratio = Fraction(0)
    for row in echelon.tolist()[:rank]:
        pivot = next(k for k, entry in enumerate(row) if entry)
        if pivot == count:
            return None
        ratio += Fraction(str(row[count] * shift[pivot, 0]))
    return ratio


def _log_odds(own: Fraction, other: Fraction, ratio: Fraction) -> Term:
    """Against the true value of the bit, which has the first mass."""
    noise = folded("mul", folded("pow", ratio, Fraction(1, 2)), _Z)
    return folded("add", folded("log", other / own), -ratio / 2, noise)


def error_of_a_bit(masses: tuple[Fraction, ...], ratio: Fraction) -> Term:
    """E (B − E[B | V])². Fisher's information of one number V is (1 − ratio × this) / Var(V | B)."""
    terms = []
    for own, other in (masses, masses[::-1]):
        mistake = folded("div", 1, folded("add", 1, folded("exp", folded("neg", _log_odds(own, other, ratio)))))
        terms.append(folded("mul", own, integrated(folded("pow", mistake, 2), {_Z: NORMAL})))
    return folded("add", *terms)


def information_of_a_bit(masses: tuple[Fraction, ...], ratio: Fraction | None) -> Term:
    """H(B) − H(B | V). The second is the mean of log(1 + the odds against the true value)."""
    if ratio == 0:
        return folded("add", 0)
    terms = [folded("weighted_log", mass, 1 / mass) for mass in masses]
    for own, other in (masses, masses[::-1]) if ratio is not None else ():
        assert ratio is not None
        odds = _log_odds(own, other, ratio)
        small = folded("exp", folded("neg", folded("abs", odds)))  # in this form balls see that it grows slowly
        doubt = folded("add", folded("max", odds, 0), folded("log", folded("add", 1, small)))
        terms.append(folded("mul", -own, integrated(doubt, {_Z: NORMAL})))
    return folded("add", *terms)
