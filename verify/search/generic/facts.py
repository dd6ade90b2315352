"""Terms as the generic points see them, and hypotheses taken apart into single facts."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from verify.language.sorts import INTEGER, OUTCOME, SIGMA_ALGEBRA, Function, Matrix, Sort, is_scalar
from verify.language.terms import Symbol, Term
from verify.operators import expand, unfold
from verify.operators.logic import TRUE, all_of, forall, implies

SHAPES = {"convex", "concave", "strongly_convex", "increasing", "decreasing", "lipschitz"}
STRICTNESS = {"off_its_chords", "one_to_one"}  # a generic function of a shape has it strictly
LAWS = {"has_law", "has_density", "same_law", "independent_family", "is_coarser"}
_WHOLE = {"almost_surely", "volume_integral", "differential_entropy", "fisher_information"}
_WHOLE |= {"entropy_in", "information_between"}
_KEPT = frozenset(SHAPES | STRICTNESS | LAWS | _WHOLE | {"has_gradient"})


@lru_cache(maxsize=1 << 14)
def lowered(term: Term) -> Term:
    """The term in the primitives, and in the operators that are better met or evaluated whole."""
    return expand(term, _KEPT)


def is_random(symbol: Term) -> bool:
    """True for a random variable, an event, a σ-algebra or a family of these."""
    sort = symbol.sort
    return value_sort(symbol) == SIGMA_ALGEBRA or (isinstance(sort, Function) and OUTCOME in sort.arguments)


def value_sort(symbol: Term) -> Sort:
    return symbol.sort.value if isinstance(symbol.sort, Function) else symbol.sort


def is_numeric(sort: Sort) -> bool:
    return is_scalar(sort) or isinstance(sort, Matrix)


@lru_cache(maxsize=1 << 12)
def is_polynomial(term: Term, x: Term) -> bool:
    if term == x or x not in term.free:
        return True
    if term.op in ("pow", "div"):
        is_whole = term.op == "div" or (term.args[1].op == "number" and term.args[1].sort == INTEGER)
        return is_whole and x not in term.args[1].free and is_polynomial(term.args[0], x)
    linear = ("add", "neg", "mul", "matmul", "transpose", "trace", "entry", "sum", "average", "matrix")
    return term.op in linear and all(is_polynomial(arg, x) for arg in term.args)


def head(term: Term) -> Symbol | None:
    """The symbol that a term is, or that it calls."""
    first = term.args[0] if term.op == "call" else term
    return first if isinstance(first, Symbol) else None


def indices(term: Term) -> tuple[Term, ...]:
    sort = term.args[0].sort if term.op == "call" else None
    pairs = zip(term.args[1:], sort.arguments, strict=True) if isinstance(sort, Function) else ()
    return tuple(x for x, kind in pairs if kind == INTEGER)


class Fact(NamedTuple):
    """For all values of the bound symbols that meet the guard, the core holds."""

    source: Term
    bound: tuple[Term, ...]
    guard: Term
    core: Term

    def saying(self, core: Term) -> Term:
        core = core if self.guard == TRUE else implies(self.guard, core)
        for x in reversed(self.bound):
            core = forall(x, core)
        return core


def facts_in(source: Term, bound: tuple[Term, ...], guard: Term, core: Term) -> Iterator[Fact]:
    match core.op, core.args:
        case "and" | "true", parts:
            for part in parts:
                yield from facts_in(source, bound, guard, part)
        case "forall" | "almost_surely", (x, body):
            yield from facts_in(source, (*bound, x), guard, body)
        case "implies", (premise, body) if bound:
            yield from facts_in(source, bound, all_of(guard, premise), body)
        case "gt" | "ge" | "succ" | "succeq" | "member" | "defined" | "markov_chain", _ if (
            unfolded := unfold(core)
        ) is not None:
            yield from facts_in(source, bound, guard, unfolded)
        case _:
            yield Fact(source, bound, guard, core)
