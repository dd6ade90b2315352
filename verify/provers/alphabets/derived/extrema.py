"""Steps for maxima over letters, and for suprema over functions and distributions."""

from collections.abc import Sequence

from verify.explain.sums import sentence
from verify.kernel import instances, logic, order
from verify.kernel.rejection import require
from verify.kernel.rewriting import replace
from verify.kernel.scope import is_random, may_not_attain, require_only_integrals
from verify.kernel.substitution import Substitution
from verify.kernel.sums import rules
from verify.kernel.sums.lowering import (
    letters_in,
    lowered,
    rewritten,
)
from verify.language.claims import Claim
from verify.language.sorts import Letter, Table
from verify.language.terms import Symbol, Term, canonical, fresh, substitute
from verify.library.sums import max_attained, min_attained
from verify.operators import conditions
from verify.operators.collections import tuple_
from verify.operators.logic import (
    TRUE,
    conjuncts,
    eq,
    ge,
    le,
)
from verify.operators.tables import for_every, sort_facts, table, tabulate
from verify.provers.alphabets.derived.building import (
    Change,
    at_letters,
    finished,
    having,
    later,
    proved,
    rewriting,
    specialised,
    step,
)
from verify.provers.alphabets.derived.inequalities import obligations
from verify.provers.alphabets.derived.limits import finiteness
from verify.provers.sketches import Plan, Sketch, tactic
from verify.provers.tactics import ASSUMED, transitivity
from verify.runtime.budget import Budget

_NO_BETTER = {"sup": le, "inf": ge}
_ATTAINED = {"sup": max_attained, "inf": min_attained}


def _replacing(old: Term, new: Term) -> Change:
    pattern = canonical(old)
    return lambda part: new if part.op == old.op and canonical(part) == pattern else part


def _replaced(goal: Claim, old: Term, new: Term) -> Claim:
    statement, *hypotheses = (rewritten(part, _replacing(old, new)) for part in goal.parts)
    return Claim(statement).assuming(*hypotheses)


def _arbitrary(goal: Claim, extremum: Term, *avoiding: Term) -> tuple[Symbol, list[Term], Term]:
    """A new symbol for the variable of an extremum, what is supposed of it, and the body in that symbol."""
    variable, within, body = extremum.args
    require(isinstance(variable, Symbol), "the extremum is over several variables")
    new = fresh(repr(variable), variable.sort, *goal.symbols, extremum, *avoiding)
    return new, conjuncts(substitute(within, {variable: new})), substitute(body, {variable: new})


@tactic
def at_best_letter(goal: Claim, extremum: Term) -> Plan:
    """Name a letter at which a maximum or minimum is attained."""
    require(extremum.op in _NO_BETTER and not letters_in(extremum), "this is not a closed extremum")
    require(not is_random(extremum), "the best letter may depend on the outcome")
    body, best = extremum, dict[Symbol, Term]()
    while body.op == extremum.op and isinstance(body.args[0].sort, Letter) and body.args[1] == TRUE:
        letter, _, body = _arbitrary(goal, body, *best, *best.values())
        best[letter] = fresh(letter.name + "^{*}", letter.sort, *goal.parts, letter, *best, *best.values())
    require(bool(best), "the extremum is not over a whole alphabet")
    value = substitute(body, best)
    needs = obligations(goal, [*(for_every(list(best), lowered(c)) for c in conditions(body)), *finiteness(body)])
    is_best = for_every(list(best), _NO_BETTER[extremum.op](body, value))
    require(not may_not_attain(goal, extremum), "this space need not be finite")

    def build(_: Budget, *premises: Sketch) -> Sketch:
        replaced = rewriting(goal, range(len(goal.parts)), _replacing(extremum, value), ASSUMED, premises[-1])
        bounded = at_letters(len(best), _at_point(extremum, list(best)))
        finish = having([(eq(extremum, value), step(transitivity)), (is_best, bounded)], replaced)
        return having(proved(needs, premises), later(_attained, extremum, list(best.values()), finish))

    reduced = _replaced(goal, extremum, value).assuming(is_best)
    return Plan((*needs, reduced), build, lambda: sentence("Let {1} be attained as {0}.", value, extremum))


