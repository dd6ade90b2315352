"""Steps for a student. The kernel's own steps are set tidily; a derivative is taken apart rule by rule.

An equation that is written here, and not by the kernel, is shown only once it has been proved. So is a formula that
takes the place of one of the kernel's.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from verify.backends.symbolic import Unsupported
from verify.engine.derive.finding import Step, is_proved
from verify.engine.derive.pieces import plain_relation
from verify.engine.derive.tidying import Tidier
from verify.engine.derive.writing import cost, flattened, is_plain
from verify.kernel.calculus.closing import has_analytic_part
from verify.kernel.calculus.equations import ENDLESS
from verify.kernel.rejection import Rejected
from verify.kernel.rewriting import inside_range, locate, renamed
from verify.language.claims import Claim, Prose
from verify.language.sorts import PROPOSITION, REAL, Matrix
from verify.language.terms import OPERATORS, Term, apply, fresh, rebuild, substitute, walk
from verify.operators import conditions
from verify.operators.arithmetic import ZERO, product_of, sum_of
from verify.operators.calculus import derivative, gradient
from verify.operators.elementary import log
from verify.operators.laws import bare
from verify.operators.logic import all_of, conjuncts, eq
from verify.operators.matrices import inner
from verify.provers import attempt, prove
from verify.provers.calculus.evaluation import Evaluator
from verify.provers.calculus.formulas import is_closed
from verify.provers.calculus.identities.arithmetic import Case
from verify.provers.calculus.identities.limits import differentiate
from verify.provers.matrices import closed_forms
from verify.provers.sketches import Sketch

_MOST_ROUNDS = 3
_SHARE_OF_A_REWRITING = 0.05  # of the budget, for the proof that a tidy formula is the same


def chain(*terms: Term) -> Term:
    return all_of(*(eq(a, b) for a, b in pairwise(dict.fromkeys(terms))))


class Explainer:
    def __init__(self, tidier: Tidier, evaluator: Evaluator) -> None:
        self._tidier, self._evaluator, self._hypotheses = tidier, evaluator, tidier.facts.hypotheses

    def told(self, step: Step) -> list[Prose]:
        """Each sentence says where it holds, if that is not wherever the givens do."""
        there = Explainer(self._tidier.assuming(*step.where), self._evaluator)
        where = tuple(dict.fromkeys(plain_relation(condition, self._tidier.facts) for condition in step.where))
        return [Step(prose, where).sentence for prose in there.retold(step.prose)]

    def retold(self, step: Prose) -> list[Prose]:
        """A step of the kernel, in as many steps as a student needs."""
        target = step.terms[0].args[0] if step.terms and step.terms[0].op == "eq" else ZERO
        if target.op == "derivative" and (steps := list(self._differentiation(target))):
            return steps
        if target.op == "limit" and (steps := list(self._limit(target, step.terms[0].args[1]))):
            return steps
        if isinstance(step, Case):
            return [Prose(step.template, plain_relation(step.terms[0], self._tidier.facts))]
        return [Prose(step.template, *map(self.polished, step.terms))]

    def polished(self, term: Term) -> Term:
        """Without the marks of substitution, such as x - 0 and 2 · 1."""
        if term.op == "and" and all(a.op == b.op == "eq" and a.args[1] == b.args[0] for a, b in pairwise(term.args)):
            return chain(*map(self.polished, (term.args[0].args[0], *(link.args[1] for link in term.args))))
        if term.args and is_plain(term):
            with suppress(Unsupported):
                written = self._tidier.written(self._tidier.facts.raw(term).powsimp(combine="exp"))
                return self._in_place_of(term, written) if cost(written) <= cost(term) else term
        if term.op in ("defined", "draw", "label") or not term.args:
            return term
        if OPERATORS[term.op].scope:
            return self._polished_binder(renamed(term, self._hypotheses))
        return flattened(rebuild(term, map(self.polished, term.args)))

    def _in_place_of(self, term: Term, tidy: Term) -> Term:
        """The tidy form, if it is proved to be defined and to have the term's value wherever that has one."""
        same = tidy == term or is_proved(eq(tidy, term), self._tidier.facts.assuming(*conditions(term)), self._brief)
        return tidy if same else term

    def _brief(self, claim: Claim) -> Sketch | None:
        return attempt(prove, claim, self._evaluator.budget, _SHARE_OF_A_REWRITING)

    def _polished_binder(self, term: Term) -> Term:
        """Each part under what is known there: the hypotheses may speak of the bound symbol's name."""
        args = list(term.args)
        for i in range(1, len(args)):
            with suppress(Rejected):
                part, known = locate(term, (i,), self._hypotheses)
                inside = Explainer(self._tidier.knowing(known), self._evaluator)
                new = inside._without_repeats(part) if part.sort == PROPOSITION else inside.polished(part)
                # An extremum or a limit ranges over where its body is defined, which must stay as it is.
                there = inside._tidier.facts.assuming(*conditions(new))
                if term.op not in ("sup", "inf", "limit") or all(map(there.holds, conditions(part))):
                    args[i] = new
        return rebuild(term, args)

    def _without_repeats(self, domain: Term) -> Term:
        kept: list[Term] = []
        for condition in conjuncts(domain):
            kept += [condition] * (not self._tidier.facts.assuming(*kept).holds(condition))
        return all_of(*kept)

    def _limit(self, target: Term, value: Term, depth: int = 0) -> Iterator[Prose]:
        """The textbook's ways with a power, and with 0/0 and ∞/∞."""
        x, point, side, body = target.args

        def of(part: Term) -> Term:
            return apply("limit", x, point, side, part)

        def tends_to(part: Term) -> Term | None:
            found = self._evaluator.value(of(part), self._hypotheses)
            return None if found is None else found.term

        if body.op == "pow" and all(x in arg.free for arg in body.args) and is_closed(value):
            logarithm = body.args[1] * log(body.args[0])
            if (exponent := tends_to(logarithm)) is not None and is_closed(exponent):
                tidy = self._in_place_of(exponent, self._tidier.tidy(exponent))
                yield Prose("The logarithm has the limit {0}.", eq(of(logarithm), tidy))
                yield Prose("As the exponential is continuous, {0}.", eq(target, self.polished(value)))
        elif body.op == "div" and x.sort == REAL and depth < _MOST_ROUNDS:
            ends = set(map(tends_to, body.args))
            if ends != {ZERO} and not ends <= set(ENDLESS):
                return
            near = Explainer(self._tidier.assuming(*inside_range(target)), self._evaluator)
            top, bottom = (near._value(derivative(x, arg, x)) for arg in body.args)
            if top is None or bottom is None:
                return
            simpler = of(self.polished(top / bottom))
            if self._is_proved(eq(simpler, value)):
                form = "0/0" if ends == {ZERO} else "infinity over infinity"
                yield Prose(f"This has the form {form}. By l'Hôpital's rule, {{0}}.", eq(target, simpler))
                last = Prose("Passing to the limit, {0}.", eq(simpler, self.polished(value)))
                yield from list(self._limit(simpler, value, depth + 1)) or [last]

    def _is_proved(self, statement: Term) -> bool:
        return is_proved(statement, self._tidier.facts, self._evaluator.prove)

    def _value(self, term: Term) -> Term | None:
        """None where the derivative takes more than the rules for smooth functions."""
        with suppress(Rejected):
            value, goals, *_ = differentiate.compute(term, self._hypotheses)
            return self._tidier.tidy(value) if all(map(self._evaluator.prove, goals)) else None
        return None

    def _differentiation(self, target: Term) -> Iterator[Prose]:
        x, body, point = target.args
        if body.op == "derivative" and (first := self._value(body)) is not None:
            yield from self._differentiation(body)
            body = first
        if has_analytic_part(body) or (slope := self._value(derivative(x, body, x))) is None:
            return
        yield from list(self._by_rules(x, body)) or self._equation("Differentiating", derivative(x, body, x), slope)
        if point != x and (value := self._value(target)) is not None:
            yield from self._equation("At the point", target, value)

    def _equation(self, reason: str, *terms: Term) -> list[Prose]:
        equation = chain(*terms)
        return [Prose(f"{reason}, {{0}}.", equation)] if self._is_proved(equation) else []

    def _by_rules(self, x: Term, body: Term) -> Iterator[Prose]:
        """The inner derivatives first, and then the rule that puts them together."""
        if not (rule := self._rule(x, bare(body))) or (value := self._value(derivative(x, body, x))) is None:
            return
        name, expanded = rule
        slopes = {part: self._value(part) for part in walk(expanded) if part.op == "derivative"}
        known = {part: slope for part, slope in slopes.items() if slope is not None}
        for part in known:
            yield from self._by_rules(x, part.args[1])
        filled = substitute(expanded, known)
        middle = [filled] * (cost(self.polished(filled)) > cost(value) + 2)
        yield from self._equation(name, derivative(x, body, x), expanded, *middle, value)

    def _rule(self, x: Term, body: Term) -> tuple[str, Term] | None:
        """None for what is read off a table: a polynomial, or a function of x itself times a constant."""

        def d(part: Term) -> Term:
            return derivative(x, part, x)

        moving = [arg for arg in body.args if x in arg.free]
        if moving in ([], [x]) or not is_plain(body) or self._is_expanded_polynomial(x, body):
            return None
        if body.op in ("neg", "mul", "div") and len(moving) == 1 and not self._rule(x, moving[0]):
            return None
        match body.op, body.args:
            case "add", _:
                return "Term by term", sum_of(-d(a.args[0]) if a.op == "neg" else d(a) for a in moving)
            case "neg", (u,):
                return "Taking out the sign", -d(u)
            case "mul" | "div", args if len(moving) == 1 and (body.op == "mul" or moving[0] == args[0]):
                rest = [a for a in args if a not in moving]
                slope = d(moving[0]) / rest[0] if body.op == "div" else product_of([*rest, d(moving[0])])
                return "Taking out the constant", slope
            case "mul", args:
                terms = (product_of([*args[:i], *args[i + 1 :], d(a)]) for i, a in enumerate(args) if a in moving)
                return "By the product rule", sum_of(terms)
            case "div", (u, v):
                return "By the quotient rule", ((v * d(u) - u * d(v)) if x in u.free else -(u * d(v))) / v**2
            case "pow", (u, v) if len(moving) == 2:
                return "Writing the power as an exponential", body * d(v * log(u))
        return self._chain_rule(x, body, moving[0]) if len(moving) == 1 else None

    def _chain_rule(self, x: Term, body: Term, inside: Term) -> tuple[str, Term] | None:
        u = fresh("u", REAL, body, *self._hypotheses)
        outer = self._value(derivative(u, rebuild(body, (u if a == inside else a for a in body.args)), inside))
        return None if outer is None else ("By the chain rule", outer * derivative(x, inside, x))

    @staticmethod
    def _is_expanded_polynomial(x: Term, body: Term) -> bool:
        if x not in body.free or body == x:
            return True
        moving = [arg for arg in body.args if x in arg.free]
        if body.op in ("add", "neg") or (body.op == "mul" and len(moving) == 1):
            return all(Explainer._is_expanded_polynomial(x, arg) for arg in moving)
        if body.op == "div":
            return moving == [body.args[0]] and Explainer._is_expanded_polynomial(x, moving[0])
        return body.op == "pow" and moving == [body.args[0]] == [x]

    def in_matrices(self, target: Term) -> Iterator[Prose]:
        """A gradient is read off the first-order change along a direction, and a Hessian off that of the gradient."""
        value = self._in_closed_form(target)
        if target.op not in ("gradient", "hessian") or target.args[0] != target.args[2]:
            reasons = {"derivative": "By the rules for differentials", "average": "By the moments of a Gaussian"}
            yield from self._equation(reasons.get(target.op, "At the stationary point"), target, value)
            return
        x, body, _ = target.args
        assert isinstance(x.sort, Matrix)
        h = fresh("h" if x.sort.columns == 1 else "H", x.sort, target, *self._hypotheses)
        t = fresh("t", REAL, target, *self._hypotheses)
        if target.op == "hessian":
            yield from self.in_matrices(gradient(x, body, x))
            body = self._in_closed_form(gradient(x, body, x))
        elif body.op == "add" and len(moving := [arg for arg in body.args if x in arg.free]) > 1:
            for part in moving:
                yield from self.in_matrices(gradient(x, part.args[0] if part.op == "neg" else part, x))
            yield from self._equation("Term by term", target, value)
            return
        change = derivative(t, substitute(body, {x: x + t * h}), ZERO)
        paired = value @ h if target.op == "hessian" else inner(value, h)
        if self._is_proved(equation := chain(change, self._in_closed_form(change), paired)):
            yield Prose("Along a direction {0}, the first-order change is {1}.", h, equation)
        yield from self._equation("As this holds for every direction", target, value)

    def _in_closed_form(self, term: Term) -> Term:
        return self._tidier.tidy(closed_forms.evaluate(term, self._hypotheses))
