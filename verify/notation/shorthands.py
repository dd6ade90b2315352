"""Shorthands of typeset mathematics, written out in tokens before anything is parsed."""

import re
from functools import cache

from verify.notation.lexemes import Kind, Token

_NAME = r"(?:[A-Za-z]|\\[a-z]+)"
_SCRIPT = r"_ (?:\{ [^{}]* \}|\S+)"
_LABELLED = rf"(?!e |\\(?:sum|prod|int|big))(?:{_NAME}|\\[a-z]+ \{{ {_NAME} \}})(?: {_SCRIPT})?"
_WORD = r"\\mathrm\{(?![tT]r|th\})[A-Za-z]{2,}\}"
_INSIDE = r"(?:[^()]|\([^()]*\))*"
# Each pattern is matched on the texts of the tokens, with a space between them. #1 stands for its first group.
_SHORTHANDS = (
    (r"(\\sum|\\prod) \1 (_ \{ [a-z] (?:\\ne|<|,) [a-z])", "#1 #2"),
    (r"(\\sum _ \{) \\all", "#1"),
    (r"(\\(?:sum|prod|max|min|sup|inf) _ \{ [a-z]) = ([^{}=]* , \\dots[^{}=]*) (\})", r"#1 \in \{ #2 \} #3"),
    (
        rf"\\mathrm\{{[sS]oftmax\}} \( ({_NAME}) \) ({_SCRIPT})",
        r"\frac { \exp ( #1 #2 ) } { \sum _ { \ell } \exp ( #1 _ { \ell } ) }",
    ),
    # A word or a square bracket above a letter is a label, as in θ^{new} and z^{[l]}.
    (rf"({_LABELLED} \^) (\{{ )?({_WORD})(?(2) \}})", "#1 { ( #3 ) }"),
    (rf"({_LABELLED} \^) \{{ \[ ([a-zL1-9]|\\ell|(?:[a-z]|\\ell) [-+] 1) \] \}}", "#1 { ( #2 ) }"),
    (
        rf"(\\frac \{{ \\partial) ({_NAME}) (\}} \{{ \\partial ({_NAME}) {_SCRIPT} \}}) (\( \4 \))",
        "{ #1 #3 #2 #5 }",
    ),
    # Among conditions the order does not matter.
    (rf"(\||\\mid) (({_NAME}) {_SCRIPT}) , \\dots , (\3 _ (?:[01]|\{{ [01] \}})) (\))", r"#1 #4 , \dots , #2 #5"),
    (rf"\( ([fgh]) \\circ ([fgh]) \) (\( {_INSIDE} \))", "#1 ( #2 #3 )"),
    (rf"\( (f) ([-+]) (g) \) (\( {_NAME} \)|\( {_INSIDE} \)(?=.* f \())", "( #1 #4 #2 #3 #4 )"),
)
_MOST = 20


@cache
def _patterns() -> list[tuple[re.Pattern[str], list[str]]]:
    return [(re.compile(rf"(?<!\S){pattern}(?!\S)"), written.split()) for pattern, written in _SHORTHANDS]


def written_out(tokens: list[Token]) -> list[Token]:
    text = _joined(tokens)
    for pattern, written in _patterns():
        for _ in range(_MOST):
            if (match := pattern.search(text)) is None:
                break
            place = _place(match, 0)
            tokens[place] = [token for part in written for token in _filled(part, match, tokens)]
            text = _joined(tokens)
    return tokens


def _joined(tokens: list[Token]) -> str:
    return " ".join(token.text.replace(" ", "") for token in tokens)


def _place(match: re.Match[str], group: int) -> slice:
    return slice(match.string.count(" ", 0, match.start(group)), match.string.count(" ", 0, match.end(group)) + 1)


def _filled(part: str, match: re.Match[str], tokens: list[Token]) -> list[Token]:
    if part[0] == "#":
        return tokens[_place(match, int(part[1]))]
    whole = tokens[_place(match, 0)]
    position = whole[-1].position + 1 if part in ("}", ")") else whole[0].position
    return [Token(Kind.NAME if part == r"\ell" else Kind.SIGN, part, position)]
