"""Writing terms in the shapes that Chernoff's method works with. It only suggests: each equation is proved later."""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from math import isqrt
from typing import NamedTuple

from verify.language.sorts import INTEGER, REAL, Matrix, is_scalar
from verify.language.terms import Number, Term, as_term, fresh, rebuild, substitute
from verify.operators import unfold
from verify.operators.any_law import OMEGA, is_mean, is_random
from verify.operators.arithmetic import ONE, ZERO, abs_, product_of, rational, sqrt, sum_of
from verify.operators.calculus import sum_
from verify.operators.elementary import log
from verify.operators.matrices import entry, shape, size_term
from verify.provers.general.likeness import fingerprint


class Affine(NamedTuple):
    """Σ weight · atom + constant."""

    weights: dict[Term, Term]
    constant: Term


def plain(term: Term) -> Term:
    """Without the user's own names."""
    return plain(term.args[0]) if term.op == "defined" else rebuild(term, map(plain, term.args))


@lru_cache(maxsize=1 << 12)
def written_out(term: Term) -> Term:
    """Without the user's own names, and with each entry of a sum or a mean of vectors taken inside it."""
    if term.op == "defined":
        return written_out(term.args[0])
    term = rebuild(term, map(written_out, term.args))
    return entry_of(term.args[0], *term.args[1:]) if term.op == "entry" else term


def entry_of(array: Term, *place: Term) -> Term:
    if array.op == "zeros":
        return ZERO
    if array.op == "transpose" and len(place) == 2:
        return entry_of(array.args[0], *place[::-1])
    if array.op == "matmul" and len(array.args) == 2 and len(place) == 1:
        (matrix, x), k = array.args, fresh("i", INTEGER, array, *place)
        return sum_(k, 1, size_term(shape(x).rows), entry_of(matrix, *place, k) * entry_of(x, k))
    if array.op in ("add", "neg", "mul", "div"):
        return rebuild(array, (entry_of(x, *place) if isinstance(x.sort, Matrix) else x for x in array.args))
    if (array.op == "sum" or is_mean(array)) and all(array.args[0] not in i.free for i in place):
        return rebuild(array, (*array.args[:-1], entry_of(array.args[-1], *place)))
    if array.op == "vector":
        return substitute(array.args[2], {array.args[0]: place[0]})
    return entry(array, *place)


def body_of(binder: Term) -> Term:
    """The last operand of a mean, a norm or a class, as a function of the usual outcome."""
    return written_out(substitute(binder.args[-1], {binder.args[0]: OMEGA}))


def affine(term: Term, x: Term = OMEGA) -> Affine:
    """The term as an affine function of its smallest parts that hold x."""
    weights: defaultdict[Term, list[Term]] = defaultdict(list)

    def gather(part: Term, weight: Term) -> None:
        varying = [arg for arg in part.args if x in arg.free]
        if x not in part.free:
            weights[ONE].append(weight * part)
        elif part.op == "add":
            for arg in part.args:
                gather(arg, weight)
        elif part.op == "neg":
            gather(part.args[0], -weight)
        elif part.op == "mul" and len(varying) == 1:
            gather(varying[0], product_of([weight, *(arg for arg in part.args if arg is not varying[0])]))
        elif part.op == "div" and x not in part.args[1].free:
            gather(part.args[0], weight / part.args[1])
        else:
            weights[next((atom for atom in weights if are_alike(atom, part)), part)].append(weight)

    gather(written_out(term), ONE)
    totals = {atom: tidy(sum_of(parts)) for atom, parts in weights.items()}
    constant = totals.pop(ONE, ZERO)
    return Affine({atom: weight for atom, weight in totals.items() if weight != ZERO}, constant)


def are_alike(first: Term, second: Term) -> bool:
    return first == second or (first.op == second.op and fingerprint(first) == fingerprint(second))


def weight_in(term: Term, atom: Term, x: Term = OMEGA) -> tuple[Term, Term] | None:
    """The c and d of term = c · atom + d."""
    weights, constant = affine(term, x)
    if len(weights) != 1 or not are_alike(next(iter(weights)), atom):
        return None
    return next(iter(weights.values())), constant


