"""Finding the entry of the library from which a goal follows by algebra."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice
from typing import NamedTuple

from verify import library
from verify.kernel.rejection import Rejected
from verify.kernel.substitution import Substitution
from verify.language.claims import Claim
from verify.language.errors import SortError
from verify.language.sorts import INTEGER, OUTCOME, SIGMA_ALGEBRA, Dim, Function, Matrix, Table, is_scalar, sizes_in
from verify.language.terms import Term, has, size, walk
from verify.provers.general.algebra import by_elementary, by_z3, would_follow
from verify.provers.general.arguments import Argument, reduced
from verify.provers.general.likeness import fingerprint
from verify.provers.general.methods import Method, attempted, method, routine
from verify.provers.general.universals import instances
from verify.provers.general.unknowns import has_leaves, leaves, opened
from verify.provers.lemmas.matching import Found, matching
from verify.provers.readings import reading_of
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget, is_hurried

_MOST_WAYS = 6  # in which one entry is tried
_MOST_TURNS = 3
_MOST_TRIED = 12  # instances, for one goal
_GENERAL = re.compile(
    r"[a-zA-Z}]: |\\dots|\\sum|\\mathbb\{[EPS]\}|\\mathbb\{R\}\^|\\sim"
)  # or else it is about a few numbers


def fits(lemma: Claim, goal: Claim, given: Found | None = None) -> Iterator[Found]:
    """Values under which a lemma speaks of the goal's leaves, and its hypotheses are among the goal's."""
    patterns = sorted(leaves(lemma.statement), key=size, reverse=True)
    facts = [*goal.hypotheses, *(fact.statement for fact in instances(goal))]
    whole = matching(lemma.statement, goal.statement, lemma.symbols, given)
    # The first pattern decides the values, so where there are several each has its turn.
    turns = [patterns[i:] + patterns[:i] for i in range(len(patterns) if len(patterns) <= _MOST_TURNS else 1)]
    terms = [
        *leaves(goal.statement),
        *(span for fact in goal.hypotheses for span in leaves(fact) if span.op == "product"),
    ]
    partly = {tuple(v.items()): v for turn in turns for v in _among(turn, terms, lemma, given or {})}
    for values in (*islice(whole, _MOST_WAYS), *partly.values()):
        yield from _among([fact for fact in lemma.hypotheses if has_leaves(fact)], facts, lemma, values, or_none=True)


def _among(
    patterns: list[Term], terms: Sequence[Term], lemma: Claim, found: Found, or_none: bool = False
) -> Iterator[Found]:
    """Each pattern that still has a symbol with no value is matched with a term, if it can be."""
    waiting = [pattern for pattern in patterns if not pattern.free <= found.keys()]
    if not waiting:
        yield found
        return
    similar = (term for term in terms if term.op == waiting[0].op)
    ways = list(islice((wider for t in similar for wider in matching(waiting[0], t, lemma.symbols, found)), _MOST_WAYS))
    for wider in ways or ([found] if found or or_none else []):
        yield from _among(waiting[1:], terms, lemma, wider, or_none)


def completed_values(lemma: Claim, goal: Claim, given: Found | None = None) -> Iterator[Found]:
    """As `fits`, with a value for every symbol but the sizes, which follow from the others."""
    for values in fits(lemma, goal, given):
        for wider in _among(list(lemma.hypotheses), goal.hypotheses, lemma, values, or_none=True):
            if set(lemma.symbols) - lemma.dimensions <= wider.keys():
                yield wider


@cache
def _operators(term: Term) -> frozenset[str]:
    return frozenset(part.op for leaf in leaves(term) for part in walk(leaf))


def _absent_topics(goal: Claim) -> re.Pattern[str]:
    """What the text of an entry shows if it is about something that the goal is not."""
    parts = {part for whole in goal.parts for part in (*walk(whole), *walk(opened(whole)))}
    sorts = {part.sort for part in parts}
    sorts.update(*(sort.arguments for sort in sorts if isinstance(sort, Function)))
    operators = " ".join({part.op for part in parts})
    present = {
        r"random|event|\\Omega|\\mathbb\{P\}|sub-|independent": OUTCOME in sorts,
        r"sigma-algebra|\\sigma\(|independent|iid|\\perp": SIGMA_ALGEBRA in sorts,
        r"\\mathbb\{[RS]\}\^": any(isinstance(sort, Matrix) for sort in sorts),
        r"\\dots": INTEGER in sorts,
        r"distribution|measure|channel": any(isinstance(sort, Table) for sort in sorts),
        r"\\psi_": "psi" in operators,
        r"\\prod": "product" in operators,
        r"\\det": "det" in operators,
        r"\{E\}_\{u \\in": any(part.op == "average" and has(part.args[2], "average") for part in parts),
        r"\\int|density": "integral" in operators or "density" in operators,
        r"sub-": "sub_" in operators,
    }
    return re.compile("|".join(words for words, is_there in present.items() if not is_there) or "$^")


def _is_a_tool(lemma: Claim) -> bool:
    """True if a hypothesis such as z = ax + by names one of its vectors, which no match could find."""
    return any(
        fact.op == "eq"
        and fact.args[0].op == "symbol"
        and not is_scalar(fact.args[0].sort)
        and fact.args[1].op != "transpose"
        for fact in lemma.hypotheses
    )


class _Candidate(NamedTuple):
    """An instance of an entry, after the counts by which the likelier ones are tried first."""

    strange: int  # its leaves that the goal lacks
    missed: int  # the statement's leaves that it lacks
    unmet: int  # its general hypotheses that the goal lacks
    name: str
    values: Found
    fact: Term


def _candidates(goal: Claim, cited: bool) -> list[_Candidate]:
    """Those that speak of a leaf of the statement."""
    wanted = set(map(fingerprint, leaves(goal.statement)))
    known = wanted | {fingerprint(leaf) for fact in goal.hypotheses for leaf in leaves(fact)}
    given, absent, found = set(map(fingerprint, goal.hypotheses)), _absent_topics(goal), list[_Candidate]()
    for entry in library.GENERAL:
        if goal.statement.op == "is_finite" and "finite" not in entry.statement:  # most conditions of a claim end here
            continue
        if absent.search(entry.formula) or not _GENERAL.search(entry.formula) or _is_a_tool(lemma := reading_of(entry)):
            continue
        if _operators(lemma.statement).isdisjoint(_operators(goal.statement)):
            continue
        for values in islice(completed_values(lemma, goal), _MOST_WAYS):
            with suppress(Rejected, SortError):
                put = Substitution(values, sizes_of(values))
                own = set(map(fingerprint, leaves(fact := reduced(put(lemma.statement)))))
                if own & wanted and entry.rests_on is not None and entry.is_cited == cited:
                    needs = {fingerprint(reduced(put(need))) for need in lemma.hypotheses if has_leaves(need)}
                    counts = len(own - known), len(wanted - own), len(needs - given)
                    found.append(_Candidate(*counts, entry.name, values, fact))
    return sorted(found, key=lambda candidate: candidate[:3])


def sizes_of(values: Found) -> dict[str, Dim]:
    pairs = (pair for x, value in values.items() for pair in zip(sizes_in(x.sort), sizes_in(value.sort), strict=False))
    return {old: new for old, new in pairs if isinstance(old, str) and old != new}


def _from_one(goal: Claim, budget: Budget, cited: bool = False, closely: bool = False) -> Sketch | None:
    is_on_matrices = goal.statement.op == "ne" and isinstance(goal.statement.args[0].sort, Matrix)
    if not has_leaves(goal.statement) or is_on_matrices:  # as the search asks of each norm, and no entry shows it
        return None
    if is_hurried() and goal.statement.op == "eq":  # to read the library takes longer, and few identities need it
        return None
    budget.spend(20)
    distinct = {candidate.fact: candidate for candidate in reversed(_candidates(goal, cited))}
    candidates = sorted(distinct.values(), key=lambda candidate: candidate[:3])[:_MOST_TRIED]
    if closely:
        candidates = [c for c in candidates if not any(c[:3]) and c.fact.op == goal.statement.op]
    for closer, chosen in ((by_z3, candidates), (by_elementary, [] if closely else candidates[:2])):
        for candidate in chosen:
            is_enough = would_follow(goal, [candidate.fact], budget.share(0.3).on_the_processor(0.5), closer)
            if is_enough and (found := attempted(_using(candidate.name, candidate.values), goal, budget)):
                return found
    return None


def _using(name: str, values: Found) -> Method:
    def from_entry(goal: Claim, budget: Budget) -> Sketch:
        argument = Argument(goal, budget)
        argument.use_at(name, values)
        return argument.finish(routine)

    return from_entry


@method(rank=43, share=0.2)
def by_close_lemma(goal: Claim, budget: Budget) -> Sketch | None:
    """Before the longer searches, an entry about just the leaves of the statement, whose hypotheses are given."""
    return _from_one(goal, budget, closely=True) if has(goal.statement, "average") else None


@method(rank=60, share=0.4)
def by_lemma(goal: Claim, budget: Budget) -> Sketch | None:
    return _from_one(goal, budget)


@method(rank=99, share=0.9)
def by_citation(goal: Claim, budget: Budget) -> Sketch | None:
    return _from_one(goal, budget, cited=True)
