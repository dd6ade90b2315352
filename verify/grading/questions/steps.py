"""A derivation as terms, and whether its steps are small enough to count as a proof.

Every step of `A = A′ ≥ B` may be true while one of them is the claim itself. Values cannot show that, since the step
that does the work in an honest proof often joins the same two values. So this goes by how the lines are written.
"""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from verify.grading.forms import SUMMARIES, cancels, outline, shape, split_constant, wording
from verify.grading.questions.chains import IFF, IMPLIES, read_working
from verify.grading.setting import Setting
from verify.language.claims import Claim
from verify.language.errors import InputError
from verify.language.terms import Term, walk
from verify.notation import to_latex
from verify.operators.arithmetic import ZERO, rational

OPERATORS = {"=": "eq", r"\le": "le", "<": "lt", r"\ge": "ge", ">": "gt", IFF: "iff", IMPLIES: "implies"}
OPERATORS |= {r"\preceq": "preceq", r"\prec": "prec", r"\succeq": "succeq", r"\succ": "succ"}
LOOSENED = {"<": r"\le", ">": r"\ge", r"\prec": r"\preceq", r"\succ": r"\succeq"}
SYMMETRIC = ("=", IFF)

_OPPOSITES = [(r"\le", r"\ge"), ("<", ">"), (r"\preceq", r"\succeq"), (r"\prec", r"\succ")]
_REVERSED = dict(_OPPOSITES) | {right: left for left, right in _OPPOSITES}
_NAMED_SUMS = set[str]().union(*SUMMARIES.values()) - SUMMARIES["sum"] - SUMMARIES["product"]
_NEVER_NEGATIVE = {"abs", "exp", "sqrt", "positive_part", "vector_norm", "frobenius_norm", "operator_norm"}
_NEVER_NEGATIVE |= {"variance", "variance_under", "entropy", "mutual_information", *SUMMARIES["divergence"]}


@dataclass(frozen=True)
class Steps:
    frame: Claim
    lines: list[Term]
    signs: list[str]
    conditional: bool

    def __iter__(self) -> Iterator[tuple[Term, str, Term]]:
        return zip(self.lines, self.signs, self.lines[1:], strict=False)

    @property
    def direction(self) -> str:
        """The sign between the first line and the last."""
        ordered = [sign for sign in self.signs if sign not in SYMMETRIC]
        return next((sign for sign in ordered if sign in LOOSENED), ordered[0]) if ordered else self.signs[0]

    @property
    def is_argument(self) -> bool:
        return self.direction in (IFF, IMPLIES)

    def reversed(self) -> "Steps":
        return replace(self, lines=self.lines[::-1], signs=[_REVERSED.get(sign, sign) for sign in self.signs[::-1]])

    def against_zero(self) -> list["Steps"]:
        """A ≥ B as A − B ≥ 0 and as B − A ≤ 0."""
        *lines, goal = self.lines
        gaps = [line if goal == ZERO else line - goal for line in lines]
        opposite = replace(self, lines=[*(-gap for gap in gaps), ZERO], signs=[_REVERSED.get(s, s) for s in self.signs])
        return [replace(self, lines=[*gaps, ZERO]), opposite]

    def latex(self) -> str:
        rows = (rf"&{sign} {to_latex(line)}" for _, sign, line in self)
        return rf"\begin{{aligned}} {to_latex(self.lines[0])} " + r" \\ ".join(rows) + r" \end{aligned}"


@lru_cache(maxsize=256)
def read_steps(text: str, setting: Setting) -> Steps:
    working = read_working(text)
    if unknown := [sign for sign in working.signs if sign not in OPERATORS]:
        raise InputError(f"A step with {unknown[0]} cannot be checked. Use =, ≤, ≥, <, > or their matrix forms.")
    if not all(working.lines):
        raise InputError("A step has nothing on one of its sides.")
    claims = setting.read(*working.lines)
    return Steps(claims[0], [claim.statement for claim in claims], working.signs, working.conditional)


