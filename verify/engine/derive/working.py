"""Answering a question: find a closed form, tidy it, check it as `check` would, and explain it. Runs in a worker."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from verify.engine.derive import finding
from verify.engine.derive.finding import Finding
from verify.engine.derive.optimisers import optimiser
from verify.engine.derive.pieces import Piece, joined, pieces_of, plain_relation
from verify.engine.derive.polynomials import in_powers
from verify.engine.derive.questions import Question
from verify.engine.derive.results import Derived
from verify.engine.derive.samples import Candidates, is_of_a_sample, open_part
from verify.engine.derive.steps import Explainer
from verify.engine.derive.tidying import Tidier
from verify.engine.settling import settle, with_domain
from verify.engine.verdict import UPHELD, Verdict
from verify.kernel.calculus.closing import has_analytic_part
from verify.language.claims import Prose
from verify.language.errors import InputError
from verify.language.statuses import Status
from verify.language.terms import Term, apply, substitute, walk
from verify.operators import conditions, expand
from verify.operators.arithmetic import ZERO, abs_
from verify.operators.calculus import derivative
from verify.operators.convexity import OPTIMISERS, is_optimiser
from verify.operators.elementary import log
from verify.operators.functions import is_general
from verify.operators.laws import bare
from verify.operators.logic import all_of, eq, gt, ne
from verify.operators.meaning import plainly
from verify.provers import attempt
from verify.provers.calculus.evaluation import Evaluator
from verify.provers.calculus.facts import Facts
from verify.provers.calculus.formulas import GAP_SIGNS, is_closed
from verify.runtime import workers
from verify.runtime.budget import Budget, OutOfBudget
from verify.search import satisfiable

_MOST_PROVISOS = 4


def answer(question: Question, seconds: float, seed: int) -> Derived:
    work = _Work(question, Budget(seconds), seed)
    with suppress(OutOfBudget, RecursionError):
        if question.claim.statement.op in OPTIMISERS:
            work.one_optimiser()
        elif question.indefinite:
            work.antiderivative()
        elif is_of_a_sample(question.claim.statement):
            work.from_the_givens()
        else:
            work.closed_form()
    return work.derived


class _Work:
    """`derived` is always fit to be shown: a value enters it only with the verdicts on it."""

    def __init__(self, question: Question, budget: Budget, seed: int, is_whole: bool = True) -> None:
        self.budget, self.seed, self._is_whole = budget, seed, is_whole
        self.term = question.claim.statement
        self.derived = Derived(question, reason=Prose("no closed form was found in the time allowed"))

    def _update(self, **changes: object) -> None:
        self.derived = replace(self.derived, **changes)  # type: ignore[arg-type]
        if self._is_whole:  # and no part of the work on another question
            workers.checkpoint(self.derived)

    def _provide(self, *more: Term) -> None:
        """Add conditions, and drop those that the others imply."""
        given = self.derived.question.claim.hypotheses
        added = list(dict.fromkeys((*self.derived.added, *(self._plain(condition) for condition in more))))
        for condition in added[::-1]:
            if Facts((*given, *(other for other in added if other != condition))).holds(condition):
                added.remove(condition)
        self._update(added=tuple(added))

    def _plain(self, condition: Term) -> Term:
        """u > 0 for √u ≠ 0, and p < 1 for 1 - p > 0."""
        if condition.op == "ne" and condition.args[0].op == "sqrt" and condition.args[1] == ZERO:
            condition = gt(condition.args[0].args[0], 0)
        return plain_relation(condition, self._tidier().facts)

    def _enter_domain(self, term: Term) -> None:
        claim = self.derived.claim.showing(term)
        added = with_domain(claim, self.budget.share(0.3), self.seed)[1]
        # A coin whose bias is not given is taken to have two sides, since a divergence has many cases otherwise.
        compared = (part for part in walk(term) if part.op in finding.DIVERGENCES)
        biases = {coin.args[0] for part in compared for coin in map(bare, part.args) if coin.op == "bernoulli"}
        self._provide(*(_strictly(c) if biases.intersection(c.args) else c for c in added))
        if not attempt(satisfiable, self.derived.claim, self.budget, 0.1):
            settle(claim.showing(eq(term, term)), self.budget.share(0.3), self.seed)  # refuses an empty domain

    def _tidier(self, *where: Term) -> Tidier:
        hypotheses = (h for h in self.derived.claim.hypotheses if not has_analytic_part(h) and not is_general(h))
        return Tidier(Facts((*hypotheses, *where)), self.term, self.budget)

    def _verdict(self, statement: Term, *where: Term) -> Verdict:
        claim = self.derived.claim.assuming(*where).showing(statement)
        try:
            return settle(claim, self.budget.share(0.7), self.seed)
        except InputError as error:  # a result that is defined nowhere is our fault, not the user's
            return Verdict(claim, reason=str(error))

    def antiderivative(self) -> None:
        x, _, _, body = self.term.args
        self._enter_domain(body)
        evaluator, facts = Evaluator(self.budget.share(0.6)), self._tidier().facts
        self._update(reason=Prose("no antiderivative was found in closed form"))
        for primitive in finding.antiderivatives(self.derived.claim, evaluator):
            value = self._tidier().tidy(primitive)
            unsigned = {p: log(abs_(p.args[0])) for p in walk(value) if p.op == "log" and x in p.free}
            value = substitute(value, {p: q for p, q in unsigned.items() if not facts.holds(gt(p.args[0], 0))})
            smooth = [c for c in map(_strictly, conditions(value)) if not facts.holds(c)]
            verdict = self._verdict(eq(derivative(x, value, x), body), *smooth)
            if verdict.status in UPHELD:
                self._provide(*smooth, *verdict.added)
                last = Prose("So {0} is an antiderivative, and any other differs from it by a constant.", value)
                self._update(value=value, verdicts=(verdict,), working=(last,), reason=None)
                steps = Explainer(self._tidier(), Evaluator(self.budget)).retold(Prose("{0}", verdict.claim.statement))
                self._update(working=(Prose("Try {0}, and differentiate it.", value), *steps, last))
                return

    def one_optimiser(self) -> None:
        """Where the extremum is attained. That is checked by itself."""
        extremum = apply("inf" if self.term.op == "argmin" else "sup", *self.term.args)
        inner = _Work(Question(self.derived.claim.showing(extremum)), self.budget.share(0.7), self.seed, is_whole=False)
        with suppress(OutOfBudget):
            inner.closed_form()
        self._update(reason=Prose("no optimiser was found in closed form"))
        for _, value in inner.derived.best:
            verdict = self._verdict(is_optimiser(value, self.term), *inner.derived.added)
            if verdict.status in UPHELD:
                self._provide(*inner.derived.added, *verdict.added)
                self._update(value=value, verdicts=(verdict,), working=inner.derived.working, reason=None)

    def from_the_givens(self) -> None:
        """A quantity of a sample or of any law. Its steps are those of the proof that the candidate is right."""
        self._enter_domain(self.term)
        value = Candidates(self._tidier(), self.budget.share(0.4)).value(self.term, self.derived.claim)
        if (left := open_part(value)) is not None:
            self._update(reason=Prose("no closed form was found for {0}", left))
            return
        verdict = self._verdict(eq(self.term, value))
        if verdict.status not in UPHELD:
            self._give_up([verdict])
            return
        self._provide(*verdict.added)
        steps = [step.prose for step in verdict.proof.steps] if verdict.proof else []
        last = Prose("So {0}.", eq(self.term, value))
        self._update(value=value, verdicts=(verdict,), working=(*steps, last), reason=None)

    def _give_up(self, verdicts: list[Verdict]) -> None:
        wrong = any(verdict.status is Status.REFUTED for verdict in verdicts)
        outcome = "is wrong" if wrong else "could not be checked"
        self._update(reason=Prose(f"no closed form was found: the one candidate {outcome}"))

    def closed_form(self) -> None:
        self._provide(*self.derived.question.needs)
        self._enter_domain(self.term)
        found = self._found()
        if not found.is_closed:
            self._update(reason=Prose("no closed form was found for {0}", found.value))
            return
        facts = self._tidier().facts
        for tidier in (self._tidier(), None):  # the form that was found is the last resort
            pieces = pieces_of(found.value, facts, tidier, Evaluator(self.budget.share(0.3)))
            if tidier and self.term.op == "taylor" and len(pieces) == 1:
                pieces = [pieces[0]._replace(value=in_powers(self.term, found.value, tidier))]
            verdicts = [self._verdict(eq(self.term, piece.value), *piece.where) for piece in pieces]
            if all(verdict.status in UPHELD for verdict in verdicts):
                break
        else:
            self._give_up(verdicts)
            return
        self._provide(*(condition for verdict in verdicts for condition in verdict.added))
        value = joined(pieces)
        title = self.derived.question.title
        last = Prose("So {0}.", eq(self.term if title is None else title, value))
        plain = [step.sentence for step in found.steps]
        self._update(value=value, verdicts=tuple(verdicts), working=(*plain, last), reason=None)
        ending = (last, *self._optimum(pieces))
        self._update(working=(*plain, *ending))
        self._update(working=(*self._explained(found, pieces), *ending))

    def _found(self) -> Finding:
        """Where a side condition stops the rules, it becomes a proviso: x > 0 for the slope of a root."""
        before = self.derived.added
        for _ in range(_MOST_PROVISOS):
            evaluator = Evaluator(self.budget.share(0.35))
            with suppress(OutOfBudget):
                if (found := finding.find(self.derived.claim, evaluator)).is_closed:
                    return found
            if (proviso := next(self._provisos(evaluator), None)) is None:
                break
            self._provide(proviso)
        self._update(added=before)
        return finding.suggested(self.derived.claim, Evaluator(self.budget.share(0.6)))

    def _provisos(self, evaluator: Evaluator) -> Iterator[Term]:
        claim, facts = self.derived.claim, self._tidier().facts
        stopped = (plainly(goal.statement) for goal in evaluator.unproved)
        for condition in (*(c for c in stopped if c.op in GAP_SIGNS and c.op != "eq"), *_off_the_kinks(self.term)):
            if condition.free and condition.free <= self.term.free and is_closed(condition):
                proviso = plain_relation(condition, facts)
                if not facts.holds(proviso) and attempt(satisfiable, claim.assuming(proviso), self.budget, 0.05):
                    yield proviso

    def _optimum(self, pieces: list[Piece]) -> list[Prose]:
        if (extremum := bare(self.term)).op not in ("sup", "inf"):
            return []
        evaluator, places = Evaluator(self.budget.share(0.6)), {}
        with suppress(OutOfBudget):
            for piece in (piece for piece in pieces if is_closed(piece.value)):
                if place := optimiser(extremum, piece.value, self._tidier(*piece.where), evaluator):
                    places[piece] = place
        if not places:
            return []
        # A case with no optimiser is left out, so each of the others needs its whole condition.
        tests = {p: p.test if list(places) == pieces[: len(places)] else all_of(*p.where) for p in places}
        best = tuple(
            (x, joined([Piece(place[x], tests[piece], ()) for piece, place in places.items()]))
            for x in next(iter(places.values()))
        )
        self._update(best=best)
        return [Prose("This is attained at {0}.", all_of(*(eq(x, value) for x, value in best)))]

    def _explained(self, found: Finding, pieces: list[Piece]) -> Iterator[Prose]:
        """Each case is worked through by itself."""
        for i, piece in enumerate(pieces):
            evaluator = Evaluator(self.budget)
            if len(pieces) > 1:
                found = finding.find(self.derived.claim.assuming(*piece.where), evaluator)
                yield Prose("Suppose now that {0}." if i else "Suppose first that {0}.", all_of(*piece.where))
            explainer = Explainer(self._tidier(*piece.where), evaluator)
            steps = [step for part in found.in_matrices for step in explainer.in_matrices(part)]
            yield from dict.fromkeys([*steps, *(told for step in found.steps for told in explainer.told(step))])


def _strictly(condition: Term) -> Term:
    condition = plainly(condition)
    return apply(condition.op[0] + "t", *condition.args) if condition.op in ("le", "ge") else condition


def _off_the_kinks(term: Term) -> Iterator[Term]:
    """Where two formulas meet, there may be no derivative."""
    for slope in (part for part in walk(expand(term)) if part.op == "derivative"):
        for part in walk(slope.args[1]):
            if part.op in ("abs", "max", "min", *GAP_SIGNS) and slope.args[0] in part.free:
                yield ne(part.args[0], ZERO if part.op == "abs" else part.args[-1])
