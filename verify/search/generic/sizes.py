"""The dimensions, and the sizes of the alphabets, at which a claim is tried."""

from collections.abc import Iterator, Sequence
from typing import Any

from verify.backends.evaluation import Sizes
from verify.language.claims import Claim
from verify.language.terms import Symbol, Term
from verify.operators.arithmetic import rational
from verify.operators.logic import TRUE, conjuncts
from verify.search.generic.facts import facts_in

# Each row gives the dimensions in turn. Between them the rows put each pair in both orders, at different distances.
_DIMENSIONS = ((3, 2, 4, 5), (2, 4, 5, 3), (5, 3, 2, 4), (4, 5, 3, 2), (2, 2, 2, 2), (3, 3, 3, 3))
_SMALL_DIMENSIONS = ((2, 1, 2, 1), (1, 2, 1, 2), (2, 2, 2, 2), (3, 2, 1, 2))
_ALPHABETS = ((3, 2, 2), (2, 3, 2), (2, 2, 3))
_LARGEST_DIMENSION = 40


def sizes_for(claim: Claim, alphabets: Sequence[Symbol], is_dear: bool) -> list[Sizes]:
    """They are small if the work grows exponentially with them."""
    dimensions = sorted(claim.dimensions, key=repr)
    limits, sums = [_literal_bounds(claim, n) for n in dimensions], list(_sums_of_sizes(claim))
    choices: list[Sizes] = []
    for turn, row in enumerate(_SMALL_DIMENSIONS if is_dear else _DIMENSIONS):
        sizes: dict[Any, int] = {}
        for k, (n, (low, high)) in enumerate(zip(dimensions, limits, strict=True)):
            sizes[n] = max(1, min(row[k % 4] + max(low - 2, 0), high or _LARGEST_DIMENSION, _LARGEST_DIMENSION))
        for total, parts in sums:
            sizes[total] = sum(sizes.get(part) or int(rational(part) or 0) for part in parts)
        for k, alphabet in enumerate(alphabets):
            among_several = _ALPHABETS[turn % 3][k % 3] + (turn == 1 and k == 0) * 2
            sizes[alphabet] = among_several if alphabets[1:] else (3, 4, 2)[turn % 3]
        choices += [] if sizes in choices else [sizes]
    return choices


def _sums_of_sizes(claim: Claim) -> Iterator[tuple[Term, tuple[Term, ...]]]:
    """The m = n + d of a matrix of blocks, and the like of ℝⁿ⁺¹."""
    for total, formula in (h.args for h in claim.hypotheses if h.op == "eq" and h.args[1].op == "add"):
        if total in claim.dimensions and all(x in claim.dimensions or (rational(x) or 0) >= 1 for x in formula.args):
            yield total, formula.args


def _literal_bounds(claim: Claim, size: Symbol) -> tuple[int, int | None]:
    """The least and the greatest value that the hypotheses allow outright."""
    lows, highs = [1], []
    for _, _, _, core in (
        fact for h in claim.hypotheses for part in conjuncts(h) for fact in facts_in(h, (), TRUE, part)
    ):
        if core.op in ("eq", "le", "lt") and size in core.args:
            value = rational(core.args[core.args[0] == size])
            if value is not None and (core.op == "eq" or core.args[1] == size):
                lows.append(int(value) + (core.op == "lt"))
            if value is not None and (core.op == "eq" or core.args[0] == size):
                highs.append(int(value) - (core.op == "lt"))
    return max(lows), min(highs, default=None)
