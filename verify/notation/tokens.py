"""The lexer: LaTeX, plain text and Unicode become one stream of tokens in canonical LaTeX spellings."""

import re
import unicodedata
from collections.abc import Generator, Iterator
from enum import Enum, auto
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from verify.language.errors import InputError, LimitError
from verify.notation.ambiguities import check_spelling
from verify.notation.marks import is_remark, says_equal_in_law, says_independent
from verify.notation.spellings import ACCENTS, LETTERS, SYNONYMS, WORDS
from verify.notation.units import UNIT
from verify.notation.words import objection, parts_of

MAX_CHARACTERS = 20_000


class Kind(Enum):
    NUMBER = auto()
    NAME = auto()  # a letter, or a word set upright that may be given a meaning
    SIGN = auto()  # any command, operator or bracket
    END = auto()


class Style(Enum):
    """What the way a token was written says of it."""

    PLAIN = auto()
    BOLD = auto()  # a letter in bold, or under an arrow
    RUN_ON = auto()  # a later part of a run of letters, as sin is in xsin
    INDEPENDENT = auto()  # the ~ of independent draws


class Token(NamedTuple):
    kind: Kind
    text: str
    position: int
    gap: int = 0  # before it: 0 for nothing, 1 for white space, 2 for a spacing command, 3 for a quad
    style: Style = Style.PLAIN


