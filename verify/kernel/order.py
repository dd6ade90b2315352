"""The rules of order, for extended reals and for matrices: chains, monotone operations, and extrema."""

from typing import NamedTuple

from verify.kernel.domains import domain, finite, is_granted, meaning
from verify.kernel.rejection import require
from verify.kernel.rewriting import inside_range, renamed
from verify.kernel.substitution import Substitution, arbitrary, instance
from verify.kernel.theorem import Axiom, Reduction, rule
from verify.language.claims import Claim
from verify.language.sorts import is_scalar
from verify.language.terms import OPERATORS, Term, apply
from verify.operators import conditions, necessary_conditions, unfold
from verify.operators.arithmetic import INFINITY, is_defined, product_of
from verify.operators.collections import tuple_
from verify.operators.logic import conjuncts, ge, le

MONOTONE_OPERATIONS = Axiom(
    "monotone operations",
    "Sums, integrals, means, products with a factor that is not negative, and increasing functions keep an inequality.",
)
INTEGRALS = ("sum_over", "sum", "integral", "average")  # each binds a symbol in its last argument, against a measure
_INCREASING = ("add", "max", "min", "sqrt")
_UPWARD = {"eq": "eq", "le": "le", "lt": "lt", "preceq": "le", "prec": "lt"}
_DOWNWARD = {"ge": "le", "gt": "lt", "succeq": "le", "succ": "lt"}


class Link(NamedTuple):
    """low = high, low ≤ high or low < high."""

    order: str
    low: Term
    high: Term


def link_of(relation: Term) -> Link:
    if relation.op in _DOWNWARD:
        return Link(_DOWNWARD[relation.op], relation.args[1], relation.args[0])
    require(relation.op in _UPWARD, "this is not an equation or an inequality")
    return Link(_UPWARD[relation.op], *relation.args)


@rule(where_defined=True)
def chain(goal: Claim, relations: tuple[Term, ...]) -> Reduction:
    """Infer Γ ⊢ a ≤ c if a ≤ b and b ≤ c are in Γ; and so for any number of links, and for = and <.

    An equation may be taken from right to left.
    """
    wanted = link_of(goal.statement)
    reached, orders = meaning(wanted.low), set()
    for relation in relations:
        require(is_granted(goal.showing(relation)), "a link is not a hypothesis")
        order, low, high = link_of(relation)
        if order == "eq" and meaning(low) != reached:
            low, high = high, low
        require(meaning(low) == reached, "the chain has a gap")
        reached = meaning(high)
        orders.add(order)
    require(reached == meaning(wanted.high), "the chain ends elsewhere")
    require(wanted.order != "eq" or orders <= {"eq"}, "an inequality gives no equation")
    require(wanted.order != "lt" or "lt" in orders, "no link is strict")
    return Reduction()


@rule()
def antisymmetry(goal: Claim) -> Reduction:
    """From Γ ⊢ a ≤ b and Γ ⊢ b ≤ a, infer Γ ⊢ a = b."""
    require(goal.statement.op == "eq", "the statement is not an equation")
    left, right = goal.statement.args
    return Reduction((goal.showing(le(left, right)), goal.showing(le(right, left))))


