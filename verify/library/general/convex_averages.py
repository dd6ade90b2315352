"""Jensen's inequality for an unknown convex or concave function: it lies on one side of a line through the average."""

from collections.abc import Callable
from functools import partial

from verify.library.entries import axiom, lemma
from verify.library.general.convex_functions import FUNCTION
from verify.library.general.means import everywhere, has_a_mean, integrable
from verify.library.steps import Step, at, cases, have, induction, obtain, use

Flat = Callable[[str], list[Step]]  # the steps, given a gap that is never negative
_JENSEN, _SUPPORT = "Jensen's inequality", "the supporting hyperplane theorem"
_ON_THE_LINE = [r"f: \mathbb{R} \to \mathbb{R}", r"S: subset of \mathbb{R}"]
_M, _VALUE = r"\mathbb{E}[X]", r"\mathbb{E}[f(X)]"
_RANGE = r"k \le i \land i \le l"
_PAIRED = r"w(i) \langle s, x(i) \rangle"
_OVER = r"\sum_{a \in \mathcal{A}}"
_WEIGHTS = [r"w: \mathbb{Z} \to \mathbb{R}", r"k, l \in \mathbb{Z}"]


def _total(body: str) -> str:
    return rf"\sum_{{i=k}}^l {body}"


def _each(fact: str) -> str:
    return rf"\forall i \in \mathbb{{Z}} : {_RANGE} \implies {fact}"


def _unless_one_sided(every: Callable[[str], str], x: str, m: str, inside: list[Step], flat: Flat) -> Step:
    """Either there are values on both sides of the average, or none that counts differs from it."""
    above = cases(every(rf"{x} \le {m}"), flat(f"({m} - {x})"), [obtain("v"), *inside])
    return cases(every(rf"{m} \le {x}"), flat(f"({x} - {m})"), [obtain("u"), above])


def _almost_constant(gap: str) -> list[Step]:
    return [
        rf"\mathbb{{E}}[{gap}] = 0",
        use("null_of_mean_eq_zero", X=gap),
        everywhere(rf"{gap} = 0 \implies f(X) = f({_M})"),
        rf"\mathbb{{P}}(f(X) = f({_M})) = 1",
        rf"{_VALUE} = \mathbb{{E}}[f({_M})]",
    ]


def _constant_where_weighted(gap: str) -> list[Step]:
    return [
        use("weighted_gaps", w="w(i)", x="x(i)"),
        f"{_total(f'w(i) {gap}')} = 0",
        have(
            _each("w(i) f(x(i)) = w(i) f(m)"),
            use("term_le_sum_between", a=f"t => w(t) {gap.replace('(i)', '(t)')}", j="i"),
            f"w(i) {gap} = 0",
            r"x(i) = m \implies f(x(i)) = f(m)",
        ),
        f"{_total('w(i) f(x(i))')} = {_total('w(i) f(m)')}",
        f"= f(m) {_total('w(i)')}",
        "= W f(m)",
    ]


_REALS = r"a: \mathbb{Z} \to \mathbb{R}"
_VECTORS = [r"x: \mathbb{Z} \to \mathbb{R}^d", r"k, l \in \mathbb{Z}", r"k \le l"]
sums = partial(lemma, known_as="the laws of sums")
sums(
    "weighted_gaps",
    f"{_total('w(i) (x(i) - m)')} = {_total('w(i) x(i)')} - m {_total('w(i)')} \\land "
    f"{_total('w(i) (m - x(i))')} = m {_total('w(i)')} - {_total('w(i) x(i)')}",
    [*_WEIGHTS, r"x: \mathbb{Z} \to \mathbb{R}"],
)
sums(
    "term_le_sum_between",
    rf"a(j) \le {_total('a(i)')}",
    [_REALS, r"j, k, l \in \mathbb{Z}", r"k \le j \le l", _each(r"0 \le a(i)")],
    steps=[
        rf"{_total('a(i)')} = \sum_{{i=k}}^j a(i) + \sum_{{i=j+1}}^l a(i)",
        use("sum_with_one_more", a="a(i)", l="j", j="j - 1"),
        r"0 \le \sum_{i=k}^{j-1} a(i)",
        r"0 \le \sum_{i=j+1}^l a(i)",
    ],
)
sums(
    "gap_of_sums",
    rf"|{_total('a(i)')} - {_total('b(i)')}| \le (l - k + 1) c",
    [_REALS, r"b: \mathbb{Z} \to \mathbb{R}", r"k, l \in \mathbb{Z}", r"k \le l + 1", _each(r"|a(i) - b(i)| \le c")],
    steps=[
        rf"{_total('a(i)')} \le {_total('(b(i) + c)')}",
        f"= {_total('b(i)')} + (l - k + 1) c",
        rf"{_total('b(i)')} \le {_total('(a(i) + c)')}",
        f"= {_total('a(i)')} + (l - k + 1) c",
    ],
)


