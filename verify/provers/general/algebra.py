"""The step that ends most proofs: the statement follows from the facts once their general parts are named.

The claim about the names goes to z3, and then to the elementary provers. A mean that may be infinite is shown not to
be, or else is taken in both cases.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import product
from typing import NamedTuple, TypeAlias

from verify import provers
from verify.backends import smt
from verify.explain.proofs import SILENT
from verify.kernel import logic
from verify.kernel.domains import ends, finite, meaning
from verify.kernel.infinities import by_form
from verify.kernel.instances import use_theorem
from verify.kernel.reals import by_normal_form, by_ranges, by_solver
from verify.kernel.rejection import Rejected
from verify.kernel.scope import positive_sizes
from verify.kernel.signs import QUICK
from verify.language.claims import Claim, Prose
from verify.language.sorts import INTEGER, OUTCOME, PROPOSITION, is_scalar
from verify.language.terms import Term, has, substitute, walk
from verify.operators import conditions, necessary_conditions
from verify.operators.arithmetic import INFINITY, is_defined, is_finite, rational
from verify.operators.functions import is_general
from verify.operators.logic import FALSE, conjuncts, eq, lt
from verify.operators.matrices import is_about_all_vectors, is_numerical
from verify.provers import by
from verify.provers.general.arguments import Argument
from verify.provers.general.elimination import by_elimination
from verify.provers.general.likeness import fingerprint
from verify.provers.general.methods import Method, attempted, method
from verify.provers.general.universals import Fact, instances
from verify.provers.general.unknowns import Unknowns, has_leaves, is_entrywise, leaves, opened
from verify.provers.lemmas.infinite import absorbing, at_infinity
from verify.provers.lemmas.side_conditions import chained
from verify.provers.lemmas.unknowns import related
from verify.provers.sketches import AUTO, Sketch, quietly
from verify.provers.tactics import ASSUMED
from verify.runtime.budget import Budget, keep_time

Source: TypeAlias = Callable[[Term, Claim], Iterable[Term | Fact]]
_SOURCES: list[Source] = []
_FEW_UNKNOWNS = 6  # among which z3 seldom gets lost
_MOST_CASES = 5  # quantities that may be infinite


def facts_about(source: Source) -> Source:
    """Register a function from a leaf and its goal to facts that routine methods can show, such as P(A) ≤ 1.

    They are shown only if a proof turns out to need them. A `Fact` may bring the method that shows it.
    """
    _SOURCES.append(source)
    return source


class Problem(NamedTuple):
    """A claim with nothing general in it, and what its symbols stand for."""

    claim: Claim
    values: dict[Term, Term]
    facts: tuple[Term, ...]  # those that it has among its hypotheses, as they were written


def problem_of(goal: Claim, extra: Iterable[Term] = ()) -> Problem:
    """With the facts that bear on the statement. Every leaf is taken to be finite."""
    keep_time()
    name = Unknowns(goal.parts)
    statement = name(goal.statement)
    stated = [part for fact in (*goal.hypotheses, *extra, *positive_sizes(goal)) for part in conjuncts(fact)]
    implied = [need for fact in stated if _is_usable(fact) for need in necessary_conditions(fact)]
    named = {name(fact): fact for fact in reversed((*stated, *implied)) if _is_usable(fact)}
    bearing = list(named) if statement == FALSE else related(statement, list(named))
    bearing += (fact for fact in named if not fact.free)
    claim = Claim(statement).assuming(*reversed(bearing))
    values = {x: value for x, value in name.values.items() if x in claim.symbols}
    return Problem(claim, values, tuple(named[fact] for fact in claim.hypotheses))


def _is_usable(fact: Term) -> bool:
    if not has_leaves(fact):
        return not is_about_all_vectors(fact)
    if fact.op in ("is_finite", "is_defined") or INFINITY in fact.args or -INFINITY in fact.args:
        return False
    return all(leaf.sort != PROPOSITION or finite(leaf) for leaf in leaves(fact))


def by_z3(claim: Claim, budget: Budget) -> Sketch | None:
    """The quick ways to close a claim about numbers."""
    budget.spend(3)
    found = by(logic.assumption, claim) or by(by_ranges, claim)
    if not found and claim.statement.op in ("eq", "le", "ge"):
        found = by(by_normal_form, claim)
    if not found:
        budget.spend(8)
        found = by(by_solver, claim, QUICK)
    return found


def by_elementary(claim: Claim, budget: Budget) -> Sketch | None:
    if any(symbol.sort == PROPOSITION for symbol in claim.symbols):
        return by_z3(claim, budget)
    return by_z3(claim, budget) or provers.prove(claim, budget)


def would_follow(goal: Claim, facts: Iterable[Term], budget: Budget, closer: Method = by_z3) -> bool:
    """Whether algebra would end the proof once these facts are shown. It is far quicker than showing them."""
    goal = goal.assuming(*facts)
    return _solved(goal, [fact.statement for fact in _optional(goal)], closer, budget) is not None


def _solved(goal: Claim, facts: Sequence[Term], closer: Method, budget: Budget) -> Sketch | None:
    claim = problem_of(goal, facts).claim
    return provers.attempt(closer, claim.assuming(*conditions(claim.statement)), budget, 0.6)


def _optional(goal: Claim) -> list[Fact]:
    """Facts that would have to be shown first: instances, what is known of each leaf, and equal leaves."""
    found = instances(goal)
    problem = problem_of(goal, (fact.statement for fact in found))
    if further := [value for value in problem.values.values() if value not in leaves(goal.statement)]:
        found = list({fact.statement: fact for fact in (*found, *instances(goal, further))}.values())
    everything = (goal.statement, *goal.hypotheses, *(fact.statement for fact in found))
    met = [leaf for part in everything if _is_usable(part) for leaf in leaves(part)]
    found += map(Fact, _equations(met))
    present = [*problem_of(goal, (fact.statement for fact in found)).values.values(), *_plain_sums(goal.statement)]
    offered = _offers(present, goal)
    # A sum in a hypothesis may bear on the statement only through what was just offered, as in an induction.
    reached = problem_of(goal, (fact.statement for fact in (*found, *offered))).values.values()
    offered += _offers([x for x in reached if x.op in ("sum", "product") and x in met and x not in present], goal)
    if new := [leaf for fact in offered for leaf in leaves(fact.statement) if leaf not in met]:
        found += (*instances(goal, list(dict.fromkeys(new))), *map(Fact, _equations([*met, *new])))
    found += offered
    bearing = set(problem_of(goal, (fact.statement for fact in found)).facts) - set(goal.hypotheses)
    return list({fact.statement: fact for fact in found if bearing.intersection(conjuncts(fact.statement))}.values())


def _offers(quantities: Iterable[Term], goal: Claim) -> list[Fact]:
    offers: list[Term | Fact] = []
    for leaf, source in product(quantities, _SOURCES):
        with suppress(Rejected):  # as when its lemma is the one being proved
            offers += source(leaf, goal)
    return [fact if isinstance(fact, Fact) else Fact(fact) for fact in offers]


def _plain_sums(statement: Term) -> list[Term]:
    """The sums and products that are no leaves, since nothing general in them varies, as in Σᵢ E X₁."""
    sums = [part for part in walk(opened(statement)) if part.op in ("sum", "product") and part.free <= statement.free]
    return [part for part in sums if leaves(part) != (part,)]


def _equations(terms: Iterable[Term]) -> Iterator[Term]:
    distinct = {meaning(term): term for term in terms if is_numerical(term)}
    first: dict[tuple[float, object, bool], Term] = {}
    for term in distinct.values():
        alike = first.setdefault((fingerprint(term), is_scalar(term.sort) or term.sort, _drops_a_sign(term)), term)
        if alike is not term:
            yield eq(alike, term)


def _drops_a_sign(term: Term) -> bool:
    """A fingerprint does not tell E |X| from E X."""
    if term.op == "pow" and term.args[0].op == "abs" and (rational(term.args[1]) or 1) % 2 == 0:
        return _drops_a_sign(term.args[0].args[0])
    return term.op == "abs" or any(map(_drops_a_sign, term.args))


def _algebra(closer: Method, goal: Claim, budget: Budget) -> Sketch | None:
    if not _is_usable(goal.statement):
        return None
    argument = Argument(goal, budget)
    if closer is not by_z3 or not _solved(goal, [], closer, budget):
        facts = [fact for fact in _optional(goal) if not _is_the_statement(fact, goal)]
        if (closer is by_z3 and not facts) or not _show_enough(facts, closer, argument):
            return None
    return argument.finish(partial(_in_extended_reals, closer))


def from_some_of(facts: Iterable[Fact], goal: Claim, budget: Budget) -> Sketch | None:
    """By elimination, from those of these facts that it needs. If one cannot be shown, the others may do."""
    argument, waiting = Argument(goal, budget), list(facts)
    while _is_usable(goal.statement):
        problem, used = problem_of(argument.goal, (fact.statement for fact in waiting)), set[Term]()
        if not by_elimination(problem.claim.assuming(*conditions(problem.claim.statement)), budget, used):
            return None
        wanted = {fact for named, fact in zip(problem.claim.hypotheses, problem.facts, strict=True) if named in used}
        needed = [fact for fact in waiting if wanted.intersection(conjuncts(fact.statement))]
        if not (failed := [fact for fact in needed if not argument.can(argument.have, *fact)]):
            return argument.finish(partial(_in_extended_reals, _by_z3_or_elimination))
        waiting = [fact for fact in waiting if fact not in failed]
    return None


def _by_z3_or_elimination(claim: Claim, budget: Budget) -> Sketch | None:
    return by_z3(claim, budget) or quietly(by_elimination(claim, budget))


def _show_enough(facts: list[Fact], closer: Method, argument: Argument) -> bool:
    """Show those that the closer needs. If one cannot be shown, the others may do without it."""

    def suffice(some: list[Fact]) -> bool:
        return _solved(argument.goal, [fact.statement for fact in some], closer, argument.budget) is not None

    while suffice(facts):
        needed = facts
        if closer is by_z3:
            needed = _fewest(facts, [fact for fact in facts if fact.proof is AUTO or callable(fact.proof)], suffice)
        failed = [fact for fact in needed if not argument.can(argument.have, *fact)]
        if not failed or closer is not by_z3:
            return True
        facts = [fact for fact in facts if fact not in failed]
    return False


def _fewest(facts: list[Fact], dear: list[Fact], suffice: Callable[[list[Fact]], bool]) -> list[Fact]:
    """The facts without as many of the dear ones as can be spared, by halving. The later ones go first."""
    others = [fact for fact in facts if fact not in dear]
    if not dear or suffice(others):
        return others
    if len(dear) == 1:
        return facts
    middle = len(dear) // 2
    return _fewest(_fewest(facts, dear[middle:], suffice), dear[:middle], suffice)


def _is_the_statement(fact: Fact, goal: Claim) -> bool:
    sides = [{meaning(side) for side in equation.args} for equation in (fact.statement, goal.statement)]
    return fact.proof is AUTO and fact.statement.op == goal.statement.op == "eq" and sides[0] == sides[1]


def _doubtful(problem: Problem, goal: Claim) -> list[Term]:
    return [leaf for leaf in problem.values.values() if is_numerical(leaf) and not finite(leaf, goal.hypotheses)]


def _in_extended_reals(closer: Method, goal: Claim, budget: Budget) -> Sketch | None:
    if found := chained(goal):
        return found
    # Facts about other leaves would bring in the conditions of these, which may be what is being shown.
    on_others = [fact for fact in goal.hypotheses if not {*leaves(fact)} <= {*leaves(goal.statement)}]
    spare = on_others if on_others and _solved(_without(goal, on_others), [], by_z3, budget) else []
    problem = problem_of(_without(goal, spare))
    if not _doubtful(problem, goal):
        return _instance(problem, closer, goal, budget)
    # A fact about a quantity that may be infinite is left out if the proof can do without it.
    for fact in problem.facts:
        is_doubtful = fact in goal.hypotheses and not all(finite(leaf, goal.hypotheses) for leaf in leaves(fact))
        if is_doubtful and _solved(_without(goal, [*spare, fact]), [], by_z3, budget):
            spare.append(fact)
    argument = Argument(goal, budget)
    for leaf in _doubtful(problem_of(_without(goal, spare)), goal):
        if not argument.can(argument.have, is_finite(leaf)) and ends(leaf, argument.goal.hypotheses) is None:
            argument.have(is_defined(leaf))
    return argument.finish(partial(_by_cases, closer, spare, _MOST_CASES))


def _without(goal: Claim, facts: Sequence[Term]) -> Claim:
    return Claim(goal.statement, tuple(fact for fact in goal.hypotheses if fact not in facts))


def _by_cases(closer: Method, spare: list[Term], depth: int, goal: Claim, budget: Budget) -> Sketch | None:
    budget.spend(2)
    if found := chained(goal) or (by(logic.absurd, goal, then=chained) if FALSE in goal.hypotheses else None):
        return found
    for fact in goal.hypotheses:  # x < ∞ would be absorbed with the other infinities, and so be forgotten
        is_new = fact.op == "lt" and fact.args[1] == INFINITY and is_finite(fact.args[0]) not in goal.hypotheses
        if is_new and by(by_form, goal.showing(kept := is_finite(fact.args[0]))):
            proof = _by_cases(closer, spare, depth, goal.assuming(kept), budget)
            return proof and Sketch(logic.cut, (kept,), (Sketch(by_form), proof), SILENT)
    infinite = [fact for fact in goal.hypotheses if has_leaves(fact) and _is_open_at_infinity(fact)]
    problem = problem_of(_without(goal, [*spare, *infinite]))
    waiting = [leaf for part in (goal.statement, *infinite) for leaf in leaves(part)] + _doubtful(problem, goal)
    quantity = next((leaf for leaf in waiting if is_scalar(leaf.sort) and ends(leaf, goal.hypotheses)), None)
    rest = partial(_by_cases, closer, spare, depth - 1, budget=budget)
    if quantity is None:
        if infinite or has(goal.statement, "infinity"):
            return absorbing(goal, partial(_last, closer, spare, budget))
        return _last(closer, spare, budget, goal)
    if depth == 0:
        return None
    end = INFINITY if 1 in (ends(quantity, goal.hypotheses) or ()) else -INFINITY
    short = lt(quantity, end) if end == INFINITY else lt(end, quantity)
    argument = Argument(goal, budget)
    for fact in (fact for fact in (*problem.facts, *infinite) if has_leaves(fact)):
        argument.have(_written_with(quantity, fact), ASSUMED)
    argument.suffices(_written_with(quantity, goal.statement))
    when_finite, when_infinite = logic.by_cases(argument.goal, short).goals
    at_the_end = quietly(at_infinity(when_infinite, quantity, rest, end))
    within = at_the_end and rest(when_finite)
    if at_the_end is None or within is None:
        return None
    remark = Prose("If {0} is infinite the claim is immediate, so let it be finite.", quantity)
    return argument.finish(Sketch(logic.by_cases, (short,), (within, at_the_end), remark))


def _is_open_at_infinity(fact: Term) -> bool:
    """True for a comparison with ∞ in it, other than a bare bound such as x < ∞."""
    if fact.op not in ("le", "lt", "ge", "gt", "eq") or INFINITY not in walk(Unknowns(())(fact)):
        return False
    return not (fact.op in ("lt", "gt") and any(side in (INFINITY, -INFINITY) for side in fact.args))


def _written_with(quantity: Term, statement: Term) -> Term:
    """The statement with this very term for each leaf that means it."""
    name = Unknowns([statement, quantity])
    name(quantity)
    return substitute(name(statement), name.values)


def _last(closer: Method, spare: list[Term], budget: Budget, goal: Claim) -> Sketch | None:
    if found := chained(goal) or (by(logic.absurd, goal, then=chained) if FALSE in goal.hypotheses else None):
        return found
    unsure = [fact for fact in goal.hypotheses if not all(finite(leaf, goal.hypotheses) for leaf in leaves(fact))]
    usable = _without(goal, [*spare, *unsure])
    found = _instance(problem_of(usable), closer, goal, budget) if _is_usable(goal.statement) else None
    if found or _solved(usable.showing(FALSE), [], by_z3, budget) is None:
        return found
    contradictory = problem_of(usable.showing(FALSE))
    return by(logic.absurd, goal, then=lambda absurd: _instance(contradictory, by_z3, absurd, budget))


def _instance(problem: Problem, closer: Method, goal: Claim, budget: Budget) -> Sketch | None:
    """The goal as an instance of the claim about its unknowns."""
    claim = problem.claim.assuming(*conditions(problem.claim.statement))
    if (proof := attempted(closer, claim, budget, 0.9)) is None:
        return None
    data = claim, tuple(problem.values.items())
    *hypotheses, rest = use_theorem(goal, *data).goals[1:]
    (*_, fact) = rest.hypotheses if rest != goal else (goal.statement,)
    last = ASSUMED if by(logic.assumption, rest) else Sketch(logic.by_definition, (fact,), (ASSUMED,))
    told = proof if closer is not by_z3 and not problem.values else quietly(proof)
    assert told is not None
    return Sketch(use_theorem, data, (told, *(AUTO for _ in hypotheses), last), _remark(problem, goal))


def _remark(problem: Problem, goal: Claim) -> Prose:
    if len(problem.values) > 1 and any(map(has_leaves, problem.facts)):
        return Prose("Together these give {0}.", goal.statement)
    return Prose("By algebra, {0}.", goal.statement)


@method(rank=10)
def algebra(goal: Claim, budget: Budget) -> Sketch | None:
    """From the facts, by a chain, by ranges, by the normal form or by z3."""
    if not has_leaves(goal.statement) and (evident := by(by_ranges, goal)):
        return evident
    return chained(goal) or _algebra(by_z3, goal, budget)


@method(rank=28, share=0.4)
def elementary(goal: Claim, budget: Budget) -> Sketch | None:
    """From the facts, by the provers for real numbers, calculus, matrices and alphabets."""
    return None if _is_on_norms(goal) else _by_fields(goal, budget)


@method(rank=40, share=0.3)
def eliminating(goal: Claim, budget: Budget) -> Sketch | None:
    """As `algebra`, where there are too many unknowns for z3."""
    if goal.statement.op not in ("le", "lt", "ge", "gt") or not _is_usable(goal.statement):
        return None
    facts = _optional(goal)
    is_large = len(problem_of(goal, (fact.statement for fact in facts)).claim.symbols) > _FEW_UNKNOWNS
    return from_some_of(facts, goal, budget) if is_large else None


@method(rank=58, share=0.3)
def elementary_at_last(goal: Claim, budget: Budget) -> Sketch | None:
    return _by_fields(goal, budget) if _is_on_norms(goal) else None


def _is_on_norms(goal: Claim) -> bool:
    """True for a bound that likely rests on the ℓ₁ or ℓ∞ norms in it, which the prover for matrices cannot see into."""
    norms = (part for whole in goal.parts for part in walk(whole) if part.op == "vector_norm")
    is_bound = goal.statement.op in ("le", "lt", "ge", "gt") and has(goal.statement, "vector_norm", "matmul", "inner")
    is_on_all = any(is_about_all_vectors(fact) and has(fact, "vector_norm") for fact in goal.hypotheses)
    if has(goal.statement, "sum") and has(goal.statement, "entry") and has(goal.statement, "frobenius_norm", "inner"):
        return not is_general(goal.statement)
    return is_bound and (any(map(is_entrywise, norms)) or (is_on_all and not any(map(is_general, goal.parts))))


def _by_fields(goal: Claim, budget: Budget) -> Sketch | None:
    if goal.statement.op == "eq" and all(side.sort == INTEGER and not side.args for side in goal.statement.args):
        return None  # z3 has settled whether two indices are one
    if goal.statement.op == "eq" and {side.op for side in goal.statement.args} == {"call"}:
        members = {side.args[0] for side in goal.statement.args}
        if len(members) == 1 and goal.statement.args[0].args[-1].sort == OUTCOME:
            return None  # and so whether two members of a random family are
    named = Unknowns(goal.parts)(goal.statement) if _is_usable(goal.statement) else None
    if named is None or not named.args or not _is_beyond_z3(problem_of(goal).claim):
        return None
    return _algebra(by_elementary, goal, budget.on_the_processor(0.5))


def _is_beyond_z3(claim: Claim) -> bool:
    parts = (part for whole in claim.parts for part in walk(whole) if part.sort != PROPOSITION)
    return any(not is_scalar(part.sort) or (part.args and smt.is_variable(part)) for part in parts)
