"""The free energy of a spiked Gaussian matrix concentrates uniformly in the signal and the temperature."""

from verify.library.entries import lemma
from verify.library.general.largest_forms import NOISE, PROBE, SQUARE, spread
from verify.library.general.means import everywhere, integrable
from verify.library.general.moments import mean
from verify.library.general.pac_bayes import over_u
from verify.library.general.spiked_models import PRIOR, bounded, energy, free_energy, partition
from verify.library.steps import EACH_POINT, Step, at, at_point, by, cases, have, obtain, use

_EACH_DRAW = r"\forall u \in \Omega :"
_SLOPES, _GRID = "the slopes of a free energy", "a grid and the union bound"


def _form(a: str) -> str:
    return rf"V(u)^\top {a} V(u)"


def _average(a: str) -> str:
    return over_u(_form(a))


_MATRIX = [*PRIOR, rf"A \in {SQUARE}"]
lemma(
    "integrable_prior_form",
    rf"{_average('A')} \text{{ is finite}}",
    [*PRIOR[:2], rf"A \in {SQUARE}"],
    known_as="domination",
    steps=[
        have(rf"{_EACH_DRAW} |{_form('A')}| \le \|A\|_F", use("unit_form_le", x="V(u)")),
        use("integrable_of_bounded", X="u => " + _form("A"), c=r"\|A\|_F"),
    ],
)
_TILT = rf"e^{{c {_form('Z')}}}"
lemma(
    "prior_form_generating",
    mean(f"e^{{c {_average('Z')}}}") + r" \le e^{c^2 / 2}",
    [*PRIOR[:2], *NOISE],
    known_as="Jensen's inequality and Tonelli's theorem",
    steps=[
        everywhere(rf"{_average('Z')} \text{{ is finite}}", use("integrable_prior_form", A="Z")),
        everywhere(
            rf"e^{{c {_average('Z')}}} \le {over_u(_TILT)}",
            at(omega=r"\omega"),
            f"{over_u('c ' + _form('Z'))} = c {_average('Z')}",
            use("jensen_exp", X="u => c " + _form("Z")),
        ),
        have(
            rf"{_EACH_DRAW} {mean(_TILT)} = e^{{c^2 / 2}}",
            at(u="u"),
            r"\|c V(u)\|_2^2 = c^2 \|V(u)\|_2^2",
            r"\|c V(u)\|_2^2 \|V(u)\|_2^2 / 2 = c^2 / 2",
            everywhere(rf"c {_form('Z')} = \langle Z V(u), c V(u) \rangle"),
            f"{mean(_TILT)} = " + mean(r"e^{\langle Z V(u), c V(u) \rangle}"),
            use("normal_pairing_generating", x="c V(u)", y="V(u)"),
            "= e^{c^2 / 2}",
        ),
        use("tonelli_outcomes", W=rf"u, \omega => {_TILT}"),
        mean(f"e^{{c {_average('Z')}}}") + rf" \le {mean(over_u(_TILT))}",
        f"= {over_u(mean(_TILT))}",
        f"= {over_u('e^{c^2 / 2}')}",
        "= e^{c^2 / 2}",
    ],
)

_OVERLAP = r"(v^\top V(u))^2"
_OVERLAPS_ARE_SMALL = have(rf"{_EACH_DRAW} |{_OVERLAP}| \le 1", use("overlap_le_one", x="V(u)"))


def _partition_le(low: str, high: str, excess: str) -> list[Step]:
    return [
        have(
            rf"{_EACH_DRAW} {energy('V(u)', 'A', low)} \le {energy('V(u)', 'A', high)} + {excess}",
            use("overlap_le_one", x="V(u)"),
            rf"0 \le n \beta (t - s) {_OVERLAP} / 2 \le n \beta (t - s) / 2",
            rf"{energy('V(u)', 'A', 't')} = {energy('V(u)', 'A', 's')} + n \beta (t - s) {_OVERLAP} / 2",
        ),
        bounded("A", high),
        use(
            "log_partition_le",
            X="u => " + energy("V(u)", "A", low),
            Y="u => " + energy("V(u)", "A", high),
            c=excess,
            b=rf"n \beta |{high}| / 2 + (n \beta / \sqrt{{2 n}}) \|A\|_F",
        ),
    ]


