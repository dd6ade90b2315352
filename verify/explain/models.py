"""A model in words: "n = 3; X₁, X₂ independent, each a fair bit; X₃ = X₁ ⊕ X₂"."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, groupby, pairwise, product
from math import prod

from verify.backends.evaluation import Unevaluable, shape_of
from verify.backends.models.chance import Grounding
from verify.backends.models.folding import folded, put
from verify.backends.models.paths import is_a_limit
from verify.backends.models.spaces import Space
from verify.language.claims import Claim, Prose, Slots
from verify.language.models import Model, Path, Values
from verify.language.sorts import (
    ALPHABET,
    INTEGER,
    OUTCOME,
    PROPOSITION,
    SIGMA_ALGEBRA,
    Function,
    Kind,
    Letter,
    Matrix,
    Sort,
    Table,
)
from verify.language.terms import Number, Symbol, Term, apply, fresh, has, rebuild, substitute, walk
from verify.operators import expand
from verify.operators.any_law import OMEGA, is_mean
from verify.operators.arithmetic import INFINITY, ONE, ZERO, rational
from verify.operators.functions import call
from verify.operators.logic import TRUE

Law = dict[Values, Fraction]
_MOST_OUTCOMES = 64  # up to which a joint law is listed
_OF_MEASURES: tuple[str, ...] = (
    "absolutely_continuous",
    "kl_between",
    "chi2_between",
    "tv_between",
    "hellinger2_between",
    "product_density",
)
_OF_MEASURES += ("renyi_between", "density_ratio", "mean_against", "measure_of")
_MOST_MEMBERS = 8
_ANY = Symbol("any term")


def described(claim: Claim, model: Model, values: Grounding) -> tuple[tuple[tuple[Symbol, Term], ...], Prose]:
    """The value of each symbol or member, and the sentence that tells them all."""
    slot, space = Slots(), Space(model.factors, "#")
    point = [
        (Symbol(rf"|\mathcal{{{x.name}}}|", INTEGER) if x.sort == ALPHABET else x, Number(n))
        for x, n in model.sizes.items()
    ]
    fixed: list[tuple[Symbol, Term]] = list(point)
    random: dict[Symbol, Values] = {}
    for x in (x for x in claim.symbols if x not in model.sizes and not _is_derived(x, claim)):
        with suppress(Unevaluable):
            for name, sort, entries in _members(x, model, values, space):
                if (isinstance(x.sort, Function) and OUTCOME in x.sort.arguments) or x.sort == SIGMA_ALGEBRA:
                    random |= _variables(name, sort, entries, space, model)
                elif entries != (x,):  # a number may be left open
                    fixed.append((name, _written(entries, sort, model)))
    for x in (x for x in model.entries if isinstance(x.sort, Table) and x.sort.kind is Kind.LABELS):
        fixed.append((Symbol(x.sort.alphabets[0], ALPHABET), _value(model.entries[x].formulas)))  # type: ignore[union-attr]
    if (measures := _measures(claim, model, values, space, random)) is not None:
        told, random = {name.name for name, _ in measures}, {}
        fixed = [*(pair for pair in fixed if pair[0].name.partition("(")[0] not in told), *measures]
    clauses = [", ".join(_equalities(fixed, slot))] if fixed else []
    clauses += _Laws(space, random, slot).clauses()
    clauses += _along(claim.statement, model.path, slot) if model.path else []
    return (*fixed, *_listed(space, random)), Prose("; ".join(clauses), *slot)


def _along(statement: Term, path: Path, slot: Slots) -> Iterator[str]:
    k = fresh("k", INTEGER, *walk(statement))
    far = tidy(folded("add", folded("mul", path.step, k), path.offset))
    for term in filter(is_a_limit, walk(statement)):
        x, point = term.args[:2]
        if term.op != "limit":
            yield f"the {term.op} up to {slot(x)} = {slot(far)}, as the integer {slot(k)} grows"
            continue
        step = 1 / far if path.side > 0 else -(1 / far)
        place = {INFINITY: far, -INFINITY: -far, ZERO: step}.get(point, point + step)
        yield f"the limit along {slot(x)} = {slot(place)}, as the integer {slot(k)} grows"


def _variables(name: Symbol, sort: Sort, entries: Values, space: Space, model: Model) -> dict[Symbol, Values]:
    """Letters count from 1. A random matrix is told entry by entry, and so is a vector that reads several factors."""
    if isinstance(sort, Letter):
        return {name: (folded("add", entries[0], 1),)}
    rows, columns = shape_of(sort, model.sizes)
    if columns == 1 and (rows == 1 or len(space.read_by(entries)) < 2):
        return {name: entries}
    places = (f"{i + 1}, {j + 1}" if columns > 1 else i + 1 for i in range(rows) for j in range(columns))
    stem = f"({name.name})" if "_" in name.name else name.name
    return {Symbol(f"{stem}_{{{place}}}"): (x,) for place, x in zip(places, entries, strict=True)}


def _measures(
    claim: Claim, model: Model, values: Grounding, space: Space, random: dict[Symbol, Values]
) -> list[tuple[Symbol, Term]] | None:
    """Probability measures are densities in a claim. They are told by their masses, beside any function's values."""
    if not any(has(part, *_OF_MEASURES) for part in claim.parts):
        return None
    totals = (h.args[0].args[2] for h in claim.hypotheses if h.op == "eq" and is_mean(h.args[0]) and h.args[1] == ONE)
    densities = {p.args[0]: p for p in map(expand, totals) if p.op == "call" and p.args[0] in claim.symbols}
    scope: dict[Term, Values] = {OMEGA: space.outcome}
    points = {Symbol(r"\text{the points}"): x for p in densities.values() for x in p.args[1:] if x != OMEGA}
    others = {name: values.of(x, scope) for name, x in points.items()} or random
    others = {name: xs for name, xs in others.items() if name.name not in map(repr, densities)}
    masses = [values.of(substitute(p, model.formulas), scope)[0] for p in densities.values()]
    columns = (*masses, *(_number(xs[0]) for xs in others.values()))
    if not masses or space.named(columns) or any(len(xs) > 1 for xs in others.values()):
        return None
    law = space.weighted(columns)
    rows = [
        [folded("mul", weight, x) if k < len(masses) else x for k, x in enumerate(xs)] for xs, weight in law.items()
    ]
    names = (*(Symbol(repr(p)) for p in densities), *others)
    return [
        (name, apply("tuple", *map(tidy, column))) for name, column in zip(names, zip(*rows, strict=True), strict=True)
    ]


