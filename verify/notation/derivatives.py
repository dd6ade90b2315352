r"""Derivatives in every spelling, and \frac, which may be one."""

from itertools import islice

from verify.language.sorts import INTEGER, REAL, Matrix
from verify.language.terms import Symbol, Term
from verify.notation import build, calls
from verify.notation.parser import Parser, prefix
from verify.notation.tokens import Kind
from verify.operators import arithmetic, calculus, collections

_MOST_DERIVATIVES = 12


def _order(p: Parser) -> int:
    if not p.take("^"):
        return 1
    order = arithmetic.rational(p.limit_script())
    if order is None or order.denominator > 1 or not 1 <= order <= _MOST_DERIVATIVES:
        p.fail(f"the order of a derivative is a numeral from 1 to {_MOST_DERIVATIVES}.", p.peek(-1))
    return int(order)


def _variable(p: Parser, name: str) -> Symbol:
    sort = p.scope.sort_of(name) or REAL
    if (sort != REAL and not isinstance(sort, Matrix)) or name in p.scope.definitions:
        p.fail(f"{name} is not a real variable, so nothing can be differentiated in it.", p.peek(-1))
    return Symbol(name, sort)


def _differentiated(p: Parser, variables: list[Symbol], body: Term | None = None) -> Term:
    if body is None:
        body = _derivative_body(p)
    for x in variables:
        body = (calculus.gradient if isinstance(x.sort, Matrix) else calculus.derivative)(x, body, x)
    return body


def _derivative_body(p: Parser) -> Term:
    """The next product; but in d/dx (f) · g, only the bracket."""
    after = [token.text for _, token in islice(p.level(), 2)]
    closed = after[:1] in (["("], ["["]) and after[1:] in ([r"\cdot"], ["*"], [r"\times"])
    return build.operand(p.factor() if closed else p.signed(p.product))


@prefix(r"\frac")
def _fraction(p: Parser) -> Term:
    p.advance()
    if p.looking_at("{", r"\partial") or p.looking_at(r"\partial", "{") or _at_leibniz(p):
        return _leibniz(p)
    return build.quotient(p.argument(), p.argument())


def _at_leibniz(p: Parser) -> bool:
    r"""\frac{d}{dx} is a derivative, unless d is a declared number or the denominator is not d times one name."""
    parts = list(islice(p.level(), 2))
    if len(parts) < 2 or (not p.looking_at("{", "d") and not p.looking_at("d", "{")):
        return False
    reader = Parser(p.tokens, p.source, p.scope)
    reader.index = parts[1][0]
    if not reader.take_sequence("{", "d") or not reader.at_name:
        return False
    name = reader.name()
    if reader.take("^"):
        reader.raw_script()
    above = p.tokens[p.index + 2 : parts[1][0] - 1]
    # In dσ²/(dn), nothing above the line depends on n.
    depends = len(above) < 2 or any(t.text in (name.partition("_")[0], *p.scope.definitions) for t in above)
    operator_only = not above or (above[0].text == "^" and len(above) <= 4)
    has_body = reader.take("}") and (reader.at_factor() if operator_only else depends)
    return has_body and p.scope.sort_of(name) != INTEGER


def _leibniz(p: Parser) -> Term:
    braced = p.take("{")
    d = p.advance().text
    order = _order(p)
    body = None if not braced or p.at("}") else build.operand(p.expression())
    if braced:
        p.expect("}")
    p.expect("{")
    variables: list[Symbol] = []
    while p.take(d):
        variable = _variable(p, p.name())
        variables += [variable] * _order(p)
    p.expect("}")
    if len(variables) != order:
        p.fail("the orders above and below the line differ.", p.peek(-1))
    if body is not None:
        if isinstance(body, Symbol) and body not in variables:
            p.fail(f"{body.name} is not known as a function of {variables[0].name}. Define it with :=.", p.peek(-1))
        return _differentiated(p, variables, body)
    return _differentiated(p, variables)


def plain_derivative(p: Parser) -> Term | None:
    """d/dx in plain text."""
    if (
        not (p.looking_at("d", "/", "d") or p.looking_at(r"\partial", "/", r"\partial"))
        or p.peek(3).kind is not Kind.NAME
    ):
        return None
    p.index += 3
    return _differentiated(p, [_variable(p, p.name())])


@prefix(r"\diff")
def _diff(p: Parser) -> Term:
    p.advance()
    body, *rest = p.arguments()
    if not rest or not all(isinstance(x, Symbol) for x in rest):
        p.fail("name the variables, as in diff(x^2, x).", p.peek(-1))
    return _differentiated(p, [_variable(p, repr(x)) for x in rest], body)


def _subscripted(p: Parser) -> tuple[list[Symbol], int]:
    sign = p.advance()
    order = _order(p)
    if not p.take("_"):
        p.fail(f"name the variable, as in {sign.text}_x.", sign)
    script = p.script_parser()
    names = []
    while script.token.kind is not Kind.END:
        if not script.take("(", ")", ","):
            names.append(script.name())
    if not names:
        p.fail(f"name the variable, as in {sign.text}_x.", sign)
    return [_variable(p, name) for name in names], order * _order(p)


@prefix(r"\partial")
def _partial(p: Parser) -> Term:
    if (plain := plain_derivative(p)) is not None:
        return plain
    variables, order = _subscripted(p)
    return _differentiated(p, variables * order if len(variables) == 1 else variables)


@prefix(r"\nabla")
def _nabla(p: Parser) -> Term:
    start = p.index
    p.advance()
    order = _order(p)
    if p.at_name and (name := p.name()) in p.scope.definitions and p.at("("):  # ∇f(y), in all the parameters of f
        point = calls.call_arguments(p)
        sorts = (REAL if value.sort == INTEGER else value.sort for value in point)
        variables = list(map(Symbol, p.scope.definitions[name].parameters, sorts))
        calls.call_definition(p, name, point)  # to check their number
        body = calls.call_definition(p, name, variables)
    else:
        p.index = start
        variables, order = _subscripted(p)
        point, body = [*variables], _derivative_body(p)
    if order > 2:
        p.fail(r"\nabla gives a gradient and \nabla^2 a Hessian; there is no higher order.", p.tokens[start])
    x, at = (collections.tuple_(*group) if len(group) > 1 else group[0] for group in (variables, point))
    return (calculus.gradient if order == 1 else calculus.hessian)(x, body, at)
