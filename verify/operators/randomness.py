"""Random variables, and the expectations and probabilities that bind them.

A variable with a named law is the term `draw(label, law)`; those under one expectation are independent. Variables on
finite alphabets are symbols that share the hidden table `joint_law(sort)`; `value` reads one as a real number through
a hidden table of distinct labels. Once a claim is expanded, only those tables are left, under `mass` and `at`.
"""

from collections.abc import Iterable, Sequence

from verify.language.errors import SortError
from verify.language.sorts import PROPOSITION, REAL, Kind, Law, RandomVariable, Sort, Table, is_scalar
from verify.language.terms import Symbol, Term, fresh, rebuild, walk
from verify.operators.collections import tuple_
from verify.operators.laws import atoms_of, average, bare
from verify.operators.logic import TRUE, all_of, cases, eq, indicator, or_
from verify.operators.records import everywhere, expect_kind, numeric, operator, primitive, proposition
from verify.operators.tables import alphabet_of, at, for_every, letters, outer, tabulate, total

_BINDS_RANDOMNESS = {"expectation", "probability", "variance", "covariance", "mass", "law_of", "conditional_mass"}
_BINDS_RANDOMNESS |= {"entropy", "mutual_information", "independent", "markov_chain", "surely", "at_every_value"}


def variable_sort(term: Term) -> RandomVariable:
    fits = isinstance(term.sort, RandomVariable)
    expect_kind(term, fits, "a random variable on a finite alphabet is needed here", "random variable")
    assert isinstance(term.sort, RandomVariable)
    return term.sort


def joint_law(sort: RandomVariable) -> Symbol:
    """The hidden distribution of a whole family of variables, with one axis each."""
    names, alphabets = zip(*sort.family, strict=True)
    return Symbol(f"P_{{{','.join(names)}}}", Table(alphabets, Kind.DISTRIBUTION))


def labels_of(alphabet: str) -> Symbol:
    """The hidden real value of each letter."""
    return Symbol(rf"\mathrm{{values}}_{{{alphabet}}}", Table((alphabet,), Kind.LABELS))


def letters_for(variables: Sequence[Term], *avoiding: Term) -> list[Symbol]:
    return letters((variable_sort(variable).alphabet for variable in variables), *avoiding)


def _draw_sort(_name: Term, law: Term) -> Sort:
    assert isinstance(law.sort, Law)
    return law.sort.value


def _mass_sort(variables: Term, point: Term) -> Sort:
    if [variable_sort(v).alphabet for v in variables.args] != list(map(alphabet_of, point.args)):
        raise SortError("these letters do not come from the alphabets of the random variables.")
    return REAL


draw = primitive("draw", "#1", _draw_sort)
# mass((X, Y), (x, y)) = P(X = x, Y = y), a marginal of the joint law. A variable may repeat; no variables give 1.
mass = primitive("mass", "P_{~1}(~2)", _mass_sort)


@operator("#1", lambda _: REAL, domain=everywhere)
def value(variable: Term) -> Term | None:
    """Primitive only until an expectation puts a letter in the variable's place."""
    return None if isinstance(variable.sort, RandomVariable) else at(labels_of(alphabet_of(variable)), variable)


@operator("@1(#+)", lambda f, *point: _as_letters(f, point).sort)
def at_random(f: Term, *point: Term) -> Term | None:
    """f(X): a table at random variables, or at a mix of them and letters."""
    return None if any(isinstance(x.sort, RandomVariable) for x in point) else at(f, *point)


def _as_letters(f: Term, point: Sequence[Term]) -> Term:
    return at(f, *(letters_for([x])[0] if isinstance(x.sort, RandomVariable) else x for x in point))


def random_parts(term: Term) -> list[Term]:
    """The random variables that a term depends on, outside any expectation within it."""
    if term.op == "draw" or isinstance(term.sort, RandomVariable):
        return [term]
    if term.op in _BINDS_RANDOMNESS:
        return []
    if term.op == "conditional_expectation":
        return list(term.args[1].args)
    inside = term.args[:1] if term.op == "defined" else term.args
    return list(dict.fromkeys(part for arg in inside for part in random_parts(arg)))


def realise(term: Term, outcomes: dict[Term, Term]) -> Term:
    """Put outcomes in place of random variables, except where an inner expectation binds them."""
    if term in outcomes:
        return outcomes[term]
    if not set(random_parts(term)) & set(outcomes):
        return term
    if term.op == "defined":
        return realise(term.args[0], outcomes)
    if term.op == "conditional_expectation":
        return _conditioned(
            term.args[0], {variable: outcomes.get(variable, variable) for variable in term.args[1].args}
        )
    return rebuild(term, (realise(arg, outcomes) for arg in term.args))


def _weighted_sum(body: Term, known: dict[Term, Term]) -> Term:
    """Σ P(known, x) body(known, x) over the outcomes x of the body's other finite variables."""
    others = [part for part in random_parts(body) if part.op != "draw" and part not in known]
    point = letters_for(others, *(t for t in walk(body) if isinstance(t, Symbol)), *known.values())
    outcomes = known | dict(zip(others, point, strict=True))
    if not outcomes:
        return body
    return total(point, mass(tuple_(*outcomes), tuple_(*outcomes.values())) * realise(body, outcomes))


def _conditioned(body: Term, known: dict[Term, Term]) -> Term:
    """E[body | X = x], taken as 0 where X = x cannot happen."""
    chance, weighted = mass(tuple_(*known), tuple_(*known.values())), _weighted_sum(body, known)
    return cases(0 * weighted, eq(chance, 0), weighted / chance, TRUE)


