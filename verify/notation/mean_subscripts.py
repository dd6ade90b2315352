"""Means that name a density or a parameter: E_{x ∼ p(x | z)}, E_{q(z)}, E_q, E_θ and E[Y; η].

Each gives a weight. It is a density of some bound variables; or, with none, a change of the law of the outcome ω.
"""

from itertools import zip_longest

from verify.language.claims import Prose
from verify.language.sorts import OUTCOME, REAL, Function, Letter, Matrix, Table, is_scalar
from verify.language.sorts import Kind as TableKind
from verify.language.terms import Symbol, Term, substitute
from verify.notation import densities, letters
from verify.notation.cursor import join_tokens
from verify.notation.densities import Slot, variable_of
from verify.notation.habits import Doubt
from verify.notation.joint_laws import over_all
from verify.notation.parser import Parser
from verify.notation.scope import Inferred
from verify.notation.spellings import FUNCTIONS
from verify.notation.surface import Node, Row, has_sign, names, node_at, nodes, split
from verify.notation.tokens import Kind
from verify.operators import elementary
from verify.operators.any_law import OMEGA, mean
from verify.operators.functions import call
from verify.operators.laws import FAMILIES

Weighted = tuple[list[Symbol], Term | None]

MEAN_SIGNS = ("E", r"\mathbb{E}", r"\mathbb{P}", r"\Var", r"\Cov")
_MOVES_A_PARAMETER = (r"\nabla", r"\partial", r"\max", r"\min", r"\sup", r"\inf", r"\argmax", r"\argmin", "d")
_NAMES_OF_LAWS = ("N", "U", r"\mathcal{N}", r"\mathcal{U}", r"\Gamma", r"\chi")


def weighted_mean(p: Parser, point: list[Symbol], weight: Term, body: Term) -> Term:
    if not point:
        return mean(weight * body) / mean(weight)
    body = on_small_letters(point, body)
    variables = [x for x in point if x.name == variable_of(x.name)]
    hidden = [x for x in body.free if x.name.startswith(r"\hat") or letters.letter_of(x.name) in letters.RANDOM]
    hidden += [] if p.scope.habits else p.scope.undeclared(body)
    if body.free.isdisjoint(variables) and not densities.has_placeholders(body) and hidden:
        p.fail("it is not clear how this depends on what is averaged. Write its argument.", p.peek(-1))
    total = weight * body
    for x in reversed(variables):
        total = over_all(x, total)
    return total


def on_small_letters(point: list[Symbol], term: Term) -> Term:
    return substitute(term, {x: Symbol(variable_of(x.name), x.sort) for x in point})


def point_named(p: Parser, variables: list[str]) -> list[Symbol]:
    """The symbols that a mean binds. X is bound with x, unless the claim has them side by side."""
    point: dict[str, Symbol] = {}
    for name in variables:
        sort = p.scope.value_sort(name)
        capital = name[0].upper() + name[1:] if name[0].upper() in letters.RANDOM else name
        point |= {x: Symbol(x, sort if isinstance(sort, Matrix) else REAL) for x in (variable_of(name), name, capital)}
    return list(point.values())


def outcomes_of(node: Node) -> list[str]:
    named = densities.subscript_variables(node)
    return [x.name for x in named[0]] if named else [x[0].name for x in densities.items(node.argument)[0] if x[0].name]


def as_in(p: Parser, use: Node) -> tuple[list[Symbol], Term]:
    """The variables and the value of a density that is written out somewhere in the claim."""
    point = point_named(p, outcomes_of(use))
    with p.scope.binding(*point):
        return point, on_small_letters(
            point, densities.read(Parser(list(use.tokens), p.source, p.scope), use, use.call)
        )


def read(p: Parser) -> Weighted | None:
    """Just past the sign of a mean. None, having moved nothing, for a subscript that is a law or a measure."""
    ahead = p.ahead(p.index)
    script = ahead.script_parser() if ahead.take("_") else None
    row = _row(script) if script else ()
    parameters = _parameters(node_at(p.tokens, ahead.index)) if ahead.at("(", "[") else ()
    if parameters and not row:
        return _with_parameters(p, parameters)
    found: Weighted | None = None
    if script is not None and has_sign(row, [r"\sim"]):
        found = _drawn(script, row)
    elif script is not None and row:
        found = _named(script, row)
    if found is not None:
        p.index = ahead.index
    return found


