r"""Derivatives in every spelling, and \frac, which may be one."""

from collections.abc import Sequence
from itertools import islice, pairwise

from verify.language.sorts import INTEGER, REAL, Matrix, is_scalar
from verify.language.terms import Symbol, Term, substitute
from verify.notation import build, calls, letters
from verify.notation.differentials import Variable, as_laid_out, differentiated, in_arguments, value_of, variable
from verify.notation.habits import Doubt
from verify.notation.parser import RELATION_SIGNS, Parser, prefix
from verify.notation.surface import has_sign, names, node_at, nodes, split, surface, surface_of
from verify.notation.tokens import Kind, Token
from verify.operators import arithmetic, calculus, collections

_MOST_DERIVATIVES = 12
_PARAMETERS = (r"\theta", r"\beta", r"\eta", r"\phi", "w")
_LAWS = ("p", "q", "P", "Q", r"\pi")
_ENDS_A_NUMERATOR = ("/", "+", "-", r"\pm", ",", ";", "*", r"\cdot", r"\times", *RELATION_SIGNS)


def _order(p: Parser) -> int:
    if not p.take("^"):
        return 1
    order = arithmetic.rational(p.limit_script())
    if order is None or order.denominator > 1 or not 1 <= order <= _MOST_DERIVATIVES:
        p.fail(f"the order of a derivative is a numeral from 1 to {_MOST_DERIVATIVES}.", p.peek(-1))
    return int(order)


def _differentiated(p: Parser, variables: list[Variable], above: Parser | None = None, sign: str = "") -> Term:
    """Of what stands above the line, or else of what follows."""
    if sign == "d":
        p.scope.usage.total.update(x.name for x in variables)
    if above is None or above.token.kind is Kind.END:
        return differentiated(p, variables, lambda: _derivative_body(p, variables))
    arguments = p.scope.hints.dependents.get(above.token.text, ()) if len(above.tokens) == 2 else ()
    x = variables[0]
    is_partial = sign != "d" and len(variables) == 1 and x.name in arguments and len(arguments) > 1
    if is_partial and x.value.sort == REAL and (value := above.ahead(0).primary()).op == "call":
        return in_arguments(value, [1 + arguments.index(x.name)], 1)  # the other arguments stay where they are
    return differentiated(p, variables, lambda: _numerator(above, variables))


def _numerator(above: Parser, variables: list[Variable]) -> Term:
    body, first = build.operand(above.whole(above.expression)), variables[0].name
    is_other = isinstance(body, Symbol) and body.name not in (x.name for x in variables)
    if is_other and not above.scope.habits and repr(body) != letters.without_subscript(first):
        above.fail(f"{body} is not known as a function of {first}.", above.tokens[0], advice="Define it with :=.")
    return body


def _derivative_body(p: Parser, variables: list[Variable], is_gradient: bool = False) -> Term:
    """The next product. But brackets that a product would not need, as in d/dx (x²) sin x, hold the whole of it."""
    after = [token.text for _, token in islice(p.level(), 2)]
    is_sum = p.bracket_holds("+", "-")
    closed = after[:1] in (["("], ["["]) and after[1:] not in (["^"], ["!"], ["'"], ["_"])
    if closed and (not is_sum or p.at("[") or after[1:] in ([r"\cdot"], ["*"], [r"\times"])):
        return build.operand(p.factor())
    if p.scope.habits:
        return _usual_body(p, variables, is_gradient)
    start, body = p.token, build.operand(p.signed(p.product))
    factors = body.args if body.op in ("mul", "div") else ()
    if any(factor.op == "derivative" for factor in factors[1:]) or (closed and factors and _has_several(p)):
        p.fail("it is not clear how much is differentiated here. Put it all in one pair of brackets.", start)
    return body


