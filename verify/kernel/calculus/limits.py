"""Limits of terms that are defined by cases."""

from verify.kernel.calculus.equations import ENDLESS, each, left_side, with_left_side
from verify.kernel.domains import domain, finite
from verify.kernel.limits import EXPANSIONS, limit_of
from verify.kernel.rejection import Rejected, require
from verify.kernel.signs import AXIOMS, region_of
from verify.kernel.theorem import Reduction, rule
from verify.language.claims import Claim
from verify.language.sorts import INTEGER
from verify.language.terms import OPERATORS, Number, Symbol, Term, apply, has, rebuild, substitute, walk
from verify.operators import conditions, expand, necessary_conditions
from verify.operators.arithmetic import ZERO, abs_, rational, whole, with_real_roots
from verify.operators.elementary import PI, cos, log
from verify.operators.logic import all_of, eq, lt, ne, negation

LIMIT_AXIOMS = (EXPANSIONS, *AXIOMS)


class Approach:
    """x tends to a point from above (side 1) or from below (side -1), or to ±∞. Its methods may raise NeedsCase."""

    def __init__(self, x: Term, point: Term, side: int, hypotheses: tuple[Term, ...]) -> None:
        require(point in ENDLESS or finite(point), "the point is not a number")
        assert isinstance(x, Symbol)
        self.x, self.point, self.side = x, point, side
        self._hypotheses, self.region = hypotheses, region_of(hypotheses)
        self._require_defined(point)

    def _require_defined(self, term: Term) -> None:
        """Whatever in the term does not move with x has a value."""
        constant = (c for c in domain(term, self._hypotheses) if self.x not in c.free and c not in self._hypotheses)
        require(all(map(self.region.shows, constant)), "a constant may be undefined")

    def limit(self, body: Term) -> Term:
        """The limit, finite or not, of a body that is defined near the point."""
        return limit_of(self._formula(body), self.x, self.point, self.side, self.region)

    def defined_limit(self, body: Term) -> Term:
        self._require_defined_near(body)
        return self.limit(body)

    def _require_defined_near(self, body: Term) -> None:
        for part in (part for part in walk(self._formula(body)) if part.args and self.x in part.free):
            operation = log(part.args[1]) if part.op == "weighted_log" else part
            if needs := OPERATORS[operation.op].domain:
                require(all(map(self.eventually, needs(*operation.args))), "the body is undefined near the point")

    def _formula(self, body: Term) -> Term:
        self._require_defined(body)
        return self._near(expand(apply("limit", self.x, self.point, self.side, body)).args[3])

    def _near(self, term: Term) -> Term:
        """The term with its cases settled as they are near the point."""
        if term.op == "cases":
            for value, test in zip(term.args[::2], term.args[1::2], strict=True):
                if self.eventually(test):
                    self._require_defined(value)
                    return self._near(value)
            raise Rejected("no case applies near the point")
        if self.x not in term.free:
            require(finite(term, self._hypotheses), "a constant may be infinite or may not exist")
            return term
        require(not term.args or not OPERATORS[term.op].scope, "this is not in closed form")
        term = rebuild(term, map(self._near, term.args))
        if term.op == "pow" and rational(term.args[1]) is None and self._alternates(*term.args):
            base, exponent = term.args
            return cos(PI * exponent) * (-base) ** exponent
        return term

    def _alternates(self, base: Term, exponent: Term) -> bool:
        """Whether the base is negative and the exponent whole, so that (-1)ⁿ = cos(nπ) applies."""
        if self.x not in exponent.free:
            return self.eventually(lt(base, 0)) and self.region.decides(whole(exponent))
        # Towards infinity the limit is taken along the values of x at which the power is defined: the whole ones.
        is_whole = substitute(exponent, {self.x: Symbol(self.x.name, INTEGER)}).sort == INTEGER
        return self.point in ENDLESS and is_whole and self.x not in base.free and self.region.decides(lt(base, 0))

    def eventually(self, test: Term) -> bool:
        """The truth value that a test has at every x that is near enough."""
        if self.x not in test.free:
            self._require_defined(test)
            return test in self._hypotheses or self.region.decides(test)
        match test.op, test.args:
            case "and", parts:
                return all(map(self.eventually, parts))
            case "or", options:
                return any(map(self.eventually, options))
            case "implies", (antecedent, consequent):
                return self.eventually(negation(antecedent)) or self.eventually(consequent)
            case "eq", _ if not domain(test) and self.region.shows(test):
                return True
        require(test.op in ("eq", "ne", "lt", "le", "gt", "ge"), "this test is not a relation between numbers")
        gap = test.args[0] - test.args[1]
        self._require_defined_near(gap)
        sign = rational(self.limit(abs_(gap) / gap))
        require(sign in (1, -1), "the test does not settle")
        products = (side.args for side in test.args if side.op == "mul" and ZERO in test.args)
        for u in next(products, (gap,)):
            if not self.region.evidently(ne(u, 0)):
                self.limit(1 / u)  # |u|/u cancels for a u ≥ 0 that keeps returning to 0, but 1/u then has no expansion
        return test.op in (("ne", "gt", "ge") if sign == 1 else ("ne", "lt", "le"))


@rule(*LIMIT_AXIOMS)
def limit_by_expansion(goal: Claim, sides: tuple[int, ...]) -> Reduction:
    """From L = v, where the body tends to L from each of the sides, infer lim body = v.

    A limit with no side of its own may pass over a side on which the body is undefined.
    """
    x, point, side, body = left_side(goal, "limit").args
    require(x.sort != INTEGER or point in ENDLESS, "an integer tends to infinity or to nothing")
    require(side in (Number(-1), ZERO, Number(1)), "this is not a side")
    allowed = {1, -1} if side == ZERO and point not in ENDLESS else {-1 if side == Number(-1) else 1}
    require(bool(sides) and set(sides) <= allowed, "these are not its sides")
    if len(allowed) == 2 and with_real_roots(body) != body:  # no side is passed over for a convention on x^(1/3)
        require(not has(body, "sup", "inf", "limit", "set_where"), "real roots may change the value of a part")
        defined, body = all_of(*conditions(body)), with_real_roots(body)
        reached = (Approach(x, point, each, goal.hypotheses).eventually(defined) for each in sides)
        require(any(reached), "the body is undefined on both sides")
    for other in allowed - set(sides):
        is_defined = Approach(x, point, other, goal.hypotheses).eventually(all_of(*necessary_conditions(body)))
        require(not is_defined, "the body is defined on that side")
    first, *others = dict.fromkeys(Approach(x, point, each, goal.hypotheses).defined_limit(body) for each in sides)
    return Reduction((with_left_side(goal, first),), needs=each(goal, *(eq(first, other) for other in others)))
