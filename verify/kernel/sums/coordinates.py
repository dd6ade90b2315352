"""Vectors and matrices as functions on an alphabet of indices, and derivatives in their entries."""

from collections.abc import Callable
from contextlib import suppress

from verify.backends.derivatives import differential
from verify.kernel.derivatives import smoothness
from verify.kernel.domains import DERIVATIVES, finite, finiteness
from verify.kernel.rejection import Rejected, require
from verify.kernel.sums.lowering import is_comparison, is_divergence, letters_in, lowered, quantified, slack
from verify.kernel.theorem import Axiom, Reduction, rule
from verify.language.claims import Claim
from verify.language.errors import SortError
from verify.language.sorts import INTEGER, REAL, Dim, Letter, Matrix, Table, is_scalar, sizes_in
from verify.language.terms import OPERATORS, Number, Symbol, Term, apply, fresh, rebuild, substitute, walk
from verify.operators import conditions, expand
from verify.operators.arithmetic import ONE, ZERO, between, has_logarithm, is_finite, product_of
from verify.operators.collections import tuple_
from verify.operators.logic import TRUE, all_of, and_, conjuncts, eq, forall, ge, indicator
from verify.operators.matrices import shape
from verify.operators.meaning import lost_conditions
from verify.operators.tables import (
    alphabet_of,
    alphabet_symbol,
    alphabets_in,
    at,
    cardinality,
    for_every,
    letters,
    tabulate,
    total,
)

DIFFERENTIATION = Axiom(
    "differentiation of sums", "A finite sum is differentiated term by term, by the product and chain rules."
)
Point = tuple[Term, ...]
_STRICTLY = {"le": "lt", "lt": "lt", "ge": "gt", "gt": "gt", "ne": "ne"}


@rule()
def in_coordinates(goal: Claim) -> Reduction:
    """From Γ ⊢ φ with vectors and matrices written in coordinates and derivatives worked out, infer Γ ⊢ φ."""
    coordinates = Coordinates(goal)
    statement, hypotheses = coordinates.plain(goal.statement), []
    smooth = [for_every(letters_in(need), lowered(need)) for need in coordinates.needs]
    for fact in (fact for fact in goal.hypotheses if not _has_derivative(fact)):
        with suppress(Rejected, SortError):
            coordinates.needs = []
            written = coordinates.plain(fact)
            require(not coordinates.needs, "an entry may not be finite")
            hypotheses += conjuncts(written)
    reduced = Claim(statement).assuming(*hypotheses, *coordinates.sizes)
    axioms = (DIFFERENTIATION,) if _has_derivative(goal.statement) else ()
    needs = tuple(map(goal.showing, conditions(goal.statement)))
    return Reduction((*map(reduced.showing, smooth), reduced), axioms=axioms, needs=needs)


def _has_derivative(term: Term) -> bool:
    return any(part.op in DERIVATIVES for part in walk(term))


def nearby(need: Term, variable: Symbol) -> Term:
    """A statement under which the need still holds when the variable moves a little."""
    if variable not in need.free:
        return need
    if need.op in ("and", "or") or quantified(need)[0] or (need.op == "implies" and variable not in need.args[0].free):
        return rebuild(need, (nearby(part, variable) for part in need.args))
    if need.op in _STRICTLY and is_comparison(need):
        return all_of(*smoothness(slack(need), variable), apply(_STRICTLY[need.op], *need.args))
    return forall(variable, need)


