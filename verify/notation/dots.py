r"""Dots between the first and the last member of a family are written out as a binder, before anything is parsed.

a₁ + … + aₙ becomes a sum and a₁ ⋯ aₙ a product. X₁, …, Xₙ becomes `\run_{i=1}^{n}{X_i}`, whose meaning depends on its
place; where it is the subject of a given, it becomes the general member Xᵢ.
"""

from itertools import pairwise
from typing import NamedTuple

from verify.notation.cursor import CLOSERS, OPENERS
from verify.notation.relations import RELATIONS
from verify.notation.tokens import Kind, Token

Unit = tuple[Token, ...]  # a token, or a whole subscript
_BINDERS = {"+": r"\sum", "": r"\prod", r"\cdot": r"\prod", r"\times": r"\prod", r"\otimes": r"\bigotimes"}
_BINDERS |= {r"\cup": r"\bigcup", r"\cap": r"\bigcap", ",": r"\run", r"\to": r"\markov"}
_ENDS = (*RELATIONS, r"\in", r"\sim", r"\subseteq", r"\perp", r"\to", r"\land", r"\lor", r"\implies", r"\iff", ":=")
_ENDS += ("", ",", ";", ":", r"\mid", r"\dots", r"\if", r"\forall")
_MOST_RUNS = 50


class Run(NamedTuple):
    """The members from `start` up to `stop`, among the units of a formula."""

    start: int
    stop: int
    separator: str
    member: list[Unit | None]  # None stands for the subscript that changes
    first: list[Token]
    last: list[Token] | None  # None if the dots never end


class Declared(NamedTuple):
    """A run that is the subject of a given, in tokens."""

    member: list[Token]
    first: list[Token]
    last: list[Token] | None


def without_dots(tokens: list[Token], families: set[str], *, given: bool) -> tuple[list[Token], list[Declared]]:
    """Dots that end in a numeral are left, since they list separate names, unless their letter is among `families`."""
    if not any(token.text == r"\dots" for token in tokens):
        return tokens, []
    units, declared = _units(tokens), []
    for _ in range(_MOST_RUNS):
        runs = (_run_at(units, i) for i, unit in enumerate(units) if unit[0].text == r"\dots")
        run = next((run for run in runs if run and not _lists_names(run, families)), None)
        if run is None:
            break
        model, before = units[run.start][0], [unit[0].text for unit in units[: run.start]]
        if given and run.separator == "," and _depth(units[: run.start]) == 0 and ":=" not in before:
            declared.append(Declared(_member(run, _index(model, [*run.first, *(run.last or ())])), run.first, run.last))
            written = declared[-1].member
        else:
            written = _as_binder(run, model, _index(model, [token for unit in units for token in unit]))
        units[run.start : run.stop] = _units(written)
    return [token for unit in units for token in unit], declared


def without_counting(tokens: list[Token]) -> tuple[list[Token], list[Declared]]:
    """A given that ends in `, i = 1, …, n`. After a law that declares the family; else it is a "for all"."""
    texts = _texts(tokens)
    dots = max((i for i, text in enumerate(texts) if text == r"\dots"), default=0)
    equals = max((i for i, text in enumerate(texts[:dots]) if text == "="), default=0)
    listed = [text for text in texts[equals + 1 : dots] if text != ","]
    if equals < 3 or texts[equals - 2] not in (",", r"\if", r"\forall", r"\all") or not "".join(listed).isdigit():
        return tokens, []
    end = equals - 2
    while texts[end - 1] in (",", r"\if"):
        end -= 1
    index, last = tokens[equals - 1], tokens[dots + 1 + (texts[dots + 1] == ",") : -1]
    sign = next((i for i, text in enumerate(texts[:end]) if text == r"\sim"), None)
    if sign is not None and listed in (["1"], ["1", "2"]):
        return [*tokens[:end], tokens[-1]], [Declared(tokens[:sign], [tokens[equals + 1]], last or None)]
    forall, within, opener, closer = (Token(Kind.SIGN, t, index.position) for t in (r"\forall", r"\in", r"\{", r"\}"))
    return [*tokens[:end], forall, index, within, opener, *tokens[equals + 1 : -1], closer, tokens[-1]], []


def _lists_names(run: Run, families: set[str]) -> bool:
    ends_in_a_numeral = run.last is not None and [token.kind for token in run.last] == [Kind.NUMBER]
    is_family = any(unit and unit[0].text in families for unit in run.member)
    return ends_in_a_numeral and run.separator in (",", r"\to") and not is_family


def _units(tokens: list[Token]) -> list[Unit]:
    units, i = [], 0
    while i < len(tokens):
        stop = i + 1
        if tokens[i].text == "_" and stop < len(tokens) and tokens[stop].kind is not Kind.END:
            depth, stop = int(tokens[stop].text == "{"), stop + 1
            while depth and stop < len(tokens) - 1:
                depth += (tokens[stop].text == "{") - (tokens[stop].text == "}")
                stop += 1
        units.append(tuple(tokens[i:stop]))
        i = stop
    return units


def _script(unit: Unit) -> list[Token]:
    return list(unit[2:-1] if len(unit) > 2 else unit[1:])


def _texts(tokens: list[Token]) -> list[str]:
    return [token.text for token in tokens]


