"""Named laws as probability measures, so that all that is proved of measures holds of them.

The underlying space may be taken to have no atoms, by multiplying it with the unit interval. It then carries a variable
X with the law (μ + ν)/2, and each of the two laws has a density, which is a function of X.
"""

from verify.library.entries import axiom
from verify.library.general.moments import mean
from verify.operators.any_law import RICH_SPACE

EXISTENCE = f"the {RICH_SPACE}"
_DIVERGENCES = r"D({} \| {})", "TV({}, {})", "H^2({}, {})", r"\chi^2({} \| {})"


def averaged(law: str, body: str = "g(x)") -> str:
    return rf"\mathbb{{E}}_{{x \sim {law}}}[{body}]"


def is_density(weight: str, law: str, variable: str = "X") -> str:
    """That the variable has the law, under the measure with this density."""
    return rf"(\forall g : {averaged(law, '|g(x)|')} = {mean(f'({weight}) |g({variable})|')})"


for _suffix, _values, _space, _kind in (
    ("", r"\mathbb{R}", r"\mathbb{R}", "real random variable"),
    ("_of_integers", r"\mathbb{Z}", r"\mathbb{R}", "real random variable"),
    ("_of_vectors", r"\mathbb{R}^d", r"\mathbb{R}^d", r"random vector in \mathbb{R}^d"),
):
    _LETTERS = [f"X: {_kind}", rf"g: {_space} \to \mathbb{{R}}"]
    _PAIR = rf"\mu, \nu: named law on {_values}"
    _DENSITIES = [r"\sigma(P, Q) \subseteq \sigma(X)", is_density("P", r"\mu"), is_density("Q", r"\nu")]
    _MASSES = [rf"(\forall \omega : {p} \ge 0) \land {mean(p)} = 1" for p in "PQ"]
    axiom(
        f"exists_densities{_suffix}",
        r"\exists X : \exists P : \exists Q : " + r" \land ".join([*_MASSES, *_DENSITIES]),
        [_PAIR, *_LETTERS, "P, Q: real random variable"],
        known_as=EXISTENCE,
    )
    axiom(
        f"divergences_by_densities{_suffix}",
        r" \land ".join(form.format(r"\mu", r"\nu") + " = " + form.format("P", "Q") for form in _DIVERGENCES),
        [_PAIR, *_LETTERS, "P, Q: likelihood ratio", r"TV(\mu, \nu) \text{ is defined}", *_DENSITIES],
        known_as="the definition of a divergence by densities",
    )
    _OF_F = averaged(r"\mu", "f(x)")
    axiom(
        f"mean_by_a_density{_suffix}",
        rf"{_OF_F} = \mathbb{{E}}_P[f(X)]",
        [
            rf"\mu: named law on {_values}",
            *_LETTERS,
            rf"f: {_space} \to \mathbb{{R}}",
            "P: likelihood ratio",
            _DENSITIES[1],
            rf"{_OF_F} \text{{ is defined}}",
        ],
        known_as="the definition of a density",
    )
