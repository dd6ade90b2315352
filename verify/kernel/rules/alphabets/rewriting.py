"""Rules that unfold definitions, rewrite by an equation, and give a function a name."""

from contextlib import suppress
from itertools import permutations

from verify.kernel.rejection import Rejected, require
from verify.kernel.rules.alphabets.forms import forms_of
from verify.kernel.rules.alphabets.inequalities import obligations
from verify.kernel.rules.alphabets.limits import is_finite
from verify.kernel.rules.alphabets.lowering import about_integrals, lowered, quantified, rewritten
from verify.kernel.rules.alphabets.polynomials import letters_in
from verify.kernel.rules.alphabets.wording import sentence
from verify.kernel.theorem import Reduction, old_rule
from verify.language.claims import Claim
from verify.language.sorts import REAL, Kind, Letter, Table, is_scalar
from verify.language.terms import Number, Symbol, Term, canonical, fresh, rebuild, substitute, walk
from verify.operators import conditions
from verify.operators.arithmetic import rational
from verify.operators.collections import tuple_
from verify.operators.logic import TRUE, conjuncts, forall
from verify.operators.tables import alphabet_of, at, for_every, sort_facts, tabulate


@old_rule(Claim)
def written_out(goal: Claim) -> Reduction:
    """Unfold the definitions, grant that the statement is defined, and drop needless cases and roots."""
    facts = (*goal.hypotheses, *conditions(goal.statement))
    parts = (_at_each_letter(part) for fact in facts for part in conjuncts(lowered(fact)))
    granted = Claim(lowered(goal.statement)).assuming(*parts)

    def change(part: Term) -> Term:
        settled = part.op == "cases" and not letters_in(part.args[1]) and forms_of(granted).evident(part.args[1])
        squared_root = part.op == "pow" and part.args[0].op == "sqrt" and part.args[1] == Number(2)
        return part.args[0] if settled else part.args[0].args[0] if squared_root else part

    return Reduction((granted.showing(rewritten(granted.statement, change, widening=True)),))


def _at_each_letter(fact: Term) -> Term:
    """A bound on the largest value of a function, or on the smallest, as a bound on each."""
    if fact.op not in ("le", "lt", "ge", "gt"):
        return fact
    for side, name in enumerate(("sup", "inf") if fact.op in ("le", "lt") else ("inf", "sup")):
        extremum = fact.args[side]
        if extremum.op == name and isinstance(extremum.args[0].sort, Letter) and is_finite(extremum):
            letter = fresh(repr(extremum.args[0]), extremum.args[0].sort, fact)
            value = substitute(extremum.args[2], {extremum.args[0]: letter})
            return forall(letter, rebuild(fact, (value if i == side else arg for i, arg in enumerate(fact.args))))
    return fact


def _replaced(term: Term, old: Term, new: Term) -> Term:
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

    return rewritten(lowered(term), change, widening=True)


@old_rule(Claim)
def by_equation(goal: Claim, hypothesis: Term, side: int) -> Reduction:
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
    return Reduction((reduced,), lambda: sentence("By hypothesis, {0} may be replaced by {1}.", old, new))


@old_rule(Claim)
def as_function(goal: Claim, term: Term, is_law: bool = False) -> Reduction:
    """Take a term for an arbitrary function of its letters, or for an arbitrary distribution if it is one."""
    point = letters_in(term)
    require(bool(point), "the term has no letters")
    forms_of(Claim(TRUE)).of(term)  # it is finite
    symbols = (symbol for part in (*goal.parts, term) for symbol in walk(part) if isinstance(symbol, Symbol))
    sort = Table(tuple(map(alphabet_of, point)), Kind.DISTRIBUTION if is_law else Kind.FUNCTION)
    require(not (is_law and about_integrals(goal)), "this space need not be finite")
    entry = at(fresh("R" if is_law else "g", sort, *symbols), *point)
    statement, *hypotheses = (_replaced(part, term, entry) for part in goal.parts)
    defined = (for_every(point, condition) for condition in conditions(term))
    needs = obligations(goal, (*defined, *map(lowered, sort_facts(tabulate(tuple_(*point), term), sort))))
    goals = (*needs, Claim(statement).assuming(*hypotheses))
    return Reduction(goals, lambda: sentence("Write {0} for {1}.", entry, term))
