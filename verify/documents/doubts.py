"""How far a counterexample to a step can be trusted, given what the document says that the claim leaves out."""

import re
from collections.abc import Iterator

from verify.documents.facts import ALL_RANDOM, Fact, Role
from verify.documents.formulas.symbols import stem_of, stems_in
from verify.documents.questions import Question
from verify.documents.reading import Reading
from verify.language.claims import Independence
from verify.language.sorts import Kind, Letter, Matrix, RandomVariable, Table, is_scalar
from verify.language.terms import Symbol, Term, walk
from verify.operators.arithmetic import rational
from verify.operators.tables import DISTRIBUTIONS

# A word about dependence needs no further thought if a hypothesis of the matching form was read.
_ACCOUNTED_FOR = {
    r"independen|i\.?i|identically": r"\\perp|: independent",
    r"markov|data.processing": r"\\to\b|\\perp",
    r"determin|function of": r"H\(.*= 0|:=",
    r"uniform": r"Unif",
    r"mean.zero|zero.mean|cent": r"\\mathbb\{E\}.*= 0|\{N\}\(0",
    r"orthogonal": r"\\top .* = I",
}
_EVALUATIONS = ("integral", "sum", "product", "limit", "expectation", "variance", "probability")


def symbols_of(reading: Reading) -> list[Symbol]:
    return [s for s in sorted(reading.claim.statement.free, key=repr) if not isinstance(s.sort, Letter)]


def is_random(symbol: Symbol) -> bool:
    """Whether it is a random variable, an event or a distribution about which nothing particular is assumed."""
    return isinstance(symbol.sort, RandomVariable | Table)


def _is_law(symbol: Symbol) -> bool:
    return isinstance(symbol.sort, Table) and symbol.sort.kind in DISTRIBUTIONS


def _may_vanish(symbol: Symbol) -> bool:
    return is_random(symbol) and getattr(symbol.sort, "kind", None) is not Kind.POSITIVE_DISTRIBUTION


def ties(question: Question, reading: Reading) -> Iterator[str]:
    """Ways in which the document binds the step's symbols that the claim lacks. With one, a counterexample is void."""
    symbols = symbols_of(reading)
    stems = stems_in(question.statement) | {stem_of(symbol.name) for symbol in symbols}
    objects = {stem_of(symbol.name) for symbol in symbols if not is_scalar(symbol.sort)}
    # Words add nothing to a law or a formula.
    explicit = (fact for fact in reading.used if r"\sim" in fact.text or fact.role is Role.DEFINITION)
    settled = {stem_of(name) for fact in explicit for name in fact.subjects}
    if reading.unknowns:
        yield f"the text does not write out {', '.join(name.strip() for name in reading.unknowns[:3])}"
    yield from reading.guesses
    yield from (f"{fact.text.strip()} could not be used" for fact in reading.unread if fact.bears_on(stems))
    if any(isinstance(prose, Independence) for prose in reading.claim.presumed):
        yield "the text does not say how the variables depend on one another"
    for fact in () if is_exact(question, reading) else (*question.knowledge.in_force, *question.knowledge.spare):
        if fact.role is not Role.TIE:
            continue
        if ALL_RANDOM in fact.stems:
            # Said nearby, it is not about symbols that have been introduced since.
            about = [s for s in symbols if fact in question.knowledge.in_force or not is_introduced(s, question)]
            collective = any(not is_scalar(s.sort) or "_" in s.name for s in about)
            if (fact.restricts or collective) and not _accounted_for(fact, reading):
                yield f'the text says "{fact.text}…"'
        elif subjects := set(map(stem_of, fact.subjects)) & (stems - settled if fact.restricts else objects):
            yield f'the text describes {", ".join(sorted(subjects))} in words ("{fact.text}")'


def _accounted_for(tie: Fact, reading: Reading) -> bool:
    forms = [form for word, form in _ACCOUNTED_FOR.items() if re.match(word, tie.text)]
    return any(re.search(form, fact.text) for form in forms for fact in reading.used)


def is_introduced(symbol: Symbol, question: Question) -> bool:
    facts = (fact for fact in question.knowledge.in_force if fact.role not in (Role.TIE, Role.DEFINITION))
    return any(stem_of(symbol.name) in fact.stems for fact in facts)


def unintroduced(question: Question, reading: Reading) -> list[Symbol]:
    return [symbol for symbol in symbols_of(reading) if not is_introduced(symbol, question)]


def is_exact(question: Question, reading: Reading) -> bool:
    """Whether `verify: given` comments cover every symbol of the step, so that nothing is left to suppose."""
    covered = {stem for fact in question.knowledge.in_force if fact.exact for stem in fact.stems}
    symbols = set(symbols_of(reading)) - reading.claim.dimensions
    return bool(covered) and all(stem_of(symbol.name) in covered for symbol in symbols)


