"""From moments to a generating function and back, by the series of the exponential."""

from functools import partial

from verify.library.entries import lemma
from verify.library.general.generating_functions import FAMILY, INDEPENDENT, MEAN, SUM, X, mgf
from verify.library.general.means import everywhere, integrable
from verify.library.general.moments import mean
from verify.library.steps import EACH_POINT, at, at_point, by, cases, have, induction, suffices, use

series = partial(lemma, known_as="the series of the exponential")
_SERIES, _FROM = r"\sum_{k=2}^\infty", r"\forall k \in \mathbb{Z} : %d \le k \implies "
_TERM = r"\frac{(u X)^{\lvert k \rvert}}{(\lvert k \rvert)!}"  # with |k| it is defined at every integer
_REMAINDER = r"\exp(u X) - 1 - u X"
_POSITIVE = [X, r"X \ge 0", "u > 0"]

series(
    "mean_of_a_term",
    rf"{mean(_TERM)} = \frac{{u^k}}{{k!}} {mean('X^k')}",
    [*_POSITIVE, r"k \in \mathbb{N}"],
    steps=[
        everywhere(rf"{_TERM} = \frac{{u^k}}{{k!}} X^k", use("power_of_a_size", x="X", k="k")),
        have(rf"{mean(_TERM)} = \mathbb{{E}}[\frac{{u^k}}{{k!}} X^k]", by("equal_operands")),
        use("mean_smul", X="X^k", c=r"\frac{u^k}{k!}"),
    ],
)
series(
    "series_of_moments",
    f"{_SERIES} {mean(_TERM)} = {mean(_REMAINDER)}",
    _POSITIVE,
    steps=[
        everywhere(f"{_SERIES} {_TERM} = {_REMAINDER}", use("exp_remainder_series", x="u X")),
        have(f"{mean(f'{_SERIES} {_TERM}')} = {mean(_REMAINDER)}", by("equal_operands")),
        use("tonelli_series", W=rf"k, \omega => {_TERM}"),
    ],
)
_GEOMETRIC, _TOTAL = "a (b u)^k", r"\frac{a b^2 u^2}{1 - b u}"
_SMALL = ["b, u > 0", "b u < 1"]
lemma("geometric_from_two", f"{_SERIES} {_GEOMETRIC} = {_TOTAL}", _SMALL, known_as="the geometric series")
lemma(
    "factorial_term",
    rf"\frac{{u^k}}{{k!}} (a k! b^k) = {_GEOMETRIC}",
    [r"k \in \mathbb{N}", "b, u > 0"],
    known_as="the laws of powers",
)
series(
    "generating_le_of_moments",
    rf"{mgf('u X')} \le 1 + \frac{{a b u}}{{1 - b u}}",
    [X, r"X \ge 0", *_SMALL, _FROM % 1 + rf"{mean('X^k')} \le a k! b^k"],
    steps=[
        at(k="1"),
        "1! = 1",
        rf"{MEAN} \le a b",
        integrable("X"),
        use("series_of_moments", u="u"),
        have(
            _FROM % 2 + rf"{mean(_TERM)} \le {_GEOMETRIC}",
            at(k="k"),
            use("mean_of_a_term", k="k"),
            r"0 < \frac{u^k}{k!}",
            use("factorial_term", k="k"),
        ),
        use("geometric_from_two", u="u"),
        have(rf"{_SERIES} {mean(_TERM)} \le {_SERIES} {_GEOMETRIC}", by("term_by_term")),
        rf"{mean(_REMAINDER)} \le {_TOTAL}",
        rf"{mgf('u X')} \le 1 + u {MEAN} + {mean(_REMAINDER)}",
    ],
)
_CONSTANT = r"c \frac{(u d)^k}{k!}"
series("scaled_remainder_series", rf"{_SERIES} c \frac{{x^k}}{{k!}} = c (e^x - 1 - x)")
series(
    "generating_ge_of_moments",
    rf"c e^{{u d}} \le {mgf('u X')}",
    [*_POSITIVE, "d > 0", r"c \le 1", _FROM % 1 + rf"c d^k \le {mean('X^k')}"],
    steps=[
        cases(
            rf"{mgf('u X')} < \infty",
            [
                integrable("X"),
                integrable(_REMAINDER),
                at(k="1"),
                rf"c d \le {MEAN}",
                use("series_of_moments", u="u"),
                have(
                    _FROM % 2 + rf"{_CONSTANT} \le {mean(_TERM)}",
                    at(k="k"),
                    use("mean_of_a_term", k="k"),
                    r"0 < \frac{u^k}{k!}",
                    rf"{_CONSTANT} = \frac{{u^k}}{{k!}} (c d^k)",
                ),
                use("scaled_remainder_series", x="u d"),
                have(rf"{_SERIES} {_CONSTANT} \le {_SERIES} {mean(_TERM)}", by("term_by_term")),
                rf"c (e^{{u d}} - 1 - u d) \le {mean(_REMAINDER)}",
                f"{mean(_REMAINDER)} = {mgf('u X')} - 1 - u {MEAN}",
            ],
            [],
        )
    ],
)
_BEST = rf"\inf_{{k \in \mathbb{{N}}_0}} \frac{{{mean('X^k')}}}{{d^k}}"
lemma(
    "moment_bound_le_chernoff",
    rf"{_BEST} \le \frac{{{mgf('u X')}}}{{e^{{u d}}}}",
    [*_POSITIVE, "d > 0"],
    known_as="the series of the exponential",
    steps=[
        at_point(_BEST, "0"),
        f"{mean('X^0')} = 1",
        "d^0 = 1",
        rf"{_BEST} \le 1",
        have(rf"0 \le {_BEST}", EACH_POINT),
        rf"{_BEST} \text{{ is finite}}",
        have(
            rf"\forall j \in \mathbb{{Z}} : 1 \le j \implies ({_BEST}) d^j \le {mean('X^j')}",
            "0 < d^j",
            at_point(_BEST, "j"),
        ),
        use("generating_ge_of_moments", c=_BEST),
    ],
)
lemma(
    "even_power",
    "(x^2)^k = x^{2 k}",
    [r"k \in \mathbb{N}"],
    known_as="the laws of powers",
    steps=[
        cases(
            "x = 0",
            ["(x^2)^k = 0", "x^{2 k} = 0"],
            [cases("x > 0", [], ["(-x)^{2 k} = x^{2 k}", "((-x)^2)^k = (-x)^{2 k}", "((-x)^2)^k = (x^2)^k"])],
        )
    ],
)
lemma(
    "even_moment",
    f"{mean('X^{2 k}')} = {mean('|X|^{2 k}')}",
    [X, r"k \in \mathbb{N}", rf"{mean('X^{2 k}')} \text{{ is defined}}"],
    known_as="the laws of powers",
    steps=[
        everywhere("X^{2 k} = |X|^{2 k}", use("even_power", x="X"), use("even_power", x="|X|"), "(|X|^2)^k = (X^2)^k"),
        by("by_monotonicity"),
    ],
)
series(
    "power_le_factorial_exp",
    r"x^k \le k! e^x",
    [r"x \ge 0", r"k \in \mathbb{N}"],
    steps=[
        use("pow_le_exp", p="k"),
        r"k^k \le k! e^k",
        "e^{x - k} e^k = e^x",
    ],
)
series(
    "moment_le_generating",
    rf"{mean('X^k')} \le \frac{{k!}}{{u^k}} {mgf('u X')}",
    [*_POSITIVE, r"k \in \mathbb{N}"],
    steps=[
        "0 < u^k",
        "0 < k!",
        everywhere(
            r"X^k \le \frac{k!}{u^k} \exp(u X)",
            use("power_le_factorial_exp", x="u X"),
            use("power_of_product", x="u", y="X", p="k"),
        ),
        use("mean_mono", X="X^k", Y=r"\frac{k!}{u^k} \exp(u X)"),
        use("mean_smul", X=r"\exp(u X)", c=r"\frac{k!}{u^k}"),
    ],
)

