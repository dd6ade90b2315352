"""Bounds on a probability: the event is covered by one-sided tails, and the bound is shared among them."""

from collections.abc import Callable, Iterator
from functools import partial
from operator import methodcaller
from typing import TypeAlias

from verify.kernel import logic
from verify.kernel.rejection import Rejected
from verify.language.claims import Claim
from verify.language.sorts import INTEGER, is_scalar
from verify.language.terms import Number, Term, apply, fresh, has, substitute, walk
from verify.operators import unfold
from verify.operators.any_law import OMEGA, chance, is_mean, is_random
from verify.operators.arithmetic import abs_, is_finite, sqrt, sum_of
from verify.operators.elementary import log
from verify.operators.functions import for_each, function_of
from verify.operators.logic import all_of, any_of, conjuncts, eq, exists, forall, ge, implies, le, lt, not_
from verify.operators.matrices import vector_norm
from verify.provers import by
from verify.provers.general.arguments import Argument
from verify.provers.general.means.reasons import means_in
from verify.provers.general.methods import method, routine
from verify.provers.general.tails.bounds import random, shown
from verify.provers.general.tails.chernoff import Tail, show_tail
from verify.provers.general.tails.forms import (
    affine,
    comparison_with,
    is_a_sample_sum,
    last_index,
    opened_norm,
    plain,
    summands,
    tidy,
)
from verify.provers.general.tails.knowledge import has_light_tails, holds, show, sign_of, value_equations, with_entries
from verify.provers.general.tails.lengths import is_a_projection, projected
from verify.provers.general.tails.nets import on_a_net, show_tail_of_norm
from verify.provers.general.tails.norms import Size, given_sizes
from verify.provers.general.tails.priors import by_a_normal_prior
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget

Way: TypeAlias = Callable[[Argument], object]
_OPPOSITES = {"le": "gt", "lt": "ge", "ge": "lt", "gt": "le"}


@method(rank=30, share=0.8)
def by_tail_bound(goal: Claim, budget: Budget) -> Sketch | None:
    """A probability is at most δ, or at least 1 − δ."""
    if goal.statement.op not in ("le", "ge"):
        return None
    statement = plain(goal.statement)
    chances = {part for part in walk(statement) if is_mean(part) and part.args[2].op == "indicator"}
    outermost = [part for part in chances if not any(part in walk(other.args[2]) for other in chances)]
    if len(outermost) != 1 or (line := comparison_with(outermost[0], statement)) is None:
        return None
    event, sign = (
        substitute(outermost[0].args[2].args[0], {outermost[0].args[0]: OMEGA}),
        sign_of(line[0], goal, budget),
    )
    if not sign or not has_light_tails(event, goal):
        return None
    argument = Argument(goal, budget)
    argument.suffices(statement)
    for centre in means_in(all_of(*value_equations(event, goal), event))[::-1]:  # once, for all the tails
        argument.can(argument.have, is_finite(centre))
    if sign < 0:
        show_chance(argument, event, tidy(-line[1] / line[0]))
    else:
        failure, bound = _denied(event), tidy(1 + line[1] / line[0])
        show_chance(argument, failure, bound)
        if event.op == "forall" == event.args[1].op:
            argument.have(forall(OMEGA, implies(not_(event), failure)), _at_the_failing_pair)
        argument.use("chance_ge_of_failure", quiet=True, A=random(event), B=random(failure), p=bound)
    return argument.finish()


def _at_the_failing_pair(goal: Claim, budget: Budget) -> Sketch:
    """What does not hold of every pair of indices fails at one."""
    argument = Argument(goal, budget)
    argument.introduce()
    i = argument.obtain(argument.goal.hypotheses[-1])
    j = argument.obtain(next(fact for fact in reversed(argument.goal.hypotheses) if fact.op == "not"))
    argument.step(logic.by_example, i)

    def at_the_second(claim: Claim, share: Budget) -> Sketch | None:
        return by(logic.by_example, claim, j, then=lambda pair: routine(pair, share))

    argument.have(argument.goal.statement.args[-1], at_the_second)
    return argument.finish()


def _denied(event: Term) -> Term:
    match event.op, event.args:
        case "not", (inner,):
            return inner
        case "and" | "or", parts:
            return (any_of if event.op == "and" else all_of)(*map(_denied, parts))
        case "forall", (i, body) if body.op == "forall" and body.args[1].op == "implies":
            j, (ranges, inner) = body.args[0], body.args[1].args
            own, rest = (
                [end for end in conjuncts(ranges) if (j in end.free) == is_inner] for is_inner in (False, True)
            )
            return exists(i, all_of(*own, exists(j, all_of(*rest, _denied(inner)))))
        case "forall", (i, body) if body.op == "implies":
            return exists(i, all_of(body.args[0], _denied(body.args[1])))
        case "member", _ if (meant := unfold(event)) is not None:
            return _denied(meant)
    return apply(_OPPOSITES[event.op], *event.args) if event.op in _OPPOSITES else not_(event)


