"""Divergences and entropies of laws written as densities: D(q(z | x) ‖ p(z)), D(P(X, Y) ‖ Q(X, Y)), H(p, q)."""

from itertools import pairwise

from verify.language.sorts import Kind, Law, Letter, RandomVariable, Table
from verify.language.terms import Symbol, Term
from verify.notation import build, densities, letters, masses
from verify.notation.densities import BARS, Slot, variable_of
from verify.notation.mean_subscripts import is_a_head, on_small_letters, outcomes_of, point_named, weighted_mean
from verify.notation.parser import Parser
from verify.notation.scope import Inferred
from verify.notation.surface import SEPARATORS, Node, Row, has_sign, names, node_at, split
from verify.notation.tokens import tokenize
from verify.operators import collections, elementary, information, tables

_LAWS = (*"pqPQr", r"\pi", r"\mu", r"\nu")


def _part(p: Parser) -> None:
    if not (p.take_double_bar() or p.take(",", ";", *BARS)):
        p.unexpected(r"a divergence compares two distributions, as in D(P \| Q).")


def divergence(p: Parser) -> Term | None:
    """From the start of the first law to the end of the second. None, having moved nothing, for any other laws."""
    for read in (_on_alphabets, _of_bare_laws, _of_members):
        if (term := read(p)) is not None:
            return term
    _infer_second_law(p)
    found = _against_a_density(p)
    if found is None:
        return None
    point, first = found
    _part(p)
    return weighted_mean(p, point, first, elementary.log(first / _density_of(p, point)))


def entropy(p: Parser) -> Term | None:
    """H(p) and the cross-entropy H(p, q), in a document."""
    if (term := _of_members(p, r"-\sum_i A_i \log B_i")) is not None:
        return term
    _infer_second_law(p)
    found = _against_a_density(p) if p.scope.habits and not p.at("X", "Y", "Z") else None
    if found is None:
        return None
    point, first = found
    return -weighted_mean(p, point, first, elementary.log(_density_of(p, point) if p.take(",") else first))


def _of_members(p: Parser, formula: str = r"\sum_i A_i \log \frac{A_i}{B_i}") -> Term | None:
    """Of p and q, where a document sums over the pᵢ."""
    laws = [x for x in node_at(p.tokens, p.index - 1).body if x.text not in SEPARATORS]
    members = (x for x in names(densities.claim_surface(p.scope)) if laws and x.text == laws[0].name and not x.call)
    index = next((x.sub[0].name for x in members if len(x.sub) == 1 and x.sub[0].name in p.scope.census.summed), None)
    if not p.scope.habits or index is None or len(laws) > 2 or any(x.stop > x.start + 1 for x in laws):
        return None
    p.scope.distributions.update(x.text for x in laws)
    written = {"A": laws[0].text, "B": laws[-1].text, "i": index}
    tokens = [x._replace(text=written.get(x.text, x.text), position=p.token.position) for x in tokenize(formula)]
    other, p.index = Parser(tokens, p.source, p.scope), laws[-1].stop
    return other.whole(other.expression)


def _of_bare_laws(p: Parser) -> Term | None:
    """D(P_{XY} ‖ P_X P_Y) and D(P_{Y|X} ‖ Q_{Y|X} | P_X), whose laws leave out their letters."""
    row = node_at(p.tokens, p.index - 1).body
    laws = [x for x in row if x.text not in (*SEPARATORS, r"\cdot", r"\times")]
    if len(laws) < 3 or any(x.call or x.text not in "pPqQ" or not densities.subscript_variables(x) for x in laws):
        return None
    if not p.scope.habits or any(p.scope.knows(x.text) or p.scope.knows(x.name) for x in laws):
        return None
    groups = [[[x.name for x in group] for group in densities.subscript_variables(law)] for law in laws]
    variables = [name for group in groups[0] for name in group]
    is_weighted = len(groups[0]) == 2 and row[-2].text in BARS
    if (len(groups[0]) == 2 and not is_weighted) or row[1].text not in SEPARATORS:
        return None
    if all(x.text in "pP" for x in laws) and not p.scope.hints.any_law and not is_weighted:
        first, *second = (masses.at_own_letters(p, group) for group in groups)
        p.index, over = row[-1].stop, first.args[1]
        return information.kl(tables.tabulate(over, first), tables.tabulate(over, build.product_of(second)))
    point = point_named(p, variables)
    with p.scope.binding(*point):
        first, *second = (densities.read(p, law, None) for law in laws)
    weight = first * second.pop() if is_weighted else first
    return weighted_mean(p, point, weight, elementary.log(first / build.product_of(second)))