def _usual_body(p: Parser, variables: list[Variable], is_gradient: bool) -> Term:
    """A gradient takes one call, and so does a derivative that another follows. Any other takes the product."""
    start, node = p.index, node_at(p.tokens, p.index)
    is_call = node.call is not None and p.scope.hints.shapes.of(node.name) == REAL
    if is_gradient and (is_call or node.name in p.scope.hints.dependents):
        first = p.primary()
        if p.at("^") and not _at_transpose(p):
            p.index = start
        elif p.at("^") or not p.at_factor():
            return build.operand(first)
    p.index = start
    first = build.operand(p.signed(p.factor))
    if not p.at_factor() and not p.at(r"\cdot", "/", "*", r"\times"):
        return first
    stop = next((i for i, token in p.level() if token.text in ("+", "-", *RELATION_SIGNS)), len(p.tokens))
    later = [token.text for token in p.tokens[p.index : stop]]
    has_another = r"\partial" in later or r"\nabla" in later or ("{", "d") in pairwise(later)
    is_whole = not first.free.isdisjoint(y for x in variables for y in x.value.free) and is_scalar(first.sort)
    if is_whole or has_another:
        is_short = has_another or (is_gradient and (is_call or node.text in (r"\log", r"\ln")))
        if is_short != p.guess(Doubt.BINDER, "it is not clear how much is differentiated here.", p.tokens[start]):
            return first
    p.index = start
    return build.operand(p.signed(p.product))


def _at_transpose(p: Parser) -> bool:
    return p.ahead(p.index).take_script("^", r"\top", "T")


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
    closer = next(islice(p.level(), 1, None), (len(p.tokens),))[0] - 1
    braced = p.take("{")
    d = p.advance().text
    order = _order(p)
    above = p.part(p.index, closer) if braced and p.index <= closer else None
    if braced:
        p.index = max(closer, p.index)
        p.expect("}")
    p.expect("{")
    variables = _variables_below(p, d, order)
    p.expect("}")
    if above and p.scope.habits and len(above.tokens) == 2 and p.bracket_holds(",") | _at_a_point(p):
        return _at_the_point(p, above.token.text, variables)
    return _differentiated(p, variables, above, d)


def _at_a_point(p: Parser) -> bool:
    return p.at("(") and len(node_at(p.tokens, p.index).body) == 1


def _at_the_point(p: Parser, name: str, variables: list[Variable]) -> Term:
    """∂f/∂x (a, b)"""
    scope, point = p.scope, p.arguments()
    defined = scope.definitions.get(name)
    names = defined.parameters if defined else scope.hints.dependents.get(name, ())
    if len(names) != len(point) or not {x.name for x in variables} <= set(names):
        p.fail(f"it is not clear which argument of {name} is meant.", p.peek(-1))
    slots = [Symbol(x, REAL if y.sort == INTEGER else y.sort) for x, y in zip(names, point, strict=True)]
    with scope.binding(*slots):
        slope = differentiated(p, [variable(p, x.name) for x in variables], lambda: value_of(p, name))
    return substitute(slope, dict(zip(slots, point, strict=True)))


def _variables_below(p: Parser, d: str, order: int) -> list[Variable]:
    variables: list[Variable] = []
    while len(variables) < order and p.take(d):
        x = _variable_below(p, order - len(variables))
        variables += [x] * _order(p)
    if len(variables) != order or (p.at(d) and p.peek(2).text in ("}", ")")):
        p.fail("the orders above and below the line differ.", p.peek(-1))
    return variables


def _variable_below(p: Parser, most: int) -> Variable:
    """A name, which may be transposed; σ², where the order cannot be two; or a formula in one letter."""
    if p.at_name and not (p.at("{") and p.peek(2).text == "_"):
        x = variable(p, p.name())
        if isinstance(x.value.sort, Matrix) and p.take_script("^", r"\top", "T"):
            return x._replace(is_transposed=True)
        is_spread = letters.letter_of(x.name) in (r"\sigma", r"\tau") and isinstance(x.value, Symbol)
        return Variable("", x.value**2) if most == 1 and is_spread and p.take_script("^", "2") else x
    if not p.scope.habits and not p.looking_at("(", r"\sigma"):
        p.unexpected("a name is needed here.")
    value = p.primary()
    if isinstance(value, Symbol) or value.op in ("entry", "call"):
        return Variable(repr(value), value)
    if value.sort != REAL or [x.sort for x in value.free] != [REAL]:
        p.fail("a derivative is taken in one letter. Give this one a letter.", p.peek(-1))
    return Variable("", value)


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
    bracketed = p.take("(")
    variables = _variables_below(p, d, order)
    for _ in range(bracketed + wrapped):
        p.expect(")")
    if above.token.kind is Kind.END and p.at("+"):
        p.fail("nothing is differentiated here. Put the function after the derivative.")
    return _differentiated(p, variables, above, d)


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
    return differentiated(p, [variable(p, repr(x)) for x in rest], lambda: body)