def _row(script: Parser) -> Row:
    row: list[Node] = []
    while (start := row[-1].stop if row else 0) < len(script.tokens) - 1:
        row.append(node_at(script.tokens, start))
    return tuple(row)


def _parameters(bracket: Node) -> Row:
    """The η of E[Y; η]. In E[Y; Y > 0] and E[Y; A] it is an event that follows."""
    _, *after = split(bracket.body, ";")
    fits = len(after) == 1 and all(x.text == "," or (x.name and not letters.is_capital(x.name)) for x in after[0])
    return after[0] if fits else ()


def are_parameters(p: Parser) -> bool:
    """Whether only small letters and commas are left in this bracket."""
    rest = [token for i, token in p.level() if token.text not in (",", "_", "{") and p.tokens[i - 1].text != "_"]
    return all(token.kind is Kind.NAME and not letters.is_capital(token.text) for token in rest)


def is_a_head(p: Parser, node: Node) -> bool:
    if not node.name or node.text in _NAMES_OF_LAWS or densities.is_shadowed(p.scope, node.name):
        return False
    sort = p.scope.sort_of(node.name) or p.scope.sort_of(letters.without_subscript(node.name))
    is_defined = node.name in p.scope.definitions and not p.scope.definitions[node.name].parameters
    is_open = (sort is None or (sort == REAL and p.scope.habits is not None)) and not is_defined
    return is_open and letters.without_subscript(node.name) not in p.scope.families


def _drawn(script: Parser, row: Row) -> Weighted | None:
    drawn, law, *more = split(row, [r"\sim"])
    variables = [x.name for x in names(drawn)]
    if more or len(law) != 1 or not variables:
        return None
    node = law[0]
    outcome, given = densities.items(node.argument)
    if node.call and not all((*outcome, *given)):
        return None
    if isinstance(script.scope.sort_of(node.name), Table) and node.call and outcomes_of(node) == variables:
        if not given:
            return _without_arguments(script, node, variables)
        return None
    is_plain = script.scope.habits or (node.call and letters.letter_of(node.name) in "pqPQ")
    if not is_plain or not is_a_head(script, node) or node.text.startswith(r"\mathrm"):
        return None
    if not script.scope.habits and node.name in "PQ" and not given:
        raise Inferred(node.name, Table(tuple(map(str.upper, variables)), TableKind.DISTRIBUTION))
    uses = (x for x in densities.uses(script.scope) if x.name == node.name and outcomes_of(x) == variables)
    if node.call is None and (use := next(uses, None)) is not None:
        return as_in(script, use)
    point = point_named(script, variables)
    with script.scope.binding(*point):
        own = [Slot(x.name, x) for x in point if x.name == variable_of(x.name)]
        if node.call and not given and outcome[0][0].text != r"\cdot" and not set(variables) & set(outcomes_of(node)):
            given = outcome  # as in a ∼ π(s)
        return point, on_small_letters(point, densities.of_variables(script, node, own, given))


def _without_arguments(script: Parser, node: Node, variables: list[str]) -> Weighted:
    law = Symbol(node.name, script.scope.sorts[node.name])
    assert isinstance(law.sort, Table)
    if len(variables) != len(law.sort.alphabets):
        script.fail(f"this is {law.sort}, so it draws {len(law.sort.alphabets)} letter(s).", node.token)
    return list(map(Symbol, variables, map(Letter, law.sort.alphabets))), law


