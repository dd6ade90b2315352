"""The mean of a function of a random letter is a sum over the alphabet."""

from verify.library.entries import axiom

axiom(
    "mean_of_a_letter",
    r"\mathbb{E}[Y] = \sum_{x \in \mathcal{X}} P(x) f(x)",
    [
        r"X: random variable on \mathcal{X}",
        "Y: real random variable",
        r"P: distribution on \mathcal{X}",
        r"f: \mathcal{X} \to \mathbb{R}",
        r"X \sim P",
        "Y = f(X)",
    ],
    known_as="the definition of the mean of a simple function",
)
