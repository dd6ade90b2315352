"""Certificates and claims as JSON. Terms and steps stand once, in tables, and are referred to by their places there."""

from collections.abc import Callable
from dataclasses import fields
from fractions import Fraction
from typing import Any

from verify.kernel.theorem import Certificate
from verify.language import sorts
from verify.language.claims import Claim
from verify.language.terms import Number, Symbol, Term, apply

_SORTS = (sorts.Plain, sorts.Matrix, sorts.Letter, sorts.Table, sorts.RandomVariable, sorts.Law, sorts.Function)


def encoded(whole: Certificate | tuple[Any, ...]) -> list[Any]:
    """A table whose last row is the whole. Remarks are left out."""
    rows: list[Any] = []
    places: dict[Any, int] = {}

    def reference(item: Any) -> Any:
        if item is None or type(item) in (bool, int, str):
            return item
        row = _row(item, reference)
        if (key := repr(row)) not in places:
            places[key] = len(rows)
            rows.append(row)
        return [places[key]]

    reference(whole)
    return rows


def _row(item: Any, reference: Callable[[Any], Any]) -> list[Any]:
    match item:
        case Certificate():
            return ["step", *map(reference, (item.rule, item.data, item.premises))]
        case Number():
            return ["number", str(item.value)]
        case Fraction():
            return ["fraction", str(item)]
        case sorts.Kind():
            return ["kind", item.value]
        case Symbol():
            return ["symbol", item.name, reference(item.sort)]
        case Term():
            return ["apply", item.op, *map(reference, item.args)]
        case Claim():
            return ["claim", *map(reference, item.parts)]
        case tuple():
            return ["tuple", *map(reference, item)]
    return [type(item).__name__, *(reference(getattr(item, part.name)) for part in fields(item))]


_BUILDERS: dict[str, Any] = {
    "step": Certificate,
    "number": lambda value: Number(Fraction(value)),
    "fraction": Fraction,
    "kind": sorts.Kind,
    "symbol": Symbol,
    "apply": apply,
    "claim": lambda statement, *hypotheses: Claim(statement, hypotheses),
    "tuple": lambda *items: items,
    **{sort.__name__: sort for sort in _SORTS},
}


def decoded(rows: list[Any]) -> Any:
    items: list[Any] = []
    for kind, *parts in rows:
        items.append(_BUILDERS[kind](*(items[part[0]] if isinstance(part, list) else part for part in parts)))
    return items[-1]
