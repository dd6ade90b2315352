"""An integral of tails is a mean, by Tonelli's theorem; and so a bound on all tails is a bound on moments."""

from collections.abc import Iterator
from functools import partial

from verify.kernel import logic, rewriting
from verify.kernel.calculus.integrals import linearity
from verify.kernel.domains import meaning
from verify.kernel.rejection import require
from verify.language.claims import Claim, Prose
from verify.language.sorts import REAL
from verify.language.terms import Number, Term, fresh, has, substitute
from verify.operators import conditions
from verify.operators.any_law import is_mean, mean
from verify.operators.arithmetic import INFINITY, ONE, ZERO, abs_
from verify.operators.calculus import integral
from verify.operators.functions import function_of
from verify.operators.logic import TRUE, all_of, cases, conjuncts, eq, le
from verify.provers import by
from verify.provers.general.arguments import Argument
from verify.provers.general.families.equations import by_bodies
from verify.provers.general.likeness import fingerprint
from verify.provers.general.means.chances import at_the_edge
from verify.provers.general.means.closed_forms import by_calculus, value_of
from verify.provers.general.means.forms import Form, scaled, shallow_form_of
from verify.provers.general.means.integrability import as_moment
from verify.provers.general.means.pointwise import body_at, new_outcome, outside_leaves, weak_relation
from verify.provers.general.means.reasons import Reason, apart_from_goal, instance_of, means_in
from verify.provers.general.means.sight import Sight, inequalities
from verify.provers.general.methods import method, prove, routine
from verify.provers.general.unknowns import leaves, opened
from verify.provers.sketches import Sketch
from verify.provers.tactics import ASSUMED
from verify.runtime.budget import Budget


def _bound_symbol(inner: Claim, outer: Claim) -> Term:
    """The name that it has where two bodies are compared."""
    (symbol,) = inner.statement.free.difference(outer.symbols)
    return symbol


def _as_a_mean(argument: Argument, whole: Term) -> Term:
    """Add that ∫ g(t) P(A_t) dt = E ∫ g(t) 1{A_t} dt, with the inner integral worked out."""
    t, low, high, body = apart_from_goal(whole, argument.goal).args
    w, moving = new_outcome(argument.goal), [leaf for leaf in means_in(body) if t in leaf.free]
    require(len(moving) == 1, "this is no integral of tails")
    layer = outside_leaves(opened(body), {moving[0]: body_at(moving[0], w)})
    inner = integral(t, low, high, layer)
    value = value_of(inner, argument.goal)
    require(value is not None, "the integral at an outcome has no closed form")
    assert value is not None
    inside = all_of(*rewriting.inside_range(inner))
    total = cases(layer, all_of(inside, *(need for need in conditions(layer) if t in need.free)), ZERO, TRUE)
    ends = {key: end for key, end in (("a", low), ("b", high)) if end not in (INFINITY, -INFINITY)}

    name = {"ab": "between", "a": "above", "b": "below", "": "line"}["".join(ends)]

    def at_an_outcome(goal: Claim, budget: Budget) -> Sketch:
        step = Argument(goal, budget)
        mended = goal.statement.args[0]
        plain = substitute(inner, {w: _bound_symbol(goal, argument.goal)})
        step.have(eq(plain, goal.statement.args[1]), by_calculus)
        step.have(eq(mended, plain), partial(by_bodies, then=routine))
        return step.finish()

    def at_a_level(goal: Claim, budget: Budget) -> Sketch:
        step = Argument(goal, budget)
        plain = substitute(mean(layer, w), {t: _bound_symbol(goal, argument.goal)})
        step.have(eq(goal.statement.args[1], plain), partial(by_bodies, then=routine))
        return step.finish()

    def proof(goal: Claim, budget: Budget) -> Sketch:
        steps = Argument(goal, budget)
        of_means, of_integrals = steps.use(f"tonelli_{name}", W=function_of(t, w, total), **ends).args
        steps.have(eq(of_integrals, mean(value, w)), partial(by_bodies, then=at_an_outcome))
        steps.have(eq(whole, of_means), partial(by_bodies, then=at_a_level))
        return steps.finish()

    fact = eq(whole, mean(value, w))
    return argument.have(fact, proof, Prose("By Tonelli's theorem, {0}.", fact))