@operator(r"\mathbb{E}\left[#1\right]", numeric)
def expectation(body: Term) -> Term:
    # A law of a few atoms is averaged last: taken first, its signs could cancel two infinite means.
    draws = (part for part in random_parts(body) if part.op == "draw")
    for variable in sorted(draws, key=lambda part: bool(atoms_of(bare(part.args[1])))):
        name = repr(variable.args[0].args[0])
        taken = (t for t in walk(body) if isinstance(t, Symbol))
        x = fresh(name.lower() if name.isalpha() else "x", variable.sort, *taken)
        body = average(x, variable.args[1], realise(body, {variable: x}))
    return _weighted_sum(body, {})


def _conditional_sort(body: Term, given: Term) -> Sort:
    for variable in (*given.args, *random_parts(body)):
        variable_sort(variable)
    return numeric(body)


# E[body | X, Y] is itself random: it is written out when an outer expectation fixes X and Y.
conditional_expectation = primitive("conditional_expectation", r"\mathbb{E}\left[#1 \mid ~2\right]", _conditional_sort)


def _probability_template(_event: Term, *given: Term) -> str:
    return r"\mathbb{P}\left(#1 \mid #2\right)" if given else r"\mathbb{P}\left(#1\right)"


@operator(_probability_template, lambda *events: proposition(*events) and REAL)
def probability(event: Term, *given: Term) -> Term:
    return probability(all_of(event, *given)) / probability(*given) if given else expectation(indicator(event))


@operator(r"#1 \text{ a.s.}", proposition)
def surely(event: Term) -> Term:
    """With probability one. For a single variable on a finite alphabet: at every letter that has mass."""
    parts = random_parts(event)
    if len(parts) > 1 or parts[0].op == "draw" or any(t.op == "conditional_expectation" for t in walk(event)):
        return eq(probability(event), 1)
    point = letters_for(parts, event)
    impossible = eq(mass(tuple_(*parts), tuple_(*point)), 0)
    return for_every(point, or_(impossible, realise(event, {parts[0]: point[0]})))


@operator(r"#1 \text{ a.s.}", proposition)
def at_every_value(event: Term) -> Term:
    """`surely` for one variable on a finite alphabet, once the letters without mass have been deleted."""
    (variable,) = random_parts(event)
    point = letters_for([variable], event)
    return for_every(point, realise(event, {variable: point[0]}))


@operator(r"\mathrm{Cov}\left(#1, #2\right)", lambda x, y: numeric(outer(x, y)))
def covariance(x: Term, y: Term) -> Term:
    return expectation(outer(x, y)) - outer(expectation(x), expectation(y))


@operator(r"\mathrm{Var}\left(#1\right)", lambda x: numeric(outer(x, x)))
def variance(x: Term) -> Term:
    return expectation(x**2) - expectation(x) ** 2 if is_scalar(x.sort) else covariance(x, x)


@operator("P_{~1}", lambda xs: Table(tuple(variable_sort(x).alphabet for x in xs.args)), domain=everywhere)
def law_of(variables: Term) -> Term:
    point = tuple_(*letters_for(variables.args))
    return tabulate(point, mass(variables, point))


@operator(r"P_{~1 \mid ~3}(~2 \mid ~4)", lambda ys, y, xs, x: _mass_sort(ys, y) and _mass_sort(xs, x))
def conditional_mass(outcome: Term, y: Term, given: Term, x: Term) -> Term:
    return mass(tuple_(*given.args, *outcome.args), tuple_(*x.args, *y.args)) / mass(given, x)


def _groups_sort(*groups: Term) -> Sort:
    for variable in (variable for group in groups for variable in group.args):
        variable_sort(variable)
    return PROPOSITION


@operator(lambda *g: r"~1 \perp ~2" + r" \mid ~3" * bool(g[2].args), _groups_sort, domain=everywhere)
def independent(first: Term, second: Term, given: Term) -> Term:
    """P(x, y, z) P(z) = P(x, z) P(y, z)."""
    # The two groups get letters of their own, so that X ⊥ X says that X is constant.
    x, y, z = _split(letters_for((*first.args, *second.args, *given.args)), first, second)

    def chance(*pairs: tuple[Term, Sequence[Term]]) -> Term:
        return mass(tuple_(*(v for g, _ in pairs for v in g.args)), tuple_(*(a for _, p in pairs for a in p)))

    joint = chance((first, x), (second, y), (given, z))
    apart = chance((first, x), (given, z)) * chance((second, y), (given, z))
    return for_every([*x, *y, *z], eq(joint * chance((given, z)) if z else joint, apart))


def _split(point: list[Symbol], first: Term, second: Term) -> Iterable[list[Symbol]]:
    i, j = len(first.args), len(first.args) + len(second.args)
    return point[:i], point[i:j], point[j:]


@operator(lambda *g: r" \to ".join(f"?{i + 1}" for i in range(len(g))), _groups_sort, domain=everywhere)
def markov_chain(*groups: Term) -> Term:
    """Each group is independent of all before the last one, given the last one."""
    pasts = (tuple_(*(v for group in groups[: i - 1] for v in group.args)) for i in range(2, len(groups)))
    return all_of(*(independent(past, groups[i], groups[i - 1]) for i, past in enumerate(pasts, start=2)))
