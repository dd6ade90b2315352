"""A mean may be exchanged with an integral whose integrand is not negative. So moments are integrals of tails."""

from verify.library.entries import axiom, lemma
from verify.library.general.means import X, has_a_mean
from verify.library.steps import by

for _name, _low, _high, _given in (
    ("above", "a", r"\infty", []),
    ("below", r"-\infty", "b", []),
    ("line", r"-\infty", r"\infty", []),
    ("between", "a", "b", [r"a \le b"]),
):
    _INTEGRAL = rf"\int_{{{_low}}}^{{{_high}}}"
    axiom(
        f"tonelli_{_name}",
        rf"{_INTEGRAL} \mathbb{{E}}[W(t, \omega)] dt = \mathbb{{E}}\left[{_INTEGRAL} W(t, \omega) dt\right]",
        [
            r"W: \mathbb{R} \times \Omega \to \mathbb{R}",
            *_given,
            r"\forall t \in \mathbb{R} : \forall \omega : W(t, \omega) \ge 0",
        ],
        known_as="Tonelli's theorem",
    )

_LAYERS, _BY_LAYERS = "the layer-cake formula", [by("by_layers")]
lemma(
    "mean_le_tails",
    r"\mathbb{E}[X] \le a + \int_a^\infty \mathbb{P}(X > t) dt",
    [X, has_a_mean("X")],
    known_as=_LAYERS,
    steps=_BY_LAYERS,
)
lemma(
    "moment_le_tails",
    r"\mathbb{E}[X^p] \le a^p + \int_a^\infty p t^{p - 1} \mathbb{P}(X > t) dt",
    [X, r"X \ge 0", r"a \ge 0", "p > 0"],
    known_as=_LAYERS,
    steps=_BY_LAYERS,
)
lemma(
    "tails_le_mean",
    r"\int_0^b \mathbb{P}(X > t) dt \le \mathbb{E}[X]",
    [X, r"X \ge 0", "b > 0"],
    known_as=_LAYERS,
    steps=_BY_LAYERS,
)
