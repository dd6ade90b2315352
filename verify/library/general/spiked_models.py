"""The free energy of a spiked Gaussian matrix, for any prior on the unit sphere."""

from verify.library.entries import lemma
from verify.library.general.means import everywhere, integrable
from verify.library.general.moments import mean
from verify.library.general.pac_bayes import over_u
from verify.library.steps import Step, at, have, obtain, take, use

_SQUARE = r"\mathbb{R}^{n \times n}"
_UNIT = [r"x \in \mathbb{R}^n", r"\|x\|_2 = 1"]
_FORMS = "the Cauchy–Schwarz inequality"


def _form(x: str, a: str, lam: str = r"\lambda") -> str:
    return rf"{x}^\top ({lam} v v^\top + ({a} + {a}^\top) / \sqrt{{2 n}}) {x}"


lemma(
    "unit_form_le",
    r"|x^\top A x| \le \|A\|_{\mathrm{op}} \land |x^\top A x| \le \|A\|_F",
    [*_UNIT, rf"A \in {_SQUARE}"],
    known_as=_FORMS,
    steps=[
        use("l2_duality", x="x", y="A x"),
        use("l2_image_le", A="A", x="x"),
        r"|x^\top A x| \le \|A\|_{\mathrm{op}}",
        r"\le \|A\|_F",
    ],
)
lemma(
    "spiked_form",
    _form("x", "A") + r" = \lambda (v^\top x)^2 + (2 / \sqrt{2 n}) x^\top A x",
    [r"x, v \in \mathbb{R}^n", rf"A \in {_SQUARE}"],
    known_as="matrix algebra",
)
_SPIKE = [r"v \in \mathbb{R}^n", r"\|v\|_2 = 1"]
lemma(
    "overlap_le_one",
    r"|(v^\top x)^2| \le 1",
    [*_UNIT, *_SPIKE],
    known_as=_FORMS,
    steps=[use("l2_duality", x="v", y="x")],
)
_SCALE = r"(n \beta / \sqrt{2 n})"
_OVERLAP = r"(v^\top x)^2"


def energy(x: str, a: str, lam: str = r"\lambda", beta: str = r"\beta") -> str:
    return rf"\frac{{n {beta}}}{{2}} {_form(x, a, lam)}"


lemma(
    "spiked_energy_rise",
    rf"{energy('x', 'A')} \le {energy('x', 'B')} + {_SCALE} \|A - B\|_F",
    [*_UNIT, _SPIKE[0], rf"A, B \in {_SQUARE}", r"\beta > 0"],
    known_as=_FORMS,
    steps=[
        have(rf"{_SCALE} x^\top (A - B) x \le {_SCALE} \|A - B\|_F", use("unit_form_le", A="A - B")),
        rf"{energy('x', 'A')} = {energy('x', 'B')} + {_SCALE} x^\top (A - B) x",
    ],
)
_TOP = r"n \beta |\lambda| / 2"
lemma(
    "spiked_energy_le",
    rf"{energy('x', 'A')} \le {_TOP} + {_SCALE} \|A\|_F",
    [*_UNIT, *_SPIKE, rf"A \in {_SQUARE}", r"\beta > 0"],
    known_as=_FORMS,
    steps=[
        have(rf"{_SCALE} x^\top A x \le {_SCALE} \|A\|_F", use("unit_form_le", A="A")),
        have(
            rf"n \beta \lambda {_OVERLAP} / 2 \le {_TOP}",
            use("overlap_le_one", x="x"),
            use("size_of_product", x=r"\lambda", y=_OVERLAP, a=r"|\lambda|", b="1"),
        ),
        rf"{energy('x', 'A')} = n \beta \lambda {_OVERLAP} / 2 + {_SCALE} x^\top A x",
    ],
)

PRIOR = [r"V: random vector in \mathbb{R}^n", r"\forall u \in \Omega : \|V(u)\|_2 = 1", *_SPIKE]
NOISE = [rf"Z: random matrix in {_SQUARE}", r"Z_{ij} \overset{iid}{\sim} \mathcal{N}(0, 1)"]


def partition(a: str = "Z", lam: str = r"\lambda", beta: str = r"\beta") -> str:
    return over_u(f"e^{{{energy('V(u)', a, lam, beta)}}}")


def free_energy(a: str = "Z", lam: str = r"\lambda", beta: str = r"\beta") -> str:
    return rf"\frac{{1}}{{n {beta}}} \log {partition(a, lam, beta)}"


def weighted_overlap(a: str = "Z") -> str:
    return over_u(rf"(v^\top V(u))^2 e^{{{energy('V(u)', a)}}}")


def overlap(a: str = "Z") -> str:
    return f"{weighted_overlap(a)} / {partition(a)}"


def bounded(a: str, lam: str = r"\lambda") -> Step:
    return have(
        rf"\forall u \in \Omega : {energy('V(u)', a, lam)} \le n \beta |{lam}| / 2 + {_SCALE} \|{a}\|_F",
        use("spiked_energy_le", x="V(u)", A=a, lam=lam),
    )


