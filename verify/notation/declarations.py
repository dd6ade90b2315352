"""The sort of every symbol, in words, as a reading shows it."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import groupby

from verify.language.claims import Claim, Customary, Prose, Slots
from verify.language.sorts import (
    INTEGER,
    OUTCOME,
    PROPOSITION,
    REAL,
    SET,
    SIGMA_ALGEBRA,
    Function,
    Kind,
    Letter,
    Matrix,
    RandomVariable,
    Sort,
    Table,
)
from verify.language.terms import Number, Symbol, Term, walk
from verify.notation.printer import to_latex
from verify.notation.scope import Span
from verify.operators import collections, matrices, tables
from verify.operators.arithmetic import INFINITY
from verify.operators.functions import in_range

_PLURAL = re.compile(r"^an? (.*?)(?= in | on | from |,|$)")
_DOTS = Symbol(r"\dots")


def listed(terms: Iterable[Term]) -> Term:
    terms = list(terms)
    return collections.series(*terms) if len(terms) > 1 else terms[0]


def members(family: Symbol, span: Span) -> Term:
    """X₁, …, Xₙ"""
    is_endless = span.high == INFINITY
    second = Number(span.low.value + 1) if isinstance(span.low, Number) else span.low + 1
    first, last = (
        Symbol(f"{family.name}_{{{to_latex(end)}}}") for end in (span.low, second if is_endless else span.high)
    )
    return collections.series(*((first, last, _DOTS) if is_endless else (first, _DOTS, last)))


def declarations(claim: Claim, spans: Mapping[str, Sequence[Span]], explained: Container[str]) -> list[Prose]:
    """One sentence for each sort. A dimension is shown by the space that it sizes."""
    named = [x for x in claim.symbols if x not in claim.dimensions and x.name not in explained]
    functions = [_function(f, spans.get(f.name, ())) for f in named if isinstance(f.sort, Function)]
    symbols = [x for x in named if not isinstance(x.sort, Function)]
    alphabets = {a for s in symbols if isinstance(s.sort, Table) for a in s.sort.alphabets}
    several = len(alphabets | {s.sort.alphabet for s in symbols if isinstance(s.sort, RandomVariable)}) > 1

    def kind(symbol: Symbol) -> tuple[bool, str]:
        sort = symbol.sort
        if isinstance(sort, RandomVariable):
            return False, repr(sort.alphabet if _shares_alphabet(sort, alphabets) else None)
        return sort == REAL, repr(sort)

    counts = {x for family in spans.values() for span in family for x in span.high.free}
    lengths = [x for x in symbols if x in counts and x.sort == INTEGER]
    symbols = [x for x in symbols if x not in lengths]
    groups = (list(group) for _, group in groupby(sorted(symbols, key=kind), key=kind))
    measures = (s.sort for s in symbols if isinstance(s.sort, Table) and s.sort.kind is Kind.MEASURE)
    infinite = {alphabet for measure in measures for alphabet in measure.alphabets}
    described = [_describe(group, several, alphabets, infinite) for group in groups]
    if lengths:
        described.insert(0, Customary("{0} are integers" if lengths[1:] else "{0} is an integer", listed(lengths)))
    return functions + described


def ranges(claim: Claim) -> list[Prose]:
    """What each extremum and quantifier ranges over. An integer or a letter shows by its use."""
    binders = (term for part in claim.parts for term in walk(part) if term.op in ("sup", "inf", "forall", "exists"))
    found: list[Prose] = []
    for x in dict.fromkeys(binder.args[0] for binder in binders):
        if x in claim.symbols:
            continue
        if isinstance(x.sort, Matrix):
            found.append(Customary("{0} ranges over {1}", x, _space(x.sort)))
        elif isinstance(x.sort, Table) or x.sort == REAL:
            kind = x.sort.kind if isinstance(x.sort, Table) else "real number"
            found.append(Customary(f"{{0}} ranges over {kind}s", x))
    return found


def _shares_alphabet(sort: RandomVariable, of_tables: set[str]) -> bool:
    return sort.alphabet in of_tables or sum(alphabet == sort.alphabet for _, alphabet in sort.family) > 1


def _describe(symbols: list[Symbol], name_alphabets: bool, of_tables: set[str], infinite: set[str]) -> Prose:
    sort, subject, many = symbols[0].sort, listed(symbols), len(symbols) > 1

    def noun(word: str) -> str:
        return f"{{0}} are {word}s" if many else f"{{0}} is {'an' if word[0] in 'aeiou' else 'a'} {word}"

    if isinstance(sort, Matrix):
        return Prose("{0}", collections.belongs(subject, _space(sort)))
    if isinstance(sort, Letter):
        return Prose(noun("letter") + " of {1}", subject, tables.alphabet_symbol(sort.alphabet))
    if isinstance(sort, RandomVariable):
        if _shares_alphabet(sort, of_tables):
            where = " on a finite alphabet {1}"
        else:
            where = " on finite alphabets" if many else " on a finite alphabet"
        return Prose(noun("random variable") + where, subject, tables.alphabet_symbol(sort.alphabet))
    if sort == SIGMA_ALGEBRA:
        return Prose(noun("σ-algebra"), subject)
    if not isinstance(sort, Table):
        return Prose(noun("integer"), subject) if sort == INTEGER else Customary(noun("real number"), subject)
    alphabets = [tables.alphabet_symbol(name) for name in sort.alphabets]
    if sort.kind in tables.CHANNELS:
        inputs = collections.cartesian(*alphabets[:-1])
        return Prose(noun(sort.kind) + " from {1} to {2}", subject, inputs, alphabets[-1])
    text = noun(sort.kind)
    if infinite.isdisjoint(sort.alphabets):
        text += " on a finite alphabet {1}" if name_alphabets else " on a finite alphabet"
    elif name_alphabets:  # a measure's space is any measurable one
        text += " on {1}"
    if not isinstance(sort.value, Matrix):
        return Prose(text, subject, collections.cartesian(*alphabets))
    return Prose(text + " with values in {2}", subject, collections.cartesian(*alphabets), _space(sort.value))


def _function(f: Symbol, spans: Sequence[Span]) -> Prose:
    """A family, a random variable of any law, or an unknown function."""
    assert isinstance(f.sort, Function)
    spans = spans if f.sort.arguments[: len(spans)] == (INTEGER,) * len(spans) else ()
    rest, value, terms = f.sort.arguments[len(spans) :], f.sort.value, Slots()
    indices = [Symbol(letter, INTEGER) for letter in "ij"[: len(spans)]]
    subject = terms(Symbol(f"{f.name}_{{{', '.join(map(repr, indices))}}}") if spans else f)
    if value == PROPOSITION:
        what = "an event" if rest == (OUTCOME,) else "a set of indices" if rest == (INTEGER,) else "a set of points"
    elif rest == (OUTCOME,) and isinstance(value, Matrix):
        what = f"a random {'vector' if value.columns == 1 else 'matrix'} in {terms(_space(value))}, of any law"
    elif rest == (OUTCOME,) and isinstance(value, Letter):
        what = f"a random variable on a finite alphabet {terms(_set_of(value))}"
    elif rest == (OUTCOME,):
        what = "a real random variable, of any law"
    elif rest:
        what = f"a function from {terms(collections.cartesian(*map(_set_of, rest)))} to {terms(_set_of(value))}"
    else:
        what = f"in {terms(_space(value))}" if isinstance(value, Matrix) else str(value)
    if len(spans) == 1 and value != PROPOSITION:
        terms[0] = members(f, spans[0])
        return Prose(f"{subject} are {_PLURAL.sub(_in_the_plural, what)}", *terms)
    ranges_ = [terms(in_range(index, span.high, span.low)) for index, span in zip(indices, spans, strict=True)]
    return Prose(f"{subject} is {what}" + (f", for {' and '.join(ranges_)}" if spans else ""), *terms)


def _in_the_plural(noun: re.Match[str]) -> str:
    return "random matrices" if noun[1] == "random matrix" else f"{noun[1]}s"


def _set_of(sort: Sort) -> Term:
    if isinstance(sort, Matrix):
        return _space(sort)
    if isinstance(sort, Letter):
        return tables.alphabet_symbol(sort.alphabet)
    return Symbol(r"\Omega", SET) if sort == OUTCOME else collections.INTEGERS if sort == INTEGER else collections.REALS


def _space(sort: Matrix) -> Term:
    sizes = [matrices.size_term(size) for size in (sort.rows, sort.columns)]
    return collections.real_space(*sizes[: 1 if sizes[1] == Number(1) else 2])
