"""An index with no range of its own has that of the same letter, or of the same family, elsewhere in the step."""

from verify.language.claims import Prose
from verify.language.sorts import INTEGER, Matrix
from verify.language.terms import Symbol
from verify.notation import families
from verify.notation.layouts import Place
from verify.notation.lexemes import Kind
from verify.notation.parser import Parser
from verify.notation.scope import Span
from verify.operators.arithmetic import ONE
from verify.operators.matrices import size_term

_LENGTHS = {"j": "mJnN", "k": "KmnN", "t": "TnN", "n": "NM", "m": "MN", "l": "Lm", r"\ell": "Lm"}
_SPARE_LENGTHS = ("n", "m", "N", "M", "J", "L", *(f"n_{{{k}}}" for k in range(1, 100)))


def shared_span(p: Parser, place: Place) -> Span:
    """Where nothing states one, it runs from 1 to the customary letter if the step has that, or else to a new one."""
    scope, census = p.scope, p.scope.census
    linked = census.linked(place)
    for letter, *ends in sorted(census.ranges, key=lambda stated: stated[0] != place):
        named = {token.text for end in ends for token in end if token.kind is Kind.NAME}
        if letter in linked and named & census.bound - {"n"} <= scope.bound.keys() - {letter}:
            low, high = (families.read_end(Parser([*end, p.tokens[-1]], p.source, scope)) for end in ends)
            return Span(low, high)
    for whole, pattern in census.wholes.items():
        if whole in scope.stated_spans and (pattern, 0) in linked and not scope.habits:
            return scope.spans[whole][0]
        shape = scope.sort_of(whole)
        for position, size in enumerate((shape.rows, shape.columns) if isinstance(shape, Matrix) else ()):
            if (pattern, position) in linked:
                return Span(ONE, size_term(size))
    for index, end in scope.hints.shapes.ends.items():
        if index in linked:
            return Span(ONE, size_term(end))
    if linked not in scope.customary_lengths:
        taken = {*census.bound, *scope.customary_lengths.values()}
        own = [x for letter in sorted(map(str, linked)) for x in _LENGTHS.get(letter, "nNm")]
        used = [x for x in own if x in census.letters and scope.sort_of(x) in (None, INTEGER)]
        spare = [x for x in _SPARE_LENGTHS if x not in census.letters and scope.sort_of(x) in (None, INTEGER)]
        scope.customary_lengths[linked] = next(x for x in (*used, *spare) if x not in taken)
    length = scope.customary_lengths[linked]
    scope.presume_integer(length)
    if length in census.letters or not scope.habits:
        index = min((x for x in linked if isinstance(x, str)), default="i")
        scope.presumed[Prose("{0} runs from 1 to {1}", Symbol(index), Symbol(length))] = None
    return Span(ONE, Symbol(length, INTEGER))
