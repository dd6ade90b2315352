"""Means of the divergences of a Markov kernel's outputs."""

from verify.kernel import order
from verify.kernel.calculus.integrals import linearity
from verify.kernel.domains import meaning
from verify.language.claims import Claim
from verify.language.terms import Term
from verify.operators.any_law import OMEGA, is_mean
from verify.operators.arithmetic import ONE
from verify.operators.functions import function_of
from verify.operators.laws import bare
from verify.provers.general.algebra import algebra
from verify.provers.general.arguments import Argument
from verify.provers.general.divergences.pairs import outermost
from verify.provers.general.methods import method, prove
from verify.provers.lemmas.side_conditions import chained
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget


@method(rank=95)
def sum_of_two_means(goal: Claim, budget: Budget) -> Sketch | None:
    """E[X + Y] = E X + E Y as it stands, for terms that may be infinite and so are no values of a lemma's variables."""
    whole = goal.statement.args[0] if goal.statement.op == "eq" else goal.statement
    if not is_mean(whole) or whole.args[2].op != "add":
        return None
    argument, same = Argument(goal, budget), Sketch(order.chain, ((),))
    argument.step(linearity, tuple((ONE, part) for part in whole.args[2].args), by=same)
    return argument.finish(same)


def _mean_divergence(term: Term) -> tuple[dict[str, Term], Term] | None:
    """The values P and K for a lemma, and the prior Q, of the mean under P of D(K(· | x) ‖ Q)."""
    if term.op != "mean_against" or (divergence := bare(term.args[2])).op != "kl_between":
        return None
    (x, weight, _), (point, output, prior) = term.args, divergence.args
    if x in prior.free or x == point:
        return None
    return {"P": function_of(x, weight), "K": function_of(x, point, output)}, function_of(point, prior)


def _mean_score(term: Term) -> Term | None:
    """W, of the mean under P of the mean of W(x, ·) under K(· | x)."""
    if term.op != "mean_against" or (inner := bare(term.args[2])).op != "mean_against":
        return None
    return function_of(term.args[0], inner.args[0], inner.args[2]) if term.args[0] in inner.args[1].free else None


@method(rank=9)
def by_the_marginal(goal: Claim, budget: Budget) -> Sketch | None:
    """The compensation identity, and PAC-Bayes in expectation: each compares with the divergence from the marginal."""
    if goal.statement.op not in ("eq", "le", "ge"):
        return None
    parts = list(dict.fromkeys(outermost(goal.statement)))
    prices = [found for part in parts if (found := _mean_divergence(part))]
    marginals = (fact.args[1].args[1] for fact in goal.hypotheses if _gives_a_marginal(fact))
    if not prices or (marginal := next(marginals, None)) is None:
        return None
    argument, values = Argument(goal, budget), prices[0][0] | {"M": function_of(OMEGA, marginal)}
    for _, prior in prices:
        argument.use("mean_kl_nonneg", quiet=True, Q=prior, **values)
        if meaning(prior) != meaning(values["M"]):
            argument.use("compensation_of_a_kernel", Q=prior, **values)
            argument.use("mean_kl_nonneg", quiet=True, Q=values["M"], **values)
            argument.use("kl_nonneg_between", quiet=True, P=values["M"], Q=prior)
    for score in (mean for mean in map(_mean_score, parts) if mean is not None):
        argument.use("mean_score_le_information", by=prove, W=score, **values)
    return argument.finish(lambda claim, share: chained(claim) or algebra(claim, share))


def _gives_a_marginal(fact: Term) -> bool:
    is_pointwise = fact.op == "forall" and fact.args[0] == OMEGA and fact.args[1].op == "eq"
    return is_pointwise and fact.args[1].args[0].op == "mean_against"
