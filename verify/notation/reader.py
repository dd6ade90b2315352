"""Reading a whole claim: its givens, then its statement."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial

from verify.language.claims import Claim, Prose
from verify.language.errors import InputError, LimitError, SortError, Undeclared
from verify.language.sorts import INTEGER, PROPOSITION, Matrix
from verify.language.terms import Symbol, Term, has, walk
from verify.notation import brackets as brackets
from verify.notation import build, chance, finiteness, means, outcomes, spans, surface
from verify.notation import integrals as integrals
from verify.notation import names as names
from verify.notation import norms as norms
from verify.notation import quantifiers as quantifiers
from verify.notation import series as series
from verify.notation import suprema as suprema
from verify.notation import topics as topics
from verify.notation.alphabets import over_alphabets
from verify.notation.binding import check_binders
from verify.notation.conventions import check_conventions
from verify.notation.declarations import declarations, ranges
from verify.notation.dependents import dependents_in
from verify.notation.dots import without_dots
from verify.notation.extrema import with_explicit_domain, with_explicit_ranges
from verify.notation.givens import Givens, trailing_quantifier
from verify.notation.indices import at_every_index, check_families
from verify.notation.inner_laws import with_plain_draws
from verify.notation.joint_laws import with_joint_laws
from verify.notation.layouts import Census, census_of
from verify.notation.linked_means import with_linked_means
from verify.notation.parser import Parser, Reader
from verify.notation.presumptions import presumptions
from verify.notation.randomising import with_plain_values, with_random_symbols
from verify.notation.scope import Hints, Inferred, Reread, Scope
from verify.notation.sizes import apart_from_sizes, for_every_size, sizes_of
from verify.notation.supports import with_supports
from verify.notation.tokens import Kind, tokenize
from verify.notation.whole import IMPLIED_GIVENS, Whole
from verify.operators import arithmetic, collections, elementary, logic

MAX_DEPTH = 100
MAX_SIZE = 50_000  # operators, once definitions are written out
_MOST_INFERENCES = 100
_MOST_NAMED = 12  # undeclared letters in one error
_NAMED_TOGETHER = ("distribution", "random variable")

LogBase = str | int | float | None


def read_claim(statement: str, given: Sequence[str] | str = (), log_base: LogBase = None) -> Claim:
    """Read a statement under its givens, or raise InputError."""
    return read_together([statement], given, log_base, [whole_statement])[0]


def read_expression(text: str, given: Sequence[str] | str = (), log_base: LogBase = None) -> Claim:
    """Read a term of any sort, which becomes the `statement` of the result. A list or a ± gives a set."""
    return read_together([text], given, log_base)[0]


def read_within(text: str, given: Sequence[str], symbols: Sequence[Symbol], statement: str) -> Term:
    """A term in the setting of a statement, with these symbols bound. What is random stays a function of ω."""
    found: list[Term] = []

    def read_both(p: Parser) -> Term:
        whole, inner = whole_statement(p), _parser(text, p.scope)
        with p.scope.binding(*symbols):
            found.append(inner.whole(inner.statement))
        return whole

    read_together([statement], given, read=[read_both])
    return found[-1]


def _parser(text: str, scope: Scope) -> Parser:
    families = {*scope.hints.families, *scope.families}
    return Parser(without_dots(tokenize(text, bool(scope.habits)), families, given=False)[0], text, scope)


def whole_statement(p: Parser) -> Term:
    if (confident := chance.with_confidence(p)) is not None:
        return confident
    cut = trailing_quantifier(p) or _trailing_condition(p)
    if cut is None:
        return build.with_both_signs(*p.both_signs(partial(_without_a_doubtful_condition, p)))
    # A trailing "for all x > 0" is a hypothesis.
    head, p.index = p.part(0, cut.start), cut.stop
    listed = p.listed()
    bounds = [term for term in listed if not isinstance(term, Symbol)]
    statement = head.whole(lambda: whole_statement(head))
    variables = collections.tuple_(*listed).free & statement.free
    one_sided = statement.op == "iff" and any(not side.free >= variables for side in statement.args)
    if statement.op == "exists" or one_sided:
        advice = r"Put it in its place, as in \exists C : \forall x > 0 : …"
        p.fail(f"it is not clear how far this quantifier reaches. {advice}", p.tokens[cut.stop - 1])
    return logic.implies(logic.all_of(*bounds), statement) if bounds else statement


def _trailing_condition(p: Parser) -> slice | None:
    """The word before the condition of `… with x > 0`, which among the givens is only an "and"."""
    i = next((i for i, token in p.level() if token.text == r"\land" and p.source.startswith("with", token.position)), 0)
    return slice(i - (p.tokens[i - 1].text == ","), i + 1) if i else None


def _without_a_doubtful_condition(p: Parser) -> Term:
    """In `sin x ≤ x, x ≥ 0` the second is likelier a condition than a claim."""
    commas = [token for _, token in p.level() if token.text == ","]
    statement = p.proposition()
    first, *others = statement.args if commas and statement.op == "and" else [statement]
    if not _is_range(first) and any(_is_range(other) and other.free & first.free for other in others):
        p.fail(r"this may be a condition or a second claim. Write \text{ for }, or \text{ and }.", commas[-1])
    return statement


def _is_range(statement: Term) -> bool:
    parts = logic.conjuncts(statement)
    orders = all(part.op in ("lt", "le", "gt", "ge", "ne", "member") for part in parts)
    return orders and all(isinstance(side, Symbol) or not side.free for part in parts for side in part.args)


def whole_expression(p: Parser) -> Term:
    options = p.both_signs(p.listed)
    items = [item for option in options for item in option]
    if len(options) == len(items) == 2 and items[0].sort == PROPOSITION:
        return build.with_both_signs(*items)
    if len(items) == 1:
        return p.over(items[0])
    if any(item.sort != PROPOSITION for item in items):
        if any(len(set(option)) < len(option) for option in options):
            p.fail("a bare list is a set, and this one has repeats. Put it in round brackets.", p.tokens[0])
        return collections.finite_set(*dict.fromkeys(items))
    # x = 1, x = 2 lists solutions; x = 1, y = 2 is one of them.
    alternatives = all(item.op == "eq" and item.args[0] == items[0].args[0] for item in items)
    alternatives |= _are_two_tails(items)
    return (logic.any_of if alternatives or any(t.text in (r"\pm", r"\mp") for t in p.tokens) else logic.all_of)(*items)


def _are_two_tails(items: list[Term]) -> bool:
    """x < -2, x > 2 cannot both hold."""
    sides = {item.op[0]: item.args for item in items if item.op in ("lt", "le", "gt", "ge")}
    if len(items) != 2 or len(sides) != 2 or sides["l"][0] != sides["g"][0]:
        return False
    top, bottom = (arithmetic.rational(sides[way][1]) for way in "lg")
    return top is not None and bottom is not None and top < bottom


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
    attempt = partial(_with_channels, texts, base_of(log_base), read)
    try:
        return attempt(givens)
    except Undeclared as error:
        if error.kind in _NAMED_TOGETHER:
            error.advice = _naming_all(error, lambda more: attempt([*givens, *more]))
        raise


def _with_channels(texts: Sequence[str], base: Term | None, read: Sequence[Reader], givens: list[str]) -> list[Claim]:
    try:
        return read_with_inference(texts, givens, base, read, Hints(), [])
    except SortError as error:
        # K ∘ L ∘ P and D(K ∘ P ‖ P) need channels from the alphabet to itself.
        if not any("channel" in text for text in givens):
            raise
        try:
            return read_with_inference(texts, givens, base, read, Hints(square_channels=True), [])
        except SortError:
            raise error from None


def _naming_all(error: Undeclared, read_with: Callable[[list[str]], object]) -> str:
    """Follow an error's advice to declare a letter, and that of the next error, so as to give it all at once."""
    kinds: dict[str, str] = {}
    while error.kind in _NAMED_TOGETHER and error.name not in kinds and len(kinds) < _MOST_NAMED:
        kinds[error.name] = error.kind
        try:
            read_with([f"{name}: {kind}" for name, kind in kinds.items()])
        except Undeclared as later:
            error = later
        except InputError:
            break
    lines = (f'"{", ".join(n for n in kinds if kinds[n] == kind)}: {kind}"' for kind in dict.fromkeys(kinds.values()))
    return f"Add {' and '.join(lines)} to given."


