"""Rates of convergence of a recursion, by induction on a bound that is stronger than the one claimed.

The claim bounds something at step T by a multiple of a quantity V₀ of the first point, such as ‖x₀ − x*‖². The stronger
bound says that Vₖ falls at the claimed rate, or that what has been lost of V pays for the rest: it has a potential.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from verify.kernel import logic, order
from verify.kernel.rejection import require
from verify.kernel.ring import simplified
from verify.kernel.signs import region_of
from verify.language.claims import Claim, Prose
from verify.language.sorts import INTEGER, is_scalar
from verify.language.terms import Number, Symbol, Term, fresh, has, rebuild, substitute, walk
from verify.notation.spans import span_in
from verify.operators import expand
from verify.operators.arithmetic import INFINITY, ONE, ZERO, is_finite, product_of, rational, sum_of
from verify.operators.calculus import sum_
from verify.operators.functions import call, is_general
from verify.operators.logic import all_of, forall, implies, le
from verify.provers import by, first
from verify.provers.general.arguments import Argument, Stuck
from verify.provers.general.convex.equations import Recursion, offset_of, recursions, shifted
from verify.provers.general.convex.functions import calls_in, holds
from verify.provers.general.convex.inequalities import from_bounds, is_a_length, sides, squared, through_squares
from verify.provers.general.methods import attempted, method, prove, routine
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget


class Start(NamedTuple):
    """A quantity of the first member of a sequence, and a bound on it."""

    quantity: Term
    member: Term
    bound: Term

    def at(self, sequence: Term, index: Term) -> Term:
        return substitute(self.quantity, {self.member: call(sequence, index)})


@method(rank=19, share=0.8)
def along_the_recursion(goal: Claim, budget: Budget) -> Sketch | None:
    rules, pair = recursions(goal), sides(goal.statement)
    least = [part for part in walk(pair[0]) if part.op == "inf" and not part.free.isdisjoint(rules)] if pair else []
    if least and pair and not has(goal.statement, "sum") and any(_starts(goal, rules)):
        return _through_the_average(least[0], goal, budget)
    if not rules or (count := _count(goal.statement, rules)) is None:
        return None
    if any(sides(fact) and _count(fact, rules) == count for fact in goal.hypotheses):
        return None  # this is the step of an induction
    if pair and is_a_length(pair[0]):
        return through_squares(along_the_recursion, pair, goal, budget)
    k = fresh("k", INTEGER, *goal.symbols, *(part for part in walk(goal.statement) if isinstance(part, Symbol)))
    low = next(iter(rules.values())).first if not has(goal.statement, "sum") else ZERO
    if not all(rule.looks_back for rule in rules.values()) and holds(le(low + 1, count), goal):
        low = shifted(ZERO, offset_of(low)[1] + 1)  # only from there on is each member tied to the others
    bounds = _stronger(goal, count, k, rules)
    return first(attempted(partial(_by_induction, bound, k, low, count), goal, budget, 0.5) for bound in bounds)


def _through_the_average(least: Term, goal: Claim, budget: Budget) -> Sketch | None:
    """The best of the first steps is as good as their average."""
    i, within, body = least.args
    low, high = span_in(i, within)
    if i.sort != INTEGER or low == -INFINITY or high == INFINITY:
        return None
    argument, total, count = Argument(goal, budget), sum_(i, low, high, body), _tidy(high - low + 1, goal)
    argument.have(substitute(goal.statement, {least: total / count}), along_the_recursion, None)
    argument.step(order.at_point, least, (low,))
    argument.have(
        le(ZERO, least), lambda part, _: by(order.bound_on_all, part, then=lambda each: routine(each, budget))
    )
    argument.have(is_finite(least))
    argument.have(le(sum_(i, low, high, least), total), prove)
    argument.have(le(count * least, total), prove, Prose("The least is at most the average."))
    return argument.finish()


def _count(statement: Term, rules: dict[Term, Recursion]) -> Symbol | None:
    """The T of a statement that ties step T, or all the steps up to it, to the start."""
    ends = [part.args[2] for part in walk(statement) if part.op == "sum" and not part.free.isdisjoint(rules)]
    indices = {offset_of(index) for index in ends or (m.args[1] for m in calls_in(statement) if m.args[0] in rules)}
    count, *others = [base for base, _ in indices if base != ZERO] or [ZERO]
    return count if isinstance(count, Symbol) and not others and not has(statement, "inf", "sup") else None


def _stronger(goal: Claim, count: Symbol, k: Symbol, rules: dict[Term, Recursion]) -> Iterator[Term]:
    """Statements about step k."""
    totals = list(dict.fromkeys(part for part in walk(goal.statement) if part.op == "sum"))
    pair, total = sides(goal.statement), next(iter(totals), None)
    starts = list(_starts(goal, rules)) if pair else []
    is_sublinear = any(part.op == "div" and count in part.args[1].free for part in walk(goal.statement))
    if total is None and not (starts and is_sublinear):
        yield substitute(goal.statement, {count: k})
    for start in starts:
        assert pair is not None
        sequences = [x for x in reversed(rules) if x.sort == start.member.args[0].sort and rules[x].looks_back]
        if len(totals) > 1 and start.bound == start.quantity:  # as in a bound on regret by the sizes of the gradients
            sequence, index = start.member.args
            price = _tidy(_linear_in(start.quantity, pair[1] - pair[0])[0], goal)
            now = start.at(sequence, shifted(count, offset_of(index)[1]))
            yield substitute(le(pair[0] + price * now, pair[1]), {count: k})
        elif total is not None:
            yield from _paying_for_a_sum(goal, pair[1] - pair[0], total, start, count, k)
        elif start.bound == start.quantity:
            weight, rest = _linear_in(start.quantity, pair[1] - pair[0])
            rate = [factor for factor in factors_of(weight) if count in factor.free and factor.op in ("pow", "exp")]
            if rate and not is_general(product_of(rate)) and rational(rate[0].args[-1]) is None:
                bound = le(start.at(start.member.args[0], count), product_of(rate) * start.quantity)
                yield substitute(bound, {count: k})
            else:
                scale = _tidy(1 / weight, goal)
                for x in sequences:
                    yield substitute(le(start.at(x, count), start.quantity + scale * rest), {count: k})


def _paying_for_a_sum(goal: Claim, gap: Term, total: Term, start: Start, count: Symbol, k: Symbol) -> Iterator[Term]:
    """Each step pays for one term, less an equal share of what the bound has to spare."""
    weight, rest = _linear_in(total, gap)
    sequence, index = start.member.args
    so_far, now = substitute(total, {count: k}), start.at(sequence, shifted(k, offset_of(index)[1]))
    if start.bound == start.quantity:
        prices = [_linear_in(start.quantity, rest)[0] / -weight]
    else:
        prices = [factor / size for size in _step_sizes(goal, sequence) for factor in (ONE / 2, Number(2), ONE)]
    for price in (_tidy(price, goal) for price in prices):
        yield le(so_far + price * now, price * start.quantity + k * ((rest / -weight - price * start.bound) / count))


def _step_sizes(goal: Claim, sequence: Term) -> Iterator[Term]:
    """The η of xₖ − η g."""
    for part in walk(recursions(goal)[sequence].step):
        if part.op in ("mul", "div") and is_general(part):
            sizes = [factor for factor in factors_of(part) if not is_general(factor)]
            yield from (
                [product_of(sizes)] if sizes and recursions(goal)[sequence].k not in product_of(sizes).free else []
            )


def factors_of(term: Term) -> list[Term]:
    if term.op in ("mul", "div"):
        inner = (factor for arg in (term.args if term.op == "mul" else term.args[:1]) for factor in factors_of(arg))
        return [*inner, *([1 / term.args[1]] if term.op == "div" else [])]
    is_wrapped = term.op in ("defined", "only_if") or (term.op == "add" and len(term.args) == 1)
    return factors_of(term.args[0]) if is_wrapped else [term]


def _starts(goal: Claim, rules: dict[Term, Recursion]) -> Iterator[Start]:
    """Those in the statement, and then those that a hypothesis bounds."""

    def first_member(term: Term) -> Term | None:
        members = {part for part in walk(term) if part.op == "call" and part.args[0] in rules}
        return members.pop() if len(members) == 1 and not next(iter(members)).args[1].free else None

    def quantities(term: Term) -> Iterator[Term]:
        for summand in term.args if (term.op == "add" and first_member(term) is None) or has_weights(term) else (term,):
            for factor in factors_of(summand.args[0] if summand.op == "neg" else summand):
                if first_member(factor) is not None and not has_weights(factor):
                    yield factor
                elif factor.op == "add":
                    yield from quantities(factor)

    def has_weights(term: Term) -> bool:
        return term.op == "add" and any(not is_general(part) or part.op in ("mul", "div") for part in term.args)

    pair = sides(goal.statement)
    assert pair is not None
    found = [(quantity, quantity) for quantity in quantities(pair[1])]
    for low, high in filter(None, map(sides, goal.hypotheses)):
        if not is_general(high) and not high.free.isdisjoint(goal.statement.free):
            found.append((squared(low), squared(high)) if is_a_length(low) else (low, high))
    for quantity, bound in found:
        if is_scalar(quantity.sort) and (member := first_member(quantity)) is not None:
            yield Start(quantity, member, bound)


def _linear_in(part: Term, whole: Term) -> tuple[Term, Term]:
    """The a and b of a · part + b."""

    def weight(term: Term) -> Term:
        holding = [arg for arg in term.args if part in walk(arg)]
        if term == part:
            return ONE
        if term.op == "add":
            return sum_of(map(weight, holding))
        require(term.op in ("mul", "div", "neg", "defined") and len(holding) == 1, "this is not linear")
        require(term.op != "div" or holding[0] is term.args[0], "this is not linear")
        return rebuild(term, (weight(arg) if arg in holding else arg for arg in term.args))

    def rest(term: Term) -> Term:
        if term == part or part not in walk(term):
            return ZERO if term == part else term
        parts = [rest(arg) for arg in term.args]
        if term.op == "add":
            return sum_of([summand for summand in parts if summand != ZERO] or [ZERO])
        return ZERO if ZERO in parts else rebuild(term, parts)

    return weight(whole), rest(whole)


def _tidy(term: Term, goal: Claim) -> Term:
    return simplified(expand(term), region_of(goal.hypotheses))


def _by_induction(bound: Term, k: Symbol, low: Term, count: Symbol, goal: Claim, budget: Budget) -> Sketch:
    # What is given of the rounds up to the last, such as a convex loss in each, is needed at each step.
    lasts = (count,) if any(fact.op == "forall" and count in fact.free for fact in goal.hypotheses) else ()

    def each(claim: Claim, share: Budget) -> Sketch | None:
        return from_bounds(claim, share) or routine(claim, share)

    def always(claim: Claim, share: Budget) -> Sketch:
        argument = Argument(claim, share)
        (index,) = argument.introduce()
        *_, base, step = logic.by_induction(argument.goal, index, low, lasts).goals
        if (following := attempted(each, step, share, 0.8)) is None:
            raise Stuck(step)
        start = lambda part, rest: (each if part == base else routine)(part, rest)  # noqa: E731
        argument.step(logic.by_induction, index, low, lasts, by=start, say=Prose("By induction on {0}, {1}.", k, bound))
        return argument.finish(following)

    argument = Argument(goal, budget)
    fact = argument.have(forall(k, implies(all_of(le(low, k), *(le(k, last) for last in lasts)), bound)), always, None)
    argument.specialise(fact, count)
    argument.step(logic.weaken, tuple(known for known in argument.goal.hypotheses if known != fact))
    return argument.finish(lambda claim, share: by(logic.assumption, claim) or each(claim, share))
