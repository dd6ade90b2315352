"""Splitting a display into chains of relations: across rows, side by side, around comments and under braces."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import groupby

from verify.documents.located import Located
from verify.documents.outline import Formula, Sentence
from verify.documents.relations import IMPLICATION, RELATION, Kind, Relation, relation
from verify.documents.tex import LABEL, Cursor, argument_at, labels_in, references_in
from verify.documents.tidying import rewrite_commands, tidy

BRACE_MARK = r"\mathrm{BRACE}"


@dataclass(eq=False)
class Chain:
    """Sides joined by relations. `remarks` are the words and conditions written beside it in the display."""

    sides: list[str] = field(default_factory=lambda: [""])
    relations: list[Relation] = field(default_factory=list)
    remarks: list[Sentence] = field(default_factory=list)
    # The chain before an implication arrow that leads to this one, and whether an arrow leads on from this one.
    premise: "Chain | None" = None
    is_premise: bool = False
    under_brace: bool = False
    # For a claim under a brace: the side that it stands in, with BRACE_MARK at its place.
    surroundings: str = ""
    # The labels and tags of its rows, or of the display if that is numbered as a whole.
    labels: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.sides[0] + "".join(f" {r.sign} {s}" for r, s in zip(self.relations, self.sides[1:], strict=True))


class _Is(Enum):
    MATHS = auto()
    RELATION = auto()
    ARROW = auto()
    WORDS = auto()
    COMMA = auto()
    GAP = auto()
    COLUMN = auto()
    ROW = auto()
    LABEL = auto()


@dataclass(frozen=True)
class _Piece:
    kind: _Is
    text: Located
    relation: Relation | None = None


_TEXT = r"\\(?:text|textrm|textit|textbf|textup|textnormal|textsf|mbox|hbox|emph)(?![A-Za-z])"
_TOKEN = re.compile(
    rf"""(?P<ROW>\\\\) | (?P<COLUMN>&) | (?P<GAP>\\q?quad(?![A-Za-z])) | (?P<COMMA>[,;])
       | (?P<stacked>\\(?:overset|underset|stackrel)(?![A-Za-z])) | (?P<text>{_TEXT})
       | (?P<WORDS>\\(?:forall|exists|because|therefore)(?![A-Za-z])|[∀∃∵∴]|\(?\\(?:eq|[cC])?ref\{{[^{{}}]*\}}\)?)
       | (?P<LABEL>\\rowlabel\{{[^{{}}]*\}})
       | (?P<open>\\begin\s*\{{[^{{}}]*\}}|\\?\{{|[(\[]|\\(?:langle|lbrace|lbrack)(?![A-Za-z])|\\left\s*<)
       | (?P<close>\\end\s*\{{[^{{}}]*\}}|\\?\}}|[)\]]|\\(?:rangle|rbrace|rbrack)(?![A-Za-z])|\\right\s*>)
       | [_^]\s*\\perp | (?P<ARROW>{IMPLICATION.pattern}) | (?P<RELATION>{RELATION.pattern}) | \\[A-Za-z]+ | \\.""",
    re.VERBOSE,
)
_ROW_OPENING_WITH_RELATION = re.compile(rf"\s*&?\s*(?:{RELATION.pattern}|\\overset|\\stackrel)")
_NUMBERED_BY_ROW = re.compile(r"\s*\\begin\s*\{(?:align|alignat|flalign|gather|eqnarray|IEEEeqnarray)\*?\}")
_BRACE = re.compile(r"\\(underbrace|overbrace|underbracket)(?![A-Za-z])")
_ENDS_OPEN = re.compile(r"(?:[-+*/^_]|\\(?:cdot|times|pm|cup|cap))\s*$")
_OPERATOR = re.compile(r"\s*\{?\\(?:nabla|sum|prod|int|log|min|max|mathbb\{[EP]\})[^()[\]]*")
_STARTS_OPEN = re.compile(r"\s*(?:[-+*/]|\\(?:cdot|times|pm|cup|cap|left\s*\.)(?![A-Za-z]))")
_CONNECTIVE = re.compile(
    r"\W*(?:bits?|nats?|and|or|so|hence|thus|then|therefore|i\.?e|while|but|whereas|\\therefore|∴)?\W*", re.I
)
_ORDINARY_WORD = re.compile(r"\W*(?:for|if|and|or|where|when|with|as|by|since|so|bits?|nats?|s\.t|a\.s|i\.e)\W*", re.I)
_SYMBOL = r"\\?[A-Za-z]+(?:_\{?\\?\w+\}?)?"
_BOUND = r"-?\s*(?:[\d./]+|\\?[A-Za-z]+|\\frac\s*\{?\d\}?\s*\{?\d\}?)"
_ORDER = r"(?:[<>]|\\[lgn]eq?(?:slant)?)"
_RANGE = re.compile(
    rf"""(?:{_BOUND}\s*{_ORDER}\s*)?\|?{_SYMBOL}\|?(?:\s*,\s*{_SYMBOL})*\s*(?:{_ORDER}\s*{_BOUND}|\\in\b.*)
       | {_BOUND}(?:\s*{_ORDER}\s*{_SYMBOL})+ | {_SYMBOL}(?:\s*,\s*{_SYMBOL})*\s*=[^,(\[{{]*,.*(?:dots|\.\.\.).*""",
    re.VERBOSE | re.DOTALL,
)
_CITATION = re.compile(r"\\[a-zC]*ref\{[^{}]*\}")
_NOTE = re.compile(r"(?:\\left\s*)?\[[^][]*=[^][]*\]")
_DOTS = re.compile(r"(?:\s*(?:\\[a-z]*dots[a-z]?|\.\.\.|[…⋯⋮]))+\s*")
_PUNCTUATION = re.compile(r"(?<!\\right)(?<!\.)[\s.,;:]+$|^[\s:]+")
_SPLIT_DELIMITER = re.compile(r"\\right\s*\.(\s*(?:[-+]|\\times|\\cdot)?\s*)\\left\s*\.")


def chains(formula: Located) -> list[Chain]:
    """The chains of a formula in the order written, then those that its braces claim."""
    braced: list[Chain] = []
    labels, by_row = labels_in(formula.text), _NUMBERED_BY_ROW.match(formula.text)
    # \rowlabel outlasts tidying, and \label does not.
    marked = formula.sub(
        LABEL, lambda label: formula.group(label).between(rf"\rowlabel{{{labels_in(label[0])[0]}}}", "")
    )
    formula = tidy(marked if by_row else formula)
    found = _built(rewrite_commands(formula, _BRACE, lambda _, cursor: _without_brace(cursor, braced))).finish()
    found = found or _with_open_bracket(formula)
    if braced:
        _find_surroundings(formula, braced)
    for chain in found if not by_row or len(found) == 1 else []:
        chain.labels = labels
    return found + braced


def _with_open_bracket(formula: Located) -> list[Chain]:
    """A bracket that is never closed hides every relation. The last is kept, so that the display is not lost."""
    tokens = list(_TOKEN.finditer(formula.text))
    kinds = [token.lastgroup for token in tokens]
    signs = [token for token in tokens if token["RELATION"]]
    if not signs or kinds.count("open") <= kinds.count("close"):
        return []
    sides = [_stripped(formula.text[: signs[-1].start()]), _stripped(formula.text[signs[-1].end() :])]
    return [Chain(sides, [relation(signs[-1][0], formula.place(signs[-1].start()))])]


def _built(text: Located) -> "_Builder":
    builder = _Builder()
    for is_break, row in groupby(_pieces(text), lambda piece: piece.kind is _Is.ROW):
        if not is_break:
            builder.add_row(list(row))
    return builder


def _find_surroundings(formula: Located, braced: list[Chain]) -> None:
    """Read the formula again, with a numbered mark before the content of each brace that makes a claim."""
    seen: list[Chain] = []

    def marked(_: str, cursor: Cursor) -> tuple[Located, Located]:
        number = len(seen)
        nothing, body = _without_brace(cursor, seen)
        return (nothing.generated(f" {BRACE_MARK}_{{{number}}} ") if len(seen) > number else nothing), body

    sides = [side for chain in _built(rewrite_commands(formula, _BRACE, marked)).chains for side in chain.sides]
    for number, chain in enumerate(braced):
        mark = f"{BRACE_MARK}_{{{number}}}"
        chain.surroundings = next((side.replace(mark, BRACE_MARK) for side in sides if mark in side), "")


def _without_brace(cursor: Cursor, braced: list[Chain]) -> tuple[Located, Located]:
    nothing = cursor.text.generated(" ", cursor.position - 1)
    body = cursor.argument() or nothing
    label = cursor.argument() if cursor.accept("_") or cursor.accept("^") else None
    if label and label.text.strip() and not re.match(rf"\s*(?:{_TEXT}|\()|.*times\b", label.text):
        bare_body = rewrite_commands(body, _BRACE, lambda _, inner: _without_brace(inner, []))
        sign = "" if RELATION.match(label.text.lstrip()) else " = "
        for chain in chains(Located.join([bare_body, label.between(sign, "")]))[:1]:
            chain.under_brace = True
            braced.append(chain)
    return nothing, body.between("", " ")


def _pieces(text: Located) -> Iterator[_Piece]:
    """Cut the text at what stands outside all brackets."""
    start = position = depth = groups = 0
    while token := _TOKEN.search(text.text, position):
        position, kind = token.end(), token.lastgroup
        if kind in ("open", "close"):
            change = 1 if kind == "open" else -1
            depth = max(0, depth + change)
            groups += change * (token[0] in "{}" or token[0].startswith((r"\begin", r"\end")))
        elif kind == "ROW" and groups == 0 and _ROW_OPENING_WITH_RELATION.match(text.text, position):
            depth = 0  # A bracket that the author left open spoils one step, not the rest of the chain.
        piece = None
        if kind == "text" and (argument := argument_at(text.text, position)):
            position = argument[1]
            piece = _Piece(_Is.WORDS, text[argument[0]]) if _is_prose(text.text, token, argument) else None
        elif kind == "stacked":
            piece, position = _stacked(text, token)
        elif kind == "RELATION":
            piece = _Piece(_Is.RELATION, text.group(token), relation(token[0], text.place(token.start())))
        elif kind and kind in _Is.__members__:
            piece = _Piece(_Is[kind], text.group(token))
        if piece and (depth == 0 or kind == "LABEL" or (groups == 0 and kind in ("ROW", "COLUMN", "GAP"))):
            if text.text[start : token.start()].strip():
                yield _Piece(_Is.MATHS, text[start : token.start()])
            if depth == 0 or kind == "LABEL":
                yield piece
            start = position
    if text.text[start:].strip():
        yield _Piece(_Is.MATHS, text[start:])


def _is_prose(text: str, token: re.Match[str], argument: tuple[slice, int]) -> bool:
    """Whether `\\text{...}` is a comment, as opposed to a name such as `\\text{Var}` or a term put in words."""
    words, before, after = text[argument[0]], text[max(0, token.start() - 12) : token.start()], text[argument[1] :][:12]
    if _ORDINARY_WORD.fullmatch(words) or not re.search(r"\w", words):
        return not before.rstrip().endswith(("_", "^"))
    if _ENDS_OPEN.search(before) or re.search(rf"(?:{RELATION.pattern})[\s&]*$", before):
        return False
    if re.fullmatch(r"\w+", words) and not re.search(r"(?:quad|&)\s*$", before):
        return False
    return not re.match(rf"\s*(?:[-+_^]|&?\s*(?:{RELATION.pattern}))", after) and not (
        words.isalpha() and re.match(r"\s*(?:[(\[]|\\left|\\big)", after)
    )


def _stacked(text: Located, command: re.Match[str]) -> tuple[_Piece | None, int]:
    cursor = Cursor(text, command.end())
    label, sign = cursor.argument(), cursor.argument()
    if label is None or sign is None:
        return None, command.end()
    if IMPLICATION.fullmatch(sign.text.strip()):
        return _Piece(_Is.ARROW, sign), cursor.position
    if RELATION.fullmatch(sign.text.strip()):
        found = relation(sign.text.strip(), sign.place(), label.text)
        return _Piece(_Is.RELATION, text[command.start() : cursor.position], found), cursor.position
    return None, command.end()


@dataclass
class _Segment:
    """A run of mathematics in a row, with the separators that came before it."""

    before: list[_Piece] = field(default_factory=list)
    pieces: list[_Piece] = field(default_factory=list)

    def follows(self, *kinds: _Is) -> bool:
        return any(piece.kind in kinds for piece in self.before)

    @property
    def text(self) -> Located:
        return Located.join(p.text.between("", " ") for p in self.pieces)

    @property
    def relates(self) -> bool:
        return any(piece.relation for piece in self.pieces)

    @property
    def is_unfinished(self) -> bool:
        return bool(self.pieces[-1].relation or _ENDS_OPEN.search(self.pieces[-1].text.text))


def _segments(row: list[_Piece]) -> list[_Segment]:
    segments = [_Segment()]
    for piece in row:
        if piece.kind in (_Is.MATHS, _Is.RELATION):
            segments[-1].pieces.append(piece)
        elif segments[-1].pieces:
            segments.append(_Segment([piece]))
        else:
            segments[-1].before.append(piece)
    merged = segments[:1]
    for segment in segments[1:]:
        if _belong_together(merged[-1], segment):
            merged[-1].pieces += [piece for piece in segment.before if piece.kind is _Is.COMMA] + segment.pieces
        else:
            merged.append(segment)
    return merged


def _belong_together(left: _Segment, right: _Segment) -> bool:
    if not right.pieces or right.follows(_Is.WORDS, _Is.ARROW):
        return False
    if right.follows(_Is.COMMA):  # A list, as in `x, y > 0` or `i = 1, \dots, n`.
        return not (left.relates and right.relates) and not right.follows(_Is.GAP, _Is.COLUMN)
    if sum(piece.kind is _Is.COLUMN for piece in right.before) > 1 and left.relates and not left.is_unfinished:
        return False
    if left.is_unfinished or right.pieces[0].relation:
        return True
    if not left.relates and _OPERATOR.fullmatch(left.text.text) and not right.follows(_Is.GAP):
        return True
    return bool(_STARTS_OPEN.match(right.pieces[0].text.text)) and not (left.relates and right.relates)


class _Builder:
    """Decides for each segment whether it goes on with a chain, starts one, or remarks on one."""

    def __init__(self) -> None:
        self.chains: list[Chain] = []
        self.columns: list[Chain] = []
        self.last_remark = Sentence()
        self.premise: Chain | None = None
        self.cited: tuple[str, ...] = ()

    def add_row(self, row: list[_Piece]) -> None:
        remark = Sentence()
        touched: list[Chain] = []
        labels = tuple(piece.text.text[:-1].partition("{")[2] for piece in row if piece.kind is _Is.LABEL)
        row = [piece for piece in row if piece.kind is not _Is.LABEL]
        self.cited += tuple(name for piece in row if piece.kind is _Is.WORDS for name in references_in(piece.text.text))
        for segment in _segments(row):
            words = [piece.text for piece in segment.before if piece.kind is _Is.WORDS]
            connective = _CONNECTIVE.fullmatch(" ".join(text.text for text in words))
            for text in [] if connective and not remark.words else words:
                _add_words(remark, text)
            if segment.follows(_Is.ARROW) and self.chains:
                self.premise = self.chains[-1]
            if not segment.pieces or (not touched and _DOTS.fullmatch(segment.text.text)):
                continue
            if self._is_remark(segment, remark, first=not touched):
                _add_condition(remark, segment)
            else:
                touched.append(self._extend(segment, len(touched)))
        for chain in touched or self.chains[-1:]:
            chain.labels += labels
            if remark.words:
                chain.remarks.append(remark)
        # What words between two rows cite is for the step that follows them.
        for chain in (chain for chain in touched if chain.relations and self.cited):
            last = chain.relations[-1]
            chain.relations[-1], self.cited = replace(last, references=last.references + self.cited), ()
        if row:
            self.last_remark = remark

    def _is_remark(self, segment: _Segment, remark: Sentence, first: bool) -> bool:
        if segment.follows(_Is.ARROW) or segment.pieces[0].relation:
            return False
        is_range = bool(_RANGE.fullmatch(_stripped(segment.text.text)))
        if first:  # Before the chain come only its quantifiers, as in `\forall x > 0: ...`.
            return bool(remark.words) and (is_range or not segment.relates)
        if re.search(r"\b(?:then|gives|we have|implies)\W*$", remark.words):
            return False
        return bool(remark.words) or is_range or not segment.relates

    def _extend(self, segment: _Segment, column: int) -> Chain:
        chain = self.columns[column] if column < len(self.columns) else None
        if chain is not None and self.chains[-1].premise and column == 0:
            chain = self.chains[-1]
        if chain is None or segment.follows(_Is.ARROW) or not _continues(chain, segment, column):
            chain = Chain(premise=self.premise)
            self.chains.append(chain)
            if self.premise:
                self.premise.is_premise, self.premise = True, None
            self.columns[column:] = [chain]
        elif not segment.pieces[0].relation and _ENDS_OPEN.search(chain.sides[-1]):
            # An operator is often repeated on both sides of a line break.
            operator = _STARTS_OPEN.match(segment.pieces[0].text.text)
            chain.sides[-1] = chain.sides[-1].rstrip().removesuffix(operator[0].strip() if operator else "")
        for piece in segment.pieces:
            if piece.relation is None:
                chain.sides[-1] += f" {piece.text.text}"
            elif chain.relations and not chain.sides[-1].strip():
                chain.relations[-1] = piece.relation
            else:
                chain.relations.append(piece.relation)
                chain.sides.append("")
        return chain

    def finish(self) -> list[Chain]:
        quantifies_all = re.search(r"\bfor\b", self.last_remark.words) and not any(c.remarks for c in self.chains[:-1])
        for chain in self.chains:
            chain.sides = [_stripped(side) for side in chain.sides]
            _drop_notes(chain)
            if quantifies_all and self.last_remark not in chain.remarks:
                chain.remarks.append(self.last_remark)
        return [chain for chain in self.chains if chain.relations]


def _drop_notes(chain: Chain) -> None:
    """In `a = [u = x^2] = b`, what stands between the signs is the reason for the step. Dots become its label."""
    for index in reversed(range(1, len(chain.sides) - 1)):
        signs = {relation.sign for relation in chain.relations[index - 1 : index + 1]}
        side = chain.sides[index]
        if is_elided := len(signs) == 1 and _DOTS.fullmatch(side):
            chain.relations[index] = replace(chain.relations[index], label=r"\dots")
        if is_elided or (signs == {"="} and _NOTE.fullmatch(side)):
            del chain.sides[index], chain.relations[index - 1]


def _continues(chain: Chain, segment: _Segment, column: int) -> bool:
    if segment.pieces[0].relation or not chain.sides[-1].strip() or _ENDS_OPEN.search(chain.sides[-1]):
        return True
    if column > 0 or _PUNCTUATION.search(chain.sides[-1].strip()):
        return False
    indented = segment.follows(_Is.COLUMN, _Is.GAP)
    if operator := _STARTS_OPEN.match(segment.pieces[0].text.text):
        return operator[0].strip() != "-" or indented or not segment.relates or not chain.relations
    # A factor on a row of its own. With no sign before it, it may also start a chain whose relation comes next.
    return indented and not segment.relates and bool(chain.relations) and chain.relations[0].kind is Kind.EXACT


def _stripped(side: str) -> str:
    return _PUNCTUATION.sub("", " ".join(_SPLIT_DELIMITER.sub(r" \1 ", side).split()))


def _add_words(remark: Sentence, text: Located) -> None:
    spoken = {r"\forall": "for all", "∀": "for all", r"\exists": "there exists", "∃": "there exists"}
    remark.references += references_in(text.text)
    for part in re.finditer(r"\$([^$]*)\$|\\\((.*?)\\\)|((?:(?!\\\()[^$])+)", text.text):
        if part[3] is None:
            remark.add(Formula(text.group(part, part.lastindex or 0), displayed=False))
        else:
            remark.words += " " + spoken.get(part[3], _CITATION.sub(" ", part[3]).replace(r"\because", "since"))


def _add_condition(remark: Sentence, segment: _Segment) -> None:
    """Add mathematics to a remark. A condition with no word before it, as in `\\quad (x > 0)`, is a hypothesis."""
    text = segment.text
    if text.text.count(")") > text.text.count("("):  # The bracket opened among the words, as in `\text{(as } x > 0)`.
        segment = _Segment(pieces=[_Piece(_Is.MATHS, text[: text.text.rindex(")")])])
    bracketed = re.fullmatch(r"\s*(?:\\left)?[(\[](.*?)(?:\\right)?[)\]][\s.,]*", text.text, re.DOTALL)
    for part in _segments(list(_pieces(text.group(bracketed, 1)))) if bracketed else [_Segment(pieces=segment.pieces)]:
        for piece in part.before:
            if piece.kind is _Is.WORDS:
                _add_words(remark, piece.text)
        if part.pieces:
            if not remark.words and _RANGE.fullmatch(_stripped(part.text.text)):
                remark.words = "for"
            remark.add(Formula(part.text, displayed=False))
