"""From what a student wrote to the mathematics in it. Words that might change the meaning send it to review."""

import re
from dataclasses import dataclass
from itertools import accumulate, compress

from verify.documents.tex import argument_at
from verify.grading.forms import operators_named
from verify.language.errors import InputError
from verify.notation.spellings import GREEK
from verify.notation.units import UNIT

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
_QUALIFIES = re.compile(
    r"\b(?:not|no|never|cannot|minus|negative|if|unless|otherwise|when|or|wrong)\b|n['’]t\b|[\d=+/^<>]", re.IGNORECASE
)
_ABOUT = r"\b(?:about|approximately|approx\b\.?|roughly|around)"
_OPENS_WITH_ABOUT = re.compile(rf"^\s*(?:(?:it is|it's)\s+)?(?:{_ABOUT}\s|\\text\{{\s*{_ABOUT}\s*\}})\s*", re.I)
_ENDS_WITH_ABOUT = re.compile(rf"(?:\bit's\s+)?{_ABOUT}[\s*]*$", re.IGNORECASE)
# A lone letter, as in $2$ s, may be a symbol and not a unit.
_UNIT = re.compile(
    rf"(?:[ ~]|\\[ ,;])*(?:(?P<information>(?:bit|nat)s?)(?:(?: per |/)(?:channel use|use|symbol|sample|letter))?"
    rf"|(?![A-Za-z]\b)(?P<other>{UNIT.pattern})(?<!\.))(?=[ *]*(?:[.!\n]|$))"
)
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")
_ONLY_WORDS = re.compile(r"(?:[^\W\d_]|[\s,.!'’]|(?<=[^\W\d_])-(?=[^\W\d_])|:-?\))+")
_ALTERS = re.compile(
    r"\b(?:times|plus|over|divided|multiplied|half|halved|twice|doubled?|squared?|cubed?|root|inverse|reciprocal|zero"
    r"|one|two|three|infinity|percent|(?:bit|nat)s?|actually|instead|ignore|oops|mistake|incorrect|false|nope)\b",
    re.IGNORECASE,
)
# In `1/(pq) where q = 1 - p`, what stands before the sign is no label.
_CLAUSE = re.compile(r"[^=<>≤≥]*[\w)\]}][\s,]*(?:\\\w+[\s{]*){0,3}\b(?:where|with|when|if|for|since|because)\b[^=]*=")
_SECOND_LINE = re.compile(r"[^-+*/=,;(\[{\\\s]\s*\n\s*[^=)\]}\s]")
_SENTENCE = re.compile(r"[^\W\d_]+(?:[ ,'’-]+[^\W\d_]+){2,}[.!]")


@dataclass(frozen=True)
class Written:
    """Formulas, and the words before, between and after them."""

    formulas: list[str]
    words: list[str]
    displays: list[str]  # the formulas that their delimiters set on a line of their own


def split(text: str) -> Written:
    """Text with no delimiters round its mathematics is one formula."""
    text = _LAYOUT.sub("", text)
    matches = list(_MATHS.finditer(text))
    if not matches:
        return Written([text.strip()], ["", ""], [])
    edges = [0, *(edge for match in matches for edge in match.span()), len(text)]
    words = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    formulas = [match[match.lastindex or 0].strip().strip("$") for match in matches]
    is_display = (match[0].startswith(("$$", r"\[", r"\begin")) for match in matches)
    return Written(formulas, words, list(compress(formulas, is_display)))


def without_sign_off(text: str) -> str:
    """Without closing paragraphs such as "thanks!", which have no mathematics and take nothing back."""
    for gap in reversed(list(_PARAGRAPH_BREAK.finditer(text := text.strip()))):
        if not _is_sign_off(text[gap.end() :]):
            break
        text = text[: gap.start()]
    return text


def _is_sign_off(paragraph: str) -> bool:
    if not _ONLY_WORDS.fullmatch(paragraph) or _QUALIFIES.search(paragraph) or _ALTERS.search(paragraph):
        return False
    words = re.findall(r"[^\W\d_]+(?:['’][a-z]+)?", paragraph)
    symbols = (word for word in words if word not in ("a", "I") and (len(word) == 1 or f"\\{word}" in GREEK))
    functions = (word for word in words if operators_named(word) and word not in ("and", "at", "both"))
    return any(len(word) > 3 for word in words) and not any(symbols) and not any(functions)


def is_label(text: str) -> bool:
    r"""Whether this only names a quantity, as TV, d_{TV}(P, Q) and \|P - Q\|_1 do, and TV^2 and \log Z do not."""
    bare = re.sub(
        r"\\(?:left|right|middle|[bB]igg?[lr]?|math[a-z]+|operatorname|text|rm)(?![a-z])|\\[,;! ]|\s", "", text
    )
    name = r"(?P<name>\{?\\?[^\W\d_]+\}?)|(?:\\\||\|\||‖).+(?:\\\||\|\||‖)"
    found = re.fullmatch(
        rf"(?:{name})(?:_(?:\{{[^-+^]*\}}|\\?\w+))?(?:\^\{{?\*\}}?)?(?P<arguments>[(\[].*[)\]])?", bare
    )
    if found is None:
        return False
    depths = accumulate((char in "([") - (char in ")]") for char in (found["arguments"] or "")[:-1])
    word = (found["name"] or "").strip("{}\\")
    return all(depths) and not re.match(r"log|ln|exp|sqrt|sin|cos|tan|abs", word)


def boxed(text: str) -> list[str]:
    arguments = (argument_at(text, box.end()) for box in _BOXED.finditer(text))
    return list(dict.fromkeys(text[found[0]].strip().strip("$") for found in arguments if found))


def final_formula(text: str) -> str:
    """The one formula that is the answer: the boxed one if there is one, or else the only one."""
    written = split(without_sign_off(text))
    boxes = boxed(text)
    if len(boxes or written.formulas) > 1:
        raise InputError(r"The answer holds several formulas. Put \boxed{...} round the final one.")
    formula = _OPENS_WITH_ABOUT.sub("", boxes[0] if boxes else _alone(written)).strip()
    if _CLAUSE.match(formula) and r"\begin" not in formula:
        raise InputError("A clause after the formula may change its meaning. Write the answer as one formula.")
    return formula


def _alone(written: Written) -> str:
    (formula,), (before, after) = written.formulas, written.words
    if not (before or after):
        formula, *paragraphs = _PARAGRAPH_BREAK.split(formula)
        if not all(_SENTENCE.fullmatch(paragraph.strip()) for paragraph in paragraphs):
            raise InputError(r"The answer holds several paragraphs. Put \boxed{...} round the final formula.")
        after = "." + " ".join(paragraphs)
        # A line break may be a wrapped formula, or a second thought: x² over −x² must not be read as 0.
        if _SECOND_LINE.search(formula.strip()) and "\\begin" not in formula:
            raise InputError("The answer runs over several lines. Write it on one, or between dollar signs.")
    elif unit := _UNIT.match(after):  # It may change the value, so it is read with the formula.
        formula, after = rf"{formula} \text{{ {unit['information'] or unit['other']}}}", after[unit.end() :]
    lead_in = re.split(r"[.!]\s", _ENDS_WITH_ABOUT.sub("", before))[-1]
    closes = re.match(r"[ *]*(?:[.!]|\n\s*\n|\s*$)", after) or re.match(r"\s*\n\s*[A-Z]", after)
    if not (_INTRODUCES.search(lead_in.strip()) and closes) or _QUALIFIES.search(f"{lead_in} {after}"):
        raise InputError(r"The words round the formula may change its meaning. Put \boxed{...} round the answer.")
    return formula
