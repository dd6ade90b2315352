"""Proofs of the basic equations for one sum or product, in the kernel's rules. Their terms may be infinite.

Each takes a goal whose left side is that sum or product, and ends with algebra.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from verify.kernel import order, rewriting
from verify.kernel.calculus import integrals
from verify.kernel.calculus.equations import left_side
from verify.kernel.calculus.schemas import by_schema
from verify.kernel.domains import finite, meaning
from verify.kernel.rejection import require
from verify.kernel.substitution import Substitution
from verify.language.claims import Claim
from verify.language.sorts import INTEGER, REAL
from verify.language.terms import Term, fresh, has
from verify.operators.arithmetic import ONE, ZERO, is_finite, rational
from verify.operators.functions import function_of
from verify.operators.logic import eq, forall
from verify.provers.general.arguments import Argument
from verify.provers.general.families.induction import by_induction
from verify.provers.general.families.linear import Part, scaled
from verify.provers.general.families.rewriting import rewrite_each
from verify.provers.general.families.spans import Span, put_index, span_of, tidied
from verify.provers.general.methods import Method, routine
from verify.provers.schemas import schema_data
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget

SAME = Sketch(order.chain, ((),))
FEW = 4  # terms that are written out


def closing(goal: Claim, budget: Budget) -> Sketch | None:
    return SAME if len(set(map(meaning, goal.statement.args))) == 1 else routine(goal, budget)


def _left(goal: Claim) -> Span:
    span = span_of(left_side(goal, "sum", "product"))
    require(span is not None, "the range may be infinite")
    assert span is not None
    return span


def _apply(name: str, argument: Argument, /, **values: Term) -> None:
    argument.step(by_schema, *schema_data(argument.goal, name, **values))


def by_bodies(goal: Claim, budget: Budget, then: Method = closing) -> Sketch:
    """Two sums or products over one range are compared term by term."""
    argument = Argument(goal, budget)
    argument.step(order.congruence)
    return argument.finish(then)


def for_any_constants(constants: Sequence[Term], proof: Method, goal: Claim, budget: Budget) -> Sketch | None:
    """Name the constants that are finite only by the hypotheses, such as means: the rules ask it of their form."""
    argument, general, names = Argument(goal, budget), goal.statement, list[Term]()
    for constant in constants:
        argument.have(is_finite(constant))
        names.append(fresh("c", REAL, *goal.symbols, *names))
    general = Substitution(dict(zip(constants, names, strict=True)))(general)
    for name in reversed(names):
        general = forall(name, general)

    def opened(claim: Claim, share: Budget) -> Sketch:
        inner = Argument(claim, share)
        inner.introduce()
        return inner.finish(proof)

    argument.specialise(argument.have(general, opened), *constants)
    return argument.finish()


def of_a_constant(goal: Claim, budget: Budget) -> Sketch | None:
    """Σ c = n c, and Π c = cⁿ."""
    span, argument = _left(goal), Argument(goal, budget)
    if span.op == "sum" and finite(span.body):
        _apply("telescoping_sum", argument, P=scaled(span.index, span.body))
        return argument.finish(closing)
    if not finite(span.body) and argument.can(argument.have, is_finite(span.body)):
        return argument.finish(partial(for_any_constants, [span.body], of_a_constant))
    values = {"a": function_of(span.index, span.body), "c": span.body, "n": span.high}
    if span.op == "product" and span.low == ONE and argument.can(argument.use, "prod_const", quiet=True, **values):
        return argument.finish(closing)
    k = fresh("k", INTEGER, *goal.symbols)
    first = replace(span, high=k)
    value = first.count * span.body if span.op == "sum" else span.body**first.count
    ends = tidied(span.low - 1), span.high
    return by_induction(goal, budget, k, eq(first.term, value), ends, _with_last_term, written_out)


def _with_last_term(goal: Claim, budget: Budget) -> Sketch:
    """The step of an induction, whose last hypothesis is the value of all the terms but the last."""
    span, argument = _left(goal), Argument(goal, budget)
    shorter = span.between(span.low, span.high - 1)
    argument.have(eq(span.term, joined(span, shorter.term, span.at(span.high))), partial(cut_after, shorter.high))
    return argument.finish()


def joined(span: Span, first: Term, second: Term) -> Term:
    return first + second if span.op == "sum" else first * second


def written_out(goal: Claim, budget: Budget) -> Sketch:
    """A few terms, or none."""
    count = rational(tidied(_left(goal).count))
    argument = Argument(goal, budget)
    argument.step(integrals.each_term, 0 if count is None else max(int(count), 0))
    return argument.finish(closing)


def is_short(span: Span) -> bool:
    count = rational(tidied(span.count))
    return count is not None and count <= FEW


def terms_of(span: Span) -> Term:
    """The span's value, written out if it has few terms."""
    if not is_short(span):
        return span.term
    value: Term = ZERO if span.op == "sum" else ONE
    for place in range(int(rational(tidied(span.count)) or 0)):
        term = span.at(tidied(span.low + place))
        value = joined(span, value, term) if place else term
    return value


