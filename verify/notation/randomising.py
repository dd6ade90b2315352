"""What is random in a formula whose author declares nothing. Its symbols become functions of the outcome ω."""

from collections.abc import Iterator
from dataclasses import replace

from verify.language.errors import InputError
from verify.language.sorts import INTEGER, OUTCOME, REAL, Function, Matrix, sizes_in
from verify.language.terms import OPERATORS, Symbol, Term, has, rebuild, walk
from verify.notation import any_law, letters
from verify.notation.densities import has_placeholders, variable_of
from verify.notation.habits import Doubt, Guess
from verify.notation.means import MEANS, averaged, outside_means
from verify.notation.whole import Whole
from verify.operators.any_law import OMEGA, is_mean, is_random
from verify.operators.functions import call
from verify.operators.logic import RELATIONS, conjuncts

_COEFFICIENTS = frozenset("abck")  # the c of E[c] = c and of Cov(X, c) = 0
_USUALLY_FIXED = frozenset((*"abcdhijklmnpqstw", *letters.CONSTANT_CAPITALS, "A", "B", "I"))
_OF_LAWS = ("has_law", "independent_family", "are_independent")
_NOISE = (*letters.NOISE, r"\zeta", "e")


def with_random_symbols(whole: Whole) -> Whole:
    random = _random_symbols(whole) if whole.scope.habits and not whole.scope.alphabets else None
    if not random:
        return whole
    scope = whole.scope
    scope.need_any_law()
    lifted = {x: _of_an_outcome(x) for x in random}
    for old, new in lifted.items():
        scope.guesses[Guess(Doubt.SORT, old.name)] = None
        if scope.families.get(old.name) == old:
            scope.families[old.name] = new
        else:
            scope.sorts[old.name] = new.sort

    terms, hypotheses = ([_lifted(term, lifted) for term in part] for part in (whole.terms, whole.hypotheses))
    return replace(whole, terms=terms, hypotheses=hypotheses)


def with_plain_values(whole: Whole) -> Whole:
    """A step with no mean in it, such as a likelihood of yᵢ ∼ Poi(λ), is about any values that they may take."""
    if not whole.scope.habits or not all(t.op in RELATIONS and any_law.varies(t) for t in whole.terms):
        return whole
    are_data = not any(letters.is_capital(x.name) for term in whole.terms for x in any_law.variables_in(term))
    said = [h for h in whole.hypotheses if not has(h, *_OF_LAWS, *(["average"] if are_data else []))]
    if any(has(part, *MEANS, "average") for part in (*whole.terms, *said)) or whole.scope.alphabets:
        return whole
    whole.scope.need_any_law()
    terms, hypotheses = ([_lowered(term) for term in part] for part in (whole.terms, said))
    if any(x.sort == OUTCOME for term in (*terms, *hypotheses) for x in walk(term)):
        return whole
    return replace(whole, terms=terms, hypotheses=hypotheses)


def _lowered(term: Term) -> Term:
    if term.op == "call" and isinstance(f := term.args[0], Symbol) and term.args[-1] == OMEGA:
        indices = [_lowered(index) for index in term.args[1:-1]]
        plain = Symbol(f.name, Function(tuple(index.sort for index in indices), term.sort) if indices else term.sort)
        return call(plain, *indices) if indices else plain
    return rebuild(term, map(_lowered, term.args)) if is_random(term) and term.args else term


def _lifted(term: Term, random: dict[Symbol, Symbol]) -> Term:
    """No substitution, since the means are to capture ω."""
    if term.free.isdisjoint(random):
        return term
    if isinstance(term, Symbol):
        return call(random[term], OMEGA)
    if term.op == "call" and isinstance(f := term.args[0], Symbol) and f in random:
        return call(random[f], *(_lifted(x, random) for x in term.args[1:]), OMEGA)
    scope = OPERATORS[term.op].scope
    inner = {x: new for x, new in random.items() if x not in term.args[0].free} if scope else random
    return rebuild(term, (_lifted(x, inner if i == 0 or i in scope else random) for i, x in enumerate(term.args)))


def _of_an_outcome(x: Symbol) -> Symbol:
    arguments, value = (x.sort.arguments, x.sort.value) if isinstance(x.sort, Function) else ((), x.sort)
    return Symbol(x.name, Function((*arguments, OUTCOME), value))


def _random_symbols(whole: Whole) -> set[Symbol]:
    """Those that are named like variables; and then, so that no mean acts on nothing, the likeliest in each."""
    parts = (part for body in averaged(whole) for part in _unweighted(whole, body))
    bodies = [(body, outside_means(body)) for body in dict.fromkeys(parts)]
    if not bodies:
        return set()
    possible = set(_may_be_random(whole))
    outside = frozenset().union(*map(outside_means, whole.terms))
    conditions = [part.args[1] for part in whole.subterms if part.op == "generated"]
    bodies += [(known, outside_means(known)) for known in conditions]
    if conditions:  # E[XY | Y] = Y E[X | Y] holds almost surely
        outside = frozenset(x for x in outside if letters.letter_of(x.name) not in letters.RANDOM)
    random: set[Symbol] = set()
    for _, inside in bodies:
        named = {x for x in inside & possible if x not in outside and _rank(whole, x) >= 2}
        random |= named - _design(inside)
    has_variables = any(any_law.varies(body) or {x.name for x in inside} - _COEFFICIENTS for body, inside in bodies)
    for body, inside in sorted(bodies, key=lambda pair: len(pair[1])):
        if any_law.varies(body) or not random.isdisjoint(inside):
            continue
        if candidates := [x for x in inside & possible if not (x.name in _COEFFICIENTS and has_variables)]:
            ranks = {x: (x not in outside, _rank(whole, x)) for x in candidates}
            best = [x for x in candidates if ranks[x] == max(ranks.values())]
            random.update(x for x in best if x.name not in _COEFFICIENTS or x not in outside)
        elif any(x not in whole.free and x.sort != INTEGER for x in inside):
            raise InputError("nothing under this mean can be random.", whole.texts[0], 0)
    for given in (part for part in whole.subterms if part.op == "eq" and part in whole.hypotheses):
        sides = [outside_means(side) for side in given.args]  # as in y = Xβ + ε
        if any_law.varies(given) or any(random & inside for inside in sides):
            random.update(x for x in given.free & possible if letters.letter_of(x.name) in _NOISE)
        for side, inside, other, beside in zip(given.args, sides, given.args[::-1], sides[::-1], strict=True):
            if (any_law.varies(other) or random & beside) and not (any_law.varies(side) or random & inside):
                random.update(sorted(inside & possible, key=lambda x: (_rank(whole, x), x.name))[-1:])
    return random


