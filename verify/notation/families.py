"""Members of families, random variables of any law, and calls of unknown functions. Each is a call of a symbol."""

from verify.language.claims import Defining
from verify.language.errors import SortError
from verify.language.sorts import INTEGER, OUTCOME, PROPOSITION, REAL, Function, Letter, Matrix, Sort, Table, is_scalar
from verify.language.sorts import Kind as TableKind
from verify.language.terms import Number, Symbol, Term, fresh, substitute
from verify.notation import build, calls, letters
from verify.notation.parser import Parser, prefix
from verify.notation.scope import Scope, Span
from verify.notation.spans import GENERAL_INDICES, OPEN
from verify.notation.tokens import Kind
from verify.operators import arithmetic, calculus, expand, logic, matrices
from verify.operators.any_law import OMEGA
from verify.operators.functions import call, function_of, vector
from verify.operators.products import law_at
from verify.operators.tables import DISTRIBUTIONS


def is_random(sort: Sort | None) -> bool:
    return isinstance(sort, Function) and sort.arguments[-1] == OUTCOME and sort.arguments.count(OUTCOME) == 1


def index_letters(name: str) -> list[str]:
    """i and j, of the general member A_{ij}. Nothing, of any other name."""
    subscript = letters.subscript_of(name)
    found = [subscript] if subscript in GENERAL_INDICES else list(subscript.replace(",", ""))
    return found if len(set(found)) == len(found) <= 2 and set(found) <= set(GENERAL_INDICES) else []


def family_named(scope: Scope, name: str) -> str | None:
    """X, of a general member Xᵢ that is declared with dots or whose use shows that it is one of many."""
    whole = letters.without_subscript(name)
    is_many = whole in scope.stated_spans or whole in scope.hints.families or whole in scope.census.wholes
    if is_many and letters.subscript_of(name).isdigit():
        return whole
    if index_letters(name) and (is_many or (scope.hints.any_law and letters.subscript_of(name) != "t")):
        return whole
    return None


def declare_family(scope: Scope, name: str, indices: int, member: Sort) -> Symbol:
    if isinstance(member, Table):
        if indices > 1 or len(member.alphabets) > 1 or member.value != REAL or member.kind is TableKind.MEASURE:
            raise SortError("a family of tables is read with one index, one alphabet and real values.")
        scope.tables[name], member = member, Function((Letter(member.alphabets[0]),))
    rest, value = (member.arguments, member.value) if isinstance(member, Function) else ((), member)
    scope.families[name] = Symbol(name, Function((INTEGER,) * indices + rest, value))
    scope.spans.setdefault(name, scope.hints.spans.get(name, (OPEN,) * indices))
    return scope.families[name]


def member_sort(scope: Scope, name: str) -> Sort:
    sort = scope.families[name].sort
    assert isinstance(sort, Function)
    rest = sort.arguments[len(scope.spans[name]) :]
    return scope.tables.get(name) or (Function(rest, sort.value) if rest else sort.value)


def applied(p: Parser, f: Symbol, *indices: Term) -> Term:
    """A function at these indices, and at the arguments that follow. The outcome ω goes without saying."""
    assert isinstance(f.sort, Function)
    if indices and f.name in p.scope.tables:
        if p.scope.tables[f.name].kind in DISTRIBUTIONS:
            return law_at(f, *indices)
        if not p.at("("):
            return expand(law_at(f, *indices))
    rest = f.sort.arguments[len(indices) :]
    if rest == (OUTCOME,) and not (p.at("(") and p.scope.sort_of(p.peek().text) == OUTCOME):
        return call(f, *indices, OMEGA)
    if not rest:
        return call(f, *indices)
    if not p.at("(", "["):
        point = [fresh("x" + "'" * i, sort, f, *indices) for i, sort in enumerate(rest)]
        return function_of(*point, call(f, *indices, *point)) if indices else f
    arguments = p.arguments()
    if len(rest) == 1 and isinstance(rest[0], Matrix) and len(arguments) > 1:
        arguments = [matrices.matrix(1, *map(build.operand, arguments))]
    for argument, sort in zip(arguments, rest, strict=False):
        if sort != REAL:
            p.infer(argument, sort)
    numbers = [is_scalar(sort) or isinstance(sort, Matrix) for sort in rest] + [False] * len(arguments)
    return call(
        f, *indices, *(build.operand(x) if number else x for x, number in zip(arguments, numbers, strict=False))
    )