def cut_after(last: Term, goal: Claim, budget: Budget) -> Sketch | None:
    """The terms up to an index, and those after it."""
    span, argument = _left(goal), Argument(goal, budget)
    before, after = span.between(span.low, last), span.between(last + 1, span.high)
    if span.op == "product" and not finite(before.term):
        return _cut_product(before, after, goal, budget)
    _apply(f"split_{span.op}", argument, m=before.high, n=after.low)
    short = {part.term: terms_of(part) for part in (before, after) if is_short(part)}
    rewrite_each(argument, short.get, written_out)
    return argument.finish(closing)


def _cut_product(before: Span, after: Span, goal: Claim, budget: Budget) -> Sketch | None:
    """The rule takes only factors that are finite by their form."""
    require(before.low == ONE and before.high == tidied(after.high - 1), "only a last factor is split off")
    argument = Argument(goal, budget)
    argument.use("prod_split_last", quiet=True, a=function_of(before.index, before.body), n=after.high)
    return argument.finish()


def by_parts(parts: Sequence[Part], index: Term, goal: Claim, budget: Budget) -> Sketch | None:
    """Σ (c aᵢ + d) = c Σ aᵢ + n d, for a body that is this combination in this index."""
    span, argument = _left(goal), Argument(goal, budget)
    parts = [Part(constant, Substitution({index: span.index})(body)) for constant, body in parts]
    if doubtful := list(dict.fromkeys(constant for constant, _ in parts if not finite(constant))):
        combination = span.of(integrals.combined(tuple(parts)))
        if combination != span.term:
            argument.step(rewriting.rewrite, 0, (0,), combination, by=by_bodies)
        return argument.finish(partial(for_any_constants, doubtful, _as_it_is_written))
    argument.step(integrals.linearity, tuple(map(tuple, parts)), by=closing)
    constant = {span.of(body): scaled(span.count, body) for _, body in parts if span.index not in body.free}
    rewrite_each(argument, constant.get, of_a_constant)
    return argument.finish(closing)


def _as_it_is_written(goal: Claim, budget: Budget) -> Sketch | None:
    span = _left(goal)
    terms = span.body.args if span.body.op == "add" else (span.body,)
    are_multiples = (term.op == "mul" and len(term.args) == 2 and span.index not in term.args[0].free for term in terms)
    parts = [
        Part(*term.args) if is_multiple else Part(ONE, term)
        for term, is_multiple in zip(terms, are_multiples, strict=True)
    ]
    require(all(finite(constant) for constant, _ in parts), "a constant may be infinite")
    return by_parts(parts, span.index, goal, budget)


def by_telescoping(partial_value: Term, index: Term, goal: Claim, budget: Budget) -> Sketch:
    """Σ (Pᵢ − Pᵢ₋₁) = Pₙ − P₀."""
    span = _left(goal)
    if finite(partial_value):
        argument = Argument(goal, budget)
        _apply(f"telescoping_{span.op}", argument, P=Substitution({index: span.index})(partial_value))
        if has(partial_value, "sum_over"):  # algebra does not see that the tables at 1 − 1 and at 0 are one
            rewrite_each(argument, lambda part: tidied(part) if part == span.low - 1 else None)
        return argument.finish(closing)
    k, before = fresh("k", INTEGER, *goal.symbols), tidied(span.low - 1)
    change = put_index(partial_value, index, k) - put_index(partial_value, index, before)
    statement = eq(replace(span, high=k).term, change)
    return by_induction(goal, budget, k, statement, (before, span.high), _with_last_term, written_out)


def by_shifting(shift: Term, goal: Claim, budget: Budget) -> Sketch:
    """The same terms, numbered from another start."""
    span, argument = _left(goal), Argument(goal, budget)
    _apply(f"shifted_{span.op}", argument, s=shift, c=tidied(span.low - shift), d=tidied(span.high - shift))
    return argument.finish(closing)


def around(span: Span, point: Term, argument: Argument) -> tuple[Span, Span]:
    """Show that a sum is one of its terms, and the sums of those before and after it."""
    before, rest, after = (
        span.between(*ends) for ends in ((span.low, point - 1), (point, span.high), (point + 1, span.high))
    )
    if before.high != tidied(span.low - 1):
        argument.have(eq(span.term, terms_of(before) + terms_of(rest)), partial(cut_after, before.high))
    if not is_short(rest):
        argument.have(eq(rest.term, span.at(point) + terms_of(after)), partial(cut_after, point))
    return before, after
