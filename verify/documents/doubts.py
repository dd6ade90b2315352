"""How far a counterexample to a step can be trusted, given what the document says that the claim leaves out."""

import re
from collections.abc import Iterator

from verify.documents.facts import ALL_RANDOM, Fact, Role
from verify.documents.reading import Reading
from verify.documents.steps import Question
from verify.documents.symbols import free_stems, mentions
from verify.language.sorts import Letter, RandomVariable, is_scalar
from verify.language.terms import Symbol, walk

# A word about dependence needs no further thought if a hypothesis of the matching form was read.
_ACCOUNTED_FOR = {
    r"independen|i\.?i|identically": r"\\perp|independent|iid",
    r"markov|data.processing": r"\\to\b|\\perp",
    r"determin|function of": r"H\(.*= 0|:=",
    r"uniform": r"Unif",
}


def symbols_of(reading: Reading) -> dict[str, Symbol]:
    """The symbols that the statement is about, by their stems."""
    free = [s for s in sorted(reading.claim.statement.free, key=repr) if not isinstance(s.sort, Letter)]
    return {found[0].stem: symbol for symbol in free if (found := mentions(symbol.name))}


def ties(question: Question, reading: Reading) -> Iterator[str]:
    """Ways in which the document binds the step's symbols that we could not use. With one, a counterexample is void."""
    symbols = symbols_of(reading)
    stems = frozenset(symbols) | free_stems(question.statement)
    objects = {stem for stem, symbol in symbols.items() if not is_scalar(symbol.sort)}
    variables = [s for s in symbols.values() if isinstance(s.sort, RandomVariable)]
    for fact in reading.unread:
        if fact.bears_on(stems):
            yield f"{fact.text.strip()} could not be used"
    for fact in (*question.knowledge.in_force, *question.knowledge.spare):
        if fact.role is not Role.TIE:
            continue
        if ALL_RANDOM in fact.stems:
            if variables and not _accounted_for(fact, reading):
                yield f'the text says "{fact.text}…" of the random variables'
        elif subjects := {mentions(name)[0].stem for name in fact.subjects} & (stems if fact.restricts else objects):
            yield f'the text describes {", ".join(sorted(subjects))} in words ("{fact.text}")'
    if question.in_example and any(not _introduced(stem, question) for stem in objects):
        yield "it is about the particular objects of an example"


def _accounted_for(tie: Fact, reading: Reading) -> bool:
    forms = [form for word, form in _ACCOUNTED_FOR.items() if re.match(word, tie.text)]
    return any(re.search(form, fact.text) for form in forms for fact in reading.used)


def _introduced(stem: str, question: Question) -> bool:
    return any(stem in fact.stems and fact.role is not Role.TIE for fact in question.knowledge.in_force)


def strangers(question: Question, reading: Reading) -> list[str]:
    """Symbols that stand on one side only and that nothing relates to the other side: the step then constrains them."""
    statement = reading.claim.statement
    relation = next((part for part in walk(statement) if len(part.args) == 2 and part.sort == statement.sort), None)
    if relation is None:
        return []
    left, right = ({s for s in side.free if not isinstance(s.sort, Letter)} for side in relation.args)
    joined = [h.free for h in reading.claim.hypotheses if len(h.free) > 1]
    for _ in joined:
        left, right = (side.union(*(group for group in joined if group & side)) for side in (left, right))
    if any(isinstance(s.sort, RandomVariable) for s in left) and any(isinstance(s.sort, RandomVariable) for s in right):
        left, right = ({s for s in side if not isinstance(s.sort, RandomVariable)} for side in (left, right))
    alone = left ^ right
    if question.sign != "=" and not (left - right and right - left):
        # A bound may well be free of a symbol, as in p(1 - p) ≤ 1/4, but a symbol by itself is being bounded.
        alone &= {side for side in relation.args if isinstance(side, Symbol)} | _unintroduced(alone, question)
    elif not (left - right and right - left):
        alone = alone if not (left and right) else _unintroduced(alone, question)
    return sorted(symbol.name for symbol in alone)


def _unintroduced(symbols: set[Symbol], question: Question) -> set[Symbol]:
    return {s for s in symbols if is_scalar(s.sort) and not _introduced(mentions(s.name)[0].stem, question)}


def doubts(question: Question, reading: Reading) -> Iterator[str]:
    """Reasons to think that a hypothesis was missed. With none, the step's hypotheses are known."""
    in_force = question.knowledge.in_force
    symbols = symbols_of(reading)
    stems = frozenset(symbols) | free_stems(question.statement)
    if any(fact.exact for fact in reading.used) and not reading.unread:
        return
    if unknown := [symbol.name for stem, symbol in symbols.items() if not _introduced(stem, question)]:
        yield f"the text does not say what {', '.join(unknown)} may be"
    for fact in (*in_force, *question.knowledge.spare, *question.knowledge.ended):
        if fact.role is Role.TIE and fact in in_force and fact.stems & stems:
            yield f'the text also says "{fact.text}"'
        elif fact.role is Role.HYPOTHESIS and fact not in in_force and fact.stems & stems:
            yield f"{fact.text.strip()} was said earlier"
        elif fact.role is Role.DEFINITION and fact in reading.used:
            yield f"it was read with {fact.text.strip()}"
    if reading.claim.presumed or reading.instance:
        yield "the reading presumes more than the text says"
    if any(r"\mathbb{R}^" in given and not any(given == f.text for f in reading.used) for given in reading.givens):
        yield "the shapes of the matrices were inferred"
