"""Steps that unfold definitions, rewrite by an equation, and give a function a name."""

from contextlib import suppress
from itertools import permutations

from verify.explain.sums import sentence
from verify.kernel import logic, order
from verify.kernel.domains import finite, is_granted
from verify.kernel.rejection import Rejected, require
from verify.kernel.scope import measures_in
from verify.kernel.substitution import Substitution
from verify.kernel.sums import rules
from verify.kernel.sums.lowering import (
    letters_in,
    lowered,
    quantified,
)
from verify.language.claims import Claim
from verify.language.sorts import REAL, Kind, Letter, Table, is_scalar
from verify.language.terms import Number, Symbol, Term, canonical, fresh, rebuild, substitute, walk
from verify.operators import conditions
from verify.operators.arithmetic import rational
from verify.operators.collections import tuple_
from verify.operators.logic import (
    TRUE,
    conjuncts,
    forall,
)
from verify.operators.tables import alphabet_of, at, for_every, sort_facts, tabulate
from verify.provers.alphabets.algebra.forms import forms_of
from verify.provers.alphabets.derived.building import (
    Change,
    Proved,
    at_letters,
    changed,
    finished,
    having,
    later,
    proved,
    restating,
    rewriting,
    routine,
    step,
)
from verify.provers.alphabets.derived.inequalities import obligations, using_theorem
from verify.provers.sketches import AUTO, Plan, Sketch, tactic
from verify.provers.tactics import ASSUMED, transitivity
from verify.runtime.budget import Budget


@tactic
def written_out(goal: Claim) -> Plan:
    """Unfold the definitions, grant that the statement is defined, and drop needless cases and roots."""
    facts = (*goal.hypotheses, *conditions(goal.statement))
    parts = (_at_each_letter(part) for fact in facts for part in conjuncts(lowered(fact)))
    granted = Claim(lowered(goal.statement)).assuming(*parts)

    def change(part: Term) -> Term:
        settled = part.op == "cases" and not letters_in(part.args[1]) and forms_of(granted).evident(part.args[1])
        squared_root = part.op == "pow" and part.args[0].op == "sqrt" and part.args[1] == Number(2)
        return part.args[0] if settled else part.args[0].args[0] if squared_root else part

    def build(_: Budget, premise: Sketch) -> Sketch:
        new = [
            (fact, _condition(goal, fact)) for fact in conditions(goal.statement) if not is_granted(goal.showing(fact))
        ]
        known = goal.assuming(*facts)
        for fact in facts:
            if not is_granted(known.showing(lowered(fact))):
                new.append((lowered(fact), step(rules.in_sums, fact, then=[ASSUMED])))
            bounds = (part for part in conjuncts(lowered(fact)) if _at_each_letter(part) != part)
            new += (pair for part in bounds for pair in _at_each(part))
        replaced = rewriting(granted, [0], change, routine(), premise, widening=True)
        return having(
            new, step(rules.in_sums, granted.statement, then=[step(logic.weaken, granted.hypotheses, then=[replaced])])
        )

    return Plan((granted.showing(changed(granted.statement, change, widening=True)),), build)


def _condition(goal: Claim, fact: Term) -> Sketch:
    """A condition of a consequent is granted under its antecedent, which may since have been supposed."""
    for hypothesis in goal.hypotheses:
        if hypothesis.op == "implies" and hypothesis.args[1] == fact and is_granted(goal.showing(hypothesis.args[0])):
            return step(logic.modus_ponens, hypothesis, then=(ASSUMED, ASSUMED))
    return AUTO


def _at_each(bound: Term) -> list[Proved]:
    each = _at_each_letter(bound)
    extremum = next(old for old, new in zip(bound.args, each.args[1].args, strict=True) if old != new)

    def at_letter(goal: Claim) -> Sketch:
        (letter,) = set(letters_in(goal.statement)) - set(letters_in(bound))
        return finished(order.at_point, extremum, (letter,), last=step(transitivity))

    return [(bound, ASSUMED), (each, at_letters(1, later(at_letter)))]


def _at_each_letter(fact: Term) -> Term:
    """A bound on the largest value of a function, or on the smallest, as a bound on each."""
    if fact.op not in ("le", "lt", "ge", "gt"):
        return fact
    for side, name in enumerate(("sup", "inf") if fact.op in ("le", "lt") else ("inf", "sup")):
        extremum = fact.args[side]
        if extremum.op == name and isinstance(extremum.args[0].sort, Letter) and finite(extremum):
            letter = fresh(repr(extremum.args[0]), extremum.args[0].sort, fact)
            value = substitute(extremum.args[2], {extremum.args[0]: letter})
            return forall(letter, rebuild(fact, (value if i == side else arg for i, arg in enumerate(fact.args))))
    return fact


