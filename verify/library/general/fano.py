"""Fano's inequality with the entropy of the error."""

from functools import partial

from verify.library.entries import lemma
from verify.library.steps import SUPPOSE_NOT, cases, have, let, use

LETTERS = r"X, Y: random variable on \mathcal{X}"
DOUBT, ERROR, SIZE = r"H(\sigma(X) \mid \sigma(Y))", r"\mathbb{P}(X \ne Y)", r"|\mathcal{X}|"
fano = partial(lemma, known_as="Fano's inequality")


def _length(x: str, y: str) -> str:
    """That of a code which gives the mass q to m wrong guesses."""
    return rf"-\log(1 - q) + \mathbf{{1}}\{{{x} \ne {y}\}} (\log m - \log q + \log(1 - q))"


fano(
    "fano_for_a_code",
    rf"{DOUBT} \le -\log(1 - q) + {ERROR} (\log m - \log q + \log(1 - q))",
    [LETTERS, "0 < q < 1", "m > 0", rf"m \ge {SIZE} - 1"],
    steps=[use("entropy_given_le_mean", X="X", Y="Y", Z=_length("X", "Y"), f="x, y => " + _length("x", "y"))],
)
fano(
    "fano_for_few_errors",
    rf"{DOUBT} \le H_b({ERROR}) + {ERROR} \log m",
    [LETTERS, "m > 0", rf"m \ge {SIZE} - 1"],
    steps=[
        let(rf"s := {DOUBT} - {ERROR} \log m"),
        rf"0 \le {ERROR} \le 1",
        cases(
            f"0 < {ERROR} < 1",
            [use("fano_for_a_code", X="X", Y="Y", m="m", q=ERROR)],
            [
                # With no error, or only errors, q goes to that end.
                rf"{ERROR} = 0 \lor {ERROR} = 1",
                f"H_b({ERROR}) = 0",
                have(
                    r"s \le 0",
                    SUPPOSE_NOT,
                    use("fano_for_a_code", X="X", Y="Y", m="m", q="e^{-s/2}"),
                    use("fano_for_a_code", X="X", Y="Y", m="m", q="1 - e^{-s/2}"),
                    r"\log(e^{-s/2}) = -s/2",
                    r"\log(1 - (1 - e^{-s/2})) = -s/2",
                ),
            ],
        ),
    ],
)
for _name, _others, _givens in (
    ("fano_with_binary_entropy", SIZE, []),
    ("fano_sharp", f"({SIZE} - 1)", [f"{SIZE} > 1"]),
):
    fano(
        _name,
        rf"{DOUBT} \le H_b({ERROR}) + {ERROR} \log {_others}",
        [LETTERS, *_givens],
        steps=[use("fano_for_few_errors", X="X", Y="Y", m=_others)],
    )