def base_of(log_base: LogBase) -> Term | None:
    return None if log_base is None else _base(str(log_base))


@lru_cache(maxsize=16)
def _base(log_base: str) -> Term | None:
    base = read_expression(log_base).statement
    if base != elementary.E and (arithmetic.rational(base) or 0) <= 1:
        raise InputError(f"log_base is {log_base}, but it must be e or a number above 1.")
    return None if base == elementary.E else base


def read_with_inference(
    texts: Sequence[str], givens: list[str], base: Term | None, read: Sequence[Reader], hints: Hints, tried: list[Scope]
) -> list[Claim]:
    """Read, and start again whenever a use shows a sort. The scope of each attempt is added to `tried`."""
    inferred = dict(hints.shapes.undeclared)
    if hints.habits:
        hints.dependents = dependents_in([*texts, *givens, *hints.habits.beside], hints.shapes)
        hints.defined.update(hints.dependents)
        hints.census = replace(_census((*texts, *givens, *hints.habits.beside)), loose=set())
    for _ in range(_MOST_INFERENCES):
        scope = Scope(base, dict(inferred), inferred=frozenset(inferred), hints=hints)
        tried.append(scope)
        was_general = hints.any_law
        try:
            return _read(texts, givens, Givens(scope), read)
        except Reread:
            if hints.any_law and not was_general:  # what was a vector may now be a family
                inferred = dict(hints.shapes.undeclared)
        except Inferred as found:
            sizes = (found.sort.rows, found.sort.columns) if isinstance(found.sort, Matrix) else ()
            if any(str(size).startswith("#") for size in sizes):  # no vector, since its length is not known
                hints.families[found.name], hints.any_law = sum(size != 1 for size in sizes), True
                continue
            declared = {size for size in sizes if isinstance(size, str) and scope.declares(size)}
            inferred[found.name] = found.sort
            inferred |= {size: INTEGER for size in sizes if isinstance(size, str) and size not in declared}
    raise LimitError(f"more than {_MOST_INFERENCES} names here are not declared.", advice="Declare them in the givens.")


