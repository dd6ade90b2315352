"""Rules that settle a comparison by its signs, sum pointwise inequalities, and use a lemma."""

from collections.abc import Iterable

from verify.kernel.rejection import require
from verify.kernel.rules.alphabets import signs
from verify.kernel.rules.alphabets.forms import forms_of, is_comparison, slack
from verify.kernel.rules.alphabets.lowering import about_integrals, quantified
from verify.kernel.rules.alphabets.signs import RELATIONS
from verify.kernel.rules.alphabets.wording import sentence
from verify.kernel.rules.common import has
from verify.kernel.rules.instances import instance_conditions
from verify.kernel.theorem import Axiom, Reduction, old_rule
from verify.language.claims import Claim, Prose
from verify.language.sorts import REAL, Letter
from verify.language.terms import Symbol, Term, apply, fresh, substitute
from verify.operators import conditions
from verify.operators.arithmetic import ONE
from verify.operators.logic import ge, gt, implies, indicator, negation
from verify.operators.tables import for_every, total

LINEARITY = Axiom("linearity of sums", "Finite sums are linear and may be reordered, and a distribution sums to 1.")
MONOTONICITY = Axiom(
    "monotonicity of sums",
    "A sum of terms that are not negative is not negative, and it is positive just when one of them is.",
)


def obligations(goal: Claim, statements: Iterable[Term]) -> tuple[Claim, ...]:
    """The statements as goals, but for those that are evident."""
    forms = forms_of(goal)
    return tuple(
        goal.showing(s) for s in dict.fromkeys(statements) if s not in goal.hypotheses and not forms.evident(s)
    )


def require_arbitrary(goal: Claim, letters: tuple[Symbol, ...]) -> None:
    require(all(isinstance(x.sort, Letter) for x in letters), "only letters are summed")
    require(all(part.free.isdisjoint(letters) for part in goal.parts), "the letters are not arbitrary")


@old_rule(Claim)
def impossible(goal: Claim) -> Reduction:
    """Anything follows from hypotheses that cannot all hold."""
    return Reduction((goal.showing(gt(0, 0)),))


@old_rule(Claim, LINEARITY)
def by_signs(goal: Claim, multiples: tuple[tuple[Term, Term], ...] = ()) -> Reduction:
    """Take multiples of hypotheses from the statement's slack; the normal form of what is left has the right sign."""
    forms, axioms = forms_of(goal), about_integrals(goal, goal.statement)
    if not multiples:
        require(forms.evident(goal.statement), "the statement is not evident")
        return Reduction((), None if _pointwise(goal) else lambda: _evident_prose(goal), axioms)
    require(is_comparison(goal.statement), "the statement is no comparison of numbers")
    rest, parts = forms.of(slack(goal.statement)), []
    for factor, fact in multiples:
        require(fact in goal.hypotheses and is_comparison(fact), "this is not a comparison among the hypotheses")
        rest -= forms.of(factor * slack(fact))
        parts.append(signs.product([forms.sign(forms.of(factor)), RELATIONS[fact.op]]))
    found = signs.total([*parts, forms.sign(rest) & forms.sign(forms.cleared(rest))])
    require(found <= RELATIONS[goal.statement.op], "the remainder has the wrong sign")
    return Reduction((), lambda: sentence("Hence {0}.", goal.statement), axioms)


def _pointwise(goal: Claim) -> bool:
    return not is_comparison(goal.statement) or not has(goal.statement, "sum_over")


def _evident_prose(goal: Claim) -> Prose:
    forms = forms_of(goal)
    left, right = map(forms.of, goal.statement.args)
    if left == right:
        return sentence("By linearity, both sides come to {0}.", forms.shown(left))
    return sentence("By linearity and the signs of the terms, {0}.", goal.statement)


@old_rule(Claim, LINEARITY, MONOTONICITY)
def summed(goal: Claim, letters: tuple[Symbol, ...], weight: Term, fact: Term, result: Term) -> Reduction:
    """A fact that holds at every letter may be summed with weights that are not negative. `result` states the sum."""
    require_arbitrary(goal, letters)
    require(is_comparison(fact) and is_comparison(result), "only comparisons are summed")
    require(fact.op in ("le", "ge", "eq") and RELATIONS[fact.op] <= RELATIONS[result.op], "the relation is lost")
    forms, whole = forms_of(goal), total(letters, weight * slack(fact))
    require(not forms.cleared(forms.of(whole) - forms.of(slack(result))), "this is not what the sum comes to")
    needs = [*conditions(weight), *[ge(weight, 0)] * (fact.op != "eq"), *conditions(fact), *conditions(result)]

    def explain() -> Prose:
        shown = fact, weight, apply("series", *letters), result
        if not letters:
            return sentence("We have {0}." if weight == ONE else "Multiplying {0} by {1} gives {3}.", *shown)
        return sentence("Summing {0} over {2}" + " with weights {1}" * (weight != ONE) + " gives {3}.", *shown)

    goals = (*obligations(goal, needs), goal.showing(fact), goal.assuming(result))
    return Reduction(goals, explain, about_integrals(goal, whole))