def unrestricted(question: Question, reading: Reading) -> list[Symbol]:
    """The numbers whose range the text leaves open: it neither bounds them nor says that they are any reals."""
    in_force = question.knowledge.in_force
    any_real = {name for fact in in_force if fact.role is Role.SORT and fact.text == "real" for name in fact.subjects}
    unranged = (fact for fact in in_force if fact.role is Role.INTRODUCTION and fact.restricts and not fact.text)
    any_real |= {name for fact in unranged for name in fact.subjects}
    any_real |= {
        name for fact in reading.used if re.search(r"\\in\s*\\mathbb\W*R\W*$", fact.text) for name in fact.subjects
    }
    hypotheses = reading.claim.hypotheses
    numbers = (s for s in reading.claim.symbols if is_scalar(s.sort) and s not in reading.claim.dimensions)
    return [s for s in numbers if s.name not in any_real and not any(h.free == {s} for h in hypotheses)]


def constrained(question: Question, reading: Reading) -> list[Symbol]:
    """The symbols that the step may be a condition on, or a fact about: those that only one side has."""
    statement = reading.claim.statement
    if len(statement.args) != 2 or statement.op in ("and", "or"):
        return symbols_of(reading)
    left, right = (set(symbols_of(reading)) & side.free - reading.claim.dimensions for side in statement.args)
    # q = 1 - p + p q² is an equation for q, and n ≥ 2/ε a bound on n; but log(1 + u) ≤ u is a claim.
    lone = [side for side in statement.args if isinstance(side, Symbol) and not question.anchor]
    if lone and (statement.op == "eq" or lone[0] not in left & right):
        return lone
    sides = [side for side in statement.args if side.op in ("expectation", "probability")]
    if statement.op == "eq" and any(all(side in walk(other) for other in statement.args) for side in sides):
        return symbols_of(reading)  # E[N] = 1 + E[N]/2
    joined = [h.free for h in reading.claim.hypotheses if len(h.free) > 1]
    for _ in joined:
        left, right = (side.union(*(group for group in joined if group & side)) for side in (left, right))
    alone = sorted(left ^ right, key=repr)
    if left - right and right - left:
        return alone
    if not (left and right) and (any(map(is_random, alone)) or not _is_evaluation_or_bound(statement, question)):
        return alone
    return [s for s in alone if not is_introduced(s, question) or (question.worked and not is_scalar(s.sort))]


def _is_evaluation_or_bound(statement: Term, question: Question) -> bool:
    """p(1 - p) ≤ 1/4 and ∫ … = 1/2 are claims, but x² - 1 = 0 and ∫ c f = 1 are equations."""
    if statement.op != "eq":
        return True
    evaluated = question.anchor or any(part.op in _EVALUATIONS for part in walk(statement))
    return bool(evaluated) and not any(rational(side) in (0, 1) for side in statement.args)


def doubts(question: Question, reading: Reading) -> Iterator[str]:
    """Reasons to think that a hypothesis was missed. With none, the step's hypotheses are known."""
    knowledge = question.knowledge
    symbols = symbols_of(reading)
    stems = stems_in(question.statement) | {stem_of(symbol.name) for symbol in symbols}
    if is_exact(question, reading):
        return
    if unknown := [symbol.name for symbol in unintroduced(question, reading)]:
        yield f"the text does not say what {', '.join(unknown)} may be"
    for fact in (*knowledge.in_force, *knowledge.spare, *knowledge.ended):
        # What was said of random variables in a part that has ended does not bind laws that are introduced since.
        bound = [s for s in symbols if is_random(s) and not (fact in knowledge.ended and _is_law(s))]
        if fact.role is Role.TIE and "full support" in fact.text and not any(map(_may_vanish, symbols)):
            continue
        if ALL_RANDOM in fact.stems and bound and not _accounted_for(fact, reading):
            yield f'the text said "{fact.text}…" earlier'
        elif fact.role is Role.TIE and fact in knowledge.in_force and fact.stems & stems:
            yield f'the text also says "{fact.text}"'
        elif fact.role in (Role.HYPOTHESIS, Role.DEFINITION) and fact not in knowledge.in_force and fact.stems & stems:
            yield f"{fact.text.strip()} was said earlier"
        elif fact.role is Role.DEFINITION and fact in reading.used:
            yield f"it was read with {fact.text.strip()}"
    if reading.instance or (reading.claim.presumed and symbols):
        yield "the reading presumes more than the text says"
    stated = {name for fact in reading.used for name in fact.subjects}
    if any(isinstance(symbol.sort, Matrix) and symbol.name not in stated for symbol in symbols):
        yield "the shapes of the vectors and matrices were inferred"
