"""What names mean while a claim is read: declarations, definitions, and the variables that are bound."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple, NoReturn

from verify.language.claims import Prose
from verify.language.errors import InputError, LimitError
from verify.language.sorts import INTEGER, OUTCOME, REAL, Dim, Function, Letter, Matrix, RandomVariable, Sort, Table
from verify.language.terms import Symbol, Term
from verify.notation.habits import Guess, Habits, Unread
from verify.notation.layouts import Census, Place
from verify.notation.lexemes import MAX_NESTING as MAX_NESTING
from verify.notation.shapes.found import Found
from verify.notation.surface import nodes, surface_of
from verify.notation.tokens import Token

MAX_READING_STEPS = 200_000


@dataclass(frozen=True)
class Definition:
    """`name(parameters) := body`. The body is read at each call, when the sorts of the arguments are known."""

    parameters: tuple[str, ...]
    separators: tuple[str, ...]  # between the parameters: commas, or the bars of d(a‖b) and q(y|x)
    body: list[Token]
    source: str
    shifts: tuple[int, ...] = ()  # of its indices, which are its first parameters: 1 for a_{t+1}
    squares: frozenset[str] = frozenset()  # the parameters that are written squared, as in ℓ(μ, σ²)


class Inferred(Exception):
    """The use of an undeclared name shows its sort. Reading starts again, so that every use agrees."""

    def __init__(self, name: str, sort: Sort) -> None:
        super().__init__(name, sort)
        self.name, self.sort = name, sort


class Reread(Exception):
    """The hints have changed, and reading starts again."""


class Span(NamedTuple):
    """The first and the last value of an index. The last may be ∞."""

    low: Term
    high: Term


@dataclass
class Hints:
    """What an inference showed beyond a sort. It is kept when reading starts again."""

    habits: Habits | None = None  # with them, what is in doubt is guessed and not refused
    unread: dict[tuple[str, ...], str] = field(default_factory=dict)  # the parts that are passed over, and why
    shapes: Found = field(default_factory=Found)  # with habits: which names are vectors and matrices
    census: Census = field(default_factory=Census)  # with habits: the families that the formulas show
    dependents: dict[str, tuple[str, ...]] = field(default_factory=dict)  # the L of ∂L/∂w, with its arguments
    results: dict[str, Sort] = field(default_factory=dict)  # the values of unknown functions, if they are no numbers
    square_channels: bool = False  # whether a channel with no stated alphabets maps the alphabet to itself
    guessed_length: bool = False  # the vectors' length is only the customary letter
    from_zero: set[str] = field(default_factory=set)  # the integers under a factorial, which may be 0
    any_law: bool = False  # whether random variables are functions of an outcome, and named laws are hypotheses
    on_alphabets: bool = False  # whether those that are declared only as random variables take letters as values
    on_the_reals: set[str] = field(default_factory=set)  # the functions of no stated domain that are called on numbers
    defined: set[str] = field(default_factory=set)  # the y of a given y = x², where y is differentiated in x
    values: dict[str, Sort] = field(default_factory=dict)  # of the random variables whose laws or uses show them
    sequences: dict[str, Sort] = field(default_factory=dict)  # those with a recursion, and the sorts of their members
    families: dict[str, int] = field(default_factory=dict)  # those that only their use shows, with how many indices
    spans: dict[str, tuple[Span, ...]] = field(default_factory=dict)  # of their indices, once all uses are seen
    on_the_space: set[str] = field(default_factory=set)  # the functions that probability measures average
    sample_size: Term | None = None  # the number of factors in a product of probability measures


@dataclass
class Usage:
    """How the text uses its names. What one use leaves in doubt, another may settle."""

    texts: Sequence[str] = ()  # the formulas
    givens: Sequence[str] = ()
    letters: set[str] = field(default_factory=set)  # every letter of the formulas, outside subscripts
    signs: set[str] = field(default_factory=set)  # every token of the formulas and the givens
    places: dict[str, set[tuple[str, int]]] = field(default_factory=dict)  # of each name: the text and the position
    alone: set[str] = field(default_factory=set)  # the names that somewhere stand as numbers, with no bracket after
    called: set[str] = field(default_factory=set)  # with habits: the names that are somewhere plainly called
    bare: set[str] = field(default_factory=set)  # with habits: the names that somewhere have no bracket after them
    doubts: list[tuple[str | None, InputError]] = field(default_factory=list)  # each void if its name stands alone
    unranged: set[str] = field(default_factory=set)  # variables of extrema and quantifiers with no range of their own
    total: set[str] = field(default_factory=set)  # variables of derivatives that are written with d, not ∂
    in_entropy: set[str] = field(default_factory=set)  # the p of H(p), which is taken for a probability

    def note(self, name: str, source: str, token: Token) -> None:
        self.places.setdefault(name, set()).add((source, token.position))

    def is_first_to_name(self, source: str, text: str) -> bool:
        """Whether this is an answer, and the reference lacks this name or sign. It may then mean anything."""
        own = (node for formula in (*self.texts[:1], *self.givens) for node in nodes(surface_of(formula), True))
        return source in self.texts[1:] and all(node.text != text for node in own)

    def refusal(self, name: str, cause: str, texts: Sequence[str], *, advice: str = "") -> InputError:
        """An error at the name, in the first of these texts that has it, or else in a given."""
        places = sorted(self.places.get(name, ()), key=lambda at: ([*texts, at[0]].index(at[0]), at))
        source, position = places[0] if places else (texts[0], 0)
        return InputError(cause, source, position, advice=advice)


@dataclass
class Scope:
    log_base: Term | None = None
    sorts: dict[str, Sort] = field(default_factory=dict)
    definitions: dict[str, Definition] = field(default_factory=dict)
    draws: dict[str, Term] = field(default_factory=dict)
    families: dict[str, Symbol] = field(default_factory=dict)  # by the name that is left without the subscript
    spans: dict[str, tuple[Span, ...]] = field(default_factory=dict)  # of each family's indices
    domains: dict[str, Term] = field(default_factory=dict)  # of the unknown functions that are declared on intervals
    slopes: dict[str, int] = field(default_factory=dict)  # how often each unknown function is differentiable
    stated_spans: set[str] = field(default_factory=set)  # the families that are declared with dots
    tables: dict[str, Table] = field(default_factory=dict)  # the members of each family of tables
    sequences: dict[tuple[str, Term], Symbol] = field(default_factory=dict)  # the reader of each alphabet and length
    measures: set[str] = field(default_factory=set)  # the probability measures on any space, and their families
    channels: set[str] = field(default_factory=set)  # those that such measures go through
    raw_densities: bool = False  # whether the density of such a measure may stand as a number
    index_sets: dict[str, Callable[[], Term]] = field(default_factory=dict)  # the d of each S ⊆ {1, …, d}
    bound: dict[str, Symbol] = field(default_factory=dict)
    expanding: list[str] = field(default_factory=list)
    inferred: frozenset[str] = frozenset()  # the names whose sorts come from their use
    constants: set[str] = field(default_factory=set)  # declared in words as numbers. X ∈ ℝ gives only a range
    hints: Hints = field(default_factory=Hints)
    implied: dict[Prose, None] = field(default_factory=dict)  # the definitions that go without saying, in order
    supposed: dict[Term, None] = field(default_factory=dict)  # what makes a symbol such as med(X) what it is
    presumed: dict[Prose, None] = field(default_factory=dict)  # what the reading adds, and a verdict must report
    distributions: set[str] = field(default_factory=set)  # the families pᵢ that a divergence or an entropy is of
    customary: set[Term] = field(default_factory=set)  # the hypotheses that only spell out a declaration
    explained: set[str] = field(default_factory=set)  # the symbols whose sorts those sentences tell
    space_of_densities: Sort | None = None  # if any is declared, an integral with no limits is over all of it
    reading_givens: bool = False
    has_a_limit: bool = False  # whether a given says that a letter tends to a point
    usage: Usage = field(default_factory=Usage)
    guesses: dict[Guess, None] = field(default_factory=dict)
    functions: dict[str, None] = field(default_factory=dict)  # those that are called, and that nothing defines
    unread: dict[str, Unread] = field(default_factory=dict)  # the parts that were passed over, by their labels
    total: dict[Symbol, None] = field(default_factory=dict)  # the families that nothing declares, at any index
    customary_lengths: dict[frozenset[Place], str] = field(default_factory=dict)  # of the sums that state no range
    supports: dict[Term, tuple[Term, Term, Term]] = field(default_factory=dict)  # of named densities: x, and its ends
    nesting: int = 0
    steps: int = 0

    @property
    def habits(self) -> Habits | None:
        return self.hints.habits

    @property
    def census(self) -> Census:
        return self.hints.census

    def variable(self, name: str) -> Symbol:
        return Symbol(name, self.sort_of(name) or REAL)

    def presume_integer(self, name: str) -> None:
        """Of a letter that has not been read yet, so that reading need not start again."""
        if not self.knows(name):
            self.sorts[name] = INTEGER
            self.inferred |= {name}

    def knows(self, name: str) -> bool:
        return name in self.bound or name in self.sorts or name in self.definitions or name in self.draws

    def explain(self, sentence: Prose, *symbols: Symbol) -> None:
        """Tell what some symbols are in a topic's own words, and not by their sorts."""
        self.implied[sentence] = None
        self.explained.update(symbol.name for symbol in symbols)

    def need_any_law(self) -> None:
        """Start again, unless random variables are read as functions of an outcome already."""
        if not self.hints.any_law:
            self.hints.any_law = True
            raise Reread

    def need_alphabets(self) -> None:
        """Start again, unless what is declared only as a random variable takes letters as its values already."""
        if not self.hints.on_alphabets:
            self.hints.on_alphabets = True
            raise Reread

    def need_family(self, name: str, indices: int = 1) -> None:
        """Start again, unless this name was taken for a family already."""
        if name not in self.hints.families:
            self.hints.families[name] = indices
            self.hints.any_law = True
            raise Reread

    def need_real_argument(self, name: str) -> None:
        """Start again, unless what is declared only as a function was taken for one of a real number already."""
        if name not in self.hints.on_the_reals:
            self.hints.on_the_reals.add(name)
            raise Reread

    def need_definition(self, name: str) -> None:
        """Start again, unless the given `name = …` was taken for a definition already."""
        if name not in self.hints.defined:
            self.hints.defined.add(name)
            raise Reread

    def reread_with_values(self, name: str, sort: Sort) -> NoReturn:
        self.hints.values[name] = sort
        raise Reread

    def value_sort(self, name: str) -> Sort | None:
        """The sort of a name; but of a random variable of any law, that of its values."""
        sort = self.sort_of(name)
        return sort.value if isinstance(sort, Function) and sort.arguments == (OUTCOME,) else sort

    def declares(self, name: str) -> bool:
        """Whether the givens say what the name is."""
        return name not in self.bound and self.knows(name) and name not in self.inferred

    def undeclared(self, term: Term) -> list[Symbol]:
        """The free symbols that are real numbers only because nothing says otherwise."""
        return sorted((x for x in term.free if x.sort == REAL and not self.knows(x.name)), key=repr)

    def sort_of(self, name: str) -> Sort | None:
        return self.bound[name].sort if name in self.bound else self.sorts.get(name)

    def _sorts_of_values(self) -> Iterator[Sort]:
        others = (*self.families.values(), *self.draws.values())
        for sort in (*self.sorts.values(), *(term.sort for term in others)):
            yield from (*sort.arguments, sort.value) if isinstance(sort, Function) else (sort,)

    @property
    def alphabets(self) -> list[str]:
        found: list[str] = []
        for sort in self._sorts_of_values():
            if isinstance(sort, Table):
                found += sort.alphabets
            elif isinstance(sort, RandomVariable | Letter):
                found.append(sort.alphabet)
        return list(dict.fromkeys(found))

    @property
    def declared_names(self) -> list[str]:
        return [name for name in (*self.sorts, *self.definitions, *self.draws) if name not in self.inferred]

    @property
    def has_random_variables(self) -> bool:
        return bool(self.draws) or any(isinstance(sort, RandomVariable) for sort in self.sorts.values())

    @property
    def has_matrices(self) -> bool:
        sorts = self._sorts_of_values()
        return any(isinstance(sort.value if isinstance(sort, Table) else sort, Matrix) for sort in sorts)

    @property
    def lengths(self) -> list[Dim]:
        """The sizes of the declared vectors and matrices."""
        shapes = [sort for sort in self._sorts_of_values() if isinstance(sort, Matrix)]
        return list(dict.fromkeys(size for shape in shapes for size in (shape.columns, shape.rows) if size != 1))

    def variable_for(self, letter: str) -> Symbol | None:
        """The random variable whose outcomes go by this name: X for x or x', and X_1 for x_1."""
        name = (letter[0].upper() + letter[1:]).rstrip("'")
        sort = self.sorts.get(name)
        return Symbol(name, sort) if isinstance(sort, RandomVariable) else None

    def letter_sorts(self, name: str) -> list[Sort]:
        """The sorts that a letter may have, the likeliest first: x comes from 𝒳."""
        variable = self.variable_for(name)
        own = (
            variable.sort.alphabet
            if variable is not None and isinstance(variable.sort, RandomVariable)
            else name[0].upper()
        )
        return [Letter(alphabet) for alphabet in sorted(self.alphabets, key=lambda alphabet: alphabet != own)]

    @contextmanager
    def binding(self, *symbols: Symbol) -> Iterator[None]:
        outer = self.bound
        self.bound = outer | {symbol.name: symbol for symbol in symbols}
        try:
            yield
        finally:
            self.bound = outer

    @contextmanager
    def deeper(self) -> Iterator[None]:
        self.steps += 1
        if self.nesting >= MAX_NESTING:
            raise LimitError(f"this is nested more than {MAX_NESTING} deep. Name its parts with definitions.")
        if self.steps > MAX_READING_STEPS:
            raise LimitError("this takes too long to read once its definitions are written out. Simplify it.")
        self.nesting += 1
        try:
            yield
        finally:
            self.nesting -= 1
