"""Formulas about numbers, built with what is already known worked out. Each rule keeps the value and the domain."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from math import floor, isqrt, prod

from verify.backends.balls import truth
from verify.backends.evaluation import Unevaluable
from verify.language.sorts import INTEGER, REAL
from verify.language.terms import OPERATORS, Number, Operand, Symbol, Term, apply, as_term, substitute, walk
from verify.operators.arithmetic import INFINITY, ONE, ZERO, is_finite
from verify.operators.logic import FALSE, TRUE, conjuncts

Polynomial = dict[tuple[int, ...], Term]  # the coefficient of each product of powers

_ORDERS = ("eq", "ne", "lt", "le")
_TOTAL = {"add", "mul", "abs", "max", "min", "floor", "exp", "sin", "cos", "arctan", "erfc", "pi", "true"}
_TOTAL |= {*_ORDERS, "not", "and", "or", "implies"}
_HIGHEST_POWER = 400
_MOST_BITS = 40_000
_HALF = Number(Fraction(1, 2))


def is_closed(term: Term) -> bool:
    """True for a formula with no symbol in it, free or bound."""
    return not term.free and not any(isinstance(part, Symbol) for part in walk(term))


@lru_cache(maxsize=1 << 16)
def is_total(term: Term) -> bool:
    """True only if it is defined and finite for all values of its symbols."""
    if isinstance(term, Number | Symbol):
        return True
    if term.op in _TOTAL or (term.op == "cases" and term.args[-1] == TRUE):
        return all(map(is_total, term.args))
    if term.op == "pow" and isinstance(k := term.args[1], Number) and k.value.denominator == 1 and k.value >= 0:
        return is_total(term.args[0])
    if term.op == "pow" and term.args[1] == _HALF and is_not_negative(term.args[0]):
        return is_total(term.args[0])
    return term.sort == REAL and is_closed(term) and truth(is_finite(term)) is True


def is_not_negative(x: Term) -> bool:
    """True only if it is nowhere negative."""
    if isinstance(x, Number):
        return x.value >= 0
    if x.op in ("add", "mul", "cases"):
        return all(map(is_not_negative, x.args[:: 2 if x.op == "cases" else 1]))
    if x.op == "max":
        return any(map(is_not_negative, x.args))
    return x.op in ("exp", "abs", "erfc") or (x.op == "pow" and (x.args[1] == Number(2) or is_not_negative(x.args[0])))


def folded(op: str, *operands: Operand) -> Term:
    return _folded(op, tuple(map(as_term, operands)))


@lru_cache(maxsize=1 << 17)
def _folded(op: str, args: tuple[Term, ...]) -> Term:
    values = [arg.value for arg in args if isinstance(arg, Number)]
    if any(max(abs(value.numerator), value.denominator).bit_length() > _MOST_BITS for value in values):
        raise Unevaluable("its numbers are too long")
    are_numbers = len(values) == len(args)
    match op, args:
        case "add", _:
            return _sum(args)
        case "mul", _:
            return _product(args)
        case "neg", (x,):
            return _product((Number(-1), x))
        case "div", (x, Number() as y) if y.value:
            return _product((Number(1 / y.value), x))
        case "pow", (x, y) if y == ONE:
            return x
        case "pow", (x, y) if y == ZERO and is_total(x):
            return ONE
        case "pow", (x, Number() as k) if (
            x.op == "mul" and k.sort == INTEGER and 0 < k.value <= _HIGHEST_POWER and is_total(x)
        ):
            return _product(folded("pow", factor, k) for factor in x.args)
        case "pow", (x, y) if x.op == "pow" and (x.args[1], y) == (_HALF, Number(2)) and is_total(x):
            return x.args[0]
        case "abs", (x,) if x.op == "mul" and (coefficient := _scaled(x)[0]) not in (0, 1):
            return folded("mul", abs(coefficient), folded("abs", _times(Fraction(1), _scaled(x)[1])))
        case "sin", (x,) if x == ZERO:
            return ZERO
        case "pow", _ if are_numbers and (power := _power(*values)) is not None:
            return Number(power)
        case "abs" | "floor" | "max" | "min", _ if are_numbers:
            ends = {"max": max(values), "min": min(values)}
            return Number(abs(values[0]) if op == "abs" else floor(values[0]) if op == "floor" else ends[op])
        case "max" | "min", _ if len(set(args)) == 1:
            return args[0]
        case "exp", (x,) if x == ZERO:
            return ONE
        case "log", (x,) if x == ONE:
            return ZERO
        case "weighted_log", (w, x) if w == ZERO or (x == ONE and is_total(w)):
            return ZERO
        case "eq" | "ne" | "lt" | "le", (left, right):
            return _relation(op, left, right)
        case "not", (x,):
            return TRUE if x == FALSE else apply(op, x)
        case "or", (x, y) if (x.op, y.op) == ("eq", "lt") and x.args == y.args[::-1] and _is_at_least(*x.args):
            return TRUE
        case "and" | "or", _:
            neutral, decisive = (TRUE, FALSE) if op == "and" else (FALSE, TRUE)
            parts = dict.fromkeys(p for arg in args for p in (arg.args if arg.op == op else (arg,)) if p != neutral)
            return (
                decisive if decisive in parts else apply(op, *parts) if len(parts) > 1 else next(iter(parts), neutral)
            )
        case "implies", (first, second) if first in (TRUE, FALSE) or second in (TRUE, FALSE):
            return folded("or", folded("not", first), second)
        case "cases", _:
            return _cases(args)
        case "forall" | "exists", (x, body):
            return _quantified(op, x, body)
    return apply(op, *args)


def _is_at_least(x: Term, bound: Term) -> bool:
    return bound == ZERO and is_total(x) and is_not_negative(x)


def _scaled(term: Term) -> tuple[Fraction, tuple[Term, ...]]:
    """Its numerical coefficient and its other factors."""
    factors = term.args if term.op == "mul" else (Number(-1), INFINITY) if term == -INFINITY else (term,)
    numbers = (factor.value for factor in factors if isinstance(factor, Number))
    return prod(numbers, start=Fraction(1)), tuple(factor for factor in factors if not isinstance(factor, Number))


def _times(coefficient: Fraction, factors: Sequence[Term]) -> Term:
    if tuple(factors) == (INFINITY,) and coefficient:
        return INFINITY if coefficient > 0 else -INFINITY
    parts = factors if coefficient == 1 and factors else (Number(coefficient), *factors)
    return apply("mul", *parts) if len(parts) > 1 else parts[0]


def _sum(args: Iterable[Term]) -> Term:
    like: dict[tuple[Term, ...], Fraction] = {(): Fraction(0)}
    others = []  # these may be infinite, so they never cancel
    for term in (part for arg in args for part in (arg.args if arg.op == "add" else (arg,))):
        coefficient, factors = _scaled(term)
        if all(map(is_total, factors)):
            like[factors] = like.get(factors, 0) + coefficient
        else:
            others.append(term)
    terms = [*(_times(coefficient, factors) for factors, coefficient in like.items() if coefficient), *others]
    return apply("add", *terms) if len(terms) > 1 else terms[0] if terms else ZERO


def _product(args: Iterable[Term]) -> Term:
    scaled = list(map(_scaled, args))
    coefficient, factors = prod((c for c, _ in scaled), start=Fraction(1)), [f for _, part in scaled for f in part]
    if not coefficient and all(map(is_total, factors)):
        return ZERO
    if coefficient and len(factors) == 1 and factors[0].op == "add":
        return _sum(folded("mul", coefficient, term) for term in factors[0].args)
    return _times(coefficient, [x if (k := factors.count(x)) == 1 else x**k for x in dict.fromkeys(factors)])


def _power(base: Fraction, exponent: Fraction) -> Fraction | None:
    if exponent.denominator == 2 and base >= 0:
        root = Fraction(isqrt(base.numerator), isqrt(base.denominator))
        return _power(root, 2 * exponent) if root**2 == base else None
    is_small = exponent.denominator == 1 and abs(exponent) <= _HIGHEST_POWER
    return base ** int(exponent) if is_small and (base or exponent >= 0) else None


def _relation(op: str, left: Term, right: Term) -> Term:
    sides = (left, right)
    roots = [x for x in sides if x.op == "pow" and x.args[1] == _HALF and is_total(x) and x.free]
    if roots and all(x in roots or (isinstance(x, Number) and x.value >= 0) for x in sides):  # a length, by its square
        return _relation(op, folded("pow", left, 2), folded("pow", right, 2))
    holds: bool | None = None
    if is_total(left) and is_total(right) and isinstance(gap := _sum((right, folded("neg", left))), Number):
        holds = {"eq": gap.value == 0, "ne": gap.value != 0, "lt": gap.value > 0, "le": gap.value >= 0}[op]
    elif (right == INFINITY and is_total(left)) or (left == -INFINITY and is_total(right)):
        holds = op != "eq"
    elif is_closed(left) and is_closed(right):
        holds = truth(apply(op, left, right))
    return apply(op, left, right) if holds is None else TRUE if holds else FALSE


def _cases(args: tuple[Term, ...]) -> Term:
    kept: list[Term] = []
    for value, test in zip(args[::2], args[1::2], strict=True):
        if test == TRUE:
            is_constant = all(other == value for other in kept[::2]) and all(map(is_total, kept[1::2]))
            return value if is_constant else apply("cases", *kept, value, TRUE)
        if test != FALSE:
            kept += (value, test)
    return apply("cases", *(kept or (ZERO, FALSE)))


def _quantified(op: str, x: Term, body: Term) -> Term:
    if x not in body.free:
        return body
    if op == "forall" and body.op == "and":
        return folded("and", *(_quantified(op, x, part) for part in body.args))
    guard = body if op == "exists" else body.args[0] if body.op == "implies" else TRUE
    for equation in (part for part in conjuncts(guard) if part.op == "eq" and x.sort == REAL):
        if equation.args[0] == x and isinstance(equation.args[1], Number):
            return put(body, {x: equation.args[1]})
    return apply(op, x, body)


def put(term: Term, values: Mapping[Term, Term], done: dict[Term, Term] | None = None) -> Term:
    """Substitute for symbols, and fold again. `done` holds the results so far, for these same values."""
    if term.free.isdisjoint(values):
        return term
    if not term.args:
        return values[term]
    done = {} if done is None else done
    if term not in done:
        bound = term.args[0].free if OPERATORS[term.op].scope else frozenset()
        if bound and any(x in bound or value.free & bound for x, value in values.items()):
            done[term] = substitute(term, values)
        else:
            done[term] = _folded(term.op, tuple(put(arg, values, done) for arg in term.args))
    return done[term]


def chosen(index: Term, first: int, options: Sequence[Term]) -> Term:
    """The option at a whole index, counted from `first`. Beyond either end it is the option at that end."""
    if isinstance(index, Number):
        return options[min(max(int(index.value) - first, 0), len(options) - 1)]
    tests = [*(folded("le", index, first + k) for k in range(len(options) - 1)), TRUE]
    if options[0].sort != TRUE.sort:
        return folded("cases", *(part for pair in zip(options, tests, strict=True) for part in pair))
    return folded("eq", chosen(index, first, [folded("cases", 1, option, 0, TRUE) for option in options]), 1)


def polynomial(term: Term, symbols: Sequence[Term]) -> Polynomial | None:
    """The term as a polynomial in these symbols with finite coefficients, if it is written as one."""
    if term.free.isdisjoint(symbols):
        return {(0,) * len(symbols): term} if is_total(term) else None
    if term in symbols:
        return {tuple(int(x == term) for x in symbols): ONE}
    is_power = term.op == "pow" and term.args[1] in [Number(k) for k in range(2, 13)]
    if not is_power and term.op not in ("add", "mul"):
        return None
    operands = [term.args[0]] * int(repr(term.args[1])) if is_power else term.args
    result: Polynomial | None = None
    for operand in operands:
        if (part := polynomial(operand, symbols)) is None:
            return None
        if result is None or term.op == "add":
            terms = [*(result or {}).items(), *part.items()]
        else:
            pairs = ((a, b) for a in result for b in part)
            terms = [(tuple(map(sum, zip(a, b, strict=True))), folded("mul", result[a], part[b])) for a, b in pairs]
        result = {}
        for powers, coefficient in terms:
            result[powers] = folded("add", result.get(powers, ZERO), coefficient)
    return result


def integral_in_pieces(x: Term, low: Term, high: Term, body: Term) -> Term:
    """An integral, cut where a comparison that is linear in x changes, as those in P(X > x) do."""
    whole, bottom = apply("integral", x, low, high, body), -INFINITY
    tests: dict[Term, tuple[Term, bool]] = {}  # where each changes, and whether it holds beyond that point
    for test in (part for part in walk(body) if part.op in ("le", "lt") and part.free == x.free):
        gap = polynomial(folded("add", test.args[1], folded("neg", test.args[0])), [x]) or {}
        if set(gap) <= {(0,), (1,)} and isinstance(slope := gap.get((1,)), Number) and slope.value:
            tests[test] = folded("div", gap.get((0,), ZERO), -slope.value), slope.value > 0
    points = list(dict.fromkeys((low, high, *(point for point, _ in tests.values()))))
    if not tests or not all(map(is_closed, points)):
        return whole
    below = {(a, b): a != b and truth(apply("lt", a, b)) for a in points for b in points}
    if None in below.values() or not below[low, high]:
        return whole
    inside = (point for point in points if below[low, point] and below[point, high])
    ends = [low, *sorted(inside, key=lambda b: sum(bool(below[a, b]) for a in points)), high]
    pieces = []
    for a, b in pairwise(ends):
        known = {test: TRUE if rises != below[a, point] else FALSE for test, (point, rises) in tests.items()}
        piece = refolded(substitute(body, known))
        terms = polynomial(piece, [x]) if a != bottom and b != INFINITY else None
        if terms is None:
            pieces.append(ZERO if piece == ZERO else apply("integral", x, a, b, piece))
            continue
        for (k,), c in terms.items():
            rise = folded("add", folded("pow", b, k + 1), folded("neg", folded("pow", a, k + 1)))
            pieces.append(folded("mul", Fraction(1, k + 1), c, rise))
    return folded("add", *pieces)


def refolded(term: Term) -> Term:
    return folded(term.op, *map(refolded, term.args)) if term.args else term
