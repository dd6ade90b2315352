"""Limits and integrals."""

from functools import partial

from verify.language.claims import Prose
from verify.language.errors import InputError
from verify.language.sorts import INTEGER, PROPOSITION, REAL, Matrix, Table
from verify.language.terms import Symbol, Term, apply, fresh, has, substitute, walk
from verify.notation import build, extents, letters, sets, unknowns
from verify.notation.binders import body_of, limits
from verify.notation.densities import density_in
from verify.notation.habits import Doubt
from verify.notation.lexemes import nesting_change
from verify.notation.parser import Parser, prefix
from verify.notation.relations import RELATIONS
from verify.notation.spans import bounds, span_in
from verify.notation.surface import names, node_at, nodes, split, surface, surface_of
from verify.notation.tokens import Kind, Token
from verify.operators import arithmetic, calculus, logic, tables
from verify.operators.arithmetic import INFINITY
from verify.operators.densities import over_space
from verify.operators.entrywise import mapped
from verify.operators.functions import is_general

ARROWS = {r"\to": 0, r"\downarrow": 1, r"\searrow": 1, r"\uparrow": -1, r"\nearrow": -1}
_MEASURES = (*"FGPQ", r"\mu", r"\nu", r"\pi", r"\Pi", r"\lambda", r"\rho")
_NO_LIMITS = r"give the limits of this integral, as in \int_0^1 or \int_{\mathbb{R}}."
_ENDS_IT = "the differential ends an integral. Put it last, and bracket the whole before a power."
_SUBSTITUTED = "uvwzyxtsr"  # the likeliest first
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
    return mapped(partial(calculus.limit, x, point, side), body)


def _as_a_root(power: Term) -> Term:
    root = arithmetic.with_real_roots(power)
    return root.args[0] if root != power and root.args[1] == arithmetic.ONE else root


@prefix(r"\limsup", r"\liminf")
def _outer_limit(p: Parser) -> Term:
    """Of a sequence: the least of the suprema of its tails, or the greatest of their infima."""
    ops = ("inf", "sup") if p.advance().text == r"\limsup" else ("sup", "inf")
    p.expect("_")
    script = p.script_parser()
    n = Symbol(script.name(), INTEGER)
    if n.name not in COUNTERS or (script.token.kind is not Kind.END and limit_point(script)[0] != INFINITY):
        p.fail(r"this is read for a sequence, as in \limsup_{n \to \infty}.", script.tokens[0])
    body = body_of(p, n)
    first = fresh("m", INTEGER, body, n)
    return apply(ops[0], first, logic.ge(first, 1), apply(ops[1], n, logic.ge(n, first), body))


@prefix(r"\int")
def _integral(p: Parser) -> Term:
    sign = p.advance()
    script, high = limits(p)
    name, differential = _differential(p, sign)
    measure = p.scope.sort_of(name)
    if isinstance(measure, Table):
        if script and not script.token.text.startswith(r"\mathcal"):
            script.fail("an integral against a distribution is over all its letters.", advice="Use an indicator.")
        body = build.operand(p.expression())
        p.expect(r"\dd")
        p.name()
        return tables.mean_under(Symbol(name, measure), body)
    weight = None
    if p.scope.habits:
        name, differential, weight = _against_a_measure(p, name, differential)
    space = p.scope.space_of_densities if script is None and high is None else None
    if p.scope.habits and high is None:
        space = measure if isinstance(measure, Matrix) else p.scope.hints.shapes.of(name)
    x = Symbol(name, space or REAL)
    if script and high is not None and script.looking_at(name, "="):
        script.index += 2
    low = script.whole(script.set_expression) if script and (high is not None or not p.scope.habits) else None
    within = _region(p, script, x) if script and low is None else logic.TRUE
    if high is None and low is not None and build.as_set(low).op == "interval":
        low, high = build.as_set(low).args[:2]
    is_open = space is None and script is None and high is None and _can_only_be_whole(p, name)
    if space is None and (low is None or high is None) and not is_open:
        p.fail(_NO_LIMITS, sign)
    body = build.operand(_integrand(p, x, differential))
    if is_open:
        is_whole = _is_a_bell(x, body) and not p.scope.usage.is_first_to_name(p.source, r"\int")
        if not (is_whole or _has_a_density(x, body)):
            p.fail(_NO_LIMITS, sign)
        p.scope.presumed[Prose("an integral with no limits is over the whole line")] = None
    if p.tokens[differential.start].text == r"\dd" and p.tokens[differential.start + 1].text == "(":  # dg(x) = g′(x) dx
        inner = p.part(differential.start + 1, differential.stop)
        with p.scope.binding(x):
            body = body * calculus.derivative(x, build.operand(inner.whole(inner.expression)), x)
    if weight is not None:
        body = build.product_of([body, unknowns.applied_unknown(weight, [x]) ** 2])
    if low is not None and high is not None:
        return mapped(partial(calculus.integral, x, low, high), body)
    if p.scope.habits and x not in body.free and body.free:
        p.fail(f"nothing in this integral is known to depend on {name}.", sign)
    if p.scope.habits and within == logic.TRUE and not is_general(body):
        if script is None and _is_an_antiderivative(p, name):
            p.fail("an integral with no limits may be an antiderivative here.", sign)
        stated = [token.text for token in script.tokens[:-1]] if script else []
        if (x.sort == REAL and "^" in stated) or not (_is_a_bell(x, body) or stated[:1] == [r"\mathbb{R}"]):
            p.guess(Doubt.MEANING, "this may be over a part of the space.", sign)
    if x.sort == REAL and within != logic.TRUE and all(bounds(part, x) for part in logic.conjuncts(within)):
        return mapped(partial(calculus.integral, x, *_ends(x, within)), body)
    body = body if within == logic.TRUE else build.product_of([logic.indicator(within), body])
    return mapped(partial(over_space, x), body)


