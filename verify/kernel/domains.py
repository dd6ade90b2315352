"""Where a term is defined, where it is finite, and what a goal's hypotheses grant of that.

`conditions` tells where the operations of a term apply. What it leaves out is here: that no ∞ − ∞ arises, and that
derivatives, limits, integrals and series exist.
"""

from collections.abc import Iterator
from functools import lru_cache
from math import inf
from typing import TypeAlias

from verify.kernel.scope import measures_in, positive_sizes
from verify.language.claims import Claim
from verify.language.sorts import INTEGER, OUTCOME, PROPOSITION, Kind, Letter, Matrix, Table, is_scalar
from verify.language.terms import OPERATORS, Operator, Symbol, Term, apply, canonical, rebuild, substitute
from verify.operators import conditions, expand, necessary_conditions, unfold
from verify.operators.arithmetic import INFINITY, ONE, between, has_logarithm, is_defined, is_finite, rational
from verify.operators.logic import RELATIONS, TRUE, all_of, conjuncts, ge, implies, le, lt
from verify.operators.meaning import lost_conditions, passed_over
from verify.operators.tables import for_every

Hypotheses: TypeAlias = tuple[Term, ...]
Ends: TypeAlias = frozenset[int]  # the signs of the infinite values that a term may take
FINITE, ABOVE, EITHER = frozenset[int](), frozenset({1}), frozenset({-1, 1})
SIGNS = {INFINITY: 1, -INFINITY: -1}

DERIVATIVES = ("derivative", "gradient", "hessian")
LIMITS = (*DERIVATIVES, "limit", "integral", "sum", "product", "average")  # what may fail to exist
DIVERGENCES = frozenset({"kl", "chi2", "renyi"})  # those that may be infinite
_STRICT = RELATIONS | {"not", "is_defined", "is_finite", "in_base", "sqrt", "trace", "det", "inverse", "inner", "entry"}
_MOMENTS = ("variance_of", "covariance_of", "moment_norm", "entropy_functional")
_NORMS = ("vector_norm", "frobenius_norm", "operator_norm", "nuclear_norm")
_FIRST_SIDE_AVOIDS = {"le": (1,), "lt": (1,), "ge": (-1,), "gt": (-1,), "eq": (-1, 1)}  # an end, if the second does
_OPERATIONS = ("add", "neg", "mul", "div", "pow", "abs", "max", "min", "matmul", "transpose")


def is_operation(term: Term) -> bool:
    """True for arithmetic and for a primitive function, which are finite wherever their operands are."""
    return term.op in _OPERATIONS or (bool(term.args) and OPERATORS[term.op].interval is not None)


@lru_cache(maxsize=1 << 13)
def meaning(term: Term) -> Term:
    """Terms with the same meaning have the same value wherever both are defined."""
    return _regrouped(canonical(expand(term)))


def _regrouped(term: Term) -> Term:
    """With the operands of sums, products and "and" in one order, and without the brackets in a + (b + c)."""
    args = [_regrouped(arg) for arg in term.args]
    if term.op == "and":  # so that a join of σ-algebras means the same in any order
        parts = {part for arg in args for part in conjuncts(arg)}
        return all_of(*sorted(parts, key=hash))
    scales = (factor for arg in args if arg.op == "mul" and isinstance(arg.sort, Matrix) for factor in arg.args)
    if term.op not in ("add", "mul") or (term.op == "mul" and any(is_scalar(c.sort) and not finite(c) for c in scales)):
        return rebuild(term, args)  # 0 (∞ A) is undefined, and (0 ∞) A is not
    operands = (inner for arg in args for inner in (arg.args if arg.op == term.op else (arg,)))
    return apply(term.op, *sorted(operands, key=hash))


