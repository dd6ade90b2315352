"""Whether a true step of a derivation is surely small.

Every step of `A = A′ ≥ B′ = B` may be true while the middle one is the claim itself. So a step counts only if we can
name its reason: it is a step of the model answer, routine algebra, or one use of a standard inequality. A reason that
would give the whole claim at once is not accepted for any step.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property
from itertools import islice, product

from verify.grading.forms import SUMMARIES, factors_of, operators_in, outline, shape, wording
from verify.grading.questions.chains import IFF, IMPLIES
from verify.grading.questions.lemmas import LEMMAS, SHANNON, Lemma, written_out
from verify.grading.questions.routine import INDEPENDENCE, Routine
from verify.grading.questions.signs import Signs
from verify.grading.questions.steps import FALLING, Steps
from verify.language.sorts import is_scalar
from verify.language.terms import Term, rebuild, walk
from verify.operators.arithmetic import ZERO, product_of, rational

Move = Callable[[Term, Term], bool]

_NAMED_SUMS = set[str]().union(*SUMMARIES.values()) - SUMMARIES["sum"] - SUMMARIES["product"]
_CURVED = ("pow", "exp", "log", "sqrt")
_MOST_SUMMANDS = 64
_TURNED = ("ge", "gt")


class Yardstick:
    def __init__(self, model: Steps, work: Steps) -> None:
        self.model, self.start, self.goal = model, model.lines[0], model.lines[-1]
        self._signs = Signs(model.frame.hypotheses)
        lines = [side for line in (*model.lines, *work.lines) for side in _sides(line) or [line]]
        self._termwise = Routine(model.frame, lines, self._signs, linear=False)
        self._linear = Routine(model.frame, lines, self._signs, linear=True)
        # A model that is the bare claim has no step to imitate.
        self._model_steps = list(model) if len(model.signs) > 1 else []

    def is_small(self, left: Term, sign: str, right: Term) -> bool:
        written = self._as_written(left), self._as_written(right)
        if any(written == (self._as_written(a), self._as_written(b)) for a, _, b in self._model_steps):
            return True
        if sign in (IFF, IMPLIES):
            return self._is_small_inference(left, right)
        if sign == "=":
            is_routine = any(move(left, right) for move in self._moves) or self._imitates(left, sign, right)
            return is_routine and not _moves_a_mean_inside(left, right)
        if any(self._explains(lemma, left, sign, right) for lemma in self._lemmas):
            return True
        return self._imitates(left, sign, right)

    def is_joined_by(self, work: Steps) -> bool:
        """Whether the working is written from one end of the claim to the other. Equal values could hide a step."""
        ends = ((work.lines[0], self.start), (work.lines[-1], self.goal))
        return all(
            _reorders(line, end) or self._as_written(line) == self._as_written(end) or self._same_sides(line, end)
            for line, end in ends
        )

    def progress(self, lines: list[Term]) -> float:
        """How far some sound lines go, as a share of the lines between the model's ends."""
        pads = [line for line in lines if shape(line) == shape(self.start) or self._wraps_start(line)]
        own = {outline(line) for line in lines if line not in pads} - {outline(self.goal)}
        return min(len(own) / max(len(self.model.lines) - 2, 1), 1)

    def _wraps_start(self, line: Term) -> bool:
        in_model = any(self.start in walk(other) for other in self.model.lines[1:])
        return bool(self.start.args) and self.start in walk(line) and not in_model

    # The model's own steps

    def _as_written(self, line: Term) -> Hashable:
        """To write D(P‖Q) out as its sum leaves an inequality as far from proved as it was, so the two are one here."""
        for end, inner in ((0, 1), (-1, -2)):
            is_named = written_out(self.model.lines[end]).op in _NAMED_SUMS and self.model.direction != "="
            unfolds = is_named and self.model.signs[end] == "=" and line == self.model.lines[end]
            if unfolds and len(self.model.lines) > 3 and self._termwise.equal(line, self.model.lines[inner]):
                line = self.model.lines[inner]
                break
        plain = written_out(line)
        return outline(plain), frozenset(_letters(plain).items())

    def _imitates(self, left: Term, sign: str, right: Term) -> bool:
        """Whether this is a step of the model in other words. Other words could hide a square, or the whole claim."""
        if self._is_crux(left, right):
            return False
        for a, model_sign, b in self._model_steps:
            if (
                (model_sign == "=") == (sign == "=")
                and self._termwise.equal(left, a)
                and self._termwise.equal(right, b)
            ):
                if sign == "=":
                    return not self._termwise.equal(a, b)
                return not any(self._explains(lemma, a, model_sign, b) for lemma in LEMMAS)
        return False

    # Equalities

    @cached_property
    def _moves(self) -> list[Move]:
        moves: list[Move] = [_reorders, self._multiplies_out, self._collects, self._termwise.equal, self._linear.equal]
        if any(operators_in(given) & INDEPENDENCE for given in self.model.frame.hypotheses):
            moves.append(self._uses_independence)
        return [move for move in moves if self.model.direction != "=" or not move(self.start, self.goal)]

    def _multiplies_out(self, left: Term, right: Term) -> bool:
        """Whether brackets are opened or closed, and no terms are collected."""
        ours, theirs = _monomials(left), _monomials(right)
        if len(ours) != len(theirs) or len(ours) >= _MOST_SUMMANDS:
            return False
        for monomial in ours:
            match = next((i for i, other in enumerate(theirs) if self._termwise.equal(monomial, other)), None)
            if match is None:
                return False
            del theirs[match]
        return True

    def _collects(self, left: Term, right: Term) -> bool:
        """Whether like terms are collected, and no brackets are opened."""
        summands = [part for line in (left, right) for part in (line.args if line.op == "add" else [line])]
        is_plain = not any(operators_in(part) - {"symbol", "number", "neg", "mul", "div", "pow"} for part in summands)
        return is_plain and self._termwise.equal(left, right)

    def _uses_independence(self, left: Term, right: Term) -> bool:
        """Independence turns one of Shannon's inequalities into an equality, as in H(X|Y,Z) = H(X|Y)."""
        return any(self._explains(lemma, left, sign, right) for lemma in SHANNON for sign in (r"\le", r"\ge"))

    # Inequalities

    @cached_property
    def _lemmas(self) -> list[Lemma]:
        steps = [step for step in self._model_steps if step[1] != "="]
        theories = {""} | {lemma.theory for lemma in LEMMAS if any(self._explains(lemma, *step) for step in steps)}
        return [lemma for lemma in LEMMAS if lemma.theory in theories and not self._is_claim(lemma)]

    def _is_claim(self, lemma: Lemma) -> bool:
        bounds = self._bounds(lemma, self.start, self.model.direction, self.goal)
        is_general = len(self.start.free | self.goal.free) >= lemma.variables
        return is_general and any(self._termwise.equal(bound, other) for bound, other in bounds)

    def _bounds(self, lemma: Lemma, left: Term, sign: str, right: Term) -> Iterator[tuple[Term, Term]]:
        """Each bound that the lemma puts on one side, with the other side."""
        if is_scalar(left.sort):
            yield from ((bound, right) for bound in lemma.bounds(left, sign not in FALLING, self._signs))
            yield from ((bound, left) for bound in lemma.bounds(right, sign in FALLING, self._signs))

    def _explains(self, lemma: Lemma, left: Term, sign: str, right: Term) -> bool:
        found = (pair for pair in self._bounds(lemma, left, sign, right) if self._termwise.equal(*pair))
        if lemma.is_visible or not self._is_crux(left, right):
            return any(True for _ in found)
        # The more the lemma's bound is simplified, the less there is to tell this step from the claim.
        if self._termwise.equal(left, self.start) and self._termwise.equal(right, self.goal):
            return any(wording(bound) == wording(written_out(other)) for bound, other in found)
        is_inner = shape(left) != shape(self.start) and shape(right) != shape(self.goal)
        return any(
            _letters(bound) == _letters(written_out(other)) or (is_inner and shape(bound) == shape(written_out(other)))
            for bound, other in found
        )

    def _is_crux(self, left: Term, right: Term) -> bool:
        """Whether the two sides are only the ends of the claim, rewritten."""
        return self._linear.equal(left, self.start) and self._linear.equal(right, self.goal)

    # Statements

    def _is_small_inference(self, left: Term, right: Term) -> bool:
        """Whether terms only change sides, or both sides are scaled alike, or the model takes this step."""
        if self._same_sides(left, self.start) and self._same_sides(right, self.goal):
            return False
        if any(self._same_sides(left, a) and self._same_sides(right, b) for a, _, b in self._model_steps):
            return True
        before, after = _sides(left), _sides(right)
        if not (before and after):
            return False
        factor = self._termwise.ratio(before[0] - before[1], after[0] - after[1])
        if factor is None:
            return False
        scales = [factor if a == b == ZERO else self._termwise.ratio(a, b) for a, b in zip(before, after, strict=True)]
        return abs(abs(factor) - 1) < 1e-9 or all(scale and abs(abs(scale / factor) - 1) < 1e-9 for scale in scales)

    def _same_sides(self, one: Term, other: Term) -> bool:
        ours, theirs = _sides(one), _sides(other)
        return one == other or (bool(ours and theirs) and all(map(self._termwise.equal, ours, theirs)))

    def reduces(self, statements: list[Term]) -> bool:
        """Whether true statements lead from the claim, by algebra, to one that a single lemma gives."""
        falls = self.model.direction in FALLING
        claim = self.start - self.goal if falls else self.goal - self.start
        sides = [_sides(statement) for statement in statements]
        if not all(sides) or any(statement.op == "eq" for statement in statements):
            return False
        if not all((self._linear.ratio(high - low, claim) or 0) > 0 for low, high in sides):
            return False
        low, high = sides[-1]
        lemmas = (lemma for lemma in self._lemmas if lemma.is_visible)
        return any(self._explains(lemma, low, r"\le", high) for lemma in lemmas)


