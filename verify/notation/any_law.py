"""Means, events and σ-algebras, where random variables are functions of the outcome ω."""

from verify.language.errors import InputError
from verify.language.sorts import INTEGER, OUTCOME, PROPOSITION, SIGMA_ALGEBRA, Function, Letter, Sort
from verify.language.terms import OPERATORS, Symbol, Term, fresh, has, rebuild, substitute
from verify.notation import build, families, letters
from verify.notation.parser import RELATION_SIGNS, Parser, prefix
from verify.notation.scope import Span
from verify.operators import arithmetic, conditions, logic
from verify.operators.any_law import OMEGA, almost_surely, at_every_outcome, chance, entropy_functional, is_random, mean
from verify.operators.entropies import TRIVIAL, independent_given, joined
from verify.operators.functions import call, for_each, in_range
from verify.operators.index_sets import index_in
from verify.operators.randomness import random_parts
from verify.operators.records import expect_kind
from verify.operators.sigma_algebras import are_independent, join_over, mean_given, sigma

_CONNECTIVES = (r"\land", r"\lor", r"\implies", r"\iff")
_ENDS_A_GROUP = ("", ")", "]", r"\}", "}", ",", ";", ":", "|", r"\mid", *_CONNECTIVES, *RELATION_SIGNS)


def varies(term: Term) -> bool:
    """Whether it is random in any of the three ways: of any law, of a named law, or on a finite alphabet."""
    return is_random(term) or bool(random_parts(term))


def variables_in(term: Term) -> list[Symbol]:
    """The random variables and the random families that a term depends on, outside every mean in it."""
    if not is_random(term):
        return []
    own = [term.args[0]] if term.op == "call" and isinstance(term.args[0], Symbol) and term.args[-1] == OMEGA else []
    inside = term.args[1:2] if term.op in ("mean_given", "variance_given") else term.args
    parts = [part.args[1] if part.op == "generated" else part for part in inside]
    return list(dict.fromkeys([*own, *(x for part in parts for x in variables_in(part))]))


def averaged_in(term: Term) -> list[Term]:
    """What a mean, a variance or the like of any law acts on. Nothing, for any other term."""
    if not term.args or term.args[0] != OMEGA or term.op in ("forall", "exists", "generated", "label"):
        return []
    return [term.args[i] for i in OPERATORS[term.op].scope]


def sigma_of(term: Term) -> Term:
    if term.sort == SIGMA_ALGEBRA:
        return term
    expect_kind(term, is_random(term), "a random variable is needed here", "random variable")
    return joined(*map(sigma_of, term.args)) if term.op == "tuple" else sigma(term)


def read_sigma(p: Parser) -> Term:
    """What random variables between commas tell. Each may be a formula, or a part of a family such as Xⁿ or X₋ᵢ."""
    parts = [_one_of_a_group(p)]
    while p.take(","):
        parts.append(_one_of_a_group(p))
    return joined(*parts)


def _one_of_a_group(p: Parser) -> Term:
    start = p.index
    if p.at(r"\run"):
        index, span, general = families.read_run(p)
        with p.scope.binding(index):
            return join_over(index, in_range(index, span.high, span.low), general.whole(lambda: read_sigma(general)))
    after = [token.text for _, token in p.level()][1:2]
    if p.at("(") and after and after[0] in _ENDS_A_GROUP:
        with p.brackets(), p.scope.deeper():
            return read_sigma(p)
    if p.at_name and (part := _part_of_a_family(p)) is not None and p.at(*_ENDS_A_GROUP):
        return part
    p.index = start
    with p.placing(p.token):
        term = p.set_expression()
        if term.op == "mul" and not p.scope.habits and all(factor.op == "value" for factor in term.args):
            p.fail(r"this may be a product or a pair. Write a comma, or \cdot in a definition.", p.tokens[start])
        if p.scope.habits and term.op != "tuple" and term.sort != SIGMA_ALGEBRA:
            return sigma(term)  # what is random in it is told once all is read
        for x in p.scope.undeclared(term):
            if (
                letters.is_capital(x.name)
                and x.name[0] not in "PQ"
                and (x == term or letters.letter_of(x.name) in letters.RANDOM)
            ):
                p.scope.reread_with_values(x.name, x.sort)
        return sigma_of(term)