def _read(texts: Sequence[str], givens: list[str], reader: Givens, read: Sequence[Reader]) -> list[Claim]:
    scope = reader.scope
    written = [_parser(text, scope) for text in texts]
    scope.usage.texts, scope.usage.givens = texts, givens
    scope.usage.letters = {letter for p in written for letter in _letters_in_use(p)}
    scope.usage.signs = {token.text for p in written for token in p.tokens}
    if scope.habits:
        _note_calls(scope, [*texts, *givens, *scope.habits.beside])
        for letter in sorted(scope.census.integers):
            if letter.islower() and scope.habits.kind_of.get(letter, "integer") == "integer":
                scope.presume_integer(letter)
    hypotheses = [_sized(_within_limits(hypothesis)) for hypothesis in reader.read(givens)]
    parsers, terms = [_parser(text, scope) for text in texts], []
    for p, read_one in zip(parsers, read or [whole_expression] * len(texts), strict=True):
        if p.token.kind is Kind.END:
            raise InputError("there is no formula here.")
        with p.placing(p.token):
            terms.append(_sized(_within_limits(p.whole(partial(read_one, p)))))
    terms = [for_every_size(term, hypotheses) for term in terms]
    as_written = with_linked_means(with_random_symbols(Whole(scope, texts, terms, hypotheses)))
    as_written = with_supports(with_plain_values(with_joint_laws(over_alphabets(as_written))))
    terms, hypotheses = list(as_written.terms), list(as_written.hypotheses)
    spans.settle_spans(as_written)
    _check_usage(as_written)
    finiteness.choose_any_law(as_written, reader.variables)
    implied = [fact for source in IMPLIED_GIVENS for fact in source(as_written)]
    sizes = sizes_of(*terms, *hypotheses)
    terms, hypotheses = ([apart_from_sizes(part, sizes) for part in parts] for parts in (terms, hypotheses))
    for i, p in enumerate(parsers):
        with p.placing(p.tokens[0]):
            terms[i] = with_plain_draws(outcomes.almost_surely(terms[i]))
    hypotheses = [with_plain_draws(outcomes.almost_surely(hypothesis, given=True)) for hypothesis in hypotheses]
    hypotheses = [part for h in hypotheses for part in (logic.conjuncts(h) if has(h, "almost_surely") else [h])]
    whole = Whole(scope, texts, terms, hypotheses)
    finiteness.check_finiteness(whole)
    finiteness.check_integrability(whole)
    hypotheses = [outcomes.without_null_letters(given, whole) for given in at_every_index(whole)]
    terms = [with_explicit_ranges(term) for term in terms]
    hypotheses = [with_explicit_domain(with_explicit_ranges(given)) for given in hypotheses]
    lengths = spans.lengths(scope)
    needs = spans.within_spans(Whole(scope, texts, terms, hypotheses))
    needs += reader.presumed_independence(hypotheses)
    presumed = [*scope.presumed, *(prose for need, prose in needs if need not in hypotheses)]
    hypotheses = [
        *(logic.le(1, n) for n in lengths),
        *implied,
        *scope.supposed,
        *hypotheses,
        *(h for need, _ in needs for h in logic.conjuncts(need)),
    ]
    everything = Claim(collections.tuple_(*terms), tuple(hypotheses))
    # An undeclared n that ends a sum is taken for a positive integer, and the verdict says so.
    counts = [n for n in everything.symbols if n.sort == INTEGER and n.name in scope.inferred]
    counts = [n for n in counts if n not in everything.dimensions and n not in lengths]
    for n in counts:
        if n.name in scope.hints.from_zero:
            presumed.append(Prose("{0} is a non-negative integer", n))
            hypotheses.append(logic.ge(n, 0))
        elif n.name.startswith("|"):  # its set is presumed finite and not empty
            hypotheses.append(logic.le(1, n))
        elif any(n in hypothesis.free for hypothesis in hypotheses):
            presumed.append(Prose("{0} is an integer", n))
        else:
            presumed.append(Prose("{0} is a positive integer", n))
            hypotheses.append(logic.ge(n, 1))
    presumed += outcomes.presumed_independence(whole, reader.independent)
    claims = (Claim(term, tuple(dict.fromkeys(hypotheses)), presumed=tuple(presumed)) for term in terms)
    setting = (*declarations(everything, scope.spans, scope.explained), *reader.setting, *scope.implied)
    customary = frozenset((*scope.customary, *(logic.le(1, n) for n in lengths)))
    return [replace(claim, setting=(*setting, *ranges(claim)), customary=customary) for claim in claims]


