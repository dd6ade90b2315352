"""That a member of a family, a mixture or a product is a distribution."""

from verify import provers
from verify.kernel import rewriting
from verify.language.claims import Claim
from verify.language.sorts import INTEGER, Table
from verify.language.terms import Symbol, Term, fresh, has, rebuild, walk
from verify.operators import unfold
from verify.operators.any_law import is_mean
from verify.operators.arithmetic import ONE, ZERO
from verify.operators.functions import call, function_of
from verify.operators.logic import forall, ge
from verify.operators.tables import DISTRIBUTIONS, at, letters, table
from verify.provers.general.arguments import Argument, reduced
from verify.provers.general.divergences.mixtures import mixed_in
from verify.provers.general.divergences.pairs import outermost
from verify.provers.general.divergences.tensorisation import factors_of
from verify.provers.general.methods import method
from verify.provers.general.unknowns import has_leaves
from verify.provers.sketches import Sketch, found_for
from verify.provers.tactics import ASSUMED
from verify.runtime.budget import Budget


@method(rank=3)
def is_a_distribution(goal: Claim, budget: Budget) -> Sketch | None:
    """Its entries are not negative, or they sum to 1."""
    statement = goal.statement
    if statement.op not in ("eq", "ge") or statement.args[1] != (ONE if statement.op == "eq" else ZERO):
        return None
    left = statement.args[0]
    entry = left.args[1] if (statement.op, left.op) == ("eq", "sum_over") else left
    if entry.op != "at" or (statement.op == "eq" and entry.args[1:] != left.args[:1]):
        return None
    argument = Argument(goal, budget)
    if isinstance(law := entry.args[0], Symbol) and table(law).kind in DISTRIBUTIONS and entry.args[2:] == ():
        if not has_leaves(statement):
            bare = provers.prove(Claim(statement), budget)
            return bare and found_for(Claim(statement), bare)
        (x,) = letters(table(law).alphabets, statement)
        plain = Claim(forall(x, ge(at(law, x), 0)))
        if (proof := provers.prove(plain, budget)) is None:
            return None
        argument.have(plain.statement, found_for(plain, proof))
        argument.specialise(plain.statement, entry.args[1])
        return argument.finish(ASSUMED)
    if statement.op == "eq" and (members := mixed_in(law)):
        return members.instance("mixture_has_mass_one", M=law).proof(goal, budget)
    if (factors := factors_of(entry.args[0])) is None:
        return None
    if statement.op == "eq":
        argument.use("product_has_mass_one", quiet=True, P=factors.family, n=factors.length, xi=factors.sample)
        return argument.finish(ASSUMED)
    i = fresh("i", INTEGER, entry)
    mass = reduced(call(factors.family, i, call(factors.sample, entry.args[1], i)))
    argument.use("prod_nonneg", quiet=True, a=function_of(i, mass), n=factors.length)
    return argument.finish(ASSUMED)


@method(rank=5)
def is_a_product_density(goal: Claim, budget: Budget) -> Sketch | None:
    """It is not negative, or its mean is 1."""
    left = goal.statement.args[0] if goal.statement.op in ("ge", "eq") else goal.statement
    density = left.args[2] if goal.statement.op == "eq" and is_mean(left) else left
    if density.op != "product_density" or goal.statement.args[1] != (ZERO if density is left else ONE):
        return None
    i, length, factor = density.args
    argument = Argument(goal, budget)
    if goal.statement.op == "eq" and density is left:
        return None
    if density is left:
        argument.use("prod_nonneg", quiet=True, a=function_of(i, factor), n=length)
    elif (factors := factors_of(function_of(left.args[0], density))) and factors.common is not None:
        argument.use("power_has_mass_one", quiet=True, P=factors.common, xi=factors.sample, n=length, k=length)
    elif factors:
        argument.use("factors_have_mass_one", quiet=True, P=factors.family, xi=factors.sample, n=length, k=length)
    else:
        argument.use("mean_prod_independent", quiet=True, X=function_of(i, left.args[0], factor), n=length)
    return argument.finish()


@method(rank=7)
def at_each_letter(goal: Claim, budget: Budget) -> Sketch | None:
    """A relation between tables."""
    on_tables = goal.statement.op in ("le", "ge") and any(isinstance(side.sort, Table) for side in goal.statement.args)
    if not on_tables or (meant := unfold(goal.statement)) is None:
        return None
    argument = Argument(goal, budget)
    argument.suffices(reduced(meant))
    return argument.finish()


def _in_members(term: Term) -> Term:
    """With each entry of a mixture written as a sum of its members' entries."""
    if term.op == "at" and term.args[0].op != "law_at" and (meant := unfold(term)) is not None:
        return _in_members(meant)
    if term.op == "defined" and has(term, "sum_of_tables") and not isinstance(term.sort, Table):
        return _in_members(term.args[0])
    return rebuild(term, map(_in_members, term.args))


@method(rank=7)
def by_the_members(goal: Claim, budget: Budget) -> Sketch | None:
    """A statement about the entries of a mixture."""
    if not any(part.op == "at" and has(part, "sum_of_tables") for part in walk(goal.statement)):
        return None
    if (written := _in_members(goal.statement)) == goal.statement:
        return None
    argument = Argument(goal, budget)
    argument.suffices(written)
    for total in (part for part in outermost(written) if part.op == "sum" and part.args[1] == ONE):
        i, _, length, body = total.args
        argument.can(argument.use, "sum_of_masses_nonneg", quiet=True, a=function_of(i, body), n=length)
    return argument.finish()


@method(rank=7)
def at_equal_indices(goal: Claim, budget: Budget) -> Sketch | None:
    """Pⱼ is Pₖ if j = k. No rule replaces one table by another, so the index is replaced."""
    indices = {part.args[1] for part in walk(goal.statement) if part.op == "law_at"}
    facts = (fact for fact in goal.hypotheses if fact.op == "eq" and fact.args[0] != fact.args[1])
    fact = next((fact for fact in facts if fact.args[0] in indices & goal.statement.free), None)
    if fact is None or fact.args[0] in fact.args[1].free:
        return None
    argument = Argument(goal, budget)
    argument.step(rewriting.replace, *fact.args, by=ASSUMED)
    return argument.finish()
