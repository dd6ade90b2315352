"""Reading a whole claim: its givens, then its statement."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import groupby

from verify.language.claims import Claim, Prose
from verify.language.errors import InputError, LimitError, SortError
from verify.language.sorts import INTEGER, PROPOSITION, REAL, Letter, Matrix, RandomVariable, Sort, Table
from verify.language.terms import Number, Symbol, Term, walk
from verify.notation import binders as binders
from verify.notation import brackets as brackets
from verify.notation import names as names
from verify.notation.givens import Givens, trailing_quantifier
from verify.notation.parser import Parser, Reader
from verify.notation.scope import Inferred, Scope
from verify.notation.tokens import Kind, tokenize
from verify.operators import arithmetic, collections, elementary, logic, matrices, randomness, tables

MAX_DEPTH = 100
MAX_SIZE = 50_000  # operators, once definitions are written out
_MOST_INFERENCES = 100
_MOST_NAMED = 12  # undeclared letters in one error
_ADVICE = re.compile(r'Add "([^":]+): (distribution|random variable)" to given\.')

LogBase = str | int | float | None


def read_claim(statement: str, given: Sequence[str] | str = (), log_base: LogBase = None) -> Claim:
    """Read a statement under its givens, or raise InputError."""
    return read_together([statement], given, log_base, [whole_statement])[0]


def read_expression(text: str, given: Sequence[str] | str = (), log_base: LogBase = None) -> Claim:
    """Read a term of any sort, which becomes the `statement` of the result. A list or a ± gives a set."""
    return read_together([text], given, log_base)[0]


def whole_statement(p: Parser) -> Term:
    cut = trailing_quantifier(p)
    if cut is None:
        return logic.any_of(*p.both_signs(p.proposition))
    # A trailing "for all x > 0" is a hypothesis.
    head, p.index = p.part(0, cut.start), cut.stop
    ranges = [term for term in p.listed() if not isinstance(term, Symbol)]
    statement = head.whole(lambda: whole_statement(head))
    return logic.implies(logic.all_of(*ranges), statement) if ranges else statement


def whole_expression(p: Parser) -> Term:
    items = [item for option in p.both_signs(p.listed) for item in option]
    if len(items) == 1:
        return p.over(items[0])
    if any(item.sort != PROPOSITION for item in items):
        return collections.finite_set(*dict.fromkeys(items))
    # x = 1, x = 2 lists solutions; x = 1, y = 2 is one of them.
    alternatives = all(item.op == "eq" and item.args[0] == items[0].args[0] for item in items)
    return (logic.any_of if alternatives or any(t.text in (r"\pm", r"\mp") for t in p.tokens) else logic.all_of)(*items)


def read_together(
    texts: Sequence[str],
    given: Sequence[str] | str = (),
    log_base: LogBase = None,
    read: Sequence[Reader] = (),
) -> list[Claim]:
    """Read several texts under the same givens, so that a name has one sort in all of them.

    `read` says how to read each text; by default, as an expression.
    """
    givens = [given] if isinstance(given, str) else list(given or ())
    if not all(isinstance(text, str) for text in (*texts, *givens)):
        raise InputError("a formula and each of its givens must be a string.")
    attempt = partial(_with_channels, texts, _base(log_base), read)
    try:
        return attempt(givens)
    except SortError as error:
        raise _naming_all(error, lambda more: attempt([*givens, *more])) from None


def _with_channels(texts: Sequence[str], base: Term | None, read: Sequence[Reader], givens: list[str]) -> list[Claim]:
    try:
        return _with_inference(texts, givens, base, read, square_channels=False)
    except SortError as error:
        # K ∘ L ∘ P and D(K ∘ P ‖ P) need channels from the alphabet to itself.
        if not any("channel" in text for text in givens):
            raise
        try:
            return _with_inference(texts, givens, base, read, square_channels=True)
        except SortError:
            raise error from None


def _naming_all(error: SortError, read_with: Callable[[list[str]], object]) -> SortError:
    """Follow an error's advice to declare a letter, and that of the next error, so as to give it all at once."""
    kinds: dict[str, str] = {}
    cause = error.cause
    while (advice := _ADVICE.search(cause)) and advice[1] not in kinds and len(kinds) < _MOST_NAMED:
        kinds[advice[1]], cause = advice[2], ""
        try:
            read_with([f"{name}: {kind}" for name, kind in kinds.items()])
        except InputError as later:
            cause = later.cause
    lines = (f'"{", ".join(n for n in kinds if kinds[n] == kind)}: {kind}"' for kind in dict.fromkeys(kinds.values()))
    cause = _ADVICE.sub(lambda _: f"Add {' and '.join(lines)} to given.", error.cause)
    return type(error)(cause, error.source, error.position)


