"""Entropies and divergences, in nats. A divergence compares two tables or tuples of masses, or two named laws."""

from collections.abc import Callable, Iterable

from verify.language.errors import SortError
from verify.language.sorts import REAL, TUPLE, Kind, Law, Sort, Table
from verify.language.terms import Number, Symbol, Term
from verify.operators.arithmetic import INFINITY, abs_, between, max_, min_, rational, sqrt, sum_of, weighted_log
from verify.operators.calculus import integral, sum_
from verify.operators.collections import tuple_
from verify.operators.elementary import PI, E, log
from verify.operators.laws import FAMILIES, average, bare, density, family_of, not_degenerate, sample_symbol, support
from verify.operators.logic import TRUE, all_of, cases, conjuncts, eq, ge, gt, le, ne
from verify.operators.matrices import det, inner, inverse, shape, size_term, trace
from verify.operators.meaning import unfold
from verify.operators.randomness import letters_for, mass, variable_sort
from verify.operators.records import everywhere, expect_kind, operator, real, real_of
from verify.operators.tables import at, for_every, letters, masses, table, total


def _laws_sort(*laws: Term) -> Sort:
    for law in laws:
        fits = isinstance(law.sort, Table | Law) or (law.sort == TUPLE and bool(real(*bare(law).args)))
        expect_kind(law, fits, "a distribution is needed here", "distribution")
        if isinstance(law.sort, Table):
            masses(law)
    if len(set(map(_space, laws))) > 1:
        raise SortError("these distributions are not on the same space.", advice="Check their declarations.")
    return REAL


def _pair_sort(p: Term, q: Term) -> Sort:
    return _laws_sort(p, q)


def _space(law: Term) -> object:
    return law.sort.alphabets if isinstance(law.sort, Table) else len(bare(law).args) if law.sort == TUPLE else law.sort


def _masses(*laws: Term) -> Iterable[Term]:
    """Masses are not negative. Those of a table need not sum to one."""
    for law in laws:
        if isinstance(law.sort, Law):
            meant = unfold(not_degenerate(law))
            yield from [not_degenerate(law)] if meant is None else conjuncts(meant)
        elif law.sort == TUPLE:
            yield from (*(ge(entry, 0) for entry in bare(law).args), eq(sum_of(bare(law).args), 1))
        elif not _evidently_masses(law):
            point = letters(table(law).alphabets, law)
            yield for_every(point, ge(at(law, *point), 0))


def _evidently_masses(p: Term) -> bool:
    """True for what is built from distributions and channels by operations that cannot give a negative entry."""
    if isinstance(p, Symbol):
        return isinstance(p.sort, Table) and p.sort.kind is not Kind.FUNCTION
    if p.op in ("output_law", "tensor", "add", "mul", "div"):
        return all(map(_evidently_masses, p.args))
    return p.op in ("law_of", "uniform_on") or (rational(p) or 0) > 0


def _summed(summand: Callable[[Term, Term], Term], p: Term, q: Term) -> Term:
    """The sum or integral of summand(p(x), q(x)) over every x."""
    if isinstance(p.sort, Table):
        point = letters(p.sort.alphabets, p, q)
        return total(point, summand(at(p, *point), at(q, *point)))
    if p.sort == TUPLE:
        return sum_of(map(summand, bare(p).args, bare(q).args))
    family = family_of(p)
    if family.atoms and family.atoms == family_of(q).atoms:
        return sum_of(summand(density(p, Number(k)), density(q, Number(k))) for k in family.atoms)
    x, over = sample_symbol(p, q), sum_ if family.discrete else integral
    if support(p) == support(q):
        return over(x, *support(p), summand(density(p, x), density(q, x)))
    lows, highs = zip(support(p), support(q), strict=True)
    extended = (cases(density(law, x), all_of(*between(lows[i], x, highs[i])), 0, TRUE) for i, law in enumerate((p, q)))
    return over(x, min_(*lows), max_(*highs), summand(*extended))


def _has_no_density(*laws: Term) -> bool:
    """A divergence of such laws is primitive. The library's axioms make it that of any densities that they have."""
    return any(isinstance(law.sort, Law) and bare(law).op not in FAMILIES for law in laws)


def _finite_support(law: Term) -> bool:
    return not isinstance(law.sort, Law) or bool(family_of(law).atoms)


def _ratio_term(p: Term, q: Term, finite: Term) -> Term:
    """A summand that is 0 where both masses vanish and infinite where only the second does."""
    return cases(finite, gt(q, 0), 0, eq(p, 0), INFINITY, TRUE)


