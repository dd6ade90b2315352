"""The members of a document's families. A family that nothing declares is any function of its indices."""

from verify.language.claims import Defining
from verify.language.sorts import INTEGER, OUTCOME, REAL, Function, Letter, Sort
from verify.language.terms import Number, Symbol, Term, as_term, fresh, substitute
from verify.notation import build, calls, letters, unknowns
from verify.notation.habits import Doubt
from verify.notation.layouts import COUNTERS, Layout, census_of
from verify.notation.parser import Parser
from verify.notation.scope import Reread, Scope
from verify.notation.shared_ranges import shared_span
from verify.notation.surface import Node, names, node_at
from verify.operators import arithmetic, calculus, logic
from verify.operators.any_law import OMEGA
from verify.operators.functions import SLOT, call

_KEPT = {"": (), "_{..}": (), "_{i}": (0,), "_{i.}": (0,), "_{.i}": (1,)}  # the indices that a group's mean keeps


def undeclared(p: Parser, name: str, start: int, is_called: bool = False) -> Term:
    """The name that starts at this token: a member of a family, a mean, a call, or else a number."""
    node = node_at(p.tokens, start) if name != p.tokens[start].text or p.at("(", "[", "^") else None
    if node is None:
        return Symbol(name, p.scope.hints.shapes.of(name))
    if node.text.startswith(r"\bar") and (mean := _group_mean(p, node)) is not None:
        return mean
    if layout := p.scope.census.member_at(p.tokens, start):
        return _member(p, node, layout, is_called)
    if any(x.name in p.scope.bound for x in names(node.sub)) and node.text not in (r"\mu", r"\sigma"):
        # Something that the census did not take for a binder binds a letter of the subscript.
        running = {x.text for x in names(node.sub) if x.name in p.scope.bound}
        if not running <= p.scope.census.bound and not (node.call and running & set("xyz")):
            p.scope.hints.census = census_of(p.scope.census.rows, p.scope.census.bound | running)
            raise Reread
    if is_called or unknowns.is_called(p, node):
        return unknowns.called(p, node, node.name, [])
    mean = _mean(p, node)
    return Symbol(name, p.scope.hints.shapes.of(name)) if mean is None else mean


def _member(p: Parser, node: Node, layout: Layout, is_called: bool) -> Term:
    scope = p.scope
    p.index = layout.stop
    indices = indices_of(p, layout)
    if node.text == r"\delta" and len(indices) == 2 and not node.call and _are_plain(p, layout):
        is_unknown = p.guess(Doubt.MEANING, "this may be Kronecker's delta.", node.token)
        if not is_unknown:
            return logic.indicator(logic.eq(*indices))
    pattern = layout.pattern if len(indices) == len(layout.indices) else layout.pattern.replace(SLOT, f"{SLOT},{SLOT}")
    if not all(index.sort == INTEGER for index in indices) and pattern not in scope.census.loose:
        scope.census.loose.add(pattern)
        raise Reread
    if node.text in scope.census.iterates or (layout.whole is None and "^" not in pattern):
        p.guess(Doubt.MEANING, "this script is read as an index.", node.token)
    if is_called or unknowns.is_called(p, node):
        return unknowns.called(p, node, pattern, indices)
    return member_of(scope, pattern, indices, node.name)


def defined(p: Parser, start: int) -> Term | None:
    """What starts at this token, if it is defined with its scripts: σ², x^{t+1}, or ŷⱼ where ŷᵢ is."""
    scope = p.scope
    if not scope.definitions or p.tokens[start].text in scope.bound:
        return None
    layout, end = scope.census.layout_at(p.tokens, start), p.index
    squared = p.ahead(layout.stop)
    if f"{layout.spelled}^{{2}}" in scope.definitions and layout.spelled not in scope.definitions:
        square = calls.call_definition(p, f"{layout.spelled}^{{2}}", [])
        is_squared = squared.take_script("^", "2")
        p.index = squared.index
        return square if is_squared else arithmetic.sqrt(square)
    p.index = layout.stop
    if layout.indices and layout.pattern in scope.definitions:
        definition = scope.definitions[layout.pattern]
        shifted = zip(indices_of(p, layout), definition.shifts, strict=False)
        indices = [x - shift if shift else x for x, shift in shifted]
        arguments: list[Term] = [*map(scope.variable, definition.parameters[len(indices) :])]
        if arguments and p.at("(", "["):
            arguments = calls.arguments_of(p, definition)
        return calls.call_definition(p, layout.pattern, [*indices, *arguments])
    if layout.indices and layout.spelled in scope.definitions:
        return calls.defined_name(p, layout.spelled)
    p.index = end
    return None


def _are_plain(p: Parser, layout: Layout) -> bool:
    return all(index.stop == index.start + 1 and p.tokens[index.start].text != "t" for index in layout.indices)


