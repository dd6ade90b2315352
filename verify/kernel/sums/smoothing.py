"""Continuity under smoothing: the passage from positive laws to laws with masses that vanish."""

from math import inf

from verify.kernel.domains import domain, finite
from verify.kernel.rejection import require
from verify.kernel.scope import measures_in
from verify.kernel.sums.lowering import (
    is_comparison,
    is_divergence,
    letters_in,
    lowered,
    masses_of,
    quantified,
    rewritten,
)
from verify.kernel.theorem import Axiom, Reduction, rule
from verify.language.claims import Claim
from verify.language.sorts import REAL, Kind, Table
from verify.language.terms import Symbol, Term, canonical, substitute, walk
from verify.operators.logic import ge, gt
from verify.operators.tables import CHANNELS, DISTRIBUTIONS, dominated, for_every, table, total

CONTINUITY = Axiom(
    "continuity under smoothing",
    "Sums, entropies and divergences at (1 − ε) P + ε U, with U uniform, tend to their values at P as ε falls to 0."
    " A weight t may move with them, as (1 − ε) t + ε/2.",
)
_POSITIVE = {Kind.DISTRIBUTION: Kind.POSITIVE_DISTRIBUTION, Kind.CHANNEL: Kind.POSITIVE_CHANNEL}
_ARITHMETIC = {"number", "symbol", "at", "cardinality", "add", "neg", "mul", "div", "pow", "sqrt", "abs", "max", "min"}


@rule(CONTINUITY, where_defined=True)
def by_smoothing(
    goal: Claim, weights: tuple[Symbol, ...], margins: tuple[Term, ...], kept: tuple[Term, ...]
) -> Reduction:
    """From a weak inequality for positive laws and channels, infer it for all, if its sides pass to the limit.

    The weights are numbers or functions that move towards 1/2. So a margin, t or 1 − t, that was not negative becomes
    positive. Of the hypotheses about what moves, strict ones may be `kept`, since they hold for all small ε.
    """
    smoothed = positive_laws(goal.statement)
    path = Path(frozenset({*smoothed, *weights}), goal.hypotheses)
    require(set(smoothed.values()).isdisjoint(goal.symbols), "a positive law has the name of another")
    require(not measures_in(goal), "a measure cannot be smoothed")
    require(all(map(_is_weight, weights)), "a weight is a real symbol or a function")
    require(all(any(margin in (t, 1 - t) for t in weights) for margin in margins), "this is no margin of a weight")
    require(goal.statement.op in ("le", "ge", "eq") and path.carries(goal.statement), "the statement may not converge")
    require(all(fact in goal.hypotheses and path.keeps(fact) for fact in kept), "a hypothesis may be lost")
    fixed = tuple(fact for fact in goal.hypotheses if not path.moves(fact))
    near = Claim(substitute(goal.statement, smoothed), fixed).assuming(*(lowered(gt(margin, 0)) for margin in margins))
    needs = [goal.showing(lowered(ge(margin, 0))) for margin in margins]
    needs += map(goal.showing, _some_mass(goal.statement, *kept))
    for fact in (substitute(fact, smoothed) for fact in kept):
        needs += map(near.showing, (*domain(fact), *positive_masses(fact)))
        near = near.assuming(fact)
    needs += map(near.showing, positive_masses(near.statement))
    return Reduction((near,), needs=tuple(needs))


def positive_laws(statement: Term) -> dict[Symbol, Symbol]:
    """For each of its distributions and channels, a positive one of the same name."""
    laws = [symbol for symbol in statement.free if isinstance(symbol.sort, Table) and symbol.sort.kind in _POSITIVE]
    return {law: Symbol(law.name, Table(table(law).alphabets, _POSITIVE[table(law).kind])) for law in laws}


def positive_masses(statement: Term) -> list[Term]:
    """That the second law of each divergence is positive."""
    masses = (masses_of(part)[2] for part in walk(statement) if is_divergence(part))
    return [for_every(letters_in(q), gt(q, 0)) for q in masses]


def _some_mass(*statements: Term) -> list[Term]:
    """That the first law of each Rényi divergence is not 0, where the divergence may leap from −∞ to ∞."""
    parts = (part for statement in statements for part in walk(statement) if is_divergence(part))
    laws = (masses_of(part) for part in parts if part.op == "renyi" and not _is_law(part.args[1]))
    return [for_every(letters_in(mass), gt(mass, 0)) for mass in (total(point, p) for point, p, _ in laws)]


def _is_weight(term: Term) -> bool:
    plain = Table(term.sort.alphabets) if isinstance(term.sort, Table) else REAL
    return isinstance(term, Symbol) and term.sort == plain


