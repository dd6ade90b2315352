"""What a `Setting` finds evident, spelled out for the kernel as a list of facts, each shown from the earlier ones."""

from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache

from verify.kernel import logic
from verify.kernel.domains import is_granted
from verify.kernel.instances import by_lemma, use_theorem
from verify.kernel.matrices.algebra import in_normal_form, rearrange_words
from verify.kernel.rejection import Rejected, require
from verify.kernel.rewriting import rewrite
from verify.kernel.signs import region_of
from verify.kernel.theorem import Rule
from verify.language.claims import Claim
from verify.language.sorts import Matrix, is_scalar
from verify.language.terms import Term, apply, fresh, substitute
from verify.operators import conditions
from verify.operators.arithmetic import ZERO, sum_of
from verify.operators.collections import tuple_
from verify.operators.logic import eq
from verify.operators.matrices import transpose, zeros_like
from verify.provers.matrices import has_matrices
from verify.provers.matrices.algebra import Sign
from verify.provers.matrices.reasons import (
    Arithmetic,
    Congruent,
    Law,
    Moment,
    Multiple,
    Rearranged,
    Reason,
    Rewrite,
    Solved,
    law,
)
from verify.provers.matrices.rewriting import NOTHING_KNOWN, Rewriting, Spelling, difference
from verify.provers.matrices.setting import ORDERS, Setting, excess, gap, nonzero, relations, signed
from verify.provers.sketches import AUTO, Sketch
from verify.provers.tactics import ASSUMED, granted

Values = tuple[tuple[str, Term], ...]
_STRICT = {"le": "lt", "preceq": "prec"}


@lru_cache(maxsize=1 << 12)
def instance_of(name: str, values: Values) -> tuple[tuple[Term, ...], tuple[Term, ...]]:
    """The premises and the conclusions of a formula in the library, with values for its symbols."""
    *premises, rest = by_lemma(Claim(tuple_(*(value for _, value in values))), name, values).goals
    return tuple(premise.statement for premise in premises), rest.hypotheses


def _atoms(term: Term) -> Iterator[Term]:
    """The largest numbers in a term that are made directly of matrices."""
    if is_scalar(term.sort) and any(isinstance(arg.sort, Matrix) for arg in term.args):
        yield term
    elif has_matrices(term):
        for arg in term.args:
            yield from _atoms(arg)


def _is_about_numbers(relation: Term) -> bool:
    return relation.op in ("eq", "ne", "le", "lt") and is_scalar(relation.args[0].sort)


def for_the_reals(statement: Term, facts: Iterable[Term]) -> Sketch:
    """Leave a statement to the provers, with names for its atoms, and only some facts about numbers to go on."""
    parts = (statement, *dict.fromkeys(facts))
    atoms = dict.fromkeys(atom for part in parts for atom in _atoms(part))
    names = {atom: fresh(f"t_{{{i}}}", atom.sort, *parts) for i, atom in enumerate(atoms, start=1)}
    named, *hypotheses = (substitute(part, names) for part in parts)
    values = tuple((name, atom) for atom, name in names.items())
    premises = AUTO, *(ASSUMED for _ in hypotheses), ASSUMED
    return Sketch(use_theorem, (Claim(named, tuple(hypotheses)), values), premises)


