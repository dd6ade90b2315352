"""Using a theorem, an axiom or a lemma, for any terms, sizes and alphabets that fit it."""

from typing import TypeAlias

from verify import library
from verify.kernel.domains import domain
from verify.kernel.rejection import require
from verify.kernel.scope import hidden_tables, is_random, measure_spaces
from verify.kernel.substitution import Substitution, membership
from verify.kernel.theorem import Axiom, Reduction, rule
from verify.language.claims import Claim
from verify.language.sorts import Dim, RandomVariable, sizes_in
from verify.language.terms import Symbol, Term, walk
from verify.operators.logic import conjuncts, ge
from verify.operators.matrices import dim_of, size_term
from verify.operators.randomness import variable_sort
from verify.operators.tables import alphabets_in, alphabets_of

Values: TypeAlias = tuple[tuple[Symbol, Term], ...]


@rule()
def use_theorem(goal: Claim, theorem: Claim, values: Values) -> Reduction:
    """From Δ ⊢ a, Γ ⊢ Δσ and Γ, aσ ⊢ φ, infer Γ ⊢ φ, where σ puts values of the right sorts for the symbols."""
    goals, needs = _instance(goal, theorem, dict(values))
    return Reduction((theorem, *goals), needs=needs)


@rule()
def by_lemma(goal: Claim, name: str, values: tuple[tuple[str, Term], ...]) -> Reduction:
    """From Γ ⊢ Δσ and Γ, aσ ⊢ φ, infer Γ ⊢ φ if Δ ⊢ a is in the library. Its symbols are given by name."""
    require(name in library.ENTRIES, "the library has no such entry")
    entry = library.ENTRIES[name]
    require(entry.rests_on is not None, "this lemma has not been checked")
    symbols = {symbol.name: symbol for symbol in entry.claim.symbols}
    require(all(symbol in symbols for symbol, _ in values), "the lemma has no such symbol")
    goals, needs = _instance(goal, entry.claim, {symbols[symbol]: value for symbol, value in values})
    return Reduction(goals, needs=needs, axioms=tuple(Axiom(*axiom) for axiom in entry.rests_on or ()))


def _instance(goal: Claim, theorem: Claim, given: dict[Symbol, Term]) -> tuple[tuple[Claim, ...], tuple[Claim, ...]]:
    """The goals and the needs of one use. A symbol that is given no value stands for itself."""
    require(set(given) <= set(theorem.symbols), "the theorem has no such symbol")
    given = {x: x for x in theorem.symbols if isinstance(x.sort, RandomVariable)} | given
    sorts = Substitution({}, _sizes(theorem, given), _alphabets(given))
    chosen: dict[Term, Term] = {x: given.get(x, Symbol(x.name, sorts.sort(x.sort))) for x in theorem.symbols}
    chosen |= {n: size_term(sorts.sizes.get(n.name, n.name)) for n in theorem.dimensions}
    _require_one_joint_law(theorem, chosen)
    finite = alphabets_in(*theorem.parts) - measure_spaces(theorem)
    images = {image for name in finite for image in sorts.alphabets.get(name, (name,))}
    spaces = measure_spaces(Claim(goal.statement, (*goal.hypotheses, *chosen.values())))
    require(images.isdisjoint(spaces), "a theorem about finite sums says nothing of integrals")

    sizes = [goal.showing(ge(chosen[n], 1)) for n in sorted(theorem.dimensions, key=repr)]
    members = [need for x, value in chosen.items() for need in membership(value, sorts.sort(x.sort), goal)]
    fact, *hypotheses = map(Substitution(chosen, sorts.sizes, sorts.alphabets), theorem.parts)
    goals = (*map(goal.showing, hypotheses), goal.assuming(*conjuncts(fact)))
    return goals, (*sizes, *members)


def _sizes(theorem: Claim, given: dict[Symbol, Term]) -> dict[str, Dim]:
    """The sizes that change, as the values show them. That all the values agree is checked with their sorts."""
    sizes = {n.name: dim_of(given[n]) for n in theorem.dimensions if n in given}
    for symbol, value in given.items():
        for old, new in zip(sizes_in(symbol.sort), sizes_in(value.sort), strict=True):
            if isinstance(old, str):
                sizes.setdefault(old, new)
    return {old: new for old, new in sizes.items() if old != new}


def _alphabets(given: dict[Symbol, Term]) -> dict[str, tuple[str, ...]]:
    """The alphabets that change, each with the alphabet or the product of alphabets that it becomes."""
    images: dict[str, tuple[str, ...]] = {}
    for symbol, value in given.items():
        old, new = alphabets_of(symbol.sort), alphabets_of(value.sort)
        require(len(old) == len(new) or len(old) == 1 < len(new), "the numbers of alphabets differ")
        for name, image in zip(old, [new] if len(old) == 1 else [(n,) for n in new], strict=True):
            require(images.setdefault(name, image) == image, "one alphabet is replaced in two ways")
    return {name: image for name, image in images.items() if image != (name,)}


def _require_one_joint_law(theorem: Claim, chosen: dict[Term, Term]) -> None:
    """Random variables stand for a joint law, which must be replaced as a whole and along with them."""
    variables = [x for x in chosen if isinstance(x, Symbol) and isinstance(x.sort, RandomVariable)]
    require(len({variable_sort(chosen[x]).family for x in variables}) <= 1, "these have no joint law")
    if len({chosen[x] for x in variables}) < len(variables):  # a mean then asks its conditions on a diagonal only
        formulas = (part for whole in theorem.parts for part in walk(whole) if is_random(part))
        require(not any(map(domain, formulas)), "one variable for two would change where a mean is defined")
    if named := hidden_tables(*theorem.parts).intersection(chosen):
        require(all(chosen[x] == x for x in (*named, *variables)), "a law is parted from its variable")
