"""Means of finite sums and maxima of random variables, and chances of finite unions."""

from verify.library.entries import lemma
from verify.library.general.means import FAMILY, everywhere, integrable
from verify.library.general.moments import mean, norm, unless_infinite
from verify.library.steps import Step, at, by, cases, have, induction, obtain, use

SUM = r"\sum_{i=1}^n"
_EVENTS = r"A_1, \dots, A_n: event"
_LINEARITY, _DOMINATION, _UNION = "the linearity of means", "domination", "the union bound"
_SEQUENCE = [r"X: \mathbb{Z} \times \Omega \to \mathbb{R}", r"k, l \in \mathbb{Z}"]
_TERM, _NEXT = r"X(i, \omega)", r"X(j + 1, \omega)"


def _between(name: str, each: str) -> None:
    """By induction on the upper end j, from the empty sum on."""

    def up_to(last: str) -> str:
        return rf"\sum_{{i=k}}^{{{last}}} {_TERM}"

    def equation(last: str) -> str:
        return rf"{mean(up_to(last))} = \sum_{{i=k}}^{{{last}}} {mean(_TERM)}"

    earlier, last = rf"\sum_{{i=k}}^j {mean(_TERM)}", mean(_NEXT)
    step: list[Step] = [
        rf"\forall i \in \mathbb{{Z}} : k \le i \le j \implies {each}",
        rf"\forall i \in \mathbb{{Z}} : k \le i \le j + 1 \implies {each}",
        each.replace(_TERM, _NEXT),
        everywhere(f"{up_to('j + 1')} = {up_to('j')} + X(j + 1, \\omega)"),
        use("mean_add", X=up_to("j"), Y=_NEXT),
        have(f"{mean(up_to('j + 1'))} = {mean(up_to('j') + ' + ' + _NEXT)}", by("at_each_outcome")),
        have(f"{mean(up_to('j'))} + {last} = {earlier} + {last}", by("by_monotonicity")),
        rf"\sum_{{i=k}}^{{j + 1}} {mean(_TERM)} = {earlier} + {last}",
    ]
    every_length = rf"\forall j \in \mathbb{{Z}} : k - 1 \le j \le l \implies {equation('j')}"
    base = [everywhere(f"{up_to('k - 1')} = 0")]
    lemma(
        name,
        equation("l"),
        [*_SEQUENCE, r"k \le l + 1", rf"\forall i \in \mathbb{{Z}} : k \le i \le l \implies {each}"],
        known_as=_LINEARITY,
        steps=[have(every_length, induction("j", "k - 1", "l", base=base, step=step)), at(j="l")],
    )


_between("mean_sum_between", integrable(_TERM))
_between("mean_sum_between_nonneg", rf"\forall \omega : {_TERM} \ge 0")

_EXCHANGED = f"{mean(f'{SUM} X_i')} = {SUM} {mean('X_i')}"
lemma(
    "mean_sum",
    _EXCHANGED,
    [FAMILY, integrable("X_i")],
    known_as=_LINEARITY,
    steps=[use("mean_sum_between", X="X_i", k="1", l="n")],
)
lemma(
    "mean_sum_nonneg",
    _EXCHANGED,
    [FAMILY, r"X_i \ge 0"],
    known_as=_LINEARITY,
    steps=[use("mean_sum_between_nonneg", X="X_i", k="1", l="n")],
)
lemma(
    "integrable_terms",
    rf"\forall k \in \{{1, \dots, n\}} : {integrable('X_k')}",
    [FAMILY, r"X_i \ge 0", rf"{SUM} {mean('X_i')} < \infty"],
    known_as=_DOMINATION,
    steps=[
        use("mean_sum_nonneg", X="X_i", n="n"),
        integrable(f"{SUM} X_i"),
        everywhere(rf"|X_k| \le {SUM} X_i", use("term_le_sum", a="X_i", k="k", n="n")),
        use("integrable_of_dominated", X=f"{SUM} X_i", Y="X_k"),
    ],
)

_MAXIMUM, _MOMENTS = r"\max_{i \le n} X_i", f"{SUM} {mean('|X_i|^p')}"
lemma(
    "moment_of_maximum_le",
    rf"{mean(f'|{_MAXIMUM}|^p')} \le {_MOMENTS}",
    [FAMILY, "p > 0"],
    known_as="bounding a maximum by a sum",
    steps=[
        everywhere(rf"|{_MAXIMUM}|^p \le {SUM} |X_i|^p", use("largest_member", a="X_i"), obtain("m")),
        use("mean_sum_nonneg", X="|X_i|^p", n="n"),
        use("mean_mono", X=f"|{_MAXIMUM}|^p", Y=f"{SUM} |X_i|^p"),
    ],
)
lemma(
    "mean_of_maximum_le",
    rf"{mean(_MAXIMUM)} \le ({_MOMENTS})^{{1/p}}",
    [FAMILY, r"p \ge 1", integrable(_MAXIMUM)],
    known_as="bounding a maximum by a sum",
    steps=[
        unless_infinite(
            _MOMENTS,
            use("moment_of_maximum_le", X="X_i", n="n", p="p"),
            use("abs_mean_le_norm", X=_MAXIMUM, p="p"),
            use("power_mono", x=mean(f"|{_MAXIMUM}|^p"), y=_MOMENTS, p="1 / p"),
        )
    ],
)


