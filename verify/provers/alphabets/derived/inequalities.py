"""Steps that settle a comparison by its signs, sum pointwise inequalities, and use a lemma."""

from collections.abc import Iterable

from verify.explain.sums import sentence
from verify.kernel import instances, logic
from verify.kernel.instances import Values
from verify.kernel.rejection import require
from verify.kernel.scope import measures_in, require_only_integrals
from verify.kernel.sums import rules
from verify.kernel.sums.lowering import (
    compared_with_0,
    is_comparison,
    quantified,
    slack,
)
from verify.language.claims import Claim, Prose
from verify.language.sorts import REAL, Letter
from verify.language.terms import Symbol, Term, apply, fresh, has, substitute
from verify.operators import conditions
from verify.operators.arithmetic import ONE, product_of, sum_of
from verify.operators.logic import eq, ge, gt, implies, indicator, le, negation
from verify.operators.tables import alphabet_of, for_every, total
from verify.operators.tables import letters as new_letters
from verify.provers.alphabets.algebra import signs
from verify.provers.alphabets.algebra.advising import spelled
from verify.provers.alphabets.algebra.forms import forms_of
from verify.provers.alphabets.algebra.polynomials import Polynomial
from verify.provers.alphabets.algebra.signs import RELATIONS
from verify.provers.alphabets.derived.building import (
    at_letters,
    finished,
    from_signs,
    having,
    later,
    proved,
    restating,
    routine,
    step,
)
from verify.provers.sketches import Plan, Sketch, tactic
from verify.provers.tactics import ASSUMED
from verify.runtime.budget import Budget

CONNECTIVES = {"and": logic.each_conjunct, "implies": logic.suppose_antecedent, "forall": logic.arbitrary_value}


def obligations(goal: Claim, statements: Iterable[Term]) -> tuple[Claim, ...]:
    """The statements as goals, but for those that are evident."""
    forms = forms_of(goal)
    return tuple(
        goal.showing(s) for s in dict.fromkeys(statements) if s not in goal.hypotheses and not forms.evident(s)
    )


def require_arbitrary(goal: Claim, letters: tuple[Symbol, ...]) -> None:
    require(all(isinstance(x.sort, Letter) for x in letters), "only letters are summed")
    require(all(part.free.isdisjoint(letters) for part in goal.parts), "the letters are not arbitrary")


@tactic
def impossible(goal: Claim) -> Plan:
    """Anything follows from hypotheses that cannot all hold."""
    falsehood = gt(0, 0)

    def build(_: Budget, premise: Sketch) -> Sketch:
        return having([(falsehood, premise)], step(logic.absurd, then=[routine(falsehood)]))

    return Plan((goal.showing(falsehood),), build)


@tactic
def by_signs(goal: Claim, multiples: tuple[tuple[Term, Term], ...] = ()) -> Plan:
    """Take multiples of hypotheses from the statement's slack; the normal form of what is left has the right sign."""
    forms = forms_of(goal)
    require_only_integrals(goal, goal.statement)
    if not multiples:
        require(forms.evident(goal.statement), "the statement is not evident")
        return Plan((), lambda _: evidently(goal), None if _pointwise(goal) else lambda: _evident_prose(goal))
    require(is_comparison(goal.statement), "the statement is no comparison of numbers")
    rest, parts = forms.of(slack(goal.statement)), []
    for factor, fact in multiples:
        require(fact in goal.hypotheses and is_comparison(fact), "this is not a comparison among the hypotheses")
        rest -= forms.of(factor * slack(fact))
        parts.append(signs.product([forms.sign(forms.of(factor)), RELATIONS[fact.op]]))
    found = signs.total([*parts, forms.sign(rest) & forms.sign(forms.cleared(rest))])
    require(found <= RELATIONS[goal.statement.op], "the remainder has the wrong sign")
    return Plan((), lambda _: combined(goal, multiples, rest), lambda: sentence("Hence {0}.", goal.statement))


