r"""Product laws, and families of distributions: P^{\otimes n}, \bigotimes_{i=1}^n P_i, \sum_{x^n} and D_f."""

import re
from collections.abc import Iterator
from functools import reduce

from verify.language.claims import Prose
from verify.language.sorts import INTEGER, REAL, Function, Kind, Letter, Table
from verify.language.terms import Number, Symbol, Term, fresh, substitute
from verify.notation import binders, chance, entropies, families, letters, masses, measures
from verify.notation.names import SPECIAL_NAMES
from verify.notation.parser import PREFIXES, Parser, prefix
from verify.notation.postfixes import SPECIAL_POSTFIXES
from verify.notation.samples import Samples
from verify.notation.scope import Scope
from verify.notation.spaces import alphabet
from verify.notation.subjects import kind
from verify.notation.topics.measures import product_of_measures
from verify.notation.whole import IMPLIED_GIVENS, Whole
from verify.operators import logic, tables
from verify.operators.any_law import OMEGA
from verify.operators.any_law import chance as chance_of
from verify.operators.collections import tuple_
from verify.operators.convexity import everywhere_for
from verify.operators.functions import call, for_each, in_range
from verify.operators.products import law_at, product_law, reads_sequences, sequences_and_letters
from verify.operators.randomness import value

_MOST_WRITTEN_OUT = 3  # factors of a power whose length is a numeral
_SIGNS, _BITS = r"S_{\pm}", "S_{01}"  # the alphabets {−1, 1} and {0, 1}
_CUBE = re.compile(
    r"(?P<name>\\?[a-z]+)(?:\^(?P<marked>\w))?\\in\\\{(?P<corners>-1,\+?1|\+?1,-1|\\pm1|0,1)\\\}\^(?P<count>\w)"
)


def _reading(p: Parser, source: str, length: Term) -> Symbol:
    """The function ξ for which ξ(s, i) is the i-th letter of the sequence s."""
    known = p.scope.sequences
    if (source, length) not in known:
        primes = "'" * len(known)
        if p.scope.knows(rf"\xi{primes}") or r"\xi" in p.scope.usage.letters:
            p.fail(r"\xi names the letters of a sequence here. Rename it.", p.peek(-1))
        sequences = f"{source}^{length}" if isinstance(length, Symbol | Number) else f"{source}^n{primes}'"
        known[source, length] = Symbol(rf"\xi{primes}", Function((Letter(sequences), INTEGER), Letter(source)))
    return known[source, length]


def _length(p: Parser, length: Term) -> Term:
    for x in p.scope.undeclared(length):
        p.infer(x, INTEGER)
    if length.sort != INTEGER or (isinstance(length, Number) and length.value < 1):
        p.fail("the number of factors is a positive integer.", p.peek(-1))
    if any(x.name in p.scope.bound for x in length.free):
        p.fail("the number of factors cannot be a bound variable, since their space changes with it.", p.peek(-1))
    return length


def _product(p: Parser, index: Symbol, length: Term, factor: Term) -> Term:
    if measures.is_measure(p.scope, factor):
        law = product_of_measures(p, index, length, factor)
        return chance.probability(p, law) if p.at("(") and not p.token.gap else law
    if not _is_a_law(p.scope, factor) or len(tables.masses(factor).alphabets) > 1:
        p.fail("a product is read of distributions of one letter, and of probability measures.", p.peek(-1))
    if isinstance(length, Number) and length.value <= _MOST_WRITTEN_OUT:
        law = reduce(tables.tensor, (substitute(factor, {index: Number(k + 1)}) for k in range(int(length.value))))
    else:
        law = product_law(index, length, _reading(p, tables.masses(factor).alphabets[0], length), factor)
    if not p.at("(") or p.token.gap:
        return law
    event, of_sequences = p.peek().text, Table(tables.table(law).alphabets, Kind.EVENT)
    is_event = getattr(p.scope.sort_of(event), "kind", None) is Kind.EVENT
    if is_event and p.scope.sort_of(event) != of_sequences and event not in p.scope.hints.values:
        p.scope.reread_with_values(event, of_sequences)
    return masses.entry_of_table(p, law)


@kind("events?")
def _events_of_sequences(givens: Samples, p: Parser, _words: re.Match[str]) -> bool:
    """An event of no stated alphabet is one of sequences, if a product law measures it."""
    names = p.whole(p.names)
    shown = [sort for name in names if isinstance(sort := givens.scope.hints.values.get(name), Table)]
    if shown:
        givens.declare(p, names, shown[0])
    return bool(shown)


