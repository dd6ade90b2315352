"""The letters of a document's step that are functions though they stand bare, as the L of ∂L/∂w does."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from verify.notation import letters
from verify.notation.shapes.found import Found
from verify.notation.shapes.uses import texts, variables_of
from verify.notation.surface import SEPARATORS, Node, Row, names, nodes, split, surface_of

_MARKS = ("partial", "nabla", "∂", "∇", "d}", "{d", "/d", "d/", ")'")


def dependents_in(formulas: Sequence[str], shapes: Found) -> dict[str, tuple[str, ...]]:
    """Each with the names of its arguments. In a chain rule, L depends on w only through the z that does."""
    if not any(mark in text for text in formulas for mark in _MARKS):
        return {}
    rows = list(map(surface_of, formulas))
    everything = [node for row in rows for node in nodes(row)]
    summed = {x.name for node in everything if node.text in (r"\sum", r"\prod") for x in names(node.sub[:1])}
    called = {node.name: plain for node in everything if (plain := _plain_arguments(node))}
    primed = {node.name.rstrip("'") for node in everything if node.primes and node.text in ("y", "u", "v")}
    primed -= set(shapes.arrays)
    signs: dict[str, dict[str, set[str]]] = {}
    for row in (*rows, *(inner for node in everything for inner in (*node.args, node.argument))):
        for sign, body, variables, is_above in _derivatives(row, shapes.primes_transpose):
            is_alone = len(body) == 1 and (is_above or body[0].name not in letters.CONSTANTS)
            for y in (y for y in names(body) if y.call is None and y.name not in variables):
                if y.sup and (y.name == "e" or any(x.name in variables for x in names(y.sup))):
                    continue  # the base of a^x is a constant
                is_function = y.text in letters.FUNCTIONS or y.name in primed
                if is_function or (is_alone and y is body[0]):
                    own = signs.setdefault(y.name, {})
                    for x in variables:
                        own.setdefault(_whole(x, shapes), set()).add(sign)
    uses = {row[0].name: {x.name for x in names(row[2:])} for row in rows if texts(row[1:2]) in ([":="], ["="])}
    found: dict[str, tuple[str, ...]] = {}
    named = {x for own in signs.values() for x in own}
    unnamed = tuple(named) if len(named) == 1 else () if named else ("x",)  # the variable of (uv)' and of ∇f
    for name, own in signs.items():
        others = {y: set(xs) for y, xs in signs.items() if y != name} | {y: uses[y] for y in uses if y != name}
        direct = [x for x in own if len(own[x]) > 1 or not any(x in _reached(y, others) for y in own if y != x)]
        arguments = called.get(name, tuple(direct) or (unnamed if name in primed or name in letters.FUNCTIONS else ()))
        is_member = any(summed.intersection(letters.script_letters(x)) for x in (name, *arguments))
        is_entry = any(letters.without_subscript(name) == letters.without_subscript(x) for x in arguments)
        is_circular = any(name == x or name in _reached(x, found) for x in arguments)
        if arguments and not (is_member or is_entry or is_circular):
            found[name] = arguments
    return found


def _whole(name: str, shapes: Found) -> str:
    whole = letters.without_subscript(name)
    return whole if whole in shapes.arrays and shapes.of(name) != shapes.of(whole) else name


def _plain_arguments(node: Node) -> tuple[str, ...]:
    rows = split(node.argument, SEPARATORS)
    return tuple(row[0].name for row in rows) if all(len(row) == 1 and row[0].is_plain for row in rows) else ()


def _reached(name: str, links: dict[str, set[str]] | dict[str, tuple[str, ...]]) -> set[str]:
    found, new = set[str](), {name}
    while new := {x for y in new for x in links.get(y, ())} - found:
        found |= new
    return found


def _derivatives(row: Row, has_primes_for_transposes: bool) -> Iterator[tuple[str, Row, list[str], bool]]:
    """The sign, body and variables of each, and whether the body stands above the line."""
    for i, node in enumerate(row):
        after = split(row[i + 1 :], ("+", "-", "=", r"\le", r"\ge", "<", ">", r"\cdot", ","))[0]
        if node.text == r"\frac" and (below := variables_of(node)):
            sign, *above = node.args[0]
            body = above[0].body if len(above) == 1 and above[0].text == "{" else tuple(above)
            yield sign.text, body or after, [x.name for x in below], bool(above)
        elif node.text in (r"\nabla", r"\partial") and (node.sub or node.text == r"\nabla"):
            yield r"\partial", after[:1], [x.name for x in node.sub if x.name], True
        elif node.is_bracket and node.primes and not has_primes_for_transposes:
            yield "d", (node,), [], False
        elif node.text == "/" and i >= 2 and len(after) > 1 and row[i - 2].text == after[0].text in ("d", r"\partial"):
            yield after[0].text, row[i - 1 : i], [x.name for d, x in pairwise(after) if d.text == after[0].text], True
