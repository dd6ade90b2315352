"""Linear claims on the entropies of families, by Shannon's inequalities at one index and the chain rule."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, permutations

from verify.kernel import logic, order
from verify.kernel.domains import meaning, strict_parts
from verify.kernel.substitution import Substitution
from verify.language.claims import Claim, Prose
from verify.language.sorts import INTEGER
from verify.language.terms import Term, fresh, has, walk
from verify.library import ENTRIES
from verify.operators.arithmetic import ONE, ZERO, sum_of
from verify.operators.entropies import entropy_in
from verify.operators.logic import eq, le
from verify.provers import by, first
from verify.provers.general.algebra import algebra
from verify.provers.general.arguments import Argument
from verify.provers.general.families.equations import by_telescoping
from verify.provers.general.families.linear import Part, scaled, total
from verify.provers.general.families.spans import Span, put_index, spans_in, tidied
from verify.provers.general.families.termwise import by_summands, compares_numbers
from verify.provers.general.information.facts import Relation, entropies_in, indices_of, last_indices, using
from verify.provers.general.information.forms import ENTROPIES
from verify.provers.general.information.lattices import Square
from verify.provers.general.information.programs import Bridge, Level, across, multipliers, solved, sums_in, tests_at
from verify.provers.general.lemmas import completed_values
from verify.provers.general.methods import attempted, method
from verify.provers.reals.tactics import by_largest
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget

_MOST_RANGES = 6


@method(rank=9, share=0.8)
def by_shannon(goal: Claim, budget: Budget) -> Sketch | None:
    if not compares_numbers(goal.statement) or not has(goal.statement, *ENTROPIES):
        return None
    for extremum in (part for part in strict_parts(goal.statement) if part.op in ("max", "min")):
        if has(extremum, *ENTROPIES):
            return by(by_largest, goal, extremum, then=lambda case: attempted(by_shannon, case, budget, 0.9))
    if _has_a_double_sum(goal.statement):  # that is beyond the program
        return None if any(map(_has_a_double_sum, goal.hypotheses)) else _by_a_cover("han_for_pairs", goal, budget)
    for name in ("shearer", "shearer_weighted") if has(goal.statement, "index_set_at") else ():
        if found := attempted(partial(_by_a_cover, name), goal, budget):
            return found
    return _by_a_program(goal, budget)


def _has_a_double_sum(statement: Term) -> bool:
    return any(spans_in(span.body) and has(span.body, *ENTROPIES) for span in spans_in(statement))


def _by_a_cover(name: str, goal: Claim, budget: Budget) -> Sketch | None:
    argument = Argument(goal, budget)
    for values in islice(completed_values(ENTRIES[name].claim, goal), 1):
        argument.use_at(name, values)
        return argument.finish(algebra)
    return None


@method(rank=54, share=0.8)
def through_entropies(goal: Claim, budget: Budget) -> Sketch | None:
    """A statement with no entropy in it: the converse of a coding theorem, or an independence."""
    if not any(has(fact, *ENTROPIES, "independent_given") for fact in goal.hypotheses) or has(
        goal.statement, *ENTROPIES
    ):
        return None
    if goal.statement.op not in ("are_independent", "independent_given"):
        return _by_a_program(goal, budget) if compares_numbers(goal.statement) else None
    argument = Argument(goal, budget)
    name = "independent_of_entropy" if goal.statement.op == "are_independent" else "independent_given_of_entropy"
    using(name, dict(zip("FGK", goal.statement.args, strict=False)), argument)
    return argument.finish()


def _by_a_program(goal: Claim, budget: Budget) -> Sketch | None:
    if goal.statement.op == "eq":
        return by(order.antisymmetry, goal, then=lambda half: attempted(_by_a_program, half, budget, 0.95))
    if not (outer := _whole(goal)).lattice.points:
        return None
    if solved(outer, list(outer.columns(*multipliers(outer))), budget) is not None:
        return _from_what_is_used(outer, [], goal, budget)
    return first(attempted(partial(_over, span), goal, budget, 0.9) for span in list(_ranges(outer))[:_MOST_RANGES])


def _whole(goal: Claim) -> Level:
    return Level.around(goal, entropies_in(goal.statement))


def _ranges(outer: Level) -> Iterator[Span]:
    """Those of the sums; and else those between two of the indices in sight."""
    lasts = last_indices(outer.stated)
    cuts = list(dict.fromkeys([*lasts, *indices_of(outer.stated)]))
    stated = [(span.low, span.high) for _, span in sums_in(outer)]
    between = [*((ONE, last) for last in lasts), *((tidied(a + 1), b) for a, b in permutations(cuts, 2))]
    bound = (part.args[0] for whole in outer.goal.parts for part in walk(whole) if part.op == "join_over")
    i = fresh("i", INTEGER, *outer.goal.symbols, *bound)
    for low, high in dict.fromkeys(stated or (pair for pair in between if tidied(pair[1] - pair[0]).free)):
        if outer.lattice.always(le(low - 1, high)):
            yield Span("sum", i, low, high, ZERO)


def _over(span: Span, goal: Claim, budget: Budget) -> Sketch | None:
    outer = _whole(goal)
    levels, columns = across(outer, span)
    if not (bridges := solved(outer, columns, budget)):
        return None
    argument = Argument(goal, budget)
    sides = [[bridge.part for bridge in bridges if bridge.sign == sign] or [Part(ONE, ZERO)] for sign in (-1, 1)]
    summed = le(*(total(span, side) for side in sides))
    remark = Prose(
        "For each {0}, Shannon's inequalities give {1}; now sum over {0}.", span.index, le(*map(_term, sides))
    )
    at_one_index = partial(by_summands, span, sides, partial(_by_cases, tests_at(span.index, outer), levels))
    argument.have(summed, at_one_index, remark)
    chain_rules = [_telescoped(bridge, span, argument) for bridge in bridges if bridge.potential is not None]
    return argument.finish(partial(_from_what_is_used, outer, [summed, *chain_rules]))


def _term(parts: Sequence[Part]) -> Term:
    return sum_of(scaled(*part) for part in parts)


def _by_cases(tests: Sequence[Term], levels: Sequence[Level], goal: Claim, budget: Budget) -> Sketch:
    argument, half = Argument(goal, budget), len(levels) // 2
    if tests:
        argument.step(logic.by_cases, tests[0], by=partial(_by_cases, tests[1:], levels[:half]), say=None)
        return argument.finish(partial(_by_cases, tests[1:], levels[half:]))
    if not levels[0].lattice.points:
        argument.step(logic.absurd)
        return argument.finish()
    return _from_what_is_used(levels[0], [], goal, budget)


def _telescoped(bridge: Bridge, span: Span, argument: Argument) -> Term:
    value = entropy_in(bridge.potential)
    last, before = (Substitution({span.index: end})(value) for end in (span.high, span.low - 1))
    fact = eq(span.of(bridge.part.body), last - before)
    start, final = (put_index(value, span.index, tidied(end)) for end in (span.low - 1, span.high))
    remark = Prose("By the chain rule, {0}.", eq(fact.args[0], final - start))
    return argument.have(fact, partial(by_telescoping, value, span.index), remark)


def _from_what_is_used(level: Level, shown: Sequence[Term], goal: Claim, budget: Budget) -> Sketch:
    """Show the relations and the inequalities, and that joins of the same variables have one entropy."""
    argument, lattice = Argument(goal, budget), level.lattice
    facts = [goal.statement, *shown]
    for reason in level.used:
        if isinstance(reason, Relation):
            for step in reason.steps:
                step(argument)
            facts += (reason.statement, *argument.goal.hypotheses[-1:])
    alike: dict[int, Term] = {0: lattice.written(0)}
    met = [part for fact in facts if compares_numbers(fact) for part in entropies_in(fact)]
    for known in {meaning(entropy_in(part)): part for part in met}.values():
        if (other := alike.setdefault(lattice.mask(known), known)) != known:
            using("entropy_congr", {"F": known, "G": other}, argument, quiet=True)
    for square in (reason for reason in level.used if isinstance(reason, Square)):
        a, b, f, g = (alike.setdefault(mask, lattice.written(mask)) for mask in square)
        if square.first:
            using("entropy_submodular", {"A": a, "B": b, "F": f, "G": g}, argument)
        else:
            using("entropy_mono", {"F": b, "G": g}, argument)
    using("entropy_trivial", {}, argument, quiet=True)
    return argument.finish(algebra)
