"""Terms that differ only by algebra, even under binders: how to tell them, and how to pass from one to the other."""

import math
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import TypeAlias

from verify.kernel import logic, rewriting
from verify.kernel.domains import meaning
from verify.kernel.rejection import require
from verify.language.claims import Claim
from verify.language.sorts import INTEGER, PROPOSITION, is_scalar
from verify.language.terms import OPERATORS, Number, Symbol, Term, canonical, fresh, has, rebuild, substitute, walk
from verify.operators import unfold
from verify.operators.arithmetic import ONE, ZERO, max_, min_
from verify.operators.logic import TRUE, eq, indicator
from verify.operators.matrices import entry, is_numerical, shape
from verify.provers.sketches import AUTO, Sketch, found_for, quietly

_ARITHMETIC: dict[str, Callable[..., float]] = {
    "add": lambda *terms: math.fsum(terms),
    "mul": lambda *factors: math.prod(factors),
    "neg": lambda u: -u,
    "div": lambda u, v: u / v,
    "pow": math.pow,
    "sqrt": math.sqrt,
    "abs": abs,
    "exp": math.exp,
    "log": math.log,
    "weighted_log": lambda w, u: w * math.log(u),
    "inner": lambda u, v: u * v,
    "matmul": lambda *factors: math.prod(factors),
    "transpose": lambda u: u,
}
_SYMMETRIC = ("max", "min", "and", "or", "join")
_GAPS = {"le": ("le", 1), "ge": ("le", -1), "lt": ("lt", 1), "gt": ("lt", -1), "eq": ("eq", 0), "ne": ("ne", 0)}
_DIGITS = 9
_SHARE = 0.6180339887  # of a range's length, at the first of the two points that stand for it
Bound: TypeAlias = tuple[tuple[Term, int | str], ...]  # each symbol with the depth of its binder, or an index's point


def clamped(index: Term, last: Term) -> Term:
    """The index itself from 1 to `last`, and the nearer end elsewhere. With it a family is defined at every integer."""
    return max_(ONE, min_(index, last))


def is_clamped(term: Term) -> bool:
    return term.op == "max" and len(term.args) == 2 and term.args[0] == ONE and term.args[1].op == "min"


def entry_of_parts(term: Term) -> Term | None:
    """An entry of a sum, a multiple, a transpose or a vector that is written out, by one step from its parts."""
    whole, *place = term.args
    match whole.op:
        case "add" | "neg" | "mul" | "div":
            return rebuild(whole, (arg if is_scalar(arg.sort) else entry(arg, *place) for arg in whole.args))
        case "zeros" | "ones":
            return ZERO if whole.op == "zeros" else ONE
        case "vector":
            return substitute(whole.args[2], {whole.args[0]: place[0]})
        case "transpose" if len(place) == 2 and 1 not in (shape(whole).rows, shape(whole).columns):
            return entry(whole.args[0], *reversed(place))
        case "identity":
            return indicator(eq(*place))
        case "diag":
            return indicator(eq(*place)) * entry(whole.args[0], place[0])
        case "defined" | "restricted_to" if (unfolded := unfold(whole)) is not None:
            return entry(unfolded, *place)
    return None


def by_indicator(term: Term) -> Term | None:
    """1{φ} a for "a if φ, and 0 otherwise", which is the term of a sum over the indices at which φ holds."""
    if term.op != "cases" or term.args[2:] != (ZERO, TRUE) or not is_scalar(term.sort):
        return None
    return indicator(term.args[1]) * term.args[0]


@lru_cache(maxsize=1 << 14)
def fingerprint(term: Term) -> float:
    """A number that is the same for terms that are equal by algebra where their symbols are positive. It only hints."""
    return _rounded(_value(term, (), 0))


def _rounded(value: float) -> float:
    return 0.0 if abs(value) < 1e-11 else float(f"{value:.{_DIGITS}e}")


def _scattered(*key: object) -> float:
    return 0.5 + zlib.crc32(repr(key).encode()) / 2**32


