"""Second moments of sums whose terms are uncorrelated: independent in pairs, or martingale differences."""

from functools import partial

from verify.kernel.domains import meaning
from verify.language.claims import Claim
from verify.language.sorts import INTEGER, is_scalar
from verify.language.terms import Number, Term, fresh, has, substitute, walk
from verify.operators.any_law import is_mean, mean, variance_of
from verify.operators.arithmetic import ONE, ZERO, product_of, sum_of
from verify.operators.functions import for_each, function_of
from verify.operators.logic import TRUE, eq, implies, le, ne
from verify.operators.matrices import shape, size_term, vector_norm, zeros
from verify.operators.sigma_algebras import generated
from verify.provers.general.algebra import algebra, elementary
from verify.provers.general.arguments import Argument
from verify.provers.general.families.spans import Span, span_of
from verify.provers.general.families.termwise import term_by_term_with
from verify.provers.general.independence.independent import seem_independent
from verify.provers.general.independence.parts import conclusion, sources
from verify.provers.general.likeness import fingerprint
from verify.provers.general.means.bounds import AtAnOutcome
from verify.provers.general.means.forms import factors_of, scaled, shallow_form_of
from verify.provers.general.means.integrability import Integrability
from verify.provers.general.means.linearity import SHORTCUTS, STEPS, Normalised
from verify.provers.general.means.reasons import Reason, apart_from_goal, because, by_entry, for_all, means_in
from verify.provers.general.methods import Method, method, prove, routine
from verify.provers.general.universals import instances
from verify.provers.general.unknowns import opened
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget


def seem_uncorrelated(x: Term, y: Term, w: Term, goal: Claim) -> bool:
    """They are independent, or a hypothesis on their variables speaks of pairs or of conditional means."""
    variables = {symbol for symbol in x.free | y.free if not is_scalar(symbol.sort)} - {w}
    for fact in goal.hypotheses:
        indices = [part for part in walk(fact) if part.op == "forall" and part.args[0].sort == INTEGER]
        is_on_pairs = len(indices) == 2 and conclusion(fact).op == "eq" and has(fact, "average", "covariance_of")
        is_conditional = bool(indices) and conclusion(fact).op in ("eq", "almost_surely") and has(fact, "mean_given")
        if (is_on_pairs or is_conditional) and fact.free & variables:
            return True
    return seem_independent(generated(w, x), generated(w, y), goal)


def sample_sum(term: Term, w: Term, goal: Claim) -> Span | None:
    span = span_of(apart_from_goal(term, goal, w)) if term.op == "sum" and w in term.free else None
    return span if span and span.low == ONE else None


def _pairs(span: Span, w: Term, goal: Claim) -> tuple[Term, Term, Claim]:
    """An earlier index j, the term there, and what is known of the two indices."""
    j = fresh("j", INTEGER, span.index, w, *goal.symbols, span.term)
    return j, span.at(j), span.inside(goal).assuming(le(1, j), le(j, span.index - 1))


def has_uncorrelated_terms(span: Span, w: Term, goal: Claim) -> bool:
    _, earlier, inside = _pairs(span, w, goal)
    return seem_uncorrelated(span.body, earlier, w, inside)


def _without_cross_terms(span: Span, plan: Integrability) -> list[Reason] | None:
    """That each term has a mean; and for independent ones, that they are uncorrelated. Routine shows that of others."""
    w, goal = plan.place.outcome, plan.place.goal
    if not has_uncorrelated_terms(span, w, goal) or (each := plan.within(span.term, Integrability.integrable)) is None:
        return None
    j, earlier, inside = _pairs(span, w, goal)
    if not seem_independent(generated(w, span.body), generated(w, earlier), inside):
        return [each]
    means = (plan.place.mean(term) for term in (span.body * earlier, span.body, earlier))
    fact = for_each(span.index, span.high, for_each(j, span.index - 1, eq(next(means), product_of(means))))
    return [by_entry(fact, "uncorrelated_of_independent", each, **plan.family(span.term))]


def uncentred(term: Term, w: Term) -> Term:
    """The Z of Z − E Z; any other term as it is."""
    if term.op != "add" or term.args[-1].op != "neg" or not is_mean(centre := term.args[-1].args[0]):
        return term
    variable = sum_of(term.args[:-1])
    return variable if meaning(centre) == meaning(mean(variable, w)) else term


