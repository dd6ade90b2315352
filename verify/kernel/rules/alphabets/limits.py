"""Rules for vanishing masses and infinite divergences."""

from math import inf

from verify.kernel.rejection import require
from verify.kernel.rules.alphabets.forms import forms_of, is_comparison
from verify.kernel.rules.alphabets.inequalities import obligations
from verify.kernel.rules.alphabets.lowering import DIVERGENCES, about_integrals, lowered, quantified, rewritten
from verify.kernel.rules.alphabets.polynomials import letters_in
from verify.kernel.rules.alphabets.wording import sentence
from verify.kernel.rules.common import FALSE
from verify.kernel.scope import may_not_attain
from verify.kernel.theorem import Axiom, Reduction, old_rule
from verify.language.claims import Claim, Prose
from verify.language.sorts import REAL, Kind, Letter, Table
from verify.language.terms import Symbol, Term, canonical, rebuild, substitute, walk
from verify.operators import conditions
from verify.operators.arithmetic import INFINITY, ZERO, rational, weighted_log
from verify.operators.collections import series
from verify.operators.elementary import log
from verify.operators.logic import TRUE, cases, conjuncts, ge, gt, lt
from verify.operators.tables import at, dominated, for_every, letters, table, total, value_at

CONTINUITY = Axiom(
    "continuity under smoothing",
    "Sums, entropies and divergences at (1 − ε) P + ε U, with U uniform, tend to their values at P as ε falls to 0."
    " A weight t may move with them, as (1 − ε) t + ε/2.",
)
_POSITIVE = {Kind.DISTRIBUTION: Kind.POSITIVE_DISTRIBUTION, Kind.CHANNEL: Kind.POSITIVE_CHANNEL}
_ARITHMETIC = {"number", "symbol", "at", "cardinality", "add", "neg", "mul", "div", "pow", "sqrt", "abs", "max", "min"}
_INFINITE = DIVERGENCES | {"infinity", "integral", "sum", "product", "limit", "average", "derivative"}


def _entries(divergence: Term) -> tuple[list[Symbol], Term, Term]:
    *_, p, q = divergence.args
    point = letters(table(p).alphabets, divergence)
    return point, lowered(at(p, *point)), lowered(at(q, *point))


def _is_divergence(term: Term) -> bool:
    return term.op in DIVERGENCES and isinstance(term.args[-1].sort, Table)


def _finite_sum(divergence: Term) -> Term:
    """Its value when the second law is positive; for relative entropy, whenever the second dominates the first."""
    point, p, q = _entries(divergence)
    if divergence.op == "renyi":
        order = divergence.args[0]
        return log(total(point, p**order * q ** (1 - order))) / (order - 1)
    return total(point, weighted_log(p, p / q) if divergence.op == "kl" else (p - q) ** 2 / q)


def as_sums(statement: Term) -> tuple[Term, list[Term]]:
    """The statement with finite sums for its divergences, and the masses that must be positive for that."""
    needs: list[Term] = []

    def change(part: Term) -> Term:
        if not _is_divergence(part):
            return part
        q = _entries(part)[2]
        needs.append(for_every(letters_in(q), gt(q, 0)))
        return _finite_sum(part)

    return rewritten(statement, change), needs


def _granting(goal: Claim, needs: list[Term]) -> tuple[Claim, ...]:
    """Each need in turn, which those after it may use, and then the goal."""
    goals: list[Claim] = []
    for need in dict.fromkeys(part for whole in needs for part in (*map(lowered, conditions(whole)), whole)):
        goals += obligations(goal, [need])
        goal = goal.assuming(need)
    return (*goals, goal)


@old_rule(Claim)
def finite_divergences(goal: Claim, part: Term) -> Reduction:
    """Write out the divergences in the statement or in a hypothesis, whose second laws are positive."""
    require(part in goal.parts, "this is no part of the claim")
    written, needs = as_sums(part)
    *goals, granted = _granting(goal, needs + list(map(lowered, conditions(written))))
    statement, *hypotheses = (written if other == part else other for other in granted.parts)
    return Reduction((*goals, Claim(statement, tuple(hypotheses))))