# Bernstein's condition on a whole sum. The series starts at the cubes, and takes only the positive parts.
bernstein = partial(lemma, known_as="Bernstein's condition")


def _higher(x: str) -> str:
    return rf"\frac{{\lvert {x} \rvert^{{\lvert k \rvert + 1}}}}{{(\lvert k \rvert + 1)!}}"


def _beyond(x: str) -> str:
    return rf"(\exp({x}) - 1 - {x} - ({x})^2 / 2)"


series(
    "exp_series_from_cubes",
    f"{_SERIES} {_higher('x')} = {_beyond('x')}",
    [r"x \ge 0"],
    steps=[suffices(rf"{_SERIES} \frac{{x^{{k + 1}}}}{{(k + 1)!}} = {_beyond('x')}")],
)
series(
    "higher_term",
    rf"{_higher('u x')} = \frac{{u^{{k + 1}}}}{{(k + 1)!}} x^{{k + 1}}",
    [r"k \in \mathbb{N}", "u > 0", r"x \ge 0"],
    steps=[
        suffices(r"\frac{(u x)^{k + 1}}{(k + 1)!} = \frac{u^{k + 1}}{(k + 1)!} x^{k + 1}"),
        use("power_of_product", x="u", y="x", p="k + 1"),
    ],
)