def _replacing(old: Term, new: Term) -> Change:
    """Change what equals `old`, with any distinct letters in the place of its own, to `new` in those letters."""
    used, forms = letters_in(old), forms_of(Claim(TRUE))  # no fact applies to a letter that may be a bound one
    symbols = old.free - set(used)

    def same(first: Term, second: Term) -> bool:
        with suppress(Rejected):
            return canonical(first) == canonical(second) or forms.of(first) == forms.of(second)
        return False

    def change(part: Term) -> Term:
        own = letters_in(part)
        # A whole number or a numeral must stay one: as an exponent, it lets the base be negative.
        fits = part.sort == REAL and part.free - set(own) == symbols and rational(part) is None
        for point in permutations(own, len(used)) if fits else ():
            names = dict(zip(used, point, strict=True))
            if all(a.sort == b.sort for a, b in names.items()) and same(substitute(old, names), part):
                return substitute(new, names)
        return part

    return change


def _replaced(term: Term, old: Term, new: Term) -> Term:
    return changed(lowered(term), _replacing(old, new), widening=True)


@tactic
def by_equation(goal: Claim, hypothesis: Term, side: int) -> Plan:
    """Replace one side of an equation that holds for all letters by the other, wherever it occurs."""
    letters, equation = quantified(hypothesis)
    require(hypothesis in goal.hypotheses and equation.op == "eq", "this is not an equation among the hypotheses")
    require(side in (0, 1), "an equation has two sides")
    old, new = equation.args[side], equation.args[1 - side]
    require(is_scalar(old.sort), "this is not an equation of numbers")
    require(set(letters_in(equation)) <= set(letters), "the equation holds only for particular letters")
    require(set(letters_in(new)) <= set(letters_in(old)), "the replacement has letters of its own")
    others = (fact if fact == hypothesis else _replaced(fact, old, new) for fact in goal.hypotheses)
    reduced = Claim(_replaced(goal.statement, old, new)).assuming(*others)

    def build(_: Budget, premise: Sketch) -> Sketch:
        parts = (index for index, part in enumerate(goal.parts) if not index or part != hypothesis)
        return rewriting(goal, parts, _replacing(old, new), routine(hypothesis), premise, widening=True)

    return Plan((reduced,), build, lambda: sentence("By hypothesis, {0} may be replaced by {1}.", old, new))


@tactic
def as_function(goal: Claim, term: Term, is_law: bool = False) -> Plan:
    """Take a term for an arbitrary function of its letters, or for an arbitrary distribution if it is one."""
    point = letters_in(term)
    require(bool(point), "the term has no letters")
    forms_of(Claim(TRUE)).of(term)  # it is finite
    symbols = (symbol for part in (*goal.parts, term) for symbol in walk(part) if isinstance(symbol, Symbol))
    sort = Table(tuple(map(alphabet_of, point)), Kind.DISTRIBUTION if is_law else Kind.FUNCTION)
    require(not (is_law and measures_in(goal)), "this space need not be finite")
    entry = at(fresh("R" if is_law else "g", sort, *symbols), *point)
    statement, *hypotheses = (_replaced(part, term, entry) for part in goal.parts)
    defined = (for_every(point, condition) for condition in conditions(term))
    needs = obligations(goal, (*defined, *map(lowered, sort_facts(tabulate(tuple_(*point), term), sort))))
    general = Claim(statement).assuming(*hypotheses)

    def build(_: Budget, *premises: Sketch) -> Sketch:
        values: dict[Term, Term] = {entry.args[0]: tabulate(tuple_(*point), term)}
        reasons = {new: restating(old, ASSUMED) for old, new in zip(goal.hypotheses, hypotheses, strict=True)}
        finish = restating(Substitution(values)(statement), ASSUMED)
        used = tuple((symbol, values[symbol]) for symbol in general.symbols if symbol in values)
        return having(proved(needs, premises), using_theorem(general, used, premises[-1], reasons, finish))

    return Plan((*needs, general), build, lambda: sentence("Write {0} for {1}.", entry, term))
