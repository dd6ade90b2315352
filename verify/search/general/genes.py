"""The free choices behind a batch of points: drawing them, changing them, and the values that they give at first."""

from collections.abc import Hashable, Mapping
from math import prod

import numpy as np
from numpy.random import Generator

from verify.backends.evaluation import Array, axes_of
from verify.language.sorts import INTEGER, PROPOSITION, Function, Letter, Sort
from verify.language.terms import Symbol, Term
from verify.search.draws import SIMPLE, TAME, Dice
from verify.search.general.frames import Frame, Variable
from verify.search.general.numbers import short
from verify.search.general.shapes import is_coefficient

Genes = Mapping[Hashable, Array]  # each has an axis for the points first
TIGHT = "whether constants are as tight as the givens allow"

_ATOMS = np.array([0, 0, 0, 1, 1, 1, -1, -1, 2, -2, 3, 1 / 2, 1 / 2, -1 / 2, 1 / 4, 4, 1 / 10, 10, -3, 3 / 4])
_COEFFICIENTS = np.array([0, 0, 0, 0, 0, 1, 1, 1, 1, 1, -1, -1, 1 / 2, 1 / 2, -1 / 2, 2, 3, -3, 1 / 10, 1 / 100])
_MASSES = np.array([1, 1, 1, 2, 2, 3, 4, 5, 7, 9, 19, 99, 999], float)


def value_sort(x: Term) -> Sort:
    return x.sort.value if isinstance(x.sort, Function) else x.sort


def dice_for(rng: Generator, count: int, tame: bool) -> Dice:
    dice = Dice(rng, count)
    dice.temper = np.where(tame & (np.arange(count) % 3 == 2), TAME, SIMPLE).reshape(-1, 1, 1)
    return dice


def drawn(frame: Frame, rng: Generator, count: int) -> Genes:
    setting = frame.setting
    plain = setting.space.draw(dice_for(rng, count, True), frame.sizes).values
    genes: dict[Hashable, Array] = {x: short(np.nan_to_num(value)) for x, value in plain.items()}
    genes[TIGHT] = rng.random((count, 2)) < 0.7
    for factor in frame.factors:
        if factor.atoms and frame.layout.kind == "parity":  # only the parities of fair bits are independent
            genes[factor.gene] = np.ones((count, factor.atoms))
        elif factor.atoms and factor.gene not in genes:
            genes[factor.gene] = _masses(rng, count, factor.atoms)
            if factor.atoms == 2 and (chances := [float(x) for x in setting.numerals if x < 1]):
                chance = rng.choice(chances, (count, 1))
                genes[factor.gene] = np.where(
                    rng.random((count, 1)) < 0.3, np.c_[1 - chance, chance], genes[factor.gene]
                )
    for x, variable in frame.variables.items():
        members, entries = 1 if variable.is_tied else prod(variable.members), prod(variable.shape)
        if not variable.atoms:
            genes[x] = rng.choice([1.0, 1.0, -1.0], (count, members))
        elif variable.gene not in genes:
            genes[variable.gene] = _atoms(rng, count, members, variable.atoms, entries)
            if frame.layout.kind == "parity":
                alike = np.where(rng.random((count, 1, 1, 1)) < 0.5, [[-1.0], [1.0]], genes[variable.gene][:, :1])
                genes[variable.gene] = alike.repeat(members, axis=1)
            if setting.numerals:
                scales = rng.choice([float(x) for x in setting.numerals], (count, 1, 1, 1))
                genes[variable.gene] = genes[variable.gene] * np.where(rng.random(scales.shape) < 0.2, scales, 1.0)
        if frame.layout.kind == "chain" and variable.atoms:
            genes["links", x] = rng.integers(-1, variable.atoms, (count, members, variable.atoms, variable.atoms)) + 0.0
    for x in setting.outcomes:
        genes[x] = rng.integers(frame.outcomes, size=(count, 1, 1)) + 0.0
    for x in (*setting.coefficients, *(f for f in setting.tabled if f not in frame.variables)):
        axes = frame.axes(x) if x in frame.extents else ()
        values = rng.choice(_COEFFICIENTS if is_coefficient(x) else _ATOMS, (count, *axes, *frame.value_shape(x)))
        genes[x] = _some_alike(rng, values, 1.0 if frame.layout.kind in ("counts", "parity") else 0.3)
        if is_coefficient(x) and x.name[0] in "kv":  # most functions have their least value at 0
            genes[x] = genes[x] * (rng.random(count) < 0.6).reshape(-1, *(1,) * (values.ndim - 1))
    return genes


def _some_alike(rng: Generator, values: Array, share: float) -> Array:
    """At some points, all entries are the first one."""
    flat = values.reshape(len(values), -1)
    return np.where(rng.random((len(values), 1)) < share, flat[:, :1], flat).reshape(values.shape)


def _masses(rng: Generator, count: int, atoms: int) -> Array:
    """Even, uneven, or with one atom that has nearly all."""
    kind = rng.integers(5, size=(count, 1))
    heavy = np.where(np.arange(atoms) == 0, rng.choice(_MASSES, (count, 1)), 1.0)
    return np.where(kind < 2, 1.0, np.where(kind < 4, heavy, rng.choice(_MASSES[:10], (count, atoms))))


