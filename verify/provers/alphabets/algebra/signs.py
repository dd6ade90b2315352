"""Arithmetic on sets of possible signs."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import TypeAlias

from verify.kernel.sums.lowering import kind_of
from verify.language.sorts import Kind
from verify.language.terms import Symbol, Term, apply

Signs: TypeAlias = frozenset[int]
POSITIVE, NONNEGATIVE = frozenset({1}), frozenset({0, 1})
NONZERO, ANY = frozenset({-1, 1}), frozenset({-1, 0, 1})

# The signs of the larger side minus the smaller.
RELATIONS = {"eq": frozenset({0}), "ne": NONZERO, "lt": POSITIVE, "gt": POSITIVE, "le": NONNEGATIVE, "ge": NONNEGATIVE}
OF_ENTRIES: dict[Kind | None, Signs] = {
    **dict.fromkeys((Kind.DISTRIBUTION, Kind.CHANNEL, Kind.EVENT, Kind.MEASURE), NONNEGATIVE),
    **dict.fromkeys((Kind.POSITIVE_DISTRIBUTION, Kind.POSITIVE_CHANNEL), POSITIVE),
}


def stated(term: Term, sign: Signs) -> list[Term]:
    """That the term has one of these signs, unless it may have any."""
    stating = {found: op for op, found in RELATIONS.items() if op not in ("lt", "le")}
    if sign in stating:
        return [apply(stating[sign], term, 0)]
    opposite = frozenset(-s for s in sign)
    return [apply(stating[opposite], 0, term)] if opposite in stating else []


def of_number(value: Fraction) -> Signs:
    return frozenset({(value > 0) - (value < 0)})


def total(parts: Iterable[Signs]) -> Signs:
    found = frozenset({0})
    for part in parts:
        found = frozenset(sign for a in found for b in part for sign in (ANY if a * b < 0 else {a or b}))
    return found


def product(parts: Iterable[Signs]) -> Signs:
    found = POSITIVE
    for part in parts:
        found = frozenset(a * b for a in found for b in part)
    return found


def power(base: Signs, exponent: Fraction) -> Signs:
    if exponent == 0:
        return POSITIVE
    return base if exponent % 2 == 1 else frozenset(map(abs, base))


def has_mass(factors: Sequence[tuple[Term, Fraction]], letters: Sequence[Symbol]) -> bool:
    """True if the factors are all positive at some value of the letters: each is a law with letters of its own."""
    taken: list[Term] = []
    for atom, _ in factors:
        if kind_of(atom) not in (Kind.DISTRIBUTION, Kind.MEASURE, Kind.CHANNEL):
            return False
        taken += atom.args[-1:] if kind_of(atom) is Kind.CHANNEL else atom.args[1:]
    # A channel's input must be chosen before its output, which one channel with distinct letters allows.
    channels = [atom.args[1:] for atom, _ in factors if kind_of(atom) is Kind.CHANNEL]
    acyclic = len(channels) <= 1 and all(len(set(point)) == len(point) for point in channels)
    return acyclic and len(set(taken)) == len(taken) and set(taken) <= set(letters)