class Yardstick:
    """The model answer, as the measure of how far one step may go."""

    def __init__(self, model: Steps) -> None:
        self.model, self.start, self.goal = model, model.lines[0], model.lines[-1]
        # Writing out D(P‖Q) as its sum is a step, but it leaves an inequality as far from proved as it was.
        self._unfolded = {
            wording(model.lines[inner]): model.lines[end]
            for end, inner in ((0, 1), (-1, -2))
            if model.direction not in SYMMETRIC
            and model.signs[end] == "="
            and _in_nats(model.lines[end]).op in _NAMED_SUMS
        }
        # Where the claim is that an entropy or an information is monotone, a proof cannot rest on that.
        self._may_use_monotony = not (_is_monotone(self.start, self.goal) or _is_monotone(self.goal, self.start))
        self._steps = {self._step(*pair) for pair in pairwise(model.lines)} if len(model.signs) > 1 else set()

    def is_jump(self, left: Term, right: Term) -> bool:
        """Whether the step is the claim as it was set."""
        as_set = all(wording(self._folded(a)) == wording(b) for a, b in ((left, self.start), (right, self.goal)))
        return as_set and self._step(left, right) not in self._steps

    def joins_disguises(self, left: Term, right: Term) -> bool:
        """Whether the step is the claim with both sides dressed up."""
        dressed = self._disguises(left, self.start) and self._disguises(right, self.goal)
        return dressed and self._step(left, right) not in self._steps

    def is_unexplained(self, left: Term, sign: str, right: Term) -> bool:
        """Whether an inequality leaves or reaches an end of the claim with no reason that shows in its form."""
        high, low = (left, right) if sign in (r"\ge", ">", r"\succeq", r"\succ") else (right, left)
        at_an_end = self._disguises(left, self.start) or self._disguises(right, self.goal)
        evident = _drops_nonnegative_terms(high, low) or (self._may_use_monotony and _is_monotone(high, low))
        return at_an_end and self._step(left, right) not in self._steps and not evident

    def progress(self, lines: list[Term]) -> float:
        """How far some sound lines go, as a share of the lines between the model's ends."""
        own = {outline(line) for line in lines if not self._disguises(line, self.start)} - {outline(self.goal)}
        return min(len(own) / max(len(self.model.lines) - 2, 1), 1)

    def _disguises(self, line: Term, end: Term) -> bool:
        """The line is an end of the claim, pads it as in A + x − x, scales it, or wraps it as in log exp A."""
        if outline(line) == outline(end) or (shape(line) == shape(end) and cancels(line) and bool(end.free)):
            return True
        if not end.free:
            return not line.free and bool(self.start.free or self.goal.free)
        if outline(split_constant(line)[1]) == outline(end):
            return True
        if not end.args or end not in walk(line) or any(end in walk(other) for other in self.model.lines[1:-1]):
            return False
        return not (_drops_nonnegative_terms(line, end) or _drops_nonnegative_terms(end, line))

    def _folded(self, line: Term) -> Term:
        return self._unfolded.get(wording(line), line)

    def _step(self, left: Term, right: Term) -> Hashable:
        return outline(self._folded(left)), outline(self._folded(right))


def _drops_nonnegative_terms(high: Term, low: Term) -> bool:
    """Whether `low` is `high` less some squares, absolute values or the like, which needs no further proof."""
    weights, terms = Counter[Hashable](), {}
    for sign, term in (*_terms(high, 1), *_terms(low, -1)):
        weights[shape(term)] += sign
        terms[shape(term)] = term
    return all(weight > 0 and _is_nonnegative(terms[form]) for form, weight in weights.items() if weight)


def _is_monotone(high: Term, low: Term) -> bool:
    """Whether the two differ in one entropy or information, and `high` only has more variables or fewer conditions."""
    above, below = Counter(_terms(high, 1)), Counter(_terms(low, 1))
    ours, theirs = list((above - below).elements()), list((below - above).elements())
    if not (len(ours) == len(theirs) == 1 and ours[0][0] == theirs[0][0]):
        return False
    more, less = (_in_nats(term) for _, term in (*ours, *theirs)[:: ours[0][0]])
    if more.op != less.op or more.op not in ("entropy", "mutual_information"):
        return False
    (*groups, given), (*fewer, other_given) = ([set(group.args) for group in term.args] for term in (more, less))
    # Conditioning lowers an entropy, but may raise an information.
    conditions_fit = given <= other_given if more.op == "entropy" else given == other_given
    return conditions_fit and any(all(map(set.issubset, fewer, order)) for order in (groups, groups[::-1]))


def _in_nats(term: Term) -> Term:
    return term.args[0] if term.op == "in_base" else term


def _terms(term: Term, sign: int) -> Iterator[tuple[int, Term]]:
    if term.op in ("add", "neg"):
        for part in term.args:
            yield from _terms(part, -sign if term.op == "neg" else sign)
    elif term != ZERO:
        yield sign, term


def _is_nonnegative(term: Term) -> bool:
    if (value := rational(term)) is not None:
        return value >= 0
    if term.op == "pow":
        return (rational(term.args[1]) or 1) % 2 == 0 or _is_nonnegative(term.args[0])
    if term.op == "in_base":
        return _is_nonnegative(term.args[0])
    return term.op in _NEVER_NEGATIVE or (term.op in ("add", "mul", "div") and all(map(_is_nonnegative, term.args)))
