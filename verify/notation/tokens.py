"""The lexer: LaTeX, plain text and Unicode become one stream of tokens in canonical LaTeX spellings."""

import re
import unicodedata
from collections.abc import Generator, Iterator
from enum import Enum, auto
from typing import NamedTuple

from verify.language.errors import InputError, LimitError
from verify.notation.spellings import ACCENTS, FUNCTIONS, LETTERS, SYNONYMS, WORDS

MAX_CHARACTERS = 20_000


class Kind(Enum):
    NUMBER = auto()
    NAME = auto()  # a letter, or a word set upright that may be given a meaning
    SIGN = auto()  # any command, operator or bracket
    END = auto()


class Token(NamedTuple):
    kind: Kind
    text: str
    position: int
    gap: int = 0  # before it: 0 for nothing, 1 for white space, 2 for a spacing command


_PIECE = re.compile(
    r"""(?P<space>\s+|\$|\\[()\[\]])
    | (?P<thin>\\[,;:!\ ]|\\\n|\\q?quad(?![a-zA-Z])|\\(?:hspace|phantom|label|tag)\*?\{[^{}]*\})
    | (?P<number>(?:\d{1,3}(?:(?:\{,\}|,\\!|\\,)\d{3})+(?!\d)|\d+)(?:\.\d+)?(?:[eE][-+]?\d+(?![\w^(.]))?|\.\d+(?:[eE][-+]?\d+)?)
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
_BOLD = {"mathbf", "boldsymbol", "bm", "pmb", "vec", "mathit", "mathnormal", "bold"}
_UPRIGHT = {"mathrm", "operatorname", "mathsf", "mathtt", "text", "textrm", "textnormal", "textup", "textit", "mbox"}
_UPRIGHT |= {"textbf", "textsf"}
_ALPHABETS = {"mathbb": "mathbb", "mathds": "mathbb", "mathbbm": "mathbb", "mathcal": "mathcal", "cal": "mathcal"}
_ALPHABETS |= {"mathscr": "mathcal", "mathfrak": "mathfrak"}
_MEANINGFUL_LETTERS = {rf"\mathbb{{{letter}}}" for letter in "EPRZNS"}
_SIDED_BARS = {("|", True): r"\lvert", ("|", False): r"\rvert", (r"\|", True): r"\lVert", (r"\|", False): r"\rVert"}
_GLUED = sorted((word for word in WORDS if WORDS[word] in FUNCTIONS or WORDS[word] in LETTERS), key=len, reverse=True)
_GLUED_WORD = re.compile("|".join(word for word in _GLUED if len(word) > 2 or word == "ln") + "|.")


def tokenize(source: str) -> list[Token]:
    if len(source) > MAX_CHARACTERS:
        raise LimitError(f"this formula has {len(source):,} characters; the limit is {MAX_CHARACTERS:,}. Split it up.")
    tokens = list(_Lexer(source).scan(0, len(source)))
    while tokens and tokens[-1].text in (".", ",", ";", "\\\\"):
        tokens.pop()
    return [*_with_differentials(tokens), Token(Kind.END, "", len(source))]


class _Lexer:
    def __init__(self, source: str) -> None:
        self.source = source
        self.gap = 0
        self.sized = ""  # the sizing command just before

    def token(self, text: str, position: int, kind: Kind | None = None) -> Token:
        text = SYNONYMS.get(text, text)
        if self.sized.endswith(("left", "right", "l", "r")):
            opening = self.sized.endswith(("left", "l"))
            text = (r"\lnull" if opening else r"\rnull") if text == "." else _SIDED_BARS.get((text, opening), text)
        is_name = text in LETTERS or (len(text) == 1 and text.isascii() and text.isalpha())
        token = Token(kind or (Kind.NAME if is_name else Kind.SIGN), text, position, self.gap)
        self.gap, self.sized = 0, ""
        return token

    def scan(self, at: int, end: int) -> Iterator[Token]:
        while at < end:
            match = _PIECE.match(self.source, at, end)
            assert match is not None
            start, text, at = at, match.group(), match.end()
            if match.lastgroup in ("space", "thin"):
                self.gap = max(self.gap, 2 if match.lastgroup == "thin" and text != r"\!" else 1)
            elif match.lastgroup == "number":
                yield self.token(re.sub(r"[{},\\!]", "", text), start, Kind.NUMBER)
            elif match.lastgroup == "environment":
                yield self.token(re.sub(r"[\s*]", "", text[: text.index("}") + 1]), start)
            elif match.lastgroup == "word":
                yield from self.word(text.rpartition(".")[2], start, self.source[at : at + 1])
            elif match.lastgroup == "command":
                at = yield from self.command(text, start, at, end)
            else:
                at = yield from self.character(text, start, at, end)

    def word(self, text: str, start: int, following: str) -> Iterator[Token]:
        letters = text.rstrip("0123456789")
        digits = text[len(letters) :]
        if text in WORDS and (not digits or following == "("):
            yield self.token(WORDS[text], start)
            return
        parts = [letters] if letters in WORDS else _GLUED_WORD.findall(letters)
        loose = "".join(part for part in parts if len(part) == 1)
        if _reads_as_a_word(loose, called=following == "(" and len(parts[-1]) == 1):
            advice = "Check its spelling, or write a product with spaces between the letters."
            raise InputError(f'"{letters}" is not a word that we know. {advice}', self.source, start)
        for part in parts:
            token = self.token(WORDS[part] if len(part) > 1 else part, start)
            yield token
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
        elif name in _BOLD or name in _UPRIGHT or name in _ALPHABETS:
            group = _GROUP.match(self.source, at, end)
            if group is None:
                raise InputError(f"{text} needs its argument in braces, and they must be closed.", self.source, start)
            yield from self.styled(name, start, *group.span(group.lastindex or 0))
            return group.end()
        elif text.startswith("\\\\"):
            yield self.token("\\\\", start)
        elif name not in _SILENT:
            yield self.token(WORDS.get(name, text) if name not in ("all", "for", "or", "not") else text, start)
        return at

    def styled(self, style: str, start: int, first: int, last: int) -> Iterator[Token]:
        body = self.source[first:last].strip()
        if style not in _UPRIGHT and (body == "1" or (body == "I" and _ALPHABETS.get(style) == "mathbb")):
            yield self.token(r"\mathbf{1}", start)
        elif style in _ALPHABETS and re.fullmatch("[A-Za-z]", body):
            text = rf"\{_ALPHABETS[style]}{{{body}}}"
            yield self.token(text, start, Kind.SIGN if text in _MEANINGFUL_LETTERS else Kind.NAME)
        elif style in _UPRIGHT and re.fullmatch("[A-Za-z]{2,}", body) and body not in WORDS and not _differential(body):
            yield self.token(rf"\mathrm{{{body}}}", start, Kind.NAME)
        else:
            yield from self.scan(first, last)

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
            yield from (token._replace(position=start) for token in _Lexer(inner).scan(0, len(inner)))
            yield self.token("}", start)
        else:
            plain = _in_latex(text)
            if plain is None:
                raise InputError(f'"{text}" is not a sign that we know. Write it in LaTeX.', self.source, start)
            yield from (token._replace(position=start) for token in _Lexer(plain).scan(0, len(plain)))
        return at


def _differential(word: str) -> bool:
    return len(word) == 2 and word[0] == "d"


def _reads_as_a_word(letters: str, called: bool) -> bool:
    """Tell `entropy` from the products `abc`, `npq` and `XAXB`: it has a vowel and is not in alphabetical order."""
    has_vowel = re.search("[aeiou]", letters[1:]) is not None
    return (
        len(letters) >= (3 if called else 4)
        and letters[1:].islower()
        and has_vowel
        and letters != "".join(sorted(letters))
    )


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


def _with_differentials(tokens: list[Token]) -> list[Token]:
    r"""Mark the d that ends each integral as \dd, and move a combining accent in front of its letter."""
    result: list[Token] = []
    open_integrals = 0
    for i, token in enumerate(tokens):
        open_integrals += token.text == r"\int"
        named = i + 1 < len(tokens) and tokens[i + 1].kind is Kind.NAME
        if open_integrals and token.text == "d" and named and not _in_derivative(tokens, i):
            open_integrals -= 1
            token = token._replace(kind=Kind.SIGN, text=r"\dd")
        if token.text.startswith(r"\combining") and result:
            result.insert(-1, token._replace(text="\\" + token.text.removeprefix(r"\combining")))
        else:
            result.append(token)
    return result


def _in_derivative(tokens: list[Token], i: int) -> bool:
    return [token.text for token in tokens[max(i - 3, 0) : i]] == ["d", "}", "{"] or tokens[i - 1].text in ("^", "_")