@method(rank=38, share=0.8)
def by_layers(goal: Claim, budget: Budget) -> Sketch | None:
    integrals = [leaf for leaf in leaves(goal.statement) if leaf.op == "integral" and has(leaf.args[3], "average")]
    if not integrals:
        return None
    argument = Argument(goal, budget)
    argument.suffices(opened(goal.statement))
    for whole in integrals:
        argument.step(rewriting.replace, *_as_a_mean(argument, whole).args, by=ASSUMED)
    return argument.finish(prove)


@method(rank=39)
def splitting_a_series(goal: Claim, budget: Budget) -> Sketch | None:
    """Σ (aₖ + bₖ) = Σ aₖ + Σ bₖ, to infinity."""
    if goal.statement.op != "eq" or (series := goal.statement.args[0]).op != "sum" or series.args[2] != INFINITY:
        return None
    if series.args[3].op != "add" or goal.statement.args[1].op != "add":
        return None
    argument = Argument(goal, budget)
    argument.step(linearity, tuple((ONE, part) for part in series.args[3].args))
    return argument.finish()


@method(rank=37, share=0.7)
def by_the_size_of_an_even_moment(goal: Claim, budget: Budget) -> Sketch | None:
    """E X²ᵏ is E |X|²ᵏ, of which the tails speak."""
    if (relation := weak_relation(goal.statement)) is None or relation[0] != "le" or not is_mean(relation[1]):
        return None
    w, _, body = relation[1].args
    if body.op != "pow" or body.args[0].op == "abs" or body.args[1].op != "mul" or body.args[1].args[0] != Number(2):
        return None
    argument = Argument(goal, budget)
    equation = argument.use("even_moment", quiet=True, X=function_of(w, body.args[0]), k=body.args[1].args[-1])
    kept = tuple(fact for fact in goal.hypotheses if fact.op != "is_finite" or relation[1] not in leaves(fact))

    def of_the_size(claim: Claim, share: Budget) -> Sketch | None:
        return by(logic.weaken, claim, kept, then=lambda lean: prove(lean, share))

    argument.have(le(equation.args[1], relation[2]), of_the_size, say=None)
    return argument.finish()


def _tail_bounds(sight: Sight) -> Iterator[tuple[Term, Term, Term, Term, Term, Term]]:
    """Each hypothesis "P(v ≥ h(t)) ≤ B(t) from t₀ on", with its t, t₀, v, h and B."""
    for fact in sight.goal.hypotheses:
        if fact.op != "forall" or fact.args[0].sort != REAL:
            continue
        t, claim = apart_from_goal(fact, sight.goal).args
        guards, claim = (conjuncts(claim.args[0]), claim.args[1]) if claim.op == "implies" else ([], claim)
        starts = [g.args[0 if g.op in ("le", "lt") else 1] for g in guards if g.op in ("le", "lt", "ge", "gt")]
        if (relation := weak_relation(claim)) is None or not is_mean(relation[1]) or t in starts:
            continue
        body = body_at(relation[1], sight.outcome)
        if body.op == "indicator" and (event := body.args[0]).op in ("le", "lt", "ge", "gt"):
            v, h = event.args if event.op in ("ge", "gt") else event.args[::-1]
            if t not in v.free and not sight.place.is_random(h):
                yield fact, t, starts[0] if starts else ZERO, v, h, relation[2]


def _solved(term: Term, value: Term, part: Term, variable: Term) -> Term | None:
    """The value of a part of the term at which the term has this value."""
    return next((new for old, new in at_the_edge(term, value, variable) if meaning(old) == meaning(part)), None)


@inequalities(rank=2)
def from_all_tails(sight: Sight) -> Iterator[Reason]:
    for fact, t, start, v, h, bound in _tail_bounds(sight):
        for body in (body for body in sight.wanted if body.op != "indicator"):
            base, p = as_moment(body)
            for y, power in dict.fromkeys([(abs_(base), p), (base, p), *([] if p.free else [(body, ONE)])]):
                if (power == ONE and sight.has_a_mean(y)) or sight.place.is_nonnegative(y):
                    yield from _integrated(sight, fact, t, start, v, h, bound, body, y, power)


