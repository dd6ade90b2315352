"""What a site generator or a browser makes of a page: Liquid's tags, Hugo's shortcodes, and HTML that holds maths."""

import re
from urllib.parse import unquote

from verify.documents.located import Located
from verify.documents.outline import block_named

_OPEN, _CLOSE = r"(?<!`)(?:\{%-?|\{\{[<%])[ \t]*", r"\s*(?:-?%\}|[>%]\}\})"
_PAIRED = re.compile(
    rf"""{_OPEN}(?P<name>m|math|mathjax|katex|latex|equation|comment|highlight|codeblock)\b(?P<options>[^{{}}\n]*?){_CLOSE}
           (?P<body>(?:(?!{_OPEN}(?P=name)\b).)*?){_OPEN}(?:e|end|/\s*)(?P=name){_CLOSE}
       | <script\s+type=["']math/tex(?P<mode>[^<>]*)>(?:\s*%?\s*<!\[CDATA\[)?
           (?P<script>(?:(?!<script).)*?)(?:%?\s*\]\]>\s*)?</script>
       | <d-math(?P<block>[^<>]*)>(?P<element>.*?)</d-math>
       | (?:!\[[^]\n]*\]\(|<img\s[^<>]*?)https?://(?:latex\.codecogs\.com/[\w.]+\?|[\w.]+/render/math\?math=)
           (?P<image>[^"\n]{{1,2000}}?)(?:"[^<>\n]*>|\)(?=[ \t.,]*$|\ ))""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_TAG = re.compile(
    rf"""{_OPEN}(?P<end>end|/\s*)?(?P<name>[A-Za-z][\w-]*)(?P<arguments>(?:(?!\{{%|\{{\{{<).){{0,5000}}?){_CLOSE}
       | <(?P<slash>/)?(?:div|details|section)\b(?P<attributes>[^<>]*)>(?:\s*<summary>(?P<summary>[^$\n]*?)</summary>)?
       | (?<![\w}}^_])\{{:[ ]*[.\#:/][^{{}}\n]*\}}""",
    re.VERBOSE | re.DOTALL,
)
_HAS_DELIMITERS = re.compile(r"\A\s*\\[([]|\$\$|\A(?:(?!\\text|\\mbox).)*\$", re.DOTALL)


def without_templates(text: Located) -> Located:
    """Maths gets dollar signs, a block that is named like a theorem becomes an environment, and other tags go."""
    return _without_tags(text.sub(_PAIRED, lambda match: _content(text, match)))


def edge(side: str, name: str) -> str:
    """The space keeps the content from being taken for maths, as that of \\begin{name} is in Markdown."""
    return f"\\{side} {{{name}}}\n"


def _content(text: Located, match: re.Match[str]) -> str | Located:
    if match["image"]:
        return f"${unquote(match['image'].replace('&space;', ' ').replace('&plus;', '+'))}$"
    body = text.group(match, next(group for group in ("body", "script", "element") if match[group] is not None))
    if match["name"] in ("comment", "highlight", "codeblock") or not body.text.strip():
        return " "
    if _HAS_DELIMITERS.search(body.text):
        return body
    options = match["options"] or match["mode"] or match["block"] or ""
    displayed = match["name"] in ("math", "equation") or re.search("display|block", options) or "\n" in body.text
    return body.between(*["$$" if displayed else "$"] * 2)


def _without_tags(text: Located) -> Located:
    closed = {match["name"] for match in _TAG.finditer(text.text) if match["end"]}
    elements: list[str] = []

    def replaced(match: re.Match[str]) -> str | Located:
        name, arguments = match["name"], match["arguments"] or ""
        if match["attributes"] is not None:
            if not match["slash"]:
                words = re.findall("[a-z]+", f"{match['attributes']} {match['summary']}".lower())
                elements.append(next((word for word in words if len(word) > 3 and block_named(word)), ""))
            block = elements[-1] if not match["slash"] else elements.pop() if elements else ""
            return edge("end" if match["slash"] else "begin", block) if block else match[0]
        if name in closed and block_named(name):
            return edge("end" if match["end"] else "begin", name)
        if name == "include_relative" or (name == "include" and match[0].startswith("{{")):
            return text.group(match, "arguments").between(r"\input{", "}")
        # The text of a sidenote or a caption is an argument of its tag.
        return text.group(match, "arguments") if re.search(r"\$|\\[([]", arguments) else ""

    return text.sub(_TAG, replaced)