def _atoms(rng: Generator, count: int, members: int, atoms: int, entries: int) -> Array:
    """Bits, signs and parities; one large atom among zeros; an atom for each coordinate; or any numbers."""
    shape, place = (count, members, atoms, entries), np.arange(atoms)[:, None]
    masks = rng.integers(1, max(atoms, 2), (count, members, 1, entries))
    parity = np.bitwise_count(masks & place) % 2.0
    scale = np.where(rng.random((count, 1, 1, 1)) < 0.6, 1.0, rng.choice(_ATOMS[3:], (count, members, 1, 1)))
    rare = (place == atoms - 1) * rng.choice(_ATOMS[3:], (count, members, 1, entries))
    own = (place == atoms - 1 - (np.arange(entries) + np.arange(members)[:, None, None]) % atoms) * scale
    free = rng.choice(_ATOMS, shape)
    options = [parity * scale, (2 * parity - 1) * scale, rare, own, free, free, np.abs(free), free[:, :, :1]]
    values = np.choose(rng.integers(len(options), size=(count, 1, 1, 1)), np.broadcast_arrays(*options))
    return np.where(rng.random((count, 1, 1, 1)) < 0.3, values[:, :1], values)


def taken(genes: Genes, rows: Array) -> Genes:
    return {key: gene[rows] for key, gene in genes.items()}


def mutated(frame: Frame, genes: Genes, rng: Generator) -> Genes:
    """A few entries change, by a little or by a lot; at times all those of one gene change together."""
    changed: dict[Hashable, Array] = {}
    for key, gene in genes.items():
        each = (len(gene), *(1,) * (gene.ndim - 1))
        if key == TIGHT:
            changed[key] = gene ^ (rng.random(gene.shape) < 0.05)
            continue
        together = (rng.random(each) < 0.3) | (frame.layout.kind == "counts" and isinstance(key, Symbol))
        noise = np.where(together, rng.standard_normal(each), rng.standard_normal(gene.shape))
        noise = noise * 10 ** rng.uniform(-1.5, 0.3, each)
        moved = np.where((rng.random(each) < 0.6) & (gene != 0), gene * np.exp(noise), gene + noise)
        picked = (rng.random(each) < 2 / (1 + len(genes))) & (together | (rng.random(gene.shape) < 1.5 / gene[0].size))
        if isinstance(key, tuple) and key[0] == "masses":
            moved = np.maximum(np.abs(moved), 1e-4)
        changed[key] = np.where(picked, short(moved), gene)
    return changed


def simplified(genes: Genes, rng: Generator) -> Genes:
    """Some entries become 0 or ±1, or are rounded."""
    changed: dict[Hashable, Array] = {}
    for key, gene in genes.items():
        each = (len(gene), *(1,) * (gene.ndim - 1))
        if key == TIGHT:
            changed[key] = gene ^ (rng.random(gene.shape) < 0.1)
            continue
        first = gene.reshape(len(gene), -1)[:, 0].reshape(each)
        options = [0 * gene, 0 * gene + 1, np.sign(gene), np.rint(gene), np.rint(2 * gene) / 2, short(gene, 1), first]
        simple = np.choose(rng.integers(len(options), size=each), np.broadcast_arrays(*options)) + 0.0
        picked = (rng.random(each) < 2 / (1 + len(genes))) & (rng.random(gene.shape) < rng.choice([0.3, 1.0], each))
        is_mass = isinstance(key, tuple) and key[0] == "masses"
        changed[key] = np.where(picked & ((simple > 0) | (not is_mass)), simple, gene)
    return changed


def of_its_sort(x: Symbol, values: Array, frame: Frame) -> Array:
    sort = value_sort(x)
    if isinstance(sort, Letter):
        (size,) = axes_of([sort.alphabet], frame.sizes)
        return np.where(values < 0, size - 1, np.ceil(values)) % size
    if sort == PROPOSITION:
        return np.where(values > 0, 1.0, -1.0)
    return np.rint(values) if sort == INTEGER else values


def at_outcomes(frame: Frame, x: Symbol, atoms: Array, cells: Array) -> Array:
    """A variable's array, from its atoms (points, members, atoms, entries) and its cells."""
    variable = frame.variables[x]
    cells = np.moveaxis(cells, -2, -1)
    return laid_out(frame, x, variable, np.take_along_axis(atoms, cells if cells.ndim == 4 else cells[None], 2))


def laid_out(frame: Frame, x: Symbol, variable: Variable, values: Array) -> Array:
    """From (points, members, outcomes, entries), with the outcomes put where the symbol takes them."""
    first, *others = frame.outcome_axes(x)
    values = np.broadcast_to(values, (len(values), prod(variable.members), frame.outcomes, prod(variable.shape)))
    values = values.reshape(len(values), *variable.members, frame.outcomes, *variable.shape)
    values = values.swapaxes(1 + first, -3)[..., 0, :, :]
    for axis in others:  # a function of two outcomes need not be symmetric
        other = values.swapaxes(1 + first, 1 + axis)
        values = values * np.roll(other, 1, 1 + axis) + other
    return values
