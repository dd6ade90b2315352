"""The sentences that state the hypotheses of a theorem's parts, without saying twice what an earlier part has said."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from verify.engine.outcomes import PartResult
from verify.engine.theorems import Formula, Part
from verify.language.claims import Customary, Defining, Prose, Slots
from verify.language.sorts import INTEGER
from verify.language.terms import Term, walk
from verify.notation.printer import fill
from verify.operators.any_law import OMEGA
from verify.operators.logic import RELATIONS, all_of, conjuncts
from verify.operators.sigma_algebras import sigma


def _composed(template: str, sentences: Sequence[Prose]) -> Prose:
    """The template with a sentence at each {}."""
    slot = Slots()
    return Prose(template.format(*[fill(sentence, str, slot) for sentence in sentences]), *slot)


def joined(items: Sequence[Prose], opening: str = "") -> Prose:
    """One sentence that lists the items."""
    slots = "{}; " * (len(items) - 1) + "and {}" if len(items) > 2 else " and ".join(["{}"] * len(items))
    return _composed(f"{opening}{slots}.", items)


def _uses_a_definition(given: Prose) -> bool:
    return any(part.op == "defined" for term in given.terms for part in walk(term))


def _without_surely(fact: Term) -> Term:
    """A given about random variables holds almost surely without saying."""
    is_pointwise = fact.op == "forall" and fact.args[0] == OMEGA and fact.args[1].op in (*RELATIONS, "member")
    return fact.args[1] if is_pointwise else fact


def _for_each(fact: Term) -> tuple[Term | None, Term]:
    """The range of the index at which it holds, if it has one, and the fact at that index."""
    if fact.op == "forall" and fact.args[0].sort == INTEGER and fact.args[1].op == "implies":
        within, body = fact.args[1].args
        if [bound.op for bound in conjuncts(within)] == ["le", "le"] and fact.args[0] in within.free:
            return within, _without_surely(body)
    return None, _without_surely(fact)


def _chained(facts: Sequence[Term]) -> list[Term]:
    """0 < δ < 1, for 0 < δ and δ < 1."""
    chains: list[list[Term]] = []
    for fact in facts:
        last = chains[-1][-1] if chains else fact
        if chains and {last.op, fact.op} <= {"lt", "le"} and last.args[1] == fact.args[0]:
            chains[-1].append(fact)
        else:
            chains.append([fact])
    return [all_of(*chain) for chain in chains]


def _are_iid(family: Term, within: Term | None, fact: Term) -> bool:
    """Whether the fact gives one law to the members that are independent."""
    if family.op != "independent_family" or fact.op != "same_law" or within != family.args[1]:
        return False
    return family.args[2] == sigma(fact.args[1]) and family.args[0] not in fact.args[2].free


def _tidied(givens: Sequence[Prose]) -> list[Prose]:
    """As a book words them: bounds in chains, "iid", and one range for all that is said of each member."""
    sentences = [Prose(g.template.replace(", of any law", ""), *g.terms) for g in givens if g.template != "{0}"]
    facts = [_for_each(given.terms[0]) for given in givens if given.template == "{0}"]
    alike = {family: each for _, family in facts for each in facts if _are_iid(family, *each)}
    for within, group in groupby((each for each in facts if each not in alike.values()), key=itemgetter(0)):
        chains = _chained([fact for _, fact in group])
        if within is None:
            sentences += (Prose("{0} and identically distributed" if fact in alike else "{0}", fact) for fact in chains)
        else:
            slot = Slots()
            sentences.append(Prose(f"{' and '.join(map(slot, chains))} for {slot(within)}", *slot))
    return sentences


def openings(parts: Sequence[Part], results: Sequence[PartResult]) -> Iterator[Prose | None]:
    """For each part, what leads up to its statement. "Also" and "instead" refer to the first formula's hypotheses."""
    defined: dict[Term, Prose] = {}
    first: Formula | None = None
    standing: list[Prose] = []
    for part, result in zip(parts, results, strict=True):
        if result.verdict is None or not isinstance(part, Formula):
            yield None
            continue
        givens = [g for g in result.verdict.givens if not isinstance(g, Defining | Customary)]
        definitions = [g for g in result.verdict.givens if isinstance(g, Defining) and defined.get(g.terms[0]) != g]
        defined |= {definition.terms[0]: definition for definition in definitions}
        if first is None:
            first, standing, how = part, givens, ""
        elif part.given == first.given or set(standing) <= set(givens):
            givens, how = [given for given in givens if given not in standing], " also" * bool(standing)
        else:
            how = " instead"
        # A hypothesis about a name comes after that name's definition.
        later = [given for given in givens if definitions and _uses_a_definition(given)]
        early = [given for given in givens if given not in later]
        sentences = [joined(_tidied(early), f"Suppose{how} that ")] if early else []
        sentences += [Prose("Drop the hypotheses.")] * (how == " instead" and not early)
        sentences += [joined(definitions, "Let ")] if definitions else []
        sentences += [joined(_tidied(later), "Suppose that ")] if later else []
        yield _composed("{} " * len(sentences) + "Then", sentences) if sentences else None
