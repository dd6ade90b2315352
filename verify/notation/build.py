"""Typed arithmetic as people write it: products of numbers and matrices, a bare I or 0, random variables as numbers."""

from fractions import Fraction

from verify.language.errors import SortError
from verify.language.sorts import REAL, SET, TUPLE, Dim, Law, Letter, Matrix, RandomVariable, Sort, Table, is_scalar
from verify.language.terms import OPERATORS, Number, Symbol, Term, apply, fresh, rebuild, substitute
from verify.notation import letters
from verify.operators import arithmetic, collections, elementary, logic, matrices, randomness, tables, unfold
from verify.operators.laws import bare

LOEWNER = {"preceq": "le", "prec": "lt", "succeq": "ge", "succ": "gt"}


def operand(term: Term) -> Term:
    """A random variable or one of its outcomes stands for its value, and a tuple of numbers for a column."""
    if term.sort == TUPLE:
        return matrices.matrix(1, *bare(term).args)
    return randomness.value(term) if isinstance(term.sort, RandomVariable | Letter) else term


def entry_sort(term: Term) -> Sort:
    return term.sort.value if isinstance(term.sort, Table) else term.sort


def _unsized(term: Term) -> bool:
    return term.sort == Matrix(None, None)


def sized(term: Term, size: Dim) -> Term:
    """Fix the size of each bare I in a term that is made of nothing else."""
    if not _unsized(term) or size is None:
        return term
    if term.op == "identity":
        return matrices.identity(matrices.size_term(size))
    return rebuild(term, (sized(arg, size) for arg in term.args))


def matched(terms: list[Term]) -> list[Term]:
    """Terms that must have one shape: I and 0 take it from the others."""
    terms = [operand(term) for term in terms]
    model = next((t for t in terms if isinstance(entry_sort(t), Matrix) and not _unsized(t)), None)
    if model is None:
        return terms
    shape = entry_sort(model)
    assert isinstance(shape, Matrix)
    zero = matrices.zeros(matrices.size_term(shape.rows), matrices.size_term(shape.columns))
    return [zero if _is_zero(term) else sized(term, shape.rows) for term in terms]


def _is_zero(term: Term) -> bool:
    """0, or a multiple of it by letters, which have values."""
    is_multiple = term.op in ("mul", "neg") and is_scalar(term.sort) and _is_zero(term.args[-1])
    return term == arithmetic.ZERO or (is_multiple and not any(arg.args for arg in term.args[:-1]))


def sum_of(terms: list[Term]) -> Term:
    return arithmetic.add(*matched(terms)) if len(terms) > 1 else terms[0]


def product_of(factors: list[Term]) -> Term:
    """Numbers multiply; matrices chain from the left, and a row … column run inside the chain is a number."""
    if len(factors) == 1:
        return factors[0]
    numbers: list[Term] = []
    chain: list[Term] = []
    place = 0  # of the matrix product among the numbers
    for factor in map(operand, factors):
        shape = entry_sort(factor)
        if not isinstance(shape, Matrix):
            numbers.append(factor)
            continue
        place = place if chain else len(numbers)
        chain.append(factor)
        start = _closed_run(chain)
        if start is not None:
            numbers.append(_chained(chain[start:]))
            del chain[start:]
    if chain:
        numbers.insert(place, _chained(chain))
    return arithmetic.product_of(numbers)


def _shapes(chain: list[Term]) -> list[Matrix]:
    return [shape for shape in map(entry_sort, chain) if isinstance(shape, Matrix)]


def _closed_run(chain: list[Term]) -> int | None:
    """Where a run from a row to the final column starts, if it is the whole chain or cannot join what is before."""
    shapes = _shapes(chain)
    rows = [i for i, shape in enumerate(shapes) if shape.rows == 1 and (i == 0 or shapes[i - 1].columns != 1)]
    return rows[-1] if rows and shapes[-1].columns == 1 else None


def _chained(chain: list[Term]) -> Term:
    for i in range(1, len(chain)):
        chain[i] = sized(chain[i], _shapes(chain)[i - 1].columns)
    for i in reversed(range(len(chain) - 1)):
        chain[i] = sized(chain[i], _shapes(chain)[i + 1].rows)
    return matrices.matmul(*chain) if len(chain) > 1 else chain[0]


