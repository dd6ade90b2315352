"""From a bound on a generating function to a tail, or to the mean of a maximum. A tail of exp(−r) is asked for."""

from verify.library.entries import lemma
from verify.library.general.generating_functions import FAMILY, FINITE_MEAN, MEAN, SUM, X, below, mgf
from verify.library.steps import SUPPOSE_NOT, Step, at, cases, have, obtain, take, use

_UNION, _CHANCES = "the union bound", "the laws of probability"
_GOAL = r"\mathbb{P}(A) \le p"

lemma(
    "chance_le_of_subset",
    _GOAL,
    ["A, B: event", r"A \subseteq B", r"\mathbb{P}(B) \le p"],
    known_as=_CHANCES,
    steps=[use("chance_mono", A="A", B="B")],
)
lemma(
    "chance_ge_of_failure",
    r"\mathbb{P}(A) \ge 1 - p",
    ["A, B: event", r"A^c \subseteq B", r"\mathbb{P}(B) \le p"],
    known_as=_CHANCES,
    steps=[r"\mathbb{P}(A) + \mathbb{P}(B) \ge 1"],
)
lemma(
    "chance_le_of_cover",
    _GOAL,
    ["A, B, C: event", r"A \subseteq B \cup C", r"\mathbb{P}(B) \le q", r"\mathbb{P}(C) \le r", r"q + r \le p"],
    known_as=_UNION,
    steps=[r"\mathbb{P}(A) \le \mathbb{P}(B) + \mathbb{P}(C)"],
)
_SHARES = rf"{SUM} q_i \le p"
lemma(
    "chance_le_of_indexed_cover",
    _GOAL,
    [
        "A: event",
        r"B_1, \dots, B_n: event",
        r"\forall \omega : (\forall k \in \{1, \dots, n\} : \neg B_k(\omega)) \implies \neg A(\omega)",
        r"\mathbb{P}(B_i) \le q_i",
        _SHARES,
    ],
    known_as=_UNION,
    steps=[
        have(
            r"\forall \omega : A(\omega) \implies \exists k \in \{1, \dots, n\} : B_k(\omega)",
            SUPPOSE_NOT,
            have(
                r"\forall k \in \{1, \dots, n\} : \neg B_k(\omega)",
                SUPPOSE_NOT,
                have(r"\exists j \in \{1, \dots, n\} : B_j(\omega)", take("k")),
            ),
            r"\neg A(\omega)",
        ),
        use("union_bound", A="B_i", B="A"),
        rf"{SUM} \mathbb{{P}}(B_i) \le {SUM} q_i",
    ],
)
for _extremum, _member, _side in (("max", "largest_member", r"\ge"), ("min", "least_member", r"\le")):
    _BEYOND = rf"\{_extremum}_{{i \le n}} X_i {_side} s"
    lemma(
        f"chance_of_{_extremum}_le",
        _GOAL,
        ["A: event", FAMILY, rf"A \implies {_BEYOND}", rf"\mathbb{{P}}(X_i {_side} s) \le q_i", _SHARES],
        known_as=_UNION,
        steps=[
            have(
                rf"\forall \omega : A(\omega) \implies \exists k \in \{{1, \dots, n\}} : X_k(\omega) {_side} s",
                use(_member, a=r"X_i(\omega)"),
                obtain("m"),
                take("m"),
            ),
            use("union_bound", A=f"X_i {_side} s", B="A"),
            rf"{SUM} \mathbb{{P}}(X_i {_side} s) \le {SUM} q_i",
        ],
    )

_REACHED = ["A: event", X, r"\forall \omega : A(\omega) \implies X(\omega) \ge m + t", r"e^{-r} \le p"]
_CHERNOFF = "Chernoff's bound"


def for_positive_rates(exponent: str, condition: str = "") -> str:
    domain = rf" \land {condition}" if condition else ""
    return rf"\forall \lambda : 0 < \lambda{domain} \implies {below(exponent)}"


GAUSSIAN = r"\lambda m + v \cdot \frac{\lambda^2}{2}"
GAMMA = r"\lambda m + v \cdot \frac{\lambda^2}{2 (1 - b \lambda)}"
_POISSON = r"\lambda m + v \cdot \frac{e^{b \lambda} - 1 - b \lambda}{b^2}"
_WITHIN = r"b \lambda < 1"


def _at_rate(rate: str, exponent: str, **values: str) -> list[Step]:
    there = exponent.replace(r"b \lambda", r"b \cdot \lambda").replace(r"\lambda", f"({rate})")
    return [at(lam=rate), use("chernoff_bound", lam=rate, q=there, **values)]


def _unless_trivial(*steps: Step) -> list[Step]:
    return [cases(r"r \le 0", [r"1 \le e^{-r}"], list(steps))]


