"""Means, probabilities and variances, whose letters mean these unless they are declared."""

import re
from functools import lru_cache
from itertools import takewhile

from verify.language.sorts import (
    OUTCOME,
    PROPOSITION,
    REAL,
    SIGMA_ALGEBRA,
    Law,
    Letter,
    RandomVariable,
    Table,
    is_scalar,
)
from verify.language.terms import Symbol, Term, apply, has
from verify.notation import any_law, build, densities, families, letters, mean_subscripts, measures
from verify.notation.cursor import CLOSERS, nesting_change
from verify.notation.habits import Doubt
from verify.notation.parser import BIG_OPERATORS, RELATION_SIGNS, Parser, prefix
from verify.notation.surface import names, node_at
from verify.notation.tokens import Kind, Token, tokenize
from verify.notation.variables import read_group
from verify.notation.whole import name_of
from verify.operators import collections, laws, logic, randomness, tables
from verify.operators.any_law import OMEGA, chance, covariance_of, is_random, mean, variance_of
from verify.operators.conditional_laws import mean_against_given
from verify.operators.sigma_algebras import variance_given


def _subscript_law(p: Parser) -> tuple[list[Symbol], Term | None]:
    r"""The subscript of E: a distribution, or `x \sim P`, or random variables, which say nothing new."""
    if (weighted := mean_subscripts.read(p)) is not None:
        return weighted
    if not p.take("_"):
        return [], None
    script = p.script_parser()
    tilde = next((i for i, token in script.level() if token.text == r"\sim"), None)
    if tilde is None:
        under = script.whole(lambda: script.arguments_until(""))
        if len(under) == 1 and measures.is_measure(p.scope, under[0]):
            return [], under[0]
        if under and all(map(is_random, under)):
            return [x for term in under for x in any_law.variables_in(term)], None
        if len(under) == 1 and not randomness.random_parts(under[0]):
            build.check_no_product_law(under[0])
            return [], under[0]
        if not under or not all(term.op == "draw" or isinstance(term.sort, RandomVariable) for term in under):
            script.fail("a distribution is needed here.", script.tokens[0])
        return [Symbol(name_of(term), term.sort) for term in under], None
    script.take("(")
    drawn = script.names()
    script.index = tilde + 1
    law = script.whole(script.expression)
    if measures.is_measure(p.scope, law) and len(drawn) == 1:
        return [Symbol(drawn[0], OUTCOME)], law
    if isinstance(law.sort, Law) and len(drawn) == 1:
        return [Symbol(drawn[0], law.sort.value)], law
    build.check_no_product_law(law)
    alphabets = tables.table(law).alphabets
    if len(drawn) != len(alphabets):
        script.fail(f"this is {law.sort}, so it draws {len(alphabets)} letter(s).", script.tokens[0])
    return [Symbol(name, Letter(alphabet)) for name, alphabet in zip(drawn, alphabets, strict=True)], law


def _is_a_weight(point: list[Symbol], law: Term) -> bool:
    return law.sort == REAL and (bool(point) or law.op == "exp")


def _under(p: Parser, point: list[Symbol], law: Term | None, body: Term) -> Term:
    if law is None:
        unbound = set(map(name_of, [*randomness.random_parts(body), *any_law.variables_in(body)]))
        if point and not p.scope.habits and not unbound <= {x.name for x in point}:
            p.fail(r"an average over only some variables is not read. Write \mathbb{E}[\,\cdot \mid X].", p.peek(-1))
        return mean(body) if p.scope.hints.any_law else randomness.expectation(body)
    if measures.is_measure(p.scope, law):
        return measures.mean_under(p.scope, point, law, body)
    if _is_a_weight(point, law):
        return mean_subscripts.weighted_mean(p, point, law, body)
    if isinstance(law.sort, Law):
        if not point:
            p.fail(r"name the variable, as in \mathbb{E}_{x \sim \mathcal{N}(0, 1)}.", p.peek(-1))
        return laws.average(point[0], law, body)
    return tables.mean_under(law, _as_function(p, point, body))


def _as_function(p: Parser, point: list[Symbol], body: Term) -> Term:
    """In E_P[f(X)], a letter that nothing declares or binds is the one that P draws."""
    loose = [] if point or isinstance(body.sort, Table) else [x for x in body.free if _is_free_letter(p, x)]
    if randomness.random_parts(body) or len(loose) > 1 or any(x.name not in p.scope.inferred for x in loose):
        p.fail(r"it is not clear what is averaged. Write \mathbb{E}_P[f] or \mathbb{E}_{x \sim P}[f(x)].", p.peek(-1))
    return tables.tabulate(collections.tuple_(*point, *loose), body) if point or loose else body