lemma(
    "spiked_rise_in_signal",
    rf"0 \le {free_energy('A', 't')} - {free_energy('A', 's')} \le (t - s) (1/2)",
    [*_MATRIX, r"\beta > 0", r"s \le t"],
    known_as=_SLOPES,
    steps=[
        use("spiked_partition", lam="s"),
        use("spiked_partition", lam="t"),
        *_partition_le("s", "t", "0"),
        *_partition_le("t", "s", r"n \beta (t - s) / 2"),
    ],
)
_SCALE = r"(n / \sqrt{2 n})"
_SPLIT = rf"(n \lambda {_OVERLAP} / 2 + {_SCALE} {_form('A')})"
_CEILING = rf"n \lambda / 2 + {_SCALE} {_average('A')} + n r"
lemma(
    "spiked_rise_in_coldness",
    rf"0 \le {free_energy('A', beta='t')} - {free_energy('A', beta='s')} \le (t - s) k",
    [
        *_MATRIX,
        r"r \in \mathbb{R}",
        r"\lambda \ge 0",
        r"0 < s \le t",
        rf"\forall o \in \Omega : V(o)^\top A V(o) \le {_average('A')} + \sqrt{{2 n}} r",
        r"\lambda / 2 + r \le s k",
    ],
    known_as=_SLOPES,
    steps=[
        use("integrable_prior_form", A="A"),
        have(
            rf"{_EACH_DRAW} {_SCALE} {_form('A')} \le {_SPLIT} \le {_CEILING}",
            use("overlap_le_one", x="V(u)"),
            at(o="u"),
            rf"0 \le n \lambda {_OVERLAP} / 2 \le n \lambda / 2",
            rf"{_SCALE} {_form('A')} \le {_SCALE} {_average('A')} + n r",
        ),
        *(rf"{_EACH_DRAW} {energy('V(u)', 'A', beta=beta)} = {beta} {_SPLIT}" for beta in "st"),
        f"{over_u(_SCALE + ' ' + _form('A'))} = {_SCALE} {_average('A')}",
        r"n \lambda / 2 + n r \le n s k",
        use(
            "free_energy_by_temperature",
            X="u => " + energy("V(u)", "A", beta="s"),
            Y="u => " + energy("V(u)", "A", beta="t"),
            H=f"u => {_SPLIT}",
            N=f"u => {_SCALE} {_form('A')}",
            b=_CEILING,
            n="n",
        ),
    ],
)

# R bounds how far the noise's quadratic form rises above its mean under the prior.
_DOMINATES = rf"\forall \omega : \forall o \in \Omega : V(o)^\top Z V(o) \le {_average('Z')} + \sqrt{{2 n}} R"
_RANGE = ["R: real random variable", r"\forall \omega : 0 \le R", _DOMINATES, rf"{mean('R')} \le 3"]
_MODEL = [*PRIOR, *NOISE]


def _deviation(lam: str, beta: str) -> str:
    return f"({free_energy('Z', lam, beta)} - {mean(free_energy('Z', lam, beta))})"


def _centred_rise(
    low: tuple[str, str], high: tuple[str, str], h: str, slope: str, bound: str, rise: Step
) -> list[Step]:
    before, after = free_energy("Z", *low), free_energy("Z", *high)
    return [
        *(use("integrable_spiked", lam=lam, beta=beta) for lam, beta in (low, high)),
        have(
            rf"\forall o \in \Omega : 0 \le {after} - {before} \le {h} {slope}".replace("Z", "Z(o)").replace(
                " R", " R(o)"
            ),
            rise,
        ),
        use("centred_rise", X=before, Y=after, T=slope, K=bound, h=h),
        at(omega=r"\omega"),
    ]


