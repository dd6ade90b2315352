"""f ≈ p, with a polynomial p, as an exact statement."""

from collections.abc import Iterator

from verify.language.sorts import REAL, is_scalar
from verify.language.terms import Number, Term, fresh, substitute, walk
from verify.notation import to_text
from verify.operators import expand, logic
from verify.operators.arithmetic import ONE, ZERO, degree
from verify.operators.orders import taylor

_HIGHEST_ORDER = 4


def expansions(left: Term, right: Term) -> Iterator[tuple[Term, str]]:
    """A polynomial on the right is the Taylor polynomial of the left, at 0 or at the a of its powers of x − a."""
    if not is_scalar(left.sort):
        return
    plain = expand(right)
    small = [x for x in sorted(left.free, key=repr) if x.sort == REAL and 0 < degree(plain, {x}) <= _HIGHEST_ORDER]
    order = degree(plain, set(small))
    if not order or order > _HIGHEST_ORDER or degree(expand(left), set(small)) == order:
        return
    shifts = [part.args for part in walk(right) if part.op == "add" and part.args[1].op == "neg"]
    centres = {x: next((shift[1].args[0] for shift in shifts if shift[0] == x), ZERO) for x in small}
    t = fresh("t", REAL, left, right)
    along = substitute(left, {x: t * x if a == ZERO else a + t * (x - a) for x, a in centres.items()})
    where = ", ".join(f"{to_text(x)} = {to_text(a)}" for x, a in centres.items())
    yield (
        logic.eq(taylor(t, along, ZERO, Number(int(order)), ONE), right),
        f"as the expansion to order {order} at {where}",
    )
