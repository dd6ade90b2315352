"""The shape of a formula from those of its parts, and what it costs to believe that its author meant it so."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

# Rows and columns. 0 stands for a single one, and any other number for a size. None is a shape that fits anywhere.
Shape = tuple[int, int]
NUMBER, VECTOR, MATRIX = (0, 0), (1, 0), (1, 1)
RANKS = (NUMBER, VECTOR, MATRIX)
UNSTATED = "#"  # with an index, it stands for the size that the index runs to

CLASH = 1000  # the formula has no meaning
ODD = 300  # it has one, but nobody writes it so
UNUSUAL = 3  # against the custom of letters


class Sizes:
    """While only ranks are sought, all sizes are one."""

    def new(self, name: str | None = None) -> int:
        return 1

    def total(self, parts: Sequence[int]) -> int:
        """The size of a matrix whose blocks have these."""
        return parts[0] if len(parts) == 1 else 1

    def join(self, size: int, other: int) -> None:
        """Note that two sizes are equal."""


Shapes = Sequence[Shape | None]
Outcome = tuple[Shape | None, int]
Rule = Callable[["Form", Shapes, Sizes], Outcome]


@dataclass(eq=False, slots=True)
class Form:
    rule: Rule | None  # None for a name
    parts: tuple["Form", ...] = ()
    slot: int = 0  # of a name, its place in an assignment of ranks; of blocks, how many stand in a row
    costs: tuple[int, ...] = (0, 0, 0)  # of being a number, a vector and a matrix here
    sizes: tuple[str | None, ...] = ()  # the author's names for its rows and columns
    custom: Shape = NUMBER  # what such a letter is when it is multiplied with arrays
    is_zero: bool = False
    mask: int = 0  # two bits for each slot that it depends on
    seen: dict[int, Outcome] = field(default_factory=dict)
    ruled: dict[tuple[Shape | None, ...], Outcome] = field(default_factory=dict)  # by the ranks of its parts

    def __post_init__(self) -> None:
        for part in self.parts:
            self.mask |= part.mask


def rank(shape: Shape) -> Shape:
    return min(shape[0], 1), min(shape[1], 1)


def is_array(shape: Shape | None) -> bool:
    return shape is not None and shape != NUMBER


def anything(_form: Form, _shapes: Shapes, _sizes: Sizes) -> Outcome:
    return None, 0


def number(_form: Form, _shapes: Shapes, _sizes: Sizes) -> Outcome:
    """A number, whatever it is made of."""
    return NUMBER, 0


def first(_form: Form, shapes: Shapes, _sizes: Sizes) -> Outcome:
    return shapes[0], 0


def of_numbers(_form: Form, shapes: Shapes, _sizes: Sizes) -> Outcome:
    return NUMBER, CLASH * sum(map(is_array, shapes))


def entrywise(_form: Form, shapes: Shapes, _sizes: Sizes) -> Outcome:
    return shapes[0], ODD * is_array(shapes[0])


def alike(_form: Form, shapes: Shapes, sizes: Sizes) -> Outcome:
    """The terms of a sum, and the sides of an equation."""
    known = [shape for shape in shapes if shape is not None]
    if not known:
        return None, 0
    ranks = list(map(rank, known))
    model = known[ranks.index(max(ranks, key=ranks.count))]
    fitting = [shape for shape in known if rank(shape) == rank(model)]
    for rows, columns in fitting:
        sizes.join(rows, model[0])
        sizes.join(columns, model[1])
    return model, CLASH * (len(known) - len(fitting))


def related(form: Form, shapes: Shapes, sizes: Sizes) -> Outcome:
    """Those that need not be alike, but usually are: x and x*, or the arguments of two calls of one function."""
    return None, alike(form, shapes, sizes)[1] // CLASH * form.costs[0]


def ordered(form: Form, shapes: Shapes, sizes: Sizes) -> Outcome:
    shape, cost = alike(form, shapes, sizes)
    return NUMBER, cost + (UNUSUAL if any(part.is_zero for part in form.parts) else ODD) * is_array(shape)


def product(form: Form, shapes: Shapes, sizes: Sizes) -> Outcome:
    """Matrices chain. A number may stand anywhere, and so may a run from a row to a column."""
    if None in shapes:
        return None, 0
    runs: list[Shape] = []
    cost, has_arrays = 0, any(map(is_array, shapes))
    for part, shape in zip(form.parts, shapes, strict=True):
        if shape is None or shape == NUMBER:
            is_operand = part.custom == VECTOR and bool(runs)  # as the x of Ax, since numbers stand first
            cost += UNUSUAL * (has_arrays and (part.custom == MATRIX or is_operand))
        elif runs and bool(runs[-1][1]) == bool(shape[0]):
            sizes.join(runs[-1][1], shape[0])
            runs[-1] = runs[-1][0], shape[1]
            if runs[-1] == NUMBER:
                runs.pop()
        else:
            runs.append(shape)
    if len(runs) > 1:
        return None, cost + CLASH * (len(runs) - 1)
    return runs[0] if runs else NUMBER, cost


def dot(form: Form, shapes: Shapes, sizes: Sizes) -> Outcome:
    if all(shape is not None and rank(shape) == VECTOR for shape in shapes):
        return NUMBER, alike(form, shapes, sizes)[1]
    return product(form, shapes, sizes)


def _of_an_array(form: Form, shape: Shape | None) -> int:
    return 0 if shape is None else form.costs[0 if shape == NUMBER else sum(rank(shape))]


def transposed(form: Form, shapes: Shapes, _sizes: Sizes) -> Outcome:
    (shape,) = shapes
    return shape and (shape[1], shape[0]), _of_an_array(form, shape)


def kept(form: Form, shapes: Shapes, _sizes: Sizes) -> Outcome:
    return shapes[0], _of_an_array(form, shapes[0])


def inner(form: Form, shapes: Shapes, sizes: Sizes) -> Outcome:
    """An inner product, or a norm."""
    shape, cost = alike(form, shapes, sizes)
    return NUMBER, cost + _of_an_array(form, shape)


def square(form: Form, shapes: Shapes, sizes: Sizes) -> Outcome:
    """A power or an inverse. The square of a vector is that of its length."""
    (shape,) = shapes
    if shape is not None and rank(shape) == MATRIX:
        sizes.join(*shape)
    return NUMBER if shape and sum(rank(shape)) == 1 else shape, _of_an_array(form, shape)


def of_a_square(form: Form, shapes: Shapes, sizes: Sizes) -> Outcome:
    """A trace or a determinant."""
    shape, cost = alike(form, shapes, sizes)
    return NUMBER, cost + square(form, [shape], sizes)[1]


def weighted(form: Form, shapes: Shapes, sizes: Sizes) -> Outcome:
    """A vector and a square matrix of its size, or two numbers: N(μ, Σ), and the norm that A gives x."""
    mean, spread = shapes
    if spread is None or mean is None:
        spread, cost = square(form, [spread], sizes)
        return mean or (spread and (spread[0], 0)), cost
    return mean, alike(form, [(mean[0], mean[0]), spread], sizes)[1] + CLASH * bool(mean[1])


def outer(form: Form, shapes: Shapes, _sizes: Sizes) -> Outcome:
    """A covariance, or a Hessian."""
    left, right = shapes[0], shapes[-1]
    if left is None or right is None:
        return None, 0
    return (left[0], right[0]), CLASH * bool(left[1] or right[1]) + _of_an_array(form, left)


def diagonal(_form: Form, shapes: Shapes, _sizes: Sizes) -> Outcome:
    (shape,) = shapes
    return (None, ODD) if shape is None or shape == NUMBER else ((shape[0], 0 if shape[1] else shape[0]), 0)


def sized(form: Form, shapes: Shapes, sizes: Sizes) -> Outcome:
    """What is declared, or shown by its indices, to have these sizes."""
    (shape,) = shapes
    own = [*map(sizes.new, form.sizes), 0, 0]
    return shape, alike(form, [(own[0], own[1]), shape], sizes)[1] // CLASH * form.costs[0]


def identity(form: Form, shapes: Shapes, sizes: Sizes) -> Outcome:
    """I has a size of its own wherever it stands."""
    size = sizes.new(*form.sizes)
    return (size, size) if is_array(shapes[0]) else NUMBER, 0


def column(form: Form, _shapes: Shapes, sizes: Sizes) -> Outcome:
    return (sizes.new(*form.sizes), 0), 0


def blocks(form: Form, shapes: Shapes, sizes: Sizes) -> Outcome:
    """The cells of a matrix, row by row. Those in a row have one height, and those in a column one width."""
    is_capital = (part.custom == MATRIX and shape == NUMBER for part, shape in zip(form.parts, shapes, strict=True))
    cost, totals = 2 * UNUSUAL * sum(is_capital), []
    rows = [shapes[i : i + form.slot] for i in range(0, len(shapes), form.slot)]
    for axis, lines in enumerate((rows, zip(*rows, strict=False))):
        common = [alike(form, [shape and (shape[axis], 0) for shape in line], sizes) for line in lines]
        totals.append(sizes.total([shape[0] if shape else 0 for shape, _ in common]))
        cost += sum(clashes for _, clashes in common)
    return (totals[0], totals[1]), cost


def repeated(form: Form, shapes: Shapes, sizes: Sizes) -> Outcome:
    """A cell that dots repeat downwards, across, or both ways."""
    cell = shapes[0] or NUMBER
    rows, columns = (sizes.new(end) if end else size for end, size in zip(form.sizes, cell, strict=True))
    return (rows, columns), CLASH * any(end and size for end, size in zip(form.sizes, cell, strict=True))


def a_column(_form: Form, shapes: Shapes, _sizes: Sizes) -> Outcome:
    rows, columns = shapes[0] or NUMBER
    return (rows, 0), 0 if columns else UNUSUAL  # x̄_{·j} may be a mean


def a_row(_form: Form, shapes: Shapes, _sizes: Sizes) -> Outcome:
    columns = (shapes[0] or NUMBER)[1]
    return (0, columns), 0 if columns else UNUSUAL


def derivative(_form: Form, shapes: Shapes, _sizes: Sizes) -> Outcome:
    """Of a body in a variable. The third part is an array if gradients are rows."""
    body, x, layout = shapes
    if body is None or x is None:
        return None, 0
    if x == NUMBER:
        return body, 0
    if body == NUMBER:
        return (x[1], x[0]) if is_array(layout) else x, 0
    return (None, CLASH) if body[1] or x[1] else ((body[0], x[0]), UNUSUAL)


def primed(form: Form, shapes: Shapes, _sizes: Sizes) -> Outcome:
    """The first part is an array if primes transpose. The others are x and x'. The second cost is 1 before a factor."""
    transposes, plain, other = shapes
    if is_array(transposes) and plain is not None and plain != NUMBER:
        return (plain[1], plain[0]), 0
    return other, form.costs[0] + 3 * UNUSUAL * form.costs[1] * is_array(plain)
