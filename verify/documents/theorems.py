"""A theorem is checked against what its proof derives, and shows no step of that proof."""

import re
from dataclasses import replace
from difflib import SequenceMatcher

from verify.documents.facts import Fact, Role
from verify.documents.located import Place
from verify.documents.questions import Intent, Question, Step
from verify.documents.results import MOST_VALUES, Results
from verify.notation.mentions import key_of, stems_in, symbol_list

_NEARLY = 0.7  # of their signs are in common


class Theorem:
    """`claims` and `proof` hold indices into the list of all steps."""

    def __init__(self, steps: list[Step]) -> None:
        self.steps = steps
        self.claims: dict[str, list[int]] = {}  # by their left sides
        self.proof: list[int] = []
        self._withheld: list[Fact] = []

    def places(self, head: str) -> list[Place]:
        return [self.steps[at].place for at in self.claims[head]]

    def withhold(self, fact: Fact) -> None:
        """The proof turns out to derive this formula, which until now served as a definition."""
        self._withheld.append(replace(fact, displayed=True))
        for place in self.proof:
            known = self.steps[place].question.knowledge
            self._change(place, knowledge=replace(known, in_force=tuple(x for x in known.in_force if x != fact)))

    def close(self, results: Results) -> None:
        for head, (place, *others) in self.claims.items():
            claim = self.steps[place].question  # The proof takes the cases of a formula one by one.
            if self.proof and not others and claim.intent is not Intent.SKIPPED and "{cases}" not in claim.right:
                self._check(head, place, results)

    def _check(self, head: str, place: int, results: Results) -> None:
        claim, proof = self.steps[place].question, {at: self.steps[at].question for at in self.proof}
        openings = {at: step for at, step in proof.items() if step.left == step.sides[0] and step.equals}
        own = [at for at, step in openings.items() if key_of(step.left) == head]
        derived = [side for at in own for side in proof[at].equals]
        last = proof[(own or self.proof)[-1]]
        if derived and len(proof[own[0]].sides) == 2 and proof[own[0]].intent is Intent.DEFINITION:
            self._compare(own[0], [claim.right, *derived[1:2]], last, results, Intent.CLAIM_OR_CONDITION)
            self._change(own[0], looks_ahead=True)
            self._change(place, looks_ahead=len(derived) == 1)
        if not any(stems_in(side) >= stems_in(claim.right) for side in derived):
            # The proof may solve for another letter: for the x that is a quantile, or the α that α̂ estimates.
            solved = (
                x.equals[-1] for x in openings.values() if symbol_list(x.left) and key_of(x.left) not in self.claims
            )
            alike = [x for x in solved if stems_in(x) == stems_in(claim.right) and _are_near(x, claim.right)]
            if alike and len(stems_in(claim.right)) > 1 and key_of(claim.right) not in map(key_of, alike):
                derived = alike
                self._change(place, looks_ahead=True)
        self._compare(place, derived[::-1], last, results, Intent.CLAIM)
        if derived and key_of(derived[-1]) != key_of(claim.right):
            self._change(place, is_quoted=_are_near(derived[-1], claim.right))

    def _compare(self, place: int, formulas: list[str], last: Question, results: Results, intent: Intent) -> None:
        """With other formulas for its left side, and what the proof has defined by its `last` step."""
        step = self.steps[place].question
        former = tuple(dict.fromkeys(x for x in formulas if key_of(x) != key_of(step.right)))[:MOST_VALUES]
        values = tuple(pair for pair in results.values(step.statement, *former) if key_of(pair[0]) != key_of(step.left))
        if former or (values and step.intent is not Intent.DEFINITION):
            said = last.knowledge
            defined = _defining((*self._withheld, *said.in_force), step.left)
            in_force = tuple(dict.fromkeys([*step.knowledge.in_force, *defined]))
            known = replace(step.knowledge, in_force=in_force, spare=_defining(said.spare, step.left))
            self._change(place, former=former, values=values, knowledge=known, intent=intent, argued=True)

    def _change(self, place: int, **changes: object) -> None:
        step = self.steps[place]
        self.steps[place] = replace(step, question=replace(step.question, **changes))  # type: ignore[arg-type]


def _defining(facts: tuple[Fact, ...], apart_from: str) -> tuple[Fact, ...]:
    named = (fact for fact in facts if fact.role is Role.DEFINITION)
    return tuple(fact for fact in named if key_of(fact.text.partition(":=")[0]) != key_of(apart_from))


def _are_near(first: str, second: str) -> bool:
    left, right = (re.findall(r"\\[a-zA-Z]+|[^\s{}]", text) for text in (first, second))
    return SequenceMatcher(None, left, right, autojunk=False).ratio() > _NEARLY
