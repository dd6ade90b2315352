"""Two named laws as probability measures: their divergences and means are put in terms of densities on one space."""

from collections.abc import Iterator

from verify.kernel import logic, rewriting
from verify.kernel.domains import meaning
from verify.language.claims import Claim, Prose
from verify.language.sorts import INTEGER, REAL, Law, is_scalar
from verify.language.terms import Symbol, Term, fresh, has, rebuild, substitute, walk
from verify.operators import unfold
from verify.operators.any_law import OMEGA, chance, is_mean, sees_the_space
from verify.operators.elementary import exp
from verify.operators.functions import call, function_of
from verify.operators.information import kl
from verify.operators.laws import bare
from verify.operators.logic import conjuncts, eq, forall, le
from verify.operators.matrices import inner, inverse
from verify.operators.measures import measure_of
from verify.provers.general.algebra import facts_about
from verify.provers.general.arguments import Argument
from verify.provers.general.divergences.comparisons import by_one_comparison
from verify.provers.general.divergences.pairs import outermost
from verify.provers.general.means.closed_forms import by_calculus, value_of
from verify.provers.general.means.reasons import instance_of
from verify.provers.general.methods import method, routine
from verify.provers.general.tails.vectors import variance_of_each
from verify.provers.general.universals import Fact
from verify.provers.general.unknowns import opened
from verify.provers.general.vectors.words import length
from verify.provers.lemmas.side_conditions import chained
from verify.provers.sketches import Sketch
from verify.provers.tactics import ASSUMED
from verify.runtime.budget import Budget

_DIVERGENCES = ("kl", "tv", "hellinger2", "chi2")
_OF_DRAWS = ("expectation", "probability", "defined")


def _written_out(term: Term) -> Term:
    """With each mean and chance of a variable with a named law as a mean under that law."""
    meant = unfold(term) if term.op in _OF_DRAWS else None
    if meant is not None:
        return _written_out(meant)
    return term if term.op == "average" else rebuild(term, map(_written_out, term.args))


def _laws_of(term: Term) -> tuple[Term, ...]:
    if term.op == "average" and not is_mean(term) and is_scalar(term.sort):
        return (term.args[1],)
    is_between_laws = term.op in _DIVERGENCES and isinstance(term.args[0].sort, Law)
    return term.args if is_between_laws and not any(has(law, "average") for law in term.args) else ()


def _suffix(law: Term) -> str:
    assert isinstance(law.sort, Law)
    return "" if law.sort.value == REAL else "_of_integers" if law.sort.value == INTEGER else "_of_vectors"


def _divergence_value(argument: Argument, p: Term, q: Term) -> None:
    """Add the closed form of their relative entropy, if it has one."""
    divergence = kl(p, q)
    value = unfold(divergence)
    if bare(p).op == bare(q).op == "vector_normal" and bare(p).args[1] == bare(q).args[1]:
        (m, spread), (n, _) = bare(p).args, bare(q).args
        gap, variance = m if n.op == "zeros" else m - n, variance_of_each(spread)
        value = inner(gap, inverse(spread) @ gap) / 2 if variance is None else length(gap) ** 2 / (2 * variance)
        argument.have(le(0, length(gap)))
    elif value is not None and has(value, "average"):
        value = value_of(value, argument.goal) if value.op == "average" else None
    if value is not None:
        argument.can(argument.have, eq(divergence, value), by_calculus, Prose("Here {0}.", eq(divergence, value)))


def _as_a_measure(argument: Argument, term: Term, variable: Term, density: Term) -> Term:
    """Put the mean under a density for that under its law, and return the function that is averaged."""
    x, law, body = term.args
    y = fresh("y", REAL if x.sort == INTEGER else x.sort, term)
    values = {"mu": law, "X": variable, "P": density, "f": function_of(y, substitute(body, {x: y}))}
    new = argument.use(f"mean_by_a_density{_suffix(law)}", quiet=True, **values).args[1]
    score = new.args[2]
    if score.op == "indicator":
        new = measure_of(*new.args[:2], *score.args)
    argument.step(rewriting.replace, term, new, by=lambda claim, _: chained(claim))
    return function_of(new.args[0], score)