@old_rule(Claim, MONOTONICITY)
def positive_sum(goal: Claim, letters: tuple[Symbol, ...], summand: Term, test: Term) -> Reduction:
    """A sum is positive if no term is negative and the terms are positive on a set that is not empty."""
    require_arbitrary(goal, letters)
    forms, count = forms_of(goal), total(letters, indicator(test))
    forms.of(count)  # the test has no ∞ − ∞ in it
    require(is_comparison(goal.statement) and 1 in RELATIONS[goal.statement.op], "the statement does not follow")
    require(forms.of(slack(goal.statement)) == forms.of(total(letters, summand)), "this is not the sum")
    needs = [*conditions(summand), *conditions(test), ge(summand, 0), implies(test, gt(summand, 0)), gt(count, 0)]
    return Reduction(obligations(goal, needs), axioms=about_integrals(goal, count))


@old_rule(Claim)
def somewhere_or_nowhere(goal: Claim, letters: tuple[Symbol, ...], test: Term) -> Reduction:
    """Two cases: no letters pass the test, or some do. With no letters, these are the test's failure and its truth."""
    require_arbitrary(goal, letters)
    nowhere, somewhere = for_every(letters, negation(test)), gt(total(letters, indicator(test)), 0) if letters else test
    forms_of(goal).truth(test)  # it has no ∞ − ∞ in it
    needs = obligations(goal, (for_every(letters, condition) for condition in conditions(test)))
    explain = None if letters else lambda: sentence("First let {0}, and then {1}.", nowhere, somewhere)
    goals = (*needs, goal.assuming(nowhere), goal.assuming(somewhere))
    return Reduction(goals, explain, about_integrals(goal, somewhere))


@old_rule(Claim)
def at_exception(goal: Claim, hypothesis: Term) -> Reduction:
    """Name a letter at which what the hypothesis denies of all letters fails."""
    require(hypothesis in goal.hypotheses and hypothesis.op == "not", "this is not a denial among the hypotheses")
    own, body = quantified(hypothesis.args[0])
    require(bool(own) and not about_integrals(goal), "no letter can be singled out")
    names: dict[Symbol, Symbol] = {}
    for letter in own:
        names[letter] = fresh(letter.name, letter.sort, *goal.parts, *names.values())
    fact = negation(substitute(body, names))
    reduced = Claim(goal.statement, tuple(other for other in goal.hypotheses if other != hypothesis)).assuming(fact)
    return Reduction((reduced,), lambda: sentence("By hypothesis, there is a letter at which {0}.", fact))


@old_rule(Claim)
def instance(goal: Claim, lemma: Claim, values: tuple[tuple[Symbol, Term], ...]) -> Reduction:
    """The statement is a case of a lemma about real numbers, which hides whatever it does not need to know."""
    given: dict[Term, Term] = dict(values)
    require(all(isinstance(x, Symbol) and x.sort == REAL for x in given), "only real symbols are replaced")
    require(substitute(lemma.statement, given) == goal.statement, "the statement is no instance of the lemma")
    require(lemma.dimensions <= goal.dimensions, "the lemma has dimensions of its own")
    supposed = [substitute(hypothesis, given) for hypothesis in lemma.hypotheses]
    for part in (*given.values(), *(indicator(fact) for fact in supposed if fact not in goal.hypotheses)):
        forms_of(goal).of(part)  # it is finite
    unknown = (*given.values(), *(fact for fact in supposed if fact not in goal.hypotheses))
    needs = [*(condition for part in unknown for condition in conditions(part)), *supposed]
    # The lemma says nothing outside its own domain, which may be narrower than that of its instance.
    granted = {condition for part in (goal.statement, *supposed) for condition in conditions(part)}
    needs += [need for part in lemma.parts for need in instance_conditions(part, given) if need not in granted]
    return Reduction((lemma, *obligations(goal, needs)))
