"""Givens with :=, which name a formula."""

import re
from itertools import pairwise

from verify.language.claims import Defining, Prose
from verify.language.errors import InputError
from verify.notation import calls, letters
from verify.notation.layouts import COUNTERS, Layout
from verify.notation.lexemes import Kind, Token
from verify.notation.parser import Parser
from verify.notation.scope import Definition, Scope
from verify.notation.spans import GENERAL_INDICES
from verify.notation.surface import SEPARATORS, Node, names, node_at, split, surface

_SEPARATORS = {"|": r"\mid", ":": ";"}
_SHIFTED = re.compile(r"(\\[a-z]+|[a-zA-Z])([-+]\d{1,3})?")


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
        cut = separators.index(r"\mid") + 1
        parameters = parameters[cut:] + parameters[:cut]
    if not p.take(":="):
        p.unexpected("the left of := is a name with its parameters, as in g(x, y) := x y.")
    if name in p.scope.definitions or name in p.scope.sorts:
        p.fail(f"{name} is given a meaning twice. Keep one.", p.tokens[0])
    p.scope.definitions[name] = Definition(tuple(parameters), tuple(separators), p.tokens[p.index :], p.source)


def of_the_next_value(p: Parser) -> list[Parser]:
    """θ ← θ - g is no equation. It defines θ′, and θ_new if the claim has that."""
    if p.token.kind is not Kind.NAME or p.peek().text != r"\leftarrow":
        return []
    arrow = p.peek()
    scripts = [[arrow._replace(text="'")]]
    if any("new" in text for text in (*p.scope.usage.texts, *p.scope.usage.givens)):
        scripts.append([arrow._replace(text="_"), arrow._replace(kind=Kind.NAME, text=r"\mathrm{new}")])
    sign = arrow._replace(text=":=")
    return [Parser([p.token, *script, sign, *p.tokens[2:]], p.source, p.scope) for script in scripts]


def lists_a_family(p: Parser) -> bool:
    """x = (x₁, …, xₙ) and x = {x₁, …, xₙ} only show the range of the index."""
    texts = [token.text for token in p.tokens if token.text not in ("{", "}")]
    is_listed = texts[1:2] in (["="], [":="]) and texts[2:4] in (["(", r"\run"], [r"\{", r"\run"], ["[", r"\run"])
    end = next((i for i in reversed(range(len(texts))) if texts[i] in (")", r"\}", "]")), 0)
    is_whole = set(texts[end + 1 :]) <= {"^", "T", r"\top", ""}
    return is_listed and is_whole and texts[end - 3 : end - 1] == [texts[0], "_"]


def define_as_written(p: Parser) -> Parser | None:
    """Take in a document's definition, or return the equation that it is if it cannot be written out at each use."""
    scope, sign = p.scope, next(i for i, token in p.level() if token.text == ":=")
    head, body = node_at(p.tokens, 0), p.tokens[sign + 1 :]
    equation = Parser([*p.tokens[:sign], p.tokens[sign]._replace(text="="), *body], p.source, scope)
    parts = split(head.argument, SEPARATORS) if head.call else []
    squares = frozenset(x.name for part in parts for x in part if [power.text for power in x.sup] == ["2"])
    is_named = all(len(part) == 1 and (part[0].is_plain or part[0].name in squares) for part in parts)
    if not head.name or head.stop != sign or not is_named or "" in squares:
        return equation
    layout = scope.census.layout_at(p.tokens, 0)
    is_square = p.ahead(layout.stop).take_script("^", "2") and not head.call
    if layout.stop != (head.call.start if head.call else sign) and not is_square:
        return _for_all(equation, [part[0] for part in parts]) if not squares else equation
    parameters = [part[0].name for part in parts]
    separators = [_SEPARATORS.get(node.text, node.text) for node in head.argument if node.is_sign]
    if r"\mid" in separators:
        cut = separators.index(r"\mid") + 1
        parameters = parameters[cut:] + parameters[:cut]
    name, indices = _name_of(head, layout) + "^{2}" * is_square, list[tuple[str, int]]()
    is_member = layout.pattern in scope.census.members
    mentions = _mentions(scope, body, parameters)
    if is_member and layout.pattern not in mentions and not is_square:
        indices = _general_indices(p, layout, body)
    if indices:
        name = layout.pattern
    elif is_member and (layout.pattern in scope.census.running or _has_other_members(scope, layout, mentions)):
        return equation
    if name in mentions:
        return equation
    scope.definitions[name] = Definition(
        (*(letter for letter, _ in indices), *parameters),
        tuple(separators),
        body,
        p.source,
        tuple(shift for _, shift in indices),
        squares,
    )
    return None


def _name_of(head: Node, layout: Layout) -> str:
    """The letters of S_xy are no indices."""
    return layout.spelled if layout.indices or head.sup else head.name


def _for_all(equation: Parser, parameters: list[Node]) -> Parser:
    """V^π(s) := … holds at every s."""
    tokens, mark = equation.tokens, equation.tokens[0]._replace(kind=Kind.SIGN)
    for x in parameters:
        tokens = [mark._replace(text=r"\forall"), *x.tokens[x.start : x.stop], mark._replace(text=":"), *tokens]
    return Parser(tokens, equation.source, equation.scope)


def _general_indices(p: Parser, layout: Layout, body: list[Token]) -> list[tuple[str, int]]:
    """The letter and the shift of each index, if the head stands for every member."""
    found = []
    bare = {x.text for x in body} - {x.text for x, after in pairwise(body) if after.text == "_"}  # not the x of s_x
    for index in layout.indices:
        written = _SHIFTED.fullmatch("".join(token.text for token in p.tokens[index]))
        if not written or not (written[1] in GENERAL_INDICES or written[1] in bare):
            return []
        found.append((written[1], int(written[2] or 0)))
    return found if len(dict(found)) == len(found) else []


def _has_other_members(scope: Scope, layout: Layout, mentions: set[str]) -> bool:
    """x_{t+1} := x_t - g says something of x_{t+2} too, while x_0 := 1 says nothing of x_t."""
    is_general = not COUNTERS.isdisjoint(letters.script_letters(layout.spelled))
    return is_general and bool(scope.census.members[layout.pattern] - mentions - {layout.spelled})


def _mentions(scope: Scope, body: list[Token], parameters: list[str]) -> set[str]:
    """The names and the families in a body, and in the definitions that it uses."""
    found: set[str] = set()
    bodies = [body]
    while bodies:
        for node in names(surface(tokens := bodies.pop()), subscripts=True):
            layout = scope.census.layout_at(tokens, node.start)
            new = {layout.spelled, layout.pattern, f"{layout.spelled}^{{2}}"} - found
            new -= set(parameters) if tokens is body else set()
            found |= new
            bodies += [scope.definitions[name].body for name in new if name in scope.definitions]
    return found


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
