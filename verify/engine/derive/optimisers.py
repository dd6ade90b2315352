"""Where a supremum or an infimum is attained."""

from collections.abc import Iterator
from contextlib import suppress

from verify import provers
from verify.backends.symbolic import Unsupported
from verify.engine.derive.tidying import Tidier
from verify.kernel.calculus.closing import has_analytic_part, spelled_out
from verify.kernel.rejection import Rejected
from verify.kernel.rewriting import locate, renamed
from verify.kernel.signs import NeedsCase
from verify.language.claims import Claim
from verify.language.sorts import Matrix
from verify.language.terms import Term, rebuild, substitute
from verify.operators import conditions
from verify.operators.logic import all_of, conjuncts, eq, negation
from verify.provers.calculus import extrema
from verify.provers.calculus.evaluation import Evaluator
from verify.provers.calculus.facts import Facts
from verify.provers.calculus.formulas import is_closed
from verify.provers.calculus.identities import extrema as rules
from verify.provers.matrices.closed_forms import stationary_point
from verify.provers.matrices.setting import Setting

_MOST_CASES = 2


def optimiser(extremum: Term, value: Term, tidier: Tidier, evaluator: Evaluator) -> dict[Term, Term] | None:
    """A point of the domain at which the body is proved to have the value."""
    with suppress(Rejected, Unsupported):
        variable, within, body = (extremum := spelled_out(extremum)).args
        for point in _candidates(extremum, tidier.facts, evaluator):
            place = rules.place_of(variable, tuple(map(tidier.tidy, point)))
            there = all_of(*conditions(within), within, *conditions(body), eq(body, value))
            needs = (*(c for v in place.values() for c in conditions(v)), *conjuncts(substitute(there, place)))
            goal = Claim(all_of(*needs), tidier.facts.hypotheses)
            if provers.theorem_of(goal, evaluator.budget, lambda claim, _: evaluator.prove(claim)):
                return place
    return None


def _candidates(extremum: Term, facts: Facts, evaluator: Evaluator) -> Iterator[tuple[Term, ...]]:
    if isinstance(extremum.args[0].sort, Matrix):
        yield (stationary_point(extremum, Setting(Claim(extremum, facts.hypotheses))),)
        return
    extremum = renamed(extremum, facts.hypotheses)
    if has_analytic_part(extremum.args[2]):
        if (body := evaluator.value(*locate(extremum, (2,), facts.hypotheses))) is None:
            return
        extremum = rebuild(extremum, (*extremum.args[:2], body.term))
    yield from _peaks(extremum, facts, evaluator, _MOST_CASES)


def _peaks(extremum: Term, facts: Facts, evaluator: Evaluator, depth: int) -> Iterator[tuple[Term, ...]]:
    """The points that the prover would try. The best point of one case may serve for its boundary too."""
    try:
        for step in extrema.steps(extremum, facts, evaluator.budget):
            point = {rules.attained: step.data, rules.by_slopes: step.data[1:2]}.get(step.identity, ())
            if values := tuple(value for value in point if isinstance(value, Term) and is_closed(value)):
                yield values
    except NeedsCase as open_case:
        for test in (open_case.condition, negation(open_case.condition)) * bool(depth):
            yield from _peaks(extremum, facts.assuming(test), evaluator, depth - 1)
