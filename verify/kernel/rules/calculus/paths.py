"""Subterms by their path from the root: what is known there, and how a value is put in their place."""

from verify.kernel.rejection import require
from verify.kernel.rules.calculus.convergence import require_joint_mean
from verify.kernel.rules.calculus.formulas import (
    ANALYTIC,
    is_finite,
)
from verify.kernel.rules.common import DERIVATIVES
from verify.language.sorts import REAL
from verify.language.terms import OPERATORS, Number, Term, fresh, rebuild, substitute, walk
from verify.operators import conditions
from verify.operators.arithmetic import INFINITY, between, rational
from verify.operators.laws import FAMILIES, support
from verify.operators.logic import TRUE, all_of, conjuncts, gt, lt, ne, negation, or_

Path = tuple[int, ...]
Hypotheses = tuple[Term, ...]


def renamed(term: Term, hypotheses: Hypotheses) -> Term:
    """The same term, with a bound symbol that nothing around it uses. A derivative looks after its own."""
    if term.op not in ANALYTIC - set(DERIVATIVES):
        return term
    around, scope = (term, *hypotheses), OPERATORS[term.op].scope
    taken = {symbol.name for part in around for symbol in part.free}
    names: dict[Term, Term] = {}
    for x in sorted(term.args[0].free, key=repr):
        names[x] = fresh(x.name, x.sort, *around, *term.args, *names.values()) if x.name in taken else x
    return rebuild(term, (substitute(a, names) if i == 0 or i in scope else a for i, a in enumerate(term.args)))


def inside_range(binder: Term) -> list[Term]:
    """What is known of the bound symbol of an integral, sum, product, average or limit, wherever its value counts."""
    x, first, second = binder.args[:3]
    match binder.op:
        case "sum" | "product":
            return between(first, x, second)
        case "average" if first.op in FAMILIES:
            return between(support(first)[0], x, support(first)[1], strict=not FAMILIES[first.op].discrete)
        case "integral" if first == -INFINITY or second == INFINITY or (rational(second - first) or 0) > 0:
            return between(first, x, second, strict=True)
        case "integral" if is_finite(first) and is_finite(second):
            return [or_(all_of(lt(first, x), lt(x, second)), all_of(lt(second, x), lt(x, first)))]
        case "limit" if is_finite(first):
            return [(gt if second == Number(1) else lt if second == Number(-1) else ne)(x, first)]
        case "limit" if first in (INFINITY, -INFINITY):
            return [gt(x, 2) if first == INFINITY else lt(x, -2)]
    return []


def _known_within(term: Term, index: int, hypotheses: Hypotheses) -> Hypotheses:
    """What may be supposed of an argument, since elsewhere its value does not count."""
    if term.op == "cases":
        earlier = map(negation, term.args[1 : index - index % 2 : 2])
        return (*hypotheses, *earlier, *([] if index % 2 else conjuncts(term.args[index + 1])))
    if term.op == "implies" and index == 1:
        # Where the antecedent is undefined, the consequent still counts: if true, it makes the whole true.
        return (*hypotheses, *(part for part in conjuncts(term.args[0]) if not conditions(part)))
    if not term.args or index not in OPERATORS[term.op].scope:
        return hypotheses
    bound = {symbol.name for symbol in term.args[0].free}
    kept = tuple(h for h in hypotheses if not bound & {symbol.name for symbol in h.free})
    if term.op == "derivative":
        require(term.args[0].sort == REAL, "a derivative is taken in a real variable")
        # A strict inequality between polynomials stays true near the point.
        return (*kept, *filter(_is_open, hypotheses)) if term.args[0] == term.args[2] else kept
    if term.op in ("sup", "inf"):
        return (*kept, *conjuncts(term.args[1])) if index == 2 else kept
    if term.op == "average":
        require_joint_mean(term, kept)
    return (*kept, *inside_range(term)) if term.op in ANALYTIC - {"gradient", "hessian"} else kept


def _is_open(hypothesis: Term) -> bool:
    polynomial = ("number", "symbol", "add", "neg", "mul", "div", "abs")
    sides = (part for side in hypothesis.args for part in walk(side))
    return hypothesis.op in ("lt", "gt", "ne") and all(part.op in polynomial for part in sides)


def locate(term: Term, path: Path, hypotheses: Hypotheses) -> tuple[Term, Hypotheses]:
    """The subterm at a path, and what is known there."""
    for index in path:
        require(0 <= index < len(term.args), "there is no such subterm")
        term = renamed(term, hypotheses)
        term, hypotheses = term.args[index], _known_within(term, index, hypotheses)
    return term, tuple(dict.fromkeys(h for h in hypotheses if h != TRUE))


def put(term: Term, path: Path, value: Term, hypotheses: Hypotheses) -> Term:
    if not path:
        return value
    term, index = renamed(term, hypotheses), path[0]
    require(index > 0 or not OPERATORS[term.op].scope, "a bound symbol is not a subterm")
    new = put(term.args[index], path[1:], value, _known_within(term, index, hypotheses))
    return rebuild(term, (new if i == index else arg for i, arg in enumerate(term.args)))