def _base(log_base: LogBase) -> Term | None:
    if log_base is None:
        return None
    base = read_expression(str(log_base)).statement
    if base != elementary.E and (arithmetic.rational(base) or 0) <= 1:
        raise InputError(f"log_base is {log_base}, but it must be e or a number above 1.")
    return None if base == elementary.E else base


def _with_inference(
    texts: Sequence[str], givens: list[str], base: Term | None, read: Sequence[Reader], square_channels: bool
) -> list[Claim]:
    inferred: dict[str, Sort] = {}
    for _ in range(_MOST_INFERENCES):
        try:
            return _read(
                texts,
                givens,
                Givens(Scope(base, dict(inferred), inferred=frozenset(inferred)), square_channels),
                read,
                inferred,
            )
        except Inferred as found:
            sizes = (found.sort.rows, found.sort.columns) if isinstance(found.sort, Matrix) else ()
            if any(str(size).startswith("#") for size in sizes):
                advice = rf'Add "{found.name} \in \mathbb{{R}}^n" to given, and sum from 1 to n.'
                raise InputError(f"{found.name} is indexed, but its length is not known. {advice}") from None
            inferred[found.name] = found.sort
            inferred |= {size: INTEGER for size in sizes if isinstance(size, str)}
    raise LimitError(f"more than {_MOST_INFERENCES} names here are not declared. Declare them in the givens.")


def _read(
    texts: Sequence[str], givens: list[str], reader: Givens, read: Sequence[Reader], inferred: dict[str, Sort]
) -> list[Claim]:
    hypotheses = [_certain(_within_limits(hypothesis)) for hypothesis in reader.read(givens)]
    terms = []
    for text, read_one in zip(texts, read or [whole_expression] * len(texts), strict=True):
        p = Parser(tokenize(text), text, reader.scope)
        if p.token.kind is Kind.END:
            raise InputError("there is no formula here.")
        with p.placing(p.token):
            terms.append(_certain(_within_limits(p.whole(partial(read_one, p)))))
    hypotheses = [_for_every_letter(hypothesis, terms, inferred) for hypothesis in hypotheses]
    everything = Claim(collections.tuple_(*terms), tuple(hypotheses))
    # An undeclared n that ends a sum is taken for a positive integer, and the verdict says so.
    counts = [n for n in everything.symbols if inferred.get(n.name) == INTEGER and n not in everything.dimensions]
    unbounded = [n for n in counts if not any(n in hypothesis.free for hypothesis in hypotheses)]
    hypotheses += [logic.ge(n, 1) for n in unbounded]
    presumed = [Prose("{0} is a positive integer" if n in unbounded else "{0} is an integer", n) for n in counts]
    presumed += _presumed_independence(terms + hypotheses, reader.independent)
    setting = (*_declarations(everything), *reader.setting)
    return [Claim(term, tuple(dict.fromkeys(hypotheses)), setting, tuple(presumed)) for term in terms]


def _for_every_letter(hypothesis: Term, terms: list[Term], inferred: dict[str, Sort]) -> Term:
    """The given f(x) ≥ 0 is about every letter, unless x is declared or the statement is about that same x."""
    loose = [x for x in hypothesis.free if isinstance(x.sort, Letter) and x.name in inferred]
    return tables.for_every(sorted((x for x in loose if not any(x in t.free for t in terms)), key=repr), hypothesis)


def _within_limits(term: Term) -> Term:
    depth: dict[int, int] = {}
    size: dict[int, int] = {}
    stack = [term]
    while stack:
        node = stack[-1]
        if unseen := [arg for arg in node.args if id(arg) not in depth]:
            stack += unseen
            continue
        depth[id(node)] = 1 + max((depth[id(arg)] for arg in node.args), default=0)
        size[id(stack.pop())] = 1 + sum(size[id(arg)] for arg in node.args)
    if depth[id(term)] > MAX_DEPTH or size[id(term)] > MAX_SIZE:
        raise LimitError(f"this is more than {MAX_DEPTH} operators deep or {MAX_SIZE:,} in all. Split it up.")
    return term


