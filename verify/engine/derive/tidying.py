"""The form in which a person would write a formula. Nothing here is trusted: the form is checked afterwards."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

import sympy
from sympy.simplify.fu import TR5, TR6, TR8, TR2i, hyper_as_trig

from verify.backends.symbolic import Unsupported, from_sympy
from verify.engine.derive.writing import PHI, Writer, cost, flattened, is_plain
from verify.kernel.rejection import Rejected
from verify.kernel.ring import simplified
from verify.language.sorts import is_scalar
from verify.language.terms import OPERATORS, Symbol, Term, apply, rebuild, substitute, walk
from verify.operators import conditions
from verify.provers.calculus.facts import Expr, Facts
from verify.provers.calculus.formulas import is_closed
from verify.provers.calculus.suggestions import ask
from verify.runtime.budget import Budget

_LONGEST = 150  # operations
_ARITHMETIC = ("add", "neg", "mul", "div", "pow", "sqrt", "log", "exp", "weighted_log")
_WAVES = (sympy.sin, sympy.cos, sympy.sinh, sympy.cosh, sympy.tanh)


class Tidier(Writer):
    """`asked` is the user's own expression, whose functions are preferred."""

    def __init__(self, facts: Facts, asked: Term, budget: Budget) -> None:
        super().__init__(facts)
        self._asked, self._budget, self._uses = asked, budget, {part.op for part in walk(asked)}
        self.tidy = cache(self._tidy)

    def assuming(self, *more: Term) -> "Tidier":
        return Tidier(self.facts.assuming(*more), self._asked, self._budget) if more else self

    def knowing(self, hypotheses: tuple[Term, ...]) -> "Tidier":
        """With these hypotheses in the place of its own."""
        return Tidier(Facts(hypotheses), self._asked, self._budget)

    def _tidy(self, term: Term) -> Term:
        if not term.args or term.op in ("defined", "draw"):
            return term
        if OPERATORS[term.op].scope:  # the hypotheses may speak of the bound symbol's name
            return rebuild(term, (*term.args[:-1], Tidier(Facts(()), term, self._budget).tidy(term.args[-1])))
        if is_plain(term):
            return self._best_form(term, conditions(term))
        term = self._with_norms(flattened(rebuild(term, map(self.tidy, term.args))))
        if not (is_scalar(term.sort) and is_closed(term) and term.op in _ARITHMETIC):
            return term
        # To algebra, a trace or a sum over an alphabet is one more letter.
        letters: dict[Term, Term] = {part: Symbol(f"#{i}") for i, part in enumerate(dict.fromkeys(_opaque_parts(term)))}
        best = self._best_form(substitute(term, letters), None)
        return substitute(best, {letter: part for part, letter in letters.items()})

    def _with_norms(self, term: Term) -> Term:
        """‖v‖ for the root of vᵀv, if norms were asked about."""
        square = term.args[0]
        if term.op == "sqrt" and "vector_norm" in self._uses and square.op == "matmul" and len(square.args) == 2:
            return apply("vector_norm", square.args[1], 2) if square.args[0].args == square.args[1:] else term
        return term

    def _best_form(self, term: Term, known: tuple[Term, ...] | None) -> Term:
        """The shortest form that needs no conditions but the hypotheses and the `known` ones, unless that is None."""
        with suppress(Unsupported):
            expr = self.facts.raw(term)
            forms = [self.written(form) for form in dict.fromkeys(self._forms(expr)) if form is not None]
            for form in sorted(forms, key=cost):
                if known is None or all(c in known or self.facts.holds(c) for c in conditions(form)):
                    return form
        return term

    def _forms(self, expr: Expr) -> Iterator[Expr]:
        starts = [expr]
        with suppress(Rejected):
            starts.append(self.facts.raw(simplified(from_sympy(expr), self.facts.region)))
        if expr.has(sympy.gamma):
            starts += [ask(self._budget, sympy.gammasimp, expr), sympy.expand_log(sympy.expand_func(starts[-1]))]
        starts += _with_one_root(starts[:2][-1] or expr)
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
            yield expr.replace(sympy.erfc, lambda u: 2 * PHI(-sympy.sqrt(2) * u))
            yield expr.replace(sympy.erfc, lambda u: 2 - 2 * PHI(sympy.sqrt(2) * u))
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
        forms = [_regrouped(_joined(sympy.factor(expr))), expr, spread, _regrouped(spread)]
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
        logs = dict((-w, 1 / u) if self.is_negative(w) and sympy.denom(u) != 1 else (w, u) for w, u in logs.items())
        merged = [(self._shortest(w), sympy.log(self._shortest(u), evaluate=False)) for w, u in logs.items()]
        parts = [*((self._shortest(w), kernel) for kernel, w in groups.items()), *merged]
        return sympy.Add(*(weight * kernel for weight, kernel in parts))


def _joined(expr: Expr) -> Expr:
    """One exponential in each product. A bare `powsimp` would also multiply out what has been factored."""
    repeated = any(sum(f.is_Pow or f.func is sympy.exp for f in p.args) > 1 for p in expr.atoms(sympy.Mul))
    return sympy.powsimp(expr, combine="exp") if repeated else expr


def _opaque_parts(term: Term) -> Iterator[Term]:
    if term.op in _ARITHMETIC:
        yield from (part for arg in term.args for part in _opaque_parts(arg))
    elif not is_plain(term):
        yield term


def _with_one_root(expr: Expr) -> list[Expr]:
    """a + b √u with a and b free of √u, for an expression in which the root of one sum occurs more than once."""
    radicands = {power.base for power in expr.atoms(sympy.Pow) if power.base.is_Add and (2 * power.exp).is_odd}
    if len(radicands) != 1 or sympy.count_ops(expr) > _LONGEST:
        return []
    (u,), root = radicands, sympy.Dummy(positive=True)
    plus = expr.replace(lambda part: part.is_Pow and part.base == u, lambda part: root ** (2 * part.exp))
    if not plus.is_rational_function(root):
        return []
    minus = plus.subs(root, -root)
    a, b = (sympy.factor(sympy.cancel(h).subs(root, sympy.sqrt(u))) for h in (plus + minus, (plus - minus) / root))
    return [(a + b * sympy.sqrt(u)) / 2]


def _by_identities(expr: Expr) -> list[Expr]:
    """With tangents, with sin² + cos² = 1 used either way, and with double angles; likewise for sinh and cosh."""
    circular, restored = (expr, sympy.expand_mul) if expr.has(sympy.sin, sympy.cos) else hyper_as_trig(expr)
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
    return 2 * PHI(-sympy.sqrt(2) * u) if u.could_extract_minus_sign() else 2 - 2 * PHI(sympy.sqrt(2) * u)
