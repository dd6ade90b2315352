"""Givens with :=, which name a formula."""

from verify.language.claims import Defining, Prose
from verify.language.errors import InputError
from verify.notation import calls
from verify.notation.parser import Parser
from verify.notation.scope import Definition, Scope


def define(p: Parser) -> None:
    parameters: list[str] = []
    separators: list[str] = []
    name = p.advance().text if p.at(r"\langle") else p.name()
    if name == r"\langle" or p.take("("):
        parameters.append(p.name())
        while not p.take(")", r"\rangle"):
            separators.append(r"\|" if p.take_double_bar() else r"\mid" if p.take_bar() else p.expect(",", ";").text)
            parameters.append(p.name())
    if r"\mid" in separators:
        split = separators.index(r"\mid") + 1
        parameters = parameters[split:] + parameters[:split]
    if not p.take(":="):
        p.unexpected("the left of := is a name with its parameters, as in g(x, y) := x y.")
    if name in p.scope.definitions or name in p.scope.sorts:
        p.fail(f"{name} is given a meaning twice. Keep one.", p.tokens[0])
    p.scope.definitions[name] = Definition(tuple(parameters), tuple(separators), p.tokens[p.index :], p.source)


def described(scope: Scope, name: str) -> list[Prose]:
    """Read a definition once by itself, to show it. One that only makes sense at its calls is left out."""
    definition = scope.definitions[name]
    try:
        call = calls.own_parameters(Parser(definition.body, definition.source, scope), name)
    except InputError as error:
        if type(error) is InputError:
            raise
        return []
    return [Defining("{0} := {1}", call, call.args[0])]
