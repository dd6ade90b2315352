"""The classical inequalities between means. One of a single sign may be infinite here, and 0 · ∞ is 0."""

from verify.library.entries import lemma
from verify.library.general.means import XY, X, everywhere, has_a_mean, integrable
from verify.library.steps import Step, by, cases, have, use

_XYZ, _EVENT = "X, Y, Z: real random variable", "A: event"
EX, EY, EZ = (rf"\mathbb{{E}}[{name}]" for name in "XYZ")
VAR, CHANCE = r"\mathrm{Var}(X)", r"\mathbb{P}(A)"
_WEIGHTS = ["a, b > 0", "a + b = 1"]
_POINTWISE = by("at_each_outcome_with_search")


def mean(body: str) -> str:
    return rf"\mathbb{{E}}[{body}]"


def unless_infinite(term: str, *steps: Step) -> Step:
    """It ends a proof."""
    return cases(rf"{term} < \infty", list(steps), [])


lemma(
    "markov",
    rf"t {CHANCE} \le {EX}",
    [X, _EVENT, r"X \ge 0", r"A \implies X \ge t"],
    known_as="Markov's inequality",
    steps=[_POINTWISE],
)
lemma(
    "cantelli",
    rf"{CHANCE} ({VAR} + \max(t - {EX}, 0)^2) \le {VAR}",
    [X, _EVENT, integrable("X^2"), r"A \implies X \ge t"],
    known_as="Cantelli's inequality",
    steps=[
        integrable("X"),
        rf"{VAR} \text{{ is finite}}",
        cases(
            rf"t \le {EX}",
            [],
            [
                use("markov", X=rf"((t - {EX}) (X - {EX}) + {VAR})^2", A="A", t=f"((t - {EX})^2 + {VAR})^2"),
                rf"{mean(f'((t - {EX}) (X - {EX}) + {VAR})^2')} = {VAR} ((t - {EX})^2 + {VAR})",
            ],
        ),
    ],
)
lemma(
    "paley_zygmund",
    rf"\max({EX} - t, 0)^2 \le {CHANCE} {mean('X^2')}",
    [X, _EVENT, integrable("X^2"), r"t \ge 0", r"X > t \implies A"],
    known_as="the Paley–Zygmund inequality",
    steps=[
        integrable("X"),
        integrable(r"X \mathbb{1}_A"),
        EX + r" \le t + \mathbb{E}[X \mathbb{1}_A]",
        use("cauchy_schwarz", X=r"\mathbb{1}_A", Y="X^2", Z=r"X \mathbb{1}_A"),
    ],
)

