"""A normal form for terms with sums over letters.

Atoms are read as total functions: log u is log|u|, a fractional power is one of |u|, and these and 1/u are 0 at u = 0.
That agrees with a term wherever the term is defined. An atom has a negative exponent only if it is known not to vanish
and a fractional one only if it is known not to be negative, so exponents add. Every atom is finite.
"""

from collections.abc import Iterable
from fractions import Fraction
from functools import cache, lru_cache, partial, reduce
from math import floor

from verify.explain.sums import is_flag
from verify.kernel.rejection import Rejected, require
from verify.kernel.sums.lowering import is_comparison, quantified, rewritten, slack
from verify.language.claims import Claim
from verify.language.sorts import Letter, is_scalar
from verify.language.terms import OPERATORS, Number, Symbol, Term, fresh, has, rebuild, substitute
from verify.operators import unfold
from verify.operators.arithmetic import abs_, rational
from verify.operators.elementary import exp, log
from verify.operators.logic import TRUE, conjuncts, eq, gt, indicator, ne
from verify.provers.alphabets.algebra.evidence import sign_of_form, sign_of_term
from verify.provers.alphabets.algebra.polynomials import (
    ONE,
    UNIT,
    ZERO,
    Monomial,
    Polynomial,
    added,
    common_factor,
    constant,
    in_order,
    monomial,
    raised,
    single,
    spelling,
    times,
)
from verify.provers.alphabets.algebra.signs import NONNEGATIVE, NONZERO, POSITIVE, RELATIONS, Signs
from verify.provers.alphabets.algebra.sums import summation

_Pattern = tuple[tuple[Symbol, ...], Polynomial, Signs]  # for all values of the letters, the form has those signs
OTHERWISE_0 = (Number(0), TRUE) * 2  # the last cases of an atom that `defined_everywhere` has written out
_MOST_PRODUCTS = 5000
_HIGHEST_POWER = 64
_SMALL_PRIMES = (2, 3, 5, 7)
OPAQUE_FUNCTIONS = frozenset({"pi", "sin", "cos", "arctan", "arcsin", "erfc", "gamma", "digamma", "floor"})


def smaller_first(inequality: Term) -> tuple[Term, ...]:
    """The sides of a ≤ b, or of b ≥ a, as (a, b)."""
    return inequality.args if inequality.op == "le" else inequality.args[::-1]


def forms_of(goal: Claim) -> "Forms":
    """Normal forms under those hypotheses that are simple enough to tell signs."""
    return _forms(tuple(filter(_tells_a_sign, goal.hypotheses)))


@lru_cache(maxsize=1 << 12)
def _tells_a_sign(hypothesis: Term) -> bool:
    letters, body = quantified(hypothesis)
    if not is_comparison(body):
        return False
    bounded = any(rational(side) is not None for side in body.args)
    return bounded or bool(letters) or not has(body, "sum_over")


@lru_cache(maxsize=256)
def _forms(facts: tuple[Term, ...]) -> "Forms":
    return _forms(facts[:-1]).knowing(facts[-1]) if facts else Forms((), ())


