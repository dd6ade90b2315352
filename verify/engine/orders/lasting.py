"""Whether the givens can hold all the way to a limit. If they cannot, any statement follows from them near it.

The search finds one point that meets them. Some givens are seen by their form to pass from one n to every n. The others
need an example: values at which they are proved to hold near the limit.
"""

from collections.abc import Iterable
from typing import NamedTuple

from verify.kernel.domains import finiteness
from verify.language.claims import Claim
from verify.language.sorts import INTEGER, OUTCOME, REAL, SIGMA_ALGEBRA, Function, Letter, Sort, Table, is_scalar
from verify.language.terms import OPERATORS, Symbol, Term, fresh, rebuild, substitute, walk
from verify.operators.any_law import OMEGA
from verify.operators.arithmetic import INFINITY, ONE
from verify.operators.entropies import members_of
from verify.operators.functions import for_each, function_of, in_range, is_general
from verify.operators.logic import conjuncts
from verify.operators.products import sequences_and_letters


class Review(NamedTuple):
    moving: frozenset[Symbol]  # they change on the way to the limit, as the law of a triangular array does
    unsure: frozenset[Symbol]  # an equation ties these numbers to something that moves
    alphabets: frozenset[str]  # of the sequences of length n
    doubtful: tuple[Term, ...]  # the givens that need an example, with all that share a letter with them

    def holds_fixed(self, term: Term) -> bool:
        return term.free.isdisjoint(self.moving | self.unsure) and not _is_on(self.alphabets, term)


def review(givens: Iterable[Term], x: Symbol, shown: Iterable[Term] = ()) -> Review:
    """What happens to the givens as x moves. Those that are `shown` are known to hold near the limit."""
    facts, known = [part for fact in givens for part in conjuncts(fact)], set(shown)
    readings = [fact for fact in facts if fact.op == "reads_sequences" and x in fact.free]
    alphabets = frozenset(sequences_and_letters(fact.args[0])[0] for fact in readings)
    facts = [fact for fact in facts if fact not in readings or fact.args[1] != x]
    changing = [fact for fact in facts if x in Claim(fact).symbols or _is_on(alphabets, fact)]
    changing = [fact for fact in changing if fact not in known]
    varying = [fact for fact in changing if not _only_lengthens(x, fact)]
    moving, unsure = _letters_that_move(x, varying, facts)
    families = {f for fact in changing for f in fact.free if _is_a_family(f)}
    sample = [fact for fact in facts if not families.isdisjoint(fact.free) and not _only_names(fact, facts)]
    doubtful = [fact for fact in changing if fact not in sample and not _only_names(fact, facts)]
    if not all(_Copies(x, families).meet(fact) for fact in sample):
        doubtful += (fact for fact in changing if fact in sample)
    return Review(moving, unsure, alphabets, _linked(doubtful, facts, x))


def bound_to_move(givens: Iterable[Term], x: Symbol) -> frozenset[Symbol]:
    """The letters that move on any reading: their value, their law or their size is given in terms of x."""
    facts = [part for fact in givens for part in conjuncts(fact)]
    named = [pair for pair in map(definition, facts) if pair and pair[0] != x]
    laws = (part.args for fact in facts for part in _conclusions(fact) if part.op == "has_law")
    named += (
        (y, law)
        for _, law, variable in laws
        for y in variable.args[:1]
        if variable.op == "call" and isinstance(y, Symbol)
    )
    moving = {x, *(letter for letter in Claim(ONE, tuple(facts)).symbols if x in Claim(letter).dimensions)}
    while more := {name for name, value in named if not moving.isdisjoint(value.free)} - moving:
        moving |= more
    return frozenset(moving - {x})


def shortened(givens: tuple[Term, ...], n: Symbol) -> tuple[Term, ...]:
    """Givens from one point of which a point of these can be made. An endless sample of copies is cut off at n."""
    families = {f for fact in givens for f in fact.free if _is_a_family(f)}
    copies = _Copies(n, families)
    if n.sort != INTEGER or not all(copies.meet(fact) for fact in givens if not families.isdisjoint(fact.free)):
        return givens
    return tuple(map(copies.cut_off, givens))


def at_every_length(givens: tuple[Term, ...], n: Symbol) -> list[Term]:
    """What holds of the first n members of a fixed sequence for all large n holds for every n."""
    is_fixed, m = review(givens, n).holds_fixed, fresh("m", INTEGER, *givens)
    longer = (fact for fact in givens if n in fact.free and _only_lengthens(n, fact) and is_fixed(fact))
    return [_endless(fact, n, m) for fact in longer]


