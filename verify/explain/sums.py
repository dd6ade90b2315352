"""How sums are shown to a reader: as the divergences and means that they are, with fractions, and with short names."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

from verify.kernel.sums.lowering import kind_of
from verify.language.claims import Prose
from verify.language.sorts import REAL, Kind, is_scalar
from verify.language.terms import OPERATORS, Number, Symbol, Term, apply, fresh, rebuild, size, substitute, walk
from verify.operators.arithmetic import INFINITY, ONE, ZERO, product_of, rational, sqrt, sum_of
from verify.operators.collections import series, tuple_
from verify.operators.logic import eq
from verify.operators.tables import CHANNELS, DISTRIBUTIONS, alphabet_of, at, event_where, output_law, table

_LONG = 7  # subterms: a quantity this long is given a name if a sentence repeats it
_MIXING = {"symbol", "number", "add", "neg", "mul", "div", "output_law"}


def is_flag(atom: Term) -> bool:
    """True for a term whose only values are 0 and 1."""
    return atom.op == "indicator" or kind_of(atom) is Kind.EVENT


@lru_cache(maxsize=1 << 12)
def tidy(term: Term) -> Term:
    """The same value, wherever the term is defined, with one fraction bar to a product and the minus signs last."""
    term = rebuild(term, map(tidy, term.args))
    if term == sqrt(ONE):
        return ONE
    if not is_scalar(term.sort) or INFINITY in walk(term):
        return term
    if term.op == "add":
        parts = [piece for arg in term.args for piece in (arg.args if arg.op == "add" else [arg]) if piece != ZERO]
        numerals = [value for value in map(rational, parts) if value is not None]
        if len(numerals) > 1:
            parts = [tidy(Number(sum(numerals)))] + [part for part in parts if rational(part) is None]
        return sum_of(sorted(parts, key=lambda part: part.op == "neg"))
    if term.op not in ("mul", "div", "neg", "pow", "number"):
        return term
    scale, above, below = _fraction(term)
    top = product_of([Number(abs(scale.numerator))] * (abs(scale.numerator) != 1) + above)
    bottom = product_of([Number(scale.denominator)] * (scale.denominator != 1) + below)
    size = top if bottom == ONE else top / bottom
    return -size if scale < 0 else size


def _fraction(term: Term) -> tuple[Fraction, list[Term], list[Term]]:
    """A number, the factors above the bar and those below it."""
    if isinstance(term, Number):
        return term.value, [], []
    if term.op == "pow" and term.args[0] == ONE:
        return Fraction(1), [], []
    if term.op == "pow" and term.args[1].op in ("number", "div", "neg"):
        exponent, *others = _fraction(term.args[1])
        if not any(others):
            base, size = term.args[0], abs(exponent)
            power = base if size == 1 else sqrt(base) if size == Fraction(1, 2) else base ** tidy(Number(size))
            return (Fraction(1), [power], []) if exponent >= 0 else (Fraction(1), [], [power])
    if term.op not in ("mul", "div", "neg") or term.args[1:] == (ZERO,):
        return Fraction(1), [term], []
    scale, above, below = Fraction(-1 if term.op == "neg" else 1), list[Term](), list[Term]()
    for index, (number, over, under) in enumerate(map(_fraction, term.args)):
        if term.op == "div" and index:
            if not number:
                return Fraction(1), [term], []
            number, over, under = 1 / number, under, over
        scale, above, below = scale * number, above + over, below + under
    return scale, above, below


def readable(term: Term) -> Term:
    """For display only."""
    return tidy(_named(tidy(_lettered(term))))


def _lettered(term: Term, outer: tuple[Term, ...] = ()) -> Term:
    """The numbered letters of normal forms become x, y, x', …"""
    if term.op == "sum_over" and repr(term.args[0]).startswith("#"):
        alphabet = alphabet_of(term.args[0])
        letter = fresh(alphabet[0].lower() if alphabet[0].isalpha() else "x", term.args[0].sort, term, *outer)
        term = rebuild(term, (letter, substitute(term.args[1], {term.args[0]: letter})))
    return rebuild(term, (_lettered(arg, (*outer, term)) for arg in term.args))


