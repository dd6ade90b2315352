"""Rules for written derivations: intermediate facts, chains of relations, and the use of earlier theorems."""

from dataclasses import replace
from functools import lru_cache

from verify.kernel.certificates import Reduction, require, rule
from verify.kernel.rules.alphabets.lowering import DIVERGENCES
from verify.kernel.rules.common import DERIVATIVES
from verify.kernel.verdict import Axiom
from verify.language.claims import Claim, Prose
from verify.language.sorts import ALPHABET, INTEGER, REAL, Kind, Letter, Matrix, RandomVariable, Sort, Table, is_scalar
from verify.language.terms import Symbol, Term, canonical, fresh, rebuild, substitute, walk
from verify.operators import OPERATORS, conditions, expand, necessary_conditions, unfold
from verify.operators.arithmetic import INFINITY, abs_, add, rational
from verify.operators.logic import conjuncts, eq, ge, le, lt
from verify.operators.tables import dominated, sort_facts

LINES_EXIST = Axiom(
    "the derivation's limits exist",
    "The derivatives, limits and integrals that a derivation writes exist, and are finite where it subtracts them.",
    assumed=True,
)
MONOTONE_OPERATIONS = Axiom(
    "monotone operations",
    "Sums, products with a factor that is not negative, logarithms, exponentials and square roots keep an inequality.",
)
_MONOTONE = ("add", "neg", "mul", "div", "log", "exp", "sqrt")
_SUMS = ("sum_over", "mean_under", "expectation", "sum", "integral", "average")
_LIMITS = (*DERIVATIVES, "limit")
_ORDERS = {"le": "le", "lt": "lt", "preceq": "le", "prec": "lt"}
_REVERSED = {"ge": "le", "gt": "lt", "succeq": "preceq", "succ": "prec"}


def granted(goal: Claim) -> Claim:
    """The goal with all that it may take for granted: its hypotheses and its statement are defined."""
    sizes = (ge(n, 1) for n in sorted(goal.dimensions, key=repr))
    needs = (c for hypothesis in goal.hypotheses for c in necessary_conditions(hypothesis))
    return goal.assuming(*sizes, *needs, *conditions(goal.statement))


@rule(Claim)
def weaken(goal: Claim, hypotheses: tuple[Term, ...]) -> Reduction:
    require(set(hypotheses) <= set(granted(goal).hypotheses), "these are not hypotheses of the goal")
    reduced = Claim(goal.statement, hypotheses)
    require(_has_measure(reduced) == _has_measure(goal), "this would turn an integral into a finite sum")
    return Reduction((reduced,))


@rule(Claim)
def cut(goal: Claim, fact: Term) -> Reduction:
    """Show that a fact is defined and true, and then use it."""
    defined, assumed = _definedness(fact, goal)
    needs = tuple(granted(goal).showing(part) for part in (*defined, fact))
    return Reduction((*needs, goal.assuming(*conjuncts(fact))), axioms=assumed)


def _definedness(fact: Term, goal: Claim) -> tuple[list[Term], tuple[Axiom, ...]]:
    """Beyond `conditions`, a fact may be undefined through ∞ - ∞ or a missing limit that the goal does not have."""
    new = set(walk(fact)).difference(*map(walk, goal.parts))
    # A lone infinite term is harmless. One that may be taken from another is not.
    sums = (t for t in new if t.op in _SUMS or (t.op == "add" and sum(map(_may_be_infinite, t.args)) > 1))
    doubtful = {t for whole in sums for t in _subtracted(whole, False) if _may_be_infinite(t)}
    doubtful |= {t for t in new if t.op in _LIMITS or (t.op == "add" and _clashes(t))}
    finite = {t for t in doubtful if t.op in DIVERGENCES and isinstance(t.args[-1].sort, Table) and t.free <= fact.free}
    needs = [*conditions(fact), *(dominated(*t.args[-2:]) for t in sorted(finite, key=repr))]
    return needs, (LINES_EXIST,) if doubtful - finite else ()


def _subtracted(term: Term, signed: bool) -> set[Term]:
    """The divergences in a sum that stand under a minus sign, or beside a factor that may be negative."""
    if term.op in DIVERGENCES:
        return {term} if signed else set()
    signed |= term.op == "neg" or (term.op in ("mul", "div") and sum((rational(t) or 0) <= 0 for t in term.args) > 1)
    parts = () if term.op in ("exp", "indicator", "sup", "inf") else term.args
    return {t for part in parts for t in _subtracted(part, signed)}


def _clashes(total: Term) -> bool:
    unbounded = ("integral", "average", "expectation", "sup", "inf", "sum")
    return sum(any(t.op in unbounded and _may_be_infinite(t) for t in walk(part)) for part in total.args) > 1


def _may_be_infinite(term: Term) -> bool:
    unbounded = ("infinity", "integral", "average", "limit")
    return any(
        t.op in unbounded or (t.op in ("sup", "inf") and not isinstance(t.args[0].sort, Letter))
        for t in walk(expand(term))
    )