lemma(
    "weighted_means_le",
    r"x^a y^b \le a x + b y",
    [r"x, y \ge 0", *_WEIGHTS],
    known_as="the inequality of the weighted means",
    steps=[
        use("youngs_inequality", x="x^a", y="y^b", p="1 / a", q="1 / b"),
        use("power_of_power", x="x", k="a", p="1 / a", q="1"),
        use("power_of_power", x="y", k="b", p="1 / b", q="1"),
    ],
)
lemma(
    "weighted_means_scaled",
    r"x^a y^b \le u^a v^b (a x / u + b y / v)",
    [r"x, y \ge 0", "u, v > 0", *_WEIGHTS],
    known_as="the inequality of the weighted means",
    steps=[
        use("weighted_means_le", x="x / u", y="y / v", a="a", b="b"),
        "x^a = u^a (x / u)^a",
        "y^b = v^b (y / v)^b",
        "x^a y^b = u^a v^b ((x / u)^a (y / v)^b)",
        r"\le u^a v^b (a x / u + b y / v)",
    ],
)
_PRODUCT, _BOUND = mean("X^a Y^b"), f"{EX}^a {EY}^b"
_YOUNG = f"{_BOUND} (a X / {EX} + b Y / {EY})"
lemma(
    "holder_nonneg",
    rf"{_PRODUCT} \le {_BOUND}",
    [XY, r"X \ge 0", r"Y \ge 0", *_WEIGHTS],
    known_as="Hölder's inequality",
    steps=[
        rf"0 \le {_BOUND}",
        cases(
            rf"{EX} \le 0 \lor {EY} \le 0",
            [have(rf"{_PRODUCT} \le 0", cases(rf"{EX} \le 0", [], [rf"{EY} \le 0"]))],
            [
                f"0 < {EX}",
                f"0 < {EY}",
                unless_infinite(
                    EX,
                    unless_infinite(
                        EY,
                        everywhere(
                            rf"X^a Y^b \le {_YOUNG}",
                            use("weighted_means_scaled", x="X", y="Y", u=EX, v=EY, a="a", b="b"),
                        ),
                        f"{mean(_YOUNG)} = {_BOUND}",
                        rf"{_PRODUCT} \le {mean(_YOUNG)}",
                    ),
                ),
            ],
        ),
    ],
)
lemma(
    "holder",
    rf"|{EZ}| \le {_BOUND}",
    [_XYZ, r"X \ge 0", r"Y \ge 0", r"|Z| \le X^a Y^b", *_WEIGHTS, has_a_mean("Z")],
    known_as="Hölder's inequality",
    steps=[
        use("abs_mean_le", X="Z"),
        rf"{mean('|Z|')} \le {_PRODUCT}",
        use("holder_nonneg", X="X", Y="Y", a="a", b="b"),
    ],
)
lemma(
    "cauchy_schwarz",
    rf"{EZ}^2 \le {EX} {EY}",
    [_XYZ, r"X \ge 0", r"Y \ge 0", r"Z^2 \le X Y", has_a_mean("Z")],
    known_as="the Cauchy–Schwarz inequality",
    steps=[use("holder", X="X", Y="Y", Z="Z", a="1/2", b="1/2")],
)


def norm(body: str, p: str = "p") -> str:
    return f"{mean(f'|{body}|^{p}')}^{{1/{p}}}"


