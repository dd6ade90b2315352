"""The step that hands a goal to the algebra of real numbers, with an unknown for each entry and irreducible sum."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from verify.explain.sums import is_flag, readable, tidy
from verify.kernel.rejection import Rejected, require
from verify.kernel.scope import require_only_integrals
from verify.kernel.substitution import Substitution
from verify.kernel.sums.lowering import letters_in, lowered, quantified
from verify.language.claims import Claim, Prose
from verify.language.sorts import INTEGER, PROPOSITION, REAL, Letter, is_scalar
from verify.language.terms import OPERATORS, Symbol, Term, apply, fresh, rebuild, substitute, walk
from verify.operators import conditions
from verify.operators.logic import (
    eq,
    ge,
    gt,
    indicator,
    or_,
)
from verify.provers.alphabets.algebra import signs
from verify.provers.alphabets.algebra.advising import defined_everywhere
from verify.provers.alphabets.algebra.forms import Forms, forms_of
from verify.provers.alphabets.algebra.polynomials import Polynomial, single
from verify.provers.alphabets.derived.building import (
    later,
    restating,
    routine,
)
from verify.provers.alphabets.derived.inequalities import evidently, using_theorem
from verify.provers.sketches import Plan, Sketch, tactic
from verify.provers.tactics import ASSUMED
from verify.runtime.budget import Budget


@tactic
def as_reals(goal: Claim, kept: tuple[Term, ...] | None = None) -> Plan:
    """Make an unknown of each entry and each irreducible sum. `kept` chooses among the hypotheses that result."""
    unknowns = Unknowns(goal)
    statement = tidy(unknowns.real(lowered(goal.statement)))
    origins: dict[Term, tuple[Term, Term]] = {}  # a hypothesis, and its instance
    for hypothesis, fact in _instances(goal):
        with suppress(Rejected):
            origins.setdefault(tidy(unknowns.real(lowered(fact))), (hypothesis, fact))
    hypotheses = [*origins, *unknowns.facts, *conditions(statement)]
    require(kept is None or set(kept) <= set(hypotheses), "these are not hypotheses")
    require_only_integrals(goal, goal.statement)
    reduced = Claim(statement).assuming(*(hypotheses if kept is None else kept), *conditions(statement))

    def build(_: Budget, premise: Sketch) -> Sketch:
        names = ((name, atom) for atom, name in unknowns.names.items() if name in reduced.symbols)
        values = {name: defined_everywhere(forms_of(goal), atom) for name, atom in names}
        reasons = {real: restating(source, later(evidently)) for real, source in unknowns.facts.items()}
        reasons |= {real: restating(fact, routine(hypothesis)) for real, (hypothesis, fact) in origins.items()}
        finish = restating(Substitution(dict(values.items()))(statement), ASSUMED)
        return using_theorem(reduced, tuple(values.items()), premise, reasons, finish)

    def explain() -> Prose:
        used = {name: single(atom) for atom, name in unknowns.names.items() if name in reduced.symbols}
        named = [eq(name, readable(forms_of(goal).shown(atom))) for name, atom in used.items()]
        opening = "With {0}, it" if named else "It"
        return Prose(opening + " remains to show that {1}.", apply("series", *named), statement)

    return Plan((reduced,), build, explain)


def _instances(goal: Claim) -> Iterator[tuple[Term, Term]]:
    """The hypotheses, with those that hold for all letters taken at each letter that the goal names."""
    named = letters_in(*goal.parts)
    for hypothesis in goal.hypotheses:
        letters, body = quantified(hypothesis)
        for point in product(*([x for x in named if x.sort == letter.sort] for letter in letters)):
            yield hypothesis, substitute(body, dict(zip(letters, point, strict=True)))


class Unknowns:
    """Terms in real symbols alone, which have the same value, and are defined, wherever the originals are defined."""

    def __init__(self, goal: Claim) -> None:
        self._forms: Forms = forms_of(goal)
        self._taken = [symbol for part in goal.parts for symbol in walk(part) if isinstance(symbol, Symbol)]
        self.names: dict[Term, Symbol] = {}
        self.facts: dict[Term, Term] = {}  # each with the evident statement that it restates

    def real(self, term: Term) -> Term:
        if _is_multiple(term):
            form, sign = self._forms.of(term), self._forms.sign_of_term(term)
            if sign != self._forms.sign(form):
                self._note(signs.stated(self._polynomial(form), sign), signs.stated(term, sign))
            return self._polynomial(form)
        if term.op in ("eq", "ne") and isinstance(term.args[0].sort, Letter):
            return gt(self._polynomial(self._forms.truth(term)), 0)
        plain = is_scalar(term.sort) or term.sort == PROPOSITION
        require(plain and not (term.args and OPERATORS[term.op].scope), "this is not a term in real numbers")
        return rebuild(term, map(self.real, term.args))

    def _note(self, facts: list[Term], sources: list[Term]) -> None:
        self.facts |= dict(zip(map(tidy, facts), sources, strict=True))

    def _polynomial(self, form: Polynomial) -> Term:
        return substitute(form.term, {atom: self._atom(atom) for atom in form.atoms})

    def _atom(self, atom: Term) -> Term:
        if atom.op == "indicator" and atom.args[0].op != "eq":
            return indicator(gt(self._polynomial(self._forms.of(atom.args[0].args[0])), 0))
        if atom.op not in ("at", "sum_over", "cardinality", "indicator") and all(
            map(self._forms.evident, conditions(atom))
        ):
            return rebuild(atom, (self._polynomial(self._forms.of(arg)) for arg in atom.args))
        if atom not in self.names:
            name = self.names[atom] = self._name_for(atom)
            facts = signs.stated(name, self._forms.sign(single(atom)))
            facts += [or_(eq(name, 0), eq(name, 1))] * is_flag(atom) + [ge(name, 1)] * (name.sort == INTEGER)
            value = defined_everywhere(self._forms, atom)
            self._note(facts, [substitute(fact, {name: value}) for fact in facts])
        return self.names[atom]

    def _name_for(self, atom: Term) -> Symbol:
        if atom.op == "cardinality":
            return fresh("m", INTEGER, *self._taken, *self.names.values())
        initial, taken = repr(atom.args[0])[0], (*self._taken, *self.names.values())
        unused = (
            name for name in ("uvwz" if atom.op == "at" else "abcrs") if all(name != symbol.name for symbol in taken)
        )
        return fresh(initial.lower() if atom.op == "at" and initial.isupper() else next(unused, "s"), REAL, *taken)


def _is_multiple(term: Term) -> bool:
    """True for an entry, a sum or a size, or for one that a number divides."""
    halved = term.op == "div" and term.args[1].op == "number"
    return (term.args[0] if halved else term).op in ("at", "sum_over", "cardinality")
