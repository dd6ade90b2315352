"""Whether an answer only restates the question, or leaves its calculation undone."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from verify.grading.forms import CALCULUS, UNEVALUATED, operators_in, operators_named, shape, unevaluated_in
from verify.grading.setting import Setting
from verify.language.errors import InputError
from verify.language.sorts import is_scalar
from verify.language.terms import Term, walk

_OFFER = re.compile(r"\b(?:in terms of|(?:may|can) use|as a function of)\b(?:[^$.?]|\$[^$]*\$)*", re.IGNORECASE)
_SUMS = {"sum", "product"}
_FAMILY = {operator: name for name, operators in UNEVALUATED.items() for operator in operators}
# Functions that are themselves an integral, a derivative or an extremum. To write one out is not to leave work undone.
_NAMED_CALCULUS = {"erf", "erfc", "normal_cdf", "gamma", "digamma", "max", "min", "lambda_max", "lambda_min"}
_NAMED_CALCULUS |= {"operator_norm", "nuclear_norm"}


@dataclass(frozen=True)
class Restating:
    asked: list[Term]
    key: Term
    allow: tuple[str, ...]

    def is_sure(self, answer: Term) -> bool:
        """It is a formula of the question, repeats the question's calculation, or leaves calculus in a closed form."""
        if any(shape(answer) == shape(term) != shape(self.key) for term in self.asked if term.args):
            return True
        undone = self._undone(answer)
        posed = {_calculation(part) for term in self.asked for part in walk(term) if part.op in _FAMILY}
        if any(_calculation(part) in posed for part in undone):
            return True
        closed = not (unevaluated_in(self.key) or operators_in(self.key) & _NAMED_CALCULUS)
        return closed and any(_FAMILY[part.op] in CALCULUS for part in undone)

    def doubt(self, answer: Term) -> str:
        """A family of operators in the answer that may stand for work left undone, if there is one.

        A key that is itself made of sums, expectations or entropies may be written with others of them, and a sum may
        spell out a norm or a trace. Those of the question are still in doubt.
        """
        doubtful = set(CALCULUS).union(*map(unevaluated_in, self.asked))
        if not unevaluated_in(self.key) - set(CALCULUS):
            doubtful |= set(UNEVALUATED) - _SUMS
        if not unevaluated_in(self.key) and all(is_scalar(symbol.sort) for symbol in self.key.free):
            doubtful |= _SUMS
        return min({_FAMILY[part.op] for part in self._undone(answer)} & doubtful, default="")

    def _undone(self, answer: Term) -> list[Term]:
        """The calculations in the answer of a family that the key does without."""
        allowed, in_key = set[str]().union(*map(operators_named, self.allow)), unevaluated_in(self.key)
        binary = "binary_entropy" in operators_in(self.key)
        parts = (part for part in walk(answer) if part.op in _FAMILY and part.op not in allowed)
        return [part for part in parts if _FAMILY[part.op] not in in_key and not (binary and _is_binary_entropy(part))]


def _is_binary_entropy(term: Term) -> bool:
    """H(Bern(p)) and H(p, 1 − p) are spellings of H_b(p)."""
    law = term.args[0]
    return term.op == "entropy_of" and (law.op == "bernoulli" or (law.op == "tuple" and len(law.args) == 2))


def _calculation(term: Term) -> tuple[str, frozenset[Term]]:
    """The same for I(X;Y) and I(Y;X): the family, and the symbols and numbers that it is applied to."""
    return _FAMILY[term.op], frozenset(part for part in walk(term) if not part.args)


def asked_for(quantity: str, prompt: str, setting: Setting) -> list[Term]:
    """The quantity to be found; if the instructor did not give it, the prompt's formulas, but for those it offers."""
    return formulas_in(f"${quantity}$" if quantity else _OFFER.sub("", prompt), setting)


@lru_cache(maxsize=256)
def formulas_in(words: str, setting: Setting) -> list[Term]:
    """Those that can be read."""
    terms = []
    for text in re.findall(r"\$+([^$]+)\$", words):
        with suppress(InputError):
            terms.append(setting.read(text)[0].statement)
    return terms
