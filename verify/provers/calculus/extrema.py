"""Ways to find a supremum or an infimum."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

import sympy

from verify.backends.symbolic import from_sympy
from verify.kernel.calculus.equations import ENDLESS
from verify.kernel.rejection import Rejected
from verify.kernel.signs import NeedsCase
from verify.language.sorts import REAL
from verify.language.terms import Symbol, Term, substitute, walk
from verify.operators import conditions, expand
from verify.operators.arithmetic import INFINITY, ZERO, between, signed_infinity
from verify.operators.logic import conjuncts, ge, le, lt, ne
from verify.provers.calculus.facts import Expr, Facts
from verify.provers.calculus.formulas import formula, is_closed, neat
from verify.provers.calculus.identities import extrema as rules
from verify.provers.calculus.identities.limits import limit_value
from verify.provers.calculus.steps import Step
from verify.provers.calculus.suggestions import as_term, ask, roots, without_abs
from verify.runtime.budget import Budget


def steps(term: Term, facts: Facts, budget: Budget) -> Iterator[Step]:
    x, within, body = term.args
    if not isinstance(x, Symbol):
        yield from _several_variables(term, facts, budget)
        return
    domain = [*conjuncts(expand(within)), *conditions(body)]
    for equation in (part for part in domain if part.op == "eq" and x in part.free):
        yield from (
            Step(rules.attained, root) for root in _zeros(equation.args[0] - equation.args[1], x, facts, budget)
        )
    low, high = _interval(x, domain, facts, budget)
    if x.sort != REAL or (low not in ENDLESS and high not in ENDLESS and not facts.decide(lt(low, high))):
        yield from (Step(rules.attained, end) for end in (low, high) if end not in ENDLESS)
        return
    sense = 1 if term.op == "sup" else -1
    pieces = [
        (a, b) for a, b in pairwise(_corners(body, x, low, high, facts, budget)) if _is_finite_on(body, x, a, b, facts)
    ]
    if not pieces:
        return
    # Walk to the right for as long as the body improves. That finds the peak if there is only one.
    for start, stop in pieces:
        peaks = _peaks(body, x, start, stop, sense, facts, budget)
        if peaks[0] != stop or (start, stop) == pieces[-1]:
            break
    for peak in peaks:
        if len(pieces) == 1:
            yield from (
                Step(rules.by_slopes, start, peak, stop, curved) for curved in (True, False)[peak in pieces[0] :]
            )
        if peak not in ENDLESS:
            yield Step(rules.attained, peak)
    for end, side in ((pieces[-1][1], -1), (pieces[0][0], 1)):
        yield Step(rules.approached, end, side)
    yield from _best_of(body, x, [*peaks, *(end for piece in pieces for end in piece)], sense, facts.assuming())


def _best_of(body: Term, x: Symbol, points: list[Term], sense: int, facts: Facts) -> Iterator[Step]:
    """For a body with several peaks, such as a convex one at the two ends."""
    finite = [point for point in dict.fromkeys(points) if point not in ENDLESS]
    if finite and is_closed(body):
        best = finite[0]
        for point in finite[1:]:
            better = (ge if sense > 0 else le)(substitute(body, {x: point}), substitute(body, {x: best}))
            best = point if facts.decide(better) else best
        yield Step(rules.attained, best)


def _interval(x: Symbol, domain: list[Term], facts: Facts, budget: Budget) -> tuple[Term, Term]:
    """The tightest ends that the domain gives."""
    low, high, inside = -INFINITY, INFINITY, facts.assuming(*domain)
    for relation in (part for condition in domain for part in walk(expand(condition)) if part.op in ("le", "lt")):
        for end in _zeros(relation.args[0] - relation.args[1], x, facts, budget):
            if inside.holds(le(end, x)) and (low in ENDLESS or facts.decide(lt(low, end))):
                low = end
            if inside.holds(le(x, end)) and (high in ENDLESS or facts.decide(lt(end, high))):
                high = end
    return low, high


def _zeros(gap: Term, x: Symbol, facts: Facts, budget: Budget) -> list[Term]:
    if x not in gap.free or not is_closed(gap):
        return []
    variants = without_abs(facts.raw(gap))
    found = (from_sympy(root) for variant in variants for root in roots(variant, facts.raw(x), budget))
    return [root for root in found if all(map(facts.holds, conditions(root)))]


def _corners(body: Term, x: Symbol, low: Term, high: Term, facts: Facts, budget: Budget) -> list[Term]:
    """The ends, and between them, in order, the points where the formula changes."""
    points = [low, high]
    for part in walk(expand(body)):
        if part.op in ("abs", "max", "min", "le", "lt"):
            for corner in _zeros(part.args[0] - (ZERO if part.op == "abs" else part.args[1]), x, facts, budget):
                for i, (a, b) in enumerate(pairwise(points)):
                    if all(map(facts.decide, between(a, corner, b, strict=True))):
                        points.insert(i + 1, corner)
                        break
    return points


def _is_finite_on(body: Term, x: Symbol, low: Term, high: Term, facts: Facts) -> bool:
    try:
        formula(body, Facts(facts.hypotheses).assuming(*between(low, x, high, strict=True)), x)
    except NeedsCase:
        raise
    except Rejected:
        return False
    return True


def _peaks(body: Term, x: Symbol, low: Term, high: Term, sense: int, facts: Facts, budget: Budget) -> list[Term]:
    """Where a smooth body may be best between two ends, the likeliest first."""
    within = Facts(facts.hypotheses).assuming(*between(low, x, high, strict=True))
    symbol = within.raw(x)
    slope = sense * formula(body, within, x).diff(symbol)
    shown = neat(slope, within)
    if sign := within.region.sign(shown):
        return [high if sign > 0 else low]
    critical = [neat(root, facts) for root in _critical_points(within.raw(shown), symbol, facts, budget)]
    inside = [c for c in critical if all(map(facts.holds, (*conditions(c), *between(low, c, high, strict=True))))]
    if inside:
        return inside
    # The slope at each end tells whether the peak is there, and gives the cases in their plainest form.
    for end, side, outward in ((low, 1, le), (high, -1, ge)):
        there = limit_value(shown, x, end, side, facts)
        if there == signed_infinity(-side) or (there not in ENDLESS and facts.decide(outward(there, 0))):
            return [end, *critical]
    return [c for c in critical if not any(facts.holds(le(*t.args[::-1])) for t in between(low, c, high))] or [high]


def _critical_points(slope: Expr, x: Expr, facts: Facts, budget: Budget) -> list[Expr]:
    found = []
    for factor in sympy.Mul.make_args(sympy.together(slope).as_numer_denom()[0]):
        base = factor.base if factor.is_Pow and not factor.exp.has(x) else factor
        if base.has(x) and not base.is_positive:
            found += _binomial_root(base, x) or _reciprocal_roots(base, x, facts) or roots(base, x, budget)
    return [root for root in dict.fromkeys(found) if as_term(root) is not None and root.is_real is not False]


def _reciprocal_roots(expr: Expr, x: Expr, facts: Facts) -> list[Expr]:
    """The roots of a x² + b x + c in the form that does not divide by a, if a may vanish and c cannot."""
    if not expr.is_polynomial(x) or sympy.degree(expr, x) != 2:
        return []
    a, b, c = sympy.Poly(expr, x).all_coeffs()
    if facts.holds(ne(from_sympy(a), 0)) or not facts.holds(ne(from_sympy(c), 0)):
        return []
    return [2 * c / (-b + sign * sympy.sqrt(sympy.factor(b**2 - 4 * a * c))) for sign in (1, -1)]


def _binomial_root(expr: Expr, x: Expr) -> list[Expr]:
    """The positive root of a xᵖ + b x^q, whatever the exponents are."""
    terms = [sympy.powsimp(term).as_coeff_exponent(x) for term in sympy.Add.make_args(sympy.expand_mul(expr))]
    if len(terms) != 2 or not x.is_positive or any(c.has(x) for c, _ in terms) or terms[0][1] == terms[1][1]:
        return []
    (a, p), (b, q) = sorted(terms, key=lambda term: bool((term[1] - terms[0][1]).is_positive))
    return [(-a / b) ** (1 / (q - p))]


def _several_variables(term: Term, facts: Facts, budget: Budget) -> Iterator[Step]:
    variables, within, body = term.args
    for inner in reversed(variables.args):
        yield Step(rules.one_variable_at_a_time, inner, final=False)
    inside = Facts(facts.hypotheses).assuming(within)
    symbols = [inside.raw(x) for x in variables.args]
    constraints = [inside.raw(c.args[0] - c.args[1]) for c in conjuncts(within) if c.op == "eq"]
    with suppress(Rejected):
        multipliers = [sympy.Dummy(real=True) for _ in constraints]
        lagrangian = inside.raw(body) + sum(m * c for m, c in zip(multipliers, constraints, strict=True))
        equations = [lagrangian.diff(symbol) for symbol in (*symbols, *multipliers)]
        for solution in ask(budget, sympy.solve, equations, [*symbols, *multipliers], dict=True) or []:
            point = [as_term(solution.get(symbol)) for symbol in symbols]
            if all(value is not None for value in point):
                yield Step(rules.attained, *point)
