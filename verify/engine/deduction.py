"""Checking a derivation: each line by itself, then one certificate that joins them to the statement."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial

from verify.engine.derivations import Derivation, Lemma
from verify.engine.settling import settle, with_domain
from verify.engine.verdict import Verdict
from verify.kernel.scope import on_spaces_of
from verify.language.claims import Claim
from verify.language.sorts import REAL, is_scalar
from verify.language.terms import Term, apply, has
from verify.library.steps import Use
from verify.operators.logic import RELATIONS
from verify.provers import attempt, theorem_of
from verify.provers.lemmas import supports
from verify.provers.lemmas.joining import Joiner, Method
from verify.provers.lemmas.side_conditions import SideConditions
from verify.provers.lemmas.supports import Support
from verify.search import satisfiable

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
        joiner = Joiner(side, lines, results + chain, _cited(line.lemmas, claim), _by_entries(line.entries, derivation))
        verdict = _settled(derivation, joiner.defining(claim, derivation.budget()), joiner)
        verdicts.append(replace(verdict, asked=claim.assuming(*verdict.added)))
        if verdict.proof and _stands_alone(verdict):
            lines.append(supports.of_line(verdict.proof.theorem))
            chain.append(lines[-1])
    cited = _cited(derivation.lemmas, derivation.claim)
    results += _ends_of(chain, derivation, side)
    joiner = Joiner(side, lines, results, cited, _by_entries(derivation.entries, derivation), concluding=True)
    return _settled(derivation, derivation.claim, joiner), verdicts


def _by_entries(entries: tuple[Use, ...], derivation: Derivation) -> Method | None:
    if not entries:
        return None
    from verify.provers.general.methods import attempted
    from verify.provers.general.scripts import Script

    return partial(attempted, Script(entries, derivation.read), share=0.95)


def _stands_alone(verdict: Verdict) -> bool:
    """It needs no more than that no ∞ − ∞ arises, which is shown wherever it is used."""
    return all(has(condition, "is_defined") for condition in verdict.added)


def _cited(lemmas: Sequence[Lemma], goal: Claim) -> list[Support]:
    """The instances of those earlier theorems that are proved and fit."""
    found: list[Support] = []
    for lemma in lemmas:
        verdict = verdicts_on(lemma.derivation)[0]
        if verdict.proof is None or not _stands_alone(verdict):
            continue
        found += supports.of_theorem(verdict.proof.theorem, lemma.name, lemma.values, goal)
    return found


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
    return [supports.of_line(theorem)] if theorem else chain


def _settled(derivation: Derivation, claim: Claim, joiner: Joiner) -> Verdict:
    shown = [fact for line in joiner.lines for fact in line.facts if fact.op in ("forall", "is_finite")]
    if joiner.names_entries and (verdict := _at_once(derivation, claim, joiner, shown)) is not None:
        return verdict
    return settle(claim, derivation.budget(), derivation.seed, joiner.proof_of, shown=shown)


def _at_once(derivation: Derivation, claim: Claim, joiner: Joiner, shown: Sequence[Term]) -> Verdict | None:
    """A line that follows from the entries that it names needs no search, which is slow where means are nested."""
    budget = derivation.budget()
    if with_domain(claim, budget, derivation.seed, shown)[1]:
        return None
    proof = attempt(joiner.proof_by_entries, claim, budget, 0.9)
    return Verdict(claim, proof=proof) if proof and _has_a_point(derivation) else None


@lru_cache(maxsize=256)
def _has_a_point(derivation: Derivation) -> bool:
    """A line adds to these givens only what follows from them."""
    return bool(attempt(satisfiable, derivation.claim, derivation.budget(), 0.5))