def _is_a_law(scope: Scope, term: Term) -> bool:
    """True for what is made of distributions by mixtures and channels."""
    if term.op == "law_at":
        return scope.tables[repr(term.args[0])].kind in tables.DISTRIBUTIONS
    if not isinstance(term.sort, Table):
        return False
    if isinstance(term, Symbol):
        return term.sort.kind in tables.DISTRIBUTIONS
    parts = [part for part in term.args[: 1 if term.op == "defined" else None] if isinstance(part.sort, Table)]
    if term.op in ("defined", "add", "sum_of_tables") or (term.op in ("mul", "div") and len(parts) == 1):
        return all(_is_a_law(scope, part) for part in parts)
    return term.op in ("output_law", "uniform_on", "law_of")


def _power(p: Parser, base: Term) -> Term | None:
    r"""P^{\otimes n}; and Pⁿ, where n is a letter that counts."""
    if not p.at("^"):
        return None
    ahead = p.ahead(p.index + 1)
    if ahead.at("-", "+"):
        return None
    texts = ahead.raw_script()
    is_count = len(texts) == 1 and texts[0] in letters.COUNTS and not p.scope.raw_densities
    if texts[:1] != [r"\otimes"] and not (
        is_count and (_is_a_law(p.scope, base) or measures.is_measure(p.scope, base))
    ):
        return None
    p.advance()
    script = p.script_parser()
    script.take(r"\otimes")
    length = _length(p, script.whole(script.expression))
    return _product(p, fresh("i", INTEGER, base, length, *p.scope.bound.values()), length, base)


def _power_of_a_name(p: Parser, name: str, _start: int) -> Term | None:
    """So that Pⁿ(A) is not taken for a power of P(A)."""
    sort = p.scope.sort_of(name)
    return _power(p, Symbol(name, sort)) if isinstance(sort, Table) else None


SPECIAL_POSTFIXES.append(_power)


@prefix(r"\bigotimes")
def _product_of_a_family(p: Parser) -> Term:
    sign = p.advance()
    script, high = binders.limits(p)
    index = Symbol(script.name(), INTEGER) if script else None
    if (
        script is None
        or index is None
        or high is None
        or not script.take("=")
        or script.whole(script.expression) != Number(1)
    ):
        p.fail(r"give the factors from the first on, as in \bigotimes_{i=1}^n P_i.", sign)
    with p.scope.binding(index):
        factor = p.factor()
    return _product(p, index, _length(p, high), factor)


_other_sums = PREFIXES[r"\sum"]


@prefix(r"\sum")
def _over_sequences(p: Parser) -> Term:
    """Σ over xⁿ, in which xᵢ is the i-th letter."""
    ahead = p.ahead(p.index + 2)
    texts = [text for text in ahead.raw_script() if text not in "{}"] if p.peek().text == "_" else []
    if cube := _CUBE.fullmatch("".join(texts)):
        name, corners, count = cube["name"], cube["corners"], cube["count"]
        if count in letters.COUNTS and cube["marked"] in (None, count):
            p.index = ahead.index
            length = _length(p, Symbol(count, p.scope.sort_of(count) or REAL))
            return _sum_over(p, name, _BITS if "0" in corners else _SIGNS, length)
    if len(texts) < 3 or texts[1] != "^" or texts[2] not in letters.COUNTS or texts[3:4] not in ([], [r"\in"]):
        return _other_sums(p)
    p.index += 2
    script = p.script_parser()
    name = script.stem()
    script.expect("^")
    length = _length(p, script.limit_script())
    sorts = p.scope.letter_sorts(name)
    if script.take(r"\in"):
        sorts = [Letter(alphabet(script) or "")]
        if not script.take("^") or script.limit_script() != length or sorts[0] not in p.scope.letter_sorts(name):
            script.fail(r"a sequence x^n runs over \mathcal{X}^n, for an alphabet \mathcal{X} of the givens.")
    script.whole(lambda: None)
    if not sorts or not isinstance(sorts[0], Letter):
        p.fail("the alphabet of this sequence is not known. Declare a distribution.", p.peek(-1))
    return _sum_over(p, name, sorts[0].alphabet, length)


def _sum_over(p: Parser, name: str, source: str, length: Term) -> Term:
    reading = _reading(p, source, length)
    assert isinstance(reading.sort, Function)
    sequence = Symbol(f"{name}^{length}", reading.sort.arguments[0])
    with p.scope.binding(sequence):
        return tables.sum_over(sequence, binders.body_of(p, Symbol(name, sequence.sort)))


_other_quantifiers = PREFIXES[r"\forall"]


@prefix(r"\forall")
def _for_all_sequences(p: Parser) -> Term:
    name, mark, count, colon = (p.peek(k).text for k in range(1, 5))
    readings = [reading for (_, length), reading in p.scope.sequences.items() if repr(length) == count]
    if (mark, colon) != ("^", ":") or len(readings) != 1:
        return _other_quantifiers(p)
    p.index += 5
    sequence = Symbol(f"{name}^{count}", Letter(sequences_and_letters(readings[0])[0]))
    with p.scope.binding(sequence):
        return logic.forall(sequence, p.statement())


