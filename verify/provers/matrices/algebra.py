"""Normal forms of terms: a polynomial for a matrix, and a SymPy expression for a number.

Traces of words, determinants, norms and extreme eigenvalues are atoms. Every term that is evaluated is taken to be
defined, so that its inverses and roots bring their equations with them. Whatever might be infinite is rejected.
"""

from abc import abstractmethod
from collections.abc import Callable
from enum import IntEnum
from functools import reduce
from math import prod
from typing import Any

import sympy

from verify.backends.symbolic import Unsupported, from_sympy
from verify.kernel.rejection import Rejected, require
from verify.language.sorts import Dim, Matrix, is_scalar
from verify.language.terms import Symbol, Term, apply, substitute
from verify.operators import conditions, unfold
from verify.operators.arithmetic import ONE, rational, sum_of
from verify.operators.logic import eq
from verify.operators.matrices import (
    det,
    frobenius_norm,
    identity,
    inner,
    inverse,
    is_length,
    lambda_max,
    matmul,
    shape,
    size_term,
    trace,
    transpose,
    zeros_like,
)
from verify.provers.matrices.reasons import Congruent, Law, Multiple, Polynomial, Scalar, Word, law
from verify.provers.matrices.words import UNIT, Rules, Words, combined, expanded, ratio, vanishes

_LARGEST_POWER = 16
_UNDEFINED = (sympy.zoo, sympy.nan, sympy.I)
_FUNCTIONS: dict[str, Callable[..., Scalar]] = {
    "add": sympy.Add,
    "neg": lambda x: -x,
    "div": lambda x, y: x / y,
    "pi": lambda: sympy.pi,
    "log": lambda x: sympy.expand_log(sympy.log(sympy.factor_terms(x)), factor=True),
    "exp": sympy.exp,
    "sin": sympy.sin,
    "cos": sympy.cos,
    "erfc": sympy.erfc,
    "max": sympy.Max,
    "min": sympy.Min,
}


class Sign(IntEnum):
    """What is known of a number, or of a matrix in the Loewner order."""

    UNKNOWN = 0
    NONNEGATIVE = 1
    POSITIVE = 2


def factors(term: Term) -> list[Term]:
    """The matrices whose product a term is, as far as it is written as a product."""
    if term.op == "matmul":
        return [inner for factor in term.args for inner in factors(factor)]
    if term.op == "transpose" and term.args[0].op in ("matmul", "transpose"):
        return [f.args[0] if f.op == "transpose" else transpose(f) for f in reversed(factors(term.args[0]))]
    if term.op in ("matrix_power", "defined", "inner") and (unfolded := unfold(term)) is not None:
        return factors(unfolded)
    return [term]


def product(matrices: list[Term], size: Dim) -> Term:
    return matmul(*matrices) if len(matrices) > 1 else matrices[0] if matrices else identity(size_term(size))


def is_square(term: Term) -> bool:
    return isinstance(term.sort, Matrix) and term.sort.rows == term.sort.columns


