"""The chain rule of relative entropy for any laws, and what it says of marginals and of a common channel.

Given a σ-algebra K, let a and b be the densities of P and Q on it. The law a Q / b agrees with P on K and with Q given
K, and the log-likelihood ratio of P against Q is the sum of that of a against b and that of P against this law.
"""

from functools import partial

from verify.library.entries import lemma
from verify.library.general.comparisons import between
from verify.library.general.likelihood_ratios import (
    DOMINATED,
    IS_RATIO,
    KL,
    LAWS,
    LOG_RATIO,
    NAME_THE_RATIO,
    definition,
    is_finite,
    mean,
    surely,
)
from verify.library.steps import Step, cases, have, let, suffices, use

_K = "K: channel"
output = partial(lemma, known_as="the definition of a channel's output")
chain_rule = partial(lemma, known_as="the chain rule")


def on(law: str, known: str = "K") -> str:
    """The density of a law on a σ-algebra."""
    return rf"\max(\mathbb{{E}}[{law} \mid {known}], 0)"


def kl(p: str, q: str) -> str:
    return rf"D({p} \| {q})"


def spliced(p: str, q: str, known: str) -> str:
    """The density of the law that agrees with the first on a σ-algebra, and with the second given it."""
    a, b = on(p, known), on(q, known)
    return rf"\begin{{cases}} {a} {q} / {b} & {b} > 0 \\ {p} & \text{{otherwise}} \end{{cases}}"


def pointwise(facts: list[str], conclusion: str, *steps: Step) -> Step:
    """What follows at each point from facts that hold almost surely."""
    known = r" \land ".join(f"({fact})" for fact in facts)
    each = have(rf"\forall \omega : {known} \implies ({conclusion})", *steps)
    return have(surely(conclusion), each, surely(known), use("almost_surely_mono", A=known, B=conclusion))


_A, _B = on("P"), on("Q")
output(
    "output_tested",
    f"{mean(f'W {_A}')} = {mean('W P')}",
    ["P: likelihood ratio", _K, "W: real random variable", r"W \ge 0", r"\sigma(W) \subseteq K"],
    steps=[
        use("output_as_mean"),
        use("mean_given_tested_nonneg", G="K", X="P", W="W"),
        use("mean_congr_ae", X=f"W {_A}", Y=r"W \mathbb{E}[P \mid K]"),
    ],
)
_SUMMAND = (
    r"s(a, b) := \max(\begin{cases} a \log(a / b) - a + b & a > 0 \land b > 0 \\ b & \text{otherwise} \end{cases}, 0)"
)
_SAME = ["P = R", "Q = U"]
definition(
    "kl_le_of_equal_densities",
    rf"{kl('R', 'U')} \le {KL}",
    ["P, Q, R, U: likelihood ratio", *map(surely, _SAME)],
    steps=[
        cases(
            rf"{KL} < \infty",
            [
                use("dominated_of_finite_kl", P="P", Q="Q"),
                *NAME_THE_RATIO,
                pointwise([*_SAME, IS_RATIO], "R^2 = R U e^L"),
                use("kl_as_mean", P="P", Q="Q", L="L"),
                use("kl_as_mean", P="R", Q="U", L="L"),
                use("mean_congr_ae", X="R L", Y="P L"),
            ],
            [],
        )
    ],
)

