"""The order in which the methods are tried: closed forms, normal forms, sums of squares, then eigenvalues."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations as pairs
from itertools import product as choices

import sympy

from verify import provers
from verify.kernel import logic, order
from verify.kernel.domains import DERIVATIVES, strict_parts
from verify.kernel.instances import by_lemma
from verify.kernel.rejection import Rejected
from verify.language.claims import Claim
from verify.language.errors import SortError
from verify.language.sorts import Matrix, is_scalar
from verify.language.terms import Term, has, rebuild, walk
from verify.operators import expand, expand_claim
from verify.operators.arithmetic import rational, sum_of
from verify.operators.logic import RELATIONS, gt, le, succ
from verify.operators.matrices import (
    frobenius_norm,
    inverse,
    is_length,
    is_vector,
    matmul,
    shape,
    transpose,
    zeros_like,
)
from verify.provers import by
from verify.provers.matrices import closed_forms, facts, has_matrices, in_field, principles, tactics
from verify.provers.matrices.algebra import Sign, is_square
from verify.provers.matrices.closed_forms import KEPT, is_analytic
from verify.provers.matrices.combination import combinations
from verify.provers.matrices.facts import Step
from verify.provers.matrices.gram import Column, Gram, basis, column, completed_squares
from verify.provers.matrices.reasons import law
from verify.provers.matrices.setting import Setting, gap, relations
from verify.provers.matrices.spectral import reductions
from verify.provers.matrices.tactics import by_principle
from verify.provers.matrices.words import expanded
from verify.provers.reals.tactics import by_largest, extrema_in
from verify.provers.sketches import Sketch
from verify.provers.tactics import granted, restate
from verify.runtime.budget import Budget, OutOfBudget

Attempts = Iterator[Sketch | None]
Prover = Callable[[Claim], Sketch | None]
_DEEPEST = 14
_MOST_REAL_FACTS = 12
_EXTREMES = ("lambda_max", "lambda_min", "operator_norm")
_BRANCHING = (logic.each_conjunct, tactics.both_ways, by_largest, logic.by_cases)


def _is_evident(claim: Claim) -> Sketch | None:
    return by(logic.assumption, claim) or by(tactics.evident, claim)


def _positive_parts(term: Term, sign: int = 1) -> Iterator[Term]:
    """The parts that are under an even number of minus signs."""
    yield from [term] * (sign > 0)
    for arg in term.args:
        yield from _positive_parts(arg, -sign if term.op == "neg" else sign)


def _second_moments(claim: Claim) -> Iterator[tuple[Term, Term]]:
    """M and its value, from M − u uᵀ = S. Left to itself, the normal form would rewrite u uᵀ, and split its words."""
    for fact in (fact for fact in claim.hypotheses if fact.op == "eq" and is_square(fact.args[0])):
        first, *others = facts.summands(fact.args[0])
        rest = {x for part in (*others, fact.args[1]) for x in part.free}
        if first in claim.statement.free - rest and others and any(map(is_vector, rest)):
            yield first, fact.args[1] - sum_of(others)


def quietened(certificate: Sketch, aside: bool = False) -> Sketch:
    """Leave the evident side conditions out of the account. A rule's last goal carries the argument."""
    if certificate.rule is tactics.evident:
        return replace(certificate, data=(not aside,))
    last = 0 if certificate.rule in _BRANCHING else len(certificate.premises) - 1
    minor = certificate.rule is tactics.decompose  # all of its goals are side conditions
    premises = (quietened(p, aside or minor or i < last) for i, p in enumerate(certificate.premises))
    return replace(certificate, premises=tuple(premises))


