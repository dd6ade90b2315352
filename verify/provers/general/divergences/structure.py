"""What the form of its two laws says of a divergence: they are outputs of one channel, or mixtures with one weight."""

from collections.abc import Iterator

from verify.kernel.domains import meaning
from verify.language.claims import Claim
from verify.language.sorts import OUTCOME, is_scalar
from verify.language.terms import Term, has
from verify.operators.functions import function_of
from verify.provers.general.divergences.pairs import Divergence, Instance, Pair

_NAMES = {"hellinger2": "hellinger"}


def _plain(term: Term) -> Term:
    return _plain(term.args[0]) if term.op == "defined" else term


def _channel_and_input(law: Term) -> tuple[Term, Term] | None:
    body = _plain(law.args[1] if law.op == "function" else law)
    if body.op == "output_density":
        return body.args[1], function_of(body.args[0], body.args[3])
    return (body.args[0], body.args[1]) if body.op == "output_law" else None


def _two_parts(law: Term) -> tuple[Term, Term, Term] | None:
    """λ, A and B, of λ A + μ B. The lemma's instance tells whether μ is 1 − λ."""
    body = _plain(law.args[1] if law.op == "function" else law)
    if body.op != "add" or [(part.op, len(part.args)) for part in body.args] != [("mul", 2)] * 2:
        return None
    (weight, first), (_, second) = (part.args for part in body.args)
    if not is_scalar(weight.sort) or any(x.sort == OUTCOME for x in weight.free):
        return None
    if law.op == "function":
        first, second = (function_of(*law.args[0].args, part) for part in (first, second))
    return weight, first, second


def _tilt(law: Term) -> dict[str, Term] | None:
    """Q and f, of exp(f) Q / Z."""
    body = _plain(law.args[1])
    factors = sorted(body.args[0].args, key=lambda factor: factor.op != "exp") if body.op == "div" else []
    if len(factors) != 2 or body.args[0].op != "mul" or factors[0].op != "exp":
        return None
    return {"Q": function_of(*law.args[0].args, factors[1]), "f": function_of(*law.args[0].args, factors[0].args[0])}


def by_structure(divergence: Divergence, goal: Claim) -> Iterator[Instance]:
    name, others = _NAMES.get(divergence.kind, divergence.kind), {}
    if divergence.kind == "f_divergence":
        f = divergence.term.args[0]
        left, right = divergence.pair
        if left.op == right.op == "tensor" and left.args[1] == right.args[1]:
            yield Pair(left.args[0], right.args[0]).instance("f_divergence_of_one_channel", K=left.args[1], f=f)
        sets = [fact.args[1] for fact in goal.hypotheses if fact.op == "convex" and fact.args[0] == f]
        if not sets:
            return
        others = {"f": f, "S": sets[0]}
        yield divergence.pair.instance("f_divergence_ge", **others)
    if divergence.term.op == "kl_between" and has(goal.statement, "density_ratio"):
        for form in ("kl_as_mean_of_log", "kl_as_mean_under_the_second"):
            yield Instance(form, tuple(zip("PQ", divergence.pair, strict=True)))
    if divergence.term.op == "kl_between" and (tilt := _tilt(divergence.pair.q)):
        yield Instance("kl_to_tilted", (("P", divergence.pair.p), *tilt.items()))
    p, q = map(_channel_and_input, divergence.pair)
    if p and q and p[0] == q[0]:
        yield Pair(p[1], q[1]).instance(f"{name}_output_le", K=p[0], **others)
    first, second = map(_two_parts, divergence.pair)
    if first:
        second = second or (first[0], divergence.pair.q, divergence.pair.q)
    elif second:
        first = second[0], divergence.pair.p, divergence.pair.p
    if first and second and meaning(first[0]) == meaning(second[0]):
        yield Pair(first[1], second[1]).instance(f"{name}_convex", R=first[2], U=second[2], lam=first[0], **others)
