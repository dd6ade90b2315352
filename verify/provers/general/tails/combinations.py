"""The generating function of a variable by its structure: multiples, shifts, and sums, independent or not."""

from collections.abc import Iterator
from functools import partial
from itertools import islice, product

from verify.kernel import logic
from verify.language.claims import Claim
from verify.language.sorts import REAL, is_scalar
from verify.language.terms import Term, fresh, has, substitute
from verify.operators.any_law import OMEGA, mean
from verify.operators.arithmetic import ONE, ZERO, abs_, is_finite, max_, sqrt, sum_of
from verify.operators.calculus import sum_
from verify.operators.elementary import exp
from verify.operators.functions import for_each, function_of, in_range
from verify.operators.logic import eq, forall, implies, ne
from verify.operators.sigma_algebras import are_independent, independent_family, sigma
from verify.provers import by
from verify.provers.general.arguments import Argument
from verify.provers.general.means.linearity import by_linearity_of_means
from verify.provers.general.methods import Method, prove, routine
from verify.provers.general.tails.bounds import (
    ANY_RATE,
    GAUSSIAN,
    Bound,
    Kind,
    Rate,
    Shape,
    from_sources,
    generating_source,
    random,
    shown,
)
from verify.provers.general.tails.forms import (
    affine,
    as_a_choice,
    common_factor,
    is_a_sample_sum,
    magnitude,
    square_part,
    summed,
    tidy,
)
from verify.provers.general.tails.knowledge import (
    first_member,
    greatest,
    holds,
    show_values,
    sign_of,
    valued,
    with_entries,
    with_index,
)
from verify.provers.general.unknowns import leaves
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget

_STATED = range(20)  # the ranks of the sources that read a bound off a hypothesis
_MOST_CHOICES = 3  # of a bound, for each of several terms


def bounds_on(term: Term, sign: int, goal: Claim, budget: Budget) -> Iterator[Bound]:
    """Bounds on E exp(λ term) for the rates of a sign, or for all rates if it is 0. The means in them are valued."""
    budget.spend()
    weights, constant = affine(term)

    def as_a_whole(ranks: range) -> Iterator[Bound]:
        for bound in from_sources(term, sign, goal, budget, ranks) if list(weights) != [term] else ():
            yield rescaled(term, bound, ONE, 1, ZERO, goal)

    yield from as_a_whole(_STATED)
    if len(weights) == 1:
        ((atom, weight),) = weights.items()
        own = sign_of(weight, goal, budget)
        for bound in from_sources(atom, sign * own, goal, budget):
            if bound.shape.kind is not Kind.POISSON or holds(ne(weight, 0), goal, budget):
                yield rescaled(term, bound, weight, own, constant, goal)
    elif weights:
        factor = common_factor(weights.values())
        own = sign_of(factor, goal, budget)
        *others, last = (tidy(weight / factor * atom) for atom, weight in weights.items())
        for bound in _of_a_pair(sum_of(others), last, sign * own, goal, budget):
            yield rescaled(term, bound, factor, own, constant, goal)
    if len(weights) > 1:
        yield from as_a_whole(range(_STATED.stop, 100))


def rescaled(term: Term, bound: Bound, weight: Term, sign: int, constant: Term, goal: Claim) -> Bound:
    """For a term that is weight · variable + constant, where the weight has that sign."""
    centre, proxy = valued(bound.mean, goal), valued(bound.proxy, goal)
    if (term, centre, proxy) == (bound.variable, bound.mean, bound.proxy):
        return bound
    size = magnitude(weight, sign)
    shape, factor = bound.shape.scaled(weight, size)

    def steps(argument: Argument, rate: Rate) -> None:
        inner = rate.times(weight, size)
        bound.show(argument, inner)
        for part in (bound.mean, bound.proxy, constant):
            show_values(argument, part)
        exponents = {"p": bound.exponent(inner), "q": scaled.exponent(rate), "c": rate.value * constant}
        variables = {"X": random(inner.value * bound.variable), "Y": random(rate.value * term)}
        argument.use("generating_shift", with_entries, quiet=True, **variables, **exponents)

    scaled = Bound(term, tidy(weight * centre + valued(constant, goal)), tidy(factor * proxy), shape, steps)
    return scaled


def for_every_rate(bound: Bound, rate: Rate, condition: Term) -> tuple[Term, Method]:
    """The statement that the bound holds for each rate that meets the condition, and its proof."""

    def proof(goal: Claim, budget: Budget) -> Sketch:
        argument = Argument(goal, budget)
        (value,) = argument.introduce()
        bound.show(argument, Rate(value, substitute(rate.size, {rate.value: value})))
        return argument.finish()

    statement = bound.statement(rate)
    return forall(rate.value, statement if condition.op == "true" else implies(condition, statement)), proof


