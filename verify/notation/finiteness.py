"""Where it matters that alphabets and vectors are finite: any law is read in their place, or the claim is refused."""

from collections.abc import Mapping

from verify.language.sorts import Kind, Letter, Table
from verify.language.terms import Number, Term, has, walk
from verify.notation.whole import Whole
from verify.operators import logic
from verify.operators.arithmetic import INFINITY
from verify.operators.collections import REALS
from verify.operators.matrices import is_length

_ON_ALPHABETS = ("entropy", "mutual_information", "mass", "conditional_mass", "law_of", "cardinality", "at_random")


def choose_any_law(whole: Whole, variables: Mapping[str, str]) -> None:
    """What is declared only as a random variable has any law, if the claim uses it only in arithmetic."""
    is_in_arithmetic = any(term.op == "value" for term in whole.subterms)
    has_alphabet = any(name != alphabet for name, alphabet in variables.items()) or any(
        term.op in _ON_ALPHABETS or isinstance(term.sort, Letter | Table) or _is_conditional(term)
        for term in whole.subterms
    )
    if is_in_arithmetic and not has_alphabet and not whole.scope.hints.on_alphabets:
        whole.scope.need_any_law()
    if not has_alphabet and any(map(_measures_a_normal_vector, whole.terms)):
        whole.scope.need_any_law()


def _measures_a_normal_vector(term: Term) -> bool:
    """True for a norm of one, other than a squared length: that has no closed form, and is bounded as for any law."""
    if term.op == "pow" and is_length(term.args[0]) and term.args[1] == Number(2):
        return any(map(_measures_a_normal_vector, term.args[0].args))
    if term.op == "vector_norm" and any(part.op == "draw" and has(part, "vector_normal") for part in walk(term)):
        return True
    return any(map(_measures_a_normal_vector, term.args))


def _is_conditional(term: Term) -> bool:
    return term.op == "markov_chain" or (term.op == "independent" and bool(term.args[2].args))


def check_finiteness(whole: Whole) -> None:
    """The entries of a vector are bounded, and those of a sequence need not be."""
    for part in (part for term in whole.terms for part in walk(term) if _asks_if_finite(part)):
        for x in sorted(part.free, key=repr):
            if x.name in whole.scope.inferred and any(t.op == "entry" and t.args[0] == x for t in walk(part)):
                advice = rf'Add "{x} \in \mathbb{{R}}^n" or "{x}_1, {x}_2, \dots: real" to given.'
                whole.refuse(x.name, f"{x} may be a vector or an infinite sequence.", advice=advice)


def _asks_if_finite(term: Term) -> bool:
    if term.op in logic.RELATIONS:
        return not {INFINITY, -INFINITY}.isdisjoint(term.args)
    if term.op == "exists":
        return any(part.op in ("le", "lt", "ge", "gt") for part in walk(term)) and not _is_index(term)
    if term.op == "member":
        return term.args[1] == REALS
    return term.op == "limit" and term.args[1] in (INFINITY, -INFINITY)


def _is_index(binder: Term) -> bool:
    return any(part.op == "entry" and binder.args[0] in part.args[1:] for part in walk(binder))


def check_integrability(whole: Whole) -> None:
    """A proof takes every integral against a measure to be finite, so it cannot show that one is."""
    measures = [x for x in sorted(whole.free, key=repr) if isinstance(x.sort, Table) and x.sort.kind is Kind.MEASURE]
    for term in whole.terms[:1] if measures else ():
        for part in logic.conjuncts(term.args[1] if term.op == "implies" else term):
            if _asks_if_finite(part) and any(isinstance(x.sort, Table) for x in part.free):
                cause = f"integrals against {measures[0]} are taken to be finite, so this cannot be asked yet."
                whole.refuse(measures[0].name, f"{cause} State a finite bound.")