def _factors(term: Term) -> tuple[Fraction, dict[Term, int]]:
    """A number, and the other factors with their powers."""
    if (value := rational(term)) is not None:
        return value, {}
    exponent = rational(term.args[1]) if term.op == "pow" else None
    if term.op == "neg":
        operands = [(Number(-1), 1), (term.args[0], 1)]
    elif term.op in ("mul", "div") and is_scalar(term.sort):
        operands = [(arg, -1 if (term.op, i) == ("div", 1) else 1) for i, arg in enumerate(term.args)]
    elif exponent is not None and exponent.denominator == 1 and abs(exponent) < 20:
        operands = [(term.args[0], int(exponent))]
    elif term.op == "add" and (total := tidy(term)).op != "add":
        operands = [(total, 1)]
    else:
        return Fraction(1), {tidy(term) if term.op == "add" else term: 1}
    number, powers = Fraction(1), defaultdict[Term, int](int)
    for operand, power in operands:
        own, others = _factors(operand)
        if own == 0 and power < 0:
            return Fraction(1), {term: 1}
        number *= own**power
        for factor, count in others.items():
            powers[factor] += count * power
    for factor in [factor for factor, count in powers.items() if factor.op in ("abs", "sqrt") and count % 2 == 0]:
        powers[factor.args[0]] += powers.pop(factor) // (2 if factor.op == "sqrt" else 1)
    return number, {factor: count for factor, count in powers.items() if count}


def _monomial(number: Fraction, powers: Iterable[tuple[Term, int]]) -> Term:
    if number < 0:
        return -_monomial(-number, powers)
    above, below = ([as_term(k)] if k != 1 else [] for k in number.as_integer_ratio())
    for factor, count in powers:
        (above if count > 0 else below).append(factor if abs(count) == 1 else factor ** abs(count))
    return product_of(above) / product_of(below) if below else product_of(above)


def _terms(term: Term) -> list[tuple[Fraction, dict[Term, int]]]:
    if term.op == "add":
        return [part for arg in term.args for part in _terms(arg)]
    number, powers = _factors(term)
    if list(powers.values()) == [1] and (only := next(iter(powers))).op == "add":
        return [(number * own, others) for own, others in _terms(only)]
    return [(number, powers)]


@lru_cache(maxsize=1 << 12)
def tidy(term: Term) -> Term:
    """With like factors and like terms gathered. Only numerals are multiplied out."""
    like: dict[frozenset[tuple[float, int]], tuple[Fraction, dict[Term, int]]] = {}
    for number, powers in _terms(term):
        key = frozenset((fingerprint(factor), count) for factor, count in powers.items())
        before, powers = like.get(key, (Fraction(0), powers))
        like[key] = before + number, powers
    ordered = sorted(like.values(), key=lambda pair: pair[0] < 0)
    return sum_of(_monomial(number, powers.items()) for number, powers in ordered if number)


def apart_from(x: Term, term: Term) -> tuple[Term, Term]:
    """The product of the factors that are free of x, and that of the others."""
    number, powers = _factors(term)
    if number == 0:
        return ZERO, ONE
    inside = [pair for pair in powers.items() if x in pair[0].free]
    return _monomial(number, [pair for pair in powers.items() if pair not in inside]), _monomial(Fraction(1), inside)


def powers_in(term: Term) -> list[tuple[Term, int]]:
    """Its factors, a number first, each with its whole power."""
    number, powers = _factors(term)
    return [(_monomial(number, ()), 1), *powers.items()]


def common_factor(terms: Iterable[Term]) -> Term:
    """The factors, other than numerals, that they all have."""
    first, *others = (_factors(term)[1] for term in terms)
    return _monomial(Fraction(1), [pair for pair in first.items() if all(pair in other.items() for other in others)])


