"""The tangent-line trick: under one equation, a sum of functions of one variable each is bounded by Lagrange's method.

If Σ gᵢ(xᵢ) is fixed, and each fᵢ − λ gᵢ is least where all the variables are equal, then so is Σ fᵢ(xᵢ).
"""

from collections.abc import Iterator
from contextlib import suppress

from verify.kernel import logic
from verify.kernel.derivatives import derivative_of
from verify.kernel.rejection import Rejected
from verify.kernel.ring import simplified
from verify.language.sorts import REAL
from verify.language.terms import Symbol, Term, substitute
from verify.operators.arithmetic import ONE, difference, sum_of
from verify.operators.elementary import log
from verify.operators.logic import lt
from verify.provers.reals import tactics
from verify.provers.reals.moves import Move, View
from verify.provers.reals.shapes import in_order, roots

_FEWEST = 3  # variables; of two, one is simply eliminated


def tangents(view: View) -> Iterator[Move]:
    equations = [fact for fact in view.region.facts if fact.op == "eq" and len(fact.free) >= _FEWEST]
    if view.statement.op != "le" or len(equations) != 1 or any(x.sort != REAL for x in equations[0].free):
        return
    (equation,), variables = equations, view.statement.free
    if len(variables) == 1:  # one of the bounds below, which needs no other variable
        yield Move(logic.weaken, (tuple(fact for fact in view.goal.hypotheses if fact.free <= variables),))
    elif variables == equation.free:
        with suppress(Rejected):
            yield from _by_a_multiplier(view, equation)


def _by_a_multiplier(view: View, equation: Term) -> Iterator[Move]:
    variables, region = in_order(equation.free), view.region
    first = variables[0]
    alike = substitute(difference(*equation.args), dict.fromkeys(variables, first))
    centre = next(
        (root for root in roots(alike, first, region) if not root.free and not region.shows(lt(root, 0))), None
    )
    if centre is None:
        return
    if (parts := _separated(view, view.gap, centre)) is None:
        if _logarithm_separated(view, view.statement, centre) is not None:
            yield Move(tactics.take_logarithms)
        return
    weights = _separated(view, difference(*equation.args), centre) or _logarithm_separated(view, equation, centre)
    if weights is None:
        return
    at_the_centre = dict.fromkeys(variables, centre)
    slope, weight = (substitute(derivative_of(terms[first], first), at_the_centre) for terms in (parts, weights))
    multiplier = simplified(slope / weight, region)
    least = simplified(substitute(view.gap, at_the_centre), region)
    yield Move(tactics.add_tangents, (tuple((weights[x], parts[x]) for x in variables), multiplier, least))


def _separated(view: View, term: Term, centre: Term) -> dict[Symbol, Term] | None:
    """What each variable adds to the value at the centre, if the term is the sum of those."""
    variables = in_order(term.free)

    def moving(*free: Symbol) -> Term:
        return substitute(term, {x: centre for x in variables if x not in free})

    parts = {x: simplified(moving(x) - moving(), view.region) for x in variables}
    is_a_sum = simplified(ONE + term - moving() - sum_of(parts.values()), view.region) == ONE
    return parts if is_a_sum else None


def _logarithm_separated(view: View, relation: Term, centre: Term) -> dict[Symbol, Term] | None:
    if not all(view.region.shows(lt(0, side)) for side in relation.args):
        return None
    return _separated(view, log(relation.args[0]) - log(relation.args[1]), centre)
