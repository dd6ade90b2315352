"""Entropy and information of σ-algebras. Claims that are linear in them follow from these, by a linear program."""

from functools import partial

from verify.library.entries import axiom, lemma
from verify.library.steps import at, by, have, use

A, B, F, G, K = (rf"\mathcal{{{name}}}" for name in "ABFGK")
ONE, TWO, THREE = (f"{', '.join((F, G, K)[:count])}: sigma-algebra" for count in (1, 2, 3))
LETTER, LETTERS = r"X: random variable on \mathcal{X}", r"X, Y: random variable on \mathcal{X}"
_SIZE, _ERROR = r"|\mathcal{X}|", r"\mathbb{P}(X \ne Y)"
_LENGTH = r"\log 2 + \mathbf{{1}}\{{{} \ne {}\}} \log |\mathcal{{X}}|"  # of a code for one letter, given a guess at it
_OWN = r"H(\sigma(X))"

shannon = partial(axiom, known_as="Shannon's inequalities")
shannon(
    "entropy_submodular",
    rf"H({A}) + H({B}) \le H({F}) + H({G})",
    [
        f"{A}, {B}, {F}, {G}: sigma-algebra",
        rf"{A} \subseteq {F}",
        rf"{A} \subseteq {G}",
        rf"{B} \subseteq \sigma({F}, {G})",
    ],
)
shannon("entropy_mono", rf"H({F}) \le H({G})", [TWO, rf"{F} \subseteq {G}"])

# The cases of equality. Only their converses need the entropies to be finite.
_ADDS = f"H({F}, {G}) = H({F}) + H({G})"
_ADDS_GIVEN = f"H({F}, {G}, {K}) + H({K}) = H({F}, {K}) + H({G}, {K})"
equality = partial(axiom, known_as="the case of equality in Shannon's inequalities")
equality("entropy_of_independent", _ADDS, [TWO, rf"{F} \perp {G}"])
equality("entropy_of_independent_given", _ADDS_GIVEN, [THREE, rf"{F} \perp {G} \mid {K}"])
equality("independent_of_entropy", rf"{F} \perp {G}", [TWO, rf"H({F}, {G}) \text{{ is finite}}", _ADDS])
equality(
    "independent_given_of_entropy",
    rf"{F} \perp {G} \mid {K}",
    [THREE, rf"H({F}, {G}, {K}) \text{{ is finite}}", _ADDS_GIVEN],
)

# An entropy depends on the law alone.
definition = partial(axiom, known_as="the definition of entropy")
definition("entropy_trivial", r"H(\sigma()) = 0", [ONE])
definition("entropy_of_masses", f"{_OWN} = H(P)", [LETTER, r"P: distribution on \mathcal{X}", r"X \sim P"])
for _name, _kind in (("letters", r"random variable on \mathcal{X}"), ("numbers", "real random variable")):
    definition(
        f"entropy_of_like_{_name}", rf"{_OWN} = H(\sigma(Y))", [f"X, Y: {_kind}", "X, Y: identically distributed"]
    )
    axiom(
        f"entropy_of_stationary_{_name}",
        "H(X_a^b) = H(X_c^d)",
        [
            rf"X_1, \dots, X_n: {_kind}",
            r"X_1, \dots, X_n: stationary",
            r"a, b, c, d \in \mathbb{Z}",
            *(r"1 \le a", r"b \le n", r"1 \le c", r"d \le n", "b - a = d - c"),
        ],
        known_as="stationarity",
    )
axiom(
    "entropy_given_le_mean",
    r"H(\sigma(X), \sigma(Y)) \le H(\sigma(Y)) + \mathbb{E}[Z]",
    [
        LETTER,
        r"Y: random variable on \mathcal{Y}",
        "Z: real random variable",
        r"f: \mathcal{X} \times \mathcal{Y} \to \mathbb{R}",
        r"\forall y \in \mathcal{Y} : \sum_{x \in \mathcal{X}} e^{-f(x, y)} \le 1",
        "Z = f(X, Y)",
    ],
    known_as="Gibbs' inequality",
)
axiom("letter_of_value", "x = y", [r"x, y \in \mathcal{X}", "x - y = 0"], known_as="the distinct values of letters")
axiom("entropy_le_log_size", rf"{_OWN} \le \log {_SIZE}", [LETTER], known_as="the uniform bound")

lemma(
    "entropy_congr",
    f"H({F}) = H({G})",
    [TWO, rf"{F} \subseteq {G}", rf"{G} \subseteq {F}"],
    known_as="a change of the variables' names",
    steps=[use("entropy_mono", F=F, G=G), use("entropy_mono", F=G, G=F)],
)
lemma(
    "fano_for_letters",
    rf"H(\sigma(X) \mid \sigma(Y)) \le \log 2 + {_ERROR} \log {_SIZE}",
    [LETTERS],
    known_as="Fano's inequality",
    steps=[
        use("entropy_given_le_mean", X="X", Y="Y", Z=_LENGTH.format("X", "Y"), f="x, y => " + _LENGTH.format("x", "y")),
    ],
)