@rule(Claim)
def transitivity(goal: Claim) -> Reduction:
    """The hypotheses hold a chain of = and ≤ (or ⪯) from one side of the statement to the other."""
    require(_upward(goal.statement)[0] in ("eq", *_ORDERS), "the statement is not a relation that chains")
    relations = map(_upward, (goal.statement, *(part for fact in goal.hypotheses for part in conjuncts(fact))))
    (op, low, high), *links = ((sign, meaning(a), meaning(b)) for sign, a, b in relations if sign in ("eq", *_ORDERS))
    links += [(sign, b, a) for sign, a, b in links if sign == "eq"]
    reached, frontier = set(), [(low, False)]  # each with whether a strict step led to it
    while frontier:
        if (node := frontier.pop()) not in reached:
            reached.add(node)
            usable = (
                (sign, b) for sign, a, b in links if a == node[0] and (sign == "eq" or (op != "eq" and sign in _ORDERS))
            )
            frontier += [(b, node[1] or _ORDERS.get(sign) == "lt") for sign, b in usable]
    require((high, True) in reached or ((high, False) in reached and _ORDERS.get(op) != "lt"), "the chain has a gap")
    return Reduction()


def _upward(relation: Term) -> tuple[str, Term, Term]:
    if len(relation.args) != 2:
        return relation.op, relation, relation
    left, right = relation.args
    return (_REVERSED[relation.op], right, left) if relation.op in _REVERSED else (relation.op, left, right)


@lru_cache(maxsize=1 << 12)
def meaning(term: Term) -> Term:
    """Terms with the same meaning have the same value wherever both are defined."""
    return canonical(_regrouped(expand(term)))


def _regrouped(term: Term) -> Term:
    """Without the brackets in a + (b + c)."""
    args = [_regrouped(arg) for arg in term.args]
    if term.op != "add":
        return rebuild(term, args)
    return add(*(inner for arg in args for inner in (arg.args if arg.op == "add" else (arg,))))


@rule(Claim, MONOTONE_OPERATIONS)
def congruence(goal: Claim) -> Reduction:
    """The two sides differ in one operand, in which they are monotone. The last goal compares the two operands."""
    op, low, high = _upward(goal.statement)
    require(op in ("eq", "le") and is_scalar(low.sort) and is_scalar(high.sort), "this is no weak comparison")
    low, high, relation = _opened(low), _opened(high), eq if op == "eq" else le
    require(low.op == high.op and len(low.args) == len(high.args), "the sides are built differently")
    if low.op == "sum_over":
        require(low.args[0].sort == high.args[0].sort and not _has_measure(goal), "these are not sums on one alphabet")
        letter = fresh(repr(low.args[0]), low.args[0].sort, *goal.parts)
        terms = (substitute(side.args[1], {side.args[0]: letter}) for side in (low, high))
        general = (fact.args for fact in goal.hypotheses if fact.op == "forall" and fact.args[0].sort == letter.sort)
        at_letter = (substitute(body, {variable: letter}) for variable, body in general)
        return Reduction((goal.showing(relation(*terms)).assuming(*at_letter),))
    if low.op == "indicator":  # of u > c, which grows with u
        (first,), (second,) = low.args, high.args
        require(first.op == second.op == "gt" and is_scalar(first.args[0].sort), "these events are not upper tails")
        require(meaning(first.args[1]) == meaning(second.args[1]), "the thresholds differ")
        return Reduction((goal.showing(relation(first.args[0], second.args[0])),))
    require(low.op in _MONOTONE, "this operation is not monotone")
    places = [i for i, pair in enumerate(zip(low.args, high.args, strict=True)) if len(set(map(meaning, pair))) > 1]
    require(len(places) == 1 and (low.op != "div" or places == [0]), "the sides do not differ in one such operand")
    operands = low.args[places[0]], high.args[places[0]]
    require(all(is_scalar(part.sort) for part in (*low.args, *high.args)), "the operands are not numbers")
    factors = [arg for i, arg in enumerate(low.args) if i not in places and low.op in ("mul", "div") and op == "le"]
    # A factor must be defined by itself, since 0 log u is defined whatever u is.
    needs = [need for factor in factors for need in (*conditions(factor), ge(factor, 0))]
    inner = relation(*reversed(operands)) if low.op == "neg" else relation(*operands)
    return Reduction((*map(granted(goal).showing, needs), goal.showing(inner)))


def _opened(term: Term) -> Term:
    unfolded = unfold(term) if term.op in ("defined", "at", "mean_under", "mass_of") else None
    return term if unfolded is None else _opened(unfolded)