def show_chance(argument: Argument, event: Term, bound: Term) -> None:
    """Add P(event) ≤ bound, or raise Rejected."""

    def by_some_way(inner: Argument) -> None:
        if not any(inner.can(way, inner) for way in _ways(event, bound, inner.goal, inner.budget)):
            raise Rejected("no tail bound applies")

    shown(argument, le(chance(event), bound), by_some_way)


def _ways(event: Term, bound: Term, goal: Claim, budget: Budget) -> Iterator[Way]:
    if (z := projected(event)) is not None and not holds(lt(0, vector_norm(z, 2)), goal, budget):
        yield partial(_unless_zero, event, z, bound)
    if event.op == "not" and (inner := _denied(event.args[0])) != event:
        yield partial(_within, event, inner, bound)
    elif event.op == "and":
        yield from (partial(_within, event, part, bound) for part in event.args if is_random(part))
    elif event.op == "or":
        yield from _shared(event, event.args, bound)
    elif event.op == "exists" and event.args[0].sort == INTEGER:
        i, parts = event.args[0], conjuncts(event.args[1])
        if (n := last_index(i, [part for part in parts if not is_random(part)])) is not None:
            yield partial(_at_some_index, event, n, all_of(*filter(is_random, parts)), bound)
    elif event.op in _OPPOSITES and is_scalar(event.args[0].sort):
        yield from by_a_normal_prior(event, bound, goal)
        low, high = event.args[:: 1 if event.op in ("le", "lt") else -1]
        weights, constant = affine(high - low)
        if len(weights) == 1 and (sign := sign_of(next(iter(weights.values())), goal, budget)):
            ((atom, weight),) = weights.items()
            if sign > 0:
                yield from _by_psi_norms(event, atom, tidy(-constant / weight), bound, goal, budget)
                nets = on_a_net(atom, goal, budget)
                yield from (
                    partial(show_tail_of_norm, net, Tail(event, atom, tidy(-constant / weight), bound)) for net in nets
                )
            if not _is_the_length_of_a_sum(atom):  # whose entries need not be independent
                yield from _by_form(event, opened_norm(atom), sign, tidy(-constant / weight), bound)
        variable = sum_of(tidy(weight * atom) for atom, weight in weights.items())
        yield partial(show_tail, tail=Tail(event, variable, tidy(-constant), bound))


def _is_the_length_of_a_sum(term: Term) -> bool:
    return term.op == "vector_norm" and term.args[1] == Number(2) and has(term, "sum")


def _unless_zero(event: Term, z: Term, bound: Term, argument: Argument) -> None:
    """A strict inequality about ‖A z‖ may fail at every outcome where z is 0."""

    def if_zero(goal: Claim, budget: Budget) -> Sketch:
        inner = Argument(goal, budget)
        for image in dict.fromkeys(part for part in walk(event) if part.op == "matmul" and part.args[-1] == z):
            vanishes = forall(OMEGA, eq(vector_norm(image, 2), 0))
            shown(inner, vanishes, methodcaller("use", "image_of_zero", A=image.args[0], z=z))
        inner.have(le(chance(event), 0))
        return inner.finish()

    def by_cases(goal: Claim, budget: Budget) -> Sketch:
        inner = Argument(goal, budget)
        inner.step(logic.by_cases, le(vector_norm(z, 2), 0), by=if_zero)
        inner.have(lt(0, vector_norm(z, 2)))
        show_chance(inner, event, bound)
        return inner.finish()

    argument.have(le(chance(event), bound), by_cases, say=None)


def _by_psi_norms(event: Term, atom: Term, level: Term, bound: Term, goal: Claim, budget: Budget) -> Iterator[Way]:
    """Markov's inequality for Φ(X/K), which asks for no centring."""
    x = atom.args[0] if atom.op == "abs" else atom

    def way(k: int, size: Size, argument: Argument) -> None:
        show(argument, le(log(2) - (level / size.value) ** k, log(bound)))
        size.steps(argument)
        argument.use(f"psi{k}_tail", A=random(event), X=random(x), K=size.value, t=level, p=bound)

    yield from (partial(way, k, size) for k in (2, 1) for size in given_sizes(k, x, goal, budget))


