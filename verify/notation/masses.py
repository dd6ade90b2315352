"""Mass functions and the entries of other tables: P(x), K(y | x), p(x, y) and P_{Y | X}(y | x)."""

import re

from verify.language.sorts import REAL, Letter, RandomVariable, Table
from verify.language.sorts import Kind as TableKind
from verify.language.terms import Symbol, Term
from verify.notation import densities, letters
from verify.notation.chance import probability
from verify.notation.densities import BARS
from verify.notation.parser import RELATION_SIGNS, Parser
from verify.notation.scope import Inferred
from verify.notation.surface import Node, has_sign, names, nodes, split
from verify.notation.tokens import Kind
from verify.notation.variables import infer_variable, read_group
from verify.operators import collections, logic, randomness, tables


def _letters(p: Parser, alphabets: list[str | None]) -> list[Term]:
    """Arguments that are letters. An undeclared one is any letter of the alphabet that its place or name points to."""
    found: list[Term] = []
    while not found or p.take(","):
        letter = p.set_expression()
        if isinstance(letter, Symbol) and not p.scope.knows(letter.name):
            expected = alphabets[len(found)] if len(found) < len(alphabets) else None
            if expected and letter.name[0] in letters.EVENTS and letter.name.endswith("'"):
                p.fail(f"this may be a complement. Write {letter.name[0]}^c, or declare this event.", p.peek(-1))
            if expected and letter.name[0] in letters.EVENTS:
                raise Inferred(letter.name, Table((expected,), TableKind.EVENT))
            raise Inferred(letter.name, Letter(expected) if expected else p.scope.letter_sorts(letter.name)[0])
        found.append(letter)
    return found


def entry_of_table(p: Parser, f: Term) -> Term:
    """P(x), P(A), K(y|x), f(X), and the marginals and conditionals of a joint law."""
    if p.bracket_holds(*RELATION_SIGNS):
        return probability(p, f)
    sort = tables.table(f, "function")
    channel = sort.kind in tables.CHANNELS
    count = 1 + sum(token.text == "," for _, token in p.level(p.index + 1))
    in_order = count == len(sort.alphabets) and not p.bracket_holds("|", r"\mid")
    with p.brackets():
        outcome = _letters(p, list(sort.alphabets) if in_order else [sort.alphabets[-1]] if channel else [])
        given = _letters(p, list(sort.alphabets) if channel else []) if p.take_bar() else []
    if isinstance(outcome[0].sort, Table):
        if given:
            return tables.mass_of(f, tables.both(*outcome, *given)) / tables.mass_of(f, *given)
        return tables.mass_of(f, tables.both(*outcome) if len(outcome) == 2 else outcome[0])
    point = given + outcome
    if given and not channel:
        return tables.conditional(f, collections.tuple_(*outcome), collections.tuple_(*given))
    if any(isinstance(x.sort, RandomVariable) for x in point):
        return randomness.at_random(f, *point)
    return tables.marginal(f, *point) if len(point) < len(sort.alphabets) and not channel else tables.at(f, *point)


def at_a_numeral(p: Parser, law: Term) -> Term | None:
    """P(0), for a distribution. Each numeral names a letter of its own, and the alphabet may have others."""
    sort, numeral = law.sort, p.peek().text
    if not isinstance(sort, Table) or sort.kind not in tables.DISTRIBUTIONS or len(sort.alphabets) > 1:
        return None
    if not numeral.isdigit() or not p.take_sequence("(", numeral, ")"):
        return None
    letter = Symbol(numeral, Letter(sort.alphabets[0]))
    if p.scope.sorts.setdefault(numeral, letter.sort) != letter.sort:
        p.fail(f"{numeral} is a letter of another alphabet. Name this one.", p.peek(-2))
    others = (Symbol(name, its) for name, its in p.scope.sorts.items() if name.isdigit() and its == letter.sort)
    p.scope.supposed |= {logic.ne(*sorted((letter, other), key=repr)): None for other in others if other != letter}
    return tables.at(law, letter)


def names_an_outcome(p: Parser) -> bool:
    """Whether the bracket that opens here starts with x, for a declared random variable X."""
    reader = p.ahead(p.index + 1)
    name = reader.name()
    return name[0].islower() and p.scope.variable_for(name) is not None and reader.at(")", ",", "|", r"\mid")