@old_rule(Claim, CONTINUITY)
def by_continuity(goal: Claim, weights: tuple[Symbol, ...] = ()) -> Reduction:
    """A weak inequality that holds for positive distributions and channels holds for all, if it passes to the limit.

    The weights, which are numbers or functions, move towards 1/2 and so off their bounds 0 and 1. Other hypotheses
    about what moves survive only if they are strict, since then they hold for all small ε.
    """
    smoothed = {
        symbol: Symbol(symbol.name, Table(symbol.sort.alphabets, _POSITIVE[symbol.sort.kind]))
        for symbol in goal.statement.free
        if isinstance(symbol.sort, Table) and symbol.sort.kind in _POSITIVE
    }
    path = _Path(frozenset({*smoothed, *weights}), goal.hypotheses)
    require(bool(smoothed or weights) and not set(smoothed.values()) & set(goal.symbols), "there is nothing to smooth")
    require(is_comparison(goal.statement) and goal.statement.op in ("le", "ge", "eq"), "the statement is not closed")
    require(all(map(path.converges, lowered(goal.statement).args)), "the statement may not pass to the limit")
    require(not about_integrals(goal), "a measure cannot be smoothed")
    statement, needs = as_sums(substitute(goal.statement, smoothed))
    reduced = Claim(statement, tuple(fact for fact in goal.hypotheses if not path.moves(fact)))
    reduced = reduced.assuming(*(fact for weight in weights for fact in _off_bounds(goal, weight)))
    for fact in filter(path.moves, goal.hypotheses):
        body, near = quantified(fact)[1], substitute(fact, smoothed)
        strict = is_comparison(body) and body.op in ("lt", "gt", "ne") and is_finite(body)
        if strict and all(map(path.converges, lowered(body).args)) and not obligations(reduced, conditions(near)):
            reduced = reduced.assuming(near)
    supposed = ["every mass of {0} is positive"] * bool(smoothed) + ["{1} is not at a bound"] * bool(weights)
    laws = series(*sorted(smoothed, key=repr))
    prose = Prose(f"By continuity, we may suppose that {' and that '.join(supposed)}.", laws, series(*weights))
    return Reduction(_granting(reduced, needs + list(map(lowered, conditions(statement)))), lambda: prose)


def _off_bounds(goal: Claim, weight: Symbol) -> list[Term]:
    alphabets = weight.sort.alphabets if isinstance(weight.sort, Table) else ()
    require(isinstance(weight, Symbol), "a weight is a symbol")
    require(weight.sort == (Table(alphabets) if alphabets else REAL), "a weight is a real number or a function")
    point = letters(alphabets, *goal.parts)
    value = value_at(weight, point)
    sides = (side for side in (value, 1 - value) if forms_of(goal).evident(ge(side, 0)))
    return [for_every(point, gt(side, 0)) for side in sides]


def is_finite(term: Term) -> bool:
    parts = walk(lowered(term))
    return not any(part.op in _INFINITE or (part.op in ("sup", "inf") and not _over_letters(part)) for part in parts)


def finiteness(term: Term) -> list[Term]:
    """What makes a term finite in all its parts, so that it is defined wherever its conditions hold."""
    require(is_finite(as_sums(lowered(term))[0]), "this may be infinite")
    divergences = filter(_is_divergence, walk(lowered(term)))
    return [for_every(letters_in(part), lowered(dominated(*part.args[-2:]))) for part in divergences]


def _over_letters(extremum: Term) -> bool:
    return isinstance(extremum.args[0].sort, Letter) and extremum.args[1] == TRUE and not conditions(extremum.args[2])


