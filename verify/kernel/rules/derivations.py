"""Rules for written derivations: intermediate facts, chains of relations, and the use of earlier theorems."""

from dataclasses import replace
from functools import lru_cache

from verify.kernel.certificates import Reduction, require, rule
from verify.kernel.rules.infinities import Infinities
from verify.kernel.rules.instances import instance_conditions
from verify.kernel.scope import bound_symbols, hidden_tables, measure_spaces, measures_in
from verify.kernel.verdict import Axiom
from verify.language.claims import Claim, Prose
from verify.language.sorts import ALPHABET, INTEGER, REAL, Letter, RandomVariable, Table, is_scalar
from verify.language.terms import Symbol, Term, canonical, fresh, rebuild, substitute, walk
from verify.operators import conditions, expand, necessary_conditions, unfold
from verify.operators.arithmetic import add
from verify.operators.logic import conjuncts, eq, ge, le
from verify.operators.randomness import variable_sort
from verify.operators.tables import CHANNELS, alphabets_in, alphabets_of, sort_facts

LINES_EXIST = Axiom(
    "the derivation's limits exist",
    "The derivatives, limits and integrals that a derivation writes exist.",
    assumed=True,
)
MONOTONE_OPERATIONS = Axiom(
    "monotone operations",
    "Sums, products with a factor that is not negative, logarithms, exponentials and square roots keep an inequality.",
)
_MONOTONE = ("add", "neg", "mul", "div", "log", "exp", "sqrt")
_ORDERS = {"le": "le", "lt": "lt", "preceq": "le", "prec": "lt"}
_REVERSED = {"ge": "le", "gt": "lt", "succeq": "preceq", "succ": "prec"}


def granted(goal: Claim) -> Claim:
    """The goal with all that it may take for granted: its hypotheses and its statement are defined."""
    sizes = (ge(n, 1) for n in sorted(goal.dimensions, key=repr))
    needs = (c for hypothesis in goal.hypotheses for c in necessary_conditions(hypothesis))
    return goal.assuming(*sizes, *needs, *conditions(goal.statement))


@rule(Claim)
def weaken(goal: Claim, hypotheses: tuple[Term, ...]) -> Reduction:
    known = {*granted(goal).hypotheses, *(ge(measure, 0) for measure in measures_in(goal))}
    require(set(hypotheses) <= known, "these are not hypotheses of the goal")
    return Reduction((Claim(goal.statement, hypotheses),))


@rule(Claim)
def cut(goal: Claim, fact: Term) -> Reduction:
    """Show that a fact is defined and true, and then use it."""
    infinities = Infinities(goal)
    infinities.ends(fact)
    needs = _showing(goal, *conditions(fact), *infinities.needs)
    goals = (*needs, granted(goal).showing(fact), goal.assuming(*conjuncts(fact)))
    return Reduction(goals, axioms=(LINES_EXIST,) if infinities.limits else ())


def _showing(goal: Claim, *needs: Term) -> list[Claim]:
    return [granted(goal).showing(need) for need in dict.fromkeys(needs)]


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
        require(low.args[0].sort == high.args[0].sort and not measures_in(goal), "these are not sums on one alphabet")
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
    sizes = [ge(n, 1) for n in sorted(theorem.dimensions, key=repr)]
    needs = [need for symbol, value in chosen.items() for need in _fits(symbol, value, theorem)]
    _require_one_joint_law(theorem, chosen)
    images = _alphabet_images(chosen)
    finite = alphabets_in(*theorem.parts) - measure_spaces(theorem)
    finite |= {image for name in finite for image in images.get(name, ())}
    require(finite.isdisjoint(measure_spaces(goal)), "a theorem about finite sums says nothing of integrals")
    renaming = _alphabet_renaming(theorem, images)
    renamed = {renaming.get(symbol, symbol): value for symbol, value in chosen.items()}
    parts = [_renamed(part, renaming) for part in theorem.parts]
    instance, *hypotheses = (substitute(part, renamed) for part in parts)
    # The values lie in the theorem's own domain, and its instance is defined: either may be the narrower.
    defined = [condition for part in (*chosen.values(), *hypotheses, instance) for condition in conditions(part)]
    defined += [condition for part in parts for condition in instance_conditions(part, renamed)]
    infinities = Infinities(goal)
    for value in chosen.values():
        infinities.finite(value)
    for part in (*hypotheses, instance):
        infinities.ends(part)
    shown = _showing(goal, *sizes, *needs, *defined, *infinities.needs, *hypotheses)
    return Reduction(
        (theorem, *shown, goal.assuming(*conjuncts(instance))),
        lambda: Prose("An earlier theorem gives {0}.", instance),
        (LINES_EXIST,) if infinities.limits else (),
    )


