"""From a SymPy expression to the term that a person would write for the same arrangement."""

from functools import cache, lru_cache

import sympy

from verify.backends.symbolic import from_sympy
from verify.language.sorts import is_scalar
from verify.language.terms import Number, Term, apply, rebuild, walk
from verify.operators.arithmetic import ONE, product_of, sqrt, sum_of
from verify.operators.logic import gt, lt
from verify.provers.calculus.facts import Expr, Facts
from verify.provers.calculus.formulas import is_closed

PHI = sympy.Function("Phi", real=True)
_COSTS = {"log": 3, "exp": 2, "gamma": 2, "div": 1.5, "mul": 0.5, "add": 0.5, "neg": 0.6, "abs": 2}


@lru_cache(maxsize=1 << 12)
def cost(term: Term) -> float:
    """How much there is to read. A difference costs no more than a sum, and a fraction inside brackets costs extra."""
    parts = [a.args[0] if term.op == "add" and i and a.op == "neg" else a for i, a in enumerate(term.args)]
    stacked = 2.0 * (term.op == "div" and any(map(_has_fraction, parts)))
    # A common denominator that doubles a coefficient hides it: μ + t/2 is plainer than (2μ + t)/2.
    stacked += term.op == "div" and isinstance(parts[1], Number) and _has_multiple(parts[0], parts[1])
    stacked += 2.5 * (term.op == "mul" and any(part.op == "add" and _has_fraction(part) for part in parts))
    return _COSTS.get(term.op, 1) + stacked + sum(map(cost, parts)) + 0.5 * max(len(parts) - 2, 0)


def _has_multiple(term: Term, number: Term) -> bool:
    inside = term.op in ("add", "neg", "mul") and any(_has_multiple(arg, number) for arg in term.args)
    return inside or (term.op == "mul" and number in term.args)


def _has_fraction(term: Term) -> bool:
    return term.op == "div" or (term.op in ("add", "neg", "mul") and any(map(_has_fraction, term.args)))


class Writer:
    def __init__(self, facts: Facts) -> None:
        self.facts, self.written = facts, cache(self._written)

    def _written(self, expr: Expr) -> Term:
        """The same arrangement, with positive factors, one root, and no needless minus signs."""
        if expr.is_Add:
            parts = expr.as_ordered_terms()
            if parts[0].could_extract_minus_sign():
                lead = min(parts, key=lambda part: (part.could_extract_minus_sign(), not part.is_Number))
                parts.sort(key=lambda part: part is not lead)
            return sum_of(map(self.written, parts))
        if expr.is_Mul or (expr.is_Pow and expr.exp.is_Rational):
            return self._product(expr)
        if expr.is_Pow:
            return self.written(expr.base) ** self.written(expr.exp)
        if expr.func == PHI:
            return apply("normal_cdf", self.written(expr.args[0]))
        if isinstance(expr, sympy.gamma) and expr.args[0].is_integer and expr.args[0].is_positive:
            return apply("factorial", self.written(expr.args[0] - 1))
        term = from_sympy(expr)
        return rebuild(term, map(self.written, expr.args)) if len(term.args) == len(expr.args) == 1 else term

    def _product(self, expr: Expr) -> Term:
        number, rest = expr.as_coeff_Mul(rational=True)
        powers = self._powers(rest)
        for i, (base, power) in enumerate(powers):
            if base.is_Add and power.is_Integer:
                content = sympy.gcd_list([part.as_coeff_Mul(rational=True)[0] for part in base.args])
                content = (content if content.is_Integer else 1) * (-1 if self._is_better_negated(base) else 1)
                powers[i], number = (base / content, power), number * content**power
        for i, (base, power) in enumerate(powers):
            if number < 0 and power.is_odd and base.is_Add and self._may_be_negated(base):
                powers[i], number = (-base, power), -number
        roots = [(base, 2 * power) for base, power in powers if abs(power) == sympy.S.Half]
        others = [(base, power) for base, power in powers if abs(power) != sympy.S.Half]
        radicand = sympy.Mul(*(base**power for base, power in roots))
        whole = abs(radicand.as_coeff_Mul(rational=True)[0])
        # √2/2 is 1/√2, and √2/(2√π) is 1/√(2π).
        if whole != 1 and number.q % whole.p == 0 and (len(roots) > 1 or others):
            number, radicand = number * whole, radicand / whole**2
        above, below = ([self._power(b, side * p) for b, p in others if side * p > 0] for side in (1, -1))
        if roots:
            inverted = sympy.numer(radicand) == 1
            (below if inverted else above).append(sqrt(self.written(1 / radicand if inverted else radicand)))
        above.sort(key=lambda factor: (factor.op == "log", factor.op == "exp"))
        top = product_of([Number(abs(number.p))] * (abs(number.p) != 1) + above)
        bottom = product_of([Number(number.q)] * (number.q != 1) + below)
        quotient = top if bottom == ONE else top / bottom
        return -quotient if number < 0 else quotient

    def _powers(self, product: Expr) -> list[tuple[Expr, Expr]]:
        """Factors with rational exponents. aˣ b⁻ˣ is one factor (a/b)ˣ, and b⁻ˣ alone goes under the line."""
        powers = []
        bases: dict[Expr, list[tuple[Expr, int]]] = {}
        for factor in product.as_ordered_factors():
            if not factor.is_Pow or factor.exp.is_Rational:
                powers.append(factor.args if factor.is_Pow else (factor, sympy.S.One))
                continue
            side = -1 if factor.exp.could_extract_minus_sign() and not factor.exp.is_Add else 1
            bases.setdefault(side * factor.exp, []).append((factor.base, side))
        for exponent, group in bases.items():
            if len({side for _, side in group}) == 2 and all(self.facts.holds(gt(from_sympy(b), 0)) for b, _ in group):
                group = [(sympy.Mul(*(base**side for base, side in group)), 1)]
            powers += [(sympy.Pow(base, exponent, evaluate=False), sympy.Integer(side)) for base, side in group]
        return powers

    def is_negative(self, expr: Expr) -> bool:
        return not expr.is_number and self.facts.holds(lt(from_sympy(expr), 0))

    def _power(self, base: Expr, power: Expr) -> Term:
        return self.written(base) if power == 1 else self.written(base) ** from_sympy(power)

    def _is_better_negated(self, base: Expr) -> bool:
        signs = [part.could_extract_minus_sign() for part in base.args]
        return all(signs) or (any(signs) and not base.has(PHI) and self.is_negative(base))

    def _may_be_negated(self, base: Expr) -> bool:
        mixed = any(part.could_extract_minus_sign() for part in base.args)
        return mixed and (base.has(PHI) or not self.facts.holds(gt(from_sympy(base), 0)))


def flattened(term: Term) -> Term:
    """A product without inner brackets or factors 1, and with 1/a moved under the line."""
    if term.op != "mul":
        return term
    factors = [factor for arg in term.args for factor in (arg.args if arg.op == "mul" else [arg]) if factor != ONE]
    below = [factor.args[1] for factor in factors if factor.op == "div" and factor.args[0] == ONE]
    above = product_of(factor for factor in factors if not (factor.op == "div" and factor.args[0] == ONE))
    return above / product_of(below) if below and is_scalar(term.sort) else product_of(factors)


def is_plain(term: Term) -> bool:
    """Whether SymPy would hold the term as one formula."""
    parts = list(walk(term))
    simple = all(is_scalar(part.sort) and part.op not in ("defined", "binomial", "sign", "root") for part in parts)
    return simple and is_closed(term)
