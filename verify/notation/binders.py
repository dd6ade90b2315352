"""Whatever binds a variable: sums, products, integrals, limits, extrema and quantifiers."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from verify.language.sorts import INTEGER, REAL, Dim, Letter, Matrix, Sort, Table
from verify.language.terms import Number, Symbol, Term, apply, substitute
from verify.notation import build
from verify.notation.calls import function
from verify.notation.cursor import nesting_change
from verify.notation.parser import BIG_OPERATORS, RELATION_SIGNS, RELATIONS, Parser, prefix
from verify.notation.scope import Inferred
from verify.notation.spaces import space
from verify.notation.tokens import Kind, Token
from verify.operators import arithmetic, calculus, logic, matrices, tables
from verify.operators.arithmetic import INFINITY

_ENDS_A_SUM = (*RELATION_SIGNS, ",", "&", "\\\\", r"\land", r"\lor", r"\implies", r"\iff", r"\dd")


def _body(p: Parser, *variables: Symbol) -> Term:
    """The next product, and any later terms of the sum that mention a bound variable: sup_t at - t² takes both."""
    stems = {variable.name.partition("_")[0].rstrip("'") for variable in variables}
    depth, term_start, last = 0, p.index, p.index
    for i in range(p.index, len(p.tokens)):
        text = p.tokens[i].text
        depth += nesting_change(p.tokens[i])
        if depth < 0 or (depth == 0 and text in _ENDS_A_SUM) or (text in BIG_OPERATORS and term_start > p.index):
            break
        if depth == 0 and text in ("+", "-") and i > p.index:
            term_start = i + 1
        elif text in stems:
            last = term_start
    with p.scope.binding(*variables):
        return build.operand(p.expression(last))


def _range_names(script: Parser) -> list[str]:
    """The variables that a range such as `0 < t < 1`, `x, y` or `P : D(P‖Q) ≤ 1` is about."""
    signs = [i for i, token in script.level() if token.text in RELATIONS]
    between = len(signs) > 1 and not any(token.text in (":", ",") for _, token in script.level())
    script.index = signs[0] + 1 if between or (signs and script.token.kind is Kind.NUMBER) else 0
    while script.take("|", r"\|", r"\lvert", r"\lVert", "("):
        pass
    names = [script.name()]
    while script.take(",") and script.at_name:
        names.append(script.name())
    script.index = 0
    return names


def _declared_range(script: Parser) -> Sort | None:
    r"""The sort that `x \in \mathbb{R}^n` or `x \in \mathcal{X}` gives, if that is how the script starts."""
    script.index = next((i + 1 for i, token in script.level(0) if token.text == r"\in"), 0)
    found = space(script) if script.index else None
    return found[0] if found and not found[1] else None


def _ranging(
    p: Parser, script: Parser, options: Callable[[str], list[Sort]], finish: Callable[[list[Symbol], Term], Term]
) -> Term:
    """Bind the variables of a script, trying the sorts that each may have, and read the condition that it puts on them."""
    names = _range_names(script)
    declared = _declared_range(script)
    rest = script.index if declared else 0

    def condition() -> Term:
        script.index = rest
        colon = next((i for i, token in script.level() if token.text == ":"), None)
        if colon is not None:
            script.index = colon + 1
        elif not any(token.text in RELATION_SIGNS for _, token in script.level()):
            return logic.TRUE
        script.take(",")
        return script.whole(script.proposition)

    def choose(chosen: list[Symbol]) -> Term:
        if len(chosen) == len(names):
            with p.scope.binding(*chosen):
                return finish(chosen, condition())
        name = names[len(chosen)]
        return p.first_that_reads(
            [declared] if declared else options(name), lambda sort: choose([*chosen, Symbol(name, sort)])
        )

    return choose([])


def _indexed_length(p: Parser, index: str) -> Term | None:
    """The length of the first declared vector or matrix that the body subscripts with this index."""
    for i in range(p.index, len(p.tokens) - 2):
        sort = p.scope.sort_of(p.tokens[i].text)
        if isinstance(sort, Matrix) and p.tokens[i + 1].text == "_":
            script = Parser(p.tokens, p.source, p.scope)
            script.index = i + 2
            texts = [text for text in script.raw_script() if text != ","]
            if index in texts[:2]:
                return matrices.size_term((sort.rows, sort.columns)[texts.index(index)])
    return None


def _limits(p: Parser) -> tuple[Parser | None, Term | None]:
    lower = upper = None
    for _ in range(2):
        if lower is None and p.take("_"):
            lower = p.script_parser()
        elif upper is None and p.take("^"):
            upper = p.limit_script()
    return lower, upper


@prefix(r"\sum", r"\prod")
def _series(p: Parser) -> Term:
    sign = p.advance()
    op = "sum" if sign.text == r"\sum" else "product"
    script, high = _limits(p)
    if script is None:
        p.fail(rf"say what this runs over, as in {sign.text}_x or {sign.text}_{{k=1}}^n.", sign)
    if high is not None:
        names = script.names()
        script.expect("=")
        low = script.whole(script.expression)
        for symbol in sorted(high.free, key=repr):
            p.infer(symbol, INTEGER)
        indices = [Symbol(name, INTEGER) for name in names]
        with _lengths_inferred(names, high if low == arithmetic.ONE else None):
            body = _body(p, *indices)
        for index in reversed(indices):
            body = apply(op, index, low, high, body)
        return body

    def finish(variables: list[Symbol], condition: Term) -> Term:
        lengths = {x: _indexed_length(p, x.name) for x in variables}
        with _lengths_inferred([x.name for x in variables], Symbol("n", INTEGER) if condition == logic.TRUE else None):
            body = _body(p, *variables)
        return _over_range(p, sign, op, lengths, condition, body)

    def options(name: str) -> list[Sort]:
        return [INTEGER] if _indexed_length(p, name) is not None else [*p.scope.letter_sorts(name), INTEGER]

    return _ranging(p, script, options, finish)


@contextmanager
def _lengths_inferred(indices: list[str], length: Term | None) -> Iterator[None]:
    """An undeclared a_i under a sum from 1 to n is an entry of a vector of length n; until then its length is #i."""
    try:
        yield
    except Inferred as found:
        if isinstance(found.sort, Matrix) and isinstance(length, Symbol | Number):
            known: dict[Dim, Dim] = {f"#{index}": matrices.dim_of(length) for index in indices}
            found.sort = Matrix(*(known.get(size, size) for size in (found.sort.rows, found.sort.columns)))
        raise


