"""Matrices that are written out: with numbers, with blocks, or with dots."""

from verify.language.errors import ShapeError
from verify.language.sorts import INTEGER, Dim, Matrix, is_scalar
from verify.language.terms import Number, Symbol, Term, fresh, substitute
from verify.notation import build
from verify.notation.customs import as_a_binomial
from verify.notation.parser import Parser, prefix
from verify.notation.printer import to_latex
from verify.notation.shapes import grids
from verify.notation.surface import Node, node_at
from verify.operators import arithmetic, logic, matrices
from verify.operators.entrywise import from_columns, placed
from verify.operators.functions import vector


@prefix(*grids.ENVIRONMENTS)
def _matrix(p: Parser) -> Term:
    node = node_at(p.tokens, p.index)
    end = p.advance().text.replace("begin", "end")
    if grids.has_dots(grids.cells(node)):
        term = _with_dots(p, node)
        p.index = node.body[-1].stop
    else:
        rows: list[list[Term]] = []
        with p.inside():
            while not rows or (p.take("\\\\") and not p.at(end)):
                rows.append([p.expression()])
                while p.take("&"):
                    rows[-1].append(p.expression())
        is_round = end == r"\end{pmatrix}" or p.peek().text == ")"
        binomial = as_a_binomial(p, rows) if is_round else None
        term = from_rows(p, rows) if binomial is None else binomial
    p.expect(end)
    return matrices.det(term) if "vmatrix" in end else term


def from_rows(p: Parser, rows: list[list[Term]]) -> Term:
    if len({len(row) for row in rows}) > 1:
        p.fail("the rows of this matrix differ in length. Check what parts the entries and the rows.", p.peek(-1))
    entries = [entry for row in rows for entry in row]
    if len(entries) == 1:
        return entries[0]
    if p.scope.habits and any(isinstance(entry.sort, Matrix) for entry in entries):
        return _of_blocks(p, rows)
    return matrices.matrix(len(rows[0]), *entries)


def _of_blocks(p: Parser, rows: list[list[Term]]) -> Term:
    """The sum of the blocks, each moved to its place."""
    heights = [_common_size(row, "rows") for row in rows]
    widths = [_common_size(list(column), "columns") for column in zip(*rows, strict=True)]
    own = p.scope.hints.shapes.of_part(grids.spelling(node_at(p.tokens, p.head)))
    totals = [_total(p, sizes, getattr(own, axis, None)) for sizes, axis in ((heights, "rows"), (widths, "columns"))]
    terms = []
    for i, row in enumerate(rows):
        for j, block in enumerate(row):
            if block != arithmetic.ZERO:
                above, before = (placed(*where) for where in ((heights, i, totals[0]), (widths, j, totals[1])))
                block = build.sized(block, matrices.dim_of(heights[i]))
                terms.append(
                    build.product_of([above, block, before if is_scalar(before.sort) else matrices.transpose(before)])
                )
    parting = [":;" if j == 0 else ":," for row in rows for j in range(len(row))][1:]
    label = logic.label(Symbol(r"\mathrm{blocks}" + "".join(parting)))
    shown = [
        build.sized(block, matrices.dim_of(height)) for row, height in zip(rows, heights, strict=True) for block in row
    ]
    return logic.defined(arithmetic.sum_of(terms), label, *shown)


def _common_size(blocks: list[Term], axis: str) -> Term:
    sizes: set[Dim] = {getattr(block.sort, axis, 1) for block in blocks if block != arithmetic.ZERO}
    if len(sizes - {None}) != 1:
        raise ShapeError(f"the {axis} of these blocks do not fit together. Check the shapes.")
    return matrices.size_term((sizes - {None}).pop())


def _total(p: Parser, sizes: list[Term], name: Dim) -> Term:
    """A sort names its size, so a sum of sizes gets a name."""
    if len(sizes) == 1:
        return sizes[0]
    if not any(size.free for size in sizes):
        return Number(sum(arithmetic.rational(size) or 0 for size in sizes))
    total = matrices.size_term(name or f"({to_latex(arithmetic.sum_of(sizes))})")
    if not total.free or any(total in size.free for size in sizes):
        raise ShapeError("these blocks do not fit what they are joined with. Check the shapes.")
    p.scope.supposed[logic.eq(total, arithmetic.sum_of(sizes))] = None
    return total


def _with_dots(p: Parser, node: Node) -> Term:
    found = grids.dotted(grids.cells(node))
    if found is None:
        p.fail("the pattern of these dots is not clear. Write the first and the last entries alike.", node.token)
    used = [Symbol(token.text) for token in p.tokens]
    indices = [fresh(name, INTEGER, *used) for name in "ij"]
    renamed = {place: x.name for x, places in zip(indices, found.places, strict=True) for place in places}
    span = range(found.last[0].start, found.last[-1].stop)
    tokens = [p.tokens[i]._replace(text=renamed.get(i, p.tokens[i].text)) for i in span]
    for end in filter(None, found.ends):
        p.infer(Symbol(end), INTEGER)
    reader = Parser([*tokens, p.tokens[-1]], p.source, p.scope)
    with p.scope.binding(*indices):
        cell = build.operand(reader.whole(reader.expression))
    (i, j), (height, width) = indices, (Symbol(end, INTEGER) if end else None for end in found.ends)
    if height is not None:
        if is_scalar(cell.sort):
            cell = vector(i, height, cell)
        else:
            row = matrices.transpose(cell)
            cell = matrices.transpose(from_columns(lambda k: substitute(row, {i: k}), height, row))
    if width is None:
        return cell
    if is_scalar(cell.sort):
        return matrices.transpose(vector(j, width, cell))
    return from_columns(lambda k: substitute(cell, {j: k}), width, cell)
