"""Endless independent samples. A model lists the first members; fresh copies of the last one continue them.

The copies are independent of all else and have the law of that member. So they keep the givens that say that the
members are independent, and those about one member at a time which its law decides. Nothing else may read them.
"""

from verify.language.claims import Claim
from verify.language.models import Model
from verify.language.sorts import INTEGER, OUTCOME, SIGMA_ALGEBRA, Function
from verify.language.terms import Number, Symbol, Term, rebuild
from verify.operators.arithmetic import ONE
from verify.operators.logic import all_of, conjuncts, le


def cut_short(claim: Claim, model: Model) -> tuple[Claim, frozenset[Symbol]]:
    """The claim with such givens kept to the members that are listed; and the families that the copies continue."""
    givens = [given for whole in claim.hypotheses for given in conjuncts(whole)]
    samples = [_random_in(given) for given in givens if given.op == "independent_family" and _is_endless(given)]
    families = frozenset().union(*samples)
    extents = {model.entries[x].extents if x in model.entries else () for x in families}
    if len(extents) != 1 or [low for low, _ in next(iter(extents))] != [1]:
        return claim, frozenset()
    (((_, last),),) = extents
    kept = (_up_to(given, last) if _is_about_each(given, families) else given for given in givens)
    return Claim(claim.statement, tuple(kept)), families


def _random_in(term: Term) -> set[Symbol]:
    return {x for x in term.free if isinstance(x.sort, Function) and OUTCOME in x.sort.arguments}


def _gives_algebras(x: Symbol) -> bool:
    return isinstance(x.sort, Function) and x.sort.value == SIGMA_ALGEBRA


def _parts(given: Term) -> tuple[Term, Term, Term]:
    """The index, its range, and what is said of it."""
    return (given.args[0], *given.args[1].args) if given.op == "forall" else given.args  # type: ignore[return-value]


def _is_endless(given: Term) -> bool:
    is_over_indices = given.op == "independent_family" or (given.op == "forall" and given.args[1].op == "implies")
    return is_over_indices and given.args[0].sort == INTEGER and _parts(given)[1] == le(1, given.args[0])


def _is_about_each(given: Term, families: frozenset[Symbol]) -> bool:
    """Whether the index serves only to pick members of these families, and nothing else in it is random."""
    if not _is_endless(given) or not _random_in(given) <= families:
        return False
    i, _, body = _parts(given)
    if body.op == "same_law" and body.args[2].op == "call" and body.args[2].args[1] == ONE:
        body = body.args[1]  # the first member's law is a fixed one

    def only_picks(term: Term) -> bool:
        if term.op == "call" and term.args[0] in families:
            return term.args[1] == i and len(term.args) == 3
        return term != i and term not in families and all(map(only_picks, term.args))

    is_closed = not any(x.sort in (OUTCOME, SIGMA_ALGEBRA) or _gives_algebras(x) for x in given.free)
    return is_closed and only_picks(body)


def _up_to(given: Term, last: int) -> Term:
    i, within, body = _parts(given)
    within = all_of(within, le(i, Number(last)))
    if given.op == "forall":
        return rebuild(given, (i, rebuild(given.args[1], (within, body))))
    return rebuild(given, (i, within, body))
