"""Which terms are never negative for a reason that a reader sees at a glance."""

from collections.abc import Iterator

from verify.grading.forms import shape
from verify.language.sorts import Kind, Table
from verify.language.terms import Term
from verify.operators.arithmetic import ZERO, rational
from verify.operators.logic import conjuncts

_POSITIVE = {"pi", "exp", "cosh", "sech", "sigmoid", "factorial", "cardinality", "mass", "conditional_mass"}
_NEVER_NEGATIVE = {"abs", "sqrt", "positive_part", "indicator", "probability", "variance", "variance_under", "entropy"}
_NEVER_NEGATIVE |= {"vector_norm", "frobenius_norm", "operator_norm", "tv", "chi2", "hellinger2"}
_AVERAGES = {"sum_over", "sum", "expectation", "average", "mean_under", "tabulate"}


class Signs:
    def __init__(self, hypotheses: tuple[Term, ...]) -> None:
        self.orders = [pair for hypothesis in hypotheses for pair in _orders(hypothesis)]  # each is (low, high)
        self._positive = {shape(high - low) for low, high in self.orders}
        self._tables: set[Term] = set()
        for _ in self.orders:  # 0 < a < b < c takes three rounds
            above_zero = [high for low, high in self.orders if low == ZERO or self.is_positive(low)]
            self._positive |= set(map(shape, above_zero))
            self._tables |= {high.args[0] if high.op == "at" else high for high in above_zero}

    def is_positive(self, term: Term) -> bool:
        """Whether it is built from constants, masses and what the givens keep above zero, with no subtraction.

        A mass may still be zero. A square is left out, so that the root of such a term hides no absolute value.
        """
        if (value := rational(term)) is not None:
            return value > 0
        if term.op in _POSITIVE or shape(term) in self._positive:
            return True
        if isinstance(term.sort, Table) and not term.args:
            return term in self._tables or term.sort.kind not in (Kind.FUNCTION, Kind.LABELS)
        if term.op in ("at", "marginal", "conditional", "pow", "sqrt"):
            return self.is_positive(term.args[0])
        if term.op == "log":
            return (rational(term.args[0]) or 0) > 1
        if term.op == "add":
            return any(map(self.is_positive, term.args)) and all(map(self.is_nonnegative, term.args))
        if term.op in _AVERAGES:
            return self.is_positive(term.args[-1])
        return term.op in ("mul", "div") and all(map(self.is_positive, term.args))

    def is_nonnegative(self, term: Term) -> bool:
        """That a relative entropy or a mutual information is so is a theorem, and is not counted here."""
        if term == ZERO or term.op in _NEVER_NEGATIVE or self.is_positive(term):
            return True
        if term.op == "pow":
            return (rational(term.args[1]) or 1) % 2 == 0 or self.is_nonnegative(term.args[0])
        if term.op in _AVERAGES:
            return self.is_nonnegative(term.args[-1])
        return term.op in ("add", "mul", "div") and all(map(self.is_nonnegative, term.args))


def _orders(hypothesis: Term) -> Iterator[tuple[Term, Term]]:
    for part in conjuncts(hypothesis):
        if part.op in ("forall", "surely", "at_every_value"):
            yield from _orders(part.args[-1])
        elif part.op in ("le", "lt"):
            yield part.args[0], part.args[1]
        elif part.op in ("ge", "gt"):
            yield part.args[1], part.args[0]
