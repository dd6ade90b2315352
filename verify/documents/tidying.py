"""Removing from a formula what is only typesetting: labels, colours, boxes, and the environments that align it."""

import re
from collections.abc import Callable

from verify.documents.located import Located
from verify.documents.tex import Cursor

_LAYOUTS = (
    r"(?:equation|align|alignat|flalign|gather|multline|eqnarray|IEEEeqnarray|displaymath|dmath)\*?"
    r"|aligned|alignedat|gathered|split|multlined|subequations"
)
_SILENT = re.compile(
    rf"""\\begin\s*\{{(?:alignat\*?|alignedat|IEEEeqnarray\*?)\}}\s*\{{[^{{}}]*\}}
       | \\begin\s*\{{(?:{_LAYOUTS})\}}(?:\[[tbc]\])? | \\end\s*\{{(?:{_LAYOUTS})\}}
       | \\(?:nonumber|notag|qedhere|qed|square|blacksquare|Box|(?:display|text|script)style|(?:no)?limits|allowbreak
             |displaybreak|MoveEqLeft|numberthis|xspace|relax|hfill|small|[lL]arge|footnotesize|protect|nobreak|hline)
           (?![A-Za-z])
       | \\(?:mkern|kern|hskip|mskip)\s*-?[\d.]+\s*[a-z]{{2}} | \\! | (?<![_^])\{{\}}(?![_^])
       | (?P<row>\\\\\*?(?:\[\s*-?[\d.]+\s*[a-z]{{2}}\s*\])?|\\cr\b)
       | (?P<gap>(?:(?:\\[;\s]|~)\s*){{3,}}) | \\[,;:\s>] | ~""",
    re.VERBOSE,
)
# For each command, how many arguments are dropped, and whether one more is kept in its place.
_WRAPPERS = {
    **dict.fromkeys(["label", "color", "vspace", "phantom", "hphantom", "vphantom", "footnote", "mspace"], (1, False)),
    **dict.fromkeys(["boxed", "ensuremath", "cancel", "bcancel", "xcancel", "lefteqn", "smash", "bbox"], (0, True)),
    **dict.fromkeys(["mathclap", "mathrlap", "mathllap", "shoveleft", "shoveright", "Aboxed", "alert"], (0, True)),
    **dict.fromkeys(["mathrel", "mathbin", "mathopen", "mathclose", "mathord", "mathinner", "mathop"], (0, True)),
    **dict.fromkeys(["textcolor", "colorbox", "cancelto"], (1, True)),
}
_WRAPPER = re.compile(rf"\\({'|'.join(_WRAPPERS)}|xrightarrow|hspace|tag|intertext|shortintertext)(?![A-Za-z])\*?")
_BRACED_ARRAY = re.compile(
    r"\\left\s*(?:\\\{|\\lbrace)\s*\\begin\{(?:array\}\s*\{[^{}]*|matrix|aligned)\}(?P<rows>(?:(?!\\begin).)*?)"
    r"\\end\{(?:array|matrix|aligned)\}\s*\\right\s*\.",
    re.DOTALL,
)
_WHOLE_ARRAY = re.compile(r"\A\s*\\begin\{array\}\s*\{[^{}]*\}(?P<rows>(?s:.*))\\end\{array\}[\s.,]*\Z")
# 1,000 is a number, but (0,100) is a pair.
_THOUSANDS = re.compile(r"(?<![\d.(\[,])(?<!\\\{)[1-9]\d{0,2}(?:,\d{3})+(?![\d,]*(?:[\d)\]]|\\\}|,\s*\\[lc]?dots))")
_BRACED_SIGN = re.compile(r"(?<![_^}A-Za-z])\{\s*(?P<sign>[=<>]|\\[lg]eq?)\s*\}")


def tidy(formula: Located) -> Located:
    """The formula with its rows, columns and words, and nothing else that only affects its looks."""
    text = formula.sub(_BRACED_ARRAY, lambda m: formula.group(m, "rows").between(r"\begin{cases}", r"\end{cases}"))
    text = rewrite_commands(text, _WRAPPER, _unwrapped)
    text = text.sub(_SILENT, lambda match: "\\\\" if match["row"] else r" \quad " if match["gap"] else " ")
    text = text.sub(_THOUSANDS, lambda match: match[0].replace(",", ""))
    if array := _WHOLE_ARRAY.match(text.text):
        text = text.group(array, "rows")
    return text.sub(_BRACED_SIGN, lambda match: text.group(match, "sign").between(" ", " "))


def rewrite_commands(
    text: Located, pattern: re.Pattern[str], rewrite: Callable[[str, Cursor], tuple[Located, Located]]
) -> Located:
    """Replace each command that `pattern` finds, with the arguments that `rewrite` reads from the cursor.

    `rewrite` returns finished text, and text that is searched again because it may hold more such commands.
    """
    finished = [text[:0]]
    pending = [Cursor(text)]
    while pending:
        cursor = pending[-1]
        command = pattern.search(cursor.text.text, cursor.position)
        finished.append(cursor.text[cursor.position : command.start() if command else None])
        if command is None:
            pending.pop()
            continue
        cursor.position = command.end()
        done, again = rewrite(command[1], cursor)
        finished.append(done)
        pending.append(Cursor(again))
    return Located.join(finished)


def _unwrapped(name: str, cursor: Cursor) -> tuple[Located, Located]:
    nothing = cursor.text.generated(" ", cursor.position - 1)
    if name in ("bbox", "smash", "color"):
        cursor.optional()
    if name in _WRAPPERS:
        dropped, keeps = _WRAPPERS[name]
        for _ in range(dropped):
            cursor.argument()
        kept = cursor.argument() if keeps else None
        return nothing, kept.between("", " ") if kept else nothing
    below = cursor.optional() if name == "xrightarrow" else None
    argument = cursor.argument() or nothing
    if name == "xrightarrow":
        return Located.join([argument, below or nothing]).between(r"\overset{", r"}{\to}"), nothing
    if name == "hspace":
        return nothing.generated(" " if "-" in argument.text else r" \quad "), nothing
    # The words of a tag or between rows may give the reason for a step, so they are kept as a comment.
    if name == "tag":
        return argument.between(r" && \text{ ", " }"), nothing
    return argument.between(r" \\ \text{ ", r" } \\ "), nothing
