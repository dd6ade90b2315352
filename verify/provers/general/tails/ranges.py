"""Generating functions of bounded variables: the lemmas of Hoeffding, Bennett and Chernoff."""

from collections.abc import Iterator
from itertools import islice

from verify.language.claims import Claim
from verify.language.terms import Term
from verify.operators.any_law import OMEGA, mean, variance_of
from verify.operators.arithmetic import ONE, ZERO, max_
from verify.operators.logic import le, lt
from verify.provers.general.arguments import Argument
from verify.provers.general.tails.bounds import GAUSSIAN, Bound, Kind, Rate, Shape, Showing, generating_source, random
from verify.provers.general.tails.forms import affine, tidy
from verify.provers.general.tails.knowledge import (
    ends_of,
    first_member,
    holds,
    law_of,
    show_values,
    upper_bounds,
    valued,
)
from verify.provers.general.tails.laws import by_lemma, like_coins
from verify.runtime.budget import Budget

_MOST_ENDS = 2  # on each side


@generating_source(rank=30)
def of_a_bounded_variable(term: Term, sign: int, goal: Claim, budget: Budget) -> Iterator[Bound]:
    law = law_of(term, goal)
    if list(affine(term).weights) != [term] or (law is not None and law.op not in ("uniform", "beta_law")):
        return
    lows, highs = (list(dict.fromkeys(islice(ends_of(term, side, goal, budget), _MOST_ENDS))) for side in (-1, 1))
    for a, b in zip(lows, highs, strict=False):
        yield Bound(
            term, mean(term), tidy((b - a) ** 2 / 4), GAUSSIAN, by_lemma("hoeffding_generating", term, a=a, b=b)
        )
    if ZERO in lows and ONE in highs:
        coins = like_coins(term, ONE, valued(mean(term), goal), sign, _below_a_coin(term))
        yield from islice(coins, 1, None)
    if (lows or highs) and (sides := [ends for side, ends in ((-1, lows), (1, highs)) if side * sign >= 0]):
        for ends in zip(*sides, strict=False):
            yield from _by_variance(term, sign, ends, goal, budget)


def _below_a_coin(term: Term) -> Showing:
    def steps(argument: Argument, rate: Rate) -> None:
        show_values(argument, mean(term))
        by_lemma("unit_interval_generating", term, p=valued(mean(term), argument.goal))(argument, rate)

    return steps


def _by_variance(term: Term, sign: int, ends: tuple[Term, ...], goal: Claim, budget: Budget) -> Iterator[Bound]:
    """Bennett's bound, from the second moment about the mean or about 0, and the ends on the sides of the rates."""
    for centre, v in _second_moments(term, goal):
        reaches = [tidy(side * (end - valued(centre, goal))) for side, end in zip(_sides(sign), ends, strict=True)]
        b = reaches[0] if len(set(reaches)) == 1 else max_(*reaches)
        # An end that is not about the mean serves too, if the mean is on its side of 0.
        plain = [tidy(sign * ends[0])] if sign and centre != ZERO and holds(le(0, sign * centre), goal, budget) else []
        for scale in dict.fromkeys([*plain, b]):
            if scale == ZERO:
                yield Bound(
                    term, mean(term), v, GAUSSIAN, _from_one_side("one_sided_generating", term, centre, c=centre, v=v)
                )
            elif holds(lt(0, scale), goal, budget):
                steps = _from_one_side("bennett_generating", term, centre, c=centre, v=v, b=scale)
                yield Bound(term, mean(term), v, Shape(Kind.POISSON, scale), steps)


def _sides(sign: int) -> tuple[int, ...]:
    return (sign,) if sign else (-1, 1)


def _from_one_side(name: str, term: Term, centre: Term, **values: Term) -> Showing:
    def steps(argument: Argument, rate: Rate) -> None:
        show_values(argument, centre)
        size = {"u": rate.size} if "b" in values else {}
        argument.use(name, X=random(term), lam=rate.value, **size, **values)

    return steps


def _second_moments(term: Term, goal: Claim) -> Iterator[tuple[Term, Term]]:
    """Each c with a bound on E (X − c)²: first those that are given, and then the moments themselves."""
    first = first_member(term, goal)
    members = [term] if first is None else [first, term]
    moments = [pair for x in members for pair in ((ZERO, mean(x**2)), (mean(term), variance_of(OMEGA, x)))]
    yield from ((centre, bound) for centre, moment in moments for bound in upper_bounds(moment, goal))
    yield from moments