lemma(
    "spiked_deviation_in_signal",
    rf"\forall \omega : |{_deviation('t', 'y')} - {_deviation('s', 'y')}| \le (1/2) (t - s)",
    [*_MODEL, "y > 0", r"s \le t"],
    known_as=_SLOPES,
    steps=_centred_rise(
        ("s", "y"), ("t", "y"), "(t - s)", "(1/2)", "1/2", use("spiked_rise_in_signal", A="Z(o)", beta="y")
    ),
)
_B = "((3 + b) / c)"
lemma(
    "spiked_deviation_in_coldness",
    rf"\forall \omega : R \le 3 \implies |{_deviation('x', 't')} - {_deviation('x', 's')}| \le {_B} (t - s)",
    [*_MODEL, *_RANGE, r"0 \le x \le b", r"0 < c \le s \le t"],
    known_as=_SLOPES,
    steps=[
        rf"{mean('(b + R) / c')} \le {_B}",
        rf"(b + R) / c \le {_B}",
        *_centred_rise(
            ("x", "s"),
            ("x", "t"),
            "(t - s)",
            "((b + R) / c)",
            _B,
            have(
                rf"0 \le {free_energy('Z(o)', 'x', 't')} - {free_energy('Z(o)', 'x', 's')}"
                r" \le (t - s) ((b + R(o)) / c)",
                at(omega="o"),
                r"x / 2 + R(o) \le s ((b + R(o)) / c)",
                use("spiked_rise_in_coldness", A="Z(o)", lam="x", r="R(o)", k="(b + R(o)) / c"),
            ),
        ),
    ],
)


lemma(
    "change_either_way",
    r"|p - q| \le k |s - t| \land |q - p| \le k |t - s|",
    [r"s \le t", r"|q - p| \le k (t - s)"],
    known_as="taking both signs",
)


def _either_way(name: str, ends: dict[str, str], slope: str, **values: str) -> Step:
    """`ends` gives the deviation at each of two values of one parameter."""
    first, second = ends

    def in_order(s: str, t: str) -> list[Step]:
        change = use("change_either_way", s=s, t=t, p=ends[s], q=ends[t], k=slope)
        return [use(name, s=s, t=t, **values), at(omega=r"\omega"), change]

    statement = rf"|{ends[first]} - {ends[second]}| \le {slope} |{first} - {second}|"
    return have(statement, cases(rf"{first} \le {second}", in_order(first, second), in_order(second, first)))


lemma(
    "spiked_deviation_change",
    rf"\forall \omega : R \le 3 \implies |{_deviation('x', 'y')} - {_deviation('z', 'w')}|"
    rf" \le (1/2) |x - z| + {_B} |y - w|",
    [*_MODEL, *_RANGE, r"x \in \mathbb{R}", r"0 \le z \le b", r"0 < c \le y", r"c \le w"],
    known_as=_SLOPES,
    steps=[
        *(use("integrable_spiked", lam=lam, beta=beta) for lam, beta in ("xy", "zy", "zw")),
        _either_way("spiked_deviation_in_signal", {x: _deviation(x, "y") for x in "xz"}, "(1/2)"),
        _either_way("spiked_deviation_in_coldness", {y: _deviation("z", y) for y in "yw"}, _B, x="z"),
    ],
)


def _cut(beta: str) -> str:
    """It makes the free energy a function on the whole line."""
    return rf"\max({beta}, c)"


def _supremum(lam: str, beta: str, body: str) -> str:
    return rf"\sup_{{{lam} : a \le {lam} \land {lam} \le b}} {_over_coldness(beta, body)}"


def _over_coldness(beta: str, body: str) -> str:
    return rf"\sup_{{{beta} : c \le {beta} \land {beta} \le d}} |{body}|"


