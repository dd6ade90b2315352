"""Putting terms in the place of symbols, or of equal terms, so that the meaning of a formula is kept."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from verify.kernel.domains import finite, finiteness
from verify.kernel.rejection import require
from verify.kernel.scope import hidden_tables
from verify.language.claims import Claim
from verify.language.sorts import (
    ALPHABET,
    INTEGER,
    REAL,
    Dim,
    Function,
    Law,
    Letter,
    Matrix,
    RandomVariable,
    Sort,
    Table,
    is_scalar,
)
from verify.language.terms import OPERATORS, Symbol, Term, apply, fresh, has, rebuild
from verify.operators import unfold
from verify.operators.arithmetic import INFINITY, ONE, ZERO, has_logarithm, product_of
from verify.operators.matrices import matmul, size_term
from verify.operators.tables import CHANNELS, sort_facts, table

# The operands that are part of an operator's notation, and no numbers.
_MARKS = {"interval": (2, 3), "limit": (2,), "matrix": (0,)}
_NOTATIONS = {"interval": (0, 1), "vector_norm": (1,), "table_norm": (1,)}  # and those that may be either
_ONE_BY_ONE = {"preceq": "le", "prec": "lt", "succeq": "ge", "succ": "gt"}


def with_operands(term: Term, operands: Iterable[Term]) -> Term:
    """The same operator on other operands. Wherever these have the values of the old ones, so has the result.

    That fails for the few operators that read the look of an operand, if its look changes.
    """
    old, new = term.args, tuple(operands)
    require(all(old[i] == new[i] for i in _MARKS.get(term.op, ())), "this is a mark, and no number")
    for i in _NOTATIONS.get(term.op, ()):
        special = (INFINITY, -INFINITY) if term.op == "interval" else (INFINITY, ZERO)
        require(old[i] == new[i] or {old[i], new[i]}.isdisjoint(special), "this value is a notation of its own")
    if term.op == "tensor":
        before, after = (table(q).kind in CHANNELS for q in (old[1], new[1]))
        require(before == after, "a joint law and a product of laws would take each other's place")
    if term.op == "member" and old[0] != new[0] and has(old[1], "set_where"):
        require(not has_logarithm(old[0]) and not has_logarithm(new[0]), "a product in the test may read this")
    if term.op in ("mul", "inner") and any(map(has_logarithm, old)):
        require(_keeps_the_weight(old, new), "another logarithm would get the weight")
        was_matrix, is_matrix = (any(isinstance(arg.sort, Matrix) for arg in args) for args in (old, new))
        require(was_matrix == is_matrix, "a matrix would become the weight of a logarithm")
    applied = _applied(term, new)
    if isinstance(term.sort, Matrix) and is_scalar(applied.sort):
        require(finite(term), "a number may be infinite, where a matrix is undefined")
    return applied


def _keeps_the_weight(old: tuple[Term, ...], new: tuple[Term, ...]) -> bool:
    """Only the last logarithm of a product follows 0 log 0 = 0, and all the other factors are its weight."""
    logs, new_logs = ([i for i, factor in enumerate(args) if has_logarithm(factor)] for args in (old, new))
    if len({*logs, *new_logs}) == 1:
        return True
    *earlier, last = logs
    same_last = old[last] == new[last] or {old[last].op, new[last].op} <= {"log", "log_base"}
    return logs == new_logs and same_last and all(old[i] == new[i] for i in earlier)


def _applied(term: Term, operands: tuple[Term, ...]) -> Term:
    """A matrix that has become 1 × 1 is a number."""
    if term.op in ("identity", "ones", "zeros") and set(operands) == {ONE}:
        return ZERO if term.op == "zeros" else ONE
    numbers = [operand for operand in operands if is_scalar(operand.sort)]
    if term.op == "matmul" and numbers:
        matrices = [operand for operand in operands if operand not in numbers]
        return product_of(numbers + ([matmul(*matrices)] if len(matrices) > 1 else matrices))
    if term.op in ("trace", "det") and numbers:
        return numbers[0]
    if term.op == "inverse" and numbers:
        return 1 / numbers[0]
    if term.op in _ONE_BY_ONE and numbers:
        return apply(_ONE_BY_ONE[term.op], *operands)
    return rebuild(term, operands)


@dataclass
class Substitution:
    """Terms for symbols or for whole subterms, sizes for sizes, and products of alphabets for alphabets."""

    values: Mapping[Term, Term]
    sizes: dict[str, Dim] = field(default_factory=dict)
    alphabets: dict[str, tuple[str, ...]] = field(default_factory=dict)

    def __call__(self, term: Term) -> Term:
        if term in self.values:
            return self.values[term]
        if not term.args or not (self.sizes or self.alphabets or any(old.free <= term.free for old in self.values)):
            return term
        if term.op == "label":
            name = term.args[0]
            return apply("label", Symbol(self._alphabet(repr(name)), ALPHABET)) if name.sort == ALPHABET else term
        if term.op == "mul" and (weighted := unfold(term)) is not None and self._brings_a_logarithm(term):
            return self(weighted)
        scope = OPERATORS[term.op].scope
        inside = self._under(term) if scope else self
        return with_operands(term, (inside(a) if i == 0 or i in scope else self(a) for i, a in enumerate(term.args)))

    def _brings_a_logarithm(self, product: Term) -> bool:
        return any(has_logarithm(new) and old.free <= product.free for old, new in self.values.items())

    def _under(self, binder: Term) -> "Substitution":
        """Bound symbols are left alone, but for a new name where they would capture, and a new sort."""
        bound = binder.args[0].free
        values = {old: new for old, new in self.values.items() if old.free.isdisjoint(bound)}
        incoming = [new for old, new in values.items() if old.free <= binder.free]
        incoming += (size_term(size) for size in self.sizes.values())
        for symbol in sorted(bound, key=repr):
            others = (other for other in bound if other != symbol)
            values[symbol] = fresh(symbol.name, self.sort(symbol.sort), binder, *others, *incoming)
            incoming.append(values[symbol])
        return replace(self, values=values)

    def _alphabet(self, name: str) -> str:
        image = self.alphabets.get(name, (name,))
        require(len(image) == 1, "a product of alphabets has no letters of its own")
        return image[0]

    def sort(self, sort: Sort) -> Sort:
        if isinstance(sort, Letter):
            return Letter(self._alphabet(sort.alphabet))
        if isinstance(sort, Matrix):
            rows, columns = (self.sizes.get(n, n) if isinstance(n, str) else n for n in (sort.rows, sort.columns))
            return REAL if rows == columns == 1 else Matrix(rows, columns)
        if isinstance(sort, Function):
            return Function(tuple(map(self.sort, sort.arguments)), self.sort(sort.value))
        if isinstance(sort, Law):
            return Law(self.sort(sort.value))
        if isinstance(sort, Table) and len(sort.alphabets) == 1 and sort.kind not in CHANNELS:
            return Table(self.alphabets.get(sort.alphabets[0], sort.alphabets), sort.kind, self.sort(sort.value))
        if isinstance(sort, Table):
            return Table(tuple(map(self._alphabet, sort.alphabets)), sort.kind, self.sort(sort.value))
        return sort


def membership(value: Term, sort: Sort, goal: Claim) -> list[Claim]:
    """The goals that a value is one of those over which a symbol of the sort ranges."""
    facts = list(finiteness(value, goal.hypotheses))
    if isinstance(sort, Table):
        found = table(value)
        require(found.alphabets == sort.alphabets and _is_subsort(found.value, sort.value), "this is not such a table")
        if not isinstance(value, Symbol) or found.kind is not sort.kind:
            facts += sort_facts(value, sort)
    elif isinstance(sort, RandomVariable):
        require(isinstance(value, Symbol) and isinstance(value.sort, RandomVariable), "this is no random variable")
    else:
        require(_is_subsort(value.sort, sort), "this value is of another sort")
    return [goal.showing(fact) for fact in facts]


def _is_subsort(found: Sort, wanted: Sort) -> bool:
    return found == wanted or (found, wanted) == (INTEGER, REAL)


def instance(term: Term, variable: Term, values: tuple[Term, ...], goal: Claim) -> tuple[Term, list[Claim]]:
    """The term with values for a bound symbol, or for a tuple of them; and the goals that they fit its sort."""
    symbols = variable.args or (variable,)
    require(len(values) == len(symbols), "this is not one value for each symbol")
    pairs = dict(zip(symbols, values, strict=True))
    needs = [need for symbol, value in pairs.items() for need in membership(value, symbol.sort, goal)]
    return Substitution(pairs)(term), needs


def arbitrary(variable: Term, goal: Claim, *avoiding: Term) -> Substitution:
    """New symbols, of which the goal says nothing, for a bound symbol or for a tuple of them."""
    names: dict[Term, Term] = {}
    taken = (*goal.symbols, *avoiding, *hidden_tables(*goal.parts, *avoiding))
    for symbol in sorted(variable.free, key=repr):
        name = "x" if "#" in symbol.name else symbol.name  # a normal form keeps such names for its bound symbols
        names[symbol] = fresh(name, symbol.sort, *taken, *names.values())
    return Substitution(names)
