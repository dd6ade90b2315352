"""Finding a path along which a claim fails whatever its constants are."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product

import flint

from verify.engine.orders.enclosures import Through, corners, enclosures, in_closed_form
from verify.engine.orders.evidence import Divergence, Path, Values, bounds_on, in_a_model, on_a_path, to_refute
from verify.engine.orders.lasting import bound_to_move
from verify.engine.orders.meaning import Approach, Remainder, Spelled, spelled_out
from verify.engine.orders.nearby import Nearby, quantities, solved_for, theorems_of
from verify.engine.orders.paths import (
    BITS,
    FAR,
    draw_of,
    held_paths,
    in_numbers,
    is_a_number,
    of_its_sort,
    other_values,
    sample_along,
    simplest_first,
    with_numbers,
)
from verify.kernel.calculus.closing import has_analytic_part
from verify.kernel.rejection import Rejected
from verify.language.claims import Claim, Prose, Slots
from verify.language.errors import SortError
from verify.language.sorts import INTEGER, REAL, Matrix
from verify.language.terms import Number, Symbol, Term, fresh, has, substitute
from verify.operators import expand
from verify.operators.arithmetic import INFINITY, ONE, abs_, rational
from verify.operators.functions import is_general
from verify.operators.logic import FALSE, RELATIONS, all_of, conjuncts, gt, lt, negation
from verify.operators.matrices import identity, ones
from verify.operators.orders import tends_to
from verify.provers import attempt
from verify.runtime.budget import Budget

_MARGINS = (ONE / 2, ONE / 100, ONE / 10**6)
_MOST_TRIED, _CONSTANT = 8, 8
_FEW_OPTIONS, _FEW_ROWS = 7, 250


def divergence_from(claim: Claim, budget: Budget) -> Divergence | None:
    has_models = any(map(is_general, claim.parts)) and spelled_out(claim).approach is None
    return (attempt(_in_a_model, claim, budget, 0.7) if has_models else None) or _on_a_path(claim, budget)


def _in_a_model(claim: Claim, budget: Budget) -> Divergence | None:
    """With few members and a law of two or three points, a path is needed for numbers only."""
    from verify.backends.evaluation import Unevaluable
    from verify.backends.models.folding import refolded
    from verify.backends.models.instances import grounding
    from verify.explain.models import described, tidy
    from verify.search.general.two_points import scaled_models

    general = spelled_out(claim).claim
    scale = fresh("s", REAL, *general.symbols)
    for model in scaled_models(general, scale):
        budget.spend(5)
        with suppress(Rejected, Unevaluable):
            ground = in_a_model(claim, model)
            if FALSE in ground.hypotheses or any(map(has_analytic_part, ground.parts)):
                continue
            if found := attempt(_on_a_path, ground, budget, 0.8, scale):
                place = described(general, model, grounding(general, model))[1]
                sentence = _told(spelled_out(ground), found.path, tidy(refolded(found.failed)), Slots(place.terms))
                return replace(
                    found, model=model, sentence=Prose(f"Take {place.template}. {sentence.template}", *sentence.terms)
                )
    return None


def _on_a_path(claim: Claim, budget: Budget, scale: Symbol | None = None) -> Divergence | None:
    spelled = spelled_out(claim)
    is_about_numbers = not any(map(is_general, claim.parts))
    for paths in _paths(claim, spelled, budget) if scale is None else [_with_a_scale(claim, spelled, scale, budget)]:
        with suppress(Rejected, SortError):  # an ℓ₁ norm has no form for a single number
            for path in islice(paths, _MOST_TRIED if is_about_numbers else 2):
                if found := attempt(along, claim, budget, 0.7, path):
                    return found
    return None


def _paths(claim: Claim, spelled: Spelled, budget: Budget) -> Iterator[Iterator[Path]]:
    """Those of each kind."""
    if (own := spelled.approach) is not None:
        moving = bound_to_move(spelled.claim.hypotheses, own.x)
        unknown = (*spelled.constants, *(remainder.symbol for remainder in spelled.remainders))
        for paths in held_paths(spelled.claim, own, moving, budget, unknown):
            yield (path._replace(approach=way) for path in paths for way in path.approach.ways)
        return
    letters = [letter for letter in claim.symbols if letter not in spelled.constants]
    numbers = [letter for letter in letters if is_a_number(letter, None)]
    for others in other_values([letter for letter in letters if letter not in numbers], claim, None):
        yield _to_infinity(claim, spelled, numbers, others, budget)
    if numbers == letters:
        yield _growing(claim, spelled, letters)


def _to_infinity(claim: Claim, spelled: Spelled, letters: list[Symbol], others: Path, budget: Budget) -> Iterator[Path]:
    """Vectors and matrices have one entry."""
    is_whole = any(x.sort == INTEGER and x not in claim.dimensions for x in letters)
    m = fresh("m", INTEGER if is_whole else REAL, *claim.symbols, *spelled.constants)
    options = [(ONE,) if x in claim.dimensions else _options(x, spelled, m) for x in letters]
    rows = [tuple(zip(letters, row, strict=True)) for row in simplest_first(options)]
    budget.spend(len(rows) / 20)
    plain = in_numbers(spelled.claim, letters, others)
    if not is_general(plain.statement):
        for row in _failing(plain, spelled, rows, m, budget):
            yield with_numbers(others, row, Approach(m, INFINITY), claim)


def _with_a_scale(claim: Claim, spelled: Spelled, scale: Symbol, budget: Budget) -> Iterator[Path]:
    """A true claim goes through every model, so few rows are tried in each."""
    letters = [letter for letter in claim.symbols if letter not in spelled.constants]
    m = fresh("m", REAL, *claim.symbols)
    options = [(m + 1, 1 / m, m, m**2, ONE) if x == scale else _options(x, spelled, m)[:_FEW_OPTIONS] for x in letters]
    rows = [tuple(zip(letters, row, strict=True)) for row in simplest_first(options)[:_FEW_ROWS]]
    budget.spend(len(rows) / 20)
    for row in _failing(spelled.claim, spelled, rows, m, budget):
        yield with_numbers(Path((), Approach(m, INFINITY)), row, Approach(m, INFINITY), claim)


def _growing(claim: Claim, spelled: Spelled, letters: list[Symbol]) -> Iterator[Path]:
    """All sizes grow together, with 𝟙 for each vector and I for each matrix."""
    if claim.dimensions and spelled.approach is None:
        m = fresh("m", INTEGER, *claim.symbols, *spelled.constants)
        sorts = [x.sort if isinstance(x.sort, Matrix) else None for x in letters]
        arrays = [None if sort is None else ones(m, 1) if sort.columns == 1 else identity(m) for sort in sorts]
        values = (m if x in claim.dimensions else ONE if a is None else a for x, a in zip(letters, arrays, strict=True))
        yield Path(tuple(zip(letters, values, strict=True)), Approach(m, INFINITY))


def _options(letter: Symbol, spelled: Spelled, m: Symbol) -> Sequence[Term]:
    ends = (fact for fact in spelled.claim.hypotheses if letter in fact.args and fact.op in RELATIONS)
    edges = [side for fact in ends for side in fact.args if rational(side)]
    near_edges = (value for edge in edges for value in (edge, edge + 1 / m, edge - 1 / m))
    values = [ONE, m, 1 / m, ONE / 2, *near_edges, m**2, 1 / m**2, Number(2), -m, 1 + 1 / m, -1 / m, 1 - 1 / m, m + 1]
    return of_its_sort(letter, list(dict.fromkeys(values)))


def _failing(plain: Claim, spelled: Spelled, rows: list[Values], m: Symbol, budget: Budget) -> list[Values]:
    """Those far along which the givens seem to hold and the statement to fail, with constants large and small."""
    nearby = Nearby(Approach(m, INFINITY), [fact for fact in plain.hypotheses if not quantities(fact)], budget)
    denied = negation(in_closed_form(plain.statement, nearby))
    givens = (instance for fact in plain.hypotheses for instance in _instances(fact, m))
    failure = all_of(*(in_closed_form(fact, nearby) for fact in givens), denied)
    with flint.ctx.workprec(BITS):
        certain = sample_along(rows, m, {c: flint.arb(1) for c in spelled.constants}).truths(denied)
        rows = [row for row, truth in zip(rows, certain, strict=True) if truth > 0]
        for sizes in product((flint.arb(_CONSTANT), 1 / flint.arb(_CONSTANT)), repeat=len(spelled.constants)):
            sample = sample_along(rows, m, dict(zip(spelled.constants, sizes, strict=True)) | {m: flint.arb(FAR)})
            allowed = sample.truths(expand(all_of(*spelled.restrictions)))
            rows = [
                row for row, *truths in zip(rows, sample.truths(failure), allowed, strict=True) if truths != [-1, 1]
            ]
    return rows


def _instances(fact: Term, m: Symbol) -> list[Term]:
    """A given about all real numbers, at one of each scale, and near each number that it names."""
    if fact.op != "forall" or fact.args[0].sort != REAL:
        return [fact]
    named = (share * x for x in sorted(fact.free, key=repr) for share in (ONE / 2, Number(3)))
    return [substitute(fact.args[1], {fact.args[0]: value}) for value in (ONE / 2, -ONE, Number(3), m, 1 / m, *named)]


def along(claim: Claim, budget: Budget, path: Path) -> Divergence | None:
    """The refutation along a path that still lacks its facts."""
    spelled, put = spelled_out(claim), on_a_path(claim, path.values)
    sample = path.draw.facts if path.draw and path.draw.length is not None else []
    positive = (lt(0, r.constant) for r in spelled.remainders)
    nearby = Nearby(path.approach, (*spelled.restrictions, *positive, *sample), budget)
    nearby.is_explicit, nearby.draw = not sample, draw_of(path)
    if path.approach.point == INFINITY:
        nearby.holds(lt(2, path.approach.x))
    remainders = [remainder._replace(scale=put(remainder.scale)) for remainder in spelled.remainders]
    laws = [path.draw.law] if path.draw else []
    for term in (*(value for _, value in path.values), *(r.scale for r in remainders), *laws):
        nearby.enter_domain(term)
    for fact in (in_closed_form(put(fact), nearby) for fact in spelled.claim.hypotheses):
        if (
            not quantities(fact)
            and not is_general(fact)
            and not has(fact, "preceq", "succeq", "forall", "infinity")
            and not nearby.holds(fact)
            and fact.op != "eq"  # the limits see no identity, such as m² m⁻² = 1
        ):
            return None
    for part in conjuncts(put(spelled.claim.statement)):
        own = [r for r in remainders if r.symbol in part.free]
        nearby.enter_domain(part.args[0] if own else part)
        closed = in_closed_form(part, nearby)
        for found, (margin, failure) in product(enclosures(closed, nearby), _failures(closed, own)):
            if all(map(nearby.holds, corners(failure, found))):
                for remainder in own:
                    nearby.holds(lt(0, remainder.scale))
                path = path._replace(near=tuple(nearby.facts), margin=margin)
                first, *others = to_refute(claim, path)
                named = part.args[:1] if part.op in RELATIONS and closed.args[0] == part.args[0] and not found else ()
                proving = budget.renewed().share(0.7)  # the claim now looks false, so little else is worth trying
                failed = theorems_of([first], proving, Through(found, named))
                if failed and (rest := theorems_of(others, proving)) is not None:
                    sentence = _told(spelled, path, failure, Slots())
                    return Divergence((*failed, *rest), path.values, failure, (), (), path=path, sentence=sentence)
    return None


def _failures(relation: Term, remainders: list[Remainder]) -> Iterator[tuple[Term, Term]]:
    """Margins, each with a statement that would rule the relation out."""
    if not remainders:
        yield ONE, negation(relation)
        return
    left, right = relation.args
    for margin in _MARGINS if any(r.kind.startswith("little") for r in remainders) else (ONE,):
        if len(remainders) == 1 and relation.op == "eq":
            (only,) = remainders
            if (exact := solved_for(only.symbol, right, left)) is not None:
                bounds = bounds_on(only, only.scale, margin)
                yield from ((margin, negation(substitute(bound, {only.symbol: exact}))) for bound in bounds)
        ends = [dict(corner) for corner in product(*(_extremes(r, margin) for r in remainders))]
        for beyond in {"eq": (lt, gt), "le": (gt,), "lt": (gt,)}.get(relation.op, (lt,)):
            yield margin, all_of(*(beyond(left, substitute(right, end)) for end in ends))


def _extremes(remainder: Remainder, margin: Term) -> list[tuple[Term, Term]]:
    size = margin if remainder.kind.startswith("little") else remainder.constant
    if remainder.kind in ("big_o", "little_o"):
        return [(remainder.symbol, size * abs_(remainder.scale)), (remainder.symbol, -(size * abs_(remainder.scale)))]
    values = [remainder.scale / size, *([size * remainder.scale] if remainder.kind == "big_theta" else [])]
    return [(remainder.symbol, value) for value in values]


def _told(spelled: Spelled, path: Path, failure: Term, slot: Slots) -> Prose:
    place = ", ".join(
        f"{slot(x)} = {slot(value.args[1] if value.op == 'function' else value)}" for x, value in path.values
    )
    x, point, side = path.approach
    limit = slot(tends_to(x, point, side))
    constants = [c for c in (*spelled.constants, *(r.constant for r in spelled.remainders)) if c in failure.free]
    whatever = f", whatever the constant{'s' * (len(constants) > 1)} {', '.join(map(slot, constants))}" * bool(
        constants
    )
    if path.draw:
        place += f", where {slot(path.draw.facts[-1])}" + ", independently" * (path.draw.length is not None)
    opening = f"At {place}, as {limit}" if place else f"As {limit}"
    return Prose(f"{opening}: eventually {slot(failure)}{whatever}.", *slot)