def square_part(term: Term) -> tuple[Term, Term]:
    """The a and b of a² b."""
    number, powers = _factors(term)
    root = Fraction(isqrt(abs(number.numerator)), isqrt(number.denominator))
    root = root if number and root**2 == number else Fraction(1)
    base = _monomial(root, [(factor, count // 2) for factor, count in powers.items() if count % 2 == 0])
    return base, tidy(term / base**2)


def summed(i: Term, n: Term, body: Term) -> Term:
    """The sum from 1 to n, term by term and with constant factors in front."""
    parts = (apart_from(i, part) for part in summands(body))
    return tidy(sum_of(outside * (n if inside == ONE else sum_(i, 1, n, inside)) for outside, inside in parts))


def magnitude(term: Term, sign: int) -> Term:
    """|term|, for a term of that sign; 0 stands for an unknown one."""
    return tidy(sign * term) if sign else abs_(term)


def logarithm(term: Term) -> Term:
    """The logarithm of a product of positive factors, as a sum."""
    match term.op, term.args:
        case "defined", (body, *_):
            return logarithm(body)
        case "exp", (u,):
            return u
        case "mul", factors:
            return tidy(sum_of(map(logarithm, factors)))
        case "div", (above, below):
            return tidy(logarithm(above) - logarithm(below))
        case "pow", (base, exponent) if base.op != "add" or rational(exponent) is None:
            return tidy(exponent * logarithm(base))
        case "sqrt", (u,):
            return tidy(logarithm(u) / 2)
    if (value := rational(term)) is None or value <= 0:
        return log(term)
    if value.denominator > 1:
        return tidy(logarithm(Number(value.numerator)) - logarithm(Number(value.denominator)))
    twos = (value.numerator & -value.numerator).bit_length() - 1
    return tidy(twos * log(2) + (log(value / 2**twos) if value != 2**twos else ZERO))


def is_a_sample_sum(term: Term) -> bool:
    """True for a sum from 1 to a whole number that is not random."""
    if term.op != "sum" or not is_scalar(term.sort):
        return False
    _, low, high, _ = term.args
    return low == ONE and high.sort == ONE.sort and not is_random(high)


def as_a_choice(term: Term) -> tuple[Term, Term] | None:
    """The T of c Σ 1{T = i} Xᵢ, and the sum of the c Xᵢ alone."""
    weights, constant = affine(term)
    for total, weight in weights.items() if len(weights) == 1 else ():
        if is_a_sample_sum(total) and total.args[3].op == "mul":
            i, _, n, body = total.args
            for k, factor in enumerate(body.args):
                if factor.op == "indicator" and factor.args[0].op == "eq" and factor.args[0].args[1] == i:
                    index, member = factor.args[0].args[0], product_of(body.args[:k] + body.args[k + 1 :])
                    if i not in index.free | weight.free | constant.free and constant == ZERO:
                        return index, sum_(i, 1, n, member if weight == ONE else weight * member)
    return None


def last_index(i: Term, conditions: list[Term]) -> Term | None:
    """The n of 1 ≤ i ≤ n, if the conditions say just that."""
    if [part.op for part in conditions] != ["le", "le"] or conditions[0].args != (ONE, i):
        return None
    index, n = conditions[1].args
    return n if index == i and n.sort == ONE.sort and i not in n.free and not is_random(n) else None


def opened_norm(term: Term) -> Term:
    """A vector's norm as a maximum, a sum or a root."""
    if term.op == "vector_norm" and term.args[1] == Number(2):
        return sqrt(in_coordinates(term.args[0], term.args[0]))
    unfolded = unfold(term) if term.op in ("vector_norm", "positive_part") else None
    return term if unfolded is None else unfolded


def in_coordinates(u: Term, v: Term) -> Term:
    """⟨u, v⟩ as a sum."""
    i = fresh("i", INTEGER, u, v)
    return sum_(i, 1, size_term(shape(u).rows), tidy(written_out(entry(u, i) * entry(v, i))))


def summands(term: Term) -> list[Term]:
    return [_monomial(number, powers.items()) for number, powers in _terms(tidy(term))]


def comparison_with(quantity: Term, statement: Term) -> tuple[Term, Term] | None:
    """The c and d of a statement that says c · quantity + d ≥ 0."""
    if statement.op not in ("le", "ge"):
        return None
    x = fresh("x", REAL, statement)
    low, high = substitute(statement, {quantity: x}).args[:: 1 if statement.op == "le" else -1]
    return weight_in(high - low, x, x)
