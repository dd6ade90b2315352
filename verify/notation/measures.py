"""Terms about probability measures on any space. A measure is read as its density, and `check_densities` then
refuses a claim in which a density stands anywhere but for its law.
"""

from typing import NoReturn

from verify.language.errors import SortError
from verify.language.sorts import OUTCOME, REAL, SIGMA_ALGEBRA, Function, is_scalar
from verify.language.terms import OPERATORS, Symbol, Term, apply, has, substitute, walk
from verify.notation import build, letters
from verify.notation.scope import Scope
from verify.notation.whole import Whole
from verify.operators.any_law import OMEGA
from verify.operators.functions import call
from verify.operators.logic import TRUE
from verify.operators.measures import has_mass_one, law_places, mean_against, measure_of


def is_measure(scope: Scope, term: Term) -> bool:
    """True for a density, and for any formula in one."""
    named = scope.raw_densities or any(x.name in scope.measures for x in term.free)
    return named and OMEGA in term.free and is_scalar(term.sort) and not has(term, "density_ratio")


def divergence_between(op: str, *parts: Term) -> Term:
    if op == "jensen_shannon":
        middle = (parts[0] + parts[1]) / 2
        return (divergence_between("kl", parts[0], middle) + divergence_between("kl", parts[1], middle)) / 2
    if f"{op}_between" not in OPERATORS:
        raise SortError("this is read only for distributions on a finite alphabet.")
    return apply(f"{op}_between", OMEGA, *parts)


def mean_under(scope: Scope, point: list[Symbol], density: Term, body: Term) -> Term:
    """E_P[f], or E_{x ∼ P}[f(x)]. In the first, a letter such as f or X that nothing declares is a function."""
    x = point[0] if point else OMEGA
    if not point:
        for symbol in scope.undeclared(body):
            if letters.letter_of(symbol.name) in (*letters.RANDOM, "f", "g", "h", r"\phi", r"\psi", r"\ell"):
                scope.hints.on_the_space.add(symbol.name)
                scope.reread_with_values(symbol.name, REAL)
    if x not in body.free:
        raise SortError("this mean acts on nothing.", advice='Declare what it averages, as in "f: function".')
    density = substitute(density, {OMEGA: x})
    if body.op == "indicator":
        return measure_of(x, density, body.args[0])
    return mean_against(x, density, build.operand(body))


Slot = tuple[Term, int]  # a function, and the place of one of its arguments


def check_densities(whole: Whole) -> None:
    """A density stands only for its law, and nothing is a function both of the laws' point and of the outcome."""
    check = _Check(whole)
    for term in whole.terms:
        check.outside(term, {})
    for given in whole.hypotheses:
        check.outside(given, {OMEGA: None})
    for f, _ in sorted(check.slots[True] & check.slots[False], key=repr):
        advice = r"Take every mean and chance of it under a declared measure, as in \mathbb{E}_P[f]."
        whole.refuse(repr(f), f"{f} is used both on the measures' space and as a random variable.", advice=advice)


