"""The standard inequalities that one step of a derivation may use without proof.

A lemma gives the bounds that it puts on a term: from above if `up`, and else from below. Its side conditions are not
checked, since the step that it explains has been checked as a whole.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations, islice, product

from verify.grading.forms import factors_of
from verify.grading.questions.signs import Signs
from verify.language.sorts import is_scalar
from verify.language.terms import Number, Term, rebuild
from verify.operators.arithmetic import ZERO, product_of, rational, sqrt, sum_of
from verify.operators.collections import tuple_
from verify.operators.elementary import log
from verify.operators.meaning import unfold

_MOST_BOUNDS = 150  # that one lemma is tried with on one line
_SUMS = ("sum_over", "sum", "integral", "expectation")
_NORMS = ("abs", "vector_norm", "frobenius_norm", "operator_norm")


@dataclass(frozen=True)
class Lemma:
    at_root: Callable[[Term, bool, Signs], Iterator[Term]]
    # Whether the reason shows in the line that the lemma starts from, as a square does. If not, it shows in the bound.
    is_visible: bool = False
    # A result of the course itself, which students may use only if the model answer uses one of the same theory.
    theory: str = ""
    # A claim with fewer symbols is a special case, which may be proved by the lemma.
    variables: int = 0

    def bounds(self, term: Term, up: bool, signs: Signs) -> Iterator[Term]:
        return islice(self._within(written_out(term), up, signs), _MOST_BOUNDS)

    def _within(self, term: Term, up: bool, signs: Signs) -> Iterator[Term]:
        """The lemma is used at one place where the term is monotone, or in several summands at once."""
        if is_scalar(term.sort):
            yield from self.at_root(term, up, signs)
        if term.op == "add":
            options = [[part, *islice(self._within(part, up, signs), _MOST_BOUNDS)] for part in term.args]
            yield from (rebuild(term, parts) for parts in islice(product(*options), 1, None))
        for position, rises in _monotone_arguments(term, signs):
            for bound in self._within(term.args[position], up == rises, signs):
                yield _with_argument(term, position, bound)


def written_out(term: Term) -> Term:
    """With each mean under a distribution as a sum, and logarithms in nats."""
    if term.op in ("mean_under", "at", "log_base", "in_base", "defined") and (plain := unfold(term)) is not None:
        return written_out(plain)
    if term.op == "weighted_log":
        return written_out(term.args[0] * log(term.args[1]))
    return rebuild(term, map(written_out, term.args))


def _with_argument(term: Term, position: int, argument: Term) -> Term:
    args = list(term.args)
    args[position] = argument
    return rebuild(term, args)


def _monotone_arguments(term: Term, signs: Signs) -> Iterator[tuple[int, bool]]:
    """The positions of the arguments in which the term is monotone, and whether it rises with each."""
    if term.op in ("neg", "log", "exp", "sqrt", *_SUMS):
        yield len(term.args) - 1, term.op != "neg"
    elif term.op == "pow" and signs.is_nonnegative(term.args[0]):
        if rational(term.args[1]) or signs.is_positive(term.args[1]):
            yield 0, signs.is_positive(term.args[1])
    elif term.op in ("mul", "div"):
        for position, part in enumerate(term.args):
            others = [f for other in term.args[:position] + term.args[position + 1 :] for f, _ in factors_of(other)]
            flips = [factor for factor in others if (rational(factor) or 0) < 0]
            divides = term.op == "div" and position == 1
            known = all(factor in flips or signs.is_nonnegative(factor) for factor in others)
            if known and (not divides or signs.is_nonnegative(part)):
                yield position, (len(flips) + divides) % 2 == 0


def _nonnegative(term: Term, up: bool, signs: Signs) -> Iterator[Term]:
    if not up and term != ZERO and signs.is_nonnegative(term):
        yield ZERO


def _given(term: Term, up: bool, signs: Signs) -> Iterator[Term]:
    for low, high in signs.orders:
        if term.free and term == (low if up else high):
            yield high if up else low


def _tangent(term: Term, up: bool, _: Signs) -> Iterator[Term]:
    """1 − 1/t ≤ log t ≤ t − 1, and 1 + t ≤ exp t."""
    if term.op == "log" and term.free:
        yield term.args[0] - 1 if up else 1 - 1 / term.args[0]
    elif term.op == "exp" and not up:
        yield 1 + term.args[0]


def _weighted(total: Term) -> Iterator[tuple[Term, Term, Term]]:
    """Each way to read a sum as c Σ w φ(u), as c, w and φ(u)."""
    factors = list(factors_of(total.args[-1])) if total.op in _SUMS else []
    for position, (function, exponent) in enumerate(factors):
        others = [f if e > 0 else 1 / f for f, e in factors[:position] + factors[position + 1 :]]
        constants, weights = [f for f in others if not f.free], [f for f in others if f.free]
        if exponent > 0 and function.args and function.free:
            yield product_of(constants), product_of(weights), function


def _jensen(term: Term, _up: bool, _: Signs) -> Iterator[Term]:
    """The function comes out of the mean. Only one side of it can make the step true, so `up` need not be asked."""
    for constant, weight, function in _weighted(term):
        inner = function.args[0]
        if function.op in ("log", "exp", "sqrt", "abs") or (function.op == "pow" and not function.args[1].free):
            yield constant * _with_argument(function, 0, _with_argument(term, -1, weight * inner))
        if function.op == "log":
            yield -constant * log(_with_argument(term, -1, weight / inner))


def _log_sum(term: Term, _up: bool, _: Signs) -> Iterator[Term]:
    """Σ a log(a/b) ≥ (Σ a) log(Σ a / Σ b)."""
    for constant, weight, function in _weighted(term):
        if function.op == "log":
            mass, other = (_with_argument(term, -1, body) for body in (weight, weight / function.args[0]))
            yield constant * mass * log(mass / other)


def _means(term: Term, up: bool, _: Signs) -> Iterator[Term]:
    """The inequality of the arithmetic and geometric means of two numbers."""
    factors = list(factors_of(term.args[0] if term.op == "sqrt" else term))
    varying = [f if e > 0 else 1 / f for f, e in factors if f.free]
    constant = product_of(f if e > 0 else 1 / f for f, e in factors if not f.free)
    if len(varying) == 2 and all(is_scalar(factor.sort) for factor in varying):
        a, b = varying
        if term.op == "sqrt":
            yield sqrt(constant) * (a + b) / 2
        else:
            yield from (constant * ((a + b) / 2) ** 2, constant * (a**2 + b**2) / 2)
    if term.op == "add" and len(term.args) == 2 and not up:
        yield Number(2) * sqrt(term.args[0] * term.args[1])


def _triangle(term: Term, up: bool, _: Signs) -> Iterator[Term]:
    if up and term.op in _NORMS and term.args[0].op == "add":
        yield sum_of(_with_argument(term, 0, part) for part in term.args[0].args)


def _divergence(term: Term, up: bool, _: Signs) -> Iterator[Term]:
    if term.op == "kl" and not up:
        yield ZERO


def _information(term: Term, up: bool, _: Signs) -> Iterator[Term]:
    if term.op == "mutual_information" and not up:
        yield ZERO


def _fewer(group: Term, least: int) -> Iterator[Term]:
    return (tuple_(*kept) for size in range(least, len(group.args)) for kept in combinations(group.args, size))


def _conditioning(term: Term, up: bool, _: Signs) -> Iterator[Term]:
    """Conditioning lowers an entropy."""
    if term.op == "entropy" and up:
        yield from (_with_argument(term, 1, given) for given in _fewer(term.args[1], 0))


def _more_variables(term: Term, up: bool, _: Signs) -> Iterator[Term]:
    """An entropy or an information rises with the variables in it."""
    if term.op in ("entropy", "mutual_information") and not up:
        for position, group in enumerate(term.args[:-1]):
            yield from (_with_argument(term, position, kept) for kept in _fewer(group, 1))


SHANNON = tuple(
    Lemma(rule, is_visible=True, theory="Shannon") for rule in (_information, _conditioning, _more_variables)
)
LEMMAS = (
    Lemma(_nonnegative, is_visible=True),
    Lemma(_given),
    Lemma(_tangent),
    Lemma(_jensen),
    Lemma(_log_sum),
    Lemma(_means, variables=2),
    Lemma(_triangle),
    Lemma(_divergence, is_visible=True, theory="Gibbs"),
    *SHANNON,
)
