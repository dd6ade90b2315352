"""What the steps about real numbers say, with normal forms as a person would write them."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import partial

from verify.explain.proofs import wording
from verify.kernel import reals
from verify.kernel.facts import atoms_of
from verify.kernel.polynomials import Monomial, Polynomial, monomial_term, polynomial_term
from verify.kernel.rejection import Rejected
from verify.kernel.ring import factored, simplified
from verify.kernel.signs import Region, region_of
from verify.language.claims import Claim, Prose
from verify.language.sorts import INTEGER, is_scalar
from verify.language.terms import Symbol, Term, has, length, rebuild, substitute
from verify.operators import expand
from verify.operators.arithmetic import ONE, product_of, sqrt, sum_of
from verify.operators.elementary import exp, factorial, is_elementary, normal_cdf
from verify.operators.logic import FALSE

_LONG, _FEW = 30, 3
Goals = tuple[Claim, ...]


def by_reason(goal: Claim, reason: str) -> Prose:
    return Prose(f"{{0}}, by {reason}.", _statement(goal))


@wording(reals.by_ranges)
def _ranges(goal: Claim, _goals: Goals) -> Prose:
    return by_reason(goal, "the range of each term")


@wording(reals.by_solver)
def _solver(goal: Claim, _goals: Goals, _steps: int) -> Prose:
    if goal.statement == FALSE:
        return Prose("These conditions cannot hold together.")
    if any(atom.free and is_elementary(atom) for atom in atoms_of(expand(goal.statement))):
        return by_reason(goal, "the signs, tangents and monotonicity of its functions")
    return by_reason(goal, "real algebra")


@wording(reals.by_normal_form)
def _normal_form(goal: Claim, _goals: Goals) -> Prose:
    return Prose("Both sides equal {0}.", readable(reals.sides(goal.statement)[2], region_of(goal.hypotheses)))


@wording(reals.by_boxes)
def _boxes(goal: Claim, _goals: Goals, _cuts: object) -> Prose:
    return by_reason(goal, "interval arithmetic")


def _statement(goal: Claim) -> Term:
    return readable_relation(goal.statement, region_of(goal.hypotheses))


def readable(term: Term, region: Region) -> Term:
    """The shorter of the term and its normal form, spread over its transcendental parts."""
    options = [term]
    with suppress(Rejected):
        tails = {atom: Symbol(f"#Q{i}") for i, atom in enumerate(atoms_of(expand(term))) if _is_tail(atom, region)}
        plain = substitute(expand(term), {atom: 2 * q for atom, q in tails.items()})
        spread = _spread(plain, region, _is_transcendental)
        if length(spread) > _LONG and len(plain.free) <= _FEW:  # a quotient may fall apart over powers of a variable
            by_symbol = (_spread(plain, region, partial(_is_power_of, x)) for x in sorted(plain.free, key=repr))
            spread = min([spread, *by_symbol], key=length)
        named = {q: _tail(simplified(sqrt(2) * atom.args[0], region)) for atom, q in tails.items()}
        options = [substitute(spread, named), *options[bool(tails) :]]
    return min((_tidied(option, region) for option in options), key=length)


def readable_relation(relation: Term, region: Region) -> Term:
    if not all(is_scalar(side.sort) for side in relation.args):
        return relation
    return rebuild(relation, (readable(side, region) for side in relation.args))


def _tail(x: Term) -> Term:
    return normal_cdf(x.args[0]) if x.op == "neg" else 1 - normal_cdf(x)


def _is_tail(atom: Term, region: Region) -> bool:
    """erfc(x/√2) is twice the normal tail at x."""
    return atom.op == "erfc" and length(simplified(sqrt(2) * atom.args[0], region)) < length(atom.args[0])


def _is_transcendental(base: Term, _: Fraction) -> bool:
    return any(atom.free and (atom.args or repr(atom).startswith("#")) for atom in atoms_of(expand(base)))


def _is_power_of(x: Term, base: Term, _: Fraction) -> bool:
    return base == x


def collected(polynomial: Polynomial, picks: Callable[[Term, Fraction], bool]) -> dict[Monomial, Polynomial]:
    """The coefficient of each monomial in the picked powers."""
    groups: dict[Monomial, Polynomial] = {}
    for c, powers in polynomial:
        picked = tuple(power for power in powers if picks(*power))
        groups[picked] = (*groups.get(picked, ()), (c, tuple(power for power in powers if power not in picked)))
    return groups


def _spread(term: Term, region: Region, picks: Callable[[Term, Fraction], bool]) -> Term:
    form = factored(term, region)
    long = [(p, times) for p, times in form.factors if times > 0 and len(collected(p, picks)) > 1]
    if len(long) != 1 or long[0][1] != 1:
        return form.term
    common = form._replace(factors=tuple(factor for factor in form.factors if factor != long[0])).term
    groups = collected(long[0][0], picks).items()
    parts = [simplified(common * polynomial_term(c) * monomial_term(Fraction(1), m), region) for m, c in groups]
    return sum_of(sorted(parts, key=lambda part: part.op == "neg"))


def _tidied(term: Term, region: Region) -> Term:
    """eᵃ eᵇ is one exponential, exp(a log b) a power, and Γ(n + 1) a factorial."""
    exponents = [factor.args[0] for factor in term.args if factor.op == "exp"] if term.op == "mul" else []
    plain = [u for u in exponents if not has(u, "log")]
    if len(plain) > 1:
        others = (_tidied(factor, region) for factor in term.args if factor not in map(exp, plain))
        return product_of([*others, exp(sum_of(sorted(plain, key=lambda u: u.op == "neg")))])
    term = rebuild(term, (_tidied(arg, region) for arg in term.args))
    if term.op == "gamma" and term.args[0].sort == INTEGER:
        return factorial(simplified(term.args[0] - 1, region))
    if term.op == "exp" and term.args[0].op == "mul" and (last := term.args[0].args[-1]).op == "log":
        return last.args[0] ** product_of(term.args[0].args[:-1] or [ONE])
    return term
