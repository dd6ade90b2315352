"""Whatever binds a variable: sums, products, extrema, quantifiers and unions."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from verify.language.sorts import INTEGER, OUTCOME, REAL, Letter, Matrix, RandomVariable, Sort, Table, is_scalar
from verify.language.sorts import Kind as TableKind
from verify.language.terms import Number, Symbol, Term, apply, fresh, has, substitute, walk
from verify.notation import build, families, letters
from verify.notation.calls import function
from verify.notation.cursor import nesting_change
from verify.notation.habits import Doubt
from verify.notation.index_ranges import (
    closed_span,
    indexed_span,
    length_of_range,
    lengths_inferred,
    span_of_sum,
    within_span,
)
from verify.notation.open_ranges import over_open_range
from verify.notation.parser import BIG_OPERATORS, RELATION_SIGNS, RELATIONS, Parser, prefix
from verify.notation.scope import Span
from verify.notation.shared_ranges import shared_span
from verify.notation.spaces import Constraint, space
from verify.notation.spans import bounds, span_in
from verify.notation.spellings import ACCENTS
from verify.notation.tokens import Kind, Token
from verify.operators import arithmetic, information, logic, tables
from verify.operators.arithmetic import INFINITY
from verify.operators.collections import tuple_
from verify.operators.functions import in_range
from verify.operators.randomness import law_of
from verify.operators.sigma_algebras import join_over

_ENDS_A_SUM = (*RELATION_SIGNS, ",", "&", "\\\\", r"\land", r"\lor", r"\implies", r"\iff", r"\dd")
_SIDE_BY_SIDE = ("sum", "sum_over", "product", "sup", "inf")
_PAIRED = ("ijkl", "xy", "uv")
_CUSTOMARY_TABLES = {letters.EVENTS: TableKind.EVENT, "PQR": TableKind.DISTRIBUTION, "fg": TableKind.FUNCTION}


def body_of(p: Parser, *variables: Symbol) -> Term:
    """The next product, and any later terms of the sum that mention a bound variable: sup_t at - t² takes both."""
    stems = {variable.name.partition("_")[0].rstrip("'") for variable in variables}
    term_start = last = p.index
    is_closed = p.at("(", "[", r"\{", "{")
    for i, depth, text in _to_end_of_side(p):
        if term_start > p.index and _rebinds(p, i, stems):
            is_closed = True
            break
        if depth == 0 and text in ("+", "-") and i > p.index:
            term_start = i + 1
        elif text in stems and not (p.scope.habits and _is_another_name(p, i, variables)):
            last = term_start
    if p.scope.habits and term_start > last and variables[0].sort == INTEGER and not is_closed:
        last = term_start if p.guess(Doubt.BINDER, "later terms may stand under this.") else last
    with p.scope.binding(*variables):
        return build.operand(p.expression(last))


def _is_another_name(p: Parser, i: int, variables: Sequence[Symbol]) -> bool:
    """x₀ and x̄ are not the x that is bound."""
    is_accented = p.tokens[i - 1].text in ACCENTS or (p.tokens[i - 1].text == "{" and p.tokens[i - 2].text in ACCENTS)
    is_member = p.tokens[i + 1].text == "_" and all(is_scalar(x.sort) and "_" not in x.name for x in variables)
    return is_accented or (is_member and p.tokens[i].text not in p.scope.census.integers)


def _parted(body: Term, variables: list[Symbol]) -> tuple[Term, list[Term]]:
    """In ∏ aᵢ ∏ bᵢ and max aᵢ Σ bⱼ the second operator stands beside the first, not under it."""
    last = body.args[-1] if body.op == "mul" else body
    if body.op == "mul" and last.op in _SIDE_BY_SIDE and last.free.isdisjoint(variables):
        return arithmetic.product_of(body.args[:-1]), [last]
    return body, []


def _rebinds(p: Parser, i: int, stems: set[str]) -> bool:
    """Whether a binder of one of these names starts at token i."""
    text = p.tokens[i].text
    if text == r"\int":
        return any(d.text == r"\dd" and x.text in stems for d, x in pairwise(p.tokens[i:]))
    if text in (r"\partial", r"\nabla") or text not in (*BIG_OPERATORS, r"\mathbb{E}", r"\mathbb{P}", r"\Var", "E"):
        return text in stems and p.tokens[i + 1].text in (r"\mapsto", ":")
    ahead = p.ahead(i + 1)
    if ahead.take("^"):
        ahead.raw_script()
    script = ahead.raw_script() if ahead.take("_") else []
    if text in (r"\sum", r"\prod") and not any(map(str.isalpha, script)):
        return True
    if text not in BIG_OPERATORS:
        script = script[: script.index(r"\sim")] if r"\sim" in script else []
    return not stems.isdisjoint(script)


def _range_names(script: Parser, body: set[str]) -> list[str]:
    """The variables that a range such as `0 < t < 1`, `x, y`, `x > 0, y > 0` or `P : D(P‖Q) ≤ 1` is about."""
    end = next((i for i, token in script.level(0) if token.text == ":"), len(script.tokens) - 1)
    commas = [i for i, token in script.level(0) if token.text == "," and i < end]
    names: list[str] = []
    for start, stop in pairwise([-1, *commas, end]):
        clause = script.part(start + 1, stop)
        if not any(token.text in names for token in clause.tokens) or clause.peek().text in ("_", "'"):
            names += [name for name in _subjects(clause, body) if name not in names]
    return names


def _subjects(clause: Parser, body: set[str]) -> list[str]:
    """The name in the middle of a < t < b; or the one on the left, unless only the right one occurs in the body."""
    signs = [i for i, token in clause.level() if token.text in RELATIONS]
    named = [token.text for token in clause.tokens[: signs[0] if signs else None] if token.kind is Kind.NAME]
    if len(signs) > 1 or (
        signs and (not named or (body.isdisjoint(named) and clause.tokens[signs[0] + 1].text in body))
    ):
        clause.index = signs[0] + 1
    while clause.take("|", r"\|", r"\lvert", r"\lVert", "("):
        pass
    return clause.names()


def _ranging(
    p: Parser, script: Parser, options: Callable[[str], list[Sort]], finish: Callable[[list[Symbol], Term], Term]
) -> Term:
    """Bind the variables of a script, trying the sorts that each may have, and read the condition on them."""
    names = _range_names(script, {token.text for token in p.tokens[p.index :] if token.kind is Kind.NAME})
    names += _second_index(p, script, names)
    _check_no_second_variable(p, script, names)
    declared, constraint = _declared_range(script)
    if not declared and (script.token.kind is Kind.END):
        p.scope.usage.unranged.update(names)
    rest = script.index

    def condition(variables: list[Symbol]) -> Term:
        facts = [fact for x in variables if x.name in declared and constraint for fact in constraint(x)]
        script.index = rest
        while script.token.kind is not Kind.END:
            if script.index:
                script.expect(":", ",")
            facts.append(script.proposition())
        return logic.all_of(*facts)

    def choose(chosen: list[Symbol]) -> Term:
        if len(chosen) == len(names):
            with p.scope.binding(*chosen):
                return finish(chosen, condition(chosen))
        name = names[len(chosen)]
        sort = p.scope.sort_of(name)
        is_any_law = families.is_random(sort) and not p.scope.raw_densities  # the library does range over these
        if name in p.scope.draws or isinstance(sort, RandomVariable) or is_any_law:
            advice = r"Range over a distribution, as in \max_P H(P), or over letters, as in \sum_x."
            script.fail(f"{name} is a random variable, and nothing can range over one yet. {advice}", script.tokens[0])
        sorts = [declared[name]] if name in declared else options(name)
        return p.first_that_reads(sorts, lambda sort: choose([*chosen, Symbol(name, sort)]))

    return choose([])


def _second_index(p: Parser, script: Parser, names: list[str]) -> list[str]:
    """The j of i ≠ j and of 1 ≤ i < j ≤ n, if it has no meaning yet and is an index in the body."""
    letters_ = [token.text for token in script.tokens if token.text in _PAIRED[0]]
    new = [x for x in dict.fromkeys(letters_) if x not in (*names, *p.scope.bound) and not p.scope.declares(x)]
    return [x for x in new if names[0] in _PAIRED[0] and indexed_span(p, x) is not None]


def _check_no_second_variable(p: Parser, script: Parser, names: list[str]) -> None:
    """Under i ≠ j, or x < y, both may range, unless the second has a meaning already."""
    for token in script.tokens:
        paired = any({token.text, name} <= set(kind) for name in names for kind in _PAIRED)
        known = token.text in names or token.text in p.scope.bound or p.scope.declares(token.text)
        if paired and not known and any(text == token.text for _, _, text in _to_end_of_side(p)):
            advice = r"Write one sum or extremum for each, as in \sum_{i=1}^n \sum_{j=i+1}^n."
            script.fail(f"it is not clear whether {token.text} ranges too. {advice}", token)


def _to_end_of_side(p: Parser) -> Iterator[tuple[int, int, str]]:
    """The place, depth and text of each token from here to the relation or the bracket that ends this side."""
    depth = 0
    for i in range(p.index, len(p.tokens)):
        depth += nesting_change(p.tokens[i])
        if depth < 0 or (depth == 0 and p.tokens[i].text in _ENDS_A_SUM):
            return
        yield i, depth, p.tokens[i].text


def _declared_range(script: Parser) -> tuple[dict[str, Sort], Constraint | None]:
    r"""Read past the `x, y` or `x \in \mathbb{R}^n` that a script starts with, and return the sorts that it gives."""
    script.index = 0
    bracketed = script.take("(")
    names = script.names() if script.at_name else []
    if names and (not bracketed or script.take(")")):
        if script.at(":") or script.token.kind is Kind.END:
            return {}, None
        found = space(script) if not bracketed and script.take(r"\in") else None
        if found and not (script.scope.habits and isinstance(found[0], Letter) and not script.scope.alphabets):
            return dict.fromkeys(names, found[0]), found[1]
    script.index = 0
    return {}, None


def with_rows_joined(script: Parser) -> Parser:
    r"""The rows of \substack and \atop are clauses."""
    rows = script.script_parser() if script.take(r"\substack") else script
    breaks = {i for i, token in rows.level(0) if token.text in ("\\\\", r"\atop")}
    rows.tokens = [token._replace(text=",") if i in breaks else token for i, token in enumerate(rows.tokens)]
    return rows


def limits(p: Parser) -> tuple[Parser | None, Term | None]:
    lower = upper = None
    for _ in range(2):
        if lower is None and p.take("_"):
            lower = with_rows_joined(p.script_parser())
        elif upper is None and p.take("^"):
            if (
                p.token.kind is Kind.NUMBER
                and len(p.token.text) > 1
                and p.peek().kind is Kind.NAME
                and not p.peek().gap
            ):
                p.fail("TeX would take one digit as this limit. Put the limit in braces.")
            upper = p.limit_script()
    return lower, upper


@prefix(r"\sum", r"\prod")
def _series(p: Parser) -> Term:
    sign = p.advance()
    op = "sum" if sign.text == r"\sum" else "product"
    script, high = limits(p)
    for symbol in sorted(high.free, key=repr) if high is not None and high.sort != INTEGER else ():
        p.infer(symbol, INTEGER)
    if p.scope.habits and not _is_stated(p, script, high):
        return _over_open_range(p, op, script, high)
    if script is None:
        p.fail(rf"say what this runs over, as in {sign.text}_x or {sign.text}_{{k=1}}^n.", sign)
    if high is not None:
        names = script.names()
        script.expect("=")
        low = script.whole(script.expression)
        indices = [Symbol(name, INTEGER) for name in names]
        with lengths_inferred(names, high if low == arithmetic.ONE else None):
            body = body_of(p, *indices)
        body, beside = _parted(body, indices) if op == "product" else (body, [])
        for index in reversed(indices):
            body = apply(
                "sum_of_tables" if op == "sum" and isinstance(body.sort, Table) else op, index, low, high, body
            )
        return build.product_of([body, *beside])

    texts = [token.text for token in script.tokens]

    def finish(variables: list[Symbol], condition: Term) -> Term:
        lengths = {x: indexed_span(p, x.name) for x in variables}
        if all(span_in(x, condition).high == INFINITY for x in variables) and ">" not in texts and r"\ge" not in texts:
            lengths = {x: closed_span(p, span) for x, span in lengths.items()}
        with lengths_inferred([x.name for x in variables], Symbol("n", INTEGER) if condition == logic.TRUE else None):
            body = body_of(p, *variables)
        if texts[1:] == [r"\in", r"\mathbb{Z}", ""]:
            return apply(op, variables[0], -INFINITY, INFINITY, body)
        body, beside = _parted(body, variables) if op == "product" else (body, [])
        return build.product_of([_over_range(p, sign, op, lengths, condition, body), *beside])

    def options(name: str) -> list[Sort]:
        if indexed_span(p, name) is not None:
            return [INTEGER]
        sorts = p.scope.letter_sorts(name)
        return [*sorts, INTEGER] if RELATIONS.keys().isdisjoint(texts) else [INTEGER, *sorts]

    return _ranging(p, script, options, finish)


def _is_stated(p: Parser, script: Parser | None, high: Term | None) -> bool:
    """Whether this has both its limits, or is over a declared alphabet or set of indices."""
    texts = [token.text for token in script.tokens] if script else []
    if high is not None:
        return "=" in texts and {",", ":"}.isdisjoint(texts[texts.index("=") :])
    is_index = bool(texts) and (indexed_span(p, texts[0]) is not None or texts[0] in "ijk")
    return bool(texts and p.scope.alphabets and not is_index) or not p.scope.index_sets.keys().isdisjoint(texts)


def _over_open_range(p: Parser, op: str, script: Parser | None, high: Term | None) -> Term:
    beside: list[Term] = []

    def body(*variables: Symbol) -> Term:
        whole = body_of(p, *variables)
        under, beside[:] = (whole, []) if op == "sum" else _parted(whole, list(variables))
        return under

    return build.product_of([over_open_range(p, op, script, high, body), *beside])


def _is_over_a_finite_range(p: Parser, script: Parser) -> bool:
    """Of an extremum: over a set that is only named, over an index, or over a letter that a sum runs over too."""
    texts, census = [token.text for token in script.tokens], p.scope.census
    if p.scope.alphabets or not p.scope.index_sets.keys().isdisjoint(texts):
        return False
    if texts[1:2] == [r"\in"]:
        return script.peek(2).kind is Kind.NAME and texts[2] not in (r"\Delta", r"\Theta", "R")
    is_index = any(letter == texts[0] for letter, _ in census.places) and texts[0] in "ijkl"
    return (is_index and texts[1] in ("", ",", r"\ne", ":")) or (texts[0] in census.summed and texts[1] in ("", "'"))


def _over_range(
    p: Parser, sign: Token, op: str, lengths: dict[Symbol, Span | None], condition: Term, body: Term
) -> Term:
    variables = list(lengths)
    if condition.op == "member" and condition.args[1].op == "finite_set" and len(variables) == 1:
        terms = [substitute(body, {variables[0]: element}) for element in condition.args[1].args]
        return arithmetic.sum_of(terms) if op == "sum" else arithmetic.product_of(terms)
    if (
        len(variables) == 1
        and variables[0].sort == INTEGER
        and (ends := span_of_sum(variables[0], condition, *lengths.values()))
    ):
        return apply(op, variables[0], *ends, body)
    if len(variables) == 1 and has(condition, "index_in"):  # i ∈ S brings the range of i
        (index,), parts = variables, logic.conjuncts(condition)
        lengths = {index: span_in(index, condition)}
        condition = logic.all_of(*(part for part in parts if not bounds(part, index)))
    if condition != logic.TRUE:
        body, neutral = build.matched([body, Number(int(op == "product"))])
        body = logic.cases(body, condition, neutral, logic.TRUE)
    for x, length in reversed(lengths.items()):
        if isinstance(x.sort, Letter) and isinstance(body.sort, Table) and x not in body.free:
            p.fail(f"the functions in this sum lack their argument. Write it, as in P({x.name}).", sign)
        elif isinstance(x.sort, Letter) and op == "sum":
            body = tables.sum_over(x, body)
        elif length is not None:
            body = apply(op, x, *length, body)
        else:
            p.fail(rf"the range of {x.name} is not known. Give its limits, as in {sign.text}_{{{x.name}=1}}^n.", sign)
    return body


@prefix(r"\sup", r"\inf", r"\max", r"\min")
def _extremum(p: Parser) -> Term:
    if p.peek().text != "_":
        if p.at(r"\max", r"\min"):
            return _extremum_of_a_run(p) if p.peek(2).text == r"\run" else function(p)
        if p.at(r"\inf") and p.peek().text in ("", ")", "]", ","):
            return p.advance() and INFINITY
        p.fail(rf"say what this runs over, as in {p.token.text}_{{t > 0}}.")
    is_optimiser = "arg" in p.source[max(p.token.position - 6, 0) : p.token.position + 24].partition("_")[0]
    op = "sup" if p.advance().text in (r"\sup", r"\max") else "inf"
    p.advance()

    def finish(variables: list[Symbol], condition: Term) -> Term:
        lengths = [indexed_span(p, x.name) if x.sort == INTEGER else None for x in variables]
        with lengths_inferred([x.name for x in variables], length_of_range(variables[0], condition)):
            body, beside = _parted(body_of(p, *variables), variables)
        for x, length in zip(reversed(variables), reversed(lengths), strict=True):
            span = closed_span(p, length) if condition == logic.TRUE else length
            condition = within_span(p, _from_the_first_sum(p, condition, x, body), x, span)
            body, condition = apply(op, x, condition, body), logic.TRUE
        return build.product_of([body, *beside])

    script = with_rows_joined(p.script_parser())
    if p.scope.habits and not is_optimiser and _is_over_a_finite_range(p, script):
        return _over_open_range(p, op, script, None)
    if (variable := _whose_law_ranges(p, script)) is not None:
        return _over_laws(p, op, script, variable)
    return _ranging(
        p,
        script,
        lambda name: [INTEGER] if _is_count(script, name) or _ends_a_sum(p, name) else _any_sort(p, name),
        finish,
    )


def _from_the_first_sum(p: Parser, condition: Term, x: Symbol, body: Term) -> Term:
    """The k ≤ n of a maximum of partial sums starts at 1, as an index does."""
    is_partial = any(part.op in ("sum", "product") and part.args[1:3] == (arithmetic.ONE, x) for part in walk(body))
    is_open_below = condition.op == "le" and condition.args[0] == x and x.sort == INTEGER
    if not (is_partial and is_open_below):
        return condition
    p.infer(condition.args[1], INTEGER)
    return logic.all_of(logic.le(1, x), condition)


def _whose_law_ranges(p: Parser, script: Parser) -> Symbol | None:
    """The variable on an alphabet of a script that is just X or P_X."""
    texts = [token.text for token in script.tokens[:-1] if token.text not in ("{", "}")]
    name = "".join(texts[2:] if texts[:2] in (["P", "_"], ["p", "_"]) else texts)
    sort = p.scope.sort_of(name)
    return Symbol(name, sort) if isinstance(sort, RandomVariable) else None


def _over_laws(p: Parser, op: str, script: Parser, variable: Symbol) -> Term:
    """max_X H(X) ranges over the laws on the alphabet of X. With more variables, it is not said what is held fixed."""
    assert isinstance(variable.sort, RandomVariable)
    body = body_of(p, variable)
    law = fresh("P", Table((variable.sort.alphabet,), TableKind.DISTRIBUTION), body, *map(Symbol, p.scope.sorts))
    alone = information.entropy(tuple_(variable), tuple_())
    of_the_law = substitute(body, {alone: information.entropy_of(law), law_of(tuple_(variable)): law})
    if law not in of_the_law.free or any(isinstance(x.sort, RandomVariable) for x in of_the_law.free):
        advice = r"Range over a distribution, and name what is held fixed, as in \max_P H(K \circ P)."
        script.fail(f"only H({variable}) and P_{variable} are read as its law ranges. {advice}", script.tokens[0])
    return apply(op, law, logic.TRUE, of_the_law)


def _extremum_of_a_run(p: Parser) -> Term:
    op = "sup" if p.advance().text == r"\max" else "inf"
    with p.brackets():
        index, span, general = families.read_run(p)
    with p.scope.binding(index), lengths_inferred([index.name], span.high if span.low == arithmetic.ONE else None):
        return apply(op, index, in_range(index, span.high, span.low), build.operand(general.whole(general.expression)))


def _is_count(script: Parser, name: str) -> bool:
    """The i of 1 ≤ i ≤ n."""
    texts = [token.text for token in script.tokens]
    is_bounded = texts[1:4] == [r"\le", name, r"\le"] and texts[4] in letters.SIZES
    is_bounded |= texts[:2] == [name, r"\le"] and script.scope.sort_of(texts[2]) == INTEGER
    return name in ("i", "j", "k") and is_bounded


def _ends_a_sum(p: Parser, name: str) -> bool:
    texts = " ".join(text for _, _, text in _to_end_of_side(p) if text not in ("{", "}"))
    return name in letters.INDICES and f"= 1 ^ {name} " in texts


def _any_sort(p: Parser, name: str) -> list[Sort]:
    if known := p.scope.sort_of(name):
        return [known]
    if name == r"\omega" and p.scope.hints.any_law:
        return [OUTCOME]
    if indexed_span(p, name) is not None or name in p.scope.census.integers:
        return [INTEGER]
    ahead = [token.text for token in p.tokens[p.index :]]
    subscripted = any(ahead[i + 1 + (ahead[i + 1] == "{")] == name for i, text in enumerate(ahead) if text == "_")
    if name in letters.COUNTS and not p.scope.alphabets and (subscripted or "!" in ahead or r"\binom" in ahead):
        return [INTEGER]
    # A number would often fit too, as a constant function or a multiple, so the customary sort is tried first.
    kind = next((kind for letters, kind in _CUSTOMARY_TABLES.items() if name[0] in letters), None)
    tables_: list[Sort] = [Table((alphabet,), kind) for alphabet in p.scope.alphabets if kind]
    vectors: list[Sort] = [Matrix(length) for length in p.scope.lengths]
    uses = [(p.tokens[i - 1].text, p.tokens[i + 1].text) for i, token in enumerate(p.tokens) if token.text == name]
    normed = any(after == r"\|" and before == r"\|" for before, after in uses) or name in ("u", "v", "w", "x")
    return [*tables_, *vectors * normed, REAL, *vectors * (not normed), *p.scope.letter_sorts(name)]


@prefix(r"\forall", r"\exists")
def _quantified(p: Parser) -> Term:
    sign = p.advance()
    end = next((i for i, token in p.level() if token.text == ":"), None)
    if end is None:
        p.fail(rf"end the range with a colon, as in {sign.text} x > 0 : x^2 > 0.", sign)
    script = p.part(p.index, end)
    p.index = end + 1

    def finish(variables: list[Symbol], condition: Term) -> Term:
        lengths = {x: indexed_span(p, x.name) for x in variables if x.sort == INTEGER}
        with lengths_inferred([x.name for x in variables], length_of_range(variables[0], condition)):
            body = p.statement()
        for index, length in lengths.items():
            condition = within_span(p, condition, index, length)
        if condition != logic.TRUE:
            body = (logic.implies if sign.text == r"\forall" else logic.and_)(condition, body)
        for x in reversed(variables):
            body = apply(sign.text[1:], x, body)
        return body

    return _ranging(p, script, lambda name: _any_sort(p, name), finish)


@prefix(r"\bigcup", r"\bigcap", r"\bigvee")
def _of_many_events(p: Parser) -> Term:
    """The union or the intersection of a family of events, and the join of a family of σ-algebras."""
    p.scope.need_any_law()
    sign = p.advance()
    script, high = limits(p)
    if script is None:
        p.fail(rf"say what this runs over, as in {sign.text}_{{i=1}}^n.", sign)

    def finish(indices: list[Symbol], within: Term) -> Term:
        if len(indices) > 1:
            p.fail("this runs over one index. Write the sign once for each.", sign)
        if high is None and within == logic.TRUE and p.scope.habits:
            low, last = shared_span(p, indices[0].name)
            within = in_range(indices[0], last, low)
        elif high is None and sign.text != r"\bigvee":
            span = indexed_span(p, indices[0].name)
            within = within_span(p, within, indices[0], closed_span(p, span) if within == logic.TRUE else span)
        member = p.factor()
        if sign.text == r"\bigvee":
            return join_over(indices[0], within, member)
        if sign.text == r"\bigcup":
            return logic.exists(indices[0], logic.and_(within, member))
        return logic.forall(indices[0], logic.implies(within, member))

    if high is None:
        return _ranging(p, script, lambda _: [INTEGER], finish)
    index = Symbol(script.name(), INTEGER)
    script.expect("=")
    p.infer(high, INTEGER)
    with p.scope.binding(index):
        return finish([index], in_range(index, high, families.read_end(script)))
