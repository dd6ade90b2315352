"""What a step of an evaluation knows of its parameters, and the goals that it leaves about them."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import sympy

from verify.backends import balls, smt
from verify.backends.symbolic import from_sympy, to_sympy, unknown
from verify.kernel.signs import NeedsCase, Region, region_of
from verify.language.claims import Claim
from verify.language.sorts import INTEGER, Matrix, is_scalar
from verify.language.terms import Symbol, Term, substitute, walk
from verify.operators import conditions
from verify.operators.logic import conjuncts, eq, ge, gt, le, lt

Expr = Any  # a SymPy expression


class Facts:
    def __init__(self, hypotheses: Iterable[Term], goals: dict[Claim, None] | None = None) -> None:
        self.hypotheses = tuple(dict.fromkeys(part for h in hypotheses for part in conjuncts(h)))
        self.region = region_of(self.hypotheses)
        self.goals = {} if goals is None else goals

    def assuming(self, *more: Term) -> "Facts":
        return Facts((*self.hypotheses, *more), self.goals)

    def raw(self, term: Term) -> Expr:
        """The term in SymPy, with symbols that carry their known signs. Nothing is checked of its domain."""
        symbols = (symbol for symbol in term.free if is_scalar(symbol.sort))
        return _lowered(term).xreplace({to_sympy(symbol): _signed(symbol, self.region) for symbol in symbols})

    def holds(self, statement: Term) -> bool:
        """True if the statement plainly follows from the hypotheses; False says nothing."""
        if not statement.free and statement.op in smt.RELATIONS and balls.truth(statement) is False:
            return False  # the solver is slow to fail on a false relation between numbers
        return statement in self.hypotheses or self.region.shows(statement)

    def need(self, *statements: Term) -> None:
        """Side conditions, each after its own conditions. Those that are not plain become goals."""
        needs = dict.fromkeys(part for statement in statements for part in (*conditions(statement), statement))
        self.show(*(need for need in needs if not self.holds(need)))

    def show(self, *statements: Term) -> None:
        """Goals that a reader should see proved."""
        self.goals.update((Claim(statement, self.hypotheses), None) for statement in statements)

    def decide(self, test: Term) -> bool:
        """Raises NeedsCase if the hypotheses leave the test open; the prover may then take the two cases apart."""
        return test in self.hypotheses or self.region.decides(test)

    def sign(self, term: Term) -> int:
        """1 or -1 throughout the hypotheses, or 0 if the term is zero as it stands."""
        if (expr := self.raw(term)) == 0:
            return 0
        term = from_sympy(_by_exponents(expr))
        if sign := self.region.sign(term, strict=True):
            return sign
        raise NeedsCase(
            gt(term, 0) if not self.holds(le(term, 0)) else lt(term, 0) if not self.holds(ge(term, 0)) else eq(term, 0)
        )


@lru_cache(maxsize=1 << 12)
def _lowered(term: Term) -> Expr:
    """A number that is made of matrices stays whole, as it does in the normal form that will check the result."""
    parts = [p for p in walk(term) if is_scalar(p.sort) and any(isinstance(arg.sort, Matrix) for arg in p.args)]
    names = {part: Symbol(f"#{i}") for i, part in enumerate(parts) if any(not is_scalar(s.sort) for s in part.free)}
    return to_sympy(substitute(term, names)).xreplace({to_sympy(name): unknown(part) for part, name in names.items()})


def _by_exponents(expr: Expr) -> Expr:
    """a - b has the sign of log a - log b, which is plainer if a and b are positive multiples of exponentials."""
    sides = sympy.Add.make_args(expr)
    if len(sides) != 2 or not expr.has(sympy.exp):
        return expr
    a, b = sides if sides[0].is_positive else sides[::-1]
    return sympy.expand(sympy.log(a) - sympy.log(-b)) if a.is_positive and b.is_negative else expr


@lru_cache(maxsize=1 << 12)
def _signed(symbol: Symbol, region: Region) -> Expr:
    kind = {"integer" if symbol.sort == INTEGER else "real": True}
    for assumption, relation in (("positive", gt), ("negative", lt), ("nonnegative", ge), ("nonpositive", le)):
        if region.evidently(relation(symbol, 0)):
            return sympy.Symbol(symbol.name, **kind, **{assumption: True})
    return to_sympy(symbol)
