"""A document as a stream of sentences, directives and the boundaries of its theorems, items and sections."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto

from verify.documents.located import Located, Place, Problem
from verify.documents.tex import DIRECTIVE, DISPLAY_NAMES, PROSE_AHEAD, argument_at, labels_in, references_in

# In a sentence's words, formula number k stands as ⟦k⟧.
SLOT = re.compile(r"⟦(\d+)⟧")


@dataclass(frozen=True)
class Directive:
    name: str
    argument: str
    place: Place


@dataclass
class Formula:
    """Mathematics without its delimiters. `skips` are the places of the `skip` directives that bear on it."""

    text: Located
    displayed: bool
    skips: list[Place] = field(default_factory=list)

    @property
    def labels(self) -> tuple[str, ...]:
        return labels_in(self.text.text)


@dataclass
class Sentence:
    """`references` are the labels that its words cite."""

    words: str = ""
    formulas: list[Formula] = field(default_factory=list)
    references: tuple[str, ...] = ()

    def add(self, formula: Formula) -> None:
        self.words += f" ⟦{len(self.formulas)}⟧ "
        self.formulas.append(formula)


class Block(Enum):
    THEOREM = auto()
    PROOF = auto()
    PROBLEM = auto()
    SOLUTION = auto()
    DEFINITION = auto()
    EXAMPLE = auto()
    ASSUMPTION = auto()
    REMARK = auto()
    LIST = auto()
    ITEM = auto()
    SECTION = auto()
    SUBSECTION = auto()


@dataclass(frozen=True)
class Open:
    """The start of a block. One that is not `delimited` (a heading, a bold "Lemma 2.") lasts until the next."""

    block: Block
    delimited: bool = True


@dataclass(frozen=True)
class Close:
    block: Block


@dataclass(frozen=True)
class Paragraph:
    pass


Event = Sentence | Directive | Open | Close | Paragraph

_BLOCK_NAMES = {
    Block.PROOF: r"proof|pf",
    Block.SOLUTION: r"solutions?|soln?|answer",
    Block.PROBLEM: r"(?:homework)?problem|prob|exercise|question",
    Block.DEFINITION: r"definition|defi?n?|dfn|notation",
    Block.EXAMPLE: r"example|eg|exmp|exm?",
    Block.ASSUMPTION: r"assumption|assum|condition|hypothesis",
    Block.REMARK: r"remark|rem|rmk|note",
    Block.THEOREM: r"theorem|thm|theo|lemma|lem|proposition|prop|corollary|coro?|claim|fact|property|conjecture",
    Block.LIST: r"itemize|enumerate|description|parts|questions",
}
_LABEL = "|".join(names for block, names in _BLOCK_NAMES.items() if block is not Block.LIST)
_RUN_IN_HEADING = re.compile(
    rf"""\s*(?:\\noindent\s*|[-+]\s+)?(?:[*_]{{1,3}}|\\(?:textbf|textit|emph|underline)\{{|\{{\\(?:bf|it|em)\s+|\[!)
         (?P<label>{_LABEL})\b | \s*(?P<plain>{_LABEL})(?:\ [\d.]*\d)?(?:\ \([^()]*\))?[.:]\s""",
    re.IGNORECASE | re.VERBOSE,
)
_MARK = re.compile(
    rf"""(?P<maths>\\begin\s*\{{(?P<display>{DISPLAY_NAMES}|aligned|gathered|split)\}} | \$\$? | \\[\[(])
       | \\(?P<edge>begin|end)\s*\{{(?P<environment>[^{{}}]*)\}}
       | \\(?P<heading>chapter|(?:sub){{0,2}}section|paragraph)\b\*?(?:\[[^]]*\])?
       | (?P<item>\\(?:item|question|part)\b) | (?P<ensure>\\ensuremath\b)
       | \\(?:label|[a-zC]*ref|cite[a-z]*|includegraphics|[hv]space\*?|newtheorem\*?)(?:\[[^]]*\])?\{{[^{{}}]*\}}
       | \]\([^()\s$]*\) | \\[A-Za-z]+ | \\. | {DIRECTIVE.pattern} | (?P<blank>\n\s*\n)
       | (?P<stop>[.?!](?=[\s*_}}]|$)|。)""",
    re.VERBOSE,
)
_ABBREVIATION = re.compile(r"(?:\b[a-z]\.[a-z]|\b(?:cf|eqn?s?|resp|vs|fig|thm|sec|iid|iff|def|prop|al)|\.)$", re.I)
_CLOSERS = {"$$": r"\$\$", "$": r"\$", r"\[": r"\\\]", r"\(": r"\\\)"}
_NEW_THEOREM = re.compile(r"\\(?:newtheorem|newtcbtheorem|newmdtheoremenv)\*?\{(\w+)\}(?:\[\w+\])?\{\W*(\w+)")
_MARKUP = re.compile(r"\\[A-Za-z]+|\\.|[{}*_~`\[\]]")
_ENDS_SENTENCE = re.compile(r"(?<!\\right)(?<!\.)\.(?:\s|\\[,;!]|\\\\|\\(?:end|label|tag)\{[^{}]*\}|\\qedhere|\})*$")
_RELATES = re.compile(r"(?<![-=<>])=(?![=>\"'])|[≤≥]|\\(?:[lg]eq?|approx|propto)(?![A-Za-z])")
_ONLY_IN_MATHS = re.compile(
    r"\\(?:[dt]?frac|sum|prod|int|sqrt|log|exp|left|cdot|infty|partial|nabla|math(?:bb|bf|cal|rm)|hat|[lg]eq?|approx"
    r"|alpha|beta|gamma|delta|theta|lambda|mu|sigma|pi|phi)(?![A-Za-z])|&[ ]*=|[\w)}]\^[\w{\\]|\w_\{"
)
_ALIGNED = re.compile(r"\\begin\{(?:aligned|split|gathered)\}|^\s*\\displaystyle")


def outline(text: Located, preamble: str = "") -> tuple[list[Event], list[Problem]]:
    scanner = _Scanner(text, dict(_NEW_THEOREM.findall(preamble + text.text)))
    scanner.run()
    return scanner.events, scanner.problems


def block_named(name: str) -> Block | None:
    name = name.lower().rstrip("*")
    return next((block for block, names in _BLOCK_NAMES.items() if re.fullmatch(f"(?:my|n)?(?:{names})", name)), None)


class _Scanner:
    def __init__(self, text: Located, theorem_titles: dict[str, str]) -> None:
        self.text = text
        self.theorem_titles = theorem_titles
        self.position = 0
        self.events: list[Event] = []
        self.problems: list[Problem] = []
        self.sentence = Sentence()
        self.skips: list[Place] = []
        self.last_display: tuple[Formula, Place] | None = None

    def run(self) -> None:
        self._run_in_heading()
        words_from = max(0, self.text.text.find(r"\begin{document}"))
        while mark := _MARK.search(self.text.text, self.position):
            self._prose(self.text.text[self.position : mark.start()])
            self.position = mark.end()
            # Only the last \end{document} ends the text: each \subfile brings one of its own.
            if mark[0] == r"\end{document}" and mark[0] not in self.text.text[mark.end() :]:
                break
            self._handle(mark)
            if mark["blank"] or mark["directive"] is not None or self.position > mark.end():
                self._report_loose_maths(words_from, mark.start())
                words_from = max(words_from, self.position)
        else:
            self._prose(self.text.text[self.position :])
            self.position = len(self.text)
        self._report_loose_maths(words_from, self.position)
        self._emit()

    def _report_loose_maths(self, start: int, end: int) -> None:
        """A relation among the words stands in an environment or a tag that is unknown, or has lost a delimiter."""
        text = self.text.text
        for sign in _RELATES.finditer(text, start, end):
            near = text[max(start, sign.start() - 60) : min(end, sign.end() + 60)]
            if _ONLY_IN_MATHS.search(near) and not re.search(
                r"\$|\\[([]|\\begin\{(?:equ|ali)", text[start : sign.start()]
            ):
                message = "This formula is not checked: no delimiters or known environment mark it. Put it in $$ … $$."
                self.problems.append(Problem(self.text.place(sign.start()), message))
                return

    def _handle(self, mark: re.Match[str]) -> None:
        if mark["maths"]:
            self._maths(mark)
        elif mark["ensure"] and (argument := argument_at(self.text.text, self.position)):
            self.sentence.add(Formula(self.text[argument[0]], displayed=False))
            self.position = argument[1]
        elif mark["environment"]:
            self._environment(mark["environment"], opens=mark["edge"] == "begin")
        elif mark["heading"]:
            self._heading(mark["heading"])
        elif mark["item"]:
            self._emit(Open(Block.ITEM, delimited=False))
        elif mark["directive"] is not None:
            self._directive(self.text.group(mark, "directive"))
        elif mark["blank"]:
            self._blank_line()
        elif mark["stop"] and not _ABBREVIATION.search(self.text.text[max(0, mark.start() - 6) : mark.start()]):
            self._emit()
        elif mark["stop"]:
            self.sentence.words += "."
        else:
            self.sentence.references += references_in(mark[0])

    def _prose(self, words: str) -> None:
        references, words = references_in(words), _MARKUP.sub(" ", words)
        if self._after_display() and re.match(r"\s*[A-Z][a-z]*\b", words) and not re.match(r"\s*(Here|Where)\b", words):
            self._emit()
        self.sentence.words += words
        self.sentence.references += references

    def _after_display(self) -> bool:
        return self.sentence.words.rstrip().endswith("⟧") and self.sentence.formulas[-1].displayed

    def _emit(self, *boundaries: Event) -> None:
        """End the sentence in hand, and pass the given boundaries."""
        if self.sentence.words.strip():
            self.sentence.words = " ".join(self.sentence.words.split())
            self.events.append(self.sentence)
        self.sentence = Sentence()
        self.events.extend(boundaries)

    def _blank_line(self) -> None:
        """Markdown sets displays off with blank lines, which then end neither the sentence nor the paragraph."""
        following = self.text.text[self.position : self.position + 30].lstrip()
        if re.match(rf"\$\$|\\\[|\\begin\{{{DISPLAY_NAMES}|\x02", following):
            return
        if not (self._after_display() and re.match(r"[a-z,(]", following)):
            self._emit(Paragraph())
            self._run_in_heading()

    def _run_in_heading(self) -> None:
        heading = _RUN_IN_HEADING.match(self.text.text, self.position)
        if heading and (block := block_named(heading["label"] or heading["plain"])):
            self._emit(Open(block, delimited=False))

    def _heading(self, command: str) -> None:
        title = argument_at(self.text.text, self.position)
        label = re.match(rf"\W*({_LABEL})\b", self.text.text[title[0]], re.IGNORECASE) if title else None
        block = block_named(label[1]) if label else None
        # "Solution" goes with the problem above it, but "Solution 3.2" starts afresh.
        if block not in (Block.PROOF, Block.SOLUTION) or (title and re.search(r"\d", self.text.text[title[0]])):
            level = Block.SECTION if command in ("chapter", "section") else Block.SUBSECTION
            self._emit(Paragraph() if command == "paragraph" else Open(level, delimited=False))
        if block:
            self._emit(Open(block, delimited=False))
        if title:
            self.sentence.words = _MARKUP.sub(" ", self.text.text[title[0]])
            self.position = title[1]
            self._emit()

    def _environment(self, name: str, opens: bool) -> None:
        if block := block_named(self.theorem_titles.get(name, name)) or block_named(name):
            self._emit(Open(block) if opens else Close(block))
        elif name in self.theorem_titles or name == "frame":
            self._emit(Open(Block.REMARK) if opens else Close(Block.REMARK))
        elif name == "document":
            self.sentence = Sentence()

    def _directive(self, text: Located, inside: Formula | None = None) -> None:
        name, _, argument = " ".join(text.text.split()).partition(" ")
        place = text.place()
        last = self.last_display
        beside = last[0] if last and (last[1].file, last[1].line) == (place.file, place.line) else None
        if name == "skip":
            formula = inside or beside
            (formula.skips if formula else self.skips).append(place)
            return
        # On a line of its own it is for what follows, even if the sentence of an earlier display is not over.
        if not (inside or beside) and any(formula.displayed for formula in self.sentence.formulas):
            self._emit()
        self.events.append(Directive(name.rstrip(":"), argument, place))

    def _maths(self, mark: re.Match[str]) -> None:
        name = mark["display"]
        closer = rf"\\end\s*\{{{re.escape(name)}\}}" if name else _CLOSERS[mark[0]]
        end = self._closer(closer, inline=mark[0] in ("$", r"\("))
        if end is None:
            self.problems.append(Problem(self.text.place(mark.start()), f"This {mark[0]} is never closed."))
            return
        body = self.text[mark.start() if name else mark.end() : end.end() if name else end.start()]
        self.position = end.end()
        displayed = mark[0] not in ("$", r"\(") or bool(_ALIGNED.search(body.text)) or self._stands_alone(mark)
        formula = Formula(body.sub(DIRECTIVE, " "), displayed and not self._within_line(mark, body))
        for directive in DIRECTIVE.finditer(body.text):
            self._directive(body.group(directive, "directive"), inside=formula)
        if re.fullmatch(r"\([^()]*\)|\\eqref\{.*\}", body.text) and (cited := references_in(body.text)):
            self.sentence.references += cited
            return
        self.sentence.add(formula)
        if formula.displayed:
            formula.skips += self.skips
            self.skips, self.last_display = [], (formula, self.text.place(end.start()))
        if _ENDS_SENTENCE.search(formula.text.text[-200:]):
            self._emit()

    def _closer(self, closer: str, inline: bool) -> re.Match[str] | None:
        """An unclosed formula is given up at the next paragraph or display, so that it swallows nothing else."""
        stop = r"\n[ \t]*\n|" if inline else ""
        pattern = re.compile(rf"(?P<closer>{closer})|(?P<stop>{stop}\\\[|{PROSE_AHEAD})|(?P<text>\\text\b)|\\.")
        position = self.position
        while (match := pattern.search(self.text.text, position)) and not match["stop"]:
            if match["closer"]:
                return match
            argument = argument_at(self.text.text, match.end()) if match["text"] else None
            position = argument[1] if argument else match.end()
        return None

    def _stands_alone(self, mark: re.Match[str]) -> bool:
        """Inline maths that is a paragraph to itself serves as a display."""
        before = self.text.text[max(0, mark.start() - 20) : mark.start()]
        after = self.text.text[self.position : self.position + 20]
        return bool(re.search(r"\n\s*\n[ \t]*$", before) and re.match(r"[ \t.,]*(?:\n\s*\n|\s*$)", after))

    def _within_line(self, mark: re.Match[str], body: Located) -> bool:
        """Kramdown writes inline maths as `$$x > 0$$`. Such a formula is short, and has words beside it."""
        before = self.text.text[max(0, mark.start() - 200) : mark.start()].rpartition("\n")[2]
        after = self.text.text[self.position : self.position + 200].partition("\n")[0]
        in_markdown = body.place().file.suffix.lower() != ".tex"
        return in_markdown and mark[0] == "$$" and len(body) < 25 and bool(before.strip() and after.strip())
