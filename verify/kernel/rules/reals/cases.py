"""Rules that change the setting of a goal: its domain, its cases, its variables and its infinite values."""

from math import prod

from verify.backends import smt
from verify.kernel.balls import on_balls
from verify.kernel.facts import ELEMENTARY, lemmas_for
from verify.kernel.rejection import Rejected, require
from verify.kernel.rules.alphabets.lowering import about_integrals
from verify.kernel.rules.cases import defined_parts
from verify.kernel.rules.common import DERIVATIVES, FALSE, substituted
from verify.kernel.scope import may_not_attain
from verify.kernel.signs import AXIOMS, Region, region_of
from verify.kernel.theorem import Axiom, Reduction, old_rule
from verify.language.claims import Claim, Prose
from verify.language.sorts import INTEGER, PROPOSITION, REAL, is_scalar
from verify.language.terms import Symbol, Term, apply, canonical, rebuild, substitute, walk
from verify.operators import conditions, expand, necessary_conditions
from verify.operators.arithmetic import INFINITY, ZERO, rational
from verify.operators.elementary import log
from verify.operators.logic import TRUE, any_of, conjuncts, eq, le, lt, negation

INDUCTION = Axiom("induction", "What holds of one integer, and passes from each to the next, holds from there on.")
_INFINITE = {INFINITY: 1, -INFINITY: -1}


def defined(goal: Claim, *terms: Term) -> tuple[Claim, ...]:
    """The goals that these terms are finite numbers, or statements about them, with a value at the goal's points."""
    require(not may_not_attain(goal, *terms), "an extremum may be infinite")
    for term in map(expand, terms):
        slopes = {part for part in walk(term) if part.op in DERIVATIVES}  # `conditions` cannot tell if they exist
        require(smt.is_finite(term) and (not slopes or slopes <= set(defined_parts(goal))), "this may have no value")
    return tuple(goal.showing(condition) for term in terms for condition in conditions(term))


def is_real(statement: Term) -> bool:
    """True for an expanded statement that only compares extended reals."""
    if statement.op in smt.CONNECTIVES:
        return all(map(is_real, statement.args))
    return statement.op in smt.RELATIONS and is_scalar(statement.args[0].sort)


@old_rule(Claim)
def within_domain(goal: Claim) -> Reduction:
    """Expand the goal, keep the hypotheses about numbers, and suppose what makes them true and it defined."""
    given = [h for hypothesis in goal.hypotheses for h in conjuncts(expand(hypothesis)) if is_real(h)]
    given = [hypothesis for hypothesis in given if not may_not_attain(goal, hypothesis)]
    given += [le(1, size) for size in sorted(goal.dimensions, key=repr)]
    region, statement = region_of(tuple(given)), expand(goal.statement)
    require(not may_not_attain(goal, statement), "this extremum may be infinite")
    needed = [*conditions(goal.statement), *conditions(statement)]
    needed += (condition for part in (*given, *goal.hypotheses) for condition in necessary_conditions(part))
    granted = [c for need in needed for c in conjuncts(expand(need)) if is_real(c) and not region.evidently(c)]
    narrowed = [_without_empty_options(condition, region) for condition in granted]
    # z3 takes every sum over an alphabet to be finite, and one against a measure is an integral.
    axioms = about_integrals(goal) + (() if narrowed == granted else (ELEMENTARY,))
    return Reduction((Claim(statement).assuming(*given, *narrowed),), axioms=axioms)


def _without_empty_options(condition: Term, region: Region) -> Term:
    """The domain of xʸ speaks of a negative x and a whole y, which is only a burden where x ≥ 0."""
    if condition.op != "or":
        return condition
    options = [o for o in condition.args if not any(region.evidently(negation(part)) for part in conjuncts(o))]
    return any_of(*options) if options else condition


@old_rule(Claim)
def by_cases(goal: Claim, condition: Term) -> Reduction:
    require(condition.sort == PROPOSITION, "this is not a statement")
    opposite = negation(condition)
    cases = (*defined(goal, condition), goal.assuming(*conjuncts(condition)), goal.assuming(opposite))
    return Reduction(cases, lambda: Prose("There are two cases: {0} and {1}.", condition, opposite))


@old_rule(Claim)
def by_contradiction(goal: Claim) -> Reduction:
    opposite = goal.statement.args[0] if goal.statement.op == "not" else negation(goal.statement)
    absurd = goal.showing(FALSE).assuming(*conjuncts(opposite))
    return Reduction((absurd,), lambda: Prose("Suppose, for a contradiction, that {0}.", opposite))


@old_rule(Claim)
def refute_hypothesis(goal: Claim, hypothesis: Term) -> Reduction:
    require(hypothesis in goal.hypotheses, "this is not a hypothesis")
    require(
        set(conditions(hypothesis)) <= set(necessary_conditions(hypothesis)), "it may hold where a part is undefined"
    )
    opposite = Claim(negation(hypothesis), tuple(other for other in goal.hypotheses if other != hypothesis))
    return Reduction((opposite,), lambda: Prose("This case is empty, because {0}.", opposite.statement))


@old_rule(Claim)
def note(goal: Claim, fact: Term) -> Reduction:
    """Record a consequence of the hypotheses."""
    return Reduction((*defined(goal, fact), goal.showing(fact), goal.assuming(fact)))


def _require_new(goal: Claim, symbol: Symbol) -> None:
    require(isinstance(symbol, Symbol) and all(old.name != symbol.name for old in goal.symbols), "the name is taken")


