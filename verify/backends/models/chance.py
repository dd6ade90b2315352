"""Means, laws, independence and entropies in a model. Each binds an outcome of the model's space."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import reduce

from verify.backends.binders import limits_of
from verify.backends.evaluation import Unevaluable
from verify.backends.models.folding import folded
from verify.backends.models.grounding import Formulas, Scope, whole_number
from verify.backends.models.integrals import NORMAL
from verify.backends.models.spaces import Space
from verify.language.models import Values
from verify.language.sorts import OUTCOME
from verify.language.terms import Number, Symbol, Term, apply
from verify.operators import conditions
from verify.operators.any_law import PROBABILITY
from verify.operators.arithmetic import INFINITY, ZERO
from verify.operators.laws import FAMILIES
from verify.operators.logic import FALSE, TRUE, all_of


class Grounding(Formulas):
    @contextmanager
    def space(self) -> Iterator[Space]:
        with self._deeper() as name:
            yield Space(self.model.factors, name)

    def _forall(self, term: Term, scope: Scope) -> Term:
        x, body = term.args
        if x.sort == OUTCOME:
            with self.space() as space:
                statement = self.one(body, {**scope, x: space.outcome})
                if term.op == "forall":
                    return space.everywhere(statement)
                return folded("not", space.everywhere(folded("not", statement)))
        return super()._forall(term, scope)

    _exists = _forall

    def _generators(self, known: Term, space: Space, scope: Scope) -> Values:
        match known.op, known.args:
            case "generated", (outcome, x):
                return self.value(x, {**scope, outcome: space.outcome})
            case "join", parts:
                return tuple(x for part in parts for x in self._generators(part, space, scope))
            case "join_over", (i, within, member) if (
                scopes := self._each(i, scope, *limits_of(i, within))
            ) is not None:
                tests = [self.one(within, inner) for inner in scopes]
                if set(tests) <= {TRUE, FALSE}:
                    counted = (inner for inner, test in zip(scopes, tests, strict=True) if test == TRUE)
                    return tuple(x for inner in counted for x in self._generators(member, space, inner))
        raise Unevaluable("the variables that generate a σ-algebra are not known")

    def _allowed(self, term: Term, scope: Scope) -> Term:
        return self.of(all_of(*conditions(term)), scope)[0]

    def _average(self, term: Term, scope: Scope) -> Values:
        x, law, body = term.args
        if law == PROBABILITY:
            with self.space() as space:
                return tuple(map(space.mean, self.value(body, {**scope, x: space.outcome})))
        if law.op != "vector_normal":
            return self._integral(term, scope)
        mean, covariance = (self.value(parameter, scope) for parameter in law.args)
        variances = covariance[:: len(mean) + 1]
        if any(entry != ZERO for k, entry in enumerate(covariance) if k % (len(mean) + 1)):
            raise Unevaluable("the entries of a normal vector are dependent")
        with self._deeper() as name:
            space, is_law = Space([NORMAL] * len(mean), name), folded("and", *(folded("lt", 0, v) for v in variances))
            steps = (
                folded("mul", folded("pow", v, Fraction(1, 2)), z)
                for v, z in zip(variances, space.outcome, strict=True)
            )
            sample = tuple(folded("add", m, step) for m, step in zip(mean, steps, strict=True))
            return tuple(folded("cases", space.mean(y), is_law) for y in self.value(body, {**scope, x: sample}))

    def _mean_given(self, term: Term, scope: Scope) -> Values:
        outcome, known, at, x = term.args
        with self.space() as space:
            generators, values = self._generators(known, space, scope), self.value(x, {**scope, outcome: space.outcome})
            is_integrable = folded("and", *(folded("lt", folded("abs", space.mean(y)), INFINITY) for y in values))
            there = self.value(at, scope)
            return tuple(folded("cases", space.mean_given(generators, y, there), is_integrable) for y in values)

    def _are_independent(self, term: Term, scope: Scope) -> Term:
        with self.space() as space:
            work: dict[str, Callable[..., Term]] = {}
            work |= {"are_independent": space.independent, "information_between": space.information}
            work |= {"independent_given": space.independent_given}
            return work.get(term.op, space.entropy)(*(self._generators(known, space, scope) for known in term.args))

    _entropy_in = _information_between = _independent_given = _are_independent

    def _same_law(self, term: Term, scope: Scope) -> Term:
        with self.space() as space:
            inner = {**scope, term.args[0]: space.outcome}
            domain = space.everywhere(folded("and", *(self._allowed(x, inner) for x in term.args[1:])))
            return _only_where(domain, space.same_law(*(self.value(x, inner) for x in term.args[1:])))

    def _stationary(self, term: Term, scope: Scope) -> Term:
        (i, outcome), x = term.args[0].args, term.args[2]
        with self.space() as space:
            places = range(1, whole_number(self.one(term.args[1], scope)) + 1)
            scopes = [{**scope, i: (Number(k),), outcome: space.outcome} for k in places]
            members = tuple(self.one(x, inner) for inner in scopes)
            domain = folded("and", *(space.everywhere(self._allowed(x, inner)) for inner in scopes))
            return _only_where(domain, space.same_law(members[:-1], members[1:]))

    def _has_law(self, term: Term, scope: Scope) -> Term:
        outcome, law, x = term.args
        with self.space() as space:
            values = self.value(x, {**scope, outcome: space.outcome})
            if law.op == "vector_normal":
                holds = space.is_normal(values, *(self.value(parameter, scope) for parameter in law.args))
            elif law.op in FAMILIES:
                holds = space.has_law(values[0], self.one(law, scope))
            else:
                raise Unevaluable(f"the law {law.op} is not known")
        return _only_where(self._allowed(law, scope), holds)

    def _has_density(self, term: Term, scope: Scope) -> Term:
        outcome, p, x = term.args
        point = Symbol("the point", x.sort)
        with self.space() as space, self.unknown(point, scope) as (symbols, inner):
            (own,) = self.of(
                space.density(self.value(x, {**scope, outcome: space.outcome}), symbols), {y: (y,) for y in symbols}
            )
            if own != self.of(apply("call", p, point), inner)[0]:
                raise Unevaluable("a density is written in another way")
            return reduce(lambda rest, y: folded("forall", y, rest), symbols, folded("lt", own, INFINITY))

    def _differential_entropy(self, term: Term, scope: Scope) -> Term:
        outcome, known, x = term.args
        with self.space() as space:
            value = self.one(x, {**scope, outcome: space.outcome})
            return space.differential_entropy(self._generators(known, space, scope), value)

    def _fisher_information(self, term: Term, scope: Scope) -> Term:
        with self.space() as space:
            return space.fisher_information(self.one(term.args[1], {**scope, term.args[0]: space.outcome}))

    def _psi1_norm(self, term: Term, scope: Scope) -> Term:
        """s^(−1/k), for the greatest s with E exp(s |X|ᵏ) ≤ 2. If |X| is c or 0, s cᵏ is log(1 + 1/P(X ≠ 0))."""
        power = 2 if term.op == "psi2_norm" else 1
        with self.unknown(Symbol("s"), scope) as ((s,), _), self.space() as space:
            size = folded("pow", folded("abs", self.one(term.args[1], {**scope, term.args[0]: space.outcome})), power)
            atoms = {c: p for c, p in space.atoms(size).items() if c != ZERO}
            if not atoms:
                return ZERO
            if len(atoms) == 1 and not space.read_by(atoms):
                ((c, p),) = atoms.items()
                return folded(
                    "pow", folded("div", c, folded("log", folded("add", 1, folded("div", 1, p)))), Fraction(1, power)
                )
            within = folded(
                "and", folded("le", 0, s), folded("le", space.mean(folded("exp", folded("mul", s, size))), 2)
            )
        return folded("pow", apply("sup", s, within, s), Fraction(-1, power))

    _psi2_norm = _psi1_norm


def _only_where(domain: Term, statement: Term) -> Term:
    """The statement, left undefined outside a domain."""
    return (
        statement
        if domain == TRUE
        else folded("eq", folded("cases", folded("cases", 1, statement, 0, TRUE), domain), 1)
    )