def _depth(units: list[Unit]) -> int:
    return sum((unit[0].text in OPENERS) - (unit[0].text in CLOSERS) for unit in units)


def _run_at(units: list[Unit], dots: int) -> Run | None:
    separator = units[dots - 1][0].text if dots and units[dots - 1][0].text in _BINDERS else ""
    end = dots - bool(separator)
    after = dots + 1 + (bool(separator) and units[dots + 1][0].text == separator)
    last = _item(units[after:], separator)
    if not last:
        return _endless(units, end, dots + 1, separator)
    first = units[max(end - len(last), 0) : end]
    changed = [i for i, (a, b) in enumerate(zip(first, last, strict=False)) if _texts([*a]) != _texts([*b])]
    changed = [i for i in changed if not _same_subscript(first[i], last[i])]
    if len(first) != len(last) or not changed or _holds_several(_script(last[changed[0]])):
        return None
    if not all(_same_subscript(side[i], side[changed[0]]) for side in (first, last) for i in changed):
        return None
    member = [None if i in changed else unit for i, unit in enumerate(last)]
    run = Run(
        end - len(last), after + len(last), separator, member, _script(first[changed[0]]), _script(last[changed[0]])
    )
    return _from_its_start(units, run)


def _holds_several(script: list[Token]) -> bool:
    """As that of x_{ip} does, of which only a part changes."""
    pairs = (a.kind is Kind.NAME and (b.kind is not Kind.SIGN or b.text == "(") for a, b in pairwise(script))
    return any(pairs) or "," in _texts(script)


def _same_subscript(a: Unit, b: Unit) -> bool:
    return a[0].text == b[0].text == "_" and _texts(_script(a)) == _texts(_script(b))


def _item(units: list[Unit], separator: str) -> list[Unit]:
    """The member that these units start with."""
    ends = (*_ENDS, separator, *(("|", r"\|") if separator == "," else ("+", "-")))
    is_factor = _BINDERS[separator] == r"\prod"
    for i, unit in enumerate(units):
        text, depth = unit[0].text, _depth(units[:i])
        before = [earlier[0].text for earlier in units[:i]]
        closes_a_norm = text in ("|", r"\|") and before.count(text) % 2 == 0
        is_complete = "_" in before and (is_factor or closes_a_norm)
        goes_on = text in ("^", "_", "'", "!") or (i > 0 and units[i - 1][0].text == "^")
        if depth == 0 and (text in ends or text in CLOSERS or (is_complete and not goes_on)):
            return units[:i]
    return []


def _endless(units: list[Unit], end: int, stop: int, separator: str) -> Run | None:
    """X₁, X₂, …, whose two members show what changes."""
    for length in range(2, end // 2 + 1) if separator == "," else ():
        last = units[end - length : end]
        numbered = [unit for unit in last if unit[0].text == "_" and "".join(_texts(_script(unit))).isdigit()]
        if numbered and _depth(last) == 0:
            member = [None if unit in numbered else unit for unit in last]
            run = _from_its_start(units, Run(end - length, stop, separator, member, _script(numbered[0]), None))
            if run is not None and run.start < end - length:
                return run
    return None


def _from_its_start(units: list[Unit], run: Run) -> Run | None:
    """With the members that are listed before the last one before the dots. None if they are not consecutive."""
    start = run.start - bool(run.separator) - len(run.member)
    earlier = units[start : start + len(run.member)] if start >= 0 else []
    fits = bool(earlier) and all(
        unit[0].text == "_" if model is None else _texts([*model]) == _texts([*unit])
        for model, unit in zip(run.member, earlier, strict=True)
    )
    if not fits or (run.separator and units[run.start - 1][0].text != run.separator):
        before = units[run.start - 1][0].text if run.start else ""
        is_whole = before in (*_ENDS, *OPENERS, "|", r"\|", run.separator) or _BINDERS[run.separator] == r"\prod"
        return run if is_whole and before not in ("/", "^") else None
    first = _script(earlier[run.member.index(None)])
    numerals = ["".join(_texts(script)) for script in (first, run.first)]
    if not all(map(str.isdigit, numerals)) or int(numerals[0]) + 1 != int(numerals[1]):
        return None
    return _from_its_start(units, run._replace(start=start, first=first))


def _index(model: Token, avoiding: list[Token]) -> Token:
    taken = _texts(avoiding)
    letter = next((x for x in ("i", "j", "k", "l", r"\ell", "r") if x not in taken), r"\iota")
    return Token(Kind.NAME, letter, model.position)


def _member(run: Run, index: Token) -> list[Token]:
    subscript = (index._replace(kind=Kind.SIGN, text="_"), index)
    return [token for unit in run.member for token in unit or subscript]


def _as_binder(run: Run, model: Token, index: Token) -> list[Token]:
    def signs(*texts: str) -> list[Token]:
        return [Token(Kind.SIGN, text, model.position) for text in texts]

    binder = _BINDERS[run.separator]
    limits = [*signs(binder, "_", "{"), index, *signs("="), *run.first, *signs("}", "^", "{")]
    whole = [*limits, *(run.last or signs(r"\infty")), *signs("}", "{"), *_member(run, index), *signs("}")]
    return whole if binder in (r"\run", r"\markov") else [*signs("{"), *whole, *signs("}")]
