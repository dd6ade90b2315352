"""Why a step that fails may be true after all. An excuse is earned: it bears on the step, and could make it true."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from verify.documents import customs
from verify.documents.facts import ALL_RANDOM, Fact, Role
from verify.documents.inexact import has_decimals
from verify.documents.questions import Intent, Question
from verify.documents.relations import Kind
from verify.documents.trials import USES_LOG, Bench, Trial
from verify.engine.settling import by_proof
from verify.language.claims import Independence
from verify.language.errors import InputError
from verify.language.sorts import Table, is_scalar
from verify.language.statuses import Status
from verify.language.terms import Symbol, Term, apply, fresh, has, substitute, walk
from verify.notation import to_text
from verify.notation.habits import Doubt
from verify.notation.joint_laws import is_log_density
from verify.notation.letters import SIZES, stem_of
from verify.notation.mentions import stems_in
from verify.operators import logic

_ROUNDING, _APPROXIMATION = 0.02, 0.25
_OF_ARRAYS = re.compile(r"ortho|idempotent|commut|symmetr|sums? |stationar|indicator|partition|kraft|prefix")
_RUNNING = (r"\lambda", "s", "t", "u")  # the argument of a generating function or of a tail
_MOST_RELATED, _LARGE = 5, 20
_FOR_A_GAP = 0.15  # of the allowance
_OPPOSITES = {"eq": ["lt", "gt"], "le": ["gt"], "lt": ["ge"], "ge": ["lt"], "gt": ["le"]}
# Words whose meaning is tried as a given. If the step fails even so, they excuse nothing.
_TRIED = re.compile(r"independen|i\.?i|identically|mean.zero|zero.mean|cent|convex|concav|jensen")


def plain_units(text: str) -> str:
    return re.sub(r"\)_(?:bits|\(base \d+\))", ")", text)


def roughness(question: Question, trials: list[Trial]) -> str | None:
    """Decimals that were rounded along the way add up, and ≈ may stand for a limit theorem."""
    if not (has_decimals(question.statement) or question.sign == r"\approx") or not question.is_equation:
        return None
    allowed = _APPROXIMATION if question.sign == r"\approx" else _ROUNDING
    for trial in trials:
        if trial.points.test(trial.reading.claim.statement).gap <= allowed and trial.showing.fails:
            return f"It is right to within {allowed:.0%}, which may come from rounding or approximating along the way."
    return None


def is_inexact(question: Question, trial: Trial) -> bool:
    """No value can contradict it, unless it is an ≈ between numbers."""
    is_loose = question.kind is not Kind.EXACT and question.sign != r"\sim"
    return is_loose and (bool(trial.claim.statement.free) or question.sign != r"\approx")


def excuse_for(bench: Bench, trial: Trial, trials: list[Trial]) -> str | None:
    """For a step that fails, and that no small edit mends."""
    question, claim = bench.question, trial.claim
    if customs.is_all_given(question, claim) and not trial.points.unmet:
        return None
    if question.sign == r"\ne" and claim.statement.free:
        return "The sides are equal at some point, but may be meant to differ only in general."
    if question.is_quoted and trial.attempt.values and len({side.free for side in claim.statement.args}) == 1:
        return None  # A theorem that is nearly the last line of its proof, in the same symbols, was meant to be it.
    tie = next(_ties(question, trial), None)
    is_sure = not trial.is_rounded and not any(guess.doubt is Doubt.MEANING for guess in trial.reading.guesses)
    if is_sure and _is_never_met(bench, trial):
        return None
    if tie:
        return f"It does not follow as it stands: {tie}."
    if any(not other.showing.fails and other.claim != claim for other in trials):
        return "It does not follow as it stands, but may by another reading."
    if alone := [x for x in _constrained(question, trial) if not _is_idle(bench, x, trial)]:
        return f"It is no identity, and was taken as a condition on, or a fact about, {', '.join(map(to_text, alone))}."
    if trial.showing.within and customs.are_open(question, claim, trial.showing.within):
        return f"It holds with {' and '.join(map(to_text, trial.showing.within))}, which may be meant."
    counts = [x for x in _unintroduced(question, trial) if x.name in SIZES and is_scalar(x.sort)]
    large = claim.assuming(*(logic.ge(n, _LARGE) for n in counts))
    if counts and not question.is_equation and bench.test(trial.attempt, trial.reading, large).showing.holds:
        return f"It holds for large {' and '.join(map(to_text, counts))}, which may be meant."
    if objects := [to_text(x) for x in _unintroduced(question, trial) if not is_scalar(x.sort)]:
        return f"It does not hold in general, but may for the particular {', '.join(objects)} of this text."
    return None


def relation_among_letters(trial: Trial) -> Term | None:
    """A simple equation, such as N = N₀ + N₁, between letters of which nothing is known, under which the step holds."""
    claim = trial.claim
    known = frozenset().union(*(hypothesis.free for hypothesis in claim.hypotheses))
    letters = [x for x in customs.symbols_of(claim) if is_scalar(x.sort) and x not in known][:_MOST_RELATED]
    sums = ((z, x + y) for x, y in combinations(letters, 2) for z in letters if z not in (x, y))
    for letter, value in (
        (*sums, *((y, 1 - x) for x, y in combinations(letters, 2))) if claim.statement.op == "eq" else ()
    ):
        with suppress(InputError):
            if trial.points.test(substitute(claim.statement, {letter: value})).holds:
                return logic.eq(letter, value)
    return None


def _is_object(symbol: Symbol) -> bool:
    return customs.is_random(symbol) or isinstance(symbol.sort, Table)


def _ties(question: Question, trial: Trial) -> Iterator[str]:
    """Ways in which the document binds the step's symbols that the claim lacks."""
    reading, symbols = trial.reading, customs.symbols_of(trial.claim)
    stems = stems_in(question.statement) | {stem_of(symbol.name) for symbol in symbols}
    objects = {stem_of(symbol.name) for symbol in symbols if not is_scalar(symbol.sort)}
    explicit = (fact for fact in trial.used if r"\sim" in fact.text or fact.role is Role.DEFINITION)
    settled = {stem_of(name) for fact in explicit for name in fact.subjects}  # Words add nothing to a law or a formula.
    for head, _, body in (fact.text.partition(":=") for fact in trial.used if fact.role is Role.DEFINITION):
        if "(" in head and not stems_in(body) and stems_in(head) & stems_in(question.statement):
            yield f"{head.strip()} = {body.strip()} may be an equation, and no definition"
    for given in (h for h in trial.claim.hypotheses if h.op in ("le", "ge", "forall") and has(h, "average")):
        if open_ := [x for x in sorted(given.free - trial.claim.statement.free, key=repr) if x.name in _RUNNING]:
            yield f"{to_text(given)} may be meant for every {to_text(open_[0])}"
    if question.chance:
        yield f"the text claims it only with probability {question.chance.strip()}"
    functions = [name for name in reading.functions if stem_of(name) in stems]
    if named := [stem_of(name) for name in functions if not is_log_density(name)]:
        yield f"the text does not write out {', '.join(dict.fromkeys(named[:3]))}"
    elif functions:
        yield "it does not hold for all densities, and the text does not write them out"
    yield from (f"{given} could not be used" for given in reading.unused if stems_in(given) & stems)
    yield from (f"{to_text(h)} could not be used" for h in trial.points.unmet if h.free & set(symbols))
    yield from (f"{g.doubt} is in doubt" for g in reading.guesses if g.doubt in (Doubt.SORT, Doubt.MEANING))
    if any(isinstance(prose, Independence) for prose in trial.claim.presumed):
        yield "the text does not say how the variables depend on one another"
    for fact in (*question.knowledge.in_force, *question.knowledge.spare):
        if fact.role is not Role.TIE or _TRIED.match(fact.text):
            continue
        if ALL_RANDOM in fact.stems:
            # Said nearby, it is not about symbols that have been introduced since.
            about = symbols if fact in question.knowledge.in_force else _unintroduced(question, trial)
            if fact.restricts or (any(_may_bind(fact, x) for x in about) and not _was_read(fact, trial)):
                yield f'the text says "{fact.text}…"'
        elif subjects := set(map(stem_of, fact.subjects)) & (stems - settled if fact.restricts else objects):
            yield f'the text describes {", ".join(sorted(subjects))} in words ("{fact.text}")'


