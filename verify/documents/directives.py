"""The facts of a `verify: given` comment, which is written as the givens of `verify check` are."""

import re
from collections.abc import Iterator

from verify.documents.facts import Fact, Role
from verify.documents.located import Place
from verify.documents.vocabulary import Description
from verify.language.errors import InputError
from verify.notation import read_claim
from verify.notation.habits import Habits
from verify.notation.mentions import stems_in, symbol_list
from verify.notation.written import read_as_written

_SEMICOLON = re.compile(r"(?<!\\);(?![^()]*\))")
_IN_WORDS = re.compile(r"(?P<names>[^:]+):\s*(?P<words>[A-Za-z]{3}.*)")


def given_facts(argument: str, place: Place) -> list[Fact]:
    """Raises InputError if a given cannot be read."""
    texts = (text.strip() for text in _SEMICOLON.split(argument.replace("$", "")))
    return [fact for text in texts if text for fact in _facts(text, place)]


def _facts(text: str, place: Place) -> Iterator[Fact]:
    declaration = _IN_WORDS.fullmatch(text)
    subjects = tuple(x.name for x in symbol_list(re.split(r":|\\in\b|\\sim\b|[<>]|\\[lg]eq?\b", text)[0]))
    if declaration is None:
        if not re.search(r"[=<>≤≥∈∼]|\\(?:[lgn]eq?|in|sim|perp|to|rightarrow|succ|prec)", text):
            raise InputError("it is neither a relation, such as x > 0, nor a declaration, such as P: distribution.")
        if read_as_written("0 = 0", [text], None, Habits()).unused:
            read_claim("0 = 0", [text])  # for the cause
        role = Role.DEFINITION if ":=" in text and subjects else Role.HYPOTHESIS
        yield Fact(role, text, subjects, stems_in(text), place, exact=True)
        return
    stems = stems_in(declaration["names"])
    description = Description(declaration["words"].lower(), list(subjects), str)
    meanings = list(description.meanings())
    if description.unread() or not meanings or "\\" in declaration["words"]:
        read_claim("0 = 0", [text])
        meanings = [(Role.HYPOTHESIS, text, subjects)]
    for role, meaning, names in meanings:
        yield Fact(role, meaning, names, stems, place, exact=True)
