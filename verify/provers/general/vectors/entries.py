"""A vector is the family of its entries: entries of sums and products, and inner products as sums."""

from collections.abc import Iterator
from functools import partial

from verify.kernel.domains import finite, meaning
from verify.kernel.rejection import require
from verify.kernel.rewriting import renamed
from verify.language.claims import Claim, Prose
from verify.language.sorts import INTEGER, Matrix, is_scalar
from verify.language.terms import OPERATORS, Number, Term, fresh, has, rebuild, walk
from verify.operators import conditions, unfold
from verify.operators.arithmetic import ONE, product_of, sqrt, sum_of
from verify.operators.calculus import sum_
from verify.operators.functions import for_each, function_of, is_general
from verify.operators.logic import eq
from verify.operators.matrices import (
    entry,
    identity_like,
    inner,
    is_about_all_vectors,
    is_vector,
    matmul,
    shape,
    size_term,
    transpose,
)
from verify.provers.general.algebra import facts_about
from verify.provers.general.arguments import Argument
from verify.provers.general.families.rewriting import rewrite_each
from verify.provers.general.families.spans import span_of, spans_in
from verify.provers.general.families.termwise import compares_numbers
from verify.provers.general.likeness import entry_of_parts, restated
from verify.provers.general.methods import Method, method, prove, routine
from verify.provers.general.universals import Fact
from verify.provers.general.unknowns import has_leaves, leaves
from verify.provers.sketches import Sketch
from verify.provers.tactics import ASSUMED
from verify.runtime.budget import Budget

_TWO = Number(2)


def length_of(vector: Term) -> Term:
    return size_term(shape(vector).rows)


def spelled(term: Term) -> Term:
    """The term with each entry that is under no binder written in the entries of its parts."""
    if term.op == "entry":
        return term if (parts := entry_of_parts(term)) is None else spelled(parts)
    return rebuild(term, map(spelled, term.args)) if term.args and not OPERATORS[term.op].scope else term


def _spell(term: Term, argument: Argument) -> None:
    """Add the equations that lead from an entry to its `spelled` form."""
    whole, *place = term.args
    while whole.op in ("defined", "restricted_to") and (unfolded := unfold(whole)) is not None:
        whole = unfolded
    if (value := entry_of_parts(entry(whole, *place))) is None:
        return
    matrices = [arg for arg in whole.args if isinstance(arg.sort, Matrix)]
    numbers = [arg for arg in whole.args if is_scalar(arg.sort)]
    names = "xy" if is_vector(whole) else "AB"
    values = dict(zip("ij", place, strict=False))
    match whole.op:
        case "vector":
            values |= {"a": function_of(whole.args[0], whole.args[2]), "n": whole.args[1]}
        case "zeros":
            values[names[0]] = whole
        case "ones" | "identity":
            values["n"] = whole.args[0]
        case "diag":
            values["x"] = whole.args[0]
        case _:
            operands = (matrices[0], sum_of(matrices[1:])) if whole.op == "add" else matrices
            values |= dict(zip(names, operands, strict=False)) | ({"c": product_of(numbers)} if numbers else {})
    argument.use(f"{'entry' if is_vector(whole) else 'element'}_{whole.op}", routine, True, **values)
    if whole.op == "add" and len(matrices) > 2:
        value = entry(matrices[0], *place) + entry(sum_of(matrices[1:]), *place)
    for part in leaves(value):
        if part.op == "entry":
            _spell(part, argument)


def _by_spelling(entries: list[Term], goal: Claim, budget: Budget) -> Sketch:
    argument = Argument(goal, budget)
    for term in entries:
        _spell(term, argument)
    return argument.finish()


def _at_a_place(equation: Term, place: tuple[Term, ...], goal: Claim, budget: Budget) -> Sketch:
    name, keys = ("entry_congr", "xyi") if len(place) == 1 else ("element_congr", "ABij")
    argument = Argument(goal, budget)
    argument.use(name, routine, True, **dict(zip(keys, (*equation.args, *place), strict=True)))
    return argument.finish(partial(_by_spelling, [entry(side, *place) for side in equation.args]))


