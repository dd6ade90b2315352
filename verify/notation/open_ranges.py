r"""What a document's sum, product or extremum runs over, when its script says only a part of that, or nothing.

An index runs through the integers of its shared range; any other letter through the members of a set.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise

from verify.language.sorts import INTEGER
from verify.language.terms import Number, Symbol, Term, apply, substitute
from verify.notation import build, letters, sets
from verify.notation.habits import Doubt
from verify.notation.index_ranges import indexed_span
from verify.notation.layouts import COUNTERS
from verify.notation.lexemes import Kind
from verify.notation.parser import BIG_OPERATORS, RELATION_SIGNS, Parser
from verify.notation.scope import Span
from verify.notation.shared_ranges import shared_span
from verify.notation.spaces import space
from verify.notation.spans import bounds, span_in
from verify.notation.surface import Node, names, nodes, split, surface
from verify.operators import arithmetic, logic
from verify.operators.arithmetic import INFINITY
from verify.operators.functions import in_range

_BETWEEN_CLAUSES = (",", ":", ";", r"\land", r"\mid")
_ORDER_OF_INDICES = (*"ijkltnms", r"\ell")


@dataclass
class _Script:
    variables: list[Symbol] = field(default_factory=list)
    conditions: list[Term] = field(default_factory=list)
    points: list[tuple[list[Symbol], Term]] = field(default_factory=list)  # the letters that range in each set
    endless: bool = False  # whether an end that is left out is infinite


def over_open_range(p: Parser, op: str, script: Parser | None, high: Term | None, body_of: Callable[..., Term]) -> Term:
    """The parser is at the body, which `body_of` reads with the variables that it is given."""
    ahead = list(nodes(split(surface(p.part(p.index, _end_of_level(p)).tokens), RELATION_SIGNS)[0]))
    found = _read(p, script, high, ahead)
    spans = {x: _span(p, found, x, high, ahead) for x in found.variables if x.sort == INTEGER}
    body, condition = body_of(*found.variables), logic.all_of(*found.conditions)
    if script is None and body.free and body.free.isdisjoint(found.variables):
        p.fail("it cannot be told what varies under this.")
    if any(body.free.isdisjoint(point) for point, _ in found.points) and {x.name for x in body.free} & set("pqfgPQ"):
        p.fail("the functions under this lack their argument.")
    points = {point[0]: (point, within) for point, within in found.points}
    for x in reversed([x for x in found.variables if x in spans or x in points]):
        if x in points and points[x][1].op == "finite_set":
            parts = [substitute(_guarded(op, body, condition), {x: value}) for value in points[x][1].args]
            body = build.sum_of(parts) if op == "sum" else arithmetic.product_of(parts)
        else:
            if x in points:
                x, size, (body, condition) = sets.enumerated(p.scope, *points[x], body, condition)
                spans[x] = Span(arithmetic.ONE, size)
            if op in ("sum", "product"):
                body = apply(op, x, *spans[x], _guarded(op, body, condition))
            else:
                within = logic.conjuncts(in_range(x, spans[x].high, spans[x].low))
                body = apply(op, x, logic.all_of(*within, *[condition] * (condition != logic.TRUE)), body)
        condition = logic.TRUE
    return body


def _end_of_level(p: Parser) -> int:
    last = max((i for i, _ in p.level()), default=p.index)
    return min(p.end_of_group(last), len(p.tokens) - 1)


def _guarded(op: str, body: Term, condition: Term) -> Term:
    if condition == logic.TRUE:
        return body
    body, neutral = build.matched([body, Number(int(op == "product"))])
    return logic.cases(body, condition, neutral, logic.TRUE)


def _clauses(script: Parser) -> list[Parser]:
    cuts = [i for i, token in script.level(0) if token.text in _BETWEEN_CLAUSES]
    ends = pairwise([-1, *cuts, len(script.tokens) - 1])
    return [script.part(start + 1, stop) for start, stop in ends if start + 1 < stop]


def _read(p: Parser, script: Parser | None, high: Term | None, ahead: list[Node]) -> _Script:
    found, waiting = _Script(), list[str]()
    clauses = _clauses(script) if script else []
    if not any(token.kind is Kind.NAME for clause in clauses for token in clause.tokens):
        x = _variable(p, _unnamed(p, ahead), ahead, counts=high is not None or bool(clauses))
        found.variables.append(x)
        found.conditions += [logic.le(clause.whole(clause.expression), x) for clause in clauses]
        found.points += [([x], sets.values_of(p.scope, x.name))] if x.sort != INTEGER else []
        return found
    tests: list[Parser] = []
    for clause in clauses:
        named, is_tuple = _listed(clause)
        is_new = bool(named) and {x.name for x in found.variables}.isdisjoint(named) and not tests
        if is_new and clause.token.kind is Kind.END:
            waiting += named
        elif is_new and clause.at(r"\in") and not (waiting and letters.script_letters(named[0])):
            clause.advance()
            _take_set(p, found, clause, [*waiting, *named], is_tuple, ahead)
            waiting = []
        elif is_new and clause.at("=") and (high is not None or (not waiting and clause.peek().kind is Kind.NUMBER)):
            clause.advance()
            low, indices = clause.whole(clause.expression), [Symbol(x, INTEGER) for x in (*waiting, *named)]
            found.variables += indices
            found.conditions += [logic.le(low, x) for x in indices]
            waiting = []
        else:
            tests.append(clause.ahead(0))
    if not found.variables and (not waiting or set(waiting) <= COUNTERS):
        waiting += [x for x in _compared(p, tests, waiting, ahead) if x not in waiting]
        found.endless = high is None and all(_starts_at_a_numeral(test) for test in tests) and bool(tests)
    for name in waiting:
        found.variables.append(x := _variable(p, name, ahead, counts=high is not None or found.endless))
        found.points += [([x], sets.values_of(p.scope, name))] if x.sort != INTEGER else []
    with p.scope.binding(*found.variables):
        found.conditions += [part for test in tests for part in logic.conjuncts(test.whole(test.proposition))]
    if not found.variables:
        p.fail("it cannot be told what this runs over.")
    return found


def _listed(clause: Parser) -> tuple[list[str], bool]:
    """Read past the `x`, `ij` or `(i, j)` that a clause starts with."""
    is_tuple, named = clause.take("("), []
    while clause.at_name:
        named.append(clause.name())
        clause.take(",")
    return (named, is_tuple) if not is_tuple or clause.take(")") else ([], False)


def _take_set(p: Parser, found: _Script, clause: Parser, named: list[str], is_tuple: bool, ahead: list[Node]) -> None:
    start, without = clause.index, list[Term]()
    cut = next((i for i, token in clause.level() if token.text in (r"\setminus", "-")), None)
    if cut is not None and clause.tokens[cut + 1].text == r"\{":
        rest, clause = clause.part(cut + 1, len(clause.tokens) - 1), clause.part(0, cut).ahead(start)
        without = rest.whole(rest.arguments)
    stated = space(clause)
    if stated is not None and stated[0] == INTEGER and clause.token.kind is Kind.END:
        variables = [Symbol(name, INTEGER) for name in named]
        found.conditions += [fact for x in variables if stated[1] for fact in stated[1](x)]
        found.endless = True
    else:
        clause.index = start
        is_named = clause.at_name and clause.peek().kind is Kind.END and clause.token.text not in p.scope.definitions
        within = Symbol(clause.token.text) if is_named else clause.whole(clause.set_expression)
        is_listed = within.op == "finite_set" and not is_tuple
        if not is_listed and not sets.is_named_set(within):
            clause.fail("this set cannot be summed over.", clause.tokens[start])
        variables = [_variable(p, name, [] if is_listed else ahead) for name in named]
        variables = [Symbol(x.name) for x in variables] if is_listed else variables
        for point in [variables] if is_tuple else [[x] for x in variables]:
            if all(x.sort == INTEGER for x in point):
                found.conditions.append(sets.is_in(p.scope, list(point), within))
            elif any(x.sort == INTEGER for x in point):
                clause.fail("this point has both indices and values.", clause.tokens[0])
            else:
                found.points.append((point, within))
    found.variables += variables
    found.conditions += [logic.ne(x, other) for x in variables for other in without]


def _variable(p: Parser, name: str, ahead: list[Node], counts: bool = False) -> Symbol:
    is_index = (name in COUNTERS and name != "s") or (name in _subscripts(ahead) and indexed_span(p, name) is not None)
    counts |= any(letter == name for letter, *_ in p.scope.census.ranges)
    return Symbol(name, INTEGER if counts or is_index else p.scope.hints.shapes.of(name))


def _subscripts(ahead: list[Node]) -> list[str]:
    """The letters in the indices of the names ahead, in order."""
    found = []
    for node in (node for node in ahead if node.name or node.is_bracket):
        scripts = node.tokens[node.start : node.call.start if node.call else node.stop]
        found += [x.name for x in names(node.sub, subscripts=True)]
        found += [x.text for opener, x in pairwise(scripts) if opener.text == "(" and node.name]
    return found


def _unnamed(p: Parser, ahead: list[Node]) -> str:
    """The letter of a bare Σ: the first index that nothing binds, or else an argument."""
    inner = {x.name for node in ahead if node.text in BIG_OPERATORS for x in names(split(node.sub, ["="])[0])}
    indices = sorted({x for x in _subscripts(ahead) if x in _ORDER_OF_INDICES} - inner, key=_ORDER_OF_INDICES.index)
    indices = [x for x in indices if x in "ijk"] or indices
    arguments = [x.name for node in ahead for x in node.argument if x.name in ("x", "y", "z", "k", "i")]
    counters = [node.name for node in ahead if node.name in ("i", "j", "k")]
    unbound = [x for x in (*indices, *arguments, *counters) if x not in p.scope.bound]
    if not unbound and not indices and any(node.text.lower() in ("x", "y", "z") for node in ahead):
        p.fail("it cannot be told what this runs over.")
    return next(iter([*unbound, *indices, "i"]))


def _compared(p: Parser, tests: list[Parser], named: list[str], ahead: list[Node]) -> list[str]:
    """The letters that range under i ≠ j or 1 ≤ i < j ≤ n: the first, and the next if it is free nowhere else."""
    found = list(named)
    in_body = {*_subscripts(ahead), *(node.name for node in ahead)}
    for test in tests:
        row = surface(test.tokens)
        own = [node.name for node in row if node.name]
        own = [x for x in own if x in in_body] or own[:1]
        if not found:
            is_chain = len(split(row, RELATION_SIGNS)) > 2 and row[0].name in p.scope.bound
            found += [x for x in own if x not in p.scope.bound or not is_chain][:1]
        pairs = (x for x in own if found and x in "jkl" and found[0] < x and x not in (*found, *p.scope.bound))
        found += [x for x in pairs if not is_free_elsewhere(p, x)]
    return found


def is_free_elsewhere(p: Parser, letter: str) -> bool:
    """Whether some side of the formula has this letter before any binder of it."""
    is_bound, script_end = False, 0
    for i, token in enumerate(p.tokens):
        if token.text in BIG_OPERATORS and p.tokens[i + 1].text == "_":
            script_end = p.end_of_group(i + 2)
        if token.text in RELATION_SIGNS and i >= script_end and p.depth_at(i) == 0:
            is_bound = False
        is_bound |= token.text == r"\int" or (token.text == letter and i < script_end)
        if token.text == letter and not is_bound:
            return True
    return False


def _starts_at_a_numeral(test: Parser) -> bool:
    return test.peek().text in (">", r"\ge") and test.peek(2).kind is Kind.NUMBER


def _span(p: Parser, found: _Script, x: Symbol, top: Term | None, ahead: list[Node]) -> Span:
    """Its ends, which are taken out of the conditions. One that is left out is that of the next index, or shared."""
    later = set(found.variables[found.variables.index(x) + 1 :])
    own = [part for part in found.conditions if bounds(part, x) and later.isdisjoint(part.free)]
    for letter in p.scope.undeclared(logic.all_of(*own)):
        p.infer(letter, INTEGER)
    low, high = span_in(x, logic.all_of(*own))
    found.conditions[:] = [part for part in found.conditions if part not in own]
    others = [span_in(y, logic.all_of(*found.conditions)).high for y in sorted(later, key=repr)]
    stated = (end for end in (top, *others) if end is not None and end.free.isdisjoint(found.variables))
    high = high if high != INFINITY else next((end for end in stated if end != INFINITY or end is top), high)
    if found.endless or (low != -INFINITY and (high != INFINITY or top is not None)):
        return Span(low, high)
    is_index = x.name in _subscripts(ahead) or any(letter == x.name for letter, *_ in p.scope.census.ranges)
    if not is_index and high == INFINITY and any(node.text in ("!", r"\binom") for node in ahead):
        shared = Span(arithmetic.ZERO, INFINITY)
    else:
        span = indexed_span(p, x.name)
        shared = shared_span(p, x.name) if span is None or span.high == INFINITY else span
    if not is_index and high == INFINITY:
        p.guess(Doubt.MEANING, "the range of this is not stated.")
    return Span(shared.low if low == -INFINITY else low, shared.high if high == INFINITY and top is None else high)
