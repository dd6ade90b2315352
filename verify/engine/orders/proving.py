"""Finding the constants, and the functions for O and o, with which a claim is proved."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice, product

import flint

from verify.engine.instances import search
from verify.engine.orders.enclosures import (
    Enclosures,
    Through,
    corners,
    enclosures,
    in_closed_form,
    with_divergences_named,
)
from verify.engine.orders.evidence import (
    BOUNDS,
    Choice,
    Estimate,
    ProofOfOrder,
    Ratio,
    Values,
    held_fixed,
    on_a_path,
    shown_near,
    to_prove,
)
from verify.engine.orders.lasting import definition, review
from verify.engine.orders.meaning import Remainder, Spelled, spelled_out
from verify.engine.orders.nearby import Enclosure, Nearby, Prover, is_endless, quantities, solved_for, theorems_of
from verify.engine.orders.paths import example_of
from verify.explain.proofs import ProofStep
from verify.kernel.domains import is_nonnegative
from verify.kernel.rejection import Rejected
from verify.kernel.ring import simplified
from verify.kernel.signs import region_of
from verify.language.claims import Claim, Prose, Slots
from verify.language.terms import Number, Symbol, Term, apply, has, rebuild, substitute, walk
from verify.operators.arithmetic import ONE, ZERO, abs_, rational, sum_of
from verify.operators.functions import is_general
from verify.operators.logic import conjuncts, le, lt, ne
from verify.provers import attempt, proof_of
from verify.provers.general.tails.forms import tidy
from verify.provers.reals.samples import BITS, sample_of
from verify.runtime.budget import Budget
from verify.search import Depth

# The first that no quick search refutes is tried, and then the last: a loose constant leaves a proof more room.
_SIZES = (1, 2, 4, 10, 1000)
_MOST_ESTIMATES = 6
Estimates = tuple[dict[Symbol, Estimate], Enclosures]


def proof_of_order(claim: Claim, budget: Budget, seed: int, prover: Prover) -> ProofOfOrder | None:
    spelled = spelled_out(claim)
    for constants, share in _constants(spelled, budget, seed):
        part = budget.share(share)
        choices = [(Choice(constants), {})] if spelled.approach is None else _choices(spelled, constants, part)
        for choice, found in islice(choices, _MOST_ESTIMATES):
            share = 0.95 if spelled.approach is None else 0.6
            if proof := attempt(_proof_at, claim, part, share, choice, found, prover):
                return proof
    return None


def _proof_at(claim: Claim, budget: Budget, choice: Choice, found: Enclosures, prover: Prover) -> ProofOfOrder | None:
    first, *others = to_prove(claim, choice)
    # The claims that speak of a quantity with no closed form carry the argument.
    told = [other for other in others if other.statement.op == "le" and quantities(other.statement)]
    known = [quantity for quantity, (low, high, _) in found.items() if low == high and has(quantity, "product_law")]
    told += (other for other in others if other not in told and any(q in walk(other.statement) for q in known))
    proofs = {}
    for part in (*told, first):
        is_identity = part is first and any(_takes_up(value, first) for value, _ in choice.estimates)
        through = Through({}, part.statement.args[:1]) if is_identity else Through(found)
        proof = attempt(proof_of, part, budget, 0.9, through) if is_identity or found else None
        if (proof := proof or prover(part, budget)) is None:
            return None
        proofs[part] = proof
    rest = [other for other in others if other not in proofs]
    if (theorems := theorems_of(rest, budget, with_divergences_named)) is None:
        return None
    shown = dict(zip(rest, theorems, strict=True)) | {part: proof.theorem for part, proof in proofs.items()}
    steps = [step for part in (told if choice.estimates else [first]) for step in proofs[part].steps]
    lines = _told(spelled_out(claim), choice, first.statement, steps)
    return ProofOfOrder(shown[first], lines, choice, tuple(shown[other] for other in others))


def _takes_up(value: Term, claim: Claim) -> bool:
    """True if the value of a remainder is the whole difference between the sides."""
    return claim.statement.op in ("eq", "le", "ge") and claim.statement.args[0] in walk(value)


def _constants(spelled: Spelled, budget: Budget, seed: int) -> Iterator[tuple[Values, float]]:
    """Values that meet the restrictions, each with its share of the budget."""
    ladder = list(dict.fromkeys(values for size in _SIZES for values in islice(_of_size(spelled, size), 1)))
    if is_general(spelled.claim.statement):  # a proof about any law is slow to fail
        yield from zip(ladder[::-2], (0.7, 0.9), strict=False)
        return
    for values in ladder[:-1]:
        put = dict(values)
        at = Claim(
            substitute(spelled.claim.statement, put), tuple(substitute(h, put) for h in spelled.claim.hypotheses)
        )
        findings = None if spelled.approach else attempt(search, at, budget, 0.05, seed, Depth.GLANCE)
        if not (findings and findings.counterexample):
            yield values, 0.25
            break
    yield from ((values, 0.95) for values in ladder[-1:])


def _of_size(spelled: Spelled, size: int) -> Iterator[Values]:
    """Each constant is large or small, whichever weakens the claim, and as near to that as its restrictions allow."""
    edges = {edge for fact in spelled.restrictions for side in fact.args if (edge := rational(side))}
    near_edges = [edge * factor for edge in sorted(edges) for factor in (1, 2, Fraction(1, 2), Fraction(9, 10))]
    options = []
    for c in spelled.constants:
        wanted = Fraction(size) ** _direction(c, spelled.claim)
        options.append(sorted({wanted, *near_edges}, key=lambda value, w=wanted: abs(value - w)))  # type: ignore[misc]
    for numbers in product(*options):
        values = tuple((c, _numeral(number)) for c, number in zip(spelled.constants, numbers, strict=True))
        if all(region_of(()).shows(substitute(fact, dict(values))) for fact in spelled.restrictions):
            yield values


def _numeral(value: Fraction) -> Term:
    return Number(value) if value.denominator == 1 else Number(value.numerator) / value.denominator


def _direction(c: Symbol, claim: Claim) -> int:
    """1 if the claim seems to weaken as c grows, and −1 if as it shrinks. By custom C is large and c is small."""
    trends = _trends(c, claim.statement) | {-trend for fact in claim.hypotheses for trend in _trends(c, fact)}
    return trends.pop() if len(trends) == 1 else -1 if c.name[0].islower() else 1


def _trends(c: Symbol, term: Term) -> set[int]:
    """How a term moves with each occurrence of c, if all else is positive. A statement rises as it gets true."""
    if term == c:
        return {1}
    falling = {"neg": 0, "not": 0, "implies": 0, "le": 0, "lt": 0, "div": 1, "ge": 1, "gt": 1}.get(term.op)
    parts = ((-1 if i == falling else 1, arg) for i, arg in enumerate(term.args) if c in arg.free)
    return {sign * trend for sign, arg in parts for trend in _trends(c, arg)}


def _choices(spelled: Spelled, constants: Values, budget: Budget) -> Iterator[tuple[Choice, Enclosures]]:
    put = dict(constants)
    givens = [substitute(fact, put) for fact in spelled.claim.hypotheses]
    nearby = _where_the_givens_hold(spelled, givens, budget)
    assert spelled.approach is not None
    side = nearby.approach.side - spelled.approach.side
    reviewed = review(givens, nearby.approach.x, shown_near(nearby.approach, nearby.facts))
    example = example_of(reviewed, nearby.approach, budget.share(0.6)) if reviewed.doubtful else None
    if reviewed.doubtful and example is None:
        return
    remainders = [r._replace(scale=substitute(r.scale, put)) for r in spelled.remainders]
    named = tuple(pair for pair in map(definition, givens) if pair and pair[0] in reviewed.moving)
    nearby.givens = tuple(map(on_a_path(spelled.claim, named), givens))
    parts = conjuncts(on_a_path(spelled.claim, (*constants, *named))(spelled.claim.statement))
    options = [_estimates(part, [r for r in remainders if r.symbol in part.free], nearby) for part in parts]
    for found in _together(options):
        estimates = {symbol: estimate for each, _ in found for symbol, estimate in each.items()}
        enclosed = {quantity: bounds for _, each in found for quantity, bounds in each.items()}
        values = {symbol: estimate.value for symbol, estimate in estimates.items()}
        ratios = (ratio.term for estimate in estimates.values() for ratio in estimate.ratios)
        for term in (*(substitute(part, values) for part in parts), *ratios):
            nearby.enter_domain(term)
        choice = Choice(constants, tuple(estimates[r.symbol] for r in remainders), tuple(nearby.facts), side, example)
        if all(map(reviewed.holds_fixed, held_fixed(nearby.approach, choice))):
            yield choice, enclosed


def _together(options: list[Iterator[Estimates]]) -> Iterator[tuple[Estimates, ...]]:
    if len(options) == 1:
        return ((each,) for each in options[0])
    return product(*(islice(each, 2) for each in options))


def _where_the_givens_hold(spelled: Spelled, givens: list[Term], budget: Budget) -> Nearby:
    """On the one side to which they confine the letter that moves, if there is one."""
    assert spelled.approach is not None
    moving = [fact for fact in givens if spelled.approach.x in fact.free and not is_general(fact)]
    ways = [Nearby(way, givens, budget) for way in dict.fromkeys((spelled.approach, *spelled.approach.ways))]
    nearby = max(ways, key=lambda way: sum(map(way.holds, moving))) if moving else ways[0]
    nearby.start()
    for law in (part.args[1] for fact in givens for part in walk(fact) if part.op == "has_law"):
        nearby.enter_domain(law)
    return nearby


def _estimates(relation: Term, remainders: list[Remainder], nearby: Nearby) -> Iterator[Estimates]:
    """One remainder takes up the whole difference, and the others are as plain as they can be."""
    nearby.enter_domain(relation.args[0] if remainders else relation)
    if not remainders:
        if relation.op in ("le", "lt", "ge", "gt", "ne"):
            closed = rebuild(relation, map(nearby.closed, relation.args))
            yield from (
                ({}, found) for found in enclosures(closed, nearby) if all(map(nearby.holds, corners(closed, found)))
            )
        yield {}, {}
    for chosen in remainders:
        others = {r.symbol: _plain_estimate(r, nearby) for r in remainders if r is not chosen}
        left, right = substitute(relation, {r: estimate.value for r, estimate in others.items()}).args
        for estimate, found in _taking_up(
            chosen, apply(relation.op, nearby.closed(left), in_closed_form(right, nearby)), nearby
        ):
            yield others | {chosen.symbol: estimate}, found


def _plain_estimate(remainder: Remainder, nearby: Nearby) -> Estimate:
    value = ZERO if remainder.kind in ("big_o", "little_o") else remainder.scale
    factor = ZERO if value == ZERO else ONE
    return Estimate(value, (Ratio(factor, (factor,) * len(nearby.approach.ways)),) * len(BOUNDS[remainder.kind]))


def _taking_up(remainder: Remainder, relation: Term, nearby: Nearby) -> Iterator[tuple[Estimate, Enclosures]]:
    r, scale = remainder.symbol, remainder.scale
    if (exact := solved_for(r, relation.args[1], relation.args[0])) is None:
        return
    nearby.enter_domain(scale)
    nearby.holds(lt(0, scale))
    for part in (part for part in walk(relation) if part.op == "log" and nearby.approach.x in part.free):
        nearby.holds(lt(0, part))
    for found in enclosures(exact, nearby):
        if relation.op in ("eq", "le", "ge") and (estimate := _by_limits(remainder, exact, found, nearby)):
            yield estimate, found
        multiples = (k * end for end in corners(exact, found) for k in (1, 2, ONE / 2))
        for value in (*multiples, abs_(scale), -abs_(scale), ZERO) if relation.op != "eq" else ():
            is_enough = all(map(nearby.holds, corners(substitute(relation, {r: value}), found)))
            if is_enough and (estimate := _by_limits(remainder, value, {}, nearby)):
                yield estimate, found
    if remainder.kind == "little_o" and is_general(exact):  # the laws of limits may show it
        yield Estimate(exact, (Ratio(exact / scale, (ZERO,) * len(nearby.approach.ways)),)), {}
    if not any(vanishes for _, vanishes in BOUNDS[remainder.kind]):
        for size in (Number(1), Number(_SIZES[-1])):
            ratio = Ratio(size, (size,) * len(nearby.approach.ways))
            is_one_bound = remainder.kind == "big_o" and quantities(exact) == [exact] and is_general(exact)
            found = {exact: Enclosure(ZERO, size * scale)} if is_one_bound and is_nonnegative(exact, ()) else {}
            yield Estimate(exact, (ratio,) * len(BOUNDS[remainder.kind])), found


def _by_limits(remainder: Remainder, value: Term, found: Enclosures, nearby: Nearby) -> Estimate | None:
    """The value is monotone in its quantities, or the proof will fail; so it is largest and least at their bounds."""
    ratios, ends = [], corners(value, found)
    for direction, vanishes in BOUNDS[remainder.kind]:
        pairs = [(end, remainder.scale)[::direction] for end in ends]
        sizes = [small / large for small, large in pairs if not _is_zero(small, nearby)]
        sizes = [tidy(size) if quantities(size) else size for size in sizes]
        ratio = sizes[0] if len(sizes) == 1 else sum_of(map(abs_, sizes)) if sizes else ZERO
        limits = nearby.limits(ratio)
        if limits is None or any(is_endless(end) or (vanishes and not _is_zero(end, nearby)) for end in limits):
            return None
        limits = (ZERO,) * len(limits) if vanishes else limits
        if not all(nearby.seems(ne(large, 0)) for _, large in pairs):
            return None
        ratios.append(Ratio(ratio, limits))
    is_one_signed = remainder.is_signed or (len(ends) > 1 and remainder.kind not in ("big_o", "little_o"))
    if is_one_signed and not all(nearby.seems(lt(0, end * remainder.scale)) for end in ends):
        return None
    return Estimate(value, tuple(ratios))


def _is_zero(term: Term, nearby: Nearby) -> bool:
    """A guess."""
    with suppress(Rejected), flint.ctx.workprec(BITS):
        region = region_of(tuple(fact for fact in nearby.known if not quantities(fact)))
        return term == ZERO or simplified(term, region) == ZERO or sample_of(region, term.free).vanishes(term)
    return False


def _told(spelled: Spelled, choice: Choice, statement: Term, steps: list[ProofStep]) -> tuple[ProofStep, ...]:
    lines, last = [], []
    if choice.constants:
        slot = Slots()
        values = ", ".join(f"{slot(c)} = {slot(value)}" for c, value in choice.constants)
        lines.append(Prose(f"Take {values}.", *slot))
    for remainder, (value, ratios) in zip(spelled.remainders, choice.estimates, strict=True):
        lines.append(Prose("For {0} take {1}.", apply(remainder.kind, remainder.scale), value))
        for (direction, _), (ratio, limits) in zip(BOUNDS[remainder.kind], ratios, strict=True):
            small, large = (value, remainder.scale)[::direction]
            is_exact, ratio = (
                ratio == small / large,
                ratio.args[0] if ratio.args[1:] == (ONE,) and ratio.op == "div" else ratio,
            )
            if not is_exact:
                last.append(
                    Prose("So near the limit {0}.", le(abs_(small if large == ONE else small / large), abs_(ratio)))
                )
            if ratio not in limits:
                ends = list(dict.fromkeys(limits))
                last.append(Prose("The ratio {0} tends to {1}" + " and to {2}" * (len(ends) - 1) + ".", ratio, *ends))
    if spelled.approach and not spelled.remainders:
        lines.append(Prose("Near the limit, {0}.", statement))
    return (*map(ProofStep, lines), *steps, *map(ProofStep, last))