def quotient(numerator: Term, denominator: Term) -> Term:
    if isinstance(denominator.sort, Matrix):
        raise SortError("this divides by a vector or a matrix. Multiply by an inverse, as in A^{-1}.")
    return operand(numerator) / operand(denominator)


def power(base: Term, exponent: Term) -> Term:
    base, exponent = operand(base), operand(exponent)
    if base == elementary.E:
        return elementary.exp(exponent)
    if isinstance(exponent, Symbol) and exponent.name in letters.COUNTS and _is_product_of_laws(base):
        check_no_product_law(base**exponent)
    value = arithmetic.rational(exponent)
    if isinstance(base.sort, Matrix) and value in (-1, Fraction(1, 2)):
        return matrices.inverse(base) if value == -1 else matrices.matrix_root(base)
    return base**exponent


def as_set(term: Term) -> Term:
    """Where a set is expected, (a, b) is an open interval."""
    return collections.interval(*term.args, 0, 0) if term.op == "tuple" and len(term.args) == 2 else term


def relation(op: str, left: Term, right: Term) -> Term:
    if op in ("eq", "ne"):
        if _same_alphabet(left, right):
            return apply(op, left, right)
        if left.sort == right.sort == TUPLE and len(bare(left).args) == len(bare(right).args):
            equal = logic.all_of(
                *(relation("eq", a, b) for a, b in zip(bare(left).args, bare(right).args, strict=True))
            )
            return equal if op == "eq" else logic.not_(equal)
        if SET in (left.sort, right.sort) or isinstance(left.sort, Law):
            raise SortError("only numbers, matrices and functions can be equated here. Compare their parts.")
    left, right = matched([left, right])
    if op in LOEWNER and is_scalar(left.sort) and is_scalar(right.sort):
        op = LOEWNER[op]
    return apply(op, left, right)


def membership(element: Term, within: Term) -> Term:
    """A letter in an event, a number in a set, or every value of a function in a set."""
    if isinstance(within.sort, Table):
        finite = isinstance(element.sort, RandomVariable)
        return logic.eq((randomness.at_random if finite else tables.at)(within, element), 1)
    if not isinstance(element.sort, Table):
        return collections.member(operand(element), as_set(within))
    x = fresh("x", REAL, within)
    test = unfold(collections.member(x, as_set(within)))
    if within.op not in ("interval", "tuple") or test is None:
        raise SortError("the values of a function can be put in an interval only. Write its argument, as in f(x).")
    return substitute(test, {x: element})


def indicator(test: Term) -> Term:
    """With functions in the test, as in 1{f > t}, it is taken letter by letter."""

    def compared(part: Term) -> list[Term]:
        if part.op in ("and", "or", "not"):
            return [side for arg in part.args for side in compared(arg)]
        return [side for side in part.args if part.op in logic.RELATIONS and isinstance(side.sort, Table)]

    def at_point(part: Term) -> Term:
        if part.op in logic.RELATIONS:
            return rebuild(part, (tables.value_at(side, point) for side in part.args))
        return rebuild(part, map(at_point, part.args)) if compared(part) else part

    if not compared(test):
        return logic.indicator(test)
    point = tables.letters(tables.table(compared(test)[0], "function").alphabets, test)
    return tables.event_where(collections.tuple_(*point), at_point(test))


def dotted(left: Term, right: Term, sign: str) -> Term | None:
    """u · v for two vectors and P × Q for two distributions, which are not ordinary products."""
    if sign == r"\cdot" and isinstance(left.sort, Matrix) and left.sort.columns == 1 and left.sort == right.sort:
        return matrices.inner(left, right)
    laws = all(isinstance(side.sort, Table) and side.sort.kind in tables.DISTRIBUTIONS for side in (left, right))
    return tables.tensor(left, right) if sign == r"\times" and laws else None


