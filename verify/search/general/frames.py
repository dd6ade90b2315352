"""Probability spaces that are products of independent factors, laid out so that the givens on dependence hold.

Each member of a random family reads some of the factors. Members that read no factor in common are independent, and
those that read factors of one law through one table have the same law.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cache
from math import prod
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from verify.backends.evaluation import Array, Sizes, shape_of
from verify.language.sorts import INTEGER, OUTCOME, Function
from verify.language.terms import Symbol, Term, has, walk
from verify.operators.laws import FAMILIES
from verify.search.general.setting import Given, Setting, arguments_of, random_symbols

MOST_OUTCOMES = 5000
GAUSSIAN = ("normal", "vector_normal")
_LARGEST_COUNT = 6  # that a binomial or a discrete uniform law may take
_MOST_ENTRIES = 5000  # of one vector or matrix, if each is a factor of its own
_MOST_SEEN = 64  # outcomes, up to which a variable that is in no given on independence may depend on them all


class TooLarge(Exception):
    """The space would have too many outcomes."""


class Layout(NamedTuple):
    """The kinds are:

    close   as dependent as the givens allow
    apart   all independent
    joint   one factor for all, which leaves independence to luck
    tree    a member reads the factors of all the earlier ones, as martingale differences may
    chain   a member is a function of the one before and of a factor of its own
    parity  the members are the parities of a few fair bits, and so independent only in pairs
    counts  a large iid sample of two atoms, of which an outcome tells only how many there are of each
    """

    kind: str
    atoms: int


class Dependence:
    """What the givens say of laws and of independence."""

    def __init__(self, setting: Setting) -> None:
        self.indexed: set[Symbol] = set()  # the members are independent
        self.entrywise: set[Symbol] = set()  # and so are the entries of each
        self.rivals: set[tuple[Symbol, Symbol]] = set()
        self.alike: dict[Symbol, Symbol] = {}  # each member has the law of that symbol's first
        self.laws: dict[Symbol, Given] = {}
        self.built_in = [given for given in setting.givens if self._reads(given)]
        self.constrained = self.indexed | self.entrywise | {x for pair in self.rivals for x in pair} | set(self.alike)
        others = [given.relation for given in setting.givens if given not in self.built_in]
        self.is_conditional = any(
            has(relation, "mean_given", "entropy_in", "information_between", "independent_given")
            or _compares_outcomes(relation)
            for relation in others
        )

    def _reads(self, given: Given) -> bool:
        relation = given.relation
        if relation.op == "independent_family":
            return self._members_apart(relation.args[2], {relation.args[0], *given.bound})
        if relation.op == "are_independent":
            first, second = map(random_symbols, relation.args)
            self.rivals |= {pair for x in first for y in second if x != y for pair in ((x, y), (y, x))}
            indices = {x for x in walk(relation) if isinstance(x, Symbol) and x.sort == INTEGER}
            return set(first).isdisjoint(second) or self._members_apart(relation, indices, set(first) & set(second))
        if relation.op == "same_law":
            first, second = (random_symbols(side) for side in relation.args[1:])
            if len(first) != len(second) or any(x.sort != y.sort for x, y in zip(first, second, strict=True)):
                return False
            for x, y in zip(first, second, strict=True):
                self.alike[x] = self.alike[y] = self.alike.get(y, self.alike.get(x, y))
            return all(side.op == "call" for side in relation.args[1:])
        if relation.op == "has_law" and (subject := variable_of(relation)) is not None and subject not in self.laws:
            self.laws[subject] = given
            return not is_finite_law(relation.args[1])
        return False

    def _members_apart(self, members: Term, indices: set[Term] | set[Symbol], only: set[Symbol] | None = None) -> bool:
        found = set()
        for part in walk(members):
            if part.op in ("call", "entry") and any(not index.free.isdisjoint(indices) for index in part.args[1:]):
                symbols = {x for x in random_symbols(part.args[0]) if only is None or x in only}
                (self.indexed if part.op == "call" else self.entrywise).update(symbols)
                found |= symbols
        return found == (only or set(random_symbols(members)))

    def law_of(self, x: Symbol) -> Term | None:
        given = self.laws.get(x) or self.laws.get(self.alike.get(x, x))
        return None if given is None else given.relation.args[1]


def variable_of(has_law: Term) -> Symbol | None:
    """The symbol whose members, or their entries, are said to have a law."""
    x = has_law.args[2]
    x = x.args[0] if x.op == "entry" else x
    return x.args[0] if x.op == "call" and isinstance(x.args[0], Symbol) else None


def is_finite_law(law: Term) -> bool:
    return law.op in FAMILIES and (bool(FAMILIES[law.op].atoms) or law.op in ("binomial_law", "discrete_uniform"))


def _compares_outcomes(relation: Term) -> bool:
    return len({x for x in walk(relation) if isinstance(x, Symbol) and x.sort == OUTCOME}) > 1


@dataclass(frozen=True)
class Factor:
    atoms: int  # 0 for a standard normal, from which a continuous law is got by its quantiles
    gene: Hashable  # of its masses


@dataclass(frozen=True)
class Variable:
    """The arrays have an axis for the members, flattened, and one for the entries if these read different factors."""

    members: tuple[int, ...]
    shape: tuple[int, int]
    own: Array  # the factor that is each one's own
    atoms: int
    cells: Array | None  # which atom each takes at each outcome; None under a continuous law
    gene: Hashable
    is_tied: bool  # whether all members share their atoms


class Frame:
    def __init__(self, setting: Setting, dependence: Dependence, sizes: Sizes, layout: Layout) -> None:
        self.setting, self.dependence, self.sizes, self.layout = setting, dependence, sizes, layout
        self.extents = setting.extents(sizes)
        self.factors: list[Factor] = []
        self._keys: dict[Hashable, int] = {}
        self._groups = self._grouped()
        free = [x for x in setting.random if x not in dependence.constrained and dependence.law_of(x) is None]
        self._seeing = free if layout.kind == "close" and len(free) < len(setting.random) else []
        owned = {x: self._own_factors(x) for x in setting.random if x not in self._seeing}
        if self._seeing and not 1 < prod(factor.atoms or 1 for factor in self.factors) <= _MOST_SEEN:
            owned |= {x: self._own_factors(x) for x in self._seeing}
            self._seeing = []
        if not self.factors and (setting.outcomes or any(has(part, "average") for part in setting.whole.parts)):
            self.factors.append(Factor(layout.atoms, "masses"))
        self._enumerate()
        self.variables = {x: self._variable(x, owned.get(x)) for x in setting.random}

    def axes(self, x: Symbol) -> tuple[int, ...]:
        """The lengths of a function's array, with 1 for an outcome."""
        return tuple(high - low + 1 for low, high in self.extents[x])

    def value_shape(self, x: Symbol) -> tuple[int, int]:
        return shape_of(x.sort.value if isinstance(x.sort, Function) else x.sort, self.sizes)

    def _grouped(self) -> dict[Symbol, int]:
        """Symbols of one group share their factors."""
        groups: dict[Symbol, int] = {}
        for x in self.setting.random:
            rivals = {groups[y] for y in groups if (x, y) in self.dependence.rivals}
            first = min(set(range(len(groups) + 1)) - rivals)
            groups[x] = {"joint": 0, "close": first, "counts": 0}.get(self.layout.kind, len(groups))
        return groups

    def _own_factors(self, x: Symbol) -> Array:
        kind, dependence, law = self.layout.kind, self.dependence, self.dependence.law_of(x)
        by_member = kind not in ("joint", "close") or (kind == "close" and x in dependence.indexed)
        is_vector_normal = law is not None and law.op == "vector_normal"
        by_entry = is_vector_normal or (x in dependence.entrywise and kind != "joint")
        atoms = self._atoms(law)
        entries = prod(self.value_shape(x)) if by_entry else 1
        if entries > _MOST_ENTRIES or (kind == "parity" and atoms != 2):
            raise TooLarge
        # Two variables share a factor only if it can give each its law.
        family = None if law is None or atoms else "normal" if law.op in GAUSSIAN else law
        group = (self._groups[x], atoms, family)
        own = np.zeros((prod(self.axes(x)), entries), int)
        for member, place in np.ndindex(own.shape):
            # Under "parity", a member's own bit is the highest in its number.
            rank = (member + 1).bit_length() if kind == "parity" else member
            key = (group, rank if by_member and len(own) > 1 else None, place)
            if key not in self._keys:
                self._keys[key] = len(self.factors)
                self.factors.append(
                    Factor(atoms, ("masses", group if kind == "counts" else dependence.alike.get(x, key), atoms))
                )
            own[member, place] = self._keys[key]
        return own

    def _atoms(self, law: Term | None) -> int:
        if law is None:
            return self.layout.atoms
        return 0 if not is_finite_law(law) else len(FAMILIES[law.op].atoms) or _LARGEST_COUNT + 1

    def _enumerate(self) -> None:
        """`digits` has the atom of each finite factor at each outcome, and `normals` the value of each other one."""
        lengths = [factor.atoms or 1 for factor in self.factors]
        smooth = [i for i, factor in enumerate(self.factors) if not factor.atoms]
        nodes, self.node_weights, halves = _quadrature(len(smooth))
        if self.layout.kind == "counts":
            if smooth or len(lengths) < 5 or set(lengths) != {2} or len({factor.gene for factor in self.factors}) > 1:
                raise TooLarge
            ones = np.r_[np.arange(len(lengths) + 1), 0, len(lengths)]
            self.digits = (np.arange(len(lengths))[:, None] < ones).astype(int)
        elif prod(lengths) * len(self.node_weights) > MOST_OUTCOMES:
            raise TooLarge
        else:
            strides = np.cumprod([1, *lengths[:0:-1]])[::-1][: len(lengths), None]
            grid = np.arange(prod(lengths)) // strides % np.array(lengths, int)[:, None]
            self.digits = np.tile(grid, len(self.node_weights))
        self.outcomes = self.digits.shape[1]
        self.cells = self.outcomes // len(self.node_weights)
        self.normals = np.zeros(self.digits.shape)
        self.normals[smooth] = nodes.repeat(self.cells, axis=1)
        self.halves = halves.repeat(self.cells) if smooth else None

    def _variable(self, x: Symbol, own: Array | None) -> Variable:
        members, shape = self.axes(x), self.value_shape(x)
        if own is None:
            cells = np.broadcast_to(np.arange(self.outcomes) % self.cells, (prod(members), 1, self.outcomes))
            return Variable(members, shape, np.zeros((prod(members), 1), int), self.cells, cells, x, False)
        atoms = self.factors[own[0, 0]].atoms
        if not atoms:
            return Variable(members, shape, own, 0, None, x, False)
        cells = self.digits[own]
        if self.layout.kind == "tree" and self.dependence.law_of(x) is None:
            cells, atoms = np.cumsum(cells * atoms ** np.arange(len(own)).reshape(-1, 1, 1), axis=0), atoms ** len(own)
        if self.layout.kind == "parity":
            bits = [2**k - 1 for k in range(len(own).bit_length())]
            masks = np.arange(1, len(own) + 1)[:, None] >> np.arange(len(bits)) & 1
            cells = 1 - np.tensordot(masks, 1 - cells[bits], 1) % 2
        is_alike = x in self.dependence.alike or self.layout.kind == "counts"
        is_tied = is_alike and self.layout.kind not in ("joint", "tree", "chain")
        gene = ("atoms", self.dependence.alike.get(x, x), atoms, own.shape[1]) if is_tied else x
        return Variable(members, shape, own, atoms, cells, gene, is_tied)

    def guarantees(self, given: Given) -> bool:
        if given in self.dependence.laws.values() and self.layout.kind in ("apart", "counts"):
            return True
        if given not in self.dependence.built_in:
            return False
        return given.relation.op == "has_law" or self.layout.kind in ("close", "apart", "counts")

    def outcome_axes(self, x: Symbol) -> list[int]:
        return [axis for axis, sort in enumerate(arguments_of(x)) if sort == OUTCOME]


