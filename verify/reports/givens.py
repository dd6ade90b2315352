"""The sentences that state the hypotheses of a theorem's parts, without saying twice what an earlier part has said."""

from collections.abc import Iterator, Sequence

from verify.engine.outcomes import PartResult
from verify.engine.theorems import Formula, Part
from verify.language.claims import Customary, Defining, Prose, Slots
from verify.language.terms import Term, walk
from verify.notation.printer import fill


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
        sentences = [joined(early, f"Suppose{how} that ")] if early else []
        sentences += [Prose("Drop the hypotheses.")] * (how == " instead" and not early)
        sentences += [joined(definitions, "Let ")] if definitions else []
        sentences += [joined(later, "Suppose that ")] if later else []
        yield _composed("{} " * len(sentences) + "Then", sentences) if sentences else None