def _subscripted(p: Parser) -> tuple[list[Variable], int]:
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
    return [variable(p, name) for name in names], order * _order(p)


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
    if order > 2:
        p.fail(r"\nabla gives a gradient and \nabla^2 a Hessian; there is no higher order.", p.tokens[start])
    ahead = p.ahead(p.index)
    if ahead.at_name and (name := ahead.name()) in p.scope.definitions and ahead.at("("):
        p.index = ahead.index
        return _of_a_definition(p, name, order)
    if p.scope.habits and not p.at("_"):
        if (found := _of_an_unknown(p, order)) is not None:
            return found
        p.guess(Doubt.MEANING, "the variable is not named.", p.tokens[start])
        variables = [variable(p, _unnamed_variable(p))]
    else:
        p.index = start
        variables, order = _subscripted(p)
    if order > 2:
        p.fail(r"\nabla gives a gradient and \nabla^2 a Hessian; there is no higher order.", p.tokens[start])
    if p.scope.habits and len(variables) == 1:
        return differentiated(p, variables * order, lambda: _derivative_body(p, variables, is_gradient=True))
    if not all(isinstance(x.value, Symbol) for x in variables):
        p.fail(r"\nabla is taken in a whole vector. For one entry write \partial.", p.tokens[start])
    symbols = [x.value for x in variables]
    return _gradient(symbols, _derivative_body(p, variables, is_gradient=True), symbols, order)


def _gradient(variables: Sequence[Term], body: Term, point: Sequence[Term], order: int) -> Term:
    x, at = (collections.tuple_(*group) if len(group) > 1 else group[0] for group in (variables, point))
    return (calculus.gradient if order == 1 else calculus.hessian)(x, body, at)


def _of_a_definition(p: Parser, name: str, order: int) -> Term:
    """∇f(y), in all the parameters of f. In a document, some may be data."""
    point, parameters = calls.call_arguments(p), p.scope.definitions[name].parameters
    calls.call_definition(p, name, point)  # to check their number
    variables = list(map(Symbol, parameters, (REAL if value.sort == INTEGER else value.sort for value in point)))
    body, fitted = calls.call_definition(p, name, variables), [x for x in variables if x.name in _PARAMETERS]
    if p.scope.habits and len(fitted) == 1 < len(variables):
        slope = substitute(_gradient(fitted, body, fitted, order), dict(zip(variables, point, strict=True)))
    else:
        slope = _gradient(variables, body, point, order)
    return as_laid_out(p, slope) if order == 1 else slope


def _of_an_unknown(p: Parser, order: int) -> Term | None:
    """∇f(x + h) and ∇f(a, b), in all the arguments of an unknown function."""
    node, start = node_at(p.tokens, p.index), p.index
    if node.call is None or has_sign(node.argument, (";", "|", r"\mid")) or node.text in _LAWS:
        return None
    value, count = p.primary(), len(split(node.argument, ","))
    places = range(len(value.args) - count, len(value.args))
    is_data = count > 1 and any(x.name in _PARAMETERS for x in node.argument)
    if value.op != "call" or is_data or any(x.name in _PARAMETERS for x in node.sub):
        p.index = start
        return None
    slope = in_arguments(value, places, order)
    return as_laid_out(p, slope) if order == 1 and is_scalar(value.sort) else slope


def _unnamed_variable(p: Parser) -> str:
    """The parameter after a semicolon, that of the step's other gradients, or the only argument or parameter."""
    assert p.scope.habits
    body = split(surface(p.tokens[p.index :]), ("+", "-", *RELATION_SIGNS, ")", "]", "}"))[0]
    inside = names(body, subscripts=True)
    own = [*(x.name for x in inside), *(y for x in inside for y in p.scope.hints.dependents.get(x.name, ()))]
    everything = [x for text in (p.source, *p.scope.habits.beside) for x in nodes(surface_of(text))]
    options = (
        [x.name for call in inside for row in split(call.argument, ";")[1:] for x in names(row)],
        [x.name for node in everything if node.text == r"\nabla" for x in names(node.sub) if x.name in own],
        [name for name in own if name in _PARAMETERS],
        [x.name for call in inside for x in names(call.argument) if not x.call],
        [y for x in inside for y in p.scope.hints.dependents.get(x.name, ())],
        [name for name in own if name == "x"],
    )
    found = next((names_[0] for names_ in options if len(set(names_)) == 1), None)
    return found or p.fail(r"name the variable, as in \nabla_x.", p.peek(-1))
