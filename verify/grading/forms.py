"""How an answer is written, apart from what it is worth: the operators in it, and its algebraic form."""

import operator
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from fractions import Fraction
from functools import lru_cache, reduce
from math import gcd

from verify.language.terms import OPERATORS, Number, Term, canonical, walk
from verify.operators.arithmetic import ONE, rational

# Operators that state a calculation without doing it, under the names that instructors and students know them by.
CALCULUS = {
    "derivative": {"derivative", "gradient", "hessian"},
    "integral": {"integral"},
    "limit": {"limit"},
    "sup": {"sup", "inf"},
}
SUMMARIES = {
    "sum": {"sum", "sum_over"},
    "product": {"product"},
    "expectation": {"average", "mean_under", "expectation", "conditional_expectation"},
    "variance": {"variance", "variance_under", "covariance", "covariance_under"},
    "probability": {"probability"},
    "divergence": {"kl", "tv", "chi2", "hellinger2", "jensen_shannon", "renyi"},
    "entropy": {"entropy", "entropy_of"},
    "information": {"mutual_information"},
}
UNEVALUATED = CALCULUS | SUMMARIES


def operators_named(name: str) -> set[str]:
    """The operators that a name in `forbid` or `allow` stands for; none if it is not a name."""
    bare = name.lstrip("\\")
    bare = {"int": "integral", "lim": "limit", "prod": "product", "nabla": "derivative", "KL": "kl"}.get(bare, bare)
    named = {known.name for known in OPERATORS.values() if bare == known.name or bare in known.spellings}
    return UNEVALUATED.get(bare) or (named | {"log_base"} if "log" in named else named)


def operators_in(term: Term) -> set[str]:
    return {node.op for node in walk(term)}


def unevaluated_in(term: Term) -> set[str]:
    """The names, from `UNEVALUATED`, of the calculations that `term` leaves undone."""
    present = operators_in(term)
    return {name for name, operators in UNEVALUATED.items() if operators & present}


@lru_cache(maxsize=4096)
def shape(term: Term) -> Hashable:
    """Equal for terms that differ only by order, brackets, arithmetic on numerals, or parts that cancel.

    Nothing is multiplied out, so an expansion or a factorisation changes the shape.
    """
    return _shape(canonical(term))


@lru_cache(maxsize=4096)
def outline(term: Term) -> Hashable:
    """As `shape`, but like terms are kept apart: collecting ab + ba into 2ab is a step of a derivation."""
    return frozenset(Counter(summand for summand in _summands(canonical(term)) if summand[0]).items())


@lru_cache(maxsize=4096)
def wording(term: Term) -> Hashable:
    """Equal only for terms that differ by the order of summands or factors, or by an added 0 or a factor 1."""

    def unordered(part: Term) -> Hashable:
        if part.op not in ("add", "mul"):
            return (part.op, *map(unordered, part.args)) if part.args else part
        operands = [unordered(arg) for arg in _flattened(part, part.op) if arg != Number(int(part.op == "mul"))]
        return operands[0] if len(operands) == 1 else (part.op, frozenset(Counter(operands).items()))

    return unordered(canonical(term))


def _flattened(term: Term, op: str) -> list[Term]:
    return [part for arg in term.args for part in _flattened(arg, op)] if term.op == op else [term]


def _shape(term: Term) -> Hashable:
    summands: dict[Hashable, Fraction] = {}
    for weight, factors in _summands(term):
        summands[factors] = summands.get(factors, Fraction(0)) + weight
    return frozenset((factors, weight) for factors, weight in summands.items() if weight)


def _summands(term: Term) -> Iterator[tuple[Fraction, Hashable]]:
    """Each summand as a rational weight and the set of its other factors, with their exponents."""
    weight, factors = Fraction(1), Counter[Term]()
    for factor, exponent in factors_of(term):
        if (value := rational(factor)) is not None and (value or exponent > 0):
            weight *= value**exponent
        else:
            factors[factor] += exponent
    left = [(factor, exponent) for factor, exponent in factors.items() if exponent]
    if len(left) == 1 and left[0][1] == 1 and left[0][0].op == "add":
        yield from ((weight * inner, rest) for part in left[0][0].args for inner, rest in _summands(part))
    else:
        yield weight, frozenset(Counter((_atom(factor), exponent) for factor, exponent in left).items())


def factors_of(term: Term, exponent: int = 1) -> Iterator[tuple[Term, int]]:
    """The factors of a product or quotient, each with the exponent 1 or −1. A minus sign is the factor −1."""
    if term.op == "neg":
        yield Number(-1), 1
    if term.op in ("mul", "neg", "div"):
        for position, part in enumerate(term.args):
            yield from factors_of(part, -exponent if term.op == "div" and position else exponent)
    elif term.op == "pow" and term.args[1] == Number(1):
        yield from factors_of(term.args[0], exponent)
    else:
        yield term, exponent


