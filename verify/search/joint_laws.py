"""Joint laws that meet independence, Markov, functional and marginal constraints, in floats or in exact fractions.

Each constraint replaces the marginal on its own variables and keeps the conditional law of the rest. A law that meets
the constraint already is left as it is, so the same code builds a law and restores one after it has been rounded.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from verify.backends.evaluation import Array
from verify.language.terms import Number, Symbol, Term
from verify.operators import expand
from verify.operators.logic import conjuncts
from verify.operators.randomness import joint_law, law_of, variable_sort
from verify.operators.tables import alphabet_symbol, uniform_on

Axes = frozenset[int]  # of an array of laws, whose axis 0 runs over the points


@dataclass(frozen=True)
class Constraint:
    """`first` is independent of `second` given `given`; or is a function of `given`; or has the law `target`."""

    law: Symbol
    first: tuple[int, ...]
    given: Axes = frozenset()
    second: Axes = frozenset()
    target: Term | None = None

    @property
    def axes(self) -> Axes:
        return self.given | self.second | set(self.first)


def _axes(variables: Iterable[Term]) -> tuple[int, ...]:
    return tuple(1 + [name for name, _ in variable_sort(v).family].index(repr(v)) for v in variables)


def _independence(first: Sequence[Term], second: Sequence[Term], given: Sequence[Term]) -> Iterator[Constraint]:
    """Whatever is on both sides must be a function of what is given. With nothing on the second, so is the first."""
    law, known = joint_law(variable_sort(first[0])), frozenset(_axes(given))
    left, right = set(_axes(first)) - known, set(_axes(second)) - known
    yield from (Constraint(law, (axis,), known) for axis in sorted(left & right))
    if left - right and right - left:
        yield Constraint(law, tuple(sorted(left - right)), known, frozenset(right - left))


def _read(hypothesis: Term) -> Iterator[Constraint]:
    groups = [arg.args for arg in hypothesis.args]
    if hypothesis.op == "independent":
        yield from _independence(*groups)
    elif hypothesis.op == "markov_chain":
        for i in range(2, len(groups)):
            yield from _independence([v for group in groups[: i - 1] for v in group], groups[i], groups[i - 1])
    elif hypothesis.op in ("eq", "le", "ge"):
        left, right = hypothesis.args
        yield from _equation(left, right) if hypothesis.op != "ge" else ()
        yield from _equation(right, left) if hypothesis.op != "le" else ()


def _equation(quantity: Term, value: Term) -> Iterator[Constraint]:
    groups = [arg.args for arg in quantity.args]
    if quantity.op in ("in_base", "defined"):
        yield from _equation(quantity.args[0], value)
    elif quantity.op == "law_of":
        yield Constraint(joint_law(variable_sort(groups[0][0])), _axes(groups[0]), target=expand(value))
    elif value == Number(0) and quantity.op == "add":
        yield from (constraint for part in quantity.args for constraint in _equation(part, value))
    elif value == Number(0) and quantity.op in ("entropy", "mutual_information"):
        yield from _independence(groups[0], groups[-2], groups[-1])
    elif quantity.op == "entropy" and len(groups[0]) == 1 and value.op == "log" and value.args[0].op == "cardinality":
        uniform = uniform_on(alphabet_symbol(variable_sort(groups[0][0]).alphabet))
        yield from _equation(law_of(quantity.args[0]), uniform)


def constraints(hypotheses: Iterable[Term]) -> list[Constraint]:
    """Those on fewer variables come first: the later ones then tend to keep them."""
    found = (c for hypothesis in hypotheses for part in conjuncts(hypothesis) for c in _read(part))
    return sorted(found, key=lambda c: len(c.axes))


def _marginal(law: Array, kept: Iterable[int]) -> Array:
    return law.sum(axis=tuple(set(range(1, law.ndim)) - set(kept)), keepdims=True)


def _ratio(top: Array, bottom: Array, otherwise: Array | int = 0) -> Array:
    return np.where(bottom == 0, otherwise, top / np.where(bottom == 0, 1, bottom))


def _wanted(law: Array, c: Constraint, value: Callable[[Term], Array]) -> Array:
    """The marginal on the constraint's variables that meets it."""
    if c.target is not None:
        target = value(c.target).reshape(-1, *(law.shape[axis] for axis in c.first))
        shape = [size if axis in c.first else 1 for axis, size in enumerate(law.shape)][1:]
        return target.transpose(0, *(1 + np.argsort(c.first))).reshape(-1, *shape)
    with_first, given = _marginal(law, c.given | set(c.first)), _marginal(law, c.given)
    if c.second:
        return _ratio(with_first * _marginal(law, c.given | c.second), given)
    (axis,) = c.first
    letters = np.arange(law.shape[axis]).reshape(-1, *(1,) * (law.ndim - axis - 1))
    return np.where(letters == with_first.argmax(axis=axis, keepdims=True), given, 0 * given)


def imposed(law: Array, wanted: Sequence[Constraint], value: Callable[[Term], Array]) -> Array:
    """Laws of shape (points, *alphabet sizes), changed to meet the constraints. They may still fail some."""
    for c in [*wanted, *wanted] if len(wanted) > 1 and law.dtype != object else wanted:
        rest = set(range(1, law.ndim)) - c.axes
        # Where the old marginal has no mass, take the rest's law given fewer variables.
        conditional = _marginal(law, rest)
        for known in (c.given, c.given | c.second, c.axes):
            conditional = _ratio(_marginal(law, rest | known), _marginal(law, known), conditional)
        law = _wanted(law, c, value) * conditional
    return law
