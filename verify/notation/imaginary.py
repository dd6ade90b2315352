"""Answers such as (1 + i)², in which an undeclared i may be the imaginary unit. The language has real numbers only.

Two formulas that agree for every real i also agree at √-1, so taking i for the unit loses no equality. It adds only
those that rest on i² = -1, which nobody meets by chance when i is an index or a rate.
"""

from functools import reduce
from typing import TypeAlias

from verify.language.claims import Claim
from verify.language.errors import InputError
from verify.language.sorts import is_scalar
from verify.language.terms import Symbol, Term, rebuild, walk
from verify.operators.arithmetic import ONE, ZERO, rational, sqrt, sum_of
from verify.operators.collections import tuple_
from verify.operators.elementary import cos, exp, sin

_I = Symbol("i")
_MOST_FACTORS = 64
_LINEAR = ("add", "neg", "tuple", "finite_set")
Parts: TypeAlias = tuple[Term, Term]


class _NotComplex(Exception):
    """An operator that we do not extend to complex numbers is applied to i."""


def in_parts(answer: Term, reference: Term, frame: Claim) -> tuple[Term, Term]:
    """Each number as its real and imaginary parts, if that could change the comparison; else the terms as they are."""
    both = tuple_(answer, reference)
    if _I not in both.free or any(_I in given.free for given in frame.hypotheses) or not any(map(_mixes, walk(both))):
        return answer, reference
    try:
        return _split(answer), _split(reference)
    except _NotComplex:
        if _I not in answer.free & reference.free:  # as in cos(ix) and cosh x
            advice = 'Add "i: real" to given if it is not.'
            raise InputError(
                "i may be the imaginary unit, and numbers are real in this function.", advice=advice
            ) from None
        return answer, reference


def _imaginary_root(term: Term) -> bool:
    return term.op == "sqrt" and (rational(term.args[0]) or 0) < 0


def _is_real(term: Term) -> bool:
    return _I not in term.free and not any(map(_imaginary_root, walk(term)))


def _mixes(term: Term) -> bool:
    """Whether this operator is not linear in i."""
    holders = [arg for arg in term.args if not _is_real(arg)]
    if term.op in ("mul", "div"):
        return len(holders) > 1 or (term.op == "div" and not _is_real(term.args[1]))
    return _imaginary_root(term) or (bool(holders) and term.op not in _LINEAR and bool(term.args))


def _split(term: Term) -> Term:
    if term.op in ("tuple", "finite_set"):
        return rebuild(term, map(_split, term.args))
    if not is_scalar(term.sort):
        raise _NotComplex
    return tuple_(*_parts(term))


def _times(z: Parts, w: Parts) -> Parts:
    return z[0] * w[0] - z[1] * w[1], z[0] * w[1] + z[1] * w[0]


def _reciprocal(z: Parts) -> Parts:
    size = z[0] ** 2 + z[1] ** 2
    return z[0] / size, -z[1] / size


def _power(z: Parts, k: int) -> Parts:
    if k < 2:
        return _reciprocal(_power(z, -k)) if k < 0 else z if k else (ONE, ZERO)
    half = _power(z, k // 2)
    return _times(_times(half, half), z) if k % 2 else _times(half, half)


def _parts(term: Term) -> Parts:
    if _is_real(term):
        return term, ZERO
    if term == _I or _imaginary_root(term):
        return ZERO, ONE if term == _I else sqrt(-term.args[0])
    if term.op == "pow" and (k := rational(term.args[1])) is not None and k.denominator == 1:
        if term.args[0] == _I or abs(k) <= _MOST_FACTORS:
            return _power(_parts(term.args[0]), int(k % 4 if term.args[0] == _I else k))
    elif term.op in ("add", "neg", "mul", "div", "exp", "abs"):
        args = list(map(_parts, term.args))
        x, y = args[0]
        match term.op:
            case "add":
                return sum_of(z[0] for z in args), sum_of(z[1] for z in args)
            case "neg":
                return -x, -y
            case "mul":
                return reduce(_times, args)
            case "div":
                return _times(args[0], _reciprocal(args[1]))
            case "exp":
                return exp(x) * cos(y), exp(x) * sin(y)
        return sqrt(x**2 + y**2), ZERO
    raise _NotComplex
