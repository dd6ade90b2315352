"""Random arguments of a definition that has means in it.

The means average the argument, as in V(Y) := E[Y²] − E[Y]². But a small letter stands for one value of it, unless a
mean would then act on nothing: with g(x) := E[(x − Y)²], g(X) is random.
"""

from verify.language.sorts import OUTCOME
from verify.language.terms import Symbol, Term, fresh, rebuild, substitute, walk
from verify.notation import letters
from verify.notation.any_law import averaged_in
from verify.notation.scope import Scope
from verify.operators.any_law import OMEGA, is_random
from verify.operators.randomness import random_parts

_MEANS = ("expectation", "probability", "variance", "covariance")  # of variables on alphabets or with named laws


def with_arguments(scope: Scope, body: Term, values: dict[Symbol, Term]) -> Term:
    outcome, put = fresh("u", OUTCOME, body, *values.values()), dict(values)
    for parameter, argument in values.items():
        if is_random(argument) and not _is_one_value(parameter, body):
            put[parameter] = substitute(argument, {OMEGA: outcome})
        elif random_parts(argument) and _averaged_with(parameter, body) and _is_one_value(parameter, body):
            scope.need_any_law()  # only there can a random term stand under a mean that leaves it alone

    def captured(term: Term) -> Term:
        if term == outcome:
            return OMEGA
        return rebuild(term, map(captured, term.args)) if outcome in term.free else term

    return captured(substitute(body, put))


def _averaged_with(parameter: Symbol, body: Term) -> list[Term]:
    operands = (x for part in walk(body) for x in (part.args if part.op in _MEANS else averaged_in(part)))
    return [operand for operand in operands if parameter in operand.free]


def _is_one_value(parameter: Symbol, body: Term) -> bool:
    if letters.is_capital(parameter.name) or letters.letter_of(parameter.name) in letters.FUNCTIONS:
        return False
    return all(is_random(x) or set(random_parts(x)) - {parameter} for x in _averaged_with(parameter, body))
