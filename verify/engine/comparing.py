"""`compare`: whether an answer equals a reference, on the reference's domain.

Most pairs are told in this process by the quick search, whose work is bounded. Relations, and terms that need analysis,
go to a worker, where the provers can help.
"""

import threading
import time
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import TypeVar

from verify.engine.answers import Pair, of_one_kind, read_pair
from verify.engine.checking import DEFAULT_TIMEOUT, in_worker, validate
from verify.engine.diagnosis import diagnose
from verify.engine.verdict import UPHELD, Diagnosis, Verdict, cut_short, searched
from verify.kernel.rules.common import FALSE
from verify.kernel.verdict import Status
from verify.language.claims import Claim
from verify.language.errors import ShapeError
from verify.language.sorts import PROPOSITION, REAL, SET, TUPLE, Law, Matrix, Table, is_scalar
from verify.language.terms import Number, Symbol, Term, apply, fresh, rebuild, substitute, walk
from verify.notation import LogBase, read_expression, to_text
from verify.operators import collections, conditions, expand, logic, matrices
from verify.operators.arithmetic import INFINITY, abs_
from verify.operators.laws import bare
from verify.operators.meaning import plainly
from verify.runtime.budget import Budget, OutOfBudget
from verify.runtime.workers import WorkerStopped
from verify.search import search

T = TypeVar("T")

_ANALYSIS = {"integral", "average", "limit", "sup", "inf"}
_BRANCHING = {"abs", "cases", "floor", "max", "min"}
_ONE_AT_A_TIME = threading.RLock()  # Arb's precision is global


def compare(
    answer: str,
    reference: str,
    given: Sequence[str] | str = (),
    *,
    timeout: float = DEFAULT_TIMEOUT,
    seed: int = 0,
    log_base: LogBase = None,
    rounding: bool = True,
) -> Verdict:
    r"""`proved` or `tested` means equal; `refuted` means different, with a counterexample and perhaps a diagnosis.

    >>> compare(r"2 \log x", r"\log x^2").status
    <Status.REFUTED: 'refuted'>

    With `rounding`, a lone decimal of three or more significant digits is equal if it is the correctly rounded value.
    """
    validate(timeout, seed)
    try:
        pair = read_pair(answer, reference, given, log_base)
    except ShapeError as error:
        if error.source != answer:
            raise
        # A product whose shapes do not fit has no value, so it is not the reference's.
        frame = read_expression(reference, given, log_base)
        diagnosis = Diagnosis("shape", f"The answer has no value: {error.cause}")
        verdict = quickly(frame.showing(FALSE), timeout, seed)
        return replace(verdict, claim=frame, find_diagnosis=partial(_given, diagnosis))
    return compare_pair(pair if rounding else replace(pair, last_place=None), timeout=timeout, seed=seed)


def _given(finding: T) -> T:
    """Unlike a lambda, a partial of this can cross between processes."""
    return finding


def compare_terms(answer: Term, reference: Claim, *, timeout: float = DEFAULT_TIMEOUT, seed: int = 0) -> Verdict:
    """The same for terms that are already read. The reference brings the givens."""
    return compare_pair(Pair(reference, (answer,), reference.statement), timeout=timeout, seed=seed)


def compare_pair(pair: Pair, *, timeout: float, seed: int) -> Verdict:
    for answer in pair.answers:
        alone = pair if answer is pair.answers[-1] else replace(pair, last_place=None)
        verdict = _compare(*of_one_kind(answer, pair.reference, pair.frame), alone, timeout / len(pair.answers), seed)
        if verdict.status not in UPHELD:
            break
    return verdict


def _compare(answer: Term, reference: Term, pair: Pair, timeout: float, seed: int) -> Verdict:
    frame, shown = pair.frame, collections.same_as(answer, reference)
    if answer.sort == reference.sort == SET and not answer.op == reference.op == "finite_set":
        x = fresh("x", REAL, answer, reference, *frame.hypotheses)
        frame = frame.assuming(*conditions(reference))
        answer, reference = collections.member(x, answer), collections.member(x, reference)
    if answer.sort == reference.sort == PROPOSITION:
        verdict = _in_worker("equivalence.same_solutions", frame.showing(logic.iff(answer, reference)), timeout, seed)
        return replace(verdict, claim=frame.showing(shown))
    domain = frame.assuming(*map(plainly, conditions(reference)))
    statement = _equality(answer, reference)
    if pair.last_place is not None and is_scalar(reference.sort) and not reference.free:
        rounded = logic.le(abs_(answer - reference), Number(pair.last_place * Fraction(1, 2)))
        verdict = _settled(domain.showing(rounded), timeout, seed)
        if verdict.status is not Status.REFUTED:
            notes = partial(_given, ("The answer is taken as a rounded value.",))
            return replace(verdict, claim=frame.showing(statement), find_notes=notes)
    verdict = _where_defined(answer, domain.showing(statement), timeout, seed)
    verdict = replace(
        verdict, claim=frame.showing(statement if statement.op == "eq" and statement.args[0] == answer else shown)
    )
    if verdict.status is not Status.REFUTED or verdict.find_diagnosis:
        return verdict
    return replace(verdict, find_diagnosis=partial(diagnose, answer, reference, partial(_agree, domain, seed)))


