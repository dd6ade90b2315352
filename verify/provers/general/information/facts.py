"""What the hypotheses say of entropies, as linear relations, at the indices in sight."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations, permutations
from typing import NamedTuple

import flint

from verify.kernel.rejection import Rejected
from verify.language.claims import Claim
from verify.language.errors import SortError
from verify.language.sorts import INTEGER, OUTCOME, Letter, is_scalar
from verify.language.terms import Term, fresh, has, substitute, walk
from verify.library import ENTRIES
from verify.operators import unfold
from verify.operators.any_law import OMEGA, chance
from verify.operators.arithmetic import ONE
from verify.operators.elementary import log
from verify.operators.entropies import entropy_in, joined, members_of
from verify.operators.functions import function_of, in_range
from verify.operators.information import binary_entropy, entropy_of
from verify.operators.laws import bare
from verify.operators.logic import all_of, conjuncts, eq, le, ne
from verify.operators.sigma_algebras import generated, is_coarser, join_over
from verify.operators.tables import alphabet_of, alphabet_symbol, cardinality
from verify.provers.general.arguments import Argument, reduced, symbol_named
from verify.provers.general.families.rewriting import rewrite
from verify.provers.general.families.spans import put_index, signed_terms, tidied
from verify.provers.general.families.termwise import compares_numbers
from verify.provers.general.information.covering import covered, number_of
from verify.provers.general.information.forms import UNIT, Form, Key, form_of, gap_of
from verify.provers.general.information.lattices import Lattice, variables_in, variables_of
from verify.provers.general.likeness import fingerprint
from verify.provers.general.methods import Method, routine
from verify.provers.general.universals import instance_at
from verify.provers.lemmas.side_conditions import chained
from verify.provers.sketches import Sketch
from verify.provers.tactics import ASSUMED
from verify.runtime.budget import Budget

Show = Callable[[Argument], object]


class Relation(NamedTuple):
    """A comparison, and the steps that add it to an argument."""

    statement: Term
    steps: tuple[Show, ...] = ()
    is_an_instance: bool = False  # of a fact about every index

    def leading_to(self, statement: Term, name: str, **values: Term) -> "Relation":
        return Relation(statement, (*self.steps, partial(using, name, values)), self.is_an_instance)


_EVIDENT = Relation(ONE)


def using(name: str, values: dict[str, Term], argument: Argument, quiet: bool = False, by: Method = covered) -> None:
    claim = ENTRIES[name].claim
    argument.use_at(name, {symbol_named(key, claim): value for key, value in values.items()}, by, quiet)


def entropies_in(relation: Term) -> list[Term]:
    """The σ-algebras whose entropies it compares, outside its sums."""
    return [key.quantity.args[0] for key in gap_of(relation) if key.quantity.op == "entropy_in"]


def indices_of(known: Iterable[Term]) -> list[Term]:
    """Those at which single members of families are taken."""
    singles = (member for part in known for member in members_of(part) if member.op != "join_over")
    calls = ((part, single) for single in singles for part in walk(single) if part.op == "call")
    return list(
        dict.fromkeys(i for part, single in calls for i in part.args[1:] if i.sort == INTEGER and i.free <= single.free)
    )


def last_indices(known: Iterable[Term]) -> list[Term]:
    """The n of each Xⁿ."""
    joins = (member for part in known for member in members_of(part) if member.op == "join_over")
    bounds = ((bound, part.args[0]) for part in joins for bound in conjuncts(part.args[1]) if bound.op == "le")
    return list(
        dict.fromkeys(
            tidied(bound.args[1]) for bound, j in bounds if bound.args[0] == j and bound.args[1].sort == INTEGER
        )
    )


def relations(goal: Claim, lattice: Lattice, known: Sequence[Term], index: Term | None = None) -> list[Relation]:
    """Those that may bear on these σ-algebras. Under a sum, `index` is its index."""
    points = list({fingerprint(i): i for i in (*([] if index is None else [index]), *indices_of(known))}.values())
    nearby = list({fingerprint(i): i for i in (*(tidied(i - 1) for i in points), *points)}.values())
    own, near = set(map(fingerprint, points)), {*map(fingerprint, nearby), fingerprint(ONE)}
    found: list[Relation] = []
    stationary: list[Relation] = []
    ends = list(dict.fromkeys([*points, *last_indices(known)]))
    lengths = [n for n in ends if all(lattice.always(le(other, n)) for other in ends)][:1]
    for hypothesis in (part for fact in goal.hypotheses for part in conjuncts(fact)):
        if has(hypothesis, "stationary"):
            stationary += (
                fact for fact in _instances(Relation(hypothesis), lengths, lattice) if fact.statement.op == "stationary"
            )
            continue
        for fact in _instances(Relation(hypothesis), nearby, lattice):
            for relation in filter(is_linear, _in_entropies(fact)):
                indices = set(map(fingerprint, indices_of(entropies_in(relation.statement))))
                if not fact.is_an_instance or not indices or (indices & own and indices <= near):
                    found.append(relation)
    everything = list(dict.fromkeys([*known, *(part for fact in found for part in entropies_in(fact.statement))]))
    members = list(dict.fromkeys(member for part in everything for member in members_of(part)))
    if any(has(part, "cardinality", "binary_entropy") for part in goal.parts):
        bounds = list(_size_bounds(members, goal))
        guesses = (member for bound in bounds for part in entropies_in(bound.statement) for member in members_of(part))
        found, members = found + bounds, list(dict.fromkeys([*members, *guesses]))
    found += (relation for member in members for relation in _dependences(member))
    found += _linear_dependences(members)
    found += (
        relation
        for fact in stationary
        for relation in _shifts(fact, everything, ends if index is None else [index], lengths, lattice)
    )
    return list({relation.statement: relation for relation in found}.values())


def is_linear(relation: Relation) -> bool:
    with suppress(Rejected):
        return compares_numbers(relation.statement) and bool(gap_of(relation.statement))
    return False


def _instances(
    fact: Relation, points: Sequence[Term], lattice: Lattice, values: tuple[Term, ...] = (), whole: Term | None = None
) -> Iterator[Relation]:
    """A fact at each choice of its indices among the points. `whole` is the universal fact that `values` go into."""
    statement, steps, _ = fact
    match statement.op, statement.args:
        case "forall", (x, body) if x.sort == INTEGER:
            for point in points:
                inner = Relation(put_index(body, x, point), steps)
                yield from _instances(inner, points, lattice, (*values, point), statement if whole is None else whole)
            return
        case "implies", (condition, body) if whole is not None:
            if lattice.always(condition):
                yield from _instances(Relation(body, steps), points, lattice, values, whole)
            return
        case "independent_family" | "defined", _ if whole is None:
            meant = unfold(statement)
            assert meant is not None
            yield from _instances(
                Relation(meant, (*steps, lambda argument: argument.unfold(statement))), points, lattice
            )
            return
    if whole is not None:
        steps = (*steps, lambda argument: argument.specialise(whole, *values))
        statement = _instance(whole, values)
    yield from (Relation(part, steps, whole is not None) for part in conjuncts(statement))


def _instance(fact: Term, values: Sequence[Term]) -> Term:
    return reduced(instance_at(fact, values)[0])


def _in_entropies(fact: Relation) -> Iterator[Relation]:
    h = entropy_in
    match fact.statement.op, fact.statement.args:
        case "are_independent", (f, g):
            yield fact.leading_to(eq(h(joined(f, g)), h(f) + h(g)), "entropy_of_independent", F=f, G=g)
        case "independent_given", (f, g, k):
            statement = eq(h(joined(f, g, k)) + h(k), h(joined(f, k)) + h(joined(g, k)))
            yield fact.leading_to(statement, "entropy_of_independent_given", F=f, G=g, K=k)
        case "is_coarser", (part, whole):
            yield _determined(fact, part, whole)
        case "has_masses", (w, law, x):
            yield fact.leading_to(
                eq(h(generated(w, x)), entropy_of(law)), "entropy_of_masses", X=function_of(w, x), P=law
            )
        case "same_law", (w, x, y) if isinstance(x.sort, Letter) or is_scalar(x.sort):
            name = "entropy_of_like_numbers" if is_scalar(x.sort) else "entropy_of_like_letters"
            yield fact.leading_to(
                eq(h(generated(w, x)), h(generated(w, y))), name, Y=function_of(w, x), X=function_of(w, y)
            )
        case "forall", (w, equation) if w.sort == OUTCOME and equation.op == "eq":
            first, second = (generated(w, side) for side in equation.args)
            for part, whole in ((first, second), (second, first)):
                step = partial(Argument.have, fact=is_coarser(part, whole), by=partial(_as_equals, fact.statement))
                yield _determined(fact._replace(steps=(*fact.steps, step)), part, whole)
        case "has_law", (w, law, x) if bare(law).op == "bernoulli":
            values = {"X": function_of(w, x), "p": bare(law).args[0]}
            yield fact.leading_to(eq(h(generated(w, x)), binary_entropy(values["p"])), "entropy_of_bernoulli", **values)
            yield fact.leading_to(le(h(generated(w, x)), log(2)), "entropy_of_bernoulli_le", **values)
        case _:
            yield fact


def _as_equals(equation: Term, goal: Claim, budget: Budget) -> Sketch:
    """Two variables that are equal at every outcome tell the same outcomes apart."""
    argument, meant = Argument(goal, budget), unfold(goal.statement)
    assert meant is not None
    argument.suffices(meant)
    outcome, x = goal.statement.args[0].args
    ends = {at: substitute(x, {outcome: at}) for at in argument.introduce()}
    argument.suffices(eq(*ends.values()))
    for at, value in ends.items():
        (other,) = (side for side in argument.specialise(equation, at).args if side != value)
        rewrite(argument, value, other, lambda claim, share: chained(claim) or routine(claim, share))
    return argument.finish(ASSUMED)


def _determined(fact: Relation, part: Term, whole: Term) -> Relation:
    both = joined(part, whole)
    return fact.leading_to(le(entropy_in(both), entropy_in(whole)), "entropy_mono", F=both, G=whole)


def _dependences(member: Term) -> Iterator[Relation]:
    """A formula is known once its variables are; and a term of a sum, once the sum and the other terms are."""
    if (parts := variables_of(member)) != [member]:
        yield _determined(_EVIDENT, member, joined(*parts))
    for term, others in _differences(member):
        yield _determined(_EVIDENT, term, joined(member, *others))
        yield from _dependences(term)


def _linear_dependences(members: Sequence[Term]) -> Iterator[Relation]:
    """X + Y + Z is known from X + Y and Z. Each of three that are linearly dependent is known from the other two."""
    sums = [member for member in members if member.op == "generated" and len(variables_of(member)) > 1]
    variables = [x for member in sums for x in variables_of(member) if x.op == "generated"]
    for triple in combinations(dict.fromkeys([*sums, *variables]), 3) if len(sums) > 1 else ():
        with suppress(Rejected, SortError):
            rows = [
                {key: weight for key, weight in form_of(number_of(x.args[1])).items() if key != (UNIT, ONE)}
                for x in triple
            ]
            keys = list(dict.fromkeys(key for row in rows for key in row))
            if triple[1] in sums and _rank(rows, keys) == 2:
                for x in triple:
                    if set(variables_of(x)) <= {y for other in triple if other != x for y in variables_of(other)}:
                        yield _determined(_EVIDENT, x, joined(*(other for other in triple if other != x)))


def _differences(member: Term) -> Iterator[tuple[Term, list[Term]]]:
    """The variables that are added or subtracted in it, each with the others."""
    if member.op == "join_over":
        over = partial(join_over, *member.args[:2])
        yield from ((over(term), list(map(over, others))) for term, others in _differences(member.args[2]))
    elif member.op == "generated" and is_scalar(member.args[1].sort) and member.args[1].op != "call":
        outcome, x = member.args[0], bare(member.args[1])
        for _, term in signed_terms(x):
            if len(own := list(dict.fromkeys(variables_in(term, outcome)))) == 1 and _is_a_multiple(term, outcome):
                yield own[0], [part for part in variables_of(member) if part != own[0]]


def _is_a_multiple(term: Term, outcome: Term) -> bool:
    varying = [arg for arg in term.args if outcome in arg.free]
    if term.op in ("mul", "neg", "value") or (term.op == "div" and varying == [term.args[0]]):
        return len(varying) == 1 and _is_a_multiple(varying[0], outcome)
    return term.op == "call" and outcome in term.args


def _size_bounds(members: Iterable[Term], goal: Claim) -> Iterator[Relation]:
    """The uniform bound on each letter, and Fano's inequality for each guess at one."""
    for member in members:
        if member.op == "generated" and isinstance(member.args[1].sort, Letter):
            bound = le(entropy_in(member), _log_size(member.args[1]))
            yield _EVIDENT.leading_to(bound, "entropy_le_log_size", X=function_of(*member.args))
    for part in (part for whole in goal.parts for part in walk(whole) if part.op == "ne"):
        if isinstance(part.args[0].sort, Letter) and OMEGA in part.free and part.free - {OMEGA} <= set(goal.symbols):
            for x, y in permutations(part.args):
                first, second = generated(OMEGA, x), generated(OMEGA, y)
                doubt = entropy_in(joined(first, second)) - entropy_in(second)
                named = {"X": function_of(OMEGA, x), "Y": function_of(OMEGA, y)}
                same = partial(Argument.have, fact=eq(chance(ne(x, y)), chance(part)), by=routine)
                for name, bound in _fano_bounds(chance(part), x, goal):
                    yield Relation(le(doubt, bound), (partial(using, name, named), same))