@cache
def _quadrature(dimension: int) -> tuple[Array, Array, Array]:
    """Nodes for independent standard normals, their weights, and a sign that splits the rule into two."""
    if not dimension:
        return np.zeros((0, 1)), np.ones(1), np.ones(1)
    if dimension == 1:
        nodes = ((np.arange(200) - 99.5) * 0.09)[None]
        weights = np.exp(-(nodes[0] ** 2) / 2)
        return nodes, weights / weights.sum(), (-1.0) ** np.arange(200)
    # Points of low discrepancy in opposite pairs, spread wider than the law so as to reach its tails.
    root = 2.0
    for _ in range(30):
        root = (1 + root) ** (1 / (dimension + 1))
    steps = root ** -np.arange(1.0, dimension + 1) if dimension < 5 else np.random.default_rng(0).random(dimension)
    nodes = np.vectorize(NormalDist().inv_cdf)((0.5 + steps[:, None] * np.arange(1, 301)) % 1)
    width = 1 + 1.5 / dimension
    nodes = width * np.stack([nodes, -nodes], axis=-1).reshape(dimension, -1)
    weights = np.exp(-(nodes**2).sum(axis=0) / 2 * (1 - width**-2))
    return nodes, weights / weights.sum(), np.where(np.arange(600) < 300, 1.0, -1.0)
