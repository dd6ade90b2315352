"""A binomial tail is at least the mass at its end, which the method of types puts near exp(−n d)."""

from verify.library.entries import lemma
from verify.library.steps import by, have, suffices, use

_GIVEN = [r"n, m \in \mathbb{Z}", r"1 \le n", r"0 \le m \le n", "0 < p < 1"]
_BINOMIAL = [*_GIVEN, r"Z \sim \mathrm{Bin}(n, p)"]
_TYPES = "the method of types"
_LEAST, _SEQUENCE = r"\frac{1}{n + 1} e^{-n d(m / n \| p)}", "p^m (1 - p)^{n - m}"
_EXPONENT = r"m \log p + (n - m) \log(1 - p)"


def _chance(relation: str) -> str:
    return rf"\mathbb{{E}}_{{z \sim \mathrm{{Bin}}(n, p)}}[\mathbf{{1}}\{{z {relation} m\}}]"


lemma(
    "mass_of_a_sequence",
    rf"{_SEQUENCE} e^{{n H_b(m / n)}} = e^{{-n d(m / n \| p)}}",
    _GIVEN,
    known_as=_TYPES,
    steps=[rf"{_SEQUENCE} = e^{{{_EXPONENT}}}", rf"{_EXPONENT} + n H_b(m / n) = -n d(m / n \| p)"],
)
lemma("binomial_mass", rf"\mathbb{{P}}(Z = m) = \binom{{n}}{{m}} {_SEQUENCE}", _BINOMIAL, known_as="the binomial law")
lemma(
    "mass_of_a_type",
    rf"\binom{{n}}{{m}} {_SEQUENCE} \ge {_LEAST}",
    _GIVEN,
    known_as=_TYPES,
    steps=[
        f"0 < {_SEQUENCE}",
        use("binomial_ge_exp_entropy", k="m"),
        rf"\binom{{n}}{{m}} {_SEQUENCE} \ge \frac{{1}}{{n + 1}} ({_SEQUENCE} e^{{n H_b(m / n)}})",
        have(
            rf"\frac{{1}}{{n + 1}} ({_SEQUENCE} e^{{n H_b(m / n)}}) = {_LEAST}",
            use("mass_of_a_sequence", m="m"),
            by("by_monotonicity"),
        ),
        by("algebra"),
    ],
)
lemma(
    "binomial_mass_ge",
    rf"\mathbb{{P}}(Z = m) \ge {_LEAST}",
    _BINOMIAL,
    known_as=_TYPES,
    steps=[use("binomial_mass", m="m"), use("mass_of_a_type", m="m"), by("algebra")],
)
for _name, _relation in (("lower", r"\le"), ("upper", r"\ge")):
    lemma(
        f"binomial_{_name}_tail_ge",
        rf"\mathbb{{P}}(Z {_relation} m) \ge {_LEAST}",
        _BINOMIAL,
        known_as=_TYPES,
        steps=[
            have(
                rf"\mathbb{{P}}(Z = m) \le \mathbb{{P}}(Z {_relation} m)",
                suffices(rf"{_chance('=')} \le {_chance(_relation)}"),
                by("by_monotonicity"),
            ),
            use("binomial_mass_ge", m="m"),
            by("algebra"),
        ],
    )
