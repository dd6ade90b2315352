"""What a line may rest on: an earlier line, or an instance of a user's theorem or of an entry of the library."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from verify import library
from verify.kernel import logic
from verify.kernel.domains import meaning
from verify.kernel.instances import Values, by_lemma, use_theorem
from verify.kernel.rejection import Rejected
from verify.kernel.theorem import Rule, Theorem, by_theorem
from verify.language.claims import Claim, Prose
from verify.language.terms import Term, walk
from verify.operators import expand
from verify.operators.logic import all_of, conjuncts
from verify.provers.lemmas.matching import matches, quantities
from verify.provers.readings import reading_of
from verify.provers.sketches import Sketch, found_for

_MOST_INSTANCES = 3  # of one theorem
_MOST_LEMMAS = 10  # in one round
_LEAST_SHARE = 0.5  # of a lemma's quantities that a goal must have


@dataclass(frozen=True)
class Support:
    """A step whose last goal is the old one with more facts."""

    facts: tuple[Term, ...]
    rule: Rule
    data: tuple[Hashable, ...]
    proof: Sketch | None = None  # of its first goal, if that is a theorem
    remark: Prose | None = None


def of_line(theorem: Theorem) -> Support:
    fact = theorem.claim.statement
    return Support(tuple(conjuncts(fact)), logic.cut, (fact,), found_for(theorem.claim, Sketch(by_theorem, (theorem,))))


def _facts(rule: Rule, goal: Claim, *data: Hashable) -> tuple[Term, ...]:
    return rule(goal, *data).goals[-1].hypotheses[len(goal.hypotheses) :]


def of_theorem(theorem: Theorem, name: str, given: Values, goal: Claim) -> Iterator[Support]:
    """Its instance at the given values; or else those that fit the goal best; or else the theorem as it stands."""
    found = [] if given else matches(theorem.claim, [goal.statement])
    best = [values for share, values in found if (share, len(values)) == (found[0][0], len(found[0][1]))]
    for values in best[:_MOST_INSTANCES] or [given]:
        with suppress(Rejected):
            facts = _facts(use_theorem, goal, theorem.claim, values)
            remark = _under_name(name, facts) if name else None
            yield Support(facts, use_theorem, (theorem.claim, values), Sketch(by_theorem, (theorem,)), remark)


def _under_name(name: str, facts: tuple[Term, ...]) -> Prose:
    name = name.replace("{", "{{").replace("}", "}}")
    return Prose(f"{name[0].upper()}{name[1:]} gives {{0}}.", all_of(*facts))


@cache
def _by_head() -> dict[str, list[library.Entry]]:
    """The entries that speak of each operator, as they are written or once they are unfolded."""
    index: dict[str, list[library.Entry]] = {}
    for entry in library.ELEMENTARY:
        statement = reading_of(entry).statement
        for head in dict.fromkeys(part.op for form in (statement, expand(statement)) for part in quantities(form)):
            index.setdefault(head, []).append(entry)
    return index


def _is_generic(lemma: Claim, values: Values) -> bool:
    """True if each symbol has a value of its own. Where two have the same, most lemmas say nothing."""
    return len({value for _, value in values}) >= len(set(lemma.symbols) - lemma.dimensions)


def of_library(goal: Claim, used: Sequence[Support] = ()) -> list[Support]:
    """Instances that speak of the goal's quantities, or of those that the facts already used have brought in."""
    terms = [goal.statement, *(fact for support in used for fact in support.facts)]
    heads = dict.fromkeys(part.op for term in terms for form in (term, expand(term)) for part in walk(form))
    entries = dict.fromkeys(entry for head in heads for entry in _by_head().get(head, ()))
    found = [
        (share, entry.name, values)
        for entry in entries
        for share, values in matches(reading_of(entry), terms)
        if share >= _LEAST_SHARE and _is_generic(reading_of(entry), values)
    ]
    seen, supports = {meaning(fact) for support in used for fact in support.facts}, []
    for _, name, values in sorted(found, key=lambda match: -match[0]):
        data = name, tuple((symbol.name, value) for symbol, value in values)
        with suppress(Rejected):
            facts = _facts(by_lemma, goal, *data)
            if not seen.issuperset(map(meaning, facts)):
                seen.update(map(meaning, facts))
                supports.append(Support(facts, by_lemma, data))
    return supports[:_MOST_LEMMAS]