def _fano_bounds(error: Term, letter: Term, goal: Claim) -> Iterator[tuple[str, Term]]:
    size = cardinality(alphabet_symbol(alphabet_of(letter)))
    yield "fano_for_letters", log(2) + error * log(size)
    if any(has(part, "binary_entropy") for part in goal.parts):
        yield "fano_with_binary_entropy", binary_entropy(error) + error * log(size)
        if any(log(size - 1) in walk(part) for part in goal.parts):
            yield "fano_sharp", binary_entropy(error) + error * log(size - 1)


def _log_size(letter: Term) -> Term:
    return log(cardinality(alphabet_symbol(alphabet_of(letter))))


def _shifts(
    fact: Relation, known: Sequence[Term], points: Sequence[Term], lasts: Sequence[Term], lattice: Lattice
) -> Iterator[Relation]:
    """A window of a stationary family has the entropy of the first one, and of its shift from a point to the last."""
    (index, outcome), length, x = fact.statement.args[0].args, *fact.statement.args[1:]
    j = fresh("j", INTEGER, *known, *points, length)

    def window(low: Term, high: Term) -> Term:
        return join_over(j, in_range(j, high, low), generated(outcome, substitute(x, {index: j})))

    bounds = (
        bound for part in known for whole in walk(part) if whole.op == "join_over" for bound in conjuncts(whole.args[1])
    )
    ends = [
        side for bound in bounds if bound.op == "le" for side in bound.args if side.free <= lattice.points[0].keys()
    ]
    ends = list(dict.fromkeys([*ends, *points, *indices_of(known)]))
    masks = set(map(lattice.mask, known)) - {0}
    windows = {lattice.mask(window(a, b)): (a, b) for a in ends for b in ends if lattice.mask(window(a, b)) in masks}
    name = "entropy_of_stationary_letters" if isinstance(x.sort, Letter) else "entropy_of_stationary_numbers"
    for a, b in windows.values():
        for shift in dict.fromkeys(
            [tidied(1 - a), *(tidied(last - point) for point in points for last in lasts if a == ONE and b.free)]
        ):
            c, d = tidied(a + shift), tidied(b + shift)
            if c != a and lattice.always(all_of(le(1, a), le(b, length), le(1, c), le(d, length))):
                statement = eq(entropy_in(window(a, b)), entropy_in(window(c, d)))
                yield fact._replace(is_an_instance=True).leading_to(
                    statement, name, X=function_of(index, outcome, x), n=length, a=a, b=b, c=c, d=d
                )


def _rank(rows: Sequence[Form], keys: Sequence[Key]) -> int:
    entries = [flint.fmpq(*row.get(key, 0).as_integer_ratio()) for row in rows for key in keys]
    return flint.fmpq_mat(len(rows), len(keys), entries).rank()