def mass_by_names(p: Parser) -> Term:
    """p(x, y) and p(y | x), where each letter goes by the name of its random variable."""
    with p.brackets():
        groups = [_letters(p, [])]
        if p.take_bar():
            groups.append(_letters(p, []))
    parts = []
    for point in groups:
        variables = [p.scope.variable_for(repr(x)) for x in point]
        if None in variables:
            p.fail("say whose law this is, as in P_X(x).", p.peek(-1))
        parts += [collections.tuple_(*variables), collections.tuple_(*point)]
    return (randomness.mass if len(groups) == 1 else randomness.conditional_mass)(*parts)


def law_given_a_letter(p: Parser, variables: Term, given: Term) -> Term:
    """The law of some variables where the one that is given takes the letter that stands here."""
    value = _letters(p, [randomness.variable_sort(given.args[0]).alphabet])
    point = collections.tuple_(*tables.letters([randomness.variable_sort(x).alphabet for x in variables.args], *value))
    return tables.tabulate(point, randomness.conditional_mass(variables, point, given, collections.tuple_(*value)))


def law_by_subscript(p: Parser) -> Term:
    """P_X, P_{X,Y}(x, y) and P_{Y|X}(y|x)."""
    p.expect("_")
    script = p.script_parser()
    groups = [read_group(script)]
    if script.take_bar():
        groups.append(read_group(script))
    if script.token.kind is not Kind.END:
        script.unexpected("only random variables can stand in this subscript.")
    if len(groups) == 1 and not p.at("("):
        return randomness.law_of(groups[0])
    parts: list[Term] = []
    with p.brackets():
        for group in groups:
            if parts:
                p.expect("|", r"\mid")
            point = _letters(p, [randomness.variable_sort(variable).alphabet for variable in group.args])
            parts += [group, collections.tuple_(*point)]
    return (randomness.mass if len(groups) == 1 else randomness.conditional_mass)(*parts)


def mass_at(p: Parser, point: list[Symbol]) -> Term:
    """The mass at letters that go by the names of their variables."""
    variables = [p.scope.variable_for(x.name) for x in point]
    return randomness.mass(collections.tuple_(*variables), collections.tuple_(*point))


def at_own_letters(p: Parser, groups: list[list[str]]) -> Term:
    """P_{Y|X} as P_{Y|X}(y | x), for any letters x and y."""
    parts = []
    for group in groups:
        variables = [Symbol(name, p.scope.sort_of(name) or REAL) for name in group]
        for variable in variables:
            infer_variable(p, variable)
        point = [Symbol(x.name.lower(), Letter(randomness.variable_sort(x).alphabet)) for x in variables]
        parts += [collections.tuple_(*variables), collections.tuple_(*point)]
    return (randomness.mass if len(groups) == 1 else randomness.conditional_mass)(*parts)


def infer_joint_law(p: Parser, node: Node) -> None:
    """P(x | y), and p(x | y) under Σₓ, are conditionals of a distribution on finite alphabets."""
    scope = p.scope
    if node.name not in ("P", "Q", "p", "q") or scope.knows(node.name) or not densities.is_written_so(scope, node):
        return
    if scope.usage.is_first_to_name(p.source, node.name):
        return
    everything = list(nodes(densities.claim_surface(scope)))
    uses = [x for x in everything if x.call and x.name == node.name]
    arguments = [x for use in uses for x in use.argument if x.text not in (",", *BARS)]
    variables = sorted({x.name.rstrip("'").upper() for x in arguments})
    if not all(x.is_plain and re.fullmatch("[a-z]'*", x.name) for x in arguments) or scope.has_random_variables:
        return
    sums = (x for x in everything if x.text == r"\sum" and not x.sup)
    is_summed = any(x.name.rstrip("'").upper() in variables for binder in sums for x in binder.sub)
    is_conditional = any(has_sign(x.argument, BARS) for x in densities.uses(scope))
    if is_conditional and (is_summed or node.name.isupper()) and r"\int" not in scope.usage.signs:
        raise Inferred(node.name, Table(tuple(variables), TableKind.DISTRIBUTION))


def at_the_variables(p: Parser, node: Node) -> Term | None:
    """p(X, Y) and p(Y | X), which are random."""
    groups = [
        [Symbol(x.name, p.scope.sort_of(x.name) or REAL) for x in names(row)] for row in split(node.argument, BARS)
    ]
    if node.sub or not all(isinstance(x.sort, RandomVariable) for group in groups for x in group):
        return None
    p.index = node.stop
    whole = [x for group in groups for x in group]
    joint, *known = (randomness.at_random(randomness.law_of(collections.tuple_(*g)), *g) for g in (whole, *groups[1:]))
    return joint / known[0] if known else joint
