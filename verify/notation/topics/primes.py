"""Derivatives in a document that name no variable: f′(x), f⁽³⁾(x), y′ and (uv)′; and the bare L of ∂L/∂w."""

import re

from verify.language.sorts import INTEGER, REAL, Function, is_scalar
from verify.language.terms import Symbol, Term, walk
from verify.notation import letters
from verify.notation.differentials import Variable, differentiated, in_arguments, value_of
from verify.notation.habits import Doubt
from verify.notation.names import SPECIAL_NAMES
from verify.notation.parser import Parser
from verify.notation.postfixes import SPECIAL_POSTFIXES
from verify.notation.surface import SEPARATORS, has_sign, node_at
from verify.notation.tokens import tokenize
from verify.notation.unknowns import applied_unknown

_LAWS = ("p", "q", "P", "Q", r"\pi")  # of which a prime names another
_ORDER = re.compile(r"(.*)\^\{\((\d)\)\}")


def _dependent(p: Parser, name: str, _start: int) -> Term | None:
    scope, plain = p.scope, name.rstrip("'")
    if plain not in scope.hints.dependents or plain in scope.bound or plain in scope.definitions:
        return None
    if p.at("(") and (plain in scope.usage.called or name != plain or not p.bracket_holds("+", "-")):
        return None
    arguments = [value_of(p, x) for x in scope.hints.dependents[plain]]
    scope.functions[plain] = None
    sort = scope.hints.results.get(plain) or scope.hints.shapes.of(plain)
    value = applied_unknown(plain, arguments, sort)
    if name == plain:
        return value
    return in_arguments(value, [1], len(name) - len(plain)) if [x.sort for x in arguments] == [REAL] else None


def _primed_call(p: Parser, name: str, start: int) -> Term | None:
    scope, plain = p.scope, name.rstrip("'")
    order = len(name) - len(plain)
    if (numbered := _ORDER.fullmatch(name)) and any(token.text == "'" for token in p.tokens):
        plain, order = numbered[1], int(numbered[2])
    if not (scope.habits and order and p.at("(")) or scope.knows(name) or plain in scope.definitions:
        return None
    node, sort = node_at(p.tokens, start), scope.sort_of(plain)
    is_function = isinstance(sort, Function) or plain in scope.usage.called or letters.looks_called(plain)
    is_function |= len(node.argument) == 1 and plain not in scope.usage.bare
    if not is_function or letters.letter_of(name) in _LAWS or has_sign(node.argument, SEPARATORS):
        return None
    if sort is None and plain not in (r"\Phi", r"\Gamma") and letters.without_subscript(plain) == plain:
        points = p.arguments()
        scope.functions[plain] = None
        value = applied_unknown(plain, points, scope.hints.results.get(plain, REAL))
    else:
        opening, p.index = p.index, start
        value = p.spliced(start, opening, tokenize(plain)[:-1], Parser.primary)
    if value.op != "call" and not is_scalar(value.args[-1].sort if len(value.args) == 1 else Function(())):
        p.fail(f"it is not clear what {name} is differentiated in.", p.tokens[start])
    return in_arguments(value, [len(value.args) - 1], order)


def _primed_bracket(p: Parser, base: Term) -> Term | None:
    """The variable is the only letter, or the only one that functions are called on, or else x or t."""
    if not (p.scope.habits and p.at("'") and is_scalar(base.sort)):
        return None
    if p.scope.hints.shapes.primes_transpose and base.op == "matmul":
        p.advance()
        return base
    numbers = {x for x in base.free if x.sort == REAL}
    called = {x for part in walk(base) if part.op == "call" for y in part.args[1:] if y.sort != INTEGER for x in y.free}
    options = (numbers, numbers & called, numbers & {Symbol("x")}, numbers & {Symbol("t")})
    x = next((next(iter(found)) for found in options if len(found) == 1), None)
    if x is None or any(letters.letter_of(y.name) in "fguv" for y in numbers - {x}):
        p.fail("it is not clear what this is differentiated in.")
    if len(numbers) > 1:
        p.guess(Doubt.MEANING, "the variable is not named.")
    p.advance()
    return differentiated(p, [Variable(x.name, x)], lambda: base)


SPECIAL_NAMES.insert(0, _dependent)
SPECIAL_NAMES.append(_primed_call)
SPECIAL_POSTFIXES.append(_primed_bracket)
