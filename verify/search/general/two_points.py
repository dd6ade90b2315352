"""Models with a free scale s, for claims that only fail as s grows or shrinks: a constant, a sign, or a rare sign."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from verify.backends.evaluation import Unevaluable
from verify.backends.models.folding import folded, put
from verify.backends.models.integrals import UNIFORM
from verify.language.claims import Claim
from verify.language.models import Entries, Model
from verify.language.sorts import REAL
from verify.language.terms import Symbol, Term
from verify.operators.arithmetic import ONE
from verify.operators.laws import bernoulli
from verify.search.general.continuous import Draft
from verify.search.general.frames import Frame, TooLarge
from verify.search.general.trials import Plan


class Shape(NamedTuple):
    """The law of size · sign · bit, where the bit is 1 with this chance."""

    size: Term
    is_signed: bool
    chance: Term = ONE


class _TwoPoints(Draft):
    def __init__(self, frame: Frame, shape: Shape) -> None:
        super().__init__(frame, np.random.default_rng(0), is_heavy=False, is_plainest=True)
        self._law, self._shape = UNIFORM, shape  # no variable is made to follow another

    def _entry(self, gene: Hashable, own: int, place: int, count: int) -> Term:
        size, is_signed, chance = self._shape
        if is_signed:
            size = folded("mul", size, self._sign((own, place)))
        return size if chance == ONE else folded("mul", size, self._factor((own, place), bernoulli(chance)))


def scaled_models(claim: Claim, s: Symbol) -> Iterator[Model]:
    """At the least sizes that the givens allow. The claim's real numbers stand for themselves."""
    tails = (folded("pow", s, -2), folded("exp", folded("neg", s)), folded("exp", folded("neg", folded("pow", s, 2))))
    shapes = [Shape(s, True), Shape(s, False), *(Shape(s, True, tail) for tail in tails)]
    shapes += Shape(s, False, folded("pow", s, -1)), Shape(ONE, True, s)
    with np.errstate(all="ignore"):
        plan = Plan(claim, lambda _: None)
        trials = list(islice(plan.trials(), 1))
    for trial, shape in product(trials, shapes):
        with suppress(TooLarge, Unevaluable):
            model = _with_plain_names(_TwoPoints(plan.frame(trial), shape).model())
            if not any(s in y.free for entries in model.entries.values() for y in entries.formulas) and shape.size == s:
                return  # every variable has a law of its own
            yield model


def _with_plain_names(model: Model) -> Model:
    """Each number that is left open goes by the name of its letter, and an entry or a member has its place too."""
    entries = {}
    for x, (extents, formulas) in model.entries.items():
        is_open = [isinstance(y, Symbol) and y.name.startswith(f"{x.name} ") for y in formulas]
        if x.sort == REAL and all(is_open):
            continue
        stems = (x.name if len(formulas) == 1 else f"{{{x.name}}}_{{{k + 1}}}" for k in range(len(formulas)))
        names = {y: Symbol(stem, y.sort) for y, stem, free in zip(formulas, stems, is_open, strict=True) if free}
        entries[x] = Entries(extents, tuple(put(y, names) for y in formulas))
    return replace(model, entries=entries)