def _integrand(p: Parser, x: Symbol, differential: slice) -> Term:
    tokens, is_missing = p.tokens, differential.start == differential.stop
    in_numerator = not is_missing and all(i != differential.start for i, _ in p.level())
    if in_numerator:  # as in ∫ dx/(1 + x²): the differential counts as a factor 1
        one = tokens[differential.start]._replace(kind=Kind.NUMBER, text="1")
        padding = [one._replace(kind=Kind.SIGN, text="+")] * (differential.stop - differential.start - 1)
        alone = tokens[differential.start - 1].text == "{"
        filler = [*padding, one] if alone else [one._replace(kind=Kind.SIGN, text="*"), *padding[1:], one]
        p.tokens = [*tokens[: differential.start], *filler, *tokens[differential.stop :]]
    is_first = p.index == differential.start and not is_missing
    p.index = differential.stop if is_first else p.index
    if is_first and not p.at_factor() and not p.at("^"):
        return arithmetic.ONE
    if is_first and not p.scope.habits:
        p.fail(_ENDS_IT)
    try:
        with p.scope.binding(x), p.inside():
            body = p.product() if in_numerator or is_first or is_missing else p.expression()
    finally:
        p.tokens = tokens
    if not (in_numerator or is_first or is_missing):
        p.expect(r"\dd")
        p.index = differential.stop
    if p.at("^"):
        p.fail(_ENDS_IT)
    return body


def _differential(p: Parser, sign: Token) -> tuple[str, slice]:
    """The variable, and where its differential stands. Where a document leaves that out, it is the first argument."""
    inner, depth, has_one = 0, 0, False
    for i in range(p.index, len(p.tokens)):
        depth += nesting_change(p.tokens[i])
        if depth < 0 or (depth == 0 and p.tokens[i].text in RELATIONS):
            break
        inner += (p.tokens[i].text == r"\int") - (p.tokens[i].text == r"\dd")
        has_one |= p.tokens[i].text == r"\dd"
        if inner < 0:
            reader = p.ahead(i + 1)
            if reader.at("(") and p.scope.habits:
                inside = {node.name for node in names(node_at(p.tokens, i + 1).body)}
                if name := next((name for name in _SUBSTITUTED if name in inside), None):
                    return name, slice(i, p.end_of_group(i + 1))
            return reader.name(), slice(i, reader.index)
    found = names(surface(p.part(p.index, extents.of_product(p)).tokens))
    arguments = [x.name for node in found for x in node.argument[:1] if x.is_plain and x.name not in p.scope.bound]
    arguments += [node.name for node in found if node.name in tuple("xyztu") and node.name not in p.scope.bound]
    if not p.scope.habits or not arguments or has_one:
        raise InputError("this integral has no differential. End it with dx.", p.source, sign.position)
    p.guess(Doubt.MEANING, "this integral has no differential.", sign)
    return arguments[0], slice(p.index, p.index)