def _is_derived(x: Symbol, claim: Claim) -> bool:
    """A gradient, or the function that reads the letters of a sequence."""
    pairs = (("has_gradient", 1), ("reads_sequences", 0))
    return any(given.op == op and given.args[place] == x for given in claim.hypotheses for op, place in pairs)


def _members(x: Symbol, model: Model, values: Grounding, space: Space) -> Iterator[tuple[Symbol, Sort, Values]]:
    """The name, sort and entries of each member of a family; of a function at a general point; or of a plain symbol."""
    arguments, sort = (x.sort.arguments, x.sort.value) if isinstance(x.sort, Function) else ((), x.sort)
    symbols = [Symbol(f"argument {k}", argument) for k, argument in enumerate(arguments)]
    term = call(model.formulas.get(x, x), *symbols) if symbols else model.formulas.get(x, x)
    extents = next((list(model.entries[y].extents) for y in sorted(term.free, key=repr) if y in model.entries), [])
    if not extents and INTEGER in arguments:  # a formula for each member
        extents = [(1, max(model.sizes.values(), default=1))] * arguments.count(INTEGER)
    scope: dict[Term, Values] = {y: space.outcome for y in symbols if y.sort == OUTCOME}
    indices = [y for y in symbols if y.sort == INTEGER or isinstance(y.sort, Letter)]
    points = dict(zip([y for y in symbols if y not in indices and y not in scope], "xyzuvw", strict=False))
    for y, letter in points.items():
        count = prod(shape_of(y.sort, model.sizes))
        scope[y] = tuple(Symbol(f"{letter}_{{{k + 1}}}" if count > 1 else letter) for k in range(count))
    if sort == SIGMA_ALGEBRA:
        (cell,) = (y for y in term.free if y in model.entries)
        for name, _, entries in _members(cell, model, values, space):
            yield Symbol(rf"\text{{the cell of }} {name.name.removeprefix('cell of ')}"), INTEGER, entries
        return
    ranges = [range(low, (low if x in model.sequences else high) + 1) for low, high in extents]
    found = {
        at: values.of(term, scope | {y: (Number(k),) for y, k in zip(indices, at, strict=True)})
        for at in product(*ranges)
    }
    if x.sort == Function((INTEGER,), PROPOSITION):
        yield (
            Symbol(x.name),
            INTEGER,
            (apply("finite_set", *(Number(k) for (k,), v in found.items() if v == (TRUE,))),),
        )
        return
    largest = max(model.sizes.values(), default=0)
    for at, entries in found.items():
        if len(at) == 1 and at[0] > largest > 0 and found.get((at[0] - 1,)) == entries:
            continue  # beyond every range, where a family only stays as it was
        shown = ", ".join(str(k + isinstance(y.sort, Letter)) for y, k in zip(indices, at, strict=True))
        stem = f"{{{x.name}}}" if at and "_" in x.name else x.name
        stem += f"_{{{shown}}}" if at else ""
        yield Symbol(stem + (f"({', '.join(points.values())})" if points else "")), sort, entries


