"""Walking a document to pose each displayed relation as a question, with what is known at that point."""

import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from verify.documents.assertions import defined_by, facts_of, is_range, relates_masses, value_of
from verify.documents.binding import binders_around, inside
from verify.documents.context import Context
from verify.documents.directives import given_facts
from verify.documents.displays import Chain, chains
from verify.documents.facts import ALL_RANDOM, Fact, Reach, Role
from verify.documents.formulas.symbols import key_of, parameters_of, stems_in, symbol_list, tree_of
from verify.documents.formulas.trees import letters, show
from verify.documents.located import Place, Problem
from verify.documents.outline import Block, Close, Directive, Event, Formula, Open, Paragraph, Sentence, outline
from verify.documents.project import load
from verify.documents.prose import Framing, Mood, understand
from verify.documents.questions import Intent, Question, Step
from verify.documents.relations import Kind
from verify.documents.units import LogBase, log_base_of, stated_base
from verify.language.errors import InputError

MAX_FORMULA_CHARACTERS = 20_000
_RECENT_DISPLAYS = 2

# A display near these words may be there because it is false.
_DISOWNED = re.compile(
    r"contradict|absurd|impossible|\bfalse|\bwrong|incorrect|mistake|fallac|tempt|\bnaive|counter-?example|disprove"
    r"|(?:not|n't|never) (?:always |generally |necessarily |in general )?(?:true|hold|the case|equal|have)"
    r"|\bfails?\b|true or",
    re.IGNORECASE,
)
# A relation with one of these in it is a calculation, not an equation to solve.
_EVALUATES = re.compile(
    r"\\(?:int|sum|prod|lim|mathbb|partial|nabla|Pr)(?![a-z])|[EPHID]\}?\s*(?:\\left)?[(\[]|[vV]ar|\{d\}|dots"
)
_APPROACH = re.compile(r"\s*\\?[A-Za-z]+\s*\\(?:to|rightarrow)\b[^=]*")


def steps_of(path: Path, log_base: str | None = None) -> tuple[list[Step], list[Problem]]:
    document = load(path)
    events, problems = outline(document.text, document.preamble)
    walker = _Walker(LogBase(log_base, stated=True, exact=True) if log_base else log_base_of(events), Place(path, 1, 1))
    for event, following in pairwise([*events, Paragraph()]):
        walker.take(event, following.words if isinstance(following, Sentence) else "")
    return walker.steps, [*document.problems, *problems, *walker.problems]