def _against_a_measure(p: Parser, name: str, differential: slice) -> tuple[str, slice, str | None]:
    """dF(x) and dμ(x) are read as w(x)² dx, for any function w. Returns x, the whole differential, and w's name."""
    if differential.start == differential.stop:
        return name, differential, None
    point = node_at(p.tokens, differential.start + 1).argument
    is_measure = letters.letter_of(name) in _MEASURES
    if len(point) == 1 and point[0].is_plain and is_measure:
        p.guess(Doubt.MEANING, "this measure is given a density.")
        p.scope.functions[name] = None
        return point[0].name, slice(differential.start, p.end_of_group(differential.stop)), rf"\sqrt{{d{name}}}"
    is_inside = p.tokens[differential.start - 1].text == "(" and p.tokens[differential.stop].text == ")"
    is_absent = is_measure and all(token.text != name for token in p.tokens[p.index : differential.start])
    if is_inside or is_absent or point:
        p.fail("this integral is against a measure that is not known.", p.tokens[differential.start])
    return name, differential, None


def _region(p: Parser, script: Parser, x: Symbol) -> Term:
    """What the subscript of a document's integral asks of x. 𝒳, Θ, ℝⁿ and x itself ask nothing."""
    texts = [token.text for token in script.tokens[:-1]]
    named = texts[2:] if texts[:2] == [letters.letter_of(x.name), r"\in"] else texts
    is_all = named[:1] == [r"\mathbb{R}"] and {"+", "_"}.isdisjoint(named)
    own = (x.name, x.name.upper(), rf"\mathcal{{{x.name[0].upper()}}}", r"\Theta", r"\Omega")
    if is_all or (len(named) == 1 and named[0] in own):
        if named[0] in own[-2:]:
            p.scope.presumed[Prose("{0} is the whole space", Symbol(named[0]))] = None
        return logic.TRUE
    with p.scope.binding(x):
        region = script.whole(script.statement)
    if region.sort == PROPOSITION:
        return region
    if build.as_set(region).op == "interval":
        low, high = build.as_set(region).args[:2]
        return logic.all_of(*arithmetic.between(low, x, high))
    if not region.free or not sets.is_named_set(region):
        script.fail("this is no region that can be read.", script.tokens[0])
    return sets.is_in(p.scope, [x], region)


def _ends(x: Symbol, within: Term) -> tuple[Term, Term]:
    weak = (apply({"lt": "le", "gt": "ge"}.get(part.op, part.op), *part.args) for part in logic.conjuncts(within))
    return span_in(x, logic.all_of(*weak))


def _has_a_density(x: Symbol, body: Term) -> bool:
    return any(slot.value == x for density in filter(None, map(density_in, walk(body))) for slot in density.outcome)


def _is_a_bell(x: Symbol, body: Term) -> bool:
    """Whether it has an exponential of a quadratic. Other formulas may be meant on a part of the line."""
    exponents = (part for term in walk(body) if term.op == "exp" and has(term, "neg") for part in walk(term))
    return any(part.op in ("pow", "matmul", "inner") and x in part.free for part in exponents)


def _can_only_be_whole(p: Parser, name: str) -> bool:
    """Beside an integral over a part it may be over that. Where its letter is free too, it may be an antiderivative."""
    rows = map(surface_of, (*p.scope.usage.texts, *p.scope.usage.givens))
    for side in (side for row in rows for side in split(row, RELATIONS)):
        depth, before = 0, ""
        for node in nodes(side):
            is_partial = node.text == r"\int" and bool(node.sup) and [x.text for x in node.sub] != ["-", r"\infty"]
            if is_partial or (node.name == name and depth <= 0 and before != r"\dd"):
                return False
            is_mean = node.text in (r"\mathbb{E}", "E") and any(x.name == name for x in names(node.sub))
            depth, before = depth + (is_mean or node.text == r"\int") - (node.text == r"\dd"), node.text
    return True


def _is_an_antiderivative(p: Parser, name: str) -> bool:
    """Its variable then stands on a side with no integral and no mean."""
    sides = [{x.text for x in nodes(side)} for side in split(surface(p.tokens), RELATIONS)]
    return any(name in side and side.isdisjoint((r"\int", r"\mathbb{E}", "E", r"\Var")) for side in sides)
