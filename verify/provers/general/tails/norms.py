"""Bounds on ψ norms by the structure of a variable, and the moments that they and the variance proxy control."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice
from operator import methodcaller
from typing import NamedTuple

from verify.kernel import order
from verify.language.claims import Claim
from verify.language.sorts import INTEGER, REAL
from verify.language.terms import OPERATORS, Number, Term, has, substitute
from verify.operators import unfold
from verify.operators.any_law import OMEGA, is_mean, is_random, mean
from verify.operators.arithmetic import ONE, ZERO, is_finite, rational, sqrt, sum_of
from verify.operators.elementary import log
from verify.operators.logic import le
from verify.operators.matrices import shape, size_term
from verify.operators.tail_classes import psi1_norm, psi2_norm
from verify.provers import by
from verify.provers.general.algebra import algebra
from verify.provers.general.arguments import Argument
from verify.provers.general.means.pointwise import unless_infinite
from verify.provers.general.methods import method
from verify.provers.general.tails.bounds import (
    GAUSSIAN,
    Bound,
    Kind,
    Rate,
    Shape,
    as_sub_exponential,
    generating_source,
    random,
    shown,
    sub_exponential_bound,
    sub_gaussian_bound,
)
from verify.provers.general.tails.combinations import bounds_on, show_class
from verify.provers.general.tails.forms import (
    affine,
    are_alike,
    body_of,
    magnitude,
    opened_norm,
    plain,
    tidy,
)
from verify.provers.general.tails.given_tails import admissible_scales
from verify.provers.general.tails.knowledge import (
    facts_on,
    greatest_size,
    mean_of,
    quick_first,
    said_of,
    show,
    show_values,
    sign_of,
    upper_bounds,
    valued,
    would_hold,
)
from verify.provers.general.tails.laws import like_gamma
from verify.provers.general.universals import instance_at
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget

NORMS = {1: partial(psi1_norm, OMEGA), 2: partial(psi2_norm, OMEGA)}
_ORDERS = {"psi1_norm": 1, "psi2_norm": 2}
_MOST_CHOICES = 3


class Size(NamedTuple):
    """A bound on a quantity, and steps that show it."""

    value: Term
    steps: Callable[[Argument], object]


def _by(name: str, value: Term, *first: Size, **values: Term) -> Size:
    def steps(argument: Argument) -> None:
        for size in first:
            size.steps(argument)
        argument.use(name, **values)

    return Size(value, steps)


def given_sizes(k: int, term: Term, goal: Claim, budget: Budget) -> Iterator[Size]:
    """What the hypotheses put above the norm, and the norm itself if it is known to be finite."""
    norm = NORMS[k](term)
    yield from (Size(value, lambda _: None) for value in upper_bounds(norm, goal))
    for scale in admissible_scales(k, term, goal, budget):
        yield _by(f"psi{k}_le", scale.value, Size(*scale), X=random(term), t=scale.value)
    facts = (fact for fact in facts_on(term, goal) if fact.op in ("lt", "is_finite"))
    if any(are_alike(fact.args[0], norm) for fact in facts):
        yield Size(norm, lambda argument: argument.use(f"psi{k}_nonneg", quiet=True, X=random(term)))


def sizes(k: int, term: Term, goal: Claim, budget: Budget) -> Iterator[Size]:
    """Bounds on the ψₖ norm."""
    budget.spend()
    x = random(term)
    yield from given_sizes(k, term, goal, budget)
    yield from _of_a_root(term, goal, budget) if k == 2 else ()
    weights, constant = affine(term)
    if not weights:
        yield from _of_a_constant(k, term, goal, budget)
        return
    parts = [tidy(weight * atom) for atom, weight in weights.items()] + ([constant] if constant != ZERO else [])
    if len(parts) > 1:
        rest, last = sum_of(parts[:-1]), parts[-1]
        for one, other in zip(sizes(k, rest, goal, budget), sizes(k, last, goal, budget), strict=False):
            values = {"X": random(rest), "Y": random(last), "K": one.value, "L": other.value}
            yield _by(f"psi{k}_add_le", one.value + other.value, one, other, **values)
    elif list(weights) != [term] or term.op == "abs":
        ((atom, weight),) = weights.items() if term.op != "abs" else [(term.args[0], ONE)]
        c = magnitude(weight, sign_of(weight, goal, budget))
        for size in sizes(k, atom, goal, budget):
            yield _by(f"psi{k}_le_of_dominated", c * size.value, size, X=random(atom), Y=x, c=c, K=size.value)
    elif k == 1:
        yield from _of_a_product(term, goal, budget)
    if k == 1 and list(weights) == [term]:
        for size in sizes(2, term, goal, budget):
            yield _by("psi1_le_psi2", size.value / sqrt(log(2)), size, X=x, K=size.value)
    if (bound := greatest_size(term, goal, budget)) is not None:
        yield _bounded(k, term, bound)
    if k == 2:
        yield from (
            _by("psi2_le_of_square", sqrt(s.value), s, X=x, K=s.value) for s in given_sizes(1, term**2, goal, budget)
        )
        for v, centred in _proxies(term, goal, budget):
            yield _by("psi2_of_sub_gaussian", sqrt(8 * v / 3), centred, X=x, v=v)


def _of_a_root(term: Term, goal: Claim, budget: Budget) -> Iterator[Size]:
    """√S − √(E S), for a sub-exponential S such as a squared length."""
    weights, constant = affine(term)
    root = next(iter(weights), term)
    if weights != {root: ONE} or constant == ZERO or opened_norm(root).op != "sqrt":
        return
    square = root.args[0] if root.op == "sqrt" else root**2
    for found in islice(bounds_on(square, 0, goal, budget), _MOST_CHOICES):
        if (bound := as_sub_exponential(found)) is not None:
            m = tidy(valued(bound.mean, goal))
            w = tidy(bound.proxy / m) + bound.shape.scale

            def steps(argument: Argument, bound: Bound = bound, m: Term = m, w: Term = w) -> None:
                show_values(argument, bound.mean)
                show_class(argument, bound.widened(Shape(Kind.EXPONENTIAL, w), m * w))
                argument.use("psi2_of_a_root", S=random(square), Z=random(term), m=m, w=w)

            yield Size(sqrt(6 * w), steps)


def _bounded(k: int, term: Term, bound: Term, *first: Size) -> Size:
    value = bound / (log(2) if k == 1 else sqrt(log(2)))
    return _by(f"psi{k}_of_bounded", value, *first, X=random(term), b=bound)


def _of_a_constant(k: int, term: Term, goal: Claim, budget: Budget) -> Iterator[Size]:
    """A mean is at most the norm of its variable."""
    x = term.args[0] if term.op == "neg" else term
    for size in sizes(k, body_of(x), goal, budget) if is_mean(x) else ():
        yield _bounded(k, term, size.value, _by(f"psi{k}_mean", size.value, size, X=random(body_of(x)), K=size.value))
    yield _bounded(k, term, magnitude(term, sign_of(term, goal, budget)))


def _of_a_product(term: Term, goal: Claim, budget: Budget) -> Iterator[Size]:
    factors = (
        [term.args[0]] * 2 if term.op == "pow" and term.args[1] == Number(2) else term.args if term.op == "mul" else ()
    )
    if len(factors) == 2 and all(map(is_random, factors)):
        first, second = factors
        for one, other in zip(sizes(2, first, goal, budget), sizes(2, second, goal, budget), strict=False):
            values = {"X": random(first), "Y": random(second), "K": one.value, "L": other.value}
            yield _by("psi1_mul_le", tidy(one.value * other.value), one, other, **values)


def _proxies(term: Term, goal: Claim, budget: Budget) -> Iterator[tuple[Term, Size]]:
    """Each variance proxy of a centred variable, with steps that show it to be one."""
    for bound in islice(bounds_on(term, 0, goal, budget), _MOST_CHOICES):
        if bound.shape == GAUSSIAN and bound.mean == ZERO:
            yield bound.proxy, Size(bound.proxy, partial(show_class, bound=bound))


@generating_source(rank=24)
def of_a_psi_norm(term: Term, sign: int, goal: Claim, budget: Budget) -> Iterator[Bound]:
    x = random(term)
    for size in given_sizes(2, term, goal, budget):
        yield sub_gaussian_bound(
            term, tidy(5 * size.value**2), _by("sub_gaussian_of_psi2", ZERO, size, X=x, K=size.value).steps
        )
    for size in chain(given_sizes(1, term, goal, budget), islice(_of_a_product(term, goal, budget), 1)):
        steps = _by("sub_exponential_of_psi1", ZERO, size, X=x, K=size.value).steps
        yield sub_exponential_bound(term, tidy(9 * size.value**2 / 2), tidy(3 * size.value / 2), steps)


@generating_source(rank=23)
def of_a_sub_gaussian_square(term: Term, sign: int, goal: Claim, budget: Budget) -> Iterator[Bound]:
    """From above, it is no worse than the square of a normal variable."""
    if sign > 0 and term.op == "pow" and term.args[1] == Number(2):
        for v, centred in _proxies(term.args[0], goal, budget):
            yield from like_gamma(term, ONE / 2, tidy(2 * v), sign, partial(_decoupled, term.args[0], centred))


def _decoupled(x: Term, proxy: Size, argument: Argument, rate: Rate) -> None:
    proxy.steps(argument)
    argument.use("sub_gaussian_square", X=random(x), v=proxy.value, lam=rate.value)


def _moment_norms(p: Term, term: Term, goal: Claim, budget: Budget) -> Iterator[Size]:
    x = random(term)
    for k, growth in ((2, sqrt(p)), (1, p)):
        for size in islice(sizes(k, term, goal, budget), _MOST_CHOICES):
            yield _by(f"psi{k}_moments", growth * size.value, size, X=x, p=p, K=size.value)
    for v, centred in _proxies(term, goal, budget):
        yield _by("sub_gaussian_moments", 5 * sqrt(p * v) / 4, centred, X=x, p=p, v=v)


def _bounds(quantity: Term, goal: Claim, budget: Budget) -> Iterator[Size]:
    body = body_of(quantity)
    if quantity.op in _ORDERS:
        yield from sizes(_ORDERS[quantity.op], body, goal, budget)
    elif quantity.op == "moment_norm":
        yield from _moment_norms(quantity.args[1], body, goal, budget)
    elif quantity.op == "variance_of":
        for bound in islice(bounds_on(body, 0, goal, budget), _MOST_CHOICES):
            if bound.shape.kind in (Kind.GAUSSIAN, Kind.EXPONENTIAL):
                near = bound.widened(Shape(Kind.EXPONENTIAL, bound.shape.scale))
                values = {"X": random(body), "v": bound.proxy, "b": bound.shape.scale}
                yield _by("variance_le_proxy", bound.proxy, Size(ZERO, partial(show_class, bound=near)), **values)
    elif (length := body.args[0] if body.op == "pow" else body).op == "vector_norm" and length.args[1] == Number(2):
        for fact in said_of(length.args[0], "sub_gaussian", goal) if body in (length, length**2) else ():
            total = size_term(shape(length.args[0]).rows) * fact.args[1]
            yield _by(
                "sub_gaussian_length",
                sqrt(total) if body == length else total,
                X=random(length.args[0]),
                v=fact.args[1],
            )
    elif (power := _as_a_power(body)) is not None:
        x, p = power
        if p == Number(2):
            for v, centred in _proxies(x, goal, budget):
                yield _by("second_moment_le_proxy", v, centred, X=random(x), v=v)
        for size in _moment_norms(p, x, goal, budget):
            yield _by("moment_le_of_norm", size.value**p, size, X=random(x), p=p, c=size.value)


def _as_a_power(body: Term) -> tuple[Term, Term] | None:
    """The X and p of |X|ᵖ."""
    base, p = body.args if body.op == "pow" else (body, ONE)
    if is_random(p):
        return None
    return (base.args[0], p) if base.op == "abs" else (base, p) if rational(p) in (2, 4, 6, 8) else None


@method(rank=30, share=0.7)
def by_light_tails(goal: Claim, budget: Budget) -> Sketch | None:
    """A ψ norm or a moment is at most a number, which may hold other ψ norms."""
    if goal.statement.op == "eq" and _outermost(goal.statement, tuple(_ORDERS)):
        return by(order.antisymmetry, goal, then=lambda part: by_light_tails(part, budget))
    if goal.statement.op not in ("le", "ge"):
        return None
    statement = plain(goal.statement)
    low, high = statement.args[:: 1 if statement.op == "le" else -1]
    kinds = (*_ORDERS, "moment_norm", "variance_of", "average")
    quantity = next((part for part in _outermost(low, kinds)), None)
    if quantity is None or not any(
        has(part, *_ORDERS, "sub_gaussian", "sub_exponential", "has_law", "exp") for part in goal.parts
    ):
        return None
    argument = Argument(goal, budget)
    argument.suffices(statement)
    show_signs_of_sizes(argument)
    for norm in _outermost(statement, tuple(_ORDERS)):
        argument.use(f"psi{_ORDERS[norm.op]}_nonneg", quiet=True, X=random(body_of(norm)))
    for norm in _outermost(high, tuple(_ORDERS)):
        if not argument.can(argument.have, is_finite(norm)) and not unless_infinite(argument, norm):
            return None
    for closer, size in quick_first(islice(_bounds(quantity, argument.goal, budget), 2 * _MOST_CHOICES)):
        enough = le(substitute(low, {quantity: size.value}), high)
        if would_hold(enough, argument.goal, budget.share(0.3), closer) and argument.can(size.steps, argument):
            argument.have(le(quantity, size.value))
            show(argument, enough)
            return argument.finish()
    return None


@method(rank=29, share=0.5)
def by_admissible_scales(goal: Claim, budget: Budget) -> Sketch | None:
    """A ψ norm is the infimum of the scales t with E Φ(X/t) ≤ 2: it is below each, and above what is below all."""
    if goal.statement.op not in ("le", "ge"):
        return None
    low, high = goal.statement.args[:: 1 if goal.statement.op == "le" else -1]
    if (low.op in _ORDERS) == (high.op in _ORDERS) or (
        not any(has(fact, "exp") for fact in goal.hypotheses) and low != ZERO
    ):
        return None
    argument, infimum = Argument(goal, budget), unfold(low if low.op in _ORDERS else high)
    assert infimum is not None
    if low.op in _ORDERS:
        argument.step(order.at_point, infimum, (high,))
    else:
        argument.suffices(le(low, infimum))
        argument.step(order.bound_on_all)
        for fact in (fact for fact in goal.hypotheses if fact.op == "forall" and fact.args[0].sort == REAL):
            argument.can(argument.specialise, fact, argument.goal.statement.args[1])
    return argument.finish(algebra)


def show_signs_of_sizes(argument: Argument) -> None:
    """What is above a ψ norm is not negative, and above a ψ₂ norm it bounds the mean square.

    For a family, look at its first member.
    """
    for fact in (fact for fact in argument.goal.hypotheses if has(fact, *_ORDERS)):
        is_family = fact.op == "forall" and fact.args[0].sort == INTEGER
        stated = instance_at(fact, [ONE])[0] if is_family else fact
        if stated.op == "le" and (norm := stated.args[0]).op in _ORDERS:

            def steps(inner: Argument, norm: Term = norm) -> None:
                inner.use(f"psi{_ORDERS[norm.op]}_nonneg", quiet=True, X=random(body_of(norm)))
                inner.have(le(norm, inner.goal.statement.args[1]))

            argument.can(shown, argument, le(0, stated.args[1]), steps)
            x, size = body_of(norm), stated.args[1]
            if norm.op == "psi2_norm" and (known := mean_of(x**2, argument.goal)) != mean(x**2) and rational(known):
                square = methodcaller("use", "mean_square_le_psi2", X=random(x), K=size)
                argument.can(shown, argument, le(known, size**2), square)


def _outermost(term: Term, kinds: tuple[str, ...]) -> list[Term]:
    if term.op in kinds:
        return [term] if term.op != "average" or is_mean(term) else []
    return [] if not term.args or OPERATORS[term.op].scope else [x for arg in term.args for x in _outermost(arg, kinds)]