def strict_parts(term: Term) -> Iterator[Term]:
    """Parts that are defined wherever the whole is, inner ones first."""
    if term.op == "defined":
        yield from strict_parts(term.args[0])
    elif term.op in _STRICT or term.op in _NORMS or is_operation(term):
        for arg in term.args:
            # 0 log u is defined whatever u is, and f ≠ g is decided by one entry.
            if not (term.op in ("mul", "inner") and has_logarithm(arg)) and not isinstance(arg.sort, Table):
                yield from strict_parts(arg)
    elif term.op in _MOMENTS and (unfolded := unfold(term)) is not None:
        yield from strict_parts(unfolded)
    elif term.op == "average" and term.args[0].sort == OUTCOME:  # its body is defined at some outcome
        yield from (part for part in strict_parts(term.args[2]) if term.args[0] not in part.free)
    yield term


def known(goal: Claim) -> tuple[Term, ...]:
    """What holds wherever the hypotheses do: their parts, their conditions, and what the goal's sorts say."""
    measures = [ge(measure, 0) for measure in measures_in(goal)]
    return (*positive_sizes(goal), *measures, *_consequences(goal.hypotheses))


@lru_cache(maxsize=1 << 10)
def _consequences(hypotheses: Hypotheses) -> tuple[Term, ...]:
    parts = [part for hypothesis in hypotheses for part in conjuncts(hypothesis)]
    needs = [need for hypothesis in hypotheses for need in necessary_conditions(hypothesis)]
    return tuple(dict.fromkeys([*hypotheses, *parts, *needs]))


@lru_cache(maxsize=1 << 10)
def _meanings(facts: tuple[Term, ...]) -> frozenset[Term]:
    return frozenset(meaning(part) for fact in facts for part in conjuncts(expand(fact)))


def is_granted(goal: Claim) -> bool:
    """True if the statement is known, as it stands or once definitions are unfolded."""
    facts = known(goal)
    if goal.statement == TRUE or goal.statement in facts:
        return True
    if any(fact.op == goal.statement.op and canonical(fact) == canonical(goal.statement) for fact in facts):
        return True
    return _meanings((goal.statement, *lost_conditions(goal.statement))) <= _meanings(facts)


@lru_cache(maxsize=1 << 13)
def domain(term: Term, hypotheses: Hypotheses = ()) -> tuple[Term, ...]:
    """Statements that make a term defined, where the hypotheses hold."""
    return tuple(dict.fromkeys((*conditions(term), *_doubts(term, hypotheses))))


def finite(term: Term, hypotheses: Hypotheses = ()) -> bool:
    """True if a number, or each entry of a table or a matrix, is real wherever its conditions hold."""
    return ends(term, hypotheses) == FINITE


def finiteness(term: Term, hypotheses: Hypotheses = ()) -> tuple[Term, ...]:
    """Statements that make a term defined and finite, where the hypotheses hold."""
    return conditions(term) if finite(term, hypotheses) else (is_finite(term),)


def _doubts(term: Term, hypotheses: Hypotheses) -> list[Term]:
    """That those parts are defined of which the conditions do not tell it."""
    if ends(term, hypotheses) is not None:
        return []
    if term.sort != PROPOSITION:
        return [is_defined(term)]
    if (unfolded := unfold(term)) is not None:
        return _doubts(unfolded, hypotheses)
    if term.op in ("forall", "exists"):
        x, body = term.args
        return [for_every([x], doubt) for doubt in _doubts(body, _known_under(term, hypotheses))]
    if term.op == "implies":
        antecedent, consequent = term.args
        guarded = (implies(antecedent, doubt) for doubt in _doubts(consequent, hypotheses))
        return [*_doubts(antecedent, hypotheses), *guarded]
    return [doubt for arg in term.args for doubt in _doubts(arg, hypotheses)]


def apart_from(variable: Term, hypotheses: Hypotheses) -> Hypotheses:
    """The hypotheses that still hold under a binder of the variable."""
    names = {symbol.name for symbol in variable.free}
    return tuple(h for h in hypotheses if names.isdisjoint(symbol.name for symbol in h.free))


