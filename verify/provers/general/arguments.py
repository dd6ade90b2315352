"""A proof that is written forwards, one checked step after another.

    argument = Argument(goal, budget)
    argument.use("markov", X=function_of(OMEGA, body), t=threshold)
    argument.have(le(mean(body), bound), by=prove)
    return argument.finish()

A step that cannot be made raises Stuck, and leaves the argument as it was.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, overload

from verify import library
from verify.explain.proofs import SILENT
from verify.kernel import logic, order
from verify.kernel.domains import finite, is_granted
from verify.kernel.instances import by_lemma
from verify.kernel.rejection import Rejected, require
from verify.kernel.scope import missing_sizes
from verify.kernel.theorem import Certificate, Rule
from verify.language.claims import Claim, Prose
from verify.language.sorts import INTEGER
from verify.language.terms import Operand, Symbol, Term, as_term, fresh, rebuild, substitute
from verify.notation import to_text
from verify.operators import conditions, unfold
from verify.operators.any_law import OMEGA
from verify.operators.arithmetic import is_finite
from verify.operators.functions import for_each
from verify.operators.logic import all_of, conjuncts
from verify.operators.tables import for_every
from verify.provers.general.likeness import clamped, is_clamped, restated
from verify.provers.general.methods import Method, certified, routine
from verify.provers.general.universals import instance_at
from verify.provers.general.unknowns import leaves
from verify.provers.sketches import Sketch, completed, silenced
from verify.provers.tactics import ASSUMED
from verify.runtime.budget import Budget

_LENGTHS = ("n", "m")  # the symbols at which a lemma's first and second indices end
_AT_A_PLACE = ("output_density", "mean_against_given")  # each binds one point, and is taken at another


class Stuck(Rejected):
    def __init__(self, goal: Claim, why: str = "") -> None:
        super().__init__(why)
        self.goal, self.why = goal, why

    def __str__(self) -> str:
        return f"no proof was found of {to_text(self.goal.statement)}{self.why and f' ({self.why})'}"


class _Step(NamedTuple):
    rule: str
    data: tuple[Hashable, ...]
    premises: tuple[Certificate, ...]  # all but the last
    remark: Prose | None


class Argument:
    def __init__(self, goal: Claim, budget: Budget) -> None:
        self.start, self.goal, self.budget = goal, goal, budget  # `goal` is what is left, with all that is shown
        self._steps: list[_Step] = []

    def step(self, rule: Rule, *data: Hashable, by: Method | Sketch = routine, say: Prose | None = SILENT) -> None:
        """Apply a rule, show all its goals but the last, and go on. With `say=None` it speaks for itself."""
        self.budget.spend()
        reduction = rule(self.goal, *data)
        needs = [silenced(self._shown(need, routine)) for need in rule.open_needs(self.goal, reduction)]
        premises = [self._shown(goal, by) for goal in reduction.goals[:-1]]
        if say is not None:
            premises = [silenced(premise) for premise in premises]
        self._steps.append(_Step(rule.name, data, (*needs, *premises), say))
        self.goal = reduction.goals[-1]

    def _shown(self, goal: Claim, by: Method | Sketch) -> Certificate:
        sketch = by if isinstance(by, Sketch) else by(goal, self.budget)
        if sketch is None:
            raise Stuck(goal)
        return certified(goal, sketch, self.budget)

    def have(self, fact: Term, by: Method | Sketch = routine, say: Prose | None = SILENT) -> Term:
        """Show a fact, and add it to the hypotheses. With `say=None` its own proof is told."""
        if not set(conjuncts(fact)) <= set(self.goal.hypotheses):
            for size in missing_sizes(self.goal, fact):
                self.have(size)
            self.step(logic.cut, fact, by=by, say=say)
        return fact

    def can(self, act: Callable[..., object], /, *arguments: object, **options: object) -> bool:
        """Whether a step such as `self.have` can be made. If so, it is."""
        try:
            with self._all_or_nothing():
                act(*arguments, **options)
        except Rejected:
            return False
        return True

    @contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        goal, count = self.goal, len(self._steps)
        try:
            yield
        except BaseException:
            self.goal = goal
            del self._steps[count:]
            raise

    @overload
    def use(self, name: str, /, **values: Operand) -> Term: ...

    @overload
    def use(self, name: str, /, by: Method, **values: Operand) -> Term: ...

    @overload
    def use(self, name: str, /, by: Method, quiet: bool, **values: Operand) -> Term: ...

    def use(self, name: str, /, by: Any = routine, quiet: Any = False, **values: Operand) -> Term:
        """Add an instance of an entry of the library, whose hypotheses are shown with `by`.

        A function's value is a `function_of(...)`. It need be defined only from 1 to n in its first index, and to m in
        its second. `symbol_named` says how symbols are called.
        """
        require(name in library.ENTRIES, f"the library has no {name}")
        claim = library.ENTRIES[name].claim
        return self.use_at(name, {symbol_named(key, claim): as_term(value) for key, value in values.items()}, by, quiet)

    def use_at(self, name: str, values: Mapping[Term, Term], by: Method = routine, quiet: bool = False) -> Term:
        entry = library.ENTRIES[name]
        require(entry.rests_on is not None, f"{name} has no stored proof")
        with self._all_or_nothing():
            for size in missing_sizes(self.goal, *values.values()):
                self.have(size)
            lengths = [value for name in _LENGTHS for symbol, value in values.items() if repr(symbol) == name]
            data = name, tuple((repr(symbol), self._total(value, lengths)) for symbol, value in values.items())
            stated = all_of(*by_lemma(self.goal, *data).goals[-1].hypotheses[len(self.goal.hypotheses) :])
            fact = reduced(stated)

            def hypothesis(goal: Claim, budget: Budget) -> Sketch:
                plain = goal.showing(reduced(goal.statement))
                if (proof := by(plain, budget)) is None:
                    raise Stuck(plain, f"a hypothesis of {name}")
                return restated(goal, plain.statement, proof)

            def instance(goal: Claim, budget: Budget) -> Sketch:
                inner = Argument(goal, budget)
                inner.step(by_lemma, *data, by=hypothesis)
                return inner.finish(restated(inner.goal, stated, _each_assumed(stated)))

            return self.have(fact, instance, SILENT if quiet else Prose(f"By {entry.known_as}, {{0}}.", fact))

    def _total(self, value: Term, lengths: list[Term]) -> Term:
        """A value that is defined and finite everywhere, and is the given one where the indices are in range."""
        if value.op != "function":
            return value
        point, body = value.args
        indices = [x for x in point.args if x.sort == INTEGER]
        doubtful = [leaf for leaf in leaves(body) if not finite(leaf, self.goal.hypotheses)]
        for index, last in zip(indices, (*lengths, *lengths[-1:]), strict=False):
            if any(index in part.free for part in (*conditions(body), *doubtful)):
                for leaf in (leaf for leaf in doubtful if leaf.free & point.free == {index}):
                    self._finite_at_every_index(leaf, index, last)
                body = substitute(body, {index: clamped(index, last)})
        value = rebuild(value, (point, body))
        for leaf in leaves(body):
            if not finite(value, self.goal.hypotheses) and not finite(leaf, self.goal.hypotheses):
                self.have(for_every([x for x in point.args if x in leaf.free], is_finite(leaf)))
        return value

    def _finite_at_every_index(self, leaf: Term, index: Term, last: Term) -> None:
        def at_the_nearer_end(goal: Claim, budget: Budget) -> Sketch:
            inner = Argument(goal, budget)
            (point,) = inner.introduce()
            return inner.finish(instance_at(in_range, [clamped(point, last)])[1])

        in_range = self.have(for_each(index, last, is_finite(leaf)))
        self.have(for_every([index], is_finite(substitute(leaf, {index: clamped(index, last)}))), at_the_nearer_end)

    def specialise(self, hypothesis: Term, *values: Operand, say: Prose | None = SILENT) -> Term:
        """Add a universal hypothesis at values for its leading symbols, whose conditions must be routine."""
        stated, proof = instance_at(hypothesis, [as_term(value) for value in values])
        return self.have(reduced(stated), restated(self.goal.showing(reduced(stated)), stated, proof), say)

    def at_point(self, extremum: Term, value: Term, by: Method = routine) -> Term:
        """Add that a supremum is at least its body at a value, or an infimum at most. `by` shows it is in the range."""

        def in_range(goal: Claim, budget: Budget) -> Sketch:
            plain = goal.showing(reduced(goal.statement))
            if (proof := by(plain, budget)) is None:
                raise Stuck(plain)
            return restated(goal, plain.statement, proof)

        self.step(order.at_point, extremum, (value,), by=in_range)
        stated = self.goal.hypotheses[-1]
        return self.have(reduced(stated), restated(self.goal.showing(reduced(stated)), stated, ASSUMED))

    def unfold(self, fact: Term) -> Term:
        """Add what a hypothesis means, by one step of its definition."""
        meant = unfold(fact)
        require(meant is not None and is_granted(self.goal.showing(fact)), "this is no hypothesis with a definition")
        assert meant is not None
        return self.have(meant, ASSUMED)

    def obtain(self, fact: Term, name: str | None = None) -> Symbol:
        """Name an example for a known "there is", or for a denied "for all"."""
        bound = (fact.args[0] if fact.op == "not" else fact).args[0]
        symbol = fresh(name or repr(bound), bound.sort, *self.goal.symbols)
        self.step(logic.name_example, fact, symbol)
        return symbol

    def introduce(self, until: str | None = None) -> list[Symbol]:
        """Open the statement's leading ∀ and ⟹; or only as far as the symbol of that name and its conditions."""
        symbols: list[Symbol] = []
        while (op := self.goal.statement.op) == "implies" or (
            op == "forall" and all(repr(x) != until for x in symbols)
        ):
            before = self.goal.symbols
            self.step(logic.arbitrary_value if op == "forall" else logic.suppose_antecedent)
            symbols += (symbol for symbol in self.goal.symbols if symbol not in before)
        return symbols

    def suffices(self, statement: Term, say: Prose | None = SILENT) -> None:
        """Go on with the statement in another form: see `likeness.restated`."""
        hole = Certificate("the rest")
        whole = certified(self.goal, restated(self.goal, statement, Sketch(None, certificate=hole)), self.budget)
        while whole is not hole:
            self._steps.append(_Step(whole.rule, whole.data, whole.premises[:-1], say))
            whole, say = whole.premises[-1], SILENT
        self.goal = self.goal.showing(statement)

    def finish(self, by: Method | Sketch = routine) -> Sketch:
        """Show what is left, and return the whole proof."""
        certificate = self._shown(self.goal, by)
        for step in reversed(self._steps):
            certificate = Certificate(step.rule, step.data, (*step.premises, certificate), step.remark)
        return completed(self.start, certificate)