@method(rank=32, share=0.7)
def as_probability_measures(goal: Claim, budget: Budget) -> Sketch | None:
    """An inequality among the divergences of two named laws, and the means and chances under them."""
    if goal.statement.op not in ("le", "ge") or not any(
        isinstance(x.sort, Law) and x.args for x in walk(goal.statement)
    ):
        return None
    statement = _written_out(goal.statement)
    terms = [part for part in dict.fromkeys(outermost(statement)) if _laws_of(part)]
    laws = {meaning(law): law for term in terms for law in _laws_of(term)}
    if len(laws) != 2 or len({law.sort for law in laws.values()}) != 1 or sees_the_space(*goal.parts):
        return None
    mu, nu = laws.values()
    argument = Argument(goal, budget)
    argument.suffices(statement)
    for pair in ((mu, nu), (nu, mu)):
        _divergence_value(argument, *pair)
    before = argument.goal.hypotheses
    argument.use(f"exists_densities{_suffix(mu)}", quiet=True, mu=mu, nu=nu)
    variable, p, q = (argument.obtain(argument.goal.hypotheses[-1], name) for name in "XPQ")
    remark = Prose("Take {0} and {1} as probability measures {2} and {3}.", mu, nu, Symbol(p.name), Symbol(q.name))
    tests = [fact for fact in argument.goal.hypotheses if fact not in before and has(fact, "abs", "is_coarser")]
    equations = [
        equation
        for values in ({"mu": mu, "nu": nu, "P": p, "Q": q}, {"mu": nu, "nu": mu, "P": q, "Q": p})
        for equation in conjuncts(
            argument.use(f"divergences_by_densities{_suffix(mu)}", quiet=True, X=variable, **values)
        )
    ]
    scores = {
        _as_a_measure(argument, term, variable, density := p if meaning(term.args[1]) == meaning(mu) else q): density
        for term in terms
        if term.op == "average"
    }
    stated = {part for whole in (statement, *before) for part in walk(whole)}
    kept = [fact for fact in argument.goal.hypotheses if fact not in (*tests, *equations) and not _is_idle(fact)]
    used = [equation for equation in equations if equation.args[0] in stated]
    argument.step(logic.weaken, (*kept, *used), say=remark)
    for equation in used:
        argument.step(rewriting.replace, *equation.args, by=ASSUMED)
    argument.step(logic.weaken, tuple(fact for fact in argument.goal.hypotheses if not _is_idle(fact)))
    for fact in (fact for fact in before if fact.op == "forall" and fact.args[0].sort == call(variable, OMEGA).sort):
        for part in conjuncts(substitute(fact.args[1], {fact.args[0]: call(variable, OMEGA)})):
            argument.can(argument.have, forall(OMEGA, part))
    for f, density in scores.items():
        other = scores.get(rebuild(f, (f.args[0], exp(f.args[1]))))
        if other is not None and other != density:
            argument.use("mean_le_kl_add_log_mgf_between", P=density, Q=other, f=f)
    return argument.finish(lambda claim, share: routine(claim, share) or by_one_comparison(claim, share))


def _is_idle(fact: Term) -> bool:
    return fact.op == "eq" and meaning(fact.args[0]) == meaning(fact.args[1])


@facts_about
def of_a_conditioned_normal(leaf: Term, goal: Claim) -> Iterator[Fact]:
    """The divergence of the law of m + Z, given an event of Z, from the law N(0, S) of Z."""
    if leaf.op != "kl" or [bare(law).op for law in leaf.args] != ["law_given", "vector_normal"]:
        return
    (w, shifted, event), (_, spread) = (bare(law).args for law in leaf.args)
    shifted, event = opened(shifted), opened(event)
    if shifted.op != "add" or len(shifted.args) != 2 or event.op != "le" or w in event.args[1].free:
        return
    centre, noise = sorted(shifted.args, key=lambda part: w in part.free)
    z = fresh("z", noise.sort, leaf)
    size = substitute(event.args[0], {noise: z})
    if w in centre.free or w in size.free:
        return
    tilt = inverse(spread) @ centre if (variance := variance_of_each(spread)) is None else centre / variance
    values = {"Z": function_of(w, noise), "S": spread, "m": centre, "w": tilt, "c": function_of(z, size)}
    reason = instance_of("kl_of_conditioned_normal", r=event.args[1], p=chance(event, w), **values)
    yield Fact(reason.fact, reason.__call__)
