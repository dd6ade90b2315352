"""A name that is called, and that nothing defines, is any function: what is true of all is true of the text."""

from verify.language.sorts import INTEGER, REAL, Function, Sort
from verify.language.terms import Symbol, Term
from verify.notation import build, letters
from verify.notation.cursor import join_tokens
from verify.notation.habits import Doubt
from verify.notation.parser import Parser
from verify.notation.scope import Inferred, Scope
from verify.notation.spellings import LETTERS
from verify.notation.surface import SEPARATORS, Node, has_sign
from verify.operators.functions import SLOT, call

_USUALLY_CALLED = frozenset((*"fghFGHLMOo", r"\ell", r"\psi", r"\phi", r"\mathcal{L}", r"\mathcal{O}"))


def is_called(p: Parser, node: Node) -> bool:
    """Whether the bracket after an undeclared name holds its arguments. Nobody writes a product as f(x) or f(2x)."""
    habits = p.scope.habits
    if habits is None or node.call is None:
        return False
    if has_sign(node.argument, SEPARATORS) or node.text.startswith(r"\mathrm{") or node.name in p.scope.slopes:
        return True
    if not has_sign(node.argument[1:], ("+", "-")) and not node.call.sup:
        is_simple = len(node.argument) == 1 and node.argument[0].text != r"\frac"  # b (t/b) beside a bare b
        return is_simple or node.name not in p.scope.usage.bare
    is_base = bool(node.call.sup) and len(node.argument) == 1 and "^" in node.argument[0].spelling
    if is_base and node.text not in _USUALLY_CALLED:  # (k*)² needs its brackets
        return p.guess(Doubt.CALL, f"{node.name} may be a function.")
    if node.name in p.scope.usage.called:
        return True
    is_function = habits.kind_of.get(node.name) == "function" or node.text in _USUALLY_CALLED
    if node.name in p.scope.usage.bare or not is_function or node.call.text != "(":
        return False
    return not p.guess(Doubt.CALL, f"{node.name} may be a function.")


def called(p: Parser, node: Node, name: str, indices: list[Term]) -> Term:
    """The call that this node is. The parser is just past its name and its indices."""
    power, others = None, list[Term]()
    if p.take("^"):
        if p.looking_at("{", "-", "1", "}") and not p.guess(Doubt.MEANING, "this may be an inverse or a reciprocal."):
            name, p.index = f"{name}^{{-1}}", p.index + 4
        elif _is_a_label(script := p.ahead(p.index).raw_script()):
            running = [p.scope.bound.get(x, p.scope.variable(x)) for x in script if x in p.scope.census.bound]
            name = f"{name}^{{{join_tokens(p.raw_script())}}}"
            others += running
        else:
            power = p.limit_script()
    with p.brackets():
        arguments = [p.expression()]
        while p.take_double_bar() or p.take(*SEPARATORS):
            arguments.append(p.expression())
    p.scope.functions[name] = None
    arguments += others
    if name in p.scope.bound or name in p.scope.census.sets:  # f runs over a class, and f(x) depends on which it is
        name, indices = SLOT, [p.scope.bound.get(name, Symbol(name))]
    value = applied_unknown(name, [*indices, *map(build.operand, arguments)], values_of(p.scope, node.name))
    if name in p.scope.slopes and len(value.args) == 2 and not p.scope.knows(name):  # said to be convex, or the like
        raise Inferred(name, value.args[0].sort)
    return value if power is None else build.power(value, power)


def _is_a_label(script: list[str]) -> bool:
    """That of V^π(s) and M^X(u) is, while f²(x) and fⁿ(x) are powers."""
    return any(text in LETTERS or text.isalpha() for text in set(script) - {*"nmkp", r"\alpha"})


def values_of(scope: Scope, name: str) -> Sort:
    results = scope.hints.results
    return results.get(name) or results.get(letters.without_subscript(name), REAL)


def applied_unknown(name: str, arguments: list[Term], value: Sort = REAL) -> Term:
    if not arguments:
        return Symbol(name, value)
    sorts = tuple(REAL if x.sort == INTEGER else x.sort for x in arguments)
    return call(Symbol(name, Function(sorts, value)), *arguments)
