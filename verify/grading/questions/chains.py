"""A student's working as lines and the signs between them."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from verify.documents.displays import Chain, chains
from verify.documents.located import Located, Source
from verify.documents.relations import IMPLICATION
from verify.grading import written
from verify.language.errors import InputError, LimitError

MAX_STEPS = 40
IFF, IMPLIES = r"\iff", r"\implies"

_CONDITION = re.compile(
    r"\b(?:if|when|case|assum\w+|suppos\w+|let|where|put|set|substitut\w+|for(?! all| every| any))\b", re.I
)


@dataclass(frozen=True)
class Working:
    """`signs[i]` stands between `lines[i]` and `lines[i + 1]`. With IFF or IMPLIES, the lines are statements."""

    lines: list[str]
    signs: list[str]
    conditional: bool = False  # whether words beside it set a case or name a symbol, which the steps may rely on


def _chains(formula: str) -> list[Chain]:
    formula = re.sub(r"<==?>", r" \\iff ", formula).replace("==", "=").replace("=>", r" \implies ")
    return [chain for chain in chains(Located.of(Source(Path(), formula))) if not chain.under_brace]


def sides_of(formula: str) -> tuple[list[str], list[str]]:
    """The sides and signs of one formula; nothing if it is not a single chain of relations."""
    found = _chains(formula)
    return (found[0].sides, [relation.sign for relation in found[0].relations]) if len(found) == 1 else ([], [])


def read_working(text: str) -> Working:
    """One chain, which may run over several displays; or else a statement on each line."""
    text = text if _CONDITION.search(text) else written.without_sign_off(text)
    parts = written.split(text)
    plain = not any(parts.words) and "$" not in text and r"\\" not in text and not text.lstrip().startswith("\\[")
    rows = parts.formulas[0].splitlines() if plain else _without_asides(parts)
    joined = r" \\ ".join(rows)
    found = _chains(joined)
    if not found:
        raise InputError("No steps were found. Write a chain such as a = b ≤ c.")
    working = _linked(found) if not any(chain.premise for chain in found) else None
    if working is None:
        one_way = any(not re.search(r"iff|[lL]eftright|⇔|⟺", arrow) for arrow in IMPLICATION.findall(joined))
        sign = IMPLIES if one_way or re.search(r"(?<![<=])==?>", joined) else IFF
        working = Working([str(chain) for chain in found], [sign] * (len(found) - 1))
    if not working.signs:
        raise InputError("No steps were found. Write a chain such as a = b ≤ c.")
    if len(working.signs) > MAX_STEPS:
        raise LimitError(f"There are more than {MAX_STEPS} steps.")
    remarks = [remark.words for chain in found for remark in chain.remarks]
    return replace(working, conditional=any(map(_CONDITION.search, parts.words + remarks)))


def _without_asides(parts: written.Written) -> list[str]:
    """A formula within a sentence, as in "since $t > 0$", is a reason and not a step, unless there is nothing else."""
    around = zip(parts.formulas, parts.words, parts.words[1:], strict=False)
    apart = [
        formula
        for formula, before, after in around
        if not re.search(r"\w", before.rpartition("\n")[2] + after.partition("\n")[0])
    ]
    return apart or parts.formulas


def _linked(found: list[Chain]) -> Working | None:
    """Join chains if each one opens with the side that the last one ended on, or with the very first side."""
    lines, signs = found[0].sides[:1], list[str]()
    for chain in found:
        opening, ending = (re.sub(r"\s", "", side) for side in (chain.sides[0], chain.sides[-1]))
        first, last = (re.sub(r"\s", "", line) for line in (lines[0], lines[-1]))
        if signs and (opening, ending) == (first, last) and len(chain.relations) == 1:
            continue  # a closing "therefore"
        if opening != last and not (opening == first and set(signs) == {"="}):
            return None
        lines += chain.sides[1:]
        signs += [relation.sign for relation in chain.relations]
    return Working(lines, signs)
