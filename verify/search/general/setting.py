"""A general claim as the search sees it: its unknowns, its givens one by one, and the sizes that they allow."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from verify.backends.binders import limits_of
from verify.backends.evaluation import Sizes
from verify.backends.floats import Floats
from verify.kernel.witness import opened
from verify.language.claims import Claim
from verify.language.sorts import ALPHABET, INTEGER, OUTCOME, Function, Letter, Matrix, RandomVariable, Table
from verify.language.terms import OPERATORS, Number, Symbol, Term, has, substitute, walk
from verify.operators import conditions, expand
from verify.operators.arithmetic import INFINITY, ONE, rational
from verify.operators.densities import is_density
from verify.operators.functions import is_general
from verify.operators.logic import TRUE, all_of, conjuncts, eq
from verify.operators.meaning import with_domains
from verify.operators.products import sequences_and_letters
from verify.operators.randomness import joint_law
from verify.operators.tables import alphabets_in
from verify.search.general import shapes
from verify.search.space import Space

# These are met by the way in which a space is built, or are evaluated without their definitions.
KEPT = frozenset({"independent_family", "same_law", "has_law", "almost_surely", "reads_sequences"})
OF_DENSITIES = frozenset({"has_density", "differential_entropy", "fisher_information"})
KEPT |= OF_DENSITIES | {
    "entropy_in",
    "information_between",
    "independent_given",
    "stationary",
    "psi1_norm",
    "psi2_norm",
}
_COMPARING = ("mean_given", "entropy_in", "information_between", "independent_given", "stationary")
LONGEST = 1000  # family
_LARGEST_ALPHABET = 200
Range = tuple[int, int]


class Given(NamedTuple):
    """One relation, with the symbols that are bound around it and the guards on them, outermost first."""

    binders: tuple[Term, ...]
    relation: Term

    @property
    def bound(self) -> list[Symbol]:
        return [x for x in self.binders if isinstance(x, Symbol)]

    @property
    def free(self) -> frozenset[Symbol]:
        return self.relation.free.union(*(guard.free for guard in self.binders)).difference(self.bound)


@lru_cache(maxsize=1 << 10)
def relations_in(statement: Term) -> tuple[Given, ...]:
    if statement.op == "and":
        return tuple(given for part in statement.args for given in relations_in(part))
    if statement.op in ("forall", "almost_surely", "implies"):
        first, body = statement.args
        heads = first.args if first.op == "tuple" else (first,)
        return tuple(Given((*heads, *binders), relation) for binders, relation in relations_in(body))
    return () if statement == TRUE else (Given((), statement),)


def is_random(x: Term) -> bool:
    return isinstance(x.sort, Function) and OUTCOME in x.sort.arguments


def random_symbols(term: Term) -> list[Symbol]:
    """In the order in which they are written."""
    return [x for x in walk(term) if isinstance(x, Symbol) and x in term.free and is_random(x)]


def densities_in(claim: Claim) -> list[Symbol]:
    facts = {part for hypothesis in claim.hypotheses for part in conjuncts(hypothesis)}
    functions = (p for p in claim.symbols if isinstance(p.sort, Function) and len(p.sort.arguments) == 1)
    with_a_total = (p for p in functions if any(fact.free == {p} and fact.op == "eq" for fact in facts))
    laws = (part.args[1] for fact in facts for part in walk(fact) if part.op == "has_density")
    families = {p for law in laws if law.op == "function" for p in law.free if shapes.takes_a_shape(p)}
    single = [p for p in with_a_total if shapes.takes_a_shape(p) and is_density(p).args[1] in facts]
    return [*single, *(p for p in sorted(families, key=repr) if arguments_of(p)[:1] == (INTEGER,))]


class Setting:
    """The claim with a formula of one shape in the place of each unknown function."""

    def __init__(self, claim: Claim, shape: str) -> None:
        self.asked, self.claim, self.shape = claim, opened(claim), shape
        claim = self.claim
        self.formulas = {f: y for f, y in shapes.formulas(claim, shape).items() if f not in densities_in(claim)}
        hypotheses = [part for hypothesis in claim.hypotheses for part in conjuncts(hypothesis)]
        hypotheses = [part for part in hypotheses if not shapes.is_slope(part)]
        facts = [*(with_domains(h, KEPT) for h in hypotheses), *conditions(claim.statement)]
        self.statement = self._prepared(claim.statement)
        self.facts = list(dict.fromkeys(map(self._prepared, facts)))
        givens = (given for fact in self.facts for given in relations_in(fact))
        self.givens = [g for g in dict.fromkeys(givens) if not any(isinstance(x.sort, Function) for x in g.bound)]
        for binders, law in [(g.binders, g.relation.args[1]) for g in self.givens if g.relation.op == "has_law"]:
            self.givens += (Given(binders, expand(condition)) for condition in conditions(law))
        self.whole = Claim(self.statement, tuple(self.facts))

        symbols = [joint_law(x.sort) if isinstance(x.sort, RandomVariable) else x for x in self.whole.symbols]
        letters = (t.sort for part in self.whole.parts for t in walk(part) if isinstance(t.sort, Letter))
        names = alphabets_in(*self.whole.parts, *symbols) | {sort.alphabet for sort in letters}
        self.alphabets = [Symbol(name, ALPHABET) for name in sorted(names)]
        counting = {x for part in self.whole.parts for x in _counting(part)} | self.whole.dimensions | claim.dimensions
        self.integers = sorted(counting.intersection(symbols) | claim.dimensions, key=repr)
        unknowns = [x for x in dict.fromkeys(symbols) if x not in self.integers and x.sort != ALPHABET]
        self.tabled = [x for x in unknowns if isinstance(x.sort, Function) and not shapes.takes_a_shape(x)]
        self.random = [x for x in self.tabled if is_random(x)]
        self.outcomes = [x for x in unknowns if x.sort == OUTCOME]
        rest = [x for x in unknowns if not isinstance(x.sort, Function) and x.sort != OUTCOME]
        self.coefficients = [x for x in rest if shapes.is_coefficient(x)]
        self.plain = [x for x in rest if x not in self.coefficients]
        self.space = self._plain_space(hypotheses)

    def _prepared(self, term: Term) -> Term:
        return expand(expand(substitute(term, self.formulas), KEPT), KEPT)  # the first may bring a function to a call

    def _plain_space(self, hypotheses: list[Term]) -> Space:
        """The numbers, matrices and tables, under those givens that speak of nothing else."""
        named = Claim(all_of(*(eq(x, x) for x in self.plain)))
        known = set(named.symbols)
        facts = (h for h in hypotheses if h.free <= known and not is_general(h) and not is_sampled(expand(h)))
        return Space(named.assuming(*facts))

    @cached_property
    def is_rough(self) -> bool:
        """Whether floats give its values to a few digits only."""
        return any(is_sampled(part) or has(part, "integral", "limit") for part in self.whole.parts)

    @cached_property
    def nesting(self) -> int:
        """The most outcomes that one term compares or combines."""
        terms = [t for part in (self.statement, *(g.relation for g in self.givens)) for t in walk(part)]
        most = max(sum(x.sort == OUTCOME for x in t.free) for t in terms)
        return max(most, 1 + any(t.op in _COMPARING for t in terms))

    @cached_property
    def numerals(self) -> list[Fraction]:
        """The positive numbers that the givens write out, other than the commonest."""
        found = (rational(part) for given in self.claim.hypotheses for part in walk(given))
        return sorted({x for x in found if x is not None and 0 < x <= LONGEST} - {1, 2})

    def nearest_sizes(self, wanted: Iterable[Mapping[Symbol, int]]) -> list[Sizes]:
        """For each choice of sizes, the nearest that the givens allow."""
        allowed, found = self._allowed_integers, []
        for ideal in wanted if len(allowed) else ():
            target = np.array([ideal[x] for x in self.integers])
            distance = (np.abs(allowed - target) + 0.5 * (allowed < target)).sum(axis=1)
            sizes = {**ideal, **dict(zip(self.integers, allowed[distance.argmin()].tolist(), strict=True))}
            for reading, length in (g.relation.args for g in self.givens if g.relation.op == "reads_sequences"):
                sequences, alphabet = (Symbol(name, ALPHABET) for name in sequences_and_letters(reading))
                sizes[sequences] = sizes[alphabet] ** int(
                    np.nan_to_num(Floats({}, sizes).value(length).item()).clip(0, 12)
                )
            if all(sizes[x] <= _LARGEST_ALPHABET for x in self.alphabets):
                found.append(tuple(sizes[x] for x in (*self.integers, *self.alphabets)))
        return [dict(zip((*self.integers, *self.alphabets), row, strict=True)) for row in dict.fromkeys(found)]

    @cached_property
    def _allowed_integers(self) -> np.ndarray:
        parts = (part for fact in self.facts for part in conjuncts(fact) if part.free <= set(self.integers))
        facts = all_of(*(p for p in parts if not any(isinstance(t.sort, Matrix | Letter | Table) for t in walk(p))))
        facts = all_of(*(part for part in conjuncts(facts) if not has(part, "cardinality", "forall")))
        numerals = {int(t.value) for t in walk(facts) if isinstance(t, Number) and 1 <= t.value <= LONGEST}
        usual = {0, 1, 2, 3, 4, 5, 6, 8, 12, 20, 40, 100} if len(self.integers) < 4 else {1, 2, 3}
        usual |= {7, 15, 400, LONGEST} if len(self.integers) < 3 else set()
        options = sorted(usual | numerals | {n + 1 for n in numerals})
        ranges = [[n for n in options if n or x not in self.claim.dimensions] for x in self.integers]
        rows = np.array(list(product(*ranges)), int).reshape(max(1, int(np.prod([len(r) for r in ranges]))), -1)
        values = {x: rows[:, i].reshape(-1, 1, 1).astype(float) for i, x in enumerate(self.integers)}
        return rows[np.broadcast_to(Floats(values, {}).margin(facts) > 0, len(rows))]

    def extents(self, sizes: Sizes) -> dict[Symbol, list[Range]]:
        """The least and the greatest value that each argument of a family takes; that of an outcome is left open."""
        found: dict[tuple[Term, int], Range] = {}
        for part in self.whole.parts:
            for f, place, (low, high) in _indices(part, {x: (n, n) for x, n in sizes.items()}, endless(sizes)):
                least, greatest = found.get((f, place), (low, high))
                found[f, place] = min(low, least), max(high, greatest)

        def extent(f: Symbol, place: int) -> Range:
            sort = arguments_of(f)[place]
            if isinstance(sort, Letter):
                return 0, sizes[Symbol(sort.alphabet, ALPHABET)] - 1
            return found.get((f, place), (1, 1))

        return {f: [extent(f, place) for place in range(len(arguments_of(f)))] for f in self.tabled}


def endless(sizes: Sizes) -> int:
    """How many indices stand for an infinite range of them."""
    return 1 + max([2, *(n for x, n in sizes.items() if x.sort == INTEGER)])


def arguments_of(f: Term) -> Sequence[object]:
    return f.sort.arguments if isinstance(f.sort, Function) else ()


@lru_cache(maxsize=1 << 10)
def is_sampled(term: Term) -> bool:
    """Whether it has a quantifier or an extremum over a continuum, which floats can only try at some points."""
    bound = (t.args[0] for t in walk(term) if t.op in ("forall", "exists", "sup", "inf"))
    return any(shapes.is_continuous(symbol.sort) for x in bound for symbol in x.free)


def ends_of(binder: Term) -> tuple[Term, Term]:
    x, first, *rest = binder.args
    if binder.op in ("sum", "product"):
        return first, rest[0]
    if binder.op == "vector":
        return ONE, first
    return limits_of(x, first.args[0] if first.op == "implies" else first)


def binds_an_index(term: Term) -> bool:
    return bool(term.args and OPERATORS[term.op].scope) and term.args[0].sort == INTEGER and term.op != "average"


def _counting(term: Term) -> Iterator[Symbol]:
    """The integers that are indices, that end a range of them, or that are the length of a sequence."""
    for part in walk(term):
        is_indexed = part.op in ("call", "entry", "reads_sequences")
        places = part.args[1:] if is_indexed else ends_of(part) if binds_an_index(part) else ()
        yield from (x for place in places if not is_general(place) for x in place.free if x.sort == INTEGER)


def _indices(term: Term, ranges: Mapping[Term, Range], most: int) -> Iterator[tuple[Term, int, Range]]:
    if not is_general(term):
        return
    if term.op == "call":
        indices = ((place, x) for place, x in enumerate(term.args[1:]) if x.sort == INTEGER)
        yield from ((term.args[0], place, _range(x, ranges) or (1, most)) for place, x in indices)
    if term.op == "stationary":
        ranges = {**ranges, term.args[0].args[0]: (1, (_range(term.args[1], ranges) or (1, most))[1])}
    if binds_an_index(term):
        low, high = (_range(end, ranges) for end in ends_of(term))
        first = low[0] if low else high[1] - most + 1 if high else 0
        ranges = {**ranges, term.args[0]: (first, max(first, high[1]) if high else first + most - 1)}
    for arg in term.args:
        yield from _indices(arg, ranges, most)


def _range(term: Term, ranges: Mapping[Term, Range]) -> Range | None:
    if term in ranges or isinstance(term, Number):
        return (int(term.value),) * 2 if isinstance(term, Number) else ranges[term]
    parts = [part for part in (_range(arg, ranges) for arg in term.args) if part]
    if term == INFINITY or not parts or (len(parts) < len(term.args) and term.op not in ("max", "min")):
        return None
    folds = {"add": sum, "mul": np.prod, "max": max, "min": min, "neg": lambda xs: -xs[0]}
    if term.op not in folds:
        return None
    corners = [int(folds[term.op](corner)) for corner in product(*parts)]  # type: ignore[operator]
    return min(corners), max(corners)