class _Path:
    """How terms behave as the moving laws P go along (1 − ε) P + ε U, for terms that are defined all along it."""

    def __init__(self, moving: frozenset[Symbol], hypotheses: tuple[Term, ...]) -> None:
        self._moving, self._facts = moving, set(map(canonical, hypotheses))

    def _ends_finite(self, term: Term) -> bool:
        """True if it is finite at ε = 0, as a divergence is if the hypotheses say that it is dominated."""

        def change(part: Term) -> Term:
            tame = _is_divergence(part) and part.op != "renyi" and not letters_in(part)
            return ZERO if tame and canonical(lowered(dominated(*part.args))) in self._facts else part

        return is_finite(rewritten(term, change))

    def moves(self, term: Term) -> bool:
        return not term.free.isdisjoint(self._moving)

    def converges(self, term: Term) -> bool:
        """True if it tends to its value at ε = 0, which may be infinite."""
        if not self.moves(term) or _is_entry(term):
            return True
        if _is_divergence(term):
            return self._divergence_converges(term)
        match term.op, term.args:
            case "add" | "neg" | "abs" | "max" | "min" | "exp" | "log" | "sqrt", parts:
                return all(map(self.converges, parts))
            case "sum_over", (_, body):
                return self.converges(body)
            case "sup" | "inf", (_, _, body):
                return is_finite(term) and self.converges(body)
            case "pow", (base, exponent):
                return self.converges(base) and not self.moves(exponent) and is_finite(exponent)
            case "cases", parts:
                return all(map(self.converges, parts[::2])) and not any(map(self.moves, parts[1::2]))
            case "mul" | "div", parts:
                return all(map(self.converges, parts)) and self._product_converges(parts)
            case "weighted_log", (weight, operand) if is_finite(weight):
                # Otherwise a weight that vanishes is O(εᵏ) for some k > 0, and the logarithm is O(log ε).
                if not self.moves(weight) or (not self.moves(operand) and is_finite(operand)):
                    return self.converges(weight) and self.converges(operand)
                return self._algebraic(weight) and self._algebraic(operand)
        return False

    def _product_converges(self, factors: tuple[Term, ...]) -> bool:
        """0 · ∞ = 0 is a limit if the 0 is constant, or if it is O(εᵏ) and the ∞ is O(log ε)."""
        finite = [factor for factor in factors if self._ends_finite(factor)]
        infinite = [factor for factor in factors if factor not in finite]
        if not infinite or (len(infinite) == 1 and not any(map(self.moves, finite))):
            return True
        return len(infinite) == 1 and infinite[0].op == "kl" and all(map(self._algebraic, finite))

    def _divergence_converges(self, term: Term) -> bool:
        """Where both masses vanish at ε = 0, p log(p/q) tends to 0; so does p²/q if p = O(ε) and q ≥ cε."""
        _, p, q = _entries(term)
        if term.op == "kl":
            return self._algebraic(p) and self._algebraic(q)
        law = term.args[-1]
        through_channel = law.op == "output_law" and all(_is_law(arg) for arg in law.args)
        fixed_order = not any(map(self.moves, term.args[:-2]))
        return fixed_order and is_finite(p - q) and self._degree(p) < inf and (self._degree(q) <= 1 or through_channel)

    def _algebraic(self, term: Term) -> bool:
        """True if it is finite and has an expansion in powers of ε."""
        if not self.moves(term) or _is_entry(term):
            return is_finite(term)
        if term.op == "pow" and self.moves(term.args[1]):
            return False
        if term.op == "cases":
            return all(map(self._algebraic, term.args[::2])) and not any(map(self.moves, term.args[1::2]))
        return term.op in _ARITHMETIC | {"sum_over"} and all(map(self._algebraic, term.args))

    def _degree(self, term: Term) -> float:
        """Its degree as a polynomial in ε."""
        if not self.moves(term) or _is_entry(term):
            return self.moves(term)
        degrees = list(map(self._degree, term.args))
        if term.op in ("add", "neg", "sum_over") or (term.op == "div" and not degrees[1]):
            return max(degrees)
        return sum(degrees) if term.op == "mul" else inf


def _is_entry(term: Term) -> bool:
    return isinstance(term.args[0] if term.op == "at" else term, Symbol)


