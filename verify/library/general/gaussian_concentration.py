"""Gaussian concentration: an L-Lipschitz function of independent 𝒩(0, v) entries is sub-Gaussian, with proxy v L².

Write K(s) for the largest, over x, of log E exp f(x + s Z) − E f(x + s Z). Since √2 s Z has the law of a sum of two
independent copies of s Z, K(√2 s) ≤ 2 K(s). If f is smooth, Taylor's theorem gives K(s) ≤ s² v L² / 2 + O(s³), and
so K(1) ≤ v L² / 2. Any other f is a uniform limit of smooth ones. The proof is the same for vectors and for matrices.
"""

from functools import partial
from typing import NamedTuple

from verify.library.entries import axiom, lemma
from verify.library.general.means import everywhere, has_a_mean, integrable
from verify.library.general.moments import mean
from verify.library.general.pac_bayes import over_u
from verify.library.general.small_steps import CUBIC
from verify.library.steps import SUPPOSE_NOT, UNFOLD, Step, at, have, induction, obtain, suffices, use


class Space(NamedTuple):
    suffix: str  # of the names of its lemmas
    points: str
    subscript: str  # of its norm
    normal: tuple[str, ...]

    def norm(self, x: str) -> str:
        return rf"\|{x}\|_{self.subscript}"

    def every(self, x: str) -> str:
        return rf"\forall {x} \in {self.points} :"

    def function(self, f: str = "f") -> str:
        return rf"{f}: {self.points} \to \mathbb{{R}}"

    def lipschitz(self, f: str = "f") -> str:
        return rf"{self.every('y, z')} |{f}(y) - {f}(z)| \le L {self.norm('y - z')}"

    def smooth(self, f: str = "f") -> str:
        remainder = rf"|{f}(y + h) - {f}(y) - \langle a, h \rangle| \le b {self.norm('h')}^2"
        return rf"{self.every('y')} \exists a \in {self.points} : {self.every('h')} {remainder}"


VECTORS = Space(
    "", r"\mathbb{R}^n", "2", (r"Z: random vector in \mathbb{R}^n", "v > 0", r"Z \sim \mathcal{N}(0, v I_n)")
)
MATRICES = Space(
    "_of_matrix",
    r"\mathbb{R}^{n \times m}",
    "F",
    (r"Z: random matrix in \mathbb{R}^{n \times m}", "v > 0", r"Z_{ij} \overset{iid}{\sim} \mathcal{N}(0, v)"),
)
_MOMENTS = "Gaussian moments"
concentration = partial(lemma, known_as="Gaussian concentration")


def _gap_at_most(bound: str, s: str = "s", x: str = "x") -> str:
    return mean(f"e^{{f({x} + {s} Z)}}") + rf" \le \exp({mean(f'f({x} + {s} Z)')} + {bound})"


def _foundations(space: Space) -> None:
    # Fubini's theorem, for the two independent normal terms whose sum has the law of r Z.
    axiom(
        f"normal_sum{space.suffix}",
        f"{mean(over_u('f(x + s Z + t Z(u))'))} = {mean('f(x + r Z)')}",
        [
            *space.normal,
            space.function(),
            rf"x \in {space.points}",
            "r^2 = s^2 + t^2",
            has_a_mean("f(x + r Z)"),
            rf"\forall \omega : {over_u('f(x + s Z + t Z(u))')} \text{{ is finite}}",
        ],
        known_as="the law of a sum of independent normal variables",
    )
    # The second derivatives of a Lipschitz function's convolution with a normal density are bounded.
    axiom(
        f"mollification{space.suffix}",
        rf"\exists b : 0 \le b \land ({space.smooth('g')})",
        [
            *space.normal,
            space.function("f, g"),
            space.lipschitz(),
            r"s, L \in \mathbb{R}",
            "s > 0",
            f"{space.every('y')} g(y) = {mean('f(y + s Z)')}",
        ],
        known_as="smoothing by a normal kernel",
    )


_ALONG = r"\langle a, Z \rangle"
_SQUARES = r"\sum_{i=1}^n \sum_{j=1}^m Z_{ij}^2"
_FORM = r"\sum_{i=1}^n \sum_{j=1}^m a_{ij} Z_{ij}"
_RATE = "(1 / (4 v))"


