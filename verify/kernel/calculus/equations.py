"""The goal t = v that every rule of calculus starts from."""

from collections.abc import Iterator

from verify.kernel.domains import Hypotheses, finite
from verify.kernel.rejection import require
from verify.kernel.rewriting import renamed
from verify.kernel.substitution import Substitution
from verify.language.claims import Claim
from verify.language.sorts import INTEGER, is_scalar
from verify.language.terms import Term
from verify.operators import conditions
from verify.operators.arithmetic import INFINITY, whole
from verify.operators.logic import eq, le

ENDLESS = (INFINITY, -INFINITY)


def left_side(goal: Claim, *ops: str) -> Term:
    """The t of the goal t = v, with a bound symbol that is no size, and is not free in the hypotheses."""
    require(goal.statement.op == "eq", "this is not an equation")
    term = goal.statement.args[0]
    require(term.op in ops and is_scalar(term.sort), f"this is not a number given by {' or '.join(ops)}")
    return renamed(term, (*goal.hypotheses, *goal.dimensions))


def with_left_side(goal: Claim, new: Term) -> Claim:
    return goal.showing(eq(new, goal.statement.args[1]))


def at(term: Term, x: Term, point: Term) -> Term:
    return term if point == x else Substitution({x: point})(term)


def each(setting: Claim, *statements: Term) -> tuple[Claim, ...]:
    return tuple(map(setting.showing, statements))


def constants(x: Term, *terms: Term, known: Hypotheses = ()) -> tuple[Term, ...]:
    """The conditions under which some terms are real numbers that do not depend on x."""
    require(all(finite(term, known) and x not in term.free for term in terms), "this is not a finite constant")
    return tuple(condition for term in terms for condition in conditions(term))


def integers(*terms: Term) -> Iterator[Term]:
    """Conditions under which some terms are whole numbers."""
    for term in terms:
        if term.sort == INTEGER or term.op not in ("add", "neg", "mul", "pow", "factorial"):
            yield whole(term)
        else:
            yield from integers(*term.args)
            if term.op == "pow":
                yield le(0, term.args[1])
