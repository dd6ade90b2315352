"""A bound on a quantity. One as strong as the key earns full marks, and a valid but weaker one a part of them."""

from contextlib import suppress
from dataclasses import replace
from typing import ClassVar, Literal, Self

from verify.engine.answers import Pair
from verify.engine.domains import where_defined, with_second_point
from verify.engine.verdict import Verdict
from verify.grading import written
from verify.grading.fingerprints import comes_within, may_be_rounded
from verify.grading.forms import SUMMARIES, shape
from verify.grading.marks import Mark, Outcome, earned, for_review
from verify.grading.questions.base import Credit, Reading
from verify.grading.questions.chains import sides_of
from verify.grading.questions.conventions import ROUNDED, UNSTATED_RANGE, on_domain, taken_positive
from verify.grading.questions.formula import CONDITIONAL, RESTATED, FormulaQuestion, is_unconditional
from verify.grading.questions.signs import Signs
from verify.grading.setting import (
    REREAD,
    Setting,
    evidence,
    fails,
    failure,
    holds,
    place_of,
    rereads,
    spelled_out,
    values_of,
)
from verify.language.claims import Claim
from verify.language.errors import InputError, SortError
from verify.language.sorts import INTEGER, Matrix, RandomVariable, is_scalar
from verify.language.terms import Term, apply, substitute, walk
from verify.notation import to_latex, to_text
from verify.operators.arithmetic import INFINITY, ONE, ZERO, max_, min_
from verify.operators.logic import ge

