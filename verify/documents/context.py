"""Which facts hold at each point of a document: scopes, and what becomes of a fact when its scope ends."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from verify.documents.facts import ALL_RANDOM, Fact, Reach, Role
from verify.documents.outline import Block

# Only this many facts are looked at, the nearest first, so that a long document costs no more per step.
_REMEMBERED = 400
_POSED = (Block.THEOREM, Block.PROBLEM, Block.EXAMPLE)
_ARGUED = (Block.PROOF, Block.SOLUTION)
_STATEMENTS = (*_POSED, *_ARGUED, Block.DEFINITION, Block.ASSUMPTION, Block.REMARK)
# Symbols are brought in by definitions, then by one round of hypotheses, and then by definitions again.
_LINKS = ([Role.DEFINITION], [Role.DEFINITION], [Role.DEFINITION, Role.HYPOTHESIS], [Role.DEFINITION])
_ABOUT_LAWS = re.compile(r"\\perp|\\to\b|\\sim|independent|identical|H\(")


class Standing(Enum):
    IN_FORCE = auto()
    # Said nearby, but not plainly assumed here. It is tried before a step is flagged.
    SPARE = auto()
    # Assumed by a theorem or an "if" that has ended. It is never used, but no step that it bears on is refuted.
    ENDED = auto()
    FORGOTTEN = auto()


@dataclass
class _Entry:
    fact: Fact
    standing: Standing


@dataclass
class _Scope:
    block: Block
    delimited: bool
    entries: list[_Entry] = field(default_factory=list)


@dataclass(frozen=True)
class Knowledge:
    """The facts that bear on some symbols, oldest first."""

    in_force: tuple[Fact, ...] = ()
    spare: tuple[Fact, ...] = ()
    ended: tuple[Fact, ...] = ()


class Context:
    def __init__(self) -> None:
        self._scopes = [_Scope(Block.SECTION, delimited=False)]
        self._entries: list[_Entry] = []
        self._lasting: list[_Entry] = []
        self._to_prove: list[_Entry] = []

    def within(self, *blocks: Block) -> bool:
        return any(scope.block in blocks for scope in self._scopes)

    def add(self, facts: Iterable[Fact]) -> None:
        """Take in facts that were stated together. A symbol that is introduced or defined anew loses its past."""
        facts = list(facts)
        for fact in facts:
            if fact.role in (Role.INTRODUCTION, Role.DEFINITION) and fact.reach > Reach.NOWHERE:
                self._supersede(fact)
        for fact in facts:
            entry = _Entry(fact, Standing.IN_FORCE if fact.reach > Reach.NOWHERE else Standing.SPARE)
            if fact.reach is Reach.DOCUMENT:
                self._lasting.append(entry)
            else:
                self._entries.append(entry)
                self._scopes[-1].entries.append(entry)

    def _supersede(self, new: Fact) -> None:
        for entry in self._recent():
            old = entry.fact
            if old.exact or entry.standing is Standing.FORGOTTEN or not set(old.subjects) & set(new.subjects):
                continue
            if new.role is Role.INTRODUCTION and new.text and not old.is_declaration:
                # "For t > 0" does not narrow t = 1, and "for all t > 0" need not narrow t > 1.
                entry.fact = replace(old, shadowed=old.shadowed or new.restricts or _is_value(old))
            if old.role is Role.DEFINITION and (new.role is Role.DEFINITION or (new.restricts and _is_value(old))):
                entry.standing = Standing.FORGOTTEN
            elif entry.standing is Standing.IN_FORCE and old.reach is not Reach.DOCUMENT:
                # "For t > 0" may narrow the t in hand or bring a new one, so what was known stays as a spare.
                if new.role is Role.INTRODUCTION and not old.is_declaration:
                    entry.standing = Standing.SPARE if new.text else Standing.ENDED
            elif entry.standing is not Standing.IN_FORCE and (not new.text or old.role is Role.TIE):
                entry.standing = Standing.FORGOTTEN

    def withdraw(self, facts: list[Fact]) -> None:
        for entry in self._recent():
            if entry.fact in facts or (entry.fact.exact and replace(entry.fact, reach=Reach.BLOCK) in facts):
                entry.standing = Standing.FORGOTTEN

    def _recent(self) -> list[_Entry]:
        return self._lasting[-_REMEMBERED:] + self._entries[-_REMEMBERED:]

    def end(self, reach: Reach) -> None:
        """A sentence or a paragraph has ended. Inside a theorem or proof, "for x > 0" outlasts its paragraph."""
        if reach is Reach.PARAGRAPH and self._scopes[-1].block in _STATEMENTS and self._scopes[-1].delimited:
            return
        for entry in self._scopes[-1].entries[-_REMEMBERED:]:
            if entry.standing is Standing.SPARE and ALL_RANDOM in entry.fact.stems and reach is Reach.PARAGRAPH:
                # "By independence" is heeded for one more paragraph.
                entry.standing = Standing.ENDED
            elif entry.standing is Standing.IN_FORCE and entry.fact.reach <= reach:
                cases = entry.fact.reach is Reach.SENTENCE and not self.within(*_POSED, *_ARGUED)
                entry.standing = Standing.ENDED if cases else Standing.SPARE

    def open(self, block: Block, delimited: bool) -> None:
        if block in (Block.SECTION, Block.SUBSECTION):
            while len(self._scopes) > 1:
                self._pop()
            self._leave_section(block)
            return
        while len(self._scopes) > 1 and self._ends_at(self._scopes[-1], block):
            self._pop()
        self._scopes.append(_Scope(block, delimited))
        if block in _ARGUED:
            self._resume(self._to_prove)
        if block in _STATEMENTS:
            self._to_prove = []

    @staticmethod
    def _ends_at(scope: _Scope, block: Block) -> bool:
        if scope.block is Block.ITEM:
            return block is Block.ITEM
        return not scope.delimited and block in _STATEMENTS

    def _resume(self, theorem: list[_Entry]) -> None:
        """A proof works under the hypotheses of its theorem."""
        copies = [_Entry(entry.fact, entry.standing) for entry in theorem]
        self._entries += copies
        self._scopes[-1].entries += copies

    def close(self, block: Block) -> None:
        if any(scope.block is block and scope.delimited for scope in self._scopes[1:]):
            while not ((closed := self._pop()).block is block and closed.delimited):
                pass

    def _pop(self) -> _Scope:
        scope = self._scopes.pop()
        if scope.block in _POSED:
            self._to_prove = [_Entry(entry.fact, _for_proof(entry)) for entry in scope.entries]
        for entry in scope.entries:
            if entry.standing in (Standing.IN_FORCE, Standing.SPARE):
                entry.standing = _after(scope.block, entry)
        self._scopes[-1].entries += scope.entries
        return scope

    def _leave_section(self, level: Block) -> None:
        kept = []
        for entry in self._scopes[0].entries:
            fact = entry.fact
            if entry.standing is Standing.IN_FORCE and _is_vocabulary(fact):
                shape = "matrix" if re.search(r"\\times|\{S\}", fact.text) else "vector"
                lasting = replace(fact, role=Role.SORT, text=shape) if fact.is_declaration else fact
                self._lasting.append(_Entry(lasting, Standing.IN_FORCE))
                entry.standing = Standing.SPARE if fact.is_declaration else Standing.FORGOTTEN
            elif entry.standing is Standing.IN_FORCE:
                entry.standing = Standing.SPARE
            elif level is Block.SECTION or entry.standing is Standing.ENDED:
                entry.standing = Standing.FORGOTTEN
            if level is Block.SECTION and entry.standing is Standing.SPARE:
                if fact.role in (Role.TIE, Role.INTRODUCTION, Role.VALUE) or fact.exact:
                    entry.standing = Standing.FORGOTTEN
                elif _ABOUT_LAWS.search(fact.text):
                    entry.standing = Standing.ENDED
            if entry.standing is not Standing.FORGOTTEN:
                kept.append(entry)
        self._scopes[0].entries = kept
        self._entries = list(kept)

    def defines(self, name: str) -> Fact | None:
        facts = (entry.fact for entry in reversed(self._recent()) if entry.standing is Standing.IN_FORCE)
        return next((fact for fact in facts if fact.role is Role.DEFINITION and fact.subjects == (name,)), None)

    def about(self, stems: frozenset[str]) -> Knowledge:
        """The facts about these symbols, and about those that the facts in force bring in."""
        entries = [entry for entry in self._recent() if entry.standing is not Standing.FORGOTTEN]
        stems |= {ALL_RANDOM}
        in_force = [entry.fact for entry in entries if entry.standing is Standing.IN_FORCE]
        for roles in _LINKS:
            stems = stems.union(*(fact.stems for fact in in_force if fact.role in roles and fact.bears_on(stems)))
        found = [
            tuple(dict.fromkeys(e.fact for e in entries if e.standing is standing and e.fact.bears_on(stems)))
            for standing in (Standing.IN_FORCE, Standing.SPARE, Standing.ENDED)
        ]
        return Knowledge(found[0], *(tuple(fact for fact in facts if fact not in found[0]) for facts in found[1:]))


def _is_value(fact: Fact) -> bool:
    """Whether it sets a symbol to a number, as t = 1 does."""
    return fact.role is Role.DEFINITION and fact.stems == set(fact.subjects) and "(" not in fact.text.partition(":=")[0]


def _is_vocabulary(fact: Fact) -> bool:
    """Named functions and the shapes of matrices carry over from section to section, but f and g are used afresh."""
    names_function = fact.role is Role.DEFINITION and "(" in fact.text.partition(":=")[0]
    names_function &= not fact.text.startswith(("f", "g", "F", "p", "P"))
    return not fact.exact and (names_function or (fact.is_declaration and fact.role is not Role.SORT))


def _for_proof(entry: _Entry) -> Standing:
    assumed = entry.standing is Standing.SPARE and entry.fact.reach is Reach.PARAGRAPH
    return Standing.IN_FORCE if assumed else entry.standing


def _after(block: Block, entry: _Entry) -> Standing:
    if entry.fact.exact:
        return Standing.FORGOTTEN
    if block in (Block.LIST, Block.ASSUMPTION):
        return entry.standing
    if block is Block.DEFINITION:
        return entry.standing if entry.fact.role is Role.DEFINITION or entry.fact.is_declaration else Standing.SPARE
    if block in (Block.ITEM, Block.REMARK) or entry.fact.role is Role.DEFINITION:
        return Standing.SPARE
    return Standing.ENDED
