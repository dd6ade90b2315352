"""What the hypotheses say of a term: its sign, range, law and mean. Each answer is proved where it is used."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice, product
from typing import TypeVar

from verify.kernel.scope import positive_sizes
from verify.kernel.signs import region_of
from verify.language.claims import Claim
from verify.language.sorts import INTEGER, is_scalar
from verify.language.terms import OPERATORS, Number, Symbol, Term, fresh, has, rebuild, substitute, walk
from verify.operators import unfold
from verify.operators.any_law import OMEGA, is_mean, is_random, mean
from verify.operators.arithmetic import INFINITY, ONE, ZERO, abs_, between, max_, min_, product_of, rational, sum_of
from verify.operators.calculus import sum_, sup
from verify.operators.elementary import log
from verify.operators.functions import in_range, is_general
from verify.operators.laws import bare
from verify.operators.logic import TRUE, conjuncts, eq, le
from verify.operators.matrices import vector_norm
from verify.provers.general.algebra import algebra, by_elementary, by_z3, would_follow
from verify.provers.general.arguments import Argument
from verify.provers.general.likeness import fingerprint
from verify.provers.general.means.linearity import by_linearity_of_means, expansion
from verify.provers.general.methods import Method, prove, routine
from verify.provers.general.tails.forms import (
    affine,
    apart_from,
    are_alike,
    body_of,
    is_a_sample_sum,
    logarithm,
    magnitude,
    opened_norm,
    summed,
    tidy,
    weight_in,
    written_out,
)
from verify.provers.general.universals import instances
from verify.provers.general.vectors.entries import in_sums
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget

_Choice = TypeVar("_Choice")
_SIDES = {"le": 1, "lt": 1, "ge": -1, "gt": -1}
_MEANS: dict[str, Callable[..., Term]] = {
    "normal": lambda centre, _: centre,
    "laplace": lambda centre, _: centre,
    "bernoulli": lambda p: p,
    "rademacher": lambda: ZERO,
    "binomial_law": lambda n, p: n * p,
    "poisson": lambda rate: rate,
    "exponential": lambda rate: 1 / rate,
    "uniform": lambda a, b: (a + b) / 2,
    "gamma_law": lambda form, rate: form / rate,
    "chi_squared_law": lambda k: k,
}


def facts_on(term: Term, goal: Claim) -> list[Term]:
    """The hypotheses, and their instances at the indices and the outcome of a term."""
    found = (*goal.hypotheses, *(fact.statement for fact in instances(goal.showing(eq(term, term)))))
    return [part for fact in found for part in conjuncts(written_out(fact))]


def said_of(term: Term, op: str, goal: Claim) -> Iterator[Term]:
    """The facts of one kind, such as `has_law`, whose subject is this variable."""
    return (fact for fact in facts_on(term, goal) if fact.op == op and are_alike(body_of(fact), term))


def law_of(term: Term, goal: Claim) -> Term | None:
    return next((bare(fact.args[1]) for fact in said_of(term, "has_law", goal)), None)


def holds(statement: Term, goal: Claim, budget: Budget) -> bool:
    """Whether ranges or z3 would show it."""
    if region_of((*goal.hypotheses, *positive_sizes(goal))).evidently(statement):
        return True
    return bool(statement.free) and would_follow(goal.showing(statement), [], budget)


def _bridges(statement: Term, goal: Claim) -> list[Term]:
    """Equations that z3 needs: logarithms of products as sums, and norms in coordinates."""
    kinds = [*(["log"] if has(statement, "log") else []), *(["vector_norm"] if has(statement, "entry") else [])]
    wholes = [statement, *(fact for fact in goal.hypotheses if not is_general(fact) and has(fact, *kinds))]
    parts = list(dict.fromkeys(part for x in wholes for part in walk(written_out(x)) if part.free <= x.free))
    pairs = [(part, logarithm(part.args[0])) for part in parts if part.op == "log"]
    coins = (part for part in parts if part.op == "kl" and {law.op for law in part.args} == {"bernoulli"})
    pairs += [(part, _between_coins(*(law.args[0] for law in part.args))) for part in coins]
    counts = (part for part in parts if part.op == "binomial" and rational(part.args[1]) == 2)
    pairs += [(part, part.args[0] * (part.args[0] - 1) / 2) for part in counts]
    if any(part.op in ("sum", "sup", "entry") for part in parts):
        for norm in (part for part in parts if part.op == "vector_norm"):
            opened = opened_norm(norm)
            pairs.append((norm**2, opened.args[0]) if opened.op == "sqrt" else (norm, opened))
    return [eq(old, new) for old, new in pairs if old != new]


def _between_coins(a: Term, p: Term) -> Term:
    return a * (log(a) - log(p)) + (1 - a) * (log(1 - a) - log(1 - p))


def would_hold(statement: Term, goal: Claim, budget: Budget, closer: Method = by_z3) -> bool:
    """Whether `show` would succeed."""
    return would_follow(goal.showing(statement), _bridges(statement, goal), budget, closer)


def quick_first(choices: Iterable[_Choice]) -> Iterator[tuple[Method, _Choice]]:
    """Each choice with z3; and then with the elementary provers, the sharpest first."""
    seen = []
    for choice in choices:
        seen.append(choice)
        yield by_z3, choice
    yield from ((by_elementary, choice) for choice in reversed(seen))


def show(argument: Argument, statement: Term) -> None:
    """Add a comparison of numbers, such as that of two exponents."""
    for equation in _bridges(statement, argument.goal):
        argument.can(argument.have, equation)
    if not argument.can(argument.have, statement, by=algebra):
        argument.have(statement)


def sign_of(term: Term, goal: Claim, budget: Budget) -> int:
    """1 if it is at least 0, −1 if it is at most 0, and 0 if neither is known."""
    if (value := rational(term)) is not None:
        return -1 if value < 0 else 1
    if term.op == "neg":
        return -sign_of(term.args[0], goal, budget)
    return 1 if holds(le(0, term), goal, budget) else -1 if holds(le(term, 0), goal, budget) else 0


def with_index(binder: Term, n: Term, goal: Claim) -> tuple[Symbol, Term, Claim]:
    """A new name for the index of a sum or a maximum, the body at it, and the goal with its range."""
    i = fresh(repr(binder.args[0]), INTEGER, *goal.symbols, binder)
    return i, written_out(substitute(binder.args[-1], {binder.args[0]: i})), goal.assuming(*between(1, i, n))


def upper_bounds(quantity: Term, goal: Claim) -> Iterator[Term]:
    """The numbers that a hypothesis puts at or above a mean or a norm."""
    wanted = fingerprint(quantity)
    for fact in facts_on(quantity, goal):
        pairs = {"eq": [fact.args, fact.args[::-1]]}.get(fact.op, [fact.args[:: _SIDES.get(fact.op, 1)]])
        for low, high in pairs if fact.op in (*_SIDES, "eq") else ():
            if is_scalar(low.sort) and fingerprint(low) == wanted and high.op != "infinity":
                yield high


def ends_of(term: Term, side: int, goal: Claim, budget: Budget) -> Iterator[Term]:
    """Bounds that hold at every outcome: from above if the side is 1, and from below if it is −1."""
    weights, constant = affine(term)
    if list(weights) != [term]:
        total = [constant]
        for atom, weight in weights.items():
            sign = sign_of(weight, goal, budget)
            end = next(ends_of(atom, side * sign, goal, budget), None) if sign else greatest_size(atom, goal, budget)
            if end is None:
                return
            total.append(weight * end if sign else side * abs_(weight) * end)
        yield tidy(sum_of(total))
        return
    for fact in facts_on(term, goal):
        for gap in gaps_of(fact) if is_random(fact) else ():
            if (found := weight_in(gap, term)) and sign_of(found[0], goal, budget) == -side:
                yield tidy(-found[1] / found[0])
    yield from _ends_by_form(term, side, goal, budget)


def gaps_of(fact: Term) -> Iterator[Term]:
    """Terms that the fact keeps from being negative."""
    if fact.op == "member" and (meant := unfold(fact)) is not None:
        yield from (gap for part in conjuncts(meant) for gap in gaps_of(part))
    elif fact.op == "or" and all(part.op == "eq" and part.args[0] == fact.args[0].args[0] for part in fact.args):
        values = [value for part in fact.args if (value := rational(part.args[1])) is not None]
        if len(values) == len(fact.args):
            yield from (fact.args[0].args[0] - min(values), max(values) - fact.args[0].args[0])
    elif fact.op in (*_SIDES, "eq") and is_scalar(fact.args[0].sort):
        low, high = fact.args[:: _SIDES.get(fact.op, 1)]
        yield from (high - low, high - low.args[0], high + low.args[0]) if low.op == "abs" else [high - low]


def _ends_by_form(term: Term, side: int, goal: Claim, budget: Budget) -> Iterator[Term]:
    is_square = term.op == "pow" and term.args[1] == Number(2)
    if term.op in ("indicator", "sigmoid"):
        yield ONE if side > 0 else ZERO
    elif term.op in ("sin", "cos", "tanh", "sign"):
        yield Number(side)
    elif side < 0 and (is_square or term.op in ("abs", "exp", "sqrt", "positive_part")):
        yield ZERO
    elif is_square or term.op in ("abs", "mul"):
        factors = [term.args[0]] * 2 if is_square else term.args
        sizes = [size for factor in factors if (size := greatest_size(factor, goal, budget)) is not None]
        if side < 0 and all(ZERO in islice(ends_of(factor, -1, goal, budget), 2) for factor in factors):
            yield ZERO
        elif len(sizes) == len(factors):
            yield tidy(side * product_of(sizes))
    elif term.op in ("max", "min"):
        ends = [end for arg in term.args for end in islice(ends_of(arg, side, goal, budget), 1)]
        if (term.op == "max") != (side > 0):
            yield from ends
        elif len(ends) == len(term.args):
            yield (max_ if side > 0 else min_)(*ends)
    elif term.op == "entry" and len(term.args) == 2:
        norms = (vector_norm(term.args[0], p) for p in (INFINITY, 2, 1))
        yield from (tidy(side * end) for norm in norms for end in ends_of(norm, 1, goal, budget))
    elif term.op == "call" or is_a_sample_sum(term):
        return
    elif term.args and OPERATORS[term.op].monotone > 0:
        yield from (rebuild(term, [end]) for end in ends_of(term.args[0], side, goal, budget))


def greatest_size(term: Term, goal: Claim, budget: Budget) -> Term | None:
    """A bound on |term|."""
    low, high = (next(ends_of(term, side, goal, budget), None) for side in (-1, 1))
    if low is None or high is None:
        return None
    if tidy(low + high) == ZERO or sign_of(low + high, goal, budget) > 0:
        return high
    return magnitude(low, -1) if sign_of(low + high, goal, budget) < 0 else max_(high, tidy(-low))


def first_member(term: Term, goal: Claim) -> Term | None:
    """g(X₁) for g(Xᵢ), where Xᵢ has the law of X₁."""
    for fact in facts_on(term, goal):
        if fact.op == "same_law":
            member, first = (substitute(x, {fact.args[0]: OMEGA}) for x in fact.args[1:])
            if (
                member != first
                and member.free <= term.free
                and member in walk(term)
                and not is_random(substitute(term, {member: _any(member)}))
            ):
                return substitute(term, {member: first})
    return None


def _any(term: Term) -> Symbol:
    return fresh("x", term.sort, term)


def mean_of(term: Term, goal: Claim) -> Term:
    """E term, as far as linearity, the hypotheses and the named laws tell it."""
    for fact in facts_on(term, goal):
        if fact.op == "eq" and is_mean(fact.args[0]) and are_alike(body_of(fact.args[0]), term):
            return fact.args[1]
    weights, constant = affine(term)
    if list(weights) != [term]:
        parts = (weight * mean_of(atom, goal) for atom, weight in weights.items())
        return tidy(sum_of([*parts, valued(constant, goal)]))
    if is_a_sample_sum(term):
        i, body, inside = with_index(term, term.args[2], goal)
        each = mean_of(body, inside)
        return mean(term) if body.op == "sum" and each == mean(body) else summed(i, term.args[2], each)
    if (law := law_of(term, goal)) is not None and law.op in _MEANS:
        return tidy(_MEANS[law.op](*law.args))
    first = first_member(term, goal)
    return mean(term) if first is None else mean_of(first, goal)


def valued(term: Term, goal: Claim) -> Term:
    """The term with the value of each mean in its place."""
    values = _values(term, goal)
    return tidy(substitute(written_out(term), values)) if values else term


def _values(term: Term, goal: Claim) -> dict[Term, Term]:
    found: dict[Term, Term] = {}

    def gather(part: Term) -> None:
        if is_mean(part) and is_scalar(part.sort):
            found[part] = mean_of(body_of(part), goal)
        elif is_a_sample_sum(part) and any(map(is_mean, walk(part))):
            i, body, inside = with_index(part, part.args[2], goal)
            if (value := valued(body, inside)) != body:
                found[part] = summed(i, part.args[2], value) if i not in value.free else sum_(i, *part.args[1:3], value)
        elif part.args and not OPERATORS[part.op].scope and is_general(part):
            for arg in part.args:
                gather(arg)

    gather(written_out(term))
    return {part: value for part, value in found.items() if not are_alike(part, value)}


def value_equations(term: Term, goal: Claim) -> list[Term]:
    """The equations by which `valued` replaces the means of a term."""
    return [eq(part, value) for part, value in _values(term, goal).items()]


def show_values(argument: Argument, term: Term) -> None:
    for equation in value_equations(term, argument.goal):
        if not any(argument.can(argument.have, equation, by=way) for way in (_in_one_step, by_linearity_of_means)):
            argument.have(equation, by=prove)


def _in_one_step(goal: Claim, budget: Budget) -> Sketch | None:
    """The normal form would go on into the mean of a double sum, which is left as it is."""
    step = expansion(goal.statement.args[0], goal.showing(TRUE)) if has(goal.statement.args[1], "sum") else None
    return (
        step(goal, budget) if step and fingerprint(step.fact.args[1]) == fingerprint(goal.statement.args[1]) else None
    )


def has_light_tails(term: Term, goal: Claim) -> bool:
    """False if the term is sure to have no bound on a generating function, since nothing is known of its parts."""
    variables = {part.args[0] for part in walk(term) if part.op == "call"}
    return any(fact.free & variables for fact in goal.hypotheses) or has(term, "indicator", "sin", "cos", "tanh")


def greatest(term: Term, i: Term, n: Term, inside: Claim, budget: Budget) -> Iterator[Term]:
    """Bounds on a number that serve at every index from 1 to n: those that are given, and then its maximum."""
    if i not in term.free:
        yield term
        return
    outside, own = apart_from(i, term)
    gaps = [gap for fact in facts_on(own, inside) if not is_random(fact) for gap in gaps_of(fact) if i in gap.free]
    squares = [own.args[0]] if own.op == "pow" and own.args[1] == Number(2) else []
    for part, gap in product([own, *squares], gaps):
        if (line := weight_in(gap, part, i)) is not None:
            top = tidy(outside * substitute(own, {part: -line[1] / line[0]}))
            if holds(le(term, top), inside, budget):
                yield top
    is_kept = holds(le(0, outside), inside, budget)
    yield tidy(outside * sup(i, in_range(i, n), own)) if is_kept else sup(i, in_range(i, n), term)


def with_entries(goal: Claim, budget: Budget) -> Sketch | None:
    """A routine statement at each outcome, once its norms and inner products are written in entries."""
    if not has(goal.statement, "entry", "vector") or goal.statement in goal.hypotheses:
        return routine(goal, budget)
    argument = Argument(goal, budget)
    argument.introduce()
    stated = (argument.goal.statement, *argument.goal.hypotheses[len(goal.hypotheses) :])
    parts = (part for fact in stated for part in walk(fact) if part.free <= fact.free)
    for part in dict.fromkeys(inner for whole in parts for inner in _with_inner_entries(whole)):
        if (total := in_sums(part)) is not None:
            argument.have(eq(part, total))
            argument.can(argument.have, eq(total, written_out(total)))
        elif part.op == "entry" and (written := written_out(part)) != part:
            argument.can(argument.have, eq(part, written))
    return argument.finish()


def _with_inner_entries(term: Term) -> Iterator[Term]:
    """The term; but before an entry of a linear combination, those of its vectors."""
    if term.op == "entry" and term.args[0].op in ("add", "neg", "mul", "div"):
        for x in (x for x in term.args[0].args if not is_scalar(x.sort)):
            yield from _with_inner_entries(rebuild(term, (x, *term.args[1:])))
    yield term
