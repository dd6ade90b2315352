"""How an operator is registered, and the sort checks that many of them share."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from verify.language.errors import SortError, Undeclared
from verify.language.sorts import PROPOSITION, REAL, Matrix, Sort, is_scalar
from verify.language.terms import OPERATORS, Operator, Symbol, Term, apply

Builder = Callable[..., Term]
Template = str | Callable[..., str] | None


def primitive(name: str, latex: Template, sort: Callable[..., Sort], **record: Any) -> Builder:
    """Register an operator and return the function that applies it."""
    if name in OPERATORS:
        raise ValueError(f"there is an operator called {name} already")
    OPERATORS[name] = Operator(name, latex, sort, **record)
    return partial(apply, name)


def operator(latex: Template, sort: Callable[..., Sort], **record: Any) -> Callable[[Callable[..., Any]], Builder]:
    """Register the decorated function as an operator's definition. Where it returns None, the operator is primitive."""
    return lambda definition: primitive(definition.__name__.rstrip("_"), latex, sort, definition=definition, **record)


def everywhere(*_: Term) -> Iterable[Term]:
    """The domain of an operator that is defined wherever its arguments are."""
    return ()


def expect(term: Term, fits: bool, wanted: str, advice: str = "") -> None:
    """In the advice, {} stands for the term's name."""
    if fits:
        return
    name = term.name if isinstance(term, Symbol) else "this"
    if not advice or ("{}" in advice and not isinstance(term, Symbol)):
        advice = "Check the declarations."
    raise SortError(f"{name} is {term.sort}, but {wanted}.", advice=advice.replace("{}", name))


def expect_kind(term: Term, fits: bool, wanted: str, kind: str) -> None:
    """As `expect`, where a symbol would fit if it were declared as `kind`."""
    if not fits and isinstance(term, Symbol):
        raise Undeclared(f"{term.name} is {term.sort}, but {wanted}.", term.name, kind)
    expect(term, fits, wanted)


def real(*args: Term) -> Sort:
    for arg in args:
        expect(arg, is_scalar(arg.sort), "a number is needed here", "Check its declaration in the givens.")
    return REAL


def real_of(count: int) -> Callable[..., Sort]:
    def sort(*args: Term) -> Sort:
        if len(args) != count:
            raise SortError(f"this takes {count} argument{'s' * (count > 1)}, not {len(args)}. Check the commas.")
        return real(*args)

    return sort


def proposition(*args: Term) -> Sort:
    for arg in args:
        expect(arg, arg.sort == PROPOSITION, "a statement is needed here", "Write a relation, such as {} > 0.")
    return PROPOSITION


def numeric(term: Term) -> Sort:
    """The sort of a number or a matrix, with integers widened to reals."""
    return term.sort if isinstance(term.sort, Matrix) else real(term)