@operator(r"D\left(#1 \,\middle\|\, #2\right)", _pair_sort, domain=_masses)
def kl(p: Term, q: Term) -> Term | None:
    """Relative entropy: infinite when p has mass where q has none."""
    if bare(p).op == bare(q).op == "vector_normal":
        (m, s), (n, t) = bare(p).args, bare(q).args
        spread = trace(inverse(t) @ s) - size_term(shape(m).rows) + log(det(t)) - log(det(s))
        return (spread + inner(m - n, inverse(t) @ (m - n))) / 2
    if _has_no_density(p, q):
        return None
    if _finite_support(p) or _finite_support(q):
        return _summed(lambda a, b: _ratio_term(a, b, weighted_log(a, a / b)), p, q)
    x, (low, high), (bottom, top) = sample_symbol(p, q), support(p), support(q)
    finite = average(x, p, log(density(p, x) / density(q, x)))
    inside = all_of(*(le(a, b) for a, b in ((bottom, low), (high, top)) if a != b))
    return finite if inside == TRUE else cases(finite, inside, INFINITY, TRUE)


@operator(r"\mathrm{TV}\left(#1, #2\right)", _pair_sort, spellings=("TV",), domain=_masses)
def tv(p: Term, q: Term) -> Term | None:
    """Total variation: half the ℓ₁ distance."""
    return None if _has_no_density(p, q) else _summed(lambda a, b: abs_(a - b), p, q) / 2


@operator(r"\chi^2\left(#1 \,\middle\|\, #2\right)", _pair_sort, domain=_masses)
def chi2(p: Term, q: Term) -> Term | None:
    return None if _has_no_density(p, q) else _summed(lambda a, b: _ratio_term(a, b, (a - b) ** 2 / b), p, q)


@operator(r"H^2\left(#1, #2\right)", _pair_sort, domain=_masses)
def hellinger2(p: Term, q: Term) -> Term | None:
    """Squared Hellinger distance, from 0 to 2."""
    return None if _has_no_density(p, q) else _summed(lambda a, b: (sqrt(a) - sqrt(b)) ** 2, p, q)


@operator(r"\mathrm{JS}\left(#1, #2\right)", _pair_sort, spellings=("JS", "JSD"), domain=_masses)
def jensen_shannon(p: Term, q: Term) -> Term:
    return _summed(lambda a, b: weighted_log(a, 2 * a / (a + b)) + weighted_log(b, 2 * b / (a + b)), p, q) / 2


def _renyi_domain(order: Term, p: Term, q: Term) -> Iterable[Term]:
    return [gt(order, 0), ne(order, 1), *_masses(p, q)]


@operator(r"D_{#1}\left(#2 \,\middle\|\, #3\right)", lambda a, p, q: real(a) and _laws_sort(p, q), domain=_renyi_domain)
def renyi(order: Term, p: Term, q: Term) -> Term:
    def summand(a: Term, b: Term) -> Term:
        return cases(a**order * b ** (1 - order), gt(b, 0), INFINITY, all_of(gt(a, 0), gt(order, 1)), 0, TRUE)

    moment = _summed(summand, p, q)
    return cases(log(moment) / (order - 1), gt(moment, 0), INFINITY, TRUE)


@operator(r"H\left(#1\right)", _laws_sort, domain=_masses)
def entropy_of(p: Term) -> Term:
    """The entropy of a distribution; differential entropy, for a law with a density."""
    if bare(p).op == "vector_normal":
        return log(det(2 * PI * E * bare(p).args[1])) / 2
    if _finite_support(p):
        return -_summed(lambda a, _: weighted_log(a, a), p, p)
    x = sample_symbol(p)
    return -average(x, p, log(density(p, x)))


@operator(r"H_b\left(#1\right)", real_of(1), domain=lambda p: between(0, p, 1))
def binary_entropy(p: Term) -> Term:
    return -weighted_log(p, p) - weighted_log(1 - p, 1 - p)


def _groups_sort(*groups: Term) -> Sort:
    for group in groups:
        for variable in group.args:
            variable_sort(variable)
    return REAL


def _joined(*groups: Term) -> Term:
    return tuple_(*dict.fromkeys(variable for group in groups for variable in group.args))


@operator(lambda _, given: r"H(~1 \mid ~2)" if given.args else "H(~1)", _groups_sort, domain=everywhere)
def entropy(variables: Term, given: Term) -> Term:
    """H(variables | given), each a tuple of random variables."""
    if given.args:
        return entropy(_joined(variables, given), tuple_()) - entropy(given, tuple_())
    point = letters_for(variables.args)
    chance = mass(variables, tuple_(*point))
    return -total(point, weighted_log(chance, chance))


@operator(lambda *g: r"I(~1; ~2 \mid ~3)" if g[2].args else "I(~1; ~2)", _groups_sort, domain=everywhere)
def mutual_information(first: Term, second: Term, given: Term) -> Term:
    return entropy(first, given) - entropy(first, _joined(second, given))


@operator(None, lambda quantity, base: real(quantity, base))
def in_base(quantity: Term, base: Term) -> Term:
    """An entropy or a relative entropy in the units that `log_base` sets."""
    return quantity / log(base)
