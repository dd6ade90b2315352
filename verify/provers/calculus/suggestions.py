"""Asking SymPy for an answer that the kernel will check, without letting it run for ever."""

import sys
from collections.abc import Callable
from contextlib import suppress
from inspect import CO_GENERATOR
from types import FrameType
from typing import Any

import sympy

from verify.backends.symbolic import Unsupported, from_sympy
from verify.language.terms import Term
from verify.provers.calculus.facts import Expr
from verify.runtime.budget import Budget, OutOfBudget

_CALLS_PER_CHARGE, _WORK_PER_CHARGE = 5_000, 5


class _Stop(BaseException):
    """Not an Exception, which SymPy would catch."""


def ask(budget: Budget, function: Callable[..., Any], *args: Any, **options: Any) -> Any:
    """The function's result, or None if it fails or uses more than a share of the budget. Calls are what is counted."""
    share, calls, before = budget.share(0.35), 0, sys.gettrace()

    def count(frame: FrameType, *_: object) -> None:
        nonlocal calls
        calls += 1
        # Python prints and ignores what is raised while a generator or an object is being finalised.
        code = frame.f_code
        if calls >= _CALLS_PER_CHARGE and not code.co_flags & CO_GENERATOR and code.co_name != "__del__":
            calls = 0
            try:
                share.spend(_WORK_PER_CHARGE)
            except OutOfBudget:
                raise _Stop from None

    sys.settrace(count)
    try:
        return function(*args, **options)
    except (_Stop, Exception):  # SymPy's heuristics give up with errors of every kind
        return None
    finally:
        sys.settrace(before)


def as_term(expr: Expr) -> Term | None:
    """None for what the language cannot say, and for what SymPy left undone."""
    if expr is not None and not expr.has(sympy.Integral, sympy.Sum, sympy.Product, sympy.I, sympy.nan, sympy.zoo):
        with suppress(Unsupported):
            return from_sympy(expr)
    return None


def generic(expr: Expr) -> Expr:
    """SymPy's answer for the general case, which it guards by inequations."""
    if expr is None:
        return None
    return expr.replace(
        sympy.Piecewise, lambda *branches: next((v for v, test in branches if not test.has(sympy.Eq)), branches[-1][0])
    )


def without_abs(expr: Expr) -> list[Expr]:
    """The expression with each |u| read as u, and as −u if that differs."""
    return list(dict.fromkeys(expr.replace(sympy.Abs, lambda u, s=s: s * u) for s in (1, -1)))


def roots(expr: Expr, x: Expr, budget: Budget) -> list[Expr]:
    """Candidates for the real zeros of an expression in x."""
    numerator = sympy.together(expr).as_numer_denom()[0]
    slope = numerator.diff(x)
    if slope != 0 and not slope.has(x):
        return [sympy.cancel(-numerator.subs(x, 0) / slope)]
    plain = sympy.Dummy(real=True)  # with its sign, SymPy would drop roots that it cannot place
    found = ask(budget, sympy.solve, numerator.subs(x, plain), plain, check=False, simplify=False) or []
    return [root for root in found if isinstance(root, sympy.Expr) and as_term(root) is not None]
