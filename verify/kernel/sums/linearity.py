"""Linearity, Fubini's theorem and monotonicity, for finite sums. The prover says where they apply; this checks it."""

from functools import cache, lru_cache
from typing import TypeAlias

from verify.kernel.domains import domain, finite, is_granted
from verify.kernel.rejection import require
from verify.kernel.sums.lowering import (
    compared_with_0,
    is_comparison,
    is_divergence,
    kind_of,
    letters_in,
    lowered,
    opened,
    outside_binders,
    slack,
)
from verify.kernel.sums.signs import follows
from verify.language.claims import Claim
from verify.language.sorts import PROPOSITION, Kind, Letter, is_scalar
from verify.language.terms import OPERATORS, Symbol, Term, apply, canonical, rebuild, substitute
from verify.operators import conditions, necessary_conditions, unfold
from verify.operators.arithmetic import INFINITY, ONE, ZERO, has_logarithm
from verify.operators.logic import all_of, conjuncts, eq, forall, gt, implies
from verify.operators.tables import CHANNELS, DISTRIBUTIONS, alphabet_of, alphabet_symbol, cardinality, for_every, total

# A sum, a term that equals it, and the letters over which the two have the same summand.
Move: TypeAlias = tuple[Term, Term, tuple[Symbol, ...]]
# The moves to make, and the sums to compare with 0 summand by summand, each with the name of its relation.
Advice: TypeAlias = tuple[tuple[Move, ...], tuple[tuple[Term, str], ...]]
Known: TypeAlias = tuple[tuple[Term, Advice], ...]


class Sums:
    """Sums at the points where some facts hold. Each answer is right wherever the terms that are given are defined."""

    def __init__(self, facts: tuple[Term, ...], advice: Advice) -> None:
        self.facts = facts
        self.moves = {canonical(move[0]): move for move in advice[0]}
        self.signs = {canonical(whole): relation for whole, relation in advice[1]}
        self.reduced, self._value, self._sign = cache(self._reduced), cache(self._value_of), cache(self._sign_of)

    def _reduced(self, term: Term) -> Term:
        """The same value, with each finite sum moved as far as the advice goes."""
        if term.op == "sum_over" and finite(term):
            return self._value(canonical(term))
        if term.op in ("sum_over", "forall") and isinstance(term.args[0].sort, Letter):
            letters, body = opened(term, *self.facts)
            whole = (total if term.op == "sum_over" else for_every)(letters, self.reduced(body))
            return self.reduced(whole) if whole.op == "sum_over" and finite(whole) else whole
        if is_divergence(term):
            return self.reduced(lowered(unfold(term)))
        if term.args and OPERATORS[term.op].scope:
            return term
        term = rebuild(term, map(self.reduced, term.args))
        if term.op == "cases" and INFINITY in term.args and self.shows(eq(_flagged(term), 0)):
            return rebuild(term, (ZERO if arg == INFINITY else arg for arg in term.args))
        return term

    def _value_of(self, whole: Term) -> Term:
        if (value := known_sum(whole)) is not None:
            return self.reduced(value)
        if whole not in self.moves:
            return whole
        before, after, letters = self.moves.pop(whole)
        require(set(letters).isdisjoint(letters_in(before, after, *self.facts)), "the letters are not arbitrary")
        require(self.equal(summand(before, set(letters)), summand(after, set(letters))), "the summands differ")
        require(finite(after) and all(map(self.shows, conditions(after))), "the new term may have no value")
        return self.reduced(lowered(after))

    def equal(self, first: Term, second: Term) -> bool:
        equation = eq(first, second)
        # The normal form does not see that a case is ruled out because a term is undefined in it.
        return self.shows(equation) or self.shows(implies(all_of(*necessary_conditions(first)), equation))

    def shows(self, statement: Term, supposed: tuple[Term, ...] = ()) -> bool:
        match statement.op, statement.args:
            case "true" | "and", parts:
                return all(self.shows(part, supposed) for part in parts)
            case "implies", (antecedent, consequent):
                return self.shows(consequent, (*supposed, *conjuncts(self.reduced(antecedent))))
            case "forall", (letter, _) if isinstance(letter.sort, Letter):
                return self.shows(opened(statement, *self.facts, *supposed)[1], supposed)
        reduced = self.reduced(statement)
        wholes = (part for term in (statement, reduced) for part in outside_binders(term) if part.op == "sum_over")
        signs = [sign for whole in dict.fromkeys(wholes) for sign in self._sign(canonical(whole))]
        return follows((*self.facts, *supposed, *signs), reduced)

    def open_domain(self, goal: Claim) -> tuple[Claim, ...]:
        """What is still to be shown of the statement's domain. A condition is defined where those before it hold."""
        asked = (condition for condition in conditions(goal.statement) if not is_granted(goal.showing(condition)))
        shown = {condition for condition in asked if self.shows(lowered(condition))}
        return tuple(goal.showing(need) for need in domain(goal.statement, goal.hypotheses) if need not in shown)

    def _sign_of(self, whole: Term) -> list[Term]:
        """A sum that is defined has the sign of its terms. They need only be strict where some laws have mass."""
        if whole not in self.signs:
            return []
        relation = self.signs[whole]
        require(relation in ("eq", "le", "ge", "lt", "gt"), "a sum need not keep this relation")
        weak = {"lt": "le", "gt": "ge"}.get(relation, relation)
        if relation == weak:
            signs = [forall(whole.args[0], apply(weak, whole.args[1], ZERO))]
        else:  # one strict term counts only if no other term of an inner sum can cancel it
            letters, body = opened(whole, *self.facts)
            support = all_of(*_on_support(body, set(letters)))
            signs = [apply(weak, body, ZERO), implies(support, apply(relation, body, ZERO))]
        claims = (*conditions(whole), *signs)
        return [apply(relation, self.reduced(whole), ZERO)] if all(map(self.shows, claims)) else []

    def agree(self, first: Term, second: Term) -> bool:
        """Whether two statements have the same truth value, or two numbers the same value."""
        if canonical(first) == canonical(second):
            return True
        if is_scalar(first.sort) and finite(first) and finite(second):
            return self.equal(first, second)
        if is_comparison(first) and is_comparison(second) and all(map(finite, first.args + second.args)):
            same_relation = compared_with_0(first, ZERO) == compared_with_0(second, ZERO)
            return same_relation and self.equal(slack(first), slack(second))
        if first.op == second.op and len(first.args) == len(second.args) > 0 and not OPERATORS[first.op].scope:
            return all(map(self.agree, first.args, second.args))
        return first.sort == PROPOSITION and self.shows(implies(first, second)) and self.shows(implies(second, first))