def _over_range(
    p: Parser, sign: Token, op: str, lengths: dict[Symbol, Term | None], condition: Term, body: Term
) -> Term:
    variables = list(lengths)
    if condition.op == "member" and condition.args[1].op == "finite_set" and len(variables) == 1:
        terms = [substitute(body, {variables[0]: element}) for element in condition.args[1].args]
        return arithmetic.sum_of(terms) if op == "sum" else arithmetic.product_of(terms)
    if len(variables) == 1 and variables[0].sort == INTEGER and (ends := _ends(variables[0], condition)):
        length = lengths[variables[0]]
        return apply(op, variables[0], ends[0], length if ends[1] == INFINITY and length is not None else ends[1], body)
    if condition != logic.TRUE:
        body, neutral = build.matched([body, Number(int(op == "product"))])
        body = logic.cases(body, condition, neutral, logic.TRUE)
    for x, length in reversed(lengths.items()):
        if isinstance(x.sort, Letter) and op == "sum":
            body = tables.sum_over(x, body)
        elif length is not None:
            body = apply(op, x, 1, length, body)
        else:
            p.fail(rf"the range of {x.name} is not known. Give its limits, as in {sign.text}_{{{x.name}=1}}^n.", sign)
    return body


def _ends(index: Symbol, condition: Term) -> tuple[Term, Term] | None:
    """The first and last index that `k ≥ a` or `a ≤ k < b` allows."""
    low, high = None, INFINITY
    for part in logic.conjuncts(condition):
        if part.op not in ("le", "lt", "ge", "gt") or index not in part.args:
            return None
        small, large = part.args if part.op in ("le", "lt") else part.args[::-1]
        strict = part.op in ("lt", "gt")
        if large == index:
            low = arithmetic.floor(small) + 1 if strict and small.sort != INTEGER else small + 1 if strict else small
        else:
            high = arithmetic.ceil(large) - 1 if strict else large
    return None if low is None else (low, high)


@prefix(r"\sup", r"\inf", r"\max", r"\min")
def _extremum(p: Parser) -> Term:
    if p.peek().text != "_":
        if p.at(r"\max", r"\min"):
            return function(p)
        if p.at(r"\inf") and p.peek().text in ("", ")", "]", ","):
            return p.advance() and INFINITY
        p.fail(rf"say what this runs over, as in {p.token.text}_{{t > 0}}.")
    op = "sup" if p.advance().text in (r"\sup", r"\max") else "inf"
    p.advance()

    def finish(variables: list[Symbol], condition: Term) -> Term:
        lengths = [_indexed_length(p, x.name) if x.sort == INTEGER else None for x in variables]
        body = _body(p, *variables)
        for x, length in zip(reversed(variables), reversed(lengths), strict=True):
            within = logic.TRUE if length is None else logic.all_of(*arithmetic.between(1, x, length))
            body, condition = apply(op, x, logic.all_of(condition, within), body), logic.TRUE
        return body

    return _ranging(p, p.script_parser(), lambda name: _any_sort(p, name), finish)


