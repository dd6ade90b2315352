"""Rules of algebra and order between real numbers."""

from collections.abc import Callable
from fractions import Fraction
from itertools import filterfalse

from flint import arb, ctx

from verify.backends import smt
from verify.kernel.balls import ball_of, enclose, on_balls
from verify.kernel.derivatives import derivative_of
from verify.kernel.facts import ELEMENTARY, atoms_of
from verify.kernel.rejection import Rejected, require
from verify.kernel.ring import factored, simplified
from verify.kernel.rules.common import FALSE, difference
from verify.kernel.rules.reals.cases import defined
from verify.kernel.rules.reals.wording import readable, readable_relation
from verify.kernel.signs import AXIOMS, region_of
from verify.kernel.theorem import Axiom, Reduction, old_rule
from verify.language.claims import Claim, Prose
from verify.language.terms import Symbol, Term, apply
from verify.operators import expand
from verify.operators.arithmetic import ZERO
from verify.operators.elementary import exp, log
from verify.operators.logic import all_of, le, lt

ARB = Axiom("Arb", "The library Arb encloses each value in a ball, and the mean value theorem bounds it on a box.")
_BITS = 128


def sides(statement: Term) -> tuple[str, Term, Term]:
    """A comparison of finite numbers, as one of = ≠ < ≤ and its two sides."""
    statement = expand(statement)
    require(statement.op in smt.RELATIONS and smt.is_expressible(statement), "this does not compare finite numbers")
    return statement.op, statement.args[0], statement.args[1]


def _closing(goal: Claim, reason: str) -> Callable[[], Prose]:
    return lambda: Prose(f"{{0}}, by {reason}.", readable_relation(goal.statement, region_of(goal.hypotheses)))


@old_rule(Claim, ELEMENTARY)
def by_ranges(goal: Claim, aloud: bool = False) -> Reduction:
    require(region_of(goal.hypotheses).evidently(goal.statement), "the ranges of the terms do not show this")
    return Reduction((), _closing(goal, "the range of each term") if aloud else None)


@old_rule(Claim, *AXIOMS)
def by_solver(goal: Claim, steps: int, aloud: bool = False) -> Reduction:
    require(region_of(goal.hypotheses).shows(goal.statement, steps), "z3 does not show this")
    if goal.statement == FALSE:
        return Reduction((), lambda: Prose("These conditions cannot hold together."))
    functions = any(atom.free and on_balls(atom.op) for atom in atoms_of(expand(goal.statement)))
    reason = "the signs, tangents and monotonicity of its functions" if functions else "real algebra"
    return Reduction((), _closing(goal, reason) if aloud else None)


@old_rule(Claim, *AXIOMS)
def by_normal_form(goal: Claim, aloud: bool = False) -> Reduction:
    op, left, right = sides(goal.statement)
    region = region_of(goal.hypotheses)
    require(op in ("eq", "le") and not factored(difference(left, right), region).constant, "the sides differ")
    return Reduction((), (lambda: Prose("Both sides equal {0}.", readable(right, region))) if aloud else None)


@old_rule(Claim, *AXIOMS)
def rearrange(goal: Claim, left: Term, right: Term, multiplier: Term) -> Reduction:
    """The gap between the new sides is that between the old ones, times a positive multiplier."""
    op, *old = sides(goal.statement)
    new = apply(op, left, right)
    gaps = multiplier * difference(*old) - difference(left, right)
    require(not factored(gaps, region_of(goal.hypotheses)).constant, "this is not a rearrangement")
    goals = (*defined(goal, multiplier, new), goal.showing(lt(0, multiplier)), goal.showing(new))

    def explain() -> Prose:
        region = region_of(goal.hypotheses)
        text = "Multiplied by {0}, this becomes {1}." if multiplier.args or multiplier.free else "That is, {1}."
        return Prose(text, readable(multiplier, region), readable_relation(new, region))

    return Reduction(goals, None if expand(new) == expand(goal.statement) else explain)


@old_rule(Claim, *AXIOMS)
def restate_hypothesis(goal: Claim, hypothesis: Term) -> Reduction:
    """Add the normal form of a hypothesis."""
    require(hypothesis in goal.hypotheses, "this is not a hypothesis")
    op, left, right = sides(hypothesis)
    return Reduction((goal.assuming(apply(op, ZERO, simplified(difference(left, right), region_of(goal.hypotheses)))),))


