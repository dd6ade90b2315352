"""Functions of one matrix. What holds of each eigenvalue holds of the matrix, by the spectral theorem."""

from collections.abc import Callable, Hashable, Mapping
from functools import partial

from verify.kernel import logic
from verify.kernel.instances import by_lemma
from verify.kernel.matrices.algebra import rearrange_words
from verify.kernel.rejection import Rejected, require
from verify.kernel.substitution import Substitution
from verify.kernel.theorem import Rule
from verify.language.claims import Claim
from verify.language.sorts import REAL, Matrix, is_scalar
from verify.language.terms import Symbol, Term, fresh, rebuild, walk
from verify.operators.arithmetic import ONE, ZERO, product_of, rational, sum_of
from verify.operators.elementary import log
from verify.operators.logic import conjuncts, eq, ge, le, ne, preceq, succeq
from verify.operators.matrices import (
    det,
    identity_like,
    inner,
    inverse,
    matmul,
    matrix_root,
    shape,
    size_term,
    trace,
    zeros_like,
)
from verify.provers.sketches import AUTO, Sketch, later
from verify.provers.tactics import ASSUMED


def at_an_eigenpair(goal: Claim, a: Term, base: Term, s: Symbol) -> Claim:
    """The goal, with Av = sBv for a new vector v of length 1."""
    require(isinstance(s, Symbol) and s == fresh(s.name, REAL, a, base, *goal.symbols), "the eigenvalue is not new")
    require(a.sort == base.sort, "the shapes differ")
    return goal.assuming(*_eigenpair(a, base, s, fresh("v", Matrix(shape(a).rows), a, base, s, *goal.symbols)))


def _eigenpair(a: Term, base: Term, s: Term, v: Term) -> list[Term]:
    image = v if base.op == "identity" else base @ v
    return [eq(a @ v, s * image), ne(v, zeros_like(v)), eq(inner(v, image), 1), eq(inner(v, a @ v), s)]


def consequence(a: Term, base: Term, s: Symbol, f: Term) -> Term:
    """That f(A) ⪰ 0, if B = I and f is algebraic; and otherwise that f has a sum ≥ 0 over the spectrum of B⁻¹A."""
    ops = {part.op for part in walk(f) if s in part.free}
    if base.op != "identity":
        require("sqrt" not in ops, "only a symmetric matrix has a root")
        return ge(_summed(f, s, inverse(base) @ a), 0)
    return ge(_summed(f, s, a), 0) if "log" in ops else succeq(_at_matrix(f, s, a), zeros_like(a))


def _at_matrix(f: Term, s: Symbol, matrix: Term, logarithms: Mapping[Term, Term] | None = None) -> Term:
    if logarithms and f in logarithms:
        return logarithms[f]
    if s not in f.free:
        return identity_like(matrix) if f == ONE else f * identity_like(matrix)
    lifted = [_at_matrix(arg, s, matrix, logarithms) for arg in f.args]
    match f.op:
        case "symbol":
            return matrix
        case "add" | "neg":
            return rebuild(f, lifted)
        case "mul":
            return matmul(*lifted)
        case "div":
            return lifted[0] @ inverse(lifted[1]) if s in f.args[1].free else lifted[0] / f.args[1]
        case "pow" if (power := rational(f.args[1])) is not None and power.denominator == 1:
            return lifted[0] ** power
        case "sqrt":
            return matrix_root(lifted[0])
    raise Rejected("this function is not algebraic")


def _summed(f: Term, s: Symbol, matrix: Term) -> Term:
    """The sum of f over the eigenvalues: a trace, or the logarithm of a determinant."""
    if f.op in ("add", "neg"):
        return rebuild(f, (_summed(arg, s, matrix) for arg in f.args))
    if f.op == "div" and s not in f.args[1].free:
        return _summed(f.args[0], s, matrix) / f.args[1]
    if s not in f.free:
        size = size_term(shape(matrix).rows)
        return size if f == ONE else size * f
    if f.op == "mul" and sum(s in arg.free for arg in f.args) == 1:
        return product_of(_summed(arg, s, matrix) if s in arg.free else arg for arg in f.args)
    if f.op == "log":
        return log(det(_at_matrix(f.args[0], s, matrix)))
    return trace(_at_matrix(f, s, matrix))


