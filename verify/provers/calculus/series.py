"""Ways to find a sum or a product."""

from collections.abc import Iterator

import sympy
from sympy.concrete.gosper import gosper_term

from verify.backends.symbolic import from_sympy
from verify.kernel.calculus.equations import ENDLESS
from verify.language.terms import Term, substitute
from verify.operators.arithmetic import INFINITY
from verify.operators.logic import le, lt
from verify.provers.calculus.facts import Expr, Facts
from verify.provers.calculus.formulas import is_closed, vanishes
from verify.provers.calculus.identities import integrals
from verify.provers.calculus.identities import series as rules
from verify.provers.calculus.integrands import summands, taken_apart
from verify.provers.calculus.steps import Step, divergence, need_nonzero, term_by_term
from verify.provers.calculus.suggestions import as_term, ask
from verify.runtime.budget import Budget


def steps(term: Term, facts: Facts, budget: Budget, guesses: tuple[Term, ...]) -> Iterator[Step]:
    index, low, high, _ = term.args
    if low not in ENDLESS and high not in ENDLESS:
        yield Step(rules.write_out, final=False)
        if not facts.decide(le(low - 1, high)):
            yield Step(integrals.empty_range)
            return
    *_, within = integrals.range_of(term, Facts(facts.hypotheses), "sum", "product")
    k, written = within.raw(index), integrals.body_formula(term, within)
    if term.op == "sum":
        expr = sympy.powsimp(taken_apart(written, k, within), combine="exp")
        parts = _collected(summands(expr, k), k)
        if len(parts) == 1:
            yield from _standard(term, parts[0], k, facts)
        elif high == INFINITY or expr.has(sympy.gamma):
            yield term_by_term(parts, k)
    for partial in _partial_values(term, written, k, guesses, within, budget):
        yield Step(rules.telescope, partial)
    if term.op == "sum":
        fractions = _collected(summands(ask(budget, _fractions_apart, expr, k) or expr, k), k)
        if len(fractions) > 1:
            yield term_by_term(fractions, k)
        yield from divergence(term) if high == INFINITY else ()


def _collected(parts: list[Expr], k: Expr) -> list[Expr]:
    """Add up the parts that differ by a polynomial only."""
    groups: dict[Expr, Expr] = {}
    for part in parts:
        weight = sympy.Mul(*(factor for factor in sympy.Mul.make_args(part) if factor.is_polynomial(k)))
        kernel = sympy.Mul(*(factor for factor in sympy.Mul.make_args(part) if not factor.is_polynomial(k)))
        groups[kernel] = groups.get(kernel, 0) + weight
    return [weight * kernel for kernel, weight in groups.items()]


def _fractions_apart(expr: Expr, k: Expr) -> Expr:
    fraction = sympy.Mul(*(factor for factor in sympy.Mul.make_args(expr) if factor.is_rational_function(k)))
    return sympy.apart(fraction, k) * (expr / fraction)


def _standard(term: Term, summand: Expr, k: Expr, facts: Facts) -> Iterator[Step]:
    """The standard sum that this one is, perhaps after a shift of the index."""
    _, low, high, _ = term.args
    first = facts.raw(low)
    for shift in dict.fromkeys([first, *map(sympy.Integer, (0, 1, 2, -1, -2))]):
        if not ((first - shift).is_Integer and first - shift >= 0):
            continue
        j = sympy.Dummy(integer=True)
        if step := next(_recognised(summand.subs(k, j + shift), j, facts.raw(high) - shift, facts), None):
            yield step if shift == 0 else Step(rules.shift_index, from_sympy(shift), final=False)
            yield term_by_term([summand], k)  # the kernel may know it only in this form
            return


