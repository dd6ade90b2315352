"""An algebra that knows a claim's hypotheses, and the signs that are evident from them and from a term's form."""

from collections.abc import Iterator
from contextlib import suppress

import sympy

from verify.kernel.rejection import Rejected
from verify.language.claims import Claim
from verify.language.sorts import Matrix, is_scalar
from verify.language.terms import Term, apply, has, size
from verify.operators import unfold
from verify.operators.arithmetic import INFINITY, ZERO, difference, product_of, rational, sum_of
from verify.operators.logic import conjuncts, eq, ne
from verify.operators.matrices import det, identity_like, lambda_min, shape, transpose, zeros_like
from verify.provers.matrices.algebra import Algebra, Sign, factors, is_square, product
from verify.provers.matrices.reasons import Arithmetic, Congruent, Law, Multiple, Rearranged, Scalar, Solved, law
from verify.provers.matrices.words import expanded, ratio
from verify.provers.tactics import granted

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


def excess(relation: Term) -> Term:
    """The left side less the right."""
    left, right = relation.args
    return left if right == ZERO or right.op == "zeros" else left - right


def signed(term: Term, sign: Sign) -> Term:
    """The statement that a number or a matrix has a sign."""
    strict = sign == Sign.POSITIVE
    if is_scalar(term.sort):
        return apply("lt" if strict else "le", ZERO, term)
    return apply("prec" if strict else "preceq", zeros_like(term), term)


def nonzero(a: Term) -> Term:
    return ne(a, ZERO if is_scalar(a.sort) else zeros_like(a))


def _vector_norm(p: Term) -> tuple[str, dict[str, Term]]:
    """The library's name for an ℓ_p norm, and the value of its p."""
    names = {INFINITY: "max_norm", ZERO: "support_size"}
    return (names[p], {}) if p in names else ("vector_norm", {"p": p})