@lru_cache(maxsize=1 << 14)
def ends(term: Term, hypotheses: Hypotheses = ()) -> Ends | None:
    """The infinite values that a term may take; None if it may be undefined though its conditions hold."""
    found = _ends_by_form(term, hypotheses) if not hypotheses or ends(term) != FINITE else FINITE
    if found == FINITE or term.sort == PROPOSITION:
        return found
    facts = [part for hypothesis in hypotheses for part in conjuncts(hypothesis)]
    if any(fact.op == "is_finite" and meaning(fact.args[0]) == meaning(term) for fact in facts):
        return FINITE
    parts = (part for fact in facts for part in strict_parts(fact) if part.sort == term.sort)
    if found is None and any(meaning(part) == meaning(term) for part in parts):
        found = FINITE if term.op in DERIVATIVES or isinstance(term.sort, Matrix) else EITHER
    return found and found - _ends_ruled_out(term, facts)


def _ends_ruled_out(term: Term, facts: list[Term]) -> Ends:
    """A number is not ∞ if a fact puts it below one that is not, or strictly below any; and likewise for −∞."""
    ruled_out = set()
    for fact in facts:
        if fact.op not in _FIRST_SIDE_AVOIDS or not all(is_scalar(side.sort) for side in fact.args):
            continue
        for sign, (side, bound) in ((1, fact.args), (-1, fact.args[::-1])):
            if meaning(side) == meaning(term):
                others = tuple(other for other in facts if other != fact)
                of_bound = FINITE if fact.op in ("lt", "gt") else ends(bound, others)
                avoided = {sign * end for end in _FIRST_SIDE_AVOIDS[fact.op]}
                ruled_out |= avoided - (EITHER if of_bound is None else of_bound)
    return frozenset(ruled_out)


def _ends_by_form(term: Term, hypotheses: Hypotheses) -> Ends | None:
    if not term.args or term.op == "label":
        return ABOVE if term == INFINITY else FINITE
    if term.op in DIVERGENCES or term.op == "vector_norm":
        if not all(finite(arg, hypotheses) or (term.op, arg) == ("vector_norm", INFINITY) for arg in term.args):
            return None
        return {"vector_norm": FINITE, "renyi": EITHER}.get(term.op, ABOVE)
    shows_finite = OPERATORS[term.op].is_finite
    if shows_finite and shows_finite(*term.args) and all(finite(arg, hypotheses) for arg in term.args):
        return FINITE
    if term.op == "call" and isinstance(term.args[0], Symbol):  # its conditions say that the arguments are finite
        return FINITE
    if term.op == "implies" and term.args[0].op in ("and", "le") and not domain(term.args[0]):
        return ends(term.args[1], (*hypotheses, *_released(hypotheses, conjuncts(term.args[0]))))
    if (unfolded := unfold(term)) is not None:
        return ends(unfolded, hypotheses)
    if OPERATORS[term.op].scope:
        return _ends_of_binder(term, hypotheses)
    found = [ends(arg, hypotheses) for arg in term.args]
    operands = [end for end in found if end is not None]
    return _ends_of_operation(term, operands, hypotheses) if operands == found else None


def _ends_of_binder(term: Term, hypotheses: Hypotheses) -> Ends | None:
    _, *outside, body = term.args
    inside = _known_under(term, hypotheses)
    of_body = ends(body, inside)
    match term.op:
        case "sup" | "inf":
            return of_body if of_body is not None and _is_attained(term, hypotheses) else EITHER
        case "generated" | "join_over" | "vector" | "mean_given":
            parts = [of_body, *(ends(arg, inside if term.op == "join_over" else hypotheses) for arg in outside)]
            return FINITE if all(part == FINITE for part in parts) else None
        case "forall" | "exists" | "tabulate" | "function" | "set_where":
            return of_body
        case "sum_over":
            return None if of_body == EITHER else of_body
        case "sum" | "product" if of_body == FINITE and all(finite(end, hypotheses) for end in outside):
            return FINITE
        case "sum" if of_body == ABOVE and all(finite(end, hypotheses) for end in outside):
            return ABOVE
        case "average" if of_body is not None and body.op == "indicator" and term.args[0].sort == OUTCOME:
            return FINITE
        case "sum" | "average" | "integral" if of_body is not None and is_nonnegative(body, inside):
            placed = all(finite(arg, hypotheses) or arg in (INFINITY, -INFINITY) for arg in outside)
            if placed and _has_isolated_poles(term, hypotheses):
                return ABOVE if term.op != "integral" or is_nonnegative(term, hypotheses) else EITHER
    return None


