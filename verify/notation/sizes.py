"""A letter that is both a size and a bound symbol. A sort names its size, so no binder can reach it."""

from collections.abc import Sequence

from verify.language.claims import Claim
from verify.language.terms import OPERATORS, Symbol, Term, fresh, rebuild, substitute
from verify.operators.logic import TRUE


def sizes_of(*terms: Term) -> frozenset[Symbol]:
    """The sizes of their free vectors and matrices."""
    return Claim(TRUE, tuple(symbol for term in terms for symbol in term.free)).dimensions


def for_every_size(statement: Term, hypotheses: Sequence[Term]) -> Term:
    """Without a leading "for all n" about v ∈ ℝⁿ, which a claim says anyway."""
    if statement.op == "forall" and (n := statement.args[0]) in sizes_of(statement):
        return statement if any(n in hypothesis.free for hypothesis in hypotheses) else statement.args[1]
    return statement


def apart_from_sizes(term: Term, sizes: frozenset[Symbol]) -> Term:
    """With a new name for each bound symbol that has the name of a size."""
    if not sizes or not term.args or term.op == "label":
        return term
    args, scope = [apart_from_sizes(arg, sizes) for arg in term.args], OPERATORS[term.op].scope
    names = {x: fresh(x.name, x.sort, *args, *sizes) for x in args[0].free & sizes} if scope else {}
    return rebuild(term, (substitute(arg, names) if i == 0 or i in scope else arg for i, arg in enumerate(args)))