def _may_bind(word: Fact, symbol: Symbol) -> bool:
    """A word such as "commute" may be about any array or family, and one such as "memoryless" about what is random."""
    return _is_object(symbol) or (bool(_OF_ARRAYS.match(word.text)) and not is_scalar(symbol.sort))


def _was_read(tie: Fact, trial: Trial) -> bool:
    forms = {"markov|data.processing": r"\\to\b|\\perp", "determin|function of": r"H\(.*= 0|:=", "uniform": "Unif"}
    form = next((form for word, form in forms.items() if re.match(word, tie.text)), None)
    return form is not None and any(re.search(form, fact.text) for fact in trial.used)


def _unintroduced(question: Question, trial: Trial) -> list[Symbol]:
    said = [fact for fact in question.knowledge.in_force if fact.role not in (Role.TIE, Role.DEFINITION)]
    return [x for x in customs.symbols_of(trial.claim) if not any(stem_of(x.name) in fact.stems for fact in said)]


def _constrained(question: Question, trial: Trial) -> list[Symbol]:
    """The symbols that the step may be a condition on, or a fact about: those that only one side has."""
    statement, symbols = trial.reading.claim.statement, customs.symbols_of(trial.reading.claim)
    if statement.op not in logic.RELATIONS:
        return symbols
    left, right = (set(symbols) & side.free for side in statement.args)
    # q = 1 - p + p q² is an equation for q, and n ≥ 2/ε a bound on n; but log(1 + u) ≤ u is a claim.
    lone = [side for side in statement.args if isinstance(side, Symbol) and not question.anchor]
    if lone and (statement.op == "eq" or lone[0] not in left & right):
        return lone
    means = [side for side in statement.args if side.op in ("expectation", "probability", "average")]
    if statement.op == "eq" and any(all(side in walk(other) for other in statement.args) for side in means):
        return symbols  # E[N] = 1 + E[N]/2
    joined = [h.free for h in trial.claim.hypotheses if len(h.free) > 1]
    for _ in joined:
        left, right = (side.union(*(group for group in joined if group & side)) for side in (left, right))
    alone = sorted(left ^ right, key=repr)
    if left - right and right - left:
        return alone
    if not (left and right) and (statement.op == "eq" or any(map(_is_object, alone))):
        return alone  # p(1 - p) ≤ 1/4 is a claim, but x² - 1 = 0 is an equation, and np = 3 · 0.5 puts values in.
    unintroduced = _unintroduced(question, trial)
    return [x for x in alone if x in unintroduced or (question.worked and not is_scalar(x.sort))]