def _known_under(binder: Term, hypotheses: Hypotheses) -> Hypotheses:
    """What holds wherever the body counts: an index's range, and what is known of every index, outcome or argument."""
    x, *place, _ = binder.args
    known = list(apart_from(x, hypotheses))
    if binder.op in ("sum", "product", "vector") and not any(x in end.free for end in place):
        known += between(ONE if binder.op == "vector" else place[0], x, place[-1])
    elif binder.op == "integral" and (place[0] == -INFINITY or place[1] == INFINITY) and x not in binder.free:
        known += between(place[0], x, place[1], strict=True)
    elif binder.op in ("sup", "inf", "join_over") and x.sort == INTEGER:
        known += conjuncts(place[0])
    for symbol in x.args or (x,):
        if symbol.sort in (INTEGER, OUTCOME) or binder.op == "function":
            instances = (_instance_at(symbol, fact) for fact in tuple(known) if fact.op == "forall")
            known += [part for fact in instances if fact is not None for part in _consequents(fact, known)]
    return tuple(dict.fromkeys(known))


def _instance_at(x: Term, fact: Term) -> Term | None:
    """The fact with x for the first of its leading bound symbols that has the sort of x."""
    match fact.op, fact.args:
        case "forall", (y, body) if y.sort == x.sort:
            return substitute(body, {y: x})
        case "forall" | "implies", (first, body) if fact.op == "implies" or repr(first) != repr(x):
            inner = _instance_at(x, body)
            return None if inner is None else rebuild(fact, (first, inner))
    return None


def _consequents(fact: Term, known: list[Term]) -> list[Term]:
    if fact.op == "implies" and set(conjuncts(fact.args[0])) <= set(known):
        return _consequents(fact.args[1], known)
    return conjuncts(fact)


def _released(hypotheses: Hypotheses, supposed: list[Term]) -> list[Term]:
    """What is supposed, and the consequents that it releases."""
    guarded = (fact for fact in hypotheses if fact.op == "implies")
    return [*supposed, *(part for fact in guarded for part in _consequents(fact, [*hypotheses, *supposed]))]


def _is_attained(extremum: Term, hypotheses: Hypotheses) -> bool:
    """True if it is over finitely many points, of which there is one at least, and its body is defined at each."""
    from verify.kernel.signs import region_of

    x, within, body = extremum.args
    if isinstance(x.sort, Letter):
        return within == TRUE and not conditions(body)
    bounds = conjuncts(within)
    if x.sort != INTEGER or [bound.op for bound in bounds] != ["le", "le"]:
        return False
    (low, first), (second, high) = (bound.args for bound in bounds)
    if (first, second) != (x, x) or not all(
        end.sort == INTEGER and end.op in ("number", "symbol") for end in (low, high)
    ):
        return False
    outside = (*hypotheses, *positive_sizes(Claim(extremum)))
    inside = _known_under(extremum, hypotheses)
    needs = (need for need in conditions(body) if need.op != "forall" or need.args[1] != TRUE)
    is_defined_throughout = all(need in inside or region_of(inside).evidently(need) for need in needs)
    return x not in (low, high) and region_of(outside).evidently(le(low, high)) and is_defined_throughout


def _has_isolated_poles(binder: Term, hypotheses: Hypotheses) -> bool:
    """True if the conditions that an integral passes over fail, within its range, at most where its variable is 0."""
    from verify.kernel.signs import region_of

    x, within, unasked = passed_over(binder)
    inside = (*apart_from(x, hypotheses), within)
    return all(region_of((*inside, side)).evidently(need) for need in unasked for side in (lt(x, 0), lt(0, x)))


