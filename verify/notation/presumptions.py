"""Where `check` refuses a letter that may be more than a fixed number, a document's step reports that it is one."""

from collections.abc import Iterable, Iterator

from verify.language.claims import Prose
from verify.language.sorts import REAL, Function, Matrix
from verify.language.terms import OPERATORS, Symbol, Term, walk
from verify.notation import letters
from verify.notation.binding import DERIVATIVES
from verify.notation.conventions import multiplies_matrices
from verify.notation.declarations import listed
from verify.notation.means import averaged, outside_means
from verify.notation.parser import RELATION_SIGNS
from verify.notation.surface import nodes, split, surface_of
from verify.notation.whole import Whole
from verify.operators.any_law import is_random

_ACTING = (*DERIVATIVES, "integral", "sum", "product", "sup", "inf", "limit")
_FUNCTIONS = frozenset((*"fghFGJLR", r"\ell", r"\mathcal{L}"))
_PATHS = frozenset("uvxyz")  # under a derivative that is written with d
_OPERATORS = frozenset("ABPQSUV")


def presumptions(whole: Whole) -> Iterator[Prose]:
    parts = list(dict.fromkeys(part for term in whole.terms for part in walk(term)))
    yield from _of_each("{0} is not random", "{0} are not random", _fixed_under_means(whole))
    for binder, x in whole.binders():
        if binder.op in _ACTING and binder in parts:
            fixed = _held_fixed(whole, binder, x)
            yield from _of_each("{0} does not depend on {1}", "{0} do not depend on {1}", fixed, x)
    commuted = (x for part in parts if part.op in ("mul", "exp") for x in _operators(whole, part))
    yield from _of_each("{0} is a number", "{0} are numbers", (*commuted, *_dotted(whole)))
    if not whole.scope.usage.signs.isdisjoint((r"\argmin", r"\argmax")):
        bare = (x for x in whole.free if x.sort == REAL and x.name in _FUNCTIONS and _is_open(whole, x))
        yield from _of_each("{0} is a constant", "{0} are constants", bare)
    yield from _repeated_orders(whole)


def _of_each(one: str, several: str, subjects: Iterable[Symbol], *others: Term) -> Iterator[Prose]:
    if named := sorted(set(subjects), key=repr):
        yield Prose(several if named[1:] else one, listed(named), *others)


def _is_open(whole: Whole, x: Symbol) -> bool:
    """Whether neither a given nor the prose says that it is a constant."""
    kinds = whole.scope.habits.kind_of if whole.scope.habits else {}
    is_said = x.name in whole.scope.constants or kinds.get(x.name) in ("real", "integer")
    return x in whole.free_in_terms and not is_said and x.name in whole.scope.usage.places


def _fixed_under_means(whole: Whole) -> Iterator[Symbol]:
    for body in averaged(whole):
        calls = [part for part in walk(body) if part.op == "call"]
        members = (part.args[0] for part in calls if not is_random(part))
        numbers = (x for x in outside_means(body) if x.sort == REAL or isinstance(x.sort, Matrix))
        for x in (*numbers, *(f for f in members if isinstance(f, Symbol) and f in whole.scope.total)):
            is_a_family = isinstance(x.sort, Function) and x in whole.free_in_terms
            if (is_a_family or _is_open(whole, x)) and not whole.scope.declares(x.name) and x not in whole.bounded:
                yield x


def _held_fixed(whole: Whole, binder: Term, x: Symbol) -> Iterator[Symbol]:
    """Any letter but a usual constant, if the binder would act on nothing. Else those that are usually functions."""
    body = binder.args[OPERATORS[binder.op].scope[-1]]
    is_idle = binder.args[0].free.isdisjoint(body.free)
    is_total = binder.op in DERIVATIVES and x.name in whole.scope.usage.total
    suspects = _FUNCTIONS | _PATHS if is_total else _FUNCTIONS
    for y in (y for y in body.free & binder.free if y.name != x.name and _is_open(whole, y)):
        if isinstance(y.sort, Function):  # the L of ∂L/∂w, which has no other argument
            calls = (part for part in walk(body) if part.op == "call" and part.args[0] == y)
            yield from [y] * (y.name in whole.scope.hints.dependents and all(x not in call.free for call in calls))
        elif y.name in suspects or (is_idle and y.name not in letters.CONSTANTS):
            yield y


def _operators(whole: Whole, term: Term) -> list[Symbol]:
    """The capitals of AB, of (A + B)(A - B), of exp(A + B) and of xᵀMy, which would not commute as matrices."""
    bases = (x for factor in term.args for x in (factor.args if factor.op in ("add", "pow") else [factor]))
    capitals = {x for x in bases if isinstance(x, Symbol) and x.sort == REAL and letters.is_capital(x.name)}
    if any(multiplies_matrices(factor) or factor.op == "trace" for factor in term.args):
        return [x for x in capitals - whole.bounded if _is_open(whole, x) and x.name not in ("N", "T")]
    found = {x for x in capitals - whole.bounded if x.name in _OPERATORS}
    return [x for x in found if _is_open(whole, x)] if len(found) > 1 else []


def _dotted(whole: Whole) -> Iterator[Symbol]:
    """The letters of u · v, which would be an inner product of vectors."""
    row = [node.name or node.text for node in nodes(surface_of(whole.texts[0]))]
    for left, sign, right in zip(row, row[1:], row[2:], strict=False):
        if sign == r"\cdot" and {left, right} <= set("uvw"):
            yield from (x for x in map(Symbol, (left, right)) if _is_open(whole, x))


def _repeated_orders(whole: Whole) -> Iterator[Prose]:
    """O(n) - O(n) need not vanish."""
    for side in split(surface_of(whole.texts[0]), RELATION_SIGNS) if whole.scope.unread else ():
        orders = [node for node in nodes(side) if node.text in letters.GROWTH and node.call]
        if len({node.spelling for node in orders}) < len(orders):
            yield Prose("orders of growth that are written alike are equal")
