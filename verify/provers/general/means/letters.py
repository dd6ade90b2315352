"""The mean of a formula in one random letter is a sum against its distribution."""

from verify.kernel.signs import region_of
from verify.language.sorts import is_scalar
from verify.language.terms import Term, fresh, has, substitute
from verify.operators import conditions
from verify.operators.arithmetic import ZERO
from verify.operators.collections import tuple_
from verify.operators.functions import function_of
from verify.operators.logic import TRUE, all_of, cases, eq
from verify.operators.tables import at, sum_over, tabulate
from verify.provers.general.means.forms import put_for
from verify.provers.general.means.integrability import WAYS, Integrability
from verify.provers.general.means.linearity import SHORTCUTS
from verify.provers.general.means.reasons import Reason, by_entry, finite_as
from verify.provers.general.unknowns import opened


def _by_its_masses(term: Term, plan: Integrability) -> Reason | None:
    place = plan.place
    if not any(has(fact, "has_masses") for fact in place.goal.hypotheses) or not is_scalar(term.sort):
        return None
    body = opened(term.args[2])
    facts = (*place.goal.hypotheses, *(fact.statement for fact in place.instances))
    for w, law, stated in (fact.args for fact in facts if fact.op == "has_masses"):
        variable = substitute(stated, {w: place.outcome})
        x = fresh("x", variable.sort, term, *place.goal.parts)
        formula = put_for(variable, x, body)
        if place.is_random(formula) or x not in formula.free or (constants := plan.constants(body)) is None:
            continue
        # A table is defined at every letter, so it is put to 0 where the formula is not.
        needs = [need for need in conditions(formula) if x in need.free and not region_of(()).evidently(need)]
        mended = cases(formula, all_of(*needs), ZERO, TRUE) if needs else formula
        table = tabulate(tuple_(x), mended)
        values = {"X": function_of(place.outcome, variable), "Y": plan.function(body), "P": law, "f": table}
        return by_entry(eq(term, sum_over(x, at(law, x) * mended)), "mean_of_a_letter", *constants, **values)
    return None


def _finite_by_its_masses(plan: Integrability, body: Term) -> Reason | None:
    equation = _by_its_masses(plan.place.mean(body), plan)
    return equation and finite_as(equation)


SHORTCUTS.append(_by_its_masses)
WAYS.append(_finite_by_its_masses)