def _is_law(term: Term) -> bool:
    return isinstance(term, Symbol) and table(term).kind in (*_POSITIVE, *_POSITIVE.values())


@old_rule(Claim)
def finite_or_infinite(goal: Claim, divergence: Term) -> Reduction:
    """Two cases: the second law dominates the first and the divergence is a finite sum, or it is infinite."""
    require(divergence.op in ("kl", "chi2") and _is_divergence(divergence), "this is not a divergence of tables")
    require(not letters_in(divergence), "the divergence depends on a letter")
    point, p, q = _entries(divergence)
    require(is_finite(p) and is_finite(q), "the masses may be infinite")
    require(not may_not_attain(goal, *goal.parts), "an extremum may be infinite")
    finite = (
        _finite_sum(divergence) if divergence.op == "kl" else total(point, cases((p - q) ** 2 / q, gt(q, 0), 0, TRUE))
    )

    def having(value: Term) -> list[Term]:
        return [rewritten(part, lambda t: value if canonical(t) == canonical(divergence) else t) for part in goal.parts]

    statement, *hypotheses = having(finite)
    domination = lowered(dominated(*divergence.args))
    when_finite = Claim(statement, tuple(hypotheses)).assuming(
        domination, for_every(point, ge(p, 0)), for_every(point, ge(q, 0))
    )
    statement, *hypotheses = (_folded(goal, part) for part in having(INFINITY))
    when_infinite = Claim(statement).assuming(*(part for fact in hypotheses for part in conjuncts(fact)))
    settled = statement == TRUE or FALSE in hypotheses
    goals = (*obligations(goal, map(lowered, conditions(divergence))), *[when_infinite] * (not settled), when_finite)
    template = (
        "If {0} is infinite there is nothing to prove, so let it be finite."
        if settled
        else "{0} is infinite or finite."
    )
    return Reduction(goals, lambda: sentence(template, divergence))


def _folded(goal: Claim, term: Term) -> Term:
    """Work out arithmetic on ±∞ as far as signs allow. The term is defined, so ∞ − ∞ and ∞/∞ do not arise."""
    if not is_comparison(term) and term.op not in _ARITHMETIC | {"exp", "log", "weighted_log"}:
        return term
    term = rebuild(term, (_folded(goal, arg) for arg in term.args))
    ends = [{INFINITY: 1, -INFINITY: -1}.get(arg, 0) for arg in term.args]
    if not any(ends):
        return term
    end, signed = next(filter(None, ends)), {1: INFINITY, -1: -INFINITY}
    others = [arg for arg, e in zip(term.args, ends, strict=True) if not e]

    def sign(factor: Term) -> int:
        forms = forms_of(goal)
        return forms.evident(gt(factor, 0)) - forms.evident(lt(factor, 0)) if is_finite(factor) else 0

    match term.op:
        case "add" | "neg":
            return signed[end if term.op == "add" else -end]
        case "abs" | "sqrt" | "log":
            return INFINITY
        case "exp":
            return INFINITY if end > 0 else ZERO
        case "pow" if ends == [1, 0] and (rational(others[0]) or 0) > 0:
            return INFINITY
        case "weighted_log" if ends == [0, 1]:
            return signed.get(sign(others[0]), term)
        case "div" if not ends[0]:
            return ZERO
        case "mul" | "div" if len(others) == len(ends) - 1:
            for factor in others:
                end *= sign(factor)
            return signed.get(end, term)
        case "max" | "min" if len(others) == 1 == len(ends) - 1:
            return signed[end] if (end > 0) == (term.op == "max") else others[0]
    if not is_comparison(term):
        return term
    gap = ends[1] - ends[0] if term.op in ("le", "lt") else ends[0] - ends[1]
    if term.op in ("le", "ge") and gap > 0:
        return TRUE
    if not all(map(is_finite, others)):
        return term
    holds = {"eq": gap == 0, "ne": gap != 0, "le": gap >= 0, "ge": gap >= 0}.get(term.op, gap > 0)
    return TRUE if holds else FALSE
