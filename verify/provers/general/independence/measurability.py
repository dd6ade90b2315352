"""Measurability: a formula in what is known is known.

𝓐 ⊆ 𝓑 says that two outcomes u and v which agree on 𝓑 agree on 𝓐. So each known variable in a formula at u is replaced
by its value at v, under whatever sums and maxima stand around it.
"""

from collections.abc import Iterator
from functools import partial

from verify.kernel import logic, order, rewriting
from verify.kernel.rejection import require
from verify.language.claims import Claim, Prose
from verify.language.sorts import PROPOSITION, Letter
from verify.language.terms import OPERATORS, Term, has, substitute
from verify.operators import unfold
from verify.operators.functions import function_of
from verify.operators.logic import FALSE, all_of, conjuncts, eq, forall, iff, implies
from verify.operators.matrices import is_numerical
from verify.operators.sigma_algebras import agree, generated, is_coarser, join
from verify.provers import by
from verify.provers.general.arguments import Argument, Stuck
from verify.provers.general.independence.parts import (
    LONGEST_CHAIN,
    Part,
    conclusion,
    facts_of,
    guard_of,
    is_evident,
    lies_in,
    parts,
    plainly,
    single_members,
    sources,
)
from verify.provers.general.methods import Method, method, routine
from verify.provers.general.universals import Fact
from verify.provers.sketches import Sketch, quietly
from verify.provers.tactics import ASSUMED
from verify.runtime.budget import Budget


@method(rank=6)
def by_measurability(goal: Claim, budget: Budget) -> Sketch | None:
    """One σ-algebra lies in another, or two outcomes agree on one."""
    if goal.statement.op == "agree":
        return agreeing(goal, budget) if any(fact.op == "agree" for fact in goal.hypotheses) else None
    if goal.statement.op != "is_coarser" or not lies_in(goal.statement.args[0], goal.statement.args[1], goal):
        return None
    argument = Argument(goal, budget)
    argument.suffices(_meant(goal.statement))
    argument.introduce()
    return quietly(argument.finish(agreeing), Prose("By its form, {0}.", goal.statement))


def _meant(statement: Term) -> Term:
    meant = unfold(statement)
    assert meant is not None
    return meant


def spelled(algebra: Term, u: Term, v: Term) -> Term:
    """That u and v agree on it, in equations and in agreements on unknown σ-algebras."""
    algebra = plainly(algebra)
    match algebra.op, algebra.args:
        case "join", operands:
            return all_of(*(spelled(operand, u, v) for operand in operands))
        case "join_over", (index, within, member):
            return forall(index, implies(within, spelled(member, u, v)))
        case "generated", _:
            return _meant(agree(algebra, u, v))
    return agree(algebra, u, v)


def agreeing(goal: Claim, budget: Budget, depth: int = LONGEST_CHAIN) -> Sketch:
    """u and v agree on a σ-algebra, since they agree on those in the hypotheses."""
    if found := by(logic.assumption, goal):
        return found
    algebra, u, v = goal.statement.args
    algebra, argument = plainly(algebra), Argument(goal, budget)
    again = partial(agreeing, depth=depth)
    match algebra.op, algebra.args:
        case "join", operands:
            for operand in operands:
                argument.have(agree(operand, u, v), again)
            argument.suffices(all_of(*(agree(operand, u, v) for operand in operands)))
            return argument.finish(ASSUMED)
        case "join_over", (index, within, member):
            argument.suffices(forall(index, implies(within, agree(member, u, v))))
            (index,) = argument.introduce()
            if is_evident(FALSE, argument.goal):
                argument.step(logic.absurd)
                return argument.finish()
            part = Part(argument.goal.statement.args[0], (index,))
            for place in single_members(part, join(*_agreements(goal, u, v))):
                argument.step(logic.by_cases, eq(index, place), by=partial(_at, index, place, again))
            return argument.finish(again)
    argument.suffices(spelled(algebra, u, v))
    if algebra.op == "generated":
        return argument.finish(partial(alike, u, v, depth))
    _recall(argument, algebra, u, v, depth)
    return argument.finish(ASSUMED)


def _at(index: Term, place: Term, then: Method, goal: Claim, budget: Budget) -> Sketch:
    argument = Argument(goal, budget)
    argument.step(rewriting.replace, index, place)
    return argument.finish(then)


def _agreements(goal: Claim, u: Term, v: Term) -> list[Term]:
    return [fact.args[0] for fact in goal.hypotheses if fact.op == "agree" and fact.args[1:] == (u, v)]


def _recall(argument: Argument, atom: Term, u: Term, v: Term, depth: int) -> None:
    """Add that u and v agree on one generator of a σ-algebra on which they are known to agree."""
    for algebra in _agreements(argument.goal, u, v):
        if _has(algebra, atom) and argument.can(_pick, argument, algebra, atom, u, v):
            return
    for inclusion in facts_of(argument.goal, "is_coarser") if depth else ():
        if _has(inclusion.statement.args[0], atom) and argument.can(_descend, argument, inclusion, atom, u, v, depth):
            return
    value = atom.args[-1] if atom.op == "generated" else atom
    if value.op == "mean_given":
        outcome, given, _, body = value.args
        fact = argument.use("conditional_mean_is_known", quiet=True, X=function_of(outcome, body), G=given)
        _descend(argument, Fact(fact, ASSUMED), atom, u, v, depth + 1)
        return
    raise Stuck(argument.goal.showing(agree(atom, u, v)))


def _has(algebra: Term, atom: Term) -> bool:
    return any(part.at(atom) is not None for part in parts(algebra))