def with_both_signs(upper: Term, lower: Term | None = None) -> Term:
    """x = ±1 gives alternatives, while x ≠ ±1 and (a ± b)² = a² ± 2ab + b² each say two things."""
    if lower is None or upper == lower:
        return upper
    if upper.op == lower.op and upper.op in ("and", "or", "not", "implies", "iff", "forall", "exists"):
        differing = sum(a != b for a, b in zip(upper.args, lower.args, strict=True))
        if differing == 1:
            return rebuild(upper, map(with_both_signs, upper.args, lower.args))
        if upper.op == "and" and all(part.op == "eq" for part in upper.args):  # x = ±1, y = ∓1
            return logic.or_(upper, lower)
        raise SortError("it is not clear how these signs go together. Write each case out.")
    is_solved = upper.args[0] == lower.args[0] or (upper.args[1] == lower.args[1] and isinstance(upper.args[1], Symbol))
    return (logic.or_ if upper.op == "eq" and is_solved else logic.and_)(upper, lower)


def composed(op: str, left: Term, right: Term) -> Term:
    """K ∘ P and P ⊗ K. Only a symbol is known to be a channel, so P is joined with each part of a mixture of them."""
    for side in (left, right):
        check_no_product_law(side)
    if op == "tensor" and not has_channel(left) and _is_a_mixture(right):
        parts = right.args[:1] if right.op == "defined" else right.args
        joined = [composed(op, left, part) if has_channel(part) else part for part in parts]
        return joined[0] if right.op == "defined" else rebuild(right, joined)
    if op == "tensor" and (has_channel(left) or (has_channel(right) and not isinstance(right, Symbol))):
        advice = r"Write the joint law out, as in J(x, y) := P(x) K(y \mid x)."
        raise SortError(rf"only a distribution and a declared channel, in that order, join with \otimes. {advice}")
    return apply(op, left, right)


def _is_a_mixture(term: Term) -> bool:
    """Whether it is a sum of channels, a multiple of one, or a name for such."""
    if term.op in ("add", "neg"):
        return all(map(has_channel, term.args))
    if term.op in ("mul", "div"):
        others = [arg for arg in term.args if not is_scalar(arg.sort)]
        return len(others) == 1 and has_channel(others[0]) and (term.op == "mul" or others[0] == term.args[0])
    return term.op == "defined" and has_channel(term)


def has_channel(term: Term) -> bool:
    """Whether this is a channel, or is made of one entry by entry."""
    if term.op == "defined":
        return has_channel(term.args[0])
    if term.args and OPERATORS[term.op].pointwise:
        return any(map(has_channel, term.args))
    return isinstance(term.sort, Table) and term.sort.kind in tables.CHANNELS


def check_no_product_law(law: Term) -> None:
    """Where a law is expected, Pⁿ and PQ are the laws of independent draws, not products letter by letter."""
    if law.op in ("defined", "neg", "add"):
        for part in law.args if law.op == "add" else law.args[:1]:
            check_no_product_law(part)
    elif isinstance(law.sort, Table) and _is_product_of_laws(law) and law.op in ("pow", "mul"):
        advice = r"For two independent draws write P \otimes Q, and for a product letter by letter, P(x) Q(x)."
        raise SortError(f"a power or a product of laws cannot be read yet. {advice}")


def is_difference_of_laws(term: Term) -> bool:
    return (
        term.op == "add"
        and [arg.op for arg in term.args][1:] == ["neg"]
        and all(_is_product_of_laws(law) for law in (term.args[0], term.args[1].args[0]))
    )


def _is_product_of_laws(term: Term) -> bool:
    if term.op == "mul":
        return all(map(_is_product_of_laws, term.args))
    if term.op == "pow":
        return isinstance(term.args[0].sort, Table)
    laws = (*tables.DISTRIBUTIONS, *tables.CHANNELS)
    return term.op in ("law_of", "output_law", "tensor") or (isinstance(term.sort, Table) and term.sort.kind in laws)


def _same_alphabet(left: Term, right: Term) -> bool:
    a, b = left.sort, right.sort
    return (
        isinstance(a, RandomVariable | Letter) and isinstance(b, RandomVariable | Letter) and a.alphabet == b.alphabet
    )


def numeral(text: str) -> Term:
    """An exact number. A power of ten stays a power, since it may be too large to write out."""
    digits, _, exponent = text.lower().partition("e")
    if len(digits) > 4000 or len(exponent) > 100:
        raise SortError("this numeral has more than 4,000 digits. Write it as a power.")
    if not exponent or abs(int(exponent)) <= 12:
        return Number(Fraction(text))
    tens = Number(abs(int(exponent)))
    return Number(Fraction(digits)) * Number(10) ** (-tens if int(exponent) < 0 else tens)
