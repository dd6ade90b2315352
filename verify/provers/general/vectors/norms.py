"""The inequalities that tie together the norms in sight: triangle, Hölder, comparisons, and parts of a vector."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations as pairs
from itertools import permutations, product

from verify import library
from verify.explain.proofs import SILENT
from verify.kernel.matrices.words import Word
from verify.kernel.substitution import Substitution
from verify.language.claims import Claim, Prose
from verify.language.sorts import Matrix, is_scalar, sizes_in
from verify.language.terms import Number, Term, rebuild, substitute
from verify.operators.arithmetic import INFINITY, ONE, ZERO, product_of, rational
from verify.operators.index_sets import index_complement, restricted_to
from verify.operators.logic import le
from verify.operators.matrices import (
    frobenius_norm,
    inner,
    is_vector,
    matmul,
    operator_norm,
    shape,
    size_term,
    transpose,
)
from verify.provers.general.arguments import Argument, reduced, symbol_named
from verify.provers.general.families.spans import is_evident
from verify.provers.general.methods import routine
from verify.provers.general.universals import Fact
from verify.provers.general.vectors.linear import (
    TWO,
    combinations,
    is_a_square,
    parts_in_sight,
    plain,
    products_in,
    symmetries,
    words_of,
)
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget

KINDS = {ONE: "l1", TWO: "l2", INFINITY: "max", ZERO: "l0"}
_MOST_VECTORS = 9  # under norms of one kind
_COMPARED = {
    "max_le_l2": (INFINITY, TWO),
    "l2_le_l1": (TWO, ONE),
    "max_le_l1": (INFINITY, ONE),
    "l1_le_sqrt_l2": (ONE, TWO),
    "l2_le_sqrt_max": (TWO, INFINITY),
    "l1_le_max": (ONE, INFINITY),
}
_SPARSE = {"l1_le_sparse_l2": (ONE, TWO), "l1_le_sparse_max": (ONE, INFINITY), "l2_le_sparse_max": (TWO, INFINITY)}


def from_lemma(name: str, **values: Term) -> Fact:
    """An instance of a lemma, which is told if a proof uses it."""
    claim = library.ENTRIES[name].claim
    chosen: dict[Term, Term] = {symbol_named(key, claim): value for key, value in values.items()}
    sizes = {a: b for x, v in chosen.items() for a, b in zip(sizes_in(x.sort), sizes_in(v.sort), strict=True)}
    changed = {old: new for old, new in sizes.items() if isinstance(old, str)}
    chosen |= {size_term(old): size_term(new) for old, new in changed.items()}
    statement = _tidied(reduced(Substitution(chosen, changed)(claim.statement)))
    return Fact(
        statement, partial(_by_lemma, name, values), Prose(f"By {library.ENTRIES[name].known_as}, {{0}}.", statement)
    )


def _tidied(term: Term) -> Term:
    """With 2 for |−2|, and no factor 1."""
    if term.op == "abs" and (value := rational(term.args[0])) is not None:
        return Number(abs(value))
    if term.op not in ("le", "eq", "add", "mul") or not all(is_scalar(arg.sort) for arg in term.args):
        return term
    args = [_tidied(arg) for arg in term.args]
    return product_of(arg for arg in args if arg != ONE) if term.op == "mul" else rebuild(term, args)


def _by_lemma(name: str, values: dict[str, Term], goal: Claim, budget: Budget) -> Sketch:
    argument = Argument(goal, budget)
    argument.use(name, routine, True, **values)
    return argument.finish()


class Norms:
    """The vectors under each kind of norm."""

    def __init__(self, goal: Claim, statements: Sequence[Term], widely: bool) -> None:
        """Unless `widely`, squared Euclidean norms are left to matrix algebra, and Hölder's bound is for errors."""
        self._goal, self._statements, self._symmetric = goal, statements, symmetries(goal)
        self._parts = parts_in_sight(statements)
        self._widely = widely
        self._squared = set() if widely else self._only_squared()
        self.under: defaultdict[Term, list[Term]] = defaultdict(list)
        for part in self._parts:
            if part.op == "vector_norm":
                self.add(part.args[1], part.args[0])

    def _only_squared(self) -> set[Term]:
        squares = {part: ONE for part in self._parts if is_a_square(part)}
        bare = parts_in_sight(substitute(plain(statement), squares) for statement in self._statements)
        return {square.args[0].args[0] for square in squares if square.args[0] not in bare}

    def _euclidean(self) -> list[Term]:
        return [x for x in self.under[TWO] if x not in self._squared]

    def add(self, order: Term, vector: Term) -> None:
        if vector not in self.under[order] and len(self.under[order]) < _MOST_VECTORS:
            self.under[order].append(vector)

    def in_terms_of(self, vector: Term, *others: Term) -> list[Term] | None:
        """Its coefficients, if it is a combination that needs all of these."""
        if any(other.sort != vector.sort for other in others):
            return None
        row = combinations((*others, vector), self._symmetric).get(vector, {})
        return [row[other] for other in others] if set(row) == set(others) else None

    def facts(self) -> list[Fact]:
        """Those that bring new norms into sight come first."""
        found = [*self._on_supports(), *self._of_parts(), *self._of_images(), *self._of_entries()]
        return [*found, *self._signs(), *self._squares(), *self._dualities(), *self._comparisons(), *self._triangles()]

    def simplest(self) -> list[Fact]:
        """Those that tie the statement's norms to others of their kinds."""
        stated = Norms(self._goal, [self._goal.statement], widely=False).under
        images = [*self._of_images(), *self._of_entries()]
        self.under = defaultdict(list, {order: self.under[order] for order in stated if stated[order]})
        return [*images, *self._signs(), *self._comparisons(), *self._triangles()]

    def _signs(self) -> Iterator[Fact]:
        for count in (part for part in self._parts if part.op == "index_count"):
            yield from_lemma("count_nonneg", S=count.args[0], n=count.args[1])._replace(say=SILENT)
        for order, vectors in self.under.items():
            if order in KINDS:
                yield from (from_lemma(f"{KINDS[order]}_nonneg", x=x)._replace(say=SILENT) for x in vectors)

    def _squares(self) -> Iterator[Fact]:
        """‖x − y‖² ≥ 0, by which ‖x‖² lies above its tangent at y."""
        for x, y in pairs([x for x in self.under[TWO] if x in self._squared], 2):
            if x.sort == y.sort and not any(self.in_terms_of(z, x, y) for z in self.under[TWO] if z not in (x, y)):
                yield from_lemma("l2_nonneg", x=x - y)

    def _triangles(self) -> Iterator[Fact]:
        for order, vectors in self.under.items():
            kind, more = (KINDS[order], {}) if order in KINDS else ("lp", {"p": order})
            distinct: list[Term] = []
            for z in self._euclidean() if order == TWO else vectors:
                multiples = ((x, *row) for x in distinct if (row := self.in_terms_of(z, x)))
                if found := next(multiples, None):
                    yield from_lemma(f"{kind}_scaled", z=z, x=found[0], a=found[1], **more)
                elif not words_of(z, self._symmetric):
                    yield from_lemma(f"{kind}_scaled", z=z, x=z, a=ZERO, **more)
                else:
                    distinct.append(z)
            for z in distinct:
                for x, y in pairs([x for x in distinct if x != z], 2):
                    if row := self.in_terms_of(z, x, y):
                        yield from_lemma(f"{kind}_triangle", z=z, x=x, y=y, a=row[0], b=row[1], **more)

    def _dualities(self) -> Iterator[Fact]:
        """Hölder's inequality, for the inner products that have a part in those in sight."""
        present = frozenset().union(*(words_of(term, self._symmetric) for term in products_in(self._statements)))
        for p, q in pairs([p for p in self.under if p not in KINDS], 2):
            alike = ((x, y) for x in self.under[p] for y in self.under[q] if x.sort == y.sort)
            yield from (from_lemma("lp_duality", x=x, y=y, p=p, q=q) for x, y in alike)
        errors = [] if self._widely else [x for x in self.under[ONE] if x.op == "add"]
        dual = self._products((x, y) for x in errors or self.under[ONE] for y in self.under[INFINITY])
        reached = present.union(*(words for words in dual.values() if words & present))
        yield from (from_lemma("l1_max_duality", x=x, y=y) for (x, y), words in dual.items() if words & reached)
        euclidean = self._products(pairs(self._euclidean(), 2))
        yield from (
            from_lemma("l2_duality", x=x, y=y) for (x, y), words in euclidean.items() if words and words <= present
        )

    def _products(self, factors: Iterable[tuple[Term, Term]]) -> dict[tuple[Term, Term], frozenset[Word]]:
        return {(x, y): words_of(inner(x, y), self._symmetric) for x, y in factors if x.sort == y.sort}

    def _comparisons(self) -> Iterator[Fact]:
        for x in dict.fromkeys(x for vectors in self.under.values() for x in vectors):
            orders = {order for order, vectors in self.under.items() if x in vectors}
            names = _COMPARED | (_SPARSE if ZERO in orders else {}) | {"l2_sq_le_l1_max": (ONE, TWO, INFINITY)}
            yield from (from_lemma(name, x=x) for name, needed in names.items() if orders.issuperset(needed))
            for p, q in permutations(sorted(orders - {ZERO}, key=repr), 2):
                if q == INFINITY and p not in KINDS:
                    yield from_lemma("lp_between_max", x=x, p=p)
                elif INFINITY not in (p, q) and not {p, q} <= set(KINDS) and is_evident(self._goal.showing(le(p, q))):
                    yield from (from_lemma(name, x=x, p=p, q=q) for name in ("lq_le_lp", "lp_le_lq"))

    def _of_images(self) -> Iterator[Fact]:
        """‖Ax‖ ≤ ‖A‖ ‖x‖."""
        for image in [z for order in (ONE, TWO, INFINITY) for z in self.under[order] if z.op == "matmul"]:
            *first, x = image.args
            a = matmul(*first) if len(first) > 1 else first[0]
            if (
                x in self.under[TWO]
                and not is_vector(a)
                and (image not in self.under[TWO] or operator_norm(a) in self._parts)
            ):
                self.add(TWO, image)
                yield from_lemma("l2_image_le", A=a, x=x)

    def _of_entries(self) -> Iterator[Fact]:
        """What a bound on all the entries of a matrix says of its norms, its images and its forms."""
        present = frozenset().union(*(words_of(term, self._symmetric) for term in products_in(self._statements)))
        for a, b in entry_bounds(self._goal):
            if operator_norm(a) in self._parts or frobenius_norm(a) in self._parts:
                yield from_lemma("norms_le_largest_entry", A=a, b=b)
            vectors = list(dict.fromkeys(x for order in (ONE, TWO) for x in self.under[order]))
            columns, rows = ([x for x in vectors if shape(x).rows == n] for n in (shape(a).columns, shape(a).rows))
            images = [("max_image_le", "x", x, a @ x) for x in columns]
            images += [("max_transposed_image_le", "y", y, transpose(a) @ y) for y in rows]
            for name, key, x, image in images:
                if any(self.in_terms_of(z, image) for z in self.under[INFINITY] if z != image) or image in self._parts:
                    self.add(ONE, x)
                    self.add(INFINITY, image)
                    yield from_lemma(name, A=a, b=b, **{key: x})
            for x, y in product(columns, rows):
                if words_of(inner(y, a @ x), self._symmetric) & present:
                    self.add(ONE, x)
                    self.add(ONE, y)
                    yield from_lemma("form_le_largest_entry", A=a, b=b, x=x, y=y)

    def _restrictions(self) -> list[tuple[Term, Term]]:
        """Each v and S for which v_S or its complement is under a norm."""
        parts = (x.args for vectors in self.under.values() for x in vectors if x.op == "restricted_to")
        return list(dict.fromkeys((v, s.args[0] if s.op == "index_complement" else s) for v, s in parts))

    def _of_parts(self) -> Iterator[Fact]:
        for v, indices in self._restrictions():
            part, rest = restricted_to(v, indices), restricted_to(v, index_complement(indices))
            if part in self.under[ONE] or rest in self.under[ONE]:
                for x in (v, part, rest):
                    self.add(ONE, x)
                yield from_lemma("l1_split", x=v, S=indices)
                yield from_lemma("l1_part_le_l2", x=v, S=indices)
                self.add(TWO, v)
                if v in self.under[INFINITY]:
                    yield from_lemma("l1_part_le_max", x=v, S=indices)
            for side in (indices, index_complement(indices)):
                if restricted_to(v, side) in self.under[TWO]:
                    yield from_lemma("l1_part_le_part", x=v, S=side)
                if restricted_to(v, side) in self.under[INFINITY]:
                    self.add(INFINITY, v)
                    yield from_lemma("max_part_le", x=v, S=side)
            if part in self.under[TWO] or rest in self.under[TWO]:
                yield from_lemma("l2_split", x=v, S=indices)
            if self.under[ZERO]:
                yield from_lemma("l0_part_le", x=v, S=indices)

    def _on_supports(self) -> Iterator[Fact]:
        """Off the support of x, a change of x adds its own ℓ₁ norm in full."""
        for x, indices in supports(self._goal):
            if x in self.under[ZERO] or x in self.under[TWO] or x in self.under[INFINITY]:
                self.add(ZERO, x)
                yield from_lemma("l0_le_count", x=x, S=indices)
            for z, v in permutations([*self.under[ONE]] if x in self.under[ONE] else [], 2):
                row = self.in_terms_of(z, x, v) if x not in (z, v) else None
                if row and row[0] == ONE and rational(row[1]) in (1, -1) and z.op == "symbol":
                    self.add(ONE, restricted_to(v, indices))
                    yield from_lemma("l1_decomposable", x=x, z=z, y=v, c=row[1], S=indices)