def _exchanged(last: str) -> str:
    total = rf"\sum_{{i=1}}^{{{last}}}"
    return f"{_SERIES} {total} {_higher('x_i')} = {total} {_beyond('x_i')}"


_UP_TO, _NEXT = rf"\sum_{{i=1}}^j {_higher('x_i')}", _higher("x_{j + 1}")
series(
    "sum_of_exp_series",
    _exchanged("n"),
    [r"x_1, \dots, x_n \in \mathbb{R}", r"x_i \ge 0"],
    steps=[
        have(
            rf"\forall j \in \{{1, \dots, n\}} : {_exchanged('j')}",
            induction(
                "j",
                "1",
                "n",
                base=[
                    use("exp_series_from_cubes", x="x_1"),
                    have(
                        rf"{_SERIES} \sum_{{i=1}}^1 {_higher('x_i')} = {_SERIES} {_higher('x_1')}",
                        by("by_monotonicity"),
                    ),
                ],
                step=[
                    use("exp_series_from_cubes", x="x_{j + 1}"),
                    f"{_SERIES} ({_UP_TO} + {_NEXT}) = {_SERIES} {_UP_TO} + {_SERIES} {_NEXT}",
                    have(
                        rf"{_SERIES} \sum_{{i=1}}^{{j + 1}} {_higher('x_i')} = {_SERIES} ({_UP_TO} + {_NEXT})",
                        by("by_monotonicity"),
                    ),
                ],
            ),
        ),
        at(j="n"),
    ],
)
_ALL, _ALL_BEYOND = f"{SUM} {_higher('u X_i')}", f"{SUM} {_beyond('u X_i')}"
_RATIO, _REST = r"\frac{v u^2}{2} (b u)^{k - 1}", r"\frac{v b u^3}{2 (1 - b u)}"
_WEIGHT, _MOMENTS = r"\frac{u^{k + 1}}{(k + 1)!}", f"{SUM} {mean('X_i^{k + 1}')}"


def _condition(x: str) -> str:
    return _FROM % 3 + rf"{SUM} {mean(f'{x}^k')} \le \frac{{k!}}{{2}} v b^{{k - 2}}"


