"""Derivatives of sums over letters, taken term by term, and where those terms are smooth."""

from collections.abc import Callable

from verify.kernel.rejection import Rejected, require
from verify.kernel.rules.alphabets.lowering import lowered
from verify.language.sorts import INTEGER
from verify.language.terms import Number, Term, rebuild
from verify.operators import conditions
from verify.operators.arithmetic import ONE, ZERO, product_of, rational, sum_of, weighted_log
from verify.operators.elementary import cos, log, sin


def variation(term: Term, given: Callable[[Term], Term | None]) -> Term:
    """The derivative of a term, from that of its parts for which `given` has one."""
    if (known := given(term)) is not None:
        return known
    if term.op == "cases":
        require(all(given(test) == ZERO for test in term.args[1::2]), "a condition varies")
        return rebuild(term, (arg if i % 2 else variation(arg, given) for i, arg in enumerate(term.args)))
    if term.op == "sum_over":
        return rebuild(term, (term.args[0], variation(term.args[1], given)))
    if term.op == "sqrt":
        return variation(lowered(term.args[0] ** (ONE / 2)), given)
    changes = ((i, variation(arg, given)) for i, arg in enumerate(term.args))
    return sum_of(_chained(term, i, change) for i, change in changes if change != ZERO)


def _chained(term: Term, index: int, change: Term) -> Term:
    """The effect on a term of a change in one of its arguments."""
    first, last = term.args[0], term.args[-1]

    def times(*factors: Term) -> Term:
        return product_of(factor for factor in (*factors, change) if factor != ONE)

    match term.op, index:
        case "add", _:
            return change
        case "neg", _:
            return -change
        case "mul", _:
            return times(*term.args[:index], *term.args[index + 1 :])
        case "div", _:
            return -(times(first) / last**2) if index else change / last
        case "pow", 0:
            lower = last - 1 if (value := rational(last)) is None else Number(value - 1)
            return ZERO if value == 0 else times(last, first**lower)
        case "pow", 1:
            return times(term, log(first))
        case "exp", _:
            return times(term)
        case "log" | "weighted_log", _:
            return change / last if term.op == "log" else times(first) / last if index else weighted_log(change, last)
        case "sin" | "cos", _:
            return times(cos(first)) if term.op == "sin" else -times(sin(first))
    raise Rejected(f"{term.op} may have no derivative")


def smoothness(term: Term, variable: Term) -> tuple[Term, ...]:
    """Conditions under which the term is smooth in the variable."""
    return conditions(term + _logarithms(term, variable))


def _logarithms(term: Term, variable: Term) -> Term:
    """A term that is defined only where each root, real power and weighted logarithm has a positive operand."""
    if not term.args or variable not in term.free:
        return ZERO
    if term.op == "cases":
        return rebuild(term, (arg if i % 2 else _logarithms(arg, variable) for i, arg in enumerate(term.args)))
    if term.op == "sum_over":
        return rebuild(term, (term.args[0], _logarithms(term.args[1], variable)))
    parts = [_logarithms(arg, variable) for arg in term.args]
    whole_power = isinstance(term.args[-1], Number) and term.args[-1].sort == INTEGER
    if term.op == "weighted_log":
        parts.append(log(term.args[1]))
    elif term.op == "sqrt" or (term.op == "pow" and not whole_power):
        parts.append(log(term.args[0]))
    return sum_of(parts)
