"""A student's working as lines and the signs between them."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from verify.documents.displays import Chain, chains
from verify.documents.located import Located, Source
from verify.documents.relations import IMPLICATION, RELATION, Kind
from verify.grading import written
from verify.grading.questions.remarks import are_idle, raise_doubt
from verify.language.errors import InputError, LimitError

MAX_STEPS = 40
IFF, IMPLIES = r"\iff", r"\implies"

_STRUCK_OUT = re.compile(r"~~|\\(?:[xb]?cancel|sout)")
_EQUALITY_CASE = re.compile(r"\bequality\b[^.]*\b(?:if|iff|when|at|for)\s*$", re.IGNORECASE)


@dataclass(frozen=True)
class Working:
    """`signs[i]` stands between `lines[i]` and `lines[i + 1]`. With IFF or IMPLIES, the lines are statements."""

    lines: tuple[str, ...]
    signs: tuple[str, ...]
    asides: tuple[str, ...] = ()  # displayed statements that are no part of the chain, such as a lemma
    reasons: tuple[str, ...] = ()  # relations within sentences and comments
    has_prose: bool = False  # whether its words may change what a step means
    has_doubts: bool = False  # whether its words may take back sound steps
    has_arrows: bool = False  # whether an arrow that points onwards stands between every two statements


def _chains(formula: str) -> list[Chain]:
    formula = re.sub(r"<==?>", r" \\iff ", formula).replace("==", "=").replace("=>", r" \implies ")
    return [chain for chain in chains(Located.of(Source(Path(), formula))) if not chain.under_brace]


def sides_of(formula: str) -> tuple[list[str], list[str]]:
    """The sides and signs of one formula; nothing if it is not a single chain of relations."""
    found = _chains(formula)
    return (found[0].sides, [relation.sign for relation in found[0].relations]) if len(found) == 1 else ([], [])


def remarks_on(formula: str) -> tuple[str, list[str]]:
    """The words and the formulas that stand beside the first chain of relations, and that `sides_of` leaves out."""
    found = _chains(formula)
    remarks = [remark for chain in found for remark in chain.remarks]
    formulas = [part.text.text for remark in remarks for part in remark.formulas]
    return " ".join(remark.words for remark in remarks), [*formulas, *map(str, found[1:])]


@lru_cache(maxsize=256)  # the model answer is wanted for every student
def read_working(text: str, *, as_chain: bool = False) -> Working:
    """One chain, which may run over several displays; or else a statement on each line.

    With `as_chain`, the longest chain is the working even if other displays stand beside it.
    """
    parts = written.split(written.without_sign_off(text))
    plain = not any(parts.words) and "$" not in text and r"\\" not in text and not text.lstrip().startswith("\\[")
    rows = parts.formulas[0].splitlines() if plain else _without_asides(parts)
    joined = r" \\ ".join(rows)
    found = _chains(joined)
    runs = [] if any(chain.premise for chain in found) else _linked(found)
    longest = max(runs, key=lambda run: len(run.signs), default=None)
    if longest and (len(runs) == 1 or (as_chain and len(longest.signs) > 1)):
        asides = (_statement(run) for run in runs if run is not longest)
        working = replace(longest, asides=(*longest.asides, *asides))
    else:
        working = _argument(found, joined)
    if not working.signs:
        raise InputError("No steps were found. Write a chain such as a = b ≤ c.")
    if len(working.signs) + len(working.asides) > MAX_STEPS:
        raise LimitError(f"There are more than {MAX_STEPS} steps.")
    remarks = [remark for chain in found for remark in chain.remarks]
    relations = [relation for chain in found for relation in chain.relations]
    closing = text.strip().removeprefix(written.without_sign_off(text))
    words = [*parts.words, closing, *(remark.words for remark in remarks), *(relation.label for relation in relations)]
    in_sentences = () if plain else zip(parts.words, parts.formulas, strict=False)
    inline = [formula for before, formula in in_sentences if formula not in rows and not _EQUALITY_CASE.search(before)]
    inline += [formula.text.text for remark in remarks for formula in remark.formulas]
    # In "the last term is $≤ 0$", the words say what the formula's missing side is.
    after_words = [row for before, row in zip(parts.words, parts.formulas, strict=False) if re.search(r"\w", before)]
    is_glued = any(row in rows and not _stands_alone(row) for row in after_words)
    is_loose = any(relation.kind is not Kind.EXACT for relation in relations)
    return replace(
        working,
        reasons=tuple(formula for formula in inline if RELATION.search(formula)),
        has_prose=is_glued or is_loose or bool(_STRUCK_OUT.search(text)) or not all(map(are_idle, words)),
        has_doubts=any(map(raise_doubt, words)),
    )


def _stands_alone(formula: str) -> bool:
    found = _chains(formula)
    return bool(found and found[0].sides[0])


def _argument(found: list[Chain], text: str) -> Working:
    arrows = IMPLICATION.findall(text)
    one_way = [arrow for arrow in arrows if not re.search(r"iff|[lL]eftright|⇔|⟺", arrow)]
    sign = IMPLIES if one_way or re.search(r"(?<![<=])==?>", text) else IFF
    onwards = not any(re.search(r"[lL]eft|impliedby", arrow) for arrow in one_way)
    has_arrows = onwards and all(chain.premise for chain in found[1:])
    return Working(tuple(map(str, found)), (sign,) * (len(found) - 1), has_arrows=has_arrows)


def _statement(run: Working) -> str:
    return run.lines[0] + "".join(f" {sign} {line}" for sign, line in zip(run.signs, run.lines[1:], strict=True))


def _without_asides(parts: written.Written) -> list[str]:
    """A formula within a sentence, as in "since $t > 0$", is a reason and not a step, unless there is nothing else."""
    around = zip(parts.formulas, parts.words, parts.words[1:], strict=False)
    apart = [
        formula
        for formula, before, after in around
        if formula in parts.displays or not re.search(r"\w", before.rpartition("\n")[2] + after.partition("\n")[0])
    ]
    return apart or parts.formulas


def _linked(found: list[Chain]) -> list[Working]:
    """Join each chain to the one before, if it opens with the side that that one ended on, or with its very first."""
    runs: list[Working] = []
    for chain in found:
        new = Working(tuple(chain.sides), tuple(relation.sign for relation in chain.relations))
        if not runs:
            runs.append(new)
            continue
        run = runs[-1]
        opening, ending, first, last = (re.sub(r"\s", "", part.lines[end]) for part in (new, run) for end in (0, -1))
        if {opening, ending} == {first, last} and len(new.signs) == 1:  # a closing "therefore"
            runs[-1] = replace(run, asides=(*run.asides, str(chain)))
        elif opening == last or (opening == first and set(run.signs) == {"="}):
            runs[-1] = replace(run, lines=run.lines + new.lines[1:], signs=run.signs + new.signs)
        else:
            runs.append(new)
    return runs
