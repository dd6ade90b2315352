"""Probability measures on any one space, each written as its density against the underlying measure ℙ.

Nothing is lost: countably many laws have densities against a mixture of them all, and ℙ is arbitrary. Each operator
binds the point of the space in its densities, so that a mixture is the same mixture of densities.
"""

from collections.abc import Callable, Iterable

from verify.language.sorts import PROPOSITION, Sort
from verify.language.terms import Operand, Term
from verify.operators.any_law import OMEGA, almost_surely, apart, mean, outcome_sort
from verify.operators.arithmetic import INFINITY, abs_, max_, sqrt
from verify.operators.calculus import product
from verify.operators.collections import tuple_
from verify.operators.elementary import log
from verify.operators.logic import TRUE, all_of, cases, eq, forall, ge, gt, implies, indicator, lt, ne, or_
from verify.operators.records import Builder, everywhere, operator, proposition, real
from verify.operators.sigma_algebras import mean_given


def has_mass_one(point: Term, density: Term) -> list[Term]:
    """What makes a function the density of a probability measure."""
    return [forall(point, ge(density, 0)), eq(mean(density, point), 1)]


def _densities_sort(point: Term, *densities: Term) -> Sort:
    return outcome_sort(point) and real(*densities)


def _two_laws(point: Term, p: Term, q: Term) -> Iterable[Term]:
    return [*has_mass_one(point, p), *has_mass_one(point, q)]


def _divergence(latex: str, **record: object) -> Callable[[Callable[..., Term]], Builder]:
    return operator(latex, _densities_sort, scope=(1, 2), domain=_two_laws, is_whole=True, **record)


def _always(*_: Term) -> bool:
    return True


@operator(r"#2 \ll #3", lambda *parts: _densities_sort(*parts) and PROPOSITION, scope=(1, 2))
def absolutely_continuous(point: Term, p: Term, q: Term) -> Term:
    return almost_surely(point, implies(eq(q, 0), eq(p, 0)))


def _where_positive(p: Term, q: Term, value: Term, otherwise: Operand) -> Term:
    """The maximum changes nothing. It shows that the value is not negative, and so has a mean."""
    return max_(cases(value, all_of(gt(p, 0), gt(q, 0)), otherwise, TRUE), 0)


@_divergence(r"D\left(#2 \,\middle\|\, #3\right)")
def kl_between(point: Term, p: Term, q: Term) -> Term:
    """The mean of p log(p/q) − p + q if P ≪ Q, and otherwise ∞."""
    summand = _where_positive(p, q, p * log(p / q) - p + q, q)
    return cases(mean(summand, point), absolutely_continuous(point, p, q), INFINITY, TRUE)


@_divergence(r"\chi^2\left(#2 \,\middle\|\, #3\right)")
def chi2_between(point: Term, p: Term, q: Term) -> Term:
    summand = _where_positive(p, q, (p - q) ** 2 / q, q)
    return cases(mean(summand, point), absolutely_continuous(point, p, q), INFINITY, TRUE)


@_divergence(r"\mathrm{TV}\left(#2, #3\right)", is_finite=_always)
def tv_between(point: Term, p: Term, q: Term) -> Term:
    return mean(abs_(p - q), point) / 2


@_divergence(r"H^2\left(#2, #3\right)", is_finite=_always)
def hellinger2_between(point: Term, p: Term, q: Term) -> Term:
    return mean((sqrt(p) - sqrt(q)) ** 2, point)


@operator(
    r"D_{#2}\left(#3 \,\middle\|\, #4\right)",
    _densities_sort,
    scope=(2, 3),
    domain=lambda point, order, p, q: [gt(order, 0), ne(order, 1), *_two_laws(point, p, q)],
    is_whole=True,
)
def renyi_between(point: Term, order: Term, p: Term, q: Term) -> Term:
    point, pair = apart(point, tuple_(p, q), order)
    p, q = pair.args
    moment = mean(_where_positive(p, q, p**order * q ** (1 - order), 0), point)
    counts = all_of(gt(moment, 0), or_(lt(order, 1), absolutely_continuous(point, p, q)))
    return cases(log(moment) / (order - 1), counts, INFINITY, TRUE)


@operator(r"\frac{d@1}{d@2}", real, domain=everywhere)
def density_ratio(p: Term, q: Term) -> Term:
    """dP/dQ at a point, from the two densities there. It is that of the part of P which Q dominates."""
    return cases(p / q, gt(q, 0), 0, TRUE)


def _mean_template(point: Term, *_: Term) -> str:
    return r"\mathbb{E}_{#2}\left[#3\right]" if point == OMEGA else r"\mathbb{E}_{#1 \sim #2}\left[#3\right]"


@operator(_mean_template, _densities_sort, scope=(1, 2))
def mean_against(point: Term, p: Term, f: Term) -> Term:
    """A logarithm at the top of f need have no value where the density vanishes."""
    return mean(p * f, point)


@operator("@2(#3)", lambda point, p, event: proposition(event) and _densities_sort(point, p), scope=(1, 2))
def measure_of(point: Term, p: Term, event: Term) -> Term:
    return mean(p * indicator(event), point)


def _product_template(index: Term, _length: Term, density: Term) -> str:
    """The name under which a factor is shown tells whether they are all alike."""
    is_common = density.op == "defined" and index not in tuple_(*density.args[2:]).free
    return r"@3^{\otimes #2}" if is_common else r"\bigotimes_{#1 = 1}^{#2} %3"


@operator(_product_template, lambda i, n, density: product(i, 1, n, density).sort, scope=(2,))
def product_density(index: Term, length: Term, density: Term) -> Term:
    """The density of a product law. That its factors are taken at independent points is for the hypotheses to say."""
    return product(index, 1, length, density)


def _output_template(_point: Term, channel: Term, *_: Term) -> str:
    return r"%2 \circ %4" if channel.op == "symbol" else "@4_{#2}"


@operator(_output_template, lambda w, channel, at, p: mean_given(w, channel, at, p).sort, scope=(3,))
def output_density(point: Term, channel: Term, at: Term, p: Term) -> Term:
    """With the noise as a part of the point, a channel shows a σ-algebra, on which its output has this density."""
    return max_(mean_given(point, channel, at, p), 0)


_LAW_PLACES = {"mean_against": (1,), "measure_of": (1,), "absolutely_continuous": (1, 2), "renyi_between": (2, 3)}
_LAW_PLACES |= {"kl_beyond": (2, 3), "kl_given": (3, 4), "mean_against_given": (3,)}


def law_places(term: Term) -> tuple[int, ...]:
    """Which arguments are densities that stand for their laws."""
    return _LAW_PLACES.get(term.op, (1, 2) if term.op.endswith("_between") else ())