def evidently(goal: Claim) -> Sketch | None:
    """The kernel sees most of it at once. Otherwise it is led through the connectives, and to the normal form."""
    if found := from_signs(goal):
        return found
    statement, forms = goal.statement, forms_of(goal)
    if statement.op in CONNECTIVES:
        return step(CONNECTIVES[statement.op], then=[later(evidently)] * len(CONNECTIVES[statement.op](goal).goals))
    if statement.op == "or":
        return step(logic.one_disjunct, list(map(forms.evident, statement.args)).index(True), then=[later(evidently)])
    if not is_comparison(statement):
        return None
    return restating(compared_with_0(statement, spelled(forms, forms.of(slack(statement)))), later(from_signs))


def combined(goal: Claim, multiples: tuple[tuple[Term, Term], ...], rest: Polynomial) -> Sketch:
    forms = forms_of(goal)
    *factors, left = (spelled(forms, form) for form in (*(forms.of(factor) for factor, _ in multiples), rest))
    facts = [fact for _, fact in multiples]
    stated = [sign for part in (*factors, left) if part.free for sign in signs.stated(part, forms.sign_of_term(part))]
    whole = sum_of([*(factor * slack(fact) for factor, fact in zip(factors, facts, strict=True)), left])
    finish = having(((sign, step(by_signs)) for sign in stated), routine(*facts, *stated))
    return restating(compared_with_0(goal.statement, whole), finish)


def _pointwise(goal: Claim) -> bool:
    return not is_comparison(goal.statement) or not has(goal.statement, "sum_over")


def _evident_prose(goal: Claim) -> Prose:
    forms = forms_of(goal)
    left, right = map(forms.of, goal.statement.args)
    if left == right:
        return sentence("By linearity, both sides come to {0}.", forms.shown(left))
    return sentence("By linearity and the signs of the terms, {0}.", goal.statement)


@tactic
def summed(goal: Claim, letters: tuple[Symbol, ...], weight: Term, fact: Term, result: Term) -> Plan:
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

    def build(_: Budget, *premises: Sketch) -> Sketch:
        *known, rest = proved(goals, premises)
        closed = [pair for pair in known[:-1] if pair[0].free.isdisjoint(letters)]
        summand = slack(fact) if weight == ONE else weight * slack(fact)
        pointwise = having((pair for pair in known if pair not in closed), routine(*(part for part, _ in known)))
        each = step(rules.each_summand, letters, summand, then=[pointwise])
        return having([*closed, (result, restating(compared_with_0(result, total(letters, summand)), each))], rest[1])

    require_only_integrals(goal, whole)
    goals = (*obligations(goal, needs), goal.showing(fact), goal.assuming(result))
    return Plan(goals, build, explain)


@tactic
def positive_sum(goal: Claim, letters: tuple[Symbol, ...], summand: Term, test: Term) -> Plan:
    """A sum is positive if no term is negative and the terms are positive on a set that is not empty."""
    require_arbitrary(goal, letters)
    forms, count = forms_of(goal), total(letters, indicator(test))
    forms.of(count)  # the test has no ∞ − ∞ in it
    require(is_comparison(goal.statement) and 1 in RELATIONS[goal.statement.op], "the statement does not follow")
    require(forms.of(slack(goal.statement)) == forms.of(total(letters, summand)), "this is not the sum")
    needs = [*conditions(summand), *conditions(test), ge(summand, 0), implies(test, gt(summand, 0)), gt(count, 0)]
    require_only_integrals(goal, count)
    goals, positive = obligations(goal, needs), gt(total(letters, summand), 0)

    def build(_: Budget, *premises: Sketch) -> Sketch:
        known, passing = dict(proved(goals, premises)), implies(test, gt(summand, 0))
        on_set = having([(passing, known.get(passing) or step(by_signs))], routine(passing))
        using = [*known.items(), (implies(gt(indicator(test), 0), gt(summand, 0)), on_set)]
        proof = finished(rules.positive_on_support, letters, summand, indicator(test), using=using)
        return having([(positive, proof)], step(by_signs, ((ONE, positive),)))

    return Plan(goals, build)


