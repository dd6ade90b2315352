"""The signs that join the sides of a chain, and what each one claims."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from verify.documents.located import Place
from verify.documents.tex import references_in


class Kind(Enum):
    EXACT = auto()
    DEFINES_LEFT = auto()
    DEFINES_RIGHT = auto()
    APPROXIMATE = auto()
    # `\sim`, `\in`, `\perp`, `\to`: these mostly say what a symbol is.
    DESCRIBES = auto()
    # `\overset{!}{=}`, `\overset{?}{=}`: wanted or doubted, but not claimed.
    WANTED = auto()
    # `\leftarrow`: a step of an algorithm gives the left side a new value.
    UPDATE = auto()


@dataclass(frozen=True)
class Relation:
    """`label` is what is written over the sign. `references` are the labels cited there or beside its row."""

    sign: str
    kind: Kind
    place: Place
    label: str = ""
    references: tuple[str, ...] = ()


# The sign that stands for the spellings, or "" if each stands for itself.
_SPELLINGS = [
    ("=", Kind.DEFINES_LEFT, r":\s*= \\colon\s*= \\vcentcolon\s*= \\triangleq ≔ ≜ \\equiv ≡ \\doteq"),
    ("=", Kind.DEFINES_RIGHT, r"=\s*: \\eqqcolon =\s*\\vcentcolon"),
    (r"\le", Kind.EXACT, r"\\le \\leq \\leqslant \\leqq ≤ ⩽ <="),
    (r"\ge", Kind.EXACT, r"\\ge \\geq \\geqslant \\geqq ≥ ⩾ >="),
    (r"\ne", Kind.EXACT, r"\\ne \\neq \\not\s*= ≠"),
    ("", Kind.DESCRIBES, r"\\not\s*\\[a-z]+ \\notin ∉ \\n(?:leq|geq|sim) \\supseteq \\supset \\subsetneq"),
    (r"\preceq", Kind.EXACT, r"\\preceq \\preccurlyeq ⪯"),
    (r"\succeq", Kind.EXACT, r"\\succeq \\succcurlyeq ⪰"),
    (r"\prec", Kind.EXACT, r"\\prec ≺"),
    (r"\succ", Kind.EXACT, r"\\succ ≻"),
    (r"\approx", Kind.APPROXIMATE, r"\\approx \\simeq \\cong ≈"),
    (r"\propto", Kind.APPROXIMATE, r"\\propto ∝"),
    (r"\asymp", Kind.APPROXIMATE, r"\\asymp"),
    (r"\lesssim", Kind.APPROXIMATE, r"\\lesssim \\ll << ≲"),
    (r"\gtrsim", Kind.APPROXIMATE, r"\\gtrsim \\gg >> ≳"),
    ("=", Kind.EXACT, "="),
    ("<", Kind.EXACT, r"< \\lt"),
    (">", Kind.EXACT, r"> \\gt"),
    (r"\sim", Kind.DESCRIBES, r"\\sim ∼"),
    (r"\in", Kind.DESCRIBES, r"\\in ∈"),
    (r"\subseteq", Kind.DESCRIBES, r"\\subseteq \\subset ⊆ ⊂"),
    (r"\perp", Kind.DESCRIBES, r"\\perp(?:\s*\\perp)? ⊥ ⫫"),
    (r"\to", Kind.DESCRIBES, r"\\to \\rightarrow \\longrightarrow \\leftrightarrow → \\mapsto"),
    (r"\to", Kind.DESCRIBES, r"\\uparrow \\downarrow \\nearrow \\searrow \\rightsquigarrow \\leadsto \\longmapsto"),
    (r"\leftarrow", Kind.UPDATE, r"\\leftarrow \\gets \\longleftarrow ←"),
]


def _pattern(spellings: str) -> str:
    return "|".join(f"{word}(?![A-Za-z])" if word[-1].isalpha() else word for word in spellings.split())


_SIGNS = [(re.compile(_pattern(spellings)), sign, kind) for sign, kind, spellings in _SPELLINGS]
RELATION = re.compile("|".join(pattern.pattern for pattern, _, _ in _SIGNS))
IMPLICATION = re.compile(
    _pattern(r"\\implies \\Rightarrow \\Longrightarrow ⇒ ⟹ \\iff \\Leftrightarrow \\Longleftrightarrow ⇔ ⟺ \\Leftarrow")
    + r"|\\Longleftrightarrow|\\impliedby|\\Longleftarrow|\\longleftrightarrow"
)

_DEFINING_LABEL = re.compile(r"\bdef(?:n|inition)?\.?\s*\}*$|\\Delta\b|\\triangle|\\vartriangle")
_IN_LAW_LABEL = re.compile(r"(?:\\[a-z]+)?\W*(?:[dDpP]|law|dist|L)\W*")


def relation(spelling: str, place: Place, label: str = "") -> Relation:
    sign, kind = next((sign, kind) for pattern, sign, kind in _SIGNS if pattern.fullmatch(spelling))
    if kind is Kind.EXACT and sign == "=" and _DEFINING_LABEL.search(label) and "(" not in label:
        kind = Kind.DEFINES_LEFT
    elif kind is Kind.EXACT and label.strip() in ("!", "?", r"\text{set}"):
        kind = Kind.WANTED
    elif sign == "=" and "(" not in label and _IN_LAW_LABEL.fullmatch(label):
        sign, kind = r"\overset{d}{=}", Kind.APPROXIMATE
    return Relation(sign or spelling, kind, place, label, references_in(label))
