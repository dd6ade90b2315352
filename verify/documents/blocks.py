"""The blocks of Markdown, rewritten as TeX: headings, quotations, code, and the directives of MyST and Pandoc."""

import re
from dataclasses import dataclass, replace

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from verify.documents.located import Located
from verify.documents.outline import block_named
from verify.documents.templates import edge
from verify.documents.tex import CODE_CLOSE, CODE_OPEN
from verify.language.errors import LimitError

MAX_NESTED_DIRECTIVES = 50

_LINE = re.compile(r".*\n|.+")
_QUOTE_MARKS = re.compile(r"^(?:[ \t]*(?:[-*+][ \t]+)?>[ \t]?)+")
_COLONS = re.compile(r"(:{3,})\s*(.*?)[\s:]*")
_DIRECTIVE = re.compile(r"\{(?P<name>[\w:-]+)(?:[ ,][^{}]*)?\}(?P<argument>.*)")
_OPTIONS = re.compile(r"\A(?:---.*\n(?s:.*?)^---.*\n?|\s*(?::(?!::).*\n?[ \t]*)+)", re.MULTILINE)
# Directives whose content is not Markdown, and the languages of R Markdown's chunks.
_VERBATIM = re.compile(
    r"(?:source|test|hidden-)?code(?:-block|-cell)?|(?:jupyter|ipython)[\w-]*|(?:parsed-)?literal(?:include)?|raw[\w:-]*"
    r"|comment|doctest|testoutput|plot|mermaid|graphviz|tikz|uml|r|python3?|julia|bash|sh|sql|stan|ojs|dot"
)
_BLOCK_SYNONYMS = {"axiom": "assumption", "algorithm": "definition", "criterion": "theorem", "observation": "theorem"}
# The indented text under these is prose: MkDocs' admonitions and tabs, footnotes, definition lists, HTML.
_HOLDS_INDENTED_PROSE = re.compile(r"""\s*(?:!!!|\?\?\?|===\+? +["']|\[\^[^]]+\]:|: |<[a-z]|\\begin )""")
_REST_MATHS = re.compile(
    r"^(?P<indent>[ \t]*)\.\. math::(?P<argument>.*)\n?(?P<body>(?:(?P=indent)[ \t].*\n?|\n)*)|:math:(?=`)",
    re.MULTILINE,
)
_BLANK_BETWEEN_EQUATIONS = re.compile(r"(?P<edge>(?:\\\\|\\begin\{.*\})\s*|\s*\\end\b)|(?<=\S)[ \t]*\n\s*\n(?=\s*\S)")


def blocks_as_tex(text: Located, hide_indented: bool) -> Located:
    """With `hide_indented`, what Markdown takes for indented code is put between CODE_OPEN and CODE_CLOSE."""
    return _Blocks(hide_indented).rewritten(text)


