"""The logarithm of a partition function: it is Lipschitz in the energy, and convex along lines of energies."""

from verify.library.entries import lemma
from verify.library.general.gaussian_concentration import MATRICES
from verify.library.general.means import XY, X, everywhere, integrable
from verify.library.general.moments import mean
from verify.library.general.pac_bayes import over_u
from verify.library.steps import Step, at, have, use

_MONOTONE = "the monotonicity of means"
lemma(
    "partition_of_bounded",
    rf"{integrable('e^X')} \land 0 < {mean('e^X')}",
    [X, r"X \le c"],
    known_as="domination",
    steps=[use("integrable_of_bounded", X="e^X", c="e^c"), use("mean_pos", X="e^X")],
)
lemma(
    "log_partition_le",
    rf"\log {mean('e^X')} \le \log {mean('e^Y')} + c",
    [XY, r"X \le Y + c", r"Y \le b"],
    known_as=_MONOTONE,
    steps=[
        use("partition_of_bounded", X="Y", c="b"),
        use("partition_of_bounded", X="X", c="b + c"),
        everywhere(r"e^X \le e^c e^Y", r"e^X \le e^{Y + c}"),
        rf"{mean('e^X')} \le e^c {mean('e^Y')}",
        rf"\log {mean('e^X')} \le \log(e^c {mean('e^Y')})",
    ],
)
lemma(
    "rise_by_temperature",
    r"0 \le \frac{1}{n t} y - \frac{1}{n s} x \le (t - s) k",
    [r"0 < s \le t", "n > 0", r"x \le (s / t) y", r"s a \le x", r"y \le x + (t - s) b", r"a \le b", r"b - a \le n s k"],
    known_as="algebra",
    steps=[
        r"s y - t x \le (t - s) s (b - a)",
        r"b - a \le n t k",
        r"(t - s) s (b - a) \le (t - s) s n t k",
        r"\frac{1}{n t} y - \frac{1}{n s} x = (s y - t x) / (n s t)",
    ],
)
_COLD, _WARM = rf"\log {mean('e^Y')}", rf"\log {mean('e^X')}"
lemma(
    "free_energy_by_temperature",
    rf"0 \le \frac{{1}}{{n t}} {_COLD} - \frac{{1}}{{n s}} {_WARM} \le (t - s) k",
    [
        "X, Y, H, N: real random variable",
        "X = s H",
        "Y = t H",
        r"N \le H \le b",
        integrable("N"),
        r"0 < s \le t",
        "n > 0",
        rf"b - {mean('N')} \le n s k",
    ],
    known_as="Jensen's inequality",
    steps=[
        use("partition_of_bounded", X="X", c="s b"),
        use("partition_of_bounded", X="Y", c="t b"),
        have(
            rf"{_WARM} \le (s / t) {_COLD}",
            use("generating_mixture", X="Y", Y="0", Z="X", t="s / t", p=_COLD, q="0", r=f"(s / t) {_COLD}"),
        ),
        have(
            rf"s {mean('N')} \le {_WARM}",
            f"{mean('s N')} = s {mean('N')}",
            use("jensen_exp", X="s N"),
            rf"\le {mean('e^X')}",
            rf"e^{{s {mean('N')}}} \le {mean('e^X')}",
        ),
        use("log_partition_le", X="Y", Y="X", c="(t - s) b", b="s b"),
        use("mean_le_const", X="N", c="b"),
        use("rise_by_temperature", x=_WARM, y=_COLD, a=mean("N")),
    ],
)
_GIBBS_MEAN = f"({mean('Q e^Y')} / {mean('e^Y')})"
lemma(
    "log_partition_tangent",
    rf"{integrable('Q e^Y')} \land \log {mean('e^Y')} + h {_GIBBS_MEAN} \le \log {mean('e^X')}",
    ["X, Y, Q: real random variable", "X = Y + h Q", r"Y \le b", r"|Q| \le 1"],
    known_as="Jensen's inequality under the Gibbs law",
    steps=[
        use("partition_of_bounded", X="Y", c="b"),
        everywhere(r"X \le b + |h|", use("size_of_product", x="h", y="Q", a="|h|", b="1")),
        use("partition_of_bounded", X="X", c="b + |h|"),
        everywhere(r"|Q e^Y| \le e^Y", use("size_of_product", x="Q", y="e^Y", a="1", b="e^Y")),
        use("integrable_of_dominated", X="e^Y", Y="Q e^Y"),
        have(
            rf"\forall k : e^k ((1 - k) {mean('e^Y')} + h {mean('Q e^Y')}) \le {mean('e^X')}",
            everywhere(
                r"e^k ((1 - k) e^Y + h Q e^Y) \le e^X",
                r"1 + h Q - k \le e^{h Q - k}",
                r"e^k e^Y (1 + h Q - k) \le e^k e^Y e^{h Q - k}",
                "= e^{Y + h Q}",
                "= e^X",
            ),
        ),
        at(k=f"h {_GIBBS_MEAN}"),
        rf"e^{{h {_GIBBS_MEAN}}} {mean('e^Y')} \le {mean('e^X')}",
        rf"\log(e^{{h {_GIBBS_MEAN}}} {mean('e^Y')}) \le \log {mean('e^X')}",
    ],
)

