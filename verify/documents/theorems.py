"""A theorem is checked against what its proof derives, and shows no step of that proof."""

from dataclasses import replace

from verify.documents.facts import Fact, Role
from verify.documents.located import Place
from verify.documents.questions import Intent, Question, Step
from verify.documents.results import MOST_VALUES, Results, is_quantity
from verify.documents.symbols import key_of, stems_in, symbol_list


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

    def close(self, results: Results) -> None:
        proof = {at: self.steps[at].question for at in self.proof}
        for head, (place, *others) in self.claims.items():
            claim = self.steps[place].question
            if others or not proof or claim.intent is Intent.SKIPPED:
                continue
            own = [at for at, step in proof.items() if key_of(step.left) == head and step.left == step.sides[0]]
            derived = [side for at in own for side in proof[at].equals]
            stated = key_of(claim.right)
            last = proof[(own or self.proof)[-1]]
            self._compare(place, derived[::-1], last, results, Intent.CLAIM)
            self._change(place, is_theorem=bool(derived) and key_of(derived[-1]) != stated)
            if not any(stems_in(x) >= stems_in(claim.right) for x in derived):
                # The proof may solve for another letter, as it does for the x that is a quantile.
                solved = [x.right for x in proof.values() if symbol_list(x.left) and key_of(x.left) not in self.claims]
                alike = [x for x in solved if len(stems_in(x)) > 1 and stems_in(x) == stems_in(claim.right)]
                if alike and is_quantity(claim.left) and stated not in map(key_of, alike):
                    self._compare(place, alike[::-1], last, results, Intent.CLAIM_OR_CONDITION)
                    self._change(place, looks_ahead=True)
            if derived and len(proof[own[0]].sides) == 2 and proof[own[0]].intent is Intent.DEFINITION:
                self._compare(own[0], [claim.right, *derived[1:2]], last, results, Intent.CLAIM_OR_CONDITION)
                self._change(own[0], looks_ahead=True)

    def _compare(self, place: int, formulas: list[str], last: Question, results: Results, intent: Intent) -> None:
        """With other formulas for its left side, and what the proof has defined by its `last` step."""
        step = self.steps[place].question
        former = tuple(dict.fromkeys(x for x in formulas if key_of(x) != key_of(step.right)))[:MOST_VALUES]
        values = tuple(pair for pair in results.values(step.statement, *former) if key_of(pair[0]) != key_of(step.left))
        if former or (values and step.intent is not Intent.DEFINITION):
            said = last.knowledge
            in_force = tuple(dict.fromkeys([*step.knowledge.in_force, *_defining(said.in_force, step.left)]))
            known = replace(step.knowledge, in_force=in_force, spare=_defining(said.spare, step.left))
            self._change(place, former=former, values=values, knowledge=known, intent=intent, argued=True)

    def _change(self, place: int, **changes: object) -> None:
        step = self.steps[place]
        self.steps[place] = replace(step, question=replace(step.question, **changes))  # type: ignore[arg-type]


def _defining(facts: tuple[Fact, ...], apart_from: str) -> tuple[Fact, ...]:
    named = (fact for fact in facts if fact.role is Role.DEFINITION)
    return tuple(fact for fact in named if key_of(fact.text.partition(":=")[0]) != key_of(apart_from))
