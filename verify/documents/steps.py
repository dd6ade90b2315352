"""Walking a document to pose each displayed relation as a question, with what is known at that point."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from verify.documents import premises
from verify.documents.assertions import defined_by, facts_of, is_range, relates_masses, value_of
from verify.documents.binding import binders_around, inside
from verify.documents.bridges import Equations
from verify.documents.context import Context
from verify.documents.directives import given_facts
from verify.documents.displays import Chain, chains
from verify.documents.facts import ALL_RANDOM, Fact, Reach, Role
from verify.documents.located import Place, Problem
from verify.documents.outline import Block, Close, Directive, Event, Formula, Open, Paragraph, Sentence, outline
from verify.documents.project import load
from verify.documents.prose import Framing, Mood, understand
from verify.documents.questions import Intent, Question, Step
from verify.documents.relations import Kind
from verify.documents.results import Results, equals
from verify.documents.theorems import Theorem
from verify.documents.units import LogBase, log_base_of, stated_base
from verify.language.errors import InputError
from verify.notation.mentions import key_of, parameters_of, stems_in, symbol_list, unmarked
from verify.notation.shapes.found import key_of as family_of
from verify.notation.surface import SEPARATORS, Node, names, split, surface_of
from verify.notation.tokens import MAX_CHARACTERS

_RECENT_DISPLAYS = 2

# A display near these words may be there because it is false.
_DISOWNED = re.compile(
    r"contradict|absurd|impossible|\bfalse|\bwrong|incorrect|mistake|fallac|\btempt|\bnaively|counter-?example|disprove"
    r"|(?:not|n't|never) (?:always |generally |necessarily |in general )?(?:true|hold|the case|equal|have)"
    r"|\bfails?\b|true or",
    re.IGNORECASE,
)
# A relation with one of these in it is a calculation, not an equation to solve.
_EVALUATES = re.compile(
    r"\\(?:int|sum|prod|lim|mathbb|partial|nabla|Pr)(?![a-z])|[EPHID]\}?\s*(?:\\left)?[(\[]|[vV]ar|\{d\}|dots"
)
_APPROACH = re.compile(r"\s*\\?[A-Za-z]+\s*\\(?:to|rightarrow)\b[^=]*")
_PLAIN_LETTER = re.compile(r"[A-Za-z]|\\[A-Za-z]+")
_NAMING = (Kind.DEFINES_LEFT, Kind.DEFINES_RIGHT)


def steps_of(path: Path, log_base: str | None = None) -> tuple[list[Step], list[Problem]]:
    document = load(path)
    events, problems = outline(document.text, document.preamble)
    walker = _Walker(LogBase(log_base, stated=True, exact=True) if log_base else log_base_of(events), Place(path, 1, 1))
    for event, following in pairwise([*events, Paragraph()]):
        walker.take(event, following.words if isinstance(following, Sentence) else "")
    walker.theorem.close(walker.results)
    steps = [walker.equations.bridged(step, k, walker.new[step.display]) for k, step in enumerate(walker.steps)]
    return steps, [*document.problems, *problems, *walker.problems]


class _Walker:
    def __init__(self, log_base: LogBase, start: Place) -> None:
        self.context = Context()
        self.results = Results()
        self.equations = Equations()
        self.new: dict[int, set[str]] = {}  # for each display, the names that its sentence is the first to have
        self.names: set[str] = set()
        self.last_words, self.deduces = "", False
        self.log_base = log_base
        self.start = start
        self.functions: set[str] = set()
        self.mentions: Counter[str] = Counter()  # of each stem and each name, in this section so far
        self.steps: list[Step] = []
        self.theorem = Theorem(self.steps)
        self.problems: list[Problem] = []
        self.displays = self.section_start = 0
        self.checking = True
        # Where a display that opens with a relation sign takes its left side from.
        self.last_side = ""
        # The symbols of the last equation that was a condition: the next few may be the solving of it.
        self.solving: frozenset[str] = frozenset()
        # For each defined name, the number of displays before its definition.
        self.defined_at: dict[str, int] = {}
        self.given: dict[Fact, int] = {}
        self.in_preamble = True

    def take(self, event: Event, next_words: str) -> None:
        match event:
            case Sentence():
                self._sentence(event, next_words)
            case Directive():
                self._directive(event)
            case Open(block, delimited):
                if self.in_preamble and not self.displays and not delimited:  # Givens at the very top hold throughout.
                    self.context.add(replace(fact, reach=Reach.DOCUMENT) for fact in self.given)
                self.in_preamble = False
                self.context.open(block, delimited)
                if block not in (Block.PROOF, Block.LIST, Block.ITEM) and (
                    self.theorem.proof or block is not Block.REMARK
                ):
                    self.theorem.close(self.results)
                    self.theorem = Theorem(self.steps)
                self.results.open(block)
                self.last_side, self.solving = "", frozenset()
                if block is Block.SECTION:
                    self.mentions.clear()
                    self.names.clear()
                    self.section_start = self.displays
                    self.equations.end(len(self.steps), _PLAIN_LETTER.fullmatch)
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
            if len(formula.text) > MAX_CHARACTERS:
                message = f"This formula is longer than {MAX_CHARACTERS:,} characters, and is not read."
                self.problems.append(Problem(formula.text.place(), message))
                formula.text = formula.text[:0]
        found = {index: chains(formula.text) for index, formula in enumerate(sentence.formulas) if formula.displayed}
        texts = [formula.text.text for formula in sentence.formulas if not formula.displayed]
        known = set(self.names)
        for text in (*texts, *(side for group in found.values() for chain in group for side in chain.sides)):
            mentioned = names(surface_of(text), subscripts=True)
            self.mentions.update(key for x in mentioned for key in {x.text, x.name})
            self.names.update(x.name for x in mentioned)
            self.functions |= {x.name for x in mentioned if x.call and x.call.text == "(" and parameters_of(x)}
        if not self.log_base.exact and (base := stated_base(sentence)):
            self.log_base = base
        understanding = understand(sentence, self.start, self.last_words)
        self._add(understanding.facts)
        for index, framing in list(understanding.displays.items())[1:]:  # "…, where [display]" serves what precedes it
            for chain in found[index] if framing.mood is Mood.DEFINE and framing.adjacent else ():
                self._add(self._definition(chain, 0, framing) if chain.relations else [])
        self.deduces = bool(premises.DEDUCES.search(sentence.words))
        disowned = _DISOWNED.search(f"{sentence.words} {next_words[:60]}")
        for index, framing in understanding.displays.items():
            framing = Framing(Mood.DISOWN, is_condition=True) if disowned and not framing.is_condition else framing
            self._display(sentence.formulas[index], found[index], framing, sentence)
            self.new[self.displays] = self.names - known
        self.context.end(Reach.SENTENCE)
        self.last_words = sentence.words

    def _add(self, facts: list[Fact]) -> None:
        self.context.add(facts)
        anew = {name for fact in facts if fact.role is Role.INTRODUCTION and not fact.text for name in fact.subjects}
        self.equations.add_properties(facts, len(self.steps))
        if anew:
            self.equations.end(len(self.steps), anew.__contains__)
        if not self.context.within(Block.THEOREM):  # What it claims is not for its proof to use.
            self.equations.add(facts, len(self.steps), self.displays)
        self.defined_at |= {fact.subjects[0]: self.displays for fact in facts if fact.role is Role.DEFINITION}

    def _display(self, formula: Formula, found: list[Chain], framing: Framing, sentence: Sentence) -> None:
        self.displays += 1
        lines = {relation.place.line for chain in found for relation in chain.relations}
        solved = frozenset().union(*map(_solved_for, found[1:]))
        for chain in found:
            chain.sides[0] = chain.sides[0] or self.last_side
            remarks = [fact for remark in chain.remarks for fact in understand(remark, self.start).facts]
            self.context.add(
                replace(f, reach=min(f.reach, Reach.SENTENCE)) if f.role is not Role.DEFINITION else f for f in remarks
            )
            is_claimed = self._note_in_theorem(chain, framing)
            for index, relation in enumerate(chain.relations):
                # A skip on the line of a relation is for that line; anywhere else it is for the whole display.
                skipped = any(skip.line == relation.place.line or skip.line not in lines for skip in formula.skips)
                intent = Intent.SKIPPED if skipped or not self.checking else self._intent(chain, index, framing, solved)
                question = self._question(chain, index, intent, [*chain.remarks, sentence])
                question = replace(question, chance=framing.chance)
                self.theorem.proof += [len(self.steps)] if self.context.within(Block.PROOF) else []
                self.steps.append(Step(relation.place, question, self.displays))
                self._remember(chain, index, framing, intent)
            if not chain.under_brace:
                self.last_side = chain.sides[-1]
                if framing.mood is not Mood.DISOWN:
                    self.context.add([] if is_claimed else value_of(chain, displayed=True))
                    self.results.add(chain, is_claimed, framing.is_condition and framing.mood is Mood.WANT)
                if not (self.context.within(Block.THEOREM) or framing.mood in (Mood.IF, Mood.WANT, Mood.DISOWN)):
                    self.equations.add_ends(chain, len(self.steps))

    def _note_in_theorem(self, chain: Chain, framing: Framing) -> bool:
        """Whether a theorem claims this chain. Where its proof derives a name, the theorem no longer defines it."""
        head, is_stated = key_of(chain.sides[0]), framing.mood is Mood.CLAIM and not framing.is_condition
        if self.context.within(Block.PROOF):
            named = defined_by(chain) if head in self.theorem.claims and equals(chain) else None
            fact = self.context.defines(named[0].name) if named else None
            if fact and fact.place in self.theorem.places(head):
                self.context.withdraw([fact])
                if framing.mood is not Mood.DEFINE or not framing.adjacent:
                    self.theorem.withhold(fact)
        elif self.context.within(Block.THEOREM) and is_stated and not chain.under_brace:
            if equals(chain):
                self.theorem.claims.setdefault(head, []).append(len(self.steps))
            return True
        return False

    def _intent(self, chain: Chain, index: int, framing: Framing, solved: frozenset[str]) -> Intent:
        relation, left = chain.relations[index], chain.sides[index]
        if relation.kind in (Kind.WANTED, Kind.UPDATE, *_NAMING) or premises.NULL_HYPOTHESIS.match(chain.sides[0]):
            return Intent.DEFINITION
        if relation.kind is Kind.DESCRIBES and (subjects := symbol_list(re.split(r":|\\colon|\||\\mid", left)[0])):
            has_formula = relation.sign == r"\sim" and bool(self.context.defines(subjects[0].name))
            has_formula = has_formula and not re.search(r"\(\s*\\cdot", chain.sides[index + 1])  # it is drawn anew
            return Intent.CLAIM_OR_CONDITION if has_formula else Intent.DEFINITION
        is_wanted = framing.mood in (Mood.WANT, Mood.DISOWN)
        assumed = framing.is_condition and not is_wanted and (index == 0 or is_range(chain))
        if (assumed or self._definition(chain, index, framing)) and not chain.premise:
            return Intent.DEFINITION
        if chain.sides[index + 1] == "0" and len(chain.sides) > index + 2 and equals(chain) == tuple(chain.sides[1:]):
            return Intent.DEFINITION if index == 0 else Intent.CLAIM_OR_CONDITION  # f′(x) = 0 = … sets f′ to zero
        if framing.mood is Mood.DISOWN:
            return Intent.PERHAPS_FALSE
        defining = framing.mood in (Mood.DEFINE, Mood.LET, Mood.CHOOSE, Mood.SOME) and framing.adjacent
        opening = index == 0 and (defining or self.context.within(Block.DEFINITION, Block.ASSUMPTION))
        opening |= index == 0 and relates_masses(chain) and not re.search(r"[,|]|\\mid", left)
        # Well after its definition, `f(x) = …` may as well start a new f as say something of the old one.
        if index == 0 and (definition := defined_by(chain)):
            age = self.displays - self.defined_at.get(definition[0].name, -_RECENT_DISPLAYS)
            opening |= age > _RECENT_DISPLAYS and not self.context.within(Block.THEOREM, Block.PROOF)
            opening |= not self.context.defines(definition[0].name)
        opening |= self._may_lay_down(chain, index, framing)
        wanted = framing.is_condition and not chain.premise and (index == 0 or is_range(chain))
        in_words = any(re.search(r"\b(?:iff|if and only|exists|some)\b", remark.words) for remark in chain.remarks)
        stems = stems_in(str(chain))
        equation = len(chain.relations) == 1 and not _EVALUATES.search(str(chain)) and not chain.premise
        rearranged = equation and bool(stems) and (bool(stems & solved) or stems <= self.solving)
        if opening or wanted or in_words or rearranged or (chain.is_premise and not chain.premise):
            return Intent.CLAIM_OR_CONDITION
        return Intent.CLAIM

    def _may_lay_down(self, chain: Chain, index: int, framing: Framing) -> bool:
        sign, strays = chain.relations[index].sign, {stem for stem, count in self.mentions.items() if count == 1}
        if sign == "=" and (premises.is_stationary(chain, index) or premises.gives_a_name(chain, index, strays)):
            return True
        if index or self.context.within(Block.THEOREM, Block.PROOF):
            return False
        if sign == "=" and (name := premises.described_function(chain.sides[0])) and not self.context.defines(name):
            return True
        is_a_model = not self.deduces and premises.is_a_model(chain.sides[0], sign, chain.sides[1])
        return is_a_model or framing.mood is Mood.SUPPOSE

    def _definition(self, chain: Chain, index: int, framing: Framing) -> list[Fact]:
        """What `name = ...`, or a name under a brace, says if the name has no meaning yet."""
        link = _link(chain, index)
        explicit = link.relations[0].kind in _NAMING
        if chain.under_brace and not explicit and symbol_list(link.sides[1]):
            link.sides.reverse()
        elif not explicit and not all(map(symbol_list, chain.sides[:index])):  # SSE = RSS = … names it twice
            return []
        if (definition := defined_by(link)) is None:
            return []
        anew = explicit or (framing.mood in (Mood.LET, Mood.DEFINE, Mood.CHOOSE) and framing.adjacent)
        return [] if not anew and self._has_meaning(definition[0], link.sides[1]) else facts_of(link, Reach.BLOCK)

    def _has_meaning(self, head: Node, formula: str) -> bool:
        """It is defined, or is a density or a moment of a named law, or the formula's own symbols are made of it."""
        if self.context.defines(head.name) or (head.primes and self.context.defines(head.name.rstrip("'"))):
            return True
        members = (fact for fact in self.context.about(frozenset([head.text])).in_force if fact.role is Role.DEFINITION)
        is_member = family_of(head.name) != head.name and any(
            family_of(fact.subjects[0]) == family_of(head.name) for fact in members
        )
        if is_member or (head.primes and head.text in stems_in(formula)):
            return True
        outcomes = frozenset(x.text.upper() for x in (*parameters_of(head), *names(head.sub)))
        laws = [fact for fact in self.context.about(outcomes).in_force if r"\sim" in fact.text]
        if head.text in "pPfF" and any(outcomes & set(fact.subjects) for fact in laws):
            return True
        return self._is_circular(head, formula) or any(
            self.results.relate(name, formula) for name in (head.name, unmarked(head.name))
        )

    def _is_circular(self, head: Node, formula: str) -> bool:
        facts = self.context.about(stems_in(formula) - {head.text}).in_force
        equations = [fact for fact in facts if fact.role in (Role.DEFINITION, Role.HYPOTHESIS) and "=" in fact.text]
        return any(x.name == head.name for fact in equations for x in names(surface_of(fact.text)))

    def _remember(self, chain: Chain, index: int, framing: Framing, intent: Intent) -> None:
        link = _link(chain, index)
        kind = link.relations[0].kind
        is_wanted = framing.mood in (Mood.WANT, Mood.DISOWN)
        if kind is Kind.UPDATE or intent is Intent.PERHAPS_FALSE or premises.NULL_HYPOTHESIS.match(chain.sides[0]):
            return
        if intent is Intent.DEFINITION or intent is Intent.SKIPPED:
            assumed = not is_wanted and kind is not Kind.WANTED
            reach = (
                Reach.SENTENCE
                if framing.mood is Mood.IF and framing.is_condition
                else Reach.BLOCK
                if assumed
                else Reach.NOWHERE
            )
            whole = chain if link.relations[0].sign == r"\to" else link
            facts = self._definition(chain, index, framing) or facts_of(whole, reach)
            kept = (fact for fact in facts if intent is Intent.DEFINITION or fact.role is Role.DEFINITION)
            # "Theorem: the mean is μ = …" gives μ a value, but it is for the proof to show it.
            claimed = framing.mood is Mood.CLAIM and kind is Kind.EXACT and self.context.within(Block.THEOREM)
            self._add([replace(fact, reach=reach, displayed=claimed and not framing.adjacent) for fact in kept])
        elif index == 0 and intent is Intent.CLAIM_OR_CONDITION and not is_wanted:
            named = defined_by(link)
            if named and not self._is_circular(named[0], link.sides[1]):
                self._add([replace(fact, displayed=True) for fact in facts_of(link, Reach.BLOCK)])
        condition = intent is Intent.CLAIM_OR_CONDITION or (intent is Intent.DEFINITION and framing.is_condition)
        if condition or "0" in link.sides:
            self.solving = stems_in(str(link))
        elif intent is not Intent.DEFINITION:
            self.solving = frozenset()

    def _question(self, chain: Chain, index: int, intent: Intent, sentences: list[Sentence]) -> Question:
        relation = chain.relations[index]
        left, right = chain.sides[index : index + 2]
        if intent is Intent.SKIPPED:
            return Question(left, relation.sign, right, relation.kind, intent)
        is_equal = all(r.sign in ("=", relation.sign) and r.sign in ("=", r"\propto") for r in chain.relations[:index])
        anchor = chain.sides[0] if index and is_equal else ""
        stems = stems_in(left).union(stems_in(right), stems_in(anchor))
        symbols = names(surface_of(left) + surface_of(right), subscripts=True)
        stems |= {x.text for x in symbols if x.call} | {x.text.upper() for m in symbols for x in parameters_of(m)}
        stems |= {x.name for x in symbols} & {"e", r"\pi"}  # which the text may take for names of its own
        stems |= {stem[5:-1] for stem in stems if stem.startswith(r"\bar{")}
        references = (*relation.references, *(label for sentence in sentences for label in sentence.references))
        cited, earlier = self.results.cited(references), self.results.before(chain, index)
        former = self.results.former(left, relation.sign) if index == 0 else ()
        values = self.results.values(left, right)
        stems |= stems_in(earlier[0]) if earlier and symbol_list(left) else set()  # which it may be the solution of
        stems = stems.union(*map(stems_in, (*former, *(value for _, value in values))))
        binders = binders_around(chain) if chain.under_brace else []
        knowledge = self.context.about(stems.union(*map(stems_in, cited), *(binder.stems for binder in binders)))
        for binder in binders:
            knowledge = inside(binder, knowledge, relation.place)
        reasons = [f for f in understand(Sentence(relation.label), relation.place).facts if ALL_RANDOM in f.stems]
        useful = (fact for fact in knowledge.spare if _may_support(fact, left, relation.sign, right))
        fitting = (f for f in knowledge.in_force if self._is_used_so(f, symbols) and not _is_an_event(f, left + right))
        knowledge = replace(knowledge, in_force=(*fitting, *reasons), spare=tuple(useful))
        beside = [relation.label, *(formula.text.text for sentence in sentences for formula in sentence.formulas)]
        return Question(
            left,
            relation.sign,
            right,
            relation.kind,
            intent,
            knowledge,
            self.log_base,
            sides=tuple(chain.sides),
            functions=frozenset(self.functions & {x.name for x in symbols}),
            anchor=anchor,
            approach=next(filter(_APPROACH.fullmatch, beside), "") if relation.sign == r"\to" else "",
            worked=self.context.within(Block.EXAMPLE, Block.PROBLEM, Block.SOLUTION, Block.ITEM),
            cited=cited,
            equals=equals(chain),
            former=former,
            values=values,
            argued=self.context.within(Block.PROOF),
            earlier=() if chain.under_brace else earlier,
            strays=frozenset(x.name for x in symbols if self.mentions[x.text if x.sub else x.name] == 1),
        )

    def _is_used_so(self, fact: Fact, symbols: list[Node]) -> bool:
        """A function is another one if it is called with other arguments, or stands bare in a later section."""
        head = surface_of(fact.text)[0] if fact.role is Role.DEFINITION and not fact.exact else None
        uses = [len(split(x.argument, SEPARATORS)) if x.call else 0 for x in symbols if head and x.name == head.name]
        if not (head and head.call and uses):
            return True
        is_near = self.defined_at.get(head.name, 0) >= self.section_start
        return len(split(head.argument, SEPARATORS)) in uses or (is_near and 0 in uses)