@tactic
def somewhere_or_nowhere(goal: Claim, letters: tuple[Symbol, ...], test: Term) -> Plan:
    """Two cases: no letters pass the test, or some do. With no letters, these are the test's failure and its truth."""
    require_arbitrary(goal, letters)
    nowhere, somewhere = for_every(letters, negation(test)), gt(total(letters, indicator(test)), 0) if letters else test
    forms_of(goal).truth(test)  # it has no ∞ − ∞ in it
    needs = obligations(goal, (for_every(letters, condition) for condition in conditions(test)))
    explain = None if letters else lambda: sentence("First let {0}, and then {1}.", nowhere, somewhere)
    goals = (*needs, goal.assuming(nowhere), goal.assuming(somewhere))
    require_only_integrals(goal, somewhere)

    def build(_: Budget, *premises: Sketch) -> Sketch:
        *sides, if_none, if_some = premises
        if letters:
            if_none = having([(nowhere, at_letters(len(letters), later(_fails_here, letters, test)))], if_none)
        return having(proved(goals, sides), step(logic.by_cases, negation(somewhere), then=(if_none, if_some)))

    return Plan(goals, build, explain)


def _fails_here(point: tuple[Symbol, ...], test: Term, goal: Claim) -> Sketch:
    """The number of letters that pass the test is not positive, and it is at least 1 if these do."""
    count = total(point, indicator(test))
    copy = tuple(new_letters(map(alphabet_of, point), *goal.parts, *point))
    weight = 1 - product_of(map(indicator, map(eq, copy, point)))
    fact, result = ge(indicator(substitute(test, dict(zip(point, copy, strict=True)))), 0), le(indicator(test), count)
    return finished(summed, copy, weight, fact, result, last=routine(result, le(count, 0)))


@tactic
def at_exception(goal: Claim, hypothesis: Term) -> Plan:
    """Name a letter at which what the hypothesis denies of all letters fails."""
    require(hypothesis in goal.hypotheses and hypothesis.op == "not", "this is not a denial among the hypotheses")
    own, body = quantified(hypothesis.args[0])
    require(bool(own) and not measures_in(goal), "no letter can be singled out")
    names: dict[Symbol, Symbol] = {}
    for letter in own:
        names[letter] = fresh(letter.name, letter.sort, *goal.parts, *names.values())
    fact = negation(substitute(body, names))
    reduced = Claim(goal.statement, tuple(other for other in goal.hypotheses if other != hypothesis)).assuming(fact)

    def build(_: Budget, premise: Sketch) -> Sketch:
        return later(_naming, hypothesis, list(names.values()), premise)

    return Plan((reduced,), build, lambda: sentence("By hypothesis, there is a letter at which {0}.", fact))


def _naming(denial: Term, names: list[Symbol], then: Sketch, goal: Claim) -> Sketch:
    if not names:
        return then
    rest = logic.name_example(goal, denial, names[0]).goals[0].hypotheses[-1]
    return step(logic.name_example, denial, names[0], then=[later(_naming, rest, names[1:], then)])


@tactic
def instance(goal: Claim, lemma: Claim, values: Values) -> Plan:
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
    goals = (lemma.assuming(*conditions(lemma.statement)), *obligations(goal, needs))

    def build(_: Budget, *premises: Sketch) -> Sketch:
        general, *sides = proved(goals, premises)
        used = tuple((symbol, value) for symbol, value in values if symbol in lemma.symbols)
        return having(sides, using_theorem(goals[0], used, general[1], {}, ASSUMED))

    return Plan(goals, build)


def using_theorem(theorem: Claim, values: Values, proof: Sketch, reasons: dict[Term, Sketch], then: Sketch) -> Sketch:
    """Add an instance of a theorem. Its hypotheses hold for the given reasons, or else are routine."""
    premises = (reasons.get(hypothesis) or routine() for hypothesis in theorem.hypotheses)
    return step(instances.use_theorem, theorem, values, then=(proof, *premises, then))