_PIECE = re.compile(
    r"""(?P<space>\s+|\$|\\[()\[\]])
    | (?P<surely>\(a\.s\.\)|a\.s\.|almost\ surely|with\ probability\ (?:one|1(?![\d.]|\s*[-/])))
    | (?P<predicate>\\text\{\ *(?:is\ finite|is\ defined|(?:is\ )?bounded|surely)\ *\}|is\ (?:finite|defined)\b)
    | (?P<tails>(?::|is\b|\\text\{\ *is\ *\})\s*(?P<upright>\\(?:text|mathrm)\{\ *)?
        (?i:sub-?\ ?(?:gaussian|exponential))(?(upright)\ *\}))
    | (?P<thin>\\[,;:!$\ ]|\\\n|\\q?quad(?![a-zA-Z])|\\(?:hspace|phantom|label|tag|color|textcolor)\*?\{[^{}]*\})
    | (?P<repeating>\d*\.\d*\\(?:overline|bar|dot)(?:\{\d+\}|\ ?\d))
    | (?P<number>(?:(?:[1-9]\d{0,2}(?:(?:\{,\}|,\\!|\\,|,)\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+)
        (?:[eE](?:[-+]?\d+(?![\w^(.])|\d+))?)
    | (?P<environment>\\(?:begin|end)\s*\{[a-zA-Z*]+\}(?:(?<=begin\{array\})\s*\{[^{}]*\})?)
    | (?P<command>\\[a-zA-Z]+|\\\\(?:\[[\d.]+[a-z]{2}\])?|\\.)
    | (?P<word>(?:(?:np|numpy|math|sp|sympy)\.(?:linalg\.)?(?=[a-z]{2}|e\b))?[a-zA-Z]+\d*)
    | (?P<other><=>|\+/-|\.\.\.|\.T\b|<=|>=|==|!=|:=|\*\*|->|=>|.)""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_GROUP = re.compile(r"\*?\s*(?:\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}|(\\[a-zA-Z]+|\w))")
_SIZING = re.compile(r"\\(?:left|right|middle|[bB]igg?[lrm]?|mleft|mright)")
_SILENT = {"displaystyle", "textstyle", "limits", "nolimits", "nonumber", "notag", "boxed", "mathop", "bf", "rm", "it"}
_SILENT |= {"sf", "mathstrut", "strut", "allowbreak", "scriptstyle", "thinspace", "enspace", "mathrel", "mathbin"}
_BOLD = {"mathbf", "boldsymbol", "bm", "pmb", "vec", "bold"}
_ITALIC = {"mathit", "mathnormal"}
_UPRIGHT = {"mathrm", "operatorname", "mathsf", "mathtt", "text", "textrm", "textnormal", "textup", "textit", "mbox"}
_UPRIGHT |= {"textbf", "textsf"}
_ALPHABETS = {"mathbb": "mathbb", "mathds": "mathbb", "mathbbm": "mathbb", "mathcal": "mathcal", "cal": "mathcal"}
_ALPHABETS |= {"mathscr": "mathcal", "mathfrak": "mathfrak"}
_MEANINGFUL_LETTERS = {rf"\mathbb{{{letter}}}" for letter in "EPRZNS"}
_SIDED_BARS = {("|", True): r"\lvert", ("|", False): r"\rvert", (r"\|", True): r"\lVert", (r"\|", False): r"\rVert"}
_PREDICATES = {"finite": r"\isfinite", "defined": r"\isdefined", "bounded": r"\isbounded", "surely": r"\surely"}
_ANNOTATED = ("overset", "underset", "stackrel")
_TAKES_LIMITS = (r"\sum", r"\prod", r"\int", r"\lim", r"\sup", r"\inf", r"\max", r"\min", r"\mathbb{E}")
_TAKES_REMARKS = ("=", ":=", "<", ">", r"\le", r"\ge", r"\ne", r"\preceq", r"\succeq", r"\implies", r"\iff")
_PIECE_OF_MATHEMATICS = re.compile(r"\$[^$]*\$|\\[A-Za-z]+|almost surely|with probability one|with probability")
_LAYOUT = re.compile(r"\\(?:begin|end)\{(?:equation|align|aligned|split|gather|gathered|multline|displaymath)\}")
_CONTINUATIONS = ("=", "<", ">", r"\le", r"\ge", r"\preceq", r"\succeq", "+", "-", r"\cdot", r"\times")


def tokenize(source: str, typeset: bool = False) -> list[Token]:
    """What is `typeset` is TeX source, which means what TeX shows. Else plain text may be mixed in."""
    if len(source) > MAX_CHARACTERS:
        raise LimitError(f"this formula has {len(source):,} characters; the limit is {MAX_CHARACTERS:,}. Split it up.")
    return list(_tokens(source, typeset))


@lru_cache(maxsize=1 << 10)  # reading starts again at each inference of a sort
def _tokens(source: str, typeset: bool) -> tuple[Token, ...]:
    if not typeset:
        check_spelling(source)
    tokens = _on_one_line(list(_Lexer(source, typeset).scan(0, len(source))))
    while tokens and tokens[-1].text in (".", ",", ";", "\\\\"):
        tokens.pop()
    return (*_subscripts_first(_in_context(tokens)), Token(Kind.END, "", len(source)))


def _is_probability(note: re.Match[str]) -> bool:
    return re.fullmatch(r"\s*(\\(mathbb|mathrm|text)\s*)?\{?[Pp]\}?\s*", note[note.lastindex or 0]) is not None


class _Lexer:
    def __init__(self, source: str, typeset: bool = False) -> None:
        self.source, self.typeset = source, typeset
        self.gap = 0
        self.sized = ""  # the sizing command just before
        self.brackets = 0  # that are open, and in which a comma parts a list

    def token(self, text: str, position: int, kind: Kind | None = None) -> Token:
        text = SYNONYMS.get(text, text)
        if self.sized.endswith(("left", "right", "l", "r")):
            opening = self.sized.endswith(("left", "l"))
            text = (r"\lnull" if opening else r"\rnull") if text == "." else _SIDED_BARS.get((text, opening), text)
        is_name = text in LETTERS or (len(text) == 1 and text.isascii() and text.isalpha())
        token = Token(kind or (Kind.NAME if is_name else Kind.SIGN), text, position, self.gap)
        self.gap, self.sized = 0, ""
        self.brackets += (text in ("(", "[", r"\{", r"\langle")) - (text in (")", "]", r"\}", r"\rangle"))
        return token

    def scan(self, at: int, end: int) -> Iterator[Token]:
        while at < end:
            match = _PIECE.match(self.source, at, end)
            assert match is not None
            start, text, at = at, match.group(), match.end()
            if match.lastgroup in ("space", "thin", "surely"):  # whatever is said of random variables is said surely
                width = 2 if match.lastgroup == "thin" and text != r"\!" else 1
                self.gap = max(self.gap, 3 if "quad" in text else width)
            elif match.lastgroup == "predicate":
                yield self.token(next(sign for word, sign in _PREDICATES.items() if word in text), start)
            elif match.lastgroup == "tails":
                yield self.token(r"\subgaussian" if "aussian" in text.lower() else r"\subexponential", start)
            elif match.lastgroup == "number":
                at = yield from self.numeral(text, start)
            elif match.lastgroup == "repeating":
                yield from self.standing_for(_repeating_decimal(text), start)
            elif match.lastgroup == "environment":
                yield self.token(re.sub(r"[\s*]", "", text[: text.index("}") + 1]), start)
            elif match.lastgroup == "word":
                word = "ln" if text.endswith(".log") else text.rpartition(".")[2]  # np.log is natural in any base
                yield from self.word(word, start, self.source[at : at + 1])
            elif match.lastgroup == "command":
                at = yield from self.command(text, start, at, end)
            else:
                at = yield from self.character(text, start, at, end)

    def standing_for(self, latex: str, start: int) -> Iterator[Token]:
        return (token._replace(position=start) for token in _Lexer(latex).scan(0, len(latex)))

    def numeral(self, text: str, start: int) -> Generator[Token, None, int]:
        """1,500 is one number, but not in (1,500) or in 2,1,500."""
        if re.search(r"\d,\d", text) and ",0" not in text:
            beside = self.source[start - 1 : start] + self.source[start + len(text) :][:1]
            text = text.partition(",")[0] if self.brackets or "," in beside else text
        if re.fullmatch(r"(?:[2-9]|\d\d+)e(?:\+\d|-1)", text):
            advice = rf"Write {text.replace('e', 'e ')} for Euler's number, or use \times 10^{{{text[-2:]}}}."
            raise InputError(f"{text} can be read in two ways. {advice}", self.source, start)
        yield self.token(re.sub(r"[{},\\!]", "", text), start, Kind.NUMBER)
        return start + len(text)

    def word(self, text: str, start: int, following: str) -> Iterator[Token]:
        letters = text.rstrip("0123456789")
        digits = text[len(letters) :]
        if text in WORDS and (not digits or following == "(" or self.source.endswith("name{", 0, start)):
            yield self.token(WORDS[text], start)
            return
        if text == "x10" and following == "^" and self.source[start - 1 : start].isdigit():
            yield from self.standing_for(r"\times 10", start)
            return
        if text == "bits" and self.source.endswith(("_", "_{"), 0, start):
            yield self.token(r"\mathrm{bits}", start, Kind.NAME)
            return
        if cause := objection(letters, self.source, start):
            raise InputError(cause, self.source, start)
        for i, part in enumerate(parts_of(letters)):
            token = self.token(WORDS[part] if len(part) > 1 else part, start)
            yield token._replace(style=Style.RUN_ON) if i else token
            start += len(part)
        # s1 is s_1, but not in x^n2 or \frac a2, where TeX takes one character.
        if digits and token.kind is Kind.NAME and not re.search(r"([\^_]|frac|binom)\s*\w$", self.source[:start][-12:]):
            yield self.token("_", start)
        if digits:
            yield self.token(digits, start, Kind.NUMBER)

    def command(self, text: str, start: int, at: int, end: int) -> Generator[Token, None, int]:
        name = text[1:]
        if _SIZING.fullmatch(text):
            self.sized = name
        elif name in _BOLD or name in _ITALIC or name in _UPRIGHT or name in _ALPHABETS:
            group = self.group(text, start, at, end)
            yield from self.styled(name, start, *group.span(group.lastindex or 0))
            return group.end()
        elif name == "xrightarrow" and (note := _GROUP.match(self.source, at, end)) and _is_probability(note):
            yield self.token(r"\pto", start)
            return note.end()
        elif name in _ANNOTATED:
            note = self.group(text, start, at, end)
            base = self.group(text, start, note.end(), end)
            yield from self.annotated(name, start, note, base)
            return base.end()
        elif name in ("star", "ast") and not self.source[:start].rstrip("{ ").endswith(("^", "_")):
            cause = rf"{text} between terms may be a convolution, which cannot be read yet. For a product write \cdot."
            raise InputError(cause, self.source, start)
        elif name in ("underbrace", "overbrace"):
            group = self.group(text, start, at, end)
            yield from self.scan(*group.span())
            noted = self.source[group.end() : end].startswith(("_", "^"))
            return self.group(text, start, group.end() + 1, end).end() if noted else group.end()
        elif name == "degree":
            yield from self.standing_for(r"^\circ", start)
        elif text.startswith("\\\\"):
            yield self.token("\\\\", start)
        elif name not in _SILENT:
            yield self.token(WORDS.get(name, text) if name not in ("all", "for", "or", "not", "dot") else text, start)
        return at

    def annotated(self, command: str, start: int, note: re.Match[str], base: re.Match[str]) -> Iterator[Token]:
        words, tokens = note[note.lastindex or 0], list(self.scan(*base.span(base.lastindex or 0)))
        sign = " ".join(token.text for token in tokens)
        if tokens and tokens[0].text in _TAKES_LIMITS:
            yield from (*tokens, self.token("_" if command == "underset" else "^", start), self.token("{", start))
            yield from (*self.scan(*note.span(note.lastindex or 0)), self.token("}", start))
        elif sign == r"\sim" and says_independent(words):
            yield tokens[0]._replace(style=Style.INDEPENDENT)
        elif sign == "=" and says_equal_in_law(words):
            yield tokens[0]._replace(text=r"\deq")
        elif sign == r"\to" and command != "underset" and _is_probability(note):
            yield tokens[0]._replace(text=r"\pto")
        elif sign in _TAKES_REMARKS and is_remark(words, self.source[:start]):
            yield from tokens
        else:
            advice = r"Leave it out if it is only a remark, or set it as a label, as in \overset{(a)}{=}."
            cause = f'the mark "{words}" may change the meaning of "{sign}", and it cannot be read yet. {advice}'
            raise InputError(cause, self.source, start)

    def group(self, command: str, start: int, at: int, end: int) -> re.Match[str]:
        group = _GROUP.match(self.source, at, end)
        if group is None:
            raise InputError(f"{command} needs its argument in braces, and they must be closed.", self.source, start)
        return group

    def styled(self, style: str, start: int, first: int, last: int) -> Iterator[Token]:
        body = self.source[first:last].strip()
        if style in _UPRIGHT and UNIT.fullmatch(body) and re.search(r"\d\}?(\s|\\[,; ]|~)*$", self.source[:start][-9:]):
            raise InputError(f'"{body}" is a unit, and units are not read here. Leave it out.', self.source, start)
        if style.startswith(("text", "mbox")) and " " in self.source[first:last]:
            self.check_no_prose(first, last)
        if style not in _UPRIGHT and (body == "1" or (body == "I" and _ALPHABETS.get(style) == "mathbb")):
            yield self.token(r"\mathbf{1}", start)
        elif style in _ALPHABETS and re.fullmatch("[A-Za-z]", body):
            text = rf"\{_ALPHABETS[style]}{{{body}}}"
            yield self.token(text, start, Kind.SIGN if text in _MEANINGFUL_LETTERS else Kind.NAME)
        elif style in _UPRIGHT and re.fullmatch("[A-Za-z]{2,}", body) and body not in WORDS and not _differential(body):
            yield self.token(rf"\mathrm{{{body}}}", start, Kind.NAME)
        elif style in _BOLD and (len(body) == 1 or body in LETTERS):
            yield from (token._replace(style=Style.BOLD) for token in self.scan(first, last))
        else:
            yield from self.scan(first, last)

    def check_no_prose(self, first: int, last: int) -> None:
        """Words among spaces are no names, and no products of letters."""
        text = _PIECE_OF_MATHEMATICS.sub(lambda found: " " * len(found[0]), self.source[first:last])
        for word in re.finditer("[A-Za-z]{2,}", text):
            if word[0] not in WORDS and not _differential(word[0]):
                cause = f'"{word[0]}" is not a word that we know. Leave prose out of the formula.'
                raise InputError(cause, self.source, first + word.start())

    def character(self, text: str, start: int, at: int, end: int) -> Generator[Token, None, int]:
        if text == "!=" and self.gap == 0 and self.source[at : at + 1].isspace():
            yield from (self.token("!", start), self.token("=", start + 1))
        elif text == "~":  # a law in plain text, and a space in TeX
            if re.match(r"\s*(\\mathcal|\\mathrm|[A-Z𝒩])", self.source[at:]) and re.search(
                r"[\w}]\s*$", self.source[:start]
            ):
                yield self.token(r"\sim", start)
        elif text.isascii() or text in SYNONYMS:
            yield self.token({"!=": r"\ne"}.get(text, text), start)
        elif mark := _script(text):
            while at < end and _script(self.source[at]) == mark:
                at += 1
            inner = unicodedata.normalize("NFKC", self.source[start:at])
            yield from (self.token(mark, start), self.token("{", start))
            yield from self.standing_for(inner, start)
            yield self.token("}", start)
        else:
            plain = _in_latex(text)
            if plain is None:
                raise InputError(f'"{text}" is not a sign that we know. Write it in LaTeX.', self.source, start)
            yield from self.standing_for(plain, start)
        return at


def _repeating_decimal(text: str) -> str:
    r"""0.1\overline{6} is 0.1 + 6/90."""
    head, _, bar = text.partition("\\")
    period = re.sub(r"\D", "", bar)
    return rf"{{{head}0 + \frac{{{period}}}{{{'9' * len(period)}{'0' * len(head.partition('.')[2])}}}}}"


def _differential(word: str) -> bool:
    return len(word) == 2 and word[0] == "d"


def _script(character: str) -> str | None:
    kind = unicodedata.decomposition(character).partition(" ")[0]
    return {"<super>": "^", "<sub>": "_"}.get(kind)


def _in_latex(character: str) -> str | None:
    """What a compatibility character stands for: 𝒳, ½, 𝐀, µ, x̄ or a wide space."""
    marks = {mark: accent for accent, mark in ACCENTS.items()}
    plain = unicodedata.normalize("NFKD", character)
    if unicodedata.category(character) in ("Zs", "Cf"):
        return " "
    if character in marks or plain[1:] in marks:
        return rf"{plain[:-1]}\combining{marks[plain[-1]][1:]} "
    if "SCRIPT CAPITAL" in unicodedata.name(character, ""):
        return rf"\mathcal{{{plain}}}"
    if "⁄" in plain:
        return r"\frac{" + plain.replace("⁄", "}{") + "}"
    return {"°": r"^\circ", "∛": r"\cbrt"}.get(character, plain if plain != character else None)


def _on_one_line(tokens: list[Token]) -> list[Token]:
    """Drop the alignment of a display, and each line break after which the formula plainly goes on."""
    tokens = [token for token in tokens if not _LAYOUT.fullmatch(token.text)]
    kept, depth = [], 0
    for i, token in enumerate(tokens):
        depth += token.text.startswith(r"\begin{") - token.text.startswith(r"\end{")
        following = next((t.text for t in tokens[i + 1 : i + 4] if t.text != "&"), "")
        if depth or not (token.text == "&" or (token.text == "\\\\" and following in _CONTINUATIONS)):
            kept.append(token)
    return kept


def _in_context(tokens: list[Token]) -> list[Token]:
    r"""Signs that their neighbours tell: the d of an integral, the bar of |_{x = 0}, \not =, and a combining accent."""
    result: list[Token] = []
    open_integrals = 0
    for i, token in enumerate(tokens):
        before, after = result[-1].text if result else "", [t.text for t in tokens[i + 1 : i + 5]]
        open_integrals += token.text == r"\int"
        named = i + 1 < len(tokens) and tokens[i + 1].kind is Kind.NAME
        if open_integrals and token.text == "d" and named and not _in_derivative(tokens, i):
            open_integrals -= 1
            token = token._replace(kind=Kind.SIGN, text=r"\dd")
        elif token.text == "|" and after[:2] == ["_", "{"] and after[3:] == ["="]:
            token = token._replace(text=r"\at")
        elif token.text == "x" and before[-1:].isdigit() and token.gap and after[:2] == ["10", "^"]:
            token = token._replace(kind=Kind.SIGN, text=r"\times")
        elif token.text == "1" and before not in ("^", "_") and _opens_a_condition(tokens[i + 1 : i + 40]):
            token = token._replace(kind=Kind.SIGN, text=r"\mathbf{1}")
        if before == r"\not" and token.text in ("=", r"\in"):
            result[-1] = result[-1]._replace(text=r"\ne" if token.text == "=" else r"\notin")
        elif token.text.startswith(r"\combining") and result:
            result.insert(-1, token._replace(text="\\" + token.text.removeprefix(r"\combining")))
        else:
            result.append(token)
    return result


def _subscripts_first(tokens: list[Token]) -> list[Token]:
    """x^2_j as x_j^2, since TeX sets them alike. In the plain text e^x_1, the subscript is that of x."""
    for i in range(1, len(tokens)):
        accented = tokens[i - 1].text == "}" and i >= 4 and tokens[i - 4].text in ACCENTS
        if tokens[i].text != "^" or not (tokens[i - 1].kind is Kind.NAME or accented):
            continue
        middle = _end_of_script(tokens, i)
        if middle >= len(tokens) or tokens[middle].text != "_" or (i >= 2 and tokens[i - 2].text in ("^", "_")):
            continue
        if tokens[i + 1].kind is not Kind.NAME or tokens[i - 1].text != "e":
            end = _end_of_script(tokens, middle)
            tokens[i:end] = [*tokens[middle:end], *tokens[i:middle]]
    return tokens


def _end_of_script(tokens: list[Token], mark: int) -> int:
    depth = 0
    for i in range(mark + 1, len(tokens)):
        depth += (tokens[i].text == "{") - (tokens[i].text == "}")
        if depth <= 0:
            return i + 1
    return len(tokens)


def _opens_a_condition(tokens: list[Token]) -> bool:
    r"""What follows the 1 of an indicator: _{x > 0} or \{x > 0\}."""
    texts = [token.text for token in tokens]
    inside = takewhile(lambda text: text not in ("}", r"\}"), texts)
    return (texts[:1] == [r"\{"] or texts[:2] == ["_", "{"]) and not {"=", "<", ">", r"\le", r"\ge"}.isdisjoint(inside)


def _in_derivative(tokens: list[Token], i: int) -> bool:
    return [token.text for token in tokens[max(i - 3, 0) : i]] == ["d", "}", "{"] or tokens[i - 1].text in (
        "^",
        "_",
        "/",
    )
