"""A bound on a quantity. One as strong as the key earns full marks, and a valid but weaker one a part of them."""

from contextlib import suppress
from typing import ClassVar, Literal, Self

from verify.engine.answers import Pair
from verify.engine.verdict import Verdict
from verify.grading import written
from verify.grading.fingerprints import dwarfs, may_be_rounded
from verify.grading.forms import shape
from verify.grading.marks import Mark, Outcome, earned, for_review
from verify.grading.questions.base import Credit
from verify.grading.questions.chains import sides_of
from verify.grading.questions.formula import RESTATED, FormulaQuestion
from verify.grading.setting import Setting, evidence, fails, failure, holds, place_of, values_of
from verify.language.claims import Claim
from verify.language.errors import InputError, SortError
from verify.language.sorts import Matrix
from verify.language.terms import Term, apply, walk
from verify.operators.arithmetic import INFINITY


class Bound(FormulaQuestion):
    PUBLIC: ClassVar[set[str]] = FormulaQuestion.PUBLIC | {"quantity", "direction"}

    quantity: str
    direction: Literal["upper", "lower"] = "upper"
    weaker_credit: Credit = 0.5
    trivial: str = ""

    def instructions(self) -> str:
        article = "an upper" if self.direction == "upper" else "a lower"
        return (
            f"Give {article} bound on ${self.quantity}$, alone or as the right side of an inequality."
            + super().instructions()
        )

    def formula(self, text: str) -> str:
        r"""Of `quantity \le bound`, the bound."""
        formula = written.final_formula(text)
        sides, signs = sides_of(formula)
        towards = {r"\le", "<", r"\preceq"} if self.direction == "upper" else {r"\ge", ">", r"\succeq"}
        if set(signs) - towards - {"="}:
            raise InputError(f"Give the {self.direction} bound alone, or after the quantity and its sign.")
        return sides[-1] if set(signs) & towards else formula

    def mark(self, text: str, setting: Setting) -> Mark:
        """A right side that falls short may be a fair bound on something else, as on the quantity's square."""
        mark = super().mark(text, setting)
        sides, signs = sides_of(written.final_formula(text))
        if (
            mark.outcome in (Outcome.WRONG, Outcome.PARTIAL)
            and set(signs) - {"="}
            and not self._names(sides[0], setting)
        ):
            return for_review("The left side may not be the quantity that is to be bounded.")
        return mark

    def _names(self, left: str, setting: Setting) -> bool:
        """Whether the left side of an inequality is the quantity, or a label for it."""
        with suppress(InputError):
            if holds(setting.compare(setting.pair(left, self.quantity))):
                return True
        return written.is_label(left)

    def prepared(self, setting: Setting) -> Self:
        for other in setting.read(self.answer, self.quantity, self.trivial or self.answer):
            self._within(setting.read(self.quantity)[0].statement, other.statement)
        return super().prepared(setting)

    def key_faults(self, setting: Setting) -> list[str]:
        quantity, key = setting.read(self.quantity, self.answer)
        verdict = self._bounds(quantity, key.statement, setting)
        return [] if holds(verdict) else [f"The key is not shown to be a bound. {evidence(verdict)}"]

    def judge(self, pair: Pair, setting: Setting) -> Mark:
        answer, key = pair.answers[-1], pair.frame.showing(pair.reference)
        if holds(setting.compare(pair)):
            return earned(1)
        if may_be_rounded(answer, key):
            return for_review("A decimal in this may be rounded. Give constants exactly.")
        quantity = setting.read(self.quantity, self.answer)[0]
        try:
            self._within(quantity.statement, answer)
        except SortError:
            return earned(0, "This is not of the same kind as the quantity.")
        if _is_built_on(quantity.statement, answer, key.statement) or holds(setting.equal(answer, quantity)):
            return earned(0, RESTATED)
        both = key.showing(self._within(quantity.statement, key.statement))
        if (gap := setting.undefined(answer, both, points_count=False)) is not None:
            return failure("The bound is not defined", gap)
        valid = self._bounds(quantity, answer, setting)
        if fails(valid):
            return failure("This is not a bound: it fails", valid, quantity.statement, answer)
        if not holds(valid):
            return for_review("It could not be decided whether this is a bound.", evidence(valid))
        # Unproved, a bound is trusted only if it follows from the key: a search can miss a failure far out.
        if valid.proof is None and not holds(self._bounds(key, answer, setting)):
            return for_review(
                "No failure of this bound was found, but it is not proved, and the key does not imply it."
            )
        return self._strength(answer, key, setting)

    def _strength(self, answer: Term, key: Claim, setting: Setting) -> Mark:
        as_strong = self._bounds(key.showing(answer), key.statement, setting)
        if holds(as_strong):
            return earned(1, detail="The bound is stronger than the key.")
        if not fails(as_strong):
            return for_review("This is a bound, but its strength could not be decided.", evidence(as_strong))
        says_nothing = answer in (INFINITY, -INFINITY) or (
            self.trivial and holds(self._bounds(setting.read(self.trivial)[0], answer, setting))
        )
        if says_nothing:
            return earned(0, "This bound is valid, but trivial.")
        # So large a constant may fail only beyond the search's reach, and shows no work either way.
        if dwarfs(answer, key):
            return for_review("This bound is so weak that it may be trivial.")
        return earned(
            self.weaker_credit, f"This bound is valid, but too weak{place_of(as_strong)}.", values_of(as_strong)
        )

    def _bounds(self, quantity: Claim, bound: Term, setting: Setting) -> Verdict:
        return setting.check(quantity.showing(self._within(quantity.statement, bound)))

    def _within(self, quantity: Term, bound: Term) -> Term:
        low, high = (quantity, bound) if self.direction == "upper" else (bound, quantity)
        return apply("preceq" if isinstance(quantity.sort, Matrix) else "le", low, high)


def _is_built_on(quantity: Term, answer: Term, key: Term) -> bool:
    """Whether the answer, unlike the key, holds the quantity: `quantity + 1` bounds it, and says nothing."""
    wanted = shape(quantity)
    in_answer, in_key = (any(shape(part) == wanted for part in walk(term) if part.args) for term in (answer, key))
    return in_answer and not in_key
