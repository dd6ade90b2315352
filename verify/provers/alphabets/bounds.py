"""Guessed bounds on the sums of a goal, in terms of simpler sums."""

from collections.abc import Iterator
from itertools import combinations, permutations, product

from verify.explain.sums import tidy
from verify.kernel.rejection import Rejected
from verify.kernel.sums.lowering import is_comparison, kind_of, letters_in, slack
from verify.language.claims import Claim, Prose
from verify.language.sorts import Kind
from verify.language.terms import Number, Symbol, Term, has, substitute
from verify.operators.arithmetic import ONE, abs_, max_, sqrt
from verify.operators.elementary import log
from verify.operators.logic import eq, ge, gt, indicator, le
from verify.operators.tables import alphabet_of, letters, total
from verify.provers.alphabets.algebra.forms import forms_of
from verify.provers.alphabets.algebra.polynomials import Polynomial, monomial, raised
from verify.provers.alphabets.algebra.signs import NONNEGATIVE, POSITIVE
from verify.provers.alphabets.shapes import (
    flags_in,
    function_ranges,
    irreducible_sums,
    is_mass,
    laws_in,
    masses_at,
    open_sum,
    outer_sums,
    outside_sums,
    pointwise_bounds,
)
from verify.provers.alphabets.steps import Summing

Event = tuple[tuple[Symbol, ...], Term]  # letters, and a function of them whose values are 0 and 1


def events(goal: Claim) -> list[Event]:
    opened = [open_sum(atom, goal) for atom in irreducible_sums(forms_of(goal), goal.statement)]
    found = ((point, flag) for point, body in opened for flag in flags_in([forms_of(goal).of(body)]))
    return [(point, flag) for point, flag in dict.fromkeys(found) if not set(point).isdisjoint(flag.free)]


def soft_events(goal: Claim) -> list[Event]:
    """The functions strictly between 0 and 1, each of which is the chance of passing a randomised test."""
    forms, found = forms_of(goal), []
    for point, body in (open_sum(whole, goal) for whole in outer_sums(goal.statement)):
        entries = (part for part in outside_sums(body) if kind_of(part) is Kind.FUNCTION and part.args[1:] == point)
        found += [(point, entry) for entry in entries if forms.evident(gt(entry * (1 - entry), 0))]
    return list(dict.fromkeys(found))


def proportion(goal: Claim, multiple: Term, unit: Term) -> Iterator[Term]:
    """The positive number that the second term must be multiplied by to give the first, if there is one."""
    whole, part = forms_of(goal).of(multiple), forms_of(goal).of(unit)
    if whole.leading / part.leading > 0 and whole == part.scaled(whole.leading / part.leading):
        yield Number(whole.leading / part.leading)


def same_gap(goal: Claim, fact: Term) -> bool:
    return any(True for _ in proportion(goal, slack(goal.statement), slack(fact)))


def algebraic_bounds(goal: Claim, whole: Term) -> Iterator[Term]:
    """Comparisons of Σ w log r with sums that hold no logarithm: by an affinity, a second moment and an ℓ₁ norm."""
    point, body = open_sum(whole, goal)
    if body.op == "weighted_log" and is_mass(body.args[0]):
        w, r = body.args
        affinity, moment, gap = (tidy(forms_of(goal).of(summand).term) for summand in (w / sqrt(r), w * r, w - w / r))
        yield ge(whole, -2 * log(total(point, affinity)))
        yield le(whole, log(total(point, moment)))
        yield ge(whole, total(point, abs_(gap)) ** 2 / 2)


def delicate_parts(goal: Claim) -> list[Term]:
    """Combinations of sums under a logarithm or a fraction bar, whose sign is not evident."""
    forms = forms_of(goal)
    operands = (part.args[-1] for part in outside_sums(goal.statement) if part.op in ("log", "weighted_log", "div"))
    parts = (part for operand in operands for part in _multipliers_and_divisors(operand))
    factors = dict.fromkeys(filter(outer_sums, parts))
    return [factor for factor in factors if not forms.sign(forms.of(factor)) <= POSITIVE]


def _multipliers_and_divisors(term: Term) -> list[Term]:
    if term.op not in ("mul", "div"):
        return [term]
    return [piece for arg in term.args for piece in _multipliers_and_divisors(arg)]


def ranges(goal: Claim) -> Iterator[Term]:
    """The bounds 0 and 1 on each sum."""
    forms = forms_of(goal)
    for whole in outer_sums(goal.statement):
        if not forms.sign(forms.of(whole)) <= NONNEGATIVE:
            yield ge(whole, 0)
        if laws_in(whole) and not has(whole, "log", "weighted_log"):
            yield le(whole, 1)


