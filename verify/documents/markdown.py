"""Markdown and notebooks, rewritten as the TeX that later stages read: headings become sections, and code goes."""

import html
import json
import json.scanner
import re
from typing import Any

from verify.documents.blocks import blocks_as_tex
from verify.documents.displays import chains
from verify.documents.located import Located, Source
from verify.documents.templates import without_templates
from verify.documents.tex import (
    CODE_CLOSE,
    CODE_OPEN,
    DIRECTIVE_CLOSE,
    DIRECTIVE_OPEN,
    PROSE_AHEAD,
    RESERVED,
    strip_comments,
)
from verify.language.errors import InputError

FRONT_MATTER = re.compile(
    r"\A\s*(?:---|\+\+\+)\s*\n(?:#.*\n|\n)*\w[\w-]* ?[:=](?s:.*?)\n(?:---|\+\+\+|\.\.\.)[ \t]*$", re.M
)
_WITHIN_PARAGRAPH = r"(?:[^\n]|\n(?![ \t]*\n))"
# MyST's comments run from a % that opens a line, so two lines that open with %% and go on are two of those.
# Obsidian's stand between two %%. One of several paragraphs must open a line, and close at the edge of one, so that a
# stray %% hides nothing up to some later `%%time`.
_INLINE = re.compile(
    rf"""<!--\s*verify:\s*(?P<directive>(?s:.*?))\s*(?:-->|\Z)
       | <!--(?s:.*?)(?:-->|\Z) | <(?P<tag>script|style|pre|code)\b(?s:.*?)(?:</(?P=tag)>|\Z)
       | (?:^[ \t]*%+|%%)[ \t]*verify:[ \t]*(?P<percent_directive>.*?)[ \t]*(?:%%|$)
       | ^[ \t]*%%[ \t]*$(?>(?s:(?!%%).)*)(?<=\n)%%
       | ^[ \t]*%%(?!%)(?>(?s:(?!%%).)*)%%[ \t]*$
       | (?:^[ \t]*)?(?<!%)%%(?!%)(?>(?:(?!%%){_WITHIN_PARAGRAPH})*)(?:(?<![\n`])%%|%%[ \t]*$) | ^[ \t]*%.*
       | {CODE_OPEN}[^{CODE_CLOSE}]*{CODE_CLOSE}
       | (?:\{{(?:eq|numref|ref)\}}|:(?:eq|eqref|numref):)`(?P<cited>[^`{{}}]+)` | \\@ref\((?P<cited_bookdown>[\w:-]+)\)
       | (?<!\w)@(?P<cited_quarto>eq[-:][\w-]+) | \]\(\#(?P<cited_link>[\w:.-]+)\)
       | \{{math\}}`(?P<role>[^`]+)`
       | \$`(?:r\ [^`]+|(?P<github>[^`]+))`\$
       | (?P<ticks>`+)(?!`){_WITHIN_PARAGRAPH}{{1,500}}?(?P=ticks)
       | \\\\\[(?P<doubled>{_WITHIN_PARAGRAPH}{{1,5000}}?)\\\\\] | \\\\\((?P<doubled_inline>.{{1,500}}?)\\\\\)
       | (?P<maths>\$\$(?s:(?!{PROSE_AHEAD}).){{1,20000}}?\$\$ | \\\[(?s:.{{1,20000}}?)\\\]
           | \\begin\{{(?P<name>(?!document|itemize|enumerate|proof)[a-z]+\*?)\}}(?s:.{{0,20000}}?)\\end\{{(?P=name)\}}
           | \$(?:\\.|[^$\\\n]|\n(?![ \t]*\n)){{1,2000}}\$(?!\d)(?!(?<=\s\$)\$))
         (?:(?<=\$\$)[ \t]*\((?P<label>[\w:./-]+)\)[ \t]*$ | \s*\{{\#(?P<label_quarto>eq[\w:-]+)[^{{}}]*\}}
           | \s*:(?:eq)?label:[ ]*`?(?P<label_rest>[\w:.-]+)`?)?
       | (?P<escape>\\.|\$\$) | </?[a-z][^<>$\n]*> | \$""",
    re.VERBOSE | re.MULTILINE,
)
_FENCES = {"github": "$", "role": "$", "doubled": "$$", "doubled_inline": "$", "maths": ""}
_OPENER = re.compile(r"\A(?:\$\$?|\\\[|\\begin\{\w+\*?\}(?:\{\d\})?)")
_LABEL_WITHIN = re.compile(r"\(\\?#(eq:[\w:/-]+)\)|:(?:eq)?label: *`?([\w:.-]+)`?")
_COMMENT_UP_TO_CLOSER = re.compile(r"(?<!\\)%(?!%*[ \t]*verify:).*?(?=(?:\$\$?|\\\])\Z)")
_CODE_MARKS = re.compile(f"{CODE_OPEN}|{CODE_CLOSE}\n")
_BLANK_LINE = re.compile(r"\n\s*\n")
_DELIMITERS = re.compile(r"\$\$|(?<!\\)\\[][]")
_ESCAPED = re.compile(
    r"\\\\(?P<brace>[{}])|(?P<row>\\{3,4}(?=\s)|\\newline\b|\\\\)|(?P<bars>\\\|\\\|(?=[^|(]*\)))|\\[_*]|(?!\A)\\[][](?!\Z)"
    r"|&(?:lt|gt|amp);"
)
# A bare bar would start a table, so p(x | y) is written with the sign of a norm.
_ESCAPED_CONDITION = re.compile(r"\b[pqP]\([^()|]*\\\|[^()|]*\)")
_ALL_DOUBLED = re.compile(r"[^\\&]*(?:\\\\[^\\]*)+")
_TWO_BACKSLASHES = re.compile(r"\\\\")
_JSON_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\.")


