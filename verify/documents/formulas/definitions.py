"""Writing out the author's definitions where a step uses them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from verify.documents.formulas.symbols import is_name, parameters_of
from verify.documents.formulas.syntax import parse
from verify.documents.formulas.trees import (
    AT,
    SEPARATORS,
    Is,
    Node,
    Row,
    bound_by,
    group,
    has_sign,
    letters,
    nodes,
    raised,
    rewritten,
    show,
    sign,
    split,
    substituted,
    within_limits,
)

_MOST_NESTED = 6
_GENERIC_SUBSCRIPTS = tuple("ijkmnt")
# In p(x) and p(y), one letter names two functions.
_OVERLOADED = ("p", "P", "q", r"\pi")


@dataclass(frozen=True)
class Definition:
    """The head is a symbol, a call on its parameters, or any other quantity, which then matches only itself."""

    head: Node
    body: Row

    def at(self, use: Node) -> Row | None:
        """The value of a use of the head, without the use's power."""
        head = self.head
        if use == head:
            return self.body
        primes = len(use.marks) - len(head.marks)
        if not is_name(head) or use.text != head.text or use.marks != head.marks + "'" * primes or head.sup:
            return None
        values: dict[str, Row] = {}
        if use.sub != head.sub:
            if not (use.sub and len(head.sub) == 1 and head.sub[0].name in _GENERIC_SUBSCRIPTS):
                return None
            values[head.sub[0].name] = use.sub
        parameters = parameters_of(head) if head.call else []
        if not parameters:
            return None if primes or head.call or use.call else substituted(self.body, values)
        if _separators(use) != _separators(head) or not use.call or (use.sup and primes):
            return None
        arguments = split(use.argument, SEPARATORS)
        if head.text in _OVERLOADED and parameters_of(use) not in ([], parameters):
            return None
        if primes:
            return self._derivative(parameters[0], arguments[0], primes) if len(parameters) == 1 else None
        indexed = {node.text for node in letters(self.body) if node.sub} & {x.text for x in parameters if not x.sub}
        changed = {x.name: value for x, value in zip(parameters, arguments, strict=True) if value != (x,)}
        return None if indexed & changed.keys() else substituted(self.body, values | changed)

    def _derivative(self, x: Node, point: Row, order: int) -> Row:
        body = (*parse(rf"\frac{{d}}{{d {x.name}}}") * order, group(self.body))
        return body if point == (x,) else (Node(Is.BINDER, AT, (body,), sub=(x, sign("="), *point), bound=(x.name,)),)


def _separators(call: Node) -> list[str]:
    return [node.text for node in call.argument if node.kind is Is.SIGN and node.text in SEPARATORS]


def derivative_variables(row: Row) -> set[str]:
    found = set()
    for node in nodes(row):
        if node.text in (r"\partial", r"\nabla"):
            found |= {variable.name for variable in letters(node.sub)}
        elif is_leibniz(node):
            found |= {variable.name for variable in letters(node.args[1]) if variable.text != "d"}
    return found


def is_leibniz(node: Node) -> bool:
    if node.text != r"\frac" or not node.body or len(node.args[1]) < 2:
        return False
    return node.body[0].text == node.args[1][0].text and node.body[0].text in ("d", r"\partial")


def doubts_about(used: Sequence[Definition], sides: Sequence[Row]) -> Iterator[str]:
    """Ways in which a function's formula may not be all that the text means by it."""
    binders = (node for side in sides for node in nodes(side) if node.text in (r"\int", r"\sum") and node.bound)
    everywhere = {x.name for node in binders if not node.sup or has_sign(node.sub, ["-"]) for x in letters(node.body)}
    for head, body in ((d.head, d.body) for d in used if d.head.call):
        if head.name in everywhere and not any("cases" in node.text for node in body):
            yield f"{head.name} may be given only where it is not zero"
        if not {x.text for x in parameters_of(head)} & {x.text for x in letters(body, subscripts=True)}:
            yield f"{show([head])} = {show(body)} may be an equation, not a definition"


class Inliner:
    """Later definitions come first. `used` gathers those that some row needed."""

    def __init__(self, definitions: Sequence[Definition]) -> None:
        self.definitions = definitions[::-1]
        self.used: list[Definition] = []

    def __call__(self, row: Row, varying: frozenset[str] = frozenset(), active: tuple[Definition, ...] = ()) -> Row:
        varying |= derivative_variables(row)

        def change(node: Node) -> Row | None:
            if bound := bound_by(node):
                return (node.mapped(lambda inner: self(inner, varying | set(bound), active)),)
            if is_leibniz(node):
                node = replace(node, args=(tuple(map(self._called, node.body)), node.args[1]))
                return (replace(node, args=(self(node.body, varying, active), node.args[1])),)
            if node.kind is Is.SIGN or (node.name in varying and not node.call) or len(active) >= _MOST_NESTED:
                return None
            return self._written_out(node, varying, active)

        return within_limits(rewritten(row, change))

    def _called(self, node: Node) -> Node:
        """In df/dx, a bare f is f(x)."""
        heads = (definition.head for definition in self.definitions if definition.head.call)
        return node if node.call or node.sup else next((head for head in heads if head.name == node.name), node)

    def _written_out(self, node: Node, varying: frozenset[str], active: tuple[Definition, ...]) -> Row | None:
        for definition in self.definitions:
            general = is_name(definition.head) and (parameters_of(definition.head) or not definition.head.call)
            if not general and any(x.name in varying for x in letters([definition.head])):
                continue  # The value of log t at some t is not its value under a sum over t.
            use = node if definition.head.sup or node.call else replace(node, sup=())
            if definition not in active and (value := definition.at(use)) is not None and not (use.sup and use.call):
                self.used.append(definition)
                value = self(value, varying, (*active, definition))
                return (raised(value, () if use.sup else self(node.sup, varying, active)),)
        return None