@dataclass(frozen=True)
class Search:
    budget: Budget
    spent: frozenset[object] = frozenset()  # methods that may not be used again below this point
    depth: int = 0

    def without(self, *methods: object) -> Prover:
        return replace(self, spent=self.spent.union(methods), depth=self.depth + 1).prove

    def prove(self, claim: Claim) -> Sketch | None:
        self.budget.spend(3)
        if claim.statement.op == "and":
            return by(logic.each_conjunct, claim, then=self.prove)
        if claim.statement.op not in RELATIONS or not in_field(claim):
            is_simple = claim.statement.op in RELATIONS and bool(claim.dimensions)
            return (_is_evident(claim) if is_simple else None) or provers.prove(claim, self.budget)
        try:
            return _is_evident(claim) or (provers.first(self._attempts(claim)) if self.depth < _DEEPEST else None)
        except (Rejected, SortError):
            return None

    def _after(self, claim: Claim, steps: list[Step], finish: Prover) -> Sketch | None:
        """Take each step, and finish the goal that the last one leaves. That goes first, as it is likeliest to fail."""
        if not steps:
            return finish(claim)
        (rule, data), rest = steps[0], steps[1:]
        try:
            goals = rule(claim, *data).goals
        except Rejected:
            return None
        if not goals or goals[-1].statement != claim.statement:  # the step gives the statement itself
            return by(rule, claim, *data, then=self.without(steps[0], "lemmas"))
        *sides, last = goals
        premises = [self._after(last, rest, finish)]
        for side in sides:
            if premises[-1] is not None:
                premises.append(self.without(steps[0], "lemmas")(side))
        found = [premise for premise in premises if premise is not None]
        return Sketch(rule, data, (*found[1:], found[0])) if len(found) == len(sides) + 1 else None

    def _attempts(self, claim: Claim) -> Attempts:
        if any(expand(part, KEPT) != part for part in claim.parts) and "spelling" not in self.spent:
            yield by(restate, claim, expand_claim(granted(claim), KEPT), then=self.without("spelling"))
            return
        (relation,), known = relations(claim.statement), {s for part in claim.parts for s in part.free}
        nodes = [t for part in claim.parts for t in walk(part) if is_analytic(t) and t.free <= known]
        if nodes:
            yield from self._analytic(claim, relation, nodes[0])
            if nodes[0] in walk(relation):
                return
        for entry in (t for t in walk(relation) if t.op == "entry" and t.args[1:] == (t.args[1], t.args[1])):
            values = ("A", entry.args[0]), ("j", entry.args[1])
            yield self._after(claim, [(by_lemma, ("diagonal_pos", values))], _is_evident)
        if any(t.op == "entry" or (t.op == "vector_norm" and rational(t.args[1]) != 2) for t in walk(relation)):
            return  # beyond normal forms, entries are a matter of sums
        if solved := next(_second_moments(claim), None):
            yield by(tactics.replace, claim, *solved, then=self.without())
        setting = Setting(claim)
        setting.value(gap(relation))
        if not has_matrices(relation):
            yield self._by_real_numbers(claim, setting, self._columns(claim, setting, relation, wide=False))
            return
        if relation.op in ("eq", "ne"):
            yield from self._identity(claim, relation, setting)
        if not is_scalar(relation.args[0].sort) and relation.op in ("eq", "ne"):
            return
        yield from self._after_definiteness(claim, setting)
        if relation.op in ("preceq", "prec"):
            yield from self._spectral(claim, relation, setting)
            yield by(tactics.quadratic_form, claim, then=self.without())
        else:
            yield from self._scalar(claim, relation, setting)

    def _analytic(self, claim: Claim, relation: Term, node: Term) -> Attempts:
        if node.op in ("sup", "inf"):
            yield by(order.bound_on_all, claim, then=self.without())
        if relation.op == "eq" and relation.args[0] == node and not any(map(is_analytic, walk(relation.args[1]))):
            yield from self._evaluation(claim, node)
            return
        values = [closed_forms.evaluate(node, claim.hypotheses)]
        values += [relation.args[0]] * (relation.op == "eq" and relation.args[1] == node)
        for value in (value for value in values if value != node):
            yield by(tactics.replace, claim, node, value, then=self.without())

    def _evaluation(self, claim: Claim, node: Term) -> Attempts:
        then, setting = self.without(), Setting(claim)
        if node.op in DERIVATIVES:
            yield by(tactics.by_differential, claim, then=then)
        elif node.op == "average":
            x, law, body = node.args
            inner = rebuild(node, (x, law, closed_forms.evaluate(body, claim.hypotheses)))
            yield by(
                tactics.by_gaussian_moments, claim, *closed_forms.moments(inner, setting, *claim.symbols), then=then
            )
        else:
            value = claim.statement.args[1]
            points: list[Term] = [v for v in claim.symbols if v.sort == node.args[0].sort]
            points += [t / frobenius_norm(t) for t in walk(value) if t.sort == node.args[0].sort]
            with suppress(Rejected):
                points.insert(0, closed_forms.stationary_point(node, setting))
            yield from (by(tactics.attained, claim, point, then=self.without("wide")) for point in points)
            yield from self._with_eigenvector(claim, setting)

    def _identity(self, claim: Claim, relation: Term, setting: Setting) -> Attempts:
        left, right = relation.args
        inverses = [t for t in walk(relation) if t.op == "inverse"]
        if relation.op == "eq" and isinstance(left.sort, Matrix):
            options = [None, *(t.args[0] for t in inverses)]
            for before, after in list(choices(options, options))[1:]:
                self.budget.spend(10)
                yield by(by_principle, claim, principles.cancel(before, left, right, after), then=_is_evident)
        yield from self._by_sherman_morrison(claim, inverses, setting)
        if any(t.op == "det" for part in (relation, *setting.known) for t in walk(part)):
            steps = list(dict.fromkeys(facts.determinant_updates(claim, setting)))
            for chosen in [*pairs(steps, 1), *pairs(steps[:6], 2)]:
                self.budget.spend(20)
                yield self._after(claim, list(chosen), _is_evident)
        if (
            relation.op == "eq"
            and isinstance(left.sort, Matrix)
            and any(is_scalar(r.args[0].sort) and has_matrices(r) for r in claim.hypotheses if r.args)
        ):
            yield by(by_principle, claim, law("eq_of_distance_nonpos", X=left, Y=right), then=self.without("wide"))

    def _by_sherman_morrison(self, claim: Claim, inverses: list[Term], setting: Setting) -> Attempts:
        for term in inverses if "update" not in self.spent else ():
            for base, u, v in facts.updates(term.args[0], setting):
                if shape(u).columns == 1 and term not in claim.statement.args:
                    known = inverse(base)
                    value = known - matmul(known, u, v, known) / (1 + matmul(v, known, u))
                    yield by(tactics.replace, claim, term, value, then=self.without())

    def _after_definiteness(self, claim: Claim, setting: Setting) -> Attempts:
        """Show first that a matrix under a determinant or an inverse is definite, if that is not evident."""
        if any(is_square(fact) for fact in setting.facts) or facts.measured(claim):
            for a in dict.fromkeys(t.args[0] for t in walk(claim.statement) if t.op in ("det", "inverse")):
                if a not in self.spent and setting.sign(a) != Sign.POSITIVE and setting.is_zero(a - transpose(a)):
                    definite = succ(a, zeros_like(a))
                    if self.without(a, "wide")(claim.showing(definite)):
                        yield by(logic.cut, claim, definite, then=self.without(a))

    def _scalar(self, claim: Claim, relation: Term, setting: Setting) -> Attempts:
        extrema = [t for t in extrema_in(claim) if has_matrices(t)]
        if extrema:
            yield by(by_largest, claim, extrema[0], then=self.without())
            return
        if relation.op in ("eq", "ne"):
            yield self._by_real_numbers(claim, setting, [])
            if relation.op == "eq":
                yield by(tactics.both_ways, claim, then=self.without())
            return
        has_determinants = has(relation, "det")
        if has_determinants or any(op != "frobenius_norm" for op, _ in facts.measured(claim)):
            # The laws of norms and determinants often suffice, and make a far smaller LP than the squares.
            laws = self._columns(claim, setting, relation, wide=True, squares=False)
            yield from self._by_combination(claim, relation, setting, laws)
        yield from self._by_loewner_bound(claim, relation)
        if has(relation, "inverse"):
            yield from self._form_and_rest(claim, relation, setting)
        narrow = self._columns(claim, setting, relation, wide=False)
        yield from self._by_combination(claim, relation, setting, narrow)
        yield from self._transformed(claim, relation, setting)
        yield from self._spectral(claim, relation, setting)
        has_eigenvalues = has(relation, "lambda_max", "lambda_min")
        if has_eigenvalues:
            yield from self._with_eigenvector(claim, setting)
        if "wide" not in self.spent or "eigenvector" in self.spent:
            wide = self._columns(claim, setting, relation, wide=True)
            yield from self._by_combination(claim, relation, setting, wide)
        if not has_eigenvalues:
            yield from self._with_eigenvector(claim, setting)
        yield self._by_real_numbers(claim, setting, narrow)
        yield from self._by_sherman_morrison(claim, [t for t in walk(relation) if t.op == "inverse"], setting)

    def _transformed(self, claim: Claim, relation: Term, setting: Setting) -> Attempts:
        left, right = map(setting.value, relation.args)
        op, sides = relation.op, dict(zip("ab", relation.args, strict=True))
        has_root = any(power.exp.is_Rational and power.exp.q == 2 for power in (left - right).atoms(sympy.Pow))
        if (
            (has_root or relation.args[1].op == "operator_norm")
            and "squares" not in self.spent
            and (is_length(relation.args[0]) or setting.sign(relation.args[1]))
        ):
            squares = law(f"{op}_of_sq_{op}_sq", **sides)
            yield by(by_principle, claim, squares, then=self.without("squares", "eigenvector"))
        determinants = [t for part in claim.parts for t in strict_parts(part) if t.op == "det" and setting.sign(t)]
        for term in (t for t in determinants if setting.sign(t) != Sign.POSITIVE and t not in self.spent):
            yield by(logic.by_cases, claim, gt(term, 0), then=self.without(term))
            return
        positive = all(setting.sign(side) == Sign.POSITIVE for side in relation.args)
        if determinants and positive and not (left - right).has(sympy.log):
            yield by(by_principle, claim, law(f"{op}_of_log_{op}_log", **sides), then=self.without())

    def _spectral(self, claim: Claim, relation: Term, setting: Setting) -> Attempts:
        for step in reductions(claim, gap(relation), setting) if "spectral" not in self.spent else ():
            yield self._after(claim, [step], self.without("spectral", "wide", "squares"))

    def _form_and_rest(self, claim: Claim, relation: Term, setting: Setting) -> Attempts:
        """The gap is vᵀf(A)v + Tr g(A), as in a bias and a variance, and neither part is negative."""
        if relation.op != "le" or "halves" in self.spent or len(facts.matrix_symbols(relation)) != 1:
            return
        whole = expanded(setting.value(gap(relation)))
        forms = {atom for atom, word in setting.words.items() if any(setting.rows(letter) == 1 for letter in word)}
        halves = whole.as_independent(*forms, as_Add=True) if forms else ()
        if halves and all(half.has(*setting.words) for half in halves):
            steps: list[Step] = [(logic.cut, (le(0, setting.scalar_term(half)),)) for half in halves]
            search = replace(self, spent=self.spent | {"halves", "wide"})
            yield search._after(claim, steps, search.without())

    def _by_loewner_bound(self, claim: Claim, relation: Term) -> Attempts:
        """A norm or an eigenvalue of a function of one matrix is bounded on the spectrum."""
        left, right = relation.args
        if relation.op != "le" or "loewner" in self.spent or len(facts.matrix_symbols(relation)) != 1:
            return
        for extreme, bound in ((left, right), (right, left)):
            name = "operator_norm_le" if extreme.op == "operator_norm" else "lambda_max_le"
            fitting = ("lambda_max", "operator_norm") if extreme is left else ("lambda_min",)
            if extreme.op in fitting and extreme.args[0].op != "symbol":
                a, c = (extreme.args[0], bound) if extreme is left else (-extreme.args[0], -bound)
                yield by(by_principle, claim, law(name, A=a, c=c), then=self.without("loewner", "wide", "eigenvector"))

    def _with_eigenvector(self, claim: Claim, setting: Setting) -> Attempts:
        if "eigenvector" not in self.spent:
            # An eigenvector helps to bound λ_max from above, and λ_min from below.
            relation = relations(claim.statement)[0]
            above = set(_positive_parts(gap(relation)))
            extremes = (t for t in walk(relation) if t.op in _EXTREMES)
            for term in sorted(extremes, key=lambda t: (t in above) != (t.op == "lambda_min")):
                (a,) = term.args
                symmetric = setting.is_symmetric(a)
                yield by(tactics.eigenvector, claim, term, symmetric, then=self.without("eigenvector"))

    def _columns(
        self, claim: Claim, setting: Setting, relation: Term, wide: bool, squares: bool = True
    ) -> list[Column]:
        known = list(facts.spectral_bounds(claim, setting))
        if has_matrices(relation):
            known += [*facts.norm_facts(claim, setting, wide), *completed_squares(gap(relation), setting)]
            known += facts.determinant_facts(claim, setting, lemmas=wide and "lemmas" not in self.spent)
        known = [fact for fact in known if fact.step not in self.spent and setting.has_value(fact.term)]
        known = [*facts.evident_facts(claim, setting), *known]
        self.budget.spend(2 * len(known))
        columns = [column(fact, setting) for fact in known if is_scalar(fact.term.sort)]
        if not squares:
            return columns
        target = expanded(setting.value(gap(relation)))
        atoms = target.free_symbols.union(*(c.value.free_symbols for c in columns))
        weights = [fact for fact in known if not is_scalar(fact.term.sort)]
        return [
            *columns,
            *Gram(setting, target, atoms, self.budget).columns(basis(claim, setting, atoms, wide), weights, wide),
        ]

    def _by_combination(self, claim: Claim, relation: Term, setting: Setting, columns: list[Column]) -> Attempts:
        target, multiplier = setting.value(gap(relation)), sympy.S.One
        if any(p.base.is_Add and p.exp.is_negative for p in target.atoms(sympy.Pow)):
            target, multiplier = sympy.fraction(sympy.together(target))
        for total, steps in combinations(target, columns, setting, relation.op == "lt", self.budget):
            data = setting.scalar_term(multiplier), total
            yield self._after(claim, steps, partial(self._decomposed, *data))

    def _decomposed(self, multiplier: Term, total: Term, claim: Claim) -> Sketch | None:
        return by(tactics.decompose, claim, multiplier, total, then=self.without("wide"))

    def _by_real_numbers(self, claim: Claim, setting: Setting, columns: list[Column]) -> Sketch | None:
        """Hand the real prover the facts that speak only of the goal's own atoms."""
        numbers = {atom for term, atom in setting.atoms.items() if term.op not in ("trace", "matmul")}
        atoms = setting.value(gap(*relations(claim.statement))).free_symbols
        fitting = (c for c in columns if not c.is_pair and c.value.free_symbols <= atoms | numbers)
        useful = {
            c.value: c for c in fitting if (c.value.free_symbols & atoms and not c.value.is_Symbol) or c.value in atoms
        }
        chosen = [c for c in useful.values() if all(rule is by_principle for rule, _ in c.steps)][:_MOST_REAL_FACTS]

        def real(goal: Claim) -> Sketch | None:
            if any(map(has_matrices, goal.parts)):
                return self.without("wide")(goal)
            with suppress(OutOfBudget):
                return provers.prove(goal, self.budget.share(0.25))
            return None

        steps, signed = list(dict.fromkeys(step for c in chosen for step in c.steps)), tuple(c.term() for c in chosen)
        return self._after(claim, steps, lambda goal: by(tactics.as_real_numbers, goal, signed, then=real))
