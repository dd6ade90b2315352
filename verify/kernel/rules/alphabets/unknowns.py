"""The rule that hands a goal to the algebra of real numbers, with an unknown for each entry and irreducible sum."""

from collections.abc import Iterator
from itertools import product

from verify.kernel.rejection import Rejected, require
from verify.kernel.rules.alphabets.forms import Forms, forms_of
from verify.kernel.rules.alphabets.inequalities import LINEARITY
from verify.kernel.rules.alphabets.lowering import about_integrals, lowered, quantified
from verify.kernel.rules.alphabets.polynomials import Polynomial, is_flag, letters_in, single
from verify.kernel.rules.alphabets.signs import RELATIONS, Signs
from verify.kernel.rules.alphabets.wording import readable, tidy
from verify.kernel.theorem import Reduction, old_rule
from verify.language.claims import Claim, Prose
from verify.language.sorts import INTEGER, PROPOSITION, REAL, Letter, is_scalar
from verify.language.terms import OPERATORS, Symbol, Term, apply, fresh, rebuild, substitute, walk
from verify.operators import conditions
from verify.operators.logic import eq, ge, gt, indicator, or_

_STATING = {sign: op for op, sign in RELATIONS.items() if op not in ("lt", "le")}


@old_rule(Claim, LINEARITY)
def as_reals(goal: Claim, kept: tuple[Term, ...] | None = None) -> Reduction:
    """Make an unknown of each entry and each irreducible sum. `kept` chooses among the hypotheses that result."""
    unknowns = Unknowns(goal)
    statement, hypotheses = tidy(unknowns.real(lowered(goal.statement))), []
    for fact in _instances(goal):
        try:
            hypotheses.append(tidy(unknowns.real(lowered(fact))))
        except Rejected:
            continue
    hypotheses += map(tidy, unknowns.facts)
    require(kept is None or set(kept) <= set(hypotheses), "these are not hypotheses")
    reduced = Claim(statement).assuming(*(hypotheses if kept is None else kept))

    def explain() -> Prose:
        used = {name: single(atom) for atom, name in unknowns.names.items() if name in reduced.symbols}
        named = [eq(name, readable(forms_of(goal).shown(atom))) for name, atom in used.items()]
        opening = "With {0}, it" if named else "It"
        return Prose(opening + " remains to show that {1}.", apply("series", *named), statement)

    return Reduction((reduced,), explain, about_integrals(goal, goal.statement))


def _instances(goal: Claim) -> Iterator[Term]:
    """The hypotheses, with those that hold for all letters taken at each letter that the goal names."""
    named = letters_in(*goal.parts)
    for letters, body in map(quantified, goal.hypotheses):
        for point in product(*([x for x in named if x.sort == letter.sort] for letter in letters)):
            yield substitute(body, dict(zip(letters, point, strict=True)))


class Unknowns:
    """Terms in real symbols alone, which have the same value, and are defined, wherever the originals are defined."""

    def __init__(self, goal: Claim) -> None:
        self._forms: Forms = forms_of(goal)
        self._taken = [symbol for part in goal.parts for symbol in walk(part) if isinstance(symbol, Symbol)]
        self.names: dict[Term, Symbol] = {}
        self.facts: list[Term] = []

    def real(self, term: Term) -> Term:
        if _is_multiple(term):
            form, sign = self._forms.of(term), self._forms.sign_of_term(term)
            self.facts += _stated(self._polynomial(form), sign) if sign != self._forms.sign(form) else []
            return self._polynomial(form)
        if term.op in ("eq", "ne") and isinstance(term.args[0].sort, Letter):
            return gt(self._polynomial(self._forms.truth(term)), 0)
        plain = is_scalar(term.sort) or term.sort == PROPOSITION
        require(plain and not (term.args and OPERATORS[term.op].scope), "this is not a term in real numbers")
        return rebuild(term, map(self.real, term.args))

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
            self.facts += _stated(name, self._forms.sign(single(atom)))
            self.facts += [or_(eq(name, 0), eq(name, 1))] * is_flag(atom) + [ge(name, 1)] * (name.sort == INTEGER)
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


def _stated(term: Term, sign: Signs) -> list[Term]:
    if sign in _STATING:
        return [apply(_STATING[sign], term, 0)]
    opposite = frozenset(-s for s in sign)
    return [apply(_STATING[opposite], 0, term)] if opposite in _STATING else []
