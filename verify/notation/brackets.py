"""Numerals and whatever brackets enclose: groups, tuples, intervals, sets, matrices and cases."""

from verify.language.sorts import INTEGER, PROPOSITION, REAL, Letter, Sort, Table, is_scalar
from verify.language.terms import Number, Symbol, Term
from verify.notation import build
from verify.notation.blocks import from_rows
from verify.notation.calls import call_definition
from verify.notation.derivatives import plain_derivative
from verify.notation.ends import evaluated
from verify.notation.extents import ends_a_product
from verify.notation.habits import Doubt
from verify.notation.masses import entry_of_table
from verify.notation.parser import PREFIXES, Parser, prefix
from verify.notation.tokens import Kind, Token
from verify.notation.vectors import need_vector
from verify.operators import arithmetic, collections, logic, matrices, tables
from verify.operators.arithmetic import INFINITY

_OF_SETS = (r"\in", r"\notin", r"\cup", r"\cap", r"\setminus", r"\subseteq", r"\sim", r"\infty", r"\uniform")


@prefix(Kind.NUMBER)
def _number(p: Parser) -> Term:
    number = build.numeral(p.advance().text)
    if p.scope.habits and "." in p.peek(-1).text and p.at(r"\dots") and ends_a_product(p.peek()):
        p.advance()  # 0.693… is rounded, as any decimal of a document may be
    if number.sort == INTEGER and p.looking_at(r"\frac") and p.peek(-2).text not in ("^", "_", r"\frac", "}"):
        start = p.index
        fraction = p.primary()
        top, bottom = fraction.args if fraction.op == "div" else (fraction, fraction)
        if isinstance(top, Number) and isinstance(bottom, Number) and 0 < top.value < bottom.value and not p.at("^"):
            if p.at_factor():
                cause = r"this may be a mixed number or a product. Write \cdot or + before the fraction."
                if not p.guess(Doubt.OPERAND, cause, p.tokens[start]):
                    p.index = start
                    return number
            elif p.scope.habits and p.guess(Doubt.OPERAND, "this may be a product."):
                return number * fraction
            return number + fraction  # a mixed number, as in 1½
        p.index = start
    return number


PREFIXES[r"\infty"] = lambda p: p.advance() and INFINITY
PREFIXES[r"\emptyset"] = lambda p: p.advance() and collections.finite_set()
PREFIXES[r"\mathbb{Z}"] = lambda p: p.advance() and collections.INTEGERS


@prefix(r"\mathbb{R}")
def _reals(p: Parser) -> Term:
    p.advance()
    if not p.at("_") and not p.take_script("^", "+"):
        return collections.REALS
    script = p.raw_script() if p.take("_") else [">", "0"]
    closed = {("+",): 1, (r"\ge", "0"): 1, (">", "0"): 0, ("+", "+"): 0}.get(tuple(script))
    if closed is None:
        p.fail("this set of numbers is not one that we know.", advice="Write an interval.")
    return collections.interval(0, INFINITY, closed, 0)


@prefix("(", "[")
def _group(p: Parser) -> Term:
    if p.at("(") and (derivative := plain_derivative(p)) is not None:
        return derivative
    if p.bracket_holds(";") and p.peek().text != "[":
        if p.bracket_holds(","):
            return _plain_matrix(p)
        _check_no_spaced_entries(p)
    maps = p.bracket_holds(r"\mapsto")
    opener = p.advance()
    if maps:
        items = [_mapping(p)]
    elif p.at(r"\begin{array}"):
        items = [p.primary()]
    elif opener.text == "[" and p.looking_at("[") and p.bracket_holds(","):
        return _nested_lists(p)
    else:
        items = p.arguments_until(")", "]")
    if p.token.kind is Kind.END:
        p.fail("this bracket is never closed. Check that the brackets balance.", opener)
    matching = ")" if opener.text == "(" else "]"
    closer = p.expect(matching, *((")", "]") if len(items) == 2 else ()))
    if not items:
        p.fail("these brackets are empty.", opener)
    if len(items) == 1 and opener.text == "[":
        _check_brackets_are_needed(p, items[0], opener)
    if len(items) == 1:
        return entry_of_table(p, items[0]) if isinstance(items[0].sort, Table) and _at_point(p) else items[0]
    signs = {token.text for token in p.tokens}
    is_pair = bool(p.scope.habits) and closer.text == matching and "=" in signs and signs.isdisjoint(_OF_SETS)
    if (
        len(items) == 2
        and not is_pair
        and (opener.text == "[" or closer.text == "]" or {INFINITY, -INFINITY} & set(items))
    ):
        return collections.interval(*items, int(opener.text == "["), int(closer.text == "]"))
    return collections.tuple_(*items) if opener.text == "(" else matrices.matrix(1, *items)