def _by_entries(left: str, right: str, *steps: Step) -> list[Step]:
    each = have(rf"\forall j \in \{{1, \dots, d\}} : ({left})_j = ({right})_j", *steps)
    return [each, use("eq_of_entries", x=left, y=right, n="d")]


def _entry_up_to(last: str) -> Step:
    return use("entry_sum_between", x="x(i)", k="k", l=last, j="j")


_ONE, _LONGER, _SPLIT = r"\sum_{i=k}^k x(i)", r"\sum_{i=k}^{l+1} x(i)", f"({_total('x(i)')}) + x(l+1)"
sums("vector_sum_from_one_term", f"{_ONE} = x(k)", _VECTORS[:2], steps=_by_entries(_ONE, "x(k)", _entry_up_to("k")))
sums(
    "vector_sum_with_one_more",
    f"{_LONGER} = {_SPLIT}",
    _VECTORS,
    steps=_by_entries(
        _LONGER,
        _SPLIT,
        _entry_up_to("l"),
        _entry_up_to("l + 1"),
        use("sum_with_one_more", a="(x(i))_j", k="k", l="l + 1", j="l"),
    ),
)
sums(
    "inner_sum_between",
    rf"\langle y, {_total('x(i)')} \rangle = " + _total(r"\langle y, x(i) \rangle"),
    [*_VECTORS, r"y \in \mathbb{R}^d"],
    steps=[
        induction(
            "l",
            "k",
            base=[use("vector_sum_from_one_term", x="x(i)")],
            step=[
                use("vector_sum_with_one_more", x="x(i)"),
                use("sum_with_one_more", a=r"\langle y, x(i) \rangle", l="l + 1", j="l"),
            ],
        )
    ],
)
sums(
    "line_over_letters",
    rf"{_OVER} w(a) (c + s (x(a) - m)) = W c",
    [r"w, x: function on \mathcal{A}", f"{_OVER} w(a) = W", f"{_OVER} w(a) x(a) = W m"],
)

