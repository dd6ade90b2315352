"""Rules for maxima over letters, and for suprema over functions and distributions."""

from verify.kernel.rejection import require
from verify.kernel.rules.alphabets.forms import smaller_first
from verify.kernel.rules.alphabets.inequalities import obligations
from verify.kernel.rules.alphabets.limits import finiteness
from verify.kernel.rules.alphabets.lowering import about_integrals, lowered, rewritten
from verify.kernel.rules.alphabets.polynomials import letters_in
from verify.kernel.rules.alphabets.wording import sentence
from verify.kernel.rules.instances import instance_conditions
from verify.kernel.theorem import Axiom, Reduction, old_rule
from verify.language.claims import Claim
from verify.language.sorts import Letter, Table
from verify.language.terms import Symbol, Term, canonical, fresh, substitute
from verify.operators import conditions
from verify.operators.logic import TRUE, conjuncts, ge, le
from verify.operators.tables import for_every, sort_facts, table

ATTAINMENT = Axiom("attainment", "A function on a finite alphabet has a largest and a smallest value.")
_NO_BETTER = {"sup": le, "inf": ge}


def _replaced(goal: Claim, old: Term, new: Term) -> Claim:
    pattern = canonical(old)
    parts = [rewritten(part, lambda t: new if t.op == old.op and canonical(t) == pattern else t) for part in goal.parts]
    return Claim(parts[0]).assuming(*parts[1:])


def _arbitrary(goal: Claim, extremum: Term, *avoiding: Term) -> tuple[Symbol, list[Term], Term]:
    """A new symbol for the variable of an extremum, what is supposed of it, and the body in that symbol."""
    variable, within, body = extremum.args
    require(isinstance(variable, Symbol), "the extremum is over several variables")
    new = fresh(repr(variable), variable.sort, *goal.symbols, extremum, *avoiding)
    return new, conjuncts(substitute(within, {variable: new})), substitute(body, {variable: new})


@old_rule(Claim, ATTAINMENT)
def at_best_letter(goal: Claim, extremum: Term) -> Reduction:
    """Name a letter at which a maximum or minimum is attained."""
    require(extremum.op in _NO_BETTER and not letters_in(extremum), "this is not a closed extremum")
    body, best = extremum, dict[Symbol, Term]()
    while body.op == extremum.op and isinstance(body.args[0].sort, Letter) and body.args[1] == TRUE:
        letter, _, body = _arbitrary(goal, body, *best, *best.values())
        best[letter] = fresh(letter.name + "^{*}", letter.sort, *goal.parts, letter, *best, *best.values())
    require(bool(best), "the extremum is not over a whole alphabet")
    value = substitute(body, best)
    needs = obligations(goal, [*(for_every(list(best), lowered(c)) for c in conditions(body)), *finiteness(body)])
    reduced = _replaced(goal, extremum, value).assuming(for_every(list(best), _NO_BETTER[extremum.op](body, value)))
    return Reduction(
        (*needs, reduced),
        lambda: sentence("Let {1} be attained as {0}.", value, extremum),
        about_integrals(goal, extremum),
    )


@old_rule(Claim)
def at_optimum(goal: Claim, extremum: Term, optimum: Term) -> Reduction:
    """An extremum over tables is its value at an admissible table that no other improves on."""
    require(extremum.op in _NO_BETTER and isinstance(extremum.args[0].sort, Table), "this is no extremum over tables")
    sort = table(extremum.args[0])
    require(
        table(optimum).alphabets == sort.alphabets and table(optimum).value == sort.value, "the optimum does not fit"
    )
    require(set(letters_in(optimum)) <= set(letters_in(extremum)), "the optimum has letters of its own")
    variable, supposed, body = _arbitrary(goal, extremum, optimum)
    value = lowered(substitute(body, {variable: optimum}))
    allowed = [substitute(fact, {variable: optimum}) for fact in supposed] + sort_facts(optimum, sort)
    parts = (optimum, *allowed, value)
    needs = [*(need for part in parts for need in (*conditions(part), *finiteness(part))), *allowed]
    needs += [need for part in (*supposed, body) for need in instance_conditions(part, {variable: optimum})]
    bound = goal.showing(_NO_BETTER[extremum.op](body, value)).assuming(*supposed)
    # Under a sum over one of its letters it may be replaced only if the hypotheses say nothing of that letter.
    arbitrary = all(part.free.isdisjoint(letters_in(extremum)) for part in goal.parts)
    reduced = (
        _replaced(goal, extremum, value) if arbitrary else goal.showing(substitute(goal.statement, {extremum: value}))
    )
    goals = (*obligations(goal, map(lowered, needs)), bound, reduced)
    axioms = about_integrals(goal, value)
    return Reduction(goals, lambda: sentence("We show that {0} is attained at {1}.", extremum, optimum), axioms)


@old_rule(Claim)
def bound_on_all(goal: Claim) -> Reduction:
    """A supremum is at most any bound on all its values, and likewise an infimum."""
    require(goal.statement.op in ("le", "ge"), "the statement is not a weak inequality")
    smaller, larger = smaller_first(goal.statement)
    require(smaller.op == "sup" or larger.op == "inf", "no side is an extremum that a bound can settle")
    _, supposed, body = _arbitrary(goal, smaller if smaller.op == "sup" else larger)
    bound = le(body, larger) if smaller.op == "sup" else le(smaller, body)
    reduced = goal.showing(bound).assuming(*supposed)
    return Reduction((reduced,), lambda: sentence("It suffices to show that {0}.", bound))