def _reorders(left: Term, right: Term) -> bool:
    return shape(left) == shape(right)


def _moves_a_mean_inside(left: Term, right: Term) -> bool:
    """Whether the sides differ as E[X²] and E[X]² do. Such a step is true only where two errors cancel."""

    def without_means(term: Term) -> Term:
        if term.op == "expectation":
            return without_means(term.args[-1])
        return rebuild(term, map(without_means, term.args))

    def functions_of_means(line: Term) -> int:
        return sum(part.op in _CURVED and "expectation" in operators_in(part) for part in walk(line))

    if functions_of_means(left) == functions_of_means(right):
        return False
    return outline(without_means(left)) == outline(without_means(right))


def _letters(term: Term) -> Counter[Term]:
    """How often each free symbol is written. The count falls when a factor cancels."""
    counts = sum(map(_letters, term.args), Counter[Term]()) if term.args else Counter[Term](term.free)
    return Counter({symbol: counts[symbol] for symbol in term.free})


def _sides(statement: Term) -> list[Term]:
    """The sides of a relation between numbers, the lesser first. Nothing for any other term."""
    if statement.op not in ("eq", "le", "lt", *_TURNED) or not is_scalar(statement.args[0].sort):
        return []
    return list(statement.args[::-1] if statement.op in _TURNED else statement.args)


def _monomials(term: Term) -> list[Term]:
    """The summands once every bracket is opened, in the order of their factors."""
    if term.op == "add":
        return [monomial for part in term.args for monomial in _monomials(part)]
    power = rational(term.args[1]) if term.op == "pow" else None
    if power in (2, 3, 4):
        factors = [_monomials(term.args[0])] * int(power)
    elif term.op in ("mul", "div", "neg") and is_scalar(term.sort):
        factors = [_monomials(factor) if exponent > 0 else [1 / factor] for factor, exponent in factors_of(term)]
    else:
        return [term]
    return [product_of(choice) for choice in islice(product(*factors), _MOST_SUMMANDS)]