def _each_assumed(fact: Term) -> Sketch:
    return Sketch(logic.each_conjunct, (), tuple(map(_each_assumed, fact.args))) if fact.op == "and" else ASSUMED


def symbol_named(key: str, claim: Claim) -> Symbol:
    r"""`lam` is \lambda, `sigma` is \sigma, `F` is also \mathcal{F}, and `x_0` is x_{0}."""
    head, _, index = key.partition("_")
    head = "lambda" if head == "lam" else head
    names = [key, *(name + (f"_{{{index}}}" if index else "") for name in (head, f"\\{head}", rf"\mathcal{{{head}}}"))]
    for name in names:
        for symbol in claim.symbols:
            if symbol.name == name:
                return symbol
    raise KeyError(f"{key} is not among {', '.join(map(repr, claim.symbols))}")


def reduced(term: Term) -> Term:
    """With each function that is written out applied to its arguments, and each index as it is within its range."""
    if not term.args:
        return term
    if (term.op, term.args[0].op) in (("call", "function"), ("at", "tabulate")):
        applied = unfold(term)
        assert applied is not None
        return reduced(applied)
    if (term.op, term.args[0].op) == ("law_at", "function") and (written := unfold(term)) is not None:
        point, body = reduced(written).args
        is_entry = body.op == "at" and body.args[1:] == point.args and body.args[0].free.isdisjoint(point.args)
        return body.args[0] if is_entry else rebuild(written, (point, body))
    if term.op in _AT_A_PLACE and term.args[0] != OMEGA and all(OMEGA not in part.free for part in term.args[3:]):
        point, known, place, *parts = term.args  # a substitution renames the point, which would then be printed
        return rebuild(term, map(reduced, (OMEGA, known, place, *(substitute(x, {point: OMEGA}) for x in parts))))
    if is_clamped(term) and term.sort == INTEGER:
        return reduced(term.args[1].args[0])
    return rebuild(term, map(reduced, term.args))
