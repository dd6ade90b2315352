"""The points of a claim: its unknowns and sizes, and how to build batches of points that meet its givens."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice, product
from math import prod

import numpy as np

from verify.backends.costs import cost, is_analytic
from verify.backends.evaluation import Array, Sizes, axes_of, shape_of
from verify.backends.floats import Floats
from verify.kernel import witness
from verify.language.claims import Claim
from verify.language.errors import SortError
from verify.language.sorts import INTEGER, REAL, Kind, Letter, Matrix, Table, is_scalar
from verify.language.terms import Number, Symbol, Term, apply, walk
from verify.operators import expand
from verify.operators.arithmetic import rational
from verify.operators.logic import TRUE, all_of, conjuncts, eq, le
from verify.operators.meaning import with_domains
from verify.operators.tables import CHANNELS, DISTRIBUTIONS, sort_facts
from verify.search import joint_laws, moves
from verify.search.draws import Dice, normalised
from verify.search.moves import SLACK, Move

Values = dict[Symbol, Array]
_ORDERS = ("eq", "le", "lt", "preceq", "prec")
_MOST_MOVES = 12
_LARGEST_SIZE = 2000


@dataclass(frozen=True)
class Batch:
    """Points of the same sizes. Each array has the shape (points, rows, columns)."""

    sizes: Sizes
    values: Values
    count: int

    def take(self, rows: Sequence[int] | Array) -> "Batch":
        return Batch(self.sizes, {x: value[rows] for x, value in self.values.items()}, len(rows))

    def where(self, mask: Array, other: "Batch") -> "Batch":
        """These points where the mask holds, and the other's elsewhere."""
        values = {x: np.where(mask.reshape(-1, 1, 1), v, other.values[x]) for x, v in self.values.items()}
        return Batch(self.sizes, values, self.count)


def row_length(x: Symbol, sizes: Sizes) -> int | None:
    """How many entries in a row must sum to one; None if x is not made of distributions."""
    if not isinstance(x.sort, Table) or x.sort.kind not in (*CHANNELS, *DISTRIBUTIONS):
        return None
    return axes_of(x.sort.alphabets, sizes)[-1] if x.sort.kind in CHANNELS else shape_of(x.sort, sizes)[0]


def _over_numbers(fact: Term) -> bool:
    return any(t.op == "forall" and is_scalar(t.args[0].sort) for t in walk(fact))