def _moments(space: Space, of_a_form: list[Step], of_the_square: list[Step]) -> None:
    name, norm = space.suffix, space.norm
    lemma(
        f"normal_form_square{name}",
        mean(f"{_ALONG}^2") + rf" \le v {norm('a')}^2",
        [*space.normal, rf"a \in {space.points}"],
        known_as=_MOMENTS,
        steps=of_a_form,
    )
    square = rf"\exp({_RATE} {norm('Z')}^2)"
    lemma(
        f"normal_length_is_light{name}",
        integrable(f"e^{{c {norm('Z')}}}"),
        [*space.normal],
        known_as=_MOMENTS,
        steps=[
            have(integrable(square), *of_the_square),
            everywhere(
                rf"e^{{c {norm('Z')}}} \le e^{{c^2 v}} {square}",
                rf"c {norm('Z')} \le c^2 v + {_RATE} {norm('Z')}^2",
                rf"e^{{c {norm('Z')}}} \le \exp(c^2 v + {_RATE} {norm('Z')}^2)",
            ),
            use("integrable_of_dominated", X=f"e^{{c^2 v}} {square}", Y=f"e^{{c {norm('Z')}}}"),
        ],
    )


_moments(VECTORS, [], [use("normal_length_generating", X="Z", S="v I_n", a="v", s=_RATE)])
_moments(
    MATRICES,
    [
        everywhere(f"{_ALONG} = {_FORM}", use("matrix_inner_eq_sum", A="a", B="Z")),
        use("frobenius_norm_sq_eq_sum", A="a"),
        have(
            r"\forall \lambda : "
            + mean(rf"\exp(\lambda {_ALONG})")
            + r" \le \exp(\lambda \cdot 0 + v \|a\|_F^2 \lambda^2 / 2)",
            mean(rf"\exp(\lambda {_ALONG})") + " = " + mean(rf"\exp(\lambda {_FORM})"),
            r"\le \exp(v \lambda^2 (\sum_{i=1}^n \sum_{j=1}^m a_{ij}^2) / 2)",
            r"= \exp(\lambda \cdot 0 + v \|a\|_F^2 \lambda^2 / 2)",
        ),
        use("sub_gaussian_of_generating", X=_ALONG, m="0", v=r"v \|a\|_F^2"),
        use("second_moment_le_proxy", X=_ALONG, v=r"v \|a\|_F^2"),
    ],
    [
        everywhere(rf"\|Z\|_F^2 = {_SQUARES}", use("frobenius_norm_sq_eq_sum", A="Z")),
        mean(rf"\exp({_RATE} \|Z\|_F^2)") + " = " + mean(rf"\exp({_RATE} {_SQUARES})"),
        r"\le \exp(n m)",
    ],
)
lemma(
    "normal_matrix_is_short",
    r"\mathbb{P}(\|Z\|_F^2 \ge t) \le e^{-n m / 8}",
    [*MATRICES.normal, "t = 2 n m v"],
    known_as="Chernoff's bound for a χ² variable",
    steps=[
        everywhere(rf"\|Z\|_F^2 = {_SQUARES}", use("frobenius_norm_sq_eq_sum", A="Z")),
        rf"\mathbb{{P}}(\|Z\|_F^2 \ge t) = \mathbb{{P}}({_SQUARES} \ge 2 n m v)",
        r"\le e^{-n m / 8}",
    ],
)


