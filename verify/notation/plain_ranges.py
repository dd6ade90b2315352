"""Sums that leave their range out, or only name it, where that has one meaning."""

from itertools import takewhile

from verify.language.sorts import Kind as TableKind
from verify.language.sorts import Table
from verify.language.terms import OPERATORS, Symbol, Term, apply
from verify.notation import build, extents
from verify.notation.layouts import census_of
from verify.notation.lexemes import Kind
from verify.notation.parser import BIG_OPERATORS, Parser
from verify.notation.scope import Inferred, Reread
from verify.notation.surface import Node, names, nodes, split, surface, surface_of
from verify.operators import tables

_INDICES = ("i", "j", "k")
_SETS = (*"ABCDEFGHIJKLMSTUVW", r"\mathcal{E}")  # N, Q, R and Z may be sets of numbers, and X and Y alphabets


def _ahead(p: Parser) -> list[Node]:
    """The product that starts here, up to the next sum."""
    row = surface(p.part(p.index, extents.of_product(p)).tokens)
    return list(nodes(takewhile(lambda node: node.text not in (r"\sum", r"\prod"), row)))


def _running(p: Parser, ahead: list[Node]) -> set[str]:
    """The letters that subscript something here, or that a table is taken at."""
    inner = {x.name for node in ahead if node.text in BIG_OPERATORS for x in names(split(node.sub, ["="])[0])}
    scripts = (node.sub for node in ahead if node.name or node.is_bracket)
    arguments = (node.argument for node in ahead if isinstance(p.scope.sort_of(node.name), Table))
    return {x.name for row in (*scripts, *arguments) for x in names(row)} - inner


def sum_of_a_table(p: Parser) -> Term | None:
    """Σ p log p, of a distribution. In a document the logarithm shows that p is one."""
    ahead, scope = _ahead(p), p.scope
    named = {node.name for node in ahead if node.name}
    if _running(p, ahead) or any(node.call and not isinstance(scope.sort_of(node.name), Table) for node in ahead):
        return None
    if scope.habits and named <= set("pqPQ") and any(node.text in (r"\log", r"\ln") for node in ahead):
        for law in sorted(name for name in named if not scope.knows(name)):
            raise Inferred(law, Table(("X",), TableKind.DISTRIBUTION))
    if not any(isinstance(scope.sort_of(name), Table) for name in named):
        return None
    start, body = p.token, build.operand(p.product())
    if not isinstance(body.sort, Table):
        p.fail("it cannot be told what this runs over.", start, advice=r"Name a letter, as in \sum_x.")
    if p.at("+", "-") and isinstance(p.ahead(p.index + 1).product().sort, Table):
        p.fail("it is not clear whether the sum takes in this term. Add brackets.")
    point = tables.letters(body.sort.alphabets, body)
    return tables.total(point, _entry(body, point))


def _entry(term: Term, point: list[Symbol]) -> Term:
    if isinstance(term.sort, Table) and term.args and OPERATORS[term.op].pointwise:
        return apply(term.op, *(_entry(arg, point) for arg in term.args))
    return tables.value_at(term, point)


def script_left_out(p: Parser) -> Parser | None:
    """The i of Σ xᵢyᵢ and the x of Σ P(x) f(x), if no other letter may run."""
    ahead = _ahead(p)
    running = {name for name in _running(p, ahead) if not p.scope.declares(name)}
    running = running - p.scope.bound.keys() or running
    arguments = {x.name for node in ahead for x in node.argument}
    if len(running) != 1 or not running <= {*_INDICES, *arguments}:
        return None
    if _may_have_another_end(p, {node.text for node in ahead if node.name and node.sub}):
        return None
    letter = p.token._replace(kind=Kind.NAME, text=running.pop())
    return Parser([letter, letter._replace(kind=Kind.END, text="")], p.source, p.scope)


def _may_have_another_end(p: Parser, stems: set[str]) -> bool:
    """Whether an undeclared family stands beside a range other than 1 to n, another count, or numbered members."""
    if all(p.scope.declares(stem) or stem in p.scope.stated_spans for stem in stems):
        return False
    for node in (node for text in p.scope.usage.texts for node in nodes(surface_of(text))):
        ends = [x.text for x in (*split(node.sub, "=")[-1], *node.sup)]
        is_ranged = node.text in (r"\sum", r"\prod") and bool(node.sup) and ends != ["1", "n"]
        if is_ranged or node.name in ("m", "M", "N") or (node.text in stems and "".join(ends).isdigit()):
            return True
    return False


def is_over_a_named_set(p: Parser, script: Parser) -> bool:
    """Σ_{x ∈ A} and Σ_{(i, j) ∈ E}, of a set that nothing declares. Beside distributions it is an event."""
    scope, (subject, *rest) = p.scope, split(surface(script.tokens), [r"\in"])
    if len(rest) != 1 or len(rest[0]) != 1 or len(subject) != 1 or (name := rest[0][0].name) not in _SETS:
        return False
    variables = [x.name for x in names(subject)]
    if scope.knows(name) or not rest[0][0].is_plain or not variables or scope.usage.is_first_to_name(p.source, name):
        return False
    are_indices = set(variables) <= set(_INDICES) & _running(p, _ahead(p))
    if scope.alphabets and not are_indices and len(variables) == 1:
        letter = Symbol(variables[0], scope.letter_sorts(variables[0])[0])
        raise Inferred(name, Table((tables.alphabet_of(letter),), TableKind.EVENT))
    if not are_indices and (len(variables) > 1 or variables[0] not in tuple("xyzuvab")):
        return False
    rows = [surface_of(text) for text in (*scope.usage.texts, *scope.usage.givens)]
    for node in (node for row in rows for node in names(row, subscripts=True) if node.text == name):
        before, after = node.tokens[node.start - 1].text, node.tokens[node.stop].text
        is_counted = before in ("|", r"\lvert") and after in ("|", r"\rvert") and len(variables) == 1
        if not node.is_plain or not (before == r"\in" or is_counted):
            advice = rf'Declare it, as in "{name} \subseteq [n]" or "{name}: event".'
            script.fail(f"{name} is a set here, and its other uses cannot be read.", script.tokens[0], advice=advice)
    if not scope.census.rows:
        scope.hints.census = census_of(rows)
        raise Reread
    return True
