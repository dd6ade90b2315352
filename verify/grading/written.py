"""From what a student wrote to the mathematics in it. Words that might change the meaning send it to review."""

import re
from dataclasses import dataclass

from verify.documents.tex import argument_at
from verify.language.errors import InputError

_DISPLAYS = r"(?:equation|align|flalign|gather|multline|eqnarray|displaymath)\*?"
_MATHS = re.compile(
    rf"""```\w*\n(.*?)``` | `([^`]+)` | \$\$(.*?)\$\$ | (?<!\\)\$([^$]*)\$ | (?<!\\)\\\[(.*?)\\\] | \\\((.*?)\\\)
       | \\begin\{{{_DISPLAYS}\}}(.*?)\\end\{{{_DISPLAYS}\}}""",
    re.VERBOSE | re.DOTALL,
)
_BOXED = re.compile(r"\\(?:boxed|fbox)(?![A-Za-z])")
_LAYOUT = re.compile(r"\\(?:nonumber|notag|noindent|qed(?:here)?|(?:label|tag\*?)\{[^{}]*\})")
_INTRODUCES = re.compile(
    r"(?:^|[:,]|\b(?:is|are|equals?|gets?|gives?|obtain|have|find|that|so|thus|hence|therefore|take|let))[\s*]*$",
    re.IGNORECASE,
)
_QUALIFIES = re.compile(r"\b(?:not|no|minus|negative|if|unless|otherwise|when|or|wrong)\b|[\d=+/^<>]", re.IGNORECASE)
_SECOND_LINE = re.compile(r"[^-+*/=,;(\[{\\\s]\s*\n\s*[^=)\]}\s]")
_SENTENCE = re.compile(r"[^\W\d_]+(?:[ ,'’-]+[^\W\d_]+){2,}[.!]")


@dataclass(frozen=True)
class Written:
    """Formulas, and the words before, between and after them."""

    formulas: list[str]
    words: list[str]


def split(text: str) -> Written:
    """Text with no delimiters round its mathematics is one formula."""
    text = _LAYOUT.sub("", text)
    matches = list(_MATHS.finditer(text))
    if not matches:
        return Written([text.strip()], ["", ""])
    edges = [0, *(edge for match in matches for edge in match.span()), len(text)]
    words = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    return Written([match[match.lastindex or 0].strip().strip("$") for match in matches], words)


def boxed(text: str) -> list[str]:
    arguments = (argument_at(text, box.end()) for box in _BOXED.finditer(text))
    return list(dict.fromkeys(text[found[0]].strip().strip("$") for found in arguments if found))


def final_formula(text: str) -> str:
    """The one formula that is the answer: the boxed one if there is one, or else the only one."""
    written = split(text)
    boxes = boxed(text)
    if len(boxes) == 1:
        return boxes[0]
    if boxes or len(written.formulas) > 1:
        raise InputError(r"The answer holds several formulas. Put \boxed{...} round the final one.")
    return _alone(written)


def _alone(written: Written) -> str:
    (formula,), (before, after) = written.formulas, written.words
    if not (before or after):
        formula, *paragraphs = re.split(r"\n\s*\n", formula)
        if not all(_SENTENCE.fullmatch(paragraph.strip()) for paragraph in paragraphs):
            raise InputError(r"The answer holds several paragraphs. Put \boxed{...} round the final formula.")
        after = "." + " ".join(paragraphs)
        # A line break may be a wrapped formula, or a second thought: x² over −x² must not be read as 0.
        if _SECOND_LINE.search(formula.strip()) and "\\begin" not in formula:
            raise InputError("The answer runs over several lines. Write it on one, or between dollar signs.")
    lead_in = re.split(r"[.!]\s", before)[-1]
    closes = re.match(r"[ *]*(?:[.!]|\n\s*\n|\s*$)", after) or re.match(r"\s*\n\s*[A-Z]", after)
    if not (_INTRODUCES.search(lead_in.strip()) and closes) or _QUALIFIES.search(f"{lead_in} {after}"):
        raise InputError(r"The words round the formula may change its meaning. Put \boxed{...} round the answer.")
    return formula.strip()
