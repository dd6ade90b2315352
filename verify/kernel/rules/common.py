"""Constants, and small functions on terms and goals, that the rules and provers of several fields share."""

from collections.abc import Mapping
from functools import lru_cache

from verify.language.claims import Claim
from verify.language.sorts import is_scalar
from verify.language.terms import Term, rebuild, substitute, walk
from verify.operators import unfold
from verify.operators.arithmetic import INFINITY, ZERO, has_logarithm
from verify.operators.logic import TRUE, not_

FALSE = not_(TRUE)
DERIVATIVES = ("derivative", "gradient", "hessian")


def has(term: Term, *ops: str) -> bool:
    return any(part.op in ops for part in walk(term))


@lru_cache(maxsize=1 << 14)
def size(term: Term) -> int:
    """The number of distinct subterms."""
    return sum(1 for _ in walk(term))


def length(term: Term) -> int:
    """The number of subterms, each counted as often as it is written."""
    return 1 + sum(map(length, term.args))


def difference(left: Term, right: Term) -> Term:
    """right − left."""
    return right if left == ZERO else -left if right == ZERO else right - left


def signed_infinity(sign: int) -> Term:
    return INFINITY if sign > 0 else -INFINITY


def substituted(goal: Claim, values: Mapping[Term, Term], *facts: Term) -> Claim:
    """The goal and some further hypotheses, with the same replacements in each."""
    parts = (*goal.parts, *facts)
    if any(map(has_logarithm, values.values())):
        parts = tuple(map(_with_weights, parts))
    statement, *hypotheses = (substitute(part, values) for part in parts)
    return Claim(statement).assuming(*hypotheses)


def _with_weights(term: Term) -> Term:
    """Write out which logarithm of each product follows 0 log 0 = 0, since a new one could take its place."""
    weighted = unfold(term) if term.op == "mul" and is_scalar(term.sort) else None
    term = term if weighted is None else weighted
    return rebuild(term, map(_with_weights, term.args))