@lru_cache(maxsize=1 << 6)
def _census(texts: tuple[str, ...]) -> Census:
    return census_of([_without_dots(text) for text in texts])


@lru_cache(maxsize=1 << 10)
def _without_dots(text: str) -> surface.Row:
    with suppress(InputError):
        return surface.surface(without_dots(tokenize(text, typeset=True), set(), given=False)[0])
    return ()


def _note_calls(scope: Scope, texts: list[str]) -> None:
    """The bracket of p(1 - p) holds a factor, even beside p(y | p); and that of A (k*)² is there for the power."""
    found = [node for text in texts for node in surface.names(surface.surface_of(text))]
    for node in found:
        if node.call is None:
            scope.usage.bare.add(node.name)
        elif len(node.argument) == 1 or surface.has_sign(node.argument, surface.SEPARATORS):
            scope.usage.called.update([] if node.call.sup and "^" in node.argument[0].spelling else [node.name])
    scope.usage.called -= {x.name for x in found if x.argument[1:] and x.argument[-1].spelling == (x.name,)}


def _letters_in_use(p: Parser) -> Iterator[str]:
    """The letters of a formula, but not one that is a whole script: the T of x^T, and the p of a norm."""
    texts = ["", "", *(token.text for token in p.tokens)]
    for i, token in enumerate(p.tokens):
        before = texts[i + 1] if texts[i + 1] != "{" or texts[i + 3 : i + 4] != ["}"] else texts[i]
        ends_a_sum = before == "^" and any(text in (r"\sum", r"\prod") for text in texts[max(i - 7, 0) : i + 1])
        if token.kind is Kind.NAME and (before not in ("^", "_") or ends_a_sum):
            yield token.text


def _check_usage(whole: Whole) -> None:
    """No silent reading: infer what the whole text shows of a name, and refuse what it leaves in doubt."""
    if not whole.scope.habits or whole.scope.alphabets:
        means.infer_random_variables(whole)
    if whole.scope.habits:
        if whole.scope.has_random_variables and whole.scope.alphabets:
            means.check_means(whole)
        whole.scope.presumed.update(dict.fromkeys(presumptions(whole)))
        return
    usage = whole.scope.usage
    for name, refusal in usage.doubts:
        if name not in usage.alone:
            raise refusal
    check_families(whole)
    check_binders(whole)
    check_conventions(whole)
    means.check_means(whole)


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


def _sized(term: Term) -> Term:
    unsized = [part for part in walk(term) if part.sort == Matrix(None, None)]
    if unsized and (term not in unsized or any(part.op == "matrix_root" for part in unsized)):
        raise InputError("the size of I cannot be told here. Write it as I_n.")
    return term
