"""The data for the kernel's rules of matrix algebra: the search's rewriting at some moment, told step by step."""

from typing import Protocol

from verify.kernel.fields import Ratio
from verify.kernel.matrices import words as kernel
from verify.language.sorts import is_scalar
from verify.language.terms import Term
from verify.operators.arithmetic import sum_of
from verify.operators.logic import eq
from verify.operators.matrices import shape, trace, transpose, zeros_like
from verify.provers.matrices.algebra import product
from verify.provers.matrices.reasons import Moment, Polynomial, Reason, Rewrite, Scalar, Word
from verify.provers.matrices.setting import Setting
from verify.provers.matrices.words import Rules, order

NOTHING_KNOWN = Moment(0, {}, [], {})


class Equations(Protocol):
    """Each method sees to it that an equation is among the hypotheses, and returns it."""

    def of_rule(self, rule: Rewrite) -> Term: ...

    def of_replacement(self, term: Term, reason: Reason) -> Term: ...

    def of_symmetry(self, letter: Term) -> Term: ...


class Spelling:
    """The search's words and polynomials as terms, in which the transpose of a letter is written as one."""

    def __init__(self, setting: Setting) -> None:
        self._setting = setting

    def letter(self, index: int) -> Term:
        partner = self._setting.flipped[index]
        return transpose(self._setting.letters[partner]) if partner < index else self._setting.letters[index]

    def word(self, word: Word, like: Term, *around: Term) -> Term:
        return product([*around, *map(self.letter, word)], shape(like).rows)

    def scaled(self, c: Scalar, term: Term) -> Term:
        return term if c == 1 else -term if c == -1 else self._setting.scalar_term(c) * term

    def polynomial(self, p: Polynomial, like: Term) -> Term:
        return sum_of(self.scaled(c, self.word(word, like)) for word, c in p.items()) if p else zeros_like(like)

    def between(self, before: Word, middle: Term, after: Word) -> Term:
        return product([*map(self.letter, before), middle, *map(self.letter, after)], None)

    def equation(self, rule: Rewrite) -> Term:
        lead = self.word(rule.lead, self.letter(rule.lead[0]))
        return eq(lead, self.polynomial(rule.value, lead))


def difference(equation: Term) -> Term:
    left, right = equation.args
    return left - right


def _traced(term: Term) -> Term:
    return term if is_scalar(term.sort) else trace(term)


class Rewriting(kernel.Words):
    """The kernel's normal form, which on meeting a term that the search has rewritten takes that step first."""

    def __init__(self, setting: Setting, moment: Moment, equations: Equations) -> None:
        super().__init__(())
        self._setting, self._moment, self._equations = setting, moment, equations
        self._spelling, self._rules = Spelling(setting), Rules(moment.rules, moment.flipped)
        self._indices = {self._spelling.letter(i): i for i in range(len(moment.flipped))}

    def start(self) -> None:
        super().start()
        self.facts: dict[Term, None] = {}
        self.steps: list[tuple[Term, Term, Term]] = []
        self._seen: set[Term] = set()

    def _use(self, equation: Term) -> Term:
        self.facts[equation] = None
        return equation

    def _step(self, old: Term, new: Term, zero: Term) -> None:
        self.replace(old, new)
        self.steps.append((old, new, zero))

    def _is_new(self, term: Term) -> bool:
        is_new = term not in self._seen
        self._seen.add(term)
        return is_new

    def is_symmetric(self, letter: Term) -> bool:
        index = self._indices.get(letter)
        if index is None or self._moment.flipped[index] != index:
            return False
        self._use(self._equations.of_symmetry(letter))
        return True

    def form(self, term: Term) -> kernel.Form:
        reason = self._moment.replacements.get(term)
        if reason is not None and term.op not in ("trace", "matmul") and self._is_new(term):
            equation = self._use(self._equations.of_replacement(term, reason))
            self._step(term, equation.args[1], difference(equation))
        return super().form(term)

    def _indexed(self, word: kernel.Word) -> Word | None:
        return tuple(map(self._indices.__getitem__, word)) if all(x in self._indices for x in word) else None

    def trace_atom(self, atom: Term, word: kernel.Word) -> Ratio:
        if (indexed := self._indexed(word)) is not None and self._is_new(atom):
            self._rewrite_trace(atom, min(self._rules.turns(indexed)))
        return super().trace_atom(atom, word)

    def _rewrite_trace(self, atom: Term, word: Word) -> None:
        spelling = self._spelling
        if (found := self._rules.rule_for_trace(word)) is not None:
            rule, after, share, rest = found
            equation = self._use(self._equations.of_rule(rule))
            traces = (spelling.scaled(c / share, _traced(spelling.word(w, equation.args[0]))) for w, c in rest.items())
            zero = _traced(spelling.between((), difference(equation), after))
            self._step(atom, sum_of(traces), spelling.scaled(1 / share, zero))
        elif (reason := self._moment.replacements.get(self._setting.trace_term(word, self._rules))) is not None:
            equation = self._use(self._equations.of_replacement(atom, reason))
            self._step(atom, equation.args[1], difference(equation))

    def reduction(self, term: Term) -> tuple[tuple[tuple[kernel.Word, Term], ...], list[Term]]:
        """The multiples of rules that cancel a matrix's reducible words, longest first; and the coefficients left."""
        form, zeros = self.form(term), []
        while reducible := [(found, word) for word in form if (found := self._first_rule(word))]:
            (before, rule, after), word = max(reducible, key=lambda pair: order(self._indexed(pair[1]) or ()))
            zero = self._spelling.between(before, difference(self._use(self._equations.of_rule(rule))), after)
            zeros.append((word, zero))
            form = self.cancelled(form, word, zero)
            form.pop(word, None)
        return tuple(zeros), self.coefficients(form)

    def _first_rule(self, word: kernel.Word) -> tuple[Word, Rewrite, Word] | None:
        indexed = self._indexed(word)
        return None if indexed is None else self._rules.first_rule(indexed)