def _is_free_letter(p: Parser, x: Symbol) -> bool:
    return isinstance(x.sort, Letter) and x.name not in p.scope.bound


@prefix(r"\mathbb{E}")
def _expectation_sign(p: Parser) -> Term:
    p.advance()
    return expectation(p)


def expectation(p: Parser) -> Term:
    if (over_an_outcome := any_law.mean_over_an_outcome(p)) is not None:
        return over_an_outcome
    if p.take("^"):  # E²[X]
        exponent = p.limit_script()
        return expectation(p) ** exponent
    point, law = _subscript_law(p)
    given, enclosed = None, p.at("[", r"\{")
    may_go_on = not enclosed and (not p.at("(") or p.bracket_holds("+", "-"))
    with p.scope.binding(*(point if law is not None else ())):
        is_whole = enclosed or (p.at("(") and not _raised(p))
        if p.bracket_holds("+", "-") and _raised(p) and enclosed != _has_mean_of_a_power(p.source):
            advice = r"Write \mathbb{E}[(X - a)^2] or (\mathbb{E}[X - a])^2."
            cause = f"books differ on whether this is the mean of a power or the power of a mean. {advice}"
            is_whole = not p.guess(Doubt.OPERAND, cause)
        elif p.scope.habits and is_whole and not enclosed and _goes_on(p):
            is_whole = p.guess(Doubt.OPERAND, "the mean may take in the next factor.")
        if is_whole:
            with p.brackets():
                body = p.expression()
                given = _condition(p) if p.take_bar() else None
                body = _after_a_semicolon(p, body)
        else:
            body = _unbracketed(p)
        if law is not None and not enclosed and p.scope.habits and _letter_follows(p, point):
            body = build.sum_of([body, p.expression()]) if p.at("+", "-") else body * p.product()
    if law is not None and not enclosed and (place := _letter_follows(p, point)):
        p.fail(r"it is not clear how far this mean reaches. Put its argument in square brackets.", place)
    if may_go_on and not p.scope.habits:
        _check_nothing_random_follows(p)
    body = build.operand(body)
    if given is None:
        return _under(p, point, law, body)
    if law is not None and not point and given.sort == SIGMA_ALGEBRA and measures.is_measure(p.scope, law):
        return mean_against_given(OMEGA, given, OMEGA, law, body)
    if law is not None and not point and _is_a_weight(point, law):
        return any_law.conditional_mean(law * body, given) / any_law.conditional_mean(law, given)
    if law is not None:
        p.fail("a conditional expectation under a named distribution is not read. Write the sum out.", p.peek(-1))
    if p.scope.hints.any_law:
        return any_law.at_an_outcome(p, any_law.conditional_mean(body, given))
    if any(part.op == "draw" for part in randomness.random_parts(body)) and given.sort != PROPOSITION:
        p.scope.need_any_law()
    if given.sort == PROPOSITION:
        return randomness.expectation(body * logic.indicator(given)) / randomness.probability(given)
    return randomness.conditional_expectation(body, given)


def _goes_on(p: Parser) -> bool:
    """E(X − a)(Y − b) is the mean of the product."""
    following = p.ahead(node_at(p.tokens, p.index).stop)
    return p.bracket_holds("+", "-") and (following.at("(") or following.at_name) and not following.at("E", "P")


def _after_a_semicolon(p: Parser, body: Term) -> Term:
    """E[Y; A] is the mean of Y on an event. The parameters of E[Y; η] were read with the subscript."""
    if not p.take(";"):
        return body
    if mean_subscripts.are_parameters(p):
        p.names()
        return body
    return build.operand(body) * build.indicator(_event(p))


def _unbracketed(p: Parser) -> Term:
    """E X log X takes in each further factor, up to the next mean and to a function of what is not random."""
    factors = [p.signed(p.factor)]
    while p.at_factor() and not p.at(*mean_subscripts.MEAN_SIGNS, *(() if p.scope.habits else BIG_OPERATORS)):
        start, called = p.index, p.at_function()
        factor = p.factor()
        if called and not (p.scope.habits or any_law.varies(factor) or isinstance(factor.sort, Table)):
            p.index = start
            break
        factors.append(factor)
    return build.product_of(factors)


def _check_nothing_random_follows(p: Parser) -> None:
    """E(X - a)(Y - b) and E X/Y may be the mean of the whole."""
    start = p.index
    joined = p.take("/", "*", r"\cdot")
    if (joined or p.at_factor()) and not p.at("E", r"\mathbb{E}", r"\mathbb{P}", r"\Var", r"\Cov", "-", "+"):
        place = p.token
        if any_law.varies(p.factor()):
            p.fail(r"it is not clear whether the mean takes in this factor. Write \mathbb{E}[\,\cdot\,].", place)
    p.index = start


