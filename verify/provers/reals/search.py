"""A depth-first search over moves, steered by samples. Each move gets a share of what is left of the budget."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from verify.backends import smt
from verify.explain.proofs import SILENT
from verify.kernel import infinities, logic, reals
from verify.kernel.rejection import Rejected
from verify.kernel.ring import factored
from verify.kernel.signs import QUICK, NeedsCase
from verify.language.claims import Claim
from verify.language.terms import Term, size, walk
from verify.operators import conditions, expand
from verify.operators.arithmetic import INFINITY, ONE, ZERO
from verify.operators.logic import FALSE, ge, gt, le, lt
from verify.provers.reals import hypotheses, multipliers, slopes, tactics, transforms
from verify.provers.reals.boxes import by_bisection
from verify.provers.reals.moves import Move, View
from verify.provers.reals.shapes import functions_in
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget, OutOfBudget

_DEEPEST, _MOST_DERIVATIVES, _MOST_CURVES = 40, 10, 4
_PATIENT = 40 * QUICK
_SHARE, _FEW_VARIABLES = 0.7, 4
_CLOSING = (reals.by_solver, reals.by_normal_form)
_STATING = (slopes.from_anchor, slopes.between_ends, tactics.rearrange)  # their explanations end with what is left


class Search:
    def __init__(self) -> None:
        self._found: dict[tuple[Claim, bool], Sketch | None] = {}
        self._path: list[Move] = []

    def solve(self, goal: Claim, budget: Budget, aloud: bool = True) -> Sketch | None:
        """Side conditions are not proved `aloud`: a one-line proof of them is left out of the account."""
        if View(goal).region.evidently(goal.statement):
            return Sketch(reals.by_ranges, remark=None if aloud else SILENT)
        if (goal, aloud) in self._found or len(self._path) > _DEEPEST:
            return self._found.get((goal, aloud))
        self._found[goal, aloud] = None  # so that a goal is not used in its own proof
        try:
            self._found[goal, aloud] = self._first_success(View(goal), budget, aloud)
        except OutOfBudget:
            del self._found[goal, aloud]
            raise
        return self._found[goal, aloud]

    def _first_success(self, view: View, budget: Budget, aloud: bool) -> Sketch | None:
        tried = set()
        with suppress(Rejected):
            for move in self._moves(view):
                if move in tried:
                    continue
                tried.add(move)
                budget.spend(move.cost * (1 + size(view.statement) / 60))
                try:
                    found = self.make(move, view.goal, budget if move.final else budget.share(_SHARE), aloud)
                except OutOfBudget:
                    budget.spend(0)
                    continue
                if found or move.final:
                    return found
        return None

    def make(self, move: Move, goal: Claim, budget: Budget, aloud: bool) -> Sketch | None:
        self._path.append(move)
        try:
            return self._made(move, goal, budget, aloud)
        finally:
            self._path.pop()

    def _made(self, move: Move, goal: Claim, budget: Budget, aloud: bool) -> Sketch | None:
        try:
            goals = move.rule(goal, *move.data).goals
        except NeedsCase as undecided:
            return self.make(hypotheses.split(undecided.condition), goal, budget, aloud) if move.final else None
        except Rejected:
            return None
        domain = _domain(move, goal)
        views = [View(remaining) for remaining in (*domain, *goals)]
        doubtful = [view for view in views if not view.region.evidently(view.statement)]
        budget.spend(sum(size(view.statement) for view in doubtful) / 20)
        if not move.final and any(view.looks_false for view in doubtful):
            return None
        first_aloud = len(views) - _main_goals(move, len(goals))
        premises = []
        for i, view in enumerate(views):
            if move.then and i == len(views) - 1:
                premise = self.make(move.then, view.goal, budget, aloud)
            else:
                echo = move.rule in _STATING and view.region.evidently(view.statement)
                premise = self.solve(view.goal, budget, aloud and i >= first_aloud and not echo)
            if premise is None:
                return None
            premises.append(premise)
        hushed = move.rule in _CLOSING and not aloud and goal.statement != FALSE
        return Sketch(move.rule, move.data, tuple(premises[len(domain) :]), SILENT if hushed else None)

    def _moves(self, view: View) -> Iterator[Move]:
        if _has_infinities(view.goal):
            yield Move(infinities.absorb_infinities, final=True)
        if view.statement.op in ("and", "implies") and view.goal.statement == view.statement:
            yield from hypotheses.connectives(view)
        if view.statement.op == "eq":
            yield Move(reals.by_normal_form)
        if size(view.statement) > 30 and view.looks_false:
            return
        if view.statement.op in ("le", "lt") and len(view.statement.free) > _FEW_VARIABLES:
            yield from transforms.separations(view)
        yield Move(reals.by_solver, (QUICK,), cost=4)
        yield from hypotheses.namings(view)
        if view.looks_false:
            return
        yield from multipliers.tangents(view)
        yield from hypotheses.eliminations(view)
        yield from hypotheses.connectives(view)
        yield from hypotheses.sharpenings(view)
        yield from hypotheses.restatements(view)
        if not view.sample.count:
            yield from hypotheses.contradictions(view)
        if view.statement.op in smt.RELATIONS:
            with suppress(Rejected):
                yield from self._comparison(view)
        yield from hypotheses.alternatives(view)
        yield from hypotheses.contradictions(view)
        if not functions_in(view.statement):
            yield Move(reals.by_solver, (_PATIENT,), cost=150)

    def _comparison(self, view: View) -> Iterator[Move]:
        if not view.statement.free:
            yield Move(by_bisection, (1,))
        if view.statement.op in ("le", "lt"):
            yield from transforms.separations(view)
            yield from transforms.each_option(view)
        try:
            form = factored(view.gap, view.region)
        except NeedsCase as undecided:
            yield hypotheses.split(undecided.condition, final=True)
            return
        if not form.constant:
            yield Move(reals.by_normal_form, final=True)
        if form.term != view.gap:
            yield transforms.rearranged(view, ZERO, form.term, ONE, Move(reals.by_solver, (QUICK,)))
        if not view.sample.count:
            return
        left, right = view.statement.args
        if view.statement.op == "eq":
            yield from transforms.inversions(view, form)
            yield Move(tactics.suffices, ((le(left, right), ge(left, right)),))
        elif view.statement.op == "ne":
            yield from _apart(view, left, right)
        elif isinstance(core := transforms.core_of(view, form), Move):
            yield core
        else:
            yield from self._inequality(view, core)

    def _inequality(self, view: View, core: transforms.Core) -> Iterator[Move]:
        def on_core(move: Move) -> Move:
            return (
                move if core.term == view.gap else transforms.rearranged(view, ZERO, core.term, core.multiplier, move)
            )

        variables, algebraic = core.term.free, not functions_in(core.term)
        if not variables:
            yield on_core(Move(by_bisection, (1,)))
            return
        if core.multiplier.free:
            yield on_core(Move(reals.by_solver, (QUICK,)))
        last = [
            move.rule
            for move in self._path
            if move.rule in (tactics.take_logarithms, tactics.exponentiate, slopes.from_anchor)
        ][-1:]
        if last != [tactics.take_logarithms]:
            yield from transforms.exponentials(view, core)
        yield from transforms.squares(view, core, eagerly=True)
        yield from transforms.substitutions(view, core)
        if last != [tactics.exponentiate]:
            yield from transforms.logarithms(view, core, eagerly=True)
        if algebraic:
            yield from transforms.squares(view, core, eagerly=False)
            yield on_core(Move(reals.by_solver, (_PATIENT // 4,)))
        curves = []
        if sum(move.rule in (slopes.from_anchor, slopes.between_ends) for move in self._path) < _MOST_DERIVATIVES:
            curves = slopes.curves(view, core)[: _MOST_CURVES * len(variables)]
        for i, curve in enumerate(curves):
            with suppress(Rejected):
                yield from chain(slopes.rises(curve, plain=True), slopes.arches(curve, concave=True))
            if i == 0 and len(variables) == 1:
                yield (
                    Move(by_bisection, (400,), cost=10)
                    if variables == view.gap.free
                    else on_core(Move(by_bisection, (400,)))
                )
        for curve in curves:
            with suppress(Rejected):
                yield from slopes.rises(curve, plain=False)
        for curve in curves[:2]:
            with suppress(Rejected):
                yield from slopes.cuts(curve)
                yield from slopes.trims(curve) if len(variables) == 1 else ()
        yield from slopes.coefficient_signs(view, core)
        yield from slopes.steps(view, core)
        if last != [tactics.exponentiate]:
            yield from transforms.logarithms(view, core, eagerly=False)
        yield from transforms.squares(view, core, eagerly=False)
        for curve in curves[:2]:
            with suppress(Rejected):
                yield from slopes.arches(curve, concave=False)
        yield Move(by_bisection, (3000,), cost=30)


def _domain(move: Move, goal: Claim) -> list[Claim]:
    """The goals that what a move brings in is defined. The kernel asks when it is too late to turn back."""
    if move.rule in (tactics.name_quantities, tactics.refute_hypothesis, tactics.restate_hypothesis):
        return []
    needs = dict.fromkeys(condition for term in _terms_in(move.data) for condition in conditions(term))
    return [goal.showing(need) for need in needs if tactics.is_real(expand(need))]


def _terms_in(data: object) -> Iterator[Term]:
    if isinstance(data, Term):
        yield data
    elif isinstance(data, tuple):
        yield from chain.from_iterable(map(_terms_in, data))


def _has_infinities(goal: Claim) -> bool:
    """Whether there is a ±∞ that arithmetic can remove, perhaps after a split into cases."""
    parts = [part for part in goal.parts if part.op not in tactics.FINITENESS and INFINITY in walk(expand(part))]
    try:
        return any(infinities.absorbed(part, goal.hypotheses) != part for part in parts)
    except NeedsCase:
        return True


def _apart(view: View, left: Term, right: Term) -> Iterator[Move]:
    if sign := view.sample.sign(view.gap):
        yield Move(tactics.suffices, (((lt if sign > 0 else gt)(left, right),),))
    for fact in view.region.facts:
        if fact.op == "ne" and not view.region.sign(fact.args[0] - fact.args[1]):
            yield hypotheses.split(lt(*fact.args))


def _main_goals(move: Move, count: int) -> int:
    """How many of the last goals of a move carry the argument. The others are side conditions."""
    return count if move.rule in (tactics.suffices, logic.by_cases, logic.each_conjunct, logic.by_induction) else 1
