"""Checking a derivation: each line by itself, then one certificate that joins them to the statement. Runs in a worker."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from verify.engine.derivations import Derivation, Lemma
from verify.engine.settling import attempt, settle
from verify.engine.verdict import Verdict
from verify.kernel.certificates import Certificate, Rejected, check
from verify.kernel.rules import derivations as rules
from verify.kernel.rules import logic
from verify.language.claims import Claim
from verify.language.errors import SortError
from verify.language.terms import Symbol, Term, walk
from verify.operators import OPERATORS
from verify.operators.logic import conjuncts
from verify.provers import by, prove
from verify.runtime.budget import Budget

Values = tuple[tuple[Symbol, Term], ...]
Continuation = Callable[[Claim], Certificate | None]
_MOST_INSTANCES = 3


@dataclass(frozen=True)
class _Fact:
    claim: Claim
    certificate: Certificate


def verdicts_on(derivation: Derivation) -> tuple[Verdict, list[Verdict]]:
    return _checked(derivation)[:2]


@lru_cache(maxsize=256)
def _checked(derivation: Derivation) -> tuple[Verdict, list[Verdict], Certificate | None]:
    verdicts: list[Verdict] = []
    facts: list[_Fact] = []
    for line in derivation.lines:
        claim = derivation.claim.showing(line.fact)
        verdict, certificate = _settled(derivation, claim, line.lemmas, facts, conclude=False)
        verdicts.append(verdict)
        if certificate and not verdict.added:
            facts.append(_Fact(claim, certificate))
    verdict, certificate = _settled(derivation, derivation.claim, derivation.lemmas, facts, conclude=True)
    return verdict, verdicts, None if verdict.added else certificate


def _settled(
    derivation: Derivation, claim: Claim, lemmas: Sequence[Lemma], facts: Sequence[_Fact], conclude: bool
) -> tuple[Verdict, Certificate | None]:
    """A line is tried alone before it is tried with the earlier ones; the statement, the other way round."""
    known = [(lemma, _checked(lemma.derivation)[2]) for lemma in lemmas]
    proved = [(lemma, certificate) for lemma, certificate in known if certificate]
    routes = [(proved, ()), ([], ()), (proved, tuple(facts))]
    if conclude:
        routes.insert(0, routes.pop())
    routes = [route for i, route in enumerate(routes) if route not in routes[:i]]

    def prover(goal: Claim, budget: Budget) -> Certificate | None:
        for i, route in enumerate(routes):
            if found := attempt(_prove_with, goal, budget, 0.6 if i + 1 < len(routes) else 1.0, *route):
                return found
        return None

    verdict, certificate = settle(claim, Budget(derivation.timeout), derivation.seed, prover)
    if conclude and verdict.proof and facts and certificate and certificate.rule is rules.cut:
        shown = {step for fact in facts for step in _steps_of(fact)}  # they are printed with their own lines
        verdict = replace(
            verdict, proof=replace(verdict.proof, steps=tuple(s for s in verdict.proof.steps if s.prose not in shown))
        )
    return verdict, certificate


def _steps_of(fact: _Fact) -> set[object]:
    return {step.prose for step in check(fact.claim, fact.certificate).steps}


def _prove_with(
    goal: Claim, budget: Budget, lemmas: Sequence[tuple[Lemma, Certificate]], facts: Sequence[_Fact]
) -> Certificate | None:
    def finish(claim: Claim) -> Certificate | None:
        if claim.statement.op == "and":
            return by(logic.each_conjunct, claim, then=finish)
        return by(rules.transitivity, claim) or prove(claim, budget)

    then: Continuation = finish
    for lemma, certificate in reversed(lemmas):
        for values in reversed([lemma.values] if lemma.values else _instances(lemma.derivation.claim, goal)):
            then = partial(_use, lemma.derivation.claim, certificate, values, budget, then)
    for fact in reversed(facts):
        then = partial(_cut, fact, budget, then)
    return then(goal)


def _cut(fact: _Fact, budget: Budget, then: Continuation, goal: Claim) -> Certificate | None:
    *defined, itself, rest = rules.cut(goal, fact.claim.statement).goals
    premises = [_defined(need, fact.claim, budget) for need in defined]
    premises.append(by(rules.weaken, itself, fact.claim.hypotheses, then=lambda _: fact.certificate))
    if None in premises:
        return then(goal)
    conclusion = then(rest)
    return conclusion and Certificate(rules.cut, (fact.claim.statement,), (*filter(None, premises), conclusion))


def _defined(need: Claim, original: Claim, budget: Budget) -> Certificate | None:
    """A side condition, from the theorem's own hypotheses if they are enough, since fewer facts are quicker to use."""
    alone = by(rules.weaken, need, original.hypotheses, then=lambda claim: attempt(prove, claim, budget, 0.2))
    return alone or attempt(prove, need, budget, 0.2)


def _use(
    theorem: Claim, proof: Certificate, values: Values, budget: Budget, then: Continuation, goal: Claim
) -> Certificate | None:
    """Add an instance of the theorem to the goal, or go on without it if it does not apply."""
    try:
        _, *needs, rest = rules.use_theorem(goal, theorem, values).goals
    except (Rejected, SortError):
        return then(goal)
    premises = [attempt(prove, need, budget, 0.2) for need in needs]
    if None in premises:
        return then(goal)
    conclusion = then(rest)
    return conclusion and Certificate(
        rules.use_theorem, (theorem, values), (proof, *filter(None, premises), conclusion)
    )


def _instances(theorem: Claim, goal: Claim) -> list[Values]:
    """Values for the theorem's symbols under which it, or one of its sides, occurs in the goal."""
    sides = [side for part in conjuncts(theorem.statement) for side in (part, *part.args) if side.args]
    matches = [found for side in sides for term in walk(goal.statement) if _match(side, term, found := {})]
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