lemma(
    "chernoff_bound",
    _GOAL,
    [*_REACHED, r"\lambda \ge 0", below("q"), r"r \le \lambda \cdot (m + t) - q"],
    known_as=_CHERNOFF,
    steps=[
        have(r"\forall \omega : A(\omega) \implies \exp(\lambda \cdot (m + t)) \le \exp(\lambda X(\omega))"),
        rf"\exp(\lambda \cdot (m + t)) \mathbb{{P}}(A) \le {mgf()}",
        r"e^q \le \exp(\lambda \cdot (m + t)) e^{-r}",
    ],
)
lemma(
    "gaussian_tail",
    _GOAL,
    [*_REACHED, for_positive_rates(GAUSSIAN), r"r \le 0 \lor (0 < t \land 2 v r \le t^2)"],
    known_as=_CHERNOFF,
    steps=_unless_trivial(*_at_rate("2 r / t", GAUSSIAN)),
)
lemma(
    "exponential_tail",
    _GOAL,
    [*_REACHED, for_positive_rates(GAUSSIAN, _WITHIN), r"r \le 0 \lor (0 < t \land 2 v r \le t^2 \land 2 b r \le t)"],
    known_as=_CHERNOFF,
    steps=[
        have(
            r"\forall q : 0 < q \land q < r \implies \mathbb{P}(A) \le e^{-q}",
            *_at_rate("2 q / t", GAUSSIAN, r="q", p="e^{-q}"),
        ),
        use("le_exp_of_smaller_rates", p=r"\mathbb{P}(A)"),
    ],
)
lemma(
    "gamma_tail",
    _GOAL,
    [*_REACHED, for_positive_rates(GAMMA, _WITHIN), r"b \ge 0", r"r \le 0 \lor (b r < t \land 2 v r \le (t - b r)^2)"],
    known_as=_CHERNOFF,
    steps=_unless_trivial(*_at_rate("2 r / (t + b r)", GAMMA)),
)
lemma(
    "bernstein_tail",
    _GOAL,
    [
        *_REACHED,
        for_positive_rates(GAMMA, _WITHIN),
        r"b, v \ge 0",
        r"r \le 0 \lor (0 < t \land 2 r \cdot (v + b t) \le t^2)",
    ],
    known_as="Bernstein's inequality",
    steps=[use("gamma_tail", b="b")],
)
_BEST = r"\log((v + b t) / v) / b"
lemma(
    "poisson_rate_pos",
    f"0 < {_BEST}",
    [r"b \ne 0", "v, t > 0", "0 < v + b t"],
    known_as="the sign of a logarithm",
    steps=[cases("b > 0", [r"0 < \log((v + b t) / v)"], [r"\log((v + b t) / v) < 0"])],
)
lemma(
    "poisson_tail",
    _GOAL,
    [
        *_REACHED,
        for_positive_rates(_POISSON),
        r"b \ne 0",
        "0 < v",
        r"0 \le t",
        "0 < v + b t",
        r"r \le \frac{(v + b t) \log((v + b t) / v) - b t}{b^2}",
    ],
    known_as="Bennett's inequality",
    steps=[
        cases(
            "t > 0",
            [use("poisson_rate_pos", b="b"), *_at_rate(_BEST, _POISSON)],
            ["t = 0", r"r \le 0", r"1 \le e^{-r}"],
        )
    ],
)

lemma(
    "le_of_every_rate",
    r"x \le \sqrt{2 v l} + b l",
    [
        r"v, b, l \ge 0",
        rf"\forall \lambda : 0 < \lambda \land {_WITHIN}"
        rf" \implies \lambda x \le l + \frac{{v \lambda^2}}{{2 (1 - b \lambda)}}",
    ],
    known_as="the best choice of λ",
    steps=[
        cases(
            r"x \le \sqrt{2 v l} + b l",
            [],
            [
                cases(
                    "l > 0",
                    ["b l < x", r"2 v l < (x - b l)^2", at(lam="2 l / (x + b l)")],
                    ["l = 0", "x > 0", at(lam="x / (v + 2 b x + 1)")],
                )
            ],
        )
    ],
)
lemma(
    "mean_le_of_generating",
    rf"{MEAN} \le m + \sqrt{{2 v l}} + b l",
    [X, FINITE_MEAN, r"v, b, l \ge 0", for_positive_rates(f"l + {GAMMA}", _WITHIN)],
    known_as="Jensen's inequality, at the best λ",
    steps=[
        have(
            rf"\forall \mu : 0 < \mu \land b \mu < 1"
            rf" \implies \mu \cdot ({MEAN} - m) \le l + \frac{{v \mu^2}}{{2 (1 - b \mu)}}",
            at(lam=r"\mu"),
            use("exp_mean_le", X=r"\mu X"),
            rf"\mathbb{{E}}[\mu X] = \mu {MEAN}",
            r"\exp(\mathbb{E}[\mu X]) \le \exp(l + \mu m + v \cdot \frac{\mu^2}{2 (1 - b \mu)})",
        ),
        use("le_of_every_rate", x=f"{MEAN} - m"),
    ],
)
lemma(
    "cramer_bound",
    r"\mathbb{P}(A) \le \exp(n \log M - \lambda t)",
    [
        r"X_1, \dots, X_n: real random variable",
        r"X_1, \dots, X_n: independent",
        "A: event",
        r"A \implies \sum_{i=1}^n X_i \ge t",
        r"\lambda \ge 0",
        "M > 0",
        r"\mathbb{E}[\exp(\lambda X_i)] = M",
    ],
    known_as="Chernoff's bound",
    steps=[
        r"M = \exp(\lambda \cdot 0 + 1 \cdot \log M)",
        use("generating_sum_alike", X="X_i", n="n", a="0", v="1", f=r"\log M", M="0", V="n"),
        use(
            "chernoff_bound",
            X=r"\sum_{i=1}^n X_i",
            m="0",
            r=r"\lambda t - n \log M",
            p=r"\exp(n \log M - \lambda t)",
            q=r"\lambda \cdot 0 + n \log M",
        ),
    ],
)