@old_rule(Claim, ELEMENTARY)
def name_quantity(goal: Claim, quantity: Term, name: Symbol) -> Reduction:
    """Show the goal for any value of a finite quantity."""
    _require_new(goal, name)
    require(is_scalar(name.sort) and name.sort == quantity.sort, "the name is of another sort")
    require(smt.is_finite(expand(quantity)), "it may be infinite")
    require(smt.is_variable(quantity) and not on_balls(quantity.op), "only a number from another field is named")
    require(all(expand(part) == part for part in goal.parts), "the goal must be expanded first")
    same = (t for part in goal.parts for t in walk(part) if t.op == quantity.op and canonical(t) == canonical(quantity))
    renamed = substituted(goal, dict.fromkeys(same, name), *lemmas_for([quantity]))
    return Reduction((renamed,), lambda: Prose("Write {0} for {1}.", name, quantity))


@old_rule(Claim)
def eliminate(goal: Claim, x: Symbol, value: Term) -> Reduction:
    require(isinstance(x, Symbol) and x not in goal.dimensions, "this is not a free variable")
    require(is_scalar(value.sort) and x.sort in (REAL, value.sort), "an integer must stay one")
    require(all(expand(part) == part for part in goal.parts), "the goal must be expanded first")
    goals = (*defined(goal, value), goal.showing(eq(x, value)), substituted(goal, {x: value}))
    return Reduction(goals, lambda: Prose("Substitute {0}.", eq(x, value)))


@old_rule(Claim)
def introduce(goal: Claim, name: Symbol, value: Term) -> Reduction:
    _require_new(goal, name)
    require(name.sort == REAL and is_scalar(value.sort) and smt.is_finite(expand(value)), "this is not a real number")
    require(all(symbol.name != name.name for symbol in value.free), "the definition is circular")
    goals = (*defined(goal, value), goal.assuming(eq(name, value)))
    return Reduction(goals, lambda: Prose("Put {0}.", eq(name, value)))


@old_rule(Claim, INDUCTION)
def by_induction(goal: Claim, n: Symbol, first: Term, lasts: tuple[Term, ...]) -> Reduction:
    """Upwards from n = first, and no further than any of `lasts`."""
    require(isinstance(n, Symbol) and n.sort == first.sort == INTEGER and n not in goal.dimensions, "not an integer")
    require(all(n not in end.free for end in (first, *lasts)), "the ends depend on the variable")
    statement = expand(goal.statement)
    base, following = (substitute(statement, {n: value}) for value in (first, n + 1))
    step = Claim(following).assuming(*(h for h in goal.hypotheses if n not in h.free), le(first, n))
    step = step.assuming(*(le(n + 1, last) for last in lasts), *conditions(statement), statement)
    bounds = (*defined(goal, first, *lasts), goal.showing(le(first, n)), *(goal.showing(le(n, last)) for last in lasts))
    goals = (*bounds, *defined(goal, base), goal.showing(base), *defined(step.showing(TRUE), following), step)
    return Reduction(goals, lambda: Prose("Use induction on {0}, from {1}.", n, eq(n, first)))


@old_rule(Claim, *AXIOMS)
def settle_infinities(goal: Claim) -> Reduction:
    """Choose the branches that the hypotheses decide, and carry ±∞ up to the comparisons. May raise NeedsCase."""
    region = region_of(goal.hypotheses)
    statement, *hypotheses = (_absorbed(expand(part), region) for part in goal.parts)
    return Reduction((Claim(statement).assuming(*hypotheses),))


def _absorbed(term: Term, region: Region) -> Term:
    """Where the term is defined it equals the result, which is ±∞ or has no infinite part."""
    if smt.is_finite(term) or term in _INFINITE:
        return term
    require(
        bool(on_balls(term.op)) or term.op in (*smt.RELATIONS, *smt.CONNECTIVES, "cases"),
        "this may or may not be infinite",
    )
    if term.op == "cases":
        tests = (_absorbed(arg, region) if i % 2 else arg for i, arg in enumerate(term.args))
        return _absorbed(region.branch(rebuild(term, tests)), region)
    args = [_absorbed(arg, region) for arg in term.args]
    signs = [_INFINITE.get(arg, 0) for arg in args]
    return _with_infinity(term.op, args, signs, region) if any(signs) else rebuild(term, args)


def _with_infinity(op: str, args: list[Term], signs: list[int], region: Region) -> Term:
    def sign(u: Term) -> int:
        return _INFINITE.get(u) or (1 if region.decides(lt(0, u)) else -1 if region.decides(lt(u, 0)) else 0)

    signed = {1: INFINITY, 0: ZERO, -1: -INFINITY}
    match op, signs:
        case "le" | "lt" | "eq" | "ne", (a, b):
            return TRUE if {"le": a <= b, "lt": a < b, "eq": a == b, "ne": a != b}[op] else FALSE
        case "add", _ if not (1 in signs and -1 in signs):
            return signed[max(signs, key=abs)]
        case "neg", (a,):
            return signed[-a]
        case ("mul", _) | ("div", (_, 0)):
            return signed[prod(map(sign, args))]
        case ("div", (0, _)) | ("exp", (-1,)):
            return ZERO
        case ("exp" | "log", (1,)) | ("abs", _):
            return INFINITY
        case "pow", (1, 0) if exponent := rational(args[1]):
            return INFINITY if exponent > 0 else ZERO
        case "weighted_log", (_, 1):
            return signed[sign(args[0])]
        case "weighted_log", (a, 0):
            return signed[a * sign(log(args[1]))]
        case "max" | "min", _:
            best = 1 if op == "max" else -1
            finite = [arg for arg in args if arg not in _INFINITE]
            return signed[best] if best in signs else apply(op, *finite) if finite else signed[-best]
    raise Rejected("this is undefined")
