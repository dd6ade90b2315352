"""Sets that a document names and does not define. A set is known by its name, which is read as a number would be.

Membership is any relation. A sum over the values in a set is one over its first, second, … member.
"""

from collections.abc import Iterator

from verify.language.claims import Prose
from verify.language.sorts import INTEGER, PROPOSITION, REAL, Function, Matrix, Sort, is_scalar
from verify.language.terms import Symbol, Term, fresh, substitute
from verify.notation import build, letters
from verify.notation.parser import Parser
from verify.notation.relations import SPECIAL_RELATIONS
from verify.notation.scope import Scope
from verify.notation.shared_ranges import shared_span
from verify.operators import calculus, logic
from verify.operators.functions import SLOT, call, for_each


def is_named_set(term: Term) -> bool:
    return term.sort == REAL


def is_in(scope: Scope, elements: list[Term], within: Term) -> Term:
    slots = ", ".join([SLOT] * len(elements))
    name = rf"{slots if len(elements) == 1 else f'({slots})'} \in {SLOT}"
    if not scope.habits:  # the name has no other use
        test = Symbol(repr(within), Function((INTEGER,) * len(elements), PROPOSITION))
        scope.explain(
            Prose("{0} is any set of indices" if len(elements) == 1 else "{0} is any set of pairs", test), test
        )
        label = logic.label(Symbol(name.removesuffix(SLOT) + repr(within)))
        return logic.defined(call(test, *elements), label, *elements)
    sorts = tuple(REAL if is_scalar(x.sort) else x.sort for x in (*elements, within))
    scope.functions[repr(within if isinstance(within, Symbol) else within.args[0])] = None
    return call(Symbol(name, Function(sorts, PROPOSITION)), *elements, within)


def is_a_part(name: str, variable: str) -> bool:
    """Whether a set is named like an event, and not like all the values of this variable."""
    return name[0] in "ABCEFST" and name[0].lower() != variable[0]


def holds_all(variable: str, size: Term) -> Iterator[Prose]:
    """That the set of this size has all the values of a variable. It goes without saying of x and 𝒳."""
    within = Symbol(repr(size).strip("|")) if isinstance(size, Symbol) else size.args[-1]
    letter = letters.letter_of(variable)
    if letters.letter_of(repr(within)) not in (letter.upper(), rf"\mathcal{{{letter.upper()}}}", r"\mathcal{S}"):
        yield Prose("{0} has no values outside {1}", Symbol(variable), within)


def values_of(scope: Scope, letter: str) -> Term:
    """The set in which a letter ranges when its sum names none: that of another sum over it, or else 𝒳 for x."""
    stem, subscript = letters.letter_of(letter), letters.subscript_of(letter)
    if (stated := scope.census.sets.get(stem)) and not is_a_part(stated, stem):
        scope.presumed.update(dict.fromkeys(holds_all(letter, Symbol(f"|{stated}|"))))
        return Symbol(stated)
    name = rf"\mathcal{{{stem.upper()}}}" if len(stem) == 1 else rf"\mathcal{{S}}_{{{stem}}}"
    return Symbol(f"{name}_{{{subscript}}}" if subscript.isdigit() and len(stem) == 1 else name)


def is_finite(within: Term) -> Prose:
    return Prose("{0} is finite and not empty" if isinstance(within, Symbol) else "{0} is finite", within)


def size_of(scope: Scope, within: Term) -> Term:
    scope.presumed[is_finite(within)] = None
    if not isinstance(within, Symbol):
        return call(Symbol(f"|{SLOT}|", Function((REAL,), INTEGER)), within)
    scope.presume_integer(f"|{within.name}|")
    return Symbol(f"|{within.name}|", INTEGER)


def _member(within: Term, k: Term, sort: Sort, coordinate: str) -> Term:
    if not isinstance(within, Symbol):
        return call(Symbol(f"({SLOT})_{{{SLOT}{coordinate}}}", Function((REAL, INTEGER), sort)), within, k)
    name = f"({within.name})" if "_" in within.name else within.name
    return call(Symbol(f"{name}_{{{SLOT}{coordinate}}}", Function((INTEGER,), sort)), k)


def _listed_member(scope: Scope, within: Term) -> Symbol:
    """Of a set of reals in `check`, whose counterexamples must not repeat a member."""
    member, size = Symbol(repr(within), Function((INTEGER,))), size_of(scope, within)
    i, j = Symbol("k", INTEGER), Symbol("l", INTEGER)
    differ = logic.implies(logic.ne(i, j), logic.ne(call(member, i), call(member, j)))
    distinct = for_each(i, size, for_each(j, size, differ))
    scope.supposed[distinct] = None
    scope.customary.add(distinct)
    scope.explain(Prose("{0} is a set of reals, and {1} its k-th member", within, call(member, i)), member)
    return member


def enumerated(scope: Scope, point: list[Symbol], within: Term, *terms: Term) -> tuple[Symbol, Term, list[Term]]:
    """An index k, the size of the set, and the terms at its k-th member. A point of several letters is a tuple."""
    k = fresh("k", INTEGER, within, *terms, *scope.bound.values())
    if not scope.habits:
        member = _listed_member(scope, within)
        return k, size_of(scope, within), [substitute(term, {point[0]: call(member, k)}) for term in terms]
    coordinates = [f",{i + 1}" if len(point) > 1 else "" for i in range(len(point))]
    members = {x: _member(within, k, x.sort, own) for x, own in zip(point, coordinates, strict=True)}
    return k, size_of(scope, within), [substitute(term, members) for term in terms]


def is_member(term: Term, size: Term) -> bool:
    """Whether this is the k-th member of the set that has this size."""
    is_named = term.op == "call" and len(term.args) == 2 and repr(size).startswith("|") and term.args[1].sort == INTEGER
    return is_named and term == _member(Symbol(repr(size).strip("|")), term.args[1], term.sort, "")


def cardinality(p: Parser, within: Term) -> Term | None:
    """|S|, as the sums over S count it. None if this is no set."""
    head = within if isinstance(within, Symbol) else within.args[0] if within.op == "call" else None
    if not p.scope.census.rows or head is None or not is_named_set(within):
        return None
    stem = letters.stem_of(repr(head))
    index = p.scope.census.index_sets.get(stem)
    if index is not None:
        i = fresh(index, INTEGER, within)
        return calculus.sum_(i, *shared_span(p, index), logic.indicator(is_in(p.scope, [i], within)))
    is_set = stem.startswith(r"\mathcal") or stem in map(letters.stem_of, p.scope.census.sets.values())
    return size_of(p.scope, within) if is_set else None


def _membership(p: Parser, sign: str, left: Term, right: Term) -> Term | None:
    if not p.scope.habits or sign not in (r"\in", r"\notin") or not is_named_set(right):
        return None
    elements = list(left.args) if left.op == "tuple" else [build.operand(left)]
    if not right.free or not all(is_scalar(x.sort) or isinstance(x.sort, Matrix) for x in elements):
        return None
    inside = is_in(p.scope, elements, right)
    return inside if sign == r"\in" else logic.not_(inside)


SPECIAL_RELATIONS.append(_membership)