class Path:
    """How terms behave as the moving laws P go along (1 − ε) P + ε U, for terms that are defined all along it.

    The second law of a divergence must be positive there.
    """

    def __init__(self, moving: frozenset[Symbol], hypotheses: tuple[Term, ...]) -> None:
        self._moving, self._facts = moving, set(map(canonical, hypotheses))

    def _ends_finite(self, term: Term) -> bool:
        """True if it is finite at ε = 0, as a divergence is if the hypotheses say that it is dominated."""

        def change(part: Term) -> Term:
            tame = is_divergence(part) and part.op != "renyi" and not letters_in(part) and all(map(finite, part.args))
            return Symbol(f"#{part}") if tame and canonical(lowered(dominated(*part.args))) in self._facts else part

        return finite(rewritten(term, change))

    def moves(self, term: Term) -> bool:
        return not term.free.isdisjoint(self._moving)

    def carries(self, statement: Term) -> bool:
        """True for a comparison that is written out, and whose sides converge."""
        return is_comparison(statement) and statement == lowered(statement) and all(map(self.converges, statement.args))

    def keeps(self, hypothesis: Term) -> bool:
        """True if it holds for all small ε, being a strict comparison of finite terms that converge."""
        body = quantified(hypothesis)[1]
        return body.op in ("lt", "gt", "ne") and all(map(finite, body.args)) and self.carries(body)

    def converges(self, term: Term) -> bool:
        """True if it tends to its value at ε = 0, which may be infinite."""
        if not self.moves(term) or _is_entry(term):
            return True
        if is_divergence(term):
            return self._divergence_converges(term)
        match term.op, term.args:
            case "add" | "neg" | "abs" | "max" | "min" | "exp" | "log" | "sqrt", parts:
                return all(map(self.converges, parts))
            case "sum_over", (_, body):
                return self.converges(body)
            case "sup" | "inf", (_, _, body):
                return finite(term) and self.converges(body)
            case "pow", (base, exponent):
                return self.converges(base) and not self.moves(exponent) and finite(exponent)
            case "cases", parts:
                return all(map(self.converges, parts[::2])) and not any(map(self.moves, parts[1::2]))
            case "mul" | "div", parts:
                return all(map(self.converges, parts)) and self._product_converges(parts)
            case "weighted_log", (weight, operand) if finite(weight):
                # Otherwise a weight that vanishes is O(εᵏ) for some k > 0, and the logarithm is O(log ε).
                if not self.moves(weight) or (not self.moves(operand) and finite(operand)):
                    return self.converges(weight) and self.converges(operand)
                return self._algebraic(weight) and self._algebraic(operand)
        return False

    def _product_converges(self, factors: tuple[Term, ...]) -> bool:
        """0 · ∞ = 0 is a limit if the 0 is constant, or if it is O(εᵏ) and the ∞ is O(log ε)."""
        bounded = [factor for factor in factors if self._ends_finite(factor)]
        infinite = [factor for factor in factors if factor not in bounded]
        if not infinite or (len(infinite) == 1 and not any(map(self.moves, bounded))):
            return True
        first, *others = infinite
        logarithmic = first.op == "kl" and is_divergence(first) and self._divergence_converges(first)
        return logarithmic and not others and all(map(self._algebraic, bounded))

    def _divergence_converges(self, term: Term) -> bool:
        """Where both masses vanish at ε = 0, p log(p/q) tends to 0; so does p²/q if p = O(ε) and q ≥ cε."""
        _, p, q = masses_of(term)
        if term.op == "kl":
            return self._algebraic(p) and self._algebraic(q)
        law = term.args[-1]
        through_channel = law.op == "output_law" and all(_is_law(arg) for arg in law.args)
        fixed_order = all(finite(order) and not self.moves(order) for order in term.args[:-2])
        return fixed_order and finite(p - q) and self._degree(p) < inf and (self._degree(q) <= 1 or through_channel)

    def _algebraic(self, term: Term) -> bool:
        """True if it is finite and has an expansion in powers of ε."""
        if not self.moves(term) or _is_entry(term):
            return finite(term)
        if term.op == "pow" and self.moves(term.args[1]):
            return False
        if term.op == "cases":
            return all(map(self._algebraic, term.args[::2])) and not any(map(self.moves, term.args[1::2]))
        return term.op in _ARITHMETIC | {"sum_over"} and all(map(self._algebraic, term.args))

    def _degree(self, term: Term) -> float:
        """Its degree as a polynomial in ε."""
        if not self.moves(term):
            return 0
        if _is_entry(term):
            return 1
        degrees = list(map(self._degree, term.args))
        if term.op in ("add", "neg", "sum_over") or (term.op == "div" and not degrees[1]):
            return max(degrees)
        return sum(degrees) if term.op == "mul" else inf


def _is_entry(term: Term) -> bool:
    return isinstance(term.args[0] if term.op == "at" else term, Symbol)


def _is_law(term: Term) -> bool:
    return isinstance(term, Symbol) and table(term).kind in (*DISTRIBUTIONS, *CHANNELS)