def _may_support(fact: Fact, left: str, sign: str, right: str) -> bool:
    """A value matters only to a step that has its quantity, and no step is shown by an earlier statement of itself."""
    if _is_an_event(fact, left + right):
        return False
    is_itself = key_of(fact.text.replace(":=", "=")) in (key_of(f"{left} {sign} {right}"), key_of(f"{right} = {left}"))
    return not is_itself and (fact.role is not Role.VALUE or fact.subjects[0] in f"{key_of(left)} {key_of(right)}")


def _is_an_event(fact: Fact, step: str) -> bool:
    """The N_t = 0 of the prose does not define what a step takes the mean or the probability of."""
    named = re.fullmatch(r"\s*([A-Z])(?:_\S+)?\s*:=\s*-?\d+\s*", fact.text) if not fact.exact else None
    return named is not None and bool(re.search(rf"(?:[EP]\}}?|Pr)\s*(?:\\left)?[(\[]\s*{named[1]}", step))


def _solved_for(chain: Chain) -> frozenset[str]:
    """The symbol that a row such as `x = 3` isolates."""
    lone = len(symbol_list(chain.sides[0])) == 1 and not symbol_list(chain.sides[0])[0].call and not chain.under_brace
    return stems_in(chain.sides[0]) if lone else frozenset()


def _link(chain: Chain, index: int) -> Chain:
    return Chain(chain.sides[index : index + 2], [chain.relations[index]])