def _written(entries: Values, sort: Sort, model: Model) -> Term:
    if isinstance(sort, Letter):
        return folded("add", entries[0], 1)
    if len(entries) == 1:
        return tidy(entries[0])
    columns = shape_of(sort, model.sizes)[1] if isinstance(sort, Matrix) else 1
    return (
        apply("matrix", columns, *map(tidy, entries))
        if isinstance(sort, Matrix)
        else apply("tuple", *map(tidy, entries))
    )


def tidy(term: Term) -> Term:
    """A folded formula as one would write it: with minus signs, squares and fractions, and its constant last."""
    if isinstance(term, Number):
        top, bottom = term.value.as_integer_ratio()
        if top < 0:
            return -tidy(Number(-term.value))
        return term if bottom == 1 or (10**20 % bottom == 0 and bottom > 8) else Number(top) / bottom
    if term.op == "add" and len(term.args) > _MOST_MEMBERS and (abridged := _as_a_run(term.args)) is not None:
        return abridged
    if term.op == "add":
        return apply(
            "add", *map(tidy, sorted(term.args, key=lambda part: (_is_subtracted(part), isinstance(part, Number))))
        )
    if term.op == "pow" and term.args[1] == Number(Fraction(1, 2)):
        return apply("sqrt", tidy(term.args[0]))
    if term.op == "cases" and (term.args[0], *term.args[2:]) == (ONE, ZERO, TRUE):
        return apply("indicator", tidy(term.args[1]))
    if term.op != "mul":
        return rebuild(term, map(tidy, term.args))
    if _is_subtracted(term):
        return -tidy(folded("neg", term))
    factors = [tidy(x) if (n := term.args.count(x)) == 1 else tidy(x) ** n for x in dict.fromkeys(term.args)]
    return apply("mul", *factors) if len(factors) > 1 else factors[0]


def _as_a_run(terms: Values) -> Term | None:
    """c x₁ + c x₂ + … + c xₙ as c (x₁ + … + xₙ)."""
    scale = terms[0].args[0] if terms[0].op == "mul" else ONE
    stem = repr(min(terms[0].free, key=repr, default="")).rpartition("_")[0]
    members = [Symbol(f"{stem}_{{{k + 1}}}") for k in range(len(terms))]
    if list(terms) != [folded("mul", scale, x) for x in members]:
        return None
    run = apply("add", members[0], Symbol(r"\dots"), members[-1])
    return run if scale == ONE else tidy(scale) * run


def _is_subtracted(term: Term) -> bool:
    first = term.args[0] if term.op == "mul" else term
    return isinstance(first, Number) and first.value < 0


def _equalities(pairs: Sequence[tuple[Symbol, Term]], slot: Slots) -> Iterator[str]:
    """Members of one family that follow one another with the same value are told together."""
    for (_, value), run in groupby(pairs, key=lambda pair: (pair[0].name.rpartition("_")[0] or pair[0], pair[1])):
        yield f"{_names([name for name, _ in run], slot, ' = ')} = {slot(value)}"


