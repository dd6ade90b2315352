"""The mean of a formula in independent variables with named laws, in as few dimensions as its form allows."""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from itertools import product
from math import factorial, prod

from verify.backends.evaluation import Unevaluable
from verify.backends.models.folding import folded, is_not_negative, is_total, polynomial, put, refolded
from verify.language.terms import Number, Symbol, Term, apply, substitute, walk
from verify.operators.arithmetic import ONE, ZERO
from verify.operators.laws import Tails, chi_squared_law, exponential, gamma_law, laplace, normal, tails_of, uniform

Laws = Mapping[Term, Term]  # of each symbol

NORMAL, UNIFORM, EXPONENTIAL, LAPLACE = normal(0, 1), uniform(0, 1), exponential(1), laplace(0, 1)
_MOST_FACTORS, _MOST_BITS = 24, 6
_SUM = Symbol("the sum")


def variance_of(law: Term) -> Fraction | None:
    """That of a centred normal law, if it is a positive rational."""
    is_centred = law.op == "normal" and law.args[0] == ZERO
    return v.value if is_centred and isinstance(v := law.args[1], Number) and v.value > 0 else None


def integrated(x: Term, laws: Laws) -> Term:
    if not (laws := {z: law for z, law in laws.items() if z in x.free}):
        return x
    if any(law.op == "bernoulli" for law in laws.values()):
        return folded("add", *(folded("mul", mass, integrated(y, laws)) for y, mass in on_each_bit(x, laws).items()))
    has_moments = all(variance_of(law) or law in (UNIFORM, EXPONENTIAL) for law in laws.values())
    if len(laws) > 1 and (fewer := next(_merged(x, laws), None)) is not None:
        return integrated(*fewer)
    if len(laws) > _MOST_FACTORS:
        raise Unevaluable("a mean reads too many factors")
    if has_moments and (terms := polynomial(x, list(laws))) is not None:
        moments = (prod(map(_moment, laws.values(), powers)) for powers in terms)
        return folded("add", *(folded("mul", m, c) for m, c in zip(moments, terms.values(), strict=True)))
    if len(laws) > 1:  # the theorems of Tonelli and Fubini
        is_light = all(tails_of(law) >= Tails.ALL_MOMENTS for law in laws.values())
        if not is_not_negative(x) and not (is_light and _grows_slowly(x, laws)):
            raise Unevaluable("a mean over several factors may not exist")
        if x.op == "add":
            return folded("add", *(integrated(term, laws) for term in x.args))
    for z, law in laws.items():
        x = apply("average", z, law, x)
    return x


def on_each_bit(x: Term, laws: Laws) -> dict[Term, Term]:
    """The formula at each value of the Bernoulli variables that it reads, with the chance of that."""
    bits = [z for z, law in laws.items() if law.op == "bernoulli" and z in x.free]
    if len(bits) > _MOST_BITS:
        raise Unevaluable("a mean reads too many factors")
    found: dict[Term, Term] = {}
    for values in product((ZERO, ONE), repeat=len(bits)):
        chances = (laws[z].args[0] for z in bits)
        masses = (
            p if bit == ONE else folded("add", 1, folded("neg", p)) for p, bit in zip(chances, values, strict=True)
        )
        y = put(x, dict(zip(bits, values, strict=True)))
        found[y] = folded("add", found.get(y, ZERO), folded("mul", 1, *masses))
    return found


