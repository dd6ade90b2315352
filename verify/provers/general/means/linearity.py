"""Linearity as a normal form: each mean becomes a combination of the means of monomials, and algebra does the rest.

A combination must be defined, so all its means but one are finite, or else those that are not have one sign.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache

from verify.kernel import logic, order, rewriting
from verify.kernel.domains import ends, finite, is_nonnegative, meaning
from verify.kernel.rejection import Rejected
from verify.language.claims import Claim, Prose
from verify.language.sorts import is_scalar
from verify.language.terms import Term, has, rebuild, replaced_at
from verify.operators.any_law import is_mean, mean
from verify.operators.arithmetic import INFINITY, ONE, product_of, sum_of
from verify.operators.calculus import sum_
from verify.operators.elementary import log
from verify.operators.functions import for_each, is_general
from verify.operators.logic import RELATIONS, TRUE, eq, le, lt
from verify.provers.general.arguments import Argument
from verify.provers.general.means.bounds import AtAnOutcome, span_of
from verify.provers.general.means.forms import Form, coarse_form_of, factors_of, form_of, shallow_form_of
from verify.provers.general.means.integrability import Integrability, why_finite
from verify.provers.general.means.reasons import (
    SAME,
    Reason,
    apart_from_goal,
    because,
    by_linearity,
    for_all,
    mean_of,
)
from verify.provers.general.methods import Method, attempted, method, routine
from verify.provers.general.universals import Fact, instances
from verify.provers.general.unknowns import leaves, opened
from verify.provers.sketches import Sketch, found_for
from verify.provers.tactics import ASSUMED
from verify.runtime.budget import Budget

_MOST_ROUNDS = 6

# Further equations with a mean on the left, such as those for vectors.
STEPS: list[Callable[[Term, Integrability], Reason | None]] = []
SHORTCUTS: list[Callable[[Term, Integrability], Reason | None]] = []  # tried before the body is multiplied out


@lru_cache(maxsize=1 << 11)
def expansion(leaf: Term, goal: Claim) -> Reason | None:
    """An equation that takes a leaf one step towards its normal form."""
    if not is_mean(leaf) and not (
        leaf.op in ("sum", "product") and has(leaf, "average", "variance_of", "covariance_of")
    ):
        return None
    leaf = apart_from_goal(leaf, goal)
    with suppress(Rejected):
        return _of_mean(leaf, goal) if is_mean(leaf) else _of_sum(leaf, goal)
    return None


def _of_mean(term: Term, goal: Claim) -> Reason | None:
    outcome, _, body = term.args
    plan = Integrability(AtAnOutcome(goal.showing(TRUE), outcome, body))
    if found := next(filter(None, (step(term, plan) for step in SHORTCUTS)), None):
        return found
    if is_scalar(body.sort):
        forms = [shape(body, outcome) for shape in (form_of, shallow_form_of, coarse_form_of)]
        for form in forms if not forms[0].is_just(body) else ():
            if not form.is_just(body) and (needs := combinable(form, plan, body)) is not None:
                return by_linearity(term, form, needs)
        if (split := _with_logarithms_split(opened(body), plan.place)) != opened(body):
            form = form_of(split, outcome)
            if (needs := combinable(form, plan, body)) is not None:
                return by_linearity(term, form, needs)
    found = next(filter(None, (step(term, plan) for step in STEPS)), None)
    return found or (_through_a_sum(term, plan) if is_scalar(body.sort) else None)


def _with_logarithms_split(term: Term, place: AtAnOutcome) -> Term:
    """log(c u) = log c + log u for c > 0, and log eᵘ = u."""
    if not place.is_random(term) or not has(term, "log", "weighted_log") or leaves(term) == (term,):
        return term
    term = rebuild(term, (_with_logarithms_split(arg, place) for arg in term.args))
    if term.op not in ("log", "weighted_log"):
        return term
    *weight, u = term.args
    signed = {"mul": [(1, arg) for arg in u.args], "div": list(zip((1, -1), u.args, strict=False))}.get(u.op, [(1, u)])
    if sum(not place.shows(lt(0, factor)) for _, factor in signed) > len(weight):
        return term
    logarithms = ((sign, factor.args[0] if factor.op == "exp" else log(factor)) for sign, factor in signed)
    parts = [(sign, product_of([*weight, logarithm])) for sign, logarithm in logarithms]
    split = sum_of(part if sign > 0 else -part for sign, part in parts)
    return term if meaning(split) == meaning(term) else split


def combinable(form: Form, plan: Integrability, body: Term) -> list[Reason] | None:
    """The reasons for which the mean of a form is defined."""
    if (needs := plan.constants(body)) is None:
        return None
    doubtful = []
    for coefficient, monomial in form.parts:
        term = plan.place.mean(monomial)
        if (reason := plan.integrable(monomial)) is not None:
            needs.append(reason)
            continue
        doubtful.append((coefficient, monomial))
        if plan.place.is_nonnegative(monomial):
            needs += [] if is_nonnegative(term, plan.place.goal.hypotheses) else [because(le(0, term))]
        elif ends(term, plan.place.goal.hypotheses) is None:
            return None
    known = plan.place.goal.assuming(*(need.fact for need in needs)).hypotheses
    return needs if len(doubtful) < 2 or ends(mean_of(Form(tuple(doubtful)), plan.place.outcome), known) else None


def _through_a_sum(term: Term, plan: Integrability) -> Reason | None:
    """E[Y Σ Xᵢ] = Σ E[Y Xᵢ]."""
    outcome, _, body = term.args
    factors = [base for base, times in factors_of(body) for _ in range(times)]
    total = next((factor for factor in factors if factor.op == "sum" and outcome in factor.free), None)
    if total is None or len(factors) > 2 or (span := span_of(apart_from_goal(total, plan.place.goal, term))) is None:
        return None
    i, low, high, member = span
    factors.remove(total)
    inner = product_of([member, *factors])
    whole, value = sum_(i, low, high, inner), sum_(i, low, high, mean(inner, outcome))
    if (constants := plan.constants(body)) is None or (summed := plan.termwise(whole, constants, True)) is None:
        return None
    if not factors:
        return summed
    return because(eq(term, value), summed, by_linearity(term, Form(((ONE, whole),)), [summed]))


def _of_sum(term: Term, goal: Claim) -> Reason | None:
    """A sum or a product whose terms have means in them."""
    i, low, high, body = term.args
    if not finite(low) or not finite(high):
        return None
    normal = Normalised(goal.assuming(le(low, i), le(i, high)), [body])
    if not normal.equations:
        return None
    new = normal(body)
    finite_terms = [for_all(for_each(i, high, need.fact, low), need) for need in normal.finite if i in need.fact.free]
    outside = [need for need in normal.finite if i not in need.fact.free and why_finite(need.fact.args[0], goal)]

    def by_terms(claim: Claim, budget: Budget) -> Sketch:
        argument = Argument(claim, budget)
        argument.step(order.congruence)
        return argument.finish(normal.identity)

    return because(eq(term, rebuild(term, (i, low, high, new))), *outside, *finite_terms, by=by_terms)


class Normalised:
    """The equations, in order, that bring the means in some terms to their normal forms."""

    def __init__(self, goal: Claim, terms: Iterable[Term]) -> None:
        self.goal = goal
        self.equations: dict[Term, Reason] = {}  # by the meaning of the left side
        waiting, seen = [leaf for term in terms for leaf in leaves(term)], set[Term]()
        for _ in range(_MOST_ROUNDS):
            later: list[Term] = []
            for leaf in waiting:
                if meaning(leaf) not in seen and (equation := expansion(leaf, goal.showing(TRUE))):
                    self.equations[meaning(leaf)] = equation
                    later += leaves(equation.fact.args[1])
                seen.add(meaning(leaf))
            waiting = later

    @property
    def finite(self) -> list[Reason]:
        """What the equations show on the way of the means that are left."""
        needs = (need for equation in self.equations.values() for need in equation.needs)
        kept = (need for need in needs if need.fact.op in ("is_finite", "forall"))
        return list({need.fact: need for need in kept}.values())

    def __call__(self, term: Term) -> Term:
        term = opened(term)
        for path, new in self._changes(term):
            term = replaced_at(term, path, new)
        return term

    def _changes(
        self, term: Term, path: rewriting.Path = (), above: tuple[Term, ...] = ()
    ) -> Iterator[tuple[rewriting.Path, Term]]:
        if not is_general(term):
            return
        if leaves(term) != (term,):
            for i, arg in enumerate(term.args):
                yield from self._changes(arg, (*path, i), above)
        elif (key := meaning(term)) in self.equations and key not in above:
            new = opened(self.equations[key].fact.args[1])
            yield path, new
            yield from self._changes(new, path, (*above, key))

    def show(self, argument: Argument, told: bool = False) -> None:
        for equation in self.equations.values():
            equation.show(argument)

    def rewrite(self, argument: Argument, fact: Term | None = None) -> None:
        """Bring the statement, or a hypothesis, to its normal form. The equations must have been shown."""
        if fact is None:
            argument.suffices(opened(argument.goal.statement))
        else:
            argument.step(logic.cut, opened(fact), by=ASSUMED)
        part = 0 if fact is None else argument.goal.parts.index(opened(fact), 1)
        for path, new in self._changes(argument.goal.parts[part]):
            argument.step(rewriting.rewrite, part, path, new)

    def identity(self, goal: Claim, budget: Budget) -> Sketch:
        """For an equation between a term and its normal form."""
        argument = Argument(goal, budget)
        self.show(argument)
        self.rewrite(argument)
        return argument.finish(SAME)


def facts_on_means(goal: Claim) -> list[Fact]:
    """The relations between means among the hypotheses and their instances, which share a variable with the goal."""
    facts = [*(Fact(fact, ASSUMED) for fact in goal.hypotheses), *instances(goal)]
    relations = [
        fact for fact in facts if fact.statement.op in (*RELATIONS, "succeq", "preceq") and _has_means(fact.statement)
    ]
    relations = [fact for fact in relations if INFINITY not in fact.statement.args]
    reached = set(goal.statement.free)
    for _ in range(2):
        reached.update(*(fact.statement.free for fact in relations if fact.statement.free & reached))
    return [fact for fact in relations if fact.statement.free & reached or not goal.statement.free]


def _has_means(statement: Term) -> bool:
    return any(has(leaf, "average", "variance_of", "covariance_of") for leaf in leaves(statement))


def _planned(goal: Claim) -> tuple[Normalised, list[Fact], Claim]:
    """The equations, the facts that they change, and the goal that is left."""
    facts = facts_on_means(goal)
    normal = Normalised(goal, [goal.statement, *(fact.statement for fact in facts)])
    changed = [fact for fact in facts if normal(fact.statement) != opened(fact.statement)]
    dropped = {fact.statement for fact in changed}
    kept = [fact for fact in goal.hypotheses if fact not in dropped]
    new = [normal(fact.statement) for fact in changed]
    return normal, changed, Claim(normal(goal.statement)).assuming(*kept, *(need.fact for need in normal.finite), *new)


def normal_goal(goal: Claim) -> Claim:
    return _planned(goal)[2]


def in_normal_form(then: Method, goal: Claim, budget: Budget, even_if_so: bool = False) -> Sketch | None:
    """Go on with the statement and the facts on means in their normal forms. The equations are proved last."""
    normal, changed, left = _planned(goal)
    budget.spend(2 + 3 * len(normal.equations))
    new = [normal(fact.statement) for fact in changed]
    if left.statement == opened(goal.statement) and set(new) <= set(goal.hypotheses):
        return then(goal, budget) if even_if_so else None
    if (proof := then(left, budget)) is None:
        return None
    argument = Argument(goal, budget)
    for need in normal.finite:
        need.show(argument)
    normal.show(argument)
    for fact, form in zip(changed, new, strict=True):
        argument.have(*fact)
        argument.have(form, _from(normal, fact.statement), Prose("By linearity, a hypothesis says that {0}.", form))
    if left.statement != opened(goal.statement):
        normal.rewrite(argument)
        argument.step(logic.cut, TRUE, by=ASSUMED, say=Prose("By linearity, this is to show that {0}.", left.statement))
    return argument.finish(found_for(left, proof))


def _from(normal: Normalised, fact: Term) -> Method:
    def proof(goal: Claim, budget: Budget) -> Sketch:
        argument = Argument(goal, budget)
        normal.rewrite(argument, fact)
        return argument.finish(ASSUMED)

    return proof


@method(rank=14)
def by_linearity_of_means(goal: Claim, budget: Budget) -> Sketch | None:
    if goal.statement.op in ("is_finite", "is_defined") or not any(map(_has_means, goal.parts[:1])):
        return None
    if goal.statement.op == "eq":  # an identity asks nothing of the other facts on means
        normal = Normalised(goal, [goal.statement])
        is_identity = normal.equations and len({meaning(side) for side in normal(goal.statement).args}) == 1
        if is_identity and (found := attempted(normal.identity, goal, budget)):
            return found
    return in_normal_form(routine, goal, budget)
