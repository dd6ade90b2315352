"""What a term means: its expansion into primitives, and the conditions under which it is defined."""

from collections.abc import Iterator
from functools import lru_cache

from verify.language.claims import Claim
from verify.language.sorts import PROPOSITION, Letter, Table
from verify.language.terms import OPERATORS, Term, apply, rebuild, substitute, walk
from verify.operators.arithmetic import ZERO, between, max_, min_, rational
from verify.operators.collections import tuple_
from verify.operators.laws import FAMILIES, bare, support
from verify.operators.logic import TRUE, all_of, conjuncts, eq, ge, gt, implies, negation, not_, or_
from verify.operators.tables import at, for_every, letters, tabulate, value_at


def unfold(term: Term) -> Term | None:
    """One step of expansion at the root, or None at a primitive."""
    if not term.args:
        return None
    operator = OPERATORS[term.op]
    tables = [arg.sort for arg in term.args if isinstance(arg.sort, Table)] if operator.pointwise else []
    if not tables:
        return operator.definition(*term.args) if operator.definition else None
    point = letters(tables[0].alphabets, term)
    if term.sort != PROPOSITION:
        return tabulate(tuple_(*point), at(term, *point))
    if term.op == "ne":
        return not_(eq(*term.args))
    return for_every(point, apply(term.op, *(value_at(arg, point) for arg in term.args)))


@lru_cache(maxsize=1 << 16)
def expand(term: Term, keep: frozenset[str] = frozenset()) -> Term:
    """Rewrite a term in the primitives and the operators named in `keep`."""
    on_tables = isinstance(term.sort, Table) or any(isinstance(arg.sort, Table) for arg in term.args)
    kept = term.op in keep and not (on_tables and OPERATORS[term.op].pointwise)
    unfolded = None if kept else unfold(term)
    if unfolded is not None:
        return expand(unfolded, keep)
    return rebuild(term, (expand(arg, keep) for arg in term.args))


def expand_claim(claim: Claim, keep: frozenset[str] = frozenset()) -> Claim:
    hypotheses = (part for hypothesis in claim.hypotheses for part in conjuncts(expand(hypothesis, keep)))
    return Claim(expand(claim.statement, keep)).assuming(*hypotheses)


@lru_cache(maxsize=1 << 16)
def conditions(term: Term) -> tuple[Term, ...]:
    """Statements that hold where the term is defined, inner ones first.

    They leave out what only analysis can tell: that a derivative or a limit exists, and that no ∞ - ∞ arises.
    A disjunction, an implication and a definition by cases are read from the left, only as far as they need to be.
    """
    found = (part for condition in _conditions(term) for part in conjuncts(condition))
    return tuple(dict.fromkeys(condition for condition in found if not _evident(condition)))


def _conditions(term: Term) -> Iterator[Term]:
    if not term.args:
        return
    operator = OPERATORS[term.op]
    own_domain = operator.domain is not None and not (operator.pointwise and isinstance(term.sort, Table))
    if term.op == "average":
        yield from conditions(term.args[1])
    if not own_domain and (unfolded := unfold(term)) is not None:
        yield from conditions(unfolded)
    elif operator.scope:
        yield from _binder_conditions(term)
    elif term.op == "cases":
        yield from _case_conditions(term)
    elif term.op == "weighted_log":
        weight, operand = term.args
        yield from conditions(weight)
        yield from (or_(eq(weight, 0), condition) for condition in conditions(apply("log", operand)))
    elif term.op == "or":
        for i, option in enumerate(term.args):
            yield from (_guarded(all_of(*map(negation, term.args[:i])), condition) for condition in conditions(option))
    elif term.op == "implies":
        yield from conditions(term.args[0])
        yield from (implies(term.args[0], condition) for condition in conditions(term.args[1]))
    else:
        for arg in term.args:
            yield from conditions(arg)
        yield from operator.domain(*term.args) if operator.domain else ()


def _case_conditions(term: Term) -> Iterator[Term]:
    earlier_fail: list[Term] = []
    for value, test in zip(term.args[::2], term.args[1::2], strict=True):
        yield from (_guarded(all_of(*earlier_fail), condition) for condition in conditions(test))
        yield from (_guarded(all_of(*earlier_fail, test), condition) for condition in conditions(value))
        earlier_fail.append(negation(test))
    if TRUE not in term.args[1::2]:
        yield or_(*term.args[1::2]) if len(term.args) > 2 else term.args[1]


def _binder_conditions(term: Term) -> Iterator[Term]:
    variable, scope = term.args[0], OPERATORS[term.op].scope
    for i, arg in enumerate(term.args[1:], start=1):
        for condition in conditions(arg):
            if i not in scope or not condition.free & variable.free:
                yield condition
            elif term.op in ("derivative", "gradient", "hessian"):
                point = term.args[2]
                names = (variable.args, point.args) if variable.args else ((variable,), (point,))
                yield substitute(condition, dict(zip(*names, strict=True)))
            elif (within := _range(term, condition)) is not None:
                yield for_every(variable.args or (variable,), _guarded(within, condition))


def _range(binder: Term, condition: Term) -> Term | None:
    """The values of the bound symbol at which the condition must hold; None if the binder passes over its failures."""
    x = binder.args[0]
    match binder.op:
        case "sup" | "inf" | "limit" | "set_where":
            return None
        case "sum" | "product":
            return all_of(*between(binder.args[1], x, binder.args[2]))
        case "average" if bare(binder.args[1]).op in FAMILIES:
            (low, high), discrete = support(binder.args[1]), FAMILIES[bare(binder.args[1]).op].discrete
        case "integral":
            low, high, discrete = *binder.args[1:3], False
            if low.op != "neg" and high.op != "infinity" and (rational(high - low) or 0) <= 0:
                low, high = min_(low, high), max_(low, high)
        case _:
            return TRUE
    # An integral does not see isolated points.
    return None if condition.op == "ne" and not discrete else all_of(*between(low, x, high, strict=not discrete))


def plainly(condition: Term) -> Term:
    """A slightly stronger condition that a person would write: y > 0 for x log y, not "x = 0 or y > 0"."""
    if condition.op != "or" or len(condition.args) != 2 or any(isinstance(t.sort, Letter) for t in walk(condition)):
        return condition
    first, second = condition.args
    if first.op == "eq" and first.args[1] == ZERO:
        return ge(first.args[0], 0) if second == gt(first.args[0], 0) else second
    return first if first.op == "gt" and second.op == "and" else condition


def _guarded(guard: Term, condition: Term) -> Term:
    if condition in conjuncts(guard):
        return TRUE
    return condition if guard == TRUE else implies(guard, condition)


def _evident(condition: Term) -> bool:
    """True for a comparison of numerals that holds, which is not worth a proof."""
    if condition.op not in ("ne", "gt", "ge", "lt", "le"):
        return False
    left, right = map(rational, condition.args)
    if left is None or right is None:
        return False
    return {"ne": left != right, "gt": left > right, "ge": left >= right, "lt": left < right, "le": left <= right}[
        condition.op
    ]
