"""What `conditions` leaves out of the domain of a new fact: that it has no ∞ − ∞ in it, and that its limits exist."""

from verify.kernel.rules.alphabets.forms import forms_of
from verify.kernel.rules.alphabets.lowering import DIVERGENCES
from verify.kernel.rules.cases import defined_parts
from verify.kernel.rules.common import DERIVATIVES
from verify.kernel.scope import measure_spaces
from verify.language.claims import Claim
from verify.language.sorts import PROPOSITION, Letter, Table, is_scalar
from verify.language.terms import OPERATORS, Symbol, Term, canonical
from verify.operators import conditions, unfold
from verify.operators.arithmetic import INFINITY, abs_, rational
from verify.operators.logic import RELATIONS, TRUE, ge, lt
from verify.operators.tables import dominated, for_every

Ends = frozenset[int]  # the signs of the infinite values that a term may take
FINITE, ABOVE, EITHER = frozenset[int](), frozenset({1}), frozenset({-1, 1})
Bound = tuple[Symbol, ...]
_FINITE_IF_OPERANDS_ARE = ("add", "neg", "mul", "div", "pow", "exp", "log", "weighted_log", "sum_over")


class Infinities:
    """Looks through terms for arithmetic that an infinite value would leave undefined.

    `needs` are statements that rule that out, inner ones first. `limits` are the parts that must be taken to exist.
    """

    def __init__(self, goal: Claim) -> None:
        self.needs: list[Term] = []
        self.limits: list[Term] = []
        sides = (side for part in goal.parts if part.op in RELATIONS for side in part.args)
        self._defined = set(map(canonical, (*sides, *defined_parts(goal))))
        self._spaces = measure_spaces(goal)

    def finite(self, term: Term, bound: Bound = ()) -> None:
        """Note what it takes for a number, or each entry of a table or a matrix, to be defined and finite."""
        if not self.ends(term, bound):
            return
        if term.op not in DIVERGENCES and (unfolded := unfold(term)) is not None:
            self.finite(unfolded, bound)
        elif term.op in _FINITE_IF_OPERANDS_ARE or not is_scalar(term.sort):
            for arg, inside in _operands(term, bound):
                self.finite(arg, inside)
        else:
            need = dominated(*term.args) if _of_tables(term) and term.op != "renyi" else lt(abs_(term), INFINITY)
            self.needs.append(for_every([x for x in dict.fromkeys(bound) if x in need.free], need))

    def ends(self, term: Term, bound: Bound = ()) -> Ends:
        """Note what it takes for the term to be defined."""
        if not term.args or term.op == "label":
            return ABOVE if term == INFINITY else FINITE
        if term.free.isdisjoint(bound) and canonical(term) in self._defined:
            noted = self.needs[:], self.limits[:]
            found = self._ends(term, bound)
            self.needs, self.limits = noted
            return found
        return self._ends(term, bound)

    def _ends(self, term: Term, bound: Bound) -> Ends:
        if _of_tables(term) or term.op == "vector_norm":
            for arg in term.args[:1] if term.op == "vector_norm" else term.args:
                self.finite(arg, bound)
            return FINITE if term.op == "vector_norm" else EITHER if term.op == "renyi" else ABOVE
        if (unfolded := unfold(term)) is not None:
            return self.ends(unfolded, bound)
        operands = _operands(term, bound)
        ends = [self.ends(arg, inside) for arg, inside in operands]
        found = self._of_binder(term, ends) if OPERATORS[term.op].scope else _of_operation(term, ends)
        if found is not None:
            return found
        for arg, inside in operands:
            self.finite(arg, inside)
        return FINITE

    def _of_binder(self, term: Term, ends: list[Ends]) -> Ends | None:
        """None if an infinite operand could leave it undefined."""
        variable, body = term.args[0], term.args[-1]
        match term.op:
            case "sum_over" | "tabulate":
                return None if term.op == "sum_over" and ends[-1] == EITHER else ends[-1]
            case "sup" | "inf":
                finite = isinstance(variable.sort, Letter) and variable.sort.alphabet not in self._spaces
                return ends[-1] if finite and term.args[1] == TRUE and not conditions(body) else EITHER
            case "sum" | "product" if not any(ends[:2]):
                return None if ends[-1] else FINITE
            case "sum" | "average" | "integral" if is_scalar(body.sort) and _is_nonnegative(body):
                return EITHER if term.op == "integral" else ABOVE
            case "sum" | "product" | "average" | "integral" | "limit":
                self.limits.append(term)
                return EITHER
            case op if op in DERIVATIVES:
                self.limits.append(term)
        return FINITE


def _of_tables(term: Term) -> bool:
    return term.op in DIVERGENCES and isinstance(term.args[-1].sort, Table)


def _operands(term: Term, bound: Bound) -> list[tuple[Term, Bound]]:
    """The arguments, but for a binder's variable, each with the symbols that are bound in it."""
    scope = OPERATORS[term.op].scope
    if not scope:
        return [(arg, bound) for arg in term.args]
    inside = (*bound, *sorted(term.args[0].free, key=repr))
    return [(arg, inside if i in scope else bound) for i, arg in enumerate(term.args) if i]


def _is_nonnegative(term: Term) -> bool:
    return forms_of(Claim(TRUE)).evident(ge(term, 0))


def _of_operation(term: Term, ends: list[Ends]) -> Ends | None:
    """None if an infinite operand could leave it undefined."""
    together = FINITE.union(*ends)
    if not together or term.op == "interval":
        return FINITE
    if not all(is_scalar(arg.sort) or arg.sort == PROPOSITION for arg in term.args):
        return None
    if term.sort == PROPOSITION:
        return FINITE
    match term.op:
        case "add":
            return None if together == EITHER and sum(map(bool, ends)) > 1 else together
        case "neg":
            return frozenset(-end for end in together)
        case "max" | "min" | "cases":
            return together
        case "abs" | "log" | "exp":
            return FINITE if term.op == "exp" and 1 not in together else ABOVE
        case "div" if not all(ends):
            return ends[0] and (ends[0] if (rational(term.args[1]) or 0) > 0 else EITHER)
        case "mul":
            others = [arg for arg, end in zip(term.args, ends, strict=True) if not end]
            return together if len(others) == len(ends) - 1 and all(map(_is_nonnegative, others)) else EITHER
        case "weighted_log":
            return EITHER
        case "pow" if (rational(term.args[1]) or 0) > 0:
            return ABOVE if together == ABOVE else EITHER
    return None