def show_class(argument: Argument, bound: Bound) -> None:
    """Add that the variable is sub-Gaussian, or sub-exponential, and has this mean. The bound is for both signs."""
    value = fresh(r"\lambda", REAL, *argument.goal.symbols, bound.variable)
    rate = Rate(value, abs_(value))
    argument.have(*for_every_rate(bound, rate, bound.shape.domain(rate)), say=None)
    values = {"X": random(bound.variable), "m": bound.mean, "v": bound.proxy}
    if bound.shape == GAUSSIAN:
        argument.use("sub_gaussian_of_generating", **values)
    else:
        argument.use("sub_exponential_of_generating", b=bound.shape.scale, **values)


def _of_a_pair(first: Term, second: Term, sign: int, goal: Claim, budget: Budget) -> Iterator[Bound]:
    choices = [list(islice(bounds_on(term, sign, goal, budget), _MOST_CHOICES)) for term in (first, second)]
    if not all(choices):
        return
    are_apart = routine(goal.showing(are_independent(sigma(first), sigma(second))), budget)
    for one, other in product(*choices):
        if are_apart and (shape := _common_shape(one.shape, other.shape)):
            yield _independent_pair(one.widened(shape), other.widened(shape))
        elif not are_apart and one.shape == other.shape == GAUSSIAN:
            yield _any_pair(one, other, goal, budget)


def _common_shape(first: Shape, second: Shape) -> Shape | None:
    kinds = {first.kind, second.kind}
    if first == second or not kinds <= {Kind.GAUSSIAN, Kind.EXPONENTIAL, Kind.GAMMA}:
        return first if first == second else None
    scales = list(dict.fromkeys(shape.scale for shape in (first, second) if shape != GAUSSIAN))
    return Shape(Kind.GAMMA if Kind.GAMMA in kinds else Kind.EXPONENTIAL, max_(*scales) if scales[1:] else scales[0])


def _pair_values(first: Bound, second: Bound, rate: Rate) -> dict[str, Term]:
    variables = {"X": random(first.variable), "Y": random(second.variable)}
    return {**variables, "a": first.mean, "b": second.mean, "lam": rate.value}


def _independent_pair(first: Bound, second: Bound) -> Bound:
    def steps(argument: Argument, rate: Rate) -> None:
        first.show(argument, rate)
        second.show(argument, rate)
        values = _pair_values(first, second, rate)
        argument.use("generating_add", v=first.proxy, w=second.proxy, f=first.shape.at(rate), **values)

    total = first.variable + second.variable
    return Bound(total, first.mean + second.mean, first.proxy + second.proxy, first.shape, steps)


def root_of(proxy: Term, goal: Claim, budget: Budget) -> Term:
    base, rest = square_part(proxy)
    size = magnitude(base, sign_of(base, goal, budget))
    return size if rest == ONE else tidy(size * sqrt(rest))


def _any_pair(first: Bound, second: Bound, goal: Claim, budget: Budget) -> Bound:
    """By Hölder's inequality the deviations add. It asks for each bound at a larger rate."""
    s, t = (root_of(bound.proxy, goal, budget) for bound in (first, second))

    def steps(argument: Argument, rate: Rate) -> None:
        values: dict[str, Term] = {}
        for x, p, bound, own in (("X", "p", first, s), ("Y", "q", second, t)):
            wide, larger = bound.widened(GAUSSIAN, own**2), rate.times((s + t) / own, (s + t) / own)
            wide.show(argument, larger)
            values |= {x: random(larger.value * bound.variable), p: wide.exponent(larger)}
        z = random(rate.value * whole.variable)
        argument.use("generating_mixture", Z=z, t=s / (s + t), r=whole.exponent(rate), **values)

    whole = Bound(first.variable + second.variable, first.mean + second.mean, (s + t) ** 2, GAUSSIAN, steps)
    return whole


@generating_source(rank=50)
def of_a_sum(term: Term, sign: int, goal: Claim, budget: Budget) -> Iterator[Bound]:
    if not is_a_sample_sum(term) or as_a_choice(term):
        return
    n = term.args[2]
    i, body, inside = with_index(term, n, goal)
    weights, constant = affine(body)
    if constant != ZERO and weights:  # it may hold means, which are better kept out of the family
        varying = sum_(i, 1, n, sum_of(tidy(weight * atom) for atom, weight in weights.items()))
        for bound in of_a_sum(varying, sign, goal, budget):
            yield rescaled(term, bound, ONE, 1, sum_(i, 1, n, constant), goal)
        return
    are_apart: bool | None = None
    for bound in bounds_on(body, sign, inside, budget):
        if are_apart is None:
            are_apart = bool(routine(goal.showing(independent_family(i, in_range(i, n), sigma(body))), budget))
        if are_apart:
            for shape in shapes_for_all(bound.shape, i, n, inside, budget):
                yield _independent_sum(term, i, bound.widened(shape))
        elif bound.shape == GAUSSIAN and not has(body, "entry"):
            yield _any_sum(term, i, bound, root_of(bound.proxy, inside, budget))


