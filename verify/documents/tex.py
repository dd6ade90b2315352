"""The lexical rules of TeX: comments, verbatim text, groups and arguments."""

import re
from dataclasses import dataclass

from verify.documents.located import Located

# A `% verify: ...` comment survives comment stripping between these two control characters.
DIRECTIVE_OPEN, DIRECTIVE_CLOSE = "\x02", "\x03"
DIRECTIVE = re.compile(f"{DIRECTIVE_OPEN}(?P<directive>[^{DIRECTIVE_OPEN}{DIRECTIVE_CLOSE}]*){DIRECTIVE_CLOSE}")
# Markdown's indented code stands between these two until it is known whether it lies inside a formula.
CODE_OPEN, CODE_CLOSE = "\x04", "\x05"
# Characters that mark directives, code and formulas in our own texts. In a document they count as spaces.
RESERVED = re.compile(f"[{DIRECTIVE_OPEN}{DIRECTIVE_CLOSE}{CODE_OPEN}{CODE_CLOSE}⟦⟧\xa0]")

COMMAND = re.compile(r"\\(?:[A-Za-z@]+|.)", re.DOTALL)
_TOKEN = re.compile(rf"{COMMAND.pattern}|.", re.DOTALL)
_SPACE = re.compile(r"\s*")
_BRACKET = re.compile(r"\\.|[][{}]", re.DOTALL)
_CONDITIONAL = re.compile(r"\\(?:if(?!f\b|thenelse)[A-Za-z@]*|fi|else)(?![A-Za-z])")
_HIDDEN = re.compile(
    r"""\\begin\s*\{(?P<name>[vV]erbatim\*?|lstlisting|minted|comment|tikzpicture|filecontents\*?)\}
          (?s:.*?)(?:\\end\s*\{(?P=name)\}|\Z)
      | \\verb\*?(?P<fence>[^\sA-Za-z]).*?(?:(?P=fence)|$)
      | \\(?:url|href)\{[^{}\n]*\}
      | (?P<escape>\\.)
      | %+[ \t]*verify:[ \t]*(?P<directive>.*)
      | %.*(?:\n(?![ \t]*\n))?""",
    re.VERBOSE | re.MULTILINE,
)
DISPLAY_NAMES = (
    r"(?:equation|x{0,2}alignat|(?:fl)?align|gather|multline|(?:IEEE)?eqnarray|(?:display|d)?math|empheq)\*?"
)
# No display goes on into a paragraph of words or a heading. One that would was left open.
PROSE_AHEAD = r"\n[ \t]*\n[ \t]*[A-Za-z][a-z,]*(?:[ ][a-z]{2,},?){3}|\\(?:sub)*section\b"
LABEL = re.compile(r"\\(?:label|tag\*?)\s*\{(?P<name>[^{}]*)\}")
_REFERENCE = re.compile(
    r"\\(?:eq|auto|[cCv])?ref\*?\s*\{(?P<names>[^{}]*)\}"
    r"|(?<![\w})\]])\(\$?(?P<tag>\d+(?:\.\d+)*[a-z]?|\*+|\\(?:d?dagger|star|ast))\$?\)"
)


def labels_in(text: str) -> tuple[str, ...]:
    return tuple(label["name"].strip("$() ") for label in LABEL.finditer(text))


def references_in(text: str) -> tuple[str, ...]:
    """The labels that prose cites, by `\\ref` and its kin or by writing out a tag, as in "by (2.1)"."""
    cited = (
        name.strip()
        for match in _REFERENCE.finditer(text)
        for name in (match["names"] or match["tag"] or "").split(",")
    )
    return tuple(name for name in cited if name)


def strip_comments(text: Located) -> Located:
    """Remove comments, verbatim text, drawings and whatever `\\iffalse` hides. Directives are kept, marked."""

    def visible(match: re.Match[str]) -> str | Located:
        if match["directive"] is not None:
            return text.group(match, "directive").between(DIRECTIVE_OPEN, DIRECTIVE_CLOSE)
        return match["escape"] or " "

    return _without_false_branches(text.sub(_HIDDEN, visible))


def _without_false_branches(text: Located) -> Located:
    pieces, shown_from, hidden_from, depth = [], 0, 0, 0
    for match in _CONDITIONAL.finditer(text.text):
        if depth == 0:
            # In `\let\ifdraft\iffalse` the word is an argument, and hides nothing.
            if match[0] == r"\iffalse" and r"\let" not in text.text[max(0, match.start() - 30) : match.start()]:
                hidden_from, depth = match.start(), 1
        elif match[0].startswith(r"\if"):
            depth += 1
        elif match[0] == r"\fi" or depth == 1:
            depth -= 1
            if depth == 0:
                pieces.append(text[shown_from:hidden_from])
                shown_from = match.end()
    return Located.join([*pieces, text[shown_from:]])


def skip_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def group_end(text: str, start: int) -> int | None:
    """The index after the bracket that closes the `{` or `[` at `start`. As in TeX, only braces nest."""
    closer = "}" if text[start] == "{" else "]"
    depth = 0
    for match in _BRACKET.finditer(text, start + 1):
        if match[0] == closer and depth == 0:
            return match.end()
        depth += (match[0] == "{") - (match[0] == "}")
        if depth < 0:
            break
    return None


def argument_at(text: str, position: int) -> tuple[slice, int] | None:
    """The span of the argument (a group without its braces, or one token) at `position`, and the index after it."""
    start = skip_space(text, position)
    if text.startswith("{", start):
        end = group_end(text, start)
        return None if end is None else (slice(start + 1, end - 1), end)
    token = _TOKEN.match(text, start)
    return (slice(*token.span()), token.end()) if token and token[0] != "}" else None


@dataclass
class Cursor:
    """A reading position in located text."""

    text: Located
    position: int = 0

    def at_end(self) -> bool:
        return skip_space(self.text.text, self.position) == len(self.text)

    def accept(self, literal: str) -> bool:
        start = skip_space(self.text.text, self.position)
        found = self.text.text.startswith(literal, start)
        if found:
            self.position = start + len(literal)
        return found

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.match(self.text.text, self.position)
        if match:
            self.position = match.end()
        return match

    def argument(self) -> Located | None:
        found = argument_at(self.text.text, self.position)
        if found is None:
            return None
        span, self.position = found
        return self.text[span]

    def optional(self) -> Located | None:
        start = skip_space(self.text.text, self.position)
        end = group_end(self.text.text, start) if self.text.text.startswith("[", start) else None
        if end is None:
            return None
        self.position = end
        return self.text[start + 1 : end - 1]

    def until(self, delimiter: str) -> Located | None:
        """A delimited argument, as of `\\def\\pair(#1,#2)`: everything before `delimiter`, outside braces."""
        text, index = self.text.text, self.position
        while not text.startswith(delimiter, index):
            found = argument_at(text, index)
            if found is None:
                return None
            index = skip_space(text, found[1])
        argument = self.text[self.position : index]
        self.position = index + len(delimiter)
        return argument
