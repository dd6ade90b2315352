"""Unknown functions. A family X₁, X₂, … is a function of its index, and a random variable one of an outcome.

The mean of a random variable of any law is `average(ω, ℙ, call(X, ω))`, for a symbol ℙ of the sort Law(OUTCOME).
The reader has no notation for these yet.
"""

from collections.abc import Iterable

from verify.language.errors import SortError
from verify.language.sorts import INTEGER, REAL, Function, Sort
from verify.language.terms import Term, substitute, walk
from verify.operators.arithmetic import is_finite
from verify.operators.records import numeric, operator, primitive

_NEVER_INFINITE = ("symbol", "number", "add", "neg", "mul", "div", "call")


def _call_sort(f: Term, *arguments: Term) -> Sort:
    if not isinstance(f.sort, Function) or len(arguments) != len(f.sort.arguments):
        raise SortError(f"this is {f.sort}, but it is given {len(arguments)} arguments.")
    for argument, sort in zip(arguments, f.sort.arguments, strict=True):
        if argument.sort != sort and (argument.sort, sort) != (INTEGER, REAL):
            raise SortError(f"this function takes {sort}, but it is given {argument.sort}.")
    return f.sort.value


def _finite_arguments(_f: Term, *arguments: Term) -> Iterable[Term]:
    return [is_finite(x) for x in arguments if any(part.op not in _NEVER_INFINITE for part in walk(x))]


@operator("@1(#+)", _call_sort, domain=_finite_arguments)
def call(f: Term, *arguments: Term) -> Term | None:
    """It is primitive on a symbol."""
    if f.op != "function":
        return None
    return substitute(f.args[1], dict(zip(f.args[0].args, arguments, strict=True)))


# function((x, y), body): it is defined only if the body is, for all x and y.
function = primitive(
    "function",
    r"\left(~1 \mapsto #2\right)",
    lambda point, body: Function(tuple(x.sort for x in point.args), numeric(body)),
    scope=(1,),
)
