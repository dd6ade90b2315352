"""The form in which a person would write a formula. Nothing here is trusted: the form is checked afterwards."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache

import sympy
from sympy.simplify.fu import TR5, TR6, TR8, TR2i, hyper_as_trig

from verify.backends.symbolic import Unsupported, from_sympy
from verify.kernel.certificates import Rejected
from verify.kernel.rules.calculus.facts import Expr, Facts
from verify.kernel.rules.calculus.formulas import is_finite
from verify.kernel.rules.reals.normal_form import simplified
from verify.language.sorts import is_scalar
from verify.language.terms import OPERATORS, Number, Term, apply, rebuild, walk
from verify.operators import conditions
from verify.operators.arithmetic import ONE, product_of, sqrt, sum_of
from verify.operators.logic import gt, lt
from verify.provers.calculus.suggestions import ask
from verify.runtime.budget import Budget

_LONGEST = 150  # operations
_PHI = sympy.Function("Phi", real=True)
_WAVES = (sympy.sin, sympy.cos, sympy.sinh, sympy.cosh, sympy.tanh)
_COSTS = {"log": 3, "exp": 2, "gamma": 2, "div": 1.5, "mul": 0.5, "add": 0.5, "neg": 0.6, "abs": 2}


@lru_cache(maxsize=1 << 12)
def cost(term: Term) -> float:
    """How much there is to read. A difference costs no more than a sum."""
    parts = [a.args[0] if term.op == "add" and i and a.op == "neg" else a for i, a in enumerate(term.args)]
    stacked = term.op == "div" and any(arg.op == "div" for side in parts for arg in (side, *side.args))
    return _COSTS.get(term.op, 1) + stacked + sum(map(cost, parts)) + 0.5 * max(len(parts) - 2, 0)


class Tidier:
    """`asked` is the user's own expression, whose functions are preferred."""

    def __init__(self, facts: Facts, asked: Term, budget: Budget) -> None:
        self.facts, self._budget = facts, budget
        self._uses = {part.op for part in walk(asked)}
        self.tidy, self.written = cache(self._tidy), cache(self._written)

    def _tidy(self, term: Term) -> Term:
        """The shortest form that is defined wherever the hypotheses hold."""
        if term.args and OPERATORS[term.op].scope:  # the hypotheses may speak of the bound symbol's name
            body = Tidier(Facts(()), term, self._budget).tidy(term.args[-1])
            return rebuild(term, (*term.args[:-1], body))
        if not is_plain(term):
            inside = term.args and term.op not in ("defined", "draw")
            return flattened(rebuild(term, map(self.tidy, term.args))) if inside else term
        with suppress(Unsupported):
            expr = self.facts.raw(term)
            forms = [self.written(form) for form in dict.fromkeys(self._forms(expr)) if form is not None]
            known = conditions(term)
            for form in sorted(forms, key=cost):
                if all(condition in known or self.facts.holds(condition) for condition in conditions(form)):
                    return form
        return term

    def _forms(self, expr: Expr) -> Iterator[Expr]:
        starts = [expr]
        with suppress(Rejected):
            starts.append(self.facts.raw(simplified(from_sympy(expr), self.facts.region)))
        if expr.has(sympy.gamma):
            starts.append(ask(self._budget, sympy.gammasimp, expr))
        if self._uses & {"sinh", "cosh", "tanh", "rademacher"} and expr.has(sympy.exp):
            starts.append(expr.replace(sympy.exp, lambda u: sympy.cosh(u) + sympy.sinh(u)).expand())
        starts += _by_identities(expr) if expr.has(*_WAVES) and sympy.count_ops(expr) <= _LONGEST else []
        for start in (start for start in dict.fromkeys(starts) if start is not None):
            for spelled in self._spellings(start):
                yield from self._arrangements(self._inside(spelled))

    def _spellings(self, expr: Expr) -> Iterator[Expr]:
        """Φ where normal laws were asked about, and otherwise erf where that is shorter."""
        if not expr.has(sympy.erfc):
            yield expr
        elif self._uses & {"normal", "normal_cdf", "normal_pdf"} and not self._uses & {"erf", "erfc"}:
            yield expr.replace(sympy.erfc, lambda u: 2 * _PHI(-sympy.sqrt(2) * u))
            yield expr.replace(sympy.erfc, lambda u: 2 - 2 * _PHI(sympy.sqrt(2) * u))
            yield expr.replace(sympy.erfc, _with_positive_argument)
        else:
            yield from (expr, expr.rewrite(sympy.erf))

    def _inside(self, expr: Expr) -> Expr:
        """Tidy the arguments of functions, and the bases and exponents of powers that will not be multiplied out."""
        if not expr.args or isinstance(expr, sympy.polygamma):
            return expr
        args = list(map(self._inside, expr.args))
        if expr.is_Function or (expr.is_Pow and not expr.exp.is_Integer):
            args = [self._shortest(arg, nested=False) for arg in args]
        return expr.func(*args)

    def _shortest(self, expr: Expr, nested: bool = True) -> Expr:
        if not expr.args or sympy.count_ops(expr) > _LONGEST:
            return expr
        spread = _joined(sympy.expand_mul(expr))
        forms = [expr, spread, _regrouped(spread), _regrouped(_joined(sympy.factor(expr)))]
        forms += [self._collected(spread, merging=True)] if len(spread.atoms(sympy.log)) > 1 and not nested else []
        return min(dict.fromkeys(forms), key=lambda form: cost(self.written(form)))

    def _arrangements(self, expr: Expr) -> Iterator[Expr]:
        yield (expr := _joined(expr))
        if sympy.count_ops(expr) > _LONGEST:
            return
        spread = _joined(sympy.expand_mul(expr))
        yield from (spread, _joined(sympy.factor(expr)), sympy.factor_terms(spread), sympy.together(expr))
        yield _regrouped(_joined(sympy.factor(expr)))
        for collected in dict.fromkeys(self._collected(spread, merging) for merging in (False, True)):
            yield from (collected, sympy.factor_terms(collected))

    def _collected(self, expr: Expr, merging: bool) -> Expr:
        """One term for each transcendental factor; if `merging`, one logarithm for each coefficient."""
        groups: dict[Expr, Expr] = defaultdict(int)
        for part in sympy.Add.make_args(expr):
            kernel = sympy.Mul(*(factor for factor in sympy.Mul.make_args(part) if factor.has(sympy.Function)))
            groups[kernel] += part / kernel
        logs: dict[Expr, Expr] = {}
        for kernel in [kernel for kernel in groups if merging and isinstance(kernel, sympy.log)]:
            weight = sympy.factor(groups.pop(kernel))
            # Whole multiples of one weight share a logarithm: log 2 + 2 log σ is log(2σ²).
            shared = next((w for w in logs if sympy.cancel(weight / w) in (1, -1, 2, -2)), weight)
            logs[shared] = logs.get(shared, 1) * kernel.args[0] ** sympy.cancel(weight / shared)
        # A weight is written as positive: (1 - a) log((1 - a)/(1 - p)), and not its two negations.
        logs = dict((-w, 1 / u) if self._is_negative(w) and sympy.denom(u) != 1 else (w, u) for w, u in logs.items())
        merged = [(self._shortest(w), sympy.log(self._shortest(u), evaluate=False)) for w, u in logs.items()]
        parts = [*((self._shortest(w), kernel) for kernel, w in groups.items()), *merged]
        return sympy.Add(*(weight * kernel for weight, kernel in parts))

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
        if expr.func == _PHI:
            return apply("normal_cdf", self.written(expr.args[0]))
        if isinstance(expr, sympy.gamma) and expr.args[0].is_integer and expr.args[0].is_positive:
            return apply("factorial", self.written(expr.args[0] - 1))
        term = from_sympy(expr)
        return rebuild(term, map(self.written, expr.args)) if len(term.args) == len(expr.args) == 1 else term

    def _product(self, expr: Expr) -> Term:
        number, rest = expr.as_coeff_Mul(rational=True)
        powers = self._powers(rest)
        for i, (base, power) in enumerate(powers):
            if base.is_Add and power.is_Integer and self._is_better_negated(base):
                powers[i], number = (-base, power), number * (-1) ** power
        for i, (base, power) in enumerate(powers):
            if number < 0 and power.is_odd and base.is_Add and self._may_be_negated(base):
                powers[i], number = (-base, power), -number
        roots = [(base, 2 * power) for base, power in powers if abs(power) == sympy.S.Half]
        others = [(base, power) for base, power in powers if abs(power) != sympy.S.Half]
        radicand = sympy.Mul(*(base**power for base, power in roots))
        whole = radicand.as_coeff_Mul(rational=True)[0]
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

    def _is_negative(self, expr: Expr) -> bool:
        return not expr.is_number and self.facts.holds(lt(from_sympy(expr), 0))

    def _power(self, base: Expr, power: Expr) -> Term:
        return self.written(base) if power == 1 else self.written(base) ** from_sympy(power)

    def _is_better_negated(self, base: Expr) -> bool:
        signs = [part.could_extract_minus_sign() for part in base.args]
        return all(signs) or (any(signs) and not base.has(_PHI) and self._is_negative(base))

    def _may_be_negated(self, base: Expr) -> bool:
        mixed = any(part.could_extract_minus_sign() for part in base.args)
        return mixed and (base.has(_PHI) or not self.facts.holds(gt(from_sympy(base), 0)))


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
    return simple and is_finite(term)