def _names(names: Sequence[Term], slot: Slots, between: str = ", ") -> str:
    stems = {repr(name).rpartition("_")[0] for name in names}
    if len(names) > 3 and len(stems) == 1 and stems != {""}:
        return between.join((slot(names[0]), "…", slot(names[-1])))
    return between.join(map(slot, names))


def _number(x: Term) -> Term:
    return folded("cases", 1, x, 0, TRUE) if x.sort == PROPOSITION else x


def _value(entries: Sequence[Term]) -> Term:
    return apply("tuple", *map(tidy, entries)) if len(entries) > 1 else tidy(entries[0])


def _listed(space: Space, random: dict[Symbol, Values]) -> Iterator[tuple[Symbol, Term]]:
    """The masses of the outcomes, and each variable's value at each, if they are few."""
    entries = tuple(_number(x) for xs in random.values() for x in xs)
    lengths = [
        len(masses) if isinstance(masses := space.factors[z], tuple) else _MOST_OUTCOMES + 1
        for z in space.read_by(entries)
    ]
    if random and prod(lengths) <= _MOST_OUTCOMES:
        law, start = space.weighted(entries), 0
        yield Symbol(r"\mathbb{P}"), apply("tuple", *(tidy(Number(mass)) for mass in law.values()))
        for name, xs in random.items():
            yield name, apply("tuple", *(_value(values[start : start + len(xs)]) for values in law))
            start += len(xs)


