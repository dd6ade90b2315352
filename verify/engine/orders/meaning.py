"""What a claim with orders of growth says.

It says that there are positive numbers for its absolute constants, which meet the givens about them alone, such that
the statement follows from the other givens. If a letter tends to a point, the statement need hold only near that
point, with some function of the right order for each of O(g), o(g), Ω(g), ω(g) and Θ(g). How near, and which
functions, may depend on the other letters.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from verify.kernel.rejection import require
from verify.kernel.substitution import Substitution, with_operands
from verify.language.claims import Claim
from verify.language.sorts import INTEGER, REAL
from verify.language.terms import OPERATORS, Symbol, Term, fresh, has, rebuild, walk
from verify.operators.arithmetic import INFINITY, max_, rational
from verify.operators.calculus import limit
from verify.operators.functions import is_general, is_sequence_limit
from verify.operators.logic import and_, eq, ge, gt, le, lt, ne
from verify.operators.orders import MARKS, REMAINDERS, UP_TO_CONSTANTS, little_o, little_omega, tends_to

_COMPARISONS = ("eq", "le", "lt", "ge", "gt")


class Approach(NamedTuple):
    x: Symbol
    point: Term
    side: int = 0  # 1 from above, −1 from below, 0 from both

    @property
    def is_endless(self) -> bool:
        return self.point in (INFINITY, -INFINITY)

    @property
    def apart(self) -> list[Term]:
        """What holds all the way."""
        x, point, side = self
        return [] if self.is_endless else [ne(x, point) if side == 0 else lt(point, x) if side == 1 else lt(x, point)]

    @property
    def ways(self) -> list["Approach"]:
        """The approaches from one side that make it up."""
        return [self] if self.side or self.is_endless else [self._replace(side=side) for side in (1, -1)]

    def limit(self, body: Term) -> Term:
        require(self.x not in Claim(body).dimensions, "no limit is taken in a size")
        if self.x not in body.free:
            return body
        y = fresh(self.x.name, self.x.sort, body, self.point)
        return from_the_first_term(limit(y, self.point, self.side, Substitution({self.x: y})(body)))


def from_the_first_term(term: Term) -> Term:
    """With each limit of a sequence that is no formula taken at max(n, 1), so that its body is defined throughout."""
    if not has(term, "limit") or not is_general(term):
        return term
    if not is_sequence_limit(term):
        return term if OPERATORS[term.op].scope else with_operands(term, map(from_the_first_term, term.args))
    n, point, side, body = term.args
    plain = Substitution({max_(n, 1): n})(from_the_first_term(body))
    return limit(n, point, side, Substitution({n: max_(n, 1)})(plain))


def as_an_order(claim: Claim) -> Claim | None:
    """lim aₙ = L, for a sequence that is no formula, as aₙ = L + o(1). An n in the givens is the one that moves."""
    if claim.statement.op != "eq" or not is_sequence_limit(claim.statement.args[0]):
        return None
    (n, point, _, body), end = claim.statement.args[0].args, claim.statement.args[1]
    if n in Claim(end).symbols or (has(end, "infinity") and end != INFINITY and not is_sequence_limit(end)):
        return None
    statement = ge(body, little_omega(1)) if end == INFINITY else eq(body, from_the_first_term(end) + little_o(1))
    return claim.showing(statement).assuming(tends_to(n, point, 0))


class Remainder(NamedTuple):
    """One occurrence of O(g) or the like."""

    symbol: Symbol
    constant: Symbol  # a name for the constant that it hides
    kind: str
    scale: Term
    # In 1 − Θ(g) and in exp(−Ω(g)) it has the sign of g. In f = Θ(g) only sizes are compared.
    is_signed: bool
    is_in_an_equation: bool


@dataclass(frozen=True)
class Spelled:
    """A claim with a symbol for each constant and for each remainder."""

    claim: Claim
    constants: tuple[Symbol, ...]
    restrictions: tuple[Term, ...]
    approach: Approach | None
    remainders: tuple[Remainder, ...]


@lru_cache(maxsize=64)
def spelled_out(claim: Claim) -> Spelled:
    """Raises Rejected, with the reason, where a mark stands in a place that would give it another meaning."""
    approaches = [fact for fact in claim.hypotheses if fact.op == "tends_to"]
    named = [fact.args[0] for fact in claim.hypotheses if fact.op == "absolute"]
    givens = [fact for fact in claim.hypotheses if fact.op not in ("tends_to", "absolute")]
    require(not any(has(fact, *MARKS) for fact in givens), "a given cannot have O or ≲ in it: name its constant")
    require(len(approaches) <= 1, "only one letter can tend to a limit")
    require(all(c.sort == REAL for c in named), "an absolute constant is a real number")
    speller = _Speller(claim)
    statement = speller.statement(claim.statement)
    constants = (*(c for c in named if isinstance(c, Symbol)), *speller.constants)
    restrictions = [fact for fact in givens if fact.free and set(Claim(fact).symbols) <= set(constants)]
    rest = Claim(statement, tuple(fact for fact in givens if fact not in restrictions))
    approach = _approach(approaches[0], constants) if approaches else None
    return Spelled(rest, constants, (*(gt(c, 0) for c in constants), *restrictions), approach, (*speller.remainders,))


def _approach(tending: Term, constants: tuple[Symbol, ...]) -> Approach:
    x, point, side = tending.args
    assert isinstance(x, Symbol)
    approach = Approach(x, point, int(rational(side) or 0))
    require(x not in constants and point.free.isdisjoint((x, *constants)), "a letter cannot tend to this")
    require(approach.is_endless or not has(point, "infinity"), "a letter cannot tend to this")
    require(approach.is_endless or x.sort != INTEGER, "an integer tends to infinity or to nothing")
    require(rational(side) in ((0,) if approach.is_endless else (-1, 0, 1)), "this is not a side")
    return approach


class _Speller:
    """A mark means "there is", so it may stand only where the statement asserts it."""

    def __init__(self, claim: Claim) -> None:
        self._taken = [part for whole in claim.parts for part in walk(whole) if not part.args] + [*claim.symbols]
        self.constants: list[Symbol] = []
        self.remainders: list[Remainder] = []

    def _new(self, name: str) -> Symbol:
        symbol = fresh(name, REAL, *self._taken)
        self._taken.append(symbol)
        return symbol

    def statement(self, term: Term, is_quantified: bool = False) -> Term:
        if not has(term, *MARKS):
            return term
        if term.op == "defined":
            return self.statement(term.args[0], is_quantified)
        if term.op == "and":
            return and_(*(self.statement(part, is_quantified) for part in term.args))
        if term.op in ("forall", "implies", "almost_surely") and not has(term.args[0], *MARKS):
            return rebuild(term, (term.args[0], self.statement(term.args[1], is_quantified=True)))
        if term.op in UP_TO_CONSTANTS and not any(has(side, *MARKS) for side in term.args):
            a, b = term.args[::-1] if term.op == "gtrsim" else term.args
            self.constants.append(c := self._new("C"))
            return and_(le(a, c * b), le(b, c * a)) if term.op == "asymp" else le(a, c * b)
        if term.op == "equivalent":
            term = eq(term.args[0], term.args[1] + little_o(term.args[1]))
        is_plain = term.op in _COMPARISONS and not is_quantified and not has(term.args[0], *MARKS)
        require(is_plain, "O and o can stand only on the right of a relation, and ≲ only between its two sides")
        return rebuild(term, (term.args[0], self._side(term.args[1], term)))

    def _side(self, term: Term, relation: Term) -> Term:
        if not has(term, *MARKS):
            return term
        if term.op == "defined":
            return self._side(term.args[0], relation)
        if term.op in REMAINDERS:
            require(not has(term.args[0], *MARKS), "one order of growth cannot stand inside another")
            is_equation = relation.op == "eq"
            is_signed = term.op not in ("big_o", "little_o") and not (is_equation and term == relation.args[1])
            names = self._new("r"), self._new("C")
            self.remainders.append(Remainder(*names, term.op, term.args[0], is_signed, is_equation))
            return self.remainders[-1].symbol
        is_arithmetic = term.sort in (REAL, INTEGER) and not OPERATORS[term.op].scope
        require(is_arithmetic, "an order of growth cannot stand inside a sum, a mean or a condition")
        return rebuild(term, (self._side(arg, relation) for arg in term.args))
