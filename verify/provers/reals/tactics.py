"""Derived rules for real numbers, on the kernel's logic and the lemmas of `library/real_order.py`."""

from collections.abc import Callable, Iterable
from itertools import filterfalse

from verify.backends import smt
from verify.explain.reals import readable, readable_relation
from verify.kernel import logic, order, rewriting
from verify.kernel.domains import finite, is_granted, strict_parts
from verify.kernel.facts import lemmas_for
from verify.kernel.instances import by_lemma, use_theorem
from verify.kernel.reals import by_normal_form, by_ranges, by_solver, sides
from verify.kernel.rejection import require
from verify.kernel.ring import simplified
from verify.kernel.scope import on_spaces_of
from verify.kernel.signs import QUICK, Region, region_of
from verify.language.claims import Claim, Prose, Slots
from verify.language.sorts import REAL, is_scalar
from verify.language.terms import Symbol, Term, apply, canonical, fresh, substitute, walk
from verify.operators import conditions, expand, necessary_conditions
from verify.operators.arithmetic import ONE, ZERO, difference, sum_of
from verify.operators.elementary import exp, log
from verify.operators.logic import all_of, any_of, conjuncts, eq, ge, le, lt, negation
from verify.provers.sketches import Plan, Sketch, found_for, tactic
from verify.provers.tactics import ASSUMED

EXTREMA = ("abs", "max", "min")
FINITENESS = ("is_finite", "is_defined")
_SOLVED = Sketch(by_solver, (QUICK,))


def is_real(statement: Term) -> bool:
    """True for an expanded statement that only compares extended reals."""
    if statement.op in smt.CONNECTIVES:
        return all(map(is_real, statement.args))
    return statement.op in smt.RELATIONS and is_scalar(statement.args[0].sort)


def _real_parts(statements: Iterable[Term]) -> list[Term]:
    return [part for statement in statements for part in conjuncts(expand(statement)) if is_real(part)]


def _after(facts: Iterable[tuple[Term, Sketch]], rest: Sketch) -> Sketch:
    """Show some facts, each by its sketch, and go on with them as hypotheses."""
    for fact, proof in reversed(list(facts)):
        rest = Sketch(logic.cut, (fact,), (proof, rest))
    return rest


# The setting of a goal


@tactic
def within_domain(goal: Claim) -> Plan:
    """Expand the goal, keep the hypotheses about numbers, and add what makes them true and it defined."""
    kept = [hypothesis for hypothesis in goal.hypotheses if hypothesis.op in FINITENESS]
    given = _real_parts(hypothesis for hypothesis in goal.hypotheses if hypothesis not in kept)
    given += [le(1, size) for size in sorted(goal.dimensions, key=repr)]
    region, statement = region_of(tuple(given)), expand(goal.statement)
    needed = [*conditions(goal.statement), *conditions(statement)]
    needed += (condition for part in (*given, *goal.hypotheses) for condition in necessary_conditions(part))
    narrowed = {c: _without_empty_options(c, region) for c in filterfalse(region.evidently, _real_parts(needed))}
    hidden = set(_real_parts(conditions(statement))) - set(_real_parts(conditions(goal.statement)))
    wide = Claim(statement).assuming(*given, *narrowed, *kept)

    def build(_: object, premise: Sketch) -> Sketch:
        narrowings = [(new, _narrowing(old, region)) for old, new in narrowed.items() if new != old]
        proof = found_for(wide, _after(narrowings, premise)) if narrowings else premise
        if any(part.op == "implies" and necessary_conditions(part) for part in given):
            # The conditions of an implication change as it is expanded, and are granted only once that form is given.
            proof = Sketch(logic.weaken, (goal.assuming(*given).hypotheses,), (proof,))
        if set(narrowed).isdisjoint(hidden):
            return proof
        # Only the definitions have these conditions. They hold wherever the statement is false, so suppose that it is.
        denial = _after([(expand(negation(goal.statement)), ASSUMED)], proof)
        return Sketch(logic.by_cases, (goal.statement,), (ASSUMED, denial))

    return Plan((Claim(statement).assuming(*given, *narrowed.values(), *kept),), build)


