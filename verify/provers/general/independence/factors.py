"""The mean of a product of independent factors, and the chance that independent events all happen."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from verify.kernel.domains import finite
from verify.language.claims import Claim
from verify.language.sorts import INTEGER, is_scalar
from verify.language.terms import Term, apply, substitute
from verify.operators.arithmetic import ONE, ZERO, product_of
from verify.operators.calculus import product
from verify.operators.elementary import exp
from verify.operators.functions import function_of, in_range
from verify.operators.logic import conjuncts, eq, indicator, negation
from verify.operators.matrices import is_vector
from verify.operators.sigma_algebras import generated
from verify.provers.general.families.spans import Span, span_of
from verify.provers.general.independence.independent import seem_independent, seems_a_family, speaks_of_independence
from verify.provers.general.independence.parts import is_proved
from verify.provers.general.means.forms import Form, scaled, shallow_form_of
from verify.provers.general.means.integrability import WAYS, Integrability
from verify.provers.general.means.linearity import STEPS
from verify.provers.general.means.reasons import Reason, apart_from_goal, because, by_entry, by_linearity, finite_as

_MOST_FACTORS = 5
_PRODUCTS = {"inner": "inner", "matmul": "outer", "mul": "multiple"}  # as the lemmas name them
_OF_ALL = {("sup", "le"), ("sup", "lt"), ("inf", "ge"), ("inf", "gt")}  # bounds that hold just if they do of each
_TURNED = {"le": "ge", "lt": "gt", "ge": "le", "gt": "lt"}


def split_factors(term: Term, w: Term) -> list[Term]:
    match term.op, term.args:
        case "mul", operands if all(is_scalar(operand.sort) for operand in operands):
            return [factor for operand in operands for factor in split_factors(operand, w)]
        case "div", (above, below):
            return [*split_factors(above, w), *(1 / factor for factor in split_factors(below, w))]
        case "exp", (exponent,) if len((form := shallow_form_of(exponent, w)).parts) > 1:
            return [exp(x) for x in (form.constant, *(scaled(*part) for part in form.parts)) if x != ZERO]
        case "indicator", (event,):
            return [indicator(part) for part in conjuncts(event)]
    return [term]


def _halves(body: Term, w: Term) -> Iterator[tuple[Term, Term]]:
    factors = split_factors(body, w)
    random = [i for i, factor in enumerate(factors) if w in factor.free]
    for count in range(1, len(random) // 2 + 1) if len(random) <= _MOST_FACTORS else (1,):
        for chosen in combinations(random, count):
            others = (factor for i, factor in enumerate(factors) if i not in chosen)
            yield product_of(factors[i] for i in chosen), product_of(others)


def _of_two(term: Term, plan: Integrability) -> Reason | None:
    w, _, body = term.args
    place = plan.place
    if body.op == "inner" and not is_scalar(body.args[0].sort):
        return _of_vectors(term, plan)
    for x, y in _halves(body, w):
        if not seem_independent(generated(w, x), generated(w, y), place.goal):
            continue
        if place.is_nonnegative(x) and place.is_nonnegative(y):
            name, needs = "mean_mul_independent_nonneg", list(filter(None, map(plan.integrable, (x, y))))
        elif (first := plan.integrable(x)) and (second := plan.integrable(y)):
            name, needs = "mean_mul_independent", [first, second]
        else:
            continue
        if (constants := plan.constants(body)) is None:
            return None
        value = place.mean(x) * place.mean(y)
        fact = eq(place.mean(x * y), value)
        return _as(term, by_entry(fact, name, *constants, *needs, X=plan.function(x), Y=plan.function(y)))
    return None


def _of_vectors(term: Term, plan: Integrability) -> Reason | None:
    """An inner product, an outer product, or a number times a vector."""
    w, _, body = term.args
    if body.op not in _PRODUCTS or len(body.args) != 2 or not (is_vector(body.args[0]) or is_vector(body.args[1])):
        return None
    x, y = sorted(body.args, key=lambda factor: not is_vector(factor))
    if body.op == "matmul" and (x != body.args[0] or y.op != "transpose" or not is_vector(y := y.args[0])):
        return None
    if w not in x.free or w not in y.free or not seem_independent(generated(w, x), generated(w, y), plan.place.goal):
        return None
    if not (first := plan.integrable(x)) or not (second := plan.integrable(y)):
        return None
    fact = eq(term, substitute(body, {x: plan.place.mean(x), y: plan.place.mean(y)}))
    return by_entry(
        fact, f"mean_{_PRODUCTS[body.op]}_independent", first, second, X=plan.function(x), Y=plan.function(y)
    )


def _as(term: Term, equation: Reason) -> Reason:
    """The equation for a mean whose body is the same but for algebra."""
    other, value = equation.fact.args
    if other == term:
        return equation
    same = by_linearity(term, Form(((ONE, other.args[2]),)), [equation])
    return because(eq(term, value), *equation.needs, same)


def _as_product(body: Term, w: Term) -> Term | None:
    if body.op == "exp" and len((form := shallow_form_of(body.args[0], w)).parts) == 1:
        ((scale, total),) = form.parts
        if total.op == "sum" and form.constant == ZERO:
            return product(*total.args[:3], exp(scaled(scale, total.args[3])))
    return body if body.op == "product" else None


def _of_many(term: Term, plan: Integrability) -> Reason | None:
    w, _, body = term.args
    whole = _as_product(body, w)
    if whole is None or (span := independent_span(whole, w, plan.place.goal)) is None:
        return None
    value = span.of(plan.place.mean(span.body))
    terms = replace(span, op="sum").term
    each = plan.within(terms, Integrability.integrable)
    if each is None or (constants := plan.constants(body)) is None:
        return None
    fact = eq(plan.place.mean(span.term), value)
    return _as(term, by_entry(fact, "mean_prod_independent", *constants, each, **plan.family(terms)))


def independent_span(binder: Term, w: Term, goal: Claim) -> Span | None:
    """A sum or a product from 1 to n whose terms seem independent."""
    span = span_of(apart_from_goal(binder, goal, w))
    if span is None or span.low != ONE:
        return None
    return span if seems_a_family(span.index, in_range(span.index, span.high), generated(w, span.body), goal) else None


def each_of(event: Term, w: Term) -> Term | None:
    """Πᵢ 1{Aᵢ}, for an event that says that all the Aᵢ happen."""
    match event.op, event.args:
        case "forall", (i, body) if i.sort == INTEGER and body.op == "implies":
            span = span_of(apply("sup", i, body.args[0], indicator(body.args[1])))
            return None if span is None else product(i, span.low, span.high, span.body)
        case "not", (inner,) if inner.op == "exists" and inner.args[0].sort == INTEGER:
            *within, own = conjuncts(inner.args[1])
            return each_of(apply("forall", inner.args[0], apply("implies", apply("and", *within), negation(own))), w)
        case op, (left, right) if op in _TURNED:
            for relation, extremum, bound in ((op, left, right), (_TURNED[op], right, left)):
                if (extremum.op, relation) in _OF_ALL and w not in bound.free and (span := span_of(extremum)):
                    span = span.apart_from(Claim(event))
                    return product(span.index, span.low, span.high, indicator(apply(relation, span.body, bound)))
    return None


def _of_all(term: Term, plan: Integrability) -> Reason | None:
    w, _, body = term.args
    if body.op != "indicator" or not is_proved("chance_of_all_independent"):
        return None
    for event in (body.args[0], negation(body.args[0])):
        if (whole := each_of(event, w)) is None or (span := independent_span(whole, w, plan.place.goal)) is None:
            continue
        chance, value = plan.place.mean(indicator(event)), span.of(plan.place.mean(span.body))
        values = {"A": function_of(span.index, w, span.body.args[0]), "B": plan.function(event), "n": span.high}
        equation = by_entry(eq(chance, value), "chance_of_all_independent", **values)
        if chance == term:
            return equation
        events = {"A": plan.function(body.args[0]), "B": plan.function(event)}
        return because(
            eq(term, 1 - value), equation, by_entry(eq(term + chance, ONE), "chances_of_opposites", **events)
        )
    return None


def factorised(term: Term, plan: Integrability) -> Reason | None:
    """E[XY] = E[X] E[Y], and likewise for n factors."""
    if not speaks_of_independence(plan.place.goal):
        return None
    if not is_scalar(term.sort):
        return _of_vectors(term, plan)
    return _of_two(term, plan) or _of_many(term, plan) or _of_all(term, plan)


def _of_integrable_factors(plan: Integrability, body: Term) -> Reason | None:
    equation = factorised(plan.place.mean(body), plan)
    if equation is None:
        return None
    known = plan.place.goal.assuming(*(need.fact for need in equation.needs)).hypotheses
    return finite_as(equation) if finite(equation.fact.args[1], known) else None


STEPS.append(factorised)
WAYS.append(_of_integrable_factors)
