"""Named laws: one record each, with its parameters, support and density."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum

from verify.language.errors import SortError
from verify.language.sorts import INTEGER, PROPOSITION, REAL, Law, Matrix, Sort
from verify.language.terms import Number, Symbol, Term, apply, as_term, fresh, substitute, walk
from verify.operators.arithmetic import INFINITY, ONE, ZERO, abs_, between, degree, floor, sqrt, sum_of
from verify.operators.elementary import PI, binomial, exp, factorial, gamma, log
from verify.operators.logic import TRUE, all_of, eq, ge, gt, indicator, le, lt, succ
from verify.operators.matrices import entry, shape, zeros_like
from verify.operators.records import Builder, expect, numeric, operator, primitive, real_of


class Tails(IntEnum):
    """Which means are finite, whatever the parameters are. Each kind has those of the kinds before it."""

    HEAVY = 0  # none need be
    ALL_MOMENTS = 1  # that of |X|ⁿ, for every n
    ALL_EXPONENTIAL_MOMENTS = 2  # that of exp(t|X|), for every t


@dataclass(frozen=True)
class Family:
    """A family of laws. Each function takes the parameters; `density` takes the point first."""

    arity: int
    allowed: Callable[..., Iterable[Term]]
    support: Callable[..., tuple[Term | int, Term | int]]
    density: Callable[..., Term]  # on the support; the mass, for a discrete law
    discrete: bool = False
    atoms: tuple[int, ...] = ()  # the whole support, where it is the same few points for all parameters
    # Stricter conditions, under which the density is positive on all the support.
    interior: Callable[..., Iterable[Term]] = lambda *_: ()
    tails: Tails = Tails.HEAVY


FAMILIES: dict[str, Family] = {}


def _family(name: str, head: str, spellings: tuple[str, ...], family: Family) -> Builder:
    FAMILIES[name] = family
    latex = rf"{head}\left(#*\right)" if family.arity else head

    def sort(*parameters: Term) -> Sort:
        return real_of(family.arity)(*parameters) and Law(INTEGER if family.discrete else REAL)

    return primitive(name, latex, sort, spellings=spellings, domain=family.allowed)


def _positive(*parameters: Term) -> list[Term]:
    return [gt(parameter, 0) for parameter in parameters]


def _gamma_density(x: Term, form: Term, rate: Term) -> Term:
    return rate**form * x ** (form - 1) * exp(-rate * x) / gamma(form)


def _coin_mass(k: Term, p: Term) -> Term:
    return p if k == ONE else 1 - p if k == ZERO else k * p + (1 - k) * (1 - p)


_LINE, _HALF_LINE = (-INFINITY, INFINITY), (0, INFINITY)

normal = _family(
    "normal",
    r"\mathcal{N}",
    ("Normal", "Gaussian"),
    Family(
        2,
        lambda _, v: [gt(v, 0)],
        lambda *_: _LINE,
        lambda x, m, v: exp(-((x - m) ** 2) / (2 * v)) / sqrt(2 * PI * v),
        tails=Tails.ALL_EXPONENTIAL_MOMENTS,
    ),
)
bernoulli = _family(
    "bernoulli",
    r"\mathrm{Bern}",
    ("Bern", "Ber", "Bernoulli"),
    Family(
        1, lambda p: between(0, p, 1), lambda _: (0, 1), _coin_mass, True, (0, 1), tails=Tails.ALL_EXPONENTIAL_MOMENTS
    ),
)
rademacher = _family(
    "rademacher",
    r"\mathrm{Rademacher}",
    ("Rademacher", "Rad"),
    Family(0, list, lambda: (-1, 1), lambda k: k**2 / 2, True, (-1, 1), tails=Tails.ALL_EXPONENTIAL_MOMENTS),
)
binomial_law = _family(
    "binomial_law",
    r"\mathrm{Bin}",
    ("Bin", "Binom", "Binomial"),
    Family(
        2,
        lambda n, p: [ge(n, 0), *between(0, p, 1), *([] if n.sort == INTEGER else [eq(n, floor(n))])],
        lambda n, _: (0, n),
        lambda k, n, p: binomial(n, k) * p**k * (1 - p) ** (n - k),
        discrete=True,
        interior=lambda _, p: between(0, p, 1, strict=True),
        tails=Tails.ALL_EXPONENTIAL_MOMENTS,
    ),
)
poisson = _family(
    "poisson",
    r"\mathrm{Poi}",
    ("Poi", "Pois", "Poisson"),
    Family(
        1,
        _positive,
        lambda _: _HALF_LINE,
        lambda k, rate: exp(-rate) * rate**k / factorial(k),
        discrete=True,
        tails=Tails.ALL_EXPONENTIAL_MOMENTS,
    ),
)
# The number of trials up to and including the first success.
geometric = _family(
    "geometric",
    r"\mathrm{Geom}",
    ("Geom", "Geo", "Geometric"),
    Family(
        1,
        lambda p: between(0, p, 1, strict=True),
        lambda _: (1, INFINITY),
        lambda k, p: p * (1 - p) ** (k - 1),
        discrete=True,
        tails=Tails.ALL_MOMENTS,
    ),
)
exponential = _family(
    "exponential",
    r"\mathrm{Exp}",
    ("Exp", "Exponential"),
    Family(1, _positive, lambda _: _HALF_LINE, lambda x, rate: rate * exp(-rate * x), tails=Tails.ALL_MOMENTS),
)
uniform = _family(
    "uniform",
    r"\mathrm{Unif}",
    ("Unif", "Uniform"),
    Family(
        2,
        lambda a, b: [lt(a, b)],
        lambda a, b: (a, b),
        lambda _, a, b: 1 / (b - a),
        tails=Tails.ALL_EXPONENTIAL_MOMENTS,
    ),
)
laplace = _family(
    "laplace",
    r"\mathrm{Laplace}",
    ("Laplace", "Lap"),
    Family(
        2,
        lambda _, b: [gt(b, 0)],
        lambda *_: _LINE,
        lambda x, m, b: exp(-abs_(x - m) / b) / (2 * b),
        tails=Tails.ALL_MOMENTS,
    ),
)
# Shape and rate.
gamma_law = _family(
    "gamma_law",
    r"\mathrm{Gamma}",
    (),
    Family(2, _positive, lambda *_: _HALF_LINE, _gamma_density, tails=Tails.ALL_MOMENTS),
)
chi_squared_law = _family(
    "chi_squared_law",
    r"\chi^2",
    ("ChiSquared",),
    Family(1, _positive, lambda _: _HALF_LINE, lambda x, k: _gamma_density(x, k / 2, ONE / 2), tails=Tails.ALL_MOMENTS),
)
beta_law = _family(
    "beta_law",
    r"\mathrm{Beta}",
    ("Beta",),
    Family(
        2,
        _positive,
        lambda *_: (0, 1),
        lambda x, a, b: gamma(a + b) / (gamma(a) * gamma(b)) * x ** (a - 1) * (1 - x) ** (b - 1),
        tails=Tails.ALL_EXPONENTIAL_MOMENTS,
    ),
)
discrete_uniform = _family(
    "discrete_uniform",
    r"\mathrm{DiscreteUniform}",
    ("DiscreteUniform",),
    Family(
        2,
        lambda a, b: [le(a, b), *(eq(end, floor(end)) for end in (a, b) if end.sort != INTEGER)],
        lambda a, b: (a, b),
        lambda _, a, b: 1 / (b - a + 1),
        discrete=True,
        tails=Tails.ALL_EXPONENTIAL_MOMENTS,
    ),
)
# The mean and the variance of its logarithm.
log_normal = _family(
    "log_normal",
    r"\mathrm{LogNormal}",
    ("LogNormal", "Lognormal"),
    Family(
        2,
        lambda _, v: [gt(v, 0)],
        lambda *_: _HALF_LINE,
        lambda x, m, v: exp(-((log(x) - m) ** 2) / (2 * v)) / (x * sqrt(2 * PI * v)),
        tails=Tails.ALL_MOMENTS,
    ),
)
# The minimum and the shape.
pareto = _family(
    "pareto",
    r"\mathrm{Pareto}",
    ("Pareto",),
    Family(2, _positive, lambda least, _: (least, INFINITY), lambda x, least, a: a * least**a / x ** (a + 1)),
)
# The centre and the scale.
cauchy = _family(
    "cauchy",
    r"\mathrm{Cauchy}",
    ("Cauchy",),
    Family(2, lambda _, s: [gt(s, 0)], lambda *_: _LINE, lambda x, m, s: s / (PI * (s**2 + (x - m) ** 2))),
)


def _student_density(x: Term, freedom: Term, centre: Term, scale: Term) -> Term:
    height = gamma((freedom + 1) / 2) / (gamma(freedom / 2) * sqrt(freedom * PI) * scale)
    return height / (1 + ((x - centre) / scale) ** 2 / freedom) ** ((freedom + 1) / 2)


student = _family(
    "student",
    r"\mathrm{Student}",
    ("Student",),
    Family(3, lambda freedom, _, scale: _positive(freedom, scale), lambda *_: _LINE, _student_density),
)


def _vector_normal_sort(mean: Term, covariance: Term) -> Sort:
    size = shape(mean).rows
    if shape(mean).columns != 1 or covariance.sort != Matrix(size, size):
        raise SortError(f"the mean is {mean.sort} and the covariance is {covariance.sort}. Check the shapes.")
    return Law(mean.sort)


vector_normal = primitive(
    "vector_normal",
    r"\mathcal{N}\left(#*\right)",
    _vector_normal_sort,
    domain=lambda _, covariance: [succ(covariance, zeros_like(covariance))],
)


@operator(r"#1 \text{ is not degenerate}", lambda law: _law_sort(law) and PROPOSITION)
def not_degenerate(law: Term) -> Term | None:
    """What a divergence asks of a law. It is primitive on a symbol, which may stand for Bin(n, 0)."""
    if isinstance(bare(law), Symbol):
        return None
    return all_of(*FAMILIES[bare(law).op].interior(*bare(law).args)) if bare(law).op in FAMILIES else TRUE


def _law_sort(law: Term) -> Sort:
    expect(law, isinstance(law.sort, Law), "a named law is needed here")
    return law.sort


def bare(law: Term) -> Term:
    """The law itself, from behind the name that a definition gave it."""
    return bare(law.args[0]) if law.op == "defined" else law


def family_of(law: Term) -> Family:
    expect(law, bare(law).op in FAMILIES, "this needs a named law of one real number")
    return FAMILIES[bare(law).op]


def atoms_of(law: Term) -> tuple[int, ...]:
    return FAMILIES[law.op].atoms if law.op in FAMILIES else ()


def support(law: Term) -> tuple[Term, Term]:
    low, high = family_of(law).support(*bare(law).args)
    return as_term(low), as_term(high)


def in_support(law: Term, x: Term) -> list[Term]:
    """What is known of a sample, almost surely. It is nothing for a law that is not of one number."""
    if law.op not in FAMILIES:
        return []
    low, high = support(law)
    return between(low, x, high, strict=not FAMILIES[law.op].discrete)


def tails_of(law: Term) -> Tails:
    return FAMILIES[law.op].tails if law.op in FAMILIES else Tails.HEAVY


def density(law: Term, x: Term) -> Term:
    return family_of(law).density(x, *bare(law).args)


def sample_symbol(law: Term, *avoiding: Term) -> Symbol:
    assert isinstance(law.sort, Law)
    return fresh("k" if law.sort.value == INTEGER else "x", law.sort.value, law, *avoiding)


def _average_sort(x: Term, law: Term, body: Term) -> Sort:
    expect(law, law.sort == Law(x.sort), "a named law is needed here", r"Write one such as \mathcal{N}(0, 1).")
    return numeric(body)


@operator(r"\mathbb{E}_{#1 \sim #2}\left[#3\right]", _average_sort, scope=(2,))
def average(x: Term, law: Term, body: Term) -> Term | None:
    """The mean of the body when x has the law. It may be ±∞; it is undefined if it is ∞ - ∞."""
    if law.op == "vector_normal":
        return _marginal_average(x, law, body)
    if law.op == "law_given":
        return _conditional_average(x, law, body)
    atoms = atoms_of(law)
    if not atoms:
        return average(x, bare(law), body) if law.op == "defined" else None
    return sum_of(density(law, Number(k)) * substitute(body, {x: Number(k)}) for k in atoms)


def _conditional_average(x: Term, law: Term, body: Term) -> Term:
    """E[g(X) | A], under the law of X given A."""
    old, variable, event = law.args
    outcome = fresh(repr(old), old.sort, law, body)
    value, kept = (substitute(part, {old: outcome}) for part in (variable, indicator(event)))
    underlying = apply("probability_measure")
    return average(outcome, underlying, kept * substitute(body, {x: value})) / average(outcome, underlying, kept)


def _marginal_average(x: Term, law: Term, body: Term) -> Term | None:
    """A body that holds only the entry x_j of a normal vector is averaged over N(m_j, S_jj).

    A quadratic in two entries has a mean that their means and covariances give.
    """
    part = next((t for t in walk(body) if t.op == "entry" and t.args[0] == x and t.free <= body.free), None)
    if part is None:
        return None
    (mean, covariance), j = law.args, part.args[1]
    y = fresh("y", REAL, law, body)
    body = substitute(body, {part: y})
    if x not in body.free | j.free:
        return average(y, normal(entry(mean, j), entry(covariance, j, j)), body)
    other = next((t for t in walk(body) if t.op == "entry" and t.args[0] == x and t != part), part)
    k, z = other.args[1], fresh("z", REAL, law, body, y)
    body = substitute(body, {other: z})
    if x in body.free or not (isinstance(j, Number) and isinstance(k, Number)) or degree(body, {y, z}) > 2:
        return None

    def at(a: Term | int, b: Term | int) -> Term:
        return substitute(body, {y: as_term(a), z: as_term(b)})

    def curvature(a: int, b: int) -> Term:
        return (at(a, b) + at(-a, -b)) / 2 - at(0, 0)

    weights = {(j, j): curvature(1, 0), (k, k): curvature(0, 1), (j, k): (curvature(1, 1) - curvature(1, -1)) / 2}
    return sum_of(
        [at(entry(mean, j), entry(mean, k)), *(w * entry(covariance, *place) for place, w in weights.items())]
    )