class Algebra(Words):
    """The normal forms. What they may suppose of signs and ranks is for a subclass to say."""

    def __init__(self) -> None:
        super().__init__()
        self.atoms: dict[Term, Scalar] = {}
        self.words: dict[Scalar, Word] = {}  # of the atoms that are traces
        self.solved: dict[Scalar, Scalar] = {}  # atoms whose values the hypotheses give

    @abstractmethod
    def sign(self, term: Term) -> Sign: ...

    @abstractmethod
    def sign_by_form(self, term: Term) -> Sign: ...

    @abstractmethod
    def holds(self, statement: Term) -> bool: ...

    @abstractmethod
    def is_injective(self, a: Term) -> bool: ...

    def _is_nonnegative(self, c: Scalar) -> bool:
        """SymPy knows the signs of the atoms; the hypotheses may also give that of a sum, such as 1 − t."""
        return bool(c.is_nonnegative or (c.is_Add and c.is_polynomial() and self.sign(self.scalar_term(c))))

    def _size(self, c: Scalar) -> Scalar:
        return c if self._is_nonnegative(c) else -c if self._is_nonnegative(-c) else sympy.Abs(c)

    def value(self, term: Term) -> Any:
        """The normal form, worked out again if an equation was learnt on the way."""
        for _ in range(2):
            memo = self.memo
            if term not in memo:
                require(is_scalar(term.sort) or shape_is_known(term), "this is neither a number nor a matrix")
                memo[term] = self._scalar(term) if is_scalar(term.sort) else self._matrix(term)
            if memo is self.memo:
                break
        return memo[term]

    def is_zero(self, term: Term) -> bool:
        value = self.value(term)
        return vanishes(value) if is_scalar(term.sort) else all(map(vanishes, value.values()))

    def is_symmetric(self, a: Term) -> bool:
        return is_square(a) and self.is_zero(a - transpose(a))

    def _matrix(self, term: Term) -> Polynomial:
        match term.op, term.args:
            case "identity" | "zeros", _:
                return {(): UNIT} if term.op == "identity" else {}
            case "add" | "neg", parts:
                return combined((UNIT if term.op == "add" else -UNIT, self.value(part)) for part in parts)
            case "mul", parts:
                weight = prod((self.value(part) for part in parts if is_scalar(part.sort)), start=UNIT)
                return combined((weight, self.value(part)) for part in parts if not is_scalar(part.sort))
            case "div", (a, divisor):
                return combined([(1 / self.value(divisor), self.value(a))])
            case "transpose", (a,):
                return self.transposed(self.value(a))
            case "matmul", parts:
                return reduce(self.times, map(self.value, parts))
            case "inverse" | "matrix_root", (a,) if term not in self.letters:
                return self._inverse(term, self.value(a)) if term.op == "inverse" else self._root(term, self.value(a))
            case "symbol" | "ones" | "diag" | "inverse" | "matrix_root", _:
                if term not in self.letters:
                    self._require_finite(term)
                    self.new_letter(term, term if term.op == "diag" else transpose(term))
                    if term.op == "diag":
                        self.note(eq(transpose(term), term), law("diag_symmetric", x=term.args[0]))
                return self.reduced((self.letters.index(term),))
        return self.value(_unfolded(term))

    def _inverse(self, term: Term, p: Polynomial) -> Polynomial:
        (a,) = term.args
        if (known := self._known_inverse(term, p)) is not None:
            c, other = known
            value = combined([(1 / c, self.value(other))])
            self.note_replacement(term, law("inverse_unique", A=a, B=other, c=c))
            return value
        if self.transposed(p) == p:
            letter = self.new_letter(term, term)
            self.note(eq(transpose(term), term), law("inverse_symmetric", A=a))
        else:
            letter = self.new_letter(term, inverse(transpose(a)))
            self.note_replacement(inverse(transpose(a)), law("inverse_transpose", A=a))
        self.learn({(*word, letter): c for word, c in p.items()} | {(): -UNIT}, Multiple(law("mul_inverse", A=a)))
        self.learn({(letter, *word): c for word, c in p.items()} | {(): -UNIT}, Multiple(law("inverse_mul", A=a)))
        return self.reduced((letter,))

    def _known_inverse(self, term: Term, p: Polynomial) -> tuple[Scalar, Term] | None:
        """A number c and a matrix B with p B = cI, where B needs no letter for this inverse."""
        if len(p) == 1:
            ((word, c),) = p.items()
            if len(word) != 1 and all(is_square(self.letters[letter]) for letter in word):
                return c, product([inverse(self.letters[letter]) for letter in reversed(word)], shape(term).rows)
            if c != 1:
                return c, inverse(self.matrix_term({word: UNIT}, term))
        for known in self.letters:
            if known.op == "inverse" and (c := ratio(p, self.value(known.args[0]))) is not None:
                return c, known
        return None

    def _root(self, term: Term, p: Polynomial) -> Polynomial:
        for letter, known in enumerate(self.letters):
            if known.op == "matrix_root" and (c := ratio(p, self.value(known.args[0]))) is not None and c.is_positive:
                self._note_multiple(term, c, known)
                return combined([(sympy.sqrt(c), self.reduced((letter,)))])
        letter = self.new_letter(term, term)
        self.note(eq(transpose(term), term), law("matrix_root_symmetric", A=term.args[0]))
        self.learn(p | {(letter, letter): -UNIT}, Multiple(law("matrix_root_sq", A=term.args[0]), weight=-1))
        return self.reduced((letter,))

    def _note_multiple(self, term: Term, c: Scalar, known: Term) -> None:
        """The term is op(cB), and the known one op(B)."""
        if term != known:
            self.note_replacement(term, Congruent(known) if c == 1 else law(f"{term.op}_smul", c=c, A=known.args[0]))

    def _by_law(self, term: Term, why: Law, value: Scalar) -> Scalar:
        self.note_replacement(term, why)
        return value

    def _scalar(self, term: Term) -> Scalar:
        if (number := rational(term)) is not None:
            return sympy.Rational(number.numerator, number.denominator)
        match term.op, term.args:
            case "mul", _:
                return prod(map(self.value, self.defined_factors(term)))
            case "pow", (base, exponent) if is_length(base) and rational(exponent) == 2:
                return self.value(inner(base.args[0], base.args[0]))
            case "pow", (base, exponent):
                return self._power(term, self.value(base), self.value(exponent))
            case "transpose", (x,):
                return self.value(x)
            case "matmul", parts:
                return self.trace(reduce(self.times, map(self.value, parts)), 1)
            case "trace", (a,):
                return self.trace(self.value(a), shape(a).rows)
            case "det", (a,):
                return self._determinant(a)
            case "operator_norm" | "nuclear_norm" | "lambda_max", (a,):
                return self._homogeneous(term.op, a)
            case "abs", (x,):
                return self._size(expanded(self.value(x)))
            case "rank", (a,) if self.is_injective(a):
                name = "rank_of_invertible" if is_square(a) else "rank_of_vector"
                return self._by_law(term, law(name, A=a), self.value(size_term(shape(a).columns)))
            case op, parts if op in ("symbol", "entry", "rank") or (op == "vector_norm" and rational(parts[1]) != 2):
                self._require_finite(term)
                return self.atom(term)
            case op, parts if op in _FUNCTIONS:
                values = list(map(self.value, parts))
                require(not any(value.has(*_UNDEFINED) for value in values), "this is defined nowhere")
                return _FUNCTIONS[op](*values)
        return self.value(_unfolded(term))

    def _require_finite(self, term: Term) -> None:
        """A letter or an atom is finite if the matrix in it has a normal form."""
        if term.args and isinstance(term.args[0].sort, Matrix):
            self.value(term.args[0])

    def defined_factors(self, term: Term) -> tuple[Term, ...]:
        """By the rule 0 log 0 = 0, a product can be defined where one of its factors is not."""
        needs = () if unfold(term) is None else (need for factor in term.args for need in conditions(factor))
        require(all(map(self.holds, needs)), "a logarithm in this product may be undefined")
        return term.args

    def _power(self, term: Term, base: Scalar, exponent: Scalar) -> Scalar:
        require(not exponent.is_Rational or bool(abs(exponent) <= _LARGEST_POWER), "this power is too large")
        if exponent.is_integer:
            return base**exponent
        parts = sympy.Mul.make_args(base := sympy.factor_terms(expanded(base)))
        # SymPy would write √(ab) as √a √b for a ≥ 0, which is not real where a = 0 > b.
        unsafe = any(p.is_nonnegative and not p.is_positive for p in parts) and not all(p.is_nonnegative for p in parts)
        return self.atom(term) if unsafe else base**exponent

    def _determinant(self, a: Term) -> Scalar:
        """It is multiplicative, of degree n, and blind to transposition."""
        term, parts, size = det(a), factors(a), self.value(size_term(shape(a).rows))
        if len(parts) > 1 and all(map(is_square, parts)):
            first, rest = parts[0], product(parts[1:], None)
            return self._by_law(term, law("det_mul", A=first, B=rest), self.value(det(first)) * self.value(det(rest)))
        if a.op in ("inverse", "matrix_root"):
            value = self.value(det(a.args[0])) ** (-1 if a.op == "inverse" else sympy.S.Half)
            return self._by_law(term, law(f"det_{a.op}", A=a.args[0]), value)
        p = self.value(a)
        if len(p) == 1 and (plain := self.matrix_term(dict.fromkeys(p, UNIT), a)) != a:
            (c,) = p.values()
            self._note_multiple(term, c, det(plain))
            return c**size * self.value(det(plain))
        if not p:
            return self._by_law(term, law("det_zero", A=a), sympy.S.Zero)
        if a.op == "identity":
            return self._by_law(term, law("det_identity", A=a), UNIT)
        c, known = self._multiple("det", a, lambda _: True)
        return c**size * self.atom(known)

    def _homogeneous(self, op: str, a: Term) -> Scalar:
        """A norm scales by |c|, and the largest eigenvalue by c ≥ 0. All norms agree on a matrix of rank one."""
        term, p, is_norm = apply(op, a), self.value(a), op != "lambda_max"
        if op == "nuclear_norm" and is_square(a) and self.sign(a):
            return self._by_law(term, law("nuclear_norm_eq_trace", A=a), self.value(trace(a)))
        if not p and is_norm:
            return self._by_law(term, law(f"{op}_zero", A=a), sympy.S.Zero)
        if p.keys() <= {()} and op != "nuclear_norm":
            c = p.get((), sympy.S.Zero)
            return self._by_law(term, law(f"{op}_scalar", A=a, c=c), self._size(c) if is_norm else c)
        if is_norm and (why := self._rank_one(op, a, p)):
            return self._by_law(term, why, self.value(frobenius_norm(a)))
        if len(p) == 1:
            ((word, c),) = p.items()
            if (is_norm or self._is_nonnegative(c)) and (plain := self.matrix_term({word: UNIT}, a)) != a:
                self._note_multiple(term, c, apply(op, plain))
                return self._size(c) * self.value(apply(op, plain))
        if not is_norm and self.sign(-a):
            c, least = self._multiple("lambda_min", -a, self._is_nonnegative)
            self._note_multiple(term, c, lambda_max(-least.args[0]))
            return -c * self.atom(least)
        c, known = self._multiple(op, a, lambda c: is_norm or self._is_nonnegative(c))
        return self._size(c) * self.atom(known)

    def _rank_one(self, op: str, a: Term, p: Polynomial) -> Law | None:
        """Why a norm is the Frobenius norm, if the matrix is a column, a row, or a column times a row."""
        if shape(a).columns == 1:
            return law(f"{op}_rank_one", A=a, c=ONE, x=a, y=ONE)
        for word, c in p.items() if len(p) == 1 else ():
            letters = [self.letters[letter] for letter in word]
            for i in (i for i, letter in enumerate(word) if self.rows(letter) == 1):
                x, y = product(letters[:i], None) if i else ONE, transpose(product(letters[i:], None))
                return law(f"{op}_rank_one", A=a, c=c, x=x, y=y)
        return None

    def _multiple(self, op: str, a: Term, allowed: Callable[[Scalar], bool]) -> tuple[Scalar, Term]:
        """A number c and an atom op(B), such that A or Aᵀ is cB."""
        for known in [term for term in self.atoms if term.op == op]:
            for side in (a, transpose(a)):
                c = ratio(self.value(side), self.value(known.args[0])) if side.sort == known.args[0].sort else None
                if c is not None and allowed(c):
                    if op != "lambda_min":
                        self._note_multiple(apply(op, side), c, known)
                    if op != "lambda_min" and side != a:
                        self.note_replacement(apply(op, a), law(f"{op}_transpose", A=a))
                    return c, known
        return UNIT, apply(op, a)

    def atom(self, term: Term) -> Scalar:
        if term not in self.atoms:
            known = ("real", "nonnegative", "positive")[self.sign_by_form(term)]
            self.atoms.setdefault(term, sympy.Symbol(f"{len(self.atoms):03}", **{known: True}))
        return self.solved.get(self.atoms[term], self.atoms[term])

    def trace_atom(self, word: Word, size: Dim) -> Scalar:
        if not word:
            return self.value(size_term(size))
        if len(word) == 2 and word == self.flip(word) and (ones := self.letters[min(word)]).op == "ones":
            length = prod(map(self.value, ones.args))
            return self._by_law(transpose(ones) @ ones, law("ones_inner", n=ones.args[0]), length)
        value = self.atom(term := self.trace_term(word, self))
        self.words[self.atoms[term]] = self._from_a_row(word, self)
        return value

    def _from_a_row(self, word: Word, rules: Rules) -> Word:
        return next((turn for turn in rules.turns(word) if self.rows(turn[0]) == 1), word)

    def trace_term(self, word: Word, rules: Rules) -> Term:
        """The trace of a word, or the number that it is if it passes through a vector."""
        chain = product([self.letters[letter] for letter in self._from_a_row(word, rules)], None)
        return chain if is_scalar(chain.sort) else trace(chain)

    def scalar_term(self, scalar: Scalar, names: dict[Term, Term] | None = None) -> Term:
        """The term for a normal form, with names in place of some atoms."""
        try:
            terms = {Symbol(atom.name): (names or {}).get(term, term) for term, atom in self.atoms.items()}
            return substitute(from_sympy(scalar), terms)
        except Unsupported as error:
            raise Rejected("this number is not defined") from error

    def matrix_term(self, p: Polynomial, like: Term) -> Term:
        def monomial(word: Word, c: Scalar) -> Term:
            if c.could_extract_minus_sign():
                return -monomial(word, -c)
            chain = product([self.letters[letter] for letter in word], shape(like).rows)
            return chain if c == 1 else self.scalar_term(c) * chain

        parts = sorted(p.items(), key=lambda part: part[1].could_extract_minus_sign())
        return sum_of(monomial(word, sympy.factor(c)) for word, c in parts) if p else zeros_like(like)


def shape_is_known(term: Term) -> bool:
    return isinstance(term.sort, Matrix) and term.sort.rows is not None and term.sort != Matrix(1, 1)


def _unfolded(term: Term) -> Term:
    unfolded = unfold(term)
    require(unfolded is not None, f"there is no normal form for {term.op}")
    assert unfolded is not None
    return unfolded
