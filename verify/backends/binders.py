"""What the numerical back ends read off a binder: the range of its variable, and the weight of each value."""

from verify.language.sorts import is_scalar
from verify.language.terms import Symbol, Term, fresh, substitute
from verify.operators import expand
from verify.operators.arithmetic import INFINITY, max_, min_
from verify.operators.laws import density
from verify.operators.logic import all_of, conjuncts


def limits_of(x: Term, within: Term) -> tuple[Term, Term]:
    """Bounds on x that a condition states outright. It may rule out more."""
    pairs = [part.args for part in conjuncts(within) if part.op in ("le", "lt")]
    equations = (part.args for part in conjuncts(within) if part.op == "eq" and is_scalar(x.sort))
    pairs += [pair for left, right in equations for pair in ((left, right), (right, left))]
    lows = [low for low, high in pairs if high == x and not x.free & low.free]
    highs = [high for low, high in pairs if low == x and not x.free & high.free]
    return max_(*lows) if lows else -INFINITY, min_(*highs) if highs else INFINITY


def thin_pieces(x: Term, within: Term) -> list[Term]:
    """The sides of an "or" in a domain, if one is an equation: a search of the whole would pass its solutions by."""
    parts = conjuncts(within)
    for union in (part for part in parts if part.op == "or"):
        if any(part.op == "eq" and part.free & x.free for side in union.args for part in conjuncts(side)):
            return [all_of(*(part for part in parts if part != union), side) for side in union.args]
    return []


def weighted(average: Term) -> tuple[Symbol, Term, Term]:
    """The variable of an average, its density and the body; renamed if the law's parameters use the same symbol."""
    x, law, body = average.args
    assert isinstance(x, Symbol)
    renamed = fresh(x.name, x.sort, average)
    return renamed, expand(density(law, renamed)), substitute(body, {x: renamed})