def _part_of_a_family(p: Parser) -> Term | None:
    """Xⁿ, X_a^b, X_{a:b}, X_{<i}, X₋ᵢ, X_S, or a bare X for all of them."""
    name = p.stem()
    while p.take("'"):
        name += "'"
    below = p.script_parser() if p.take("_") else None
    above = p.script_parser() if p.take("^") else None
    family = p.scope.families.get(name)
    if family is None:
        picks = below is not None and (below.at("-", "<", r"\le") or any(t.text == ":" for t in below.tokens))
        is_first = above is not None and above.token.text in letters.COUNTS
        if (picks or is_first) and letters.is_capital(name) and (p.scope.habits or not p.scope.knows(name)):
            p.scope.need_family(name)
        if is_first and below is None:
            advice = rf"Declare {name}_1, \dots, {name}_n, or define the power with :=."
            p.fail(f"this may be a power of {name}, or several copies of it.", p.peek(-1), advice=advice)
        return None
    if len(p.scope.spans[name]) > 1 or (below is above is None and p.scope.knows(name)):
        return None
    if below is above is None:
        advice = f"Write {name}^n for the first n, or give an index."
        p.fail(f"{name} may be the whole family, or a copy of one member.", p.peek(-1), advice=advice)
    in_use = [Symbol(token.text) for token in p.tokens]
    j = fresh("j", INTEGER, family, *in_use, *p.scope.bound.values())
    within = _selected(j, p.scope.spans[name][0], below, above)
    if within is None:
        return None
    return join_over(
        j, within, sigma_of(call(family, j, OMEGA) if families.is_random(family.sort) else call(family, j))
    )


def _selected(j: Symbol, span: Span, below: Parser | None, above: Parser | None) -> Term | None:
    low, high = span
    if below is None:
        return in_range(j, high if above is None else families.read_end(above), low)
    if above is not None:
        is_power = above.token.text.isdigit() and not below.token.text.isdigit()
        if above.at("2") and not is_power:
            above.fail("this may be a square or the first two members. List them, or put the square in brackets.")
        return None if is_power else in_range(j, families.read_end(above), families.read_end(below))
    colon = next((i for i, token in below.level() if token.text == ":"), None)
    if colon is not None:
        first, last = below.part(0, colon), below.part(colon + 1, len(below.tokens) - 1)
        return in_range(j, families.read_end(last), families.read_end(first))
    if below.take("-", r"\setminus"):
        return logic.all_of(*arithmetic.between(low, j, high), logic.ne(j, families.read_end(below)))
    if below.at("<", r"\le"):
        strict = below.advance().text == "<"
        return in_range(j, families.read_end(below) - 1 if strict else families.read_end(below), low)
    indices = below.whole(below.set_expression)
    if indices.sort != Function((INTEGER,), PROPOSITION):
        return None
    return logic.all_of(*arithmetic.between(low, j, high), index_in(j, indices))


def read_condition(p: Parser) -> Term:
    """After a bar: an event, or what some variables tell."""
    if any(token.text in (*RELATION_SIGNS, r"\neg") for _, token in p.level()):
        return p.proposition()
    start, known = p.index, read_sigma(p)
    parts = known.args if known.op == "join" else (known,)
    are_events = all(part.op == "generated" and part.args[1].sort == PROPOSITION for part in parts)
    if parts and are_events and p.tokens[start].text != r"\sigma":
        return logic.all_of(*(part.args[1] for part in parts))
    return known


def conditional_mean(body: Term, given: Term) -> Term:
    if given.sort == SIGMA_ALGEBRA:
        return mean_given(OMEGA, given, OMEGA, body)
    return mean(body * logic.indicator(given)) / chance(given)


def conditional_chance(event: Term, given: Term) -> Term:
    if given.sort == SIGMA_ALGEBRA:
        return conditional_mean(logic.indicator(event), given)
    return chance(logic.all_of(event, given)) / chance(given)


def mean_over_an_outcome(p: Parser) -> Term | None:
    r"""E_{u \in \Omega}[W(u, v)], which binds another outcome than ω."""
    if not (p.looking_at("_", "{") and [p.peek(i).text for i in (3, 4, 5)] == [r"\in", r"\Omega", "}"]):
        return None
    outcome = Symbol(p.peek(2).text, OUTCOME)
    p.index += 6
    with p.scope.binding(outcome), p.brackets():
        return mean(build.operand(p.expression()), outcome)


def at_an_outcome(p: Parser, term: Term) -> Term:
    """E[X | 𝒢](u), where u is an outcome."""
    if term.op in ("mean_given", "variance_given") and p.at("(") and p.scope.sort_of(p.peek().text) == OUTCOME:
        return rebuild(term, (*term.args[:2], *p.arguments(), term.args[3]))
    return term


