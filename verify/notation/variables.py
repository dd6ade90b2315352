"""Groups of random variables on finite alphabets, and the independences and Markov chains between them."""

import re
from typing import TYPE_CHECKING

from verify.language.sorts import REAL, RandomVariable
from verify.language.terms import Symbol, Term
from verify.notation.tokens import Token
from verify.operators import randomness
from verify.operators.collections import tuple_

if TYPE_CHECKING:
    from verify.notation.parser import Parser


def group_of(term: Term) -> Term:
    return term if term.op == "tuple" else tuple_(term)


def read_group(p: "Parser") -> Term:
    """Random variables side by side, with commas or brackets or neither: X, Y or (X, Y) or XY."""
    found: list[Term] = []
    while p.at_name or p.at("(", r"\dots"):
        token = p.token
        if p.take("("):
            with p.scope.deeper():
                found += read_group(p).args
            p.expect(")")
        else:
            found += (_variable(p, name, token) for name in p.names_after(repr(found[-1]) if found else ""))
        p.take(",")
    if not found:
        p.unexpected("a random variable is needed here. Name one that the givens declare.")
    return tuple_(*found)


def read_condition(p: "Parser") -> Term:
    """The variables after a bar; none if there is no bar."""
    return read_group(p) if p.take_bar() else tuple_()


def _variable(p: "Parser", name: str, place: Token) -> Term:
    if name in p.scope.draws:
        p.fail(f"{name} has a named law, but this needs a variable on a finite alphabet.", place)
    variable = Symbol(name, p.scope.sorts.get(name, REAL))
    _infer(p, variable)
    with p.placing(place):
        randomness.variable_sort(variable)
    return variable


def _infer(p: "Parser", variable: Term) -> None:
    """An undeclared capital is a random variable here; but P and Q may be laws, and X_i under a sum is many."""
    capital = re.fullmatch(r"(?:\\(?:hat|tilde|bar)\{)?[A-OR-Z]\}?(?:_\{(.*)\})?'*", repr(variable))
    if capital and not any(index in (capital[1] or "") for index in p.scope.bound):
        p.infer(variable, RandomVariable(repr(variable), ()))


def dependence(p: "Parser", left: Term) -> Term:
    with p.placing(p.token):
        groups = [group_of(left)]
        if p.take(r"\perp"):
            p.take(r"\perp")
            relation, groups = randomness.independent, [*groups, read_group(p), read_condition(p)]
        else:
            relation = randomness.markov_chain
            while p.take(r"\to"):
                groups.append(read_group(p))
        if len(groups) < 3:
            p.fail(r"a Markov chain has three variables or more. For a limit, write \lim_{x \to a}.")
        for variable in groups[0].args:
            _infer(p, variable)
        return relation(*groups)