@facts_about
def about_an_entry(leaf: Term, goal: Claim) -> Iterator[Fact]:
    """Its value in the entries of the parts; and what the equations between vectors say at its index."""
    if leaf.op != "entry":
        return
    if leaf.args[0].op == "sum" and (summed := in_sums(leaf)) is not None:
        yield Fact(eq(leaf, summed), _by_its_lemma)
    if (value := spelled(leaf)) != leaf:
        yield Fact(eq(leaf, value), partial(_by_spelling, [leaf]))
    for given in (fact for fact in goal.hypotheses if fact.op == "eq"):
        if given.args[0].sort == leaf.args[0].sort and given.free & leaf.args[0].free - goal.dimensions:
            sides = (spelled(entry(side, *leaf.args[1:])) for side in given.args)
            yield Fact(eq(*sides), partial(_at_a_place, given, leaf.args[1:]))


def _factors(term: Term) -> tuple[Term, Term] | None:
    """The u and v of uᵀv."""
    if term.op == "inner" and is_vector(term.args[0]):
        return term.args[0], term.args[1]
    if term.op == "matmul" and is_scalar(term.sort):
        first, *rest = term.args
        return first.args[0] if first.op == "transpose" else transpose(first), _product(rest)
    return None


def _product(factors: list[Term]) -> Term:
    return matmul(*factors) if len(factors) > 1 else factors[0]


def _as_a_sum(term: Term) -> tuple[Term, str, dict[str, Term]] | None:
    """A number that is a sum over entries, with the lemma that says so and its values."""
    if not term.args or not is_scalar(term.sort):
        return None
    i, j = (fresh(name, INTEGER, term) for name in "kl")
    is_squared = term.op == "pow" and term.args[1] == _TWO
    norm = term.args[0] if is_squared else term
    if norm.op in ("vector_norm", "frobenius_norm") and norm.args[1:] in ((), (_TWO,)):
        whole = norm.args[0]
        if is_vector(whole):
            squares, name, values = sum_(i, 1, length_of(whole), entry(whole, i) ** 2), "norm", {"x": whole}
        else:
            row = sum_(j, 1, size_term(shape(whole).columns), entry(whole, i, j) ** 2)
            squares, name, values = sum_(i, 1, length_of(whole), row), "frobenius_norm", {"A": whole}
        return (squares, f"{name}_sq_eq_sum", values) if is_squared else (sqrt(squares), f"{name}_eq_sum", values)
    if pair := _factors(term):
        u, v = pair
        return sum_(i, 1, length_of(u), entry(u, i) * entry(v, i)), "inner_eq_sum", {"x": u, "y": v}
    if term.op == "inner" and isinstance((a := term.args[0]).sort, Matrix):
        row = sum_(j, 1, size_term(shape(a).columns), entry(a, i, j) * entry(term.args[1], i, j))
        return sum_(i, 1, length_of(a), row), "matrix_inner_eq_sum", {"A": a, "B": term.args[1]}
    if term.op == "trace":
        return sum_(i, 1, length_of(term.args[0]), entry(term.args[0], i, i)), "trace_eq_sum", {"A": term.args[0]}
    if term.op == "entry" and term.args[0].op == "sum" and is_vector(term.args[0]):
        (index, low, high, member), place = renamed(term.args[0], (term,)).args, term.args[1]
        is_total = low != ONE or (finite(member) and not conditions(member))
        name, ends = ("entry_sum_between", {"k": low, "l": high}) if is_total else ("entry_sum", {"n": high})
        values = {"x": function_of(index, member), "j": place, **ends}
        return sum_(index, low, high, entry(member, place)), name, values
    if term.op == "entry" and term.args[0].op == "matmul" and shape(first := term.args[0].args[0]).columns != 1:
        rest, (row, *column) = _product(list(term.args[0].args[1:])), term.args[1:]
        value = sum_(j, 1, size_term(shape(first).columns), entry(first, row, j) * entry(rest, j, *column))
        if column:
            return value, "element_matmul", {"A": first, "B": rest, "i": row, "j": column[0]}
        return value, "entry_matmul", {"A": first, "x": rest, "i": row}
    return None


def _by_its_lemma(goal: Claim, budget: Budget) -> Sketch:
    found = _as_a_sum(goal.statement.args[0])
    require(found is not None, "this is no sum over entries")
    assert found is not None
    argument = Argument(goal, budget)
    argument.use(found[1], routine, True, **found[2])
    return argument.finish()


def in_sums(term: Term) -> Term | None:
    return found[0] if (found := _as_a_sum(term)) else None


def _sums_for(term: Term) -> Term:
    if (written := in_sums(term)) is not None:
        return written
    return term if not term.args or term.op == "label" else rebuild(term, map(_sums_for, term.args))


