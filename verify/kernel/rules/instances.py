"""When putting terms in the place of symbols keeps a formula's meaning.

Some operators take their meaning or their domain from the look of an argument: a numeral as the degree of a root, a
channel in a tensor product. An instance of a formula could then say more than the formula does at those values.
"""

from collections.abc import Iterator, Mapping

from verify.kernel.rejection import require
from verify.language.terms import OPERATORS, Symbol, Term, canonical, fresh, substitute
from verify.operators import conditions
from verify.operators.tables import CHANNELS, for_every, table

_PASSING_OVER_FAILURES = ("sup", "inf", "limit", "set_where")  # these range only over where their body is defined


def instance_conditions(term: Term, values: Mapping[Term, Term]) -> list[Term]:
    """What it takes for the term to be defined at the values, and to mean there what its instance means."""
    return [*(substitute(condition, values) for condition in conditions(term)), *same_ranges(term, values)]


def same_ranges(term: Term, values: Mapping[Term, Term], bound: tuple[Symbol, ...] = ()) -> Iterator[Term]:
    """The conditions that an extremum or a limit loses or gains. Its range is kept if they hold throughout."""
    if term in values or not any(old.free <= term.free for old in values):
        return
    if term.op == "tensor":
        before, after = (table(q).kind in CHANNELS for q in (term.args[1], substitute(term.args[1], values)))
        require(before == after, "a joint law and a product of laws would take each other's place")
    scope = OPERATORS[term.op].scope if term.args else ()
    names: dict[Term, Symbol] = {}
    for symbol in sorted(term.args[0].free, key=repr) if scope else ():
        names[symbol] = fresh(symbol.name, symbol.sort, term, *values, *values.values(), *bound, *names.values())
    for i, arg in enumerate(term.args):
        if i in scope:
            body, inside = substitute(arg, names), (*bound, *names.values())
            yield from same_ranges(body, values, inside)
            if term.op in _PASSING_OVER_FAILURES:
                yield from (for_every([x for x in inside if x in c.free], c) for c in _changed(body, values))
        elif i or not scope:
            yield from same_ranges(arg, values, bound)


def _changed(body: Term, values: Mapping[Term, Term]) -> list[Term]:
    before = {canonical(c): c for c in (substitute(condition, values) for condition in conditions(body))}
    after = {canonical(c): c for c in conditions(substitute(body, values))}
    return [condition for key, condition in (before | after).items() if (key in before) != (key in after)]
