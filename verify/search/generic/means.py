"""Means, conditional means and laws, on the finite space."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from verify.backends import tails
from verify.backends.approximations import first_copy, sample
from verify.backends.evaluation import Array, Unevaluable
from verify.backends.floats import TIE
from verify.language.sorts import INTEGER, OUTCOME, PROPOSITION, REAL, Law, Matrix, is_scalar
from verify.language.terms import Symbol, Term, apply, fresh, has, substitute, walk
from verify.operators.any_law import is_mean, mean
from verify.operators.densities import over_space
from verify.operators.functions import call
from verify.operators.laws import FAMILIES, average, bare
from verify.operators.logic import eq, forall
from verify.operators.matrices import inner as inner_product
from verify.operators.sigma_algebras import join
from verify.search.generic.binders import BinderScope
from verify.search.generic.chance import gauss_rule, is_finite_law, picked, pooled
from verify.search.generic.facts import head, indices, is_polynomial, lowered
from verify.search.generic.scope import SMALL

_KINKS = ("cases", "abs", "max", "min", "floor", "sup", "inf", "mean_given")


class MeanScope(BinderScope):
    """The whole evaluator."""

    def _weights(self) -> Array:
        weights = self.space.weights
        return weights.reshape(len(weights), *(1,) * self.depth, *weights.shape[1:])

    def compare(self, relation: Term) -> Array:
        """The copies of a Gauss rule have different nodes, so at an outcome each copy is judged on its own."""
        is_pointwise = any(x.sort == OUTCOME for x in relation.free) and not has(relation, "average", "mean_given")
        if not (is_pointwise and any(map(self.space.is_approximate, self._variables(relation)))):
            return super().compare(relation)
        left, right = map(self.value, relation.args)
        if left.shape[-2:] != (1, 1):
            return super().compare(relation)
        gap, scale = right - left, self.scale(relation)
        margin = np.nan_to_num((-np.abs(gap) if relation.op == "eq" else gap) / scale)
        return np.where(np.abs(gap) <= SMALL * scale, -TIE if relation.op == "lt" else TIE, margin)

    def _almost_surely(self, term: Term) -> Array:
        return self.value(forall(*term.args))

    def _variables(self, term: Term) -> list[Symbol]:
        return [f for f in self.plan.reach(term) if f in self.roles.members]

    def _average(self, term: Term) -> Array:
        if not is_mean(term):
            if term.args[1].op not in (*FAMILIES, "vector_normal"):
                raise Unevaluable("the law is not a named one")
            return super()._average(term)
        outcome, _, body = term.args
        if any(map(self.space.is_approximate, self._variables(body))):
            if (named := self._under_one_law(outcome, body)) is not None:
                value = self.value(named)
                self.stand_ins |= {term} if not self.stand_ins.isdisjoint(walk(named)) else set()
                return value
            rules = [self.plan.rules[f].body for f in self.plan.reach(body) if f in self.plan.rules]
            if any(has(part, *_KINKS) for part in (body, *rules)) or any(outcome in i.free for i in _indices(body)):
                self.stand_ins.add(term)
        return (self._weights() * self._cells(outcome).value(body)).sum(0)

    def _under_one_law(self, outcome: Term, body: Term) -> Term | None:
        """The mean of a function of one variable, as one under its law: a quadrature sees kinks and singularities."""
        calls = [t for t in walk(body) if t.op == "call" and outcome in t.args[1:]]
        if len(calls) != 1 or calls[0].args[0] in self.plan.rules or not is_scalar(calls[0].sort):
            return None
        f, place = calls[0].args[0], indices(calls[0])
        laws = self.plan.laws.get(f, [])
        if len(laws) != 1 or not all(i.free for i in laws[0][0]) or not calls[0].free <= body.free:
            return None
        law = substitute(laws[0][1], dict(zip(laws[0][0], place, strict=True)))
        x = fresh("#x", law.sort.value if isinstance(law.sort, Law) else REAL, body)
        body = substitute(body, {calls[0]: x})
        if outcome in body.free or (isinstance(law.sort, Law) and law.op == "normal" and is_polynomial(body, x)):
            return None
        return lowered(average(x, law, body) if isinstance(law.sort, Law) else over_space(x, call(law, x) * body))

    def _mean(self, term: Term) -> Array:
        x, law, body = term.args
        is_light = law.op == "vector_normal" or FAMILIES[law.op].tails > 0
        is_nested = self.depth > 0 and max(self._axes) > 5
        is_nested = is_nested or any(t.op == "average" and x in t.free for t in walk(body))
        if is_finite_law(law) or tails.tail_of(term) is not None or not is_light:
            return super()._mean(term)
        if not is_polynomial(body, x) and not is_nested and not isinstance(x.sort, Matrix):
            return super()._mean(term)
        if has(body, *_KINKS) or (x.sort == INTEGER and not is_polynomial(body, x)):
            self.stand_ins.add(term)
        order = 5 if isinstance(x.sort, Matrix) else 7 if is_polynomial(body, x) else 14
        nodes, weights = gauss_rule(self, law, order)
        return (weights * sample(self, x, nodes, body)).sum(0)

    def _generated(self, term: Term) -> Array:
        outcome, x = term.args
        inner, f = self._cells(outcome), head(x)
        if f in self.roles.members and f not in self.plan.formulas and x.op == "call" and x.args[-1] == outcome:
            place = [np.nan_to_num(inner.value(i)).astype(int) for i in indices(x)]
            number, atom = self.space.locate(f, place, inner.value(outcome))
            labels = np.where(number < 0, np.nan, atom * np.sqrt(number + np.pi))
        else:
            labels = first_copy(inner._print(x))
            if x.sort != PROPOSITION and not all(map(self.space.is_discrete, self._variables(x))):
                # A generic X + Y would tell both X and Y, so only a coarse function of it is known.
                labels = np.floor(labels * 1e3 % 2) * np.sqrt(len(repr(x)) + np.e)
                self.stand_ins.add(term)
        return np.moveaxis(inner.spread(labels)[..., 0], 0, -1)

    def _join(self, term: Term) -> Array:
        return sum(map(self.value, term.args), np.zeros((1, 1, 1, self.space.cells)))

    def _join_over(self, term: Term) -> Array:
        scope = self._enumerated(*term.args[:2])
        if scope is None:
            raise Unevaluable("it is given infinitely many variables")
        return scope[0].gather("add", term.args[2], scope[1])

    def _labels(self, known: Term) -> Array:
        """Those of a σ-algebra, along the axis of the next binder."""
        labels = self.value(known)
        return np.moveaxis(labels.reshape((1,) * (self.depth + 4 - labels.ndim) + labels.shape), -1, 0)[..., None]

    def _entropy_in(self, term: Term) -> Array:
        (known,), weights = term.args, self._weights()
        if any(map(self.space.is_approximate, self._variables(known))):
            raise Unevaluable("it is the entropy of a variable with infinitely many values")
        return -(weights * np.log(pooled(weights, self._labels(known)))).sum(0)

    def _information_between(self, term: Term) -> Array:
        first, second, both = (self.value(apply("entropy_in", known)) for known in (*term.args, join(*term.args)))
        return first + second - both

    def _mean_given(self, term: Term) -> Array:
        outcome, known, at, body = term.args
        labels, weights = self._labels(known), self._weights()
        if any(map(self.space.is_approximate, self._variables(body))) and has(body, *_KINKS[:-1]):
            self.stand_ins.add(term)
        means = pooled(weights * self._cells(outcome).value(body), labels) / pooled(weights, labels)
        return picked(means, self.value(at).astype(int))

    def _has_law(self, term: Term) -> Array:
        outcome, law, x = term.args
        assert isinstance(law.sort, Law)
        y = Symbol("#y", law.sort.value)
        return self._same_moments(x, lambda power: (mean(power(x), outcome), average(y, bare(law), power(y))))

    def _same_law(self, term: Term) -> Array:
        outcome, x, y = term.args
        return self._same_moments(x, lambda power: (mean(power(x), outcome), mean(power(y), outcome)))

    def _same_moments(self, x: Term, sides: Callable[[Callable[[Term], Term]], tuple[Term, Term]]) -> Array:
        """Three moments of a generic projection agree, and the fourth does not clearly differ."""

        def moment(order: int) -> Array:
            def power(value: Term) -> Term:
                return (inner_product(Symbol("#u", x.sort), value) if isinstance(x.sort, Matrix) else value) ** order

            return self.value(lowered(eq(*sides(power))))

        fourth = moment(4)
        return reduce(np.minimum, map(moment, (1, 2, 3)), np.where(fourth < 0, fourth, 1.0))


def _indices(term: Term) -> list[Term]:
    return [i for t in walk(term) for i in (t.args[1:] if t.op == "entry" else indices(t))]
