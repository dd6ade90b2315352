"""Suggested values for derivatives, Gaussian means and extrema over vectors. They are checked afterwards."""

from collections.abc import Iterable
from itertools import takewhile

import sympy

from verify.kernel.domains import DERIVATIVES
from verify.kernel.matrices.analysis import differentiated, directions
from verify.kernel.rejection import Rejected, require
from verify.language.claims import Claim
from verify.language.sorts import Matrix, is_scalar
from verify.language.terms import Symbol, Term, fresh, rebuild, substitute, walk
from verify.operators import expand
from verify.operators.calculus import gradient, hessian
from verify.operators.elementary import exp
from verify.operators.logic import TRUE
from verify.operators.matrices import inner, inverse, shape, trace, zeros_like
from verify.provers.matrices import has_matrices
from verify.provers.matrices.algebra import product
from verify.provers.matrices.reasons import Polynomial, Scalar, Word
from verify.provers.matrices.setting import Setting
from verify.provers.matrices.words import UNIT, combined

KEPT = frozenset(
    {"mul", "sqrt", "inner", "matrix_power", "lambda_min", "ge", "gt", "succ", "succeq"}
    | {"vector_norm", "frobenius_norm", "operator_norm", "nuclear_norm"}
)


def is_analytic(node: Term) -> bool:
    """Whether this is a derivative, mean or extremum for which a closed form may be suggested."""
    if node.op == "derivative":
        return has_matrices(node)
    return node.op in (*DERIVATIVES, "average", "sup", "inf") and isinstance(node.args[0].sort, Matrix)


def evaluate(term: Term, hypotheses: tuple[Term, ...]) -> Term:
    """The term with closed forms for its matrix derivatives, Gaussian means and quadratic extrema."""

    def visit(node: Term) -> Term:
        if not any(map(is_analytic, walk(expand(node, KEPT)))):
            return node
        node = expand(node, KEPT)
        # The hypotheses hold at the point, and not all around it.
        inside = [evaluate(arg, ()) if node.op in DERIVATIVES else visit(arg) for arg in node.args]
        node = rebuild(node, inside)
        try:
            return _closed_form(node, Setting(Claim(TRUE, hypotheses))) if is_analytic(node) else node
        except Rejected:
            return node

    return visit(term)


def _closed_form(node: Term, setting: Setting) -> Term:
    if node.op in DERIVATIVES:
        return _derivative(node, setting)
    if node.op == "average":
        return _mean(node, setting)
    require(node.args[1] == TRUE, "the extremum is constrained")
    return tidy(substitute(node.args[2], {node.args[0]: stationary_point(node, setting)}), setting)


def _derivative(node: Term, setting: Setting) -> Term:
    along = directions(node, *setting.atoms, *setting.letters)
    differential, _ = differentiated(node, along)
    if not along:
        return tidy(differential, setting)
    slope = _coefficient(setting.value(differential), along[0], setting)
    return _factored(slope if len(along) == 1 else _linear_map(slope, along[1], setting), node, setting)


def _letter(h: Term, setting: Setting) -> int:
    ((letter,),) = setting.value(h)
    return letter


def _coefficient(linear: Scalar, h: Term, setting: Setting) -> Polynomial:
    """The matrix G for which a number that is linear in H is ⟨G, H⟩."""
    letter = _letter(h, setting)
    marker, parts = setting.flipped[letter], []
    for atom, word in list(setting.words.items()):
        if linear.has(atom):
            starts = [turn for turn in setting.turns(word) if turn[0] == marker]
            parts += [(linear.diff(atom), setting.reduced(turn[1:])) for turn in starts[:1]]
    return combined(parts)


def _linear_map(vector: Polynomial, k: Term, setting: Setting) -> Polynomial:
    """The matrix M for which a vector that is linear in k is Mk."""
    letter = _letter(k, setting)
    return combined(
        (c, {word[:-1]: UNIT})
        if word[-1] == letter
        else (UNIT, setting.times({word: UNIT}, setting.transposed(_coefficient(c, k, setting))))
        for word, c in vector.items()
    )


def tidy(term: Term, setting: Setting) -> Term:
    value = setting.value(term)
    return setting.scalar_term(sympy.factor_terms(value)) if is_scalar(term.sort) else _factored(value, term, setting)


def _common_start(words: Iterable[Word]) -> Word:
    places = takewhile(lambda letters: len(set(letters)) == 1, zip(*words, strict=False))
    return tuple(letters[0] for letters in places)


def _factored(p: Polynomial, like: Term, setting: Setting) -> Term:
    """The polynomial as a person would write it, with the factors that all its terms share taken out."""
    p = {word: c for word, coefficient in p.items() if (c := sympy.factor(coefficient)) != 0}
    if len(p) < 2:
        return setting.matrix_term(p, like)
    head = _common_start(p)
    tail = _common_start(word[len(head) :][::-1] for word in p)[::-1]
    left, right = ([setting.letters[letter] for letter in word] for word in (head, tail))
    rows, columns = (
        shape(left[-1]).columns if left else shape(like).rows,
        shape(right[0]).rows if right else shape(like).columns,
    )
    if rows == columns == 1:
        return setting.matrix_term(p, like)
    content = sympy.gcd_list(list(p.values())) if all(c.is_polynomial() for c in p.values()) else UNIT
    middle = {word[len(head) : len(word) - len(tail)]: c / content for word, c in p.items()}
    whole = product([*left, setting.matrix_term(middle, Symbol("M", Matrix(rows, columns))), *right], None)
    return whole if content == 1 else setting.scalar_term(content) * whole


def expansion(x: Term, body: Term, point: Term, setting: Setting) -> tuple[Term, Term, Term]:
    """The value, the gradient and half the Hessian of a quadratic at a point."""
    slope, curvature = (_derivative(of(x, body, point), setting) for of in (gradient, hessian))
    return substitute(body, {x: point}), slope, tidy(curvature / 2, setting)


def moments(node: Term, setting: Setting, *avoiding: Term) -> tuple[Symbol, Term, Term, Term]:
    """What the rule for Gaussian means asks for: a direction, and the expansion of the body paired with it."""
    x, law, body = node.args
    require(law.op == "vector_normal", "the law is not Gaussian")
    h = fresh("H", body.sort, x, node, *avoiding)
    scalar = inner(h, body) if isinstance(body.sort, Matrix) else body.args[0] if body.op == "exp" else body
    return h, *expansion(x, scalar, law.args[0], setting)


def _mean(node: Term, setting: Setting) -> Term:
    h, centre, slope, curvature = moments(node, setting, *setting.atoms, *setting.letters)
    covariance = node.args[1].args[1]
    if node.args[2].op == "exp":
        return exp(tidy(centre + inner(slope, covariance @ slope) / 2, setting))
    mean = centre + trace(curvature @ covariance)
    if is_scalar(node.sort):
        return tidy(mean, setting)
    return _factored(_coefficient(setting.value(mean), h, setting), node, setting)


def stationary_point(node: Term, setting: Setting) -> Term:
    x, _, body = node.args
    require(shape(x).columns == 1, "the variable is not a vector")
    _, slope, curvature = expansion(x, body, zeros_like(x), setting)
    require(not setting.is_zero(curvature), "the body is not quadratic")
    sign = 1 if node.op == "inf" else -1
    return tidy(-sign * (inverse(tidy(sign * curvature, setting)) @ slope) / 2, setting)