def _at_point(p: Parser) -> bool:
    """Whether (y) or (A) follows, as after (K ∘ P)."""
    sort = p.scope.sort_of(p.peek().text)
    is_point = sort is None or isinstance(sort, Letter) or (isinstance(sort, Table) and sort.kind == "event")
    return p.at("(") and p.peek().kind is Kind.NAME and is_point and not p.bracket_holds("+", "-", "/")


def _mapping(p: Parser) -> Term:
    """x ↦ f(x)², a function on an alphabet."""
    bracketed = p.take("(")
    names = p.names()
    if bracketed:
        p.expect(")")
    p.expect(r"\mapsto")

    def choose(point: list[Symbol]) -> Term:
        if len(point) < len(names):
            name = names[len(point)]
            return p.first_that_reads(p.scope.letter_sorts(name), lambda sort: choose([*point, Symbol(name, sort)]))
        with p.scope.binding(*point), p.inside():
            return tables.tabulate(collections.tuple_(*point), p.expression())

    if not p.scope.alphabets:
        advice = "Define this one with :=."
        p.fail("only a function on an alphabet is written with an arrow.", p.peek(-1), advice=advice)
    return choose([])


def _nested_lists(p: Parser) -> Term:
    rows = [p.arguments()]
    while p.take(",", ";"):
        if not p.at("[", "("):
            p.unexpected("a row is needed here. Put it in brackets, as in [[a, b], [c, d]].")
        rows.append(p.arguments())
    p.expect("]")
    return from_rows(p, rows)


def _plain_matrix(p: Parser) -> Term:
    """[a, b; c, d]"""
    with p.brackets():
        rows = [[p.expression()]]
        while p.at(",", ";"):
            if p.advance().text == ";":
                rows.append([])
            rows[-1].append(p.expression())
    return from_rows(p, rows)


def _check_no_spaced_entries(p: Parser) -> None:
    """In [a b; c -d] a space may part two entries."""
    for i, token in p.level(p.index + 1):
        before = p.tokens[i - 1]
        ended = before.kind in (Kind.NAME, Kind.NUMBER) or before.text in (")", "}")
        signed = token.text in ("-", "+") and not p.tokens[i + 1].gap
        if token.gap and ended and (signed or token.kind in (Kind.NAME, Kind.NUMBER) or token.text in PREFIXES):
            p.fail("this may be one entry or two. Put commas between the entries, as in [a, b; c, d].", token)


@prefix("{")
def _braces(p: Parser) -> Term:
    if any(token.text == "," for _, token in p.level(p.index + 1)) or p.looking_at("{", "}"):
        return _set(p)
    return p.script()


@prefix(r"\{")
def _set(p: Parser) -> Term:
    opener = p.index
    closer = r"\}" if p.advance().text == r"\{" else "}"
    if p.at(r"\begin{array}"):
        p.advance()
        term = _branches(p, r"\end{array}")
        p.expect(r"\rnull")
        return term
    with p.inside():
        signs = [token.text for _, token in p.level()]
        if p.at_name and (":" in signs or r"\mid" in signs or signs.count("|") % 2):
            term = _set_builder(p)
        else:
            items = [] if p.at(closer) else p.both_signs(p.statement)
            while p.take(","):
                items += p.both_signs(p.statement)
            # Braces around one thing are only brackets, unless a set is expected or they are all that there is.
            is_set = len(items) != 1 or (_set_expected(p, opener) and items[0].sort != PROPOSITION)
            term = collections.finite_set(*items) if is_set else items[0]
    p.expect(closer)
    if closer == r"\}":
        _check_brackets_are_needed(p, term, p.tokens[opener])
    return term