def markdown_as_tex(text: Located, hide_indented: bool) -> Located:
    text = blocks_as_tex(without_templates(text.sub(FRONT_MATTER, "")), hide_indented)

    def inline(match: re.Match[str]) -> str | Located:
        for group in ("directive", "percent_directive"):
            if match[group] is not None:
                return text.group(match, group).between(DIRECTIVE_OPEN, DIRECTIVE_CLOSE)
        if cited := _first(match, "cited"):
            return rf"\eqref{{{cited}}}"
        for group, fence in _FENCES.items():
            if match[group]:
                maths = _unescaped(text.group(match, group).sub(_CODE_MARKS, ""))
                maths = maths.sub(_COMMENT_UP_TO_CLOSER, " ")
                maths = strip_comments(maths).sub(_LABEL_WITHIN, lambda label: rf"\label{{{label[1] or label[2]}}}")
                if label := _first(match, "label"):
                    maths = maths.sub(_OPENER, lambda opener: rf"{opener[0]}\label{{{label}}}")
                return (maths if match["name"] else _with_rows_apart(maths)).between(fence, fence)
        return match["escape"] or " "

    return text.sub(_INLINE, inline).sub(_CODE_MARKS, "")


def _first(match: re.Match[str], prefix: str) -> str | None:
    """The text of whichever group matched, of those whose names have the prefix."""
    return next((text for name, text in match.groupdict().items() if text and name.startswith(prefix)), None)


def _with_rows_apart(maths: Located) -> Located:
    """A blank line between two whole equations parts them, as it does in MyST."""
    gaps = list(_BLANK_LINE.finditer(maths.text))
    if not gaps:
        return maths
    edges = zip([0, *(gap.end() for gap in gaps)], [*(gap.start() for gap in gaps), len(maths)], strict=True)
    parts = [maths[start:end] for start, end in edges]
    whole = [bool(chains(part.sub(_DELIMITERS, " "))) for part in parts]
    rows = parts[:1]
    for k in range(1, len(parts)):
        apart = whole[k] and any(whole[:k]) and not parts[k - 1].text.rstrip().endswith("\\\\")
        rows.append(parts[k].between(" \\\\\n" if apart else "\n", ""))
    return Located.join(rows)


def _unescaped(maths: Located) -> Located:
    """Some renderers apply Markdown's escapes inside maths, so authors write `x\\_i` and four backslashes."""
    if _ALL_DOUBLED.fullmatch(maths.text) and re.search(r"\\[A-Za-z]{3}", maths.text):
        maths = maths.sub(_TWO_BACKSLASHES, "\\")
    has_braces = r"\\}" in maths.text or r"\left\\{" in maths.text

    def meant(match: re.Match[str]) -> str:
        if match["brace"]:
            return rf"\{match['brace']}" if has_braces else match[0]
        return "\\\\" if match["row"] else r"\|" if match["bars"] else html.unescape(match[0].removeprefix("\\"))

    maths = maths.sub(_ESCAPED, meant)
    return maths.sub(_ESCAPED_CONDITION, lambda match: match[0].replace(r"\|", "|"))


class _JsonString(str):
    """A decoded string, with the span of its undecoded form."""

    span: slice


def _string_with_span(document: str, start: int, strict: bool) -> tuple[str, int]:
    decoded, end = json.decoder.scanstring(document, start, strict)  # type: ignore[attr-defined]
    string = _JsonString(decoded)
    string.span = slice(start, end - 1)
    return string, end


def notebook_as_tex(source: Source, hide_indented: bool) -> Located:
    """The Markdown cells of a notebook. Code cells and their outputs are passed over."""
    decoder: Any = json.JSONDecoder()
    decoder.parse_string = _string_with_span
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    raw = Located.of(source)
    cells = [raw[:0]]
    try:
        for number, cell in enumerate(decoder.decode(source.content)["cells"], start=1):
            if cell["cell_type"] not in ("markdown", "code", "raw"):
                raise InputError(f"{source.path}: not a notebook: cell {number} is not markdown, code or raw.")
            if cell["cell_type"] == "markdown" and cell["source"]:
                lines = cell["source"] if isinstance(cell["source"], list) else [cell["source"]]
                source.cells.append((lines[0].span.start, number))
                decoded = Located.join(raw[line.span].sub(_JSON_ESCAPE, _decoded) for line in lines)
                cells.append(markdown_as_tex(decoded, hide_indented).between("", "\n\n"))
    except json.JSONDecodeError as error:
        raise InputError(f"{source.path}:{error.lineno}:{error.colno}: not a notebook: {error.msg}.") from None
    except (KeyError, TypeError, AttributeError, RecursionError):
        raise InputError(f"{source.path}: not a notebook of format 4. Open it in Jupyter and save it.") from None
    return Located.join(cells)


def _decoded(escape: re.Match[str]) -> str:
    return RESERVED.sub(" ", json.loads(f'"{escape[0]}"').replace("\r", "").encode(errors="replace").decode())
