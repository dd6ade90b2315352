"""An algebra that knows a claim's hypotheses, and the signs that are evident from them and from a term's form."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import sympy

from verify.kernel.rejection import Rejected, require
from verify.kernel.rules.common import difference, has, size
from verify.kernel.rules.derivations import granted
from verify.kernel.rules.matrices.algebra import Algebra, Sign, factors, is_square, product
from verify.kernel.rules.matrices.words import Scalar, ratio
from verify.language.claims import Claim
from verify.language.sorts import Matrix, is_scalar
from verify.language.terms import Term
from verify.operators import conditions, unfold
from verify.operators.arithmetic import ZERO, rational, sum_of
from verify.operators.collections import tuple_
from verify.operators.logic import conjuncts, eq
from verify.operators.matrices import det, shape, transpose

ORDERS = {"le": Sign.NONNEGATIVE, "preceq": Sign.NONNEGATIVE, "lt": Sign.POSITIVE, "prec": Sign.POSITIVE}
NORMS = ("operator_norm", "frobenius_norm", "nuclear_norm")


def relations(statement: Term) -> list[Term]:
    """The conjuncts of a statement, with ≥ and ⪰ turned round."""
    if statement.op in ("ge", "gt", "succeq", "succ", "member", "defined") and (other := unfold(statement)) is not None:
        return relations(other)
    return [r for part in conjuncts(statement) for r in relations(part)] if statement.op == "and" else [statement]


def gap(relation: Term) -> Term:
    """The right side less the left."""
    left, right = relation.args
    return right if left.op == "zeros" else difference(left, right)


def showing(goal: Claim, *statements: Term, defining: Sequence[Term] = ()) -> tuple[Claim, ...]:
    """The goals that some terms are defined and that some statements are defined and true, unless they are granted."""
    require(Claim(tuple_(*defining, *statements)).dimensions <= goal.dimensions, "there is a new size")
    goal = granted(goal)
    needs = [condition for term in (*defining, *statements) for condition in conditions(term)]
    return tuple(goal.showing(need) for need in dict.fromkeys((*needs, *statements)) if need not in goal.hypotheses)


class Setting(Algebra):
    def __init__(self, goal: Claim) -> None:
        super().__init__()
        self.dimensions = goal.dimensions
        self.known = [r for hypothesis in granted(goal).hypotheses for r in relations(hypothesis)]
        if has(goal.statement, "det"):
            self.known += [eq(*map(det, r.args)) for r in self.known if r.op == "eq" and is_square(r.args[0])]
        self.facts = {
            gap(r): ORDERS[r.op] for r in sorted(self.known, key=lambda r: r.op in ("lt", "prec")) if r.op in ORDERS
        }
        self._busy: dict[Term, Sign] = {}  # what is known so far of the terms being looked at
        symmetries = [transpose(fact) - fact for fact in self.facts if is_square(fact)]
        zeros = [*symmetries, *(gap(r) for r in self.known if r.op == "eq" and isinstance(r.args[0].sort, Matrix))]
        for zero in sorted(zeros, key=size):
            with suppress(Rejected):
                self.learn(self.value(zero))
        for left, right in (r.args for r in self.known if r.op == "eq" and is_scalar(r.args[0].sort)):
            with suppress(Rejected):
                self._solve(self.value(left), self.value(right))

    def _solve(self, left: Scalar, right: Scalar) -> None:
        """Eliminate an atom by an equation or by its square: a trace or a determinant, if there is one."""
        rank = {a: (t.op not in ("trace", "matmul", "det"), not left.has(a)) for t, a in reversed(self.atoms.items())}
        for zero in map(sympy.expand, (left - right, left**2 - right**2)):
            for atom in sorted(filter(zero.has, rank), key=rank.__getitem__):
                slope = zero.coeff(atom)
                if slope.is_nonzero and not (solution := sympy.expand(atom - zero / slope)).has(atom):
                    self.solved = {old: value.xreplace({atom: solution}) for old, value in self.solved.items()}
                    self.solved[atom], self.memo = solution, {}
                    return

    def holds(self, statement: Term) -> bool:
        return all(relation in self.known or self._evident(relation) for relation in relations(statement))

    def _evident(self, relation: Term) -> bool:
        if relation.op == "eq" and (is_scalar(relation.args[0].sort) or isinstance(relation.args[0].sort, Matrix)):
            return self.is_zero(gap(relation))
        if relation.op == "ne" and is_scalar(relation.args[0].sort):
            return self._nonzero(relation.args[0] if relation.args[1] == ZERO else gap(relation))
        return relation.op in ORDERS and self.sign(gap(relation)) >= ORDERS[relation.op]

    def _nonzero(self, x: Term) -> bool:
        if self.sign(x) == Sign.POSITIVE:
            return True
        known = [
            self.value(gap(r)) for r in self.known if r.op == "ne" and r.args[1] == ZERO and self.has_value(r.args[0])
        ]
        known += [
            self.value(f)
            for f, s in self.facts.items()
            if s == Sign.POSITIVE and is_scalar(f.sort) and self.has_value(f)
        ]
        parts = {
            part.as_base_exp()[0]
            for value in known
            for part in sympy.Mul.make_args(sympy.factor(value))
            if _has_zero_of_base(part)
        }
        wanted = (part.as_base_exp()[0] for part in sympy.Mul.make_args(sympy.factor(self.value(x))))
        return all(part.is_nonzero or part in parts for part in wanted)

    def has_value(self, term: Term) -> bool:
        try:
            self.value(term)
        except Rejected:
            return False
        return True

    def is_injective(self, a: Term) -> bool:
        """Whether Ax = 0 only for x = 0. A vector is injective if it is not zero."""
        if is_square(a) and (self.sign(a) == Sign.POSITIVE or self._invertible(a)):
            return True
        nonzero = [gap(r) for r in self.known if r.op == "ne" and r.args[0].sort == a.sort]
        nonzero += [f.args[0] for f, s in self.facts.items() if s == Sign.POSITIVE and f.op in (*NORMS, "vector_norm")]
        others = (v for v in nonzero if v.sort == a.sort and shape(a).columns == 1 and self.has_value(v))
        return any((c := ratio(self.value(a), self.value(v))) is not None and c.is_nonzero for v in others)

    def _invertible(self, a: Term) -> bool:
        sides = [r.args[0] for r in self.known if r.op == "ne" and r.args[1] == ZERO]
        sides += [fact for fact, sign in self.facts.items() if sign == Sign.POSITIVE]
        others = (side.args[0] for side in sides if side.op == "det" and side.args[0].sort == a.sort)
        same = (self.is_zero(b - a) or self.is_zero(transpose(b) - a) for b in others if self.has_value(b))
        return a.op == "inverse" or det(a) in sides or any(same)

    def sign(self, term: Term) -> Sign:
        if term in self._busy or ("sign", term) in self.memo:
            return self._busy[term] if term in self._busy else self.memo["sign", term]
        self._busy[term] = self.facts.get(term, Sign.UNKNOWN)
        for test in (self.sign_by_form, self._sign_by_value, self._sign_by_rank):
            with suppress(Rejected):
                if self._busy[term] != Sign.POSITIVE:
                    self._busy[term] = max(self._busy[term], test(term))
        sign = self._busy.pop(term)
        if sign == Sign.POSITIVE or not self._busy:
            self.memo["sign", term] = sign
        return sign

    def _sign_by_rank(self, term: Term) -> Sign:
        return Sign.POSITIVE if self._busy[term] and is_square(term) and self._invertible(term) else Sign.UNKNOWN

    def _sign_by_value(self, term: Term) -> Sign:
        """The term is a positive multiple of a known fact, or SymPy can tell its sign from those of its atoms."""
        value, best = self.value(term), Sign.UNKNOWN
        if is_scalar(term.sort):
            value, best = {(): sympy.expand(value)}, max(map(_sympy_sign, (value, sympy.expand(value))))
        elif value.keys() <= {()}:
            best = _sympy_sign(value.get((), sympy.S.Zero))
        for fact, sign in self.facts.items():
            alike = fact.sort == term.sort or (is_scalar(fact.sort) and is_scalar(term.sort))
            if sign > best and alike and self.has_value(fact):
                known = {(): sympy.expand(self.value(fact))} if is_scalar(fact.sort) else self.value(fact)
                if (c := ratio(value, known)) is not None:
                    best = max(best, min(sign, _sympy_sign(c)))
        return best

    def sign_by_form(self, term: Term) -> Sign:
        match term.op, term.args:
            case "symbol", _ if is_scalar(term.sort):
                bounds = ((r, rational(r.args[0])) for r in self.known if r.op in ORDERS and r.args[1] == term)
                signs = [Sign.POSITIVE if low else ORDERS[r.op] for r, low in bounds if low is not None and low >= 0]
                return Sign.POSITIVE if term in self.dimensions else max(signs, default=Sign.UNKNOWN)
            case "add", parts:
                return self._sign_of_sum(parts)
            case "mul", _:
                return min(map(self.sign, self.defined_factors(term)))
            case "div", (a, divisor):
                return min(self.sign(a), self._sign_of_reciprocal(divisor))
            case "inverse", (a,):
                return Sign.POSITIVE if self.sign(a) else Sign.UNKNOWN
            case "pow", (base, exponent) if (power := rational(exponent)) is not None:
                sign = self.sign(base) if power >= 0 else self._sign_of_reciprocal(base)
                return max(sign, Sign.NONNEGATIVE if power % 2 != 1 else Sign.UNKNOWN)
            case "matrix_root" | "abs", (a,):
                return max(self.sign(a), Sign.NONNEGATIVE)
            case "transpose" | "det" | "lambda_max" | "lambda_min", (a,):
                return max(self.sign(a), self.facts.get(term, Sign.UNKNOWN))
            case "operator_norm" | "nuclear_norm" | "vector_norm" | "rank", (a, *_):
                return Sign.POSITIVE if self.is_injective(a) else Sign.NONNEGATIVE
            case "trace", (a,):
                return max([self.sign(a), *self._signs_of_trace(factors(a))])
            case "matmul", _:
                return self._sign_of_product(factors(term))
        return Sign.UNKNOWN if (unfolded := unfold(term)) is None else self.sign(unfolded)

    def _sign_of_reciprocal(self, divisor: Term) -> Sign:
        """It is 0 if the divisor is infinite, which one with a normal form is not."""
        if not self.sign(divisor):
            return Sign.UNKNOWN
        return Sign.POSITIVE if self.has_value(divisor) else Sign.NONNEGATIVE

    def _sign_of_sum(self, parts: tuple[Term, ...]) -> Sign:
        signs = list(map(self.sign, parts))
        if not all(signs):
            return Sign.UNKNOWN
        # In a mixture of positive parts, the weights need only have a positive sum.
        mixed = (self.defined_factors(part) for part in parts if part.op == "mul" and len(part.args) == 2)
        weights = [w for w, a in mixed if is_scalar(w.sort) and self.sign(a) == Sign.POSITIVE and self.sign(w)]
        return max(*signs, self.sign(sum_of(weights)) if len(weights) > 1 else Sign.UNKNOWN)

    def _sign_of_product(self, parts: list[Term]) -> Sign:
        """XᵀPX has the sign of P; so has a product of two semidefinite matrices, if it is symmetric."""
        first, *middle, last = parts
        if transpose(first).sort == last.sort and self.is_zero(transpose(first) - last):
            inner = self.sign(product(middle, shape(last).rows)) if middle else Sign.POSITIVE
            if inner:
                return inner if self.is_injective(last) else Sign.NONNEGATIVE
        symmetric = self.is_symmetric(product(parts, None))
        return max(self._signs_of_pairs(parts) if symmetric else (), default=Sign.UNKNOWN)

    def _signs_of_pairs(self, parts: list[Term]) -> Iterator[Sign]:
        for i in range(1, len(parts)):
            p, q = product(parts[:i], None), product(parts[i:], None)
            if is_square(p) and is_square(q) and (sign := self.sign(q)):
                yield min(sign, self.sign(p))

    def _signs_of_trace(self, parts: list[Term]) -> Iterator[Sign]:
        """Tr(PQ) is the trace of the congruence Q^{1/2} P Q^{1/2}."""
        for turn in (parts[i:] + parts[:i] for i in range(len(parts))):
            yield from self._signs_of_pairs(turn)
            yield self.sign(product(turn, None))


def _has_zero_of_base(power: Scalar) -> bool:
    return bool(power.as_base_exp()[1].is_nonzero)


def _sympy_sign(scalar: Scalar) -> Sign:
    return Sign.POSITIVE if scalar.is_positive else Sign.NONNEGATIVE if scalar.is_nonnegative else Sign.UNKNOWN