def _certain(term: Term) -> Term:
    """Refuse what has no value; a statement about random variables is one that holds surely."""
    unsized = [part for part in walk(term) if part.sort == Matrix(None, None)]
    if unsized and (term not in unsized or any(part.op == "matrix_root" for part in unsized)):
        raise InputError("the size of I cannot be told here. Write it as I_n.")
    if not randomness.random_parts(term):
        return term
    if term.sort != PROPOSITION:
        raise InputError(r"this is random. Take its expectation, or a probability, as in \mathbb{E}[X].")
    return logic.all_of(
        *(randomness.surely(part) if randomness.random_parts(part) else part for part in logic.conjuncts(term))
    )


def _presumed_independence(terms: list[Term], stated: list[set[str]]) -> list[Prose]:
    groups = set()
    for term in terms:
        for part in walk(term):
            if part.op in ("expectation", "probability", "variance", "covariance", "surely"):
                draws = {t for arg in part.args for t in randomness.random_parts(arg)}
                groups.add(tuple(sorted(repr(t.args[0].args[0]) if t.args else "" for t in draws)))
    named = [tuple(filter(None, group)) for group in sorted(groups) if len(group) > 1 and any(group)]
    return [
        Prose(
            "{0} are independent" if len(group) > 1 else "{0} is independent of the rest", _listed(map(Symbol, group))
        )
        for group in named
        if not any(set(group) <= names for names in stated)
    ]


def _listed(terms: Iterable[Term]) -> Term:
    terms = list(terms)
    return collections.series(*terms) if len(terms) > 1 else terms[0]


def _declarations(claim: Claim) -> list[Prose]:
    symbols = [symbol for symbol in claim.symbols if symbol.sort != REAL and symbol not in claim.dimensions]
    several = len({a for s in symbols if isinstance(s.sort, Table) for a in s.sort.alphabets}) > 1

    def kind(symbol: Symbol) -> str:
        sort = symbol.sort
        shared = isinstance(sort, RandomVariable) and sum(a == sort.alphabet for _, a in sort.family) > 1
        return repr(sort.alphabet if shared else None) if isinstance(sort, RandomVariable) else repr(sort)

    return [_describe(list(group), several) for _, group in groupby(sorted(symbols, key=kind), key=kind)]


def _describe(symbols: list[Symbol], name_alphabets: bool) -> Prose:
    sort, subject, many = symbols[0].sort, _listed(symbols), len(symbols) > 1

    def noun(word: str) -> str:
        return f"{{0}} are {word}s" if many else f"{{0}} is {'an' if word[0] in 'aeiou' else 'a'} {word}"

    if isinstance(sort, Matrix):
        return Prose("{0}", _in_space(subject, sort))
    if isinstance(sort, Letter):
        return Prose(noun("letter") + " of {1}", subject, tables.alphabet_symbol(sort.alphabet))
    if isinstance(sort, RandomVariable):
        shared = sum(alphabet == sort.alphabet for _, alphabet in sort.family) > 1
        return Prose(noun("random variable") + " on {1}" * shared, subject, tables.alphabet_symbol(sort.alphabet))
    if not isinstance(sort, Table):
        return Prose(noun("integer"), subject)
    alphabets = [tables.alphabet_symbol(name) for name in sort.alphabets]
    if sort.kind in tables.CHANNELS:
        return Prose(
            noun(sort.kind) + " from {1} to {2}", subject, collections.cartesian(*alphabets[:-1]), alphabets[-1]
        )
    text = noun(sort.kind) + " on {1}" * name_alphabets + " with values in {2}" * isinstance(sort.value, Matrix)
    values = [_space(sort.value)] if isinstance(sort.value, Matrix) else []
    return Prose(text, subject, collections.cartesian(*alphabets), *values)


def _space(sort: Matrix) -> Term:
    sizes = [matrices.size_term(size) for size in (sort.rows, sort.columns)]
    return collections.real_space(*sizes[: 1 if sizes[1] == Number(1) else 2])


def _in_space(subject: Term, sort: Matrix) -> Term:
    return collections.belongs(subject, _space(sort))