def _recognised(summand: Expr, k: Expr, high: Expr, facts: Facts) -> Iterator[Step]:
    powers, rest = rules.powers_apart(summand, k)
    if high.is_finite:
        powers_of_choose = (rules.choose(high, k) ** i for i in (1, 2) if rest.has(sympy.gamma))
        if any(rules.weight_of(rest, coefficient, k) is not None for coefficient in powers_of_choose):
            yield Step(rules.binomial_theorem)
        return
    ratio = sympy.Mul(*(base**slope for base, slope, _ in powers))
    scale, order = rest.subs(k, k - 1).as_coeff_exponent(k)
    if ratio in (1, -1) and order.is_Integer and order < -1 and not scale.has(k):
        yield Step(rules.zeta_value, from_sympy(summand.subs(k, 0)), int(-order), ratio == -1)
    orders = [g.args[0] - k for g in sympy.numer(rest).atoms(sympy.gamma) if g.has(k)]
    order = next((r for r in orders if not r.has(k)), sympy.S.One)
    for i, series in enumerate(rules.POWER_SERIES):
        if rules.weight_of(rest, series.coefficient(k, order), k) is None:
            continue
        y = _root(series.sign * ratio, series.step, facts)
        if y is None:
            continue
        if series.radius_one and series.sign > 0 and not facts.decide(lt(y, 1)):
            return
        yield Step(rules.power_series, i, y, from_sympy(order))


def _root(expr: Expr, degree: int, facts: Facts) -> Term | None:
    if degree == 2:
        factors = [factor.as_base_exp() for factor in sympy.Mul.make_args(expr)]
        root = sympy.Mul(*(base ** (power / 2) for base, power in factors))
        return as_term(root) if facts.holds(le(0, from_sympy(expr))) else None
    return from_sympy(expr)


def _partial_values(
    term: Term, body: Expr, k: Expr, guesses: tuple[Term, ...], within: Facts, budget: Budget
) -> Iterator[Term]:
    """Candidates for the sum or product up to k."""
    index, low, high, _ = term.args
    if term.op == "sum" and body.is_polynomial(k):
        terms = sympy.Poly(body, k).terms()
        yield from_sympy(sympy.factor(sum(c * sympy.bernoulli(i + 1, k + 1) / (i + 1) for (i,), c in terms)))
        return
    # The other side of the claim, as a function of the upper end.
    candidates = [
        substitute(guess, {n: index - from_sympy(within.raw(high - n))})
        for guess in guesses
        for n in high.free
        if is_closed(guess) and n in guess.free and not within.raw(high - n).has(within.raw(n))
    ]
    pieces = sympy.Add.make_args(body) if term.op == "sum" else sympy.Mul.make_args(body)
    candidates += [guess for guess in guesses if index in guess.free]
    for piece in pieces[:4] * (len(pieces) > 1):
        candidates += [from_sympy(piece), from_sympy(-piece if term.op == "sum" else 1 / piece)]
    for candidate in candidates:
        now = within.raw(candidate)
        if vanishes(now - (now.subs(k, k - 1) + body if term.op == "sum" else now.subs(k, k - 1) * body), within):
            yield candidate
    if term.op == "product":
        j = sympy.Dummy(integer=True, positive=True)
        closed = ask(budget, lambda: sympy.simplify(sympy.product(body, (k, within.raw(low), j))).subs(j, k))
    elif _is_tail(body, k) or (factor := ask(budget, gosper_term, body, k)) is None:
        return
    else:
        if (ratio := sympy.Mul(*(base**slope for base, slope, _ in rules.powers_apart(body, k)[0]))).free_symbols:
            need_nonzero(ratio - 1, within)
        closed = ask(budget, lambda: sympy.powsimp(sympy.gammasimp(sympy.powsimp(factor * body).subs(k, k + 1))))
    if (found := as_term(closed)) is not None:
        yield found


def _is_tail(body: Expr, k: Expr) -> bool:
    """Factorials times a power of a parameter do not telescope, and Gosper's algorithm is slow to say so."""
    powers, rest = rules.powers_apart(body, k)
    return (
        rest.has(sympy.gamma)
        and not any(f.is_Add and f.has(k) for f in sympy.Mul.make_args(rest))
        and any(base.free_symbols for base, *_ in powers)
    )
