"""A document's integral is over the support of the density in it, and no further."""

from dataclasses import replace

from verify.language.terms import Term, has, rebuild, walk
from verify.notation.whole import Whole
from verify.operators import calculus
from verify.operators.arithmetic import INFINITY, ONE, ZERO

_LINE = (-INFINITY, INFINITY)


def with_supports(whole: Whole) -> Whole:
    def confined(term: Term) -> Term:
        if not has(term, "integral"):
            return term
        term = rebuild(term, map(confined, term.args))
        if term.op != "integral":
            return term
        x, start, end, body = term.args
        named = {whole.scope.supports[part] for part in walk(body) if part in whole.scope.supports}
        own = {(low, high) for at, low, high in named if at == x}
        if not own and (start, end) == _LINE and r"\infty" not in whole.scope.usage.signs:
            own = {_where_defined(x, body)}
        if len(own) != 1 or body.op == "add":
            return term
        low, high = own.pop()
        start = low if start == -INFINITY else start
        return calculus.integral(x, start, high if end == INFINITY or start == high else end, body)

    return replace(whole, terms=list(map(confined, whole.terms))) if whole.scope.habits else whole


def _where_defined(x: Term, body: Term) -> tuple[Term, Term]:
    """A real power of x confines it to (0, ∞); and with one of 1 - x, to (0, 1)."""
    positive = {part.args[0] for part in walk(body) if part.op == "pow" and _is_a_shape(part.args[1])}
    return (ZERO, ONE if 1 - x in positive else INFINITY) if x in positive else _LINE


def _is_a_shape(exponent: Term) -> bool:
    """Such as a - 1. The k of a moment may be an integer."""
    return exponent.op == "add" and bool(exponent.free)
