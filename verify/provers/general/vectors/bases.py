"""An entry of a matrix is eᵢᵀ A eⱼ, so that what is known of the matrix as a whole bears on it."""

from verify.kernel import logic
from verify.language.claims import Claim, Prose
from verify.language.sorts import INTEGER, Matrix
from verify.language.terms import Term, fresh, has, substitute
from verify.operators.arithmetic import ONE
from verify.operators.functions import function_of
from verify.operators.logic import eq, indicator
from verify.operators.matrices import matmul, shape, size_term, transpose
from verify.provers import by
from verify.provers.general.arguments import Argument
from verify.provers.general.methods import method, routine
from verify.provers.general.unknowns import leaves, opened
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget


def _basis_vector(index: Term, size: Term, argument: Argument) -> Term:
    k = fresh("k", INTEGER, *argument.goal.symbols)
    exists = argument.use("exists_vector", quiet=True, a=function_of(k, indicator(eq(k, index))), n=size)
    u = argument.obtain(exists, "u")
    argument.use("inner_with_a_unit_vector", quiet=True, u=u, x=u, j=index)
    return u


def _without_entries(goal: Claim, budget: Budget) -> Sketch | None:
    """The equations that tie forms to entries would hide the forms from the prover for matrices."""
    kept = tuple(fact for fact in goal.hypotheses if not has(fact, "entry"))
    return by(logic.weaken, goal, kept, then=lambda claim: routine(claim, budget))


@method(rank=48, share=0.5)
def by_basis_vectors(goal: Claim, budget: Budget) -> Sketch | None:
    entries = leaves(goal.statement)
    if not entries or any(leaf.op != "entry" or len(leaf.args) != 3 for leaf in entries):
        return None
    wholes = (fact for fact in goal.hypotheses if fact.op != "forall" and not has(fact, "entry"))
    outside = substitute(opened(goal.statement), dict.fromkeys(entries, ONE))
    known = {x for fact in (outside, *wholes) for x in fact.free if isinstance(x.sort, Matrix)}
    if all(leaf.args[0].op == "symbol" and leaf.args[0] not in known for leaf in entries):
        return None
    argument, basis, forms = Argument(goal, budget), dict[tuple[Term, Term], Term](), dict[Term, Term]()
    for leaf in entries:
        a, i, j = leaf.args
        places = (i, size_term(shape(a).rows)), (j, size_term(shape(a).columns))
        for place in places:
            basis[place] = basis[place] if place in basis else _basis_vector(*place, argument)
        u, v = (basis[place] for place in places)
        argument.use("element_by_basis_vectors", quiet=True, A=a, i=i, j=j, u=u, v=v)
        forms[leaf] = matmul(transpose(u), a, v)
    stated = substitute(opened(goal.statement), forms)
    argument.have(stated, _without_entries, Prose("With basis vectors for the indices, {0}.", stated))
    return argument.finish()