class Space:
    def __init__(self, claim: Claim) -> None:
        self.asked = claim
        self.claim = claim = witness.opened(claim)
        self.statement = expand(claim.statement)
        self.sizers = witness.sizers(claim)
        self.variables = [x for x in witness.unknowns(claim) if x not in self.sizers]
        given = [part for hypothesis in claim.hypotheses for part in conjuncts(expand(with_domains(hypothesis)))]
        # A condition on every term of a sum or an integral shows in that binder's own value.
        needed = [part for fact in witness.requirements(claim) for part in conjuncts(fact)]
        self.facts = list(dict.fromkeys(fact for fact in needed if fact in given or not _over_numbers(fact)))
        self.given = all_of(*self.facts)
        self.constraints = joint_laws.constraints(claim.hypotheses)
        self.limits, self._bounding = self._read_bounds()

    def _read_bounds(self) -> tuple[dict[Symbol, list[tuple[Term, int]]], set[Term]]:
        """Each unknown's bounds in earlier ones. That they leave it room then bounds those (Fourier and Motzkin)."""
        limits: dict[Symbol, list[tuple[Term, int]]] = {}
        facts, used = list(self.facts), set()
        self.variables.sort(key=lambda x: (x.sort == REAL, x.sort != INTEGER))
        for i, x in reversed(list(enumerate(self.variables))):
            later = self.variables[i + 1 :]
            found = [(f, b) for f in facts if x in f.free and f.free.isdisjoint(later) for b in moves.bounds(x, f)]
            limits[x] = list(dict.fromkeys((expand(bound), side) for _, (bound, side) in found))
            used |= {fact for fact, _ in found}
            pairs = ((a, b) for a, s in limits[x] for b, t in limits[x] if s < t and is_scalar(a.sort))
            facts += [le(low, high) for low, high in islice(pairs, 8) if low.free or high.free]
        return limits, used

    @cached_property
    def needs_analysis(self) -> bool:
        """Whether the statement has an integral, a limit or the like, on which balls are slow and seldom sharp."""
        return any(is_analytic(term) for term in walk(self.statement))

    @cached_property
    def constants(self) -> list[Array]:
        """The numerals of the claim: thresholds are often where it fails."""
        values = {rational(t) for part in self.claim.parts for t in walk(part) if not t.free and is_scalar(t.sort)}
        usable = sorted(abs(v) for v in values if v and 1e-100 < abs(v) < 1e100 and abs(v) not in (1, 2))
        return [np.full((1, 1, 1), float(value)) for value in usable[:8]]

    @cached_property
    def repairs(self) -> list[tuple[Term, list[tuple[Move, Term]]]]:
        """For each given that bounds do not settle: its moves, each with all that must hold after it."""
        written = [part for h in self.claim.hypotheses for part in conjuncts(_oriented(h))]
        relations = {expand(part): part for part in [*self.facts, *written] if part.op in _ORDERS}
        pending = [fact for fact in relations if fact not in self._bounding]
        pending.sort(
            key=lambda fact: (is_scalar(relations[fact].args[0].sort), relations[fact].op != "eq", _rank(fact))
        )
        settled, repairs = [fact for fact in self.facts if fact in self._bounding], []
        for fact in pending:
            repairs.append((fact, self.moves_for(relations[fact], settled)))
            settled.append(fact)
        return repairs

    def moves_for(self, relation: Term, settled: Sequence[Term]) -> list[tuple[Move, Term]]:
        found = []
        try:
            for move in islice(moves.moves(relation, self.variables[::-1]), _MOST_MOVES):
                kept = [fact for fact in settled if not fact.free.isdisjoint(move)]
                kept += [expand(f) for x in move if isinstance(x.sort, Table) for f in sort_facts(x, x.sort)]
                found.append(({x: expand(value) for x, value in move.items()}, all_of(expand(relation), *kept)))
        except SortError:  # a guess that does not fit the shapes
            pass
        return found

    @cached_property
    def edges(self) -> list[Term]:
        """Equations that mark where a branch switches, or where an inequality is only just met."""
        terms = [t for part in (self.statement, *self.facts) for t in walk(part) if t.free <= set(self.variables)]
        pairs = [t.args for t in terms if t.op in ("eq", "ne", "le", "lt") and t.free and is_scalar(t.args[0].sort)]
        return list(dict.fromkeys(eq(*pair) for pair in pairs))

    # Sizes

    def size_choices(self, wanted: Iterable[Sequence[int]]) -> list[Sizes]:
        """For each pattern, repeated over the sizes in turn, the nearest sizes that the givens allow."""
        facts = all_of(*(fact for fact in self.facts if fact.free <= set(self.sizers) and not _has_letters(fact)))
        numerals = {int(t.value) for t in walk(facts) if isinstance(t, Number) and 1 <= t.value <= _LARGEST_SIZE}
        options = sorted({1, 2, 3, 4, 6} | numerals | {n + 1 for n in numerals})

        @cache
        def allowed(sizes: tuple[int, ...]) -> bool:
            return facts == TRUE or Floats({}, dict(zip(self.sizers, sizes, strict=True))).value(facts).item() > 0

        chosen: list[tuple[int, ...] | None] = []
        for pattern in wanted:
            ideal = [pattern[i % len(pattern)] for i in range(len(self.sizers))]
            nearest = (
                sorted({*options, n} if x in facts.free else {n}, key=lambda m, n=n: (abs(m - n), -m))  # type: ignore[misc]
                for x, n in zip(self.sizers, ideal, strict=True)
            )
            chosen.append(next(filter(allowed, islice(product(*nearest), 300)), None))
        return [dict(zip(self.sizers, sizes, strict=True)) for sizes in dict.fromkeys(chosen) if sizes is not None]

    def price(self, sizes: Sizes) -> tuple[float, float]:
        """The milliseconds that a batch takes to build and assess: a fixed part, and a part for each point."""
        calls, entries = cost(all_of(self.statement, self.given), sizes)
        stored = sum(prod(shape_of(x.sort, sizes)) for x in self.variables)
        passes = 1 + 2 * len(self.repairs) + len(self.constraints)
        return 0.02 * calls + 0.2 * passes * len(self.variables), 2.5e-5 * entries + 2e-4 * stored * passes

    # Points

    def draw(self, dice: Dice, sizes: Sizes) -> Batch:
        return self._repaired(self.within_bounds(dice, sizes), dice)

    def within_bounds(self, dice: Dice, sizes: Sizes) -> Batch:
        """Points that fit the sorts and the bounds, but not yet the other givens."""
        values: Values = {}
        for x in self.variables:
            values[x] = self._placed(x, self._raw(x, dice, sizes, values), dice, sizes, values, dice.chance(0.4))
        return Batch(sizes, values, dice.count)

    def uniform_points(self, sizes: Sizes, dice: Dice) -> Batch:
        """Every number 0, then 1, -1, 2 and so on, as far as the givens allow. Chance would not line many up."""
        levels = np.resize([0.0, 1.0, -1.0, 2.0, 0.5], dice.count).reshape(-1, 1, 1)
        values = {
            x: np.zeros(shape_of(x.sort, sizes)) + levels * (not isinstance(x.sort, Letter)) for x in self.variables
        }
        for x, value in values.items():
            # In the second point, the variables of a joint law are copies of one another.
            if isinstance(x.sort, Table) and x.sort.kind in DISTRIBUTIONS and len(x.sort.alphabets) > 1:
                letters = np.indices(axes_of(x.sort.alphabets, sizes))
                value[1] = (letters == letters[0]).all(axis=0).reshape(-1, 1)
        return self.project(Batch(sizes, values, dice.count), dice)

    def project(self, batch: Batch, dice: Dice) -> Batch:
        """Bring changed points back to the givens, leaving alone those that meet them."""
        values: Values = {}
        for x in self.variables:
            values[x] = self._placed(x, _sorted(x, batch.values[x], batch.sizes), dice, batch.sizes, values, None)
        return self._repaired(Batch(batch.sizes, values, batch.count), dice)

    def assess(self, batch: Batch, softness: Array | float = 0.0) -> tuple[Array, Floats]:
        """The statement's margin at each point; NaN where a given fails or the statement has no value."""
        floats = Floats(batch.values, batch.sizes, softness)
        margin = floats.margin(self.statement)
        return np.where((floats.margin(self.given) > 0) & (margin != 0), margin, np.nan), floats

    def _raw(self, x: Symbol, dice: Dice, sizes: Sizes, earlier: Values) -> Array:
        shape, length = shape_of(x.sort, sizes), row_length(x, sizes)
        alike = [v for y, v in earlier.items() if v.shape[1:] == shape and row_length(y, sizes) == length]
        if isinstance(x.sort, Letter):
            return dice.rng.integers(axes_of([x.sort.alphabet], sizes)[0], size=(dice.count, 1, 1))
        if is_scalar(x.sort):
            value = dice.near(dice.numbers("real" if x.sort == REAL else "integer"), alike + self.constants)
        elif length:
            assert isinstance(x.sort, Table)
            axes, rows = axes_of(x.sort.alphabets, sizes), (shape[0] // length, length)
            weights = dice.joint_weights(axes) if len(axes) > 1 and rows[0] == 1 else dice.weights(rows)
            value = dice.related(weights, [other.reshape(-1, *rows) for other in alike]).reshape(-1, *shape)
        elif getattr(x.sort, "kind", None) is Kind.EVENT:
            value = dice.chance(0.5, shape) + 0.0
        else:
            value = dice.near(dice.matrix(shape), alike, 0.15)
        return _sorted(x, value, sizes)

    def _placed(
        self, x: Symbol, value: Array, dice: Dice, sizes: Sizes, earlier: Values, redraw: Array | None
    ) -> Array:
        """Within x's bounds: a new point inside them for a fresh draw, and the nearest for a changed one."""
        if not self.limits[x]:
            return value
        floats = Floats({y: v for y, v in earlier.items() if any(y in b.free for b, _ in self.limits[x])}, sizes)
        low, high = np.full(1, -np.inf), np.full(1, np.inf)
        for bound, side in self.limits[x]:
            end = floats.value(bound)[0]
            low, high = (low, np.fmin(high, end)) if side > 0 else (np.fmax(low, end), high)
        if x.sort == INTEGER:
            low, high = np.ceil(low), np.floor(high)
        if redraw is None:
            return np.clip(value, low, high)
        step = dice.numbers("count" if x.sort == INTEGER else "size", value.shape[1:])
        inside = np.where(np.isfinite(low), low + step, high - step)
        inside = np.where(np.isfinite(high - low), low + (high - low) * dice.numbers("unit", value.shape[1:]), inside)
        keep = (low <= value) & (value <= high) & ~(redraw & np.isfinite(inside))
        return np.where(keep, value, np.rint(inside) if x.sort == INTEGER else inside)

    def _repaired(self, batch: Batch, dice: Dice) -> Batch:
        values = dict(batch.values)
        self.impose(values, batch.sizes, lambda term: Floats(values, batch.sizes).value(term)[0])
        batch = Batch(batch.sizes, values, batch.count)
        for fact, options in self.repairs:
            batch = self.moved(batch, dice, fact, options)
        return batch

    def impose(self, values: Values, sizes: Sizes, value: Callable[[Term], Array]) -> None:
        """Make each joint law meet its constraints."""
        for law in dict.fromkeys(c.law for c in self.constraints):
            assert isinstance(law.sort, Table)
            shaped = values[law].reshape(-1, *axes_of(law.sort.alphabets, sizes))
            wanted = [c for c in self.constraints if c.law == law]
            values[law] = joint_laws.imposed(shaped, wanted, value).reshape(values[law].shape)

    def moved(self, batch: Batch, dice: Dice, fact: Term, options: Sequence[tuple[Move, Term]]) -> Batch:
        """Where the fact fails, take the first move that mends it."""
        if not options:
            return batch
        failing = np.broadcast_to(_floats(fact, batch.values, batch.sizes).margin(fact) <= 0, batch.count)
        for move, outcome in options:
            if failing.mean() < 0.05:
                break
            spare = self.spares(move, dice, batch.sizes)
            floats = _floats(apply("tuple", *move.values()), batch.values | spare, batch.sizes)
            changed = {x: np.broadcast_to(floats.value(v)[0], batch.values[x].shape) for x, v in move.items()}
            trial = Batch(batch.sizes, batch.values | changed, batch.count)
            mended = failing & (_floats(outcome, trial.values, batch.sizes).margin(outcome) > 0)
            batch, failing = trial.where(mended, batch), failing & ~mended
        return batch

    def spares(self, move: Move, dice: Dice, sizes: Sizes) -> Values:
        used = frozenset().union(*(value.free for value in move.values()))
        spare = {SLACK: np.minimum(dice.numbers("size"), 1e6)} if SLACK in used else {}
        return spare | {moves.helper(x): self._raw(x, dice, sizes, {}) for x in move if moves.helper(x) in used}

    def on_edges(self, batch: Batch, dice: Dice) -> Iterator[Batch]:
        """The same points, moved onto each edge in turn."""
        for edge in self.edges:
            yield self.moved(batch, dice, edge, self.moves_for(edge, self.facts)[:3])


def _floats(term: Term, values: Mapping[Symbol, Array], sizes: Sizes) -> Floats:
    """An evaluator that has only what the term may need. A joint law is never among a term's free symbols."""
    return Floats({x: v for x, v in values.items() if x in term.free or isinstance(x.sort, Table)}, sizes)


def _oriented(hypothesis: Term) -> Term:
    """With ≥ and > turned round, and all else as it was written."""
    if hypothesis.op == "and":
        return all_of(*map(_oriented, hypothesis.args))
    flipped = {"ge": "le", "gt": "lt", "succeq": "preceq", "succ": "prec"}.get(hypothesis.op)
    return apply(flipped, *hypothesis.args[::-1]) if flipped else hypothesis


def _rank(fact: Term) -> int:
    """Shifts spoil scalings, so what is linear goes first."""
    return sum(term.op in ("pow", "abs") for term in walk(fact))


def _has_letters(fact: Term) -> bool:
    return any(isinstance(term.sort, Letter | Matrix) for term in walk(fact))


def _sorted(x: Symbol, value: Array, sizes: Sizes) -> Array:
    """Values made to fit the symbol's sort."""
    kind = x.sort.kind if isinstance(x.sort, Table) else None
    if length := row_length(x, sizes):
        rows = normalised(np.maximum(np.nan_to_num(value), 0).reshape(len(value), -1, length))
        if kind in (Kind.POSITIVE_DISTRIBUTION, Kind.POSITIVE_CHANNEL):
            rows = normalised(np.where(rows > 0, rows, rows.max(axis=-1, keepdims=True) / 3))
        return rows.reshape(value.shape)
    if kind is Kind.MEASURE:
        return np.where(value.any(axis=1, keepdims=True), np.abs(value), 1.0)
    if kind is Kind.LABELS:
        repeated = (np.diff(np.sort(value, axis=1), axis=1) == 0).any(axis=1, keepdims=True)
        return np.where(repeated, np.arange(value.shape[1])[:, None] + np.rint(value[:, :1]).clip(-9, 9), value)
    return np.rint(value).clip(0, 1) if kind is Kind.EVENT else np.rint(value) if x.sort == INTEGER else value