lemma("geometric_from_cubes", f"{_SERIES} {_RATIO} = {_REST}", _SMALL, known_as="the geometric series")
lemma(
    "higher_factorial_term",
    rf"{_WEIGHT} (\frac{{(k + 1)!}}{{2}} v b^{{k + 1 - 2}}) = {_RATIO}",
    [r"k \in \mathbb{N}", "b, u > 0"],
    known_as="the laws of powers",
)
bernstein(
    "higher_moments_of_a_sum",
    rf"{mean(_ALL_BEYOND)} \le {_REST}",
    [FAMILY, r"X_i \ge 0", *_SMALL, _condition("X_i")],
    steps=[
        everywhere(f"{_SERIES} {_ALL} = {_ALL_BEYOND}", use("sum_of_exp_series", x="u X_i", n="n")),
        have(f"{mean(f'{_SERIES} {_ALL}')} = {mean(_ALL_BEYOND)}", by("equal_operands")),
        use("tonelli_series", W=rf"k, \omega => {_ALL}"),
        have(
            _FROM % 2 + rf"{mean(_ALL)} \le {_RATIO}",
            at(k="k + 1"),
            f"0 < {_WEIGHT}",
            everywhere(
                f"{_ALL} = {_WEIGHT} {SUM} X_i^{{k + 1}}",
                have(
                    rf"\forall i \in \{{1, \dots, n\}} : {_higher('u X_i')} = {_WEIGHT} X_i^{{k + 1}}",
                    use("higher_term", x="X_i"),
                ),
                f"{_ALL} = {SUM} {_WEIGHT} X_i^{{k + 1}}",
            ),
            have(f"{mean(_ALL)} = {mean(f'{_WEIGHT} {SUM} X_i^{{k + 1}}')}", by("equal_operands")),
            use("mean_sum_nonneg", X="X_i^{k + 1}", n="n"),
            use("mean_smul", X=f"{SUM} X_i^{{k + 1}}", c=_WEIGHT),
            rf"{mean(_ALL)} = {_WEIGHT} {_MOMENTS}",
            have(rf"\le {_WEIGHT} (\frac{{(k + 1)!}}{{2}} v b^{{k + 1 - 2}})", by("by_monotonicity")),
            use("higher_factorial_term", k="k"),
        ),
        use("geometric_from_cubes", u="u"),
        have(rf"{_SERIES} {mean(_ALL)} \le {_SERIES} {_RATIO}", by("term_by_term")),
    ],
)
_B = _beyond("u Y_i")
series("exp_beyond_squares_mono", rf"{_beyond('x')} \le {_beyond('y')}", [r"0 \le x \le y"])
series(
    "exp_le_by_larger",
    rf"e^{{u x}} \le 1 + u x + u^2 x^2 / 2 + {_beyond('u y')} \land 0 \le {_beyond('u y')}",
    ["u > 0", r"x \le y", r"0 \le y"],
    steps=[
        use("exp_ge_quadratic", x="u y"),
        cases(
            r"x \ge 0",
            [use("exp_beyond_squares_mono", x="u x", y="u y")],
            [use("exp_neg_le_quadratic", x="-u x"), r"e^{-(-u x)} = e^{u x}"],
        ),
    ],
)
_EACH, _OWN = r"\forall i \in \{1, \dots, n\} : ", rf"(u^2 {mean('X_i^2')} / 2 + {mean('Y_i')})"
_MEANS = f"{SUM} {mean('X_i')}"
bernstein(
    "generating_sum_by_remainders",
    rf"{mgf(f'u {SUM} X_i')} \le \exp(u {_MEANS} + u^2 v / 2 + r)",
    [
        FAMILY,
        INDEPENDENT,
        r"Y_1, \dots, Y_n: real random variable",
        r"Y_i \ge 0",
        r"e^{u X_i} \le 1 + u X_i + u^2 X_i^2 / 2 + Y_i",
        rf"{SUM} {mean('X_i^2')} \le v",
        rf"{mean(f'{SUM} Y_i')} \le r",
    ],
    steps=[
        use("mean_sum_nonneg", X="Y_i", n="n"),
        use("integrable_terms", X="Y_i", n="n"),
        use("integrable_terms", X="X_i^2", n="n"),
        _EACH + integrable("X_i"),
        have(
            _EACH + rf"{mgf('u X_i')} \le \exp(u {mean('X_i')} + {_OWN} \cdot 1)",
            rf"{mgf('u X_i')} \le 1 + u {mean('X_i')} + {_OWN}",
            rf"\le \exp(u {mean('X_i')} + {_OWN} \cdot 1)",
        ),
        f"{SUM} {_OWN} = u^2 ({SUM} {mean('X_i^2')}) / 2 + {SUM} {mean('Y_i')}",
        use("generating_sum", X="X_i", n="n", lam="u", a=mean("X_i"), v=_OWN, f="1", M=_MEANS, V=f"{SUM} {_OWN}"),
        rf"u {_MEANS} + ({SUM} {_OWN}) \cdot 1 \le u {_MEANS} + u^2 v / 2 + r",
    ],
)
bernstein(
    "bernstein_sum_generating",
    rf"{mgf(f'u {SUM} X_i')} \le \exp(u {_MEANS} + v \cdot \frac{{u^2}}{{2 (1 - b u)}})",
    [
        FAMILY,
        INDEPENDENT,
        *_SMALL,
        rf"{SUM} {mean('X_i^2')} \le v",
        r"Y_1, \dots, Y_n: real random variable",
        r"X_i \le Y_i",
        r"Y_i \ge 0",
        _condition("Y_i"),
    ],
    steps=[
        use("higher_moments_of_a_sum", X="Y_i", n="n"),
        have(_EACH + rf"\forall \omega : {_B} \ge 0", use("exp_le_by_larger", x="X_i", y="Y_i")),
        have(
            _EACH + rf"\forall \omega : e^{{u X_i}} \le 1 + u X_i + u^2 X_i^2 / 2 + {_B}",
            use("exp_le_by_larger", x="X_i", y="Y_i"),
        ),
        use("integrable_terms", X="X_i^2", n="n"),
        _EACH + integrable("X_i"),
        use("generating_sum_by_remainders", X="X_i", Y=_B, n="n", r=_REST),
        rf"u {_MEANS} + u^2 v / 2 + {_REST} = u {_MEANS} + v \cdot \frac{{u^2}}{{2 (1 - b u)}}",
    ],
)
