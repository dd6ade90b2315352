"""LaTeX into a tree, by TeX's rules: a script takes one token, letters stand alone, and white space means nothing."""

import re
import unicodedata
from dataclasses import replace
from functools import lru_cache

from verify.documents.formulas.trees import (
    RELATIONS,
    Is,
    Node,
    Row,
    fraction,
    group,
    letter,
    nodes,
    show,
    sign,
    split,
    within_limits,
)
from verify.documents.tex import argument_at, skip_space
from verify.language.errors import InputError, LimitError
from verify.notation.spellings import ACCENTS, FUNCTIONS, LETTERS, SIGNS, SYNONYMS, WORDS

MAX_NESTING = 40

_TOKEN = re.compile(
    r"""(?P<number>\d{1,3}(?:(?:\{,\}|\ )\d{3})+(?:\.\d+)?(?!\d)|\d+(?:\.\d+)?|\.\d+)
      | (?P<environment>\\(?:begin|end)\s*\{[A-Za-z*]+\}) | (?P<letters>[A-Za-z]+)
      | \\(?:left|right|middle|mleft|mright|[bB]igg?[lrm]?)(?![A-Za-z])\s*(?P<sized>\\[A-Za-z]+|\\?.)
      | \\not\s*(?:=|\\in\b) | \\[A-Za-z]+ | \\. | \.\ ?\.\ ?\.+ | <= | >= | != (?!\s) | := | -> | \|\| | .""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_SPELLINGS = SYNONYMS | {
    **dict.fromkeys([r"\P", r"\Prob"], r"\mathbb{P}"),
    **dict.fromkeys([r"\d", r"\dd"], "d"),
    **dict.fromkeys([r"\dotso", r"\dotsi", r"\hdots", r"\vdots", r"\ddots"], r"\dots"),
    **dict.fromkeys(["*", r"\ast", r"\star"], "*"),
    r"\not=": r"\ne",
    "!=": r"\ne",
    r"\not\in": r"\notin",
    r"\mid": r"\mid",
    r"\complement": "c",
    r"\Sigma": r"\Sigma",
}
_SILENT = {
    "$",
    "~",
    r"\,",
    r"\;",
    r"\:",
    r"\!",
    "\\ ",
    r"\quad",
    r"\qquad",
    r"\it",
    r"\sf",
    r"\limits",
    r"\displaystyle",
}
_CLOSERS = {")": "([", "]": "([", "}": "{", r"\}": r"\{", r"\rangle": r"\langle", r"\rfloor": r"\lfloor"}
_CLOSERS |= {r"\rceil": r"\lceil", r"\rvert": r"\lvert \lnull", r"\rVert": r"\lVert", r"\rnull": r"\{ \lvert"}
_OPENERS = {"(", "[", "{", r"\{", r"\langle", r"\lfloor", r"\lceil", r"\lvert", r"\lVert", r"\lnull"}
_SIDED = {"|": (r"\lvert", r"\rvert"), r"\|": (r"\lVert", r"\rVert"), ".": (r"\lnull", r"\rnull")}
_SIDED |= dict.fromkeys("<>", (r"\langle", r"\rangle"))
_BARS = {r"\lvert": "|", r"\rvert": "|", r"\lVert": r"\|", r"\rVert": r"\|"}
_ARITY = {r"\frac": 2, r"\binom": 2, r"\sqrt": 1, r"\substack": 1}
_BOLD = {r"\mathbf", r"\boldsymbol", r"\bm", r"\pmb", r"\vec", r"\bold", r"\bf", r"\textbf", r"\underline"}
_ALPHABETS = dict.fromkeys([r"\mathbb", r"\mathds", r"\mathbbm", r"\Bbb"], r"\mathbb")
_ALPHABETS |= dict.fromkeys([r"\mathcal", r"\cal", r"\mathscr"], r"\mathcal") | {r"\mathfrak": r"\mathfrak"}
_UPRIGHT = re.compile(r"\\(?:text(?:rm|it|up|sf|tt|sc|normal)?|math(?:rm|it|sf|tt|normal)|operatorname|[mh]box|rm)")
_CONNECTIVES = {
    **dict.fromkeys(["if", "for", "when", "for all"], r"\if"),
    **dict.fromkeys(["otherwise", "else", "elsewhere", "o.w", "o/w"], r"\otherwise"),
    "and": r"\land",
    "or": r"\lor",
    "not": r"\neg",
    "": "",
}
NAMED_FUNCTIONS = {
    *FUNCTIONS,
    r"\Var",
    r"\Cov",
    r"\KL",
    r"\lg",
    r"\logdet",
    r"\mathbb{E}",
    r"\mathbb{P}",
    r"\mathbf{1}",
}
BIG_OPERATORS = {r"\sum", r"\prod", r"\int", r"\iint", r"\lim", r"\sup", r"\inf", r"\bigcup", r"\bigcap"}
_OPERANDS = {r"\infty", r"\emptyset", r"\partial", r"\nabla", r"\top", *NAMED_FUNCTIONS, *BIG_OPERATORS}
_KNOWN_SIGNS = {*SIGNS, *WORDS.values(), *RELATIONS, r"\arg", r"\bmod", r"\uparrow", r"\downarrow"}
_ITERATION = re.compile(r"(?:[itl]|\\ell) [-+] 1|[kmn] \+ 1")
_GLUED_FUNCTION = re.compile(r"(?<=.)(?:Var|Cov|log|exp|ln|Pr)$")


@lru_cache(maxsize=1 << 13)
def parse(text: str) -> Row:
    """Any text gives a tree: what makes no sense stays in it as a sign, for the typed reader to refuse."""
    return within_limits(_Parser(text, 0).row(""))


def refuse_if_malformed(text: str) -> None:
    """Brackets must balance and commands must be known, even inside a part whose value is left unknown."""
    for node in nodes(parse(text), subscripts=True):
        bracket = node.call or node
        if (bracket.kind is Is.GROUP and not bracket.closer) or (node.kind is Is.SIGN and node.text in _CLOSERS):
            raise InputError("its brackets do not balance.")
        if node.kind is Is.SIGN and node.text[1:].isalpha() and node.text not in _KNOWN_SIGNS:
            raise InputError(f"{node.text} is not a command that we know. If it is your own, define it.")


class _Parser:
    def __init__(self, text: str, depth: int) -> None:
        self.text = text
        self.depth = depth
        self.position = 0

    def _peek(self) -> tuple[str, str | None, int]:
        """The next token in its canonical spelling, its class, and where it ends."""
        while match := _TOKEN.match(self.text, start := skip_space(self.text, self.position)):
            if match[0] not in _SILENT:
                self.position = start
                return _canonical(match), match.lastgroup, match.end()
            self.position = match.end()
        return "", None, len(self.text)

    def _take(self, *texts: str) -> bool:
        text, _, end = self._peek()
        if text in texts:
            self.position = end
        return text in texts

    def row(self, opener: str) -> Row:
        """The nodes up to the end of the text, or to a closing bracket that ends `opener` or a group around it."""
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise LimitError(f"this formula is nested more than {MAX_NESTING} deep.")
        found: list[Node] = []
        while (text := self._peek()[0]) and not _ends(text, opener):
            if text in ("_", "^", "'") and found:
                found[-1] = self._scripted(found[-1])
            else:
                found += self._atoms()
        self.depth -= 1
        return _over(_with_calls(_with_bars_paired(found)))

    def _scripted(self, base: Node) -> Node:
        mark, _, self.position = self._peek()
        script = (sign("'"),) if mark == "'" else self._argument()
        texts = [node.text for node in script]
        if mark == "_" and [node.text for node in base.sub] == ["("]:
            return replace(base, sub=script + base.sub)
        if mark == "_":
            return replace(group([base]) if base.sub else base, sub=script)
        if texts and (set(texts) == {"'"} or texts == ["*"]):
            return replace(base, marks=base.marks + ("^{*}" if texts == ["*"] else "'" * len(texts)))
        counts = texts == ["("] and (len(script[0].body) == 1 or _ITERATION.fullmatch(show(script[0].body)))
        if counts and base.kind is Is.LETTER and base.text != "e":
            return replace(base, sub=base.sub + script)  # x^{(i)} is a member of a family, not a power
        return replace(group([base]) if base.sup else base, sup=script)

    def _argument(self) -> Row:
        """A group in braces, or one token."""
        text, kind, _ = self._peek()
        if kind in ("number", "letters"):
            self.position += 1
            return parse(self.text[self.position - 1])
        if not text or text == "}":
            return (sign("?"),)
        if self._take("{"):
            content = self.row("{")
            return content if self._take("}") else (*content, sign("}"))
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise LimitError(f"this formula is nested more than {MAX_NESTING} deep.")
        atoms = self._atoms()
        self.depth -= 1
        return tuple(atoms)

    def _atoms(self) -> list[Node]:
        text, kind, self.position = self._peek()
        if kind == "number":
            return [Node(Is.NUMBER, re.sub(r"[{}, ]", "", text))]
        if kind == "letters":
            return _run_of_letters(text, called=self._peek()[0] in ("(", "[", r"\{"))
        if text in _OPENERS or text.startswith(r"\begin{"):
            return [self._group(text)]
        if text in _ARITY:
            degree = self._group("[").args if text == r"\sqrt" and self._take("[") else ()
            return [Node(Is.COMMAND, text, (*(self._argument() for _ in range(_ARITY[text])), *degree))]
        if text in ACCENTS:
            return [_accented(text, self._argument())]
        if text in _ALPHABETS or text in _BOLD or _UPRIGHT.fullmatch(text):
            return self._styled(text)
        if text == "||":
            return [sign(text)]
        if len(text) == 1 and (plain := unicodedata.normalize("NFKC", text)) != text:
            return self._compatible(text, plain)
        return [_atom(WORDS.get(text[1:], text) if text.startswith("\\") and text != r"\not" else text)]

    def _group(self, opener: str) -> Node:
        if opener == r"\begin{array}":
            self._argument()
        content = self.row(opener)
        closer, _, end = self._peek()
        if opener in _CLOSERS.get(closer, "").replace("([", "( [").split() or closer[4:] == opener[6:] != "":
            self.position = end
        else:
            closer = ""
        if closer == "}" and len(content) == 1 and not (content[0].sup and self._peek()[0] == "^"):
            return content[0]
        return Node(Is.GROUP, _BARS.get(opener, opener), (content,), _BARS.get(closer, closer))

    def _styled(self, style: str) -> list[Node]:
        if style == r"\rm" and (word := re.compile(r"[^{}]*").match(self.text, self.position)):
            span, end = slice(*word.span()), word.end()
        elif found := argument_at(self.text, self.position + self.text.startswith("*", self.position)):
            span, end = found
        else:
            return [sign(style)]
        body, self.position = self.text[span].strip(), end
        if (body == "1" and not _UPRIGHT.fullmatch(style)) or (body == "I" and _ALPHABETS.get(style) == r"\mathbb"):
            return [_atom(r"\mathbf{1}")]
        if style in _ALPHABETS and re.fullmatch("[A-Za-z]", body):
            return [_atom(rf"{_ALPHABETS[style]}{{{body}}}")]
        if re.fullmatch("d?[A-Za-z]", body) or not re.search(
            r"(?<![\\A-Za-z])(?:[A-Za-z]{2}|[^\W\x00-\u03ff]|[\"`])", body
        ):
            inner = _Parser(body, self.depth).row("")
            return [replace(node, bold=style in _BOLD) for node in inner]
        parts = [part.strip(" ,.") for part in body.split("$")]
        if all(words.lower() in _CONNECTIVES for words in parts[::2]):
            spelled = (part if index % 2 else _CONNECTIVES[part.lower()] for index, part in enumerate(parts))
            return list(_Parser(" ".join(spelled), self.depth).row(""))
        if body in WORDS:
            return [_atom(WORDS[body])]
        # A bar between words conditions, as in P(\text{second red | first red}).
        phrases = [" ".join(re.sub(r"[^\w'.,+<>=/ -]|_", " ", part).split()) for part in body.split("|")]
        return [node for phrase in phrases for node in (sign("|"), Node(Is.WORDS, phrase))][1:]

    def _compatible(self, character: str, plain: str) -> list[Node]:
        """², ᵢ, ½ and 𝑥 are put back into the text as the LaTeX that they stand for."""
        kind = unicodedata.decomposition(character).partition(" ")[0]
        latex = {"<super>": "^{%s}", "<sub>": "_{%s}", "<fraction>": r"\frac{%s}"}.get(kind, " %s")
        self.text = self.text[: self.position] + latex % plain.replace("⁄", "}{") + self.text[self.position :]
        return []


def _canonical(match: re.Match[str]) -> str:
    if match["environment"]:
        return re.sub(r"[\s*]", "", match[0])
    if match["sized"] is None:
        text = r"\dots" if match[0].startswith(".") and match[0].count(".") > 2 else match[0]
        return text if match["number"] else _SPELLINGS.get(text.replace(" ", ""), text)
    text = _SPELLINGS.get(match["sized"], match["sized"])
    size = match[0].removesuffix(match["sized"]).strip()
    if text in _SIDED and size.endswith(("left", "l", "right", "r")):
        return _SIDED[text][size.endswith(("right", "r"))]
    return text


def _ends(text: str, opener: str) -> bool:
    if text == "}" or text.startswith(r"\end{"):
        return bool(opener)
    return text in _CLOSERS and opener in _CLOSERS[text].replace("([", "( [").split()


def _atom(text: str) -> Node:
    if text in _OPERANDS:
        return Node(Is.COMMAND, text)
    named = text in LETTERS or re.fullmatch(r"[A-Za-z]|\\math[a-z]+\{[A-Za-z]\}", text)
    return letter(text) if named else sign(_BARS.get(text, text))


def _run_of_letters(run: str, called: bool) -> list[Node]:
    """`npq` is a product, `log` and `Var` are functions, and `bias` is a name."""
    if run in WORDS and (len(run) > 2 or run in ("ln", "KL", "TV") or (called and run in ("Pr", "tr", "Tr"))):
        return [_atom(WORDS[run])]
    if glued := _GLUED_FUNCTION.search(run):
        return [*_run_of_letters(run[: glued.start()], called=False), _atom(WORDS[glued[0]])]
    pronounceable = run[1:].islower() and re.search("[aeiou]", run[1:]) and run != "".join(sorted(run))
    integrand = re.search("d[a-z]$", run) and len(run) < 6
    if (pronounceable and not integrand and len(run) >= 4 - (called and run[0].isupper())) or (
        called and run in ("SD", "SE", "MSE", "sd", "se")
    ):
        return [Node(Is.WORDS, run)]
    return [letter(character) for character in run]


def _accented(accent: str, row: Row) -> Node:
    """An accent over one symbol makes another symbol. Over anything else, such as a mean of x², it stays a command."""
    if len(row) == 1 and row[0].kind is Is.LETTER and not row[0].call and not (row[0].sup and accent == r"\bar"):
        return replace(row[0], text=f"{accent}{{{row[0].text}}}")
    return Node(Is.COMMAND, accent, (row,))


def _with_bars_paired(row: list[Node]) -> list[Node]:
    """Bars become absolute values and norms where they pair off. The rest condition, or part two laws."""
    found: list[Node] = []
    opened: list[int] = []
    pending = row[::-1]
    odd = sum(node.text in ("|", r"\mid") and node.kind is Is.SIGN for node in row) % 2
    while pending:
        node = pending.pop()
        if node.kind is not Is.SIGN or node.text not in ("|", r"\|", "||", r"\mid"):
            found.append(node)
            continue
        top = found[opened[-1]].text if opened else ""
        if node.text == "||" and top == "|":
            pending += [replace(node, text="|"), sign("|")]
            continue
        bar = replace(node, text=r"\|" if node.text in ("||", r"\|") else "|")
        after_operand = bool(found) and (found[-1].kind is not Is.SIGN or found[-1].text == "!")
        if top == bar.text and after_operand:
            start = opened.pop()
            found[start:] = [replace(bar, kind=Is.GROUP, args=(_with_calls(found[start + 1 :]),), closer=bar.text)]
        elif node.text == r"\mid" and found and found[-1] == bar:
            found[-1] = sign(r"\|")
        elif bar.sub or (after_operand and bar.text == "|" and (odd or node.text == r"\mid")):
            found.append(bar)
            odd = 0
        else:
            opened.append(len(found))
            found.append(bar)
    return found


def _with_calls(row: list[Node]) -> Row:
    """Each name takes the bracket that follows it. Whether that is a call or a product is decided later."""
    found: list[Node] = []
    for node in row:
        named = found and found[-1].kind in (Is.LETTER, Is.WORDS) and not found[-1].call
        if named and (node.text in ("(", "[") or (node.text == r"\{" and found[-1].text in ("P", "E", "I"))):
            found[-1] = replace(found[-1], call=node)
        else:
            found.append(node)
    return tuple(found)


def _over(row: Row) -> Row:
    if len(parts := split(row, [r"\over"])) == 2:
        return (fraction(*parts),)
    if len(parts := split(row, [r"\choose"])) == 2:
        return (Node(Is.COMMAND, r"\binom", tuple(parts)),)
    return row