def member(p: Parser, name: str, start: int) -> Term | None:
    """What the name just read stands for, if it belongs to a family or to a definition with an index."""
    whole, end = letters.without_subscript(name), p.index
    mark = next((i for i in range(start, end) if p.tokens[i].text == "_"), None)
    if name in p.scope.bound or letters.subscript_of(name) in ("+", "-"):
        return None
    if mark is None:
        return _all_members(p, name) if name in p.scope.families and not p.scope.knows(name) else _sample_mean(p, name)
    if not p.scope.habits and (defined := _defined_member(p, name, mark)) is not None:
        return defined
    if whole not in p.scope.families or p.scope.declares(name):
        return _sample_mean(p, name)
    count = len(p.scope.spans[whole])
    if p.scope.habits and not _has_plain_indices(p, start, count):
        return None
    indices = read_indices(p.ahead(mark + 1), count)
    if not count <= len(indices) <= count + 2:
        p.fail(f"a member of the family {whole} has {count} index(es).", p.tokens[mark])
    term = applied(p, p.scope.families[whole], *indices[:count])
    return matrices.entry(term, *indices[count:]) if indices[count:] else term


def _has_plain_indices(p: Parser, start: int, count: int) -> bool:
    """Unlike X_{1:n} and x_{max}, which are no members."""
    layout = p.scope.census.layout_at(p.tokens, start)
    is_digits = len(layout.indices) == 1 and letters.subscript_of(layout.spelled).isdigit()
    return layout.whole is not None and (len(layout.indices) >= count or is_digits)


def read_indices(script: Parser, count: int = 1) -> list[Term]:
    """The integers in a subscript. An undeclared letter there is one."""
    texts = script.ahead(script.index).raw_script()
    if count == 2 and len(texts) == 1 and len(texts[0]) == 2 and texts[0].isdigit():
        return [Number(int(digit)) for digit in texts[0]]
    place = script.token
    if texts[0] in ("-", "<", r"\le") or ":" in texts:
        script.fail("this picks out several members of a family, and one number is needed here.", place)
    is_multiple = count == 1 and len(texts) == 2 and texts[0].isdigit()  # as in X_{2n}
    indices = [script.script()] if is_multiple else script.indices()
    for index in indices:
        for x in script.scope.undeclared(index):
            if letters.letter_of(x.name) not in (*letters.COUNTS, *letters.INDICES, *letters.SIZES, "T", r"\ell"):
                script.fail(f"{x} is not declared, and may not be an index.", place, advice="Declare it.")
            script.infer(x, INTEGER)
        if index.sort != INTEGER:
            script.fail("an index is an integer here.", place)
    return indices


def _all_members(p: Parser, name: str) -> Term | None:
    """The vector Xⁿ, and a bare X for the whole of a random family. A bare σ beside the σᵢ is a number of its own."""
    family, (span, *others) = p.scope.families[name], p.scope.spans[name]
    if not is_random(family.sort):
        return None
    if others or member_sort(p.scope, name) != Function((OUTCOME,), REAL):
        p.fail(f"{name} is a family, and one member is needed here. Give its index.", p.peek(-1))
    last = span.high
    if p.at("^") and p.peek(1 + (p.peek().text == "{")).text not in (r"\top", "T"):
        p.advance()
        last = p.limit_script()
        p.infer(last, INTEGER)
        if isinstance(last, Number):
            p.fail(f"this may be a power or the first members of {name}. Give an index, or list them.", p.peek(-1))
    if last == arithmetic.INFINITY:
        last = Symbol("n", INTEGER)
        p.infer(Symbol("n"), INTEGER)
    i = fresh("j", INTEGER, family, last)
    return as_vector(p, i, Span(span.low, last), call(family, i, OMEGA))


def _sample_mean(p: Parser, name: str) -> Term | None:
    """X̄ and X̄ₙ, of a family X that is counted from 1."""
    stem, scope = letters.stem_of(name), p.scope
    whole = stem.removeprefix(r"\bar{")[:-1]
    is_plain = letters.without_subscript(name) == stem and stem.startswith(r"\bar")
    if not is_plain or scope.declares(name) or whole not in scope.families or len(scope.spans[whole]) > 1:
        return None
    (span,), subscript = scope.spans[whole], letters.subscript_of(name)
    if span.low != arithmetic.ONE or (subscript and subscript not in letters.COUNTS):
        return None
    last = Symbol(subscript or "n", INTEGER) if subscript or span.high == arithmetic.INFINITY else span.high
    p.infer(Symbol(repr(last)) if isinstance(last, Symbol) else last, INTEGER)
    i = fresh("i", INTEGER, last)
    one = applied(p.part(0, 0), scope.families[whole], i)
    mean = logic.defined(calculus.sum_(i, 1, last, build.operand(one)) / last, logic.label(Symbol(name)))
    scope.implied[Defining("{0} := {1}", mean, mean.args[0])] = None
    return mean


