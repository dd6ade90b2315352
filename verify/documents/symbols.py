"""The symbols that a piece of LaTeX mentions, found before it can be read: reading needs their sorts first."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from verify.documents.tex import argument_at

_GREEK = (
    "alpha|beta|gamma|delta|epsilon|zeta|eta|theta|iota|kappa|lambda|mu|nu|xi|pi|rho|sigma|tau|upsilon|phi|chi|psi|omega"
    "|Gamma|Delta|Theta|Lambda|Xi|Pi|Sigma|Phi|Psi|Omega|ell"
)
_LETTER = rf"(?:\\(?:var)?(?:{_GREEK})(?![A-Za-z])|[A-Za-zα-ωΑ-Ω])"
_FONT = r"\\(?:mathbf|boldsymbol|bm|pmb|bf|mathit|mathsf|textbf|vec)(?![A-Za-z])"
_BOLD = re.compile(rf"{_FONT}\s*(?:\{{\s*({_LETTER})\s*\}}|({_LETTER}))|\{{\s*{_FONT}\s*({_LETTER})\s*\}}")
_ACCENT = r"hat|widehat|bar|overline|tilde|widetilde|check|dot|underline|mathcal|cal|mathscr|mathfrak"
_SYNONYMS = {"widehat": "hat", "overline": "bar", "widetilde": "tilde", "cal": "mathcal"}
_NAMES = "log|ln|exp|sin|cos|tan|max|min|sup|inf|lim|det|[Vv]ar|[Cc]ov|[Tt]r|KL|TV|Pr|Bern|Bin|Poi|Exp|Unif"
_ATOM = re.compile(
    rf"""\\(?:text[a-z]*|mbox|operatorname\*?|mathrm|mathbb|mathbbm|mathds|mathsf|begin|end)\s*(?:\{{[^{{}}]*\}}|\w)
       | \{{\s*\\rm\b[^{{}}]*\}} | (?<![A-Za-z])(?:{_NAMES})(?![A-Za-z]) | \^\s*(?:T|\{{\s*T\s*\}})
       | \\(?P<accent>{_ACCENT})(?![A-Za-z])\s*(?:\{{\s*(?P<braced>{_LETTER})\s*\}}|\{{?\s*(?P<bare>{_LETTER}))
       | (?P<plain>{_LETTER}) | \\[A-Za-z]+""",
    re.VERBOSE,
)
_MARKS = re.compile(r"(?:'|\^\s*(?:\*|\\star\b|\\ast\b|\\prime\b|\{\s*(?:\*|\\star|\\ast|\\prime)\s*\}))*")
_SIZING = r"(?:\\(?:left|[bB]igg?[lr]?)(?![A-Za-z])\s*)?"
_OPENING = re.compile(rf"\s*{_SIZING}([(\[])")
_BRACKET = re.compile(r"[()\[\]]")
_BINDER = re.compile(r"\\(?:sum|prod|sup|inf|max|min|lim|bigcup|bigcap)\s*_")
_DIFFERENTIAL = re.compile(rf"(?:(?<![A-Za-z\\])[a-z]?d|\\mathrm\s*\{{d\}}|\\text\s*\{{d\}})\s*({_LETTER})")
_DOTS = re.compile(r"\\[lc]?dots[bc]?\b|\.\.\.|…")


@dataclass(frozen=True)
class Mention:
    """One occurrence of a symbol. `argument` is the content of a bracket that follows it directly."""

    stem: str
    subscript: str
    marks: str
    start: int
    end: int
    argument: str | None
    bracket: str

    @property
    def name(self) -> str:
        return self.stem + (f"_{{{self.subscript}}}" if self.subscript else "") + self.marks


def without_bold(text: str) -> str:
    return _BOLD.sub(lambda match: f" {match[1] or match[2] or match[3]}", text)


def bold_stems(text: str) -> set[str]:
    return {_stem(match[1] or match[2] or match[3]) for match in _BOLD.finditer(text)}


def _stem(letter: str) -> str:
    if letter.isascii():
        return letter.replace(r"\var", "\\")
    word = unicodedata.name(letter, "?").split()[-1].lower().replace("lamda", "lambda")
    return "\\" + (word.capitalize() if letter.isupper() else word)


@lru_cache(maxsize=1 << 12)
def mentions(text: str) -> tuple[Mention, ...]:
    """The symbols of `without_bold(text)` in order, those inside subscripts and arguments included."""
    return tuple(_mentions(without_bold(text)))


def _mentions(text: str) -> Iterator[Mention]:
    for atom in _ATOM.finditer(text):
        if not (letter := atom["plain"] or atom["braced"] or atom["bare"]):
            continue
        stem = _stem(letter)
        if atom["accent"]:
            stem = rf"\{_SYNONYMS.get(atom['accent'], atom['accent'])}{{{stem}}}"
        end, subscript = atom.end() + (atom["accent"] == "cal" and text.startswith("}", atom.end())), ""
        marks, end = _marks_at(text, end)
        if (underscore := re.match(r"\s*_", text[end : end + 3])) and (
            found := argument_at(text, end + underscore.end())
        ):
            subscript, end = re.sub(r"\s+(?![A-Za-z])", "", text[found[0]].strip()), found[1]
            later_marks, end = _marks_at(text, end)
            marks += later_marks
        yield Mention(stem, subscript, marks, atom.start(), end, *bracketed_at(text, end))


def _marks_at(text: str, position: int) -> tuple[str, int]:
    found = _MARKS.match(text, position)
    assert found is not None
    return "^*" if re.search(r"\*|st", found[0]) else "'" * len(re.findall("'|prime", found[0])), found.end()


def bracketed_at(text: str, position: int) -> tuple[str | None, str]:
    """The content of the round or square bracket that opens at `position`, and the bracket."""
    if opening := _OPENING.match(text, position):
        depth = 1
        for bracket in _BRACKET.finditer(text, opening.end()):
            depth += 1 if bracket[0] in "([" else -1
            if depth == 0:
                inside = text[opening.end() : bracket.start()]
                return re.sub(r"\\(?:right|[bB]igg?[lr]?)\s*$", "", inside).strip(), opening[1]
    return None, ""


def is_operator(mention: Mention) -> bool:
    """Letters that the field has reserved: e and π, and E, H, I, D, P and a few more before a bracket."""
    if mention.stem in ("e", r"\pi"):
        return not mention.subscript and mention.argument is None
    if mention.stem in ("H", "h") and mention.subscript in ("b", "2"):
        return False
    return mention.argument is not None and mention.stem in ("E", "H", "I", "D", r"\Gamma", r"\mathcal{N}")


@lru_cache(maxsize=1 << 12)
def bound_stems(text: str) -> frozenset[str]:
    """The indices of sums and the variables of integrals, limits and extrema."""
    text = without_bold(text)
    bound = {_stem(letter) for letter in _DIFFERENTIAL.findall(text)} | {"d"} if r"\int" in text else set()
    for binder in _BINDER.finditer(text):
        if found := argument_at(text, binder.end()):
            variables = re.split(r"[=<>:]|\\(?:in|to|rightarrow|[lgn]eq?)\b|\\\\", text[found[0]])
            bound |= stems_in(next((part for part in variables if mentions(part)), ""))
    return frozenset(bound)


def stems_in(text: str) -> frozenset[str]:
    return frozenset(mention.stem for mention in mentions(text) if not is_operator(mention))


def free_stems(text: str) -> frozenset[str]:
    return stems_in(text) - bound_stems(text)


def symbol_list(text: str) -> list[Mention]:
    """The symbols of `x`, `X, Y`, `(X, Y)`, `p(x)` or `X_1, \\dots, X_n`; nothing if the text says any more."""
    text = without_bold(_DOTS.sub(",", text)).strip(" .,")
    if wrapped := re.fullmatch(r"(?:\(|\\\{)([^()]*)(?:\)|\\\})(?:_.*)?", text):
        text = wrapped[1]
    listed, position = [], 0
    for mention in mentions(text):
        if mention.start < position:
            continue
        if not re.fullmatch(r"\s*,[\s,{]*" if listed else r"[\s{]*", text[position : mention.start]):
            return []
        listed.append(mention)
        position = mention.end
        if mention.argument is not None:
            if (
                is_operator(mention)
                or mention.bracket != "("
                or not symbol_list(re.sub(r"[;|]", ",", mention.argument))
            ):
                return []
            position = text.find(")", position + len(mention.argument)) + 1 or len(text)
    return [] if text[position:].strip(" }") else listed


def has_dots(text: str) -> bool:
    return bool(_DOTS.search(text))
