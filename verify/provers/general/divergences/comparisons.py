"""Claims that follow from the comparisons among divergences, once each divergence is taken for a number.

The kinds that a claim has for one pair of laws choose the lemmas. A product law brings its value in those of its
factors, and the chances of two tests bring Le Cam's bound.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations, permutations

from verify import provers
from verify.kernel.domains import meaning
from verify.kernel.order import link_of
from verify.kernel.rejection import require
from verify.language.claims import Claim
from verify.language.sorts import OUTCOME
from verify.language.terms import Term, has, walk
from verify.operators import conditions
from verify.operators.arithmetic import abs_, rational
from verify.operators.functions import call, function_of
from verify.operators.logic import RELATIONS, lt
from verify.provers.general.algebra import by_elementary, by_z3
from verify.provers.general.arguments import Argument, reduced
from verify.provers.general.divergences.marginals import CONDITIONAL, about_marginals
from verify.provers.general.divergences.mixtures import about_a_test, about_mixtures, sums_divergences
from verify.provers.general.divergences.pairs import (
    Divergence,
    Instance,
    Pair,
    divergence_of,
    divergences_in,
    outermost,
)
from verify.provers.general.divergences.singular import as_numbers
from verify.provers.general.divergences.structure import by_structure
from verify.provers.general.divergences.tensorisation import factor_bounds, is_of_products, value_in_factors
from verify.provers.general.families.spans import is_evident
from verify.provers.general.methods import Method, method
from verify.provers.general.unknowns import has_leaves
from verify.provers.lemmas.unknowns import is_arithmetic, with_unknowns
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget

_RANGES = {
    "kl": ("kl_nonneg",),
    "chi2": ("chi2_nonneg",),
    "tv": ("tv_nonneg", "tv_le_one"),
    "hellinger2": ("hellinger_nonneg", "hellinger_le_two"),
}
_SYMMETRIC = {"tv": "tv_comm", "hellinger2": "hellinger_comm"}
_TRIANGLES = {"tv": "tv_triangle", "hellinger2": "hellinger_triangle"}
_COMPARISONS = {
    ("tv", "kl"): ("tv_sq_le_kl", "exp_kl_le_overlap", "bretagnolle_huber"),
    ("hellinger2", "kl"): ("hellinger_le_kl", "exp_kl_le_affinity"),
    ("tv", "hellinger2"): ("hellinger_le_tv", "tv_sq_le_hellinger"),
    ("kl", "chi2"): ("kl_le_chi2", "kl_le_log_chi2"),
    ("tv", "chi2"): ("tv_sq_le_chi2",),
    ("hellinger2", "chi2"): ("hellinger_le_chi2",),
}
_OF_AN_EVENT = ("kl_of_an_event", "surprise_le_kl", "first_part_le_kl")
_MOST_LAWS = 4  # among which triangles are drawn
_MOST_SEARCHES = 8  # by the prover for real numbers


class _Facts:
    """The instances that bear on a goal: `bounds` compare two quantities, and `values` give one, or its range."""

    def __init__(self, goal: Claim) -> None:
        self.goal = goal
        self.bounds: dict[Instance, None] = {}
        self.values: dict[Instance, None] = {}
        self._pairs: dict[tuple[Term, Term], tuple[Pair, set[str]]] = {}
        found = divergences_in(goal)
        for divergence in found:
            self._note(divergence.pair, divergence.kind)
        self.values |= dict.fromkeys((*about_mixtures(goal), *about_a_test(goal), *about_marginals(goal)))
        self.values |= {instance: None for divergence in found for instance in by_structure(divergence, goal)}
        self._of_tests()
        self._of_bounded_means()
        self._of_risks()
        self._of_triangles()
        for divergence in found:
            if divergence.order is not None:
                self._of_renyi(divergence.pair, divergence.order, found)
            self._add_value(value_in_factors(divergence.pair, divergence.kind, divergence.order))
        for pair, kinds in list(self._pairs.values()):
            if "tv" in kinds and is_of_products(pair):
                self._through_factors(pair)
        for pair, kinds in list(self._pairs.values()):
            self._of_pair(pair, kinds)
        self.bounds, self.values = ({x: None for x in some if x.is_proved} for some in (self.bounds, self.values))

    def _note(self, pair: Pair, kind: str) -> None:
        self._pairs.setdefault(pair.key, (pair, set()))[1].add(kind)

    def _of_pair(self, pair: Pair, kinds: set[str]) -> None:
        mirrored = self._pairs.get(pair.swapped.key, (pair, set()))[1].intersection(_SYMMETRIC)
        self.values |= {pair.instance(_SYMMETRIC[kind]): None for kind in sorted(mirrored)}
        kinds = kinds | mirrored
        self.values |= {pair.instance(name): None for kind in sorted(kinds) for name in _RANGES.get(kind, ())}
        fitting = (names for both, names in _COMPARISONS.items() if kinds.issuperset(both))
        self.bounds |= {pair.instance(name): None for names in fitting for name in names}

    def _of_tests(self) -> None:
        """Two chances under different laws: of one event, or of two of which one always occurs."""
        parts = dict.fromkeys(part for whole in self.goal.parts for part in outermost(whole))
        chances = [found for part in parts if (found := _law_and_event(part))]
        for (p, a), (q, b) in combinations(chances, 2):
            if meaning(p) != meaning(q) and type(p.sort) is type(q.sort):
                pair, is_one = Pair(p, q), meaning(a) == meaning(b)
                self._note(pair, "tv")
                lemma = pair.instance("mass_sub_le_tv", A=a) if is_one else pair.instance("two_point_bound", A=a, B=b)
                self.values[lemma] = None
                for ordered in (pair, pair.swapped) if is_one else ():
                    if "kl" in self._pairs.get(ordered.key, (pair, ()))[1]:
                        self.bounds |= {ordered.instance(name, A=a): None for name in _OF_AN_EVENT}

    def _of_bounded_means(self) -> None:
        """The means of one function under two laws, where hypotheses bound it."""
        means = [part for part in dict.fromkeys(outermost(self.goal.statement)) if part.op == "mean_against"]
        for first, second in permutations(means, 2):
            f = function_of(first.args[0], first.args[2])
            if meaning(f) == meaning(function_of(second.args[0], second.args[2])) and (
                ends := range_of(f, self.goal.hypotheses)
            ):
                pair = Pair(*(function_of(*term.args[:2]) for term in (first, second)))
                self._note(pair, "tv")
                self.values[pair.instance("mean_sub_le_tv", f=f, a=ends[0], b=ends[1])] = None

    def _of_risks(self) -> None:
        """The errors of one estimator of two values, each under its own law."""
        risks = [found for part in dict.fromkeys(outermost(self.goal.statement)) if (found := _risk(part))]
        for (name, p, f, a), (other, q, g, b) in combinations(risks, 2):
            if name == other and meaning(f) == meaning(g) and meaning(p) != meaning(q):
                self._note(Pair(p, q), "tv")
                self.values[Pair(p, q).instance(name, f=f, a=a, b=b)] = None

    def _of_triangles(self) -> None:
        """A side that the statement measures, and two sides along which the claim has any divergence."""
        laws = {meaning(law): law for pair, _ in self._pairs.values() for law in pair}
        measured = {frozenset(key) for key in self._pairs}
        for kind, name in _TRIANGLES.items():
            for whole in [pair for pair, kinds in self._pairs.values() if kind in kinds and len(laws) <= _MOST_LAWS]:
                for key, middle in laws.items():
                    if key not in whole.key and all(frozenset((key, end)) in measured for end in whole.key):
                        first, second = Pair(whole.p, middle), Pair(middle, whole.q)
                        self._note(first, kind)
                        self._note(second, kind)
                        self.values[first.instance(name, R=whole.q)] = None

    def _of_renyi(self, pair: Pair, order: Term, found: list[Divergence]) -> None:
        self.values[pair.instance("renyi_nonneg", alpha=order)] = None
        kinds = self._pairs[pair.key][1]
        if rational(order) == 2 and kinds != {"renyi"}:
            self.values[pair.instance("renyi_two")] = None
            self._note(pair, "chi2")
        elif rational(order) == Fraction(1, 2) and kinds != {"renyi"}:
            self.values[pair.instance("renyi_half")] = None
            self._note(pair, "hellinger2")
        for name, side in (("kl_le_renyi", lt(1, order)), ("renyi_le_kl", lt(order, 1))):
            if is_evident(self.goal.showing(side)):
                self.values[pair.instance(name, alpha=order)] = None
                self._note(pair, "kl")
        for other in (d.order for d in found if d.order is not None and d.pair.key == pair.key):
            if is_evident(self.goal.showing(lt(order, other))):
                self.values[pair.instance("renyi_mono", alpha=order, beta=other)] = None

    def _add_value(self, value: Instance | None) -> None:
        if value is not None and value.is_proved:
            self.values[value] = None
            for factor in divergences_in(Claim(value.fact)):
                self._note(factor.pair, factor.kind)

    def _through_factors(self, pair: Pair) -> None:
        """Total variation does not tensorise, so it is compared with what does."""
        kinds = {found.kind for whole in self.goal.parts for part in walk(whole) if (found := divergence_of(part))}
        for kind in sorted(kinds - {"tv", "renyi"}):
            self._add_value(value_in_factors(pair, kind))
        for bound in factor_bounds(pair):
            if "exp" not in bound.name or "hellinger2" in kinds:
                self._add_value(bound)


def range_of(f: Term, facts: Sequence[Term]) -> tuple[Term, Term] | None:
    lows, highs = [], []
    for fact in facts:
        if fact.op == "forall" and fact.args[0].sort == OUTCOME and fact.args[1].op in ("le", "ge"):
            value, (_, low, high) = reduced(call(f, fact.args[0])), link_of(fact.args[1])
            lows += [low] if high == value else [-high] if low == abs_(value) else []
            highs += [high] if low in (value, abs_(value)) else []
    return (lows[0], highs[0]) if lows and highs else None


def _risk(term: Term) -> tuple[str, Term, Term, Term] | None:
    """Le Cam's lemma for the loss, and P, f and a, of E_P |f − a| or E_P (f − a)²."""
    if term.op != "mean_against":
        return None
    point, density, loss = term.args
    name = "le_cam_absolute" if loss.op == "abs" else "le_cam_squared"
    if not (loss.op == "abs" or (loss.op == "pow" and rational(loss.args[1]) == 2)):
        return None
    match loss.args[0].op, loss.args[0].args:
        case "add", (f, less) if less.op == "neg" and point not in less.free:
            return name, function_of(point, density), function_of(point, f), less.args[0]
    return None