class _Laws:
    """Some variables are independent, and told by their laws. The rest are formulas in those, or get a joint law."""

    def __init__(self, space: Space, random: dict[Symbol, Values], slot: Slots) -> None:
        self.space, self.slot = space, slot
        self.events = {name for name, xs in random.items() if xs[0].sort == PROPOSITION}
        self.variables = {name: tuple(map(_number, xs)) for name, xs in random.items()}

    def name(self, x: Symbol) -> Term:
        return Symbol(rf"\mathbf{{1}}_{{{x.name}}}") if x in self.events else x

    def clauses(self) -> list[str]:
        basic: list[Symbol] = []
        derived: list[tuple[Symbol, Term]] = []
        tangled: list[Symbol] = []
        for x, entries in self.variables.items():
            earlier = tuple(y for name in basic for y in self.variables[name])
            if not self.space.read_by(entries):
                derived.append((x, _value(entries)))
            elif self.space.named(entries):
                tangled.append(x)
            elif self._holds(self.space.independent, entries, earlier):
                basic.append(x)
            elif (formula := self._formula(x, basic)) is not None:
                derived.append((x, formula))
            else:
                tangled.append(x)
        finite = [x for x in tangled if not self.space.named(self.variables[x])]
        if finite:
            joint = [x for x in self.variables if x in basic or x in finite]
            clauses = [self._law(_value(list(map(self.name, joint))), self._joint(joint))]
        else:
            clauses = self._independent(basic)
        clauses += _equalities([(Symbol(repr(self.name(x))), value) for x, value in derived], self.slot)
        return clauses + self._in_factors([x for x in tangled if x not in finite])

    @staticmethod
    def _holds(test: Callable[[Values, Values], Term], xs: Values, ys: Values) -> bool:
        try:
            return test(xs, ys) == TRUE
        except Unevaluable:
            return False

    def _joint(self, names: Sequence[Symbol]) -> Law:
        """Each value has a term for each name."""
        ends = [sum(len(self.variables[x]) for x in names[:k]) for k in range(len(names) + 1)]
        law = self.space.weighted(tuple(y for x in names for y in self.variables[x]))
        return {tuple(_value(v[a:b]) for a, b in pairwise(ends)): mass for v, mass in law.items()}

    def _independent(self, names: list[Symbol]) -> list[str]:
        runs = [list(run) for _, run in groupby(names, key=lambda x: self._joint([x]))]
        clauses = []
        for run in runs:
            subject = _names(list(map(self.name, run)), self.slot)
            law = self._law_in_words(self._joint(run[:1]))
            clauses.append(f"{subject} independent, each {law}" if len(run) > 1 else f"{subject} {law}")
        return [f"{', and '.join(clauses)}, all independent"] if len(runs) > 1 else clauses

    def _law(self, subject: Term, law: Law) -> str:
        return f"{self.slot(subject)} {self._law_in_words(law)}"

    def _law_in_words(self, law: Law) -> str:
        atoms = {apply("tuple", *v) if len(v) > 1 else v[0]: mass for v, mass in law.items()}
        atoms = dict(
            sorted(
                atoms.items(),
                key=lambda atom: [rational(x) or 0 for x in atom[0].args * (atom[0].op == "tuple") or atom[:1]],
            )
        )
        if len(set(atoms.values())) == 1:
            known = {frozenset({ZERO, ONE}): "a fair bit", frozenset({-ONE, ONE}): "a fair sign"}
            return known.get(frozenset(atoms)) or f"uniform on {self.slot(apply('finite_set', *atoms))}"
        *rare, usual = sorted(atoms, key=atoms.__getitem__)
        chances = (f"{self.slot(x)} with probability {self.slot(tidy(Number(atoms[x])))}" for x in rare)
        return f"equal to {', '.join(chances)}, and else {self.slot(usual)}"

    def _formula(self, x: Symbol, basic: list[Symbol]) -> Term | None:
        """The variable as a short formula in one or two of the independent ones."""
        own, name = self.variables[x], self.name
        if same := [y for y in basic if self.variables[y] == own]:
            return name(same[0])
        scalars = [y for y in basic if len(self.variables[y]) == len(own) == 1][:_MOST_MEMBERS]
        for ys in (*combinations(scalars, 1), *combinations(scalars, 2)):
            law = self.space.weighted((*own, *(self.variables[y][0] for y in ys)))
            rows = [[v.value for v in values if isinstance(v, Number)] for values in law]
            if any(len(row) <= len(ys) for row in rows):
                continue
            u, v = name(ys[0]), name(ys[-1])
            options: list[tuple[Term, Callable[..., Fraction]]] = [(u, lambda a: a), (u**2, lambda a: a * a)]
            if len(ys) == 2:
                options = [(u + v, lambda a, b: a + b), (u - v, lambda a, b: a - b), (u * v, lambda a, b: a * b)]
                if all(set(row[1:]) <= {0, 1} for row in rows):
                    options = [(Symbol(rf"{u} \oplus {v}"), lambda a, b: (a + b) % 2), *options]
            for term, function in options:
                (a, b), *others = pairs = [(function(*row[1:]), row[0]) for row in rows]
                slope = next(((d - b) / (c - a) for c, d in others if c != a), None)
                if (
                    slope
                    and all(d == b + slope * (c - a) for c, d in pairs)
                    and (slope == 1 or "oplus" not in repr(term))
                ):
                    return substitute(tidy(folded("add", folded("mul", slope, _ANY), b - slope * a)), {_ANY: term})
        return None

    def _in_factors(self, names: list[Symbol]) -> list[str]:
        """Variables that read a named law are written in symbols for the factors."""
        zs = self.space.read_by(y for x in names for y in self.variables[x])
        letter = next(c for c in ("Z", "G", r"\xi", r"\zeta") if not any(x.name.startswith(c) for x in self.variables))
        symbols: dict[Term, Term] = {
            self.variables[x][0]: x for x in reversed(names) if self.variables[x] in [(z,) for z in zs]
        }
        unnamed = [z for z in zs if z not in symbols]
        symbols |= {
            z: Symbol(f"{letter}_{{{k + 1}}}" if len(unnamed) > 1 else letter, z.sort) for k, z in enumerate(unnamed)
        }
        values = [(x, _value([put(y, symbols) for y in self.variables[x]])) for x in names]
        clauses = []
        for law, run in groupby(zs, key=self.space.factors.__getitem__):
            subject = _names([symbols[z] for z in run], self.slot)
            atoms: Law = {(Number(k),): mass for k, mass in enumerate(law)} if isinstance(law, tuple) else {}
            clauses.append(
                f"{subject} ∼ {self.slot(tidy(law))}"
                if isinstance(law, Term)
                else f"{subject} {self._law_in_words(atoms)}"
            )
        clauses = [f"{', '.join(clauses)}, independent"] if len(zs) > 1 else clauses
        return [*clauses, *_equalities([pair for pair in values if pair[0] != pair[1]], self.slot)]