def _colon_fence(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """A rule for markdown-it. MyST nests these fences by their lengths, and Pandoc by giving each opener a name."""

    def fence_at(line: int) -> re.Match[str] | None:
        return _COLONS.fullmatch(state.src, state.bMarks[line] + state.tShift[line], state.eMarks[line])

    opener = fence_at(first)
    if not opener or not opener[2] or state.sCount[first] - state.blkIndent >= 4:
        return False
    if not silent:
        line, depth = first + 1, 1
        while depth and line < end:
            if (fence := fence_at(line)) and len(fence[1]) >= len(opener[1]):
                depth += 1 if fence[2] else -1
            line += 1
        token = state.push("fence", "code", 0)
        token.markup, token.info, token.map = opener[1], opener[2], [first, line]
        state.line = line
    return True


@dataclass(frozen=True)
class _Blocks:
    hide_indented: bool
    depth: int = 0

    def rewritten(self, text: Located) -> Located:
        if self.depth > MAX_NESTED_DIRECTIVES:
            raise LimitError(f"{text.place()}: directives are nested too deeply. Check that each fence is closed.")
        lines = [text.group(line) for line in _LINE.finditer(text.text)]
        # A line of `=` or `-` under text is more often part of a formula than the underline of a heading.
        parser = MarkdownIt("commonmark").disable(["lheading", "html_block", "inline"])
        parser.block.ruler.before("fence", "colon_fence", _colon_fence, {"alt": ["paragraph", "blockquote", "list"]})
        quoted_until = 0
        for token in parser.parse(text.text):
            if token.map is None:
                continue
            first, last = token.map[0], min(token.map[1], len(lines))
            block = lines[first:last]
            emptied = [line[:0] for line in block[1:]]
            if token.type == "blockquote_open" and first >= quoted_until and not _inside_display(lines, first):
                lines[first:last] = [line.sub(_QUOTE_MARKS, "") for line in block]
                quoted_until = last
            elif token.type == "heading_open":
                command = "section" if token.tag in ("h1", "h2") else "subsection"
                lines[first] = block[0].sub(re.compile(r"^\s*#+|\n"), "").between(f"\n\\{command}{{", "}\n\n")
            elif token.type == "fence":
                lines[first:last] = [self._fenced(token, block), *emptied]
            elif token.type == "code_block" and _is_indented_prose(lines, first):
                lines[first:last] = [self._nested(_dedented(block, 4)), *emptied]
            elif token.type == "code_block" and self.hide_indented:
                lines[first:last] = [Located.join(block).between(CODE_OPEN, f"{CODE_CLOSE}\n"), *emptied]
        return Located.join([text[:0], *lines])

    def _nested(self, text: Located) -> Located:
        return replace(self, depth=self.depth + 1).rewritten(text)

    def _fenced(self, token: Token, block: list[Located]) -> Located:
        opener, *inner = block
        if inner and inner[-1].text.strip().startswith(token.markup) and not inner[-1].text.strip(" \t\n`~:"):
            inner.pop()
        column = opener.text.index(token.markup)
        body = _dedented([opener[:0], *inner], column)
        info = token.info.strip()
        if info in ("math", "katex", "mathjax"):
            return body.between("$$\n", "$$\n")
        if re.fullmatch(r"\{=(?:latex|tex|html)\}|\{raw\} *(?:latex|html)", info):
            return body.between("\n", "\n")
        if directive := _DIRECTIVE.fullmatch(info):
            start = opener.text.index("}", column) + 1
            argument = opener[start : start + len(directive["argument"])]
            if directive["name"] == "math":
                return _display(argument, body)
            return self._directive(directive["name"].lower(), argument, body.sub(_OPTIONS, ""))
        if token.markup.startswith(":"):  # Pandoc's `::: proof`, `::: {.lemma}` and `::: {#thm-name}`
            return _in_environment(re.findall("[a-z]+", info), self._nested(body))
        return opener.generated("\n\n")

    def _directive(self, name: str, argument: Located, body: Located) -> Located:
        name = name.rpartition(":")[2] if name.startswith(("prf:", "proof:")) else name
        if name == "include":
            return argument.between("\n\\input{", "}\n")
        if name == "eval-rst":
            return body.sub(_REST_MATHS, lambda match: _rest_maths(body, match)).between("\n", "\n\n")
        in_chunks = argument.place().file.suffix.lower() in (".rmd", ".qmd")
        if _VERBATIM.fullmatch(name) or (in_chunks and not block_named(name) and name != "block"):
            return argument.generated("\n\n")
        # The first line is a title, or the start of the text.
        content = Located.join([argument.between("", "\n"), self._nested(body)])
        gated, _, side = name.rpartition("-")
        if side in ("start", "end") and block_named(gated):
            return content.between(edge("begin" if side == "start" else "end", gated), "\n")
        title = argument.text.lower().split()[:1] if name in ("admonition", "dropdown") else []
        return _in_environment([name, *(word.strip("*_:.") for word in title)], content)


def _in_environment(names: list[str], content: Located) -> Located:
    """The content as a theorem, an exercise or the like if one of the names says so, and otherwise as paragraphs."""
    for name in (_BLOCK_SYNONYMS.get(name, name) for name in names):
        if block_named(name):
            return content.between(edge("begin", name), edge("end", name))
    return content.between("\n", "\n\n")


def _display(argument: Located, body: Located) -> Located:
    """Sphinx sets the argument, and each run of lines between blank ones, on a row of its own."""
    options = _OPTIONS.match(body.text)
    label = re.search(r"\b(?:label|name):[ \t]*([^\s{}]+)", options[0]) if options else None
    text = Located.join([argument.between("", "\n\n"), body.sub(_OPTIONS, "")])
    rows = text.sub(_BLANK_BETWEEN_EQUATIONS, lambda match: match["edge"] or "\n\\\\\n")
    return rows.between(f"$$\\label{{{label[1]}}}\n" if label else "$$\n", "\n$$\n")


def _rest_maths(text: Located, match: re.Match[str]) -> str | Located:
    if match["body"] is None:
        return "{math}"
    return _display(text.group(match, "argument"), text.group(match, "body"))


def _dedented(lines: list[Located], columns: int) -> Located:
    indent = re.compile(rf"\A(?:\t| {{0,{columns}}})" if columns else r"\A")
    return Located.join(line.sub(indent, "") for line in lines)


def _is_indented_prose(lines: list[Located], index: int) -> bool:
    above = (lines[k].text for k in reversed(range(index)))
    nearest_outer = next((line for line in above if line.strip() and not line.startswith(("    ", "\t"))), "")
    return bool(_HOLDS_INDENTED_PROSE.match(nearest_outer))


def _inside_display(lines: list[Located], index: int) -> bool:
    """Whether the paragraph above has an open `$$`: then a leading `>` is a relation, not a quotation."""
    fences = 0
    while index > 0 and lines[index - 1].text.strip():
        index -= 1
        fences += lines[index].text.count("$$")
    return fences % 2 == 1