def _named(term: Term) -> Term:
    term = rebuild(term, map(_named, term.args))
    if term.op in ("gt", "ge", "le") and term.args[1] == ZERO and (sides := _difference(term.args[0])):
        return apply(term.op, *sides)
    return next(_names(*term.args), term) if term.op == "sum_over" else term


def _difference(term: Term) -> tuple[Term, Term] | None:
    two = term.op == "add" and len(term.args) == 2 and term.args[1].op == "neg"
    return (term.args[0], term.args[1].args[0]) if two else None


def _names(x: Term, body: Term) -> Iterator[Term]:
    """What the sum of the body over x is called, if anything."""
    laws = [(part, law) for part in walk(body) if (law := _law(part, x)) is not None]
    for p, first in laws:
        if body == apply("weighted_log", p, p):
            yield -apply("entropy_of", first)
        for q, second in laws:
            summands = {
                apply("weighted_log", p, tidy(p / q)): ("kl", 1),
                apply("abs", p - q): ("tv", 2),
                (p - q) ** 2 / q: ("chi2", 1),
                (sqrt(p) - sqrt(q)) ** 2: ("hellinger2", 1),
            }
            if body in summands:
                yield summands[body][1] * apply(summands[body][0], first, second)
        others = [factor for factor in body.args if factor != p] if body.op == "mul" and p in body.args else []
        if len(others) == len(body.args) - 1 >= 1:
            yield from _means(x, first, product_of(others))


def _means(x: Term, law: Term, value: Term) -> Iterator[Term]:
    if kind_of(value) in CHANNELS and value.args[1:-1] == (x,):
        yield at(output_law(value.args[0], law), value.args[-1])
    elif value.op == "indicator":
        yield apply("mass_of", law, event_where(tuple_(x), value.args[0]))
    elif (function := _as_table(value, x)) is not None and x in value.free:
        yield apply("mass_of" if is_flag(value) else "mean_under", law, function)


def _law(term: Term, x: Term) -> Term | None:
    """The table whose entry at x is the term, if it is made of distributions and numbers."""
    found = _as_table(term, x) if x in term.free and term.sort == REAL else None
    if found is None or any(part.op not in _MIXING for part in walk(found)):
        return None
    tables = [table(part.args[0]).kind for part in walk(term) if part.op == "at" and not part.args[0].args]
    signed = any(part.op == "neg" and x in part.free for part in walk(term))
    return found if set(tables) <= set(DISTRIBUTIONS) and not signed else None


def _as_table(term: Term, x: Term) -> Term | None:
    if x not in term.free:
        return term
    if term.op == "at":
        return term.args[0] if term.args[1:] == (x,) and kind_of(term) is not Kind.MEASURE else None
    parts = [found for arg in term.args if (found := _as_table(arg, x)) is not None]
    return apply(term.op, *parts) if len(parts) == len(term.args) > 0 and OPERATORS[term.op].pointwise else None


def sentence(template: str, *terms: Term) -> Prose:
    """Prose about readable terms, in which a long quantity that occurs several times is a letter."""
    shown = [readable(term) for term in terms]
    used = [term for i, term in enumerate(shown) if f"{{{i}}}" in template]
    counts = Counter(part for term in used for part in _quantities(term, frozenset()))
    repeated = sorted((part for part, count in counts.items() if count > 1 and size(part) >= _LONG), key=repr)
    taken = {repr(part) for term in shown for part in walk(term) if isinstance(part, Symbol)}
    names = dict(zip(repeated, (Symbol(name) for name in "abcrsvwz" if name not in taken), strict=False))
    if not names:
        return Prose(template, *shown)
    where = series(*(eq(name, part) for part, name in names.items()))
    return Prose(f"{template[:-1]}, where {{{len(shown)}}}.", *(substitute(term, names) for term in shown), where)


def _quantities(term: Term, bound: frozenset[Symbol]) -> Iterator[Term]:
    """Each occurrence of a sum, a mean or the mass of an event that has none of the bound letters."""
    if term.op in ("sum_over", "mass_of", "mean_under") and term.free.isdisjoint(bound) and term.sort == REAL:
        yield term
        return
    for arg in term.args:
        yield from _quantities(arg, bound | term.args[0].free if OPERATORS[term.op].scope else bound)
