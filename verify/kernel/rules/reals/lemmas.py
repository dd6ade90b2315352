"""What z3 is told about the functions that it cannot compute with. Each fact is guarded by the function's domain."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import combinations
from math import prod

from verify.backends import smt
from verify.kernel.rules.reals.balls import OPERATIONS, rational_bounds
from verify.kernel.rules.reals.polynomials import common_step, cosine_polynomial
from verify.kernel.theorem import Axiom
from verify.language.sorts import INTEGER, Kind, Table
from verify.language.terms import Number, Symbol, Term
from verify.operators.arithmetic import ONE, product_of, rational, sum_of
from verify.operators.elementary import PI, cos, exp, log, sin
from verify.operators.logic import TRUE, all_of, and_, eq, implies, le, lt, or_

ELEMENTARY = Axiom(
    "elementary functions",
    "exp, log, powers, the trigonometric functions, erfc and Γ have their usual laws, signs and monotonicity; "
    "exp and log lie on one side of their tangents; and Stirling's series encloses log Γ and ψ.",
)
_MOST_PAIRED = 8
_DOMAINS = {"log": lambda u: lt(0, u), "arcsin": lambda u: le(u * u, 1)}
_INCREASING = ("exp", "log", "arctan", "arcsin")


def _same_sign(a: Term, b: Term) -> Term:
    return or_(and_(lt(a, 0), lt(b, 0)), and_(eq(a, 0), eq(b, 0)), and_(lt(0, a), lt(0, b)))


def _domain(atom: Term) -> Term:
    return _DOMAINS[atom.op](atom.args[0]) if atom.op in _DOMAINS else TRUE


def _shape(y: Term) -> Iterable[Term]:
    match y.op, y.args:
        case "exp", (u,):
            return lt(0, y), _same_sign(u, y - 1), or_(eq(u, 0), lt(1 + u, y))
        case "log", (u,):
            return _same_sign(u - 1, y), or_(eq(u, 1), and_(lt(y, u - 1), lt(u - 1, u * y))), *_stirling(u)
        case "pow", (u, v):
            even = [le(0, y)] * ((rational(v) or 1) % 2 == 0)
            at_zero = implies(and_(eq(u, 0), lt(0, v)), eq(y, 0)), implies(eq(v, 0), eq(y, 1))
            return implies(lt(0, u), and_(lt(0, y), _same_sign((u - 1) * v, y - 1))), *at_zero, *even
        case "sin", (u,):
            return eq(y * y + cos(u) * cos(u), 1), implies(lt(u * u, PI * PI), _same_sign(u, y)), _same_sign(u, u - y)
        case "cos", (u,):
            return le(sin(u), 1), implies(lt(4 * u * u, 9 * PI * PI), _same_sign(PI * PI - 4 * u * u, y))
        case "arctan", (u,):
            return lt(4 * y * y, PI * PI), _same_sign(u, y)
        case "arcsin", (u,):
            return le(4 * y * y, PI * PI), _same_sign(u, y)
        case "erfc", (u,):
            return lt(0, y), lt(y, 2), _same_sign(u, 1 - y)
        case "gamma", (u,):
            return (implies(lt(0, u), le(1, y) if u.sort == INTEGER else lt(0, y)),)
        case "digamma", (u,):
            excess = log(u) - 1 / (2 * u) - y
            return (implies(lt(0, u), and_(lt(0, excess), lt(12 * u * u * excess, 1))),)
        case "floor", (u,):
            return le(y, u), lt(u, y + 1)
        case "cardinality", _:
            return (le(1, y),)
        case "at", (Symbol(sort=Table(kind=kind)), *_) if kind not in (Kind.FUNCTION, Kind.LABELS):
            positive = kind in (Kind.POSITIVE_DISTRIBUTION, Kind.POSITIVE_CHANNEL)
            return (lt if positive else le)(0, y), TRUE if kind is Kind.MEASURE else le(y, 1)
    return ()


def _stirling(value: Term) -> Iterator[Term]:
    """The remainder of Stirling's series lies between its first two partial sums."""
    if value.op == "gamma":
        u = value.args[0]
        remainder = log(value) - (u - Fraction(1, 2)) * log(u) + u - (log(2) + log(PI)) / 2
        enclosed = lt(0, remainder), lt(12 * u * remainder, 1), lt(30 * u * u - 1, 360 * u * u * u * remainder)
        yield implies(lt(0, u), and_(*enclosed))


@lru_cache(maxsize=1 << 12)
def _facts_of(atom: Term) -> tuple[Term, ...]:
    if not atom.free and (bounds := rational_bounds(atom)):
        return lt(bounds[0], atom), lt(atom, bounds[1]), *_algebraic(atom)
    facts = tuple(_shape(atom))
    return (implies(_domain(atom), all_of(*facts)),) if facts else ()


def _algebraic(atom: Term) -> Iterator[Term]:
    """cos(π/n) is a root of a polynomial."""
    scale, angle = _scaled(atom.args[0]) if atom.op == "cos" else (Fraction(0), ONE)
    if angle == PI and scale.numerator == 1 and scale.denominator <= smt.HIGHEST_DEGREE:
        yield eq(sum_of(c * atom**k for k, c in enumerate(cosine_polynomial(scale.denominator))), 0)


def _between(a: Term, b: Term) -> Iterator[Term]:
    """Monotonicity, and that log undoes exp."""
    if a.op == b.op and a.op in (*_INCREASING, "erfc"):
        rise = b - a if a.op in _INCREASING else a - b
        yield implies(and_(_domain(a), _domain(b)), _same_sign(b.args[0] - a.args[0], rise))
    elif (a.op, b.op) == ("exp", "log"):
        yield implies(_domain(b), _same_sign(a.args[0] - b, a - b.args[0]))


def _scaled(term: Term) -> tuple[Fraction, Term]:
    """A term as a rational multiple of another."""
    if (value := rational(term)) is not None:
        return value, ONE
    if term.op not in ("neg", "mul", "div"):
        return Fraction(1), term
    scales, rests = zip(*map(_scaled, term.args), strict=True)
    if term.op == "div":
        return (
            (scales[0] / scales[1], rests[0] if rests[1] == ONE else rests[0] / rests[1])
            if scales[1]
            else (Fraction(1), term)
        )
    sign = Fraction(-1 if term.op == "neg" else 1)
    return prod(scales, start=sign), product_of(rest for rest in rests if rest != ONE)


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
    own = (term,) * smt.is_variable(term)
    inner = term.args if not own or term.op in OPERATIONS else ()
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
