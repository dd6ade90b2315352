"""Polynomials in matrices that do not commute, reduced by the equations that are known among them.

A letter stands for a matrix, a word for a product, and the empty word for the identity. Coefficients are SymPy
expressions. Every step replaces a value by an equal one, so the limits below can lose an identity but never make one.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import count, product
from typing import Any, NamedTuple

import sympy

from verify.kernel.rejection import require
from verify.language.sorts import Dim
from verify.language.terms import Term
from verify.operators.logic import eq
from verify.operators.matrices import shape, transpose
from verify.provers.matrices.reasons import Moment, Multiple, Polynomial, Reason, Rewrite, Scalar, Word
from verify.runtime.budget import keep_time

UNIT = sympy.S.One
_MOST_RULES = 80
_LONGEST_OVERLAP = 7
_MOST_TERMS = 5000


def order(word: Word) -> tuple[int, Word]:
    return len(word), word


def expanded(scalar: Scalar) -> Scalar:
    """SymPy's expansion is slow even where it has nothing to do, as for a polynomial that is already a plain sum."""
    return scalar if all(map(_is_monomial, sympy.Add.make_args(scalar))) else _expanded(scalar)


def _is_monomial(term: Scalar) -> bool:
    return all(f.is_Atom or (f.is_Pow and f.base.is_Atom and f.exp.is_Atom) for f in sympy.Mul.make_args(term))


@lru_cache(maxsize=1 << 14)
def _expanded(scalar: Scalar) -> Scalar:
    if scalar.is_Add:
        return sympy.Add(*map(expanded, scalar.args))
    sums = [sympy.Add.make_args(factor) for factor in sympy.Mul.make_args(scalar)]
    if all(_is_monomial(term) for terms in sums for term in terms):
        return sympy.Add(*(sympy.Mul(*choice) for choice in product(*sums)))
    return sympy.expand(scalar)


def combined(parts: Iterable[tuple[Scalar, Polynomial]]) -> Polynomial:
    keep_time()
    total: Polynomial = {}
    for weight, polynomial in parts:
        for word, coefficient in polynomial.items():
            total[word] = total.get(word, 0) + weight * coefficient
    tidied = ((word, expanded(c)) for word, c in total.items())
    return {word: coefficient for word, coefficient in tidied if coefficient != 0}


def vanishes(scalar: Scalar) -> bool:
    if all(map(_is_monomial, sympy.Add.make_args(scalar))):
        return bool(scalar == 0)
    return bool(expanded(sympy.numer(sympy.together(scalar))) == 0)


def ratio(p: Polynomial, q: Polynomial) -> Scalar | None:
    """A number c with p = c q, if one is evident."""
    if not p or p.keys() != q.keys():
        return None
    quotients = ((p[word] / q[word], q[word]) for word in q)
    c = next((c for c, divisor in quotients if c.is_Rational or divisor.is_nonzero), None)
    return c if c is not None and all(vanishes(p[word] - c * q[word]) for word in q) else None


class Equation(NamedTuple):
    """A polynomial that is zero, and the multiples of known equations that add up to it."""

    zero: Polynomial
    multiples: tuple[Multiple, ...]


class Rules:
    """Rules that rewrite a word as a combination of earlier ones in the order by length."""

    def __init__(self, rules: dict[Word, Rewrite], flipped: list[int]) -> None:
        self.rules = rules
        self.flipped = flipped  # the transpose of each letter

    def flip(self, word: Word) -> Word:
        return tuple(self.flipped[letter] for letter in reversed(word))

    def turns(self, word: Word) -> list[Word]:
        """The words with the same trace, by cyclicity and transposition."""
        return [w[i:] + w[:i] for w in (word, self.flip(word)) for i in range(len(word))] or [word]

    def _at_start(self, word: Word) -> Iterator[Rewrite]:
        return (self.rules[word[:end]] for end in range(1, len(word) + 1) if word[:end] in self.rules)

    def first_rule(self, word: Word) -> tuple[Word, Rewrite, Word] | None:
        """The first rule that applies to a word, between the letters before it and those after it."""
        for start in range(len(word)):
            for rule in self._at_start(word[start:]):
                return word[:start], rule, word[start + len(rule.lead) :]
        return None

    def rule_for_trace(self, word: Word) -> tuple[Rewrite, Word, Scalar, Polynomial] | None:
        """A rule and the letters after it in a turn of the word, by which share · Tr(word) = Tr(rest)."""
        for turn in self.turns(word):
            for rule in self._at_start(turn):
                after = turn[len(rule.lead) :]
                rest = combined((c, {min(self.turns(head + after)): UNIT}) for head, c in rule.value.items())
                share = UNIT - rest.pop(word, 0)  # the trace may come back, as Tr A = -Tr A does for a skew matrix
                if share.is_nonzero and all(order(w) < order(word) for w in rest):
                    return rule, after, share, rest
        return None