def _unweighted(whole: Whole, body: Term) -> list[Term]:
    """E[X | A] and E_θ[X] are ratios E[X w] / E[w], in which X must vary by itself."""
    ratios = (term.args for term in whole.subterms if term.op == "div" and all(map(is_mean, term.args)))
    for weight in (below.args[2] for above, below in ratios if above.args[2] == body):
        if body.op == "mul" and weight in body.args:
            return [part for factor in body.args if factor != weight for part in _untilted(factor)]
    return [body]


def _untilted(body: Term) -> list[Term]:
    return list(body.args) if body.op == "mul" and body.args[0].op == "exp" and is_random(body.args[0]) else [body]


def _design(symbols: frozenset[Symbol]) -> set[Symbol]:
    """The xᵢ beside a noise and the matrix X beside a response, which a regression holds fixed."""
    others = {letters.letter_of(x.name) for x in symbols}
    fixed = {x for x in symbols if x.name == "X" and isinstance(x.sort, Matrix) and x.sort.columns != 1}
    covariates = {x for x in symbols if letters.letter_of(x.name) == "x" and not x.name.startswith(r"\hat")}
    has_noise = not others.isdisjoint(_NOISE)
    return (fixed if has_noise or others & {"y", "Y"} else set()) | (
        covariates if has_noise or "Y" in others else set()
    )


def _may_be_random(whole: Whole) -> Iterator[Symbol]:
    fixed = {x for binder, x in whole.binders() if x in binder.free} | {
        x for t in whole.subterms if t.op == "draw" for x in t.free
    }
    fixed |= {x for term in whole.subterms if term.op == "has_law" for x in term.args[1].free}
    equations = (
        x for term in whole.subterms if term.op == "indicator" for x in conjuncts(term.args[0]) if x.op == "eq"
    )
    fixed |= {
        x
        for fact in equations
        for x in fact.args[1].free
        if x.name == variable_of(x.name) and x not in fact.args[0].free and _is_a_value(fact)
    }
    sizes = {size for term in whole.subterms for size in sizes_in(term.sort)}
    bare = {arg for term in whole.subterms for arg in term.args[term.op == "call" :]}
    for x in whole.free - fixed:
        is_function = isinstance(x.sort, Function)
        if isinstance(x.sort, Function) and (OUTCOME in x.sort.arguments or x in bare):
            continue
        is_count = x.sort == INTEGER and letters.is_capital(x.name) and x.name not in sizes
        if (is_function or is_count or x.sort == REAL or isinstance(x.sort, Matrix)) and not has_placeholders(x):
            yield from [x] if x.name not in whole.scope.constants else []


def _is_a_value(equation: Term) -> bool:
    """True for X = x and x₀ = x, and not for y = ŷ or y = f(x)."""
    left, right = ({letters.stem_of(variable_of(x.name)) for x in side.free} for side in equation.args)
    is_named = any(letters.is_capital(x.name) for x in equation.args[0].free) or right <= left
    return is_named and not any(stem.startswith(r"\hat") for stem in right)


def _rank(whole: Whole, x: Symbol) -> int:
    """3 for what is plainly a variable, 2 for what is random if it stands only under means, and less for the rest."""
    scope, letter = whole.scope, letters.letter_of(x.name)
    hinted = scope.habits is not None and scope.habits.kind_of.get(x.name) == "random variable"
    is_unread = any(t.op == "defined" and x in t.args[0].free and _is_unread(whole, t, x) for t in whole.subterms)
    if hinted or is_unread or x.name.startswith((r"\hat", r"\tilde")):
        return 3
    if x.sort == INTEGER or (isinstance(x.sort, Function) and x.sort.arguments[0] != INTEGER):
        return 0
    if letter in _NOISE:  # but not the tolerance of P(|X| > ε)
        return 1 if any(x in side.free for side in _thresholds(whole)) else 3
    if letter in letters.RANDOM:
        return 3
    if letter in _USUALLY_FIXED or letter.startswith("\\"):
        return int(letter not in _COEFFICIENTS) + (letters.is_capital(x.name) and bool(_indices(x)))
    return 2


def _indices(x: Symbol) -> list[object]:
    return [sort for sort in x.sort.arguments if sort == INTEGER] if isinstance(x.sort, Function) else []


def _is_unread(whole: Whole, shown: Term, x: Symbol) -> bool:
    body = shown.args[0]
    is_its_own = x == (body.args[0] if body.op == "call" else body)
    return is_its_own and repr(shown.args[1].args[0]) in (text.replace(":", ";") for text in whole.scope.unread)


def _thresholds(whole: Whole) -> list[Term]:
    orders = (part for term in whole.parts for part in walk(term) if part not in whole.terms)
    return [part.args[1] for part in orders if part.op in ("lt", "le", "gt", "ge")]