class Setting(Algebra):
    def __init__(self, goal: Claim) -> None:
        super().__init__()
        self.dimensions = goal.dimensions
        self.known = [r for hypothesis in granted(goal).hypotheses for r in relations(hypothesis)]
        self.given = frozenset(self.known)
        if has(goal.statement, "det"):
            for left, right in [r.args for r in self.known if r.op == "eq" and is_square(r.args[0])]:
                self.known.append(eq(det(left), det(right)))
        orders = sorted((r for r in self.known if r.op in ORDERS), key=lambda r: r.op in ("lt", "prec"))
        self.facts = {gap(r): ORDERS[r.op] for r in orders}
        for r in orders:
            self.note(signed(gap(r), ORDERS[r.op]), Rearranged(r))
        self._busy: dict[Term, Sign] = {}  # what is known so far of the terms being looked at
        zeros = [(transpose(a) - a, Multiple(law("nonneg_symmetric", A=a))) for a in self.facts if is_square(a)]
        equations = [r for r in self.known if r.op == "eq"]
        zeros += [(gap(r), Multiple(r, weight=-1)) for r in equations if isinstance(r.args[0].sort, Matrix)]
        for r in (r for r in equations if r not in self.given):
            self.note(r, Congruent(r.args[1]))
        for zero, source in sorted(zeros, key=lambda pair: size(pair[0])):
            with suppress(Rejected):
                self.learn(self.value(zero), source)
        for equation in (r for r in equations if is_scalar(r.args[0].sort)):
            with suppress(Rejected):
                self._solve(equation)

    def _solve(self, equation: Term) -> None:
        """Eliminate an atom by an equation or by its square: a trace or a determinant, if there is one."""
        left, right = map(self.value, equation.args)
        rank = {a: (t.op not in ("trace", "matmul", "det"), not left.has(a)) for t, a in reversed(self.atoms.items())}
        for factor in (sympy.S.One, left + right):
            zero = expanded((left - right) * factor)
            for atom in sorted(filter(zero.has, rank), key=rank.__getitem__):
                slope = zero.coeff(atom)
                if slope.is_nonzero and not (solution := expanded(atom - zero / slope)).has(atom):
                    term = next(term for term, other in self.atoms.items() if other == atom)
                    self.note_replacement(term, Solved(solution, equation, factor / slope))
                    self.solved = {old: value.xreplace({atom: solution}) for old, value in self.solved.items()}
                    self.solved[atom], self.memo = solution, {}
                    return

    def holds(self, statement: Term) -> bool:
        return all(relation in self.known or self._evident(relation) for relation in relations(statement))

    def _evident(self, relation: Term) -> bool:
        if relation.op == "eq" and (is_scalar(relation.args[0].sort) or isinstance(relation.args[0].sort, Matrix)):
            return self.is_zero(gap(relation))
        if relation.op == "ne" and is_scalar(relation.args[0].sort):
            return self._is_nonzero(excess(relation))
        return relation.op in ORDERS and self.sign(gap(relation)) >= ORDERS[relation.op]

    def _is_nonzero(self, x: Term) -> bool:
        if x.op == "det" and self._is_definite(x.args[0]):
            return True
        if self.sign(x) == Sign.POSITIVE:
            self.note(nonzero(x), Arithmetic((signed(x, Sign.POSITIVE),)))
            return True
        known = {r: r.args[0] for r in self.known if r.op == "ne" and r.args[1] == ZERO}
        known |= {signed(f, s): f for f, s in self.facts.items() if s == Sign.POSITIVE and is_scalar(f.sort)}
        parts = {
            part.as_base_exp()[0]: fact
            for fact, term in known.items()
            if self.has_value(term)
            for part in sympy.Mul.make_args(sympy.factor(self.value(term)))
            if _has_zero_of_base(part)
        }
        bases = (part.as_base_exp()[0] for part in sympy.Mul.make_args(sympy.factor(self.value(x))))
        wanted = [base for base in bases if not base.is_nonzero]
        if any(base not in parts for base in wanted):
            return False
        self.note(nonzero(x), Arithmetic(tuple(parts[base] for base in wanted), in_normal_form=True))
        return True

    def has_value(self, term: Term) -> bool:
        try:
            self.value(term)
        except Rejected:
            return False
        return True

    def is_injective(self, a: Term) -> bool:
        """Whether Ax = 0 only for x = 0. A vector is injective if it is not zero."""
        if is_square(a) and (self._is_definite(a) or self._invertible(a)):
            self.note(nonzero(a), law("ne_zero_of_invertible", A=a))
            return True
        for v in self._nonzero_vectors(a) if shape(a).columns == 1 else ():
            if self.has_value(v) and (c := ratio(self.value(a), self.value(v))) is not None and c.is_nonzero:
                self.note(nonzero(a), law("smul_ne_zero", c=c, x=v))
                return True
        return False

    def _nonzero_vectors(self, like: Term) -> Iterator[Term]:
        for r in (r for r in self.known if r.op == "ne" and r.args[0].sort == like.sort):
            self.note(nonzero(excess(r)), Rearranged(r))
            yield excess(r)
        for norm in (f for f, s in self.facts.items() if s == Sign.POSITIVE and f.op in (*NORMS, "vector_norm")):
            if (v := norm.args[0]).sort == like.sort:
                name, p = _vector_norm(norm.args[1]) if norm.op == "vector_norm" else (norm.op, {})
                self.note(nonzero(v), law(f"ne_zero_of_{name}_pos", x=v, **p))
                yield v

    def _is_definite(self, a: Term) -> bool:
        if self.sign(a) != Sign.POSITIVE:
            return False
        self.note(nonzero(det(a)), law("invertible_of_pos", A=a))
        return True

    def _invertible(self, a: Term) -> bool:
        if a.op == "inverse":
            self.note(nonzero(det(a)), law("inverse_invertible", A=a.args[0]))
            return True
        sides = [r.args[0] for r in self.known if r.op == "ne" and r.args[1] == ZERO]
        for side in (fact for fact, sign in self.facts.items() if sign == Sign.POSITIVE and fact.op == "det"):
            self.note(nonzero(side), Arithmetic((signed(side, Sign.POSITIVE),)))
            sides.append(side)
        if det(a) in sides:
            return True
        for b in (side.args[0] for side in sides if side.op == "det" and side.args[0].sort == a.sort):
            for name, same in (("invertible_of_eq", b), ("invertible_transpose", transpose(b))):
                if self.has_value(b) and self.is_zero(same - a):
                    self.note(nonzero(det(a)), law(name, A=b, B=a))
                    return True
        return False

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

    def _noted(self, term: Term, sign: Sign, why: Law | Arithmetic | Rearranged) -> Sign:
        if sign:
            self.note(signed(term, sign), why)
        return sign

    def _by(self, term: Term, sign: Sign, name: str, **values: Term | Scalar) -> Sign:
        """The library has `trace_nonneg` and `trace_pos`, and such a pair for each way of building a matrix."""
        return self._noted(term, sign, law(name + ("_pos" if sign == Sign.POSITIVE else "_nonneg"), **values))

    def _by_arithmetic(self, term: Term, sign: Sign, *parts: Term) -> Sign:
        if not sign:
            return sign
        return self._noted(term, sign, Arithmetic(tuple(signed(p, s) for p in parts if (s := self.sign(p)))))

    def _sign_by_rank(self, term: Term) -> Sign:
        if self._busy[term] and is_square(term) and self._invertible(term):
            return self._noted(term, Sign.POSITIVE, law("pos_of_invertible", A=term))
        return Sign.UNKNOWN

    def _sign_by_value(self, term: Term) -> Sign:
        """The term is a positive multiple of a known fact, or SymPy can tell its sign from those of its atoms."""
        value, best = self.value(term), Sign.UNKNOWN
        if is_scalar(term.sort):
            value, best = {(): expanded(value)}, max(map(_sympy_sign, (value, expanded(value))))
            self._noted(term, best, Arithmetic((), in_normal_form=True))
        elif value.keys() <= {()} and is_square(term):
            c = value.get((), sympy.S.Zero)
            best = self._by(term, _sympy_sign(c), "scalar", c=c, A=term)
        for fact, sign in self.facts.items():
            alike = fact.sort == term.sort or (is_scalar(fact.sort) and is_scalar(term.sort))
            if sign > best and alike and self.has_value(fact):
                known = {(): expanded(self.value(fact))} if is_scalar(fact.sort) else self.value(fact)
                if (c := ratio(value, known)) is not None:
                    best = max(best, self._as_multiple(term, c, fact, sign))
        return best

    def _as_multiple(self, term: Term, c: Scalar, fact: Term, sign: Sign) -> Sign:
        if c == 1:
            return self._noted(term, sign, Rearranged(signed(fact, sign)))
        if is_scalar(term.sort):
            return self._noted(term, min(sign, _sympy_sign(c)), Arithmetic((signed(fact, sign),), in_normal_form=True))
        return self._by(term, min(sign, _sympy_sign(c)), "smul", c=c, A=fact)

    def sign_by_form(self, term: Term) -> Sign:
        if isinstance(term.sort, Matrix):
            return self._sign_of_matrix(term) if is_square(term) else Sign.UNKNOWN
        match term.op, term.args:
            case "symbol", _:
                bounds = ((r, rational(r.args[0])) for r in self.known if r.op in ORDERS and r.args[1] == term)
                signs = [Sign.POSITIVE if low else ORDERS[r.op] for r, low in bounds if low is not None and low >= 0]
                sign = Sign.POSITIVE if term in self.dimensions else max(signs, default=Sign.UNKNOWN)
                return self._by_arithmetic(term, sign)
            case "add", parts:
                return self._sign_of_sum(term, parts)
            case "mul", parts:
                return self._by_arithmetic(term, min(map(self.sign, self.defined_factors(term))), *parts)
            case "div", (a, divisor):
                return self._by_arithmetic(term, min(self.sign(a), self._sign_of_reciprocal(divisor)), a, divisor)
            case "pow", (base, exponent) if (power := rational(exponent)) is not None:
                sign = self.sign(base) if power >= 0 else self._sign_of_reciprocal(base)
                return self._by_arithmetic(term, max(sign, Sign.NONNEGATIVE if power % 2 != 1 else Sign.UNKNOWN), base)
            case "abs", (a,):
                return self._by_arithmetic(term, max(self.sign(a), Sign.NONNEGATIVE), a)
            case "transpose", (a,):
                return self._as_equal(term, a)
            case "det" | "lambda_max" | "lambda_min", (a,):
                return max(self._by(term, self.sign(a), term.op, A=a), self.facts.get(term, Sign.UNKNOWN))
            case "operator_norm" | "nuclear_norm" | "rank", (a,):
                return self._by(term, Sign.POSITIVE if self.is_injective(a) else Sign.NONNEGATIVE, term.op, A=a)
            case "vector_norm", (v, p):
                name, values = _vector_norm(p)
                return self._by(term, Sign.POSITIVE if self.is_injective(v) else Sign.NONNEGATIVE, name, x=v, **values)
            case "trace", (a,):
                return max([self._by(term, self.sign(a), "trace", A=a), *self._signs_of_trace(term, factors(a))])
            case "matmul", _:
                return self._sign_of_product(term, factors(term))
        return Sign.UNKNOWN if (unfolded := unfold(term)) is None else self._as_equal(term, unfolded)

    def _sign_of_matrix(self, term: Term) -> Sign:
        match term.op, term.args:
            case "add", parts:
                return self._sign_of_sum(term, parts)
            case "mul", parts:
                c = product_of(part for part in parts if is_scalar(part.sort))
                (a,) = (part for part in parts if not is_scalar(part.sort))
                return self._by(term, min(self.sign(c), self.sign(a)), "smul", c=c, A=a)
            case "div", (a, divisor):
                return self._by(term, min(self.sign(a), self.sign(1 / divisor)), "smul", c=1 / divisor, A=a)
            case "inverse", (a,):
                return self._by(term, Sign.POSITIVE if self.sign(a) else Sign.UNKNOWN, "inverse", A=a)
            case "matrix_root", (a,):
                return self._by(term, max(self.sign(a), Sign.NONNEGATIVE), "matrix_root", A=a)
            case "transpose", (a,):
                return self._by(term, self.sign(a), "transpose", A=a)
            case "matmul", _:
                return self._sign_of_product(term, factors(term))
        return Sign.UNKNOWN if (unfolded := unfold(term)) is None else self._as_equal(term, unfolded)

    def _as_equal(self, term: Term, other: Term) -> Sign:
        sign = self.sign(other)
        return self._noted(term, sign, Rearranged(signed(other, sign)))

    def _sign_of_reciprocal(self, divisor: Term) -> Sign:
        """It is 0 if the divisor is infinite, which one with a normal form is not."""
        if not self.sign(divisor):
            return Sign.UNKNOWN
        return Sign.POSITIVE if self.has_value(divisor) else Sign.NONNEGATIVE

    def _sign_of_sum(self, term: Term, parts: tuple[Term, ...]) -> Sign:
        signs = {part: self.sign(part) for part in parts}
        if not all(signs.values()):
            return Sign.UNKNOWN
        sign = self._added(term, [(part, signs[part]) for part in parts])
        # In a mixture of positive parts, the weights need only have a positive sum.
        pairs = ((part, *self.defined_factors(part)) for part in parts if part.op == "mul" and len(part.args) == 2)
        mixed = [(p, w, a) for p, w, a in pairs if is_scalar(w.sort) and self.sign(a) == Sign.POSITIVE and self.sign(w)]
        if sign == Sign.POSITIVE or len(mixed) < 2:
            return sign
        weights = [w for _, w, _ in mixed]
        if self.sign(sum_of(weights)) != Sign.POSITIVE:
            return sign
        if is_scalar(term.sort):
            return self._by_arithmetic(term, Sign.POSITIVE, *parts, *weights, sum_of(weights), *(a for *_, a in mixed))
        others = [(part, signs[part]) for part in parts if all(part != p for p, *_ in mixed)]
        return self._added(term, [*others, *self._mixture([(w, a) for _, w, a in mixed])])

    def _mixture(self, pairs: list[tuple[Term, Term]]) -> Iterator[tuple[Term, Sign]]:
        """Σ wA, as Σ w(A − λI) + (Σ wλ) I with λ the least eigenvalue of A."""
        one, weights = identity_like(pairs[0][1]), [w for w, _ in pairs]
        facts = [signed(sum_of(weights), Sign.POSITIVE), *(signed(w, Sign.NONNEGATIVE) for w in weights)]
        for w, a in pairs:
            above = a - lambda_min(a) * one
            self._noted(above, Sign.NONNEGATIVE, law("lambda_min_preceq", A=a))
            facts.append(signed(lambda_min(a), self._by(lambda_min(a), Sign.POSITIVE, "lambda_min", A=a)))
            yield w * above, self._by(w * above, Sign.NONNEGATIVE, "smul", c=w, A=above)
        least = sum_of(w * lambda_min(a) for w, a in pairs)
        self._noted(least, Sign.POSITIVE, Arithmetic(tuple(facts)))
        yield least * one, self._by(least * one, Sign.POSITIVE, "scalar", c=least, A=least * one)

    def _added(self, term: Term, parts: list[tuple[Term, Sign]]) -> Sign:
        """The term is the sum of parts that are not negative."""
        best = max(sign for _, sign in parts)
        if is_scalar(term.sort):
            return self._noted(term, best, Arithmetic(tuple(signed(*part) for part in parts)))
        total, *others = (part for part, _ in sorted(parts, key=lambda pair: -pair[1]))
        for other in others:
            self._by(total + other, best, "add", A=total, B=other)
            total += other
        return self._noted(term, best, Rearranged(signed(total, best)))

    def _sign_of_product(self, term: Term, parts: list[Term]) -> Sign:
        """XᵀPX has the sign of P; so has a product of two semidefinite matrices, if it is symmetric."""
        first, *middle, last = parts
        is_congruence = transpose(first).sort == last.sort and self.is_zero(transpose(first) - last)
        if is_congruence and (sign := self._sign_of_congruence(term, middle, last)):
            return sign
        pairs = self._semidefinite_pairs(parts) if self.is_symmetric(product(parts, None)) else ()
        return max((self._by(term, sign, "mul", A=p, B=q) for p, q, sign in pairs), default=Sign.UNKNOWN)

    def _sign_of_congruence(self, term: Term, middle: list[Term], x: Term) -> Sign:
        name = "form" if shape(x).columns == 1 else "congruence"
        best = Sign.POSITIVE if not middle else self.sign(weight := product(middle, None))
        sign = Sign.NONNEGATIVE if best and not self.is_injective(x) else best
        if not middle:
            return self._by(term, sign, "inner_self" if name == "form" else "gram", X=x)
        if is_scalar(weight.sort):  # X is a row
            gram = transpose(x) @ x
            self._by(gram, Sign.NONNEGATIVE, "gram", X=x)
            return self._by(term, sign, "smul", c=weight, A=gram)
        return self._by(term, sign, name, X=x, A=weight)

    def _semidefinite_pairs(self, parts: list[Term]) -> Iterator[tuple[Term, Term, Sign]]:
        for i in range(1, len(parts)):
            p, q = product(parts[:i], None), product(parts[i:], None)
            if is_square(p) and is_square(q) and (sign := self.sign(q)):
                yield p, q, min(sign, self.sign(p))

    def _signs_of_trace(self, term: Term, parts: list[Term]) -> Iterator[Sign]:
        """Tr(PQ) is the trace of the congruence Q^{1/2} P Q^{1/2}."""
        for turn in (parts[i:] + parts[:i] for i in range(len(parts))):
            yield from (self._by(term, sign, "trace_mul", A=p, B=q) for p, q, sign in self._semidefinite_pairs(turn))
            whole = product(turn, None)
            if is_scalar(whole.sort):
                yield self._as_equal(term, whole)
            else:
                yield self._by(term, self.sign(whole), "trace", A=whole)


def _has_zero_of_base(power: Scalar) -> bool:
    return bool(power.as_base_exp()[1].is_nonzero)


def _sympy_sign(scalar: Scalar) -> Sign:
    return Sign.POSITIVE if scalar.is_positive else Sign.NONNEGATIVE if scalar.is_nonnegative else Sign.UNKNOWN