def _smooth_functions(space: Space) -> None:
    name, norm, every = space.suffix, space.norm, space.every
    point = rf"x \in {space.points}"
    lipschitz = [space.function(), r"L \in \mathbb{R}", r"L \ge 0", space.lipschitz()]
    smooth = [*space.normal, *lipschitz, r"b \in \mathbb{R}", r"b \ge 0", space.smooth()]
    growth = mean(f"e^{{(L + 1) {norm('Z')}}}")
    lemma(
        f"lipschitz_step{name}",
        rf"|f(x + s h) - f(x)| \le s L {norm('h')}",
        [*lipschitz, rf"x, h \in {space.points}", r"s \ge 0"],
        known_as="the Lipschitz bound",
        steps=[at(y="x + s h", z="x"), f"{norm('x + s h - x')} = s {norm('h')}"],
    )
    lemma(
        f"integrable_lipschitz{name}",
        integrable("f(x + s Z)"),
        [*space.normal, *lipschitz, point, r"s \ge 0"],
        known_as="domination",
        steps=[
            use(f"normal_length_is_light{name}", c="s L"),
            everywhere(
                rf"|f(x + s Z)| \le |f(x)| + e^{{s L {norm('Z')}}}",
                use(f"lipschitz_step{name}", h="Z"),
                rf"s L {norm('Z')} \le e^{{s L {norm('Z')}}}",
            ),
            use("integrable_of_dominated", X=f"|f(x)| + e^{{s L {norm('Z')}}}", Y="f(x + s Z)"),
        ],
    )
    lemma(
        f"integrable_shifted{name}",
        integrable("f(x + Z)"),
        [*space.normal, *lipschitz, point],
        known_as="domination",
        steps=[use(f"integrable_lipschitz{name}", s="1"), suffices(integrable("f(x + 1 Z)"))],
    )
    lemma(
        f"slope_le_lipschitz{name}",
        rf"{norm('a')} \le L",
        [
            *lipschitz,
            rf"x, a \in {space.points}",
            rf"{every('h')} |f(x + h) - f(x) - \langle a, h \rangle| \le b {norm('h')}^2",
            r"b \ge 0",
        ],
        known_as="the Lipschitz bound",
        steps=[
            have(
                rf"\forall t > 0 : t {norm('a')}^2 \le t L {norm('a')} + b t^2 {norm('a')}^2",
                at(h="t a"),
                use(f"lipschitz_step{name}", h="a", s="t"),
                rf"\langle a, t a \rangle = t {norm('a')}^2",
                f"{norm('t a')}^2 = t^2 {norm('a')}^2",
            ),
            use("le_of_short_steps", x=norm("a")),
        ],
    )
    concentration(
        f"normal_small_step{name}",
        _gap_at_most(f"s^2 v L^2 / 2 + s^3 {CUBIC} K"),
        [*smooth, point, r"0 < s \le 1", f"{growth} = K"],
        steps=[
            at(y="x"),
            obtain("a"),
            use(f"slope_le_lipschitz{name}", a="a"),
            use(f"integrable_lipschitz{name}", s="s"),
            everywhere(rf"|f(x + s Z) - f(x)| \le s L {norm('Z')}", use(f"lipschitz_step{name}", h="Z")),
            everywhere(
                rf"|s \langle a, Z \rangle| \le s L {norm('Z')}",
                use(f"abs_inner_le{name}", A="a", B="Z"),
                rf"{norm('a')} {norm('Z')} \le L {norm('Z')}",
            ),
            everywhere(
                rf"|f(x + s Z) - f(x) - s \langle a, Z \rangle| \le b s^2 {norm('Z')}^2",
                at(h="s Z"),
                r"\langle a, s Z \rangle = s \langle a, Z \rangle",
                f"{norm('s Z')}^2 = s^2 {norm('Z')}^2",
            ),
            have(
                mean(r"(s \langle a, Z \rangle)^2") + r" \le s^2 v L^2",
                use(f"normal_form_square{name}", a="a"),
                rf"v {norm('a')}^2 \le v L^2",
                mean(r"(s \langle a, Z \rangle)^2") + " = s^2 " + mean(r"\langle a, Z \rangle^2"),
            ),
            use(
                "generating_of_small_step",
                X="f(x + s Z)",
                Y=r"s \langle a, Z \rangle",
                R=norm("Z"),
                c="f(x)",
                w="s^2 v L^2",
            ),
        ],
    )
    both, swapped = "f(x + s Z + s Z(u))", "f(x + s Z(u) + s Z)"
    inner = over_u(both)
    concentration(
        f"normal_double_step{name}",
        _gap_at_most("2 p", "r"),
        [
            *space.normal,
            *lipschitz,
            point,
            r"s \in \mathbb{R}",
            r"r, s \ge 0",
            "r^2 = 2 s^2",
            f"{every('w')} {_gap_at_most('p', x='w')}",
        ],
        steps=[
            everywhere(rf"{inner} \text{{ is finite}}", use(f"integrable_lipschitz{name}", x="x + s Z", s="s")),
            everywhere(over_u(f"e^{{{both}}}") + rf" \le \exp({inner} + p)", at(w="x + s Z")),
            everywhere(over_u(f"e^{{{both}}}") + r" \text{ is finite}", at(omega=r"\omega")),
            use(f"integrable_lipschitz{name}", s="r"),
            use(f"normal_sum{name}", t="s"),
            use(f"normal_sum{name}", f="y => e^{f(y)}", t="s"),
            have(
                rf"\forall u \in \Omega : {mean(f'e^{{{both}}}')} \le \exp({mean(swapped)} + p)",
                use(f"integrable_lipschitz{name}", x="x + s Z(u)", s="s"),
                at(w="x + s Z(u)"),
            ),
            use("generating_of_two_draws", W=rf"u, \omega => {both}", B=inner, p="p", q="p"),
        ],
    )
    small = rf"\forall t : 0 < t \land t \le d \implies {every('w')} {_gap_at_most('t^2 c', 't', 'w')}"
    half = r"(r / \sqrt{2})"
    concentration(
        f"normal_long_step{name}",
        rf"\forall k \in \mathbb{{N}} : \forall r : 0 < r \land r^2 \le k d^2 \implies {every('x')} "
        + _gap_at_most("r^2 c", "r"),
        [*space.normal, *lipschitz, r"d \in \mathbb{R}", "d > 0", small],
        steps=[
            induction(
                "k",
                "1",
                base=[at(t="r", w="x")],
                step=[
                    rf"{half}^2 \le k d^2",
                    at(r=half),
                    use(f"normal_double_step{name}", s=half, r="r", p=f"{half}^2 c"),
                ],
            )
        ],
    )
    rate = f"(v L^2 / 2 + d {CUBIC} K)"
    concentration(
        f"normal_step_of_smooth{name}",
        _gap_at_most(rate, ""),
        [*smooth, point, r"0 < d \le 1", f"{growth} = K"],
        steps=[
            r"0 \le K",
            have(
                rf"\forall t : 0 < t \land t \le d \implies {every('w')} {_gap_at_most(f't^2 {rate}', 't', 'w')}",
                rf"t^2 v L^2 / 2 + t^3 {CUBIC} K \le t^2 {rate}",
                use(f"integrable_lipschitz{name}", x="w", s="t"),
                use(f"normal_small_step{name}", x="w", s="t"),
                rf"\le \exp({mean('f(w + t Z)')} + t^2 {rate})",
            ),
            use(f"normal_long_step{name}", c=rate),
            r"1 \le \lceil 1 / d^2 \rceil d^2",
            at(k=r"\lceil 1 / d^2 \rceil", r="1", x="x"),
            suffices(_gap_at_most(f"1^2 {rate}", "1")),
        ],
    )
    size = mean(norm("Z"))
    near = f"s L {size}"
    lemma(
        f"smoothing_is_near{name}",
        rf"|f(x) - {mean('f(x + s Z)')}| \le {near}",
        [*space.normal, *lipschitz, point, "s > 0"],
        known_as="the Lipschitz bound",
        steps=[
            use(f"integrable_lipschitz{name}", s="s"),
            everywhere(rf"|f(x + s Z) - f(x)| \le s L {norm('Z')}", use(f"lipschitz_step{name}", h="Z")),
            use(f"normal_length_is_light{name}", c="1"),
            use("integrable_of_dominated", X=f"e^{{1 {norm('Z')}}}", Y=norm("Z")),
            rf"{mean('f(x + s Z)')} \le f(x) + {near}",
            rf"f(x) - {near} \le {mean('f(x + s Z)')}",
        ],
    )
    gap = f"L {norm('x - w')}"
    lemma(
        f"smoothing_is_lipschitz{name}",
        rf"|{mean('f(x + s Z)')} - {mean('f(w + s Z)')}| \le {gap}",
        [*space.normal, *lipschitz, rf"x, w \in {space.points}", "s > 0"],
        known_as="the Lipschitz bound",
        steps=[
            use(f"integrable_lipschitz{name}", s="s"),
            use(f"integrable_lipschitz{name}", x="w", s="s"),
            everywhere(
                rf"|f(x + s Z) - f(w + s Z)| \le {gap}",
                at(y="x + s Z", z="w + s Z"),
                f"{norm('x + s Z - (w + s Z)')} = {norm('x - w')}",
            ),
            rf"{mean('f(x + s Z)')} \le {mean('f(w + s Z)')} + {gap}",
            rf"{mean('f(w + s Z)')} \le {mean('f(x + s Z)')} + {gap}",
        ],
    )
    margin = f"(t / ({CUBIC} {growth} + t))"
    concentration(
        f"normal_generating_of_smooth{name}",
        _gap_at_most("v L^2 / 2", ""),
        [*smooth, point],
        steps=[
            use(f"normal_length_is_light{name}", c="L + 1"),
            use(f"integrable_shifted{name}", x="x"),
            rf"0 \le {CUBIC} {growth}",
            have(
                rf"\forall t > 0 : {_gap_at_most('v L^2 / 2 + t', '')}",
                rf"{margin} {CUBIC} {growth} \le t",
                use(f"normal_step_of_smooth{name}", d=margin, K=growth),
                rf"\le \exp({mean('f(x + Z)')} + v L^2 / 2 + t)",
            ),
            use("generating_of_margins", X="f(x + Z)", p=f"{mean('f(x + Z)')} + v L^2 / 2"),
        ],
    )
    concentration(
        f"normal_generating_near_smooth{name}",
        _gap_at_most(f"v L^2 / 2 + 2 {near}", ""),
        [
            *space.normal,
            *lipschitz,
            space.function("g"),
            point,
            "s > 0",
            f"{every('w')} g(w) = {mean('f(w + s Z)')}",
            integrable(norm("Z")),
        ],
        steps=[
            have(
                space.lipschitz("g"),
                at(w="y"),
                at(w="z"),
                use(f"smoothing_is_lipschitz{name}", x="y", w="z"),
            ),
            everywhere(rf"|f(x + Z) - g(x + Z)| \le {near}", at(w="x + Z"), use(f"smoothing_is_near{name}", x="x + Z")),
            use(f"integrable_shifted{name}", x="x"),
            use(f"integrable_shifted{name}", f="y => g(y)"),
            use(f"mollification{name}", s="s"),
            obtain("c"),
            use(f"normal_generating_of_smooth{name}", f="y => g(y)", b="c"),
            use("generating_of_nearby", X="f(x + Z)", Y="g(x + Z)", c=near, p="v L^2 / 2"),
        ],
    )
    concentration(
        f"normal_generating_by_smoothing{name}",
        _gap_at_most(f"v L^2 / 2 + 2 {near}", ""),
        [*space.normal, *lipschitz, point, "s > 0", integrable(norm("Z"))],
        steps=[
            have(f"{every('w')} {integrable('f(w + s Z)')}", use(f"integrable_lipschitz{name}", x="w", s="s")),
            use(f"normal_generating_near_smooth{name}", g="w => " + mean("f(w + s Z)")),
        ],
    )
    width = f"(t / (2 L {size} + 1))"
    concentration(
        f"normal_generating_of_lipschitz{name}",
        _gap_at_most("v L^2 / 2", ""),
        [*space.normal, *lipschitz, point],
        steps=[
            use(f"normal_length_is_light{name}", c="1"),
            use("integrable_of_dominated", X=f"e^{{1 {norm('Z')}}}", Y=norm("Z")),
            use(f"integrable_shifted{name}", x="x"),
            rf"0 \le L {size}",
            have(
                rf"\forall t > 0 : {_gap_at_most('v L^2 / 2 + t', '')}",
                rf"2 {width} L {size} \le t",
                use(f"normal_generating_by_smoothing{name}", s=width),
                rf"\le \exp({mean('f(x + Z)')} + v L^2 / 2 + t)",
            ),
            use("generating_of_margins", X="f(x + Z)", p=f"{mean('f(x + Z)')} + v L^2 / 2"),
        ],
    )
    scaled, exponent = r"\lambda f(x + Z)", rf"\lambda {mean('f(x + Z)')} + q \cdot \frac{{\lambda^2}}{{2}}"
    concentration(
        f"sub_gaussian_of_lipschitz{name}",
        "Y: sub-Gaussian(q)",
        [*space.normal, *lipschitz, point, "Y: real random variable", "Y = f(x + Z)", r"v L^2 \le q"],
        steps=[
            use(f"integrable_shifted{name}", x="x"),
            have(
                r"\forall \lambda : " + mean(r"\exp(\lambda Y)") + rf" \le \exp({exponent})",
                have(
                    rf"{every('y, z')} |\lambda f(y) - \lambda f(z)| \le (|\lambda| L) {norm('y - z')}",
                    at(y="y", z="z"),
                    use("size_of_product", x=r"\lambda", y="f(y) - f(z)", a=r"|\lambda|", b=f"L {norm('y - z')}"),
                ),
                use(f"normal_generating_of_lipschitz{name}", f=r"y => \lambda f(y)", L=r"|\lambda| L"),
                rf"{mean(scaled)} = \lambda {mean('f(x + Z)')}",
                r"v (|\lambda| L)^2 \le q \lambda^2",
                use(
                    "generating_shift",
                    X=scaled,
                    Y=r"\lambda Y",
                    c="0",
                    p=rf"{mean(scaled)} + v (|\lambda| L)^2 / 2",
                    q=exponent,
                ),
            ),
            use("sub_gaussian_of_generating", X="Y", m=mean("f(x + Z)"), v="q"),
        ],
    )


