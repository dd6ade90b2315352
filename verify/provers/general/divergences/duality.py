"""Suprema over the laws, the functions and the events of a space."""

from collections.abc import Iterator
from functools import partial

from verify.kernel import order, rewriting
from verify.kernel.domains import meaning
from verify.language.claims import Claim, Prose
from verify.language.sorts import OUTCOME, PROPOSITION, Function
from verify.language.terms import Term, has, substitute
from verify.operators.any_law import OMEGA, is_mean, mean
from verify.operators.arithmetic import ONE, ZERO
from verify.operators.elementary import exp, log
from verify.operators.functions import call, function_of
from verify.operators.laws import bare
from verify.operators.logic import RELATIONS, conjuncts, eq, gt, indicator, le
from verify.provers.general.algebra import by_z3
from verify.provers.general.arguments import Argument, reduced
from verify.provers.general.divergences.comparisons import range_of
from verify.provers.general.divergences.pairs import Instance, divergence_of, outermost
from verify.provers.general.divergences.singular import as_numbers
from verify.provers.general.methods import method, prove, routine
from verify.provers.general.unknowns import opened
from verify.provers.lemmas.side_conditions import chained
from verify.provers.sketches import Sketch
from verify.provers.tactics import ASSUMED
from verify.runtime.budget import Budget

_OVER_LAWS = ("log_moment_as_sup", "log_moment_as_sup_finite")
_OVER_FUNCTIONS = tuple(
    f"kl_as_{form}{kind}" for form in ("sup", "linear_sup") for kind in ("", "_bounded", "_integrable")
)


def prior_and_score(term: Term) -> tuple[Term, Term] | None:
    """Q and f, of E_P f − D(P ‖ Q) or of its supremum over P."""
    body = term.args[2] if term.op == "sup" and term.args[0].sort == Function((OUTCOME,)) else term
    if body.op != "add" or [part.op for part in body.args] != ["mean_against", "neg"]:
        return None
    score, price = body.args[0], divergence_of(body.args[1].args[0])
    return (price.pair.q, function_of(score.args[0], score.args[2])) if price and price.kind == "kl" else None


def _laws_under(best: Term) -> list[Term]:
    """Those under which the body of a supremum takes means or chances, in the order of their first use."""
    means = (part for part in outermost(best.args[2]) if part.op in ("mean_against", "measure_of"))
    return list(dict.fromkeys(function_of(*part.args[:2]) for part in means))


def _dual_formulas(best: Term) -> Iterator[Instance]:
    if found := prior_and_score(best):
        yield from (Instance(name, tuple(zip("Qf", found, strict=True))) for name in _OVER_LAWS)
    elif len(laws := _laws_under(best)) == 2 and has(best, "exp"):
        for pair in (laws, laws[::-1]):
            yield from (Instance(name, tuple(zip("PQ", pair, strict=True))) for name in _OVER_FUNCTIONS)


def _supremum_in(goal: Claim) -> Term | None:
    """One over the laws, the functions or the events of a space."""
    suprema = (part for part in outermost(goal.statement) if part.op == "sup")
    return next((best for best in suprema if getattr(best.args[0].sort, "arguments", ()) == (OUTCOME,)), None)


@method(rank=8)
def by_a_dual_formula(goal: Claim, budget: Budget) -> Sketch | None:
    """The supremum is that of Gibbs' principle, or of Donsker and Varadhan's formula."""
    if goal.statement.op not in RELATIONS or (best := _supremum_in(goal)) is None:
        return None
    for instance in _dual_formulas(best):
        if instance.is_proved and meaning(instance.fact.args[0]) == meaning(best):
            argument = Argument(goal, budget)
            value = instance.show(argument).args[1]
            if not argument.can(argument.have, goal.statement, lambda claim, _: chained(claim)):
                argument.step(rewriting.replace, best, value, by=ASSUMED)
            return argument.finish()
    return None


def _between_bounds(argument: Argument, best: Term, value: Term, point: Term) -> Sketch:
    """The body is at most the value everywhere, and at this point it is the value."""

    def at_each(claim: Claim, share: Budget) -> Sketch:
        inner = Argument(claim, share)
        inner.step(order.bound_on_all)
        return inner.finish(prove)

    argument.have(le(best, value), at_each, say=None)
    if not argument.can(argument.have, argument.goal.statement):
        argument.at_point(best, point)
        argument.have(le(value, best))
        argument.have(eq(best, value), Sketch(order.antisymmetry, (), (ASSUMED, ASSUMED)))
    return argument.finish(routine)


@method(rank=33)
def over_some_laws(goal: Claim, budget: Budget) -> Sketch | None:
    """A supremum of E_P f − D(P ‖ Q) over any range is at most log E_Q exp(f)."""
    if (best := _supremum_in(goal)) is None or (found := prior_and_score(best)) is None:
        return None
    q, f = found
    point = f.args[0].args[0]
    moment = mean(reduced(call(q, point)) * exp(f.args[1]), point)

    def each_law(claim: Claim, share: Budget) -> Sketch:
        inner = Argument(claim, share)
        inner.step(order.bound_on_all)
        score = inner.goal.statement.args[0].args[0]
        return inner.finish(Instance("mean_sub_kl_le", (("P", function_of(*score.args[:2])), ("Q", q), ("f", f))).proof)

    argument = Argument(goal, budget)
    argument.have(le(best, log(moment)), each_law, say=Prose("By a change of measure, {0}.", le(best, log(moment))))
    return argument.finish(routine)