class _Walker:
    def __init__(self, log_base: LogBase, start: Place) -> None:
        self.context = Context()
        self.log_base = log_base
        self.start = start
        self.functions: frozenset[str] = frozenset()
        self.steps: list[Step] = []
        self.problems: list[Problem] = []
        self.displays = 0
        self.checking = True
        # Where a display that opens with a relation sign takes its left side from.
        self.last_side = ""
        # The symbols of the last equation that was a condition: the next few may be the solving of it.
        self.solving: frozenset[str] = frozenset()
        # For each defined name, the number of displays before its definition.
        self.defined_at: dict[str, int] = {}
        self.given: dict[Fact, int] = {}
        self.in_preamble = True
        # Of e and π, those that the text has used as names of its own.
        self.rebound: set[str] = set()

    def take(self, event: Event, next_words: str) -> None:
        match event:
            case Sentence():
                self._sentence(event, next_words)
            case Directive():
                self._directive(event)
            case Open(block, delimited):
                if (
                    self.in_preamble and not self.displays and not delimited
                ):  # Givens at the very top are for the whole document.
                    self.context.add(replace(fact, reach=Reach.DOCUMENT) for fact in self.given)
                self.in_preamble = False
                self.context.open(block, delimited)
                self.last_side, self.solving = "", frozenset()
            case Close(block):
                self.context.close(block)
            case Paragraph():
                self.context.end(Reach.PARAGRAPH)

    def _directive(self, directive: Directive) -> None:
        name, argument, place = directive.name, directive.argument, directive.place
        if name == "given" and argument:
            try:
                self._give(given_facts(argument, place))
            except InputError as error:
                self.problems.append(Problem(place, f'"verify: given {argument}" cannot be read: {error.cause}'))
        elif name == "log_base" and re.fullmatch(r"e|[2-9]|[1-9]\d", argument):
            self.log_base = LogBase(argument, stated=True, exact=True)
        elif name in ("off", "on") and not argument:
            self.checking = name == "on"
        else:
            known = '"given x > 0", "log_base 2" (or e), "skip", "off" and "on"'
            self.problems.append(Problem(place, f'"verify: {name} {argument}" is not understood. Use {known}.'))

    def _give(self, facts: list[Fact]) -> None:
        """A given replaces those about the same symbols that came before the last display."""
        subjects = {name for fact in facts for name in fact.subjects}
        stale = (fact for fact, at in self.given.items() if at < self.displays and fact.role is not Role.SORT)
        self.context.withdraw([fact for fact in stale if subjects & set(fact.subjects)])
        self.given |= dict.fromkeys(facts, self.displays)
        self.context.add(facts)

    def _sentence(self, sentence: Sentence, next_words: str) -> None:
        for formula in sentence.formulas:
            if len(formula.text) > MAX_FORMULA_CHARACTERS:
                message = f"This formula is longer than {MAX_FORMULA_CHARACTERS:,} characters, and is not read."
                self.problems.append(Problem(formula.text.place(), message))
                formula.text = formula.text[:0]
            called = (x for x in letters(tree_of(formula.text.text)) if x.call and x.call.text == "(")
            self.functions |= {x.text for x in called if parameters_of(x)}
        if not self.log_base.exact and (base := stated_base(sentence)):
            self.log_base = base
        understanding = understand(sentence, self.start)
        self._add(understanding.facts)
        disowned = _DISOWNED.search(f"{sentence.words} {next_words[:60]}")
        for index, framing in understanding.displays.items():
            framing = Framing(Mood.WANT, is_condition=True) if disowned and not framing.is_condition else framing
            self._display(sentence.formulas[index], framing, sentence)
        self.context.end(Reach.SENTENCE)

    def _add(self, facts: list[Fact]) -> None:
        self.context.add(facts)
        self.rebound |= {name for fact in facts for name in fact.subjects} & {"e", r"\pi"}
        self.defined_at |= {fact.subjects[0]: self.displays for fact in facts if fact.role is Role.DEFINITION}

    def _display(self, formula: Formula, framing: Framing, sentence: Sentence) -> None:
        self.displays += 1
        found = chains(formula.text)
        lines = {relation.place.line for chain in found for relation in chain.relations}
        solved = frozenset().union(*map(_solved_for, found[1:]))
        for chain in found:
            chain.sides[0] = chain.sides[0] or self.last_side
            remarks = [fact for remark in chain.remarks for fact in understand(remark, self.start).facts]
            self.context.add(
                replace(f, reach=min(f.reach, Reach.SENTENCE)) if f.role is not Role.DEFINITION else f for f in remarks
            )
            for index, relation in enumerate(chain.relations):
                # A skip on the line of a relation is for that line; anywhere else it is for the whole display.
                skipped = any(skip.line == relation.place.line or skip.line not in lines for skip in formula.skips)
                intent = Intent.SKIPPED if skipped or not self.checking else self._intent(chain, index, framing, solved)
                question = self._question(chain, index, intent, [*chain.remarks, sentence])
                self.steps.append(Step(relation.place, question, self.displays))
                self._remember(chain, index, framing, intent)
            self.context.add(value_of(chain, displayed=True))
            if not chain.under_brace:
                self.last_side = chain.sides[-1]

    def _intent(self, chain: Chain, index: int, framing: Framing, solved: frozenset[str]) -> Intent:
        relation, left = chain.relations[index], chain.sides[index]
        if relation.kind in (Kind.WANTED, Kind.DEFINES_LEFT, Kind.DEFINES_RIGHT):
            return Intent.DEFINITION
        if relation.kind is Kind.DESCRIBES and symbol_list(re.split(r":|\\colon|\||\\mid", left)[0]):
            return Intent.DEFINITION
        assumed = framing.is_condition and framing.mood is not Mood.WANT and (index == 0 or is_range(chain))
        if (assumed or self._definition(chain, index, framing)) and not chain.premise:
            return Intent.DEFINITION
        defining = framing.mood in (Mood.DEFINE, Mood.LET, Mood.CHOOSE, Mood.SOME) and framing.adjacent
        opening = index == 0 and (defining or self.context.within(Block.DEFINITION, Block.ASSUMPTION))
        opening |= index == 0 and relates_masses(chain) and not re.search(r"[,|]|\\mid", left)
        # Well after its definition, `f(x) = …` may as well start a new f as say something of the old one.
        if index == 0 and (definition := defined_by(chain)) and not self.context.within(Block.THEOREM, Block.PROOF):
            opening |= self.displays - self.defined_at.get(definition[0].name, self.displays) > _RECENT_DISPLAYS
        wanted = framing.is_condition and not chain.premise
        in_words = any(re.search(r"\b(?:iff|if and only|exists|some)\b", remark.words) for remark in chain.remarks)
        in_words |= bool(re.search(r"\\[pb]?mod\b|\\oplus|\{\s*mod", str(chain)))
        stems = stems_in(str(chain))
        equation = len(chain.relations) == 1 and not _EVALUATES.search(str(chain)) and not chain.premise
        rearranged = equation and bool(stems) and (bool(stems & solved) or stems <= self.solving)
        if opening or wanted or in_words or rearranged or (chain.is_premise and not chain.premise):
            return Intent.CLAIM_OR_CONDITION
        return Intent.CLAIM

    def _definition(self, chain: Chain, index: int, framing: Framing) -> list[Fact]:
        """What `name = ...`, or a name under a brace, says if the name has no meaning yet."""
        link = _link(chain, index)
        explicit = link.relations[0].kind in (Kind.DEFINES_LEFT, Kind.DEFINES_RIGHT)
        if chain.under_brace and not explicit and symbol_list(link.sides[1]):
            link.sides.reverse()
        elif index > 0 and not explicit:
            return []
        if (definition := defined_by(link)) is None:
            return []
        head = definition[0]
        known = self.context.defines(head.name) or (
            head.marks[:1] == "'" and self.context.defines(head.name.rstrip("'"))
        )
        anew = explicit or (framing.mood in (Mood.LET, Mood.DEFINE, Mood.CHOOSE) and framing.adjacent)
        return [] if known and not anew else facts_of(link, Reach.BLOCK)

    def _remember(self, chain: Chain, index: int, framing: Framing, intent: Intent) -> None:
        link = _link(chain, index)
        kind = link.relations[0].kind
        if intent is Intent.DEFINITION or intent is Intent.SKIPPED:
            assumed = framing.mood is not Mood.WANT and kind is not Kind.WANTED
            reach = Reach.SENTENCE if framing.mood is Mood.IF else Reach.BLOCK if assumed else Reach.NOWHERE
            whole = chain if link.relations[0].sign == r"\to" else link
            facts = self._definition(chain, index, framing) or facts_of(whole, reach)
            kept = (fact for fact in facts if intent is Intent.DEFINITION or fact.role is Role.DEFINITION)
            # "Theorem: the mean is μ = …" gives μ a value, but it is for the proof to show it.
            claimed = framing.mood is Mood.CLAIM and kind is Kind.EXACT and self.context.within(Block.THEOREM)
            self._add([replace(fact, reach=reach, displayed=claimed and not framing.adjacent) for fact in kept])
        elif index == 0 and intent is Intent.CLAIM_OR_CONDITION and framing.mood is not Mood.WANT and _redefines(link):
            self._add([replace(fact, displayed=True) for fact in facts_of(link, Reach.BLOCK)])
        elif intent is Intent.CLAIM_OR_CONDITION or (
            _relates_strangers(*link.sides) and not _EVALUATES.search(str(link))
        ):
            # Whether or not it can be checked, later steps may rest on it.
            self.context.add(replace(fact, displayed=True) for fact in facts_of(link, Reach.NOWHERE))
        condition = intent is Intent.CLAIM_OR_CONDITION or (intent is Intent.DEFINITION and framing.is_condition)
        if condition or "0" in link.sides:
            self.solving = stems_in(str(link))
        elif intent is not Intent.DEFINITION:
            self.solving = frozenset()

    def _question(self, chain: Chain, index: int, intent: Intent, sentences: list[Sentence]) -> Question:
        relation = chain.relations[index]
        left, right = chain.sides[index : index + 2]
        if intent in (Intent.DEFINITION, Intent.SKIPPED):
            return Question(left, relation.sign, right, relation.kind, intent)
        anchor = chain.sides[0] if index and all(r.sign == "=" for r in chain.relations[:index]) else ""
        premises = [_premise(chain.premise)] if chain.premise and len(chain.premise.relations) == 1 else []
        stems = stems_in(left).union(stems_in(right), stems_in(anchor), *(premise.stems for premise in premises))
        symbols = letters(tree_of(left) + tree_of(right))
        stems |= {x.text for x in symbols if x.call} | {x.text.upper() for m in symbols for x in parameters_of(m)}
        stems |= {stem[5:-1] for stem in stems if stem.startswith(r"\bar{")}
        binders = binders_around(chain) if chain.under_brace else []
        stems = stems.union(*(stems_in(show((*binder.sub, *binder.sup))) for binder in binders))
        knowledge = self.context.about(stems)
        for binder in binders:
            knowledge = inside(binder, knowledge, relation.place)
        reasons = [f for f in understand(Sentence(relation.label), relation.place).facts if ALL_RANDOM in f.stems]
        for name in sorted(self.rebound & {x.name for x in symbols if x.is_plain}):
            reasons.append(Fact(Role.TIE, f"let {name}", (), frozenset([ALL_RANDOM]), relation.place, restricts=True))
        useful = (fact for fact in knowledge.spare if _may_support(fact, left, relation.sign, right))
        knowledge = replace(knowledge, in_force=(*knowledge.in_force, *premises, *reasons), spare=tuple(useful))
        beside = [relation.label, *(formula.text.text for sentence in sentences for formula in sentence.formulas)]
        approach = next(filter(_APPROACH.fullmatch, beside), "") if relation.sign == r"\to" else ""
        worked = self.context.within(Block.EXAMPLE, Block.PROBLEM, Block.SOLUTION, Block.ITEM)
        functions = self.functions & {x.text for x in letters(tree_of(str(chain)))}
        return Question(
            left, relation.sign, right, relation.kind, intent, knowledge, self.log_base, str(chain), functions,
            anchor, approach, worked,
        )  # fmt: skip