_SUPREMUM = _supremum(r"\lambda", r"\beta", _deviation(r"\lambda", r"\beta"))
_CUT = _deviation("s", _cut("t"))
_ROWS, _COLUMNS = r"\lceil (b - a) / \epsilon \rceil", rf"\lceil 2 {_B} (d - c) / \epsilon \rceil"
_TAIL = r"(2 e^{-n (\epsilon / 2)^2})"
_BOX = [r"a, b, c, d \in \mathbb{R}", r"0 \le a < b", "0 < c < d", r"\epsilon > 0"]
_CONCLUSION = rf"\mathbb{{P}}({_SUPREMUM} \ge \epsilon) \le {_ROWS} {_COLUMNS} {_TAIL} + e^{{-n / 4}}"
_AT_CUT = _deviation(r"\lambda", _cut(r"\beta"))
lemma(
    "scaled_log_congr",
    r"\frac{1}{n s} \log x = \frac{1}{n t} \log y",
    ["n, s, x > 0", "t = s", "x = y"],
    known_as="substitution",
)
lemma(
    "deviation_congr",
    rf"\forall \omega : |X - {mean('X')}| = |Y - {mean('Y')}|",
    ["X, Y: real random variable", integrable("Y"), r"\forall \omega : X = Y"],
    known_as="substitution",
    steps=[f"{mean('X')} = {mean('Y')}"],
)
lemma(
    "spiked_of_equal",
    f"{free_energy('A', beta='s')} = {free_energy('A', beta='t')}",
    [*_MATRIX, "s > 0", "t = s"],
    known_as="substitution",
    steps=[
        *(use("spiked_partition", beta=beta) for beta in "st"),
        f"{_EACH_DRAW} {energy('V(u)', 'A', beta='s')} = {energy('V(u)', 'A', beta='t')}",
        f"{partition('A', beta='s')} = {partition('A', beta='t')}",
        use("scaled_log_congr", x=partition("A", beta="s"), y=partition("A", beta="t"), n="n"),
    ],
)
lemma(
    "spiked_deviation_of_equal",
    rf"\forall \omega : |{_deviation('x', 's')}| = |{_deviation('x', 't')}|",
    [*_MODEL, "s > 0", "t = s"],
    known_as="substitution",
    steps=[
        *(use("integrable_spiked", lam="x", beta=beta) for beta in "st"),
        have(
            rf"\forall o \in \Omega : {free_energy('Z(o)', 'x', 's')} = {free_energy('Z(o)', 'x', 't')}",
            use("spiked_of_equal", A="Z(o)", lam="x"),
        ),
        use("deviation_congr", X=free_energy("Z", "x", "s"), Y=free_energy("Z", "x", "t")),
        at(omega=r"\omega"),
    ],
)
lemma(
    "spiked_supremum_by_range",
    _CONCLUSION,
    [*_MODEL, *_RANGE, r"\mathbb{P}(R > 3) \le e^{-n / 4}", *_BOX],
    known_as=_GRID,
    steps=[
        *(
            have(rf"\forall s, t : {fact}", use("integrable_spiked", lam="s", beta=_cut("t")))
            for fact in (
                rf"\forall \omega : {partition('Z', 's', _cut('t'))} \text{{ is finite}}",
                rf"\forall \omega : 0 < {partition('Z', 's', _cut('t'))}",
                integrable(free_energy("Z", "s", _cut("t"))),
            )
        ),
        everywhere(
            rf"{_SUPREMUM} \le {_supremum('s', 't', _CUT)}",
            EACH_POINT,
            EACH_POINT,
            use("integrable_spiked", lam=r"\lambda", beta=r"\beta"),
            use("integrable_spiked", lam=r"\lambda", beta=_cut(r"\beta")),
            use("spiked_deviation_of_equal", x=r"\lambda", s=r"\beta", t=_cut(r"\beta")),
            at(omega=r"\omega"),
            at_point(_over_coldness("t", _deviation(r"\lambda", _cut("t"))), r"\beta"),
            at_point(_supremum("s", "t", _CUT), r"\lambda"),
            by("by_a_chain"),
        ),
        have(
            r"\forall \omega : \neg(R > 3) \implies \forall x, y, z, w : "
            r"a \le x \land x \le b \land c \le y \land y \le d \land a \le z \land z \le b \land c \le w \land w \le d"
            rf" \implies |{_deviation('x', _cut('y'))} - {_deviation('z', _cut('w'))}|"
            rf" \le (1/2) |x - z| + {_B} |y - w|",
            rf"{_B} |{_cut('y')} - {_cut('w')}| = {_B} |y - w|",
            use("integrable_spiked", lam="x", beta=_cut("y")),
            use("integrable_spiked", lam="z", beta=_cut("w")),
            use("spiked_deviation_change", y=_cut("y"), w=_cut("w")),
            at(omega=r"\omega"),
        ),
        have(
            rf"\forall s, t : \mathbb{{P}}(|{_CUT}| \ge \epsilon / 2) \le {_TAIL}",
            use("spiked_deviation", lam="s", beta=_cut("t"), t=r"\epsilon / 2"),
        ),
        rf"(b - a) / \epsilon \le {_ROWS}",
        rf"2 {_B} (d - c) / \epsilon \le {_COLUMNS}",
        use(
            "chance_of_double_supremum_le",
            W=rf"s, t, \omega => {_CUT}",
            A=rf"{_SUPREMUM} \ge \epsilon",
            B="R > 3",
            n=_ROWS,
            m=_COLUMNS,
            h=r"\epsilon / 2",
            r=r"\epsilon / 2",
            K="1/2",
            L=_B,
            p=_TAIL,
            q="e^{-n / 4}",
        ),
    ],
)

