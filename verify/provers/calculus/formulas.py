"""From a term to one smooth SymPy formula, and the algebra that the search does on such formulas.

SymPy cancels as it goes (x/x is 1). That is harmless here: a formula is only used where its term is defined, and a
result only where it is defined again.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

import sympy

from verify.backends.symbolic import from_sympy, to_sympy
from verify.kernel.calculus.closing import ANALYTIC
from verify.kernel.calculus.equations import ENDLESS
from verify.kernel.rejection import Rejected, require
from verify.kernel.rewriting import Path
from verify.kernel.ring import simplified
from verify.language.sorts import REAL, is_scalar
from verify.language.terms import OPERATORS, Symbol, Term, fresh, has, length, rebuild, substitute, walk
from verify.operators import conditions, expand
from verify.operators.arithmetic import ZERO
from verify.operators.logic import eq, gt, lt, ne
from verify.provers.calculus.facts import Expr, Facts

_KEPT = frozenset({"sinh", "cosh", "tanh"})
_ENTIRE = _KEPT | {"add", "neg", "mul"}

# The signs of left - right that each relation allows.
GAP_SIGNS = {"lt": {-1}, "le": {-1, 0}, "eq": {0}, "gt": {1}, "ge": {0, 1}, "ne": {-1, 1}}
_LONGEST_REARRANGED = 120  # operations

Moving = frozenset[Symbol]


def is_closed(term: Term) -> bool:
    """Whether the term is a real number wherever its conditions hold."""
    return not has(expand(term), *ANALYTIC, "infinity")


def innermost(term: Term, path: Path = ()) -> Iterator[Path]:
    """The analytic operators with none inside. A derivative of a derivative counts as one."""
    first = 1 if term.args and OPERATORS[term.op].scope else 0
    inner = [found for i, arg in list(enumerate(term.args))[first:] for found in innermost(arg, (*path, i))]
    if term.op == "derivative":
        inner = [found for found in inner if not _only_derivatives(term, found[len(path) :])]
        if term.args[1].op == "integral" and inner == [(*path, 1)] and term.args[0] not in term.args[1].args[3].free:
            inner = inner if any(end in ENDLESS for end in term.args[1].args[1:3]) else []
    yield from inner
    if not inner and term.op in ANALYTIC and is_scalar(term.sort):
        yield path


def _only_derivatives(term: Term, path: Path) -> bool:
    for index in path:
        term = term.args[index]
    return all(part.op == "derivative" for part in walk(term) if part.op in ANALYTIC)


def formula(term: Term, facts: Facts, *moving: Symbol) -> Expr:
    """One formula that equals the term, and is smooth, near every point of the hypotheses as `moving` varies."""
    require(is_scalar(term.sort), "this is not a number")
    result = facts.raw(one_branch(expand(term, _KEPT), facts, frozenset(moving)))
    require(not result.has(sympy.zoo, sympy.nan, sympy.I, sympy.oo, -sympy.oo), "this is not a real number")
    return result


def one_branch(term: Term, facts: Facts, moving: Moving) -> Term:
    """Choose among cases, carry out derivatives, and ask for what makes the rest defined and smooth."""
    moves = bool(term.free & moving)
    if not term.args and term.op != "infinity":
        return term
    if term.op == "cases":
        for value, test in zip(term.args[::2], term.args[1::2], strict=True):
            if truth(test, facts, moving):
                return one_branch(value, facts, moving)
        raise Rejected("no case applies")
    if term.op == "derivative":
        return _derivative(term, facts, moving)
    if _is_opaque(term):
        require(not moves and is_closed(term), f"{term.op} is not an elementary function")
        facts.need(*conditions(term))
        return term
    if term.op == "weighted_log" and facts.raw(one_branch(term.args[0], facts, moving)) == 0:
        return ZERO
    args = [one_branch(arg, facts, moving) for arg in term.args]
    if term.op in ("abs", "max", "min") and moves:
        options = [args[0], -args[0]] if term.op == "abs" else args
        best, better = options[0], -1 if term.op == "min" else 1
        for option in options[1:]:
            best = option if facts.sign(option - best) == better else best
        return best
    facts.need(*_smooth_where(term.op, args, moving if moves else frozenset()))
    return rebuild(term, args)


def _is_opaque(term: Term) -> bool:
    return term.op == "infinity" or bool(OPERATORS[term.op].scope) or not all(is_scalar(a.sort) for a in term.args)


def _smooth_where(op: str, args: list[Term], moving: Moving) -> list[Term]:
    if op == "weighted_log":
        return [gt(args[1], 0)]
    if not moving or op in _ENTIRE:
        domain = OPERATORS[op].domain
        return list(domain(*args)) if domain else []
    match op:
        case "div":
            return [ne(args[1], 0)]
        case _ if interval := OPERATORS[op].interval:
            return interval.interior.holds(args[0])
        case "pow":
            whole = to_sympy(args[1]).is_integer and all(s.sort != REAL for s in args[1].free & moving)
            return _smooth_where(op, args, frozenset()) if whole else [gt(args[0], 0)]
    raise Rejected(f"{op} is not smooth")


def truth(test: Term, facts: Facts, moving: Moving) -> bool:
    """The one truth value that a test keeps as `moving` varies a little."""
    match test.op:
        case "true":
            return True
        case "not":
            return not truth(test.args[0], facts, moving)
        case "and":
            return all(truth(part, facts, moving) for part in test.args)
        case "or":
            return any(truth(part, facts, moving) for part in test.args)
        case "implies":
            return not truth(test.args[0], facts, moving) or truth(test.args[1], facts, moving)
    require(test.op in GAP_SIGNS, "this test is not a relation between numbers")
    left, right = (one_branch(expand(side, _KEPT), facts, moving) for side in test.args)
    if test.free & moving:
        return facts.sign(left - right) in GAP_SIGNS[test.op]
    return facts.decide(rebuild(test, (left, right)))


def _derivative(term: Term, facts: Facts, moving: Moving) -> Term:
    x, body, point = term.args
    assert isinstance(x, Symbol)
    if point == x and x.sort == REAL:
        slope = _with_powers_joined(facts.raw(one_branch(body, facts, moving | {x})).diff(facts.raw(x)))
        facts.need(*conditions(slope))
        return slope
    point = one_branch(point, facts, moving)
    y = fresh(x.name, REAL, term, *facts.hypotheses, *moving)
    slope = _derivative(rebuild(term, (y, substitute(body, {x: y}), y)), _At(facts, y, point), moving)
    return substitute(slope, {y: point})


def _joined(expr: Expr) -> Expr:
    """SymPy's `powsimp`, which is slow to find that there is nothing to join."""
    if expr.is_Add:
        return sympy.Add(*map(_joined, expr.args))
    powers = (power for power in expr.atoms(sympy.Pow) if not power.exp.is_Integer)
    has_general_power = any(not power.exp.is_Rational or not power.base.is_Atom for power in powers)
    exponentials = ([f for f in product.args if f.as_base_exp()[0] is sympy.E] for product in expr.atoms(sympy.Mul))
    if has_general_power or any(len(factors) > 1 for factors in exponentials):
        return sympy.powsimp(expr, combine="exp")
    return expr