lemma(
    "holder_conjugate",
    rf"|{EZ}| \le {norm('X')} {norm('Y', 'q')}",
    [_XYZ, r"|Z| \le |X| |Y|", "p, q > 0", "1/p + 1/q = 1", has_a_mean("Z")],
    known_as="Hölder's inequality",
    steps=[
        everywhere(
            r"|Z| \le (|X|^p)^{1/p} (|Y|^q)^{1/q}",
            use("power_of_power", x="|X|", k="p", p="1 / p", q="1"),
            use("power_of_power", x="|Y|", k="q", p="1 / q", q="1"),
        ),
        use("holder", X="|X|^p", Y="|Y|^q", Z="Z", a="1/p", b="1/q"),
    ],
)
lemma(
    "holder_in_logarithms",
    rf"\log {EZ} \le a \log {EX} + b \log {EY}",
    [_XYZ, "X > 0", "Y > 0", "Z > 0", r"Z \le X^a Y^b", *_WEIGHTS, integrable("X"), integrable("Y")],
    known_as="Hölder's inequality",
    steps=[
        *(f"0 < {name}" for name in (EX, EY, EZ)),
        use("holder", X="X", Y="Y", Z="Z", a="a", b="b"),
        rf"{EZ} \le {_BOUND}",
        rf"\log {EZ} \le \log({_BOUND})",
        rf"= a \log {EX} + b \log {EY}",
    ],
)
lemma(
    "lyapunov",
    rf"{norm('X')} \le {norm('X', 'q')}",
    [X, "0 < p", r"p \le q"],
    known_as="Lyapunov's inequality",
    steps=[
        unless_infinite(
            mean("|X|^q"),
            integrable("|X|^p"),
            use("jensen_power", X="|X|^p", p="q / p"),
            everywhere(
                "||X|^p|^{q / p} = |X|^q",
                "||X|^p|^{q / p} = (|X|^p)^{q / p}",
                use("power_of_power", x="|X|", k="p", p="q / p", q="q"),
            ),
            f"{mean('||X|^p|^{q / p}')} = {mean('|X|^q')}",
            rf"0 \le {mean('|X|^p')}",
            f"|{mean('|X|^p')}|^{{q / p}} = {mean('|X|^p')}^{{q / p}}",
            rf"{mean('|X|^p')}^{{q / p}} \le {mean('|X|^q')}",
            use("power_mono", x=f"{mean('|X|^p')}^{{q / p}}", y=mean("|X|^q"), p="1 / q"),
            use("power_of_power", x=mean("|X|^p"), k="q / p", p="1 / q", q="1 / p"),
        )
    ],
)
lemma(
    "power_of_sum_weighted",
    r"(x + y)^p \le (u + v)^p (\frac{u}{u + v} x^p / u^p + \frac{v}{u + v} y^p / v^p)",
    [r"x, y \ge 0", "u, v > 0", r"p \ge 1"],
    known_as="the convexity of powers",
    steps=[
        use("tangent_of_power", x="x / u", m="(x + y) / (u + v)", p="p"),
        use("tangent_of_power", x="y / v", m="(x + y) / (u + v)", p="p"),
        r"((x + y) / (u + v))^p \le \frac{u}{u + v} (x / u)^p + \frac{v}{u + v} (y / v)^p",
        "(x / u)^p = x^p / u^p",
        "(y / v)^p = y^p / v^p",
        "(x + y)^p = (u + v)^p ((x + y) / (u + v))^p",
        r"\le (u + v)^p (\frac{u}{u + v} x^p / u^p + \frac{v}{u + v} y^p / v^p)",
    ],
)
_MIXED = r"(u + v)^p (\frac{u}{u + v} |X|^p / u^p + \frac{v}{u + v} |Y|^p / v^p)"
_TRIANGLE = [_XYZ, r"|Z| \le |X| + |Y|", r"p \ge 1"]
lemma(
    "minkowski_by_bounds",
    rf"{mean('|Z|^p')} \le (u + v)^p",
    [*_TRIANGLE, "u, v > 0", rf"{mean('|X|^p')} = u^p", rf"{mean('|Y|^p')} = v^p"],
    known_as="Minkowski's inequality",
    steps=[
        everywhere(
            rf"|Z|^p \le {_MIXED}",
            use("power_mono", x="|Z|", y="|X| + |Y|", p="p"),
            use("power_of_sum_weighted", x="|X|", y="|Y|", u="u", v="v", p="p"),
        ),
        f"{mean(_MIXED)} = (u + v)^p",
        rf"{mean('|Z|^p')} \le {mean(_MIXED)}",
    ],
)
lemma(
    "minkowski_of_null",
    rf"{norm('Z')} \le {norm('Y')}",
    [*_TRIANGLE, rf"{mean('|X|^p')} \le 0", integrable("|Y|^p")],
    known_as="Minkowski's inequality",
    steps=[
        everywhere(r"|X|^p = 0 \implies |Z|^p \le |Y|^p", "X = 0", use("power_mono", x="|Z|", y="|Y|", p="p")),
        rf"{mean('|Z|^p')} \le {mean('|Y|^p')}",
        use("power_mono", x=mean("|Z|^p"), y=mean("|Y|^p"), p="1 / p"),
    ],
)
_BOTH_POSITIVE: list[Step] = [
    *(use("power_of_power", x=mean(f"|{x}|^p"), k="1 / p", p="p", q="1") for x in "XY"),
    use("minkowski_by_bounds", X="X", Y="Y", Z="Z", p="p", u=norm("X"), v=norm("Y")),
    use("power_mono", x=mean("|Z|^p"), y=f"({norm('X')} + {norm('Y')})^p", p="1 / p"),
    use("power_of_power", x=f"{norm('X')} + {norm('Y')}", k="p", p="1 / p", q="1"),
]
_BOTH_FINITE = cases(
    rf"{mean('|X|^p')} \le 0",
    [use("minkowski_of_null", X="X", Y="Y", Z="Z", p="p")],
    [cases(rf"{mean('|Y|^p')} \le 0", [use("minkowski_of_null", X="Y", Y="X", Z="Z", p="p")], _BOTH_POSITIVE)],
)
lemma(
    "minkowski",
    rf"{norm('Z')} \le {norm('X')} + {norm('Y')}",
    _TRIANGLE,
    known_as="Minkowski's inequality",
    steps=[unless_infinite(mean("|X|^p"), unless_infinite(mean("|Y|^p"), _BOTH_FINITE))],
)

