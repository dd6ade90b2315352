"""The steps of the search. Each leaves its side conditions as goals, so that the search can turn back from one."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from verify.kernel import logic, order, rewriting
from verify.kernel.instances import by_lemma, use_theorem
from verify.kernel.matrices import analysis
from verify.kernel.rejection import Rejected, require
from verify.kernel.substitution import Substitution
from verify.language.claims import Claim, Prose
from verify.language.sorts import Matrix, is_scalar
from verify.language.terms import Symbol, Term, apply, fresh, size, substitute
from verify.operators import conditions
from verify.operators.arithmetic import ONE
from verify.operators.collections import tuple_
from verify.operators.logic import TRUE, all_of, conjuncts, eq, ge, gt, le, succ
from verify.operators.matrices import inverse, shape, transpose, zeros_like
from verify.provers.matrices import functions, has_matrices, principles
from verify.provers.matrices.algebra import Sign, is_square
from verify.provers.matrices.justification import Justification, for_the_reals, instance_of
from verify.provers.matrices.reasons import Arithmetic, Law, law
from verify.provers.matrices.rewriting import NOTHING_KNOWN
from verify.provers.matrices.setting import ORDERS, Setting, gap, relations, signed
from verify.provers.sketches import Plan, Sketch, tactic
from verify.provers.tactics import ASSUMED, granted
from verify.runtime.budget import Budget

_LONG = 18  # parts of a relation that is not worth repeating


def sole_relation(goal: Claim, *ops: str) -> Term:
    relation, *others = relations(goal.statement)
    require(not others and relation.op in ops, "the statement is not of the right form")
    return relation


def _showing(goal: Claim, *statements: Term, defining: Sequence[Term] = ()) -> tuple[Claim, ...]:
    """The goals that some terms are defined and that some statements are defined and true, unless they are granted."""
    goal = granted(goal)
    needs = [condition for term in (*defining, *statements) for condition in conditions(term)]
    return tuple(goal.showing(need) for need in dict.fromkeys((*needs, *statements)) if need not in goal.hypotheses)


def _plan(
    goal: Claim,
    sides: Sequence[Claim],
    mains: Sequence[Claim],
    finish: Callable[..., Sketch],
    explain: Callable[[], Prose] | None = None,
) -> Plan:
    """Add the side goals to what is granted. Then `finish` gets that goal, and the proofs of the main goals."""

    def build(_: Budget, *premises: Sketch) -> Sketch:
        sketch = finish(granted(goal).assuming(*(side.statement for side in sides)), *premises[len(sides) :])
        for side, proof in reversed(list(zip(sides, premises, strict=False))):
            sketch = Sketch(logic.cut, (side.statement,), (proof, sketch))
        return Sketch(logic.weaken, (granted(goal).hypotheses,), (sketch,))

    return Plan((*sides, *mains), build, explain)


def _using(principle: Law, rest: Sketch) -> Sketch:
    """A formula of the library whose premises are among the hypotheses."""
    premises, _ = instance_of(*principle)
    return Sketch(by_lemma, tuple(principle), (*(ASSUMED for _ in premises), rest))


@tactic
def evident(goal: Claim, aloud: bool = True) -> Plan:
    """The sides have one normal form, or the sign of their difference shows in how it is written."""
    setting, relation = Setting(goal), sole_relation(goal, "eq", "ne", *ORDERS)
    require(setting.holds(relation), "this is not evident")

    def build(_: Budget) -> Sketch:
        justification = Justification(goal, setting)
        justification.show(relation)
        return justification.sketch()

    def explain() -> Prose:
        if relation.op != "eq":
            return Prose("From its form, {0}.", goal.statement)
        side = relation.args[1]
        value = setting.value(side)
        shown = setting.scalar_term(value) if is_scalar(side.sort) else setting.matrix_term(value, side)
        text = "Both sides of {0} reduce to {1}." if size(relation) < _LONG else "Both sides reduce to {1}."
        return Prose(text, relation, shown)

    return Plan((), build, explain if aloud else None)


@tactic
def decompose(goal: Claim, multiplier: Term, total: Term) -> Plan:
    """A positive multiple of the gap equals a sum whose sign is evident."""
    relation, setting = sole_relation(goal, "le", "lt"), Setting(goal)
    scaled = gap(relation) if multiplier == ONE else multiplier * gap(relation)
    require(setting.is_zero(scaled - total), "the sum is not the gap")
    require(setting.sign(total) >= ORDERS[relation.op], "the sign of the sum is not evident")
    positive = [] if multiplier == ONE else [gt(multiplier, 0)]

    def finish(known: Claim) -> Sketch:
        justification, sign = Justification(known, setting), ORDERS[relation.op]
        justification.show(signed(total, sign))
        if multiplier == ONE:
            justification.rearrange(relation, signed(total, sign), setting.now())
        else:
            justification.rearrange(signed(scaled, sign), signed(total, sign), setting.now())
            justification.by_arithmetic(relation, Arithmetic((signed(scaled, sign), *positive)), setting.now())
        return justification.sketch()

    text = Prose("{0} equals {1}, in which no term is negative.", scaled, total)
    if setting.facts.get(total):
        text = Prose("Rearranged, this is {0}.", goal.statement)
    return _plan(goal, _showing(goal, *positive, defining=[total]), (), finish, lambda: text)


@tactic
def by_principle(goal: Claim, principle: Law) -> Plan:
    """Use a formula of the library."""
    premises, conclusions = principles.stated(principle)
    sides = _showing(goal, *premises, defining=[value for _, value in principle.values])
    opening = principles.OPENINGS[principle.name]
    text = Prose(opening + ", {0}.", all_of(*conclusions))
    if list(conclusions) == relations(goal.statement):
        if sides and premises:
            text = Prose(opening + ", it is enough that {0}.", premises[-1])
        return _plan(goal, sides, (), lambda _: _using(principle, ASSUMED), lambda: text)
    return _plan(goal, sides, [goal.assuming(*conclusions)], lambda _, rest: _using(principle, rest), lambda: text)


@tactic
def both_ways(goal: Claim) -> Plan:
    goals = order.antisymmetry(granted(goal)).goals
    text = Prose("Bounding each side by the other, it is enough that {0}.", all_of(*(g.statement for g in goals)))
    return _plan(goal, (), goals, lambda _, *proofs: Sketch(order.antisymmetry, (), proofs), lambda: text)


@tactic
def quadratic_form(goal: Claim) -> Plan:
    """A symmetric matrix has the sign of its quadratic form."""
    relation = sole_relation(goal, "preceq", "prec")
    principle = law("pos_of_forms" if relation.op == "prec" else "nonneg_of_forms", A=gap(relation))
    (symmetric, general), (conclusion,) = instance_of(*principle)
    (implication,) = logic.arbitrary_value(granted(goal).showing(general)).goals
    (form,) = logic.suppose_antecedent(implication).goals
    x = implication.statement.args[0].args[0]

    def finish(known: Claim, proof: Sketch) -> Sketch:
        justification = Justification(known, Setting(Claim(goal.statement)))
        justification.add(general, Sketch(logic.arbitrary_value, (), (Sketch(logic.suppose_antecedent, (), (proof,)),)))
        justification.take(by_lemma, tuple(principle), (ASSUMED, ASSUMED))
        justification.rearrange(relation, relations(conclusion)[0], NOTHING_KNOWN)
        return justification.sketch()

    text = Prose("We check symmetry, and that {0} for any vector {1} but zero.", form.statement, x)
    return _plan(goal, _showing(goal, symmetric), [form], finish, lambda: text)


@tactic
def replace(goal: Claim, old: Term, new: Term) -> Plan:
    """Put an equal term in the place of another."""
    goals = rewriting.replace(granted(goal), old, new).goals
    sides = _showing(goal, defining=[new])

    def build(budget: Budget, *premises: Sketch) -> Sketch | None:
        *side_proofs, equal, rest = premises
        equation = _plan(goals[0], sides, goals[:1], lambda _, proof: proof).build(budget, *side_proofs, equal)
        replaced = Sketch(rewriting.replace, (old, new), (equation or equal, rest))
        return Sketch(logic.weaken, (granted(goal).hypotheses,), (replaced,))

    return Plan((*sides, *goals), build)


@tactic
def as_real_numbers(goal: Claim, nonnegative: tuple[Term, ...]) -> Plan:
    """Name the atoms of the normal forms. What is kept of them are the hypotheses and the signs of some terms."""
    setting, relation = Setting(goal), sole_relation(goal, "eq", "ne", "le", "lt")
    require(is_scalar(relation.args[0].sort), "the statement is not about numbers")
    require(all(map(setting.sign, nonnegative)), "a sign is not evident")
    known = [*setting.known, *(signed(term, setting.sign(term)) for term in nonnegative)]
    known = [
        r for r in known if r.op in ("eq", "ne", "le", "lt") and is_scalar(r.args[0].sort) and setting.has_value(gap(r))
    ]
    setting.value(gap(relation))
    values = {r: list(map(setting.value, r.args)) for r in (relation, *known)}
    normal = {r: apply(r.op, *map(setting.scalar_term, sides)) for r, sides in values.items()}
    used = set().union(*(side.free_symbols for sides in values.values() for side in sides))
    atoms = {term: atom for term, atom in setting.atoms.items() if atom in used}
    hidden = (term for term in atoms if term.op != "symbol")
    names: dict[Term, Term] = {t: fresh(f"t_{{{i}}}", t.sort, *goal.symbols) for i, t in enumerate(hidden, start=1)}

    def named(r: Term) -> Term:
        return apply(r.op, *(setting.scalar_term(side, names) for side in values[r]))

    # A normal form may be undefined where its term is not.
    known = [r for r in known if named(r).free and _is_defined(normal[r], setting)]
    signs = {
        t: Sign.POSITIVE if atom.is_positive else Sign.NONNEGATIVE for t, atom in atoms.items() if atom.is_nonnegative
    }
    real = [r for r in setting.known if not has_matrices(r)]
    facts = [
        *real,
        *map(named, known),
        *((gt if sign == Sign.POSITIVE else ge)(names.get(t, t), 0) for t, sign in signs.items()),
    ]
    rest = granted(Claim(named(relation)).assuming(*facts))

    def finish(given: Claim, proof: Sketch) -> Sketch:
        justification = Justification(given, setting)
        for r in known:
            justification.show(r)
            justification.rearrange(normal[r], r, setting.now())
        for term, sign in signs.items():
            justification.show(signed(term, sign))
        data = rest, tuple((name, term) for term, name in names.items() if name in rest.symbols)
        justification.take(use_theorem, data, (proof, *(ASSUMED for _ in rest.hypotheses)))
        justification.rearrange(relation, Substitution(dict(data[1]))(rest.statement), setting.now())
        return justification.sketch()

    shown = all_of(*(eq(name, term) for term, name in names.items() if name in rest.statement.free))
    text = Prose("With {0}, it remains to show that {1}.", shown, rest.statement)
    explain = (lambda: text) if rest.statement.free & set(names.values()) else None
    return _plan(goal, _showing(goal, defining=(*nonnegative, normal[relation])), [rest], finish, explain)


def _is_defined(term: Term, setting: Setting) -> bool:
    with suppress(Rejected):
        return all(map(setting.holds, conditions(term)))
    return False


@tactic
def eigenvector(goal: Claim, extreme: Term, symmetric: bool) -> Plan:
    """An extreme eigenvalue has an eigenvector. The operator norm is one for AᵀA once squared, or for ±A if A = Aᵀ."""
    (a,) = extreme.args
    require(is_square(a) if symmetric else extreme.op == "operator_norm" and shape(a).columns != 1, "wrong shape")
    principle = law(f"{extreme.op}_eigenvector" if symmetric else "singular_vector", A=a)
    premises, (fact,) = instance_of(*principle)
    options = fact.args if fact.op == "or" else (fact,)
    v = fresh("v", options[0].args[0].sort, *goal.symbols)
    facts = [substitute(option.args[1], {option.args[0]: v}).args for option in options]

    def finish(_: Claim, *proofs: Sketch) -> Sketch:
        named = [
            Sketch(logic.name_example, (option, v), (proof,)) for option, proof in zip(options, proofs, strict=True)
        ]
        return _using(principle, Sketch(logic.each_disjunct, (fact,), tuple(named)) if named[1:] else named[0])

    text = "Take a unit vector with {0}." if len(options) == 1 else "Take a unit vector with {0}, or else with {1}."
    cases = [granted(goal).assuming(*pair) for pair in facts]
    sides = _showing(goal, *premises, defining=[a])
    return _plan(goal, sides, cases, finish, lambda: Prose(text, *(pair[0] for pair in facts)))


@tactic
def on_each_eigenvalue(goal: Claim, a: Term, base: Term, s: Symbol, f: Term) -> Plan:
    """If f(s) ≥ 0 at each eigenvalue s of B⁻¹A, then so is its sum over them; and f(A) ⪰ 0, when B = I."""
    require(s in f.free, "this is no function of the eigenvalue")
    require(s not in goal.symbols, "the eigenvalue is not new")
    # The eigenvector is named as it will be in the proof, where the statement is out of sight.
    apart = granted(goal).showing(ge(substitute(f, {s: ONE}), 0))
    scalar = functions.at_an_eigenpair(apart, a, base, s).showing(ge(f, 0))
    fact, matrix = functions.consequence(a, base, s, f), a if base.op == "identity" else inverse(base) @ a
    sides = _showing(goal, eq(a, transpose(a)), succ(base, zeros_like(base)))
    is_positive = Setting(goal).holds(succ(a, zeros_like(a)))
    known = scalar.assuming(gt(s, 0)) if is_positive else scalar
    parts = [known.showing(part) for part in (*conditions(f), scalar.statement)]

    def finish(pencil: Claim, *proofs: Sketch) -> Sketch:
        *domain, nonnegative, last = proofs

        def defined(proof: Sketch) -> Sketch:
            for part, side in reversed(list(zip(parts, domain, strict=False))):
                proof = Sketch(logic.cut, (part.statement,), (side, proof))
            return _with_positive_eigenvalue(a, scalar.hypotheses[-1], proof) if is_positive else proof

        return functions.Spectrum(pencil, a, base, s, defined).proof(f, nonnegative, last)

    text = Prose("We show that {0} at each eigenvalue {1} of {2}, so that {3}.", scalar.statement, s, matrix, fact)
    return _plan(goal, sides, [*parts, granted(goal).assuming(fact)], finish, lambda: text)


def _with_positive_eigenvalue(a: Term, equation: Term, proof: Sketch) -> Sketch:
    """The equation is ⟨v, Av⟩ = s, where A is definite."""
    form, s = equation.args
    principle = law("form_pos", A=a, X=form.args[0])
    (definite, _), _ = instance_of(*principle)
    proof = Sketch(logic.cut, (gt(s, 0),), (for_the_reals(gt(s, 0), [equation, gt(form, 0)]), proof))
    return Sketch(logic.cut, (definite,), (Sketch(evident), _using(principle, proof)))


@tactic
def by_differential(goal: Claim) -> Plan:
    """A derivative, a gradient or a Hessian is what the differential says."""
    *sides, last = analysis.by_differential(granted(goal)).goals
    node, result = goal.statement.args
    text = Prose("We differentiate, and compare the result with {0}.", result)
    if along := analysis.directions(node, *goal.symbols):
        direction = tuple_(*along) if along[1:] else along[0]
        template = "We differentiate along an arbitrary {0}, and compare the result with {1}."
        text = Prose(template, direction, last.statement.args[1])
    domain = [side.statement for side in _showing(last.showing(TRUE), defining=[last.statement])]

    def build(budget: Budget, *premises: Sketch) -> Sketch:
        proof = premises[-1]
        for condition, side in reversed(list(zip(domain, premises[len(sides) :], strict=False))):
            proof = Sketch(logic.cut, (condition,), (side, proof))
        step = Sketch(analysis.by_differential, (), (*premises[: len(sides)], proof))
        return Sketch(logic.weaken, (granted(goal).hypotheses,), (step,))

    return Plan((*sides, *map(last.showing, domain), last.assuming(*domain)), build, lambda: text)


@tactic
def by_gaussian_moments(goal: Claim, h: Symbol, centre: Term, slope: Term, curvature: Term) -> Plan:
    """The body, or its logarithm, is a polynomial around the mean. A matrix is first paired with an arbitrary h."""
    node, _ = sole_relation(goal, "eq").args
    require(node.op == "average" and node.args[1].op == "vector_normal", "the left side is not a Gaussian mean")
    is_matrix = isinstance(node.sort, Matrix)
    (scalar,) = analysis.mean_of_matrix(granted(goal)).goals if is_matrix else (granted(goal),)
    mean, result = scalar.statement.args
    renamed = Substitution({h: result.args[0]} if is_matrix else {})
    m, covariance = node.args[1].args
    data = {"m": m, "S": covariance, "c": renamed(centre), "g": renamed(slope)}
    is_exponential = mean.args[2].op == "exp"
    principle = (
        law("normal_exp_mean", **data) if is_exponential else law("normal_quadratic_mean", H=renamed(curvature), **data)
    )
    _, (formula,) = instance_of(*principle)
    path = (0, 2, 0) if is_exponential else (0, 2)
    x = rewriting.renamed(mean, (*scalar.hypotheses, *scalar.symbols)).args[0]
    y, _, expansion = formula.args[0].args
    expansion = substitute(expansion.args[0] if is_exponential else expansion, {y: x})
    same_body, _ = rewriting.rewrite(scalar, 0, path, expansion).goals
    same_value = scalar.showing(eq(formula.args[1], result))

    def build(_: Budget, body: Sketch, value: Sketch) -> Sketch:
        chained = Sketch(order.chain, ((formula, same_value.statement),))
        rest = _using(principle, Sketch(logic.cut, (same_value.statement,), (value, chained)))
        sketch = Sketch(rewriting.rewrite, (0, path, expansion), (body, rest))
        sketch = Sketch(analysis.mean_of_matrix, (), (sketch,)) if is_matrix else sketch
        return Sketch(logic.weaken, (granted(goal).hypotheses,), (sketch,))

    return Plan((same_body, same_value), build, lambda: Prose("Expanding around the mean, {0}.", goal.statement))


@tactic
def attained(goal: Claim, point: Term) -> Plan:
    """A bound that is attained is the supremum or infimum."""
    node, value = sole_relation(goal, "eq").args
    require(node.op in ("sup", "inf") and point.sort == node.args[0].sort, "the left side is not an extremum")
    x, within, body = node.args
    allowed, reached = (Substitution({x: point})(part) for part in (within, body))
    bound, attainment = (
        (le(node, value), le(reached, node)) if node.op == "sup" else (le(value, node), le(node, reached))
    )
    (everywhere,) = order.bound_on_all(granted(goal).showing(bound)).goals

    def finish(_: Claim, proof: Sketch) -> Sketch:
        links = (eq(reached, value), attainment) if node.op == "sup" else (attainment, eq(reached, value))
        at_point = Sketch(order.at_point, (node, (point,)), (ASSUMED, Sketch(order.chain, (links,))))
        bounded = Sketch(order.bound_on_all, (), (proof,))
        return Sketch(order.antisymmetry, (), (bounded, at_point) if node.op == "sup" else (at_point, bounded))

    sides = _showing(goal, *conjuncts(allowed), eq(reached, value), defining=[point])
    text = Prose("The value {0} is reached at {1}, and no point does better.", value, eq(x, point))
    return _plan(goal, sides, [everywhere], finish, lambda: text)