def _is_idle(bench: Bench, symbol: Symbol, trial: Trial) -> bool:
    """Nothing is asked of the b in Var(aX + b), since its side does not change with it."""
    claim = trial.reading.claim
    sides = [side for side in claim.statement.args if symbol in side.free]
    if not is_scalar(symbol.sort) or len(sides) != 1 or sides[0] == symbol or claim.statement.op not in logic.RELATIONS:
        return False
    other = fresh(symbol.name, symbol.sort, *claim.parts)
    with suppress(InputError):
        moved = [substitute(part, {symbol: other}) for part in (sides[0], *claim.hypotheses)]
        same = claim.showing(logic.eq(sides[0], moved[0])).assuming(*moved[1:])
        return bench.test(trial.attempt, trial.reading, same).showing.holds
    return False


def _is_never_met(bench: Bench, trial: Trial) -> bool:
    """What fails for all values, and for every choice of its unknown functions, is no condition on them."""
    claim = trial.claim
    if not trial.showing.never or not claim.statement.free or not is_scalar(claim.statement.args[0].sort):
        return False
    reverses = (claim.showing(apply(op, *claim.statement.args)) for op in _OPPOSITES.get(claim.statement.op, []))
    likely = (reverse for reverse in reverses if trial.points.test(reverse.statement).holds)
    is_brief = claim.statement.op == "eq" and not trial.points.unmet  # sides that never meet seldom need a long proof
    verdicts = (by_proof(x, _FOR_A_GAP * bench.settings.timeout) if is_brief else bench.verdict(x) for x in likely)
    return any(verdict.status is Status.PROVED for verdict in verdicts)


def doubts(question: Question, trial: Trial) -> Iterator[str]:
    """Reasons to think that a hypothesis was missed. With none, the step's hypotheses are known."""
    knowledge, symbols = question.knowledge, customs.symbols_of(trial.claim)
    stems = stems_in(question.statement) | {stem_of(symbol.name) for symbol in symbols}
    if trial.attempt.left != question.left:
        yield "it was compared with the head of its chain, and the fault may be in an earlier step"
    if trial.is_on_trust:
        yield "it was compared with earlier displays"
    yield from (f"{part.text} was not read" for part in trial.reading.unread)
    if customs.is_all_given(question, trial.claim):
        return
    if question.intent is not Intent.CLAIM or is_inexact(question, trial):
        yield "the text may not claim it exactly"
    yield from _ties(question, trial)
    if unknown := _unintroduced(question, trial):
        yield f"the text does not say what {', '.join(map(to_text, unknown))} may be"
    for fact in (*knowledge.in_force, *knowledge.spare, *knowledge.ended):
        # What was said of random variables in a part that has ended does not bind laws that are introduced since.
        bound = [x for x in symbols if customs.is_random(x) or (_is_object(x) and fact not in knowledge.ended)]
        if ALL_RANDOM in fact.stems and bound and not _was_read(fact, trial):
            yield f'the text said "{fact.text}…" earlier'
        elif fact.role is Role.TIE and fact in knowledge.in_force and fact.stems & stems:
            yield f'the text also says "{fact.text}"'
        elif fact.role in (Role.HYPOTHESIS, Role.DEFINITION) and fact not in knowledge.in_force and fact.stems & stems:
            yield f"{fact.text.strip()} was said earlier"
        elif fact.role is Role.DEFINITION and fact in trial.used:
            yield f"it was read with {fact.text.strip()}"
    yield from (f"{guess.doubt} is in doubt" for guess in trial.reading.guesses)
    if trial.claim.presumed and symbols:
        yield "the reading presumes more than the text says"
    if question.log_base.stated and not question.log_base.exact and USES_LOG.search(question.statement):
        yield "the base of its logarithm was read from the prose"