def _moment(law: Term, k: int) -> Fraction:
    if variance := variance_of(law):
        return Fraction(0) if k % 2 else prod(range(1, k, 2)) * variance ** (k // 2)
    return Fraction(1, k + 1) if law == UNIFORM else Fraction(factorial(k))


def _merged(x: Term, laws: Laws) -> Iterator[tuple[Term, Laws]]:
    """The same mean, where the formula reads several variables only through their sum, or through an extreme."""
    for part in (part for part in walk(x) if part.op in ("add", "max", "min")):
        if part.op != "add":
            yield from _through_the_extreme(x, laws, part)
            continue
        multiples = {y: Fraction(repr(c)) for c, y in map(_split, part.args)}
        normals = {z: variance for z in multiples if z in laws and (variance := variance_of(laws[z]))}
        squares = [y for y in multiples if y.op == "pow" and y.args[1] == Number(2) and laws.get(y.args[0]) == NORMAL]
        waits = [z for z in multiples if laws.get(z) == EXPONENTIAL]
        total = sum(multiples[z] ** 2 * variance for z, variance in normals.items())
        sums = [({z: multiples[z] for z in normals}, normal(0, total))] if normals else []
        sums += [(dict.fromkeys(squares, Fraction(1)), chi_squared_law(len(squares)))]
        sums += [(dict.fromkeys(waits, Fraction(1)), gamma_law(len(waits), 1))]
        for weights, law in (pair for pair in sums if len(pair[0]) > 1):
            # The symbol of the first variable goes on to stand for the sum, and the others must then cancel.
            first, *others = weights
            (z,) = first.free
            rest = folded("add", _SUM, *(folded("mul", -weights[y], y) for y in others))
            changed = refolded(substitute(x, {first: folded("div", rest, weights[first])}))
            if all(changed.free.isdisjoint(y.free) for y in weights):
                yield put(changed, {_SUM: z}), {**laws, z: law}


def _through_the_extreme(x: Term, laws: Laws, extreme: Term) -> Iterator[tuple[Term, Laws]]:
    """Of n copies of a variable, a given one is the largest with probability F(its value)ⁿ⁻¹."""
    zs = [z for arg in extreme.args for z in laws if z in arg.free]
    n, first, changed = len(extreme.args), extreme.args[0], substitute(x, {extreme: _SUM})
    if not 1 < n == len(zs) == len(set(zs)) or len({laws[z] for z in zs}) > 1 or not changed.free.isdisjoint(zs):
        return
    if any(put(arg, {z: zs[0]}) != first for arg, z in zip(extreme.args, zs, strict=True)):
        return
    z, law = zs[0], laws[zs[0]]
    is_size = law == NORMAL and apply("abs", z) in walk(first)
    subject = apply("abs", z) if is_size else z
    terms = polynomial(substitute(first, {subject: _SUM}), [_SUM, z]) or {}
    if not set(terms) <= {(0, 0), (1, 0)} or not isinstance(slope := terms.get((1, 0)), Number) or not slope.value:
        return
    match law.op, law.args:
        case "normal", _ if law == NORMAL:
            above = apply("erfc", subject / Number(2) ** Fraction(1, 2)) / (1 if is_size else 2)
        case "uniform", (low, high):
            above = (high - z) / (high - low)
        case "exponential", (rate,):
            above = apply("exp", -rate * z)
        case _:
            return
    beaten = refolded(1 - above if (slope.value > 0) == (extreme.op == "max") else above)
    yield folded("mul", n, put(changed, {_SUM: first}), folded("pow", beaten, n - 1)), laws


def _split(term: Term) -> tuple[Term, Term]:
    """A number, and what it multiplies."""
    is_multiple = term.op == "mul" and len(term.args) == 2 and isinstance(term.args[0], Number)
    return (term.args[0], term.args[1]) if is_multiple else (ONE, term)


def _grows_slowly(x: Term, zs: Iterable[Term]) -> bool:
    """True only if a polynomial in these symbols bounds it."""
    if x.free.isdisjoint(zs) or not x.args or x.op in ("sin", "cos", "erfc"):
        return is_total(x)
    operands = x.args[::2] if x.op == "cases" else x.args
    is_slow = x.op in ("add", "mul", "abs", "max", "min", "pow", "cases")
    return is_slow and is_total(x) and all(_grows_slowly(operand, zs) for operand in operands)