lemma(
    "le_of_short_steps",
    r"x \le L",
    [r"L, b \ge 0", r"\forall t > 0 : t x^2 \le t L x + b t^2 x^2"],
    known_as="passing to the limit",
    steps=[SUPPOSE_NOT, at(t="(x - L) / ((b + 1) x)")],
)

for _space in (VECTORS, MATRICES):
    _foundations(_space)
    _smooth_functions(_space)

_ISOTROPIC = [r"X: random vector in \mathbb{R}^n", r"m \in \mathbb{R}^n", "v > 0", r"X \sim \mathcal{N}(m, v I_n)"]
axiom(
    "normal_centred",
    r"X - m \sim \mathcal{N}(0, v I_n)",
    _ISOTROPIC,
    known_as="the definition of an isotropic normal law",
)
concentration(
    "gaussian_concentration",
    "f(X): sub-Gaussian(v L^2)",
    [*_ISOTROPIC, VECTORS.function(), "f: L-Lipschitz"],
    steps=[
        use("normal_centred", m="m"),
        have(
            rf"{VECTORS.every('y, z')} |f(y) - f(z)| \le |L| \|y - z\|_2",
            UNFOLD,
            at(x="y", y="z"),
            r"L \|y - z\|_2 \le |L| \|y - z\|_2",
        ),
        everywhere("f(X) = f(m + (X - m))", "X = m + (X - m)"),
        use("sub_gaussian_of_lipschitz", Z="X - m", x="m", L="|L|", Y="f(X)", q="v L^2"),
    ],
)
_ZERO = r"(0 \mathbf{1}_n \mathbf{1}_m^\top)"
concentration(
    "gaussian_concentration_of_matrix",
    "Y: sub-Gaussian(q)",
    [
        *MATRICES.normal,
        MATRICES.function(),
        r"L \in \mathbb{R}",
        r"L \ge 0",
        MATRICES.lipschitz(),
        "Y: real random variable",
        "Y = f(Z)",
        r"v L^2 \le q",
    ],
    steps=[
        everywhere(f"f(Z) = f({_ZERO} + Z)", f"Z = {_ZERO} + Z"),
        use("sub_gaussian_of_lipschitz_of_matrix", x=_ZERO),
    ],
)
