"""What a given is about: names, or the general members of families, with the sorts that it gives them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import filterfalse
from typing import NamedTuple

from verify.language.claims import Prose
from verify.language.sorts import INTEGER, REAL, Function, Matrix, Sort, Table, sizes_in
from verify.language.terms import Symbol, Term
from verify.notation import families, letters, spans
from verify.notation.dots import Declared, without_counting, without_dots
from verify.notation.parser import Parser
from verify.notation.scope import Scope, Span
from verify.notation.tokens import Kind, Token, tokenize
from verify.operators.arithmetic import INFINITY
from verify.operators.functions import for_each


class Subject(NamedTuple):
    """A name as a term. That of a general member has its indices free."""

    term: Term
    ranges: list[tuple[Symbol, Span]]

    def everywhere(self, fact: Term) -> Term:
        for index, span in reversed(self.ranges):
            fact = for_each(index, span.high, fact, span.low)
        return fact


@dataclass
class Subjects:
    """Declarations are taken first, whatever their order. The hypotheses are `pending` until then."""

    scope: Scope
    text: str = ""  # of all the givens
    setting: list[Prose] = field(default_factory=list)
    pending: list[Callable[[], list[Term]]] = field(default_factory=list)
    late: list[Callable[[], None]] = field(default_factory=list)  # declarations that need the sorts of the others
    _runs: list[tuple[str, Parser, Parser | None]] = field(default_factory=list)

    def parser(self, text: str) -> Parser:
        """A parser in which X₁, …, Xₙ is the general member Xᵢ."""
        tokens = tokenize(text, bool(self.scope.habits))
        tokens, runs = without_dots(tokens, set(self.scope.hints.families), given=True)
        tokens, counted = without_counting(tokens)
        runs += counted
        p = Parser(tokens, text, self.scope)
        for run in runs:
            self._note_run(p, run)
        return p

    def _note_run(self, p: Parser, run: Declared) -> None:
        def part(tokens: list[Token]) -> Parser:
            return Parser([*tokens, p.tokens[-1]], p.source, self.scope)

        self.scope.need_any_law()
        member, last = part(run.member), part(run.last) if run.last else None
        while member.token.kind is not Kind.END:
            name = member.name() if member.at_name else member.advance().text
            if families.index_letters(name):
                self.scope.stated_spans.add(letters.without_subscript(name))
                self._runs.append((letters.without_subscript(name), part(run.first), last))

    def declare_families(self) -> None:
        """Those that nothing has given a sort; and then the spans, whose ends may be declared anywhere."""
        scope = self.scope
        for name, count in (dict.fromkeys(sorted(scope.stated_spans), 1) | scope.hints.families).items():
            if name not in scope.families and not self.is_whole_object(name):
                families.declare_family(scope, name, count, families.undeclared_member_sort(scope, name))
        stated: dict[str, Span] = {}
        for name, first, last in self._runs:
            span = Span(families.read_end(first), families.read_end(last.ahead(0)) if last else INFINITY)
            if stated.setdefault(name, span) != span:
                first.fail(f"the family {name} is declared with two lengths. Keep one.", first.tokens[0])
            scope.spans[name] = (span,)

    def is_whole_object(self, name: str) -> bool:
        """Whether a subscript on this name picks an entry."""
        return isinstance(self.scope.value_sort(name), Matrix) and self.scope.hints.shapes.of(name + "_{i}") == REAL

    def is_member(self, name: str) -> bool:
        return families.family_named(self.scope, name) is not None

    def sort_of(self, name: str) -> Sort | None:
        family = families.family_named(self.scope, name)
        return families.member_sort(self.scope, family) if family in self.scope.families else self.scope.sort_of(name)

    def declare(self, p: Parser, names: list[str], sort: Sort) -> None:
        for name in (name for name in names if not (self.scope.habits and name in self.scope.definitions)):
            earlier = self.sort_of(name) or sort
            if {earlier, sort} != {REAL, INTEGER} and (earlier != sort or name in self.scope.definitions):
                p.fail(f"{name} is declared twice, as {earlier} and as {sort}. Keep one.", p.tokens[0])
            self.set_sort(name, INTEGER if earlier != sort else sort)
        if isinstance(sort, Matrix | Table | Function):
            self.declare(p, [size for size in sizes_in(sort) if isinstance(size, str)], INTEGER)

    def set_sort(self, name: str, sort: Sort) -> None:
        family = families.family_named(self.scope, name)
        if family is None:
            self.scope.sorts[name] = sort
        elif not (self.is_whole_object(family) and sort == REAL):
            families.declare_family(self.scope, family, len(families.index_letters(name)) or 1, sort)

    def subject(self, name: str) -> Subject:
        whole = letters.without_subscript(name)
        is_general = whole in self.scope.families or self.is_whole_object(whole)
        named = families.index_letters(name) if is_general and not self.scope.knows(name) else []
        indices = [Symbol(letter, INTEGER) for letter in named]
        p = Parser(tokenize(name), name, self.scope)
        with self.scope.binding(*indices):
            term = p.whole(p.primary) if is_general or self.scope.knows(name) else Symbol(name)
        found = dict(spans.indexed(self.scope, term))
        if not found.keys() >= set(indices):
            p.fail(f"the range of the index of {name} is not known.", p.tokens[0])
        if not found.keys() >= set(indices):
            p.fail(f"{name} is not a member of its family here.", p.tokens[0])
        return Subject(term, [(index, found[index]) for index in indices])

    def for_every_member(self, name: str, facts: Callable[[Term], list[Term]]) -> list[Term]:
        """Facts about a name, or about each member of its family. They are made with the indices in scope."""
        subject = self.subject(name)
        with self.scope.binding(*(index for index, _ in subject.ranges)):
            return [subject.everywhere(fact) for fact in facts(subject.term)]

    def state_of_each(self, names: list[str], facts: Callable[[Term], list[Term]]) -> None:
        """Make these facts hypotheses, once all declarations are in."""

        def is_written_out(name: str) -> bool:  # What a document says of a function adds nothing to its formula.
            definition = self.scope.definitions.get(name)
            return bool(self.scope.habits and definition and definition.parameters)

        self.pending.append(
            lambda: [fact for name in filterfalse(is_written_out, names) for fact in self.for_every_member(name, facts)]
        )


# How to take in `names: words`. It is given the parser of the names and the words, and says whether it took them in.
Declarer = Callable[..., bool]
KINDS: list[tuple[re.Pattern[str], Declarer]] = []


def kind(words: str) -> Callable[[Declarer], Declarer]:
    """Register a function of the givens, a parser of the names, and the match of these words."""

    def register(declarer: Declarer) -> Declarer:
        KINDS.append((re.compile(rf"(?:{words})[\s.]*", re.IGNORECASE), declarer))
        return declarer

    return register