def _written_in_sums(then: Method, goal: Claim, budget: Budget) -> Sketch | None:
    argument = Argument(goal, budget)
    for fact in goal.hypotheses:
        if compares_numbers(fact) and (written := _sums_for(fact)) != fact:
            argument.can(argument.have, written, restated(goal.showing(written), fact, ASSUMED))
    for _ in range(3):  # the terms of one sum may be sums
        rewrite_each(argument, in_sums, _by_its_lemma)
    return None if argument.goal == goal else argument.finish(then)


@method(rank=7)
def by_its_entries(goal: Claim, budget: Budget) -> Sketch | None:
    """A norm, an inner product or a trace is the sum that defines it."""
    if goal.statement.op != "eq":
        return None
    for side, other in (goal.statement.args, goal.statement.args[::-1]):
        if (found := _as_a_sum(side)) and meaning(found[0]) == meaning(other):
            argument = Argument(goal, budget)
            argument.use(found[1], routine, True, **found[2])
            return argument.finish()
    return None


def _through_a_sum(term: Term) -> Term | None:
    """Σ uᵀxᵢ for uᵀ Σ xᵢ, and Σ ⟨I, Mᵢ⟩ for Tr Σ Mᵢ."""
    pair = _factors(term) if is_scalar(term.sort) else None
    if term.op == "trace":
        pair = identity_like(term.args[0]), term.args[0]
    elif term.op == "inner" and isinstance(term.args[0].sort, Matrix):
        pair = term.args[0], term.args[1]
    for u, whole in (pair, pair[::-1]) if pair else ():
        if (span := span_of(whole)) and span.op == "sum" and span.low == ONE and span.index not in u.free:
            return span.of(inner(u, span.body))
    return None


def _by_linearity(goal: Claim, budget: Budget) -> Sketch:
    span, argument = span_of(goal.statement.args[1]), Argument(goal, budget)
    assert span is not None
    u, member = span.body.args
    if is_vector(u):
        argument.use("inner_sum", quiet=True, x=function_of(span.index, member), y=u, n=span.high)
    else:
        argument.use("inner_sum_of_matrix", quiet=True, M=function_of(span.index, member), H=u, n=span.high)
    return argument.finish()


def take_into_sums(argument: Argument) -> None:
    rewrite_each(argument, _through_a_sum, _by_linearity)


@method(rank=43, share=0.5)
def through_a_sum_of_vectors(goal: Claim, budget: Budget) -> Sketch | None:
    if not has(goal.statement, "sum") or has(goal.statement, "average"):
        return None
    argument = Argument(goal, budget)
    take_into_sums(argument)
    return None if argument.goal == goal else argument.finish(prove)


@method(rank=50, share=0.5)
def in_entries(goal: Claim, budget: Budget) -> Sketch | None:
    """Where a claim speaks of entries, its norms and inner products are written in them too."""
    if not any(spans_in(part) or has(part, "entry", "restricted_to") for part in goal.parts) or has(
        goal.statement, "average"
    ):
        return None
    if any(map(is_about_all_vectors, goal.hypotheses)):
        return None
    return _written_in_sums(prove, goal, budget) if any(map(_as_a_sum, walk(goal.statement))) else None


@method(rank=12, share=0.8)
def beside_a_weighted_sum(goal: Claim, budget: Budget) -> Sketch | None:
    """‖a‖² is written as Σ aᵢ², where it is compared with a moment of Σ aᵢ Xᵢ."""
    moments = [part for part in walk(goal.statement) if part.op in ("average", "variance_of") and has(part, "sum")]
    weights = {part.args[0] for moment in moments for part in walk(moment) if part.op == "entry"}
    if not weights or not compares_numbers(goal.statement) or has(goal.statement, "exp", "indicator", "abs"):
        return None
    argument = Argument(goal, budget)
    rewrite_each(
        argument, lambda part: in_sums(part) if part.free & weights and not is_general(part) else None, _by_its_lemma
    )
    return None if argument.goal == goal else argument.finish()


@method(rank=54, share=0.5)
def entry_by_entry(goal: Claim, budget: Budget) -> Sketch | None:
    """Two vectors are equal if their entries are."""
    if goal.statement.op != "eq" or not is_vector(goal.statement.args[0]) or not any(map(has_leaves, goal.parts)):
        return None
    (x, y), i = goal.statement.args, fresh("i", INTEGER, *goal.parts)
    argument, each = Argument(goal, budget), eq(entry(x, i), entry(y, i))
    argument.have(for_each(i, length_of(x), each), prove, Prose("For each {0} we have {1}.", i, each))
    argument.use("eq_of_entries", quiet=True, x=x, y=y)
    return argument.finish()