def of_a_square(term: Term, plan: Integrability) -> Reason | None:
    """E (c Σ Xᵢ + d)² = c² Σ Var Xᵢ + (c Σ E Xᵢ + d)²."""
    w, _, body = term.args
    if body.op != "pow" or body.args[1] != Number(2) or not has(body, "sum"):
        return None
    if body.args[0].op == "vector_norm":
        return _of_a_length(term, plan) if body.args[0].args[1] == Number(2) else None
    goal, base = plan.place.goal, body.args[0].args[0] if body.args[0].op == "abs" else body.args[0]
    whole = uncentred(base, w)
    parts, shift = shallow_form_of(whole, w)
    if len(parts) != 1 or (span := sample_sum(parts[0][1], w, goal)) is None:
        return None
    if (needs := _without_cross_terms(span, plan)) is None or (constants := plan.constants(body)) is None:
        return None
    scale = parts[0][0]
    value = scaled(ONE if scale == ONE else scale**2, span.of(variance_of(w, span.body)))
    values = {**plan.family(span.term), "Z": plan.function(whole), "c": scale, "b": shift}
    if whole is not base:
        return by_entry(eq(term, value), "variance_of_sum", *needs, *constants, **values)
    total = span.of(plan.place.mean(span.body))
    bias = scaled(scale, total) if shift == ZERO else scaled(scale, total) + shift
    equation = by_entry(eq(term, value + bias**2), "mean_square_of_sum", *needs, *constants, **values)
    centre = common_mean(span, plan)
    if centre is None or fingerprint(scale * span.high * centre + shift) != 0:
        return equation
    summed = because(eq(total, span.high * centre), *needs, by=partial(term_by_term_with, routine))
    # The bias comes first: with the equation among the facts, each mean in its proof would lead back here.
    return because(eq(term, value), because(eq(bias, ZERO), summed, by=algebra), equation, by=algebra)


def _of_a_length(term: Term, plan: Integrability) -> Reason | None:
    """E ‖c Σ Xᵢ + b‖² = c² Σ E ‖Xᵢ − m‖² + ‖c n m + b‖², for independent vectors that all have the mean m."""
    w, _, body = term.args
    whole, place = body.args[0].args[0], plan.place
    parts, shift = shallow_form_of(whole, w)
    if len(parts) != 1 or (span := sample_sum(parts[0][1], w, place.goal)) is None:
        return None
    _, earlier, inside = _pairs(span, w, place.goal)
    if not seem_independent(generated(w, span.body), generated(w, earlier), inside):
        return None
    each, constants = plan.within(span.term, Integrability.integrable), plan.constants(body)
    if each is None or constants is None or (centre := common_mean(span, plan)) is None:
        return None
    scale, zero = parts[0][0], zeros_like(whole)
    values = {**plan.family(span.term), "Z": plan.function(whole), "c": scale}
    if centre == zero and shift == ZERO:
        name, value = "length_of_centred_sum", scale**2 * span.of(place.mean(vector_norm(span.body, 2) ** 2))
    else:
        values |= {"b": zero if shift == ZERO else shift, "m": centre}
        spread = span.of(place.mean(vector_norm(span.body - centre, 2) ** 2))
        offset = vector_norm(scale * span.high * centre + values["b"], 2) ** 2
        name, value = "length_of_independent_sum", scale**2 * spread + offset
        if fingerprint(offset.args[0].args[0]) == 0:
            unbiased = eq(scale * span.high * centre + values["b"], zero)
            name, value = "length_of_unbiased_sum", scale**2 * spread
            return by_entry(eq(term, value), name, each, *constants, because(unbiased, by=elementary), **values)
    return by_entry(eq(term, value), name, each, *constants, **values)


def of_a_sample_spread(term: Term, plan: Integrability) -> Reason | None:
    """E Σ (Xᵢ − X̄)² = (1 − 1/n) Σ Var Xᵢ, for terms that all have one mean."""
    w, _, body = term.args
    squares = sample_sum(body, w, plan.place.goal)
    if squares is None or squares.body.op != "pow" or squares.body.args[1] != Number(2):
        return None
    inner = next((part for part in walk(opened(squares.body)) if part.op == "sum"), None)
    if inner is None or (span := sample_sum(inner, w, plan.place.goal)) is None or span.high != squares.high:
        return None
    if fingerprint(squares.body) != fingerprint((span.at(squares.index) - inner / span.high) ** 2):
        return None
    needs, centre = _without_cross_terms(span, plan), common_mean(span, plan)
    moments = plan.within(span.of(span.body**2), Integrability.integrable)
    if needs is None or centre is None or moments is None:
        return None
    value = (1 - 1 / span.high) * span.of(variance_of(w, span.body))
    values = {**plan.family(span.term), "Z": plan.function(body), "m": centre}
    return by_entry(eq(term, value), "mean_of_sample_spread", *needs, moments, **values)


