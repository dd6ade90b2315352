"""Finite sums over laws, as sums over alphabets. The provers know the inequalities of information theory in that form.

Σₖ₌₁ᴺ, whose k only picks members of families, is a sum over the letters of an alphabet of size N. Each family is then
a table, and so is a function that is only taken at the members of a set.
"""

import re
from collections import defaultdict
from dataclasses import replace

from verify.language.claims import Prose
from verify.language.errors import SortError
from verify.language.sorts import INTEGER, OUTCOME, REAL, Function, Kind, Letter, Matrix, Table, sizes_in
from verify.language.terms import OPERATORS, Symbol, Term, apply, fresh, rebuild, walk
from verify.notation import letters, sets
from verify.notation.densities import Density, Slot, density_in, placeholder
from verify.notation.habits import Doubt, Guess
from verify.notation.joint_laws import is_open, is_whole_range, variable_keys
from verify.notation.spans import GENERAL_INDICES
from verify.notation.whole import Whole
from verify.operators import logic, tables
from verify.operators.arithmetic import ONE
from verify.operators.functions import SLOT, in_range

_LAWS = ("p", "q", r"\pi")  # distributions, if a given says that they sum to one

Lettering = dict[Term, Symbol]  # the letter for each index, and for each value of a variable


def over_alphabets(whole: Whole) -> Whole:
    """A document's step in tables, if it has laws and all of it fits."""
    has_laws = whole.scope.distributions or any(map(_summed_to_one, whole.hypotheses))
    if not whole.scope.habits or not (has_laws or any(map(density_in, whole.subterms))):
        return whole
    if whole.scope.alphabets or whole.scope.draws or any(x.sort == OUTCOME for x in whole.subterms):
        return whole
    try:
        return _Tables(whole).read()
    except SortError:
        return whole


def _summed_to_one(fact: Term) -> str | None:
    """The p of Σᵢ pᵢ = 1."""
    if fact.op != "eq" or fact.args[0].op != "sum" or fact.args[1] != ONE:
        return None
    index, *_, body = fact.args[0].args
    name = repr(body.args[0]) if body.op == "call" and body.args[1:] == (index,) else None
    return name if name in _LAWS else None


def _misfit() -> SortError:
    return SortError("this is not a formula in tables.")


