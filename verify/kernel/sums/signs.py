"""Signs of terms in table entries and sums, each of which is an unknown to the region that tells them.

To show a statement is to show that it is true wherever the facts are true and it is defined.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import product

from verify.kernel.rejection import Rejected
from verify.kernel.ring import simplified
from verify.kernel.signs import NeedsCase, Region, region_of
from verify.kernel.sums.lowering import (
    compared_with_0,
    is_comparison,
    kind_of,
    letters_in,
    quantified,
    slack,
)
from verify.language.sorts import Kind, Letter, Table
from verify.language.terms import OPERATORS, Symbol, Term, rebuild, substitute
from verify.operators.logic import gt, indicator, negation
from verify.operators.tables import alphabet_of, at


@lru_cache(maxsize=1 << 12)
def follows(facts: tuple[Term, ...], statement: Term) -> bool:
    """Whether real algebra shows the statement from the facts, taken at its letters, and the sorts of its entries."""
    known = [_in_numbers(instance) for fact in facts for instance in _instances(fact, letters_in(statement))]
    statement = _in_numbers(statement)
    unknowns, linked = _unknowns(statement), list[Term]()
    while linked != (linked := [fact for fact in known if not _unknowns(statement) or unknowns & _unknowns(fact)]):
        unknowns = unknowns.union(*map(_unknowns, linked))
    ranges = (fact for u in sorted(unknowns, key=repr) if u.args for fact in _range(u))
    return _in_every_case((*linked, *ranges), statement)


def _range(unknown: Term) -> Iterable[Term]:
    facts = OPERATORS[unknown.op].facts
    return facts(unknown, *unknown.args) if facts else ()


@lru_cache(maxsize=1 << 14)
def _unknowns(term: Term) -> frozenset[Term]:
    if term.op in ("symbol", "at", "sum_over", "cardinality"):
        return frozenset({term})
    return frozenset().union(*map(_unknowns, term.args))


def _instances(fact: Term, named: list[Symbol]) -> Iterator[Term]:
    letters, body = quantified(fact)
    for point in product(*([x for x in named if x.sort == letter.sort] for letter in letters)):
        yield substitute(body, dict(zip(letters, point, strict=True)))


@lru_cache(maxsize=1 << 14)
def _in_numbers(term: Term) -> Term:
    """Letters are compared by a number for each, and the entry of an event is 1 if it is positive and else 0."""
    if term.op in ("eq", "ne") and isinstance(term.args[0].sort, Letter):
        return rebuild(term, (at(Symbol("#", Table((alphabet_of(x),))), x) for x in term.args))
    if kind_of(term) is Kind.EVENT:
        return indicator(gt(term, 0))
    if term.args and OPERATORS[term.op].scope:
        return term
    return rebuild(term, map(_in_numbers, term.args))


class _Ranges(Region):
    """A region that does not call the solver. To take two cases is quicker than to learn that both can arise."""

    def shows(self, statement: Term, steps: int = 0) -> bool:
        return self.evidently(statement)


_ranges_of = lru_cache(maxsize=1 << 10)(_Ranges)


@lru_cache(maxsize=1 << 12)
def _in_every_case(facts: tuple[Term, ...], statement: Term) -> bool:
    if _ranges_of(facts).evidently(statement):
        return True
    if not is_comparison(statement):
        return region_of(facts).shows(statement)
    for region in (_ranges_of(facts), region_of(facts)):
        try:
            if region.shows(compared_with_0(statement, simplified(slack(statement), region))):
                return True
        except NeedsCase as open_case:
            cases = (open_case.condition, negation(open_case.condition))
            if set(cases).isdisjoint(facts):
                return all(_in_every_case((*facts, case), statement) for case in cases)
        except Rejected:  # it has no normal form
            break
    return region_of(facts).shows(statement)
