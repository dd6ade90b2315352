"""What all binders share: their scripts, the sorts of their variables, and how far their bodies reach."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from verify.language.sorts import INTEGER, OUTCOME, REAL, Letter, Matrix, RandomVariable, Sort, Table, is_scalar
from verify.language.sorts import Kind as TableKind
from verify.language.terms import Symbol, Term
from verify.notation import build, families, letters
from verify.notation.cursor import nesting_change
from verify.notation.habits import Doubt
from verify.notation.index_ranges import (
    indexed_span,
)
from verify.notation.parser import BIG_OPERATORS, RELATION_SIGNS, RELATIONS, Parser
from verify.notation.spaces import Constraint, space
from verify.notation.spellings import ACCENTS
from verify.notation.tokens import Kind
from verify.operators import arithmetic, logic

_ENDS_A_SUM = (*RELATION_SIGNS, ",", "&", "\\\\", r"\land", r"\lor", r"\implies", r"\iff", r"\dd")
_SIDE_BY_SIDE = ("sum", "sum_over", "product", "sup", "inf")
_PAIRED = ("ijkl", "xy", "uv")
_CUSTOMARY_TABLES = {letters.EVENTS: TableKind.EVENT, "PQR": TableKind.DISTRIBUTION, "fg": TableKind.FUNCTION}


def body_of(p: Parser, *variables: Symbol) -> Term:
    """The next product, and any later terms of the sum that mention a bound variable: sup_t at - t² takes both."""
    stems = {variable.name.partition("_")[0].rstrip("'") for variable in variables}
    term_start = last = p.index
    is_closed = p.at("(", "[", r"\{", "{")
    for i, depth, text in to_end_of_side(p):
        if term_start > p.index and _rebinds(p, i, stems):
            is_closed = True
            break
        if depth == 0 and text in ("+", "-") and i > p.index:
            term_start = i + 1
        elif text in stems and not (p.scope.habits and _is_another_name(p, i, variables)):
            last = term_start
    if p.scope.habits and term_start > last and variables[0].sort == INTEGER and not is_closed:
        last = term_start if p.guess(Doubt.BINDER, "later terms may stand under this.") else last
    elif p.scope.habits and last > p.index and variables[0].sort == REAL:  # lim f(x) + f(x) may use x twice
        last = p.index if p.guess(Doubt.BINDER, "later terms may stand beside this.") else last
    with p.scope.binding(*variables):
        return build.operand(p.expression(last))


def _is_another_name(p: Parser, i: int, variables: Sequence[Symbol]) -> bool:
    """x₀ and x̄ are not the x that is bound."""
    is_accented = p.tokens[i - 1].text in ACCENTS or (p.tokens[i - 1].text == "{" and p.tokens[i - 2].text in ACCENTS)
    is_member = p.tokens[i + 1].text == "_" and all(is_scalar(x.sort) and "_" not in x.name for x in variables)
    return is_accented or (is_member and p.tokens[i].text not in p.scope.census.integers)


def parted(body: Term, variables: list[Symbol]) -> tuple[Term, list[Term]]:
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


def ranging(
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
        if paired and not known and any(text == token.text for _, _, text in to_end_of_side(p)):
            advice = r"Write one sum or extremum for each, as in \sum_{i=1}^n \sum_{j=i+1}^n."
            script.fail(f"it is not clear whether {token.text} ranges too. {advice}", token)


def to_end_of_side(p: Parser) -> Iterator[tuple[int, int, str]]:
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


def any_sort(p: Parser, name: str) -> list[Sort]:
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
