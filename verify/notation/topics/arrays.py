"""Parts of vectors and matrices, and the other ways in which authors write them. All are made of entries and sums."""

from collections.abc import Iterable
from itertools import accumulate

from verify.language.sorts import INTEGER, REAL, Matrix
from verify.language.terms import Symbol, Term, walk
from verify.notation import letters
from verify.notation.cursor import join_tokens, nesting_change
from verify.notation.differentials import value_of
from verify.notation.habits import Doubt, Guess
from verify.notation.names import SPECIAL_NAMES
from verify.notation.parser import Parser
from verify.notation.postfixes import SPECIAL_POSTFIXES
from verify.notation.printer import to_latex
from verify.notation.shapes.found import key_of
from verify.notation.shapes.sketch import EVERY_INDEX
from verify.notation.whole import IMPLIED_GIVENS, Whole
from verify.operators import logic, matrices
from verify.operators.entrywise import basis_vector, column_of


def _is_matrix(p: Parser, name: str) -> bool:
    sort = p.scope.value_sort(name) or p.scope.hints.shapes.of(name)
    return isinstance(sort, Matrix) and sort.columns != 1


def _subscript(p: Parser, start: int) -> Parser:
    return p.ahead(next(i for i in range(start, p.index) if p.tokens[i].text == "_") + 1)


def _integers(p: Parser, indices: list[Term]) -> list[Term]:
    for x in (x for index in indices for x in p.scope.undeclared(index)):
        p.infer(x, INTEGER)
    return indices


def _indices(p: Parser, start: int, count: int) -> list[Term]:
    indices = _subscript(p, start).indices()
    if len(indices) != count:
        p.fail("the indices cannot be told apart. Put a comma between them.", p.tokens[start])
    return _integers(p, indices)


def _line(p: Parser, name: str, start: int) -> Term | None:
    """The column A_{:,j} and the row A_{i,:}."""
    if not letters.subscript_of(name) or p.scope.knows(name) or not _is_matrix(p, letters.without_subscript(name)):
        return None
    script = _subscript(p, start).script_parser()
    places = [i for i, token in enumerate(script.tokens[:-1]) if token.text != ","]
    if len(places) != 2 or sum(script.tokens[i].text in EVERY_INDEX for i in places) != 1:
        return None
    is_column, matrix = script.at(*EVERY_INDEX), value_of(p, letters.without_subscript(name))
    (index,) = _integers(p, [script.part(places[is_column], places[is_column] + 1).primary()])
    return column_of(matrix, index) if is_column else matrices.transpose(column_of(matrices.transpose(matrix), index))


def _inferred(p: Parser, name: str, start: int) -> Term | None:
    """What the shapes of a document's step show a name to be."""
    shapes, scope = p.scope.hints.shapes, p.scope
    if not (shapes.arrays or shapes.parts) or name in scope.bound or name in scope.definitions:
        return None
    if name.endswith("'") and shapes.primes_transpose and shapes.of(name[:-1]) != REAL:
        return matrices.transpose(value_of(p, name[:-1]))
    sort, whole, key = shapes.of(name), letters.without_subscript(name), key_of(name)
    if name == "I" and not scope.knows(name) and isinstance(own := shapes.of_part(("I",)), Matrix):
        return matrices.identity(matrices.size_term(own.rows))
    if key == f"{whole}_{{ij}}" and sort == REAL and whole.islower() and _is_matrix(p, whole.upper()):
        return matrices.entry(value_of(p, whole.upper()), *_indices(p, start, 2))
    if sort == REAL and key == f"{whole}_{{ij}}" and shapes.of(f"{whole}_{{i}}") != REAL:
        i, j = _indices(p, start, 2)
        return matrices.entry(value_of(p, f"{whole}_{{{to_latex(i)}}}"), j)
    if sort == REAL and letters.subscript_of(key) == "i" and "^{(i)}" in key and shapes.of(whole) != REAL:
        return matrices.entry(value_of(p, whole), *_indices(p, start, 1))
    if not isinstance(sort, Matrix) or whole == name:
        return None
    if key in shapes.lines:
        matrix, (index,) = value_of(p, shapes.lines[key][0]), _indices(p, start, 1)
        return _named(whole, column_of(matrix if shapes.lines[key][1] else matrices.transpose(matrix), index), index)
    if key == "e_{i}" and sort.columns == 1:
        p.guess(Doubt.MEANING, f"{name} may be a basis vector.", p.tokens[start])
        return basis_vector(_indices(p, start, 1)[0], matrices.size_term(sort.rows))
    varies = any(x in scope.bound and scope.sort_of(x) == INTEGER for x in letters.script_letters(name))
    if varies and key in (f"{whole}_{{i}}", f"{whole}_{{ij}}") and whole not in scope.families:
        scope.need_family(whole, len(letters.subscript_of(key)))
    return None


