"""A given with a free index or letter holds at every one: a_i ≥ 0, and f(x) ≥ 0."""

from typing import NoReturn

from verify.language.sorts import INTEGER, Letter, Matrix, Table
from verify.language.terms import Symbol, Term, has, walk
from verify.notation import families, letters
from verify.notation.printer import to_text
from verify.notation.spans import GENERAL_INDICES, indexed, lengths
from verify.notation.whole import Whole, name_of, named_parts
from verify.operators import arithmetic, logic, tables

_POINTS = frozenset("stuvwxyz")  # the usual arguments of an unknown function


def at_every_index(whole: Whole) -> list[Term]:
    """The hypotheses, each for all values of its free indices. Those that only bound an index give its range."""
    free = {hypothesis: _free_indices(whole, hypothesis) for hypothesis in whole.hypotheses}
    indices = {x for own in free.values() for x in own}
    ranges = [h for h in whole.hypotheses if h.free & indices and not free[h]]
    found = []
    for hypothesis in whole.hypotheses:
        if own := sorted(free[hypothesis], key=repr):
            guards = [h for h in ranges if h.free & indices <= set(own)]
            hypothesis = _at_every(whole, hypothesis, own, guards)
        elif hypothesis in ranges and hypothesis.free & indices - whole.free_in_terms:
            continue
        found.append(_for_every_letter(whole, hypothesis))
    return found


def _free_indices(whole: Whole, hypothesis: Term) -> set[Symbol]:
    used = {x for index, _ in indexed(whole.scope, hypothesis) for x in index.free if x in hypothesis.free}
    sizes = {Symbol(size, INTEGER) for size in whole.scope.lengths if isinstance(size, str)}
    sizes |= set(lengths(whole.scope))
    if whole.scope.habits:  # x_T = 0 is about the last member
        general = {x for x in used - sizes if x.name in GENERAL_INDICES}
        return set() if _picks_out(hypothesis, general) else general
    for x in sorted(used - sizes, key=repr):
        if whole.scope.declares(x.name) and x not in whole.free_in_terms:
            _refuse_as_particular(whole, hypothesis, x)
    indices = {x for x in used - sizes if x.name in whole.scope.inferred}
    if indices and (_picks_out(hypothesis, indices) or (len(indices) > 1 and indices & whole.free_in_terms)):
        _refuse_as_particular(whole, hypothesis, min(indices, key=repr))
    return indices


def _picks_out(hypothesis: Term, indices: set[Symbol]) -> bool:
    """x_k = max_i x_i says which k is meant."""
    if hypothesis.op != "eq":
        return False
    left, right = hypothesis.args
    shared = any(isinstance(x.sort, Matrix | Table) for x in left.free & right.free)
    return shared and not (left.free & indices and right.free & indices)


def _refuse_as_particular(whole: Whole, hypothesis: Term, x: Symbol) -> NoReturn:
    advice = rf"Write \forall {x.name} : before it, or declare {x.name} and use it in the statement."
    whole.refuse(x.name, f"it is not clear whether {to_text(hypothesis)} holds at every {x.name} or at one. {advice}")


def _at_every(whole: Whole, hypothesis: Term, indices: list[Symbol], guards: list[Term]) -> Term:
    """Wherever each entry or member that it names exists. Each bound stands just after the last of its indices."""
    places = [(index, span) for index, span in indexed(whole.scope, hypothesis) if index.free <= hypothesis.free]
    bounds = [bound for index, span in places for bound in arithmetic.between(span.low, index, span.high)]
    bounds = list(dict.fromkeys([*bounds, *guards]))
    for index in reversed(indices):
        own = [bound for bound in bounds if index in bound.free]
        bounds = [bound for bound in bounds if bound not in own]
        hypothesis = logic.forall(index, logic.implies(logic.all_of(*own), hypothesis) if own else hypothesis)
    return hypothesis


def _for_every_letter(whole: Whole, hypothesis: Term) -> Term:
    """The given f(x) ≥ 0 is about every letter, unless x is declared or the statement is about that same x."""
    loose = [x for x in hypothesis.free if isinstance(x.sort, Letter) and x.name in whole.scope.inferred]
    calls = (part for part in walk(hypothesis) if part.op == "call")
    points = {x for part in calls for argument in part.args[1:] if argument.sort != INTEGER for x in argument.free}
    points = {x for x in points & hypothesis.free if x.name in _POINTS and not whole.scope.declares(x.name)}
    points -= whole.free_in_terms
    loose = sorted({*loose, *points} - whole.free_in_terms, key=repr)
    particular = [x for x in loose if x in points and any(x in h.free and not has(h, "call") for h in whole.hypotheses)]
    particular += [x for x in loose if letters.letter_of(x.name) != x.name.rstrip("'")]  # as x₀ and x* are
    particular += [x for x in loose if _picks_out(hypothesis, {x})]
    if particular and not whole.scope.habits:
        _refuse_as_particular(whole, hypothesis, particular[0])
    return tables.for_every([x for x in loose if x not in particular], hypothesis)


def check_families(whole: Whole) -> None:
    """A given about X_i is meant for X_1 and X_j too, but here it would not reach them."""
    scope = whole.scope
    for name in (name for name in scope.definitions if letters.without_subscript(name) in scope.families):
        if letters.subscript_of(name).isdigit() or families.index_letters(name):
            cause = f"{name} is defined, and is also one of a family."
            whole.refuse(name, cause, advice="State its value with =, or use another letter.")
    given = {name_of(part) for hypothesis in whole.hypotheses for part in named_parts(hypothesis)}
    given |= set(scope.declared_names)
    members = {letters.stem_of(name): name for name in sorted(given) if letters.subscript_of(name) in letters.INDICES}
    stated = {x.name for x in whole.free_in_terms}
    for stem, member in members.items():
        index = letters.subscript_of(member)
        neighbours = {f"{stem}_{{{index}{step}}}" for step in ("+1", "-1")} & given
        if index in stated and neighbours and not neighbours & stated:
            whole.refuse(member, f"this may be a recursion for {member}. Write it with :=, or state one step of it.")
    for name in sorted(stated - given):
        if letters.subscript_of(name) and letters.stem_of(name) in members:
            member = members[letters.stem_of(name)]
            if families.index_letters(member):
                scope.need_family(letters.without_subscript(member))
            cause = f"a given on {member} may be meant for a family."
            whole.refuse(name, f"{cause} State it of {name} too, or declare the family with dots.")
