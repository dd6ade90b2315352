"""Small changes that may turn a refuted claim into a true one. These are guesses: the engine checks each one."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import islice, product

import numpy as np

from verify.backends.evaluation import Array, Sizes
from verify.backends.floats import Floats
from verify.language.claims import Claim, Prose
from verify.language.models import Model
from verify.language.sorts import INTEGER, REAL, Matrix, is_scalar
from verify.language.terms import OPERATORS, Number, Symbol, Term, apply, canonical, rebuild
from verify.operators import expand
from verify.operators.arithmetic import rational
from verify.operators.functions import is_general
from verify.operators.logic import all_of, conjuncts, eq, ge, gt, le, lt
from verify.operators.matrices import transpose
from verify.runtime.budget import Budget
from verify.search import Depth, search
from verify.search.draws import Dice
from verify.search.optimise import simplicity_order
from verify.search.relations import SIGNS, other_relations
from verify.search.rounding import neighbours
from verify.search.space import Batch, Space

Suggestion = tuple[Prose, Claim]
_WEAKER = {"lt": ("le",), "gt": ("ge",), "prec": ("preceq",), "succ": ("succeq",)}
_TURNED = {"le": ("ge",), "ge": ("le",), "preceq": ("succeq",), "succeq": ("preceq",), "eq": ("le", "ge")}
_CONSTANT = Symbol("the constant")
_FARTHEST = 100
_FACTORS = tuple(map(Fraction, ("2", "1/2", "4", "1/4")))
_TRIES = 4  # for each numeral


def suggestions(claim: Claim, budget: Budget, model: Model | None = None) -> Iterator[Suggestion]:
    """Repairs that survive a quick search, the least drastic first. Each sentence starts with "holds".

    None of them leaves standing the model that refuted a general claim.
    """
    for sentence, repaired in (_of_a_general_claim if any(map(is_general, claim.parts)) else _of_numbers)(
        claim, budget
    ):
        if (model is None or _rules_out(model, claim, repaired, budget)) and _survives(repaired, budget):
            yield sentence, repaired


def _of_numbers(claim: Claim, budget: Budget) -> Iterator[Suggestion]:
    space = Space(claim)
    with np.errstate(all="ignore"):
        samples = [_sample(space, sizes, budget) for sizes in space.size_choices(((2,), (3,), (5,)))]
    yield from _relations(claim, _WEAKER)
    yield from _constants(space, samples, slips=True)
    yield from _domains(space, samples)
    yield from _constants(space, samples, slips=False)
    yield from _relations(claim, _TURNED)


def _of_a_general_claim(claim: Claim, _: Budget) -> Iterator[Suggestion]:
    from verify.search.general.omissions import omissions

    yield from _relations(claim, _WEAKER)
    for clause, fact in omissions(claim):
        if canonical(fact) not in map(canonical, claim.hypotheses):
            yield Prose(f"holds if {clause.template}", *clause.terms), claim.assuming(*conjuncts(fact))
    yield from _relations(claim, _TURNED)
    numerals = list(_numerals(claim.statement))
    for factor, (numeral, blanked) in product(_FACTORS, numerals):
        value = rational(numeral) or 1
        if value != 1 and [other for other, _ in numerals].count(numeral) == 1:
            new: Term = Number((value * factor).numerator)
            new = new if (value * factor).denominator == 1 else new / (value * factor).denominator
            yield Prose("holds with {0} in place of {1}", new, numeral), claim.showing(_filled(blanked, new))


def _rules_out(model: Model, claim: Claim, repaired: Claim, budget: Budget) -> bool:
    from verify.search.general.confirming import is_ruled_out

    budget.spend(10)
    return is_ruled_out(model, claim, repaired)


def _survives(claim: Claim, budget: Budget) -> bool:
    budget.spend()
    findings = search(claim, budget, depth=Depth.GLANCE)
    return findings.coverage.points > 0 and not findings.counterexample and not findings.suspicion


def _sample(space: Space, sizes: Sizes, budget: Budget) -> tuple[Batch, Array]:
    fixed, each = space.price(sizes)
    count = int(np.clip(30 / (each + 1e-4), 7, 10_000)) if space.variables else 1
    budget.spend(fixed + each * count)
    batch = space.draw(Dice(np.random.default_rng(0), count), sizes)
    return batch, space.assess(batch)[0]


def _relations(claim: Claim, changes: Mapping[str, tuple[str, ...]]) -> Iterator[Suggestion]:
    for edit, changed in other_relations(claim.statement, changes):
        yield Prose(f"holds {edit.template}"), claim.showing(changed)


def _numerals(term: Term) -> Iterator[tuple[Term, Term]]:
    """Each coefficient or constant that is written out, and the term with a blank in its place."""
    if (value := rational(term)) is not None and term.op != "neg":
        yield from [(term, _CONSTANT)] if value else ()
    elif term.op in ("add", "neg", "mul", "div", "pow", "exp", "sqrt", "and", *SIGNS) and not OPERATORS[term.op].scope:
        for i, arg in enumerate(term.args):
            if not (term.op == "exp" and arg == Number(1)) and not (term.op == "pow" and arg.sort == INTEGER):
                for numeral, blanked in _numerals(arg):
                    yield numeral, rebuild(term, (*term.args[:i], blanked, *term.args[i + 1 :]))


def _filled(term: Term, value: Term) -> Term:
    return value if term == _CONSTANT else rebuild(term, (_filled(arg, value) for arg in term.args))


def _constants(space: Space, samples: list[tuple[Batch, Array]], slips: bool) -> Iterator[Suggestion]:
    """Other values for a numeral. With `slips`, for those with several digits, which look like rounded ones."""
    numerals = list(islice(_numerals(space.claim.statement), 12))
    for numeral, blanked in numerals:
        value = rational(numeral) or Fraction(1)
        unambiguous = value != 1 and [other for other, _ in numerals].count(numeral) == 1 and 1e-30 < abs(value) < 1e30
        if unambiguous and slips == (abs(value.numerator) * value.denominator > 100):
            with np.errstate(all="ignore"):
                options, terms = neighbours(value)
                fits = np.all([_mends(expand(blanked), options, *sample) for sample in samples], axis=0)
            # Prefer a change that is not much larger than it has to be.
            change = np.abs(np.log(options[fits] / float(value)))
            picks = np.flatnonzero(fits)[np.argsort(change > 2 * change.min(initial=np.inf), kind="stable")]
            for new in map(terms, picks[:_TRIES]):
                yield Prose("holds with {0} in place of {1}", new, numeral), space.claim.showing(_filled(blanked, new))


def _mends(blanked: Term, options: Array, batch: Batch, margin: Array) -> Array:
    """For each value of the constant, whether the statement holds where it failed worst, or most simply."""
    failing = np.flatnonzero(margin < 0)
    rows = np.r_[
        failing[np.argsort(margin[failing])[:: max(1, len(failing) // 6)]], simplicity_order(batch, failing)[:2]
    ]
    if not len(rows):
        return np.ones(len(options), bool)
    values = batch.take(np.tile(rows, len(options))).values | {_CONSTANT: options.repeat(len(rows)).reshape(-1, 1, 1)}
    return Floats(values, batch.sizes).margin(blanked).reshape(len(options), -1).min(axis=1) >= 0


def _domains(space: Space, samples: list[tuple[Batch, Array]]) -> Iterator[Suggestion]:
    numbers = [x for x in space.variables if is_scalar(x.sort)]
    restrictions = [r for x in numbers for r in _ranges(x, samples)]
    restrictions += [all_of(*(ge(x, 0) for x in numbers))] * (len(numbers) > 1)
    squares = [x for x in space.variables if isinstance(x.sort, Matrix) and x.sort.rows == x.sort.columns]
    restrictions += [all_of(*(eq(a, transpose(a)) for a in squares))] * bool(squares)
    for restriction in (r for r in restrictions if r not in space.claim.hypotheses):
        yield Prose("holds for {0}", restriction), space.claim.assuming(restriction)


def _ranges(x: Symbol, samples: list[tuple[Batch, Array]]) -> Iterator[Term]:
    """Half-lines, and intervals about zero, that hold a fair share of the points and none of the violations."""
    values = np.concatenate([np.zeros(0), *(batch.values[x].ravel() for batch, _ in samples)])
    margin = np.concatenate([np.zeros(0), *(margin for _, margin in samples)])
    for subject, seen in ((x, values), (apply("abs", x), np.abs(values))):
        bad, good = seen[margin < 0], seen[(margin > 0) & np.isfinite(seen)]
        if not len(bad) or (subject != x and (good >= 0).all() and (values[margin < 0] >= 0).all()):
            return
        for sense, weak, strict in ((1, ge, gt), (-1, le, lt)):
            worst = (sense * bad).max()
            beyond = np.unique(sense * good[sense * good > worst])
            end = _round_up(worst, x.sort == REAL) if abs(worst) < _FARTHEST else Fraction(_FARTHEST)
            if abs(end) < _FARTHEST and (beyond > float(end)).sum() > max(1, 0.05 * len(np.unique(good))):
                yield (strict if end == Fraction(worst) else weak)(subject, sense * end)


def _round_up(value: float, fractional: bool) -> Fraction:
    """A simple number at or a little above this one."""
    if abs(value) < 1e-3 and value <= 0:
        return Fraction(0)
    unit = Fraction(10) ** (int(np.floor(np.log10(abs(value)))) - 1)
    unit = unit if fractional else max(unit, Fraction(1))
    return -(-Fraction(value).limit_denominator(10**15) // unit) * unit
