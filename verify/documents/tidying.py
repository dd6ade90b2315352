"""Removing from a formula what is only typesetting: labels, colours, boxes, and the environments that align it."""

import re
from collections.abc import Callable
from functools import partial

from verify.documents.located import Located
from verify.documents.relations import IMPLICATION, RELATION
from verify.documents.tex import DISPLAY_NAMES, Cursor, group_end

_LAYOUTS = rf"{DISPLAY_NAMES}|aligned|alignedat|gathered|split|multlined|subequations"
_SILENT = re.compile(
    rf"""\\begin\s*\{{(?:x*alignat\*?|alignedat|IEEEeqnarray\*?|empheq)\}}(?:\[[^]]*\])?\s*\{{[^{{}}]*\}}
       | \\begin\s*\{{(?:{_LAYOUTS})\}}(?:\[[tbc]\])? | \\end\s*\{{(?:{_LAYOUTS})\}}
       | \\(?:nonumber|notag|qedhere|qed|square|blacksquare|Box|(?:display|text|script)style|(?:no)?limits|allowbreak
             |displaybreak|MoveEqLeft|numberthis|xspace|relax|hfill|small|[lL]arge|footnotesize|protect|nobreak|hline
             |(?:math)?strut|pause|(?:script|normal)size|tiny|LARGE|[hH]uge|(?:neg)?(?:thin|med|thick)space|enspace|null
             |scriptscriptstyle|(?:small|med|big)skip|centering|(?:no)?linebreak|IEEE(?:no|yes)number|nonscript)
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
    **dict.fromkeys(["uncover", "visible", "only", "onslide", "mathsmaller", "mathlarger", "fbox"], (0, True)),
    **dict.fromkeys(["textcolor", "colorbox", "cancelto", "raisebox", "scalebox", "mathcolor", "class"], (1, True)),
    **dict.fromkeys(["resizebox", "fcolorbox"], (2, True)),
    **dict.fromkeys(["vdotswithin", "tikzmark", "noalign", "invisible"], (1, False)),
    "alt": (1, True),
    "mathchoice": (3, True),
}
_WRAPPER = re.compile(rf"\\({'|'.join(_WRAPPERS)}|xrightarrow|hspace|tag|intertext|shortintertext)(?![A-Za-z])\*?")
_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_SIGN = r"[=<>]|\\(?:[lg]eq?|approx|propto)(?![A-Za-z])"
# Other spellings of one thing. In a replacement, #1 stands for the first group of the pattern.
_SPELLINGS = [
    (r"\\operatornamewithlimits\b", r"\operatorname"),
    (r"\\cfrac\b", r"\frac"),
    (r"\\hdots\b", r"\dots"),
    (r"\\m(left|right)\b", r"\#1"),
    (r"\{dcases\*?\}", "{cases}"),
    (r"\\(?:mbox|hbox|text)\s*\{\s*\\boldmath\s*\$([^$]+)\$\s*\}", r"\boldsymbol{#1}"),
    (r"\\(?:mbox|hbox|text)\s*\{\s*\$([^$]+)\$\s*\}", "{#1}"),
    (
        rf"\\left\s*(?:\\\{{|\\lbrace)\s*\\begin\{{(?:array\}}\s*{_GROUP}|matrix\}}|aligned\}})((?:(?!\\begin).)*?)"
        r"\\end\{(?:array|matrix|aligned)\}\s*\\right\s*\.",
        r"\begin{cases}#1\end{cases}",
    ),
]
# The same, once wrappers and spacing are gone.
_BARE_SPELLINGS = [
    (rf"\\xlongequal\s*({_GROUP})", r"\overset#1{=}"),
    (rf"\\(?:over|under)brace\s*\{{\s*({_SIGN})\s*\}}\s*[_^]\s*({_GROUP})", r"\overset#2{#1}"),
    (rf"\\(?:overset|stackrel)\s*({_GROUP})\s*\{{\s*\\underset\s*{_GROUP}\s*(\{{[^{{}}]*\}})\s*\}}", r"\overset#1#2"),
    # A script on a sign is a label if it is in brackets. Otherwise it may name another order, as in `\le_{st}`.
    (rf"({_SIGN})\s*[_^]\s*(\{{\s*(?:\\text\s*\{{)?\([^()]*\)\}}?\s*\}})", r"\overset#2{#1}"),
    (rf"(=(?=\s*[_^]\s*(?:d\b|\{{(?:\\\w+\{{)?d(?:ef)?\}}))|\\sim|\\to)\s*[_^]\s*({_GROUP}|\w)", r"\overset{#2}{#1}"),
    (r"\\[bB]igg?l?\s*<([^<>]*)\\[bB]igg?r?\s*>", r"\langle #1\rangle "),
    (r"(\A|[-+=(])\s*<([^<>=&]*,[^<>=&]*)>", r"#1 \langle #2\rangle "),
    (r"(\\mathrm\{d\})\{(\\?\w+|\\[a-z]+\{\\?\w+\})\}", "#1 #2 "),
    (r"(?<![_^}A-Za-z])\{\s*([=<>]|\\[lg]eq?)\s*\}", " #1 "),
    (rf"\{{(\^\s*(?:{_GROUP}|\\?\w+))\s*\}}", "#1 "),
    (r"\s((?:\\left)?[(\[]\s*\\(?:text|mbox)\s*\{\s*(?:[bB]y|[sS]ince|because|using)\b)", r" \quad #1"),
]
_BEFORE, _AFTER = (
    [(re.compile(pattern, re.DOTALL), re.split(r"#(\d)", new)) for pattern, new in table]
    for table in (_SPELLINGS, _BARE_SPELLINGS)
)
# An array or a brace that holds all of a display, or all that an arrow leads to, only sets out its rows.
_WHOLE_ARRAY = re.compile(
    rf"""(?P<before>\A|{IMPLICATION.pattern})\s*\\begin\{{(?P<name>array|matrix|cases)\}}
         (?:(?<=array\}})(?:\[[tbc]\])?\s*{_GROUP})?
         (?P<rows>(?:(?!\\(?:begin|end)\{{(?P=name)\}}).
                    | \\begin\{{(?P=name)\}}(?:(?!\\(?:begin|end)\{{(?P=name)\}}).)*+\\end\{{(?P=name)\}})*+)
         \\end\{{(?P=name)\}}[\s.,]*\Z""",
    re.VERBOSE | re.DOTALL,
)
_BARE_GROUP = re.compile(rf"(?:\A|&|\\\\|\\q?quad|{_SIGN})\s*(?=\{{)")
_DOLLAR = re.compile(r"\$")
_OVERLAY = re.compile(r"<[-+.,|\d]+>")
# 1,000 is a number, but (0,100) is a pair.
_THOUSANDS = re.compile(r"(?<![\d.(\[,])(?<!\\\{)[1-9]\d{0,2}(?:,\d{3})+(?![\d,]*(?:[\d)\]]|\\\}|,\s*\\[lc]?dots))")


def tidy(formula: Located) -> Located:
    """The formula with its rows, columns and words, and nothing else that only affects its looks."""
    text = rewrite_commands(_respelled(formula, _BEFORE), _WRAPPER, _unwrapped)
    text = text.sub(_SILENT, lambda match: "\\\\" if match["row"] else r" \quad " if match["gap"] else " ")
    text = text.sub(_THOUSANDS, lambda match: match[0].replace(",", ""))
    if r"\begin" in text.text and (array := _WHOLE_ARRAY.search(text.text)) and RELATION.search(array["rows"]):
        text = Located.join([text[: array.end("before")], text.group(array, "rows").between(" ", "")])
    return _ungrouped(_respelled(text, _AFTER))


def _respelled(text: Located, spellings: list[tuple[re.Pattern[str], list[str]]]) -> Located:
    for pattern, parts in spellings:
        text = text.sub(pattern, partial(_filled, text, parts))
    return text


def _filled(text: Located, parts: list[str], match: re.Match[str]) -> Located:
    """Literal text and numbers of groups alternate in `parts`."""
    return Located.join(
        text.group(match, int(part)) if k % 2 else text.generated(part, match.start()) for k, part in enumerate(parts)
    )


def _ungrouped(text: Located) -> Located:
    """Open the braces that are no argument and hold a relation or a gap, as those of `{\\color{red} a = b}` do."""
    position = 0
    while opening := _BARE_GROUP.search(text.text, position):
        start = opening.end()
        end = group_end(text.text, start) or start
        inner = re.sub(_GROUP, " ", text.text[start + 1 : max(start, end - 1)])
        if (RELATION.search(inner) or r"\quad" in inner) and not re.search(
            r"\\(?:over|choose|atop|bf|rm|cal)\b", inner
        ):
            text = Located.join([text[:start], text[start + 1 : end - 1].between(" ", " "), text[end:]])
            position = opening.start()
        else:
            position = start + 1
    return text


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
    is_script = cursor.text.text[: cursor.position].removesuffix(rf"\{name}").rstrip().endswith(("^", "_"))
    cursor.match(_OVERLAY)
    if name in ("bbox", "smash", "color", "textcolor"):
        cursor.optional()
    if name == "onslide" and not cursor.text.text.startswith("{", cursor.position):
        return nothing, nothing
    if name in _WRAPPERS:
        dropped, keeps = _WRAPPERS[name]
        for _ in range(dropped):
            cursor.argument()
        kept = cursor.argument() if keeps else None
        # Of alternatives that a slide shows in turn, the last stays.
        if not kept or (name == "only" and cursor.text.text[cursor.position :].lstrip().startswith(r"\only")):
            return nothing, nothing
        kept = kept.sub(_DOLLAR, " ") if name.endswith("box") else kept
        return nothing, kept.between("{", "}") if is_script else kept.between("", " ")
    below = cursor.optional() if name == "xrightarrow" else None
    argument = cursor.argument() or nothing
    if name == "xrightarrow":
        return Located.join([argument, below or nothing]).between(r"\overset{", r"}{\to}"), nothing
    if name == "hspace":
        return nothing.generated(" " if "-" in argument.text else r" \quad "), nothing
    # The words of a tag or between rows may give the reason for a step, so they are kept as a comment.
    if name == "tag":
        has_words = re.search(r"[^\W\d]{2}", re.sub(r"\\(?:d?dagger|star|ast|the\w+)", "", argument.text))
        return argument.between(r" && \text{ ", " }") if has_words else nothing, nothing
    return argument.between(r" \\ \text{ ", r" } \\ "), nothing