def _law_and_event(term: Term) -> tuple[Term, Term] | None:
    if term.op == "measure_of":
        return function_of(*term.args[:2]), function_of(term.args[0], term.args[2])
    return (term.args[0], term.args[1]) if term.op == "mass_of" else None


def _about_numbers(goal: Claim, instances: Sequence[Instance]) -> Claim:
    """The goal with these facts, and a symbol for each divergence."""
    stated = goal.assuming(*(instance.fact for instance in instances))
    found = with_unknowns(stated.assuming(*conditions(stated.statement)), is_arithmetic)
    require(found is not None, "this is no statement about numbers")
    assert found is not None
    return found[0]


def _suffice(closer: Method, goal: Claim, instances: Sequence[Instance], budget: Budget, share: float) -> bool:
    return provers.attempt(closer, _about_numbers(goal, instances), budget, share) is not None


def _fewest(goal: Claim, instances: list[Instance], budget: Budget) -> list[Instance]:
    for instance in reversed(instances[:]):
        if _suffice(by_z3, goal, others := [other for other in instances if other != instance], budget, 0.1):
            instances = others
    return instances


def _from(instances: Sequence[Instance], closer: Method, goal: Claim, budget: Budget) -> Sketch:
    argument = Argument(goal, budget)
    for need in conditions(goal.statement):
        argument.can(argument.have, need)
    for instance in instances:
        argument.can(instance.show, argument)
    return argument.finish(partial(as_numbers, closer))


