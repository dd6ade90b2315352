"""From points to intervals: short steps add up, and a grid makes a tail bound uniform in a parameter."""

from verify.library.entries import lemma
from verify.library.general.gaussian_concentration import MATRICES
from verify.library.steps import EACH_POINT, at, at_point, cases, have, induction, let, obtain, take, use

_LINE = r"f: \mathbb{R} \to \mathbb{R}"
_SHORT = "adding up short steps"

lemma(
    "rise_of_equal_steps",
    r"\forall k \in \mathbb{N} : f(k h) - f(0) \le k c",
    [_LINE, r"\forall t : f(t + h) - f(t) \le c"],
    known_as=_SHORT,
    steps=[induction("k", "1", base=[at(t="0"), "f(1 h) = f(0 + h)"], step=[at(t="k h"), "f((k + 1) h) = f(k h + h)"])],
)
lemma(
    "rise_of_short_steps",
    r"f(1) - f(0) \le c",
    [_LINE, r"b \in \mathbb{R}", r"b \ge 0", r"\forall t : \forall h > 0 : f(t + h) - f(t) \le c h + b h^2"],
    known_as=_SHORT,
    steps=[
        have(
            r"\forall N \in \mathbb{N} : f(1) - f(0) \le c + b / N",
            have(r"\forall s : f(s + 1 / N) - f(s) \le c / N + b / N^2", at(t="s", h="1 / N")),
            use("rise_of_equal_steps", h="1 / N", c="c / N + b / N^2"),
            at(k="N"),
            "f(N (1 / N)) = f(1)",
        ),
        have(
            r"\forall r > 0 : f(1) - f(0) \le c + 2 r",
            at(N=r"\lceil b / r \rceil + 1"),
            r"b / r \le \lceil b / r \rceil",
            r"b / (\lceil b / r \rceil + 1) \le r",
        ),
        use("le_of_margins", x="f(1) - f(0)", y="c"),
    ],
)
_EVERY, _NORM = MATRICES.every, MATRICES.norm
_LOCAL = [
    MATRICES.function(),
    r"L, b \in \mathbb{R}",
    r"b \ge 0",
    rf"{_EVERY('x, w')} f(x + w) - f(x) \le L {_NORM('w')} + b {_NORM('w')}^2",
]
lemma(
    "rise_of_local_bound",
    rf"f(y) - f(z) \le L {_NORM('y - z')}",
    [*_LOCAL, rf"y, z \in {MATRICES.points}"],
    known_as=_SHORT,
    steps=[
        let(f"D := {_NORM('y - z')}"),
        have(
            r"\forall t : \forall h > 0 : f(z + (t + h) (y - z)) - f(z + t (y - z)) \le (L D) h + (b D^2) h^2",
            at(x="z + t (y - z)", w="h (y - z)"),
            f"{_NORM('h (y - z)')} = h D",
            have(
                "f(z + (t + h) (y - z)) = f(z + t (y - z) + h (y - z))",
                "z + (t + h) (y - z) = z + t (y - z) + h (y - z)",
            ),
        ),
        use("rise_of_short_steps", f="t => f(z + t (y - z))", c="L D", b="b D^2"),
        have("f(y) = f(z + 1 (y - z))", "y = z + 1 (y - z)"),
        have("f(z) = f(z + 0 (y - z))", "z = z + 0 (y - z)"),
    ],
)
lemma(
    "lipschitz_of_local_bound",
    MATRICES.lipschitz(),
    _LOCAL,
    known_as=_SHORT,
    steps=[
        use("rise_of_local_bound", y="y", z="z"),
        use("rise_of_local_bound", y="z", z="y"),
        f"{_NORM('z - y')} = {_NORM('y - z')}",
    ],
)


def centre(k: str, low: str = "a", high: str = "b", cells: str = "n") -> str:
    return f"({low} + ({k} - 1/2) ({high} - {low}) / {cells})"


