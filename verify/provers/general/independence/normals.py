"""Uncorrelated affine images of normal vectors are independent; so a linear rule with such an error is the best."""

from collections.abc import Iterator

from verify.kernel.rejection import require
from verify.language.claims import Claim
from verify.language.terms import Term, substitute, walk
from verify.operators.any_law import OMEGA, is_mean
from verify.operators.arithmetic import rational, sum_of
from verify.operators.functions import function_of
from verify.operators.laws import bare
from verify.operators.matrices import identity_like, is_length, is_vector, matrix_product, shape, size_term, zeros
from verify.provers.general.arguments import Argument
from verify.provers.general.means.forms import scaled
from verify.provers.general.means.pointwise import body_at, weak_relation
from verify.provers.general.methods import method
from verify.provers.general.unknowns import opened
from verify.provers.general.vectors.words import frames_of
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget

_NAMES = (("B", "m", "S", "P", "A"), ("W", "z", "V", "Q", "C"))  # in the lemmas, for the first source and the second


def _normal_vectors(goal: Claim) -> dict[Term, Term]:
    """Each with its law."""
    laws = (fact.args for fact in goal.hypotheses if fact.op == "has_law")
    return {substitute(x, {w: OMEGA}): bare(law) for w, law, x in laws if bare(law).op == "vector_normal"}


def _affine(vector: Term, sources: list[Term]) -> list[Term]:
    """Its constant part, and the matrix that acts on each source."""
    terms: dict[Term | None, list[Term]] = {source: [] for source in (None, *sources)}
    for scale, left, core, right in frames_of(opened(vector), OMEGA):
        require(core in terms and not right, "this is not affine in the normal vectors")
        terms[core].append(scaled(scale, matrix_product(left) if left else identity_like(vector)))
    widths = (1, *(shape(source).rows for source in sources))
    rows = size_term(shape(vector).rows)
    return [sum_of(each) if each else zeros(rows, size_term(n)) for each, n in zip(terms.values(), widths, strict=True)]


def _show_independent(u: Term, y: Term, argument: Argument) -> None:
    laws = {x: law for x, law in _normal_vectors(argument.goal).items() if x in walk(u) or x in walk(y)}
    require(1 <= len(laws) <= len(_NAMES), "these are not images of one or two normal vectors")
    (first, *on_u), (second, *on_y) = _affine(u, list(laws)), _affine(y, list(laws))
    values = {"U": function_of(OMEGA, u), "Y": function_of(OMEGA, y), "u": first, "y": second}
    for names, (x, law), p, a in zip(_NAMES, laws.items(), on_u, on_y, strict=False):
        values |= dict(zip(names, (function_of(OMEGA, x), *law.args, p, a), strict=True))
    argument.use("uncorrelated_images" + ("_of_two" if len(laws) > 1 else ""), **values)


@method(rank=31)
def by_zero_correlation(goal: Claim, budget: Budget) -> Sketch | None:
    if goal.statement.op != "are_independent" or any(side.op != "generated" for side in goal.statement.args):
        return None
    u, y = (substitute(side.args[-1], {side.args[0]: OMEGA}) for side in goal.statement.args)
    if not (is_vector(u) and is_vector(y)):
        return None
    argument = Argument(goal, budget)
    _show_independent(u, y, argument)
    return argument.finish()


def _error_in(risk: Term) -> Term | None:
    """The vector of E ‖·‖²."""
    body = body_at(risk, OMEGA) if is_mean(risk) else risk
    is_a_risk = is_mean(risk) and body.op == "pow" and is_length(body.args[0]) and rational(body.args[1]) == 2
    return body.args[0].args[0] if is_a_risk else None


def _data_in(error: Term) -> Iterator[Term]:
    """The random vectors at which it calls an unknown function."""
    calls = (part for part in walk(error) if part.op == "call")
    return (x for call in calls for x in call.args[1:] if is_vector(x) and OMEGA in x.free)


@method(rank=11)
def by_an_independent_error(goal: Claim, budget: Budget) -> Sketch | None:
    """E ‖K Y − B‖² ≤ E ‖T(Y) − B‖², where K Y − B is centred and independent of Y."""
    relation = weak_relation(goal.statement)
    if relation is None or relation[0] != "le" or not _normal_vectors(goal):
        return None
    own, other = map(_error_in, relation[1:])
    if own is None or other is None or {own.op, other.op} != {"add"} or (data := next(_data_in(other), None)) is None:
        return None
    apart = [*(x for x in other.args if x not in own.args), *(-x for x in own.args if x not in other.args)]
    argument = Argument(goal, budget)
    _show_independent(own, data, argument)
    vectors = {"U": own, "V": other, "Z": sum_of(apart)}
    argument.use("independent_error_is_least", **{name: function_of(OMEGA, x) for name, x in vectors.items()})
    return argument.finish()
