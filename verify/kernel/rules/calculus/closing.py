"""Closed forms in a claim: its analytic operators are spelled out, and then replaced by their values."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from verify.kernel.matrices.entries import written_entrywise
from verify.kernel.rejection import require
from verify.kernel.rules.calculus.evaluation import Equals
from verify.kernel.rules.calculus.formulas import (
    has_analytic_part,
)
from verify.kernel.rules.calculus.paths import Hypotheses, Path, locate, put
from verify.kernel.rules.common import has
from verify.kernel.scope import may_not_attain
from verify.kernel.theorem import Axiom, Reduction, Theorem, check, old_rule
from verify.language.claims import Claim
from verify.language.sorts import INTEGER, is_scalar
from verify.language.terms import Term, apply, rebuild
from verify.operators import conditions, necessary_conditions, unfold
from verify.operators.arithmetic import has_logarithm
from verify.operators.laws import FAMILIES
from verify.operators.logic import all_of, cases, conjuncts
from verify.operators.meaning import restricted, with_domains

MINORS = Axiom(
    "principal minors",
    "A symmetric matrix is positive semidefinite exactly if no principal minor is negative, and positive definite "
    "exactly if its leading principal minors are positive.",
)


def _plain(needs: Iterable[Term]) -> list[Term]:
    """The conditions that need no quantifier and no analysis."""
    return [need for need in needs if not has(need, "forall") and not has_analytic_part(need)]


def spelled_out(term: Term) -> Term:
    """Unfold whatever hides an analytic operator, and write explicit matrices entry by entry.

    A limit and an extremum pass over the points where their body is undefined, so that domain is written out first.
    """
    if (entrywise := written_entrywise(term)) is not None:
        return spelled_out(entrywise)
    if term.op in ("sup", "inf"):
        x, within, body = restricted(_jointly(term)).args
        needs = _plain((*necessary_conditions(within), *necessary_conditions(body)))
        domain = all_of(*dict.fromkeys((*conjuncts(within), *needs)))
        return apply(term.op, x, spelled_out(domain), spelled_out(body))
    if term.op == "limit" and has_analytic_part(term.args[3]):
        body = restricted(term).args[3]
        needs = _plain(necessary_conditions(body))
        body = cases(spelled_out(body), all_of(*needs)) if needs else spelled_out(body)
        return apply("limit", *map(spelled_out, term.args[:3]), body)
    # A product is unfolded to w log u, which stays defined at w = 0 when a numeral takes the place of w.
    hides = term.op in ("defined", "gradient", "hessian", "average", "mul") or not all(map(_is_plain, term.args))
    if hides and has_analytic_part(term) and (unfolded := unfold(term)) is not None:
        return spelled_out(unfolded)
    return rebuild(term, map(spelled_out, term.args))


def _jointly(extremum: Term) -> Term:
    """A supremum of suprema is one over all the variables, since that of an empty set is -∞."""
    x, within, body = extremum.args
    if body.op != extremum.op:
        return extremum
    y, inside, body = _jointly(body).args
    symbols = (*(x.args or (x,)), *(y.args or (y,)))
    outer = {symbol.name for symbol in x.free | within.free}
    if not all(is_scalar(symbol.sort) for symbol in symbols) or outer & {symbol.name for symbol in y.free}:
        return extremum
    return apply(extremum.op, apply("tuple", *symbols), all_of(within, inside), body)


def _is_plain(term: Term) -> bool:
    return not has(term, *FAMILIES, "vector_normal")


@old_rule(Claim)
def spell_out(goal: Claim) -> Reduction:
    minors = has(goal.statement, "preceq", "prec", "succeq", "succ")
    return Reduction((_spelled_out_claim(goal),), axioms=(MINORS,) * minors)


def _spelled_out_claim(claim: Claim) -> Claim:
    hypotheses = (*map(with_domains, claim.hypotheses), *_plain(conditions(claim.statement)))
    parts = (part for hypothesis in hypotheses for part in conjuncts(spelled_out(hypothesis)))
    return replace(claim, statement=spelled_out(claim.statement), hypotheses=()).assuming(*parts)


def _usable(claim: Claim, part: int) -> Hypotheses:
    require(0 <= part < len(claim.parts), "there is no such part")
    return tuple(h for i, h in enumerate(claim.hypotheses, start=1) if i != part and not has_analytic_part(h))


def located(claim: Claim, part: int, path: Path) -> tuple[Term, Hypotheses]:
    known = _usable(claim, part)
    return locate(claim.parts[part], path, known)


def _closed(claim: Claim, part: int, path: Path, value: Term) -> tuple[Equals, Claim]:
    (target, known), parts = located(claim, part, path), list(claim.parts)
    require(not may_not_attain(claim, *claim.parts), "an extremum may be infinite")
    # The size of a matrix and the index of an entry must stay integers.
    require(target.sort != INTEGER or value.sort == INTEGER, "the value is not plainly whole")
    if path and has_logarithm(value):  # it must not take the place of the logarithm that follows 0 log 0 = 0
        around = (located(claim, part, path[:i])[0] for i in range(len(path)))
        require(all(term.op != "mul" or unfold(term) is None for term in around), "a product is not spelled out")
    parts[part] = put(parts[part], path, value, _usable(claim, part))
    return Equals(target, value, known), replace(claim, statement=parts[0], hypotheses=tuple(parts[1:]))


@old_rule(Claim)
def closed_form(goal: Claim, part: int, path: Path, value: Term) -> Reduction:
    """Put its value in the place of a subterm of the statement (part 0) or of a hypothesis."""
    return Reduction(_closed(goal, part, path, value))


@old_rule(Claim)
def same_sides(goal: Claim) -> Reduction:
    """Closed forms may leave ∞ = ∞."""
    statement = goal.statement
    require(statement.op in ("eq", "le", "ge") and statement.args[0] == statement.args[1], "the sides differ")
    require(not has_analytic_part(statement), "a side may not exist")
    return Reduction()


@dataclass(frozen=True)
class Replacement:
    part: int
    path: Path
    value: Term
    certificate: Any


Closing = tuple[Replacement, ...]


def check_closing(claim: Claim, closing: Closing) -> tuple[Claim, list[Theorem]]:
    """The claim with closed forms put in, and their derivation. A counterexample to it is one to the claim."""
    closed, proofs = _spelled_out_claim(claim), []
    for replacement in closing:
        goal, closed = _closed(closed, replacement.part, replacement.path, replacement.value)
        proofs.append(check(goal, replacement.certificate))  # type: ignore[arg-type]
    return closed, proofs
