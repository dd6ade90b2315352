"""What the numerical back ends read off a binder: the range of its variable, and the weight of each value."""

from verify.language.terms import Symbol, Term, fresh, substitute
from verify.operators import expand
from verify.operators.arithmetic import INFINITY, max_, min_
from verify.operators.laws import density
from verify.operators.logic import conjuncts


def limits_of(x: Term, within: Term) -> tuple[Term, Term]:
    """Bounds on x that a condition states outright. It may rule out more."""
    pairs = [part.args for part in conjuncts(within) if part.op in ("le", "lt")]
    lows = [low for low, high in pairs if high == x and not x.free & low.free]
    highs = [high for low, high in pairs if low == x and not x.free & high.free]
    return max_(*lows) if lows else -INFINITY, min_(*highs) if highs else INFINITY


def weighted(average: Term) -> tuple[Symbol, Term, Term]:
    """The variable of an average, its density and the body; renamed if the law's parameters use the same symbol."""
    x, law, body = average.args
    assert isinstance(x, Symbol)
    renamed = fresh(x.name, x.sort, average)
    return renamed, expand(density(law, renamed)), substitute(body, {x: renamed})
