"""A theorem is checked against what its proof derives, and shows no step of that proof."""

from dataclasses import replace

from verify.documents.facts import Fact, Role
from verify.documents.located import Place
from verify.documents.questions import Intent, Question, Step
from verify.documents.results import MOST_VALUES
from verify.documents.symbols import key_of


class Theorem:
    """`claims` and `proof` hold indices into the list of all steps."""

    def __init__(self, steps: list[Step]) -> None:
        self.steps = steps
        self.claims: dict[str, list[int]] = {}  # by their left sides
        self.proof: list[int] = []

    def places(self, head: str) -> list[Place]:
        return [self.steps[at].place for at in self.claims[head]]

    def withhold(self, fact: Fact) -> None:
        """The proof turns out to derive this formula, which until now served as a definition."""
        for place in self.proof:
            known = self.steps[place].question.knowledge
            self._change(place, knowledge=replace(known, in_force=tuple(x for x in known.in_force if x != fact)))

    def close(self) -> None:
        proof = {place: self.steps[place].question for place in self.proof}
        for head, (place, *others) in self.claims.items():
            claim = self.steps[place].question
            own = [at for at, step in proof.items() if key_of(step.left) == head and not step.anchor]
            own = [at for at in own if proof[at].left == proof[at].sides[0] and proof[at].equals]
            if others or not own or claim.intent is Intent.SKIPPED:
                continue
            derived = [side for at in own for side in proof[at].equals]
            self._compare(place, derived[::-1], proof[own[-1]], Intent.CLAIM)
            if len(proof[own[0]].sides) == 2 and proof[own[0]].intent is Intent.DEFINITION:
                self._compare(own[0], [claim.right, *derived[1:2]], proof[own[-1]], Intent.CLAIM_OR_CONDITION)
                self._change(own[0], looks_ahead=True)

    def _compare(self, place: int, values: list[str], last: Question, intent: Intent) -> None:
        """With the definitions that the proof has made by its `last` step."""
        step = self.steps[place].question
        if others := tuple(dict.fromkeys(value for value in values if key_of(value) != key_of(step.right))):
            named = (fact for fact in last.knowledge.in_force if fact.role is Role.DEFINITION)
            new = (fact for fact in named if key_of(fact.text.partition(":=")[0]) != key_of(step.left))
            known = replace(step.knowledge, in_force=tuple(dict.fromkeys([*step.knowledge.in_force, *new])))
            self._change(place, former=others[:MOST_VALUES], knowledge=known, intent=intent, argued=True)
            self._change(place, values=tuple(pair for pair in last.values if key_of(pair[0]) != key_of(step.left)))

    def _change(self, place: int, **changes: object) -> None:
        step = self.steps[place]
        self.steps[place] = replace(step, question=replace(step.question, **changes))  # type: ignore[arg-type]
