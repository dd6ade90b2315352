"""Checking a derivation: each line by itself, then one certificate that joins them to the statement."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from verify.engine.derivations import Derivation, Lemma
from verify.engine.joining import Joiner, Support
from verify.engine.settling import attempt, settle
from verify.engine.side_conditions import SideConditions
from verify.engine.unknowns import Values
from verify.engine.verdict import Verdict
from verify.kernel.instances import use_theorem
from verify.kernel.rejection import Rejected
from verify.kernel.scope import on_spaces_of
from verify.language.claims import Claim
from verify.language.errors import SortError
from verify.language.sorts import REAL, is_scalar
from verify.language.terms import Symbol, Term, apply, walk
from verify.operators import OPERATORS
from verify.operators.logic import RELATIONS, conjuncts
from verify.provers import theorem_of

_MOST_INSTANCES = 3
_STRICT = ("lt", "gt", "prec", "succ")


@lru_cache(maxsize=256)
def verdicts_on(derivation: Derivation) -> tuple[Verdict, list[Verdict]]:
    side = SideConditions(derivation.claim)
    verdicts: list[Verdict] = []
    lines: list[Support] = []
    results: list[Support] = []  # what each finished chain comes to
    chain: list[Support] = []
    for line in derivation.lines:
        if not line.continues:
            results, chain = results + _ends_of(chain, derivation, side), []
        claim = on_spaces_of(derivation.claim, derivation.claim.showing(line.fact))
        joiner = Joiner(side, lines, results + chain, _cited(line.lemmas, claim))
        verdict = _settled(derivation, joiner.defining(claim, derivation.budget()), joiner)
        verdicts.append(replace(verdict, asked=claim.assuming(*verdict.added)))
        if verdict.proof and not verdict.added:
            lines.append(Support(verdict.proof.theorem, tuple(conjuncts(line.fact))))
            chain.append(lines[-1])
    cited = _cited(derivation.lemmas, derivation.claim)
    joiner = Joiner(side, lines, results + _ends_of(chain, derivation, side), cited, concluding=True)
    return _settled(derivation, derivation.claim, joiner), verdicts


def _cited(lemmas: Sequence[Lemma], goal: Claim) -> list[Support]:
    """The instances of those earlier theorems that are proved and fit."""
    found = []
    for lemma in lemmas:
        verdict = verdicts_on(lemma.derivation)[0]
        if verdict.proof is None or verdict.added:
            continue
        theorem = verdict.proof.theorem.claim
        for values in [lemma.values] if lemma.values else _matches(theorem, goal):
            with suppress(Rejected, SortError):
                facts = use_theorem(goal, theorem, values).goals[-1].hypotheses[len(goal.hypotheses) :]
                found.append(Support(verdict.proof.theorem, facts, values, lemma.name))
    return found


def _matches(theorem: Claim, goal: Claim) -> list[Values]:
    """Values for the theorem's symbols under which it, or one of its sides, occurs in the goal."""
    sides = [side for part in conjuncts(theorem.statement) for side in (part, *part.args) if side.args]
    trials: list[tuple[Term, Term, dict[Symbol, Term]]] = [(s, t, {}) for s in sides for t in walk(goal.statement)]
    matches = [found for side, term, found in trials if _match(side, term, found)]
    most = max(map(len, matches), default=0)
    best = (tuple(sorted(found.items(), key=repr)) for found in matches if len(found) == most)
    return list(dict.fromkeys(best))[:_MOST_INSTANCES] or [()]


def _match(pattern: Term, term: Term, found: dict[Symbol, Term]) -> bool:
    if isinstance(pattern, Symbol):
        return found.setdefault(pattern, term) == term
    if not pattern.free or (pattern.args and OPERATORS[pattern.op].scope):
        return pattern == term
    same_shape = pattern.op == term.op and len(pattern.args) == len(term.args)
    return same_shape and all(_match(a, b, found) for a, b in zip(pattern.args, term.args, strict=True))


def _ends_of(chain: list[Support], derivation: Derivation, side: SideConditions) -> list[Support]:
    """The relation between the two ends of a chain; or its links, if they do not join up."""
    links = [fact for line in chain for fact in line.facts]
    sorts = {REAL if is_scalar(end.sort) else end.sort for link in links for end in link.args}
    if len(links) < 2 or len(sorts) > 1 or any(link.op not in RELATIONS for link in links):
        return chain
    strongest = min((link.op for link in links), key=lambda op: (op == "eq", op not in _STRICT))
    ends = apply(strongest, links[0].args[0], links[-1].args[1])
    claim = on_spaces_of(derivation.claim, derivation.claim.showing(ends))
    theorem = attempt(theorem_of, claim, derivation.budget(), 0.5, Joiner(side, chain).by_shape, side.of_one)
    return [Support(theorem, (claim.statement,))] if theorem else chain


def _settled(derivation: Derivation, claim: Claim, joiner: Joiner) -> Verdict:
    return settle(claim, derivation.budget(), derivation.seed, joiner.proof_of)
