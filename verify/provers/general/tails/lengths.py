"""The squared length of a sub-Gaussian vector, and that of a fixed vector after a random projection."""

from collections.abc import Callable, Iterator
from functools import partial

from verify.language.claims import Claim
from verify.language.terms import Number, Term, walk
from verify.operators.any_law import is_random
from verify.operators.matrices import is_vector, vector_norm
from verify.provers.general.arguments import Argument
from verify.provers.general.tails.bounds import Bound, Kind, Rate, Shape, generating_source, random
from verify.provers.general.tails.forms import are_alike, is_a_sample_sum, opened_norm, tidy
from verify.provers.general.tails.knowledge import said_of, with_entries
from verify.provers.general.tails.laws import like_gamma
from verify.provers.general.tails.nets import light_entries, sides_of
from verify.runtime.budget import Budget


def _measured(term: Term) -> Term | None:
    """The X of ‖X‖², which may be written as a sum."""
    if term.op == "pow" and term.args[0].op == "vector_norm" and term.args[1] == term.args[0].args[1] == Number(2):
        return term.args[0].args[0]
    vectors = (part.args[0] for part in walk(term) if part.op == "entry" and is_vector(part.args[0]))
    lengths = (x for x in vectors if are_alike(opened_norm(vector_norm(x, 2)).args[0], term))
    return next(lengths, None) if is_a_sample_sum(term) else None


@generating_source(rank=46)
def of_a_sub_gaussian_length(term: Term, sign: int, goal: Claim, budget: Budget) -> Iterator[Bound]:
    """From above, it is no worse than that of a normal vector."""
    if sign <= 0 or (x := _measured(term)) is None:
        return

    def steps(v: Term, argument: Argument, rate: Rate) -> None:
        argument.use("squared_length_generating", with_entries, X=random(x), Y=random(term), v=v, lam=rate.value)

    for v in (fact.args[1] for fact in said_of(x, "sub_gaussian", goal)):
        yield from like_gamma(term, tidy(sides_of(x)[0] / 2), tidy(2 * v), sign, partial(steps, v))


def is_a_projection(term: Term) -> bool:
    """True for A z, where only the matrix is random."""
    if term.op != "matmul" or len(term.args) != 2 or not is_vector(term):
        return False
    return term.args[0].op == "call" and is_random(term.args[0]) and not is_random(term.args[1])


def projected(event: Term) -> Term | None:
    """The z of a strict inequality about ‖A z‖."""
    images = (part.args[0] for part in walk(event) if part.op == "vector_norm" and event.op in ("lt", "gt"))
    return next((image.args[1] for image in images if is_a_projection(image)), None)


@generating_source(rank=46)
def of_a_projection(term: Term, sign: int, goal: Claim, budget: Budget) -> Iterator[Bound]:
    """‖A z‖², where the entries of A are independent, centred, and have their variance as a proxy."""
    if (image := _measured(term)) is None or not is_a_projection(image):
        return
    matrix, z = image.args

    def steps(v: Term, w: Term, first: Callable[[Argument], object], argument: Argument, rate: Rate) -> None:
        first(argument)
        argument.use("projection_generating", A=random(matrix), Y=random(term), z=z, v=v, w=w, lam=rate.value)

    for v, first in light_entries(matrix, goal, budget):
        n, w = sides_of(matrix)[0], tidy(v * vector_norm(z, 2) ** 2)
        shape = Shape(Kind.EXPONENTIAL, tidy(4 * w))
        yield Bound(term, tidy(n * w), tidy(4 * n * w**2), shape, partial(steps, v, w, first))