def _of_a_sequence(p: Parser, name: str, start: int) -> Term | None:
    """xⁿ and xᵢ, under a sum over xⁿ."""
    stem = letters.without_subscript(name)
    for (_, length), reading in p.scope.sequences.items():
        sequence = p.scope.bound.get(f"{stem}^{length}")
        is_shadowed = name in p.scope.bound and p.scope.bound[name].sort != Letter(sequences_and_letters(reading)[0])
        if sequence is None or is_shadowed or sequence.sort != Letter(sequences_and_letters(reading)[0]):
            continue
        if stem == name:
            if not p.take_script("^", repr(length)):
                p.fail(f"{name} is a sequence here. Write {sequence}, or give an index.", p.peek(-1))
            return sequence
        mark = next(i for i in range(start, p.index) if p.tokens[i].text == "_")
        (index,) = families.read_indices(p.ahead(mark + 1))
        if index not in (Number(1), length) and not isinstance(index, Symbol):
            p.fail("a letter of this sequence is the first, the last, or at an index of one letter.", p.tokens[mark])
        return call(reading, sequence, index)
    return None


def _law_of_a_sequence(p: Parser, name: str, start: int) -> Term | None:
    """The law of Xⁿ, or of all its members but one, for a family of letters."""
    texts = [text for text in p.ahead(start + 2).raw_script() if text not in "{}"] if name.startswith("P_") else []
    family = p.scope.families.get(texts[0]) if texts and not p.scope.knows(name) and not p.scope.knows("P") else None
    if family is None or not families.is_random(family.sort) or len(p.scope.spans[texts[0]]) != 1:
        return None
    assert isinstance(family.sort, Function)
    letter, ((first, last),) = family.sort.value, p.scope.spans[texts[0]]
    if not isinstance(letter, Letter) or first != Number(1):
        return None
    j = fresh("j", INTEGER, last, *p.scope.bound.values())
    place: Term
    if texts[1:] == ["^", repr(last)]:
        length, place = last, j
    elif texts[1:3] == ["_", "-"] and len(texts) == 4 and (left_out := p.scope.bound.get(texts[3])) is not None:
        length, place = last - 1, logic.cases(j, logic.lt(j, left_out), j + 1, logic.TRUE)
    else:
        return None
    reading = _reading(p, letter.alphabet, length)
    (s,) = tables.letters(sequences_and_letters(reading)[:1], j, last, *p.scope.bound.values())
    law = tables.tabulate(
        tuple_(s), chance_of(for_each(j, length, logic.eq(call(family, place, OMEGA), call(reading, s, j))))
    )
    return logic.defined(law, logic.label(Symbol(name)))


def _f_divergence(p: Parser, name: str, _start: int) -> Term | None:
    f = letters.subscript_of(name)
    if letters.stem_of(name) != "D" or p.scope.knows(name) or p.scope.sort_of(f) != Function((REAL,)):
        return None
    function = Symbol(f, Function((REAL,)))
    return entropies.divergence(p, "f_divergence", function, p.scope.domains.get(f, everywhere_for(function)))


SPECIAL_NAMES.extend((_power_of_a_name, _of_a_sequence, _law_of_a_sequence, _f_divergence))


def _implied(whole: Whole) -> Iterator[Term]:
    """What makes each member of a family a distribution, and ξ the letters of a sequence."""
    scope = whole.scope
    for name, sort in scope.tables.items():
        (span,), family = scope.spans[name], scope.families[name]
        i = fresh("i", INTEGER, *span)
        facts = tables.sort_facts(law_at(family, i), sort)
        scope.explain(
            Prose(
                f"{{0}} is a {sort.kind} on a finite alphabet, for {{1}}",
                law_at(family, i),
                in_range(i, span.high, span.low),
            ),
            family,
        )
        yield from (for_each(i, span.high, fact, span.low) for fact in facts)
    for source in sorted({source for source, _ in scope.sequences} & {_SIGNS, _BITS}):
        (x,), space = tables.letters([source]), tables.alphabet_symbol(source)
        number, is_a_bit = value(x), source == _BITS
        scope.explain(Prose(f"{{0}} is the alphabet of {'0' if is_a_bit else '−1'} and 1", space))
        yield logic.eq(tables.cardinality(space), 2)
        yield logic.forall(x, logic.eq(number**2, number if is_a_bit else 1))
        yield logic.eq(tables.sum_over(x, number), int(is_a_bit))
    for (_, length), reading in scope.sequences.items():
        scope.explain(Prose("{0} gives the letters of each sequence of length {1}", reading, length), reading)
        yield from (logic.le(1, length), reads_sequences(reading, length))


IMPLIED_GIVENS.append(_implied)
