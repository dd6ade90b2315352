"""Guessed bounds on the sums of a goal, in terms of simpler sums."""

from collections.abc import Iterator
from itertools import combinations

from verify.kernel.certificates import Rejected
from verify.kernel.rules.alphabets.forms import forms_of, is_comparison, slack
from verify.kernel.rules.alphabets.polynomials import Polynomial, letters_in, monomial, raised
from verify.kernel.rules.alphabets.signs import NONNEGATIVE, POSITIVE
from verify.kernel.rules.alphabets.writing import quantified
from verify.language.claims import Claim
from verify.language.terms import Symbol, Term, apply, substitute, walk
from verify.operators.arithmetic import ONE, ZERO, sqrt, sum_of
from verify.operators.elementary import log
from verify.operators.logic import eq, ge, indicator, le
from verify.operators.tables import alphabet_of, at, letters, table, total
from verify.provers.alphabets.shapes import (
    flags_in,
    has,
    irreducible_sums,
    is_mass,
    laws_in,
    open_sum,
    outer_sums,
    outside_sums,
)
from verify.provers.alphabets.squares import Summing

Event = tuple[tuple[Symbol, ...], Term]  # letters, and a function of them whose values are 0 and 1


def events(goal: Claim) -> list[Event]:
    opened = [open_sum(atom, goal) for atom in irreducible_sums(forms_of(goal), goal.statement)]
    found = ((point, flag) for point, body in opened for flag in flags_in([forms_of(goal).of(body)]))
    return [(point, flag) for point, flag in dict.fromkeys(found) if not set(point).isdisjoint(flag.free)]


def masses_of(goal: Claim, event: Event) -> Iterator[Term]:
    point, flag = event
    for law in laws_in(goal.statement):
        if table(law).alphabets == tuple(map(alphabet_of, point)):
            yield total(point, at(law, *point) * flag)


def coarsened(goal: Claim, whole: Term, event: Event) -> Term | None:
    """A sum of φ(P(x), Q(x)), with the event merged into one letter and its complement into another."""
    point, body = open_sum(whole, goal)
    masses = [part for part in outside_sums(body) if is_mass(part)]
    others = substitute(body, dict.fromkeys(masses, ONE))
    if point != event[0] or not masses or letters_in(others) or flags_in([forms_of(goal).of(body)]):
        return None
    inside = {mass: total(point, mass * event[1]) for mass in masses}
    return sum_of([substitute(body, inside), substitute(body, {mass: 1 - part for mass, part in inside.items()})])


def by_affinity(goal: Claim, whole: Term) -> Term | None:
    """Jensen's bound Σ w log r ≥ −2 log Σ w/√r, through which a relative entropy meets algebraic quantities."""
    point, body = open_sum(whole, goal)
    if body.op != "weighted_log" or not is_mass(body.args[0]):
        return None
    return -2 * log(total(point, forms_of(goal).of(body.args[0] / sqrt(body.args[1])).term))


def delicate_parts(goal: Claim) -> Iterator[Term]:
    """Combinations of sums under a logarithm, a root or a fraction bar, whose sign is not evident."""
    forms = forms_of(goal)
    for part in outside_sums(goal.statement):
        operands = part.args[-1:] if part.op in ("log", "weighted_log", "div", "sqrt") else ()
        for operand in (piece for operand in operands for piece in _factors(operand) if outer_sums(piece)):
            if not forms.sign(forms.of(operand)) <= POSITIVE:
                yield operand


def _factors(term: Term) -> list[Term]:
    return [piece for arg in term.args for piece in _factors(arg)] if term.op in ("mul", "div") else [term]


def ranges(goal: Claim) -> Iterator[Term]:
    """The bounds 0 and 1 on each sum."""
    forms = forms_of(goal)
    for whole in outer_sums(goal.statement):
        if not forms.sign(forms.of(whole)) <= NONNEGATIVE:
            yield ge(whole, 0)
        if laws_in(whole):
            yield le(whole, 1)


def averaged_hypotheses(goal: Claim) -> Iterator[Summing]:
    """The hypotheses that hold at every letter, and products of two of them, averaged under each law."""
    forms, facts = forms_of(goal), []
    for own, body in map(quantified, goal.hypotheses):
        if (
            len(own) == 1
            and is_comparison(body)
            and body.op in ("le", "ge")
            and not forms_of(Claim(body)).evident(body)
        ):
            (x,) = letters([alphabet_of(own[0])], *goal.parts)
            body = substitute(body, {own[0]: x})
            small, large = body.args if body.op == "le" else reversed(body.args)
            facts += (
                [(x, large - small.args[0]), (x, large + small.args[0])] if small.op == "abs" else [(x, slack(body))]
            )
    facts += [(x, first * second) for (x, first), (y, second) in combinations(facts, 2) if x == y]
    atoms = irreducible_sums(forms, goal.statement)
    for x, gap in facts:
        for weight in (
            *(at(law, x) for law in laws_in(goal.statement) if table(law).alphabets == (alphabet_of(x),)),
            ONE,
        ):
            form = forms.of(total([x], weight * gap))
            if (sums := outer_sums(form.term)) and all(atom in atoms for atom in sums):
                yield (x,), weight, ge(gap, 0), ge(form.term, 0)


def single_terms(goal: Claim) -> Iterator[Summing]:
    """A sum of terms that are not negative is at least its term at a letter of the goal."""
    forms = forms_of(goal)
    for letter in letters_in(goal.statement):
        (x,) = letters([alphabet_of(letter)], *goal.parts)
        summands = [at(law, x) for law in laws_in(goal.statement) if table(law).alphabets == (alphabet_of(x),)]
        for whole in (whole for part in goal.parts if part.op != "forall" for whole in outer_sums(part)):
            point, body = open_sum(whole, goal)
            summands += [body] * (point == (x,))
        for gap in (part.args[0] for part in walk(goal.statement) if part.op == "abs" and letter in part.free):
            summands += (_positive_part(side * substitute(gap, {letter: x})) for side in (1, -1))
        for summand in dict.fromkeys(summands):
            if forms.sign_of_term(summand) <= NONNEGATIVE and x in summand.free:
                result = le(substitute(summand, {x: letter}), total([x], summand))
                yield (x,), 1 - indicator(eq(x, letter)), ge(summand, 0), result


def _positive_part(term: Term) -> Term:
    return apply("max", term, ZERO)


def eliminations(goal: Claim) -> Iterator[tuple[Term, Term]]:
    """Multiples of a hypothesis on sums that cancel one of its terms in the slack."""
    forms = forms_of(goal)
    for fact in goal.hypotheses:
        if not is_comparison(fact) or fact.op == "ne" or not has(fact, "sum_over"):
            continue
        try:
            whole, known = forms.of(slack(goal.statement)), forms.of(slack(fact))
        except Rejected:
            continue
        for factors, size in known:
            factor = Polynomial(
                (monomial(m, raised(factors, -1)), c / size) for m, c in whole if factors and factors <= m
            )
            if factor and (fact.op == "eq" or forms.sign(factor) <= NONNEGATIVE):
                yield factor.term, fact
