"""Where the indices of a family run. Its givens say nothing beyond its ends, so no use may pass them in silence."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from verify.language.claims import Prose
from verify.language.sorts import INTEGER
from verify.language.terms import OPERATORS, Number, Symbol, Term, walk
from verify.notation.linear import Linear, combined, linear, written
from verify.notation.printer import to_text
from verify.notation.scope import Reread, Scope, Span
from verify.notation.whole import Whole
from verify.operators import arithmetic, logic, matrices
from verify.operators.arithmetic import INFINITY, ONE

OPEN = Span(ONE, INFINITY)  # of a family until its uses show where it ends
GENERAL_INDICES = ("i", "j", "k", "l", "t", r"\ell")
_ORDERS = ("le", "lt", "ge", "gt")
Around = tuple[tuple[Term, Span], ...]  # the bound indices, outermost first


def span_in(index: Term, condition: Term) -> Span:
    """The first and last index that `k ≥ a` or `a ≤ k < b` allows. An end that nothing states is infinite."""
    low, high = -INFINITY, INFINITY
    for part in (part for part in logic.conjuncts(condition) if bounds(part, index)):
        small, large = part.args if part.op in ("le", "lt") else part.args[::-1]
        strict = part.op in ("lt", "gt")
        if large == index:
            first = (small if small.sort == INTEGER else arithmetic.floor(small)) + 1 if strict else small
            low = first if low == -INFINITY else arithmetic.max_(low, first)
        else:
            last = (large if large.sort == INTEGER else arithmetic.ceil(large)) - 1 if strict else large
            high = last if high == INFINITY else arithmetic.min_(high, last)
    return Span(low, high)


def bounds(statement: Term, index: Term) -> bool:
    is_order = statement.op in _ORDERS and index in statement.args
    return is_order and not all(index in side.free for side in statement.args)


def indexed(scope: Scope, term: Term) -> Iterator[tuple[Term, Span]]:
    """Each subscript of an entry or of a family's member in the term, with the span that it must lie in."""
    for part in reversed(list(walk(term))):
        if part.op == "entry":
            shape = matrices.shape(part.args[0])
            for index, size in zip(part.args[1:], (shape.rows, shape.columns), strict=False):
                yield index, Span(ONE, matrices.size_term(size))
        elif name := _family_of(scope, part):
            yield from zip(part.args[1:], scope.spans[name], strict=False)
        elif part.op == "call" and part.args[0] in scope.total:
            span = Span(Number(0) if scope.census.from_zero else ONE, INFINITY)
            yield from ((index, span) for index in part.args[1:] if index.sort == INTEGER)


def _family_of(scope: Scope, term: Term) -> str | None:
    has_family = term.op in ("call", "law_at") and scope.families.get(repr(term.args[0])) == term.args[0]
    return repr(term.args[0]) if has_family else None


class Use(NamedTuple):
    """An index of a family's member, and the least and greatest value that the binders around it give it."""

    family: str
    place: int
    subscript: Term
    least: Linear | None
    greatest: Linear | None
    is_bound: bool
    is_general: bool  # whether it is bound only to say something of every member


def _uses(scope: Scope, term: Term, around: Around = (), general: frozenset[Term] = frozenset()) -> Iterator[Use]:
    if term.free.isdisjoint(scope.families.values()):
        return
    if name := _family_of(scope, term):
        for place, index in enumerate(term.args[1 : 1 + len(scope.spans[name])]):
            is_bound = any(x in index.free for x, _ in around)
            least, greatest = (_extreme(index, around, way) for way in (-1, 1))
            yield Use(name, place, index, least, greatest, is_bound, not general.isdisjoint(index.free))
    if term.args and OPERATORS[term.op].scope:
        around += tuple((x, _span_of(term, x)) for x in term.args[0].free if x.sort == INTEGER)
        if term.op in ("forall", "independent_family", "join_over") and (term.args[0], OPEN) in around:
            general |= term.args[0].free
    for arg in term.args[:1] if term.op == "defined" else term.args:
        yield from _uses(scope, arg, around, general)


def _span_of(binder: Term, index: Term) -> Span:
    if binder.op in ("sum", "product", "sum_of_tables"):
        return Span(*binder.args[1:3])
    if binder.op in ("vector", "stationary", "product_law"):
        return Span(ONE, binder.args[1])
    inner = binder.args[1]
    while binder.op in ("forall", "exists") and inner.op == binder.op:
        inner = inner.args[1]
    return span_in(index, inner.args[0] if inner.op == "implies" else inner)


