"""Random variables of any law. Each is a function of an outcome ω of the one underlying probability space.

A mean is `average(ω, ℙ, body)` and a probability is the mean of an indicator. Every operator here binds ω in its last
arguments, and is defined through such means. The space is a standard Borel one, and otherwise arbitrary.
"""

from verify.language.sorts import INTEGER, OUTCOME, PROPOSITION, REAL, SIGMA_ALGEBRA, Function, Law, Sort, is_scalar
from verify.language.terms import OPERATORS, Symbol, Term, fresh, substitute, walk
from verify.operators.arithmetic import abs_, is_defined, weighted_log
from verify.operators.calculus import sup
from verify.operators.functions import call
from verify.operators.laws import average
from verify.operators.logic import TRUE, eq, forall, gt, implies, indicator, le
from verify.operators.records import expect, numeric, operator, primitive, proposition, real
from verify.operators.tables import outer

PROBABILITY = primitive("probability_measure", r"\mathbb{P}", lambda: Law(OUTCOME))()
OMEGA = Symbol(r"\omega", OUTCOME)  # the outcome that goes without saying


def mean(body: Term, outcome: Term = OMEGA) -> Term:
    return average(outcome, PROBABILITY, body)


def chance(event: Term, outcome: Term = OMEGA) -> Term:
    return mean(indicator(event), outcome)


def is_mean(term: Term) -> bool:
    return term.op == "average" and term.args[1] == PROBABILITY


def at_every_outcome(statement: Term) -> Term:
    """At every outcome. A given that holds almost surely is read so, since a null set can be cut out of the space."""
    return forall(OMEGA, statement)


def outcome_sort(outcome: Term) -> Sort:
    expect(outcome, outcome.sort == OUTCOME, "an outcome is bound here")
    return OUTCOME


def apart(outcome: Term, body: Term, *outside: Term) -> tuple[Term, Term]:
    """A bound symbol and its body, renamed if need be so that the terms outside can be put under the binder."""
    if not any(outcome in term.free for term in outside):
        return outcome, body
    new = fresh(repr(outcome), outcome.sort, body, *outside)
    return new, substitute(body, {outcome: new})


@operator(r"#2 \text{ a.s.}", lambda w, event: outcome_sort(w) and proposition(event), scope=(1,))
def almost_surely(outcome: Term, event: Term) -> Term:
    return eq(chance(event, outcome), 1)


def _covariance_sort(outcome: Term, x: Term, y: Term) -> Sort:
    return outcome_sort(outcome) and numeric(outer(x, y))


@operator(r"\mathrm{Cov}\left(#2, #3\right)", _covariance_sort, scope=(1, 2))
def covariance_of(outcome: Term, x: Term, y: Term) -> Term:
    return mean(outer(x - mean(x, outcome), y - mean(y, outcome)), outcome)


@operator(r"\mathrm{Var}\left(#2\right)", lambda w, x: _covariance_sort(w, x, x), scope=(1,))
def variance_of(outcome: Term, x: Term) -> Term:
    """It may be ∞. That of a vector is its covariance matrix."""
    return mean((x - mean(x, outcome)) ** 2, outcome) if is_scalar(x.sort) else covariance_of(outcome, x, x)


@operator(r"\left\|#3\right\|_{L^{#2}}", lambda w, p, x: outcome_sort(w) and real(p, x), scope=(2,))
def moment_norm(outcome: Term, p: Term, x: Term) -> Term:
    """(E |X|ᵖ)^(1/p), for a finite p."""
    outcome, x = apart(outcome, x, p)
    return mean(abs_(x) ** p, outcome) ** (1 / p)


@operator(r"\mathrm{Ent}\left(#2\right)", lambda w, z: outcome_sort(w) and real(z), scope=(1,))
def entropy_functional(outcome: Term, z: Term) -> Term:
    return mean(weighted_log(z, z), outcome) - weighted_log(mean(z, outcome), mean(z, outcome))


def _for_every_test(value: Sort, *avoiding: Term) -> tuple[Symbol, Term]:
    """A function g of a value, and the statement that it is never negative."""
    value = REAL if value == INTEGER else value
    g, x = fresh("g", Function((value,)), *avoiding), Symbol("x", value)
    return g, forall(x, le(0, call(g, x)))


def _law_sort(outcome: Term, law: Term, x: Term) -> Sort:
    fits = isinstance(law.sort, Law) and numeric(Symbol("x", law.sort.value)) == numeric(x)
    expect(law, fits, "the law of this variable is needed here")
    return outcome_sort(outcome) and PROPOSITION


@operator(r"#3 \sim #2", _law_sort, scope=(2,))
def has_law(outcome: Term, law: Term, x: Term) -> Term:
    """E g(X) is the mean of g under a named law, for every g that has one.

    "Is defined" is never false, so it cannot be the antecedent. A supremum over no points is −∞, which tells the same.
    """
    assert isinstance(law.sort, Law)
    g, _ = _for_every_test(x.sort, law, x)
    sample = Symbol("x", law.sort.value)
    integral = average(sample, law, call(g, sample))
    has_a_mean = le(0, sup(fresh("t", REAL, integral), is_defined(integral), 0))
    return forall(g, implies(has_a_mean, eq(mean(call(g, x), outcome), integral)))


# law_given(ω, X, A): the law of a number or a vector, given an event.
law_given = primitive(
    "law_given",
    lambda _w, _x, event: r"\mathrm{Law}\left(#2\right)" if event == TRUE else r"\mathrm{Law}\left(#2 \mid #3\right)",
    lambda w, x, event: outcome_sort(w) and proposition(event) and Law(numeric(x)),
    domain=lambda w, _x, event: [] if event == TRUE else [gt(chance(event, w), 0)],
    scope=(1, 2),
    is_finite=lambda *_: True,
    is_whole=True,
)


def _same_law_sort(outcome: Term, x: Term, y: Term) -> Sort:
    return outcome_sort(outcome) and eq(x, y).sort


@operator(r"#2 \overset{d}{=} #3", _same_law_sort, scope=(1, 2))
def same_law(outcome: Term, x: Term, y: Term) -> Term:
    g, is_test = _for_every_test(x.sort, x, y)
    return forall(g, implies(is_test, eq(mean(call(g, x), outcome), mean(call(g, y), outcome))))


# The name of the axioms that hold only once the space is multiplied with the unit interval.
RICH_SPACE = "existence of a variable with a given law"


def sees_the_space(*terms: Term) -> bool:
    """True if a larger space could change a value: it ranges over functions of outcomes, or compares outcomes."""
    for part in (part for term in terms for part in walk(term) if part.args):
        bound = [x.sort for x in part.args[0].free] if OPERATORS[part.op].scope else []
        if any(sort == SIGMA_ALGEBRA or (isinstance(sort, Function) and OUTCOME in sort.arguments) for sort in bound):
            return True
        if part.op in ("eq", "ne") and part.args[0].sort == OUTCOME:
            return True
    return False


def is_random(term: Term) -> bool:
    return OMEGA in term.free
