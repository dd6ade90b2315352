"""Rules for written derivations: intermediate facts, chains of relations, and the use of earlier theorems."""

from verify.kernel.certificates import Reduction, require, rule
from verify.kernel.verdict import Axiom
from verify.language.claims import Claim, Prose
from verify.language.sorts import ALPHABET, INTEGER, REAL, Kind, Letter, Matrix, RandomVariable, Sort, Table
from verify.language.terms import Symbol, Term, canonical, substitute, walk
from verify.operators import conditions, expand
from verify.operators.arithmetic import INFINITY, abs_
from verify.operators.logic import conjuncts, ge, lt
from verify.operators.tables import dominated, sort_facts

LINES_EXIST = Axiom(
    "the derivation's limits exist",
    "The derivatives, limits and integrals that a derivation writes down exist, and are finite where it subtracts them.",
    assumed=True,
)
_DIVERGENCES = ("kl", "chi2", "renyi")
_LIMITS = ("derivative", "gradient", "hessian", "limit")
_ORDERS = {"le": "le", "lt": "lt", "preceq": "le", "prec": "lt"}
_REVERSED = {"ge": "le", "gt": "lt", "succeq": "preceq", "succ": "prec"}


def granted(goal: Claim) -> Claim:
    """The goal with all that it may take for granted: its hypotheses and its statement are defined."""
    return goal.assuming(*(c for part in (*goal.hypotheses, goal.statement) for c in conditions(part)))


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
    doubtful = _doubtful_parts(fact) - {part for term in goal.parts for part in _doubtful_parts(term)}
    finite = {
        t for t in doubtful if t.op in _DIVERGENCES and isinstance(t.args[-1].sort, Table) and t.free <= fact.free
    }
    needs = [*conditions(fact), *(dominated(*t.args[-2:]) for t in sorted(finite, key=repr))]
    return needs, (LINES_EXIST,) if doubtful - finite else ()


def _doubtful_parts(term: Term) -> set[Term]:
    subtracted = (t for part in walk(term) if part.op == "neg" for t in walk(part))
    infinite = {t for t in subtracted if t.op in _DIVERGENCES and _may_be_infinite(t)}
    return infinite | {t for t in walk(term) if t.op in _LIMITS or (t.op == "add" and _clashes(t))}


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
    op, low, high = _upward(goal.statement)
    require(op == "eq" or op in _ORDERS, "the statement is not a relation that chains")
    links = [_upward(part) for hypothesis in goal.hypotheses for part in conjuncts(hypothesis)]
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
    left, right = map(canonical, relation.args)
    return (_REVERSED[relation.op], right, left) if relation.op in _REVERSED else (relation.op, left, right)


@rule(Claim)
def use_theorem(goal: Claim, theorem: Claim, values: tuple[tuple[Symbol, Term], ...]) -> Reduction:
    """Put terms in the place of a theorem's symbols. They must be of the right sorts and meet its hypotheses."""
    chosen = {symbol: dict(values).get(symbol, symbol) for symbol in theorem.symbols}
    require(_has_measure(theorem) or not _has_measure(goal), "a theorem about finite sums says nothing of integrals")
    _check_alphabets(theorem, chosen)
    needs = [need for symbol, value in chosen.items() for need in _fits(symbol, value, theorem)]
    instance, *hypotheses = (substitute(part, chosen) for part in theorem.parts)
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
    return [lt(abs_(value), INFINITY)] if _may_be_infinite(value) else []


def _alphabets(sort: Sort) -> tuple[str, ...]:
    return (
        sort.alphabets
        if isinstance(sort, Table)
        else (sort.alphabet,)
        if isinstance(sort, Letter | RandomVariable)
        else ()
    )


def _check_alphabets(theorem: Claim, chosen: dict[Symbol, Term]) -> None:
    """An alphabet may become another, or a product of others, if it does so everywhere and is never named outright."""
    images: dict[str, tuple[str, ...]] = {}
    for symbol, value in chosen.items():
        old, new = _alphabets(symbol.sort), _alphabets(value.sort)
        require(len(old) in (1, len(new)), "the numbers of alphabets differ")
        for name, image in zip(old, [new] if len(old) == 1 else [(n,) for n in new], strict=True):
            require(images.setdefault(name, image) == image, "one alphabet is replaced in two ways")
    for part in (t for term in theorem.parts for t in walk(term) if isinstance(t, Symbol) and t not in chosen):
        named = (part.name,) if part.sort == ALPHABET else _alphabets(part.sort)
        require(all(images.get(name, (name,)) == (name,) for name in named), "the theorem names that alphabet")


def _has_measure(claim: Claim) -> bool:
    return any(isinstance(symbol.sort, Table) and symbol.sort.kind is Kind.MEASURE for symbol in claim.symbols)