class _Tables:
    def __init__(self, whole: Whole) -> None:
        self.whole, self.scope = whole, whole.scope
        self.found = list(filter(None, map(density_in, whole.subterms)))
        self.keys = variable_keys(self.found)
        self.laws = {*self.scope.distributions, *filter(None, map(_summed_to_one, whole.hypotheses))}
        self.alphabets: dict[Term, str] = {}  # by their sizes
        self.parts: dict[Term, str] = {}  # the variable of each set that has only some of its values, by its size
        self.variables: dict[str, str] = {}  # the alphabet of each
        self.uses: dict[Term, set[tuple[str, ...] | None]] = defaultdict(set)  # the alphabets that each is taken at
        self.formulas: set[Term] = set()  # the functions that are taken at numbers too
        for binder in (term for term in whole.subterms if term.op == "sum" and term.args[1] == ONE):
            self._note(binder)
        for key in (key for key in self.parts.values() if key not in self.variables and len(key) == 1):
            self.variables[key] = self.alphabets[Symbol(rf"|\mathcal{{{key.upper()}}}|", INTEGER)] = key.upper()

    def _note(self, binder: Term) -> None:
        index, _, size, body = binder.args
        members = [term for term in walk(body) if term.op == "call" and term.args[1:] == (index,)]
        if any(repr(term.args[0]) in self.laws for term in members) and isinstance(size, Symbol):
            self.alphabets.setdefault(size, "I" + "'" * len(self.alphabets))
        for slot in (slot for density in filter(None, map(density_in, walk(body))) for slot in density.slots):
            key = self.keys[slot.variable]
            if slot.value not in members or not sets.is_member(slot.value, size):
                continue
            if not is_whole_range(binder, key) and not self._is_a_support(size):
                if self.parts.setdefault(size, key) != key:
                    raise _misfit()
            else:
                name = self.alphabets.setdefault(size, re.sub(r"\\mathcal\{(.)\}", r"\1", repr(size).strip("|")))
                if self.variables.setdefault(key, name) != name:
                    raise _misfit()

    def _is_a_support(self, size: Term) -> bool:
        """The second reading of a set that is named like an event: beside a logarithm, it is the support."""
        if self.scope.usage.signs.isdisjoint((r"\log", r"\ln")):
            return False
        self.scope.guesses[Guess(Doubt.BINDER, repr(size).strip("|"))] = None
        return self.scope.habits is not None and Doubt.BINDER in self.scope.habits.otherwise

    def read(self) -> Whole:
        sizes = {size for term in self.whole.subterms for size in sizes_in(term.sort)}
        names = list(self.variables.values())
        if len(set(self.alphabets.values())) < len(self.alphabets) or set(self.parts.values()) - self.variables.keys():
            raise _misfit()
        if not self.alphabets or sizes & set(map(repr, self.alphabets)) or len(set(names)) < len(names):
            raise _misfit()
        self._parts()
        self.formulas = {f for f, uses in self.uses.items() if len(uses) > 1 or None in uses}
        terms, hypotheses = self._parts()
        for law in sorted({x for term in terms for x in term.free if x.name in self.laws}, key=repr):
            self.scope.presumed[Prose("{0} is a positive distribution", law)] = None
        for size, alphabet in self.alphabets.items():
            if repr(size).startswith("|"):
                self.scope.presumed[sets.is_finite(Symbol(repr(size).strip("|")))] = None
            for variable in (key for key, own in self.variables.items() if own == alphabet):
                self.scope.presumed.update(dict.fromkeys(sets.holds_all(variable, size)))
        return replace(self.whole, terms=terms, hypotheses=hypotheses)

    def _parts(self) -> tuple[list[Term], list[Term]]:
        free: Lettering = {}
        for slot in (slot for density in self.found for slot in density.slots if slot.value in self.whole.free):
            if own := self.variables.get(self.keys[slot.variable]):
                free[slot.value] = Symbol(repr(slot.value), Letter(own))
        givens = [self._given(fact, free) for fact in self.whole.hypotheses if _summed_to_one(fact) is None]
        givens += [logic.le(1, self._lettered(size, free)) for size in self.parts]
        return [self._lettered(term, free) for term in self.whole.terms], givens

    def _given(self, fact: Term, free: Lettering) -> Term:
        """One about pᵢ holds at every letter."""
        indices = [x for x in sorted(fact.free, key=repr) if x.sort == INTEGER and x.name in GENERAL_INDICES]
        indices = [x for x in indices if x not in self.alphabets]
        if indices and len(self.alphabets) > 1:
            raise _misfit()
        own: Lettering = {x: Symbol(x.name, Letter(*self.alphabets.values())) for x in indices}
        return tables.for_every(list(own.values()), self._lettered(fact, {**free, **own}))

    def _letter(self, term: Term, known: Lettering) -> Symbol | None:
        is_a_member = any(sets.is_member(term, size) for size in (*self.alphabets, *self.parts))
        return known.get(term.args[1] if is_a_member else term)

    def _lettered(self, term: Term, known: Lettering) -> Term:
        if (letter := self._letter(term, known)) is not None:
            return self._value(term, letter)
        if term in self.alphabets:
            return tables.cardinality(tables.alphabet_symbol(self.alphabets[term]))
        if term in self.parts:
            (x,) = tables.letters([self.variables[self.parts[term]]])
            return tables.sum_over(x, self._is_in(term, x))
        if not term.args or term.op == "label":
            self.uses[term].add(None)
            return term
        if density := density_in(term):
            return self._mass(term, density, known)
        if term.op == "call":
            return self._call(term, known)
        if OPERATORS[term.op].scope:
            return self._binder(term, known)
        return rebuild(term, (self._lettered(arg, known) for arg in term.args))

    def _is_in(self, size: Term, letter: Symbol) -> Term:
        event = Symbol(repr(size).strip("|"), Table((tables.alphabet_of(letter),), Kind.EVENT))
        return tables.at(event, letter)

    def _value(self, term: Term, letter: Symbol) -> Term:
        """A letter that stands as a number is a label."""
        alphabet = tables.alphabet_of(letter)
        if term.sort != REAL:
            raise _misfit()
        return tables.at(Symbol(rf"\mathrm{{value}}_{{{alphabet}}}", Table((alphabet,), Kind.LABELS)), letter)

    def _call(self, term: Term, known: Lettering) -> Term:
        f, *arguments = term.args
        point = [x for x in (self._letter(arg, known) for arg in arguments) if x is not None]
        is_value = term.sort == REAL or isinstance(term.sort, Matrix)
        alphabets = tuple(map(tables.alphabet_of, point)) if len(point) == len(arguments) and is_value else None
        self.uses[f].add(alphabets)
        if alphabets is None or f in self.formulas or not isinstance(f.sort, Function) or SLOT in repr(f):
            if repr(f) in self.laws:
                raise _misfit()
            return rebuild(term, (f, *(self._lettered(arg, known) for arg in arguments)))
        kind = Kind.POSITIVE_DISTRIBUTION if repr(f) in self.laws else Kind.FUNCTION
        return tables.at(Symbol(repr(f), Table(alphabets, kind, term.sort)), *point)

    def _mass(self, term: Term, density: Density, known: Lettering) -> Term:
        def value(slot: Slot) -> Term:
            letter, own = self._letter(slot.value, known), self.variables.get(self.keys[slot.variable])
            if own and letter is not None and letter.sort == Letter(own):
                return letter
            is_fixed = slot.value.free <= self.whole.free - known.keys() and slot.value.op != "tuple"
            if own or not is_fixed:
                raise _misfit()
            return slot.value

        outcome, given = ([Slot(x.variable, value(x)) for x in group] for group in (density.outcome, density.given))
        if term.op != "defined":
            return placeholder(density.head, outcome, given)
        written = ((x, self._letter(x.args[1] if x.op == "eq" else x, known)) for x in term.args[2:])
        shown = (x if letter is None else letter for x, letter in written)
        return logic.defined(self._mass(term.args[0], density, known), term.args[1], *shown)

    def _binder(self, term: Term, known: Lettering) -> Term:
        x, body = term.args[0], term.args[-1]
        alphabet = self._alphabet(term)
        if alphabet is None:
            if not x.free.isdisjoint((*known, *self.whole.free)) and any(map(density_in, walk(term))):
                raise _misfit()
            inner = {old: new for old, new in known.items() if old not in x.free}
            return rebuild(term, (x, *(self._lettered(arg, inner) for arg in term.args[1:])))
        names = [key for key, own in self.variables.items() if own == alphabet]
        letter = fresh(letters.letter_of(names[0]) if names else repr(x), Letter(alphabet), term, *known.values())
        body = self._lettered(body, {**known, x: letter})
        if term.op == "sum" and term.args[2] in self.parts:
            body = self._is_in(term.args[2], letter) * body
        return apply(term.op, letter, logic.TRUE, body) if term.op in ("sup", "inf") else tables.sum_over(letter, body)

    def _alphabet(self, binder: Term) -> str | None:
        """That which it runs over, if it is a sum, an extremum or a mean."""
        x = binder.args[0]
        if is_open(binder):
            slots = (slot for density in filter(None, map(density_in, walk(binder))) for slot in density.outcome)
            keys = (self.keys[slot.variable] for slot in slots if slot.value == x)
            return next((self.variables[key] for key in keys if key in self.variables), None)
        if binder.op == "sum" and binder.args[1] == ONE and binder.args[2] in self.parts:
            return self.variables[self.parts[binder.args[2]]]
        for size, alphabet in self.alphabets.items():
            is_extremum = binder.op in ("sup", "inf") and x.sort == INTEGER and binder.args[1] == in_range(x, size)
            if is_extremum or (binder.op == "sum" and binder.args[1:3] == (ONE, size)):
                return alphabet
        return None