class _Steps:
    """A proof that is written forwards. Each step is a rule whose last goal is what is left."""

    def __init__(self, goal: Claim) -> None:
        self.goal = goal
        self._steps: list[tuple[Rule, tuple[Hashable, ...], tuple[Sketch, ...]]] = []

    def take(self, rule: Rule, *data: Hashable, sides: tuple[Sketch, ...] = ()) -> tuple[Term, ...]:
        """The hypotheses that the step adds."""
        before, self.goal = self.goal, rule(self.goal, *data).goals[-1]
        self._steps.append((rule, data, sides))
        return self.goal.hypotheses[len(before.hypotheses) :]

    def use(self, name: str, *sides: Sketch, **values: Term) -> tuple[Term, ...]:
        return self.take(by_lemma, name, tuple(values.items()), sides=sides)

    def rearranged(self, fact: Term, facts: list[Term], known: Term | None = None, zero: Term | None = None) -> Term:
        """Add a relation whose sides differ as those of a known one do, up to multiples of the equations."""
        left = fact.args[0]
        zero = zero if zero is not None else ZERO if is_scalar(left.sort) else zeros_like(left)
        data = (*facts, *([] if known is None else [known])), (), eq(left, left) if known is None else known, zero, ()
        if fact not in self.goal.hypotheses:
            left_over = rearrange_words(self.goal.showing(fact), *data).goals
            self.take(logic.cut, fact, sides=(Sketch(rearrange_words, data, tuple(AUTO for _ in left_over)),))
        return fact

    def finish(self, last: Sketch) -> Sketch:
        for rule, data, sides in reversed(self._steps):
            last = Sketch(rule, data, (*sides, last))
        return last