@old_rule(Claim, *AXIOMS)
def suffices(goal: Claim, facts: tuple[Term, ...]) -> Reduction:
    require(region_of((*goal.hypotheses, *facts)).shows(goal.statement), "the facts do not suffice")
    goals = (*defined(goal, *facts), *map(goal.showing, facts))
    return Reduction(goals, lambda: Prose("It suffices that {0}.", all_of(*facts)))


@old_rule(Claim, ELEMENTARY)
def take_logarithms(goal: Claim) -> Reduction:
    op, left, right = sides(goal.statement)
    new = apply(op, log(left), log(right))
    positive = lt(0, left), lt(0, right)
    rest = goal.assuming(*filterfalse(region_of(goal.hypotheses).evidently, positive)).showing(new)
    return Reduction((*map(goal.showing, positive), rest), lambda: Prose("Take logarithms."))


@old_rule(Claim, ELEMENTARY)
def exponentiate(goal: Claim) -> Reduction:
    op, left, right = sides(goal.statement)
    return Reduction((goal.showing(apply(op, exp(left), exp(right))),), lambda: Prose("Exponentiate both sides."))


@old_rule(Claim, ELEMENTARY)
def raise_sides(goal: Claim, power: int) -> Reduction:
    op, left, right = sides(goal.statement)
    require(isinstance(power, int) and power > 0, "the power is not a positive integer")
    signs = (le(0, side) for side in ((left, right) if op == "eq" else (right,)))
    goals = tuple(map(goal.showing, (*signs, apply(op, left**power, right**power))))
    return Reduction(
        goals, lambda: Prose("Square both sides." if power == 2 else f"Raise both sides to the power {power}.")
    )


@old_rule(Claim, ARB)
def by_boxes(goal: Claim, most: int) -> Reduction:
    """Halve the box of the variables' ranges until the inequality holds with room to spare on each piece."""
    op, left, right = sides(goal.statement)
    require(op != "eq", "balls cannot show an equality")
    gap, region = difference(left, right), region_of(goal.hypotheses)
    variables = sorted(gap.free, key=repr)
    ends = [(low[0], high[0]) for low, high in map(region.range, variables)]
    require(not any(isinstance(end, float) for pair in ends for end in pair), "the region is not bounded")
    ranges = [(Fraction(low), Fraction(high)) for low, high in ends]
    walls = [difference(*fact.args) for fact in region.facts if fact.op in ("le", "lt") and len(fact.free) > 1]
    boxes, count = [ranges], 0
    with ctx.workprec(_BITS):
        while boxes:
            count, box = count + 1, boxes.pop()
            require(count <= most, "too many boxes are needed")
            balls = {x: ball_of(a).union(ball_of(b)) for x, (a, b) in zip(variables, box, strict=True)}
            if not any(enclose(wall, _known(balls)) < 0 for wall in walls) and not _is_positive(gap, balls):
                shares = [(b - a) / (high - low or 1) for (a, b), (low, high) in zip(box, ranges, strict=True)]
                require(max(shares, default=0) > 2**-40, "the inequality is too tight")
                a, b = box[i := shares.index(max(shares))]
                boxes += ([*box[:i], half, *box[i + 1 :]] for half in ((a, (a + b) / 2), ((a + b) / 2, b)))
    pieces = f" on {(count + 1) // 2} pieces of the range" if count > 1 else ""
    return Reduction((), _closing(goal, f"interval arithmetic{pieces}"))


def _known(box: dict[Symbol, arb]) -> dict[Term, arb]:
    return dict(box.items())


def _is_positive(f: Term, box: dict[Symbol, arb]) -> bool:
    # Each test is for "certainly": a ball that straddles zero, or is not finite, fails every comparison.
    known = _known(box)
    if enclose(f, known) > 0:
        return True
    centre = enclose(f, {x: ball.mid() for x, ball in box.items()})
    require(not centre < 0 or len(box) > 1, "the inequality fails")
    if not known[f].is_finite():
        return False
    try:
        slopes = [(derivative_of(f, x), ball - ball.mid()) for x, ball in box.items()]
    except Rejected:
        return False
    # With f and its derivatives finite on the box, f is smooth there.
    return bool(centre + sum(enclose(slope, known) * offset for slope, offset in slopes) > 0)
