"""Applying the library's theorems of calculus, and working out the limits that they write."""

from collections.abc import Callable, Hashable, Iterator

from verify.kernel import infinities, order
from verify.kernel.calculus.equations import ENDLESS, left_side
from verify.kernel.calculus.limits import limit_by_expansion
from verify.kernel.calculus.schemas import by_schema
from verify.kernel.rewriting import Path, rewrite
from verify.language.claims import Claim
from verify.language.terms import Number, Term
from verify.library.schemas import SCHEMAS
from verify.operators.logic import eq
from verify.provers.sketches import AUTO, Sketch, later
from verify.provers.tactics import ASSUMED

SAME_SIDES = Sketch(order.chain, ((),))
Limit = Callable[[Claim], tuple[Term, Sketch]]  # from a goal lim = lim, the value of that limit and its proof


def schema_data(goal: Claim, name: str, **values: Term) -> tuple[Hashable, ...]:
    """The data of `by_schema`. An integral or a sum on the left of the goal gives its variable, ends and body."""
    pattern = SCHEMAS[name].claim.statement.args[0]
    if pattern.op in ("integral", "sum", "product"):
        letters = (part.args[0] if part.op == "call" else part for part in pattern.args)
        pairs = zip(letters, left_side(goal, pattern.op).args, strict=True)
        values = {repr(letter): value for letter, value in pairs if letter not in ENDLESS} | values
    return name, tuple(values.items())


def applying(name: str, rest: Sketch, side: Callable[[Claim], Sketch] | None = None, /, **values: Term) -> Sketch:
    """Apply a schema. `rest` shows its last given, and `side` the others."""

    def build(goal: Claim, _: object) -> Sketch:
        data = schema_data(goal, name, **values)
        return Sketch(by_schema, data, (*map(side or plainly, by_schema(goal, *data).goals[:-1]), rest))

    return later(build)


def plainly(goal: Claim) -> Sketch:
    """A side condition, which may set a number against an infinite end, or give the value of a limit."""
    op, sides = goal.statement.op, goal.statement.args
    if op in ("le", "lt") and (sides[0] == ENDLESS[1] or sides[1] == ENDLESS[0]):
        return Sketch(infinities.absorb_infinities, (), (ASSUMED,))
    if op in ("eq", "gt") and sides[0].op == "limit":
        return with_limits(later(lambda left, _: SAME_SIDES if len(set(left.statement.args)) == 1 else AUTO))
    return AUTO


def expanded(goal: Claim) -> tuple[Term, Sketch]:
    """The value of the limit on the left of an equation, by its expansion, and the proof of that."""
    sides = (-1 if goal.statement.args[0].args[2] == Number(-1) else 1,)
    value = limit_by_expansion(goal, sides).goals[0].statement.args[0]
    return value, Sketch(limit_by_expansion, (sides,), (SAME_SIDES,))


def with_limits(rest: Sketch, limit: Limit = expanded, side: int = 0) -> Sketch:
    """Put their values for the limits that one side of the statement is made of, and go on."""

    def build(goal: Claim, _: object) -> Sketch:
        proof = rest
        for path, term in _limits_in(goal.statement.args[side], (side,)):
            value, shown = limit(goal.showing(eq(term, term)))
            proof = Sketch(rewrite, (0, path, value), (shown, proof))
        return proof

    return later(build)


def _limits_in(term: Term, path: Path) -> Iterator[tuple[Path, Term]]:
    if term.op == "limit":
        yield path, term
    elif term.op in ("add", "neg", "mul", "div"):
        yield from (found for i, arg in enumerate(term.args) for found in _limits_in(arg, (*path, i)))