@method(rank=33)
def by_the_best_test(goal: Claim, budget: Budget) -> Sketch | None:
    """Over events, or over functions between two bounds, means differ most at the test of whether P exceeds Q."""
    if (best := _supremum_in(goal)) is None or len(laws := _laws_under(best)) != 2 or has(best, "exp"):
        return None
    x, within, _ = best.args
    p, q = (reduced(call(law, OMEGA)) for law in laws)
    is_event = call(x, OMEGA).sort == PROPOSITION
    ends = (ZERO, ONE) if is_event else range_of(function_of(OMEGA, call(x, OMEGA)), conjuncts(within))
    if ends is None:
        return None
    low, high = ends
    argument = Argument(goal, budget)
    if is_event:
        test, attained = gt(p, q), argument.use("tv_attained_by_an_event", P=laws[0], Q=laws[1])
    else:
        test = low + (high - low) * indicator(gt(p, q))
        attained = argument.use("tv_attained", P=laws[0], Q=laws[1], a=low, b=high)
    return _between_bounds(argument, best, attained.args[1], function_of(OMEGA, test))


@method(rank=7, share=0.9)
def by_pac_bayes(goal: Claim, budget: Budget) -> Sketch | None:
    """The chance that such a supremum exceeds log(M/δ), if M bounds each hypothesis's exponential moment."""
    if goal.statement.op != "le" or not is_mean(chance := goal.statement.args[0]) or chance.args[2].op != "indicator":
        return None
    outcome, event, delta = chance.args[0], chance.args[2].args[0], goal.statement.args[1]
    if event.op != "gt":
        return None
    best = event.args[0].args[0] if event.args[0].op == "defined" else event.args[0]
    if best.op != "sup" or (found := prior_and_score(best)) is None:
        return None
    q, f = found
    level = opened(event.args[1])
    bound = level.args[0].args[0] if level.op == "log" and level.args[0].op == "div" else delta * exp(level)
    argument = Argument(goal, budget)
    argument.use(
        "pac_bayes_bound", by=prove, Q=q, W=function_of(*f.args[0].args, outcome, f.args[1]), M=bound, delta=delta
    )
    return argument.finish(routine)


@method(rank=7)
def by_the_prior_moment(goal: Claim, budget: Budget) -> Sketch | None:
    """The exponential of such a supremum has the mean 1, if that of each hypothesis's score has."""
    moment = goal.statement.args[0] if goal.statement.op in ("eq", "le") else goal.statement
    if not is_mean(moment) or moment.args[2].op != "exp":
        return None
    best = bare(moment.args[2].args[0])
    if best.op != "sup" or (found := prior_and_score(best)) is None:
        return None
    q, f = found
    argument = Argument(goal, budget)
    argument.use("pac_bayes_moment", by=prove, Q=q, W=function_of(*f.args[0].args, moment.args[0], f.args[1]))
    return argument.finish(routine)


@method(rank=31)
def by_transportation(goal: Claim, budget: Budget) -> Sketch | None:
    """A shift of a mean is at most √(2 v D), where a hypothesis bounds the generating function at every λ."""
    if goal.statement.op not in ("le", "ge") or not any(f.op == "forall" and has(f, "exp") for f in goal.hypotheses):
        return None
    _, low, high = order.link_of(goal.statement)
    roots = (part for part in outermost(high) if part.op == "sqrt")
    found = next(((root, d) for root in roots for part in outermost(root) if (d := divergence_of(part))), None)
    average = next((part for part in outermost(low) if part.op in ("mean_under", "mean_against")), None)
    if found is None or average is None or found[1].kind != "kl":
        return None
    root, price = found
    f = average.args[1] if price.pair.is_finite else function_of(average.args[0], average.args[2])
    variance = substitute(root.args[0], {price.term: ONE}) / 2
    lemma, argument = price.pair.instance("transportation", f=f, v=variance), Argument(goal, budget)
    argument.use(lemma.name, prove, False, **dict(lemma.values))
    price.pair.instance("kl_nonneg").show(argument)
    return argument.finish(partial(as_numbers, by_z3))


@method(rank=31)
def below_an_entropy(goal: Claim, budget: Budget) -> Sketch | None:
    """E X (log T − log E T) ≤ Ent X."""
    if goal.statement.op not in ("le", "ge") or not has(goal.statement, "entropy_functional"):
        return None
    _, low, high = order.link_of(goal.statement)
    if high.op != "entropy_functional" or not is_mean(low):
        return None
    normaliser = next((part for part in outermost(low.args[2]) if is_mean(part)), None)
    if normaliser is None:
        return None
    argument, weight = Argument(goal, budget), function_of(normaliser.args[0], normaliser.args[2])
    argument.use("mean_mul_log_ratio_le_ent", X=function_of(*high.args), T=weight)
    return argument.finish()
