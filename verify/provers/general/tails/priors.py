"""Tails by the PAC-Bayes inequality with a normal prior: of its own supremum, of a length, of a sample covariance."""

from collections.abc import Callable, Iterator
from operator import methodcaller

from verify.language.claims import Claim
from verify.language.sorts import Matrix
from verify.language.terms import Number, Term, walk
from verify.operators.any_law import OMEGA, is_random, sees_the_space
from verify.operators.arithmetic import ONE
from verify.operators.elementary import exp
from verify.operators.functions import function_of
from verify.operators.matrices import operator_norm, transpose
from verify.provers.general.arguments import Argument
from verify.provers.general.methods import prove
from verify.provers.general.tails.bounds import random
from verify.provers.general.tails.knowledge import law_of
from verify.provers.general.unknowns import opened


def by_a_normal_prior(event: Term, bound: Term, goal: Claim) -> Iterator[Callable[[Argument], object]]:
    """The ways to show that the chance of "atom > level" is at most the bound."""
    if event.op != "gt" or is_random(event.args[1]) or sees_the_space(*goal.parts):
        return
    atom, level = opened(event.args[0]), event.args[1]
    for name, values in _instances(atom, level, bound, goal):
        yield methodcaller("use", name, prove, delta=bound, **values)


def _instances(atom: Term, level: Term, bound: Term, goal: Claim) -> Iterator[tuple[str, dict[str, Term]]]:
    if atom.op == "sup" and (posterior := _normal_mean(atom)) is not None:
        theta, law, score = posterior.args
        is_a_ratio = level.op == "log" and level.args[0].op == "div"
        moment = level.args[0].args[0] if is_a_ratio else bound * exp(level)
        yield "normal_pac_bayes", {"W": function_of(theta, OMEGA, score), "v": law.args[1].args[0], "M": moment}
    elif atom.op == "vector_norm" and atom.args[1] == Number(2):
        for proxy in _proxies(atom.args[0], goal):
            yield "length_tail", {"X": random(atom.args[0]), "S": proxy, "a": operator_norm(proxy), "t": level}
    elif atom.op == "operator_norm":
        for total in (part for part in walk(atom) if part.op == "sum" and part.args[1] == ONE):
            i, _, n, body = total.args
            if body.op == "matmul" and body.args[1:] == (transpose(body.args[0]),):
                for spread in _squares_in(atom):
                    yield "covariance_tail", {"X": function_of(i, OMEGA, body.args[0]), "S": spread, "n": n, "t": level}


def _normal_mean(best: Term) -> Term | None:
    """The mean under N(u, vI) in a supremum over u."""
    for part in walk(best.args[2]):
        if part.op == "average" and part.args[1].op == "vector_normal" and part.args[1].args[0] == best.args[0]:
            spread = part.args[1].args[1]
            return part if spread.op == "mul" and [x.op for x in spread.args[1:]] == ["identity"] else None
    return None


def _squares_in(term: Term) -> list[Term]:
    return [x for x in sorted(term.free, key=repr) if isinstance(x.sort, Matrix) and x.sort.rows == x.sort.columns]


def _proxies(x: Term, goal: Claim) -> list[Term]:
    """Its covariance, if it is normal; or the matrices in what is known of it in every direction."""
    if (law := law_of(x, goal)) is not None and law.op == "vector_normal":
        return _squares_in(law)[:1] if law.args[1].op == "symbol" else []
    directions = (fact for fact in goal.hypotheses if fact.op == "forall" and fact.args[0].sort == x.sort)
    return [proxy for fact in directions if x in walk(fact) for proxy in _squares_in(fact)]
