"""Quantifiers, and the unions and intersections of a family of events."""

from verify.language.sorts import INTEGER
from verify.language.terms import Symbol, Term, apply
from verify.notation import families
from verify.notation.binders import any_sort, limits, ranging
from verify.notation.index_ranges import (
    closed_span,
    indexed_span,
    length_of_range,
    lengths_inferred,
    within_span,
)
from verify.notation.parser import Parser, prefix
from verify.notation.shared_ranges import shared_span
from verify.operators import logic
from verify.operators.functions import in_range
from verify.operators.sigma_algebras import join_over


@prefix(r"\forall", r"\exists")
def _quantified(p: Parser) -> Term:
    sign = p.advance()
    end = next((i for i, token in p.level() if token.text == ":"), None)
    if end is None:
        p.fail(rf"end the range with a colon, as in {sign.text} x > 0 : x^2 > 0.", sign)
    script = p.part(p.index, end)
    p.index = end + 1

    def finish(variables: list[Symbol], condition: Term) -> Term:
        lengths = {x: indexed_span(p, x.name) for x in variables if x.sort == INTEGER}
        with lengths_inferred([x.name for x in variables], length_of_range(variables[0], condition)):
            body = p.statement()
        for index, length in lengths.items():
            condition = within_span(p, condition, index, length)
        if condition != logic.TRUE:
            body = (logic.implies if sign.text == r"\forall" else logic.and_)(condition, body)
        for x in reversed(variables):
            body = apply(sign.text[1:], x, body)
        return body

    return ranging(p, script, lambda name: any_sort(p, name), finish)


@prefix(r"\bigcup", r"\bigcap", r"\bigvee")
def _of_many_events(p: Parser) -> Term:
    """The union or the intersection of a family of events, and the join of a family of σ-algebras."""
    p.scope.need_any_law()
    sign = p.advance()
    script, high = limits(p)
    if script is None:
        p.fail(rf"say what this runs over, as in {sign.text}_{{i=1}}^n.", sign)

    def finish(indices: list[Symbol], within: Term) -> Term:
        if len(indices) > 1:
            p.fail("this runs over one index. Write the sign once for each.", sign)
        if high is None and within == logic.TRUE and p.scope.habits:
            low, last = shared_span(p, indices[0].name)
            within = in_range(indices[0], last, low)
        elif high is None and sign.text != r"\bigvee":
            span = indexed_span(p, indices[0].name)
            within = within_span(p, within, indices[0], closed_span(p, span) if within == logic.TRUE else span)
        member = p.factor()
        if sign.text == r"\bigvee":
            return join_over(indices[0], within, member)
        if sign.text == r"\bigcup":
            return logic.exists(indices[0], logic.and_(within, member))
        return logic.forall(indices[0], logic.implies(within, member))

    if high is None:
        return ranging(p, script, lambda _: [INTEGER], finish)
    index = Symbol(script.name(), INTEGER)
    script.expect("=")
    p.infer(high, INTEGER)
    with p.scope.binding(index):
        return finish([index], in_range(index, high, families.read_end(script)))
