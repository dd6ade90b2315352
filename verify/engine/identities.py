"""Rewriting a statement by the equations among its hypotheses."""

from dataclasses import replace

from verify.language.claims import Claim
from verify.language.sorts import INTEGER, REAL
from verify.language.terms import Symbol, Term, rebuild, walk


def with_equations_put_in(claim: Claim, are_identities: bool, everywhere: bool = False) -> Claim:
    """An identity holds for all values of its letters, so it is used under sums and derivatives too.

    Once it is put in `everywhere`, no point needs to meet it.
    """
    statement, kept = claim.statement, list(claim.hypotheses)
    for hypothesis in claim.hypotheses if are_identities or everywhere else ():
        if (equation := _unquantified(hypothesis)).op != "eq" or isinstance(equation.args[0], Symbol):
            continue
        old, new = equation.args
        is_used = old in walk(statement) if everywhere else _is_bound_in(old, statement)
        if (
            is_used
            and old.free
            and _fits(old, new)
            and old not in walk(new)
            and (are_identities or equation == hypothesis)
        ):
            statement = _replaced(statement, old, new)
            kept = [other for other in kept if not (everywhere and old in walk(other))]
    return replace(claim, statement=statement, hypotheses=tuple(kept))


def _fits(old: Term, new: Term) -> bool:
    return old.sort == new.sort or (old.sort, new.sort) == (REAL, INTEGER)


def _unquantified(statement: Term) -> Term:
    while statement.op in ("forall", "implies", "almost_surely"):
        statement = statement.args[1]
    return statement


def _is_bound_in(part: Term, whole: Term) -> bool:
    binders = (term for term in walk(whole) if term.op in ("derivative", "gradient", "hessian", "sum", "integral"))
    return any(term.args[0].free & part.free and part in walk(term) for term in binders)


def _replaced(term: Term, old: Term, new: Term) -> Term:
    return new if term == old else rebuild(term, (_replaced(arg, old, new) for arg in term.args))