@rule(Claim)
def use_theorem(goal: Claim, theorem: Claim, values: tuple[tuple[Symbol, Term], ...]) -> Reduction:
    """Put terms in the place of a theorem's symbols. They must be of the right sorts and meet its hypotheses."""
    chosen = {symbol: dict(values).get(symbol, symbol) for symbol in theorem.symbols}
    finite = not _has_measure(theorem) and any(_alphabets(t.sort) for part in theorem.parts for t in walk(part))
    require(not (finite and _has_measure(goal)), "a theorem about finite sums says nothing of integrals")
    renaming = _alphabet_renaming(theorem, chosen)
    needs = [need for symbol, value in chosen.items() for need in _fits(symbol, value, theorem)]
    renamed = {renaming.get(symbol, symbol): value for symbol, value in chosen.items()}
    instance, *hypotheses = (substitute(_renamed(part, renaming), renamed) for part in theorem.parts)
    assumed: tuple[Axiom, ...] = ()
    for part in (*chosen.values(), *hypotheses, instance):
        defined, axioms = _definedness(part, goal)
        needs, assumed = needs + defined, assumed + axioms
    goals = (theorem, *(granted(goal).showing(need) for need in dict.fromkeys((*needs, *hypotheses))))
    return Reduction(
        (*goals, goal.assuming(*conjuncts(instance))), lambda: Prose("An earlier theorem gives {0}.", instance), assumed
    )


def _fits(symbol: Symbol, value: Term, theorem: Claim) -> list[Term]:
    wanted, found = symbol.sort, value.sort
    if symbol in theorem.dimensions:
        require(value == symbol, "a dimension keeps its name")
        return [ge(symbol, 1)]
    if isinstance(wanted, Table):
        require(
            isinstance(found, Table) and found.value in (wanted.value, INTEGER if wanted.value == REAL else None),
            "not such a table",
        )
        assert isinstance(found, Table)
        require(not _may_be_infinite(value), "the entries may be infinite")
        require(wanted.kind is not Kind.CHANNEL or len(wanted.alphabets) == len(found.alphabets), "not such a channel")
        same = isinstance(value, Symbol) and found.kind is wanted.kind
        return [] if same else sort_facts(value, Table(found.alphabets, wanted.kind))
    if isinstance(wanted, RandomVariable):
        require(isinstance(found, RandomVariable), "not a random variable")
        return []
    require(found == wanted or (wanted, found) == (REAL, INTEGER), "the sorts differ")
    require(not (isinstance(found, Matrix) and _may_be_infinite(value)), "the entries may be infinite")
    if _opened(value).op == "kl" and isinstance(_opened(value).args[0].sort, Table):
        laws = _opened(value).args
        require(not any(map(_may_be_infinite, laws)), "the masses may be infinite")
        return [dominated(*laws)]
    return [lt(abs_(value), INFINITY)] if _may_be_infinite(value) else []


def _alphabets(sort: Sort) -> tuple[str, ...]:
    return (
        sort.alphabets
        if isinstance(sort, Table)
        else (sort.alphabet,)
        if isinstance(sort, Letter | RandomVariable)
        else ()
    )


def _alphabet_renaming(theorem: Claim, chosen: dict[Symbol, Term]) -> dict[Term, Term]:
    """An alphabet may become another if it does so everywhere, or a product of others if nothing is bound to it."""
    images: dict[str, tuple[str, ...]] = {}
    for symbol, value in chosen.items():
        old, new = _alphabets(symbol.sort), _alphabets(value.sort)
        require(len(old) in (1, len(new)), "the numbers of alphabets differ")
        for name, image in zip(old, [new] if len(old) == 1 else [(n,) for n in new], strict=True):
            require(images.setdefault(name, image) == image, "one alphabet is replaced in two ways")
    images = {name: image for name, image in images.items() if image != (name,)}
    parts = [t for term in theorem.parts for t in walk(term)]
    bound = {symbol for t in parts if t.args and OPERATORS[t.op].scope for symbol in t.args[0].free}
    if not any(name in images for s in bound for name in ((s.name,) if s.sort == ALPHABET else _alphabets(s.sort))):
        return {}
    require(all(len(image) == 1 for image in images.values()), "the theorem names that alphabet")
    names = {name: image[0] for name, image in images.items()}
    renaming: dict[Term, Term] = {t: _on_alphabets(t, names) for t in parts if isinstance(t, Symbol)}
    require(len(set(renaming.values())) == len(renaming), "two symbols would become one")
    return renaming


def _on_alphabets(symbol: Symbol, names: dict[str, str]) -> Symbol:
    sort, alphabets = symbol.sort, tuple(names.get(name, name) for name in _alphabets(symbol.sort))
    require(not isinstance(sort, RandomVariable), "the theorem names the alphabet of a random variable")
    if isinstance(sort, Table | Letter):
        return Symbol(
            symbol.name, replace(sort, alphabets=alphabets) if isinstance(sort, Table) else Letter(*alphabets)
        )
    return Symbol(names.get(symbol.name, symbol.name), sort) if sort == ALPHABET else symbol


def _renamed(term: Term, renaming: dict[Term, Term]) -> Term:
    """Unlike `substitute`, this reaches bound symbols too."""
    return renaming[term] if term in renaming else rebuild(term, (_renamed(arg, renaming) for arg in term.args))


def _has_measure(claim: Claim) -> bool:
    return any(isinstance(symbol.sort, Table) and symbol.sort.kind is Kind.MEASURE for symbol in claim.symbols)
