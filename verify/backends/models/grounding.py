"""The walk that writes a general term, in a model, as formulas about numbers: one for each entry of its value."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce
from itertools import product
from math import ceil, floor, prod
from typing import NamedTuple, TypeAlias

from verify.backends.binders import limits_of
from verify.backends.derivatives import NoRule, differential
from verify.backends.evaluation import Unevaluable, axes_of, shape_of
from verify.backends.models.folding import chosen, folded, integral_in_pieces, is_total, put, refolded
from verify.language.claims import Claim
from verify.language.models import Model, Values, coordinates
from verify.language.sorts import INTEGER, OUTCOME, REAL, Function, Letter, Matrix, is_scalar
from verify.language.terms import OPERATORS, Number, Symbol, Term, apply, has, walk
from verify.operators import expand, unfold
from verify.operators.arithmetic import INFINITY, ONE, ZERO
from verify.operators.convexity import is_everywhere, point_sort
from verify.operators.laws import FAMILIES
from verify.operators.logic import FALSE, TRUE
from verify.operators.tables import alphabet_of

Scope: TypeAlias = Mapping[Term, Values]

# These are worked out without their definitions, most of which range over all functions.
KEPT = frozenset({"has_law", "same_law", "stationary", "has_density", "entropy_in", "information_between"})
KEPT |= {"differential_entropy", "fisher_information", "psi1_norm", "psi2_norm", "reads_sequences"}
KEPT |= {"independent_given", "lipschitz"}
_ENTRYWISE = {"add", "neg", "mul", "div", "pow", "weighted_log", "abs", "floor", "max", "min", "cases", "pi"}
_ENTRYWISE |= {
    "infinity",
    "true",
    "not",
    "and",
    "or",
    "implies",
    "lt",
    "le",
    "gamma_lower",
    "gamma_upper",
    "beta_lower",
}
_OF_MATRICES = {"det", "inverse", "rank", "matrix_root", "lambda_max", "spectrum", "preceq", "prec"}
BOUND = "bound "  # how the names of the symbols that a formula binds begin
_SMOOTH = ("number", "symbol", "add", "mul", "pow", "exp", "sin", "cos")
_LONGEST_RANGE = 400


class Recursion(NamedTuple):
    """For each k from the first on, the member at k + 1 is the step at k."""

    k: Term
    first: int
    step: Term


class Formulas:
    """All but chance, which `chance.Grounding` adds."""

    def __init__(self, model: Model, recursions: Mapping[Term, Recursion] | None = None) -> None:
        self.model, self.recursions = model, recursions or {}
        self.continued: frozenset[Symbol] = frozenset()  # the families that do not stay constant beyond their entries
        self._known: dict[tuple[object, ...], Values] = {}
        self._depth = 0  # the binders around the term at hand, which tells their symbols apart

    def of(self, term: Term, scope: Scope | None = None) -> Values:
        """The entries of any term, once the model's formulas have been put into it."""
        return self.value(expand(term, KEPT), scope or {})

    def value(self, term: Term, scope: Scope) -> Values:
        if term in scope:
            return scope[term]
        key = (term, *((x, value) for x, value in scope.items() if x in term.free))
        if key not in self._known:
            self._known[key] = self._compute(term, scope)
        return self._known[key]

    def one(self, term: Term, scope: Scope) -> Term:
        (value,) = self.value(term, scope)
        return value

    def _compute(self, term: Term, scope: Scope) -> Values:
        if isinstance(term, Number):
            return (term,)
        if isinstance(term, Symbol):
            return self._symbol_value(term)
        if term.op in _ENTRYWISE or OPERATORS[term.op].interval or term.op in FAMILIES:
            args = [self.value(arg, scope) for arg in term.args]
            count = max(map(len, args), default=1)
            return tuple(folded(term.op, *(arg[k % len(arg)] for arg in args)) for k in range(count))
        if term.op in _OF_MATRICES:
            if term.op == "prec" and [side.op for side in term.args] == ["zeros", "identity"]:
                return (TRUE,)
            whole = apply(term.op, *(self._literal(arg, scope) for arg in term.args))
            rows, columns = self._shape(term)
            places = product(range(1, rows + 1), range(1, columns + 1))
            is_matrix = isinstance(whole.sort, Matrix)
            return tuple(apply("entry", whole, *place[: 1 + (columns > 1)]) if is_matrix else whole for place in places)
        if OPERATORS[term.op].scope and not term.args[0].free.isdisjoint(Claim(term).dimensions):
            raise Unevaluable("the size of a matrix is bound")
        rule: Callable[[Term, Scope], Values | Term] | None = getattr(self, f"_{term.op}", None)
        if rule is None:
            raise Unevaluable(f"{term.op} has no value in a model")
        value = rule(term, scope)
        return (value,) if isinstance(value, Term) else value

    def _shape(self, term: Term) -> tuple[int, int]:
        return shape_of(term.sort, self.model.sizes)

    def _symbol_value(self, x: Symbol) -> Values:
        if x in self.model.sizes:
            return (Number(self.model.sizes[x]),)
        if x in self.model.entries and not isinstance(x.sort, Function):
            return self.model.entries[x].formulas
        if x.sort != REAL:
            raise Unevaluable(f"{x} has no value")
        return (x,)

    @contextmanager
    def _deeper(self) -> Iterator[str]:
        self._depth += 1
        try:
            yield f"{BOUND}{self._depth}."
        finally:
            self._depth -= 1

    @contextmanager
    def unknown(self, x: Term, scope: Scope) -> Iterator[tuple[Values, Scope]]:
        """New symbols for the entries of a bound symbol, or of a tuple of them; and the scope inside the binder."""
        if not all(is_scalar(y.sort) or isinstance(y.sort, Matrix) for y in x.args or (x,)):
            raise Unevaluable(f"it ranges over {x.sort}")
        with self._deeper() as name:
            inner = {}
            for i, y in enumerate(x.args or (x,)):
                sort = INTEGER if y.sort == INTEGER else REAL
                inner[y] = tuple(Symbol(f"{name}{i}.{k}", sort) for k in range(prod(self._shape(y))))
            yield tuple(symbol for symbols in inner.values() for symbol in symbols), {**scope, **inner}

    # Functions and families

    def _call(self, term: Term, scope: Scope) -> Values:
        f, arguments = term.args[0], [self.value(arg, scope) for arg in term.args[1:]]
        if f.op == "function":
            return self.value(f.args[1], {**scope, **dict(zip(f.args[0].args, arguments, strict=True))})
        if not isinstance(f, Symbol) or f in scope or f not in self.model.entries:
            raise Unevaluable(f"{f} has no value")
        assert isinstance(f.sort, Function)
        if (recursion := self.recursions.get(f)) is not None:
            k = whole_number(arguments[0][0])
            if k > recursion.first:
                return self.value(recursion.step, {recursion.k: (Number(k - 1),)})
        sorted_out = list(zip(f.sort.arguments, arguments, strict=True))
        extents, formulas = self.model.entries[f]
        indices = [argument[0] for sort, argument in sorted_out if sort != OUTCOME]
        for index, (low, high) in zip(indices, extents, strict=True):
            if f in self.continued and not (isinstance(index, Number) and index.value <= high):
                raise Unevaluable("it reads a sample beyond the members that are listed")
            formulas = _picked(formulas, index, low, high - low + 1)
        for outcome in (argument for sort, argument in sorted_out if sort == OUTCOME):
            there = dict(zip(coordinates(self.model.factors), outcome, strict=True))
            formulas = tuple(put(formula, there) for formula in formulas)
        return formulas

    def _vector(self, term: Term, scope: Scope) -> Values:
        index, _, body = term.args
        return tuple(self.one(body, {**scope, index: (Number(k + 1),)}) for k in range(self._shape(term)[0]))

    def _reads_sequences(self, term: Term, scope: Scope) -> Term:
        reading, length = term.args[0], whole_number(self.one(term.args[1], scope))
        assert isinstance(reading.sort, Function)
        s, i = (Symbol(name, sort) for name, sort in zip("si", reading.sort.arguments, strict=True))
        count, letters = axes_of([alphabet_of(s), alphabet_of(read := apply("call", reading, s, i))], self.model.sizes)
        places = [(Number(k + 1),) for k in range(length)]
        words = {tuple(self.one(read, {s: (Number(w),), i: k}) for k in places) for w in range(count)}
        if reading in scope or not all(isinstance(letter, Number) for word in words for letter in word):
            raise Unevaluable("the letters of a sequence are not known")
        return TRUE if len(words) == count == letters**length else FALSE

    # Matrices and tables. Where entries are dropped, they must be finite: else the matrix would have no value.

    def _whole_matrix(self, term: Term, scope: Scope) -> Values:
        entries = self.value(term, scope)
        if term.op == "symbol" or term.op == "call" or all(map(is_total, entries)):
            return entries
        is_finite = folded("and", *(folded("lt", folded("abs", x), INFINITY) for x in entries))
        return tuple(folded("cases", x, is_finite) for x in entries)

    def _literal(self, term: Term, scope: Scope) -> Term:
        return apply("matrix", self._shape(term)[1], *self.value(term, scope))

    def _eq(self, term: Term, scope: Scope) -> Term:
        read = self._whole_matrix if isinstance(term.args[0].sort, Matrix) else self.value
        left, right = (read(side, scope) for side in term.args)
        return folded("and", *(folded("eq", a, b) for a, b in zip(left, right, strict=True)))

    def _ne(self, term: Term, scope: Scope) -> Term:
        same = self._eq(term, scope)
        return folded("ne", *same.args) if same.op == "eq" else folded("not", same)

    def _identity(self, term: Term, _: Scope) -> Values:
        rows, columns = self._shape(term)
        on, off = ZERO if term.op == "zeros" else ONE, ONE if term.op == "ones" else ZERO
        return tuple(on if i == j else off for i in range(rows) for j in range(columns))

    _zeros = _ones = _identity

    def _matrix(self, term: Term, scope: Scope) -> Values:
        return tuple(self.one(entry, scope) for entry in term.args[1:])

    def _transpose(self, term: Term, scope: Scope) -> Values:
        entries, columns = self.value(term.args[0], scope), self._shape(term.args[0])[1]
        return tuple(x for j in range(columns) for x in entries[j::columns])

    def _trace(self, term: Term, scope: Scope) -> Term:
        return folded("add", *self._whole_matrix(term.args[0], scope)[:: self._shape(term.args[0])[0] + 1])

    def _diag(self, term: Term, scope: Scope) -> Values:
        entries = self.value(term.args[0], scope)
        return tuple(x if i == j else ZERO for i, x in enumerate(entries) for j in range(len(entries)))

    def _matmul(self, term: Term, scope: Scope) -> Values:
        entries = self._whole_matrix(term.args[0], scope)
        for factor in term.args[1:]:
            right, (inner, columns) = self._whole_matrix(factor, scope), self._shape(factor)
            rows = [entries[i : i + inner] for i in range(0, len(entries), inner)]
            entries = tuple(_dot(row, right[j::columns]) for row in rows for j in range(columns))
        return entries

    def _entry(self, term: Term, scope: Scope) -> Term:
        entries, inside = self._whole_matrix(term.args[0], scope), list[Term]()
        for place, length in zip(term.args[1:], self._shape(term.args[0]), strict=False):
            index = self.one(place, scope)
            entries = _picked(entries, index, 1, length)
            inside += folded("le", 1, index), folded("le", index, length)
        return folded("cases", entries[0], folded("and", *inside))

    def _letters(self, x: Term) -> int:
        return axes_of([alphabet_of(x)], self.model.sizes)[0]

    def _at(self, term: Term, scope: Scope) -> Values:
        entries = self.value(term.args[0], scope)
        for letter in term.args[1:]:
            entries = _picked(entries, self.one(letter, scope), 0, self._letters(letter))
        return entries

    def _tabulate(self, term: Term, scope: Scope) -> Values:
        letters = term.args[0].args
        points = product(*([(Number(k),) for k in range(self._letters(x))] for x in letters))
        scopes = ({**scope, **dict(zip(letters, point, strict=True))} for point in points)
        return tuple(x for inner in scopes for x in self.value(term.args[1], inner))

    def _cardinality(self, term: Term, _: Scope) -> Term:
        return Number(self._letters(term.args[0]))

    # Binders

    def _each(self, x: Term, scope: Scope, low: Term = -INFINITY, high: Term = INFINITY) -> list[Scope] | None:
        """A scope for each letter, or for each integer between two numbers; None if the range is of another kind."""
        if isinstance(x.sort, Letter):
            return [{**scope, x: (Number(k),)} for k in range(self._letters(x))]
        if x.sort != INTEGER:
            return None
        first, last = self.one(low, scope), self.one(high, scope)
        if last.op == "min":
            last = folded("min", *(end for end in last.args if end != INFINITY))
        if not (isinstance(first, Number) and isinstance(last, Number)) or last.value - first.value > _LONGEST_RANGE:
            return None
        return [{**scope, x: (Number(k),)} for k in range(ceil(first.value), floor(last.value) + 1)]

    def _total(self, op: str, body: Term, scopes: Sequence[Scope]) -> Values:
        values = [self.value(body, inner) for inner in scopes]
        return tuple(folded(op, *(value[k] for value in values)) for k in range(prod(self._shape(body))))

    def _sum_over(self, term: Term, scope: Scope) -> Values:
        return self._total("add", term.args[1], self._each(term.args[0], scope) or ())

    def _sum(self, term: Term, scope: Scope) -> Values:
        x, low, high, body = term.args
        if (scopes := self._each(x, scope, low, high)) is None:
            return self._integral(term, scope)
        return self._total("add" if term.op == "sum" else "mul", body, scopes)

    _product = _sum

    def _integral(self, term: Term, scope: Scope) -> Values:
        """A binder that stays as it is. Only its last argument is in the scope of its symbol."""
        outside = [self.one(arg, scope) for arg in term.args[1:-1]]
        with self.unknown(term.args[0], scope) as ((x,), inner):
            bodies = self.value(term.args[-1], inner)
        if term.op == "integral":
            return tuple(integral_in_pieces(x, outside[0], outside[1], body) for body in bodies)
        return tuple(apply(term.op, x, *outside, body) for body in bodies)

    _limit = _integral

    def _sup(self, term: Term, scope: Scope) -> Term:
        x, within, body = term.args
        nothing = folded("neg", INFINITY) if term.op == "sup" else INFINITY
        if (scopes := self._each(x, scope, *limits_of(x, within))) is None:
            with self.unknown(x, scope) as (symbols, inner):
                bound = apply("tuple", *symbols) if len(symbols) > 1 else symbols[0]
                test, value = self.one(within, inner), self.one(body, inner)
                is_constant = test == TRUE and value.free.isdisjoint(symbols) and is_total(value)
                return value if is_constant else apply(term.op, bound, test, value)
        tests = ((self.one(within, inner), inner) for inner in scopes)
        values = [folded("cases", self.one(body, inner), test, nothing, TRUE) for test, inner in tests if test != FALSE]
        return folded("max" if term.op == "sup" else "min", *values) if values else nothing

    _inf = _sup

    def _forall(self, term: Term, scope: Scope) -> Term:
        x, body = term.args
        if (
            term.op == "forall"
            and body.op == "implies"
            and x not in body.args[1].free
            and self.one(body.args[1], scope) == TRUE
        ):
            return TRUE
        guard = body if term.op == "exists" else body.args[0] if body.op == "implies" else TRUE
        if (scopes := self._each(x, scope, *limits_of(x, guard))) is not None:
            return folded("and" if term.op == "forall" else "or", *(self.one(body, inner) for inner in scopes))
        with self.unknown(x, scope) as (symbols, inner):
            return reduce(lambda rest, y: folded(term.op, y, rest), reversed(symbols), self.one(body, inner))

    _exists = _forall

    def _derivative(self, term: Term, scope: Scope) -> Values:
        x, body, point = term.args
        at = self.value(point, scope)
        with self.unknown(x, scope) as (symbols, inner):
            slopes = self.value(body, inner)
            for _ in range(2 if term.op == "hessian" else 1):
                slopes = tuple(_partial(slope, y) for slope in slopes for y in symbols)
            is_finite = folded("and", *(folded("lt", folded("abs", y), INFINITY) for y in at))
            return tuple(
                folded("cases", put(slope, dict(zip(symbols, at, strict=True))), is_finite) for slope in slopes
            )

    _gradient = _hessian = _derivative

    def _lipschitz(self, term: Term, scope: Scope) -> Term:
        """By the mean value theorem, a smooth function on the line is Lipschitz just if its slope is that small."""
        f, constant, domain = term.args
        point = Symbol("the point", point_sort(f))
        with self.unknown(point, scope) as (symbols, inner):
            body, *others = self.of(apply("call", f, point), inner)
            is_smooth = all(part.op in _SMOOTH for part in walk(body)) and is_total(body)
            has_roots = any(part.op == "pow" and part.free and part.args[1].sort != INTEGER for part in walk(body))
            if is_everywhere(domain) and len(symbols) == 1 and not others and is_smooth and not has_roots:
                slope = folded("abs", _partial(body, symbols[0]))
                return folded("forall", symbols[0], folded("le", slope, self.one(constant, scope)))
        definition = unfold(term)
        assert definition is not None
        return self.of(definition, scope)[0]


def whole_number(term: Term) -> int:
    if not isinstance(term, Number) or term.sort != INTEGER:
        raise Unevaluable("an index is not known")
    return int(term.value)


def _picked(entries: Values, index: Term, first: int, count: int) -> Values:
    """The block at an index, of so many blocks of equal length."""
    width = len(entries) // count
    return tuple(chosen(index, first, entries[k::width]) for k in range(width))


def _dot(row: Values, column: Values) -> Term:
    return folded("add", *(folded("mul", a, b) for a, b in zip(row, column, strict=True)))


def _partial(body: Term, x: Term) -> Term:
    """A formula with no kinks or jumps is smooth where its derivative is defined, so its partials are its gradient."""
    assert isinstance(x, Symbol)
    if has(body, "cases", "abs", "max", "min", "floor") and len(body.free) > 1:
        raise Unevaluable("a function may have no gradient")
    try:
        slope = refolded(differential(body, x, ONE))
    except NoRule as rule:
        raise Unevaluable(f"we have no rule for the derivative of {rule}") from None
    return folded("cases", slope, folded("lt", folded("abs", body), INFINITY))