@lru_cache(maxsize=1 << 15)
def _value(term: Term, bound: Bound, depth: int) -> float:
    """Bound symbols are told apart by the depth of their binders within the nearest term that is closed."""
    bound = tuple(pair for pair in bound if pair[0] in term.free)
    depth = depth if any(isinstance(place, int) for _, place in bound) else 0
    if isinstance(term, Number):
        return float(term.value) if abs(term.value) < 1e300 else _scattered(term.value)
    if not term.args:
        return _scattered(bound[-1][1] if bound else repr(term))
    if is_clamped(term):
        return _value(term.args[1].args[0], bound, depth)
    if (weighted := by_indicator(term)) is not None:
        return _value(weighted, bound, depth)
    if term.op == "entry" and (spelled := entry_of_parts(term)) is not None:
        return _value(spelled, bound, depth)
    if (
        term.op not in (*_ARITHMETIC, *_GAPS, "indicator", "is_finite", "is_defined")
        and (unfolded := unfold(term)) is not None
    ):
        return _value(unfolded, bound, depth)
    if term.op in ("sum", "product") and term.args[1].sort == term.args[2].sort == INTEGER:
        return _over_two_points(term, bound, depth)
    if scope := OPERATORS[term.op].scope:
        symbols = term.args[0].args or term.args[:1]
        inside = (*(pair for pair in bound if pair[0] not in symbols), *((x, depth + i) for i, x in enumerate(symbols)))
        places = list(enumerate(term.args))[1:]
        values = [_value(a, inside, depth + len(symbols)) if i in scope else _value(a, bound, depth) for i, a in places]
        return _scattered(term.op, repr(term.args[0]) if term.op == "label" else "", *map(_rounded, values))
    values = [_value(arg, bound, depth) for arg in term.args]
    if term.op in _GAPS:
        name, sign = _GAPS[term.op]
        return _scattered(name, _rounded(sign * (values[1] - values[0]) if sign else abs(values[1] - values[0])))
    if term.op in _ARITHMETIC:
        try:
            return float(_ARITHMETIC[term.op](*values))
        except (ArithmeticError, ValueError):
            pass
    rounded = [_rounded(value) for value in values]
    return _scattered(term.op, *(sorted(rounded) if term.op in _SYMMETRIC else rounded))


def _over_two_points(term: Term, bound: Bound, depth: int) -> float:
    """Two weighted points stand for the range, so that sums are linear and may be exchanged, and exp Σ is Π exp."""
    index, *ends, body = term.args
    low, high = (_value(end, bound, depth) for end in ends)
    outside = tuple(pair for pair in bound if pair[0] != index)
    places = (f"{side} of {_rounded(low)} to {_rounded(high)}" for side in ("first", "second"))
    first, second = (_value(body, (*outside, (index, place)), depth) for place in places)
    weights = [share * (high - low + 1) for share in (_SHARE, 1 - _SHARE)]
    if term.op == "sum":
        return weights[0] * first + weights[1] * second
    with suppress(ArithmeticError, ValueError):
        return math.pow(first, weights[0]) * math.pow(second, weights[1])
    return _scattered(term.op, *map(_rounded, (low, high, first, second)))


def restated(goal: Claim, statement: Term, proof: Sketch = AUTO) -> Sketch:
    """A proof of the goal from one of a statement that differs from it in equal numbers, or by definition.

    Those equations are left to the side conditions. Raises Rejected if the two are built differently.
    """
    proof = found_for(goal.showing(statement), proof)
    if goal.statement == statement:
        return proof
    if meaning(goal.statement) == meaning(statement):
        return Sketch(logic.by_definition, (statement,), (proof,))
    mine, theirs = _aligned(goal.statement, statement, (*goal.symbols, *walk(statement)))
    return Sketch(logic.by_definition, (mine,), (_rewritten(list(_differences(mine, theirs, ())), statement, proof),))


def _rewritten(changes: list[tuple[rewriting.Path, Term]], statement: Term, proof: Sketch) -> Sketch:
    proof = Sketch(logic.by_definition, (statement,), (proof,))
    for path, new in reversed(changes):
        proof = Sketch(rewriting.rewrite, (0, path, new), (quietly(AUTO) or AUTO, proof))
    return proof