def _by_form(event: Term, atom: Term, sign: int, level: Term, bound: Term) -> Iterator[Way]:
    """For the event that the atom is above the level, or below it if the sign is −1."""

    def beyond(x: Term, threshold: Term = level) -> Term:
        return le(threshold, x) if sign > 0 else le(x, threshold)

    outward, inward = ("max", "min")[::sign]
    if atom.op == "abs" and sign > 0:
        yield from _shared(event, (beyond(atom.args[0]), beyond(-atom.args[0])), bound)
    elif atom.op == outward:
        yield from _shared(event, tuple(map(beyond, filter(is_random, atom.args))), bound)
    elif atom.op == inward:
        yield from (partial(_within, event, beyond(x), bound) for x in atom.args if is_random(x))
    elif atom.op == ("sup" if sign > 0 else "inf"):
        if (n := last_index(atom.args[0], list(conjuncts(atom.args[1])))) is not None:
            yield partial(_by_its_members, event, atom, n, level, bound)
    elif atom.op == "sqrt":
        yield partial(_within, event, beyond(atom.args[0], tidy(level**2)), bound)
    elif atom.op == "exp":
        yield partial(_within, event, beyond(atom.args[0], log(level)), bound)
    elif atom.op == "pow" and atom.args[1] == Number(2):
        if (root := opened_norm(atom.args[0])).op == "sqrt" and not is_a_projection(atom.args[0].args[0]):
            yield partial(_within, event, beyond(root.args[0]), bound)
        elif sign > 0 and root.op != "sqrt":
            size = atom.args[0] if root.op in ("abs", "sup") else abs_(root)
            yield partial(_within, event, beyond(size, sqrt(level)), bound)


def _within(event: Term, wider: Term, bound: Term, argument: Argument) -> None:
    show_chance(argument, wider, bound)
    argument.use("chance_le_of_subset", with_entries, quiet=True, A=random(event), B=random(wider), p=bound)


def _shared(event: Term, parts: tuple[Term, ...], bound: Term) -> Iterator[Way]:
    """The union bound, with equal shares; or with one term each, if the bound is a sum."""
    if len(parts) == 1:
        yield partial(_within, event, parts[0], bound)
        return
    first, rest = parts[0], any_of(*parts[1:])

    def covered(share: Term, argument: Argument) -> None:
        show_chance(argument, first, share)
        show_chance(argument, rest, other := tidy(bound - share))
        events = {"A": random(event), "B": random(first), "C": random(rest)}
        argument.use("chance_le_of_cover", with_entries, q=share, r=other, p=bound, **events)

    terms = summands(bound)
    yield from (partial(covered, share) for share in (terms if len(terms) == len(parts) else ()))
    yield partial(covered, tidy(bound / len(parts)))


def _shared_out(index: Term, n: Term, member: Term, bound: Term, argument: Argument) -> dict[str, Term]:
    """Bound the chance of each of n events by its share, and return the values for a lemma on their union."""
    i = fresh(repr(index), INTEGER, *argument.goal.symbols, member, bound)
    member = substitute(member, {index: i})
    share = tidy(bound / n)
    for total in (part for part in walk(bound) if is_a_sample_sum(part) and part.args[2] == n):
        factor = tidy(bound / total)
        if total not in walk(factor) and total.free <= bound.free:
            share = tidy(factor * substitute(total.args[3], {total.args[0]: i}))
    shown(argument, for_each(i, n, le(chance(member), share)), lambda inner: show_chance(inner, member, share))
    return {"q": function_of(i, share), "p": bound, "n": n}


def _at_some_index(event: Term, n: Term, member: Term, bound: Term, argument: Argument) -> None:
    i = event.args[0]
    values = _shared_out(i, n, member, bound, argument)
    at_none = for_each(i, n, not_(member))

    def by_its_example(inner: Argument) -> None:
        inner.step(logic.by_contradiction)
        inner.specialise(at_none, inner.obtain(inner.have(event)))

    shown(argument, forall(OMEGA, implies(at_none, not_(event))), by_its_example)
    argument.use("chance_le_of_indexed_cover", A=random(event), B=function_of(i, OMEGA, member), **values)


def _by_its_members(event: Term, extremum: Term, n: Term, level: Term, bound: Term, argument: Argument) -> None:
    i, _, body = extremum.args
    name, member = ("max", ge(body, level)) if extremum.op == "sup" else ("min", le(body, level))
    values = _shared_out(i, n, member, bound, argument)
    argument.use(
        f"chance_of_{name}_le", with_entries, A=random(event), X=function_of(i, OMEGA, body), s=level, **values
    )