lemma(
    "range_is_light",
    rf"{mean('R')} \le 3 \land \mathbb{{P}}(R > 3) \le e^{{-n / 4}}",
    ["R: real random variable", r"R \ge 0", "n > 0", mean(r"e^{n R / \sqrt{2}}") + r" \le e^{7 n / 4}"],
    known_as="the inequalities of Jensen and Markov",
    steps=[
        use("integrable_of_dominated", X=r"e^{n R / \sqrt{2}}", Y=r"n R / \sqrt{2}"),
        use("jensen_exp", X=r"n R / \sqrt{2}"),
        mean(r"n R / \sqrt{2}") + r" \le 7 n / 4",
        mean(r"n R / \sqrt{2}") + rf" = (n / \sqrt{{2}}) {mean('R')}",
        rf"{mean('R')} \le 3",
        everywhere(r"R > 3 \implies e^{n R / \sqrt{2}} \ge e^{2 n}", r"2 n \le n R / \sqrt{2}"),
        use("markov", X=r"e^{n R / \sqrt{2}}", t="e^{2 n}"),
        mean(r"e^{n R / \sqrt{2}}") + r" / e^{2 n} \le e^{7 n / 4} / e^{2 n}",
        "= e^{-n / 4}",
        use("chance_le_of_subset", A="R > 3", B=r"e^{n R / \sqrt{2}} \ge e^{2 n}", p="e^{-n / 4}"),
    ],
)
lemma(
    "range_at_a_point",
    r"x \le y + \sqrt{2 n} ((z + (-\sqrt{n}) y) / (\sqrt{2} n))",
    ["n > 0", r"\sqrt{n} x \le z"],
    known_as="algebra",
)
_TOP, _BOTTOM = rf"(\log {spread('Z')} + 2 n)", rf"(-\sqrt{{n}}) {_average('Z')}"
_R = rf"(({_TOP} + {_BOTTOM}) / (\sqrt{{2}} n))"
lemma(
    "spiked_supremum_with_a_probe",
    _CONCLUSION,
    [*_MODEL, *PROBE, *_BOX],
    known_as=_GRID,
    steps=[
        everywhere(rf"{spread('Z')} \text{{ is finite}}", use("spread_is_finite", A="Z")),
        everywhere(f"0 < {spread('Z')}", use("spread_is_finite", A="Z")),
        everywhere(rf"{_average('Z')} \text{{ is finite}}", use("integrable_prior_form", A="Z")),
        have(
            _DOMINATES.replace(" R", f" {_R}"),
            at(omega=r"\omega"),
            use("form_le_spread", A="Z", x="V(o)"),
            use("range_at_a_point", x=r"V(o)^\top Z V(o)", y=_average("Z"), z=_TOP, n="n"),
        ),
        everywhere(
            rf"0 \le {_R}",
            at(omega=r"\omega"),
            have(rf"{_EACH_DRAW} {_form('Z')} \le {_TOP} / \sqrt{{n}}", use("form_le_spread", A="Z", x="V(u)")),
            use("mean_le_const", X="u => " + _form("Z"), c=rf"{_TOP} / \sqrt{{n}}"),
        ),
        use("mean_spread_le", X="X"),
        have(
            rf"{mean(f'e^{{{_TOP}}}')} \le e^{{3 n}}",
            everywhere(f"e^{{{_TOP}}} = e^{{2 n}} {spread('Z')}"),
            f"{mean(f'e^{{{_TOP}}}')} = e^{{2 n}} {mean(spread('Z'))}",
            r"\le e^{2 n} e^n",
        ),
        use("prior_form_generating", c=r"-\sqrt{n}"),
        use(
            "generating_mixture",
            X=_TOP,
            Y=_BOTTOM,
            Z=rf"n {_R} / \sqrt{{2}}",
            t="1/2",
            p="3 n",
            q=r"(-\sqrt{n})^2 / 2",
            r="7 n / 4",
        ),
        use("range_is_light", R=_R, n="n"),
        use("spiked_supremum_by_range", R=_R),
    ],
)
lemma(
    "spiked_concentrates_uniformly",
    _CONCLUSION,
    [*_MODEL, *_BOX],
    known_as=_GRID,
    steps=[use("exists_normal_vector", S="I_n"), obtain("X"), use("spiked_supremum_with_a_probe", X=r"X(\omega)")],
)