_GRID = "a grid and the union bound"
lemma(
    "nearest_cell",
    rf"\exists k \in \{{1, \dots, n\}} : |t - {centre('k')}| \le (b - a) / (2 n)",
    [r"n \in \mathbb{N}", r"a \le t \le b"],
    known_as="rounding to a grid",
    steps=[
        cases(
            "a < t",
            [
                let("x := n (t - a) / (b - a)"),
                r"0 < x \le n",
                r"\lceil x \rceil - 1 < x \le \lceil x \rceil",
                r"1 \le \lceil x \rceil \le n",
                r"|x - \lceil x \rceil + 1/2| \le 1/2",
                f"t - {centre('(⌈x⌉)')} = (x - ⌈x⌉ + 1/2) (b - a) / n",
                take(r"\lceil x \rceil"),
            ],
            [take("1")],
        )
    ],
)
_LARGEST = rf"\max_{{i \le n}} |W({centre('i')}, \omega)|"
SUPREMUM = r"\sup_{t : a \le t \land t \le b} |W(t, \omega)|"
lemma(
    "chance_of_supremum_le",
    r"\mathbb{P}(A) \le n p + q",
    [
        r"W: \mathbb{R} \times \Omega \to \mathbb{R}",
        "A, B: event",
        r"n \in \mathbb{N}",
        r"a, b, c, r, K \in \mathbb{R}",
        "a < b",
        r"K \ge 0",
        r"K (b - a) \le 2 n c",
        rf"\forall \omega : A(\omega) \implies r + c \le {SUPREMUM}",
        r"\forall \omega : \neg B(\omega) \implies \forall x, y : a \le x \land x \le b \land a \le y \land y \le b"
        r" \implies |W(x, \omega) - W(y, \omega)| \le K |x - y|",
        r"\forall s : a < s \land s < b \implies \mathbb{P}(|W(s, \omega)| \ge r) \le p",
        r"\mathbb{P}(B) \le q",
    ],
    known_as=_GRID,
    steps=[
        have(
            rf"\forall i \in \{{1, \dots, n\}} : \mathbb{{P}}(|W({centre('i')}, \omega)| \ge r) \le p",
            rf"a < {centre('i')} < b",
            at(s=centre("i")),
        ),
        use("chance_of_max_le", A=rf"{_LARGEST} \ge r", X=rf"|W({centre('i')}, \omega)|", s="r", q="p", p="n p", n="n"),
        have(
            rf"\forall \omega : \neg B(\omega) \implies {SUPREMUM} \le {_LARGEST} + c",
            EACH_POINT,
            use("nearest_cell", t="t"),
            obtain("k"),
            rf"a \le {centre('k')} \le b",
            at(omega=r"\omega", x="t", y=centre("k")),
            rf"K |t - {centre('k')}| \le c",
            at_point(_LARGEST, "k"),
        ),
        use("chance_le_of_cover", A="A", B=rf"{_LARGEST} \ge r", C="B", q="n p", r="q", p="n p + q"),
    ],
)
_IN_BOX = r"a \le {0} \land {0} \le b \land c \le {1} \land {1} \le d".format
_NODE = rf"|W({centre('i')}, {centre('j', 'c', 'd', 'm')}, \omega)|"
_IN_A_ROW = rf"\max_{{j \le m}} {_NODE}"
_ON_THE_GRID = rf"\max_{{i \le n}} {_IN_A_ROW}"
_OVER_THE_BOX = r"\sup_{s : a \le s \land s \le b} \sup_{t : c \le t \land t \le d} |W(s, t, \omega)|"
_NEAREST = centre("k"), centre("l", "c", "d", "m")
lemma(
    "chance_of_double_supremum_le",
    r"\mathbb{P}(A) \le n m p + q",
    [
        r"W: \mathbb{R} \times \mathbb{R} \times \Omega \to \mathbb{R}",
        "A, B: event",
        r"n, m \in \mathbb{N}",
        r"a, b, c, d, h, r, K, L \in \mathbb{R}",
        r"a \le b",
        r"c \le d",
        r"K, L \ge 0",
        r"K (b - a) \le n h",
        r"L (d - c) \le m h",
        rf"\forall \omega : A(\omega) \implies r + h \le {_OVER_THE_BOX}",
        rf"\forall \omega : \neg B(\omega) \implies \forall x, y, z, w : {_IN_BOX('x', 'y')} \land {_IN_BOX('z', 'w')}"
        r" \implies |W(x, y, \omega) - W(z, w, \omega)| \le K |x - z| + L |y - w|",
        r"\forall s, t : \mathbb{P}(|W(s, t, \omega)| \ge r) \le p",
        r"\mathbb{P}(B) \le q",
    ],
    known_as=_GRID,
    steps=[
        have(
            rf"\forall i \in \{{1, \dots, n\}} : \mathbb{{P}}({_IN_A_ROW} \ge r) \le m p",
            have(
                rf"\forall j \in \{{1, \dots, m\}} : \mathbb{{P}}({_NODE} \ge r) \le p",
                at(s=centre("i"), t=centre("j", "c", "d", "m")),
            ),
            use("chance_of_max_le", A=rf"{_IN_A_ROW} \ge r", X=rf"j, \omega => {_NODE}", s="r", q="p", p="m p", n="m"),
        ),
        use("chance_of_max_le", A=rf"{_ON_THE_GRID} \ge r", X=_IN_A_ROW, s="r", q="m p", p="n m p", n="n"),
        have(
            rf"\forall \omega : \neg B(\omega) \implies {_OVER_THE_BOX} \le {_ON_THE_GRID} + h",
            EACH_POINT,
            EACH_POINT,
            use("nearest_cell", t="s"),
            obtain("k"),
            use("nearest_cell", t="t", a="c", b="d", n="m"),
            obtain("l"),
            rf"a \le {_NEAREST[0]} \le b",
            rf"c \le {_NEAREST[1]} \le d",
            at(omega=r"\omega", x="s", y="t", z=_NEAREST[0], w=_NEAREST[1]),
            rf"K |s - {_NEAREST[0]}| \le h / 2",
            rf"L |t - {_NEAREST[1]}| \le h / 2",
            at_point(_ON_THE_GRID, "k"),
            at_point(_IN_A_ROW.replace(centre("i"), centre("k")), "l"),
        ),
        use("chance_le_of_cover", A="A", B=rf"{_ON_THE_GRID} \ge r", C="B", q="n m p", r="q", p="n m p + q"),
    ],
)
