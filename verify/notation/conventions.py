"""Undeclared names whose meaning a reader in the field would take from the rest of the claim. Each is refused."""

from verify.language.sorts import INTEGER, PROPOSITION, REAL, Letter, Matrix, Sort
from verify.language.terms import OPERATORS, Symbol, Term, walk
from verify.notation import letters
from verify.notation.build import entry_sort
from verify.notation.scope import Inferred
from verify.notation.whole import Whole
from verify.operators import logic

_UNITS = (Symbol("i"), Symbol("j"))


def check_conventions(whole: Whole) -> None:
    equated = {x for hypothesis in whole.hypotheses if hypothesis.op == "eq" for x in hypothesis.free}
    for x in sorted({x for part in whole.parts for x in whole.undeclared(part)} - equated, key=repr):
        _check_not_derived(whole, x)
    for term in whole.subterms:
        if term.op == "mul":
            _check_no_missing_matrix(whole, term)
    for unit in _UNITS:
        if unit in whole.free_in_terms and not whole.scope.knows(unit.name):
            _check_not_imaginary(whole, unit)


def _sort_of(whole: Whole, name: str) -> Sort | None:
    """The sort of a vector, a function or a random variable, whose name others may be built on."""
    scope = whole.scope
    if name in scope.draws:
        return scope.draws[name].sort
    sort = scope.sorts.get(name)
    return None if sort in (None, REAL, INTEGER) or isinstance(sort, Letter) else sort


def _check_not_derived(whole: Whole, x: Symbol) -> None:
    """x̄ of a vector x, A* of a matrix, σ_X of a random variable and y' of a defined y are no free numbers."""
    scope, name, letter = whole.scope, x.name, letters.letter_of(x.name)
    sort = _sort_of(whole, letter)
    is_point = isinstance(sort, Matrix) and sort.columns == 1 and letter not in scope.draws
    if sort and is_point and not letters.subscript_of(name) and not name.startswith(r"\bar"):
        raise Inferred(name, sort)  # x* and x̂ are other points of the same space
    sources = [letter] if sort is not None or (letter in scope.definitions and name.endswith("'")) else []
    sources += [other for other in letters.script_letters(name) if other.isupper() and _sort_of(whole, other)]
    if letters.subscript_of(name) and isinstance(_sort_of(whole, letter.upper()), Matrix) and letter.islower():
        sources.append(letter.upper())
    if sources and sources[0] != name:
        advice = f'Define it with :=, or declare it, as in "{name}: real".'
        whole.refuse(name, f"{name} is not declared, and may stand for something made of {sources[0]}. {advice}")


def _check_no_missing_matrix(whole: Whole, product: Term) -> None:
    """In AB and xᵀAx an undeclared capital is a matrix. A bound such as L > 0 shows that L is a number."""
    is_shaped = any(_multiplies_matrices(factor) for factor in product.args)
    bounded = {x for h in whole.hypotheses if h.op in logic.RELATIONS - {"eq"} for x in h.args if x.sort == REAL}
    for x in (factor for factor in product.args if is_shaped and factor in whole.undeclared(product)):
        name = repr(x)
        if letters.is_capital(name) and (x not in bounded or letters.letter_of(name) in letters.MATRIX_CAPITALS):
            advice = rf'Add "{name} \in \mathbb{{R}}^{{n \times n}}" or "{name}: real" to given.'
            whole.refuse(name, f"{name} multiplies a vector or a matrix, but it is not declared. {advice}")


def _multiplies_matrices(factor: Term) -> bool:
    return factor.op == "matmul" or (isinstance(entry_sort(factor), Matrix) and factor.op != "identity")


def _check_not_imaginary(whole: Whole, unit: Symbol) -> None:
    """An i that nothing constrains may be √-1. Two plain expressions that hold it are compared as complex numbers."""
    if any(unit in hypothesis.free for hypothesis in whole.hypotheses):
        return
    for term in whole.terms:
        holders = [part for part in walk(term) if unit in part.free]
        in_exponent = any(part.op == "exp" for part in holders)
        bound = any(part.args and (OPERATORS[part.op].scope or part.op == "expectation") for part in holders)
        if unit.name == "j":
            is_doubtful = in_exponent and (bound or term.sort == PROPOSITION)
        else:
            is_doubtful = bool(holders) and (term.sort == PROPOSITION or (in_exponent and bound))
        if is_doubtful:
            advice = f'Add "{unit.name}: real" to given if it is not.'
            whole.refuse(unit.name, f"{unit.name} may be the imaginary unit, and numbers are real here. {advice}")
