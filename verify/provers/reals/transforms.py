"""Algebraic moves on one inequality: its factors, logarithms, exponentials, squares and changes of variable."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

from verify.explain.reals import collected
from verify.kernel.derivatives import derivative_of
from verify.kernel.facts import atoms_of
from verify.kernel.polynomials import Factored, Polynomial, polynomial_term
from verify.kernel.rejection import Rejected
from verify.kernel.ring import factored, simplified
from verify.kernel.signs import region_of
from verify.language.sorts import REAL, is_scalar
from verify.language.terms import Number, Symbol, Term, apply, size, substitute
from verify.operators import conditions, expand
from verify.operators.arithmetic import ONE, ZERO, product_of, sum_of
from verify.operators.elementary import PI, sin
from verify.operators.logic import eq, le, lt, ne
from verify.provers.reals import tactics
from verify.provers.reals.hypotheses import elimination, new_symbol, split
from verify.provers.reals.moves import Move, View
from verify.provers.reals.shapes import functions_in, in_order, product_term, roots
from verify.provers.reals.tactics import EXTREMA


class Core(NamedTuple):
    """The one factor of the gap whose sign is in question: the gap times a positive multiplier."""

    polynomial: Polynomial
    multiplier: Term

    @property
    def term(self) -> Term:
        return polynomial_term(self.polynomial)


def rearranged(view: View, left: Term, right: Term, multiplier: Term, then: Move | None = None) -> Move:
    return Move(tactics.rearrange, (left, right, simplified(multiplier, view.region)), then)


def core_of(view: View, form: Factored) -> Core | Move:
    """The core, or else a move that takes the factors one by one."""
    settled: list[tuple[Polynomial, int, int]] = []
    doubtful: list[tuple[Polynomial, int, int]] = []
    constant = form.constant
    for polynomial, times in sorted(form.factors, key=lambda factor: size(polynomial_term(factor[0]))):
        sign = view.sample.sign(polynomial_term(polynomial))
        signed = tuple(((sign or 1) * c, powers) for c, powers in polynomial)
        constant *= (sign or 1) ** abs(times)
        term = polynomial_term(signed)
        easy = view.region.evidently if functions_in(term) and times > 0 else view.region.shows
        (settled if sign and easy(lt(0, term)) else doubtful).append((signed, times, sign))
    multiplier = Factored(1 / abs(constant), tuple((p, -times) for p, times, _ in settled)).term
    if not doubtful:
        return rearranged(view, ZERO, Number(1 if constant > 0 else -1), multiplier)
    if len(doubtful) == 1 and doubtful[0][1] == 1:
        return Core(tuple((c if constant > 0 else -c, powers) for c, powers in doubtful[0][0]), multiplier)
    mixed = [polynomial_term(p) for p, times, sign in doubtful if times % 2 and not sign]
    if mixed:
        return split(le(0, min(mixed, key=lambda term: (len(functions_in(term)), size(term)))))
    terms = [(polynomial_term(p), times, sign) for p, times, sign in doubtful]
    powers = [term if times == 1 else term**times for term, times, _ in terms]
    facts = [(lt if view.strict else le)(0, term) for term, times, _ in terms if times % 2]
    facts += [ne(term, 0) for term, times, _ in terms if view.strict and not times % 2]
    then = Move(tactics.suffices, (tuple(facts),)) if facts else None
    return rearranged(view, ZERO, product_of(powers if constant > 0 else [-ONE, *powers]), multiplier, then)


def _two_sides(
    view: View, core: Core, picks: Callable[[Term, Fraction], bool], move: Move, may_split: bool = True
) -> Iterator[Move]:
    """Set the two groups of a core against each other, and go on with a move that needs both to be positive."""
    groups = collected(core.polynomial, picks)
    if len(groups) != 2:
        return
    # Exponentials are gathered on the side that is shorter without them.
    longer = max(groups, key=lambda powers: len(groups[powers]))
    unit = product_term(tuple(power for power in longer if power[0].op == "exp" and len(groups[longer]) > 1))
    parts = [simplified(polynomial_term(c) * product_term(m) / unit, view.region) for m, c in groups.items()]
    signs = [view.sample.sign(part) for part in parts]
    if sorted(signs) == [-1, 1]:
        left, right = parts[:: signs[1]]
        yield rearranged(view, simplified(-left, view.region), right, core.multiplier / unit, move)
    elif 0 in signs and may_split:
        yield split(lt(polynomial_term(list(groups.values())[signs.index(0)]), 0))


def _is_power(base: Term, exponent: Fraction) -> bool:
    return bool(base.free) and (base.op in ("exp", "gamma", "pow") or exponent.denominator > 3)


def logarithms(view: View, core: Core, eagerly: bool) -> Iterator[Move]:
    """Logarithms come first if they leave no exponential of a function behind, and otherwise last."""
    powers = [base for _, monomial in core.polynomial for base, exponent in monomial if _is_power(base, exponent)]
    nested = any(base.op != "exp" or base.args[0].args for base in powers)
    has_tail = any(atom.op == "erfc" for atom in functions_in(core.term))  # it is best left alone on its side
    if not powers or eagerly != ((nested or len(core.polynomial) == 2) and not has_tail):
        return
    yield from _two_sides(view, core, _is_power, Move(tactics.take_logarithms))
    if len(collected(core.polynomial, _is_power)) > 2:
        hardest = max(powers, key=lambda base: (size(base), -len(base.free), repr(base)))
        yield from _two_sides(view, core, lambda base, _: base == hardest, Move(tactics.take_logarithms), False)


def exponentials(view: View, core: Core) -> Iterator[Move]:
    """A sum of logarithms is the logarithm of a product."""
    groups = collected(core.polynomial, lambda base, _: base.op == "log" and bool(base.free))
    others = groups.pop((), ())
    rest, degree = polynomial_term(others), max((sum(k for base, k in m if base.free) for _, m in others), default=0)
    if not groups or any(len(powers) > 1 or powers[0][1] != 1 for powers in groups):
        return
    weights = [polynomial_term(c) for c in groups.values()]
    inner = {atom for powers in groups for atom in functions_in(powers[0][0].args[0])}
    linear = all(atom.op == "exp" for atom in inner) and inner and degree <= 1 and not functions_in(rest)
    if any(weight.free for weight in weights) or (rest.free and not linear):
        return
    unit = min(abs(c[0][0]) for c in groups.values()) if rest.free else 1
    left, right = (tuple((sign * c / unit, m) for c, m in core.polynomial if sign * c > 0) for sign in (-1, 1))
    yield rearranged(
        view, polynomial_term(left), polynomial_term(right), core.multiplier / unit, Move(tactics.exponentiate)
    )


def _summands(term: Term, sign: int = 1) -> Iterator[Term]:
    if term.op in ("add", "neg"):
        yield from (part for arg in term.args for part in _summands(arg, -sign if term.op == "neg" else sign))
    else:
        yield term if sign > 0 else -term


def separations(view: View) -> Iterator[Move]:
    """A sum of functions of different variables is bounded part by part, each by its value at a simple point."""
    groups: dict[frozenset[Symbol], list[Term]] = {}
    for part in (part for part in _summands(view.gap) if part.free):
        touching = [symbols for symbols in groups if symbols & part.free]
        merged = [other for symbols in touching for other in groups.pop(symbols)]
        groups[part.free.union(*touching)] = [*merged, part]
    tied = any(sum(bool(fact.free & symbols) for symbols in groups) > 1 for fact in view.region.facts)
    if len(groups) > 1 and not tied and functions_in(view.gap):
        *others, last = map(sum_of, groups.values())
        floors = [floor for part in others if (floor := _floor(view, part)) is not None]
        if len(floors) == len(others):
            constants = [part for part in _summands(view.gap) if not part.free]
            rest = sum_of([last, *constants, *(floor for floor in floors if floor != ZERO)])
            yield Move(tactics.suffices, ((*map(le, floors, others), apply(view.statement.op, 0, rest)),))


def _floor(view: View, part: Term) -> Term | None:
    """The value of the part at 0, at 1 or where it is flat, if the sample has none lower."""
    if not all(is_scalar(x.sort) for x in part.free):
        return None
    first = in_order(part.free)[0]
    with suppress(Rejected):
        for point in (ZERO, ONE, *roots(derivative_of(part, first), first, view.region)):
            with suppress(Rejected):
                least = simplified(substitute(part, dict.fromkeys(part.free, point)), view.region)
                if not least.free and view.sample.sign(part - least) > 0:
                    return least
    return None


def each_option(view: View) -> Iterator[Move]:
    """|u| or a maximum is small if each option is. That spares us a case whose condition is transcendental."""
    left, right = view.statement.args
    lefts = (left.args[0], -left.args[0]) if left.op == "abs" else left.args if left.op == "max" else (left,)
    rights = right.args if right.op == "min" else (right,)
    if len(lefts) * len(rights) > 1 and any(functions_in(side) for side in (left, right) if side.op in EXTREMA):
        yield Move(tactics.suffices, (tuple(apply(view.statement.op, a, b) for a in lefts for b in rights),))


def inversions(view: View, form: Factored) -> Iterator[Move]:
    """An equation between angles is tested by its sine, and one between logarithms by its exponential."""
    ops = {atom.op for atom in atoms_of(expand(form.term))}
    if ops & {"arctan", "arcsin"}:
        yield Move(tactics.suffices, ((eq(sin(view.gap), 0), lt(view.gap * view.gap, PI * PI)),))
    if "log" in ops and "exp" not in ops:
        yield rearranged(view, ZERO, view.gap, ONE, Move(tactics.exponentiate))


def squares(view: View, core: Core, eagerly: bool) -> Iterator[Move]:
    """Square away a root: first if there is a transcendental function under it, and otherwise last."""
    radicals = {
        base: k.denominator for _, m in core.polynomial for base, k in m if base.op != "exp" and k.denominator > 1
    }
    for radicand, order in radicals.items():
        if radicand.free and order <= 3 and eagerly == bool(functions_in(radicand)):

            def picks(base: Term, exponent: Fraction, radicand: Term = radicand) -> bool:
                return base == radicand and exponent.denominator > 1

            yield from _two_sides(view, core, picks, Move(tactics.raise_sides, (order,)))


def substitutions(view: View, core: Core) -> Iterator[Move]:
    """Changes of variable that leave fewer variables, as when the inequality is homogeneous."""
    variables = in_order(core.term.free)
    if len(variables) < 2:
        return
    t = new_symbol(view.goal)
    arguments = [atom.args[0] for atom in functions_in(view.gap) if len(atom.args[0].free) > 1]
    ratios = [x / y for x, y in combinations(variables[:3], 2) if view.region.evidently(ne(y, 0))]
    for quantity in list(dict.fromkeys([*ratios, *sorted(arguments, key=size)]))[:6]:
        for x in (x for x in in_order(quantity.free) if x.sort == REAL):
            with suppress(Rejected):
                if len(inverses := roots(quantity - t, x, view.region)) != 1:
                    continue
                values = {x: inverses[0]}
                facts = (substitute(fact, values) for fact in (*view.region.facts, *conditions(core.term)))
                factors = factored(substitute(core.term, values), region_of(tuple(facts))).factors
                left = {s for p, _ in factors if len(p) > 1 for s in polynomial_term(p).free}
                if len(left) < len(variables):
                    yield Move(tactics.introduce, (t, quantity), elimination(x, inverses[0]))
                    return
                break
