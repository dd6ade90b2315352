"""The mean of a formula in one variable with a named law is an integral, which calculus works out."""

from collections.abc import Iterator
from functools import partial

from verify.kernel import logic, order
from verify.kernel.domains import meaning
from verify.language.claims import Claim, Prose
from verify.language.sorts import INTEGER, REAL, Law, is_scalar
from verify.language.terms import Term, fresh, has, substitute, walk
from verify.operators import conditions, unfold
from verify.operators.any_law import is_mean
from verify.operators.arithmetic import ONE, ZERO
from verify.operators.functions import function_of
from verify.operators.laws import average, bare
from verify.operators.logic import TRUE, all_of, cases, eq, forall
from verify.operators.matrices import is_length, operator_norm, zeros_like
from verify.provers.general.algebra import algebra, facts_about
from verify.provers.general.arguments import Argument, reduced
from verify.provers.general.likeness import fingerprint, restated
from verify.provers.general.means.bounds import AtAnOutcome
from verify.provers.general.means.closed_forms import by_calculus, value_of
from verify.provers.general.means.forms import Form, form_of, put_for
from verify.provers.general.means.integrability import WAYS, Integrability
from verify.provers.general.means.known import integrable_bodies
from verify.provers.general.means.linearity import STEPS
from verify.provers.general.means.reasons import (
    Reason,
    apart_from_goal,
    because,
    by_entry,
    by_identity,
    by_linearity,
    finite_as,
    for_all,
    instance_of,
)
from verify.provers.general.means.vectors import by_inner_products
from verify.provers.general.universals import Fact, instance_at
from verify.provers.general.unknowns import opened
from verify.provers.general.vectors.words import length
from verify.provers.sketches import AUTO, Sketch
from verify.provers.tactics import ASSUMED
from verify.runtime.budget import Budget


def _laws(place: AtAnOutcome) -> Iterator[tuple[Fact, Term, Term]]:
    """Each fact, its law and its variable."""
    for fact in (*(Fact(fact, ASSUMED) for fact in place.goal.hypotheses), *place.instances):
        if fact.statement.op == "has_law":
            w, law, variable = fact.statement.args
            yield fact, law, substitute(variable, {w: place.outcome})


def _by_its_law(term: Term, plan: Integrability) -> Reason | None:
    place, body = plan.place, opened(term.args[2])
    for fact, law, variable in _laws(place):
        assert isinstance(law.sort, Law)
        x = fresh("x", REAL if law.sort.value == INTEGER else law.sort.value, term, *place.goal.parts)
        formula, sample = put_for(variable, x, body), fresh("y", law.sort.value, term, *place.goal.parts)
        if place.is_random(formula) or x not in formula.free or (constants := plan.constants(body)) is None:
            continue
        integral = average(sample, law, substitute(formula, {x: sample}))
        if (value := value_of(integral, place.goal)) is None:
            if found := _if_odd(term, plan, law, variable, x, formula):
                return found
        elif not is_scalar(body.sort):
            return because(eq(term, value), *constants, by=by_inner_products)
        else:
            return Reason(
                eq(term, value), tuple(constants), partial(_show, fact, x, formula, integral, eq(term, value))
            )
    return None


def _if_odd(term: Term, plan: Integrability, law: Term, variable: Term, x: Term, formula: Term) -> Reason | None:
    """An odd formula in a centred normal vector has the mean 0, if it has one."""
    if not _is_centred_normal(law) or _parity(formula, x) != -1 or (need := plan.integrable(term.args[2])) is None:
        return None
    if not is_scalar(formula.sort):
        return because(eq(term, zeros_like(term)), need, by=by_inner_products)

    def at(part: Term, sign: int) -> Term:
        return substitute(part, {x: variable if sign > 0 else -variable})

    forms = [part for part in walk(formula) if is_scalar(part.sort) and part.op in ("inner", "matmul", "vector_norm")]
    turned = (eq(at(form, -1), _parity(form, x) * at(form, 1)) for form in forms if x in form.free)
    each = [for_all(forall(plan.place.outcome, fact), because(fact, by=by_identity)) for fact in turned]
    mirrored = plan.place.mean(at(formula, -1))
    values = {"X": plan.function(variable), "S": bare(law).args[1], "g": function_of(x, formula)}
    same = by_entry(eq(mirrored, term), "normal_reflection", need, **values)
    return because(eq(term, ZERO), same, by_linearity(mirrored, Form(((-ONE, term.args[2]),)), each), by=algebra)


