"""From a violation in floats to an exact model, and from that to the kernel's verdict."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from math import prod
from typing import TypeAlias

import numpy as np

from verify.backends.balls import truth
from verify.backends.evaluation import Array, Unevaluable
from verify.backends.floats import Floats
from verify.backends.models.folding import chosen, folded
from verify.backends.models.integrals import NORMAL
from verify.kernel.models import instance, judge_model, rewritten
from verify.kernel.rejection import Rejected
from verify.kernel.theorem import Theorem
from verify.kernel.witness import Counterexample
from verify.language.claims import Claim
from verify.language.models import Entries, Factor, Model, coordinates
from verify.language.sorts import PROPOSITION, Table
from verify.language.terms import OPERATORS, Number, Symbol, Term, apply, has, size, walk
from verify.operators import expand
from verify.operators.logic import FALSE, TRUE, conjuncts, negation, not_
from verify.runtime.budget import Budget
from verify.search.general.building import Points, is_recursion, sequence_of
from verify.search.general.frames import GAUSSIAN
from verify.search.general.genes import value_sort
from verify.search.general.laws import root_of
from verify.search.general.numbers import exactly
from verify.search.space import row_length

# It gives theorems about a statement with no free symbol: that it holds, or that a part of it has some value.
Helper: TypeAlias = Callable[[Term, Budget], Iterable[Theorem]]

_SECONDS = 0.7  # for the proof of one fact
_FROM_A_NORMAL = (*GAUSSIAN, "log_normal")
_MOST_FACTS = 24


def confirmed(claim: Claim, model: Model, budget: Budget, helper: Helper | None) -> Counterexample | bool:
    """The counterexample; else True if the model is none, and False if we cannot tell."""
    try:
        ground = instance(claim, model)
        budget.spend(3 + sum(map(size, ground.parts)) / 20)
        needs = [negation(ground.statement), *ground.hypotheses]
        truths = list(map(truth, needs))
        if False in truths:
            return True
        theorems: list[Theorem] = []
        for need in (need for need, holds in zip(needs, truths, strict=True) if not holds):
            if not (holds := helper is not None and _established(need, theorems, budget, helper)):
                return holds is None
        return judge_model(claim, model, theorems)
    except (Unevaluable, Rejected):
        return False


def is_ruled_out(model: Model, claim: Claim, changed: Claim) -> bool:
    """Whether a model that refutes a claim may fail to refute it once it is changed."""
    try:
        before, after = instance(claim, model), instance(changed, model)
    except (Unevaluable, Rejected):
        return True
    needs = [given for given in after.hypotheses if given not in before.hypotheses]
    needs += [negation(after.statement)] if after.statement != before.statement else []
    with np.errstate(all="ignore"):
        return any(fails_in_floats(need) or truth(need, bits=1024) is False for need in needs)


def _established(need: Term, theorems: list[Theorem], budget: Budget, helper: Helper) -> bool | None:
    """Add theorems until balls can show the statement: first on the quantifiers within it, then on the whole.

    None if it turns out to be false.
    """
    for _ in range(_MOST_FACTS):
        rest = rewritten(need, theorems)
        if (holds := truth(rest)) is not None:
            return holds or None
        if fails_in_floats(rest):
            return None
        is_within_reach = _nesting(rest) == 1 if has(rest, "average") else rest.op in ("not", "forall")
        bits = 4096 if has(rest, "exponential", "gamma_law", "chi_squared_law") else 1024  # for a window on a half-line
        if is_within_reach and (holds := truth(rest, bits=bits)) is not None:
            return holds or None
        goal = next(_open_parts(rest), rest)
        share = min(0.9, _SECONDS * 1000 / max(budget.work, 1))
        if not (found := [t for t in helper(goal, budget.share(share)) if rewritten(rest, [t]) != rest]):
            return False
        theorems += found
    return False


@lru_cache(maxsize=1 << 8)
def fails_in_floats(statement: Term) -> bool:
    """For a statement with no free symbol, whose binders are few enough for a close look."""
    return _nesting(statement) <= 1 and bool(Floats({}, {}).margin(expand(statement))[0] < -1e-9)


@lru_cache(maxsize=1 << 12)
def _nesting(term: Term) -> int:
    return max(map(_nesting, term.args), default=0) + bool(term.args and OPERATORS[term.op].scope)


def _open_parts(statement: Term) -> Iterator[Term]:
    """The quantified statements in it that balls do not decide, each as floats take it to be."""
    for part in walk(statement):
        if part.op in ("forall", "exists") and not part.free and truth(part) is None:
            is_true = part in conjuncts(statement) or Floats({}, {}).margin(expand(part))[0] > 0
            yield part if is_true else not_(part)


def model_of(point: Points) -> Model:
    """The exact model that the one point of a batch stands for. Raises Unevaluable."""
    frame, setting = point.frame, point.frame.setting
    factors: list[Factor] = [_masses(masses[0]) for masses in point.masses]
    for x in point.parameters:
        law = frame.dependence.law_of(x)
        assert law is not None
        for (member, place), k in np.ndenumerate(frame.variables[x].own):
            parameters = (exactly(p[0, member, min(place, p.shape[2] - 1), 0]) for p in point.parameters[x])
            factors[k] = NORMAL if law.op in _FROM_A_NORMAL else apply(law.op, *parameters)
    outcome, entries = coordinates(factors), {}
    for x, value in point.models.values.items():
        if not np.isfinite(value).all():
            raise Unevaluable("a value is out of range")
        outcomes = frame.outcome_axes(x)
        extents = tuple(extent for axis, extent in enumerate(frame.extents.get(x, ())) if axis not in outcomes)
        if x in point.parameters:
            formulas = tuple(_with_named_law(point, x, outcome))
        elif len(outcomes) > 1:
            raise Unevaluable("a function takes two outcomes")
        elif outcomes:
            rows = np.moveaxis(value[0], outcomes[0], -1).reshape(-1, frame.outcomes)
            formulas = tuple(_on_atoms(point, x, row, k, outcome) for k, row in enumerate(rows))
        elif x in setting.outcomes:
            formulas = tuple(Number(int(atom)) for atom in frame.digits[:, int(value.item())])
        else:
            formulas = _constants(x, value[0], row_length(x, frame.sizes) if isinstance(x.sort, Table) else None)
        entries[x] = Entries(extents, formulas)
    sequences = dict.fromkeys(sequence_of(given) for given in setting.givens if is_recursion(given))
    return Model(frame.sizes, tuple(factors), setting.formulas, entries, tuple(sequences))


def _masses(masses: Array) -> tuple[Fraction, ...]:
    fractions = [Fraction(mass).limit_denominator(10**7) for mass in masses if mass > 0]
    return tuple(fraction / sum(fractions) for fraction in fractions)


def _exact(x: Symbol, value: float) -> Term:
    return exactly(value) if value_sort(x) != PROPOSITION else TRUE if value > 0 else FALSE


def _constants(x: Symbol, value: Array, length: int | None) -> tuple[Term, ...]:
    """The rows of a distribution or a channel have this length, and sum to one."""
    if length is None:
        return tuple(_exact(x, entry) for entry in value.ravel().tolist())
    rows = [[Fraction(mass).limit_denominator(10**6) for mass in row] for row in value.reshape(-1, length).tolist()]
    return tuple(Number(mass / sum(row)) for row in rows for mass in row)


def _on_atoms(point: Points, x: Symbol, values: Array, place: int, outcome: tuple[Term, ...]) -> Term:
    """A formula in the factors for one entry of a random variable, from its value at each outcome."""
    frame = point.frame
    if frame.layout.kind == "counts":  # the last two outcomes give every factor its first atom, and its second
        own = frame.variables[x].own
        k = own[place // prod(frame.value_shape(x)), 0]
        return chosen(outcome[k], 0, [_exact(x, value) for value in values[-2:].tolist()])
    smooth = [k for k, factor in enumerate(frame.factors) if not factor.atoms]
    by_node = values.reshape(-1, frame.cells)
    if (by_node == by_node[0]).all():
        cells = [_exact(x, value) for value in by_node[0].tolist()]
    else:  # an equation among the givens has made it follow the normal factors
        design = np.c_[frame.normals[smooth, :: frame.cells].T, np.ones(len(by_node))]
        slopes = np.linalg.lstsq(design, by_node)[0].T.round(13).tolist()
        terms = [*(outcome[k] for k in smooth), Number(1)]
        cells = [
            folded("add", *(folded("mul", exactly(c), z) for c, z in zip(row, terms, strict=True))) for row in slopes
        ]
    for z, masses in reversed(list(zip(outcome, point.masses, strict=True))):
        blocks = (cells[start : start + masses.shape[1]] for start in range(0, len(cells), masses.shape[1]))
        cells = [
            chosen(z, 0, [cell for cell, mass in zip(block, masses[0], strict=True) if mass > 0]) for block in blocks
        ]
    return cells[0]


def _with_named_law(point: Points, x: Symbol, outcome: tuple[Term, ...]) -> Iterator[Term]:
    variables = point.frame.variables
    variable, law = variables[x], point.frame.dependence.law_of(x)
    assert law is not None
    for member, own in enumerate(variable.own):
        zs = [outcome[own[min(place, len(own) - 1)]] for place in range(prod(variable.shape))]
        if law.op not in _FROM_A_NORMAL:
            yield from zs
            continue
        mean, spread = (parameter[0, member] for parameter in point.parameters[x])
        root = root_of(spread) if law.op == "vector_normal" else np.diag(np.resize(spread, len(zs)) ** 0.5)
        if (
            law.op in GAUSSIAN
            and sum(own[0] in other.own for other in variables.values()) + (variable.own == own[0]).sum() > 2
        ):
            root = root * (-1 if point.genes[x][0, member] < 0 else 1)  # the sign tells only if the factor is shared
        for centre, row in zip(np.resize(mean, len(zs)).tolist(), root.tolist(), strict=True):
            y = folded("add", exactly(centre), *(folded("mul", exactly(c), z) for c, z in zip(row, zs, strict=True)))
            yield y if law.op in GAUSSIAN else folded("exp", y)
