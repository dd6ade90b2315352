r"""Derivatives in every spelling, and \frac, which may be one."""

from itertools import islice, pairwise

from verify.language.sorts import INTEGER, REAL, Matrix
from verify.language.terms import Symbol, Term
from verify.notation import build, calls, letters
from verify.notation.parser import RELATION_SIGNS, Parser, prefix
from verify.notation.tokens import Kind, Token, tokenize
from verify.operators import arithmetic, calculus, collections, matrices

_MOST_DERIVATIVES = 12
_ENDS_A_NUMERATOR = ("/", "+", "-", r"\pm", ",", ";", "*", r"\cdot", r"\times", *RELATION_SIGNS)


def _order(p: Parser) -> int:
    if not p.take("^"):
        return 1
    order = arithmetic.rational(p.limit_script())
    if order is None or order.denominator > 1 or not 1 <= order <= _MOST_DERIVATIVES:
        p.fail(f"the order of a derivative is a numeral from 1 to {_MOST_DERIVATIVES}.", p.peek(-1))
    return int(order)


def _variable(p: Parser, name: str) -> Symbol:
    sort = p.scope.sort_of(name) or REAL
    if (sort != REAL and not isinstance(sort, Matrix)) or name in p.scope.definitions or name in p.scope.draws:
        p.fail(f"{name} is not a real variable, so nothing can be differentiated in it.", p.peek(-1))
    return Symbol(name, sort)


def _differentiated(p: Parser, variables: list[Symbol], body: Term | None = None, sign: str = "") -> Term:
    if body is None:
        body = _derivative_body(p)
    for x in variables:
        if sign == "d":
            p.scope.usage.total.add(x.name)
        entry = _as_entry(p, x)
        if entry is not None:  # ∂/∂θ_j is an entry of the gradient in θ
            body = matrices.entry(calculus.gradient(entry.args[0], body, entry.args[0]), *entry.args[1:])
        else:
            body = (calculus.gradient if isinstance(x.sort, Matrix) else calculus.derivative)(x, body, x)
    return body


def _as_entry(p: Parser, x: Symbol) -> Term | None:
    """θ_j, if it is an entry of a vector or a matrix."""
    if p.scope.knows(x.name) or not p.scope.knows(letters.without_subscript(x.name)):
        return None
    reader = Parser(tokenize(x.name), p.source, p.scope)
    term = reader.whole(reader.primary)
    if term.op == "entry" and not isinstance(term.args[0], Symbol):
        p.fail(f"{x.name} is not a real variable, so nothing can be differentiated in it.", p.peek(-1))
    return term if term.op == "entry" else None


def _derivative_body(p: Parser) -> Term:
    """The next product. But brackets that a product would not need, as in d/dx (x²) sin x, hold the whole of it."""
    after = [token.text for _, token in islice(p.level(), 2)]
    is_sum = p.bracket_holds("+", "-")
    closed = after[:1] in (["("], ["["]) and after[1:] not in (["^"], ["!"], ["'"], ["_"])
    if closed and (not is_sum or p.at("[") or after[1:] in ([r"\cdot"], ["*"], [r"\times"])):
        return build.operand(p.factor())
    start, body = p.token, build.operand(p.signed(p.product))
    factors = body.args if body.op in ("mul", "div") else ()
    if any(factor.op == "derivative" for factor in factors[1:]) or (closed and factors and _has_several(p)):
        p.fail("it is not clear how much is differentiated here. Put it all in one pair of brackets.", start)
    return body


def _has_several(p: Parser) -> bool:
    """Whether the text has more than one derivative that is set as a fraction."""
    return sum(brace.text == "{" and d.text in ("d", r"\partial") for brace, d in pairwise(p.tokens)) > 2


@prefix(r"\frac")
def _fraction(p: Parser) -> Term:
    p.advance()
    if p.looking_at("{", r"\partial") or p.looking_at(r"\partial", "{") or _at_leibniz(p):
        return _leibniz(p)
    if p.looking_at("{", "d") and not p.scope.knows("d"):
        _check_no_differential_below(p)
    return build.quotient(p.argument(), p.argument())


def _check_no_differential_below(p: Parser) -> None:
    """In d sin x / d cos x the d would cancel."""
    reader = p.ahead(next(islice(p.level(), 1, None), (p.index,))[0])
    if reader.take_sequence("{", "d") and reader.at_factor() and not reader.at_name:
        p.fail("a derivative is taken in one letter. Give this one a letter, or declare d.", reader.token)


