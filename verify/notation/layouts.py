r"""Which scripts of a document's names are indices. It is told from all the formulas at once, before any is read.

x_1, x_i and x_{n+1} are members of one family. x_{\max}, σ_X, and β_0 beside β_1 alone, are names of their own.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from verify.notation import letters
from verify.notation.cursor import Cursor, join_tokens
from verify.notation.lexemes import Kind, Token, end_of_group
from verify.notation.surface import Node, Row, names, nodes, split
from verify.operators.functions import SLOT

COUNTERS = frozenset((*"ijklmnstKNT", r"\ell"))
_RANGING = {r"\sum", r"\prod", r"\run", r"\bigcup", r"\bigcap", r"\max", r"\min", r"\sup", r"\inf", r"\argmin"}
_RANGING |= {r"\argmax", r"\lim", r"\limsup", r"\liminf"}
_PARTING = (",", ":", ";", "|", r"\mid", r"\to", "<", ">", r"\le", r"\ge", r"\setminus", r"\neg", r"\cdot", ".")
_COORDINATES = frozenset("uvwxyz")  # as subscripts they label, as in σ_x, unless a sum runs over them
_ITERATES = (r"\theta", "w", "W")
_SHIFT = re.compile(r"([kt])([-+]\d)?")


Place = str | tuple[str, int]  # a letter, or a family with the position of one of its indices


class Layout(NamedTuple):
    """A name with its indices left open."""

    pattern: str  # with SLOT for each index
    indices: tuple[slice, ...]  # of the formula's tokens
    spelled: str
    stop: int  # past its scripts

    @property
    def whole(self) -> str | None:
        """The name without its subscript, if that holds only indices and nothing else does."""
        whole = self.pattern.replace(f"_{{{','.join([SLOT] * len(self.indices))}}}", "", 1)
        return None if SLOT in whole else whole


@dataclass
class Census:
    rows: Sequence[Row] = ()
    bound: set[str] = field(default_factory=set)  # the letters that something runs over
    continuous: set[str] = field(default_factory=set)  # those of derivatives and integrals
    pairs: set[str] = field(default_factory=set)  # the stems with two indices, in which 12 is 1, 2
    iterates: set[str] = field(default_factory=set)  # the stems whose bare superscripts count steps
    members: dict[str, set[str]] = field(default_factory=dict)  # the spellings in each family
    running: set[str] = field(default_factory=set)  # the families with an index that is bound
    integers: set[str] = field(default_factory=set)  # the letters that count in their indices
    wholes: dict[str, str] = field(default_factory=dict)  # the pattern that has the plain name, as x_• has x
    loose: set[str] = field(default_factory=set)  # the families with an index that is no integer
    letters: set[str] = field(default_factory=set)  # all that occur
    ranges: list[tuple[str, list[Token], list[Token]]] = field(default_factory=list)  # each letter's two ends
    places: set[tuple[str, Place]] = field(default_factory=set)  # where each bound letter is an index
    summed: set[str] = field(default_factory=set)  # the letters under Σ
    sets: dict[str, str] = field(default_factory=dict)  # the 𝒳 of each x ∈ 𝒳 under a binder
    index_sets: dict[str, str] = field(default_factory=dict)  # the i of each i ∈ S there, by the set's letter
    counts: set[str] = field(default_factory=set)  # the stems of the upper limits, as n is of nᵢ
    lengths: set[str] = field(default_factory=set)  # the letters that end dots
    from_zero: bool = False  # whether some index may be 0

    def linked(self, place: Place) -> frozenset[Place]:
        """The letters and the places of families that run together with this one."""
        found = {place}
        while more := {x for pair in self.places if not found.isdisjoint(pair) for x in pair} - found:
            found |= more
        return frozenset(found)

    def member_at(self, tokens: Sequence[Token], start: int) -> Layout | None:
        layout = self.layout_at(tokens, start)
        return layout if layout.pattern in self.members else None

    def layout_at(self, tokens: Sequence[Token], start: int) -> Layout:
        cursor = Cursor(list(tokens) if not isinstance(tokens, list) else tokens, "")
        cursor.index = start
        stem = cursor.stem()
        scripts: dict[str, list[str | slice]] = {"_": [], "^": []}
        primes = ""
        while cursor.at("_", "^", "'"):
            mark = cursor.token.text
            if cursor.take("'") or cursor.take_script("^", "'"):
                primes += "'"
                continue
            end = min(end_of_group(cursor.tokens, cursor.index + 1), len(tokens) - 1)
            braced = cursor.peek().text == "{"
            parts = self._script(stem, mark, cursor.tokens, cursor.index + 1 + braced, end - braced)
            if scripts[mark] or not parts:
                break
            scripts[mark], cursor.index = parts, end

        def written(filled: bool) -> str:
            def text(part: str | slice) -> str:
                return part if isinstance(part, str) else _spelled(tokens[part]) if filled else SLOT

            found = (f"{mark}{{{''.join(map(text, parts))}}}" for mark, parts in scripts.items() if parts)
            return stem + "".join(found) + primes

        indices = tuple(part for parts in scripts.values() for part in parts if isinstance(part, slice))
        return Layout(written(filled=False), indices, written(filled=True), cursor.index)

    def _script(self, stem: str, mark: str, tokens: list[Token], start: int, stop: int) -> list[str | slice]:
        """Its indices and the fixed text between them. Nothing, if it is an exponent."""
        text = _spelled(tokens[start:stop])
        if start >= stop or text in ("+", "-"):
            return []
        if tokens[start].text == "(" and end_of_group(tokens, start) == stop and stop - start > 2:
            is_exponent = mark == "^" and (stem == "e" or not re.fullmatch(r"\([\w\\,+\- ']+\)", text))
            return [] if is_exponent else ["(", *self._items(stem, tokens, start + 1, stop - 1), ")"]
        if mark == "_":
            return self._items(stem, tokens, start, stop)
        if stem in self.iterates and (_SHIFT.fullmatch(text) or text == "0"):
            return [slice(start, stop)]
        is_label = text == "*" or (stop - start == 1 and tokens[start].text.startswith(r"\mathrm{"))
        return [text] if is_label else []

    def _items(self, stem: str, tokens: list[Token], start: int, stop: int) -> list[str | slice]:
        parts: list[str | slice] = []
        first = i = start
        while i <= stop:
            selects = i == first < stop and tokens[i].text == "-"
            if i == stop or tokens[i].text in _PARTING or selects:
                found = [self._item(stem, tokens, piece) for piece in self._run_on(stem, tokens, first, i)]
                parts += [x for part in found for x in (",", part)][1:]
                parts += [] if i == stop else [tokens[i].text + " " * tokens[i].text[-1].isalpha()]
                first = i = i + 1
            else:
                i = min(end_of_group(tokens, i), stop)
        return parts

    def _run_on(self, stem: str, tokens: list[Token], start: int, stop: int) -> list[slice]:
        """The two indices of ij, of 1i and of ij+1, and the one of 2n."""
        cuts = [start]
        for i in range(start + 1, stop):
            before, token = tokens[i - 1], tokens[i]
            if token.text == "(" and before.text in ("i", "j") and i == start + 1:
                cuts.append(i)
            if token.text in ("_", "^", "(", "{", r"\frac", "/"):
                break
            is_multiple = before.kind is Kind.NUMBER and before.text not in "01" and stem not in self.pairs
            if Kind.SIGN not in (before.kind, token.kind) and not (is_multiple and token.text not in "ij"):
                cuts.append(i)
        return [slice(*ends) for ends in pairwise([*cuts, stop])] if start < stop else []

    def _item(self, stem: str, tokens: list[Token], piece: slice) -> str | slice:
        inside = tokens[piece]
        named = {token.text for token in inside if token.kind is Kind.NAME}
        running = self.bound - (_COORDINATES if stem in (r"\mu", r"\sigma", "s", "f", "F", "p") else set())
        is_index = named & (COUNTERS | running | self.lengths) if named else inside[0].kind is Kind.NUMBER
        return piece if is_index else _spelled(inside)


def _spelled(tokens: Iterable[Token]) -> str:
    return join_tokens([token.text for token in tokens])


def census_of(rows: Sequence[Row], bound: Iterable[str] = ()) -> Census:
    census = Census(rows, set(bound))
    for row in rows:
        _note_binders(census, row)
    found = [node for row in rows for node in names(row, subscripts=True) if node.stop > node.start + 1]
    census.iterates = _iterates([node for row in rows for node in names(row)])
    census.pairs = {node.text for node in found if re.fullmatch("[ijkl],?[ijkl]", letters.subscript_of(node.name))}
    heads = [row[0] for row in rows if len(row) > 1 and row[1].text == ":="]
    for head in heads:  # the i of ŷᵢ := … runs if any other ŷ is named
        if any(node.text == head.text and node.name != head.name and node.sub for node in found):
            census.bound |= {node.name for node in head.sub} & set("ijk")
    uses: dict[str, dict[str, set[str]]] = defaultdict(dict)  # the letters in the indices of each spelling
    layouts: dict[str, Layout] = {}
    for node in found:
        layout = census.layout_at(node.tokens, node.start)
        if layout.indices:
            inside = (token for index in layout.indices for token in node.tokens[index])
            uses[layout.pattern][layout.spelled] = {token.text for token in inside if token.kind is Kind.NAME}
            layouts[layout.pattern] = layout
            for position, index in enumerate(layout.indices):
                text = _spelled(node.tokens[index])
                census.places |= {(text, (layout.pattern, position))} if text in census.bound else set()
                census.from_zero |= text == "0" or "-" in text
    for pattern, spellings in uses.items():
        used = set().union(*spellings.values())
        is_digits = not used and pattern.partition("_")[0] in census.pairs and pattern.count(SLOT) == 1
        is_kronecker = pattern == rf"\delta_{{{SLOT},{SLOT}}}"
        is_updated = {letters.subscript_of(x) for x in spellings} in ({"0", "n"}, {"0", "N"})  # a prior and a posterior
        if used & census.bound or (used and (len(spellings) > 1 or is_kronecker) and not is_updated) or is_digits:
            census.members[pattern] = set(spellings)
            census.running |= {pattern} if used & census.bound else set()
            census.integers |= used & (COUNTERS | census.lengths) - census.continuous
    for pattern in sorted(census.members, key=lambda x: (x not in census.running, x.count(SLOT))):
        if whole := layouts[pattern].whole:
            census.wholes.setdefault(whole, pattern)
    return census


def _note_binders(census: Census, row: Row) -> None:
    if len(row) > 1 and row[1].text == ":=":
        census.bound |= {x.text for x in row[0].argument if x.name} - _COORDINATES
    census.letters |= {node.name for node in names(row, subscripts=True)}
    for node in nodes(row):
        following = node.tokens[node.stop]
        if node.text in _RANGING and not node.name:
            script = node.sub[0].body if node.sub and node.sub[0].text == r"\substack" else node.sub
            named = {x.text for x in names(split(script, ("=", r"\in", r"\to", ":"))[0]) if not x.sub}
            is_bare = not names(script) and node.text in (r"\sum", r"\prod")
            census.bound |= set("ijk") if is_bare else named
            census.summed |= named if node.text == r"\sum" else set()
            census.counts |= {x.text for x in node.sup if x.name}
            _note_range(census, node, script)
        elif node.text == r"\dots":  # the p of x_{i1} + ⋯ + x_{ip} counts
            last = next((x for x in names(row) if x.start > node.start and x.sub), None)
            census.lengths |= {x.name for x in names(last.sub if last else ())} & {*letters.SIZES, *"qrMJL"}
        elif node.text == r"\nabla":
            census.continuous |= {x.text for x in names(node.sub)}
        elif node.text in (r"\partial", r"\dd") and following.kind is Kind.NAME and not _is_numerator(node):
            census.continuous.add(following.text)
        elif node.text == r"\frac" and len(below := node.args[1]) == 2 and below[0].name == "d":
            census.continuous.add(below[1].text)
        elif node.text == r"\forall" and following.text in COUNTERS:
            census.bound.add(following.text)
    census.bound |= census.continuous - _COORDINATES


def _note_range(census: Census, binder: Node, script: Row) -> None:
    def tokens(row: Row) -> list[Token]:
        return list(binder.tokens[row[0].start : row[-1].stop]) if row else []

    one = [binder.token._replace(kind=Kind.NUMBER, text="1")]
    texts = [node.text for node in script]
    subjects, *rest = split(script, ("=", r"\in"))
    if r"\in" in texts and rest[0] and (within := rest[0][0]).name:
        for x in (x for x in subjects if x.name):
            if x.name in COUNTERS - {"s"}:
                census.index_sets.setdefault(within.text, x.name)
            elif within.is_plain and census.bound.isdisjoint(letters.script_letters(within.name)):
                census.sets.setdefault(x.text, within.name)
    if "=" in texts and binder.sup and len(rest) == 1:
        ends = tokens(rest[0]), tokens(binder.sup)
    elif r"\in" in texts and texts[-2:] == [r"\in", "["] and len(split(script[-1].body, [","])) == 1:
        ends = one, tokens(script[-1].body)
    elif binder.sup and not rest and binder.text in (r"\sum", r"\prod"):
        is_letter = all(node.name or node.text == "," for node in script)
        ends = one if is_letter else tokens(script), tokens(binder.sup)
    else:
        return
    if all(ends) and not any(token.text in _RANGING for end in ends for token in end):
        census.ranges += [(x, *ends) for x in [node.name for node in subjects if node.name] or ["i"]]
        census.from_zero |= _spelled(ends[0]) == "0"


def _is_numerator(node: Node) -> bool:
    return [token.text for token in node.tokens[max(node.start - 2, 0) : node.start]] == [r"\frac", "{"]


def _iterates(found: Sequence[Node]) -> set[str]:
    """θ^t beside θ^{t+1} is an iterate. γ^t beside γ^{t+1} is a power, as is any power of what also stands bare."""
    raised: dict[str, set[str]] = defaultdict(set)
    for node in found:
        raised[node.text].add("*" if "^{*}" in node.name else "".join(text for x in node.sup for text in x.spelling))
    stems = {node.text for node in found if node.text in _ITERATES or (node.is_bold and node.text.islower())}
    stems |= {stem for stem, scripts in raised.items() if "*" in scripts}
    shifted = {stem for stem in stems if sum(bool(_SHIFT.fullmatch(script)) for script in raised[stem]) > 1}
    return {stem for stem in shifted if "" not in raised[stem] or "*" in raised[stem]}