class Spectrum:
    """The proof of the `consequence` for f, where A = Aᵀ and B ≻ 0 are known.

    `defined(rest)` shows the conditions of f at an eigenpair, and goes on with them.
    """

    def __init__(self, goal: Claim, a: Term, base: Term, s: Symbol, defined: Callable[[Sketch], Sketch]) -> None:
        self._a, self._base, self._s, self._defined = a, base, s, defined
        self._matrix = a if base.op == "identity" else inverse(base) @ a
        self._outside = _Steps(goal)
        self._logarithms: dict[Term, Term] = {}
        self._actions: dict[Term, Term] = {}  # how each logarithm acts on eigenvectors

    def proof(self, f: Term, nonnegative: Sketch, rest: Sketch) -> Sketch:
        """`nonnegative` shows f ≥ 0 at an eigenpair, and `rest` goes on from the consequence."""
        steps = self._outside
        if self._base.op != "identity":
            steps.use("invertible_of_pos", ASSUMED, A=self._base)
            steps.use("inverse_mul", ASSUMED, A=self._base)
        self._define(f)
        fact = consequence(self._a, self._base, self._s, f)
        if fact.op == "succeq":
            self._show_semidefinite(f, nonnegative)
        else:
            self._use("diagonal_nonneg", f, nonnegative)
            total, (summed, _) = trace(self._at(f)), fact.args
            zero = sum_of(
                self._weight(f, part) * (trace(name) - self._log_det(part)) for part, name in self._logarithms.items()
            )
            traces = [eq(trace(name), self._log_det(part)) for part, name in self._logarithms.items()]
            steps.rearranged(le(0, summed), traces, le(0, total), zero)
            steps.take(logic.cut, fact, sides=(ASSUMED,))
        return steps.finish(rest)

    def _at(self, f: Term) -> Term:
        return _at_matrix(f, self._s, self._matrix, self._logarithms)

    def _log_det(self, logarithm: Term) -> Term:
        return log(det(self._at(logarithm.args[0])))

    def _weight(self, f: Term, logarithm: Term) -> Term:
        """Its coefficient in f."""
        if f == logarithm or logarithm not in walk(f):
            return ONE if f == logarithm else ZERO
        return rebuild(f, (self._weight(u, logarithm) if f.op == "add" or self._s in u.free else u for u in f.args))

    def _use(self, name: str, f: Term, sign: Sketch = AUTO) -> tuple[Term, ...]:
        """An axiom about the matrix of f, given the proof of the sign that f has at an eigenpair."""
        acting = later(partial(self._acts, f, sign))
        return self._outside.use(name, ASSUMED, ASSUMED, acting, A=self._a, B=self._base, M=self._at(f))

    def _show_semidefinite(self, f: Term, sign: Sketch = AUTO) -> None:
        matrix, zero = self._at(f), zeros_like(self._a)
        self._use("diagonal_nonneg", f, sign)
        self._outside.rearranged(preceq(zero, matrix), [], preceq(zero, self._base @ matrix))
        self._outside.take(logic.cut, succeq(matrix, zero), sides=(ASSUMED,))

    def _define(self, f: Term) -> None:
        """Show that the inverses and the roots in the matrix of f exist, and name its logarithms; inner ones first."""
        if self._s not in f.free or f in self._logarithms:
            return
        for part in f.args:
            self._define(part)
        if (divisor := self._divisor(f)) is not None and ne(
            det(self._at(divisor)), 0
        ) not in self._outside.goal.hypotheses:
            self._use("diagonal_invertible", divisor)
        if divisor is not None:
            self._outside.use("inverse_mul", ASSUMED, A=self._at(divisor))
        elif f.op == "sqrt":
            self._show_semidefinite(f.args[0])
        elif f.op == "log":
            *_, exists = self._use("diagonal_logarithm", f.args[0])
            self._logarithms[f] = name = fresh("L", self._a.sort, *self._outside.goal.symbols)
            *_, self._actions[f] = self._outside.take(logic.name_example, exists, name)

    def _divisor(self, f: Term) -> Term | None:
        if f.op == "div" and self._s in f.args[1].free:
            return f.args[1]
        return f.args[0] if f.op == "pow" and (rational(f.args[1]) or 0) < 0 else None

    def _acts(self, f: Term, sign: Sketch, goal: Claim, _: object) -> Sketch:
        """At each eigenpair, the matrix of f acts as the number f."""
        opening = _Steps(goal)
        for rule in (logic.arbitrary_value, logic.arbitrary_value):
            opening.take(rule)
        given = conjuncts(opening.goal.statement.args[0])
        opening.take(logic.suppose_antecedent)
        v = given[0].args[0].args[-1]
        for fact, known in zip(_eigenpair(self._a, self._base, self._s, v), given, strict=True):
            opening.rearranged(fact, [], known)

        def within_domain(goal: Claim, _: object) -> Sketch:
            steps = _Steps(goal)
            self._show_action(f, v, steps)
            return steps.finish(Sketch(logic.by_example, (f,), (Sketch(logic.each_conjunct, (), (ASSUMED, sign)),)))

        return opening.finish(self._defined(later(within_domain)))

    def _show_action(self, f: Term, v: Term, steps: _Steps) -> None:
        facts: list[Term] = []
        zero = self._error(f, v, steps, facts)
        steps.rearranged(eq(self._at(f) @ v, f * v), list(dict.fromkeys(facts)), zero=zero)

    def _error(self, f: Term, v: Term, steps: _Steps, facts: list[Term]) -> Term:
        """Mv − f v, for the matrix M of f, in multiples of equations. These are shown, and join the facts."""

        def of(part: Term) -> Term:
            return self._error(part, v, steps, facts)

        def gap(left: Term, right: Term) -> Term:
            facts.append(eq(left, right))
            return left - right

        def cancelled(matrix: Term) -> Term:
            return gap(inverse(matrix) @ matrix, identity_like(matrix)) @ v

        def of_product(factors: list[tuple[Term, Term, Term]]) -> Term:
            """Each factor is a matrix, its number and its error. MNv − mn v = M (Nv − n v) + n (Mv − m v)."""
            *_, (_, number, error) = factors
            for matrix, value, own in reversed(factors[:-1]):
                number, error = value * number, matrix @ error + number * own
            return error

        def factor(part: Term, inverted: bool = False) -> tuple[Term, Term, Term]:
            matrix = self._at(part)
            if not inverted:
                return matrix, part, of(part)
            return inverse(matrix), 1 / part, (1 / part) * (cancelled(matrix) - inverse(matrix) @ of(part))

        if self._s not in f.free:
            return zeros_like(v)
        match f.op, f.args:
            case "symbol", _:
                error = gap(*_eigenpair(self._a, self._base, f, v)[0].args)
                is_plain = self._base.op == "identity"
                return error if is_plain else inverse(self._base) @ error + f * cancelled(self._base)
            case "add" | "neg", parts:
                return rebuild(f, map(of, parts))
            case "mul", parts:
                return of_product(list(map(factor, parts)))
            case "div", (above, below):
                return (
                    of_product([factor(above), factor(below, True)]) if self._s in below.free else 1 / below * of(above)
                )
            case "pow", (part, exponent):
                power = int(rational(exponent) or 0)
                return of_product([factor(part, power < 0)] * abs(power)) if power else zeros_like(v)
        (part,) = f.args
        self._show_action(part, v, steps)
        if f.op == "sqrt":
            steps.use("matrix_root_eigenvector", ASSUMED, ASSUMED, AUTO, M=self._at(part), v=v, t=part)
        else:
            action = self._actions[f]
            for value in (part, v):
                steps.take(logic.specialise, action, value)
                action = Substitution({action.args[0]: value})(action.args[1])
            steps.take(logic.modus_ponens, action, sides=(Sketch(logic.each_conjunct, (), (ASSUMED, AUTO)),))
        return gap(self._at(f) @ v, f * v)
