"""Tactics of logic and order that every field uses."""

from collections import deque
from collections.abc import Iterator

from verify.kernel import infinities, logic, order
from verify.kernel.domains import LIMITS, domain, ends, finite, known, meaning
from verify.kernel.rejection import Rejected, require
from verify.kernel.scope import positive_sizes
from verify.language.claims import Claim
from verify.language.sorts import Matrix, Table, is_scalar
from verify.language.terms import OPERATORS, Term, has
from verify.operators import conditions, expand, unfold
from verify.operators.arithmetic import is_defined, is_finite
from verify.operators.functions import is_general
from verify.operators.logic import conjuncts
from verify.provers.sketches import Plan, Prover, Sketch, tactic
from verify.runtime.budget import Budget

ASSUMED = Sketch(logic.assumption)


def granted(goal: Claim) -> Claim:
    """The goal with all that a search may take for granted: what is known, and that the statement is defined."""
    return goal.assuming(*known(goal), *conditions(goal.statement))


def with_sizes(goal: Claim) -> Claim:
    """The goal with n ≥ 1 for each of its dimensions, which a part of its proof may name with no matrix."""
    return goal.assuming(*positive_sizes(goal))


def provisos(claim: Claim) -> list[Term]:
    """The statement's domain, which may be added to the givens. That its limits exist is part of what it claims."""
    needs = domain(claim.statement, claim.hypotheses)
    needs = tuple(need for need in needs if not (has(need, "is_defined") and has(expand(need), *LIMITS)))
    if not is_general(claim.statement):
        return list(needs)
    from verify.provers.general.information.provisos import finite_entropies
    from verify.provers.general.means.provisos import finite_means, parameter_ranges

    # A body must be defined before its mean can be finite, and that comes before any condition on the mean.
    earlier = [*parameter_ranges(claim), *(need for need in needs if not has(expand(need), "average"))]
    return list(dict.fromkeys((*earlier, *finite_entropies(claim), *finite_means(claim.assuming(*earlier)), *needs)))


@tactic
def restate(goal: Claim, claim: Claim) -> Plan:
    """Pass to a claim whose statement has the same meaning, and whose hypotheses follow from the goal's."""
    require(meaning(claim.statement) == meaning(goal.statement), "this says something else")
    return Plan((claim,), lambda _, premise: premise)


@tactic
def unfolded(goal: Claim) -> Plan:
    statement = unfold(goal.statement)
    if statement is None:
        raise Rejected("the statement has no definition")
    return Plan((goal.showing(statement),), lambda _, premise: premise)


@tactic
def transitivity(goal: Claim) -> Plan:
    """The hypotheses hold a chain of = and ≤ (or ⪯) from one side of the statement to the other."""
    wanted = order.link_of(goal.statement)
    links = [link for link in _links(goal) if wanted.order != "eq" or link[0].order == "eq"]
    start = meaning(wanted.low), False
    paths: dict[tuple[Term, bool], tuple[Term, ...]] = {start: ()}  # to each term, with or without a strict link
    frontier = deque([start])
    while frontier:
        term, strict = place = frontier.popleft()
        if term == meaning(wanted.high) and (strict or wanted.order != "lt"):
            return Plan((), lambda _, path=paths[place]: Sketch(order.chain, (path,)))
        for link, relation in links:
            following = link.high, strict or link.order == "lt"
            if link.low == term and following not in paths:
                paths[following] = (*paths[place], relation)
                frontier.append(following)
    raise Rejected("the chain has a gap")


def _links(goal: Claim) -> Iterator[tuple[order.Link, Term]]:
    for relation in (part for fact in goal.hypotheses for part in conjuncts(fact)):
        try:
            kind, low, high = order.link_of(relation)
        except Rejected:
            continue
        yield order.Link(kind, meaning(low), meaning(high)), relation
        if kind == "eq":
            yield order.Link(kind, meaning(high), meaning(low)), relation


def definedness(goal: Claim, budget: Budget, prove: Prover) -> Sketch | None:
    """That a term is defined or finite: from its form, once what can be shown of its parts is added."""
    from verify.provers import by

    if found := by(infinities.by_form, goal):
        return found
    (term,) = goal.statement.args
    if isinstance(term.sort, Table):
        return by(unfolded, goal, then=lambda part: prove(part, budget))
    if goal.statement.op == "is_finite":
        return by(infinities.finite_by_parts, goal, then=lambda part: prove(part, budget))
    for fact in _helpful_facts(term, goal):
        if fact != goal.statement and fact not in goal.hypotheses and (proof := prove(goal.showing(fact), budget)):
            rest = definedness(goal.assuming(fact), budget, prove)
            return rest and Sketch(logic.cut, (fact,), (proof, rest))
    return None


def _helpful_facts(term: Term, goal: Claim) -> Iterator[Term]:
    """That a limit in the term exists, or that a part which may be infinite is not; inner parts first."""
    if finite(term, goal.hypotheses):
        return
    inside = None if term.op in ("kl", "chi2", "renyi") else unfold(term)
    if inside is not None:
        yield from _helpful_facts(inside, goal)
        return
    binds = bool(term.args and OPERATORS[term.op].scope)
    if not binds and ends(term, goal.hypotheses) is None:
        for arg in term.args:
            yield from _helpful_facts(arg, goal)
    elif is_scalar(term.sort) or isinstance(term.sort, Matrix):
        if term.op in LIMITS and ends(term, goal.hypotheses) is None:
            yield is_defined(term)
        yield is_finite(term)