class Coordinates:
    def __init__(self, goal: Claim) -> None:
        self._dimensions = goal.dimensions
        self._names: list[Term] = [t for part in goal.parts for t in walk(part) if isinstance(t, Symbol)]
        require(all("I_{" not in name for name in alphabets_in(*goal.parts)), "an alphabet of indices is in use")
        self._indices: dict[Term, Term] = {}
        self.sizes: list[Term] = []
        self.needs: list[Term] = []  # for derivatives to exist, and entries to be finite

    def _alphabet(self, size: Dim) -> str:
        require(size is not None and size != 1, "this size has no alphabet")
        if isinstance(size, int):
            self.sizes.append(eq(cardinality(alphabet_symbol(f"I_{{{size}}}")), size))
        return f"I_{{{size}}}"

    def _letters(self, *sizes: Dim) -> tuple[Symbol, ...]:
        """A letter never used before for each size but 1."""
        new = []
        for size in (size for size in sizes if size != 1):
            taken = {repr(name) for name in self._names}
            name = next((name for name in "ijkl" if name not in taken), f"i_{{{len(self._names)}}}")
            new.append(fresh(name, Letter(self._alphabet(size)), *self._names))
            self._names.append(new[-1])
        return tuple(new)

    def _table(self, symbol: Term) -> Symbol:
        alphabets, sort = (
            (symbol.sort.alphabets, symbol.sort.value) if isinstance(symbol.sort, Table) else ((), symbol.sort)
        )
        require(isinstance(symbol, Symbol) and isinstance(sort, Matrix), "this has no coordinates")
        assert isinstance(sort, Matrix)
        sizes = (sort.rows,) if sort.columns == 1 else (sort.rows, sort.columns)
        return Symbol(repr(symbol), Table(alphabets + tuple(map(self._alphabet, sizes))))

    def plain(self, term: Term) -> Term:
        """A number or a statement, with no vector, matrix or derivative left in it."""
        args, on_matrices = term.args, any(isinstance(arg.sort, Matrix) for arg in term.args)
        require(term not in self._indices, "an index is used as a number")
        if term in self._dimensions:
            return cardinality(alphabet_symbol(self._alphabet(repr(term))))
        match term.op:
            case "derivative" | "matmul" | "transpose":
                return self._entry(term, (), ())
            case "trace":
                i = self._letters(shape(args[0]).rows)
                return total(i, self._entry(args[0], i, i))
            case "entry":
                require(all(index in self._indices for index in args[1:]), "an index does not run over a dimension")
                point = tuple(self._indices[index] for index in args[1:])
                axes = map(self._alphabet, sizes_in(args[0].sort)[: len(point)])
                require(list(map(alphabet_of, point)) == list(axes), "an index runs over the wrong dimension")
                return self._entry(args[0], point[:1], point[1:])
            case "eq" | "ne" if all(arg in self._indices for arg in args):
                return rebuild(term, (self._indices[arg] for arg in args))
            case "eq" | "preceq" if on_matrices:
                return self._matrix_relation(term.op, *args)
            case "sum" if args[1] == ONE:
                return self._over_indices(args[0], args[2], args[3], lambda i, body: total([i], body))
            case "sup" | "inf" if size := self._range(args[0], args[1]):
                return self._over_indices(args[0], size[0], args[2], lambda i, body: apply(term.op, i, TRUE, body))
            case "forall" if args[1].op == "implies" and (size := self._range(args[0], args[1].args[0])):
                return self._over_indices(args[0], size[0], args[1].args[1], forall)
            case "forall" | "sup" | "inf" if isinstance(args[0].sort, Matrix):
                return self._bound(term, self._table(args[0]))
        values = {term.sort, term.sort.value if isinstance(term.sort, Table) else term.sort}
        require(not on_matrices and not any(isinstance(sort, Matrix) for sort in values), "this has no coordinates")
        if args and OPERATORS[term.op].scope and term.op != "label":
            return self._bound(term, self.plain(args[0]))
        return rebuild(term, map(self.plain, args))

    def _bound(self, binder: Term, variable: Term) -> Term:
        count = len(self.needs)
        require(binder.args[0].free.isdisjoint(self._dimensions), "a size is bound")
        result = rebuild(binder, (variable, *map(self.plain, binder.args[1:])))
        require(len(self.needs) == count or len(letters_in(variable)) == len(variable.free), "a need is bound")
        return result

    def _range(self, index: Term, within: Term) -> list[Symbol]:
        """The dimension n, if `within` says that 1 ≤ index ≤ n."""
        whole = self._dimensions if index.sort == INTEGER else ()
        return [n for n in whole if set(conjuncts(within)) == set(between(1, index, n))]

    def _over_indices(self, index: Term, size: Term, body: Term, binder: Callable[[Term, Term], Term]) -> Term:
        require(
            size in self._dimensions or (isinstance(size, Number) and size.sort == INTEGER and size.value > 1),
            "no dimension",
        )
        require(index not in self._dimensions, "a size is bound")
        (letter,) = self._letters(int(size.value) if isinstance(size, Number) else repr(size))
        outer, self._indices = self._indices, {**self._indices, index: letter}
        try:
            return binder(letter, self.plain(body))
        finally:
            self._indices = outer

    def _matrix_relation(self, op: str, left: Term, right: Term) -> Term:
        i, j = self._letters(shape(left).rows), self._letters(shape(left).columns)
        if op == "eq":
            return for_every(i + j, eq(self._entry(left, i, j), self._entry(right, i, j)))
        gap, mirrored = (self._entry(right if left.op == "zeros" else right - left, *ends) for ends in ((i, j), (j, i)))
        u = fresh("u", Table((self._alphabet(shape(left).rows),)), *self._names)
        self._names.append(u)
        form = total(i + j, at(u, *i) * at(u, *j) * gap)
        return and_(for_every(i + j, eq(gap, mirrored)), forall(u, ge(form, 0)))

    def _entry(self, term: Term, i: Point, j: Point) -> Term:
        """The entry in row i and column j, each a tuple of one letter, or of none where the size is 1."""
        args = term.args
        match term.op:
            case "derivative":
                return self._derivative(term, (i, j), [()])
            case "gradient" | "hessian" if isinstance(args[0].sort, Matrix):
                return self._derivative(term, ((), ()), [i + j] if term.op == "gradient" else [i, j])
            case "transpose":
                return self._entry(args[0], j, i)
            case "matmul":
                inner = [self._letters(shape(factor).columns) for factor in args[:-1]]
                entries = map(self._entry, args, [i, *inner], [*inner, j])
                return total([k for point in inner for k in point], product_of(entries))
            case _ if is_scalar(term.sort):  # 0 log 0 = 0 does not hold in a multiple of a matrix
                return self.plain(term) / 1 if has_logarithm(term) else self.plain(term)
            case "symbol":
                return at(self._table(term), *i, *j)
            case "at":
                return at(self._table(args[0]), *args[1:], *i, *j)
            case "add" | "neg" | "mul" | "div":
                return apply(term.op, *(self._entry(a, i, j) if a.sort == term.sort else self._scale(a) for a in args))
            case "sum_over":
                return rebuild(term, (args[0], self._entry(args[1], i, j)))
            case "identity" | "diag":
                return indicator(eq(*i, *j)) * (self._entry(args[0], i, ()) if term.op == "diag" else ONE)
            case "zeros" | "ones":
                return ZERO if term.op == "zeros" else ONE
        raise Rejected(f"{term.op} has no coordinates")

    def _scale(self, term: Term) -> Term:
        """A number that multiplies or divides a matrix. It must be finite, and then so is every entry."""
        if not finite(scale := self._entry(term, (), ())):
            self.needs.append(is_finite(scale))
        return scale

    def _derivative(self, term: Term, place: tuple[Point, Point], directions: list[Point]) -> Term:
        """Differentiate in the given entries of the variable, and then put the point in its place."""
        variable, point = term.args[0], term.args[2]
        require(variable.sort == REAL or isinstance(variable.sort, Matrix), "the variable is not continuous")
        if isinstance(variable.sort, Matrix):
            i, j = self._letters(variable.sort.rows), self._letters(variable.sort.columns)
            variable, point = self._table(variable), tabulate(tuple_(*i, *j), self._entry(point, i, j))
        else:
            point = self.plain(point)
        assert isinstance(variable, Symbol)
        earlier, self.needs = [*self.needs, *finiteness(point)], []
        written = self._entry(term.args[1], *place)
        body = lowered(written)
        # A fixed divergence must be finite, and is then differentiated like any real symbol.
        fixed = [part for part in walk(body) if is_divergence(part) and variable not in part.free]
        values = {Symbol(f"#{count}"): part for count, part in enumerate(fixed)}
        body = expand(substitute(body, {part: name for name, part in values.items()}))
        around = [nearby(need, variable) for need in (*self.needs, *lost_conditions(written))]
        needs = conjuncts(all_of(*around, *map(is_finite, fixed), *smoothness(body, variable)))
        for direction in directions:
            body = expand(differential(body, variable, self._unit(direction)))
        values[variable] = point
        self.needs = earlier + [substitute(need, values) for need in dict.fromkeys(needs)]
        return lowered(substitute(body, values))

    def _unit(self, entry: Point) -> Term:
        """The direction in which one entry of the variable grows."""
        point = letters(map(alphabet_of, entry), *self._names)
        return tabulate(tuple_(*point), product_of(map(indicator, map(eq, point, entry)))) if entry else ONE