def _check_brackets_are_needed(p: Parser, inside: Term, opener: Token) -> None:
    """Around one letter, [x] and {x} are its whole and fractional parts, or sets."""
    alone = p.tokens[0] == opener and p.token.kind is Kind.END
    is_lone = isinstance(inside, Symbol) or (isinstance(inside, Number) and opener.text != "[")
    if is_lone and is_scalar(inside.sort) and not alone and not p.at("_", "^"):
        advice = r"Write \lfloor x \rfloor for a whole part, and \{1, \dots, n\} for [n]."
        p.guess(Doubt.MEANING, f"these brackets around one letter have several meanings. {advice}", opener)


def _set_expected(p: Parser, opener: int) -> bool:
    set_signs = (r"\in", r"\notin", r"\cup", r"\cap", r"\setminus")
    alone = opener == 0 and p.peek().kind is Kind.END
    return alone or p.tokens[opener - 1].text in set_signs or p.peek().text in set_signs


def _set_builder(p: Parser) -> Term:
    name = p.name()
    within = build.as_set(p.set_expression()) if p.take(r"\in") else collections.REALS
    p.expect(":", r"\mid", "|")

    def read(sort: Sort) -> Term:
        x = Symbol(name, sort)
        with p.scope.binding(x):
            test = p.proposition()
        if isinstance(sort, Letter):
            return tables.event_where(collections.tuple_(x), test)
        return collections.set_where(
            x, test if within == collections.REALS else logic.and_(collections.member(x, within), test)
        )

    return p.first_that_reads([REAL, *p.scope.letter_sorts(name)], read)


@prefix(r"\lfloor", r"\lceil")
def _rounded(p: Parser) -> Term:
    down = p.advance().text == r"\lfloor"
    with p.inside():
        inner = build.operand(p.expression())
    p.expect(r"\rfloor" if down else r"\rceil")
    return (arithmetic.floor if down else arithmetic.ceil)(inner)


@prefix(r"\langle")
def _angles(p: Parser) -> Term:
    opener = p.advance()
    items = p.arguments_until(r"\rangle")
    p.expect(r"\rangle")
    if len(items) > 1 and not any(item.free for item in items) and all(is_scalar(item.sort) for item in items):
        return collections.tuple_(*items)  # a vector, as schools write it
    if len(items) == 2:
        p.take_script("_", "F")
        for item in items:
            if is_scalar(item.sort) and item != arithmetic.ZERO:
                need_vector(p, item, "an inner product")
        return matrices.inner(*build.matched(items))
    if len(items) != 1 or r"\langle" not in p.scope.definitions:
        p.fail(r'say which average this is, with a given such as "\langle f \rangle := \mathbb{E}_G[f]".', opener)
    return call_definition(p, r"\langle", items)


@prefix(r"\lnull")
def _evaluated(p: Parser) -> Term:
    r"""\left. … \right|_{x = a}"""
    p.advance()
    with p.inside():
        body = p.expression()
    p.expect(r"\rvert")
    return evaluated(p, body)


@prefix(r"\begin{cases}", r"\begin{dcases}")
def _cases(p: Parser) -> Term:
    return _branches(p, p.advance().text.replace("begin", "end"))


def _branches(p: Parser, end: str) -> Term:
    values: list[Term] = []
    tests: list[Term] = []
    with p.inside():
        while not values or (p.take("\\\\") and not p.at(end)):
            values.append(p.expression())
            while p.take(",", "&", ":", ";", r"\if"):
                pass
            tests.append(logic.TRUE if p.take(r"\otherwise") or p.take_sequence("o", ".", "w") else _test(p))
            p.take(",", ".", ";")
    p.expect(end)
    return logic.cases(*(part for pair in zip(build.matched(values), tests, strict=True) for part in pair))


def _test(p: Parser) -> Term:
    tests = [p.statement()]
    while p.at(",") and p.peek().text != "\\\\" and not p.peek().text.startswith(r"\end"):
        p.advance()
        tests.append(p.statement())
    if any(test.sort != PROPOSITION for test in tests):
        p.fail(r"each branch needs a condition, or \text{otherwise}.", p.peek(-1))
    if build.indicator(logic.all_of(*tests)).op != "indicator":
        p.fail("this condition is about a whole function. Write its argument, as in f(x) > 0.", p.peek(-1))
    return logic.all_of(*tests)
