"""Entropies of real variables, which may be infinite unless the givens show otherwise."""

from collections.abc import Iterator
from functools import partial

from verify.kernel import rewriting
from verify.kernel.infinities import by_form
from verify.language.claims import Claim
from verify.language.sorts import is_scalar
from verify.language.terms import Term, has
from verify.operators.any_law import chance
from verify.operators.arithmetic import ONE, is_finite
from verify.operators.collections import finite_set
from verify.operators.elementary import log
from verify.operators.entropies import entropy_in, has_few_atoms, joined, members_of
from verify.operators.functions import for_each, function_of, in_range
from verify.operators.information import binary_entropy
from verify.operators.laws import bare
from verify.operators.logic import conjuncts, eq, le
from verify.provers.general.algebra import algebra, facts_about
from verify.provers.general.arguments import Argument
from verify.provers.general.families.spans import Span
from verify.provers.general.families.termwise import compares_numbers
from verify.provers.general.information.facts import using
from verify.provers.general.information.lattices import variables_of
from verify.provers.general.methods import method, prove
from verify.provers.general.universals import Fact, instances
from verify.provers.general.unknowns import leaves
from verify.provers.sketches import Sketch
from verify.provers.tactics import ASSUMED
from verify.runtime.budget import Budget

_BITS = finite_set(0, 1)


def of_a_coin(leaf: Term, goal: Claim) -> Iterator[Fact]:
    if leaf.op != "entropy_in" or leaf.args[0].op != "generated":
        return
    outcome, x = leaf.args[0].args
    values = {"X": function_of(outcome, x)}
    for fact in (*goal.hypotheses, *(instance.statement for instance in instances(goal, [leaf]))):
        if fact.op == "has_law" and bare(fact.args[1]).op == "bernoulli" and fact.args[2] == x:
            (p,) = bare(fact.args[1]).args
            yield Fact(eq(leaf, binary_entropy(p)), partial(_by_lemma, "entropy_of_bernoulli", values | {"p": p}))
        elif fact.op == "forall" and fact.args[1].op == "member" and fact.args[1].args == (x, _BITS):
            value = binary_entropy(chance(eq(x, 1), outcome))
            yield Fact(eq(leaf, value), partial(_by_lemma, "entropy_of_zeros_and_ones", values))
            yield Fact(le(leaf, log(2)), partial(_by_lemma, "entropy_of_zeros_and_ones_le", values))


facts_about(of_a_coin)


def _by_lemma(name: str, values: dict[str, Term], goal: Claim, budget: Budget) -> Sketch:
    argument = Argument(goal, budget)
    using(name, values, argument)
    return argument.finish(ASSUMED)


@method(rank=6)
def finite_entropy(goal: Claim, budget: Budget) -> Sketch | None:
    """It is at most the sum of the entropies of its variables."""
    if goal.statement.op != "is_finite" or (entropy := goal.statement.args[0]).op != "entropy_in":
        return None
    variables = list(dict.fromkeys(x for member in members_of(entropy.args[0]) for x in variables_of(member)))
    if not variables or any(x.op != "generated" for x in variables):
        return None
    argument = Argument(goal, budget)
    if entropy == entropy_in(variables[0]):
        facts = [argument.have(*fact) for fact in of_a_coin(entropy, goal)]
        return argument.finish(Sketch(by_form)) if facts else None
    *others, last = variables
    argument.have(is_finite(entropy_in(last)))
    if others:
        argument.have(is_finite(entropy_in(joined(*others))))
    using(
        "entropy_of_join_le",
        {"K": entropy.args[0], "F": joined(*others) if others else last, "G": last},
        argument,
        quiet=True,
    )
    return argument.finish(Sketch(by_form))


@method(rank=31)
def member_by_member(goal: Claim, budget: Budget) -> Sketch | None:
    """H(Xⁿ) is at most the sum of the entropies of its members, and equals it if they are independent."""
    if not compares_numbers(goal.statement) or not has(goal.statement, "entropy_in"):
        return None
    for leaf in leaves(goal.statement):
        if leaf.op != "entropy_in" or (sample := leaf.args[0]).op != "join_over" or has_few_atoms(sample):
            continue
        i, within, member = sample.args
        n = conjuncts(within)[-1].args[-1]
        if within != in_range(i, n) or member.op != "generated" or not is_scalar(member.args[1].sort):
            continue
        argument, total = Argument(goal, budget), Span("sum", i, ONE, n, entropy_in(member)).term
        if le(leaf, total) in goal.hypotheses:
            continue
        argument.have(for_each(i, n, is_finite(entropy_in(member))))
        values = {"X": function_of(i, *member.args), "n": n}
        if argument.can(argument.use, "entropy_of_independent_sample", **values):
            argument.have(eq(leaf, total), algebra)
            argument.step(rewriting.replace, leaf, total, by=ASSUMED)
        else:
            argument.use("entropy_of_sample_le", **values)
            argument.have(le(leaf, total), algebra)
        return argument.finish(prove)
    return None
