"""Using a theorem of calculus for formulas, which need not be defined everywhere, and for ends that may be infinite.

`verify/library/schemas.py` has the theorems, and says what each letter in them may stand for.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from verify.kernel.calculus.equations import ENDLESS, at, each, integers
from verify.kernel.derivatives import DIFFERENTIATION, continuity, derivative_of, smooth
from verify.kernel.domains import apart_from, finite
from verify.kernel.rejection import require
from verify.kernel.ring import simplified
from verify.kernel.signs import AXIOMS, region_of
from verify.kernel.theorem import Axiom, Reduction, rule
from verify.language.claims import Claim
from verify.language.sorts import INTEGER, REAL, Function, is_scalar
from verify.language.terms import OPERATORS, Symbol, Term, canonical, fresh, has, rebuild
from verify.library.schemas import ENDS, SCHEMAS, WHERE_DEFINED
from verify.operators import conditions
from verify.operators.logic import conjuncts

Bound = tuple[Symbol, ...]  # the variables of the binders around a term


@rule()
def by_schema(goal: Claim, name: str, values: tuple[tuple[str, Term], ...], tidy: bool = False) -> Reduction:
    """From the givens of an instance of a schema, infer its statement. `tidy` puts derivatives in normal form."""
    require(name in SCHEMAS, "the library has no such schema")
    entry, instance = SCHEMAS[name], _Instance(goal, dict(values) | {"v": goal.statement.args[1]}, tidy)
    require(canonical(instance(entry.claim.statement)) == canonical(goal.statement), "the schema says something else")
    needs = [need for symbol in entry.claim.symbols if symbol.name != "v" for need in instance.needs(symbol)]
    needs += conditions(goal.statement.args[0]) if name in WHERE_DEFINED else ()
    goals = tuple(part for given in entry.claim.hypotheses for part in instance.goals(given, goal))
    slopes = (DIFFERENTIATION, *AXIOMS) if any(has(given, "derivative") for given in entry.claim.hypotheses) else ()
    return Reduction(goals, (Axiom(entry.known_as, entry.formula), *slopes), each(goal, *needs))


@dataclass
class _Instance:
    """The value of a function is its body, in the variable of its sort: the value of x, or else that of k."""

    goal: Claim
    values: dict[str, Term]
    tidy: bool

    def __call__(self, term: Term, bound: Bound = ()) -> Term:
        if term.op == "call":
            x = self._variable(term.args[0])
            return at(self(term.args[0], tuple(y for y in bound if y != x)), x, self(term.args[1], bound))
        if isinstance(term, Symbol):
            require(term.name in self.values and is_scalar(self.values[term.name].sort), "a symbol has no value")
            value = self.values[term.name]
            require(term.name in "xk" or all(y == fresh(y.name, y.sort, value) for y in bound), "this is no constant")
            return value
        scope = OPERATORS[term.op].scope if term.args else ()
        inside = (*bound, self._variable(term.args[0])) if scope else bound
        return rebuild(term, (self(arg, inside if i in scope else bound) for i, arg in enumerate(term.args)))

    def _variable(self, symbol: Term) -> Symbol:
        """What stands for a bound symbol, or for the argument of a function. It is no size."""
        sort = symbol.sort.arguments[0] if isinstance(symbol.sort, Function) else symbol.sort
        value = self(Symbol("x" if sort == REAL else "k"))
        x = fresh(repr(value), sort, *self.goal.assuming(*self.values.values()).dimensions)
        require(x == value, "this is no variable")
        return x

    def needs(self, symbol: Symbol) -> tuple[Term, ...]:
        """The conditions under which its value is one that a symbol may stand for."""
        value = self(symbol)
        if isinstance(symbol.sort, Function):
            require(symbol.name.islower() or finite(value), "this function may be infinite")
            require(symbol.sort.value in (REAL, value.sort), "this function may not be whole")
            return apart_from(self._variable(symbol), conditions(value)) if symbol.name in "fF" else ()
        if value == ENDS.get(symbol.name):
            return ()
        require(finite(value, self.goal.hypotheses), "this number may be infinite")
        return (*conditions(value), *(integers(value) if symbol.sort == INTEGER else ()))

    def goals(self, given: Term, setting: Claim, bound: Bound = ()) -> tuple[Claim, ...]:
        """What shows a given, once its ∀ and ⟹ are opened."""
        match given.op, given.args:
            case "forall", (variable, body):
                x = self._variable(variable)
                return self.goals(body, Claim(body, apart_from(x, setting.hypotheses)), (*bound, x))
            case "implies", (place, body):
                within = (fact for fact in self._facts(place, bound) if set(fact.args).isdisjoint(ENDLESS))
                return self.goals(body, setting.assuming(*within), bound)
        if not has(given, "derivative") or given.op == "is_finite":
            return each(setting, *self._facts(given, bound))
        needs = list[Term]()
        statement = self._differentiated(given, setting, bound, needs)
        return *each(setting, *dict.fromkeys(needs)), _granting(setting, needs).showing(statement)

    def _facts(self, statement: Term, bound: Bound) -> Sequence[Term]:
        """What it asks of formulas. "G′ is finite" asks that G is smooth, and "lim G = G(p)" that it is continuous."""
        match statement.op, statement.args:
            case "is_finite", (slope,):
                x, body, point = self(slope, bound).args
                return [at(need, x, point) for need in smooth(body, self._variable(x))]
            case "eq", (limit, value) if limit.op == "limit" and value.op == "call":
                x, point, _, body = self(limit, bound).args
                return [at(need, x, point) for need in continuity(body, self._variable(x))]
        return conjuncts(self(statement, bound))

    def _differentiated(self, term: Term, setting: Claim, bound: Bound, needs: list[Term]) -> Term:
        """The instance with its derivatives carried out. What makes their bodies smooth joins the needs."""
        if not has(term, "derivative"):
            return self(term, bound)
        if term.op != "derivative":
            return rebuild(term, [self._differentiated(arg, setting, bound, needs) for arg in term.args])
        x, point = self._variable(term.args[0]), self(term.args[2], bound)
        body = self._differentiated(term.args[1], setting, (*bound, x), needs)
        needs += (at(need, x, point) for need in smooth(body, x))
        slope = at(derivative_of(body, x), x, point)
        return simplified(slope, region_of(_granting(setting, needs).hypotheses)) if self.tidy else slope


def _granting(setting: Claim, facts: list[Term]) -> Claim:
    return setting.assuming(*(fact for fact in facts if not region_of(setting.hypotheses).evidently(fact)))
