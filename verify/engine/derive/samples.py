"""A candidate for a quantity of n samples, or of any law, in terms of what the givens tell. Nothing here is trusted.

Means are brought to their normal form, in which the moments that are given, or that a named law has, are put.
"""

from contextlib import suppress
from functools import partial

from verify.engine.derive import finding
from verify.engine.derive.tidying import Tidier
from verify.kernel.calculus.closing import has_analytic_part
from verify.kernel.domains import meaning
from verify.kernel.rejection import Rejected
from verify.language.claims import Claim
from verify.language.sorts import OUTCOME, SIGMA_ALGEBRA, is_scalar
from verify.language.terms import OPERATORS, Number, Term, has, rebuild, size, substitute, walk
from verify.operators.arithmetic import ONE, ZERO, product_of
from verify.operators.entropies import members_of
from verify.operators.functions import in_range, is_general
from verify.operators.information import entropy_of
from verify.operators.logic import conjuncts, eq
from verify.provers.calculus.evaluation import Evaluator
from verify.provers.general.divergences.tensorisation import equation_for
from verify.provers.general.families.spans import Span, span_of
from verify.provers.general.likeness import fingerprint
from verify.provers.general.means.linearity import Normalised
from verify.provers.general.universals import instances
from verify.provers.general.unknowns import Unknowns, leaves, opened
from verify.runtime.budget import Budget


def open_part(term: Term) -> Term | None:
    """A mean, an entropy or a divergence of a sample that is left in a term."""
    return next((leaf for leaf in leaves(term) if is_of_a_sample(leaf)), None)


def is_of_a_sample(term: Term) -> bool:
    return has(term, "product_law") or any(part.sort in (OUTCOME, SIGMA_ALGEBRA) for part in walk(term))


class Candidates:
    def __init__(self, tidier: Tidier, budget: Budget) -> None:
        self._tidier, self._budget = tidier, budget

    def value(self, term: Term, goal: Claim) -> Term:
        """The term, with as many of its parts worked out as can be."""
        self._budget.spend()
        goal = goal.showing(eq(term, term))
        return self._tidied(self._filled(Normalised(goal, [term])(self._tensorised(term)), goal))

    def _tensorised(self, term: Term) -> Term:
        instances_of = {part: equation_for(part) for part in walk(term)}
        return substitute(term, {part: found.fact.args[1] for part, found in instances_of.items() if found})

    def _filled(self, term: Term, goal: Claim) -> Term:
        if (span := span_of(term)) and span.op in ("sum", "product"):
            return self._over(span.apart_from(goal), goal)
        if not term.args or (OPERATORS[term.op].scope and not is_general(term)):
            return term
        if leaves(term) != (term,):
            return rebuild(term, (self._filled(arg, goal) for arg in term.args))
        found = (way(term, goal) for way in (self._as_given, self._entropy) if is_of_a_sample(term))
        return next((value for value in found if value is not None), term)

    def _over(self, span: Span, goal: Claim) -> Term:
        """What is the same in every term is taken out."""
        body = self.value(span.body, span.inside(goal))
        if span.index not in body.free:
            return span.count * body if span.op == "sum" else self._power(body, span.count)
        factors = body.args if body.op == "mul" and span.op == "sum" else (body,)
        moving = product_of(factor for factor in factors if span.index in factor.free)
        return product_of([*(factor for factor in factors if span.index not in factor.free), span.of(moving)])

    @staticmethod
    def _power(base: Term, count: Term) -> Term:
        return rebuild(base, [count * base.args[0]]) if base.op == "exp" else base**count

    def _as_given(self, leaf: Term, goal: Claim) -> Term | None:
        """The given equations are solved one after another, each for the longest mean that is left in it."""
        here = goal.showing(eq(leaf, leaf))
        facts = [*goal.hypotheses, *(fact.statement for fact in instances(here))]
        gaps = [fact.args[0] - fact.args[1] for fact in facts if fact.op == "eq" and is_scalar(fact.args[0].sort)]
        gaps = list(map(Normalised(here, gaps), gaps))
        known: dict[Term, Term] = {}
        for gap in sorted(gaps, key=lambda gap: len(leaves(gap))):
            gap = substitute(gap, {part: known[meaning(part)] for part in leaves(gap) if meaning(part) in known})
            unknown = max(filter(is_of_a_sample, leaves(gap)), key=size, default=None)
            if unknown is not None and (root := _root(gap, unknown)) is not None:
                known[meaning(unknown)] = self._tidied(root)
        return known.get(meaning(leaf))

    def _entropy(self, leaf: Term, goal: Claim) -> Term | None:
        """The sum of the entropies of the members, as if they were independent."""
        if leaf.op == "differential_entropy":
            return self._of_its_law(leaf.args[2], goal)
        if leaf.op != "entropy_in":
            return None
        match members_of(leaf.args[0]):
            case [known] if known.op == "generated":
                return self._of_its_law(known.args[1], goal)
            case [known] if known.op == "join_over":
                i, within, member = known.args
                last = conjuncts(within)[-1].args[-1]
                if within == in_range(i, last):
                    return self._over(Span("sum", i, ONE, last, rebuild(leaf, [member])).apart_from(goal), goal)
        return None

    def _of_its_law(self, variable: Term, goal: Claim) -> Term | None:
        facts = [*goal.hypotheses, *(fact.statement for fact in instances(goal.showing(eq(variable, variable))))]
        for fact in facts:
            if fact.op in ("has_law", "has_masses") and fact.args[2] == variable:
                entropy = entropy_of(fact.args[1])
                plain = tuple(h for h in goal.hypotheses if not is_general(h) and not has_analytic_part(h))
                with suppress(Rejected):
                    found = finding.find(Claim(entropy, plain), Evaluator(self._budget))
                    return found.value if fact.op == "has_law" and found.is_closed else entropy
        return None

    def _tidied(self, term: Term) -> Term:
        """To algebra, each general part is one more letter."""
        names = Unknowns(part for part in walk(term) if not part.args or OPERATORS[part.op].scope)
        tidy = self._tidier.tidy(names(opened(term)))
        return _with_sums_last(substitute(tidy, names.values))


def _with_sums_last(term: Term) -> Term:
    parts = [_with_sums_last(arg) for arg in term.args]
    return rebuild(term, sorted(parts, key=lambda part: part.op == "sum") if term.op == "mul" else parts)


def _root(gap: Term, unknown: Term) -> Term | None:
    """Where a gap vanishes, if it seems affine in the unknown."""
    at = partial(_with, gap, unknown)
    if fingerprint(at(ZERO) + at(Number(2))) != fingerprint(2 * at(ONE)) or fingerprint(at(ONE) - at(ZERO)) == 0:
        return None
    return at(ZERO) / (at(ZERO) - at(ONE))


def _with(term: Term, part: Term, value: Term) -> Term:
    return substitute(term, {part: value})