@lru_cache(maxsize=1 << 10)
def _with_powers_joined(expr: Expr) -> Term:
    """SymPy writes the derivative of xⁿ as n xⁿ/x, which is undefined at 0."""
    return from_sympy(_joined(expr))


def _normal_form(expr: Expr, facts: Facts) -> Term:
    """It equals the expression only where that is defined, and what SymPy has written need not be."""
    term = _with_powers_joined(expr)
    require(all(map(facts.holds, conditions(term))), "this may be undefined")
    return simplified(term, facts.region)


class _At(Facts):
    """Facts in which every question about y is a question about one value of it."""

    def __init__(self, facts: Facts, y: Symbol, point: Term) -> None:
        super().__init__(facts.hypotheses, facts.goals)
        self._facts, self._value = facts, {y: point}
        self.asked: list[Term] = []  # what was needed or found to hold

    def need(self, *statements: Term) -> None:
        self.asked += statements
        self._facts.need(*(substitute(statement, self._value) for statement in statements))

    def decide(self, test: Term) -> bool:
        return self._facts.decide(substitute(test, self._value))

    def sign(self, term: Term) -> int:
        sign = self._facts.sign(substitute(term, self._value))
        require(sign != 0 or self.raw(term) == 0, "two formulas meet at this point")
        if sign:
            self.asked.append(lt(0, term) if sign > 0 else lt(term, 0))
        return sign


def local_formula(body: Term, y: Symbol, point: Term, facts: Facts) -> tuple[Term, tuple[Term, ...]]:
    """The one formula that a function of y has near a point, and strict conditions on y under which it has it."""
    there = _At(facts, y, point)
    local = one_branch(expand(body, _KEPT), there, frozenset({y}))
    asked = (expand(fact) for fact in there.asked if y in fact.free)
    return local, tuple(dict.fromkeys(fact for fact in asked if fact.op in ("lt", "ne")))


def vanishes(expr: Expr, facts: Facts) -> bool:
    """True if algebra shows the expression to be zero; False says nothing."""
    with suppress(Rejected):
        if expr == 0 or _normal_form(expr, facts) == ZERO:
            return True
    return bool(multiplied_out(expr) == 0)


def need_equal(left: Expr, right: Expr, facts: Facts) -> None:
    if not vanishes(left - right, facts):
        facts.need(eq(from_sympy(left), from_sympy(right)))


def multiplied_out(expr: Expr) -> Expr:
    """A sum of products, each with one exponential at most."""
    terms = []
    for term in sympy.Add.make_args(sympy.expand_mul(sympy.expand_multinomial(expr, deep=False), deep=False)):
        factors = sympy.Mul.make_args(term)
        powers = [f.as_base_exp()[1] for f in factors if f.as_base_exp()[0] is sympy.E]
        rest = _joined(sympy.Mul(*(f for f in factors if f.as_base_exp()[0] is not sympy.E)))
        terms.append(rest * sympy.exp(min(sympy.Add(*powers), sympy.expand(sympy.Add(*powers)), key=sympy.count_ops)))
    return sympy.Add(*terms)


def neat(expr: Expr, facts: Facts) -> Term:
    """The shortest of a few equal forms."""
    forms = [expr]
    with suppress(Rejected):
        forms.append(facts.raw(_normal_form(expr, facts)))
    forms += [multiplied_out(form) for form in forms if sympy.count_ops(form) <= _LONGEST_REARRANGED]
    return min(map(_with_powers_joined, forms), key=length)
