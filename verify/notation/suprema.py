"""Suprema, infima, maxima and minima over a variable."""

from verify.language.sorts import INTEGER, RandomVariable, Table
from verify.language.sorts import Kind as TableKind
from verify.language.terms import Symbol, Term, apply, fresh, substitute, walk
from verify.notation import build, families, letters
from verify.notation.binders import any_sort, body_of, parted, ranging, to_end_of_side, with_rows_joined
from verify.notation.calls import function
from verify.notation.index_ranges import (
    closed_span,
    indexed_span,
    length_of_range,
    lengths_inferred,
    within_span,
)
from verify.notation.parser import Parser, prefix
from verify.notation.series import with_open_range
from verify.notation.tokens import Kind
from verify.operators import arithmetic, information, logic
from verify.operators.arithmetic import INFINITY
from verify.operators.collections import tuple_
from verify.operators.functions import in_range
from verify.operators.randomness import law_of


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
            body, beside = parted(body_of(p, *variables), variables)
        for x, length in zip(reversed(variables), reversed(lengths), strict=True):
            span = closed_span(p, length) if condition == logic.TRUE else length
            condition = within_span(p, _from_the_first_sum(p, condition, x, body), x, span)
            body, condition = apply(op, x, condition, body), logic.TRUE
        return build.product_of([body, *beside])

    script = with_rows_joined(p.script_parser())
    if p.scope.habits and not is_optimiser and _is_over_a_finite_range(p, script):
        return with_open_range(p, op, script, None)
    if (variable := _whose_law_ranges(p, script)) is not None:
        return _over_laws(p, op, script, variable)
    return ranging(
        p,
        script,
        lambda name: [INTEGER] if _is_count(script, name) or _ends_a_sum(p, name) else any_sort(p, name),
        finish,
    )


def _is_over_a_finite_range(p: Parser, script: Parser) -> bool:
    """Of an extremum: over a set that is only named, over an index, or over a letter that a sum runs over too."""
    texts, census = [token.text for token in script.tokens], p.scope.census
    if p.scope.alphabets or not p.scope.index_sets.keys().isdisjoint(texts):
        return False
    if texts[1:2] == [r"\in"]:
        return script.peek(2).kind is Kind.NAME and texts[2] not in (r"\Delta", r"\Theta", "R")
    is_index = any(letter == texts[0] for letter, _ in census.places) and texts[0] in "ijkl"
    return (is_index and texts[1] in ("", ",", r"\ne", ":")) or (texts[0] in census.summed and texts[1] in ("", "'"))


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
    texts = " ".join(text for _, _, text in to_end_of_side(p) if text not in ("{", "}"))
    return name in letters.INDICES and f"= 1 ^ {name} " in texts