for shape, below in (("convex", r"\le"), ("concave", r"\ge")):
    axiom(
        f"{shape}_subgradient",
        rf"\exists s \in \mathbb{{R}}^d : \forall y \in \mathbb{{R}}^d : f(x) + \langle s, y - x \rangle {below} f(y)",
        [FUNCTION, f"f: {shape}", r"x \in \mathbb{R}^d"],
        known_as=_SUPPORT,
    )
    axiom(
        f"{shape}_supporting_line",
        rf"\exists s : \forall y : S(y) \implies f(x) + s (y - x) {below} f(y)",
        [*_ON_THE_LINE, f"f: {shape} on S", "S(a)", "S(b)", "a < x", "x < b"],
        known_as=_SUPPORT,
    )
    plane = rf"f({_M}) + \langle s, X - {_M} \rangle"
    lemma(
        f"{shape}_mean_of_vector",
        f"f({_M}) {below} {_VALUE}",
        [FUNCTION, f"f: {shape}", r"X: random vector in \mathbb{R}^d", integrable("X"), has_a_mean("f(X)")],
        known_as=_JENSEN,
        steps=[
            use(f"{shape}_subgradient", x=_M),
            obtain("s"),
            everywhere(f"{plane} {below} f(X)", at(y="X")),
            rf"\mathbb{{E}}[{plane}] = f({_M})",
            rf"\mathbb{{E}}[{plane}] {below} {_VALUE}",
        ],
    )
    line = f"f({_M}) + s (X - {_M})"
    lemma(
        f"{shape}_mean",
        f"f({_M}) {below} {_VALUE}",
        [*_ON_THE_LINE, f"f: {shape} on S", "X: real random variable", "S(X)", integrable("X"), has_a_mean("f(X)")],
        known_as=_JENSEN,
        steps=[
            _unless_one_sided(
                r"\forall \omega : {}".format,
                "X",
                _M,
                [
                    use(f"{shape}_supporting_line", x=_M, a="X(u)", b="X(v)"),
                    obtain("s"),
                    everywhere(f"{line} {below} f(X)", at(y="X")),
                    rf"\mathbb{{E}}[{line}] = f({_M})",
                    rf"\mathbb{{E}}[{line}] {below} {_VALUE}",
                ],
                _almost_constant,
            )
        ],
    )
    average = [*_WEIGHTS, _each(r"0 \le w(i)"), f"{_total('w(i)')} = W"]
    lemma(
        f"{shape}_sum",
        f"W f(m) {below} {_total('w(i) f(x(i))')}",
        [
            *_ON_THE_LINE,
            f"f: {shape} on S",
            r"x: \mathbb{Z} \to \mathbb{R}",
            *average,
            _each("S(x(i))"),
            f"{_total('w(i) x(i)')} = W m",
        ],
        known_as=_JENSEN,
        steps=[
            _unless_one_sided(
                _each,
                "x(i)",
                "m",
                [
                    use(f"{shape}_supporting_line", x="m", a="x(u)", b="x(v)"),
                    obtain("s"),
                    have(_each(f"w(i) (f(m) + s (x(i) - m)) {below} w(i) f(x(i))"), at(y="x(i)")),
                    f"{_total('w(i) (f(m) + s (x(i) - m))')} = (f(m) - s m) {_total('w(i)')} + s {_total('w(i) x(i)')}",
                    "= W f(m)",
                    f"{_total('w(i) (f(m) + s (x(i) - m))')} {below} {_total('w(i) f(x(i))')}",
                ],
                _constant_where_weighted,
            )
        ],
    )
    tangent = r"w(i) (f(m) + \langle s, x(i) \rangle - \langle s, m \rangle)"
    lemma(
        f"{shape}_sum_of_vectors",
        f"W f(m) {below} {_total('w(i) f(x(i))')}",
        [
            FUNCTION,
            f"f: {shape}",
            r"x: \mathbb{Z} \to \mathbb{R}^d",
            r"m \in \mathbb{R}^d",
            *average,
            r"k \le l",
            "W: real",
            f"{_total('w(i) x(i)')} = W m",
        ],
        known_as=_JENSEN,
        steps=[
            use(f"{shape}_subgradient", x="m"),
            obtain("s"),
            use("inner_sum_between", x="w(i) x(i)", y="s"),
            rf"{_total(_PAIRED)} = " + _total(r"\langle s, w(i) x(i) \rangle"),
            rf"{_total(_PAIRED)} = W \langle s, m \rangle",
            have(_each(f"{tangent} {below} w(i) f(x(i))"), at(y="x(i)")),
            rf"{_total(tangent)} = (f(m) - \langle s, m \rangle) {_total('w(i)')} + {_total(_PAIRED)}",
            f"{_total(tangent)} {below} {_total('w(i) f(x(i))')}",
        ],
    )
    lemma(
        f"{shape}_sum_over_letters",
        f"W f(m) {below} {_OVER} w(a) f(x(a))",
        [
            *_ON_THE_LINE,
            f"f: {shape} on S",
            r"w, x: function on \mathcal{A}",
            r"\forall a \in \mathcal{A} : 0 \le w(a) \land S(x(a))",
            "S(p)",
            "S(q)",
            "p < m",
            "m < q",
            f"{_OVER} w(a) = W",
            f"{_OVER} w(a) x(a) = W m",
        ],
        known_as=_JENSEN,
        steps=[
            use(f"{shape}_supporting_line", x="m", a="p", b="q"),
            obtain("s"),
            have(
                rf"\forall a \in \mathcal{{A}} : w(a) (f(m) + s (x(a) - m)) {below} w(a) f(x(a))",
                at(a="a"),
                at(y="x(a)"),
            ),
            use("line_over_letters", c="f(m)"),
            f"{_OVER} w(a) (f(m) + s (x(a) - m)) {below} {_OVER} w(a) f(x(a))",
        ],
    )

_PAIR = ["X, Y: real random variable", integrable("X"), integrable("Y"), integrable("X Y")]
_PRODUCTS = r"\mathbb{E}[X] \mathbb{E}[Y]", r"\mathbb{E}[X Y]"
for way, sign in (("together", r"\ge"), ("apart", r"\le")):
    gaps = "(X(u) - X) (Y(u) - Y)"
    expanded = rf"X Y - X \mathbb{{E}}[Y] - Y \mathbb{{E}}[X] + {_PRODUCTS[1]}"
    lemma(
        f"association_{way}",
        f"{_PRODUCTS[1]} {sign} {_PRODUCTS[0]}",
        [*_PAIR, rf"\forall u, v \in \Omega : (X(u) - X(v)) (Y(u) - Y(v)) {sign} 0"],
        known_as="Chebyshev's association inequality",
        steps=[
            have(
                rf"\forall u \in \Omega : X(u) Y(u) - X(u) \mathbb{{E}}[Y] - Y(u) \mathbb{{E}}[X]"
                f" + {_PRODUCTS[1]} {sign} 0",
                everywhere(f"{gaps} {sign} 0"),
                rf"\mathbb{{E}}[{gaps}] {sign} 0",
            ),
            everywhere(f"{expanded} {sign} 0"),
            rf"\mathbb{{E}}[{expanded}] {sign} 0",
        ],
    )