def _endless(fact: Term, n: Symbol, m: Symbol) -> Term:
    is_over_a_range = fact.op == "independent_family" or (fact.op == "forall" and fact.args[1].op == "implies")
    if is_over_a_range and (i := fact.args[0]).sort == INTEGER:
        within, body = fact.args[1].args if fact.op == "forall" else fact.args[1:]
        if within == in_range(i, n) and n not in body.free:
            return (
                for_each(i, INFINITY, body) if fact.op == "forall" else rebuild(fact, (i, in_range(i, INFINITY), body))
            )
    return for_each(m, INFINITY, substitute(fact, {n: m}))


def definition(fact: Term) -> tuple[Symbol, Term] | None:
    """The letter and its value in a given such as p = λ/n or S = X₁ + … + Xₙ."""
    is_random = fact.op == "forall" and fact.args[0] == OMEGA
    equation = fact.args[1] if is_random else fact
    if equation.op != "eq":
        return None
    left, right = equation.args
    if is_random and (left.op != "call" or left.args[1:] != (OMEGA,)):
        return None
    name = left.args[0] if is_random else left
    if not isinstance(name, Symbol) or name in right.free:
        return None
    return name, function_of(OMEGA, right) if is_random else right


def _only_names(fact: Term, facts: list[Term]) -> bool:
    """True if it gives a name, which no other given has, to what is a real number or variable for every n."""
    if (named := definition(fact)) is None or named[0].sort not in (REAL, Function((OUTCOME,))):
        return False
    name, value = named
    return not finiteness(value) and all(name not in other.free for other in facts if other != fact)


def _letters_that_move(x: Symbol, varying: list[Term], facts: list[Term]) -> tuple[frozenset[Symbol], ...]:
    """A number moves only if a given defines it by something that does. Anything else moves with its givens."""
    moving, unsure = set[Symbol](), set[Symbol]()
    while True:
        before = len(moving) + len(unsure)
        for fact in (fact for fact in facts if fact in varying or not fact.free.isdisjoint(moving | unsure)):
            named = definition(fact)
            if named and named[0] != x and (fact in varying or not named[1].free.isdisjoint(moving)):
                moving.add(named[0])
                continue
            moving.update(letter for letter in fact.free if not is_scalar(letter.sort))
            for equation in (part for part in _conclusions(fact) if part.op == "eq"):
                numbers = [{y for y in side.free & fact.free if is_scalar(y.sort)} for side in equation.args]
                # E Xᵢ = λ/n holds λ fixed. E Xᵢ = μ and n p = λ may mean that any of their numbers moves.
                if all(numbers) or not any(x in side for side in numbers):
                    unsure.update(*numbers)
        unsure.discard(x)
        if len(moving) + len(unsure) == before:
            return frozenset(moving), frozenset(unsure)


def _conclusions(fact: Term) -> list[Term]:
    if fact.op in ("forall", "implies", "almost_surely"):
        return _conclusions(fact.args[1])
    return [last for part in fact.args for last in _conclusions(part)] if fact.op == "and" else [fact]


def _linked(some: list[Term], facts: list[Term], x: Symbol) -> tuple[Term, ...]:
    letters = set(Claim(ONE, tuple(some)).symbols) - {x}
    more = [fact for fact in facts if fact in some or not letters.isdisjoint(Claim(fact).symbols)]
    return tuple(more) if set(more) == set(some) else _linked(more, facts, x)


def _is_on(alphabets: frozenset[str], term: Term) -> bool:
    def has_one(sort: Sort) -> bool:
        if isinstance(sort, Function):
            return any(map(has_one, (*sort.arguments, sort.value)))
        names = sort.alphabets if isinstance(sort, Table) else [sort.alphabet] if isinstance(sort, Letter) else []
        return not alphabets.isdisjoint(names)

    parts = walk(term) if alphabets else ()
    return any(has_one(part.sort) or (isinstance(part, Symbol) and part.name in alphabets) for part in parts)


