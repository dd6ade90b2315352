"""Linear forms in a sub-Gaussian or a normal vector, and Lipschitz functions of a normal one."""

from collections.abc import Iterator
from functools import partial
from operator import methodcaller

from verify.language.claims import Claim
from verify.language.sorts import INTEGER, Matrix
from verify.language.terms import Number, Term, fresh, walk
from verify.operators.any_law import OMEGA, has_law, is_random, mean
from verify.operators.arithmetic import ONE, ZERO, abs_, product_of
from verify.operators.functions import for_each, in_range, vector
from verify.operators.laws import normal
from verify.operators.logic import eq, le
from verify.operators.matrices import entry, frobenius_norm, inner, operator_norm, shape, size_term, trace, transpose
from verify.operators.sigma_algebras import independent_family, sigma
from verify.provers.general.arguments import Argument
from verify.provers.general.means.reasons import by_identity
from verify.provers.general.tails.bounds import (
    GAUSSIAN,
    Bound,
    Kind,
    Rate,
    Shape,
    from_sources,
    generating_source,
    random,
    sub_gaussian_bound,
)
from verify.provers.general.tails.combinations import rescaled
from verify.provers.general.tails.forms import (
    affine,
    are_alike,
    entry_of,
    is_a_sample_sum,
    opened_norm,
    summed,
    tidy,
    weight_in,
)
from verify.provers.general.tails.knowledge import facts_on, gaps_of, law_of, said_of, with_entries, with_index
from verify.provers.general.tails.laws import by_lemma
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget


def _linear_form(term: Term) -> tuple[Term, Term, Term] | None:
    """The fixed u and the random X of ⟨u, X⟩, and ‖u‖² as a hypothesis would most likely write it."""
    if is_a_sample_sum(term):
        i, _, n, body = term.args
        weights, constant = affine(body)
        for atom, weight in weights.items() if len(weights) == 1 and constant == ZERO else ():
            if atom.op == "entry" and atom.args[1:] == (i,) and size_term(shape(atom.args[0]).rows) == n:
                return (
                    (vector(i, n, weight), atom.args[0], summed(i, n, weight**2))
                    if i not in atom.args[0].free
                    else None
                )
    if term.op not in ("inner", "matmul") or len(term.args) != 2:
        return None
    first, second = term.args
    if term.op == "matmul":
        first = first.args[0] if first.op == "transpose" else transpose(first)
    if not isinstance(first.sort, Matrix) or first.sort.columns != 1 or is_random(first) == is_random(second):
        return None
    u, x = (first, second) if is_random(second) else (second, first)
    return u, x, inner(u, u)


def _along(u: Term, centre: Term) -> Term:
    return ZERO if centre.op == "zeros" else inner(u, centre)


def variance_of_each(covariance: Term) -> Term | None:
    """The v of v I."""
    identity = next((part for part in walk(covariance) if part.op == "identity"), None)
    if covariance == identity:
        return ONE
    if covariance.op == "mul" and identity in covariance.args:
        return tidy(product_of(factor for factor in covariance.args if factor != identity))
    return tidy(1 / covariance.args[1]) if covariance.op == "div" and covariance.args[0] == identity else None


@generating_source(rank=14)
def of_a_linear_form(term: Term, sign: int, goal: Claim, budget: Budget) -> Iterator[Bound]:
    if (form := _linear_form(term)) is None:
        return
    u, x, square = form

    def bound(name: str, m: Term, w: Term, **values: Term) -> Bound:
        def steps(argument: Argument, rate: Rate) -> None:
            if "S" in values and (v := variance_of_each(values["S"])) is not None:
                argument.have(eq(inner(u, values["S"] @ u), v * inner(u, u)), by_identity)
                argument.have(eq(inner(u, u), square), with_entries)
                argument.have(eq(w, inner(u, values["S"] @ u)))
            argument.use(name, with_entries, X=random(x), Y=random(term), u=u, m=m, w=w, lam=rate.value, **values)

        return Bound(term, m, w, GAUSSIAN, steps)

    for fact in said_of(x, "sub_gaussian", goal):
        v = fact.args[1]
        exact = bound("sub_gaussian_direction", _along(u, _mean_vector(x, goal)), tidy(v * square), v=v)
        yield from _for_any_column(exact, v, square, goal)
    if (law := law_of(x, goal)) is not None and law.op == "vector_normal":
        centre, covariance = law.args
        each = variance_of_each(covariance)
        w = inner(u, covariance @ u) if each is None else tidy(each * square)
        exact = bound("normal_direction", _along(u, centre), w, mu=centre, S=covariance)
        yield from [exact] if each is None else _for_any_column(exact, each, square, goal)


def _for_any_column(exact: Bound, v: Term, square: Term, goal: Claim) -> Iterator[Bound]:
    """First with each bound that is given on the squared length of a column, and then as it is."""

    def steps(wider: Bound, ceiling: Term, bridges: list[Term], argument: Argument, rate: Rate) -> None:
        exact.show(argument, rate)
        for bridge in bridges:
            argument.have(bridge, with_entries)
        argument.have(le(square, ceiling))
        argument.have(le(0, v))
        x, exponents = random(rate.value * exact.variable), {"p": exact.exponent(rate), "q": wider.exponent(rate)}
        argument.use("generating_shift", quiet=True, X=x, Y=x, c=0, **exponents)

    for ceiling, bridges in _ceilings(square, goal):
        wider = exact._replace(proxy=tidy(v * ceiling))
        yield wider._replace(steps=partial(steps, wider, ceiling, bridges))
    yield exact


