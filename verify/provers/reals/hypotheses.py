"""Moves on the hypotheses and the logic of a goal, which bring it down to comparisons on a simple region."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count

from verify.kernel import logic, rewriting
from verify.kernel.facts import atoms_of
from verify.kernel.polynomials import polynomial_term
from verify.kernel.rejection import Rejected
from verify.kernel.ring import factored, simplified
from verify.kernel.signs import NeedsCase
from verify.language.claims import Claim
from verify.language.sorts import INTEGER, REAL, Sort
from verify.language.terms import Symbol, Term, apply, canonical, size
from verify.operators import conditions, expand
from verify.operators.arithmetic import ZERO, difference
from verify.operators.elementary import is_elementary
from verify.operators.logic import FALSE, conjuncts, eq, negation
from verify.provers.reals import tactics
from verify.provers.reals.moves import Move, View
from verify.provers.reals.shapes import bounds, functions_in, in_order, roots

_RELATIONS = ("eq", "ne", "le", "lt")


def split(condition: Term, final: bool = False) -> Move:
    return Move(logic.by_cases, (condition,), final=final)


def new_symbols(goal: Claim, sort: Sort) -> Iterator[Symbol]:
    taken = {symbol.name for symbol in goal.symbols}
    names = (letter + (f"_{{{i}}}" if i else "") for i in count() for letter in ("mk" if sort == INTEGER else "uvwst"))
    return (Symbol(name, sort) for name in names if name not in taken)


def new_symbol(goal: Claim) -> Symbol:
    return next(new_symbols(goal, REAL))


def connectives(view: View) -> Iterator[Move]:
    statement = view.goal.statement
    if statement.op in ("and", "implies"):
        rule = logic.each_conjunct if statement.op == "and" else logic.suppose_antecedent
        yield Move(rule, then=Move(tactics.within_domain) if statement.op == "implies" else None, final=True)
    elif statement.op == "or":
        for index in reversed(range(len(statement.args))):
            yield Move(logic.one_disjunct, (index,), then=Move(tactics.within_domain))
    elif statement.op == "not" and statement != FALSE:
        yield Move(logic.by_contradiction, final=True)


def namings(view: View) -> Iterator[Move]:
    """Give a letter to each quantity from another field."""
    atoms = (atom for part in (view.statement, *view.region.facts) for atom in atoms_of(part))
    quantities = {canonical(atom): atom for atom in atoms if atom.args and not is_elementary(atom)}
    if quantities:
        unused: dict[Sort, Iterator[Symbol]] = {sort: new_symbols(view.goal, sort) for sort in (REAL, INTEGER)}
        names = tuple((next(unused[atom.sort]), atom) for atom in quantities.values())
        naming = Move(tactics.name_quantities, (names,), cost=0)
        expanded = all(expand(part) == part for part in view.goal.parts if part.op not in tactics.FINITENESS)
        yield replace(naming if expanded else Move(tactics.within_domain, then=naming), final=True)


def eliminations(view: View) -> Iterator[Move]:
    """Use an equation to remove a variable."""
    region = view.region
    for x in in_order(view.statement.free):
        ends = bounds(x, region)
        for low in (a.term for a in ends for b in ends if a.side > b.side and a.term == b.term):
            yield elimination(x, low)
    for fact in region.facts:
        if fact.op != "eq" or not fact.free:
            continue
        gap = difference(*fact.args)
        options = [(x, root) for x in in_order(fact.free) for root in roots(gap, x, region)]
        for x, root in sorted(options, key=lambda o: (o[0] not in fact.args, len(conditions(o[1])), size(o[1]))):
            if (
                x.sort in (REAL, root.sort)
                and all(map(region.shows, conditions(root)))
                and _is_forced(view, gap, x, root)
            ):
                yield elimination(x, root)
        with suppress(Rejected):
            factors = [eq(polynomial_term(p), 0) for p, times in factored(gap, region).factors if times > 0]
            if len(factors) > 1 and not any(factor in region.facts for factor in factors):
                yield from (split(f, final=True) for f in factors if not region.shows(negation(f)))


def _is_forced(view: View, gap: Term, x: Symbol, root: Term) -> bool:
    return view.region.shows(eq(x, root)) or (bool(functions_in(gap, x)) and len(roots(gap, x, view.region)) == 1)


def elimination(x: Symbol, value: Term) -> Move:
    return Move(
        tactics.within_domain, then=Move(rewriting.replace, (x, value), Move(tactics.within_domain)), final=True
    )


def sharpenings(view: View) -> Iterator[Move]:
    """Write down the constant bounds that are hidden in hypotheses such as x² ≤ 1 and |x| < 2."""
    region = view.region
    for x in in_order(view.statement.free):
        for bound in bounds(x, region):
            if not bound.term.free and not region.evidently(bound.on(x)):
                yield Move(logic.cut, (bound.on(x),), final=True, cost=0)
    for fact in region.facts:
        if fact.op in _RELATIONS and fact.free & view.statement.free:
            try:
                factored(difference(*fact.args), region)
            except NeedsCase as undecided:
                yield split(undecided.condition, final=True)
            except Rejected:
                continue


def restatements(view: View) -> Iterator[Move]:
    """Put transcendental hypotheses in normal form, so that z3 sees the same functions in them as in the goal."""
    for hypothesis in view.goal.hypotheses:
        fact = expand(hypothesis)
        if fact.op in _RELATIONS and fact in view.region.facts and functions_in(fact):
            with suppress(Rejected):
                normal = expand(apply(fact.op, ZERO, simplified(difference(*fact.args), view.region)))
                known = {atom for other in view.region.facts for atom in functions_in(other)}
                if not known.issuperset(functions_in(normal)):
                    yield Move(tactics.restate_hypothesis, (hypothesis,), final=True, cost=0)


def alternatives(view: View) -> Iterator[Move]:
    """Split on a hypothesis that offers a choice."""
    for fact in view.region.facts:
        if fact.op in ("or", "implies") or (fact.op == "not" and fact.args[0].op == "and"):
            parts = conjuncts(fact.args[0]) if fact.op != "or" else [part for o in fact.args for part in conjuncts(o)]
            parts += conjuncts(fact.args[1]) if fact.op == "implies" else []
            for part in parts:
                if part not in view.region.facts and not any(map(view.region.evidently, (part, negation(part)))):
                    if view.region.shows(part):
                        yield Move(logic.cut, (part,), final=True, cost=0)
                    elif not view.region.shows(negation(part)):
                        yield split(part, final=True)


def contradictions(view: View) -> Iterator[Move]:
    """Show that a transcendental hypothesis cannot hold beside the others, or beside the opposite of the goal."""
    suspects = [h for h in view.goal.hypotheses if expand(h).op in _RELATIONS and functions_in(h)]
    for hypothesis in reversed(suspects):
        refutation = Move(tactics.refute_hypothesis, (hypothesis,), then=Move(tactics.within_domain))
        if not view.sample.count:
            yield refutation
        if view.statement != FALSE and not functions_in(view.statement):
            yield Move(logic.by_contradiction, then=refutation)