def _only_lengthens(n: Symbol, fact: Term) -> bool:
    """True if n is at most the last index of the members that a given speaks of."""
    if n in Claim(fact).dimensions:
        return False
    if n not in fact.free:
        return True
    match fact.op, fact.args:
        case "and" | "are_independent" | "independent_given" | "join", parts:
            return all(_only_lengthens(n, part) for part in parts)
        case "stationary", (_, _, member):
            return n not in member.free
        case "forall", (i, implication) if implication.op == "implies":
            within, body = implication.args
        case "independent_family" | "join_over", (i, within, body):
            pass
        case "forall", (_, body):
            return _only_lengthens(n, body)
        case _:
            return False
    ends = (part for part in conjuncts(within) if n in part.free)
    are_upper = all(i.sort == INTEGER and end.op in ("le", "lt") and end.args[0] == i for end in ends)
    return are_upper and is_general(body) and _only_lengthens(n, body)


def _is_a_family(letter: Term) -> bool:
    return isinstance(letter.sort, Function) and INTEGER in letter.sort.arguments


def _is_random(letter: Term) -> bool:
    return letter.sort == SIGMA_ALGEBRA or (isinstance(letter.sort, Function) and OUTCOME in letter.sort.arguments)


class _Copies(NamedTuple):
    """From one point, make a sample of any length: (Xᵢ, Yᵢ, …) for i ≥ 2 are independent copies of (X₁, Y₁, …).

    They are independent of all else too, and a family of numbers is constant.
    """

    n: Symbol
    families: set[Symbol]

    def meet(self, fact: Term) -> bool:
        """True if the sample meets this given wherever the point does."""
        match fact.op, fact.args:
            case "forall", (w, inner) if w.sort == OUTCOME and inner.op == "forall" and inner.args[1].op == "implies":
                i, (within, body) = inner.args[0], inner.args[1].args
                return self._is_all(i, within) and self._is_a_member(body, i)
            case "forall", (i, each) if each.op == "implies" and self._is_all(i, each.args[0]):
                return self._has_only(each.args[1], i, ONE) and self._is_apart(each.args[1], i)
            case "independent_family", (i, within, member):
                return self._is_all(i, within) and self._is_a_member(member, i)
            case "stationary", (point, length, member):
                return length == self.n and self._is_a_member(member, point.args[0])
            case "are_independent", sides:
                return all(self._is_a_group(part) for side in sides for part in members_of(side))
        return self._has_only(fact, ONE)

    def cut_off(self, fact: Term) -> Term:
        if fact.op not in ("forall", "independent_family") or fact.args[0].sort != INTEGER:
            return fact
        i, rest = fact.args[0], fact.args[1:]
        ranges = {in_range(i, INFINITY): in_range(i, self.n)} if not self.families.isdisjoint(fact.free) else {}
        return rebuild(fact, (i, *(substitute(part, ranges) for part in rest)))

    def _is_all(self, i: Term, within: Term) -> bool:
        return i.sort == INTEGER and within in (in_range(i, self.n), in_range(i, INFINITY))

    def _is_a_group(self, known: Term) -> bool:
        if known.op != "join_over":
            return self._has_only(known, ONE)
        i, within, member = known.args
        return self._is_all(i, within) and self._is_a_member(member, i)

    def _is_a_member(self, term: Term, i: Term) -> bool:
        return self._has_only(term, i) and self.families.issuperset(x for x in term.free if _is_random(x))

    def _has_only(self, term: Term, *indices: Term) -> bool:
        """True if it is free of n, the families occur at these indices alone, and the indices nowhere else."""
        if term.op == "call" and term.args[0] in self.families:
            places = [arg for arg in term.args[1:] if arg.sort == INTEGER]
            others = (arg for arg in term.args[1:] if arg not in places)
            is_in_place = len(places) == 1 and places[0] in indices and self.n not in Claim(term).dimensions
            return is_in_place and all(self._has_only(arg, *indices) for arg in others)
        if isinstance(term, Symbol):
            return term not in (*self.families, *indices) and self.n not in Claim(term).symbols
        return all(self._has_only(arg, *indices) for arg in term.args)

    def _is_apart(self, term: Term, i: Term) -> bool:
        """True if it turns on the law of the i-th members, and not on their joint law with anything else."""
        if i not in term.free or self._is_a_member(term, i):
            return True
        if term.op == "same_law":
            return all(i not in side.free or self._is_a_member(side, i) for side in term.args)
        binds_outcomes = bool(OPERATORS[term.op].scope) and any(x.sort == OUTCOME for x in term.args[0].free)
        is_joint = binds_outcomes or any(arg.sort == SIGMA_ALGEBRA for arg in term.args)
        return not is_joint and all(self._is_apart(arg, i) for arg in term.args)
