"""The base of a document's bare logarithm: what its prose says, or else what its formulas suggest."""

import re
from dataclasses import dataclass

from verify.documents.outline import SLOT, Event, Sentence

_ABOUT_LOGARITHMS = re.compile(r"logarithm|\blogs?\b|\\log\b(?![_\s]*[\w({\\])|entrop\w+ (?:is|are)")
_BASES = {
    "2": re.compile(
        r"base[\s-]*(?:of the logarithm is |is )?(?:2|two)\b|binary log|\bin bits|\\log\s*:?=\s*\\log_\{?2"
    ),
    "e": re.compile(r"base[\s-]*(?:of the logarithm is |is )?e\b|natural(?! num)|\bin nats|\\log\s*:?=\s*\\ln"),
    "10": re.compile(r"base[\s-]*(?:10|ten)\b"),
}
_SUGGESTS_BITS = re.compile(r"\bbits\b|2\s*\^\s*\{\s*-?\s*n?\s*\(?\s*[HID]\s*\(")


@dataclass(frozen=True)
class LogBase:
    """A base that is not `stated` is a first guess: a step that fails under it is tried under the other."""

    base: str = "e"
    stated: bool = False
    # Set by an option or a comment, not read from the prose.
    exact: bool = False

    @property
    def candidates(self) -> list[str]:
        return [self.base] if self.stated else [self.base, self.other, "10"]

    @property
    def other(self) -> str:
        return "2" if self.base == "e" else "e"


def _written_out(sentence: Sentence) -> str:
    return SLOT.sub(lambda slot: sentence.formulas[int(slot[1])].text.text.strip(), sentence.words.lower())


def stated_base(sentence: Sentence) -> LogBase | None:
    if not re.search(r"log|base|bits|nats", sentence.words) and len(sentence.formulas) != 1:
        return None
    text = _written_out(sentence)
    bases = [base for base, pattern in _BASES.items() if pattern.search(text)]
    in_passing = re.search(r"\b(?:if|when|taking|take the|instead|or)\b", text)
    if len(bases) == 1 and _ABOUT_LOGARITHMS.search(text) and not in_passing:
        return LogBase(bases[0], stated=True)
    return None


def log_base_of(events: list[Event]) -> LogBase:
    """The base at the start of the document: the first one that it states, wherever it does so."""
    sentences = [event for event in events if isinstance(event, Sentence)]
    if stated := next(filter(None, map(stated_base, sentences)), None):
        return stated
    return LogBase("2" if any(_SUGGESTS_BITS.search(_written_out(sentence)) for sentence in sentences) else "e")
