"""Joint laws of many variables, each a parity of some hidden fair bits: constants, copies, independent bits and sums.

A table of n bits has 2ⁿ entries, but here the entropy of a group is log 2 times the rank of its parities over GF(2).
So thousands of these laws are tried at once, and only one that breaks the claim is ever written out.
"""

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from verify.backends.evaluation import Array
from verify.backends.floats import Floats
from verify.kernel.shannon import INFORMATION, variables_in
from verify.kernel.witness import Point
from verify.language.claims import Claim
from verify.language.sorts import ALPHABET, INTEGER
from verify.language.terms import Number, Symbol, Term, apply, substitute, walk
from verify.operators import expand_claim
from verify.operators.logic import all_of, eq
from verify.operators.randomness import joint_law, variable_sort
from verify.operators.tables import alphabet_of

_MEASURES = INFORMATION | {"independent"}
_FEWEST_VARIABLES = 5  # the tables of fewer are cheap, and reach more laws
_MOST_BITS = 14
_DRAWS = 400  # for each number of hidden bits


class SharedBits:
    """A batch of such laws for a claim. A parity is an integer whose binary digits say which bits it adds."""

    def __init__(self, claim: Claim, variable: Term, rng: np.random.Generator) -> None:
        self.law, self.alphabets = joint_law(variable_sort(variable)), dict(variable_sort(variable).family)
        stated = {repr(v) for v in variables_in(*claim.parts)}
        drawn = iter(_parities(len(stated), rng))
        self.parities = {name: next(drawn) for name in self.alphabets if name in stated}
        self.count = len(self.parities[repr(variable)])
        self._bases: dict[tuple[str, ...], list[Array]] = {(): []}
        self.claim = claim

    def margins(self) -> tuple[Array, Array]:
        """Those of the givens and of the statement, under each law."""
        names = _names(self.claim)
        values = {symbol: self._value(term).reshape(-1, 1, 1) for term, symbol in names.items()}
        floats, written = Floats(values, {}), _in_numbers(self.claim)
        return floats.margin(all_of(*written.hypotheses)), floats.margin(written.statement)

    def smallest_first(self, rows: Array) -> Array:
        """These laws, by how many variables are not constant and then by how many bits they use."""
        parities = np.array([parity[rows] for parity in self.parities.values()])
        return rows[np.lexsort((parities.max(axis=0), (parities > 0).sum(axis=0)))]

    def point(self, row: int) -> Point | None:
        """One law as a table, unless that is too large."""
        sizes = {alphabet: int(self._size(alphabet)[row]) for alphabet in self.alphabets.values()}
        axes = [sizes[alphabet] for alphabet in self.alphabets.values()]
        if axes.count(2) > _MOST_BITS:
            return None
        parities = [int(self.parities[name][row]) if name in self.parities else 0 for name in self.alphabets]
        outcomes = np.arange(1 << max(parities).bit_length())
        cells = np.zeros_like(outcomes)
        for size, parity in zip(axes, parities, strict=True):
            cells = cells * size + np.bitwise_count(outcomes & parity) % 2
        masses = [Number(0)] * 2 ** axes.count(2)
        for cell, count in Counter(cells.tolist()).items():
            masses[cell] = Number(Fraction(count, len(outcomes)))
        return {self.law: apply("tuple", *masses)} | {Symbol(a, ALPHABET): Number(n) for a, n in sizes.items()}

    def _size(self, alphabet: str) -> Array:
        used = np.zeros(self.count, bool)
        for name, parity in self.parities.items():
            if self.alphabets[name] == alphabet:
                used |= parity > 0
        return 1.0 + used

    def _value(self, term: Term) -> Array:
        if term.op == "cardinality":
            return self._size(alphabet_of(term.args[0]))
        a, b, c = (set(term.args[i].args) for i in (0, -2, -1))  # H(A | C) is I(A; A | C)
        return np.log(2) * (self._rank(a | c) + self._rank(b | c) - self._rank(a | b | c) - self._rank(c))

    def _rank(self, group: Iterable[Term]) -> Array:
        basis = self._basis(tuple(sorted(map(repr, group))))
        return sum((vector > 0 for vector in basis), np.zeros(self.count, np.int8))

    def _basis(self, names: tuple[str, ...]) -> list[Array]:
        """Gaussian elimination: adding an earlier vector makes this one smaller just when it clears a leading digit."""
        if names not in self._bases:
            earlier, vector = self._basis(names[:-1]), self.parities[names[-1]]
            for other in earlier:
                vector = np.minimum(vector, vector ^ other)
            self._bases[names] = [*earlier, vector]
        return self._bases[names]


def shared_bits(claim: Claim, rng: np.random.Generator) -> SharedBits | None:
    """None unless the claim speaks only of the entropies and alphabet sizes of one large family."""
    claim = expand_claim(claim, _MEASURES)
    variables = sorted(variables_in(*claim.parts), key=repr)
    families = {variable_sort(variable).family for variable in variables}
    if len(families) != 1 or len(families.pop()) < _FEWEST_VARIABLES:
        return None
    if not set(_in_numbers(claim).symbols) <= set(_names(claim).values()):
        return None
    return SharedBits(claim, variables[0], rng)


def _names(claim: Claim) -> dict[Term, Symbol]:
    terms = dict.fromkeys(t for part in claim.parts for t in walk(part) if t.op in (*_MEASURES, "cardinality"))
    return {
        term: Symbol(f"size {i}", INTEGER) if term.op == "cardinality" else Symbol(f"information {i}")
        for i, term in enumerate(terms)
    }


def _in_numbers(claim: Claim) -> Claim:
    values = {term: eq(name, 0) if term.op == "independent" else name for term, name in _names(claim).items()}
    return Claim(substitute(claim.statement, values), tuple(substitute(h, values) for h in claim.hypotheses))


def _parities(n: int, rng: np.random.Generator) -> Array:
    """A row for each variable and a column for each law."""
    bits = min(n, _MOST_BITS)
    own = 1 << np.arange(n) % bits
    # Every set of variables shares one bit, and the rest are constant.
    laws = [np.arange(1 << bits) >> np.arange(n)[:, None] % bits & 1, np.eye(n, dtype=int)]
    # The first k have a bit each; then the same, but the k-th is the sum of the others.
    independent = np.triu(np.tile(own[:, None], n))
    laws += [independent, independent - np.eye(n, dtype=int)]
    for hidden in (2, 3, bits):
        kept = rng.random((n, _DRAWS)) < rng.uniform(0.1, 1.3, _DRAWS)
        laws.append(rng.integers(1, 1 << hidden, (n, _DRAWS)) * kept)
    laws.append(own[:, None] * kept)
    return np.concatenate(laws, axis=1).astype(np.int16)
