"""Means of any law, written out with the density or the masses that the claim has for their variables.

Beside ∫ g(x) p(x) dx or Σₓ g(x) P(X = x), E[g(X)] is such a total too.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import cast

from verify.language.errors import InputError
from verify.language.sorts import OUTCOME, Function
from verify.language.terms import OPERATORS, Symbol, Term, fresh, rebuild, substitute
from verify.notation.any_law import variables_in
from verify.notation.densities import Slot, density_in, has_placeholders, is_parameter, of_slots, variable_of
from verify.notation.joint_laws import TOTALS, factors_of, is_open, over_all, runs_through
from verify.notation.whole import Whole
from verify.operators import arithmetic, calculus, logic
from verify.operators.any_law import OMEGA, is_mean, is_random
from verify.operators.entropies import members_of
from verify.operators.functions import call

_MADE_OF_MEANS = ("variance_of", "covariance_of", "variance_given")

# A mean written out, from its body and the values of the variables that are given.
Writer = Callable[[Term, list[tuple[Term, Term]]], Term]


def with_linked_means(whole: Whole) -> Whole:
    whole = _with_listed_masses(whole) if whole.scope.habits else whole  # Elsewhere that is for a proof to show.
    weights = _weights(whole) if any(map(has_placeholders, whole.terms)) else {}
    named = {x for fact in whole.subterms if fact.op == "has_law" for x in fact.args[2].free}
    linked = {x for x in whole.free - named if _is_single(x) and variable_of(x.name) in weights}
    if not linked:
        return whole
    for body, given in filter(None, map(given_values, whole.subterms)):  # E[Y | X = x] gives Y a joint law with X
        if all(x.args[0] in linked for x, _ in given):
            linked |= {x for x in body.free - named if _is_single(x)}

    def write(body: Term, given: list[tuple[Term, Term]]) -> Term:
        body = substitute(body, {x: value for x, value in given if x != value})
        variables = [call(x, OMEGA) for x in variables_in(body) if _is_single(x)]
        point: dict[Term, Symbol] = {}
        for x in (x for x in variables if x not in dict(given)):
            point[x] = fresh(_name(x), x.sort, body, *point.values(), *dict(given).values())
        if len(variables) < len(variables_in(body)):
            raise InputError("this mean has a variable with no density beside one that has one.", whole.texts[0], 0)
        if not point:
            return body
        head, parameters = weights[next((n for n in map(_name, point) if n in weights), next(iter(weights)))]
        conditions = [*(Slot(_name(x), value) for x, value in given), *parameters]
        total = of_slots(head, [Slot(_name(x), value) for x, value in point.items()], conditions)
        if len(point) == 1 and (ends := _interval(body, *point)) and not _is_summed(whole):
            return calculus.integral(*point.values(), *ends, total)
        total *= substitute(body, point)
        for x in point.values():
            total = over_all(x, total)
        return total

    return _rewritten(whole, linked, write)


def _is_summed(whole: Whole) -> bool:
    return any(term.op in ("sum", "sum_over") for term in whole.subterms)


def _interval(body: Term, variable: Term) -> list[Term] | None:
    """The ends, if the body is the indicator of a half-line or of an interval."""
    ends: dict[int, Term] = {}
    for fact in logic.conjuncts(body.args[0]) if body.op == "indicator" else ():
        low, high = fact.args[::-1] if fact.op in ("ge", "gt") else (*fact.args, body, body)[:2]
        side, end = (1, high) if low == variable else (0, low)
        if fact.op not in ("le", "lt", "ge", "gt") or variable not in fact.args or is_random(end) or side in ends:
            return None
        ends[side] = end
    return [ends.get(0, -arithmetic.INFINITY), ends.get(1, arithmetic.INFINITY)] if ends else None


def _is_single(x: Term) -> bool:
    return isinstance(x.sort, Function) and x.sort.arguments == (OUTCOME,)


def _is_a_variable(term: Term) -> bool:
    return term.op == "call" and _is_single(term.args[0]) and term.args[1] == OMEGA


def _name(variable: Term) -> str:
    return variable_of(repr(variable.args[0]))


def _weights(whole: Whole) -> dict[str, tuple[str, list[Slot]]]:
    """The head and the parameters of the density that each variable is totalled against."""
    found: dict[str, tuple[str, list[Slot]]] = {}
    for binder in (term for term in whole.subterms if term.op in TOTALS or is_open(term)):
        for density in filter(None, map(density_in, factors_of(binder.args[-1]))):
            given = density.given
            parameters = [x for x in given if is_parameter(x) and x.value.free <= whole.free]
            for slot in (slot for slot in density.outcome if runs_through(binder, slot)):
                found.setdefault(slot.variable, (density.head, parameters))
    return found


def _rewritten(whole: Whole, linked: set[Symbol], write: Writer) -> Whole:
    def rewrite(term: Term) -> Term:
        if term.free.isdisjoint(linked) or not term.args:
            return term
        if term.op in _MADE_OF_MEANS and (definition := OPERATORS[term.op].definition):
            return rewrite(cast(Term, definition(*term.args)))
        if found := given_values(term):
            return write(rewrite(found[0]), found[1])
        term = rebuild(term, map(rewrite, term.args))
        if term.op == "mean_given":
            known = [part.args[1] for part in members_of(term.args[1]) if part.op == "generated"]
            if len(known) == len(members_of(term.args[1])) and all(map(_is_a_variable, known)):
                return write(term.args[3], [(x, x) for x in known])
        return write(term.args[2], []) if is_mean(term) and term.args[0] == OMEGA else term

    return replace(whole, terms=list(map(rewrite, whole.terms)), hypotheses=list(map(rewrite, whole.hypotheses)))


def given_values(term: Term) -> tuple[Term, list[tuple[Term, Term]]] | None:
    """The body and the equations of E[body | X = x, Y = y]."""
    if term.op != "div" or not all(map(is_mean, term.args)):
        return None
    top, event = (side.args[2] for side in term.args)
    if event.op != "indicator" or top.op != "mul" or top.args[1:] != (event,):
        return None
    facts = logic.conjuncts(event.args[0])
    fits = all(fact.op == "eq" and _is_a_variable(fact.args[0]) and not is_random(fact.args[1]) for fact in facts)
    return (top.args[0], [(fact.args[0], fact.args[1]) for fact in facts]) if fits else None


def _with_listed_masses(whole: Whole) -> Whole:
    """Givens P(Z = a) = p whose masses add up to one are all of the law of Z."""
    lists: dict[Term, list[Term]] = {}
    for fact in (h for h in whole.hypotheses if h.op == "eq" and is_mean(h.args[0])):
        event = fact.args[0].args[2]
        if event.op == "indicator" and event.args[0].op == "eq" and _is_a_variable(event.args[0].args[0]):
            lists.setdefault(event.args[0].args[0], []).append(fact)
    for variable, facts in lists.items():
        atoms = [(fact.args[0].args[2].args[0].args[1], fact.args[1]) for fact in facts]
        others = [h for h in whole.hypotheses if h not in facts]
        is_alone = all(x == variable.args[0] or not _is_single(x) for x in whole.free_in_terms)
        if is_alone and _add_up_to_one([mass for _, mass in atoms]):
            others += (logic.ge(mass, 0) for _, mass in atoms if mass.free)
            whole = _rewritten(replace(whole, hypotheses=others), set(variable.args[0].free), _over(variable, atoms))
    return whole


def _over(variable: Term, atoms: list[tuple[Term, Term]]) -> Writer:
    def write(body: Term, given: list[tuple[Term, Term]]) -> Term:
        if given:
            return substitute(body, dict(given))
        return arithmetic.sum_of([mass * substitute(body, {variable: value}) for value, mass in atoms])

    return write


def _add_up_to_one(masses: list[Term]) -> bool:
    letters_: Counter[Term] = Counter()
    total, terms = Fraction(0), [(mass, 1) for mass in masses]
    while terms:
        term, sign = terms.pop()
        if (value := arithmetic.rational(term)) is not None:
            total += sign * value
        elif term.op in ("add", "neg", "defined"):
            terms += [
                (x, -sign if term.op == "neg" else sign) for x in term.args[: 1 if term.op == "defined" else None]
            ]
        else:
            letters_[term] += sign
    return total == 1 and not any(letters_.values())
