"""A norm, a transpose or an inner product of numbers: a sort is missing, so the letters are vectors or are refused."""

from typing import TYPE_CHECKING, NoReturn

from verify.language.errors import SortError
from verify.language.sorts import Dim, Matrix
from verify.language.terms import Symbol, Term
from verify.notation import letters
from verify.notation.scope import Inferred, Scope
from verify.operators import randomness

if TYPE_CHECKING:
    from verify.notation.parser import Parser

# Under a norm these are functions or laws, and e₁ is a basis vector.
_NOT_VECTORS = frozenset("efghpq")


def need_vector(p: "Parser", number: Term, operator: str) -> None:
    """The operator was applied to this number. That stands only if the givens declare each letter in it."""
    if randomness.random_parts(number):
        advice = r"Write the mean out, as in \mathbb{E}[|X|^p]^{1/p}, or declare a random vector by its law."
        raise SortError(f"{operator} of a random number cannot be read yet. {advice}")
    if all(p.scope.declares(x.name) for x in number.free):
        return
    undeclared = p.scope.undeclared(number)
    for x in _last_factors(number):
        if isinstance(x, Symbol) and x in undeclared:
            as_vector(p.scope, x.name, f"it is under {operator}")
    advice = r'Declare its vectors or matrices, as in "x \in \mathbb{R}^n".'
    raise SortError(f"this is {operator} of a number. {advice}")


def _last_factors(term: Term) -> list[Term]:
    """x and y, of t x + (1 - t) y."""
    if term.op in ("add", "neg"):
        return [factor for arg in term.args for factor in _last_factors(arg)]
    if term.op in ("mul", "div", "defined"):
        return _last_factors(term.args[-1 if term.op == "mul" else 0])
    return [term]


def as_vector(scope: Scope, name: str, why: str) -> NoReturn:
    """Take an undeclared small letter for a vector, if there is no doubt about its length."""
    length = _only_length(scope)
    if letters.is_capital(name):
        advice = rf'Add "{name} \in \mathbb{{R}}^{{n \times d}}" or the like to given.'
    elif letters.letter_of(name) in _NOT_VECTORS or length is None or name == length:
        advice = rf'Add "{name} \in \mathbb{{R}}^n" or the like to given.'
    else:
        raise Inferred(name, Matrix(length), guessed_length=not scope.lengths)
    raise SortError(f"{name} is not declared, and is no number, since {why}. {advice}")


def _only_length(scope: Scope) -> Dim:
    """The one length of the vectors so far; or else n or d, if no other letter in the text may be the dimension."""
    if scope.lengths:
        return scope.lengths[0] if len(scope.lengths) == 1 else None
    sizes = scope.usage.letters & letters.SIZES or {"n"}
    return min(sizes) if sizes in ({"n"}, {"d"}) else None
