"""Undeclared names whose meaning a reader in the field would take from the rest of the claim. Each is refused."""

from verify.language.sorts import INTEGER, PROPOSITION, REAL, Letter, Matrix, RandomVariable, Sort, Table
from verify.language.terms import OPERATORS, Symbol, Term, walk
from verify.notation import letters
from verify.notation.build import entry_sort
from verify.notation.scope import Inferred
from verify.notation.whole import Whole

_UNITS = (Symbol("i"), Symbol("j"))


def check_conventions(whole: Whole) -> None:
    if Symbol(r"\phi") in whole.free and any(term.op == "normal_pdf" for term in whole.subterms):
        raise Inferred(r"\phi", REAL)  # a number in one place is a number in φ(1 - φ) too
    equated = {x for hypothesis in whole.hypotheses if hypothesis.op == "eq" for x in hypothesis.free}
    for x in sorted({x for part in whole.parts for x in whole.undeclared(part)} - equated, key=repr):
        _check_not_derived(whole, x)
    for term in whole.subterms:
        if term.op == "mul":
            _check_no_missing_matrix(whole, term)
    if whole.terms[0].sort == PROPOSITION:
        for x in sorted(whole.terms[0].free, key=repr):
            _check_not_customary(whole, x)
        for term in walk(whole.terms[0]) if _may_be_about_matrices(whole.terms[0]) else ():
            _check_not_matrix_algebra(whole, term)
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
    sources = [letter] if sort is not None or _is_derivative_of_a_definition(whole, name) else []
    sources += [other for other in letters.script_letters(name) if other.isupper() and _sort_of(whole, other)]
    if letters.subscript_of(name) and isinstance(_sort_of(whole, letter.upper()), Matrix) and letter.islower():
        sources.append(letter.upper())
    if sources and sources[0] != name:
        advice = f'Define it with :=, or declare it, as in "{name}: real".'
        whole.refuse(name, f"{name} is not declared, and may stand for something made of {sources[0]}.", advice=advice)


def _is_derivative_of_a_definition(whole: Whole, name: str) -> bool:
    """y' for y := x², and f_x for f(x, y) := x² y."""
    definition = whole.scope.definitions.get(letters.letter_of(name))
    if definition is None:
        return False
    return name.endswith("'") or not set(definition.parameters).isdisjoint(letters.script_letters(name))


def _check_not_customary(whole: Whole, x: Symbol) -> None:
    """A statement that names z_α, Hₙ, λ_max, x̄ or y'' just once is about what that stands for, not about any number."""
    scope, name = whole.scope, x.name
    if scope.declares(name) or len(scope.usage.places.get(name, ())) != 1 or isinstance(x.sort, Matrix | Table):
        return
    if isinstance(x.sort, RandomVariable) and not any(t.op == "value" and x in t.free for t in whole.subterms):
        return
    others = {y.name for y in whole.free if y != x}
    scripts = letters.script_letters(name)
    has_matrix = any(isinstance(y.sort, Matrix) and y.sort.columns != 1 for y in whole.free)
    is_customary = (
        name.startswith((r"\bar", r"\dot"))
        or (name.endswith("'") and x.sort == REAL and name.rstrip("'") in others and whole.terms[0].op == "eq")
        or any(letter in others or letter.isupper() or letter in (r"\max", r"\min") for letter in scripts)
        or (bool(scripts) and letters.is_capital(name) and x.sort == REAL)
        or (has_matrix and letters.letter_of(name) in letters.SPECTRA and bool(letters.subscript_of(name)))
        or (name in scope.usage.in_entropy and bool(others))
    )
    if is_customary and not isinstance(x.sort, Letter):
        advice = "Define it with :=, or declare it if it may be anything."
        whole.refuse(name, f"{name} seems to stand for something in particular, but nothing says what.", advice=advice)


def _may_be_about_matrices(statement: Term) -> bool:
    return all(part.op not in ("lt", "le", "gt", "ge", "log", "sqrt") for part in walk(statement))


def _check_not_matrix_algebra(whole: Whole, term: Term) -> None:
    """AB and I - P, with nothing declared. A law of numbers may fail for the matrices that they usually are."""
    if term.op not in ("mul", "add"):
        return
    bases = [part.args[0] if part.op in ("pow", "exp", "neg") else part for part in term.args]
    names = {x.name for x in whole.undeclared(term) if x in bases and x not in whole.bounded}
    capitals = {x.name for x in whole.undeclared(term) if letters.is_capital(x.name)}
    if len(names & letters.MATRIX_CAPITALS) > 1 if term.op == "mul" else "I" in names and len(capitals) > 1:
        name = min(capitals - {"I"})
        advice = rf'Add "{name} \in \mathbb{{R}}^{{n \times n}}" or "{name}: real" to given.'
        whole.refuse(name, f"{name} is not declared, and may be a matrix.", advice=advice)


def _check_no_missing_matrix(whole: Whole, product: Term) -> None:
    """In AB and xᵀAx an undeclared capital is a matrix. A bound such as L > 0 shows that L is a number."""
    is_shaped = any(multiplies_matrices(factor) for factor in product.args)
    summands = [term for factor in product.args for term in (factor.args if factor.op == "add" else (factor,))]
    bare = [term.args[0] if term.op == "neg" else term for term in summands]
    for x in (x for x in whole.undeclared(product) if is_shaped and x in bare):
        name = repr(x)
        shapes = {factor.sort for factor in product.args if isinstance(factor.sort, Matrix)}
        square = [shape for shape in shapes if shape.rows == shape.columns and len(shapes) == 1]
        if name in ("A", "B") and square and x in product.args and x not in whole.bounded:
            raise Inferred(name, *square)
        if letters.is_capital(name) and (x not in whole.bounded or letters.letter_of(name) in letters.MATRIX_CAPITALS):
            advice = rf'Add "{name} \in \mathbb{{R}}^{{n \times n}}" or "{name}: real" to given.'
            whole.refuse(name, f"{name} multiplies a vector or a matrix, but it is not declared.", advice=advice)


def multiplies_matrices(factor: Term) -> bool:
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
            whole.refuse(unit.name, f"{unit.name} may be the imaginary unit, and numbers are real here.", advice=advice)