def _obstacle(option: Term, region: Region) -> Term | None:
    return next((part for part in conjuncts(option) if region.evidently(negation(part))), None)


def _without_empty_options(condition: Term, region: Region) -> Term:
    """The domain of xʸ speaks of a negative x and a whole y, which is only a burden where x ≥ 0."""
    options = [option for option in condition.args if condition.op == "or" and _obstacle(option, region) is None]
    return any_of(*options) if options else condition


def _narrowing(condition: Term, region: Region) -> Sketch:
    """From a disjunction to those of its options that the region leaves possible."""
    evident = Sketch(by_ranges)
    obstacles = (_obstacle(option, region) for option in condition.args)
    proofs = (evident if o is None else Sketch(logic.contradiction, (o,), (ASSUMED, evident)) for o in obstacles)
    return Sketch(logic.each_disjunct, (condition,), tuple(proofs))


@tactic
def refute_hypothesis(goal: Claim, hypothesis: Term) -> Plan:
    require(hypothesis in goal.hypotheses, "this is not a hypothesis")
    opposite = Claim(negation(hypothesis), tuple(other for other in goal.hypotheses if other != hypothesis))
    return Plan(
        (opposite.assuming(*necessary_conditions(hypothesis)),),
        lambda _, premise: Sketch(logic.contradiction, (hypothesis,), (ASSUMED, premise)),
        lambda: Prose("This case is empty, because {0}.", opposite.statement),
    )


def _as_instance(goal: Claim, general: Claim, values: tuple[tuple[Symbol, Term], ...], proof: Sketch) -> Sketch:
    """The goal is the general claim at these values, whose further hypotheses are plainly true there."""
    general = on_spaces_of(goal, general)
    _, *hypotheses, _ = use_theorem(goal, general, values).goals
    conclusion = Sketch(logic.by_definition, (expand(goal.statement),), (ASSUMED,))
    return Sketch(use_theorem, (general, values), (proof, *map(_plainly, hypotheses), conclusion))


def _plainly(goal: Claim) -> Sketch:
    if is_granted(goal):
        return ASSUMED
    is_reflexive = goal.statement.op == "eq" and len(set(goal.statement.args)) == 1
    return Sketch(order.chain, ((),)) if is_reflexive else _SOLVED


def _require_new(goal: Claim, name: Symbol, value: Term) -> None:
    require(all(old.name != name.name for old in (*goal.symbols, *value.free)), "the name is taken")
    require(smt.is_finite(expand(value)) or finite(value, goal.hypotheses), "this may be infinite")


@tactic
def introduce(goal: Claim, name: Symbol, value: Term) -> Plan:
    _require_new(goal, name, value)
    general = goal.assuming(eq(name, value))
    return Plan(
        (general,),
        lambda _, premise: _as_instance(goal, general, ((name, value),), premise),
        lambda: Prose("Put {0}.", eq(name, value)),
    )


@tactic
def name_quantities(goal: Claim, names: tuple[tuple[Symbol, Term], ...]) -> Plan:
    """Show an expanded goal for any values of some finite quantities, keeping only what their records say of them."""
    for name, quantity in names:
        _require_new(goal, name, quantity)
    ops, by_form = {quantity.op for _, quantity in names}, {canonical(quantity): name for name, quantity in names}
    parts = [part for part in goal.parts if part.op not in FINITENESS or part is goal.statement]
    parts += lemmas_for(quantity for _, quantity in names)
    candidates = (term for part in parts for term in walk(part) if term.op in ops)
    renaming = {term: by_form[canonical(term)] for term in candidates if canonical(term) in by_form}
    statement, *hypotheses = (substitute(part, renaming) for part in parts)
    general = Claim(statement).assuming(*hypotheses)

    def explain() -> Prose:
        slot = Slots()
        *others, last = (f"{slot(name)} for {slot(quantity)}" for name, quantity in names)
        return Prose(f"Write {', '.join(others)} and {last}." if others else f"Write {last}.", *slot)

    return Plan((general,), lambda _, premise: _as_instance(goal, general, names, premise), explain)