_EVERY, _NORM, _POINTS = MATRICES.every, MATRICES.norm, MATRICES.points


def _log_partition(x: str) -> str:
    return r"\log " + over_u(f"e^{{H(u, {x})}}")


_ENERGY = [
    rf"H: \Omega \times {_POINTS} \to \mathbb{{R}}",
    r"a, c \in \mathbb{R}",
    r"c \ge 0",
    rf"{_EVERY('y, z')} \forall u \in \Omega : H(u, y) \le H(u, z) + c {_NORM('y - z')}",
    rf"C \in {_POINTS}",
    r"\forall u \in \Omega : H(u, C) \le a",
]


def _bounded(x: str) -> Step:
    return have(rf"\forall u \in \Omega : H(u, {x}) \le a + c {_NORM(f'{x} - C')}", at(y=x, z="C"), at(u="u"))


lemma(
    "log_partition_rise",
    rf"{_log_partition('A')} \le {_log_partition('B')} + c {_NORM('A - B')}",
    [*_ENERGY, rf"A, B \in {_POINTS}"],
    known_as=_MONOTONE,
    steps=[
        at(y="A", z="B"),
        _bounded("B"),
        use(
            "log_partition_le", X="u => H(u, A)", Y="u => H(u, B)", c=f"c {_NORM('A - B')}", b=f"a + c {_NORM('B - C')}"
        ),
    ],
)
_PARTITION = over_u("e^{H(u, w)}")
lemma(
    "sub_gaussian_free_energy",
    "Y: sub-Gaussian(q)",
    [
        *MATRICES.normal,
        *_ENERGY,
        "Y: real random variable",
        r"k \in \mathbb{R}",
        "k > 0",
        f"Y = k {_log_partition('Z')}",
        r"v k^2 c^2 \le q",
    ],
    known_as="Gaussian concentration",
    steps=[
        have(
            rf"{_EVERY('w')} {_PARTITION} \text{{ is finite}}",
            _bounded("w"),
            use("partition_of_bounded", X="u => H(u, w)", c=f"a + c {_NORM('w - C')}"),
        ),
        have(rf"{_EVERY('w')} 0 < {_PARTITION}", use("mean_pos", X="u => e^{H(u, w)}")),
        have(
            rf"{_EVERY('A, B')} |k {_log_partition('A')} - k {_log_partition('B')}| \le (k c) {_NORM('A - B')}",
            at(w="A"),
            at(w="B"),
            f"{_NORM('B - A')} = {_NORM('A - B')}",
            use("log_partition_rise", A="A", B="B"),
            use("log_partition_rise", A="B", B="A"),
        ),
        use("gaussian_concentration_of_matrix", f="x => k " + _log_partition("x"), L="k c"),
    ],
)