def zeros_like(vector: Term) -> Term:
    return zeros(size_term(shape(vector).rows), ONE)


def common_mean(span: Span, plan: Integrability) -> Term | None:
    """The mean of every term, as a hypothesis or the normal form gives it."""
    inside, own = span.inside(plan.place.goal), plan.place.mean(span.body)
    normal = Normalised(inside, [own])(own)
    for fact in instances(inside.showing(eq(normal, normal))):
        if fact.statement.op == "eq":
            normal = substitute(normal, {fact.statement.args[0]: fact.statement.args[1]})
    if fingerprint(normal) == 0:
        return ZERO if is_scalar(span.body.sort) else zeros_like(span.body)
    return None if span.index in normal.free else normal


def against_a_sum(term: Term, plan: Integrability) -> Reason | None:
    """E[Y Σ Xᵢ], where Y is correlated with one Xₖ alone."""
    w, _, body = term.args
    place, factors = plan.place, factors_of(body)
    if len(factors) != 2 or any(times != 1 for _, times in factors):
        return None
    for (y, _), (total, _) in (factors, factors[::-1]):
        if (span := sample_sum(total, w, place.goal)) is None:
            continue
        for k in _indices(y, w):
            others = span.inside(place.goal).assuming(ne(span.index, k))
            if not span.holds(k, place.goal) or not seem_uncorrelated(y, span.body, w, others):
                continue
            own = span.at(k)
            needs = [plan.integrable(y), plan.integrable(y * own), plan.within(total, Integrability.integrable)]
            if (constants := plan.constants(body)) is None or not all(needs):
                return None
            if seem_independent(generated(w, y), generated(w, span.body), others):
                needs.append(_apart_but_at(k, y, span, plan))
            value = place.mean(y * own) + place.mean(y) * (span.of(place.mean(span.body)) - place.mean(own))
            values = {**plan.family(total), "Y": plan.function(y), "k": k}
            return by_entry(eq(term, value), "mean_mul_sum", *constants, *filter(None, needs), **values)
    return None


def _apart_but_at(k: Term, y: Term, span: Span, plan: Integrability) -> Reason:
    fact = eq(plan.place.mean(y * span.body), plan.place.mean(y) * plan.place.mean(span.body))
    each = by_entry(fact, "mean_mul_independent", X=plan.function(y), Y=plan.function(span.body))
    return for_all(for_each(span.index, span.high, implies(ne(span.index, k), fact)), each)


def _indices(term: Term, w: Term) -> list[Term]:
    members = (source.atom.args[-1] for source in sources(generated(w, term)) if not source.indices)
    return list(dict.fromkeys(x for member in members for x in member.args if x.sort == INTEGER))


def _without_crossing(then: Method, goal: Claim, budget: Budget) -> Sketch | None:
    """The terms are compared one by one as they stand, before any is multiplied out."""
    if goal.statement.op not in ("le", "ge", "eq") or not has(goal.statement, "sum"):
        return None
    found = []
    for leaf in means_in(goal.statement):
        w, _, body = (term := apart_from_goal(leaf, goal)).args
        if equation := of_a_square(term, Integrability(AtAnOutcome(goal.showing(TRUE), w, body))):
            found.append((leaf, equation))
    if not found:
        return None
    argument, values = Argument(goal, budget), {leaf: equation.fact.args[1] for leaf, equation in found}
    argument.have(substitute(opened(goal.statement), values), then, say=None)
    for _, equation in found:
        equation.show(argument)
    return argument.finish(algebra)


@method(rank=11)
def by_covariances(goal: Claim, budget: Budget) -> Sketch | None:
    """Var Σ Xᵢ = Σ Σ Cov(Xᵢ, Xⱼ), with the variances set apart or not."""
    if goal.statement.op != "eq" or not has(goal.statement, "covariance_of"):
        return None
    for side in (side for side in goal.statement.args if side.op == "variance_of"):
        w, total = side.args
        if (span := sample_sum(total, w, goal)) is not None:
            name = "variance_by_other_covariances" if has(goal.statement, "ne") else "variance_by_covariances"
            argument = Argument(goal, budget)
            argument.use(name, X=function_of(span.index, w, span.body), n=span.high)
            return argument.finish()
    return None


@method(rank=13)
def term_by_term_without_cross_terms(goal: Claim, budget: Budget) -> Sketch | None:
    return _without_crossing(partial(term_by_term_with, routine), goal, budget)


@method(rank=33)
def without_cross_terms(goal: Claim, budget: Budget) -> Sketch | None:
    return _without_crossing(prove, goal, budget)


SHORTCUTS.extend((of_a_square, of_a_sample_spread))
STEPS.append(against_a_sum)
