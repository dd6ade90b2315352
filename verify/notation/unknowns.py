"""What a text does not write out. What is true of every function in its place is true of the text.

A name that is called, and that nothing defines, is any function. So is a part that cannot be read: a function of its
letters.
"""

from verify.language.sorts import INTEGER, OUTCOME, REAL, Function, Letter, Matrix, Sort, is_scalar
from verify.language.terms import Symbol, Term
from verify.notation import build, letters
from verify.notation.cursor import join_tokens
from verify.notation.habits import Doubt
from verify.notation.parser import PREFIXES, UNREAD, Parser
from verify.notation.scope import Scope
from verify.notation.surface import SEPARATORS, Node, has_sign, names, node_at
from verify.notation.tokens import Kind
from verify.operators import logic
from verify.operators.any_law import OMEGA
from verify.operators.functions import call

_USUALLY_CALLED = frozenset((*"fghFGHLMOo", r"\ell", r"\psi", r"\phi", r"\mathcal{L}", r"\mathcal{O}"))
_AVERAGES = ("E", "P", "H", "I", r"\mathbb{E}", r"\mathbb{P}", r"\Var", r"\Cov")


def is_called(p: Parser, node: Node) -> bool:
    """Whether the bracket after an undeclared name holds its arguments. Nobody writes a product as f(x) or f(2x)."""
    habits = p.scope.habits
    if habits is None or node.call is None:
        return False
    if has_sign(node.argument, SEPARATORS) or node.text.startswith(r"\mathrm{"):
        return True
    if not has_sign(node.argument[1:], ("+", "-")) and not node.call.sup:
        return len(node.argument) == 1 or node.name not in p.scope.usage.bare
    if node.name in p.scope.usage.called:
        return True
    is_function = habits.kind_of.get(node.name) == "function" or node.text in _USUALLY_CALLED
    if node.name in p.scope.usage.bare or not is_function or node.call.text != "(":
        return False
    return not p.guess(Doubt.CALL, f"{node.name} may be a function.")


def called(p: Parser, node: Node, name: str, indices: list[Term]) -> Term:
    """The call that this node is. The parser is just past its name and its indices."""
    power = None
    if p.take("^"):
        if p.looking_at("{", "-", "1", "}") and not p.guess(Doubt.MEANING, "this may be an inverse or a reciprocal."):
            name, p.index = f"{name}^{{-1}}", p.index + 4
        else:
            power = p.limit_script()
    with p.brackets():
        arguments = [p.expression()]
        while p.take_double_bar() or p.take(*SEPARATORS):
            arguments.append(p.expression())
    p.scope.functions[name] = None
    value = applied_unknown(name, [*indices, *map(build.operand, arguments)], values_of(p.scope, node.name))
    return value if power is None else build.power(value, power)


def values_of(scope: Scope, name: str) -> Sort:
    results = scope.hints.results
    return results.get(name) or results.get(letters.without_subscript(name), REAL)


def applied_unknown(name: str, arguments: list[Term], value: Sort = REAL) -> Term:
    if not arguments:
        return Symbol(name, value)
    sorts = tuple(REAL if x.sort == INTEGER else x.sort for x in arguments)
    return call(Symbol(name, Function(sorts, value)), *arguments)


def _unread(p: Parser) -> Term:
    node = node_at(p.tokens, p.index)
    p.index = node.stop
    values = {x.name: value for x in names([node], subscripts=True) if (value := _value_of(p, x)) is not None}
    slots = {name: f"#{i}" for i, name in enumerate(values) if name in p.scope.bound}
    arguments = list(values.values())
    if node.text in _AVERAGES:
        arguments = [x for x in arguments if OMEGA not in x.free]
    shown = join_tokens(list(node.spelling))
    p.scope.unread[shown] = None
    sort = p.scope.hints.shapes.of_part(node.spelling)
    value = applied_unknown(" ".join(slots.get(text, text) for text in node.spelling), arguments, sort)
    return logic.defined(value, logic.label(Symbol(shown.replace(":", ";"))))


def _value_of(p: Parser, x: Node) -> Term | None:
    if x.name in p.scope.bound:
        return p.scope.bound[x.name]
    sort = p.scope.sort_of(x.name) or REAL
    if isinstance(sort, Function) and sort.arguments == (OUTCOME,):
        return call(Symbol(x.name, sort), OMEGA)
    is_variable = is_scalar(sort) or isinstance(sort, Matrix | Letter)
    is_plain = x.token.kind is Kind.NAME and not (x.call or x.sub or x.name in p.scope.definitions)
    return Symbol(x.name, sort) if is_variable and is_plain else None


PREFIXES[UNREAD] = _unread
