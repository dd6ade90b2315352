"""Substitution must preserve meaning: t[v/x] at a point is t at the point where x has the value of v."""

from fractions import Fraction

import numpy as np

from verify.backends.floats import Floats
from verify.kernel.rejection import Rejected
from verify.kernel.substitution import Substitution
from verify.language.claims import Claim
from verify.language.errors import InputError
from verify.language.sorts import INTEGER, REAL, Matrix, is_scalar
from verify.language.terms import OPERATORS, Number, Symbol, substitute, walk
from verify.operators import conditions, expand, necessary_conditions
from verify.operators.logic import RELATIONS, all_of, conjuncts, eq
from verify.search.draws import WILD, Dice
from verify.search.space import Space

_POINTS = 14
_NUMERALS = (0, 1, -1, 2, 3, Fraction(1, 2), Fraction(-1, 3))


def in_the_kernel(term, values):
    return Substitution(values)(term)


def values_for(x, term):
    """Numerals and integers, whose looks a constructor might go by, and the bound symbols, which might be captured."""
    binders = (part for part in walk(term) if part.args and OPERATORS[part.op].scope)
    bound = sorted({y for binder in binders for y in binder.args[0].free if is_scalar(y.sort)}, key=repr)
    others = sorted(term.free - {x}, key=repr)
    if isinstance(x.sort, Matrix):
        return [-x, 0 * x, *(y for y in others if y.sort == x.sort)]
    values = [*map(Number, _NUMERALS), Symbol("m", INTEGER), -x, *others, *bound, *(y + 1 for y in bound)]
    return [value for value in values if value.sort == INTEGER or value.sort == x.sort]


def trials(claim, rng, count):
    """Some (term, symbol, value), for the sides of the claim's relations."""
    relations = (part for part in conjuncts(claim.statement) if part.op in RELATIONS)
    sides = [side for part in relations for side in part.args if is_scalar(side.sort) and side.args]
    found = [
        (side, x, value)
        for side in sides
        for x in sorted(side.free - claim.dimensions, key=repr)
        if x.sort in (REAL, INTEGER) or isinstance(x.sort, Matrix)
        for value in values_for(x, side)
    ]
    return rng.sample(found, min(count, len(found)))


def disagreement(term, x, value, substitute=substitute):
    """How the two ways differ, in value or in whether the term is defined; None if they do not."""
    try:
        new = substitute(term, {x: value})
    except (InputError, Rejected):  # a refusal changes no meaning
        return None
    space = Space(Claim(all_of(eq(term, term), eq(value, value), eq(new, new))))
    dice = Dice(np.random.default_rng(0), _POINTS)
    sizes = dict.fromkeys(space.sizers, 2)
    with np.errstate(all="ignore"):
        point = {y: space._raw(y, dice, sizes, {})[dice.temper.ravel() != WILD] for y in space.variables}
        here = Floats(point, sizes)
        moved = here.plain(expand(value))
        there = Floats(point | {x: moved.astype(point[x].dtype)}, sizes)
        (a, a_defined), (b, b_defined) = _evaluated(new, here), _evaluated(term, there)
    close = np.isclose(a, b, rtol=1e-4, atol=1e-6) | np.isnan(a) | np.isnan(b)
    for row in np.flatnonzero((a_defined > 0) & (b_defined > 0) & ~close):
        return f"with {value} for {x}, {term} is {a[row]}, but its value there is {b[row]}"
    if (a_defined * b_defined < 0).any():
        return f"with {value} for {x}, the domain of {term} changes"
    return None


def _evaluated(term, floats):
    """The value, where rounding leaves it some digits, and 1 or -1 where it is surely defined or undefined."""
    value = floats.value(expand(term))[..., 0, 0]
    steady = np.isclose(value, value[0], rtol=1e-7, atol=1e-9).all(axis=0)
    enough, needed = (floats.margin(expand(all_of(*of(term)))) for of in (conditions, necessary_conditions))
    defined = np.where(enough > 0, 1, np.where(needed < 0, -1, 0))
    return np.broadcast_to(np.where(steady, value[0], np.nan), defined.shape), defined
