"""A norm, a transpose or an inner product of numbers: a sort is missing, so the letters are vectors or are refused."""

from typing import TYPE_CHECKING, NoReturn

from verify.language.errors import SortError
from verify.language.sorts import Dim, Matrix, is_scalar
from verify.language.terms import Symbol, Term
from verify.notation import build, letters
from verify.notation.habits import Doubt
from verify.notation.scope import Inferred, Scope
from verify.notation.tokens import Token
from verify.operators import logic, matrices, randomness
from verify.operators.any_law import OMEGA
from verify.operators.entrywise import hadamard

if TYPE_CHECKING:
    from verify.notation.parser import Parser

# Under a norm these are functions or laws, and e₁ is a basis vector.
_NOT_VECTORS = frozenset("efghpq")
_OF_CHANCE = (*"EPpH", r"\mathbb{E}", r"\mathbb{P}", r"\Var", r"\Cov", r"\sim")


def need_vector(p: "Parser", number: Term, operator: str) -> None:
    """The operator was applied to this number. That stands only if the givens declare each letter in it."""
    if randomness.random_parts(number) or OMEGA in number.free:
        advice = r'For a moment write \|X\|_{L^p}; for a vector, add "X: random vector in \mathbb{R}^d" to given.'
        raise SortError(f"this is {operator} of a random number. {advice}")
    if number.op == "vector_norm" and operator != "a norm":
        raise SortError("|x| is the length of a vector, not its absolute values. Write the sum out.")
    if all(p.scope.declares(x.name) for x in number.free):
        return
    undeclared = [] if p.scope.habits else p.scope.undeclared(number)
    for x in _last_factors(number):
        if isinstance(x, Symbol) and x in undeclared:
            as_vector(p.scope, x.name, f"it is under {operator}")
    advice = r'Declare its vectors or matrices, as in "x \in \mathbb{R}^n".'
    raise SortError(f"this is {operator} of a number.", advice=advice)


def infer_like_vectors(p: "Parser", terms: list[Term]) -> None:
    """What is added to a vector, or equated with one, is a vector too."""
    vector = next((term.sort for term in terms if isinstance(term.sort, Matrix) and term.sort.columns == 1), None)
    if vector is not None:
        for number in (term for term in terms if is_scalar(term.sort)):
            _infer_small_letters(p, number, vector)


def infer_operand(p: "Parser", left: Term, right: Term) -> None:
    """Numbers stand before a matrix, so the x of Ax and of wᵀx is a vector."""
    if isinstance(left.sort, Matrix) and left.sort.columns not in (1, None) and is_scalar(right.sort):
        _infer_small_letters(p, right, Matrix(left.sort.columns))


def check_dot(p: "Parser", left: Term, right: Term, sign: Token) -> None:
    """x · y is an inner product if either is a vector, and so is A • B."""
    if sign.text == "*":
        check_not_numpy(p, left, right)
    if sign.text != r"\cdot" or p.scope.habits:
        return
    for known, other in ((left, right), (right, left)):
        if isinstance(known.sort, Matrix) and known.sort.columns == 1 and letters.letter_of(repr(other)) in "uvwxyz":
            p.infer(other, known.sort)
    square = all(isinstance(side.sort, Matrix) and side.sort.columns != 1 for side in (left, right))
    if square and p.source.startswith((r"\bullet", "•"), sign.position):
        p.fail(r"this may be an inner product. Write \langle A, B \rangle, or AB.", sign)


def orthogonality(p: "Parser") -> Term | None:
    """x ⊥ y, of two fixed vectors. Beside a mean, those of a document may be random and independent."""
    if not p.at_name or all(token.text != r"\perp" for token in p.tokens):
        return None
    ahead = p.ahead(p.index)
    names = [ahead.name()]
    if not (ahead.take(r"\perp") and ahead.at_name):
        return None
    pair = [p.scope.variable(name) for name in (*names, ahead.name())]
    may_be_random = p.scope.habits and not p.scope.usage.signs.isdisjoint(_OF_CHANCE)
    if may_be_random or not all(map(matrices.is_vector, pair)):
        return None
    p.index = ahead.index
    return logic.eq(matrices.inner(*pair), 0)


def entrywise_product(p: "Parser", factors: list[Term]) -> Term:
    """Hadamard's product, of all these factors and the next. The parser is at its sign."""
    if sum(isinstance(factor.sort, Matrix) for factor in factors) > 1:
        p.guess(Doubt.MEANING, "it is not clear which product comes first. Add brackets.")
    p.advance()
    left, right = build.product_of(factors), p.factor()
    return left * right if is_scalar(left.sort) and is_scalar(right.sort) else hadamard(left, right)


def check_not_numpy(p: "Parser", *operands: Term) -> None:
    """NumPy takes A * B, A**2 and sqrt(A) entry by entry, and norm(A) is its Frobenius norm."""
    is_code = any(mark in p.source for mark in ("np.", "numpy.", "@"))
    if is_code and all(isinstance(operand.sort, Matrix) for operand in operands):
        p.fail("NumPy gives this another meaning for a matrix. Write it in mathematical notation.", p.peek(-1))


def _infer_small_letters(p: "Parser", number: Term, vector: Matrix) -> None:
    for x in () if p.scope.habits else _last_factors(number):
        if isinstance(x, Symbol) and letters.letter_of(x.name) in letters.VECTORS:
            p.infer(x, vector)


def _last_factors(term: Term) -> list[Term]:
    """x and y, of t x + (1 - t) y."""
    if term.op in ("add", "neg"):
        return [factor for arg in term.args for factor in _last_factors(arg)]
    if term.op in ("mul", "div", "defined"):
        return _last_factors(term.args[-1 if term.op == "mul" else 0])
    return [term]


def as_vector(scope: Scope, name: str, why: str) -> NoReturn:
    """Take an undeclared small letter for a vector, if there is no doubt about its length."""
    last = scope.spans[name][0].high if name in scope.stated_spans & scope.spans.keys() else None
    length = last.name if isinstance(last, Symbol) else _only_length(scope)
    if letters.is_capital(name):
        advice = rf'Add "{name} \in \mathbb{{R}}^{{n \times d}}" or the like to given.'
    elif letters.letter_of(name) in _NOT_VECTORS or length in (None, name) or _is_restricted(name):
        advice = rf'Add "{name} \in \mathbb{{R}}^n" or the like to given.'
    else:
        scope.hints.guessed_length |= not scope.lengths
        raise Inferred(name, Matrix(length))
    raise SortError(f"{name} is not declared, and is no number, since {why}.", advice=advice)


def _is_restricted(name: str) -> bool:
    """x_S is a part of x."""
    return any(letter.isupper() and letter not in letters.CONSTANT_CAPITALS for letter in letters.script_letters(name))


def _only_length(scope: Scope) -> Dim:
    """The one length of the vectors so far; or else n or d, if no other letter in the text may be the dimension."""
    if scope.lengths:
        return scope.lengths[0] if len(scope.lengths) == 1 else None
    sizes = scope.usage.letters & letters.SIZES or {"n"}
    return min(sizes) if sizes in ({"n"}, {"d"}) else None