lemma(
    "norm_le_const",
    rf"{norm('X')} \le c",
    [X, r"|X| \le c", "p > 0"],
    known_as="the monotonicity of means",
    steps=[
        use("mean_le_const", X="|X|", c="c"),
        r"0 \le c",
        everywhere(r"|X|^p \le c^p", use("power_mono", x="|X|", y="c", p="p")),
        use("mean_le_const", X="|X|^p", c="c^p"),
        use("power_mono", x=mean("|X|^p"), y="c^p", p="1 / p"),
        use("power_of_power", x="c", k="p", p="1 / p", q="1"),
    ],
)
lemma(
    "norm_of_shift_le",
    rf"{norm('Z')} \le {norm('X')} + |c|",
    ["X, Z: real random variable", r"|Z| \le |X| + |c|", r"p \ge 1"],
    known_as="Minkowski's inequality",
    steps=[use("minkowski", X="X", Y="c", Z="Z", p="p"), use("norm_le_const", X="c", c="|c|", p="p")],
)
lemma(
    "abs_mean_le_norm",
    rf"|{EX}| \le {norm('X')}",
    [X, integrable("X"), r"p \ge 1"],
    known_as="Jensen's inequality",
    steps=[
        unless_infinite(
            mean("|X|^p"),
            use("jensen_power", X="X", p="p"),
            use("power_mono", x=f"|{EX}|^p", y=mean("|X|^p"), p="1 / p"),
            use("power_of_power", x=f"|{EX}|", k="p", p="1 / p", q="1"),
        )
    ],
)
lemma(
    "power_of_mean_le",
    r"(x + y)^p \le 2^p (x^p + y^p) / 2",
    [r"x, y \ge 0", r"p \ge 1"],
    known_as="the convexity of powers",
)
lemma(
    "moment_of_sum_le",
    rf"{mean('|Z|^p')} \le 2^p ({mean('|X|^p')} + {mean('|Y|^p')}) / 2",
    _TRIANGLE,
    known_as="the convexity of powers",
    steps=[
        everywhere(
            r"|Z|^p \le 2^p (|X|^p + |Y|^p) / 2",
            use("power_mono", x="|Z|", y="|X| + |Y|", p="p"),
            use("power_of_mean_le", x="|X|", y="|Y|", p="p"),
        ),
        by("at_each_outcome"),
    ],
)

_MEDIAN = [r"\mathbb{P}(X \le m) \ge 1/2", r"\mathbb{P}(X \ge m) \ge 1/2"]
lemma(
    "median_is_nearest",
    rf"{mean('|X - m|')} \le {mean('|X - c|')}",
    [X, *_MEDIAN],
    known_as="the least mean distance, which is to a median",
    steps=[
        cases(
            r"m \le c",
            [rf"{mean('|X - m|')} + (c - m) (2 \mathbb{{P}}(X \le m) - 1) \le {mean('|X - c|')}"],
            [rf"{mean('|X - m|')} + (m - c) (2 \mathbb{{P}}(X \ge m) - 1) \le {mean('|X - c|')}"],
        )
    ],
)
lemma(
    "variance_le_about",
    rf"{VAR} \le {mean('(X - c)^2')}",
    [X, integrable("X")],
    known_as="the least mean square distance, which is to the mean",
)
_FAR = r"\mathbb{P}(|X - c| \ge t / 2)"
lemma(
    "tail_about_a_median",
    rf"{CHANCE} \le 2 {_FAR}",
    [X, _EVENT, *_MEDIAN, r"A \implies |X - m| \ge t"],
    known_as="the definition of a median",
    steps=[
        cases(
            r"|m - c| \le t / 2",
            [rf"{CHANCE} \le {_FAR}"],
            [cases("m > c", [rf"\mathbb{{P}}(X \ge m) \le {_FAR}"], [rf"\mathbb{{P}}(X \le m) \le {_FAR}"])],
        )
    ],
)
