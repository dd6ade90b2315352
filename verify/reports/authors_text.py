"""An author's words, which may hold formulas between dollar signs. Only plain mathematics is passed on as LaTeX."""

import re
from collections.abc import Callable

import math_core

from verify.notation.spellings import ACCENTS, LETTERS, SIGNS
from verify.reports.html import CONVERTER

_ALSO = """frac tfrac left right big Big log ln exp sin cos tan tanh cosh sinh det sup inf max min lim arg mid binom
    mathbb mathbf mathcal mathrm operatorname text leq geq neq ldots cdots quad overline widehat varepsilon varphi
    downarrow uparrow propto subset subseteq star"""
_HARMLESS = {*LETTERS, *SIGNS, *ACCENTS, *(f"\\{name}" for name in _ALSO.split())}
_HARMLESS |= {r"\,", r"\;", r"\!", r"\{", r"\}", "\\ "}


def _is_mathematics(latex: str) -> bool:
    commands = set(re.findall(r"\\(?:[a-zA-Z]+|.|$)", latex))
    if not commands <= _HARMLESS or re.search(r"[%#&~]|\^\^", latex) or not latex.isascii():
        return False
    try:
        CONVERTER.convert_with_local_state(latex, displaystyle=False)
    except math_core.LatexError:
        return False
    return True


def set_text(text: str, words: Callable[[str], str], formula: Callable[[str], str]) -> str:
    pieces = re.split(r"(\$[^$\s](?:[^$]*[^$\s])?\$)", " ".join(text.split()))
    return "".join(formula(p[1:-1]) if i % 2 and _is_mathematics(p[1:-1]) else words(p) for i, p in enumerate(pieces))


def paragraphs(text: str) -> list[str]:
    return [paragraph for paragraph in re.split(r"\n\s*\n", text) if paragraph.strip()]