def _any_sort(p: Parser, name: str) -> list[Sort]:
    if known := p.scope.sort_of(name):
        return [known]
    return [INTEGER] if _indexed_length(p, name) is not None else [REAL, *p.scope.letter_sorts(name)]


@prefix(r"\forall", r"\exists")
def _quantified(p: Parser) -> Term:
    sign = p.advance()
    end = next((i for i, token in p.level() if token.text == ":"), None)
    if end is None:
        p.fail(rf"end the range with a colon, as in {sign.text} x > 0 : x^2 > 0.", sign)
    script = p.part(p.index, end)
    p.index = end + 1

    def finish(variables: list[Symbol], condition: Term) -> Term:
        body = p.statement()
        if condition != logic.TRUE:
            body = (logic.implies if sign.text == r"\forall" else logic.and_)(condition, body)
        for x in reversed(variables):
            body = apply(sign.text[1:], x, body)
        return body

    return _ranging(p, script, lambda name: _any_sort(p, name), finish)


@prefix(r"\lim")
def _limit(p: Parser) -> Term:
    p.advance()
    p.expect("_")
    script = p.script_parser()
    x = Symbol(script.name())
    arrow = script.expect(r"\to", r"\downarrow", r"\searrow", r"\uparrow", r"\nearrow").text
    side = {r"\downarrow": 1, r"\searrow": 1, r"\uparrow": -1, r"\nearrow": -1}.get(arrow, 0)
    texts = [token.text for token in script.tokens[:-1]]
    for mark, direction in (("+", 1), ("-", -1)):
        for ending in (["^", "{", mark, "}"], ["^", mark], ["_", mark], [mark]):
            if not side and texts[-len(ending) :] == ending:
                side, script.tokens = direction, [*script.tokens[: -len(ending) - 1], script.tokens[-1]]
    point = script.whole(script.expression)
    if p.scope.sort_of(x.name) == INTEGER and point == INFINITY:
        x = Symbol(x.name, INTEGER)
    return calculus.limit(x, point, side, _body(p, x))


@prefix(r"\int")
def _integral(p: Parser) -> Term:
    sign = p.advance()
    script, high = _limits(p)
    low = script.whole(script.set_expression) if script else None
    name, differential = _differential(p, sign)
    measure = p.scope.sort_of(name)
    if isinstance(measure, Table):
        body = build.operand(p.expression())
        p.expect(r"\dd")
        p.name()
        return tables.mean_under(Symbol(name, measure), body)
    if high is None and low is not None and build.as_set(low).op == "interval":
        low, high = build.as_set(low).args[:2]
    if low is None or high is None:
        p.fail(r"give the limits of this integral, as in \int_0^1 or \int_{\mathbb{R}}.", sign)
    x, tokens = Symbol(name), p.tokens
    in_numerator = all(i != differential.start for i, _ in p.level())
    if in_numerator:  # as in ∫ dx/(1 + x²): the differential counts as a factor 1
        one = tokens[differential.start]._replace(kind=Kind.NUMBER, text="1")
        padding = [one._replace(kind=Kind.SIGN, text="+")] * (differential.stop - differential.start - 1)
        alone = tokens[differential.start - 1].text == "{"
        filler = [*padding, one] if alone else [one._replace(kind=Kind.SIGN, text="*"), *padding[1:], one]
        p.tokens = [*tokens[: differential.start], *filler, *tokens[differential.stop :]]
    try:
        with p.scope.binding(x), p.inside():
            body = arithmetic.ONE if p.at(r"\dd") else p.product() if in_numerator else p.expression()
    finally:
        p.tokens = tokens
    if not in_numerator:
        p.expect(r"\dd")
        p.name()
    return calculus.integral(x, low, high, build.operand(body))


def _differential(p: Parser, sign: Token) -> tuple[str, slice]:
    inner = 0
    for i in range(p.index, len(p.tokens)):
        inner += (p.tokens[i].text == r"\int") - (p.tokens[i].text == r"\dd")
        if inner < 0:
            reader = Parser(p.tokens, p.source, p.scope)
            reader.index = i + 1
            return reader.name(), slice(i, reader.index)
    p.fail("this integral has no differential. End it with dx.", sign)
