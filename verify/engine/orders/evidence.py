"""The theorems that prove or refute a claim with orders of growth. A `Verdict` asks for exactly these.

No finite search can do either, since the constants may be as large as they like.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from verify.engine.orders.lasting import Review, at_every_length, bound_to_move, review
from verify.engine.orders.meaning import Approach, Remainder, Spelled, spelled_out
from verify.explain.proofs import Proof
from verify.explain.witnesses import Witness
from verify.kernel.domains import domain, finite
from verify.kernel.rejection import require
from verify.kernel.substitution import Substitution, membership
from verify.kernel.theorem import Axiom, Theorem
from verify.kernel.witness import Counterexample
from verify.language.claims import Claim, Prose
from verify.language.models import Model
from verify.language.sorts import INTEGER, is_scalar
from verify.language.terms import Symbol, Term, apply, fresh, has, rebuild
from verify.operators import expand, unfold
from verify.operators.any_law import OMEGA, at_every_outcome, has_law, same_law
from verify.operators.arithmetic import INFINITY, ONE, abs_, between, is_finite
from verify.operators.functions import call, for_each, in_range, is_general
from verify.operators.laws import FAMILIES, atoms_of, support
from verify.operators.logic import FALSE, TRUE, all_of, any_of, conjuncts, eq, indicator, le, lt, ne, or_
from verify.operators.matrices import dim_of
from verify.operators.orders import MARKS
from verify.operators.sigma_algebras import independent_family, sigma

Values = tuple[tuple[Symbol, Term], ...]
# The bounds on |r|/|g| that make up each order: from above (1) or below (−1), and whether the bound must vanish.
BOUNDS = {
    "big_o": ((1, False),),
    "little_o": ((1, True),),
    "big_omega": ((-1, False),),
    "little_omega": ((-1, True),),
    "big_theta": ((1, False), (-1, False)),
}


class Ratio(NamedTuple):
    """A B with |r| ≤ |B| |g|, or with |g| ≤ |B| |r|, and its limit from each side."""

    term: Term
    limits: tuple[Term, ...]


class Estimate(NamedTuple):
    """A function r for a remainder of scale g, with a ratio for each of its BOUNDS."""

    value: Term
    ratios: tuple[Ratio, ...]


class Draw(NamedTuple):
    """A new random variable with a named law; or, with a length, a sample of independent ones."""

    name: Symbol
    law: Term
    length: Term | None = None

    @property
    def facts(self) -> list[Term]:
        """There is such a variable, or such a sample, wherever the law is defined."""
        z, law, length = self
        require(law.op in (*FAMILIES, "vector_normal"), "this is not a named law")
        if length is None:
            return _drawn(call(z, OMEGA), law)
        i = fresh("i", INTEGER, law, length)
        member = call(z, i, OMEGA)
        alike = same_law(OMEGA, member, call(z, ONE, OMEGA)), *_drawn(member, law)
        independent = independent_family(i, in_range(i, length), sigma(member))
        return [independent, *(for_each(i, length, fact) for fact in alike)]


def _drawn(x: Term, law: Term) -> list[Term]:
    atoms = [any_of(*(eq(x, atom) for atom in atoms_of(law)))] if atoms_of(law) else []
    ends = between(support(law)[0], x, support(law)[1]) if law.op in FAMILIES else []
    return [*map(at_every_outcome, (*ends, *atoms)), has_law(OMEGA, law, x)]


class Path(NamedTuple):
    """Values at which the givens hold. Far enough along a refutation the statement fails, whatever the constants are.

    With a letter that moves, the path is that letter's own, and only the letters that move with it may depend on it.
    Otherwise the values may depend on the constants and on a new letter that tends to ∞.
    """

    values: Values
    approach: Approach
    near: tuple[Term, ...] = ()  # statements that hold far enough along it
    margin: Term = ONE  # the ε > 0 with which o(g) is at most ε |g|, and ω(g) at least |g|/ε
    draw: Draw | None = None  # for use in the values


class Choice(NamedTuple):
    """What a claim says that there is."""

    constants: Values = ()
    estimates: tuple[Estimate, ...] = ()
    near: tuple[Term, ...] = ()  # statements that hold near the limit
    side: int = 0  # to which the givens confine the letter that moves
    example: Path | None = None  # of the givens that may fail near the limit


def to_prove(claim: Claim, choice: Choice) -> list[Claim]:
    """Claims without marks that together prove this one. The first is the statement itself."""
    spelled = spelled_out(claim)
    require([c for c, _ in choice.constants] == list(spelled.constants), "each constant needs a value")
    require(not any(Claim(value).symbols for _, value in choice.constants), "a constant depends on a letter")
    put = Substitution(dict(choice.constants))
    fit = [*(is_finite(value) for _, value in choice.constants), *map(put, spelled.restrictions)]
    given = Claim(put(spelled.claim.statement), tuple(map(put, spelled.claim.hypotheses)))
    claims = [given] if spelled.approach is None else _near(spelled, spelled.approach, given, choice, put)
    return _without_marks([*claims, Claim(all_of(*fit))])


def _near(spelled: Spelled, approach: Approach, given: Claim, choice: Choice, put: Substitution) -> list[Claim]:
    require(len(choice.estimates) == len(spelled.remainders), "each remainder needs a value")
    pairs = list(zip(spelled.remainders, choice.estimates, strict=True))
    others: list[Claim] = []
    if choice.side:
        require(choice.side in (1, -1) and len(approach.ways) == 2, "this is not a side")
        one_sided = approach._replace(side=choice.side)
        others.append(given.assuming(*approach.apart).showing(*one_sided.apart))
        approach = one_sided
    nearby = [Substitution({r.symbol: estimate.value for r, estimate in pairs})(given.statement)]
    fixed: list[Term] = []
    for remainder, (value, ratios) in pairs:
        scale = put(remainder.scale)
        nearby += [is_finite(value), is_finite(scale), *([le(0, value * scale)] if remainder.is_signed else [])]
        require(len(ratios) == len(BOUNDS[remainder.kind]), "these are not the bounds of this order")
        for (direction, vanishes), (ratio, limits) in zip(BOUNDS[remainder.kind], ratios, strict=True):
            small, large = (value, scale)[::direction]
            nearby.append(ne(large, 0) if ratio == small / large else le(abs_(small), abs_(ratio) * abs_(large)))
            require(len(limits) == len(approach.ways), "each side needs a limit")
            for way, end in zip(approach.ways, limits, strict=True):
                fixed += [eq(way.limit(ratio), end), eq(end, 0) if vanishes else is_finite(end)]
    # These do not speak of x, so they hold if the givens do at any one value of it.
    require(approach.x not in Claim(all_of(*fixed)).symbols, "this moves with the letter")
    others += _lasting(given, approach, choice)
    near, settling = _eventually(given, approach, choice.near)
    if any(has(fact, "limit") and is_general(fact) for fact in fixed):
        given = given.assuming(*at_every_length(given.hypotheses, approach.x))
    return [*map(near.showing, nearby), *map(given.showing, fixed), *settling, *others]


def _lasting(given: Claim, approach: Approach, choice: Choice) -> list[Claim]:
    """The claims that the givens can hold near the limit. No bound may depend on a letter that moves with them."""
    reviewed = review(given.hypotheses, approach.x, shown_near(approach, choice.near))
    require(all(map(reviewed.holds_fixed, held_fixed(approach, choice))), "a bound depends on a letter that moves")
    if not reviewed.doubtful:
        return []
    require(choice.example is not None and choice.example.approach == approach, "a given may fail near the limit")
    assert choice.example is not None
    return to_meet(Claim(TRUE, reviewed.doubtful), choice.example, reviewed)


def shown_near(approach: Approach, facts: Iterable[Term]) -> set[Term]:
    return {*approach.apart, *(part for fact in facts for part in conjuncts(fact))}


def held_fixed(approach: Approach, choice: Choice) -> list[Term]:
    bounds = (part for _, ratios in choice.estimates for ratio, limits in ratios for part in (ratio, *limits))
    return [*bounds, *choice.near, approach.point, approach.x]


def to_meet(givens: Claim, example: Path, reviewed: Review) -> list[Claim]:
    """Claims that together show that some givens hold at an example, near the limit."""
    _require_values(example, set(givens.symbols) - {example.approach.x})
    _require_held(example, reviewed.moving)
    require(example.approach.point.free.isdisjoint(givens.symbols), "the limit moves with the example")
    along, fit, others = _along(givens, givens.hypotheses, Claim(TRUE), example)
    return _without_marks([*map(along.showing, fit), *others])


def _eventually(given: Claim, approach: Approach, facts: tuple[Term, ...]) -> tuple[Claim, list[Claim]]:
    """What is known near the limit, and the claims that show it: each fact is defined, and its indicator tends to 1."""
    near, claims = given.assuming(*approach.apart), list[Claim]()
    for fact in facts:
        claims += map(near.showing, domain(fact, near.hypotheses))
        claims += (given.showing(eq(way.limit(indicator(fact)), 1)) for way in approach.ways)
        near = near.assuming(*conjuncts(fact))
    return near, claims


def bounds_on(remainder: Remainder, scale: Term, margin: Term) -> list[Term]:
    """What holds of it near the limit, for some positive value of its constant."""
    r, bounds = remainder.symbol, list[Term]()
    for direction, vanishes in BOUNDS[remainder.kind]:
        small, large = (r, scale)[::direction]
        bounds.append(le(abs_(small), (margin if vanishes else remainder.constant) * abs_(large)))
    # In an equation the sign is a convention, on which no refutation rests.
    return [*bounds, le(0, r * scale)] if remainder.is_signed and not remainder.is_in_an_equation else bounds


class _Applying(Substitution):
    """A function that is put for a symbol is applied to its arguments."""

    def __call__(self, term: Term) -> Term:
        result = super().__call__(term)
        applied = unfold(result) if term.op == "call" and term.args[0] in self.values else None
        return result if applied is None else applied


def on_a_path(claim: Claim, values: Values) -> Substitution:
    return _Applying(dict(values), {x.name: dim_of(value) for x, value in values if x in claim.dimensions})


def to_refute(claim: Claim, path: Path) -> list[Claim]:
    """Claims without marks that together refute this one. The first says that the statement fails."""
    spelled = spelled_out(claim)
    _require_a_path(claim, spelled, path)
    put = on_a_path(claim, path.values)
    constants = Claim(TRUE, (*spelled.restrictions, *(lt(0, r.constant) for r in spelled.remainders)))
    along, fit, others = _along(claim, spelled.claim.hypotheses, constants, path)
    unknown = {remainder.symbol for remainder in spelled.remainders}
    statement, on_it = put(spelled.claim.statement), along.assuming(*fit)
    needs = [need for need in domain(statement, on_it.hypotheses) if need.free.isdisjoint(unknown)]
    needs += (is_finite(put(remainder.scale)) for remainder in spelled.remainders)
    bounds = [bound for r in spelled.remainders for bound in bounds_on(r, put(r.scale), path.margin)]
    fails = on_it.assuming(*needs, *bounds, *conjuncts(statement)).showing(FALSE)
    margin = Claim(all_of(is_finite(path.margin), lt(0, path.margin)))
    return _without_marks([fails, *map(along.showing, fit), *map(on_it.showing, needs), margin, *others])


def _along(claim: Claim, givens: Iterable[Term], start: Claim, path: Path) -> tuple[Claim, list[Term], list[Claim]]:
    """What is known on a path; the statements that its values are allowed; and the claims that show what is known."""
    put = on_a_path(claim, path.values)
    along, others = _eventually(start, path.approach, path.near)
    if path.draw:
        others += map(along.showing, domain(path.draw.law, along.hypotheses))
        along = along.assuming(*path.draw.facts)
    fit = [need.statement for x, value in path.values for need in membership(value, put.sort(x.sort), along)]
    fit += (le(1, value) for x, value in path.values if x in claim.dimensions)
    return along, [*fit, *map(put, givens)], others


def in_a_model(claim: Claim, model: Model) -> Claim:
    """A claim about the numbers that a model leaves open, with the same constants. What refutes it refutes this one."""
    from verify.kernel.models import instance

    spelled = spelled_out(claim)
    require(spelled.approach is None, "a model has fixed sizes")
    require(
        all(c not in model.entries and c not in model.formulas for c in spelled.constants), "a constant is not free"
    )
    ground, restrictions = instance(spelled.claim, model), set(map(expand, spelled.restrictions))
    premises = [fact for fact in ground.hypotheses if expand(fact) not in restrictions]
    require(not any(fact.free and fact.free <= set(spelled.constants) for fact in premises), "this would restrict them")
    marks = (apply("absolute", c) for c in spelled.constants)
    return Claim(ground.statement).assuming(*marks, *spelled.restrictions, *premises)


def _require_a_path(claim: Claim, spelled: Spelled, path: Path) -> None:
    x, own = path.approach.x, spelled.approach
    hidden = {name for remainder in spelled.remainders for name in (remainder.symbol, remainder.constant)}
    _require_values(path, set(claim.symbols) - {x, *spelled.constants})
    require(not Claim(path.margin).symbols, "the margin is not a number")
    unknown = {remainder.symbol for remainder in spelled.remainders}
    require(all(fact.free.isdisjoint(unknown) for fact in path.near), "this depends on what is not fixed")
    if own is None:
        require(x not in (*claim.symbols, *spelled.constants, *hidden), "this letter is taken")
        require(path.approach == Approach(x, INFINITY), "a path leads to infinity")
        used = (_used_by(value, path) for _, value in path.values)
        require(all(letters <= {x, *spelled.constants} for letters in used), "a value depends on another letter")
    else:
        ways = own._replace(point=Substitution(dict(path.values))(own.point)).ways
        require(path.approach in ways, "this is not the claim's limit")
        _require_held(path, bound_to_move(spelled.claim.hypotheses, x))


def _require_values(path: Path, letters: set[Symbol]) -> None:
    require(sorted(letters, key=repr) == [letter for letter, _ in path.values], "each letter needs a value")
    if path.draw:
        z, law, length = path.draw
        others = (law, *path.near, *([] if length is None else [length]))
        require(all(z not in term.free for term in others), "this depends on the draw")


def _require_held(path: Path, moving: frozenset[Symbol]) -> None:
    x = path.approach.x
    for letter, value in path.values:
        moves = letter in moving or x in Claim(letter).dimensions
        require(_used_by(value, path) <= ({x} if moves else set()), "the other letters are held fixed")


def _used_by(value: Term, path: Path) -> set[Symbol]:
    """The letters on which a value depends. A sample of any length is part of one endless sample."""
    letters = set(Claim(value).symbols)
    if path.draw and path.draw.name in letters:
        return letters - {path.draw.name} | set(Claim(path.draw.law).symbols)
    return letters


def _without_marks(claims: list[Claim]) -> list[Claim]:
    require(not any(has(part, *MARKS) for claim in claims for part in claim.parts), "a value has a mark in it")
    return [claim for claim in dict.fromkeys(claims) if claim.statement != TRUE]


def whatever_the_constants(claim: Claim) -> Claim | None:
    """What a ≲ b implies with no constant in it: a ≤ 0 or b > 0, and a < ∞ or b = ∞. A point can refute that."""
    spelled = spelled_out(claim)
    constants = set(spelled.constants)
    if spelled.approach or any(fact.free & constants for fact in spelled.claim.hypotheses):
        return None
    implied = []
    for part in conjuncts(spelled.claim.statement):
        small, large = part.args[:: -1 if part.op == "ge" else 1] if part.op in ("le", "ge") else (part, part)
        a, b = _without_constants(small, constants), _without_constants(large, constants)
        if part.free.isdisjoint(constants):
            implied.append(part)
        elif a is not None and b is not None:
            implied += [or_(le(a, 0), lt(0, b)), *([] if finite(a) else [or_(lt(a, INFINITY), eq(b, INFINITY))])]
    return spelled.claim.showing(all_of(*implied)) if implied else None


def _without_constants(term: Term, constants: set[Symbol]) -> Term | None:
    """A term of the same sign, if the constants are only factors of this one."""
    if term.free.isdisjoint(constants):
        return term if is_scalar(term.sort) else None
    if term in constants:
        return ONE
    if term.op not in ("mul", "div"):
        return None
    parts = [_without_constants(arg, constants) for arg in term.args]
    return None if any(part is None for part in parts) else rebuild(term, (part for part in parts if part is not None))


@dataclass(frozen=True)
class ProofOfOrder(Proof):
    """Its `theorem` is the statement at the choice, and `others` are the rest of what `to_prove` lists."""

    choice: Choice
    others: tuple[Theorem, ...]

    @property
    def axioms(self) -> tuple[Axiom, ...]:
        return tuple(dict.fromkeys(axiom for theorem in (self.theorem, *self.others) for axiom in theorem.axioms))


@dataclass(frozen=True, repr=False)
class Divergence(Witness):
    """A path in the place of a point."""

    checked: tuple[Theorem, ...]  # type: ignore[assignment]
    path: Path = field(kw_only=True)
    sentence: Prose = field(kw_only=True)
    model: Model | None = field(default=None, kw_only=True, hash=False)  # whose open numbers the path is for

    def told(self, statement: Term | None = None) -> Prose:
        return self.sentence


def require_a_proof(claim: Claim, proof: Proof) -> None:
    require(isinstance(proof, ProofOfOrder), "the constants are not given")
    assert isinstance(proof, ProofOfOrder)
    _require_theorems((proof.theorem, *proof.others), to_prove(claim, proof.choice))


def require_a_refutation(claim: Claim, witness: Witness) -> None:
    if isinstance(witness, Divergence):
        claim = claim if witness.model is None else in_a_model(claim, witness.model)
        _require_theorems(witness.checked, to_refute(claim, witness.path))
        is_certain = not any(axiom.source or axiom.assumed for theorem in witness.checked for axiom in theorem.axioms)
        require(is_certain, "this rests on what is not proved")
    else:
        checked = witness.checked
        require(
            type(checked) is Counterexample and checked.claim == whatever_the_constants(claim), "a constant may help"
        )


def _require_theorems(theorems: tuple[Theorem, ...], claims: list[Claim]) -> None:
    is_sealed = all(type(theorem) is Theorem for theorem in theorems)
    require(is_sealed and [theorem.claim for theorem in theorems] == claims, "these theorems say something else")