def shapes_for_all(shape: Shape, i: Term, n: Term, inside: Claim, budget: Budget) -> Iterator[Shape]:
    """Shapes that serve at every index: with a bound that is given on the scales, or with the largest of them."""
    if all(i not in part.free for part in shape[1:]):
        yield shape
    elif shape.kind in (Kind.EXPONENTIAL, Kind.GAMMA):
        yield from (Shape(shape.kind, top) for top in greatest(shape.scale, i, n, inside, budget))


def at_each_index(argument: Argument, i: Term, n: Term, bound: Bound, rate: Rate) -> None:
    shown(argument, for_each(i, n, bound.statement(rate)), lambda inner: bound.steps(inner, rate))


def _independent_sum(term: Term, i: Term, bound: Bound) -> Bound:
    n = term.args[2]
    centre, proxy = summed(i, n, bound.mean), summed(i, n, bound.proxy)

    def steps(argument: Argument, rate: Rate) -> None:
        at_each_index(argument, i, n, bound, rate)
        values = {"X": function_of(i, OMEGA, bound.variable), "n": n, "lam": rate.value, "f": bound.shape.at(rate)}
        if i in bound.mean.free | bound.proxy.free:
            each = {"a": function_of(i, bound.mean), "v": function_of(i, bound.proxy)}
            argument.use("generating_sum", M=centre, V=proxy, **each, **values)
        else:
            argument.use("generating_sum_alike", a=bound.mean, v=bound.proxy, M=centre, V=proxy, **values)

    return Bound(term, centre, proxy, bound.shape, steps)


def _any_sum(term: Term, i: Term, bound: Bound, deviation: Term) -> Bound:
    n = term.args[2]
    centre, total = summed(i, n, bound.mean), summed(i, n, deviation)

    def steps(argument: Argument, rate: Rate) -> None:
        larger = rate.times(total / deviation, total / deviation)
        wide = bound.widened(GAUSSIAN, deviation**2)
        at_each_index(argument, i, n, wide, larger)
        each = {"X": function_of(i, OMEGA, larger.value * bound.variable), "p": function_of(i, wide.exponent(larger))}
        values = {"w": function_of(i, deviation / total), "Z": random(rate.value * term), "r": whole.exponent(rate)}
        argument.use("generating_mixture_of_many", n=n, **each, **values)

    whole = Bound(term, centre, total**2, GAUSSIAN, steps)
    return whole


@generating_source(rank=49)
def of_an_independent_choice(term: Term, sign: int, goal: Claim, budget: Budget) -> Iterator[Bound]:
    """A bound that all members share holds of the one that an independent index picks."""
    if (choice := as_a_choice(term)) is None:
        return
    index, members = choice
    n = members.args[2]
    i, body, inside = with_index(members, n, goal)

    def steps(bound: Bound, argument: Argument, rate: Rate) -> None:
        at_each_index(argument, i, n, bound, rate)
        for leaf in leaves(affine(body).constant):
            argument.have(for_each(i, n, is_finite(leaf)))
        values = {"X": function_of(i, OMEGA, rate.value * body), "T": random(index), "Z": random(rate.value * term)}
        argument.use("generating_independent_choice", q=bound.exponent(rate), n=n, **values)

    if routine(inside.showing(are_independent(sigma(index), sigma(sum_of(affine(body).weights)))), budget):
        for bound in bounds_on(body, sign, inside, budget):
            if i not in bound.exponent(ANY_RATE).free:
                yield bound._replace(variable=term, steps=partial(steps, bound))


@generating_source(rank=90)
def of_the_same_law(term: Term, sign: int, goal: Claim, budget: Budget) -> Iterator[Bound]:
    """What is given of X₁ holds of each member of an iid family."""
    if not is_scalar(term.sort) or (first := first_member(term, goal)) is None:
        return
    for bound in from_sources(first, sign, goal, budget):

        def steps(argument: Argument, rate: Rate, bound: Bound = bound) -> None:
            bound.show(argument, rate)
            argument.have(eq(mean(exp(rate.value * term)), mean(exp(rate.value * first))), by=_by_the_laws_alone)

        yield bound._replace(variable=term, steps=steps)


def _by_the_laws_alone(goal: Claim, budget: Budget) -> Sketch | None:
    """The other facts on means would be brought into a normal form, to no use."""
    kept = tuple(fact for fact in goal.hypotheses if has(fact, "same_law") or not has(fact, "average"))
    return by(logic.weaken, goal, kept, then=lambda claim: by_linearity_of_means(claim, budget)) or prove(goal, budget)
