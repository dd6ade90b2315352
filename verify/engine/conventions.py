"""Arbitrary constants, by which two terms with different values may be one answer."""

import re
from collections.abc import Iterator

from verify.engine.domains import with_second_point
from verify.language.claims import Claim
from verify.language.sorts import REAL, is_scalar
from verify.language.terms import Symbol, Term, substitute
from verify.operators.arithmetic import ZERO, rational
from verify.operators.calculus import derivative
from verify.operators.logic import eq

_CONSTANT = re.compile(r"[CKck](_\{\d\}|'+)?")
_USUAL_VARIABLES = {"x", "y", "z", "t", "u", "s", r"\theta"}


class Constants:
    """The letters of an answer and a reference that may be arbitrary constants, since no given speaks of them."""

    def __init__(self, answer: Term, reference: Term, frame: Claim) -> None:
        self.answer, self.reference, self.frame = answer, reference, frame
        bound = {x for hypothesis in frame.hypotheses for x in hypothesis.free}
        letters = sorted((x for x in (answer.free | reference.free) - bound if x.sort == REAL), key=repr)
        # Beside a b, a c is the next coefficient.
        taken = {"C" if x.name == "B" else "c" for x in reference.free if x.name in ("B", "b")}
        usual = [x for x in letters if _CONSTANT.fullmatch(x.name) and x.name not in taken]
        self.of_reference = [x for x in usual if x in reference.free]
        own = [x for x in letters if x not in reference.free and (x in usual or _is_capital(x))]
        self.of_answer = [x for x in self.of_reference if x in answer.free] + own
        self.variables = sorted((answer.free | reference.free) - {*self.of_answer, *self.of_reference}, key=repr)

    @property
    def is_integral(self) -> bool:
        """Whether the reference adds a C to a formula in small letters, and the answer adds a constant too."""
        if len(self.of_reference) != 1 or len(self.of_answer) != 1 or not self.variables:
            return False
        (ours,), (theirs,) = self.of_reference, self.of_answer
        plain = all(x.sort == REAL and not _is_capital(x) for x in self.variables)
        return plain and ours.name == "C" and _is_added(ours, self.reference) and _is_added(theirs, self.answer)

    def constant_gap(self, domain: Claim) -> Claim:
        """The two differ by the same amount at any two points."""
        gap = substitute(self.answer - self.reference, dict.fromkeys((*self.of_answer, *self.of_reference), ZERO))
        both, primed = with_second_point(domain, self.variables, self.answer, self.reference)
        return both.showing(eq(gap, substitute(gap, primed)))

    def likenesses(self) -> Iterator[tuple[Term, Term, str]]:
        """What would make the answer right if these letters are arbitrary: a form of it, a statement, and why."""
        if not self.variables or not is_scalar(self.answer.sort) or not is_scalar(self.reference.sort):
            return
        added = [x for x in self.of_reference if _is_added(x, self.reference)]
        spare = [x for x in self.of_answer if x not in self.reference.free and _is_added(x, self.answer)]
        if (added and self.of_answer) or any(x.name == "C" for x in (*added, *spare)):
            reals = [x for x in self.variables if x.sort == REAL and x in self.reference.free]
            for x in [x for x in reals if x.name in _USUAL_VARIABLES] or reals:
                slopes = (derivative(x, side, x) for side in (self.answer, self.reference))
                yield self.answer, eq(*slopes), "the answer differs only by what may be a constant of integration"
        ours = [x for x in self.of_reference if x not in self.answer.free and _is_capital(x)]
        theirs = [x for x in self.of_answer if x not in self.reference.free]
        if ours and len(ours) == len(theirs):
            for order in dict.fromkeys((tuple(ours), tuple(reversed(ours)))):
                renamed = substitute(self.answer, dict(zip(theirs, order, strict=True)))
                yield renamed, eq(renamed, self.reference), "the answer differs only in the name of a constant"


def _is_capital(x: Symbol) -> bool:
    return x.name[0].isupper()


def _is_added(x: Symbol, term: Term) -> bool:
    """Whether the term is a multiple of x plus something without x."""
    holders = [arg for arg in term.args if x in arg.free]
    if len(holders) != 1:
        return term == x
    if term.op in ("mul", "div"):
        scaled = all(rational(arg) for arg in term.args if arg != holders[0])
        return scaled and (term.op == "mul" or holders[0] == term.args[0]) and _is_added(x, holders[0])
    return term.op in ("add", "neg") and _is_added(x, holders[0])
