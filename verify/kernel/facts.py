"""What z3 is told about the numbers that it cannot compute with. The facts come from the operators' records."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import combinations
from math import prod

from verify.backends import smt
from verify.backends.balls import rational_bounds
from verify.kernel.polynomials import common_step, cosine_polynomial
from verify.kernel.theorem import Axiom
from verify.language.terms import OPERATORS, Number, Term
from verify.operators import expand
from verify.operators.arithmetic import ONE, difference, product_of, rational, same_sign, sum_of
from verify.operators.elementary import PI, exp, is_elementary, log
from verify.operators.logic import all_of, eq, implies, lt

ELEMENTARY = Axiom(
    "elementary functions",
    "Powers, exp, log, sin and cos obey their usual laws, and each primitive function is as its record says: "
    "its range, monotonicity, slope, special values, recurrence and bounds. Arb encloses their constants.",
)
_MOST_PAIRED = 8


def _on_interval(atom: Term) -> list[Term]:
    interval = OPERATORS[atom.op].interval
    return interval.holds(atom.args[0]) if interval else []


def _rises_with(direction: int, u: Term, fu: Term, v: Term, fv: Term) -> Term:
    """A strictly monotone function has the values fu at u and fv at v."""
    return same_sign(difference(u, v), difference(fu, fv) if direction > 0 else difference(fv, fu))


@lru_cache(maxsize=1 << 12)
def _facts_of(atom: Term) -> tuple[Term, ...]:
    if not atom.free and (bounds := rational_bounds(atom)):
        return lt(bounds[0], atom), lt(atom, bounds[1]), *_algebraic(atom)
    if not atom.args:
        return ()
    record = OPERATORS[atom.op]
    facts = record.range.holds(atom)
    if record.monotone and record.values:
        point, value = next(iter(record.values.items()))
        facts.append(_rises_with(record.monotone, expand(point), expand(value), atom.args[0], atom))
    if record.facts:
        facts += (expand(fact, frozenset({"mul"})) for fact in record.facts(atom, *atom.args))
    return (implies(all_of(*_on_interval(atom)), all_of(*facts)),) if facts else ()


def _algebraic(atom: Term) -> Iterator[Term]:
    """cos(π/n) is a root of a polynomial."""
    scale, angle = _scaled(atom.args[0]) if atom.op == "cos" else (Fraction(0), ONE)
    if angle == PI and scale.numerator == 1 and scale.denominator <= smt.HIGHEST_DEGREE:
        yield eq(sum_of(c * atom**k for k, c in enumerate(cosine_polynomial(scale.denominator))), 0)


def _between(a: Term, b: Term) -> Iterator[Term]:
    """Monotonicity, and that log undoes exp."""
    if a.op == b.op and (direction := OPERATORS[a.op].monotone):
        yield implies(all_of(*_on_interval(a), *_on_interval(b)), _rises_with(direction, a.args[0], a, b.args[0], b))
    elif (a.op, b.op) == ("exp", "log"):
        yield implies(all_of(*_on_interval(b)), same_sign(a.args[0] - b, a - b.args[0]))


def _scaled(term: Term) -> tuple[Fraction, Term]:
    """A term as a rational multiple of another."""
    if (value := rational(term)) is not None:
        return value, ONE
    match term.op, [_scaled(arg) for arg in term.args if term.op in ("neg", "mul", "div")]:
        case "neg", [(scale, rest)]:
            return -scale, rest
        case "mul", factors:
            scale = prod((scale for scale, _ in factors), start=Fraction(1))
            return scale, product_of(rest for _, rest in factors if rest != ONE)
        case "div", [(scale, above), (divisor, below)] if divisor:
            return scale / divisor, above if below == ONE else above / below
    return Fraction(1), term


def _as_powers(exponentials: Iterable[Term]) -> Iterator[Term]:
    """exp(k u) = exp(u)^k, among exponentials of multiples of one term."""
    families: dict[Term, dict[Term, Fraction]] = defaultdict(dict)
    for atom in exponentials:
        scale, rest = _scaled(atom.args[0])
        families[rest][atom] = scale
    for rest, family in families.items():
        step = reduce(common_step, family.values())
        if len(family) > 1 and step and max(map(abs, family.values())) <= step * smt.HIGHEST_ROOT:
            unit = next((atom for atom in family if family[atom] == step), exp(step * rest))
            yield lt(0, unit)
            yield from (eq(atom, unit ** Number(scale / step)) for atom, scale in family.items())


@lru_cache(maxsize=1 << 14)
def atoms_of(term: Term) -> tuple[Term, ...]:
    """The numbers in an expanded term that are variables to z3, with those inside the elementary functions."""
    if term.op == "weighted_log":
        return atoms_of(term.args[0] + log(term.args[1]))
    own = (term,) if smt.is_variable(term) else ()
    inner = term.args if not own or is_elementary(term) else ()
    return tuple(dict.fromkeys((*own, *(atom for arg in inner for atom in atoms_of(arg)))))


def lemmas_for(statements: Iterable[Term]) -> list[Term]:
    atoms = list(dict.fromkeys(atom for statement in statements for atom in atoms_of(statement)))
    functions = sorted((atom for atom in atoms if atom.args), key=lambda atom: atom.op)
    pairs = combinations(functions, 2) if len(functions) <= _MOST_PAIRED else ()
    facts = [fact for a, b in pairs if a.free or b.free for fact in _between(a, b)]
    facts += _as_powers(atom for atom in atoms if atom.op == "exp")
    for atom in atoms:  # the list grows: a fact about sin u speaks of cos u and π
        facts += _facts_of(atom)
        atoms += dict.fromkeys(new for fact in _facts_of(atom) for new in atoms_of(fact) if new not in atoms)
    return facts
