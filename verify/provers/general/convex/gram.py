"""An inequality as a sum of known bounds and of squares of vectors, with weights that depend on the parameters.

This is the dual of a performance estimation problem. A linear program at one value of the parameters chooses the bounds
and the squares; elimination then finds their weights as formulas, and z3 shows that these are never negative.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import combinations

import numpy as np

from verify.kernel import logic
from verify.kernel.matrices.algebra import rearrange_words
from verify.kernel.signs import region_of
from verify.language.claims import Claim, Prose, Slots
from verify.language.sorts import INTEGER, is_scalar
from verify.language.terms import Term, walk
from verify.operators import conditions
from verify.operators.arithmetic import ONE, ZERO, sum_of
from verify.operators.convexity import length
from verify.operators.functions import is_general
from verify.operators.logic import eq, le
from verify.operators.matrices import inner, is_vector, zeros_like
from verify.provers import by
from verify.provers.general.arguments import Argument
from verify.provers.general.convex.forms import UNIT, Form, Forms, Ratio, added, key_of, scaled, solved, times
from verify.provers.general.methods import routine
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget

Point = list[Fraction]
_SAMPLES, _DRAWS, _TRIES, _MOST_SQUARES = 16, 1500, 4, 2000
_SQUARE_COST, _PENALTY, _NEGLIGIBLE = 0.05, 4, 1e-8


@dataclass(frozen=True)
class Bound:
    """That low ≤ high. It is shown only if it is used."""

    low: Term
    high: Term
    show: Callable[[Argument], object]
    cost: float = 1


@dataclass(frozen=True)
class Square:
    """That of u + r v."""

    u: Form
    r: Ratio = UNIT
    v: Form | None = None

    @property
    def vector(self) -> Form:
        return added(self.u, scaled(self.r, self.v or {}))


@dataclass(frozen=True)
class Combination:
    bounds: list[tuple[Term, Bound]]
    squares: list[tuple[Term, Term]]  # the weights come first


def squares_among(forms: Forms, vectors: Sequence[Form], ratios: Sequence[Ratio]) -> Iterator[Square]:
    """Each vector, and each pair of one space in each of the ratios."""
    linear = [v for v in vectors if v and all(len(monomial) == 1 for monomial in v)]
    spaces = [
        (v, {_space(forms.variables[i]) for (i,) in v})
        for v in {key_of(_monic(v)): v for v in reversed(linear)}.values()
    ]
    uniform = [(v, space) for v, space in reversed(spaces) if len(space) == 1]
    yield from (Square(v) for v, _ in uniform)
    signed = list({repr(r): r for ratio in ratios if ratio for r in (ratio, -ratio)}.values())
    pairs = sorted(combinations(uniform, 2), key=lambda pair: len(pair[0][0]) + len(pair[1][0]))
    for (u, first), (v, second) in pairs:
        if first == second:
            yield from (Square(u, r, v) for r in signed)


def _monic(vector: Form) -> Form:
    """Up to its sign."""
    return scaled(-UNIT, vector) if vector[min(vector)].above.leading_coefficient() < 0 else vector


def _space(variable: Term) -> object:
    return is_scalar(variable.sort) or variable.sort


def combination_for(
    gap: Form, bounds: Sequence[Bound], squares: Sequence[Square], forms: Forms, facts: Sequence[Term], budget: Budget
) -> Combination | None:
    """The facts are those about the parameters alone. The squares of single vectors are tried first."""
    columns = [forms(bound.high - bound.low) for bound in bounds]
    points = _samples(forms, facts)
    single = [square for square in squares if square.v is None]
    for some in [single, squares[:_MOST_SQUARES]][: 1 + (len(single) < len(squares))] if points else ():
        program = _Program(gap, bounds, columns, some, forms, facts)
        # The plainest bounds read best, but their weights may change sign where those of the strongest do not.
        for power in (1, -3):
            costs = [*(bound.cost**power for bound in bounds), *(_SQUARE_COST * (2 if s.v else 1) for s in some), 0.01]
            if program.is_feasible and (found := program.solution(np.array(costs), points, budget)):
                return found
    return None


@dataclass
class _Program:
    """Its columns are the bounds, then the squares, then the constant 1."""

    gap: Form
    bounds: Sequence[Bound]
    columns: Sequence[Form]
    squares: Sequence[Square]
    forms: Forms
    facts: Sequence[Term]
    is_feasible: bool = True

    def solution(self, costs: np.ndarray, points: list[Point], budget: Budget) -> Combination | None:
        """A weight that is negative somewhere makes its column dearer, and the next try is made there."""
        point, count = points[0], len(self.bounds)
        for _ in range(_TRIES):
            budget.spend(6 + len(self.squares) / 50)
            support = _support(self.gap, self.columns, self.squares, costs, point, len(self.forms.variables))
            if support is None:
                self.is_feasible = False
                return None
            vectors = {j: self.squares[j - count].vector for j in support if count <= j < len(costs) - 1}
            used = [self.columns[j] if j < count else times(*[vectors.get(j, {(): UNIT})] * 2) for j in support]
            if (solution := solved(self.gap, used)) is None:
                point = points[(points.index(point) + 1) % len(points)]
                continue
            weights = {j: weight for j, weight in zip(support, solution, strict=True) if weight}
            if wrong := {j: x for j, weight in weights.items() for x in points if not weight.at(x) >= 0}:
                point = next(iter(wrong.values()))
                costs[list(wrong)] *= _PENALTY
                continue
            budget.spend(3 * len(weights))
            roots = {j: self.forms.combination(vectors[j]) if j in vectors else ONE for j in weights}
            terms = {j: (self.forms.written(weight), roots[j]) for j, weight in weights.items()}
            if unfit := [j for j, pair in terms.items() if not _is_fit(*pair, self.facts)]:
                costs[unfit] *= _PENALTY
                continue
            of_bounds = [(weight, self.bounds[j]) for j, (weight, _) in terms.items() if j < count]
            return Combination(of_bounds, [pair for j, pair in terms.items() if j >= count])
        return None


def _is_fit(weight: Term, vector: Term, facts: Sequence[Term]) -> bool:
    region = region_of(tuple(facts))
    needs = [*conditions(weight), *conditions(vector), le(0, weight)]
    return all(region.evidently(need) or region.shows(need) for need in needs)


def _samples(forms: Forms, facts: Sequence[Term]) -> list[Point]:
    """Values of the parameters, in general position, that meet the inequalities among the facts."""
    gaps = []
    for fact in (fact for fact in facts if fact.op in ("le", "lt", "ge", "gt")):
        low, high = fact.args if fact.op in ("le", "lt") else fact.args[::-1]
        if gap := forms.constant(high - low):
            gaps.append(gap)
    rng, found = random.Random(0), list[Point]()
    for count in range(_DRAWS):
        point = [_drawn(p, rng, signed=count >= _DRAWS // 2) for p in forms.parameters]
        if all(gap.at(point) >= 0 for gap in gaps):
            found.append(point)
        if len(found) == _SAMPLES or (found and count == _DRAWS // 2 - 1):
            break
    return found


def _drawn(parameter: Term, rng: random.Random, signed: bool) -> Fraction:
    if parameter.sort == INTEGER:
        return Fraction(rng.randint(2, 17))
    size = Fraction(round(1009 * 8 ** rng.uniform(-1.5 if signed else -1, 1)), 1009)
    return -size if signed and rng.random() < 0.3 else size


def _support(
    gap: Form, columns: Sequence[Form], squares: Sequence[Square], costs: np.ndarray, point: Point, count: int
) -> list[int] | None:
    """The columns of the cheapest combination at one point."""
    values: dict[int, np.ndarray] = {}

    def vector(form: Form | None) -> np.ndarray:
        if id(form) not in values:
            values[id(form)] = np.zeros(count)
            for (i,), c in (form or {}).items():
                values[id(form)][i] = c.at(point)
        return values[id(form)]

    ratios = {id(square.r): square.r for square in squares}
    ratio = {key: r.at(point) for key, r in ratios.items()}
    linear = np.array([vector(s.u) + ratio[id(s.r)] * vector(s.v) for s in squares]).reshape(len(squares), count)
    active = [int(i) for i in np.flatnonzero(np.abs(linear).sum(axis=0))]
    pairs = [(i, j) for i in active for j in active if i <= j]
    rows = {m: i for i, m in enumerate(dict.fromkeys([(), *pairs, *(m for form in (gap, *columns) for m in form)]))}
    matrix = np.zeros((len(rows), len(costs) + 1))
    one: Form = {(): UNIT}
    for j, form in [*enumerate(columns), (-2, one), (-1, gap)]:
        for monomial, c in form.items():
            matrix[rows[monomial], j] = c.at(point)
    for i, j in pairs:
        matrix[rows[i, j], len(columns) : -2] = linear[:, i] * linear[:, j] * (1 if i == j else 2)
    if not np.isfinite(matrix).all():
        return None
    matrix /= np.maximum(np.abs(matrix).max(axis=0), _NEGLIGIBLE)
    from scipy.optimize import linprog  # slow to load, and this module is loaded with all the general methods

    solution = linprog(costs, A_eq=matrix[:, :-1], b_eq=matrix[:, -1], method="highs-ds")
    return [int(j) for j in np.flatnonzero(solution.x > _NEGLIGIBLE)] if solution.success else None


def concluded(argument: Argument, found: Combination, forms: Forms) -> Sketch:
    """The proof of low ≤ high."""
    total: Term = ZERO
    for weight, bound in found.bounds:
        bound.show(argument)
        total = _with(argument, total, weight, bound.low, bound.high)
    for weight, vector in found.squares:
        argument.use("square_nonneg", quiet=True, v=vector)
        total = _with(argument, total, weight, ZERO, inner(vector, vector))
    known = argument.have(le(0, total))
    equations = shown_equations(argument, forms, known, argument.goal.statement)
    return argument.finish(partial(_rearranged, known, equations, _remark(found, argument.goal.statement)))


def _with(argument: Argument, total: Term, weight: Term, low: Term, high: Term) -> Term:
    return argument.use("nonneg_add_multiple", quiet=True, s=total, c=weight, a=low, b=high).args[1]


def shown_equations(argument: Argument, forms: Forms, *terms: Term) -> tuple[Term, ...]:
    """Show the equations that reading these terms puts in."""
    needed = {part for term in terms for part in walk(term)}
    for equation in reversed(forms.equations):
        if equation.old in needed:
            needed.update(walk(equation.new))
    shown: list[Term] = []
    for old, new, show in (equation for equation in forms.equations if equation.old in needed):
        if show is not None:
            show(argument)
        else:
            for pair in zip(old.args, new.args, strict=True):
                if pair[0] != pair[1]:
                    argument.have(eq(*pair), partial(_rearranged, eq(pair[0], pair[0]), tuple(shown), None))
        shown.append(argument.have(eq(old, new), _by_itself))
    return tuple(shown)


def _by_itself(goal: Claim, budget: Budget) -> Sketch | None:
    """An equation that needs only what is known of the parameters, and of its own operands."""
    operands = {
        eq(*pair) for pair in zip(*(side.args for side in goal.statement.args), strict=False) if _can_equal(*pair)
    }
    few = tuple(fact for fact in goal.hypotheses if fact in operands or (fact.op != "forall" and not is_general(fact)))
    weakened = partial(by, logic.weaken, goal, few, then=lambda part: routine(part, budget))
    return by(logic.assumption, goal) or weakened() or routine(goal, budget)


def _can_equal(first: Term, second: Term) -> bool:
    return first.sort == second.sort and (is_scalar(first.sort) or is_vector(first))


def _rearranged(
    known: Term, equations: tuple[Term, ...], remark: Prose | None, goal: Claim, budget: Budget
) -> Sketch | None:
    budget.spend(10)
    steps = tuple((old, new, old - new) for old, new in (equation.args for equation in equations))
    facts = (*equations, *([known] if known.op == "le" else []))
    zero = ZERO if is_scalar(known.args[0].sort) else zeros_like(known.args[0])
    data = facts, steps, known, zero, ()
    return None if rearrange_words(goal, *data).goals else Sketch(rearrange_words, data, (), remark)


def _remark(found: Combination, statement: Term) -> Prose:
    slot = Slots()
    parts = []
    if found.bounds:
        weights = ", ".join(slot(weight) for weight, _ in found.bounds)
        parts.append(
            f"these bounds, with the weights {weights}" if len(found.bounds) > 1 else f"{weights} times this bound"
        )
    if squares := [weight if v == ONE else weight * length(v) ** 2 for weight, v in found.squares]:
        parts.append(slot(le(0, sum_of(squares))))
    if not parts:
        return Prose("By algebra, {0}.", statement)
    return Prose(f"Adding {', and '.join(parts)} gives {slot(statement)}.", *slot)