def extrema_in(goal: Claim) -> list[Term]:
    """The absolute values, maxima and minima that are defined wherever the goal is; inner ones first."""
    return [term for part in goal.parts for term in strict_parts(part) if term.op in EXTREMA and is_scalar(term.sort)]


def _outcomes(extremum: Term) -> list[tuple[Term, list[Term]]]:
    """Each value that it may have, and when it has it."""
    options = (extremum.args[0], -extremum.args[0]) if extremum.op == "abs" else extremum.args
    beats = le if extremum.op == "min" else ge
    return [(best, [beats(best, other) for j, other in enumerate(options) if j != i]) for i, best in enumerate(options)]


def _some_outcome(extremum: Term) -> Term:
    return any_of(*(all_of(eq(extremum, best), *attained) for best, attained in _outcomes(extremum)))


@tactic
def by_largest(goal: Claim, extremum: Term) -> Plan:
    """A case for each value that an absolute value, a maximum or a minimum may have."""
    require(extremum in extrema_in(goal) and len(_outcomes(extremum)) > 1, "this extremum may not be defined")
    outcomes = _outcomes(extremum)
    cases = (rewriting.replace(goal, extremum, best).goals[-1].assuming(*attained) for best, attained in outcomes)

    def build(_: object, *premises: Sketch) -> Sketch:
        names = [fresh(f"u_{{{i}}}", REAL) for i in range(len(extremum.args))]
        general = Claim(_some_outcome(apply(extremum.op, *names)))
        steps = zip(outcomes, premises, strict=True)
        each = tuple(Sketch(rewriting.replace, (extremum, best), (ASSUMED, premise)) for (best, _), premise in steps)
        split = Sketch(logic.each_disjunct, (_some_outcome(extremum),), each)
        return Sketch(use_theorem, (general, tuple(zip(names, extremum.args, strict=True))), (_SOLVED, split))

    return Plan(tuple(cases), build, lambda: Prose("We take each value that {0} can have in turn.", extremum))


# Algebra and order


def _by_order_lemma(goal: Claim, name: str, proofs: Iterable[Sketch], **values: Term) -> Sketch:
    """The lemma concludes the statement, whose sides are its a and b."""
    _, a, b = sides(goal.statement)
    conclusion = Sketch(logic.by_definition, (expand(goal.statement),), (ASSUMED,))
    return Sketch(by_lemma, (name, (("a", a), ("b", b), *values.items())), (*proofs, conclusion))


@tactic
def rearrange(goal: Claim, left: Term, right: Term, multiplier: Term) -> Plan:
    """The gap between the new sides is that between the old ones, times a positive multiplier."""
    op, a, b = sides(goal.statement)
    new = apply(op, left, right)
    by_normal_form(goal.showing(eq(multiplier * (b - a), right - left)))

    def build(_: object, *premises: Sketch) -> Sketch:
        proofs = Sketch(by_normal_form), *premises
        return _by_order_lemma(goal, f"{op}_of_scaled_gap", proofs, c=left, d=right, m=multiplier)

    def explain() -> Prose:
        region = region_of(goal.hypotheses)
        text = "Multiplied by {0}, this becomes {1}." if multiplier.args or multiplier.free else "That is, {1}."
        return Prose(text, readable(multiplier, region), readable_relation(new, region))

    goals = goal.showing(lt(0, multiplier)), goal.showing(new)
    return Plan(goals, build, None if expand(new) == expand(goal.statement) else explain)


