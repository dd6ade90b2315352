"""Squares Tr(XᵀPXQ), with P and Q semidefinite and X built from the parts of a goal, and Cauchy–Schwarz among them."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations

import sympy

from verify.kernel.rejection import Rejected
from verify.language.claims import Claim
from verify.language.sorts import Matrix
from verify.language.terms import Term, has, walk
from verify.operators.matrices import identity_like, inverse, matmul, shape, trace, transpose, zeros_like
from verify.provers.matrices import principles
from verify.provers.matrices.algebra import Sign, is_square, product
from verify.provers.matrices.closed_forms import expansion
from verify.provers.matrices.facts import Fact, Step, instance
from verify.provers.matrices.reasons import Polynomial, Scalar
from verify.provers.matrices.setting import Setting
from verify.provers.matrices.words import UNIT, combined, expanded
from verify.runtime.budget import Budget

_LARGEST_BASIS = 14
_SMALL_BASIS = 4


@dataclass(frozen=True)
class Column:
    """A number that is not negative: its normal form, a way to write it that shows its sign, and the steps it needs."""

    value: Scalar
    term: Callable[[], Term]
    steps: tuple[Step, ...] = ()
    is_pair: bool = False  # a square of two basis elements, which Cauchy–Schwarz subsumes


def column(fact: Fact, setting: Setting) -> Column:
    value = expanded(setting.value(fact.term))
    # Fractions may add up to something simpler, as those of Tr(A) over the mean eigenvalue do.
    fractions = sympy.Add(*(term for term in sympy.Add.make_args(value) if sympy.denom(term).is_Add))
    if not sympy.denom(cancelled := sympy.cancel(fractions)).is_Add:
        value = expanded(value - fractions + cancelled)
    return Column(value, lambda: fact.term, _steps(fact))


def _steps(*facts: Fact | None) -> tuple[Step, ...]:
    return tuple(fact.step for fact in facts if fact and fact.step)


def completed_squares(gap: Term, setting: Setting) -> Iterator[Fact]:
    """Where the gap is a convex quadratic in a vector, its excess over its minimum."""
    for x in sorted((x for x in gap.free if isinstance(x.sort, Matrix) and x.sort.columns == 1), key=repr):
        with suppress(Rejected):
            _, slope, curvature = expansion(x, gap, zeros_like(x), setting)
            if x not in curvature.free and setting.value(slope) and setting.sign(curvature) == Sign.POSITIVE:
                offset = x + inverse(curvature) @ slope / 2
                yield Fact(matmul(transpose(offset), curvature, offset))


def basis(claim: Claim, setting: Setting, atoms: set[Scalar], wide: bool) -> dict[Matrix, list[Term]]:
    """By shape: the halves of the words whose traces occur, and the matrices that the statement names."""
    found: list[Term] = []
    for word in (word for atom, word in list(setting.words.items()) if atom in atoms or atom in setting.solved):
        through_vector = any(setting.rows(letter) == 1 for letter in word)
        for turn in setting.turns(word):
            longest = len(turn) - 1 if through_vector else (len(turn) + 1) // 2
            if not through_vector or setting.rows(turn[0]) == 1:
                found += [product([setting.letters[x] for x in turn[-k:]], None) for k in range(1, longest + 1)]
    named = [t for t in walk(claim.statement) if isinstance(t.sort, Matrix) and t.op not in ("zeros", "neg")]
    symbols = [symbol for symbol in claim.symbols if isinstance(symbol.sort, Matrix)]
    vectors = [symbol for symbol in symbols if shape(symbol).columns == 1]
    acting = [t for t in named if t.op in (("inverse", "symbol", "matrix_root") if wide else ("inverse",))]
    found += [*vectors, *(t for t in named if shape(t).columns == 1)]
    found += [a @ v for a in acting for v in vectors if shape(a).columns == shape(v).rows]
    grams = [t for t in named if t.op == "inverse" and t.args[0].op == "matmul"]  # X (XᵀX)⁻¹ v is the least squares fit
    found += [t.args[0].args[-1] @ t @ v for t in grams for v in vectors if shape(t).columns == shape(v).rows]
    if not vectors or has(claim.statement, "trace", "frobenius_norm", "inner"):
        found += [
            identity_like(side) for t in (*named, *symbols) for side in (t, transpose(t)) if shape(t).columns != 1
        ]
        found += [t for t in named if t.op in ("add", "inverse")]
    shapes: dict[Matrix, list[Term]] = {}
    for x in (x for x in dict.fromkeys(found) if shape(x).rows != 1 and setting.has_value(x) and setting.value(x)):
        others = shapes.setdefault(shape(x), [])
        signed = setting.value(x), combined([(-UNIT, setting.value(x))])
        if len(others) < _LARGEST_BASIS and all(setting.value(other) not in signed for other in others):
            others.append(x)
    return shapes


class Gram:
    """The squares that may add up to a target."""

    def __init__(self, setting: Setting, target: Scalar, atoms: set[Scalar], budget: Budget) -> None:
        self.setting, self.target, self.atoms, self.budget = setting, target, atoms, budget

    def columns(self, shapes: dict[Matrix, list[Term]], facts: list[Fact], wide: bool) -> Iterator[Column]:
        weights = list({frozenset(self.setting.value(f.term).items()): f for f in reversed(facts)}.values())[::-1]
        for size, elements in shapes.items():
            lefts = [*(f for f in weights if shape(f.term).rows == size.rows), None]
            rights = [None, *(f for f in weights if shape(f.term).rows == size.columns)]
            for p in lefts:
                for q in rights:
                    # Two weights at once are tried only around the identity and, for two inverses, the symbols.
                    both = p is not None and q is not None
                    plain = (
                        ("identity", "symbol")
                        if wide and p and q and p.term.op == q.term.op == "inverse"
                        else ("identity",)
                    )
                    chosen = [x for x in elements if not both or x.op in plain]
                    yield from self._block(chosen, p, q, wide)

    def _familiar(self, value: Scalar) -> bool:
        return all(atom in self.atoms for atom in value.free_symbols if atom in self.setting.words)

    def _block(self, elements: list[Term], p: Fact | None, q: Fact | None, wide: bool) -> Iterator[Column]:
        setting = self.setting
        one: Polynomial = {(): UNIT}
        left, right = (one if f is None else setting.value(f.term) for f in (p, q))

        def pairing(x: Term, y: Term) -> Scalar:
            self.budget.spend(0.3)
            image: Polynomial = setting.times(setting.times(left, setting.value(y)), right)
            return expanded(setting.trace(setting.times(setting.value(transpose(x)), image), shape(x).columns))

        squares = {x: pairing(x, x) for x in elements}
        if not wide and len(elements) > _SMALL_BASIS:
            squares = {x: value for x, value in squares.items() if x.op == "symbol" or self._familiar(value)}
        if p and p.step and not q:
            self.atoms.update(*(value.free_symbols for x, value in squares.items() if x.op == "symbol"))
        yield from (self._square([(UNIT, x)], value, p, q) for x, value in squares.items())
        for x, y in combinations(squares, 2):
            xx, xy, yy = squares[x], pairing(x, y), squares[y]
            for r in self._ratios(xx, xy, yy, wide):
                yield self._square([(UNIT, x), (r, y)], expanded(xx + 2 * r * xy + r**2 * yy), p, q)
            plain = wide and p is None and x.op == y.op == "symbol"
            if q is None and xy != 0 and (plain or all(map(self._familiar, (xx, xy, yy)))):
                yield from self._cauchy_schwarz(x, y, p)

    def _ratios(self, xx: Scalar, xy: Scalar, yy: Scalar, wide: bool) -> list[Scalar]:
        """Simple weights r for x + r y, and those that complete a square in the target."""
        ratios = [sympy.Rational(r) for r in ((1, 2, 0.5) if wide else (1,))]
        a, b, c = map(self._weight_in_target, (xx, xy, yy))
        ratios += [
            sympy.cancel(r)
            for r in ([b / (2 * a)] if a and a.is_nonzero else []) + ([2 * c / b] if b and b.is_nonzero else [])
        ]
        return list(dict.fromkeys(sign * r for r in ratios if r != 0 for sign in (1, -1)))

    def _weight_in_target(self, value: Scalar) -> Scalar:
        """Zero unless the value is a multiple of one atom."""
        c, atom = value.as_coeff_Mul()
        return self.target.coeff(atom) / c if atom.is_Symbol else sympy.S.Zero

    def _square(self, parts: list[tuple[Scalar, Term]], value: Scalar, p: Fact | None, q: Fact | None) -> Column:
        def term() -> Term:
            (_, x), *others = parts
            for r, y in others:
                multiple = y if abs(r) == 1 else self.setting.scalar_term(-r if r.could_extract_minus_sign() else r) * y
                x = x - multiple if r.could_extract_minus_sign() else x + multiple
            sides = ([transpose(x)], [x]) if x.op != "identity" or not (p or q) else ([], [])
            chain = product([*sides[0], *([p.term] if p else []), *sides[1], *([q.term] if q else [])], None)
            return trace(chain) if is_square(chain) else chain

        return Column(value, term, _steps(p, q), len(parts) > 1)

    def _cauchy_schwarz(self, x: Term, y: Term, p: Fact | None) -> Iterator[Column]:
        if p is None or p.step is None:
            principle = principles.cauchy_schwarz(x, y, None if p is None else p.term)
            self.budget.spend(3)
            yield from (column(f, self.setting) for f in instance(self.setting, principle))