def _flagged(term: Term) -> Term:
    """1 in the cases whose value is written as ∞, and 0 in the others."""
    flags = {value: ONE if value == INFINITY else ZERO for value in term.args[::2]}
    return rebuild(term, (flags.get(arg, arg) for arg in term.args))


def summand(term: Term, letters: set[Symbol]) -> Term:
    """The s for which the term is Σ s over the letters, none of which is free in it."""
    if not letters or term == ZERO:
        return term
    if term.op == "sum_over" and term.args[0] in letters:
        return summand(term.args[1], letters - {term.args[0]})
    if term.op in ("add", "neg"):
        return rebuild(term, (summand(arg, letters) for arg in term.args))
    require(term.op == "mul" and not has_logarithm(term), "this is no sum over these letters")
    *coefficients, last = term.args
    return apply("mul", *coefficients, summand(last, letters))


def known_sum(whole: Term) -> Term | None:
    """Σ 1 is the size of the alphabet, a law sums to 1, and Σ 1{x = y} f(x) is f(y)."""
    letters, body = opened(whole)
    if body == ONE and len(letters) == 1:
        return cardinality(alphabet_symbol(alphabet_of(letters[0])))
    if kind_of(body) in (*DISTRIBUTIONS, *CHANNELS) and _outputs(body) == set(letters):
        return ONE
    if body.op == "mul" and body.args[0].op == "indicator" and body.args[0].args[0].op == "eq":
        x, y = body.args[0].args[0].args
        if x in letters and y.sort == x.sort and x not in y.free:
            return total([other for other in letters if other != x], substitute(body, {body.args[0]: ONE, x: y}))
    return None


def _outputs(entry: Term) -> set[Term]:
    """The letters over which the entry of a law or a channel is a law; none, unless they are distinct symbols."""
    point = entry.args[1:]
    if len({letter for letter in point if isinstance(letter, Symbol)}) < len(point):
        return set()
    return {point[-1]} if kind_of(entry) in CHANNELS else set(point)


def _on_support(body: Term, letters: set[Symbol]) -> list[Term]:
    """That some entries are positive, as they are at some letters: each chooses its outputs after its inputs."""
    for entry in outside_binders(body):
        has_mass = kind_of(entry) in (Kind.DISTRIBUTION, Kind.MEASURE, Kind.CHANNEL)
        if has_mass and _outputs(entry) and _outputs(entry) == letters & entry.free:
            return [gt(entry, 0), *_on_support(body, letters - entry.free)]
    return []


@lru_cache(maxsize=1 << 10)
def facts_from(known: Known) -> tuple[Term, ...]:
    """Each statement with its sums reduced, by its own advice, under the statements before it."""
    if not known:
        return ()
    earlier, (fact, advice) = facts_from(known[:-1]), known[-1]
    return (*earlier, Sums(earlier, advice).reduced(lowered(fact)))
