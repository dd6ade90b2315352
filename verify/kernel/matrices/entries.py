"""Statements on explicit matrices, written entry by entry. Orders between matrices become signs of minors."""

from collections.abc import Callable
from itertools import combinations

from verify.kernel.domains import DERIVATIVES, domain, finite, meaning, strict_parts
from verify.language.sorts import PROPOSITION, Matrix
from verify.language.terms import Term, apply, has
from verify.operators import necessary_conditions, unfold
from verify.operators.arithmetic import ONE, ZERO, has_logarithm, is_defined, product_of, rational, sqrt, sum_of
from verify.operators.logic import all_of, cases, eq, ge, gt, implies, not_
from verify.operators.matrices import shape
from verify.operators.meaning import lost_conditions

LARGEST = 12  # rows or columns
_LARGEST_MINOR = 5  # the cofactor expansion grows as the factorial

Rows = list[list[Term]]


def written_entrywise(term: Term) -> Term | None:
    """A number or a statement with the explicit matrices at its root taken apart; None if there are none."""
    matrices = [arg for arg in term.args if isinstance(arg.sort, Matrix)]
    if isinstance(term.sort, Matrix) or not matrices:
        return None
    if term.op != "entry" and not has(term, "matrix", "gradient", "hessian"):
        return None
    operands = [rows for rows in map(entries, matrices) if rows]
    if len(operands) < len(matrices):
        return None
    unfolded = not_(eq(*term.args)) if term.op == "ne" else unfold(term)
    if unfolded is not None or (value := _from_entries(term, operands)) is None:
        return unfolded
    # A matrix is defined only where all its entries are, also those that the value does not depend on.
    doubtful = dict.fromkeys(e for rows in operands for row in rows for e in row if domain(e))
    if term.sort == PROPOSITION:  # one entry can make it false
        return implies(all_of(*map(is_defined, doubtful)), value) if doubtful else value
    kept, granted = set(strict_parts(value)), set(necessary_conditions(value))
    dropped = [_times(ZERO, e) for e in doubtful if e not in kept and not granted.issuperset(domain(e))]
    return sum_of((value, *dropped))


def _from_entries(term: Term, operands: list[Rows]) -> Term | None:
    first, second = operands[0], operands[-1]
    match term.op:
        case "matmul":
            return _computed(term, operands)[0][0]
        case "trace":
            return sum_of(row[i] for i, row in enumerate(first))
        case "det" if len(first) <= _LARGEST_MINOR:
            return _determinant(first)
        case "entry":
            row, column, *_ = map(rational, (*term.args[1:], ONE))
            places = ((i, j, entry) for i, line in enumerate(first, 1) for j, entry in enumerate(line, 1))
            return next((entry for i, j, entry in places if (i, j) == (row, column)), None)
        case "lambda_max" if len(first) == 2:
            (a, b), (c, d) = first
            largest = (a + d + sqrt((a - d) ** 2 + 4 * b**2)) / 2
            return largest if meaning(b) == meaning(c) else cases(largest, eq(b, c))
        case "eq":
            return all_of(*(entry for row in _combined(eq, first, second) for entry in row))
        case "preceq" | "prec" if len(first) <= _LARGEST_MINOR:
            return _definite(_combined(lambda a, b: b if a == ZERO else b - a, first, second), term.op == "prec")
    return None


def _definite(rows: Rows, strict: bool) -> Term:
    """The matrix is symmetric, and its leading minors are positive; or none of its principal minors is negative."""
    indices = range(len(rows))
    symmetric = [eq(rows[i][j], rows[j][i]) for i, j in combinations(indices, 2) if rows[i][j] != rows[j][i]]
    subsets = [subset for i in indices for subset in ([range(i + 1)] if strict else combinations(indices, i + 1))]
    minors = (_determinant([[rows[i][j] for j in subset] for i in subset]) for subset in subsets)
    return all_of(*symmetric, *(gt(minor, 0) if strict else ge(minor, 0) for minor in minors))


def entries(term: Term) -> Rows | None:
    """The entries of a small matrix that is built from explicit ones."""
    size = shape(term)
    if not (isinstance(size.rows, int) and isinstance(size.columns, int) and max(size.rows, size.columns) <= LARGEST):
        return None
    rows, columns = range(size.rows), range(size.columns)
    match term.op:
        case "matrix":
            return [[_real(term.args[1 + i * len(columns) + j]) for j in columns] for i in rows]
        case "identity":
            return [[ONE if i == j else ZERO for j in columns] for i in rows]
        case "zeros" | "ones":
            return [[ONE if term.op == "ones" else ZERO for _ in columns] for _ in rows]
        case "derivative":
            x, body, point = term.args
            inner, needs = entries(body), [need for need in lost_conditions(body) if x in need.free]
            if inner and needs:  # there is none at an end of the body's domain
                inner = _combined(lambda e: cases(e, all_of(*needs)), inner)
            return inner and _combined(lambda e: apply("derivative", x, e, point), inner)
        case "inverse" if size.rows > _LARGEST_MINOR:
            return None
        case "add" | "neg" | "mul" | "div" | "matmul" | "transpose" | "inverse" | "diag":
            parts = [found for arg in term.args if (found := entries(arg) if isinstance(arg.sort, Matrix) else [[arg]])]
            return _computed(term, parts) if len(parts) == len(term.args) else None
    unfolded = unfold(term)
    return None if unfolded is None else entries(unfolded)


def _computed(term: Term, parts: list[Rows]) -> Rows:
    first, indices = parts[0], range(len(parts[0]))
    match term.op:
        case "matmul":
            for second in parts[1:]:
                columns = list(zip(*second, strict=True))
                first = [[sum_of(map(_times, row, c)) for c in columns] for row in first]
            return first
        case "transpose":
            return [list(column) for column in zip(*first, strict=True)]
        case "inverse":
            return [[_cofactor(first, j, i) / _determinant(first) for j in indices] for i in indices]
        case "diag":
            return [[first[i][0] if i == j else ZERO for j in indices] for i in indices]
        case "div":
            return _combined(lambda e: e / term.args[1], first)
        case "mul":
            (at,) = (i for i, arg in enumerate(term.args) if isinstance(arg.sort, Matrix))
            before, after = (tuple(map(_real, scales)) for scales in (term.args[:at], term.args[at + 1 :]))
            return _combined(lambda e: _times(*before, e, *after), parts[at])
    return _combined(lambda *es: apply(term.op, *es), *parts)


def _real(number: Term) -> Term:
    """A matrix with an infinite entry or factor is undefined, as is 2u − u for an infinite u."""
    return number if number.op in DERIVATIVES or finite(number) else 2 * number - number


def _times(*factors: Term) -> Term:
    """A product that is defined only where its factors are. Unlike 0 log u, 0 (log u + 0) needs u > 0."""
    return product_of(factor + 0 if has_logarithm(factor) else factor for factor in factors)


def _combined(function: Callable[..., Term], *matrices: Rows) -> Rows:
    return [[function(*es) for es in zip(*rows, strict=True)] for rows in zip(*matrices, strict=True)]


def _cofactor(rows: Rows, i: int, j: int) -> Term:
    minor = _determinant([row[:j] + row[j + 1 :] for row in rows[:i] + rows[i + 1 :]])
    return -minor if (i + j) % 2 else minor


def _determinant(rows: Rows) -> Term:
    if len(rows) <= 1:
        return product_of(row[0] for row in rows)
    return sum_of(_times(entry, _cofactor(rows, 0, j)) for j, entry in enumerate(rows[0]))
