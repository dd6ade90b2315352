"""A term at a point, as in f|_{x = 0}, and its difference between two ends, as in [F(x)]_a^b."""

from typing import TYPE_CHECKING

from verify.language.sorts import REAL
from verify.language.terms import Symbol, Term, substitute, walk
from verify.notation import build
from verify.operators import calculus, logic
from verify.operators.arithmetic import INFINITY, ZERO

if TYPE_CHECKING:
    from verify.notation.parser import Parser

_VARIABLES = ("x", "t", "u", "y", "z", "s", "r", "v", "w", r"\theta")


def at_both_ends(p: "Parser") -> bool:
    marks, ahead = set(), p.ahead(p.index)
    while ahead.at("_", "^") and ahead.token.text not in marks and ahead.peek().text:
        marks.add(ahead.advance().text)
        ahead.raw_script()
    return len(marks) == 2


def evaluated(p: "Parser", body: Term) -> Term:
    if at_both_ends(p):
        return _between(p, build.operand(body))
    p.expect("_")
    script, values = p.script_parser(), {}
    for equation in logic.conjuncts(script.whole(script.proposition)):
        if equation.op != "eq" or not isinstance(equation.args[0], Symbol):
            p.fail("say where to evaluate this, as in _{x = 0}.", p.peek(-1))
        if equation.args[0] not in body.free:
            p.fail(f"this does not depend on {equation.args[0]}.", p.peek(-1), advice="Define its parts with :=.")
        values[equation.args[0]] = equation.args[1]
    return substitute(body, values)


def _between(p: "Parser", body: Term) -> Term:
    """The variable is the one that an end names; or that of an integral here; or else the only usual letter."""
    ends, named, place = {}, set(), p.token
    for _ in range(2):
        mark, script = p.advance().text, p.script_parser()
        if script.at_name and any(token.text == "=" for _, token in script.level()):
            named.add(script.name())
            script.expect("=")
        ends[mark] = build.operand(script.whole(script.expression))
    free = {x.name: x for x in body.free if x.sort == REAL}
    integrated = {p.tokens[i + 1].text for i, token in enumerate(p.tokens) if token.text == r"\dd"}
    in_ends = {x.name for end in ends.values() for x in end.free}
    options = named or integrated & free.keys() or (free.keys() & set(_VARIABLES)) - in_ends
    if len(options) != 1 or not options <= free.keys():
        p.fail("it is not clear which letter takes these values.", place, advice="Name it, as in _{x = 0}^{1}.")
    x = free[options.pop()]
    return _value(body, x, ends["^"], -1) - _value(body, x, ends["_"], 1)


def _value(body: Term, x: Symbol, end: Term, side: int) -> Term:
    """At an infinite end, and at a 0 where a logarithm may have no value, it is the limit."""
    if end in (INFINITY, -INFINITY):
        return calculus.limit(x, end, 0, body)
    is_singular = end == ZERO and any(part.op == "log" and part.args[0] == x for part in walk(body))
    return calculus.limit(x, end, side, body) if is_singular else substitute(body, {x: end})