FAMILY = r"X_1, \dots, X_n: random variable on \mathcal{X}"
_NEW, _IN = r"H(X_i \mid X^{i-1})", r"\mathbf{1}\{i \in S_j\}"
_MEMBERS, _SETS = r"\sum_{i=1}^m", r"\sum_{j=1}^n"
for _name, _weight, _givens in (("shearer", "", []), ("shearer_weighted", "w_j ", [r"w_1, \dots, w_n \ge 0"])):
    _share = _weight + _IN
    lemma(
        _name,
        rf"k H(X^m) \le {_SETS} {_weight}H(X_{{S_j}})",
        [
            FAMILY.replace("X_n", "X_m"),
            r"S_1, \dots, S_n \subseteq \{1, \dots, m\}",
            rf"\forall i \in \{{1, \dots, m\}} : {_SETS} {_share} \ge k",
            *_givens,
        ],
        known_as="Shearer's inequality",
        steps=[
            rf"H(X^m) = {_MEMBERS} {_NEW}",
            rf"\forall i \in \{{1, \dots, m\}} : 0 \le {_NEW}",
            have(
                rf"\forall i \in \{{1, \dots, m\}} : k {_NEW} \le {_SETS} {_share} {_NEW}",
                rf"{_SETS} {_share} {_NEW} = ({_SETS} {_share}) {_NEW}",
                at(i="i"),
                rf"k {_NEW} \le ({_SETS} {_share}) {_NEW}",
            ),
            rf"k {_MEMBERS} {_NEW} \le {_MEMBERS} {_SETS} {_share} {_NEW}",
            use("sum_comm", a=f"{_share} {_NEW}", n="m", m="n"),
            have(
                rf"\forall j \in \{{1, \dots, n\}} : {_MEMBERS} {_share} {_NEW} \le {_weight}H(X_{{S_j}})",
                rf"{_MEMBERS} {_IN} {_NEW} \le H(X_{{S_j}})",
                rf"{_MEMBERS} {_share} {_NEW} = {_weight}{_MEMBERS} {_IN} {_NEW}",
            ),
            rf"{_SETS} {_MEMBERS} {_share} {_NEW} \le {_SETS} {_weight}H(X_{{S_j}})",
        ],
    )
_OVER_I = r"\sum_{i=1}^n"
_STEP = r"(n - i - 1) H(X^i) - (n - (i - 1) - 1) H(X^{i-1})"
_ROW = r"\sum_{j=i+1}^n H(X_i, X_j)"
lemma(
    "han_for_pairs",
    rf"(n - 1) H(X^n) \le {_OVER_I} {_ROW}",
    [FAMILY],
    known_as="Han's inequality for pairs",
    steps=[
        have(
            rf"\forall i \in \{{1, \dots, n\}} : {_STEP} + H(X^n) \le {_ROW}",
            rf"(n - i) {_NEW} + H(X^n) - H(X^i) \le {_ROW}",
            r"H(X_i, X^{i-1}) = H(X^i)",
        ),
        rf"{_OVER_I} ({_STEP}) + n H(X^n) \le {_OVER_I} {_ROW}",
        have(rf"{_OVER_I} ({_STEP}) = (n - n - 1) H(X^n) - (n - 1) H(X^{{1-1}})", by("algebra")),
        "H(X^{1-1}) = 0",
    ],
)

# The information between any two, which is the most that two quantisations share.
_BETWEEN = f"I({F}; {G})"
information = partial(axiom, known_as="the definition of information")
information("information_nonneg", rf"0 \le {_BETWEEN}", [TWO])
information("information_comm", f"{_BETWEEN} = I({G}; {F})", [TWO])
information("information_mono", rf"{_BETWEEN} \le I({F}; {K})", [THREE, rf"{G} \subseteq {K}"])
information("information_of_independent", f"{_BETWEEN} = 0", [TWO, rf"{F} \perp {G}"])
information("independent_of_information", rf"{F} \perp {G}", [TWO, rf"{_BETWEEN} \le 0"])
axiom(
    "information_of_independent_given",
    f"I({F}; {G}, {K}) = I({F}; {K})",
    [THREE, rf"{F} \perp {G} \mid {K}"],
    known_as="the chain rule for information",
)
axiom(
    "independent_given_comm",
    rf"{G} \perp {F} \mid {K}",
    [THREE, rf"{F} \perp {G} \mid {K}"],
    known_as="the definition of conditional independence",
)
lemma(
    "data_processing_for_any_law",
    rf"{_BETWEEN} \le I({F}; {K})",
    [THREE, rf"{F} \perp {G} \mid {K}"],
    known_as="the data-processing inequality",
    steps=[use("information_of_independent_given", F=F), use("information_mono", F=F, K=rf"\sigma({G}, {K})")],
)