def _extreme(index: Term, around: Around, way: int) -> Linear | None:
    form = linear(index)
    for x, span in reversed(around):
        if form is not None and x in form:
            end = span.high if form[x] * way > 0 else span.low
            form = combined((1, {y: c for y, c in form.items() if y != x}), (form[x], linear(end)))
    return form


def settle_spans(whole: Whole) -> None:
    """A family that is declared without dots is as long as its uses need, and reading starts again with that."""
    scope = whole.scope
    unsettled = [name for name in scope.families if name not in scope.stated_spans and name not in scope.hints.spans]
    uses = [use for part in whole.terms for use in _uses(scope, part)] if unsettled else []
    # A given about every member says nothing of how many there are.
    givens = (use for part in whole.hypotheses for use in _uses(scope, part) if unsettled)
    uses += [use for use in givens if not use.is_general]
    found = {
        name: [_needed([use for use in uses if use[:2] == (name, k)]) for k in range(len(scope.spans[name]))]
        for name in unsettled
    }
    known = {span for spans in found.values() for span in spans if span}
    known = {span for name in scope.families.keys() - found.keys() for span in scope.spans[name]} or known
    is_free = not scope.knows("n") or scope.sort_of("n") == INTEGER
    customary = next(iter(known)) if len(known) == 1 else Span(ONE, Symbol("n", INTEGER)) if is_free else OPEN
    for name, spans in found.items():
        scope.hints.spans[name] = tuple(span or customary for span in spans)
    if unsettled:
        raise Reread


def _needed(uses: list[Use]) -> Span | None:
    """None if there are only uses such as X₁ and Xᵢ, which fit any length."""
    telling = [use for use in uses if use.is_bound or not {x.name for x in use.subscript.free} <= set(GENERAL_INDICES)]
    low = Number(0) if any(use.least == {} for use in uses) else ONE
    if not telling:
        return None if low == ONE else Span(low, INFINITY)
    ends = [use.greatest for use in telling if use.greatest is not None]
    symbolic = {frozenset((x, c) for x, c in end.items() if x != ONE) for end in ends} - {frozenset()}
    if len(ends) < len(telling) or len(symbolic) > 1:
        return Span(low, INFINITY)
    ends = [end for end in ends if end.keys() - {ONE}] or [
        use.greatest or {} for use in uses if not use.subscript.free
    ] + ends
    return Span(low, written(max(ends, key=lambda end: end.get(ONE, 0))))


def lengths(scope: Scope) -> list[Symbol]:
    """The letters that say how long the families are. Each is at least 1."""
    return sorted({x for name in scope.families for span in scope.spans[name] for x in span.high.free}, key=repr)


def within_spans(whole: Whole) -> list[tuple[Term, Prose]]:
    """What must be presumed so that every member that is named exists, as 2 ≤ n for X₂."""
    scope, needs = whole.scope, {}
    for use in (use for part in whole.parts for use in _uses(scope, part)):
        span = scope.spans[use.family][use.place]
        for small, large in ((linear(span.low), use.least), (use.greatest, linear(span.high))):
            gap = combined((1, large), (-1, small))
            if gap is None or small is None or large is None:
                continue
            grows = all(c > 0 and x in lengths(scope) for x, c in gap.items() if x != ONE)
            if grows and sum(gap.values()) >= 0:
                continue
            if gap.keys() <= {ONE} and scope.habits:  # a member of which the givens say nothing
                continue
            if gap.keys() <= {ONE}:
                ends = f"{use.family} runs from {to_text(span.low)} to {to_text(span.high)}"
                cause = f"{ends}, and its index {to_text(use.subscript)} goes outside that."
                whole.refuse(use.family, cause, advice="Declare a longer family.")
            need = logic.le(written(small), written(large))
            if not _is_stated(need, whole.hypotheses):
                needs[need] = Prose("{0}", need)
    return list(needs.items())


def _is_stated(need: Term, hypotheses: Sequence[Term]) -> bool:
    """0 ≤ T is, by T ≥ 1."""
    gap = linear(need.args[1] - need.args[0])
    for fact in (fact for fact in hypotheses if fact.op in _ORDERS):
        small, large = fact.args if fact.op in ("le", "lt") else fact.args[::-1]
        rest = combined((1, gap), (-1, linear(large - small))) if small.sort == large.sort == INTEGER else None
        if rest is not None and rest.keys() <= {ONE} and rest.get(ONE, 0) >= 0:
            return True
    return False