def between_operands(goal: Claim, proof: Sketch) -> Sketch:
    """For f(a) = f(b): rewrite each operand of the left side, and end with a proof of f(b) = f(b)."""
    mine, theirs = _aligned(goal.statement.args[0], goal.statement.args[1], goal.symbols)
    require(_is_built_alike(mine, theirs), "the sides are built differently")
    changes = [change for i in _operands(mine) for change in _differences(mine.args[i], theirs.args[i], (0, i))]
    same = rebuild(goal.statement, (theirs, theirs))
    return Sketch(logic.by_definition, (rebuild(goal.statement, (mine, theirs)),), (_rewritten(changes, same, proof),))


def _is_built_alike(first: Term, second: Term) -> bool:
    return first.op == second.op and len(first.args) == len(second.args) > 0 and first.op != "label"


def _operands(term: Term) -> range:
    return range(1 if OPERATORS[term.op].scope else 0, len(term.args))


def _aligned(first: Term, second: Term, taken: tuple[Term, ...]) -> tuple[Term, Term]:
    """The two terms, with the same new symbol bound wherever they are built alike."""
    if canonical(first) == canonical(second):
        return first, first
    if not _is_built_alike(first, second):
        opened = [unfold(term) if _is_abbreviation(term) else None for term in (first, second)]
        if opened == [None, None] or (is_numerical(first) and meaning(first) == meaning(second)):
            return first, second
        first, second = (old if new is None else new for old, new in zip((first, second), opened, strict=True))
        return _aligned(first, second, taken)
    mine, theirs = list(first.args), list(second.args)
    if scope := OPERATORS[first.op].scope:
        require(isinstance(mine[0], Symbol) and mine[0].sort == theirs[0].sort, "these bind different things")
        x = fresh(repr(mine[0]), mine[0].sort, *taken, first, second)
        taken = (*taken, x)
        mine, theirs = (
            [substitute(arg, {args[0]: x}) if i == 0 or i in scope else arg for i, arg in enumerate(args)]
            for args in (mine, theirs)
        )
    # An extremum passes over points where its body is undefined, so the conditions of a call count there.
    is_delicate = first.op in ("sup", "inf") and any(has(args[2], "function") for args in (mine, theirs))
    for i in _operands(first)[: -1 if is_delicate else None]:
        mine[i], theirs[i] = _aligned(mine[i], theirs[i], taken)
    return rebuild(first, mine), rebuild(second, theirs)


def _is_abbreviation(term: Term) -> bool:
    """True for what is better compared unfolded: a > b, a call of a formula, a variance."""
    if not term.args or term.op in _ARITHMETIC or term.op == "indicator":
        return False
    return term.sort == PROPOSITION or term.op in ("call", "defined") or bool(OPERATORS[term.op].scope)


def _differences(old: Term, new: Term, path: rewriting.Path) -> Iterator[tuple[rewriting.Path, Term]]:
    """The places to rewrite: as deep as the operands still seem equal one by one."""
    if old == new:
        return
    if _is_built_alike(old, new):
        pairs = [(i, old.args[i], new.args[i]) for i in _operands(old)]
        if not is_numerical(old) or all(fingerprint(a) == fingerprint(b) and _can_pass(a, b) for _, a, b in pairs):
            for i, a, b in pairs:
                yield from _differences(a, b, (*path, i))
            return
    require(is_numerical(old) or meaning(old) == meaning(new), "these differ in more than numbers")
    if is_numerical(old):
        yield path, new


def _can_pass(old: Term, new: Term) -> bool:
    """False for statements that say the same in different ways, such as x − 1 > 0 and x > 1."""
    if is_numerical(old) or meaning(old) == meaning(new):
        return True
    pairs = zip(old.args, new.args, strict=False)
    return _is_built_alike(old, new) and all(fingerprint(a) == fingerprint(b) and _can_pass(a, b) for a, b in pairs)
