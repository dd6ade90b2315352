"""A finite probability space: a grid with one factor for each random variable, and Gauss rules for named laws."""

from functools import cache, cached_property, reduce
from itertools import combinations, islice, pairwise, product
from math import prod
from typing import TYPE_CHECKING

import numpy as np

from verify.backends.approximations import NODES, stretch
from verify.backends.evaluation import Array, Unevaluable, axes_of, shape_of
from verify.language.sorts import INTEGER, PROPOSITION, SIGMA_ALGEBRA, Function, Law, Letter, Matrix
from verify.language.terms import Number, Symbol, Term, apply, substitute
from verify.operators import conditions
from verify.operators.functions import call
from verify.operators.laws import FAMILIES, Tails, density, support
from verify.operators.logic import all_of
from verify.search.generic.facts import lowered, value_sort
from verify.search.generic.plan import member_name
from verify.search.generic.unknowns import NO_SLOT, generic_value

if TYPE_CHECKING:
    from verify.search.generic.scope import Scope

Member = tuple[Symbol, tuple[int, ...]]
_ROOMY, _MOST_CELLS = 750, 4100
_LONGEST_SUPPORT = 32
_MOST_TRIPLES = 8
_NEGLIGIBLE = 1e-40  # the weight of a node that only pads a shorter rule


@cache
def _hermite(order: int) -> tuple[Array, Array]:
    return _from_jacobi(np.zeros(order), np.sqrt(np.arange(1.0, order)))


def _from_jacobi(diagonal: Array, beside: Array) -> tuple[Array, Array]:
    """Golub and Welsch: the nodes are the eigenvalues of the matrix of the three-term recurrence."""
    order = diagonal.shape[-1]
    matrix = diagonal[..., None] * np.eye(order)
    matrix[..., np.arange(1, order), np.arange(order - 1)] = beside[..., : order - 1]
    usable = np.isfinite(matrix.sum((-2, -1))[..., None])
    nodes, vectors = np.linalg.eigh(np.where(usable[..., None], matrix, 0.0))
    return np.where(usable, nodes, np.nan), vectors[..., 0, :] ** 2


