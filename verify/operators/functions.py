"""Unknown functions, and families. A family a₁, a₂, … is a function of its index.

A random variable of any law is a function of an outcome, and so is an event, whose values are statements. A set of
indices is a function from the integers to statements.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from verify.language.errors import SortError
from verify.language.sorts import (
    INTEGER,
    OUTCOME,
    PROPOSITION,
    REAL,
    SIGMA_ALGEBRA,
    Function,
    Letter,
    Matrix,
    Sort,
    is_scalar,
    matrix_sort,
)
from verify.language.terms import Term, has, substitute
from verify.operators.arithmetic import INFINITY, ONE, between, is_finite
from verify.operators.collections import tuple_
from verify.operators.logic import all_of, forall, implies
from verify.operators.matrices import dim_of
from verify.operators.meaning import expand
from verify.operators.records import expect, numeric, operator, primitive, real

SLOT = r"\bullet"  # in the name of a function, the place of one of its first arguments, as in x^{(•)}
_MAY_BE_INFINITE = ("infinity", "integral", "average", "limit", "sup", "inf", "derivative", "gradient", "hessian")


def _call_sort(f: Term, *arguments: Term) -> Sort:
    if not isinstance(f.sort, Function) or len(arguments) != len(f.sort.arguments):
        raise SortError(f"this is {f.sort}, but it is given {len(arguments)} arguments.")
    for argument, sort in zip(arguments, f.sort.arguments, strict=True):
        if argument.sort != sort and (argument.sort, sort) != (INTEGER, REAL):
            raise SortError(f"this function takes {sort}, but it is given {argument.sort}.")
    return f.sort.value


def _finite_arguments(_f: Term, *arguments: Term) -> Iterable[Term]:
    numbers = (x for x in arguments if is_scalar(x.sort) or isinstance(x.sort, Matrix))
    return [is_finite(x) for x in numbers if has(expand(x), *_MAY_BE_INFINITE)]


def with_slots_filled(name: str, texts: Sequence[str]) -> str:
    first, *pieces = name.split(SLOT)
    return first + "".join(text + piece for text, piece in zip(texts, pieces, strict=False))


def _call_template(f: Term, *arguments: Term) -> str:
    """Indices are subscripts, and the outcome ω goes without saying."""
    assert isinstance(f.sort, Function)
    slots = [(f"#{i + 2}", sort, x) for i, (sort, x) in enumerate(zip(f.sort.arguments, arguments, strict=True))]
    if places := repr(f).count(SLOT):
        name = with_slots_filled(repr(f), [slot for slot, _, _ in slots])
        rest = [slot for slot, sort, _ in slots[places:] if sort != OUTCOME]
        return f"{name}({', '.join(rest)})" if rest else name
    indices = [slot for slot, sort, _ in slots if sort == INTEGER]
    others = [slot for slot, sort, x in slots if sort != INTEGER and (sort, repr(x)) != (OUTCOME, r"\omega")]
    template = f"@1_{{{', '.join(indices)}}}" if indices else "@1" if others else "#1"
    return f"{template}({', '.join(others)})" if others else template


@operator(_call_template, _call_sort, domain=_finite_arguments)
def call(f: Term, *arguments: Term) -> Term | None:
    """It is primitive on a symbol."""
    if f.op != "function":
        return None
    return substitute(f.args[1], dict(zip(f.args[0].args, arguments, strict=True)))


def _function_sort(point: Term, body: Term) -> Sort:
    is_plain = body.sort in (PROPOSITION, SIGMA_ALGEBRA) or isinstance(body.sort, Letter)
    return Function(tuple(x.sort for x in point.args), body.sort if is_plain else numeric(body))


# function((x, y), body): it is defined only if the body is, for all x and y.
function = primitive("function", r"\left(~1 \mapsto #2\right)", _function_sort, scope=(1,))


def function_of(*parts: Term) -> Term:
    """The function of the first symbols whose value is the last term."""
    return function(tuple_(*parts[:-1]), parts[-1])


def _vector_sort(index: Term, length: Term, body: Term) -> Sort:
    expect(index, index.sort == INTEGER, "an index is an integer")
    return real(body) and matrix_sort(dim_of(length), 1)


@operator(r"\left(#3\right)_{#1 \le #2}", _vector_sort, scope=(2,))
def vector(index: Term, length: Term, body: Term) -> Term | None:
    """The vector whose entries are the body at the indices 1, …, length: Xⁿ, or the v_S of a set of indices."""
    return substitute(body, {index: ONE}) if length == ONE else None


@lru_cache(maxsize=1 << 14)
def is_general(term: Term) -> bool:
    """True if it speaks of an unknown function, a family or any law."""
    own = isinstance(term.sort, Function) or term.sort in (OUTCOME, SIGMA_ALGEBRA) or term.op == "vector"
    return own or any(map(is_general, term.args))


def is_sequence_limit(term: Term) -> bool:
    """True of lim aₙ as n → ∞, for a sequence that is no formula."""
    return term.op == "limit" and term.args[0].sort == INTEGER and term.args[1] == INFINITY and is_general(term.args[3])


def in_range(index: Term, high: Term | int, low: Term | int = 1) -> Term:
    return all_of(*between(low, index, high))


def for_each(index: Term, high: Term | int, statement: Term, low: Term | int = 1) -> Term:
    """The one form of "at every index": ∀i (1 ≤ i and i ≤ n ⟹ φ). The upper end may be ∞."""
    return forall(index, implies(in_range(index, high, low), statement))
