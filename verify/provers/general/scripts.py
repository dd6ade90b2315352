"""Following the written steps of a lemma's proof, which `verify.library.steps` describes."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from verify import provers
from verify.kernel import logic, order
from verify.kernel.rejection import Rejected, require
from verify.kernel.substitution import Substitution
from verify.language.claims import Claim
from verify.language.sorts import INTEGER, OUTCOME, Function, Letter, Matrix, Sort, Table
from verify.language.terms import Symbol, Term, apply, rebuild
from verify.library import ENTRIES
from verify.library.steps import At, AtPoint, Cases, Have, Induction, Move, Step, Use
from verify.operators import randomness, unfold
from verify.operators.any_law import OMEGA
from verify.operators.collections import tuple_
from verify.operators.functions import function_of
from verify.operators.logic import RELATIONS
from verify.operators.tables import tabulate
from verify.provers.general.arguments import Argument, Stuck, symbol_named
from verify.provers.general.lemmas import completed_values, sizes_of
from verify.provers.general.methods import METHODS, Method, prove, routine
from verify.provers.sketches import Sketch
from verify.provers.tactics import with_sizes
from verify.runtime.budget import Budget

Read: TypeAlias = Callable[[str, Sequence[str], Sequence[Symbol]], Term]  # a text, further givens, symbols in scope
_GOING_ON = re.compile(r"(=|<|>|\\le\b|\\ge\b)(.*)", re.DOTALL)
_RELATIONS = {"=": "eq", "<": "lt", ">": "gt", r"\le": "le", r"\ge": "ge"}


@dataclass(frozen=True)
class Script:
    """Steps, and what their formulas are read under."""

    steps: Sequence[Step]
    read: Read
    definitions: tuple[str, ...] = ()
    symbols: tuple[Symbol, ...] = ()

    def __call__(self, goal: Claim, budget: Budget) -> Sketch | None:
        argument, script, last = Argument(goal, budget), self, None
        if (sized := with_sizes(goal)) != goal:
            argument.step(logic.weaken, sized.hypotheses)
        if self.steps:
            ending = self.steps[-1]
            script = script._with(argument.introduce(ending.index if isinstance(ending, Induction) else None))
        for step in self.steps:
            try:
                if (ending_proof := script._ending(step, argument)) is not None:
                    return ending_proof
                script, last = script._make(step, argument, last)
            except Rejected as error:
                error.add_note(f"in the step {step.fact if isinstance(step, Have) else step}"[:300])
                raise
        return argument.finish(_automatically)

    def _with(self, symbols: Sequence[Symbol]) -> "Script":
        return replace(self, symbols=(*self.symbols, *symbols))

    def _following(self, steps: Sequence[Step]) -> "Script":
        return replace(self, steps=steps)

    def _term(self, text: str, *symbols: Symbol) -> Term:
        return _written_out(self.read(text, self.definitions, (*self.symbols, *symbols)))

    def _fact(self, text: str, last: Term | None) -> Term:
        if (link := _GOING_ON.fullmatch(text)) is None:
            return self._term(text)
        require(last is not None and last.op in RELATIONS, "there is no relation to go on from")
        assert last is not None
        return apply(_RELATIONS[link[1]], last.args[1], self._term(link[2]))

    def _make(self, step: Step, argument: Argument, last: Term | None) -> tuple["Script", Term | None]:
        """The script for the later steps, and the latest fact."""
        match step:
            case str():
                last = argument.have(self._fact(step, last), _automatically)
            case Have(fact, steps):
                last = argument.have(self._fact(fact, last), self._following(steps))
            case Use():
                last = argument.use_at(step.name, self._values(step, argument.goal), _automatically)
            case At(values):
                last = self._specialise(dict(values), argument)
            case AtPoint(text, value, steps):
                extremum = self._term(text)
                last = argument.at_point(extremum, self._value(extremum.args[0], value), self._following(steps))
            case Move("each_point"):
                before = argument.goal.symbols
                argument.step(order.bound_on_all)
                return self._with([x for x in argument.goal.symbols if x not in before]), last
            case Move("let", text):
                return replace(self, definitions=(*self.definitions, text)), last
            case Move("obtain", name):
                facts = [fact for fact in argument.goal.hypotheses if _has_an_example(fact)]
                require(bool(facts), "nothing is known to exist")
                return self._with([argument.obtain(facts[-1], name)]), last
            case Move("take", text):
                bound = argument.goal.statement.args[0]
                argument.step(logic.by_example, self._value(bound, text))
                return self._with(argument.introduce()), last
            case Move("suffices", text):
                argument.suffices(self._term(text))
                return self._with(argument.introduce()), last
            case Move("unfold"):
                for given in argument.goal.hypotheses:
                    if (meant := unfold(given)) is not None and meant.op == "forall":
                        argument.unfold(given)
            case Move("suppose_not"):
                argument.step(logic.by_contradiction)
        return self, last

    def _ending(self, step: Step, argument: Argument) -> Sketch | None:
        match step:
            case Cases(condition, if_true, if_false):
                argument.step(logic.by_cases, self._term(condition), by=self._following(if_true))
                return argument.finish(self._following(if_false))
            case Induction(index, first, lasts, base, following):
                data = self._term(index), self._term(first), tuple(map(self._term, lasts))
                start = logic.by_induction(argument.goal, *data).goals[-2]

                def first_goals(goal: Claim, budget: Budget) -> Sketch | None:
                    return self._following(base)(goal, budget) if goal == start else routine(goal, budget)

                argument.step(logic.by_induction, *data, by=first_goals)
                return argument.finish(self._following(following))
            case Move("by", name):
                return argument.finish(METHODS[name].method)
        return None

    def _values(self, use: Use, goal: Claim) -> dict[Term, Term]:
        claim = ENTRIES[use.name].claim
        symbols = [symbol_named(key, claim) for key, _ in use.values]
        texts = {x: text for x, (_, text) in zip(symbols, use.values, strict=True)}
        sorts = Substitution({}, sizes_of({x: self._term(texts[x]) for x in texts if isinstance(x.sort, Matrix)}))
        given: dict[Term, Term] = {x: self._value(Symbol(x.name, sorts.sort(x.sort)), texts[x]) for x in texts}
        own: dict[Term, Term] = {x: x for x in claim.symbols if x in goal.symbols and x not in claim.dimensions}
        if given and set(claim.symbols) - claim.dimensions <= {*given, *own}:
            return own | given
        return next(completed_values(claim, goal, given), own | given)

    def _value(self, symbol: Term, text: str) -> Term:
        head, arrow, body = text.rpartition("=>")
        if arrow and isinstance(symbol.sort, Table):
            letter = Letter(symbol.sort.alphabets[0])  # all of one alphabet
            at = [_argument(name.strip(), letter) for name in head.split(",")]
            entry = self._term(body, *at)
            return tabulate(tuple_(*at), randomness.value(entry) if isinstance(entry.sort, Letter) else entry)
        if not isinstance(symbol.sort, Function):
            return self._term(text)
        names = [name.strip() for name in head.split(",")] if arrow else _customary_names(symbol.sort)
        point = [_argument(name, sort) for name, sort in zip(names, symbol.sort.arguments, strict=True)]
        value = self._term(body, *point)
        return value if value.sort == symbol.sort else function_of(*point, value)

    def _specialise(self, values: dict[str, str], argument: Argument) -> Term | None:
        found = None
        for fact in argument.goal.hypotheses:
            bound = _bound_in_front(fact)
            chosen = [x for x in bound if repr(x).lstrip("\\").replace("lambda", "lam") in values]
            if len(chosen) == len(values) and bound[: len(chosen)] == chosen:
                texts = (values[repr(x).lstrip("\\").replace("lambda", "lam")] for x in chosen)
                if argument.can(argument.specialise, fact, *map(self._value, chosen, texts)):
                    found = argument.goal.hypotheses[-1]
        require(found is not None, "no hypothesis binds these names, with conditions that are routine")
        return found


def _argument(name: str, sort: Sort) -> Symbol:
    """In the place of a letter, xⁿ is a sequence of them, and "x in S" is a letter of the alphabet S."""
    name, _, alphabet = name.partition(" in ")
    if alphabet:
        return Symbol(name, Letter(alphabet))
    _, mark, length = name.partition("^")
    return Symbol(name, Letter(sort.alphabet + mark + length) if isinstance(sort, Letter) else sort)


def _automatically(goal: Claim, budget: Budget) -> Sketch:
    tried: Method = prove if any(fact.op == "forall" for fact in goal.hypotheses) else provers.prove_stated
    if (found := routine(goal, budget) or tried(goal, budget.share(0.3))) is None:
        raise Stuck(goal)
    return found


def _written_out(term: Term) -> Term:
    return _written_out(term.args[0]) if term.op == "defined" else rebuild(term, map(_written_out, term.args))


def _has_an_example(fact: Term) -> bool:
    return fact.op == "exists" or (fact.op == "not" and fact.args[0].op == "forall")


def _bound_in_front(fact: Term) -> list[Term]:
    if fact.op not in ("forall", "implies"):
        return []
    inner = _bound_in_front(fact.args[1])
    return [fact.args[0], *inner] if fact.op == "forall" else inner


def _customary_names(sort: Function) -> list[str]:
    outcomes = [OMEGA.name] if sort.arguments.count(OUTCOME) == 1 else ["u", "v"]
    indices, points = ["i", "j"], ["x", "y", "z"]
    pools = (outcomes if s == OUTCOME else indices if s == INTEGER else points for s in sort.arguments)
    return [pool.pop(0) for pool in pools]
