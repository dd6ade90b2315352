"""The lexer: LaTeX, plain text and Unicode become one stream of tokens in canonical LaTeX spellings."""

import re
import unicodedata
from collections.abc import Generator, Iterator
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from verify.language.errors import InputError, LimitError
from verify.notation.ambiguities import check_spelling
from verify.notation.characters import as_a_fraction, in_latex, script_mark
from verify.notation.lexemes import MAX_NESTING, end_of_group
from verify.notation.lexemes import Kind as Kind
from verify.notation.lexemes import Style as Style
from verify.notation.lexemes import Token as Token
from verify.notation.marks import changes_the_sign, is_remark, says_equal_in_law, says_independent
from verify.notation.neighbours import tidied
from verify.notation.shorthands import written_out
from verify.notation.spellings import ACCENTS, LETTERS, SYNONYMS, WORDS
from verify.notation.units import UNIT
from verify.notation.words import objection, parts_of, typeset_parts

MAX_CHARACTERS = 20_000

_PIECE = re.compile(
    r"""(?P<space>\s+|\$|\\[()\[\]])
    | (?P<confidence>(?P<prose>\\(?:text|mbox)\w*\{[\ ,]*)?(?:with\ prob(?:ability|\.)|w\.\ ?p\.)\ *
        (?:at\ least|(?=\}?\s*(?:\\geq?\b|>=|≥)))(?(prose)\ *\}))
    | (?P<surely>\(a\.s\.\)|a\.s\.|almost\ surely|with\ probability\ (?:one|1(?![\d.]|\s*[-/])))
    | (?P<predicate>\\text\{\ *(?:is\ finite|is\ defined|(?:is\ )?bounded|surely)\ *\}|is\ (?:finite|defined)\b)
    | (?P<tails>(?::|is\b|\\text\{\ *is\ *\})\s*(?P<upright>\\(?:text|mathrm)\{\ *)?
        (?i:sub-?\ ?(?:gaussian|exponential))(?(upright)\ *\}))
    | (?P<thin>\\[,;:!$\ ]|\\\n|\\q?quad(?![a-zA-Z])|\\(?:hspace|[hv]?phantom|vdotswithin|label|tag|color|textcolor)\*?
        \{(?:[^{}]|\{[^{}]*\})*\})
    | (?P<switch>\{\s*\\(?:rm|bf|cal|it|sf|tt|boldmath)(?![a-zA-Z]))
    | (?P<arg>\\(?:(?:operatorname|mathrm|text)\*?\{\ *)?arg\}?(?:\\[,;!\ ]|\s)*\\?(?P<extremum>min|max)(?![a-zA-Z]))
    | (?P<repeating>\d*\.\d*\\(?:overline|bar|dot)(?:\{\d+\}|\ ?\d))
    | (?P<number>(?:(?:[1-9]\d{0,2}(?:(?:\{,\}|,\\!|\\,|,)\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+)
        (?:[eE](?:[-+]?\d+(?![\w^(.])|\d+))?)
    | (?P<environment>\\(?:begin|end)\s*\{[a-zA-Z*]+\}(?:(?<=begin\{array\})\s*\{[^{}]*\})?)
    | (?P<command>\\[a-zA-Z]+|\\\\(?:\[[\d.]+[a-z]{2}\])?|\\.)
    | (?P<word>(?:(?:np|numpy|math|sp|sympy)\.(?:linalg\.)?(?=[a-z]{2}|e\b))?[a-zA-Z]+\d*)
    | (?P<other><=>|\+/-|\.\.\.|\.T\b|<=|>=|==|!=|:=|\*\*|->|=>|.)""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_ARGUMENT = re.compile(r"\*?\s*(\{|\\[a-zA-Z]+|\w)")
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_TAKES_ONE_TOKEN = re.compile(r"(?:[\^_]|\\(?:[dt]?frac|binom)(?:\s*\w)?|\\sqrt)\s*$")
_SWITCHES = {"rm": "mathrm", "bf": "mathbf", "cal": "mathcal", "it": "mathit", "sf": "mathsf", "tt": "mathtt"}
_SWITCHES |= {"boldmath": "mathbf"}
_TYPESET_SPELLINGS = {r"\lg": r"\log2", r"\P": r"\mathbb{P}", r"\d": "d", r"\dd": "d", r"\grad": r"\nabla"}
_SIZING = re.compile(r"\\(?:left|right|middle|[bB]igg?[lrm]?|mleft|mright)")
_SILENT = {"displaystyle", "textstyle", "limits", "nolimits", "nonumber", "notag", "boxed", "mathop", "bf", "rm", "it"}
_SILENT |= {"sf", "mathstrut", "strut", "allowbreak", "scriptstyle", "thinspace", "enspace", "mathrel", "mathbin"}
_SILENT |= {"small", "large", "Large", "tiny", "footnotesize", "scriptsize", "normalsize", "smash", "mathclap", "hfill"}
_SILENT |= {"boldmath", "cancel", "ensuremath", "mathord", "medspace", "thickspace", "negthinspace"}
_SILENT |= {"mathsmaller", "mathlarger", "pause"}
_BOLD = {"mathbf", "boldsymbol", "bm", "pmb", "vec", "bold", "overrightarrow", "mathbfit"}
_ITALIC = {"mathit", "mathnormal"}
_UPRIGHT = {"mathrm", "operatorname", "mathsf", "mathtt", "text", "textrm", "textnormal", "textup", "textit", "mbox"}
_UPRIGHT |= {"textbf", "textsf", "texttt", "textsc", "hbox"}
_ALPHABETS = dict.fromkeys(("mathbb", "mathds", "mathbbm", "varmathbb", "vvmathbb"), "mathbb")
_ALPHABETS |= {"mathcal": "mathcal", "cal": "mathcal"}
_ALPHABETS |= {"mathscr": "mathcal", "mathfrak": "mathfrak"}
_MEANINGFUL_LETTERS = {rf"\mathbb{{{letter}}}" for letter in "EPRZNS"}
_SIDED_BARS = {("|", True): r"\lvert", ("|", False): r"\rvert", (r"\|", True): r"\lVert", (r"\|", False): r"\rVert"}
_PREDICATES = {"finite": r"\isfinite", "defined": r"\isdefined", "bounded": r"\isbounded", "surely": r"\surely"}
_ANNOTATED = ("overset", "underset", "stackrel")
_TAKES_LIMITS = {r"\sum", r"\prod", r"\int", r"\lim", r"\sup", r"\inf", r"\max", r"\min", r"\mathbb{E}"}
_TAKES_LIMITS |= {r"\argmin", r"\argmax", r"\bigcup", r"\bigcap", r"\limsup", r"\liminf", r"\Var", r"\mathbb{P}", "E"}
_TAKES_REMARKS = ("=", ":=", "<", ">", r"\le", r"\ge", r"\ne", r"\preceq", r"\succeq", r"\implies", r"\iff")
_JOINS = (r"\if", r"\all", r"\where", r"\otherwise", r"\land", r"\lor")
_PIECE_OF_MATHEMATICS = re.compile(r"\$[^$]*\$|\\[A-Za-z]+|almost surely|with probability one|with probability")


def tokenize(source: str, typeset: bool = False) -> list[Token]:
    """What is `typeset` is TeX source, which means what TeX shows. Else plain text may be mixed in."""
    if len(source) > MAX_CHARACTERS:
        raise LimitError(f"this formula has {len(source):,} characters; the limit is {MAX_CHARACTERS:,}. Split it up.")
    return list(_tokens(source, typeset))


@lru_cache(maxsize=1 << 10)  # reading starts again at each inference of a sort
def _tokens(source: str, typeset: bool) -> tuple[Token, ...]:
    if not typeset:
        check_spelling(source)
    tokens = list(_Lexer(source, typeset).scan(0, len(source)))
    tokens = tidied(tokens, typeset)
    return (*(written_out(tokens) if typeset else tokens), Token(Kind.END, "", len(source)))


class _Group(NamedTuple):
    """The argument of a command: its text, where that lies, and where its closing brace ends."""

    text: str
    first: int
    last: int
    end: int


def _is_probability(note: _Group) -> bool:
    return re.fullmatch(r"\s*(\\(mathbb|mathrm|text)\s*)?\{?[Pp]\}?\s*", note.text) is not None


class _Lexer:
    def __init__(self, source: str, typeset: bool = False) -> None:
        self.source, self.typeset = source, typeset
        self.gap = 0
        self.sized = ""  # the sizing command just before
        self.brackets = 0  # that are open, and in which a comma parts a list

    def token(self, text: str, position: int, kind: Kind | None = None) -> Token:
        if self.typeset and text == r"\varphi" and re.search(r"\\phi(?![a-zA-Z])", self.source):
            kind = Kind.NAME  # beside \phi it is another letter
        else:
            text = SYNONYMS.get(text, text)
        if self.sized and text in ("<", ">") and self.sized.endswith(("left", "right")):
            text = r"\langle" if text == "<" else r"\rangle"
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
                self.gap = max(self.gap, 3 if "quad" in text else 0 if self.typeset and width == 1 else width)
            elif self.typeset and match.lastgroup in ("number", "word") and self.takes_one_token(start):
                at = start + 1
                yield self.token(text[0], start, Kind.NUMBER if text[0].isdigit() else None)
            elif match.lastgroup == "switch":
                at = yield from self.switched(text.rpartition("\\")[2], start, at, end)
            elif match.lastgroup == "arg":
                at += "{" in text and "}" not in text and self.source.startswith("}", at)
                yield self.token(rf"\arg{match['extremum']}", start)
            elif self.typeset and match.lastgroup == "word":
                at = yield from self.typeset_word(re.split(r"[\d.]", text)[0], start)
            elif match.lastgroup == "confidence":
                yield self.token(r"\confidence", start)
            elif match.lastgroup == "predicate":
                yield self.token(next(sign for word, sign in _PREDICATES.items() if word in text), start)
            elif match.lastgroup == "tails":
                yield self.token(r"\subgaussian" if "aussian" in text.lower() else r"\subexponential", start)
            elif match.lastgroup == "number":
                at = yield from self.numeral(text, start)
            elif match.lastgroup == "repeating":
                yield from self.standing_for(as_a_fraction(text), start)
            elif match.lastgroup == "environment":
                yield self.token(re.sub(r"[\s*]", "", text[: text.index("}") + 1]), start)
            elif match.lastgroup == "word":
                word = "ln" if text.endswith(".log") else text.rpartition(".")[2]  # np.log is natural in any base
                yield from self.word(word, start, self.source[at : at + 1])
            elif match.lastgroup == "command":
                at = yield from self.command(text, start, at, end)
            else:
                at = yield from self.character(text, start, at, end)

    def takes_one_token(self, at: int) -> bool:
        return _TAKES_ONE_TOKEN.search(self.source, max(at - 12, 0), at) is not None

    def switched(self, font: str, start: int, at: int, end: int) -> Generator[Token, None, int]:
        r"""{\rm ln} and {\bf x}. The braces stay only if they hold more than one token."""
        group, opener = self.group("\\" + font, start, start, end), self.token("{", start)
        if re.fullmatch(r"\s*\{[^{}]*\}\s*", self.source[at : group.last]):
            group = self.group("\\" + font, start, at, end)._replace(end=group.end)
        tokens = list(self.styled(_SWITCHES[font], start, max(at, group.first), group.last))
        if len(tokens) == 1:
            yield tokens[0]._replace(gap=opener.gap)
        else:
            yield from (opener, *tokens, self.token("}", group.last))
        return group.end

    def typeset_word(self, letters: str, start: int) -> Generator[Token, None, int]:
        is_script = self.source.endswith(("_{", "^{"), 0, start) and self.source.startswith("}", start + len(letters))
        is_label = is_script and len(letters) > 2 and letters not in WORDS
        for part in [letters] if is_label and _is_a_label(letters) else typeset_parts(letters):
            if len(part) > 1 and part not in WORDS:
                yield self.token(rf"\mathrm{{{part}}}", start, Kind.NAME)
            else:
                yield self.token(WORDS.get(part, part), start)
            start += len(part)
        return start

    def standing_for(self, latex: str, start: int) -> Iterator[Token]:
        return (token._replace(position=start) for token in _Lexer(latex).scan(0, len(latex)))

    def numeral(self, text: str, start: int) -> Generator[Token, None, int]:
        """1,500 is one number, but not in (1,500) or in 2,1,500."""
        if re.search(r"\d,\d", text) and ",0" not in text:
            beside = self.source[start - 1 : start] + self.source[start + len(text) :][:1]
            text = text.partition(",")[0] if self.brackets or "," in beside else text
        if self.typeset and not re.fullmatch(r"[\d.]+[eE]-\d+", text):
            text = re.split("[eE]", text)[0]
        if not self.typeset and re.fullmatch(r"(?:[2-9]|\d\d+)e(?:\+\d|-1)", text):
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
        if self.typeset and name in _SWITCHES and _ARGUMENT.match(self.source, at, end):
            name = _SWITCHES[name] if name in ("bf", "cal", "boldmath") or self.source.startswith("{", at) else name
        if _SIZING.fullmatch(text):
            self.sized = name
        elif name in _BOLD or name in _ITALIC or name in _UPRIGHT or name in _ALPHABETS:
            group = self.group(text, start, at, end)
            is_script = self.typeset and self.takes_one_token(start)
            tokens = list(self.styled(name, start, group.first, group.last))
            is_grouped = is_script and len(tokens) > 1
            yield from (self.token("{", start), *tokens, self.token("}", group.last)) if is_grouped else tokens
            return group.end
        elif name == "xrightarrow" and _is_probability(note := self.group(text, start, at, end)):
            yield self.token(r"\pto", start)
            return note.end
        elif name in ("iint", "iiint"):
            yield from (self.token(r"\int", start) for _ in name[2:])
        elif self.typeset and text in _TYPESET_SPELLINGS:
            yield self.token(_TYPESET_SPELLINGS[text], start)
        elif name in _ANNOTATED:
            note = self.group(text, start, at, end)
            base = self.group(text, start, note.end, end)
            yield from self.annotated(name, start, note, base)
            return base.end
        elif name in ("star", "ast") and not self.source[:start].rstrip("{ ").endswith(("^", "_")):
            if self.typeset:
                yield self.token(r"\convolved", start)
                return at
            cause = rf"{text} between terms may be a convolution, which cannot be read yet. For a product write \cdot."
            raise InputError(cause, self.source, start)
        elif name in ("underbrace", "overbrace"):
            group = self.group(text, start, at, end)
            yield from (self.token("{", start), *self.scan(group.first, group.last), self.token("}", group.last))
            noted = re.compile(r"\s*[_^]").match(self.source, group.end, end)
            return self.group(text, start, noted.end(), end).end if noted else group.end
        elif name == "degree":
            yield from self.standing_for(r"^\circ", start)
        elif text.startswith("\\\\"):
            yield self.token("\\\\", start)
        elif name not in _SILENT:
            yield self.token(WORDS.get(name, text) if name not in ("all", "for", "or", "not", "dot") else text, start)
        return at

    def annotated(self, command: str, start: int, note: _Group, base: _Group) -> Iterator[Token]:
        words, tokens = note.text, list(self.scan(base.first, base.last))
        sign, before = " ".join(token.text for token in tokens), self.source[:start]
        if tokens and tokens[0].text in _TAKES_LIMITS:
            yield from (*tokens, self.token("_" if command == "underset" else "^", start), self.token("{", start))
            yield from (*self.scan(note.first, note.last), self.token("}", start))
        elif sign == r"\sim" and says_independent(words):
            yield tokens[0]._replace(style=Style.INDEPENDENT)
        elif sign == "=" and says_equal_in_law(words):
            yield tokens[0]._replace(text=r"\deq")
        elif sign == r"\to" and command != "underset" and _is_probability(note):
            yield tokens[0]._replace(text=r"\pto")
        elif self.typeset and len(tokens) > 1:  # a note on a term
            yield from (self.token("{", start), *tokens, self.token("}", base.last))
        elif sign in _TAKES_REMARKS and (not changes_the_sign(words) if self.typeset else is_remark(words, before)):
            yield from tokens
        else:
            advice = r"Leave it out if it is only a remark, or set it as a label, as in \overset{(a)}{=}."
            cause = f'the mark "{words}" may change the meaning of "{sign}", and it cannot be read yet. {advice}'
            raise InputError(cause, self.source, start)

    def group(self, command: str, start: int, at: int, end: int) -> _Group:
        if opening := _ARGUMENT.match(self.source, at, end):
            if opening[1] != "{":
                last, inner = opening.end(), SYNONYMS.get(opening[1], opening[1])
                if self.typeset and (inner[1:] in (*_BOLD, *_UPRIGHT, *_ALPHABETS) or inner in ACCENTS):
                    last = self.group(command, start, last, end).end
                return _Group(self.source[opening.start(1) : last], opening.start(1), last, last)
            depth = 1
            for brace in _BRACE.finditer(self.source, opening.end(), end):
                depth += (brace[0] == "{") - (brace[0] == "}")
                if depth > MAX_NESTING:
                    raise LimitError(f"this is nested more than {MAX_NESTING} deep. Name its parts.")
                if depth == 0:
                    return _Group(self.source[opening.end() : brace.start()], opening.end(), *brace.span())
        raise InputError(f"{command} needs its argument in braces, and they must be closed.", self.source, start)

    def styled(self, style: str, start: int, first: int, last: int) -> Iterator[Token]:
        body = self.source[first:last].strip()
        if self.typeset and style in _UPRIGHT:
            if _is_a_unit(body, self.source[:start]):
                return
            if style == "textbf" and len(body) == 1:
                style = "mathbf"
            elif (words := self.prose(style, start, first, last)) is not None:
                yield from words
                return
        after_a_number = re.search(r"\d\}?(\s|\\[,; ]|~)*$", self.source[:start][-9:])
        if style in _UPRIGHT and after_a_number and not self.typeset and UNIT.fullmatch(body):
            raise InputError(f'"{body}" is a unit, and units are not read here. Leave it out.', self.source, start)
        if style.startswith(("text", "mbox")) and " " in self.source[first:last] and not self.typeset:
            self.check_no_prose(first, last)
        if style not in _UPRIGHT and (body == "1" or (body == "I" and _ALPHABETS.get(style) == "mathbb")):
            yield self.token(r"\mathbf{1}", start)
        elif style in _ALPHABETS and re.fullmatch("[A-Za-z]", body):
            text = rf"\{_ALPHABETS[style]}{{{body}}}"
            yield self.token(text, start, Kind.SIGN if text in _MEANINGFUL_LETTERS else Kind.NAME)
        elif style in _UPRIGHT and re.fullmatch("[A-Za-z]{2,}", body) and body not in WORDS and not _differential(body):
            yield self.token(rf"\mathrm{{{body}}}", start, Kind.NAME)
        elif style in _UPRIGHT and self.typeset and body in WORDS:
            yield self.token(WORDS[body], start)
        elif style in _BOLD and (len(body) == 1 or body in LETTERS or self.typeset):
            yield from _in_bold(list(self.scan(first, last)))
        else:
            yield from self.scan(first, last)

    def prose(self, style: str, start: int, first: int, last: int) -> list[Token] | None:
        """Several words are one name, after any that join or condition. None if this is no prose."""
        text = re.sub(r"\\[ ,;_]|~", " ", self.source[first:last])
        words = re.findall(r"[A-Za-z0-9]+", text)
        if not re.fullmatch(r"[\w\s.,'#-]*", text, re.ASCII) or len(words) < 2 or max(map(len, words)) < 2:
            return None
        signs = [WORDS[word] for word in takewhile(lambda word: WORDS.get(word) in _JOINS, words)]
        rest = words[len(signs) :]
        if all(len(word) == 1 for word in rest) or (not style.startswith("text") and not WORDS.keys().isdisjoint(rest)):
            return [self.token(text, start) for text in (*signs, *rest)] if signs else None
        name = "".join(word[0].upper() + word[1:] for word in rest)
        return [*(self.token(sign, start) for sign in signs), self.token(rf"\mathrm{{{name}}}", start, Kind.NAME)]

    def check_no_prose(self, first: int, last: int) -> None:
        """Words among spaces are no names, and no products of letters."""
        text = _PIECE_OF_MATHEMATICS.sub(lambda found: " " * len(found[0]), self.source[first:last])
        for word in re.finditer("[A-Za-z]{2,}", text):
            if word[0] not in WORDS and not _differential(word[0]):
                cause = f'"{word[0]}" is not a word that we know. Leave prose out of the formula.'
                raise InputError(cause, self.source, first + word.start())

    def character(self, text: str, start: int, at: int, end: int) -> Generator[Token, None, int]:
        is_factorial = self.typeset or self.source[at : at + 1].isspace()
        if text == "!=" and is_factorial and not self.source[start - 1 : start].isspace():
            yield from (self.token("!", start), self.token("=", start + 1))
        elif self.typeset and text in ("**", ".T"):
            yield self.token(text[0], start)
            return start + 1
        elif self.typeset and text == "~":
            self.gap = max(self.gap, 2)
        elif text == "~":  # a law in plain text, and a space in TeX
            if re.match(r"\s*(\\mathcal|\\mathrm|[A-Z𝒩])", self.source[at:]) and re.search(
                r"[\w}]\s*$", self.source[:start]
            ):
                yield self.token(r"\sim", start)
        elif text.isascii() or text in SYNONYMS:
            yield self.token({"!=": r"\ne"}.get(text, text), start)
        elif mark := script_mark(text):
            while at < end and script_mark(self.source[at]) == mark:
                at += 1
            inner = unicodedata.normalize("NFKC", self.source[start:at])
            yield from (self.token(mark, start), self.token("{", start))
            yield from self.standing_for(inner, start)
            yield self.token("}", start)
        else:
            plain = in_latex(text)
            if plain is None:
                raise InputError(f'"{text}" is not a sign that we know. Write it in LaTeX.', self.source, start)
            yield from self.standing_for(plain, start)
        return at


def _is_a_unit(text: str, before: str) -> bool:
    """One letter is a unit only after a number and a space, and a word is none where a term is awaited."""
    after = r"\d(?:\\[,; ]|~)\s*$" if len(text) == 1 else r"(?:\d|[^_^]\}|\)|(?<!\\)\b[a-zA-Z])(?:\s|\\[,; ]|~)*$"
    return text not in ("d", "deg") and bool(UNIT.fullmatch(text) and re.search(after, before[-12:]))


def _is_a_label(script: str) -> bool:
    """As in x_{new} and β^{OLS}, but not in e^{itx} or P_{XYZ}."""
    return (script.isupper() and bool(script.strip("STUVWXYZ"))) or re.search("[aeou]", script[1:]) is not None


def _in_bold(tokens: list[Token]) -> Iterator[Token]:
    """Its letters, but not those of its scripts."""
    script_end = 0
    for i, token in enumerate(tokens):
        if token.text in ("_", "^") and i >= script_end:
            script_end = end_of_group(tokens, i + 1)
        yield token._replace(style=Style.BOLD) if i >= script_end else token


def _differential(word: str) -> bool:
    return len(word) == 2 and word[0] == "d"
