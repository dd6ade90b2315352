"""A statement about functions of one matrix, read as a statement about each of its eigenvalues."""

from collections.abc import Iterator

import sympy

from verify.language.claims import Claim
from verify.language.sorts import REAL, Matrix
from verify.language.terms import Term, fresh
from verify.operators.matrices import identity_like, shape, size_term, transpose
from verify.provers.matrices.facts import Step, matrix_symbols
from verify.provers.matrices.reasons import Polynomial, Scalar
from verify.provers.matrices.setting import Setting
from verify.provers.matrices.tactics import on_each_eigenvalue
from verify.provers.matrices.words import UNIT, expanded


def reductions(claim: Claim, gap: Term, setting: Setting) -> Iterator[Step]:
    """The function f for which the gap is f(S), vᵀf(S)v or the sum of f over the spectrum; S is A, AᵀA or AAᵀ."""
    symbols = matrix_symbols(gap)
    vectors = [v for v in gap.free if isinstance(v.sort, Matrix) and v not in symbols]
    if len(symbols) != 1 or len(vectors) > 1:
        return
    (a,), s = symbols, fresh("s", REAL, *claim.symbols)
    symmetric = setting.is_symmetric(a)
    point = setting.value(s) if symmetric else sympy.sqrt(setting.value(s))
    for matrix in [a] if symmetric else [transpose(a) @ a, a @ transpose(a)]:
        if gap.sort == matrix.sort:
            f = None if vectors else _image(setting.value(gap), point, setting)
        elif not isinstance(gap.sort, Matrix) and all(shape(v).rows == shape(matrix).rows for v in vectors):
            size = None if vectors else setting.value(size_term(shape(matrix).rows))
            f = _summand(setting.value(gap), point, size, setting)
            tops = (atom for term, atom in setting.atoms.items() if term.op in ("lambda_max", "operator_norm"))
            if f is not None and not vectors and any(f.diff(top).as_coeff_Mul()[0] < 0 for top in tops):
                continue  # a sum that bounds the top eigenvalue does not do so term by term
        else:
            continue
        if f is not None and f.has(setting.value(s)):
            yield on_each_eigenvalue, (matrix, identity_like(matrix), s, setting.scalar_term(f))


def _image(p: Polynomial, point: Scalar, setting: Setting) -> Scalar:
    """The value of a polynomial where the matrix is a number."""

    def letter(term: Term) -> Scalar:
        if 1 in (shape(term).rows, shape(term).columns):
            return UNIT
        exponent = {"inverse": -1, "matrix_root": sympy.S.Half}.get(term.op)
        return point if exponent is None else _image(setting.value(term.args[0]), point, setting) ** exponent

    return sympy.Add(*(c * sympy.Mul(*(letter(setting.letters[x]) for x in word)) for word, c in p.items()))


def _summand(total: Scalar, point: Scalar, size: Scalar | None, setting: Setting) -> Scalar | None:
    """Without a size, the total must be a quadratic form."""
    sums = {atom: _image({word: 1}, point, setting) for atom, word in list(setting.words.items())}
    for term, atom in list(setting.atoms.items()):
        if term.op == "det":
            sums[sympy.log(atom)] = sympy.log(_image(setting.value(term.args[0]), point, setting))
    rest, parts = expanded(total), []
    for key, summand in sums.items():
        parts.append(rest.coeff(key) * summand)
        rest = expanded(rest - rest.coeff(key) * key)
    if size is None and rest != 0:
        return None
    f = sympy.Add(*parts, expanded(rest / (size or 1)))
    return None if any(f.has(*key.free_symbols) for key in sums) else f