def _named(whole: str, value: Term, index: Term) -> Term:
    return logic.defined(value, logic.label(Symbol(f"{whole}:_")), index)


def _marked_vector(p: Parser, base: Term) -> Term | None:
    """A vector has no powers: x² is xᵀx, and x⁺, x⁰ and xᵏ are other vectors."""
    if p.scope.habits is None or not p.at("^") or not matrices.is_vector(base):
        return None
    ahead = p.ahead(p.index + 1)
    script = ahead.raw_script()
    if script in ([r"\top"], ["T"], ["'"]) or (script == ["t"] and "t" not in p.scope.usage.letters):
        return None
    p.guess(Doubt.MEANING, "a vector has no powers.")
    if script == ["2"]:
        p.index = ahead.index
        return matrices.inner(base, base)
    if not isinstance(base, Symbol) or script[0] == "-":
        return None
    p.index = ahead.index
    if not p.scope.bound.keys().isdisjoint(script):
        p.fail("these iterates cannot be read.", advice="Put their numbers in subscripts.")
    return Symbol(f"{base.name}^{{{join_tokens(script)}}}", base.sort)


def _listed_column(p: Parser, base: Term) -> Term | None:
    """[a, b, c]ᵀ is a column, as (a, b, c)ᵀ is."""
    if not (p.scope.habits and p.peek(-1).text in ("]", ")", r"\}") and base.op in ("matrix", "vector", "interval")):
        return None
    depths = accumulate(nesting_change(token) for token in reversed(p.tokens[: p.index]))
    opener = p.index - 1 - next(i for i, depth in enumerate(depths) if depth == 0)
    if not p.ahead(opener).bracket_holds(",", r"\run") or not p.take_script("^", r"\top", "T"):
        return None
    return matrices.matrix(1, *base.args[:2]) if base.op == "interval" else base


def _in_gaussians(whole: Whole) -> list[Symbol]:
    """The square matrices that stand both in an exponent and in a determinant under a root."""

    def under(op: str, terms: Iterable[Term]) -> list[Term]:
        return [part.args[0] for term in terms for part in walk(term) if part.op == op]

    normed, weighing = (
        frozenset().union(*(part.free for part in parts))
        for parts in (under("det", under("sqrt", whole.terms)), under("exp", whole.terms))
    )
    found = sorted(normed & weighing & whole.free, key=repr)
    return [x for x in found if isinstance(x.sort, Matrix) and x.sort.rows == x.sort.columns]


def _covariances(whole: Whole) -> list[Term]:
    """A document's Σ is a covariance, unless it holds singular values. So is a matrix that norms a Gaussian density."""
    found = [x for x in whole.free_in_terms if letters.letter_of(x.name) == r"\Sigma" and whole.scope.habits]
    shapes = [(x, x.sort) for x in sorted(found, key=repr) if isinstance(x.sort, Matrix)]
    square = [x for x, shape in shapes if shape.rows == shape.columns and x.name in whole.scope.inferred]
    own = [x for x in square if len(set(letters.subscript_of(x.name).replace(",", ""))) <= 1]
    own += [x for x in _in_gaussians(whole) if x not in own] if whole.scope.habits else []
    whole.scope.guesses |= {Guess(Doubt.SORT, x.name): None for x in own}
    return [logic.succ(x, matrices.zeros_like(x)) for x in own]


IMPLIED_GIVENS.append(_covariances)
SPECIAL_NAMES[:0] = [_line, _inferred]
SPECIAL_POSTFIXES += (_listed_column, _marked_vector)
