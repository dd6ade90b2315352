"""Guesses at bounds on the means, probabilities and entropies of a sample, and at their values under a named law."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from verify import provers
from verify.engine.orders.moments import Moments, in_closed_form, moments_of
from verify.engine.orders.nearby import Enclosure, Nearby
from verify.language.claims import Claim
from verify.language.sorts import Letter, Table
from verify.language.terms import Number, Term, apply, fresh, has, rebuild, substitute, walk
from verify.operators import unfold
from verify.operators.any_law import at_every_outcome, chance, is_mean, is_random, mean
from verify.operators.arithmetic import INFINITY, ONE, ZERO, abs_, is_finite, min_, rational, sqrt, sum_of
from verify.operators.calculus import sum_
from verify.operators.elementary import exp, log
from verify.operators.functions import is_general
from verify.operators.laws import average, sample_symbol
from verify.operators.logic import FALSE, eq, indicator, le, lt, negation
from verify.operators.tables import alphabet_symbol, cardinality
from verify.provers.general.arguments import Argument
from verify.provers.general.means.linearity import Normalised
from verify.provers.general.methods import prove
from verify.provers.general.tails.bounds import GAUSSIAN, Bound, Kind, random
from verify.provers.general.tails.combinations import bounds_on, show_class
from verify.provers.general.tails.forms import (
    affine,
    apart_from,
    body_of,
    is_a_sample_sum,
    opened_norm,
    tidy,
    weight_in,
    written_out,
)
from verify.provers.general.tails.knowledge import facts_on, gaps_of, law_of, said_of, valued, with_index

# It bounds the ψ norms of a sign and of a standard normal variable, and the ψ₁ norm of an exponential one.
_PSI = Number(2)


def bounds_of_a_sample(quantity: Term, nearby: Nearby) -> Iterator[Enclosure]:
    goal, term = Claim(quantity, (*nearby.givens, *nearby.facts)), written_out(quantity)
    yield from _as_given(term, goal, nearby)
    if term.args and all(law.op == "product_law" for law in term.args):
        yield from _of_products(term)
    elif term.op == "entropy_in":
        yield from _of_an_entropy(term, goal)
    elif term.op == "variance_of":
        if found := moments_of(body_of(term), goal, nearby.budget):
            yield Enclosure(found.variance if found.is_exact else ZERO, found.variance)
    elif is_mean(term):
        body = body_of(term)
        yield from (
            _of_a_chance(body.args[0], goal, nearby) if body.op == "indicator" else _of_a_mean(body, goal, nearby)
        )
        if (value := valued(Normalised(goal, [term])(term), goal)) != term and nearby.is_a_formula(value):
            yield Enclosure(value, value)


def _as_given(term: Term, goal: Claim, nearby: Nearby) -> Iterator[Enclosure]:
    """Such as 0 ≤ aₙ ≤ 1/n. What is not bounded from below may not be negative."""
    x, ends = fresh("x", term.sort, *goal.parts), dict[bool, Term]()
    for gap in (gap for fact in facts_on(term, goal) if not is_random(fact) for gap in gaps_of(fact)):
        line = weight_in(substitute(gap, {term: x}), x, x)
        if line and (weight := rational(line[0])) and nearby.is_a_formula(line[1]):
            ends.setdefault(weight < 0, tidy(-line[1] / line[0]))
    for fact in (fact for fact in facts_on(term, goal) if fact.op == "eq" and fact.args[0] == term):
        ends = dict.fromkeys((False, True), fact.args[1]) if nearby.is_a_formula(fact.args[1]) else ends
    if True in ends:
        yield Enclosure(ends.get(False, ZERO), ends[True])


def bounds_of_a_mixture(term: Term) -> Iterator[Enclosure]:
    """D((1 − t) P + t Q ‖ P) is at most its χ² divergence."""
    if term.op != "kl" or term.args[0].op != "add" or len(term.args[0].args) != 2:
        return
    for part in term.args[0].args:
        if part.op == "mul" and len(part.args) == 2 and term.args[1] not in part.args:
            weight, law = sorted(part.args, key=lambda factor: isinstance(factor.sort, Table))
            wider, value = apply("chi2", *term.args), weight**2 * apply("chi2", law, term.args[1])
            steps = partial(_in_turn, [le(term, wider), eq(wider, value)])
            yield Enclosure(ZERO, value, steps)


def _in_turn(facts: list[Term], argument: Argument) -> None:
    for fact in facts:
        argument.have(fact, provers.prove, None)


def _of_products(term: Term) -> Iterator[Enclosure]:
    n, factors = term.args[0].args[1], [law.args[3] for law in term.args]
    single = rebuild(term, factors)
    if term.op == "tv":
        yield Enclosure(1 - exp(-n * apply("hellinger2", *factors) / 2), ONE)
    values = {"kl": n * single, "entropy_of": n * single, "chi2": (1 + single) ** n - 1}
    if (value := (values | {"hellinger2": 2 - 2 * (1 - single / 2) ** n}).get(term.op)) is not None:
        yield Enclosure(value, value)


def _of_an_entropy(term: Term, goal: Claim) -> Iterator[Enclosure]:
    """That of n letters."""
    if (known := term.args[0]).op == "join_over" and known.args[1].op == "and":
        i, within, member = known.args
        n = within.args[-1].args[1]
        if any(has(fact, "independent_family") for fact in goal.hypotheses):
            first = substitute(member, {i: ONE})
            laws = (apply("entropy_of", fact.args[1]) for fact in said_of(body_of(first), "has_masses", goal))
            each = next(laws, rebuild(term, [first]))
            yield Enclosure(n * each, n * each)
        if isinstance(sort := member.args[-1].sort, Letter):
            yield Enclosure(ZERO, n * log(cardinality(alphabet_symbol(sort.alphabet))))


def _of_a_mean(body: Term, goal: Claim, nearby: Nearby) -> Iterator[Enclosure]:
    is_square = body.op == "pow" and rational(body.args[1]) == 2
    if body.op == "pow" and not is_square and (p := rational(body.args[1])) and p >= 1:
        x = body.args[0].args[0] if body.args[0].op == "abs" else body.args[0]
        centred = (b for b in bounds_on(x, 0, goal, nearby.budget) if b.shape == GAUSSIAN and b.mean == ZERO)
        yield from (_by_a_proxy(x, body.args[1], bound) for bound in islice(centred, 1))
    elif not is_square and body.op != "abs":
        yield from _of_a_maximum(body, goal, nearby)
    if not is_square and body.op != "abs":
        return
    x = body.args[0].args[0] if is_square and body.args[0].op == "abs" else body.args[0]
    if (found := moments_of(x, goal, nearby.budget)) is None:
        return
    square = tidy(found.variance + found.mean**2)
    if is_square:
        yield Enclosure(square if found.is_exact else ZERO, square)
        return
    constant, rate = apart_from(nearby.approach.x, square)
    above = square if nearby.holds(lt(0, square)) else (constant + 1) * rate  # so that no root is taken of 0

    def from_above(argument: Argument) -> None:
        argument.have(le(mean(x**2), above), prove, None)
        argument.use("mean_le_of_mean_square", X=random(body), Y=random(x**2), b=sqrt(above))

    yield Enclosure(ZERO, sqrt(above), steps=from_above)
    for strict in _as_strictly_sub_gaussian(x, found, goal, nearby):

        def from_both_sides(argument: Argument, strict: Enclosure = strict) -> None:
            from_above(argument)
            strict.steps(argument)
            argument.use("mean_size_from_below", X=random(x), v=square)

        yield Enclosure(sqrt(square) / 4, sqrt(above), steps=from_both_sides)


def _by_a_proxy(x: Term, p: Term, bound: Bound) -> Enclosure:
    norm = 5 * sqrt(p * bound.proxy) / 4

    def steps(argument: Argument) -> None:
        show_class(argument, bound)
        argument.use("sub_gaussian_moments", X=random(x), p=p, v=bound.proxy)
        argument.use("moment_le_of_norm", X=random(x), p=p, c=norm)

    return Enclosure(ZERO, norm**p, steps)


def _as_strictly_sub_gaussian(x: Term, found: Moments, goal: Claim, nearby: Nearby) -> Iterator[Enclosure]:
    """If it is centred and its variance is a proxy, as for sums of signs or of normal variables: the steps to that."""
    if not found.is_exact or found.mean != ZERO or not nearby.holds(lt(0, found.variance)):
        return
    for bound in bounds_on(x, 0, goal, nearby.budget):
        if bound.shape == GAUSSIAN and tidy(bound.proxy - found.variance) == ZERO:

            def steps(argument: Argument, bound: Bound = bound) -> None:
                argument.have(eq(mean(x**2), found.variance), prove, None)
                show_class(argument, bound)

            yield Enclosure(found.variance, found.variance, steps=steps)
            return


def _members(term: Term, goal: Claim) -> tuple[Term, Term, Claim]:
    """How many one-sided variables a term is the largest of, one of them, and the goal with its index."""
    count: Term = ONE
    if (largest := opened_norm(term)).op == "sup" and largest.args[1].op == "and":
        count = largest.args[1].args[-1].args[1]
        _, term, goal = with_index(largest, count, goal)
    return (tidy(2 * count), term.args[0], goal) if term.op == "abs" else (count, term, goal)


def _of_a_maximum(body: Term, goal: Claim, nearby: Nearby) -> Iterator[Enclosure]:
    count, member, inside = _members(body, goal)
    for bound in bounds_on(member, 1, inside, nearby.budget) if count.free else ():
        if bound.shape.kind in (Kind.GAUSSIAN, Kind.EXPONENTIAL, Kind.GAMMA):
            spread = sqrt(2 * bound.proxy * log(count)) + tidy(bound.shape.scale * log(count))
            if has(body, "abs"):
                yield Enclosure(ZERO, tidy(spread if bound.mean == ZERO else abs_(bound.mean) + spread))
                return
            yield Enclosure(bound.mean, high := tidy(bound.mean + spread), partial(_above_the_first, body))
            law = law_of(member, inside)
            if (
                law is not None
                and law.op == "normal"
                and any(has(fact, "independent_family") for fact in goal.hypotheses)
            ):
                yield Enclosure(tidy(sqrt(law.args[1] * log(count)) / 4), high)
            return


def _above_the_first(largest: Term, argument: Argument) -> None:
    i, _, member = opened_norm(largest).args
    first = substitute(member, {i: ONE})
    argument.have(at_every_outcome(le(first, largest)), prove)
    argument.have(le(mean(first), mean(largest)), prove)


def _of_a_chance(event: Term, goal: Claim, nearby: Nearby) -> Iterator[Enclosure]:
    """The event is rare, or its opposite is."""
    opposite = negation(event)
    if products := [part for part in walk(event) if part.op == "log" and part.args[0].op == "product"]:
        yield from _with_a_sum_of_logarithms(event, products[0], goal, nearby)
        return
    for value in _all_on_one_side(event, goal):
        yield Enclosure(value, value)
    for value in _all_on_one_side(opposite, goal):
        yield Enclosure(1 - value, 1 - value)

    def the_other_way(rare: Enclosure, argument: Argument) -> None:
        rare.steps(argument)
        argument.have(le(chance(opposite), rare.high), prove, None)
        argument.use("chances_of_opposites", quiet=True, A=random(event), B=random(opposite))

    for bounds in (_by_chebyshev, _by_chernoff, _by_markov):
        yield from bounds(event, goal, nearby)
        for rare in bounds(opposite, goal, nearby):
            yield Enclosure(1 - rare.high, ONE, steps=partial(the_other_way, rare))
    yield from _not_rare(event, goal, nearby)


def _with_a_sum_of_logarithms(event: Term, logarithm: Term, goal: Claim, nearby: Nearby) -> Iterator[Enclosure]:
    i, low, high, factor = logarithm.args[0].args
    total = sum_(i, low, high, log(factor))
    summed = substitute(event, {logarithm: total})

    def steps(inner: Enclosure, argument: Argument) -> None:
        inner.steps(argument)
        argument.have(at_every_outcome(eq(logarithm, total)), prove)
        argument.use("chance_congr", quiet=True, A=random(event), B=random(summed))

    yield from (inner._replace(steps=partial(steps, inner)) for inner in _of_a_chance(summed, goal, nearby))


def _all_on_one_side(event: Term, goal: Claim) -> Iterator[Term]:
    """The chance that the largest of n independent members of one named law is small, or that the least is large."""
    for place, side in enumerate(event.args if event.op in ("le", "lt", "ge", "gt") else ()):
        is_small = (place == 0) == (event.op in ("le", "lt"))
        if side.op == ("sup" if is_small else "inf") and side.args[1].op == "and":
            n = side.args[1].args[-1].args[1]
            i, member, inside = with_index(side, n, goal)
            each = in_closed_form(indicator(substitute(event, {side: member})), inside)
            if each is not None and i not in each.free and any(has(h, "independent_family") for h in goal.hypotheses):
                yield each**n


def _excesses(event: Term) -> list[Term]:
    """Terms of which one is at least 0 wherever the event holds."""
    if event.op == "or":
        parts = [_excesses(part) for part in event.args]
        return [term for part in parts for term in part] if all(parts) else []
    if event.op not in ("ge", "gt", "le", "lt"):
        return []
    large, small = event.args if event.op in ("ge", "gt") else event.args[::-1]
    weights, constant = affine(large - small)
    size = next(iter(weights), ZERO)
    if len(weights) == 1 and size.op == "abs" and weights[size].op != "neg":
        return [weights[size] * size.args[0] + constant, constant - weights[size] * size.args[0]]
    return [large - small]


def _wider(event: Term) -> list[Term]:
    """Events that follow from it, and are no intersections."""
    if event.op == "and":
        return [wider for part in event.args for wider in _wider(part)]
    if event.op in ("le", "lt") and event.args[0].op == "abs":
        return [le(side, event.args[1]) for side in (event.args[0].args[0], -event.args[0].args[0])]
    return [event]


def _by_chebyshev(event: Term, goal: Claim, nearby: Nearby) -> Iterator[Enclosure]:
    for wider in _wider(event):
        yield from _far_from_the_mean(event, _excesses(wider), goal, nearby)


def _far_from_the_mean(event: Term, excesses: list[Term], goal: Claim, nearby: Nearby) -> Iterator[Enclosure]:
    lines = [affine(term) for term in excesses]
    if not lines or not lines[0].weights:
        return
    atoms = lines[0].weights
    x = next(iter(atoms)) if len(atoms) == 1 else sum_of(weight * atom for atom, weight in atoms.items())
    constants = [line.constant for line in lines]
    if (found := moments_of(x, goal, nearby.budget, constants)) is None:
        return
    gaps = []
    for weights, constant in lines:
        weight = tidy(next(iter(weights.values())) / (ONE if len(atoms) == 1 else next(iter(atoms.values()))))
        size = weight.args[0] if weight.op == "neg" else weight
        gaps.append(tidy(-tidy(weight * found.mean + constant) / size))
        if not nearby.holds(lt(0, size)) or not nearby.holds(lt(0, gaps[-1])):
            return
    gap = gaps[0] if len(set(gaps)) == 1 else min_(*dict.fromkeys(gaps))
    bound = tidy(found.variance / gap**2)

    def steps(argument: Argument) -> None:
        found.steps(argument)
        argument.use("chance_le_of_mean_square", A=random(event), X=random((x - found.mean) ** 2), t=gap, p=bound)

    has_moments = not is_general(found.variance) or any(
        has(fact, "pow", "variance_of", "exp") for fact in goal.hypotheses
    )
    if has_moments or not is_a_sample_sum(x):
        yield Enclosure(ZERO, bound, steps=steps)
        return
    n = x.args[2]  # the law of large numbers needs no variance
    error, level = abs_(x / n - tidy(found.mean / n)), tidy(gap / n)
    nearby.vanishing.add(mean(error))

    def by_the_mean_error(argument: Argument) -> None:
        argument.have(is_finite(mean(error)), prove)
        argument.use("markov", A=random(event), X=random(error), t=level)

    yield Enclosure(ZERO, mean(error) / level, steps=by_the_mean_error)


def _threshold(event: Term) -> tuple[Term, Term] | None:
    """The X and t of X ≥ t."""
    if event.op not in ("ge", "gt", "le", "lt"):
        return None
    large, small = event.args if event.op in ("ge", "gt") else event.args[::-1]
    return (-small, -large) if not is_random(large) else None if is_random(small) else (large, small)


def _by_chernoff(event: Term, goal: Claim, nearby: Nearby) -> Iterator[Enclosure]:
    """With a union bound."""
    if (pair := _threshold(event)) is None:
        return
    count, member, inside = _members(pair[0], goal)
    for bound in bounds_on(member, 0 if has(pair[0], "abs") else 1, inside, nearby.budget):
        gap = tidy(pair[1] - bound.mean)
        if bound.shape.kind in (Kind.GAUSSIAN, Kind.EXPONENTIAL, Kind.GAMMA) and nearby.holds(lt(0, gap)):
            yield Enclosure(ZERO, count * exp(-(gap**2 / (2 * tidy(bound.proxy + bound.shape.scale * gap)))))
            return


def _by_markov(event: Term, goal: Claim, nearby: Nearby) -> Iterator[Enclosure]:
    """For a variable whose mean, or mean square, is given."""
    if (pair := _threshold(event)) is None or not nearby.holds(lt(0, pair[1])):
        return
    x, level = pair
    for body, power in ((x, level), ((x.args[0] if x.op == "abs" else x) ** 2, level**2)):
        yield from (Enclosure(ZERO, given.high / power) for given in _as_given(mean(body), goal, nearby))


def _not_rare(event: Term, goal: Claim, nearby: Nearby) -> Iterator[Enclosure]:
    """|X| often exceeds half of its standard deviation."""
    pair = _threshold(event)
    if pair is None or pair[0].op != "abs" or (found := moments_of(x := pair[0].args[0], goal, nearby.budget)) is None:
        return
    for strict in _as_strictly_sub_gaussian(x, found, goal, nearby):

        def steps(argument: Argument, strict: Enclosure = strict) -> None:
            strict.steps(argument)
            argument.use("chance_of_a_typical_deviation", X=random(x), A=random(event), v=strict.high)

        if nearby.holds(le(2 * pair[1] ** 2, found.variance)):
            yield Enclosure(ONE / 16, ONE, steps=steps)


def under_a_law(term: Term, draw: Term | None, law: Term | None) -> Term:
    """A term whose only random part is one draw, in numbers: a guess at its value, with each ψ norm at its largest."""
    if not is_general(term) or not term.args:
        return term
    if term.op in ("sum", "sup") and term.args[0] not in term.args[-1].free:
        count = term.args[2] - term.args[1] + 1 if term.op == "sum" else ONE
        return count * under_a_law(term.args[-1], draw, law)
    if term.op in ("psi1_norm", "psi2_norm"):
        body = under_a_law(term.args[1], draw, law)
        if term.op == "psi2_norm" and law is not None and law.op == "exponential":
            return INFINITY
        scale = body if draw is None else substitute(body, {draw: ONE})
        return _PSI if scale == ONE else _PSI * abs_(scale)
    if term.op == "sub_gaussian" and law is not None:
        return FALSE if law.op == "exponential" else le(1, term.args[1])
    if is_mean(term):
        body = under_a_law(term.args[2], draw, law)
        if draw is None or law is None or draw not in walk(body):
            return body
        x = fresh("x", sample_symbol(law).sort, body)
        return average(x, law, substitute(body, {draw: x}))
    if term.op in ("variance_of", "moment_norm", "covariance_of", "defined") and (meant := unfold(term)) is not None:
        return under_a_law(meant, draw, law)
    return term if term.op == "call" else rebuild(term, (under_a_law(arg, draw, law) for arg in term.args))
