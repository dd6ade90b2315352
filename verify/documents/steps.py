"""Walking a document to pose each displayed relation as a question, with what is known at that point."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path

from verify.documents.context import Context, Knowledge
from verify.documents.displays import Chain, chains
from verify.documents.facts import ALL_RANDOM, Fact, Reach, Role
from verify.documents.located import Place, Problem
from verify.documents.outline import Block, Close, Directive, Event, Formula, Open, Paragraph, Sentence, outline
from verify.documents.project import load
from verify.documents.prose import Framing, Mood, defined_by, fact_of, is_range, understand
from verify.documents.relations import Kind
from verify.documents.symbols import bold_stems, free_stems, mentions, stems_in, symbol_list
from verify.documents.units import LogBase, log_base_of, stated_base

MAX_FORMULA_CHARACTERS = 20_000


class Intent(Enum):
    CLAIM = auto()
    # It may be a claim, or a condition on its symbols: worth a check, but not wrong if it can fail.
    CLAIM_OR_CONDITION = auto()
    DEFINITION = auto()
    SKIPPED = auto()


@dataclass(frozen=True)
class Question:
    """All that a step's status depends on. It holds no place, so it is the same after an edit elsewhere."""

    left: str
    sign: str
    right: str
    kind: Kind
    intent: Intent
    knowledge: Knowledge = Knowledge()
    log_base: LogBase = LogBase()
    # The whole chain, from which sorts are inferred, and the letters that the document uses as functions or in bold.
    chain: str = ""
    functions: frozenset[str] = frozenset()
    bold: frozenset[str] = frozenset()
    in_example: bool = False

    @property
    def statement(self) -> str:
        return f"{self.left} {self.sign} {self.right}"


@dataclass(frozen=True)
class Step:
    place: Place
    question: Question
    display: int


def steps_of(path: Path, log_base: str | None = None) -> tuple[list[Step], list[Problem]]:
    document = load(path)
    events, problems = outline(document.text, document.preamble)
    walker = _Walker(LogBase(log_base, stated=True) if log_base else log_base_of(events), fixed_base=bool(log_base))
    for event in events:
        walker.take(event, Place(path, 1, 1))
    return walker.steps, [*document.problems, *problems, *walker.problems]