def _letter_follows(p: Parser, point: list[Symbol]) -> Token | None:
    """In E_{x ~ P} f(x) - g(x), the second x is surely the first."""
    bound = {x.name for x in point if not p.scope.declares(x.name) and x.name not in p.scope.bound}
    ends = (*RELATION_SIGNS, *BIG_OPERATORS, "E", r"\mathbb{E}", *(("D", r"\KL", "H") if p.scope.habits else ()))
    rest = takewhile(lambda token: token.text not in ends, p.tokens[p.index :])
    return next((token for token in rest if token.text in bound), None)


@lru_cache(maxsize=1)
def _has_mean_of_a_power(source: str) -> bool:
    """Whether the text also writes E[(X + Y)²]. Then E[X + Y]² is the square of the mean, and so may E(X + Y)² be."""
    spelled = "".join(token.text for token in tokenize(source))
    return re.search(r"E\}?[\[(]\([^=]*\)\^(?:\w|\{\w\})[\])]", spelled) is not None


def _raised(p: Parser) -> bool:
    """E(X - μ)² is the mean of the square, though E[X]² and E(X)² are the square of the mean."""
    level = p.level()
    next(level)
    i, following = next(level, (p.index, p.token))
    return following.text == "^" and any(token.text in ("+", "-") for token in p.tokens[p.index : i])


def _condition(p: Parser) -> Term:
    if p.scope.habits and not p.scope.has_random_variables:
        p.scope.need_any_law()
    if p.scope.hints.any_law:
        return any_law.read_condition(p)
    return p.proposition() if any(token.text in RELATION_SIGNS for _, token in p.level()) else read_group(p)


@prefix(r"\mathbb{P}")
def _probability_sign(p: Parser) -> Term:
    sign = node_at(p.tokens, p.index)
    bracket = node_at(p.tokens, sign.stop)
    if not sign.sub and bracket.is_bracket and densities.are_masses(p.scope, bracket):
        return densities.read(p, sign, bracket)
    p.advance()
    return probability(p)


def with_confidence(p: Parser) -> Term | None:
    """A statement that holds "with probability at least 1 − δ"."""
    mark = next((i for i, token in p.level() if token.text == r"\confidence"), None)
    if mark is None:
        return None
    event = p.tokens[p.index : mark - (p.tokens[mark - 1].text == ",")]
    level = p.tokens[mark + 1 + (p.tokens[mark + 1].text == r"\ge") :]
    if not event:
        p.fail("put the statement first, and its probability after it.", p.tokens[mark])
    opener, bracket, closer, sign = (p.tokens[mark]._replace(text=x) for x in (r"\mathbb{P}", "(", ")", r"\ge"))
    other, p.index = Parser([opener, bracket, *event, closer, sign, *level], p.source, p.scope), len(p.tokens) - 1
    return other.whole(other.proposition)


def is_an_energy(p: Parser) -> bool:
    """Whether the E before this bracket is a function: it has several arguments, or is differentiated."""
    inside = node_at(p.tokens, p.index).body
    is_hinted = p.scope.habits is not None and p.scope.habits.kind_of.get("E") == "function"
    is_hinted &= p.scope.usage.signs.isdisjoint((r"\Var", r"\Cov")) and r"\sim" not in "".join(p.scope.usage.givens)
    is_varied = p.peek(-2).text in (r"\nabla", r"\partial") or (len(inside) == 1 and inside[0].name in p.scope.bound)
    return (
        len(densities.items(inside)[0]) > 1
        or is_varied
        or (is_hinted and len(inside) == 1 and inside[0].text.islower() and inside[0].is_plain)
    )


def holds_events(p: Parser) -> bool:
    """Whether the bracket after a document's P holds capitals or words, and no arithmetic."""
    inside = node_at(p.tokens, p.index).body if p.at("(", "[", r"\{") else ()
    named = [x.name for x in names(inside) if x.name != "c"]
    is_arithmetic = any(x.text in ("+", "-", r"\frac") for x in inside)
    if [x.text for x in inside] == [r"\emptyset"]:
        return True
    return bool(named) and not is_arithmetic and all(letters.is_capital(x) or r"\mathrm" in x for x in named)


