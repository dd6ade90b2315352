"""A formula with its derivation, read into terms: the plain data that a worker checks."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from verify import library
from verify.engine.theorems import Formula, LibraryUse, Theorem, Use
from verify.kernel.scope import on_spaces_of
from verify.language.claims import Claim, Defining, Prose
from verify.language.errors import InputError
from verify.language.sorts import Letter, RandomVariable
from verify.language.terms import Symbol, Term, apply, substitute
from verify.library import steps
from verify.notation import build, read_claim, read_together, read_within, to_text
from verify.notation.parser import RELATIONS, Parser
from verify.notation.reader import whole_expression, whole_statement
from verify.notation.scope import Scope
from verify.notation.tokens import tokenize
from verify.operators import logic
from verify.operators.orders import UP_TO_CONSTANTS
from verify.runtime.budget import Budget

_LINKS = RELATIONS | {f"\\{op}": op for op in UP_TO_CONSTANTS}

_MOST_LOAD = 12  # how many times its processor time a check may take on the clock, before its worker is stopped


@dataclass(frozen=True)
class Lemma:
    derivation: "Derivation"
    values: tuple[tuple[Symbol, Term], ...]
    name: str  # under which its use is printed, if it has one


@dataclass(frozen=True)
class Line:
    fact: Term
    continues: bool  # whether it was written as the next link of a chain
    lemmas: tuple[Lemma, ...]
    entries: tuple[steps.Use, ...]  # of the library


@dataclass(frozen=True)
class Derivation:
    claim: Claim
    lines: tuple[Line, ...]
    lemmas: tuple[Lemma, ...]
    entries: tuple[steps.Use, ...]
    texts: tuple[str, ...]  # the statement and the givens, as they were written
    timeout: float
    seed: int

    def read(self, text: str, definitions: Sequence[str], symbols: Sequence[Symbol]) -> Term:
        """A value for a symbol of an entry of the library."""
        return read_within(text, [*self.texts[1:], *definitions], symbols, statement=self.texts[0])

    def budget(self) -> Budget:
        """For one line. It counts processor time, so that a busy machine does not fail a test suite."""
        return Budget(self.timeout, clock=time.process_time)

    @property
    def seconds(self) -> float:
        """The most that checking it, with all that it uses, may take."""
        used = {lemma.derivation for user in (self, *self.lines) for lemma in user.lemmas}  # type: ignore[attr-defined]
        return _MOST_LOAD * self.timeout * (1 + len(self.lines)) + sum(derivation.seconds for derivation in used)


class _Chain:
    """Reads the lines in order. One that starts with a relation continues from the last right side."""

    def __init__(self) -> None:
        self.end: Term | None = None

    def statement(self, p: Parser) -> Term:
        term = whole_statement(p)
        first = _relations(term)[:1]
        self.end = first[0].args[0] if first else None
        return term

    def line(self, p: Parser) -> Term:
        links = [] if continues(p.source) else [whole_statement(_without_alignment(p))]
        p.take("&")
        while p.at(*_LINKS):
            if self.end is None:
                p.fail("there is no relation before this for it to continue. Write its left side.")
            sign, right = p.advance().text, p.expression()
            is_plain = sign in RELATIONS
            links.append(
                build.relation(RELATIONS[sign], self.end, right) if is_plain else apply(_LINKS[sign], self.end, right)
            )
            self.end = links[-1].args[1]
        last = _relations(logic.all_of(*links))[-1:]
        self.end = last[0].args[1] if last else None
        return logic.all_of(*links)


def continues(text: str) -> bool:
    return next(token for token in tokenize(text) if token.text != "&").text in _LINKS


def _without_alignment(p: Parser) -> Parser:
    marks = {i for i, token in p.level() if token.text == "&"}
    p.tokens = [token for i, token in enumerate(p.tokens) if i not in marks]
    return p


def _relations(term: Term) -> list[Term]:
    return [part for part in logic.conjuncts(term) if part.op in (*logic.RELATIONS, *UP_TO_CONSTANTS)]


def read_derivation(theorem: Theorem, formula: Formula) -> Derivation:
    uses = [*(use for step in formula.steps for use in step.using), *formula.using]
    values = [text for use in uses if isinstance(use, Use) for _, text in use.values]
    chain, given = _Chain(), theorem.given if formula.given is None else formula.given
    claim, *rest = read_together(
        [formula.statement, *(step.text for step in formula.steps), *values],
        given,
        theorem.log_base,
        [chain.statement, *[chain.line] * len(formula.steps), *[whole_expression] * len(values)],
    )
    if rest:
        claim = _as_read_alone(claim, read_claim(formula.statement, given, theorem.log_base))
    for other in rest:  # a space that carries a measure in a step is not finite in the statement
        claim = on_spaces_of(other, claim)
    claim = replace(claim, setting=tuple(said for said in claim.setting if not _only_in_steps(said, claim)))
    facts, terms = rest[: len(formula.steps)], iter(other.statement for other in rest[len(formula.steps) :])

    def lemmas(using: tuple[Use | LibraryUse, ...]) -> tuple[Lemma, ...]:
        found = (_lemma(use, [next(terms) for _ in use.values]) for use in using if isinstance(use, Use))
        return tuple(lemma for lemma in found if lemma is not None)

    lines = [
        Line(fact.statement, continues(step.text), lemmas(step.using), _entries(step.using))
        for fact, step in zip(facts, formula.steps, strict=True)
    ]
    timeout = theorem.timeout if formula.timeout is None else formula.timeout
    used, texts = (lemmas(formula.using), _entries(formula.using)), (formula.statement, *given)
    return Derivation(claim, tuple(lines), *used, texts, timeout, theorem.seed)


def _entries(using: tuple[Use | LibraryUse, ...]) -> tuple[steps.Use, ...]:
    found = tuple(steps.Use(use.name, use.values) for use in using if isinstance(use, LibraryUse))
    for use in found:
        if use.name not in library.ENTRIES:
            raise InputError(f"the library has no entry called {use.name}.")
    return found


def _as_read_alone(claim: Claim, alone: Claim) -> Claim:
    """A step may not change what the theorem says, as I_n would by making a real n an integer."""
    named = {symbol.name: symbol for symbol in claim.symbols}
    changed = {old: new for old in alone.symbols if (new := named.get(old.name, old)) != old}
    for old, new in changed.items():
        # A further random variable only joins the family.
        if not (isinstance(old.sort, RandomVariable) and isinstance(new.sort, RandomVariable)):
            cause = f"{to_text(old)} is {old.sort} in the theorem, but a step makes it {new.sort}."
            raise InputError(f"{cause} Declare it in the givens.")
    statement, *hypotheses = (substitute(part, changed) for part in alone.parts)
    if statement != claim.statement:
        raise InputError("a step changes how the statement is read. Declare the letters of the steps in the givens.")
    own = Claim(statement, tuple(hypotheses))
    of_steps = (hypothesis for hypothesis in claim.hypotheses if hypothesis.free.isdisjoint(own.symbols))
    presumed = tuple(dict.fromkeys(alone.presumed + claim.presumed))
    return replace(own.assuming(*of_steps), setting=claim.setting, presumed=presumed, customary=claim.customary)


def _only_in_steps(declaration: Prose, claim: Claim) -> bool:
    """True for a letter that a step names inside a sum: it is no hypothesis of the theorem."""
    named = declaration.terms[0].free if declaration.terms else frozenset()
    return (
        bool(named)
        and not isinstance(declaration, Defining)
        and all(isinstance(x.sort, Letter) and x not in claim.symbols for x in named)
    )


def _lemma(use: Use, terms: list[Term]) -> Lemma | None:
    """None for a part that is no formula: it lowers the status of what uses it, but gives a proof nothing."""
    if not 0 <= use.part < len(use.theorem.parts):
        raise InputError(f"{use.theorem!r} has no part {use.part}; parts are counted from 0.")
    formula = use.theorem.parts[use.part]
    if not isinstance(formula, Formula):
        return None
    derivation = read_derivation(use.theorem, formula)
    symbols = {symbol.name: symbol for symbol in derivation.claim.symbols}
    values = []
    for (text, _), term in zip(use.values, terms, strict=True):
        p = Parser(tokenize(text), text, Scope())
        if (name := p.whole(p.name)) not in symbols:
            raise InputError(f"{use.theorem!r} has no symbol {name}. Its symbols are {', '.join(symbols)}.")
        values.append((symbols[name], term))
    return Lemma(derivation, tuple(values), use.theorem.known_as)