def _joined(expr: Expr) -> Expr:
    """One exponential in each product. A bare `powsimp` would also multiply out what has been factored."""
    repeated = any(sum(f.is_Pow or f.func is sympy.exp for f in p.args) > 1 for p in expr.atoms(sympy.Mul))
    return sympy.powsimp(expr, combine="exp") if repeated else expr


def _by_identities(expr: Expr) -> list[Expr]:
    """With tangents, with sin² + cos² = 1 used either way, and with double angles; likewise for sinh and cosh."""
    circular, restored = hyper_as_trig(expr)
    forms = [circular, *(sympy.expand_mul(rule(sympy.expand_mul(circular))) for rule in (TR5, TR6, TR8))]
    return [restored(TR2i(sympy.together(form))) for form in dict.fromkeys(forms)]


def _regrouped(expr: Expr) -> Expr:
    """Factor each group of terms that shares no symbol with the rest: (a - b)² + c."""
    if not expr.is_Add:
        return sympy.Mul(*map(_regrouped, expr.args), evaluate=False) if expr.is_Mul else expr
    groups: list[Expr] = []
    for part in expr.args:
        linked = [group for group in groups if group.free_symbols & part.free_symbols]
        groups = [*(group for group in groups if group not in linked), sympy.Add(part, *linked)]
    return sympy.Add(*(min(group, sympy.factor(group), key=sympy.count_ops) for group in groups))


def _with_positive_argument(u: Expr) -> Expr:
    return 2 * _PHI(-sympy.sqrt(2) * u) if u.could_extract_minus_sign() else 2 - 2 * _PHI(sympy.sqrt(2) * u)