def mean_ranges(goal: Claim) -> Iterator[Term]:
    """The mean of a bounded function has the same bounds."""
    for entry, (low, high) in function_ranges(goal).items():
        for mean in (total(entry.args[1:], law * entry) for law in masses_at(goal, entry.args[1:])):
            yield from (ge(mean, low), le(mean, high))


def averaged_hypotheses(goal: Claim) -> Iterator[Summing]:
    """The pointwise hypotheses and products of two of them, under each law; and summands taken at their bounds."""
    forms, gaps = forms_of(goal), []
    for x, small, large in pointwise_bounds(goal):
        gaps += [(x, large - side) for side in ((small.args[0], -small.args[0]) if small.op == "abs" else (small,))]
        varying, fixed = (small, large) if x in small.free else (large, small)
        ends = {varying: fixed} | ({small.args[0]: fixed} if varying.op == "abs" == small.op else {})
        for point, body in (open_sum(whole, goal) for whole in outer_sums(goal.statement)):
            bound = substitute(body, ends)
            if point == (x,) and bound != body and x not in fixed.free:
                for op in (le, ge):
                    yield Summing(point, ONE, op(body, bound), op(total(point, body), total(point, bound)))
    gaps += [(x, first * second) for (x, first), (y, second) in combinations(gaps, 2) if x == y]
    atoms = irreducible_sums(forms, goal.statement)
    for x, gap in gaps:
        for weight in (*masses_at(goal, [x]), ONE):
            form = forms.of(total([x], weight * gap))
            if (sums := outer_sums(form.term)) and all(atom in atoms for atom in sums):
                yield Summing((x,), weight, ge(gap, 0), ge(form.term, 0))


def truncations(goal: Claim) -> Iterator[Summing]:
    """For an event {d > 0} that is written out: d has a positive mean on it, and a negative one off it."""
    for point, flag in events(goal):
        if flag.op == "indicator" and flag.args[0].op == "gt":
            gap = flag.args[0].args[0]
            for weight, side in product(masses_at(goal, point), (flag, flag - 1)):
                yield Summing(point, weight, ge(side * gap, 0), ge(total(point, weight * side * gap), 0))


def single_terms(goal: Claim) -> Iterator[Summing]:
    """A sum of terms that are not negative is at least its term at a letter of the goal."""
    forms = forms_of(goal)
    sums = [whole for part in goal.parts if part.op != "forall" for whole in outer_sums(part)]
    for letter in letters_in(goal.statement):
        (x,) = letters([alphabet_of(letter)], *goal.parts)
        summands = [body for point, body in (open_sum(whole, goal) for whole in sums) if point == (x,)]
        for gap in (part.args[0] for part in outside_sums(goal.statement) if part.op == "abs" and letter in part.free):
            summands += (max_(side * substitute(gap, {letter: x}), 0) for side in (1, -1))
        marginals = [substitute(whole, {letter: x}) for whole in outer_sums(goal.statement) if laws_in(whole)]
        for summand in dict.fromkeys(summands + marginals + masses_at(goal, [x])):
            if forms.sign_of_term(summand) <= NONNEGATIVE and x in summand.free:
                yield single_term(letter, x, summand)


def single_term(letter: Symbol, x: Symbol, summand: Term) -> Summing:
    result = le(substitute(summand, {x: letter}), total([x], summand))
    remark = Prose("No term of the sum is negative, so {0}.", result)
    return Summing((x,), 1 - indicator(eq(x, letter)), ge(summand, 0), result, remark)


def substitutions(goal: Claim) -> Iterator[Term]:
    """The statement with a parameter replaced by the sums that a hypothesis bounds it with."""
    for fact in filter(is_comparison, goal.hypotheses):
        for parameter, bound in permutations(fact.args):
            if parameter in goal.statement.free - bound.free and has(bound, "sum_over"):
                yield substitute(goal.statement, {parameter: bound})


def oscillations(goal: Claim) -> Iterator[Term]:
    """For a function between two numbers, |Σ c f| ≤ (high − low) Σ |c| / 2 if Σ c = 0, as for two means of it."""
    for (entry, (low, high)), part in product(function_ranges(goal).items(), outside_sums(goal.statement)):
        difference, point = part.args[0] if part.op == "abs" else part, entry.args[1:]
        wholes = outer_sums(difference) if difference.op == "add" else []
        weights = [substitute(open_sum(whole, goal)[1], {entry: ONE}) for whole in wholes]
        if len(weights) == 2 and all(entry.args[0] in w.free for w in wholes) and not has(difference, "pow", "exp"):
            gap = forms_of(goal).of(weights[0] - weights[1]).term
            if not forms_of(goal).of(total(point, gap)):
                yield le(part, tidy(forms_of(goal).of((high - low) / 2).term * total(point, abs_(gap))))
                return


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