def as_vector(p: Parser, index: Symbol, span: Span, body: Term) -> Term:
    if span.low != arithmetic.ONE or not isinstance(span.high, Symbol | Number):
        p.fail("the entries of a vector run from 1 to one letter or numeral.", p.peek(-1))
    return vector(index, span.high, build.operand(body))


def read_run(p: Parser) -> tuple[Symbol, Span, Parser]:
    r"""What dots were written out as: the index, its span, and a parser for the general member."""
    p.advance()
    p.expect("_")
    script = p.script_parser()
    index = Symbol(script.name(), INTEGER)
    script.expect("=")
    p.expect("^")
    return index, Span(read_end(script), read_end(p.script_parser())), p.script_parser()


def read_end(script: Parser) -> Term:
    """All that is left of a script, as an integer or ∞."""
    end = script.whole(script.expression)
    for x in script.scope.undeclared(end):
        script.infer(x, INTEGER)
    if end.sort != INTEGER and end != arithmetic.INFINITY:
        script.fail("an index is an integer here.", script.tokens[0])
    return end


@prefix(r"\run")
def _run(p: Parser) -> Term:
    index, span, general = read_run(p)
    with p.scope.binding(index):
        return as_vector(p, index, span, general.whole(general.expression))


def _defined_member(p: Parser, name: str, mark: int) -> Term | None:
    """S_m, where the givens define S_k in terms of k."""
    scope, whole = p.scope, letters.without_subscript(name)
    for other, definition in scope.definitions.items():
        letter = letters.subscript_of(other)
        if letters.without_subscript(other) != whole or letter not in letters.INDICES or definition.parameters:
            continue
        mentioned = any(token.text == letter and token.kind is Kind.NAME for token in definition.body)
        if not mentioned or (name in scope.definitions and (name != other or letter not in scope.bound)):
            continue
        (index,), own = read_indices(p.ahead(mark + 1))[:1], Symbol(letter, INTEGER)
        with scope.binding(own):
            body = calls.call_definition(p, other, []).args[0]
        return logic.defined(substitute(body, {own: index}), logic.label(Symbol(f"{whole}:_")), index)
    return None


def infer_family(p: Parser, name: str, decorations: list[str]) -> None:
    """A name that is not declared is a family if it has an integer for its index, and others like it are families."""
    scope, whole = p.scope, letters.without_subscript(name)
    indices = [text for text in decorations if scope.sort_of(text) == INTEGER]
    lengths = {x.name for spans in scope.spans.values() for span in spans for x in span.high.free}
    varies = any(index in scope.bound or (scope.hints.any_law and index not in lengths) for index in indices)
    if not varies or not letters.subscript_of(name) or whole in scope.families:
        return
    related = any(letters.without_subscript(known) == whole and index_letters(known) for known in scope.declared_names)
    shifted = not {"+", "-"}.isdisjoint(decorations)
    is_random_by_name = letters.letter_of(name) in letters.RANDOM and has_means(scope)
    is_event = letters.letter_of(name) in letters.EVENTS and r"\mathbb{P}" in scope.usage.signs
    if scope.hints.any_law or related or shifted or is_random_by_name or is_event:
        scope.need_family(whole, 1 if shifted else min(len(indices), 2))


def has_means(scope: Scope) -> bool:
    signs = {r"\mathbb{E}", r"\mathbb{P}", r"\Var", r"\Cov"} | {x for x in "EPHI" if not scope.knows(x)}
    return not signs.isdisjoint(scope.usage.signs)


def undeclared_member_sort(scope: Scope, name: str) -> Sort:
    if name in scope.hints.values:
        return Function((OUTCOME,), scope.hints.values[name])
    values = scope.hints.shapes.of(name + ("_{ij}" if scope.hints.families.get(name) == 2 else "_{i}"))
    return Function((OUTCOME,), values) if letters.letter_of(name) in letters.RANDOM and has_means(scope) else values


def infer_event(p: Parser, letter: str) -> None:
    scope = p.scope
    is_open = letter in scope.hints.families and letter not in scope.stated_spans and not scope.knows(letter)
    is_new = not scope.knows(letter) and letter not in scope.families
    is_declared = any(letters.stem_of(name) == letter for name in scope.declared_names)
    is_settled = is_declared or letter in scope.hints.values or bool(scope.alphabets)
    if letter in (*letters.EVENTS, "D", "F", "G") and (is_open or is_new) and not is_settled:
        scope.hints.any_law = True
        scope.reread_with_values(letter, PROPOSITION)