def _is_of_this_kind(goal: Claim) -> bool:
    parts = list(outermost(goal.statement))
    if goal.statement.op in RELATIONS and sum(part.op == "mean_against" for part in parts) > 1 and divergences_in(goal):
        return True
    return goal.statement.op in RELATIONS and any(
        divergence_of(part) or _law_and_event(part) or sums_divergences(part) or part.op in CONDITIONAL
        for part in parts
    )


@method(rank=9)
def by_comparing_divergences(goal: Claim, budget: Budget) -> Sketch | None:
    """By z3, from as few of the instances as will do."""
    if not _is_of_this_kind(goal) or not any(map(has_leaves, goal.parts)):
        return None
    facts = _Facts(goal)
    instances = [*facts.values, *facts.bounds]
    budget.spend(2 * len(instances))
    if not instances or not _suffice(by_z3, goal, instances, budget, 0.3):
        return None
    return _from(_fewest(goal, instances, budget), by_z3, goal, budget)


@method(rank=36, share=0.5)
def by_one_comparison(goal: Claim, budget: Budget) -> Sketch | None:
    """By the prover for real numbers, which does better with few facts."""
    if not _is_of_this_kind(goal) or not any(map(has_leaves, goal.parts)):
        return None
    facts = _Facts(goal)
    is_exponential = any(has(part, "exp", "log") for part in goal.parts)
    bounds = sorted(facts.bounds, key=lambda bound: has(bound.fact, "exp", "log") != is_exponential)
    for chosen in [*([bound] for bound in bounds), []][:_MOST_SEARCHES]:
        if _suffice(by_elementary, goal, instances := [*facts.values, *chosen], budget, 0.25):
            return _from(instances, by_elementary, goal, budget)
    return None