class Words(Rules, ABC):
    """Letters, the rules that have been learnt of them, and the reasons for what has been concluded."""

    def __init__(self) -> None:
        super().__init__({}, [])
        self.letters: list[Term] = []
        self.memo: dict[Any, Any] = {}  # normal forms; replaced whenever an equation is learnt
        self.reasons: dict[Term, Reason] = {}  # the first for each statement
        self.replacements: dict[Term, Reason] = {}  # the latest for each term that was given another's value
        self._clock = count()

    def now(self) -> Moment:
        return Moment(next(self._clock), self.rules, self.flipped, self.replacements)

    def note(self, statement: Term, why: Any) -> None:
        if statement not in self.reasons:
            self.reasons[statement] = Reason(why, self.now())

    def note_replacement(self, term: Term, why: Any) -> None:
        if term not in self.replacements or self.replacements[term].why != why:
            self.replacements = self.replacements | {term: Reason(why, self.now())}

    @abstractmethod
    def trace_atom(self, word: Word, size: Dim) -> Scalar:
        """The number that stands for the trace of a word that no rule reduces."""

    def new_letter(self, term: Term, transposed: Term) -> int:
        first = len(self.letters)
        self.letters += [term] if transposed == term else [term, transposed]
        self.flipped = self.flipped + ([first] if transposed == term else [first + 1, first])
        return first

    def rows(self, letter: int) -> Dim:
        return shape(self.letters[letter]).rows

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
        if (found := self.first_rule(word)) is None:
            return {word: UNIT}
        before, rule, after = found
        return combined((c, self.reduced(before + middle + after)) for middle, c in rule.value.items())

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
        if (found := self.rule_for_trace(word)) is None:
            return self.trace_atom(word, size)
        rule, _, share, rest = found
        return self.trace(rest, self.rows(rule.lead[0])) / share

    def learn(self, zero: Polynomial, source: Multiple) -> None:
        """Orient an equation as a rule, and then those that come from rewriting one word in two ways."""
        pending = [Equation(zero, (source,))]
        while pending and len(self.rules) < _MOST_RULES:
            pending.sort(key=lambda equation: max(map(order, equation.zero), default=order(())), reverse=True)
            zero, multiples = pending.pop()
            p = combined((c, self.reduced(word)) for word, c in zero.items())
            longest = max(map(len, p), default=0)
            if lead := max((word for word, c in p.items() if len(word) == longest and c.is_nonzero), default=()):
                value = combined([(-1 / p[lead], p), (UNIT, {lead: UNIT})])
                pending += self._add_rule(Rewrite(lead, value, p[lead], multiples, self.now()))

    def _add_rule(self, rule: Rewrite) -> list[Equation]:
        """Returns the equations that follow."""
        lead, value = rule.lead, rule.value
        if len(lead) == 1 and value == {self.flip(lead): UNIT}:
            (letter,) = self.flip(lead)
            self.flipped = [letter if i == letter else other for i, other in enumerate(self.flipped)]
            self.note(eq(transpose(self.letters[letter]), self.letters[letter]), rule)
        covered = [old for word, old in self.rules.items() if _contains(word, lead)]
        following = [Equation(old.value | {old.lead: -UNIT}, (Multiple(old, weight=-1),)) for old in covered]
        self.rules = {word: old for word, old in self.rules.items() if old not in covered} | {lead: rule}
        self.memo = {}
        flipped = combined((c, {self.flip(word): UNIT}) for word, c in (value | {lead: -UNIT}).items())
        following.append(Equation(flipped, (Multiple(rule, weight=-1, turned="transposed"),)))
        if value.keys() == {()} and value[()].is_nonzero and len(set(map(self.rows, lead + self.flip(lead)))) == 1:
            commuted = value | {lead[1:] + lead[:1]: -UNIT}
            following.append(Equation(commuted, (Multiple(rule, weight=-1, turned="commuted"),)))
        for first, second in dict.fromkeys(pair for old in self.rules.values() for pair in ((old, rule), (rule, old))):
            following += _overlaps(first, second)
        return following


def _contains(word: Word, part: Word) -> bool:
    return any(word[i : i + len(part)] == part for i in range(len(word)))


def _overlaps(first: Rewrite, second: Rewrite) -> Iterator[Equation]:
    """Where one lead ends as the other begins, the word that they cover is rewritten in two ways."""
    u, v = first.lead, second.lead
    for k in range(max(1, len(u) + len(v) - _LONGEST_OVERLAP), min(len(u), len(v))):
        if u[-k:] == v[:k]:
            one_way = {word + v[k:]: c for word, c in first.value.items()}
            other_way = {u[:-k] + word: c for word, c in second.value.items()}
            multiples = Multiple(first, right=v[k:], weight=-1), Multiple(second, left=u[:-k])
            yield Equation(combined([(UNIT, one_way), (-UNIT, other_way)]), multiples)