class _Walker:
    def __init__(self, log_base: LogBase, fixed_base: bool) -> None:
        self.context = Context()
        self.log_base = log_base
        self.fixed_base = fixed_base
        self.functions: frozenset[str] = frozenset()
        self.steps: list[Step] = []
        self.problems: list[Problem] = []
        self.displays = 0
        self.checking = True

    def take(self, event: Event, start: Place) -> None:
        match event:
            case Sentence():
                self._sentence(event, start)
            case Directive():
                self._directive(event)
            case Open(block, delimited):
                self.context.open(block, delimited)
            case Close(block):
                self.context.close(block)
            case Paragraph():
                self.context.end(Reach.PARAGRAPH)

    def _directive(self, directive: Directive) -> None:
        name, argument, place = directive.name, directive.argument, directive.place
        if name == "given" and argument:
            self.context.add(_exact_fact(text, place) for text in re.split(r"(?<!\\);(?![^()]*\))", argument))
        elif name == "log_base" and re.fullmatch(r"e|[2-9]|[1-9]\d", argument):
            self.log_base, self.fixed_base = LogBase(argument, stated=True), True
        elif name in ("off", "on") and not argument:
            self.checking = name == "on"
        else:
            known = '"given x > 0", "log_base 2" (or e), "skip", "off" and "on"'
            self.problems.append(Problem(place, f'"verify: {name} {argument}" is not understood. Use {known}.'))

    def _sentence(self, sentence: Sentence, start: Place) -> None:
        for formula in sentence.formulas:
            if len(formula.text) > MAX_FORMULA_CHARACTERS:
                message = f"This formula is longer than {MAX_FORMULA_CHARACTERS:,} characters, and is not read."
                self.problems.append(Problem(formula.text.place(), message))
                formula.text = formula.text[:0]
            called = (m for m in mentions(formula.text.text) if m.bracket == "(" and symbol_list(m.argument or ""))
            self.functions |= {mention.stem for mention in called}
        if not self.fixed_base and (base := stated_base(sentence)):
            self.log_base = base
        understanding = understand(sentence, start)
        self.context.add(understanding.facts)
        for index, framing in understanding.displays.items():
            self._display(sentence.formulas[index], framing, start)
        self.context.end(Reach.SENTENCE)

    def _display(self, formula: Formula, framing: Framing, start: Place) -> None:
        self.displays += 1
        found = chains(formula.text)
        lines = {relation.place.line for chain in found for relation in chain.relations}
        for chain in found:
            remarks = [fact for remark in chain.remarks for fact in understand(remark, start).facts]
            self.context.add(
                replace(f, reach=min(f.reach, Reach.SENTENCE)) if f.role is not Role.DEFINITION else f for f in remarks
            )
            for index, relation in enumerate(chain.relations):
                # A skip on the line of a relation is for that line; anywhere else it is for the whole display.
                skipped = any(skip.line == relation.place.line or skip.line not in lines for skip in formula.skips)
                intent = Intent.SKIPPED if skipped or not self.checking else self._intent(chain, index, framing)
                self.steps.append(Step(relation.place, self._question(chain, index, intent), self.displays))
                self._remember(chain, index, framing, intent)

    def _intent(self, chain: Chain, index: int, framing: Framing) -> Intent:
        relation = chain.relations[index]
        link = _link(chain, index)
        if relation.kind is Kind.WANTED or (relation.kind is Kind.DESCRIBES and symbol_list(link.sides[0])):
            return Intent.DEFINITION
        if relation.kind in (Kind.DEFINES_LEFT, Kind.DEFINES_RIGHT):
            return Intent.DEFINITION
        if (
            framing.is_condition
            and framing.mood is not Mood.WANT
            and not chain.premise
            and (index == 0 or is_range(chain))
        ):
            return Intent.DEFINITION
        if self._definition(chain, index, framing) and not chain.premise:
            return Intent.DEFINITION
        defining = framing.mood in (Mood.DEFINE, Mood.LET, Mood.CHOOSE, Mood.SOME) and framing.adjacent
        opening = index == 0 and (defining or self.context.within(Block.DEFINITION, Block.ASSUMPTION))
        wanted = framing.is_condition and not chain.premise
        in_words = any(re.search(r"\b(?:iff|if and only|exists|some)\b", remark.words) for remark in chain.remarks)
        if opening or wanted or in_words or (chain.is_premise and not chain.premise):
            return Intent.CLAIM_OR_CONDITION
        return Intent.CLAIM

    def _definition(self, chain: Chain, index: int, framing: Framing) -> Fact | None:
        """The fact that `name = ...`, or `... = name` at the end of a chain, states if the name has no meaning yet."""
        link = _link(chain, index)
        explicit = link.relations[0].kind in (Kind.DEFINES_LEFT, Kind.DEFINES_RIGHT)
        if chain.under_brace and not explicit and symbol_list(link.sides[1]):
            link.sides.reverse()
        elif index > 0 and not explicit:
            return None
        if (definition := defined_by(link)) is None:
            return None
        head = definition[0]
        known = self.context.defines(head.name) or (
            head.marks.startswith("'") and self.context.defines(head.name.rstrip("'"))
        )
        anew = explicit or (framing.mood in (Mood.LET, Mood.DEFINE, Mood.CHOOSE) and framing.adjacent)
        # p(x, y) = p(x) p(y | x) is a claim about a law, not the definition of p.
        about_law = head.stem in ("p", "P") and head.argument and re.search(r"[,|]|\\mid", head.argument)
        if not anew and (known or about_law):
            return None
        return fact_of(link, Reach.BLOCK)

    def _remember(self, chain: Chain, index: int, framing: Framing, intent: Intent) -> None:
        link = _link(chain, index)
        if intent is Intent.DEFINITION or intent is Intent.SKIPPED:
            assumed = framing.mood is not Mood.WANT and link.relations[0].kind is not Kind.WANTED
            reach = Reach.SENTENCE if framing.mood is Mood.IF else Reach.BLOCK if assumed else Reach.NOWHERE
            whole = chain if link.relations[0].sign == r"\to" else link
            fact = self._definition(chain, index, framing) or fact_of(whole, reach)
            if intent is Intent.DEFINITION or fact.role is Role.DEFINITION:
                self.context.add([replace(fact, reach=reach)])
        elif intent is Intent.CLAIM_OR_CONDITION or relates_strangers(*link.sides):
            # Whether or not it can be checked, later steps may rest on it.
            self.context.add([replace(fact_of(link, Reach.NOWHERE), displayed=True)])

    def _question(self, chain: Chain, index: int, intent: Intent) -> Question:
        relation = chain.relations[index]
        left, right = chain.sides[index : index + 2]
        if intent in (Intent.DEFINITION, Intent.SKIPPED):
            return Question(left, relation.sign, right, relation.kind, intent)
        text = f"{left} , {right}"
        premises = [_premise(chain.premise)] if chain.premise and len(chain.premise.relations) == 1 else []
        stems = free_stems(text).union(*(premise.stems for premise in premises))
        stems |= {m.stem for m in mentions(text) if m.argument is not None}
        stems |= {stem.upper() for stem in stems_in(text) if re.search(r"[pP]\W*\(", text) and len(stem) == 1}
        knowledge = self.context.about(stems)
        reasons = (
            fact for fact in understand(Sentence(relation.label), relation.place).facts if ALL_RANDOM in fact.stems
        )
        knowledge = replace(knowledge, in_force=(*knowledge.in_force, *premises, *reasons))
        return Question(
            left, relation.sign, right, relation.kind, intent, knowledge, self.log_base, str(chain),
            self.functions & stems, frozenset(bold_stems(text)), self.context.within(Block.EXAMPLE),
        )  # fmt: skip


def relates_strangers(left: str, right: str) -> bool:
    """Whether each side has a symbol that the other lacks, or one has symbols and the other none."""
    on_left, on_right = free_stems(left), free_stems(right)
    return bool(on_left - on_right and on_right - on_left) or bool(on_left) != bool(on_right)


def _link(chain: Chain, index: int) -> Chain:
    return Chain(chain.sides[index : index + 2], [chain.relations[index]])


def _premise(chain: Chain) -> Fact:
    fact = fact_of(chain, Reach.SENTENCE)
    return replace(fact, role=Role.HYPOTHESIS, text=str(chain), stems=free_stems(str(chain)), displayed=True)


def _exact_fact(text: str, place: Place) -> Fact:
    text = text.replace("$", "").strip()
    head, defines, _ = text.partition(":=")
    subjects = tuple(m.name for m in symbol_list(re.split(r":|\\in\b|\\sim\b", head)[0]))
    role = Role.DEFINITION if defines and subjects else Role.HYPOTHESIS
    return Fact(role, text, subjects, stems_in(re.sub(r":\s*[a-z][a-z ]+", " ", text)), place, exact=True)
