"""Guesses at values for the letters of a claim, at which its givens hold all the way to a limit."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, product

import flint

from verify.engine.orders.enclosures import in_closed_form
from verify.engine.orders.evidence import Draw, Path, Values, on_a_path, to_meet
from verify.engine.orders.lasting import Review, definition
from verify.engine.orders.meaning import Approach
from verify.engine.orders.nearby import Nearby, theorems_of
from verify.engine.orders.samples import under_a_law
from verify.kernel.rejection import Rejected
from verify.language.claims import Claim
from verify.language.errors import SortError
from verify.language.sorts import INTEGER, OUTCOME, Function, Law, Matrix, is_scalar
from verify.language.terms import Number, Symbol, Term, apply, fresh, has, substitute, walk
from verify.operators import expand
from verify.operators.any_law import OMEGA
from verify.operators.arithmetic import INFINITY, ONE, ZERO, sqrt
from verify.operators.functions import call, function_of, in_range, is_general
from verify.operators.logic import TRUE, all_of, conjuncts
from verify.operators.matrices import identity, ones, size_term
from verify.provers.reals.samples import Sample
from verify.runtime.budget import Budget, OutOfBudget

FAR, BITS = 10**120, 2048  # so far that even √(log m) exceeds a constant
_FIXED = (ONE, ONE / 4, Number(2), ONE / 2, Number(3), -ONE, ZERO, ONE / 10, Number(10))
_RANDOM = (Function((OUTCOME,)), Function((INTEGER, OUTCOME)))
_SEQUENCE, _INDEX = Function((INTEGER,)), Symbol("i", INTEGER)
_LAWS = (apply("rademacher"), apply("normal", 0, 1), apply("exponential", 1))
_MOST_SCREENED, _MOST_EXAMPLES, _LATE = 1500, 2, 10**6
_NOWHERE = Approach(Symbol("m"), INFINITY)


class _Far(Sample):
    """However small a gap is, it counts."""

    def truths(self, statement: Term) -> list[int]:
        statement = expand(statement)
        if statement.op not in ("le", "lt") or not is_scalar(statement.args[0].sort):
            return super().truths(statement)
        if statement.args[0] == INFINITY:
            return [-1] * self.count
        return [int(a < b) - int(b < a) for a, b in zip(*map(self.values, statement.args), strict=True)]


def sample_along(rows: Sequence[Values], m: Symbol, constants: dict[Symbol, flint.arb]) -> Sample:
    """The rows at a large m. A matrix has one entry."""
    far = Sample({m: [flint.arb(FAR)]}, 1)
    columns: dict[Term, list[flint.arb]] = {c: [value] * len(rows) for c, value in constants.items()}
    for row in rows:
        for letter, value in row:
            columns.setdefault(letter if is_scalar(letter.sort) else Symbol(letter.name), []).extend(
                far.values(expand(value))
            )
    return _Far(columns, len(rows))


def simplest_first(options: Sequence[Sequence[Term]]) -> list[tuple[Term, ...]]:
    """Choices of one from each list, those from early in the lists first."""
    rows: list[tuple[int, tuple[Term, ...]]] = [(0, ())]
    for values in options:
        longer = ((cost + i, (*row, value)) for cost, row in rows for i, value in enumerate(values))
        rows = sorted(longer, key=lambda pair: pair[0])[:_MOST_SCREENED]
    return [row for _, row in rows]


def is_a_number(letter: Symbol, x: Symbol | None) -> bool:
    """A matrix counts as one, since its sizes are set to 1; but not if a size is the letter that moves."""
    return is_scalar(letter.sort) or (isinstance(letter.sort, Matrix) and x not in Claim(letter).dimensions)


def other_values(letters: list[Symbol], claim: Claim, x: Symbol | None) -> Iterator[Path]:
    """Values for the letters that are no numbers. Only those are set."""
    random = [letter for letter in letters if isinstance(letter.sort, Function) and OUTCOME in letter.sort.arguments]
    rest = [letter for letter in letters if letter not in random]
    for row, path in product(simplest_first([_shapes(y, x) for y in rest]), _random_values(random, claim)):
        yield path._replace(values=(*path.values, *zip(rest, row, strict=True)))


def _shapes(letter: Symbol, x: Symbol | None) -> list[Term]:
    if letter.sort == _SEQUENCE:
        bodies = [ONE, ZERO, 1 / _INDEX, _INDEX, *([] if x is None else [1 / x])]
        return [function_of(_INDEX, body) for body in bodies]
    if x is None or not isinstance(letter.sort, Matrix):
        return []
    rows, columns = (size_term(size) for size in (letter.sort.rows, letter.sort.columns))
    unit = identity(x) if rows == columns else ones(rows, columns)
    return [unit, unit / sqrt(x), unit / x] if {rows, columns} <= {x, ONE} else []


def _random_values(letters: list[Symbol], claim: Claim) -> Iterator[Path]:
    """Every random variable and every member of a family is one draw, or else a constant."""
    if not letters:
        yield Path((), _NOWHERE)
        return
    stated = [part.args[1] for fact in claim.hypotheses for part in walk(fact) if part.op == "has_law"]
    laws = [law for law in stated if law.free <= set(claim.symbols)][:1] if stated else _LAWS
    are_numbers = all(letter.sort in _RANDOM for letter in letters)

    def values(value: Term) -> Values:
        points = {1: (OMEGA,), 2: (_INDEX, OMEGA)}
        return tuple((y, function_of(*points[len(y.sort.arguments)], value)) for y in letters)  # type: ignore[union-attr]

    if are_numbers and not stated:
        yield Path(values(ONE), _NOWHERE)
    for law in laws if are_numbers or (stated and len(letters) == 1) else ():
        assert isinstance(law.sort, Law)
        z = fresh("Z", _RANDOM[0] if is_scalar(law.sort.value) else Function((OUTCOME,), law.sort.value), *claim.parts)
        yield Path(values(call(z, OMEGA)), _NOWHERE, draw=Draw(z, law))
    if are_numbers and not stated:
        yield Path(values(ZERO), _NOWHERE)


def draw_of(path: Path) -> tuple[Term | None, Term | None]:
    return (call(path.draw.name, OMEGA), path.draw.law) if path.draw and path.draw.length is None else (None, None)


def in_numbers(claim: Claim, letters: list[Symbol], others: Path) -> Claim:
    """The claim at the other values, as far as it can be written in its numbers. A matrix has one entry."""
    sizes = [x for x in letters if x in claim.dimensions]
    entries = [(x, Symbol(x.name)) for x in letters if not is_scalar(x.sort)]
    put = on_a_path(claim, (*((x, ONE) for x in sizes), *entries, *others.values))
    statement, *givens = (under_a_law(_at_one_index(put(part)), *draw_of(others)) for part in claim.parts)
    return Claim(statement, tuple(fact for fact in givens if not is_general(fact) and fact.free <= _letters(claim)))


def _letters(claim: Claim) -> set[Symbol]:
    return {x if is_scalar(x.sort) else Symbol(x.name) for x in claim.symbols}


def _at_one_index(fact: Term) -> Term:
    """What a given says of each member of a family, once they are all the same; or else of a late one."""
    if fact.op != "forall" or fact.args[0].sort != INTEGER or fact.args[1].op != "implies":
        return fact
    i, (within, body) = fact.args[0], fact.args[1].args
    if i not in body.free:
        return body
    return substitute(body, {i: Number(_LATE)}) if within == in_range(i, INFINITY) else fact


def with_numbers(others: Path, row: Values, approach: Approach, claim: Claim) -> Path:
    """The whole path. Where the givens ask for independence, the one draw becomes a sample."""
    values, draw = dict((*row, *others.values)), others.draw
    if draw is not None:
        draw = draw._replace(law=on_a_path(claim, row)(draw.law))
        if (length := _length_of_the_sample(claim)) is not None:
            z = Symbol(draw.name.name, Function((INTEGER, OUTCOME), call(draw.name, OMEGA).sort))
            first = function_of(OMEGA, call(z, ONE, OMEGA))
            values |= {x: z if x.sort == z.sort else first for x, value in others.values if draw.name in value.free}
            draw = Draw(z, draw.law, substitute(length, dict(row)))
    return Path(tuple(sorted(values.items(), key=lambda pair: repr(pair[0]))), approach, draw=draw)


def _length_of_the_sample(claim: Claim) -> Term | None:
    for fact in claim.hypotheses:
        is_on_pairs = fact.op == "forall" and has(fact.args[1], "forall") and not has(fact, "has_law")
        if has(fact, "independent_family", "are_independent", "mean_given") or (is_on_pairs and has(fact, "ne", "lt")):
            within = fact.args[1].args[0] if fact.op == "forall" and fact.args[1].op == "implies" else fact.args[1]
            ends = (end.args[1] for end in conjuncts(within) if end.op == "le" and end.args[0] == fact.args[0])
            if fact.op in ("forall", "independent_family") and fact.args[0].sort == INTEGER:
                return next(ends, INFINITY)
    return None


def held_paths(
    claim: Claim, approach: Approach, moving: frozenset[Symbol], budget: Budget, unknown: Sequence[Symbol] = ()
) -> Iterator[Iterator[Path]]:
    """For each choice of the other values, the fixed numbers at which the givens seem to hold near the limit."""
    x = approach.x
    named = {pair[0]: pair[1] for pair in map(definition, claim.hypotheses) if pair and pair[0] in moving}
    letters = [letter for letter in claim.assuming(*approach.apart).symbols if letter not in (x, *named, *unknown)]
    numbers = [letter for letter in letters if is_a_number(letter, x)]
    options = [(ONE,) if y in claim.dimensions else of_its_sort(y, _FIXED) for y in numbers]
    rows = [tuple(zip(numbers, row, strict=True)) for row in simplest_first(options)]
    spelled = on_a_path(claim, tuple(named.items()))
    givens = Claim(TRUE, tuple(map(spelled, claim.hypotheses)))

    def paths(others: Path) -> Iterator[Path]:
        budget.spend(len(rows) / 20)
        nearby = Nearby(approach, (), budget)
        facts = [in_closed_form(fact, nearby) for fact in in_numbers(givens, numbers, others).hypotheses]
        near = {x: flint.arb(FAR)} if approach.point == INFINITY else {}
        with flint.ctx.workprec(BITS):
            truths = sample_along(rows, x, near).truths(all_of(*facts))
        if others.draw:
            others = others._replace(draw=others.draw._replace(law=spelled(others.draw.law)))
        for row in (row for row, truth in zip(rows, truths, strict=True) if truth >= 0):
            path = with_numbers(others, row, approach._replace(point=substitute(approach.point, dict(row))), claim)
            put = on_a_path(claim, path.values)
            values = (*path.values, *((name, put(value)) for name, value in named.items()))
            yield path._replace(values=tuple(sorted(values, key=lambda pair: repr(pair[0]))))

    for others in other_values([letter for letter in letters if letter not in numbers], claim, x):
        if all(y in moving or x not in value.free for y, value in others.values):
            yield paths(others)


def of_its_sort(letter: Symbol, values: Sequence[Term]) -> list[Term]:
    return [value for value in values if letter.sort != INTEGER or value.sort == INTEGER]


def example_of(reviewed: Review, approach: Approach, budget: Budget) -> Path | None:
    """One at which the doubtful givens are proved to hold."""
    givens = Claim(TRUE, reviewed.doubtful)
    for paths in held_paths(givens, approach, reviewed.moving, budget):
        with suppress(Rejected, SortError):
            for path in islice(paths, _MOST_EXAMPLES):
                nearby, put = Nearby(approach, (), budget), on_a_path(givens, path.values)
                nearby.start()
                for term in (*(value for _, value in path.values), *([path.draw.law] if path.draw else [])):
                    nearby.enter_domain(term)
                for fact in givens.hypotheses:
                    nearby.holds(_at_one_index(put(fact)))
                path = path._replace(near=tuple(nearby.facts))
                with suppress(OutOfBudget):
                    if theorems_of(to_meet(givens, path, reviewed), budget.share(0.4)) is not None:
                        return path
    return None