@inequalities(rank=2)
def centres_of_tails(sight: Sight) -> Iterator[Reason]:
    """A bound on the tails of |X − c| keeps E X near c, and gives a bound on the tails about a median."""
    w = sight.outcome
    for fact, t, start, v, h, bound in _tail_bounds(sight):
        parts, constant = shallow_form_of(v.args[0], w) if v.op == "abs" else Form(())
        if len(parts) != 1 or parts[0][0] != ONE or constant == ZERO:
            continue
        x, gap = parts[0][1], v.args[0]
        if x in sight.wanted:
            yield instance_of("abs_mean_le", **sight.functions(X=gap))
            yield instance_of("square_of_mean_le", **sight.functions(X=gap))
            for body, p in ((v, ONE), (gap**2, ONE + ONE)):
                yield from _integrated(sight, fact, t, start, v, h, bound, body, v, p)
        for event in (body.args[0] for body in sight.wanted if body.op == "indicator"):
            if event.op in ("ge", "gt") and event.args[0].op == "abs" and h == t:
                own, shift = shallow_form_of(event.args[0].args[0], w)
                medians = (half.args[1] for half in sight.events if half.op == "le" and half.args[0] == x)
                for m in (m for m in medians if own == parts and fingerprint(m + shift) == 0):
                    values = {"m": m, "c": -constant, "t": event.args[1], **sight.functions(X=x, A=event)}
                    yield _about_a_median(instance_of("tail_about_a_median", **values), fact, t, bound, event.args[1])


def _about_a_median(halved: Reason, fact: Term, t: Term, bound: Term, level: Term) -> Reason:
    def step(argument: Argument) -> None:
        argument.specialise(fact, level / 2)

    return Reason(le(halved.fact.args[0], 2 * substitute(bound, {t: level / 2})), (halved,), step)


def _integrated(
    sight: Sight, fact: Term, t: Term, start: Term, v: Term, h: Term, bound: Term, body: Term, y: Term, p: Term
) -> Iterator[Reason]:
    """E Yᵖ ≤ aᵖ + ∫ p sᵖ⁻¹ P(Y > s) ds from a on, where the tail bound begins or where it falls below 1."""
    s, w = fresh("s", REAL, fact, *sight.goal.parts), sight.outcome
    level = _solved(y, s, v, w)
    level = _solved(y, s, v.args[0], w) if level is None and v.op == "abs" else level
    time = None if level is None else _solved(h, level, t, t)
    if time is None or sight.place.is_random(time) or (y != body and p == ONE):
        return
    cuts = [start, None if p.free else _solved(bound, ONE, t, t)]  # a later one would ask for an incomplete Γ
    for cut in (cut for cut in cuts if cut is not None and (cut is start or sight.shows(le(start, cut)))):
        a = _solved(time, cut, s, s)
        if a is None:
            continue
        a = ZERO if sight.shows(eq(a, 0)) else a
        weight = ONE if p == ONE else p * s ** (p - 1)
        larger = integral(s, a, INFINITY, scaled(weight, substitute(bound, {t: time})))
        sight.budget.spend(40)
        if (value := value_of(larger, sight.goal)) is not None:
            stated = le(mean(body, w), value if a == ZERO else (a if p == ONE else a**p) + value)
            values = {"X": function_of(w, y), "a": a} | ({} if p == ONE else {"p": p})
            yield Reason(stated, (), partial(_show, stated, fact, values, eq(larger, value), s, time))


def _show(
    stated: Term, fact: Term, values: dict[str, Term], equation: Term, s: Term, time: Term, argument: Argument
) -> None:
    def at_a_level(goal: Claim, budget: Budget) -> Sketch:
        step = Argument(goal, budget)
        level = _bound_symbol(goal, argument.goal)
        given = opened(step.specialise(fact, substitute(time, {s: level})))
        (own,) = (leaf for leaf in means_in(goal.statement.args[0]) if level in leaf.free)
        step.have(le(own, given.args[0 if given.op != "ge" else 1]))
        return step.finish()

    def proof(goal: Claim, budget: Budget) -> Sketch:
        steps = Argument(goal, budget)
        steps.have(equation, by_calculus)
        known = steps.use("moment_le_tails" if "p" in values else "mean_le_tails", **values)
        (tails,) = (leaf for leaf in leaves(known) if leaf.op == "integral")
        steps.have(le(tails, equation.args[0]), partial(by_bodies, then=at_a_level))
        steps.have(le(tails, equation.args[1]))
        return steps.finish()

    argument.have(stated, proof, Prose("Integrating the bound on the tails gives {0}.", stated))