def _in_copies(rules: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    """Rules along their last axis, as the copies of one rule along the first: their disagreement shows the error."""
    length = rules[0][0].shape[-1]
    picks = [np.minimum(np.arange(length), nodes.shape[-1] - 1) for nodes, _ in rules]
    nodes = [rule[0][..., pick] for rule, pick in zip(rules, picks, strict=True)]
    weights = [np.where(p == np.arange(length), w[..., p], _NEGLIGIBLE) for (_, w), p in zip(rules, picks, strict=True)]
    return np.moveaxis(np.concatenate(nodes, -5), -1, 0), np.moveaxis(np.concatenate(weights, -5), -1, 0)


def is_finite_law(law: Term) -> bool:
    return law.op in FAMILIES and FAMILIES[law.op].discrete and support(law)[1].op != "infinity"


def _masses(scope: "Scope", law: Term, nodes: Array) -> Array:
    assert isinstance(law.sort, Law)
    x = Symbol("#x", law.sort.value)
    inner = scope.bind({x: nodes}, len(nodes))
    return inner.spread(inner.value(lowered(density(law, x))))[..., :1, :, :, :]


def atoms(scope: "Scope", law: Term, count: int) -> tuple[Array, Array]:
    """The first values of a discrete law, and their masses."""
    if fixed := FAMILIES[law.op].atoms:
        nodes = scope.along(np.array(fixed, float))
        return nodes, _masses(scope, law, nodes)
    low, high = (scope.value(lowered(end))[..., :1, :, :, :] for end in support(law))
    nodes = low + scope.along(np.arange(count))
    masses = _masses(scope, law, np.minimum(nodes, high))
    return np.minimum(nodes, high), np.where(nodes <= high, masses, _NEGLIGIBLE)


def gauss_rule(scope: "Scope", law: Term, order: int) -> tuple[Array, Array]:
    """Nodes and weights along the axis of the next binder, exact for polynomials of a degree under 2 order − 4."""
    orders = [order, order - 1, max(order - 2, 2)][: scope.copies]
    lift = (1,) * (scope.depth + 4)
    if law.op in ("normal", "log_normal", "vector_normal"):
        z, weights = _in_copies([(x.reshape(*lift, -1), w.reshape(*lift, -1)) for x, w in map(_hermite, orders)])
        centre = scope.value(law.args[0])
        if law.op != "vector_normal":
            nodes = centre + np.sqrt(scope.value(law.args[1])) * z
            return np.exp(nodes) if law.op == "log_normal" else nodes, weights
        if order ** centre.shape[-2] > _MOST_CELLS:
            raise Unevaluable("it averages over too many dimensions")
        picks = np.array(list(product(range(order), repeat=centre.shape[-2]))).T
        root = scope.value(apply("matrix_root", law.args[1]))
        return centre + root @ np.concatenate(list(z[picks]), -2), weights[picks].prod(0)
    if FAMILIES[law.op].tails is Tails.HEAVY:
        raise Unevaluable("the law has heavy tails")
    if FAMILIES[law.op].discrete:
        x, masses = atoms(scope, law, 300 if law.op == "geometric" else 120)
    else:
        low, high = (scope.value(lowered(end))[..., :1, :, :, :] for end in support(law))
        cuts = [scope.value(law.args[0])[..., :1, :, :, :]] if law.op == "laplace" else []
        t = scope.along(NODES if law.op in ("uniform", "beta_law") else np.linspace(-4.2, 2.3, 260))
        halves = [stretch(t, start, end) for start, end in pairwise([low, *cuts, high])]
        x, slopes = (np.concatenate(parts) for parts in zip(*halves, strict=True))
        masses = _masses(scope, law, x) * slopes * (t[1] - t[0])
    masses = np.nan_to_num(masses, posinf=0.0)
    total = masses.sum(0)
    masses = np.where(np.abs(total - 1) < 1e-11, masses / total, np.nan)
    diagonal, beside, earlier, current = [], [np.zeros(1)], np.zeros(1), np.ones(1)
    for _ in range(order):  # Stieltjes: the orthonormal polynomials of the fine rule
        diagonal.append((masses * x * current**2).sum(0))
        following = (x - diagonal[-1]) * current - beside[-1] * earlier
        beside.append(np.sqrt((masses * following**2).sum(0)))
        earlier, current = current, following / beside[-1]
    a, b = np.stack(diagonal, -1), np.stack(beside[1:], -1)
    return _in_copies([_from_jacobi(a[..., :k], b) for k in orders])


class Space:
    """The joint law is the product of the marginals, times 1 + Σ Π φ(Xᵢ) over sets of variables that may be dependent.

    Each φ has the mean 0, so the marginals are kept, and so is the independence of sets that no such term joins.
    """

    def __init__(self, scope: "Scope") -> None:
        self._scope, self._plan = scope, scope.plan
        self._members = [(f, place) for f, places in scope.roles.members.items() for place in places]
        if len(self._members) > _MOST_CELLS.bit_length():
            raise Unevaluable("it has too many random variables")
        self._orders = self._fitted()
        self._sizes = [self._size(f, self._orders[f]) for f, _ in self._members]
        self.cells = prod(self._sizes)
        self._rules: dict[tuple[Term, int], tuple[Array, Array]] = {}

    def law_of(self, f: Term, place: tuple[int, ...] | None = None) -> Term | None:
        """The named law or the density of a member; of any member, if no place is given."""
        kin = [g for g, other in self._plan.alike.items() if other == self._plan.alike.get(f)]
        for pattern, law in (entry for g in (f, *kin) for entry in self._plan.laws.get(g, ())):
            if place is None or kin:
                return lowered(substitute(law, {i: Number(1) for i in pattern if i.free}))
            if all(i.free or i == Number(k) for i, k in zip(pattern, place, strict=True)):
                return lowered(substitute(law, {i: Number(k) for i, k in zip(pattern, place, strict=True) if i.free}))
        return None

    def is_approximate(self, f: Term) -> bool:
        """Whether a quadrature rule stands for the variable's law."""
        law = self.law_of(f)
        if law is None or isinstance(law.sort, Function):
            return law is not None and self._scope.batch.is_lebesgue
        return not (is_finite_law(law) or (law.op in ("poisson", "geometric") and f in self._plan.choices))

    def is_discrete(self, f: Term) -> bool:
        """Whether its values are those of the claim, so that they coincide where they should."""
        if (law := self.law_of(f)) is not None:
            return not self.is_approximate(f) and isinstance(law.sort, Law)
        return value_sort(f) in (PROPOSITION, INTEGER) or self._plan.alike.get(f, f) in self._plan.choices

    def _size(self, f: Symbol, order: int) -> int:
        law, sort = self.law_of(f), value_sort(f)
        if law is None:
            if isinstance(sort, Letter):
                return axes_of([sort.alphabet], self._scope.sizes)[0]
            options = self._plan.choices.get(self._plan.alike.get(f, f))
            return len(options) if options else 2 if sort in (PROPOSITION, SIGMA_ALGEBRA) else order
        if isinstance(law.sort, Function):
            return self._scope.measure(sort)[0].shape[0]
        if self.is_approximate(f):
            return order ** shape_of(sort, self._scope.sizes)[0]
        low, high = (self._scope.value(lowered(end)) for end in support(law))
        span = np.nan_to_num(high - low, posinf=_LONGEST_SUPPORT).max() + 1
        return len(FAMILIES[law.op].atoms) or int(np.clip(span, 1, _LONGEST_SUPPORT))

    def _fitted(self) -> dict[Symbol, int]:
        """For each symbol, the most values that leave the grid small."""
        members = self._scope.roles.members
        for fine, coarse in ((10, 4), (8, 3), (6, 3), (5, 3), (4, 3), (4, 2), (3, 2)):
            extra = {f: 2 * (isinstance(value_sort(f), Matrix) and coarse > 3) for f in members}
            orders = {f: fine if self.is_approximate(f) else coarse + extra[f] for f in members}
            if prod(self._size(f, orders[f]) ** len(members[f]) for f in members) <= (_ROOMY if fine < 5 else 260):
                break
        return orders

    @cached_property
    def _grid(self) -> Array:
        """The value that each member takes in each cell, by its number."""
        if self.cells > _MOST_CELLS:
            raise Unevaluable("it has too many random variables")
        return np.indices(self._sizes).reshape(len(self._sizes), self.cells)

    def _marginal(self, number: int) -> tuple[Array | None, Array]:
        """The values of a member, unless they are generic, and their weights."""
        (f, place), size, scope = self._members[number], self._sizes[number], self._scope
        law = self.law_of(f, place)
        if law is None and f in self._plan.masses:
            given = np.broadcast_arrays(*(scope.value(chance)[:1] for chance in self._plan.masses[f].values()))
            rest = np.where(np.abs(1 - sum(given)) < 1e-12, _NEGLIGIBLE, 1 - sum(given))
            weights = np.stack([*given, rest])
            return None, np.where((weights >= 0).all(0), weights, np.nan)
        if law is None:
            slots = scope.along(np.arange(size)) + 31 * self._slot(f, [np.array(k) for k in place])
            weights = np.exp(0.7 * scope.batch.normal((self._plan.alike.get(f, f), "weights"), 1, slots))
            return None, weights / weights.sum(0)
        if (law, size) not in self._rules:
            self._rules[law, size] = self._rule(f, law, size)
        return self._rules[law, size]

    def _rule(self, f: Symbol, law: Term, size: int) -> tuple[Array, Array]:
        scope = self._scope
        if isinstance(law.sort, Function):
            x = Symbol("#x", value_sort(f))
            nodes, weights = scope.measure(x.sort)
            weights = weights * scope.bind({x: nodes}, size).value(lowered(call(law, x)))
            weights = weights / weights.sum(0)
        else:
            rule = gauss_rule(scope, law, self._orders[f]) if self.is_approximate(f) else atoms(scope, law, size)
            nodes, weights = np.where(scope.value(lowered(all_of(*conditions(law)))) > 0, rule[0], np.nan), rule[1]
        if len(nodes) != size:
            raise Unevaluable("the members of a family have laws of different kinds")
        sound = np.abs(weights.sum(0) - 1) < 1e-10
        return np.where(sound, nodes, np.nan), np.where(sound, weights, 1 / size)

    def _slot(self, f: Term, place: list[Array]) -> Array:
        return NO_SLOT if f in self._plan.alike else reduce(lambda slot, i: slot * 37 + i, place, NO_SLOT)

    def _are_apart(self, first: Member, second: Member) -> bool:
        names = [(f, member_name(f, place)) for f, place in (first, second)]
        if any(pair in self._plan.apart for pair in product(*names)):
            return True
        return first[1] != second[1] and any(pair in self._plan.rows_apart for pair in product(*names))

    @cached_property
    def weights(self) -> Array:
        """Shaped (cells, copies, points, 1, 1)."""
        grid, numbers = self._grid, range(len(self._members))
        marginals = [self._marginal(k)[1] for k in numbers]
        joint = reduce(np.multiply, (w[grid[k]] for k, w in enumerate(marginals)), np.ones((1,) * 5))
        links = [pair for pair in combinations(numbers, 2) if not self._are_apart(*(self._members[k] for k in pair))]
        groups = [{k} for k in numbers]
        for pair in links:
            joined = set().union(*(group for group in groups if group.intersection(pair)))
            groups = [group for group in groups if not group & joined] + [joined]
        for group in (sorted(group) for group in groups if len(group) > 1):
            pairs = [pair for pair in links if pair[0] in group]
            triples = (t for t in combinations(group, 3) if sum(pair in pairs for pair in combinations(t, 2)) > 1)
            terms = [*pairs * (1 + (len(pairs) < 4)), *islice(triples, _MOST_TRIPLES), group]
            factors = (self._centred(k, group, marginals[k], [k in term for term in terms])[grid[k]] for k in group)
            total = reduce(np.multiply, factors).sum(-1, keepdims=True)
            joint = joint * (1 + 0.95 * total / np.maximum(np.abs(total).max(0), 1))
        return joint

    def _centred(self, number: int, group: list[int], weights: Array, takes_part: list[bool]) -> Array:
        """One φ for each term. Groups of variables with the same laws get the same ones, as iid pairs need."""
        f, place = self._members[number]
        name = (self._plan.alike[f], group.index(number)) if f in self._plan.alike else (f, place)
        rate, phase = (self._scope.batch.normal((name, part), len(takes_part)) for part in ("rate", "phase"))
        values = 1.5 * np.sin((2 * rate + 3) * (weights.cumsum(0) - weights / 2) + 2 * phase)
        return np.where(takes_part, values - (values * weights).sum(0), 1.0)

    def locate(self, f: Term, place: list[Array], cell: Array) -> tuple[Array, Array]:
        """The number of a member, or −1 if the space lacks it; and which of its values it takes in a cell."""
        number = np.full((1,) * 4, -1)
        for k, (g, own) in enumerate(self._members):
            if g == f:
                number = np.where(sum(map(np.not_equal, place, own)) == 0, k, number)
        if (number < 0).all():
            raise Unevaluable(f"{f} is not among the random variables")
        return number, self._grid[number, cell]

    def value(self, scope: "Scope", f: Symbol, place: list[Array], cell: Array, point: Array | None) -> Array:
        number, atom = self.locate(f, place, cell)
        own, sort = f if f in self._plan.masses else self._plan.alike.get(f, f), value_sort(f)
        assert isinstance(own, Symbol)
        slot = self._slot(f, place) * 31
        result = np.full((1,) * 4, 0.0 if sort == PROPOSITION else np.nan)
        generic = number >= 0
        for k in np.unique(number[generic]) if self.law_of(f) is not None else ():
            if (nodes := self._marginal(k)[0]) is not None:
                result, generic = np.where(number == k, picked(nodes, atom), result), generic & (number != k)
        if not generic.any():
            return result
        if point is not None:
            values = generic_value(scope, own, slot + atom, point)
        elif options := self._plan.choices.get(own):
            values = np.choose(atom, [scope.root.value(option) for option in options], mode="clip")
        elif sort == PROPOSITION:
            values = 2.0 * atom - 1
        elif isinstance(sort, Letter):
            values = 1.0 * atom
        else:
            each = scope.along(np.arange(self._orders[f]))
            values = picked(generic_value(scope, own, slot + each), atom)
        return values if generic.all() else np.where(generic, values, result)


def picked(values: Array, index: Array) -> Array:
    """The values along the first axis at an index, which varies along the others."""
    rank = max(values.ndim - 1, index.ndim)
    values = values.reshape(len(values), *(1,) * (rank + 1 - values.ndim), *values.shape[1:])
    index = np.minimum(index, len(values) - 1).reshape((1,) * (rank + 1 - index.ndim) + index.shape)
    return np.take_along_axis(values, index, 0)[0]


def pooled(values: Array, labels: Array) -> Array:
    """In each cell, the sum over the cells with the same label. The cells lie along the first axis."""
    shape = np.broadcast_shapes(values.shape, labels.shape)
    order = np.argsort(labels, axis=0)
    steps = np.diff(np.take_along_axis(labels, order, 0), axis=0, prepend=-np.inf) > 1e-9
    groups = np.empty(labels.shape, int)
    np.put_along_axis(groups, order, np.maximum(steps.cumsum(0) - 1, 0), 0)
    keys = (np.broadcast_to(groups, shape) + shape[0] * np.arange(prod(shape[1:])).reshape(shape[1:])).ravel()
    sums = np.bincount(keys, np.broadcast_to(values, shape).ravel())[keys]
    return np.where(np.isnan(labels), np.nan, sums.reshape(shape))