def probability(p: Parser, under: Term | None = None) -> Term:
    point, law = _subscript_law(p) if under is None else ([], under)
    with p.scope.binding(*(point if law is not None else ())), p.brackets():
        is_of_outcomes = law is None or measures.is_measure(p.scope, law) or (_is_a_weight(point, law) and not point)
        event = _event(p) if is_of_outcomes else p.proposition()
        given = [_condition(p) if law is None else p.proposition()] if p.take_bar() else []
        if p.take(";"):
            p.names()
    if law is None and has(event, "vector_normal") and has(event, "vector_norm", "matmul", "inner"):
        p.scope.need_any_law()  # there is no density to integrate, so the tail is bounded as for any law
    if law is None and (p.scope.hints.any_law or any(part.sort != PROPOSITION for part in given)):
        p.scope.need_any_law()
        return any_law.conditional_chance(event, *given) if given else chance(event)
    if law is None:
        return randomness.probability(event, *given)
    both = _under(p, point, law, build.indicator(logic.all_of(event, *given)))
    return both / _under(p, point, law, build.indicator(*given)) if given else both


def _event(p: Parser) -> Term:
    """An undeclared capital that stands in an event where no relation does is an event."""
    if p.scope.habits and p.at(r"\emptyset", r"\Omega") and p.peek().text in CLOSERS:
        return logic.TRUE if p.advance().text == r"\Omega" else logic.FALSE
    if not any(token.text in RELATION_SIGNS for token in _to_the_bracket(p)):
        for token in _to_the_bracket(p):
            families.infer_event(p, token.text)
        if p.scope.habits and not densities.has_entropies(p.scope):
            _infer_events(p)
    return p.proposition()


def _infer_events(p: Parser) -> None:
    """In a document any name here is an event."""
    scope = p.scope
    for node in (
        x
        for x in names(node_at(p.tokens, p.index - 1).body)
        if x.name not in scope.census.integers | scope.census.bound
    ):
        name = re.sub(r"^\\bar\{(.*?)\}", r"\1", node.name)
        if scope.census.member_at(p.tokens, node.start) or letters.without_subscript(name) in scope.families:
            name = letters.without_subscript(name)
        sort = scope.sort_of(name)
        is_open = not scope.knows(name) or isinstance(sort, RandomVariable) or families.is_random(sort)
        is_settled = name in ("c", "C", r"\Omega", *scope.hints.values) or scope.value_sort(name) == PROPOSITION
        if is_open and not is_settled and name not in letters.SIZES - {"D"}:
            scope.hints.any_law = True
            scope.reread_with_values(name, PROPOSITION)


def _to_the_bracket(p: Parser) -> list[Token]:
    """What is left inside the enclosing bracket, but for subscripts."""
    tokens: list[Token] = []
    ahead = p.ahead(p.index)
    while ahead.token.kind is not Kind.END and sum(map(nesting_change, [*tokens, ahead.token])) >= 0:
        if ahead.take("_", "^"):
            ahead.raw_script()
        else:
            tokens.append(ahead.advance())
    return tokens


@prefix(r"\Var", r"\Cov")
def _spread(p: Parser) -> Term:
    p.advance()
    point, law = _subscript_law(p)
    if p.at("(", "[") and sum(token.text in ("|", r"\mid") for _, token in p.level(p.index + 1)) % 2:
        return _conditional_spread(p, law)
    with p.scope.binding(*(point if law is not None else ())):
        args = [build.operand(arg) for arg in (p.arguments() if p.at("(", "[", r"\{") else [_unbracketed(p)])]
    if len(args) not in (1, 2):
        p.fail("a variance takes one argument and a covariance two.", p.peek(-1))
    op = "variance" if len(args) == 1 else "covariance"
    if law is None and p.scope.hints.any_law:
        return variance_of(OMEGA, *args) if len(args) == 1 else covariance_of(OMEGA, *args)
    if law is None:
        return apply(op, *args)
    if measures.is_measure(p.scope, law) or _is_a_weight(point, law):
        centred = [arg - _under(p, point, law, arg) for arg in args]
        return _under(p, point, law, centred[0] ** 2 if len(args) == 1 else centred[0] * centred[1])
    if isinstance(law.sort, Law):
        means = [_under(p, point, law, arg) for arg in args]
        return _under(p, point, law, tables.outer(args[0], args[-1])) - tables.outer(means[0], means[-1])
    return apply(f"{op}_under", law, *(_as_function(p, point, arg) for arg in args))


def _conditional_spread(p: Parser, law: Term | None) -> Term:
    p.scope.need_any_law()
    with p.brackets():
        args = [build.operand(arg) for arg in p.arguments_until("|")]
        p.expect("|", r"\mid")
        given = any_law.read_condition(p)
    if law is not None or len(args) not in (1, 2):
        p.fail("a conditional variance takes one argument, a covariance two, and neither a subscript.", p.peek(-1))
    if len(args) == 1 and is_scalar(args[0].sort) and given.sort != PROPOSITION:
        return any_law.at_an_outcome(p, variance_given(OMEGA, given, OMEGA, *args))
    centred = [arg - any_law.conditional_mean(arg, given) for arg in args]
    return any_law.conditional_mean(tables.outer(centred[0], centred[-1]), given)
