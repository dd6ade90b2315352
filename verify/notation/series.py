"""Sums and products."""

from verify.language.sorts import INTEGER, Letter, Sort, Table
from verify.language.terms import Number, Symbol, Term, apply, has, substitute
from verify.notation import build
from verify.notation.binders import body_of, limits, parted, ranging
from verify.notation.habits import Doubt
from verify.notation.index_ranges import (
    closed_span,
    indexed_span,
    lengths_inferred,
    span_of_sum,
)
from verify.notation.open_ranges import over_open_range
from verify.notation.parser import RELATIONS, Parser, prefix
from verify.notation.plain_ranges import is_over_a_named_set, script_left_out, sum_of_a_table
from verify.notation.scope import Span
from verify.notation.spans import bounds, span_in
from verify.notation.tokens import Token
from verify.operators import arithmetic, logic, tables
from verify.operators.arithmetic import INFINITY


@prefix(r"\sum", r"\prod")
def _series(p: Parser) -> Term:
    sign = p.advance()
    op = "sum" if sign.text == r"\sum" else "product"
    script, high = limits(p)
    for symbol in sorted(high.free, key=repr) if high is not None and high.sort != INTEGER else ():
        p.infer(symbol, INTEGER)
    is_bare = script is None and high is None
    if is_bare and op == "sum" and (total := sum_of_a_table(p)) is not None:
        return total
    is_named = not p.scope.habits and script is not None and high is None and is_over_a_named_set(p, script)
    if is_named or (p.scope.habits and not _is_stated(p, script, high)):
        return with_open_range(p, op, script, high)
    script = script_left_out(p) if is_bare else script
    if script is None:
        p.fail(rf"say what this runs over, as in {sign.text}_x or {sign.text}_{{k=1}}^n.", sign)
    if high is not None:
        names = script.names()
        script.expect("=")
        low = script.whole(script.expression)
        indices = [Symbol(name, INTEGER) for name in names]
        with lengths_inferred(names, high if low == arithmetic.ONE else None):
            body = body_of(p, *indices)
        body, beside = _factors_parted(p, body, indices) if op == "product" else (body, [])
        for index in reversed(indices):
            body = apply(
                "sum_of_tables" if op == "sum" and isinstance(body.sort, Table) else op, index, low, high, body
            )
        return build.product_of([body, *beside])

    texts = [token.text for token in script.tokens]

    def finish(variables: list[Symbol], condition: Term) -> Term:
        lengths = {x: indexed_span(p, x.name) for x in variables}
        if all(span_in(x, condition).high == INFINITY for x in variables) and ">" not in texts and r"\ge" not in texts:
            lengths = {x: closed_span(p, span) for x, span in lengths.items()}
        with lengths_inferred([x.name for x in variables], Symbol("n", INTEGER) if condition == logic.TRUE else None):
            body = body_of(p, *variables)
        if texts[1:] == [r"\in", r"\mathbb{Z}", ""]:
            return apply(op, variables[0], -INFINITY, INFINITY, body)
        body, beside = _factors_parted(p, body, variables) if op == "product" else (body, [])
        return build.product_of([_over_range(p, sign, op, lengths, condition, body), *beside])

    def options(name: str) -> list[Sort]:
        if indexed_span(p, name) is not None:
            return [INTEGER]
        sorts = p.scope.letter_sorts(name)
        return [*sorts, INTEGER] if RELATIONS.keys().isdisjoint(texts) else [INTEGER, *sorts]

    return ranging(p, script, options, finish)


def _factors_parted(p: Parser, body: Term, variables: list[Symbol]) -> tuple[Term, list[Term]]:
    """In ∏ f(xᵢ | θ) · π(θ), the factors after the last with the index may stand beside the product.

    They usually do if they have the count n, or the Γ of a prior.
    """
    under, beside = parted(body, variables)
    factors = under.args if under.op == "mul" and p.scope.habits else (under,)
    count = 1 + max((i for i, factor in enumerate(factors) if not factor.free.isdisjoint(variables)), default=0)
    is_usual = any(has(factor, "gamma") or Symbol("n", INTEGER) in factor.free for factor in factors[count:])
    if count < len(factors) and p.guess(Doubt.PRODUCT, "the last factors may stand beside this product.") != is_usual:
        return arithmetic.product_of(factors[:count]), [*factors[count:], *beside]
    return under, beside


def _is_stated(p: Parser, script: Parser | None, high: Term | None) -> bool:
    """Whether this has both its limits, or is over a declared alphabet or set of indices."""
    texts = [token.text for token in script.tokens] if script else []
    if high is not None:
        return "=" in texts and {",", ":"}.isdisjoint(texts[texts.index("=") :])
    is_index = bool(texts) and (indexed_span(p, texts[0]) is not None or texts[0] in "ijk")
    return bool(texts and p.scope.alphabets and not is_index) or not p.scope.index_sets.keys().isdisjoint(texts)


def with_open_range(p: Parser, op: str, script: Parser | None, high: Term | None) -> Term:
    beside: list[Term] = []

    def body(*variables: Symbol) -> Term:
        whole = body_of(p, *variables)
        under, beside[:] = (whole, []) if op == "sum" else _factors_parted(p, whole, list(variables))
        return under

    return build.product_of([over_open_range(p, op, script, high, body), *beside])


def _over_range(
    p: Parser, sign: Token, op: str, lengths: dict[Symbol, Span | None], condition: Term, body: Term
) -> Term:
    variables = list(lengths)
    if condition.op == "member" and condition.args[1].op == "finite_set" and len(variables) == 1:
        terms = [substitute(body, {variables[0]: element}) for element in condition.args[1].args]
        return arithmetic.sum_of(terms) if op == "sum" else arithmetic.product_of(terms)
    if (
        len(variables) == 1
        and variables[0].sort == INTEGER
        and (ends := span_of_sum(variables[0], condition, *lengths.values()))
    ):
        return apply(op, variables[0], *ends, body)
    if len(variables) == 1 and has(condition, "index_in"):  # i ∈ S brings the range of i
        (index,), parts = variables, logic.conjuncts(condition)
        lengths = {index: span_in(index, condition)}
        condition = logic.all_of(*(part for part in parts if not bounds(part, index)))
    if condition != logic.TRUE:
        body, neutral = build.matched([body, Number(int(op == "product"))])
        body = logic.cases(body, condition, neutral, logic.TRUE)
    for x, length in reversed(lengths.items()):
        if isinstance(x.sort, Letter) and isinstance(body.sort, Table) and x not in body.free:
            p.fail(f"the functions in this sum lack their argument. Write it, as in P({x.name}).", sign)
        elif isinstance(x.sort, Letter) and op == "sum":
            body = tables.sum_over(x, body)
        elif length is not None:
            body = apply(op, x, *length, body)
        else:
            p.fail(rf"the range of {x.name} is not known. Give its limits, as in {sign.text}_{{{x.name}=1}}^n.", sign)
    return body