def _ceilings(square: Term, goal: Claim) -> Iterator[tuple[Term, list[Term]]]:
    """Bounds on Σᵢ Aᵢⱼ², from those on each entry or on the diagonal of AᵀA; with the equations that they need."""
    if square.op != "sum" or square.args[3].op != "pow" or square.args[3].args[0].op != "entry":
        return
    i, body, inside = with_index(square, square.args[2], goal)
    a, *place = body.args[0].args
    size = abs_(body.args[0])
    stated = (fact.args for fact in facts_on(size, inside) if fact.op in ("le", "lt"))
    yield from ((square.args[2] * b**2, []) for low, b in stated if low == size and i not in b.free)
    if len(place) == 2 and place.count(i) == 1:
        gram, j = (transpose(a) @ a, place[1]) if place[0] == i else (a @ transpose(a), place[0])
        diagonal = entry(gram, j, j)
        for gap in (gap for fact in facts_on(diagonal, goal) if fact.op != "forall" for gap in gaps_of(fact)):
            if (line := weight_in(gap, diagonal, j)) is not None:
                yield tidy(-line[1] / line[0]), [eq(diagonal, square)]


@generating_source(rank=14)
def of_an_entry(term: Term, sign: int, goal: Claim, budget: Budget) -> Iterator[Bound]:
    if term.op != "entry" or len(term.args) != 2:
        return
    x, j = term.args
    m = entry_of(_mean_vector(x, goal), j)
    for fact in said_of(x, "sub_gaussian", goal):
        yield Bound(term, m, fact.args[1], GAUSSIAN, by_lemma("sub_gaussian_entry", x, j=j, m=m, v=fact.args[1]))


def _mean_vector(x: Term, goal: Claim) -> Term:
    given = (fact.args[1] for fact in facts_on(x, goal) if fact.op == "eq" and are_alike(fact.args[0], mean(x)))
    return next(given, mean(x))


def _isotropic(x: Term, goal: Claim) -> dict[str, Term] | None:
    """The values for a lemma about X ∼ N(m, v I)."""
    law = law_of(x, goal)
    if law is None or law.op != "vector_normal" or (v := variance_of_each(law.args[1])) is None:
        return None
    return {"X": random(x), "m": law.args[0], "v": v}


@generating_source(rank=48)
def of_normal_entries(term: Term, sign: int, goal: Claim, budget: Budget) -> Iterator[Bound]:
    """The entries of an isotropic normal vector are an independent normal family."""
    vectors = {part.args[0] for part in walk(term) if part.op == "entry" and len(part.args) == 2 and is_random(part)}
    if len(vectors) != 1 or (values := _isotropic(x := vectors.pop(), goal)) is None:
        return
    i, n = fresh("i", INTEGER, *goal.symbols, term), size_term(shape(x).rows)
    centre = entry_of(values["m"], i)
    laws = for_each(i, n, has_law(OMEGA, normal(centre, values["v"]), entry(x, i)))
    apart = independent_family(i, in_range(i, n), sigma(entry(x, i)))
    if any(fact.op == "independent_family" and are_alike(fact, apart) for fact in goal.hypotheses):
        return

    def each(claim: Claim, share: Budget) -> Sketch:
        inner = Argument(claim, share)
        inner.introduce()
        inner.use("isotropic_normal_entry", j=i, c=centre, **values)
        return inner.finish()

    def steps(bound: Bound, argument: Argument, rate: Rate) -> None:
        argument.have(laws, each)
        argument.use("normal_entries_independent", **values)
        argument.have(apart)
        bound.show(argument, rate)

    for bound in from_sources(term, sign, goal.assuming(laws, apart), budget):
        yield bound._replace(steps=partial(steps, bound))


@generating_source(rank=47)
def of_a_squared_length(term: Term, sign: int, goal: Claim, budget: Budget) -> Iterator[Bound]:
    is_square = term.op == "pow" and term.args[1] == Number(2)
    if is_square and (length := opened_norm(term.args[0])).op == "sqrt" and length != term.args[0]:
        yield from (
            rescaled(term, bound, ONE, 1, ZERO, goal) for bound in from_sources(length.args[0], sign, goal, budget)
        )


@generating_source(rank=46)
def of_a_quadratic_form(term: Term, sign: int, goal: Claim, budget: Budget) -> Iterator[Bound]:
    """XᵀAX, for a standard normal X and a symmetric A."""
    if term.op != "matmul" or len(term.args) != 3 or term.args[0] != transpose(term.args[2]):
        return
    _, a, x = term.args
    values = _isotropic(x, goal)
    if values is None or values["m"].op != "zeros" or values["v"] != ONE or is_random(a):
        return

    def steps(argument: Argument, rate: Rate) -> None:
        argument.use("normal_form_generating", X=random(x), Y=random(term), A=a, lam=rate.value)

    yield Bound(term, trace(a), 2 * frobenius_norm(a) ** 2, Shape(Kind.GAMMA, 2 * operator_norm(a)), steps)


@generating_source(rank=95)
def of_a_lipschitz_function(term: Term, sign: int, goal: Claim, budget: Budget) -> Iterator[Bound]:
    if term.op != "call" or len(term.args) != 2 or (values := _isotropic(term.args[1], goal)) is None:
        return
    for fact in (fact for fact in goal.hypotheses if fact.op == "lipschitz" and fact.args[0] == term.args[0]):
        f, constant = fact.args[:2]
        first = methodcaller("use", "gaussian_concentration", f=f, L=constant, **values)
        yield sub_gaussian_bound(term, tidy(values["v"] * constant**2), first)