def _up_to(last: str, body: str = "X_i") -> str:
    return rf"\sum_{{i=1}}^{{{last}}} {body}"


def _triangle(last: str) -> str:
    return rf"{norm(_up_to(last))} \le {_up_to(last, norm('X_i'))}"


_NORMS, _LAST = _up_to("k", norm("X_i")), norm("X_{k + 1}")
_ONE_TERM: list[Step] = [
    have(f"{mean('|' + _up_to('1') + '|^p')} = {mean('|X_1|^p')}", by("equal_operands")),
    f"{_up_to('1', norm('X_i'))} = {norm('X_1')}",
]
_ONE_MORE: list[Step] = [
    use("minkowski", X=_up_to("k"), Y="X_{k + 1}", Z=_up_to("k + 1"), p="p"),
    have(rf"{norm(_up_to('k'))} + {_LAST} \le {_NORMS} + {_LAST}", by("by_monotonicity")),
    f"{_up_to('k + 1', norm('X_i'))} = {_NORMS} + {_LAST}",
]
lemma(
    "minkowski_sum",
    _triangle("n"),
    [FAMILY, r"p \ge 1"],
    known_as="Minkowski's inequality",
    steps=[
        have(
            rf"\forall k \in \{{1, \dots, n\}} : {_triangle('k')}",
            induction("k", "1", "n", base=_ONE_TERM, step=_ONE_MORE),
        ),
        at(k="n"),
    ],
)
lemma(
    "moment_maximum",
    integrable(r"|\max_{i \le n} X_i|^p"),
    [FAMILY, "p > 0", integrable("|X_i|^p")],
    known_as=_DOMINATION,
    steps=[
        use("moment_of_maximum_le", X="X_i", n="n", p="p"),
    ],
)
lemma(
    "moment_minimum",
    integrable(r"|\min_{i \le n} X_i|^p"),
    [FAMILY, "p > 0", integrable("|X_i|^p")],
    known_as=_DOMINATION,
    steps=[
        everywhere(rf"|\min_{{i \le n}} X_i|^p \le {SUM} |X_i|^p", use("least_member", a="X_i"), obtain("m")),
        integrable(f"{SUM} |X_i|^p"),
        use("integrable_of_dominated", X=f"{SUM} |X_i|^p", Y=r"|\min_{i \le n} X_i|^p"),
    ],
)
for _name, _extremum in (("maximum", _MAXIMUM), ("minimum", r"\min_{i \le n} X_i")):
    lemma(
        f"integrable_{_name}",
        integrable(_extremum),
        [FAMILY, integrable("X_i")],
        known_as=_DOMINATION,
        steps=[
            use(f"moment_{_name}", X="X_i", n="n", p="1"),
            use("integrable_of_le_abs", X=f"|{_extremum}|^1", Y=_extremum),
        ],
    )
_LARGEST = r"\max_{j \le n} |X_j|"
lemma(
    "moment_sum",
    integrable(f"|{SUM} X_i|^p"),
    [FAMILY, "p > 0", integrable("|X_i|^p")],
    known_as=_DOMINATION,
    steps=[
        use("moment_maximum", X="|X_i|", n="n", p="p"),
        everywhere(rf"|{SUM} X_i| \le n |{_LARGEST}| + 0", rf"|{SUM} X_i| \le {SUM} |X_i|", rf"\le {SUM} {_LARGEST}"),
        use("moment_of_le", X=_LARGEST, Y=f"{SUM} X_i", a="n", b="0", p="p", q="p"),
    ],
)

_ANY = r"\bigcup_{i=1}^n A_i"
lemma(
    "union_bound",
    rf"\mathbb{{P}}(B) \le {SUM} \mathbb{{P}}(A_i)",
    [_EVENTS, "B: event", rf"B \subseteq {_ANY}"],
    known_as=_UNION,
    steps=[
        everywhere(
            rf"\mathbb{{1}}_B \le {SUM} \mathbb{{1}}_{{A_i}}",
            cases(
                r"B(\omega)",
                [
                    r"\exists i \in \{1, \dots, n\} : A_i(\omega)",
                    obtain("m"),
                    rf"\mathbb{{1}}_{{A_m}} \le {SUM} \mathbb{{1}}_{{A_i}}",
                ],
                [],
            ),
        ),
        r"\mathbb{P}(B) \le " + mean(rf"{SUM} \mathbb{{1}}_{{A_i}}"),
        use("mean_sum", X=r"\mathbb{1}_{A_i}", n="n"),
    ],
)
lemma(
    "chance_of_all",
    rf"1 - {SUM} \mathbb{{P}}(A_i) \le \mathbb{{P}}(B)",
    [_EVENTS, "B: event", rf"B^c \subseteq {_ANY}"],
    known_as=_UNION,
    steps=[use("union_bound", A="A_i", B="B^c", n="n"), use("chance_of_complement", A="B")],
)
_ALL = r"\bigcap_{i=1}^n A_i"
lemma(
    "almost_surely_all",
    rf"\mathbb{{P}}({_ALL}) = 1",
    [_EVENTS, r"\mathbb{P}(A_i) = 1"],
    known_as="the irrelevance of null sets",
    steps=[use("chance_of_all", A="A_i^c", B=_ALL, n="n"), rf"{SUM} \mathbb{{P}}(A_i^c) \le 0"],
)
