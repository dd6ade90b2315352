"""What a goal says without a hypothesis, and what no rule may therefore bring in or drop.

A goal tells by its symbols that a size is at least 1 and that a space need not be finite. A mean binds its random
variables without naming them, and normal forms keep the names with a # in them for themselves.
"""

from functools import lru_cache

from verify.kernel.rejection import require
from verify.language.claims import Claim
from verify.language.sorts import TUPLE, Kind, Letter, RandomVariable, Table
from verify.language.terms import OPERATORS, Symbol, Term, has, walk
from verify.operators import expand
from verify.operators.collections import tuple_
from verify.operators.logic import TRUE, ge
from verify.operators.randomness import joint_law, labels_of, random_parts
from verify.operators.tables import alphabet_of, alphabets_in


def require_in_scope(goal: Claim, data: tuple[Term, ...]) -> None:
    """What is asked of the goal and the data of every rule."""
    terms = (*goal.parts, *data)
    require(not any(map(could_be_captured, terms)), "a name here is reserved")
    require(all(map(binds_plainly, terms)), "this cannot be bound")
    require(not any(map(splits_a_draw, terms)), "one random variable has two laws here")
    require(not any(map(is_random, terms)), "a mean could capture this random term")
    require(not missing_sizes(goal, *data), "a new size is not known to be positive")
    require(not may_not_attain(Claim(goal.statement, terms), *terms), "an extremum on a measure space may be infinite")
    require_only_integrals(goal, goal.statement, *data)


@lru_cache(maxsize=1 << 14)
def could_be_captured(term: Term) -> bool:
    """True if it has a private name, other than the letter of a sum, or binds a size, a joint law or its variable."""
    bound = bound_symbols(term)
    named = term.free | {symbol for symbol in bound if not isinstance(symbol.sort, Letter)}
    variables = {x for x in bound if isinstance(x.sort, RandomVariable) and x.sort.family}
    unseen = hidden_tables(term) | Claim(term).dimensions | variables
    return any("#" in symbol.name for symbol in named) or not bound.isdisjoint(unseen)


@lru_cache(maxsize=1 << 14)
def binds_plainly(term: Term) -> bool:
    """True if only symbols are bound, and none that a mean lifts out with a law, but by a derivative at that symbol."""
    binders = [part for part in walk(term) if part.args and OPERATORS[part.op].scope]
    bodies = ((binder.args[0], binder.args[i]) for binder in binders for i in OPERATORS[binder.op].scope)
    lifted = {s for x, body in bodies for draw in random_parts(body) if draw.op == "draw" for s in draw.free & x.free}
    for binder in binders:
        x = binder.args[0]
        in_place = binder.op in ("derivative", "gradient", "hessian") and x == binder.args[2]
        symbols = x.args if x.op == "tuple" else (x,)
        if not all(isinstance(s, Symbol) and (in_place or s not in lifted) for s in symbols):
            return False
    return True


@lru_cache(maxsize=1 << 14)
def splits_a_draw(term: Term) -> bool:
    """True if two draws of one name meet. They are independent only for as long as their laws look different."""
    if not has(term, "draw"):
        return False
    for part in walk(term):
        names = [draw.args[0] for draw in random_parts(tuple_(*part.args)) if draw.op == "draw"]
        if part.op != "defined" and len(set(names)) < len(names):
            return True
    return False


@lru_cache(maxsize=1 << 14)
def is_random(term: Term) -> bool:
    """True for a formula in a random variable, which a mean would capture. The variable itself is only a name."""
    if term.sort == TUPLE:
        return any(map(is_random, term.args))
    return not isinstance(term.sort, RandomVariable) and bool(random_parts(term))


def bound_symbols(term: Term) -> set[Symbol]:
    return {symbol for part in walk(term) if part.args and OPERATORS[part.op].scope for symbol in part.args[0].free}


def hidden_tables(*terms: Term) -> set[Symbol]:
    """The joint laws and the values that the random variables in the terms, and the values of letters, stand for."""
    parts = [part for term in terms for part in walk(term)]
    sorts = {part.sort for part in parts if isinstance(part.sort, RandomVariable) and part.sort.family}
    valued = alphabets_in(*(part for part in parts if part.op == "value")) | {sort.alphabet for sort in sorts}
    return {*map(joint_law, sorts), *map(labels_of, valued)}


def positive_sizes(goal: Claim) -> list[Term]:
    return [ge(n, 1) for n in sorted(goal.dimensions, key=repr)]


def missing_sizes(goal: Claim, *terms: Term) -> list[Term]:
    """That each dimension of the terms is at least 1, where the goal does not say so."""
    new = Claim(TRUE, terms).dimensions - goal.dimensions
    return [ge(n, 1) for n in sorted(new, key=repr) if ge(n, 1) not in goal.hypotheses]


def measures_in(claim: Claim) -> list[Symbol]:
    symbols = frozenset().union(*(part.free for part in claim.parts))
    return sorted((s for s in symbols if isinstance(s.sort, Table) and s.sort.kind is Kind.MEASURE), key=repr)


def measure_spaces(claim: Claim) -> set[str]:
    """The alphabets that need not be finite."""
    return alphabets_in(*measures_in(claim))


def may_not_attain(goal: Claim, *terms: Term) -> bool:
    """True if a term has an extremum over a space that need not be finite, and so may be infinite."""
    extrema = (part.args[0] for term in terms for part in walk(expand(term)) if part.op in ("sup", "inf"))
    return bool(spaces := measure_spaces(goal)) and not spaces.isdisjoint(alphabets_in(*extrema))


def require_only_integrals(goal: Claim, *terms: Term) -> None:
    """No term counts the points of a measure space, singles one out, or sums over them without the measure."""
    measures = measures_in(Claim(goal.statement, (*goal.hypotheses, *terms)))
    spaces = alphabets_in(*measures)
    for part in (part for term in terms if spaces for part in walk(expand(term))):
        on_letters = part.op in ("sum_over", "eq", "ne") and isinstance(part.args[0].sort, Letter)
        if (on_letters or part.op == "cardinality") and alphabet_of(part.args[0]) in spaces:
            require(part.op == "sum_over" and not part.free.isdisjoint(measures), "this space need not be finite")


def on_spaces_of(goal: Claim, part: Claim) -> Claim:
    """A part of the goal's proof, with ν ≥ 0 for each measure ν on a space that it would otherwise take for finite."""
    if not (measures := measures_in(goal)):
        return part
    finite = alphabets_in(*part.parts) - measure_spaces(part)
    return part.assuming(*(ge(measure, 0) for measure in measures if finite & alphabets_in(measure)))
