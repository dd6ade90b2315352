"""Affine images of independent normal vectors are independent if they are uncorrelated."""

from verify.library.entries import axiom, lemma
from verify.library.general.means import everywhere, integrable
from verify.library.general.moments import mean
from verify.library.steps import cases, have, use

_PAIR = [r"U: random vector in \mathbb{R}^k", r"Y: random vector in \mathbb{R}^l"]
_OF_U, _OF_Y = r"\langle a, U \rangle", r"\langle b, Y \rangle"
_RATES = r"\forall a \in \mathbb{R}^k : \forall b \in \mathbb{R}^l : "
_FACTORS = (
    f"{mean(f'e^{{{_OF_U} + {_OF_Y}}}')} = {mean(f'e^{{{_OF_U}}}')} {mean(f'e^{{{_OF_Y}}}')}"
    rf" \land {integrable(f'e^{{{_OF_U} + {_OF_Y}}}')}"
)
axiom(
    "independent_by_generating",
    r"U \perp Y",
    [*_PAIR, _RATES + _FACTORS],
    known_as="the uniqueness of generating functions",
)


def _normal(name: str, size: str, centre: str, spread: str) -> list[str]:
    return [
        rf"{name}: random vector in \mathbb{{R}}^{size}",
        rf"{centre} \in \mathbb{{R}}^{size}",
        rf"{spread} \in \mathbb{{S}}^{size}_{{++}}",
        rf"{name} \sim \mathcal{{N}}({centre}, {spread})",
    ]


def _cumulant(g: str, centre: str, spread: str) -> str:
    return rf"\langle {g}, {centre} \rangle + \langle {g}, {spread} ({g}) \rangle / 2"


_ONE = _normal("B", "n", "m", "S")
_TWO = [*_ONE, *_normal("W", "d", "z", "V"), r"B \perp W"]
_FIRST, _SECOND = r"\langle g, B \rangle", r"\langle h, W \rangle"
lemma(
    "generating_of_an_image",
    rf"{mean('e^Z')} = \exp(t + {_cumulant('g', 'm', 'S')})",
    [*_ONE, "Z: real random variable", r"g \in \mathbb{R}^n", f"Z = t + {_FIRST}"],
    known_as="the generating function of its law",
    steps=[f"{mean('e^Z')} = {mean(f'e^{{t + {_FIRST}}}')}"],
)
lemma(
    "generating_of_an_image_of_two",
    rf"{mean('e^Z')} = \exp(t + {_cumulant('g', 'm', 'S')} + {_cumulant('h', 'z', 'V')})",
    [*_TWO, "Z: real random variable", r"g \in \mathbb{R}^n", r"h \in \mathbb{R}^d", f"Z = t + {_FIRST} + {_SECOND}"],
    known_as="the generating function of its law",
    steps=[
        use("generating_of_an_image", Z=f"t + {_FIRST}", g="g", t="t"),
        use("generating_of_an_image", Z=_SECOND, B="W", m="z", S="V", g="h", t="0"),
        use("mean_mul_independent_nonneg", X=f"e^{{t + {_FIRST}}}", Y=f"e^{{{_SECOND}}}"),
        f"{mean('e^Z')} = {mean(f'e^{{t + {_FIRST}}} e^{{{_SECOND}}}')}",
        rf"= \exp(t + {_cumulant('g', 'm', 'S')}) \exp(0 + {_cumulant('h', 'z', 'V')})",
    ],
)


def _uncorrelated(suffix: str, sources: list[str], terms: list[tuple[str, ...]]) -> None:
    """Each term has a vector with its size, mean and covariance; its factors in U and in Y; and its rate."""
    given = [*sources, *_PAIR, r"u \in \mathbb{R}^k", r"y \in \mathbb{R}^l"]
    for _, size, _, _, p, a, _ in terms:
        given += [rf"{p} \in \mathbb{{R}}^{{k \times {size}}}", rf"{a} \in \mathbb{{R}}^{{l \times {size}}}"]
    given += [
        "U = u + " + " + ".join(f"{p} {x}" for x, _, _, _, p, _, _ in terms),
        "Y = y + " + " + ".join(f"{a} {x}" for x, _, _, _, _, a, _ in terms),
        " + ".join(rf"{p} {s} {a}^\top" for _, _, _, s, p, a, _ in terms) + " = 0",
    ]
    forms = (
        (_OF_U, r"\langle a, u \rangle", r"{0}^\top a"),
        (_OF_Y, r"\langle b, y \rangle", r"{1}^\top b"),
        (f"{_OF_U} + {_OF_Y}", r"\langle a, u \rangle + \langle b, y \rangle", r"{0}^\top a + {1}^\top b"),
    )
    steps, exponents = [], []
    for form, shift, rate in forms:
        rates = {name: rate.format(p, a) for *_, p, a, name in terms}
        steps.append(use(f"generating_of_an_image{suffix}", Z=form, t=shift, **rates))
        exponents.append(" + ".join([shift, *(_cumulant(rates[name], m, s) for _, _, m, s, _, _, name in terms)]))
    first, second, both = exponents
    lemma(
        f"uncorrelated_images{suffix}",
        r"U \perp Y",
        given,
        known_as="the independence of uncorrelated normal vectors",
        steps=[
            have(
                _RATES + _FACTORS,
                f"{both} = ({first}) + ({second})",
                use("exp_of_sum", s=both, x=first, y=second),
                *steps,
            ),
            use("independent_by_generating", U="U", Y="Y"),
        ],
    )


lemma("exp_of_sum", "e^s = e^x e^y", ["s = x + y"], known_as="the laws of powers")
_uncorrelated("", _ONE, [("B", "n", "m", "S", "P", "A", "g")])
_uncorrelated("_of_two", _TWO, [("B", "n", "m", "S", "P", "A", "g"), ("W", "d", "z", "V", "Q", "C", "h")])

_SQUARE, _LARGER, _OTHER = (mean(rf"\|{x}\|_2^2") for x in ("U", "V", "Z"))
lemma(
    "independent_error_is_least",
    rf"{_SQUARE} \le {_LARGER}",
    [
        r"U, V, Z: random vector in \mathbb{R}^d",
        "V = U + Z",
        r"U \perp Z",
        f"{mean('U')} = 0",
        integrable(r"\|U\|_2^2"),
    ],
    known_as="Pythagoras' theorem for a mean",
    steps=[
        cases(
            rf"{_LARGER} < \infty",
            [
                integrable(r"\|V\|_2^2"),
                integrable(r"2 \|U\|_2^2 + 2 \|V\|_2^2"),
                everywhere(r"\|Z\|_2^2 \le 2 \|U\|_2^2 + 2 \|V\|_2^2"),
                use("integrable_of_dominated", X=r"2 \|U\|_2^2 + 2 \|V\|_2^2", Y=r"\|Z\|_2^2"),
                use("mean_inner_independent", X="U", Y="Z"),
                mean(r"\langle U, Z \rangle") + " = 0",
                use("length_of_orthogonal_pair", X="U", Y="Z", Z="V"),
                rf"0 \le {_OTHER}",
            ],
            [],
        )
    ],
)
