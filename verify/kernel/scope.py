"""What a goal says without a hypothesis, and what no rule may therefore bring in or drop.

A goal tells by its symbols that a size is at least 1 and that a space need not be finite. A mean binds its random
variables without naming them, and normal forms keep the names with a # in them for themselves.
"""

from functools import lru_cache

from verify.kernel.rejection import require
from verify.language.claims import Claim
from verify.language.sorts import ALPHABET, REAL, TUPLE, Kind, Letter, RandomVariable, Table
from verify.language.terms import OPERATORS, Symbol, Term, has, walk
from verify.operators import expand
from verify.operators.collections import tuple_
from verify.operators.logic import TRUE, ge
from verify.operators.randomness import joint_law, labels_of, random_parts
from verify.operators.tables import alphabet_of, alphabets_in


def require_in_scope(goal: Claim, data: tuple[Term, ...]) -> None:
    """What is asked of the goal and the data of every rule."""
    terms = (*goal.parts, *data)
    require(all(map(is_well_formed, terms)), "this term has no meaning")
    require(_has_joint_laws(goal), "a random variable is no axis of a joint law of its own")
    require(not any(map(could_be_captured, terms)), "a name here is reserved")
    require(not any(map(lifts_a_bound_symbol, terms)), "this cannot be bound")
    require(not any(map(splits_a_draw, terms)), "one random variable has two laws here")
    require(not any(map(is_random, terms)), "a mean could capture this random term")
    require(not missing_sizes(goal, *data), "a new size is not known to be positive")
    require(not may_not_attain(Claim(goal.statement, terms), *terms), "an extremum on a measure space may be infinite")
    require_only_integrals(goal, goal.statement, *data)


@lru_cache(maxsize=1 << 14)
def is_well_formed(term: Term) -> bool:
    """What the definitions of the operators take for granted, and their sorts do not check."""
    match term.op, term.args:
        case "symbol", _ if isinstance(term.sort, Table):
            return term.sort.kind is Kind.FUNCTION or term.sort.value == REAL  # or there may be no such table
        case "symbol", _:
            return term.sort != TUPLE
        case "label", (name,):  # no substitution reaches its symbol, which must therefore have no size or alphabet
            return name.op == "symbol" and name.sort in (REAL, ALPHABET)
        case "draw", (name, law) if name.op != "label" or any(part.op == "draw" for part in random_parts(law)):
            return False
        case ("function" | "tabulate" | "event_where", (x, _)) if x.op != "tuple":
            return False
        case "set_where", (x, _) if x.op != "symbol":
            return False
        case op, (x, *_) if OPERATORS[op].scope:
            symbols = x.args if x.op == "tuple" else (x,)
            if any(s.op != "symbol" or isinstance(s.sort, RandomVariable) for s in symbols):
                return False
    return all(map(is_well_formed, term.args))


def _has_joint_laws(goal: Claim) -> bool:
    """True if each random variable is one axis of its family's law, and no two families name the same law.

    It is not asked of data, which may name the copy of a variable.
    """
    variables = {(s.name, s.sort) for part in goal.parts for s in part.free if isinstance(s.sort, RandomVariable)}
    for name, sort in variables:
        if len(axes := dict(sort.family)) < len(sort.family) or axes.get(name) != sort.alphabet:
            return False
    return len({sort.family for _, sort in variables}) == len({joint_law(sort) for _, sort in variables})


@lru_cache(maxsize=1 << 14)
def could_be_captured(term: Term) -> bool:
    """True if it has a private name, other than the letter of a sum, or binds a size or a hidden table."""
    bound = bound_symbols(term)
    named = term.free | {symbol for symbol in bound if not isinstance(symbol.sort, Letter)}
    unseen = hidden_tables(term) | Claim(term).dimensions
    return any("#" in symbol.name for symbol in named) or not bound.isdisjoint(unseen)


@lru_cache(maxsize=1 << 14)
def lifts_a_bound_symbol(term: Term) -> bool:
    """True if a mean lifts a law out of a binder of its parameter, other than a derivative at that very symbol."""
    binders = [part for part in walk(term) if part.args and OPERATORS[part.op].scope]
    bodies = ((binder.args[0], binder.args[i]) for binder in binders for i in OPERATORS[binder.op].scope)
    lifted = {s for x, body in bodies for draw in random_parts(body) if draw.op == "draw" for s in draw.free & x.free}
    moving = (b for b in binders if b.op not in ("derivative", "gradient", "hessian") or b.args[0] != b.args[2])
    return any(binder.args[0].free & lifted for binder in moving)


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
