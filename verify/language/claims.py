"""Claims, and the sentences that explain them."""

from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from verify.language.sorts import INTEGER, sizes_in
from verify.language.terms import Symbol, Term


@dataclass(frozen=True, init=False)
class Prose:
    """Plain text with terms at {0}, {1}, …, so that one sentence can be set in a terminal, in LaTeX or in HTML."""

    template: str
    terms: tuple[Term, ...]

    def __init__(self, template: str, *terms: Term) -> None:
        object.__setattr__(self, "template", template)
        object.__setattr__(self, "terms", terms)


class Customary(Prose):
    """What a reading must show, and a printed theorem may leave unsaid, such as that x is a real number."""


class Defining(Prose):
    """A definition: its first term is the name, and its second the meaning."""


class Independence(Prose):
    """A sentence that says that some variables are independent."""


class Slots(list[Term]):
    """The terms of a sentence that is being written. Called on one more, it gives the text that stands for it."""

    def __call__(self, term: Term) -> str:
        self.append(term)
        return f"{{{len(self) - 1}}}"


@dataclass(frozen=True)
class Claim:
    """A claim holds if its statement is defined and true at every point where the hypotheses are.

    A point gives a value to each free symbol and a size to each alphabet. It respects the sorts: distributions sum
    to one, and a symbol that sizes a matrix is an integer from 1 up.
    """

    statement: Term
    hypotheses: tuple[Term, ...] = ()
    # For display only: the declarations and definitions as they were read.
    setting: tuple[Prose, ...] = field(default=(), compare=False)
    # What the reader had to suppose. It is already built into the claim, and a verdict must report it.
    presumed: tuple[Prose, ...] = field(default=(), compare=False)
    # The hypotheses that only spell out a declaration, such as that a density has the mass 1.
    customary: frozenset[Term] = field(default=frozenset(), compare=False)

    def showing(self, statement: Term) -> "Claim":
        return replace(self, statement=statement)

    def assuming(self, *hypotheses: Term) -> "Claim":
        return replace(self, hypotheses=tuple(dict.fromkeys(self.hypotheses + hypotheses)))

    @property
    def parts(self) -> tuple[Term, ...]:
        return (self.statement, *self.hypotheses)

    @cached_property
    def dimensions(self) -> frozenset[Symbol]:
        """The integer symbols that size a vector or a matrix."""
        return frozenset().union(*map(_dimensions, self.parts))

    @property
    def symbols(self) -> tuple[Symbol, ...]:
        """The free symbols and the dimensions, in order of name."""
        return tuple(sorted(self.dimensions.union(*(part.free for part in self.parts)), key=repr))


@lru_cache(maxsize=1 << 14)
def _dimensions(term: Term) -> frozenset[Symbol]:
    own = (Symbol(size, INTEGER) for size in sizes_in(term.sort) if isinstance(size, str))
    return frozenset(own).union(*map(_dimensions, term.args))