def _attained(extremum: Term, names: list[Symbol], then: Sketch, goal: Claim) -> Sketch:
    """Name the best letter of each of some nested extrema, the outermost first."""
    if not names:
        return then
    letter, _, body = extremum.args
    data = _ATTAINED[extremum.op], (("f", tabulate(tuple_(letter), body)),)
    existence = instances.by_lemma(goal, *data).goals[-1].hypotheses[-1]
    rest = later(_attained, substitute(body, {letter: names[0]}), names[1:], then)
    return step(instances.by_lemma, *data, then=[step(logic.name_example, existence, names[0], then=[rest])])


def _at_point(extremum: Term, point: Sequence[Term]) -> Sketch:
    """Compare nested extrema with their values at a point, and chain what is known."""
    if not point:
        return step(transitivity)
    inner = substitute(extremum.args[2], {extremum.args[0]: point[0]})
    return finished(order.at_point, extremum, (point[0],), last=_at_point(inner, point[1:]))


@tactic
def at_optimum(goal: Claim, extremum: Term, optimum: Term) -> Plan:
    """An extremum over tables is its value at an admissible table that no other improves on."""
    require(extremum.op in _NO_BETTER and isinstance(extremum.args[0].sort, Table), "this is no extremum over tables")
    sort = table(extremum.args[0])
    require(
        table(optimum).alphabets == sort.alphabets and table(optimum).value == sort.value, "the optimum does not fit"
    )
    require(set(letters_in(optimum)) <= set(letters_in(extremum)), "the optimum has letters of its own")
    variable, supposed, body = _arbitrary(goal, extremum, optimum)
    attained = Substitution({variable: optimum})(body)
    value = lowered(attained)
    allowed = [substitute(fact, {variable: optimum}) for fact in supposed] + sort_facts(optimum, sort)
    parts = (optimum, *allowed, value)
    needs = [*(need for part in parts for need in (*conditions(part), *finiteness(part))), *allowed]
    needs += [need for part in (*supposed, body) for need in conditions(substitute(part, {variable: optimum}))]
    sides = obligations(goal, map(lowered, needs))
    no_more = le(extremum, value) if extremum.op == "sup" else le(value, extremum)
    (bound,) = order.bound_on_all(goal.showing(no_more)).goals
    # Under a sum over one of its letters it may be replaced only if the hypotheses say nothing of that letter.
    own = letters_in(extremum)
    arbitrary = all(part.free.isdisjoint(own) for part in goal.parts)
    reduced = _replaced(goal, extremum, value) if arbitrary else replace(goal, extremum, value).goals[-1]
    require_only_integrals(goal, value)

    def build(_: Budget, *premises: Sketch) -> Sketch:
        no_less = substitute(le(*reversed(no_more.args)), {value: attained})
        reached = finished(order.at_point, extremum, (optimum,), last=step(rules.in_sums, no_less, then=[ASSUMED]))
        bounded = step(order.bound_on_all, then=[premises[-2]])
        halves = (bounded, reached) if extremum.op == "sup" else (reached, bounded)
        equal = having(proved(sides, premises), step(order.antisymmetry, then=halves))
        if not arbitrary:
            return having([(eq(extremum, value), equal)], step(replace, extremum, value, then=(ASSUMED, premises[-1])))
        equation, every = for_every(own, eq(extremum, value)), range(len(goal.parts))
        used = specialised(equation, own, ASSUMED)
        replaced = rewriting(goal, every, _replacing(extremum, value), used, premises[-1])
        return having([(equation, at_letters(len(own), equal))], replaced)

    template = "We show that {0} is attained at {1}."
    return Plan((*sides, bound, reduced), build, lambda: sentence(template, extremum, optimum))