def _parity(formula: Term, x: Term) -> int:
    """1 if it seems even, −1 if odd, and otherwise 0."""
    return {fingerprint(formula): 1, -fingerprint(formula): -1}.get(fingerprint(substitute(formula, {x: -x})), 0)


def _show(law: Fact, x: Term, formula: Term, integral: Term, equation: Term, argument: Argument) -> None:
    """A test function is defined everywhere, so it is put to 0 where the formula is not."""
    term, value = equation.args
    needs = [need for need in conditions(formula) if x in need.free]
    test = cases(formula, all_of(*needs), ZERO, TRUE) if needs else formula

    def proof(goal: Claim, budget: Budget) -> Sketch:
        inner = Argument(goal, budget)
        inner.have(eq(integral, value), by_calculus)
        if needs:
            y, named, _ = integral.args
            inner.have(eq(average(y, named, substitute(test, {x: y})), integral))
        mended, _ = _at_a_test(inner.have(*law), function_of(x, test), inner).args
        if meaning(mended) != meaning(term):
            inner.have(eq(term, mended))
        return inner.finish()

    argument.have(equation, proof, Prose("Under its law, {0}.", equation))


def _at_a_test(law: Term, test: Term, argument: Argument) -> Term:
    """Add that a function of the variable has its mean under the law, which must be defined."""
    meant = unfold(law)
    assert meant is not None

    def proof(goal: Claim, budget: Budget) -> Sketch:
        inner = Argument(goal, budget)
        inner.step(logic.specialise, inner.unfold(law), test)
        implication = inner.goal.hypotheses[-1]
        has_a_mean, equation = implication.args
        inner.step(order.at_point, has_a_mean.args[1], (ZERO,), by=AUTO)
        inner.step(logic.modus_ponens, implication, by=ASSUMED)
        return inner.finish(restated(inner.goal, equation, ASSUMED))

    return argument.have(reduced(instance_at(meant, [test])[0]), proof)


@facts_about
def of_a_squared_length(leaf: Term, goal: Claim) -> Iterator[Fact]:
    """The generating function of ‖X‖², for a centred normal vector."""
    if not is_mean(leaf) or leaf.args[2].op != "exp" or not has(leaf, "vector_norm"):
        return
    w, _, body = apart_from_goal(leaf, goal).args
    parts, constant = form_of(body.args[0], w)
    for _, law, x in _laws(AtAnOutcome(goal.showing(TRUE), w, body)) if len(parts) == 1 and constant == ZERO else ():
        if _is_centred_normal(law) and meaning(parts[0][1]) == meaning(length(x) ** 2):
            spread = bare(law).args[1]
            values = {"X": function_of(w, x), "S": spread, "s": parts[0][0], "a": operator_norm(spread)}
            reason = instance_of("normal_length_generating", **values)
            yield Fact(reason.fact, reason.__call__)


def _is_centred_normal(law: Term) -> bool:
    return bare(law).op == "vector_normal" and bare(law).args[0].op == "zeros"


@integrable_bodies
def _squared_length(term: Term, goal: Claim) -> Iterator[Term]:
    for fact in goal.hypotheses if term.op == "vector_norm" and is_length(term) else ():
        if fact.op == "has_law" and bare(fact.args[1]).op == "vector_normal" and not fact.free.isdisjoint(term.free):
            yield term**2


def _finite_by_its_law(plan: Integrability, body: Term) -> Reason | None:
    equation = _by_its_law(plan.place.mean(body), plan)
    return equation and finite_as(equation)


STEPS.insert(0, _by_its_law)
WAYS.append(_finite_by_its_law)