def _at_leibniz(p: Parser) -> bool:
    r"""\frac{d}{dx} is a derivative, unless x is an integer or nothing is there to differentiate."""
    parts = list(islice(p.level(), 2))
    if len(parts) < 2 or (not p.looking_at("{", "d") and not p.looking_at("d", "{")):
        return False
    reader = p.ahead(parts[1][0])
    names = _names_below(reader, "d") if reader.take("{") else []
    if not names:
        return False
    above = p.tokens[p.index + 2 : parts[1][0] - 1]
    # With d declared, as in dσ²/(dn), nothing above the line depends on n.
    depends = len(above) < 2 or _mentions(p, above, names)
    operator_only = not above or (above[0].text == "^" and len(above) <= 4)
    closed = reader.take("}")
    if closed and above and not p.scope.knows("d") and p.scope.sort_of(names[0]) != INTEGER:
        return True
    has_body = closed and (reader.at_factor() or reader.at("-") if operator_only else depends)
    return has_body and p.scope.sort_of(names[0]) != INTEGER


def _names_below(p: Parser, d: str) -> list[str]:
    """Pass over dx² dy, and give its variables."""
    names = []
    while p.at(d) and p.ahead(p.index + 1).at_name:
        p.advance()
        names.append(p.name())
        if p.take("^"):
            p.raw_script()
    return names


def _mentions(p: Parser, tokens: list[Token], names: list[str]) -> bool:
    stems = {name.partition("_")[0] for name in (*names, *p.scope.definitions)}
    return any(token.text in stems for token in tokens)


def _leibniz(p: Parser) -> Term:
    braced = p.take("{")
    d = p.advance().text
    order = _order(p)
    body = None if not braced or p.at("}") else build.operand(p.expression())
    if braced:
        p.expect("}")
    p.expect("{")
    variables = _variables_below(p, d, order)
    p.expect("}")
    return _differentiated(p, variables, _dependent(p, body, variables), d)


def _variables_below(p: Parser, d: str, order: int) -> list[Symbol]:
    variables: list[Symbol] = []
    while len(variables) < order and p.take(d):
        variable = _variable(p, p.name())
        variables += [variable] * _order(p)
    if len(variables) != order or (p.at(d) and p.peek(2).text in ("}", ")")):
        p.fail("the orders above and below the line differ.", p.peek(-1))
    return variables


def _dependent(p: Parser, body: Term | None, variables: list[Symbol]) -> Term | None:
    if isinstance(body, Symbol) and body not in variables and body.name != letters.without_subscript(variables[0].name):
        advice = "Define it with :=."
        p.fail(f"{body.name} is not known as a function of {variables[0].name}.", p.peek(-1), advice=advice)
    return body


def plain_derivative(p: Parser) -> Term | None:
    """A derivative set with a slash: d/dx f, d²f/dx², ∂²/∂x∂y f, d²/(dx dy) f, or (d/dx) f."""
    wrapped = p.at("(")
    slash = _slash_of_derivative(p, p.index + wrapped)
    if slash is None:
        return None
    p.index += wrapped
    d = p.advance().text
    order = _order(p)
    above, p.index = p.part(p.index, slash), slash + 1
    body = None if above.token.kind is Kind.END else build.operand(above.whole(above.expression))
    bracketed = p.take("(")
    variables = _variables_below(p, d, order)
    for _ in range(bracketed + wrapped):
        p.expect(")")
    if body is None and p.at("+"):
        p.fail("nothing is differentiated here. Put the function after the derivative.")
    return _differentiated(p, variables, _dependent(p, body, variables), d)


def _slash_of_derivative(p: Parser, start: int) -> int | None:
    """Where the slash is, if a derivative starts at this token. A bracket before it must hold the operator alone."""
    d = p.tokens[start].text
    if d not in ("d", r"\partial") or p.tokens[start + 1].text == "_":
        return None
    reader = p.ahead(start + 1)
    if reader.take("^") and reader.token.kind is not Kind.END:
        reader.raw_script()
    ends = (i for i, t in reader.level() if t.text in (d, *_ENDS_A_NUMERATOR) and p.tokens[i - 1].text != "^")
    slash = next(ends, None)
    if slash is None or p.tokens[slash].text != "/":
        return None
    above, reader.index = p.tokens[reader.index : slash], slash + 1
    bracketed = reader.take("(")
    names = _names_below(reader, d)
    if not names or (bracketed and not reader.take(")")) or (start > p.index and (above or not reader.take(")"))):
        return None
    if not p.scope.knows(d):
        return slash
    # A declared d is a number, as in dσ²/(dn), unless there is something to differentiate.
    has_body = _mentions(p, above, names) if above else reader.at_factor() or reader.at("-")
    return slash if has_body and p.scope.sort_of(names[0]) != INTEGER else None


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
    bracketed = script.take("(")
    while script.at_name:
        names.append(script.name())
        script.take(",")
    script.whole(lambda: bracketed and script.expect(")"))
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
    if any(_as_entry(p, x) is not None for x in variables):
        p.fail(r"\nabla is taken in a whole vector. For one entry write \partial.", p.tokens[start])
    if order > 2:
        p.fail(r"\nabla gives a gradient and \nabla^2 a Hessian; there is no higher order.", p.tokens[start])
    x, at = (collections.tuple_(*group) if len(group) > 1 else group[0] for group in (variables, point))
    return (calculus.gradient if order == 1 else calculus.hessian)(x, body, at)
