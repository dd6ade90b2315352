"""What the hypotheses say of each unknown function, and the points at which a goal calls it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from verify import library
from verify.kernel.domains import meaning
from verify.kernel.signs import region_of
from verify.kernel.substitution import Substitution
from verify.language.claims import Claim
from verify.language.sorts import Dim, sizes_in
from verify.language.terms import OPERATORS, Term, has, substitute, walk
from verify.operators.convexity import is_everywhere
from verify.operators.functions import call
from verify.operators.tables import alphabets_of
from verify.provers.general.arguments import Argument, reduced, symbol_named
from verify.provers.general.methods import Method, routine
from verify.provers.general.universals import Fact, instances

PROPERTIES: tuple[str, ...] = (
    "convex",
    "concave",
    "strongly_convex",
    "increasing",
    "decreasing",
    "one_to_one",
    "lipschitz",
)
PROPERTIES += ("has_gradient",)


@dataclass
class Unknown:
    """A function, with the hypotheses about it by their operators."""

    f: Term
    facts: dict[str, Fact] = field(default_factory=dict)

    def __contains__(self, op: str) -> bool:
        return op in self.facts

    def operand(self, op: str) -> Term:
        """The constant of a property, or the gradient."""
        return self.facts[op].statement.args[1]

    @property
    def domain(self) -> Term:
        return next(iter(self.facts.values())).statement.args[-1]

    @property
    def is_everywhere(self) -> bool:
        return is_everywhere(self.domain)

    def __call__(self, point: Term) -> Term:
        return reduced(call(self.f, point))

    def point_of(self, term: Term) -> Term | None:
        """The p of f(p)."""
        fits = term.op == "call" and term.args[0] == self.head and term.args[1:-1] == self._indices
        return term.args[-1] if fits else None

    @property
    def head(self) -> Term:
        return self.f.args[1].args[0] if self.f.op == "function" else self.f

    @property
    def _indices(self) -> tuple[Term, ...]:
        return self.f.args[1].args[1:-1] if self.f.op == "function" else ()

    def allows(self, point: Term, goal: Claim) -> bool:
        return not self.facts or self.is_everywhere or holds(reduced(call(self.domain, point)), goal)

    def show(self, argument: Argument) -> None:
        """Those of a member of a family are instances."""
        for fact in self.facts.values():
            argument.have(*fact)


def holds(condition: Term, goal: Claim) -> bool:
    return condition in goal.hypotheses or region_of(goal.hypotheses).shows(condition)


@lru_cache(maxsize=1 << 8)
def unknowns_of(goal: Claim) -> dict[Term, Unknown]:
    """By the meaning of each function."""
    stated = [fact for fact in goal.hypotheses if has(fact, *PROPERTIES)]
    facts = [Fact(fact) for fact in stated]
    if any(fact.op == "forall" for fact in stated):
        sums = (part for part in walk(goal.statement) if part.op == "sum")
        facts += instances(goal, [substitute(total.args[3], {total.args[0]: total.args[2]}) for total in sums])
    found: dict[Term, Unknown] = {}
    for fact in (fact for fact in facts if fact.statement.op in PROPERTIES):
        f = fact.statement.args[0]
        if f.op == "symbol" or (f.op == "function" and f.args[1].op == "call"):
            found.setdefault(meaning(f), Unknown(f)).facts.setdefault(fact.statement.op, fact)
    return found


def slope_of(unknown: Unknown, goal: Claim) -> Unknown | None:
    """The gradient, with what is known of it."""
    if "has_gradient" not in unknown:
        return None
    slope = unknown.operand("has_gradient")
    return unknowns_of(goal).get(meaning(slope), Unknown(slope))


def calls_in(term: Term) -> Iterator[Term]:
    """Those that lie under no binder."""
    if term.args and not OPERATORS[term.op].scope:
        for arg in term.args[:1] if term.op in ("defined", "only_if") else term.args:
            yield from calls_in(arg)
        if term.op == "call":
            yield term


@dataclass(frozen=True)
class Instance:
    """An entry of the library at some values. What it states is known before it is shown."""

    name: str
    values: tuple[tuple[Term, Term], ...]
    about: tuple[Unknown, ...] = field(compare=False)

    @property
    def statement(self) -> Term:
        return _stated(self.name, self.values)

    @property
    def is_proved(self) -> bool:
        """False while the library proves the entry itself, or one that it rests on."""
        return library.ENTRIES[self.name].rests_on is not None

    def __call__(self, argument: Argument, by: Method = routine) -> Term:
        for unknown in self.about:
            unknown.show(argument)
        return argument.use_at(self.name, dict(self.values), by)


def instance(unknown: Unknown, goal: Claim, name: str, /, **values: Term) -> Instance:
    """The function, its derivatives and its set go without saying."""
    claim, about = library.ENTRIES[name].claim, [unknown]
    while (slope := slope_of(about[-1], goal)) is not None:
        about.append(slope)
    names = (("f", "G"), (r"\nabla f", "f'"), (r"\nabla^2 f", "f''"))
    known = {name: each.f for spellings, each in zip(names, about, strict=False) for name in spellings}
    known |= {"S": unknown.domain} if unknown.facts else {}
    given: dict[Term, Term] = {x: known[x.name] for x in claim.symbols if x.name in known}
    given |= {symbol_named(key, claim): value for key, value in values.items()}
    return Instance(name, tuple(given.items()), tuple(about))


@lru_cache(maxsize=1 << 10)
def _stated(name: str, values: tuple[tuple[Term, Term], ...]) -> Term:
    pairs = (pair for x, value in values for pair in zip(sizes_in(x.sort), sizes_in(value.sort), strict=False))
    sizes: dict[str, Dim] = {old: new for old, new in pairs if isinstance(old, str) and old != new}
    alphabets: dict[str, tuple[str, ...]] = {
        old: (new,)
        for x, value in values
        for old, new in zip(alphabets_of(x.sort), alphabets_of(value.sort), strict=True)
    }
    return reduced(Substitution(dict(values), sizes, alphabets)(library.ENTRIES[name].claim.statement))