def _named(script: Parser, row: Row) -> Weighted | None:
    scope, node = script.scope, row[0]
    is_conditional = any(has_sign(bracket.body, densities.BARS) for _, bracket in _means(script) if bracket)
    if len(row) == 1 and is_a_head(script, node) and not is_conditional:
        if densities.is_written_so(scope, node) and outcomes_of(node):
            return as_in(script, node)
        use = next((x for x in densities.uses(scope) if x.name == node.name and outcomes_of(x)), None)
        if use is not None and densities.is_density(script, use):
            return as_in(script, use)
    is_known = any(scope.knows(x.name) and not _is_a_value(script, x.name) for x in row)
    if scope.habits is None or is_known or node.text in _NAMES_OF_LAWS or FUNCTIONS.get(node.text) in FAMILIES:
        return None
    if has_sign(row, densities.BARS) and not is_conditional:  # E_{z | x}
        for use in densities.uses(scope):
            if [[x[0].name for x in group if x] for group in densities.items(use.argument)] == [
                [node.name],
                [row[-1].name],
            ]:
                point = point_named(script, [node.name])
                with script.scope.binding(*point):
                    own = [Slot(x.name, x) for x in point if x.name == variable_of(x.name)]
                    return point, densities.of_variables(script, use, own, densities.items(row)[1])
    listed = [x.name for x in row if x.text != ","]
    if all(name and letters.letter_of(name).lower() in (*"xyzuvsa", r"\epsilon") for name in listed):
        if len(_subscripts(script)) > 1 and not is_conditional:
            point = point_named(script, listed)
            return point, densities.of_slots("p", [Slot(x.name, x) for x in point if x.name[0] not in "XYZ"])
        for bracket in (bracket for sign, bracket in _means(script) if bracket and sign.sub and not is_conditional):
            if {x.name for x in names([bracket])} & letters.RANDOM - set(map(str.upper, listed)):
                scope.presumed[Prose("a mean over {0} averages all that is random", Symbol(listed[0]))] = None
        return [], None
    return _with_parameters(script, row)


def _is_a_value(p: Parser, name: str) -> bool:
    sort = p.scope.value_sort(name)
    return name not in p.scope.measures and (is_scalar(sort) or isinstance(sort, Matrix) if sort else False)


def _means(p: Parser) -> list[tuple[Node, Node | None]]:
    """The sign of each mean in the claim, and what follows it."""
    pairs = (pair for row in _rows(densities.claim_surface(p.scope)) for pair in zip_longest(row, row[1:]))
    return [(node, node.call or following) for node, following in pairs if node.text in MEAN_SIGNS]


def _subscripts(p: Parser) -> set[tuple[str, ...]]:
    """The different things that the means of the claim are taken under."""
    scripts = (sign.sub or (_parameters(bracket) if bracket else ()) for sign, bracket in _means(p))
    return {tuple(text for x in script for text in x.spelling) for script in scripts if script}


def _rows(row: Row) -> list[Row]:
    return [row, *(part for node in nodes(row) for part in (*node.args, node.argument, node.sup))]


def _with_parameters(p: Parser, row: Row) -> Weighted:
    """A parameter that is the same throughout says nothing. Else it weighs the outcomes in a way that is not known."""
    scope, own = p.scope, {x.name for x in names(row, subscripts=True)}
    everything = list(nodes(densities.claim_surface(scope), subscripts=True))
    if not any(x.text.startswith(r"\hat") for x in everything) and not has_sign(row, densities.BARS):
        for use in densities.uses(scope):
            stated = {
                x.name for x in names((*use.sub, *(x for item in densities.items(use.argument)[1] for x in item)))
            }
            if own and own <= stated and outcomes_of(use) and densities.is_density(p, use):
                return as_in(p, use)
    if scope.habits:
        p.guess(Doubt.MEANING, "this may name a law.", row[0].token)
    is_moved = any(x.text in _MOVES_A_PARAMETER for x in everything) or any(x.name in scope.bound for x in row)
    if len(_subscripts(p)) == 1 and not is_moved:
        if any(not sign.sub and not (bracket and _parameters(bracket)) for sign, bracket in _means(p)):
            named = Symbol(join_tokens([text for x in row for text in x.spelling]))
            scope.presumed[Prose("every mean is taken under {0}", named)] = None
        return [], None
    scope.need_any_law()
    values = [densities.value_of(p, name) for name in sorted(own) if is_moved and not letters.is_capital(name)]
    spelling = tuple(text for x in row for text in x.spelling)
    number = 1 + sorted({*_subscripts(p), spelling}).index(spelling)
    weight = Symbol(rf"\mathrm{{tilt}}_{{{number}}}", Function((*(x.sort for x in values), OUTCOME)))
    scope.explain(
        Prose("{0} is the log-weight of an outcome under {1}", weight, Symbol(join_tokens([*spelling]))), weight
    )
    scope.functions[weight.name] = None
    return [], elementary.exp(call(weight, *values, OMEGA))