def beside_integrals(p: Parser, name: str, start: int) -> Term | None:
    """h(X | Y) and I(X; Y), in a document that integrates a density of these variables."""
    if not p.scope.habits or name not in ("H", "h", "I") or r"\int" not in p.scope.usage.signs or p.scope.knows(name):
        return None
    node, use = node_at(p.tokens, start), next(densities.uses(p.scope), None)
    if use is None or node.call is None or not all(x.text in (*SEPARATORS, *letters.RANDOM) for x in node.argument):
        return None
    point = point_named(p, [x.name for x in names(node.argument)])
    subject, given, *_ = *split(node.argument, BARS), ()
    first, *others = split(subject, ";")

    def density(outcome: Row, known: Row = ()) -> Term:
        slots = (
            [Slot(variable_of(x.name), Symbol(variable_of(x.name))) for x in names(row)] for row in (outcome, known)
        )
        return densities.of_slots(densities.head_of(use), *slots)

    if len(others) != (name == "I"):
        return None
    p.index = densities.end_of(p, node.call)
    inside = density(first, (*others[0], *given)) / density(first, given) if others else 1 / density(first, given)
    return weighted_mean(p, point, density(node.argument), elementary.log(inside))


def infer_law(p: Parser, term: Term, first: Term | None) -> None:
    """In a document, a usual letter for a law is one where a divergence has it."""
    is_usual = isinstance(term, Symbol) and letters.letter_of(term.name) in (*_LAWS, "f", "g")
    if p.scope.habits and is_usual and not p.scope.knows(repr(term)):
        sort = None if first is None else first.sort
        raise Inferred(repr(term), sort if isinstance(sort, Table) else Table(("X",), Kind.DISTRIBUTION))


def _infer_second_law(p: Parser) -> None:
    named = [x.name for x in node_at(p.tokens, p.index - 1).body if x.is_plain and not x.sub] if p.scope.habits else []
    sort = p.scope.sort_of(named[0]) if len(named) == 2 else None
    if isinstance(sort, Table) and not p.scope.knows(named[1]):
        raise Inferred(named[1], sort)


def _against_a_density(p: Parser) -> tuple[list[Symbol], Term] | None:
    node = node_at(p.tokens, p.index)
    if letters.letter_of(node.text) not in _LAWS or not is_a_head(p, node):
        return None
    is_open = any(item[:1] and item[0].text == r"\cdot" for item in densities.items(node.argument)[0])
    uses = [node, *(use for use in densities.uses(p.scope) if use.name == node.name), *densities.uses(p.scope)]
    if is_open:
        uses.sort(key=lambda x: len(densities.items(x.argument)[1]) != len(densities.items(node.argument)[1]))
    use = next((x for x in uses if densities.is_written_so(p.scope, x) and outcomes_of(x)), None)
    if p.scope.habits is None and (use is not node or not densities.is_density(p, node)):
        return None
    if use is None and not is_open:
        if not any(x.sub or x.call for x in _laws(p)) and not _is_a_number(p, node):
            raise Inferred(node.name, Table(("X",), Kind.DISTRIBUTION))
        if node.call or _is_a_number(p, node) or densities.subscript_variables(node):
            return None
    point = point_named(p, outcomes_of(use) if use else ["u"])
    return point, _density_of(p, point)


