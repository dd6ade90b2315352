"""Values for a theorem's symbols under which it speaks of the quantities of a goal.

A quantity is a part that is not arithmetic: a divergence, a sum, a norm, a logarithm. The arithmetic around the
quantities need not match, since the algebra of real numbers bridges it. Inside one, sums and products match in any
order, and f(x) under a binder of x matches any formula in x. The kernel checks whatever is found here.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, permutations
from typing import TypeAlias

from verify.kernel.domains import DIVERGENCES, meaning
from verify.kernel.instances import Values
from verify.language.claims import Claim
from verify.language.errors import SortError
from verify.language.sorts import INTEGER, PROPOSITION, REAL, Function, Kind, Matrix, Plain, Sort, Table, is_scalar
from verify.language.terms import OPERATORS, Symbol, Term, walk
from verify.operators import expand
from verify.operators.arithmetic import product_of, rational, sum_of
from verify.operators.collections import tuple_
from verify.operators.functions import function
from verify.operators.tables import tabulate

Found: TypeAlias = dict[Term, Term]
_ARITHMETIC = ("add", "neg", "mul", "div", "pow", "sqrt", "abs", "max", "min", "defined")
_KEPT = DIVERGENCES | {"tv", "hellinger2", "entropy_of", "entropy", "mutual_information", "mul", "sqrt", "output_law"}
_KEPT |= {"vector_norm", "frobenius_norm", "operator_norm", "nuclear_norm", "lambda_min"}
_MOST_ORDERED = 4  # operands of a sum or a product that are tried in every order
_MOST_TRIED = 200


def quantities(term: Term) -> list[Term]:
    """The largest parts that are not arithmetic, and that vary."""
    if term.sort == PROPOSITION and not (term.args and OPERATORS[term.op].scope):
        parts = term.args
    elif term.op in _ARITHMETIC and is_scalar(term.sort):
        parts = term.args[:1] if term.op == "defined" else term.args
    else:
        return [term] if term.args and term.free else []
    return list(dict.fromkeys(quantity for part in parts for quantity in quantities(part)))


def matches(theorem: Claim, terms: Sequence[Term]) -> list[tuple[float, Values]]:
    """Values, each with the share of the theorem's quantities that it finds in the terms; the best first.

    A theorem that is all arithmetic is matched by its sides.
    """
    shares: dict[Values, float] = {}
    for form in (_as_written, _unfolded):
        statement = form(theorem.statement)
        patterns = quantities(statement) or [side for side in statement.args if side.args and side.free]
        parts = list(dict.fromkeys(part for term in terms for part in walk(form(term))))
        for count, found in islice(_together(patterns, parts, {}, frozenset(theorem.symbols)), _MOST_TRIED):
            values = tuple((x, found[x]) for x in theorem.symbols if x in found)
            if count:
                shares[values] = max(count / len(patterns), shares.get(values, 0))
        if 1 in shares.values():
            break
    return sorted(((share, values) for values, share in shares.items()), key=lambda pair: (-pair[0], -len(pair[1])))


def matching(pattern: Term, term: Term, symbols: Iterable[Symbol], found: Found | None = None) -> Iterator[Found]:
    """The values for the symbols, beyond those that are found already, under which the pattern is the term."""
    return _Matcher(frozenset(symbols), {}).match(pattern, term, found or {})


def _as_written(term: Term) -> Term:
    return term


def _unfolded(term: Term) -> Term:
    return expand(term, _KEPT)


def _together(
    patterns: Sequence[Term], parts: list[Term], found: Found, symbols: frozenset[Symbol]
) -> Iterator[tuple[int, Found]]:
    """Ways to match some of the patterns at once, with their number."""
    if not patterns:
        yield 0, found
        return
    for part in (part for part in parts if part.op == patterns[0].op):
        for wider in _Matcher(symbols, {}).match(patterns[0], part, found):
            yield from ((count + 1, whole) for count, whole in _together(patterns[1:], parts, wider, symbols))
    yield from _together(patterns[1:], parts, found, symbols)


class _Matcher:
    def __init__(self, symbols: frozenset[Symbol], bound: dict[Term, Term]) -> None:
        """`bound` gives, for each symbol that the pattern binds, the one that the term binds in its place."""
        self._symbols, self._bound = symbols, bound

    def match(self, pattern: Term, term: Term, found: Found) -> Iterator[Found]:
        if pattern in self._bound:
            if self._bound[pattern] == term:
                yield found
        elif pattern in self._symbols:
            yield from self._assigned(pattern, term, found)
        elif self._is_applied_to_bound_symbols(pattern):
            with suppress(SortError):
                yield from self._assigned(pattern.args[0], self._as_function(pattern, term), found)
        elif term.op == "defined" and pattern.op != "defined":
            yield from self.match(pattern, term.args[0], found)
        elif not pattern.args:
            if pattern == term or (rational(pattern) is not None and rational(pattern) == rational(term)):
                yield found
        elif pattern.op == term.op == "label":
            yield found  # the kernel renames an alphabet as the tables on it show
        elif pattern.op == term.op:
            yield from self._by_operands(pattern, term, found)

    def _is_applied_to_bound_symbols(self, pattern: Term) -> bool:
        applied = pattern.op in ("at", "call") and pattern.args[0] in self._symbols
        return applied and set(pattern.args[1:]) <= self._bound.keys()

    def _assigned(self, symbol: Term, value: Term, found: Found) -> Iterator[Found]:
        if symbol in found:
            if meaning(found[symbol]) == meaning(value):
                yield found
        elif value.free.isdisjoint(self._bound.values()) and _may_fit(symbol, value):
            yield found | {symbol: value}

    def _as_function(self, entry: Term, term: Term) -> Term:
        """The table or the function whose value at the bound symbols is the term."""
        point = tuple(self._bound[symbol] for symbol in entry.args[1:])
        if term.op == entry.op and term.args[1:] == point:
            return term.args[0]
        if isinstance(entry.args[0].sort, Table) and entry.args[0].sort.kind is not Kind.FUNCTION:
            raise SortError("a formula is seldom a law")
        return (tabulate if entry.op == "at" else function)(tuple_(*point), term)

    def _by_operands(self, pattern: Term, term: Term, found: Found) -> Iterator[Found]:
        if OPERATORS[pattern.op].scope and len(pattern.args) == len(term.args):
            own, theirs = (binder.args[0].args or binder.args[:1] for binder in (pattern, term))
            if len(own) == len(theirs):
                inside = _Matcher(self._symbols, self._bound | dict(zip(own, theirs, strict=True)))
                yield from inside._each(pattern.args[1:], term.args[1:], found)
        elif pattern.op in ("add", "mul"):
            for operands in _arrangements(term, len(pattern.args)):
                yield from self._each(pattern.args, operands, found)
        elif len(pattern.args) == len(term.args):
            yield from self._each(pattern.args, term.args, found)

    def _each(self, patterns: Sequence[Term], terms: Sequence[Term], found: Found) -> Iterator[Found]:
        if not patterns:
            yield found
            return
        seen: list[Found] = []  # a sum may match in many orders, with the same values
        for wider in self.match(patterns[0], terms[0], found):
            if wider not in seen:
                seen.append(wider)
                yield from self._each(patterns[1:], terms[1:], wider)


def _arrangements(term: Term, count: int) -> Iterator[tuple[Term, ...]]:
    """The operands of a sum or a product in so many groups: single ones, and one that takes the rest."""
    operands = [inner for arg in term.args for inner in (arg.args if arg.op == term.op else (arg,))]
    if len(term.args) == count:
        yield term.args
    if not count <= len(operands) <= _MOST_ORDERED:
        return
    for chosen in permutations(range(len(operands)), count - 1):
        others = [operand for i, operand in enumerate(operands) if i not in chosen]
        rest, singles = (sum_of if term.op == "add" else product_of)(others), [operands[i] for i in chosen]
        yield from ((*singles[:place], rest, *singles[place:]) for place in reversed(range(count)))


def _may_fit(symbol: Term, value: Term) -> bool:
    if symbol.sort == REAL:
        return value.sort in (REAL, INTEGER)
    if isinstance(symbol.sort, Function) and isinstance(value.sort, Function):
        mine, theirs = ((*sort.arguments, sort.value) for sort in (symbol.sort, value.sort))
        return len(mine) == len(theirs) and all(map(_is_alike, mine, theirs))
    if isinstance(symbol.sort, Matrix | Table):
        return type(symbol.sort) is type(value.sort)
    return _is_alike(symbol.sort, value.sort)


def _is_alike(first: Sort, second: Sort) -> bool:
    """The same, but for sizes and alphabets."""
    return first == second or (type(first) is type(second) and not isinstance(first, Plain))