def _fits(symbol: Symbol, value: Term, theorem: Claim) -> list[Term]:
    """What it takes for the value to be of the symbol's sort."""
    wanted, found = symbol.sort, value.sort
    require(value == symbol or symbol not in theorem.dimensions, "a dimension keeps its name")
    if isinstance(wanted, Table):
        require(
            isinstance(found, Table) and found.value in (wanted.value, INTEGER if wanted.value == REAL else None),
            "not such a table",
        )
        assert isinstance(found, Table)
        require(wanted.kind not in CHANNELS or len(wanted.alphabets) == len(found.alphabets), "not such a channel")
        same = isinstance(value, Symbol) and found.kind is wanted.kind
        return [] if same else sort_facts(value, Table(found.alphabets, wanted.kind))
    if isinstance(wanted, RandomVariable):
        require(isinstance(found, RandomVariable), "not a random variable")
    else:
        require(found == wanted or (wanted, found) == (REAL, INTEGER), "the sorts differ")
    return []


def _require_one_joint_law(theorem: Claim, chosen: dict[Symbol, Term]) -> None:
    """Random variables stand for a joint law, which must be replaced as a whole and along with them."""
    variables = {symbol: value for symbol, value in chosen.items() if isinstance(symbol.sort, RandomVariable)}
    require(len({variable_sort(value).family for value in variables.values()}) <= 1, "these have no joint law")
    if named := hidden_tables(variables).intersection(chosen):
        require(all(chosen[symbol] == symbol for symbol in (*named, *variables)), "a law is parted from its variable")


def _alphabet_images(chosen: dict[Symbol, Term]) -> dict[str, tuple[str, ...]]:
    """The alphabets that change, each with the alphabet or the product of alphabets that it becomes."""
    images: dict[str, tuple[str, ...]] = {}
    for symbol, value in chosen.items():
        old, new = alphabets_of(symbol.sort), alphabets_of(value.sort)
        require(len(old) in (1, len(new)), "the numbers of alphabets differ")
        for name, image in zip(old, [new] if len(old) == 1 else [(n,) for n in new], strict=True):
            require(images.setdefault(name, image) == image, "one alphabet is replaced in two ways")
    return {name: image for name, image in images.items() if image != (name,)}


def _alphabet_renaming(theorem: Claim, images: dict[str, tuple[str, ...]]) -> dict[Term, Term]:
    """An alphabet may become another if it does so everywhere, or a product of others if nothing is bound to it."""
    bound = (symbol for part in theorem.parts for symbol in bound_symbols(part))
    if alphabets_in(*bound).isdisjoint(images):
        return {}
    require(all(len(image) == 1 for image in images.values()), "the theorem names that alphabet")
    names = {name: image[0] for name, image in images.items()}
    symbols = (t for part in theorem.parts for t in walk(part) if isinstance(t, Symbol))
    renaming: dict[Term, Term] = {symbol: _on_alphabets(symbol, names) for symbol in symbols}
    require(len(set(renaming.values())) == len(renaming), "two symbols would become one")
    return renaming


def _on_alphabets(symbol: Symbol, names: dict[str, str]) -> Symbol:
    sort, alphabets = symbol.sort, tuple(names.get(name, name) for name in alphabets_of(symbol.sort))
    require(not isinstance(sort, RandomVariable), "the theorem names the alphabet of a random variable")
    if isinstance(sort, Table | Letter):
        return Symbol(
            symbol.name, replace(sort, alphabets=alphabets) if isinstance(sort, Table) else Letter(*alphabets)
        )
    return Symbol(names.get(symbol.name, symbol.name), sort) if sort == ALPHABET else symbol


def _renamed(term: Term, renaming: dict[Term, Term]) -> Term:
    """Unlike `substitute`, this reaches bound symbols too."""
    return renaming[term] if term in renaming else rebuild(term, (_renamed(arg, renaming) for arg in term.args))
