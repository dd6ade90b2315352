"""A cursor in a scope: what the parser does beside its grammar. It places errors, backtracks, infers and guesses."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from verify.language.errors import InputError, LimitError
from verify.language.sorts import REAL, Sort
from verify.language.terms import Symbol, Term
from verify.notation import extents
from verify.notation.cursor import Cursor
from verify.notation.habits import Doubt, Guess
from verify.notation.lexemes import CLOSERS, Kind, Token
from verify.notation.scope import Inferred, Scope

T = TypeVar("T")


class ScopedCursor(Cursor):
    def __init__(self, tokens: list[Token], source: str, scope: Scope) -> None:
        super().__init__(tokens, source)
        self.scope = scope
        self.open_bar = ""  # the bar that would close the innermost bracket, if that is an absolute value or a norm
        self.upper_sign: bool | None = None  # which sign ± stands for; None where both are not read
        self.met_plus_minus = False
        self.head = 0  # where the innermost factor that is being read starts

    @contextmanager
    def placing(self, token: Token) -> Iterator[None]:
        """Give a place to errors that come from the operators, which know nothing of the text."""
        try:
            yield
        except InputError as error:
            if error.source is None:
                error.source, error.position = self.source, token.position
            raise

    @contextmanager
    def inside(self, bar: str = "") -> Iterator[None]:
        outer, self.open_bar = self.open_bar, bar
        try:
            yield
        finally:
            self.open_bar = outer

    def first_that_reads(self, options: list[T], read: Callable[[T], Term]) -> Term:
        """Try each option from this place. If all fail, report the failure that got furthest."""
        start, failures = (self.index, self.digits_taken), []
        for option in options:
            try:
                return read(option)
            except InputError as error:
                if isinstance(error, LimitError):
                    raise
                failures.append(error)
                self.index, self.digits_taken = start
        raise max(failures, key=lambda error: error.position or 0)

    def infer(self, term: Term, sort: Sort) -> None:
        """Declare a name by its use, if nothing else has."""
        if isinstance(term, Symbol) and term.sort == REAL and not self.scope.knows(term.name):
            raise Inferred(term.name, sort)

    def doubt(self, cause: str, place: Token, unless_alone: str | None = None, *, advice: str = "") -> None:
        """Refuse once all is read, since a later use may show a sort, or that this name is a number."""
        self.scope.usage.doubts.append((unless_alone, InputError(cause, self.source, place.position, advice=advice)))

    def guess(self, doubt: Doubt, cause: str, place: Token | None = None, *, advice: str = "") -> bool:
        """Refuse; or, with habits, note the doubt and say whether its second reading is the one asked for."""
        if self.scope.habits is None:
            self.fail(cause, place, advice=advice)
        self.scope.guesses[Guess(doubt, self.source[(place or self.token).position :][:20].strip())] = None
        return doubt in self.scope.habits.otherwise

    def whole(self, read: Callable[[], T]) -> T:
        with self.placing(self.token):
            result = read()
        if self.token.kind is not Kind.END:
            closes = self.at(*CLOSERS)
            self.unexpected(
                "this closes a bracket that was never opened. Check that the brackets balance."
                if closes
                else f'"{self.token.text}" cannot stand here. Check for a missing operator or bracket.'
            )
        return result

    def both_signs(self, read: Callable[[], T]) -> list[T]:
        """Read something once, or twice if it holds a ±."""
        start, outer = self.index, (self.upper_sign, self.met_plus_minus)
        self.upper_sign, self.met_plus_minus = True, False
        results = [read()]
        if self.met_plus_minus:
            self.index, self.upper_sign = start, False
            results.append(read())
        self.upper_sign, self.met_plus_minus = outer
        return results

    def unread_here(self) -> tuple[str, ...] | None:
        """The longest part that starts here and is to be passed over."""
        parts = [part for part in self.scope.hints.unread if part[0] == self.token.text and self.looking_at(*part)]
        if not parts:
            return None
        lengths = {end(self) - self.index for end in (extents.of_factor, extents.of_product, extents.of_sum)}
        return max((part for part in parts if len(part) in lengths), key=len, default=None)

    def _marking(self, read: Callable[[], Term], end: Callable[[Cursor], int]) -> Term:
        """Tell an error the smallest part around it that can be passed over."""
        start, tokens = self.index, self.tokens
        try:
            return read()
        except InputError as error:
            if self.scope.habits and not error.part:
                place = Cursor(tokens, self.source)
                place.index = start
                part = tuple(token.text for token in tokens[start : end(place)])
                error.part = () if part in self.scope.hints.unread else part
            raise

    @contextmanager
    def brackets(self) -> Iterator[None]:
        """Any bracket around the arguments of a function."""
        pairs = {"(": ")", "[": "]", r"\{": r"\}", "{": "}"}
        if not self.at(*pairs):
            name = re.sub(r"\\(?!math)", "", "".join(token.text for token in self.tokens[self.head : self.index]))
            self.unexpected(f"the arguments of {name} are missing here. Put them in brackets.")
        closer = pairs[self.advance().text]
        with self.inside():
            yield
        self.expect(closer)

    def take_bar(self) -> bool:
        """The bar of a conditional."""
        return self.take("|", r"\mid")

    def take_double_bar(self) -> bool:
        """The bar of a divergence."""
        return self.take(r"\|") or self.take_sequence("|", "|") or self.take_sequence(r"\mid", r"\mid")
