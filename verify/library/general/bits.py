"""The entropy of a bit, of a count, and of samples of real variables, whose entropies need not be finite."""

from verify.library.entries import axiom, lemma
from verify.library.general.independence import up_to_n
from verify.library.steps import Step, at, use

X = "X: real random variable"
COIN = [X, r"X \sim \mathrm{Bern}(p)", r"0 \le p \le 1"]
OWN = r"H(\sigma(X))"

axiom(
    "entropy_of_a_bit",
    rf"{OWN} = H_b(\mathbb{{P}}(X = 1))",
    [X, r"\mathbb{P}(X = 0) + \mathbb{P}(X = 1) = 1"],
    known_as="the definition of entropy",
)
lemma(
    "entropy_of_zeros_and_ones",
    rf"{OWN} = H_b(\mathbb{{P}}(X = 1))",
    [X, r"X \in \{0, 1\}"],
    known_as="the entropy of a bit",
    steps=[r"\mathbb{P}(X = 0) + \mathbb{P}(X = 1) = 1", use("entropy_of_a_bit", X="X")],
)
lemma(
    "entropy_of_zeros_and_ones_le",
    rf"{OWN} \le \log 2",
    [X, r"X \in \{0, 1\}"],
    known_as="the uniform bound",
    steps=[
        r"0 \le \mathbb{P}(X = 1) \le 1",
        r"H_b(\mathbb{P}(X = 1)) \le \log 2",
        use("entropy_of_zeros_and_ones", X="X"),
    ],
)
lemma(
    "entropy_of_bernoulli",
    f"{OWN} = H_b(p)",
    COIN,
    known_as="the entropy of a coin",
    steps=[r"\mathbb{P}(X = 0) = 1 - p", r"\mathbb{P}(X = 1) = p", use("entropy_of_a_bit", X="X")],
)
lemma(
    "entropy_of_bernoulli_le",
    rf"{OWN} \le \log 2",
    COIN,
    known_as="the uniform bound",
    steps=[use("entropy_of_bernoulli", X="X", p="p"), r"H_b(p) \le \log 2"],
)


# A variable with whole values has at most the entropy of a geometric one with its mean.
axiom(
    "entropy_of_whole_le_mean",
    rf"{OWN} \le \mathbb{{E}}[f(X)]",
    [
        *(X, r"X \in \mathbb{Z}", "m: integer", r"X \ge m"),
        *(
            r"f: \mathbb{R} \to \mathbb{R}",
            r"\sum_{k=m}^\infty e^{-f(k)} \le 1",
            r"\mathbb{E}[f(X)] \text{ is defined}",
        ),
    ],
    known_as="Gibbs' inequality",
)
for _name, _first, _start, _slope, _bound in (
    ("count", "0", r"\log(1 + c)", r"(\log(1 + c) - \log c)", r"(1 + c) \log(1 + c) - c \log c"),
    ("rank", "1", r"\log(c - 1)", r"(\log c - \log(c - 1))", r"c \log c - (c - 1) \log(c - 1)"),
):
    lemma(
        f"entropy_of_a_{_name}_le",
        rf"{OWN} \le {_bound}",
        [X, r"X \in \mathbb{Z}", rf"X \ge {_first}", f"c > {_first}", r"\mathbb{E}[X] \le c"],
        known_as="the maximum entropy of a geometric law",
        steps=[
            r"\mathbb{E}[X] \text{ is finite}",
            rf"{_slope} \mathbb{{E}}[X] \le {_slope} c",
            rf"\mathbb{{E}}[{_start} + {_slope} X] = {_start} + {_slope} \mathbb{{E}}[X]",
            use("entropy_of_whole_le_mean", X="X", m=_first, f=f"{_start} + {_slope} x"),
            rf"{OWN} \le {_start} + {_slope} c",
            f"{_start} + {_slope} c = {_bound}",
        ],
    )

SAMPLE = [r"X_1, \dots, X_n: real random variable", r"H(\sigma(X_i)) \text{ is finite}"]


def _by_members(relation: str, *facts: str) -> list[Step]:
    step: list[Step] = [at(i="k + 1"), *facts, rf"H(X^{{k+1}}) {relation} H(X^k) + H(\sigma(X_{{k+1}}))"]
    base: list[Step] = [at(i="1"), r"H(X^1) = H(\sigma(X_1))"]
    return up_to_n(lambda k: rf"H(X^{k}) {relation} \sum_{{i=1}}^{k} H(\sigma(X_i))", base, step)


lemma(
    "entropy_of_sample_le",
    r"H(X^n) \le \sum_{i=1}^n H(\sigma(X_i))",
    SAMPLE,
    known_as="subadditivity",
    steps=_by_members(r"\le"),
)
lemma(
    "entropy_of_independent_sample",
    r"H(X^n) = \sum_{i=1}^n H(\sigma(X_i))",
    [*SAMPLE, r"X_1, \dots, X_n: independent"],
    known_as="independence",
    steps=_by_members("=", r"X^k \perp X_{k+1}"),
)
lemma(
    "entropy_of_join_le",
    r"H(\mathcal{K}) \le H(\mathcal{F}) + H(\mathcal{G})",
    [
        r"\mathcal{F}, \mathcal{G}, \mathcal{K}: sigma-algebra",
        r"\mathcal{K} \subseteq \sigma(\mathcal{F}, \mathcal{G})",
    ],
    known_as="subadditivity",
    steps=[
        use("entropy_submodular", A=r"\sigma()", B=r"\mathcal{K}", F=r"\mathcal{F}", G=r"\mathcal{G}"),
        r"H(\sigma()) = 0",
    ],
)
