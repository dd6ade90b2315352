"""Markdown and notebooks, rewritten as the TeX that later stages read: headings become sections, and code goes."""

import html
import json
import json.scanner
import re
from typing import Any

from markdown_it import MarkdownIt

from verify.documents.located import Located, Source
from verify.documents.tex import DIRECTIVE_CLOSE, DIRECTIVE_OPEN, RESERVED, strip_comments
from verify.language.errors import InputError

_LINE = re.compile(r".*\n|.+")
_QUOTE_MARKS = re.compile(r"^(?:[ \t]*(?:[-*+][ \t]+)?>[ \t]?)+")
_FRONT_MATTER = re.compile(r"\A---[ \t]*\n\w[\w-]*:(?s:.*?)\n---[ \t]*$", re.MULTILINE)
_WITHIN_PARAGRAPH = r"(?:[^\n]|\n(?![ \t]*\n))"
_INLINE = re.compile(
    rf"""<!--\s*verify:\s*(?P<directive>(?s:.*?))\s*(?:-->|\Z)
       | <!--(?s:.*?)(?:-->|\Z) | <(?P<tag>script|style|pre|code)\b(?s:.*?)(?:</(?P=tag)>|\Z)
       | \{{\{{<\s*include\s+(?P<quarto>[^\s>]+)\s*>\}}\}}
       | \$`(?P<github>[^`]+)`\$
       | (?P<ticks>`+)(?!`){_WITHIN_PARAGRAPH}{{1,500}}?(?P=ticks)
       | \\\\\[(?P<doubled>{_WITHIN_PARAGRAPH}{{1,5000}}?)\\\\\] | \\\\\((?P<doubled_inline>.{{1,500}}?)\\\\\)
       | (?P<maths>\$\$(?s:.{{1,20000}}?)\$\$ | \\\[(?s:.{{1,20000}}?)\\\]
           | \\begin\{{(?P<name>[a-z]+\*?)\}}(?s:.{{0,20000}}?)\\end\{{(?P=name)\}}
           | \$(?:\\.|[^$\\\n]|\n(?![ \t]*\n)){{1,2000}}\$(?!\d)(?!(?<=\s\$)\$))
       | (?P<escape>\\.) | </?[a-z][^<>$\n]*> | \$""",
    re.VERBOSE,
)
_ESCAPED_FOR_MARKDOWN = re.compile(r"\\\\\\\\?(?=\s)|\\newline\b|\\\\[{}](?!\s)|\\\\|\\[_*]|&(?:lt|gt|amp);")
_JSON_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\.")


def markdown_as_tex(text: Located) -> Located:
    text = _blocks(text.sub(_FRONT_MATTER, ""))

    def inline(match: re.Match[str]) -> str | Located:
        if match["directive"] is not None:
            return text.group(match, "directive").between(DIRECTIVE_OPEN, DIRECTIVE_CLOSE)
        if match["quarto"]:
            return text.group(match, "quarto").between(r"\input{", "}")
        for group, fence in [("github", "$"), ("doubled", "$$"), ("doubled_inline", "$"), ("maths", "")]:
            if match[group]:
                return strip_comments(text.group(match, group).sub(_ESCAPED_FOR_MARKDOWN, _unescaped)).between(
                    fence, fence
                )
        return match["escape"] or " "

    return text.sub(_INLINE, inline)


def _unescaped(match: re.Match[str]) -> str:
    """Some renderers apply Markdown's escapes inside maths, so authors write `x\\_i` and four backslashes."""
    found = match[0]
    if found.startswith("&"):
        return html.unescape(found)
    return found[-1] if found in (r"\_", r"\*") else found[1:] if found[-1] in "{}" else "\\\\"


def _blocks(text: Located) -> Located:
    lines = [text.group(line) for line in _LINE.finditer(text.text)]
    # A line of `=` or `-` under text is more often part of a formula than the underline of a heading.
    parser = MarkdownIt("commonmark").disable(["lheading", "html_block", "inline"])
    quoted_until = 0
    for token in parser.parse(text.text):
        if token.map is None:
            continue
        first, last = token.map[0], min(token.map[1], len(lines))
        block = lines[first:last]
        if token.type == "blockquote_open" and first >= quoted_until and not _inside_display(lines, first):
            lines[first:last] = [line.sub(_QUOTE_MARKS, "") for line in block]
            quoted_until = last
        elif token.type == "heading_open":
            command = "section" if token.tag in ("h1", "h2") else "subsection"
            lines[first] = block[0].sub(re.compile(r"^\s*#+|\n"), "").between(f"\n\\{command}{{", "}\n\n")
        elif token.type == "fence" and token.info.strip() in ("math", "{math}"):
            lines[first], lines[last - 1] = block[0].generated("$$\n"), block[-1].generated("$$\n")
        elif token.type == "fence" and (admonition := re.match(r"\{(?:prf:)?(theorem|lemma|proof|note)\}", token.info)):
            lines[first] = block[0].generated(rf"\begin{{{admonition[1]}}}")
            lines[last - 1] = block[-1].generated(rf"\end{{{admonition[1]}}}")
        elif token.type == "fence":
            lines[first:last] = [line.generated("\n") for line in block]
    return Located.join([text[:0], *lines])


def _inside_display(lines: list[Located], index: int) -> bool:
    """Whether the paragraph above has an open `$$`: then a leading `>` is a relation, not a quotation."""
    fences = 0
    while index > 0 and lines[index - 1].text.strip():
        index -= 1
        fences += lines[index].text.count("$$")
    return fences % 2 == 1


class _JsonString(str):
    """A decoded string, with the span of its undecoded form."""

    span: slice


def _string_with_span(document: str, start: int, strict: bool) -> tuple[str, int]:
    decoded, end = json.decoder.scanstring(document, start, strict)  # type: ignore[attr-defined]
    string = _JsonString(decoded)
    string.span = slice(start, end - 1)
    return string, end


def notebook_as_tex(source: Source) -> Located:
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
                cells.append(markdown_as_tex(decoded).between("", "\n\n"))
    except json.JSONDecodeError as error:
        raise InputError(f"{source.path}:{error.lineno}:{error.colno}: not a notebook: {error.msg}.") from None
    except (KeyError, TypeError, AttributeError, RecursionError):
        raise InputError(f"{source.path}: not a notebook of format 4. Open it in Jupyter and save it.") from None
    return Located.join(cells)


def _decoded(escape: re.Match[str]) -> str:
    return RESERVED.sub(" ", json.loads(f'"{escape[0]}"').replace("\r", "").encode(errors="replace").decode())
