"""Cauchy–Schwarz and larger Gram determinants, as sums of squares over several letters."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, combinations_with_replacement
from math import factorial

from verify.explain.sums import is_flag, tidy
from verify.language.claims import Claim, Prose
from verify.language.terms import Number, Symbol, Term, apply, has, substitute
from verify.operators.arithmetic import ONE, abs_, product_of, sqrt, sum_of
from verify.operators.logic import ge, le
from verify.operators.tables import alphabet_of, letters, total
from verify.provers.alphabets.algebra.forms import Forms, forms_of
from verify.provers.alphabets.algebra.polynomials import Monomial, Polynomial, in_order
from verify.provers.alphabets.algebra.signs import NONNEGATIVE
from verify.provers.alphabets.shapes import irreducible_sums, masses_at, open_sum, outer_sums
from verify.provers.alphabets.steps import Summing

_MOST_VECTORS = 10


def gram_inequalities(goal: Claim) -> Iterator[Summing]:
    """For each two or three functions whose inner products are all sums of the goal, that their determinant is ≥ 0."""
    forms = forms_of(goal)
    atoms = [atom for part in goal.parts if part.op != "forall" for atom in irreducible_sums(forms, part)]
    opened = [open_sum(part, goal) for part in (*outer_sums(goal.statement), *atoms)]
    # A sum over x, i and j may be a sum over x of the square of a sum over i.
    opened += [
        ((x,), forms.total([y for y in point if y != x], forms.of(body)).term)
        for point, body in opened
        if len(point) == 3
        for x in point
    ]
    for point in dict.fromkeys(point for point, _ in opened if len(point) <= 3):
        laws = masses_at(goal, point)
        summands = [body for own, body in opened if own == point] + laws
        summands += [ONE] * (has(goal.statement, "cardinality") or not laws)
        roots = {forms.of(root): root for summand in summands for root in _roots(forms, summand)}
        vectors = list(roots.values())[:_MOST_VECTORS]
        known = {
            (u, v)
            for u, v in combinations_with_replacement(vectors, 2)
            if all(atom in atoms for atom in outer_sums(forms.of(total(point, u * v)).term))
        }
        for chosen in (*combinations(vectors, 2), *combinations(vectors, 3)):
            if known.issuperset(combinations_with_replacement(chosen, 2)):
                yield from _gram(goal, point, chosen)


def _roots(forms: Forms, summand: Term) -> Iterator[Term]:
    """Functions whose square is the summand."""
    root = _written_root(forms, summand)
    if root is None and len(form := forms.of(summand)) == 1:
        root = _monomial_root(forms, next(iter(form))[0])
    if root is not None:
        yield root
        if has(summand, "abs") or not forms.sign_of_term(root) <= NONNEGATIVE:
            yield abs_(root)


def _written_root(forms: Forms, term: Term) -> Term | None:
    if term.op == "pow" and isinstance(term.args[1], Number) and term.args[1].value % 2 == 0:
        return tidy(term.args[0] ** (term.args[1].value / 2))
    if term.op in ("mul", "div"):
        parts = [root for arg in term.args if (root := _written_root(forms, arg)) is not None]
        return None if len(parts) < len(term.args) else product_of(parts) if term.op == "mul" else parts[0] / parts[1]
    if term == ONE or is_flag(term):
        return term
    return sqrt(term) if forms.sign(forms.of(term)) <= NONNEGATIVE and term.op != "abs" else None


def _monomial_root(forms: Forms, factors: Monomial) -> Term | None:
    if any(power % 2 and not forms.sign(forms.of(atom)) <= NONNEGATIVE for atom, power in factors):
        return None
    return Polynomial([(frozenset((a, k if is_flag(a) else k / 2) for a, k in in_order(factors)), 1)]).term


def _gram(goal: Claim, point: tuple[Symbol, ...], vectors: Sequence[Term]) -> Iterator[Summing]:
    """det ⟨uᵢ, uⱼ⟩ = Σ det(uᵢ(xⱼ))² / k! for k functions: the Cauchy–Binet formula."""
    forms, copies = forms_of(goal), [point]
    for _ in vectors[1:]:
        copies.append(tuple(letters(map(alphabet_of, point), *goal.parts, *(x for copy in copies for x in copy))))
    values = [[substitute(u, dict(zip(point, copy, strict=True))) for copy in copies] for u in vectors]
    products = [[forms.of(total(point, u * v)).term for v in vectors] for u in vectors]
    if len(vectors) == 2:
        result = le(products[0][1] ** 2, products[0][0] * products[1][1])
    else:
        result = ge(_determinant(products), 0)
    if not forms.evident(result):
        weight = Number(Fraction(1, factorial(len(vectors))))
        reason = "By the Cauchy–Schwarz inequality for" if len(vectors) == 2 else "By the Gram determinant of"
        remark = Prose(reason + " {0}, we have {1}.", apply("series", *vectors), result)
        every = tuple(x for copy in copies for x in copy)
        yield Summing(every, weight, ge(_determinant(values) ** 2, 0), result, remark)


def _determinant(rows: list[list[Term]]) -> Term:
    if len(rows) == 1:
        return rows[0][0]
    terms = [entry * _determinant([row[:j] + row[j + 1 :] for row in rows[1:]]) for j, entry in enumerate(rows[0])]
    return sum_of(-term if j % 2 else term for j, term in enumerate(terms))
