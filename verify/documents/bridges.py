"""The equations of a document that may lead from one side of a step to the other, wherever they were stated."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from math import inf
from typing import NamedTuple

from verify.documents.assertions import facts_of, value_of
from verify.documents.displays import Chain
from verify.documents.facts import Fact, Reach, Role
from verify.documents.questions import Step
from verify.documents.relations import Kind
from verify.documents.results import equals
from verify.notation.mentions import key_of, labelled, stems_in
from verify.notation.shapes.found import key_of as family_of
from verify.notation.surface import Node, names, surface_of

_WITH_A_CONSTANT = re.compile(r"-(?:smooth|strongly convex|Lipschitz)$")
_REMEMBERED, _MOST_BRIDGES, _DISPLAYS_AHEAD = 300, 6, 2


class _Stated(NamedTuple):
    fact: Fact
    step: int  # how many steps come before it
    display: int | None  # if the text gives it as a definition, so that it rests on nothing before it


class Equations:
    def __init__(self) -> None:
        self._stated: list[_Stated] = []
        self._properties: list[tuple[int, Fact]] = []
        self._ended: dict[int, int] = {}  # for some of these, the step from which its letter means something else

    def add(self, facts: Iterable[Fact], step: int, display: int | None) -> None:
        """A case, as in "if a = b", and a number for a letter are too fleeting to be used elsewhere."""
        for fact in facts:
            is_number = fact.role is Role.DEFINITION and not stems_in(fact.text.partition(":=")[2])
            if fact.role in (Role.DEFINITION, Role.VALUE) and fact.reach is not Reach.SENTENCE and not is_number:
                self._stated.append(_Stated(replace(fact, displayed=True), step, display))

    def add_properties(self, facts: Iterable[Fact], step: int) -> None:
        self._properties += [(step, fact) for fact in facts if fact.in_words and _WITH_A_CONSTANT.search(fact.text)]

    def add_ends(self, chain: Chain, step: int) -> None:
        """Each end of a chain of equalities is a name for the other."""
        for sides in ([chain.sides[-1], chain.sides[0]], [chain.sides[0], chain.sides[-1]]):
            if len(equals(chain)) == len(chain.relations) and sides[0]:
                link = Chain(sides, [replace(chain.relations[0], kind=Kind.EXACT)])
                defining = [fact for fact in facts_of(link, Reach.BLOCK) if fact.role is Role.DEFINITION]
                self.add(defining or value_of(link, displayed=True)[:1], step, None)

    def end(self, step: int, is_anew: Callable[[str], object]) -> None:
        """These letters are used afresh from this step on."""
        for k, (fact, *_) in list(enumerate(self._stated))[-_REMEMBERED:]:
            if is_anew(fact.subjects[0]) or (fact.role is Role.VALUE and any(map(is_anew, fact.stems))):
                self._ended.setdefault(k, step)

    def bridged(self, step: Step, number: int, new: set[str]) -> Step:
        """With the equations for what one side has more of than the other. `new` are the names first met in it."""
        question = step.question
        sides = [key_of(side) for side in (question.left, question.right)]
        left, right = (Counter(map(_spelled, names(surface_of(side)))) for side in (question.left, question.right))
        odd = {family for family, _ in (left - right) + (right - left)}
        live = (said for k, said in enumerate(self._stated) if said.step <= number < self._ended.get(k, number + 1))
        earlier = list(live)[: -_REMEMBERED - 1 : -1]
        horizon = step.display + _DISPLAYS_AHEAD
        later = (said for said in self._stated if said.step > number and (said.display or inf) <= horizon)
        found: dict[str, Fact] = {}
        for fact, at, _ in (*earlier, *later):
            head, _, body = map(key_of, fact.text.replace(":=", "\n").replace(" = ", "\n").partition("\n"))
            if fact.role is Role.DEFINITION:
                is_odd = family_of(fact.subjects[0]) in odd
            else:
                is_odd = sides[0].count(head) != sides[1].count(head) and [head, body] not in (sides, sides[::-1])
            # What follows a step may rest on it, unless it only says what a new letter means.
            is_named = fact.role is Role.DEFINITION and fact.subjects[0] in new
            if is_odd and (at <= number or (is_named and head not in sides)):
                found.setdefault(f"{head} {body}", fact)
        # A constant shows which property of a function is meant, as the L of "f is L-smooth" does.
        known = [fact for at, fact in self._properties if at <= number][-_MOST_BRIDGES:]
        constants = ((fact, stems_in(fact.text.partition(":")[2].rpartition("-")[0])) for fact in known)
        meant = [fact for fact, own in constants if own and own | fact.stems <= stems_in(question.statement)]
        question = replace(question, properties=tuple(dict.fromkeys(meant)))
        stems = stems_in(question.statement)  # Those that bring in no other letter are the likeliest.
        bridges = sorted(found.values(), key=lambda fact: not fact.stems <= stems)[:_MOST_BRIDGES]
        return replace(step, question=replace(question, bridges=tuple(bridges)))


def _spelled(name: Node) -> tuple[str, tuple[str, ...]]:
    return family_of(labelled(name)), name.spelling
