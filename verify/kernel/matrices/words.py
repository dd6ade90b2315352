"""The normal form of sums, products, transposes and traces of matrices.

A letter is a matrix that is none of these, such as a symbol or an inverse. A word is a product of letters, and a form
is a combination of words. The empty word is the identity, and a number is a multiple of it.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import reduce
from typing import TypeAlias, TypeVar

from verify.kernel.domains import finite
from verify.kernel.fields import Field, Ratio, Restart
from verify.kernel.rejection import require
from verify.language.sorts import Matrix, is_scalar
from verify.language.terms import OPERATORS, Number, Term, rebuild
from verify.operators import unfold
from verify.operators.arithmetic import rational, sqrt
from verify.operators.matrices import matmul, shape, size_term, trace, transpose

Word: TypeAlias = tuple[Term, ...]
Form: TypeAlias = dict[Word, Ratio]
Result = TypeVar("Result")

_MOST_PRODUCTS = 20_000


class Words(Field):
    """Wherever a term is defined, so is its form, and they have one value. What may be infinite is rejected."""

    def __init__(self, symmetric: Iterable[Term]) -> None:
        super().__init__()
        self._symmetric = frozenset(symmetric)

    def run(self, work: Callable[[], Result]) -> Result:
        """Do some work from the start, and again whenever the ring has to grow."""
        while True:
            with suppress(Restart):
                self.start()
                return work()

    def start(self) -> None:
        super().start()
        self._replaced: dict[Term, Form] = {}
        self._forms: dict[Term, Form] = {}

    def replace(self, old: Term, new: Term) -> None:
        """From now on, give the old term the form of the new one."""
        self._replaced[old] = self.form(new)
        self._forms = dict(self._replaced)

    def form(self, term: Term) -> Form:
        if term not in self._forms:
            self._forms[term] = self._form(term)
        return self._forms[term]

    def value(self, number: Term) -> Ratio:
        return self.form(number).get((), self.number(0))

    def written(self, ratio: Ratio) -> Term:
        return self.factored(self.reduced(ratio)).term

    def cancelled(self, form: Form, word: Word, other: Term) -> Form:
        """The form, less the other term times its own coefficient of the word."""
        multiple = self._product({(): -form.get(word, self.number(0))}, self.form(other))
        return self._sum([*form.items(), *multiple.items()])

    def coefficients(self, form: Form) -> list[Term]:
        """The numerators of the coefficients that are not plainly zero."""
        numerators = (self.reduced(c).above for c in form.values())
        return [self.written(self.whole(numerator)) for numerator in numerators if not numerator.is_zero()]

    def _form(self, term: Term) -> Form:
        if (value := rational(term)) is not None:
            return {(): self.number(value)}
        if not _is_kept_whole(term) and (unfolded := unfold(term)) is not None:
            return self.form(unfolded)
        match term.op, term.args:
            case "zeros", _:
                return {}
            case "identity", (_,):
                return {(): self.number(1)}
            case "add", parts:
                return self._sum(item for part in parts for item in self.form(part).items())
            case "neg", (a,):
                return {word: -c for word, c in self.form(a).items()}
            case "mul" | "matmul", parts:
                return reduce(self._product, map(self.form, parts))
            case "div", (a, divisor):
                return self._product(self.form(a), {(): self.value(divisor) ** -1})
            case "transpose", (a,):
                return self._sum((self._transposed(word), c) for word, c in self.form(a).items())
            case "trace", (a,):
                size = size_term(shape(a).rows)
                traces = (c * (self._trace(word) if word else self.value(size)) for word, c in self.form(a).items())
                return {(): sum(traces, self.number(0))}
        require(finite(term), "this may not be finite")
        if isinstance(term.sort, Matrix):
            return self._sum([((term,), self.number(1))])
        return {(): self._atom(term)}

    def _atom(self, term: Term) -> Ratio:
        """A number that is no polynomial. A function of numbers has its arguments in normal form."""
        require(is_scalar(term.sort), "this is neither a number nor a matrix")
        if not term.args or OPERATORS[term.op].scope or not all(is_scalar(arg.sort) for arg in term.args):
            return self.generator(term)
        if term.op == "pow" and (exponent := rational(term.args[1])) is not None:
            base = self.value(term.args[0])
            if exponent.denominator == 1:
                return base ** int(exponent)
            if exponent.denominator == 2 and base.below.is_one():
                return self.generator(sqrt(self.written(base)), order=2, value=base) ** exponent.numerator
        return self.generator(rebuild(term, (self.written(self.value(arg)) for arg in term.args)))

    def _product(self, p: Form, q: Form) -> Form:
        require(len(p) * len(q) <= _MOST_PRODUCTS, "this product has too many terms")
        return self._sum((u + v, a * b) for u, a in p.items() for v, b in q.items())

    def _sum(self, multiples: Iterable[tuple[Word, Ratio]]) -> Form:
        """Between two places where the size is 1, the letters of a word multiply to a number, which is taken out."""
        total: Form = {}
        for word, c in multiples:
            while len(places := _narrow_places(word)) > 1:
                start, end = places[:2]
                word, c = word[:start] + word[end:], c * self._trace(word[start:end])
            total[word] = total[word] + c if word in total else c
        return {word: c for word, c in total.items() if not c.above.is_zero()}

    def is_symmetric(self, letter: Term) -> bool:
        return letter in self._symmetric

    def _transposed(self, word: Word) -> Word:
        def flipped(letter: Term) -> Term:
            if letter.op == "transpose":
                return letter.args[0]
            return letter if self.is_symmetric(letter) else transpose(letter)

        return tuple(map(flipped, reversed(word)))

    def _trace(self, word: Word) -> Ratio:
        """Turning a word round, or transposing it, keeps its trace. One of these words stands for all."""
        turns = (w[i:] + w[:i] for w in (word, self._transposed(word)) for i in range(len(word)))
        first = min(turns, key=lambda turn: (shape(turn[0]).rows != 1, repr(turn)))
        product = matmul(*first) if len(first) > 1 else first[0]
        return self.trace_atom(product if is_scalar(product.sort) else trace(product), first)

    def trace_atom(self, atom: Term, _word: Word) -> Ratio:
        return self.value(atom) if atom in self._replaced else self.generator(atom)


def _narrow_places(word: Word) -> list[int]:
    sizes = [shape(letter).rows for letter in word] + [shape(last).columns for last in word[-1:]]
    return [place for place, size in enumerate(sizes) if size == 1]


def _is_kept_whole(term: Term) -> bool:
    """Of the norms, only the Euclidean ones are polynomials under a root."""
    return term.op in ("operator_norm", "nuclear_norm") or (term.op == "vector_norm" and term.args[1] != Number(2))
