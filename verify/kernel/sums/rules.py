"""The rules for sums: linearity, monotonicity and Jensen's inequality."""

from verify.kernel.derivatives import derivative_of, smoothness
from verify.kernel.domains import finiteness
from verify.kernel.rejection import require
from verify.kernel.scope import measure_spaces
from verify.kernel.signs import AXIOMS
from verify.kernel.sums.linearity import Advice, Known, Sums, facts_from
from verify.kernel.sums.lowering import is_divergence, letters_in, lowered
from verify.kernel.theorem import Axiom, Reduction, rule
from verify.language.claims import Claim
from verify.language.sorts import REAL, Letter
from verify.language.terms import Symbol, Term, apply, canonical, substitute
from verify.operators.arithmetic import INFINITY, sum_of
from verify.operators.logic import ge, gt, implies, not_
from verify.operators.meaning import lost_conditions
from verify.operators.tables import dominated, table, total

LINEARITY = Axiom("linearity of sums", "Finite sums are linear and may be reordered, and a distribution sums to 1.")
MONOTONICITY = Axiom(
    "monotonicity of sums",
    "A sum of terms that are not negative is not negative, and it is positive just when one of them is.",
)
JENSEN = Axiom(
    "Jensen's inequality",
    "If f″ ≥ 0 on an interval, then f at a weighted mean of its points is at most the weighted mean of f at them.",
)
DENSITIES = Axiom(
    "the choice of densities",
    "In a divergence, the set where only the second density vanishes is empty or has positive measure.",
    assumed=True,
)
Weighted = tuple[Term, Term]  # a weight, and the point that carries it


@rule()
def in_sums(goal: Claim, written: Term) -> Reduction:
    """From Γ ⊢ ψ, infer Γ ⊢ φ if the two are the same once they are written out in sums and entries."""
    require(canonical(lowered(written)) == canonical(lowered(goal.statement)), "the statements differ")
    return Reduction((goal.showing(written),), needs=tuple(map(goal.showing, lost_conditions(goal.statement))))


@rule(LINEARITY, *AXIOMS)
def by_linearity(goal: Claim, restated: Term, known: Known, advice: Advice) -> Reduction:
    """From Γ ⊢ ψ, infer Γ ⊢ φ if φ is defined, and linearity and algebra show that it says what ψ says."""
    sums = _sums(goal, known, advice)
    require(sums.agree(lowered(restated), lowered(goal.statement)), "the statements differ")
    return Reduction((goal.showing(restated),), needs=sums.open_domain(goal))


@rule(LINEARITY, MONOTONICITY, *AXIOMS)
def by_signs_of_sums(goal: Claim, known: Known, advice: Advice) -> Reduction:
    """Infer Γ ⊢ φ if φ is defined, and linearity, the signs of summands and algebra show it from some hypotheses."""
    sums = _sums(goal, known, advice)
    require(sums.shows(lowered(goal.statement)), "the statement is not evident")
    return Reduction(needs=sums.open_domain(goal))


def _sums(goal: Claim, known: Known, advice: Advice) -> Sums:
    require(all(fact in goal.hypotheses for fact, _ in known), "these are not hypotheses")
    return Sums(facts_from(known), advice)


@rule(MONOTONICITY)
def each_summand(goal: Claim, letters: tuple[Symbol, ...], summand: Term) -> Reduction:
    """From Γ ⊢ s ≥ 0 at arbitrary letters, infer Γ ⊢ Σ s ≥ 0. Likewise for = in place of ≥."""
    require(goal.statement.op in ("ge", "eq"), "a sum need not keep this relation")
    _require_statement(goal, letters, apply(goal.statement.op, total(letters, summand), 0))
    return Reduction((goal.showing(apply(goal.statement.op, summand, 0)),))


@rule(MONOTONICITY)
def positive_on_support(goal: Claim, letters: tuple[Symbol, ...], summand: Term, other: Term) -> Reduction:
    """From Γ ⊢ s ≥ 0 and Γ ⊢ t > 0 ⟹ s > 0 at arbitrary letters, and Γ ⊢ Σ t > 0, infer Γ ⊢ Σ s > 0."""
    _require_statement(goal, letters, gt(total(letters, summand), 0))
    premises = ge(summand, 0), implies(gt(other, 0), gt(summand, 0)), gt(total(letters, other), 0)
    return Reduction(tuple(map(goal.showing, premises)))


@rule(JENSEN)
def jensens_inequality(
    goal: Claim, letters: tuple[Symbol, ...], points: tuple[Weighted, ...], u: Symbol, f: Term, positive: bool
) -> Reduction:
    """From Γ ⊢ w ≥ 0 for each weight, Γ ⊢ Σ w > 0 and Γ ⊢ f″(u) ≥ 0, infer Γ ⊢ Σ w f(v) − Σ w · f(Σ w v / Σ w) ≥ 0.

    If `positive`, the points v must be positive, and f need only be convex for u > 0.
    """
    _require_statement(goal, letters, ge(jensen_gap(letters, points, u, f), 0))
    parts = [part for point in points for part in point]
    require(isinstance(u, Symbol) and u.sort == REAL, "the variable is not a real symbol")
    require(all(u not in part.free for part in (*goal.parts, *parts)), "the variable is not new")
    require(all(part == lowered(part) for part in (f, *parts)), "a product may hide 0 log 0")
    require(f.free.isdisjoint(letters), "the function changes from letter to letter")
    of_points = [need for part in parts for need in finiteness(part)]
    of_points += [ge(w, 0) for w, _ in points]
    of_points += [gt(v, 0) for _, v in points if positive]
    of_points += [gt(total(letters, sum_of(w for w, _ in points)), 0)]
    on_interval = goal.assuming(gt(u, 0)) if positive else goal
    of_function = [*finiteness(f), *smoothness(f, u), ge(curvature(f, u), 0)]
    return Reduction((*map(goal.showing, of_points), *map(on_interval.showing, of_function)))


def jensen_gap(letters: tuple[Symbol, ...], points: tuple[Weighted, ...], u: Symbol, f: Term) -> Term:
    """Σ w f(v) − W f(Σ w v / W), where W = Σ w, and each sum runs over the letters and the points."""
    mass = total(letters, sum_of(w for w, _ in points))
    mean = total(letters, sum_of(w * v for w, v in points)) / mass
    return total(letters, sum_of(w * substitute(f, {u: v}) for w, v in points)) - mass * substitute(f, {u: mean})


def curvature(f: Term, u: Symbol) -> Term:
    return derivative_of(derivative_of(f, u), u)


def _require_statement(goal: Claim, letters: tuple[Symbol, ...], statement: Term) -> None:
    require(all(isinstance(x, Symbol) and isinstance(x.sort, Letter) for x in letters), "only letters are summed")
    require(set(letters).isdisjoint(letters_in(*goal.parts)), "the letters are not arbitrary")
    require(goal.statement == statement, "this is not what the rule concludes")


@rule(where_defined=True)
def undominated(goal: Claim) -> Reduction:
    """From Γ ⊢ ¬ P ≪ Q, infer Γ ⊢ D(P‖Q) = ∞. Likewise for χ²."""
    require(goal.statement.op == "eq" and goal.statement.args[1] == INFINITY, "this does not say that a term is ∞")
    divergence = goal.statement.args[0]
    require(is_divergence(divergence) and divergence.op != "renyi", "this is no such divergence of tables")
    on_finite_space = measure_spaces(goal).isdisjoint(table(divergence.args[0]).alphabets)
    premise = goal.showing(not_(lowered(dominated(*divergence.args))))
    return Reduction((premise,), axioms=() if on_finite_space else (DENSITIES,))
