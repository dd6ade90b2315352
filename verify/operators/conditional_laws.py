"""What is left of probability measures once a σ-algebra is known: conditional means and conditional divergences.

A conditional law is fixed only where its condition is possible. Each operator here says which version it takes
elsewhere, in a way that does not depend on the underlying measure ℙ.
"""

from collections.abc import Iterable

from verify.language.sorts import Sort
from verify.language.terms import Term
from verify.operators.any_law import apart, mean, outcome_sort
from verify.operators.arithmetic import is_finite
from verify.operators.collections import tuple_
from verify.operators.logic import TRUE, cases, gt
from verify.operators.measures import has_mass_one, kl_between, output_density
from verify.operators.records import operator, real
from verify.operators.sigma_algebras import join, mean_given, sigma_algebras


def _divergence_sort(point: Term, *parts: Term) -> Sort:
    return outcome_sort(point) and sigma_algebras(*parts[:-2]) and real(*parts[-2:])


def _two_laws(point: Term, *parts: Term) -> Iterable[Term]:
    return [fact for law in parts[-2:] for fact in has_mass_one(point, law)]


@operator(
    r"D\left(#3 \,\middle\|\, #4 \,\middle|\, #2\right)",
    _divergence_sort,
    scope=(2, 3),
    domain=_two_laws,
    is_whole=True,
)
def kl_beyond(point: Term, known: Term, p: Term, q: Term) -> Term:
    """The mean under P of the divergence of the laws given a σ-algebra.

    That is the divergence of P from the law that agrees with P on the σ-algebra, and with Q given it. Where Q rules
    the condition out, its conditional law is taken to be that of P.
    """
    point, pair = apart(point, tuple_(p, q), known)
    p, q = pair.args
    a, b = (output_density(point, known, point, law) for law in (p, q))
    return kl_between(point, p, cases(a * q / b, gt(b, 0), p, TRUE))


@operator(
    r"D\left(@4_{#3 \mid #2} \,\middle\|\, @5_{#3 \mid #2} \,\middle|\, @4_{#2}\right)",
    _divergence_sort,
    scope=(3, 4),
    domain=_two_laws,
    is_whole=True,
)
def kl_given(point: Term, known: Term, new: Term, p: Term, q: Term) -> Term:
    """The conditional divergence D(P_{Y|X} ‖ Q_{Y|X} | P_X)."""
    point, pair = apart(point, tuple_(p, q), known, new)
    return kl_beyond(point, known, *(output_density(point, join(known, new), point, law) for law in pair.args))


def _mean_sort(point: Term, known: Term, at: Term, p: Term, f: Term) -> Sort:
    return mean_given(point, known, at, p * f).sort and real(p, f)


def _integrable(point: Term, _known: Term, _at: Term, p: Term, f: Term) -> Iterable[Term]:
    return [*has_mass_one(point, p), is_finite(mean(p * f, point))]


@operator(r"\mathbb{E}_{#4}\left[#5 \mid #2\right]", _mean_sort, scope=(3, 4), domain=_integrable)
def mean_against_given(point: Term, known: Term, at: Term, p: Term, f: Term) -> Term:
    """Bayes' formula for E_P[f | 𝒢], at a point. It is 0 where P rules the condition out."""
    mass = output_density(point, known, at, p)
    return cases(mean_given(point, known, at, p * f) / mass, gt(mass, 0), 0, TRUE)
