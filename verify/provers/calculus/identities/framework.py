"""What an identity is, and the pieces that its proof in the kernel's rules is put together from."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache, wraps
from typing import NamedTuple

from verify import library
from verify.backends.symbolic import Unsupported
from verify.kernel import instances, logic
from verify.kernel.calculus.equations import ENDLESS, at, with_left_side
from verify.kernel.calculus.integrals import Combination, combined, linearity
from verify.kernel.calculus.schemas import by_schema
from verify.kernel.domains import Hypotheses, meaning
from verify.kernel.rejection import Rejected
from verify.kernel.rewriting import renamed, replace, rewrite
from verify.kernel.substitution import Substitution
from verify.kernel.theorem import Rule
from verify.language.claims import Claim, Prose
from verify.language.terms import Term, has, rebuild
from verify.operators.logic import eq, le, lt
from verify.provers.calculus.facts import Facts
from verify.provers.schemas import applying, schema_data
from verify.provers.sketches import AUTO, Plan, Sketch, Tactic, tactic
from verify.runtime.budget import Budget

ASSUMED = Sketch(logic.assumption)
Sides = Mapping[Term, Sketch]  # the proofs of a step's side conditions, by their statements
Proof = Callable[[Sketch, Sides], Sketch]


class Value(NamedTuple):
    """A term's value, and the proof of term = value."""

    term: Term
    sketch: Sketch


class Rewriting(NamedTuple):
    """`proof(rest, sides)` proves old = v. It is given `rest`, which proves t = v for any t that algebra makes new."""

    new: Term
    reason: Prose | None
    proof: Proof


class Outcome(NamedTuple):
    term: Term
    goals: tuple[Claim, ...]
    reason: Prose | None
    proof: Proof


@dataclass(frozen=True)
class Identity:
    """A function `(term, facts, *data) -> Rewriting`, and the tactic that applies it to the left of term = v."""

    compute: Callable[..., Outcome]
    tactic: Tactic


def identity(function: Callable[..., Rewriting]) -> Identity:
    @lru_cache(maxsize=1 << 10)
    def compute(term: Term, hypotheses: Hypotheses, *data: Hashable) -> Outcome:
        facts = Facts(hypotheses)
        try:
            new, reason, proof = function(renamed(term, hypotheses), facts, *data)
        except Unsupported as error:
            raise Rejected(str(error)) from error
        return Outcome(new, tuple(facts.goals), reason, proof)

    @wraps(function)
    def step(goal: Claim, *data: Hashable) -> Plan:
        new, goals, reason, proof = compute(goal.statement.args[0], goal.hypotheses, *data)

        def build(_: Budget, *premises: Sketch) -> Sketch:
            sides = {side.statement: premise for side, premise in zip(goals, premises, strict=False)}
            return noting(goal, goals, premises, proof(Sketch(onward, (new,), premises[-1:]), sides))

        return Plan((*goals, with_left_side(goal, new)), build, (lambda: reason) if reason else None)

    return Identity(compute, tactic(step))


def noting(goal: Claim, sides: Iterable[Claim], premises: Iterable[Sketch], sketch: Sketch) -> Sketch:
    """A sketch with those side conditions among its hypotheses that were proved from the goal's own."""
    own = Facts(goal.hypotheses).hypotheses
    for side, premise in reversed(list(zip(sides, premises, strict=False))):
        if side.hypotheses == own and side.statement.free <= set(goal.symbols):
            sketch = Sketch(logic.cut, (side.statement,), (premise, sketch))
    return sketch


@tactic
def onward(goal: Claim, new: Term) -> Plan:
    """Put an equal term on the left of an equation."""
    is_same = meaning(goal.statement.args[0]) == meaning(new)
    return Plan((with_left_side(goal, new),), lambda _, rest: rest if is_same else put_left(Value(new, AUTO), rest))


def put_left(value: Value, rest: Sketch) -> Sketch:
    return Sketch(rewrite, (0, (0,), value.term), (value.sketch, rest))


def put_everywhere(values: Iterable[tuple[Term, Value]], rest: Sketch) -> Sketch:
    for old, value in reversed(list(dict(values).items())):
        rest = Sketch(replace, (old, value.term), (value.sketch, rest))
    return rest


def via(rule: Rule, *data: Hashable) -> Proof:
    """The proof of an identity that is one rule of the kernel."""
    return lambda rest, _: Sketch(rule, data, (rest,))


def applied(rule: Rule, term: Term, facts: Facts, *data: Hashable) -> Term:
    """What a rule of the kernel takes a term to. Its needs join those of the facts, but for the pedantic ones."""
    reduction = rule(Claim(eq(term, term), facts.hypotheses), *data)
    givens = reduction.goals[:-1] if rule is by_schema else ()
    for need in (*reduction.needs, *givens):
        if not has(need.statement, "forall", "infinity"):
            Facts(need.hypotheses, facts.goals).need(need.statement)
    return reduction.goals[-1].statement.args[0]


def by_theorem(name: str, term: Term, facts: Facts, /, **values: Term) -> tuple[Term, Proof]:
    """What a schema of the library takes a term to, and the proof of that identity."""
    new = applied(by_schema, term, facts, *schema_data(Claim(eq(term, term), facts.hypotheses), name, **values))
    return new, lambda rest, _: applying(name, rest, **values)


def in_order(low: Term, high: Term, strict: bool = False) -> list[Term]:
    """low ≤ high, which goes without saying if one of them is infinite."""
    if low in ENDLESS or high in ENDLESS:
        return []
    return [lt(low, high) if strict else le(low, high)]


def standard(name: str, x: Term, **values: Term) -> tuple[Term, Value]:
    """The body, in the variable x, of the integral or sum on the left of an axiom; and the value on its right."""
    claim = library.ENTRIES[name].claim
    chosen = {symbol: values[symbol.name] for symbol in claim.symbols}
    left, right = Substitution(dict(chosen.items()))(claim.statement).args
    premises = (*(AUTO for _ in claim.hypotheses), ASSUMED)
    named = tuple((symbol.name, value) for symbol, value in chosen.items())
    return at(left.args[3], left.args[0], x), Value(right, Sketch(instances.by_lemma, (name, named), premises))


def with_body(binder: Term, body: Term) -> Term:
    return rebuild(binder, (*binder.args[:-1], body))


def by_linearity(parts: Combination, rest: Sketch) -> Sketch:
    return Sketch(linearity, (parts,), (AUTO, rest))


def as_combination(binder: Term, parts: Iterable[tuple[Term, Term, Value]], rest: Sketch) -> Sketch:
    """For an integral or a sum whose body is Σ c g, given each c and g and the value that g leads to."""
    parts = list(parts)
    values = ((with_body(binder, body), value) for _, body, value in parts)
    return by_linearity(tuple((constant, body) for constant, body, _ in parts), put_everywhere(values, rest))


def total(parts: Iterable[tuple[Term, Term, Value]]) -> Term:
    return combined(tuple((constant, value.term) for constant, _, value in parts))
