"""Limits and integrals."""

from verify.language.errors import InputError
from verify.language.sorts import INTEGER, REAL, Table
from verify.language.terms import Symbol, Term, substitute, walk
from verify.notation import build
from verify.notation.binders import body_of, limits
from verify.notation.parser import Parser, prefix
from verify.notation.tokens import Kind, Token
from verify.operators import arithmetic, calculus, tables
from verify.operators.arithmetic import INFINITY
from verify.operators.densities import over_space

ARROWS = {r"\to": 0, r"\downarrow": 1, r"\searrow": 1, r"\uparrow": -1, r"\nearrow": -1}
COUNTERS = frozenset("nmkdNMK")  # the letters that run through the integers when they tend to ∞


def limit_point(p: Parser) -> tuple[Term, int]:
    """From an arrow to the end of the text: the point, and the side from which it is approached."""
    side = ARROWS[p.expect(*ARROWS).text]
    texts = [token.text for token in p.tokens[:-1]]
    for mark, direction in (("+", 1), ("-", -1)):
        for ending in (["^", "{", mark, "}"], ["^", mark], ["_", mark], [mark]):
            if not side and texts[-len(ending) :] == ending:
                side, p.tokens = direction, [*p.tokens[: -len(ending) - 1], p.tokens[-1]]
    return p.whole(p.expression), side


@prefix(r"\lim")
def _limit(p: Parser) -> Term:
    p.advance()
    p.expect("_")
    script = p.script_parser()
    x = Symbol(script.name())
    point, side = limit_point(script)
    counts = bool(p.scope.families) and x.name in COUNTERS and not p.scope.knows(x.name)
    if point == INFINITY and (counts or p.scope.sort_of(x.name) == INTEGER):
        x = Symbol(x.name, INTEGER)
    body = body_of(p, x)
    if side == 0:  # x^(1/3) is the real root, so that x → 0 has both its sides
        powers = (part for part in walk(body) if part.op == "pow" and x in part.args[0].free)
        at_an_edge = (power for power in powers if arithmetic.rational(substitute(power.args[0], {x: point})) == 0)
        body = substitute(body, {power: _as_a_root(power) for power in at_an_edge})
    return calculus.limit(x, point, side, body)


def _as_a_root(power: Term) -> Term:
    root = arithmetic.with_real_roots(power)
    return root.args[0] if root != power and root.args[1] == arithmetic.ONE else root


@prefix(r"\int")
def _integral(p: Parser) -> Term:
    sign = p.advance()
    script, high = limits(p)
    low = script.whole(script.set_expression) if script else None
    name, differential = _differential(p, sign)
    measure = p.scope.sort_of(name)
    if isinstance(measure, Table):
        body = build.operand(p.expression())
        p.expect(r"\dd")
        p.name()
        return tables.mean_under(Symbol(name, measure), body)
    if high is None and low is not None and build.as_set(low).op == "interval":
        low, high = build.as_set(low).args[:2]
    space = p.scope.space_of_densities if low is None and high is None else None
    if space is None and (low is None or high is None):
        p.fail(r"give the limits of this integral, as in \int_0^1 or \int_{\mathbb{R}}.", sign)
    x, tokens = Symbol(name, space or REAL), p.tokens
    in_numerator = all(i != differential.start for i, _ in p.level())
    if in_numerator:  # as in ∫ dx/(1 + x²): the differential counts as a factor 1
        one = tokens[differential.start]._replace(kind=Kind.NUMBER, text="1")
        padding = [one._replace(kind=Kind.SIGN, text="+")] * (differential.stop - differential.start - 1)
        alone = tokens[differential.start - 1].text == "{"
        filler = [*padding, one] if alone else [one._replace(kind=Kind.SIGN, text="*"), *padding[1:], one]
        p.tokens = [*tokens[: differential.start], *filler, *tokens[differential.stop :]]
    try:
        with p.scope.binding(x), p.inside():
            body = arithmetic.ONE if p.at(r"\dd") else p.product() if in_numerator else p.expression()
    finally:
        p.tokens = tokens
    if not in_numerator:
        p.expect(r"\dd")
        p.name()
        if p.at("^") or (body is arithmetic.ONE and p.at_factor()):
            p.fail("the differential ends an integral. Put it last, and bracket the whole before a power.")
    return over_space(x, build.operand(body)) if space else calculus.integral(x, low, high, build.operand(body))


def _differential(p: Parser, sign: Token) -> tuple[str, slice]:
    inner = 0
    for i in range(p.index, len(p.tokens)):
        inner += (p.tokens[i].text == r"\int") - (p.tokens[i].text == r"\dd")
        if inner < 0:
            reader = p.ahead(i + 1)
            return reader.name(), slice(i, reader.index)
    raise InputError("this integral has no differential. End it with dx.", p.source, sign.position)
