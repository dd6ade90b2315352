"""Lower bounds on the mean of the largest of n independent centred normal variables, or of their sizes."""

from collections.abc import Iterator

from verify.language.terms import substitute
from verify.operators.any_law import OMEGA
from verify.operators.arithmetic import ZERO
from verify.operators.functions import function_of
from verify.operators.logic import conjuncts, le
from verify.provers.general.means.reasons import Reason, instance_of
from verify.provers.general.means.sight import Sight, inequalities
from verify.provers.general.tails.forms import last_index
from verify.provers.general.tails.knowledge import law_of, with_index


@inequalities(rank=-1)
def of_a_normal_maximum(sight: Sight) -> Iterator[Reason]:
    for body in (substitute(body, {sight.outcome: OMEGA}) for body in sight.wanted if body.op == "sup"):
        if (n := last_index(body.args[0], list(conjuncts(body.args[1])))) is None:
            continue
        i, member, inside = with_index(body, n, sight.goal)
        x = member.args[0] if member.op == "abs" else member
        law = law_of(x, inside)
        if law is None or law.op != "normal" or law.args[0] != ZERO or i in law.free:
            continue
        values = {"X": function_of(i, OMEGA, x), "v": law.args[1], "n": n}
        if x is member:
            yield instance_of("normal_maximum_ge", **values)
        else:
            yield instance_of(f"normal_largest_size_ge{'' if sight.shows(le(5, n)) else '_for_any_n'}", **values)