def indices_of(p: Parser, layout: Layout) -> list[Term]:
    first = p.tokens[layout.indices[0].start].text
    is_digits = len(layout.indices) == 1 and len(first) == 2 and first.isdigit()
    if is_digits and letters.stem_of(layout.pattern) in p.scope.census.pairs:
        return [Number(int(digit)) for digit in first]
    indices = []
    for place in layout.indices:
        script = p.part(place.start, place.stop)
        index = script.whole(script.expression)
        for x in p.scope.undeclared(index):
            if x.name in (COUNTERS | p.scope.census.lengths) - p.scope.census.continuous:
                p.infer(x, INTEGER)
        indices.append(index if isinstance(index.sort, Letter) else build.operand(index))
    return indices


def member_of(scope: Scope, pattern: str, indices: list[Term], written: str) -> Term:
    """The plain name goes to the family with plain subscripts, so that it is the one that givens declare."""
    is_loose = pattern in scope.census.loose
    name = next((x for x, own in scope.census.wholes.items() if own == pattern and not is_loose), pattern)
    sorts = [REAL if is_loose and index.sort == INTEGER else index.sort for index in indices]
    whole = letters.without_subscript(written)
    values: Sort = INTEGER if letters.stem_of(written) in scope.census.counts else scope.hints.shapes.of(written)
    if _is_random(scope, whole) or (_is_random(scope, letters.stem_of(written)) and SLOT in name):
        sorts, indices, values = [*sorts, OUTCOME], [*indices, OMEGA], scope.hints.values.get(whole, values)
    family = Symbol(name, Function(tuple(sorts), values))
    scope.total[family] = None
    return call(family, *indices)


def _is_random(scope: Scope, whole: str) -> bool:
    sort = scope.families[whole].sort if whole in scope.families else None
    return whole in scope.hints.values or (isinstance(sort, Function) and OUTCOME in sort.arguments)


def _mean(p: Parser, node: Node) -> Term | None:
    """x̄ and x̄ₙ beside a family x. The sums over that family show its range."""
    scope, whole = p.scope, node.text.removeprefix(r"\bar{")[:-1]
    pattern, subscript = scope.census.wholes.get(whole, ""), letters.subscript_of(node.name)
    is_plain = node.text.startswith(r"\bar") and letters.without_subscript(node.name) == node.text
    if not is_plain or pattern.count(SLOT) != 1 or pattern not in scope.census.running or subscript not in ("", *"nmN"):
        return None
    i = fresh("i", INTEGER, *scope.bound.values())
    is_defined = pattern in scope.definitions
    one = calls.call_definition(p, pattern, [i]) if is_defined else member_of(scope, pattern, [i], f"{whole}_{{i}}")
    mean = logic.defined(mean_over(p, pattern, i, one, subscript), logic.label(Symbol(node.name)))
    scope.implied[Defining("{0} := {1}", mean, mean.args[0])] = None
    return mean


def _group_mean(p: Parser, node: Node) -> Term | None:
    """ȳᵢ, ȳᵢ., ȳ.ⱼ and ȳ beside a family yᵢⱼ: the mean over the indices that are left out."""
    scope, whole = p.scope, node.text.removeprefix(r"\bar{")[:-1]
    pattern, layout = scope.census.wholes.get(whole, ""), scope.census.layout_at(p.tokens, node.start)
    kept = _KEPT.get(layout.pattern.removeprefix(node.text).replace(SLOT, "i").replace(r"\cdot ", ".").replace(",", ""))
    running = [sorted(x for x, place in scope.census.places if place == (pattern, k))[:1] for k in range(2)]
    if pattern.count(SLOT) != 2 or kept is None or not all(running) or running[0] == running[1]:
        return None
    if kept == (0,) and layout.spelled.endswith(f"_{{{running[1][0]}}}"):  # ȳⱼ
        kept = (1,)
    actual, point = indices_of(p, layout) if kept else [], [Symbol(x, INTEGER) for (x,) in running]
    total, count = member_of(scope, pattern, list(point), f"{whole}_{{ij}}"), as_term(1)
    for k in (k for k in (1, 0) if k not in kept):
        with scope.binding(*point[:k]):
            low, high = shared_span(p, point[k].name)
        total = calculus.sum_(point[k], low, high, total)
        length = high if low == Number(1) else high - low + 1
        count = calculus.sum_(point[k], low, high, count) if point[k] in count.free else _times(length, count)
    mean = substitute(total / count, {point[k]: index for k, index in zip(kept, actual, strict=True)})
    return logic.defined(mean, logic.label(Symbol(layout.pattern)), *actual)


def _times(length: Term, count: Term) -> Term:
    return length if count == arithmetic.ONE else length * count


def mean_over(p: Parser, pattern: str, i: Symbol, body: Term, last: str) -> Term:
    """Over the range of this family, or up to the letter `last`."""
    low, high = shared_span(p, (pattern, 0))
    if last:
        p.infer(Symbol(last), INTEGER)
        high = Symbol(last, INTEGER)
    count = high if low == Number(1) else high + 1 if low == Number(0) else high - low + 1
    return calculus.sum_(i, low, high, body) / count
