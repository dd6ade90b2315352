"""Polynomials in matrices that do not commute, reduced by the equations that are known among them.

A letter stands for a matrix, a word for a product, and the empty word for the identity. Coefficients are SymPy
expressions. Every step replaces a value by an equal one, so the limits below can lose an identity but never make one.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import sympy

from verify.kernel.rejection import require
from verify.language.sorts import Dim
from verify.language.terms import Term
from verify.operators.matrices import shape

Scalar: TypeAlias = Any
Word: TypeAlias = tuple[int, ...]
Polynomial: TypeAlias = dict[Word, Scalar]

UNIT = sympy.S.One
_MOST_RULES = 80
_LONGEST_OVERLAP = 7
_MOST_TERMS = 5000


def order(word: Word) -> tuple[int, Word]:
    return len(word), word


def combined(parts: Iterable[tuple[Scalar, Polynomial]]) -> Polynomial:
    total: Polynomial = {}
    for weight, polynomial in parts:
        for word, coefficient in polynomial.items():
            total[word] = total.get(word, 0) + weight * coefficient
    tidied = ((word, c if c.is_Atom else sympy.expand(c)) for word, c in total.items())
    return {word: coefficient for word, coefficient in tidied if coefficient != 0}


def vanishes(scalar: Scalar) -> bool:
    return scalar == 0 or (not scalar.is_Atom and sympy.expand(sympy.numer(sympy.together(scalar))) == 0)


def ratio(p: Polynomial, q: Polynomial) -> Scalar | None:
    """A number c with p = c q, if one is evident."""
    if not p or p.keys() != q.keys():
        return None
    quotients = ((p[word] / q[word], q[word]) for word in q)
    c = next((c for c, divisor in quotients if c.is_Rational or divisor.is_nonzero), None)
    return c if c is not None and all(vanishes(p[word] - c * q[word]) for word in q) else None


class Words(ABC):
    """Letters, and rules that rewrite a word as a combination of earlier ones in the order by length."""

    def __init__(self) -> None:
        self.letters: list[Term] = []
        self.flipped: list[int] = []  # the transpose of each letter
        self.rules: dict[Word, Polynomial] = {}
        self.memo: dict[Any, Any] = {}  # normal forms; replaced whenever an equation is learnt

    @abstractmethod
    def trace_atom(self, word: Word, size: Dim) -> Scalar:
        """The number that stands for the trace of a word that no rule reduces."""

    def new_letter(self, term: Term, transposed: Term) -> int:
        first = len(self.letters)
        self.letters += [term] if transposed == term else [term, transposed]
        self.flipped += [first] if transposed == term else [first + 1, first]
        return first

    def rows(self, letter: int) -> Dim:
        return shape(self.letters[letter]).rows

    def flip(self, word: Word) -> Word:
        return tuple(self.flipped[letter] for letter in reversed(word))

    def transposed(self, p: Polynomial) -> Polynomial:
        return combined((c, self.reduced(self.flip(word))) for word, c in p.items())

    def times(self, p: Polynomial, q: Polynomial) -> Polynomial:
        require(len(p) * len(q) <= _MOST_TERMS, "this product has too many terms")
        return combined((a * b, self.reduced(u + v)) for u, a in p.items() for v, b in q.items())

    def reduced(self, word: Word) -> Polynomial:
        if word not in self.memo:
            self.memo[word] = {word: UNIT}  # in case the rules go round in a circle
            self.memo[word] = self._reduce(word)
        return self.memo[word]

    def _reduce(self, word: Word) -> Polynomial:
        # Between two places where the size is one, the letters multiply to a number.
        narrow = [i for i, letter in enumerate((*word, *self.flip(word[-1:]))) if self.rows(letter) == 1]
        if len(narrow) > 1:
            i, j = narrow[:2]
            return combined([(self.trace_of(word[i:j], 1), self.reduced(word[:i] + word[j:]))])
        for start in range(len(word)):
            for rewritten in self._rewritings(word[start:]):
                return combined((c, self.reduced(word[:start] + rest)) for rest, c in rewritten.items())
        return {word: UNIT}

    def _rewritings(self, word: Word) -> Iterator[Polynomial]:
        """The word, after each rule that applies at its start."""
        for end in range(1, len(word) + 1):
            if word[:end] in self.rules:
                yield {head + word[end:]: c for head, c in self.rules[word[:end]].items()}

    def turns(self, word: Word) -> list[Word]:
        """The words with the same trace, by cyclicity and transposition."""
        return [w[i:] + w[:i] for w in (word, self.flip(word)) for i in range(len(word))] or [word]

    def trace(self, p: Polynomial, size: Dim) -> Scalar:
        return sympy.Add(*(c * self.trace_of(word, size) for word, c in p.items()))

    def trace_of(self, word: Word, size: Dim) -> Scalar:
        if (word, size) not in self.memo:
            self.memo[word, size] = self._trace(min(self.turns(word)), size)
        return self.memo[word, size]

    def _trace(self, word: Word, size: Dim) -> Scalar:
        narrow = [i for i, letter in enumerate(word) if self.rows(letter) == 1]
        if len(narrow) > 1:
            i, j = narrow[:2]
            return self.trace_of(word[i:j], 1) * self.trace_of(word[j:] + word[:i], 1)
        for turn in self.turns(word):
            for rewritten in self._rewritings(turn):
                rest = combined((c, {min(self.turns(w)): UNIT}) for w, c in rewritten.items())
                share = UNIT - rest.pop(word, 0)  # the trace may come back, as Tr A = -Tr A does for a skew matrix
                if share.is_nonzero and all(order(w) < order(word) for w in rest):
                    return self.trace(rest, self.rows(turn[0])) / share
        return self.trace_atom(word, size)

    def learn(self, zero: Polynomial) -> None:
        """Orient an equation as a rule, and then those that come from rewriting one word in two ways."""
        pending = [zero]
        while pending and len(self.rules) < _MOST_RULES:
            pending.sort(key=lambda p: max(map(order, p), default=order(())), reverse=True)
            p = combined((c, self.reduced(word)) for word, c in pending.pop().items())
            longest = max(map(len, p), default=0)
            if lead := max((word for word, c in p.items() if len(word) == longest and c.is_nonzero), default=()):
                pending += self._add_rule(lead, combined([(-1 / p[lead], p), (UNIT, {lead: UNIT})]))

    def _add_rule(self, lead: Word, value: Polynomial) -> list[Polynomial]:
        """Returns the equations that follow."""
        if len(lead) == 1 and value == {self.flip(lead): UNIT}:
            self.flipped[self.flipped[lead[0]]] = self.flipped[lead[0]]
        covered = [old for old in self.rules if any(old[i : i + len(lead)] == lead for i in range(len(old)))]
        following = [self.rules.pop(old) | {old: -UNIT} for old in covered]
        self.rules[lead], self.memo = value, {}
        following.append(combined((c, {self.flip(word): UNIT}) for word, c in (value | {lead: -UNIT}).items()))
        if value.keys() == {()} and value[()].is_nonzero and len(set(map(self.rows, lead + self.flip(lead)))) == 1:
            following.append(value | {lead[1:] + lead[:1]: -UNIT})  # for square matrices, AB = I gives BA = I
        for u, v in dict.fromkeys(pair for old in self.rules for pair in ((old, lead), (lead, old))):
            for k in range(max(1, len(u) + len(v) - _LONGEST_OVERLAP), min(len(u), len(v))):
                if u[-k:] == v[:k]:
                    one_way = {word + v[k:]: c for word, c in self.rules[u].items()}
                    other_way = {u[:-k] + word: c for word, c in self.rules[v].items()}
                    following.append(combined([(UNIT, one_way), (-UNIT, other_way)]))
        return following
