"""A probability space that is a product of independent factors, and what can be worked out exactly on it.

A factor has finitely many atoms 0, 1, …, each of positive mass, or else a named law. An outcome is a value for each
factor, so a random number is a formula in symbols that stand for those values.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from functools import cached_property

from flint import fmpq, fmpq_mat

from verify.backends.evaluation import Unevaluable
from verify.backends.models.bumps import error_of_a_bit, information_of_a_bit, signal_to_noise
from verify.backends.models.folding import folded, is_closed, is_total, polynomial, put
from verify.backends.models.integrals import EXPONENTIAL, LAPLACE, NORMAL, UNIFORM, integrated, on_each_bit, variance_of
from verify.language.models import Factor, Values, coordinates
from verify.language.sorts import PROPOSITION
from verify.language.terms import Number, Term, apply
from verify.operators import expand
from verify.operators.arithmetic import INFINITY, ONE, ZERO
from verify.operators.elementary import PI
from verify.operators.laws import FAMILIES, density, in_support
from verify.operators.logic import FALSE, TRUE, all_of, cases

_ENTROPIES = {NORMAL: apply("log", 2 * PI) / 2 + Fraction(1, 2), UNIFORM: ZERO, EXPONENTIAL: ONE}
_ENTROPIES[LAPLACE] = 1 + apply("log", 2)
_MOST_VALUES = 6000


class Space:
    """The space, with symbols for one outcome. Any other symbol in a formula is held fixed."""

    def __init__(self, factors: Sequence[Factor], name: str) -> None:
        self.outcome = coordinates(factors, name)
        self.factors = dict(zip(self.outcome, factors, strict=True))
        self._places = {z: k for k, z in enumerate(self.outcome)}

    def read_by(self, xs: Iterable[Term]) -> list[Term]:
        free = frozenset().union(*(x.free for x in xs))
        return sorted((z for z in free if z in self._places), key=self._places.__getitem__)

    def named(self, xs: Iterable[Term]) -> dict[Term, Term]:
        return {z: law for z in self.read_by(xs) if isinstance(law := self.factors[z], Term)}

    def weighted(self, xs: Values) -> dict[Values, Fraction]:
        """The formulas at each choice of atoms, with its mass. Merging equal ones as they arise convolves a sum."""
        found = {xs: Fraction(1)}
        for z in self.read_by(xs):
            if isinstance(masses := self.factors[z], Term):
                continue
            before, found = found, {}
            for atom, mass in enumerate(masses):
                done: dict[Term, Term] = {}
                for values, weight in before.items():
                    after = tuple(put(x, {z: Number(atom)}, done) for x in values)
                    found[after] = found.get(after, 0) + weight * mass
            if len(found) > _MOST_VALUES:
                raise Unevaluable("a variable takes too many values")
        return found

    def atoms(self, x: Term) -> dict[Term, Term]:
        """As `weighted` does for one formula, and at each value of the Bernoulli factors too."""
        found: dict[Term, Term] = {}
        for (y,), weight in self.weighted((x,)).items():
            for value, mass in on_each_bit(y, self.named([y])).items():
                found[value] = folded("add", found.get(value, ZERO), folded("mul", weight, mass))
        return found

    def law(self, xs: Values) -> dict[Values, Fraction]:
        """A finite joint law, in which different keys are different values."""
        found = self.weighted(xs)
        names = _one_name_each(x for values in found for x in values)
        merged: dict[Values, Fraction] = {}
        for values, mass in found.items():
            key = tuple(names[x] for x in values)
            merged[key] = merged.get(key, 0) + mass
        return merged

    def mean(self, x: Term) -> Term:
        return folded(
            "add", *(folded("mul", mass, integrated(y, self.named([y]))) for (y,), mass in self.weighted((x,)).items())
        )

    def everywhere(self, statement: Term) -> Term:
        parts = []
        for part in self.atoms(statement):
            for z, law in self.named([part]).items():
                part = folded("forall", z, folded("implies", expand(all_of(*in_support(law, z))), part))
            parts.append(part)
        return folded("and", *parts)

    def independent(self, xs: Values, ys: Values) -> Term:
        if set(self.read_by(xs)).isdisjoint(self.read_by(ys)):
            return TRUE
        if self.named(xs + ys) and self._bit_in(xs + ys) is not None and self._have_linked_sizes(xs[0], ys[0]):
            return FALSE
        if self.named(xs + ys):
            return _truth(not any((self.gaussian(xs) * self._spread() * self.gaussian(ys).transpose()).entries()))
        return self.independent_given(xs, ys, ())

    def _have_linked_sizes(self, x: Term, y: Term) -> bool:
        """True only if the squares of two numbers are correlated."""
        if PROPOSITION in (x.sort, y.sort):
            return False
        first, second = (folded("pow", z, 2) for z in (x, y))
        apart = folded("mul", self.mean(first), self.mean(second))
        return is_total(apart) and folded("ne", self.mean(folded("mul", first, second)), apart) == TRUE

    def independent_given(self, xs: Values, ys: Values, known: Values) -> Term:
        if self.named(xs + ys + known):
            self.gaussian(xs + ys)
            origin = [ZERO] * len(self.outcome)
            return self.independent(*(tuple(self.given(known, x, origin) for x in part) for part in (xs, ys)))
        # P(x, y, z) P(z) = P(x, z) P(y, z) at each atom. Summing shows that no other x and y then have mass.
        joint, a, b = self.law(xs + ys + known), len(xs), len(xs + ys)
        first, second, cell = (defaultdict[Values, Fraction](Fraction) for _ in range(3))
        for v, mass in joint.items():
            first[v[:a] + v[b:]] += mass
            second[v[a:]] += mass
            cell[v[b:]] += mass
        return _truth(all(mass * cell[v[b:]] == first[v[:a] + v[b:]] * second[v[a:]] for v, mass in joint.items()))

    def same_law(self, xs: Values, ys: Values) -> Term:
        first, second = self.read_by(xs), self.read_by(ys)
        are_alike = [self.factors[z] for z in first] == [self.factors[z] for z in second]
        if are_alike and tuple(put(x, dict(zip(first, second, strict=True))) for x in xs) == ys:
            return TRUE
        if self.named(xs + ys):
            return self.is_normal(xs, tuple(map(self.mean, ys)), self.covariance(ys, ys))
        excess: dict[Values, Fraction] = {}
        laws = [(1, self.weighted(xs)), (-1, self.weighted(ys))]
        names = _one_name_each(x for _, law in laws for values in law for x in values)
        for sign, law in laws:
            for values, mass in law.items():
                key = tuple(names[x] for x in values)
                excess[key] = excess.get(key, 0) + sign * mass
        return _truth(not any(excess.values()))

    def has_law(self, x: Term, law: Term) -> Term:
        """For the law of one number. It is for the caller to ask that the parameters are allowed."""
        if self.factors.get(x) == law:
            return TRUE
        if not self.named([x]):
            if not FAMILIES[law.op].discrete:
                return FALSE
            facts = []
            for (k,), mass in self.law((x,)).items():
                facts += [apply("eq", k, apply("floor", k)), *in_support(law, k), apply("eq", density(law, k), mass)]
            return expand(all_of(*facts))
        if law.op == "normal":  # a mixture of normal laws is normal only if they are all the same
            return folded("and", *(self.is_normal(part, law.args[:1], law.args[1:]) for part in self.weighted((x,))))
        if (law.op, x.op) == ("log_normal", "exp"):
            return self.is_normal(x.args, law.args[:1], law.args[1:])
        standard, scale, shift = self.rescaled(x)
        if (standard, law.op) == (UNIFORM, "uniform"):
            ends = shift, folded("add", shift, scale)
            return folded(
                "and", *(folded("eq", folded(op, *ends), a) for op, a in zip(("min", "max"), law.args, strict=True))
            )
        if (standard, law.op) == (EXPONENTIAL, "exponential"):
            return folded("and", folded("eq", shift, 0), folded("eq", folded("mul", scale, law.args[0]), 1))
        if (standard, law.op) == (LAPLACE, "laplace"):
            return folded("and", folded("eq", shift, law.args[0]), folded("eq", folded("abs", scale), law.args[1]))
        raise Unevaluable("the law of a variable is not known")

    # Affine functions of factors with named laws

    def affine(self, x: Term, zs: Collection[Term]) -> tuple[dict[Term, Term], Term]:
        """The coefficient of each of these factors that it reads, and the constant."""
        slopes: dict[Term, Term] = {}
        for term in x.args if x.op == "add" else (x,):
            read = sorted((z for z in term.free if z in zs), key=repr)
            terms = polynomial(term, read)
            if terms is None or any(sum(ks) > 1 or any(z in self.factors for z in c.free) for ks, c in terms.items()):
                raise Unevaluable("the law of a variable is not known")
            for powers, c in terms.items():
                z = read[powers.index(1)] if 1 in powers else ONE
                slopes[z] = folded("add", slopes.get(z, ZERO), c)
        return slopes, slopes.pop(ONE, ZERO)

    def rescaled(self, x: Term) -> tuple[Term, Term, Term]:
        """A law, a scale and a shift such that x is the shift plus the scale times a variable of that law."""
        laws = self.named([x])
        slopes, shift = self.affine(x, laws)
        if len(laws) == 1 and not any(map(variance_of, laws.values())):
            ((z, law),) = laws.items()
            return law, slopes.get(z, ZERO), shift
        return NORMAL, folded("pow", self.covariance((x,), (x,))[0], Fraction(1, 2)), shift

    @cached_property
    def normals(self) -> dict[Term, Term]:
        """The variance of each centred normal factor."""
        return {z: law.args[1] for z, law in self.factors.items() if isinstance(law, Term) and variance_of(law)}

    def _spread(self) -> fmpq_mat:
        """The covariance of the normal factors."""
        spread = fmpq_mat(len(self.normals), len(self.normals))
        for k, variance in enumerate(self.normals.values()):
            spread[k, k] = fmpq(repr(variance))
        return spread

    def covariance(self, xs: Values, ys: Values) -> Values:
        """Of jointly normal variables, row by row."""
        rows, columns = ([self.affine(x, self.normals)[0] for x in part] for part in (xs, ys))
        terms = (
            [_times(c, column[z], self.normals[z]) for z, c in row.items() if z in column]
            for row in rows
            for column in columns
        )
        return tuple(folded("add", *products) if products else ZERO for products in terms)

    def is_normal(self, xs: Values, mean: Values, covariance: Values) -> Term:
        own = (*self.covariance(xs, xs), *map(self.mean, xs))
        return folded(
            "and", *(folded("eq", a, b) for a, b in dict.fromkeys(zip(own, (*covariance, *mean), strict=True)))
        )

    def gaussian(self, xs: Values) -> fmpq_mat:
        """The coefficients of jointly normal variables, a row for each."""
        rows = [self.affine(x, self.normals)[0] for x in xs]
        entries = [row.get(z, ZERO) for row in rows for z in self.normals]
        numbers = [fmpq(*c.value.as_integer_ratio()) for c in entries if isinstance(c, Number)]
        if len(numbers) < len(entries):
            raise Unevaluable("a covariance is not rational")
        return fmpq_mat(len(xs), len(self.normals), numbers)

    def given(self, known: Values, x: Term, at: Sequence[Term]) -> Term:
        """A variable with the law that x has once these normal variables are known to be as they are at an outcome."""
        echelon, rank = self.gaussian(known).rref()
        if not rank:
            return x
        rows = fmpq_mat(echelon.tolist()[:rank])
        across = self._spread() * rows.transpose()
        projection = across * (rows * across).inv() * rows
        there = dict(zip(self.outcome, at, strict=True))
        moves = [folded("add", there[z], folded("neg", z)) for z in self.normals]
        shifts = ([Number(Fraction(int(c.p), int(c.q))) for c in row] for row in projection.tolist())
        return put(
            x, {z: folded("add", z, *map(_times, row, moves)) for z, row in zip(self.normals, shifts, strict=True)}
        )

    # Conditioning and entropy

    def mean_given(self, known: Values, x: Term, at: Sequence[Term]) -> Term:
        """E[x | known] at an outcome. It is for the caller to ask that x is integrable."""
        there = dict(zip(self.outcome, at, strict=True))
        if all(self._is_one_to_one(k) for k in known):
            return self.mean(put(x, {z: there[z] for z in self.read_by(known)}))
        if self.named(known):
            return self.mean(self.given(known, x, at))
        branches: list[Term] = []
        for cell, mass in self.law(known).items():
            is_inside = folded("and", *map(_same, known, cell))
            branches += folded("div", self.mean(folded("cases", x, is_inside, 0, TRUE)), mass), put(is_inside, there)
        return folded("cases", *branches[:-1], TRUE)

    def _is_one_to_one(self, x: Term) -> bool:
        """True only if it tells the value of the one factor that it reads, or reads none."""
        read = self.read_by([x])
        if len(read) != 1 or x.free != read[0].free:
            return not read
        if isinstance(masses := self.factors[read[0]], tuple):
            return len(self.law((x,))) == len(masses)
        terms = polynomial(x, read) or {}
        return set(terms) <= {(0,), (1,)} and folded("ne", terms.get((1,), ZERO), 0) == TRUE

    def entropy(self, known: Values) -> Term:
        return folded("add", *(folded("weighted_log", mass, 1 / mass) for mass in self.law(known).values()))

    def differential_entropy(self, known: Values, x: Term) -> Term:
        """h(x | known), which is −∞ for a law with no density."""
        if not self.named([x]):
            return folded("neg", INFINITY)
        if set(self.read_by(known)).isdisjoint(self.read_by([x])):
            known = ()
        if (bit := self._bit_in((x, *known))) is not None:
            *others, own = (put(y, {bit: ZERO}) for y in (*known, x))
            gain = self._told_of(bit, (*known, x)), folded("neg", self._told_of(bit, known))
            return folded("add", self.differential_entropy(tuple(others), own), *gain)
        if known:
            if set(self.read_by([x])) <= set(self.read_by(k for k in known if self._is_one_to_one(k))):
                return folded("neg", INFINITY)
            self.gaussian((x,))
            return self.differential_entropy((), self.given(known, x, [ZERO] * len(self.outcome)))
        law, scale, _ = self.rescaled(x)
        if law not in _ENTROPIES:
            raise Unevaluable("the entropy of a law is not known")
        value = folded("add", expand(_ENTROPIES[law]), folded("log", folded("abs", scale)))
        return folded("cases", value, folded("ne", scale, 0), folded("neg", INFINITY), TRUE)

    def information(self, xs: Values, ys: Values) -> Term:
        if not self.named(xs + ys):
            return folded("add", self.entropy(xs), self.entropy(ys), folded("neg", self.entropy(xs + ys)))
        if self.independent(xs, ys) == TRUE:
            return ZERO
        if (bit := self._bit_in(xs + ys)) is not None:
            shared = self._told_of(bit, xs), self._told_of(bit, ys), folded("neg", self._told_of(bit, xs + ys))
            given_the_bit = (tuple(put(x, {bit: ZERO}) for x in part) for part in (xs, ys))
            return folded("add", self.information(*given_the_bit), *shared)
        # Of jointly normal variables: the chain rule over those of xs that the earlier ones do not determine.
        self.gaussian(xs + ys)
        terms: list[Term] = []
        for k, x in enumerate(xs):
            if self.gaussian(xs[: k + 1]).rank() > self.gaussian(xs[:k]).rank():
                before, after = self.differential_entropy(xs[:k], x), self.differential_entropy(xs[:k] + ys, x)
                terms += before, folded("neg", after)
        return folded("add", *terms)

    def _bit_in(self, xs: Values) -> Term | None:
        """The one finite factor that they read, if it has two atoms."""
        finite = [z for z in self.read_by(xs) if z not in self.named(xs)]
        return finite[0] if len(finite) == 1 and len(self._masses(finite[0])) == 2 else None

    def _masses(self, z: Term) -> tuple[Fraction, ...]:
        masses = self.factors[z]
        assert isinstance(masses, tuple)
        return masses

    def _told_of(self, bit: Term, xs: Values) -> Term:
        """I(bit; xs), where xs are normal given the bit, which only shifts them."""
        return information_of_a_bit(self._masses(bit), self._signal_to_noise(bit, xs)) if xs else ZERO

    def _signal_to_noise(self, bit: Term, xs: Values) -> Fraction | None:
        if any(x.sort == PROPOSITION for x in xs):
            raise Unevaluable("an event is mixed with normal variables")
        before, after = (tuple(put(x, {bit: atom}) for x in xs) for atom in (ZERO, ONE))
        shifts = [folded("add", b, folded("neg", a)) for a, b in zip(before, after, strict=True)]
        if not all(isinstance(shift, Number) for shift in shifts):
            raise Unevaluable("the law of a variable is not known")
        rows, column = self.gaussian(before), fmpq_mat([[fmpq(repr(shift))] for shift in shifts])
        return signal_to_noise(rows * self._spread() * rows.transpose(), column)

    def fisher_information(self, x: Term) -> Term:
        if self.named([x]) and (bit := self._bit_in((x,))) is not None and (ratio := self._signal_to_noise(bit, (x,))):
            lost = folded("mul", -ratio, error_of_a_bit(self._masses(bit), ratio))
            return folded("mul", folded("add", 1, lost), self.fisher_information(put(x, {bit: ZERO})))
        law, scale, _ = self.rescaled(x) if self.named([x]) else (UNIFORM, ZERO, ZERO)
        if law not in (NORMAL, UNIFORM, EXPONENTIAL):
            raise Unevaluable("the information of a law is not known")
        is_smooth = folded("and", _truth(law == NORMAL), folded("ne", scale, 0))  # the other densities jump
        return folded("cases", folded("pow", scale, -2), is_smooth, INFINITY, TRUE)

    def density(self, xs: Values, point: Values) -> Term:
        """The joint density at a point, of independent numbers or of normal ones. It is undefined if there is none."""
        if self.named(xs) and self._bit_in(xs) is not None:
            return apply("add", *(mass * self.density(ys, point) for ys, mass in self.weighted(xs).items()), ZERO)
        factors = []
        for k, (x, value) in enumerate(zip(xs, point, strict=True)):
            if not set(self.read_by(xs[:k])).isdisjoint(self.read_by([x])):
                earlier = self.gaussian(xs[:k])
                if earlier.rank() < k:
                    raise Unevaluable("a law has no density")
                across = self._spread() * earlier.transpose()
                slopes = self.gaussian((x,)) * across * (earlier * across).inv()
                minus = [Number(-Fraction(int(c.p), int(c.q))) for c in slopes.entries()]
                x, value = (folded("add", y, *map(_times, minus, ys)) for y, ys in ((x, xs), (value, point)))
            law, scale, shift = self.rescaled(x)
            if FAMILIES[law.op].discrete:
                raise Unevaluable("a law has no density")
            z = (value - shift) / scale
            factors.append(expand(cases(density(law, z), all_of(*in_support(law, z)), 0, TRUE) / apply("abs", scale)))
        return apply("mul", *factors) if len(factors) > 1 else factors[0]


def _times(*factors: Term) -> Term:
    return folded("mul", *factors)


def _truth(holds: bool) -> Term:
    return TRUE if holds else FALSE


def _same(x: Term, value: Term) -> Term:
    if x.sort == PROPOSITION:
        return x if value == TRUE else folded("not", x)
    return folded("eq", x, value)


def _one_name_each(values: Iterable[Term]) -> dict[Term, Term]:
    """For each closed formula, the first that has the same value."""
    names: dict[Term, Term] = dict.fromkeys(values, ZERO)
    plain = [x for x in names if isinstance(x, Number) or x in (TRUE, FALSE)]
    names |= {x: x for x in plain}
    seen: list[Term] = [x for x in plain if isinstance(x, Number)]
    for x in [x for x in names if x not in set(plain)]:
        is_a_number = is_closed(x) and x.sort != PROPOSITION and is_total(x)
        truths = [folded("eq", x, other) for other in seen] if is_a_number else [x]
        if not set(truths) <= {TRUE, FALSE}:
            raise Unevaluable("the values of a variable cannot be told apart")
        names[x] = seen[truths.index(TRUE)] if TRUE in truths else x
        seen += [x] * (names[x] == x)
    return names