@rule(MONOTONE_OPERATIONS, where_defined=True)
def congruence(goal: Claim, falling: bool = False) -> Reduction:
    """From Γ ⊢ a ≤ b, infer Γ ⊢ F(a) ≤ F(b) if F is monotone, and likewise for =. The last goal is that premise.

    A product is `falling` if its other factors together are at most 0.
    """
    order, low, high = link_of(goal.statement)
    require(order != "lt" and is_scalar(low.sort) and is_scalar(high.sort), "this is no weak comparison of numbers")
    low, high = _opened(low), _opened(high)
    require(low.op == high.op and len(low.args) == len(high.args), "the sides are built differently")
    if low.op in (*INTEGRALS, "product"):
        return Reduction(_between_bodies(goal, order, low, high))
    if low.op == "indicator":  # of u > c, which grows with u
        (first,), (second,) = low.args, high.args
        require(first.op == second.op == "gt" and is_scalar(first.args[0].sort), "these events are not upper tails")
        require(meaning(first.args[1]) == meaning(second.args[1]), "the thresholds differ")
        return Reduction((goal.showing(apply(order, first.args[0], second.args[0])),))
    require(all(is_scalar(part.sort) for part in (*low.args, *high.args)), "the operands are not numbers")
    places = [i for i, (a, b) in enumerate(zip(low.args, high.args, strict=True)) if meaning(a) != meaning(b)]
    require(len(places) == 1, "the sides do not differ in one operand")
    (place,) = places
    smaller, larger = low.args[place], high.args[place]
    direction = OPERATORS[low.op].monotone
    if low.op == "neg" or direction < 0:
        return Reduction((goal.showing(apply(order, larger, smaller)),))
    is_product = low.op == "mul" or (low.op, place) in (("div", 0), ("weighted_log", 1))
    require(is_product or direction > 0 or low.op in _INCREASING, "this operation is not monotone")
    factors = [arg for i, arg in enumerate(low.args) if i != place and is_product]
    signs = [goal.showing(ge(factor, 0)) for factor in factors if order == "le"]
    if falling:
        signs, smaller, larger = [goal.showing(le(product_of(factors), 0))], larger, smaller
    # A factor must be defined by itself, since 0 log u is defined whatever u is.
    needs = [goal.showing(need) for factor in factors for need in domain(factor, goal.hypotheses)]
    return Reduction((*signs, goal.showing(apply(order, smaller, larger))), needs=tuple(needs))


def _opened(term: Term) -> Term:
    unfolded = unfold(term) if term.op in ("defined", "at", "mean_under", "mass_of") else None
    return term if unfolded is None else _opened(unfolded)


def _between_bodies(goal: Claim, order: str, low: Term, high: Term) -> tuple[Claim, ...]:
    """An integral against any measure grows with its body; so does a product whose factors are not negative."""
    low = renamed(low, (*goal.symbols, high))
    x, *place, smaller = low.args
    y, *other_place, body = high.args
    require(x.sort == y.sort and meaning(tuple_(*place)) == meaning(tuple_(*other_place)), "the ranges differ")
    general = [fact for fact in goal.hypotheses if fact.op == "forall" and fact.args[0].sort == x.sort]
    inside = goal.assuming(*inside_range(low), *(Substitution({fact.args[0]: x})(fact.args[1]) for fact in general))
    comparison = inside.showing(apply(order, smaller, Substitution({y: x})(body)))
    if order == "le" and low.op == "product":
        return inside.showing(ge(smaller, 0)), comparison
    if order == "le" and low.op == "integral" and place[0] != -INFINITY and place[1] != INFINITY:
        return goal.showing(le(*place)), comparison
    return (comparison,)


@rule(where_defined=True)
def bound_on_all(goal: Claim) -> Reduction:
    """From Γ, w(y) ⊢ f(y) ≤ b for a new y at which f is defined, infer Γ ⊢ sup {f(x) : w(x)} ≤ b; and so for inf."""
    order, low, high = link_of(goal.statement)
    require(order == "le" and (low.op == "sup" or high.op == "inf"), "no side is an extremum that a bound can settle")
    extremum = low if low.op == "sup" else high
    within, body = map(arbitrary(extremum.args[0], goal), extremum.args[1:])
    supposed = [*conjuncts(within), *necessary_conditions(body)]
    if domain(body) != necessary_conditions(body) and not finite(body):
        supposed.append(is_defined(body))
    return Reduction((goal.showing(le(body, high) if low.op == "sup" else le(low, body)).assuming(*supposed),))


@rule()
def at_point(goal: Claim, extremum: Term, values: tuple[Term, ...]) -> Reduction:
    """From Γ ⊢ w(t) and Γ, f(t) ≤ sup {f(x) : w(x)} ⊢ φ, infer Γ ⊢ φ if f(t) is defined; and so for inf."""
    require(extremum.op in ("sup", "inf"), "this is not an extremum")
    pair, members = instance(tuple_(*extremum.args[1:]), extremum.args[0], values, goal)
    within, value = pair.args
    fact = le(value, extremum) if extremum.op == "sup" else le(extremum, value)
    defined = map(goal.showing, (*conditions(extremum), *domain(value, goal.hypotheses)))
    return Reduction((goal.showing(within), goal.assuming(fact)), needs=(*members, *defined))