_SPLICE = r"m(p, q, a, b) := \begin{cases} a q / b & b > 0 \\ p & \text{otherwise} \end{cases}"
_S = spliced("P", "Q", "K")
_QUOTIENT = rf"\begin{{cases}} {_A} / {_B} & {_B} > 0 \\ 0 & \text{{otherwise}} \end{{cases}}"
_NULL = rf"\mathbf{{1}}\{{{_B} \le 0\}}"
_MASSES = [use("output_has_mass_one", P=law, K="K") for law in "PQ"]
_SUPPORTS = [use("output_support", P=law, K="K") for law in "PQ"]
_HAS_SUPPORT = [rf"{_A} = 0 \implies P = 0", rf"{_B} = 0 \implies Q = 0"]
chain_rule(
    "spliced_has_mass_one",
    f"{mean(_S)} = 1",
    [LAWS, _K],
    steps=[
        *_MASSES,
        use("output_tested", P="Q", K="K", W=_QUOTIENT),
        use("output_tested", P="P", K="K", W=_NULL),
        rf"\forall \omega : {_S} = {_QUOTIENT} Q + {_NULL} P",
        rf"\forall \omega : {_A} = {_QUOTIENT} {_B} + {_NULL} {_A}",
        f"{mean(_S)} = {mean(f'{_QUOTIENT} Q + {_NULL} P')}",
        use("mean_add", X=f"{_QUOTIENT} Q", Y=f"{_NULL} P"),
        f"{mean(_A)} = {mean(f'{_QUOTIENT} {_B} + {_NULL} {_A}')}",
        use("mean_add", X=f"{_QUOTIENT} {_B}", Y=f"{_NULL} {_A}"),
    ],
)
_BEYOND = r"D(P \| Q \mid K)"
definition(
    "kl_beyond_as_kl",
    f"{_BEYOND} = {kl('P', _S)}",
    [LAWS, _K],
    steps=[use("spliced_has_mass_one"), suffices(f"{kl('P', _S)} = {kl('P', _S)}")],
)
_EXCESS = "(M - 1 + e^{-M})"
_OUT_RATIO = f"{_A}^2 = {_A} {_B} e^M"
chain_rule(
    "kl_output_as_mean",
    f"{kl(_A, _B)} = {mean('P M')}",
    [LAWS, _K, "M: real random variable", r"\sigma(M) \subseteq K", surely(_OUT_RATIO)],
    steps=[
        *_MASSES,
        use("kl_as_mean", P=_A, Q=_B, L="M"),
        use("output_tested", P="P", K="K", W=_EXCESS),
        use("output_tested", P="P", K="K", W="e^{-M}"),
        pointwise([_OUT_RATIO], rf"|e^{{-M}} {_A}| \le {_B}"),
        use("integrable_of_dominated_ae", X=_B, Y=f"e^{{-M}} {_A}"),
        is_finite(mean("e^{-M} P")),
        *(
            step
            for law in (_A, "P")
            for step in (
                f"{mean(f'{law} - e^{{-M}} {law}')} = 1 - {mean('e^{-M} P')}",
                use("mean_add", X=f"{_EXCESS} {law}", Y=f"{law} - e^{{-M}} {law}"),
                f"{mean(f'{law} M')} = {mean(f'{_EXCESS} {law} + ({law} - e^{{-M}} {law})')}",
            )
        ),
    ],
)
chain_rule(
    "spliced_ratio",
    "p^2 = p m(p, q, a, b) e^{l - k}",
    [_SPLICE, r"p, q, a, b \ge 0", "p^2 = p q e^l", "a^2 = a b e^k", r"a = 0 \implies p = 0"],
    steps=[cases("p > 0", ["a > 0", "b > 0", "a = b e^k", "m(p, q, a, b) = e^k q", "e^k e^{l - k} = e^l"], ["p = 0"])],
)
_CHAIN = f"{KL} = {kl(_A, _B)} + {kl('P', _S)}"
_SPLICED_RATIO = f"P^2 = P {_S} e^{{L - M}}"
_SIGNS = [between("kl_nonneg", _A, _B), between("kl_nonneg", "P", _S)]
chain_rule(
    "kl_chain_by_ratios",
    _CHAIN,
    [LAWS, _K, "L, M: real random variable", r"\sigma(M) \subseteq K", surely(_OUT_RATIO), surely(IS_RATIO)],
    steps=[
        *_MASSES,
        *_SUPPORTS,
        use("spliced_has_mass_one"),
        *_SIGNS,
        use("kl_as_mean", P="P", Q="Q", L="L"),
        use("kl_output_as_mean", M="M"),
        pointwise(
            [IS_RATIO, _OUT_RATIO, _HAS_SUPPORT[0]],
            _SPLICED_RATIO,
            use("spliced_ratio", p="P", q="Q", a=_A, b=_B, l="L", k="M"),
        ),
        use("kl_as_mean", P="P", Q=_S, L="L - M"),
        rf"0 \le {mean('P M')}",
        rf"0 \le {mean('P (L - M)')}",
        use("mean_add", X="P M", Y="P (L - M)"),
        f"{mean('P L')} = {mean('P M + P (L - M)')}",
    ],
)
chain_rule(
    "dominated_by_parts",
    DOMINATED,
    [LAWS, _K, rf"{_A} \ll {_B}", rf"P \ll {_S}"],
    steps=[
        *_SUPPORTS,
        pointwise(
            [rf"{_B} = 0 \implies {_A} = 0", rf"{_S} = 0 \implies P = 0", _HAS_SUPPORT[0]], r"Q = 0 \implies P = 0"
        ),
    ],
)
_BOTH_FINITE: list[Step] = [
    use("dominated_of_finite_kl", P=_A, Q=_B),
    use("dominated_of_finite_kl", P="P", Q=_S),
    use("dominated_by_parts"),
]
chain_rule(
    "kl_chain_through_a_channel",
    rf"{KL} = D(K \circ P \| K \circ Q) + {_BEYOND}",
    [LAWS, _K],
    steps=[
        let(LOG_RATIO),
        *_MASSES,
        use("spliced_has_mass_one"),
        use("kl_beyond_as_kl"),
        *_SIGNS,
        have(
            _CHAIN,
            cases(
                DOMINATED,
                [
                    use("output_dominated"),
                    use("log_ratio_of_dominated", P=_A, Q=_B),
                    *NAME_THE_RATIO,
                    use("kl_chain_by_ratios", L="L", M=rf"\ell({_A}, {_B})"),
                ],
                [
                    use("kl_of_singular", P="P", Q="Q"),
                    cases(rf"{kl(_A, _B)} < \infty", [cases(rf"{kl('P', _S)} < \infty", _BOTH_FINITE, [])], []),
                ],
            ),
        ),
    ],
)
