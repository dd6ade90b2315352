"""Terms written out in sums and table entries, and the parts of such terms."""

from collections.abc import Callable, Iterator
from functools import lru_cache

from verify.kernel.domains import DIVERGENCES
from verify.kernel.rejection import require
from verify.language.sorts import TUPLE, Kind, Letter, Table, is_scalar
from verify.language.terms import OPERATORS, Symbol, Term, apply, fresh, rebuild, substitute
from verify.operators import expand
from verify.operators.arithmetic import ONE, ZERO, product_of
from verify.operators.laws import bare
from verify.operators.logic import eq, indicator
from verify.operators.randomness import joint_law, variable_sort
from verify.operators.tables import at, letters, table, total

_KEPT = DIVERGENCES | {"output_law", "gt", "ge", "sqrt", "indicator"}
_READ_DOMAINS = ("sup", "inf", "set_where")  # they pass over the points where their body is undefined
_SLACK_TO_0 = {"eq": "eq", "ne": "ne", "lt": "gt", "gt": "gt", "le": "ge", "ge": "ge"}


def is_comparison(statement: Term) -> bool:
    return statement.op in _SLACK_TO_0 and all(is_scalar(side.sort) for side in statement.args)


def slack(comparison: Term) -> Term:
    """The larger side less the smaller."""
    left, right = comparison.args
    larger, smaller = (right, left) if comparison.op in ("le", "lt") else (left, right)
    return larger if smaller == ZERO else larger - smaller


def compared_with_0(comparison: Term, term: Term) -> Term:
    """Says of the term what the comparison says of its slack."""
    return apply(_SLACK_TO_0[comparison.op], term, ZERO)


def kind_of(term: Term) -> Kind | None:
    """The kind of the table that a term is an entry of."""
    return term.args[0].sort.kind if term.op == "at" and isinstance(term.args[0].sort, Table) else None


def is_divergence(term: Term) -> bool:
    """True for a divergence of tables that may be infinite."""
    return term.op in DIVERGENCES and isinstance(term.args[-1].sort, Table)


def masses_of(divergence: Term) -> tuple[list[Symbol], Term, Term]:
    """New letters, and the masses of its two laws there."""
    *_, p, q = divergence.args
    point = letters(table(p).alphabets, divergence)
    return point, lowered(at(p, *point)), lowered(at(q, *point))


def letters_in(*terms: Term) -> list[Symbol]:
    return sorted({symbol for term in terms for symbol in term.free if isinstance(symbol.sort, Letter)}, key=repr)


def outside_binders(term: Term) -> Iterator[Term]:
    """The subterms that are under no binder, parents first."""
    yield term
    if term.args and not OPERATORS[term.op].scope:
        for arg in term.args:
            yield from outside_binders(arg)


@lru_cache(maxsize=1 << 12)
def opened(term: Term, *avoiding: Term) -> tuple[tuple[Symbol, ...], Term]:
    """New letters for the sums, or the quantifiers, at the front of a term, and its body in those letters."""
    point: list[Symbol] = []
    binder = term.op
    while term.op == binder and isinstance(term.args[0].sort, Letter):
        point.append(fresh("x_{*}", term.args[0].sort, term, *avoiding, *point))
        term = substitute(term.args[1], {term.args[0]: point[-1]})
    return tuple(point), term


def quantified(statement: Term) -> tuple[tuple[Symbol, ...], Term]:
    """The letters for all of which a statement speaks, and what it says of them."""
    letter = statement.args[0] if statement.op == "forall" else None
    if not isinstance(letter, Symbol) or not isinstance(letter.sort, Letter):
        return (), statement
    others, body = quantified(statement.args[1])
    return (letter, *others), body


def rewritten(term: Term, change: Callable[[Term], Term], closed: tuple[str, ...] = ()) -> Term:
    """Change every part from the inside out, passing binders only where they bind letters and are not `closed`."""
    bound = term.args[0].free if term.args and OPERATORS[term.op].scope else ()
    if term.op in closed or not all(isinstance(x.sort, Letter) for x in bound):
        return change(term)
    return change(rebuild(term, (rewritten(arg, change, closed) for arg in term.args)))


@lru_cache(maxsize=1 << 12)
def lowered(term: Term) -> Term:
    """The term in primitives, with the masses of random variables as marginals of their joint law."""
    result = _without_masses(rewritten(expand(term, _KEPT), _unfolded_on_points, closed=_READ_DOMAINS))
    return term if result == term else lowered(result)


def _unfolded_on_points(term: Term) -> Term:
    """A divergence of Bernoulli laws or of tuples of masses is only a formula."""
    law = term.args[-1] if term.op in DIVERGENCES else None
    on_points = law is not None and (law.sort == TUPLE or bare(law).op == "bernoulli")
    return expand(term, _KEPT - DIVERGENCES) if on_points else term


def _without_masses(term: Term) -> Term:
    if term.op != "mass":
        return rebuild(term, map(_without_masses, term.args))
    variables, point = term.args[0].args, term.args[1].args
    if not variables:
        return ONE
    sort = variable_sort(variables[0])
    require(all(variable_sort(v).family == sort.family for v in variables), "the variables have no joint law")
    fixed: dict[str, Term] = {}
    agree = [
        (fixed.setdefault(repr(variable), letter), letter) for variable, letter in zip(variables, point, strict=True)
    ]
    hidden: list[Symbol] = []
    for name, alphabet in sort.family:
        if name not in fixed:
            hidden.append(fresh(name.lower() if name[0].isalpha() else "x", Letter(alphabet), *point, *hidden))
            fixed[name] = hidden[-1]
    marginal = total(hidden, at(joint_law(sort), *(fixed[name] for name, _ in sort.family)))
    return product_of([marginal, *(indicator(eq(a, b)) for a, b in agree if a != b)])
