"""Closed forms: the goal `Equals`, the steps that every evaluation shares, and their use in a claim."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, wraps
from typing import NamedTuple

from verify.backends.symbolic import Unsupported
from verify.kernel.certificates import Certificate, Reduction, Rejected, Rule, check, require, rule
from verify.kernel.rules.calculus.convergence import require_joint_mean
from verify.kernel.rules.calculus.facts import Facts
from verify.kernel.rules.calculus.formulas import (
    ANALYTIC,
    formula,
    has_analytic_part,
    is_finite,
    neat,
    one_branch,
    truth,
)
from verify.kernel.rules.calculus.literals import written_entrywise
from verify.kernel.rules.common import has
from verify.kernel.rules.reals import regions
from verify.kernel.verdict import Axiom, Proof
from verify.language.claims import Claim, Prose
from verify.language.sorts import INTEGER, REAL, is_scalar
from verify.language.terms import OPERATORS, Number, Symbol, Term, apply, fresh, rebuild, substitute, walk
from verify.operators import conditions, expand, unfold
from verify.operators.arithmetic import INFINITY, between, rational
from verify.operators.laws import FAMILIES, support
from verify.operators.logic import TRUE, all_of, cases, conjuncts, eq, gt, lt, ne, negation, or_

ALGEBRA = Axiom(
    "SymPy's algebra",
    "SymPy's differentiation, expansion, factoring and rules of signs are right wherever both sides are defined.",
)
MINORS = Axiom(
    "principal minors",
    "A symmetric matrix is positive semidefinite exactly if no principal minor is negative, and positive definite "
    "exactly if its leading principal minors are positive.",
)

Path = tuple[int, ...]
Hypotheses = tuple[Term, ...]


@dataclass(frozen=True)
class Equals:
    """Wherever the hypotheses are true, the term exists (a limit converges, and so on) and has this value."""

    term: Term
    value: Term
    hypotheses: Hypotheses


class Outcome(NamedTuple):
    term: Term
    goals: tuple[Claim, ...]
    reason: Prose | None


@dataclass(frozen=True)
class Identity:
    """A function `(term, facts, *data) -> (new term, reason)`, and the rule that applies it.

    Wherever the new term exists, so does the old one, with the same value.
    """

    compute: Callable[..., Outcome]
    rule: Rule


def identity(*axioms: Axiom) -> Callable[[Callable[..., tuple[Term, Prose | None]]], Identity]:
    def register(function: Callable[..., tuple[Term, Prose | None]]) -> Identity:
        @lru_cache(maxsize=1 << 10)
        def compute(term: Term, hypotheses: Hypotheses, *data: Hashable) -> Outcome:
            facts = Facts(hypotheses)
            try:
                new, reason = function(renamed(term, hypotheses), facts, *data)
            except Unsupported as error:
                raise Rejected(str(error)) from error
            return Outcome(new, tuple(facts.goals), reason)

        @wraps(function)
        def step(goal: Equals, *data: Hashable) -> Reduction:
            new, goals, reason = compute(goal.term, goal.hypotheses, *data)
            return Reduction((*goals, replace(goal, term=new)), (lambda: reason) if reason else None)

        return Identity(compute, rule(Equals, ALGEBRA, *regions.AXIOMS, *axioms)(step))

    return register


def renamed(term: Term, hypotheses: Hypotheses) -> Term:
    """The same term, with a bound symbol that nothing around it uses. A derivative looks after its own."""
    if term.op not in ANALYTIC - {"derivative", "gradient", "hessian"}:
        return term
    around, scope = (term, *hypotheses), OPERATORS[term.op].scope
    taken = {symbol.name for part in around for symbol in part.free}
    names: dict[Term, Term] = {}
    for x in sorted(term.args[0].free, key=repr):
        names[x] = fresh(x.name, x.sort, *around, *term.args, *names.values()) if x.name in taken else x
    return rebuild(term, (substitute(a, names) if i == 0 or i in scope else a for i, a in enumerate(term.args)))


def plain_conditions(term: Term) -> list[Term]:
    """The conditions of a term that need no quantifier and no analysis."""
    simple = (c for c in conditions(term) if not has(c, "forall"))
    return [condition for condition in simple if not has_analytic_part(condition)]


def inside_range(binder: Term) -> list[Term]:
    """What is known of the bound symbol of an integral, sum, product, average or limit, wherever its value counts."""
    x, first, second = binder.args[:3]
    match binder.op:
        case "sum" | "product":
            return between(first, x, second)
        case "average" if first.op in FAMILIES:
            return between(support(first)[0], x, support(first)[1], strict=not FAMILIES[first.op].discrete)
        case "integral" if first == -INFINITY or second == INFINITY or (rational(second - first) or 0) > 0:
            return between(first, x, second, strict=True)
        case "integral" if is_finite(first) and is_finite(second):
            return [or_(all_of(lt(first, x), lt(x, second)), all_of(lt(second, x), lt(x, first)))]
        case "limit" if is_finite(first):
            return [(gt if second == Number(1) else lt if second == Number(-1) else ne)(x, first)]
        case "limit" if first in (INFINITY, -INFINITY):
            return [gt(x, 2) if first == INFINITY else lt(x, -2)]
    return []


def _known_within(term: Term, index: int, hypotheses: Hypotheses) -> Hypotheses:
    """What may be supposed of an argument, since elsewhere its value does not count."""
    if term.op == "cases":
        earlier = map(negation, term.args[1 : index - index % 2 : 2])
        return (*hypotheses, *earlier, *([] if index % 2 else conjuncts(term.args[index + 1])))
    if term.op == "implies" and index == 1:
        return (*hypotheses, *conjuncts(term.args[0]))
    if not term.args or index not in OPERATORS[term.op].scope:
        return hypotheses
    bound = {symbol.name for symbol in term.args[0].free}
    kept = tuple(h for h in hypotheses if not bound & {symbol.name for symbol in h.free})
    if term.op == "derivative":
        require(term.args[0].sort == REAL, "a derivative is taken in a real variable")
        # A strict inequality between polynomials stays true near the point.
        return (*kept, *filter(_is_open, hypotheses)) if term.args[0] == term.args[2] else kept
    if term.op in ("sup", "inf"):
        return (*kept, *conjuncts(term.args[1])) if index == 2 else kept
    if term.op == "average":
        require_joint_mean(term, kept)
    return (*kept, *inside_range(term)) if term.op in ANALYTIC - {"gradient", "hessian"} else kept


def _is_open(hypothesis: Term) -> bool:
    polynomial = ("number", "symbol", "add", "neg", "mul", "div", "abs")
    sides = (part for side in hypothesis.args for part in walk(side))
    return hypothesis.op in ("lt", "gt", "ne") and all(part.op in polynomial for part in sides)


def locate(term: Term, path: Path, hypotheses: Hypotheses) -> tuple[Term, Hypotheses]:
    """The subterm at a path, and what is known there."""
    for index in path:
        require(0 <= index < len(term.args), "there is no such subterm")
        term = renamed(term, hypotheses)
        term, hypotheses = term.args[index], _known_within(term, index, hypotheses)
    return term, tuple(dict.fromkeys(h for h in hypotheses if h != TRUE))


def put(term: Term, path: Path, value: Term, hypotheses: Hypotheses) -> Term:
    if not path:
        return value
    term, index = renamed(term, hypotheses), path[0]
    require(index > 0 or not OPERATORS[term.op].scope, "a bound symbol is not a subterm")
    new = put(term.args[index], path[1:], value, _known_within(term, index, hypotheses))
    return rebuild(term, (new if i == index else arg for i, arg in enumerate(term.args)))


def spelled_out(term: Term) -> Term:
    """Unfold whatever hides an analytic operator, and write explicit matrices entry by entry.

    A limit and an extremum pass over the points where their body is undefined, so that domain is written out first.
    """
    if (entrywise := written_entrywise(term)) is not None:
        return spelled_out(entrywise)
    if term.op in ("sup", "inf"):
        x, within, body = _jointly(term).args
        domain = all_of(*dict.fromkeys((*conjuncts(within), *plain_conditions(within), *plain_conditions(body))))
        return apply(term.op, x, spelled_out(domain), spelled_out(body))
    if term.op == "limit" and has_analytic_part(term.args[3]) and (needs := plain_conditions(term.args[3])):
        return apply("limit", *map(spelled_out, term.args[:3]), cases(spelled_out(term.args[3]), all_of(*needs)))
    # A product is unfolded to w log u, which stays defined at w = 0 when a numeral takes the place of w.
    hides = term.op in ("defined", "gradient", "hessian", "average", "mul") or not all(map(_is_plain, term.args))
    if hides and has_analytic_part(term) and (unfolded := unfold(term)) is not None:
        return spelled_out(unfolded)
    return rebuild(term, map(spelled_out, term.args))


def _jointly(extremum: Term) -> Term:
    """A supremum of suprema is one over all the variables, since that of an empty set is -∞."""
    x, within, body = extremum.args
    if body.op != extremum.op:
        return extremum
    y, inside, body = _jointly(body).args
    symbols = (*(x.args or (x,)), *(y.args or (y,)))
    outer = {symbol.name for symbol in x.free | within.free}
    if not all(is_scalar(symbol.sort) for symbol in symbols) or outer & {symbol.name for symbol in y.free}:
        return extremum
    return apply(extremum.op, apply("tuple", *symbols), all_of(within, inside), body)


def _is_plain(term: Term) -> bool:
    return not has(term, *FAMILIES, "vector_normal")


@rule(Claim)
def spell_out(goal: Claim) -> Reduction:
    minors = has(goal.statement, "preceq", "prec", "succeq", "succ")
    return Reduction((_spelled_out_claim(goal),), axioms=(MINORS,) * minors)


def _spelled_out_claim(claim: Claim) -> Claim:
    hypotheses = (*claim.hypotheses, *plain_conditions(claim.statement))
    parts = (part for hypothesis in hypotheses for part in conjuncts(spelled_out(hypothesis)))
    return replace(claim, statement=spelled_out(claim.statement), hypotheses=()).assuming(*parts)


def _usable(claim: Claim, part: int) -> Hypotheses:
    require(0 <= part < len(claim.parts), "there is no such part")
    return tuple(h for i, h in enumerate(claim.hypotheses, start=1) if i != part and not has_analytic_part(h))


def located(claim: Claim, part: int, path: Path) -> tuple[Term, Hypotheses]:
    known = _usable(claim, part)
    return locate(claim.parts[part], path, known)


def _closed(claim: Claim, part: int, path: Path, value: Term) -> tuple[Equals, Claim]:
    (target, known), parts = located(claim, part, path), list(claim.parts)
    # (-1)ⁿ is defined for an integer n, but (-1)ˣ for no real x, and a claim says nothing where it is undefined.
    require(target.sort != INTEGER or value.sort == INTEGER, "the value is not plainly whole")
    parts[part] = put(parts[part], path, value, _usable(claim, part))
    return Equals(target, value, known), replace(claim, statement=parts[0], hypotheses=tuple(parts[1:]))


@rule(Claim)
def closed_form(goal: Claim, part: int, path: Path, value: Term) -> Reduction:
    """Put its value in the place of a subterm of the statement (part 0) or of a hypothesis."""
    return Reduction(_closed(goal, part, path, value))


@rule(Claim)
def same_sides(goal: Claim) -> Reduction:
    """Closed forms may leave ∞ = ∞."""
    statement = goal.statement
    require(statement.op in ("eq", "le", "ge") and statement.args[0] == statement.args[1], "the sides differ")
    require(not has_analytic_part(statement), "a side may not exist")
    return Reduction()


@dataclass(frozen=True)
class Replacement:
    part: int
    path: Path
    value: Term
    certificate: Certificate


Closing = tuple[Replacement, ...]


def check_closing(claim: Claim, closing: Closing) -> tuple[Claim, Proof]:
    """The claim with closed forms put in, and their derivation. A counterexample to it is one to the claim."""
    closed, proofs = _spelled_out_claim(claim), []
    for replacement in closing:
        goal, closed = _closed(closed, replacement.part, replacement.path, replacement.value)
        proofs.append(check(goal, replacement.certificate))  # type: ignore[arg-type]
    steps = tuple(dict.fromkeys(step for proof in proofs for step in proof.steps))
    return closed, Proof(steps, tuple(dict.fromkeys(axiom for proof in proofs for axiom in proof.axioms)))


@rule(Equals)
def inner_value(goal: Equals, path: Path, value: Term) -> Reduction:
    target, known = locate(goal.term, path, goal.hypotheses)
    return Reduction((Equals(target, value, known), replace(goal, term=put(goal.term, path, value, goal.hypotheses))))


@rule(Equals, ALGEBRA)
def evaluated(goal: Equals) -> Reduction:
    require(goal.term == goal.value, "the term is not the value")
    require(all(is_finite(v) or v in (INFINITY, -INFINITY) for v in _branches(goal.value)), "this is no closed form")
    facts = Facts(goal.hypotheses)
    facts.need(*conditions(goal.value))
    return Reduction(tuple(facts.goals))


def _branches(term: Term) -> Iterator[Term]:
    if term.op != "cases":
        yield term
        return
    require(not any(map(has_analytic_part, term.args[1::2])), "this is no closed form")
    for value in term.args[::2]:
        yield from _branches(value)


@identity()
def by_cases(term: Term, _facts: Facts, test: Term) -> tuple[Term, Prose]:
    return cases(term, test, term, TRUE), Prose("Take the case {0} first, and then the rest.", test)


@identity()
def same_in_both_cases(term: Term, facts: Facts) -> tuple[Term, None]:
    require(term.op == "cases" and term.args[2:] == (term.args[0], TRUE), "the cases differ")
    facts.need(*conditions(term.args[1]))
    return term.args[0], None


@identity()
def at_value(term: Term, facts: Facts, symbol: Symbol, value: Term) -> tuple[Term, None]:
    require(isinstance(symbol, Symbol) and is_finite(value), "a symbol takes a finite value")
    require(symbol.sort in (REAL, value.sort), "an integer takes an integer value")
    facts.need(*conditions(value), eq(symbol, value))
    return substitute(term, {symbol: value}), None


@identity()
def arithmetic(term: Term, facts: Facts) -> tuple[Term, None]:
    sign = _infinite_sign(expand(term), facts)
    return (neat(formula(term, facts), facts) if sign == 0 else INFINITY if sign > 0 else -INFINITY), None


def _infinite_sign(term: Term, facts: Facts) -> int:
    """±1 if the term is ±∞, and 0 if it is to be read as a finite formula."""
    if term.op == "cases":
        pairs = zip(term.args[::2], term.args[1::2], strict=True)
        return next((_infinite_sign(value, facts) for value, test in pairs if truth(test, facts, frozenset())), 0)
    if term.op == "infinity" or is_finite(term):
        return int(term.op == "infinity")
    require(term.op in ("add", "neg", "mul", "div", "log", "weighted_log"), "this is not arithmetic with infinity")
    signs = [_infinite_sign(arg, facts) for arg in term.args]
    if not any(signs):
        return 0
    finite = [one_branch(a, facts, frozenset()) for a, sign in zip(term.args, signs, strict=True) if sign == 0]
    if term.op == "add":
        require(not {1, -1} <= set(signs), "∞ - ∞ is undefined")
        return max(signs, key=abs)
    require(signs[-1] == {"div": 0, "log": 1, "weighted_log": 1}.get(term.op, signs[-1]), "this is undefined")
    product = -1 if term.op == "neg" else 1
    for sign in (*filter(None, signs), *map(facts.sign, finite)):
        product *= sign
    require(product != 0, "a factor is zero")
    return product