def _ends_of_operation(term: Term, operands: list[Ends], hypotheses: Hypotheses) -> Ends | None:
    together = FINITE.union(*operands)
    if not together or term.op == "interval":
        return FINITE
    if term.op == "div" and not operands[0]:
        return FINITE
    if not all(is_scalar(arg.sort) or arg.sort == PROPOSITION for arg in term.args):
        return None
    if term.sort == PROPOSITION:
        return FINITE
    finite_operands = [arg for arg, end in zip(term.args, operands, strict=True) if not end]
    only_one = len(finite_operands) == len(operands) - 1
    match term.op:
        case "add":
            return together if only_one or together != EITHER else None
        case "neg":
            return frozenset(-end for end in together)
        case "max" | "min" | "cases":
            return together
        case "abs":
            return ABOVE
        case "mul" | "div" if only_one and all(is_nonnegative(factor, hypotheses) for factor in finite_operands):
            return together
        case "mul" if all(is_nonnegative(factor, hypotheses) for factor in term.args):
            return ABOVE
        case "mul" | "weighted_log":
            return EITHER
        case "div" if only_one:
            return EITHER
        case "pow" if exponent := rational(term.args[1]):
            return FINITE if exponent < 0 else ABOVE if together == ABOVE or exponent % 2 == 0 else EITHER
        case "pow" if operands == [ABOVE, FINITE] and _is_positive(term.args[1], hypotheses):
            return ABOVE
    return _ends_of_function(OPERATORS[term.op], together)


def _ends_of_function(record: Operator, operand: Ends) -> Ends | None:
    """A monotone function's conditions keep its argument in its interval, which may be bounded below."""
    if not record.monotone or record.interval is None:
        return None
    reached = operand if record.interval.low == -inf else operand & ABOVE
    if not reached.issubset(record.at_infinity):
        return None
    return frozenset(SIGNS[value] for end in reached if (value := record.at_infinity[end]) in SIGNS)


def _is_positive(term: Term, hypotheses: Hypotheses) -> bool:
    from verify.kernel.signs import region_of

    return region_of(hypotheses).evidently(lt(0, term))


def is_nonnegative(term: Term, hypotheses: Hypotheses) -> bool:
    """True if its form shows that a number is at least 0 wherever it is defined."""
    from verify.kernel.signs import region_of  # which names its axioms, as a rule does

    if is_scalar(term.sort) and (le(0, term) in hypotheses or ge(term, 0) in hypotheses):
        return True
    if term.op in ("at", "call", "defined", "positive_part", *_MOMENTS) and (unfolded := unfold(term)) is not None:
        return is_nonnegative(unfolded, hypotheses)
    if term.op == "at" and isinstance(table := term.args[0].sort, Table):
        return table.kind not in (Kind.FUNCTION, Kind.LABELS)
    if term.op == "sum_over":
        return is_nonnegative(term.args[1], apart_from(term.args[0], hypotheses))
    if term.op in ("sum", "average") and is_scalar(term.sort):
        return is_nonnegative(term.args[-1], _known_under(term, hypotheses))
    if term.op == "integral" and (term.args[1] == -INFINITY or term.args[2] == INFINITY):
        return is_nonnegative(term.args[-1], _known_under(term, hypotheses))
    if term.op in ("abs", "exp", "indicator", "sqrt", *_NORMS) or _is_a_square(term):
        return True
    if term.op == "max" and any(is_nonnegative(part, hypotheses) for part in term.args):
        return True
    if term.op in ("mul", "add", "div", "min") and all(is_nonnegative(part, hypotheses) for part in term.args):
        return True
    if term.op == "pow" and is_nonnegative(term.args[0], hypotheses):
        return True
    return is_scalar(term.sort) and region_of(hypotheses).evidently(le(0, term))


def _is_a_square(term: Term) -> bool:
    match term.op, term.args:
        case "pow", (_, exponent):
            return (rational(exponent) or 1) % 2 == 0
        case "mul" | "inner", (u, v):
            return u == v
        case "matmul", (u, v):
            return is_scalar(term.sort) and u == apply("transpose", v)
    return False