_AT_A_MATRIX = [*PRIOR, rf"A \in {_SQUARE}", r"\beta > 0"]
_CEILING = rf"{_TOP} + {_SCALE} \|A\|_F"
lemma(
    "spiked_partition",
    rf"{partition('A')} \text{{ is finite}} \land 0 < {partition('A')}",
    _AT_A_MATRIX,
    known_as="domination",
    steps=[bounded("A"), use("partition_of_bounded", X="u => " + energy("V(u)", "A"), c=_CEILING)],
)
lemma(
    "sub_gaussian_spiked",
    f"{free_energy()}: sub-Gaussian(1 / (2 n))",
    [*PRIOR, *NOISE, r"\beta > 0"],
    known_as="Gaussian concentration",
    steps=[
        bounded("I_n"),
        have(
            rf"\forall y, z \in {_SQUARE} : \forall u \in \Omega : "
            rf"{energy('V(u)', 'y')} \le {energy('V(u)', 'z')} + {_SCALE} \|y - z\|_F",
            use("spiked_energy_rise", x="V(u)", A="y", B="z"),
        ),
        everywhere(rf"{partition()} \text{{ is finite}}", use("spiked_partition", A="Z")),
        everywhere(f"0 < {partition()}", use("spiked_partition", A="Z")),
        use(
            "sub_gaussian_free_energy",
            Z="Z",
            v="1",
            H="u, x => " + energy("V(u)", "x"),
            C="I_n",
            a=rf"{_TOP} + {_SCALE} \|I_n\|_F",
            c=_SCALE,
            k=r"\frac{1}{n \beta}",
            Y=free_energy(),
            q="1 / (2 n)",
        ),
    ],
)
lemma(
    "spiked_tangent",
    rf"{weighted_overlap('A')} \text{{ is finite}} \land "
    rf"{free_energy('A')} + (t - \lambda) ({overlap('A')}) / 2 \le {free_energy('A', 't')}",
    _AT_A_MATRIX,
    known_as="the convexity of a free energy",
    steps=[
        use("spiked_partition", A="A"),
        use("spiked_partition", lam="t"),
        bounded("A"),
        have(r"\forall u \in \Omega : |(v^\top V(u))^2| \le 1", use("overlap_le_one", x="V(u)")),
        use(
            "log_partition_tangent",
            X="u => " + energy("V(u)", "A", "t"),
            Y="u => " + energy("V(u)", "A"),
            Q=r"u => (v^\top V(u))^2",
            h=r"n \beta (t - \lambda) / 2",
            b=_CEILING,
        ),
    ],
)
_F = free_energy()
lemma(
    "integrable_spiked",
    integrable(_F)
    + rf" \land (\forall \omega : {partition()} \text{{ is finite}})"
    + rf" \land (\forall \omega : 0 < {partition()})",
    [*PRIOR, *NOISE, r"\beta > 0"],
    known_as="Gaussian concentration",
    steps=[
        everywhere(rf"{partition()} \text{{ is finite}}", use("spiked_partition", A="Z")),
        everywhere(f"0 < {partition()}", use("spiked_partition", A="Z")),
        use("sub_gaussian_spiked", Z="Z"),
    ],
)
lemma(
    "spiked_deviation",
    rf"\mathbb{{P}}(|{_F} - {mean(_F)}| \ge t) \le 2 e^{{-n t^2}}",
    [*PRIOR, *NOISE, r"\beta, t > 0"],
    known_as="Gaussian concentration",
    steps=[
        use("integrable_spiked", Z="Z"),
        use("sub_gaussian_spiked", Z="Z"),
        use("sub_gaussian_deviation", X=_F, v="1 / (2 n)", p="2 e^{-n t^2}"),
    ],
)
_SIDES = {"A": r"(\lambda - h)", "B": r"\lambda", "C": r"(\lambda + h)"}
lemma(
    "slope_concentrates",
    r"\mathbb{P}(|Q - 2 s| > 2 r + 8 t / h) \le 3 p",
    [
        "A, B, C, Q: real random variable",
        r"a, b, c, r, s \in \mathbb{R}",
        "h > 0",
        r"B - h Q / 2 \le A",
        r"B + h Q / 2 \le C",
        *(rf"\mathbb{{P}}(|{x} - {mean(x)}| \ge t) \le p" for x in "ABC"),
        *(rf"|{mean(x)} - {x.lower()}| \le t" for x in "ABC"),
        *(integrable(x) for x in "ABC"),
        r"c - b \le h (s + r)",
        r"h (s - r) \le b - a",
    ],
    known_as="comparing a slope with the chords on its two sides",
    steps=[
        use(
            "chance_le_of_cover",
            A=rf"|A - {mean('A')}| \ge t \lor |C - {mean('C')}| \ge t",
            B=rf"|A - {mean('A')}| \ge t",
            C=rf"|C - {mean('C')}| \ge t",
            q="p",
            r="p",
            p="2 p",
        ),
        use(
            "chance_le_of_cover",
            A="|Q - 2 s| > 2 r + 8 t / h",
            B=rf"|A - {mean('A')}| \ge t \lor |C - {mean('C')}| \ge t",
            C=rf"|B - {mean('B')}| \ge t",
            q="2 p",
            r="p",
            p="3 p",
        ),
    ],
)
_Q = f"({overlap()})"
_ENERGIES = {x: free_energy(lam=lam) for x, lam in _SIDES.items()}
lemma(
    "integrable_overlap",
    rf"\forall \omega : {weighted_overlap()} \text{{ is finite}}",
    [*PRIOR, *NOISE, r"\beta > 0"],
    known_as="domination",
    steps=[use("spiked_tangent", A="Z", t=r"\lambda")],
)
lemma(
    "overlap_concentrates",
    rf"\mathbb{{P}}(|{_Q} - 2 s| > 2 r + 8 t / h) \le 6 e^{{-n t^2}}",
    [
        *PRIOR,
        *NOISE,
        r"a, b, c \in \mathbb{R}",
        r"\beta, h, t > 0",
        *(rf"|{mean(energy)} - {x.lower()}| \le t" for x, energy in _ENERGIES.items()),
        r"c - b \le h (s + r)",
        r"h (s - r) \le b - a",
    ],
    known_as="the concentration of a convex function at three points",
    steps=[
        *(use("integrable_spiked", lam=lam) for lam in _SIDES.values()),
        *(use("spiked_deviation", lam=lam) for lam in _SIDES.values()),
        use("integrable_overlap", Z="Z"),
        everywhere(rf"{_F} - h {_Q} / 2 \le {_ENERGIES['A']}", use("spiked_tangent", A="Z", t=_SIDES["A"])),
        everywhere(rf"{_F} + h {_Q} / 2 \le {_ENERGIES['C']}", use("spiked_tangent", A="Z", t=_SIDES["C"])),
        use("slope_concentrates", Q=_Q, p="2 e^{-n t^2}", **_ENERGIES),
    ],
)
_EVENTUALLY = r"\exists N \in \mathbb{N} : \forall n \in \mathbb{N} : n \ge N \implies"
_CHORDS = r"f(\lambda + h) - f(\lambda) \le h (s + r) \land h (s - r) \le f(\lambda) - f(\lambda - h)"
_CLOSE = r" \land ".join(rf"|m(n, {x}) - f({x})| \le t" for x in (r"\lambda - h", r"\lambda", r"\lambda + h"))
_LATE = r"(N_1 + N_2 + N_3 + \lceil 6 / (\delta (\epsilon k / 16)^2) \rceil)"
lemma(
    "gaussian_rate_is_small",
    r"6 e^{-n t^2} \le \delta",
    [r"t, \delta > 0", r"6 / (\delta t^2) \le n"],
    known_as="the tangent of the exponential",
    steps=[r"6 / \delta \le n t^2", r"\le e^{n t^2}", r"e^{-n t^2} = 1 / e^{n t^2}"],
)
lemma(
    "slopes_converge_in_probability",
    rf"{_EVENTUALLY} \mathbb{{P}}(|Q_n - 2 s| > \epsilon) \le \delta",
    [
        r"Q_1, Q_2, \dots: real random variable",
        r"f: \mathbb{R} \to \mathbb{R}",
        r"m: \mathbb{Z} \times \mathbb{R} \to \mathbb{R}",
        r"\lambda, s \in \mathbb{R}",
        r"\epsilon, \delta > 0",
        rf"\forall x : \forall t > 0 : {_EVENTUALLY} |m(n, x) - f(x)| \le t",
        rf"\forall r > 0 : \exists h : 0 < h \land {_CHORDS}",
        rf"\forall n \in \mathbb{{N}} : \forall h, t, r : 0 < h \land 0 < t \land {_CLOSE} \land {_CHORDS}"
        r" \implies \mathbb{P}(|Q_n - 2 s| > 2 r + 8 t / h) \le 6 e^{-n t^2}",
    ],
    known_as="choosing the step first, and then the size",
    steps=[
        at(r=r"\epsilon / 4"),
        obtain("k"),
        *(
            step
            for i, x in enumerate((r"\lambda - k", r"\lambda", r"\lambda + k"), start=1)
            for step in (at(x=x, t=r"\epsilon k / 16"), obtain(f"N_{{{i}}}"))
        ),
        r"0 < 6 / (\delta (\epsilon k / 16)^2) \le \lceil 6 / (\delta (\epsilon k / 16)^2) \rceil",
        have(
            rf"\forall j \in \mathbb{{N}} : j \ge {_LATE} \implies \mathbb{{P}}(|Q_j - 2 s| > \epsilon) \le \delta",
            r"j \ge N_1 \land j \ge N_2 \land j \ge N_3",
            at(n="j"),
            at(h="k", t=r"\epsilon k / 16", r=r"\epsilon / 4"),
            use("gaussian_rate_is_small", n="j", t=r"\epsilon k / 16"),
            use(
                "chance_le_of_subset",
                A=r"|Q_j - 2 s| > \epsilon",
                B=r"|Q_j - 2 s| > 2 (\epsilon / 4) + 8 (\epsilon k / 16) / k",
                p=r"\delta",
            ),
        ),
        take(_LATE),
    ],
)
