"""The means of a normal vector."""

from verify.library.entries import axiom

GIVEN = [r"m, g \in \mathbb{R}^n", r"S, H \in \mathbb{R}^{n \times n}", r"S \succ 0"]
MEAN = r"\mathbb{E}_{x \sim \mathcal{N}(m, S)}"
LINEAR = r"c + \langle g, x - m \rangle"

axiom(
    "normal_quadratic_mean",
    rf"{MEAN}[{LINEAR} + \langle x - m, H (x - m) \rangle] = c + \mathrm{{Tr}}(H S)",
    GIVEN,
    known_as="Gaussian moments",
)
axiom(
    "normal_exp_mean",
    rf"{MEAN}[\exp({LINEAR})] = \exp(c + \frac{{\langle g, S g \rangle}}{{2}})",
    GIVEN,
    known_as="Gaussian moments",
)