_AT_MOST_ONE = {"probability", "mass", "conditional_mass", "mass_of", "tv", "normal_cdf", "sigmoid"}
_INFORMATIONS = SUMMARIES["divergence"] | {"entropy", "mutual_information", "binary_entropy"}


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
        mark, formula = super().mark(text, setting), written.final_formula(text)
        if mark.outcome is not Outcome.REVIEW and (doubt := self._doubt(formula, mark, setting)):
            return for_review(doubt)
        return mark

    def _doubt(self, formula: str, mark: Mark, setting: Setting) -> str:
        """Why the rest of a whole inequality may change what its right side deserves, if it may."""
        if not is_unconditional(formula, setting):
            return CONDITIONAL
        sides, signs = sides_of(formula)
        if not signs:
            return ""
        left, inequalities = self._as_quantity(sides[0], setting), len(signs) - signs.count("=")
        is_quantity = left is not None and holds(left)
        if not inequalities:
            return "This says that the quantity equals its bound." if is_quantity and mark.credit else ""
        # A right side that falls short may be a fair bound on something else, as on the quantity's square.
        is_label = left is None and (mark.outcome is Outcome.CORRECT or written.is_label(sides[0]))
        if not (is_quantity or is_label):
            return "The left side may not be the quantity that is to be bounded."
        if mark.outcome is not Outcome.CORRECT:
            return "This gives several bounds, and the last falls short." if inequalities > 1 else ""
        quantity, *steps = setting.read(self.quantity, *sides[1:])
        is_sound = all(holds(self._bounds(quantity, step.statement, setting)) for step in steps[:-1])
        return "" if is_sound else "The last bound is right, but one before it may not be."

    def _as_quantity(self, left: str, setting: Setting) -> Verdict | None:
        """Whether the left side equals the quantity. None if it is no formula in the question's symbols."""
        with suppress(InputError):
            pair = setting.pair(left, self.quantity)
            if pair.answers[-1].free <= set(pair.frame.symbols):
                return setting.compare(pair)
        return None

    def prepared(self, setting: Setting) -> Self:
        quantity, *others = setting.read(self.quantity, self.answer, self.trivial or self.answer)
        for other in others:
            self._within(quantity.statement, other.statement)
        return super().prepared(setting)

    def readings(self, setting: Setting) -> list[Reading]:
        trivial = setting.read(self.trivial) if self.trivial else []
        return [*super().readings(setting), *(Reading("trivial", to_text(claim.statement), claim) for claim in trivial)]

    def key_faults(self, setting: Setting) -> list[str]:
        quantity, key = setting.read(self.quantity, self.answer)
        verdict = self._bounds(quantity, key.statement, setting)
        return [] if holds(verdict) else [f"The key is not shown to be a bound. {evidence(verdict)}"]

    def judge(self, pair: Pair, setting: Setting) -> Mark:
        answer, key = pair.answers[-1], pair.frame.showing(pair.reference)
        if holds(setting.compare(replace(pair, allows_constant=False))):
            return earned(1)
        if may_be_rounded(answer, key):
            return for_review(ROUNDED)
        # The quantity may settle a sort that the key leaves open, as a sum up to n makes n an integer.
        posed = (self.quantity, to_latex(spelled_out(key.statement)), self.trivial or "0")
        quantity, key, trivial, ours = setting.read(*posed, to_latex(spelled_out(answer)))
        if rereads(setting.read(*posed)[0], quantity):
            return for_review(REREAD)
        # A bound need hold only where the key has a value.
        answer, quantity = ours.statement, where_defined(quantity, key.statement)
        try:
            self._within(quantity.statement, answer)
        except SortError:
            return earned(0, "This is not of the same kind as the quantity.")
        if _is_built_on(quantity.statement, answer, key.statement) or holds(setting.equal(answer, quantity)):
            return earned(0, RESTATED)
        both = key.showing(self._within(quantity.statement, key.statement))
        answer = on_domain(answer, both, setting)
        if (gap := setting.undefined(answer, both, points_count=False)) is not None:
            counts = (ge(x, 1) for x in both.symbols if x.sort == INTEGER)
            usual = both.assuming(*counts, *taken_positive(answer, key))
            is_sure = setting.undefined(answer, usual, points_count=False) is not None
            return failure("The bound is not defined", gap) if is_sure else for_review(UNSTATED_RANGE, evidence(gap))
        valid = self._bounds(quantity, answer, setting)
        if fails(valid) and (unknown := sorted(answer.free - {*key.symbols, *quantity.symbols}, key=repr)):
            return for_review(f"{to_text(unknown[0])} may stand for a constant that is not given.", evidence(valid))
        if fails(valid):
            return failure("This is not a bound: it fails", valid, quantity.statement, answer)
        if not holds(valid):
            return for_review("It could not be decided whether this is a bound.", evidence(valid))
        # Unproved, a bound is trusted only if it follows from the key: a search can miss a failure far out.
        if valid.proof is None and not holds(self._bounds(key, answer, setting)):
            return for_review(
                "No failure of this bound was found, but it is not proved, and the key does not imply it."
            )
        return self._strength(answer, key, quantity, [trivial] if self.trivial else [], setting)

    def matches(self, pair: Pair, setting: Setting) -> Outcome:
        return super().matches(replace(pair, allows_constant=False), setting)

    def _strength(self, answer: Term, key: Claim, quantity: Claim, trivia: list[Claim], setting: Setting) -> Mark:
        limit = self._evident_limit(quantity)
        # Where the key says nothing, as where it bounds a probability by 2, an answer cannot be weaker.
        cut = min_ if self.direction == "upper" else max_
        as_strong = self._bounds(key.showing(answer if limit is None else cut(answer, limit)), key.statement, setting)
        if holds(as_strong):
            return earned(1, detail="The bound is stronger than the key.")
        if not fails(as_strong):
            return for_review("This is a bound, but its strength could not be decided.", evidence(as_strong))
        trivia = trivia if limit is None else [*trivia, key.showing(limit)]
        says_nothing = [self._bounds(trivial, answer, setting) for trivial in trivia]
        if answer in (INFINITY, -INFINITY) or any(map(holds, says_nothing)):
            return earned(0, "This bound is valid, but trivial.")
        if not all(map(fails, says_nothing)) or self._may_be_trivial(answer, key, quantity, setting):
            return for_review("This bound is so weak that it may be trivial.")
        return earned(
            self.weaker_credit, f"This bound is valid, but too weak{place_of(as_strong)}.", values_of(as_strong)
        )

    def _evident_limit(self, quantity: Claim) -> Term | None:
        """The bound that the quantity has by its nature, as a probability has 0 and 1."""
        term = spelled_out(quantity.statement)
        if self.direction == "upper":
            return ONE if term.op in _AT_MOST_ONE else None
        is_information = (term.args[0] if term.op == "in_base" else term).op in _INFORMATIONS
        known = is_information or term.op in _AT_MOST_ONE or Signs(quantity.hypotheses).is_nonnegative(term)
        return ZERO if known and is_scalar(term.sort) else None

    def _may_be_trivial(self, answer: Term, key: Claim, quantity: Claim, setting: Setting) -> bool:
        """Whether the answer is far from the key, or says no more than one constant would."""
        frame = quantity.showing(quantity.statement + key.statement)
        if not Claim(key.statement).symbols:
            return not comes_within(2, answer, key.statement, frame)
        if not comes_within(10, answer, key.statement, frame):
            return True
        # A constant lies between the two if the answer at any point bounds the quantity at every other.
        variables = [x for x in quantity.symbols if x not in quantity.dimensions]
        if any(isinstance(x.sort, RandomVariable) for x in variables):  # Their joint law has no second copy.
            return False
        both, primed = with_second_point(quantity, variables, answer)
        return not fails(self._bounds(both, substitute(answer, primed), setting))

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
