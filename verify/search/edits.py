"""The edits at one place of a statement that may mend a slip."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from verify.language.claims import Claim, Prose
from verify.language.errors import SortError
from verify.language.sorts import INTEGER, OUTCOME, Function, Matrix, is_scalar
from verify.language.terms import OPERATORS, Number, Symbol, Term, apply, rebuild, substitute, walk
from verify.operators.any_law import OMEGA, is_mean, mean
from verify.operators.arithmetic import INFINITY, ONE, ZERO, product_of, rational, sqrt, sum_of
from verify.operators.elementary import exp, log
from verify.operators.matrices import inverse, transpose
from verify.search.generic import Points
from verify.search.relations import SIGNS

_DRESS = ("log", "exp", "abs", "sqrt", "trace", "det")
_NOTHING = apply("tuple")
_MOST_PLACES, _MOST_LETTERS = 90, 8


class Kind(StrEnum):
    """The most usual come first, and of those the ones with few candidates."""

    SIGN = "sign"
    NUMBER = "number"  # a numeral changed, or a numerical factor
    EXPONENT = "exponent"
    INDEX = "index"  # or a limit of a sum or an integral
    FUNCTION = "function"  # a log, an exp or the like that is missing or extra
    INVERSION = "inversion"
    LETTER = "letter"
    FACTOR = "factor"  # a letter or a count that is missing, or a factor too many
    BRACKET = "bracket"
    EXCHANGE = "exchange"  # of arguments, of the order of a product, or of rows and columns
    OPERATOR = "operator"  # + for ×, Σ for Π, max for min
    TERM = "term"  # one too many
    RELATION = "relation"


@dataclass(frozen=True)
class Slip:
    statement: Term  # as mended
    edit: Prose  # such as "with {0} in place of {1}"
    kind: Kind
    old: Term
    new: Term
    within: tuple[Term, ...] = ()  # the ranges that it needs, beyond the hypotheses


class Place(NamedTuple):
    """A subterm as it is written."""

    term: Term
    parent: Term
    put: Callable[[Term], Term]  # the statement with another term here
    bound: tuple[Term, ...]  # by the binders around it
    is_index: bool
    is_under_log: bool
    side: int  # which operand of the statement it is in


Edits = Iterator[Term]


def _places(outer: Place) -> Iterator[Place]:
    parent, _, put, bound, is_index, is_under_log, side = outer
    is_under_log = is_under_log or parent.op == "log"
    scope = OPERATORS[parent.op].scope
    for i, term in enumerate(parent.args):
        is_hidden = parent.op == "defined" and (i < 2 or isinstance(term, Number) or parent.args[2:].count(term) > 1)
        if is_hidden or (scope and i == 0) or term.op == "label" or (parent.op, i) in (("limit", 2), ("matrix", 0)):
            continue

        def put_here(new: Term, i: int = i, old: Term = term) -> Term:
            args = [*parent.args[:i], new, *parent.args[i + 1 :]]
            if parent.op == "defined":
                args[0] = substitute(args[0], {old: new})
            return put(rebuild(parent, args))

        inside = (*bound, *(parent.args[0].args or parent.args[:1])) if i in scope else bound
        is_limit = parent.op in ("sum", "product", "integral") and i in (1, 2)
        indexes = is_index or is_limit or (parent.op in ("call", "entry") and i > 0 and term.sort == INTEGER)
        yield (place := Place(term, parent, put_here, inside, indexes, is_under_log, i if side < 0 else side))
        if term.args and term.op not in ("draw", "identity", "zeros", "ones") and not _is_numeral(term):
            yield from _places(place)


def _is_numeral(term: Term) -> bool:
    return isinstance(term, Number) or (term.op == "div" and all(isinstance(arg, Number) for arg in term.args))


def _count(x: Symbol, term: Term) -> int:
    return term == x or sum(_count(x, arg) for arg in term.args if x in arg.free)


def _is_value(term: Term) -> bool:
    return (is_scalar(term.sort) or isinstance(term.sort, Matrix)) and term != INFINITY


def _is_term(place: Place) -> bool:
    """True for a whole side, a term of a sum, an exponent or an operand: where a factor can be missing."""
    is_inner = place.parent.op in ("mul", "matmul", "div", "neg", "transpose")
    is_base = place.parent.op in ("pow", "matrix_power") and place.term is place.parent.args[0]
    return _is_value(place.term) and not (place.is_index or is_inner or is_base or place.term == ZERO)


def _numeral(value: Fraction) -> Term:
    if value < 0:
        return -_numeral(-value)
    return Number(value) if value.denominator in (1, 100, 1000) else Number(value.numerator) / value.denominator


def _times(factor: Term, term: Term) -> Term:
    if term.op == "neg":
        return -_times(factor, term.args[0])
    if _is_numeral(factor) and _is_numeral(term):
        return _numeral((rational(factor) or Fraction(0)) * (rational(term) or 0))
    return factor if term == ONE else apply("mul", factor, *(term.args if term.op == "mul" else (term,)))


def _bases(term: Term, sense: int = 1) -> set[tuple[Term, int]]:
    """The factors of a product without their exponents, with 1 above the bar and −1 below it."""
    if term.op in ("mul", "div", "neg"):
        senses = (-sense if (term.op, i) == ("div", 1) else sense for i in range(len(term.args)))
        return set().union(*map(_bases, term.args, senses))
    return _bases(term.args[0], sense) if term.op == "pow" else {(term, sense)}


def _scaled(term: Term, factor: Term) -> Edits:
    """The term times and over a factor, unless that cancels: dropping a factor is another edit, and plainer."""
    if _bases(term).isdisjoint(_bases(factor, -1)):
        yield _times(factor, term)
    if _bases(term).isdisjoint(_bases(factor)):
        yield term.args[0] / _times(factor, term.args[1]) if term.op == "div" else term / factor


def _without(term: Term, i: int) -> Term:
    rest = (*term.args[:i], *term.args[i + 1 :])
    return rest[0] if len(rest) == 1 else apply(term.op, *rest)


class Editor:
    """Each method gives the terms that one kind of edit may put at a place."""

    def __init__(self, claim: Claim, points: Points) -> None:
        self.statement, self.points = claim.statement, points
        whole = Place(claim.statement, claim.statement, lambda new: new, (), False, False, -1)
        self.places = list(islice(_places(whole), _MOST_PLACES))
        written = [place.term for place in self.places]
        given = [x for hypothesis in claim.hypotheses for x in sorted(hypothesis.free, key=repr)]
        self.letters = [
            term
            for term in dict.fromkeys((*written, *sorted(claim.dimensions, key=repr), *given))
            if term.op in ("symbol", "draw") or (term.op == "defined" and len(term.args) == 2) or _is_member(term)
        ]
        self.free = set(claim.symbols) | {OMEGA}

    @cached_property
    def _unmatched(self) -> list[tuple[Symbol, int, bool]]:
        """The symbols on which just one side of an equation depends; that side; and whether they are written once."""
        sides = self.statement.args
        if self.statement.op != "eq" or not _is_value(sides[0]) or OMEGA in self.statement.free:
            return []
        own = ((x, k) for k in (0, 1) for x in sorted(sides[k].free - sides[1 - k].free, key=repr))
        return [(x, k, _count(x, sides[k]) == 1) for x, k in own if self.points.varies_with(sides[k], x)]

    def _needed(self, place: Place) -> set[Symbol]:
        """An edit can only mend the equation if it brings in each of these, or else drops it or makes it cancel."""
        return {x for x, k, once in self._unmatched if x not in place.term.free and (once or k != place.side)}

    def _in_scope(self, place: Place) -> list[Term]:
        known = self.free.union(place.bound)
        return [x for x in dict.fromkeys((*place.bound, *self.letters)) if x.free <= known and x.sort != OUTCOME]

    def sign(self, place: Place) -> Edits:
        term = place.term
        if term.op == "neg":
            yield term.args[0]
        elif _is_term(place) or (place.is_index and place.parent.op == "add"):
            yield -term

    def number(self, place: Place) -> Edits:
        term = place.term
        if place.is_index or (place.parent.op == "pow" and term is place.parent.args[1] and _is_numeral(term)):
            return
        if _is_numeral(term):
            value = rational(term) or Fraction(0)
            if place.parent.op == "mul" or (place.parent.op == "div" and term is place.parent.args[1]):
                yield ONE
            yield from map(_numeral, (*self._solved(place, _numeral, value), 2 * value, value / 2, value + 1))
            yield from [_numeral(value - 1)] if value > 1 else ()
        elif _is_term(place):
            yield from _scaled(term, Number(2))
            for factor in self._solved(place, lambda c: _times(_numeral(c), term), Fraction(1)):
                if factor > 0:
                    yield term / factor.denominator if factor.numerator == 1 else _times(_numeral(factor), term)

    def _solved(self, place: Place, written: Callable[[Fraction], Term], old: Fraction) -> Iterator[Fraction]:
        """The simple c for which an equation holds, if the gap between its sides is affine in c or in 1/c."""
        if self.statement.op != "eq" or not _is_value(self.statement.args[0]):
            return
        sides = (self.statement.args, place.put(written(old + 1)).args)
        with np.errstate(all="ignore"):
            before, after = (self.points.values(right) - self.points.values(left) for left, right in sides)
            steps = (before / (before - after)).ravel()
        steps = steps[np.isfinite(steps)]
        step = float(np.median(steps)) if len(steps) else 0.0
        if not step or np.median(np.abs(steps - step)) > 1e-4 * abs(step):
            return
        for value in (float(old) + step, float(old) / (1 - step / float(old + 1)) if step != old + 1 else 0.0):
            simple = Fraction(value).limit_denominator(24 if old.denominator < 10 else 1000)
            if (
                simple
                and abs(simple - value) < 1e-6 * abs(value)
                and abs(simple.numerator) <= 100 * max(old.numerator, 1)
            ):
                yield simple

    def exponent(self, place: Place) -> Edits:
        term = place.term
        if place.is_index or not _is_value(term):
            return
        if term.op in ("pow", "matrix_power"):
            base, power = term.args
            yield base
            value = rational(power)
            others = (
                [power + 1, power - 1] if value is None else map(_numeral, (value + 1, value - 1, value * 2, value / 2))
            )
            yield from (base**other for other in others if rational(other) not in (0, 1))
        elif term.op in ("sqrt", "inverse"):
            yield term.args[0]
        elif isinstance(term.sort, Matrix):
            yield from [inverse(term)] if term.sort.rows == term.sort.columns else ()
        elif term.op != "neg" and term not in (ZERO, ONE) and place.parent.op not in ("pow", "sqrt"):
            yield from (term**2, sqrt(term))
            if place.parent.op in ("mul", "div", *SIGNS):
                yield from (term**n for n in self._in_scope(place) if n.sort == INTEGER and n not in place.bound)

    def index(self, place: Place) -> Edits:
        term = place.term
        if place.is_index and _is_value(term):
            if place.parent.op != "add" and place.parent.op != "neg":
                value = rational(term)
                yield from (term + 1, term - 1) if value is None else (_numeral(value + 1), _numeral(value - 1))
                yield from term.args[:1] if term.op == "add" else ()
            if not term.args:
                yield from (x for x in self._in_scope(place) if x.sort == term.sort)
        elif term.sort == INTEGER and isinstance(term, Symbol):
            yield from (term - 1, term + 1)
        elif term.op == "add" and len(term.args) == 2 and term.args[1] in (ONE, -ONE):
            yield term.args[0]
        if term.op in ("sum", "product", "sum_over", "integral"):
            # The binder names the wrong letter.
            rivals = (x for x in sorted(term.args[-1].free, key=repr) if x.sort == term.args[0].sort)
            yield from (rebuild(term, (x, *term.args[1:])) for x in rivals)

    def letter(self, place: Place) -> Edits:
        term = place.term
        if (term in self.letters or term in place.bound) and not place.is_index:
            fits = (
                x for x in self._in_scope(place) if x.sort == term.sort or (is_scalar(x.sort) and is_scalar(term.sort))
            )
            yield from islice(fits, _MOST_LETTERS + 1)
        if term.op == "derivative" and term.args[0] == term.args[2]:
            rivals = (x for x in sorted(term.args[1].free, key=repr) if x.sort == term.args[0].sort)
            yield from (apply("derivative", x, term.args[1], x) for x in rivals)

    def factor(self, place: Place) -> Edits:
        term = place.term
        if term.op in ("mul", "matmul") and not place.is_index:
            yield from (_without(term, i) for i in range(len(term.args)))
        if term.op == "div":
            yield from (term.args[0], 1 / term.args[1])
        if _is_term(place):
            for x in islice((x for x in self._in_scope(place) if is_scalar(x.sort)), _MOST_LETTERS):
                yield from _scaled(term, x)
            squares = (p.term for p in self.places if p.term.op == "pow" and p.term.args[0] in self._in_scope(place))
            yield from (new for x in dict.fromkeys(squares) for new in _scaled(term, x))

    def bracket(self, place: Place) -> Edits:
        term = place.term
        if term.op == "add":
            # What acts on one term was meant for its neighbour too.
            for i, (first, second) in enumerate(zip(term.args, term.args[1:], strict=False)):
                joined = [rebuild(first, (*first.args[:-1], first.args[-1] + second))] if _acts(first) else []
                joined += [(first.args[0] + second) / first.args[1]] if first.op == "div" else []
                joined += [(first + second.args[0]) / second.args[1]] if second.op == "div" else []
                joined += [apply("mul", first + second.args[0], *second.args[1:])] if second.op == "mul" else []
                yield from (sum_of([*term.args[:i], new, *term.args[i + 2 :]]) for new in joined)
        if _acts(term) and term.args[-1].op == "add":
            first, *rest = term.args[-1].args
            yield sum_of([rebuild(term, (*term.args[:-1], first)), *rest])
        if term.op == "div" and term.args[0].op == "add":
            first, *rest = term.args[0].args
            yield from (sum_of([first / term.args[1], *rest]), first + sum_of(rest) / term.args[1])
        if term.op == "pow" and term.args[0].op in ("mul", "neg", "sum", "average", "log"):
            base = term.args[0]
            yield rebuild(base, (*base.args[:-1], base.args[-1] ** term.args[1]))
        if _acts(term) and term.args[-1].op == "pow":
            yield rebuild(term, (*term.args[:-1], term.args[-1].args[0])) ** term.args[-1].args[1]

    def function(self, place: Place) -> Edits:
        term = place.term
        if term.op in _DRESS or term.op == "log_base" or (is_mean(term) and OMEGA in self.statement.free):
            yield term.args[-1] if is_mean(term) else term.args[0]
        elif is_scalar(term.sort) and term.free and not place.is_index and term.op != "neg":
            yield from [log(term)] if place.parent.op not in ("log", "exp") else ()
            yield from [exp(term)] if not place.is_under_log else ()
            yield from [mean(term)] if OMEGA in term.free and OMEGA not in place.bound else ()
        if is_mean(term) and term.args[2].op == "mul" and len(term.args[2].args) == 2:
            yield product_of([mean(factor, term.args[0]) for factor in term.args[2].args])

    def inversion(self, place: Place) -> Edits:
        term = place.term
        if term.op == "div" and not place.is_index:
            yield term.args[1] if term.args[0] == ONE else term.args[1] / term.args[0]
            yield term.args[0] * term.args[1]
        elif is_scalar(term.sort) and term.free and not place.is_index and place.parent.op not in ("div", "neg"):
            yield 1 / term

    def exchange(self, place: Place) -> Edits:
        term = place.term
        if isinstance(term.sort, Matrix) and term.sort.rows == term.sort.columns:
            yield term.args[0] if term.op == "transpose" else transpose(term)
        if term.op == "add" and len(term.args) == 2 and term.args[1].op == "neg":
            yield term.args[1].args[0] - term.args[0]
        if term.op in ("add", "mul", "div", "draw", "defined", "matrix") or _is_numeral(term) or _NOTHING in term.args:
            return
        scope = OPERATORS[term.op].scope if term.args else ()
        for i, j in combinations(range(bool(scope), len(term.args)), 2):
            if (term.args[i].sort == term.args[j].sort and (i in scope) == (j in scope)) or (term.op, j) == (
                "matmul",
                i + 1,
            ):
                args = list(term.args)
                args[i], args[j] = args[j], args[i]
                yield from _if_sorted(lambda args=args: rebuild(term, args))

    def operator(self, place: Place) -> Edits:
        term = place.term
        for pair in (
            ("add", "mul"),
            ("sum", "product"),
            ("max", "min"),
            ("sup", "inf"),
            ("sin", "cos"),
            ("sinh", "cosh"),
        ):
            if term.op in pair and not place.is_index:
                yield apply(pair[term.op == pair[0]], *term.args)

    def term(self, place: Place) -> Edits:
        if place.term.op == "add" and not place.is_index:
            yield from (_without(place.term, i) for i in range(len(place.term.args)))

    def candidates(self, kinds: Collection[Kind]) -> Iterator[Slip]:
        for kind in Kind:
            if kind is Kind.RELATION or kind not in kinds:
                continue
            for place in self.places[::-1]:  # the side that was written last is the likelier to be wrong
                needed = self._needed(place)
                if needed and kind not in (Kind.LETTER, Kind.FACTOR):
                    continue
                for new in (new for new in _while_sorted(getattr(self, kind.value)(place)) if needed <= new.free):
                    for statement in _if_sorted(lambda new=new, place=place: place.put(new)):
                        if statement.free <= self.free and (
                            OMEGA not in statement.free or OMEGA in self.statement.free
                        ):
                            yield Slip(statement, _edit(place, new), kind, place.term, new)


def _is_member(term: Term) -> bool:
    """True for xᵢ and for a random variable, which are written as letters."""
    sort = term.args[0].sort if term.op == "call" else None
    return isinstance(sort, Function) and set(sort.arguments) <= {INTEGER, OUTCOME}


def _acts(term: Term) -> bool:
    """True if it acts on what follows it, so that a bracket tells how far."""
    return term.op in ("mul", "neg", "div", "log", "exp", "sqrt", "sum", "average", "max", "min", "matmul")


def _if_sorted(build: Callable[..., Term]) -> Iterator[Term]:
    try:
        yield build()
    except SortError:
        return


def _while_sorted(edits: Edits) -> Edits:
    try:
        yield from edits
    except SortError:
        return


def _edit(place: Place, new: Term) -> Prose:
    old, parent = place.term, place.parent
    if parent.op == "add" and old is not parent.args[0] and (new == -old or old == -new):
        signs = ("+", "−") if old == -new else ("−", "+")
        return Prose(f"with {signs[0]} in place of {signs[1]} before {{0}}", new if old == -new else old)
    if new == ONE and _is_numeral(old) and parent.op in ("mul", "div"):
        return Prose("without the {0} in {1}", old, parent)
    if not old.args and parent.op not in SIGNS and not OPERATORS[parent.op].scope and parent.op != "defined":
        mended = rebuild(parent, (new if arg is old else arg for arg in parent.args))
        if sum(arg is old for arg in parent.args) == 1 and len(list(walk(parent))) < 12:
            return Prose("with {0} in place of {1}", mended, parent)
    return Prose("with {0} in place of {1}", new, old)