def _equality(a: Term, b: Term) -> Term:
    """A statement that two objects are the same, in terms of their numbers."""
    if a.sort == b.sort == TUPLE or (isinstance(a.sort, Law) and bare(a).op == bare(b).op):
        parts = bare(a).args, bare(b).args
        return logic.all_of(*map(_equality, *parts)) if len(parts[0]) == len(parts[1]) else FALSE
    if a.op == b.op == "finite_set":
        each_way = ((a, b), (b, a))
        return logic.all_of(*(logic.any_of(*(_equality(x, y) for y in t.args)) for s, t in each_way for x in s.args))
    if a.op == b.op == "interval":
        return logic.all_of(*map(_equality, a.args, b.args))
    if isinstance(a.sort, Matrix) and isinstance(b.sort, Matrix) and a.sort != b.sort:
        sizes = ((a.sort.rows, b.sort.rows), (a.sort.columns, b.sort.columns))
        return logic.all_of(*(logic.eq(*map(matrices.size_term, pair)) for pair in sizes if pair[0] != pair[1]))
    numbers = all(is_scalar(term.sort) for term in (a, b))
    tables = isinstance(a.sort, Table) and isinstance(b.sort, Table) and a.sort.alphabets == b.sort.alphabets
    if numbers or tables or (isinstance(a.sort, Matrix) and a.sort == b.sort):
        return logic.eq(a, b)
    if isinstance(a.sort, Law) and isinstance(b.sort, Law):
        return logic.eq(apply("tv", a, b), 0) if a.sort == b.sort else FALSE
    return logic.TRUE if a == b else FALSE


def _where_defined(answer: Term, claim: Claim, timeout: float, seed: int) -> Verdict:
    """The values must agree, and the answer may be undefined at isolated points only."""
    verdict = _settled(claim, timeout, seed)
    needs = [condition for condition in conditions(answer) if plainly(condition) not in claim.hypotheses]
    if verdict.status is Status.REFUTED or not needs:
        return verdict
    loosened = _closure if verdict.coverage and verdict.coverage.points else _given
    # One search screens all the needs, in their plain and slightly stronger forms, which have no branches to visit.
    screens = {need: screen for need in needs if (screen := loosened(plainly(need))) != logic.TRUE}
    if _fails(claim, logic.all_of(*screens.values()), timeout, seed):
        for need in screens:
            if (missed := quickly(claim.showing(loosened(need)), timeout, seed)).status is Status.REFUTED:
                text = f"The answer needs {to_text(plainly(need))}, which the reference does not."
                return replace(missed, find_diagnosis=partial(_given, Diagnosis("domain", text)))
        if all(plainly(need) == need for need in screens):
            return Verdict(claim, reason="the answer may be undefined where the reference is not")
    return replace(verdict, find_notes=partial(_missed_points, claim, needs, timeout, seed))


def _fails(claim: Claim, condition: Term, timeout: float, seed: int) -> bool:
    return condition != logic.TRUE and quickly(claim.showing(condition), timeout, seed).status is Status.REFUTED


def _missed_points(claim: Claim, needs: list[Term], timeout: float, seed: int) -> tuple[str, ...]:
    missed = (need for need in needs if _fails(claim, need, timeout, seed))
    return tuple(f"The answer misses the points where {to_text(need)} fails." for need in missed)


def _closure(condition: Term) -> Term:
    """A weaker condition. Where it fails, the condition fails on a whole region."""
    if condition.op in ("and", "or", "forall", "implies"):
        first = 1 if condition.op in ("forall", "implies") else 0
        return rebuild(condition, (*condition.args[:first], *map(_closure, condition.args[first:])))
    loose = {"lt": "le", "gt": "ge", "ne": "ne", "prec": "preceq", "succ": "succeq"}.get(condition.op)
    if loose is None:
        return condition
    weaker = logic.TRUE if loose == "ne" else apply(loose, *condition.args)
    # The zeros of an analytic function are thin. One with branches, such as |x| - x, may vanish on a region, which
    # shows in that it still vanishes a few steps away in every variable.
    reals = sorted((x for x in condition.free if x.sort == REAL), key=repr)
    if not reals or not any(part.op in _BRANCHING for part in walk(expand(condition))):
        return weaker
    steps = ({x: x + Fraction(k, 1009 + 100 * i) for i, x in enumerate(reals)} for k in (1, 2, 3))
    nearby = logic.or_(condition, *(substitute(condition, step) for step in steps))
    return nearby if weaker == logic.TRUE else logic.all_of(weaker, nearby)


def _settled(claim: Claim, timeout: float, seed: int) -> Verdict:
    expanded = list(walk(expand(claim.statement)))
    infinite = any(t.op in ("sum", "product") and {INFINITY, -INFINITY} & set(t.args) for t in expanded)
    if not infinite and not any(t.op in _ANALYSIS and not _over_letters(t) for t in expanded):
        verdict = quickly(claim, timeout, seed)
        if verdict.status is not Status.UNDECIDED:
            return verdict
    return _in_worker("equivalence.same_values", claim, timeout, seed)


def _over_letters(term: Term) -> bool:
    return isinstance(term.args[0], Symbol) and term.args[0].sort != REAL


def _in_worker(function: str, claim: Claim, timeout: float, seed: int) -> Verdict:
    try:
        verdict: Verdict = in_worker(function, claim, timeout, seed, seconds=timeout)
    except WorkerStopped as stopped:
        return cut_short(Verdict(claim), str(stopped))
    return verdict


def quickly(claim: Claim, timeout: float, seed: int) -> Verdict:
    """The quick search alone. Its clock is this thread's, so that a busy machine does not cut it short."""
    verdict, budget = Verdict(claim, reason="out of time"), Budget(timeout / 4, clock=time.thread_time)
    try:
        with _ONE_AT_A_TIME:
            return searched(verdict, search(claim, budget, seed))
    except (OutOfBudget, RecursionError):
        return verdict


def _agree(domain: Claim, seed: int, a: Term, b: Term) -> Verdict:
    return quickly(domain.showing(_equality(a, b)), 1, seed)
