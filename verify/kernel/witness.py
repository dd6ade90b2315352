"""The check behind every `refuted`: a point meets the sorts, the hypotheses and the statement's conditions, and the
statement is false there. All of it is decided in exact arithmetic or by disjoint balls; what is not decided fails.

The back ends are imported on first use, so that a process can hold a counterexample without loading NumPy.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import InitVar, dataclass, field, replace
from functools import lru_cache
from typing import TYPE_CHECKING, TypeAlias

from verify.kernel.rejection import require
from verify.kernel.scope import could_be_captured
from verify.language.claims import Claim
from verify.language.models import Model
from verify.language.sorts import ALPHABET, INTEGER, REAL, Letter, Matrix, RandomVariable, Table, is_scalar
from verify.language.terms import Number, Symbol, Term, walk
from verify.operators import conditions, expand
from verify.operators.logic import all_of, eq
from verify.operators.meaning import with_domains
from verify.operators.randomness import joint_law
from verify.operators.tables import sort_facts

if TYPE_CHECKING:
    from verify.kernel.calculus.closing import Closing
    from verify.kernel.theorem import Theorem

# A closed term for each of `unknowns(claim)`. A table is a tuple of its entries, with the last letter running fastest;
# an alphabet is its size; and letters are counted from 0.
Point: TypeAlias = Mapping[Symbol, Term]

Effort: TypeAlias = tuple[int, bool]  # bits of precision, and whether to keep closed forms
EFFORTS = ((128, False), (128, True), (1024, False), (8192, False))
_SEAL = object()


@dataclass(frozen=True)
class Counterexample:
    """A point at which a claim fails, and the effort that showed it. Only the kernel makes one."""

    seal: InitVar[object]
    claim: Claim
    point: tuple[tuple[Symbol, Term], ...]
    effort: Effort
    # For a general claim: a model in the place of the point, and the theorems about numbers that its check used.
    model: Model | None = field(default=None, hash=False)
    theorems: "tuple[Theorem, ...]" = field(default=(), compare=False)
    # Where two sides meet: a second point, and the equation that holds at the counterexample between the two.
    crossing: tuple[tuple[tuple[Symbol, Term], ...], Term] | None = None

    def __post_init__(self, seal: object) -> None:
        if seal is not _SEAL:
            raise TypeError("only the kernel makes a counterexample")


def judge(claim: Claim, point: Point, efforts: Sequence[Effort] = EFFORTS) -> Counterexample | bool:
    """The counterexample; else True if the point is certainly none, and False if we cannot tell."""
    from verify.backends.balls import precise_balls

    body = opened(claim)
    if any(map(could_be_captured, body.parts)):  # its expansion may say something else
        return False
    if not has_a_value_for_each(body, point):
        return True
    sizes = sizes_at(body, point)
    values = {x: point[x] for x in unknowns(body) if x not in sizes}
    facts = [*facts_of_sorts(values), *requirements(body)]
    for effort in efforts:
        # A truth is 1 or -1; or 0 where the balls overlap or a part is undefined.
        with precise_balls(values, sizes, *effort) as balls:
            truth = balls.value(expand(body.statement)).item()
            if truth > 0:
                return True
            if truth == 0:
                continue
            met = min((balls.value(fact).item() for fact in facts), default=1)
        if met < 0:
            return True
        if met > 0:
            return Counterexample(_SEAL, claim, tuple((x, point[x]) for x in unknowns(body)), effort)
    return False


def before_closing(counterexample: Counterexample, claim: Claim, closing: "Closing") -> Counterexample:
    """From a counterexample to a claim with closed forms put in, infer one to the claim."""
    from verify.kernel.calculus.closing import check_closing

    closed, _ = check_closing(claim, closing)
    require(counterexample.claim == closed, "this refutes another claim")
    return replace(counterexample, seal=_SEAL, claim=claim)


def opened(claim: Claim) -> Claim:
    """The claim without its leading "for all": one value of the bound symbol is enough to refute it."""
    statement = claim.statement
    if statement.op == "forall" and isinstance(x := statement.args[0], Symbol) and x not in claim.symbols:
        return opened(claim.showing(statement.args[1]))
    return claim


@lru_cache(maxsize=64)
def requirements(claim: Claim) -> list[Term]:
    """What must be true at a counterexample, expanded."""
    return [expand(part) for part in (*map(with_domains, claim.hypotheses), *conditions(claim.statement))]


@lru_cache(maxsize=64)
def unknowns(claim: Claim) -> list[Symbol]:
    """What a point must give a value to: the symbols of an opened claim, its hidden laws, dimensions and alphabets."""
    parts = (expand(claim.statement), *requirements(claim))
    free = Claim(parts[0], parts[1:]).symbols
    symbols = {joint_law(x.sort) if isinstance(x.sort, RandomVariable) else x for x in free} | claim.dimensions
    for term in (*symbols, *(term for part in parts for term in walk(part))):
        if isinstance(term.sort, Table | Letter):
            names = term.sort.alphabets if isinstance(term.sort, Table) else (term.sort.alphabet,)
            symbols |= {Symbol(name, ALPHABET) for name in names}
        elif isinstance(term, Symbol) and term.sort == ALPHABET:
            symbols.add(term)
    return sorted(symbols, key=lambda x: (x.name, str(x.sort)))


@lru_cache(maxsize=64)
def sizers(claim: Claim) -> list[Symbol]:
    """The unknowns that are sizes: alphabets and dimensions."""
    dimensions = claim.dimensions | Claim(expand(claim.statement), tuple(requirements(claim))).dimensions
    return [x for x in unknowns(claim) if x.sort == ALPHABET or x in dimensions]


def sizes_at(claim: Claim, point: Point) -> dict[Symbol, int]:
    return {x: _whole(point[x]) for x in sizers(claim)}


def _whole(value: Term) -> int:
    return int(value.value) if isinstance(value, Number) and value.sort == INTEGER else -1


def entries_of(value: Term) -> tuple[Term, ...]:
    if value.op == "matrix":
        return value.args[1:]
    return value.args if value.op == "tuple" else (value,)


def has_a_value_for_each(claim: Claim, point: Point) -> bool:
    """Whether the point gives each unknown a value of the right shape."""
    if not set(unknowns(claim)) <= set(point):
        return False
    sizes = sizes_at(claim, point)
    others = (x for x in unknowns(claim) if x not in sizes)
    return min(sizes.values(), default=1) >= 1 and all(_fits(x, point[x], sizes) for x in others)


def facts_of_sorts(symbols: Iterable[Symbol]) -> list[Term]:
    return [_sort_fact(x) for x in symbols if not isinstance(x.sort, Letter)]


def _fits(x: Symbol, value: Term, sizes: dict[Symbol, int]) -> bool:
    from verify.backends.evaluation import axes_of, shape_of

    if isinstance(x.sort, Letter):
        return 0 <= _whole(value) < axes_of([x.sort.alphabet], sizes)[0]
    sort = x.sort.value if isinstance(x.sort, Table) else x.sort
    if not is_scalar(sort) and not isinstance(sort, Matrix):
        return False
    rows, columns = shape_of(x.sort, sizes)
    allowed = (INTEGER,) if sort == INTEGER else (INTEGER, REAL)
    numbers = all(entry.sort in allowed and not entry.free for entry in entries_of(value))
    return numbers and len(entries_of(value)) == rows * columns


@lru_cache(maxsize=256)
def _sort_fact(x: Symbol) -> Term:
    """What the sort says of a value. x - x = 0 says that it is finite, but balls need it put as 0 (x - x) = 0."""
    facts = sort_facts(x, x.sort) if isinstance(x.sort, Table) else []
    return expand(all_of(eq(0 * (x - x), 0 * x), *facts))