class Forms:
    def __init__(self, facts: tuple[Term, ...], known: tuple[_Pattern, ...]) -> None:
        self.facts, self.known = facts, known
        self.of, self.sign, self.summed = cache(self._of), cache(partial(sign_of_form, self)), cache(self._summed)
        self.sign_of_term, self.knowing = cache(partial(sign_of_term, self)), cache(self._knowing)

    def _knowing(self, fact: Term) -> "Forms":
        """Forms that use one more fact: these very ones, if it tells them nothing new."""
        own, body = quantified(fact)
        # What another fact says of one letter must not be used on a fact about all of them.
        letters: tuple[Symbol, ...] = ()
        for letter in own:
            letters += (self.new_letter(letter, fact, *own, *letters),)
        try:
            form = self.of(substitute(slack(body), dict(zip(own, letters, strict=True))))
        except Rejected:
            return self
        if self.sign(form) <= RELATIONS[body.op]:
            return self
        return Forms((*self.facts, fact), (*self.known, (letters, form, RELATIONS[body.op])))

    def new_letter(self, like: Term, *avoiding: Term) -> Symbol:
        """A letter of which no fact says anything."""
        return fresh("x_{*}", like.sort, *avoiding, *self.facts)

    def speaks_of(self, letters: Iterable[Symbol]) -> bool:
        return any(letter in fact.free for letter in letters for fact in self.facts)

    def _of(self, term: Term) -> Polynomial:
        require(is_scalar(term.sort), "only numbers have a normal form")
        args = term.args
        if isinstance(term, Number):
            return constant(term.value)
        match term.op:
            case "symbol" | "cardinality":
                return self.atom(term)
            case "at" if isinstance(args[0], Symbol) and all(isinstance(letter, Symbol) for letter in args[1:]):
                return self.atom(term)
            case "add":
                return added(map(self.of, args))
            case "neg":
                return self.of(args[0]).scaled(-1)
            case "mul":
                return self.product(*map(self.of, args))
            case "div":
                return self.product(self.of(args[0]), self._reciprocal(args[1]))
            case "pow":
                return self._general_power(self.of(args[0]), self.of(args[1]))
            case "exp":
                return self.exponential(self.of(args[0]))
            case "log" if self._never_zero(args[0]):
                return self._split_logarithm(args[0])
            case "log":
                return self._logarithm(self.of(args[0]), nonzero=False)
            case "weighted_log":
                return self.product(self.of(args[0]), self._split_logarithm(args[1]))
            case "abs":
                return self._larger(self.of(args[0]), self.of(-args[0]))
            case "max":
                return reduce(self._larger, map(self.of, args))
            case "min":
                return reduce(self._larger, (self.of(-arg) for arg in args)).scaled(-1)
            case "cases" if args[2:] == OTHERWISE_0:
                signed = args[0].op == "log" and args[0].args[0].op == "abs"
                return self.of(log(args[0].args[0].args[0]) if signed else args[0])
            case "cases":
                return self._cases(args)
            case "sum_over":
                letter = self.new_letter(args[0], term)
                return self.total([letter], self.of(substitute(args[1], {args[0]: letter})))
            case name if name in OPAQUE_FUNCTIONS:
                return self.atom(rebuild(term, (self.of(arg).term for arg in args)))
        unfolded = unfold(term) if OPERATORS[term.op].definition else None
        if unfolded is None:
            raise Rejected(f"{term.op} has no normal form")
        return self.of(unfolded)

    def atom(self, term: Term) -> Polynomial:
        sign = self.sign(single(term))
        return ZERO if sign == {0} else ONE if sign == POSITIVE and is_flag(term) else single(term)

    def total(self, letters: Iterable[Symbol], body: Polynomial) -> Polynomial:
        """The sum over letters, which must be ones that no fact speaks of."""
        return added(self.summed(tuple(letters), factors).scaled(coefficient) for factors, coefficient in body)

    def _summed(self, letters: tuple[Symbol, ...], factors: Monomial) -> Polynomial:
        return summation(self, letters, factors)

    def product(self, *factors: Polynomial) -> Polynomial:
        result = factors[0] if factors else ONE
        for factor in factors[1:]:
            require(len(result) * len(factor) <= _MOST_PRODUCTS, "the normal form is too large")
            pairs = (
                (times(m, n), c * d) for m, c in result.coefficients.items() for n, d in factor.coefficients.items()
            )
            result = Polynomial(pairs)
        if not any(atom.op in ("number", "add", "div") for m in result.coefficients for atom, _ in m):
            return result
        return added(self._multiplied_out(m).scaled(c) for m, c in result.coefficients.items())

    def _multiplied_out(self, factors: Monomial) -> Polynomial:
        """A numeral or a sum of terms stays an atom only while its power cannot be multiplied out.

        An atom that may vanish cancels its reciprocal only where it does not.
        """
        for atom, power in in_order(factors):
            if atom.op == "div" and (above := dict(factors).get(atom.args[1], Fraction(0))) > 0:
                shared = frozenset((part, -min(above, power)) for part in (atom, atom.args[1]))
                return self.product(Polynomial([(times(factors, shared), 1)]), self.truth(ne(atom.args[1], 0)))
            whole = Fraction(floor(power))
            if (atom.op == "number" and whole) or (atom.op == "add" and whole > 0):
                rest = Polynomial([(times(factors, frozenset({(atom, -whole)})), 1)])
                return self.product(rest, self.power(self.of(atom), whole))
        return Polynomial([(factors, 1)])

    def factored(self, form: Polynomial) -> tuple[Fraction, Monomial]:
        """A number and a monomial whose product is the form. What does not factor becomes one atom."""
        if len(form) <= 1:
            return next(((c, m) for m, c in form), (Fraction(0), UNIT))
        common = common_factor(form)
        rest = self.product(form, Polynomial([(raised(common, -1), 1)]))
        if len(rest) <= 1:
            return (rest.leading, monomial(common, *(m for m, _ in rest))) if rest else (Fraction(0), UNIT)
        scale = rest.leading * (1 if 1 in self.sign(rest.scaled(rest.leading)) else -1)
        return scale, monomial(common, [(rest.scaled(1 / scale).term, Fraction(1))])

    def _reciprocal(self, term: Term) -> Polynomial:
        if term.op == "mul":
            return self.product(*map(self._reciprocal, term.args))
        if term.op == "div":
            return self.product(self._reciprocal(term.args[0]), self.of(term.args[1]))
        if term.op == "pow" and isinstance(term.args[1], Number) and term.args[1].value > 0:
            return self.power(self.of(term.args[0]), -term.args[1].value)
        return self.power(self.of(term), Fraction(-1))

    def power(self, base: Polynomial, exponent: Fraction) -> Polynomial:
        require(abs(exponent) <= _HIGHEST_POWER, "the power is too high")
        if exponent.denominator == 1 and exponent >= 0:
            return self.product(*[base] * int(exponent))
        scale, factors = self.factored(base)
        if not scale:
            return ZERO
        if exponent.denominator == 1:
            parts = [constant(scale**exponent.numerator)]
            parts += (
                single(a, k * exponent) if self._is(a, NONZERO) else self._vanishing(a, k * exponent)
                for a, k in factors
            )
            return self.product(*parts)
        allowed = NONNEGATIVE if exponent > 0 else POSITIVE
        if scale < 0 or not all(self._is(atom, allowed) for atom, _ in factors):
            return single(base.term**exponent)
        return self.product(Polynomial([(raised(monomial(factors, _prime_factors(scale)), exponent), 1)]))

    def _vanishing(self, atom: Term, power: Fraction) -> Polynomial:
        """A negative power of an atom that may vanish: one that nothing cancels."""
        return single(atom if is_flag(atom) else atom.args[1] if atom.op == "div" else 1 / atom, -power)

    def _is(self, atom: Term, allowed: Signs) -> bool:
        return self.sign(single(atom)) <= allowed

    def _general_power(self, base: Polynomial, exponent: Polynomial) -> Polynomial:
        if not exponent.atoms:
            return self.power(base, exponent.constant)
        if self.sign(base) <= POSITIVE:
            return self.exponential(self.product(exponent, self._logarithm(base, nonzero=True)))
        return single(base.term**exponent.term)

    def exponential(self, form: Polynomial) -> Polynomial:
        return self.product(*(self._exponential(factors, coefficient) for factors, coefficient in form))

    def _exponential(self, factors: Monomial, coefficient: Fraction) -> Polynomial:
        for atom, power in in_order(factors):
            if is_flag(atom):
                where_set = self._exponential(factors - {(atom, power)}, coefficient)
                return ONE + self.product(single(atom), where_set - ONE)
        exponent = Polynomial([(factors, 1)]).term
        if exponent.op == "log" and self.sign(self.of(exponent.args[0])) <= POSITIVE:
            return self.power(self.of(exponent.args[0]), coefficient)
        return single(exp(exponent), coefficient)

    def _never_zero(self, term: Term) -> bool:
        if term.op in ("mul", "div"):
            return all(map(self._never_zero, term.args))
        return self.sign(self.of(term)) <= NONZERO

    def _split_logarithm(self, operand: Term) -> Polynomial:
        """Right wherever the operand is not 0, since then none of its factors is. So it is right under a weight."""
        if operand.op == "mul":
            return added(map(self._split_logarithm, operand.args))
        if operand.op == "div":
            return self._split_logarithm(operand.args[0]) - self._split_logarithm(operand.args[1])
        return self._logarithm(self.of(operand), nonzero=True)

    def _logarithm(self, operand: Polynomial, *, nonzero: bool) -> Polynomial:
        scale, factors = self.factored(operand)
        if not scale:
            return ZERO
        if not nonzero and not all(self._is(atom, NONZERO) for atom, _ in factors):
            return single(log(operand.term))
        parts = monomial(factors, _prime_factors(abs(scale)))
        return added(self._logarithm_of_atom(atom).scaled(power) for atom, power in parts)

    def _logarithm_of_atom(self, atom: Term) -> Polynomial:
        if atom.op == "exp":
            return self.of(atom.args[0])
        if atom.op == "div":
            return self._logarithm_of_atom(atom.args[1]).scaled(-1)
        return ZERO if is_flag(atom) else single(log(atom))

    def _larger(self, first: Polynomial, second: Polynomial) -> Polynomial:
        gap = first - second
        if self.sign(gap) <= NONNEGATIVE:
            return first
        if self.sign(gap.scaled(-1)) <= NONNEGATIVE:
            return second
        if gap.leading < 0:
            return self._larger(second, first)
        return second + self.product(self._step(gap), gap)

    def _step(self, form: Polynomial) -> Polynomial:
        """1 where the form is positive, and 0 elsewhere."""
        sign = self.sign(form)
        if sign <= POSITIVE or 1 not in sign:
            return ONE if 1 in sign else ZERO
        return self.atom(indicator(gt(form.scaled(1 / abs(form.leading)).term, 0)))

    def _cases(self, branches: tuple[Term, ...]) -> Polynomial:
        result, unreached = ZERO, ONE
        for value, test in zip(branches[::2], branches[1::2], strict=True):
            if taken := self.product(unreached, self.truth(test)):
                result, unreached = result + self.product(taken, self.of(value)), unreached - taken
        return result

    def truth(self, test: Term) -> Polynomial:
        """1 where a statement without quantifiers holds, and 0 where it fails."""
        match test.op:
            case "true" | "and":
                return self.product(*map(self.truth, test.args))
            case "or":
                return ONE - self.product(*(ONE - self.truth(option) for option in test.args))
            case "not":
                return ONE - self.truth(test.args[0])
            case "eq" | "ne" if all(isinstance(x, Symbol) and isinstance(x.sort, Letter) for x in test.args):
                same = ONE if test.args[0] == test.args[1] else single(indicator(eq(*sorted(test.args, key=spelling))))
                return same if test.op == "eq" else ONE - same
        require(is_comparison(test), "this test has no normal form")
        gap = self.of(slack(test))
        above, below = self._step(gap), self._step(gap.scaled(-1))
        return added({1: above, -1: below, 0: ONE - above - below}[sign] for sign in RELATIONS[test.op])

    def cleared(self, form: Polynomial) -> Polynomial:
        """The form, multiplied by its positive denominators."""
        for atom in form.atoms:
            lowest = min((dict(m).get(atom, Fraction(0)) for m, _ in form), default=Fraction(0))
            if atom.op == "add" and lowest < 0 and self._is(atom, POSITIVE):
                form = self.product(form, single(atom, -lowest))
        return form

    def shown(self, form: Polynomial) -> Term:
        """The form for a reader, to whom log u does not mean log|u|."""

        def change(part: Term) -> Term:
            signed = part.op == "log" and not self.sign(self.of(part.args[0])) <= NONNEGATIVE
            return log(abs_(part.args[0])) if signed else part

        return rewritten(form.term, change)

    def evident(self, statement: Term) -> bool:
        """True if signs alone show that the statement holds wherever it is defined."""
        match statement.op, statement.args:
            case "true" | "and", parts:
                return all(map(self.evident, parts))
            case "or", options:
                return any(map(self.evident, options))
            case "implies", (antecedent, consequent):
                supposing = reduce(lambda f, h: f.knowing(h), filter(_tells_a_sign, conjuncts(antecedent)), self)
                return self.evident(consequent) or supposing.evident(consequent)
            case "forall", (letter, body) if isinstance(letter.sort, Letter):
                return self.evident(substitute(body, {letter: self.new_letter(letter, statement)}))
        try:
            return is_comparison(statement) and self.sign_of_term(slack(statement)) <= RELATIONS[statement.op]
        except Rejected:
            return False


def _prime_factors(value: Fraction) -> Monomial:
    """Small primes, and the rest as one factor."""
    found: list[tuple[Term, Fraction]] = []
    for rest, power in ((value.numerator, Fraction(1)), (value.denominator, Fraction(-1))):
        for prime in _SMALL_PRIMES:
            while rest % prime == 0:
                found.append((Number(prime), power))
                rest //= prime
        found += [(Number(rest), power)] * (rest > 1)
    return monomial(found)