def _laws(p: Parser) -> list[Node]:
    """What stands in the claim's divergences and cross-entropies."""
    row = densities.claim_surface(p.scope)
    brackets = [x.call for x in names(row) if x.text in "HD" and x.call] + [
        b for a, b in pairwise(row) if a.text == r"\KL"
    ]
    return [x for bracket in brackets if len(bracket.body) > 1 for x in bracket.body if x.name]


def _is_a_number(p: Parser, node: Node) -> bool:
    """The p of H(p) = −p log p − (1 − p) log(1 − p), and not that of D(p ‖ q)."""
    return p.peek(-2).text == "H" and all(x.name != node.name for x in _laws(p))


def _density_of(p: Parser, point: list[Symbol]) -> Term:
    """A formula in these variables, or a head that leaves them out."""
    node = node_at(p.tokens, p.index)
    outcome, given = densities.items(node.argument)
    own = [Slot(x.name, x) for x in point if x.name == variable_of(x.name)]
    with p.scope.binding(*point):
        if (node.call and outcome[0] and outcome[0][0].text != r"\cdot") or not is_a_head(p, node):
            term = p.expression()
            return (
                densities.of_a_law(term, own[0].value) if isinstance(term.sort, Law) else on_small_letters(point, term)
            )
        use = next((x for x in densities.uses(p.scope) if x.name == node.name), node)
        p.index = node.stop
        if node.call is None and use.tokens is not node.tokens:
            other = Parser(list(use.tokens), p.source, p.scope)
            return densities.of_variables(other, use, own, densities.items(use.argument)[1])
        return densities.of_variables(p, node, own, given)


def _on_alphabets(p: Parser) -> Term | None:
    """P(X, Y) is a law on the alphabets of X and Y. A condition that is a variable is averaged over."""
    node = node_at(p.tokens, p.index)
    outcome, given = densities.items(node.argument)
    if not densities.is_written_so(p.scope, node) or any(
        len(item) != 1 or not item[0].name for item in (*outcome, *given)
    ):
        return None
    written = [item[0].name for item in (*outcome, *given)]
    if all(map(letters.is_capital, written)) and not node.sub and not has_sign(node.argument, ";"):
        _infer_laws(p, node)
    sort = p.scope.sort_of(node.name)
    if isinstance(sort, Table) and len(written) <= len(sort.alphabets):
        alphabets = [x.upper() for x in written] if len(written) < len(sort.alphabets) or given else sort.alphabets
    elif sort is None and all(isinstance(p.scope.sort_of(x.upper()), RandomVariable) for x in written):
        alphabets = [getattr(p.scope.sort_of(x.upper()), "alphabet", x) for x in written]
    else:
        return None
    point = [Symbol(x, Letter(alphabet)) for x, alphabet in zip(written, alphabets, strict=True)]
    known = [x for x in point[len(outcome) :] if letters.is_capital(x.name)]
    axes = sorted([*point[: len(outcome)], *known], key=repr)
    over = collections.tuple_(*axes)
    with p.scope.binding(*axes):
        first = p.expression()
        _part(p)
        second = p.expression()
    if known:
        weight = tables.marginal(Symbol(node.name, sort), *known) if sort else masses.mass_at(p, known)
        first, second = weight * first, weight * second
    return information.kl(tables.tabulate(over, first), tables.tabulate(over, second))


def _infer_laws(p: Parser, node: Node) -> None:
    uses = [x for x in names(densities.claim_surface(p.scope)) if x.name in ("P", "Q", "p", "q") and x.call]
    variables = sorted({x.name for use in uses for x in names(use.argument) if letters.is_capital(x.name)})
    for head in (use.name for use in (node, *uses) if not p.scope.knows(use.name)):
        raise Inferred(head, Table(tuple(variables), Kind.DISTRIBUTION))