@prefix(r"\perp")
def _dependence(p: Parser) -> Term:
    """X ⊥ Y, X ⊥ Y | Z, or X → Y → Z, from its start."""
    if p.at(r"\perp"):
        p.fail("a random variable is missing before this sign.")
    groups = [read_sigma(p)]
    if p.take(r"\perp"):
        p.take(r"\perp")
        groups.append(read_sigma(p))
        return independent_given(*groups, read_sigma(p)) if p.take_bar() else are_independent(*groups)
    while p.take(r"\to"):
        groups.append(read_sigma(p))
    if len(groups) < 3:
        p.fail(r"a Markov chain has three variables or more. For a limit, write \lim_{x \to a}.")
    links = range(2, len(groups))
    return logic.all_of(*(independent_given(joined(*groups[: i - 1]), groups[i], groups[i - 1]) for i in links))


@prefix(r"\markov")
def _markov_chain(p: Parser) -> Term:
    """Each member is independent of those before the last one, given the last one."""
    p.scope.need_any_law()
    i, span, general = families.read_run(p)
    j = fresh("j", INTEGER, i, *span)

    def member(index: Term) -> Term:
        general.index = 0
        with p.scope.binding(i):
            return substitute(general.whole(lambda: read_sigma(general)), {i: index})

    past = join_over(j, in_range(j, i - 2, span.low), member(j))
    start = arithmetic.rational(span.low)
    first = span.low + 1 if start is None else int(start) + 1  # the first has no past, and is said for the sums' sake
    return for_each(i, span.high, independent_given(past, member(i), member(i - 1)), first)


def _sorts_in_bracket(p: Parser) -> list[Sort]:
    """Those of the names that stand directly in the bracket that opens here; of a family, that of its members."""
    names = [token.text for _, token in p.level(p.index + 1)] if p.at("(", "[") else []
    members = [families.member_sort(p.scope, name) for name in names if name in p.scope.families]
    return [*members, *filter(None, map(p.scope.sort_of, names))]


def holds_variables(p: Parser) -> bool:
    known = (families.is_random(sort) or sort == SIGMA_ALGEBRA for sort in _sorts_in_bracket(p))
    return p.peek().text in (")", r"\run") or any(known)


def holds_events(p: Parser) -> bool:
    inside = p.ahead(p.index + (p.peek().text == "{"))  # dots are written out in braces
    is_of_many = p.at("(", "[") and any(t.text in (r"\bigcup", r"\bigcap") for _, t in inside.level(inside.index + 1))
    return Function((OUTCOME,), PROPOSITION) in _sorts_in_bracket(p) or is_of_many


def generated(p: Parser) -> Term:
    """σ(X, Y)."""
    with p.brackets():
        return TRIVIAL if p.at(")") else read_sigma(p)


@prefix(r"\Ent")
def _entropy_functional(p: Parser) -> Term:
    p.scope.need_any_law()
    p.advance()
    with p.brackets():
        return entropy_functional(OMEGA, build.operand(p.expression()))


def surely(term: Term, *, given: bool) -> Term:
    """A statement about random variables holds with probability one.

    A given is taken at every outcome, since a null set can be cut out of the space. That is not so of one for each
    real number, nor of one about a conditional mean, which is fixed only almost everywhere.
    """
    if not is_random(term):
        return term
    if term.sort != PROPOSITION:
        raise InputError(r"this is random. Take its expectation, or a probability, as in \mathbb{E}[X].")
    if term.op == "and":
        return logic.all_of(*(surely(part, given=given) for part in logic.conjuncts(term)))
    if term.op in ("forall", "exists") and (term.op == "forall" or term.args[0].sort != INTEGER):
        is_countable = term.args[0].sort == INTEGER or isinstance(term.args[0].sort, Letter)
        return rebuild(term, (term.args[0], surely(term.args[1], given=given and is_countable)))
    if term.op in ("implies", "iff", "or"):
        if sum(map(is_random, term.args)) == 1:
            is_conclusion = term.op == "implies" and is_random(term.args[1])
            return rebuild(term, (surely(side, given=given and is_conclusion) for side in term.args))
        if term.op != "or" and has(term, "average", "variance_of", "covariance_of"):
            advice = "Put the condition among the givens."
            raise InputError(f"it is not clear whether this holds at each outcome, or of whole variables. {advice}")
    if given and not has(term, "mean_given", "variance_given"):
        return at_every_outcome(term)
    # A given on a conditional mean says that it exists.
    existence = [need for need in conditions(term) if given and need.op == "is_finite" and not is_random(need)]
    return logic.all_of(*existence, almost_surely(OMEGA, term))