def _atom(term: Term) -> Hashable:
    if term.op == "add":
        return _shape(term)
    return (term.op, *map(_shape, term.args)) if term.args else term


def split_constant(term: Term) -> tuple[Term, Term]:
    """The product of the term's factors that have no symbols, and the rest of it."""
    if not term.free:
        return term, ONE
    if term.op not in ("mul", "div"):
        return ONE, term
    constants, rests = zip(*map(split_constant, term.args), strict=True)
    return _product(term.op, constants), _product(term.op, rests)


def _product(op: str, parts: tuple[Term, ...]) -> Term:
    if op == "div":
        return parts[0] if parts[1] == ONE else parts[0] / parts[1]
    return reduce(operator.mul, [part for part in parts if part != ONE] or [ONE])


def _signed(term: Term, op: str) -> list[Term]:
    """The operands of nested sums or products, without their signs."""
    return [part for arg in term.args for part in _signed(arg, op)] if term.op in (op, "neg") else [term]


def _has_symbolic_sum(term: Term) -> bool:
    """Whether a sum with variables in it could be multiplied out of this product or whole power."""
    if term.op in ("mul", "neg"):
        return any(map(_has_symbolic_sum, term.args))
    if term.op == "div" or (term.op == "pow" and isinstance(term.args[1], Number) and term.args[1].value % 1 == 0):
        return _has_symbolic_sum(term.args[0])
    return term.op == "add" and bool(term.free)


def _is_expanded(answer: Term, key: Term) -> bool:
    summands = _signed(answer, "add")
    if answer.op == "add" and any(part.op == "neg" and _has_symbolic_sum(part) for part in answer.args):
        return False
    return not any(map(_has_symbolic_sum, summands)) and len(summands) <= len(_signed(key, "add"))


def _factor_count(term: Term) -> int:
    if term.op == "pow" and isinstance(term.args[1], Number) and term.args[1].value % 1 == 0:
        return abs(int(term.args[1].value)) * _factor_count(term.args[0])
    return sum(map(_factor_count, term.args)) if term.op in ("mul", "neg", "div") else int(bool(term.free))


def _is_factored(answer: Term, key: Term) -> bool:
    return _factor_count(answer) >= _factor_count(key) and (_has_common_factor(key) or not _has_common_factor(answer))


def _has_common_factor(term: Term) -> bool:
    """Whether a whole number could still be taken out of one of the factors, as out of 2x + 2."""
    bases = (factor.args[0] if factor.op == "pow" else factor for factor, _ in factors_of(term))
    weights = ([weight for weight, _ in _summands(base)] for base in bases if base.op == "add" and base.free)
    return any(all(w.denominator == 1 for w in row) and gcd(*map(int, row)) > 1 for row in weights)


def _is_single_fraction(answer: Term, _key: Term) -> bool:
    top, *others = _signed(answer, "add")
    parts = top.args if top.op == "div" else (top,)
    return not others and not any(map(_divides, parts))


def _divides(term: Term) -> bool:
    """Whether a fraction stands in the term, other than in an exponent or a function's argument."""
    if term.op == "pow":
        return (rational(term.args[1]) or 0) < 0 or _divides(term.args[0])
    return term.op == "div" or (term.op in ("add", "mul", "neg") and any(map(_divides, term.args)))


def _is_number(answer: Term, _key: Term) -> bool:
    top, *others = _signed(answer, "add")
    if top.op == "mul" and len(top.args) == 2 and top.args[1].op == "pow" and top.args[1].args[0] == Number(10):
        return not others and _is_number(top.args[0], _key) and rational(top) is not None  # 2.5 × 10⁻³
    if others or top.op != "div":
        return not others and isinstance(top, Number)
    numerator, denominator = (_signed(part, "add") for part in top.args)
    values = [part.value for part in numerator + denominator if isinstance(part, Number) and part.value % 1 == 0]
    return len(values) == len(numerator + denominator) == 2 and gcd(*map(int, values)) == 1 and abs(values[1]) != 1


# Each required form: how to ask for it, and its test of an answer that is already known to equal the key.
FORMS: dict[str, tuple[str, Callable[[Term, Term], bool]]] = {
    "expanded": ("multiplied out, with like terms collected", _is_expanded),
    "factored": ("fully factored", _is_factored),
    "single_fraction": ("a single fraction", _is_single_fraction),
    "number": ("an integer, a decimal or a fraction in lowest terms", _is_number),
}
