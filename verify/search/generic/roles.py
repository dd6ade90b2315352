"""What the symbols of a claim are used for, which decides the values that are ordinary for them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

from verify.language.claims import Claim
from verify.language.sorts import ALPHABET, INTEGER, OUTCOME, REAL, Function, Letter, RandomVariable, Table
from verify.language.terms import Number, Symbol, Term, has, walk
from verify.operators.any_law import is_mean
from verify.operators.arithmetic import INFINITY
from verify.search.generic.facts import head, indices, is_polynomial, is_random
from verify.search.generic.plan import Plan

LATTICE = (Number(0), Number(1), Number(2))
_MOST_MEMBERS = 9


@dataclass(frozen=True)
class Roles:
    counts: tuple[Symbol, ...]  # the integers at which a sum ends, and the dimensions
    indices: frozenset[Symbol]
    largest: int  # of the values of a count
    members: dict[Symbol, list[tuple[int, ...]]]  # the indices at which each random symbol is a variable of the space
    decaying: frozenset[Symbol]  # the functions and families under an improper integral or a series
    exponents: dict[Term, int]  # those of them that stand in an exponent, with their signs there
    alphabets: tuple[Symbol, ...]


def is_improper(term: Term) -> bool:
    """True for an integral or a sum with an infinite range."""
    infinite = term.op in ("integral", "sum") and (term.args[1] == -INFINITY or term.args[2] == INFINITY)
    return infinite or term.op == "volume_integral"


@lru_cache(maxsize=1 << 12)
def nesting(term: Term) -> int:
    """The depth of the binders that take a quadrature or the like."""
    inner = max(map(nesting, term.args), default=0)
    is_long = term.op in ("integral", "limit", "sup", "inf") or is_improper(term)
    if term.op == "average" and not is_mean(term):
        is_long = not is_polynomial(term.args[2], term.args[0])
    return inner + is_long


def changes_variable(statement: Term) -> bool:
    """Whether an unknown function under an improper binder is differentiated, or called at more than its variable."""
    for binder in filter(is_improper, walk(statement)):
        calls = (t for t in walk(binder) if t.op == "call")
        if has(binder, "derivative") or any(x.args and x.free & binder.args[0].free for t in calls for x in t.args[1:]):
            return True
    return False


def unknowns_under(binder: Term, plan: Plan) -> set[Symbol]:
    """The unknown functions whose arguments move with a binder's variable."""
    calls = [t for t in walk(binder.args[-1]) if t.op == "call" and t.free & binder.args[0].free]
    return {
        f for t in calls for f in plan.reach(t.args[0]) if isinstance(f.sort, Function) and not _is_explicit(f, plan)
    }


def _is_explicit(f: Symbol, plan: Plan) -> bool:
    return f in plan.formulas and plan.rules[f].guard.op == "true"


def roles_in(terms: Iterable[Term], claim: Claim, plan: Plan) -> Roles:
    """The terms are lowered. Variables that are tested for equality are given a lattice of values in the plan."""
    terms = list(terms)
    parts = list(dict.fromkeys(part for term in terms for part in walk(term)))
    free = {x for term in terms for x in term.free}
    ends = {x for t in parts if t.op in ("sum", "product") for x in t.args[2].free if x.sort == INTEGER}
    places = [i for t in parts for i in (t.args[1:] if t.op == "entry" else indices(t))]
    used = frozenset(x for place in places for x in place.free if x.sort == INTEGER and x in free)
    ranges = (t for t in parts if t.op == "le" and t.args[0].sort == INTEGER and not t.args[0].free <= free)
    ends |= {x for t in ranges for x in t.args[1].free if x.sort == INTEGER}
    _put_on_a_lattice(parts, free, plan)
    random = sorted((f for f in free if is_random(f) and f not in plan.bases and not _is_formula(f, plan)), key=repr)
    largest, members = 5, _members(random, parts, plan, 3)
    if any(place for places in members.values() for place in places):
        largest = 3 if sum(map(len, members.values())) <= _MOST_MEMBERS else 2
        members = _members(random, parts, plan, largest)
    decaying = frozenset(f for t in parts if is_improper(t) for f in unknowns_under(t, plan) if not is_random(f))
    powers = (t.args[0] for binder in filter(is_improper, parts) for t in walk(binder) if t.op == "exp")
    exponents = dict(pair for power in powers for pair in _signed_calls(power, 1))
    counts = tuple(sorted(ends & free | claim.dimensions, key=repr))
    anywhere = [*parts, *(part for hypothesis in claim.hypotheses for part in walk(hypothesis))]  # an edit may use any
    return Roles(counts, used, largest, members, decaying, exponents, _alphabets(anywhere))


def _signed_calls(term: Term, sign: int) -> Iterator[tuple[Term, int]]:
    if term.op == "call":
        yield term.args[0], sign
    elif term.op in ("add", "neg", "mul", "div"):
        for arg in term.args[: 1 if term.op == "div" else None]:
            yield from _signed_calls(arg, -sign if term.op == "neg" else sign)


def _is_formula(f: Symbol, plan: Plan) -> bool:
    """True if a rule gives every member that is likely to be asked for."""
    return f in plan.formulas and f not in plan.rules[f].body.free and not has(plan.rules[f].guard, "eq")


def _put_on_a_lattice(parts: list[Term], free: set[Symbol], plan: Plan) -> None:
    """P(X = x) is 0 at generic values, where too much would hold."""
    tests = (t for part in parts if part.op == "cases" for test in part.args[1::2] for t in walk(test))
    for test in (t for t in tests if t.op in ("eq", "ne") and any(x.sort == OUTCOME for x in t.free)):
        sides = [side for whole in test.args for side in (whole.args if whole.op == "add" else (whole,))]
        for f in (head(side) for side in sides if side.sort in (REAL, INTEGER)):
            if f in free and f is not None and f not in plan.formulas and (is_random(f) or f.sort != INTEGER):
                plan.choices.setdefault(plan.alike.get(f, f), LATTICE)


def _members(random: list[Symbol], parts: list[Term], plan: Plan, last: int) -> dict[Symbol, list[tuple[int, ...]]]:
    from_zero = {t.args[0] for t in parts if t.op == "sum" and t.args[1] == Number(0)}
    members = {}
    for f in random:
        rank = f.sort.arguments.count(INTEGER) if isinstance(f.sort, Function) else 0
        places = {i for t in parts if t.op == "call" and plan.bases.get(t.args[0], t.args[0]) == f for i in indices(t)}
        values = {int(i.value) for i in places if isinstance(i, Number)}
        if any(i.free for i in places) or f in plan.alike:
            goes_back = any(has(i, "neg") or i in from_zero for i in places) or f in plan.formulas
            goes_on = any(i.op == "add" and not has(i, "neg") for i in places)
            values |= set(range(1 - goes_back, last + 1 + goes_on))
        members[f] = list(product(sorted(values), repeat=rank))
    return members


def _alphabets(parts: list[Term]) -> tuple[Symbol, ...]:
    names: set[str] = set()
    for part in parts:
        sorts = (*part.sort.arguments, part.sort.value) if isinstance(part.sort, Function) else (part.sort,)
        for sort in sorts:
            if isinstance(sort, RandomVariable):
                names |= {alphabet for _, alphabet in sort.family}
            elif isinstance(sort, Table | Letter):
                names |= set(sort.alphabets) if isinstance(sort, Table) else {sort.alphabet}
    return tuple(Symbol(name, ALPHABET) for name in sorted(names))
