"""Terms written out in sums and table entries."""

from collections.abc import Callable
from functools import lru_cache

from verify.kernel.rejection import require
from verify.kernel.theorem import Axiom
from verify.language.claims import Claim
from verify.language.sorts import TUPLE, Kind, Letter, Table
from verify.language.terms import OPERATORS, Symbol, Term, fresh, rebuild, walk
from verify.operators import conditions, expand
from verify.operators.arithmetic import ONE, product_of
from verify.operators.laws import bare
from verify.operators.logic import eq, indicator
from verify.operators.randomness import joint_law, variable_sort
from verify.operators.tables import alphabet_of, at, total

DIVERGENCES = frozenset({"kl", "chi2", "renyi"})  # those that may be infinite
_KEPT = DIVERGENCES | {"output_law", "gt", "ge", "sqrt", "indicator"}

INTEGRABILITY = Axiom(
    "integrability",
    "Every integral against the measure is finite, and may be differentiated under the integral sign.",
    assumed=True,
)


def quantified(statement: Term) -> tuple[tuple[Symbol, ...], Term]:
    """The letters for all of which a statement speaks, and what it says of them."""
    letter = statement.args[0] if statement.op == "forall" else None
    if not isinstance(letter, Symbol) or not isinstance(letter.sort, Letter):
        return (), statement
    others, body = quantified(statement.args[1])
    return (letter, *others), body


def rewritten(term: Term, change: Callable[[Term], Term], widening: bool = False) -> Term:
    """Change every part from the inside out, passing binders only where they bind letters.

    An extremum ranges over the letters at which its body is defined, so a change that may widen a domain stops there.
    """
    if term.args and OPERATORS[term.op].scope and not all(isinstance(x.sort, Letter) for x in term.args[0].free):
        return change(term)
    if widening and term.op in ("sup", "inf") and any(map(conditions, term.args[1:])):
        return change(term)
    return change(rebuild(term, (rewritten(arg, change, widening) for arg in term.args)))


@lru_cache(maxsize=1 << 12)
def lowered(term: Term) -> Term:
    """The term in primitives, with the masses of random variables as marginals of their joint law."""
    result = _without_masses(rewritten(expand(term, _KEPT), _unfolded_on_points))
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


def about_integrals(goal: Claim, *terms: Term) -> tuple[Axiom, ...]:
    """The axiom needed if a space carries a measure. There, nothing may count points or single one out."""
    tables = {s: s.sort for part in (*goal.parts, *terms) for s in part.free if isinstance(s.sort, Table)}
    measures = {symbol for symbol, sort in tables.items() if sort.kind is Kind.MEASURE}
    spaces = {alphabet for measure in measures for alphabet in tables[measure].alphabets}
    for part in (part for term in terms for part in walk(term)) if spaces else ():
        on_letters = part.op in ("sum_over", "sup", "inf", "eq", "ne") and isinstance(part.args[0].sort, Letter)
        if (on_letters or part.op == "cardinality") and alphabet_of(part.args[0]) in spaces:
            require(part.op == "sum_over" and not part.free.isdisjoint(measures), "this space need not be finite")
    return (INTEGRABILITY,) if measures else ()
