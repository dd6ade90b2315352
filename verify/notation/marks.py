r"""What \overset and \underset put on a sign: a label or a reason, which changes nothing, or a mark, which does."""

import re

_FONTS = re.compile(r"\\(?:text|math)[a-z]*|\\(?:operatorname|rm|it|sf|tiny|small|scriptsize|mbox)\b|\\[,;! ]|[{}$~]")
_LABEL = re.compile(
    r"\((?:[a-zA-Z]|[ivx]+|[\d.]+[a-z]?|\\(?:star|ast|dagger)|\*+)\)|[?!*]|\\(?:star|ast|Delta|triangle)|[\d.]+"
)
_REFERENCE = re.compile(r"\(?\\(?:eqref|ref|[cC]ref)\b.*")
_REASON = re.compile(r"\(?[A-Z][A-Z.-]+\)?|\(?[\w\s.,'’–-]*[^\W\d]{3}[\w\s.,'’–()-]*")
# Equal in law, in probability, for large n, roughly: each is a relation of its own.
_CHANGES_THE_SIGN = re.compile(
    r"\b(?:in )?(?:law|dist\w*|prob|probability|weak\w*|approx\w*|asymp\w*|st|stoch\w*|cx|whp|w\.h\.p|eventually|large"
    r"|small|not|mod|const\w*|sign|lex)\b",
    re.IGNORECASE,
)
_INDEPENDENT = re.compile(r"\(?(?:i\.? ?i\.? ?d|ind|indep|independent|independently)\.?\)?", re.IGNORECASE)


def _words(note: str) -> str:
    return _FONTS.sub("", note).strip()


def says_independent(note: str) -> bool:
    return _INDEPENDENT.fullmatch(_words(note)) is not None


def says_equal_in_law(note: str) -> bool:
    return _words(note) in ("d", "D", "law", "dist", "in law", "in distribution")


def is_remark(note: str, before: str) -> bool:
    """Whether the note only labels or justifies a relation. `before` is the formula so far."""
    words = _words(note)
    if words == "(d)":  # a label after (c), and otherwise equality in distribution
        return "(c)" in before
    if words == "a.s." or _LABEL.fullmatch(words) or _REFERENCE.fullmatch(words):
        return True
    return _REASON.fullmatch(words) is not None and not _CHANGES_THE_SIGN.search(words)


def changes_the_sign(note: str) -> bool:
    words = _words(note)
    return words in ("p", "P", "L") or _CHANGES_THE_SIGN.search(words) is not None