def entry_bounds(goal: Claim) -> Iterator[tuple[Term, Term]]:
    """Each A and b for which a hypothesis says that all |Aᵢⱼ| ≤ b, or b is the largest of these."""

    def matrix_in(size: Term, indices: list[Term]) -> Term | None:
        a, *place = size.args[0].args if size.op == "abs" and size.args[0].op == "entry" else (size,)
        return a if len(indices) == 2 and set(place) == set(indices) and a.free.isdisjoint(indices) else None

    for fact in map(plain, goal.hypotheses):
        indices: list[Term] = []
        while fact.op == "forall" and fact.args[1].op == "implies":
            indices, fact = [*indices, fact.args[0]], fact.args[1].args[1]
        if fact.op in ("le", "lt") and (a := matrix_in(fact.args[0], indices)) is not None:
            yield from [(a, fact.args[1])] if fact.args[1].free.isdisjoint(indices) else []
    for part in parts_in_sight(goal.parts):
        if part.op == "sup" and (row := part.args[2]).op == "sup":
            yield from [] if (a := matrix_in(row.args[2], [part.args[0], row.args[0]])) is None else [(a, part)]


def supports(goal: Claim) -> Iterator[tuple[Term, Term]]:
    """Each x and S for which a hypothesis says that x vanishes off S."""
    for fact in (fact for fact in goal.hypotheses if fact.op == "eq" and isinstance(fact.args[0].sort, Matrix)):
        for part, value in (fact.args, fact.args[::-1]):
            if part.op == "restricted_to":
                x, indices = part.args
                if value.op == "zeros" and indices.op == "index_complement":
                    yield x, indices.args[0]
                elif value == x:
                    yield x, indices