def _may_support(fact: Fact, left: str, sign: str, right: str) -> bool:
    """A value matters only to a step that has its quantity, and no step is shown by an earlier statement of itself."""
    sides = key_of(left), key_of(right)
    if fact.role is not Role.VALUE:
        return key_of(fact.text.replace(":=", "=")) != key_of(f"{left} {sign} {right}")
    return any(fact.subjects[0] in side for side in sides) and key_of(fact.text.partition(":=")[2]) not in sides


def _redefines(link: Chain) -> bool:
    definition = defined_by(link)
    return definition is not None and definition[0].call is not None


def _solved_for(chain: Chain) -> frozenset[str]:
    """The symbol that a row such as `x = 3` isolates."""
    lone = len(symbol_list(chain.sides[0])) == 1 and not symbol_list(chain.sides[0])[0].call and not chain.under_brace
    return stems_in(chain.sides[0]) if lone else frozenset()


def _relates_strangers(left: str, right: str) -> bool:
    """Whether each side has a symbol that the other lacks, or one has symbols and the other none."""
    on_left, on_right = stems_in(left), stems_in(right)
    return bool(on_left - on_right and on_right - on_left) or bool(on_left) != bool(on_right)


def _link(chain: Chain, index: int) -> Chain:
    return Chain(chain.sides[index : index + 2], [chain.relations[index]])


def _premise(chain: Chain) -> Fact:
    text = str(chain)
    return Fact(Role.HYPOTHESIS, text, (), stems_in(text), chain.relations[0].place, Reach.SENTENCE, displayed=True)
