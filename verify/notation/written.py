"""Reading a step of a document: the one reader, with the author's habits, and as many givens as can be read."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field

from verify.language.errors import InputError, LimitError
from verify.notation import letters
from verify.notation import unread as unread
from verify.notation.chance_in_steps import bearing_on
from verify.notation.habits import Habits, Reading
from verify.notation.reader import LogBase, base_of, read_with_inference, whole_statement
from verify.notation.scope import Hints, Scope
from verify.notation.shapes.inference import shapes_of
from verify.notation.surface import names, surface_of

_MOST_UNREAD = 16


@dataclass
class Experience:
    """What reading one step has shown, so that a reading under more givens does not meet each setback again."""

    characters: int = 0  # that were read, in all the attempts
    _readings: list[tuple["_Reader", Reading]] = field(default_factory=list)


def read_as_written(
    statement: str, given: Sequence[str], log_base: LogBase, habits: Habits, experience: Experience | None = None
) -> Reading:
    """Raises InputError if not even the outline of the statement can be read."""
    reader = _Reader(statement, tuple(bearing_on(statement, given)), log_base, habits, experience or Experience())
    givens = reader.given
    for earlier, reading in reversed(reader.experience._readings):
        if (earlier.statement, earlier.habits) == (statement, habits) and set(earlier.given) <= set(givens):
            if (earlier.given, earlier.log_base) == (givens, log_base):
                return reading
            givens = reader.after(earlier, reading)
            break
    while isinstance(result := reader.attempt(givens), InputError):
        if (culprit := reader.culprit(result, givens)) is not None:
            givens = tuple(text for text in givens if text not in culprit)
        elif result.part and result.part not in reader.unread and len(reader.unread) < _MOST_UNREAD:
            reader.unread[result.part] = result.problem
            reader.tried.clear()
        elif result.source in givens:
            givens = tuple(text for text in givens if text != result.source)
        else:
            raise result
    reader.experience._readings.append((reader, result))
    return result


@dataclass
class _Reader:
    statement: str
    given: tuple[str, ...]
    log_base: LogBase
    habits: Habits
    experience: Experience
    unread: dict[tuple[str, ...], str] = field(default_factory=dict)
    definitions: set[str] = field(default_factory=set)  # the givens that are written out where they are used
    tried: dict[tuple[str, ...], Reading | InputError] = field(default_factory=dict)

    def after(self, earlier: "_Reader", reading: Reading) -> tuple[str, ...]:
        """The givens to start from. What was not read stays so, unless a new given may explain one of its letters."""
        explained = {letter for text in self.given if text not in earlier.given for letter in _meanings(text)}
        self.unread = {part: cause for part, cause in earlier.unread.items() if explained.isdisjoint(part)}
        return tuple(text for text in self.given if text not in reading.unused or explained & _letters(text))

    def attempt(self, givens: tuple[str, ...]) -> Reading | InputError:
        if givens not in self.tried:
            try:
                self.tried[givens] = self._read(givens)
            except LimitError:
                raise
            except InputError as error:
                self.tried[givens] = error
        return self.tried[givens]

    def _read(self, offered: tuple[str, ...]) -> Reading:
        self.experience.characters += sum(map(len, (self.statement, *offered)))
        shapes, scopes = shapes_of(self.statement, offered, self.habits, self.given), list[Scope]()
        givens = [text for text in offered if text not in shapes.overruled]
        hints = Hints(habits=self.habits, unread=self.unread, shapes=shapes, results=dict(shapes.results))
        base = base_of(self.log_base)
        try:
            (claim,) = read_with_inference([self.statement], givens, base, [whole_statement], hints, scopes)
        finally:
            self.definitions |= {x.source for scope in scopes[-1:] for x in scope.definitions.values()}
        scope, unused = scopes[-1], tuple(text for text in self.given if text not in givens)
        guesses = (*shapes.guesses, *scope.guesses)
        return Reading(claim, guesses, tuple(scope.functions), tuple(scope.unread.values()), unused)

    def culprit(self, error: InputError, givens: tuple[str, ...]) -> Sequence[str] | None:
        """The givens to do without. None if it is a part of the statement or of a definition that is at fault."""
        if error.source in givens and error.source != self.statement:
            if error.part and error.source in self.definitions:
                return None
            earlier = givens[: givens.index(error.source)]
            rivals = [text for text in earlier if not error.part and _subject(text) == _subject(error.source)]
            return self._mending(error, givens, rivals) or [error.source]
        suspects = [text for text in givens if not error.part or not _meanings(text).isdisjoint(error.part)]
        return self._mending(error, givens, suspects)

    def _mending(self, error: InputError, givens: tuple[str, ...], suspects: list[str]) -> list[str] | None:
        """The suspects without which this error is gone: the earliest one that will do, or else few."""

        def is_gone(dropped: list[str]) -> bool:
            other = self.attempt(tuple(text for text in givens if text not in dropped))
            if isinstance(other, Reading):
                return True
            if other.source == error.source and error.part:  # reading must get past the part
                return (other.position or 0) > (error.position or 0) and other.part != error.part
            return (other.source, other.position) != (error.source, error.position) and not (error.part and other.part)

        if not suspects or not is_gone(suspects):
            return None
        needed: list[str] = []
        while len(suspects) > 1 or (suspects and needed):  # by bisection, the shortest run of them that will do
            runs = [[*suspects[:k], *needed] for k in range(len(suspects))]
            count = bisect_left(runs, True, int(not needed), key=is_gone)
            needed, suspects = [*suspects[max(count - 1, 0) : count], *needed], suspects[: max(count - 1, 0)]
            if suspects and is_gone(needed):
                return needed
        return [*suspects, *needed]


def _letters(given: str) -> set[str]:
    return {letters.letter_of(node.name) for node in names(surface_of(given), subscripts=True)}


def _subject(given: str) -> str:
    return next((node.name for node in names(surface_of(given))), "")


def _meanings(given: str) -> set[str]:
    """The letters to which a given may give a sort or a meaning. An inequality gives none."""
    row = surface_of(given)
    signs = [node for node in row if node.is_sign and node.text not in (",", r"\dots")]
    if signs and signs[0].text in ("<", ">", r"\le", r"\ge", r"\ne"):
        return set()
    subjects = names(node for node in row if not signs or node.start < signs[0].start)
    return {letters.letter_of(node.name) for node in subjects}
