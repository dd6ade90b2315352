"""A quick numerical look at a guessed fact, so that no effort goes into proving a false one."""

from functools import lru_cache

import numpy as np

from verify.backends.evaluation import Array, Sizes, Unevaluable, axes_of, shape_of
from verify.backends.floats import TIE, Floats
from verify.language.claims import Claim
from verify.language.sorts import ALPHABET, INTEGER, Kind, Letter, Table, is_scalar
from verify.language.terms import Symbol, Term, walk
from verify.operators import expand_claim
from verify.operators.tables import CHANNELS, DISTRIBUTIONS

_SIZE = 3
_REDRAWS = 6
_CHANCE_OF_ZERO = 0.1


@lru_cache(maxsize=1 << 10)
def plausible(claim: Claim) -> bool:
    """False if the statement fails at one of some random points that meet the hypotheses."""
    claim = expand_claim(claim)
    if claim.dimensions or not all(is_scalar(s.sort) or isinstance(s.sort, Table | Letter) for s in claim.symbols):
        return True
    with np.errstate(all="ignore"):
        try:
            floats = sample(claim)
            margin = floats.margin(claim.statement)
            fails = (margin < -1e-9) | (margin == -TIE)
            for hypothesis in claim.hypotheses if fails.any() else ():
                fails = fails & (floats.margin(hypothesis) > 0)
        except Unevaluable:
            return True
    return not fails.any()


def sample(claim: Claim) -> Floats:
    """The same random points every time, which mostly meet the hypotheses on single symbols."""
    sizes = _sizes(*claim.parts)
    count = 300 if sizes else 3000
    return Floats({s: _drawn(s, _about(claim, s), i, count) for i, s in enumerate(claim.symbols)}, sizes)


def _about(claim: Claim, symbol: Symbol) -> tuple[Term, ...]:
    return tuple(hypothesis for hypothesis in claim.hypotheses if hypothesis.free == {symbol})


def _sizes(*terms: Term) -> Sizes:
    parts = [part for term in terms for part in walk(term)]
    alphabets = {a for part in parts if isinstance(part.sort, Table) for a in part.sort.alphabets}
    alphabets |= {part.sort.alphabet for part in parts if isinstance(part.sort, Letter)}
    alphabets |= {repr(part) for part in parts if part.sort == ALPHABET and not part.args}
    return {Symbol(name, ALPHABET): _SIZE for name in alphabets}


@lru_cache(maxsize=1 << 9)
def _drawn(symbol: Symbol, own: tuple[Term, ...], seed: int, count: int) -> Array:
    """Values of a symbol, drawn again where a hypothesis on it alone fails."""
    rng, sizes = np.random.default_rng(seed), _sizes(symbol, *own)
    values = _draw(symbol, sizes, rng, count)
    for _ in range(_REDRAWS if own else 0):
        floats = Floats({symbol: values}, sizes)
        fails = np.any([floats.margin(hypothesis) <= 0 for hypothesis in own], axis=0)
        if not fails.any():
            break
        values = np.where(fails[:, None, None], _draw(symbol, sizes, rng, count), values)
    return values


def _draw(symbol: Symbol, sizes: Sizes, rng: np.random.Generator, count: int) -> Array:
    sort, shape = symbol.sort, (count, *shape_of(symbol.sort, sizes))
    kind = sort.kind if isinstance(sort, Table) else None
    if isinstance(sort, Letter) or sort == INTEGER or kind is Kind.EVENT:
        return rng.integers(0, 2 if kind else 9 if sort == INTEGER else _SIZE, shape).astype(float)
    spread = np.exp(rng.normal(size=shape) * rng.choice([0.3, 1, 3], (count, 1, 1)))
    if isinstance(sort, Table) and kind in (*DISTRIBUTIONS, *CHANNELS, Kind.MEASURE):
        if kind in (Kind.DISTRIBUTION, Kind.CHANNEL):  # now and then the first entry vanishes
            spread[:, 0] *= rng.random((count, 1)) > _CHANCE_OF_ZERO
        rows = spread.reshape(count, -1, axes_of(sort.alphabets, sizes)[-1] if kind in CHANNELS else shape[1])
        return (rows / rows.sum(axis=-1, keepdims=True)).reshape(shape)
    choices = [rng.random(shape), spread, rng.normal(size=shape), rng.integers(0, 2, shape)]
    return np.choose(rng.choice(4, (count, 1, 1), p=[0.4, 0.25, 0.25, 0.1]), choices)