@tactic
def restate_hypothesis(goal: Claim, hypothesis: Term) -> Plan:
    """Add the normal form of a hypothesis."""
    require(hypothesis in goal.hypotheses, "this is not a hypothesis")
    op, left, right = sides(hypothesis)
    normal = apply(op, ZERO, simplified(difference(left, right), region_of(goal.hypotheses)))
    rearrange(goal.showing(normal), left, right, ONE)
    known = Sketch(logic.by_definition, (hypothesis,), (ASSUMED,))
    proof = Sketch(rearrange, (left, right, ONE), (Sketch(by_ranges), known))
    return Plan((goal.assuming(normal),), lambda _, premise: _after([(normal, proof)], premise))


@tactic
def suffices(goal: Claim, facts: tuple[Term, ...]) -> Plan:
    by_solver(goal.assuming(*conjuncts(all_of(*facts))), QUICK)
    return Plan(
        tuple(map(goal.showing, facts)),
        lambda _, *premises: _after(zip(facts, premises, strict=True), _SOLVED),
        lambda: Prose("It suffices that {0}.", all_of(*facts)),
    )


@tactic
def add_tangents(goal: Claim, pairs: tuple[tuple[Term, Term], ...], multiplier: Term, least: Term) -> Plan:
    """The gap is Σ f + least, where λ g ≤ f for each pair (g, f), Σ g = 0 and 0 ≤ least."""
    op, low, high = sides(goal.statement)
    require(op == "le", "this is not a weak inequality")

    def premises_of(low: Term, high: Term, least: Term, *parts: Term) -> list[Term]:
        weights, terms = parts[::2], parts[1::2]
        identities = eq(high - low, sum_of([*terms, least])), eq(sum_of(weights), 0)
        return [*identities, le(0, least), *(le(multiplier * g, f) for g, f in zip(weights, terms, strict=True))]

    values = (low, high, least, *(part for pair in pairs for part in pair))
    names = [fresh(f"u_{{{i}}}", REAL, *goal.symbols) for i in range(len(values))]
    general, facts = Claim(le(*names[:2]), tuple(premises_of(*names))), premises_of(*values)

    def build(_: object, *premises: Sketch) -> Sketch:
        rest = _as_instance(goal.assuming(*facts), general, tuple(zip(names, values, strict=True)), _SOLVED)
        return _after(zip(facts, premises, strict=True), rest)

    text = Prose("Since {0}, it suffices to add the bounds {1}.", facts[1], all_of(*facts[3:]))
    return Plan(tuple(map(goal.showing, facts)), build, lambda: text)


def _through(goal: Claim, name: str, f: Callable[[Term], Term], signs: tuple[Term, ...], text: str) -> Plan:
    """Apply an increasing function to both sides."""
    op, left, right = sides(goal.statement)
    require(op != "ne", "this is not an equation or an inequality")
    known = filterfalse(region_of(goal.hypotheses).evidently, signs) if name == "log" else ()
    rest = goal.assuming(*known).showing(apply(op, f(left), f(right)))

    def build(_: object, *premises: Sketch) -> Sketch:
        proofs = [*(ASSUMED for _ in signs), premises[-1]]
        return _after(zip(signs, premises, strict=False), _by_order_lemma(goal, f"{op}_of_{name}_{op}_{name}", proofs))

    return Plan((*map(goal.showing, signs), rest), build, lambda: Prose(text))


@tactic
def take_logarithms(goal: Claim) -> Plan:
    _, left, right = sides(goal.statement)
    return _through(goal, "log", log, (lt(0, left), lt(0, right)), "Take logarithms.")


@tactic
def exponentiate(goal: Claim) -> Plan:
    return _through(goal, "exp", exp, (), "Exponentiate both sides.")


@tactic
def raise_sides(goal: Claim, power: int) -> Plan:
    op, left, right = sides(goal.statement)
    if power == 3:
        return _through(goal, "cube", lambda u: u**3, (), "Cube both sides.")
    require(power == 2, "the sides are only squared or cubed")
    signs = (le(0, left), le(0, right)) if op == "eq" else (le(0, right),)
    return _through(goal, "sq", lambda u: u**2, signs, "Square both sides.")
