"""What else a student may have meant, where handwriting leaves out brackets or a line holds more than its formula.

The reader gives a text one meaning. Before that meaning costs marks, the others are tried, and one that would not cost
them sends the answer to review.
"""

import re
from collections.abc import Iterator
from itertools import islice

_MOST = 12  # readings of one text
_LETTER = r"(?:\\[a-z]+|lambda|theta|sigma|mu|[^\W\d_])"
_FUNCTION = r"\\?(?:(?:sin|cos|tan|sec)h?|log|ln)"
_BRACKET = r"\((?:[^()]|\([^()]*\))*\)"
_FRACTION = r"\\frac\s*(?:\d|\{[^{}]*\}){2}"
_DERIVATIVE = rf"(?:\\frac\{{d(?:\^2)?\}}\{{d{_LETTER}(?:\^2)?\}}|d/d{_LETTER})"

# Each habit of writing, and what it stands for.
_HABITS = [
    (r"(√|sqrt )\s*(\w\w+)", r"\1(\2)"),  # √ab
    (rf"(?<![\w^])(\d+{_LETTER})!", r"(\1)!"),  # 2k!
    (r"\^(-?\w+[^\W\d_])", r"^(\1)"),  # e^2x
    (rf"\^(-?\w*{_LETTER}{_BRACKET})", r"^(\1)"),  # e^p(t - 1)
    (rf"(?<=e)\^(-?(?:\w|{_LETTER}|{_BRACKET})(?:[\w^/]|{_BRACKET})+)", r"^(\1)"),  # e^-t^2/2
    (r"/(1\s*[-+](?:\^-|[^-+()\n])+)", r"/(\1)"),  # 1/1+x
    (rf"({_FUNCTION}\s*{_LETTER})\^", r"(\1)^"),  # cosh x^2
    (r"(?<![A-Za-z])((?:E|\\mathbb\s*\{?E\}?)\s*[A-Z])\^", r"(\1)^"),  # EX^2
    (rf"({_DERIVATIVE}\s*(?:{_FUNCTION}\s*{_LETTER}|{_BRACKET}|{_FRACTION}))", r"(\1)"),  # of the first factor only
    (rf"({_DERIVATIVE})(.*[-+].*)", r"\1(\2)"),  # of every summand
    (r"(\\mathbb\s*(?:N|\{N\})|ℕ)(?!_)", r"\\mathbb{N}_0"),
    (r"(?<=[^\W\d_])([23])\b", r"^\1"),  # sigma2
    (r"\\begin\{pmatrix\}([^&\\]+)\\\\([^&\\]+)\\end\{pmatrix\}", r"\\binom{\1}{\2}"),
    (r"(\d)\s*\\?%", r"\1e-2"),  # a percentage is a decimal, for the rules on form and rounding
    (r"(?:\\? )+\(\d+\)$", ""),  # the number of an equation
    (r"(?<=\d)!$", ""),  # an exclamation
    (r"\\[xb]?cancel\{(?:[^{}]|\{[^{}]*\})*\}", ""),
]
_PATTERNS = [(re.compile(pattern, re.MULTILINE), meaning) for pattern, meaning in _HABITS]


def rereadings(text: str) -> list[str]:
    """The text with one habit spelt out, everywhere or in one place. Some of them may not be readable."""
    return [other for other in dict.fromkeys(islice(_respellings(text), _MOST)) if other != text]


def _respellings(text: str) -> Iterator[str]:
    found = [(pattern, meaning) for pattern, meaning in _PATTERNS if pattern.search(text)]
    for pattern, meaning in found:
        yield pattern.sub(meaning, text)
    for pattern, meaning in found:
        for match in pattern.finditer(text):
            yield text[: match.start()] + match.expand(meaning) + text[match.end() :]
