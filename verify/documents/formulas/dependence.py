"""Hypotheses that name a law, or say that variables are independent or identically distributed."""

from dataclasses import dataclass, field
from itertools import combinations

from verify.documents.formulas.drafts import DRAWN, RANDOM, Draft
from verify.documents.formulas.grouping import PROBABILITY
from verify.documents.formulas.laws import has_full_support, law_of
from verify.documents.formulas.trees import RELATIONS, Is, Row, has_sign, letters, nodes, show, split, unwrapped
from verify.documents.formulas.variables import AVERAGES, is_chance, is_entropy
from verify.language.errors import InputError

_TWO_VALUES = r"\Upsilon_{a}", r"\Upsilon_{b}", r"\Upsilon_{r}"


@dataclass
class Dependence:
    other_convention: bool = False
    laws: dict[str, str] = field(default_factory=dict)
    independent: list[list[str]] = field(default_factory=list)
    identical: list[list[str]] = field(default_factory=list)

    def take_from(self, draft: Draft) -> None:
        """Remove such hypotheses from the draft. A step that is only algebra needs none of them."""
        random = any(map(is_chance, nodes(draft.sides))) or any(x.call and x.sub for x in letters(draft.sides))
        random |= any(x.call and x.text in "pPhD" for x in letters(draft.sides))
        kept = []
        for row in draft.rows[2:]:
            about_chance = has_sign(row, [r"\perp"]) or len(split(row, [r"\to"])) > 2 or any(map(is_chance, nodes(row)))
            if not self._take(row, draft) and (random or not about_chance):
                kept.append(row)
        draft.rows[2:] = kept
        self._independent_events(draft)
        present = {x.name for x in draft.nodes() if x.kind is Is.LETTER}
        self.laws = {name: law for name, law in self.laws.items() if name in present}
        self.independent, self.identical = (
            [members for names in groups if len(members := [name for name in names if name in present]) > 1]
            for groups in (self.independent, self.identical)
        )
        if not random:
            draft.guesses += [f"{name} has a law" for name, law in self.laws.items() if not has_full_support(law)]
            self.laws, self.independent, self.identical = {}, [], []
            draft.stated = {name: sort for name, sort in draft.stated.items() if sort != RANDOM}
        draft.sorts |= dict.fromkeys(self.laws, DRAWN)
        draft.sorts |= {x: RANDOM for names in self.independent + self.identical for x in names if x not in self.laws}

    def _independent_events(self, draft: Draft) -> None:
        """Independence of events is a set of equations between their probabilities."""
        chances = [node.argument for node in nodes(draft.sides) if node.text == PROBABILITY]
        events = {x.name for row in chances if not has_sign(nodes(row), RELATIONS) for x in letters(row)}
        for names in [names for names in self.independent if events & set(names)]:
            self.independent.remove(names)
            listed = [name for name in names if name in events]
            for chosen in (part for size in (2, 3) for part in combinations(listed, size)):
                both, apart = r" \cap ".join(chosen), " ".join(f"P({name})" for name in chosen)
                draft.givens.append(f"P({both}) = {apart}")

    def _take(self, row: Row, draft: Draft) -> bool:
        subjects, *rest = split(row, [r"\sim", ":"])
        if len(rest) != 1:
            return False
        listed = split(unwrapped(subjects), [","])
        if not all(len(part) == 1 and part[0].is_plain for part in listed):
            raise InputError(f"{show(subjects)} is not a list of random variables.")
        names = [part[0].name for part in listed]
        words = [node.text for node in rest[0]]
        if words in (["independent"], ["identical"]):
            groups = self.independent if words == ["independent"] else self.identical
            groups += [names] * (names not in groups)
        elif law := law_of(rest[0][:1], self.other_convention):
            self.laws |= dict.fromkeys(names, law)
        elif words in (["p"], ["P"], ["q"], ["Q"]) and has_sign(row, [r"\sim"]):
            draft.stated |= dict.fromkeys(names, RANDOM)
            draft.guesses += [f"{show(row)} was not used"] * (words not in (["p"], ["P"]))
        else:
            raise InputError(f"{show(rest[0])} is not a law that we know.")
        return True

    def givens(self, draft: Draft) -> list[str]:
        """What was taken, as the reader's givens, now that the sorts are known."""
        if any(draft.sorts[name] != DRAWN for name in self.laws):
            raise InputError("a variable with a named law stands where one on a finite alphabet is needed.")
        givens = []
        for position, (name, law) in enumerate(self.laws.items()):
            if self.other_convention and "Geom" in law:  # It counts the failures, not the trials.
                givens += [rf"\Upsilon_{{G{position}}} \sim {law}", rf"{name} := \Upsilon_{{G{position}}} - 1"]
                draft.instance.append(f"{name} counting the failures")
            else:
                givens.append(rf"{name} \sim {law}")
        for names in self.identical:
            if all(draft.sorts.get(name) == RANDOM for name in names):
                givens += self._identical(names, draft)
        groups = [names for names in self.independent if all(name in draft.sorts for name in names)]
        return givens + [f"{', '.join(names)}: independent" for names in groups]

    def _identical(self, names: list[str], draft: Draft) -> list[str]:
        """Of a common law, entropies need only that they are equal. Moments are checked for laws on two values."""
        if any(map(is_entropy, nodes(draft.sides))):
            draft.guesses.append("the variables have one law")
            return [f"H({name}) = H({names[0]})" for name in names[1:]]
        operators = [node for node in nodes(draft.sides) if is_chance(node)]
        plain = all(node.text in AVERAGES and not has_sign(node.argument, ["|"]) for node in operators)
        if not plain or names not in self.independent or len(draft.having(RANDOM)) > len(names) or draft.unknowns:
            draft.guesses.append("the variables have one law")
            return []
        low, gap, chance = _TWO_VALUES
        coins = [rf"\Upsilon_{{B{k}}}" for k in range(len(names))]
        for name in names:
            del draft.sorts[name]
        draft.instance.append("a common law on two values")
        values = [f"{name} := {low} + {gap} {coin}" for name, coin in zip(names, coins, strict=True)]
        return [rf"{', '.join(coins)} \sim \mathrm{{Bern}}({chance})", f"{', '.join(coins)}: independent", *values]