def _descend(argument: Argument, inclusion: Fact, atom: Term, u: Term, v: Term, depth: int) -> None:
    part, whole = inclusion.statement.args
    argument.have(*inclusion)
    argument.have(agree(whole, u, v), partial(agreeing, depth=depth - 1))
    argument.specialise(argument.unfold(is_coarser(part, whole)), u, v)
    _pick(argument, part, atom, u, v)


def _pick(argument: Argument, algebra: Term, atom: Term, u: Term, v: Term) -> None:
    algebra = plainly(algebra)
    if algebra.op == "join":
        choices = (operand for operand in algebra.args if _has(operand, atom))
        require(any(argument.can(_pick, argument, operand, atom, u, v) for operand in choices), "it is in none of them")
    elif algebra.op == "join_over":
        index, within, member = algebra.args
        fact = argument.have(forall(index, implies(within, spelled(member, u, v))), ASSUMED)
        found = next(values for part in parts(algebra) if (values := part.at(atom)) is not None)
        require(bool(found), "the member does not vary with the index")
        argument.specialise(fact, found[0])
        _pick(argument, substitute(member, {index: found[0]}), atom, u, v)
    else:
        argument.have(spelled(algebra, u, v), ASSUMED)


def alike(u: Term, v: Term, depth: int, goal: Claim, budget: Budget) -> Sketch:
    """t(u) = t(v), or φ(u) ⟺ φ(v), where only the left side has u in it."""
    if found := by(logic.assumption, goal):
        return found
    argument, here = Argument(goal, budget), goal.statement.args[0]
    if u not in here.free:
        return argument.finish(Sketch(order.chain, ((),)) if is_numerical(here) else routine)
    if _is_whole(here, u, v, goal) and argument.can(_recall, argument, generated(u, here), u, v, depth):
        return argument.finish(ASSUMED)
    again = partial(alike, u, v, depth)
    if (guard := guard_of(here)) is not None and not _is_decided(guard, goal):
        argument.step(logic.by_cases, guard, by=again)
        return argument.finish()
    if (written := _written_out(here, u)) != here:
        argument.suffices(
            substitute(goal.statement, {here: written, goal.statement.args[1]: substitute(written, {u: v})})
        )
        return argument.finish(again)
    for path in list(_places(here, (0,), u, v, goal)):
        old, _ = rewriting.locate(argument.goal.statement, path, argument.goal.hypotheses, *argument.goal.symbols)
        argument.step(rewriting.rewrite, 0, path, substitute(old, {u: v}), by=again)
    left = argument.goal.statement.args[0]
    if u not in left.free and is_numerical(left):
        return argument.finish(Sketch(order.chain, ((),)))
    if left.op == "indicator":
        argument.have(iff(left.args[0], argument.goal.statement.args[1].args[0]), again)
        return argument.finish()
    for source in sources(generated(u, left)):  # events and letters, which are not replaced
        require(source.atom.op == "generated" and not is_numerical(source.atom.args[1]), "this variable is not known")
        fact = argument.have(spelled(source.whole, u, v), partial(_spelled_out, source.whole, u, v, depth))
        if fact.op == "eq" and has(left, "at"):  # algebra does not carry equal letters into a table
            argument.step(rewriting.replace, *fact.args)
    return argument.finish()


def _spelled_out(algebra: Term, u: Term, v: Term, depth: int, goal: Claim, budget: Budget) -> Sketch:
    argument = Argument(goal, budget)
    indices = argument.introduce() if goal.statement.op == "forall" else []
    (part,) = parts(algebra)
    _recall(argument, substitute(part.atom, dict(zip(part.indices, indices, strict=True))), u, v, depth)
    return argument.finish(ASSUMED)


def _is_decided(guard: Term, goal: Claim) -> bool:
    return set(conjuncts(guard)) <= set(goal.hypotheses)


def _written_out(term: Term, u: Term) -> Term:
    """Without the names of definitions, and with each conditional variance as a conditional mean."""
    if u not in term.free or not term.args:
        return term
    if term.op in ("defined", "variance_given") or (term.op == "call" and term.args[0].op == "function"):
        return _written_out(_meant(term), u)
    return term


def _is_whole(term: Term, u: Term, v: Term, goal: Claim) -> bool:
    """True for a random variable, and for a formula that is itself a generator of something known."""
    if (term.op == "call" and u in term.args[1:]) or (term.op == "mean_given" and term.args[2] == u):
        return True
    known = [*_agreements(goal, u, v), *(c.args[0] for f in goal.hypotheses if (c := conclusion(f)).op == "is_coarser")]
    formulas = (part for algebra in known for part in parts(algebra) if part.atom.op == "generated")
    return any(part.atom.args[1].op == term.op and part.at(generated(u, term)) is not None for part in formulas)


def _places(term: Term, path: rewriting.Path, u: Term, v: Term, goal: Claim) -> Iterator[rewriting.Path]:
    """The places within a term that are replaced as they stand, or are taken up afresh."""
    for i, arg in enumerate(term.args):
        if u not in arg.free or not arg.args or (i == 0 and OPERATORS[term.op].scope):
            continue
        is_a_stop = guard_of(arg) is not None or _written_out(arg, u) != arg or _has_an_event(arg, u)
        if is_numerical(arg) and (is_a_stop or _is_whole(arg, u, v, goal)):
            yield (*path, i)
        else:
            yield from _places(arg, (*path, i), u, v, goal)


def _has_an_event(term: Term, u: Term) -> bool:
    """True for a number with an event or a letter in it, and no smaller number around that."""

    def is_reached(part: Term) -> bool:
        if u not in part.free or not (part.sort == PROPOSITION or isinstance(part.sort, Letter)):
            return False
        return (part.op == "call" and u in part.args[1:]) or any(map(is_reached, part.args))

    return any(map(is_reached, term.args))