class Justification:
    def __init__(self, goal: Claim, setting: Setting) -> None:
        self.goal, self._setting, self._spelling = goal, setting, Spelling(setting)
        self._steps: list[tuple[Rule, tuple[Hashable, ...], tuple[Sketch, ...]]] = []
        self._shown, self._open = {r for fact in granted(goal).hypotheses for r in relations(fact)}, set[Term]()
        self._plain = [r for r in setting.known if r in setting.given and not has_matrices(r)]
        if (known := granted(goal)) != goal:
            self.take(logic.weaken, (known.hypotheses,), ())

    def sketch(self, last: Sketch = ASSUMED) -> Sketch:
        """The facts in turn, and then a proof of the goal from them."""
        for rule, data, sides in reversed(self._steps):
            last = Sketch(rule, data, (*sides, last))
        return last

    def take(self, rule: Rule, data: tuple[Hashable, ...], sides: tuple[Sketch, ...]) -> None:
        """Apply a rule whose last goal is the present one with more hypotheses."""
        before, self.goal = self.goal, rule(self.goal, *data).goals[-1]
        self._steps.append((rule, data, sides))
        self._shown.update(r for fact in self.goal.hypotheses[len(before.hypotheses) :] for r in relations(fact))

    def add(self, fact: Term, proof: Sketch) -> None:
        self.take(logic.cut, (fact,), (proof,))

    def show(self, statement: Term, moment: Moment | None = None) -> None:
        """Add a statement that the setting has found to hold, by that moment."""
        for relation in (r for r in relations(statement) if r not in self._shown):
            require(relation not in self._open, "this argument goes round in a circle")
            self._open.add(relation)
            try:
                self._show(relation, moment or self._setting.now())
            finally:
                self._open.remove(relation)

    def define(self, *terms: Term) -> None:
        """Add the conditions of some terms, as far as they are evident. The rest are left to the provers."""
        for condition in dict.fromkeys(condition for term in terms for condition in conditions(term)):
            if not self._shown.issuperset(relations(condition)) and not is_granted(self.goal.showing(condition)):
                with suppress(Rejected):
                    if self._setting.holds(condition):
                        self.show(condition)

    def _reason(self, statement: Term, moment: Moment) -> Reason | None:
        reason = self._setting.reasons.get(statement)
        return reason if reason is not None and reason.moment.time < moment.time else None

    def _show(self, relation: Term, moment: Moment) -> None:
        stricter = apply(_STRICT[relation.op], *relation.args) if relation.op in _STRICT else None
        if not has_matrices(relation) and self._is_plainly_true(relation):
            self.add(relation, for_the_reals(relation, self._plain))
        elif stricter is not None and stricter in self._shown:
            self._weaken(relation, stricter)
        elif reason := self._reason(relation, moment):
            self._for_reason(relation, reason)
        elif stricter is not None and self._reason(stricter, moment):
            self.show(stricter, moment)
            self._weaken(relation, stricter)
        elif relation.op == "eq":
            self.rearrange(relation, None, moment)
        elif (against_zero := self._against_zero(relation)) != relation:
            self.show(against_zero, moment)
            self.rearrange(relation, against_zero, moment)
        elif self._setting.holds(relation) and (reason := self._setting.reasons.get(relation)):
            self._for_reason(relation, reason)  # a condition that the search took for granted
        else:
            require(is_scalar(relation.args[0].sort), "no reason was noted for this")
            self.by_arithmetic(relation, Arithmetic(self._known_numbers(), in_normal_form=True), moment)

    def _is_plainly_true(self, relation: Term) -> bool:
        return region_of(tuple(self._plain)).evidently(relation)

    @staticmethod
    def _against_zero(relation: Term) -> Term:
        require(relation.op == "ne" or relation.op in ORDERS, "this is not a relation")
        return nonzero(excess(relation)) if relation.op == "ne" else signed(gap(relation), ORDERS[relation.op])

    def _weaken(self, relation: Term, stricter: Term) -> None:
        if is_scalar(relation.args[0].sort):
            self.add(relation, for_the_reals(relation, [stricter]))
        else:
            self.use(law("preceq_of_prec", A=relation.args[0], B=relation.args[1]), NOTHING_KNOWN)

    def _for_reason(self, relation: Term, reason: Reason) -> None:
        why, moment = reason
        match why:
            case Law():
                (conclusion,) = self.use(why, moment)
                self.rearrange(relation, conclusion, moment)
            case Rearranged(other):
                self.show(other, moment)
                self.rearrange(relation, other, moment)
            case Arithmetic():
                self.by_arithmetic(relation, why, moment)
            case Rewrite():
                self.of_rule(why)
            case Congruent():
                self.of_replacement(relation.args[0], reason)

    def use(self, why: Law, moment: Moment) -> list[Term]:
        """Add an instance of a formula in the library, and return the relations that it concludes."""
        values = tuple((name, x if isinstance(x, Term) else self._setting.scalar_term(x)) for name, x in why.values)
        premises, conclusions = instance_of(why.name, values)
        found = [r for conclusion in conclusions for r in relations(conclusion)]
        if not self._shown.issuperset(found):
            for premise in premises:
                self.show(premise, moment)
            self.define(*(value for _, value in values))
            self.take(by_lemma, (why.name, values), tuple(ASSUMED for _ in premises))
        return found

    def rearrange(self, relation: Term, known: Term | None, moment: Moment, zero: Term | None = None) -> None:
        """Add a relation whose sides differ as those of a known one do, up to a multiple of known equations."""
        if relation in self._shown:
            return
        left = relation.args[0]
        like = eq(left, left) if known is None else known
        zero = zero if zero is not None else ZERO if is_scalar(left.sort) else zeros_like(left)
        rest = difference(relation) - difference(like) - zero
        rewriting = Rewriting(self._setting, NOTHING_KNOWN, self)
        zeros, left_over = rewriting.run(lambda: rewriting.reduction(rest))
        if left_over:
            rewriting = Rewriting(self._setting, moment, self)
            zeros, left_over = rewriting.run(lambda: rewriting.reduction(rest))
        numbers = self._facts_for((*self._known_numbers(), *self._signs_in(left_over, moment))) if left_over else []
        if numbers:
            zeros, _ = rewriting.run(lambda: self._with_facts(rewriting, numbers).reduction(rest))
        facts = (*(() if known is None else (known,)), *self._equations_in(zero), *numbers)
        self._by_algebra(relation, rearrange_words, rewriting, facts, like, zero, zeros)

    def _equations_in(self, zero: Term) -> Iterator[Term]:
        is_difference = zero.op == "add" and len(zero.args) == 2 and zero.args[1].op == "neg"
        if is_difference and (equation := eq(zero.args[0], *zero.args[1].args)) in self._shown:
            yield equation
            return
        for arg in zero.args if zero.op in ("add", "mul", "matmul", "neg", "transpose") else ():
            yield from self._equations_in(arg)

    @staticmethod
    def _with_facts(rewriting: Rewriting, facts: Iterable[Term]) -> Rewriting:
        for side in (side for fact in facts for side in fact.args):
            rewriting.form(side)
        return rewriting

    def _by_algebra(
        self, relation: Term, rule: Rule, rewriting: Rewriting, facts: Iterable[Term], *more: Hashable
    ) -> None:
        data = tuple(dict.fromkeys((*facts, *rewriting.facts))), tuple(rewriting.steps), *more
        self.define(relation, *(term for step in rewriting.steps for term in step))
        self.define(*(term for term in more if isinstance(term, Term)))
        goals = rule(self.goal.showing(relation), *data).goals
        premises = (for_the_reals(g.statement, filter(self._is_for_the_reals, g.hypotheses)) for g in goals)
        self.add(relation, Sketch(rule, data, tuple(premises)))

    @staticmethod
    def _is_for_the_reals(fact: Term) -> bool:
        is_trivial = fact.op == "eq" and fact.args[0] == fact.args[1]
        return not is_trivial and (not has_matrices(fact) or all(map(_is_about_numbers, relations(fact))))

    def _known_numbers(self) -> tuple[Term, ...]:
        known = (r for r in self._setting.known if r in self._setting.given and _is_about_numbers(r))
        return tuple(r for r in known if all(map(self._setting.has_value, r.args)))

    def _signs_in(self, terms: Iterable[Term], moment: Moment) -> Iterator[Term]:
        """The signs that the search knew of the atoms in the normal forms of some numbers."""
        rewriting = Rewriting(self._setting, moment, self)

        def atoms_in(term: Term) -> set[Term]:
            return set(_atoms(rewriting.run(lambda: rewriting.written(rewriting.value(term)))))

        wanted = set[Term]().union(*map(atoms_in, terms))
        symbols = frozenset[Term]().union(*(atom.free for atom in wanted))
        for term, atom in list(self._setting.atoms.items()):
            if atom.is_nonnegative and has_matrices(term) and term.free <= symbols:
                statement = signed(term, Sign.POSITIVE if atom.is_positive else Sign.NONNEGATIVE)
                if self._reason(statement, moment) and atoms_in(term) & wanted:
                    yield statement

    def _facts_for(self, candidates: Iterable[Term]) -> list[Term]:
        """Those that can be shown at this point."""
        facts = []
        for fact in dict.fromkeys(candidates):
            with suppress(Rejected):
                self.show(fact)
                facts.append(fact)
        return facts

    def by_arithmetic(self, relation: Term, why: Arithmetic, moment: Moment) -> None:
        for fact in why.facts:
            self.show(fact, moment)
        if not why.in_normal_form:
            self.define(relation)
            domain = (r for c in conditions(relation) for r in relations(c) if _is_about_numbers(r))
            self.add(relation, for_the_reals(relation, (*self._plain, *why.facts, *domain)))
            return
        plain = (r for r in self._known_numbers() if not has_matrices(r))
        sides = [side for fact in (relation, *why.facts) for side in fact.args]
        facts = [*why.facts, *plain, *self._facts_for(self._signs_in(sides, moment))]
        rewriting = Rewriting(self._setting, moment, self)
        rewriting.run(lambda: self._with_facts(rewriting, (relation, *facts)))
        self._by_algebra(relation, in_normal_form, rewriting, facts)

    def of_symmetry(self, letter: Term) -> Term:
        equation = eq(transpose(letter), letter)
        self.show(equation)
        return equation

    def of_rule(self, rule: Rewrite) -> Term:
        equation = self._spelling.equation(rule)
        if equation not in self._shown:
            zero = sum_of(self._multiple(multiple, rule.moment) for multiple in rule.multiples)
            self.rearrange(equation, None, rule.moment, self._spelling.scaled(1 / rule.scale, zero))
        return equation

    def _multiple(self, multiple: Multiple, moment: Moment) -> Term:
        source = multiple.equation
        if isinstance(source, Law):
            (equation,) = self.use(source, moment)
        elif isinstance(source, Rewrite):
            equation = self.of_rule(source)
            if multiple.turned == "commuted":
                first = self._spelling.letter(source.lead[0])
                rest = self._spelling.word(source.lead[1:], first)
                (equation,) = self.use(law("mul_eq_scalar_comm", A=first, B=rest, c=source.value[()]), moment)
        else:
            equation = source
        zero = transpose(difference(equation)) if multiple.turned == "transposed" else difference(equation)
        return self._spelling.scaled(multiple.weight, self._spelling.between(multiple.left, zero, multiple.right))

    def of_replacement(self, term: Term, reason: Reason) -> Term:
        why, moment = reason
        if isinstance(why, Solved):
            self.show(why.equation, moment)
            equation = eq(term, self._setting.scalar_term(why.value))
            self.rearrange(equation, None, moment, self._spelling.scaled(why.factor, difference(why.equation)))
            return equation
        if isinstance(why, Congruent):
            known = eq(why.term, why.term)
        else:
            assert isinstance(why, Law)
            (known,) = self.use(why, moment)
        similar, value = known.args
        equation = eq(term, value)
        if equation in self._shown:
            return equation
        if term.op == "matmul":
            self.rearrange(equation, known, NOTHING_KNOWN)
            return equation
        self.show(eq(term.args[0], similar.args[0]), moment)
        self.rearrange(known, None, NOTHING_KNOWN)
        self.add(equation, Sketch(rewrite, (0, (0, 0), similar.args[0]), (ASSUMED, ASSUMED)))
        return equation