class _Check:
    def __init__(self, whole: Whole) -> None:
        self._whole, self._names = whole, whole.scope.measures
        self.slots: dict[bool, set[Slot]] = {True: set(), False: set()}

    def _laws_in(self, term: Term) -> list[Symbol]:
        return [x for x in sorted(term.free, key=repr) if x.name in self._names]

    def _refuse(self, term: Term, cause: str) -> NoReturn:
        name = self._laws_in(term)[0].name
        advice = r"Measures are read in divergences, in \mathbb{E}_P[f], P(A), P \ll Q and \frac{dP}{dQ}."
        self._whole.refuse(name, cause.format(name), advice=advice)

    def outside(self, term: Term, points: dict[Term, bool | None], is_asserted: bool = True) -> None:
        """`points` says of each bound outcome whether a measure draws it; None if it is any point at all."""
        if not term.args or term.op == "label":
            return
        if places := law_places(term):
            self._one_space(term, [term.args[i] for i in places])
            for i in set(range(1, len(term.args))) - set(places):
                if term.args[i].sort == SIGMA_ALGEBRA:
                    self._on_the_space(term.args[i], [term.args[k] for k in places])
                elif term.args[i].sort == OUTCOME and not points.get(term.args[i]):
                    self._refuse(
                        term, r"a conditional mean under {} is read only inside a mean or a chance under a measure."
                    )
                else:
                    self.outside(
                        term.args[i], points | {term.args[0]: True} if i in OPERATORS[term.op].scope else points
                    )
        elif self._compares_two_laws(term, points, is_asserted):
            self._one_space(term, list(term.args))
        elif term.op == "call" and isinstance(term.args[0], Symbol):
            if term.args[0].name in self._names:
                self._refuse(term, "{} is a probability measure, and no number.")
            for place, argument in enumerate(term.args[1:]):
                if argument.sort == OUTCOME and (is_drawn := points.get(argument, False)) is not None:
                    self.slots[is_drawn].add((term.args[0], place))
                self.outside(argument, points)
        else:
            self._within(term, points, is_asserted)

    def _on_the_space(self, known: Term, laws: list[Term]) -> None:
        """What generates a σ-algebra is a function of the laws' point. No channel or product has it."""
        for part in (part for part in walk(known) if part.op == "generated"):
            self.outside(part.args[1], {part.args[0]: True})
        if known.op != "symbol" and any(self._spaces(law, law) != {()} for law in laws):
            self._refuse(laws[0], "the law of a function is read under {} itself, and not under its output or power.")

    def _compares_two_laws(self, term: Term, points: dict[Term, bool | None], is_asserted: bool) -> bool:
        """True for dP/dQ at a point that a measure draws, and for P = Q where no "not" or "or" stands over it."""
        if term.op == "density_ratio":
            return all(points.get(x) for x in term.free if x.sort == OUTCOME)
        return term.op == "eq" and is_asserted and all(is_measure(self._whole.scope, side) for side in term.args)

    def _within(self, term: Term, points: dict[Term, bool | None], is_asserted: bool) -> None:
        if OPERATORS[term.op].scope and term.args[0].sort == OUTCOME:
            points = points | {term.args[0]: None if term.op == "forall" else False}
        own = (
            has_mass_one(OMEGA, call(term.args[0], OMEGA))
            if term.args[0].sort == Function((OUTCOME,)) and OPERATORS[term.op].scope
            else []
        )
        for part in term.args[:1] if term.op == "defined" else term.args:
            stated = substitute(part, dict.fromkeys(own, TRUE))
            self.outside(stated, points, is_asserted and term.op in ("and", "iff", "implies", "defined"))

    def _one_space(self, term: Term, laws: list[Term]) -> None:
        if len({space for law in laws for space in self._spaces(law, term)}) > 1:
            self._refuse(term, "{} is compared with a measure that may be on another space.")
        if term.op in ("mean_against", "measure_of", "mean_against_given") and has(laws[0], "output_density"):
            self._refuse(term, r"a mean under an output or a marginal is not read on any space. Take it under {}.")

    def _spaces(self, law: Term, whole: Term) -> set[tuple[Term, ...]]:
        """What each part of a mixture has been through: channels, and the length of a product."""
        parts = [part for part in law.args if self._laws_in(part) and any(x.sort == OUTCOME for x in part.free)]
        constant = all(x.sort != OUTCOME for part in law.args if part not in parts for x in part.free)
        if (
            law.op in ("mul", "div")
            and len(parts) == 1
            and not constant
            and (law.op == "mul" or parts[0] == law.args[0])
        ):
            for weight in (part for part in law.args if part not in parts):  # as in the tilted law exp(f) Q / Z
                self.outside(weight, {x: True for x in weight.free if x.sort == OUTCOME})
            constant = self._spaces(parts[0], whole) == {()}
        match law.op, law.args:
            case "call", (f, *_) if repr(f) in self._names:
                return {()}
            case "output_density", (_, channel, _, inner):
                self._on_the_space(channel, [inner])
                return {(channel, *space) for space in self._spaces(inner, whole)}
            case "product_density", (_, length, factor) if self._spaces(factor, whole) == {()}:
                return {(length,)}
            case "defined", (inner, *_):
                return self._spaces(inner, whole)
            case "add" | "neg", terms if len(parts) == len(terms):
                return {space for part in parts for space in self._spaces(part, whole)}
            case "mul" | "div" | "sum", (first, *_) if (
                len(parts) == 1 and constant and (law.op != "div" or parts == [first])
            ):
                return self._spaces(parts[0], whole)
        return self._refuse(whole, "only a mixture of measures is read where {} stands.")
